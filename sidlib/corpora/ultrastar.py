"""Fifteen Creative Commons songs with note timings by the UltraStar community."""

import numpy as np

from sidlib.corpora.catalogue import audio
from sidlib.io.recordings import Recording

SONGS = (
    "Fairy Bot Orchestra - Heaven can't wait",
    "Jonathan Coulton - A Talk with George",
    "Jonathan Coulton - Better",
    "Jonathan Coulton - Big Bad World One",
    "Jonathan Coulton - Chiron Beta Prime",
    "Jonathan Coulton - Code Monkey",
    "Jonathan Coulton - Flickr",
    "Jonathan Coulton - Furry Old Lobster",
    "Jonathan Coulton - I Feel Fantastic",
    "Jonathan Coulton - Monkey Shines",
    "Jonathan Coulton - Mr. Fancy Pants",
    "Jonathan Coulton - Not About You",
    "Jonathan Coulton - That Spells DNA",
    "Joshua Morin - On the run",
    "Steven Dunston - Northern Star",
)


def songs() -> list[Recording]:
    """The songs, labelled by singer and grouped by title."""
    paths = audio("ultrastar")
    return [
        Recording(paths[f"{name}/audio"], name.split(" - ")[0], name, corpus="ultrastar")
        for name in SONGS
    ]


def notes(song: Recording) -> np.ndarray:
    """Start and end of every sung note in seconds, (notes, 2)."""
    lines = song.path.with_name("song.txt").read_text(encoding="utf-8-sig").splitlines()
    header = dict(line[1:].replace(",", ".").split(":", 1) for line in lines if line[:1] == "#")
    ticks = np.array([line.split()[1:3] for line in lines if line[:1] in (":", "*", "F")], float)
    return float(header["GAP"]) / 1000 + ticks.cumsum(axis=1) * 15 / float(header["BPM"])
