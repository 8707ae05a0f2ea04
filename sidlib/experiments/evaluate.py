"""Comparing recipes on a user's own recordings, with nothing shared across a split."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from sidlib.arrays import Arrays
from sidlib.errors import InputError
from sidlib.evaluation.duplicates import duplicate_pairs, sketch
from sidlib.experiments.summary import Evaluation, Trials
from sidlib.experiments.trials import identification_trials
from sidlib.io import cache
from sidlib.io.manifest import read_source
from sidlib.io.recordings import Recording
from sidlib.io.trial_lists import Pair, is_pair_list, read_pairs
from sidlib.models.splits import group_folds
from sidlib.parallel import attempt, parallel_map
from sidlib.progress import progress
from sidlib.recipes import make_recipe
from sidlib.recipes.base import Example, Recipe, features_of

Splits = list[tuple[np.ndarray, np.ndarray]]
DEFAULT_RECIPES = ("singer", "speaker")


def evaluate(
    source: str | os.PathLike[str] | Sequence[Recording],
    recipes: str | Sequence[str | Recipe] = DEFAULT_RECIPES,
    *,
    folds: int = 5,
    seed: int = 0,
    jobs: int | None = None,
) -> Evaluation:
    """Score each recipe on recordings that it did not train on.

    Parameters
    ----------
    source
        A folder of voices, a CSV manifest, recordings, or a list of ``label path1 path2`` trials.
    recipes
        Names, or `Recipe` objects.
    folds, seed
        The cross-validation, which keeps groups and duplicates whole. If any recording's `split`
        is "test", those are tested instead, once, and the others train.
    jobs
        Processes that analyse the audio; by default one per core.

    Returns
    -------
    Evaluation
        Print it for a table, or pass it to `sidlib.report.write_report`. Files that could not be
        read are left out, and listed in its `errors`.
    """
    chosen = [recipes] if isinstance(recipes, str) else recipes
    named = {str(one): make_recipe(one) if isinstance(one, str) else one for one in chosen}
    if not named or folds < 2:
        raise InputError("an evaluation needs at least one recipe and two folds")
    path = Path(source).expanduser().absolute() if isinstance(source, str | os.PathLike) else None
    evaluation = Evaluation(path)
    try:
        if path and is_pair_list(path):
            _score_pairs(evaluation, read_pairs(path), named, jobs)
        else:
            recordings = read_source(source) if isinstance(source, str | os.PathLike) else source
            _score_voices(evaluation, recordings, named, folds, seed, jobs)
    except InputError as error:  # the bad files may be why nothing was left to score
        raise InputError("\n".join([*evaluation.errors, str(error)])) from None
    return evaluation


def _analyse(recipes: Sequence[Recipe], recording: Recording) -> list[Arrays]:
    return [*(features_of(recipe, recording) for recipe in recipes), sketch(recording)]


def _readable(
    evaluation: Evaluation,
    recordings: Sequence[Recording],
    recipes: Iterable[Recipe],
    jobs: int | None,
) -> tuple[list[Recording], list[Sequence[Arrays]], list[tuple[int, int]]]:
    """The recordings that can be read, each recipe's features of them, and their duplicates."""
    work: Callable[[Recording], list[Arrays] | InputError]
    work = partial(attempt, partial(_analyse, list(recipes)))
    good, heard = [], []
    results = list(parallel_map(work, recordings, jobs=jobs, title="Analysing"))
    for recording, result in zip(recordings, results, strict=True):
        if isinstance(result, InputError):
            evaluation.errors.append(str(result))
        else:
            good.append(recording)
            heard.append(result)
    cache.trim()
    if not good:
        raise InputError("there is no recording that can be read")
    *features, sketches = zip(*heard, strict=True)
    return good, [*features], list(duplicate_pairs(sketches))


def _joined(count: int, links: Sequence[tuple[int, int]]) -> np.ndarray:
    """Number `count` items so that two have one number if a chain of links joins them."""
    ends = np.array(links, int).reshape(-1, 2).T
    return connected_components(coo_array((np.ones(len(links)), ends), (count, count)))[1]


