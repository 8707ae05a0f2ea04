from pathlib import Path

import numpy as np
import pytest
import soundfile

import sidlib
from sidlib.corpora import starter
from sidlib.errors import InputError
from sidlib.experiments import tadj as experiments
from sidlib.experiments import tadj_trials
from sidlib.features import packets
from sidlib.metrics.detection import eer
from sidlib.recipes import make_recipe, tadj
from sidlib.recipes.base import Example

SR = 8000
NAMES = ["mfdwc", "best-basis", "bsat"]


@pytest.fixture(scope="module")
def speech():
    """Two takes of each of ten voices."""
    labels = sorted({r.label for r in starter.voices()})[:10]
    return [[r.load(SR) for r in starter.voices([label], takes=2)] for label in labels]


@pytest.fixture(scope="module")
def heard(speech):
    return [[tadj_trials.hear(take, v) for take in takes] for v, takes in enumerate(speech)]


@pytest.fixture(scope="module")
def say():
    """Digits by one real speaker; each pitch stands in for another voice."""
    digits = [r for r in starter.digits() if r.label == "asterisk-en" and r.text in "12345"]
    rates = (8000, 7300, 8800, 6700, 9600)
    clips = {(v, r.text): r.load(sr) for v, sr in enumerate(rates) for r in digits}
    rng = np.random.default_rng(0)

    def say(voice, text, gap=0):
        audio = np.concatenate([np.pad(clips[voice, word], (0, gap)) for word in text.split()])
        noise = 5e-4 * rng.standard_normal(len(audio), np.float32)
        return tadj_trials.hear(audio + noise, voice, text)

    return say


def training(say, voices):
    return [say(voice, text) for voice in range(voices) for text in [*"1234", "4 2", "3 1"]]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("voices", [1, 2])
def test_one_or_two_voices_outscore_strangers(heard, name, voices):
    recipe = make_recipe(name)
    state = recipe.fit([takes[0] for takes in heard[:voices]])
    scores = np.array([recipe.score(state, takes[1].features) for takes in heard])
    assert scores.shape == (10, voices)
    assert (np.mean(scores[voices:] < scores.diagonal(), axis=0) > 0.8).all()
    assert list(scores[:voices].argmax(axis=1)) == list(range(voices))
    assert (scores.diagonal() > 0.2).all()


def test_scores_are_ratios_in_the_claimed_voices_space(heard):
    recipe, test = tadj.Bsat(erv=0.7), heard[3][1].features
    background = [takes[0].features for takes in heard[4:]]
    together = recipe.fit([takes[0] for takes in heard[:4]], background)
    assert len(set(together["space_of"])) > 1
    for voice in range(4):
        alone = recipe.fit([heard[voice][0]._replace(voice=0)], background)
        assert recipe.score(alone, test)[0] == pytest.approx(recipe.score(together, test)[voice])


def test_the_energy_tree_is_computed_once_for_all_voices(heard, speech, monkeypatch):
    recipe, calls, real = tadj.Bsat(erv=0.7), [], packets.energy_tree
    state = recipe.fit([takes[0] for takes in heard])
    monkeypatch.setattr(packets, "energy_tree", lambda *a, **k: calls.append(1) or real(*a, **k))
    assert recipe.score(state, recipe.extract(speech[2][1])).argmax() == 2
    assert len(calls) == 1


def test_erv_is_the_one_that_does_best_on_held_out_speech(heard, monkeypatch):
    examples = [take._replace(group=str(i)) for takes in heard for i, take in enumerate(takes)]
    monkeypatch.setattr(tadj, "ERVS", (0.01, 0.99))
    tried, real = [], tadj.eer
    monkeypatch.setattr(tadj, "eer", lambda *scores: tried.append(real(*scores)) or tried[-1])
    assert tadj.Bsat().fit(examples)["erv"] == 0.99
    assert tried[1] < tried[0]
    kept, held = tadj._hold_out(examples[:2])
    assert (len(kept), len(held)) == tuple(len(e.features["leaves"]) for e in examples[:2])


@pytest.mark.parametrize("recipe", [tadj.Mfcc(), tadj.Mfdwc(), tadj.BestBasis()])
def test_front_ends_ignore_level_and_padding_and_survive_silence(speech, recipe):
    audio = np.pad(speech[0][0][:16000], 400)
    plain, moved = (recipe.bands(recipe.extract(a)) for a in (audio, np.pad(0.01 * audio, 8000)))
    assert (plain @ np.kron(np.eye(2), recipe.common_spaces()[0])).shape[1] == 24
    np.testing.assert_allclose(np.median(moved, axis=0), np.median(plain, axis=0), atol=0.6)
    assert np.isfinite(recipe.bands(recipe.extract(np.zeros(4000, np.float32)))).all()


