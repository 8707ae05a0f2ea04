"""Plots that the book, the report and the commands share. Each draws on the axes it is given."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from scipy.special import ndtri

if TYPE_CHECKING:
    from sidlib.recipes.timeline import Timeline

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#777777")
"""Seven of Okabe and Ito's colour-blind-safe colours, and a grey: ``"C0"`` to ``"C7"``."""

STYLE: dict[Any, Any] = {
    "figure.figsize": (7.5, 3.0),
    "figure.constrained_layout.use": True,
    "figure.facecolor": "white",  # a white card reads the same on light and dark pages
    "figure.max_open_warning": 0,
    "font.size": 9.5,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "grid.color": "#dddddd",
    "axes.axisbelow": True,
    "legend.frameon": False,
    "lines.linewidth": 1.5,
    "image.cmap": "magma",
}
"""Matplotlib settings, for ``rcParams.update`` or ``rc_context``."""


def spectrogram(
    ax: Axes,
    spectrum: np.ndarray,
    *,
    sr: float,
    hop: int,
    peak: float | None = None,
    range_db: float = 70.0,
    colorbar: bool = True,
) -> AxesImage:
    """Draw an STFT or its magnitude, of shape (frames, bins), in dB against seconds and kHz.

    ``peak`` is the magnitude shown as 0 dB, by default the largest. Give panels the same one to
    make them comparable.
    """
    magnitude = np.abs(spectrum)
    level = 20 * np.log10(magnitude / (peak or magnitude.max() or 1) + 1e-10)
    extent = (0, len(level) * hop / sr, 0, sr / 2000)
    image = ax.imshow(level.T, origin="lower", aspect="auto", extent=extent, vmin=-range_db, vmax=0)
    ax.set(xlabel="Time (s)", ylabel="Frequency (kHz)")
    if colorbar:
        ax.figure.colorbar(image, ax=ax, label="Level (dB)", pad=0.02)
    return image


def det_curve(ax: Axes, false_accepts: np.ndarray, false_rejects: np.ndarray, **line: Any) -> None:
    """Draw error rates, as fractions, on normal-deviate axes; ``line`` goes to ``ax.plot``."""
    rates = np.clip([false_accepts, false_rejects], 1e-6, 1 - 1e-6)
    ax.plot(*ndtri(rates), **line)
    ticks = np.array([0.1, 1, 5, 20, 50, 80])
    limits = tuple(ndtri([0.0005, 0.85]))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(ndtri(ticks / 100), [f"{tick:g}" for tick in ticks])
    ax.set(xlim=limits, ylim=limits, xlabel="False accepts (%)", ylabel="False rejects (%)")
    ax.set_aspect("equal")
    ax.grid(True)


def confusion_matrix(ax: Axes, counts: np.ndarray, labels: Sequence[str]) -> None:
    """Draw counts of shape (true voices, answers), shaded by each one's share of its row."""
    share = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    image = ax.imshow(100 * share, cmap="Blues", vmin=0, vmax=100)
    ax.figure.colorbar(image, ax=ax, label="Share of the true voice's tests (%)")
    ax.set(xlabel="Answer", ylabel="True voice")
    text: dict[str, Any] = {"parse_math": False, "fontsize": min(9, 220 / len(labels))}
    ax.set_xticks(range(len(labels)), labels, rotation=45, ha="right", **text)
    ax.set_yticks(range(len(counts)), labels[: len(counts)], **text)
    for row, column in np.argwhere(counts) if len(labels) <= 20 else ():
        colour = "white" if share[row, column] > 0.55 else "black"
        ax.text(column, row, f"{counts[row, column]:g}", ha="center", va="center", c=colour, size=8)


