"""LibriSpeech (Panayotov et al. 2015): readers of audiobooks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sidlib.corpora import catalogue, folds
from sidlib.io.recordings import Recording


class Protocol(NamedTuple):
    """Chapters by role; a chapter is the list of its utterances, in order."""

    enrol: list[list[Recording]]
    test: list[list[Recording]]
    background: list[list[Recording]]


def utterances(part: str = "librispeech") -> list[Recording]:
    """One part's utterances, labelled by reader and grouped by chapter.

    Parameters
    ----------
    part
        "librispeech" (test-clean), "librispeech-train", "mini-librispeech" or "librispeech-other".
    """
    return [
        Recording(path, path.stem.split("-")[0], path.stem.rsplit("-", 1)[0], corpus="librispeech")
        for path in catalogue.audio(part).values()
    ]


def librispeech_29() -> Protocol:
    """Protocol `librispeech-29`: readers with several chapters enrol on their first."""
    protocol, readers = Protocol([], [], []), folds.by_voice(utterances())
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
            pieces.append(catalogue.complete([utterance])[0].load(sr))
    return np.concatenate(pieces)[: round(seconds * sr)]
