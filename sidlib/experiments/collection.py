"""`cluster` and `identify --timeline` on the test corpora."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from sidlib.arrays import Arrays, nest, unnest
from sidlib.corpora import emotify, for_testing, starter
from sidlib.corpora.protocols import PROTOCOLS
from sidlib.errors import InputError
from sidlib.evaluation.protocol import Fold, Segment
from sidlib.experiments.experiment import Measurement
from sidlib.io.weights import shipped
from sidlib.metrics.intervals import Interval, mean_interval
from sidlib.models.clustering import find_groups
from sidlib.recipes import collection, make_recipe, timeline
from sidlib.recipes.base import join
from sidlib.recipes.model import Model
from sidlib.recipes.modelfile import Part
from sidlib.recipes.vocals import vocal_segments

# By protocol: its recipe, and how many conversations or medleys are made from it.
CASES = {
    "voxforge": ("speaker", 8),
    "audiomnist-az": ("speaker", 8),
    "mir-qbsh": ("singer", 5),
    "emotify-others": ("singer", 4),
}
FILES = 5  # the most of one voice in a collection
ENROLLED, STRANGERS, TURN_SECONDS, ENROL_CLIPS = 4, 2, (8, 12), 10
OUTCOMES = ("right", "wrong name", "missed", "no label")
RATE = timeline.RATE


class Conversation(NamedTuple):
    """What is enrolled, and the clips from which each voice's two turns are cut."""

    enrol: list[Segment]
    clips: list[list[Segment]]


def _by_label(segments: Iterable[Segment]) -> dict[str, list[Segment]]:
    found: dict[str, list[Segment]] = {}
    for one in segments:
        found.setdefault(one.label, []).append(one)
    return found


def _spread(own: Sequence[Any], most: int) -> list[Any]:
    return [own[i] for i in np.unique(np.linspace(0, len(own) - 1, most).round().astype(int))]


def _clips(fold: Fold) -> dict[str, list[Segment]]:
    clean = (one for one in fold.tests if one.condition.name == "clean")
    return _by_label(one for one in clean if one.tags["unit"] == "clip")


def files(name: str) -> list[Segment]:
    """A collection: whole sentences or songs where the corpus has them, or else its test clips."""
    whole = {"voxforge": for_testing.voxforge, "emotify-others": emotify.reserved_songs}
    if name in whole:
        voices = _by_label(Segment.of(one.path.stem, one) for one in whole[name]())
    else:
        voices = _clips(PROTOCOLS[name]().folds[0])
    return [one for own in voices.values() for one in _spread(own, FILES)]


def conversations(name: str, count: int) -> Iterator[Conversation]:
    """Draw voices at random from a protocol's folds in turn; a fold gives no voice twice."""
    whole = [fold for fold in PROTOCOLS[name]().folds if fold.tags["size"] == "all"]
    for number in range(count):
        draw, index = divmod(number, len(whole))
        clips, train = _clips(whole[index]), _by_label(whole[index].train)
        labels = np.random.default_rng(index).permutation(sorted(clips)).tolist()
        cast = labels[draw * (ENROLLED + STRANGERS) :][: ENROLLED + STRANGERS]
        enrol = [one for label in cast[:ENROLLED] for one in _spread(train[label], ENROL_CLIPS)]
        yield Conversation(enrol, [clips[label] for label in cast])


def _sung_seconds(audio: np.ndarray) -> float:
    return sum(end - start for start, end in vocal_segments(audio))


