import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

from sidlib.errors import InputError
from sidlib.models.gmm import Mixture, fit_mixture

CENTRES = np.array([[-6.0, 0], [0, 5], [6, 0]])


def blobs(seed=0):
    rng = np.random.default_rng(seed)
    return CENTRES[rng.choice(3, 3000, p=[0.2, 0.3, 0.5])] + rng.normal(size=(3000, 2))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("covariance", ["diag", "full"])
def test_em_follows_scikit_learn_step_for_step(covariance):
    data, unit = blobs(), np.ones((3, 2)) if covariance == "diag" else np.stack([np.eye(2)] * 3)
    start = Mixture(np.full(3, 1 / 3), CENTRES / 2 + 1, unit)
    ours = fit_mixture(data, 3, covariance=covariance, iterations=4, tol=0, start=start)
    theirs = GaussianMixture(
        3,
        covariance_type=covariance,
        max_iter=4,
        tol=0,
        weights_init=start.weights,
        means_init=start.means,
        precisions_init=unit,
    ).fit(data)
    assert np.allclose(ours.means, theirs.means_, atol=5e-3)
    assert ours.log_likelihood(data).mean() == pytest.approx(theirs.score(data), abs=1e-3)


def test_planted_clusters_are_found_far_from_the_origin():
    mixture = fit_mixture((blobs() + 1e4).astype(np.float32), 3)
    order = mixture.means[:, 0].argsort()
    assert np.allclose(mixture.means[order] - 1e4, CENTRES, atol=0.15)
    assert np.allclose(mixture.weights[order], [0.2, 0.3, 0.5], atol=0.03)


@pytest.mark.parametrize("covariance", ["diag", "full"])
@pytest.mark.parametrize("rows", [1, 3, 200])
def test_constant_columns_and_few_frames_stay_finite(covariance, rows):
    data = np.column_stack([blobs()[:rows], np.ones(rows)]).astype(np.float32)
    assert np.isfinite(fit_mixture(data, 8, covariance=covariance).log_likelihood(data)).all()


def test_map_adaptation_goes_half_way_when_the_count_equals_the_relevance():
    prior = Mixture(np.ones(1), np.zeros((1, 2)), np.ones((1, 2)))
    assert np.allclose(prior.adapt(np.full((16, 2), 3.0), relevance=16).means, 1.5)


def test_bad_input_is_refused():
    with pytest.raises(InputError, match="finite"):
        fit_mixture(np.full((5, 2), np.nan), 2)
    with pytest.raises(InputError, match="tied"):
        fit_mixture(blobs(), 2, covariance="tied")
