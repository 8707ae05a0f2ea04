"""Noyum et al. (2021): the experiments, and claims N1 to N8."""

import os
from functools import partial

import numpy as np

from sidlib.evaluation.duplicates import duplicate_pairs, sketch
from sidlib.evaluation.run import run_all
from sidlib.experiments.experiment import Experiment
from sidlib.experiments.noyum import protocols, signals, timing
from sidlib.experiments.noyum.comparisons import Results, claims
from sidlib.experiments.noyum.systems import RECIPES, SYSTEMS
from sidlib.experiments.separator import MUSDB
from sidlib.io.manifest import read_source
from sidlib.parallel import parallel_map
from sidlib.progress import log

__all__ = ["EXPERIMENTS", "claims", "results"]

# On the compact copy of Emotify, a system moves by up to 5 points.
_experiment = partial(Experiment, canary=protocols.canary, tolerance=6.0, canary_tolerance=0.02)
SETS_OF_FOUR = [
    _experiment(
        name=name,
        corpora=(corpus,),
        protocols={name: partial(protocols.protocol, name)},
        systems=lambda: SYSTEMS,
    )
    for name, (corpus, _) in protocols.CORPORA.items()
]
ONE_SET = _experiment(
    name="noyum-emotify-4",
    corpora=("emotify",),
    protocols={
        "emotify-4": protocols.emotify_4,
        "emotify-4-shuffled": partial(protocols.emotify_4, shuffled=True),
    },
    systems=lambda: RECIPES,
)
MEASUREMENTS = [signals.SEPARATION, signals.DENOISING, signals.FEATURES, timing.TIMING]
EXPERIMENTS = [*SETS_OF_FOUR, ONE_SET, *MEASUREMENTS]


def results(source: str | os.PathLike[str] | None = None, *, jobs: int | None = None) -> Results:
    """The stored results, or those of the same protocol on a folder of singers or a manifest."""
    if source is None:
        scores = {one.name: one.load()[one.name] for one in SETS_OF_FOUR}
        stems = signals.SEPARATION.load(), MUSDB.load()
        return Results(scores, signals.DENOISING.load(), timing.TIMING.load(), stems)
    recordings = read_source(source)
    starts = list(parallel_map(protocols.sung_starts, recordings, jobs=jobs, title="Listening"))
    sketches = list(parallel_map(sketch, recordings, jobs=jobs, title="Sketching"))
    copies = {later: f"it repeats {recordings[i].path}" for i, later in duplicate_pairs(sketches)}
    unsung = {i: "too little singing was found in it" for i, own in enumerate(starts) if not own}
    for i, reason in sorted((copies | unsung).items()):
        log.warning("%s: left out, since %s", recordings[i].path, reason)
        starts[i] = []
    excerpts = protocols.excerpts(recordings, starts)
    protocol = protocols.sets_of_four(os.fspath(source), excerpts)
    scores = {protocol.name: run_all(protocol, SYSTEMS, decide=False, jobs=jobs)}
    some = list({(one.label, one.group): one for one in excerpts}.values())  # one from each song
    singers, songs = np.array([(one.label, one.group) for one in some]).T
    denoised = signals.denoising([partial(timing.voice_of, one) for one in some], jobs)
    denoised |= {"singer": singers, "song": songs, "development": singers == min(singers)}
    return Results(scores, denoised, timing.timing(excerpts) if timing.TIMING.runnable else {})
