"""The starter corpus: 10 MB of real audio inside the package, so that nothing needs a download.

Each voice has its own language or microphone, so scores on it are optimistic: they show that code
runs and prove no claim. `manifest` gives every file's source, author and licence.
"""

import csv
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from sidlib.errors import InputError
from sidlib.io.recordings import Recording

FOLDER = Path(__file__).with_name("starter_data")
PLAYABLE = ("asterisk-en", "asterisk-fr", "asterisk-it", "asterisk-ru")
"""The voices whose licence lets the book play them."""


@cache
def manifest() -> dict[Path, dict[str, str]]:
    """Each file's kind, label, seconds, author, licence, source, version and originals."""
    with (FOLDER / "manifest.csv").open(newline="", encoding="utf-8") as file:
        return {FOLDER / row["path"]: row for row in csv.DictReader(file)}


def _recordings(kind: str) -> list[Recording]:
    return [
        Recording(
            path,
            row["label"],
            row["path"].removesuffix(".opus").partition("/")[2],
            corpus="starter",
        )
        for path, row in manifest().items()
        if row["kind"] == kind
    ]


def voices(labels: Sequence[str] | None = None, *, takes: int = 10) -> list[Recording]:
    """Speech in takes of 9 to 12 s, voice by voice; each take is a group.

    Parameters
    ----------
    labels
        The voices wanted; all 17 by default.
    takes
        The number of takes of each, at most 10.
    """
    found = _recordings("voice")
    known = sorted({r.label for r in found})
    if unknown := set(labels or ()) - set(known):
        raise InputError(f"no starter voice {min(unknown)!r}; there are {', '.join(known)}")
    wanted = known if labels is None else labels
    return [r for name in wanted for r in found if r.label == name and int(r.path.stem) < takes]


def digits() -> list[Recording]:
    """The ten digits, once each, by the `PLAYABLE` voices in their own languages.

    ``text`` is the numeral, ``"0"`` to ``"9"``.
    """
    return [replace(r, text=r.path.stem) for r in _recordings("digit")]


def singing() -> list[Recording]:
    """Two clips of real solo singing, 9 and 12 s long, from the vocadito data set."""
    return _recordings("singing")


def song() -> Recording:
    """A real song of two minutes: Tryad's "The Final Rewind"."""
    return _recordings("song")[0]


def accompaniments() -> list[Recording]:
    """Twelve pieces of instrumental music, 45 s each."""
    return _recordings("accompaniment")


def songs(labels: Sequence[str] | None = None, *, takes: int = 10) -> list[Recording]:
    """Stand-ins for songs: `voices` over music at 0 dB, mixed when loaded.

    These are speech over music, not singing. A song (a group) is two takes over different
    stretches of one accompaniment, so a voice has up to five. A recording's ``mix`` is its
    accompaniment, and ``dataclasses.replace(recording, mix=None)`` its voice.
    """
    music = accompaniments()
    everyone = sorted({r.label for r in voices()})
    mixed = []
    for take in voices(labels, takes=takes):
        number, clip = divmod(int(take.path.stem), 2)
        piece = music[(everyone.index(take.label) + 5 * number) % len(music)]
        stretch = replace(piece, start=12.0 * clip, duration=12.0)
        mixed.append(replace(take, group=f"{take.label}/song-{number}", mix=stretch))
    return mixed


def _rows(recording: Recording) -> list[dict[str, str] | None]:
    row = manifest().get(Path(recording.path))
    return [row, *(_rows(recording.mix) if recording.mix else [])]


def playable(recording: Recording) -> bool:
    """Whether the book may play it: all of it is starter audio under a CC or MIT licence."""
    return all(row and row["licence"].startswith(("CC-", "MIT")) for row in _rows(recording))


def credits(recording: Recording) -> list[str]:
    """The author and licence of each starter file in a recording."""
    return [f"{row['author']} ({row['licence']})" for row in _rows(recording) if row]
