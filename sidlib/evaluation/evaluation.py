"""What `evaluate` found: each system's scores, and the figures and mistakes that follow."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from sidlib.errors import InputError
from sidlib.evaluation import tables
from sidlib.evaluation.conditions import CLEAN
from sidlib.evaluation.run import ORACLE
from sidlib.evaluation.scores import FEW_VOICES, Scores
from sidlib.evaluation.tables import Cell, percent
from sidlib.metrics.detection import best_threshold, min_dcf
from sidlib.metrics.intervals import Interval, share_interval

FEW_UNITS = 20
LOWEST_SCORE = -1e30  # stands for minus infinity, which spreadsheets lack
ROLES = {
    "development": "A development protocol: sidlib's settings were chosen on it, which flatters "
    "sidlib's own recipes.",
    "test": "A test protocol: no setting was chosen on it.",
}


class File(NamedTuple):
    """A user's recording: whether it is telephone-band, and who finds too little voice in it."""

    name: str
    voice: str
    narrow: bool
    too_little_for: list[str]


class Mistake(NamedTuple):
    """A wrong answer, how far its score was on the wrong side, and what may explain it."""

    file: str
    truth: str
    answer: str
    margin: float
    remarks: str = ""


def views(scores: Scores, sizes: tuple[str, ...] = ("all",)) -> list[Scores]:
    """For each condition, clean first, the clips tested (not tuned on) in folds of these sizes."""
    for column, allowed in (("size", sizes), ("unit", ("clip",)), ("use", ("test",))):
        if column in scores.tests and np.isin(scores[column], allowed).any():
            scores = scores.where(**{column: allowed})
    names = sorted(dict.fromkeys(scores["condition"].tolist()), key=lambda name: name != CLEAN.name)
    return [scores.where(condition=name) for name in names]


def lead(measure: str, one: Scores, other: Scores) -> Interval | str:
    """How far `one` exceeds `other` in "accuracy", "right" or "EER"; in words if they agree.

    If every voice or group shows the same lead, resampling them shows no doubt. The interval then
    allows for the share of them that so few could have missed, which might show any lead at all.
    """
    other = other.like(one)
    if measure == "EER":
        found = one.eer(other)
        if not found.value and found.high - found.low < 1e-9:
            same = np.array_equal(one.trials["score"], other.trials["score"])
            return "same scores" if same else "same EER"
    else:
        one, other = one.where(enrolled=True), other.where(enrolled=True)
        column = "best" if measure == "accuracy" else "named"
        if np.array_equal(one[column], other[column]):
            return "same answers"
        if measure == "accuracy":
            found = one.accuracy(other)
        else:
            found = one.mean(lambda scores: scores["named"] == scores["truth"], other)
    if found.high - found.low > 1e-9:
        return found
    unseen = share_interval(np.zeros(len(one)), one.units).high
    seen = found.value * (1 - unseen)
    return Interval(found.value, seen - unseen, seen + unseen)


