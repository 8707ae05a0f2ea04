"""train, enroll, identify, verify and evaluate. Each returns whether any input was bad."""

from argparse import Namespace
from collections.abc import Callable

from sidlib.arrays import Arrays
from sidlib.cli.batch import Batch
from sidlib.cli.output import answer, answer_json, complain
from sidlib.errors import InputError
from sidlib.io.files import check_writable
from sidlib.io.manifest import clean_name, read_source
from sidlib.recipes import model as models

LOWEST_SCORE = -1e30  # JSON has no minus infinity


def train(options: Namespace) -> bool:
    """Write a model, unless any file is bad."""
    check_writable(options.out, force=options.force)
    recordings = [one for one in read_source(options.source) if one.split != "test"]
    batch = Batch(dict.fromkeys(str(one.path) for one in recordings))
    good = set(batch.names)
    usable = [one for one in recordings if str(one.path) in good]
    model = models.train(usable, options.recipe, jobs=options.jobs)
    if batch.failed:
        raise InputError("no model was written; mend or remove the files above, and run again")
    check_writable(options.out, force=options.force)
    model.save(options.out)
    answer(f"{options.out}: {options.recipe}, {len(model.voices)} voices, {len(usable)} recordings")
    return False


def enroll(options: Namespace) -> bool:
    """Add to a model in place, unless any file is bad."""
    check_writable(options.model, force=True)
    before = options.model.stat().st_mtime_ns
    model, name = models.load_model(options.model), clean_name(options.name)
    how = "more audio for" if name in model.voices else "added"
    batch = Batch(options.audio)
    if batch.names:
        model.enroll(name, batch.paths, jobs=options.jobs)
    if batch.failed:
        return True
    if options.model.stat().st_mtime_ns != before:
        raise InputError(f"{options.model}: another program changed it meanwhile; enrol again")
    model.save(options.model)
    answer(f"{options.model}: {how} {name}; {len(model.voices)} voices")
    return False


def _answer_each(
    options: Namespace, model: models.Model, respond: Callable[[str, list[Arrays]], None]
) -> bool:
    batch = Batch(options.audio)
    for number, heard in enumerate(model.hear(batch.paths, jobs=options.jobs)):
        if isinstance(heard, InputError):
            batch.fail(heard)
            continue
        try:
            respond(batch.names[number], heard)
        except InputError as error:
            batch.fail(f"{batch.names[number]}: {error}")
    return batch.failed


def identify(options: Namespace) -> bool:
    """Print each file's voice."""
    model = models.load_model(options.model)

    def respond(path: str, heard: list[Arrays]) -> None:
        found = model.identify_heard(heard)
        scores = {name: max(score, LOWEST_SCORE) for name, score in found.scores.items()}
        if options.json:
            answer_json({"path": path, "label": found.label, "scores": scores})
        else:
            answer(path, found.label or "unknown", f"{max(scores.values()):.2f}")

    return _answer_each(options, model, respond)


def verify(options: Namespace) -> bool:
    """Print whether each file is the named voice."""
    model, name = models.load_model(options.model), clean_name(options.name)
    model.index(name)

    def respond(path: str, heard: list[Arrays]) -> None:
        found = model.verify_heard(name, heard, text=options.text, rate=options.rate)
        score = max(found.score, LOWEST_SCORE)
        if options.json:
            verdict = {"accepted": found.accepted, "score": score, "reason": found.reason}
            answer_json({"path": path, "name": name, **verdict})
        else:
            answer(path, "accept" if found.accepted else "reject", f"{score:.2f}", found.reason)

    return _answer_each(options, model, respond)


def evaluate(options: Namespace) -> bool:
    """Print a table, and perhaps write a report."""
    from sidlib.experiments.evaluate import DEFAULT_RECIPES, evaluate

    if options.report:
        check_writable(options.report, force=options.force)
    recipes = options.recipe or DEFAULT_RECIPES
    found = evaluate(options.source, recipes, folds=options.folds, jobs=options.jobs)
    for line in found.errors + found.notes:
        complain(line)
    print(found, flush=True)
    if options.report:
        from sidlib.report import write_report

        check_writable(options.report, force=options.force)
        write_report(found, options.report)
    return bool(found.errors)
