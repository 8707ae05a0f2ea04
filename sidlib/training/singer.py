"""How the shipped `singer` is made: `speaker`'s network goes on learning from separated voices."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np

from sidlib.arrays import Arrays
from sidlib.corpora import catalogue, emotify, folds, for_training, mir1k, ultrastar
from sidlib.features.disturb import in_room
from sidlib.features.spectrogram import loud_power
from sidlib.io.audio import accompany, resample
from sidlib.io.recordings import Recording
from sidlib.io.weights import Weights
from sidlib.parallel import parallel_map
from sidlib.recipes.base import analyse
from sidlib.recipes.singer import Singer
from sidlib.recipes.speaker import Speaker
from sidlib.recipes.voiceprint import Voice
from sidlib.training import augment, channels, speaker, speech
from sidlib.training.voiceprint import (
    Domain,
    Person,
    calibrate_on,
    fit_embeddings,
    fit_supervectors,
)

CLIP = 8 * 16000
LEAST_CLEAR = 0.2  # the share of a clip in which the voice must be clear
SUNG_SHARE, STEPS, RATE = 0.4, 3000, 3e-3  # of the crops, the rest being speech
MIXES = 3  # of each solo singer, over different music


def singers() -> tuple[speech.People, speech.People]:
    """Those who teach, and those of RAVDESS whom `speaker` has not learned from either."""
    produced = [*emotify.others("pop", "rock"), *ultrastar.songs()[:3], *ultrastar.songs()[-2:]]
    people = speech.by_person([*produced, *for_training.ravdess_song()])
    aside = speech.corpora()["ravdess"][1]
    return (
        {person: own for person, own in people.items() if person not in aside},
        {person: own for person, own in people.items() if person in aside},
    )


def accompaniments() -> list[np.ndarray]:
    """Electronic tracks; and the backings of MIR-1K's clips, which hold none of its singers."""
    return speaker.music() + [
        mir1k.stems(one)[1] for one in catalogue.complete(mir1k.clips()[::16])
    ]


