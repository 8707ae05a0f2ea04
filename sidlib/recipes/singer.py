"""The recipe `singer`, for songs."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from sidlib.features.envelope import LINEAR, View, sung_frames
from sidlib.io.weights import Weights, shipped
from sidlib.recipes.voiceprint import Voice, Voiceprint
from sidlib.separation import separate
from sidlib.separation.learned import mask_of


@dataclass(frozen=True)
class Singer(Voiceprint):
    """The voice is separated first, and the accompaniment is not used."""

    kind = "song"
    frame, least_seconds, weight = 256, 0.8, 2.2
    span, rows = 3, 4
    views: ClassVar = {
        "wide": View(150, 7600, LINEAR, 64, order=24, centring=0.4, floor=1e-3, components=128),
        "phone": View(300, 3400, 3000, 32, order=14, centring=0.5, floor=1e-3, components=128),
    }

    background: Weights = field(default_factory=lambda: shipped("singer"))
    separator: Weights = field(default_factory=lambda: shipped("separator"))

    def find_voice(self, audio: np.ndarray) -> Voice:
        voice = separate(audio, method=mask_of(self.separator)).voice
        return Voice(voice, *sung_frames(voice, audio, frame=self.frame))
