"""The calibrator: how surprising would this score be, coming from a stranger?

A stranger's score depends on the recording, the voice's model and how many voices are enrolled.
The calibrator predicts its mean and spread from those circumstances, and turns a raw score into
one that is standard normal for strangers. It learns from strangers' trials alone.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

NEAREST = 8  # the cohort voices most like a recording stand for its domain
QUANTILES = np.array([-2.0, 0.0, 1.0, 2.0, 2.5, 3.0])  # where the scale is pinned to the normal


def threshold(rate: float, *, voices: int = 1) -> float:
    """The calibrated score that a stranger passes, for any of `voices`, with chance `rate`."""
    return NormalDist().inv_cdf(1 - rate / voices)


def circumstances(
    raw: np.ndarray, cohort: np.ndarray, own: np.ndarray, enrolled: np.ndarray, seconds: float
) -> np.ndarray:
    """What is known about each of one recording's V trials, (V, covariates).

    Parameters
    ----------
    raw : shape (V,)
        The recording's scores against the enrolled voices.
    cohort : shape (cohort voices,)
        Its scores against the shipped cohort.
    own, enrolled : shape (V,)
        What each voice's own held-out audio scores, and how many seconds of it there are.
    seconds
        How long the recording's voice sounds.
    """
    count = len(raw)
    ranked = np.sort(np.append(raw, 0))
    best_rival = np.where(raw == ranked[-1], ranked[-2], ranked[-1])
    mean_rival = (raw.sum() - raw) / (count + 2)
    near = np.sort(cohort)[-NEAREST:].mean()
    length = 1 / np.sqrt(1 + seconds)
    scarce = 1 / np.sqrt(1 + enrolled)
    shared = [1, own, near, length, scarce]
    columns = [*shared, *(column / count for column in shared), best_rival, mean_rival]
    return np.column_stack(np.broadcast_arrays(*columns))


class Calibrator(NamedTuple):
    """Linear models of a stranger's mean score and log spread, and the residuals' quantiles."""

    mean: np.ndarray
    spread: np.ndarray
    knots: np.ndarray

    def __call__(self, raw: np.ndarray, known: np.ndarray) -> np.ndarray:
        """Calibrate raw scores, (trials,), given their `circumstances`."""
        standard = (raw - known @ self.mean) / np.exp(known @ self.spread)
        inside = np.clip(standard, self.knots[0], self.knots[-1])
        slope = (QUANTILES[-1] - QUANTILES[2]) / (self.knots[-1] - self.knots[2])
        return np.interp(inside, self.knots, QUANTILES) + slope * (standard - inside)


def fit_calibrator(raw: np.ndarray, known: np.ndarray, weights: np.ndarray) -> Calibrator:
    """Fit to strangers' raw scores, their `circumstances` and a weight for each trial.

    The Gaussian likelihood is maximised by turns over the mean and the log spread.
    """

    def solve(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        weighted = known.T * weights / weights.sum()
        return np.linalg.solve(weighted @ known + 1e-5 * np.eye(len(weighted)), weighted @ values)

    spread = solve(np.full(len(raw), np.log(raw.std())), weights)
    for _ in range(20):
        deviation = np.exp(known @ spread)
        mean = solve(raw, weights / deviation**2)
        standard = (raw - known @ mean) / deviation
        spread = solve(known @ spread + (standard**2 - 1) / 4, weights)
    shares = [NormalDist().cdf(quantile) for quantile in QUANTILES]
    knots = np.quantile(standard, shares, weights=weights, method="inverted_cdf")
    return Calibrator(mean, spread, knots)
