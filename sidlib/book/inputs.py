"""A chapter's ``audio`` parameter: the book's own example, or a stretch of the reader's file."""

from pathlib import Path

import numpy as np

from sidlib.book import live
from sidlib.errors import InputError
from sidlib.io.audio import load_audio
from sidlib.io.recordings import Recording


def _loudest(samples: np.ndarray, length: int, step: int) -> int:
    """Where the stretch of `length` samples with the most energy starts, to within `step`."""
    if len(samples) < length + step:
        return 0
    blocks = samples[: len(samples) // step * step].reshape(-1, step)
    energy = np.einsum("ij,ij->i", blocks, blocks)
    return step * int(np.convolve(energy, np.ones(-(-length // step)), "valid").argmax())


def excerpt(
    audio: str | Path | None,
    example: Recording,
    *,
    seconds: float,
    start: float | None = None,
    sr: int = 16000,
    shortest: float | None = None,
) -> tuple[np.ndarray, Recording | str]:
    """Return mono samples for a chapter to work on, and their ``source`` for `listen`.

    Parameters
    ----------
    audio, example
        The reader's file, in any format. If it is empty, the starter recording `example` is used.
    seconds, start
        The stretch to take. By default it is the example's first, or the file's loudest.
    shortest
        A stretch shorter than this is repeated to reach it. By default it is `seconds`.
    """
    if not seconds > 0 or (start is not None and not start >= 0):
        raise InputError(f"expected seconds above 0 and a start from 0, got {seconds} and {start}")
    path = Path(str(audio)).expanduser().absolute() if audio else example.path
    whole = load_audio(path, sr) if audio else example.load(sr)
    length = round(seconds * sr)
    first = (
        _loudest(whole, length, sr // 10) if audio and start is None else round((start or 0) * sr)
    )
    samples = whole[first : first + length]
    if not samples.size:
        raise InputError(f"{path}: lasts {len(whole) / sr:.1f} s, so cannot start at {start} s")
    span = f"from {first / sr:.1f} s to {(first + len(samples)) / sr:.1f} s"
    if not samples.any():
        raise InputError(f"{path}: is silent {span}")
    needed = length if shortest is None else min(length, round(shortest * sr))
    if len(samples) < needed:
        samples = np.resize(samples, needed)
        span += f", repeated to last {needed / sr:g} s"
    if not audio:
        return samples, example
    live.note(f"This run uses {path.name}, {span}. The text was written for the book's example.")
    return samples, f"From your file {path.name}."
