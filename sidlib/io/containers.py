"""Where in a file its sound lies, for the cases in which FFmpeg goes wrong without a word.

FFmpeg plays many files that are cut short, stops where a stale header says, takes big-endian WAV
for little-endian, and trips over the joins of files that were chained together.
"""

import io
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from mmap import mmap
from typing import BinaryIO, Literal

from sidlib.errors import InputError

CUT_SHORT = "truncated: it ends before its header says; copy or download it again"
SLACK = 64  # bytes by which a size may overshoot: some writers count their header twice
STRAY = 1024  # so few unexplained bytes after the sound are padding
TAG_REACH = 2**22  # how far from its end a file of unknown length is searched for tags

_FROM_A_PIPE = (0x7F000000, 0x7FFF0000, 2**31, 2**32)  # sizes written before the length is known
_TAG = re.compile(
    rb"ID3[\2-\4]\0.[\0-\x7f]{4}[A-Z][A-Z0-9]{2}|APETAGEX\xd0\x07\0\0.{11}[\xa0\xe0]", re.S
)
_TRAILER = re.compile(
    rb"ID3[\2-\4]\0.[\0-\x7f]{4}[\0A-Z][\0A-Z0-9]{2}|APETAGEX|LYRICSBEGIN|TAG.{125}\Z"
    rb"|LIST....(?:INFO|adtl)|id3 ....ID3|ID3 ....ID3",
    re.S,
)
_RAW_FORMATS = {  # by WAV's code for the encoding, and bytes per sample
    **{(1, 1): "u8", (1, 2): "s16be", (1, 3): "s24be", (1, 4): "s32be"},
    **{(3, 4): "f32be", (3, 8): "f64be", (6, 1): "alaw", (7, 1): "mulaw"},
}


@dataclass(frozen=True)
class Part:
    """A file within a file: `header`, then the bytes of `span`; and how FFmpeg must open it."""

    span: range
    header: bytes = b""
    format: str | None = None
    options: dict[str, str] = field(default_factory=dict)


class PartReader(io.RawIOBase):
    """A `Part` of an open file, as a file."""

    def __init__(self, file: BinaryIO, part: Part) -> None:
        self.file, self.part, self.at = file, part, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self.at = max(0, offset + (0, self.at, len(self.part.header) + len(self.part.span))[whence])
        return self.at

    def read(self, size: int = -1) -> bytes:
        data = self.part.header[self.at : self.at + size]
        if not data and (span := self.part.span[self.at - len(self.part.header) :][:size]):
            self.file.seek(span.start)
            data = self.file.read(len(span))
        self.at += len(data)
        return data


@dataclass(frozen=True)
class _Layout:
    """A container of chunks, each of which is a name, a size and a body."""

    order: Literal["big", "little"]
    first: int  # where the first chunk begins
    name: int = 4  # bytes of a name
    width: int = 4  # bytes of a size
    counted: int = 0  # bytes of the name and size that the size includes
    align: int = 2

    def number(self, data: mmap, at: int, width: int = 0) -> int:
        return int.from_bytes(data[at : at + (width or self.width)], self.order)

    def chunks(self, data: mmap, at: int) -> Iterator[tuple[bytes, int, int]]:
        """Yield the name, the body's position and the body's size of each chunk from `at` on."""
        while (body := at + self.name + self.width) <= len(data):
            size = max(0, self.number(data, at + self.name) - self.counted)
            yield data[at : at + 4], body, size
            at = body + size
            if not any(data[at : at + -size % self.align]):  # some writers leave the padding out
                at += -size % self.align


_LAYOUTS = {
    b"RIFF": _Layout("little", 12),
    b"RF64": _Layout("little", 12),
    b"BW64": _Layout("little", 12),
    b"RIFX": _Layout("big", 12),
    b"FORM": _Layout("big", 12),
    b"riff": _Layout("little", 40, name=16, width=8, counted=24, align=8),
    b"caff": _Layout("big", 8, width=8, align=1),
    b".snd": _Layout("big", 0),
}


