"""Verification by likelihood ratio, where each voice may have a feature space of its own.

A trial is analysed in the claimed voice's space, and the background model is scored there too.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from sidlib import spectral
from sidlib.arrays import Arrays, nest
from sidlib.errors import InputError
from sidlib.models import hmm
from sidlib.models.gmm import Mixture
from sidlib.models.lexicon import PAUSE, Lexicon, split_words
from sidlib.recipes.base import Example, Recipe, join

BACKGROUND_FRAMES = 20_000  # the most that fit a background GMM, so that time is linear in voices
STATE_FRAMES = 400  # likewise for one state of a word
FRAMES_AMONG_STRANGERS = 400  # of one voice, so that it cannot dominate its own background
VOICES_PER_GAUSSIAN = 5  # in a word's state; with fewer, each voice would own a Gaussian
MAX_PROMPTED_FRAMES = 12_000


def observe(bands: np.ndarray, space: np.ndarray) -> np.ndarray:
    """Project `Verifier.bands` with their deltas, (frames, 2B), by a space, (B, cepstra)."""
    return (bands.reshape(-1, len(space)) @ space).reshape(len(bands), 2 * space.shape[1])


def _spread(items: np.ndarray, most: int) -> np.ndarray:
    return items[:: -(-len(items) // most)]


def _models(state: Arrays, name: str) -> Mixture:
    return Mixture(*(state[f"{name}/{field}"] for field in Mixture._fields))


def _mixture_emissions(state: Arrays, space: int, frames: np.ndarray) -> np.ndarray:
    """A space's GMMs, (1, models, frames). Unadapted ones share nothing, so are kept as states."""
    models = _models(state, f"{space}/gmm")
    return hmm.emissions(models, np.arange(len(models.weights)), frames).reshape(1, -1, len(frames))


def _check_length(features: Arrays) -> None:
    if len(features["loudness"]) > MAX_PROMPTED_FRAMES:
        raise InputError("a recording with text may hold at most two minutes of speech")


