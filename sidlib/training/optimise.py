"""Training any of sidlib's networks with PyTorch: first values, and the loop."""

from collections.abc import Callable, Collection, Mapping
from contextlib import nullcontext
from typing import Any

import numpy as np
from tqdm import trange

from sidlib.arrays import Arrays
from sidlib.training.tensors import Tensor, torch

Shapes = dict[str, tuple[int, int, float]]  # each layer's inputs, outputs and gain


def residual_shapes(inputs: int, outputs: int, *, width: int, inner: int, blocks: int) -> Shapes:
    """The layers of `network.forward`, with small residual branches."""
    shapes = {"input": (inputs, width, 1.0), "output": (width, outputs, 0.3)}
    for block in range(blocks):
        shapes |= {f"mix{block}": (3 * width, inner, 1.4), f"back{block}": (inner, width, 0.3)}
    return shapes


def initialise(shapes: Shapes, rng: np.random.Generator) -> Arrays:
    """Random layers, each of which multiplies a signal's deviation by its gain."""
    layers = {}
    for name, (rows, columns, gain) in shapes.items():
        layers[name] = rng.normal(0, gain / rows**0.5, (rows, columns)).astype(np.float32)
        layers[f"{name}.bias"] = np.zeros(columns, np.float32)
    return layers


# A processor that has bfloat16 multiplies five times as fast in it; others emulate it at a tenth.
BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class _SinglePrecision(torch.overrides.TorchFunctionMode):
    """Keeps Muon out of bfloat16."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return args[0].clone() if func is Tensor.bfloat16 else func(*args, **(kwargs or {}))


def optimise(
    layers: Arrays,
    loss: Callable[[Mapping[str, Tensor], float], Tensor],
    *,
    steps: int,
    rate: float = 3e-3,
    decay: float = 0.05,
    tables: Collection[str] = (),
) -> np.ndarray:
    """Improve `layers` in place, and return each step's loss.

    Matrices are trained by Muon (Jordan et al. 2024), and vectors by Adam. The rate rises over
    the first 3% of the steps, then falls in a straight line to zero.

    Parameters
    ----------
    loss
        Takes the layers as tensors and the share of the steps done, and draws fresh data.
    tables
        Matrices whose rows are looked up, not mixed. Adam trains these too.
    """
    tensors = {name: torch.from_numpy(array).requires_grad_() for name, array in layers.items()}
    mixing = [name for name, one in tensors.items() if one.ndim == 2 and name not in tables]
    optimisers = [
        torch.optim.Muon(
            [tensors[name] for name in mixing],
            weight_decay=decay,
            momentum=0.9,
            ns_steps=4,
            adjust_lr_fn="match_rms_adamw",
        ),
        torch.optim.Adam(
            [one for name, one in tensors.items() if name not in mixing], betas=(0.9, 0.99)
        ),
    ]
    losses = np.zeros(steps, np.float32)
    for step in trange(steps, desc="Training", disable=None, leave=False):
        with torch.autocast("cpu", enabled=BFLOAT16):
            value = loss(tensors, step / steps)
        value.backward()
        losses[step] = value.item()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(
                (step + 1) / (0.03 * steps), 1 - step / steps
            )
            with nullcontext() if BFLOAT16 else _SinglePrecision():
                optimiser.step()
            optimiser.zero_grad()
    return losses
