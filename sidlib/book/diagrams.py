"""Box-and-arrow diagrams, drawn from the top down and narrow enough to read on a phone."""

import itertools
import textwrap
from collections.abc import Iterator, Sequence

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from sidlib.errors import InputError

WIDTH, MARGIN, GAP, LINE, LETTER = 3.7, 0.25, 0.27, 0.17, 0.078  # inches
STEP = {"facecolor": "#DCECF7", "edgecolor": "#0072B2", "boxstyle": "square,pad=0"}
DATA = {"facecolor": "#F3F3F3", "edgecolor": "#777777", "boxstyle": "round,pad=0,rounding_size=.13"}


def _downward(rows: list[list[str]]) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """Join rows of one length column by column, and others each box to each; skip empty places."""
    for row, (above, below) in enumerate(itertools.pairwise(rows)):
        for i, j in itertools.product(range(len(above)), range(len(below))):
            if above[i] and len(above) != len(below) and below[j]:
                yield (row, i), (row + 1, j)
            elif above[i] and len(above) == len(below) and i == j:
                down = row + 1
                while down < len(rows) - 1 and rows[down][j : j + 1] == [""]:
                    down += 1
                ends = [j] if len(rows[down]) == len(above) else range(len(rows[down]))
                yield from (((row, i), (down, end)) for end in ends if rows[down][end])


def pipeline(*rows: str | Sequence[str], loops: Sequence[tuple[int, int, str]] = ()) -> Figure:
    """Draw rows of up to three boxes, with arrows from each row to the next.

    Parameters
    ----------
    rows
        A box's text, or a list for boxes side by side. Text in round brackets is data, drawn as a
        rounded grey box; other text is a step. An arrow passes through an empty string. Text is
        wrapped to fit, unless it holds ``$maths$`` or its own line breaks.
    loops
        Further arrows, down the right side: (from row, to row, label), counting rows from 0.
    """
    grid = [[row] if isinstance(row, str) else list(row) for row in rows]
    if not grid or not all(1 <= len(row) <= 3 for row in grid):
        raise InputError("a diagram needs rows of one to three boxes, so that it fits a phone")
    fig = plt.figure(layout="none")
    ax = fig.add_axes((0, 0, 1, 1))
    side = MARGIN * len(loops)
    boxes, top = {}, 0.05  # each box's middle, top, width and height
    for r, row in enumerate(grid):
        pitch = (WIDTH - side) / len(row)
        width = min(pitch - 0.1, 2.9)
        data = [text.startswith("(") and text.endswith(")") for text in row]
        texts = [text[1:-1] if is_data else text for text, is_data in zip(row, data, strict=True)]
        letters = int((width - 0.06) / LETTER)
        texts = [t if {"$", "\n"} & set(t) else textwrap.fill(t, letters) for t in texts]
        height = 0.13 + LINE * max(text.count("\n") + 1 for text in texts)
        for c, text in enumerate(texts):
            x = pitch * (c + 0.5)
            boxes[r, c] = x, top, width, height
            if text:
                look: dict = DATA if data[c] else STEP
                ax.add_patch(FancyBboxPatch((x - width / 2, top), width, height, **look))
                ax.text(x, top + height / 2, text, ha="center", va="center", size=10)
        top += height + GAP

    def arrow(start: tuple[float, float], end: tuple[float, float]) -> None:
        style = {"arrowstyle": "-|>", "color": "0.2", "shrinkA": 0, "shrinkB": 0}
        ax.annotate("", end, start, arrowprops=style)

    for source, target in _downward(grid):
        (x0, y0, w0, h0), (x1, y1, w1, _) = boxes[source], boxes[target]
        # Each end moves along its box toward the other, so arrows run straight where they can.
        start = min(max(x1, x0 - w0 / 2 + 0.2), x0 + w0 / 2 - 0.2) if w0 > w1 else x0
        end = min(max(x0, x1 - w1 / 2 + 0.2), x1 + w1 / 2 - 0.2) if w1 > w0 else x1
        arrow((start, y0 + h0), (end, y1))
    for number, (first, last, label) in enumerate(loops):
        ends = (boxes[r, len(grid[r]) - 1] for r in (first, last))
        (x0, y0), (x1, y1) = ((x + w / 2, y + h / 2) for x, y, w, h in ends)
        lane = WIDTH - side + MARGIN * number + 0.06
        ax.plot([x0, lane, lane], [y0, y0, y1], color="0.2", linewidth=1)
        arrow((lane, y1), (x1, y1))
        ax.text(lane + 0.03, (y0 + y1) / 2, label, rotation=270, ha="left", va="center", size=9.5)
    ax.set(xlim=(0, WIDTH), ylim=(top - GAP + 0.05, 0))
    ax.set_axis_off()
    fig.set_size_inches(WIDTH, top - GAP + 0.05)
    return fig
