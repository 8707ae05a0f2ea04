"""Grouping recordings by average linkage, with no count of the voices given.

Recordings of one language, room or style all resemble each other. Centring on the collection
removes that, but if the collection holds one voice, it removes the voice. So the voices are counted
first, and the centring and the threshold follow the count.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

SAMPLE, ROUNDS = 1000, 3  # the recordings on which the voices are counted, and how many times

# For the chosen recordings and a share of centring, each pair's similarity, in `pdist`'s order.
Similarities = Callable[[np.ndarray, float], np.ndarray]


class Rule(NamedTuple):
    """Where to stop merging.

    Attributes
    ----------
    strict
        The threshold of the first count: a similarity that two voices seldom reach in any domain.
    base, slope, growth
        Later thresholds: `base`, plus `slope` times the mean similarity between groups, plus
        `growth` times the logarithm of the count, since among more voices some are more alike.
    trusting, centring
        The counts of further voices at which half of that mean, and of the centre, is used.
    """

    strict: float
    base: float
    slope: float
    growth: float
    trusting: float
    centring: float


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


def find_groups(similarities: Similarities, count: int, rule: Rule) -> np.ndarray:
    """The group of each of `count` recordings, numbered from 0 in order of appearance."""
    sample = np.sort(np.random.default_rng(0).permutation(count)[:SAMPLE])
    first, second = np.triu_indices(len(sample), 1)
    share, threshold = 0.0, rule.strict
    pairs = similarities(sample, share)
    for _ in range(ROUNDS):
        groups = average_linkage(pairs.copy(), threshold)
        if (voices := effective_count(groups)) == 1:
            break
        trust, share = (1 / (1 + (x / (voices - 1)) ** 2) for x in (rule.trusting, rule.centring))
        pairs = similarities(sample, share)
        between = pairs[groups[first] != groups[second]].mean()
        threshold = rule.base + rule.slope * trust * between + rule.growth * np.log(voices)
    return average_linkage(
        pairs if count == len(sample) else similarities(np.arange(count), share), threshold
    )
