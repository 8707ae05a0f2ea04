"""Splitting a song into voice and accompaniment.

A method is a function from a magnitude spectrogram at 16 kHz to a gain for each of its cells.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from sidlib.errors import InputError
from sidlib.io.audio import downmix_weights, real_array, rebuffer, resample, valid_audio, valid_rate
from sidlib.separation.learned import learned_mask
from sidlib.separation.rpca import rpca_mask
from sidlib.spectral import istft, stft

Mask = Callable[[np.ndarray], np.ndarray]
METHODS: dict[str, Mask] = {"learned": learned_mask, "paper": rpca_mask}
RATE, HOP = 16000, 256
BLOCK_SECONDS, OVERLAP_SECONDS = 20, 1
TOP_BINS = slice(320, 480)  # 5-7.5 kHz: their mean gain also serves everything above 8 kHz


class Stems(NamedTuple):
    """Two signals, each shaped like the input, that add up to it."""

    voice: np.ndarray
    accompaniment: np.ndarray


def _fit(audio: np.ndarray, samples: int) -> np.ndarray:
    return np.pad(audio[:samples], ((0, max(0, samples - len(audio))), (0, 0)))


def _voice(block: np.ndarray, sr: int, mask: Mask) -> np.ndarray:
    """The voice in one block of shape (samples, channels). All channels share one mask."""
    low = resample(block, sr=sr, to=RATE)
    if not len(low):
        return np.zeros_like(block)
    spectra = [stft(channel) for channel in low.T]
    weights = downmix_weights(low.T @ low)
    gain = mask(np.abs(sum(weight * one for weight, one in zip(weights, spectra, strict=True))))
    voice = np.column_stack([istft(gain * spectrum, len(low)) for spectrum in spectra])
    if sr <= RATE:
        return _fit(resample(voice, sr=RATE, to=sr), len(block))
    top = np.clip(gain[:, TOP_BINS], 0, 1).mean(axis=1)

    def top_gain(samples: int, rate: int) -> np.ndarray:
        at = np.arange(samples) * (RATE / HOP / rate)
        return np.interp(at, np.arange(len(top)), top).astype(np.float32)[:, None]

    # Scale the whole band by the top gain, then correct the part that the mask has seen.
    correction = resample(voice - top_gain(len(low), RATE) * low, sr=RATE, to=sr)
    return top_gain(len(block), sr) * block + _fit(correction, len(block))


def separate_stream(
    blocks: Iterable[np.ndarray], *, sr: int, method: str | Mask = "learned"
) -> Iterator[Stems]:
    """Separate float32 blocks of shape (samples, channels), in linear time and bounded memory.

    The signal is regrouped into overlapping blocks whose voices are cross-faded.
    """
    if isinstance(method, str) and method not in METHODS:
        raise InputError(f"there is no method {method!r}; choose from {', '.join(METHODS)}")
    sr = valid_rate(sr)
    mask = METHODS[method] if isinstance(method, str) else method
    overlap = OVERLAP_SECONDS * sr
    held: tuple[np.ndarray, np.ndarray] | None = None
    for block in rebuffer(blocks, BLOCK_SECONDS * sr):
        if held is not None:
            block = np.concatenate([held[0], block])
        voice = _voice(block, sr, mask)
        if held is not None:
            fade = np.linspace(0, 1, overlap, dtype=np.float32)[:, None]
            voice[:overlap] = fade * voice[:overlap] + (1 - fade) * held[1]
        yield Stems(voice[:-overlap], block[:-overlap] - voice[:-overlap])
        held = block[-overlap:], voice[-overlap:]
    if held is not None:
        yield Stems(held[1], held[0] - held[1])


def separate(audio: np.ndarray, sr: int = 16000, *, method: str | Mask = "learned") -> Stems:
    """Split a song into voice and accompaniment.

    Parameters
    ----------
    audio : shape (samples,) or (samples, channels)
    sr
        Sample rate in Hz.
    method
        "learned" for the shipped network, "paper" for plain RPCA (Noyum et al. 2021), or a
        function from a magnitude spectrogram, (frames, 513), to a gain of the same shape.

    Returns
    -------
    Stems
        `.voice` and `.accompaniment`: float32, shaped like `audio`, and adding up to it.
    """
    audio = real_array(audio)
    shape = audio.shape
    if len(shape) not in (1, 2) or (len(shape) == 2 and shape[1] > shape[0]):
        raise InputError(f"expected audio of shape (samples,) or (samples, channels), got {shape}")
    columns = valid_audio(np.ravel(audio)).reshape(shape[0], -1)
    voice = np.concatenate([s.voice for s in separate_stream([columns], sr=sr, method=method)])
    return Stems(voice.reshape(shape), (columns - voice).reshape(shape))
