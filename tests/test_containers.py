"""Files with stale, missing or unusual headers give exactly the sound that they hold."""

import os
import struct
from fractions import Fraction

import av
import numpy as np
import pytest
from media import encode, speech, write

from sidlib.errors import InputError
from sidlib.io.audio import load_audio
from sidlib.io.decoding import check_file, decode

KINDS = ["WAV", "RF64", "RIFX", "W64", "AIFF", "CAF", "AU"]
NOISE = np.random.default_rng(0).bytes(150_000)


def id3(body=NOISE):
    frame = b"APIC" + len(body).to_bytes(4) + bytes(2) + body
    return b"ID3\3\0\0" + bytes(len(frame) >> shift & 127 for shift in (21, 14, 7, 0)) + frame


def ape(body=NOISE):
    edge = b"APETAGEX" + struct.pack("<III", 2000, len(body) + 32, 1)
    return edge + b"\0\0\0\xa0" + bytes(8) + body + edge + b"\0\0\0\x80" + bytes(8)


def chunk(kind, name, body):
    if kind == "W64":
        return name + bytes(12) + struct.pack("<Q", 24 + len(body)) + body
    form = {"WAV": "<I", "RF64": "<I", "CAF": ">Q"}.get(kind, ">I")
    return name + struct.pack(form, len(body)) + body


def saved(folder, kind, seconds=4.0, **options):
    options |= {"format": "WAV", "endian": "BIG"} if kind == "RIFX" else {"format": kind}
    return write(folder / "a", speech()[: round(seconds * 16000)], **options).read_bytes()


def read(folder, data):
    (folder / "b").write_bytes(data)
    check_file(folder / "b")
    return load_audio(folder / "b")


def assert_is_the_speech(audio):
    np.testing.assert_allclose(audio, speech(), rtol=0, atol=2**-15)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("stated", [0, 1, 3.9])
@pytest.mark.parametrize("tag", [b"", b"TAG" + bytes(125), id3()], ids=["bare", "id3v1", "id3v2"])
def test_a_crashed_recording_is_read_whole(tmp_path, kind, stated, tag):
    whole = saved(tmp_path, kind)
    header = len(whole) - 2 * len(speech())
    stale = saved(tmp_path, kind, stated)[:header]
    assert_is_the_speech(read(tmp_path, stale + whole[header:] + tag))


@pytest.mark.parametrize("kind", KINDS)
def test_what_follows_the_sound_is_not_sound(tmp_path, kind):
    tails = [id3(), ape(), b"TAG" + bytes(125), bytes(9000), NOISE[:100]]
    if kind != "AU":
        own = chunk(kind, b"iXML", NOISE) + chunk(kind, b"Zq 9", NOISE[:5000])
        tails += [own, own + id3(), own + bytes(9000), chunk(kind, b"LIST", b"INFO" + bytes(2004))]
    for tail in tails:
        assert_is_the_speech(read(tmp_path, saved(tmp_path, kind) + tail))


@pytest.mark.parametrize(("kind", "padded"), [("WAV", True), ("WAV", False), ("AIFF", True)])
def test_a_chunk_after_an_odd_number_of_bytes(tmp_path, kind, padded):
    data = saved(tmp_path, kind, 16001 / 16000, subtype="PCM_24")
    plain = read(tmp_path, data)
    tagged = data[: len(data) - (not padded)] + chunk(kind, b"junk", NOISE)
    assert len(plain) == 16001 and np.array_equal(read(tmp_path, tagged), plain)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("share", [0.1, 0.5, 0.99])
def test_a_file_cut_short_is_refused_before_decoding(tmp_path, kind, share):
    data = saved(tmp_path, kind)
    (tmp_path / "cut").write_bytes(data[: int(share * len(data))])
    for reader in (check_file, load_audio):
        with pytest.raises(InputError, match="cut: truncated"):
            reader(tmp_path / "cut")


@pytest.mark.parametrize(
    ("name", "codec", "picture"),
    [
        ("a.mkv", "flac", "mpeg4"),
        ("a.flv", "aac", None),
        ("a.avi", "pcm_s16le", None),
        ("a.asf", "pcm_s16le", None),
        ("a.voc", "pcm_s16le", None),
    ],
)
def test_other_containers_cut_short(tmp_path, name, codec, picture):
    path = encode(tmp_path / name, speech(), 16000, codec, picture=picture)
    assert len(load_audio(path)) >= 63000
    os.truncate(path, path.stat().st_size // 2)
    with pytest.raises(InputError, match="truncated"):
        load_audio(path)


@pytest.mark.parametrize(
    "subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW"]
)
@pytest.mark.parametrize("channels", [1, 3])
def test_big_endian_wav_is_little_endian_wav(tmp_path, subtype, channels):
    sound = np.column_stack([speech(voice) for voice in range(channels)])
    ((big, rate),), ((little, _),) = (
        decode(write(tmp_path / endian, sound, 22050, subtype=subtype, endian=endian))
        for endian in ("BIG", "LITTLE")
    )
    assert rate == 22050 and np.array_equal(big, little)


