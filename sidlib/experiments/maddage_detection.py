"""Claims M2 and M3: the paper's vocal detector on `ultrastar-vocals`, and its variants."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sidlib.arrays import Arrays
from sidlib.corpora import starter, ultrastar
from sidlib.corpora.vocal_labels import phrases, singer_folds, sung_share
from sidlib.experiments.store import Experiment
from sidlib.features.cepstra import frame_cepstra, octave_edges
from sidlib.io.audio import rms
from sidlib.io.recordings import Recording
from sidlib.metrics.classification import balanced_accuracy
from sidlib.metrics.intervals import Interval, bootstrap
from sidlib.models.splits import group_folds
from sidlib.parallel import parallel_map
from sidlib.recipes.maddage import DETECTOR_ORDER, vocal_margin
from sidlib.rhythm import beat_frames, track_rhythm
from sidlib.spectral import mel_edges
from sidlib.training import vocal_svm
from sidlib.training.vocal_svm import Frames

GRID = 0.1  # all detectors are scored at the same instants, this many seconds apart
OCTAVES = octave_edges(16000)
MELS = mel_edges(len(OCTAVES) - 2, low=0, high=8000)  # as many filters, so only the scale differs
SYSTEMS = {  # band edges, and seconds per frame (None follows the beat)
    "oscc-beat": (OCTAVES, None),
    "mfcc-beat": (MELS, None),
    "oscc-30ms": (OCTAVES, 0.03),
    "oscc-500ms": (OCTAVES, 0.5),
}


class View(NamedTuple):
    """A song's frames under one system, and which of them covers each instant of the grid."""

    frames: Frames
    nearest: np.ndarray


def instants(seconds: float) -> np.ndarray:
    """The times at which a recording of this length is scored."""
    return np.arange(GRID / 2, seconds, GRID)


def inside(spans: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Whether each time falls in one of the (start, end) rows."""
    return sung_share(spans, times, 1e-3) > 0.5


def accuracy_interval(truth: np.ndarray, found: np.ndarray, song: np.ndarray) -> Interval:
    """Balanced accuracy, with songs resampled."""
    return bootstrap(lambda at: _balanced(truth[at], found[at] == truth[at]), song, draws=500)


def gain_interval(
    truth: np.ndarray, found: np.ndarray, rival: np.ndarray, song: np.ndarray
) -> Interval:
    """Balanced accuracy less a rival's, with songs resampled in pairs."""
    gain = (found == truth).astype(np.float32) - (rival == truth)
    return bootstrap(lambda at: _balanced(truth[at], gain[at]), song, draws=500)


def _balanced(truth: np.ndarray, values: np.ndarray) -> float:
    return float(values[truth].mean() + values[~truth].mean()) / 2


def _views(audio: np.ndarray, spans: np.ndarray) -> dict[str, View]:
    rhythm, times, views = track_rhythm(audio), instants(len(audio) / 16000), {}
    for name, (edges, length) in SYSTEMS.items():
        if length is None:
            starts, length = rhythm.beats, rhythm.interval
        else:
            starts = np.arange(0, times[-1], length) if length > GRID else times - length / 2
        framed = beat_frames(audio / rms(audio), starts, length)
        cepstra = frame_cepstra(framed, edges, sr=16000, count=DETECTOR_ORDER + 1, power=1)
        frames = Frames(cepstra[:, 1:], sung_share(spans, starts, length) > 0.5)
        views[name] = View(frames, np.maximum(np.searchsorted(starts, times) - 1, 0))
    return views


def _song_views(song: Recording) -> dict[str, View]:
    return _views(song.load(), phrases(song))


def _cross_validate(
    views: Sequence[View], folds: Sequence[tuple[np.ndarray, np.ndarray]]
) -> tuple[np.ndarray, np.ndarray]:
    """Held-out decisions for every frame, and for every instant of the grid."""
    found: dict[int, np.ndarray] = {}
    for train, test in folds:
        detector = vocal_svm.fit([views[i].frames for i in train])
        found |= {i: vocal_margin(detector, views[i].frames.cepstra) > 0 for i in test}
    per_frame = np.concatenate([found[i] for i in range(len(views))])
    return per_frame, np.concatenate([found[i][view.nearest] for i, view in enumerate(views)])


def _run(jobs: int | None) -> Arrays:
    songs = ultrastar.songs()
    views = list(parallel_map(_song_views, songs, jobs=jobs))
    beats = [view["oscc-beat"] for view in views]
    times = [instants(len(view.nearest) * GRID) for view in beats]
    results = {
        "truth": np.concatenate([inside(phrases(s), t) for s, t in zip(songs, times, strict=True)]),
        "song": np.repeat(np.arange(len(songs)), [len(t) for t in times]),
        "beat_truth": np.concatenate([view.frames.vocal for view in beats]),
        "beat_song": np.repeat(np.arange(len(songs)), [len(view.frames.vocal) for view in beats]),
        "ceiling": np.concatenate([view.frames.vocal[view.nearest] for view in beats]),
    }
    protocols = {
        "songs": list(group_folds([song.label for song in songs], ultrastar.SONGS, folds=5)),
        "singers": singer_folds(songs),
    }
    for held_out, folds in protocols.items():
        for name in SYSTEMS:
            per_frame, on_grid = _cross_validate([view[name] for view in views], folds)
            results[f"{held_out}/{name}"] = on_grid
            if name == "oscc-beat":
                results[f"{held_out}/beats"] = per_frame
    return results


def _canary() -> Arrays:
    song = starter.songs(["asterisk-en"], takes=1)[0].load()
    music = starter.accompaniments()[0].load()[: len(song)]
    audio = np.concatenate([song / rms(song), music / rms(music)])
    views = _views(audio, np.array([[0, len(song) / 16000]]))
    return {
        name: vocal_margin(vocal_svm.fit([view.frames]), view.frames.cepstra)
        for name, view in views.items()
    }


def _metrics(results: Arrays) -> dict[str, float]:
    names = [f"{held_out}/{name}" for held_out in ("songs", "singers") for name in SYSTEMS]
    return {name: balanced_accuracy(results["truth"], results[name]) for name in names}


EXPERIMENT = Experiment(
    "maddage-detection",
    ("ultrastar",),
    _run,
    _canary,
    _metrics,
    0.04,
    {"svm": vocal_svm.SETTING, "frames per class": vocal_svm.FRAMES_PER_CLASS, "grid": GRID},
    canary_tolerance=0.02,
)
