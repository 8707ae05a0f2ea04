"""The one loop that enrols a protocol's voices and scores its tests."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sidlib.arrays import Arrays
from sidlib.errors import InputError
from sidlib.evaluation.features import FeatureStore
from sidlib.evaluation.protocol import Fold, Protocol, Segment
from sidlib.evaluation.scores import Scores, top_voices
from sidlib.io.weights import Weights
from sidlib.parallel import parallel_map
from sidlib.recipes import decision, make_recipe
from sidlib.recipes.base import Example, Recipe
from sidlib.recipes.judge import Judge, is_narrow

ORACLE = "The recipe was told each test's true voice."  # the caveat of a deliberate leak
RecipeLike = str | Recipe | Any  # a name, a recipe, or a function from audio to a vector


def run(protocol: Protocol, recipe: RecipeLike, **options: Any) -> Scores:
    """Enrol each fold's voices with a recipe, and try each test against all of them.

    Parameters
    ----------
    protocol
        The folds.
    recipe
        A name, a `Recipe`, or a function from mono audio at 16 kHz to a vector.
    **options
        As for `run_all`, such as `jobs`.

    Returns
    -------
    Scores

    Raises
    ------
    InputError
        If a file cannot be read, or the recipe has learned from a voice that is tested.

    Examples
    --------
    >>> import sidlib
    >>> from sidlib.corpora import starter
    >>> takes = [sidlib.Segment.of(one.group, one) for one in starter.voices(takes=2)[:6]]
    >>> fold = sidlib.Fold("only", train=takes[:4:2], tests=takes[1::2])
    >>> scores = sidlib.run(sidlib.Protocol("three voices", [fold]), "speaker", jobs=1)
    >>> scores.accuracy().value, scores["enrolled"].tolist()
    (1.0, [True, True, False])
    """
    return run_all(protocol, {"": recipe}, **options)[""]


def run_all(
    protocol: Protocol,
    recipes: Mapping[str, RecipeLike],
    *,
    decide: bool = True,
    allow_learned: bool = False,
    features: FeatureStore | None = None,
    jobs: int | None = None,
) -> dict[str, Scores]:
    """`run` several recipes, which share the decoding and any front end that they have in common.

    Parameters
    ----------
    decide
        Also record what `identify` would answer, for which `singer` or `speaker` is run as judge.
    allow_learned
        Score a recipe even on voices that it has learned from, and say so in the `caveats`.
    features
        A store to share with other runs.
    jobs
        Processes; by default one per core.
    """
    made = {name: make_recipe(one, songs=protocol.kind == "song") for name, one in recipes.items()}
    judges = {name: decision.judge_for(one) for name, one in made.items() if decide}
    tasks: dict[tuple[int, Recipe], Recipe] = {}  # as each fold adapts each recipe
    caveats: dict[Recipe, dict[str, None]] = {}
    for recipe in dict.fromkeys([*made.values(), *judges.values()]):
        for number, fold in enumerate(protocol.folds):
            tasks[number, recipe] = adapted = _for_fold(recipe, fold)
            found = _caveats(protocol, fold, adapted, allow_learned)
            caveats.setdefault(recipe, {}).update(dict.fromkeys(found))

    store = features or FeatureStore()
    wanted = [(one, _segments(one, protocol.folds[n])) for (n, _), one in tasks.items()]
    _check_files(protocol)
    store.add(wanted, jobs=jobs)
    if errors := {str(store.errors.get(one.sound, "")) for _, some in wanted for one in some} - {
        ""
    }:
        raise InputError("\n".join(sorted(errors)))

    work = [_task(one, protocol.folds[number], store) for (number, _), one in tasks.items()]
    results = parallel_map(_fit_and_score, work, jobs=jobs, title="Testing")
    trials = dict(zip(tasks, results, strict=True))

    def table(name: str, number: int) -> Scores:
        fold, own = protocol.folds[number], trials[number, made[name]]
        tests = described[number] | {"best": top_voices(own["score"], fold.voices)}
        if decide:
            own = own | {"calibrated": trials[number, judges[name]]["score"]}
            judge = tasks[number, judges[name]]
            tests |= _answers(judge, store.get(judge, fold.tests), own, fold.voices)
        row, voice = np.indices(own["score"].shape).reshape(2, -1)
        flat = {key: array.reshape(len(row), *array.shape[2:]) for key, array in own.items()}
        return Scores(tests, {"row": row, "voice": voice} | flat, np.array(fold.voices))

    described = [_describe(protocol.name, fold) for fold in protocol.folds]
    return {
        name: replace(
            Scores.pool(table(name, number) for number in range(len(protocol.folds))),
            digests={protocol.name: protocol.digest},
            caveats=tuple(caveats[recipe] | caveats[judges.get(name, recipe)]),
        )
        for name, recipe in made.items()
    }


class _Task(NamedTuple):
    recipe: Recipe
    examples: list[Example]
    background: list[Arrays]
    tests: list[tuple[Arrays, str]]


def _fit_and_score(task: _Task) -> Arrays:
    """The recipe's `trials` of one fold, each of shape (tests, voices, ...)."""
    state = task.recipe.fit_beside(task.examples, task.background)
    rows = [task.recipe.trials(state, features, text) for features, text in task.tests]
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def _task(recipe: Recipe, fold: Fold, store: FeatureStore) -> _Task:
    index = {name: number for number, name in enumerate(fold.voices)}
    if len(index) < recipe.min_voices:
        raise InputError(
            f"fold {fold.name} enrols one voice, and {type(recipe).__name__} needs two"
        )
    examples = [
        Example(features, index[one.label], one.group, one.text)
        for one, features in zip(fold.train, store.get(recipe, fold.train), strict=True)
    ]
    tests = [
        (features | {"truth": np.array(index[one.label])} if recipe.oracle else features, one.text)
        for one, features in zip(fold.tests, store.get(recipe, fold.tests), strict=True)
    ]
    background = store.get(recipe, fold.background) if recipe.uses_background else []
    return _Task(recipe, examples, background, tests)


