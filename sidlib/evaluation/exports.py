"""Writing an evaluation's scores and its table to files."""

import csv
import os
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import permutations
from pathlib import Path
from typing import TextIO

import numpy as np

from sidlib.errors import InputError
from sidlib.evaluation import tables
from sidlib.evaluation.evaluation import LOWEST_SCORE, Evaluation
from sidlib.io.files import atomic, check_writable

COLUMNS = ("recipe", "fold", "test", "truth", "voice", "score", "named")
TABLES = (".tex", ".csv", ".md")
_UNWRITTEN = ("protocol", "person")
_BLOCK = 2**16  # rows held as text at once


def check_outputs(paths: Sequence[Path], inputs: Collection[Path], *, force: bool) -> None:
    """Refuse outputs that cannot be written, or that would replace an input or each other."""
    for path in paths:
        if path.exists() and any(os.path.exists(one) and path.samefile(one) for one in inputs):
            raise InputError(f"{path}: is an input of this evaluation; choose another name")
        check_writable(path, force=force)
    real = (unicodedata.normalize("NFC", os.path.realpath(path)).casefold() for path in paths)
    for (path, one), (_, other) in permutations(zip(paths, map(Path, real), strict=True), 2):
        if other.is_relative_to(one):
            raise InputError(f"{path}: is named for two outputs; give each a name of its own")


def check_table(path: Path) -> None:
    """Refuse a table whose name does not say its format."""
    if path.suffix.lower() not in TABLES:
        raise InputError(f"{path}: a table's name must end in one of {', '.join(TABLES)}")


@contextmanager
def output(evaluation: Evaluation, path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """Open a file that appears whole or not at all. It holds names, so a new one is private."""
    check_outputs([path := Path(path).expanduser()], evaluation.inputs, force=True)
    with (
        atomic(path, private=True) as scratch,
        open(scratch, "w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        yield file


def write_table(evaluation: Evaluation, path: str | os.PathLike[str]) -> None:
    """Write the table as LaTeX, CSV or Markdown, as `path` ends in .tex, .csv or .md."""
    check_table(Path(path))
    rows, suffix = evaluation.rows(), Path(path).suffix.lower()
    if suffix == ".csv":  # with no room for footnotes
        names = [name for systems in evaluation.figures.values() for name in systems]
        for row, name in zip(rows, names, strict=True):
            caveats = " ".join(evaluation.scores[name].caveats)
            row |= {"recipe": name, "role": evaluation.role, "caveats": caveats}
        text = tables.spreadsheet(rows)
    else:
        render = tables.latex if suffix == ".tex" else tables.markdown
        text = render(rows, list(evaluation.legend()))
    with output(evaluation, path) as file:
        file.write(text)


def write_scores(evaluation: Evaluation, path: str | os.PathLike[str]) -> None:
    """Write a CSV row for each trial of the recipes that were run, or else of the stored systems.

    The columns begin ``recipe,fold,test,truth,voice,score,named``.
    """
    run = {name: one for name, one in evaluation.scores.items() if name not in evaluation.stored}
    systems, labelled = run or evaluation.scores, evaluation.kind != "unlabelled"
    unwritten = {
        *_UNWRITTEN,
        *(() if evaluation.kind == "voices" else ("group", "best", "enrolled")),
    }
    others = [name for one in systems.values() for name in one.tests if name not in unwritten]
    header = list(dict.fromkeys([*COLUMNS, "target", "calibrated", *others]))
    with output(evaluation, path) as file:
        writer = csv.writer(file)
        writer.writerow(header)
        for name, scores in systems.items():
            tests = {key: _texts(column) for key, column in scores.tests.items()}
            tests["recipe"] = _texts(np.full(len(scores), name))
            trials = scores.trials | ({"target": scores.target} if labelled else {})
            voices, blank = _texts(scores.voices), np.full(len(scores), "")
            for start in range(0, len(scores.target), _BLOCK):
                block = {key: column[start : start + _BLOCK] for key, column in trials.items()}
                own = {key: _texts(block[key]) for key in block if key in header}
                own["voice"] = voices[block["voice"]]
                columns = (own.get(key, tests.get(key, blank)[block["row"]]) for key in header)
                writer.writerows(zip(*(column.tolist() for column in columns), strict=True))


def _texts(column: np.ndarray) -> np.ndarray:
    """A column's cells: text that stays text, numbers that stay numbers, and 1 or 0 for a flag."""
    if column.dtype.kind == "U":
        return np.array([tables.spreadsheet_text(text) for text in column.tolist()], object)
    if column.dtype.kind == "f":
        return np.maximum(column.astype(np.float32), LOWEST_SCORE).astype(str)
    return column.astype(int)
