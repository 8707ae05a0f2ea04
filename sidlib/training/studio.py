"""Remixes that sound like produced songs, for the separator's later stages of training."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from sidlib.io.audio import rms
from sidlib.io.weights import Weights
from sidlib.recipes.vocals import runs
from sidlib.separation import HOP, RATE, separate
from sidlib.separation.learned import mask_of
from sidlib.spectral import stft
from sidlib.training import augment

SAMPLES = 95 * 2 * HOP  # 96 frames, at twice the usual hop
FREQUENCIES = np.fft.rfftfreq(1024, 1 / RATE).astype(np.float32)
VOICELESS_DB, SUNG_DB = -20, -8  # of the teacher's voice, against the whole song

# How often each pool is drawn on. The first stage finds the "separated" and the "voiceless".
VOICES = {"karaoke": 0.67, "actors": 0.08, "speech": 0.05, "separated": 0.2}
BACKINGS = {"karaoke": 0.45, "instrumental": 0.22, "voiceless": 0.33}


class Pools(NamedTuple):
    """Signals at 16 kHz, under the names of `VOICES` and of `BACKINGS`."""

    voices: dict[str, Sequence[np.ndarray]]
    backings: dict[str, Sequence[np.ndarray]]

    @classmethod
    def alike(cls, voices: Sequence[np.ndarray], backings: Sequence[np.ndarray]) -> "Pools":
        """The same voices under every name, and the same backings."""
        return cls(dict.fromkeys(VOICES, voices), dict.fromkeys(BACKINGS, backings))


def passages(song: np.ndarray, teacher: Weights) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """A song's passages in which the teacher finds no voice, and its voice where that is loud."""
    voice = separate(song, method=mask_of(teacher)).voice
    voiced, whole = (uniform_filter1d(x.astype(float) ** 2, 2 * RATE) for x in (voice, song))

    def cut(audio: np.ndarray, kept: np.ndarray) -> list[np.ndarray]:
        return [audio[start:end] for start, end in runs(kept) if end - start >= SAMPLES]

    sung = voiced > 10 ** (SUNG_DB / 10) * whole
    return cut(song, voiced < 10 ** (VOICELESS_DB / 10) * whole), cut(voice, sung)


def compress(audio: np.ndarray, *, ratio: float) -> np.ndarray:
    """Divide by about `ratio` the swings in dB of whatever is well above a third of the RMS."""
    power = uniform_filter1d(audio**2, RATE // 16) + np.float32(rms(audio) / 3) ** 2 + 1e-12
    squeezed = audio * power ** (0.5 / ratio - 0.5)
    return squeezed * (rms(audio) / rms(squeezed))


def delay(audio: np.ndarray, samples: np.ndarray | int) -> np.ndarray:
    """The signal late by a number of samples, which may vary with time."""
    time = np.arange(len(audio))
    return np.interp(time - samples, time, audio, left=0).astype(np.float32)


def produce(voice: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Perhaps compress a dry voice, double it, echo it and put it in a hall."""
    if rng.random() < 0.7:
        voice = compress(voice, ratio=rng.uniform(1.5, 5))
    if rng.random() < 0.25:
        drift = np.interp(np.linspace(0, 12, len(voice)), range(13), rng.uniform(300, 420, 13))
        voice = voice + rng.uniform(0.3, 1) * delay(voice, drift)
    if rng.random() < 0.2:
        voice = voice + rng.uniform(0.1, 0.35) * delay(voice, int(RATE * rng.uniform(0.08, 0.45)))
    return augment.reverberate(voice, rng, longest=2.2) if rng.random() < 0.6 else voice


def remix(pools: Pools, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The STFTs, at twice the usual hop, of a new mixture and of its voice."""

    def kind(shares: dict[str, float]) -> str:
        return str(rng.choice(list(shares), p=list(shares.values())))

    def cut(signals: Sequence[np.ndarray], octaves: float) -> np.ndarray:
        lengths = np.array([len(one) for one in signals])
        audio = signals[rng.choice(len(signals), p=lengths / lengths.sum())]
        speed = 2 ** rng.uniform(-octaves, octaves)
        return augment.crop(audio, SAMPLES, at=rng.random(), speed=speed) / rms(audio[::16])

    def spectrum(audio: np.ndarray) -> np.ndarray:
        return stft(audio, hop=2 * HOP) * augment.equaliser(len(FREQUENCIES), rng, decibels=3)

    source = kind(VOICES)
    voice = cut(pools.voices[source], 0.35)
    if source == "separated" or rng.random() < 0.25:
        target = spectrum(voice)
    else:
        if rng.random() < 0.12:  # a backing singer
            voice += rng.uniform(0.2, 0.7) * cut(pools.voices["karaoke"], 0.35)
        thin = 1 / (1 + (rng.uniform(40, 160) / (FREQUENCIES + 1)) ** 2)
        bright = 1 + rng.uniform(0, 1.5) * FREQUENCIES / (FREQUENCIES + 2500)
        target = spectrum(produce(voice, rng)) * (thin * bright * 0.8)

    music = cut(pools.backings[kind(BACKINGS)], 0.3)
    if rng.random() < 0.12:  # an overdriven amplifier
        music = 0.7 * music + 0.7 * np.tanh(4 * cut(pools.backings[kind(BACKINGS)], 0.3))
    elif rng.random() < 0.25:
        music = 0.8 * music + 0.6 * cut(pools.backings[kind(BACKINGS)], 0.3)
    elif rng.random() < 0.04:
        music = augment.noise(SAMPLES, rng)
    target *= 10 ** (rng.choice([rng.uniform(-8, 5), 30, -80], p=[0.91, 0.04, 0.05]).item() / 20)
    mixture = target + spectrum(music)
    if rng.random() < 0.08:
        lost = rng.integers(200, len(FREQUENCIES))
        mixture[:, lost:], target[:, lost:] = 0, 0
    return mixture, target
