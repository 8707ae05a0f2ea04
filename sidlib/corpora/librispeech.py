"""LibriSpeech test-clean (Panayotov et al. 2015): 40 readers of audiobooks."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sidlib.corpora.catalogue import audio_files
from sidlib.io.audio import load_audio
from sidlib.io.recordings import Recording
from sidlib.spectral import frames

ENROL_SECONDS = 60
TEST_SECONDS = 40
DEVELOPMENT = slice(0, None, 2)  # of the 29, sorted: settings were chosen on their untested audio


class Protocol(NamedTuple):
    """Chapters by role; a chapter is the list of its utterances, in order."""

    enrol: list[list[Recording]]
    test: list[list[Recording]]
    background: list[list[Recording]]


def librispeech_29() -> Protocol:
    """Protocol `librispeech-29`: readers with several chapters enrol on their first."""
    readers: dict[str, dict[str, list[Recording]]] = defaultdict(lambda: defaultdict(list))
    for path in audio_files("librispeech", "test-clean/*/*/*"):
        reader, chapter, _ = path.stem.split("-")
        readers[reader][chapter].append(Recording(path, reader, f"{reader}-{chapter}"))
    protocol = Protocol([], [], [])
    for reader in sorted(readers):
        first, *others = (readers[reader][chapter] for chapter in sorted(readers[reader]))
        (protocol.enrol if others else protocol.background).append(first)
        protocol.test.extend(others)
    return protocol


def opening(chapter: Sequence[Recording], seconds: float, *, sr: int = 16000) -> np.ndarray:
    """The first `seconds` of a chapter, or all of a shorter one."""
    pieces: list[np.ndarray] = []
    for utterance in chapter:
        if sum(map(len, pieces)) < seconds * sr:
            pieces.append(load_audio(utterance.path, sr))
    return np.concatenate(pieces)[: round(seconds * sr)]


def tests(chapter: Sequence[Recording], seconds: float = 4, *, sr: int = 16000) -> np.ndarray:
    """The chapter's first 40 s, cut into whole tests of `seconds`: (tests, samples)."""
    audio, size = opening(chapter, TEST_SECONDS, sr=sr), round(seconds * sr)
    size = min(size, len(audio))
    return frames(audio, size, size)
