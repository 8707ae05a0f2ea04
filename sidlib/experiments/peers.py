"""The peers on the same trials: librosa with scikit-learn, and Resemblyzer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib.util import find_spec
from typing import Any

import numpy as np

from sidlib.arrays import Arrays, nest, unnest
from sidlib.errors import InputError
from sidlib.experiments import protocols, store
from sidlib.experiments.beyond_separation import learned_voice
from sidlib.experiments.beyond_voices import headline, pooled_eer, starter_fold
from sidlib.experiments.protocols import closed_set
from sidlib.experiments.store import Experiment
from sidlib.experiments.trials import correct
from sidlib.features.cepstra import mfcc
from sidlib.io.weights import Weights, shipped
from sidlib.models.gmm import Mixture
from sidlib.recipes.base import Example, Recipe
from sidlib.recipes.embedding import Embedding
from sidlib.recipes.voiceprint import by_voice

Maker = Callable[[Weights | None, str], Recipe]  # from a separator, if any, and "song" or "speech"


def _voice(audio: np.ndarray, separator: Weights | None) -> np.ndarray:
    return learned_voice(separator, audio) if separator else audio


@dataclass(frozen=True)
class LibrosaGmm(Recipe):
    """librosa's MFCC 1-19 of the louder 60% of frames, and scikit-learn's 32-Gaussian mixtures."""

    kind = "song"
    separator: Weights | None = None

    def extract(self, audio: np.ndarray) -> Arrays:
        import librosa

        voice = _voice(audio, self.separator)
        frames = librosa.feature.mfcc(y=voice, sr=self.sr, n_fft=512, hop_length=256, n_mels=40).T
        return {"frames": frames[frames[:, 0] >= np.quantile(frames[:, 0], 0.4), 1:]}

    def fit(self, examples: Sequence[Example]) -> Arrays:
        from sklearn.mixture import GaussianMixture

        state: Arrays = {}
        for voice, own in enumerate(by_voice(examples)):
            fitted = GaussianMixture(32, covariance_type="diag", tol=1e-2, random_state=0)
            fitted.fit(own["frames"].astype(np.float64))
            mixture = Mixture(fitted.weights_, fitted.means_, fitted.covariances_)
            state |= nest(str(voice), mixture._asdict())
        return state

    def score(self, state: Arrays, features: Arrays, text: str = "") -> np.ndarray:
        mixtures = (Mixture(**unnest(str(voice), state)) for voice in range(len(state) // 3))
        return np.array([mixture.log_likelihood(features["frames"]).mean() for mixture in mixtures])


@cache
def _encoder() -> Any:
    if not find_spec("resemblyzer"):
        raise InputError("Resemblyzer is not installed; the book's page on rerunning says how")
    from resemblyzer import VoiceEncoder

    return VoiceEncoder("cpu", verbose=False)


def resemblyzer(audio: np.ndarray) -> np.ndarray:
    """Resemblyzer's embedding, at the level and without the trimming that gave it its best EER."""
    encoder = _encoder()
    from resemblyzer import normalize_volume

    return encoder.embed_utterance(normalize_volume(audio, -24))


def _after(
    separator: Weights | None, embed: Callable[[np.ndarray], np.ndarray], audio: np.ndarray
) -> np.ndarray:
    return embed(_voice(audio, separator))


def _embedding(
    embed: Callable[[np.ndarray], np.ndarray], separator: Weights | None, kind: str
) -> Recipe:
    back_end = "logistic" if kind == "song" else "cosine"
    return Embedding(function=partial(_after, separator, embed), back_end=back_end)


def normalised(trials: Arrays) -> Arrays:
    """Standardise each test's scores across the enrolled voices, which helps both peers' EER."""
    scores = trials["scores"]
    return trials | {"scores": (scores - scores.mean(1)[:, None]) / scores.std(1)[:, None]}


def best_peers(run: str) -> dict[str, Arrays]:
    """Each peer's stored trials of a run such as "mir1k/clip" at its best, the best peer first.

    A peer may take the mixture or the separated voice and, on speech, `normalised` scores. That
    choice is made on the test trials, which favours the peers.
    """
    speech = run.startswith("librispeech")

    def error(trials: Arrays) -> float:
        return pooled_eer(trials) if speech else 1 - correct(trials).mean()

    best = {}
    for name, experiment in zip(("librosa", "Resemblyzer"), EXPERIMENTS, strict=True):
        stored = store.load(experiment.name)
        options = [unnest(f"{audio}/{run}", stored) for audio in ("mixture", "separated")]
        best[name] = min(options + [normalised(one) for one in options if speech], key=error)
    return dict(sorted(best.items(), key=lambda item: error(item[1])))


def _for_fold(make: Maker, separated: bool, separator: Weights) -> Recipe:
    return make(separator if separated else None, "song")


def _run(make: Maker, jobs: int | None) -> Arrays:
    arrays: Arrays = {}
    for name, separator in (("mixture", None), ("separated", shipped("separator"))):
        karaoke = protocols.mir1k_18(partial(_for_fold, make, name == "separated"), jobs=jobs)
        songs, albums = protocols.emotify_8(make(separator, "song"), jobs=jobs)
        speech = protocols.librispeech_29(make(separator, "speech"), jobs=jobs)
        runs = {"mir1k": karaoke, "emotify": songs, "emotify-albums": albums, "librispeech": speech}
        for protocol, folds in runs.items():
            arrays |= nest(f"{name}/{protocol}", closed_set(folds))
    return arrays


def _canary(make: Maker) -> Arrays:
    fold = starter_fold(make(shipped("separator"), "song"), songs=True)
    return {"scores": closed_set([fold])["clip/scores"]}


def _librosa(separator: Weights | None, kind: str) -> Recipe:
    return LibrosaGmm(separator=separator)


def _resemblyzer(separator: Weights | None, kind: str) -> Recipe:
    return _embedding(resemblyzer, separator, kind)


def _mean_mfcc(separator: Weights | None, kind: str) -> Recipe:
    """Takes Resemblyzer's place in its canary, which can only watch our side of the run."""
    return _embedding(lambda audio: mfcc(audio).mean(axis=0), separator, kind)


CORPORA = ("mir1k", "emotify", "librispeech")
EXPERIMENTS = [
    Experiment(
        "peer-librosa",
        CORPORA,
        partial(_run, _librosa),
        partial(_canary, _librosa),
        headline,
        8.0,
        canary_tolerance=0.03,
        needs="librosa",
    ),
    Experiment(
        "peer-resemblyzer",
        CORPORA,
        partial(_run, _resemblyzer),
        partial(_canary, _mean_mfcc),
        headline,
        8.0,
        {"resemblyzer": "0.1.4"},
        needs="resemblyzer",
    ),
]
