"""When the voice sounds, in one form for UltraStar's notes and MIR-1K's frame labels."""

import numpy as np

from sidlib.corpora import mir1k, ultrastar
from sidlib.io.recordings import Recording
from sidlib.recipes.vocals import bridge, runs

MAIN_SINGER = "Jonathan Coulton"  # sings 12 of UltraStar's 15 songs


def phrases(recording: Recording) -> np.ndarray:
    """Start and end in seconds, (phrases, 2), of an UltraStar song's or MIR-1K clip's singing."""
    if recording.group in ultrastar.SONGS:
        return bridge(ultrastar.notes(recording))
    return bridge((runs(mir1k.vocal_labels(recording)) + 0.5) * mir1k.LABEL_HOP)


def sung_share(spans: np.ndarray, starts: np.ndarray, length: float) -> np.ndarray:
    """The share of each frame, of `length` seconds from `starts`, that lies inside `spans`."""
    inside = np.minimum(starts[:, None] + length, spans[:, 1]) - np.maximum(
        starts[:, None], spans[:, 0]
    )
    return np.maximum(inside, 0).sum(axis=1) / length


def singer_folds(songs: list[Recording]) -> list[tuple[np.ndarray, np.ndarray]]:
    """UltraStar's (train, test) indices with singers held out: the main one, then the others."""
    main = np.array([song.label == MAIN_SINGER for song in songs])
    return [(np.flatnonzero(~tested), np.flatnonzero(tested)) for tested in (main, ~main)]
