"""Wavelet-packet nodes drawn over the frequency axis."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from numpy.typing import ArrayLike

from sidlib.features.packets import node_bands, node_position


def draw_tree(ax: Axes, nodes: ArrayLike, *, title: str = "", colour: str = "C0") -> None:
    """Fill the chosen nodes of a five-level tree at 8 kHz, one row per level."""
    everything = np.arange(63)
    level, _ = node_position(everything)
    fill = np.where(np.isin(everything, nodes), colour, "#eeeeee")
    boxes = [
        [(low, j - 0.42), (high, j - 0.42), (high, j + 0.42), (low, j + 0.42)]
        for (low, high), j in zip(node_bands(everything), level, strict=True)
    ]
    ax.add_collection(PolyCollection(boxes, facecolors=fill.tolist(), edgecolors="white"))
    ax.set(xlim=(0, 4000), ylim=(5.5, -0.5), yticks=range(6), xticks=range(0, 4001, 1000))
    ax.set(title=title, xlabel="Frequency (Hz)", ylabel="Level")
    ax.label_outer()
