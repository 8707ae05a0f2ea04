"""Training the network of `sidlib.models.network`: first values, gradients and the optimiser."""

from collections.abc import Callable

import numpy as np
from tqdm import trange

from sidlib.arrays import Arrays
from sidlib.models import network


def initialise(
    inputs: int, outputs: int, *, width: int, inner: int, blocks: int, rng: np.random.Generator
) -> Arrays:
    """Random layers that keep a signal's variance, with small residual branches."""
    shapes = {"input": (inputs, width, 1.0), "output": (width, outputs, 0.3)}
    for block in range(blocks):
        shapes |= {f"mix{block}": (3 * width, inner, 1.4), f"back{block}": (inner, width, 0.3)}
    layers = {}
    for name, (rows, columns, gain) in shapes.items():
        layers[name] = rng.normal(0, gain / rows**0.5, (rows, columns)).astype(np.float32)
        layers[f"{name}.bias"] = np.zeros(columns, np.float32)
    return layers


def backward(layers: Arrays, tape: network.Tape, gradient: np.ndarray) -> Arrays:
    """The loss's gradient for every layer, given its `gradient` at the network's output."""
    gradients = {}

    def record(name: str, signal: np.ndarray, gradient: np.ndarray) -> np.ndarray:
        flat = gradient.reshape(-1, gradient.shape[-1])
        gradients[name] = signal.reshape(len(flat), -1).T @ flat
        gradients[f"{name}.bias"] = flat.sum(axis=0)
        return flat

    def through_layer(name: str, signal: np.ndarray, gradient: np.ndarray) -> np.ndarray:
        return (record(name, signal, gradient) @ layers[name].T).reshape(signal.shape)

    def through_norm(unit: np.ndarray, scale: np.ndarray, gradient: np.ndarray) -> np.ndarray:
        return scale * (gradient - unit * (np.vecdot(unit, gradient)[..., None] / unit.shape[-1]))

    unit, scale, signal = tape[-1]
    hidden = through_norm(unit, scale, through_layer("output", unit, gradient))
    for block in reversed(range(network.depth(layers))):
        unit, scale, context, active = tape[block]
        gradient = through_layer(f"back{block}", active, hidden) * (active > 0)
        before, gradient, after = np.split(
            through_layer(f"mix{block}", context, gradient), 3, axis=2
        )
        lag = 2**block
        gradient[:, :-lag] += before[:, lag:]
        gradient[:, lag:] += after[:, :-lag]
        hidden += through_norm(unit, scale, gradient)
    record("input", signal, hidden)
    return gradients


def _orthogonalise(matrix: np.ndarray) -> np.ndarray:
    """Bring all singular values near 1 by Newton-Schulz steps (Muon; Jordan et al. 2024)."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalise(matrix.T).T
    matrix = matrix / (np.linalg.norm(matrix) + 1e-12)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix


def optimise(
    layers: Arrays,
    batch: Callable[[], tuple[float, Arrays]],
    *,
    steps: int,
    rate: float = 3e-3,
    decay: float = 0.05,
) -> np.ndarray:
    """Improve `layers` in place, and return each step's loss.

    `batch` gives the loss and gradients on fresh data. Matrices move along their orthogonalised
    momentum, and vectors by Adam. The rate rises over the first 3% of the steps, then falls in a
    straight line to zero.
    """
    momentum = {name: np.zeros_like(array) for name, array in layers.items()}
    power = {name: np.zeros_like(array) for name, array in layers.items() if array.ndim == 1}
    losses = np.zeros(steps)
    for step in trange(steps, desc="Training", disable=None, leave=False):
        losses[step], gradients = batch()
        size = rate * min((step + 1) / (0.03 * steps), 1 - step / steps)
        for name, gradient in gradients.items():
            momentum[name] += 0.1 * (gradient - momentum[name])
            if gradient.ndim == 2:
                direction = _orthogonalise(0.9 * momentum[name] + 0.1 * gradient)
                layers[name] *= 1 - size * decay
                layers[name] -= size * 0.2 * max(gradient.shape) ** 0.5 * direction
            else:
                power[name] += max(0.01, 1 / (step + 1)) * (gradient**2 - power[name])
                layers[name] -= size * momentum[name] / (np.sqrt(power[name]) + 1e-12)
    return losses
