"""A recipe whose scores are calibrated, so that it can say "unknown" for itself and for others."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from sidlib.arrays import Arrays, unnest
from sidlib.io.weights import Weights
from sidlib.models import network
from sidlib.models.calibrator import Calibrator, explain_away
from sidlib.recipes.base import Example, Recipe, join

WINDOW_SECONDS = 4  # audio is described, and its mean spectrum taken, over windows this long
MIN_VOICED_SECONDS, MIN_VOICED_SHARE = 0.15, 0.02
MIN_ENROL_SECONDS = 2.0  # of voice
NO_VOICE = -5.0  # the calibrated score of a recording with too little voice
BANDS = ("wide", "phone")


@dataclass(frozen=True)
class Judge(Recipe):
    """Scores are standard normal for a stranger.

    Every voice is enrolled in two `BANDS`. A trial uses the second if its recording or its
    enrolled voice is narrow-band, so that like is compared with like. The features count the
    seconds that are "total", "sounding", "voiced" and "narrow".
    """

    piece_seconds = 60
    least_seconds: ClassVar[float] = 0  # of voice, below which the calibrator has no experience

    background: Weights = field(default_factory=lambda: Weights({}))

    @abstractmethod
    def calibrated(self, state: Arrays, features: Arrays) -> np.ndarray:
        """Each voice's calibrated score, in the band that suits the trial."""

    @abstractmethod
    def sketches(self, features: Arrays) -> np.ndarray:
        """Rows by which a copy of the same audio is known, in any format, rate or level."""

    @property
    def arrays(self) -> Arrays:
        """What was learned beforehand, the `background`, as floating-point arrays."""
        return network.restore(self.background)

    def calibrator(self, band: str) -> Calibrator:
        """The calibrator that is stored under this name, such as one of the `BANDS`."""
        return Calibrator(**unnest(f"{band}/calibrator", self.background))

    def score(self, state: Arrays, features: Arrays, text: str = "") -> np.ndarray:
        """Each voice's calibrated score: standard normal if the recording is of a stranger."""
        scores = explain_away(self.calibrated(state, features))
        return scores if self.can_judge(features) else scores - scores.max() + NO_VOICE

    def can_judge(self, features: Arrays) -> bool:
        """Whether a recording holds enough voice for anybody to be named."""
        return voiced_seconds(features) > self.least_seconds


def voiced_seconds(features: Arrays) -> float:
    """How long a voice is heard; zero if that is too little to tell from chance."""
    voiced = float(features["voiced"].sum())
    enough = max(MIN_VOICED_SECONDS, MIN_VOICED_SHARE * features["sounding"].sum())
    return voiced if voiced >= enough else 0.0


def is_narrow(features: Arrays) -> bool:
    """Whether most of the audio is narrow-band."""
    return bool(features["narrow"].sum() > features["total"].sum() / 2)


def by_voice(examples: Sequence[Example]) -> list[Arrays]:
    """Each voice's features, joined."""
    own: dict[int, list[Arrays]] = {}
    for example in examples:
        own.setdefault(example.voice, []).append(example.features)
    return [join(own[voice]) for voice in sorted(own)]
