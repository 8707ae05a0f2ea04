"""The Viterbi algorithm for left-to-right chains, on any number of them at once.

The textbook loops over frames. In a chain, the best way to leave a state at each frame is a
running maximum over when it was entered, so these functions loop over the far fewer states.
"""

from typing import NamedTuple

import numpy as np

from sidlib.errors import InputError


class Alignment(NamedTuple):
    """The best path's log-probability, shape (...), and its state per frame, (..., frames)."""

    score: np.ndarray
    path: np.ndarray


def start(n_frames: int) -> np.ndarray:
    """Give the scores of arriving at a chain that must begin with the first frame."""
    return np.append(0.0, np.full(n_frames, -np.inf))


def advance(
    arrival: np.ndarray, emissions: np.ndarray, stay: np.ndarray, optional: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Turn the best scores of reaching a chain at each time into those of leaving it.

    ``arrival`` has shape (..., frames + 1): entry ``t`` has used ``t`` frames. The other
    parameters are those of `viterbi`.

    Returns
    -------
    leaving : ndarray, shape (..., frames + 1)
    entered, skipped : ndarray of bool, shape (states, ..., frames + 1)
        The times at which entering a state beats entering it earlier, and at which passing it by
        beats leaving it.
    """
    totals = np.empty((*emissions.shape[:-1], emissions.shape[-1] + 1))
    totals[..., 0], totals[..., 1:] = 0, emissions
    totals[..., 1:] += np.log(stay).reshape(-1, *[1] * (emissions.ndim - 1))
    np.add.accumulate(totals, axis=-1, out=totals)  # the cost of staying since the first frame
    entered, skipped = np.zeros((2, *totals.shape), bool)
    odds = np.log((1 - stay) / stay)

    arrival = np.broadcast_to(arrival, totals.shape[1:])
    offer, padded = (
        np.empty(arrival.shape),
        np.full((*arrival.shape[:-1], arrival.shape[-1] + 1), -np.inf),
    )
    best, best_before = padded[..., 1:], padded[..., :-1]
    for state, (total, record, skippable) in enumerate(
        zip(totals, entered, optional.tolist(), strict=True)
    ):
        np.subtract(arrival, total, offer)
        np.fmax.accumulate(offer, -1, None, best)
        np.equal(offer, best, record)
        total += best_before
        if skippable:
            total += odds[state]
            np.greater(arrival, total, skipped[state])
            np.maximum(arrival, total, out=total)
        arrival = total
    return arrival + odds[~optional].sum(), entered, skipped  # every path leaves these states once


def viterbi(
    emissions: np.ndarray, stay: np.ndarray, *, optional: np.ndarray | None = None
) -> Alignment:
    """Find the best path from before the first state to beyond the last (Rabiner 1989).

    Parameters
    ----------
    emissions : ndarray, shape (states, ..., frames)
        Finite log-likelihoods. The middle axes hold voices, trials or both.
    stay : ndarray, shape (states,)
        Each state's probability of repeating, strictly between 0 and 1; otherwise it is left.
    optional : ndarray of bool, shape (states,), optional
        States, such as pauses, that a path may pass at no cost. By default none is skipped.

    Returns
    -------
    Alignment
    """
    n_states, n_frames = len(emissions), emissions.shape[-1]
    optional = np.zeros(n_states, bool) if optional is None else optional
    if stay.shape != (n_states,) or not ((stay > 0) & (stay < 1)).all():
        raise InputError(f"expected {n_states} probabilities of staying, between 0 and 1")
    leaving, entered, skipped = advance(start(n_frames), emissions, stay, optional)
    score = leaving[..., -1]
    if not np.isfinite(score).all():
        needed = int(np.sum(~optional))
        raise InputError(f"expected finite emissions for {needed} frames or more, got {n_frames}")

    last_entry, passed = entered.tobytes().rfind, skipped.tobytes()  # a fast backward search
    stride, durations = entered[0].size, []
    for chain in range(0, stride, n_frames + 1):
        end = n_frames
        for row in range(chain + stride * (n_states - 1), -1, -stride):
            begin = end if passed[row + end] else last_entry(1, row, row + end) - row
            durations.append(end - begin)
            end = begin
    backward = np.repeat(np.tile(np.arange(n_states)[::-1], score.size), durations)
    return Alignment(score, backward.reshape(emissions.shape[1:])[..., ::-1])
