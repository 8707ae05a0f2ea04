"""The processor time that features and a linear SVM take, in runs that alternate the methods."""

import time
from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from sidlib.arrays import Arrays
from sidlib.corpora import emotify
from sidlib.evaluation.protocol import Segment
from sidlib.experiments.experiment import Measurement
from sidlib.experiments.noyum import protocols
from sidlib.parallel import parallel_map
from sidlib.recipes.noyum import DwtSvm, MfccSvm, summarise

RUNS, SINGERS, EXCERPTS = 5, 8, 12  # at most; the excerpts are each singer's


def _librosa(voice: np.ndarray) -> np.ndarray:
    import librosa

    return summarise(librosa.feature.mfcc(y=voice, sr=16000).T)


METHODS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "PyWavelets": DwtSvm(signed=True).describe,
    "librosa": _librosa,
    "sidlib": MfccSvm().describe,
}


def voice_of(excerpt: Segment) -> np.ndarray:
    """What RPCA takes for the voice, at unit RMS."""
    return next(DwtSvm().excerpts(excerpt.load()))


def _time(segments: Sequence[Segment]) -> Arrays:
    names = sorted({one.label for one in segments})[:SINGERS]
    owned = [[one for one in segments if one.label == name][:EXCERPTS] for name in names]
    voices = [list(map(voice_of, own)) for own in owned]
    singers = np.repeat(np.arange(len(names)), list(map(len, owned)))
    songs = np.array([one.group for own in owned for one in own])
    seconds, inner = np.zeros((1 + RUNS, len(METHODS), len(names), 2)), np.zeros(len(METHODS))
    for run, (method, describe) in product(seconds, enumerate(METHODS.values())):
        rows: list[np.ndarray] = []
        for singer, own in enumerate(voices):
            start = time.process_time()
            rows += map(describe, own)
            run[method, singer, 0] = time.process_time() - start
        start = time.process_time()
        inner[method] = DwtSvm().search(np.array(rows), singers, songs).accuracy
        run[method, :, 1] = (time.process_time() - start) / len(names)
    return {"seconds": seconds[1:], "inner": inner}  # the first run imports and compiles


def timing(segments: Sequence[Segment]) -> Arrays:
    """The "seconds", (runs, methods, singers, [features, share of the SVM]), on one thread.

    "inner" is each method's accuracy in the inner folds. Unlike a time, a rerun must repeat it.
    """
    return next(parallel_map(_time, [segments], jobs=1))


def _canary() -> Arrays:
    voice = voice_of(protocols.canary().folds[0].tests[0])
    return {name: METHODS[name](voice) for name in ("PyWavelets", "sidlib")}


TIMING = Measurement(
    name="noyum-timing",
    timed=True,
    corpora=("emotify",),
    run=lambda jobs: timing(protocols.sung(emotify.songs())),
    canary=_canary,
    metrics=lambda found: dict(zip(METHODS, (100 * found["inner"]).tolist(), strict=True)),
    parameters=lambda: {"excerpts": protocols.sung(emotify.songs()), "sizes": (RUNS, EXCERPTS)},
    tolerance=6.0,
    needs="librosa",
)
