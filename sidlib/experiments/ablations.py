"""What each part of `singer` and `speaker` buys: the same trials with one part taken out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

import numpy as np

from sidlib.arrays import Arrays, nest
from sidlib.experiments import protocols
from sidlib.experiments.beyond_voices import headline, starter_fold
from sidlib.experiments.protocols import Fold, closed_set
from sidlib.experiments.store import Experiment
from sidlib.features.envelope import View
from sidlib.io.weights import Weights
from sidlib.recipes.base import Example, Recipe
from sidlib.recipes.singer import Singer
from sidlib.recipes.speaker import Speaker
from sidlib.recipes.voiceprint import Voiceprint, by_voice
from sidlib.separation import Stems, separate
from sidlib.training import voices
from sidlib.training.background import fit_background


@dataclass(frozen=True, kw_only=True)
class Raw(Recipe):
    """One band of a voiceprint, scored by the ridge models alone."""

    kind = "song"
    inner: Voiceprint
    band: str = "wide"

    def extract(self, audio: np.ndarray) -> Arrays:
        return self.inner.extract(audio)

    def fit(self, examples: Sequence[Example]) -> Arrays:
        return self.inner.fit_band(by_voice(examples), self.band)

    def score(self, state: Arrays, features: Arrays, text: str = "") -> np.ndarray:
        return state["directions"] @ self.inner.embed(features, self.band)[0]


class Unseparated(Singer):
    """Takes the mixture for the voice."""

    def stems(self, audio: np.ndarray) -> Stems:
        return Stems(audio, audio)


class AfterRpca(Singer):
    """Separates as the first paper does."""

    def stems(self, audio: np.ndarray) -> Stems:
        return separate(audio, method="paper")


class MelSinger(Singer):
    """Describes the voice by the usual mel cepstra of 25 ms frames."""

    frame = 400
    views: ClassVar = Singer.views | {"linear": View(50, 7600, 700, 64, 30, 0.0, 1e-3, 128)}


class OneView(Speaker):
    """Also offers each of the two views as a band of its own."""

    bands: ClassVar = Speaker.bands | {"linear only": ("linear",), "mel only": ("mel",)}


def _without_nuisance(recipe: Voiceprint) -> Voiceprint:
    zeroed = {"wide/nuisance": 0 * recipe.background["wide/nuisance"]}
    return replace(recipe, background=Weights(dict(recipe.background) | zeroed))


BACK_ENDS: dict[str, Callable[[Voiceprint], Recipe]] = {
    "raw": lambda recipe: Raw(inner=recipe),
    "no nuisance": lambda recipe: Raw(inner=_without_nuisance(recipe)),
    "no ridge": lambda recipe: Raw(inner=replace(recipe, penalty=1e4)),
}


def _rescored(
    folds: Sequence[Fold], back_ends: dict[str, Callable[[Voiceprint], Recipe]]
) -> Arrays:
    """Score features that are already made with each back end."""
    arrays: Arrays = {}
    for name, make in back_ends.items():
        remade = [
            f._replace(recipe=make(f.recipe)) for f in folds if isinstance(f.recipe, Voiceprint)
        ]
        arrays |= nest(name, closed_set(remade))
    return arrays


def _run(jobs: int | None) -> Arrays:
    clips = voices.singer_clips(jobs=jobs)
    mel = fit_background(MelSinger(), clips, nuisance=voices.SINGER_NUISANCE, jobs=jobs)
    music = BACK_ENDS | {"music only": lambda recipe: Raw(inner=recipe, band="music")}
    front_ends = {"no separation": Unseparated(), "rpca": AfterRpca(), "mel": mel}
    arrays: Arrays = {}
    runs = [
        (Singer(), music),
        *((one, {name: BACK_ENDS["raw"]}) for name, one in front_ends.items()),
    ]
    for recipe, back_ends in runs:
        karaoke = protocols.mir1k_18(partial(_with_separator, recipe), jobs=jobs)
        arrays |= nest("mir1k", _rescored(karaoke, back_ends))
        arrays |= nest("emotify", _rescored(protocols.emotify_8(recipe, jobs=jobs)[0], back_ends))
    clips = voices.speaker_clips()
    views = fit_background(OneView(), clips, nuisance=voices.SPEAKER_NUISANCE, jobs=jobs)
    alone = {band: partial(_one_band, band) for band in ("linear only", "mel only")}
    return (
        arrays
        | nest("librispeech", _rescored(protocols.librispeech_29(Speaker(), jobs=jobs), BACK_ENDS))
        | nest("librispeech", _rescored(protocols.librispeech_29(views, jobs=jobs), {**alone}))
    )


def _with_separator(recipe: Voiceprint, weights: Weights) -> Recipe:
    assert isinstance(recipe, Singer)
    return replace(recipe, separator=weights)


def _one_band(band: str, recipe: Voiceprint) -> Recipe:
    return Raw(inner=recipe, band=band)


def _canary() -> Arrays:
    arrays = _rescored([starter_fold(Speaker(), songs=False)], BACK_ENDS)
    arrays |= _rescored([starter_fold(AfterRpca(), songs=True)], {"rpca": BACK_ENDS["raw"]})
    return {name: array for name, array in arrays.items() if name.endswith("scores")}


PARTS = Experiment(
    "voiceprint-parts",
    ("mir1k", "emotify", "librispeech", "arabic-digits"),
    _run,
    _canary,
    headline,
    8.0,
)
