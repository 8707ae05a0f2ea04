"""The recipe `speaker`, for speech."""

from dataclasses import dataclass, field
from itertools import cycle
from typing import ClassVar

import numpy as np

from sidlib import spectral
from sidlib.features.disturb import coloured_noise, in_room
from sidlib.features.envelope import LINEAR, QUIET, View, frame_power, loud_level
from sidlib.io.audio import rms
from sidlib.io.weights import Weights, shipped
from sidlib.recipes.voiceprint import Voice, Voiceprint

# What the windows of the two disturbed copies get in turn.
NOISES = ((1.0, 12), (0.4, 16), (1.6, 7))  # the spectrum's exponent, and the SNR in dB
ROOMS = (0.45, 0.3, 0.7)  # seconds of reverberation


@dataclass(frozen=True)
class Speaker(Voiceprint):
    """A voice is enrolled as it was recorded, and also as if in noise and in a room."""

    kind = "speech"
    frame, copies, weight = 320, 3, 2.2
    views: ClassVar = {
        "wide": View(50, 7600, LINEAR, 64, order=26, centring=1, floor=1e-5, components=128),
        "phone": View(300, 3400, 3000, 32, order=15, centring=1, floor=1e-6, components=128),
    }

    background: Weights = field(default_factory=lambda: shipped("speaker"))

    def find_voice(self, audio: np.ndarray) -> Voice:
        power = frame_power(spectral.preemphasise(audio), frame=self.frame)
        sounding = power > 3 * QUIET * loud_level(power)
        return Voice(audio, sounding, sounding)

    def disturb(self, voice: Voice, copy: int) -> np.ndarray:
        rng, pieces = np.random.default_rng(0), []
        windows = voice.windows(voice.signal)
        for window, (exponent, snr_db), seconds in zip(windows, cycle(NOISES), cycle(ROOMS)):
            if copy == 1:
                noise = coloured_noise(len(window), rng, exponent=exponent)
                pieces.append(window + noise * np.float32(rms(window) * 10 ** (-snr_db / 20)))
            else:
                pieces.append(in_room(window, rng, seconds=seconds))
        return np.concatenate(pieces)
