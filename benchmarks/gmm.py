"""Training and scoring a diagonal Gaussian mixture, against scikit-learn."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.harness import Case, audio
from sidlib import spectral
from sidlib.features.cepstra import mfcc
from sidlib.models.gmm import Mixture, fit_mixture

COMPONENTS, ITERATIONS = 64, 10


def _features(seconds: float) -> np.ndarray:
    """20 MFCCs and their deltas, with a little noise so that repeated audio gives new frames."""
    cepstra = mfcc(audio(min(seconds, 60), 16000, "speech"), count=20)
    frames = np.resize(np.hstack([cepstra, spectral.deltas(cepstra)]), (round(100 * seconds), 40))
    frames = (frames - frames.mean(axis=0)) / frames.std(axis=0)
    return frames + 0.1 * np.random.default_rng(0).standard_normal(frames.shape, np.float32)


def _peer(start: Mixture) -> Any:
    """scikit-learn's mixture, set to `start` as if fitted, so that it skips its initialisation."""
    from sklearn.mixture import GaussianMixture

    peer = GaussianMixture(
        COMPONENTS, covariance_type="diag", max_iter=ITERATIONS, tol=0, warm_start=True
    )
    peer.weights_, peer.means_, peer.covariances_ = (a.astype(np.float32) for a in start)
    peer.precisions_cholesky_ = peer.covariances_**-0.5
    peer.converged_, peer.lower_bound_ = False, -np.inf
    return peer


def _train_peer(features: np.ndarray, start: Mixture) -> Mixture:
    with warnings.catch_warnings(action="ignore"):  # stopping at a set iteration is the point
        peer = _peer(start).fit(features)
    return Mixture(peer.weights_, peer.means_, peer.covariances_)


def _training(features: np.ndarray, start: Mixture) -> Case:
    return Case(
        f"GMM training, {features.dtype} frames",
        lambda: fit_mixture(features, COMPONENTS, iterations=ITERATIONS, tol=0, start=start),
        {"scikit-learn": lambda: _train_peer(features, start)},
        target=4,
        quality=lambda mixture: mixture.log_likelihood(features).mean(dtype=np.float64),
        quality_name="log-likelihood per frame (nats)",
        note=f"{ITERATIONS} iterations of EM from the same start. scikit-learn computes in the "
        "frames' precision, sidlib always in float32.",
    )


def cases(seconds: float) -> Iterator[Case]:
    """64 Gaussians in 40 dimensions; a few seconds are too little to train them."""
    features = _features(seconds)
    start = fit_mixture(_features(60), COMPONENTS, iterations=0)
    peer = _peer(start)
    yield Case(
        "GMM scoring",
        lambda: start.log_likelihood(features),
        {"scikit-learn": lambda: peer.score_samples(features)},
        target=2,
        quality=lambda likelihoods: likelihoods.mean(dtype=np.float64),
        quality_name="log-likelihood per frame (nats)",
        note="Both in float32.",
    )
    if seconds >= 60:
        yield _training(features.astype(np.float64), start)
        yield _training(features, start)
