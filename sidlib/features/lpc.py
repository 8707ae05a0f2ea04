"""Linear prediction and its cepstrum (LPCC), for all frames at once."""

import numpy as np

from sidlib.errors import InputError

# White noise 90 dB below each frame keeps the equations of a pure tone solvable.
_NOISE_FLOOR = 1e-9
_BLOCK_SAMPLES = 1 << 16


def autocorrelation(frames: np.ndarray, *, order: int) -> np.ndarray:
    """Return lags 0 to `order` of each Hamming-windowed frame: (T, N_w) -> (T, order + 1)."""
    count, length = frames.shape
    if not 0 < order < length:
        raise InputError(
            f"order must be from 1 to {length - 1} for frames of {length}; got {order}"
        )
    window = np.hamming(length)
    step = max(1, _BLOCK_SAMPLES // length)
    padded = np.zeros((min(step, count), length + order))
    shifted = np.lib.stride_tricks.sliding_window_view(padded, length, axis=1)
    lags = np.empty((count, order + 1))
    for start in range(0, count, step):
        block = frames[start : start + step]
        windowed = np.multiply(block, window, out=padded[: len(block), :length])
        np.vecdot(shifted[: len(block)], windowed[:, None], out=lags[start : start + step])
    return lags


def levinson(lags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Solve every frame's normal equations by the Levinson-Durbin recursion (Makhoul 1975).

    Parameters
    ----------
    lags
        Autocorrelations r[0..P], shape (T, P + 1).

    Returns
    -------
    predictor
        Shape (T, P): x[n] is predicted by the sum of ``predictor[:, i - 1] * x[n - i]``.
        Zero for a silent frame.
    error
        Shape (T,): the energy left after prediction.
    """
    energy = lags[:, 0]
    r = np.ascontiguousarray(lags.T / np.where(energy > 0, energy, 1), dtype=np.float64)
    predictor = np.zeros_like(r[1:])
    error = np.full(len(lags), 1 + _NOISE_FLOOR)
    for i in range(len(predictor)):
        reflection = (r[i + 1] - np.einsum("it,it->t", predictor[:i], r[i:0:-1])) / error
        predictor[:i] -= reflection * predictor[:i][::-1]
        predictor[i] = reflection
        error *= 1 - reflection**2
    return predictor.T, error * energy


def predictor_cepstra(predictor: np.ndarray) -> np.ndarray:
    """Return c_1..c_P of each all-pole filter by Atal's (1974) recursion: (T, P) -> (T, P)."""
    alpha = predictor.T
    q = np.arange(1, len(alpha) + 1)[:, None]
    scaled = q * alpha  # row q - 1 becomes q c_q
    for i in range(1, len(alpha)):
        scaled[i] += np.einsum("it,it->t", scaled[:i], alpha[:i][::-1])
    return (scaled / q).T


def frame_lpcc(frames: np.ndarray, *, order: int = 16) -> np.ndarray:
    """Linear-prediction cepstral coefficients, by the autocorrelation method (Atal 1974).

    Parameters
    ----------
    frames : shape (frames, length)
        As cut by `sidlib.spectral.frames` or `sidlib.rhythm.beat_frames`, with no window.
    order
        The number of poles, and of coefficients.

    Returns
    -------
    np.ndarray, shape (frames, order), float32
        c_1 ... c_order. The gain c_0 is left out, so the level changes nothing. Silence gives 0.
    """
    if frames.ndim != 2:
        raise InputError(f"expected frames of shape (frames, length), got {frames.shape}")
    lags = autocorrelation(frames, order=order)
    if not np.isfinite(lags).all():
        raise InputError("the frames hold NaN or infinite samples")
    return predictor_cepstra(levinson(lags)[0]).astype(np.float32, order="C")
