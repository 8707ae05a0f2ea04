"""Maddage et al. 2004: the experiments, and claims M1-M6."""

import os

from sidlib.experiments.maddage import detection, network, singers, tempo
from sidlib.experiments.maddage.comparisons import Results, claims

__all__ = ["EXPERIMENTS", "Results", "claims", "results"]
EXPERIMENTS = [tempo.EXPERIMENT, detection.EXPERIMENT, network.EXPERIMENT, *singers.EXPERIMENTS]


def results(source: str | os.PathLike[str] | None = None, *, jobs: int | None = None) -> Results:
    """The stored results, or those of the paper's protocol on a folder or manifest of songs."""
    if source is not None:
        return Results(singers.run_on(source, jobs=jobs))
    return Results(singers.stored(), tempo.EXPERIMENT.load(), detection.EXPERIMENT.load())
