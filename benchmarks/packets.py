"""The wavelet-packet energy tree, against PyWavelets on the whole batch of frames."""

from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Case, audio
from sidlib import spectral
from sidlib.features.packets import energy_tree


def with_pywavelets(frames: np.ndarray) -> np.ndarray:
    """The energies of the 32 leaves, from which the rest of the tree follows by addition."""
    import pywt

    tree = pywt.WaveletPacket(np.pad(frames, ((0, 0), (0, 24))), "db8", "periodization", maxlevel=5)
    leaves = tree.get_level(5, order="freq")
    return np.stack([np.einsum("tk,tk->t", node.data, node.data) for node in leaves], axis=1)


def cases(seconds: float) -> Iterator[Case]:
    """Frames of 25 ms every 10 ms at 8 kHz, db8, five levels."""
    window = np.hamming(200).astype(np.float32)
    frames = spectral.frames(audio(seconds, 8000, "speech"), 200, 80) * window
    yield Case(
        "Packet energies",
        lambda: energy_tree(frames),
        {"PyWavelets": lambda: with_pywavelets(frames)},
        target=5,
        quality=lambda tree: 10 * np.log10(tree[:, -32:] + 1e-10).mean(dtype=np.float64),
        quality_name="mean leaf energy (dB)",
        note="Both in float32. PyWavelets gets all frames at once, and gives only the leaves.",
    )
