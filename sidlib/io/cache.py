"""A private, size-bounded store of features, keyed on content, settings and code.

An entry is a checksum followed by a NumPy archive. One that is damaged, or half written by another
process, fails its checksum and is computed again, so no process needs a lock.

The length of a tally file is an upper bound on the blocks in use. Each writer appends to it, and
the entries are listed only when it says that the store is full.
"""

import hashlib
import io
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from itertools import chain
from pathlib import Path

import av
import numpy as np
import scipy
import soxr
from platformdirs import user_cache_path

from sidlib.arrays import Arrays
from sidlib.errors import InputError

DEFAULT_MEGABYTES = 2000
BLOCK = 4096  # bytes; about what a disk gives to the smallest file
KEPT_SHARE = 0.9  # of the capacity, when a full store is trimmed
CHECKSUM_BYTES = 32
# Whatever is not listed counts as feature code, so that a new module cannot leave stale features.
NOT_FEATURE_CODE = """
    __init__ __main__ __pycache__ _book book cli corpora errors estimators evaluation experiments
    metrics parallel plots progress report training
    io/cache io/files io/manifest io/tables io/times io/trial_lists
"""
_ENTRY = re.compile(r"[0-9a-f]{64}\.arrays")
_UNCHECKED = re.compile(r"[0-9a-f]{64}\.npz|\.[0-9a-f]{32}\.part")  # a layout with no checksums

_private = partial(os.open, mode=0o600)


def folder() -> Path:
    """Where features are kept: $SIDLIB_CACHE, else the user's cache."""
    return Path(os.environ.get("SIDLIB_CACHE") or user_cache_path("sidlib")) / "features"


def capacity() -> float:
    """The bound on the store, in bytes: $SIDLIB_CACHE_MB, where 0 turns it off."""
    setting = os.environ.get("SIDLIB_CACHE_MB") or str(DEFAULT_MEGABYTES)
    if not setting.replace(".", "", 1).isdecimal():
        raise InputError(f"SIDLIB_CACHE_MB is {setting!r}; expected a number of megabytes")
    return float(setting) * 1e6


@cache
def code_digest() -> str:
    """A digest of all the source, shipped models and libraries that can shape a feature."""
    root, left_out = Path(__file__).parents[1], NOT_FEATURE_CODE.split()
    digest = hashlib.sha256(repr([each.__version__ for each in (av, np, scipy, soxr)]).encode())
    parts = [part for part in root.iterdir() if part.stem not in left_out]
    for path in sorted(chain(parts, *(part.rglob("*") for part in parts))):
        if path.suffix in (".py", ".npz") and f"{path.parent.name}/{path.stem}" not in left_out:
            digest.update(path.read_bytes())
    return digest.hexdigest()


def cached(key: str, compute: Callable[[], Arrays]) -> Arrays:
    """Return the arrays stored under `key` by this code, computing them if there are none.

    A damaged entry is computed again, and a full or read-only disk only costs time.
    """
    if not capacity():
        return compute()
    path = folder() / (hashlib.sha256((code_digest() + key).encode()).hexdigest() + ".arrays")
    with suppress(OSError, ValueError):
        return _read(path)
    arrays = compute()
    with suppress(OSError):
        _write(path, arrays)
    return arrays


def trim() -> None:
    """If the tally says that the store is full, delete the entries that were used longest ago."""
    tally, blocks = folder() / "tally", capacity() / BLOCK
    with suppress(OSError):
        if tally.stat().st_size > blocks > 0:
            os.truncate(tally, int(KEPT_SHARE * blocks))  # first, so that one process does the work
            _evict(int(KEPT_SHARE * blocks))


def _checksum(path: Path, archive: bytes | memoryview) -> bytes:
    digest = hashlib.sha256(path.name.encode())
    digest.update(archive)
    return digest.digest()


def _read(path: Path) -> Arrays:
    with open(path, "rb") as file:
        checksum, archive = file.read(CHECKSUM_BYTES), file.read()
    if checksum != _checksum(path, archive):
        raise ValueError(f"{path} is damaged")
    with suppress(OSError):
        os.utime(path)
    return dict(np.load(io.BytesIO(archive), allow_pickle=False))


def _write(path: Path, arrays: Arrays) -> None:
    archive = io.BytesIO()
    np.savez(archive, allow_pickle=False, **arrays)
    blocks = _blocks(CHECKSUM_BYTES + archive.getbuffer().nbytes)
    if blocks * BLOCK > KEPT_SHARE * capacity():
        return
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    with suppress(OSError):  # some file systems have no modes
        path.parent.chmod(0o700)
    with open(path.with_name("tally"), "ab", opener=_private) as tally:
        first = not tally.tell()
        tally.write(bytes(blocks))
    if first:
        _evict(int(KEPT_SHARE * capacity() / BLOCK))
    try:
        with open(path, "wb", opener=_private) as file:
            file.writelines([_checksum(path, archive.getbuffer()), archive.getbuffer()])
    except OSError:  # give a full disk its room back
        path.unlink()
    trim()


def _blocks(size: int) -> int:
    return -(-size // BLOCK)


def _evict(room: int) -> None:
    """Keep the latest entries that fit in `room` blocks. Files of other kinds are not touched."""
    entries = []
    for file in list(os.scandir(folder())):
        with suppress(OSError):  # another process may have deleted it
            if _ENTRY.fullmatch(file.name):
                entries.append((file.stat().st_mtime, file.stat().st_size, file.path))
            elif _UNCHECKED.fullmatch(file.name):
                os.unlink(file)
    for _, size, path in sorted(entries, reverse=True):
        room -= _blocks(size)
        if room < 0:
            with suppress(OSError):
                os.unlink(path)
