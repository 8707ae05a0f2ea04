"""The default separator: a small network that reads a spectrogram and draws the voice's mask.

A first network sees whole frames and sketches the mask. A second, far smaller, is shared by the
bands below 3 kHz and corrects the sketch. Weights without the second give the sketch alone.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from sidlib.arrays import unnest
from sidlib.io.weights import Weights, shipped
from sidlib.models import network
from sidlib.models.network import Layers, Signal

CONTEXT = 64  # frames on each side, about a second, over which the background is averaged
BANDS, BAND_BINS = 12, 16
# The bins that each band's correction reads: its own, and half a band on each side.
WINDOWS = np.maximum(0, BAND_BINS * np.arange(BANDS)[:, None] + np.arange(-8, BAND_BINS + 8))


def views(magnitude: np.ndarray, *, every: int = 1) -> np.ndarray:
    """Two level-free views of (examples, frames, bins), side by side on the last axis.

    The first is each cell's log magnitude, and the second its excess over its own bin's recent
    mean: like RPCA's sparse part, that shows what is not steady.
    """
    level = np.sqrt(np.mean(np.square(magnitude), axis=(1, 2), keepdims=True)) + 1e-20
    logs = np.log(magnitude / level + 3e-3)
    count, context = logs.shape[1], CONTEXT // every
    total = np.pad(logs, ((0, 0), (1, 0), (0, 0))).cumsum(axis=1)
    first = np.maximum(np.arange(count) - context, 0)
    last = np.minimum(np.arange(count) + context + 1, count)
    steady = (total[:, last] - total[:, first]) / (last - first).astype(np.float32)[:, None]
    return np.concatenate([0.5 * logs + 1, logs - steady], axis=2)


def finish(layers: Layers, inputs: Signal, output: Signal) -> Signal:
    """The mask, from `views` and the first network's output for them.

    Each cell's own two values join that output directly, and then the bands are corrected.
    """
    examples, frames, bins = output.shape
    direct = inputs * layers["direct"]
    logits = output + direct[..., :bins] + direct[..., bins:]
    if shared := unnest("band", layers):
        parts = inputs[..., WINDOWS], inputs[..., bins + WINDOWS], 0.5 * logits[..., WINDOWS]
        bands = network.beside(*parts).swapaxes(1, 2).reshape(examples * BANDS, frames, -1)
        change = network.forward_each(bands, shared).reshape(examples, BANDS, frames, -1)
        logits[..., : BANDS * BAND_BINS] += 3 * change.swapaxes(1, 2).reshape(examples, frames, -1)
    return network.sigmoid(logits)


def predict(layers: Layers, inputs: Signal, *, every: int = 1) -> Signal:
    """The mask for the `views` of every frame, or of `every` second one."""
    return finish(layers, inputs, network.forward(layers, inputs, every=every))


def _interleaved(layers: Layers, magnitude: np.ndarray) -> np.ndarray:
    """`predict` for even and odd frames apart; the odd ones borrow the first network's output."""
    count, bins = magnitude.shape
    pairs = np.pad(magnitude, ((0, count % 2), (0, 0)), mode="edge").reshape(-1, 2, bins)
    inputs = views(pairs.swapaxes(0, 1), every=2)
    even = network.forward(layers, inputs[:1], every=2)[0]
    odd = (even + np.vstack([even[1:], even[-1:]])) / 2
    return finish(layers, inputs, np.stack([even, odd])).swapaxes(0, 1).reshape(-1, bins)[:count]


def learned_mask(magnitude: np.ndarray, *, weights: Weights | None = None) -> np.ndarray:
    """The voice's share, from 0 to 1, of each cell of a 16 kHz spectrogram, (frames, 513)."""
    layers = network.restore(weights or shipped("separator"))
    if "band/input" in layers:
        return _interleaved(layers, magnitude)
    return predict(layers, views(magnitude[None]))[0]


def mask_of(weights: Weights) -> Callable[[np.ndarray], np.ndarray]:
    """`learned_mask` with other weights, as a `method` for `separate`."""
    return partial(learned_mask, weights=weights)
