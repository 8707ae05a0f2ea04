"""Who sings or speaks when: find the voice, divide it into turns, and identify each turn."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from tempfile import TemporaryFile
from typing import NamedTuple

import numpy as np

from sidlib.errors import InputError
from sidlib.io.audio import rebuffer
from sidlib.parallel import thread_map
from sidlib.progress import progress
from sidlib.recipes.answers import Identification
from sidlib.recipes.base import MIN_SECONDS
from sidlib.recipes.decision import TOO_LITTLE_VOICE
from sidlib.recipes.extraction import Audio, name_of, stream
from sidlib.recipes.vocals import bridge, vocal_segments

RATE = 16000
BLOCK_SECONDS = 120  # in which the voice is looked for at a time


class Settings(NamedTuple):
    """How a recording is divided. Lengths are in seconds.

    Attributes
    ----------
    step, window
        The voice is scored about every `step`, on the `window` around it.
    pause
        A shorter gap in the voice belongs to the turns beside it.
    bar
        The share of the naming threshold above which a window's score speaks for a voice.
    change
        What a change of voice costs, in calibrated score.
    heard
        The most of a turn's audio on which it is identified.
    """

    step: float = 1.0
    window: float = 2.0
    pause: float = 3.0
    bar: float = 0.5
    change: float = 1.5
    heard: float = 30.0


SETTINGS = Settings()


class Turn(NamedTuple):
    """A stretch in seconds, its voice or None for a stranger, and the calibrated score."""

    start: float
    end: float
    label: str | None
    score: float


@dataclass(frozen=True)
class Timeline:
    """Who sings or speaks when. Iterating over it gives its turns.

    Attributes
    ----------
    turns
        In order. Silence and music lie between them.
    seconds, voices, threshold
        The recording's length, the enrolled voices, and what a turn must score to be named.
    voiced : shape (stretches, 2)
        The start and end of each stretch that counted as voice.
    steps : shape (steps, 2)
        The same for the steps of about a second into which the voice was cut.
    scores : shape (steps, voices)
        Calibrated scores of the audio around each step; NaN where that held too little voice.
    """

    turns: list[Turn]
    seconds: float
    voices: list[str]
    threshold: float
    voiced: np.ndarray = field(repr=False)
    steps: np.ndarray = field(repr=False)
    scores: np.ndarray = field(repr=False)

    def __iter__(self) -> Iterator[Turn]:
        return iter(self.turns)


def cut(voiced: np.ndarray, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
    """Steps that cover the voice and its short pauses, and the window around each.

    The middle of each short pause is the edge of a step, since voices tend to change there.
    """
    steps, windows = [], []
    for start, end in bridge(voiced, gap=settings.pause):
        own = voiced[(voiced[:, 0] >= start) & (voiced[:, 1] <= end)]
        edges = [start, *(own[:-1, 1] + own[1:, 0]) / 2, end]
        for left, right in pairwise(edges):
            times = np.linspace(left, right, 1 + max(1, round((right - left) / settings.step)))
            steps.append(np.column_stack([times[:-1], times[1:]]))
            around = steps[-1].mean(axis=1)[:, None] + settings.window * np.array([-0.5, 0.5])
            windows.append(around.clip(start, end))
    nothing = np.zeros((0, 2))
    return np.vstack([nothing, *steps]), np.vstack([nothing, *windows])


def best_path(gains: np.ndarray, cost: float) -> np.ndarray:
    """The state at each step that earns most of `gains`, (steps, states), by Viterbi's method.

    Each change of state has that `cost`.
    """
    total, states = np.zeros(gains.shape[1]), np.arange(gains.shape[1])
    origins, path = np.zeros(gains.shape, int), np.zeros(len(gains), int)
    for step, gain in enumerate(gains):
        origins[step] = np.where(total >= total.max() - cost, states, total.argmax())
        total = np.maximum(total, total.max() - cost) + gain
    state = total.argmax()
    for step in reversed(range(len(gains))):
        path[step], state = state, origins[step, state]
    return path


def _joined(steps: np.ndarray, answers: Sequence[Identification]) -> Iterator[Turn]:
    """Join steps that touch and have the same name. A turn keeps its steps' median score."""
    stretch = np.cumsum(steps[:, 0] != np.roll(steps[:, 1], 1))

    def kind(step: int) -> tuple[str | None, bool, int]:
        return answers[step].label, answers[step].reason != TOO_LITTLE_VOICE, stretch[step]

    for (label, heard, _), run in groupby(range(len(steps)), kind):
        if not heard:
            continue
        own = list(run)
        start, end = np.round([steps[own[0], 0], steps[own[-1], 1]], 3).tolist()
        yield Turn(start, end, label, float(np.median([answers[step].score for step in own])))


def follow(
    audio: Audio,
    *,
    sr: int,
    voices: list[str],
    threshold: float,
    score: Callable[[np.ndarray], np.ndarray],
    identify: Callable[[np.ndarray], Identification],
    settings: Settings = SETTINGS,
) -> Timeline:
    """The timeline of a recording, whose samples wait in a temporary file meanwhile.

    Each voice's `score` on short windows at `RATE` Hz only places the changes. Who a turn is
    comes from `identify` on the whole turn, as it would for a file.
    """
    with TemporaryFile() as spool:

        def spooled() -> Iterator[np.ndarray]:
            for block in rebuffer(stream(audio, sr=sr, to=RATE), BLOCK_SECONDS * RATE):
                spool.write(block.astype(np.float32, copy=False).tobytes())
                yield block

        def read(span: np.ndarray) -> np.ndarray:
            """At least `MIN_SECONDS`, the least that a recipe takes."""
            first, last = np.rint(span * RATE).astype(int).tolist()
            spool.seek(4 * first)
            samples = np.frombuffer(spool.read(4 * (last - first)), np.float32)
            return np.pad(samples, (0, max(0, int(MIN_SECONDS * RATE) - len(samples))))

        found = enumerate(thread_map(vocal_segments, spooled()))
        spans = [np.reshape(own, (-1, 2)) + number * BLOCK_SECONDS for number, own in found]
        if (seconds := spool.tell() / 4 / RATE) < MIN_SECONDS:
            needed = f"at least {MIN_SECONDS} s of audio are needed"
            raise InputError(f"{name_of(audio)}: too short; {needed}")
        voiced = bridge(np.vstack(spans))
        steps, windows = cut(voiced, settings)
        scored = progress(thread_map(score, map(read, windows)), total=len(steps), title="Scoring")
        scores = np.reshape(list(scored), (len(steps), len(voices)))

        gains = np.nan_to_num(scores - settings.bar * threshold)  # and a stranger gains nothing
        path = best_path(np.pad(gains, ((0, 0), (1, 0))), settings.change)
        runs = np.split(steps, np.flatnonzero(np.diff(path)) + 1) if len(steps) else []

        def middle(run: np.ndarray) -> np.ndarray:
            spare = max(0, len(run) - round(settings.heard / settings.step)) // 2
            return np.concatenate(list(map(read, run[spare : len(run) - spare])))

        decided = zip(thread_map(identify, map(middle, runs)), runs, strict=True)
        answers = [answer for answer, run in decided for _ in run]
    turns = list(_joined(steps, answers))
    return Timeline(turns, seconds, voices, threshold, voiced, steps, scores)
