"""The rule that turns intervals into one verdict for each claim."""

import json

import numpy as np
import pytest

import sidlib
from sidlib.cli import main
from sidlib.experiments.evidence import paired
from sidlib.experiments.verdicts import VERDICTS, Claim, Evidence, Part, Z, surviving
from sidlib.metrics.intervals import Interval

HOLDS, REVERSED, SMALL, OPEN = (1, 9), (-9, -1), (-3, 4), (-3, 6)


def evidence(low, high):
    return Evidence(f"{low} to {high}", "", Interval((low + high) / 2, low, high), 20)


def part(primary, *readings, **fields):
    return Part("", "points", 5, evidence(*primary), [evidence(*one) for one in readings], **fields)


def claim(*parts, id="X", statement=""):
    return Claim(id, statement, "", "", parts)


@pytest.mark.parametrize(
    ("intervals", "verdict"),
    [
        ([HOLDS], "holds"),
        ([(1, 2)], "holds"),
        ([REVERSED], "reversed"),
        ([SMALL], "too small"),
        ([(0, 4)], "too small"),
        ([OPEN], "undecided"),
        ([(-1, 5)], "undecided"),
        ([HOLDS, OPEN], "holds"),
        ([REVERSED, SMALL], "reversed"),
        ([HOLDS, SMALL], "depends"),
        ([REVERSED, HOLDS], "depends"),
        ([OPEN, HOLDS, REVERSED], "depends"),
    ],
)
def test_the_verdict_follows_the_rule(intervals, verdict):
    assert claim(part(*intervals)).verdict == verdict


def test_the_worst_part_decides_and_our_own_evidence_does_not():
    assert claim(part(HOLDS), part(SMALL), part(OPEN)).verdict == "too small"
    assert (
        claim(part(HOLDS, beside=[evidence(*REVERSED)]), part(SMALL, added=True)).verdict == "holds"
    )
    assert claim(part(SMALL, added=True), statement="† Ours").verdict == "too small"
    assert claim().verdict == "not testable"


def test_the_remarks():
    assert "About 80 voices" in part((-4, 6)).remark  # half the width takes four times the voices
    assert (
        part(HOLDS, SMALL).remark
        == "It holds under the reading “1 to 9”, and fails under “-3 to 4”."
    )
    assert "smaller than the printed 10" in part(HOLDS, printed_gap=10).remark
    assert not part(HOLDS, printed_gap=8).remark


def test_holms_steps():
    from scipy.stats import norm

    def at(p, id):
        return claim(part((norm.isf(p / 2) - Z, norm.isf(p / 2) + Z)), id=id)

    assert at(0.03, "a").p_value == pytest.approx(0.03)
    assert surviving([at(0.01, "a"), at(0.02, "b"), at(0.04, "c")]) == {"a", "b", "c"}
    assert surviving([at(0.01, "a"), at(0.03, "b"), at(0.04, "c")]) == {"a"}
    assert surviving([at(0.03, "a"), claim(part(OPEN))]) == set()


def test_a_tie_on_few_voices_is_not_a_refutation():
    assert paired("", np.ones(9), np.ones(9), np.arange(9)).verdict(5) == "undecided"
    assert paired("", np.ones(99), np.ones(99), np.arange(99)).verdict(5) == "too small"


def test_all_nineteen_rows_have_one_verdict(capsys):
    assert main(["claims", "--json"]) == 0
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    ids = [
        f"{paper}{i + 1}"
        for paper, count in zip("NMT", (8, 6, 5), strict=True)
        for i in range(count)
    ]
    assert [row["id"] for row in rows] == ids and {row["verdict"] for row in rows} <= set(VERDICTS)
    assert [row["id"] for row in rows if row["added"]] == ["N8"]


def test_a_source_needs_a_paper(tmp_path):
    for arguments, cause in (({"on": tmp_path}, "whose protocol"), ({"paper": "x"}, "no paper")):
        with pytest.raises(sidlib.InputError, match=cause):
            sidlib.claims(**arguments)
