"""The detector behind `sidlib vocals`, on whole UltraStar songs with singers held out."""

from typing import Any

import numpy as np

from sidlib.arrays import Arrays
from sidlib.corpora import emotify, starter, ultrastar
from sidlib.corpora.vocal_labels import inside, instants, phrases, singer_folds
from sidlib.experiments.experiment import Measurement
from sidlib.io.weights import shipped
from sidlib.metrics.classification import balanced_accuracy
from sidlib.parallel import parallel_map
from sidlib.recipes import vocals
from sidlib.recipes.vocals import BANDS, STEP, segments_of, vocal_odds
from sidlib.training import vocals as training

DEVELOPMENT_SONGS = (1, 3, 5, 7, 9, 11)  # the detector's design was tried on these alone
RATIOS = {"ratio": 1, "smoothed ratio": 11}  # steps averaged


def voice_ratio(features: np.ndarray, steps: int = 1) -> np.ndarray:
    """The separated voice's level over the rest's in dB, averaged over bands and over `steps`."""
    ratio = 40 / np.log(10) * (features[:, :BANDS] - features[:, BANDS : 2 * BANDS]).mean(axis=1)
    return np.convolve(ratio, np.full(steps, 1 / steps), "same")


def _best_threshold(examples: list[training.Example], steps: int) -> float:
    ratio = np.concatenate([voice_ratio(one.features, steps) for one in examples])
    sung = np.concatenate([one.sung > 0.5 for one in examples])
    candidates = np.percentile(ratio, np.arange(5, 96))
    return max(candidates, key=lambda threshold: balanced_accuracy(sung, ratio > threshold))


def _run(jobs: int | None) -> Arrays:
    songs, rows = ultrastar.songs(), {}
    examples = list(parallel_map(training.song_examples, songs, jobs=jobs))
    shared = training.shared_examples(jobs=jobs)
    for train, test in singer_folds(songs):
        weights = training.fit([[one for i in train for one in examples[i]], *shared])
        unchanged = [examples[i][0] for i in train]
        thresholds = {name: _best_threshold(unchanged, n) for name, n in RATIOS.items()}
        for i in test:
            features = examples[i][0].features
            odds, times = vocal_odds(features, weights=weights), instants(len(features) * STEP)
            step = np.minimum(times // STEP, len(features) - 1).astype(int)
            rows[i] = {
                "truth": inside(phrases(songs[i]), times),
                "song": np.full(len(times), i),
                "odds": odds[step].astype(np.float16),
                "network": odds[step] > 0,
                "segments": inside(segments_of(odds), times),
            } | {n: voice_ratio(features, RATIOS[n])[step] > at for n, at in thresholds.items()}
    return {name: np.concatenate([rows[i][name] for i in sorted(rows)]) for name in rows[0]}


def _canary() -> Arrays:
    audio = starter.song().load()[30 * 16000 : 40 * 16000]
    one = training.make_example(audio, np.array([[1.5, 6.0]]))
    crops = training.batch([[one]] * len(training.SHARES), np.random.default_rng(0))
    swells = 4 * np.sin(np.linspace(0, 14, 300) ** 1.5)  # ever quicker, until pauses are bridged
    return {
        "ratio": voice_ratio(one.features),
        "shipped": vocal_odds(one.features),
        "crops": crops.features.mean(axis=(1, 2)),
        "phrases": np.diff(segments_of(swells)),
    }


def _metrics(found: Arrays) -> dict[str, float]:
    names = (*RATIOS, "network", "segments")
    return {name: 100 * balanced_accuracy(found["truth"], found[name]) for name in names}


def _parameters() -> dict[str, Any]:
    return {
        "phrases": (vocals.THRESHOLD, vocals.SMOOTHING, vocals.BREATH, vocals.SHORTEST),
        "training": (training.STEPS, training.SPEEDS, training.SHARES),
        "separator": shipped("separator"),
        "music": emotify.others(*training.VOICELESS_GENRES),  # the compact copy lacks these
    }


EXPERIMENT = Measurement(
    name="vocal-detector",
    corpora=("ultrastar", "mir1k", "librispeech", "emotify"),
    tolerance=3,
    canary_tolerance=0.1,
    run=_run,
    canary=_canary,
    metrics=_metrics,
    parameters=_parameters,
)
