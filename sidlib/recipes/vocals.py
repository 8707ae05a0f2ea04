"""Finding the voice: a small network reads what the separator makes of a recording."""

import numpy as np
import scipy  # its submodules load on first use, which keeps them off the commands' start-up

from sidlib import spectral
from sidlib.io.audio import rebuffer, resample, valid_audio, valid_rate
from sidlib.io.weights import Weights, shipped
from sidlib.models import network
from sidlib.separation import HOP, RATE
from sidlib.separation.learned import learned_mask

POOL = 4  # spectrogram frames per decision
STEP = POOL * HOP / RATE  # seconds per decision
BLOCK = 320 * POOL * HOP  # samples separated at a time, about 20 s
BANDS = 24
SMOOTHING, THRESHOLD = 5, 0.75  # steps over which the log odds are averaged, and their bar
BREATH = 0.5  # a pause shorter than this many seconds is part of the phrase
SHORTEST = 0.2  # seconds; a briefer detection is dropped


def runs(flags: np.ndarray) -> np.ndarray:
    """First index and one past the last of every run of True: (runs, 2)."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def bridge(spans: np.ndarray, *, gap: float = BREATH) -> np.ndarray:
    """Join ordered (start, end) rows that are less than `gap` apart."""
    apart = spans[1:, 0] - spans[:-1, 1] >= gap
    starts = np.concatenate([spans[:1, 0], spans[1:, 0][apart]])
    return np.column_stack([starts, np.concatenate([spans[:-1, 1][apart], spans[-1:, 1]])])


def _block_energies(block: np.ndarray) -> np.ndarray:
    """Mel energies of the voice, of the rest and of the voice's change: (steps, 3, BANDS)."""
    block = np.pad(block, (0, -len(block) % (POOL * HOP)))
    magnitude = np.abs(spectral.stft(block))[:-1]
    voice = learned_mask(magnitude) * magnitude
    parts = np.stack([voice, magnitude - voice, np.diff(voice, axis=0, prepend=voice[:1])], axis=1)
    power = np.square(parts, out=parts).reshape(-1, POOL, *parts.shape[1:]).mean(axis=1)
    edges = spectral.mel_edges(BANDS, low=60, high=7600)
    bank = spectral.filter_bank(edges, sr=RATE, n_fft=1024)
    return (power.reshape(-1, len(bank)) @ bank).reshape(-1, 3, BANDS)


def evidence(audio: np.ndarray) -> np.ndarray:
    """What the detector reads in 16 kHz audio, every `STEP` seconds: (steps, 3 * BANDS).

    These are log band energies: of the separated voice and of the accompaniment, relative to the
    level of the surrounding minute; and of the voice's change from frame to frame, relative to
    the loudest voice nearby, which tells a singer from what leaks between the phrases.
    """
    peak = max(audio.max(), -audio.min(), np.float32(1e-30))
    energies = np.concatenate([_block_energies(block / peak) for block in rebuffer([audio], BLOCK)])
    reach = round(30 / STEP)
    total = np.pad(energies[:, :2].mean(axis=(1, 2)), reach, mode="symmetric")
    level = np.convolve(total, np.full(2 * reach + 1, 1 / (2 * reach + 1)), "valid") + 1e-12
    relative = energies.reshape(len(level), -1) / level[:, None].astype(np.float32)
    features = 0.25 * np.log(relative + 1e-5) + 1
    voice = scipy.ndimage.uniform_filter1d(
        features[:, 3:18].mean(axis=1), SMOOTHING
    )  # about 300-4,000 Hz
    peaks = scipy.ndimage.maximum_filter1d(voice, round(20 / STEP))
    loudest = scipy.ndimage.uniform_filter1d(peaks, round(10 / STEP))
    features[:, 2 * BANDS :] += 0.5 - loudest[:, None]
    return features


def vocal_odds(features: np.ndarray, *, weights: Weights | None = None) -> np.ndarray:
    """Log odds of a voice at each step of `evidence`, shape (steps,)."""
    layers = network.restore(weights or shipped("vocals"))
    return network.forward(layers, features[None])[0, :, 0]


def segments_of(odds: np.ndarray) -> np.ndarray:
    """Smooth `vocal_odds`, bridge breaths and drop blips: (start, end) rows in seconds."""
    spans = bridge(runs(scipy.ndimage.uniform_filter1d(odds, SMOOTHING) > THRESHOLD) * STEP)
    return spans[spans[:, 1] - spans[:, 0] >= SHORTEST]


def vocal_segments(audio: np.ndarray, sr: int = 16000) -> list[tuple[float, float]]:
    """Find where someone sings or speaks, with or without accompaniment.

    Parameters
    ----------
    audio : shape (samples,)
        At any level. It is analysed in blocks, so an hour needs little memory beyond its own.
    sr
        Sample rate in Hz.

    Returns
    -------
    list of (start, end)
        In seconds and in order. Pauses under half a second stay inside a segment.
    """
    audio, sr = valid_audio(audio), valid_rate(sr)
    seconds = len(audio) / sr
    if seconds < SHORTEST:
        return []
    spans = segments_of(vocal_odds(evidence(resample(audio, sr=sr, to=RATE))))
    return [(start, min(end, seconds)) for start, end in spans.round(3).tolist()]
