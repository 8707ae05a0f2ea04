"""A model of many voices: its size, the memory that trains it, and the time to use it.

Analysing two minutes of each of a thousand voices takes too long for a benchmark. So training gets
one real voice's features, with random vectors, in place of each analysis. The rest is real: the
other steps of `sidlib train`, and the voices that are then enrolled and identified.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import soundfile

import sidlib
from benchmarks import commands
from benchmarks.harness import audio, measure
from sidlib.arrays import Arrays
from sidlib.recipes.base import analyse
from sidlib.recipes.speaker import Speaker

SIZES = (10, 1000)  # voices
VOICE_SECONDS, TAKE_SECONDS, TEST_SECONDS = 120, 10, 3
TARGETS = {"kilobytes": 100, "megabytes": 2000, "seconds": 1}  # the most, for the largest model
TRAIN = """
import numpy, sys
sys.path.insert(0, sys.argv.pop(1))
from benchmarks.scale import stand_in
from sidlib.cli import main
with stand_in(dict(numpy.load(sys.argv.pop(1)))):
    assert not main()
"""


@contextmanager
def stand_in(real: Arrays) -> Iterator[None]:
    """Make `speaker` describe any audio by these seconds, and by random vectors of this size."""
    rng = np.random.default_rng(0)

    def random_like(rows: np.ndarray) -> np.ndarray:
        return rng.normal(0, rows.astype(float).std(), rows.shape).astype(rows.dtype)

    def extract(recipe: Speaker, audio: np.ndarray) -> Arrays:
        return {name: rows if rows.ndim == 1 else random_like(rows) for name, rows in real.items()}

    with patch.object(Speaker, "extract", extract), patch.object(Speaker, "cached", False):
        yield


def train(real: Arrays, voices: int, folder: Path) -> tuple[Path, float]:
    """Train on one tiny file for each voice; return the model and the peak memory in MB."""
    speech = audio(TAKE_SECONDS, kind="speech")[16000:24000]
    for number in range(voices):
        (own := folder / "voices" / str(number)).mkdir(parents=True)
        soundfile.write(own / "take.wav", np.roll(speech, number), 16000)
    np.savez(folder / "real.npz", **real)
    script = TRAIN, Path(__file__).parents[1], folder / "real.npz"
    options = f"--out={folder / 'model'}", "--recipe=speaker", "--jobs=1"
    return folder / "model", commands.run(*script, "train", folder / "voices", *options)


def times(path: Path) -> dict[str, float]:
    """Warm seconds to identify and to enrol, with the model in memory and as whole commands."""
    model, file = sidlib.load_model(path), partial(commands.recording, kind="speech")
    speech = partial(audio, kind="speech")

    def enroll(samples: np.ndarray) -> None:
        replace(model).enroll("new", samples)

    calls = {
        f"`Model.identify`, {TEST_SECONDS} s": partial(model.identify, speech(TEST_SECONDS)),
        f"`sidlib identify`, {TEST_SECONDS} s": commands.command(
            "identify", path, file(TEST_SECONDS)
        ),
    }
    for seconds in (TAKE_SECONDS, VOICE_SECONDS):
        calls[f"`Model.enroll`, {seconds} s"] = partial(enroll, speech(seconds))
        calls[f"`sidlib enroll`, {seconds} s"] = partial(commands.enroll, path, file(seconds))
    return {name: measure(call, None)["warm"] for name, call in calls.items()}


def figures() -> dict[str, Any]:
    """Each size of model, and the seconds of analysis that the stand-in spares for each hour."""
    voice = partial(analyse, Speaker(), [audio(VOICE_SECONDS, kind="speech")])
    real, models = voice(), []
    for voices in SIZES:
        path, peak = train(real, voices, commands.HOME / f"scale-{voices}")
        size = {"kilobytes": path.stat().st_size / 1000 / voices, "megabytes": peak}
        models.append({"voices": voices, **size, "seconds": times(path)})
        print(models[-1], flush=True)
    return {
        "voice_seconds": VOICE_SECONDS,
        "analysis_per_hour": measure(voice, None)["warm"] * 3600 / VOICE_SECONDS,
        "targets": TARGETS,
        "models": models,
    }
