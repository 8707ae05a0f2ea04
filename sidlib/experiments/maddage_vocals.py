"""The detector behind `sidlib vocals`, on whole UltraStar songs with singers held out."""

import numpy as np

from sidlib.arrays import Arrays
from sidlib.corpora import starter, ultrastar
from sidlib.corpora.vocal_labels import phrases, singer_folds
from sidlib.experiments.maddage_detection import inside, instants
from sidlib.experiments.store import Experiment
from sidlib.metrics.classification import balanced_accuracy
from sidlib.parallel import parallel_map
from sidlib.recipes.vocals import BANDS, STEP, segments_of, vocal_odds
from sidlib.training import vocals

DEVELOPMENT_SONGS = (1, 3, 5, 7, 9, 11)  # the detector's design was tried on these alone
SMOOTHING = {"ratio": 1, "smoothed ratio": 11}  # steps averaged
SYSTEMS = (*SMOOTHING, "network", "segments")


def voice_ratio(seen: np.ndarray, steps: int = 1) -> np.ndarray:
    """The separated voice's level over the rest's in dB, averaged over bands and over `steps`."""
    ratio = 40 / np.log(10) * (seen[:, :BANDS] - seen[:, BANDS : 2 * BANDS]).mean(axis=1)
    return np.convolve(ratio, np.full(steps, 1 / steps), "same")


def _best_threshold(lessons: list[vocals.Lesson], steps: int) -> float:
    ratio = np.concatenate([voice_ratio(one.seen, steps) for one in lessons])
    sung = np.concatenate([one.sung > 0.5 for one in lessons])
    candidates = np.percentile(ratio, np.arange(5, 96))
    return max(candidates, key=lambda threshold: balanced_accuracy(sung, ratio > threshold))


def _run(jobs: int | None) -> Arrays:
    songs = ultrastar.songs()
    lessons = list(parallel_map(vocals.song_lessons, songs, jobs=jobs))
    shared = vocals.shared_lessons(jobs=jobs)
    rows = {}
    for train, test in singer_folds(songs):
        weights = vocals.fit([[one for i in train for one in lessons[i]], *shared])
        unchanged = [lessons[i][0] for i in train]
        thresholds = {name: _best_threshold(unchanged, n) for name, n in SMOOTHING.items()}
        for i in test:
            seen = lessons[i][0].seen
            odds, times = vocal_odds(seen, weights=weights), instants(len(seen) * STEP)
            step = np.minimum(times // STEP, len(seen) - 1).astype(int)
            rows[i] = {
                "truth": inside(phrases(songs[i]), times),
                "song": np.full(len(times), i),
                "odds": odds[step].astype(np.float16),
                "network": odds[step] > 0,
                "segments": inside(segments_of(odds), times),
            } | {n: voice_ratio(seen, SMOOTHING[n])[step] > at for n, at in thresholds.items()}
    return {name: np.concatenate([rows[i][name] for i in sorted(rows)]) for name in rows[0]}


def _canary() -> Arrays:
    one = vocals.lesson(starter.song().load()[30 * 16000 : 40 * 16000], np.array([[1.5, 6.0]]))
    trained = vocals.fit([[one]] * len(vocals.SHARES), steps=2)
    return {
        "ratio": voice_ratio(one.seen),
        "shipped": vocal_odds(one.seen),
        "trained": vocal_odds(one.seen, weights=trained),
    }


def _metrics(results: Arrays) -> dict[str, float]:
    return {name: balanced_accuracy(results["truth"], results[name]) for name in SYSTEMS}


EXPERIMENT = Experiment(
    "vocal-detector",
    ("ultrastar", "mir1k", "librispeech", "emotify"),
    _run,
    _canary,
    _metrics,
    0.03,
    {"steps": vocals.STEPS, "speeds": vocals.SPEEDS, "shares": vocals.SHARES, "seed": 0},
    canary_tolerance=0.1,
)
