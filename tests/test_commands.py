"""The commands, as a user meets them."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from media import VOICES, bad_files, real_files, speech, voice_folder, write

import sidlib
from sidlib import experiments
from sidlib.cli import main, songs
from sidlib.cli.arguments import parser
from sidlib.corpora import starter
from sidlib.separation import METHODS
from sidlib.training import TRAINERS

KEYS = ["path", "label", "scores", "best", "score", "threshold", "reason"]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Three voices in `voices/`, and their model in `model`."""
    root = tmp_path_factory.mktemp("commands")
    source = voice_folder(root / "voices")
    for stray in (".DS_Store", "._0.wav", "cover.jpg"):
        (source / VOICES[0] / stray).write_bytes(b"stray")
    assert main(["train", str(source), "--out", str(root / "model"), "--recipe", "speaker"]) == 0
    return root


@pytest.fixture
def run(capsys):
    """Run a command, and return its status and its lines of output and of errors."""

    def command(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return status, *(text.splitlines() for text in capsys.readouterr())

    return command


def assert_one_line_each(errors, causes):
    assert len(errors) == len(causes)
    for path, cause in causes.items():
        assert sum(bool(re.search(f"{path.name}: .*{cause}", line)) for line in errors) == 1


def test_every_form_of_a_recording_gets_its_label(run, home, tmp_path):
    files = real_files(tmp_path, voice=1)
    status, lines, errors = run("identify", home / "model", *files, "--json")
    answers = [json.loads(line) for line in lines]
    assert (status, errors) == (0, [])
    assert [(a["path"], a["label"]) for a in answers] == [(str(f), VOICES[1]) for f in files]
    assert all(list(a) == KEYS for a in answers)
    assert answers[0]["scores"] == sidlib.load_model(home / "model").identify(files[0]).scores


def test_silence_is_unknown_and_a_phone_call_gets_no_wrong_name(run, home, tmp_path):
    silence = write(tmp_path / "silence.wav", np.zeros(32000))
    calls = [
        write(tmp_path / f"{v}.wav", speech(v, 9, sr=8000), 8000, subtype="ULAW") for v in range(4)
    ]
    status, lines, _ = run("identify", home / "model", silence, *calls)
    labels = [line.split("\t")[1] for line in lines]
    assert status == 0 and labels[0] == labels[4] == "unknown"
    assert all(label in (voice, "unknown") for label, voice in zip(labels[1:], VOICES, strict=True))


@pytest.mark.parametrize("command", ["identify", "verify", "separate"])
def test_bad_files_get_a_line_each_and_the_rest_an_answer(run, home, tmp_path, command):
    causes, good = bad_files(tmp_path), write(tmp_path / "good.wav", speech(0, 9, 1.0))
    first = {
        "identify": [home / "model"],
        "verify": [home / "model", VOICES[0]],
        "separate": ["--out", tmp_path / "out"],
    }
    status, lines, errors = run(command, *first[command], *causes, good)
    assert status == 1 and [line.split("\t")[0] for line in lines] == [str(good)]
    assert_one_line_each(errors, causes)
    assert len(list(tmp_path.glob("out/*"))) == (2 if command == "separate" else 0)


@pytest.mark.skipif(sys.platform == "win32", reason="no such file names on Windows")
def test_a_name_cannot_break_a_line(run, home, tmp_path):
    good = write(tmp_path / "a\tb\n.wav", speech())
    _, lines, errors = run("identify", home / "model", good, tmp_path / "c\nd\x1b.wav")
    assert [line.count("\t") for line in lines] == [2]
    assert len(errors) == 1 and r"c\nd\x1b.wav" in errors[0]


def test_identify_prints_the_score_that_decides_at_the_rate_asked(run, home, tmp_path):
    clip = write(tmp_path / "own.wav", speech(0, 9))
    for rate, label in (("0.05", VOICES[0]), ("1e-30", "unknown")):
        command = ("identify", home / "model", clip, "--rate", rate)
        found = json.loads(run(*command, "--json")[1][0])
        assert run(*command)[1][0].split("\t")[1:] == [label, f"{found['score']:.2f}"]
        assert found["best"] == VOICES[0] and bool(found["reason"]) == (label == "unknown")
        assert (found["score"] > found["threshold"]) == (label != "unknown")


def test_verify(run, home, tmp_path):
    files = [write(tmp_path / "own.wav", speech(0, 9)), starter.singing()[0].path]
    status, lines, _ = run("verify", home / "model", VOICES[0], *files, "--json")
    own, other = map(json.loads, lines)
    assert (status, own["accepted"], other["accepted"]) == (0, True, False)
    assert own["score"] > other["score"] and other["reason"]
    _, (line,), _ = run("verify", home / "model", VOICES[0], files[0], "--rate=1e-15")
    assert line.split("\t")[1] == "reject"
    for arguments, cause in ((["nobody"], "not enrolled"), ([VOICES[0], "--text=a"], "words")):
        status, lines, (error,) = run("verify", home / "model", *arguments, files[0])
        assert (status, lines) == (1, []) and cause in error


def test_verify_checks_the_words_of_a_model_trained_with_text(run, tmp_path):
    digits = [one for one in starter.digits() if one.label in VOICES[:2]]
    rows = [f'"{one.path}";{one.label};{one.label[-2:]}{one.text}' for one in digits]
    (tmp_path / "list.csv").write_text("\n".join(["Path;Label;Text", *rows]), encoding="utf-8-sig")
    assert run("train", tmp_path / "list.csv", "--out", tmp_path / "m", "--recipe=mfdwc")[0] == 0
    said = write(tmp_path / "said.wav", np.concatenate([digits[n].load() for n in (7, 2, 5, 9)]))
    for text, verdict in (("en7 en2 en5 en9", "accept"), ("en1 en4 en6 en0", "reject")):
        _, (line,), _ = run("verify", tmp_path / "m", VOICES[0], said, "--text", text)
        assert line.split("\t")[1] == verdict


def test_enroll_needs_none_of_the_earlier_audio(run, tmp_path, monkeypatch):
    source, model = voice_folder(tmp_path / "voices", voices=2), tmp_path / "model"
    run("train", source, "--out", model, "--recipe", "speaker")
    shutil.rmtree(source)
    monkeypatch.setenv("SIDLIB_CACHE", str(tmp_path / "new cache"))
    takes = [write(tmp_path / f"{take}.wav", speech(3, take, 8.0)) for take in range(4)]
    before = model.read_bytes()
    assert run("enroll", model, "Юля", takes[0], tmp_path / "missing.wav")[0] == 1
    assert model.read_bytes() == before
    assert run("enroll", model, "Юля", *takes[:3])[0] == 0
    _, lines, _ = run("identify", model, takes[3], write(tmp_path / "old.wav", speech(0, 9, 8.0)))
    assert [line.split("\t")[1] for line in lines] == ["Юля", VOICES[0]]


def test_train_names_every_bad_file_and_writes_nothing(run, tmp_path):
    source = voice_folder(tmp_path / "voices", voices=1)
    causes = bad_files(source / VOICES[0])
    del causes[source / VOICES[0] / "missing.wav"]
    status, _, errors = run("train", source, "--out", tmp_path / "model", "--recipe", "speaker")
    assert status == 1 and not (tmp_path / "model").exists()
    assert_one_line_each(errors, causes)


def test_train_needs_enough_voices_and_enough_of_each(run, tmp_path):
    source = voice_folder(tmp_path / "voices", voices=1)
    status, _, errors = run("train", source, "--out", tmp_path / "model", "--recipe", "dwt-svm")
    assert status == 1 and "needs 2 voices" in errors[-1]
    write(source / "brief" / "a.wav", speech(1, 0, 0.6))
    status, _, (error,) = run("train", source, "--out", tmp_path / "model", "--recipe", "speaker")
    assert status == 1 and "brief: too little" in error


def test_a_damaged_model_gets_one_line(run, home, tmp_path):
    (tmp_path / "model").write_bytes((home / "model").read_bytes()[:-100])
    status, lines, (error,) = run("identify", tmp_path / "model", home / "voices")
    assert (status, lines) == (1, []) and "damaged" in error


@pytest.mark.parametrize(("command", "option"), [("train", "--out"), ("evaluate", "--report")])
def test_nothing_is_overwritten_unasked(run, home, tmp_path, command, option):
    (tmp_path / "mine").write_text("precious")
    arguments = (command, home / "voices", "--recipe", "speaker", option, tmp_path / "mine")
    status, _, (error,) = run(*arguments)
    assert status == 1 and "--force" in error and (tmp_path / "mine").read_text() == "precious"
    assert run(*arguments, "--force")[0] == 0 and (tmp_path / "mine").stat().st_size > 1000


@pytest.mark.parametrize(
    ("method", "sr", "channels", "seconds"),
    [("learned", 44100, 2, 2), ("paper", 8000, 1, 31), ("learned", 192000, 6, 0.5)],
)
def test_stems_keep_the_form_of_the_input_and_add_up(run, tmp_path, method, sr, channels, seconds):
    audio = np.resize(speech(sr=sr), int(seconds * sr) + 1)[:, None] * np.linspace(1, -1, channels)
    path = write(tmp_path / "a.b.wav", audio, sr, subtype="FLOAT")
    assert run("separate", path, "--out", tmp_path / "out", "--method", method)[0] == 0
    stems = [tmp_path / "out" / f"a.b.{kind}.wav" for kind in ("voice", "accompaniment")]
    for info in map(soundfile.info, stems):
        assert (info.format, info.subtype, info.samplerate) == ("WAV", "FLOAT", sr)
    voice, music = (soundfile.read(stem, always_2d=True)[0] for stem in stems)
    np.testing.assert_allclose(voice + music, audio, atol=1e-6)
    np.testing.assert_allclose(voice, sidlib.separate(audio, sr, method=method).voice, atol=1e-4)


def test_stems_too_long_for_wav_are_rf64(run, tmp_path, monkeypatch):
    monkeypatch.setattr(songs, "WAV_BYTES", 100_000)
    for seconds, kind in ((1.0, "WAV"), (2.0, "RF64")):
        run("separate", write(tmp_path / f"{kind}.wav", speech(0, 0, seconds)), "--out", tmp_path)
        assert soundfile.info(tmp_path / f"{kind}.voice.wav").format == kind
        assert len(sidlib.load_audio(tmp_path / f"{kind}.voice.wav")) == seconds * 16000


def test_inputs_with_one_stem_never_share_an_output(run, tmp_path):
    names = ("a/x.wav", "b/X.wav", "x-2.wav")
    files = [write(tmp_path / name, speech(0, 0, 1 + n / 2)) for n, name in enumerate(names)]
    status, lines, _ = run("separate", *files, "--out", tmp_path / "out")
    voices = [Path(line.split("\t")[1]) for line in lines]
    assert status == 0 and [v.name.split(".")[0] for v in voices] == ["x", "X-3", "x-2"]
    assert [soundfile.info(voice).duration for voice in voices] == [1, 1.5, 2]


def test_separate_replaces_stems_only_when_asked_and_inputs_never(run, tmp_path):
    song, stem = write(tmp_path / "x.wav", speech(0, 0, 1.0)), tmp_path / "x.voice.wav"
    before = write(stem, speech(1, 0, 1.0)).read_bytes()
    assert run("separate", song, "--out", tmp_path)[0] == 1
    assert run("separate", song, stem, "--out", tmp_path, "--force")[0] == 1
    assert stem.read_bytes() == before and not (tmp_path / "x.accompaniment.wav").exists()
    assert run("separate", song, "--out", tmp_path, "--force")[0] == 0
    assert stem.read_bytes() != before


def test_a_name_too_long_for_its_stems_does_not_stop_the_batch(run, tmp_path):
    files = [write(tmp_path / f"{stem}.wav", speech(0, 0, 1.0)) for stem in ("x" * 242, "y")]
    status, lines, (error,) = run("separate", *files, "--out", tmp_path / "out")
    assert (status, len(lines), len(list(tmp_path.glob("out/*")))) == (1, 1, 2) and "xxx" in error


def test_vocals_prints_audacity_labels(run, tmp_path):
    silence = np.zeros(4 * 16000)
    status, lines, _ = run("vocals", write(tmp_path / "a.wav", np.r_[silence, speech(), silence]))
    starts, ends, labels = zip(*(line.split("\t") for line in lines), strict=True)
    assert status == 0 and set(labels) == {"vocal"}
    assert (float(starts[0]), float(ends[-1])) == pytest.approx((4, 8), abs=1)
    for path, cause in bad_files(tmp_path).items():
        status, lines, (error,) = run("vocals", path)
        assert (status, lines) == (1, []) and cause in error


def test_reproduce_fails_when_a_metric_has_moved(run, monkeypatch):
    toy = SimpleNamespace(runnable=True, reproduce=lambda jobs: {"eer": 0.25})
    monkeypatch.setattr(experiments, "all_experiments", lambda: {"e": toy})
    assert run("reproduce") == (0, ["e\teer\t0.25"], [])
    for same, status in ((True, 0), (False, 1)):
        toy.check = lambda jobs, same=same: {"eer": (0.2, 0.3, same)}
        assert run("reproduce", "e", "--check")[0] == status
    assert "no experiment 'x'" in run("reproduce", "x")[2][0]


@pytest.mark.parametrize("command", ["download", "retrain"])
def test_an_unknown_name_gets_the_choices(run, command):
    status, _, (error,) = run(command, "nonesuch")
    assert status == 1 and "nonesuch" in error and ", " in error


@pytest.mark.parametrize(
    "line", ["", "identify m a --jobs 0", "verify m n a --rate 5", "train s --out m --recipe x"]
)
def test_a_bad_command_line_exits_with_2(line):
    with pytest.raises(SystemExit, match="2"):
        main(line.split())


def test_the_parser_offers_every_separation_method():
    for method in METHODS:
        assert parser().parse_args(["separate", "a", "--out=b", "--method", method]).method


def test_identify_starts_without_the_slow_imports(home):
    command = [sys.executable, "-X", "importtime", "-m", "sidlib", "identify", home / "model"]
    clip = write(home / "clip.wav", speech(2, 8))
    done = subprocess.run([*command, clip], capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported and done.stdout.split("\t")[1] == VOICES[2]
    slow = {"librosa", "sklearn", "scipy.signal", "scipy.stats", "matplotlib", "joblib"}
    assert not imported & slow


@pytest.mark.parametrize("name", TRAINERS)
def test_retraining_without_the_corpora_says_how_to_get_them(run, name, tmp_path, monkeypatch):
    monkeypatch.setenv("SIDLIB_DATA", str(tmp_path))
    status, _, (error,) = run("retrain", name, "--out", tmp_path / "new.npz", "--jobs=1")
    assert status == 1 and "sidlib download" in error
