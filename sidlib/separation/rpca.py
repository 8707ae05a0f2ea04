"""Robust principal component analysis: a matrix as a low-rank part plus a sparse part."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sidlib.errors import InputError

MASK_TOLERANCE = 4e-2
"""Residual at which the separated voice has settled, chosen on MIR-1K's abjones and amy."""

_GROWTH = 1.5  # of the penalty, per iteration
_LOWEST_THRESHOLD = 1e-7  # where the penalty stops growing, relative to the first threshold
_SINGLE_PRECISION_TOLERANCE = 1e-4
_SPARE = 12  # directions followed beyond the last rank, at least


@dataclass(frozen=True)
class Decomposition:
    """The result of :func:`rpca`.

    Attributes
    ----------
    low_rank, sparse : ndarray
        The two parts, each of the input's shape.
    n_iter : int
        Iterations run.
    converged : bool
        Whether the parts add up to the input within the tolerance.
    """

    low_rank: NDArray[np.floating]
    sparse: NDArray[np.floating]
    n_iter: int
    converged: bool


def rpca(
    matrix: ArrayLike, *, tol: float = 1e-3, weight: float | None = None, max_iter: int = 500
) -> Decomposition:
    """Split a matrix into a low-rank part L and a sparse part S.

    Approaches the minimum of ``nuclear_norm(L) + weight * abs(S).sum()`` subject to
    ``L + S = matrix`` by inexact augmented Lagrange multipliers, updating L first.

    Parameters
    ----------
    matrix : array_like, shape (rows, columns)
        Real and finite, at any scale.
    tol : float
        Stop when ``norm(matrix - L - S) <= tol * norm(matrix)``, in Frobenius norms. This
        measures the fit, not the distance from the minimum. Below 1e-4 the work is done in
        double precision.
    weight : float, optional
        The price of the sparse part, lambda. Default: ``1 / sqrt(max(rows, columns))``.
    max_iter : int
        Give up after this many iterations.

    Returns
    -------
    Decomposition
        The parts are float32 for float32 input, and otherwise float64.

    References
    ----------
    Candès, Li, Ma and Wright (2011), "Robust principal component analysis?"; Lin, Chen and Ma
    (2010), "The augmented Lagrange multiplier method for exact recovery of corrupted low-rank
    matrices".
    """
    data = np.asarray(matrix)
    if data.ndim != 2 or data.size == 0 or data.dtype.kind not in "biuf":
        raise InputError(
            f"expected a real, non-empty matrix, got {data.dtype} of shape {data.shape}"
        )
    if data.dtype != np.float32:
        data = data.astype(np.float64, copy=False)
    if weight is None:
        weight = max(data.shape) ** -0.5
    if not (0 < tol < np.inf and 0 < weight < np.inf and max_iter >= 1):
        raise InputError(
            f"tol, weight and max_iter must be positive and finite, got {tol}, {weight}, {max_iter}"
        )
    peak = np.abs(data).max()
    if not np.isfinite(peak):
        raise InputError("the matrix holds NaN or infinity")
    if peak == 0:
        return Decomposition(np.zeros_like(data), np.zeros_like(data), 0, True)

    precision = np.float32 if tol >= _SINGLE_PRECISION_TOLERANCE else np.float64
    unit = np.ascontiguousarray(data, np.result_type(data, precision)) / peak
    low_rank, sparse, n_iter, converged = _solve(
        unit.astype(precision, copy=False), float(weight), tol, max_iter
    )
    low_rank, sparse = (np.multiply(part, peak, dtype=data.dtype) for part in (low_rank, sparse))
    return Decomposition(low_rank, sparse, n_iter, converged)


def rpca_mask(
    magnitude: NDArray, *, tol: float = MASK_TOLERANCE, weight: float | None = None
) -> NDArray:
    """The gain that turns a song's STFT into the voice of Noyum et al. (2021).

    Their voice is the sparse part of the magnitude with the mixture's phase. The gain is
    therefore ``S / magnitude``, unclipped: it can be negative or exceed one.

    Parameters
    ----------
    magnitude : ndarray, shape (frames, bins)
        Magnitude STFT.
    tol, weight : float
        As in :func:`rpca`. The default stops once the voice has settled.

    Returns
    -------
    ndarray, shape (frames, bins)
        Zero where the magnitude is zero.
    """
    sparse = rpca(magnitude, tol=tol, weight=weight).sparse
    audible = magnitude > 1e-20 * magnitude.max()
    return np.divide(sparse, magnitude, out=np.zeros_like(sparse), where=audible)


