"""Which claim compares what. Corpora are pooled so that every singer has the same weight."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from sidlib.arrays import Arrays
from sidlib.evaluation.scores import FEW_VOICES, Scores
from sidlib.experiments.evidence import equal_voices, paired
from sidlib.experiments.noyum.signals import NOISE_SNRS_DB, chosen_factor
from sidlib.experiments.noyum.timing import METHODS
from sidlib.experiments.results import Table
from sidlib.experiments.separation import RATIOS_DB, gains, gnsdr
from sidlib.experiments.separator import SYSTEMS as SEPARATORS
from sidlib.experiments.verdicts import Claim, Evidence, Part
from sidlib.metrics.intervals import Interval, mean_interval

DWT, MFCC, RAW = "signed dwt-svm", "mfcc-svm", "raw samples"
PRINTED = {DWT: 83.96, MFCC: 61.49, RAW: 36.78}
POINTS, DECIBELS, TIME = 5.0, 0.5, 5.0  # the margins where no gap is printed; time's is in per cent
CORPORA = {
    "Emotify": ("noyum-emotify", "noyum-emotify-others"),
    "MIR-1K": ("noyum-mir1k",),
    "MIR-QBSH": ("noyum-mir-qbsh",),
}


class Results(NamedTuple):
    """Scores by protocol and system, and the measurements. `stems` is MIR-1K's and MUSDB18's."""

    scores: Table
    denoising: Arrays
    timing: Arrays
    stems: tuple[Arrays, Arrays] | None = None

    def pooled(self, system: str, *protocols: str) -> Scores:
        """One system's scores on these protocols, or else on all."""
        return Scores.pool(self.scores[name][system] for name in protocols or self.scores)

    def accuracy(self, system: str, *protocols: str) -> Interval:
        """One system's accuracy, as the mean over singers."""
        scores = self.pooled(system, *protocols)
        return mean_interval(scores.correct, scores.units, weights=equal_voices(scores["person"]))

    def lead(self, name: str, system: str, rival: str, *protocols: str) -> Evidence:
        """One system's lead over another in that accuracy."""
        ours, theirs = (self.pooled(one, *protocols) for one in (system, rival))
        return _paired(name, ours.correct, theirs.like(ours).correct, ours["person"], ours["group"])


def _paired(
    name: str,
    ours: np.ndarray,
    rival: np.ndarray,
    singers: np.ndarray,
    songs: np.ndarray,
    spec: str = ".1%",
) -> Evidence:
    units, unit = (singers, "voices") if len(set(singers)) >= FEW_VOICES else (songs, "songs")
    return paired(
        name, ours, rival, units, resampled=unit, spec=spec, weights=equal_voices(singers)
    )


def _beats(
    found: Results,
    statement: str,
    system: str,
    rival: str,
    *readings: tuple[str, str, str],
    added: bool = False,
) -> Part:
    gap = PRINTED[system] - PRINTED[rival] if {system, rival} <= PRINTED.keys() else None
    alone = {name: own for name, own in CORPORA.items() if own[0] in found.scores}
    return Part(
        statement,
        "points",
        gap / 2 if gap else POINTS,
        found.lead("Signed means, as printed" if readings else "All singers", system, rival),
        [found.lead(*reading) for reading in readings],
        [found.lead(f"{name} alone", system, rival, *own) for name, own in alone.items()],
        gap,
        added,
    )


def _in_db(evidence: Evidence) -> Evidence:
    return replace(evidence, ours=f"{evidence.ours} dB")


def _sparse_part(karaoke: Arrays, produced: Arrays) -> Part:
    held, sdrs = ~karaoke["development"], dict(zip(SEPARATORS, produced["sdr"].T, strict=True))
    gained, artists = sdrs["rpca"] - sdrs["mixture"], produced["singer"]
    singers = np.append(karaoke["singer"][held], artists)
    weights = equal_voices(singers, np.append(karaoke["samples"][held], np.ones(len(artists))))
    pooled = np.append(gains(karaoke)[held], gained)
    primary = paired("MIR-1K at 0 dB, and MUSDB18", pooled, 0, singers, spec=".2f", weights=weights)
    count = len(set(karaoke["singer"][held]))
    each = {ratio: gnsdr(karaoke, ratio_db=ratio, held_out=True) for ratio in RATIOS_DB}
    beside = [Evidence(f"MIR-1K at {r:g} dB", f"{g.value:.2f}", g, count) for r, g in each.items()]
    beside.append(paired("MUSDB18 alone", gained, 0, artists, spec=".2f"))
    return Part("The sparse part gains SDR", "dB", DECIBELS, _in_db(primary), beside=beside)


