"""One-against-all support vector machines. Training calls LIBSVM; scoring needs only NumPy."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from sidlib.errors import InputError

KERNELS = ("linear", "poly", "rbf")


class SvmSetting(NamedTuple):
    """A kernel from `KERNELS`, the price C of slack, and the kernel's parameters.

    `gamma` is relative: it is divided by the training features' total variance, so that one grid
    suits features of any number and scale.
    """

    kernel: str = "linear"
    cost: float = 10.0
    gamma: float = 1.0
    degree: int = 3


def svm_grid(kernel: str) -> list[SvmSetting]:
    """The settings that the nested search tries for a kernel, the safest guess first."""
    gammas = (1.0, 0.25) if kernel == "rbf" else (1.0,)
    degrees = (2, 3) if kernel == "poly" else (3,)
    costs = (10.0, 1.0, 100.0)
    return [SvmSetting(kernel, c, g, d) for g in gammas for d in degrees for c in costs]


def kernel_matrix(
    left: np.ndarray, right: np.ndarray, *, kernel: str, gamma: float, degree: int = 3
) -> np.ndarray:
    """The kernel between the rows of (I, D) and (J, D): (I, J).

    "linear" is ``gamma u.v``, "poly" ``(gamma u.v + 1)**degree``, "rbf" ``exp(-gamma |u - v|**2)``.
    """
    products = gamma * left @ right.T
    if kernel == "linear":
        return products
    if kernel == "poly":
        return (products + 1) ** degree
    if kernel == "rbf":
        lengths = (left**2).sum(axis=1)[:, None] + (right**2).sum(axis=1)
        return np.exp(np.minimum(2 * products - gamma * lengths, 0))
    raise InputError(f"there is no kernel {kernel!r}; choose from {', '.join(KERNELS)}")


class Svm(NamedTuple):
    """One machine per class. `_asdict()` gives arrays to save, and `Svm(**arrays)` reads them.

    Attributes
    ----------
    vectors : shape (S, D)
        The support vectors of all the machines.
    duals : shape (S, classes)
        Each vector's multiplier times its sign, in each machine.
    biases : shape (classes,)
    kernel, gamma, degree : shape ()
        The arguments of `kernel_matrix`.
    """

    vectors: np.ndarray
    duals: np.ndarray
    biases: np.ndarray
    kernel: np.ndarray
    gamma: np.ndarray
    degree: np.ndarray

    def scores(self, features: np.ndarray) -> np.ndarray:
        """Decision values of (examples, D): (examples, classes), with the margins at -1 and 1."""
        kernel, gamma, degree = str(self.kernel), float(self.gamma), int(self.degree)
        similarity = kernel_matrix(
            features, self.vectors, kernel=kernel, gamma=gamma, degree=degree
        )
        return similarity @ self.duals + self.biases


def fit_svms(
    features: np.ndarray, labels: np.ndarray, settings: Sequence[SvmSetting]
) -> Iterator[Svm]:
    """Yield a one-against-all SVM (Cortes and Vapnik 1995) for each setting.

    `features` is (examples, D), and `labels` numbers the classes from 0. The kernel matrix is
    computed once for all classes, and for neighbouring settings that differ only in cost.
    """
    from sklearn import config_context
    from sklearn.svm import SVC

    classes = int(labels.max()) + 1
    if classes < 2 or not np.bincount(labels).all():
        raise InputError("an SVM needs more than one class, and an example of each")
    if not np.isfinite(features).all():
        raise InputError("the features hold NaN or infinity")
    if not all(one.cost > 0 and one.gamma > 0 and one.degree >= 1 for one in settings):
        raise InputError("an SVM's cost, gamma and degree must be positive")
    features = np.asarray(features, np.float64)
    spread = features.var(axis=0).sum() or 1.0
    for shape, alike in groupby(settings, lambda one: (one.kernel, one.gamma / spread, one.degree)):
        gram = kernel_matrix(features, features, kernel=shape[0], gamma=shape[1], degree=shape[2])
        for setting in alike:
            duals, biases = np.zeros((len(features), classes)), np.zeros(classes)
            with config_context(assume_finite=True, skip_parameter_validation=True):
                for own in range(classes):
                    machine = SVC(C=setting.cost, kernel="precomputed").fit(gram, labels == own)
                    duals[machine.support_, own] = machine.dual_coef_[0]
                    biases[own] = machine.intercept_[0]
            used = duals.any(axis=1)
            yield Svm(features[used], duals[used], biases, *map(np.array, shape))
