import subprocess
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import soundfile

import sidlib
from sidlib.corpora import mir1k, starter
from sidlib.errors import InputError
from sidlib.experiments import noyum, separator
from sidlib.experiments.noyum import comparisons, protocols, signals, timing
from sidlib.experiments.separation import gnsdr, separation_trials
from sidlib.features.dwt import FACTOR
from sidlib.io.recordings import Recording
from sidlib.io.weights import Weights, shipped
from sidlib.models.svm import fit_svms, svm_grid
from sidlib.recipes import make_recipe
from sidlib.recipes import noyum as recipes
from sidlib.recipes.base import Example, analyse, examples_of
from sidlib.recipes.noyum import MAX_ROWS, DwtGmm, DwtSvm, MfccSvm, OtherFamilySvm, RawSvm

NAMES = ["dwt-svm", "dwt-gmm", "mfcc-svm", "mfcc-gmm"]
NOISE = np.random.default_rng(0).standard_normal(36 * 16000, np.float32)


@pytest.fixture(scope="module")
def takes():
    recordings = starter.voices(["asterisk-en", "fillets-cs-v", "asterisk-ru"], takes=8)
    return recordings, [recording.load() for recording in recordings]


@pytest.mark.parametrize("name", NAMES)
def test_names_unaccompanied_voices_after_a_round_trip(name, takes, tmp_path):
    recordings, audio = takes
    recipe = make_recipe(name, separated=False)
    features = [recipe.extract(take) for take in audio]
    examples = examples_of(recordings, features, sorted({r.label for r in recordings}))
    tests = examples[::4]
    del examples[::4]
    Weights(recipe.fit(examples)).save(tmp_path / "state")
    state = dict(Weights.load(tmp_path / "state"))
    assert [recipe.score(state, e.features).argmax() for e in tests] == [e.voice for e in tests]


@pytest.mark.parametrize("recipe", [DwtSvm(), MfccSvm()])
def test_features_ignore_level_and_polarity(recipe):
    audio = starter.song().load()[30 * 16000 : 34 * 16000]
    rows = recipe.extract(audio)["rows"]
    np.testing.assert_allclose(recipe.extract(-audio / 300)["rows"], rows, rtol=1e-2, atol=1e-3)


@pytest.mark.parametrize(("seconds", "rows"), [(0.25, 1), (17, 1), (19, 2), (36, 3)])
def test_one_row_for_about_every_twelve_seconds(seconds, rows):
    features = analyse(DwtSvm(separated=False), [NOISE[: int(seconds * 16000)]])
    assert features["rows"].shape == (rows, 25)


def test_silent_excerpts_are_skipped_but_silence_gets_a_finite_row():
    padded = NOISE * (np.arange(len(NOISE)) < 12 * 16000)
    assert len(MfccSvm(separated=False).extract(padded)["rows"]) == 1
    for recipe in DwtSvm(), MfccSvm():
        rows = recipe.extract(np.zeros(8000, np.float32))["rows"]
        assert len(rows) == 1
        assert np.isfinite(rows).all()


def test_a_mixture_learns_one_voice_from_one_excerpt():
    row = {"rows": np.arange(25.0)[None]}
    state = DwtGmm().fit([Example(row, 0, "song")])
    assert DwtGmm().score(state, row) > DwtGmm().score(state, {"rows": row["rows"] + 1})


def test_long_collections_are_thinned():
    rows = NOISE[: 10 * MAX_ROWS].reshape(2, -1, 1)
    state = DwtSvm().fit([Example({"rows": own}, v, "") for v, own in enumerate(rows)])
    assert MAX_ROWS < len(state["classifier/vectors"]) <= 2 * MAX_ROWS


def test_recipes_share_features_only_when_their_front_ends_agree():
    assert DwtSvm(kernel="rbf").front_end() == DwtGmm().front_end()
    others = [DwtSvm(), DwtSvm(k=1), DwtSvm(wavelet="sym4"), DwtSvm(separated=False), MfccSvm()]
    others += [MfccSvm(deviations=False), OtherFamilySvm(), RawSvm()]
    assert len({recipe.front_end() for recipe in others}) == len(others)


