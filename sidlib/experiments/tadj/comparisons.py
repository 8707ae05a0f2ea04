"""Claims T1 to T5: what each one compares, on which tests, and against what margin."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from sidlib.evaluation.scores import FEW_VOICES, Scores
from sidlib.experiments.evidence import paired
from sidlib.experiments.results import Table
from sidlib.experiments.tadj.perf import Systems, equal_error, gap, hindsight, perf, select, tested
from sidlib.experiments.tadj.protocols import PROMPT, SHORT, WHOLE, WORD
from sidlib.experiments.verdicts import Claim, Evidence, Part
from sidlib.recipes.verifier import VOICES_PER_GAUSSIAN

TITLES = {"mfcc": "MFCC", "mfdwc": "MFDWC", "best-basis": "best basis"}
TITLES |= {f"bsat-{erv}": f"BSAT {erv}%" for erv in (96, 80, 70)}
PRINTED_PERF = dict(zip(TITLES, (96.82, 85.46, 44.42, 87.38, 97.21, 100.0), strict=True))
GAP_MARGIN = (3.14 - 0.28) / 2
RULES = {  # the other readings of the node rule, by the names of their systems
    "loading": "Nodes from covariances",
    "variance": "Nodes that vary most",
    "log-loading": "Nodes from log energies",
}
Measure = Callable[[Scores], np.ndarray]


def compare(
    name: str, sets: Sequence[Systems], ours: str, rival: str, measure: Measure = perf
) -> list[Evidence]:
    """One system's lead over those `sets` of tests on which both ran; nothing if there are none."""
    both = [one for one in sets if {ours, rival} <= one.keys()]
    if not both:
        return []
    name, sets = name + " (fewer corpora)" * (len(both) < len(sets)), both
    first, second = (np.concatenate([measure(one[s]) for one in sets]) for s in (ours, rival))
    tests = [tested(one[ours]) for one in sets]
    units = np.concatenate([one.units for one in tests])
    resampled = "voices" if len(set(tests[0]["person"])) >= FEW_VOICES else "groups"
    spec = ".2f" if measure is gap else ".1%"
    return [paired(name, first, second, units, resampled=resampled, spec=spec)]


def _part(
    ours: str,
    rival: str,
    tables: Sequence[Table],
    *,
    margin: float = 0.0,
    measure: Measure = perf,
    readings: dict[str, Table],
    beside: dict[str, Table],
) -> Part:
    """A comparison pooled over `tables`. With no margin, that is half the printed gap in Perf."""
    sets = [one for table in tables for one in table.values()]

    def swapped(name: str, old: str, new: str) -> list[Evidence]:
        pair = ours.replace(old, new, 1), rival.replace(old, new, 1)
        return compare(name, sets, *pair, measure) if pair != (ours, rival) else []

    def on(others: dict[str, Table]) -> list[Evidence]:
        found = (compare(k, list(v.values()), ours, rival, measure) for k, v in others.items())
        return [one for some in found for one in some]

    other = [one for rule, name in RULES.items() for one in swapped(name, "bsat", rule)]
    other += swapped("Models without adaptation", "", "unadapted-") + on(readings)
    further = []
    if measure is perf:
        other += compare("Threshold set on the tests", sets, ours, rival, hindsight)
        further += compare("EER: how much lower", sets, rival, ours, equal_error)
    for name in tables[0] if len(tables[0]) > 1 else ():
        alone = [table[name] for table in tables]
        further += compare(f"{name.removeprefix('tadj-')} alone", alone, ours, rival, measure)
    further += on(beside)
    if ours == "bsat-70" and "bsat" not in rival:
        further += swapped("LEAK: the true speaker's tree", "bsat", "leaking")
    (primary,) = compare("Primary reading", sets, ours, rival, measure)
    printed = None if margin else PRINTED_PERF[ours] - PRINTED_PERF[rival]
    unit, verb = ("spreads", "has a wider gap than") if measure is gap else ("points", "beats")
    statement = f"{TITLES[ours][0].upper()}{TITLES[ours][1:]} {verb} {TITLES[rival]}"
    return Part(
        statement, unit, printed / 2 if printed else margin, primary, other, further, printed
    )


def usual(results: Table) -> Table:
    """Each corpus's clean prompts, or else its tests of 4 s, or else its whole tests."""
    return select(results, WHOLE) | select(results, SHORT[1]) | select(results, PROMPT)


def claims(results: Table) -> list[Claim]:
    """Decide T1 to T5 from what `results` gives."""
    clean, prompted = usual(results), select(results, PROMPT)
    if any(len(one["mfcc"].voices) < VOICES_PER_GAUSSIAN for one in prompted.values()):
        prompted = {}
    hard = {
        "Single digits": select(results, WORD),
        "Noisy digits": select(results, PROMPT, "noise"),
    }
    channel = "handsets" if select(results, SHORT[1], "handsets") else "clean"
    lengths = {length: select(results, length, channel) for length in (*SHORT, WHOLE)}
    short = [lengths[length] for length in SHORT]
    recorded = {"No handsets, 4 s": select(results, SHORT[1])} if channel != "clean" else {}
    each_length = {f"{name.capitalize()} tests": table for name, table in lengths.items()}

    def chain(table: Table, *order: str) -> list[Part]:
        pairs = pairwise(order) if table else ()
        return [_part(*pair, [table], readings={}, beside=hard) for pair in pairs]

    return [
        Claim(
            "T1",
            "On prompted words, BSAT at an ERV of 70% beats MFCC",
            "Perf 100 against 96.82",
            "claim-t1",
            chain(prompted, "bsat-70", "mfcc"),
            "" if prompted else f"It needs {VOICES_PER_GAUSSIAN} voices, and text for every row.",
        ),
        Claim(
            "T2",
            "A lower ERV is better: 70% beats 80%, which beats 96%",
            "Perf 100, 97.21 and 87.38",
            "claim-t2",
            chain(clean, "bsat-70", "bsat-80", "bsat-96"),
        ),
        Claim(
            "T3",
            "On clean speech MFCC beats MFDWC, which beats best basis",
            "Perf 96.82, 85.46 and 44.42",
            "claim-t3",
            chain(clean, "mfcc", "mfdwc", "best-basis"),
        ),
        Claim(
            "T4",
            "On 2 to 4 s of free speech, BSAT beats the other three",
            "Perf 100",
            "claim-t4",
            [
                _part("bsat-70", rival, short, margin=5, readings=recorded, beside=each_length)
                for rival in ("mfcc", "mfdwc", "best-basis")
                if all(short)
            ],
            "" if all(short) else "It needs 4 s of test speech from three voices, and no text.",
        ),
        Claim(
            "T5",
            "BSAT widens the gap between the two best scores",
            "3.14 against 0.28, in raw log-likelihood",
            "claim-t5",
            [
                _part(
                    "bsat-70",
                    "mfcc",
                    [clean],
                    margin=GAP_MARGIN,
                    measure=gap,
                    readings={},
                    beside=hard,
                )
            ],
        ),
    ]
