"""Any function from audio to a vector, as a recipe."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from sidlib.arrays import Arrays
from sidlib.errors import InputError
from sidlib.models.supervector import class_means, unit
from sidlib.recipes.base import Example, Recipe


@dataclass(frozen=True, kw_only=True)
class Embedding(Recipe):
    """Embed each piece of a recording, and compare voices by cosine or logistic regression.

    A model with this recipe cannot be saved, since a file holds no code.

    Attributes
    ----------
    function
        Takes mono float32 audio at `sr` Hz, and returns a vector.
    back_end
        "cosine" with each voice's mean, or "logistic" (which with one voice is the cosine too).
    piece
        About how many seconds the function is given at a time.
    standardised
        Whether a test's scores are standardised across the voices, if there are three or more.
    """

    kind: ClassVar[Literal["song", "speech"]] = "speech"
    cached = False  # nothing tells when a user's function has changed

    function: Callable[[np.ndarray], np.ndarray]
    back_end: str = "cosine"
    piece: float = 12
    standardised: bool = False

    def __str__(self) -> str:
        function = getattr(self.function, "func", self.function)  # inside a `partial`
        name = getattr(function, "__name__", type(function).__name__)
        module = getattr(function, "__module__", None) or "__main__"
        return name if module == "__main__" else f"{module}:{name}"

    def front_end(self) -> str:
        return f"embedding {self.kind} {self.sr} {self.piece} {id(self.function)}"

    def _vector(self, audio: np.ndarray) -> np.ndarray:
        result = self.function(audio)
        try:
            vector = np.atleast_1d(np.squeeze(np.asarray(result, np.float32)))
        except (TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"{self}: expected a vector of numbers ({error})") from None
        if vector.ndim != 1 or not vector.size:
            raise InputError(f"{self}: expected a vector, got shape {vector.shape}; pool over time")
        if not np.isfinite(vector).all():
            raise InputError(f"{self}: gave NaN or infinite values")
        return vector

    def extract(self, audio: np.ndarray) -> Arrays:
        pieces = np.array_split(audio, max(1, round(len(audio) / self.sr / self.piece)))
        return {"vectors": _stacked(self, [self._vector(piece)[None] for piece in pieces])}

    def fit(self, examples: Sequence[Example]) -> Arrays:
        vectors = _stacked(self, [example.features["vectors"] for example in examples])
        voices = np.concatenate([[e.voice] * len(e.features["vectors"]) for e in examples])
        if self.back_end == "cosine" or not voices.any():
            return {"weights": unit(class_means(unit(vectors), voices))}
        from sklearn.linear_model import LogisticRegression

        centre, spread = vectors.mean(axis=0), vectors.std(axis=0) + 1e-6
        fitted = LogisticRegression(max_iter=1000).fit((vectors - centre) / spread, voices)
        weights, bias = fitted.coef_ / spread, fitted.intercept_
        if len(weights) == 1:
            weights, bias = np.vstack([-weights, weights]), np.append(-bias, bias)
        return {"weights": weights, "bias": bias - weights @ centre}

    def score(self, state: Arrays, features: Arrays, text: str = "") -> np.ndarray:
        _stacked(self, [state["weights"][:1], features["vectors"]])
        if "bias" not in state:
            scores = state["weights"] @ unit(unit(features["vectors"]).mean(axis=0))
        else:
            scores = state["weights"] @ features["vectors"].mean(axis=0) + state["bias"]
        if self.standardised and len(scores) > 2:
            return (scores - scores.mean()) / (scores.std() + 1e-12)
        return scores


class SongEmbedding(Embedding):
    """An `Embedding` of songs: the music is not trimmed away, and `singer` decides on a name."""

    kind = "song"


def _stacked(recipe: Embedding, parts: Sequence[np.ndarray]) -> np.ndarray:
    if len(sizes := sorted({part.shape[1] for part in parts})) > 1:
        raise InputError(f"{recipe}: gave vectors of {sizes[0]} and of {sizes[-1]} numbers")
    return np.concatenate(parts)
