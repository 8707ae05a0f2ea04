"""Emotify (Aljanaki, Wiering and Veltkamp 2016): one-minute excerpts of produced songs."""

import csv
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from sidlib.corpora import catalogue
from sidlib.io.recordings import Recording

EXCERPT_SECONDS = 12.0
FOUR_ARTISTS = ("Norine Braun", "William Brooks", "Arthur Yoria", "Shane Jackman")
# Their tracks can hold anybody's voice, and three hold one of the 16 protocol singers'.
COMPILERS = ("Magnatune Compilation", "Magnatune Remixed", "Four Stones")


@cache
def _tracks() -> list[dict[str, str]]:
    """All 400 tracks, with the artist and album of their ID3 tags.

    A singer's second copy or remix of a song has no split, and so is never used.
    """
    with open(Path(__file__).with_suffix(".csv"), encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _recordings(rows: Sequence[dict[str, str]]) -> list[Recording]:
    paths = catalogue.audio("emotify")
    return [
        Recording(paths[r["song"]], r["artist"], r["song"], split=r["split"], corpus="emotify")
        for r in rows
    ]


def table() -> list[dict[str, str]]:
    """The 87 development songs: song, artist, album and split."""
    return [row for row in _tracks() if row["split"] in ("train", "test")]


def songs() -> list[Recording]:
    """The 87 development songs by 8 singers; a song's group is its name, such as "pop/10"."""
    return _recordings(table())


def reserved_songs() -> list[Recording]:
    """The 31 songs by 8 other singers, which are for testing: nothing may learn from them."""
    rows = [row | {"split": ""} for row in _tracks() if row["split"] == "reserved"]
    return _recordings(rows)


def others(*genres: str) -> list[Recording]:
    """Tracks for training, by none of those 16 singers. The compact copy holds none of them."""
    barred = {row["artist"] for row in _tracks() if row["split"]}.union(COMPILERS)
    rows = [row for row in _tracks() if row["artist"] not in barred]
    return _recordings([r for genre in genres for r in rows if r["song"].startswith(f"{genre}/")])


def albums() -> dict[str, str]:
    """Each track's album, by the track's group."""
    return {row["song"]: row["album"] for row in _tracks()}


def excerpts(whole: Sequence[Recording]) -> list[Recording]:
    """Five consecutive 12 s cuts of each song, made blind to where the voice is."""
    return [
        replace(song, start=number * EXCERPT_SECONDS, duration=EXCERPT_SECONDS)
        for song in whole
        for number in range(5)
    ]


def emotify_4() -> list[Recording]:
    """Protocol `emotify-4`: 200 excerpts of the first ten songs by each of four artists."""
    whole = songs()
    by_artist = [[song for song in whole if song.label == name] for name in FOUR_ARTISTS]
    return excerpts([song for own in by_artist for song in own[:10]])
