"""From scores to an answer: the one rule by which `identify`, and so `run`, names a voice."""

from typing import NamedTuple

import numpy as np

from sidlib.models.calibrator import STRANGER_RATE, naming_threshold
from sidlib.recipes.base import Recipe
from sidlib.recipes.judge import Judge
from sidlib.recipes.singer import Singer
from sidlib.recipes.speaker import Speaker

TOO_LITTLE_VOICE = "too little voice was found"


class Decision(NamedTuple):
    """The top-scoring voice, its calibrated score, what that must exceed, and why it did not."""

    best: int
    score: float
    threshold: float
    reason: str


def judge_for(recipe: Recipe) -> Judge:
    """The recipe whose calibrated scores decide whether `recipe` names anybody."""
    if isinstance(recipe, Judge):
        return recipe
    return Singer() if recipe.kind == "song" else Speaker()


def decide(
    scores: np.ndarray, calibrated: np.ndarray, *, voiced: bool = True, rate: float = STRANGER_RATE
) -> Decision:
    """Name the voice that `scores` puts first, if its `calibrated` score passes the threshold."""
    best, threshold = int(scores.argmax()), naming_threshold(len(scores), rate)
    if calibrated[best] > threshold:
        reason = ""
    elif not voiced:
        reason = TOO_LITTLE_VOICE
    elif calibrated.max() > threshold:
        reason = "the recipe and the calibrated scores prefer different voices"
    else:
        reason = "no enrolled voice is close enough"
    return Decision(best, float(calibrated[best]), threshold, reason)
