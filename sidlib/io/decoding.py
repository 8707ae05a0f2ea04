"""Reading any file through FFmpeg, and telling a whole recording from a broken one."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer

from sidlib.errors import InputError
from sidlib.progress import progress

BLOCK_SECONDS = 10
MAX_HOURS = 24
MAX_GIGABYTES = 200
MAX_CHANNELS = 64
MIN_RATE, MAX_RATE = 1000, 768_000
MAX_SAMPLE = 1e12  # beyond this, energies overflow float32
MAX_BAD_SHARE = 0.05  # of the packets: tags and joins inside a stream look like a few bad ones

# Tags need not be UTF-8. PyAV 19 escapes such bytes itself; earlier ones must be asked to.
_ANY_TAGS: dict[str, Any] = (
    {"metadata_errors": "surrogateescape"} if int(av.__version__.split(".")[0]) < 19 else {}
)
_PLAYLISTS = {"concat", "dash", "hls"}
_EXACT_LENGTH = {"aiff", "flac", "mov", "nistsphere"}  # the others may only estimate theirs
_CUT_SHORT = "truncated: it ends before its header says; copy or download it again"


def decode(path: str | Path) -> Iterator[tuple[np.ndarray, int]]:
    """Yield a file's sound as (block, sample rate); a block is float32, (samples, channels).

    Every block has the first one's rate and channels. A fault that shows only at the end, such
    as truncation, raises `InputError` there.
    """
    with _opened(path) as container:
        expected = int(_seconds(container) // BLOCK_SECONDS) + 1
        blocks = _blocks(_frames(container))
        for block in progress(blocks, total=expected, title=Path(path).name):
            samples = block.to_ndarray().T
            if not (samples.min() > -MAX_SAMPLE and samples.max() < MAX_SAMPLE):
                raise InputError("holds NaN, infinite or impossibly large samples")
            yield samples, block.rate


def probe(path: str | Path) -> tuple[float, int, int]:
    """Check a file's header, and return its seconds (estimated; 0 if unknown), rate, channels."""
    with _opened(path) as container:
        stream = container.streams.audio[0]
        return _seconds(container), stream.rate, stream.channels


def tags(path: str | Path) -> dict[str, str]:
    """A file's tags, such as "artist", by lower-case name. Bytes that are not UTF-8 are dropped."""
    with _opened(path) as container:
        found = container.streams.audio[0].metadata | container.metadata
    return {key.lower(): text.encode(errors="ignore").decode() for key, text in found.items()}


