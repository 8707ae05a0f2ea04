"""A size-bounded store of features, keyed on content, settings and code."""

import hashlib
import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path
from zipfile import BadZipFile

import av
import numpy as np
import scipy
import soxr
from platformdirs import user_cache_path

from sidlib.arrays import Arrays
from sidlib.errors import InputError
from sidlib.io.files import atomic

DEFAULT_MEGABYTES = 2000
NOT_FEATURE_CODE = ("_book", "book", "cli", "corpora", "evaluation", "experiments", "training")
ABANDONED_SECONDS = 3600  # a scratch file this old belongs to a process that was killed

_written = 0  # bytes that this process has stored since it last trimmed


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
    root = Path(__file__).parents[1]
    digest = hashlib.sha256(repr([each.__version__ for each in (av, np, scipy, soxr)]).encode())
    parts = [part for part in root.iterdir() if part.name not in NOT_FEATURE_CODE]
    for path in sorted(chain(parts, *(part.rglob("*") for part in parts))):
        if path.suffix in (".py", ".npz"):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def cached(key: str, compute: Callable[[], Arrays]) -> Arrays:
    """Return the arrays stored under `key` by this code, computing them if there are none.

    A damaged entry is computed again, and a full or read-only disk only costs time.
    """
    global _written
    if not capacity():
        return compute()
    path = folder() / (hashlib.sha256((code_digest() + key).encode()).hexdigest() + ".npz")
    with suppress(OSError, ValueError, EOFError, BadZipFile), open(path, "rb") as stored:
        arrays = dict(np.load(stored))
        with suppress(OSError):
            os.utime(path)
        return arrays
    arrays = compute()
    with suppress(OSError, InputError), atomic(path) as scratch, open(scratch, "wb") as file:
        np.savez(file, allow_pickle=False, **arrays)
        _written += file.tell()
    if _written > capacity() / 50:  # so that the bound holds during a long run, and on workers
        trim()
    return arrays


def trim() -> None:
    """Delete the least recently used features beyond the capacity, and abandoned scratch files."""
    global _written
    _written, room, entries = 0, capacity(), []
    for path in folder().glob("*") if room else ():
        with suppress(OSError):  # another process may be trimming too
            status = path.stat()
            if path.suffix == ".npz" and len(path.stem) == 64:
                entries.append((status.st_mtime, status.st_size, path))
            elif path.suffix == ".part" and time.time() - status.st_mtime > ABANDONED_SECONDS:
                path.unlink()
    for _, size, path in sorted(entries, reverse=True):
        room -= size
        if room < 0:
            with suppress(OSError):
                path.unlink()
