"""Writing files so that a reader sees all of one or none of it, and no writer undoes another."""

import hashlib
import os
import shutil
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sidlib.errors import InputError


@contextmanager
def locked(path: str | Path) -> Iterator[None]:
    """Wait until no other process or thread holds `path`, and hold it for the block.

    Read, change and write the file within one block. Blocks on one file must not nest.
    The system frees the lock of a process that is killed.
    """
    with _holding(_beside(path, ".lock"), path):
        yield


@contextmanager
def atomic(path: str | Path, *, private: bool = False) -> Iterator[Path]:
    """Yield an empty scratch file that takes the place of `path` if the block succeeds.

    A file that is replaced keeps its permissions, and a link to it stays a link. A new file is
    for its owner alone if `private`. An `OSError` that names no file is made to name `path`.
    """
    target, scratch = Path(os.path.realpath(path)), _beside(path, ".part")
    with _holding(_beside(path, ".writing"), path), _naming(path, scratch):
        try:
            scratch.unlink(missing_ok=True)  # left by a writer that was killed
            scratch.touch(0o600 if private or target.exists() else 0o666, exist_ok=False)
            yield scratch
            with open(scratch, "r+b") as file:
                os.fsync(file.fileno())  # a network disk may not say until here that it is full
            with suppress(FileNotFoundError):
                _copy_access(target, scratch)
            os.replace(scratch, target)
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


def _beside(path: str | Path, suffix: str) -> Path:
    """A short, hidden name that is the same for every link to a file and every spelling of it."""
    folder, name = os.path.split(os.path.realpath(path))
    digest = hashlib.sha256(os.fsencode(unicodedata.normalize("NFC", name).casefold()))
    return Path(folder, f".sidlib-{digest.hexdigest()[:16]}{suffix}")


@contextmanager
def _holding(lock_file: Path, path: str | Path) -> Iterator[None]:
    from filelock import FileLock  # slow to import, and commands that only read do not need it

    check_writable(os.path.realpath(path), force=True)
    lock = FileLock(lock_file, mode=0o666)  # so that other users of a shared folder can wait too
    with _naming(path, lock_file):
        lock_file.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    try:
        yield
    finally:
        if sys.platform != "win32":  # where filelock removes the file itself
            with suppress(OSError):  # a waiter that wins a deleted file sees that, and tries again
                lock_file.unlink()
        lock.release()


@contextmanager
def _naming(path: str | Path, hidden: Path) -> Iterator[None]:
    """Report a failure under the name that the user knows."""
    try:
        yield
    except OSError as error:
        if error.filename not in (None, hidden, str(hidden)):
            raise
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from error


def _copy_access(source: Path, scratch: Path) -> None:
    if sys.platform != "win32" and (status := source.stat()).st_gid != scratch.stat().st_gid:
        try:
            os.chown(scratch, -1, status.st_gid)
        except PermissionError:  # what the old group might do is not granted to a different one
            scratch.chmod(status.st_mode & 0o707 | (status.st_mode & 0o007) << 3)
            return
    shutil.copymode(source, scratch)
