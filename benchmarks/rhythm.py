"""Rhythm tracking beside librosa's beat tracker."""

from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Case
from sidlib.corpora.generated import generate_music
from sidlib.rhythm import track_rhythm


def cases(seconds: float) -> Iterator[Case]:
    piece = generate_music(112, style="syncopated", seconds=seconds)

    def peer() -> np.ndarray:
        import librosa

        return librosa.beat.beat_track(y=piece.audio, sr=16000, units="time")[1]

    def quality(beats: np.ndarray) -> float:
        from mir_eval.beat import f_measure

        return 100 * f_measure(piece.beats, beats)

    yield Case(
        "Rhythm tracking",
        lambda: track_rhythm(piece.audio).beats,
        {"librosa": peer},
        target=2,
        quality=quality,
        quality_name="F-measure of the beats (%)",
        note="Generated music. librosa's defaults give one onset value every 32 ms, ours every 10.",
    )
