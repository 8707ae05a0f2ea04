"""From text to words, and from words to the states of their hidden Markov models."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sidlib.errors import InputError

PAUSE = 0  # the one state that is shared, and that a path may skip


def split_words(text: str) -> list[str]:
    """Give the words of a text without case or punctuation; each digit is a word."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    plain = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in folded)
    return re.findall(r"\d|[^\s\d]+", plain)


class Lexicon(NamedTuple):
    """The words that have models, and the transitions of their states.

    Attributes
    ----------
    words : shape (words,)
    bounds : shape (words + 1,)
        Word ``w`` owns the states from ``bounds[w]`` up to ``bounds[w + 1]``.
    stay : shape (states,)
        Each state's probability of repeating.
    """

    words: np.ndarray
    bounds: np.ndarray
    stay: np.ndarray

    def parse(self, text: str) -> list[int]:
        """Number the words of a text, spacing it afresh if that makes them all known."""
        index = {word: number for number, word in enumerate(self.words.tolist())}
        written = split_words(text)
        if not written:
            raise InputError(f"the text {text!r} has no words")
        unknown = [word for word in written if word not in index]
        if not unknown:
            return [index[word] for word in written]
        letters = "".join(written)
        parses: dict[int, list[int]] = {0: []}
        for at in range(len(letters)):
            for word, number in index.items():
                if at in parses and letters.startswith(word, at):
                    parses.setdefault(at + len(word), [*parses[at], number])
        if len(letters) not in parses:
            known = ", ".join(list(index)[:20]) + (", ..." if len(index) > 20 else "")
            raise InputError(f"the word {unknown[0]!r} was never trained; the model knows {known}")
        return parses[len(letters)]

    def chain(self, words: Sequence[int]) -> np.ndarray:
        """List the states of these words in order, with a pause on either side of each."""
        states = [PAUSE]
        for word in words:
            states += [*range(self.bounds[word], self.bounds[word + 1]), PAUSE]
        return np.array(states)
