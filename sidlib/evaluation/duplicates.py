"""Finding the same recording twice, whatever its format, rate or level.

The long-term spectra of the whole, the opening and the ending propose a few candidates for each
recording. A candidate is confirmed if the changes in its band energies line up with the
recording's (after Haitsma and Kalker 2002), and do so all along the shorter of the two: a shared
jingle or a shared silence is not enough.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy import fft
from scipy.ndimage import convolve1d, uniform_filter1d

from sidlib.arrays import Arrays
from sidlib.io import cache
from sidlib.io.audio import rebuffer
from sidlib.io.recordings import Recording
from sidlib.progress import progress
from sidlib.spectral import filter_bank, mel_edges, stft

RATE, LENGTH, HOP = 8000, 1024, 128
LOW, HIGH, BANDS = 300, 3000, 16  # what every codec and telephone keeps
FRAMES = 4096  # in a sketch, at most: beyond about a minute, each doubling halves the detail
HELD_FRAMES = 2**18  # while sketching, at most
FLOOR = 0.02  # of the mean energy; it hides codec noise
STEPS = 20  # in which one unit of log energy is stored
END_PASSAGES, HELD_PASSAGES = 16, 600  # of sound in either end, and where it is looked for
CANDIDATES = 16
ALIKE = 0.5  # the correlation of long-term spectra that makes a candidate
SAME = {0.5: 0.91, 3.0: 0.7}  # by seconds of sound: two takes of one word can be very alike
PASSAGE = 64  # frames that are compared at a time
AGREE, SPARED = 0.35, 0.03  # the correlation that passages need, and the share that may lack it
LEAST_SHARE = 1 / 3  # of a recording's length or energy, that a trimmed copy must keep

_BINS = slice(LOW * LENGTH // RATE, HIGH * LENGTH // RATE)


def sketch(recording: Recording) -> Arrays:
    """A summary of a whole recording, of at most 71 kB, for `duplicate_pairs`."""
    code = Path(__file__).read_text(encoding="utf-8")  # the cache's own digest leaves this out
    return cache.cached(code + recording.fingerprint(), lambda: _sketch(recording))


def _powers(recording: Recording) -> Iterator[np.ndarray]:
    """The power spectrogram, in blocks of shape (frames, bins)."""
    held = np.zeros(LENGTH // 2, np.float32)
    for block in rebuffer(recording.stream(RATE), 1024 * HOP):
        audio = np.concatenate([held, block])
        audio = np.pad(audio, (0, max(0, LENGTH - len(audio))))
        edge = LENGTH // HOP // 2  # the frames that reach beyond the block
        spectra = stft(audio, length=LENGTH, hop=HOP)[edge:-edge]
        yield np.square(np.abs(spectra), dtype=np.float64)
        held = audio[len(spectra) * HOP :]


def _sketch(recording: Recording) -> Arrays:
    bank = filter_bank(mel_edges(BANDS, low=LOW, high=HIGH), sr=RATE, n_fft=LENGTH)
    energy, spectrum = np.zeros((HELD_FRAMES, BANDS)), np.zeros(len(bank))
    passages: list[np.ndarray] = []
    frames = halvings = 0
    for power in _powers(recording):
        at, frames = np.arange(frames, frames + len(power)), frames + len(power)
        if at[-1] >> halvings >= HELD_FRAMES:
            energy[: HELD_FRAMES // 2] = energy[::2] + energy[1::2]
            energy[HELD_FRAMES // 2 :], halvings = 0, halvings + 1
        np.add.at(energy, at >> halvings, power @ bank)
        spectrum += power.sum(axis=0)
        passages.extend(np.add.reduceat(power, range(0, len(power), PASSAGE)))
        del passages[HELD_PASSAGES:-HELD_PASSAGES]
    energy = _sounding(energy[: (frames >> halvings) + 1])
    while len(energy) > FRAMES:
        energy, halvings = _halve(energy), halvings + 1
    loud = np.array(passages)[_loud(np.array(passages)[:, _BINS])]
    spectra = spectrum, loud[:END_PASSAGES].sum(axis=0), loud[-END_PASSAGES:].sum(axis=0)
    return {
        "outlines": np.stack([_outline(each[_BINS]) for each in spectra]),
        "levels": np.clip(np.round(STEPS * np.log1p(energy)), 0, 255).astype(np.uint8),
        "halvings": np.array(halvings),
    }


def _outline(spectrum: np.ndarray) -> np.ndarray:
    """The fine structure of a power spectrum, as a unit vector."""
    outline = np.diff(np.log(spectrum + FLOOR * spectrum.mean() + 1e-100))
    return (outline / (np.linalg.norm(outline) + 1e-10)).astype(np.float32)


def _loud(energy: np.ndarray) -> np.ndarray:
    """Which rows are within 30 dB of a level that no amount of silence lowers."""
    total = energy.mean(axis=1) + 1e-100
    return total > 1e-3 * np.average(total, weights=total)


def _sounding(energy: np.ndarray) -> np.ndarray:
    """Band energies in units of the floor, without the silence at either end."""
    energy = energy / (FLOOR * energy[_loud(energy)].mean() + 1e-100)
    heard = np.flatnonzero(energy.max(axis=1) > 0.1)
    return energy[max(0, heard[0] - 8) : heard[-1] + 9] if len(heard) else energy[:1]


def _halve(energy: np.ndarray) -> np.ndarray:
    """Every second frame, smoothed so that it hardly matters which."""
    return convolve1d(energy, np.array([1, 8, 28, 56, 70, 56, 28, 8, 1]) / 256, axis=0)[::2]


def _changes(sketch: Arrays, halvings: int) -> tuple[np.ndarray, np.ndarray]:
    """How the tilt between neighbouring bands changes at each frame, and each frame's energy."""
    energy = np.exp(sketch["levels"] / np.float32(STEPS))
    for _ in range(halvings - int(sketch["halvings"])):
        energy = _halve(energy)
    tilt = np.diff(np.log(energy))
    return tilt[4:] - tilt[:-4], energy[2:-2].mean(axis=1) - 1


