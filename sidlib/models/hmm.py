"""Left-to-right word HMMs with Gaussian-mixture states, trained from transcripts.

A set of states is a `Mixture` whose arrays have a leading axis of states. Its means have one
more in front, for the models that share its weights and variances: a background and its voices.
"""

from collections.abc import Sequence

import numpy as np

from sidlib.errors import InputError
from sidlib.models.gmm import Mixture, density_matrix, fit_mixture, lift
from sidlib.models.lexicon import PAUSE, Lexicon, split_words
from sidlib.models.viterbi import Alignment, advance, start, viterbi

FRAMES_PER_STATE = 3  # three states for a phone of 90 ms
MAX_WORDS = 500
PRIOR_FRAMES = 30  # the weight of the pooled variance in each Gaussian's own
ROUNDS = 3  # of Viterbi training


def by_state(labels: np.ndarray, n_states: int = 1) -> list[np.ndarray]:
    """List the frames that carry each label."""
    ends = np.cumsum(np.bincount(labels, minlength=n_states))
    return np.split(np.argsort(labels, kind="stable"), ends[:-1])


def fit_states(frames: Sequence[np.ndarray], components: int) -> Mixture:
    """Fit one mixture to each state's frames, (frames, D), as a single model.

    Variances are drawn toward those pooled over the states, since a state may have few frames.
    """
    mixtures = [
        fit_mixture(np.tile(own, (-(-components // len(own)), 1)), components, iterations=10)
        if components > 1
        else Mixture(np.ones(1), own.mean(axis=0)[None], own.var(axis=0)[None])
        for own in frames
    ]
    weights, means, variances = (np.array(arrays) for arrays in zip(*mixtures, strict=True))
    counts = (weights * np.array([[len(own)] for own in frames]))[..., None]
    pooled = (counts * variances).sum(axis=(0, 1)) / counts.sum() + 1e-4
    variances = (counts * variances + PRIOR_FRAMES * pooled) / (counts + PRIOR_FRAMES)
    return Mixture(*(array.astype(np.float32) for array in (weights, means[None], variances)))


def adapt_states(states: Mixture, frames: Sequence[np.ndarray], *, relevance: float) -> Mixture:
    """Append a model: the first one, with each state's means MAP-adapted to its frames."""
    adapted = states.means[0].copy()
    for state, own in enumerate(frames):
        if len(own):
            mixture = Mixture(states.weights[state], adapted[state], states.covariances[state])
            adapted[state] = mixture.adapt(own, relevance=relevance).means
    return states._replace(means=np.concatenate([states.means, adapted[None]]))


def emissions(states: Mixture, chain: np.ndarray, observations: np.ndarray) -> np.ndarray:
    """Give log-likelihoods of shape (states in the chain, models, frames)."""
    means = states.means[:, chain].transpose(2, 1, 0, 3)  # components first, to sum over them
    weights = np.broadcast_to(states.weights[chain].T[..., None], means.shape[:3])
    variances = np.broadcast_to(states.covariances[chain].swapaxes(0, 1)[:, :, None], means.shape)
    size = means.shape[-1]
    flat = Mixture(weights.ravel(), means.reshape(-1, size), variances.reshape(-1, size))
    centre = flat.means.mean(axis=0)
    coefficients = density_matrix(flat, centre)
    blocks = []
    for lifted in lift(observations, centre, flat):
        joint = (coefficients @ lifted).reshape(*means.shape[:3], -1)
        peak = joint.max(axis=0)
        joint -= peak
        np.exp(np.maximum(joint, -40, out=joint), out=joint)
        blocks.append(peak + np.log(joint.sum(axis=0)))
    return np.concatenate(blocks, axis=-1)


def align(lexicon: Lexicon, chain: np.ndarray, likelihoods: np.ndarray) -> Alignment:
    """Force `emissions` through a chain; the path holds the lexicon's state numbers."""
    score, path = viterbi(likelihoods, lexicon.stay[chain], optional=chain == PAUSE)
    return Alignment(score, chain[path])


def best_string_score(lexicon: Lexicon, likelihoods: np.ndarray, longest: int) -> float:
    """Give the best score of any string of up to `longest` words, from (states, frames)."""

    def through(arrival: np.ndarray, chain: np.ndarray) -> np.ndarray:
        return advance(arrival, likelihoods[chain], lexicon.stay[chain], chain == PAUSE)[0]

    words = [lexicon.chain([word])[1:] for word in range(len(lexicon.words))]
    best = through(start(likelihoods.shape[1]), lexicon.chain([]))
    for _ in range(longest):
        best = np.max([best, *(through(best, word) for word in words)], axis=0)
    return float(best[-1])


def _flat_start(
    loudness: Sequence[np.ndarray], texts: Sequence[str]
) -> tuple[Lexicon, list[np.ndarray]]:
    """Size each word by its mean duration, and deal the loud frames evenly to the states."""
    spoken = [np.flatnonzero(level >= 0.7 * np.percentile(level, 5)) for level in loudness]
    durations: dict[str, list[float]] = {}
    for frames, words in zip(spoken, map(split_words, texts), strict=True):
        for word in words:
            durations.setdefault(word, []).append(len(frames) / len(words))
    if len(durations) > MAX_WORDS:
        raise InputError(
            f"the transcripts have {len(durations)} different words, but word models suit at most "
            f"{MAX_WORDS}; leave the text out for free speech"
        )
    vocabulary = sorted(durations)
    sizes = [max(1, round(np.mean(durations[word]) / FRAMES_PER_STATE)) for word in vocabulary]
    bounds = np.cumsum([PAUSE + 1, *sizes])
    lexicon = Lexicon(np.array(vocabulary), bounds, np.full(bounds[-1], 0.5))
    labels = [np.full(len(level), PAUSE) for level in loudness]
    for label, frames, text in zip(labels, spoken, texts, strict=True):
        chain = lexicon.chain(lexicon.parse(text))
        chain = chain[chain != PAUSE]
        label[frames] = chain[np.arange(len(frames)) * len(chain) // len(frames)]
    return lexicon, labels


def segment(
    observations: Sequence[np.ndarray], loudness: Sequence[np.ndarray], texts: Sequence[str]
) -> tuple[Lexicon, list[np.ndarray]]:
    """Learn from transcripts alone which state each frame belongs to, by Viterbi training.

    Parameters
    ----------
    observations
        Each recording's features, (frames, D).
    loudness
        Each recording's frame levels, (frames,), in dB against that of its speech.
    texts
        Each recording's words.

    Returns
    -------
    tuple
        The lexicon, and each recording's state per frame. Every state has at least one frame.
    """
    lexicon, labels = _flat_start(loudness, texts)
    chains = [lexicon.chain(lexicon.parse(text)) for text in texts]
    pooled, n_states = np.concatenate(observations), len(lexicon.stay)
    longest = int(np.argmax([len(label) for label in labels]))
    for done in range(ROUNDS + 1):
        if not any(PAUSE in label for label in labels):
            labels[longest][loudness[longest].argmin()] = PAUSE
        joined = np.concatenate(labels)
        frames = np.bincount(joined, minlength=n_states)
        if not frames.all():
            word = lexicon.words[np.searchsorted(lexicon.bounds[1:], frames.argmin(), "right")]
            raise InputError(f"the recordings of '{word}' are too short for their transcripts")
        visits = np.bincount(joined[np.diff(joined, prepend=-1) != 0], minlength=n_states)
        lexicon = lexicon._replace(stay=(frames - visits + 1) / (frames + 2))
        if done < ROUNDS:
            states = fit_states([pooled[own] for own in by_state(joined)], 1)
            for i, (chain, own) in enumerate(zip(chains, observations, strict=True)):
                if len(own) >= np.sum(chain != PAUSE):
                    labels[i] = align(lexicon, chain, emissions(states, chain, own)).path[0]
    return lexicon, labels
