"""Reading any file through FFmpeg, and telling a whole recording from a broken one."""

import os
import stat
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from itertools import chain, groupby
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer

from sidlib.errors import InputError
from sidlib.io.containers import CUT_SHORT, Part, PartReader, check_whole, parts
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
_EXACT_LENGTH = {"flac", "mov", "nistsphere"}  # the others may only estimate theirs
_AMR_BYTES = {  # of a frame of speech, by its type; the next type describes a pause in 6 bytes
    "amrnb": (13, 14, 16, 18, 20, 21, 27, 32),
    "amrwb": (18, 24, 33, 37, 41, 47, 51, 59, 61),
}
_AMR_FRAMES_PER_SECOND = 50


def decode(path: str | Path) -> Iterator[tuple[np.ndarray, int]]:
    """Yield a file's sound as (block, sample rate); a block is float32, (samples, channels).

    Every block has the first one's rate and channels. A fault that shows only at the end, such
    as truncation, raises `InputError` there.
    """
    with _opened(path) as (first, rest):
        expected = int(_seconds(first) // BLOCK_SECONDS) + 1
        blocks = _blocks(chain.from_iterable(map(_frames, chain([first], rest))))
        for block in progress(blocks, total=expected, title=Path(path).name):
            samples = block.to_ndarray().T
            if not (samples.min() > -MAX_SAMPLE and samples.max() < MAX_SAMPLE):
                raise InputError("holds NaN, infinite or impossibly large samples")
            yield samples, block.rate


def probe(path: str | Path) -> tuple[float, int, int]:
    """Check a file's header, and return its seconds (estimated; 0 if unknown), rate, channels."""
    with _opened(path) as (first, rest):
        sound = first.streams.audio[0].codec_context
        seconds, rate, channels = _seconds(first), sound.sample_rate, sound.layout.nb_channels
        return seconds + sum(map(_seconds, rest)), rate, channels


def check_file(path: str | Path) -> None:
    """Refuse at once, with no decoding, a file that is missing, empty, cut short or too large."""
    try:
        with _checked(path):
            pass
    except (InputError, OSError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', error)}") from None
    if os.path.getsize(path) > 1e8:  # hashing it for the cache would come first, and take long
        probe(path)


@contextmanager
def _opened(path: str | Path) -> Iterator[tuple[InputContainer, Iterator[InputContainer]]]:
    """Open a file's first part, and any others in turn. A fault in the block is put down to it."""
    head = b""
    try:
        with _checked(path) as data:
            head, found, size = data[:1024], parts(data), len(data)
        with closing(_containers(path, found, size)) as containers:
            yield next(containers), containers
    except (InputError, av.FFmpegError, OSError) as error:
        cause = str(error) if isinstance(error, InputError) else error.strerror
        if head.startswith(b"NIST_1A") and b"law,embedded-shorten" in head:
            cause = "shorten-compressed µ-law cannot be decoded; convert it with `sph2pipe -p`"
        elif isinstance(error, av.FFmpegError):
            cause = f"not audio, or damaged or truncated ({cause})"
        raise InputError(f"{path}: {cause}") from None


def _containers(path: str | Path, found: list[Part], size: int) -> Generator[InputContainer]:
    with open(path, "rb") as file:
        for part in found:
            source = f"file:{path}" if part == Part(range(size)) else PartReader(file, part)
            # No file may send FFmpeg to the network.
            options = {"protocol_whitelist": "file"} | part.options
            with av.open(
                source, "r", part.format, container_options=options, **_ANY_TAGS
            ) as opened:
                _check_header(opened)
                yield opened


@contextmanager
def _checked(path: str | Path) -> Iterator[mmap]:
    """The bytes of a file that is within the limit and as long as it says."""
    status = os.stat(path)
    size = status.st_size
    if not stat.S_ISREG(status.st_mode):
        raise InputError("is a folder or a device, not an audio file")
    if size == 0:
        raise InputError("the file is empty")
    if size > MAX_GIGABYTES * 1e9:
        raise InputError(f"is larger than the limit of {MAX_GIGABYTES} GB")
    with open(path, "rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as data:
        check_whole(data)
        yield data


def _check_header(container: InputContainer) -> None:
    if container.format.name in _PLAYLISTS:
        raise InputError("is a playlist, not an audio file")
    if not container.streams.audio:
        raise InputError("has no audio track")
    sound = container.streams.audio[0].codec_context
    if sound is None or not (rate := sound.sample_rate):
        raise InputError("not audio, or in a codec that FFmpeg does not know")
    if not MIN_RATE <= rate <= MAX_RATE:
        raise InputError(f"its rate of {rate} Hz is outside {MIN_RATE}-{MAX_RATE} Hz")
    if sound.layout.nb_channels > MAX_CHANNELS:
        raise InputError(f"has {sound.layout.nb_channels} channels; the limit is {MAX_CHANNELS}")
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
        stated_bytes = seconds * (container.streams.audio[0].codec_context.bit_rate or 0) / 8
        stated = stated_bytes > 1.02 * (container.size or 0)
    else:
        stated = kind in _EXACT_LENGTH or (kind == "matroska" and len(container.streams) == 1)
    return seconds if stated else 0.0


def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    """Decode the first audio track, stepping over a few bad packets."""
    stream, kind = container.streams.audio[0], container.format.name
    read = _amr_frames if stream.codec_context.name in _AMR_BYTES else av.Packet.decode
    seconds = clock = 0.0
    packets = bad = last_bad = 0
    last: av.Packet[Any] = av.Packet()
    for packet in container.demux(stream):
        if packet.size:
            packets, last = packets + 1, packet
        try:
            for frame in read(packet):
                assert isinstance(frame, av.AudioFrame)
                seconds, clock = seconds + frame.samples / frame.rate, frame.time or 0.0
                frame.pts = None
                yield frame
        except av.InvalidDataError:
            bad, last_bad = bad + 1, packets
    promised = _promised_seconds(container)
    broken_end = bad and last_bad == packets and kind != "mp3"
    short = max(seconds, clock) < 0.98 * promised - 0.2
    if short and kind == "flac":  # an excerpt that was copied out keeps the whole's header
        short = (last.pos or 0) + last.size != container.size or _crc16(bytes(last)) != 0
    elif kind == "voc":
        short = last.is_corrupt
    if short or (broken_end and not promised):
        raise InputError(CUT_SHORT)
    if bad > MAX_BAD_SHARE * packets:
        raise InputError(f"damaged or truncated: {bad} of its {packets} packets do not decode")


def _crc16(data: bytes) -> int:
    """FLAC's checksum, which is 0 over a whole frame."""
    crc = 0
    for byte in data:
        crc ^= byte << 8
        for _ in range(8):
            crc = crc << 1 ^ (0x18005 if crc & 0x8000 else 0)
    return crc


def _amr_frames(packet: av.Packet) -> Iterator[av.AudioFrame]:
    """Decode an AMR packet, with silence for the frames of a pause, which FFmpeg rejects."""
    sound, data = packet.stream.codec_context, bytes(packet)
    assert isinstance(sound, av.AudioCodecContext)
    sizes = _AMR_BYTES[sound.name]
    pauses = {len(sizes): 6, 14: 1, 15: 1}
    due = round((packet.duration or 0) * (packet.time_base or 0) * _AMR_FRAMES_PER_SECOND)
    while data or due > 0:
        kind = data[0] >> 3 & 15 if data else 15
        size = pauses.get(kind) or (sizes[kind] if kind < len(sizes) else len(data))
        if kind in pauses:
            zeros = np.zeros((1, sound.sample_rate // _AMR_FRAMES_PER_SECOND), np.float32)
            silence = av.AudioFrame.from_ndarray(zeros, format="fltp", layout="mono")
            silence.rate = sound.sample_rate
            yield silence
        else:
            yield from sound.decode(av.Packet(data[:size]))
        data, due = data[size:], due - 1


def _blocks(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """Gather frames into planar float blocks. Joined files and broadcasts change form midway."""
    if (first := next(frames, None)) is None:
        raise InputError("holds no audio")
    forms = groupby(chain([first], frames), lambda one: (one.rate, one.layout, one.format.name))
    samples = 0
    for _, run in forms:
        convert = av.AudioResampler("fltp", first.layout, first.rate, BLOCK_SECONDS * first.rate)
        for frame in chain(run, [None]):
            for block in convert.resample(frame):
                samples += block.samples
                _check_length(samples / first.rate)
                yield block