def likeness(first: Arrays, second: Arrays) -> float:
    """The correlation of two sketches at their best lag: 1 for copies, near 0 for strangers.

    If some passages do not line up, it is the correlation of those. A short excerpt scores 0.
    """
    halvings = max(int(first["halvings"]), int(second["halvings"]))
    both = (_changes(each, halvings) for each in (first, second))
    (short, _), (long, energy) = sorted(both, key=lambda each: len(each[0]))
    if not (short.any() and long.any()):
        return 0.0
    size = fft.next_fast_len(len(short) + len(long), real=True)
    cross = fft.rfft(long, size, axis=0) * fft.rfft(short, size, axis=0).conj()
    lag = int(fft.irfft(cross.sum(axis=1), size).argmax())
    at = (lag + np.arange(len(short))) % size
    kept = energy[at[at < len(long)]]
    if len(kept) < LEAST_SHARE * len(energy) and kept.sum() < LEAST_SHARE * energy.sum():
        return 0.0
    facing = np.pad(long, ((0, size - len(long)), (0, 0)))[at]
    sums = np.stack([short * facing, short * short, facing * facing]).sum(axis=2, dtype=np.float64)
    shared, own, other = sums.sum(axis=1)
    if len(short) < 2 * PASSAGE:  # one word: what the other says around it counts against it
        other = np.square(long).sum()
    overall = shared / np.sqrt(own * other + 1e-10)
    shared, own, other = uniform_filter1d(sums, PASSAGE)
    passages = (2 * shared / (own + other + 1e-10))[own + other > 0.1]
    worst = np.quantile(passages, SPARED) if len(passages) else 0.0
    return float(overall if worst > AGREE else min(worst, overall))


def _seconds_of_sound(sketch: Arrays) -> float:
    changes, _ = _changes(sketch, 0)
    return (np.abs(changes).max(axis=1) > 0.5).sum() * 2 ** int(sketch["halvings"]) * HOP / RATE


def _candidates(outlines: np.ndarray) -> Iterator[tuple[int, int]]:
    for start in range(0, len(outlines), 512):
        for i, row in enumerate(outlines[start : start + 512] @ outlines.T, start):
            alike = np.flatnonzero(row > ALIKE)
            nearest = alike[np.argsort(-row[alike], kind="stable")[: CANDIDATES + 1]]
            yield from ((min(i, j), max(i, j)) for j in nearest.tolist() if j != i)


def duplicate_pairs(sketches: Sequence[Arrays]) -> Iterator[tuple[int, int]]:
    """Yield the index pairs, lower first, of sketches that come from one recording."""
    views = np.stack([each["outlines"] for each in sketches], axis=1)
    candidates = {pair for outlines in views for pair in _candidates(outlines)}
    needed = np.interp(list(map(_seconds_of_sound, sketches)), list(SAME), list(SAME.values()))
    for i, j in progress(sorted(candidates), total=len(candidates), title="Comparing"):
        if likeness(sketches[i], sketches[j]) > max(needed[i], needed[j]):
            yield i, j
