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


def _totals(emissions: np.ndarray, log_stay: float) -> np.ndarray:
    """Give the cost of staying in a state from the start until each of the frames + 1 times."""
    totals = np.zeros((*emissions.shape[:-1], emissions.shape[-1] + 1))
    np.add(emissions, log_stay, out=totals[..., 1:], dtype=np.float64)
    return np.add.accumulate(totals, axis=-1, out=totals)


def start(n_frames: int) -> np.ndarray:
    """Give the scores of arriving at a chain that must begin with the first frame."""
    return np.append(0.0, np.full(n_frames, -np.inf))


def advance(
    arrival: np.ndarray,
    emissions: np.ndarray,
    stay: np.ndarray,
    optional: np.ndarray,
    *,
    trace: list[tuple[np.ndarray, np.ndarray]] | None = None,
) -> np.ndarray:
    """Turn the best scores of reaching a chain at each time into those of leaving it.

    ``arrival`` and the result have shape (..., frames + 1): entry ``t`` has used ``t`` frames.
    ``trace`` collects what a backtrace needs. The other parameters are those of `viterbi`.
    """
    log_stay, log_odds = np.log(stay).tolist(), np.log((1 - stay) / stay).tolist()
    for state, emission in enumerate(emissions):
        totals = _totals(emission, log_stay[state])
        entered = np.fmax.accumulate(arrival - totals, axis=-1)
        totals[..., 0] = -np.inf
        totals[..., 1:] += entered[..., :-1]
        totals += log_odds[state]
        if optional[state]:
            np.maximum(totals, arrival, out=totals)
        if trace is not None:
            trace.append((entered, arrival))
        arrival = totals
    return arrival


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
    trace: list[tuple[np.ndarray, np.ndarray]] = []
    batch = emissions.reshape(n_states, -1, n_frames)
    rows = np.arange(batch.shape[1])
    first = np.tile(start(n_frames), (len(rows), 1))
    leaving = advance(first, batch, stay, optional, trace=trace)
    score = leaving[:, -1]
    if not np.isfinite(score).all():
        needed = int(np.sum(~optional))
        raise InputError(f"expected finite emissions for {needed} frames or more, got {n_frames}")

    starts = np.empty((n_states, len(rows)), int)
    end = np.full(len(rows), n_frames)
    for state in reversed(range(n_states)):
        entered, arrival = trace[state]
        begin = (entered >= entered[rows, end - 1, None]).argmax(axis=-1)
        if optional[state]:
            begin = np.where(leaving[rows, end] == arrival[rows, end], end, begin)
        starts[state], end, leaving = begin, begin, arrival
    durations = np.diff(starts, axis=0, append=n_frames).T
    path = np.repeat(np.tile(np.arange(n_states), len(rows)), durations.ravel())
    return Alignment(score.reshape(emissions.shape[1:-1]), path.reshape(emissions.shape[1:]))
