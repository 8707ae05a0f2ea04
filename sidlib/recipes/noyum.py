"""Noyum et al. (2021): RPCA, one row of statistics per 12 s excerpt, and an SVM or GMM."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import ClassVar

import numpy as np

from sidlib.arrays import Arrays, nest, unnest
from sidlib.features.cepstra import mfcc
from sidlib.features.dwt import FACTOR, FAMILIES, subband_statistics
from sidlib.io.audio import rms
from sidlib.models.class_mixtures import GMM_GRID, ClassMixtures, fit_class_mixtures
from sidlib.models.projection import Projection
from sidlib.models.search import Choice, nested_search
from sidlib.models.svm import Svm, fit_svms, svm_grid
from sidlib.recipes.base import Example, Recipe
from sidlib.separation import separate

EXCERPT_SECONDS = 12
QUIET = 0.01  # an excerpt with less than this share of the recording's RMS is skipped
MAX_ROWS = 120  # per voice, evenly spread: an SVM's cost grows with the square of its rows


def summarise(framed: np.ndarray) -> np.ndarray:
    """Each feature's mean over time, then each one's deviation: (frames, D) to (2 D,)."""
    return np.concatenate([framed.mean(axis=0), framed.std(axis=0)])


def _loud_parts(audio: np.ndarray, sr: int) -> list[np.ndarray]:
    parts = np.array_split(audio, max(1, round(len(audio) / (EXCERPT_SECONDS * sr))))
    floor = QUIET * rms(audio)
    return [part for part in parts if rms(part) >= floor]


@lru_cache(maxsize=1)  # front ends that are compared take the same audio one after another
def _voices(samples: bytes, sr: int) -> list[np.ndarray]:
    parts = _loud_parts(np.frombuffer(samples, np.float32), sr)
    return [separate(part, sr, method="paper").voice for part in parts]


@dataclass(frozen=True)
class Noyum(Recipe):
    """What the four systems share. With `separated` off, they describe the mixture."""

    kind = "song"
    classifier: ClassVar[type[Svm] | type[ClassMixtures]]

    separated: bool = True

    @abstractmethod
    def describe(self, voice: np.ndarray) -> np.ndarray:
        """One excerpt's row of features, (D,)."""

    @abstractmethod
    def search(self, rows: np.ndarray, voices: np.ndarray, groups: np.ndarray) -> Choice:
        """Choose the classifier's settings with songs held out, and fit it."""

    def excerpts(self, audio: np.ndarray) -> Iterator[np.ndarray]:
        """Cut audio into equal parts of about 12 s, and yield each one's voice at unit RMS."""
        if self.separated:
            parts = _voices(audio.astype(np.float32, copy=False).tobytes(), self.sr)
        else:
            parts = _loud_parts(audio, self.sr)
        return (part / np.float32(rms(part)) for part in parts)

    def extract(self, audio: np.ndarray) -> Arrays:
        return {"rows": np.stack([self.describe(voice) for voice in self.excerpts(audio)])}

    def fit(self, examples: Sequence[Example]) -> Arrays:
        counts = [len(example.features["rows"]) for example in examples]
        rows = np.concatenate([example.features["rows"] for example in examples])
        voices = np.repeat([example.voice for example in examples], counts)
        groups = np.repeat([one.group or f"#{i}" for i, one in enumerate(examples)], counts)
        owned = (np.flatnonzero(voices == voice) for voice in np.unique(voices))
        kept = np.concatenate([own[:: -(-len(own) // MAX_ROWS)] for own in owned])
        choice = self.search(rows[kept], voices[kept], groups[kept])
        return (
            nest("projection", choice.projection._asdict())
            | nest("classifier", choice.classifier._asdict())
            | {"inner_accuracy": np.array(choice.accuracy)}
        )

    def score(self, state: Arrays, features: Arrays, text: str = "") -> np.ndarray:
        rows = Projection(**unnest("projection", state))(features["rows"])
        return self.classifier(**unnest("classifier", state)).scores(rows).mean(axis=0)


@dataclass(frozen=True)
class _Dwt(Noyum):
    wavelet: str = "db4"
    levels: int = 4
    k: float = FACTOR
    signed: bool = False

    def describe(self, voice: np.ndarray) -> np.ndarray:
        return subband_statistics(
            voice, wavelet=self.wavelet, levels=self.levels, k=self.k, signed=self.signed
        ).ravel()

    def front_end(self) -> str:
        return f"noyum-dwt{self.sr, self.separated, self.wavelet, self.levels, self.k, self.signed}"


@dataclass(frozen=True)
class _Mfcc(Noyum):
    deviations: bool = True  # or else the coefficients' means alone

    def describe(self, voice: np.ndarray) -> np.ndarray:
        framed = mfcc(voice, sr=self.sr)
        return summarise(framed) if self.deviations else framed.mean(axis=0)

    def front_end(self) -> str:
        return f"noyum-mfcc{self.sr, self.separated, self.deviations}"


@dataclass(frozen=True)
class _Svm(Noyum):
    min_voices = 2
    classifier = Svm

    kernel: str = "linear"

    def search(self, rows: np.ndarray, voices: np.ndarray, groups: np.ndarray) -> Choice:
        return nested_search(rows, voices, groups, fit=fit_svms, settings=svm_grid(self.kernel))


@dataclass(frozen=True)
class _Gmm(Noyum):
    classifier = ClassMixtures

    def search(self, rows: np.ndarray, voices: np.ndarray, groups: np.ndarray) -> Choice:
        return nested_search(rows, voices, groups, fit=fit_class_mixtures, settings=GMM_GRID)


@dataclass(frozen=True)
class DwtSvm(_Dwt, _Svm):
    """Recipe `dwt-svm`, the paper's best: 25 wavelet statistics and a one-against-all SVM."""


@dataclass(frozen=True)
class DwtGmm(_Dwt, _Gmm):
    """Recipe `dwt-gmm`: 25 wavelet statistics and a Gaussian mixture per voice."""


@dataclass(frozen=True)
class MfccSvm(_Mfcc, _Svm):
    """Recipe `mfcc-svm`: the mean and deviation of 13 MFCCs, and a one-against-all SVM."""


@dataclass(frozen=True)
class MfccGmm(_Mfcc, _Gmm):
    """Recipe `mfcc-gmm`: the mean and deviation of 13 MFCCs, and a Gaussian mixture per voice."""


@dataclass(frozen=True)
class OtherFamilySvm(DwtSvm):
    """The paper's future work: of the families but `wavelet`'s, the best in the inner folds."""

    def _rivals(self) -> dict[str, DwtSvm]:
        names = (name for name in FAMILIES.values() if name != self.wavelet)
        return {name: replace(DwtSvm(**vars(self)), wavelet=name) for name in names}

    def extract(self, audio: np.ndarray) -> Arrays:
        return {name: rival.extract(audio)["rows"] for name, rival in self._rivals().items()}

    def fit(self, examples: Sequence[Example]) -> Arrays:
        states = [
            rival.fit([one._replace(features={"rows": one.features[name]}) for one in examples])
            | {"wavelet": np.array(name)}
            for name, rival in self._rivals().items()
        ]
        return max(states, key=lambda state: float(state["inner_accuracy"]))

    def score(self, state: Arrays, features: Arrays, text: str = "") -> np.ndarray:
        return super().score(state, {"rows": features[str(state["wavelet"])]})

    def front_end(self) -> str:
        return f"all but {super().front_end()}"


@dataclass(frozen=True)
class RawSvm(_Svm):
    """The paper's baseline: an SVM on the voice's first `seconds`, neither scaled nor reduced.

    A kernel needs only inner products, so I long rows are rotated into I dimensions. One more
    holds the part of a test that lies outside those, and so every distance is kept.
    """

    cached = False

    kernel: str = "rbf"
    seconds: float = 4.0

    def describe(self, voice: np.ndarray) -> np.ndarray:
        size = round(self.seconds * self.sr)
        return np.resize(voice, size) / np.float32(size**0.5)  # a shorter excerpt is looped

    def search(self, rows: np.ndarray, voices: np.ndarray, groups: np.ndarray) -> Choice:
        size, grid = rows.shape[1], svm_grid(self.kernel)
        same = Projection(np.zeros(size), np.ones(size), np.eye(size))
        return nested_search(
            rows, voices, groups, fit=fit_svms, settings=grid, project=lambda _: same
        )

    def fit(self, examples: Sequence[Example]) -> Arrays:
        samples = np.concatenate([one.features["rows"] for one in examples])
        values, vectors = np.linalg.eigh((samples @ samples.T).astype(np.float64))
        kept = values > 1e-5 * values[-1]
        lengths, vectors = np.sqrt(values[kept]), vectors[:, kept]
        ends = np.cumsum([len(one.features["rows"]) for one in examples])[:-1]
        rows = np.split(np.pad(vectors * lengths, ((0, 0), (0, 1))), ends)
        short = [e._replace(features={"rows": r}) for e, r in zip(examples, rows, strict=True)]
        return super().fit(short) | {"samples": samples, "rotation": vectors / lengths}

    def score(self, state: Arrays, features: Arrays, text: str = "") -> np.ndarray:
        rows = features["rows"]
        inside = rows @ state["samples"].T @ state["rotation"]
        outside = np.sqrt(np.maximum(np.vecdot(rows, rows) - np.vecdot(inside, inside), 0))
        return super().score(state, {"rows": np.column_stack([inside, outside])})
