"""Spectral envelopes of a voice, and the check of how wide its band is."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import fft

from sidlib import spectral

RATE, N_FFT = 16000, 512
LOUD_QUANTILE = 0.95  # of the frames' power: the level that floors and pauses are measured from
TREBLE, MIDDLE = (6000, 7000), (1000, 3400)  # in Hz
MEL, LINEAR = 700, 30000  # knees of the frequency scale, in Hz
QUIET = 1e-3  # frames 30 dB below the loud ones are pauses
BURIED = 0.01  # a separated voice 20 dB below the mixture is mostly leakage
CLEAR = 0.15  # one within 8 dB of it is surely there
NARROW = 3e-5  # treble 45 dB below the middle has been filtered out, not just spoken softly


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
    return float(np.sort(power)[int(LOUD_QUANTILE * len(power))]) + 1e-20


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


def spoken_frames(bands: np.ndarray) -> np.ndarray:
    """Which frames of `energies` are no pause."""
    power = bands.sum(axis=1)
    return power > 3 * QUIET * loud_level(power)


def sung_frames(
    voice: np.ndarray, mixture: np.ndarray, *, frame: int
) -> tuple[np.ndarray, np.ndarray]:
    """The frames in which a separated voice sounds, and the fewer in which it is clear."""
    power, mixed = (frame_power(signal, frame=frame) for signal in (voice, mixture))
    sounding = (power > QUIET * loud_level(power)) & (power > BURIED * mixed)
    return sounding, sounding & (power > CLEAR * mixed)


def is_narrow(audio: np.ndarray) -> bool:
    """Whether the signal has next to nothing in `TREBLE`, like a phone call."""
    length = 256
    spectra = fft.rfft(spectral.frames(audio, length, 2 * length) * spectral.hann(length))
    power = (np.abs(spectra) ** 2).mean(axis=0)
    treble, middle = (
        power[low * length // RATE : high * length // RATE].mean() for low, high in (TREBLE, MIDDLE)
    )
    return bool(treble < NARROW * middle)
