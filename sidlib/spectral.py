"""Frames, the short-time Fourier transform, filter banks, cepstra and deltas.

Time runs down the rows of every array: a spectrogram is (frames, bins).
"""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

FLOOR = 1e-10  # added to band energies before the logarithm
BLOCK_SAMPLES = 1 << 16  # frames are transformed in blocks that stay in the processor's cache


def frames(audio: np.ndarray, length: int, hop: int) -> np.ndarray:
    """View a signal as whole frames, (frames, length); a shorter signal is padded to one."""
    if len(audio) < length:
        audio = np.pad(audio, (0, length - len(audio)))
    return sliding_window_view(audio, length)[::hop]


def hann(length: int) -> np.ndarray:
    """The periodic Hann window."""
    return np.hanning(length + 1)[:-1].astype(np.float32)


def preemphasise(audio: np.ndarray, coefficient: float = 0.97) -> np.ndarray:
    """Filter by 1 - coefficient / z."""
    result = audio.copy()
    result[1:] -= coefficient * audio[:-1]
    return result


def stft(audio: np.ndarray, *, length: int = 1024, hop: int = 256) -> np.ndarray:
    """Hann-windowed STFT, (1 + samples // hop, 1 + length // 2); frame t is centred on t * hop."""
    return fft.rfft(frames(np.pad(audio, length // 2), length, hop) * hann(length))


def istft(spectrum: np.ndarray, samples: int, *, hop: int = 256) -> np.ndarray:
    """Invert `stft` by weighted overlap-add. `hop` must divide the frame length."""
    pieces = fft.irfft(spectrum)
    count, length = pieces.shape
    window = hann(length)
    pieces *= window
    total = np.zeros((count + length // hop, hop), pieces.dtype)
    weight = np.zeros_like(total)
    for step, offset in enumerate(range(0, length, hop)):
        total[step : step + count] += pieces[:, offset : offset + hop]
        weight[step : step + count] += window[offset : offset + hop] ** 2
    kept = slice(length // 2, length // 2 + samples)
    return total.ravel()[kept] / weight.ravel()[kept]


def mel_edges(bands: int, *, low: float, high: float, knee: float = 700) -> np.ndarray:
    """The bands + 2 corners, in Hz, of triangles evenly spaced on the (HTK) mel scale."""
    return np.geomspace(knee + low, knee + high, bands + 2) - knee


def filter_bank(edges: np.ndarray, *, sr: int, n_fft: int) -> np.ndarray:
    """Triangles of height 1, (bins, bands); band b rises from edges[b] and ends at edges[b + 2]."""
    frequency = np.fft.rfftfreq(n_fft, 1 / sr)[:, None]
    rising = (frequency - edges[:-2]) / (edges[1:-1] - edges[:-2])
    falling = (edges[2:] - frequency) / (edges[2:] - edges[1:-1])
    return np.maximum(0, np.minimum(rising, falling)).astype(np.float32)


def band_energies(
    framed: np.ndarray, bank: np.ndarray, *, window: np.ndarray, power: int = 2
) -> np.ndarray:
    """Window each frame, pad it to the bank's FFT size and sum |X|**power under each filter.

    `framed` is (frames, length), `bank` is (bins, bands), and the result is (frames, bands).
    """
    count, length = framed.shape
    n_fft = 2 * (len(bank) - 1)
    step = max(1, BLOCK_SAMPLES // n_fft)
    window = window.astype(np.float32)
    padded = np.zeros((min(step, count), n_fft), np.float32)
    energies = np.empty((count, bank.shape[1]), np.float32)
    for start in range(0, count, step):
        block = framed[start : start + step]
        np.multiply(block, window, out=padded[: len(block), :length])
        spectrum = np.abs(fft.rfft(padded[: len(block)]))
        if power == 2:
            spectrum *= spectrum
        np.matmul(spectrum, bank, out=energies[start : start + step])
    return energies


@lru_cache
def dct_matrix(bands: int) -> np.ndarray:
    """The orthonormal DCT-II, (bands, coefficients)."""
    return fft.dct(np.eye(bands, dtype=np.float32), norm="ortho")


def cepstra(energies: np.ndarray, count: int) -> np.ndarray:
    """The first `count` DCT coefficients of log band energies, c_0 included: (frames, count)."""
    return np.log(energies + FLOOR) @ dct_matrix(energies.shape[-1])[:, :count]


def deltas(features: np.ndarray, *, reach: int = 2) -> np.ndarray:
    """Least-squares slope per frame over `reach` frames on each side, repeating the ends."""
    padded = np.pad(features, ((reach, reach), (0, 0)), mode="edge")
    slope = np.zeros_like(features)
    for lag in range(1, reach + 1):
        slope += lag * (padded[reach + lag :] - padded[reach - lag : -2 * lag])[: len(features)]
    return slope / (2 * sum(lag**2 for lag in range(1, reach + 1)))
