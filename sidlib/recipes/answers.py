"""What a model, or a comparison, answers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple


@dataclass(frozen=True)
class Identification:
    """Who a recording is. It also unpacks, as ``label, scores``.

    Attributes
    ----------
    label
        The voice's name, or None for none of the enrolled.
    scores
        The recipe's score for each voice; higher is likelier.
    best
        The voice with the top score, whether or not it is named.
    score, threshold
        The calibrated score of `best`, which is named if this exceeds the threshold. For `singer`
        and `speaker`, it is the top one of `scores`.
    reason
        Why nobody was named; empty if somebody was.
    """

    label: str | None
    scores: dict[str, float]
    best: str
    score: float
    threshold: float
    reason: str

    def __iter__(self) -> Iterator[Any]:
        return iter((self.label, self.scores))


class Verification(NamedTuple):
    """Whether a claim is accepted, its calibrated score, and the reason for a rejection."""

    accepted: bool
    score: float
    reason: str

    def __bool__(self) -> bool:
        return self.accepted


class Comparison(NamedTuple):
    """Whether two recordings are one voice. It is true only if they are.

    Attributes
    ----------
    same
        None if either holds too little voice to say.
    score, threshold
        The calibrated score, and what it must exceed.
    reason
        Why they were not called the same; empty if they were.
    """

    same: bool | None
    score: float
    threshold: float
    reason: str

    def __bool__(self) -> bool:
        return bool(self.same)
