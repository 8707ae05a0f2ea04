"""When the voice sounds, in one form for UltraStar's notes and MIR-1K's frame labels."""

from collections.abc import Sequence

import numpy as np

from sidlib.corpora import mir1k, ultrastar
from sidlib.io.recordings import Recording
from sidlib.recipes.vocals import bridge, runs

MAIN_SINGER = "Jonathan Coulton"  # sings 12 of UltraStar's 15 songs
GRID = 0.1  # all detectors are scored at the same instants, this many seconds apart


def phrases(recording: Recording) -> np.ndarray:
    """Start and end in seconds, (phrases, 2), of an UltraStar song's or MIR-1K clip's singing."""
    if recording.group in ultrastar.SONGS:
        return bridge(ultrastar.notes(recording))
    return bridge((runs(mir1k.vocal_labels(recording)) + 0.5) * mir1k.LABEL_HOP)


def joined(clips: Sequence[Recording]) -> tuple[np.ndarray, np.ndarray]:
    """A song's clips played end to end at 16 kHz, and the `phrases` of the whole."""
    audio = [clip.load() for clip in clips]
    starts = np.cumsum([0, *map(len, audio[:-1])]) / 16000
    spans = [phrases(clip) + start for clip, start in zip(clips, starts, strict=True)]
    return np.concatenate(audio), bridge(np.concatenate(spans))


def instants(seconds: float) -> np.ndarray:
    """The times at which a recording of this length is scored."""
    return np.arange(GRID / 2, seconds, GRID)


def inside(spans: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Whether each time falls in one of the (start, end) rows."""
    return sung_share(spans, times, 1e-3) > 0.5


def sung_share(spans: np.ndarray, starts: np.ndarray, length: float) -> np.ndarray:
    """The share of each frame, of `length` seconds from `starts`, that lies inside `spans`."""
    overlap = np.minimum(starts[:, None] + length, spans[:, 1]) - np.maximum(
        starts[:, None], spans[:, 0]
    )
    return np.maximum(overlap, 0).sum(axis=1) / length


def singer_folds(songs: list[Recording]) -> list[tuple[np.ndarray, np.ndarray]]:
    """UltraStar's (train, test) indices with singers held out: the main one, then the others."""
    main = np.array([song.label == MAIN_SINGER for song in songs])
    return [(np.flatnonzero(~tested), np.flatnonzero(tested)) for tested in (main, ~main)]
