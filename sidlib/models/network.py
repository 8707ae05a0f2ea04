"""A small residual network of dilated convolutions over time, in plain NumPy.

Its arrays are named "input", "output", and "mix0", "back0", "mix1", ... for the blocks; a name
ending in ".bias" is that layer's bias. Signals are (examples, frames, channels).
"""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from sidlib.io.weights import Weights

Tape = list[tuple[np.ndarray, ...]]


def affine(layers: Mapping[str, np.ndarray], name: str, signal: np.ndarray) -> np.ndarray:
    """Apply one layer's matrix and bias to every frame."""
    result = signal.reshape(-1, signal.shape[-1]) @ layers[name]
    result += layers[f"{name}.bias"]
    return result.reshape(*signal.shape[:-1], -1)


def depth(layers: Mapping[str, np.ndarray]) -> int:
    """The number of residual blocks; block i looks 2**i frames back and ahead."""
    return sum(f"mix{block}" in layers for block in range(len(layers)))


def _normalise(hidden: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scale = 1 / np.sqrt(np.vecdot(hidden, hidden)[..., None] / hidden.shape[-1] + 1e-6)
    return hidden * scale, scale


def _neighbours(signal: np.ndarray, lag: int) -> np.ndarray:
    """Each frame beside those `lag` before and after it, with zeros past the ends."""
    examples, count, width = signal.shape
    stacked = np.zeros((examples, count, 3, width), signal.dtype)
    stacked[:, lag:, 0] = signal[:, :-lag]
    stacked[:, :, 1] = signal
    stacked[:, :-lag, 2] = signal[:, lag:]
    return stacked.reshape(examples, count, -1)


def forward(
    layers: Mapping[str, np.ndarray], signal: np.ndarray, tape: Tape | None = None
) -> np.ndarray:
    """Run the network. Training passes a `tape`, which collects what the gradient needs."""
    hidden = affine(layers, "input", signal)
    for block in range(depth(layers)):
        unit, scale = _normalise(hidden)
        context = _neighbours(unit, 2**block)
        active = np.maximum(affine(layers, f"mix{block}", context), 0)
        hidden += affine(layers, f"back{block}", active)
        if tape is not None:
            tape.append((unit, scale, context, active))
    unit, scale = _normalise(hidden)
    if tape is not None:
        tape.append((unit, scale, signal))
    return affine(layers, "output", unit)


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
