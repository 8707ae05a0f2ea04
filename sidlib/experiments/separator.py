"""The learned separator on singers that it has not heard, over MIR-1K's music and over other."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from sidlib.arrays import Arrays, nest, unnest
from sidlib.corpora import mir1k, starter
from sidlib.experiments.noyum_separation import RATIOS_DB, gnsdr, paper_voice, separation_trials
from sidlib.experiments.protocols import fold_separator
from sidlib.experiments.store import Experiment
from sidlib.io.recordings import Recording
from sidlib.io.weights import Weights, shipped
from sidlib.metrics.intervals import Interval, mean_interval
from sidlib.separation import separate
from sidlib.separation.learned import mask_of
from sidlib.training import separator


def learned_voice(weights: Weights, mixture: np.ndarray) -> np.ndarray:
    """The voice that a separator with these weights finds."""
    return separate(mixture, method=mask_of(weights)).voice


def _unheard(clips: Sequence[Recording], ratios_db: Sequence[float], jobs: int | None) -> Arrays:
    """`separation_trials` in the order of `clips`, each by the fold that lacks its singer."""
    fold_of = np.array([clip.label in mir1k.SINGER_FOLDS[1] for clip in clips], int)
    parts = [
        separation_trials(
            partial(learned_voice, fold_separator(fold)),
            [clip for clip, own in zip(clips, fold_of, strict=True) if own == fold],
            ratios_db=ratios_db,
            jobs=jobs,
        )
        for fold in (0, 1)
    ]
    order = np.argsort(np.argsort(fold_of, kind="stable"))
    per_clip = parts[0].keys() - {"ratios_db"}
    return parts[0] | {
        key: np.concatenate([part[key] for part in parts])[order] for key in per_clip
    }


def _run(jobs: int | None) -> Arrays:
    clips, music = mir1k.clips(), starter.accompaniments()
    held_out = [clip for clip in clips if clip.label not in mir1k.DEVELOPMENT_SINGERS]
    other = [
        replace(clip, mix=replace(music[i % len(music)], start=10.0 * (i // len(music) % 4)))
        for i, clip in enumerate(held_out)
    ]
    return (
        nest("mir1k", _unheard(clips, RATIOS_DB, jobs))
        | nest("other", _unheard(other, [0], jobs))
        | nest("other-paper", separation_trials(paper_voice, other, ratios_db=[0], jobs=jobs))
        | {"other-piece": np.array([music[i % len(music)].label for i in range(len(other))])}
    )


def gain(ours: Arrays, theirs: Arrays) -> Interval:
    """The paired difference in GNSDR at 0 dB between two runs on the same clips."""
    mine, other = (t["nsdr"][:, list(t["ratios_db"]).index(0)] for t in (ours, theirs))
    return mean_interval(mine - other, ours["group"], weights=ours["samples"])


def _canary() -> Arrays:
    """The three sets of weights at work, and the first steps of training."""
    clip = replace(starter.singing()[0], duration=4.0, mix=starter.accompaniments()[0])
    every = (shipped("separator"), fold_separator(0), fold_separator(1))
    trials = [
        separation_trials(partial(learned_voice, weights), [clip], jobs=1) for weights in every
    ]
    voice, music = mir1k.stems(clip)
    material, rng = separator.Material([(voice, music)], [voice], [music]), np.random.default_rng(0)
    remixes = [separator.remix(material, rng) for _ in range(8)]
    levels = np.log([np.linalg.norm(mixture) for mixture, _ in remixes])
    return {"nsdr": np.vstack([one["nsdr"] for one in trials]), "remixes": levels}


SEPARATOR = Experiment(
    "separator",
    ("mir1k",),
    _run,
    _canary,
    lambda trials: {
        f"GNSDR on {part}, dB": gnsdr(unnest(part, trials)).value
        for part in ("mir1k", "other", "other-paper")
    },
    tolerance=0.5,
    parameters={"folds": mir1k.SINGER_FOLDS, "steps": separator.STEPS, "batch": separator.BATCH},
)
