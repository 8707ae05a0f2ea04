"""A size-bounded store of features, keyed on content, settings and code."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from sidlib.files import atomic

Arrays = dict[str, np.ndarray]
DEFAULT_MEGABYTES = 2000
NOT_FEATURE_CODE = ("_book", "book", "cli", "corpora", "evaluation", "experiments", "training")


def folder() -> Path:
    """Where features are kept: $SIDLIB_CACHE, else the user's cache."""
    return Path(os.environ.get("SIDLIB_CACHE") or user_cache_path("sidlib")) / "features"


@cache
def code_digest() -> str:
    """A digest of all the source that can shape a feature."""
    root = Path(__file__).parent
    digest = hashlib.sha256(np.__version__.encode())
    for path in sorted(root.rglob("*.py")):
        if path.relative_to(root).parts[0] not in NOT_FEATURE_CODE:
            digest.update(path.read_bytes())
    return digest.hexdigest()


def cached(key: str, compute: Callable[[], Arrays]) -> Arrays:
    """Return the arrays stored under `key` by this code, computing them if there are none."""
    path = folder() / (hashlib.sha256((code_digest() + key).encode()).hexdigest() + ".npz")
    with suppress(OSError), np.load(path) as stored:
        path.touch()
        return dict(stored)
    arrays = compute()
    with suppress(OSError), atomic(path) as scratch, open(scratch, "wb") as file:
        np.savez(file, allow_pickle=False, **arrays)
    return arrays


def trim() -> None:
    """Delete the least recently used features beyond $SIDLIB_CACHE_MB."""
    room = float(os.environ.get("SIDLIB_CACHE_MB", DEFAULT_MEGABYTES)) * 1e6
    with suppress(OSError):
        entries = [(path.stat(), path) for path in folder().glob("*.npz")]
        for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            room -= status.st_size
            if room < 0:
                path.unlink()
