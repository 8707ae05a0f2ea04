"""List a user's recordings: a folder of voices, a CSV manifest or a list of trials."""

from __future__ import annotations

import csv
import io
import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from sidlib.errors import InputError
from sidlib.io.recordings import Recording

_SUFFIXES = """
    3gp aac ac3 aif aifc aiff amr ape asf au avi caf flac flv g722 m4a m4b m4v mka mkv mov mp2 mp3
    mp4 mpeg mpg mts nist oga ogg ogv opus rf64 shn sph w64 wav wave webm wma wmv wv wv1 wv2
"""
AUDIO_SUFFIXES = frozenset(f".{suffix}" for suffix in _SUFFIXES.split())
MAX_LIST_BYTES = 256 * 2**20

_COLUMNS = ("path", "label", "group", "text", "channel", "split")
_SIDES = {"a": 0, "l": 0, "left": 0, "b": 1, "r": 1, "right": 1}
_SPLITS = {
    **dict.fromkeys(("train", "training", "enrol", "enroll"), "train"),
    **dict.fromkeys(("dev", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing", "eval"), "test"),
}
_VERDICTS = {
    **dict.fromkeys(("1", "target", "true", "same"), True),
    **dict.fromkeys(("0", "nontarget", "non-target", "false", "different"), False),
}
_PAIR_EXPECTED = "expected 'label path1 path2' with a label of 1 or 0"
_HEAD_ROWS = 50  # how far down a title may push the first row that counts

Row = tuple[int, list[str]]  # line number, cells


@dataclass(frozen=True)
class Pair:
    """One line of a trial list: do ``enrolment`` and ``test`` hold the same voice?"""

    same: bool
    enrolment: Path
    test: Path


def read_source(source: str | os.PathLike[str]) -> list[Recording]:
    """List the labelled recordings of a folder or a CSV manifest, without opening them.

    Parameters
    ----------
    source
        A folder with one subfolder per voice, whose own subfolders are groups (albums, sittings);
        or a UTF-8 CSV file with the columns ``path``, ``label`` and optionally ``group``,
        ``text``, ``channel`` and ``split``. Paths are relative to the CSV file.

    Returns
    -------
    list of Recording
        In the order of the manifest, or sorted by path. A file with no group is its own group.
    """
    path = Path(source).expanduser().absolute()
    return list(_walk_voices(path)) if path.is_dir() else _read_manifest(path)


def read_pairs(source: str | os.PathLike[str]) -> list[Pair]:
    """Read a trial list, one ``label path1 path2`` to a line.

    The label is ``1`` or ``target`` when both files hold one voice, else ``0`` or ``nontarget``.
    Paths are relative to the list; one that contains the separator goes in double quotes.
    """
    path = Path(source).expanduser().absolute()
    rows = _table(path, _is_pair, "\t,; ")
    if not rows:
        raise InputError(f"{path}: {_PAIR_EXPECTED}")
    pairs = []
    for line, cells in rows:
        if not _is_pair(cells):
            raise InputError(f"{path}, line {line}: {_PAIR_EXPECTED}, found {' '.join(cells)!r}")
        verdict, enrolment, test = filter(None, cells)
        same = _VERDICTS[verdict.lower()]
        pairs.append(Pair(same, _locate(enrolment, path), _locate(test, path)))
    return pairs


def is_pair_list(source: str | os.PathLike[str]) -> bool:
    """Say whether ``source`` is a trial list, rather than a folder or a manifest."""
    path = Path(source).expanduser().absolute()
    if path.is_dir() or _table(path, _is_header, ",;\t|"):
        return False
    return bool(_table(path, _is_pair, "\t,; "))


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


def _table(path: Path, starts: Callable[[list[str]], bool], separators: str) -> list[Row]:
    """Return the filled rows from the first that ``starts`` accepts, under any separator."""
    try:
        if path.suffix.lower() in AUDIO_SUFFIXES or path.stat().st_size > MAX_LIST_BYTES:
            raise InputError(f"{path}: expected a folder of voices or a CSV file of up to 256 MB")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as 'CSV UTF-8'") from None
    for separator in separators:
        rows = _rows(text, separator, path)
        for _, row in zip(range(_HEAD_ROWS), rows, strict=False):
            if starts(row[1]):
                return [row, *rows]
    return []


def _rows(text: str, separator: str, path: Path) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}; check its quotes") from None


def _is_header(cells: list[str]) -> bool:
    return {"path", "label"} <= {cell.lower() for cell in cells}


def _is_pair(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return len(filled) == 3 and filled[0].lower() in _VERDICTS


def _locate(written: str, listing: Path) -> Path:
    """Find a listed file, whether the list was made on Windows, on macOS or here."""
    spellings = [written, written.replace("\\", "/")]
    spellings += [unicodedata.normalize(form, spellings[1]) for form in ("NFC", "NFD")]
    paths = (listing.parent / os.path.expanduser(spelling) for spelling in spellings)
    return next(filter(os.path.exists, paths), listing.parent / spellings[1])


def _read_manifest(path: Path) -> list[Recording]:
    rows = _table(path, _is_header, ",;\t|")
    if not rows:
        raise InputError(f"{path}: no header row with the columns 'path' and 'label'")
    header = [cell.lower() for cell in rows[0][1]]
    if twice := [name for name in _COLUMNS if header.count(name) > 1]:
        raise InputError(f"{path}, line {rows[0][0]}: two columns are named {twice[0]!r}")
    recordings = []
    spellings: dict[str, str] = {}
    for line, cells in rows[1:]:
        if _is_header(cells):  # repeated where two lists were joined
            header = [cell.lower() for cell in cells]
            continue
        try:
            if any(cells[len(header) :]):
                raise InputError("more cells than the header; put quotes round one with a comma")
            recording = _recording(dict(zip(header, cells, strict=False)), path)
            first = spellings.setdefault(name_key(recording.label), recording.label)
            if first != recording.label:
                raise InputError(f"label {recording.label!r} is {first!r} above; spell it one way")
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
        recordings.append(recording)
    if not recordings:
        raise InputError(f"{path}: no recordings below the header")
    return recordings


def _recording(row: dict[str, str], listing: Path) -> Recording:
    for name in ("path", "label"):
        if not row.get(name):
            raise InputError(f"the {name} is empty")
    if re.search(r"[\x00-\x1f]", row["path"] + row["label"]):
        raise InputError("the path or label holds a line break or control code; check its quotes")
    path = _locate(row["path"], listing)
    split = row.get("split", "").lower()
    if split and split not in _SPLITS:
        raise InputError(f"split is {row['split']!r}; expected train, dev or test")
    return Recording(
        path=path,
        label=clean_name(row["label"]),
        group=clean_name(row.get("group", "")).casefold() or os.path.relpath(path, listing.parent),
        text=clean_name(row.get("text", "")),
        channel=_channel(row.get("channel", "")),
        split=_SPLITS.get(split, ""),
    )


def _channel(cell: str) -> int | None:
    if not cell:
        return None
    if number := re.fullmatch(r"(\d+)([.,]0+)?", cell):  # a column with gaps is saved as 1.0
        return int(number[1])
    if cell.lower() not in _SIDES:
        raise InputError(f"channel is {cell!r}; expected left, right, A, B or a number from 0")
    return _SIDES[cell.lower()]
