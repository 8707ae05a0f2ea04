"""Stored scores must belong to today's code, and the checks of that must be able to fail."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from sidlib.arrays import unnest
from sidlib.errors import InputError
from sidlib.experiments import all_claims, all_experiments, store
from sidlib.experiments.beyond_voices import accuracy, equal_error
from sidlib.experiments.claims import Finding
from sidlib.experiments.noyum_separation import gnsdr
from sidlib.experiments.peers import best_peers
from sidlib.io.weights import SHIPPED
from sidlib.metrics.intervals import Interval


@pytest.mark.parametrize("name", all_experiments())
def test_stored_results_are_not_stale(name):
    stale = store.stale(all_experiments()[name])
    assert not stale, f"the method has changed: run `sidlib reproduce {name}`"


def test_a_changed_method_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setenv("SIDLIB_RESULTS", str(tmp_path))
    experiment = store.Experiment(
        "toy",
        (),
        run=lambda jobs: {"x": np.array([1.0, 3.0])},
        canary=lambda: {"y": np.ones(3)},
        metrics=lambda trials: {"mean": trials["x"].mean()},
        tolerance=0.5,
    )
    with pytest.raises(InputError, match="sidlib reproduce toy"):
        store.load("toy")
    assert store.reproduce(experiment) == {"mean": 2}
    assert store.stale(experiment) == []
    assert store.check(experiment) == {"mean": (2, 2, True)}
    for changed in (np.full(3, 1.01), np.ones(4), np.full(3, np.nan)):
        assert store.stale(replace(experiment, canary=lambda y=changed: {"y": y})) == ["y"]
    moved = replace(experiment, run=lambda jobs: {"x": np.array([3.0])})
    assert store.check(moved) == {"mean": (2, 3, False)}


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [(1, 2, "holds"), (-2, -1, "does not hold"), (-1, 2, "inconclusive"), (0, 2, "inconclusive")],
)
def test_the_verdict_follows_the_interval(low, high, verdict):
    assert Finding("", "", "", Interval(0, low, high), "").verdict == verdict


def test_all_nineteen_claims_have_findings():
    ids = [
        f"{paper}{i + 1}"
        for paper, count in zip("NMT", (8, 6, 5), strict=True)
        for i in range(count)
    ]
    assert [claim.id for claim in all_claims() if claim.findings] == ids


def test_the_shipped_models_fit_in_five_megabytes_and_can_be_retrained():
    from sidlib.training import TRAINERS

    assert {path.stem for path in SHIPPED.iterdir()} == set(TRAINERS)
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) <= 5e6


def test_the_readme_repeats_the_stored_headlines():
    readme = " ".join((Path(__file__).parents[1] / "README.md").read_text("utf-8").split())
    learned, rpca = unnest("mir1k", store.load("separator")), store.load("noyum-separation")
    assert f"| {gnsdr(learned).value:.1f} dB | {gnsdr(rpca).value:.1f} dB" in readme
    for experiment, run, measure, spec in (
        ("singer-mir1k", "mir1k/clip", accuracy, ".0%"),
        ("singer-emotify", "emotify/clip", accuracy, ".0%"),
        ("singer-emotify", "emotify-albums/clip", accuracy, ".0%"),
        ("speaker-librispeech", "librispeech/clip", equal_error, ".1%"),
    ):
        ours, peer = unnest(run, store.load(experiment)), next(iter(best_peers(run).values()))
        assert f"| {measure(ours).value:{spec}} | {measure(peer).value:{spec}}," in readme
    found = [one for claim in all_claims() for one in claim.findings if "leaking" not in one.corpus]
    tally = Counter(one.verdict for one in found)
    assert f"Of {len(found)} comparisons" in readme
    assert f"{tally['holds']} come out as claimed, {tally['does not hold']} the other way" in readme
