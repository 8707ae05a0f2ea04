"""95% bootstrap intervals that resample whole songs or speakers."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv


class Interval(NamedTuple):
    """An estimate with its 95% interval. Formats as `f"{interval:.1%}"`."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.value:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"


def percentiles(value: float, resampled: ArrayLike) -> Interval:
    """An estimate, between the 2.5th and 97.5th percentiles of its resampled values."""
    low, high = np.nanpercentile(np.asarray(resampled), [2.5, 97.5])
    return Interval(float(value), float(low), float(high))


def bootstrap(
    statistic: Callable[[np.ndarray], float], groups: ArrayLike, *, draws: int = 1000, seed: int = 0
) -> Interval:
    """Interval of `statistic(indices of trials)`, drawing whole groups with replacement.

    For a paired comparison, let the statistic return the difference between two systems.
    """
    _, group_of = np.unique(np.asarray(groups), return_inverse=True)
    members = [np.flatnonzero(group_of == group) for group in range(group_of.max() + 1)]
    picks = np.random.default_rng(seed).integers(len(members), size=(draws, len(members)))
    resampled = [statistic(np.concatenate([members[group] for group in pick])) for pick in picks]
    return percentiles(statistic(np.arange(len(group_of))), resampled)


def mean_interval(
    values: ArrayLike,
    groups: ArrayLike,
    *,
    weights: ArrayLike = 1.0,
    draws: int = 2000,
    seed: int = 0,
) -> Interval:
    """`bootstrap` of a weighted mean, computed from the groups' sums.

    For a paired comparison, pass the per-trial differences.
    """
    values = np.asarray(values, dtype=np.float64)
    weights = np.broadcast_to(np.asarray(weights, dtype=np.float64), values.shape)
    _, group_of = np.unique(np.asarray(groups), return_inverse=True)
    sums, sizes = np.bincount(group_of, values * weights), np.bincount(group_of, weights)
    picks = np.random.default_rng(seed).integers(len(sums), size=(draws, len(sums)))
    return percentiles(sums.sum() / sizes.sum(), sums[picks].sum(1) / sizes[picks].sum(1))


def share_interval(hits: ArrayLike, groups: ArrayLike) -> Interval:
    """`mean_interval` of values from 0 to 1, which never has zero width.

    If all groups agree, resampling them shows no doubt, however few they are. Each group then
    counts as one trial of an exact binomial interval (Clopper and Pearson 1934).
    """
    found = mean_interval(hits, groups)
    if found.high - found.low > 1e-9:
        return found
    count = len(np.unique(np.asarray(groups)))
    good, bad = count * found.value, count * (1 - found.value)
    low = betaincinv(good, bad + 1, 0.025) if good > 0 else 0
    high = betaincinv(good + 1, bad, 0.975) if bad > 0 else 1
    return Interval(found.value, float(low), float(high))
