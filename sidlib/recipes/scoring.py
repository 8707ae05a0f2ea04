"""Enrolling voiceprints in blocks, and comparing a test with them.

Each voice is set against the others of its block alone, so the cost of enrolling one more does not
grow with the number enrolled.
"""

from collections.abc import Collection, Sequence

import numpy as np

from sidlib.arrays import Arrays, nest, unnest
from sidlib.models.directions import PRIOR, Directions, fit_directions
from sidlib.models.supervector import crowding, unit
from sidlib.recipes.judge import BANDS, MIN_ENROL_SECONDS, is_narrow

BLOCK = 64
PENALTIES = {"embedding": 2.0, "supervector": 1.0}  # of the ridge regression
PLAIN_SHARE = 0.3  # of a voice's plain copy that is added to each disturbed one
NEIGHBOURS = 20  # of the cohort, whose mean cosine says how common a voice is


def has_wide_band(voice: Arrays) -> bool:
    """Whether enough of a voice's audio is wide-band to enrol it there."""
    return not is_narrow(voice) or voice["wide/seconds"].sum() >= 2 * MIN_ENROL_SECONDS


def _measures(rows: Arrays, background: Arrays) -> np.ndarray:
    """For each row of a band: its shortness, its novelty and how common it is, (rows, 3)."""
    usage = rows["usage"].astype(np.float32) + 1e-6
    novelty = np.abs(np.vecdot(usage, np.log(usage / background["weights"]))) ** 0.5
    cosines = unit(rows["embedding"][:, 0].astype(np.float32)) @ background["cohort"]
    common = np.sort(cosines)[:, -NEIGHBOURS:].mean(axis=1)
    return np.column_stack([(1 + rows["seconds"]) ** -0.5, novelty, common])


def _enrol_block(voices: Sequence[Arrays], own: int, band: str, background: Arrays) -> Arrays:
    """Fit to all these voices, and keep the result for the last `own` of them."""
    present = np.array([band == "phone" or has_wide_band(voice) for voice in voices])
    names = unnest(band, voices[0])
    rows = {name: np.concatenate([voice[f"{band}/{name}"] for voice in voices]) for name in names}
    block = {
        "measures": _measures(rows, unnest(band, background))[-own:],
        "count": present.sum(keepdims=True),
        "crowding": np.array([crowding(rows[p][present, 0].astype("f")) for p in PENALTIES]),
    }
    for part, penalty in PENALTIES.items():
        means = rows[part].swapaxes(0, 1).astype(np.float32) * present[:, None]
        means[1:] += PLAIN_SHARE * means[0]
        block |= nest(part, fit_directions(means, penalty=penalty).last(own)._asdict())
    return block


def enrol(
    state: Arrays, voices: Sequence[Arrays], changed: Collection[int], background: Arrays
) -> Arrays:
    """Bring `state` up to date for the `changed` voices, given every voice's one row.

    A last block that is short borrows the voices before it.
    """
    state = state | {"wide": np.array([has_wide_band(voice) for voice in voices])}
    for number, start in enumerate(range(0, len(voices), BLOCK)):
        end = min(start + BLOCK, len(voices))
        first = max(0, end - BLOCK)
        for band in BANDS if any(voice in changed for voice in range(first, end)) else ():
            block = _enrol_block(voices[first:end], end - start, band, background)
            state |= nest(f"{band}/{number}", block)
    return state


def compare(
    state: Arrays, test: Arrays, band: str, background: Arrays
) -> tuple[Arrays, np.ndarray]:
    """Each part's cosine with each voice, in the copy that suits it best; and quality measures.

    `test` is one row of a band's features. The quality measures, (V, 12), are what the
    calibrator needs to know of each trial.
    """
    cosines: dict[str, list[np.ndarray]] = {part: [] for part in PENALTIES}
    quality, (short, novel, common) = [], _measures(test, unnest(band, background))[0]
    for number in range(-(-len(state["wide"]) // BLOCK)):
        block = unnest(f"{band}/{number}", state)
        for part, found in cosines.items():
            directions = Directions(**unnest(part, block))
            found.append(directions(test[part][0, 0].astype(np.float32)).max(axis=0))
        brief, unusual, usual = block["measures"].T
        doubt = PRIOR / (block["count"] + PRIOR)  # the share of the domain that is not centred away
        shared = (1, *block["crowding"], unusual, novel, usual + common)
        columns = (1, short, brief, short * brief, doubt**2, novel, *(doubt * x for x in shared))
        quality.append(np.column_stack(np.broadcast_arrays(*columns)))
    return {part: np.concatenate(found) for part, found in cosines.items()}, np.vstack(quality)
