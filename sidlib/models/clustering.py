"""Grouping recordings by average linkage, with no count of the voices given.

Recordings of one language, room or style all resemble each other. Centring on the collection
removes that, but if the collection holds one voice, it removes the voice. So the voices are counted
first, and the centring and the threshold follow the count.
"""

from collections.abc import Callable

import numpy as np

SAMPLE, ROUNDS = 1000, 2  # the recordings on which the voices are counted, and how many times

# Each pair's similarity among the chosen recordings, in `pdist`'s order, about a centre that is
# their sum with the given weights.
Similarities = Callable[[np.ndarray, np.ndarray], np.ndarray]


def average_linkage(similarities: np.ndarray, threshold: float) -> np.ndarray:
    """Merge groups while their mean similarity reaches `threshold`; number them from 0, in order.

    To save memory, the similarities are overwritten.
    """
    from scipy.cluster.hierarchy import fcluster, linkage

    if not len(similarities):
        return np.zeros(1, int)
    top = max(similarities.max(), threshold)
    tree = linkage(np.subtract(top, similarities, out=similarities), "average")
    groups = fcluster(tree, top - threshold, "distance")
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    return first.argsort().argsort()[group]


def effective_count(groups: np.ndarray) -> float:
    """The number of equal groups in which two members would meet as often; strays add little."""
    return float(len(groups) ** 2 / np.square(np.bincount(groups)).sum())


def find_groups(
    similarities: Similarities,
    count: int,
    prior: float,
    *,
    strict: float = 0.05,
    trusted: float = 7,
    margin: float = 0.06,
    reach: float = 1.05,
) -> np.ndarray:
    """The group of each of `count` recordings, numbered from 0 in order of appearance.

    Parameters
    ----------
    prior
        The threshold for a collection with too few voices to show how alike its strangers are.
    strict
        What is added to `prior` for the first count.
    trusted
        With so many further voices, the collection's own centre and threshold get half the weight.
    margin, reach
        Its own threshold is the mean similarity between groups, plus `margin`, plus `reach` times
        their deviation times the root of the log count: among more voices, some are more alike.
    """
    sample = np.sort(np.random.default_rng(0).permutation(count)[:SAMPLE])
    first, second = np.triu_indices(len(sample), 1)
    weights, threshold = np.zeros(count), prior + strict
    pairs = similarities(sample, weights[sample])
    for _ in range(ROUNDS):
        groups = average_linkage(pairs.copy(), threshold)
        if (voices := effective_count(groups)) == 1:
            break
        trust, sizes = 1 / (1 + (trusted / (voices - 1)) ** 2), np.bincount(groups)
        weights[sample] = trust / sizes[groups] / len(sizes)  # each group counts once
        pairs = similarities(sample, weights[sample])
        between = pairs[groups[first] != groups[second]]
        own = between.mean() + margin + reach * between.std() * np.sqrt(np.log(voices))
        threshold = (1 - trust) * prior + trust * own
    return average_linkage(
        pairs if count == len(sample) else similarities(np.arange(count), weights), threshold
    )
