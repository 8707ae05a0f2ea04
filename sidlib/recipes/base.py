"""What a recipe is, and the one path from a recording to its features."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from sidlib.arrays import Arrays
from sidlib.errors import InputError
from sidlib.features.trimming import trim
from sidlib.io import cache
from sidlib.io.audio import rebuffer, rms
from sidlib.io.recordings import Recording
from sidlib.io.weights import Weights
from sidlib.parallel import thread_map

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
    the cache. What a recipe learns is plain arrays. A model keeps its examples, as `condense`
    leaves them, and enrols a new voice by `refit`; so features should be compact.
    """

    kind: ClassVar[Literal["song", "speech"]]
    min_voices: ClassVar[int] = 1
    piece_seconds: ClassVar[int] = 240  # longer audio is analysed in pieces, to bound memory
    cached: ClassVar[bool] = True  # whether its features may be kept on disk
    uses_background: ClassVar[bool] = False  # whether `fit_beside` does more than `fit`
    oracle: ClassVar[bool] = False  # a deliberate leak: `run` adds "truth" to a test's features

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

    def fit_beside(self, examples: Sequence[Example], background: Sequence[Arrays]) -> Arrays:
        """`fit`, where a protocol also offers the features of other people."""
        return self.fit(examples)

    def condense(self, examples: Sequence[Example]) -> list[Example]:
        """What a model keeps of its examples; `fit` must learn the same from it."""
        return list(examples)

    def refit(self, state: Arrays, examples: Sequence[Example], changed: Collection[int]) -> Arrays:
        """`fit`, given the `state` from before the `changed` voices were added or added to."""
        return self.fit(examples)

    def for_tests(self, state: Arrays) -> "Recipe":
        """A recipe that extracts only what `score` needs with this state."""
        return self

    def trials(self, state: Arrays, features: Arrays, text: str = "") -> Arrays:
        """The "score" for each voice, and any other arrays of V rows for `run` to keep."""
        return {"score": self.score(state, features, text)}

    def trained(self) -> list[Weights]:
        """The trained files that it rests on, its inner recipes' included."""
        settings = vars(self).values()
        inner = [file for one in settings if isinstance(one, Recipe) for file in one.trained()]
        return [one for one in settings if isinstance(one, Weights)] + inner

    def says(self, state: Arrays, features: Arrays, voice: int, text: str) -> bool:
        """Whether the recording holds the prompted words."""
        raise InputError(
            "this recipe cannot check words; train bsat, mfdwc or best-basis with text"
        )

    def front_end(self) -> str:
        """Names the settings that `extract` depends on; recipes that agree share features."""
        return repr(self)


def analyse(recipe: Recipe, blocks: Iterable[np.ndarray], *, name: str = "the audio") -> Arrays:
    """Features of a signal that arrives in blocks at the recipe's rate; `[audio]` will do.

    What surrounds the voice is trimmed away first, and each piece is then brought to one level.
    """

    def extract(piece: np.ndarray) -> Arrays:
        return recipe.extract(piece * np.float32(LEVEL / rms(piece)))

    trimmed = trim(blocks, sr=recipe.sr, song=recipe.kind == "song")
    cut = rebuffer(trimmed, recipe.piece_seconds * recipe.sr)
    pieces = list(thread_map(extract, (one for one in cut if len(one) >= MIN_SECONDS * recipe.sr)))
    if not pieces:
        raise InputError(f"{name}: too short; at least {MIN_SECONDS} s of audio are needed")
    return join(pieces)


def join(pieces: Sequence[Arrays]) -> Arrays:
    """The features of several stretches of audio, as if they were one."""
    return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}


def cached_features(
    recipe: Recipe, fingerprint: str, blocks: Callable[[int], Iterable[np.ndarray]], name: str
) -> Arrays:
    """The features of the sound with this fingerprint, which `blocks` gives at any rate."""

    def compute() -> Arrays:
        return analyse(recipe, blocks(recipe.sr), name=name)

    return cache.cached(recipe.front_end() + fingerprint, compute) if recipe.cached else compute()


def features_of(recipe: Recipe, recording: Recording) -> Arrays:
    """A recording's features, from the cache if they are there."""
    return cached_features(recipe, recording.fingerprint(), recording.stream, str(recording.path))


def examples_of(
    recordings: Sequence[Recording], features: Sequence[Arrays], voices: Sequence[str]
) -> list[Example]:
    """Pair recordings with their features, numbering the voices by their place in `voices`."""
    index = {name: number for number, name in enumerate(voices)}
    return [
        Example(arrays, index[recording.label], recording.group, recording.text)
        for recording, arrays in zip(recordings, features, strict=True)
    ]
