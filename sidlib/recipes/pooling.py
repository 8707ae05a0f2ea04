"""Averaging a voiceprint's rows of features into fewer."""

import numpy as np

from sidlib.arrays import Arrays


def equal_parts(seconds: np.ndarray, count: int) -> np.ndarray:
    """Divide consecutive rows into at most `count` parts of about equal `seconds`.

    Returns a matrix of flags, (parts, rows).
    """
    middles = (seconds.cumsum() - seconds / 2) / (seconds.sum() + 1e-9)
    part = np.minimum(middles * count, count - 1).astype(int)
    return np.unique(part)[:, None] == part


def pooled(features: Arrays, rows: int = 1) -> Arrays:
    """Features with at most so many rows in each band: seconds add up, and vectors are averaged."""
    found = {}
    for name, array in features.items():
        band, _, part = name.rpartition("/")
        if name == "sketch" or len(array) <= (rows if band else 1):
            found[name] = array
        elif not band:
            found[name] = array.sum(keepdims=True)
        else:
            seconds = features[f"{band}/seconds"]
            weights = equal_parts(seconds, rows) * seconds
            total = weights.sum(axis=1)
            if part == "seconds":
                found[name] = total
            else:
                mean = np.tensordot(weights / (total[:, None] + 1e-9), array.astype("f"), axes=1)
                found[name] = mean.astype(array.dtype)
    return found
