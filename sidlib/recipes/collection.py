"""Recordings with no model: compare two, turn them into vectors, or group them by voice."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple

import numpy as np

from sidlib.arrays import Arrays, unnest
from sidlib.errors import InputError
from sidlib.models.calibrator import threshold
from sidlib.models.clustering import find_groups
from sidlib.models.supervector import unit
from sidlib.recipes.answers import Comparison
from sidlib.recipes.base import Example
from sidlib.recipes.decision import TOO_LITTLE_VOICE
from sidlib.recipes.extraction import Audio, extract_each, listed, name_of, refuse
from sidlib.recipes.judge import BANDS, NO_VOICE, is_narrow
from sidlib.recipes.pooling import pooled
from sidlib.recipes.singer import Singer
from sidlib.recipes.speaker import Speaker
from sidlib.recipes.voiceprint import Voiceprint

PARTS = ("embedding", "supervector")  # a similarity is the mean of their cosines
NO_GROUP = 0
BLOCK = 500  # rows of similarities at a time


class Prior(NamedTuple):
    """The similarity that strangers seldom reach, from what one recording shows.

    Attributes
    ----------
    base, brevity
        It is lower for brief recordings, whose noise shrinks every cosine.
    length, shortest
        It grows with the log length of an embedding that is longer than `shortest`, which marks
        voices or words unlike those that the network learned from.
    """

    base: float
    brevity: float
    length: float
    shortest: float

    def threshold(self, row: Arrays) -> float:
        """That similarity, for one row of features."""
        own = unnest("phone" if is_narrow(row) else "wide", row)
        length = np.maximum(np.linalg.norm(own["embedding"].astype(float)), self.shortest)
        noise = (1 + own["seconds"][0]) ** -0.5
        return float(self.base - self.brevity * noise + self.length * np.log(length))


PRIORS = {"speech": Prior(0.6, 0.84, 0.7, 1.0), "song": Prior(0.63, 1.05, 0.5, 0.3)}


class _PlainSinger(Singer):
    copies = 1


class _PlainSpeaker(Speaker):
    copies = 1


def voiceprint(name: str, *, enrolling: bool = False) -> Voiceprint:
    """`singer` or `speaker`; unless `enrolling`, without the cost of disturbed copies."""
    if name not in ("singer", "speaker"):
        raise InputError(f"expected the recipe singer or speaker, got {name!r}")
    singer, speaker = (Singer, Speaker) if enrolling else (_PlainSinger, _PlainSpeaker)
    return singer() if name == "singer" else speaker()


def describe(
    recipe: Voiceprint, audio: Sequence[Audio], *, sr: int = 16000, jobs: int | None = None
) -> Iterator[Arrays | InputError]:
    """Each recording's features as one row, or else its error."""
    for found in extract_each([recipe], audio, sr=sr, jobs=jobs):
        yield found if isinstance(found, InputError) else pooled(found.main)


def described(
    recipe: Voiceprint, audio: Sequence[Audio], *, sr: int = 16000, jobs: int | None = None
) -> list[Arrays]:
    """`describe`, but bad recordings are raised together."""
    found = list(describe(recipe, audio, sr=sr, jobs=jobs))
    refuse(one for one in found if isinstance(one, InputError))
    return [one for one in found if not isinstance(one, InputError)]


def compare(
    a: Audio,
    b: Audio,
    recipe: str = "singer",
    *,
    sr: int = 16000,
    rate: float = 0.01,
    jobs: int | None = None,
) -> Comparison:
    """Say whether two recordings are one voice. Their order makes no difference.

    Parameters
    ----------
    a, b
        Files, recordings, or mono samples at `sr` Hz.
    recipe
        "singer" for songs, or "speaker" for speech.
    rate
        The share of pairs of different people that the threshold aims to call the same.

    Examples
    --------
    >>> first, second = starter.voices(["asterisk-en"], takes=2)
    >>> sidlib.compare(first, second, "speaker").same
    True
    """
    judge, bar = voiceprint(recipe, enrolling=True), threshold(rate)
    both = described(judge, [a, b], sr=sr, jobs=jobs)
    if silent := [
        name_of(x) for x, own in zip((a, b), both, strict=True) if not judge.can_judge(own)
    ]:
        reason = f"{TOO_LITTLE_VOICE} in {' and '.join(dict.fromkeys(silent))}"
        return Comparison(None, NO_VOICE, bar, reason)
    score = pair_score(judge, *both)
    return Comparison(score > bar, score, bar, "" if score > bar else "the voices do not match")


