"""The calibrator: how surprising would this score be, coming from a stranger?

A stranger's raw score depends on how long the recordings are, how many voices are enrolled, how
alike they are, and how unlike the background. The calibrator predicts its mean and spread from
those quality measures, and gives a score that is standard normal for strangers.
"""

from numbers import Real
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from sidlib.arrays import Arrays
from sidlib.errors import InputError

QUANTILES = np.array([-2.0, 0.0, 1.0, 2.0, 3.0])  # where the scale is pinned to the normal
STRANGER_RATE, SPARE_SHARES = 0.05, 8


def _share(rate: float) -> float:
    if not (isinstance(rate, Real) and 0 < rate < 1):
        raise InputError(f"expected a rate between 0 and 1, such as 0.01, got {rate!r}")
    return rate


def threshold(rate: float) -> float:
    """The calibrated score that a stranger passes, against one voice, with chance `rate`."""
    return -NormalDist().inv_cdf(_share(rate))


def naming_threshold(voices: int, rate: float = STRANGER_RATE) -> float:
    """The score that a stranger passes, against any of `voices`, less often than `rate`.

    The rate is shared out among the voices, with at least half of the shares held back, since a
    new domain may be harder than those of the calibrator. With few voices, more are held back:
    they say little about their domain, so their scores are the least well calibrated.
    """
    return threshold(_share(rate) / (voices + max(voices, SPARE_SHARES)))


def quality_measures(voices: Arrays, seconds: float) -> np.ndarray:
    """What is known about a recording's trial against each of V voices, (V, 8).

    Parameters
    ----------
    voices
        Per voice: "own", what its own left-out audio scores; the "seconds" of that audio; and its
        "novelty", how unevenly it uses the background's components. Also the "crowding", the mean
        cosine between two enrolled voices.
    seconds
        How long the recording's voice sounds.
    """
    count = len(voices["own"])
    columns = (
        *(1, voices["own"], voices["crowding"], np.log(voices["novelty"]).mean()),
        *((1 + seconds) ** -0.5, (1 + voices["seconds"]) ** -0.5, 1 / count, count == 1),
    )
    return np.column_stack(np.broadcast_arrays(*columns))


class Calibrator(NamedTuple):
    """Linear models of a stranger's mean score and log spread, and the residuals' quantiles."""

    mean: np.ndarray
    spread: np.ndarray
    knots: np.ndarray

    def __call__(self, raw: np.ndarray, quality: np.ndarray) -> np.ndarray:
        """Calibrate raw scores, (trials,), given their `quality_measures`."""
        standard = (raw - quality @ self.mean) / np.exp(
            quality[:, : len(self.spread)] @ self.spread
        )
        inside = np.clip(standard, self.knots[0], self.knots[-1])
        slope = (QUANTILES[-1] - QUANTILES[2]) / (self.knots[-1] - self.knots[2])
        return np.interp(inside, self.knots, QUANTILES) + slope * (standard - inside)


def explain_away(scores: np.ndarray) -> np.ndarray:
    """Lower every other voice's calibrated score by as much as the best one clears naming."""
    excess = max(0, scores.max() - naming_threshold(len(scores)))
    return np.where(scores < scores.max(), scores - excess, scores)


def fit_calibrator(
    raw: np.ndarray, quality: np.ndarray, weights: np.ndarray, *, spreading: int | None = None
) -> Calibrator:
    """Fit to strangers' raw scores, their quality measures and a weight for each trial.

    The Gaussian likelihood is maximised by turns over the mean and the log spread. The spread
    depends on the first `spreading` measures, or on all.
    """

    def solve(measures: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        weighted = measures.T * weights / weights.sum()
        return np.linalg.solve(
            weighted @ measures + 1e-5 * np.eye(len(weighted)), weighted @ values
        )

    first = quality[:, :spreading]
    spread = solve(first, np.full(len(raw), np.log(raw.std())), weights)
    for _ in range(25):
        deviation = np.exp(first @ spread)
        mean = solve(quality, raw, weights / deviation**2)
        standard = (raw - quality @ mean) / deviation
        spread = solve(first, first @ spread + (standard**2 - 1) / 4, weights)
    return Calibrator(mean, spread, np.quantile(standard, list(map(NormalDist().cdf, QUANTILES))))
