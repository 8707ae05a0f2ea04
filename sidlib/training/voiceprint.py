"""Fitting what a `Voiceprint` needs around its network: mixtures, projections and calibrators."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple, TypeVar

import numpy as np
from sklearn.utils.extmath import randomized_svd

from sidlib.arrays import Arrays, nest
from sidlib.io.recordings import Recording
from sidlib.io.weights import Weights
from sidlib.models import network
from sidlib.models.calibrator import fit_calibrator
from sidlib.models.gmm import fit_mixture
from sidlib.models.supervector import class_means, supervectors
from sidlib.parallel import parallel_map
from sidlib.recipes.base import Example, join
from sidlib.recipes.judge import BANDS
from sidlib.recipes.scoring import SPREADING, TRUST, calibrator_for
from sidlib.recipes.voiceprint import Voice, Voiceprint

Fitted = TypeVar("Fitted", bound=Voiceprint)

MIXTURE_FRAMES = 250_000
# Directions removed from a supervector: those in which one voice varies most, and those which tell
# only broad groups apart, such as the sexes and the corpora.
WITHIN, BETWEEN = 40, 16
SHRINKAGE = 1.0  # of the embeddings' scatter within a voice, toward a sphere
# Strangers' spread is widened by up to this much as more voices are enrolled; with few, the
# threshold has shares to spare. With each calibration corpus left out in turn, too many of its
# strangers were named, and a tenth more spread about halved their share.
WIDENING = 1.13


def whitening(vectors: np.ndarray, classes: np.ndarray, *, shrinkage: float) -> np.ndarray:
    """The matrix that evens out the scatter within classes (Hatch et al. 2006), at unit scale."""
    within = vectors - class_means(vectors, classes)[classes]
    variances, axes = np.linalg.eigh(within.T @ within / len(within))
    matrix = axes / np.sqrt(variances + shrinkage * variances.mean())
    return (matrix / np.sqrt((vectors @ matrix).var(axis=0).sum())).astype(np.float32)


def _with(recipe: Fitted, arrays: Arrays) -> Fitted:
    return replace(recipe, background=Weights({**recipe.background, **arrays}))


def fit_supervectors(recipe: Fitted, clips: Sequence[tuple[int, Voice]]) -> Fitted:
    """Give `recipe` each band's mixture, centre and nuisance directions, from (class, window)."""
    classes = np.array([number for number, _ in clips])
    for band in BANDS:
        windows = [np.vstack(recipe.cepstra(voice, band)) for _, voice in clips]
        step = max(1, sum(map(len, windows)) // MIXTURE_FRAMES)
        frames = np.vstack([window[::step] for window in windows])
        mixture = fit_mixture(frames, recipe.views[band].components, iterations=15)._asdict()
        recipe = _with(recipe, nest(band, {k: v.astype(np.float32) for k, v in mixture.items()}))
        vectors = supervectors(recipe.statistics(windows, band))
        means = class_means(vectors, classes)
        within = randomized_svd(vectors - means[classes], WITHIN, n_iter=3, random_state=0)[2]
        means -= means.mean(axis=0)
        between = randomized_svd(means - means @ within.T @ within, BETWEEN, random_state=0)[2]
        nuisance = np.vstack([within, between]).T
        arrays = network.quantise({"nuisance": nuisance, "centre": vectors.mean(axis=0)})
        recipe = _with(recipe, nest(band, arrays))
    return recipe


def fit_embeddings(recipe: Fitted, layers: Arrays, clips: Sequence[tuple[int, Voice]]) -> Fitted:
    """Give `recipe` its network, and each band's origin and whitening."""
    recipe = _with(recipe, nest("network", network.quantise(layers)))
    classes = np.array([number for number, _ in clips])
    powers = [voice.band_power() for _, voice in clips]
    for band in BANDS:
        vectors = np.array([recipe.embeddings(power, band).mean(axis=0) for power in powers])
        origin, matrix = vectors.mean(axis=0), whitening(vectors, classes, shrinkage=SHRINKAGE)
        arrays = network.quantise({"origin": origin, "whitening": matrix})
        recipe = _with(recipe, nest(band, arrays))
    return recipe


class Domain(NamedTuple):
    """People who might be enrolled together, and the speed at which they are played."""

    people: Mapping[str, Sequence[Recording]]
    speed: float = 1


class Person(NamedTuple):
    """The features of somebody's short stretches of audio: those to enrol on, and those to test."""

    enrol: Sequence[Arrays]
    tests: Sequence[Sequence[Arrays]]  # for each condition or song


def impostor_trials(
    recipe: Voiceprint, people: Sequence[Person], band: str, *, rounds: int
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Enrol a few of the people at random, and try the others as strangers.

    The number of voices, the audio per voice and the length of the tests all vary. Yields each
    test's raw scores, their quality measures and their weights.
    """
    rng = np.random.default_rng(0)

    def some(rows: Sequence[Arrays], counts: Sequence[int]) -> Arrays:
        return join([rows[i] for i in rng.permutation(len(rows))[: rng.choice(counts)]])

    for _ in range(rounds):
        count = min(rng.choice([1, 1, 2, 3, 4, 6, 8, 16, 28]), len(people) - 2)
        order, most = rng.permutation(len(people)), rng.choice([1, 3, 99, 99])
        enrolled = [some(people[number].enrol, [most]) for number in order[:count]]
        state = recipe.fit([Example(own, number, "") for number, own in enumerate(enrolled)])
        for tests in (people[number].tests for number in rng.choice(order[count:], 20)):
            test = some(tests[int(rng.integers(len(tests)))], [1, 1, 2, 99])
            if recipe.can_judge(test) and test[f"{band}/seconds"].all():
                found = recipe.trial(state, test, band)
                raw, quality = found.fused(recipe.weight), found.quality
                used = state["wide"] | (band == "phone")
                yield raw[used], quality[used], np.full(used.sum(), count**-0.5)


def calibrate(
    recipe: Fitted,
    corpora: Sequence[Sequence[Person]],
    *,
    rounds: int = 190,
) -> Fitted:
    """Give `recipe` its calibrators, from people whom nothing else in it has learned from."""
    trials: dict[str, list[tuple[np.ndarray, ...]]] = {}
    for band, people in product(BANDS, corpora):
        for trial in impostor_trials(recipe, people, band, rounds=rounds):
            trials.setdefault(calibrator_for(band, len(trial[0])), []).append(trial)
    for name, own in trials.items():
        fitted = fit_calibrator(*map(np.concatenate, zip(*own, strict=True)), spreading=SPREADING)
        fitted.spread[TRUST] += np.log(WIDENING)
        recipe = _with(recipe, nest(f"{name}/calibrator", fitted._asdict()))
    return recipe


def calibrate_on(
    recipe: Fitted,
    person: Callable[[float, Sequence[Recording]], Person],
    domains: Sequence[Domain],
    jobs: int | None,
) -> Fitted:
    """`calibrate` on each `person` of these domains, and record who they were."""
    found = (
        parallel_map(partial(person, speed), [*people.values()], jobs=jobs)
        for people, speed in domains
    )
    corpora = [[one for one in people if one.enrol and one.tests] for people in found]
    recipe = calibrate(recipe, corpora)
    names = {name for domain in domains for name in domain.people}
    return replace(recipe, background=recipe.background.recording(calibrated_on=names))