def check_whole(data: mmap) -> None:
    """Refuse a file that has fewer bytes than it says, at the cost of a few reads."""
    if data[:4] in _LAYOUTS:
        _chunked_part(data, 0)
    if _promised_bytes(data) > len(data) + SLACK:
        raise InputError(CUT_SHORT)


def parts(data: mmap) -> list[Part]:
    """The pieces to decode in turn. An ordinary file is one piece, with no header of ours."""
    if data[:4] == b"OggS":
        return _ogg_links(data)
    if re.match(rb"ID3|\xff[\xe0-\xff]", data[:3]):
        return _between_tags(data)
    found, at = [], 0
    while data[:4] in _LAYOUTS and data[at : at + 4] == data[:4]:
        part, at = _chunked_part(data, at)
        found += [part] if part.span else []
    if at and not found:
        raise InputError("holds no audio")
    return found or [Part(range(len(data)))]


def _unknown(size: int) -> bool:
    return size >= 2**55 or any(abs(size - mark) < 8192 for mark in _FROM_A_PIPE)


def _promised_bytes(data: mmap) -> float:
    """The size that an Ogg, AVI, Matroska, ASF or FLV file states; otherwise 0."""
    head, size = data[:4096], 0
    if head.startswith(b"OggS"):
        page = b"OggS\0" + data[-(2**16) :].rpartition(b"OggS\0")[2].ljust(22, b"\xff")
        return len(data) - len(page) + _page_bytes(page)
    if head.startswith(b"RIFF") and head[8:12] != b"WAVE":
        size = int.from_bytes(head[4:8], "little")
    elif found := re.match(rb"\x1aE\xdf\xa3.{,64}?\x18S\x80g\x01(.{7})", head, re.S):
        size = int.from_bytes(found[1])
    elif found := re.match(rb"0&\xb2u.*?\xa1\xdc\xab\x8c.{36}(.{8})", head, re.S):
        size = int.from_bytes(found[1], "little")
    elif found := re.match(rb"FLV.*?filesize\0(.{8})", head, re.S):
        size = struct.unpack(">d", found[1])[0]
    return 0 if _unknown(size) else size


def _page_bytes(page: bytes) -> int:
    return 27 + page[26] + sum(page[27 : 27 + page[26]])


def _ogg_links(data: mmap) -> list[Part]:
    """Split a chain wherever pages that begin a stream follow pages that do not."""
    starts, at, began = [0], 0, True
    while at >= 0 and len(page := data[at : at + 282]) > 26:
        if page[5] & 2 and not began:
            starts.append(at)
        began, at = bool(page[5] & 2), data.find(b"OggS\0", at + _page_bytes(page))
    return [Part(range(*ends)) for ends in zip(starts, [*starts[1:], len(data)], strict=True)]


def _between_tags(data: mmap) -> list[Part]:
    """Split joined MP3s at their tags, since the bytes of a cover can pass for frames."""
    spans, start, at = [], 0, 0
    while tag := _TAG.search(data, at):
        if tag[0].startswith(b"APE"):
            size = 32 + int.from_bytes(tag[0][12:16], "little")
        else:
            size = 10 + sum(byte << 7 * place for place, byte in enumerate(tag[0][9:5:-1]))
        if tag.start() > at:  # the tags that open the file stay with it
            spans.append(range(start, tag.start()))
        start, at = tag.start() + size if spans else 0, tag.start() + size
    rest = [*spans, range(start, len(data))]
    return [Part(s) for s in rest if not s.start or len(s) > STRAY or (s and data[s.start] == 255)]