def test_scoring_does_not_import_scikit_learn(tmp_path):
    examples = [Example({"rows": np.full((1, 25), float(v))}, v, "") for v in range(2)]
    Weights(DwtSvm().fit(examples)).save(tmp_path / "state")
    code = (
        "import sys, numpy as np; from sidlib.recipes.noyum import DwtSvm; r = DwtSvm();"
        "r.score(dict(np.load(sys.argv[1])), r.extract(np.ones(8000, 'f')));"
        "sys.exit('sklearn' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "state"]).returncode == 0


def test_a_separator_that_only_changes_the_level_gains_nothing():
    clips = [replace(r, duration=1.0) for r in starter.songs(["asterisk-en"], takes=2)]
    trials = separation_trials(lambda mixture: mixture / 2, clips, jobs=1)
    np.testing.assert_allclose(trials["nsdr"], np.zeros((2, 3)), atol=1e-4)


def test_gnsdr_weights_by_length_and_can_leave_out_development_singers():
    trials = {
        "nsdr": np.array([[1.0], [5.0]]),
        "ratios_db": np.array([0.0]),
        "samples": np.array([3, 1]),
        "singer": np.array(["a", "b"]),
        "development": np.array([True, False]),
    }
    assert (gnsdr(trials).value, gnsdr(trials, held_out=True).value) == (2, 5)


def test_front_ends_share_one_separation_and_other_audio_gets_its_own(monkeypatch):
    calls, separate = [], recipes.separate
    monkeypatch.setattr(recipes, "separate", lambda *a, **k: calls.append(1) or separate(*a, **k))
    audio = NOISE[7:8007].copy()
    before, *_ = [recipe.extract(audio) for recipe in (DwtSvm(), MfccSvm(), RawSvm())]
    assert len(calls) == 1
    audio[:4000] = 0
    assert not np.allclose(DwtSvm().extract(audio)["rows"], before["rows"])


def test_mfcc_means_alone_are_the_first_half_of_the_row():
    whole, means = (MfccSvm(deviations=d).describe(NOISE[:8000]) for d in (True, False))
    np.testing.assert_array_equal(means, whole[:13])


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_the_raw_svm_scores_as_one_on_all_the_samples_does(kernel):
    rows, labels = NOISE[:7000].reshape(14, 500) / 22, np.arange(12) % 3
    rows[11] = rows[8]  # the rows need not be independent
    recipe = RawSvm(kernel=kernel)
    state = recipe.fit([Example({"rows": rows[[i]]}, v, str(v)) for i, v in enumerate(labels)])
    (plain,) = fit_svms(rows[:12], labels, svm_grid(kernel)[:1])
    scores = [recipe.score(state, {"rows": rows[[i]]}) for i in (0, 12, 13)]
    np.testing.assert_allclose(scores, plain.scores(rows[[0, 12, 13]]), atol=3e-3)


def test_the_family_that_tells_voices_apart_is_chosen():
    recipe, rows = OtherFamilySvm(separated=False), NOISE[:72].reshape(12, 3, 1, 2)
    names = list(recipe.extract(NOISE[:4000]))
    assert names == ["sym4", "coif2", "bior4.4"]
    rows = rows + 20 * (np.arange(12) % 2)[:, None, None, None] * np.array([0, 1, 0])[:, None, None]
    examples = [Example(dict(zip(names, r, strict=True)), i % 2, "") for i, r in enumerate(rows)]
    state = recipe.fit(examples)
    assert state["wavelet"] == "coif2"
    assert [recipe.score(state, one.features).argmax() for one in examples] == [0, 1] * 6


def test_hiding_the_recorder_removes_the_offset_and_draws_the_polarity():
    tone = np.sin(2 * np.pi * 50 * np.arange(8000) / 16000, dtype=np.float32)
    rng = np.random.default_rng(0)
    hidden = [protocols.HideRecorder()(tone + 0.3, 16000, rng) for _ in range(12)]
    signs = np.sign(np.array(hidden) @ tone)
    assert set(signs) == {-1, 1}
    np.testing.assert_allclose(hidden, np.outer(signs, tone), atol=1e-3)


@pytest.mark.parametrize(
    ("seconds", "spans", "starts"),
    [
        (60, [(7, 31), (50, 55)], [12, 24]),
        (59.85, [(48, 59)], [48]),
        (20, [(10, 20)], []),
        (5, [(1, 4)], [0]),
        (5, [], []),
        (84, [(2, 82)], [12, 24, 36, 48, 60]),
    ],
)
def test_sung_excerpts_are_at_least_half_voice(seconds, spans, starts, monkeypatch):
    monkeypatch.setattr(protocols, "vocal_segments", lambda audio: spans)
    monkeypatch.setattr(Recording, "load", lambda self: np.zeros(round(seconds * 16000)))
    assert protocols.sung_starts(starter.song()) == starts


@pytest.mark.parametrize(
    ("name", "singers"), list(zip(protocols.CORPORA, (8, 8, 18, 35), strict=True))
)
def test_sets_have_four_singers_and_test_every_excerpt_equally(name, singers):
    folds = protocols.protocol(name).folds
    tests = Counter(test for fold in folds for test in fold.tests)
    per_singer = Counter(test.label for test in tests)
    assert len(set(tests.values())) == 1
    assert len(per_singer) == singers
    assert max(per_singer.values()) <= 50
    assert len(folds) >= 40
    for fold in folds:
        assert len(fold.voices) == 4
        assert {test.label for test in fold.tests} <= set(fold.voices)
        assert not {one.group for one in fold.train} & {one.group for one in fold.tests}
    assert all(protocols.HideRecorder() in test.condition.effects for test in tests)


def test_only_the_shuffled_protocol_divides_songs():
    for shuffled in (False, True):
        folds = protocols.emotify_4(shuffled=shuffled).folds
        assert [(len(fold.train), len(fold.tests)) for fold in folds] == [(180, 20)] * 150
        shared = [{s.group for s in fold.train} & {s.group for s in fold.tests} for fold in folds]
        assert set(map(bool, shared)) == {shuffled}


def test_every_singer_weighs_the_same_however_often_tested():
    found = noyum.results()
    scores = found.pooled("mfcc-svm")
    each = [scores.correct[scores["person"] == one].mean() for one in set(scores["person"])]
    assert len(each) == 69
    assert found.accuracy("mfcc-svm").value == pytest.approx(np.mean(each))


def test_one_contrary_run_keeps_the_timer_from_deciding():
    seconds = np.ones((5, 3, 8, 2))
    seconds[:, 0] = 0.8
    steady = comparisons.time_saved({"seconds": seconds}, "", "librosa")
    assert steady.difference == pytest.approx((20, 20, 20))
    seconds[2, 0] = 1.1
    assert comparisons.time_saved({"seconds": seconds}, "", "librosa").verdict(5) == "undecided"


def test_checking_the_timing_does_not_look_at_the_clock():
    stored = timing.TIMING.load()
    slower = stored | {"seconds": stored["seconds"] * [[[9]], [[1]], [[1]]]}
    assert timing.TIMING.summary(slower) == timing.TIMING.summary(stored)


def test_a_separator_is_not_scored_on_a_singer_whom_it_learned_from(monkeypatch):
    clips = mir1k.clips()
    with pytest.raises(InputError, match="learned from mir1k/"):
        separator.network_for(clips[:1], shipped("separator"))
    for singers, path in zip(mir1k.SINGER_FOLDS, mir1k.SEPARATORS, strict=True):
        assert separator.network_for([c for c in clips if c.label in singers], Weights.load(path))
    monkeypatch.setattr(mir1k, "SEPARATORS", mir1k.SEPARATORS[::-1])
    with pytest.raises(InputError, match="learned from mir1k/"):
        separator.KARAOKE.run(1)


def test_defaults_and_targets_agree_with_the_stored_results():
    assert signals.chosen_factor(signals.DENOISING.load(), "soft")[0] == FACTOR
    assert gnsdr(signals.SEPARATION.load()).value >= 2.3


def test_every_claim_is_decided_by_resampling_voices():
    claims = sidlib.claims("noyum")
    assert [claim.id for claim in claims] == [f"N{number}" for number in range(1, 9)]
    assert {part.primary.resampled for claim in claims for part in claim.parts} == {"voices"}
    assert claims[4].parts[0].margin == pytest.approx((83.96 - 61.49) / 2)


def write_voices(folder, voices, takes):
    for take in starter.voices(starter.PLAYABLE[:voices], takes=takes):
        (folder / take.label).mkdir(exist_ok=True)
        soundfile.write(folder / take.label / f"{take.path.stem}.wav", take.load()[:32000], 16000)


def test_a_readers_folder_gets_verdicts_without_its_copies_and_silence(
    tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr(protocols, "SETS", 1)
    monkeypatch.setattr(timing, "METHODS", timing.METHODS | {"librosa": MfccSvm().describe})
    write_voices(tmp_path, 2, 2)
    first, *_ = sorted(tmp_path.glob("*/*.wav"))
    first.with_name("copy.wav").write_bytes(first.read_bytes())
    soundfile.write(first.with_name("silence.wav"), np.zeros(32000), 16000)
    claims = sidlib.claims("noyum", on=tmp_path, jobs=1)
    assert "copy.wav: left out" in caplog.text
    assert "silence.wav: left out" in caplog.text
    assert (claims[0].verdict, len(claims[0].parts)) == ("not testable", 2)
    assert "voice on its own" in claims[0].untested
    assert (claims[4].parts[0].primary.count, claims[4].parts[0].primary.resampled) == (4, "songs")


@pytest.mark.parametrize(("voices", "takes"), [(1, 2), (2, 1)])
def test_too_few_voices_or_songs_are_refused(voices, takes, tmp_path):
    write_voices(tmp_path, voices, takes)
    with pytest.raises(InputError, match="two or more voices"):
        sidlib.claims("noyum", on=tmp_path, jobs=1)
