"""train, enroll, identify and verify. Each returns whether any input was bad."""

from argparse import Namespace
from collections.abc import Callable

from sidlib.cli.batch import Batch
from sidlib.cli.output import answer, answer_json
from sidlib.errors import InputError
from sidlib.io.files import check_writable, locked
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
    with locked(options.out):
        check_writable(options.out, force=options.force)
        model.save(options.out)
    answer(f"{options.out}: {options.recipe}, {len(model.voices)} voices, {len(usable)} recordings")
    return False


def enroll(options: Namespace) -> bool:
    """Add to a model in place, unless any file is bad. Runs on one model take turns."""
    check_writable(options.model, force=True)
    options.model.stat()  # a missing model is named before the lock makes its folder
    batch = Batch(options.audio)
    with locked(options.model):
        model = models.load_model(options.model)
        before = len(model.voices)
        if batch.names:
            model.enroll(options.name, batch.paths, jobs=options.jobs)
        if batch.failed:
            return True
        model.save(options.model)
    how = "added" if len(model.voices) > before else "more audio for"
    answer(f"{options.model}: {how} {clean_name(options.name)}; {len(model.voices)} voices")
    return False


def _answer_each(
    options: Namespace, model: models.Model, respond: Callable[[str, models.Features], None]
) -> bool:
    batch = Batch(options.audio)
    for number, features in enumerate(model.extract(batch.paths, jobs=options.jobs)):
        if isinstance(features, InputError):
            batch.fail(features)
            continue
        try:
            respond(batch.names[number], features)
        except InputError as error:
            batch.fail(f"{batch.names[number]}: {error}")
    return batch.failed


def identify(options: Namespace) -> bool:
    """Print each file's voice."""
    model = models.load_model(options.model)

    def respond(path: str, features: models.Features) -> None:
        found = model.identify(features, rate=options.rate)
        if options.json:
            scores = {name: max(score, LOWEST_SCORE) for name, score in found.scores.items()}
            answer_json({"path": path, **vars(found), "scores": scores})
        else:
            answer(path, found.label or "unknown", f"{found.score:.2f}")

    return _answer_each(options, model, respond)


def verify(options: Namespace) -> bool:
    """Print whether each file is the named voice."""
    model = models.load_model(options.model)
    name = model.voices[model.index(options.name)]

    def respond(path: str, features: models.Features) -> None:
        found = model.verify(name, features, text=options.text, rate=options.rate)
        if options.json:
            answer_json({"path": path, "name": name, **found._asdict()})
        else:
            verdict = "accept" if found.accepted else "reject"
            answer(path, verdict, f"{found.score:.2f}", found.reason)

    return _answer_each(options, model, respond)
