from itertools import product

import librosa
import numpy as np
import pytest

from sidlib.corpora.generated import STYLES, generate_music
from sidlib.rhythm import metre, track_rhythm
from sidlib.rhythm.metre import BAR, BEAT, HALF_NOTE, find_metre, vocal_passages

SR = 16000
LEVELS = np.array([BAR, BEAT, HALF_NOTE, BEAT])


def tones(notes, seconds):
    time = np.arange(round(seconds * SR)) / SR
    return np.sin(2 * np.pi * np.outer(time, librosa.note_to_hz(notes))).sum(axis=1)


def test_chroma_names_the_notes_in_any_octave():
    found = metre.chroma(tones(["A2", "C#4", "E5"], 0.5)[None].astype("f"))[0]
    assert np.flatnonzero(found > 0.2 * found.max()).tolist() == [0, 4, 7]


def test_a_change_is_one_less_the_cosine_and_ignores_the_level():
    notes = np.eye(12)[[0, 0, 0, 0, 5, 5, 5, 5]] * np.repeat([1, 9], 4)[:, None]
    beside = 1 - np.array([1, 9]) / np.hypot(1, 9)
    np.testing.assert_allclose(metre.chord_changes(notes), [0, 0, 0, beside[0], 1, beside[1], 0, 0])
    assert not metre.chord_changes(np.zeros((6, 12))).any()


def played(skipped):
    """Bars of four struck chords at 120 BPM. The top note changes on the half note."""
    chords = [["C3", "E3", "G3"], ["F3", "A3", "D4"], ["G3", "B3", "E4"]]
    beats = [tones([*chords[n // 4 % 3], "CD"[n // 2 % 2] + "5"], 0.5) for n in range(40)]
    return np.ravel(beats[skipped:] * np.geomspace(1, 0.1, SR // 2))


@pytest.mark.parametrize("skipped", range(4))
def test_bars_and_half_notes_are_found_wherever_the_music_starts(skipped):
    found = find_metre(played(skipped))
    numbers = np.round(found.beats / 0.5).astype(int)
    np.testing.assert_allclose(found.beats[1:], 0.5 * numbers[1:], atol=0.04)
    np.testing.assert_array_equal(found.levels, LEVELS[(numbers + skipped) % 4])


def test_bars_are_mostly_found_under_drums_and_a_tune():
    right = []
    for seed in range(12):
        piece = generate_music(108, style=STYLES[seed % 4], seed=seed)
        start = piece.beats[4 + seed // 3] - 0.1
        found = find_metre(piece.audio[round(start * SR) :])
        bars = found.beats[found.levels == BAR, None] + start
        right.append(np.median(np.abs(bars - piece.beats[::4]).min(axis=1)) < 0.05)
    assert np.mean(right) >= 0.75  # guessing among the eighth notes would give 1 in 8


def test_chords_move_the_beats_off_a_louder_off_beat():
    chords = [["C3", "E3", "G3"], ["F3", "A3", "D4"], ["G3", "B3", "E4"]]
    audio = np.concatenate([tones(chords[bar % 3], 2) for bar in range(9)])
    clicks = (np.arange(0.25, 18, 0.5) * SR).astype(int)
    audio[clicks] += 60
    assert np.median(track_rhythm(audio).beats % 0.5) == pytest.approx(0.25, abs=0.03)
    found = find_metre(audio)
    np.testing.assert_allclose(found.beats[found.levels == BAR][:8], np.arange(2, 18, 2), atol=0.04)


def test_without_a_beat_or_the_rules_every_frame_is_judged_alone():
    music, margins = generate_music(100, seconds=10).audio, np.array([0.1, -0.1, 0.1, 0, -3])
    plain = find_metre(music, chord_rules=False)
    np.testing.assert_array_equal(plain.beats, track_rhythm(music).beats)
    for found in (plain, find_metre(np.zeros(3 * SR))):
        np.testing.assert_array_equal(vocal_passages(margins, found.levels[:5]), margins > 0)


def test_a_doubtful_entry_moves_to_the_bar_and_a_clear_one_stays():
    doubtful, clear = np.array([[-1, -1, -1, 0.5, 1, 1, 1, 1], [-3, -3, -3, 3, 3, 3, 3, 3]])
    assert vocal_passages(doubtful, np.tile(LEVELS, 2)).argmax() == 4
    assert vocal_passages(clear, np.tile(LEVELS, 2)).argmax() == 3
    assert vocal_passages(np.zeros(0), LEVELS[:0]).shape == (0,)


@pytest.mark.parametrize("seed", range(20))
def test_passages_are_the_likeliest_of_all_labellings(seed):
    rng = np.random.default_rng(seed)
    margins, levels = rng.normal(0, 1.5, 9), rng.integers(3, size=9)
    labels, chance = np.array(list(product([0, 1], repeat=9))), 2.0 ** (levels[1:] - 3)
    prior = np.where(np.diff(labels), chance, 1 - chance).prod(axis=1)
    best = labels[(prior * np.exp(labels @ margins)).argmax()]
    np.testing.assert_array_equal(vocal_passages(margins, levels), best)
