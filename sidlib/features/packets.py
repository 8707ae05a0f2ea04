"""The wavelet-packet energy tree, and two ways to choose its nodes.

Node ``(j, p)`` is band ``p`` of the ``2**j`` equal bands of level ``j``, counted upward in
frequency. A tree is an array whose last axis lists the nodes level by level, so that node
``(j, p)`` has index ``2**j - 1 + p`` and index ``i`` has the children ``2i + 1`` and ``2i + 2``.
"""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from sidlib.errors import InputError

_BLOCK = 512  # frames per product, so that the coefficients stay in the processor's cache


def level_nodes(level: int) -> np.ndarray:
    """List the indices of one level's nodes, from low frequency to high."""
    return np.arange(2**level - 1, 2 ** (level + 1) - 1)


def node_position(nodes: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Give the level ``j`` and the band ``p`` of each node index."""
    number = np.asarray(nodes, dtype=int) + 1
    level = np.log2(number).astype(int)
    return level, number - 2**level


def node_bands(nodes: ArrayLike, *, sr: float = 8000) -> np.ndarray:
    """Give the nominal lower and upper edge of each node in Hz, with shape (nodes, 2)."""
    level, band = node_position(nodes)
    return np.stack([band, band + 1], axis=-1) * (sr / 2 ** (level + 1))[..., None]


def by_frequency(nodes: ArrayLike) -> np.ndarray:
    """Sort node indices by centre frequency, which no two nodes share."""
    indices = np.asarray(nodes, dtype=int)
    return indices[np.argsort(node_bands(indices).sum(axis=1))]


def tree_depth(tree: np.ndarray) -> int:
    """Give the number of levels below the root, checking that the tree is whole."""
    size = tree.shape[-1]
    if size < 3 or size & (size + 1):
        raise InputError(f"expected a whole tree of 3, 7, 15, ... nodes, got {size}")
    return size.bit_length() - 1


@cache
def _transform(length: int, wavelet: str, level: int, depth: int) -> np.ndarray:
    """Build one level's transform: (length, coefficients per node * nodes), nodes innermost."""
    import pywt

    if wavelet not in pywt.wavelist(kind="discrete") or not pywt.Wavelet(wavelet).orthogonal:
        raise InputError(f"expected an orthogonal wavelet such as 'db8', got {wavelet!r}")
    nodes = [np.eye(length, length + -length % 2**depth)]
    for _ in range(level):
        pairs = [pywt.dwt(node, wavelet, mode="periodization") for node in nodes]
        # Halving the rate mirrors a high band, so an odd node's children swap places.
        nodes = [child for p, pair in enumerate(pairs) for child in pair[:: -1 if p % 2 else 1]]
    return np.stack(nodes, axis=-1).reshape(length, -1).astype(np.float32)


def _checked(frames: ArrayLike, levels: int) -> np.ndarray:
    array = np.asarray(frames, dtype=np.float32)
    if array.ndim != 2 or levels < 1 or 2**levels > array.shape[1]:
        raise InputError(
            "expected one level or more, and frames of shape (frames, 2**levels samples or more); "
            f"got {levels} levels and shape {array.shape}"
        )
    return array


def sum_leaves(leaves: np.ndarray) -> np.ndarray:
    """Grow whole trees from their deepest level, shape (..., 2**levels), by adding children."""
    size = leaves.shape[-1]
    low, high = node_bands(np.arange(2 * size - 1), sr=2 * size).T
    leaf = np.arange(size)[:, None]
    return leaves @ ((low <= leaf) & (leaf < high)).astype(np.float32)


def energy_tree(frames: ArrayLike, *, wavelet: str = "db8", levels: int = 5) -> np.ndarray:
    """Give the energy of every wavelet-packet node of every frame.

    Frames are padded with zeros to a multiple of ``2**levels`` samples and treated as periodic.
    The transform is then orthogonal, and a node's energy is the sum of its children's.

    Parameters
    ----------
    frames : array_like, shape (frames, samples)
        Already windowed.
    wavelet : str
        An orthogonal wavelet of PyWavelets.
    levels : int
        Levels below the root.

    Returns
    -------
    ndarray of float32, shape (frames, 2**(levels + 1) - 1)
        Sums of squared coefficients (Tadj and Benlahouar 2003, section 3.4).
    """
    frames = _checked(frames, levels)
    transform = _transform(frames.shape[1], wavelet, levels, levels)
    leaves = np.empty((len(frames), 2**levels), np.float32)
    for start in range(0, len(frames), _BLOCK):
        block = frames[start : start + _BLOCK]
        coefficients = (block @ transform).reshape(len(block), -1, 2**levels)
        np.einsum("tkp,tkp->tp", coefficients, coefficients, out=leaves[start : start + _BLOCK])
    return sum_leaves(leaves)


def entropy_tree(frames: ArrayLike, *, wavelet: str = "db8", levels: int = 5) -> np.ndarray:
    """Give each node's non-normalised Shannon entropy, -Σ c² log c², summed over the frames.

    The parameters are those of `energy_tree`; the result has shape (2**(levels + 1) - 1,).
    """
    frames = _checked(frames, levels)
    costs = np.zeros(2 ** (levels + 1) - 1)
    for start in range(0, len(frames), _BLOCK):
        for level in range(levels + 1):
            transform = _transform(frames.shape[1], wavelet, level, levels)
            power = np.square(frames[start : start + _BLOCK] @ transform)
            terms = np.einsum("tk,tk->k", power, np.log(power + np.finfo(np.float32).tiny))
            costs[level_nodes(level)] -= terms.reshape(-1, 2**level).sum(axis=0, dtype=np.float64)
    return costs


def mel_tree() -> np.ndarray:
    """List MFDWC's 20 nodes: at 8 kHz, 12 bands of 125 Hz, 6 of 250 Hz and 2 of 500 Hz."""
    return np.concatenate([level_nodes(5)[:12], level_nodes(4)[6:12], level_nodes(3)[6:]])


def best_basis(costs: ArrayLike) -> np.ndarray:
    """Find the nodes that tile the frequency axis at the least total cost.

    Parameters
    ----------
    costs : array_like, shape (nodes,)
        An additive cost per node, such as `entropy_tree` gives.

    Returns
    -------
    ndarray of int
        Node indices from low frequency to high. A tie keeps the parent
        (Coifman and Wickerhauser 1992).
    """
    cost = np.asarray(costs, dtype=np.float64)
    if cost.ndim != 1 or not np.isfinite(cost).all():
        raise InputError("expected one finite cost per node")

    def prune(node: int, levels_below: int) -> list[int]:
        if not levels_below:
            return [node]
        split = prune(2 * node + 1, levels_below - 1) + prune(2 * node + 2, levels_below - 1)
        return split if cost[split].sum() < cost[node] else [node]

    return np.array(prune(0, tree_depth(cost)))
