"""Training the default separator on endless remixes of voices and accompaniments."""

from collections.abc import Callable, Collection
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sidlib.arrays import Arrays, nest
from sidlib.corpora import catalogue, emotify, for_training, librispeech, mir1k
from sidlib.io.audio import rms
from sidlib.io.recordings import Recording
from sidlib.io.weights import Weights
from sidlib.models import network
from sidlib.parallel import parallel_map
from sidlib.separation.learned import BAND_BINS, WINDOWS, predict, views
from sidlib.spectral import stft
from sidlib.training import augment, studio

BINS, SAMPLES = 513, 48000
LAST_ACTOR = 16  # RAVDESS's later actors are kept for calibrators
COMPILER = "DJ Cary"  # whose pop and rock tracks are other people's songs

Remixer = Callable[[], tuple[np.ndarray, np.ndarray]]


class Stage(NamedTuple):
    """The settings of one stage of training; `every` and `whitened` are those of `loss`.

    At its end, the weights move the share `back` of the way to where they began.
    """

    steps: int
    batch: int
    rate: float
    every: int
    whitened: float
    back: float = 0


FIRST = Stage(steps=2000, batch=16, rate=3e-3, every=1, whitened=1)
SECOND = Stage(steps=1400, batch=12, rate=1.5e-3, every=2, whitened=0.5, back=0.25)
THIRD = SECOND._replace(steps=7000, rate=2e-3, back=0)
SECOND_OF_FOLDS = SECOND._replace(steps=250, rate=7e-4)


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


def loss(
    layers: network.Layers,
    mixtures: np.ndarray,
    voices: np.ndarray,
    *,
    every: int = 1,
    whitened: float = 1,
) -> network.Signal:
    """The log energy of the error in the masked STFT, plain plus whitened.

    The plain term is what SDR measures. The whitened term gives the faint upper harmonics a say,
    since they tell singers apart; `whitened` is its weight. The STFTs hold `every` frame, or
    every second one.
    """
    from sidlib.training.tensors import torch

    magnitude = np.abs(mixtures)
    inputs, power, aligned, target = map(
        torch.from_numpy,
        (
            views(magnitude, every=every),
            magnitude**2,
            (voices * mixtures.conj()).real,
            np.abs(voices) ** 2,
        ),
    )
    mask, spectrum = predict(layers, inputs, every=every), power.sum(1)
    error = (mask * (mask * power - 2 * aligned) + target).sum(1) + 0.02 * spectrum
    whitening = (spectrum + 1e-4 * spectrum.mean(1, keepdim=True) + 1e-9) ** -0.8
    plain, white = (((weight * error).sum(1) + 1e-9).log().mean() for weight in (1, whitening))
    return plain + whitened * white


def _learn(layers: Arrays, draw: Remixer, stage: Stage) -> Weights:
    from sidlib.training.optimise import optimise

    def on_new_remixes(tensors: network.Layers, _: float) -> network.Signal:
        mixtures, voices = map(np.stack, zip(*(draw() for _ in range(stage.batch)), strict=True))
        return loss(tensors, mixtures, voices, every=stage.every, whitened=stage.whitened)

    optimise(layers, on_new_remixes, steps=stage.steps, rate=stage.rate)
    return Weights(network.quantise(layers))


def fit(material: Material, *, stage: Stage = FIRST, seed: int = 0) -> Weights:
    """The first stage: train the first network alone, from random weights."""
    from sidlib.training.optimise import initialise, residual_shapes

    rng = np.random.default_rng(seed)
    layers = initialise(residual_shapes(2 * BINS, BINS, width=256, inner=192, blocks=6), rng)
    layers["direct"] = np.zeros(2 * BINS, np.float32)
    return _learn(layers, partial(remix, material, rng), stage)


def refine(first: Weights, pools: studio.Pools, *, stage: Stage = SECOND, seed: int = 0) -> Weights:
    """A later stage: add the bands' network if it is not there, and train on `studio`'s remixes."""
    from sidlib.training.optimise import initialise, residual_shapes

    rng = np.random.default_rng(seed)
    shapes = residual_shapes(3 * WINDOWS.shape[1], BAND_BINS, width=48, inner=48, blocks=4)
    shared = {name: 0.5 * array for name, array in initialise(shapes, rng).items()}
    shared["output"] *= 0.2  # so that the first corrections are slight
    old, layers = _layers(first), nest("band", shared) | _layers(first)
    new = _layers(_learn(layers, partial(studio.remix, pools, rng), stage))
    moved = {name: new[name] + stage.back * (old[name] - new[name]) for name in old}
    return Weights(network.quantise(new | moved))


def _layers(weights: Weights) -> Arrays:
    return {
        name: array.copy()
        for name, array in network.restore(weights).items()
        if array.dtype == np.float32 and not name.endswith(".step")
    }


def later_stage(first: Weights, material: Material, stage: Stage, jobs: int | None) -> Weights:
    """Add RAVDESS's singing and Emotify's pop and rock to the material, and `refine`."""
    sung = catalogue.complete(s for s in for_training.ravdess_song() if int(s.label) <= LAST_ACTOR)
    songs = catalogue.complete(s for s in emotify.others("pop", "rock") if s.label != COMPILER)
    found = list(parallel_map(partial(_passages, first), songs, jobs=jobs, title="Separating"))
    voiceless, separated = (list(chain(*kind)) for kind in zip(*found, strict=True))
    voices, backings = zip(*material.songs, strict=True)
    actors = [audio[16000:-12000] for audio in parallel_map(Recording.load, sung, jobs=jobs)]
    pools = studio.Pools(
        {"karaoke": voices, "actors": actors, "speech": material.speech, "separated": separated},
        {"karaoke": backings, "instrumental": material.music, "voiceless": voiceless},
    )
    people = {*material.people, *(one.person for one in (*sung, *songs))}
    return refine(first, pools, stage=stage).recording(learned_from=people)


def _passages(teacher: Weights, song: Recording) -> tuple[list[np.ndarray], list[np.ndarray]]:
    return studio.passages(song.load(), teacher)


def train(out: Path, *, jobs: int | None = None) -> None:
    """Train the shipped separator on all the singers. Each stage finds the next one's passages."""
    material = gather(jobs=jobs)
    second = later_stage(fit(material), material, SECOND, jobs)
    later_stage(second, material, THIRD, jobs).save(out)


def train_fold(fold: int, out: Path, *, jobs: int | None = None) -> None:
    """Train a separator without one fold of MIR-1K's singers, so that it can be scored on them."""
    material = gather(mir1k.SINGER_FOLDS[fold], jobs=jobs)
    later_stage(fit(material), material, SECOND_OF_FOLDS, jobs).save(out)


train_fold_0, train_fold_1 = partial(train_fold, 0), partial(train_fold, 1)
