"""Training a recipe on some recordings and scoring others."""

from collections.abc import Iterable, Sequence

import numpy as np

from sidlib.arrays import Arrays
from sidlib.io.recordings import Recording
from sidlib.recipes.base import Recipe, examples_of


def fixed_split(recordings: Sequence[Recording]) -> list[tuple[np.ndarray, np.ndarray]]:
    """The one (train, test) pair of indices that the recordings' `split` fields give."""
    split = np.array([recording.split for recording in recordings])
    return [(np.flatnonzero(split == "train"), np.flatnonzero(split == "test"))]


def identification_trials(
    recipe: Recipe,
    recordings: Sequence[Recording],
    features: Sequence[Arrays],
    splits: Iterable[tuple[np.ndarray, np.ndarray]],
) -> Arrays:
    """Fit on each split's training part, and score its test part against every voice.

    Returns
    -------
    dict
        "voices", the sorted names; and per trial "scores", (trials, voices), "truth", the true
        voice's index, "index", the recording's, "group" and "fold". A voice that is missing from
        a training part scores minus infinity there.
    """
    voices = sorted({recording.label for recording in recordings})
    rows, tested = [], []
    for fold, (train, test) in enumerate(splits):
        known = sorted({recordings[i].label for i in train})
        examples = examples_of([recordings[i] for i in train], [features[i] for i in train], known)
        state = recipe.fit(examples)
        scores = np.full((len(test), len(voices)), -np.inf, np.float32)
        for row, i in zip(scores, test, strict=True):
            row[np.searchsorted(voices, known)] = recipe.score(state, features[i])
        rows.append(scores)
        tested += [(i, fold) for i in test]
    index, folds = np.array(tested).T
    return {
        "voices": np.array(voices),
        "scores": np.concatenate(rows),
        "truth": np.searchsorted(voices, [recordings[i].label for i in index]),
        "index": index,
        "group": np.array([recordings[i].group for i in index]),
        "fold": folds,
    }


def correct(trials: Arrays) -> np.ndarray:
    """Whether each trial's top score is the true voice's."""
    return trials["scores"].argmax(axis=1) == trials["truth"]


def per_group(trials: Arrays) -> Arrays:
    """One trial per song, scored by the mean of its excerpts' scores."""
    groups, first = np.unique(trials["group"], return_index=True)
    scores = np.stack([trials["scores"][trials["group"] == group].mean(axis=0) for group in groups])
    return {"scores": scores, "truth": trials["truth"][first], "group": groups}
