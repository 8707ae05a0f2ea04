"""Viterbi decoding of left-to-right chains, against hmmlearn and librosa."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from benchmarks.harness import Case
from sidlib.models.viterbi import viterbi

STATES, FRAMES, STAY = 50, 300, 0.75  # a prompt of three words, spoken in 3 s
VOICES = 30
PEER_SECONDS = 30

MOVES = STAY * np.eye(STATES) + (1 - STAY) * np.eye(STATES, k=1)
MOVES[-1, -1] = 1
FIRST = np.eye(STATES)[0]


@cache
def _hmmlearn_model() -> Any:
    from hmmlearn.base import BaseHMM

    class Given(BaseHMM):
        def _compute_log_likelihood(self, emissions: np.ndarray) -> np.ndarray:
            return emissions

    model = Given(STATES)
    model.startprob_, model.transmat_ = FIRST, MOVES
    return model


def _with_hmmlearn(chains: np.ndarray) -> np.ndarray:
    _, path = _hmmlearn_model().decode(chains.reshape(-1, STATES), [FRAMES] * len(chains))
    return path.reshape(-1, FRAMES)


def _with_librosa(likelihoods: np.ndarray) -> np.ndarray:
    import librosa

    return librosa.sequence.viterbi(likelihoods, MOVES, p_init=FIRST)


def _case(name: str, seconds: float, voices: int) -> Case:
    """Noisy emissions about a planted path; a pool of ten trials is reused for longer audio."""
    trials = max(1, round(seconds / 3))
    pool = min(trials, PEER_SECONDS // 3)
    planted = np.arange(FRAMES) * STATES // FRAMES
    noise = np.random.default_rng(0).standard_normal((STATES, pool, voices, FRAMES), np.float32)
    emissions = noise + np.float32(4) * (np.arange(STATES)[:, None, None, None] == planted) - 12
    by_frame = np.ascontiguousarray(emissions.reshape(STATES, -1, FRAMES).transpose(1, 2, 0), float)
    likelihoods = np.exp(by_frame).swapaxes(1, 2)
    step = pool if voices == 1 else 1
    batches = [emissions[:, at % pool : at % pool + step] for at in range(0, trials, step)]
    return Case(
        name,
        lambda: np.concatenate([viterbi(batch, np.full(STATES, STAY)).path for batch in batches]),
        {
            "hmmlearn": lambda: _with_hmmlearn(by_frame),
            "librosa": lambda: _with_librosa(likelihoods),
        },
        target=2,
        quality=lambda paths: 100 * np.mean(paths == planted),
        quality_name="frames in the planted state (%)",
        peer_seconds=3 * pool if pool < trials else None,
        note="Trials of 3 s, 50 states. The peers decode any HMM, sidlib only chains.",
    )


def cases(seconds: float) -> Iterator[Case]:
    """Each trial against one voice, then against thirty."""
    yield _case("Viterbi, one voice", seconds, 1)
    yield _case(f"Viterbi, {VOICES} voices", seconds, VOICES)
