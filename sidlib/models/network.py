"""The layers of sidlib's networks, and a residual network of dilated convolutions over time.

A network is a function of named arrays, written once. On NumPy arrays it needs nothing else;
`sidlib.training.tensors` gives each operation its PyTorch form, so the same function trains.
Signals are (examples, frames, channels), and a name ending in ".bias" is that layer's bias.
"""

from collections.abc import Mapping
from functools import lru_cache, singledispatch
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sidlib.io.weights import Weights

CACHED_FRAMES = 700
Signal = Any  # a NumPy array or, in training, a PyTorch tensor
Layers = Mapping[str, Signal]


@singledispatch
def affine(signal: Signal, layers: Layers, name: str) -> Signal:
    """Apply one layer's matrix and bias along the last axis."""
    result = signal.reshape(-1, signal.shape[-1]) @ layers[name]
    result += layers[f"{name}.bias"]
    return result.reshape(*signal.shape[:-1], -1)


@singledispatch
def convolve(image: Signal, layers: Layers, name: str, *, stride: tuple[int, int]) -> Signal:
    """Apply one layer to the 3 x 3 patches of (examples, frames, bands, channels), zero-padded."""
    padded = np.pad(image, ((0, 0), (1, 1), (1, 1), (0, 0)))
    patches = sliding_window_view(padded, (3, 3), axis=(1, 2))[:, :: stride[0], :: stride[1]]
    return affine(np.moveaxis(patches, 3, -1).reshape(*patches.shape[:3], -1), layers, name)


@singledispatch
def dilated(signal: Signal, layers: Layers, name: str, *, lag: int) -> Signal:
    """Apply one layer to each frame beside those `lag` before and after it, zero-padded."""
    examples, count, width = signal.shape
    stacked = np.zeros((examples, count, 3, width), signal.dtype)
    stacked[:, lag:, 0] = signal[:, :-lag]
    stacked[:, :, 1] = signal
    stacked[:, :-lag, 2] = signal[:, lag:]
    return affine(stacked.reshape(examples, count, -1), layers, name)


@singledispatch
def relu(signal: Signal) -> Signal:
    """Set the negative values to zero, in place."""
    return np.maximum(signal, 0, out=signal)


@singledispatch
def sigmoid(signal: Signal) -> Signal:
    """The logistic function."""
    return 0.5 + 0.5 * np.tanh(0.5 * signal)


@singledispatch
def normalise(signal: Signal) -> Signal:
    """Scale each frame to a root mean square of 1."""
    return signal * (1 / np.sqrt(np.vecdot(signal, signal)[..., None] / signal.shape[-1] + 1e-6))


@singledispatch
def beside(first: Signal, *others: Signal) -> Signal:
    """Join signals along the last axis."""
    return np.concatenate([first, *others], axis=-1)


def depth(layers: Layers) -> int:
    """The number of residual blocks; block i looks 2**i frames back and ahead."""
    return sum(f"mix{block}" in layers for block in range(len(layers)))


def forward(layers: Layers, signal: Signal, *, every: int = 1) -> Signal:
    """Run the layers "input", then "mix0", "back0", "mix1", ... as blocks, and then "output".

    If the signal holds only `every` second or fourth frame, the lags shrink to span the same time.
    """
    hidden = affine(signal, layers, "input")
    for block in range(depth(layers)):
        lag = max(1, 2**block // every)
        active = relu(dilated(normalise(hidden), layers, f"mix{block}", lag=lag))
        hidden = hidden + affine(active, layers, f"back{block}")
    return affine(normalise(hidden), layers, "output")


@singledispatch
def forward_each(signal: Signal, layers: Layers) -> Signal:
    """`forward`, on a few examples at a time, so that they stay in the processor's cache."""
    step = max(1, CACHED_FRAMES // signal.shape[1])
    parts = np.split(signal, range(step, len(signal), step))
    return np.concatenate([forward(layers, part) for part in parts])


def quantise(layers: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Store each matrix as 8-bit integers with one step size per column."""
    stored = {}
    for name, array in layers.items():
        if array.ndim == 2:
            step = stored[f"{name}.step"] = np.abs(array).max(axis=0) / 127 + 1e-12
            array = np.round(array / step).astype(np.int8)
        stored[name] = array
    return stored


@lru_cache(maxsize=8)
def restore(stored: Weights) -> dict[str, np.ndarray]:
    """Undo `quantise`."""
    return {
        name: array * stored[f"{name}.step"] if array.dtype == np.int8 else array
        for name, array in stored.items()
    }
