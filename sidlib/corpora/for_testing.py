"""The corpora that serve only for testing. No shipped model or setting may learn from them."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sidlib.corpora import catalogue, librispeech
from sidlib.io.recordings import Recording

SISEC_SYSTEMS = ("JY3", "MDL1", "STL1", "TAK2", "TAU1", "UHL3")
# In AudioMNIST_AZ, these rounds' digits are an earlier round's samples, trimmed differently.
REPEATED_DIGITS = {
    "05/05": "7",
    "21/05": "012345678",
    "24/02": "4",
    "24/05": "01235678",
    "29/02": "0123456789",
    "46/07": "0",
    "57/02": "0",
    "57/04": "123456789",
}


def voxforge() -> list[Recording]:
    """Sentences read on home microphones by 69 users. A group is a sitting: "user/date"."""
    found = []
    for key, path in catalogue.audio("voxforge").items():
        user, date, *_ = key.split("/")[0].split("-")
        found.append(Recording(path, user, f"{user}/{date}", corpus="voxforge"))
    return found


def librispeech_other() -> list[Recording]:
    """Ten utterances, from one chapter, by each of ten readers of test-other."""
    return librispeech.utterances("librispeech-other")


def audiomnist_az() -> list[Recording]:
    """Azerbaijani digits by 59 speakers, round by round, without the `REPEATED_DIGITS`.

    The text is the numeral, and the group is "speaker/round".
    """
    found = []
    for path in catalogue.audio("audiomnist-az").values():
        digit, speaker, take = path.stem.split("_")
        group = f"{speaker}/{int(take):02}"
        if digit not in REPEATED_DIGITS.get(group, ""):
            found.append(Recording(path, speaker, group, digit, corpus="audiomnist-az"))
    return sorted(found, key=lambda word: (word.group, word.text))


def mir_qbsh() -> list[Recording]:
    """35 people singing or humming alone, for 8 s at 8 kHz. A group is a tune, whoever sings it."""
    return [
        Recording(path, key.split("/")[1], f"tune {path.stem}", corpus="mir-qbsh")
        for key, path in catalogue.audio("mir-qbsh").items()
    ]


def accompanied(solo: Recording, pieces: Sequence[Recording]) -> Recording:
    """Solo singing at 0 dB over a stretch of one of `pieces`, drawn anew for every recording."""
    rng = np.random.default_rng(zlib.crc32(f"{solo.label}/{solo.path.stem}".encode()))
    piece, length = pieces[int(rng.integers(len(pieces)))], catalogue.seconds(solo)
    start = float(rng.integers(int(max(0, catalogue.seconds(piece) - length)) + 1))
    return replace(solo, mix=replace(piece, start=start, duration=length))


class Excerpt(NamedTuple):
    """Seven seconds of a produced song. Its mixture is the plain sum of its two stems.

    Attributes
    ----------
    outputs
        The voice as each of the `SISEC_SYSTEMS` separated it.
    """

    voice: Recording
    accompaniment: Recording
    outputs: dict[str, Recording]


def musdb_excerpts() -> list[Excerpt]:
    """Thirteen excerpts of MUSDB18's test songs, labelled by artist and grouped by song."""
    songs: dict[str, dict[str, Recording]] = {}
    for key, path in catalogue.audio("musdb-excerpts").items():
        song, stem = key.split("/")
        one = Recording(path, song.split(" - ")[0], song, corpus="musdb-excerpts")
        songs.setdefault(song, {})[stem.removesuffix("_vocals")] = one
    return [Excerpt(own.pop("ref"), own.pop("ref_accompaniment"), own) for own in songs.values()]


class Annotated(NamedTuple):
    """A clip of music, and the files that hold its beats and tempo."""

    recording: Recording
    beats_file: Path
    tempo_file: Path

    def beats(self) -> np.ndarray:
        """The time of every beat, in seconds."""
        return np.loadtxt(self.beats_file, usecols=0, ndmin=1)

    def tempo(self) -> float:
        """Beats per minute."""
        return float(np.loadtxt(self.tempo_file))


def gtzan_mini() -> list[Annotated]:
    """A hundred clips of 30 s, labelled by genre; each clip is a group."""
    files, found = catalogue.files("gtzan-mini"), []
    for path in catalogue.audio("gtzan-mini").values():
        genre, number = path.stem.split(".")
        stem = f"gtzan_{genre}_{number}"
        clip = Recording(path, genre, path.stem, corpus="gtzan-mini")
        found.append(Annotated(clip, files[f"beats/{stem}.beats"], files[f"tempo/{stem}.bpm"]))
    return found
