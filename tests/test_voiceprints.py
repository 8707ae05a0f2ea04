"""The recipes `singer` and `speaker`, their parts, and the "unknown" that every recipe gives."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import signal
from sklearn.linear_model import Ridge

import sidlib
from sidlib.corpora import starter
from sidlib.evaluation.conditions import Telephone
from sidlib.io.weights import Weights
from sidlib.models import supervector
from sidlib.models.calibrator import explain_away, fit_calibrator, naming_threshold, threshold
from sidlib.models.gmm import fit_mixture
from sidlib.recipes import RECIPES
from sidlib.recipes.decision import decide
from sidlib.recipes.embedding import Embedding
from sidlib.recipes.supervectors.singer import SingerSupervectors
from sidlib.recipes.supervectors.speaker import SpeakerSupervectors
from sidlib.training.background import calibrate, fit_background

KNOWN = ["asterisk-en", "asterisk-it"]
FIXTURES = Path(__file__).parent / "fixtures"


def take(voice, number=9):
    return starter.voices([voice])[number]


def not_voices():
    rng, time = np.random.default_rng(0), np.arange(64000) / 16000
    hiss = rng.normal(size=len(time))
    return {
        "silence": 0 * time,
        "offset": 0 * time + 0.5,
        "white": hiss,
        "rumble": signal.lfilter([1], [1, -0.99], hiss),
        "bursts": hiss * np.sin(9 * time) ** 4,
        "clicks": 1.0 * (rng.random(len(time)) < 1e-3),
        "tone": np.sin(2 * np.pi * 220 * time),
        "hum": signal.sawtooth(2 * np.pi * 100 * time) + 0.05 * hiss,
        "sweep": signal.chirp(time, 100, 4, 3000),
    }


@pytest.fixture(
    scope="module", params=["singer", "speaker", "singer-supervectors", "speaker-supervectors"]
)
def model(request):
    return sidlib.train(starter.voices(KNOWN, takes=3), request.param, jobs=1)


def test_ridge_and_its_left_out_scores_match_scikit_learn():
    vectors = np.random.default_rng(0).normal(size=(9, 20))
    classes = np.array([-1, -1, 0, 0, 0, 1, 1, 1, 1])
    directions, own = supervector.ridge(vectors, classes, penalty=0.7)
    for voice in (0, 1):
        target = classes == voice

        def solve(rows, target=target):
            return Ridge(0.7, fit_intercept=False).fit(vectors[rows], target[rows]).coef_

        full = solve(slice(None))
        left_out = [solve(np.arange(9) != i) @ vectors[i] for i in np.flatnonzero(target)]
        assert np.allclose(directions[voice], full / np.linalg.norm(full), atol=1e-5)
        assert own[voice] == pytest.approx(np.mean(left_out) / np.linalg.norm(full), abs=1e-4)


def test_statistics_add_up_over_stretches():
    frames = np.random.default_rng(0).normal(size=(300, 4))
    mixture = fit_mixture(frames, 4)
    parts = [
        supervector.baum_welch(mixture, part) for part in (frames[:70], frames[70:], frames[:0])
    ]
    assert np.allclose(sum(parts), supervector.baum_welch(mixture, frames), atol=1e-3)


def test_a_planted_nuisance_direction_is_found():
    rng, classes = np.random.default_rng(0), np.arange(60) % 6
    vectors = 9 * rng.normal(size=(6, 30))[classes] + 0.05 * rng.normal(size=(60, 30))
    vectors[:, 7] += rng.normal(size=60)
    assert abs(supervector.nuisance_directions(vectors, classes, 1)[0, 7]) > 0.99


def test_the_calibrator_gives_one_percent_in_easy_and_hard_conditions():
    rng = np.random.default_rng(0)

    def strangers(hardness):
        raw = 0.1 * hardness + 0.03 * np.exp(hardness) * rng.standard_t(8, len(hardness))
        return raw, np.column_stack([np.ones(len(hardness)), hardness])

    calibrator = fit_calibrator(*strangers(rng.random(40000)), np.ones(40000))
    for hardness in (0.0, 1.0):
        scores = calibrator(*strangers(np.full(40000, hardness)))
        assert np.mean(scores > threshold(0.01)) == pytest.approx(0.01, abs=0.003)


@pytest.mark.parametrize("voices", [1, 2, 30])
def test_few_calibrated_strangers_are_named_however_many_are_enrolled(voices):
    best = np.random.default_rng(0).normal(size=(20000, voices)).max(axis=1)
    assert 0.003 < np.mean(best > naming_threshold(voices)) < 0.05


def test_a_name_needs_the_recipe_and_the_judge_to_agree():
    assert decide(np.array([1, 2]), np.array([0, 6])) == (1, 6, pytest.approx(2.5758, abs=1e-4), "")
    assert "different" in decide(np.array([2, 1]), explain_away(np.array([5, 6]))).reason
    assert "close enough" in decide(np.array([1, 2]), np.array([0, 1])).reason
    assert not decide(np.array([1, 2]), np.array([0, 2]), rate=0.5).reason
    assert explain_away(np.array([3.0, 9.0]))[0] < 0
    assert explain_away(np.array([0.0, 1.0])).tolist() == [0, 1]


@pytest.mark.parametrize("name", RECIPES)
def test_every_recipe_names_its_voices_and_not_a_stranger_or_noise(name):
    model = sidlib.train(starter.voices(KNOWN, takes=3), name, jobs=1)
    assert [model.identify(take(voice)).label for voice in KNOWN] == KNOWN
    for other in (take("tuxpaint-ro"), not_voices()["silence"], not_voices()["white"]):
        answer = model.identify(other)
        assert answer.label is None and np.isfinite(list(answer.scores.values())).all()


@pytest.mark.parametrize("recipe", ["singer", "speaker"])
def test_one_voice_is_enough(recipe):
    model = sidlib.train(starter.voices(KNOWN[:1], takes=3), recipe, jobs=1)
    assert model.verify(KNOWN[0], take(KNOWN[0]))
    assert not model.verify(KNOWN[0], take(KNOWN[1]))


def test_sounds_that_are_not_voices_are_never_named(model):
    for name, sound in not_voices().items():
        assert model.identify(sound).label is None, name
        assert not model.verify(KNOWN[0], sound, rate=0.49), name


def test_level_and_offset_change_nothing(model):
    audio = take(KNOWN[0]).load()
    expected = model.identify(audio).scores
    for changed in (1e-4 * audio, audio + 0.1):
        assert model.identify(changed).scores == pytest.approx(expected, abs=0.05)


def test_a_phone_call_is_compared_in_its_own_band(model):
    for voice in KNOWN:
        assert model.identify(Telephone()(take(voice).load(), 16000, None)).label == voice


def test_enrolling_later_equals_training_together(model):
    recipe = model.main.recipe
    later = sidlib.train(starter.voices(KNOWN[:1], takes=3), recipe, jobs=1)
    later.enroll(KNOWN[1], starter.voices(KNOWN[1:], takes=3), jobs=1)
    test = take(KNOWN[1])
    assert later.identify(test).scores == pytest.approx(model.identify(test).scores)


def test_a_failed_enrolment_leaves_the_model_alone(model, tmp_path):
    for audio, cause in ((np.zeros(80000), "too little voice"), (tmp_path / "no.wav", "no.wav")):
        with pytest.raises(sidlib.InputError, match=cause):
            model.enroll("new", audio)
    assert model.voices == KNOWN


def test_cuts_of_one_song_do_not_make_the_accompaniment_trusted():
    music = starter.accompaniments()
    cuts = [
        replace(one, mix=replace(music[KNOWN.index(one.label)], duration=12.0))
        for one in starter.voices(KNOWN, takes=3)
    ]
    assert "music/trust" not in sidlib.train(cuts, SingerSupervectors(), jobs=1).main.state


def test_a_background_trained_from_scratch_tells_voices_apart():
    names = sorted({one.label for one in starter.voices()})[4:9]
    clips = [(one.label, one.load()) for one in starter.voices(names, takes=2)]
    recipe = fit_background(SpeakerSupervectors(background=Weights({})), clips, nuisance=2, jobs=1)
    takes = [[recipe.extract(audio)] for _, audio in clips[::2]]
    model = sidlib.train(
        starter.voices(KNOWN, takes=2), calibrate(recipe, [takes], rounds=8), jobs=1
    )
    for voice in KNOWN:
        scores = model.identify(take(voice)).scores
        assert max(scores, key=scores.get) == voice


@pytest.mark.parametrize("back_end", ["cosine", "logistic"])
def test_any_embedding_function_is_a_recipe(back_end):
    from sidlib.features.cepstra import mfcc

    recipe = Embedding(function=lambda audio: mfcc(audio)[:, 1:].mean(axis=0), back_end=back_end)
    model = sidlib.train(starter.voices(KNOWN, takes=3), recipe, jobs=1)
    assert [model.identify(take(voice)).label for voice in KNOWN] == KNOWN


@pytest.mark.parametrize(("name", "version"), [("speaker", 1), ("dwt-svm", 1), ("singer", 2)])
def test_a_released_model_still_opens_answers_and_enrols(name, version, tmp_path):
    """The fixtures are promises to users: never make them again. dwt-svm's holds `singer` too."""
    sidlib.load_model(FIXTURES / f"{name}-format-{version}.sid").save(tmp_path / "again")
    model = sidlib.load_model(tmp_path / "again")
    assert isinstance(model.judge.recipe, SingerSupervectors | SpeakerSupervectors)
    expected = json.loads((FIXTURES / f"format-{version}.json").read_text("utf-8"))[name]
    for voice, (label, scores) in expected.items():
        answer = model.identify(take(voice))
        assert answer.label == label and answer.scores == pytest.approx(scores, abs=0.02)
    model.enroll("new", starter.voices(["tuxpaint-ro"], takes=3), jobs=1)
    assert model.identify(take("tuxpaint-ro")).label == "new"


def test_a_long_recording_scores_the_same_on_one_thread_or_several(model):
    audio = np.resize(take(KNOWN[0]).load(), 160 * 16000)
    alone, threaded = (model.identify(*model.extract([audio], jobs=jobs)) for jobs in (1, 3))
    assert alone == threaded and alone.best == KNOWN[0]


def test_singer_names_nobody_on_a_scrap_of_voice():
    model = sidlib.train(starter.voices(KNOWN, takes=3), "singer", jobs=1)
    scrap = take(KNOWN[0]).load()[16000:27000]
    assert model.identify(scrap).label is None
    assert model.verify(KNOWN[0], scrap).reason == "too little voice was found"
