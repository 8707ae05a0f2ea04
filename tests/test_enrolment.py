"""What is enrolled beside a voice, or recorded around it, does not change who it is."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from media import VOICES, encode, speech, write
from scipy import signal

import sidlib
from sidlib.corpora import starter
from sidlib.features import trimming
from sidlib.io.audio import resample, rms
from sidlib.io.weights import Weights
from sidlib.models import network
from sidlib.recipes.base import analyse, join
from sidlib.recipes.supervectors.singer import SingerSupervectors
from sidlib.recipes.supervectors.speaker import SpeakerSupervectors

SR = 16000


def hiss(seconds, seed=0):
    return np.random.default_rng(seed).standard_normal(round(seconds * SR), np.float32)


def at(sound, voice, decibels):
    return (sound * rms(voice) / rms(sound) * 10 ** (decibels / 20)).astype(np.float32)


def surroundings(voice):
    time = np.arange(20 * SR) / SR
    return {
        "silence": np.zeros(70 * SR, np.float32),
        "dither": at(np.sign(hiss(125)), voice, -70),
        "room tone": at(signal.lfilter([1], [1, -0.95], hiss(70)), voice, -25),
        "hum": at(signal.sawtooth(2 * np.pi * 100 * time) + 0.1 * hiss(20), voice, -20),
        "line-up tone": at(np.sin(2 * np.pi * 1000 * time), voice, 5),
        "distant talk": at(speech(3, 5, 8.0), voice, -45),
        "bang": at(hiss(0.3) * np.geomspace(1, 0.02, 4800), voice, 30),
        "click": at(hiss(0.05), voice, 40),
    }


@pytest.fixture(scope="module", params=["speaker", "singer", "speaker-supervectors"])
def model(request):
    return sidlib.train(starter.voices(VOICES[:3], takes=3), request.param, jobs=1)


def test_what_surrounds_a_test_does_not_change_the_answer(model):
    voice = speech(1, 9, 6.0)
    expected = model.identify(voice)
    for name, other in surroundings(voice).items():
        for audio in (np.r_[other, voice], np.r_[voice, other]):
            found = model.identify(audio)
            assert found.label == expected.label == VOICES[1], name
            assert found.score == pytest.approx(expected.score, rel=0.15), name


@pytest.mark.parametrize("recipe", ["speaker", "singer", "mfdwc", "mfcc-gmm"])
@pytest.mark.parametrize("kind", ["dither", "room tone"])
def test_a_long_quiet_stretch_is_not_enrolled_as_a_voice(recipe, kind):
    model = sidlib.train(starter.voices(VOICES[:2], takes=2), recipe, jobs=1)
    own = np.concatenate([speech(2, take, 8.0) for take in range(3)])
    quiet = surroundings(own)[kind]
    model.enroll("new", np.r_[quiet, own], jobs=1)
    assert model.judge.examples[-1].features["total"].sum() == pytest.approx(24, abs=1.5)
    for voice, allowed in ((0, {VOICES[0]}), (2, {"new"}), (3, {None})):
        padded, plain = (model.identify(np.r_[x, speech(voice, 9, 8.0)]) for x in (quiet, []))
        assert padded.label == plain.label and (recipe[0] == "m" or padded.label in allowed)


@pytest.mark.parametrize("song", [False, True])
def test_trimming_is_the_same_for_any_blocks_and_on_disk(song, monkeypatch):
    voice = speech(0, 1, 8.0)
    audio = np.r_[voice, surroundings(voice)["room tone"], voice]
    whole = np.concatenate(list(trimming.trim([audio], sr=SR, song=song)))
    assert len(whole) / SR == pytest.approx(16, abs=1.5)
    monkeypatch.setattr(trimming, "MEMORY_BYTES", 1000)
    cuts = np.sort(np.random.default_rng(0).integers(len(audio), size=40))
    pieces = trimming.trim(np.split(audio, cuts), sr=SR, song=song)
    assert np.array_equal(np.concatenate(list(pieces)), whole)


@pytest.mark.parametrize("song", [False, True])
def test_a_lone_word_over_a_faint_hum_is_not_taken_for_a_bang(song):
    hum = signal.sawtooth(2 * np.pi * 100 * np.arange(2 * SR) / SR)
    for digit in starter.digits():
        word = np.pad(digit.load(), SR // 2)[: 2 * SR]
        audio = word + at(hum[: len(word)], word, -30)
        kept = np.concatenate(list(trimming.trim([audio], sr=SR, song=song)))
        assert kept @ kept > 0.95 * (audio @ audio), digit.path


def test_a_song_is_not_trimmed():
    audio = starter.song().load()[5 * SR : 65 * SR]
    assert np.array_equal(np.concatenate(list(trimming.trim([audio], sr=SR, song=True))), audio)


def test_a_telephone_voice_costs_the_others_nothing(model, tmp_path):
    calls = [speech(3, take, 8.0, 8000) for take in range(4)]
    replace(model).enroll("caller", calls[:3], sr=8000, jobs=1).save(tmp_path / "model")
    mixed = sidlib.load_model(tmp_path / "model")
    for voice in range(3):
        before, after = (one.identify(speech(voice, 9)) for one in (model, mixed))
        assert after.label == before.label and after.score == pytest.approx(before.score, abs=1e-4)
    assert mixed.identify(calls[3], sr=8000).label == "caller"
    assert mixed.identify(speech(3, 9, 8.0)).label == "caller"


def test_calls_added_to_a_voice_leave_its_wide_band_alone(model):
    calls = [speech(0, take, 8.0, 8000) for take in range(3, 9)]
    mixed = replace(model).enroll(VOICES[0], calls, sr=8000, jobs=1)
    test = speech(0, 9)
    assert mixed.identify(test).scores == pytest.approx(model.identify(test).scores, abs=1e-4)


@pytest.mark.parametrize(
    "recipe", [SpeakerSupervectors(), SingerSupervectors()], ids=["speaker", "singer"]
)
def test_somebody_in_the_cohort_is_not_scored_against_themselves(recipe):
    takes = starter.voices(VOICES[:1])
    own, arrays = (
        join([analyse(recipe, [one.load()]) for one in takes[3:8]]),
        dict(recipe.background),
    )
    for band in ("wide", "phone"):
        cohort = np.c_[recipe.arrays[f"{band}/cohort"], recipe.embed(own, band)[0]]
        arrays |= network.quantise({f"{band}/cohort": cohort})
    scores = [
        sidlib.train(takes[:3], one, jobs=1).identify(takes[9]).score
        for one in (recipe, replace(recipe, background=Weights(arrays)))
    ]
    assert scores[1] == pytest.approx(scores[0], abs=0.02)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        *((name, "answer for a stranger") for name in ("unknown", " Unknown ", "ＵＮＫＮＯＷＮ")),
        ("ASTERISK-EN", "too like 'asterisk-en'"),
        (" ", "needs a name"),
        (7, "as text"),
    ],
)
def test_a_misleading_name_is_refused(model, name, cause):
    with pytest.raises(sidlib.InputError, match=cause):
        model.enroll(name, speech(3, 0, 8.0))
    assert model.voices == list(VOICES[:3])


def test_training_refuses_them_too():
    takes = starter.voices(VOICES[:2], takes=1)
    for labels, cause in ((("Ana", "ana"), "too like"), (("a", "unknown"), "stranger")):
        with pytest.raises(sidlib.InputError, match=cause):
            sidlib.train([replace(t, label=x) for t, x in zip(takes, labels, strict=True)])
    with pytest.raises(sidlib.InputError, match=r"\(as twin\) sounds like the same recording"):
        sidlib.train([*takes, replace(takes[0], label="twin")], "speaker", jobs=1)


def test_one_recording_cannot_have_two_names(model, tmp_path):
    take = starter.voices(VOICES[:1])[1]
    audio = take.load()
    lossy = encode(tmp_path / "a.mp3", 0.1 * resample(audio, sr=SR, to=44100), 44100, "libmp3lame")
    for copy in (
        take,
        lossy,
        np.r_[np.zeros(33333), audio],
        write(tmp_path / "b.wav", audio[999:]),
    ):
        for name in ("twin", VOICES[1]):
            with pytest.raises(sidlib.InputError, match=f"same recording as .*as {VOICES[0]}"):
                model.enroll(name, copy)
    assert replace(model).enroll(VOICES[0], take).voices == model.voices


def test_a_name_is_found_however_its_accents_are_composed(model):
    mixed = replace(model).enroll("Zoe\u0308 ", speech(3, 0, 8.0)).enroll("Zoë", speech(3, 1, 8.0))
    assert mixed.voices[3:] == ["Zoë"] and mixed.verify("Zoe\u0308", speech(3, 9, 8.0))


def test_lists_are_samples_and_bad_rates_are_named(model):
    audio = speech(0, 9)
    assert model.identify(audio.tolist()) == model.identify(audio)
    assert replace(model).enroll("new", speech(3, 0, 8.0).tolist()).voices[-1] == "new"
    for options in ({"sr": 0}, {"sr": -1}, {"sr": "16k"}, {"rate": 0}, {"rate": 5}, {"rate": "a"}):
        for call in (model.identify, lambda x, **k: model.verify(VOICES[0], x, **k)):
            with pytest.raises(sidlib.InputError, match="rate"):
                call(audio, **options)


@pytest.mark.parametrize("recipe", ["singer-supervectors", "mfcc-gmm"])
def test_the_reported_score_is_the_one_that_decides(recipe):
    """Each voice has music of its own, so that the supervectors trust the accompaniment."""
    music = [replace(one, duration=12.0) for one in starter.accompaniments()[:2]]
    songs = [
        replace(one, mix=music[VOICES.index(one.label)], group=f"{one.label}{number // 3}")
        for number, one in enumerate(starter.voices(VOICES[:2], takes=9))
    ]
    model = sidlib.train(songs, recipe, jobs=1)
    assert recipe == "mfcc-gmm" or "music/trust" in model.judge.state
    tests = [replace(t, mix=m, duration=4.0) for t in starter.voices(VOICES)[9::10] for m in music]
    reasons = set()
    for features in model.extract(tests, jobs=1):
        for rate in (0.05, 1e-9):
            found = model.identify(features, rate=rate)
            assert found.best == max(found.scores, key=found.scores.get)
            assert found.label == (found.best if found.score > found.threshold else None)
            assert bool(found.reason) == (found.label is None)
            assert recipe == "mfcc-gmm" or found.score == found.scores[found.best]
            reasons.add((rate, found.reason))
        verdict = model.verify(found.best, features)
        assert verdict.score == found.score and verdict.accepted == (found.score > 2.3263)
    assert {(0.05, ""), (0.05, "no enrolled voice is close enough")} <= reasons
    label, scores = found
    assert (label, scores) == (found.label, found.scores)


def test_enrolments_at_the_same_time_all_land(tmp_path):
    path = tmp_path / "model"
    sidlib.train(starter.voices(VOICES[:1], takes=2), "speaker", jobs=1).save(path)
    command = [sys.executable, "-m", "sidlib", "enroll", path]
    files = {f"v{n}": write(tmp_path / f"{n}.wav", speech(n, 0, 8.0)) for n in (1, 2, 3)}
    runs = [subprocess.Popen([*command, name, file]) for name, file in files.items()]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert sorted(sidlib.load_model(path).voices) == [VOICES[0], *files]
    assert sorted(one.name for one in tmp_path.iterdir()) == ["1.wav", "2.wav", "3.wav", "model"]
    assert sys.platform == "win32" or path.stat().st_mode & 0o077 == 0
