"""Standardisation followed by principal component analysis."""

from typing import NamedTuple

import numpy as np

LIMIT = 6.0  # in standard deviations: a column that barely varied in training cannot take over


class Projection(NamedTuple):
    """Each column's mean and deviation, (D,), and the principal axes that are kept, (D, kept)."""

    mean: np.ndarray
    scale: np.ndarray
    axes: np.ndarray

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """Project (examples, D) to (examples, kept)."""
        return np.clip((features - self.mean) / self.scale, -LIMIT, LIMIT) @ self.axes


def fit_projection(features: np.ndarray, *, variance: float = 0.9999) -> Projection:
    """Standardise (examples, D), and keep the fewest axes that hold this share of the variance."""
    features = np.asarray(features, np.float64)
    mean, deviation = features.mean(axis=0), features.std(axis=0)
    scale = np.where(deviation > 1e-9 * np.abs(mean), deviation, 1)
    _, values, axes = np.linalg.svd((features - mean) / scale, full_matrices=False)
    held = np.cumsum(values**2)
    return Projection(mean, scale, axes[: 1 + np.searchsorted(held, variance * held[-1])].T)
