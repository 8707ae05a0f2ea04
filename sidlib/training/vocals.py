"""Training the detector behind `sidlib vocals`, on songs, remixed karaoke, speech and noise."""

from collections.abc import Sequence
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import fft

from sidlib import spectral
from sidlib.corpora import catalogue, emotify, librispeech, mir1k, ultrastar
from sidlib.corpora.generated import STYLES, generate_music
from sidlib.corpora.vocal_labels import phrases, sung_share
from sidlib.io.audio import accompany, resample, rms
from sidlib.io.recordings import Recording
from sidlib.io.weights import Weights
from sidlib.models import network
from sidlib.parallel import parallel_map
from sidlib.recipes.vocals import BANDS, STEP, bridge, evidence, runs
from sidlib.separation import RATE
from sidlib.training import augment

SPEEDS = (1.0, 0.87, 1.2)  # each song is also played lower and higher
CLIPS_PER_SONG = 5
BATCH, CROP, STEPS = 24, 128, 400
SHARES = (0.35, 0.4, 0.1, 0.15)  # of the crops: songs, then the pools of `shared_examples`
VOICELESS_GENRES = ("classical", "electronic")
NO_VOICE = np.zeros((0, 2))


class Example(NamedTuple):
    """The `evidence` of one recording, and the sung share of each of its steps."""

    features: np.ndarray
    sung: np.ndarray


def make_example(audio: np.ndarray, spans: np.ndarray, *, speed: float = 1.0) -> Example:
    """Pair 16 kHz audio, played at `speed`, with the (start, end) rows of its phrases."""
    features = evidence(resample(audio, sr=RATE * speed, to=RATE).astype(np.float32))
    sung = sung_share(spans / speed, np.arange(len(features)) * STEP, STEP)
    return Example(features, sung.astype(np.float32))


def song_examples(song: Recording) -> list[Example]:
    """An UltraStar song at each of `SPEEDS`."""
    audio = song.load()
    return [make_example(audio, phrases(song), speed=speed) for speed in SPEEDS]


def _muffle(audio: np.ndarray, rng: np.random.Generator, *, chance: float) -> np.ndarray:
    """Sometimes lose the treble: gently, as through a poor microphone, or as on a telephone."""
    if rng.random() >= chance:
        return audio
    corner, order = (3500, 16) if rng.random() < 0.3 else (2 ** rng.uniform(8, 11), 2)
    size = fft.next_fast_len(len(audio), real=True)
    gain = 1 / (1 + (fft.rfftfreq(size, 1 / RATE) / corner) ** order)
    return fft.irfft(fft.rfft(audio, size) * gain, size)[: len(audio)]


def _remix(job: tuple[int, list[Recording], Recording]) -> Example:
    """Join a song's clips, mute the voice in some, and change the room, balance and backing."""
    seed, clips, stranger = job
    rng = np.random.default_rng(seed)
    voices, backings = zip(*map(mir1k.stems, clips), strict=True)
    starts = np.cumsum([0, *map(len, voices)])[:-1] / RATE
    kept = rng.permutation(len(clips)) >= len(clips) // 3
    spans = [phrases(c) + at for c, at, keep in zip(clips, starts, kept, strict=True) if keep]
    voice = np.concatenate([one * keep for one, keep in zip(voices, kept, strict=True)])
    if rng.random() < 0.5:
        voice = augment.reverberate(voice, rng, longest=1.2)
    music = np.concatenate(backings) if rng.random() < 0.6 else mir1k.stems(stranger)[1]
    ratio_db = 60 if rng.random() < 0.15 else rng.uniform(-10, 3)
    mixture = _muffle(voice + accompany(voice, music, ratio_db=ratio_db), rng, chance=0.15)
    return make_example(mixture, bridge(np.concatenate(spans)), speed=2 ** rng.uniform(-0.2, 0.2))


def _karaoke_examples(jobs: int | None) -> list[Example]:
    """One remix of each MIR-1K song."""
    songs = [list(clips) for _, clips in groupby(mir1k.clips(), lambda clip: clip.group)]
    work = [(i, clips[:CLIPS_PER_SONG], songs[i - 37][-1]) for i, clips in enumerate(songs)]
    return list(parallel_map(_remix, work, jobs=jobs, title="Remixing"))


def _instrumental(job: tuple[int, Recording]) -> Example:
    seed, track = job
    speed = 2 ** np.random.default_rng(seed).uniform(-0.5, 0.5)
    return make_example(track.load()[10 * RATE : 30 * RATE], NO_VOICE, speed=speed)


