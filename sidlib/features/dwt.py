"""Wavelet denoising and sub-band statistics (Noyum et al. 2021)."""

import warnings
from collections.abc import Sequence

import numpy as np
import pywt

from sidlib.errors import InputError
from sidlib.io.audio import valid_audio

# One member of each family, all with four vanishing moments.
FAMILIES = {"Daubechies": "db4", "Symlets": "sym4", "Coiflets": "coif2", "Biorthogonal": "bior4.4"}
STATISTICS = ("mean", "median", "deviation", "power", "entropy")
FACTORS = tuple(step / 10 for step in range(1, 11))  # the values of k that the paper tries
FACTOR = 0.3  # the best of them for soft thresholds, on MIR-1K's abjones and amy
_NORMAL_MEDIAN = 0.6745  # of the magnitude of a standard normal variable
_EXTENSION = "periodization"  # as many coefficients as samples


def decompose(audio: np.ndarray, *, wavelet: str = "db4", levels: int = 4) -> list[np.ndarray]:
    """The sub-bands [a_J, d_J, ..., d_1] of mono audio, lowest first, wrapping round its ends."""
    if wavelet not in pywt.wavelist(kind="discrete"):
        raise InputError(f"there is no wavelet {wavelet!r}; try {', '.join(FAMILIES.values())}")
    if levels < 1:
        raise InputError(f"levels must be at least 1, got {levels}")
    samples = np.require(valid_audio(audio), requirements="W")  # PyWavelets refuses read-only
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # short signals wrap
        return pywt.wavedec(samples, wavelet, _EXTENSION, levels)


def shrink(coefficients: np.ndarray, threshold: float, *, mode: str = "soft") -> np.ndarray:
    """Zero what is within `threshold` of zero; "soft" moves the rest that far, "hard" does not."""
    if mode == "soft":
        return coefficients - np.clip(coefficients, -threshold, threshold)
    if mode == "hard":
        return coefficients * (np.abs(coefficients) > threshold)
    raise InputError(f'mode must be "soft" or "hard", got {mode!r}')


def _shrink_details(
    bands: list[np.ndarray], k: float, mode: str, sigma: float | None
) -> list[np.ndarray]:
    """Apply k times the universal threshold to every band but the lowest."""
    if sigma is None:
        sigma = float(np.median(np.abs(bands[-1]))) / _NORMAL_MEDIAN
    if not (k >= 0 and sigma >= 0):
        raise InputError(f"k and sigma must not be negative, got {k} and {sigma}")
    threshold = float(k * sigma * np.sqrt(2 * np.log(sum(map(len, bands)))))
    return [bands[0], *(shrink(band, threshold, mode=mode) for band in bands[1:])]


def denoise(
    audio: np.ndarray,
    *,
    k: float = FACTOR,
    mode: str = "soft",
    sigma: float | None = None,
    wavelet: str = "db4",
    levels: int = 4,
) -> np.ndarray:
    """Remove white noise by thresholding wavelet details (Donoho 1995).

    Parameters
    ----------
    audio : shape (N,)
    k
        The threshold is ``k * sigma * sqrt(2 log N)``; 1 gives the universal threshold.
    mode
        "soft" or "hard".
    sigma
        The noise's standard deviation; by default estimated from the finest details' median.
    wavelet, levels
        Any discrete wavelet of PyWavelets, and the depth of the transform.

    Returns
    -------
    np.ndarray, shape (N,), float32
    """
    bands = _shrink_details(decompose(audio, wavelet=wavelet, levels=levels), k, mode, sigma)
    return pywt.waverec(bands, wavelet, _EXTENSION)[: len(audio)]


def denoising_gains(
    clean: np.ndarray,
    noisy: np.ndarray,
    *,
    factors: Sequence[float] = FACTORS,
    mode: str = "soft",
    wavelet: str = "db4",
) -> np.ndarray:
    """The paper's search for k: the SNR in dB that `denoise` gains at each of `factors`.

    `clean` and `noisy` are (N,), and their difference gives the noise's level. The best k is
    ``factors[gains.argmax()]``; choose it on other audio than the audio that you report on.
    """
    if np.shape(clean) != np.shape(noisy) or np.array_equal(clean, noisy):
        raise InputError("expected a clean signal and a noisy copy of the same length")
    power = float(np.mean(np.square(noisy - clean)))
    left = [
        np.mean(
            np.square(denoise(noisy, k=k, mode=mode, sigma=power**0.5, wavelet=wavelet) - clean)
        )
        for k in factors
    ]
    return 10 * np.log10(power / np.array(left))


def subband_statistics(
    audio: np.ndarray,
    *,
    wavelet: str = "db4",
    levels: int = 4,
    k: float = FACTOR,
    mode: str = "soft",
    signed: bool = False,
) -> np.ndarray:
    """Five statistics of each denoised sub-band (Noyum et al. 2021, equations 6 to 9).

    Parameters
    ----------
    audio : shape (samples,)
        Every statistic depends on the level, so normalise that first.
    wavelet, levels, k, mode
        As in `denoise`; k = 0 turns denoising off.
    signed
        Take the mean and median of the coefficients, as printed, and not of their magnitudes.
        They then measure the recorder's DC offset, and change sign with the polarity.

    Returns
    -------
    np.ndarray, shape (levels + 1, 5)
        Bands from the lowest up; columns as in `STATISTICS`. "power" is the mean of the power
        spectral density, which equals the mean square. "entropy" is ``-x**2 log(x**2)`` per
        coefficient, so that it does not grow with the duration.
    """
    rows = []
    for band in _shrink_details(decompose(audio, wavelet=wavelet, levels=levels), k, mode, None):
        values, squares = band if signed else np.abs(band), np.square(band)
        entropy = -np.mean(squares * np.log(squares + 1e-30))
        median = np.sort(values)[[(len(band) - 1) // 2, len(band) // 2]].mean()  # beats np.median
        rows.append([values.mean(), median, band.std(), squares.mean(), entropy])
    return np.array(rows, np.float64)