def _over(audio: np.ndarray, music: Sequence[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """A solo voice as a song: perhaps in a room or without its treble, over any of the music."""
    if rng.random() < 0.3:
        audio = in_room(audio, rng, seconds=rng.uniform(0.3, 1.2), tail_db=rng.uniform(-18, -6))
    if rng.random() < 0.15:
        audio = resample(resample(audio, sr=16000, to=8000), sr=8000, to=16000)
    behind = augment.crop(music[int(rng.integers(len(music)))], len(audio), at=rng.random())
    return audio + accompany(audio, behind, ratio_db=rng.uniform(-3, 6))


def _clips(
    own: Sequence[Recording], music: Sequence[np.ndarray], seconds: float, mixes: int = 1
) -> list[np.ndarray]:
    """Somebody's first recordings as clips of songs, with music added to those that have none."""
    rng = np.random.default_rng([*own[0].person.encode()])
    produced = own[0].corpus in ("emotify", "ultrastar")
    if produced:
        audio = np.concatenate(
            [one.load() for one in catalogue.complete(folds.first(own, seconds))]
        )
    else:
        audio = speaker.spoken(own, seconds)
    clips = np.array_split(audio, max(1, round(len(audio) / CLIP)))
    return clips if produced else [_over(clip, music, rng) for clip in clips * mixes]


def separated(
    recipe: Singer,
    music: Sequence[np.ndarray],
    seconds: float,
    mixes: int,
    own: Sequence[Recording],
) -> list[Voice]:
    """What the separator makes of somebody's `_clips`, where it finds a voice."""
    voices = (recipe.find_voice(clip) for clip in _clips(own, music, seconds, mixes))
    return [voice for voice in voices if voice.clear.mean() > LEAST_CLEAR]


def material(
    recipe: Singer,
    music: Sequence[np.ndarray],
    people: speech.People,
    *,
    seconds: float,
    mixes: int,
    jobs: int | None,
) -> list[list[Voice]]:
    """Each person's `separated` clips, if there are any."""
    work = partial(separated, recipe, music, seconds, mixes)
    return [*filter(None, parallel_map(work, [*people.values()], jobs=jobs))]


def _magnitudes(voices: Sequence[Voice], speed: float) -> np.ndarray:
    from sidlib.training.embedder import packed

    played = (one._replace(signal=resample(one.signal, sr=speed, to=1)) for one in voices)
    powers = (one.band_power(faint=True) for one in played)
    return packed(np.vstack([power / loud_power(power) for power in powers]))


def train_network(
    sung: Sequence[Sequence[Voice]], spoken: Sequence[Sequence[Voice]], start: Arrays
) -> tuple[Arrays, np.ndarray]:
    """Train the layers `start` further. Speech is raised and drawn out, to be more like song.

    So few singers are soon learned by heart, so the result is the mean of the weights before and
    after (Wortsman et al. 2022).
    """
    from sidlib.training import embedder

    songs, talk = (
        embedder.Pool.of([_magnitudes(own, speed) for own in people for speed in embedder.SPEEDS])
        for people in (sung, spoken)
    )
    plan = embedder.Plan(steps=STEPS, rate=RATE)
    count = round(SUNG_SHARE * plan.batch)

    def batch(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        (sing, singer), (say, talker) = songs.draw(count, rng), talk.draw(plan.batch - count, rng)
        steps = np.r_[rng.integers(-3, 4, count), rng.integers(-1, 10, len(say))]
        power = channels.transpose(np.vstack([sing, channels.draw_out(say, rng)]), steps)
        some = embedder.some_of(power, 0.25, rng)
        power[some] = channels.reverberate(power[some], rng)
        power *= channels.equaliser(len(power), rng, decibels=4)
        classes = np.r_[singer, talker + len(songs.chances)]
        return channels.band_limit(power, rng, telephone=0.15), classes

    everybody = embedder.Pool.of([*songs.magnitudes, *talk.magnitudes])
    layers = embedder.resume(start, everybody)
    losses = embedder.fit(layers, batch, len(everybody.chances), plan)
    return {name: (start[name] + layers[name]) / 2 for name in start}, losses


def background_clips(
    sung: Sequence[Sequence[Voice]], spoken: Sequence[Sequence[Voice]]
) -> list[tuple[int, Voice]]:
    """Some clips of each singer, and of every second speaker who has several."""
    people = [*(own[:30] for own in sung), *[own[:3] for own in spoken if len(own) > 1][::2]]
    return [(number, voice) for number, own in enumerate(people) for voice in own]


def calibration_domains() -> list[Domain]:
    """The training songs of two development protocols, and solo voices to put over music."""
    listed = {"mir1k": mir1k.mir1k_18(), "emotify": emotify.songs()}
    songs = {
        name: speech.by_person([one for one in recordings if one.split == "train"])
        for name, recordings in listed.items()
    }
    solo = {p: [replace(one, mix=None) for one in own] for p, own in songs["mir1k"].items()}
    digits = speech.corpora()["arabic-digits"][1]
    plain = [Domain(people) for people in (*songs.values(), solo, singers()[1], digits)]
    return [*plain, Domain(songs["emotify"], 1.12), Domain(solo, 0.82)]


def person(
    recipe: Singer, music: Sequence[np.ndarray], speed: float, own: Sequence[Recording]
) -> Person:
    """Clips to enrol on and clips to test, through a separator that has not learned the voice."""
    for names, path in zip(mir1k.SINGER_FOLDS, mir1k.SEPARATORS, strict=True):
        if own[0].corpus == "mir1k" and own[0].label in names:
            recipe = replace(recipe, separator=Weights.load(path))
    if own[0].mix:
        clips = [one.load() for one in catalogue.complete(folds.first(own, 70))]
    else:
        clips = _clips(own, music, 300 if own[0].corpus == "emotify" else 60)
    features = [analyse(recipe, [resample(clip, sr=speed, to=1)]) for clip in clips]
    half = len(features) * 3 // 5
    return Person(features[:half], [features[half:]])


def train(out: Path, *, jobs: int | None = None) -> None:
    """Retrain this whenever `speaker` or the separator changes."""
    blank, music, start = Singer(background=Weights({})), accompaniments(), Speaker()
    import_module("sidlib.training.tensors")  # if PyTorch is missing, say so before the long work
    sung = material(blank, music, singers()[0], seconds=200, mixes=MIXES, jobs=jobs)
    spoken = material(blank, music, speech.teachers(), seconds=40, mixes=1, jobs=jobs)
    layers, losses = train_network(sung, spoken, start.network)
    clips = background_clips(sung, spoken)
    recipe = fit_supervectors(Singer(background=Weights({"losses": losses})), clips)
    recipe = fit_embeddings(recipe, layers, clips)
    recipe = calibrate_on(recipe, partial(person, recipe, music), calibration_domains(), jobs)
    learned = {*singers()[0], *start.background.people("learned_from")}
    recipe.background.recording(learned_from=learned).save(out)
