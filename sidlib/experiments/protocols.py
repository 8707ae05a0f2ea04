"""The three identification protocols for any recipe, with their audio analysed once."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sidlib.arrays import Arrays, nest
from sidlib.corpora import emotify, librispeech, mir1k
from sidlib.experiments.maddage_singers import album_folds
from sidlib.experiments.trials import fixed_split
from sidlib.io.recordings import Recording
from sidlib.io.weights import Weights
from sidlib.parallel import parallel_map
from sidlib.recipes.base import Example, Recipe, analyse, join

Channel = Callable[[np.ndarray], np.ndarray]


class Heard(NamedTuple):
    """A stretch of audio as a recipe's features, with its voice and its song or chapter."""

    label: str
    group: str
    features: Arrays


class Fold(NamedTuple):
    """A recipe, what it trains on, and its tests by unit, such as "clip" and "song"."""

    recipe: Recipe
    train: list[Heard]
    tests: dict[str, list[Heard]]

    def fit(self, voices: Sequence[str]) -> Arrays:
        """Enrol `voices`, in that order."""
        own = (one for one in self.train if one.label in voices)
        return self.recipe.fit(
            [Example(one.features, voices.index(one.label), one.group) for one in own]
        )


def fold_separator(fold: int) -> Weights:
    """A separator trained like the shipped one, but without one fold of MIR-1K's singers.

    If its file is not among the results it is trained, which takes about ten minutes.
    """
    path = Path(mir1k.__file__).with_name("separators") / f"separator-{fold}.npz"
    if not path.exists():
        from sidlib.training import separator

        separator.fit(separator.gather(mir1k.SINGER_FOLDS[fold])).save(path)
    return Weights.load(path)


def _hear(recipe: Recipe, channel: Channel, recording: Recording) -> Heard:
    audio = channel(recording.load(recipe.sr))
    return Heard(recording.label, recording.group, analyse(recipe, [audio]))


def hear(
    recipe: Recipe,
    recordings: Sequence[Recording],
    *,
    channel: Channel = np.asarray,
    jobs: int | None = None,
) -> list[Heard]:
    """Analyse recordings, each passed through `channel` first."""
    return list(
        parallel_map(partial(_hear, recipe, channel), recordings, jobs=jobs, title="Analysing")
    )


def whole(clips: Sequence[Heard]) -> list[Heard]:
    """Join each group's clips."""
    labels = {clip.group: clip.label for clip in clips}
    return [
        Heard(label, group, join([clip.features for clip in clips if clip.group == group]))
        for group, label in labels.items()
    ]


def song_fold(recipe: Recipe, train: list[Heard], clips: list[Heard]) -> Fold:
    """A fold that tests both clips and the songs that they add up to."""
    return Fold(recipe, train, {"clip": clips, "song": whole(clips)})


def mir1k_18(recipe_with: Callable[[Weights], Recipe], *, jobs: int | None = None) -> list[Fold]:
    """`mir1k-18` for a recipe made from a separator's weights.

    Each singer is tested with the separator that has not heard them. That one separator also
    prepares all 18 singers' training audio, so its traces cannot hint at the answer.
    """
    clips, folds = mir1k.mir1k_18(), []
    for number, singers in enumerate(mir1k.SINGER_FOLDS):
        recipe = recipe_with(fold_separator(number))
        train = [clip for clip in clips if clip.split == "train"]
        test = [clip for clip in clips if clip.split == "test" and clip.label in singers]
        folds.append(
            song_fold(recipe, hear(recipe, train, jobs=jobs), hear(recipe, test, jobs=jobs))
        )
    return folds


def _excerpts(recipe: Recipe, song: Recording) -> list[Heard]:
    cuts = emotify.cut(song, song.load(recipe.sr), recipe.sr)
    return [Heard(song.label, song.group, analyse(recipe, [cut])) for cut in cuts]


def emotify_8(recipe: Recipe, *, jobs: int | None = None) -> tuple[list[Fold], list[Fold]]:
    """`emotify-8` with songs held out, and with albums held out."""
    songs = emotify.songs()
    heard = list(parallel_map(partial(_excerpts, recipe), songs, jobs=jobs, title="Analysing"))

    def fold(*split: np.ndarray) -> Fold:
        return song_fold(recipe, *([cut for i in part for cut in heard[i]] for part in split))

    return (
        [fold(*split) for split in fixed_split(songs)],
        [fold(*split) for split in album_folds(songs)],
    )


def _enrolment(recipe: Recipe, chapter: Sequence[Recording]) -> Heard:
    audio = librispeech.opening(chapter, librispeech.ENROL_SECONDS, sr=recipe.sr)
    return Heard(chapter[0].label, chapter[0].group, analyse(recipe, [audio]))


def _tests(recipe: Recipe, channel: Channel, chapter: Sequence[Recording]) -> list[Heard]:
    cuts = map(channel, librispeech.tests(chapter, sr=recipe.sr))
    return [Heard(chapter[0].label, chapter[0].group, analyse(recipe, [cut])) for cut in cuts]


def librispeech_29(
    recipe: Recipe, *, channel: Channel = np.asarray, jobs: int | None = None
) -> list[Fold]:
    """`librispeech-29` with 4 s tests, which pass through `channel`."""
    protocol = librispeech.librispeech_29()
    train = list(parallel_map(partial(_enrolment, recipe), protocol.enrol, jobs=jobs))
    tests = parallel_map(
        partial(_tests, recipe, channel), protocol.test, jobs=jobs, title="Analysing"
    )
    return [Fold(recipe, train, {"clip": [cut for chapter in tests for cut in chapter]})]


def voices_of(folds: Sequence[Fold]) -> list[str]:
    """The enrolled voices' names, sorted."""
    return sorted({one.label for one in folds[0].train})


def closed_set(folds: Sequence[Fold]) -> Arrays:
    """Enrol every voice and score every test.

    Returns
    -------
    dict
        For each unit, "UNIT/scores", (tests, voices); "UNIT/truth", the true voice's index; and
        "UNIT/group".
    """
    voices = voices_of(folds)
    states = [fold.fit(voices) for fold in folds]

    def tested(unit: str) -> Iterator[tuple[np.ndarray, int, str]]:
        for fold, state in zip(folds, states, strict=True):
            for test in fold.tests[unit]:
                scores = fold.recipe.score(state, test.features).astype(np.float32)
                yield scores, voices.index(test.label), test.group

    arrays: Arrays = {}
    for unit in folds[0].tests:
        columns = map(np.array, zip(*tested(unit), strict=True))
        arrays |= nest(unit, dict(zip(("scores", "truth", "group"), columns, strict=True)))
    return arrays
