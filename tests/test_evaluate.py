"""`evaluate` keeps its splits honest, and its report is safe to open."""

import re
from html.parser import HTMLParser

import numpy as np
import pytest
from media import VOICES, encode, speech, voice_folder, write

from sidlib.cli import main
from sidlib.corpora import starter
from sidlib.errors import InputError
from sidlib.evaluation.duplicates import duplicate_pairs, sketch
from sidlib.experiments import evaluate as module
from sidlib.experiments.evaluate import evaluate
from sidlib.experiments.summary import Evaluation, Mistake, Trials
from sidlib.io.recordings import Recording
from sidlib.report import write_report


@pytest.fixture
def source(tmp_path):
    return voice_folder(tmp_path / "voices", voices=2, takes=4)


@pytest.fixture
def sides(monkeypatch):
    """The names of the files on the two sides of each split that is scored."""
    seen, real = [], module.identification_trials

    def spy(recipe, recordings, features, splits):
        splits, names = list(splits), np.array(["/".join(r.path.parts[-2:]) for r in recordings])
        seen.extend((set(names[train]), set(names[test])) for train, test in splits)
        return real(recipe, recordings, features, splits)

    monkeypatch.setattr(module, "identification_trials", spy)
    return seen


def manifest(source, column, values):
    rows = [
        f"{v}/{take}.wav,{v},{x.format(v)}" for v in VOICES[:2] for take, x in enumerate(values)
    ]
    (source / "list.csv").write_text("\n".join([f"path,label,{column}", *rows]))
    return source / "list.csv"


def by_hand(voices=("a", "b")):
    scores = np.array([[3.0, 0], [1, 2], [5, 0], [0, 3]])
    target = np.eye(2, dtype=bool)[[0, 0, 1, 1]]
    files = [f"{voices[0]}{number}" for number in range(4)]
    return Evaluation(None, "", list(voices), {"r": Trials(scores, target, np.arange(4), files)})


def test_each_file_is_tested_once_and_never_beside_its_group(source, sides):
    found = evaluate(manifest(source, "group", ["{} x", "{} x", "{} y", "{} z"]), "speaker")
    assert sorted(found.trials["speaker"].files) == sorted(set.union(*sides[0]))
    assert found.trials["speaker"].accuracy.value == 1 and not found.notes
    for train, test in sides:
        assert not train & test
        assert all((f"{v}/0.wav" in test) == (f"{v}/1.wav" in test) for v in VOICES)


def test_copies_never_straddle_a_split(source, sides):
    folder = source / VOICES[0]
    write(folder / "quiet.flac", 0.05 * speech(0, 0, 8.0, 44100), 44100, format="FLAC")
    encode(
        folder / "lossy.mp3", speech(0, 0, 8.0), 16000, "libmp3lame", options={"write_xing": "0"}
    )
    found = evaluate(source, "speaker", folds=10)
    copies = {f"{VOICES[0]}/{name}" for name in ("0.wav", "quiet.flac", "lossy.mp3")}
    assert len(sides) == 8 and len(found.notes) == 3
    assert all(copies <= train or copies <= test for train, test in sides)


def test_other_voices_over_the_same_music_are_not_copies():
    music = starter.accompaniments()[0]
    songs = [Recording(take.path, mix=music) for take in starter.voices(VOICES[:2], takes=2)]
    assert list(duplicate_pairs([sketch(song) for song in [*songs, songs[1]]])) == [(1, 4)]


def test_a_split_column_is_honoured_except_for_a_copy(source, sides):
    write(source / VOICES[1] / "3.wav", 0.5 * speech(1, 0, 8.0))
    found = evaluate(manifest(source, "split", ["train", "train", "test", "test"]), "speaker")
    ((train, test),) = sides
    assert train == {f"{voice}/{take}.wav" for voice in VOICES[:2] for take in (0, 1)}
    assert test == {f"{VOICES[0]}/2.wav", f"{VOICES[0]}/3.wav", f"{VOICES[1]}/2.wav"}
    assert any("3.wav is not tested" in note for note in found.notes)


def test_a_voice_with_one_group_always_trains(source, sides):
    write(source / "once" / "a.wav", speech(2, 0, 8.0))
    found = evaluate(source, "speaker")
    assert all("once/a.wav" in train for train, _ in sides) and "once" in found.notes[0]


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
    trials = found.trials["speaker"]
    assert trials.target.ravel().tolist() == [True, False, True] and trials.eer.value == 0
    assert np.array_equal(trials.scores[:2], fewer.trials["speaker"].scores)
    assert len(found.notes) == len(found.errors) == 1 and "accuracy" not in str(found)
    write_report(found, tmp_path / "report.html")
    assert "gone.wav" in (tmp_path / "report.html").read_text()
    with pytest.raises(InputError, match="cannot score pairs"):
        evaluate(source / "all.txt", "dwt-svm")


def test_figures_and_mistakes_on_known_scores():
    found = by_hand()
    assert (found.trials["r"].accuracy.value, found.trials["r"].eer.value) == (0.5, 0.5)
    assert found.mistakes("r") == [Mistake("a2", "b", "a", 5.0), Mistake("a1", "a", "b", 1.0)]


def test_a_perfect_result_on_few_groups_is_not_certain():
    trials = Trials(np.eye(4), np.eye(4, dtype=bool), np.arange(4), list("abcd"))
    assert trials.accuracy == pytest.approx((1, 0.3976, 1), abs=1e-4)  # Clopper and Pearson
    assert trials.eer.value == 0 < trials.eer.high


def test_the_report_is_self_contained_and_keeps_names_as_text(tmp_path):
    names = ("<script>alert(1)</script>", '"><img src=x> $\\frac$ 李')
    found = by_hand(names)
    found.source, found.notes, found.errors = tmp_path / "<b>", [names[0]], [names[1]]
    write_report(found, tmp_path / "report.html")
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert not {"script", "link", "a", "b"} & {tag for tag, _ in tags}
    images = [attributes for tag, attributes in tags if tag == "img"]
    assert len(images) == 2 and all(i["src"].startswith("data:") and i["alt"] for i in images)
    assert set(names) <= set(texts) and f"{names[0]}2" in texts
