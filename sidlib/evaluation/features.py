"""The features of a protocol's segments: each sound is read once, and analysed once a front end."""

from collections.abc import Callable, Iterable
from functools import cache, partial

import numpy as np

from sidlib.arrays import Arrays
from sidlib.errors import InputError
from sidlib.evaluation.protocol import Segment
from sidlib.parallel import attempt, parallel_map
from sidlib.recipes.base import Recipe, cached_features

STREAMED_SECONDS = 600  # a recording that may be longer is read again for each front end


def _extract(task: tuple[Segment, list[Recipe]]) -> list[Arrays]:
    segment, recipes = task
    whole, loaded = segment.plain, cache(lambda sr: [segment.load(sr)])
    blocks: Callable[[int], Iterable[np.ndarray]] = loaded
    if whole and (whole.duration or np.inf) > STREAMED_SECONDS and not whole.mix:
        blocks = whole.stream
    about = segment.fingerprint(), blocks, str(segment.recordings[0].path)
    return [cached_features(recipe, *about) for recipe in recipes]


class FeatureStore:
    """Features in memory. Pass one store to several runs, and they share what they can.

    Attributes
    ----------
    errors
        Why a sound could not be analysed, by its `Segment.sound`.
    """

    def __init__(self) -> None:
        self._features: dict[tuple[str, Segment], Arrays] = {}
        self._recipes: dict[str, Recipe] = {}  # kept alive, since a front end may name an id
        self.errors: dict[Segment, InputError] = {}

    def add(
        self, wanted: Iterable[tuple[Recipe, Iterable[Segment]]], *, jobs: int | None = None
    ) -> None:
        """Analyse, in parallel, whatever is still missing for these recipes and segments."""
        missing: dict[Segment, dict[str, Recipe]] = {}
        for recipe, segments in wanted:
            self._recipes.setdefault(front_end := recipe.front_end(), recipe)
            for sound in (segment.sound for segment in segments):
                if (front_end, sound) not in self._features and sound not in self.errors:
                    missing.setdefault(sound, {})[front_end] = recipe
        sounds = sorted(missing, key=lambda sound: str(sound.recordings[0].path))
        tasks = [(sound, list(missing[sound].values())) for sound in sounds]
        results = parallel_map(partial(attempt, _extract), tasks, jobs=jobs, title="Analysing")
        for sound, result in zip(sounds, results, strict=True):
            if isinstance(result, InputError):
                self.errors[sound] = result
            else:
                keys = ((front_end, sound) for front_end in missing[sound])
                self._features.update(zip(keys, result, strict=True))

    def get(self, recipe: Recipe, segments: Iterable[Segment]) -> list[Arrays]:
        """The features that `add` computed."""
        front_end = recipe.front_end()
        return [self._features[front_end, segment.sound] for segment in segments]
