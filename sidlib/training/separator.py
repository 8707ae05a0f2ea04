"""Training the default separator on endless remixes of voices and accompaniments."""

from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sidlib.corpora import catalogue, emotify, librispeech, mir1k
from sidlib.io.audio import rms
from sidlib.io.recordings import Recording
from sidlib.io.weights import Weights
from sidlib.models import network
from sidlib.parallel import parallel_map
from sidlib.separation.learned import predict, views
from sidlib.spectral import stft
from sidlib.training import augment

BINS, SAMPLES, BATCH, STEPS = 513, 48000, 16, 2000


class Material(NamedTuple):
    """Signals at 16 kHz: songs as (voice, accompaniment), speech, and instrumental music.

    `people` are those who made them.
    """

    songs: list[tuple[np.ndarray, np.ndarray]]
    speech: list[np.ndarray]
    music: list[np.ndarray]
    people: Collection[str] = ()


def gather(held_out: Collection[str] = (), *, jobs: int | None = None) -> Material:
    """MIR-1K less the `held_out` singers, LibriSpeech's background, and Emotify's instrumentals."""
    clips = catalogue.complete(clip for clip in mir1k.clips() if clip.label not in held_out)
    readers = librispeech.librispeech_29().background
    tracks = catalogue.complete(emotify.others("classical", "electronic"))
    return Material(
        list(parallel_map(mir1k.stems, clips, jobs=jobs)),
        [librispeech.opening(chapter, 240) for chapter in readers],
        list(parallel_map(Recording.load, tracks, jobs=jobs)),
        {one.person for one in (*clips, *tracks, *(chapter[0] for chapter in readers))},
    )


def remix(material: Material, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The STFTs of a new mixture and of its voice."""

    def cut(audio: np.ndarray, at: float, speed: float) -> np.ndarray:
        return augment.crop(audio, SAMPLES, at=at, speed=speed) / rms(audio[::16])

    def any_of(signals: list[np.ndarray]) -> np.ndarray:
        return cut(signals[rng.integers(len(signals))], rng.random(), 2 ** rng.uniform(-0.4, 0.4))

    at, speed = rng.random(), 2 ** rng.uniform(-0.4, 0.4)
    voice, music = (cut(x, at, speed) for x in material.songs[rng.integers(len(material.songs))])
    if rng.random() < 0.1:
        voice = any_of(material.speech)
    if rng.random() < 0.4:
        music = any_of([accompaniment for _, accompaniment in material.songs])
    if rng.random() < 0.45:
        music = any_of(material.music) + rng.choice([0, 0.7]).item() * music
    if rng.random() < 0.04:
        music = augment.noise(SAMPLES, rng)
    if rng.random() < 0.3:
        voice = augment.reverberate(voice, rng, longest=1.2)
    ratio_db = rng.choice([rng.uniform(-8, 6), 30, -80], p=[0.88, 0.05, 0.07]).item()
    target = stft(voice * 10 ** (ratio_db / 20)) * augment.equaliser(BINS, rng, decibels=4)
    mixture = target + stft(music) * augment.equaliser(BINS, rng, decibels=4)
    if rng.random() < 0.1:
        lost = rng.integers(200, BINS)
        mixture[:, lost:], target[:, lost:] = 0, 0
    return mixture, target


def loss(layers: network.Layers, mixtures: np.ndarray, voices: np.ndarray) -> network.Signal:
    """The log energy of the error in the masked STFT, plain plus whitened.

    The plain term is what SDR measures. The whitened term gives the faint upper harmonics a say,
    since they tell singers apart.
    """
    from sidlib.training.tensors import torch

    magnitude = np.abs(mixtures)
    inputs, power, aligned, target = map(
        torch.from_numpy,
        (views(magnitude), magnitude**2, (voices * mixtures.conj()).real, np.abs(voices) ** 2),
    )
    mask, spectrum = predict(layers, inputs), power.sum(1)
    error = (mask * (mask * power - 2 * aligned) + target).sum(1) + 0.02 * spectrum
    whitening = (spectrum + 1e-4 * spectrum.mean(1, keepdim=True) + 1e-9) ** -0.8
    return sum(((emphasis * error).sum(1) + 1e-9).log().mean() for emphasis in (1, whitening))


def fit(material: Material, *, steps: int = STEPS, seed: int = 0) -> Weights:
    """Train a separator from random weights."""
    from sidlib.training.optimise import initialise, optimise, residual_shapes

    rng = np.random.default_rng(seed)
    layers = initialise(residual_shapes(2 * BINS, BINS, width=256, inner=192, blocks=6), rng)
    layers["direct"] = np.zeros(2 * BINS, np.float32)

    def on_new_remixes(tensors: network.Layers, _: float) -> network.Signal:
        mixtures, voices = zip(*(remix(material, rng) for _ in range(BATCH)), strict=True)
        return loss(tensors, np.stack(mixtures), np.stack(voices))

    optimise(layers, on_new_remixes, steps=steps)
    return Weights(network.quantise(layers)).recording(learned_from=material.people)


def train(out: Path, *, jobs: int | None = None) -> None:
    """Train the shipped separator on all the singers."""
    fit(gather(jobs=jobs)).save(out)


def train_fold(fold: int, out: Path, *, jobs: int | None = None) -> None:
    """Train a separator without one fold of MIR-1K's singers, so that it can be scored on them."""
    fit(gather(mir1k.SINGER_FOLDS[fold], jobs=jobs)).save(out)


train_fold_0, train_fold_1 = partial(train_fold, 0), partial(train_fold, 1)
