import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.decomposition import PCA
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from sidlib.errors import InputError
from sidlib.models.class_mixtures import GMM_GRID, GmmSetting, fit_class_mixtures
from sidlib.models.projection import LIMIT, fit_projection
from sidlib.models.search import nested_search
from sidlib.models.svm import KERNELS, SvmSetting, fit_svms, svm_grid

RNG = np.random.default_rng(0)
LABELS = np.arange(90) % 3
FEATURES = RNG.normal(size=(90, 4)) + 2 * np.eye(3, 4)[LABELS]
PROBES = RNG.normal(size=(20, 4))


@pytest.mark.parametrize("kernel", KERNELS)
def test_svms_match_scikit_learns_one_against_all(kernel):
    grid = svm_grid(kernel)
    for setting, svm in zip(grid, fit_svms(FEATURES, LABELS, grid), strict=True):
        gamma = setting.gamma / FEATURES.var(axis=0).sum()
        peer = SVC(C=setting.cost, kernel=kernel, gamma=1, coef0=1, degree=setting.degree)
        peer = OneVsRestClassifier(peer).fit(gamma**0.5 * FEATURES, LABELS)
        expected = peer.decision_function(gamma**0.5 * PROBES)
        np.testing.assert_allclose(svm.scores(PROBES), expected, atol=0.02)


def test_two_points_lie_on_the_margins():
    (svm,) = fit_svms(np.array([[0.0], [4.0]]), np.array([0, 1]), [SvmSetting()])
    scores = svm.scores(np.array([[0.0], [2.0], [4.0]]))
    np.testing.assert_allclose(scores, [[1, -1], [0, 0], [-1, 1]], atol=1e-6)


@pytest.mark.parametrize(
    ("features", "labels", "setting"),
    [
        (FEATURES, 0 * LABELS, SvmSetting()),
        (FEATURES, 2 * LABELS, SvmSetting()),
        (np.nan * FEATURES, LABELS, SvmSetting()),
        (FEATURES, LABELS, SvmSetting("sigmoid")),
        (FEATURES, LABELS, SvmSetting(cost=0)),
    ],
)
def test_svm_rejects_bad_input(features, labels, setting):
    with pytest.raises(InputError):
        list(fit_svms(features, labels, [setting]))


@pytest.mark.parametrize("covariance", ["diag", "full"])
def test_one_gaussian_per_class_matches_scipy(covariance):
    (model,) = fit_class_mixtures(FEATURES, LABELS, [GmmSetting(1, covariance, 0.5)])
    for own, found in enumerate(model.scores(PROBES).T):
        rows = FEATURES[own == LABELS]
        spread = np.cov(rows.T, bias=True) * (np.eye(4) if covariance == "diag" else 1)
        expected = multivariate_normal(rows.mean(axis=0), spread + 0.5 * np.eye(4)).logpdf(PROBES)
        np.testing.assert_allclose(found, expected, atol=0.02)


def test_projection_matches_pca_and_drops_redundant_columns():
    wide = np.column_stack([FEATURES, 1e6 * FEATURES[:, 0], np.full(90, 0.1)])
    expected = PCA(0.9999).fit_transform(scale(wide[:, :5]))
    assert expected.shape == (90, 4)
    np.testing.assert_allclose(np.abs(fit_projection(wide)(wide)), np.abs(expected), atol=1e-8)


def test_projection_bounds_a_column_that_barely_varied():
    projection = fit_projection(np.array([[0.0], [0.0], [1e-7]]))
    assert abs(projection(np.array([[1.0]])).item()) == LIMIT


def test_search_finds_the_kernel_that_rings_need():
    rng = np.random.default_rng(1)
    labels = np.arange(80) % 2
    points = rng.normal(size=(80, 2))
    points *= (1 + 2 * labels[:, None]) / np.linalg.norm(points, axis=1, keepdims=True)
    settings = [SvmSetting("linear"), SvmSetting("rbf")]
    choice = nested_search(points, labels, np.arange(80), fit=fit_svms, settings=settings)
    assert (choice.setting.kernel, choice.accuracy) == ("rbf", 1)


def test_search_holds_songs_out_of_both_the_projection_and_the_fit():
    rng = np.random.default_rng(2)
    songs = np.repeat(np.arange(40), 4)
    rows = rng.normal(size=(40, 30))[songs]  # tells the song, and nothing of the voice
    projected = []

    def project(features):
        projected.append(len(features))
        return fit_projection(features)

    options = {"fit": fit_svms, "settings": svm_grid("rbf"), "project": project, "folds": 4}
    assert nested_search(rows, songs % 2, songs, **options).accuracy < 0.7
    assert projected == [120] * 4 + [160]
    assert nested_search(rows, songs % 2, np.arange(160), **options).accuracy > 0.9


@pytest.mark.parametrize(
    ("fit", "settings"), [(fit_svms, svm_grid("linear")), (fit_class_mixtures, GMM_GRID)]
)
@pytest.mark.parametrize("count", [2, 3, 4])
def test_search_works_with_one_or_two_examples_per_class(fit, settings, count):
    rows, labels = FEATURES[:count] + 9 * np.eye(3, 4)[LABELS[:count]], LABELS[:count]
    choice = nested_search(rows, labels, np.arange(count), fit=fit, settings=settings)
    scores = choice.classifier.scores(choice.projection(rows + 0.1))
    assert list(scores.argmax(axis=1)) == list(labels)
