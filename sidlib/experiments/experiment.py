"""The two kinds of experiment, and the checks that keep their stored results true to the code."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

import numpy as np

from sidlib.arrays import Arrays
from sidlib.corpora import catalogue
from sidlib.evaluation.digests import digest
from sidlib.evaluation.features import FeatureStore
from sidlib.evaluation.protocol import Protocol
from sidlib.evaluation.run import run_all
from sidlib.experiments import results
from sidlib.experiments.results import Table
from sidlib.io.recordings import Recording
from sidlib.metrics.detection import eer
from sidlib.recipes.base import Recipe

LIBRARIES = ("sidlib", "numpy", "scipy", "scikit-learn", "PyWavelets", "av", "soxr")


@dataclass(frozen=True, kw_only=True)
class Stored(ABC):
    """Something that `sidlib reproduce` runs, and whose results are kept in `book/results`.

    Attributes
    ----------
    name
        What `sidlib reproduce` calls it.
    corpora
        The corpora that it reads.
    tolerance
        How far a metric may move, in its own unit, on the compact copies of the corpora.
    canary_tolerance
        How far a canary score may move, as a share of its array's root mean square.
    needs
        A peer's module that sidlib does not install. Running everything leaves it out if absent.
    timed
        Whether its results are times, which no automatic check may judge.
    """

    name: str
    corpora: tuple[str, ...]
    tolerance: float
    canary_tolerance: float = 5e-3
    needs: str = ""
    timed: bool = False

    @abstractmethod
    def compute(self, jobs: int | None = None) -> Any:
        """Run it, and store nothing."""

    @abstractmethod
    def load(self) -> Any:
        """What `compute` gave when it was last reproduced."""

    @abstractmethod
    def summary(self, found: Any) -> dict[str, float]:
        """The headline figures of its results, which `check` compares."""

    @abstractmethod
    def canary_scores(self) -> Arrays:
        """The same methods' continuous scores on a little of the starter corpus."""

    @abstractmethod
    def definition(self) -> dict[str, dict[str, str]]:
        """Digests of everything that it declares. They need no audio."""

    @abstractmethod
    def recordings(self) -> Iterator[Recording]:
        """The recordings that it declares, with repeats."""

    @property
    def runnable(self) -> bool:
        """Whether what it `needs` is installed."""
        return not self.needs or find_spec(self.needs) is not None

    def reproduce(self, *, jobs: int | None = None) -> dict[str, float]:
        """Run it and its canary, store both, and return the `summary`."""
        about: dict[str, Any] = {
            "data": {name: catalogue.data_digest(name) for name in self._required()},
            "versions": {library: version(library) for library in LIBRARIES},
        }
        canary, start = self.canary_scores(), time.process_time()
        found = self.compute(jobs)
        about["seconds"] = round(time.process_time() - start)  # all of the work, if jobs is 1
        results.write(self.name, found, canary, about | self.definition())
        return self.summary(found)

    def check(self, *, jobs: int | None = None) -> dict[str, tuple[float, float, bool]]:
        """Rerun without storing: each metric's stored value, new value and whether they agree."""
        self._required()
        stored, fresh = self.summary(self.load()), self.summary(self.compute(jobs))
        pairs = {
            name: (stored.get(name, np.nan), fresh.get(name, np.nan)) for name in stored | fresh
        }
        return {name: (a, b, abs(a - b) <= self.tolerance) for name, (a, b) in pairs.items()}

    def stale(self) -> list[str]:
        """What no longer agrees with today's code, judged without the corpora; empty if nothing."""
        about = results.provenance(self.name)
        changed = [
            f"{kind}: {name}"
            for kind, digests in self.definition().items()
            for name in sorted(digests.keys() | about.get(kind, {}).keys())
            if digests.get(name) != about.get(kind, {}).get(name)
        ]
        return changed or list(self._moved_canaries())

    def _moved_canaries(self) -> Iterator[str]:
        stored, fresh = results.canary(self.name), self.canary_scores()
        for name in sorted(stored.keys() | fresh.keys()):
            old, new = (np.asarray(one.get(name, np.nan), float) for one in (stored, fresh))
            allowed = self.canary_tolerance * np.sqrt(np.mean(old**2))
            if old.shape != new.shape or not np.all(np.abs(new - old) <= allowed):
                yield f"canary: {name}"

    def _required(self) -> tuple[str, ...]:
        catalogue.require(*self.corpora)
        catalogue.complete(set(self.recordings()))
        return self.corpora


