"""Any function from audio to a vector, as a recipe."""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from sidlib.arrays import Arrays
from sidlib.models.supervector import class_means, unit
from sidlib.recipes.base import Example, Recipe


@dataclass(frozen=True, kw_only=True)
class Embedding(Recipe):
    """Embed each stretch of about 12 s, and compare voices by cosine or logistic regression.

    A model with this recipe cannot be saved, since a file holds no code.

    Attributes
    ----------
    function
        Takes mono float32 audio at `sr` Hz, and returns a vector.
    back_end
        "cosine" with each voice's mean, or "logistic".
    """

    kind = "speech"

    function: Callable[[np.ndarray], np.ndarray]
    back_end: str = "cosine"
    # Nothing tells when a user's function has changed, so no two instances share cached features.
    instance: str = field(default_factory=lambda: uuid.uuid4().hex)

    def extract(self, audio: np.ndarray) -> Arrays:
        pieces = np.array_split(audio, max(1, round(len(audio) / self.sr / 12)))
        return {"vectors": np.array([self.function(piece) for piece in pieces], np.float32)}

    def fit(self, examples: Sequence[Example]) -> Arrays:
        vectors = np.concatenate([example.features["vectors"] for example in examples])
        voices = np.concatenate([[e.voice] * len(e.features["vectors"]) for e in examples])
        if self.back_end == "cosine":
            return {"weights": unit(class_means(unit(vectors), voices))}
        from sklearn.linear_model import LogisticRegression

        centre, spread = vectors.mean(axis=0), vectors.std(axis=0) + 1e-6
        fitted = LogisticRegression(max_iter=1000).fit((vectors - centre) / spread, voices)
        weights, bias = fitted.coef_ / spread, fitted.intercept_
        if len(weights) == 1:
            weights, bias = np.vstack([-weights, weights]), np.append(-bias, bias)
        return {"weights": weights, "bias": bias - weights @ centre}

    def score(self, state: Arrays, features: Arrays, text: str = "") -> np.ndarray:
        if self.back_end == "cosine":
            return state["weights"] @ unit(unit(features["vectors"]).mean(axis=0))
        return state["weights"] @ features["vectors"].mean(axis=0) + state["bias"]
