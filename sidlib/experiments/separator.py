"""The learned separator on singers whom it has not heard: in karaoke, and in produced songs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from sidlib.arrays import Arrays, nest, unnest
from sidlib.corpora import for_testing, mir1k, starter
from sidlib.errors import InputError
from sidlib.experiments.experiment import Measurement
from sidlib.experiments.separation import (
    RATIOS_DB,
    Separator,
    gnsdr,
    paper_voice,
    separation_trials,
)
from sidlib.io.recordings import Recording
from sidlib.io.weights import Weights, shipped
from sidlib.metrics.intervals import Interval, mean_interval
from sidlib.metrics.separation import sdr
from sidlib.parallel import parallel_map
from sidlib.separation import separate
from sidlib.separation.learned import mask_of
from sidlib.training import separator as training
from sidlib.training import studio

SYSTEMS = ("mixture", "rpca", "network", *for_testing.SISEC_SYSTEMS)  # the columns of MUSDB's "sdr"


def _voice(weights: Weights, mixture: np.ndarray) -> np.ndarray:
    return separate(mixture, method=mask_of(weights)).voice


def network_for(clips: Sequence[Recording], weights: Weights) -> Separator:
    """The separator with these weights, unless it has learned from a singer of the clips."""
    if heard := {clip.person for clip in clips} & weights.people("learned_from"):
        raise InputError(f"this separator has learned from {min(heard)}, and cannot be scored")
    return partial(_voice, weights)


def _folds() -> list[Weights]:
    return [Weights.load(path) for path in mir1k.SEPARATORS]


def unheard(clips: Sequence[Recording], ratios_db: Sequence[float], jobs: int | None) -> Arrays:
    """The trials of MIR-1K's clips in their order, each by the fold that lacks its singer."""
    fold_of = np.array([clip.label in mir1k.SINGER_FOLDS[1] for clip in clips], int)
    shares = [[clips[i] for i in np.flatnonzero(fold_of == fold).tolist()] for fold in (0, 1)]
    networks = list(map(network_for, shares, _folds()))
    first, second = map(
        partial(separation_trials, ratios_db=ratios_db, jobs=jobs), networks, shares
    )
    order, per_clip = np.argsort(np.argsort(fold_of, kind="stable")), first.keys() - {"ratios_db"}
    return first | {key: np.concatenate([first[key], second[key]])[order] for key in per_clip}


def over_other_music() -> list[Recording]:
    """MIR-1K's voices, less the development singers', over the starter's accompaniments."""
    clips = [clip for clip in mir1k.clips() if clip.label not in mir1k.DEVELOPMENT_SINGERS]
    music = starter.accompaniments()
    return [
        replace(clip, mix=replace(music[i % len(music)], start=10.0 * (i // len(music) % 4)))
        for i, clip in enumerate(clips)
    ]


def _karaoke(jobs: int | None) -> Arrays:
    other = over_other_music()
    return (
        nest("mir1k", unheard(mir1k.clips(), RATIOS_DB, jobs))
        | nest("other", unheard(other, [0], jobs))
        | nest("other-paper", separation_trials(paper_voice, other, ratios_db=[0], jobs=jobs))
        | {"other-piece": np.array([clip.mix.label for clip in other if clip.mix])}
    )


def _excerpt_sdrs(excerpt: for_testing.Excerpt) -> list[float]:
    voice, network = excerpt.voice.load(), network_for([excerpt.voice], shipped("separator"))
    mixture = voice + excerpt.accompaniment.load()
    theirs = (excerpt.outputs[name].load() for name in SYSTEMS[3:])
    return [sdr(one, voice) for one in (mixture, paper_voice(mixture), network(mixture), *theirs)]


def _produced(jobs: int | None) -> Arrays:
    excerpts = for_testing.musdb_excerpts()
    found = list(parallel_map(_excerpt_sdrs, excerpts, jobs=jobs, title="Separating"))
    return {"sdr": np.array(found), "singer": np.array([one.voice.label for one in excerpts])}


def mean_sdr(found: Arrays, system: str, *, against: str = "") -> Interval:
    """One of the `SYSTEMS`' mean SDR in dB on the MUSDB18 excerpts, or its lead over another."""
    sdrs = dict(zip(SYSTEMS, found["sdr"].T, strict=True)) | {"": 0}
    return mean_interval(sdrs[system] - sdrs[against], found["singer"])


def _clip() -> Recording:
    return replace(starter.singing()[0], duration=4.0, mix=starter.accompaniments()[0])


def _karaoke_canary() -> Arrays:
    """The folds' weights at work, and remixes for both stages of training."""
    trials = [separation_trials(network_for([_clip()], one), [_clip()], jobs=1) for one in _folds()]
    voice, music = mir1k.stems(_clip())
    material, rng = training.Material([(voice, music)], [voice], [music]), np.random.default_rng(0)
    stages = (
        partial(training.remix, material),
        partial(studio.remix, studio.Pools.alike([voice], [music])),
    )
    levels = np.log([np.linalg.norm(remix(rng)[0]) for remix in stages for _ in range(8)])
    return {"nsdr": np.vstack([one["nsdr"] for one in trials]), "remixes": levels}


def _produced_canary() -> Arrays:
    voice, music = (replace(one, duration=4.0) for one in (starter.singing()[0], starter.song()))
    excerpt = for_testing.Excerpt(voice, music, dict.fromkeys(SYSTEMS[3:], _clip()))
    return {"sdr": np.array(_excerpt_sdrs(excerpt))}


KARAOKE = Measurement(
    name="separator",
    corpora=("mir1k",),
    run=_karaoke,
    canary=_karaoke_canary,
    metrics=lambda found: {
        f"GNSDR on {part}, dB": gnsdr(unnest(part, found)).value
        for part in ("mir1k", "other", "other-paper")
    },
    parameters=lambda: {"clips": over_other_music(), "folds": mir1k.SINGER_FOLDS, "nets": _folds()},
    tolerance=0.5,
)
MUSDB = Measurement(
    name="separator-musdb",
    corpora=("musdb-excerpts",),
    run=_produced,
    canary=_produced_canary,
    metrics=lambda found: {f"SDR of {one}, dB": mean_sdr(found, one).value for one in SYSTEMS},
    parameters=lambda: {"excerpts": for_testing.musdb_excerpts(), "net": shipped("separator")},
    tolerance=0.1,
)
EXPERIMENTS = [KARAOKE, MUSDB]