def _segments(recipe: Recipe, fold: Fold) -> list[Segment]:
    return [*fold.train, *fold.tests, *(fold.background if recipe.uses_background else ())]


_load = cache(Weights.load)


def _for_fold(recipe: Recipe, fold: Fold) -> Recipe:
    """The recipe with the fold's `trained` files in place of its own."""
    changes: dict[str, Any] = {}
    for name, value in vars(recipe).items() if fold.trained else ():
        if isinstance(value, Recipe):
            changes[name] = _for_fold(value, fold)
        elif isinstance(value, Weights) and name in fold.trained:
            changes[name] = _load(fold.trained[name])
    return replace(recipe, **changes) if changes else recipe


def _caveats(protocol: Protocol, fold: Fold, recipe: Recipe, allow_learned: bool) -> Iterator[str]:
    """Say what flatters this recipe here, or refuse to score it."""
    tested = {segment.person for segment in fold.tests}
    for weights in recipe.trained():
        if learned := tested & weights.people("learned_from"):
            if not allow_learned:
                raise InputError(
                    f"{protocol.name}: {type(recipe).__name__} has learned from {min(learned)}, "
                    "whom this protocol tests; allow_learned=True scores it anyway, with a caveat"
                )
            yield "A shipped model learned from some of the tested voices."
        if tested & weights.people("calibrated_on"):
            yield "The calibrator was fitted on other recordings of the tested voices."
    if recipe.oracle:
        yield ORACLE
    if protocol.leaks:
        yield "Groups were divided between training and testing."


def _check_files(protocol: Protocol) -> None:
    paths = {one.path for segment in protocol.segments() for one in segment.recordings}
    if protocol.corpora and (missing := [path for path in paths if not Path(path).exists()]):
        names = " ".join(protocol.corpora)
        raise InputError(f"{min(missing)} is missing: run `sidlib download {names}`")


def _describe(protocol: str, fold: Fold) -> Arrays:
    """The columns of a fold's tests that are the same for every recipe."""
    voices = set(fold.voices)
    rows = [
        {"protocol": protocol, "fold": fold.name, "test": one.id, "truth": one.label}
        | {"person": one.person, "group": one.group, "condition": one.condition.name}
        | {"enrolled": one.label in voices, **fold.tags, **one.tags}
        for one in fold.tests
    ]
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: np.array([row.get(name, "") for row in rows]) for name in names}


def _answers(
    judge: Recipe, features: Sequence[Arrays], trials: Arrays, voices: Sequence[str]
) -> Arrays:
    assert isinstance(judge, Judge)
    decided = map(decision.decide, trials["score"], trials["calibrated"])
    return {
        "named": np.array(["" if one.reason else voices[one.best] for one in decided]),
        "voiced": np.array([judge.can_judge(one) for one in features]),
        "narrow": np.array([is_narrow(one) for one in features]),
    }