def _lower_threshold(trials: Arrays) -> Part:
    who = [trials.get(key, trials["singer"])[~trials["development"]] for key in ("singer", "song")]

    def gain(mode: str, level: int | slice = slice(None), name: str = "") -> Evidence:
        k, found = chosen_factor(trials, mode)
        ours, universal = found[..., level].reshape(2, found.shape[1], -1).mean(axis=2)
        name = name or f"{mode.capitalize()} threshold, k = {k:g}"
        return _in_db(_paired(name, ours, universal, who[0], who[1], ".2f"))

    beside = [gain("soft", i, f"Soft, at {snr:g} dB SNR") for i, snr in enumerate(NOISE_SNRS_DB)]
    return Part("A lower k gains SNR", "dB", DECIBELS, gain("soft"), [gain("hard")], beside)


def time_saved(timing: Arrays, name: str, rival: str, stages: slice = slice(None)) -> Evidence:
    """The share of a `rival`'s time that wavelets save, from each singer's fastest run.

    The interval is widened to hold what each single run found, so the timer's noise cannot decide.
    """
    seconds = np.maximum(timing["seconds"][..., stages].sum(axis=3), 1e-6)  # a clock may be coarse
    dwt, mfcc = seconds[:, 0], seconds[:, list(METHODS).index(rival)]
    ours, theirs, runs = dwt.min(axis=0), mfcc.min(axis=0), 100 * (1 - dwt.sum(1) / mfcc.sum(1))
    saved = mean_interval(100 * (1 - ours / theirs), np.arange(len(ours)), weights=theirs)
    wide = Interval(saved.value, min(saved.low, *runs.tolist()), max(saved.high, *runs.tolist()))
    return Evidence(name, f"{ours.sum():.2f} s against {theirs.sum():.2f} s", wide, len(ours))


def _faster(timing: Arrays) -> Part:
    primary = time_saved(timing, "Against librosa's MFCCs", "librosa")
    readings = [time_saved(timing, "Against sidlib's MFCCs", "sidlib")]
    stages = {"Features alone": slice(1), "SVM alone": slice(1, 2)}
    beside = [time_saved(timing, f"{n}, against librosa", "librosa", s) for n, s in stages.items()]
    return Part("Wavelets save time", "% of the time", TIME, primary, readings, beside)


def claims(found: Results) -> list[Claim]:
    """The paper's claims, decided on these results."""
    beats, sizes = partial(_beats, found), "Means of magnitudes"
    separating = [
        *([_sparse_part(*found.stems)] if found.stems else []),
        beats("Separating helps wavelets", DWT, f"{DWT}, unseparated", added=True),
        beats("Separating helps MFCCs", MFCC, f"{MFCC}, unseparated", added=True),
    ]
    features = [
        beats("Wavelets beat raw samples", DWT, RAW, (sizes, "dwt-svm", RAW)),
        beats("MFCCs beat raw samples", MFCC, RAW),
    ]
    linear = [
        beats("Linear beats polynomial", MFCC, f"{MFCC}, polynomial"),
        beats("Linear beats RBF", MFCC, f"{MFCC}, RBF"),
        beats("The SVM beats the GMM on MFCCs", MFCC, "mfcc-gmm"),
    ]
    readings = (sizes, "dwt-svm", MFCC), ("MFCCs without deviations", DWT, f"{MFCC}, means alone")
    wavelets = [beats("Wavelets beat MFCCs", DWT, MFCC, *readings)]
    svm = beats(
        "The SVM beats the GMM on wavelets", DWT, "signed dwt-gmm", (sizes, "dwt-svm", "dwt-gmm")
    )
    family = [beats("Another family beats db4", f"{DWT}, other families", DWT)]
    threshold = [_lower_threshold(found.denoising)]
    speed = [_faster(found.timing)] if found.timing else []
    no_stems = "" if found.stems else "Scoring a separation needs each song's voice on its own."
    no_librosa = (
        "" if speed else "Timing the usual libraries needs librosa, which is not installed."
    )
    rows: list[tuple[str, str, list[Part], str]] = [
        ("RPCA's sparse part is the voice", "", separating, no_stems),
        ("The universal threshold is too high for audio", "", threshold, ""),
        ("Features are essential", "36.78% on raw samples", features, ""),
        ("A linear SVM is the best classifier for MFCCs", "61.49%", linear, ""),
        ("Wavelets (db4, level 4) beat MFCCs", "83.96% against 61.49%", wavelets, ""),
        ("An SVM beats a GMM", "", [svm, linear[2]], ""),
        ("Wavelets train faster than MFCCs", "1,068 s for wavelets", speed, no_librosa),
        ("† Another wavelet family beats db4", "", family, ""),
    ]
    return [
        Claim(f"N{n}", statement, printed, f"claim-n{n}", parts, untested)
        for n, (statement, printed, parts, untested) in enumerate(rows, 1)
    ]
