"""train, enroll, remove, rename, info and verify. A true result means that an input was bad."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sidlib.cli.batch import Batch
from sidlib.cli.output import answer, answer_json
from sidlib.errors import InputError
from sidlib.io.files import check_writable, locked
from sidlib.io.manifest import clean_name, read_source
from sidlib.recipes import model as models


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


@contextmanager
def _editing(path: Path) -> Iterator[models.Model]:
    """The model in a file, to change and save while other runs on that file wait their turn."""
    check_writable(path, force=True)
    path.stat()  # a missing model is named before the lock makes its folder
    with locked(path):
        yield models.load_model(path)


def enroll(options: Namespace) -> bool:
    """Add to a model in place, unless any file is bad."""
    with _editing(options.model) as model:
        batch, before = Batch(options.audio), len(model.voices)
        if batch.names:
            model.enroll(options.name, batch.paths, jobs=options.jobs)
        if batch.failed:
            return True
        model.save(options.model)
    how = "added" if len(model.voices) > before else "more audio for"
    answer(f"{options.model}: {how} {clean_name(options.name)}; {len(model.voices)} voices")
    return False


def remove(options: Namespace) -> None:
    """Take a voice out of a model in place."""
    with _editing(options.model) as model:
        model.remove(options.name).save(options.model)
    answer(f"{options.model}: removed {clean_name(options.name)}; {len(model.voices)} voices")


def rename(options: Namespace) -> None:
    """Rename a voice in place."""
    with _editing(options.model) as model:
        model.rename(options.old, options.new).save(options.model)
    answer(f"{options.model}: renamed {clean_name(options.old)} to {clean_name(options.new)}")


def info(options: Namespace) -> None:
    """Print a model's recipe, and a line for each voice."""
    found = models.load_model(options.model).info()
    if options.json:
        return answer_json({"path": str(options.model), **found})
    judged = f", judged by {found['judge']}" if found["judge"] != found["recipe"] else ""
    answer(f"{options.model}: {found['recipe']}{judged}, {len(found['voices'])} voices")
    for name, own in found["voices"].items():
        answer(name, f"{own['seconds']} s", f"{own['voiced_seconds']} s voiced", own["band"])


def verify(options: Namespace) -> bool:
    """Print whether each file is the named voice."""
    model = models.load_model(options.model)
    name, batch = model.voices[model.index(options.name)], Batch(options.audio)
    for path, features in batch.good(model.extract(batch.paths, jobs=options.jobs)):
        with batch.answering(path):
            found = model.verify(name, features, text=options.text, rate=options.rate)
            if options.json:
                answer_json({"path": path, "name": name, **found._asdict()})
            else:
                verdict = "accept" if found.accepted else "reject"
                answer(path, verdict, f"{found.score:.2f}", found.reason)
    return batch.failed
