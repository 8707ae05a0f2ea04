"""Writing files so that a reader sees all of one or none of it."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sidlib.errors import InputError


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block succeeds.

    A file that is replaced keeps its permissions, and a link to it stays a link.
    """
    path = Path(os.path.realpath(path))
    check_writable(path, force=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield scratch
        with suppress(FileNotFoundError):
            shutil.copymode(path, scratch)
        os.replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


def check_writable(path: str | Path, *, force: bool = False) -> None:
    """Say before long work, not after it, that its result could not be written to `path`."""
    path = Path(path)
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: is a folder or a device; expected the name of a file")
    if os.path.lexists(path) and not force:
        raise InputError(f"{path}: already exists; add --force to replace it")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"{path}: cannot be written, as {folder} is not a writable folder")
