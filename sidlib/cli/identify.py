"""identify."""

import warnings
from argparse import Namespace
from functools import partial
from pathlib import Path

from sidlib.cli.batch import Batch
from sidlib.cli.output import answer, answer_csv, answer_json, complain
from sidlib.errors import InputError
from sidlib.io.files import atomic
from sidlib.parallel import attempt
from sidlib.recipes.answers import Identification
from sidlib.recipes.decision import TOO_LITTLE_VOICE
from sidlib.recipes.model import load_model
from sidlib.recipes.timeline import Timeline

LOWEST_SCORE = -1e30  # JSON has no minus infinity
PICTURES = (".png", ".pdf", ".svg")
COLUMNS = ("path", "answer", "best", "score", "threshold", "runner_up", "margin", "reason")
TURN_COLUMNS = ("path", "start", "end", "answer", "score")


def identify(options: Namespace) -> bool:
    """Print each file's voice, or its turns, and return whether any file was bad."""
    model, batch = load_model(options.model), Batch(options.audio)
    if options.plot:
        if batch.several:
            raise InputError("--plot draws one recording; give one file")
        if options.plot.suffix.lower() not in PICTURES:
            raise InputError(f"{options.plot}: a plot's name must end in {', '.join(PICTURES)}")
        batch.check_output(options.plot, options.model, force=options.force)
    if options.csv:
        answer_csv(*(TURN_COLUMNS if options.timeline else COLUMNS))
    if not options.timeline:
        for path, features in batch.good(model.extract(batch.paths, jobs=options.jobs)):
            with batch.answering(path):
                _print_answer(options, path, model.identify(features, rate=options.rate))
    if options.timeline or (options.plot and not batch.failed):
        work = partial(model.timeline, rate=options.rate, jobs=options.jobs)
        for path, timeline in batch.good(attempt(work, one) for one in batch.paths):
            if options.timeline:
                _print_turns(options, path, timeline, with_path=batch.several)
            if options.plot:
                batch.check_output(options.plot, options.model, force=options.force)
                _draw(timeline, path, options.plot)
    return batch.failed


def _print_answer(options: Namespace, path: str, found: Identification) -> None:
    label = found.label or "unknown"
    scores = {name: max(score, LOWEST_SCORE) for name, score in found.scores.items()}
    if options.json:
        answer_json({"path": path, **vars(found), "scores": scores})
    elif options.csv:
        others = (name for name in scores if name != found.best)
        second = max(others, key=lambda name: scores[name], default="")
        margin = scores[found.best] - scores[second] if second else ""
        answer_csv(
            path, label, found.best, found.score, found.threshold, second, margin, found.reason
        )
    else:
        answer(path, label, f"{found.score:.2f}")


def _print_turns(options: Namespace, path: str, timeline: Timeline, *, with_path: bool) -> None:
    if not timeline.turns:
        complain(f"{path}: {TOO_LITTLE_VOICE}")
    for turn in timeline:
        label = turn.label or "unknown"
        if options.json:
            answer_json({"path": path, **turn._asdict()})
        elif options.csv:
            answer_csv(path, turn.start, turn.end, label, turn.score)
        else:
            answer(f"{turn.start:.3f}", f"{turn.end:.3f}", label, *[path] * with_path)


def _draw(timeline: Timeline, title: str, path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    from sidlib import plots

    with rc_context(plots.STYLE), atomic(path, private=True) as scratch, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # such a letter is drawn as a box
        figure = Figure(figsize=(10, 3.6))
        plots.timeline(ax := figure.add_subplot(), timeline)
        ax.set_title(plots.plain(Path(title).name), parse_math=False)
        figure.savefig(scratch, format=path.suffix[1:].lower(), dpi=150)
