"""Turning two systems' scores into `Evidence` on a claim."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from sidlib.evaluation.scores import FEW_VOICES, Scores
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


def lead(
    name: str,
    ours: Scores,
    rival: Scores,
    measure: Callable[[Scores], np.ndarray] = lambda scores: scores.correct,
    *,
    spec: str = ".1%",
) -> Evidence:
    """One system's lead over another's on the same tests, by default in accuracy."""
    resampled = "voices" if len(set(ours["person"].tolist())) >= FEW_VOICES else "groups"
    values = measure(ours), measure(rival.like(ours))
    return paired(name, *values, ours.units, resampled=resampled, spec=spec)