def check_file(path: str | Path) -> None:
    """Refuse at once, with no decoding, a file that is missing, empty, cut short or too large."""
    try:
        _checked_head(path)
    except (InputError, OSError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', error)}") from None
    if os.path.getsize(path) > 1e8:  # hashing it for the cache would come first, and take long
        probe(path)


@contextmanager
def _opened(path: str | Path) -> Iterator[InputContainer]:
    """Open a local file within the limits. Any fault in the block is put down to this file."""
    head = b""
    try:
        head = _checked_head(path)
        options = {"protocol_whitelist": "file"}  # no file may send FFmpeg to the network
        with av.open(f"file:{path}", container_options=options, **_ANY_TAGS) as opened:
            _check_header(opened)
            yield opened
    except (InputError, av.FFmpegError, OSError) as error:
        cause = str(error) if isinstance(error, InputError) else error.strerror
        if head.startswith(b"NIST_1A") and b"law,embedded-shorten" in head:
            cause = "shorten-compressed µ-law cannot be decoded; convert it with `sph2pipe -p`"
        elif isinstance(error, av.FFmpegError):
            cause = f"not audio, or damaged or truncated ({cause})"
        raise InputError(f"{path}: {cause}") from None


def _checked_head(path: str | Path) -> bytes:
    """The first bytes. FFmpeg plays a WAV or Ogg file that is cut short without a word."""
    status = os.stat(path)
    size = status.st_size
    if not stat.S_ISREG(status.st_mode):
        raise InputError("is a folder or a device, not an audio file")
    if size == 0:
        raise InputError("the file is empty")
    if size > MAX_GIGABYTES * 1e9:
        raise InputError(f"is larger than the limit of {MAX_GIGABYTES} GB")
    with open(path, "rb") as file:
        head = file.read(1024)
        promised = 0
        if head.startswith(b"RIFF"):
            promised = int.from_bytes(head[4:8], "little")
            if any(abs(promised - mark) < 8192 for mark in (2**31, 2**32)):
                promised = 0  # written to a pipe, before the length was known
        elif head.startswith(b"RF64"):
            promised = int.from_bytes(head[20:28], "little")
        elif head.startswith(b"OggS"):
            file.seek(max(0, size - 2**16))
            page = b"OggS\0" + file.read().rpartition(b"OggS\0")[2].ljust(22, b"\xff")
            promised = size - len(page) + 27 + page[26] + sum(page[27 : 27 + page[26]])
    if promised > size + 64:  # some writers count their header twice
        raise InputError(_CUT_SHORT)
    return head


def _check_header(container: InputContainer) -> None:
    if container.format.name in _PLAYLISTS:
        raise InputError("is a playlist, not an audio file")
    if not container.streams.audio:
        raise InputError("has no audio track")
    stream = container.streams.audio[0]
    if stream.codec_context is None or not stream.rate:
        raise InputError("not audio, or in a codec that FFmpeg does not know")
    if not MIN_RATE <= stream.rate <= MAX_RATE:
        raise InputError(f"its rate of {stream.rate} Hz is outside {MIN_RATE}-{MAX_RATE} Hz")
    if stream.channels > MAX_CHANNELS:
        raise InputError(f"has {stream.channels} channels; the limit is {MAX_CHANNELS}")
    _check_length(_seconds(container))


def _check_length(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise InputError(f"is longer than the limit of {MAX_HOURS} hours; cut it into parts")


def _seconds(container: InputContainer) -> float:
    stream = container.streams.audio[0]
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return (container.duration or 0) / av.time_base


def _promised_seconds(container: InputContainer) -> float:
    """The length, if the header states it; 0 if FFmpeg has only estimated it."""
    kind, seconds = container.format.name.split(",")[0], _seconds(container)
    if kind == "mp3":  # an estimate is the size over the bit rate, so never exceeds the file
        stated_bytes = seconds * (container.streams.audio[0].bit_rate or 0) / 8
        stated = stated_bytes > 1.02 * (container.size or 0)
    else:
        stated = kind in _EXACT_LENGTH or (kind == "matroska" and len(container.streams) == 1)
    return seconds if stated else 0.0


def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    """Decode the first audio track, stepping over a few bad packets."""
    seconds = clock = 0.0
    packets = bad = last_bad = 0
    for packet in container.demux(container.streams.audio[0]):
        packets += packet.size > 0
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            bad, last_bad = bad + 1, packets
            continue
        for frame in frames:
            seconds, clock = seconds + frame.samples / frame.rate, frame.time or 0.0
            frame.pts = None
            yield frame
        _check_length(seconds)
    promised = _promised_seconds(container)
    broken_end = bad and last_bad == packets and container.format.name != "mp3"
    if max(seconds, clock) < 0.98 * promised - 0.2 or (broken_end and not promised):
        raise InputError(_CUT_SHORT)
    if bad > MAX_BAD_SHARE * packets:
        raise InputError(f"damaged or truncated: {bad} of its {packets} packets do not decode")
    if not seconds:
        raise InputError("holds no audio")


def _blocks(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """Gather frames into planar float blocks. Joined files and broadcasts change form midway."""
    first = next(frames)
    forms = groupby(chain([first], frames), lambda one: (one.rate, one.layout, one.format.name))
    for _, run in forms:
        convert = av.AudioResampler("fltp", first.layout, first.rate, BLOCK_SECONDS * first.rate)
        for frame in chain(run, [None]):
            yield from convert.resample(frame)
