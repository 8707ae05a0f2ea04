"""Supervectors: a stretch of frames as one long vector, and linear voice models on those."""

import numpy as np

from sidlib.models.gmm import Mixture

RELEVANCE, SHRINKING = 2.0, 0.75


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale the last axis to length 1; a zero vector stays zero."""
    return vectors / (np.sqrt(np.vecdot(vectors, vectors))[..., None] + 1e-12)


def baum_welch(background: Mixture, features: np.ndarray) -> np.ndarray:
    """Per component, its count of frames and their summed standardised offsets: (M, 1 + D).

    These add up over stretches of audio, so they are what a recipe keeps.
    """
    counts, sums = background.statistics(features)
    shifts = (sums - counts[:, None] * background.means) / np.sqrt(background.covariances)
    return np.column_stack([counts, shifts])


def supervectors(totals: np.ndarray) -> np.ndarray:
    """Unit vectors, (rows, M * D), from `baum_welch` statistics, (rows, M, 1 + D).

    Dividing by the count plus `RELEVANCE` gives MAP's shifts, and by its root gives every component
    equal noise. The power used lies between the two.
    """
    scaled = totals[..., 1:] * (totals[..., :1] + RELEVANCE) ** -SHRINKING
    return unit(scaled.reshape(len(totals), -1))


def novelty(totals: np.ndarray, weights: np.ndarray) -> float:
    """Kullback-Leibler divergence of the components' use in `totals` from their `weights`."""
    counts = totals[..., 0].sum(axis=0, dtype=np.float64) + 1
    shares = counts / counts.sum()
    return float(shares @ np.log(shares / weights))


def crowding(vectors: np.ndarray) -> float:
    """The mean cosine between two different rows; zero if there is only one."""
    units = unit(vectors)
    pairs = np.square(units.sum(axis=0)).sum() - np.square(units).sum()
    return float(pairs / max(1, len(units) ** 2 - len(units)))


def dispersion(vectors: np.ndarray) -> float:
    """The deviation of the cosines between centred rows; zero if there are fewer than four.

    It is large if the rows differ in only a few ways, so that some must lie close together.
    """
    count = len(vectors)
    if count < 4:
        return 0.0
    centred = unit(unit(vectors) - unit(vectors).mean(axis=0))
    cosines = (centred @ centred.T)[np.triu_indices(count, 1)]
    return float(cosines.std() * np.sqrt((count - 1) / (count - 3)))


def class_means(vectors: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """The mean vector of each of the classes 0 ... V - 1."""
    return np.stack([vectors[classes == one].mean(axis=0) for one in range(classes.max() + 1)])


def nuisance_directions(vectors: np.ndarray, classes: np.ndarray, count: int) -> np.ndarray:
    """The `count` orthonormal directions along which vectors of one class differ most."""
    within = vectors - class_means(vectors, classes)[classes]
    _, mixing = np.linalg.eigh(within @ within.T)
    return unit(mixing[:, ::-1][:, :count].T @ within)


def ridge(
    vectors: np.ndarray, classes: np.ndarray, *, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """One-against-all ridge regression, solved in the dual.

    Parameters
    ----------
    vectors : shape (rows, size)
    classes : shape (rows,)
        0 ... V - 1, or -1 for a row that counts against every class.
    penalty
        The weight of the squared length of each solution.

    Returns
    -------
    directions : shape (V, size)
        A unit vector for each class.
    own : shape (V,)
        The mean projection of a class's rows on its direction, each row left out in turn.
    """
    targets = (classes[:, None] == np.arange(classes.max() + 1)).astype(np.float32)
    inverse = np.linalg.inv(vectors @ vectors.T + penalty * np.eye(len(vectors), dtype=np.float32))
    dual = inverse @ targets
    directions = dual.T @ vectors
    left_out = targets - dual / np.diag(inverse)[:, None]
    own = (left_out * targets).sum(axis=0) / targets.sum(axis=0)
    return unit(directions), own / (np.linalg.norm(directions, axis=1) + 1e-12)
