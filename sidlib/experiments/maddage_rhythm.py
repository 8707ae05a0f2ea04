"""Claim M1: the rhythm tracker on music of known tempo, and beside librosa's on real songs."""

import numpy as np

from sidlib.arrays import Arrays
from sidlib.corpora import emotify, starter, ultrastar
from sidlib.corpora.generated import STYLES, generate_music
from sidlib.experiments.store import Experiment
from sidlib.io.recordings import Recording
from sidlib.parallel import parallel_map
from sidlib.rhythm import track_rhythm

PIECES = 400
BEAT_TOLERANCE = 0.07  # seconds


def matches(
    found: np.ndarray,
    tempo: np.ndarray,
    *,
    tolerance: float = 0.02,
    ratios: tuple[float, ...] = (0.5, 1, 2),
) -> np.ndarray:
    """Whether each found tempo is near one of `ratios` times the reference; 0 means no beat."""
    return (np.abs(np.divide.outer(found / tempo, ratios) - 1) <= tolerance).any(axis=-1)


def shared_beats(first: np.ndarray, second: np.ndarray) -> float:
    """The share of the shorter list's beats that the other list has too, within 70 ms."""
    fewer, more = sorted([first, second], key=len)
    return float(np.mean(np.abs(fewer[:, None] - more).min(axis=1) <= BEAT_TOLERANCE))


def _generated(seed: int) -> tuple[float, float, float]:
    rng = np.random.default_rng(seed)
    tempo = 30 * 8 ** (seed / (PIECES - 1))
    piece = generate_music(tempo, style=STYLES[seed % 4], drift=rng.uniform(-0.02, 0.02), seed=seed)
    rhythm = track_rhythm(piece.audio)
    return tempo, rhythm.tempo or 0, shared_beats(rhythm.beats, piece.beats)


def _real(song: Recording) -> tuple[float, float, float]:
    import librosa

    audio = song.load()
    tempo, beats = librosa.beat.beat_track(y=audio, sr=16000, hop_length=256, units="time")
    rhythm = track_rhythm(audio)
    return np.ravel(tempo)[0], rhythm.tempo or 0, shared_beats(rhythm.beats, beats)


def _run(jobs: int | None) -> Arrays:
    songs = [*ultrastar.songs(), *emotify.songs()]
    tempo, found, beats = np.array(list(parallel_map(_generated, range(PIECES), jobs=jobs))).T
    peer, ours, agreed = np.array(list(parallel_map(_real, songs, jobs=jobs))).T
    return {
        "tempo": tempo,
        "found": found,
        "beats": beats,
        "style": np.resize(STYLES, PIECES),
        "song": np.array([song.group for song in songs]),
        "song_librosa": peer,
        "song_found": ours,
        "song_beats": agreed,
    }


def _canary() -> Arrays:
    rhythms = [track_rhythm(piece.load()) for piece in starter.accompaniments()[:3]]
    return {
        "interval": np.array([rhythm.interval for rhythm in rhythms]),
        "clarity": np.array([rhythm.clarity for rhythm in rhythms]),
        "beats": np.array([rhythm.beats.mean() for rhythm in rhythms]),
        "generated": np.array(_generated(201)),
    }


def _metrics(results: Arrays) -> dict[str, float]:
    agreed = matches(results["song_found"], results["song_librosa"], tolerance=0.04)
    return {
        "known tempi found": float(matches(results["found"], results["tempo"]).mean()),
        "agreement with librosa": float(agreed.mean()),
    }


EXPERIMENT = Experiment(
    "maddage-rhythm", ("ultrastar", "emotify"), _run, _canary, _metrics, 0.05, {"pieces": PIECES}
)