def test_big_endian_wav_with_an_extensible_header(tmp_path):
    form = struct.pack(">HHIIHHHHIH", 0xFFFE, 1, 16000, 32000, 2, 16, 22, 16, 4, 1) + bytes(14)
    samples = np.round(speech() * 2**15).astype(">i2").tobytes()
    body = b"WAVE" + chunk("RIFX", b"fmt ", form) + chunk("RIFX", b"data", samples)
    assert_is_the_speech(read(tmp_path, chunk("RIFX", b"RIFX", body)))


class Pipe:
    data = b""

    def write(self, data):
        self.data += data


@pytest.mark.parametrize("kind", ["wav", "w64", "aiff", "caf", "au", "flac"])
def test_ffmpeg_writing_to_a_pipe(tmp_path, kind):
    codec = {"wav": "pcm_s16le", "w64": "pcm_s16le", "flac": "flac"}.get(kind, "pcm_s16be")
    with av.open(pipe := Pipe(), "w", kind) as container:
        stream = container.add_stream(codec, 16000, layout="mono")
        frame = av.AudioFrame.from_ndarray(speech()[None].copy(), format="fltp", layout="mono")
        frame.rate, frame.pts, frame.time_base = 16000, 0, Fraction(1, 16000)
        container.mux(stream.encode(frame) + stream.encode(None))
    assert_is_the_speech(read(tmp_path, pipe.data))


def test_sox_writing_to_a_pipe(tmp_path):
    aiff = bytearray(saved(tmp_path, "AIFF"))
    for name, skip, size in (
        (b"FORM", 4, 0x7F00002E),
        (b"COMM", 10, 0x7F000000),
        (b"SSND", 4, 0x7F000008),
    ):
        struct.pack_into(">I", aiff, aiff.index(name) + skip, size)
    assert_is_the_speech(read(tmp_path, aiff))
    for kind in ("W64", "CAF"):  # the header twice, the sound, and the header again
        whole, empty = saved(tmp_path, kind), saved(tmp_path, kind, 0)
        assert_is_the_speech(read(tmp_path, 2 * empty + whole[len(empty) :] + whole[: len(empty)]))


def test_a_flac_excerpt_under_the_header_of_the_whole(tmp_path):
    data = saved(tmp_path, "FLAC")
    whole = load_audio(tmp_path / "a")
    with av.open(str(tmp_path / "a")) as container:
        edge, samples = [(packet.pos, packet.pts) for packet in container.demux()][5]
    assert np.array_equal(read(tmp_path, data[:edge]), whole[:samples])
    for offset in (-1, 1, 3, 9, 500):
        with pytest.raises(InputError, match="truncated"):
            read(tmp_path, data[: edge + offset])


@pytest.mark.parametrize(("codec", "rates"), [("vorbis", (44100, 22050)), ("opus", (48000, 48000))])
@pytest.mark.parametrize("channels", [(1, 1), (1, 2), (2, 1)])
def test_chained_ogg(tmp_path, codec, rates, channels):
    links = b""
    for voice, (sr, count) in enumerate(zip(rates, channels, strict=True)):
        sound = np.tile(speech(voice, seconds=2.0, sr=sr)[:, None], count)
        links += write(tmp_path / "a", sound, sr, format="OGG", subtype=codec.upper()).read_bytes()
    for voice, half in enumerate(np.array_split(read(tmp_path, links), 2)):
        assert len(half) == 32000 and np.corrcoef(half, speech(voice, seconds=2.0))[0, 1] > 0.95


@pytest.mark.parametrize(
    ("before", "after"), [(id3(), b""), (b"", ape() + b"TAG" + bytes(125))], ids=["id3", "ape"]
)
def test_joined_mp3s_with_large_covers(tmp_path, before, after):
    paths = [encode(tmp_path / f"{v}.mp3", speech(v), 16000, "libmp3lame") for v in range(3)]
    joined = b"".join(before + path.read_bytes() + after for path in paths)
    assert np.array_equal(read(tmp_path, joined), np.concatenate([load_audio(p) for p in paths]))


@pytest.mark.parametrize(
    ("magic", "sr", "size", "pause"), [(b"#!AMR\n", 8000, 32, 8), (b"#!AMR-WB\n", 16000, 59, 9)]
)
@pytest.mark.parametrize("name", ["a.amr", "a.3gp"])
def test_amr_pauses_keep_their_length(tmp_path, magic, sr, size, pause, name):
    talk = b"".join(b"\x3c" + NOISE[at * size :][: size - 1] for at in range(50))
    quiet = 10 * (bytes([pause << 3 | 4]) + bytes(5) + 9 * b"\x7c")
    (tmp_path / "a.amr").write_bytes(magic + talk + quiet + talk + quiet)
    if name == "a.3gp":
        with av.open(str(tmp_path / "a.amr")) as amr, av.open(str(tmp_path / name), "w") as out:
            stream = out.add_stream_from_template(amr.streams.audio[0], opaque=True)
            for packet in amr.demux():
                if packet.size:
                    packet.stream = stream
                    out.mux(packet)
    seconds = load_audio(tmp_path / name, sr).reshape(6, sr)
    assert seconds.any(axis=1).tolist() == [True, False, False, True, False, False]
