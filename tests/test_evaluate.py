"""`evaluate` keeps its splits honest, and its report is safe to open."""

import csv
import os
import re
import sys
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from media import VOICES, encode, speech, voice_folder, write

import sidlib
from sidlib.book.paths import ROOT
from sidlib.cli import main
from sidlib.corpora import starter
from sidlib.errors import InputError
from sidlib.evaluation import comparison, tables
from sidlib.evaluation.duplicates import duplicate_pairs, sketch
from sidlib.evaluation.evaluation import Evaluation, File, Mistake
from sidlib.evaluation.exports import write_scores, write_table
from sidlib.evaluation.scores import Scores, top_voices
from sidlib.experiments import results
from sidlib.experiments.evaluate import evaluate, find_source
from sidlib.io.recordings import Recording
from sidlib.metrics.intervals import Interval
from sidlib.recipes.embedding import Embedding
from sidlib.report import write_report

EMBED = "import numpy as np\ndef embed(a):\n    return abs(np.fft.rfft(a[:8000])[:64])\n"


def spectrum(audio):
    return np.abs(np.fft.rfft(audio[: len(audio) // 64 * 64].reshape(-1, 64))).mean(axis=0)


def read(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def module(tmp_path, monkeypatch):
    """The name of a module that a test may write in the current folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [one for one in sys.path if one not in ("", ".")])
    return f"mine_{tmp_path.name}"


@pytest.fixture
def source(tmp_path):
    return voice_folder(tmp_path / "voices", voices=2, takes=4)


@pytest.fixture
def folds(monkeypatch):
    """Every fold that is scored."""
    seen, real = [], comparison.run_all

    def spy(protocol, *recipes, **options):
        seen.extend(protocol.folds)
        return real(protocol, *recipes, **options)

    monkeypatch.setattr(comparison, "run_all", spy)
    return seen


def sides(folds):
    """The names on the two sides of each fold that enrols every voice."""
    whole = (fold for fold in folds if fold.tags["size"] == "all")
    return [({one.id for one in f.train}, {one.id for one in f.tests}) for f in whole]


def manifest(source, column, values):
    rows = [
        f"{v}/{take}.wav,{v},{x.format(v)}" for v in VOICES[:2] for take, x in enumerate(values)
    ]
    (source / "list.csv").write_text("\n".join([f"path,label,{column}", *rows]))
    return source / "list.csv"


def by_hand(voices=("a", "b"), **tables):
    """Systems with these scores of (tests, voices), on two voices with half the tests each."""
    found = Evaluation("known")
    for name, table in (tables or {"r": [[3.0, 0], [1, 2], [5, -1], [0, 3]]}).items():
        table, count = np.array(table, float), len(table)
        files, yes = np.array([f"{voices[0]}{n}" for n in range(count)]), np.ones(count, bool)
        truth, best = np.repeat(voices, count // 2), top_voices(table, voices)
        tests = dict.fromkeys(("protocol", "fold", "condition"), np.full(count, "x"))
        tests |= {"test": files, "group": files, "truth": truth, "person": truth, "best": best}
        tests |= {"named": best, "enrolled": yes, "voiced": yes, "narrow": ~yes}
        row, voice = np.indices(table.shape).reshape(2, -1)
        trials = {"row": row, "voice": voice, "score": table.ravel()}
        found.scores[name] = Scores(tests, trials, np.array(voices))
    return found


def test_each_file_is_tested_once_and_never_beside_its_group(source, folds):
    found = evaluate(manifest(source, "group", ["{} x", "{} x", "{} y", "{} z"]), "speaker")
    assert sorted(found.main["speaker"]["test"]) == sorted(set.union(*sides(folds)[0]))
    assert found.main["speaker"].accuracy().value == 1 and not found.notes
    for train, test in sides(folds):
        assert not train & test
        assert all((f"{v}/0.wav" in test) == (f"{v}/1.wav" in test) for v in VOICES)


def test_copies_never_straddle_a_split(source, folds):
    folder = source / VOICES[0]
    write(folder / "quiet.flac", 0.05 * speech(0, 0, 8.0, 44100), 44100, format="FLAC")
    encode(
        folder / "lossy.mp3", speech(0, 0, 8.0), 16000, "libmp3lame", options={"write_xing": "0"}
    )
    found = evaluate(source, "speaker", folds=10)
    copies = {f"{VOICES[0]}/{name}" for name in ("0.wav", "quiet.flac", "lossy.mp3")}
    assert len(sides(folds)) == 8 and len(found.notes) == 3
    assert all(copies <= train or copies <= test for train, test in sides(folds))


def test_other_voices_over_the_same_music_are_not_copies():
    music = starter.accompaniments()[0]
    songs = [Recording(take.path, mix=music) for take in starter.voices(VOICES[:2], takes=2)]
    assert list(duplicate_pairs([sketch(song) for song in [*songs, songs[1]]])) == [(1, 4)]


def test_a_split_column_is_honoured_except_for_a_copy(source, folds):
    write(source / VOICES[1] / "3.wav", 0.5 * speech(1, 0, 8.0))
    found = evaluate(manifest(source, "split", ["train", "train", "test", "test"]), "speaker")
    ((train, test),) = sides(folds)
    assert train == {f"{voice}/{take}.wav" for voice in VOICES[:2] for take in (0, 1)}
    assert test == {f"{VOICES[0]}/2.wav", f"{VOICES[0]}/3.wav", f"{VOICES[1]}/2.wav"}
    assert any("3.wav is not tested" in note for note in found.notes)


def test_a_voice_with_one_group_always_trains(source, folds):
    write(source / "once" / "a.wav", speech(2, 0, 8.0))
    found = evaluate(source, "speaker")
    assert all("once/a.wav" in train for train, _ in sides(folds)) and "once" in found.notes[0]


@pytest.mark.parametrize(("voices", "takes", "cause"), [(1, 2, "two voices"), (2, 1, "nothing")])
def test_too_little_to_evaluate(tmp_path, voices, takes, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(voice_folder(tmp_path, voices, takes), "speaker")


def test_the_command_compares_recipes_and_goes_on_past_a_bad_file(source, capsys):
    (source / VOICES[0] / "empty.wav").touch()
    assert main(["evaluate", str(source), "--recipe=speaker", "--recipe=mfdwc", "--folds=2"]) == 1
    out, err = capsys.readouterr()
    assert [line.split()[0] for line in out.splitlines()[:3]] == ["recipe", "speaker", "mfdwc"]
    assert "8 tests from 8 groups" in out and re.fullmatch(r".*empty\.wav: .*empty\n", err)


def test_a_trial_list_scores_each_pair_alone(source, tmp_path):
    a, b = VOICES[:2]
    lines = [f"1 {a}/0.wav {a}/1.wav", f"0 {a}/0.wav {b}/1.wav", f"1 {b}/0.wav {b}/2.wav"]
    lines += [f"1 {a}/0.wav {a}/0.wav", f"0 {a}/0.wav gone.wav"]
    for name, count in (("all.txt", 5), ("two.txt", 2)):
        (source / name).write_text("\n".join(lines[:count]))
    found, fewer = evaluate(source / "all.txt", "speaker"), evaluate(source / "two.txt", "speaker")
    trials = found.scores["speaker"]
    assert trials.target.tolist() == [True, False, True] and trials.eer().value == 0
    assert np.array_equal(trials.trials["score"][:2], fewer.scores["speaker"].trials["score"])
    assert len(found.notes) == len(found.errors) == 1 and "accuracy" not in str(found)
    write_report(found, tmp_path / "report.html")
    assert "gone.wav" in (tmp_path / "report.html").read_text()
    with pytest.raises(InputError, match="cannot score pairs"):
        evaluate(source / "all.txt", "dwt-svm")


def test_figures_and_mistakes_on_known_scores():
    found = by_hand()
    assert [found.figures["x"]["r"][name].value for name in ("accuracy", "EER")] == [0.5, 0.5]
    assert found.mistakes("r") == [Mistake("a2", "b", "a", 6.0), Mistake("a1", "a", "b", 1.0)]


def test_no_interval_is_without_width_and_the_headline_is_paired():
    right = np.repeat(np.eye(2), 2, axis=0)
    found = by_hand(good=right, twin=2 * right, bad=1 - right)
    figures = found.figures["x"]
    assert figures["good"]["accuracy"] == pytest.approx((1, 0.3976, 1), abs=1e-4)  # Clopper-Pearson
    assert figures["twin"]["points over good"] == "same answers"
    intervals = [x for row in figures.values() for x in row.values() if isinstance(x, Interval)]
    assert all(one.low < one.high for one in intervals)
    assert tables.percent(Interval(2e-4, 1e-4, 3e-4)) == "0.0% [0.0, 0.1]"
    assert found.headline().startswith("No recipe is best: good and twin give the same answers")
    assert max(map(len, str(found).splitlines())) <= 100
    assert by_hand(bad=1 - right, good=right).headline().endswith("may be chance.")
    many = np.repeat(right, 10, axis=0)
    assert by_hand(bad=1 - many, good=many).headline().startswith("good is best")


def test_a_recipe_that_is_told_the_answers_is_never_called_best(source):
    class Told(Embedding):
        oracle = True

        def score(self, state, features, text=""):
            return np.eye(len(state["weights"]))[features["truth"]]

    takes = [sidlib.Segment.of(one.group, one) for one in find_source(source).recordings]
    protocol = sidlib.Protocol("mine", [sidlib.Fold("1", takes[::4], takes[1::4])])
    found = evaluate(protocol, {"told": Told(function=spectrum), "fair": spectrum}, jobs=1)
    assert found.figures["clean"]["told"]["accuracy"].value == 1
    assert found.headline().startswith("fair, the only") and "told *" in str(found)


def test_the_report_is_self_contained_and_keeps_names_as_text(tmp_path):
    names = ("<script>alert(1)</script>", 'z"><img src=x> $\\frac$ 李')
    found = by_hand(names)
    found.title, found.notes, found.errors = "<b>", [names[0]], [names[1]]
    write_report(found, tmp_path / "report.html")
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert not {"script", "link", "a", "b"} & {tag for tag, _ in tags}
    images = [attributes for tag, attributes in tags if tag == "img"]
    assert len(images) == 2 and all(i["src"].startswith("data:") and i["alt"] for i in images)
    assert set(names) <= set(texts) and f"{names[0]}2" in texts


@pytest.mark.parametrize("recipe", ["speaker", "singer", "mfdwc"])
def test_named_is_what_train_and_identify_answer(tmp_path, folds, recipe):
    voice_folder(tmp_path, voices=3, takes=2)
    write(tmp_path / VOICES[0] / "2.wav", np.random.default_rng(0).normal(size=32000) / 9)
    paths = sorted(tmp_path.glob("*/*.wav"))
    listed = [Recording(path, path.parent.name, text=f"word{path.stem}") for path in paths]
    scores = evaluate(listed, recipe, folds=2).scores[recipe]
    for fold in folds:
        model = sidlib.train([one.recordings[0] for one in fold.train], recipe)
        answers = [model.identify(one.recordings[0].path) for one in fold.tests]
        own = scores.where(fold=fold.name)
        assert own["named"].tolist() == [one.label or "" for one in answers]
        expected = [score for one in answers for score in one.scores.values()]
        assert own.trials["score"] == pytest.approx(expected, abs=1e-4)
    assert {""} < set(scores["named"])
    assert sorted(scores.where(enrolled=False)["test"]) == sorted(p.as_posix() for p in paths)


def test_a_voice_that_never_trains_is_a_stranger(source):
    listing = manifest(source, "split", ["train", "train", "train", "test"])
    write(source / "new.wav", speech(2, 0, 8.0))
    listing.write_text(listing.read_text() + "\nnew.wav,new,test")
    found = evaluate(listing, "speaker")
    assert sorted(found.strangers["clean", "speaker"]["truth"]) == [*VOICES[:2], "new"]


def test_a_recipe_that_needs_two_voices_gets_no_fold_with_one(source):
    figures = evaluate(source, ["speaker", "mfcc-svm"], folds=2).figures["clean"]
    assert ["strangers named" in row for row in figures.values()] == [True, False]


def test_a_function_embeds_each_file_once(source):
    calls = []
    found = evaluate(source, lambda x: calls.append(1) or spectrum(x), folds=3, repeats=2, jobs=1)
    (scores,) = found.main.values()
    assert len(calls) == 8 and len(scores) == 16 and list(found.judges.values()) == ["speaker"]


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (None, "there is no mine_"),
        ("import no_such_library", "No module named 'no_such_library'"),
        ("other = 1", "no attribute 'embed'"),
        ("embed = 3", "expected a function"),
        ("def embed(a):\n    raise ValueError('a\\nb')", r"raised ValueError: a b .*line 2"),
        ("embed = lambda a: [[1, 2], [3, 4]]", "shape"),
        ("embed = lambda a: [float('nan')]", "NaN"),
    ],
)
def test_a_function_s_mistake_gets_one_line(source, module, tmp_path, capsys, code, cause):
    if code:
        (tmp_path / f"{module}.py").write_text(code)
    assert main(["evaluate", str(source), f"--recipe={module}:embed"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith(f"sidlib: {module}:embed: ") and re.search(cause, line)


def test_a_function_meets_the_stored_systems(module, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SIDLIB_RESULTS", str(tmp_path / "results"))
    protocol = find_source("starter-speech")
    peer = sidlib.run(protocol, spectrum, decide=False, jobs=1)
    for name, digest in (("peer", protocol.digest), ("old", "another")):
        table, about = {protocol.name: {name: peer}}, {"protocols": {protocol.name: digest}}
        results.write(name, table, {}, about)
    (tmp_path / f"{module}.py").write_text(EMBED)
    options = [f"--recipe={module}:embed", "--table=t.csv", "--scores=s.csv", "--jobs=2"]
    assert main(["evaluate", protocol.name, *options]) == 0
    out, err = capsys.readouterr()
    assert "development protocol" in out and "another version of starter-speech: old" in err
    own, other, *rest = read("t.csv")
    assert (other["recipe"], other["right"], len(rest)) == ("peer", "", 8) and own["right"]
    lead = float(other["accuracy"]) - float(own["accuracy"])
    assert float(other[f"points over {module}:embed"]) == pytest.approx(lead, abs=1e-3)
    assert len(read("s.csv")) == len(peer.target)
    monkeypatch.setattr(comparison, "run_all", None)
    assert evaluate(protocol.name).stored == ["peer"]
    voice_folder(tmp_path / protocol.name, 1, 1)
    assert len(find_source(protocol.name).recordings) == 1


def test_an_unlabelled_list_keeps_its_order_and_its_repeats(source, tmp_path, capsys):
    a, b = (f"{voice}/0.wav" for voice in VOICES[:2])
    pairs = [[b, a], [a, a], [a, b], [b, a]]
    (source / "list.txt").write_text("\n".join(map(" ".join, pairs)))
    command = ["evaluate", str(source / "list.txt"), "--recipe=speaker"]
    assert main(command) == main([*command, f"--scores={tmp_path / 's.csv'}"]) == 0
    lines = [line.split("\t") for line in capsys.readouterr().out.splitlines()]
    assert [line[:2] for line in lines] == pairs and lines[0] == lines[3]
    assert [[r["voice"], r["test"], r["score"]] for r in read(tmp_path / "s.csv")] == lines
    alone = sidlib.train([Recording(source / b, "b")], "speaker").identify(source / a)
    assert float(lines[0][2]) == pytest.approx(alone.score, abs=1e-4)


def test_exports_keep_text_as_text_and_numbers_as_numbers(tmp_path):
    found = by_hand(("-2", "=1+1"))
    found.scores = {"=a_b|&": found.scores["r"]}
    write_scores(found, tmp_path / "s.csv")
    row = read(tmp_path / "s.csv")[5]
    assert list(row)[:7] == ["recipe", "fold", "test", "truth", "voice", "score", "named"]
    assert list(row.values())[:7] == ["'=a_b|&", "x", "'-22", "'=1+1", "'=1+1", "-1.0", "'-2"]
    for suffix, name in (("tex", r"=a\_b\textbar{}\& & "), ("md", r"=a\_b\|\& |"), ("csv", "'=a")):
        write_table(found, path := tmp_path / f"t.{suffix}")
        assert name in path.read_text() and (os.name == "nt" or not path.stat().st_mode & 0o77)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--scores=voices/list.csv"], "is an input"),
        ([f"--report=voices/{VOICES[0]}/0.wav"], "is an input"),
        (["--scores=a.csv", "--table=voices/../A.csv"], "two outputs"),
        (["--table=a.txt"], "must end in"),
        (["--scores=voices/list.csv/a"], "cannot be written"),
    ],
)
def test_outputs_are_checked_before_the_work(source, module, folds, capsys, options, cause):
    listing = manifest(source, "group", "abcd")
    assert main(["evaluate", str(listing), "--force", *options]) == 1
    assert cause in capsys.readouterr().err and not folds


def test_the_report_marks_what_limits_it(tmp_path):
    found = by_hand(r=np.repeat(1 - np.eye(2), 10, axis=0))
    found.files = [File("a0", "a", True, []), File("hum.wav", "c", False, ["speaker"])]
    write_report(found, tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "first 15 of 20" in page and "<td>c</td><td>1</td><td>never</td>" in page
    assert "<td>hum.wav</td><td>speaker</td>" in page and "Telephone-band: 1." in page


def test_a_name_tells_channels_and_stretches_apart():
    side = Recording("call.wav", "a", channel=1, start=4, duration=5)
    names = [one.id for one in find_source([side, side, replace(side, channel=0)]).segments]
    assert names == [f"call.wav [channel {c}, 4–9 s]{n}" for c, n in ((1, ""), (1, " #2"), (0, ""))]


@pytest.mark.slow
def test_the_notebook_keeps_its_model_and_report_and_replaces_nothing(source, tmp_path):
    from sidlib.book.chapters import run_python, write_notebook

    write_notebook(ROOT / "notebooks" / "own_recordings.py", tmp_path / "in.ipynb")
    (earlier := tmp_path / "sidlib-results-1").mkdir()
    (earlier / "report.html").write_text("precious")
    command = ["-m", "papermill", "in.ipynb", "out.ipynb", "-p", "source", str(source)]
    done = run_python(command, {}, str(tmp_path))
    assert done.returncode == 0, done.stderr
    kept = tmp_path / "sidlib-results-2"
    assert sidlib.load_model(kept / "voices.model").voices == list(VOICES[:2])
    assert (kept / "report.html").exists() and (earlier / "report.html").read_text() == "precious"
    assert kept.name in (tmp_path / "out.ipynb").read_text(encoding="utf-8")
