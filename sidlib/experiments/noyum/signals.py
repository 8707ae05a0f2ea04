"""The paper's signal processing: RPCA's gain, the best k for denoising, and some features."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from sidlib.arrays import Arrays, nest
from sidlib.corpora import emotify, mir1k, starter
from sidlib.experiments.experiment import Measurement
from sidlib.experiments.separation import RATIOS_DB, about, gnsdr, paper_voice, separation_trials
from sidlib.features.dwt import FACTORS, denoising_gains
from sidlib.io.audio import rms
from sidlib.io.recordings import Recording
from sidlib.parallel import parallel_map
from sidlib.recipes.base import features_of
from sidlib.recipes.noyum import DwtSvm, MfccSvm
from sidlib.separation.rpca import MASK_TOLERANCE

TOLERANCES = (0.3, 0.2, 0.1, MASK_TOLERANCE, 0.01, 0.001)
NOISE_SNRS_DB = (0.0, 10.0, 20.0)
MODES = ("soft", "hard")
FRONT_ENDS = {"mfcc": MfccSvm(), "signed": DwtSvm(signed=True)}


def _separation(jobs: int | None) -> Arrays:
    clips = mir1k.clips()
    arrays = separation_trials(paper_voice, clips, jobs=jobs)
    some = [clip for clip in clips if clip.label in mir1k.DEVELOPMENT_SINGERS][::5]
    for tol in TOLERANCES:
        trials = separation_trials(partial(paper_voice, tol=tol), some, ratios_db=[0], jobs=jobs)
        arrays |= nest(f"tol={tol}", trials)
    return arrays


def _gains(numbered: tuple[int, Callable[[], np.ndarray]]) -> np.ndarray:
    clean, rng = numbered[1](), np.random.default_rng(numbered[0])
    noise = rms(clean) * rng.standard_normal(len(clean), np.float32)
    noisy = [clean + noise * 10 ** (-snr / 20) for snr in NOISE_SNRS_DB]
    return np.array([[denoising_gains(clean, one, mode=mode) for one in noisy] for mode in MODES])


def denoising(voices: Sequence[Callable[[], np.ndarray]], jobs: int | None) -> Arrays:
    """The "gains" in SNR of voices in white noise, in dB: (voices, modes, noise levels, k)."""
    found = parallel_map(_gains, list(enumerate(voices)), jobs=jobs, title="Denoising")
    return {"gains": np.array(list(found), np.float32)}


def _solo(clips: Sequence[Recording], jobs: int | None) -> Arrays:
    return denoising([replace(clip, mix=None).load for clip in clips], jobs) | about(clips)


def chosen_factor(trials: Arrays, mode: str) -> tuple[float, np.ndarray]:
    """The best k on the development singers, over all noise levels, and the others' gains.

    The gains are in dB, at that k and at k = 1: shape (2, held-out clips, noise levels).
    """
    gains = trials["gains"][:, MODES.index(mode)]
    best = int(gains[trials["development"]].mean(axis=(0, 1)).argmax())
    return FACTORS[best], np.moveaxis(gains[~trials["development"]][..., [best, -1]], 2, 0)


def _row(clip: Recording) -> list[np.ndarray]:
    return [features_of(recipe, clip)["rows"][0] for recipe in FRONT_ENDS.values()]


def _rows(clips: Sequence[Recording], jobs: int | None) -> Arrays:
    """Each front end's row for each clip, for the chapters to work on."""
    rows = zip(*parallel_map(_row, clips, jobs=jobs, title="Analysing"), strict=True)
    known = np.array([(clip.label, clip.group, clip.split) for clip in clips]).T
    found = {name: np.array(own, np.float32) for name, own in zip(FRONT_ENDS, rows, strict=True)}
    return found | dict(zip(("singer", "song", "split"), known, strict=True))


def _songs() -> list[Recording]:
    pairs = zip(starter.singing(), starter.accompaniments(), strict=False)
    return [replace(voice, duration=4.0, mix=music) for voice, music in pairs]


SEPARATION = Measurement(
    name="noyum-separation",
    corpora=("mir1k",),
    run=_separation,
    canary=lambda: {"nsdr": separation_trials(paper_voice, _songs(), jobs=1)["nsdr"]},
    metrics=lambda found: {
        f"GNSDR at {r:+g} dB": gnsdr(found, ratio_db=r).value for r in RATIOS_DB
    },
    parameters=lambda: {"clips": mir1k.clips(), "ratios": RATIOS_DB, "tolerances": TOLERANCES},
    tolerance=0.3,
)
DENOISING = Measurement(
    name="noyum-denoising",
    corpora=("mir1k",),
    run=lambda jobs: _solo(mir1k.clips()[::5], jobs),
    canary=lambda: {"gains": _solo(_songs()[:1], 1)["gains"]},
    metrics=lambda found: {f"{m}, dB": float(chosen_factor(found, m)[1][0].mean()) for m in MODES},
    parameters=lambda: {"clips": mir1k.clips()[::5], "snrs": NOISE_SNRS_DB, "factors": FACTORS},
    tolerance=0.3,
)
FEATURES = Measurement(
    name="noyum-features",
    corpora=("emotify", "mir1k"),
    run=lambda jobs: (
        nest("emotify-4", _rows(emotify.emotify_4(), jobs))
        | nest("mir1k-18", _rows(mir1k.mir1k_18(), jobs))
    ),
    canary=lambda: {name: _rows(_songs(), 1)[name] for name in FRONT_ENDS},
    metrics=lambda found: {
        f"{name}, mean size": float(np.abs(rows).mean())
        for name, rows in found.items()
        if rows.ndim > 1
    },
    parameters=lambda: {"clips": emotify.emotify_4() + mir1k.mir1k_18(), **FRONT_ENDS},
    tolerance=0.3,
)
