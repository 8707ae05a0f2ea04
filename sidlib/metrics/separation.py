"""Measures of separation."""

import numpy as np


def sdr(estimate: np.ndarray, reference: np.ndarray) -> float:
    """Signal-to-distortion ratio in dB, forgiving a gain and nothing else (Huang et al. 2012)."""
    estimate, reference = estimate.astype(np.float64), reference.astype(np.float64)
    target = reference * (estimate @ reference) / (reference @ reference)
    error = estimate - target
    return float(10 * np.log10((target @ target + 1e-30) / (error @ error + 1e-30)))


def nsdr(estimate: np.ndarray, reference: np.ndarray, mixture: np.ndarray) -> float:
    """The gain in SDR over the mixture's, in dB. Its length-weighted mean is the GNSDR."""
    return sdr(estimate, reference) - sdr(mixture, reference)
