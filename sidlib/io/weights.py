"""Small trained models: named arrays that ship in the package or travel in a model file."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from sidlib.io.files import atomic

SHIPPED = Path(__file__).parents[1] / "trained"


class Weights(Mapping[str, np.ndarray]):
    """Read-only named arrays, equal and hashed by content so that they can key a cache."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._arrays = dict(arrays)

    def __getitem__(self, name: str) -> np.ndarray:
        return self._arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the names and values."""
        digest = hashlib.sha256()
        for name in sorted(self):
            digest.update(name.encode() + self[name].tobytes())
        return digest.hexdigest()

    def recording(self, **people: Iterable[str]) -> "Weights":
        """A copy that lists the people it has `learned_from`, or was `calibrated_on`."""
        return Weights({**self, **{key: np.unique(list(names)) for key, names in people.items()}})

    def people(self, key: str) -> set[str]:
        """Those whom `recording` listed under `key`, as `Recording.person` names them."""
        return set(self[key].tolist()) if key in self else set()

    def __repr__(self) -> str:
        return f"Weights({self.digest[:16]})"

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Weights) and self.digest == other.digest

    def save(self, path: str | Path) -> None:
        """Write a compressed NumPy archive."""
        with atomic(path) as scratch, open(scratch, "wb") as file:
            np.savez_compressed(file, allow_pickle=False, **self)

    @classmethod
    def load(cls, path: str | Path) -> "Weights":
        """Read what `save` wrote."""
        with np.load(path) as archive:
            return cls(archive)


@cache
def shipped(name: str) -> Weights:
    """The model that `sidlib retrain NAME` made."""
    return Weights.load(SHIPPED / f"{name}.npz")
