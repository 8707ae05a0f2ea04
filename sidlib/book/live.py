"""Text whose numbers follow the computations of a reader's notebook.

Jupyter can update an output after its cell has run, so a paragraph may stand above the cell that
computes its numbers. Running a cell again withdraws the numbers from that cell and all later ones.
"""

import hashlib
import logging
import os
import re
from collections.abc import Mapping
from typing import Any

from IPython import get_ipython
from IPython.display import display

BUILD = "SIDLIB_BOOK_BUILD"  # an environment variable, which only the site's build sets
CELL = "cell-"  # a chapter's cell has this id, followed by its position
PENDING = "*(run to compute)*"

_values: dict[str, str] = {}
_positions: dict[str, int] = {}  # of the cell that gave each value
_paragraphs: set[str] = set()
_running = -1


def building() -> bool:
    """Whether this is the site's build, rather than a reader's own run."""
    return BUILD in os.environ


def escape(text: str) -> str:
    """Markdown that reads as `text`."""
    text = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)
    # Jupyter looks for maths after it has undone the escapes, but not across elements.
    return text if building() else text.replace("\\$", "<span>\\$</span>")


def fill(text: str, values: Mapping[str, str]) -> str:
    """Put each value in the place of its ``⟦key⟧``."""
    return re.sub("⟦(.+?)⟧", lambda m: escape(values[m[1]]) if m[1] in values else PENDING, text)


def _show(text: str, update: bool) -> None:
    name = hashlib.sha256(text.encode()).hexdigest()[:16]
    display({"text/markdown": fill(text, _values)}, raw=True, display_id=name, update=update)


def _refresh(keys: list[str]) -> None:
    for text in _paragraphs:
        if any(f"⟦{key}⟧" in text for key in keys):
            _show(text, update=True)


def paragraph(text: str) -> None:
    """Show Markdown with ``⟦key⟧`` for each computed value, and keep it up to date."""
    _paragraphs.add(text.strip())
    _show(text.strip(), update=False)


def record(key: str, value: str) -> None:
    """Give a value to the paragraphs that show it, and to those still to come."""
    _values[key], _positions[key] = value, _running
    _refresh([key])


def _before_cell(info: Any) -> None:
    global _running
    if position := re.fullmatch(rf"{CELL}(\d+)", info.cell_id or ""):
        _running = int(position[1])
        stale = [key for key in _values if _positions[key] >= _running]
        for key in stale:
            del _values[key]
        _refresh(stale)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


_NOTES = _Notes(logging.WARNING)


def watch() -> None:
    """Follow the cells that the reader runs from here on, and show sidlib's warnings as notes."""
    if shell := get_ipython():
        shell.events.register("pre_run_cell", _before_cell)
        if not building():  # in the build a warning goes to stderr, and so fails the chapter
            logging.getLogger("sidlib").addHandler(_NOTES)


def note(text: str) -> None:
    """Tell the reader something about this run, in plain text."""
    display({"text/markdown": f"> {escape(text)}", "text/plain": text}, raw=True)
