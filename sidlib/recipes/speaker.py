"""The book's own recipes: `speaker` for speech and `singer` for songs."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from sidlib.features.envelope import View, energies, loud_level
from sidlib.io.weights import Weights, shipped
from sidlib.recipes.voiceprint import Listened, Voiceprint

MEL, LINEAR = 700, 30000  # knees of the frequency scale, in Hz
QUIET = 1e-3  # frames 30 dB below the loud ones are pauses
BURIED = 0.01  # a separated voice 20 dB below the mixture is mostly leakage
CLEAR = 0.15  # one within 8 dB of it is surely there
SONG_SECONDS = 25  # a shorter group may be one of several cuts of the same song
MUSIC_WEIGHT = 20  # brings a cosine to the scale of calibrated scores


@dataclass(frozen=True)
class Speaker(Voiceprint):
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
    background: Weights = field(default_factory=lambda: shipped("speaker"))

    def listen(self, audio: np.ndarray) -> Listened:
        bands = energies(audio, list(self.views.values()), frame=self.frame)
        power = bands[0].sum(axis=1)
        sounding = power > 3 * QUIET * loud_level(power)
        return Listened(audio, bands, sounding, sounding)
