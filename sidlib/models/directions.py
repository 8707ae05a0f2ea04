"""Enrolled voices as directions, each chosen to tell its voice from the others beside it."""

from typing import NamedTuple

import numpy as np

from sidlib.models.supervector import unit

PRIOR = 4  # the centre is the mean of the enrolled voices and of this many at the origin
SATURATION = 16  # past this many voices, the ridge's penalty grows with their number


class Directions(NamedTuple):
    """V voices in C copies, such as clean and noisy, of D numbers each.

    Attributes
    ----------
    centres : shape (C, D)
        What the voices have in common: their language, microphone or kind of music.
    directions : shape (C, V, D)
        Unit vectors, as 8-bit multiples of `steps`, (C, V).
    """

    centres: np.ndarray
    directions: np.ndarray
    steps: np.ndarray

    def __call__(self, vector: np.ndarray) -> np.ndarray:
        """The cosine of a centred vector, (D,), with each copy of each voice: (C, V)."""
        centred = unit(unit(vector) - self.centres)
        return np.matvec(self.directions.astype(np.float32), centred) * self.steps

    def last(self, count: int) -> "Directions":
        """Those of the last `count` voices."""
        return Directions(self.centres, self.directions[:, -count:], self.steps[:, -count:])


def fit_directions(
    rows: np.ndarray, *, penalty: float, owners: np.ndarray | None = None
) -> Directions:
    """Centre the voices' vectors, (C, R, D), and regress each voice against the others.

    `owners` numbers each row's voice; by default each has one row. A row of zeros takes no part,
    and a voice that has no other scores zero.
    """
    rows = unit(rows.astype(np.float32))
    present = np.abs(rows).max(axis=2, keepdims=True) > 0
    owners = np.arange(rows.shape[1]) if owners is None else owners
    targets = (np.arange(owners.max() + 1)[:, None] == owners).astype(np.float32)
    count = int((targets @ present[0] > 0).sum())
    centres = unit(targets @ rows).sum(axis=1, keepdims=True) / (count + PRIOR)
    rows = unit(rows - centres) * present
    ridge = penalty * max(1, count / SATURATION) * np.eye(rows.shape[1], dtype=np.float32)
    directions = unit(targets @ np.linalg.inv(rows @ rows.mT + ridge) @ rows)
    steps = np.abs(directions).max(axis=2) / 127 + 1e-12
    return Directions(centres[:, 0], np.rint(directions / steps[..., None]).astype(np.int8), steps)
