import numpy as np
import pytest
from scipy.stats import norm
from sklearn.metrics import log_loss, roc_curve

from sidlib.errors import InputError
from sidlib.metrics import detection


@pytest.mark.parametrize("seed", range(5))
def test_curve_matches_scikit_learn_with_ties(seed):
    rng = np.random.default_rng(seed)
    targets, impostors = rng.integers(2, 9, 30), rng.integers(0, 6, 50)
    fa, hit, _ = roc_curve([1] * 30 + [0] * 50, [*targets, *impostors], drop_intermediate=False)
    curve = detection.det_curve(targets, impostors)
    np.testing.assert_allclose(curve.false_accept, fa[::-1])
    np.testing.assert_allclose(curve.false_reject, 1 - hit[::-1], atol=1e-12)
    rates = [detection.error_rates(targets, impostors, threshold=t) for t in curve.thresholds]
    np.testing.assert_allclose(rates, np.transpose(curve[:2]))
    threshold = detection.best_threshold(targets, impostors)
    best = detection.error_rates(targets, impostors, threshold=threshold)
    assert best.perf == pytest.approx(max(rate.perf for rate in rates))


@pytest.mark.parametrize(
    ("targets", "impostors", "eer", "dcf"),
    [
        ([2, 3], [0, 1], 0, 0),
        ([0, 1], [2, 3], 1, 1),
        ([1, 1, 1], [1, 1], 0.5, 1),
        ([1, 2], [0, 1], 0.25, 0.5),
        ([-np.inf, 2, 3, 4], [-np.inf, 0, 1, 1], 0.25, 0.25),
    ],
)
def test_known_answers(targets, impostors, eer, dcf):
    assert detection.eer(targets, impostors) == pytest.approx(eer)
    assert detection.min_dcf(targets, impostors) == pytest.approx(dcf)


def test_eer_of_two_gaussians():
    quantiles = norm.ppf(np.linspace(0, 1, 5001)[1:-1])
    assert detection.eer(quantiles + 2, quantiles) == pytest.approx(norm.cdf(-1), abs=5e-4)


def test_threshold_lies_midway():
    assert detection.best_threshold([4, 5], [1, 2]) == 3
    assert detection.best_threshold([4, 5], [-np.inf]) == 4


def test_cllr_is_balanced_log_loss_in_bits():
    scores = np.random.default_rng(0).normal(size=40)
    expected = log_loss([1] * 20 + [0] * 20, 1 / (1 + np.exp(-scores))) / np.log(2)
    assert detection.cllr(scores[:20], scores[20:]) == pytest.approx(expected)
    assert detection.cllr([0], [0, 0]) == pytest.approx(1)
    assert detection.cllr([1e4], [-1e4]) == 0


def test_best_two_and_its_units():
    scores = np.array([[0.0, 7, 4], [1, 1, 1]])
    np.testing.assert_allclose(detection.best_two(scores), [[7, 1], [3, 0], [1.5, 0]])
    np.testing.assert_allclose(detection.best_two(9 * scores - 5).relative_gap, [1.5, 0])


@pytest.mark.parametrize("bad", [[], [np.nan], [np.inf]])
@pytest.mark.parametrize("metric", [detection.eer, detection.min_dcf, detection.cllr])
def test_bad_scores_are_refused(metric, bad):
    with pytest.raises(InputError, match="target"):
        metric(bad, [0.0])


def test_bad_settings_are_refused():
    with pytest.raises(InputError, match="prior"):
        detection.min_dcf([1], [0], target_prior=1)
    with pytest.raises(InputError, match="shape"):
        detection.best_two([[1, 2]])
