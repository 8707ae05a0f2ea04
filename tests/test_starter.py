import runpy
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from sidlib.book.paths import ROOT
from sidlib.corpora import starter
from sidlib.errors import InputError
from sidlib.io.recordings import Recording

TOOL = ROOT / "tools/make_starter.py"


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


def test_the_tool_aims_at_the_shipped_folder_and_writes_audio_that_loads(tmp_path):
    tool = runpy.run_path(str(TOOL))
    assert tool["OUT"] == starter.FOLDER.resolve()
    tool["write"](tmp_path / "a.opus", tool["read"](starter.digits()[0].path), 24)
    assert Recording(tmp_path / "a.opus").load().std() == pytest.approx(0.07, rel=0.1)


@pytest.mark.parametrize("unpacked", [False, True])
def test_the_tool_keeps_the_corpus_when_its_sources_are_missing(tmp_path, unpacked):
    copy, kept = tmp_path / "tools" / TOOL.name, tmp_path / "sidlib/corpora/starter_data"
    for folder in (copy.parent, kept):
        folder.mkdir(parents=True)
    copy.write_bytes(TOOL.read_bytes())
    for name in runpy.run_path(str(copy))["VERSIONS"] if unpacked else ():
        (tmp_path / name).mkdir()
    done = subprocess.run([sys.executable, copy, tmp_path], capture_output=True)
    assert done.returncode and kept.is_dir()
    assert (b"lacks asterisk" in done.stderr) != unpacked
