"""Finding the same recording twice, whatever its format, rate or level.

The long-term spectrum proposes a few candidates for each recording. A candidate is confirmed if
the changes in its band energies line up with the recording's (after Haitsma and Kalker 2002).
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy import fft

from sidlib.arrays import Arrays
from sidlib.io import cache
from sidlib.io.audio import rms
from sidlib.io.recordings import Recording
from sidlib.progress import progress
from sidlib.spectral import filter_bank, mel_edges, stft

RATE, LENGTH, HOP = 8000, 1024, 128
LOW, HIGH, BANDS = 300, 3000, 16  # what every codec and telephone keeps
SECONDS = 60  # compared from the start of each recording
CANDIDATES = 16
ALIKE = 0.5  # the correlation of long-term spectra that makes a candidate
SAME = {0.5: 0.91, 3.0: 0.7}  # by seconds of sound: two takes of one word can be very alike


def sketch(recording: Recording) -> Arrays:
    """A summary of a recording's first minute, of at most 60 kB, for `duplicate_pairs`."""
    code = Path(__file__).read_text(encoding="utf-8")  # the cache's own digest leaves this out
    return cache.cached(code + recording.fingerprint(), lambda: _sketch(recording))


def _sketch(recording: Recording) -> Arrays:
    audio = np.zeros(0, np.float32)
    for block in recording.stream(RATE):
        audio = np.concatenate([audio, block])[: SECONDS * RATE]
        if len(audio) == SECONDS * RATE:
            break
    audio = np.pad(audio, (0, max(0, LENGTH - len(audio))))
    power = np.abs(stft(audio / np.float32(rms(audio)), length=LENGTH, hop=HOP)) ** 2
    spectrum = power[:, LOW * LENGTH // RATE : HIGH * LENGTH // RATE].mean(axis=0)
    energy = power @ filter_bank(mel_edges(BANDS, low=LOW, high=HIGH), sr=RATE, n_fft=LENGTH)
    tilt = np.diff(np.log(energy + 0.02 * energy.mean() + 1e-10))  # the floor hides codec noise
    return {
        "outline": _unit(np.diff(np.log(spectrum + 0.02 * spectrum.mean() + 1e-10))),
        "changes": np.clip(np.round(20 * (tilt[4:] - tilt[:-4])), -127, 127).astype(np.int8),
    }


def _unit(array: np.ndarray) -> np.ndarray:
    array = array.astype(np.float32)
    return array / (np.linalg.norm(array) + 1e-10)


def likeness(first: Arrays, second: Arrays) -> float:
    """The correlation of two sketches at their best lag: 1 for copies, near 0 for strangers."""
    size = fft.next_fast_len(len(first["changes"]) + len(second["changes"]), real=True)
    one, other = (fft.rfft(_unit(each["changes"]), size, axis=0) for each in (first, second))
    return float(fft.irfft((one * other.conj()).sum(axis=1), size).max())


def duplicate_pairs(sketches: Sequence[Arrays]) -> Iterator[tuple[int, int]]:
    """Yield the index pairs, lower first, of sketches that come from one recording."""
    outlines = np.stack([each["outline"] for each in sketches])
    candidates = set()
    for start in range(0, len(outlines), 512):
        for i, row in enumerate(outlines[start : start + 512] @ outlines.T, start):
            alike = np.flatnonzero(row > ALIKE)
            nearest = alike[np.argsort(-row[alike], kind="stable")[: CANDIDATES + 1]]
            candidates |= {(min(i, j), max(i, j)) for j in nearest.tolist() if j != i}
    for i, j in progress(sorted(candidates), total=len(candidates), title="Comparing"):
        sounding = np.abs(sketches[i]["changes"]).max(axis=1) > 10
        needed = np.interp(sounding.sum() * HOP / RATE, list(SAME), list(SAME.values()))
        if likeness(sketches[i], sketches[j]) > needed:
            yield i, j