def _music_examples(jobs: int | None) -> list[Example]:
    """Generated music, and Emotify's classical and electronic tracks, taken to have no voice."""
    tracks = list(enumerate(emotify.others(*VOICELESS_GENRES)))
    pieces = [
        generate_music(60 + 10 * i, style=STYLES[i % 4], seconds=10, seed=i) for i in range(12)
    ]
    return [
        *(make_example(p.audio, NO_VOICE) for p in pieces),
        *parallel_map(_instrumental, tracks, jobs=jobs),
    ]


def _plain_examples() -> list[Example]:
    """Speech, labelled by its energy; and noise, tones and silence."""
    rng, samples = np.random.default_rng(0), 10 * RATE
    examples = [make_example(np.zeros(samples), NO_VOICE)]
    for number, chapter in enumerate(librispeech.librispeech_29().background):
        speech = np.pad(librispeech.opening(chapter, 30), 2 * RATE)
        loud = spectral.frames(speech, RATE // 50, RATE // 50).std(axis=1) > 0.15 * rms(speech)
        for speed in SPEEDS:
            hiss = augment.noise(len(speech), rng) * rms(speech) * 10 ** rng.uniform(-4, -1)
            room = speech if speed == 1 else augment.reverberate(speech, rng, longest=1.0)
            muffled = _muffle(room + hiss, rng, chance=0.6)
            examples.append(make_example(muffled, bridge(runs(loud) / 50), speed=speed))
        tone = np.sin(2 * np.pi * 50 * 1.45**number * np.arange(samples) / RATE)
        gate = np.repeat(rng.random(10) < 0.7, RATE) if number % 2 else 1
        examples += [make_example(gate * x, NO_VOICE) for x in (tone, augment.noise(samples, rng))]
    return examples


def shared_examples(*, jobs: int | None = None) -> list[list[Example]]:
    """The pools that hold no UltraStar singer: karaoke, instrumental music, and plain sounds."""
    return [_karaoke_examples(jobs), _music_examples(jobs), _plain_examples()]


def batch(pools: Sequence[Sequence[Example]], rng: np.random.Generator) -> Example:
    """Random crops, with a random tone colour and level for the voice and for the rest."""
    crops = []
    for pool in rng.choice(len(pools), BATCH, p=SHARES).tolist():
        features, sung = pools[pool][int(rng.integers(len(pools[pool])))]
        steps = (rng.integers(max(1, len(features) - CROP)) + np.arange(CROP)) % len(features)
        crops.append((features[steps], sung[steps]))
    features, sung = map(np.stack, zip(*crops, strict=True))
    ripples = np.cos(np.outer(np.arange(5), np.linspace(0, np.pi, BANDS)))
    colour = rng.normal(0, 0.12, (BATCH, 1, 5)) + rng.normal(0, 0.15, (BATCH, 2, 5))
    shift = (colour @ ripples)[:, [0, 1, 0]].reshape(BATCH, 1, -1)
    return Example(features + shift.astype(np.float32), sung)


def fit(pools: Sequence[Sequence[Example]], *, steps: int = STEPS, seed: int = 0) -> Weights:
    """Minimise cross-entropy on four pools of examples, drawn in the proportions `SHARES`."""
    from sidlib.training.optimise import initialise, optimise, residual_shapes
    from sidlib.training.tensors import functional, torch

    rng = np.random.default_rng(seed)
    layers = initialise(residual_shapes(3 * BANDS, 1, width=32, inner=32, blocks=5), rng)

    def loss(tensors: network.Layers, _: float) -> network.Signal:
        features, sung = map(torch.from_numpy, batch(pools, rng))
        odds = network.forward(tensors, features)[..., 0]
        weight = 2 - sung  # in songs, instrumental steps are the rarer
        return functional.binary_cross_entropy_with_logits(odds, sung, weight)

    optimise(layers, loss, steps=steps, rate=6e-3)
    return Weights(network.quantise(layers))


def people() -> set[str]:
    """Everybody whose recordings the shipped detector learns from."""
    speech = chain(*librispeech.librispeech_29().background)
    sources = chain(ultrastar.songs(), mir1k.clips(), emotify.others(*VOICELESS_GENRES), speech)
    return {one.person for one in sources}


def train(out: Path, *, jobs: int | None = None) -> None:
    """Train the shipped detector on all the singers. Retrain it whenever the separator changes."""
    catalogue.complete([*ultrastar.songs(), *mir1k.clips(), *emotify.others(*VOICELESS_GENRES)])
    songs = parallel_map(song_examples, ultrastar.songs(), jobs=jobs)
    weights = fit([[one for song in songs for one in song], *shared_examples(jobs=jobs)])
    weights.recording(learned_from=people()).save(out)
