"""The speech that joins the background of the packet recipes when few voices are enrolled."""

from functools import partial
from pathlib import Path

import numpy as np

from sidlib.corpora import librispeech
from sidlib.io.weights import Weights
from sidlib.parallel import parallel_map
from sidlib.recipes.tadj import Mfdwc
from sidlib.spectral import FLOOR

SECONDS = 8  # of each reader


def train(out: Path, *, jobs: int | None = None) -> None:
    """Store the leaf energies, in whole dB, of the background readers of `librispeech-29`."""
    recipe = Mfdwc()
    read = partial(librispeech.opening, seconds=SECONDS, sr=recipe.sr)
    chapters = librispeech.librispeech_29().background
    speech = parallel_map(read, chapters, jobs=jobs)
    leaves = np.concatenate([recipe.extract(audio)["leaves"] for audio in speech])
    weights = Weights({"decibels": np.round(10 * np.log10(leaves + FLOOR)).astype(np.int8)})
    weights.recording(learned_from=[chapter[0].person for chapter in chapters]).save(out)
