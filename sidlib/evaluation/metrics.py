"""Measures of separation and of closed-set identification."""

import numpy as np
from numpy.typing import ArrayLike


def sdr(estimate: np.ndarray, reference: np.ndarray) -> float:
    """Signal-to-distortion ratio in dB, forgiving a gain and nothing else (Huang et al. 2012)."""
    estimate, reference = estimate.astype(np.float64), reference.astype(np.float64)
    target = reference * (estimate @ reference) / (reference @ reference)
    error = estimate - target
    return float(10 * np.log10((target @ target + 1e-30) / (error @ error + 1e-30)))


def nsdr(estimate: np.ndarray, reference: np.ndarray, mixture: np.ndarray) -> float:
    """The gain in SDR over the mixture's, in dB. Its length-weighted mean is the GNSDR."""
    return sdr(estimate, reference) - sdr(mixture, reference)


def balanced_accuracy(truth: ArrayLike, predicted: ArrayLike) -> float:
    """The mean, over the true classes, of the share of each that was predicted."""
    truth, predicted = np.asarray(truth), np.asarray(predicted)
    return float(np.mean([np.mean(predicted[truth == name] == name) for name in np.unique(truth)]))


def confusions(truth: ArrayLike, predicted: ArrayLike, classes: int) -> np.ndarray:
    """Counts of class indices, (true, predicted)."""
    cells = np.asarray(truth, dtype=int) * classes + np.asarray(predicted, dtype=int)
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)
