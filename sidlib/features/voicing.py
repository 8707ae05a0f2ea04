"""Is this a voice? Noise has no pitch, and a hum or a tone does not change."""

from functools import cache

import numpy as np
from scipy import fft

from sidlib import spectral

FRAME_SECONDS, HOP_SECONDS, FFT_SECONDS = 0.04, 0.05, 0.064
LOW_BIN, BINS = 4, 256  # 60 to 4,000 Hz, in bins of 16 Hz
BLUR_BINS = 12  # wide enough to blur a voice's harmonics into its envelope
PERIODS = slice(16, 256)  # in 16ths of a millisecond: pitches from 62 to 1,000 Hz
FLOOR = 3e-3  # magnitudes 50 dB below a frame's peak are ignored
MIN_FILLED = 0.12  # the share of bins above that floor; a pure tone fills fewer
MIN_PERIODICITY = 0.18  # of the spectrum's ripple, at its best period
MIN_CHANGE = 0.15  # the deviation of the log envelope's shape from frame to frame


@cache
def _blur() -> np.ndarray:
    bins = np.arange(BINS)
    kernel = np.exp(-0.5 * (np.subtract.outer(bins, bins) / BLUR_BINS) ** 2)
    return (np.where(kernel > 1e-4, kernel, 0) / kernel.sum(axis=0)).astype(np.float32)


@cache
def _cosines() -> np.ndarray:
    """The inverse Fourier transform of a real spectrum, at the `PERIODS` alone."""
    phases = np.outer(LOW_BIN + np.arange(BINS), np.arange(4 * BINS)[PERIODS]) / (4 * BINS)
    return np.cos(2 * np.pi * phases).astype(np.float32)


def pitch_and_envelope(framed: np.ndarray, sr: int) -> tuple[np.ndarray, np.ndarray]:
    """Whether each frame of `FRAME_SECONDS` has a pitch; and its log envelope, (frames, 16)."""
    spectra = fft.rfft(framed * spectral.hann(framed.shape[1]), round(FFT_SECONDS * sr))
    magnitude = np.abs(spectra[:, LOW_BIN : LOW_BIN + BINS])
    if lacking := BINS - magnitude.shape[1]:
        magnitude = np.pad(magnitude, ((0, 0), (0, lacking)))
    floor = FLOOR * magnitude.max(axis=1, keepdims=True) + 1e-20
    several_partials = (magnitude > floor).mean(axis=1) > MIN_FILLED
    magnitude += floor
    smooth = magnitude @ _blur()
    ripple = (magnitude - smooth) / np.sqrt(smooth)  # harmonics make it periodic in frequency
    correlation = ripple @ _cosines()
    periodic = correlation.max(axis=1) > MIN_PERIODICITY * np.sqrt(smooth).sum(axis=1)
    return several_partials & periodic, np.log(smooth[:, :: BINS // 16])


def voiced_seconds(audio: np.ndarray, sounding: np.ndarray, *, sr: int = 16000) -> float:
    """How long the signal has a pitch and changes its timbre, as a voice does.

    `sounding` marks, at evenly spaced times, where to look.
    """
    framed = spectral.frames(audio, round(FRAME_SECONDS * sr), round(HOP_SECONDS * sr))
    framed = framed[sounding[np.arange(len(framed)) * len(sounding) // len(framed)]]
    if len(framed) < 2:
        return 0.0
    pitched, envelope = pitch_and_envelope(framed, sr)
    shape = envelope[pitched] - envelope[pitched].mean(axis=1, keepdims=True)
    if len(shape) < 2 or shape.std(axis=0).mean() < MIN_CHANGE:
        return 0.0
    return float(pitched.sum() * HOP_SECONDS)
