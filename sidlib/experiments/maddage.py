"""Maddage et al. 2004: the experiments, and claims M1-M6 decided from their stored scores."""

import numpy as np

from sidlib.arrays import Arrays, unnest
from sidlib.experiments import maddage_detection as detection
from sidlib.experiments import maddage_rhythm as rhythm
from sidlib.experiments import maddage_singers as singers
from sidlib.experiments import maddage_vocals as vocals
from sidlib.experiments import store
from sidlib.experiments.claims import Claim, Finding
from sidlib.metrics.classification import balanced_accuracy
from sidlib.metrics.intervals import Interval, mean_interval
from sidlib.recipes.maddage import SUB_FRAMES

EXPERIMENTS = [rhythm.EXPERIMENT, detection.EXPERIMENT, vocals.EXPERIMENT, *singers.EXPERIMENTS]


def _points(corpus: str, compared: str, ours: float, rival: float, gain: Interval) -> Finding:
    difference = Interval(*(100 * value for value in gain))
    return Finding(corpus, compared, f"{ours:.1%} against {rival:.1%}", difference, "points")


def _paired(
    corpus: str, compared: str, ours: np.ndarray, rival: np.ndarray | float, songs: np.ndarray
) -> Finding:
    gain = mean_interval(ours.astype(float) - rival, songs)
    return _points(corpus, compared, ours.mean(), float(np.mean(rival)), gain)


def _tempo_findings() -> list[Finding]:
    results = store.load("maddage-rhythm")
    found = rhythm.matches(results["found"], results["tempo"])
    compared = "tempo within 2%, or at double or half, against 90%"
    return [_paired("generated music", compared, found, 0.9, np.arange(len(found)))]


def _detection_findings() -> tuple[list[Finding], list[Finding]]:
    results = store.load("maddage-detection")
    truth, vocal, rates, rivals = results["truth"], results["beat_truth"], [], []
    for held_out in ("songs", "singers"):
        corpus = f"ultrastar-vocals, {held_out} held out"
        right = results[f"{held_out}/beats"] == vocal
        for name, own in (("vocal", vocal), ("instrumental", ~vocal)):
            compared = f"{name} frames found, against 80%"
            rates.append(_paired(corpus, compared, right[own], 0.8, results["beat_song"][own]))
        ours = results[f"{held_out}/oscc-beat"]
        for system, compared in (
            ("mfcc-beat", "OSCC against MFCC"),
            ("oscc-30ms", "beat frames against 30 ms"),
            ("oscc-500ms", "beat frames against 500 ms"),
        ):
            rival = results[f"{held_out}/{system}"]
            gain = detection.gain_interval(truth, ours, rival, results["song"])
            both = balanced_accuracy(truth, ours), balanced_accuracy(truth, rival)
            rivals.append(_points(corpus, compared, *both, gain))
    return rates, rivals


def mostly_instrumental(trials: Arrays) -> np.ndarray:
    """Which excerpts, (songs, 5), have more instrumental beats than vocal, by the paper's SVM."""
    vocal, instrumental = np.moveaxis(trials["counts"][:, 1:], -1, 0)
    return instrumental > vocal / SUB_FRAMES


def _singer_findings() -> tuple[list[Finding], list[Finding], list[Finding]]:
    accuracy, margin, short = [], [], []
    for held_out in ("songs", "albums"):
        trials = unnest(held_out, store.load("maddage-singers"))
        corpus, songs, right = (
            f"emotify-8, {held_out} held out",
            trials["song"],
            singers.hits(trials),
        )
        for name in ("vocal", "instrumental"):
            alone = singers.hits(trials, *singers.MODELS[name])[:, 0]
            accuracy.append(_paired(corpus, f"combined against {name}", right[:, 0], alone, songs))
        both, vocal = (singers.margins(singers.scores(trials, 1, b)[:, 0]) for b in (0.6, 0))
        margin.append(
            _paired(corpus, "winner's margin, combined against vocal", both, vocal, songs)
        )
        song, cut = np.nonzero(mostly_instrumental(trials))
        compared = "whole clips against their mostly instrumental 12 s excerpts"
        short.append(_paired(corpus, compared, right[song, 0], right[song, cut + 1], song))
    return accuracy, margin, short


def claims() -> list[Claim]:
    """Claims M1-M6."""
    rates, rivals = _detection_findings()
    accuracy, margin, short = _singer_findings()
    rows = [
        ("Sub-band onsets find the beat at 30–240 BPM", "", "rhythm", _tempo_findings()),
        (
            "An SVM on 10 OSCCs per beat finds the voice in over 80% of frames",
            "81.34% vocal, 85.82% instrumental",
            "vocals",
            rates,
        ),
        ("OSCCs beat MFCCs at that; † beat frames beat fixed ones", "", "vocals", rivals),
        ("Vocal + 0.6 × instrumental GMM beats either alone", "over 87%", "maddage", accuracy),
        ("Combining widens the winner's margin", "25% against 5%", "maddage", margin),
        ("Short, mostly instrumental samples are harder", "", "maddage", short),
    ]
    return [Claim(f"M{number}", *row) for number, row in enumerate(rows, 1)]
