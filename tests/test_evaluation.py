import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, confusion_matrix

from sidlib.metrics.classification import balanced_accuracy, confusions
from sidlib.metrics.intervals import bootstrap, mean_interval
from sidlib.metrics.separation import nsdr, sdr
from sidlib.models.splits import group_folds


@pytest.mark.parametrize("seed", range(5))
def test_folds_test_everything_once_and_divide_no_group(seed):
    groups = np.random.default_rng(seed).integers(24, size=300)
    labels = groups % 4
    folds = list(group_folds(labels, groups, folds=3, seed=seed))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(300))
    for train, test in folds:
        assert not set(groups[train]) & set(groups[test])
        assert set(labels[train]) == set(labels[test]) == {0, 1, 2, 3}


def test_intervals_cover_the_truth_although_clips_of_a_song_agree():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(40), 10)
    found = [mean_interval(rng.normal(size=40)[groups], groups, draws=400) for _ in range(200)]
    assert 0.9 < np.mean([one.low < 0 < one.high for one in found]) < 0.99


def test_the_two_bootstraps_agree():
    values, groups = np.random.default_rng(0).normal(size=90), np.arange(90) % 13
    general = bootstrap(lambda rows: values[rows].mean(), groups, draws=200)
    assert general == pytest.approx(mean_interval(values, groups, draws=200))


def test_sdr_forgives_a_gain_only():
    phase = np.linspace(0, 20 * np.pi, 1000, endpoint=False)
    voice, music = np.sin(phase), np.cos(phase)
    assert sdr(3 * (voice + 0.1 * music), voice) == pytest.approx(20)
    assert nsdr(voice + 0.1 * music, voice, voice + music) == pytest.approx(20)


def test_counts_match_scikit_learn():
    truth, predicted = np.random.default_rng(0).choice(3, (2, 80), p=[0.6, 0.3, 0.1])
    assert balanced_accuracy(truth, predicted) == balanced_accuracy_score(truth, predicted)
    assert np.array_equal(confusions(truth, predicted, 3), confusion_matrix(truth, predicted))
