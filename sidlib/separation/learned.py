"""The default separator: a small network that reads a spectrogram and draws the voice's mask."""

from collections.abc import Callable
from functools import partial

import numpy as np

from sidlib.io.weights import Weights, shipped
from sidlib.models import network

CONTEXT = 64  # frames on each side, about a second, over which the background is averaged


def views(magnitude: np.ndarray) -> np.ndarray:
    """Two level-free views of (examples, frames, bins), side by side on the last axis.

    The first is each cell's log magnitude, and the second its excess over its own bin's recent
    mean: like RPCA's sparse part, that shows what is not steady.
    """
    level = np.sqrt(np.mean(np.square(magnitude), axis=(1, 2), keepdims=True)) + 1e-20
    logs = np.log(magnitude / level + 3e-3)
    count = logs.shape[1]
    total = np.pad(logs, ((0, 0), (1, 0), (0, 0))).cumsum(axis=1)
    first = np.maximum(np.arange(count) - CONTEXT, 0)
    last = np.minimum(np.arange(count) + CONTEXT + 1, count)
    steady = (total[:, last] - total[:, first]) / (last - first).astype(np.float32)[:, None]
    return np.concatenate([0.5 * logs + 1, logs - steady], axis=2)


def predict(layers: network.Layers, inputs: network.Signal) -> network.Signal:
    """The mask for `views`. Each cell's own two values join the network's output directly."""
    direct = inputs * layers["direct"]
    bins = inputs.shape[2] // 2
    logits = network.forward(layers, inputs) + direct[..., :bins] + direct[..., bins:]
    return network.sigmoid(logits)


def learned_mask(magnitude: np.ndarray, *, weights: Weights | None = None) -> np.ndarray:
    """The voice's share, from 0 to 1, of each cell of a 16 kHz spectrogram, (frames, 513)."""
    layers = network.restore(weights or shipped("separator"))
    return predict(layers, views(magnitude[None]))[0]


def mask_of(weights: Weights) -> Callable[[np.ndarray], np.ndarray]:
    """`learned_mask` with other weights, as a `method` for `separate`."""
    return partial(learned_mask, weights=weights)
