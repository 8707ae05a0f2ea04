"""Claims M2 and M3: the paper's vocal detector and its variants, on UltraStar and MIR-1K."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sidlib.arrays import Arrays
from sidlib.corpora import folds, mir1k, starter, ultrastar
from sidlib.corpora.vocal_labels import GRID, inside, instants, joined, sung_share
from sidlib.experiments.experiment import Measurement
from sidlib.features.cepstra import BANKS, frame_cepstra, octave_edges
from sidlib.io.audio import rms
from sidlib.io.recordings import Recording
from sidlib.metrics.classification import confusions
from sidlib.models.splits import group_folds
from sidlib.parallel import parallel_map
from sidlib.recipes.maddage import DETECTOR_ORDER, vocal_margin
from sidlib.rhythm import beat_frames
from sidlib.rhythm.metre import BAR, CHANGE_CHANCES, find_metre, vocal_passages
from sidlib.spectral import mel_edges
from sidlib.training import vocal_svm


class Detector(NamedTuple):
    """By default, the primary reading. `mel` spreads as many filters over the mel scale.

    `fixed` frames last so many seconds, and ignore the beat.
    """

    bank: str = "4 per octave"
    chord_rules: bool = True
    mel: bool = False
    fixed: float = 0.0


READINGS = {f"Bank: {bank}": Detector(bank) for bank in BANKS} | {
    "No chord rules": Detector(chord_rules=False),
    "Recalled bank, no chord rules": Detector("recalled", chord_rules=False),
}
DETECTORS = [one._replace(mel=mel) for one in READINGS.values() for mel in (False, True)]
DETECTORS += [Detector(chord_rules=False, fixed=seconds) for seconds in (0.03, 0.5)]
HELD_OUT = ("singers", "songs")
UNITS = ("frames", "instants", "ceiling")  # the ceiling gives each instant its frame's true label


class _View(NamedTuple):
    """A song's frames under one detector, the frame at each instant, and the instants' labels."""

    frames: vocal_svm.Frames
    levels: np.ndarray
    covering: np.ndarray
    truth: np.ndarray

    def tally(self, margins: np.ndarray) -> list[np.ndarray]:
        found, sung = vocal_passages(margins, self.levels), self.frames.vocal
        at_instants = [confusions(self.truth, one[self.covering], 2) for one in (found, sung)]
        return [confusions(sung, found, 2), *at_instants]


def _views(audio: np.ndarray, spans: np.ndarray) -> list[_View]:
    audio, times, views = audio / rms(audio), instants(len(audio) / 16000), []
    metres = {rules: find_metre(audio, chord_rules=rules) for rules in (False, True)}
    for one in DETECTORS:
        starts, length, levels = metres[one.chord_rules]
        if one.fixed:
            length = one.fixed
            starts = np.arange(0, times[-1], length) if length > GRID else times - length / 2
            levels = np.full(len(starts), BAR)
        edges = octave_edges(16000, one.bank)
        edges = mel_edges(len(edges) - 2, low=0, high=8000) if one.mel else edges
        framed = beat_frames(audio, starts, length)
        cepstra = frame_cepstra(framed, edges, sr=16000, count=DETECTOR_ORDER + 1, power=1)
        frames = vocal_svm.Frames(cepstra[:, 1:], sung_share(spans, starts, length) > 0.5)
        covering = np.maximum(np.searchsorted(starts, times) - 1, 0)
        views.append(_View(frames, levels, covering, inside(spans, times)))
    return views


def _song_views(clips: Sequence[Recording]) -> list[_View]:
    return _views(*joined(clips))


def _songs() -> list[list[Recording]]:
    return list(folds.by_group([*ultrastar.songs(), *mir1k.clips()]).values())


def _run(jobs: int | None) -> Arrays:
    songs = _songs()
    views = list(parallel_map(_song_views, songs, jobs=jobs, title="Analysing"))
    about = {
        name: np.array([getattr(song[0], name) for song in songs])
        for name in ("corpus", "person", "group")
    }
    counts = np.zeros((len(songs), len(HELD_OUT), len(DETECTORS), len(UNITS), 2, 2), np.int32)
    for corpus in np.unique(about["corpus"]):
        own = np.flatnonzero(about["corpus"] == corpus)
        singer, song = about["person"][own], about["group"][own]
        splits = group_folds(singer, singer, folds=4), group_folds(singer, song, folds=2)
        for held, split in enumerate(splits):
            for train, test in split:
                for n in range(len(DETECTORS)):
                    svm = vocal_svm.fit([views[i][n].frames for i in own[train]])
                    for i in own[test]:
                        view = views[i][n]
                        counts[i, held, n] = view.tally(vocal_margin(svm, view.frames.cepstra))
    return about | {"counts": counts}


def tallies(
    found: Arrays, detector: Detector, held_out: str = "singers", unit: str = "instants"
) -> np.ndarray:
    """Each song's counts by true class and by answer, instrumental first: (songs, 2, 2)."""
    place = HELD_OUT.index(held_out), DETECTORS.index(detector), UNITS.index(unit)
    return found["counts"][:, *place]


def _canary() -> Arrays:
    song = starter.songs(["asterisk-en"], takes=1)[0].load()
    music = starter.accompaniments()[0].load()[: len(song)]
    audio = np.concatenate([song / rms(song), music / rms(music)])
    frames = [view.frames for view in _views(audio, np.array([[0, len(song) / 16000]]))]
    return {str(n): vocal_margin(vocal_svm.fit([f]), f.cepstra) for n, f in enumerate(frames)}


def _metrics(found: Arrays) -> dict[str, float]:
    totals = {name: tallies(found, one).sum(axis=0) for name, one in READINGS.items()}
    return {name: 50 * np.sum(one.diagonal() / one.sum(axis=1)) for name, one in totals.items()}


EXPERIMENT = Measurement(
    name="maddage-detection",
    corpora=("ultrastar", "mir1k"),
    tolerance=4,
    canary_tolerance=0.02,
    run=_run,
    canary=_canary,
    metrics=_metrics,
    parameters=lambda: {
        "songs": _songs(),
        "detectors": (DETECTORS, BANKS, CHANGE_CHANCES, GRID),
        "svm": (vocal_svm.SETTING, vocal_svm.FRAMES_PER_CLASS),
    },
)
