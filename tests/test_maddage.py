from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from sklearn.mixture import GaussianMixture

from sidlib.corpora import emotify, starter
from sidlib.corpora.generated import generate_music
from sidlib.errors import InputError
from sidlib.evaluation.run import run_all
from sidlib.evaluation.scores import Scores
from sidlib.experiments import maddage
from sidlib.experiments.maddage import comparisons, detection, singers
from sidlib.experiments.maddage.tempo import matches
from sidlib.features.cepstra import BANKS, octave_edges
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


def test_the_other_scales_give_the_band_a_comparable_say():
    sums, counts = np.array([[100.0, 0], [90, 8], [0, 4]]), np.array([100, 4])
    fused = {
        scale: fuse(sums, counts, alpha=1, beta=0.6, scale=scale) for scale in ("mean", "range")
    }
    np.testing.assert_allclose(1.6 * fused["mean"], [1, 0.9 + 1.2, 0.6])
    np.testing.assert_allclose(1.6 * fused["range"], [1, 0.9 + 0.6, 0.3])
    assert fuse(sums, counts, alpha=1, beta=0.6).argmax() == 0


def test_an_unknown_scale_or_bank_is_refused():
    with pytest.raises(InputError, match="no scale 'median'"):
        replace(RECIPE, scale="median").score(enrol(features(0, 0)), features(0, 0))
    with pytest.raises(InputError, match="no bank 'mel'"):
        replace(RECIPE, bank="mel").extract(np.ones(16000, "f"))


def test_banks_have_their_triangles_in_the_right_octaves():
    assert octave_edges(16000, "4 per octave")[:6].tolist() == [128, 144, 176, 208, 240, 288]
    for bank, counts in BANKS.items():
        centres = octave_edges(44100, bank)[1:-1]
        assert tuple(np.histogram(centres, [0, *2 ** np.arange(7, 14), 22050])[0]) == counts


def test_the_bank_changes_the_features_and_the_chord_rules_change_the_sorting():
    audio = starter.song().load()[30 * 16000 : 60 * 16000]
    others = replace(RECIPE, bank="4 per octave"), replace(RECIPE, chord_rules=True)
    usual, banked, timed = (recipe.extract(audio)["vocal"] for recipe in (RECIPE, *others))
    np.testing.assert_array_equal(usual[:, 12:], banked[:, 12:])
    assert not np.allclose(usual[:, :12], banked[:, :12], atol=0.1)
    assert len(timed) != len(usual)
    assert len({recipe.front_end() for recipe in (RECIPE, *others)}) == 3


@pytest.mark.parametrize("how", [{"beta": 0}, {"alpha": 0}, {"beta": 6}, {"scale": "range"}])
def test_fusing_kept_responses_equals_running_with_those_settings(how):
    protocol = maddage.EXPERIMENTS[-1].canary()
    systems = {"kept": singers.BothResponses(), "run": VocalInstrumental(**how)}
    kept, run = run_all(protocol, systems, decide=False, jobs=1).values()
    fused = singers.fused(kept, **how)
    np.testing.assert_allclose(fused.trials["score"], run.trials["score"], atol=1e-9)
    np.testing.assert_array_equal(fused["best"], run["best"])


def test_every_song_is_tested_once_a_repeat_after_half_of_its_singers_songs_enrol():
    protocol = singers.EXPERIMENTS[0].protocols["maddage-emotify"]()
    tested = Counter(test.group for fold in protocol.folds for test in fold.tests)
    assert tested == {song.group: 6 * singers.REPEATS for song in emotify.songs()}
    owned = Counter(song.label for song in emotify.songs())
    for fold in protocol.folds:
        enrolled = Counter(song.label for song in fold.train)
        assert all(abs(2 * enrolled[singer] - count) <= 1 for singer, count in owned.items())


def test_true_albums_are_held_out_and_false_ones_have_their_sizes():
    protocol, album = (
        singers.EXPERIMENTS[0].protocols["maddage-emotify-controls"](),
        emotify.albums(),
    )
    sizes, shared = {}, {}
    for control in ("albums", "false albums"):
        own = [fold for fold in protocol.folds if fold.tags["control"] == control]
        sizes[control] = [Counter(song.label for song in fold.train) for fold in own]
        shared[control] = [
            {album[song.id] for song in fold.train} & {album[song.id] for song in fold.tests}
            for fold in own
        ]
    assert sizes["albums"] == sizes["false albums"]
    assert not any(shared["albums"]) and all(shared["false albums"])


def test_measures_give_known_answers():
    found = np.array([0, 50, 103.9, 105, 150, 200, 400])
    assert matches(found, 100).tolist() == [False, True, True, False, False, True, False]
    trials = {"row": np.zeros(3, int), "voice": np.array([0, 1, 3]), "score": [-10.0, -2, 0]}
    trials = {name: np.array(column) for name, column in trials.items()}
    scores = Scores({"test": np.array(["a"])}, trials, np.array(list("wxyz")))
    assert comparisons.winners_lead(scores) == pytest.approx(0.2)
    weights = comparisons.equal_voices(np.array(list("aba")), [1, 7, 3])
    assert weights.tolist() == [0.25, 1, 0.75]


def test_detection_claims_count_each_class_and_weigh_singers_equally():
    counts = np.zeros((8, 2, len(detection.DETECTORS), 3, 2, 2), int)
    counts[:] = [[6, 4], [1, 9]]
    counts[0] = [[600, 400], [900, 100]]
    counts[:, :, [one.mel for one in detection.DETECTORS]] = 5
    names = np.array(list("abcdefgh"))
    found = {"corpus": np.repeat(["mir1k", "ultrastar"], 4), "person": names, "group": names}
    made = maddage.results()._replace(detection=found | {"counts": counts})
    _, m2, m3, *_ = maddage.claims(made)
    leads = [part.primary.difference.value for part in (*m2.parts, m3.parts[0])]
    assert leads == pytest.approx([0, -20, 20])


def test_every_claim_has_a_verdict_on_enough_voices():
    found = maddage.claims(maddage.results())
    assert [claim.id for claim in found if claim.parts] == [f"M{n}" for n in range(1, 7)]
    assert [claim.parts[0].primary.count for claim in found[:5]] == [100, 23, 23, 34, 34]


def folder_of_songs(folder, *, voices, songs, seconds):
    for number, song in enumerate(starter.songs(starter.PLAYABLE[:voices], takes=songs)):
        (folder / song.label).mkdir(exist_ok=True)
        audio = np.resize(song.load(), seconds * 16000)
        soundfile.write(folder / song.label / f"{number}.wav", audio / 4, 16000)
    return folder


@pytest.mark.parametrize(("voices", "seconds", "tested"), [(3, 15, "M4 M5"), (2, 3, "M4")])
def test_a_readers_songs_test_what_they_can(tmp_path, voices, seconds, tested):
    source = folder_of_songs(tmp_path, voices=voices, songs=2, seconds=seconds)
    found = maddage.claims(maddage.results(source, jobs=1))
    assert [claim.id for claim in found[:5] if claim.parts] == tested.split()
    assert all(bool(claim.parts) != bool(claim.untested) for claim in found)


def test_one_song_a_singer_is_refused(tmp_path):
    with pytest.raises(InputError, match="at least two songs"):
        maddage.results(folder_of_songs(tmp_path, voices=2, songs=1, seconds=1))
