"""What a recipe is, and the one path from a recording to its features."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from sidlib.arrays import Arrays
from sidlib.errors import InputError
from sidlib.io import cache
from sidlib.io.audio import rebuffer, rms
from sidlib.io.recordings import Recording
from sidlib.parallel import parallel_map, thread_map

MIN_SECONDS = 0.25
LEVEL = 0.1  # every piece is brought to this RMS, so that no recipe hears the volume


class Example(NamedTuple):
    """One training recording: its features, its voice's index, its group and its words."""

    features: Arrays
    voice: int
    group: str
    text: str = ""


@dataclass(frozen=True)
class Recipe(ABC):
    """A front end joined to a back end. The fields are its settings.

    Settings are numbers, strings, booleans or `Weights`, so that they can be saved and can key
    the cache. What a recipe learns is plain arrays. A model keeps its examples, and enrols a new
    voice by fitting again, so features should be compact.
    """

    kind: ClassVar[Literal["song", "speech"]]
    min_voices: ClassVar[int] = 1
    piece_seconds: ClassVar[int] = 240  # longer audio is analysed in pieces, to bound memory

    sr: int = 16000

    @abstractmethod
    def extract(self, audio: np.ndarray) -> Arrays:
        """Features of mono audio at `sr` Hz, finite even on silence.

        The pieces of a long recording are joined along each array's first axis.
        """

    @abstractmethod
    def fit(self, examples: Sequence[Example]) -> Arrays:
        """Learn voices 0 ... V - 1, each of which has at least one example."""

    @abstractmethod
    def score(self, state: Arrays, features: Arrays, text: str = "") -> np.ndarray:
        """One score per voice, (V,). Higher is likelier, and scores compare across recordings."""

    def says(self, state: Arrays, features: Arrays, voice: int, text: str) -> bool:
        """Whether the recording holds the prompted words."""
        raise InputError(
            "this recipe cannot check words; train bsat, mfdwc or best-basis with text"
        )

    def front_end(self) -> str:
        """Names the settings that `extract` depends on; recipes that agree share features."""
        return repr(self)


def analyse(recipe: Recipe, blocks: Iterable[np.ndarray], *, name: str = "the audio") -> Arrays:
    """Features of a signal that arrives in blocks at the recipe's rate; `[audio]` will do."""
    cut = rebuffer(blocks, recipe.piece_seconds * recipe.sr)
    long = (piece for piece in cut if len(piece) >= MIN_SECONDS * recipe.sr)
    pieces = list(
        thread_map(lambda piece: recipe.extract(piece * np.float32(LEVEL / rms(piece))), long)
    )
    if not pieces:
        raise InputError(f"{name}: too short; at least {MIN_SECONDS} s of audio are needed")
    return join(pieces)


def join(pieces: Sequence[Arrays]) -> Arrays:
    """The features of several stretches of audio, as if they were one."""
    return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}


def features_of(recipe: Recipe, recording: Recording) -> Arrays:
    """A recording's features, from the cache if they are there."""
    return cache.cached(
        recipe.front_end() + recording.fingerprint(),
        lambda: analyse(recipe, recording.stream(recipe.sr), name=str(recording.path)),
    )


def features_of_all(
    recipe: Recipe, recordings: Sequence[Recording], *, jobs: int | None = None
) -> list[Arrays]:
    """Each recording's features, computed in parallel."""
    features = list(
        parallel_map(partial(features_of, recipe), recordings, jobs=jobs, title="Analysing")
    )
    cache.trim()
    return features


def examples_of(
    recordings: Sequence[Recording], features: Sequence[Arrays], voices: Sequence[str]
) -> list[Example]:
    """Pair recordings with their features, numbering the voices by their place in `voices`."""
    index = {name: number for number, name in enumerate(voices)}
    return [
        Example(arrays, index[recording.label], recording.group, recording.text)
        for recording, arrays in zip(recordings, features, strict=True)
    ]
