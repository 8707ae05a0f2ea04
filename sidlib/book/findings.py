"""The book's findings, for the opening page, the README and the chapters that explain them."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from sidlib import plots
from sidlib.evaluation.scores import Scores
from sidlib.experiments import results
from sidlib.experiments.verdicts import Claim
from sidlib.metrics.intervals import Interval

# In words, each protocol on which the default recipes are scored.
TESTS = {
    "voxforge": "69 speakers at home, 4 s",
    "audiomnist-az": "59 speakers of digits, 4 s",
    "mir-qbsh": "35 amateurs over music, 8 s",
    "emotify-others": "8 recording artists, 12 s",
    "emotify-others-albums": "The same, albums held out",
}
DEVELOPMENT = {
    "librispeech-29": "29 readers, 4 s",
    "mir1k-18": "18 karaoke singers, clips",
    "emotify-8": "8 recording artists, 12 s",
    "emotify-8-albums": "The same, albums held out",
}
PEERS = ("Resemblyzer", "Whisper")
SYSTEMS = {  # each system's stored names
    "Default recipe": ("speaker", "singer"),
    "Supervectors": ("speaker-supervectors", "singer-supervectors"),
    "Resemblyzer": ("Resemblyzer",),
    "Whisper": ("Whisper",),
    "Maddage": ("vocal-instrumental",),
}
CONDITIONS = ("clean", "noise", "music", "room", "telephone")
PAPERS = {"N": "Noyum et al. 2021", "M": "Maddage et al. 2004", "T": "Tadj and Benlahouar 2003"}
CLAUSES = {
    "holds": "holds/hold",
    "depends": "depends on how the paper is read/depend on how the paper is read",
    "too small": "is too small to matter/are too small to matter",
    "reversed": "is reversed/are reversed",
    "undecided": "is undecided/are undecided",
}
LOOKS = {
    "holds": ("o", "C0"),
    "reversed": ("X", "C1"),
    "too small": ("s", "C4"),
    "depends": ("D", "C3"),
    "undecided": ("o", "0.55"),
}


@lru_cache(maxsize=32)
def _read(protocol: str, *version: object) -> dict[str, Scores]:
    return results.scores(protocol)


def _stored(protocol: str) -> dict[str, Scores]:
    """`results.scores`, without a search of every file unless their folder has changed."""
    folder = results.folder()
    return _read(protocol, folder, folder.stat().st_mtime_ns)


def view(protocol: str, system: str = "", **columns: Any) -> Scores:
    """Stored scores: by default of `singer` or `speaker`, on clean clips, with all enrolled."""
    stored = _stored(protocol)
    scores = stored[system or ("singer" if "singer" in stored else "speaker")]
    return scores.where(**{"size": "all", "unit": "clip", "condition": "clean"} | columns)


def best_form(protocol: str, peers: Sequence[str] = PEERS, **columns: Any) -> tuple[str, Scores]:
    """The most accurate stored form of these peers. It is chosen on the tests, in their favour."""
    names = [name for name in _stored(protocol) if name.partition(",")[0] in peers]
    views = {name: view(protocol, name, **columns) for name in names}
    return max(views.items(), key=lambda item: item[1].correct.mean())


def system(protocol: str, name: str, **columns: Any) -> Scores:
    """The `best_form` of one of the `SYSTEMS`."""
    return best_form(protocol, SYSTEMS[name], **columns)[1]


def percent(interval: Interval, spec: str = ".1f") -> str:
    """A share and its interval in per cent, without the sign."""
    return format(Interval(*(100 * np.array(interval))), spec)


def mean_error(protocols: Sequence[str], name: str, *, draws: int = 1000) -> np.ndarray:
    """A system's top-1 error, averaged over protocols and `CONDITIONS`; then its bootstrap draws.

    People are resampled within each protocol, alike for every system, so that the draws pair up.
    """
    errors = []
    for seed, protocol in enumerate(protocols):
        for condition in CONDITIONS:
            scores = system(protocol, name, condition=condition)
            person = np.unique(scores["person"], return_inverse=True)[1]
            wrong, tests = np.bincount(person, ~scores.correct), np.bincount(person)
            picks = np.random.default_rng(seed).integers(len(tests), size=(draws, len(tests)))
            picks = np.vstack([np.arange(len(tests)), picks])
            errors.append(wrong[picks].sum(axis=1) / tests[picks].sum(axis=1))
    return np.mean(errors, axis=0)


def by_condition(names: Sequence[str]) -> Figure:
    """The accuracy of four `SYSTEMS` in each condition, with a panel for each test corpus."""
    figure = Figure(figsize=(7.5, 6.2), layout="constrained")
    axes = figure.subplots(2, 2, sharex=True, sharey=True)
    for ax, protocol in zip(axes.flat, TESTS, strict=False):
        for number, (name, marker) in enumerate(zip(names, "osD^", strict=True)):
            found = {c: system(protocol, name, condition=c).accuracy() for c in CONDITIONS}
            looks: dict[str, Any] = {"offset": 0.19 * (number - 1.5), "marker": marker, "ms": 4}
            plots.intervals(ax, found, xlabel="Accuracy (%)", scale=100, label=name, **looks)
        ax.hlines(np.arange(1, len(CONDITIONS)) - 0.5, 0, 102, color="0.85", linewidth=0.8)
        ax.set(title=TESTS[protocol], xlim=(0, 102))
        ax.label_outer()
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


HEADLINE = ("Voices", "Right", "Unknown", "Wrong", "Strangers named", "Forced choice", "Best peer")


def headlines(protocols: dict[str, str]) -> Iterator[list[str]]:
    """Rows for `HEADLINE`: what `identify` answers, beside the choice that forces a name."""
    for protocol, words in protocols.items():
        ours, (name, peer) = view(protocol), best_form(protocol)
        strangers = view(protocol, size="half").open_set().strangers_named
        shares = (*ours.open_set()[:3], strangers, ours.accuracy(), peer.accuracy())
        cells = [format(share.value, ".1%" if share.value < 0.1 else ".0%") for share in shares]
        yield [words, *cells[:-1], f"{cells[-1]}, {name.partition(',')[0]}"]


def tally(claims: Sequence[Claim]) -> str:
    """How many of the papers' own claims have each verdict, as a clause."""
    counts = Counter(claim.verdict for claim in claims if not claim.added)
    clauses = [
        f"{counts[verdict] or 'none'} {words.split('/')[counts[verdict] > 1]}"
        for verdict, words in CLAUSES.items()
    ]
    return f"{', '.join(clauses[:-1])} and {clauses[-1]}"


