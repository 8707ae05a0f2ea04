"""Making the files that users bring, from the starter corpus."""

from fractions import Fraction
from functools import cache

import av
import numpy as np
import soundfile

from sidlib.corpora import starter
from sidlib.io.audio import resample

VOICES = ("asterisk-en", "asterisk-fr", "asterisk-it", "asterisk-ru")


@cache
def speech(voice=0, take=0, seconds=4.0, sr=16000):
    """Real speech, with room for a codec's overshoot."""
    audio = starter.voices([VOICES[voice]])[take].load(16000)[: round(seconds * 16000)]
    return resample(audio * np.float32(0.5 / np.abs(audio).max()), sr=16000, to=sr)


def write(path, audio, sr=16000, **options):
    """Write through libsndfile, which shares no code with the decoder under test."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "wb") as file:
        soundfile.write(file, audio, sr, **{"format": "WAV"} | options)
    return path


def encode(path, audio, sr, codec, *, picture=None, options=None, codec_options=None):
    """Write mono audio through FFmpeg; `picture` is a codec for a cover or a video track."""
    with av.open(str(path), "w", container_options=options or {}) as container:
        sound = container.add_stream(codec, sr, codec_options, layout="mono") if codec else None
        if picture:
            video = container.add_stream(picture, 1, width=32, height=32)
            video.codec_context.pix_fmt = "yuvj420p" if picture == "mjpeg" else "yuv420p"
            if picture == "mjpeg":
                video.disposition = av.stream.Disposition.attached_pic
            still = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8), format="rgb24")
            container.mux(video.encode(still) + video.encode(None))
        if sound:
            frame = av.AudioFrame.from_ndarray(audio[None].copy(), format="fltp", layout="mono")
            frame.rate, frame.pts, frame.time_base = sr, 0, Fraction(1, sr)
            container.mux(sound.encode(frame) + sound.encode(None))
    return path


def voice_folder(root, voices=3, takes=3):
    """A folder with one subfolder per voice."""
    for voice in range(voices):
        for take in range(takes):
            write(root / VOICES[voice] / f"{take}.wav", speech(voice, take, 8.0))
    return root


def real_files(folder, voice=0, take=9):
    """One recording, in each of the forms that should make no difference."""
    x = speech(voice, take)
    at = {sr: speech(voice, take, sr=sr) for sr in (22050, 44100, 48000, 192000)}
    vbr = {"flags": "+qscale", "global_quality": "236"}
    return [
        write(folder / "plain.wav", x),
        write(folder / "UPPER.WAV", at[22050], 22050, subtype="PCM_24"),
        write(folder / "песня 歌 100%d: é.wav", at[192000], 192000, subtype="PCM_32"),
        write(folder / "eight-bit.wav", 1.9 * x, subtype="PCM_U8"),
        write(folder / "quiet.wav", 1e-5 * x, subtype="FLOAT"),
        write(folder / "loud.wav", 3e4 * x, subtype="DOUBLE"),
        write(folder / "silent-left.wav", np.c_[0 * x, x]),
        write(folder / "inverted.wav", np.c_[x, -x]),
        write(folder / "surround.wav", np.c_[x, x, x, 0 * x, -x, x, x, x], format="WAVEX"),
        write(folder / "long.wav", x, format="RF64"),
        write(folder / "a.sph", x, format="NIST"),
        write(folder / "sphere.wav", x, format="NIST"),
        write(folder / "a.flac", at[44100], 44100, format="FLAC"),
        write(folder / "a.ogg", at[44100], 44100, format="OGG"),
        encode(folder / "a.opus", at[48000], 48000, "libopus"),
        encode(folder / "a.m4a", at[44100], 44100, "aac"),
        encode(folder / "video.mp4", at[44100], 44100, "aac", picture="mpeg4"),
        encode(folder / "cover.mp3", at[44100], 44100, "libmp3lame", picture="mjpeg"),
        encode(
            folder / "headerless.mp3",
            *(at[44100], 44100, "libmp3lame"),
            options={"write_xing": "0"},
            codec_options=vbr,
        ),
    ]


def bad_files(folder):
    """Files that must be refused, each with a pattern for the cause."""
    x = speech()
    whole = write(folder / "whole.wav", x).read_bytes()
    contents = {"empty.wav": b"", "cut.wav": whole[: len(whole) // 2], "text.mp3": b"words\n" * 99}
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    write(folder / "nan.wav", np.r_[x, np.nan], subtype="FLOAT")
    write(folder / "blip.wav", x[:80])
    write(folder / "no-samples.wav", x[:0])
    encode(folder / "mute.mp4", None, 0, None, picture="mpeg4")
    causes = {
        "empty.wav": "empty",
        "cut.wav": "truncated",
        "text.mp3": "not audio",
        "nan.wav": "NaN",
        "blip.wav": "too short",
        "no-samples.wav": "no audio",
        "mute.mp4": "no audio track",
        "missing.wav": "No such file",
    }
    return {folder / name: cause for name, cause in causes.items()}
