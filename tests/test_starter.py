from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from sidlib.corpora import starter
from sidlib.errors import InputError
from sidlib.io.recordings import Recording


def test_the_manifest_credits_every_file():
    rows = starter.manifest()
    assert set(rows) == set(starter.FOLDER.rglob("*.opus"))
    for row in rows.values():
        assert all(row.values())
        assert (starter.FOLDER / "licences" / f"{row['licence']}.txt").stat().st_size > 100


def test_voices_have_ten_takes_that_share_no_prompt():
    takes = starter.voices()
    assert list(Counter(r.label for r in takes).values()) == [10] * 17
    assert len({r.group for r in takes}) == len(takes)
    rows = [starter.manifest()[r.path] for r in takes if r.label in starter.PLAYABLE]
    prompts = [name for row in rows for name in row["originals"].split(" | ")]
    assert len(set(prompts)) == len(prompts)


def test_a_song_is_its_voice_plus_music_of_equal_energy():
    first, second, third = starter.songs(["asterisk-fr"], takes=3)
    assert first.group == second.group != third.group
    assert first.mix.path == second.mix.path != third.mix.path
    voice = replace(second, mix=None).load()
    assert np.std(second.load() - voice) == pytest.approx(np.std(voice), rel=0.01)


def test_only_cc_and_mit_audio_is_playable(tmp_path):
    assert {r.label for r in starter.songs() if starter.playable(r)} == set(starter.PLAYABLE)
    gpl = starter.voices(["tuxpaint-da"])[0]
    assert not starter.playable(replace(starter.song(), mix=gpl))
    assert not starter.playable(Recording(tmp_path / "mine.wav"))


def test_digits_carry_their_text():
    assert Counter(r.text for r in starter.digits()) == dict.fromkeys("0123456789", 4)


def test_an_unknown_voice_is_refused():
    with pytest.raises(InputError, match="nobody"):
        starter.voices(["nobody"])
