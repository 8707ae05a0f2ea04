"""Rhythm tracking beside librosa's beat tracker."""

from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Case
from sidlib.corpora.generated import generate_music
from sidlib.experiments.maddage_rhythm import shared_beats
from sidlib.rhythm import track_rhythm


def cases(seconds: float) -> Iterator[Case]:
    piece = generate_music(112, style="syncopated", seconds=seconds)

    def peer() -> np.ndarray:
        import librosa

        return librosa.beat.beat_track(y=piece.audio, sr=16000, units="time")[1]

    yield Case(
        "Rhythm tracking",
        lambda: track_rhythm(piece.audio).beats,
        {"librosa": peer},
        target=2,
        quality=lambda beats: 100 * shared_beats(beats, piece.beats) if len(beats) else 0,
        quality_name="beats within 70 ms of a true one (%)",
        note="Generated music. librosa's defaults give one onset value every 32 ms, ours every 10.",
    )
