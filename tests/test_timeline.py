"""identify --timeline, --csv and --plot; info, remove and rename; and the advice at training."""

import csv
import json
import re
import shutil
import subprocess
import sys
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
import soundfile
from media import VOICES, speech, write
from test_collection import run  # noqa: F401

import sidlib
from sidlib.cli import voices
from sidlib.corpora import starter
from sidlib.experiments.collection import outcomes
from sidlib.recipes import advice, timeline
from sidlib.recipes.timeline import Turn

# ruff: noqa: F811
FIXTURES = sorted(Path(__file__).with_name("fixtures").glob("*.sid"))
NAMES = ("=1+1", "_b $x$", 'c, "d"')


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    takes = starter.voices(VOICES[:3], takes=2)
    takes = [replace(one, label=NAMES[VOICES.index(one.label)]) for one in takes]
    sidlib.train(takes, "speaker", jobs=1).save(path := tmp_path_factory.mktemp("model") / "model")
    return path


@pytest.fixture
def model(trained, tmp_path):
    return Path(shutil.copy(trained, tmp_path))


@pytest.fixture(scope="module")
def duet(tmp_path_factory):
    audio = np.concatenate([speech(0, 8, 6.0), speech(2, 8, 6.0)])
    return write(tmp_path_factory.mktemp("duet") / "$a$.wav", audio)


def test_turns_have_the_files_own_times_and_silence_and_music_no_label(
    run, trained, tmp_path, monkeypatch
):
    monkeypatch.setattr(timeline, "BLOCK_SECONDS", 15)
    quiet, music = np.zeros(5 * 16000), starter.accompaniments()[0].load()[: 8 * 16000]
    a, b, stranger = (speech(voice, 8, 8.5) for voice in (0, 1, 3))
    path = write(
        tmp_path / "talk.wav", np.concatenate([quiet, a, b, music, stranger, 0.2 * a, quiet])
    )
    status, lines, errors = run("identify", trained, path, "--timeline")
    rows = [line.split("\t") for line in lines]
    assert (status, errors) == (0, [])
    assert [name for _, _, name in rows] == [NAMES[0], NAMES[1], "unknown", NAMES[0]]
    times = np.array([row[:2] for row in rows], float)
    assert np.allclose(times, [[5, 13.5], [13.5, 22], [30, 38.5], [38.5, 47]], atol=1)


def test_one_voice_is_one_turn_at_any_rate_and_silence_none(trained):
    model = sidlib.load_model(trained)
    audio = np.concatenate([speech(1, take, 9.0, sr=22050) for take in (7, 8)])
    (turn,) = found = model.timeline(audio, sr=22050)
    assert turn.label == NAMES[1] and turn.start < 1 and 17 < turn.end <= 18
    assert found.scores.shape == (len(found.steps), 3) and turn.score > found.threshold
    assert model.timeline(np.zeros(48000)).turns == []
    with pytest.raises(sidlib.InputError, match="too short"):
        model.timeline(np.zeros(100))


def test_timelines_of_several_files_and_in_every_form(run, trained, duet):
    plain = run("identify", trained, duet, "--timeline")[1]
    status, lines, errors = run("identify", trained, "gone.wav", duet, "--timeline")
    assert (status, len(errors)) == (1, 1) and lines == [f"{line}\t{duet}" for line in plain]
    turns = sidlib.load_model(trained).timeline(duet).turns
    lines = run("identify", trained, duet, "--timeline", "--json")[1]
    assert list(map(json.loads, lines)) == [{"path": str(duet), **one._asdict()} for one in turns]
    rows = list(csv.DictReader(run("identify", trained, duet, "--timeline", "--csv")[1]))
    assert [(row["answer"], float(row["end"])) for row in rows] == [
        ("'=1+1", turns[0].end),
        (NAMES[2], turns[1].end),
    ]