def _solve(
    matrix: NDArray, weight: float, tol: float, max_iter: int
) -> tuple[NDArray, NDArray, int, bool]:
    """Inexact ALM on a matrix whose largest entry is 1, with the multiplier kept as Y / mu."""
    shrinker = _SingularValueShrinker(matrix)
    threshold = shrinker.norm / 1.25  # 1 / mu
    lowest = threshold * _LOWEST_THRESHOLD
    goal = tol * np.linalg.norm(matrix)

    multiplier = matrix * (threshold / max(shrinker.norm, 1 / weight))
    target = matrix + multiplier
    low_rank, sparse, clipped = (np.empty_like(matrix) for _ in range(3))
    for n_iter in range(1, max_iter + 1):
        shrinker.shrink(target, threshold, out=low_rank)
        np.subtract(matrix, low_rank, out=sparse)
        sparse += multiplier
        # Soft thresholding removes the clipped part, and that part is the next multiplier.
        np.clip(sparse, -weight * threshold, weight * threshold, out=clipped)
        sparse -= clipped
        residual = np.subtract(clipped, multiplier, out=multiplier)
        if np.linalg.norm(residual) <= goal:
            return low_rank, sparse, n_iter, True
        step = max(1 / _GROWTH, lowest / threshold)
        threshold *= step
        np.multiply(clipped, step, out=multiplier)
        np.subtract(matrix, sparse, out=target)
        target += multiplier
    return low_rank, sparse, max_iter, False


class _SingularValueShrinker:
    """Singular value thresholding of a sequence of matrices that change slowly.

    Only singular values above the threshold matter. While they are few, one step of subspace
    iteration from the last matrix's singular vectors finds them. Everything is a NumPy call:
    SciPy has a BLAS of its own, and the two thread pools would compete.
    """

    def __init__(self, first: NDArray) -> None:
        self._tall = first.shape[0] > first.shape[1]
        self._random = np.random.default_rng(0)
        wide = first.T if self._tall else first
        self._right = np.empty((0, wide.shape[1]), first.dtype)
        self._rank = 0
        for _ in range(3):
            _, values = self._decompose(wide, _SPARE)
        self.norm = float(values[0])

    def shrink(self, matrix: NDArray, threshold: float, *, out: NDArray) -> None:
        wide, out = (matrix.T, out.T) if self._tall else (matrix, out)
        width = self._rank + min(self._rank // 2, 2 * _SPARE) + _SPARE
        while True:
            left, values = self._decompose(wide, width)
            self._rank = rank = int(np.count_nonzero(values > threshold))
            if rank < len(values) or rank == len(wide):
                break
            width += width // 2
        kept = (1 - threshold / values[:rank]).astype(matrix.dtype)
        np.matmul(left[:, :rank] * kept, self._right[:rank], out=out)

    def _decompose(self, wide: NDArray, width: int) -> tuple[NDArray, NDArray]:
        """Leading left singular vectors and values; keeps ``left.T @ wide`` for next time."""
        rows, columns = wide.shape
        if width > 0.75 * rows:  # no saving left: take every eigenvector of the Gram matrix
            double = wide.astype(np.float64, copy=False)
            squares, left = np.linalg.eigh(double @ double.T)
            left = left[:, ::-1].astype(wide.dtype)
            self._right = left.T @ wide
        else:
            known = self._right[:width]
            fresh = self._random.standard_normal((width - len(known), columns), wide.dtype)
            basis = np.linalg.qr(wide @ np.vstack([known, fresh]).T)[0]
            projected = basis.T @ wide
            squares, rotation = np.linalg.eigh(projected @ projected.T)
            rotation = np.ascontiguousarray(rotation[:, ::-1])
            left, self._right = basis @ rotation, rotation.T @ projected
        return left, np.sqrt(np.maximum(squares[::-1], 0))
