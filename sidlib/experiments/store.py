"""Stored per-trial scores, and the two checks that keep them true to the code."""

import hashlib
import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from sidlib.arrays import Arrays, nest, unnest
from sidlib.corpora.catalogue import audio_files
from sidlib.errors import InputError
from sidlib.io.weights import Weights

LIBRARIES = ("sidlib", "numpy", "scipy", "scikit-learn", "PyWavelets", "av", "soxr")


@dataclass(frozen=True)
class Experiment:
    """A protocol and the systems to run on it.

    Attributes
    ----------
    name
        What `sidlib reproduce` calls it.
    corpora
        The corpora that it reads.
    run
        Takes the number of jobs, and returns per-trial arrays of numbers or strings.
    canary
        Runs the same methods on a slice of the starter corpus, in a second or two, and returns
        continuous scores. The tests compare them with those stored beside the results.
    metrics
        Headline figures from the arrays, which `check` compares.
    tolerance
        How far a metric may move, in its own unit, on the compact copies of the corpora.
    parameters
        Settings and seeds, recorded with the scores.
    canary_tolerance
        How far a canary score may move, as a share of its array's root mean square.
    needs
        A peer's module that sidlib does not install. Running everything leaves it out if absent.
    """

    name: str
    corpora: tuple[str, ...]
    run: Callable[[int | None], Arrays]
    canary: Callable[[], Arrays]
    metrics: Callable[[Arrays], dict[str, float]]
    tolerance: float
    parameters: Mapping[str, Any] = field(default_factory=dict)
    canary_tolerance: float = 5e-3
    needs: str = ""

    @property
    def runnable(self) -> bool:
        """Whether what it `needs` is installed."""
        return not self.needs or find_spec(self.needs) is not None


def folder() -> Path:
    """Where results are stored: $SIDLIB_RESULTS, else `book/results` of the wheel or checkout."""
    package = Path(__file__).parents[1]
    root = package / "_book" if (package / "_book").exists() else package.parent
    return Path(os.environ.get("SIDLIB_RESULTS") or root / "book" / "results")


def _archive(name: str) -> Weights:
    path = folder() / f"{name}.npz"
    if not path.exists():
        raise InputError(f"no results are stored for {name}: run `sidlib reproduce {name}`")
    return Weights.load(path)


def load(name: str) -> Arrays:
    """An experiment's stored per-trial arrays."""
    return unnest("scores", _archive(name))


def provenance(name: str) -> dict[str, Any]:
    """The data fingerprint, parameters and library versions behind the stored scores."""
    return json.loads(str(_archive(name)["provenance"]))


def _fingerprint(corpus: str) -> dict[str, Any]:
    paths = audio_files(corpus, "*")
    digest = hashlib.sha256()
    for path in paths:
        digest.update(path.read_bytes())
    formats = sorted({path.suffix for path in paths})
    return {"files": len(paths), "formats": formats, "sha256": digest.hexdigest()}


def reproduce(experiment: Experiment, *, jobs: int | None = None) -> dict[str, float]:
    """Run an experiment and its canary, store both, and return the metrics."""
    about = {
        "data": {corpus: _fingerprint(corpus) for corpus in experiment.corpora},
        "parameters": dict(experiment.parameters),
        "versions": {library: version(library) for library in LIBRARIES},
    }
    canary, scores = experiment.canary(), experiment.run(jobs)
    arrays = nest("scores", scores) | nest("canary", canary)
    arrays["provenance"] = np.array(json.dumps(about, default=repr))
    Weights(arrays).save(folder() / f"{experiment.name}.npz")
    return experiment.metrics(scores)


def check(
    experiment: Experiment, *, jobs: int | None = None
) -> dict[str, tuple[float, float, bool]]:
    """Rerun without storing: each metric's stored value, new value and whether they agree."""
    stored = experiment.metrics(load(experiment.name))
    fresh = experiment.metrics(experiment.run(jobs))
    return {
        name: (value, fresh[name], abs(fresh[name] - value) <= experiment.tolerance)
        for name, value in stored.items()
    }


def stale(experiment: Experiment) -> list[str]:
    """Names of the canary scores that today's code no longer gives; empty if all is well."""
    stored, fresh = unnest("canary", _archive(experiment.name)), experiment.canary()

    def agrees(name: str) -> bool:
        if name not in stored or name not in fresh or stored[name].shape != fresh[name].shape:
            return False
        old = stored[name].astype(np.float64)
        allowed = experiment.canary_tolerance * np.sqrt(np.mean(old**2))
        return bool(np.all(np.abs(fresh[name] - old) <= allowed))

    return [name for name in sorted(stored.keys() | fresh.keys()) if not agrees(name)]
