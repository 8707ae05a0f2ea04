"""The paper's systems, our other readings of them, and two that are told who is speaking."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sidlib.arrays import Arrays
from sidlib.recipes.base import Example, Recipe, join
from sidlib.recipes.tadj import CEPSTRA, BestBasis, Bsat, Mfcc, Mfdwc


@dataclass(frozen=True)
class TrueTree(Mfdwc):
    """A deliberate leak: every recording is analysed with its true speaker's BSAT at 70%.

    No real system knows that speaker. The cepstra are padded with zeros to 12, and then treated
    as if they meant the same for everybody.
    """

    oracle: ClassVar[bool] = True

    def statics(self, features: Arrays) -> np.ndarray:
        """The Mel-like tree's cepstra, which align words, and then the true speaker's."""
        return super().statics(features) @ np.hstack([super().common_spaces()[0], features["tree"]])

    def common_spaces(self) -> list[np.ndarray]:
        return [np.eye(2 * CEPSTRA, CEPSTRA, dtype=np.float32)]

    def space(self, features: Arrays) -> np.ndarray:
        return np.eye(2 * CEPSTRA, CEPSTRA, -CEPSTRA, dtype=np.float32)

    def fit_beside(self, examples: Sequence[Example], background: Sequence[Arrays]) -> Arrays:
        """The background is the enrolment, since nobody else has a tree."""
        trees = []
        for voice in sorted({one.voice for one in examples}):
            space = Bsat(erv=0.7).space(
                join([one.features for one in examples if one.voice == voice])
            )
            trees.append(np.pad(space, ((0, 0), (0, CEPSTRA - space.shape[1]))))
        told = [
            one._replace(features=one.features | {"tree": trees[one.voice]}) for one in examples
        ]
        return super().fit_beside(told, [one.features for one in told]) | {"trees": np.array(trees)}

    def likelihoods(self, state: Arrays, features: Arrays, text: str = "") -> np.ndarray:
        return super().likelihoods(
            state, features | {"tree": state["trees"][features["truth"]]}, text
        )


@dataclass(frozen=True)
class WordCheck(Mfdwc):
    """Each test is claimed by its true speaker. Every score is minus that claim's `shortfall`."""

    oracle: ClassVar[bool] = True

    def trials(self, state: Arrays, features: Arrays, text: str = "") -> Arrays:
        shortfall = self.shortfall(state, features, int(features["truth"]), text)
        return {"score": np.full(len(state["space_of"]), -shortfall)}


@dataclass(frozen=True)
class Counting(Bsat):
    """BSAT, with the number of "nodes" in the claimed voice's tree beside each score."""

    def trials(self, state: Arrays, features: Arrays, text: str = "") -> Arrays:
        nodes = [state[f"{s}/space"].any(axis=1).sum() for s in state["space_of"]]
        return super().trials(state, features, text) | {"nodes": np.array(nodes)}


def _bsat(reading: str, *ervs: int) -> dict[str, Recipe]:
    name = "bsat" if reading == "correlation" else reading
    return {f"{name}-{erv}": Counting(erv=erv / 100, reading=reading) for erv in ervs}


MAIN: dict[str, Recipe] = {
    "mfcc": Mfcc(),
    "mfdwc": Mfdwc(),
    "best-basis": BestBasis(),
    "leaking-70": TrueTree(),
}
MAIN |= _bsat("correlation", 70) | _bsat("loading", 70)
ERVS = _bsat("correlation", 80, 96)
RULES = _bsat("variance", 70) | _bsat("log-loading", 70)
EVERY = MAIN | ERVS | RULES | _bsat("loading", 80, 96)
UNADAPTED: dict[str, Recipe] = {  # free speech only, since word models are always adapted
    "unadapted-mfcc": Mfcc(adapted=False),
    "unadapted-mfdwc": Mfdwc(adapted=False),
    "unadapted-best-basis": BestBasis(adapted=False),
    "unadapted-bsat-70": Bsat(erv=0.7, adapted=False),
    "unadapted-leaking-70": TrueTree(adapted=False),
}
