"""The three rules of chord timing (Maddage et al. 2004, section 2).

Chords change on beats more than between them, on half notes more than on other beats, and at the
start of a bar more than in its middle. The rules find the bars, and then time the vocal passages.
"""

from typing import NamedTuple

import numpy as np

from sidlib import spectral
from sidlib.rhythm import beat_frames, track_rhythm

BEAT, HALF_NOTE, BAR = range(3)
# The chance that a passage starts or ends at each level. The paper gives only their order.
CHANGE_CHANCES = (1 / 8, 1 / 4, 1 / 2)
LOWEST, HIGHEST = 55, 1760  # Hz: five octaves of notes


class Metre(NamedTuple):
    """The `beats` and their `interval` in seconds, and the highest of the `levels` that each is."""

    beats: np.ndarray
    interval: float
    levels: np.ndarray


def chroma(framed: np.ndarray, *, sr: int = 16000) -> np.ndarray:
    """The magnitude under each of the 12 notes, from A up, over all octaves: (frames, 12)."""
    length = framed.shape[1]
    frequency = np.fft.rfftfreq(1 << length.bit_length(), 1 / sr).clip(1)
    note = np.round(12 * np.log2(frequency / LOWEST))
    heard = (note >= 0) & (note < 12 * np.log2(HIGHEST / LOWEST))
    bank = ((note[:, None] % 12 == np.arange(12)) & heard[:, None]).astype(np.float32)
    return spectral.band_energies(framed, bank, window=spectral.hann(length), power=1)


def chord_changes(notes: np.ndarray) -> np.ndarray:
    """How far the chord changes at the start of each eighth note, given the eighths' `chroma`.

    It is 1 less the cosine between the beat before and the beat after; 0 if either is missing.
    """
    padded = np.pad(notes.astype(np.float64), ((2, 1), (0, 0)), constant_values=np.nan)
    beats = padded[:-1] + padded[1:]
    unit = beats / (np.linalg.norm(beats, axis=1, keepdims=True) + 1e-300)
    return np.nan_to_num(np.sum((unit[:-2] - unit[2:]) ** 2, axis=1) / 2)


def stronger(places: np.ndarray, changes: np.ndarray) -> np.ndarray:
    """Every second one of `places`, from the first or the second: those with more `changes`."""
    return max(places[::2], places[1::2], key=lambda half: changes[half].sum() / max(len(half), 1))


def find_metre(audio: np.ndarray, *, sr: int = 16000, chord_rules: bool = True) -> Metre:
    """Track the beat, and let the chords say which eighth notes are beats, half notes and bars.

    Without `chord_rules`, or without a beat, the tracker's frames are kept. Each then counts as a
    bar, so that `vocal_passages` judges it alone.
    """
    rhythm = track_rhythm(audio, sr=sr)
    if not (chord_rules and rhythm.has_beat):
        return Metre(rhythm.beats, rhythm.interval, np.full(len(rhythm.beats), BAR))
    eighths = rhythm.subdivide(2)
    changes = chord_changes(chroma(beat_frames(audio, eighths, rhythm.interval / 2, sr=sr), sr=sr))
    beats = stronger(np.arange(len(eighths)), changes)
    half_notes = stronger(beats, changes)
    bars = stronger(half_notes, changes)
    levels = np.isin(beats, half_notes).astype(int) + np.isin(beats, bars)
    return Metre(eighths[beats], rhythm.interval, levels)


def vocal_passages(margins: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """The likeliest labels of consecutive beats, True for vocal, given a detector's `margins`.

    Margins are read as log odds. A change of label costs the log odds against a change at that
    beat's level, which at a bar is nothing.
    """
    chance = np.array(CHANGE_CHANCES)[levels]
    costs, leads, lead = np.log((1 - chance) / chance).tolist(), [], 0.0
    for margin, cost in zip(margins.tolist(), costs, strict=True):
        lead = margin + min(max(lead, -cost), cost)  # of the best labels that end in "vocal"
        leads.append(lead)
    vocal = np.array(leads) > 0
    for beat in reversed(range(len(leads) - 1)):
        if abs(leads[beat]) < costs[beat + 1]:
            vocal[beat] = vocal[beat + 1]
    return vocal
