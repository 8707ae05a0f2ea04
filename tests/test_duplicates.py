"""Copies are found however they were saved or trimmed; a shared opening or ending is no copy."""

from itertools import combinations

import numpy as np
import pytest
from media import VOICES, encode, speech, write

from sidlib.corpora import starter
from sidlib.evaluation import duplicates
from sidlib.evaluation.duplicates import duplicate_pairs, likeness, sketch
from sidlib.io.audio import resample, rms
from sidlib.io.recordings import Recording

SR = 8000


def talk(voice, take, seconds=8.0):
    return speech(voice, take, seconds, SR)


def monologue(voice, takes=10):
    return np.concatenate([take.load(SR) for take in starter.voices([VOICES[voice]], takes=takes)])


def jingle(number=0):
    music = starter.accompaniments()[number].load(SR)
    return music * (0.1 / rms(music))


def silence(seconds, level=0.0):
    return level * np.random.default_rng(0).standard_normal(round(seconds * SR))


def sketches(folder, sounds):
    paths = [
        write(folder / f"{number}.wav", np.concatenate(pieces), SR, subtype="FLOAT")
        for number, pieces in enumerate(sounds)
    ]
    return [sketch(Recording(path)) for path in paths]


SURROUNDINGS = {
    "jingle": lambda: ([jingle()], []),
    "loud jingle": lambda: ([5 * jingle(1)], []),
    "silence": lambda: ([silence(70)], []),
    "room tone": lambda: ([silence(70, 0.003)], []),
    "outro": lambda: ([], [jingle()]),
    "both": lambda: ([jingle(), jingle(1)], [jingle(2)]),
}


@pytest.mark.parametrize("kind", SURROUNDINGS)
def test_only_the_copy_is_found_among_recordings_with_the_same_surroundings(tmp_path, kind):
    before, after = SURROUNDINGS[kind]()
    sounds = [[*before, talk(voice, take), *after] for voice in range(4) for take in range(2)]
    found = sketches(tmp_path, [*sounds, [0.1 * piece for piece in sounds[2]]])
    assert list(duplicate_pairs(found)) == [(2, 8)]


def test_one_recording_ends_as_another_begins(tmp_path):
    found = sketches(tmp_path, [[jingle(), talk(0, 0)], [talk(0, 1), jingle()]])
    assert likeness(*found) < 0.1


@pytest.mark.parametrize("long", [False, True])
def test_every_kind_of_copy_is_found(tmp_path, long):
    x = monologue(0) if long else talk(0, 0)
    cut = len(x) // 4 + 77
    copies = [[x], [silence(70.3), x], [silence(70, 1e-3), x, silence(9)], [x[cut:]], [x[:-cut]]]
    found = sketches(tmp_path, [*copies, [monologue(1) if long else talk(0, 1)]])
    lossy = encode(tmp_path / "a.mp3", 0.05 * resample(x, sr=SR, to=22050), 22050, "libmp3lame")
    pairs = set(duplicate_pairs([sketch(Recording(lossy)), *found]))
    assert pairs >= set(combinations(range(6), 2)) - {(4, 5)}
    assert not any(6 in pair for pair in pairs)


@pytest.mark.parametrize("number", range(3))
def test_a_copy_without_its_jingle_is_found(tmp_path, number):
    x, music = monologue(number)[: 30 * SR], jingle(number)
    assert list(duplicate_pairs(sketches(tmp_path, [[music, x], [x], [x, music]]))) == [
        (0, 1),
        (1, 2),
    ]


def test_a_long_recording_has_a_small_sketch_that_finds_its_copy(tmp_path, monkeypatch):
    monkeypatch.setattr(duplicates, "HELD_FRAMES", 2**13)  # as if it lasted for hours
    one, two, three = map(monologue, range(3))
    found = sketches(tmp_path, [[one, two, one], [one[99_999:], two, one], [one, three, one]])
    assert found[0]["halvings"] >= 2
    assert all(sum(array.nbytes for array in each.values()) < 71_000 for each in found)
    assert list(duplicate_pairs(found)) == [(0, 1)]


def test_silences_and_scraps_are_nobodys_copies(tmp_path):
    found = sketches(tmp_path, [[silence(5)], [silence(5)], [talk(0, 0)[:50]], [talk(0, 0)]])
    assert not list(duplicate_pairs(found))
