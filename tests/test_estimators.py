import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from sidlib.errors import InputError
from sidlib.estimators import AudioFeatures, GMMClassifier, OneAgainstAllSVM
from sidlib.separation import separate

SIZES = {"dwt": 25, "mfcc": 26, "oscc": 26, "lpcc": 32}


@parametrize_with_checks(
    [
        OneAgainstAllSVM(),
        OneAgainstAllSVM("rbf"),
        GMMClassifier(),
        GMMClassifier(2, covariance_type="full"),
        AudioFeatures(),
    ]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def hums(count):
    """Noisy tones of unequal lengths and levels, alternately low and high."""
    rng = np.random.default_rng(0)
    names = np.resize(["low", "high"], count)
    waveforms = []
    for name in names:
        time = np.arange(rng.integers(3000, 5000)) / 16000
        tone = np.sin(2 * np.pi * rng.uniform(1, 1.05) * {"low": 300, "high": 1500}[name] * time)
        waveforms.append(rng.uniform(0.01, 1) * (tone + 0.1 * rng.normal(size=len(time))))
    return waveforms, names


@pytest.mark.parametrize(
    ("classifier", "grid"),
    [
        (OneAgainstAllSVM(), {"classify__kernel": ["linear"], "classify__C": [1, 10]}),
        (GMMClassifier(ridge=1), {"classify__covariance_type": ["diag", "full"]}),
    ],
)
def test_grid_search_from_waveforms_with_groups(classifier, grid):
    waveforms, names = hums(16)
    steps = [("features", AudioFeatures()), ("scale", StandardScaler()), ("classify", classifier)]
    grid = grid | {"features__kind": list(SIZES)}
    search = GridSearchCV(Pipeline(steps), grid, cv=GroupKFold(2), error_score="raise")
    search.fit(waveforms[:12], names[:12], groups=np.arange(12) // 2)
    assert search.cv_results_["mean_test_score"].min() > 0.9
    assert list(search.predict(waveforms[12:])) == list(names[12:])


@pytest.mark.parametrize("kind", SIZES)
def test_features_ignore_level_and_are_finite_on_silence(kind):
    (audio,), _ = hums(1)
    rows = AudioFeatures(kind).transform(np.stack([audio, audio / 1024, 0 * audio]))
    assert rows.shape == (3, SIZES[kind])
    assert np.isfinite(rows).all()
    np.testing.assert_allclose(rows[0], rows[1], rtol=1e-4, atol=1e-5)


def test_separation_comes_before_the_features():
    (song,), _ = hums(1)
    rows = AudioFeatures(separation="paper").transform([song])
    voice = separate(song, method="paper").voice
    np.testing.assert_array_equal(rows, AudioFeatures().transform([voice]))
    assert not np.allclose(rows, AudioFeatures().transform([song]))


@pytest.mark.parametrize(
    ("kind", "batch"),
    [("plp", [np.ones(99)]), ("dwt", []), ("dwt", np.ones(99)), ("mfcc", [[np.nan]])],
)
def test_features_reject_bad_input(kind, batch):
    with pytest.raises(InputError):
        AudioFeatures(kind).transform(batch)
