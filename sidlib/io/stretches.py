"""Reading a stretch of a file, sample for sample as if the whole had been read and sliced.

Seeking is not exact: decoders, the downmix and the resampler all remember what came before. So a
file is decoded from its start, and one that is asked for again is kept in a temporary file.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from sidlib.errors import InputError
from sidlib.io.audio import stream_audio, valid_rate

SHORT_SECONDS = 600  # a longer stretch is decoded anew, in bounded memory
FILES_KEPT = 4


def version(path: str | Path) -> tuple[int, ...]:
    """Numbers that tell a file from others, and that change when it is written."""
    try:
        status = os.stat(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@dataclass
class _Memo:
    asked: bool = False
    reach: int = 0  # the samples that were asked of `_spool`
    samples: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))


@lru_cache(FILES_KEPT)
def _memo(*key: object) -> _Memo:
    return _Memo()


def stream_stretch(
    path: str | Path, *, sr: int, channel: int | None, start: float, duration: float | None
) -> Iterator[np.ndarray]:
    """Yield `duration` seconds from `start` on, or as many as there are, in mono blocks."""
    sr = valid_rate(sr, lowest=1)
    if not (0 <= start < 1e12 and (duration is None or duration * sr > 0.5)):
        raise InputError(
            f"{path}: a start of {start} s and a duration of {duration} s hold no sound"
        )
    first = round(start * sr)
    end = first + round(min(duration or 1e12, 1e12) * sr)
    if end - first <= SHORT_SECONDS * sr:
        memo = _memo(str(path), version(path), sr, channel)
        if memo.asked and memo.reach < end:
            memo.reach = 2 * end
            with suppress(OSError):  # a full disk only costs time
                memo.samples = _spool(stream_audio(path, sr=sr, channel=channel), memo.reach)
        memo.asked = True
        if len(kept := memo.samples[first:end]) == end - first:
            yield np.array(kept)
            return
    done = 0
    for block in stream_audio(path, sr=sr, channel=channel):
        if len(inside := block[max(0, first - done) : end - done]):
            yield inside
        done += len(block)
        if done >= end:
            return
    if done <= first:
        raise InputError(f"{path}: is {done / sr:.2f} s long, so nothing starts at {start:g} s")


def _spool(blocks: Iterator[np.ndarray], samples: int) -> np.ndarray:
    """At least the first `samples` of a stream, if it has them, mapped from a temporary file."""
    with TemporaryFile() as file:
        with suppress(InputError):  # the stretch that meets the damage will report it
            for block in blocks:
                file.write(block.tobytes())
                if (samples := samples - len(block)) <= 0:
                    break
        return np.memmap(file, np.float32, "r") if file.tell() else np.zeros(0, np.float32)
