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
from sidlib.evaluation import tables
from sidlib.evaluation.evaluation import Evaluation, remarks
from sidlib.evaluation.exports import output
from sidlib.metrics.classification import confusions
from sidlib.metrics.detection import det_curve
from sidlib.metrics.intervals import Interval

MOST_MISTAKES = 15
MOST_VOICES = 30  # beyond this a confusion matrix gives way to the commonest confusions
MOST_CURVES = 8
OPEN_ROWS = 20  # a longer list is folded away

_HEAD = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h1, h2, li, p { overflow-wrap: anywhere }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #8886 }
img { max-width: 100%; border-radius: 4px }
figure { margin: 1.5rem 0 }
figcaption, footer { font-size: .9rem; opacity: .8 }
.scroll { overflow-x: auto; margin: 1rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; min-width: 60% }
th, td { padding: .25rem .7rem; text-align: left; border-bottom: 1px solid #8884 }
td { white-space: nowrap }
td small { display: block; opacity: .75 }
.names td { white-space: normal; overflow-wrap: anywhere; min-width: 5em }
.names td:first-child { min-width: 8em }
.figures { font-size: .88rem }
.figures th, .figures td { padding: .25rem .4rem; vertical-align: top }
.figures td:first-child { white-space: normal; overflow-wrap: anywhere; min-width: 7em }
.figures tr > :first-child { position: sticky; left: 0; background: Canvas; z-index: 1 }
.headline { font-size: 1.15rem; font-weight: 600 }
summary { cursor: pointer }
.matrix { min-width: 0; font-size: .85rem }
.matrix td { text-align: center; padding: .25rem .5rem; border: 1px solid #8884 }
.matrix thead th { padding: .4rem .2rem; vertical-align: bottom; text-align: center }
.matrix thead span { writing-mode: vertical-rl }
footer { margin-top: 3rem }
</style>"""
_GUIDE = {
    "accuracy": "The forced choice: the share of tests whose top score is the true voice's. Every "
    "test is of an enrolled voice, and the answer “unknown” is not allowed.",
    "right": "With unknown and wrong, what identify answers for the same tests: the true name, "
    "“unknown”, or another name. The three add up to 100%.",
    "strangers named": "How often identify gives a name to a voice that is not enrolled. Voices "
    "become strangers by being left out, half at a time.",
    "EER": "The equal error rate: how often a claim is wrongly accepted, at the threshold where "
    "as many are wrongly rejected. Lower is better; guessing gives 50%.",
    "minDCF": "The lowest cost of errors when 1 claim in 100 is true: 0 is perfect, 1 is useless.",
    "points over": "Accuracy less that of the first recipe, on the same tests. A difference counts "
    "only if its interval leaves out 0.",
    "EER over": "The EER less that of the first recipe, on the same trials. Below 0 is better.",
}


def write_report(evaluation: Evaluation, path: str | os.PathLike[str]) -> None:
    """Write the verdict, table, intervals, DET curves, confusions and mistakes as one page."""
    with rc_context(plots.STYLE | {"svg.hashsalt": "sidlib", "text.parse_math": False}):
        page = "\n".join(_page(evaluation))
    with output(evaluation, path) as file:
        file.write(page)


def _page(evaluation: Evaluation) -> Iterator[str]:
    title = f"Evaluation of {evaluation.title}"
    yield f"{_HEAD}{_tag('title', title)}</head><body>{_tag('h1', title)}"
    yield _tag("p", evaluation.headline(), "headline")
    yield from _figures(evaluation)
    yield _intervals(evaluation)
    yield _det_curves(evaluation)
    if evaluation.files:
        yield _tag("h2", "The recordings")
        yield from _recordings(evaluation)
    for recipe in evaluation.scores:
        if recipe not in evaluation.stored:
            yield _tag("h2", f"Mistakes of {recipe}")
            yield from _mistakes(evaluation, recipe)
            yield from _strangers(evaluation, recipe)
    for heading, lines in (("Notes", evaluation.notes), ("Files left out", evaluation.errors)):
        if lines:
            yield _tag("h2", heading) + _list(lines)
    yield _tag(
        "footer",
        f"Made by sidlib {__version__}. Where each voice has its own microphone, room or album, "
        "these figures partly measure that, and new recordings will score worse.",
    )
    yield "</body></html>"


def _tag(name: str, text: str, style: str = "") -> str:
    """Users' text reaches the page through here alone."""
    opening = f'{name} class="{style}"' if style else name
    return f"<{opening}>{escape(text)}</{name}>"


def _list(lines: Iterable[str]) -> str:
    return f"<ul>{''.join(_tag('li', line) for line in lines)}</ul>"


def _cell(text: str, stacked: bool) -> str:
    """If `stacked`, an interval goes beneath its figure."""
    value, bracket, bounds = text.partition(" [")
    if not (stacked and bracket):
        return _tag("td", text)
    return f"<td>{escape(value)} {_tag('small', f'[{bounds}')}</td>"


def _table(rows: Sequence[Sequence[str]], caption: str = "", style: str = "names") -> str:
    """A table whose first row is its header."""
    head = "".join(_tag("th", cell) for cell in rows[0])
    body = "".join(
        f"<tr>{''.join(_cell(x, style == 'figures' and n > 0) for n, x in enumerate(row))}</tr>"
        for row in rows[1:]
    )
    table = (
        f'<div class="scroll"><table class="{style}">'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )
    if style == "names" and len(rows) > OPEN_ROWS + 1:
        return f"<details>{_tag('summary', caption)}{table}</details>"
    return (_tag("p", caption) if caption else "") + table


def _first(header: Sequence[str], rows: Sequence[Sequence[str]], caption: str) -> str:
    """A table of the first few rows, which says so if there are more."""
    if len(rows) > MOST_MISTAKES:
        caption += f" The list is cut: it shows the first {MOST_MISTAKES} of {len(rows)}."
    return _table([header, *rows[:MOST_MISTAKES]], caption) if rows else ""


def _figures(evaluation: Evaluation) -> Iterator[str]:
    for condition in evaluation.figures:
        if len(evaluation.figures) > 1:
            yield _tag("h3", f"Condition: {condition}")
        yield _table(tables.cells(evaluation.rows(condition)), style="figures")
    counts = {
        "Files left out": len(evaluation.errors),
        "Files with too little voice": sum(bool(one.too_little_for) for one in evaluation.files),
        "Voices never tested": len(evaluation.untested()),
    }
    listed = (f"{what} (listed below): {count}." for what, count in counts.items() if count)
    for lines in (evaluation.legend(), evaluation.explanations(), listed):
        if text := " ".join(lines):
            yield _tag("p", text)
    headings = tables.cells(evaluation.rows())[0]
    shown = (term for term in _GUIDE if any(heading.startswith(term) for heading in headings))
    yield _list(f"{term}: {_GUIDE[term]}" for term in shown)


def _figure(figure: Figure, caption: str) -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Type"]))
    source = "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()
    image = f'<img alt="{escape(caption)}" src="{source}">'
    return f"<figure>{image}{_tag('figcaption', caption)}</figure>"


def _intervals(evaluation: Evaluation) -> str:
    figures = next(iter(evaluation.figures.values()))
    labels = {"accuracy": "Accuracy (%)", "right": "Named rightly (%)", "EER": "EER (%)"}
    measures = [one for one in labels if any(one in row for row in figures.values())]
    figure = Figure(figsize=(7.5, 0.8 + 0.3 * len(figures)))
    axes = figure.subplots(1, len(measures), sharey=True, squeeze=False)[0]
    for ax, measure in zip(axes, measures, strict=True):
        found = {_short(name, n): row.get(measure) for n, (name, row) in enumerate(figures.items())}
        estimates = {k: x if isinstance(x, Interval) else [np.nan] * 3 for k, x in found.items()}
        plots.intervals(ax, estimates, xlabel=labels[measure], scale=100)
    return _figure(figure, f"Each recipe's figures{_where(evaluation)}, with their 95% intervals.")


def _short(name: str, number: int) -> str:
    """A label that fits in a picture, and that its font can draw."""
    plain = "".join(
        letter if " " <= letter < "\u0500" and letter.isprintable() else "?" for letter in name
    )
    return name if plain[:30] == name else f"{plain[:26]}… ({number + 1})"


def _where(evaluation: Evaluation) -> str:
    return f" on {next(iter(evaluation.figures))} tests" * (len(evaluation.figures) > 1)


def _det_curves(evaluation: Evaluation) -> str:
    figure = Figure(figsize=(6.5, 4))
    ax, labels = figure.subplots(), []
    for number, (name, scores) in enumerate(list(evaluation.main.items())[:MOST_CURVES]):
        targets, impostors = scores.sides()
        style = ("-", "--", "-.")[number % 3]
        plots.det_curve(ax, *det_curve(targets, impostors)[:2], linestyle=style)
        perfect = targets.min() > impostors.max()
        labels.append(_short(name, number) + "\n(no errors: off the chart)" * bool(perfect))
    ax.legend(ax.get_lines(), labels, loc="upper left", bbox_to_anchor=(1, 1))
    cut = f" Only the first {MOST_CURVES} recipes are drawn." * (len(evaluation.main) > MOST_CURVES)
    return _figure(
        figure,
        f"DET curves{_where(evaluation)}: the two kinds of error as the threshold moves. Lower "
        f"left is better. Where either rate is zero, a curve leaves the chart.{cut}",
    )


def _recordings(evaluation: Evaluation) -> Iterator[str]:
    files = evaluation.files
    narrow = [one for one in files if one.narrow]
    faint = [one for one in files if one.too_little_for]
    yield _tag(
        "p",
        f"Recordings: {len(files)}. Telephone-band: {len(narrow)}. With too little voice for "
        f"anybody to be named: {len(faint)}.",
    )
    if evaluation.kind == "voices":
        tested = set(next(iter(evaluation.main.values()))["test"].tolist())
        parts = files, [one for one in files if one.name in tested], narrow, faint
        counts = [Counter(one.voice for one in part) for part in parts]
        rows = [
            (name, str(total), str(counts[1][name] or "never"), *(str(c[name]) for c in counts[2:]))
            for name, total in sorted(counts[0].items())
        ]
        header = "voice", "files", "tested", "telephone band", "too little voice"
        yield _table([header, *rows], f"The files of each of the {len(rows)} voices.")
        yield _bands(evaluation)
    if faint:
        listed = [(one.name, ", ".join(one.too_little_for)) for one in faint]
        yield _table([("file", "according to"), *listed], "The files with too little voice.")
    if 0 < len(narrow) < len(files):
        yield _table([("file",), *((one.name,) for one in narrow)], "The telephone-band files.")


def _bands(evaluation: Evaluation) -> str:
    """Each recipe's figures on telephone-band tests and on the others, if there are both."""
    rows: list[tables.Row] = []
    for name, scores in evaluation.main.items():
        known = scores.where(enrolled=True)
        for narrow in (False, True) if 0 < known["narrow"].sum() < len(known) else ():
            own = known.where(narrow=narrow)
            about = {"recipe": name, "band": "telephone" if narrow else "wide"}
            rows.append({**about, "accuracy": own.accuracy(), "right": own.open_set().right})
    return _table(tables.cells(rows), "The tests of each band.", "figures") if rows else ""


def _mistakes(evaluation: Evaluation, recipe: str) -> Iterator[str]:
    mistakes, scores = evaluation.mistakes(recipe), evaluation.main[recipe]
    what, against = "answers", "the best threshold for these trials"
    if evaluation.kind == "voices":
        scores, what, against = scores.where(enrolled=True), "forced choices", "the true voice's"
    yield _tag("p", f"Wrong {what}{_where(evaluation)}: {len(mistakes)} of {len(scores)}.")
    if evaluation.kind == "voices" and mistakes:
        voices = scores.voices[np.unique(scores.trials["voice"])]
        if len(voices) <= MOST_VOICES:
            chosen = scores["best"] != ""
            truth, answer = (np.searchsorted(voices, scores[k][chosen]) for k in ("truth", "best"))
            yield _matrix(confusions(truth, answer, len(voices)), voices.tolist())
        else:
            counts = Counter((one.truth, one.answer) for one in mistakes).most_common()
            times = [(*pair, str(count)) for pair, count in counts]
            yield _first(("truth", "answer", "times"), times, "The commonest confusions.")
    rows: dict[str, Sequence[str]] = {}  # a repeat tests a file again
    for one in mistakes:
        rows.setdefault(one.file, (*one[:3], f"{one.margin:.3g}", one.remarks))
    yield _first(
        ("file", "truth", "answer", "margin", "remarks"),
        list(rows.values()),
        f"The worst mistakes, by the distance of the score from {against}. "
        "Listen to these first: some may be wrongly labelled.",
    )


def _strangers(evaluation: Evaluation, recipe: str) -> Iterator[str]:
    if scores := evaluation.strangers.get((next(iter(evaluation.figures)), recipe)):
        named = np.flatnonzero(scores["named"] != "")
        yield _tag("p", f"Strangers' tests that were given a name: {len(named)} of {len(scores)}.")
        rows = [
            (*(str(scores[key][i]) for key in ("test", "truth", "named")), remarks(scores, i))
            for i in named.tolist()
        ]
        yield _first(("file", "truth", "named", "remarks"), rows, "Whom they were taken for.")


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
        _tag("p", "Confusions: a row for each true voice, a column for each forced choice.")
        + f'<div class="scroll"><table class="matrix"><thead><tr><th></th>{head}</tr></thead>'
        + f"<tbody>{body}</tbody></table></div>"
    )