def pair_score(recipe: Voiceprint, a: Arrays, b: Arrays) -> float:
    """The mean of the two calibrated scores from enrolling one recording and testing the other."""
    there, back = (
        recipe.calibrated(recipe.fit([Example(x, 0, "")]), y) for x, y in ((a, b), (b, a))
    )
    return float(there[0] + back[0]) / 2


def vector(features: Arrays) -> np.ndarray:
    """One row of features as a unit vector. The wide band is zero if the audio lacks it."""
    parts = (features[f"{band}/{part}"][0, 0] for band in BANDS for part in PARTS)
    return unit(np.concatenate([unit(one.astype(np.float32)) for one in parts]))


def embed(
    audio: Audio | Sequence[Audio],
    recipe: str = "singer",
    *,
    sr: int = 16000,
    jobs: int | None = None,
) -> np.ndarray:
    """A unit vector for each recording, as rows. The dot product of two is high for one voice.

    A recording's vector does not depend on the others. One with too little voice is an error.
    The parameters are those of `compare`, with a list of recordings.

    Examples
    --------
    >>> vectors = sidlib.embed(starter.voices(["asterisk-en", "asterisk-fr"], takes=2), "speaker")
    >>> (vectors[1:] @ vectors[0]).argmax().item()
    0
    """
    judge, items = voiceprint(recipe), listed(audio)
    found = described(judge, items, sr=sr, jobs=jobs)
    silent = (one for one, own in zip(items, found, strict=True) if not judge.can_judge(own))
    refuse(f"{name_of(one)}: {TOO_LITTLE_VOICE}" for one in silent)
    return np.array(list(map(vector, found)) or np.zeros((0, 0)), np.float32)


def _centred(rows: Sequence[Arrays], band: str, weights: np.ndarray) -> np.ndarray:
    """Vectors whose dot products are the similarities in a band; zero for those who lack it."""
    heard = np.concatenate([row[f"{band}/seconds"] for row in rows]) > 0
    weights = (weights * weights.sum() / (weights @ heard + 1e-12)).astype(np.float32)
    parts = []
    for part in PARTS:
        vectors = unit(np.array([row[f"{band}/{part}"][0, 0] for row in rows], np.float32))
        vectors -= weights @ vectors
        vectors *= (heard / np.sqrt(len(PARTS) * np.vecdot(vectors, vectors) + 1e-12))[:, None]
        parts.append(vectors)
    return np.hstack(parts)


def similarities(features: Sequence[Arrays], chosen: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each pair's similarity: in the telephone band if either has no more, else in the wide."""
    rows = [features[number] for number in chosen]
    narrow = np.array(list(map(is_narrow, rows)))
    wide = _centred(rows, "wide", weights)
    phone = _centred(rows, "phone", weights) if narrow.any() else wide[:, :0]
    pairs, done = np.empty(len(rows) * (len(rows) - 1) // 2), 0
    for start in range(0, len(rows), BLOCK):
        block = slice(start, start + BLOCK)
        either = narrow[block, None] | narrow[start:]
        found = np.where(either, phone[block] @ phone[start:].T, wide[block] @ wide[start:].T)
        later = found[np.triu(np.ones(found.shape, bool), 1)]
        pairs[done : done + len(later)] = later
        done += len(later)
    return pairs


def group(recipe: Voiceprint, features: Iterable[Arrays]) -> list[int]:
    """`cluster`, given the rows that `describe` gives."""
    rows = list(features)
    heard = np.array(list(map(recipe.can_judge, rows)), bool)
    numbers = np.full(len(rows), NO_GROUP)
    if voiced := [rows[number] for number in np.flatnonzero(heard)]:
        prior = fmean(map(PRIORS[recipe.kind].threshold, voiced))
        numbers[heard] = 1 + find_groups(partial(similarities, voiced), len(voiced), prior)
    return numbers.tolist()


def cluster(
    audio: Sequence[Audio], recipe: str = "singer", *, sr: int = 16000, jobs: int | None = None
) -> list[int]:
    """Group recordings by voice, with no count given.

    The parameters are those of `compare`, with a list of recordings.

    Returns
    -------
    list of int
        Each recording's group, counted from 1 in order of appearance; 0 for too little voice.

    Examples
    --------
    >>> sidlib.cluster(starter.voices(["asterisk-en", "asterisk-fr"], takes=2), "speaker")
    [1, 1, 2, 2]
    """
    judge = voiceprint(recipe)
    return group(judge, described(judge, listed(audio), sr=sr, jobs=jobs))
