"""An evaluation as one HTML page that needs no other file, no script and no network."""

import base64
import io
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from html import escape

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from sidlib import __version__, plots
from sidlib.experiments.summary import Evaluation
from sidlib.io.files import atomic
from sidlib.metrics.classification import confusions
from sidlib.metrics.detection import det_curve

MOST_MISTAKES = 15
MOST_VOICES = 30  # beyond this a confusion matrix gives way to the commonest confusions

_HEAD = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 54rem; margin: 2rem auto; padding: 0 1rem }
h1, li, p { overflow-wrap: anywhere }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #8886 }
img { max-width: 100%; border-radius: 4px }
figure { margin: 1.5rem 0 }
figcaption, footer { font-size: .9rem; opacity: .8 }
.scroll { overflow-x: auto; margin: 1rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; min-width: 60% }
th, td { padding: .25rem .7rem; text-align: left; border-bottom: 1px solid #8884 }
td { white-space: nowrap }
.matrix { min-width: 0; font-size: .85rem }
.matrix td { text-align: center; padding: .25rem .5rem; border: 1px solid #8884 }
.matrix thead th { padding: .4rem .2rem; vertical-align: bottom; text-align: center }
.matrix thead span { writing-mode: vertical-rl }
footer { margin-top: 3rem }
</style>"""
_GUIDE = {
    "accuracy": "The share of tests whose top score is the true voice's. Every test is of a known "
    "voice, and the answer “unknown” is not allowed here.",
    "EER": "The equal error rate: how often a claim is wrongly accepted, at the threshold where "
    "as many are wrongly rejected. Lower is better; guessing gives 50%.",
    "minDCF": "The lowest cost of errors when 1 claim in 100 is true: 0 is perfect, 1 is useless.",
    "[low, high]": "A 95% interval, from resampling whole groups (for a trial list, voices). A "
    "gain of points of accuracy over the first recipe counts only if its interval leaves out 0.",
}


def write_report(evaluation: Evaluation, path: str | os.PathLike[str]) -> None:
    """Write the table, intervals, DET curves, confusions and worst mistakes as one page."""
    with rc_context(plots.STYLE | {"svg.hashsalt": "sidlib"}):
        page = "\n".join(_page(evaluation))
    with atomic(os.fspath(path)) as scratch:
        scratch.write_text(page, encoding="utf-8", errors="backslashreplace")


def _page(evaluation: Evaluation) -> Iterator[str]:
    title = f"Evaluation of {evaluation.title}"
    yield f"{_HEAD}{_tag('title', title)}</head><body>{_tag('h1', title)}"
    yield _tag("p", f"{evaluation.protocol} {evaluation.extent()}")
    if evaluation.errors:
        yield _tag("p", f"Files left out, and listed at the end: {len(evaluation.errors)}.")
    header, *rows = evaluation.rows()
    yield _table(header, rows)
    terms = [term for term in _GUIDE if term in header or term.startswith("[")]
    yield _list(f"{term}: {_GUIDE[term]}" for term in terms)
    yield _intervals(evaluation)
    yield _det_curves(evaluation)
    for recipe in evaluation.trials:
        yield _tag("h2", f"Mistakes of {recipe}")
        yield from _mistakes(evaluation, recipe)
    for heading, lines in (("Notes", evaluation.notes), ("Files left out", evaluation.errors)):
        if lines:
            yield _tag("h2", heading) + _list(lines)
    yield _tag(
        "footer",
        f"Made by sidlib {__version__}. Where each voice has its own microphone, room or album, "
        "these figures partly measure that, and new recordings will score worse.",
    )
    yield "</body></html>"


def _tag(name: str, text: str) -> str:
    """Users' text reaches the page through here alone."""
    return f"<{name}>{escape(text)}</{name}>"


def _list(lines: Iterable[str]) -> str:
    return f"<ul>{''.join(_tag('li', line) for line in lines)}</ul>"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], caption: str = "") -> str:
    head = "".join(_tag("th", cell) for cell in header)
    body = "".join(f"<tr>{''.join(_tag('td', cell) for cell in row)}</tr>" for row in rows)
    return (
        f'{_tag("p", caption) if caption else ""}<div class="scroll"><table>'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def _figure(figure: Figure, caption: str) -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Type"]))
    source = "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()
    image = f'<img alt="{escape(caption)}" src="{source}">'
    return f"<figure>{image}{_tag('figcaption', caption)}</figure>"


def _intervals(evaluation: Evaluation) -> str:
    measures = {"accuracy": "Accuracy (%)"} if evaluation.voices else {}
    measures["eer"] = "Equal error rate (%)"
    figure = Figure(figsize=(7.5, 0.8 + 0.35 * len(evaluation.trials)))
    axes = figure.subplots(1, len(measures), sharey=True, squeeze=False)[0]
    for ax, (measure, label) in zip(axes, measures.items(), strict=True):
        estimates = {name: getattr(one, measure) for name, one in evaluation.trials.items()}
        plots.intervals(ax, estimates, xlabel=label, scale=100)
    return _figure(figure, "Each recipe's figures, with their 95% intervals.")


def _det_curves(evaluation: Evaluation) -> str:
    figure = Figure(figsize=(5.5, 4))
    ax = figure.subplots()
    for number, (name, trials) in enumerate(evaluation.trials.items()):
        curve = det_curve(*trials.sides())
        label = name if trials.eer.value else f"{name} (no errors: off the chart)"
        plots.det_curve(ax, *curve[:2], label=label, linestyle=("-", "--", "-.")[number % 3])
    ax.legend(loc="upper right")
    return _figure(
        figure,
        "DET curves: the two kinds of error as the threshold moves. Lower left is better. "
        "Where either rate is zero, a curve leaves the chart.",
    )


def _mistakes(evaluation: Evaluation, recipe: str) -> Iterator[str]:
    mistakes, trials = evaluation.mistakes(recipe), evaluation.trials[recipe]
    yield _tag("p", f"Wrong answers: {len(mistakes)} of {len(trials.files)}.")
    if 0 < len(evaluation.voices) <= MOST_VOICES:
        truth, answer = trials.target.argmax(axis=1), trials.scores.argmax(axis=1)
        yield _matrix(confusions(truth, answer, len(evaluation.voices)), evaluation.voices)
    elif mistakes:
        counts = Counter((one.truth, one.answer) for one in mistakes).most_common(MOST_MISTAKES)
        rows = [(*pair, str(count)) for pair, count in counts]
        yield _table(("truth", "answer", "times"), rows, "The commonest confusions.")
    if mistakes:
        against = "the true voice's" if evaluation.voices else "the best threshold for these trials"
        yield _table(
            ("truth", "answer", "margin", "file"),
            [(m.truth, m.answer, f"{m.margin:.3g}", m.file) for m in mistakes[:MOST_MISTAKES]],
            f"The worst mistakes, by the distance of the score from {against}. "
            "Listen to these first: some may be wrongly labelled.",
        )


def _matrix(counts: np.ndarray, voices: Sequence[str]) -> str:
    """A table and not a picture, so that the browser draws names in any script."""
    head = "".join(f"<th>{_tag('span', name)}</th>" for name in voices)
    body = ""
    for true, (name, row) in enumerate(zip(voices, counts, strict=True)):
        body += f"<tr>{_tag('th', name)}"
        for answer, count in enumerate(row):
            shade = f"{plots.COLOURS[answer != true]}{round(160 * count / max(row.sum(), 1)):02x}"
            body += f'<td style="background:{shade}">{count or ""}</td>'
        body += "</tr>"
    return (
        _tag("p", "Confusions: a row for each true voice, a column for each answer.")
        + f'<div class="scroll"><table class="matrix"><thead><tr><th></th>{head}</tr></thead>'
        + f"<tbody>{body}</tbody></table></div>"
    )
