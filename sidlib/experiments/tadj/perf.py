"""The paper's figures of merit, as one value per test, so that two systems can be paired."""

from functools import lru_cache

import numpy as np

from sidlib.evaluation.scores import Scores
from sidlib.experiments.results import Table
from sidlib.metrics import detection

MIN_VOICES = 3  # one to test, and two to set its threshold
Systems = dict[str, Scores]


def select(results: Table, length: str, condition: str = "clean") -> Table:
    """Each protocol's tests of one kind, if it has them for enough voices."""
    found = {}
    for name, systems in results.items():
        first = next(iter(systems.values()))
        wanted = (first["length"] == length) & (first["condition"] == condition)
        if len(set(first["truth"][wanted & (first["use"] == "test")])) >= MIN_VOICES:
            found[name] = {system: one.like(first).take(wanted) for system, one in systems.items()}
    return found


@lru_cache(maxsize=256)
def tested(scores: Scores) -> Scores:
    """Without the tuning trials."""
    return scores.where(use="test")


def _errors(scores: Scores, threshold: float | np.ndarray) -> np.ndarray:
    """Each test's false reject, 0 or 1, and its share of false accepts: (2, tests)."""
    row, target = scores.trials["row"], scores.target
    accepted = scores.trials["score"] >= np.broadcast_to(threshold, len(scores))[row]
    impostors = row[~target]
    return np.array(
        [~accepted[target], np.bincount(impostors, accepted[~target]) / np.bincount(impostors)]
    )


@lru_cache(maxsize=256)
def errors(scores: Scores) -> np.ndarray:
    """False rejects and accepts, (2, tests), at the threshold that is best on the tuning trials.

    If none are tagged, the voices are dealt into thirds, and each third is tuned on the trials
    among the other voices.
    """
    if "tune" in scores["use"]:
        return _errors(tested(scores), detection.best_threshold(*scores.where(use="tune").sides()))
    speakers, speaker = np.unique(scores["truth"], return_inverse=True)
    trials, thresholds = scores.trials, []
    for third in range(3):
        held = np.isin(scores.voices, speakers[third::3])
        among = (speaker % 3 != third)[trials["row"]] & ~held[trials["voice"]]
        sides = (trials["score"][among & side] for side in (scores.target, ~scores.target))
        thresholds.append(detection.best_threshold(*sides))
    return _errors(scores, np.array(thresholds)[speaker % 3])


def perf(scores: Scores) -> np.ndarray:
    """One less both `errors`."""
    return 1 - errors(scores).sum(axis=0)


@lru_cache(maxsize=256)
def hindsight(scores: Scores) -> np.ndarray:
    """Perf at the threshold that is best on the tests themselves."""
    return 1 - _errors(tested(scores), detection.best_threshold(*tested(scores).sides())).sum(
        axis=0
    )


@lru_cache(maxsize=256)
def equal_error(scores: Scores) -> np.ndarray:
    """The mean of both errors at the threshold where they cross, centred on the EER."""
    sides = tested(scores).sides()
    false_accept, false_reject, thresholds = detection.det_curve(*sides)
    values = _errors(tested(scores), thresholds[np.argmax(false_reject >= false_accept)]).mean(0)
    return values - values.mean() + detection.eer(*sides)


@lru_cache(maxsize=256)
def gap(scores: Scores) -> np.ndarray:
    """The best score's lead over the second, in standard deviations of all but the best."""
    trials = tested(scores).trials
    rows = np.split(trials["score"], np.flatnonzero(np.diff(trials["row"])) + 1)
    return np.concatenate([detection.best_two([row]).relative_gap for row in rows])
