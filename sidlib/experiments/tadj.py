"""The experiments and claims T1-T5 of Tadj and Benlahouar (2003).

To rerun them on YOHO, SPIDRE or any other corpus, list it in a manifest::

    results = run_manifest("yoho.csv")
    summary(results, "bsat-70", "clean")
    findings(results, "YOHO")
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from sidlib.arrays import Arrays
from sidlib.experiments import store, tadj_trials
from sidlib.experiments.claims import Claim, Finding
from sidlib.experiments.tadj_trials import LEAKS, SYSTEMS, run_manifest
from sidlib.metrics import detection
from sidlib.metrics.intervals import bootstrap, mean_interval

__all__ = ["EXPERIMENTS", "claims", "findings", "run_manifest", "summary"]

CORPORA = {"arabic-digits": "tadj-digits", "librispeech-29": "tadj-librispeech"}
TITLES = {
    "mfcc": "MFCC",
    "mfdwc": "MFDWC",
    "best-basis": "best basis",
    "bsat-96": "BSAT 96%",
    "bsat-80": "BSAT 80%",
    "bsat-70": "BSAT 70%",
}
RIVALS = ("mfcc", "mfdwc", "best-basis")
STATEMENTS = {
    "T1": ("Text-dependent: BSAT at ERV 70% beats MFCC", "Perf 100 against 96.82"),
    "T2": ("Lower ERV is better: 70% > 80% > 96%", "Perf 100, 97.21, 87.38"),
    "T3": ("On clean speech MFCC beats MFDWC, which beats best basis", "Perf 96.82, 85.46, 44.42"),
    "T4": ("Text-independent: BSAT beats the others on 2–4 s tests", "Perf 100"),
    "T5": ("BSAT widens the gap between the two best scores", "3.14 against 0.28"),
}


class Summary(NamedTuple):
    """One system's test figures, as fractions; the first three are at the tuned threshold."""

    false_accept: float
    false_reject: float
    perf: float
    eer: float
    min_dcf: float
    cllr: float
    identified: float


def split_scores(results: Arrays, system: str, condition: str) -> tuple[np.ndarray, np.ndarray]:
    """Target scores, (tests,), and impostors', (tests, voices - 1), of e.g. "test/clean"."""
    scores = results[f"{system}/{condition}/scores"].astype(np.float64)
    target = np.equal.outer(results[f"truth/{condition}"], np.arange(scores.shape[1]))
    return scores[target], scores[~target].reshape(len(scores), -1)


def threshold(results: Arrays, system: str, condition: str) -> float:
    """The threshold with the best Perf on the tuning trials."""
    return detection.best_threshold(*split_scores(results, system, f"tune/{condition}"))


def perf_per_test(results: Arrays, system: str, condition: str) -> np.ndarray:
    """Each test's own Perf at the tuned threshold; their mean is the system's."""
    targets, impostors = split_scores(results, system, f"test/{condition}")
    tuned = threshold(results, system, condition)
    return (targets >= tuned) - np.mean(impostors >= tuned, axis=1)


def summary(results: Arrays, system: str, condition: str) -> Summary:
    """Measure one system on the tests of a condition, such as "clean" or "4 s"."""
    targets, impostors = scores = split_scores(results, system, f"test/{condition}")
    rates = detection.error_rates(*scores, threshold=threshold(results, system, condition))
    curve = detection.eer(*scores), detection.min_dcf(*scores), detection.cllr(*scores)
    return Summary(*rates, rates.perf, *curve, float(np.mean(targets > impostors.max(axis=1))))


def findings(results: Arrays, corpus: str) -> dict[str, list[Finding]]:
    """Test each claim that the results bear on, honestly and then with the true speaker's tree."""
    prompted = "truth/test/clean" in results
    usual = "clean" if prompted else "4 s"

    def relative_gap(results: Arrays, system: str, condition: str) -> np.ndarray:
        return detection.best_two(results[f"{system}/test/{condition}/scores"]).relative_gap

    def finding(
        leak: bool, ours: str, others: tuple[str, ...], condition: str, gap: bool
    ) -> Finding:
        names = [f"leaking-{n}" if leak and f"leaking-{n}" in LEAKS else n for n in (ours, *others)]
        measure, scale = (relative_gap, 1) if gap else (perf_per_test, 100)
        values = scale * np.array([measure(results, name, condition) for name in names])
        speakers = results[f"truth/test/{condition}"]
        if len(others) == 1:
            difference = mean_interval(values[0] - values[1], speakers)
        else:
            leads = values[0] - values[1:]
            difference = bootstrap(lambda tests: leads[:, tests].mean(axis=1).min(), speakers)
        rival = TITLES[others[0]] if len(others) == 1 else "the best of the others"
        return Finding(
            corpus + ", leaking" * leak,
            f"{'Gap' if gap else 'Perf'} of {TITLES[ours]} against {rival}, {condition} tests",
            f"{values[0].mean():.1f} against {values[1:].mean(axis=1).max():.1f}",
            difference,
            "spreads" if gap else "points",
        )

    plan = [
        *([("T1", "bsat-70", ("mfcc",), usual)] if prompted else []),
        ("T2", "bsat-70", ("bsat-80",), usual),
        ("T2", "bsat-80", ("bsat-96",), usual),
        ("T3", "mfcc", ("mfdwc",), usual),
        ("T3", "mfdwc", ("best-basis",), usual),
        *([] if prompted else [("T4", "bsat-70", RIVALS, length) for length in ("2 s", "4 s")]),
        ("T5", "bsat-70", ("mfcc",), usual),
    ]
    found: dict[str, list[Finding]] = {claim: [] for claim in STATEMENTS}
    for leak in (False, True):
        for claim, ours, others, condition in plan:
            if not leak or {ours, *others} & set(LEAKS.values()):
                found[claim].append(finding(leak, ours, others, condition, claim == "T5"))
    return found


def claims() -> list[Claim]:
    """T1-T5, decided from the stored scores."""
    found = [findings(store.load(name), corpus) for corpus, name in CORPORA.items()]
    return [
        Claim(claim, statement, printed, "tadj", [one for each in found for one in each[claim]])
        for claim, (statement, printed) in STATEMENTS.items()
    ]


def _eers(results: Arrays, *, condition: str) -> dict[str, float]:
    return {f"EER, {system}": summary(results, system, condition).eer for system in SYSTEMS}


PARAMETERS = {"systems": SYSTEMS, "seed": tadj_trials.SEED}
EXPERIMENTS = [
    store.Experiment(
        "tadj-digits",
        ("arabic-digits",),
        tadj_trials.run_digits,
        tadj_trials.canary_digits,
        partial(_eers, condition="clean"),
        tolerance=0.02,
        parameters=PARAMETERS | {"snr_db": tadj_trials.SNR_DB},
    ),
    store.Experiment(
        "tadj-librispeech",
        ("librispeech",),
        tadj_trials.run_librispeech,
        tadj_trials.canary_free_speech,
        partial(_eers, condition="4 s"),
        tolerance=0.03,
        parameters=PARAMETERS,
    ),
]