def _score_voices(
    evaluation: Evaluation,
    listed: Sequence[Recording],
    recipes: dict[str, Recipe],
    folds: int,
    seed: int,
    jobs: int | None,
) -> None:
    recordings, features, duplicates = _readable(evaluation, listed, recipes.values(), jobs)
    for i, j in duplicates:
        one, other = recordings[i], recordings[j]
        clash = "" if one.label == other.label else ", yet their labels differ"
        evaluation.notes.append(
            f"{evaluation.name(one.path)} and {evaluation.name(other.path)} sound like one "
            f"recording{clash}; no split divides them"
        )
    first: dict[object, int] = {}
    grouped = [(first.setdefault(r.group or r.path, i), i) for i, r in enumerate(recordings)]
    groups = _joined(len(recordings), grouped + duplicates)
    recordings = [replace(r, group=str(g)) for r, g in zip(recordings, groups, strict=True)]
    labels = np.array([recording.label for recording in recordings])
    if any(recording.split == "test" for recording in listed):
        splits = _given_split(evaluation, recordings, groups)
    else:
        splits = _cross_validation(evaluation, labels, groups, folds, seed)
    splits = [(train, test[np.isin(labels[test], labels[train])]) for train, test in splits]
    splits = [(train, test) for train, test in splits if len(test)]
    if len(set(labels)) < 2 or any(len(set(labels[train])) < 2 for train, _ in splits):
        raise InputError(f"{evaluation.title}: a comparison needs at least two voices to train on")
    if not splits:
        raise InputError(
            f"{evaluation.title}: nothing can be tested; a voice needs two different recordings "
            "in different groups, one to train on and one to test"
        )
    if untested := sorted(set(labels) - {name for _, test in splits for name in labels[test]}):
        evaluation.notes.append(
            f"not tested, for want of separate groups to train and test on: {', '.join(untested)}"
        )
    for (name, recipe), heard in zip(recipes.items(), features, strict=True):
        shown = progress(splits, total=len(splits), title=f"Testing {name}")
        found = identification_trials(recipe, recordings, heard, shown)
        evaluation.voices = found["voices"].tolist()
        evaluation.trials[name] = Trials(
            scores=found["scores"],
            target=found["truth"][:, None] == np.arange(len(evaluation.voices)),
            group=found["group"],
            files=[evaluation.name(recordings[i].path) for i in found["index"]],
        )


def _given_split(evaluation: Evaluation, recordings: list[Recording], groups: np.ndarray) -> Splits:
    test = np.array([recording.split == "test" for recording in recordings])
    leaking = test & np.isin(groups, groups[~test])
    evaluation.protocol = "The split column's test rows, after training on all the others."
    evaluation.notes += [
        f"{evaluation.name(recordings[i].path)} is not tested: its group or a duplicate trains"
        for i in np.flatnonzero(leaking)
    ]
    return [(np.flatnonzero(~test), np.flatnonzero(test & ~leaking))]


def _cross_validation(
    evaluation: Evaluation, labels: np.ndarray, groups: np.ndarray, folds: int, seed: int
) -> Splits:
    """Folds over the groups that can be tested. A voice with one group always trains."""
    several = [name for name in set(labels) if len(set(groups[labels == name])) > 1]
    dealt = np.flatnonzero(np.isin(groups, groups[np.isin(labels, several)]))
    tests = [dealt[t] for _, t in group_folds(labels[dealt], groups[dealt], folds=folds, seed=seed)]
    evaluation.protocol = f"{len(tests)}-fold cross-validation, with whole groups held out."
    return [(np.setdiff1d(np.arange(len(labels)), test), test) for test in tests]


def _score_pairs(
    evaluation: Evaluation, pairs: Sequence[Pair], recipes: dict[str, Recipe], jobs: int | None
) -> None:
    if needy := [name for name, recipe in recipes.items() if recipe.min_voices > 1]:
        raise InputError(f"{needy[0]} needs two voices to train, so it cannot score pairs of files")
    paths = dict.fromkeys(path for pair in pairs for path in (pair.enrolment, pair.test))
    listed = [Recording(path) for path in paths]
    recordings, features, duplicates = _readable(evaluation, listed, recipes.values(), jobs)
    index = {recording.path: i for i, recording in enumerate(recordings)}
    copy_of = _joined(len(index), duplicates)
    kept, names = [], []
    for pair in (pair for pair in pairs if pair.enrolment in index and pair.test in index):
        i, j = index[pair.enrolment], index[pair.test]
        name = f"{evaluation.name(pair.enrolment)} and {evaluation.name(pair.test)}"
        if copy_of[i] == copy_of[j]:
            evaluation.notes.append(f"{name} sound like one recording; that trial is left out")
        else:
            kept.append((i, j, pair.same))
            names.append(name)
    if len({same for _, _, same in kept}) < 2:
        raise InputError(f"{evaluation.title}: needs usable trials labelled 1 and labelled 0")
    voice_of = _joined(len(index), duplicates + [(i, j) for i, j, same in kept if same])
    evaluation.protocol = "Each pair alone: the first file is enrolled and the second is tested."
    rows_of = defaultdict(list)
    for row, (i, j, _) in enumerate(kept):
        rows_of[i].append((row, j))
    for (name, recipe), heard in zip(recipes.items(), features, strict=True):
        scores = np.empty((len(kept), 1), np.float32)
        for i, rows in progress(rows_of.items(), total=len(rows_of), title=f"Testing {name}"):
            state = recipe.fit([Example(heard[i], 0, "enrolment")])
            for row, j in rows:
                scores[row] = recipe.score(state, heard[j])
        target = np.array([[same] for _, _, same in kept])
        evaluation.trials[name] = Trials(scores, target, voice_of[[i for i, *_ in kept]], names)