def intervals(
    ax: Axes,
    estimates: Mapping[str, Sequence[float]],
    *,
    xlabel: str,
    scale: float = 1.0,
    reference: float | None = None,
    offset: float = 0.0,
    **line: Any,
) -> None:
    """Draw named estimates, each (value, low, high), as dots with bars, from the top down.

    ``scale`` multiplies them (100 for per cent) and ``reference`` marks a plotted value, such as
    chance. For several series on the same rows, call again with another ``offset`` and a ``label``.
    """
    value, low, high = scale * np.array([tuple(e) for e in estimates.values()], float).T
    rows = np.arange(len(value))
    line = {"marker": "o", "linestyle": ""} | line
    (dots,) = ax.plot(value, rows + offset, **line)
    ax.hlines(rows + offset, low, high, color=dots.get_color())
    ax.set_yticks(rows, list(estimates), parse_math=False)
    ax.set(ylim=(len(rows) - 0.4, -0.6), xlabel=xlabel)
    ax.grid(True, axis="x")
    if reference is not None:
        ax.axvline(reference, color="0.4", linestyle=":", linewidth=1)


def forest(
    ax: Axes, rows: Sequence[tuple[str, Sequence[float], str, str]], *, margin: float, xlabel: str
) -> None:
    """Draw rows of (label, (value, low, high), marker, colour), against zero and a `margin`."""
    for row, (_, (value, low, high), marker, colour) in enumerate(rows):
        ax.plot([low, high], [row, row], color=colour)
        ax.plot(value, row, marker, color=colour, markersize=5)
    ax.axvline(0, color="0.2", linewidth=1)
    ax.axvline(margin, color="0.4", linestyle="--", linewidth=1)
    ax.set_yticks(range(len(rows)), [row[0] for row in rows], parse_math=False)
    ax.set(ylim=(len(rows) - 0.4, -0.6), xlabel=xlabel)
    ax.tick_params(axis="y", length=0)


def plain(text: str, *, longest: int = 60) -> str:
    """A user's text for a label: unprintable characters spelt out, and cut to fit."""
    text = "".join(one if one.isprintable() else ascii(one)[1:-1] for one in text)
    return text if len(text) <= longest else text[: longest - 1] + "…"


def timeline(ax: Axes, found: "Timeline") -> None:
    """Draw a `Timeline`: each voice's score over time, and a bar at the score of each turn.

    The six voices that hold the most time, and then score highest, have colours of their own.
    """
    held = {name: 0.0 for name in found.voices}
    for turn in (turn for turn in found if turn.label):
        held[str(turn.label)] += turn.end - turn.start
    peaks = dict(zip(held, np.fmax.reduce(found.scores, initial=-np.inf), strict=True))
    shown = sorted(held, key=lambda name: (-held[name], -peaks[name]))[:6]
    colours: dict[str | None, str] = dict(zip(sorted(shown), COLOURS, strict=False))
    entries = [
        (plain(one, longest=30), Line2D([], [], color=colours[one])) for one in sorted(shown)
    ]
    if len(held) > len(shown):
        entries.append(("other voices", Line2D([], [], color="0.6")))
    colours[None] = "black"

    gaps = np.flatnonzero(found.steps[1:, 0] != found.steps[:-1, 1]) + 1
    times = np.insert(found.steps.mean(axis=1), gaps, np.nan)
    for name, scores in zip(held, np.insert(found.scores, gaps, np.nan, axis=0).T, strict=True):
        ax.plot(times, scores, color=colours.get(name, "0.6"), lw=1, zorder=2 + (name in shown))
    for turn in found:
        colour = colours.get(turn.label, "0.6")
        ax.hlines(turn.score, turn.start, turn.end, color=colour, linewidth=4, zorder=4)
    spans = [(start, end - start) for start, end in found.voiced]
    ax.broken_barh(spans, (0, 1), transform=ax.get_xaxis_transform(), color="0.92", zorder=0)
    entries += [
        ("unknown", Line2D([], [], color="black", linewidth=4)),
        ("threshold", ax.axhline(found.threshold, color="0.2", linestyle="--", linewidth=1)),
        ("counted as voice", Line2D([], [], color="0.92", linewidth=8)),
    ]
    # Given no real labels, the legend cannot hide a name that starts with an underscore.
    box = ax.legend(
        [line for _, line in entries], ["x"] * len(entries), loc="upper left", bbox_to_anchor=(1, 1)
    )
    for text, (label, _) in zip(box.get_texts(), entries, strict=True):
        text.set(text=label, parse_math=False)
    ax.set(xlim=(0, found.seconds), xlabel="Time (s)", ylabel="Calibrated score")
