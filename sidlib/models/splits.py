"""Cross-validation folds that never divide a group."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike


def group_folds(
    labels: ArrayLike, groups: ArrayLike, *, folds: int = 10, repeats: int = 1, seed: int = 0
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield (train, test) indices, with every group whole and each label spread over the folds.

    Parameters
    ----------
    labels, groups : shape (items,)
        Each item's voice, and its song, album or sitting.
    folds
        Folds per repeat; fewer if there are fewer groups.
    repeats
        How often to reshuffle and go round again.
    seed
        Seeds the shuffles.
    """
    _, first, group_of = np.unique(np.asarray(groups), return_index=True, return_inverse=True)
    group_labels = np.asarray(labels)[first]
    folds = min(folds, len(first))
    rng = np.random.default_rng(seed)
    for _ in range(repeats):
        order = rng.permutation(len(first))
        order = order[np.argsort(group_labels[order], kind="stable")]
        fold_of = (np.argsort(order) % folds)[group_of]  # dealt like cards, one label at a time
        for fold in range(folds):
            yield np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
