"""The paper's test, on many sets of four singers: sung excerpts, in ten folds of whole songs."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np

from sidlib.corpora import emotify, folds, for_testing, mir1k, starter
from sidlib.errors import InputError
from sidlib.evaluation.conditions import Condition, Effect, Music, filtered
from sidlib.evaluation.protocol import Fold, Protocol, Segment, cross_validation
from sidlib.io.recordings import Recording
from sidlib.recipes.noyum import EXCERPT_SECONDS
from sidlib.recipes.vocals import vocal_segments

SINGERS, EXCERPTS, FOLDS, REPEATS = 4, 50, 10, 15  # as in the paper
SETS = 40  # cross-validation is repeated until there are this many sets of singers
SUNG_SHARE, PER_RECORDING = 0.5, 5
SUNG = Path(__file__).with_name("sung.csv")  # model-labelled: `sung_starts` of Emotify's songs
ABOUT = "Sets of four singers are tested on sung excerpts, in ten folds that keep songs whole."


@dataclass(frozen=True)
class HideRecorder:
    """Remove two inaudible marks of the equipment: its DC offset, and its polarity."""

    def __call__(self, audio: np.ndarray, sr: int, rng: np.random.Generator) -> np.ndarray:
        sign = rng.choice([-1, 1])
        return filtered(audio, sr, lambda hertz: np.interp(hertz, [10, 20], [0, sign]))


def sung_starts(recording: Recording) -> list[int]:
    """The starts of a recording's most sung 12 s cuts, by the vocal detector: at most five."""
    audio = recording.load()
    seconds, spans = len(audio) / 16000, np.reshape(vocal_segments(audio), (-1, 2))
    shares = {
        start: np.diff(spans.clip(start, start + EXCERPT_SECONDS)).sum()
        / min(EXCERPT_SECONDS, seconds)
        for start in range(0, max(1, round(seconds) - EXCERPT_SECONDS + 1), EXCERPT_SECONDS)
    }
    best = sorted(shares, key=lambda start: -shares[start])[:PER_RECORDING]
    return sorted(start for start in best if shares[start] >= SUNG_SHARE)


def excerpts(
    recordings: Sequence[Recording], starts: Sequence[Iterable[int]] = (), *effects: Effect
) -> list[Segment]:
    """Up to 50 excerpts of each singer, from each song in turn. By default each starts at 0."""
    condition = Condition("music" if effects else "clean", (*effects, HideRecorder()))
    cuts: dict[str, dict[str, list[Segment]]] = {}
    for one, own in zip(recordings, starts or [[0]] * len(recordings), strict=True):
        song = cuts.setdefault(one.label, {}).setdefault(one.group, [])
        for start in own:
            cut = Segment.of(f"{one.label}/{one.group}#{len(song)}", one, condition=condition)
            song.append(replace(cut, start=start, duration=EXCERPT_SECONDS))
    in_turn = (filter(None, chain(*zip_longest(*songs.values()))) for songs in cuts.values())
    return [cut for own in in_turn for cut in list(own)[:EXCERPTS]]


def _sets(fold: Fold, rng: np.random.Generator) -> Iterator[Fold]:
    """Deal a fold's tested singers into sets of four. Others make up the last, and only enrol."""
    tested = rng.permutation(sorted({one.label for one in fold.tests})).tolist()
    for number, first in enumerate(range(0, len(tested), SINGERS), 1):
        own = tested[first : first + SINGERS]
        others = [voice for voice in rng.permutation(fold.voices).tolist() if voice not in own]
        made = fold.enrolling((own + others)[:SINGERS], f"{fold.name}, set {number}")
        if len(made.voices) > 1:
            yield replace(made, tests=[one for one in fold.tests if one.label in own])


def sets_of_four(name: str, segments: Sequence[Segment]) -> Protocol:
    """Cross-validate in sets of four singers. Every repeat tests each excerpt once."""
    rng, made = np.random.default_rng(0), list[Fold]()
    for seed in range(REPEATS if segments else 0):
        if len(made) < SETS:
            dealt = cross_validation(segments, folds=FOLDS, seed=seed, name=f"{seed + 1}.")
            made += [one for fold in dealt for one in _sets(fold, rng)]
    if not made:
        raise InputError(
            f"{name}: this protocol needs singing by two or more voices, and one of them on two "
            f"or more songs; singing was found by {len({one.label for one in segments})} voices"
        )
    return Protocol(name, made, ABOUT, "song")


def sung(songs: Sequence[Recording]) -> list[Segment]:
    """The `excerpts` of Emotify's songs in which the vocal detector found singing."""
    with SUNG.open(encoding="utf-8", newline="") as file:
        starts = {row["song"]: row["starts"].split() for row in csv.DictReader(file)}
    return excerpts(songs, [map(int, starts[song.group]) for song in songs])


def _mir_qbsh() -> list[Segment]:
    return excerpts(for_testing.mir_qbsh(), (), Music(tuple(starter.accompaniments()), 0.0))


CORPORA: dict[str, tuple[str, Callable[[], list[Segment]]]] = {
    "noyum-emotify": ("emotify", lambda: sung(emotify.songs())),
    "noyum-emotify-others": ("emotify", lambda: sung(emotify.reserved_songs())),
    "noyum-mir1k": ("mir1k", lambda: excerpts([c for c in mir1k.clips() if c.label != "tammy"])),
    "noyum-mir-qbsh": ("mir-qbsh", _mir_qbsh),
}


def protocol(name: str) -> Protocol:
    """The `sets_of_four` of one of the `CORPORA`."""
    corpus, listed = CORPORA[name]
    reserved = name in ("noyum-emotify-others", "noyum-mir-qbsh")
    made = sets_of_four(name, listed())
    return replace(made, corpora=(corpus,), role="test" if reserved else "development")


def emotify_4(*, shuffled: bool = False) -> Protocol:
    """One set of four singers in 15 x 10 folds: of whole songs, or else of `shuffled` excerpts."""
    cuts = folds.songs("", emotify.emotify_4(), emotify.emotify_4()).train
    dealt = [replace(cut, group=cut.id) for cut in cuts] if shuffled else cuts
    by_id, made = {cut.id: cut for cut in cuts}, []
    for number, fold in enumerate(cross_validation(dealt, folds=FOLDS, repeats=REPEATS)):
        train, tests = ([by_id[one.id] for one in part] for part in (fold.train, fold.tests))
        made.append(Fold(fold.name, train, tests, tags={"repeat": str(number // FOLDS + 1)}))
    name, unit = ("emotify-4-shuffled", "excerpts") if shuffled else ("emotify-4", "whole songs")
    about = f"200 blind 12 s cuts of 40 songs by 4 artists, in 15 x 10 folds of {unit}."
    return Protocol(name, made, about, "song", "development", ("emotify",), leaks=shuffled)


def canary() -> Protocol:
    """The first set of a tiny protocol on the starter corpus."""
    takes = [replace(one, duration=2.0) for one in starter.songs(starter.PLAYABLE[:3], takes=6)]
    whole = sets_of_four("noyum-starter", excerpts(takes))
    return replace(whole, folds=whole.folds[:1])
