"""Classification with one Gaussian mixture per class."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from sidlib.errors import InputError
from sidlib.models.gmm import Mixture, fit_mixture


class GmmSetting(NamedTuple):
    """Gaussians per class, "diag" or "full" covariances, and a variance added to every axis.

    The `ridge` keeps a class with fewer examples than dimensions from collapsing onto them.
    """

    components: int = 1
    covariance: str = "full"
    ridge: float = 1.0


# What the nested search tries on standardised features, the safest guess first.
GMM_GRID = tuple(
    GmmSetting(components, covariance, ridge)
    for components in (1, 2)
    for covariance in ("full", "diag")
    for ridge in (1.0, 0.1, 0.01)
)


class ClassMixtures(NamedTuple):
    """The fields of every class's `Mixture`, joined, and the class that owns each Gaussian."""

    weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray
    owners: np.ndarray

    def scores(self, features: np.ndarray) -> np.ndarray:
        """Log-likelihoods of (examples, D): (examples, classes)."""
        members = (self.owners == own for own in range(self.owners.max() + 1))
        mixtures = (Mixture(self.weights[m], self.means[m], self.covariances[m]) for m in members)
        return np.column_stack([mixture.log_likelihood(features) for mixture in mixtures])


def fit_class_mixtures(
    features: np.ndarray, labels: np.ndarray, settings: Sequence[GmmSetting], *, seed: int = 0
) -> Iterator[ClassMixtures]:
    """Yield a classifier for each setting, from (examples, D) and classes numbered from 0.

    EM runs once for neighbouring settings that differ only in their ridge.
    """
    if not all(one.components >= 1 and one.ridge >= 0 for one in settings):
        raise InputError("a mixture needs at least one component, and a ridge of at least 0")
    for (components, covariance), alike in groupby(settings, lambda one: one[:2]):
        mixtures = [
            fit_mixture(features[labels == own], components, covariance=covariance, seed=seed)
            for own in range(labels.max() + 1)
        ]
        owners = np.repeat(np.arange(len(mixtures)), [len(one.weights) for one in mixtures])
        weights, means, covariances = map(np.concatenate, zip(*mixtures, strict=True))
        unit = np.eye(features.shape[1]) if covariance == "full" else 1
        for setting in alike:
            yield ClassMixtures(weights, means, covariances + setting.ridge * unit, owners)
