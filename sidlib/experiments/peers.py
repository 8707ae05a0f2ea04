"""The peers on the same trials: Resemblyzer, and Whisper's encoder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from importlib import import_module
from typing import Any

import numpy as np

from sidlib.arrays import Arrays
from sidlib.errors import InputError
from sidlib.experiments.voiceprints import SONGS, TESTS, on_suite
from sidlib.features.cepstra import mfcc
from sidlib.io.weights import Weights, shipped
from sidlib.recipes.base import Example, Recipe
from sidlib.recipes.embedding import Embedding, SongEmbedding
from sidlib.separation import separate
from sidlib.separation.learned import mask_of

Embed = Callable[[np.ndarray], np.ndarray]
WHISPER, WHISPER_LAYERS = "openai/whisper-base", 2  # deeper layers keep the words, not the voice


@dataclass(frozen=True, kw_only=True)
class Separated(Recipe):
    """Another recipe, given only the separated voice."""

    kind, cached = "song", False
    inner: Recipe
    separator: Weights = field(default_factory=lambda: shipped("separator"))

    def extract(self, audio: np.ndarray) -> Arrays:
        return self.inner.extract(separate(audio, method=mask_of(self.separator)).voice)

    def fit(self, examples: Sequence[Example]) -> Arrays:
        return self.inner.fit(examples)

    def score(self, state: Arrays, features: Arrays, text: str = "") -> np.ndarray:
        return self.inner.score(state, features)


def _peer(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(f"{module} is not installed; the page on rerunning says how") from None


@cache
def _resemblyzer() -> Any:
    return _peer("resemblyzer").VoiceEncoder("cpu", verbose=False)


def resemblyzer(audio: np.ndarray) -> np.ndarray:
    """Resemblyzer's embedding, at the level and without the trimming that suit it best."""
    return _resemblyzer().embed_utterance(_peer("resemblyzer").normalize_volume(audio, -24))


@cache
def _whisper() -> tuple[Any, Any]:
    library = _peer("transformers")
    front_end = library.WhisperFeatureExtractor.from_pretrained(WHISPER)
    return front_end, library.WhisperModel.from_pretrained(WHISPER).encoder.requires_grad_(False)


def whisper(audio: np.ndarray) -> np.ndarray:
    """The mean and deviation over time after the first layers of Whisper-base's frozen encoder.

    The audio, of up to 30 s, is not padded to Whisper's usual window.
    """
    (front_end, encoder), gelu = _whisper(), _peer("torch").nn.functional.gelu
    mels = front_end(audio, sampling_rate=16000, padding=False, return_tensors="pt").input_features
    hidden = gelu(encoder.conv2(gelu(encoder.conv1(mels)))).permute(0, 2, 1)
    hidden = hidden + encoder.embed_positions.weight[: hidden.shape[1]]
    for layer in encoder.layers[:WHISPER_LAYERS]:
        output = layer(hidden, None)
        hidden = output[0] if isinstance(output, tuple) else output
    return np.concatenate([hidden[0].mean(0), hidden[0].std(0)])


def _mean_mfcc(audio: np.ndarray) -> np.ndarray:
    """Takes a network's place in the canary, which can only watch our side of the run."""
    return mfcc(audio).mean(axis=0)


def _resemblyzers(embed: Embed, suite: str) -> dict[str, Recipe]:
    if suite in SONGS:
        mixed = SongEmbedding(function=embed, back_end="logistic")
        return {"Resemblyzer": mixed, "Resemblyzer, separated": Separated(inner=mixed)}
    standardised = Embedding(function=embed, standardised=True)
    return {"Resemblyzer": Embedding(function=embed), "Resemblyzer, standardised": standardised}


def _whispers(embed: Embed, suite: str) -> dict[str, Recipe]:
    """Its layers were not trained for the cosine, so it always gets a linear back end."""
    if suite in SONGS:
        return {"Whisper": SongEmbedding(function=embed, back_end="logistic")}
    return {"Whisper": Embedding(function=embed, back_end="logistic", piece=4)}


EXPERIMENTS = [
    on_suite(
        name,
        suite,
        partial(systems, embed, suite),
        canary_systems=partial(systems, _mean_mfcc, suite),
        canary_tolerance=0.03,
        needs=needs,
    )
    for name, systems, embed, needs in (
        ("resemblyzer", _resemblyzers, resemblyzer, "resemblyzer"),
        ("whisper", _whispers, whisper, "transformers"),
    )
    for suite in ("librispeech", *TESTS)
]
