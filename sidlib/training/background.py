"""Training what the supervector recipes know beforehand about voices in general."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from sidlib.arrays import Arrays, nest
from sidlib.io.audio import rms
from sidlib.io.weights import Weights
from sidlib.models import network, supervector
from sidlib.models.calibrator import fit_calibrator
from sidlib.models.gmm import fit_mixture
from sidlib.parallel import parallel_map
from sidlib.recipes.base import LEVEL, join
from sidlib.recipes.judge import BANDS, voiced_seconds
from sidlib.recipes.supervectors import Supervectors

Takes = Sequence[Sequence[Arrays]]  # the features of each voice's songs or sittings


def _windows(recipe: Supervectors, audio: np.ndarray) -> tuple[dict[str, list[np.ndarray]], Arrays]:
    return recipe.windows(audio * np.float32(LEVEL / rms(audio)))


def fit_background(
    recipe: Supervectors,
    clips: Sequence[tuple[str, np.ndarray]],
    *,
    nuisance: int,
    jobs: int | None = None,
) -> Supervectors:
    """Give `recipe` mixtures, centres, `nuisance` directions and a cohort from (voice, audio)."""
    windowed = list(
        parallel_map(partial(_windows, recipe), [audio for _, audio in clips], jobs=jobs)
    )
    arrays: Arrays = {}
    for name, view in recipe.views.items():
        frames = np.concatenate([window for windows, _ in windowed for window in windows[name]])
        sample = frames[:: max(1, len(frames) // 150_000)]
        mixture = fit_mixture(sample, view.components, iterations=15)
        arrays |= nest(
            name, {key: part.astype(np.float32) for key, part in mixture._asdict().items()}
        )
    recipe = replace(recipe, background=Weights(arrays))
    voiced = [i for i, (_, seconds) in enumerate(windowed) if seconds["voiced"].sum() > 0.5]
    features = [recipe.summarise(windowed[i][0]) for i in voiced]
    voices = np.unique([clips[i][0] for i in voiced], return_inverse=True)[1]
    for band in recipe.bands:
        vectors = np.vstack([recipe.stack(one, band) for one in features])
        centre = supervector.class_means(vectors, voices).mean(axis=0)
        directions = supervector.nuisance_directions(vectors, voices, nuisance)
        vectors -= centre
        cohort = supervector.class_means(vectors - vectors @ directions.T @ directions, voices)
        matrices = {"nuisance": directions.T, "cohort": supervector.unit(cohort).T}
        if band not in BANDS:  # it never names anybody, so it needs neither
            matrices = {name: matrix[:, :0] for name, matrix in matrices.items()}
        arrays |= nest(band, network.quantise(matrices) | {"centre": centre})
    return replace(recipe, background=Weights(arrays))


def _stretch(features: Arrays, windows: int, rng: np.random.Generator) -> Arrays:
    start = rng.integers(max(1, len(features["total"]) - windows + 1))
    return {name: array[start : start + windows] for name, array in features.items()}


def impostor_trials(
    recipe: Supervectors, takes: Takes, band: str, *, rounds: int
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Enrol a few voices at random, and try the others as strangers.

    The number of voices, the audio per voice and the length of the tests all vary. Yields each
    test's raw scores, their `quality_measures` and their weights.
    """
    rng = np.random.default_rng(0)
    for _ in range(rounds):
        count = min(rng.choice([1, 2, 3, len(takes) // 2, 14]), len(takes) - 2)
        order, windows = rng.permutation(len(takes)), rng.choice([3, 10, 999, 999])
        enrolled = [_stretch(join(takes[voice]), windows, rng) for voice in order[:count]]
        state = nest(band, recipe.fit_band(enrolled, band))
        for voice in rng.choice(order[count:], 24):
            take = takes[voice][int(rng.integers(len(takes[voice])))]
            test = _stretch(take, rng.choice([1, 1, 2, 999]), rng)
            if voiced_seconds(test):
                yield *recipe.raw_scores(state, test, band), np.full(count, count**-0.5)


def calibrate(recipe: Supervectors, corpora: Sequence[Takes], *, rounds: int = 400) -> Supervectors:
    """Give `recipe` its calibrators, from voices that are not in its cohort."""
    arrays = dict(recipe.background)
    for band in BANDS:
        trials = [
            one for takes in corpora for one in impostor_trials(recipe, takes, band, rounds=rounds)
        ]
        calibrator = fit_calibrator(*map(np.concatenate, zip(*trials, strict=True)))
        arrays |= nest(f"{band}/calibrator", calibrator._asdict())
    return replace(recipe, background=Weights(arrays))
