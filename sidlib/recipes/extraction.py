"""From whatever a caller gives as audio, a path, a recording or samples, to features."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sidlib.arrays import Arrays
from sidlib.errors import InputError
from sidlib.io.audio import resample, valid_audio, valid_rate
from sidlib.io.recordings import Recording
from sidlib.parallel import attempt, parallel_map
from sidlib.recipes.base import Recipe, analyse, features_of

Audio = str | os.PathLike[str] | Recording | np.ndarray | Sequence[float]


class Features(NamedTuple):
    """One recording, as a model's recipe and as its judge describe it."""

    main: Arrays
    judge: Arrays


def as_recording(audio: Audio) -> Recording | None:
    """The recording that a path stands for; None for samples."""
    if isinstance(audio, str | os.PathLike):
        return Recording(Path(audio))
    return audio if isinstance(audio, Recording) else None


def name_of(audio: Audio) -> str:
    """What a message calls it."""
    return str(recording.path) if (recording := as_recording(audio)) else "the audio"


def stream(audio: Audio, *, sr: int, to: int) -> Iterable[np.ndarray]:
    """Blocks at `to` Hz of a file, a recording, or samples at `sr` Hz."""
    if recording := as_recording(audio):
        return recording.stream(to)
    return [resample(valid_audio(audio), sr=valid_rate(sr), to=to)]  # type: ignore[arg-type]


def extract(recipes: Sequence[Recipe], sr: int, audio: Audio) -> Features:
    """A recording's features, by the first and by the last of `recipes`."""
    if recording := as_recording(audio):
        found = [features_of(one, recording) for one in recipes]
    else:
        found = [analyse(one, stream(audio, sr=sr, to=one.sr)) for one in recipes]
    return Features(found[0], found[-1])


def extract_each(
    recipes: Sequence[Recipe], audio: Sequence[Audio], *, sr: int, jobs: int | None
) -> Iterator[Features | InputError]:
    """`extract` in parallel; a bad recording yields its error."""
    work: Callable[[Audio], Features | InputError]
    work = partial(attempt, partial(extract, recipes, valid_rate(sr)))
    return parallel_map(work, audio, jobs=jobs, title="Analysing")


def listed(audio: Any) -> list[Audio]:
    """A list of recordings as it is, and one recording, even a list of samples, as a list."""
    several = isinstance(audio, list | tuple) and not (audio and isinstance(audio[0], Real))
    return list(audio) if several else [audio]


def refuse(complaints: Iterable[object]) -> None:
    """Raise all the complaints as one error, if there are any."""
    if lines := list(map(str, complaints)):
        raise InputError("\n".join(lines))
