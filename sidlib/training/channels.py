"""Other pitches, rooms, noises and microphones, applied to band power, where they cost little.

Every function takes and returns `spectrogram.band_power` of shape (examples, frames, bands).
"""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from sidlib.features.spectrogram import BANDS, CENTRES, HOP, RATE, TELEPHONE, band_power, loud_power

Generator = np.random.Generator
_EMPHASIS = np.abs(1 - 0.97 * np.exp(2j * np.pi * CENTRES / RATE)).astype(np.float32) ** 2


def _each(values: ArrayLike) -> np.ndarray:
    """One value for each example, shaped to multiply it."""
    return np.asarray(values, np.float32)[:, None, None]


def crops(power: np.ndarray, starts: np.ndarray, frames: int) -> np.ndarray:
    """So many frames of (frames, bands) from each of `starts`."""
    return power[starts[:, None] + np.arange(frames)]


@cache
def _white() -> np.ndarray:
    return band_power(np.random.default_rng(0).standard_normal(120 * RATE, np.float32))


def white_noise(shape: tuple[int, ...], rng: Generator) -> np.ndarray:
    """The band power of white noise."""
    return crops(_white(), rng.integers(len(_white()) - shape[1], size=shape[0]), shape[1])


def equaliser(count: int, rng: Generator, *, decibels: float) -> np.ndarray:
    """Smooth random gains, (count, 1, bands): broad slopes, and resonances a third as deep."""
    ripples = np.cos(np.outer(np.arange(1, 21), np.linspace(0, np.pi, BANDS)))
    depths = np.where(np.arange(20) < 5, 0.6, 0.17) * decibels
    return 10 ** (rng.normal(0, depths, (count, 1, 20)) @ ripples / 10).astype(np.float32)


def coloured_noise(shape: tuple[int, ...], rng: Generator) -> np.ndarray:
    """Steady noise anywhere between white and brown."""
    slope = CENTRES.astype(np.float32) ** -_each(rng.uniform(0, 2, shape[0]))
    return white_noise(shape, rng) * slope * equaliser(shape[0], rng, decibels=3)


def add(power: np.ndarray, noise: np.ndarray, snr_db: np.ndarray, rng: Generator) -> np.ndarray:
    """Add noise at each example's signal-to-noise ratio, as measured before pre-emphasis.

    Powers add only on average. The cross term is drawn at random, and is smaller in wide bands.
    """
    ours, theirs = ((one.mean(axis=1) / _EMPHASIS).sum(axis=1) + 1e-12 for one in (power, noise))
    noise = noise * _each(ours / theirs * 10 ** (-snr_db / 10))
    spread = (_white().std(axis=0) / _white().mean(axis=0)) * 0.85
    cosine = np.cos(rng.random(power.shape, np.float32) * np.float32(np.pi)) * spread
    return power + noise + 2 * np.sqrt(power * noise) * cosine


def reverberate(power: np.ndarray, rng: Generator, *, longest: float = 0.9) -> np.ndarray:
    """Add a tail that falls by 60 dB in up to `longest` seconds, from -10 to +6 dB in all."""
    count, frames, _ = power.shape
    seconds = _each(rng.uniform(0.15, longest, count)) * np.linspace(1, 0.7, BANDS, dtype="f")
    kept = (10 ** (-6 * HOP / RATE / seconds))[:, 0]
    tail = (1 - kept[:, None]) * power
    for frame in range(1, frames):
        tail[:, frame] += kept * tail[:, frame - 1]
    speckle = white_noise(power.shape, rng) / _white().mean(axis=0)
    return power + tail * speckle * _each(10 ** rng.uniform(-1, 0.6, count))


@cache
def _pitch_matrix(semitones: int) -> np.ndarray:
    """Moves a log spectrum's ripple, which is the harmonics, and leaves its envelope in place."""
    blur = np.exp(-0.5 * (np.subtract.outer(CENTRES, CENTRES) / 150) ** 2)
    blur /= blur.sum(axis=0)
    source = CENTRES / 2 ** (semitones / 12)
    shift = np.array([np.interp(source, CENTRES, row) for row in np.eye(BANDS)])
    return (blur + (np.eye(BANDS) - blur) @ shift).astype(np.float32)


def transpose(power: np.ndarray, semitones: np.ndarray) -> np.ndarray:
    """Change each example's pitch by whole semitones, but not its formants."""
    matrices = np.stack([_pitch_matrix(step) for step in semitones.tolist()])
    return np.exp(np.log(power + 1e-6 * loud_power(power)) @ matrices)


def draw_out(power: np.ndarray, rng: Generator) -> np.ndarray:
    """Slow each example down by up to two and a half times, without changing its pitch."""
    at = np.arange(power.shape[1])[:, None] / _each(rng.uniform(1, 2.5, len(power))) * 0.99
    before, after = (np.take_along_axis(power, at.astype(int) + step, axis=1) for step in (0, 1))
    return before + (at % 1).astype(np.float32) * (after - before)


def band_limit(power: np.ndarray, rng: Generator, *, telephone: float) -> np.ndarray:
    """Cut the share `telephone` to that band, and take the bass or the treble from some others."""
    count = len(power)
    low = np.where(rng.random(count) < 0.2, rng.uniform(60, 300, count), 1)
    high = np.where(rng.random(count) < 0.15, rng.uniform(3500, 7800, count), 1e5)
    gain = expit(6 * np.log(CENTRES / _each(low))) * expit(60 * np.log(_each(high) / CENTRES))
    return power * np.where(_each(rng.random(count)) < telephone, TELEPHONE, gain.astype("f"))
