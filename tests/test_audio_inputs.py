"""Arrays and rates as people pass them, and the files that `separate` writes."""

import os
import sys
from argparse import Namespace

import numpy as np
import pytest
import soundfile
from media import speech, write

from sidlib.cli import songs
from sidlib.errors import InputError
from sidlib.io.audio import load_audio, resample, valid_audio, valid_rate
from sidlib.recipes.vocals import vocal_segments
from sidlib.separation import separate

TAKE_ARRAYS = [valid_audio, separate, vocal_segments, lambda x: resample(x, sr=16000, to=8000)]
posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes or limits")


@pytest.mark.parametrize("sr", [0, -8000, np.nan, np.inf, 16000.5, "16000", None, True, 1j, 1e9])
def test_a_bad_rate(tmp_path, sr):
    path = write(tmp_path / "a.wav", speech())
    for function, sound in (load_audio, path), (separate, speech()), (vocal_segments, speech()):
        with pytest.raises(InputError, match="sample rate"):
            function(sound, sr)
    if sr not in (16000.5, 1e9):  # a change of speed needs no whole rate
        for rates in {"sr": sr, "to": 8000}, {"sr": 8000, "to": sr}:
            with pytest.raises(InputError, match="sample rate"):
                resample(speech(), **rates)


@pytest.mark.parametrize("sr", [8000, 8e3, np.int16(8000), np.float32(8000)])
def test_a_whole_rate_of_any_type(sr):
    assert repr(valid_rate(sr)) == "8000"


@pytest.mark.parametrize("function", TAKE_ARRAYS)
def test_a_list_is_as_good_as_an_array(function):
    x = speech(seconds=1.0)
    np.testing.assert_allclose(function(x.tolist()), function(x), atol=1e-5)


@pytest.mark.parametrize("function", TAKE_ARRAYS)
@pytest.mark.parametrize("sound", [[[0, 1], [0]], [1j] * 9, "a.wav", ["1", "2"], None, 0.5, {}])
def test_what_is_not_sound(function, sound):
    with pytest.raises(InputError, match="expected"):
        function(sound)


def run_separate(folder, out):
    song = write(folder / "song.wav", speech(seconds=1.0))
    options = Namespace(audio=[str(song)], out=out, force=True, method="learned", jobs=1)
    return songs.separate(options)


@pytest.mark.parametrize("name", ["José 歌", "Jos\udce9"], ids=["unicode", "undecodable"])
def test_stems_go_to_any_folder(tmp_path, monkeypatch, name):
    if "\udce9" in name and sys.platform != "linux":
        pytest.skip("only Linux allows a name that is not text")
    monkeypatch.setattr(songs, "answer", lambda *_: None)
    assert not run_separate(tmp_path, tmp_path / name)
    stems = [load_audio(path) for path in (tmp_path / name).iterdir()]
    assert sum(stems) == pytest.approx(speech(seconds=1.0), abs=1e-4)


@posix
def test_a_private_stem_stays_private(tmp_path, monkeypatch):
    old = write(tmp_path / "out" / "song.voice.wav", speech())
    old.chmod(0o600)
    modes, real = [], soundfile.SoundFile.write

    def watched(file, data):
        if isinstance(file.name, bytes):  # a stem, not the song
            modes.append(os.stat(os.path.dirname(file.name)).st_mode & 0o777)
        return real(file, data)

    monkeypatch.setattr(soundfile.SoundFile, "write", watched)
    assert not run_separate(tmp_path, old.parent)
    assert set(modes) == {0o700} and old.stat().st_mode & 0o777 == 0o600
    assert len(load_audio(old)) == 16000


@posix
def test_no_room_for_the_stems_names_them_and_leaves_nothing(tmp_path, monkeypatch):
    import resource

    complaints = []
    monkeypatch.setattr("sidlib.cli.batch.complain", complaints.append)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, limits[1]))
    try:
        assert run_separate(tmp_path, tmp_path / "out")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "song.voice.wav" in str(complaints[0]) and "disk full" in str(complaints[0])
    assert not list((tmp_path / "out").iterdir())
