"""The book's own recipes: `speaker` for speech and `singer` for songs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from sidlib.cache import Arrays
from sidlib.features.envelope import View, energies, frame_power, loud_level
from sidlib.models.supervector import class_means, unit
from sidlib.recipes.base import Example, Recipe, join
from sidlib.recipes.voiceprint import PHONE, Voiceprint, by_voice, is_narrow
from sidlib.separation import separate
from sidlib.separation.learned import mask_of
from sidlib.weights import Weights, nest, shipped

QUIET = 1e-3  # frames 30 dB below the loud ones are pauses
BURIED = 0.03  # a separated voice 15 dB below the mixture is mostly leakage
SONG_SECONDS = 25  # a shorter group may be one of several cuts of the same song
ACCOMPANIMENT_WEIGHT = 0.8


@dataclass(frozen=True)
class Speaker(Voiceprint):
    """Supervectors of linear-frequency and mel cepstra of speech."""

    kind = "speech"
    frame, row_seconds, penalty = 320, 3.0, 1.5
    views: ClassVar = {
        "linear": View(50, 7600, knee=30000, bands=64, order=36, centring=1.0, components=96),
        "mel": View(50, 7600, knee=700, bands=64, order=30, centring=0.0, components=64),
        "phone": PHONE,
    }
    bands: ClassVar = {"wide": ("linear", "mel"), "phone": ("phone",)}

    background: Weights = field(default_factory=lambda: shipped("speaker"))

    def listen(self, audio: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray]:
        bands = energies(audio, list(self.views.values()), frame=self.frame)
        power = bands[0].sum(axis=1)
        return (
            dict(zip(self.views, bands, strict=True)),
            audio,
            power > 0.3 * QUIET * loud_level(power),
        )


@dataclass(frozen=True)
class Singer(Voiceprint):
    """Supervectors of the separated voice, and of the accompaniment where that tells voices apart.

    The accompaniment can reorder the scores, but only the voice decides that anybody is named.
    """

    kind = "song"
    frame, row_seconds, penalty = 256, 5.0, 0.7
    views: ClassVar = {
        "linear": View(50, 7600, knee=30000, bands=64, order=28, centring=0.5, components=128),
        "phone": PHONE,
        "accompaniment": View(50, 7600, knee=700, bands=64, order=30, centring=0.0, components=64),
    }
    bands: ClassVar = {"wide": ("linear",), "phone": ("phone",), "music": ("accompaniment",)}

    background: Weights = field(default_factory=lambda: shipped("singer"))
    separator: Weights = field(default_factory=lambda: shipped("separator"))

    def listen(self, audio: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray]:
        voice, music = separate(audio, method=mask_of(self.separator))
        *of_voice, of_music = self.views.values()
        bands = energies(voice, of_voice, frame=self.frame)
        bands += energies(music, [of_music], frame=self.frame)
        power, mixed = (frame_power(signal, frame=self.frame) for signal in (voice, audio))
        sounding = (power > QUIET * loud_level(power)) & (power > BURIED * mixed)
        return dict(zip(self.views, bands, strict=True)), voice, sounding

    def fit(self, examples: Sequence[Example]) -> Arrays:
        state = super().fit(examples)
        if "wide/own" in state and (trust := self._trust_in_music(examples)):
            music = self.fit_band(by_voice(examples), "music", by="total")
            state |= nest("music", {"directions": music["directions"], "trust": np.array(trust)})
        return state

    def score(self, state: Arrays, features: Arrays, text: str = "") -> np.ndarray:
        scores = self.evidence(state, features)
        if "music/trust" not in state or is_narrow(features):
            return scores
        music = state["music/directions"] @ self.embed(features, "music")[0]
        return scores + ACCOMPANIMENT_WEIGHT * state["music/trust"] * music / 0.07

    def _trust_in_music(self, examples: Sequence[Example]) -> float:
        """How far, from 0 (chance) to 1, a left-out song's accompaniment points to its singer."""
        songs: dict[tuple[int, str], list[Arrays]] = {}
        for example in examples:
            songs.setdefault((example.voice, example.group), []).append(example.features)
        joined = {key: join(parts) for key, parts in songs.items()}
        whole = {key: song for key, song in joined.items() if song["total"].sum() >= SONG_SECONDS}
        _, voices, counts = np.unique(
            [voice for voice, _ in whole], return_inverse=True, return_counts=True
        )
        if (counts > 1).sum() < 2:
            return 0.0
        vectors = np.vstack([self.embed(song, "music") for song in whole.values()])
        vectors = unit(vectors - vectors.mean(axis=0))
        sums = class_means(vectors, voices) * counts[:, None]
        similarity = vectors @ unit(sums).T
        similarity[np.arange(len(voices)), voices] = np.vecdot(
            vectors, unit(sums[voices] - vectors)
        )
        right = (similarity.argmax(axis=1) == voices)[counts[voices] > 1]
        chance = 1 / len(counts)
        surely = right.mean() - 0.5 / np.sqrt(len(right))  # less one standard error
        return float(max(0, (surely - chance) / (1 - chance)))


def judge_for(recipe: Recipe) -> Voiceprint:
    """The recipe that decides whether one of the papers' recipes names anybody."""
    return Singer() if recipe.kind == "song" else Speaker()
