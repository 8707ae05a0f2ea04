import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from sidlib.corpora import starter
from sidlib.corpora.vocal_labels import inside, instants, singer_folds, sung_share
from sidlib.errors import InputError
from sidlib.experiments.maddage.network import EXPERIMENT
from sidlib.io.audio import accompany, resample
from sidlib.io.recordings import Recording
from sidlib.io.weights import shipped
from sidlib.recipes import vocals
from sidlib.recipes.vocals import bridge, runs, segments_of, vocal_odds, vocal_segments
from sidlib.training import vocals as training

SR = 16000


def covered(segments, start, end):
    return sung_share(np.reshape(segments, (-1, 2)), np.array([start]), end - start)[0]


@pytest.fixture(scope="module")
def song():
    """Nine seconds of singing, from 8 s, in 26 s of music."""
    voice = starter.singing()[0].load()[: 9 * SR]
    voice = np.pad(voice, (8 * SR, 9 * SR))
    return voice + accompany(voice, starter.accompaniments()[0].load(), ratio_db=-3)


def test_singing_is_found_where_it_was_put(song):
    found = vocal_segments(song)
    assert covered(found, 9, 16) > 0.85
    assert covered(found, 0, 7.5) < 0.1 and covered(found, 18, 26) < 0.1


def test_level_and_sample_rate_change_nothing(song):
    usual = vocal_segments(song)
    for other in (
        vocal_segments(1e-9 * song),
        vocal_segments(3e4 * song),
        vocal_segments(resample(song, sr=SR, to=44100), 44100),
    ):
        np.testing.assert_allclose(other, usual, atol=0.13)


@pytest.mark.parametrize("recording", [*starter.singing(), *starter.voices(takes=1)[::6]])
def test_a_voice_alone_is_found_and_segments_stay_in_order(recording):
    audio = recording.load()
    found, seconds = vocal_segments(audio), len(audio) / SR
    assert covered(found, 0, seconds) > 0.75
    assert np.all(np.diff([0, *np.ravel(found), seconds]) >= 0)


NOISE = np.random.default_rng(0).standard_normal(6 * SR)
VOICELESS = {
    "silence": 0 * NOISE,
    "offset": 1 + 0 * NOISE,
    "white noise": NOISE,
    "brown noise": NOISE.cumsum(),
    "a burst": np.pad(NOISE[:SR], 2 * SR),
    "tone": np.sin(2 * np.pi * 440 * np.arange(6 * SR) / SR),
    "hum": 60 * np.arange(6 * SR) / SR % 1 - 0.5,
    "a moment": NOISE[:50],
    "a short noise": NOISE[:5000],
}


@pytest.mark.parametrize("name", VOICELESS)
def test_nothing_is_found_without_a_voice(name):
    assert vocal_segments(VOICELESS[name]) == []


def test_memory_does_not_grow_with_the_recording(monkeypatch):
    monkeypatch.setattr(vocals, "BLOCK", vocals.BLOCK // 4)

    def peak(audio):
        tracemalloc.start()
        vocal_segments(audio)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    short, long = (np.resize(NOISE.astype("f"), n * vocals.BLOCK) for n in (2, 20))
    vocal_segments(short)
    assert peak(long) - peak(short) < 0.25 * long.nbytes


@pytest.mark.parametrize("audio", [np.zeros(0), np.zeros((SR, 2)), np.full(SR, np.inf)])
def test_bad_audio_is_refused(audio):
    with pytest.raises(InputError):
        vocal_segments(audio)


def test_runs_and_bridges():
    assert runs(np.array([1, 1, 0, 0, 1], bool)).tolist() == [[0, 2], [4, 5]]
    assert bridge(np.array([[0, 1], [1.2, 2], [2.5, 3]])).tolist() == [[0, 2], [2.5, 3]]
    assert bridge(runs(np.zeros(4, bool))).shape == (0, 2)


def test_breaths_are_bridged_and_blips_dropped():
    odds = vocals.THRESHOLD + np.repeat([1, -1, 1, -1, 1, -1], [10, 4, 10, 20, 3, 20])
    np.testing.assert_allclose(segments_of(odds), [[0, 24 * vocals.STEP]])


def test_sung_share_measures_overlap():
    spans = np.array([[0.5, 1.25], [1.75, 3]])
    np.testing.assert_allclose(sung_share(spans, np.arange(4.0), 1), [0.5, 0.5, 1, 0])


def test_singer_folds_share_no_singer_and_test_every_song():
    names = np.array(["Ada", "Jonathan Coulton", "Ben", "Jonathan Coulton", "Ada"])
    folds = singer_folds([Recording("", name) for name in names])
    assert not any(set(names[train]) & set(names[test]) for train, test in folds)
    assert sorted(i for _, test in folds for i in test) == list(range(5))


def test_training_learns_a_planted_cue():
    pytest.importorskip("torch")
    rng = np.random.default_rng(0)

    def planted():
        sung = np.repeat(rng.random(20) < 0.5, 15).astype("f")
        features = rng.normal(0, 0.3, (300, 3 * vocals.BANDS)).astype("f")
        features[:, : vocals.BANDS] += 0.5 * sung[:, None]
        return training.Example(features, sung)

    weights, test = training.fit([[planted()] for _ in training.SHARES], steps=25), planted()
    assert np.mean((vocal_odds(test.features, weights=weights) > 0) == test.sung) > 0.9


def test_instants_are_inside_their_phrases():
    assert inside(np.array([[0.1, 0.3]]), instants(0.4)).tolist() == [False, True, True, False]


def test_the_shipped_detector_lists_the_people_that_training_uses():
    assert shipped("vocals").people("learned_from") == training.people()


@pytest.mark.parametrize("name", ["THRESHOLD", "SMOOTHING", "BREATH", "SHORTEST"])
def test_a_quadrupled_setting_makes_the_stored_results_stale(monkeypatch, name):
    assert EXPERIMENT.stale() == []
    monkeypatch.setattr(vocals, name, 4 * getattr(vocals, name))
    assert EXPERIMENT.stale() == ["parameters: phrases"]


def test_the_canary_alone_notices_a_quadrupled_threshold(monkeypatch):
    declared = EXPERIMENT.parameters()
    monkeypatch.setattr(vocals, "THRESHOLD", 4 * vocals.THRESHOLD)
    assert replace(EXPERIMENT, parameters=lambda: declared).stale() == ["canary: phrases"]
