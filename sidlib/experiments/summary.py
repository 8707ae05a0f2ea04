"""What `evaluate` found: the trials, and the figures and mistakes that follow from them."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sidlib.metrics.detection import best_threshold, eer, min_dcf
from sidlib.metrics.intervals import Interval, bootstrap, mean_interval

FEW_GROUPS = 20


class Mistake(NamedTuple):
    """A wrong answer, and how far its score was on the wrong side."""

    file: str
    truth: str
    answer: str
    margin: float


@dataclass
class Trials:
    """One recipe's scores.

    Attributes
    ----------
    scores : shape (tests, voices), or (pairs, 1) for a trial list
        Minus infinity where a voice was missing from that fold's training part.
    target : the same shape, bool
        Whether the score is for the true voice.
    group : shape (tests,)
        What the intervals resample: groups, or the voices of a trial list.
    files
        A name for each row.
    """

    scores: np.ndarray
    target: np.ndarray
    group: np.ndarray
    files: list[str]

    @property
    def correct(self) -> np.ndarray:
        """Whether each test's top score is the true voice's."""
        return self.scores.argmax(axis=1) == self.target.argmax(axis=1)

    def sides(self, rows: np.ndarray | slice = np.s_[:]) -> tuple[np.ndarray, np.ndarray]:
        """The scores of the true voices, and of the impostors."""
        scores, target = self.scores[rows], self.target[rows]
        return scores[target], scores[~target & np.isfinite(scores)]

    @property
    def _unseen(self) -> float:
        """The highest rate of a fault that could, at 95%, have missed every group.

        A bootstrap of a perfect result has no width, however few the groups.
        """
        return 1 - 0.025 ** (1 / len(set(self.group)))

    @cached_property
    def accuracy(self) -> Interval:
        """Closed-set accuracy per test."""
        found = mean_interval(self.correct, self.group)
        edges = {0.0: found._replace(high=self._unseen), 1.0: found._replace(low=1 - self._unseen)}
        return edges.get(found.value, found)

    @cached_property
    def eer(self) -> Interval:
        """The equal error rate, with one threshold for all tests and voices."""

        def rate(rows: np.ndarray) -> float:
            targets, impostors = self.sides(rows)
            return eer(targets, impostors) if len(targets) and len(impostors) else np.nan

        draws = int(np.clip(2e7 / self.scores.size, 200, 1000))
        found = bootstrap(rate, self.group, draws=draws)
        return found if found.value else found._replace(high=min(self._unseen, 0.5))


@dataclass
class Evaluation:
    """Each recipe's `trials` on the same tests. Print it for a table.

    Attributes
    ----------
    source
        The folder or list, if there was one.
    protocol
        How training and testing were kept apart, in a sentence.
    voices
        The names of the scores' columns; empty for a trial list.
    notes, errors
        One line for each duplicate or untested voice, and for each file that could not be read.
    """

    source: Path | None
    protocol: str = ""
    voices: list[str] = field(default_factory=list)
    trials: dict[str, Trials] = field(default_factory=dict, repr=False)
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        """The source's name."""
        return self.source.resolve().name if self.source else "the recordings"

    def name(self, path: Path) -> str:
        """A file's path, without the part that it shares with the source."""
        root = self.source and (self.source if self.source.is_dir() else self.source.parent)
        return str(path.relative_to(root) if root and path.is_relative_to(root) else path)

    def extent(self) -> str:
        """How much was tested."""
        some = next(iter(self.trials.values()))
        tests, groups = len(some.files), len(set(some.group))
        if self.voices:
            told = f"{tests} tests from {groups} groups, each against {len(self.voices)} voices."
        else:
            told = f"{tests} trials, {some.target.sum()} of them of one voice."
        return told + (" With so few, the intervals are rough." if groups < FEW_GROUPS else "")

    def rows(self) -> list[list[str]]:
        """The table as text, header first. Brackets hold 95% intervals."""
        (first, baseline), *_ = self.trials.items()
        table = []
        for name, trials in self.trials.items():
            row = {"recipe": name}
            if self.voices:
                row["accuracy"] = f"{trials.accuracy:.1%}"
            row |= {"EER": f"{trials.eer:.1%}", "minDCF": f"{min_dcf(*trials.sides()):.3f}"}
            if self.voices and len(self.trials) > 1:
                gain = mean_interval(100.0 * trials.correct - 100 * baseline.correct, trials.group)
                row[f"points over {first}"] = "" if name == first else f"{gain:+.1f}"
            table.append(row)
        return [list(table[0]), *(list(row.values()) for row in table)]

    def mistakes(self, recipe: str) -> list[Mistake]:
        """A recipe's wrong answers, the most confident first.

        The margin is the top score's lead over the true voice's; for a trial list, the distance
        from the threshold that suits these trials best.
        """
        trials = self.trials[recipe]
        if self.voices:
            names, truth, answer = self.voices, trials.target.argmax(1), trials.scores.argmax(1)
            margin = trials.scores.max(axis=1) - trials.scores[trials.target]
        else:
            lead = trials.scores[:, 0] - best_threshold(*trials.sides())
            names, truth = ["two voices", "one voice"], trials.target[:, 0].astype(int)
            answer, margin = (lead >= 0).astype(int), np.abs(lead)
        return [
            Mistake(trials.files[i], names[truth[i]], names[answer[i]], float(margin[i]))
            for i in np.argsort(-margin, kind="stable")
            if truth[i] != answer[i]
        ]

    def __str__(self) -> str:
        rows = self.rows()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([*lines, "", self.protocol, self.extent(), "Brackets hold 95% intervals."])
