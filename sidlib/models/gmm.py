"""Gaussian mixtures: k-means, expectation-maximisation, MAP adaptation and scoring."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sidlib.errors import InputError

BLOCK_CELLS = 1 << 17  # components x frames per product, sized for the processor's cache
VARIANCE_FLOOR = 1e-3  # as a share of the data's own variance


class Mixture(NamedTuple):
    """M Gaussians in D dimensions. `_asdict()` gives arrays, and `Mixture(**arrays)` reads them.

    Attributes
    ----------
    weights : shape (M,)
    means : shape (M, D)
    covariances : shape (M, D) if diagonal, else (M, D, D)
    """

    weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray

    def log_likelihood(self, features: np.ndarray) -> np.ndarray:
        """Log density of each row of `features`, (frames, D): shape (frames,)."""
        centre = self.weights @ self.means
        blocks = lift(features, centre, self)
        return np.concatenate([likelihood for *_, likelihood in _posteriors(self, centre, blocks)])

    def statistics(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each component's share of the frames, (M,), and its weighted sum of them, (M, D)."""
        centre = self.weights @ self.means
        sums, _ = _expect(self, centre, lift(features, centre, self))
        counts = sums[:, 0]
        return counts, sums[:, 1 : 1 + len(centre)] + counts[:, None] * centre

    def adapt(self, features: np.ndarray, *, relevance: float = 16.0) -> "Mixture":
        """Move the means toward `features` by MAP adaptation (Reynolds et al. 2000)."""
        counts, sums = self.statistics(features)
        return self._replace(means=(sums + relevance * self.means) / (counts[:, None] + relevance))


def lift(features: np.ndarray, centre: np.ndarray, like: Mixture) -> Iterator[np.ndarray]:
    """Yield blocks of columns [1, o, o * o], one per centred frame, for a linear log density."""
    size, full = len(centre), like.covariances.ndim == 3
    rows = 1 + size + (size * size if full else size)
    step = max(64, BLOCK_CELLS // max(len(like.weights), rows))
    for start in range(0, max(len(features), 1), step):
        block = features[start : start + step].T
        lifted = np.empty((rows, block.shape[1]), np.float64 if full else np.float32)
        lifted[0] = 1
        linear = lifted[1 : 1 + size]
        np.subtract(block, centre[:, None].astype(block.dtype), out=linear)
        if full:
            lifted[1 + size :] = (linear[:, None] * linear).reshape(size * size, -1)
        else:
            np.square(linear, out=lifted[1 + size :])
        yield lifted


def density_matrix(mixture: Mixture, centre: np.ndarray) -> np.ndarray:
    """The matrix that takes lifted frames to log(weight * density), one row per component."""
    means = mixture.means - centre
    if mixture.covariances.ndim == 3:
        precision = np.linalg.inv(mixture.covariances)
        linear = np.einsum("mde,me->md", precision, means)
        log_volume = np.linalg.slogdet(2 * np.pi * mixture.covariances)[1]
    else:
        precision = 1 / mixture.covariances
        linear = precision * means
        log_volume = np.log(2 * np.pi * mixture.covariances).sum(axis=1)
    constant = np.log(mixture.weights) - 0.5 * (log_volume + (linear * means).sum(axis=1))
    return np.column_stack([constant, linear, -0.5 * precision.reshape(len(means), -1)])


def _posteriors(
    mixture: Mixture, centre: np.ndarray, blocks: Iterator[np.ndarray]
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]]:
    """Yield each lifted block, its scaled joint densities, their sums and the log-likelihoods."""
    coefficients = density_matrix(mixture, centre)
    for lifted in blocks:
        coefficients = coefficients.astype(lifted.dtype, copy=False)
        joint = coefficients @ lifted
        peak = joint.max(axis=0)
        joint -= peak
        # Smaller terms would become slow subnormal numbers. A row of limits is faster than one.
        np.maximum(joint, np.full_like(peak, -40), out=joint)
        np.exp(joint, out=joint)
        total = joint.sum(axis=0)
        yield lifted, joint, total, peak + np.log(total)


