"""What each part of `singer` and `speaker` buys: in scoring, and in training the network."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from sidlib.arrays import Arrays, nest, unnest
from sidlib.corpora import protocols
from sidlib.evaluation.protocol import Protocol
from sidlib.evaluation.run import run_all
from sidlib.experiments.ablations import FULL, clean_clips
from sidlib.experiments.experiment import Experiment, Measurement
from sidlib.features import spectrogram
from sidlib.models import embedder
from sidlib.models.supervector import unit
from sidlib.recipes.base import Example, Recipe, join
from sidlib.recipes.embedding import Embedding
from sidlib.recipes.judge import is_narrow
from sidlib.recipes.pooling import pooled
from sidlib.recipes.singer import Singer
from sidlib.recipes.speaker import Speaker
from sidlib.recipes.voiceprint import Voiceprint
from sidlib.training import channels, speaker

SHORT_RUN: dict[str, Any] = {"steps": 450, "batch": 64, "width": 96}
RUNS = (FULL, "No augmentation", "One speed", "No margin", "Means alone")


@dataclass(frozen=True, kw_only=True)
class Uncalibrated(Recipe):
    """A voiceprint's raw scores in the test's own band, perhaps without a part.

    `part` is "embedding" or "supervector" for that cosine alone. Without `copies`, a voice is
    enrolled only as it was recorded; without `ridge`, it is compared by the plain cosine.
    """

    inner: Voiceprint
    part: str = ""
    copies: bool = True
    ridge: bool = True

    @property
    def kind(self) -> str:  # type: ignore[override]
        return self.inner.kind

    @property
    def piece_seconds(self) -> int:  # type: ignore[override]
        return self.inner.piece_seconds

    def front_end(self) -> str:
        return self.inner.front_end()

    def extract(self, audio: np.ndarray) -> Arrays:
        return self.inner.extract(audio)

    def fit(self, examples: Sequence[Example]) -> Arrays:
        voices = self.inner.condense(examples)
        if not self.ridge:
            return join([pooled(voice.features) for voice in voices])
        name, kept = "wide/supervector", slice(None if self.copies else 1)
        return self.inner.fit(
            [v._replace(features=v.features | {name: v.features[name][:, kept]}) for v in voices]
        )

    def score(self, state: Arrays, features: Arrays, text: str = "") -> np.ndarray:
        band = "phone" if is_narrow(features) else "wide"
        if self.ridge:
            found = self.inner.trial(state, features, band)
            return getattr(found, self.part) if self.part else found.fused(self.inner.weight)
        voices, test = unnest(band, state), unnest(band, pooled(features))
        embedding, supervector = (
            (unit(voices[part].astype("f")) @ unit(test[part][0, 0].astype("f"))).max(axis=1)
            for part in ("embedding", "supervector")
        )
        return embedding + self.inner.weight * supervector


def _parts(name: str) -> dict[str, Recipe]:
    without = partial(Uncalibrated, inner=Speaker() if name == "speaker" else Singer())
    systems: dict[str, Recipe] = {
        FULL: without(),
        "The embedding alone": without(part="embedding"),
        "The supervector alone": without(part="supervector"),
        "No centring or ridge": without(ridge=False),
    }
    return systems | ({"No disturbed copies": without(copies=False)} if name == "speaker" else {})


def disturbed_clips(name: str) -> Protocol:
    """Every second one of a protocol's clean clips in each condition, with every voice enrolled."""
    clean = clean_clips(name)
    folds = [replace(fold, tests=fold.tests[::2]) for fold in clean.folds]
    about: dict[str, Any] = {"kind": clean.kind, "role": clean.role, "corpora": clean.corpora}
    return protocols.assemble(f"{name}-conditions", folds, sizes=(), **about)


def _vector(layers: Arrays, audio: np.ndarray) -> np.ndarray:
    return embedder.embed(layers, spectrogram.log_bands(spectrogram.band_power(audio))[None])


def _scored(networks: dict[str, Arrays], protocol: Protocol, jobs: int | None) -> Arrays:
    """Whether each network, by the plain cosine, gets each test right."""
    recipes = {n: Embedding(function=partial(_vector, one), piece=4) for n, one in networks.items()}
    found = run_all(protocol, recipes, decide=False, jobs=jobs)
    tests = {column: found[FULL][column] for column in ("truth", "condition")}
    return tests | nest("correct", {name: scores.correct for name, scores in found.items()})


def _short_runs(jobs: int | None) -> Arrays:
    voices, behind = speaker.material(jobs=jobs)
    classes = list(chain(*voices))

    def train(
        own: Sequence[np.ndarray], sounds: Sequence[np.ndarray], **changes: Any
    ) -> tuple[Arrays, np.ndarray]:
        return speaker.train_network(own, sounds, **SHORT_RUN, **changes)

    trained = (
        train(classes, behind),
        train(classes, []),
        train([speeds[len(speeds) // 2] for speeds in voices], behind),
        train(classes, behind, margin=0),
        train(classes, behind, deviations=False),
    )
    networks = {name: layers for name, (layers, _) in zip(RUNS, trained, strict=True)}
    return _scored(networks, disturbed_clips("librispeech-29"), jobs)


def _canary() -> Arrays:
    """The augmentations and the network's forward pass; the training itself needs PyTorch."""
    test, rng = clean_clips("starter-speech").folds[0].tests[0], np.random.default_rng(0)
    power = channels.reverberate(spectrogram.band_power(test.load(16000))[None], rng)
    power = channels.add(power, channels.coloured_noise(power.shape, rng), np.array([10]), rng)
    layers = Speaker().network
    return {"vector": embedder.embed(layers, spectrogram.log_bands(power))}


TRAINING = Measurement(
    name="embedding-training",
    corpora=(
        *("librispeech", "librispeech-train", "mini-librispeech", "speechocean762"),
        *("speech-commands", "arabic-digits", "ravdess", "esc10", "emotify"),
    ),
    run=_short_runs,
    canary=_canary,
    metrics=lambda found: {k: 100 * v.mean() for k, v in unnest("correct", found).items()},
    parameters=lambda: SHORT_RUN,
    tolerance=6.0,
    needs="torch",
)
EXPERIMENTS = [
    TRAINING,
    *(
        Experiment(
            name=f"embedding-{corpus}",
            corpora=(corpus,),
            protocols={f"{protocol}-{suffix}": partial(build, protocol)},
            systems=partial(_parts, recipe),
            canary=partial(clean_clips, canary),
            tolerance=8.0,
            canary_tolerance=0.02,
        )
        for corpus, protocol, suffix, build, recipe, canary in (
            (
                "librispeech",
                "librispeech-29",
                "conditions",
                disturbed_clips,
                "speaker",
                "starter-speech",
            ),
            ("mir1k", "mir1k-18", "clips", clean_clips, "singer", "starter-songs"),
            ("emotify", "emotify-8", "clips", clean_clips, "singer", "starter-songs"),
        )
    ),
]
