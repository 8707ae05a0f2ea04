"""Results go to stdout, and everything else to stderr, each on a line of its own."""

import csv
import io
import json
import re
import sys
from collections.abc import Mapping


def _plain(value: object) -> str:
    """Spell out control codes: a name must not split a line or a column, or drive the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", lambda c: ascii(c[0])[1:-1], str(value))


def _clear_bar() -> None:
    if sys.stderr.isatty():
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def answer(*columns: object) -> None:
    """Print one result as tab-separated columns."""
    _clear_bar()
    print(*map(_plain, columns), sep="\t", flush=True)


def answer_csv(*cells: str | float) -> None:
    """Print one row of CSV, in which text stays text for a spreadsheet."""
    from sidlib.evaluation.tables import spreadsheet_text

    row = (
        spreadsheet_text(_plain(one)) if isinstance(one, str) else f"{one:z.3f}" for one in cells
    )
    csv.writer(line := io.StringIO(), lineterminator="").writerow(row)
    answer(line.getvalue())


def answer_json(result: Mapping[str, object]) -> None:
    """Print one result as a line of JSON."""
    _clear_bar()
    print(json.dumps(result), flush=True)


def complain(message: object) -> None:
    """Print one error or remark."""
    _clear_bar()
    print(f"sidlib: {_plain(message)}", file=sys.stderr, flush=True)
