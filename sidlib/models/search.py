"""Choosing a classifier's settings inside its training data, with groups held out."""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from sidlib.models.projection import Projection, fit_projection
from sidlib.models.splits import group_folds


class Classifier(Protocol):
    """Anything that scores examples against classes."""

    def scores(self, features: np.ndarray) -> np.ndarray:
        """(examples, D) to (examples, classes)."""


Setting = TypeVar("Setting")
Fitted = TypeVar("Fitted", bound=Classifier)


class Choice(NamedTuple, Generic[Setting, Fitted]):
    """The winning setting, its accuracy in the inner folds, and its fit to all the data."""

    setting: Setting
    accuracy: float
    projection: Projection
    classifier: Fitted


def nested_search(
    features: np.ndarray,
    labels: np.ndarray,
    groups: np.ndarray,
    *,
    fit: Callable[[np.ndarray, np.ndarray, Sequence[Setting]], Iterable[Fitted]],
    settings: Sequence[Setting],
    project: Callable[[np.ndarray], Projection] = fit_projection,
    folds: int = 3,
) -> Choice[Setting, Fitted]:
    """Choose a setting by cross-validation, and fit it to all the examples.

    Parameters
    ----------
    features : shape (examples, D)
    labels, groups : shape (examples,)
        Classes numbered from 0, and each example's song. No fold divides a group.
    fit
        Takes features, labels and settings, and gives one classifier per setting, so that it
        can share work between them.
    settings
        The candidates. The first wins a tie, and so also wins if no class has two groups.
    project
        Learns the scaling and PCA, afresh in every fold.
    folds
        The number of inner folds.
    """
    hits, trials = np.zeros(len(settings)), 0
    for train, test in group_folds(labels, groups, folds=folds):
        known, numbered = np.unique(labels[train], return_inverse=True)
        test = test[np.isin(labels[test], known)]
        if len(known) < 2 or not len(test):
            continue
        projection = project(features[train])
        held_out = projection(features[test])
        hits += [
            np.sum(known[classifier.scores(held_out).argmax(axis=1)] == labels[test])
            for classifier in fit(projection(features[train]), numbered, settings)
        ]
        trials += len(test)
    best, projection = settings[int(hits.argmax())], project(features)
    (classifier,) = fit(projection(features), labels, [best])
    return Choice(best, float(hits.max() / max(trials, 1)), projection, classifier)
