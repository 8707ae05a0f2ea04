"""Claim M1: the rhythm tracker beside librosa's, on music whose beats are known."""

import numpy as np
from numpy.typing import ArrayLike

from sidlib.arrays import Arrays
from sidlib.corpora import for_testing, starter
from sidlib.corpora.generated import STYLES, generate_music
from sidlib.experiments.experiment import Measurement
from sidlib.io.audio import resample
from sidlib.parallel import parallel_map
from sidlib.rhythm import track_rhythm
from sidlib.rhythm.metre import BAR, find_metre

PIECES = 400
Row = dict[str, float | str]


def matches(found: np.ndarray, tempo: ArrayLike, ratios: ArrayLike = (0.5, 1, 2)) -> np.ndarray:
    """Whether each found tempo is within 4% of one of `ratios` times the true one."""
    return (np.abs(np.divide.outer(found / tempo, ratios) - 1) <= 0.04).any(axis=-1)


def _measure(audio: np.ndarray, sr: int, beats: np.ndarray, bars: np.ndarray) -> Row:
    """Both trackers' tempi (0 for no beat), and F-measures after the first 5 s, as is usual."""
    import librosa
    from mir_eval.beat import f_measure, trim_beats

    def score(true: np.ndarray, found: np.ndarray) -> float:
        return f_measure(trim_beats(true), trim_beats(found)) if len(found) else 0.0

    tempo, peer = librosa.beat.beat_track(y=resample(audio, sr=sr, to=22050), units="time")
    rhythm, metre = track_rhythm(audio, sr=sr), find_metre(audio, sr=sr)
    return {
        "found": rhythm.tempo or 0,
        "librosa": np.ravel(tempo)[0],
        "f_tracker": score(beats, rhythm.beats),
        "f_rules": score(beats, metre.beats),
        "f_librosa": score(beats, peer),
        "f_bars": score(bars, metre.beats[metre.levels == BAR] if rhythm.has_beat else bars[:0]),
        "f_guessed_bars": float(np.mean([score(bars, metre.beats[n::4]) for n in range(4)])),
    }


def _real(clip: for_testing.Annotated) -> Row:
    beats, places = np.loadtxt(clip.beats_file).T
    about: Row = {"music": "gtzan-mini", "style": clip.recording.label, "tempo": clip.tempo()}
    return about | _measure(clip.recording.load(22050), 22050, beats, beats[places == 1])


def _generated(seed: int) -> Row:
    tempo, style = 30 * 8 ** (seed / (PIECES - 1)), STYLES[seed % 4]
    drift = np.random.default_rng(seed).uniform(-0.02, 0.02)
    piece = generate_music(tempo, style=style, drift=drift, seed=seed)
    about: Row = {"music": "generated", "style": style, "tempo": tempo}
    return about | _measure(piece.audio, 16000, piece.beats, piece.beats[::4])


def _run(jobs: int | None) -> Arrays:
    rows = [*parallel_map(_real, for_testing.gtzan_mini(), jobs=jobs)]
    rows += parallel_map(_generated, range(PIECES), jobs=jobs)
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def _canary() -> Arrays:
    music = [generate_music(85).audio, *(one.load() for one in starter.accompaniments()[:3])]
    metres = [find_metre(audio) for audio in music]
    return {
        "interval": np.array([metre.interval for metre in metres]),
        "clarity": np.array([track_rhythm(audio).clarity for audio in music]),
        "first bar": np.array([metre.beats[metre.levels == BAR][0] for metre in metres]),
    }


def _metrics(found: Arrays) -> dict[str, float]:
    right, music = matches(found["found"], found["tempo"]), found["music"]
    return {f"{one}, tempi found": 100 * right[music == one].mean() for one in np.unique(music)}


EXPERIMENT = Measurement(
    name="maddage-rhythm",
    corpora=("gtzan-mini",),
    tolerance=2,
    canary_tolerance=0.02,
    needs="mir_eval",
    run=_run,
    canary=_canary,
    metrics=_metrics,
    parameters=lambda: {"pieces": PIECES, "clips": [c.recording for c in for_testing.gtzan_mini()]},
)
