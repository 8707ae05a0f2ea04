"""Comparing recipes on a user's own recordings, or with the stored systems on a named protocol."""

import os
from collections.abc import Sequence

from sidlib.errors import InputError
from sidlib.evaluation.comparison import Comparison
from sidlib.evaluation.evaluation import Evaluation
from sidlib.evaluation.plugins import Recipes, labelled, module_files
from sidlib.evaluation.protocol import Protocol
from sidlib.evaluation.sources import Listing, input_files
from sidlib.experiments import all_protocols, results
from sidlib.io.recordings import Recording

Source = str | os.PathLike[str] | Sequence[Recording] | Protocol | Listing
DEFAULT_RECIPES = {"": ("singer", "speaker"), "song": ("singer",), "speech": ("speaker",)}


def evaluate(
    source: Source,
    recipes: Recipes = None,
    *,
    folds: int = 5,
    repeats: int = 1,
    seed: int = 0,
    jobs: int | None = None,
) -> Evaluation:
    """Score each recipe on recordings that it did not train on.

    Parameters
    ----------
    source
        A folder of voices, a CSV manifest, recordings, a trial list, or a protocol or its name.
        On a named protocol, every system with stored scores is compared too.
    recipes
        Names, `Recipe` objects, functions from mono audio at 16 kHz to a vector, or
        "module:function"; or a dict of those by their labels. By default `singer` and `speaker`,
        or on a protocol only its stored systems.
    folds, repeats, seed
        The cross-validation, which keeps groups and duplicates whole, and how often it is dealt.
        If any recording's `split` is "test", those are tested instead, once, and the others train.
    jobs
        Processes that analyse the audio; by default one per core.

    Returns
    -------
    Evaluation
        Print it for a table, or pass it to `sidlib.report.write_report`, or to `write_table` or
        `write_scores` of `sidlib.evaluation.exports`. Its `scores` are each system's `Scores`.
        Files that could not be read are left out, and listed in its `errors`.
    """
    if folds < 2 or repeats < 1:
        raise InputError("an evaluation needs at least two folds and one repeat")
    source = find_source(source)
    kind = source.kind if isinstance(source, Protocol) else ""
    stored = results.scores(source.name) if isinstance(source, Protocol) else {}
    current = {
        name: scores
        for name, scores in stored.items()
        if isinstance(source, Protocol) and scores.digests[source.name] == source.digest
    }
    if recipes is None:
        recipes = () if current else DEFAULT_RECIPES[kind]
    comparison = Comparison(labelled(recipes, kind), jobs)
    if not (comparison.recipes or current):
        raise InputError("an evaluation needs at least one recipe")
    if isinstance(source, Protocol):
        found = comparison.on_protocol(source, current)
    else:
        found = comparison.on_listing(source, folds=folds, repeats=repeats, seed=seed)
    if stale := ", ".join(name for name in stored if name not in current):
        found.notes.append(f"left out, as stored for another version of {found.title}: {stale}")
    if repeats > 1 and (isinstance(source, Protocol) or source.pairs):
        found.notes.append(f"{found.title} fixes its own trials, so they are not repeated")
    found.inputs = input_files(source) | set(module_files(recipes))
    return found


def find_source(source: Source) -> Listing | Protocol:
    """List a path or recordings, or else build the protocol of that name. No audio is opened."""
    if isinstance(source, Listing | Protocol):
        return source
    if not isinstance(source, str) or os.path.lexists(os.path.expanduser(source)):
        return Listing.read(source)
    if os.path.dirname(source) or os.path.splitext(source)[1]:
        return Listing.read(source)  # which says that it is missing
    from sidlib.corpora.protocols import PROTOCOLS

    known = PROTOCOLS if source in PROTOCOLS else all_protocols()  # the papers' are slow to import
    if source not in known:
        names = ", ".join(known)
        raise InputError(f"{source}: No such file or directory, nor a protocol; those are {names}")
    return known[source]()
