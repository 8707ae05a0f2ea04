"""A deliberately wrong experiment: every recording is analysed with its true speaker's tree.

No real system knows the true speaker of a test. This module shows what doing so would yield.
"""

from dataclasses import dataclass

import numpy as np

from sidlib.arrays import Arrays
from sidlib.recipes.tadj import CEPSTRA, Mfdwc
from sidlib.recipes.verifier import Verifier


def with_true_tree(recipe: Mfdwc, features: Arrays, space: np.ndarray) -> Arrays:
    """Cepstra in the common space, for alignment, then in `space`, padded with zeros to 12."""
    both = np.hstack([recipe.common_spaces()[0], space])
    cepstra = np.pad(recipe.statics(features) @ both, ((0, 0), (0, CEPSTRA - space.shape[1])))
    return {"cepstra": cepstra, "loudness": features["loudness"]}


@dataclass(frozen=True)
class Leaking(Verifier):
    """The usual back end on features made beforehand by `with_true_tree`.

    `cepstra` is the most that any speaker's tree gives.
    """

    cepstra: int = CEPSTRA

    def extract(self, audio: np.ndarray) -> Arrays:
        """Impossible, which is the point."""
        raise TypeError("these features depend on who is speaking, which audio does not say")

    def statics(self, features: Arrays) -> np.ndarray:
        """Both sets of cepstra."""
        return features["cepstra"]

    def common_spaces(self) -> list[np.ndarray]:
        """The first set."""
        return [np.eye(2 * CEPSTRA, CEPSTRA, dtype=np.float32)]

    def space(self, features: Arrays) -> np.ndarray:
        """The second set, taken as if it meant the same for every speaker."""
        return np.eye(2 * CEPSTRA, self.cepstra, -CEPSTRA, dtype=np.float32)
