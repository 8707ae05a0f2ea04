"""Simulated noise and rooms, for 16 kHz audio."""

import numpy as np
from scipy import fft

from sidlib.io.audio import rms


def coloured_noise(samples: int, rng: np.random.Generator, *, exponent: float) -> np.ndarray:
    """Noise of RMS 1 whose power falls as frequency to the `exponent`: 0 is white, and 2 brown."""
    size = fft.next_fast_len(samples, real=True)
    spectrum = fft.rfft(rng.standard_normal(size, np.float32))
    spectrum *= np.linspace(0.01, 1, len(spectrum), dtype=np.float32) ** np.float32(-exponent / 2)
    audio = fft.irfft(spectrum, size)[:samples]
    return audio / rms(audio)


def in_room(
    audio: np.ndarray, rng: np.random.Generator, *, seconds: float, tail_db: float = 0
) -> np.ndarray:
    """Add a tail that falls by 60 dB in `seconds`, with `tail_db` more energy than the sound."""
    length = int(16000 * seconds)
    response = rng.standard_normal(length, np.float32) * np.geomspace(1, 1e-3, length, dtype="f")
    response *= 10 ** (tail_db / 20) / np.linalg.norm(response)
    response[0] = 1
    size = fft.next_fast_len(len(audio) + length, real=True)
    return fft.irfft(fft.rfft(audio, size) * fft.rfft(response, size), size)[: len(audio)]
