"""Noyum et al. (2021): RPCA, one row of statistics per 12 s excerpt, and an SVM or GMM."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sidlib.arrays import Arrays, nest, unnest
from sidlib.features.cepstra import mfcc
from sidlib.features.dwt import FACTOR, subband_statistics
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
        parts = np.array_split(audio, max(1, round(len(audio) / (EXCERPT_SECONDS * self.sr))))
        floor = QUIET * rms(audio)
        for part in parts:
            if rms(part) >= floor:
                voice = separate(part, self.sr, method="paper").voice if self.separated else part
                yield voice / np.float32(rms(voice))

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
    def describe(self, voice: np.ndarray) -> np.ndarray:
        return summarise(mfcc(voice, sr=self.sr))

    def front_end(self) -> str:
        return f"noyum-mfcc{self.sr, self.separated}"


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
