from dataclasses import replace

import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

from sidlib.corpora import emotify, starter
from sidlib.corpora.generated import generate_music
from sidlib.experiments import maddage_singers as singers
from sidlib.experiments.maddage import claims
from sidlib.experiments.maddage_rhythm import matches
from sidlib.io.recordings import Recording
from sidlib.io.weights import Weights
from sidlib.recipes.base import Example, analyse
from sidlib.recipes.maddage import VocalInstrumental, fuse, vocal_margin
from sidlib.training import vocal_svm

RECIPE = VocalInstrumental()


def features(vocal_centre, instrumental_centre, *, vocal=300, instrumental=60, seed=0):
    rng = np.random.default_rng(seed)
    return {
        "vocal": rng.normal(vocal_centre, 1, (vocal, 28)).astype("f"),
        "instrumental": rng.normal(instrumental_centre, 1, (instrumental, 20)).astype("f"),
    }


def enrol(*voices):
    return RECIPE.fit([Example(one, voice, "") for voice, one in enumerate(voices)])


def biased(bias):
    return replace(RECIPE, detector=Weights({**RECIPE.detector, "svm/biases": np.full(2, bias)}))


def test_a_vocal_beat_gives_ten_sub_frames_and_an_instrumental_beat_one_frame():
    audio = generate_music(100, seconds=12).audio
    sung, played = biased(1e3).extract(audio), biased(-1e3).extract(audio)
    assert sung["vocal"].shape == (200, 28) and sung["instrumental"].shape == (0, 20)
    assert played["vocal"].shape == (0, 28) and played["instrumental"].shape == (20, 20)


def test_models_have_the_papers_sizes():
    state = enrol(features(0, 0, instrumental=250))
    assert state["vocal/0/means"].shape == (15, 28)
    assert state["instrumental/0/means"].shape == (25, 20)


def test_scores_differ_as_equation_1_says():
    state, test = enrol(features(0, 0), features(1, 1)), features(0, 1, seed=1)

    def total(part, voice):
        model = GaussianMixture(covariance_type="diag")
        model.weights_, model.means_ = (state[f"{part}/{voice}/{n}"] for n in ("weights", "means"))
        model.precisions_cholesky_ = state[f"{part}/{voice}/covariances"] ** -0.5
        return model.score_samples(test[part].astype(float)).sum()

    paper = [total("vocal", v) + 0.6 * total("instrumental", v) for v in (0, 1)]
    gap = np.diff(RECIPE.score(state, test)) * (300 + 0.6 * 60)
    np.testing.assert_allclose(gap, np.diff(paper), rtol=1e-4)


@pytest.mark.parametrize("missing", ["vocal", "instrumental"])
def test_a_song_with_one_part_is_judged_on_that_part(missing):
    state = enrol(features(0, 0), features(2, 2), features(4, 4))
    assert RECIPE.score(state, features(2, 2, seed=1, **{missing: 0})).argmax() == 1


def test_a_singer_enrolled_without_a_part_neither_gains_nor_loses_by_it():
    state = enrol(features(0, 0), features(2, 2), features(4, 4, instrumental=0))
    sums, _ = RECIPE.responses(state, features(4, 9, seed=1))
    assert sums[2, 1] == pytest.approx(sums[:2, 1].mean())
    assert RECIPE.score(state, features(4, 9, seed=1)).argmax() == 2


def test_silence_has_no_frames_and_favours_nobody():
    silent = analyse(RECIPE, [np.zeros(32000, "f")])
    assert not len(silent["vocal"]) and not len(silent["instrumental"])
    assert RECIPE.score(enrol(features(0, 0), features(1, 1)), silent).tolist() == [0, 0]


def test_voices_without_accompaniment_are_told_apart():
    takes = [
        [analyse(RECIPE, [take.load()]) for take in starter.voices([name], takes=4)]
        for name in starter.PLAYABLE
    ]
    state = RECIPE.fit([Example(f, v, "") for v, own in enumerate(takes) for f in own[:3]])
    assert [RECIPE.score(state, own[3]).argmax() for own in takes] == [0, 1, 2, 3]


def test_fusion_weighs_the_parts():
    assert fuse(np.array([[10.0, 5.0]]), np.array([4, 10]), alpha=1, beta=0.6) == pytest.approx(1.3)


def test_the_svm_learns_a_curved_boundary_from_unequal_classes():
    points = np.random.default_rng(0).normal(5, 3, (900, 2))
    outer = np.linalg.norm(points - 5, axis=1) > 2.5
    detector = vocal_svm.fit([vocal_svm.Frames(points[:600], outer[:600])])
    assert np.mean((vocal_margin(detector, points[600:]) > 0) == outer[600:]) > 0.9


def test_album_folds_hold_albums_out_and_their_control_matches_their_sizes():
    songs = [Recording(row["song"], row["artist"], row["song"]) for row in emotify.table()]
    album = np.array([row["artist"] + row["album"] for row in emotify.table()])
    true, false = (list(singers.album_folds(songs, shuffled=s)) for s in (False, True))
    assert not any(set(album[train]) & set(album[test]) for train, test in true)
    assert any(set(album[train]) & set(album[test]) for train, test in false)
    assert [len(test) for _, test in true] == [len(test) for _, test in false]
    assert {i for _, test in true for i in test} == {i for _, test in false for i in test}


def test_measures_give_known_answers():
    assert singers.margins(np.array([-10.0, -2, 0])) == pytest.approx(0.2)
    found = np.array([0, 50, 101.9, 103, 150, 200, 400])
    assert matches(found, 100).tolist() == [False, True, True, False, False, True, False]
    tied = {"sums": np.zeros((1, 6, 3, 2)), "counts": np.zeros((1, 6, 2)), "truth": np.array([0])}
    assert not singers.hits(tied).any()


def test_every_claim_has_findings_with_ordered_intervals():
    found = claims()
    assert [claim.id for claim in found if claim.findings] == [f"M{i}" for i in range(1, 7)]
    assert all(f.difference.low <= f.difference.high for claim in found for f in claim.findings)
