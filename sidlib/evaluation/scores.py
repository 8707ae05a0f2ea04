"""`Scores`: one table for identification and verification, and every figure that follows."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from sidlib.arrays import Arrays
from sidlib.errors import InputError
from sidlib.metrics.detection import eer_interval
from sidlib.metrics.intervals import Interval, mean_interval, share_interval
from sidlib.models.calibrator import threshold

KEY = ("protocol", "fold", "test")  # the columns that make a test's id
FEW_VOICES = 8  # with fewer, intervals resample groups


class OpenSet(NamedTuple):
    """What `identify` answers, as shares. A share of no tests is NaN.

    `right`, `unknown` and `wrong` divide the tests of enrolled voices between them.
    `strangers_named` is the share of the other tests that are given a name.
    """

    right: Interval
    unknown: Interval
    wrong: Interval
    strangers_named: Interval


@dataclass(frozen=True, eq=False)
class Scores:
    """What `run` gives: a row for each test, and a trial for each voice that it was tried against.

    A test's id is its protocol, fold and name; a trial's id adds the voice. Whatever compares two
    tables pairs them by id, or raises `InputError`. ``scores["truth"]`` is a column of the tests.

    Intervals are 95%, and resample voices; with fewer than eight voices, groups.

    Attributes
    ----------
    tests
        The columns "protocol", "fold", "test", "truth", "person", "group", "condition", "enrolled"
        (false for a stranger), "best" (the top-scoring voice; empty for a tie), and any tags.
        If names were decided, also "named" (empty for unknown), "voiced" (whether there was
        enough voice to judge) and "narrow" (whether the audio was telephone-band).
    trials
        The columns "row" (of the test, ascending), "voice" (a place in `voices`), "score", any that
        the recipe adds, and "calibrated" if names were decided.
    voices
        Sorted names.
    digests
        Each protocol's `Protocol.digest`.
    caveats
        Sentences on whatever makes these scores flatter the recipe.
    """

    tests: Arrays = field(repr=False)
    trials: Arrays = field(repr=False)
    voices: np.ndarray = field(repr=False)
    digests: Mapping[str, str] = field(default_factory=dict)
    caveats: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.tests["test"])

    def __getitem__(self, column: str) -> np.ndarray:
        if column not in self.tests:
            raise InputError(f"there is no column {column!r}; there are {', '.join(self.tests)}")
        return self.tests[column]

    def where(self, **columns: Any) -> "Scores":
        """The tests whose columns have these values; a list, tuple or set allows any of several."""
        kept = np.ones(len(self), bool)
        for name, value in columns.items():
            allowed = list(value) if isinstance(value, list | tuple | set) else [value]
            kept &= np.isin(self[name], np.array(allowed).astype(self[name].dtype.type))
        if not kept.any():
            raise InputError(f"no test has {columns}")
        return self.take(kept)

    def take(self, rows: np.ndarray) -> "Scores":
        """The tests that a mask or an array of row numbers picks, in that order."""
        rows = np.arange(len(self))[rows]
        counts = np.diff(self._bounds)[rows]
        row = np.repeat(np.arange(len(rows)), counts)
        picked = np.arange(len(row)) + (self._bounds[rows] - counts.cumsum() + counts)[row]
        return replace(
            self,
            tests={name: column[rows] for name, column in self.tests.items()},
            trials={name: column[picked] for name, column in self.trials.items()} | {"row": row},
        )

    @classmethod
    def pool(cls, parts: Iterable["Scores"]) -> "Scores":
        """Join the scores of several folds or protocols. A tag that a part lacks is empty there."""
        parts = list(parts)
        voices = np.unique(np.concatenate([part.voices for part in parts]))
        starts = np.cumsum([0, *map(len, parts)])
        renumbered = [
            part.trials
            | {"row": part.trials["row"] + start}
            | {"voice": np.searchsorted(voices, part.voices)[part.trials["voice"]]}
            for part, start in zip(parts, starts, strict=False)
        ]
        columns = {name: column for part in parts for name, column in part.tests.items()}
        tests = {
            name: np.concatenate([p.tests.get(name, np.zeros(len(p), like.dtype)) for p in parts])
            for name, like in columns.items()
            if name not in ("named", "voiced", "narrow") or all(name in p.tests for p in parts)
        }
        shared = [name for name in renumbered[0] if all(name in one for one in renumbered)]
        trials = {name: np.concatenate([one[name] for one in renumbered]) for name in shared}
        digests = {name: digest for part in parts for name, digest in part.digests.items()}
        caveats = dict.fromkeys(caveat for part in parts for caveat in part.caveats)
        return cls(tests, trials, voices, digests, tuple(caveats))

    def like(self, other: "Scores") -> "Scores":
        """These scores in the order of `other`, which must hold exactly the same trials."""
        for name in self.digests.keys() & other.digests.keys():
            if self.digests[name] != other.digests[name]:
                raise InputError(f"cannot pair scores from two versions of the protocol {name}")
        place = {key: row for row, key in enumerate(self.ids)}
        if odd := place.keys() ^ set(other.ids):
            raise InputError(
                f"cannot pair {len(self)} tests with {len(other)}: only one side has {min(odd)}"
            )
        if not len(place) == len(self) == len(other):
            raise InputError("cannot pair scores in which a test stands twice")
        ordered = self.take(np.array([place[key] for key in other.ids], int))
        ours, theirs = (one.voices[one.trials["voice"]] for one in (ordered, other))
        if not (np.array_equal(ours, theirs) and np.array_equal(ordered["truth"], other["truth"])):
            raise InputError("cannot pair scores whose tests were tried against different voices")
        return ordered

    @cached_property
    def ids(self) -> list[tuple[str, ...]]:
        """Each test's id."""
        return list(zip(*(self[name].tolist() for name in KEY), strict=True))

    @cached_property
    def _bounds(self) -> np.ndarray:
        return np.searchsorted(self.trials["row"], np.arange(len(self) + 1))

    @property
    def correct(self) -> np.ndarray:
        """Whether the true voice, and it alone, has each test's top score."""
        return self["enrolled"] & (self["best"] == self["truth"])

    @cached_property
    def target(self) -> np.ndarray:
        """Whether each trial is of the true voice."""
        place = np.where(self["enrolled"], np.searchsorted(self.voices, self["truth"]), -1)
        return self.trials["voice"] == place[self.trials["row"]]

    @property
    def units(self) -> np.ndarray:
        """For each test, what intervals resample."""
        return self["person" if len(set(self["person"].tolist())) >= FEW_VOICES else "group"]

    def matrix(self, column: str = "score") -> np.ndarray:
        """A column of the trials as (tests, voices), with NaN for a voice that was not enrolled."""
        values = self.trials[column]
        table = np.full((len(self), len(self.voices), *values.shape[1:]), np.nan)
        table[self.trials["row"], self.trials["voice"]] = values
        return table

    def sides(self, column: str = "score") -> tuple[np.ndarray, np.ndarray]:
        """The scores of the target trials, and of the impostor trials."""
        return self.trials[column][self.target], self.trials[column][~self.target]

    def mean(
        self, measure: Callable[["Scores"], np.ndarray], against: "Scores | None" = None
    ) -> Interval:
        """The mean of a `measure` that gives a number per test, or its lead `against` another's."""
        values = np.asarray(measure(self), float)
        baseline = 0 if against is None else measure(against.like(self))
        return mean_interval(values - baseline, self.units)

    def accuracy(self, against: "Scores | None" = None) -> Interval:
        """The forced choice: how often an enrolled voice is `correct`, or the lead in that."""
        enrolled = self.where(enrolled=True)
        if against is None:
            return share_interval(enrolled.correct, enrolled.units)
        return enrolled.mean(lambda one: one.correct, against.like(self).where(enrolled=True))

    def eer(self, against: "Scores | None" = None) -> Interval:
        """The equal error rate over all trials at one threshold, or its excess over another's."""
        rival = None if against is None else against.like(self).trials["score"]
        units = np.unique(self.units, return_inverse=True)[1][self.trials["row"]]
        return eer_interval(self.trials["score"], self.target, units, against=rival)

    def open_set(self) -> OpenSet:
        """What `identify` would answer: a name, or "unknown"."""
        self._check_decided()
        named, right = self["named"] != "", self["named"] == self["truth"]
        known = self["enrolled"]
        outcomes = (named & right, known), (~named, known), (named & ~right, known), (named, ~known)
        return OpenSet(*(self._share(values, rows) for values, rows in outcomes))

    def impostors_accepted(self, rate: float = 0.01) -> Interval:
        """The share of strangers' claims that `verify` would accept at this `rate`."""
        self._check_decided()
        passed = self.trials["calibrated"] > threshold(rate)
        accepted = np.bincount(self.trials["row"], passed) / np.diff(self._bounds)
        return self._share(accepted * self["voiced"], ~self["enrolled"])

    def _share(self, values: np.ndarray, rows: np.ndarray) -> Interval:
        if not rows.any():
            return Interval(np.nan, np.nan, np.nan)
        return share_interval(values[rows], self.take(rows).units)

    def _check_decided(self) -> None:
        if "named" not in self.tests:
            raise InputError("these scores name nobody: they were run with decide=False")


def top_voices(scores: np.ndarray, voices: Sequence[str]) -> np.ndarray:
    """The name with the top score in each row of (tests, voices); empty where two share it."""
    alone = (scores == scores.max(axis=1, keepdims=True)).sum(axis=1) == 1
    return np.where(alone, np.array(voices)[scores.argmax(axis=1)], "")
