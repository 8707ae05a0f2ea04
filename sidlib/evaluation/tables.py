"""Rows of figures as text for a terminal, and as LaTeX, Markdown or CSV."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from sidlib.metrics.intervals import Interval

Cell = str | float | Interval
Row = Mapping[str, Cell]
WIDTH = 100
LEADS = ("points over ", "EER over ")  # how the headings of paired differences begin
COARSE = ("accuracy", "right", "unknown", "wrong", "strangers named")  # side by side on a terminal

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "–": "--",
}


def percent(interval: Interval, *, lead: bool = False, places: int = 1) -> str:
    """Such as "92.1% [88.0, 95.3]". The bounds are rounded outwards, so they never meet."""
    scale, sign = 10**places, "+" * lead
    low = math.floor(round(100 * scale * interval.low, 6)) / scale
    high = math.ceil(round(100 * scale * interval.high, 6)) / scale
    value = f"{100 * interval.value:{sign}z.1f}{'' if lead else '%'}"
    return f"{value} [{low:{sign}z.{places}f}, {high:{sign}z.{places}f}]"


def _header(rows: Sequence[Row]) -> list[str]:
    """Every heading, in the order of the row that has the most."""
    return list(dict.fromkeys(name for row in sorted(rows, key=len, reverse=True) for name in row))


def cells(rows: Sequence[Row], coarse: Sequence[str] = ()) -> list[list[str]]:
    """The rows as text, header first. A figure that a row lacks is a dash."""

    def text(name: str, cell: Cell) -> str:
        if isinstance(cell, Interval):
            return percent(cell, lead=name.startswith(LEADS), places=int(name not in coarse))
        return cell if isinstance(cell, str) else f"{cell:.3f}"

    header = _header(rows)
    return [header, *([text(name, row.get(name, "–")) for name in header] for row in rows)]


def terminal(rows: Sequence[Row]) -> Iterator[str]:
    """Blocks of aligned columns that fit in `WIDTH`, each beginning with the first column."""
    header, *body = cells(rows, COARSE)
    header = [re.sub(r"(?<= over ).{25,}", "the first", name) for name in header]
    first, *columns = zip(header, *body, strict=True)
    blocks = [[first]]
    for column in columns:
        width = sum(max(map(len, one)) + 2 for one in [*blocks[-1], column]) - 2
        if len(blocks[-1]) > 1 and (width > WIDTH or column[0] == "EER"):
            blocks.append([first])
        blocks[-1].append(column)
    for block in blocks:
        widths = [max(map(len, column)) for column in block]
        lines = ("  ".join(map(str.ljust, row, widths)) for row in zip(*block, strict=True))
        yield "\n".join(line.rstrip() for line in lines)


def _one_line(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f]+", " ", text)


def latex(rows: Sequence[Row], notes: Sequence[str]) -> str:
    """A `tabular` that needs no package, with the notes beneath it."""

    def escape(text: str) -> str:
        escaped = "".join(_LATEX.get(character, character) for character in _one_line(text))
        guard = "{}" * escaped.lstrip().startswith(("[", "*"))  # or a row's end would take it in
        return guard + re.sub(r"(?<![^ \[])-(?=\d+\.\d)", "$-$", escaped)

    table = cells(rows)
    header, *body = (" & ".join(map(escape, row)) + r" \\" for row in table)
    count = len(table[0])
    feet = [rf"\multicolumn{{{count}}}{{l}}{{\footnotesize {escape(one)}}} \\" for one in notes]
    lines = [r"\hline", header, r"\hline", *body, r"\hline", *feet]
    return "\n".join([rf"\begin{{tabular}}{{{'l' * count}}}", *lines, r"\end{tabular}", ""])


def markdown(rows: Sequence[Row], notes: Sequence[str]) -> str:
    """A pipe table, with the notes beneath it."""

    def escape(text: str) -> str:
        return re.sub(r"[\\`*_<>|&~$#]|\](?=[(\[])", r"\\\g<0>", _one_line(text))

    header, *body = ([escape(cell) for cell in row] for row in cells(rows))
    lines = [f"| {' | '.join(row)} |" for row in (header, [":--"] * len(header), *body)]
    return "\n\n".join(["\n".join(lines), *map(escape, notes)]) + "\n"


def spreadsheet_text(text: str) -> str:
    """Text that no spreadsheet takes for a formula."""
    return f"'{text}" if re.match(r"\s*[-+=@]|[\t\r]", text) else text


def spreadsheet(rows: Sequence[Row]) -> str:
    """CSV, in which an interval is three columns of numbers, in per cent."""
    header = _header(rows)
    wide = {name for row in rows for name, cell in row.items() if isinstance(cell, Interval)}
    wide |= {name for name in header if name.startswith(LEADS)}

    def columns(name: str, cell: Cell) -> Iterable[str]:
        if isinstance(cell, Interval):
            return (f"{100 * number:z.4f}" for number in cell)
        if name in wide:  # words stand for a difference of nothing
            return "0" if cell else "", "", ""
        return [spreadsheet_text(cell) if isinstance(cell, str) else f"{cell:.4f}"]

    writer = csv.writer(text := io.StringIO())
    ends = {name: ("", " low", " high") if name in wide else ("",) for name in header}
    writer.writerow(name + end for name in header for end in ends[name])
    writer.writerows(
        [x for name in header for x in columns(name, row.get(name, ""))] for row in rows
    )
    return text.getvalue()
