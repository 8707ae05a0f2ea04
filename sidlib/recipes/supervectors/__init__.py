"""The supervector recipes: Baum-Welch statistics, ridge models and calibrated scores."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from sidlib.arrays import Arrays, nest, unnest
from sidlib.features import envelope, voicing
from sidlib.features.envelope import View
from sidlib.models import supervector
from sidlib.models.calibrator import quality_measures
from sidlib.models.gmm import Mixture
from sidlib.recipes.base import Example
from sidlib.recipes.judge import (
    MIN_ENROL_SECONDS,
    WINDOW_SECONDS,
    Judge,
    by_voice,
    is_narrow,
    voiced_seconds,
)

MAX_ROWS = 24  # windows are pooled into at most this many training rows per voice
COHORT_COSINE = 0.33  # a cohort row this near an enrolled voice is taken to be that person
SKETCH_STEP = 4  # every fourth number of a supervector is enough to see a copy


class Voice(NamedTuple):
    """A voice's signal, each view's band energies and frames to use, and two choices of frames.

    The voice sounds in the `sounding` frames. The `clear` ones, fewer, must show that there is a
    voice at all.
    """

    signal: np.ndarray
    views: list[tuple[np.ndarray, np.ndarray]]
    sounding: np.ndarray
    clear: np.ndarray


@dataclass(frozen=True)
class Supervectors(Judge):
    """Every enrolment fits all the voices again, so the cost grows with the cube of their number.

    Attributes
    ----------
    penalty
        Of the ridge regression.
    background
        Each view's mixture; and each band's centre, nuisance directions, cohort and calibrator.
    """

    views: ClassVar[dict[str, View]]
    bands: ClassVar[dict[str, tuple[str, ...]]]
    frame: ClassVar[int]
    row_seconds: ClassVar[float]

    penalty: float = 1.0

    @abstractmethod
    def find_voice(self, audio: np.ndarray) -> Voice:
        """Find the voice in mono audio."""

    def windows(self, audio: np.ndarray) -> tuple[dict[str, list[np.ndarray]], Arrays]:
        """Each view's feature frames, window by window; and each window's seconds of each kind."""
        audio = audio - audio.mean()  # an offset would tell recorders apart, not voices
        voice, views, sounding, clear = self.find_voice(audio)
        count = max(1, round(len(audio) / self.sr / WINDOW_SECONDS))

        def cut(array: np.ndarray) -> list[np.ndarray]:
            return np.array_split(array, count)

        frames = {
            name: [
                envelope.envelopes(bands, view, kept)
                for bands, kept in zip(cut(energies), cut(used), strict=True)
            ]
            for (name, view), (energies, used) in zip(self.views.items(), views, strict=True)
        }
        total = np.full(count, len(audio) / self.sr / count, np.float32)
        voiced = list(map(voicing.voiced_seconds, cut(voice), cut(clear)))
        return frames, {
            "total": total,
            "sounding": total * np.array([kept.mean() for kept in cut(sounding)], np.float32),
            "voiced": np.array(voiced, np.float32),
            "narrow": total * envelope.is_narrow(audio),
        }

    def summarise(self, frames: dict[str, list[np.ndarray]]) -> Arrays:
        """Each view's Baum-Welch statistics, (windows, M, 1 + D)."""
        summary = {}
        for name, windows in frames.items():
            mixture = Mixture(*(self.background[f"{name}/{part}"] for part in Mixture._fields))
            summary[name] = np.array(
                [supervector.baum_welch(mixture, w) for w in windows], np.float16
            )
        return summary

    def extract(self, audio: np.ndarray) -> Arrays:
        frames, seconds = self.windows(audio)
        return self.summarise(frames) | seconds

    def stack(self, features: Arrays, band: str, starts: Sequence[int] = (0,)) -> np.ndarray:
        """Join the band's views into one supervector per run of windows beginning at `starts`."""
        totals = [np.add.reduceat(features[v].astype(np.float32), starts) for v in self.bands[band]]
        return supervector.unit(np.hstack([supervector.supervectors(total) for total in totals]))

    def embed(self, features: Arrays, band: str, starts: Sequence[int] = (0,)) -> np.ndarray:
        """`stack`, less the background's centre and nuisance directions, at unit length."""
        vectors = self.stack(features, band, starts) - self.arrays[f"{band}/centre"]
        nuisance = self.arrays[f"{band}/nuisance"]
        return supervector.unit(vectors - vectors @ nuisance @ nuisance.T)

    def rows(self, seconds: np.ndarray) -> list[int]:
        """Where to cut a voice's windows into rows that hold about equal `seconds`."""
        count = int(np.clip(seconds.sum() / self.row_seconds, 2, MAX_ROWS))
        middles = (seconds.cumsum() - seconds / 2) / (seconds.sum() * (1 + 1e-6) + 1e-9)
        return np.unique((middles * count).astype(int), return_index=True)[1].tolist()

    def fit_band(self, voices: Sequence[Arrays], band: str, *, by: str = "sounding") -> Arrays:
        """Each voice's ridge model against the others and the cohort, and its quality measures.

        Rows hold equal seconds of the kind `by`. Somebody who is both enrolled and in the cohort
        is taken out of the cohort, or their own voice would count against them.
        """
        view = self.bands[band][0]
        rows = [self.embed(own, band, self.rows(own[by])) for own in voices]
        means = supervector.unit(np.array([own.mean(axis=0) for own in rows]))
        cohort = self.arrays[f"{band}/cohort"].T
        cohort = cohort[(cohort @ means.T).max(axis=1) < COHORT_COSINE]
        classes = np.repeat(np.arange(-1, len(rows)), [len(cohort), *map(len, rows)])
        directions, own = supervector.ridge(
            np.vstack([cohort, *rows]), classes, penalty=self.penalty
        )
        weights = self.background[f"{view}/weights"]
        return {
            "directions": directions,
            "own": own,
            "seconds": np.array([own[by].sum() for own in voices]),
            "novelty": np.array([supervector.novelty(own[view], weights) for own in voices]),
            "crowding": np.array(supervector.crowding(means)),
        }

    def fit(self, examples: Sequence[Example]) -> Arrays:
        """Enrol every voice in the "phone" band, and in the "wide" one those that have it."""
        voices = by_voice(examples)
        state = nest("phone", self.fit_band(voices, "phone"))
        wide = {
            number: {name: array[own["narrow"] == 0] for name, array in own.items()}
            for number, own in enumerate(voices)
            if not is_narrow(own) or own["voiced"][own["narrow"] == 0].sum() >= MIN_ENROL_SECONDS
        }
        if wide:
            state |= nest("wide", self.fit_band(list(wide.values()), "wide"))
        if 0 < len(wide) < len(voices):
            state["wide/voices"] = np.array(list(wide))
        return state

    def raw_scores(
        self, state: Arrays, features: Arrays, band: str
    ) -> tuple[np.ndarray, np.ndarray]:
        """A recording's raw score for each voice in a band, and the trials' `quality_measures`."""
        voices = unnest(band, state)
        raw = voices["directions"] @ self.embed(features, band)[0]
        return raw, quality_measures(voices, float(features["sounding"].sum()))

    def calibrated(self, state: Arrays, features: Arrays) -> np.ndarray:
        def in_band(band: str) -> np.ndarray:
            return self.calibrator(band)(*self.raw_scores(state, features, band))

        if is_narrow(features) or "wide/own" not in state:
            scores = in_band("phone")
        elif "wide/voices" in state:
            scores = in_band("phone")
            scores[state["wide/voices"]] = in_band("wide")
        else:
            scores = in_band("wide")
        return scores

    def sketches(self, features: Arrays) -> np.ndarray:
        return self.embed(features, "phone")[:, ::SKETCH_STEP] * bool(voiced_seconds(features))
