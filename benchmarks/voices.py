"""`speaker` and `singer` beside Resemblyzer, from samples in memory to a score for each voice.

Resemblyzer needs PyTorch, so this topic runs only where that is installed.
"""

from collections.abc import Iterator
from functools import cache, partial
from importlib.util import find_spec

import numpy as np

import sidlib
from benchmarks.harness import Case, audio
from sidlib.corpora import starter
from sidlib.experiments.peers import resemblyzer

PEER_SECONDS = 240


@cache
def model(recipe: str) -> sidlib.Model:
    return sidlib.train(starter.voices(starter.PLAYABLE, takes=1), recipe, jobs=1)


@cache
def peer_voices() -> np.ndarray:
    return np.array([resemblyzer(one.load()) for one in starter.voices(starter.PLAYABLE, takes=1)])


def ours(recipe: str, signal: np.ndarray) -> object:
    """A name, or "unknown"."""
    return model(recipe).identify(signal)


def peer(signal: np.ndarray) -> np.ndarray:
    """The cosine with each enrolled voice."""
    return peer_voices() @ resemblyzer(signal)


def cases(seconds: float) -> Iterator[Case]:
    """Four voices are enrolled on both sides."""
    if not find_spec("resemblyzer"):
        return
    for recipe, kind, target in (("speaker", "speech", 4), ("singer", "song", 1)):
        signal = audio(seconds, kind=kind)
        yield Case(
            f"`Model.identify`, {recipe}",
            partial(ours, recipe, signal),
            {"Resemblyzer": partial(peer, signal[: PEER_SECONDS * 16000])},
            target,
            peer_seconds=PEER_SECONDS if seconds > PEER_SECONDS else None,
            note="A cold time includes imports, and enrolling four voices."
            + " Our time includes separating the voice, and Resemblyzer's does not."
            * (kind == "song"),
        )
