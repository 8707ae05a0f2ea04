"""A protocol: who is enrolled on what, and what is tested. It is plain data, and reads no audio."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from sidlib.errors import InputError
from sidlib.evaluation.conditions import CLEAN, Condition
from sidlib.evaluation.digests import digest
from sidlib.io.recordings import Recording
from sidlib.models.splits import group_folds


@dataclass(frozen=True)
class Segment:
    """A stretch of sound to enrol or to test. `Segment.of` makes one from recordings.

    Attributes
    ----------
    id
        Names it within a fold, and seeds its condition.
    recordings
        Played end to end.
    label, group, text
        Its voice (empty if not known), its song or sitting, and its words.
    start, duration
        The part of the joined recordings that is used, in seconds.
    condition
        What is then done to the sound.
    tags
        Further columns for its row of `Scores`, such as ``{"unit": "song"}``.
    """

    id: str
    recordings: tuple[Recording, ...]
    label: str = ""
    group: str = ""
    text: str = ""
    start: float = 0.0
    duration: float | None = None
    condition: Condition = CLEAN
    tags: Mapping[str, str] = field(default_factory=dict, hash=False)

    @classmethod
    def of(cls, id: str, *recordings: Recording, **fields: Any) -> "Segment":
        """Join recordings, taking the first one's label and group, and the words of all."""
        text = " ".join(one.text for one in recordings).strip()
        about = {"label": recordings[0].label, "group": recordings[0].group or id, "text": text}
        fields = about | fields
        return cls(id, recordings, **fields)

    @property
    def person(self) -> str:
        """Who this is across corpora, or else its label."""
        return self.recordings[0].person or self.label

    @property
    def plain(self) -> Recording | None:
        """The one recording that this is, if nothing is done to it."""
        untouched = not (self.start or self.duration is not None or self.condition.effects)
        return self.recordings[0] if untouched and len(self.recordings) == 1 else None

    @cached_property
    def sound(self) -> "Segment":
        """Without what cannot be heard, so that segments that sound the same compare equal."""
        recordings = tuple(replace(one, label="", group="", split="") for one in self.recordings)
        name = self.id if self.condition.effects else ""
        return Segment(name, recordings, "", "", "", self.start, self.duration, self.condition)

    def under(self, condition: Condition) -> "Segment":
        """The same segment in another condition, with an id of its own."""
        return replace(self, id=f"{self.id} ({condition.name})", condition=condition)

    def load(self, sr: int = 16000) -> np.ndarray:
        """Read the sound as mono float32 at `sr` Hz."""
        audio = _joined(self.recordings, sr)[round(self.start * sr) :]
        audio = audio[: None if self.duration is None else round(self.duration * sr)].copy()
        if not len(audio):
            raise InputError(f"{self.recordings[0].path}: has nothing at {self.start:g} s")
        rng = np.random.default_rng(zlib.crc32(self.id.encode(errors="replace")))
        for effect in self.condition.effects:
            audio = effect(audio, sr, rng)
        return audio

    def fingerprint(self) -> str:
        """A digest that depends on the sound alone."""
        if self.plain:
            return self.plain.fingerprint()
        files = "".join(one.fingerprint() for one in self.recordings)
        rest = repr(replace(self.sound, recordings=()))
        return hashlib.sha256((files + rest).encode(errors="replace")).hexdigest()


def _joined(recordings: tuple[Recording, ...], sr: int) -> np.ndarray:
    stamps = tuple(Path(one.path).stat().st_mtime_ns for one in recordings)
    return _remembered(recordings, sr, stamps)


@lru_cache(maxsize=2)  # neighbouring segments are often cut from the same files
def _remembered(recordings: tuple[Recording, ...], sr: int, stamps: tuple[int, ...]) -> np.ndarray:
    return np.concatenate([one.load(sr) for one in recordings])


@dataclass(frozen=True)
class Fold:
    """One enrolment, and its tests. A test whose voice is not enrolled is a stranger.

    Attributes
    ----------
    name
        Names it within the protocol.
    train, tests
        The segments to enrol, and those that are each tried against every enrolled voice.
    background
        Other people's segments, for a recipe that fits a background model.
    trained
        Files that replace a recipe's trained settings in this fold, by the setting's name: say,
        a separator that has not learned from the tested singers.
    tags
        Further columns for its rows of `Scores`, such as ``{"size": "half"}``.
    """

    name: str
    train: Sequence[Segment]
    tests: Sequence[Segment]
    background: Sequence[Segment] = ()
    trained: Mapping[str, Path] = field(default_factory=dict)
    tags: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.train or not self.tests:
            raise InputError(f"fold {self.name}: needs something to enrol and something to test")
        _check_unique((test.id for test in self.tests), f"fold {self.name}: two tests")

    @cached_property
    def voices(self) -> list[str]:
        """The enrolled voices, sorted."""
        return sorted({segment.label for segment in self.train})

    def enrolling(self, voices: Iterable[str], name: str, **tags: str) -> "Fold":
        """This fold with only `voices` enrolled, so that the others' tests are strangers."""
        kept = set(voices)
        train = [segment for segment in self.train if segment.label in kept]
        return replace(self, name=name, train=train, tags={**self.tags, **tags})


