from itertools import combinations_with_replacement

import numpy as np
import pytest

from sidlib.errors import InputError
from sidlib.models.viterbi import viterbi


def brute_force(emissions, stay, optional):
    states, frames = emissions.shape
    scored = []
    for path in combinations_with_replacement(range(states), frames):
        counts = np.bincount(path, minlength=states)
        if (optional | (counts > 0)).all():
            moves = ((counts - 1) * np.log(stay) + np.log(1 - stay))[counts > 0].sum()
            scored.append((emissions[path, range(frames)].sum() + moves, path))
    return max(scored)


@pytest.mark.parametrize("seed", range(20))
def test_a_batch_matches_brute_force(seed):
    rng = np.random.default_rng(seed)
    states = rng.integers(1, 5)
    emissions = 3 * rng.normal(size=(states, 2, 3, rng.integers(states, 8)))
    stay, optional = rng.uniform(0.1, 0.9, states), rng.random(states) < seed % 2 * 0.6
    found = viterbi(emissions, stay, optional=optional)
    for voice, trial in np.ndindex(2, 3):
        score, path = brute_force(emissions[:, voice, trial], stay, optional)
        assert found.score[voice, trial] == pytest.approx(score)
        assert tuple(found.path[voice, trial]) == path


def test_a_long_planted_path_is_recovered_in_float32():
    path = np.repeat(np.arange(40), np.random.default_rng(0).integers(1, 500, 40))
    emissions = np.where(np.arange(40)[:, None] == path, -30, -3e4).astype(np.float32)
    found = viterbi(emissions, np.full(40, 0.5))
    np.testing.assert_array_equal(found.path, path)
    assert found.score == pytest.approx(len(path) * (np.log(0.5) - 30), abs=1e-3)


def test_ties_give_a_valid_path():
    path = viterbi(np.zeros((4, 9)), np.full(4, 0.5)).path
    assert set(path) == {0, 1, 2, 3} and (np.diff(path) >= 0).all()


def test_impossible_chains_are_refused():
    with pytest.raises(InputError, match="4 frames or more, got 3"):
        viterbi(np.zeros((4, 3)), np.full(4, 0.5))
    with pytest.raises(InputError, match="staying"):
        viterbi(np.zeros((2, 3)), np.ones(2))
