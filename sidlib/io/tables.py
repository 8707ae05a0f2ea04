"""Rows and cells of the text files in which users list their recordings."""

import csv
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from sidlib.errors import InputError

_SUFFIXES = """
    3gp aac ac3 aif aifc aiff amr ape asf au avi caf flac flv g722 m4a m4b m4v mka mkv mov mp2 mp3
    mp4 mpeg mpg mts nist oga ogg ogv opus rf64 shn sph w64 wav wave webm wma wmv wv wv1 wv2
"""
AUDIO_SUFFIXES = frozenset(f".{suffix}" for suffix in _SUFFIXES.split())
MAX_LIST_BYTES = 256 * 2**20
HEAD_LINES = 100  # how far down titles and blank lines may push the first row that counts

Row = tuple[int, list[str]]  # the number of its first line, and its cells


def read_lines(listing: Path) -> list[str]:
    """The lines of a list, each with its line break."""
    try:
        if listing.suffix.lower() in AUDIO_SUFFIXES or listing.stat().st_size > MAX_LIST_BYTES:
            raise InputError(
                f"{listing}: expected a folder of voices or a CSV file of up to 256 MB"
            )
        with open(listing, encoding="utf-8") as file:
            return [line.lstrip("\ufeff") for line in file]  # joined files have a mark each
    except OSError as error:
        raise InputError(f"{listing}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{listing}: not UTF-8 text; save it as 'CSV UTF-8'") from None


def read_rows(lines: Sequence[str], first: int, separator: str, listing: Path) -> Iterator[Row]:
    """Yield the filled rows from `lines[first]` on, and stop at a quote that is out of place."""
    reader = csv.reader(lines[first:], delimiter=separator, skipinitialspace=True)
    start, grammar = first, _grammar(separator)
    try:
        for row in reader:
            own = lines[start : first + reader.line_num]
            cells, text = [cell.strip() for cell in row], "".join(own)
            if '"' in text and not grammar.fullmatch(text):
                raise csv.Error(
                    "a quote is stray or unclosed (inside a quoted cell, write it twice)"
                )
            if len(own) > 1 and _swallows(own, cells, separator, listing):
                raise csv.Error(f"a quoted cell takes in the rows down to line {start + len(own)}")
            if any(cells):
                yield start + 1, cells
            start += len(own)
    except csv.Error as error:
        raise InputError(f"{listing}, line {start + 1}: {error}; check its quotes") from None


def peek(lines: Sequence[str], separator: str) -> list[str]:
    """The cells of the first row, unchecked, for telling how a list is laid out."""
    try:
        row = next(csv.reader(lines, delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []
    return [cell.strip() for cell in row]


def pieces(line: str, separators: str) -> list[str]:
    """The filled cells that a line would have if its quotes meant nothing."""
    cells = re.split(f"[{re.escape(separators)}]", line.replace('"', ""))
    return [cell.strip() for cell in cells if cell.strip()]


def locate(written: str, listing: Path) -> Path:
    """Find a listed file, whether the list was made on Windows, on macOS or here."""
    spellings = [written, written.replace("\\", "/")]
    spellings += [unicodedata.normalize(form, spellings[1]) for form in ("NFC", "NFD")]
    paths = (listing.parent / os.path.expanduser(spelling) for spelling in spellings)
    return next(filter(os.path.exists, paths), listing.parent / spellings[1])


def names_recording(cell: str, listing: Path) -> bool:
    """Say whether a cell has an audio suffix, or else is the path of a file beside the list."""
    if os.path.splitext(cell)[1].lower() in AUDIO_SUFFIXES:
        return True
    path = locate(cell, listing)
    return path != listing and os.path.isfile(path)


def _grammar(separator: str) -> re.Pattern[str]:
    """A row whose cells are each quoted whole, or else hold only paired quotes and inch marks."""
    between = re.escape(separator)
    padding = "" if separator == " " else " *+"
    plain = f'[^"\n{between}]'
    inside = rf'(?:"{plain}*+"|(?:(?<=\b\d)|(?<=\b\d\d))")'
    cell = f'{padding}(?:"(?:[^"]|"")*+"{padding}|{plain}++(?:{inside}{plain}*+)*+|)'
    return re.compile(rf"{cell}(?:{between}{cell})*+\s*")


def _swallows(lines: Sequence[str], cells: list[str], separator: str, listing: Path) -> bool:
    """Say whether a row of several lines lists more recordings when read line by line."""
    rows = [row for line in lines if len(row := pieces(line, separator)) > 1]
    listed = sum(any(names_recording(cell, listing) for cell in row) for row in rows)
    return listed > any(names_recording(cell, listing) for cell in cells if "\n" not in cell)
