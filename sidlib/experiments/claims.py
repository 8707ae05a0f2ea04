"""A claim, the comparisons that test it and the rule that gives each a verdict."""

from typing import NamedTuple

from sidlib.metrics.intervals import Interval


class Finding(NamedTuple):
    """One comparison on one corpus.

    Attributes
    ----------
    corpus
        The protocol's name.
    compared
        What was set against what, in a few words.
    ours
        Our figures for the two sides, as text.
    difference
        The paired interval, signed so that the claim predicts a positive value.
    unit
        The difference's unit, such as "points" (of percentage) or "dB".
    """

    corpus: str
    compared: str
    ours: str
    difference: Interval
    unit: str

    @property
    def verdict(self) -> str:
        """Where the interval lies: "holds", "does not hold" or, across zero, "inconclusive"."""
        if self.difference.low > 0:
            return "holds"
        return "does not hold" if self.difference.high < 0 else "inconclusive"


class Claim(NamedTuple):
    """A claim's id, its statement, the paper's figure, its chapter's label and what we found."""

    id: str
    statement: str
    printed: str
    chapter: str
    findings: list[Finding]
