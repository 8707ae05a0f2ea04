"""Claims M4-M6: the paper's protocol for singers, its controls, and the systems that are run."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sidlib.arrays import Arrays
from sidlib.corpora import catalogue, emotify, folds, mir1k, starter
from sidlib.errors import InputError
from sidlib.evaluation.conditions import Condition
from sidlib.evaluation.protocol import Fold, Protocol, Segment, cross_validation
from sidlib.evaluation.run import run_all
from sidlib.evaluation.scores import Scores, top_voices
from sidlib.experiments.experiment import Experiment
from sidlib.io.manifest import read_source
from sidlib.io.recordings import Recording
from sidlib.io.weights import Weights, shipped
from sidlib.recipes.maddage import VocalInstrumental, fuse
from sidlib.separation import separate
from sidlib.separation.learned import mask_of

REPEATS = 3
SHORTEST = 10  # seconds; a shorter song has no excerpts
PRIMARY, DEFAULT = "vocal-instrumental, chord rules, 4 per octave", "vocal-instrumental"


@dataclass(frozen=True)
class BothResponses(VocalInstrumental):
    """Keeps each model's mean response and frames with every trial, so one fit serves `fused`."""

    def trials(self, state: Arrays, features: Arrays, text: str = "") -> Arrays:
        sums, counts = self.responses(state, features)
        kept = {"means": sums / np.maximum(counts, 1), "frames": np.tile(counts, (len(sums), 1))}
        return super().trials(state, features) | kept


def systems() -> dict[str, VocalInstrumental]:
    """The reading closest to the paper's text, and the recipe's defaults."""
    return {PRIMARY: BothResponses(chord_rules=True, bank="4 per octave"), DEFAULT: BothResponses()}


def frames(scores: Scores) -> np.ndarray:
    """Each test's vocal sub-frames and instrumental frames: (tests, 2)."""
    return np.nanmax(scores.matrix("frames"), axis=1)


def fused(scores: Scores, *, alpha: float = 1.0, beta: float = 0.6, scale: str = "sum") -> Scores:
    """What the system would have scored with these settings."""
    counts = frames(scores)
    sums = scores.matrix("means") * counts[:, None]
    table = fuse(sums, counts, alpha=alpha, beta=beta, scale=scale)
    best = top_voices(np.where(np.isnan(table), -np.inf, table), scores.voices.tolist())
    trials = scores.trials | {"score": table[scores.trials["row"], scores.trials["voice"]]}
    return replace(scores, tests=scores.tests | {"best": best}, trials=trials)


@dataclass(frozen=True)
class NoVoice:
    """The accompaniment that the separator leaves."""

    separator: Weights = field(default_factory=lambda: shipped("separator"))

    def __call__(self, audio: np.ndarray, sr: int, rng: np.random.Generator) -> np.ndarray:
        return separate(audio, sr, method=mask_of(self.separator)).accompaniment


def _song(name: str, clips: Sequence[Recording]) -> Segment:
    seconds = round(sum(map(catalogue.seconds, clips)), 2)
    return Segment.of(name, *clips, duration=seconds, tags={"unit": "song", "song": name})


def _songs(clips: Iterable[Recording]) -> list[Segment]:
    return [_song(name, own) for name, own in folds.by_group(clips).items()]


def _fifths(song: Segment) -> list[Segment]:
    fifth, tags = (song.duration or 0) / 5, {**song.tags, "unit": "excerpt"}
    return [
        replace(song, id=f"{song.id}, {n + 1}/5", start=n * fifth, duration=fifth, tags=tags)
        for n in range(5 if 5 * fifth >= SHORTEST else 0)
    ]


def halves(name: str, songs: Sequence[Segment], repeats: int = REPEATS, **fields: Any) -> Protocol:
    """The paper's protocol: half of each singer's groups enrol, and the others are tested."""
    made = [
        replace(fold, tests=[one for song in fold.tests for one in (song, *_fifths(song))])
        for fold in cross_validation(songs, folds=2, repeats=repeats)
    ]
    if len({song.label for fold in made for song in fold.tests}) < 2:
        raise InputError(f"{name}: needs two singers who each have at least two songs or groups")
    about = "Half of each singer's songs enrol; the others are tested whole, and in fifths."
    return Protocol(name, made, about, "song", **fields)


def by_album(songs: Sequence[Segment], *, false: bool = False) -> list[Segment]:
    """Emotify's songs grouped by album, or dealt at random into `false` albums of those sizes."""
    rng, album, made = np.random.default_rng(0), emotify.albums(), []
    for label in sorted({song.label for song in songs}):
        own = [song for song in songs if song.label == label]
        titles = [f"{label}: {album[song.group]}" for song in own]
        titles = rng.permutation(titles).tolist() if false else titles
        made += [replace(song, group=title) for song, title in zip(own, titles, strict=True)]
    return made


def _no_voice(songs: Sequence[Segment]) -> list[Segment]:
    condition = Condition("no voice", (NoVoice(),))
    return [song.under(condition) for song in songs]


def _controls(name: str, songs: Sequence[Segment], corpus: str) -> Protocol:
    if corpus == "mir1k":  # its accompaniments are on a channel of their own
        clips = (replace(clip, channel=0, mix=None) for song in songs for clip in song.recordings)
        variants = {"no voice": _songs(clips)}
    else:
        variants = {"no voice": _no_voice(songs), "false albums": by_album(songs, false=True)}
        variants |= {"albums": by_album(songs), "albums, no voice": _no_voice(by_album(songs))}
    made: list[Fold] = [
        replace(fold, tags={"control": control})
        for control, own in variants.items()
        for fold in cross_validation(own, folds=2, repeats=REPEATS, name=f"{control} ")
    ]
    about = "Half of each singer's songs enrol, with the voice removed or with albums held out."
    return Protocol(name, made, about, "song", corpora=(corpus,))


def _canary() -> Protocol:
    songs = _songs(starter.songs(starter.PLAYABLE[:2], takes=4)[::2])
    fold = halves("canary", songs, 1).folds[0]
    return Protocol("canary", [replace(fold, tests=[*fold.tests[:3], *_no_voice(fold.tests[:1])])])


def _experiment(name: str, corpus: str, clips: Callable[[], list[Recording]]) -> Experiment:
    controls = f"{name}-controls"
    return Experiment(
        name=name,
        corpora=(corpus,),
        tolerance=4,
        canary_tolerance=0.02,
        protocols={
            name: lambda: halves(name, _songs(clips()), corpora=(corpus,)),
            controls: lambda: _controls(controls, _songs(clips()), corpus),
        },
        systems=systems,
        canary=_canary,
    )


EXPERIMENTS = [
    _experiment("maddage-emotify", "emotify", emotify.songs),
    _experiment("maddage-emotify-others", "emotify", emotify.reserved_songs),
    _experiment("maddage-mir1k", "mir1k", lambda: [c for c in mir1k.clips() if c.label != "tammy"]),
]


def stored(*, controls: bool = False) -> dict[str, Scores]:
    """Each system's stored scores on all corpora, by the paper's protocol or in its `controls`."""
    tables = [one.load()[one.name + "-controls" * controls] for one in EXPERIMENTS]
    return {system: Scores.pool(table[system] for table in tables) for system in tables[0]}


def run_on(source: str | os.PathLike[str], *, jobs: int | None = None) -> dict[str, Scores]:
    """Each system's scores on a folder or manifest, in which every recording is one song."""
    songs = [_song(f"{n}: {one.path.name}", [one]) for n, one in enumerate(read_source(source), 1)]
    return run_all(halves(str(source), songs), systems(), decide=False, jobs=jobs)
