"""compare, embed and cluster."""

import os
from argparse import Namespace
from collections.abc import Iterator

import numpy as np

from sidlib.arrays import Arrays
from sidlib.cli.batch import Batch
from sidlib.cli.output import answer, answer_json, complain
from sidlib.errors import InputError
from sidlib.io.files import atomic
from sidlib.io.recordings import Recording
from sidlib.recipes import collection
from sidlib.recipes.advice import advice
from sidlib.recipes.decision import TOO_LITTLE_VOICE
from sidlib.recipes.judge import is_narrow
from sidlib.recipes.voiceprint import Voiceprint

VERDICTS = {True: "same", False: "different", None: "unknown"}


def compare(options: Namespace) -> None:
    """Print whether two files are one voice."""
    both = {"a": options.a, "b": options.b}
    a, b = map(os.path.abspath, both.values())  # as a worker in another folder would find them
    found = collection.compare(a, b, options.recipe, rate=options.rate, jobs=options.jobs)
    if options.json:
        answer_json(both | found._asdict())
    else:
        answer(VERDICTS[found.same], f"{found.score:.2f}", found.reason)


def _describe(batch: Batch, recipe: Voiceprint, jobs: int | None) -> Iterator[tuple[str, Arrays]]:
    if hint := advice(recipe.kind, [Recording(path) for path in batch.paths]):
        complain(hint)
    return batch.good(collection.describe(recipe, batch.paths, jobs=jobs))


def embed(options: Namespace) -> bool:
    """Write the good files' vectors, and return whether any file was bad."""
    batch, recipe = Batch(options.audio), collection.voiceprint(options.recipe)
    batch.check_output(options.out, force=options.force)
    rows = []
    for name, features in _describe(batch, recipe, options.jobs):
        if recipe.can_judge(features):
            rows.append((name, collection.vector(features), is_narrow(features)))
        else:
            batch.fail(f"{name}: {TOO_LITTLE_VOICE}")
    if not rows:
        raise InputError(f"{options.out}: not written, since no file gave a vector")
    paths, vectors, telephone = map(np.array, zip(*rows, strict=True))
    batch.check_output(options.out, force=options.force)
    with atomic(options.out, private=True) as scratch, open(scratch, "wb") as file:
        np.savez(file, paths=paths, vectors=vectors, telephone=telephone)
    answer(f"{options.out}: {len(vectors)} vectors of {vectors.shape[1]} numbers")
    return batch.failed


def cluster(options: Namespace) -> bool:
    """Print each good file's group, and return whether any file was bad."""
    batch, recipe = Batch(options.audio), collection.voiceprint(options.recipe)
    found = list(_describe(batch, recipe, options.jobs))
    numbers = collection.group(recipe, (features for _, features in found))
    for (name, _), number in zip(found, numbers, strict=True):
        if number == collection.NO_GROUP:
            complain(f"{name}: {TOO_LITTLE_VOICE}, so it is in no group")
        answer(name, number)
    return batch.failed
