"""A claim, the evidence on it, and the rule that gives it one verdict."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import NormalDist
from typing import Any

from sidlib.metrics.intervals import Interval

VERDICTS = ("reversed", "too small", "depends", "undecided", "holds")  # the worst first
UNTESTED = "not testable"  # on a reader's recordings
LEVEL = 0.05
Z = NormalDist().inv_cdf(1 - LEVEL / 2)


@dataclass(frozen=True)
class Evidence:
    """One paired comparison.

    Attributes
    ----------
    name
        The reading of the paper, or the corpus, in a few words.
    ours
        Our figures for the two sides, as text, such as "61.0% against 58.2%".
    difference
        In the part's unit, and signed so that the claim predicts a positive value.
    count, resampled
        How many of what the interval resampled: voices, or else songs or clips.
    """

    name: str
    ours: str
    difference: Interval
    count: int
    resampled: str = "voices"

    def verdict(self, margin: float) -> str:
        """Where the interval lies, against zero and the smallest difference that would matter."""
        _, low, high = self.difference
        if low > 0:
            return "holds"
        if high < 0:
            return "reversed"
        return "too small" if high < margin else "undecided"

    def p_value(self, null: float = 0.0, *, toward: int) -> float:
        """Two-sided, from a normal whose spread is that of the interval's half `toward` -1 or 1."""
        value, low, high = self.difference
        spread = (high - value if toward > 0 else value - low) / Z
        return 2 * NormalDist().cdf(-abs(value - null) / max(spread, 1e-12))


@dataclass(frozen=True)
class Part:
    """One thing that a claim says.

    Attributes
    ----------
    statement
        In words, short enough to label a row of a figure.
    unit, margin
        The differences' unit, such as "points" or "dB"; and the smallest that would matter.
    primary
        The reading closest to the paper's text, pooled over all suitable corpora.
    readings
        Other defensible readings, pooled alike. They can make the verdict "depends".
    beside
        Whatever else bears on it, such as each corpus alone. It never changes the verdict.
    printed_gap
        The paper's own difference, in `unit`, if it gives one.
    added
        Whether the question is ours (†). It is answered, and not counted.
    """

    statement: str
    unit: str
    margin: float
    primary: Evidence
    readings: Sequence[Evidence] = ()
    beside: Sequence[Evidence] = ()
    printed_gap: float | None = None
    added: bool = False

    @property
    def verdict(self) -> str:
        """The primary reading's, unless one reading holds and another fails."""
        found = {one.verdict(self.margin) for one in (self.primary, *self.readings)}
        disagree = "holds" in found and found & {"reversed", "too small"}
        return "depends" if disagree else self.primary.verdict(self.margin)

    @property
    def needed(self) -> int:
        """About how many voices would make the interval narrower than the margin, and so decide."""
        _, low, high = self.primary.difference
        return math.ceil(self.primary.count * ((high - low) / self.margin) ** 2)

    @property
    def p_value(self) -> float:
        """Against what the verdict denies: no difference or, for "too small", the margin.

        "Depends" needs its best-supported reading on each side, and takes the weaker of the two.
        """
        sides: dict[bool, list[float]] = {True: [], False: []}
        for one in (self.primary, *(self.readings if self.verdict == "depends" else ())):
            found = one.verdict(self.margin)
            if found != "undecided":
                null = self.margin if found == "too small" else 0
                sides[found == "holds"].append(
                    one.p_value(null, toward=-1 if found == "holds" else 1)
                )
        return max((min(side) for side in sides.values() if side), default=1.0)

    @property
    def remark(self) -> str:
        """What the verdict obliges us to add, as a sentence; or nothing."""
        if self.verdict == "undecided":
            return f"About {self.needed:,} {self.primary.resampled} would decide it."
        if self.verdict == "depends":
            found = [(one.name, one.verdict(self.margin)) for one in (self.primary, *self.readings)]
            good = ", ".join(f"“{name}”" for name, verdict in found if verdict == "holds")
            bad = ", ".join(f"“{name}”" for name, verdict in found if verdict in VERDICTS[:2])
            return f"It holds under the reading {good}, and fails under {bad}."
        if self.verdict == "holds" and self.primary.difference.high < (self.printed_gap or 0):
            return f"The gain is smaller than the printed {self.printed_gap:.3g} {self.unit}."
        return ""


@dataclass(frozen=True)
class Claim:
    """One row of the papers' claims.

    Attributes
    ----------
    id, statement, printed
        Such as "N5"; the claim in plain words; and the paper's own figure, if any.
    section
        The label of the book's section that shows the evidence.
    parts
        Empty if the data cannot test the claim.
    untested
        Why the data cannot test it, or some part of it.
    """

    id: str
    statement: str
    printed: str
    section: str
    parts: Sequence[Part] = ()
    untested: str = ""

    @property
    def added(self) -> bool:
        """Whether the whole question is ours (†), and not the paper's."""
        return self.statement.startswith("†")

    @property
    def counted(self) -> list[Part]:
        """The parts that decide the verdict."""
        return [part for part in self.parts if self.added or not part.added]

    @property
    def deciding(self) -> Part | None:
        """The first counted part with the worst verdict."""
        return min(self.counted, key=lambda part: VERDICTS.index(part.verdict), default=None)

    @property
    def verdict(self) -> str:
        """The worst of its parts' verdicts."""
        return self.deciding.verdict if self.deciding else UNTESTED

    @property
    def p_value(self) -> float:
        """To hold, every part must. Otherwise any one part would have done, which is paid for."""
        found = [part.p_value for part in self.counted if part.verdict == self.verdict]
        if self.verdict == "holds":
            return max(found)
        return min([1.0, *(len(self.counted) * one for one in found)])

    def summary(self) -> dict[str, Any]:
        """Everything about it, as plain values."""
        parts = [asdict(p) | {"verdict": p.verdict, "remark": p.remark} for p in self.parts]
        about = {"statement": self.statement, "printed": self.printed, "added": self.added}
        return {
            "id": self.id,
            "verdict": self.verdict,
            **about,
            "reason": self.untested,
            "parts": parts,
        }


def surviving(claims: Sequence[Claim]) -> set[str]:
    """The ids of the papers' claims whose verdicts survive Holm's correction (Holm 1979)."""
    tested = sorted((c for c in claims if c.deciding and not c.added), key=lambda c: c.p_value)
    kept = set()
    for rank, claim in enumerate(tested):
        if claim.p_value > LEVEL / (len(tested) - rank):
            break
        kept.add(claim.id)
    return kept
