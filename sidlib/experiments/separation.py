"""Scoring a separator on clips whose voice and accompaniment are known apart."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from sidlib.arrays import Arrays
from sidlib.corpora import mir1k
from sidlib.io.audio import accompany
from sidlib.io.recordings import Recording
from sidlib.metrics.intervals import Interval, mean_interval
from sidlib.metrics.separation import nsdr
from sidlib.parallel import parallel_map
from sidlib.separation import separate
from sidlib.separation.rpca import MASK_TOLERANCE, rpca_mask

RATIOS_DB = (-5.0, 0.0, 5.0)  # of the voice's energy to the accompaniment's

Separator = Callable[[np.ndarray], np.ndarray]  # from a mono mixture at 16 kHz to its voice


def paper_voice(mixture: np.ndarray, *, tol: float = MASK_TOLERANCE) -> np.ndarray:
    """The first paper's separator, stopped at a tolerance of our choosing."""
    return separate(mixture, method=partial(rpca_mask, tol=tol)).voice


def about(clips: Sequence[Recording]) -> Arrays:
    """Each clip's "singer", and whether settings were chosen on that singer ("development")."""
    singers = np.array([clip.label for clip in clips])
    return {"singer": singers, "development": np.isin(singers, mir1k.DEVELOPMENT_SINGERS)}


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

    Returns
    -------
    dict
        "nsdr", (clips, ratios) in dB; "ratios_db"; each clip's "samples"; and what `about` gives.
    """
    work = partial(_clip_nsdr, separator, ratios_db)
    gains, samples = zip(*parallel_map(work, clips, jobs=jobs, title="Separating"), strict=True)
    arrays = {"nsdr": np.array(gains, np.float32), "samples": np.array(samples)}
    return arrays | {"ratios_db": np.array(ratios_db)} | about(clips)


def gains(trials: Arrays, ratio_db: float = 0.0) -> np.ndarray:
    """Each clip's NSDR in dB, at one ratio."""
    return trials["nsdr"][:, list(trials["ratios_db"]).index(ratio_db)]


def gnsdr(
    trials: Arrays, *, ratio_db: float = 0.0, held_out: bool = False, against: Arrays | None = None
) -> Interval:
    """The length-weighted mean NSDR in dB, or its lead `against` a run on the same clips.

    Singers are resampled, and `held_out` leaves out the development singers.
    """
    kept = ~trials["development"] if held_out else slice(None)
    values = gains(trials, ratio_db) - (gains(against, ratio_db) if against else 0)
    return mean_interval(values[kept], trials["singer"][kept], weights=trials["samples"][kept])
