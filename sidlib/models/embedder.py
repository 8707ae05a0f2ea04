"""The network that turns a stretch of spectrogram into one vector, which stands for its voice."""

from sidlib.models import network
from sidlib.models.network import Layers, Signal


def frame_features(layers: Layers, logs: Signal) -> Signal:
    """Describe every second frame of (examples, frames, bands) in its context."""
    image = network.relu(network.convolve(logs[..., None], layers, "conv0", stride=(1, 2)))
    image = network.relu(network.convolve(image, layers, "conv1", stride=(2, 2)))
    return network.forward(layers, image.reshape(*image.shape[:2], -1))


def pool(layers: Layers, frames: Signal) -> Signal:
    """Each channel's mean and deviation over time, with frames weighted by attention."""
    weights = network.sigmoid(network.affine(frames, layers, "attention")) + 1e-4
    weights = (weights / weights.sum(1)[:, None]).swapaxes(1, 2)
    active = network.relu(frames)
    mean, square = (weights @ active)[:, 0], (weights @ (active * active))[:, 0]
    return network.beside(mean, (abs(square - mean * mean) + 1e-4) ** 0.5)


def statistics(layers: Layers, logs: Signal) -> Signal:
    """The pooled frame features of (examples, frames, bands): (examples, 2 * channels)."""
    return pool(layers, frame_features(layers, logs))


def embed(layers: Layers, logs: Signal) -> Signal:
    """One vector for each example of (examples, frames, bands)."""
    return network.affine(statistics(layers, logs), layers, "embedding")