@dataclass
class Evaluation:
    """Several systems' scores on the same tests. Print it for a table.

    Attributes
    ----------
    title, about, role
        The source's name; how training and testing were kept apart; and a protocol's role.
    kind
        "pairs" for a trial list, and "unlabelled" for one that does not give the answers.
    scores
        Each system's `Scores`, by its label. In a trial list a voice is named after its file, and
        "enrolled" says whether a pair holds one voice.
    stored
        The labels of the systems that were not run, but read from the book's results.
    judges
        For each recipe that does not decide for itself whether to name a voice, the one that does.
    files
        The user's recordings that could be read.
    notes, errors
        One line for each duplicate or thing left out, and for each file that could not be read.
    inputs
        The files that were read, which no output may replace.
    """

    title: str
    about: str = ""
    role: str = ""
    kind: Literal["voices", "pairs", "unlabelled"] = "voices"
    scores: dict[str, Scores] = field(default_factory=dict, repr=False)
    stored: list[str] = field(default_factory=list)
    judges: dict[str, str] = field(default_factory=dict, repr=False)
    files: list[File] = field(default_factory=list, repr=False)
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    inputs: set[Path] = field(default_factory=set, repr=False)

    @cached_property
    def _views(self) -> dict[str, dict[str, Scores]]:
        by_condition: dict[str, dict[str, Scores]] = {}
        for name, scores in self.scores.items():
            for view in views(scores):
                by_condition.setdefault(str(view["condition"][0]), {})[name] = view
        return by_condition

    @property
    def main(self) -> dict[str, Scores]:
        """Each system's scores with all voices enrolled, in the first condition."""
        return next(iter(self._views.values()))

    @cached_property
    def strangers(self) -> dict[tuple[str, str], Scores]:
        """The tests of voices that are not enrolled, by condition and system, where decided."""
        return {
            (str(view["condition"][0]), name): view.where(enrolled=False)
            for name, scores in self.scores.items()
            for view in views(scores, ("all", "half"))
            if self.kind == "voices" and "named" in view.tests and not view["enrolled"].all()
        }

    @cached_property
    def figures(self) -> dict[str, dict[str, dict[str, Cell]]]:
        """Each figure, by condition, then by system, then by its heading in the table."""
        if self.kind == "unlabelled":
            raise InputError(f"{self.title}: has no labels, so it has scores but no figures")
        return {
            condition: {name: self._figures(condition, name) for name in systems}
            for condition, systems in self._views.items()
        }

    def _figures(self, condition: str, name: str) -> dict[str, Cell]:
        (first, baseline), *others = self._views[condition].items()
        view = self._views[condition][name]
        row: dict[str, Cell] = {}
        if self.kind == "voices":
            row["accuracy"] = view.accuracy()
            if "named" in view.tests:
                row |= zip(("right", "unknown", "wrong"), view.open_set(), strict=False)
            if strangers := self.strangers.get((condition, name)):
                row["strangers named"] = strangers.open_set().strangers_named
        row |= {"EER": view.eer(), "minDCF": min_dcf(*view.sides())}
        for measure, heading in zip(("accuracy", "EER"), tables.LEADS, strict=True):
            if others and measure in row:
                row[heading + first] = "" if name == first else lead(measure, view, baseline)
        return row

    @cached_property
    def caveats(self) -> dict[str, str]:
        """The mark that stands beside each system that something flatters, by the sentence."""
        said = dict.fromkeys(one for scores in self.scores.values() for one in scores.caveats)
        return {sentence: "*" * number for number, sentence in enumerate(said, 1)}

    def marked(self, name: str) -> str:
        """A system's label, with the marks of its caveats."""
        return " ".join([name, *(self.caveats[one] for one in self.scores[name].caveats)])

    def rows(self, condition: str | None = None) -> list[dict[str, Cell]]:
        """The table of one condition, or of all."""
        several = condition is None and len(self.figures) > 1
        return [
            {"recipe": self.marked(name), **({"condition": own} if several else {}), **figures}
            for own, systems in self.figures.items()
            for name, figures in systems.items()
            if condition in (own, None)
        ]

    def headline(self) -> str:
        """One sentence on which system is best, and how sure that is. An oracle cannot win."""
        figures = next(iter(self.figures.values()))
        fair = {k: row for k, row in figures.items() if ORACLE not in self.scores[k].caveats}
        figures = fair or figures
        measures = ["EER"]
        if self.kind == "voices":
            measures = [m for m in ("accuracy", "right") if all(m in f for f in figures.values())]

        def merit(name: str) -> list[float]:
            values = (getattr(figures[name][one], "value", 0) for one in measures)
            return [-value if measures == ["EER"] else value for value in values]

        best, *others = sorted(figures, key=merit, reverse=True)
        own = {k: f"{x.value:.1%}" for k, x in figures[best].items() if isinstance(x, Interval)}
        has = (
            f"an accuracy of {own['accuracy']}" if "accuracy" in own else f"an EER of {own['EER']}"
        )
        has += " when it must choose a name" if "accuracy" in own else ""
        has += f" ({own['right']} named rightly when it may say unknown)" if "right" in own else ""
        where = f" on {next(iter(self.figures))} tests" if len(self.figures) > 1 else ""
        if not others:
            return f"{self.marked(best)}, the only recipe to rank, has {has}{where}."
        tied = merit(best)[0] == merit(others[0])[0]
        measure = measures[-1] if tied else measures[0]
        rivals = [name for name in others if not tied or merit(name)[0] == merit(best)[0]]
        leads = {}
        for name in rivals:
            pair = self.main[best], self.main[name]
            leads[name] = lead(measure, *(pair[::-1] if measure == "EER" else pair))
        rival = min(leads, key=lambda name: getattr(leads[name], "low", -np.inf))
        ahead, best, rival = leads[rival], self.marked(best), self.marked(rival)
        if isinstance(ahead, str) or not ahead.value:
            how = f"give the {ahead}" if isinstance(ahead, str) else "tie"
            return f"No recipe is best{where}: {best} and {rival} {how}, with {has}."
        what = "right names" if measure == "right" else measure
        by = f"its lead in {what} over {rival}, {percent(ahead, lead=True)} points,"
        if ahead.low > 0:
            return f"{best} is best{where}, with {has}, and {by} is unlikely to be chance."
        return f"{best} comes first{where}, with {has}, but {by} may be chance."

    def extent(self) -> str:
        """How much was tested."""
        some = next(iter(self.main.values()))
        if self.kind == "unlabelled":
            return f"{len(some)} trials, with no labels."
        if self.kind == "pairs":
            told = f"{len(some)} trials, {some['enrolled'].sum()} of them of one voice."
        else:
            some = some.where(enrolled=True)
            tests, groups = (len(set(some[name].tolist())) for name in ("test", "group"))
            voices = len(np.unique(some.trials["voice"]))
            told = f"{tests} tests from {groups} groups, each against {voices} voices."
        few = len(set(some.units.tolist())) < FEW_UNITS
        return told + (" With so few, the intervals are rough." if few else "")

    def legend(self) -> Iterator[str]:
        """The sentences that must go wherever the table goes."""
        some = next(iter(self.main.values())).where(enrolled=True)
        by_voice = self.kind == "pairs" or len(set(some["person"].tolist())) >= FEW_VOICES
        yield from filter(None, (self.about, ROLES.get(self.role), self.extent()))
        yield f"Brackets hold 95% intervals, which resample {'voices' if by_voice else 'groups'}."
        yield from (f"{mark} {sentence}" for sentence, mark in self.caveats.items())

    def explanations(self) -> Iterator[str]:
        """Where the figures come from, for the terminal and the report."""
        if self.stored:
            yield f"Stored with the book, and not run here: {', '.join(self.stored)}."
        for judge in dict.fromkeys(self.judges.values()) if self.kind == "voices" else ():
            judged = ", ".join(name for name, one in self.judges.items() if one == judge)
            yield f"{judge} decides whether the top voice is named for: {judged}."

    def untested(self) -> list[str]:
        """The voices of the user's recordings that no fold tests."""
        tested = set(next(iter(self.scores.values()))["truth"].tolist())
        return sorted({one.voice for one in self.files} - tested - {""})

    def mistakes(self, recipe: str) -> list[Mistake]:
        """A recipe's wrong forced choices, the most confident first.

        The margin is the top score's lead over the true voice's; for a trial list, the distance
        from the threshold that suits these trials best.
        """
        view = self.main[recipe]
        if self.kind == "voices":
            view = view.where(enrolled=True)
            score = np.maximum(view.trials["score"], LOWEST_SCORE)
            starts = np.searchsorted(view.trials["row"], np.arange(len(view)))
            margin = np.maximum.reduceat(score, starts) - score[view.target]
            files, truth, wrong = view["test"], view["truth"], ~view.correct
            answer = np.where(view["best"] == "", "(a tie)", view["best"])
        else:
            above = view.trials["score"] - best_threshold(*view.sides())
            files = view.voices[view.trials["voice"]] + " and " + view["test"]
            truth, answer = np.where([view.target, above >= 0], "one voice", "two voices")
            margin, wrong = np.abs(above), truth != answer
        return [
            Mistake(
                str(files[i]), str(truth[i]), str(answer[i]), float(margin[i]), remarks(view, i)
            )
            for i in np.argsort(-margin, kind="stable")
            if wrong[i]
        ]

    def pair_scores(self) -> Iterator[tuple[str, ...]]:
        """For each pair of a trial list, in its order: the two files, and each recipe's score."""
        some = next(iter(self.scores.values()))
        scores = (
            one.trials["score"].astype(np.float32).astype(str) for one in self.scores.values()
        )
        columns = some.voices[some.trials["voice"]], some["test"], *scores
        return zip(*(column.tolist() for column in columns), strict=True)

    def __str__(self) -> str:
        if self.kind == "unlabelled":
            return "\n".join(map("\t".join, self.pair_scores()))
        parts = []
        for condition in self.figures:
            title = f"Condition: {condition}\n" * (len(self.figures) > 1)
            parts.append(title + "\n\n".join(tables.terminal(self.rows(condition))))
        guide = (
            "Accuracy forces a name. Right, unknown and wrong are what `identify` answers for the "
            "same tests; strangers named is how often it names a voice that is not enrolled."
        )
        lines = [*self.legend(), guide * (self.kind == "voices"), *self.explanations()]
        for paragraph in ([self.headline()], filter(None, lines)):
            wrapped = (
                textwrap.fill(one, tables.WIDTH, break_on_hyphens=False) for one in paragraph
            )
            parts.append("\n".join(wrapped))
        return "\n\n".join(parts)


def remarks(scores: Scores, row: int) -> str:
    """What is known about a test's audio that may explain a mistake."""
    if "voiced" not in scores.tests:
        return ""
    marks = {"too little voice": not scores["voiced"][row], "telephone band": scores["narrow"][row]}
    return ", ".join(mark for mark, applies in marks.items() if applies)
