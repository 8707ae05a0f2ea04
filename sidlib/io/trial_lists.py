"""Read a trial list: pairs of files, with or without whether each pair holds one voice."""

import os
import re
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from sidlib.errors import InputError
from sidlib.io.manifest import find_header
from sidlib.io.tables import (
    HEAD_LINES,
    locate,
    names_recording,
    peek,
    pieces,
    read_lines,
    read_rows,
)

_SEPARATORS = "\t,;| "
_LABELS = {
    **dict.fromkeys(("1", "target", "tgt", "true", "yes", "same"), True),
    **dict.fromkeys(("0", "nontarget", "non-target", "imp", "false", "no", "different"), False),
}
_EXPECTED = "expected 'label path1 path2', 'path1 path2 label' or 'path1 path2'; a label is 1 or 0"


@dataclass(frozen=True)
class Pair:
    """One line of a trial list: do ``enrolment`` and ``test`` hold the same voice?

    ``same`` is None throughout a list that has no labels.
    """

    same: bool | None
    enrolment: Path
    test: Path


def read_pairs(source: str | os.PathLike[str]) -> list[Pair]:
    """Read a trial list: two paths to a line, with a label before them, after them or nowhere.

    The label is ``1`` or ``target`` when both files hold one voice, else ``0`` or ``nontarget``.
    Paths are relative to the list; one that contains the separator goes in double quotes.
    """
    path = Path(source).expanduser().absolute()
    lines = read_lines(path)
    separator, first = _layout(lines[:HEAD_LINES], path)
    if first is None:
        raise InputError(f"{path}: no trials; {_EXPECTED}")
    titles = {tuple(_cells(line, separator)) for line in lines[:first]}
    lines = [_spaced(line, separator) for line in lines]
    pairs: list[Pair] = []
    find = cache(partial(locate, listing=path))  # a long list names each file many times
    for line, row in read_rows(lines, first, separator, path):
        cells, where = list(filter(None, row)), f"{path}, line {line}"
        if tuple(cells) in titles:  # repeated where two lists were joined
            continue
        if not (trial := _trial(cells)) or any("\n" in cell for cell in cells):
            raise InputError(f"{where}: {_EXPECTED}; found {lines[line - 1].strip()!r}")
        same, enrolment, test = trial
        if pairs and (same is None) != (pairs[0].same is None):
            has = "no label" if same is None else "a label"
            raise InputError(
                f"{where}: has {has}, unlike line {first + 1}; label all trials or none"
            )
        pairs.append(Pair(same, find(enrolment), find(test)))
    return pairs


def is_pair_list(source: str | os.PathLike[str]) -> bool:
    """Say whether ``source`` is meant as a trial list, rather than as a folder or a manifest."""
    path = Path(source).expanduser().absolute()
    if path.is_dir() or find_header(head := read_lines(path)[:HEAD_LINES]):
        return False
    rows = [row for line in head if (row := pieces(line, _SEPARATORS))]
    counts = [sum(names_recording(cell, path) for cell in row) for row in rows]
    if any(counts):  # a manifest with no header has one file to a line, and seldom 1 or 0 first
        listing = [row for row, count in zip(rows, counts, strict=True) if count]
        return max(counts) > 1 or all(_label(row[0]) is not None for row in listing)
    return any(len(cells := _cells(s, c)) == 3 and _trial(cells) for s in head for c in _SEPARATORS)


def _layout(head: list[str], path: Path) -> tuple[str, int | None]:
    """The separator, and the index of the first line that is a trial or a failed attempt at one."""

    def fit(separator: str) -> tuple[int, int]:
        trials = list(filter(None, (_trial(_cells(line, separator)) for line in head)))
        sound = sum(all(names_recording(cell, path) for cell in trial[1:]) for trial in trials)
        return sound, sum(trial[0] is not None for trial in trials)

    separator = max(_SEPARATORS, key=fit)
    rows = [_cells(line, separator) for line in head]
    files = [any(names_recording(cell, path) for cell in pieces(s, _SEPARATORS)) for s in head]
    label_last = any(len(row) == 3 and _label(row[2]) is not None for row in rows[-2:])
    for index, row in enumerate(rows):
        label = row[-1 if label_last else 0] if row else ""
        # Words such as "target" also head a column, so they tell only if no file is recognised.
        if files[index] or (len(row) < 4 and re.fullmatch(r"-?\d([.,]\d+)?", label)):
            return separator, index
        if not any(files) and _label(label) is not None:
            return separator, index
    return separator, None


def _spaced(line: str, separator: str) -> str:
    return line.replace("\t", " ") if separator == " " else line


def _cells(line: str, separator: str) -> list[str]:
    return list(filter(None, peek([_spaced(line, separator)], separator)))


def _label(cell: str) -> bool | None:
    return _LABELS.get(re.sub(r"[.,]0+$", "", cell.lower()))


def _trial(cells: list[str]) -> tuple[bool | None, str, str] | None:
    labels = [_label(cell) for cell in cells]
    match labels:
        case [None, None]:
            return None, cells[0], cells[1]
        case [bool(same), _, _]:
            return same, cells[1], cells[2]
        case [_, _, bool(same)]:
            return same, cells[0], cells[1]
    return None
