"""Every kind of file decodes to the sound that went in, and a broken one is refused by name."""

import os
import re

import numpy as np
import pytest
from media import bad_files, encode, real_files, speech, write
from scipy.signal import correlate

from sidlib.errors import InputError
from sidlib.io import decoding
from sidlib.io.audio import load_audio

MAKERS = {
    "wav": lambda path: write(path, speech()),
    "rf64": lambda path: write(path, speech(), format="RF64"),
    "flac": lambda path: write(path, speech(), format="FLAC"),
    "ogg": lambda path: write(path, speech(), format="OGG"),
    "sph": lambda path: write(path, speech(), format="NIST"),
    "aiff": lambda path: write(path, speech(), format="AIFF"),
    "mp3": lambda path: encode(path, speech(), 16000, "libmp3lame"),
    "opus": lambda path: encode(path, speech(), 16000, "libopus"),
    "mka": lambda path: encode(path, speech(), 16000, "flac"),
    "m4a": lambda path: encode(path, speech(), 16000, "aac"),
    "mp4": lambda path: encode(path, speech(), 16000, "aac", options={"movflags": "faststart"}),
}


def test_every_form_decodes_to_the_same_sound(tmp_path):
    x = speech(0, 9)
    for path in real_files(tmp_path):
        y = load_audio(path)
        assert y.dtype == np.float32 and y.shape == pytest.approx(x.shape, abs=1600), path
        assert correlate(x, y).max() > 0.98 * np.linalg.norm(x) * np.linalg.norm(y), path


def test_a_headerless_vbr_mp3_is_read_past_its_estimated_length(tmp_path):
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, 2 * 16000).astype(np.float32)
    audio = np.r_[noise, np.zeros(18 * 16000, np.float32)]
    path = encode(
        *(tmp_path / "a.mp3", audio, 16000, "libmp3lame"),
        options={"write_xing": "0"},
        codec_options={"flags": "+qscale", "global_quality": "118"},
    )
    assert decoding.probe(path)[0] < 15
    assert len(load_audio(path)) / 16000 == pytest.approx(20, abs=0.2)


def test_a_telephone_call_gives_either_side(tmp_path):
    sides = np.c_[speech(0, sr=8000), speech(1, sr=8000)]
    path = write(tmp_path / "call.sph", sides, 8000, format="NIST", subtype="ULAW")
    for channel in (0, 1):
        assert load_audio(path, 8000, channel=channel) == pytest.approx(sides[:, channel], abs=0.02)
    with pytest.raises(InputError, match=r"call\.sph: has no channel 2; it has 2, counted from 0"):
        load_audio(path, channel=2)


def test_joined_mp3s_with_different_rates_and_a_trailing_tag(tmp_path):
    first = encode(tmp_path / "1.mp3", speech(), 16000, "libmp3lame")
    second = encode(tmp_path / "2.mp3", speech(sr=44100), 44100, "libmp3lame")
    tag = b"APETAGEX" + np.random.default_rng(0).bytes(2000)
    (tmp_path / "both.mp3").write_bytes(first.read_bytes() + second.read_bytes() + tag)
    assert len(load_audio(tmp_path / "both.mp3")) / 16000 == pytest.approx(8, abs=0.3)


def test_a_wav_from_a_pipe_with_a_latin_1_tag_is_whole(tmp_path):
    data = write(tmp_path / "a.wav", speech()).read_bytes()
    tag = b"LIST\x12\0\0\0INFOINAM\x06\0\0\0caf\xe9\0\0"
    unknown = b"\xff" * 4
    (tmp_path / "b.wav").write_bytes(
        b"RIFF" + unknown + data[8:36] + tag + b"data" + unknown + data[44:]
    )
    assert np.array_equal(load_audio(tmp_path / "b.wav"), load_audio(tmp_path / "a.wav"))


@pytest.mark.parametrize("kind", MAKERS)
@pytest.mark.parametrize("share", [0.5, 0.8])
def test_a_truncated_file_is_refused(tmp_path, kind, share):
    path = MAKERS[kind](tmp_path / f"a.{kind}")
    assert len(load_audio(path)) >= 63000
    os.truncate(path, int(share * path.stat().st_size))
    with pytest.raises(InputError, match=rf"a\.{kind}: .*truncated"):
        load_audio(path)


@pytest.mark.parametrize("kind", MAKERS)
def test_random_damage_gives_finite_audio_or_a_clear_error(tmp_path, kind):
    path, rng = MAKERS[kind](tmp_path / f"a.{kind}"), np.random.default_rng(0)
    whole = np.fromfile(path, np.uint8)
    for reach in (100, 100, 2000, len(whole)):
        damaged = whole.copy()
        damaged[rng.integers(reach, size=4)] = rng.integers(256, size=4)
        damaged.tofile(path)
        try:
            assert np.isfinite(load_audio(path)).all()
        except InputError as error:
            assert str(error).startswith(f"{path}: ")


def test_bad_files_are_named_with_their_cause(tmp_path):
    causes = bad_files(tmp_path) | {tmp_path: "is a folder"}
    del causes[tmp_path / "blip.wav"]  # sound enough to load; the commands refuse it
    for path, cause in causes.items():
        with pytest.raises(InputError, match=f"^{re.escape(str(path))}: .*{cause}"):
            load_audio(path)


def test_a_playlist_is_not_followed(tmp_path):
    write(tmp_path / "a.wav", speech())
    (tmp_path / "list.mp3").write_text("ffconcat version 1.0\nfile a.wav\n")
    with pytest.raises(InputError, match="is a playlist"):
        load_audio(tmp_path / "list.mp3")


def test_shortened_mu_law_says_how_to_convert_it(tmp_path):
    header = (
        "NIST_1A\n   1024\nchannel_count -i 1\nsample_count -i 8000\nsample_rate -i 8000\n"
        "sample_n_bytes -i 1\nsample_coding -s27 ulaw,embedded-shorten-v2.00\nend_head\n"
    )
    (tmp_path / "a.sph").write_bytes(header.encode().ljust(1024) + b"ajkg\x02" + bytes(2000))
    with pytest.raises(InputError, match="sph2pipe"):
        load_audio(tmp_path / "a.sph")


def test_limits_are_applied_before_decoding(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "_frames", lambda _: pytest.fail("decoding began"))
    day = bytearray(write(tmp_path / "day.flac", speech(), format="FLAC").read_bytes())
    day[22:26] = (25 * 3600 * 16000).to_bytes(4, "big")  # the header's count of samples
    (tmp_path / "day.flac").write_bytes(day)
    write(tmp_path / "slow.wav", speech(), 100)
    write(tmp_path / "wide.wav", np.zeros((100, 65)))
    for name, cause in {"day.flac": "24 hours", "slow.wav": "100 Hz", "wide.wav": "65 ch"}.items():
        with pytest.raises(InputError, match=cause):
            load_audio(tmp_path / name)
    monkeypatch.setattr(decoding, "MAX_GIGABYTES", 1e-4)
    with pytest.raises(InputError, match="larger than the limit"):
        load_audio(write(tmp_path / "large.wav", speech()))
