"""Generated music whose beats are known exactly, for testing a rhythm tracker."""

from dataclasses import dataclass

import numpy as np

from sidlib.errors import InputError

STYLES = ("straight", "syncopated", "swing", "no drums")
_MAJOR_SCALE = np.array([0, 2, 4, 5, 7, 9, 11])
_JITTER_SECONDS = 0.006


@dataclass(frozen=True)
class Piece:
    """Mono float32 `audio` and the times of its quarter-note `beats`, in seconds."""

    audio: np.ndarray
    beats: np.ndarray


def generate_music(
    tempo: float,
    *,
    style: str = "straight",
    seconds: float = 30.0,
    drift: float = 0.0,
    sr: int = 16000,
    seed: int = 0,
) -> Piece:
    """Play chords, bass, a melody and drums in 4/4, with human errors of timing and force.

    Parameters
    ----------
    tempo
        Quarter notes per minute, at the middle of the piece.
    style
        "straight" keeps bass and kick drum on the beat, "syncopated" also puts them between
        beats, "swing" delays every second eighth note to two thirds of the beat, and
        "no drums" leaves pitched notes alone.
    drift
        Relative change of tempo from start to end; 0.04 speeds up by 4%.
    seed
        Chooses the key, notes, patterns, balance and the time of the first beat.
    """
    if style not in STYLES:
        raise InputError(f"style must be one of {', '.join(STYLES)}; got {style!r}")
    if not (10 <= tempo <= 600 and seconds > 0 and abs(drift) < 1):
        raise InputError(
            "expected a tempo of 10-600, a positive duration and a drift between -1 and 1; "
            f"got {tempo}, {seconds} and {drift}"
        )
    rng = np.random.default_rng(seed)
    interval = 60 / tempo
    count = int(2 * seconds / interval) + 8
    speed = 1 + drift * (np.minimum(np.arange(count) * interval / seconds, 1) - 0.5)
    beats = np.cumsum(interval / speed) - rng.uniform(0, 0.9) * interval
    audio = 1e-3 * rng.standard_normal(int(seconds * sr), dtype=np.float32)
    sounds = _drums(rng, sr)
    for position, sound, gain in _score(rng, style, int(np.sum(beats < seconds))):
        if sound not in sounds:
            sounds[sound] = _note(float(sound), min(1.5 * interval, 1.0), sr)
        if style == "swing":
            position = position // 1 + np.interp(position % 1, [0, 0.5, 1], [0, 2 / 3, 1])
        time = np.interp(position, np.arange(count), beats) + rng.normal(0, _JITTER_SECONDS)
        room = audio[max(0, int(time * sr)) :][: len(sounds[sound])]
        room += gain * rng.uniform(0.7, 1) * sounds[sound][: len(room)]
    return Piece(audio / np.abs(audio).max(initial=1) * np.float32(0.9), beats[beats < seconds])


def _score(
    rng: np.random.Generator, style: str, beats: int
) -> list[tuple[float, str | int, float]]:
    """List (position in beats, drum name or MIDI note, gain)."""
    key = int(rng.integers(45, 53))
    drums = 0.0 if style == "no drums" else rng.uniform(0.4, 1.2)
    hats = int(rng.choice([1, 2] if style == "swing" else [1, 2, 4]))
    extra = rng.choice([0.75, 1.5, 1.75, 2.5, 3.5], 2).tolist() if style == "syncopated" else []
    events: list[tuple[float, str | int, float]] = []

    def pitch(degree: int) -> int:
        return int(key + 12 * (degree // 7) + _MAJOR_SCALE[degree % 7])

    for bar in range(0, beats, 4):
        root = int(rng.choice([0, 1, 3, 4, 5]))
        for at in (0, 2, *extra):
            events += [(bar + at, "kick", drums), (bar + at, pitch(root - 7), 0.5)]
        events += [(bar + at, "snare", 0.6 * drums) for at in (1, 3)]
        events += [(bar + at / hats, "hat", 0.12 * drums) for at in range(4 * hats)]
        for at in range(4):
            if at == 0 or rng.random() < 0.6:
                events += [(bar + at, pitch(root + step), 0.2) for step in (0, 2, 4)]
        for at in np.flatnonzero(rng.random(8) < np.tile([0.6, 0.35], 4)) / 2:
            events.append((bar + at, pitch(int(rng.integers(7, 16))), 0.3))
    return events


def _note(midi: float, seconds: float, sr: int) -> np.ndarray:
    time = np.arange(int(seconds * sr), dtype=np.float32) / sr
    harmonics = np.arange(1, 7, dtype=np.float32)
    phase = 2 * np.pi * 440 * 2 ** ((midi - 69) / 12) * time
    envelope = np.minimum(time / 0.01, 1) * (1 - time / seconds) ** 2
    return envelope * (np.sin(np.outer(phase, harmonics)) @ (1 / harmonics))


def _drums(rng: np.random.Generator, sr: int) -> dict[str | int, np.ndarray]:
    time = np.arange(sr // 4) / sr
    noise = rng.standard_normal(len(time) + 1)
    return {
        "kick": np.sin(2 * np.pi * (50 * time + 2 * (1 - np.exp(-40 * time)))) * np.exp(-20 * time),
        "snare": (0.6 * noise[1:] + np.sin(2 * np.pi * 190 * time)) * np.exp(-25 * time),
        "hat": np.diff(noise) * np.exp(-70 * time),
    }
