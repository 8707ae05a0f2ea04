"""The Best Structure Abstract Tree of Tadj and Benlahouar (2003, section 3).

The paper takes the principal components of each level's node energies, but its rule for turning
components into nodes cannot be recovered from the text. `READINGS` are ours, not the authors'.
The first is the default: only its trees are nearly always large enough for the paper's 12 cepstra.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sidlib.errors import InputError
from sidlib.features.packets import by_frequency, level_nodes, tree_depth

READINGS = {
    "correlation": "PCA of the correlations; each kept component takes its highest-loading node",
    "loading": "the same with the covariances, so that loud nodes count for more",
    "variance": "as many nodes as 'loading' takes, but those whose energies vary most",
    "log-loading": "as 'loading', on the logarithms of the energies",
}


class AbstractTree(NamedTuple):
    """A speaker's nodes, from low frequency to high, and the variance kept at each level."""

    nodes: np.ndarray
    rrv: np.ndarray
    erv: float

    @property
    def cost(self) -> np.ndarray:
        """The paper's T+ per level: by how much whole components overshoot the ERV."""
        return self.rrv - self.erv


def abstract_tree(
    energies: ArrayLike, *, erv: float = 0.7, reading: str = "correlation"
) -> AbstractTree:
    """Choose one speaker's nodes, level by level.

    Parameters
    ----------
    energies : array_like, shape (frames, nodes)
        The speaker's energy trees, from `sidlib.features.packets.energy_tree`.
    erv : float
        The effective rate of variance, in (0, 1]. Each level keeps the fewest components whose
        share of the variance, the rate of real variance (RRV), reaches it.
    reading : str
        A key of `READINGS`.

    Returns
    -------
    AbstractTree
        At least one node of every level but the root. They may overlap and leave gaps.
    """
    tree = np.asarray(energies, dtype=np.float64)
    if not 0 < erv <= 1:
        raise InputError(f"expected an ERV above 0 and at most 1, got {erv}")
    if reading not in READINGS:
        raise InputError(f"expected a reading among {', '.join(READINGS)}; got {reading!r}")
    if tree.ndim != 2 or len(tree) < 2 or not np.isfinite(tree).all():
        raise InputError(f"expected finite energies of two frames or more, got shape {tree.shape}")
    if reading == "log-loading":
        tree = np.log(tree + 1e-10 * tree.mean() + np.finfo(np.float64).tiny)
    if reading == "correlation":
        spread = tree.std(axis=0)
        tree = tree / np.where(spread > 1e-12 * np.abs(tree).max(), spread, np.inf)

    nodes: list[int] = []
    rrv = []
    for level in range(1, tree_depth(tree) + 1):
        candidates = level_nodes(level)
        covariance = np.cov(tree[:, candidates], rowvar=False)
        variances, components = np.linalg.eigh(covariance)
        cumulated = np.cumsum(np.maximum(variances[::-1], np.finfo(np.float64).tiny))
        shares = cumulated / cumulated[-1]
        kept = int(np.searchsorted(shares, erv)) + 1
        free = np.ones(len(candidates), bool)
        for component in components.T[::-1][:kept]:
            merit = np.diag(covariance) if reading == "variance" else np.abs(component)
            merit = np.where(free, merit, -1)
            # Two correlated nodes load equally: the lower one wins, whatever the rounding.
            free[np.argmax(merit >= merit.max() * (1 - 1e-9))] = False
        nodes.extend(candidates[~free])
        rrv.append(shares[kept - 1])
    return AbstractTree(by_frequency(nodes), np.array(rrv), erv)