@dataclass(frozen=True, kw_only=True)
class Experiment(Stored):
    """Systems on protocols, scored by `run`. Its metrics are in per cent.

    Attributes
    ----------
    protocols
        The function that builds each one, by the protocol's name.
    systems
        Gives the recipes, by name. A name means one system in all experiments on a protocol.
    canary
        Builds a tiny protocol of the same kind on the starter corpus.
    canary_systems
        Stand-ins for the canary, if the systems need what is not installed or take long to run.
    decide, allow_learned
        As for `run_all`.
    """

    protocols: Mapping[str, Callable[[], Protocol]]
    systems: Callable[[], Mapping[str, Recipe]]
    canary: Callable[[], Protocol]
    canary_systems: Callable[[], Mapping[str, Recipe]] | None = None
    decide: bool = False
    allow_learned: bool = False

    def compute(self, jobs: int | None = None) -> Table:
        systems, features = self.systems(), FeatureStore()
        options: dict[str, Any] = {"decide": self.decide, "allow_learned": self.allow_learned}
        return {
            name: run_all(build(), systems, features=features, jobs=jobs, **options)
            for name, build in self.protocols.items()
        }

    def load(self) -> Table:
        return results.table(self.name)

    def recordings(self) -> Iterator[Recording]:
        for build in self.protocols.values():
            yield from (one for segment in build().segments() for one in segment.recordings)

    def summary(self, found: Table) -> dict[str, float]:
        figures: dict[str, float] = {}
        for protocol, systems in found.items():
            for system, scores in systems.items():
                known = scores["enrolled"]
                shares = {"accuracy": scores.correct[known].mean(), "EER": eer(*scores.sides())}
                if "named" in scores.tests:
                    shares["named rightly"] = np.mean((scores["named"] == scores["truth"])[known])
                if "named" in scores.tests and not known.all():
                    shares["strangers named"] = np.mean(scores["named"][~known] != "")
                figures |= {f"{protocol}, {system}, {k}": 100 * float(v) for k, v in shares.items()}
        return figures

    def canary_scores(self) -> Arrays:
        systems = (self.canary_systems or self.systems)()
        found = run_all(self.canary(), systems, decide=self.decide, jobs=1)
        scores = {name: one.trials["score"] for name, one in found.items()}
        named = {f"{name} names": one["named"] != "" for name, one in found.items() if self.decide}
        return scores | named

    def definition(self) -> dict[str, dict[str, str]]:
        systems = self.systems()
        return {
            "protocols": {name: build().digest for name, build in self.protocols.items()},
            "systems": {name: digest(recipe) for name, recipe in systems.items()},
        }


@dataclass(frozen=True, kw_only=True)
class Measurement(Stored):
    """An experiment that enrols nobody, such as separation or rhythm. It gives plain arrays.

    Attributes
    ----------
    run
        Takes the number of jobs, and returns arrays of numbers or strings.
    canary
        Runs the same methods on a slice of the starter corpus, in a second or two.
    metrics
        Headline figures from the arrays.
    parameters
        Gives the settings, recordings and weights that the results depend on.
    """

    run: Callable[[int | None], Arrays]
    canary: Callable[[], Arrays]
    metrics: Callable[[Arrays], dict[str, float]]
    parameters: Callable[[], Mapping[str, Any]] = field(default=dict)

    def compute(self, jobs: int | None = None) -> Arrays:
        return self.run(jobs)

    def load(self) -> Arrays:
        return results.arrays(self.name)

    def recordings(self) -> Iterator[Recording]:
        waiting = list(self.parameters().values())
        for value in waiting:
            if isinstance(value, Recording):
                yield value
            elif isinstance(value, list | tuple):
                waiting += value

    def summary(self, found: Arrays) -> dict[str, float]:
        return self.metrics(found)

    def canary_scores(self) -> Arrays:
        return self.canary()

    def definition(self) -> dict[str, dict[str, str]]:
        return {"parameters": {name: digest(one) for name, one in self.parameters().items()}}
