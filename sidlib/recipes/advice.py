"""Noticing that speech was given to a recipe for songs, or songs to one for speech."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from sidlib import spectral
from sidlib.errors import InputError
from sidlib.io.audio import rebuffer
from sidlib.io.recordings import Recording

RATE, RECORDINGS, SECONDS = 16000, 8, 20  # how much is looked at
HOP, LAG = 640, 3  # spectra are compared 120 ms apart
BANDS = (slice(8, 160), slice(32, 200))  # 125-2,500 and 500-3,100 Hz
SPOKEN, SUNG = 0.2, 0.26  # of `held`; between the two, nothing is said
PAUSE = 0.03  # speech falls this far below its loud frames' power, and a band does not
ADVICE = {
    "song": "these recordings sound like speech, but this recipe is for songs; "
    "the recipe `speaker` should do better",
    "speech": "these recordings sound like songs, but this recipe is for speech; "
    "the recipe `singer` should do better",
}


def held_and_quiet(audio: np.ndarray) -> tuple[float, float]:
    """How far harmonics stay in place, as a correlation; and quiet frames' power over loud ones'.

    A singer or an instrument holds a note, and a speaker's pitch glides on at once.
    """
    from scipy.ndimage import uniform_filter1d

    magnitude, held = np.abs(spectral.stft(audio / (np.abs(audio).max() + 1e-30), hop=HOP)), []
    for band in BANDS:
        roots = np.sqrt(magnitude[:, band])
        ripple = roots - uniform_filter1d(roots, 15, axis=1)
        if len(ripple) > 2 * RATE / HOP:  # in under two seconds, a note would pass for a hum
            ripple -= np.median(ripple, axis=0)
        held.append((ripple[LAG:] * ripple[:-LAG]).sum() / (np.square(ripple).sum() + 1e-20))
    quiet, loud = np.quantile(np.square(magnitude[:, 4:256]).sum(axis=1), [0.1, 0.9]) + 1e-20
    return float(np.mean(held)), float(quiet / loud)


def kind_of(recordings: Sequence[Recording]) -> str:
    """Whether a few of the recordings' openings are "speech" or "song"; empty if in doubt."""
    measures = []
    for number in np.linspace(0, len(recordings) - 1, min(RECORDINGS, len(recordings)), dtype=int):
        with suppress(InputError, OSError, StopIteration):  # the caller names a bad file
            opening = next(rebuffer(recordings[number].stream(RATE), SECONDS * RATE))
            measures.append(held_and_quiet(opening))
    if not measures:
        return ""
    held, quiet = np.median(measures, axis=0)
    return "song" if held > SUNG else "speech" if held < SPOKEN and quiet < PAUSE else ""


def advice(kind: str, recordings: Sequence[Recording]) -> str:
    """What to tell somebody who uses a recipe of this `kind` on them; empty if nothing."""
    return "" if kind_of(recordings) in (kind, "") else ADVICE[kind]
