"""The recipe `speaker-supervectors`."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from sidlib.features.envelope import LINEAR, MEL, View, energies, spoken_frames
from sidlib.io.weights import Weights, shipped
from sidlib.recipes.supervectors import Supervectors, Voice


@dataclass(frozen=True)
class SpeakerSupervectors(Supervectors):
    """Supervectors of linear-frequency and mel cepstra of speech."""

    kind = "speech"
    frame, row_seconds = 320, 3.0
    views: ClassVar = {
        "linear": View(50, 7600, LINEAR, 64, order=28, centring=1, floor=1e-6, components=96),
        "mel": View(50, 7600, MEL, 64, order=18, centring=1, floor=1e-6, components=96),
        "phone": View(300, 3400, 3000, 32, order=15, centring=1, floor=1e-6, components=128),
    }
    bands: ClassVar = {"wide": ("linear", "mel"), "phone": ("phone",)}

    penalty: float = 0.7
    background: Weights = field(default_factory=lambda: shipped("speaker-supervectors"))

    def find_voice(self, audio: np.ndarray) -> Voice:
        bands = energies(audio, list(self.views.values()), frame=self.frame)
        sounding = spoken_frames(bands[0])
        return Voice(audio, [(one, sounding) for one in bands], sounding, sounding)
