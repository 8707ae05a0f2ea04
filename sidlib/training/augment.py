"""Making a little audio stand for a lot: other speeds, rooms and microphones."""

import numpy as np
import soxr
from scipy import fft

from sidlib.features.disturb import coloured_noise, in_room
from sidlib.io.audio import rms


def crop(audio: np.ndarray, samples: int, *, at: float, speed: float = 1.0) -> np.ndarray:
    """`samples` of the signal played at `speed`, starting the share `at` of the way through it."""
    needed = int(samples * speed) + 2
    start = int(at * max(0, len(audio) - needed))
    piece = np.resize(audio[start : start + needed], needed).astype(np.float32)
    return soxr.resample(piece, speed, 1, quality="MQ")[:samples]


def reverberate(audio: np.ndarray, rng: np.random.Generator, *, longest: float) -> np.ndarray:
    """Add a room whose 60 dB decay takes up to `longest` seconds at 16 kHz."""
    return in_room(audio, rng, seconds=rng.uniform(0.1, longest), tail_db=rng.uniform(-20, -2))


def equaliser(bins: int, rng: np.random.Generator, *, decibels: float) -> np.ndarray:
    """A smooth random gain for each bin, with a spread of `decibels`."""
    position = np.log1p(np.linspace(0, 80, bins))
    knots = np.linspace(0, position[-1], 9)
    return (10 ** (np.interp(position, knots, rng.normal(0, decibels, 9)) / 20)).astype(np.float32)


def noise(samples: int, rng: np.random.Generator) -> np.ndarray:
    """Noise of RMS 1, anywhere between white and brown."""
    return coloured_noise(samples, rng, exponent=rng.uniform(0, 2))


def another_sitting(audio: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The same take as if on another day: a little off in pitch, room, microphone and noise."""
    audio = soxr.resample(audio, rng.uniform(0.975, 1.025), 1, quality="MQ")
    if rng.random() < 0.5:
        audio = audio + reverberate(audio, rng, longest=0.4)
    size = fft.next_fast_len(len(audio), real=True)
    spectrum = fft.rfft(audio, size) * equaliser(size // 2 + 1, rng, decibels=3.5)
    if rng.random() < 0.15:
        spectrum[int(len(spectrum) * rng.uniform(0.85, 1)) :] = 0
    audio = fft.irfft(spectrum, size)[: len(audio)]
    return audio + noise(len(audio), rng) * (rms(audio) * 10 ** (-rng.uniform(20, 50) / 20))
