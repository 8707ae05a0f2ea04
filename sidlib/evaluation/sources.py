"""From a folder, a manifest or a trial list to a protocol that shares nothing across a split."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from sidlib.errors import InputError
from sidlib.evaluation.protocol import Fold, Protocol, Segment, cross_validation, with_strangers
from sidlib.evaluation.scores import Scores
from sidlib.io.manifest import clean_name, read_source
from sidlib.io.recordings import Recording
from sidlib.io.trial_lists import Pair, is_pair_list, read_pairs

Links = Sequence[tuple[int, int]]


@dataclass(frozen=True)
class Listing:
    """The recordings that a user's source lists, and its pairs if it is a trial list."""

    path: Path | None
    recordings: Sequence[Recording]
    pairs: Sequence[Pair] = ()

    @classmethod
    def read(cls, source: str | os.PathLike[str] | Iterable[Recording]) -> "Listing":
        """List a folder, a manifest, a trial list or recordings, without opening any audio."""
        if not isinstance(source, str | os.PathLike):
            recordings = list(source)
            if not all(isinstance(one, Recording) and clean_name(one.label) for one in recordings):
                raise InputError("expected a path, a protocol, or recordings that have labels")
            return cls(None, recordings)
        path = Path(source).expanduser().absolute()
        if not is_pair_list(path):
            return cls(path, read_source(path))
        pairs = read_pairs(path)
        paths = dict.fromkeys(one for pair in pairs for one in (pair.enrolment, pair.test))
        return cls(path, [Recording(one) for one in paths], pairs)

    @property
    def title(self) -> str:
        """The source's name."""
        return self.path.resolve().name if self.path else "the recordings"

    @property
    def unlabelled(self) -> bool:
        """Whether it is a trial list that does not give the answers."""
        return any(pair.same is None for pair in self.pairs[:1])

    @cached_property
    def segments(self) -> list[Segment]:
        """The recordings, each named by its path from the source, its channel and its stretch."""
        root = self.path and (self.path if self.path.is_dir() else self.path.parent)
        made, seen = [], Counter[str]()
        for one in self.recordings:
            path = Path(one.path)
            path = path.relative_to(root) if root and path.is_relative_to(root) else path
            seen[name := path.as_posix() + part_of_file(one)] += 1
            name += f" #{seen[name]}" if seen[name] > 1 else ""
            made.append(Segment(name, (one,), clean_name(one.label), one.group, one.text))
        return made


def part_of_file(recording: Recording) -> str:
    """Such as " [channel 1, 4–9 s]"; empty for a whole file."""
    parts = [] if recording.channel is None else [f"channel {recording.channel}"]
    if recording.duration is not None:
        parts.append(f"{recording.start:.8g}–{recording.start + recording.duration:.8g} s")
    elif recording.start:
        parts.append(f"from {recording.start:.8g} s")
    return f" [{', '.join(parts)}]" if parts else ""


def input_files(source: Listing | Protocol) -> set[Path]:
    """Every file that an evaluation of `source` reads."""
    if isinstance(source, Protocol):
        return {Path(one.path) for segment in source.segments() for one in segment.recordings}
    return {Path(one.path) for one in source.recordings} | ({source.path} if source.path else set())


def _joined(count: int, links: Links) -> np.ndarray:
    """For each of `count` items, the first item to which a chain of links joins it."""
    ends = np.array(links, int).reshape(-1, 2).T
    number = connected_components(coo_array((np.ones(len(links)), ends), (count, count)))[1]
    return np.unique(number, return_index=True)[1][number]


