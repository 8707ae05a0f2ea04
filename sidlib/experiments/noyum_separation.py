"""The first paper's signal processing: how well RPCA separates, and which k denoises best."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from sidlib.arrays import Arrays, nest
from sidlib.corpora import mir1k, starter
from sidlib.experiments.store import Experiment
from sidlib.features.dwt import FACTORS, denoising_gains
from sidlib.io.audio import accompany, rms
from sidlib.io.recordings import Recording
from sidlib.metrics.intervals import Interval, mean_interval
from sidlib.metrics.separation import nsdr
from sidlib.parallel import parallel_map
from sidlib.separation import separate
from sidlib.separation.rpca import MASK_TOLERANCE, rpca_mask

RATIOS_DB = (-5.0, 0.0, 5.0)  # of the voice's energy to the accompaniment's
TOLERANCES = (0.3, 0.2, 0.1, MASK_TOLERANCE, 0.01, 0.001)
NOISE_SNRS_DB = (0.0, 10.0, 20.0)
MODES = ("soft", "hard")

Separator = Callable[[np.ndarray], np.ndarray]


def _about(clips: Sequence[Recording]) -> Arrays:
    return {
        "group": np.array([clip.group for clip in clips]),
        "development": np.array([clip.label in mir1k.DEVELOPMENT_SINGERS for clip in clips]),
    }


def _clip_nsdr(
    separator: Separator, ratios_db: Sequence[float], clip: Recording
) -> tuple[list[float], int]:
    voice, music = mir1k.stems(clip)
    mixtures = (voice + accompany(voice, music, ratio_db=ratio) for ratio in ratios_db)
    return [nsdr(separator(mixture), voice, mixture) for mixture in mixtures], len(voice)


def separation_trials(
    separator: Separator,
    clips: Sequence[Recording],
    *,
    ratios_db: Sequence[float] = RATIOS_DB,
    jobs: int | None = None,
) -> Arrays:
    """Mix each clip's voice with its `mix` at each ratio, separate, and score the voice.

    `separator` takes a mono mixture at 16 kHz and returns the voice.

    Returns
    -------
    dict
        "nsdr", (clips, ratios) in dB; "ratios_db"; and per clip "samples", "group" and
        "development", which is true for the singers on whom settings are chosen.
    """
    work = partial(_clip_nsdr, separator, ratios_db)
    gains, samples = zip(*parallel_map(work, clips, jobs=jobs, title="Separating"), strict=True)
    arrays = {"nsdr": np.array(gains, np.float32), "samples": np.array(samples)}
    return arrays | {"ratios_db": np.array(ratios_db)} | _about(clips)


def gnsdr(trials: Arrays, *, ratio_db: float = 0.0, held_out: bool = False) -> Interval:
    """The length-weighted mean NSDR in dB, with or without the development singers."""
    kept = ~trials["development"] if held_out else slice(None)
    gains = trials["nsdr"][kept, list(trials["ratios_db"]).index(ratio_db)]
    return mean_interval(gains, trials["group"][kept], weights=trials["samples"][kept])


def paper_voice(mixture: np.ndarray, *, tol: float = MASK_TOLERANCE) -> np.ndarray:
    """The paper's separator, stopped at a tolerance of our choosing."""
    return separate(mixture, method=partial(rpca_mask, tol=tol)).voice


def _run_separation(jobs: int | None) -> Arrays:
    clips = mir1k.clips()
    arrays = separation_trials(paper_voice, clips, jobs=jobs)
    some = [clip for clip in clips if clip.label in mir1k.DEVELOPMENT_SINGERS][::5]
    for tol in TOLERANCES:
        trials = separation_trials(partial(paper_voice, tol=tol), some, ratios_db=[0], jobs=jobs)
        arrays |= nest(f"tol={tol}", trials)
    return arrays


def _separation_canary() -> Arrays:
    pairs = zip(starter.singing(), starter.accompaniments(), strict=False)
    clips = [replace(voice, duration=5.0, mix=music) for voice, music in pairs]
    return {"nsdr": separation_trials(paper_voice, clips, jobs=1)["nsdr"]}


def _clip_gains(numbered: tuple[int, Recording]) -> np.ndarray:
    """SNR gains in dB for one clean voice in white noise: (modes, noise levels, factors)."""
    seed, clip = numbered
    clean = replace(clip, mix=None).load()
    noise = rms(clean) * np.random.default_rng(seed).standard_normal(len(clean), np.float32)
    noisy = [clean + noise * 10 ** (-snr / 20) for snr in NOISE_SNRS_DB]
    return np.array([[denoising_gains(clean, one, mode=mode) for one in noisy] for mode in MODES])


def _run_denoising(jobs: int | None) -> Arrays:
    clips = mir1k.clips()[::5]
    gains = list(parallel_map(_clip_gains, list(enumerate(clips)), jobs=jobs, title="Denoising"))
    return {"gains": np.array(gains, np.float32)} | _about(clips)


def chosen_factor(trials: Arrays, mode: str) -> tuple[float, np.ndarray]:
    """The best k on the development singers, over all noise levels, and the others' gains.

    The gains are in dB, per held-out clip, at that k and at k = 1: shape (2, clips).
    """
    gains = trials["gains"][:, MODES.index(mode)].mean(axis=1)
    best = int(gains[trials["development"]].mean(axis=0).argmax())
    return FACTORS[best], gains[~trials["development"]][:, [best, FACTORS.index(1)]].T


SEPARATION = Experiment(
    "noyum-separation",
    ("mir1k",),
    _run_separation,
    _separation_canary,
    lambda trials: {f"GNSDR at {r:+g} dB": gnsdr(trials, ratio_db=r).value for r in RATIOS_DB},
    tolerance=0.3,
    parameters={"ratios_db": RATIOS_DB, "tol": MASK_TOLERANCE},
)
DENOISING = Experiment(
    "noyum-denoising",
    ("mir1k",),
    _run_denoising,
    lambda: {"gains": _clip_gains((0, replace(starter.singing()[0], duration=3.0)))},
    lambda trials: {f"{m} gain, dB": float(chosen_factor(trials, m)[1][0].mean()) for m in MODES},
    tolerance=0.3,
    parameters={"clips": "every fifth", "snrs_db": NOISE_SNRS_DB, "factors": FACTORS},
)
