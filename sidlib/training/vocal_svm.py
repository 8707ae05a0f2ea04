"""Training the vocal detector of Maddage et al. 2004: an SVM on 10 OSCCs per beat."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sidlib.arrays import nest
from sidlib.corpora import catalogue, ultrastar
from sidlib.corpora.vocal_labels import phrases, sung_share
from sidlib.features.cepstra import oscc
from sidlib.io.audio import rms
from sidlib.io.recordings import Recording
from sidlib.io.weights import Weights
from sidlib.models.svm import SvmSetting, fit_svms
from sidlib.parallel import parallel_map
from sidlib.recipes.maddage import DETECTOR_ORDER
from sidlib.rhythm import beat_frames, track_rhythm

SETTING = SvmSetting("rbf", cost=1.0, gamma=1.0)  # LIBSVM's defaults; the paper gives none
FRAMES_PER_CLASS = 1500


class Frames(NamedTuple):
    """Cepstra, (frames, 10), and whether the voice fills most of each frame, (frames,)."""

    cepstra: np.ndarray
    vocal: np.ndarray


def labelled_beats(song: Recording) -> Frames:
    """The beat frames of an UltraStar song."""
    audio = song.load()
    rhythm = track_rhythm(audio)
    frames = beat_frames(audio / rms(audio), rhythm.beats, rhythm.interval)
    vocal = sung_share(phrases(song), rhythm.beats, rhythm.interval) > 0.5
    return Frames(oscc(frames, count=DETECTOR_ORDER + 1)[:, 1:], vocal)


def fit(material: Sequence[Frames], *, seed: int = 0) -> Weights:
    """Fit the SVM to equally many vocal and instrumental frames, drawn at random."""
    cepstra, vocal = map(np.concatenate, zip(*material, strict=True))
    rng = np.random.default_rng(seed)
    classes = np.flatnonzero(vocal), np.flatnonzero(~vocal)
    size = min(FRAMES_PER_CLASS, *map(len, classes))
    chosen = np.concatenate([rng.permutation(members)[:size] for members in classes])
    mean, scale = cepstra[chosen].mean(axis=0), cepstra[chosen].std(axis=0)
    (machine,) = fit_svms((cepstra[chosen] - mean) / scale, vocal[chosen].astype(int), [SETTING])
    machine = machine._replace(
        vectors=machine.vectors.astype(np.float32), duals=machine.duals.astype(np.float32)
    )
    return Weights({"mean": mean, "scale": scale} | nest("svm", machine._asdict()))


def train(out: Path, *, jobs: int | None = None) -> None:
    """Train the shipped SVM on all of UltraStar's songs."""
    songs = catalogue.complete(ultrastar.songs())
    weights = fit(list(parallel_map(labelled_beats, songs, jobs=jobs)))
    weights.recording(learned_from=[song.person for song in songs]).save(out)