def turns(clips: Sequence[Sequence[Segment]]) -> list[tuple[str, np.ndarray]]:
    """Two turns for each voice, in a random order in which nobody follows themselves.

    A produced song has no labels for its singing, so the turns come from the two clips of its
    first song in which the vocal detector finds the most.
    """
    rng, made = np.random.default_rng(0), []
    for own in clips:
        sounds = [one.load() for one in own[:FILES]]
        if own[0].person.startswith("emotify/"):
            sounds = sorted(sounds, key=_sung_seconds)[-2:]
        for half in np.array_split(np.concatenate(sounds), 2):
            made.append((own[0].label, half[: round(rng.uniform(*TURN_SECONDS) * RATE)]))
    while True:
        order = rng.permutation(len(made))
        if np.diff(order // 2).all():
            return [made[number] for number in order]


def enrolled(recipe: str, segments: Sequence[Segment], jobs: int | None = 1) -> Model:
    """A model of these segments' voices."""
    part = Part(make_recipe(recipe), [], {})
    model = Model([], part, part)
    for label, own in _by_label(segments).items():
        model.enroll(label, [one.load() for one in own], jobs=jobs)
    return model


def outcomes(truth: Sequence[tuple[str, float]], found: timeline.Timeline) -> np.ndarray:
    """For true turns of (voice, seconds), end to end, the seconds of each of the `OUTCOMES`.

    For a stranger, "unknown" is right. For an enrolled voice, it is "missed".
    """
    table, start = np.zeros((len(truth), len(OUTCOMES))), 0.0
    for row, (voice, seconds) in zip(table, truth, strict=True):
        expected = voice if voice in found.voices else None
        for turn in found:
            column = 0 if turn.label == expected else 1 if turn.label else 2
            row[column] += max(0, min(turn.end, start + seconds) - max(turn.start, start))
        row[-1], start = max(0, seconds - row.sum()), start + seconds
    return table


def _follow(recipe: str, conversation: Conversation, jobs: int | None) -> Arrays:
    """Each true turn's `outcomes`, and what it is "named" if `identify` is given it alone."""
    model, said = enrolled(recipe, conversation.enrol, jobs), turns(conversation.clips)
    found = model.timeline(np.concatenate([audio for _, audio in said]), jobs=jobs)
    voices = np.array([voice for voice, _ in said])
    seconds = outcomes([(voice, len(audio) / RATE) for voice, audio in said], found)
    return {
        "seconds": seconds,
        "voice": voices,
        "stranger": ~np.isin(voices, model.voices),
        "named": np.array([model.identify(audio).label or "" for _, audio in said]),
    }


def _group(recipe: str, segments: Sequence[Segment], jobs: int | None) -> Arrays:
    """The groups of the whole collection, of each voice's files alone, and of one file a voice.

    Each file's "nearest" other file, by `embed`, shows how far the vectors allow any grouping.
    """
    judge, truth = collection.voiceprint(recipe), np.array([one.label for one in segments])
    people = set().union(*(file.people("learned_from") for file in judge.trained()))
    if heard := people & {one.person for one in segments}:
        raise InputError(f"{recipe} has learned from {min(heard)}, and cannot be scored")
    rows = collection.described(judge, [one.load() for one in segments], jobs=jobs)
    own = [np.flatnonzero(truth == voice) for voice in np.unique(truth)]
    vectors = np.array(list(map(collection.vector, rows)))
    return {
        "truth": truth,
        "nearest": truth[(vectors @ vectors.T - 2 * np.eye(len(rows))).argmax(axis=1)],
        "group": np.array(collection.group(judge, rows)),
        "alone": np.array([max(collection.group(judge, (rows[i] for i in one))) for one in own]),
        "different": np.array(collection.group(judge, (rows[one[0]] for one in own))),
    }


def _run(jobs: int | None) -> Arrays:
    found: Arrays = {}
    for name, (recipe, count) in CASES.items():
        followed = join([_follow(recipe, one, jobs) for one in conversations(name, count)])
        found |= nest(name, _group(recipe, files(name), jobs) | followed)
    return found


def rand_index(found: Arrays) -> float:
    """One corpus's adjusted Rand index. A file with too little voice is a group of its own."""
    from sklearn.metrics import adjusted_rand_score

    groups = np.where(found["group"], found["group"], -1 - np.arange(len(found["group"])))
    return float(adjusted_rand_score(found["truth"], groups))


def share(found: Arrays, outcome: str = "right") -> Interval:
    """The share of one corpus's time that had one of the `OUTCOMES`, resampling voices."""
    lengths = found["seconds"].sum(axis=1)
    shares = found["seconds"][:, OUTCOMES.index(outcome)] / lengths
    return mean_interval(shares, found["voice"], weights=lengths)


def _metrics(found: Arrays) -> dict[str, float]:
    figures = {}
    for name in CASES:
        figures[f"{name}, adjusted Rand index"] = rand_index(unnest(name, found))
        figures[f"{name}, share of time right"] = share(unnest(name, found)).value
    return figures


def _canary() -> Arrays:
    found: Arrays = {}
    for recipe, source in (("speaker", starter.voices), ("singer", starter.songs)):
        takes = source(starter.PLAYABLE[:2], takes=1)
        clips = [Segment.of(one.label, replace(one, duration=8.0)) for one in takes]
        model = enrolled(recipe, [replace(one, start=3.0) for one in clips])
        tests = [one.load()[: 3 * RATE] for one in clips]
        scores = model.timeline(np.concatenate(tests), jobs=1).scores
        rows = collection.described(collection.voiceprint(recipe), tests, jobs=1)
        pairs = collection.similarities([*rows, rows[0]], np.arange(3), np.full(3, 0.1))
        found |= {f"{recipe} timeline": np.nan_to_num(scores), f"{recipe} pairs": pairs}
    return found


def _parameters() -> dict[str, Any]:
    segments = {
        name: [
            *files(name),
            *(s for c in conversations(name, count) for s in chain(c.enrol, *c.clips)),
        ]
        for name, (_, count) in CASES.items()
    }
    return segments | {
        "recordings": [one for own in segments.values() for s in own for one in s.recordings],
        "recipes": [make_recipe("speaker"), make_recipe("singer"), shipped("vocals")],
        "settings": [
            collection.PRIORS,
            find_groups.__kwdefaults__,
            timeline.SETTINGS,
            TURN_SECONDS,
        ],
    }


COLLECTION = Measurement(
    name="collection",
    corpora=("voxforge", "audiomnist-az", "mir-qbsh", "emotify"),
    run=_run,
    canary=_canary,
    metrics=_metrics,
    parameters=_parameters,
    tolerance=0.1,
    canary_tolerance=0.02,
)
EXPERIMENTS = [COLLECTION]
