"""Measures of closed-set identification."""

import numpy as np
from numpy.typing import ArrayLike


def balanced_accuracy(truth: ArrayLike, predicted: ArrayLike) -> float:
    """The mean, over the true classes, of the share of each that was predicted."""
    truth, predicted = np.asarray(truth), np.asarray(predicted)
    return float(np.mean([np.mean(predicted[truth == name] == name) for name in np.unique(truth)]))


def confusions(truth: ArrayLike, predicted: ArrayLike, classes: int) -> np.ndarray:
    """Counts of class indices, (true, predicted)."""
    cells = np.asarray(truth, dtype=int) * classes + np.asarray(predicted, dtype=int)
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)
