"""A recording: where its sound is, whose voice it holds and what it must stay with."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sidlib.io.audio import accompany, load_audio, stream_audio
from sidlib.io.decoding import check_file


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
        audio = load_audio(self.path, sr, channel=self.channel)[round(self.start * sr) :]
        if self.duration is not None:
            audio = audio[: round(self.duration * sr)]
        return audio if self.mix is None else audio + accompany(audio, self.mix.load(sr))

    def stream(self, sr: int = 16000) -> Iterator[np.ndarray]:
        """Yield the sound in blocks; a whole, unmixed file is never in memory at once."""
        if self.start or self.duration is not None or self.mix:
            yield self.load(sr)
        else:
            yield from stream_audio(self.path, sr=sr, channel=self.channel)

    def fingerprint(self) -> str:
        """A digest that depends on the sound alone, not on the file's name or labels."""
        check_file(self.path)
        with open(self.path, "rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        mix = self.mix and self.mix.fingerprint()
        digest.update(repr((self.channel, float(self.start), self.duration, mix)).encode())
        return digest.hexdigest()
