"""PyTorch, and its form of each operation in `sidlib.models.network`.

Only training imports this module, and it imports PyTorch from here.
"""

from sidlib.errors import InputError
from sidlib.models import network
from sidlib.models.network import Layers

try:
    import torch
    from torch import Tensor
    from torch.nn import functional
except ModuleNotFoundError:
    raise InputError('training a network needs PyTorch: pip install ".[retrain]"') from None

__all__ = ["Tensor", "functional", "torch"]


@network.affine.register(Tensor)
def _affine(signal: Tensor, layers: Layers, name: str) -> Tensor:
    return functional.linear(signal, layers[name].T, layers[f"{name}.bias"])


@network.convolve.register(Tensor)
def _convolve(image: Tensor, layers: Layers, name: str, *, stride: tuple[int, int]) -> Tensor:
    if image.shape[-1] == 1:  # one product of matrices is three times as fast as `conv2d`
        padded = functional.pad(image[..., 0], (1, 1, 1, 1))
        patches = padded.unfold(1, 3, stride[0]).unfold(2, 3, stride[1])
        return _affine(patches.flatten(3), layers, name)
    kernel = layers[name].reshape(3, 3, image.shape[-1], -1).permute(3, 2, 0, 1)
    bias = layers[f"{name}.bias"]
    result = functional.conv2d(image.permute(0, 3, 1, 2), kernel, bias, stride, padding=1)
    return result.permute(0, 2, 3, 1)


@network.dilated.register(Tensor)
def _dilated(signal: Tensor, layers: Layers, name: str, *, lag: int) -> Tensor:
    padded = functional.pad(signal, (0, 0, lag, lag))
    stacked = torch.cat([padded[:, : -2 * lag], signal, padded[:, 2 * lag :]], dim=-1)
    return _affine(stacked, layers, name)


@network.normalise.register(Tensor)
def _normalise(signal: Tensor) -> Tensor:
    return signal * torch.rsqrt(
        torch.linalg.vecdot(signal, signal)[..., None] / signal.shape[-1] + 1e-6
    )


network.forward_each.register(Tensor, lambda signal, layers: network.forward(layers, signal))
network.relu.register(Tensor, torch.relu)
network.sigmoid.register(Tensor, torch.sigmoid)
network.beside.register(Tensor, lambda *signals: torch.cat(signals, dim=-1))