def _chunked_part(data: mmap, base: int) -> tuple[Part, int]:
    """The WAV, AIFF, W64, CAF or AU file that begins at `base`, and where it ends."""
    magic = data[base : base + 4]
    layout, bodies = _LAYOUTS[magic], {}
    width, lead = layout.width, {b"FORM": 8, b"caff": 4}.get(magic, 0)  # bytes before the samples
    if magic == b".snd":
        start, size_at = base + max(24, layout.number(data, base + 4)), base + 8
    else:
        for name, start, _ in layout.chunks(data, base + layout.first):
            bodies[name] = start
            if name in (b"data", b"SSND", b"BODY") or not any(name):
                break
        if not bodies.keys() & {b"data", b"SSND", b"BODY"}:
            return Part(range(base, len(data))), len(data)  # FFmpeg must judge it
        size_at, width = (bodies[b"ds64"] + 8, 8) if b"ds64" in bodies else (start - width, width)
    stated = layout.number(data, size_at, width) - layout.counted
    end = start + max(lead, stated)
    if end > len(data) + SLACK and not _unknown(stated):
        outer = layout.number(data, base + layout.name)
        if magic != b"RIFF" or abs(base + outer - len(data)) > SLACK:
            raise InputError(CUT_SHORT)
    after = None if _unknown(stated) and end != len(data) else _after_tags(data, layout, end)
    if after is None or (stated <= lead and not any(data[end : end + 8]) and end + 8 < len(data)):
        after, end = len(data), _start_of_tags(data, start, start + lead - base)
    sound = range(start, min(end, len(data)))
    if len(sound) <= lead:
        return Part(range(0)), after
    if magic == b"RIFX":
        return _big_endian_wav(data, bodies.get(b"fmt ", 0), sound), after
    if end == start + stated and (magic != b".snd" or end >= after):
        return Part(range(base, after)), after
    header = bytearray(data[base:start])

    def correct(at: int, value: int, width: int) -> None:
        header[at - base : at - base + width] = min(value, 256**width - 1).to_bytes(
            width, layout.order
        )

    correct(size_at, len(sound) + layout.counted, width)
    if magic in (b"FORM", b"riff"):
        correct(base + layout.name, len(header) + len(sound) - (8 if lead else 0), width)
    if b"COMM" in bodies:
        if len(sound) >= 2**32:
            raise InputError("holds more than the 4 GB that AIFF can count; record it as WAV")
        correct(bodies[b"COMM"] + 2, 0, 4)  # the count of samples
    return Part(sound, bytes(header)), after


def _after_tags(data: mmap, layout: _Layout, end: int) -> int | None:
    """Where the file ends if only chunks, tags and padding follow `end`; None if sound does."""
    padding = data[end : end + layout.align - 1]
    at = end + len(padding) - len(padding.lstrip(b"\0"))
    for name, body, size in layout.chunks(data, at):
        at = body - layout.name - layout.width
        if name == data[:4]:
            return at
        if _TRAILER.match(data, at) and (name != b"LIST" or body + size > len(data)):
            return len(data)
        if not re.fullmatch(rb"[ -~]{4}|\xa9...|V\x62\xf7\xab|\xbc\x94\x5f\x92", name, re.S):
            break  # the last two names are those of W64's markers and tags
        if body + size > len(data) + SLACK:
            break
        at = body + size
    more = len(data) - at > STRAY and re.compile(rb"[^\0]").search(data, at)
    return None if more and not _TRAILER.match(data, more.start()) else len(data)


def _start_of_tags(data: mmap, start: int, header: int) -> int:
    """Where sound of unknown length ends. libsndfile closes a pipe with its header again."""
    if len(data) - header >= start and data[-header : 4 - header] == data[:4]:
        return len(data) - header
    tag = _TRAILER.search(data, max(start, len(data) - TAG_REACH))
    return tag.start() if tag else len(data)


def _big_endian_wav(data: mmap, at: int, sound: range) -> Part:
    code, channels, rate, _, frame, *_, first, second = struct.unpack(
        ">HHIIHHHHIHH", data[at : at + 28].ljust(28, b"\0")
    )
    code = first or second if code == 0xFFFE else code
    if not (raw := _RAW_FORMATS.get((code, frame // max(1, channels)))):
        raise InputError("is big-endian WAV in a compressed form; convert it with `sox`")
    options = {"sample_rate": str(rate), "ch_layout": f"{channels} channels"}
    return Part(sound, format=raw, options=options)
