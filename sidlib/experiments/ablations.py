"""What each part of the supervector recipes buys: the same trials with one part taken out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from sidlib.arrays import Arrays
from sidlib.corpora.protocols import PROTOCOLS
from sidlib.evaluation.protocol import Protocol
from sidlib.experiments.experiment import Experiment
from sidlib.io.weights import Weights
from sidlib.recipes.base import Example, Recipe
from sidlib.recipes.judge import by_voice
from sidlib.recipes.supervectors import Supervectors
from sidlib.recipes.supervectors.singer import SingerSupervectors
from sidlib.recipes.supervectors.speaker import SpeakerSupervectors
from sidlib.separation import Stems, separate

FULL = "Every part"


@dataclass(frozen=True, kw_only=True)
class Raw(Recipe):
    """One band of a voiceprint, scored by the ridge models alone, perhaps without a part.

    `penalty` replaces the ridge's, `nuisance` says whether those directions are removed, and a
    `silenced` view has its statistics set to zero.
    """

    inner: Supervectors
    band: str = "wide"
    penalty: float = 0
    nuisance: bool = True
    silenced: str = ""

    @property
    def kind(self) -> str:  # type: ignore[override]
        return self.inner.kind

    def front_end(self) -> str:
        return self.inner.front_end()

    def extract(self, audio: np.ndarray) -> Arrays:
        return self.inner.extract(audio)

    def fit(self, examples: Sequence[Example]) -> Arrays:
        by = "total" if self.band == "music" else "sounding"
        enrolled = [self._used(own) for own in by_voice(examples)]
        return _back_end(self).fit_band(enrolled, self.band, by=by)

    def score(self, state: Arrays, features: Arrays, text: str = "") -> np.ndarray:
        return state["directions"] @ _back_end(self).embed(self._used(features), self.band)[0]

    def _used(self, features: Arrays) -> Arrays:
        return {name: array * (name != self.silenced) for name, array in features.items()}


@cache
def _back_end(raw: Raw) -> Supervectors:
    arrays = dict(raw.inner.background)
    arrays["wide/nuisance"] = arrays["wide/nuisance"] * raw.nuisance
    return replace(raw.inner, background=Weights(arrays), penalty=raw.penalty or raw.inner.penalty)


class Unseparated(SingerSupervectors):
    """Takes the mixture for the voice."""

    def front_end(self) -> str:
        return f"{type(self).__name__} {self.background}"  # whichever separator a fold gives it

    def stems(self, audio: np.ndarray) -> Stems:
        return Stems(audio, audio)


class AfterRpca(Unseparated):
    """Separates as the first paper does."""

    def stems(self, audio: np.ndarray) -> Stems:
        return separate(audio, method="paper")


def _back_ends(recipe: Supervectors) -> dict[str, Recipe]:
    return {
        FULL: Raw(inner=recipe),
        "No nuisance projection": Raw(inner=recipe, nuisance=False),
        "Mean in place of ridge": Raw(inner=recipe, penalty=1e4),
    }


def _artists() -> dict[str, Recipe]:
    return _back_ends(SingerSupervectors()) | {
        "The accompaniment alone": Raw(inner=SingerSupervectors(), band="music")
    }


def _singers() -> dict[str, Recipe]:
    return _artists() | {
        "No separation": Raw(inner=Unseparated()),
        "RPCA for the network": Raw(inner=AfterRpca()),
    }


def _speakers() -> dict[str, Recipe]:
    return _back_ends(SpeakerSupervectors()) | {
        "Mel scale alone": Raw(inner=SpeakerSupervectors(), silenced="linear"),
        "Linear scale alone": Raw(inner=SpeakerSupervectors(), silenced="mel"),
    }


def clean_clips(name: str, suffix: str = "clips") -> Protocol:
    """A protocol's clean clips, with every voice enrolled."""
    whole = PROTOCOLS[name]()
    folds = [
        replace(
            fold,
            tests=[t for t in fold.tests if not t.condition.effects and t.tags["unit"] == "clip"],
        )
        for fold in whole.folds
        if fold.tags["size"] == "all"
    ]
    return replace(whole, name=f"{name}-{suffix}", folds=folds)


EXPERIMENTS = [
    Experiment(
        name=f"ablations-{corpus}",
        corpora=(corpus,),
        protocols={f"{protocol}-{suffix}": partial(clean_clips, protocol, suffix)},
        systems=systems,
        canary=partial(clean_clips, canary),
        tolerance=8.0,
        canary_tolerance=0.02,
    )
    for corpus, protocol, suffix, systems, canary in (
        ("mir1k", "mir1k-18", "clean", _singers, "starter-songs"),
        ("emotify", "emotify-8", "clean", _artists, "starter-songs"),
        ("librispeech", "librispeech-29", "clips", _speakers, "starter-speech"),
    )
]
