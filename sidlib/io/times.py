"""The stretch of a file that a manifest's `start`, `duration` and `end` cells describe."""

import math
import re
from collections.abc import Iterable, Mapping

from sidlib.errors import InputError

TIME_COLUMNS = ("start", "duration", "end")
ROUNDING_SECONDS = 0.05  # by which `end` may differ from `start` plus `duration`

_UNITS = {
    **dict.fromkeys(("ms", "msec", "milliseconds"), 0.001),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("min", "mins", "minute", "minutes"), 60.0),
}
_UNIT = "|".join(_UNITS)
_HEADING = re.compile(rf"({'|'.join(TIME_COLUMNS)})[ _.-]?(?:time)?[ _.(\[-]*({_UNIT})?[)\]]?")
_NUMBER = re.compile(rf"\+?((?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?)\s*({_UNIT})?")
_CLOCK = re.compile(r"(?:(\d{1,4}):(?=[0-5]?\d:))?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)")
_THOUSANDS = re.compile(r"\+?[1-9]\d{0,2}([.,])\d{3}(?![\de])")


def time_column(heading: str) -> tuple[str, str] | None:
    """The column and unit that a heading such as `start`, `end_time` or `duration (ms)` names."""
    match = _HEADING.fullmatch(heading)
    return (match[1], match[2] or "s") if match else None


def has_decimal_commas(cells: Iterable[str]) -> bool:
    """Say whether any of the times has a comma that cannot be one between thousands."""
    return any("," in cell and not _THOUSANDS.match(cell) for cell in cells)


def stretch(row: Mapping[str, str], *, decimal_commas: bool) -> tuple[float, float | None]:
    """A row's start and duration in seconds. A duration of None runs to the end of the file."""
    times = {
        column[0]: _seconds(cell, *column, decimal_commas)
        for heading, cell in row.items()
        if cell and (column := time_column(heading))
    }
    start, duration = times.get("start", 0.0), times.get("duration")
    if duration == 0:
        raise InputError("the duration is 0; leave it empty to read to the end of the file")
    if (end := times.get("end")) is None:
        return start, duration
    if end <= start:
        raise InputError(f"the end, {end:g} s, is not after the start, {start:g} s")
    if duration and abs(start + duration - end) > ROUNDING_SECONDS:
        raise InputError(f"the end is {end:g} s, but start plus duration is {start + duration:g} s")
    return start, duration or round(end - start, 9)


def _seconds(cell: str, name: str, unit: str, decimal_commas: bool) -> float:
    if clock := _CLOCK.fullmatch(cell):
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
        return round(3600 * hours + 60 * minutes + seconds, 9)
    number = _NUMBER.fullmatch(cell.lower())
    if not number or not math.isfinite(value := float(number[1].replace(",", "."))):
        raise InputError(f"{name} is {cell!r}; expected seconds from 0, such as 83.5 or 1:23.5")
    if (mark := _THOUSANDS.match(number[1])) and mark[1] != ("," if decimal_commas else "."):
        whole = number[1].replace(mark[1], "")
        raise InputError(f"{name} is {cell!r}, which is ambiguous; write {whole} or {number[1]}0")
    return round(value * _UNITS[number[2] or unit], 9)