@dataclass(frozen=True)
class Protocol:
    """Folds of enrolments and tests, which `run` scores with any recipe.

    Attributes
    ----------
    name, about
        What commands call it; and how it keeps training and testing apart, in a sentence.
    folds
        No fold may test a group that it enrols, unless `leaks` says that this is the point.
    kind
        Whether it holds songs or speech, if that is known.
    role
        "test" if no shipped model or setting has learned from its corpora; "development" if
        settings were chosen on them; empty for other recordings.
    corpora
        The public corpora that it reads, as `sidlib download` names them.
    """

    name: str
    folds: Sequence[Fold] = field(repr=False)
    about: str = ""
    kind: Literal["song", "speech", ""] = ""
    role: Literal["test", "development", ""] = ""
    corpora: tuple[str, ...] = ()
    leaks: bool = False

    def __post_init__(self) -> None:
        if not self.folds:
            raise InputError(f"{self.name}: a protocol needs at least one fold")
        _check_unique((fold.name for fold in self.folds), f"{self.name}: two folds")
        for fold in () if self.leaks else self.folds:
            if both := {one.group for one in fold.train} & {one.group for one in fold.tests} - {""}:
                raise InputError(f"{self.name}: fold {fold.name} enrols and tests {min(both)!r}")

    @cached_property
    def digest(self) -> str:
        """Changes if any trial does, but not with the corpus's folder or audio format."""
        return digest(self.folds)

    def segments(self) -> Iterator[Segment]:
        """Every fold's segments, with repeats."""
        for fold in self.folds:
            yield from (*fold.train, *fold.background, *fold.tests)


def _check_unique(names: Iterable[str], what: str) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise InputError(f"{what} are called {name!r}")
        seen.add(name)


def cross_validation(
    segments: Sequence[Segment], *, folds: int = 5, repeats: int = 1, seed: int = 0, name: str = ""
) -> list[Fold]:
    """Folds that keep groups whole. A voice with only one group always trains.

    Each repeat deals the groups afresh. `name` goes before the folds' numbers.
    """
    labels = np.array([segment.label for segment in segments])
    groups = np.array([segment.group for segment in segments])
    several = [label for label in set(labels) if len(set(groups[labels == label])) > 1]
    dealt = np.flatnonzero(np.isin(groups, groups[np.isin(labels, several)]))
    splits = group_folds(labels[dealt], groups[dealt], folds=folds, repeats=repeats, seed=seed)
    made = []
    for number, (_, held) in enumerate(splits if len(dealt) else (), 1):
        train = np.setdiff1d(np.arange(len(segments)), dealt[held])
        tests = dealt[held][np.isin(labels[dealt[held]], labels[train])]
        if len(tests):
            enrolled, tested = ([segments[i] for i in part] for part in (train, tests))
            made.append(Fold(f"{name}{number}", enrolled, tested))
    return made


def with_strangers(
    folds: Sequence[Fold], sizes: Sequence[int | str] = ("half",), *, draws: int = 2, seed: int = 0
) -> list[Fold]:
    """`folds`, tagged size="all", then copies of each in which only some voices are enrolled.

    Parameters
    ----------
    sizes
        How many are enrolled: numbers, or "half". A size that leaves no stranger is passed over.
    draws
        Copies for each size. They take the voices in turn, so two halves make everybody a
        stranger once.
    """
    rng, made = np.random.default_rng(seed), []
    for fold in folds:
        made.append(replace(fold, tags={**fold.tags, "size": "all"}))
        for size in sizes:
            count = (len(fold.voices) + 1) // 2 if size == "half" else int(size)
            waiting: list[str] = []
            for draw in range(draws if count < len(fold.voices) else 0):
                if len(waiting) < (len(fold.voices) // 2 if size == "half" else count):
                    waiting = rng.permutation(fold.voices).tolist()
                name = f"{fold.name}, {size} enrolled, draw {draw + 1}"
                made.append(fold.enrolling(waiting[:count], name, size=str(size)))
                del waiting[:count]
    return made