def voices_protocol(
    listing: Listing,
    segments: Sequence[Segment],
    duplicates: Links,
    *,
    folds: int,
    repeats: int,
    seed: int,
) -> tuple[Protocol, list[str]]:
    """Folds of a listing's readable `segments`, and a note on each that cannot be tested.

    A fold enrols just as `train` would on its files, and tests as `identify` would, with no words.
    """
    names = [one.group or str(one.recordings[0].path) for one in segments]
    first: dict[str, int] = {}
    grouped = [(first.setdefault(name, i), i) for i, name in enumerate(names)]
    roots = _joined(len(segments), [*grouped, *duplicates])
    whole = [replace(one, group=names[i], text="") for one, i in zip(segments, roots, strict=True)]
    notes = []
    if any(one.split == "test" for one in listing.recordings):
        train = [one for one in whole if one.recordings[0].split != "test"]
        held = [one for one in whole if one.recordings[0].split == "test"]
        trained = {one.group for one in train}
        tests = [one for one in held if one.group not in trained]
        leaking = (one.id for one in held if one.group in trained)
        notes += [f"{name} is not tested: its group or a duplicate trains" for name in leaking]
        known = {one.label for one in train} & {one.label for one in tests}
        base = drawn = [Fold("1", train, tests)] if known else []
        about = "The split column's test rows, after training on all the others."
        if repeats > 1:
            notes.append("the split column fixes the tests, so they are not repeated")
    else:
        drawn = cross_validation(whole, folds=folds, seed=seed)
        base = cross_validation(whole, folds=folds, repeats=repeats, seed=seed)
        times = f", dealt {repeats} times" if repeats > 1 else ""
        about = f"{len(drawn)}-fold cross-validation{times}, with whole groups held out."
    if len({one.label for one in whole}) < 2 or any(len(fold.voices) < 2 for fold in base):
        raise InputError(f"{listing.title}: a comparison needs at least two voices to train on")
    if not base:
        raise InputError(
            f"{listing.title}: nothing can be tested; a voice needs two different recordings "
            "in different groups, one to train on and one to test"
        )
    listed = {one.id: one for one in segments}

    def as_trained(fold: Fold) -> Fold:
        own = enumerate(listed[one.id] for one in fold.train)
        train = [one if one.group else replace(one, group=f"recording {n}") for n, one in own]
        return replace(fold, train=train)

    made = [*with_strangers(base, ()), *_stranger_folds(drawn, seed)]
    return Protocol(listing.title, list(map(as_trained, made)), about), notes


def _stranger_folds(folds: Sequence[Fold], seed: int) -> Iterable[Fold]:
    """Each fold's two halves of the voices, each tested only by the other half."""
    for fold in with_strangers(folds, seed=seed):
        if fold.tags["size"] == "all":
            voices = set(fold.voices)
            continue
        left_out = voices - set(fold.voices)
        if tests := [one for one in fold.tests if one.label in left_out]:
            yield replace(fold, tests=tests)


class PairTrials:
    """A trial list as a protocol, with a fold for each file that is enrolled.

    Pairs with a file that is not among `segments` are left out, and so are those of `duplicates`
    in a labelled list. Each of the latter gets one of the `notes`.
    """

    def __init__(self, listing: Listing, segments: Sequence[Segment], duplicates: Links) -> None:
        index = {one.recordings[0].path: i for i, one in enumerate(segments)}
        copy_of = _joined(len(segments), duplicates)
        self.notes: list[str] = []
        kept = []
        for number, pair in enumerate(listing.pairs, 1):
            if pair.enrolment in index and pair.test in index:
                i, j = index[pair.enrolment], index[pair.test]
                if pair.same is None or copy_of[i] != copy_of[j]:
                    kept.append((number, i, j, pair.same))
                else:
                    both = f"{segments[i].id} and {segments[j].id}"
                    self.notes.append(f"{both} sound like one recording; that trial is left out")
        if {same for *_, same in kept} not in ({None}, {True, False}):
            needed = "" if listing.unlabelled else " labelled 1 and labelled 0"
            raise InputError(f"{listing.title}: needs usable trials{needed}")
        tests: dict[int, dict[int, Segment]] = {}
        for _, i, j, _ in kept:
            tests.setdefault(i, {})[j] = segments[j]
        folds = [
            Fold(segments[i].id, [replace(segments[i], label=segments[i].id)], list(own.values()))
            for i, own in tests.items()
        ]
        about = "Each pair alone: the first file is enrolled and the second is tested."
        self.protocol = Protocol(listing.title, folds, about)
        row = {pair: n for n, pair in enumerate((i, j) for i in tests for j in tests[i])}
        self._rows = np.array([row[i, j] for _, i, j, _ in kept])
        voice_of = _joined(len(index), [*duplicates, *((i, j) for _, i, j, same in kept if same)])
        voices = np.array([segments[voice_of[i]].id for _, i, _, _ in kept])
        self._columns = {
            "fold": np.array([str(number) for number, *_ in kept]),
            "truth": np.array([segments[i].id if same else "" for _, i, _, same in kept]),
            "enrolled": np.array([bool(same) for *_, same in kept]),
            "person": voices,
            "group": voices,
        }

    def in_order(self, scores: Scores) -> Scores:
        """The protocol's scores with a row for each pair, whose "fold" is its place in the list."""
        taken = scores.take(self._rows)
        return replace(taken, tests=taken.tests | self._columns)
