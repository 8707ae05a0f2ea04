"""What the embedding network reads: 80 bands of log power, 50 times a second."""

import numpy as np

from sidlib import spectral

RATE, FRAME, HOP, BANDS = 16000, 512, 320, 80
EDGES = spectral.mel_edges(BANDS, low=40, high=7800, knee=1200)
CENTRES = EDGES[1:-1]
TELEPHONE = ((CENTRES > 320) & (CENTRES < 3350)).astype(np.float32)  # 1 in the band, 0 outside
FLOOR = 1e-4  # of the loud frames' mean band
CENTRING = 0.8  # the share of the mean spectrum that is removed; it holds voice and microphone

_BANK = spectral.filter_bank(EDGES, sr=RATE, n_fft=FRAME)


def band_power(audio: np.ndarray) -> np.ndarray:
    """The power of pre-emphasised 16 kHz audio in each frame and band: (frames, `BANDS`)."""
    framed = spectral.frames(spectral.preemphasise(audio), FRAME, HOP)
    return spectral.band_energies(framed, _BANK, window=spectral.hann(FRAME))


def without_pauses(power: np.ndarray, sounding: np.ndarray) -> np.ndarray:
    """The frames within 60 ms of a sound, which `sounding` marks at evenly spaced times; or all."""
    flags = sounding[np.arange(len(power)) * len(sounding) // len(power)]
    kept = np.convolve(flags, np.ones(7))[3:-3] > 0
    return power[kept] if kept.any() else power


def loud_power(power: np.ndarray) -> np.ndarray:
    """The mean band power that one frame in eight exceeds, for (..., frames, bands)."""
    ordered = np.sort(power.mean(axis=-1, keepdims=True), axis=-2)
    return ordered[..., [7 * power.shape[-2] // 8], :] + 1e-20


def log_bands(power: np.ndarray) -> np.ndarray:
    """`band_power` as logarithms, free of its level and of most of its mean spectrum."""
    logs = np.log(power / loud_power(power) + FLOOR)
    return 0.4 * (logs - CENTRING * logs.mean(axis=-2, keepdims=True)) + 0.3
