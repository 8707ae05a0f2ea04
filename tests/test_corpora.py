"""The loaders, on tiny folders in the makers' layouts."""

import numpy as np
import pytest
import soundfile

from sidlib.corpora import arabic_digits, emotify, librispeech, mir1k, ultrastar
from sidlib.errors import InputError
from sidlib.io.recordings import Recording


@pytest.fixture
def put(tmp_path, monkeypatch):
    monkeypatch.setenv("SIDLIB_DATA", str(tmp_path))

    def write(name, seconds=0.1, gains=(1.0,)):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        noise = np.random.default_rng(0).uniform(-0.5, 0.5, (round(16000 * seconds), len(gains)))
        soundfile.write(tmp_path / name, noise * gains, 16000)

    return write


@pytest.mark.parametrize(
    ("name", "load"),
    [
        ("mir1k", mir1k.clips),
        ("emotify", emotify.songs),
        ("ultrastar", ultrastar.songs),
        ("librispeech", librispeech.librispeech_29),
        ("arabic-digits", arabic_digits.words),
    ],
)
def test_a_missing_corpus_gives_its_command_and_folder(put, tmp_path, name, load):
    with pytest.raises(InputError) as caught:
        load()
    assert f"sidlib download {name}" in str(caught.value)
    assert str(tmp_path / name) in str(caught.value)


def test_mir1k_mixes_at_0_db_and_splits_by_song(put):
    for stem in ("amy_3_01", "amy_4_01", "amy_6_01", "tammy_1_01"):
        put(f"mir1k/MIR-1K/Wavfile/{stem}.wav", gains=(0.1, 0.8))
    clips = mir1k.mir1k_18()
    assert [(clip.group, clip.split) for clip in clips] == [("amy_3", "train"), ("amy_4", "test")]
    voice, music = mir1k.stems(clips[0])
    assert voice.std() > 5 * music.std()
    assert (clips[0].load() - voice).std() == pytest.approx(voice.std(), rel=0.01)


def test_librispeech_enrols_on_the_first_chapter_as_text(put):
    for reader, chapter in (("7", "99"), ("7", "100"), ("8", "5")):
        for i in range(2):
            put(f"librispeech/test-clean/{reader}/{chapter}/{reader}-{chapter}-000{i}.flac", 4.5)
    protocol = librispeech.librispeech_29()
    assert [[one[0].group for one in role] for role in protocol] == [["7-100"], ["7-99"], ["8-5"]]
    assert librispeech.tests(protocol.test[0]).shape == (2, 64000)


def test_ultrastar_counts_quarter_beats_after_the_gap(tmp_path):
    (tmp_path / "song.txt").write_text("#BPM:150,0\n#GAP:500\n: 0 4 1 La\n- 5\n* 10 2 1 la\nE\n")
    assert np.allclose(ultrastar.notes(Recording(tmp_path / "a.ogg")), [[0.5, 0.9], [1.5, 1.7]])
