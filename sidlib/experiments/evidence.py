"""Turning two systems' results into `Evidence` on a claim."""

import numpy as np
from numpy.typing import ArrayLike

from sidlib.experiments.verdicts import Evidence
from sidlib.metrics.intervals import Interval, mean_interval


def paired(
    name: str,
    ours: ArrayLike,
    rival: ArrayLike,
    units: np.ndarray,
    *,
    resampled: str = "voices",
    spec: str = ".1%",
    weights: ArrayLike = 1.0,
) -> Evidence:
    """The lead of one value per item over another's, or over a constant, with `units` resampled.

    With a `spec` in per cent, the values are shares and the difference is in points.
    """
    first, second, weight = np.broadcast_arrays(np.asarray(ours, float), rival, weights)
    scale, count = 100 if spec.endswith("%") else 1, len(np.unique(units))
    difference = mean_interval(scale * (first - second), units, weights=weight)
    if difference.high - difference.low < 1e-9 and scale == 100:
        unseen = 100 * (1 - 0.025 ** (1 / count))  # the share of units that could differ unnoticed
        difference = Interval(difference.value, difference.low - unseen, difference.high + unseen)
    sides = (format(np.average(side, weights=weight), spec) for side in (first, second))
    return Evidence(name, " against ".join(sides), difference, count, resampled)


def equal_voices(person: np.ndarray, sizes: ArrayLike = 1.0) -> np.ndarray:
    """Weights in proportion to `sizes`, which add up to 1 for each person."""
    index = np.unique(person, return_inverse=True)[1]
    sizes = np.broadcast_to(sizes, index.shape)
    return sizes / np.bincount(index, sizes)[index]
