from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm

from sidlib.errors import InputError
from sidlib.models import hmm
from sidlib.models.gmm import Mixture
from sidlib.models.lexicon import PAUSE, Lexicon, split_words

LEXICON = Lexicon(np.array(["one", "twenty", "two"]), np.array([1, 3, 4, 6]), np.full(6, 0.6))


@pytest.mark.parametrize(
    "text", ["two one", " Two,\tONE! ", "two-one", "twoone", "t w o one", "ｔｗｏ one"]
)
def test_case_punctuation_and_spacing_do_not_matter(text):
    assert LEXICON.parse(text) == [2, 0]


def test_digits_are_words_and_other_scripts_stay_whole():
    assert split_words("26-8 1") == ["2", "6", "8", "1"]
    assert split_words("तीन، وَاحِد") == ["तीन", "وَاحِد"]


@pytest.mark.parametrize(("text", "message"), [("one six", "'six' was never"), ("?!", "no words")])
def test_unknown_text_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        LEXICON.parse(text)


def test_emissions_match_scipy():
    rng = np.random.default_rng(0)
    states = Mixture(
        rng.dirichlet([1, 1], 4), rng.normal(size=(3, 4, 2, 5)), rng.uniform(0.5, 2, (4, 2, 5))
    )
    frames, chain = rng.normal(size=(7, 5)), np.array([0, 3, 0])
    densities = norm.logpdf(frames[:, None, None, None], states.means, states.covariances**0.5)
    expected = logsumexp(densities.sum(axis=-1), b=states.weights, axis=-1).T[chain]
    np.testing.assert_allclose(hmm.emissions(states, chain, frames), expected, rtol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_the_word_loop_matches_trying_every_string(seed):
    likelihoods = 3 * np.random.default_rng(seed).normal(size=(6, 12))
    chains = [LEXICON.chain(words) for n in range(4) for words in product(range(3), repeat=n)]
    best = max(hmm.align(LEXICON, chain, likelihoods[chain]).score for chain in chains)
    assert hmm.best_string_score(LEXICON, likelihoods, 3) == pytest.approx(best)


def test_adaptation_moves_only_the_states_that_were_heard():
    states = hmm.fit_states([np.array([[-1.0], [1.0]]), np.array([[5.0]])], 1)
    adapted = hmm.adapt_states(states, [np.full((4, 1), 2.0), np.empty((0, 1))], relevance=4)
    np.testing.assert_allclose(adapted.means.ravel(), [0, 5, 1, 5])


def test_training_finds_planted_words_from_transcripts_alone():
    rng = np.random.default_rng(0)
    tracks = {"up": np.linspace(3, 8, 18), "down": np.linspace(-3, -8, 9), "": np.zeros(6)}
    texts = [" ".join(rng.choice(["up", "down"], 1 + i % 3)) for i in range(30)]
    clean = [np.concatenate([tracks[w] for w in ["", *text.split(), ""]]) for text in texts]
    observations = [(track + 0.2 * rng.normal(size=len(track)))[:, None] for track in clean]
    lexicon, labels = hmm.segment(observations, [-30.0 * (track == 0) for track in clean], texts)
    assert list(lexicon.words) == ["down", "up"]
    assert np.diff(lexicon.bounds)[0] < np.diff(lexicon.bounds)[1]
    labels = np.concatenate(labels)
    found = np.where(labels == PAUSE, 0, np.where(labels < lexicon.bounds[1], -1, 1))
    np.testing.assert_array_equal(found, np.sign(np.concatenate(clean)))


def test_transcripts_that_cannot_be_learned_are_refused():
    frames, level = [np.zeros((3, 1))], [np.zeros(3)]
    with pytest.raises(InputError, match="too short"):
        hmm.segment(frames, level, ["a b c d e f"])
    with pytest.raises(InputError, match="different words"):
        hmm.segment(frames, level, [" ".join("a" * n for n in range(1, 600))])