def forest(claims: Sequence[Claim]) -> Figure:
    """Each claim in words, with its deciding comparison in units of its margin, and its verdict."""
    papers = {title: [c for c in claims if c.id[0] == key] for key, title in PAPERS.items()}
    figure = Figure(figsize=(7.5, 1.3 + 0.36 * len(claims)), layout="constrained")
    axes = figure.subplots(3, sharex=True, height_ratios=list(map(len, papers.values())))
    for ax, (title, own) in zip(axes, papers.items(), strict=True):
        for row, claim in enumerate(own):
            assert claim.deciding
            part, (marker, colour) = claim.deciding, LOOKS[claim.verdict]
            value, low, high = np.array(part.primary.difference) / part.margin
            others = [one.difference.value / part.margin for one in part.readings]
            ax.plot(others, [row] * len(others), "|", color="0.3", markersize=6)
            ax.plot([low, high], [row, row], color=colour, linewidth=2)
            ax.plot(value, row, marker, color=colour)
        labels = [textwrap.fill(claim.statement, 50) for claim in own]
        ax.set_yticks(range(len(own)), labels, size=8.5, linespacing=0.95)
        right = ax.secondary_yaxis("right")
        right.set_yticks(range(len(own)), [claim.verdict for claim in own], weight="bold")
        for side in (ax, right):
            side.tick_params(axis="y", length=0)
        right.spines["right"].set_visible(False)
        ax.axvline(0, color="0.2", linewidth=1)
        ax.axvline(1, color="0.4", linestyle="--", linewidth=1)
        ax.set(title=title, ylim=(len(own) - 0.4, -0.6))
        ax.set_xscale("asinh")
    ax.set_xticks([-10, -3, -1, 0, 1, 3, 10], ["−10", "−3", "−1", "0", "1", "3", "10"])
    ax.set_xticks([], minor=True)
    ax.set_xlabel("Lead in the claim's favour, in margins")
    return figure


FOREST_KEY = (
    "Each bar is the 95% interval of a claim's deciding comparison, and the small ticks are other "
    "readings of the paper. The unit is the claim's margin (dashed): the smallest lead that would "
    "matter. † marks a question that we added. OSCCs are octave-scale cepstra, and MFDWC wavelet "
    "cepstra; BSAT is a wavelet tree chosen for each speaker, and ERV the share of variance "
    "that it keeps."
)
