"""The recipe `singer-supervectors`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from sidlib.arrays import Arrays, nest
from sidlib.features.envelope import LINEAR, MEL, View, energies, sung_frames
from sidlib.io.weights import Weights, shipped
from sidlib.models.supervector import class_means, unit
from sidlib.recipes.base import Example, join
from sidlib.recipes.judge import by_voice, is_narrow
from sidlib.recipes.supervectors import Supervectors, Voice
from sidlib.separation import Stems, separate
from sidlib.separation.learned import mask_of

SONG_SECONDS = 25  # a shorter group may be one of several cuts of the same song
MUSIC_WEIGHT = 20  # brings a cosine to the scale of calibrated scores


@dataclass(frozen=True)
class SingerSupervectors(Supervectors):
    """Supervectors of the separated voice, and of the accompaniment where that tells voices apart.

    The accompaniment can choose among voices with close scores, by lowering the others. It raises
    no score, so only the voice can cause anybody to be named.
    """

    kind = "song"
    frame, row_seconds, least_seconds = 256, 5.0, 0.8
    views: ClassVar = {
        "linear": View(150, 7600, LINEAR, 64, order=24, centring=0.4, floor=1e-3, components=128),
        "phone": View(300, 3400, 3000, 32, order=14, centring=0.5, floor=1e-3, components=128),
        "accompaniment": View(50, 7600, MEL, 64, order=30, centring=0, floor=1e-3, components=64),
    }
    bands: ClassVar = {"wide": ("linear",), "phone": ("phone",), "music": ("accompaniment",)}

    background: Weights = field(default_factory=lambda: shipped("singer-supervectors"))
    separator: Weights = field(default_factory=lambda: shipped("separator"))

    def stems(self, audio: np.ndarray) -> Stems:
        """The voice and the accompaniment."""
        return separate(audio, method=mask_of(self.separator))

    def find_voice(self, audio: np.ndarray) -> Voice:
        voice, music = self.stems(audio)
        *of_voice, of_music = self.views.values()
        sounding, clear = sung_frames(voice, audio, frame=self.frame)
        views = [(one, sounding) for one in energies(voice, of_voice, frame=self.frame)]
        views.append((energies(music, [of_music], frame=self.frame)[0], np.ones_like(sounding)))
        return Voice(voice, views, sounding, clear)

    def fit(self, examples: Sequence[Example]) -> Arrays:
        state = super().fit(examples)
        if "wide/own" in state and (trust := self._trust_in_music(examples)):
            directions = self.fit_band(by_voice(examples), "music", by="total")["directions"]
            state |= nest("music", {"directions": directions, "trust": np.array(trust)})
        return state

    def score(self, state: Arrays, features: Arrays, text: str = "") -> np.ndarray:
        scores = super().score(state, features)
        if "music/trust" not in state or is_narrow(features):
            return scores
        music = state["music/directions"] @ self.embed(features, "music")[0]
        doubt = (features["voiced"].sum() + 0.3) ** -0.5  # the less voice, the more music counts
        fused = scores + MUSIC_WEIGHT * state["music/trust"] * doubt * music
        return np.minimum(scores, fused - fused.max() + scores[fused.argmax()])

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
