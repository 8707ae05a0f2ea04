"""Downmixing, resampling and regrouping: from a file to mono samples."""

from collections.abc import Iterable, Iterator
from numbers import Real
from pathlib import Path

import numpy as np
import soxr
from numpy.typing import ArrayLike

from sidlib.errors import InputError
from sidlib.io.decoding import MAX_RATE, MIN_RATE, decode


def valid_rate(sr: object, *, lowest: int = MIN_RATE) -> int:
    """Return `sr` as an int, or say why it is not a sample rate."""
    if isinstance(sr, bool) or not (
        isinstance(sr, Real) and lowest <= float(sr) <= MAX_RATE and float(sr).is_integer()
    ):
        raise InputError(
            f"expected a sample rate in whole Hz, from {lowest:,} to {MAX_RATE:,}, got {sr!r}"
        )
    return int(float(sr))


def real_array(audio: ArrayLike) -> np.ndarray:
    """Return `audio` as an array of any shape, or say why it does not hold samples."""
    try:
        array = np.asarray(audio)
    except ValueError:
        raise InputError("expected an array of samples, got rows of different lengths") from None
    if array.dtype.kind not in "fiub":
        got = f"an array of {array.dtype.name}" if array.ndim else type(audio).__name__
        raise InputError(f"expected an array of real samples, as `load_audio` gives, got {got}")
    return array


def valid_audio(audio: ArrayLike) -> np.ndarray:
    """Return `audio` as a float32 vector, or say why it is not a mono signal."""
    with np.errstate(over="ignore"):
        audio = real_array(audio).astype(np.float32, copy=False)
    if audio.ndim != 1 or audio.size == 0:
        raise InputError(f"expected mono audio of shape (samples,), got shape {audio.shape}")
    if not np.isfinite(audio).all():
        raise InputError("the audio holds NaN or infinite samples")
    return audio


def resample(audio: ArrayLike, *, sr: float, to: float) -> np.ndarray:
    """Resample `audio`, of shape (samples,) or (samples, channels), from `sr` to `to` Hz.

    Only the ratio matters, so the rates need not be whole: that is how a speed is changed.
    """
    for rate in (sr, to):
        if isinstance(rate, bool) or not (isinstance(rate, Real) and 0 < rate < np.inf):
            raise InputError(f"expected a positive sample rate, got {rate!r}")
    audio = real_array(audio)
    if audio.ndim not in (1, 2) or 0 in audio.shape[1:]:
        raise InputError(
            f"expected audio of shape (samples,) or (samples, channels), got {audio.shape}"
        )
    if audio.dtype not in (np.float32, np.float64):
        audio = audio.astype(np.float32)
    return audio if sr == to else soxr.resample(audio, sr, to)


def downmix_weights(covariance: np.ndarray) -> np.ndarray:
    """Weights that average the channels, turning over any that is wired in opposite phase."""
    power = np.diag(covariance)
    loudest = int(power.argmax())
    inverted = covariance[loudest] < -0.3 * np.sqrt(power * power[loudest])
    signs = np.where(inverted, -1, 1)
    return (signs * signs[0] / len(power)).astype(np.float32)


def stream_audio(
    path: str | Path, *, sr: int = 16000, channel: int | None = None
) -> Iterator[np.ndarray]:
    """Yield a file as consecutive mono float32 blocks at `sr` Hz, in bounded memory."""
    sr = valid_rate(sr, lowest=1)
    resampler, covariance = None, np.zeros((1, 1))
    for block, rate in decode(path):
        if channel is not None:
            if not 0 <= channel < block.shape[1]:
                raise InputError(
                    f"{path}: has no channel {channel}; it has {block.shape[1]}, counted from 0"
                )
            mono = np.ascontiguousarray(block[:, channel])
        elif block.shape[1] == 1:
            mono = block[:, 0]
        else:
            covariance = covariance + block.T @ block
            mono = block @ downmix_weights(covariance)
        if rate != sr:
            resampler = resampler or soxr.ResampleStream(rate, sr, 1)
            mono = resampler.resample_chunk(mono)
        yield mono
    if resampler:
        yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)


def load_audio(path: str | Path, sr: int = 16000, *, channel: int | None = None) -> np.ndarray:
    """Read an audio or video file as one channel.

    Parameters
    ----------
    path
        Any file that FFmpeg decodes.
    sr
        Sample rate of the result, in Hz.
    channel
        The channel to take, counted from 0. By default the channels are averaged, after turning
        over any that is wired in opposite phase.

    Returns
    -------
    np.ndarray, shape (samples,), float32

    Raises
    ------
    InputError
        If the file is missing, empty, cut short, not audio, not finite or beyond the limits.
    """
    blocks = list(stream_audio(path, sr=sr, channel=channel))
    if not sum(map(len, blocks)):
        raise InputError(f"{path}: too short to give one sample at {sr} Hz")
    return np.concatenate(blocks)


def rebuffer(blocks: Iterable[np.ndarray], size: int) -> Iterator[np.ndarray]:
    """Regroup a stream into blocks of `size` rows; the last takes up to half as many again."""
    held: list[np.ndarray] = []
    count = 0
    for block in blocks:
        held.append(block)
        count += len(block)
        while count >= 1.5 * size:
            joined = held[0] if len(held) == 1 else np.concatenate(held)
            yield joined[:size]
            held, count = [joined[size:]], count - size
    if count:
        yield np.concatenate(held)


def rms(audio: np.ndarray) -> float:
    """Root mean square of a signal, never quite zero so that it can divide."""
    return float(np.sqrt(np.mean(np.square(audio), dtype=np.float64))) + 1e-20


def accompany(voice: np.ndarray, music: np.ndarray, *, ratio_db: float = 0.0) -> np.ndarray:
    """Loop or cut `music` to the voice's length and scale it to `ratio_db` below its energy."""
    music = np.resize(music, len(voice))
    return music * np.float32(rms(voice) / rms(music) * 10 ** (-ratio_db / 20))
