"""List a user's recordings: a folder of voices or a CSV manifest."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from sidlib.errors import InputError
from sidlib.io.recordings import Recording
from sidlib.io.tables import (
    AUDIO_SUFFIXES,
    HEAD_LINES,
    locate,
    names_recording,
    peek,
    pieces,
    read_lines,
    read_rows,
)
from sidlib.io.times import TIME_COLUMNS, has_decimal_commas, stretch, time_column

_SEPARATORS = ",;\t|"
_COLUMNS = ("path", "label", "group", "text", "channel", "split", *TIME_COLUMNS)
_SIDES = {"a": 0, "l": 0, "left": 0, "b": 1, "r": 1, "right": 1}
_SPLITS = {
    **dict.fromkeys(("train", "training", "enrol", "enroll"), "train"),
    **dict.fromkeys(("dev", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing", "eval"), "test"),
}


def read_source(source: str | os.PathLike[str]) -> list[Recording]:
    """List the labelled recordings of a folder or a CSV manifest, without opening them.

    Parameters
    ----------
    source
        A folder with one subfolder per voice, whose own subfolders are groups (albums, sittings);
        or a UTF-8 CSV file with the columns ``path``, ``label`` and optionally ``group``,
        ``text``, ``channel``, ``split``, ``start`` and ``duration`` or ``end``. Paths are relative
        to the CSV file.

    Returns
    -------
    list of Recording
        In the order of the manifest, or sorted by path. A file with no group is its own group.
    """
    path = Path(source).expanduser().absolute()
    return list(_walk_voices(path)) if path.is_dir() else _read_manifest(path)


def find_header(lines: Sequence[str]) -> tuple[int, str] | None:
    """The index of a manifest's header among `lines`, and its separator; None if there is none."""
    for index, line in enumerate(lines[:HEAD_LINES]):
        for separator in _SEPARATORS:
            # A heading may hold a line break; a stray quote is for `read_rows` to report.
            if _is_header(peek(lines[index:HEAD_LINES], separator) + pieces(line, separator)):
                return index, separator
    return None


def find_audio(folder: Path) -> list[Path]:
    """List the audio and video files at any depth below ``folder``, leaving out stray files."""
    found, seen = [], set()
    for parent, folders, names in os.walk(folder, onerror=_unreadable, followlinks=True):
        real = os.path.realpath(parent)
        if real in seen:  # a link back to a folder that is already listed
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not _is_stray(name))
        found += [Path(parent, name) for name in names if not _is_stray(name)]
    return sorted(path for path in found if path.suffix.lower() in AUDIO_SUFFIXES)


def clean_name(name: str) -> str:
    """Give a voice's name one spelling, whichever system composed its accents and spaces."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def name_key(name: str) -> str:
    """What two names share if a reader would take them for one, such as `Ana` and `ANA`."""
    return clean_name(unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold()))


def _is_stray(name: str) -> bool:
    return name.startswith(".") or name in {"__MACOSX", "@eaDir", "$RECYCLE.BIN"}


def _unreadable(error: OSError) -> None:
    raise InputError(f"{error.filename}: {error.strerror}")


def _walk_voices(root: Path) -> Iterator[Recording]:
    paths = [path for path in find_audio(root) if path.parent != root]
    if not paths:
        raise InputError(
            f"{root}: no audio in any subfolder; make one subfolder per voice, "
            f"such as {root / 'alice' / 'song.mp3'}"
        )
    for path in paths:
        voice, group, *_ = path.relative_to(root).parts
        yield Recording(path=path, label=clean_name(voice), group=f"{voice}/{group}")


def _is_header(cells: list[str]) -> bool:
    return {"path", "label"} <= {cell.lower() for cell in cells}


def _read_manifest(path: Path) -> list[Recording]:
    rows = list(_named_rows(path))
    if not rows:
        raise InputError(f"{path}: no recordings below the header")
    times = (cell for _, row in rows for heading, cell in row.items() if time_column(heading))
    decimal_commas = has_decimal_commas(times)
    recordings = []
    spellings: dict[str, str] = {}
    for line, row in rows:
        try:
            recording = _recording(row, path, decimal_commas)
            first = spellings.setdefault(name_key(recording.label), recording.label)
            if first != recording.label:
                raise InputError(f"label {recording.label!r} is {first!r} above; spell it one way")
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
        recordings.append(recording)
    return recordings


def _named_rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the line number of each row below the header, and its cells by their headings."""
    lines = read_lines(path)
    if not (found := find_header(lines)):
        raise InputError(f"{path}: no header row with the columns 'path' and 'label'")
    first, separator = found
    for line, title in enumerate(lines[:first], 1):
        cells = pieces(title, separator)
        if len(cells) > 1 and any(names_recording(cell, path) for cell in cells):
            raise InputError(f"{path}, line {line}: a recording above the header; move it below")
    header: list[str] = []
    for line, cells in read_rows(lines, first, separator, path):
        if _is_header(cells) or not header:  # it is repeated where two lists were joined
            if not _is_header(cells) or any(names_recording(cell, path) for cell in cells):
                raise InputError(f"{path}, line {line}: the header holds a row; check its quotes")
            header = [cell.lower() for cell in cells]
            names = [(time_column(heading) or [heading])[0] for heading in header]
            if twice := [name for name in _COLUMNS if names.count(name) > 1]:
                raise InputError(f"{path}, line {line}: two columns are named {twice[0]!r}")
        elif any(cells[len(header) :]):
            raise InputError(
                f"{path}, line {line}: more cells than the header; quote one that has a comma"
            )
        else:
            yield line, dict(zip(header, cells, strict=False))


def _recording(row: dict[str, str], listing: Path, decimal_commas: bool) -> Recording:
    for name in ("path", "label"):
        if not row.get(name):
            raise InputError(f"the {name} is empty")
        if re.search(r"[\x00-\x1f]", row[name]):
            raise InputError(f"the {name} holds a line break or control code; check its quotes")
    path = locate(row["path"], listing)
    split = row.get("split", "").lower()
    if split and split not in _SPLITS:
        raise InputError(f"split is {row['split']!r}; expected train, dev or test")
    start, duration = stretch(row, decimal_commas=decimal_commas)
    return Recording(
        path=path,
        label=clean_name(row["label"]),
        group=clean_name(row.get("group", "")).casefold() or _own_group(path, listing),
        text=clean_name(row.get("text", "")),
        channel=_channel(row.get("channel", "")),
        split=_SPLITS.get(split, ""),
        start=start,
        duration=duration,
    )


def _own_group(path: Path, listing: Path) -> str:
    try:
        return os.path.relpath(path, listing.parent)
    except ValueError:  # on Windows, no relative path leads to another drive
        return os.path.normpath(path)


def _channel(cell: str) -> int | None:
    if not cell:
        return None
    if number := re.fullmatch(r"(\d+)([.,]0+)?", cell):  # a column with gaps is saved as 1.0
        return int(number[1])
    if cell.lower() not in _SIDES:
        raise InputError(f"channel is {cell!r}; expected left, right, A, B or a number from 0")
    return _SIDES[cell.lower()]