@dataclass(frozen=True)
class Verifier(Recipe):
    """GMMs for free speech and word HMMs for prompts, both MAP-adapted from a background.

    Attributes
    ----------
    components, state_components
        Gaussians in a GMM, and at most in one state of a word.
    relevance, state_relevance
        The frames that it takes to move such a Gaussian's mean half way.
    margin
        The nats by which another string of words must beat the prompt for `says` to refuse it.
    filler_cost
        The nats per frame that `says` charges for explaining sound by no word at all.
    adapted
        If false, each voice's GMM is fitted to that voice alone. Word models are always adapted.
    """

    kind: ClassVar[Literal["song", "speech"]] = "speech"
    uses_background: ClassVar[bool] = True

    sr: int = 8000
    components: int = 16
    state_components: int = 4
    relevance: float = 16.0
    state_relevance: float = 4.0
    margin: float = 15.0
    filler_cost: float = 1.0
    adapted: bool = True

    @abstractmethod
    def statics(self, features: Arrays) -> np.ndarray:
        """The values per frame, (frames, B), of which every space takes linear combinations."""

    @abstractmethod
    def common_spaces(self) -> list[np.ndarray]:
        """The spaces, (B, cepstra), in which words are recognised; the first also aligns them."""

    def space(self, features: Arrays) -> np.ndarray:
        """The space, (B, cepstra), of the voice whose training features these are."""
        return self.common_spaces()[0]

    def strangers(self, voices: int) -> list[Arrays]:
        """Features of other people, to add to the background of this many voices."""
        return []

    def bands(self, features: Arrays) -> np.ndarray:
        """`statics` and their deltas, (frames, 2B): computed once, whoever is claimed."""
        statics = self.statics(features)
        return np.hstack([statics, spectral.deltas(statics)])

    def fit(self, examples: Sequence[Example]) -> Arrays:
        """Learn the voices, with all their training data as the background."""
        return self.fit_beside(examples, ())

    def fit_beside(self, examples: Sequence[Example], background: Sequence[Arrays]) -> Arrays:
        """Learn the voices; the background is `background`, or else all the training data."""
        voices = np.arange(1 + max(example.voice for example in examples))
        own = [[example.features for example in examples if example.voice == v] for v in voices]
        common = self.common_spaces()
        spaces = common + [self.space(join(features)) for features in own]
        keys = [space.tobytes() for space in spaces]
        space_of = np.array([keys.index(key) for key in keys[len(common) :]])
        users = {int(s): voices[space_of == s] for s in space_of}
        users |= dict.fromkeys(range(len(common)), voices)
        state = {"space_of": space_of}
        for s, using in users.items():
            state |= nest(str(s), {"space": spaces[s], "voices": using})

        def add(
            name: str, pool: list[np.ndarray], speech: list[list[np.ndarray]], size: int, r: float
        ) -> None:
            """In every space, fit each state to its pool and adapt it to what each voice said."""
            for s, using in users.items():
                models = hmm.fit_states([observe(bands, spaces[s]) for bands in pool], size)
                for voice in using:
                    frames = [observe(bands, spaces[s]) for bands in speech[voice]]
                    models = hmm.adapt_states(models, frames, relevance=r)
                state.update(nest(f"{s}/{name}", models._asdict()))

        speech = [[np.concatenate([self.bands(f) for f in features])] for features in own]
        others = [self.bands(f) for f in background or self.strangers(len(voices))]
        share = FRAMES_AMONG_STRANGERS if others else BACKGROUND_FRAMES // 4
        pool = [] if background else [_spread(h, share) for (h,) in speech]
        pool = [_spread(np.concatenate(pool + others), BACKGROUND_FRAMES)]
        if self.adapted:
            add("gmm", pool, speech, self.components, self.relevance)
        else:
            for s, using in users.items():
                each = [observe(one, spaces[s]) for (one,) in (pool, *(speech[v] for v in using))]
                state |= nest(f"{s}/gmm", hmm.fit_states(each, self.components)._asdict())

        if transcribed := [example for example in examples if split_words(example.text)]:
            lexicon, pool, speech = self._segment(transcribed, len(voices))
            said = np.array([[len(h[first]) > 0 for first in lexicon.bounds[:-1]] for h in speech])
            size = np.clip(said.sum(axis=0).min() // VOICES_PER_GAUSSIAN, 1, self.state_components)
            add("hmm", pool, speech, int(size), self.state_relevance)
            state |= lexicon._asdict() | {"said": said}
        return state

    def _segment(
        self, examples: Sequence[Example], voices: int
    ) -> tuple[Lexicon, list[np.ndarray], list[list[np.ndarray]]]:
        """The lexicon, and the bands in each of its states: pooled, then voice by voice."""
        for example in examples:
            _check_length(example.features)
        each = [self.bands(example.features) for example in examples]
        lexicon, paths = hmm.segment(
            [observe(bands, self.common_spaces()[0]) for bands in each],
            [example.features["loudness"] for example in examples],
            [example.text for example in examples],
        )
        bands, labels = np.concatenate(each), np.concatenate(paths)
        voice_of = np.repeat([example.voice for example in examples], [len(p) for p in paths])
        pool = [bands[_spread(frames, STATE_FRAMES)] for frames in hmm.by_state(labels)]
        labels_of = [np.flatnonzero((voice_of == v) & (labels != PAUSE)) for v in range(voices)]
        speech = [
            [bands[own[i]] for i in hmm.by_state(labels[own], len(pool))] for own in labels_of
        ]
        return lexicon, pool, speech

    def likelihoods(self, state: Arrays, features: Arrays, text: str = "") -> np.ndarray:
        """Log-likelihoods per frame, (2, V): under each voice's model, and under its background.

        A prompt is scored by word HMMs for each voice that said all its words in training, if
        enough voices did so to make a background. All else is scored by GMMs.
        """
        bands, space_of = self.bands(features), state["space_of"]

        def emit(chain: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
            """Emissions of a chain or of the GMMs; the rows of each voice and its background."""
            blocks, rows, done = [], np.empty((2, len(space_of)), int), 0
            for s in np.unique(space_of):
                observations = observe(bands, state[f"{s}/space"])
                blocks.append(
                    _mixture_emissions(state, s, observations)
                    if chain is None
                    else hmm.emissions(_models(state, f"{s}/hmm"), chain, observations)
                )
                rows[0, space_of == s] = (
                    done + 1 + np.flatnonzero(space_of[state[f"{s}/voices"]] == s)
                )
                rows[1, space_of == s] = done
                done += blocks[-1].shape[1]
            return np.concatenate(blocks, axis=1), rows

        prompted, result = np.zeros(len(space_of), bool), np.zeros((2, len(space_of)))
        if text and "words" in state:
            lexicon, words, chain = self._prompt(state, features, text)
            said = np.asarray(state["said"][:, words].all(axis=1))
            if said.sum() >= VOICES_PER_GAUSSIAN and len(bands) >= np.sum(chain != PAUSE):
                likelihoods, rows = emit(chain)
                score, path = hmm.align(lexicon, chain, likelihoods)
                prompted, result = said, score[rows] / np.sum(path != PAUSE, axis=1)[rows[1]]
        if not prompted.all():
            likelihoods, rows = emit(None)
            result = np.where(prompted, result, likelihoods[0].mean(axis=1, dtype=float)[rows])
        return result

    def score(self, state: Arrays, features: Arrays, text: str = "") -> np.ndarray:
        """Each voice's log-likelihood ratio against the background, per frame of speech."""
        return self.trials(state, features, text)["score"]

    def trials(self, state: Arrays, features: Arrays, text: str = "") -> Arrays:
        """The "score", and as "best_two" the two highest plain log-likelihoods, others NaN."""
        own, background = self.likelihoods(state, features, text)
        best_two = np.where(own >= np.sort(own)[-2:][0], own, np.nan)
        return {"score": own - background, "best_two": best_two}

    def _prompt(
        self, state: Arrays, features: Arrays, text: str
    ) -> tuple[Lexicon, list[int], np.ndarray]:
        if "words" not in state:
            raise InputError("this model cannot check words: it was trained without text")
        _check_length(features)
        lexicon = Lexicon(*(state[field] for field in Lexicon._fields))
        words = lexicon.parse(text)
        return lexicon, words, lexicon.chain(words)

    def shortfall(self, state: Arrays, features: Arrays, voice: int, text: str) -> float:
        """The nats by which the prompt trails the best string of words, in this voice's models.

        Pauses may hold any sound that the voice's GMM explains. The kindest common space counts.
        """
        lexicon, words, chain = self._prompt(state, features, text)
        bands = self.bands(features)
        if len(bands) < np.sum(chain != PAUSE):
            return np.inf

        def in_space(s: int) -> float:
            frames, models = observe(bands, state[f"{s}/space"]), _models(state, f"{s}/hmm")
            own = models._replace(means=models.means[[1 + voice]])
            likelihoods = hmm.emissions(own, np.arange(len(lexicon.stay)), frames)[:, 0]
            filler = _mixture_emissions(state, s, frames)[0, 1 + voice] - self.filler_cost
            likelihoods[PAUSE] = np.maximum(likelihoods[PAUSE], filler)
            best = hmm.best_string_score(lexicon, likelihoods, len(words) + 1)
            return best - float(hmm.align(lexicon, chain, likelihoods[chain]).score)

        return min(map(in_space, range(len(self.common_spaces()))))

    def says(self, state: Arrays, features: Arrays, voice: int, text: str) -> bool:
        """Whether the recording holds the prompted words, in order and no other known ones."""
        return self.shortfall(state, features, voice, text) <= self.margin
