"""Training the embedding network to tell many voices apart, whatever the room or the noise."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sidlib.arrays import Arrays
from sidlib.features.spectrogram import BANDS, band_power, log_bands, loud_power, without_pauses
from sidlib.io.audio import resample
from sidlib.models import embedder
from sidlib.models.supervector import unit
from sidlib.training import channels
from sidlib.training.optimise import initialise, optimise, residual_shapes
from sidlib.training.tensors import Tensor, functional, torch

SPEEDS = (0.85, 0.92, 1.0, 1.08, 1.17)  # a voice played at another speed counts as another voice
SIZE, SCALE = 192, 30.0
CROP, SETTLING = 96, 12  # frames in a crop, and before it for a room's tail to build up

Batch = Callable[[np.random.Generator], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Plan:
    """How the network is sized and trained."""

    steps: int = 10000
    batch: int = 128
    width: int = 192
    margin: float = 0.2
    rate: float = 6e-3


def sounding_power(audio: np.ndarray) -> np.ndarray:
    """`band_power` at a standard level, with long pauses shortened."""
    power = band_power(audio)
    power /= loud_power(power)
    return without_pauses(power, power.mean(axis=1) > 3e-3)


def packed(power: np.ndarray) -> np.ndarray:
    """Band power as half-precision magnitudes, which is how a `Pool` holds it."""
    return np.sqrt(power).clip(max=6e4).astype(np.float16)


def at_speeds(signals: Sequence[np.ndarray], speeds: Sequence[float] = SPEEDS) -> list[np.ndarray]:
    """One voice's `sounding_power` at each speed, `packed`."""
    return [
        packed(np.vstack([sounding_power(resample(one, sr=speed, to=1)) for one in signals]))
        for speed in speeds
    ]


class Pool(NamedTuple):
    """Classes to draw crops from: each one's magnitudes, (frames, bands), and its chance."""

    magnitudes: Sequence[np.ndarray]
    chances: np.ndarray

    @classmethod
    def of(cls, magnitudes: Sequence[np.ndarray]) -> "Pool":
        """Draw each class in proportion to the root of its length."""
        roots = np.sqrt([max(0, len(one) - CROP) for one in magnitudes])
        return cls(magnitudes, roots / roots.sum())

    def draw(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The band power of random crops, and their classes. A crop joins two stretches."""
        classes = rng.choice(len(self.chances), count, p=self.chances)
        half, drawn = (CROP + SETTLING) // 2, []
        for own in (self.magnitudes[number] for number in classes):
            starts = rng.integers(len(own) - half, size=2)
            drawn.append(channels.crops(own, starts, half).reshape(-1, BANDS))
        return np.square(np.stack(drawn), dtype=np.float32), classes


def some_of(power: np.ndarray, chance: float, rng: np.random.Generator) -> np.ndarray:
    """A random choice of the examples, and at least one."""
    return rng.permutation(len(power))[: max(1, round(chance * len(power)))]


def elsewhere(power: np.ndarray, sounds: Pool, rng: np.random.Generator) -> np.ndarray:
    """Crops as if recorded on another day: another pitch, room, noise and microphone."""
    some = some_of(power, 0.4, rng)
    power[some] = channels.transpose(power[some], rng.choice([-2, -1, 1, 2, 3], len(some)))
    some = some_of(power, 0.35, rng)
    power[some] = channels.reverberate(power[some], rng)
    some = some_of(power, 0.35, rng)
    noise = sounds.draw(len(some), rng)[0]
    power[some] = channels.add(power[some], noise, rng.uniform(3, 22, len(some)), rng)
    some = some_of(power, 0.55, rng)
    noise = channels.coloured_noise(power[some].shape, rng)
    power[some] = channels.add(power[some], noise, rng.triangular(3, 8, 45, len(some)), rng)
    power *= channels.equaliser(len(power), rng, decibels=4)
    return channels.band_limit(power, rng, telephone=0.18)


def margin_loss(vectors: Tensor, voices: Tensor, classes: Tensor, *, margin: float) -> Tensor:
    """Cross-entropy of scaled cosines, with each true voice's cosine lowered by the `margin`."""
    cosines = functional.normalize(vectors) @ functional.normalize(voices).T
    handicap = torch.zeros_like(cosines).scatter_(1, classes[:, None], margin)
    return functional.cross_entropy(SCALE * (cosines - handicap), classes)


def first_layers(width: int, rng: np.random.Generator) -> Arrays:
    """A random network whose residual blocks have `width` channels."""
    first, second, wide = width // 12, width // 8, 2 * width
    shapes = residual_shapes(BANDS // 4 * second, wide, width=width, inner=width * 5 // 6, blocks=3)
    shapes |= {"conv0": (9, first, 1.4), "conv1": (9 * first, second, 1.4)}
    shapes |= {"output": (width, wide, 1), "attention": (wide, 1, 0.1)}
    return initialise(shapes | {"embedding": (2 * wide, SIZE, 1)}, rng)


def resume(layers: Arrays, pool: Pool) -> Arrays:
    """Make a trained network ready to `fit` again, with each class at its present embedding."""
    logs = (log_bands(np.square(own[: 2 * CROP], dtype="f"))[None] for own in pool.magnitudes)
    pooled = np.vstack([embedder.statistics(layers, one) for one in logs])
    voices = unit((pooled - pooled.mean(axis=0)) @ layers["embedding"])
    unfolded = layers["embedding"] * np.sqrt(pooled.var(axis=0) + 1e-5)[:, None]
    return {name: one.copy() for name, one in layers.items()} | {
        "embedding": unfolded,
        "voices": 2 * voices,
    }


def fit(layers: Arrays, batch: Batch, classes: int, plan: Plan, *, seed: int = 0) -> np.ndarray:
    """Train `layers` in place on batches of (band power, class), and return each step's loss.

    The pooled statistics are standardised over each batch. At the end, their running mean and
    deviation are folded into the last layer.
    """
    rng = np.random.default_rng(seed)
    layers.setdefault("voices", rng.normal(0, 0.05, (classes, SIZE)).astype(np.float32))
    mean, variance = torch.zeros(len(layers["embedding"])), torch.ones(len(layers["embedding"]))

    def loss(tensors: Mapping[str, Tensor], done: float) -> Tensor:
        power, truth = batch(rng)
        pooled = embedder.statistics(tensors, torch.from_numpy(log_bands(power[:, SETTLING:])))
        pooled = pooled[:, : len(mean)]  # an ablation gives the last layer the means alone
        standard = functional.batch_norm(pooled, mean, variance, training=True, momentum=0.05)
        vectors, margin = standard @ tensors["embedding"], plan.margin * min(1, 3 * done)
        return margin_loss(vectors, tensors["voices"], torch.from_numpy(truth), margin=margin)

    tables = ("voices", "attention")
    losses = optimise(layers, loss, steps=plan.steps, rate=plan.rate, decay=0.1, tables=tables)
    del layers["voices"]
    layers["embedding"] /= np.sqrt(variance.numpy() + 1e-5)[:, None]
    layers["embedding.bias"] = -mean.numpy() @ layers["embedding"]
    return losses
