"""Enrolling voiceprints in blocks, and comparing a test with them.

Each voice is set against the others of its block alone, so the cost of enrolling one more does not
grow with the number enrolled.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from sidlib.arrays import Arrays, nest, unnest
from sidlib.models.directions import PRIOR, Directions, fit_directions
from sidlib.models.supervector import crowding, dispersion
from sidlib.recipes.base import join
from sidlib.recipes.judge import BANDS, MIN_ENROL_SECONDS, is_narrow
from sidlib.recipes.pooling import pooled

BLOCK = 64
PENALTIES = {"embedding": 1.0, "supervector": 0.5}  # of the ridge regression
TOP = 0.99  # the highest cosine that counts, so that its inverse hyperbolic tangent is finite
SPREADING = 12  # the quality measures that set a stranger's spread; crowding moves only the mean
TRUST = 10  # the place of the quality measure that rises from 0 to 1 with the number of voices
LENGTHS = (0.3, 1.6)  # a vector's length counts within the range that the calibrator has met
FEW = 2  # so few voices say nothing of their domain, and have a calibrator of their own
PLAIN_SHARE = 0.3  # of a voice's plain copy that is added to each disturbed one


class Trials(NamedTuple):
    """One test against V voices.

    Attributes
    ----------
    embedding, supervector : shape (V,)
        That part's cosine with each voice, in the copy that suits it best.
    quality : shape (V, 14)
        What the calibrator needs to know of each trial.
    """

    embedding: np.ndarray
    supervector: np.ndarray
    quality: np.ndarray

    def fused(self, weight: float) -> np.ndarray:
        """The raw scores: both cosines by Fisher's transformation, the supervector's weighted."""
        embedding, supervector = np.arctanh(np.clip([self.embedding, self.supervector], -TOP, TOP))
        return embedding + weight * supervector


def calibrator_for(band: str, voices: int) -> str:
    """The name of the calibrator for a band in which so many voices are enrolled."""
    return f"{band}/few" if voices <= FEW else band


def has_wide_band(voice: Arrays) -> bool:
    """Whether enough of a voice's audio is wide-band to enrol it there."""
    return not is_narrow(voice) or voice["wide/seconds"].sum() >= 2 * MIN_ENROL_SECONDS


def log_lengths(rows: Arrays) -> np.ndarray:
    """The log length of each row's two vectors, (rows, 2).

    A mean of windows is long if the windows agree, as when one sitting repeats the same words.
    The cosine hides that, though strangers then score higher too.
    """
    lengths = [np.linalg.norm(rows[part][:, 0].astype(np.float32), axis=1) for part in PENALTIES]
    return np.log(np.clip(lengths, *LENGTHS)).T


def _enrol_block(voices: Sequence[Arrays], own: int, band: str) -> Arrays:
    """Fit to all these voices, and keep the result for the last `own` of them."""
    present = np.array([band == "phone" or has_wide_band(voice) for voice in voices])
    kept = join([unnest(band, voice) for voice in voices])
    whole = join([unnest(band, pooled(voice)) for voice in voices])
    owners = np.repeat(np.arange(len(voices)), [len(voice[f"{band}/seconds"]) for voice in voices])
    plain = [whole[part][present, 0].astype(np.float32) for part in PENALTIES]
    block = {
        "seconds": whole["seconds"][-own:],
        "lengths": log_lengths(whole)[-own:],
        "count": present.sum(keepdims=True),
        "crowding": np.array([crowding(vectors) for vectors in plain]),
        "dispersion": np.array([dispersion(vectors) for vectors in plain]),
    }
    for part, penalty in PENALTIES.items():
        rows = kept[part].swapaxes(0, 1).astype(np.float32) * present[owners, None]
        rows[1:] += PLAIN_SHARE * rows[0]
        directions = fit_directions(rows, penalty=penalty, owners=owners)
        block |= nest(part, directions.last(own)._asdict())
    return block


def enrol(state: Arrays, voices: Sequence[Arrays], changed: Collection[int]) -> Arrays:
    """Bring `state` up to date for the `changed` voices, given every voice's few rows.

    A last block that is short borrows the voices before it.
    """
    state = state | {"wide": np.array([has_wide_band(voice) for voice in voices])}
    for number, start in enumerate(range(0, len(voices), BLOCK)):
        end = min(start + BLOCK, len(voices))
        first = max(0, end - BLOCK)
        for band in BANDS if any(voice in changed for voice in range(first, end)) else ():
            block = _enrol_block(voices[first:end], end - start, band)
            state |= nest(f"{band}/{number}", block)
    return state


def compare(state: Arrays, test: Arrays, band: str) -> Trials:
    """Try one row of a band's features against every voice."""
    found, short = [], (1 + test["seconds"]) ** -0.5
    (lengths,) = log_lengths(test)
    for number in range(-(-len(state["wide"]) // BLOCK)):
        block = unnest(f"{band}/{number}", state)
        cosines = [
            Directions(**unnest(part, block))(test[part][0, 0].astype(np.float32)).max(axis=0)
            for part in PENALTIES
        ]
        brief = (1 + block["seconds"]) ** -0.5
        doubt = PRIOR / (block["count"] + PRIOR)  # the share of the domain that centring leaves
        trust = np.maximum(0, block["count"] - 3) / (block["count"] + 3)  # in the dispersion
        columns = np.broadcast_arrays(
            *(1, short, brief, short * brief, *lengths, *block["lengths"].T),
            *(doubt, doubt**2, trust, trust * np.log(block["dispersion"].sum() + 0.01)),
            *(doubt * block["crowding"])[:, None],
        )
        found.append((*cosines, np.column_stack(columns)))
    return Trials(*map(np.concatenate, zip(*found, strict=True)))