@pytest.mark.parametrize(("name", "voices"), [("mfdwc", 1), ("best-basis", 2), ("bsat", 5)])
def test_the_right_speaker_saying_the_wrong_digits_is_rejected(say, name, voices):
    recipe = make_recipe(name)
    state = recipe.fit(training(say, voices))
    for gap in (0, 2000):
        features = say(0, "2 4 1", gap).features
        assert recipe.says(state, features, 0, "2-4-1.")
        for wrong in ("4 2 1", "2 3 1", "2 4", "2 4 1 3", "3 3 3", "1 " * 40):
            assert not recipe.says(state, features, 0, wrong)
    assert not recipe.says(state, say(0, "2 5 1").features, 0, "2 4 1")
    with pytest.raises(InputError, match="'5' was never trained"):
        recipe.says(state, features, 0, "2 5")


def test_prompts_use_the_word_models_for_the_voices_that_have_them(say, heard):
    recipe = tadj.Mfdwc()
    state = recipe.fit([*training(say, 5), heard[2][0]._replace(voice=5)])
    tests = [say(voice, "2 4 1").features for voice in range(5)]
    prompted, free = (np.array([recipe.score(state, f, t) for f in tests]) for t in ("241", ""))
    target = np.eye(5, 6, dtype=bool)
    assert eer(prompted[target], prompted[~target]) == 0
    assert (prompted[:, :5] != free[:, :5]).all() and (prompted[:, 5] == free[:, 5]).all()


def test_words_cannot_be_checked_without_transcripts_or_in_long_audio(heard, say):
    recipe = tadj.Mfdwc()
    with pytest.raises(InputError, match="without text"):
        recipe.says(recipe.fit(heard[0]), heard[0][1].features, 0, "one")
    long = {"leaves": np.ones((13000, 32), np.float32), "loudness": np.zeros(13000)}
    with pytest.raises(InputError, match="two minutes"):
        recipe.fit([Example(long, 0, "", "one")])


def test_no_recipe_or_command_can_reach_the_leak():
    package = Path(sidlib.__file__).parent
    users = {p.name for p in package.rglob("*.py") if "tadj_leak" in p.read_text("utf-8")}
    assert users == {"tadj_trials.py"}


def test_stored_results_give_every_claim_honest_and_leaking_findings():
    claims = experiments.claims()
    assert [claim.id for claim in claims] == ["T1", "T2", "T3", "T4", "T5"]
    for claim in claims:
        assert {"leaking" in finding.corpus for finding in claim.findings} == {True, False}


def test_perf_is_taken_at_the_tuning_threshold():
    results = {
        "truth/tune/clean": np.array([0, 1]),
        "s/tune/clean/scores": np.array([[4, 0, 0], [0, 4, 0]]),
        "truth/test/clean": np.array([0, 2]),
        "s/test/clean/scores": np.array([[1.5, 0, 0], [3, 0, 9]]),
    }
    assert experiments.summary(results, "s", "clean")[:3] == (0.25, 0.5, 0.25)
    assert list(experiments.perf_per_test(results, "s", "clean")) == [0, 0.5]


@pytest.mark.parametrize(("text", "condition"), [("", "4 s"), ("hello", "clean")])
def test_a_manifest_reruns_the_comparison(tmp_path, speech, text, condition):
    rows = ["path,label,split,text"]
    for voice, takes in enumerate(speech[:3]):
        for i, audio in enumerate([*np.array_split(takes[0], 2), takes[1]]):
            soundfile.write(tmp_path / f"{voice}{i}.wav", audio[: SR // 2 if text else None], SR)
            rows.append(f"{voice}{i}.wav,{voice},{'test' if i == 2 else 'train'},{text}")
    (tmp_path / "corpus.csv").write_text("\n".join(rows))
    results = experiments.run_manifest(tmp_path / "corpus.csv", jobs=1)
    assert set(results[f"truth/test/{condition}"]) == {0, 1, 2}
    assert text or experiments.summary(results, "mfdwc", condition).identified == 1
    assert bool(experiments.findings(results, "mine")["T1"]) == bool(text)
    (tmp_path / "corpus.csv").write_text("\n".join(rows[:4]))
    with pytest.raises(InputError, match="3 or more speakers"):
        experiments.run_manifest(tmp_path / "corpus.csv")
