"""Mel and octave cepstra: one computation with two sets of band edges."""

import numpy as np

from sidlib import spectral
from sidlib.errors import InputError
from sidlib.io.audio import valid_audio

OCTAVE_LIMITS = (0, 128, 256, 512, 1024, 2048, 4096, 8192, np.inf)
BANKS = {  # triangles between neighbouring limits; the paper gives no counts
    "4 per octave": (0, 4, 4, 4, 4, 4, 4, 4),
    "10 per octave": (0, 10, 10, 10, 10, 10, 10, 10),
    "recalled": (6, 8, 12, 12, 8, 8, 6, 4),  # from the authors' later work, and unverified
    "recalled, no bass": (0, 8, 12, 12, 8, 8, 6, 4),
}


def octave_edges(sr: int, bank: str = "recalled") -> np.ndarray:
    """Corners, in Hz, of triangles spaced linearly within each octave below `sr` / 2."""
    if bank not in BANKS:
        raise InputError(f"there is no bank {bank!r}; choose from {'; '.join(BANKS)}")
    limits, counts = np.minimum(OCTAVE_LIMITS, sr / 2), BANKS[bank]
    centres = [
        low + (np.arange(count) + 0.5) * (high - low) / count
        for low, high, count in zip(limits[:-1], limits[1:], counts, strict=True)
        if high > low
    ]
    return np.concatenate([[limits[np.flatnonzero(counts)[0]]], *centres, [sr / 2]])


def frame_cepstra(
    framed: np.ndarray, edges: np.ndarray, *, sr: int, count: int, power: int = 2
) -> np.ndarray:
    """Cepstra c_0 ... c_(count - 1) of Hamming-windowed frames, (frames, length).

    The FFT size is the least power of two that holds a frame and puts a bin in every band.
    """
    length = framed.shape[1]
    needed = max(length, sr / (edges[2:] - edges[:-2]).min() + 1)
    bank = spectral.filter_bank(edges, sr=sr, n_fft=1 << int(np.ceil(np.log2(needed))))
    energies = spectral.band_energies(framed, bank, window=np.hamming(length), power=power)
    return spectral.cepstra(energies, count)


def mfcc(
    audio: np.ndarray,
    *,
    sr: int = 16000,
    count: int = 13,
    bands: int = 26,
    frame: float = 0.025,
    hop: float = 0.010,
) -> np.ndarray:
    """Mel-frequency cepstral coefficients (Davis and Mermelstein 1980).

    Parameters
    ----------
    audio : shape (samples,)
    sr
        Sample rate in Hz.
    count
        Coefficients per frame, starting with c_0, which alone depends on the level.
    bands
        Triangular filters between 0 Hz and `sr` / 2.
    frame, hop
        Length and spacing of the frames, in seconds.

    Returns
    -------
    np.ndarray, shape (frames, count), float32
    """
    framed = spectral.frames(valid_audio(audio), round(frame * sr), round(hop * sr))
    return frame_cepstra(framed, spectral.mel_edges(bands, low=0, high=sr / 2), sr=sr, count=count)


def oscc(
    framed: np.ndarray, *, sr: int = 16000, count: int = 13, bank: str = "recalled"
) -> np.ndarray:
    """Octave-scale cepstral coefficients of the magnitude spectrum (Maddage et al. 2004).

    Parameters
    ----------
    framed : shape (frames, length)
        Frames of any length, such as a beat.
    sr
        Sample rate in Hz.
    count
        Coefficients per frame, starting with c_0.
    bank
        How many triangles each octave has: a name in `BANKS`.

    Returns
    -------
    np.ndarray, shape (frames, count), float32
    """
    return frame_cepstra(framed, octave_edges(sr, bank), sr=sr, count=count, power=1)
