"""Errors of a detector, from the scores of target trials and of impostor trials.

A trial is accepted when its score is at or above the threshold. Rates are fractions.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sidlib.errors import InputError
from sidlib.metrics.intervals import Interval, percentiles, share_interval


class ErrorRates(NamedTuple):
    """The shares of impostors accepted and of targets rejected, at one threshold."""

    false_accept: float
    false_reject: float

    @property
    def perf(self) -> float:
        """One less both rates: the "Perf" of Tadj and Benlahouar (2003), as a fraction."""
        return 1 - self.false_accept - self.false_reject


class DetCurve(NamedTuple):
    """Both error rates at each threshold, from accepting every trial to accepting none."""

    false_accept: np.ndarray
    false_reject: np.ndarray
    thresholds: np.ndarray


class BestTwo(NamedTuple):
    """Per test: the best score, its lead over the second, and that lead in units of spread."""

    best: np.ndarray
    gap: np.ndarray
    relative_gap: np.ndarray


def _checked(scores: ArrayLike, kind: str) -> np.ndarray:
    values = np.asarray(scores, dtype=np.float64).ravel()
    if values.size == 0:
        raise InputError(f"expected at least one {kind} score, got none")
    if np.isnan(values).any() or np.isposinf(values).any():
        raise InputError(f"the {kind} scores hold NaN or +inf")
    return values


def error_rates(
    target_scores: ArrayLike, impostor_scores: ArrayLike, *, threshold: float
) -> ErrorRates:
    """Give FA, FR and Perf at a threshold, which should have been set on other trials."""
    return ErrorRates(
        float(np.mean(_checked(impostor_scores, "impostor") >= threshold)),
        float(np.mean(_checked(target_scores, "target") < threshold)),
    )


def det_curve(target_scores: ArrayLike, impostor_scores: ArrayLike) -> DetCurve:
    """Trace the detection error trade-off (Martin et al. 1997).

    Parameters
    ----------
    target_scores, impostor_scores : array_like
        Higher means likelier a target. Minus infinity marks a trial that was refused outright.

    Returns
    -------
    DetCurve
        One point per distinct score, so tied trials move together, and one at infinity.
    """
    targets = np.sort(_checked(target_scores, "target"))
    impostors = np.sort(_checked(impostor_scores, "impostor"))
    thresholds = np.unique(np.concatenate([targets, impostors, [np.inf]]))
    accepted = len(impostors) - np.searchsorted(impostors, thresholds)
    rejected = np.searchsorted(targets, thresholds)
    return DetCurve(accepted / len(impostors), rejected / len(targets), thresholds)


def eer(target_scores: ArrayLike, impostor_scores: ArrayLike) -> float:
    """Give the equal error rate: where the DET points, joined by straight lines, have FA = FR."""
    false_accept, false_reject, _ = det_curve(target_scores, impostor_scores)
    return _crossing(false_accept, false_reject)


def _crossing(false_accept: np.ndarray, false_reject: np.ndarray) -> float:
    return float(np.interp(0, false_reject - false_accept, false_reject))


def eer_interval(
    scores: np.ndarray,
    target: np.ndarray,
    groups: np.ndarray,
    *,
    against: np.ndarray | None = None,
    seed: int = 0,
) -> Interval:
    """Give the EER, or its excess over that of the scores `against`, with groups resampled.

    All arrays have a value per trial, and `groups` counts from 0. The trials are ranked once, and
    each draw only weights them. An EER on which all draws agree gets `share_interval`'s width.
    """
    systems = [scores] if against is None else [scores, against]
    value = [eer(one[target], one[~target]) for one in systems]
    ranks = [np.unique(one, return_inverse=True)[1] for one in systems]
    count, rng = int(groups.max()) + 1, np.random.default_rng(seed)

    def weighted(rank: np.ndarray, weights: np.ndarray) -> float:
        targets, impostors = (
            np.cumulative_sum(np.bincount(rank, weights * side), include_initial=True)
            for side in (target, ~target)
        )
        if not (targets[-1] and impostors[-1]):
            return np.nan
        return _crossing(1 - impostors / impostors[-1], targets / targets[-1])

    resampled = []
    for _ in range(int(np.clip(1e7 / len(scores), 200, 1000))):
        weights = np.bincount(rng.integers(count, size=count), minlength=count)[groups]
        resampled.append(np.subtract.reduce([weighted(rank, weights) for rank in ranks]))
    found = percentiles(np.subtract.reduce(value), resampled)
    if against is not None or found.high - found.low > 1e-9:
        return found
    exact = share_interval(np.full(count, found.value), np.arange(count))
    return Interval(found.value, exact.low, min(exact.high, max(0.5, found.value)))


def best_threshold(target_scores: ArrayLike, impostor_scores: ArrayLike) -> float:
    """Give the threshold with the highest Perf on these trials, midway between two scores."""
    false_accept, false_reject, thresholds = det_curve(target_scores, impostor_scores)
    best = int(np.argmin(false_accept + false_reject))
    below = thresholds[max(best - 1, 0)]
    return float((below + thresholds[best]) / 2 if np.isfinite(below) else thresholds[best])


def min_dcf(
    target_scores: ArrayLike,
    impostor_scores: ArrayLike,
    *,
    target_prior: float = 0.01,
    miss_cost: float = 1.0,
    false_accept_cost: float = 1.0,
) -> float:
    """Give the lowest detection cost over all thresholds.

    The cost is divided by that of the better fixed answer, so 0 is perfect and 1 is useless.
    """
    miss, alarm = miss_cost * target_prior, false_accept_cost * (1 - target_prior)
    if not (0 < target_prior < 1 and miss > 0 and alarm > 0):
        raise InputError("expected positive costs and a target prior strictly between 0 and 1")
    false_accept, false_reject, _ = det_curve(target_scores, impostor_scores)
    return float(np.min(miss * false_reject + alarm * false_accept) / min(miss, alarm))


def cllr(target_scores: ArrayLike, impostor_scores: ArrayLike) -> float:
    """Give the cost, in bits, of reading the scores as natural-log likelihood ratios.

    Always answering 0 costs 1 bit. Unlike the EER, this judges calibration as well as ranking
    (Brümmer and du Preez 2006).
    """
    miss = np.logaddexp(0, -_checked(target_scores, "target")).mean()
    alarm = np.logaddexp(0, _checked(impostor_scores, "impostor")).mean()
    return float((miss + alarm) / (2 * np.log(2)))


def best_two(scores: ArrayLike) -> BestTwo:
    """Compare each test's two best scores (Tadj and Benlahouar 2003, section 5).

    Parameters
    ----------
    scores : array_like, shape (tests, voices)
        At least three voices.

    Returns
    -------
    BestTwo
        The mean of ``best`` is the paper's μPBS1 and the mean of ``gap`` its ΔPBS.
        ``relative_gap`` divides the gap by the standard deviation of the test's scores other
        than the best, so that it compares across feature spaces; it is 0 for a tie.
    """
    table = np.asarray(scores, dtype=np.float64)
    if table.ndim != 2 or table.shape[1] < 3 or not np.isfinite(table).all():
        raise InputError(f"expected finite scores of shape (tests, 3 or more), got {table.shape}")
    ranked = np.sort(table, axis=1)
    gap = ranked[:, -1] - ranked[:, -2]
    spread = np.maximum(ranked[:, :-1].std(axis=1), np.finfo(np.float32).tiny)
    return BestTwo(ranked[:, -1], gap, gap / spread)
