"""How the shipped `speaker` is made: its network, its supervectors and its calibrator."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from sidlib.arrays import Arrays
from sidlib.corpora import arabic_digits, catalogue, emotify, folds, for_training, librispeech
from sidlib.features.disturb import coloured_noise, in_room
from sidlib.features.trimming import trim
from sidlib.io.audio import accompany, resample
from sidlib.io.recordings import Recording
from sidlib.io.weights import Weights
from sidlib.parallel import parallel_map
from sidlib.recipes.base import analyse
from sidlib.recipes.speaker import Speaker
from sidlib.recipes.voiceprint import Voice
from sidlib.training import augment, speech
from sidlib.training.voiceprint import (
    Domain,
    Person,
    calibrate_on,
    fit_embeddings,
    fit_supervectors,
)

WINDOW = 4 * 16000
PLACES = ("as it is", "moved", "moved", "moved", "noise", "noise", "room", "music")


def sounds() -> list[Recording]:
    """Everyday noises, and music, to put behind a voice."""
    return catalogue.complete([*for_training.esc10(), *emotify.others("electronic", "classical")])


def _magnitudes(speeds: Sequence[float], own: Sequence[Recording]) -> list[np.ndarray]:
    from sidlib.training.embedder import at_speeds

    return at_speeds([one.load() for one in own], speeds)


def material(*, jobs: int | None = None) -> tuple[list[list[np.ndarray]], list[np.ndarray]]:
    """The spectrograms of each teacher at each speed, and of the `sounds`."""
    people, alone = list(speech.teachers().values()), [[one] for one in sounds()]
    from sidlib.training.embedder import SPEEDS

    voices = list(parallel_map(partial(_magnitudes, SPEEDS), people, jobs=jobs))
    return voices, list(chain(*parallel_map(partial(_magnitudes, [1.0]), alone, jobs=jobs)))


def train_network(
    classes: Sequence[np.ndarray],
    behind: Sequence[np.ndarray],
    *,
    deviations: bool = True,
    **settings: Any,
) -> tuple[Arrays, np.ndarray]:
    """The network's layers, and its loss at each step.

    Parameters
    ----------
    classes, behind
        From `material`. With nothing `behind`, the crops are not augmented at all.
    deviations
        Whether the embedding reads the pooled deviations as well as the means.
    settings
        Of `embedder.Plan`.
    """
    from sidlib.training import embedder

    plan, pool = embedder.Plan(**settings), embedder.Pool.of(classes)
    noises = embedder.Pool.of(behind) if behind else None

    def batch(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        power, truth = pool.draw(plan.batch, rng)
        return embedder.elsewhere(power, noises, rng) if noises else power, truth

    layers = embedder.first_layers(plan.width, np.random.default_rng(0))
    unread = 0 if deviations else len(layers["embedding"]) // 2
    layers["embedding"] = layers["embedding"][: -unread or None]
    losses = embedder.fit(layers, batch, len(classes), plan)
    return layers | {"embedding": np.pad(layers["embedding"], ((0, unread), (0, 0)))}, losses


def music() -> list[np.ndarray]:
    """Ten seconds each of some electronic tracks."""
    tracks = catalogue.complete(emotify.others("electronic")[::3])
    return [replace(track, duration=10.0).load() for track in tracks]


def _moved(
    audio: np.ndarray, place: str, music: Sequence[np.ndarray], rng: np.random.Generator
) -> np.ndarray:
    """The audio in one of the `PLACES`."""
    if place != "as it is":
        audio = augment.another_sitting(audio, rng).astype(np.float32)
    if place == "room":
        return in_room(audio, rng, seconds=rng.uniform(0.25, 0.8))
    if place == "noise":
        behind = coloured_noise(len(audio), rng, exponent=rng.uniform(0.3, 1.7))
    elif place == "music":
        behind = augment.crop(music[int(rng.integers(len(music)))], len(audio), at=rng.random())
    else:
        return audio
    return audio + accompany(audio, behind, ratio_db=rng.uniform(6, 18))


def spoken(own: Sequence[Recording], seconds: float) -> np.ndarray:
    """The first recordings that last so long, joined and trimmed."""
    audio = np.concatenate([one.load() for one in catalogue.complete(folds.first(own, seconds))])
    return np.concatenate(list(trim([audio], sr=16000, song=False)))


def background_clips(recipe: Speaker) -> list[tuple[int, Voice]]:
    """A window in each of the `PLACES`, of each teacher who speaks for two windows or more."""
    rng, tracks = np.random.default_rng(0), music()
    signals = (spoken(own, 25) for own in speech.teachers().values())
    return [
        (number, recipe.find_voice(_moved(window, place, tracks, rng)))
        for number, audio in enumerate(one for one in signals if len(one) >= 2 * WINDOW)
        for place, at in zip(PLACES, (0, 3 / 7, 6 / 7, 1 / 7, 4 / 7, 1, 2 / 7, 5 / 7), strict=True)
        for window in [augment.crop(audio, WINDOW, at=at)]
    ]


def calibration_domains() -> list[Domain]:
    """Those set aside from each corpus, and the enrolment chapters of `librispeech-29`.

    The Arabic speakers also say the digits in one order. Two domains are also played far too
    fast or slowly, to stand for voices unlike any that the network has heard.
    """
    aside = {name: people for name, (_, people) in speech.corpora().items() if people}
    readers = {chapter[0].person: chapter for chapter in librispeech.librispeech_29().enrol}
    said = sorted(arabic_digits.words(), key=lambda word: (word.group, word.text))
    digits = {name: [w for w in said if w.person == name] for name in aside["arabic-digits"]}
    plain = [Domain(people) for people in (*aside.values(), readers, digits)]
    return [*plain, Domain(digits, 1.35), Domain(readers, 0.72)]


def person(
    recipe: Speaker, music: Sequence[np.ndarray], speed: float, own: Sequence[Recording]
) -> Person:
    """Stretches of up to 24 s to enrol on; and tests of up to 14 s, as they are and elsewhere."""
    audio, rng = spoken(own, 80), np.random.default_rng(len(own))
    if speed != 1:  # and everybody moves to the same new place
        played = resample(audio, sr=speed, to=1)
        audio = _moved(played, "moved", music, np.random.default_rng(round(100 * speed)))

    def cut(signal: np.ndarray, shares: Sequence[float]) -> list[Arrays]:
        parts = np.split(signal, (len(signal) * np.array(shares)).astype(int))
        return [analyse(recipe, [part]) for part in parts if len(part) > 8000]

    enrol, test = np.split(audio, [len(audio) * 3 // 5])
    places = [rng.choice(PLACES[1:6]), rng.choice(PLACES[4:])]
    moved = [cut(_moved(test[: 2 * WINDOW], place, music, rng), [0.5]) for place in places]
    plain = cut(test, [0.07, 0.22, 0.55])
    return Person(cut(enrol, [0.15, 0.5]), [one for one in (plain, plain, *moved) if one])


def train(out: Path, *, jobs: int | None = None) -> None:
    """Train on `speech.teachers`, and calibrate on other people."""
    voices, behind = material(jobs=jobs)
    layers, losses = train_network(list(chain(*voices)), behind)
    blank = Speaker(background=Weights({"losses": losses}))
    clips = background_clips(blank)
    recipe = fit_embeddings(fit_supervectors(blank, clips), layers, clips[::2])
    work = partial(person, recipe, music())
    recipe = calibrate_on(recipe, work, calibration_domains(), jobs)
    learned = {*speech.teachers(), *(one.person for one in sounds())}
    recipe.background.recording(learned_from=learned).save(out)
