"""`speaker` and `singer` beside Resemblyzer, from samples in memory to a score for each voice.

Resemblyzer needs PyTorch, so this topic runs only where that is installed.
"""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec

import numpy as np

import sidlib
from benchmarks.harness import Case, audio
from sidlib.corpora import starter
from sidlib.experiments.peers import resemblyzer

PEER_SECONDS = 240


def peer(signal: np.ndarray, voices: np.ndarray) -> np.ndarray:
    """The cosine with each enrolled voice."""
    return voices @ resemblyzer(signal)


def cases(seconds: float) -> Iterator[Case]:
    """Four voices are enrolled on both sides."""
    if not find_spec("resemblyzer"):
        return
    takes = starter.voices(starter.PLAYABLE, takes=1)
    voices = np.array([resemblyzer(take.load()) for take in takes])
    for recipe, kind, target in (("speaker", "speech", 5), ("singer", "song", 1)):
        model, signal = sidlib.train(takes, recipe, jobs=1), audio(seconds, kind=kind)
        yield Case(
            f"`Model.identify`, {recipe}",
            partial(model.identify, signal),
            {"Resemblyzer": partial(peer, signal[: PEER_SECONDS * 16000], voices)},
            target,
            peer_seconds=PEER_SECONDS if seconds > PEER_SECONDS else None,
            note="Resemblyzer's time includes no separation.",
        )
