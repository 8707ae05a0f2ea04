"""A recording: where its sound is, whose voice it holds and what it must stay with."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from sidlib.io.audio import accompany, load_audio, stream_audio
from sidlib.io.decoding import check_file
from sidlib.io.stretches import stream_stretch, version


@dataclass(frozen=True)
class Recording:
    """A file, or a stretch of one, with what is known about it.

    Attributes
    ----------
    path
        The audio file.
    label
        The voice's name.
    group
        The song, album or sitting. A split never divides a group.
    text
        The words spoken, if known.
    channel
        The channel to read, counted from 0; None averages them.
    split
        "train", "test" or empty.
    start, duration
        The stretch to read, in seconds; a duration of None reads to the end.
    mix
        An accompaniment that is added at the same energy when the recording is read.
    corpus
        The public corpus, or family of corpora, within which `label` names one person.
    """

    path: Path
    label: str = ""
    group: str = ""
    text: str = ""
    channel: int | None = None
    split: str = ""
    start: float = 0.0
    duration: float | None = None
    mix: "Recording | None" = None
    corpus: str = ""

    @property
    def person(self) -> str:
        """Who this is across corpora, as trained files record it; empty for a user's own audio."""
        return self.corpus and f"{self.corpus}/{self.label}"

    def load(self, sr: int = 16000) -> np.ndarray:
        """Read the sound as mono float32 at `sr` Hz."""
        if self._is_stretch:
            audio = np.concatenate(list(replace(self, mix=None).stream(sr)))
        else:
            audio = load_audio(self.path, sr, channel=self.channel)
        return audio if self.mix is None else audio + accompany(audio, self.mix.load(sr))

    def stream(self, sr: int = 16000) -> Iterator[np.ndarray]:
        """Yield the sound in blocks; unless it is mixed, in bounded memory."""
        if self.mix:
            yield self.load(sr)
        elif self._is_stretch:
            yield from stream_stretch(
                self.path, sr=sr, channel=self.channel, start=self.start, duration=self.duration
            )
        else:
            yield from stream_audio(self.path, sr=sr, channel=self.channel)

    def fingerprint(self) -> str:
        """A digest that depends on the sound alone, not on the file's name or labels."""
        if self._is_stretch:  # a long file may have hundreds
            digest = _remembered_digest(self.path, version(self.path)).copy()
        else:
            digest = _digest(self.path)
        mix = self.mix and self.mix.fingerprint()
        digest.update(repr((self.channel, float(self.start), self.duration, mix)).encode())
        return digest.hexdigest()

    @property
    def _is_stretch(self) -> bool:
        return bool(self.start) or self.duration is not None


def _digest(path: Path) -> "hashlib._Hash":
    check_file(path)
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256")


@lru_cache(256)
def _remembered_digest(path: Path, version: tuple[int, ...]) -> "hashlib._Hash":
    return _digest(path)
