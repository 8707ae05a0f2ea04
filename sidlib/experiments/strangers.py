"""The open set: enrol some of a protocol's voices, and see who is named."""

from collections.abc import Sequence

import numpy as np

from sidlib.arrays import Arrays, nest
from sidlib.experiments.protocols import Fold, voices_of
from sidlib.metrics.intervals import Interval, mean_interval
from sidlib.models.calibrator import threshold
from sidlib.recipes.model import choose
from sidlib.recipes.voiceprint import Voiceprint

SEEDS = 20
VERIFY_RATE = 0.01
COLUMNS = ("size", "label", "enrolled", "named", "right", "accepted", "own")


def open_set(folds: Sequence[Fold], *, seeds: int = SEEDS) -> Arrays:
    """Enrol one voice, two, and half of them, each chosen `seeds` times, and try every test.

    Returns
    -------
    dict
        For each unit and trial: the "size" of the enrolment; the test's "label" and whether it is
        "enrolled"; whether anybody is "named", and the "right" one; the share of the false claims
        that `verify` has "accepted"; and the calibrated score of its "own" voice.
    """
    everyone, rng = voices_of(folds), np.random.default_rng(0)
    rows: dict[str, list[tuple[object, ...]]] = {unit: [] for unit in folds[0].tests}
    for size in np.repeat(sorted({1, 2, len(everyone) // 2}), seeds):
        voices = sorted(rng.choice(everyone, size, replace=False).tolist())
        for fold in folds:
            recipe, state = fold.recipe, fold.fit(voices)
            assert isinstance(recipe, Voiceprint)
            for unit, tests in fold.tests.items():
                for label, _, features in tests:
                    evidence = recipe.evidence(state, features)
                    named = None
                    if choose(evidence, evidence) is not None:
                        named = choose(recipe.score(state, features), evidence)
                    own = np.array(voices) == label
                    accepted = (evidence[~own] > threshold(VERIFY_RATE)).sum() / max(1, sum(~own))
                    right = named is not None and own[named]
                    outcome = (own.any(), named is not None, right, accepted, evidence @ own)
                    rows[unit].append((size, label, *outcome))
    arrays: Arrays = {}
    for unit, table in rows.items():
        columns = dict(zip(COLUMNS, map(np.array, zip(*table, strict=True)), strict=True))
        arrays |= nest(unit, columns | {k: columns[k].astype(np.float16) for k in COLUMNS[-2:]})
    return arrays


def share(trials: Arrays, column: str, *, enrolled: bool, size: int | None = None) -> Interval:
    """The mean of a column over the enrolled voices' or the strangers' tests, resampling voices.

    `size` is the number enrolled; by default, half of the voices.
    """
    kept = (trials["size"] == (size or trials["size"].max())) & (trials["enrolled"] == enrolled)
    return mean_interval(trials[column][kept], trials["label"][kept])
