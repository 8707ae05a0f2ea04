import numpy as np
import pytest
from scipy.linalg import solve_toeplitz
from scipy.signal import lfilter

from sidlib.errors import InputError
from sidlib.features.lpc import autocorrelation, frame_lpcc, levinson, predictor_cepstra

FRAMES = np.random.default_rng(0).standard_normal((300, 400)).cumsum(axis=1)


def test_autocorrelation_matches_numpy_across_blocks():
    expected = [np.correlate(x, x, "full")[399:412] for x in FRAMES * np.hamming(400)]
    np.testing.assert_allclose(autocorrelation(FRAMES, order=12), expected)


def test_levinson_matches_scipy():
    lags = autocorrelation(np.diff(FRAMES[:20]), order=16)
    predictor, error = levinson(lags)
    np.testing.assert_allclose(predictor, [solve_toeplitz(r[:-1], r[1:]) for r in lags], atol=1e-7)
    np.testing.assert_allclose(error, lags[:, 0] - (predictor * lags[:, 1:]).sum(axis=1))


def test_a_planted_filter_is_recovered():
    signal = lfilter([1], [1, -1.2, 0.8], np.random.default_rng(1).standard_normal(50000))
    predictor, _ = levinson(autocorrelation(signal[None], order=4))
    np.testing.assert_allclose(predictor[0], [1.2, -0.8, 0, 0], atol=0.02)


def test_cepstra_are_the_power_sums_of_the_poles():
    poles = np.array([0.9j, -0.9j, 0.5, -0.3 + 0.4j, -0.3 - 0.4j])
    expected = [(poles**q).sum().real / q for q in range(1, 6)]
    np.testing.assert_allclose(predictor_cepstra(-np.poly(poles)[None, 1:])[0], expected)


@pytest.mark.parametrize("order", [1, 16, 120, 399])
def test_tones_and_constants_give_stable_filters_and_silence_gives_zeros(order):
    n = np.arange(400)
    frames = np.stack([0 * n, 1 + 0 * n, (-1.0) ** n, np.sin(0.3 * n), np.sin(0.001 * n), n == 9])
    cepstra = frame_lpcc(frames, order=order)
    assert not cepstra[0].any()
    assert np.all(np.abs(cepstra) <= order / np.arange(1, order + 1))  # poles in the unit circle


def test_level_changes_nothing():
    np.testing.assert_allclose(frame_lpcc(1e-12 * FRAMES), frame_lpcc(FRAMES), atol=1e-5)


def test_no_frames_give_no_cepstra():
    assert frame_lpcc(FRAMES[:0]).shape == (0, 16)


@pytest.mark.parametrize(
    ("frames", "order"),
    [(FRAMES, 0), (FRAMES, 400), (FRAMES[0], 16), (np.full((2, 50), np.nan), 16)],
)
def test_bad_input_is_refused(frames, order):
    with pytest.raises(InputError):
        frame_lpcc(frames, order=order)