def test_csv_keeps_text_as_text_and_numbers_as_numbers(run, trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(Path("@a.wav"), speech(0, 9, 9.0)), write(Path("quiet.wav"), np.zeros(32000))
    named, quiet = csv.DictReader(run("identify", trained, "@a.wav", "quiet.wav", "--csv")[1])
    scores = sidlib.load_model(trained).identify("@a.wav").scores
    second, first = sorted(scores, key=scores.get)[-2:]
    assert (named["path"], named["answer"], named["best"]) == ("'@a.wav", "'=1+1", "'=1+1")
    assert (named["runner_up"], named["reason"]) == (second, "")
    assert float(named["margin"]) == pytest.approx(scores[first] - scores[second], abs=1e-3)
    assert quiet["answer"] == "unknown" and float(quiet["score"]) < 0 and quiet["reason"]


def test_a_plot_shows_names_as_typed_and_replaces_nothing(run, model, duet, tmp_path):
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        status, lines, errors = run("identify", model, duet, "--plot", plot := tmp_path / "p.svg")
    assert (status, errors) == (0, []) and lines == run("identify", model, duet)[1]
    texts = {one.text for one in ElementTree.parse(plot).iterfind(".//{*}text")}
    assert {*NAMES, duet.name, "threshold", "counted as voice"} <= texts
    model = model.rename(tmp_path / "model.png")
    before = plot.read_bytes(), model.read_bytes()
    for arguments, cause in (
        ([duet, "--plot", plot], "--force"),
        ([duet, duet, "--plot", plot, "--force"], "one file"),
        ([duet, "--plot", model, "--force"], "is an input"),
        ([duet, "--plot", tmp_path / "p.txt"], "must end in"),
    ):
        status, lines, (error,) = run("identify", model, *arguments)
        assert (status, lines) == (1, []) and cause in error
    assert before == (plot.read_bytes(), model.read_bytes())
    silence = write(tmp_path / "silence.wav", np.zeros(32000))
    assert run("identify", model, silence, "--timeline", "--plot", plot, "--force")[:2] == (0, [])
    assert plot.read_bytes() != before[0]


@pytest.mark.parametrize("seed", range(5))
def test_the_best_path_is_the_best_of_all_paths(seed):
    rng = np.random.default_rng(seed)
    gains, cost = rng.normal(size=(6, 3)), rng.uniform(0, 1.5)

    def earned(path):
        return gains[range(6), path].sum() - cost * np.count_nonzero(np.diff(path))

    assert tuple(timeline.best_path(gains, cost)) == max(product(range(3), repeat=6), key=earned)


def test_steps_cover_short_pauses_and_meet_in_their_middle():
    voiced, settings = (
        np.array([[1, 2.5], [3.5, 4], [9, 10.0]]),
        timeline.Settings(window=2, pause=2),
    )
    steps, windows = timeline.cut(voiced, settings)
    assert steps.tolist() == [[1, 2], [2, 3], [3, 4], [9, 10]]
    assert windows.tolist() == [[1, 2.5], [1.5, 3.5], [2.5, 4], [9, 10]]


def test_the_experiment_counts_every_second_once():
    turns = [Turn(1, 6, "a", 0), Turn(6, 9, None, 0), Turn(9, 13, None, 0), Turn(13, 15, "a", 0)]
    found = timeline.Timeline(turns, 15, ["a", "b"], 0, *[np.zeros(0)] * 3)
    table = outcomes([("a", 5), ("b", 5), ("stranger", 5)], found)
    assert table.tolist() == [[4, 0, 0, 1], [0, 1, 4, 0], [3, 2, 0, 0]]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory as Linux reports it")
def test_an_hour_full_of_voice_is_followed_within_a_gigabyte(tmp_path):
    sidlib.train(starter.songs(VOICES[:2], takes=2), jobs=1).save(tmp_path / "model")
    takes = [one.load(44100) for one in starter.songs(VOICES, takes=3)]
    with soundfile.SoundFile(tmp_path / "hour.wav", "w", 44100, 1) as file:
        for _ in range(30):
            file.write(np.resize(np.concatenate(takes), 120 * 44100))
    script = "import sidlib.cli as c; assert not c.main(); print(open('/proc/self/status').read())"
    command = [sys.executable, "-c", script, "identify", "model", "hour.wav", "--timeline"]
    command += ["--plot=hour.png", "--jobs=4"]
    text = subprocess.run(command, capture_output=True, text=True, check=True, cwd=tmp_path).stdout
    (tmp_path / "hour.wav").unlink()
    spans = np.array(re.findall(r"^([\d.]+)\t([\d.]+)\t", text, re.MULTILINE), float)
    print(peak := int(re.search(r"VmHWM:\s*(\d+) kB", text)[1]) * 1024)
    assert np.diff(spans).sum() > 3000 and peak < 1e9


def test_info_lists_the_voices(run, trained):
    status, lines, _ = run("info", trained)
    assert status == 0 and [line.split("\t")[0] for line in lines[1:]] == list(NAMES)
    found = json.loads(run("info", trained, "--json")[1][0])
    assert found == {"path": str(trained), **sidlib.load_model(trained).info()}
    own = found["voices"][NAMES[0]]
    seconds = sum(len(one.load()) for one in starter.voices(VOICES[:1], takes=2)) / 16000
    assert own["seconds"] == pytest.approx(seconds, abs=1) and 2 < own["voiced_seconds"] < seconds
    assert (found["recipe"], own["band"]) == ("speaker", "wide")


@pytest.mark.parametrize("recipe", ["speaker", "speaker-supervectors", "mfdwc"])
def test_a_removed_voice_leaves_the_file_as_if_it_had_never_been_there(run, recipe, tmp_path):
    takes = [replace(one, duration=5.0) for one in starter.voices(VOICES[:3], takes=2)]
    sidlib.train(takes, recipe, jobs=1).save(tmp_path / "removed")
    sidlib.train(takes[:2] + takes[4:], recipe, jobs=1).save(tmp_path / "never")
    assert run("remove", tmp_path / "removed", VOICES[1])[0] == 0
    with np.load(tmp_path / "removed") as removed, np.load(tmp_path / "never") as never:
        assert set(removed) == set(never)
        assert all(np.array_equal(removed[name], never[name]) for name in never)


def test_bad_changes_are_refused_and_lose_nothing(run, model):
    before = model.read_bytes()
    for arguments, cause in (
        (["remove", "nobody"], "not enrolled"),
        (["rename", "nobody", "x"], "not enrolled"),
        (["rename", NAMES[0], NAMES[1]], "already"),
        (["rename", NAMES[0], NAMES[1].upper()], "too like"),
        (["rename", NAMES[0], "Unknown"], "stranger"),
        (["rename", NAMES[0], " "], "needs a name"),
    ):
        status, _, (error,) = run(arguments[0], model, *arguments[1:])
        assert status == 1 and cause in error and model.read_bytes() == before
    assert run("remove", model.with_name("gone") / "model", "x")[0] == 1
    assert list(model.parent.iterdir()) == [model]


def test_a_rename_changes_no_score_and_may_change_only_case(run, model):
    before = sidlib.load_model(model).identify(speech(1, 9))
    assert run("rename", model, NAMES[1], "zoe")[0] == run("rename", model, "zoe", "Zoe")[0] == 0
    after = sidlib.load_model(model).identify(speech(1, 9))
    assert after.label == "Zoe" and list(after.scores.values()) == list(before.scores.values())


def test_changes_at_once_take_turns(model):
    changes = [Namespace(model=model, old=NAMES[n], new=str(n), name=NAMES[n]) for n in range(3)]
    with ThreadPoolExecutor(3) as pool:
        list(
            pool.map(lambda do, it: do(it), [voices.rename, voices.remove, voices.rename], changes)
        )
    assert sidlib.load_model(model).voices == ["0", "2"]


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_released_models_take_every_command(run, fixture, duet, tmp_path):
    model = shutil.copy(fixture, tmp_path)
    found = json.loads(run("info", model, "--json")[1][0])
    assert found["judge"].endswith("-supervectors") and list(found["voices"]) == list(VOICES[:3:2])
    assert run("rename", model, VOICES[0], "ada")[0] == 0
    plot = tmp_path / "plot.png"
    status, lines, _ = run("identify", model, duet, "--timeline", "--csv", "--plot", plot)
    assert status == 0 and [row["answer"] for row in csv.DictReader(lines)] == ["ada", VOICES[2]]
    assert plot.read_bytes().startswith(b"\x89PNG")
    if found["recipe"] != "dwt-svm":
        assert run("remove", model, VOICES[2])[0] == 0
        (row,) = csv.DictReader(run("identify", model, starter.voices()[9].path, "--csv")[1])
        assert (row["best"], row["runner_up"], row["margin"]) == ("ada", "", "")
    status, _, (error,) = run("remove", model, "ada")
    assert status == 1 and "needs at least" in error


def test_speech_songs_and_solo_singing_are_told_apart(tmp_path):
    over_music = [replace(one, mix=starter.accompaniments()[3]) for one in starter.singing()]
    bad = [sidlib.Recording(tmp_path / "gone.wav")]
    assert advice.kind_of(bad + starter.voices()) == advice.kind_of(starter.digits()) == "speech"
    assert advice.kind_of(starter.singing()) == advice.kind_of(over_music) == "song"
    assert advice.kind_of(starter.songs()) != "speech"  # the separator helps these
    assert advice.kind_of([*bad, sidlib.Recording(write(tmp_path / "0.wav", np.zeros(9)))]) == ""


@pytest.mark.parametrize(("recipe", "other"), [("singer", "speaker"), ("speaker", "singer")])
def test_training_names_the_other_recipe_and_goes_on(run, recipe, other, tmp_path):
    sounds = {"speaker": speech(0, 0, 8.0), "singer": starter.singing()[0].load()}
    for kind, audio in sounds.items():
        write(tmp_path / kind / "ada" / "1.wav", audio)
        out = tmp_path / f"{kind}.model"
        status, _, errors = run("train", tmp_path / kind, "--out", out, "--recipe", recipe)
        assert status == 0 and out.exists()
        assert [f"`{other}`" in line for line in errors] == [True] * (kind == other)
