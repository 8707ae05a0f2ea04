"""What may happen to a test on its way to the microphone: noise, music, a room, a telephone."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import fft

from sidlib.io.audio import accompany
from sidlib.io.recordings import Recording

# A frozen dataclass that takes mono audio, its rate and a seeded generator, and returns audio.
Effect = Callable[[np.ndarray, int, np.random.Generator], np.ndarray]


@dataclass(frozen=True)
class Condition:
    """A name, and the effects that are applied in order."""

    name: str
    effects: tuple[Effect, ...] = ()


CLEAN = Condition("clean")


def filtered(audio: np.ndarray, sr: int, gain: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Apply a zero-phase filter, given its `gain` as a function of frequency in Hz."""
    response = gain(fft.rfftfreq(len(audio), 1 / sr)).astype(np.float32)
    return fft.irfft(fft.rfft(audio) * response, len(audio))


@dataclass(frozen=True)
class Noise:
    """Gaussian noise whose power falls as frequency to the `exponent`: 0 is white and 1 pink."""

    snr_db: float = 10.0
    exponent: float = 1.0

    def __call__(self, audio: np.ndarray, sr: int, rng: np.random.Generator) -> np.ndarray:
        white = rng.standard_normal(len(audio), np.float32)
        noise = filtered(white, sr, lambda hertz: np.maximum(hertz, 50) ** (-self.exponent / 2))
        return audio + accompany(audio, noise, ratio_db=self.snr_db)


@dataclass(frozen=True)
class Music:
    """One of `pieces`, drawn at random, from a random moment."""

    pieces: tuple[Recording, ...]
    snr_db: float = 10.0

    def __call__(self, audio: np.ndarray, sr: int, rng: np.random.Generator) -> np.ndarray:
        music = _piece(self.pieces[rng.integers(len(self.pieces))], sr)
        start = int(rng.random() * max(0, len(music) - len(audio)))
        return audio + accompany(audio, music[start:], ratio_db=self.snr_db)


@lru_cache(maxsize=32)
def _piece(recording: Recording, sr: int) -> np.ndarray:
    return recording.load(sr)


@dataclass(frozen=True)
class Room:
    """The direct sound, and a diffuse tail of equal energy that falls by 60 dB in `seconds`."""

    seconds: float = 0.5

    def __call__(self, audio: np.ndarray, sr: int, rng: np.random.Generator) -> np.ndarray:
        length = round(self.seconds * sr)
        response = rng.standard_normal(length) * np.geomspace(1, 1e-3, length)
        response /= np.linalg.norm(response)
        response[0] = 1
        size = fft.next_fast_len(len(audio) + length, real=True)
        spectrum = fft.rfft(audio, size) * fft.rfft(response.astype(np.float32), size)
        return fft.irfft(spectrum, size)[: len(audio)]


@dataclass(frozen=True)
class Telephone:
    """The band from 300 to 3,400 Hz, with no codec."""

    def __call__(self, audio: np.ndarray, sr: int, rng: np.random.Generator) -> np.ndarray:
        corners, gains = [200, 300, 3400, 3700], [0, 1, 1, 0]
        return filtered(audio, sr, lambda hertz: np.interp(hertz, corners, gains))