def _expect(
    mixture: Mixture, centre: np.ndarray, blocks: Iterator[np.ndarray]
) -> tuple[np.ndarray, float]:
    """The E step: responsibility-weighted sums of lifted frames, and the total log-likelihood."""
    sums, total = np.zeros((1, 1)), 0.0
    for lifted, responsibility, scale, likelihood in _posteriors(mixture, centre, blocks):
        responsibility /= scale
        sums = sums + responsibility @ lifted.T
        total += float(likelihood.sum(dtype=np.float64))
    return sums, total


def _maximise(sums: np.ndarray, centre: np.ndarray, floor: np.ndarray, *, full: bool) -> Mixture:
    """The M step: weights, means and floored covariances from the E step's sums."""
    size = len(centre)
    counts = sums[:, :1] + 1e-10
    means, second = sums[:, 1 : 1 + size] / counts, sums[:, 1 + size :] / counts
    if full:
        covariances = second.reshape(-1, size, size) - means[:, :, None] * means[:, None]
        covariances += np.diag(floor)
    else:
        covariances = np.maximum(second - means**2, floor)
    return Mixture(counts[:, 0] / counts.sum(), means + centre, covariances)


def kmeans(
    features: np.ndarray, clusters: int, *, iterations: int = 10, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Lloyd's algorithm from random rows: the centres, (clusters, D), and each row's centre."""
    chosen = np.random.default_rng(seed).choice(len(features), clusters, replace=False)
    centres = features[chosen].astype(np.float64)
    for _ in range(iterations):
        nearest = (features @ centres.T - 0.5 * (centres**2).sum(axis=1)).argmax(axis=1)
        members = np.eye(clusters)[nearest]
        counts = members.sum(axis=0)[:, None]
        centres = np.where(counts > 0, members.T @ features / np.maximum(counts, 1), centres)
    return centres, nearest


def fit_mixture(
    features: np.ndarray,
    components: int,
    *,
    covariance: str = "diag",
    iterations: int = 20,
    tol: float = 1e-3,
    seed: int = 0,
    start: Mixture | None = None,
) -> Mixture:
    """Fit a Gaussian mixture by k-means, then EM (Dempster, Laird and Rubin 1977).

    Parameters
    ----------
    features : shape (frames, D)
    components
        The number of Gaussians; fewer are used if there are fewer frames.
    covariance
        "diag" or "full".
    iterations, tol
        EM stops after `iterations`, or once the mean log-likelihood gains less than `tol`.
    seed
        Seeds k-means, which sees at most 100 frames per component.
    start
        A mixture to begin from, in place of k-means.
    """
    if covariance not in ("diag", "full"):
        raise InputError(f'covariance must be "diag" or "full", got {covariance!r}')
    if features.ndim != 2 or not len(features) or not np.isfinite(features).all():
        raise InputError(f"expected finite features of shape (frames, D), got {features.shape}")
    if features.dtype.kind != "f":
        features = features.astype(np.float64)
    full = covariance == "full"
    components = min(components, len(features))
    centre = features.mean(axis=0, dtype=np.float64)
    sample = features[:: max(1, len(features) // (100 * components))] - centre
    floor = VARIANCE_FLOOR * sample.var(axis=0) + 1e-10
    mixture = start or _from_kmeans(sample, components, centre, floor, full=full, seed=seed)
    blocks = list(lift(features, centre, mixture))
    previous = -np.inf
    for _ in range(iterations):
        sums, total = _expect(mixture, centre, iter(blocks))
        mixture = _maximise(sums, centre, floor, full=full)
        if abs(total - previous) < tol * len(features):
            break
        previous = total
    return mixture


def _from_kmeans(
    sample: np.ndarray,
    components: int,
    centre: np.ndarray,
    floor: np.ndarray,
    *,
    full: bool,
    seed: int,
) -> Mixture:
    """One Gaussian per k-means cluster of centred frames, all with the pooled variance."""
    centres, nearest = kmeans(sample, components, seed=seed)
    counts = np.bincount(nearest, minlength=components) + 1
    pooled = (sample - centres[nearest]).var(axis=0) + floor
    covariances = np.stack([np.diag(pooled) if full else pooled] * components)
    return Mixture(counts / counts.sum(), centres + centre, covariances)
