"""Spectral envelopes of a voice, and the checks that there is a voice and how wide its band is."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import fft

from sidlib import spectral

RATE, N_FFT = 16000, 512


class View(NamedTuple):
    """One way to describe short frames by cepstra.

    Attributes
    ----------
    low, high
        The band, in Hz.
    knee
        Filters are evenly spaced below about this frequency and logarithmically above: 700 Hz
        gives the mel scale, and a large value a linear one.
    bands, order
        The numbers of filters and of cepstra.
    centring
        The share of the mean cepstrum that is removed. The mean holds both voice and microphone.
    floor
        Energies below this share of the loud frames' all look alike.
    components
        The size of the background mixture that models this view.
    """

    low: float
    high: float
    knee: float
    bands: int
    order: int
    centring: float
    floor: float
    components: int


@cache
def _bank(view: View) -> np.ndarray:
    edges = spectral.mel_edges(view.bands, low=view.low, high=view.high, knee=view.knee)
    return spectral.filter_bank(edges, sr=RATE, n_fft=N_FFT)


def energies(audio: np.ndarray, views: list[View], *, frame: int) -> list[np.ndarray]:
    """Each view's band energies, (frames, bands), from one pass over half-overlapping frames."""
    framed = spectral.frames(spectral.preemphasise(audio), frame, frame // 2)
    bank = np.hstack([_bank(view) for view in views])
    joined = spectral.band_energies(framed, bank, window=np.hamming(frame))
    return np.split(joined, np.cumsum([view.bands for view in views[:-1]], dtype=int), axis=1)


def loud_level(power: np.ndarray) -> float:
    """The power that one frame in twenty exceeds."""
    return float(np.sort(power)[int(0.95 * len(power))]) + 1e-20


def envelopes(bands: np.ndarray, view: View, keep: np.ndarray) -> np.ndarray:
    """Cepstra c_1 ... c_order and the deltas of c_0 ... c_order, for the frames to `keep`."""
    scaled = bands / np.float32(loud_level(bands.sum(axis=1))) + view.floor / view.bands
    cepstra = spectral.cepstra(scaled, view.order + 1)
    static = cepstra[keep, 1:]
    static -= view.centring * static.sum(axis=0) / max(len(static), 1)
    return np.hstack([static, spectral.deltas(cepstra)[keep]])


def frame_power(audio: np.ndarray, *, frame: int) -> np.ndarray:
    """The energy of each of the frames that `energies` uses."""
    framed = spectral.frames(audio, frame, frame // 2)
    return np.vecdot(framed, framed)


@cache
def _smoother() -> np.ndarray:
    """Averages 256 bins of 16 Hz over a Gaussian wide enough to blur a voice's harmonics."""
    kernel = np.exp(-0.5 * (np.subtract.outer(np.arange(256), np.arange(256)) / 12) ** 2)
    return (np.where(kernel > 1e-4, kernel, 0) / kernel.sum(axis=0)).astype(np.float32)


def voiced_seconds(audio: np.ndarray, sounding: np.ndarray) -> float:
    """How long the signal has a pitch and changes its timbre, as a voice does.

    Noise has no pitch, and a hum or a tone does not change. `sounding` marks, at evenly spaced
    times, where to look.
    """
    length, hop = 640, 800
    framed = spectral.frames(audio, length, hop)
    framed = framed[sounding[np.arange(len(framed)) * len(sounding) // len(framed)]]
    if len(framed) < 2:
        return 0.0
    magnitude = np.abs(fft.rfft(framed * spectral.hann(length), 1024)[:, 4:260])  # 60-4,000 Hz
    floor = 3e-3 * magnitude.max(axis=1, keepdims=True) + 1e-20
    several_partials = (magnitude > floor).mean(axis=1) > 0.12
    magnitude += floor
    smooth = magnitude @ _smoother()
    ripple = (magnitude - smooth) / np.sqrt(smooth)  # harmonics make it periodic in frequency
    correlation = fft.irfft(np.pad(ripple, ((0, 0), (4, 0))), 1024)[:, 16:256] * 512
    pitched = several_partials & (correlation.max(axis=1) > 0.18 * np.sqrt(smooth).sum(axis=1))
    shape = np.log(smooth[pitched, ::16])
    if len(shape) < 2 or (shape - shape.mean(axis=1, keepdims=True)).std(axis=0).mean() < 0.15:
        return 0.0
    return float(pitched.sum() * hop / RATE)


def is_narrow(audio: np.ndarray) -> bool:
    """Whether the signal has next to nothing at 6-7 kHz, like a phone call."""
    spectrum = np.abs(fft.rfft(spectral.frames(audio, 256, 512) * spectral.hann(256))) ** 2
    power = spectrum.mean(axis=0)
    return bool(power[96:112].mean() < 3e-5 * power[16:54].mean())
