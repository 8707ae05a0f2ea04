"""What a benchmark is made of.

A topic is a module ``benchmarks/<topic>.py`` with ``def cases(seconds: float) -> Iterator[Case]``::

    def cases(seconds: float) -> Iterator[Case]:
        x = audio(seconds)
        yield Case("MFCC", lambda: mfcc(x), {"librosa": lambda: librosa_mfcc(x)}, target=2)

It is asked for 3 s, 4 min and 1 h. To skip a length, yield nothing for it: that is recorded.
Each contender is timed in a process of its own, which runs ``cases`` as far as the case in hand.
So keep the set-up cheap, and put a case with a costly one last. A topic whose contenders start
processes themselves sets ``ONE_PROCESS = True``, and is set up once.

A topic that has no peers and no length of audio defines ``def figures() -> dict`` instead.
"""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from itertools import islice
from typing import Any

import numpy as np

from sidlib.corpora import starter
from sidlib.io.recordings import Recording

WARM_BUDGET = 0.5  # seconds spent on repeats, of which there is at least one
CLOCKS = {"wall": time.perf_counter, "cpu": time.process_time}


@dataclass(frozen=True)
class Case:
    """One job, done by sidlib and by its peers.

    Attributes
    ----------
    name
        The row's title on the performance page; the same at every length.
    ours, peers
        Calls without arguments. Peers are keyed by the name to show.
    target
        The least ratio of the fastest peer's warm time to ours that we aim for.
    quality, quality_name
        A figure computed, untimed, from what each contender returned, and its name with units.
    peer_seconds
        The length of audio that the peers were given, if shorter than ours. Their times are
        scaled up in proportion, and marked.
    note
        Anything else that a reader needs in order to judge the comparison.
    """

    name: str
    ours: Callable[[], Any]
    peers: Mapping[str, Callable[[], Any]] = field(default_factory=dict)
    target: float | None = None
    quality: Callable[[Any], float] | None = None
    quality_name: str = ""
    peer_seconds: float | None = None
    note: str = ""


def _tile(recordings: list[Recording], seconds: float, sr: int) -> np.ndarray:
    """Join recordings up to a minute, then repeat that to the wanted length."""
    parts: list[np.ndarray] = []
    for recording in recordings:
        parts.append(recording.load(sr))
        if sum(map(len, parts)) >= min(seconds, 60) * sr:
            break
    return np.resize(np.concatenate(parts), round(seconds * sr))


@cache
def stems(seconds: float, sr: int = 16000) -> tuple[np.ndarray, np.ndarray]:
    """Return real solo singing and real accompaniment of equal energy and the given length."""
    voice = _tile(starter.singing(), seconds, sr)
    music = _tile(starter.accompaniments(), seconds, sr)
    return voice, music * np.float32(np.linalg.norm(voice) / np.linalg.norm(music))


@cache
def audio(seconds: float, sr: int = 16000, kind: str = "song") -> np.ndarray:
    """Return mono float32 audio: a ``"song"`` (the sum of `stems`) or ``"speech"``."""
    if kind == "speech":
        return _tile(starter.voices(), seconds, sr)
    if kind == "song":
        return np.add(*stems(seconds, sr))
    raise ValueError(f"kind must be 'song' or 'speech', not {kind!r}")


def measure(
    call: Callable[[], Any], quality: Callable[[Any], float] | None, clock: str = "wall"
) -> dict[str, Any]:
    """Time the first call, then the median of up to 25 more, in seconds on one of the `CLOCKS`."""

    def timed() -> tuple[float, Any]:
        start = CLOCKS[clock]()
        result = call()
        return CLOCKS[clock]() - start, result

    cold, result = timed()
    warm: list[float] = []
    while len(warm) < 25 and sum(warm) < WARM_BUDGET:
        warm.append(timed()[0])
    return {
        "cold": cold,
        "warm": float(np.median(warm)),
        "repeats": len(warm),
        "quality": float(quality(result)) if quality else None,
    }


def time_contender(
    topic: str, clock: str, seconds: float, index: int, peer: str | None
) -> tuple[dict[str, Any], dict[str, Any]] | None:
    """Describe a topic's ``index``-th case, if it has one, and time a peer or (``None``) ours."""
    case = next(islice(import_module(f"benchmarks.{topic}").cases(seconds), index, None), None)
    if case is None:
        return None
    shown = ("name", "target", "quality_name", "peer_seconds", "note")
    row = {key: getattr(case, key) for key in shown} | {"peers": list(case.peers)}
    return row, measure(case.ours if peer is None else case.peers[peer], case.quality, clock)
