"""Emotify (Aljanaki, Wiering and Veltkamp 2016): one-minute excerpts of produced songs."""

import csv
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import av
import numpy as np

from sidlib.corpora.catalogue import audio_files, folder
from sidlib.errors import InputError
from sidlib.io.recordings import Recording

EXCERPT_SECONDS = 12.0
FOUR_ARTISTS = ("Norine Braun", "William Brooks", "Arthur Yoria", "Shane Jackman")


def table() -> list[dict[str, str]]:
    """The 87 songs that the protocols use: song, artist, album and split."""
    with open(Path(__file__).with_suffix(".csv"), encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def songs() -> list[Recording]:
    """Protocol `emotify-8`, as whole songs; a song's group is its name, such as "pop/10"."""
    paths = {f"{path.parent.name}/{path.stem}": path for path in audio_files("emotify", "*")}
    if missing := [row["song"] for row in table() if row["song"] not in paths]:
        raise InputError(f"{folder('emotify')} lacks {missing[0]}: run `sidlib download emotify`")
    return [
        Recording(paths[row["song"]], row["artist"], row["song"], split=row["split"])
        for row in table()
    ]


def albums() -> dict[str, str]:
    """Each song's album, by the song's group."""
    return {row["song"]: row["album"] for row in table()}


def excerpts(whole: Sequence[Recording]) -> list[Recording]:
    """Five consecutive 12 s cuts of each song, made blind to where the voice is."""
    return [
        replace(song, start=number * EXCERPT_SECONDS, duration=EXCERPT_SECONDS)
        for song in whole
        for number in range(5)
    ]


def cut(song: Recording, audio: np.ndarray, sr: int) -> list[np.ndarray]:
    """The song's `excerpts`, taken from its `audio` or from a stem of it, with no more decoding."""
    size = round(EXCERPT_SECONDS * sr)
    return [audio[round(one.start * sr) :][:size] for one in excerpts([song])]


def emotify_4() -> list[Recording]:
    """Protocol `emotify-4`: 200 excerpts of the first ten songs by each of four artists."""
    whole = songs()
    by_artist = [[song for song in whole if song.label == name] for name in FOUR_ARTISTS]
    return excerpts([song for own in by_artist for song in own[:10]])


def others(*genres: str) -> list[Recording]:
    """Tracks by artists outside the protocols, labelled by ID3 tag; only the originals hold any."""
    inside = {row["artist"] for row in table()}
    found = []
    for genre in genres:
        for path in audio_files("emotify", f"{genre}/*"):
            with av.open(path, metadata_errors="ignore") as container:
                artist = container.metadata.get("artist", "")
            if artist not in inside and not artist.startswith("Magnatune") and artist:
                found.append(Recording(path, artist, f"{genre}/{path.stem}"))
    return found
