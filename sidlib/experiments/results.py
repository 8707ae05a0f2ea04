"""The stored results: a NumPy archive for each experiment, which the chapters read."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from sidlib.arrays import Arrays, nest, unnest
from sidlib.errors import InputError
from sidlib.evaluation.scores import Scores
from sidlib.io.weights import Weights

Table = dict[str, dict[str, Scores]]  # by protocol, then by system


def folder() -> Path:
    """Where results are stored: $SIDLIB_RESULTS, else `book/results` of the wheel or checkout."""
    package = Path(__file__).parents[1]
    root = package / "_book" if (package / "_book").exists() else package.parent
    return Path(os.environ.get("SIDLIB_RESULTS") or root / "book" / "results")


def write(experiment: str, results: Table | Arrays, canary: Arrays, about: dict[str, Any]) -> None:
    """Store an experiment's scores or plain arrays, with its canary and provenance."""
    arrays, caveats = nest("canary", canary), {}
    for name, value in results.items():
        if isinstance(value, np.ndarray):
            arrays[f"arrays/{name}"] = value
        else:
            arrays |= nest(f"scores/{name}", _pack(value))
            caveats[name] = {system: scores.caveats for system, scores in value.items()}
    arrays["provenance"] = np.array(json.dumps(about | {"caveats": caveats}))
    Weights(arrays).save(folder() / f"{experiment}.npz")


def provenance(experiment: str) -> dict[str, Any]:
    """The digests of the data, protocols and systems behind stored results, and the versions."""
    return _archive(experiment).about


def arrays(experiment: str) -> Arrays:
    """The plain arrays of a `Measurement`."""
    return unnest("arrays", _archive(experiment).contents)


def canary(experiment: str) -> Arrays:
    """What the experiment's methods gave on the starter corpus when it was run."""
    return unnest("canary", _archive(experiment).contents)


def table(experiment: str) -> Table:
    """All the scores of an `Experiment`, by protocol and then by system."""
    return {protocol: dict(systems) for protocol, systems in _archive(experiment).table.items()}


def scores(protocol: str) -> dict[str, Scores]:
    """Every system that has stored scores on a protocol, whichever experiment ran it."""
    experiments = [path.stem for path in sorted(folder().glob("*.npz"))]
    holding = [name for name in experiments if protocol in provenance(name).get("protocols", ())]
    return {system: one for name in holding for system, one in table(name)[protocol].items()}


@dataclass(frozen=True)
class _Archive:
    """One version of a file, of which each part is read when it is first wanted."""

    path: Path
    version: tuple[int, int]

    @cached_property
    def about(self) -> dict[str, Any]:
        with np.load(self.path) as archive:
            return json.loads(str(archive["provenance"]))

    @cached_property
    def contents(self) -> Weights:
        return Weights.load(self.path)

    @cached_property
    def table(self) -> Table:
        digests = self.about.get("protocols", {})
        return {
            name: _unpack(unnest(f"scores/{name}", self.contents), {name: digests[name]}, caveats)
            for name, caveats in self.about["caveats"].items()
        }


_remembered = lru_cache(maxsize=128)(_Archive)


def _archive(experiment: str) -> _Archive:
    path = folder() / f"{experiment}.npz"
    if not path.exists():
        raise InputError(f"{experiment} has no stored results: run `sidlib reproduce {experiment}`")
    return _remembered(path, (path.stat().st_mtime_ns, path.stat().st_ino))


def _pack(systems: Mapping[str, Scores]) -> Arrays:
    """Each system's columns, less those that equal the first system's. Scores keep 11 bits."""
    packed: Arrays = {}
    for number, scores in enumerate(systems.values()):
        trials = dict(scores.trials)
        own = {"voices": scores.voices, "counts": np.bincount(trials.pop("row")).astype(np.int32)}
        for name, column in scores.tests.items():
            values, codes = np.unique(column, return_inverse=True)
            own |= {f"values/{name}": values, f"codes/{name}": _narrow(codes)}
        own |= nest("trials", {name: _narrow(column) for name, column in trials.items()})
        for name, array in own.items():
            same = np.array_equal(packed.get(f"0/{name}", ()), array)
            packed[f"{number}/{name}"] = np.array(np.nan) if same else array
    return packed


def _narrow(column: np.ndarray) -> np.ndarray:
    if column.dtype.kind == "f":
        limit = np.finfo(np.float16).max
        return np.clip(column, -limit, limit).astype(np.float16)
    small = column.dtype.kind == "i" and np.abs(column).max() < 2**15
    return column.astype(np.int16) if small else column


def _unpack(packed: Arrays, digests: dict[str, str], caveats: dict[str, Any]) -> dict[str, Scores]:
    systems = {}
    for number, system in enumerate(caveats):
        own = unnest(str(number), packed)
        own = {name: array if array.ndim else packed[f"0/{name}"] for name, array in own.items()}
        tests = {name: own[f"values/{name}"][codes] for name, codes in unnest("codes", own).items()}
        trials = {
            name: column.astype(np.float32) if column.dtype.kind == "f" else column
            for name, column in unnest("trials", own).items()
        }
        trials["row"] = np.repeat(np.arange(len(own["counts"])), own["counts"])
        systems[system] = Scores(tests, trials, own["voices"], digests, tuple(caveats[system]))
    return systems
