"""The audio that the backgrounds and calibrators of the supervector recipes are trained on."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from sidlib.arrays import Arrays
from sidlib.corpora import arabic_digits, catalogue, emotify, folds, librispeech, mir1k, starter
from sidlib.io.audio import resample
from sidlib.io.recordings import Recording
from sidlib.io.weights import Weights
from sidlib.parallel import parallel_map
from sidlib.recipes.base import analyse, features_of, join
from sidlib.recipes.supervectors import Supervectors
from sidlib.recipes.supervectors.singer import SingerSupervectors
from sidlib.recipes.supervectors.speaker import SpeakerSupervectors
from sidlib.spectral import frames
from sidlib.training.augment import another_sitting
from sidlib.training.background import Takes, calibrate, fit_background

RATE = 16000
SPEAKER_NUISANCE, SINGER_NUISANCE = 48, 20
COHORT_SPEAKERS = 15  # of Arabic Speech Commands; the other 15 calibrate


def _arabic_speakers() -> list[np.ndarray]:
    """Two rounds of each speaker's forty words, shuffled."""
    words = catalogue.complete(w for w in arabic_digits.commands() if w.group[-2:] in ("01", "02"))
    speakers: dict[str, list[np.ndarray]] = {}
    for index in np.random.default_rng(0).permutation(len(words)):
        speakers.setdefault(words[index].label, []).append(words[index].load())
    return [np.concatenate(speakers[name]) for name in sorted(speakers)]


def _cohort_speakers() -> set[str]:
    """The people whose speech both backgrounds learn from."""
    arabic = sorted({word.person for word in arabic_digits.words()})[:COHORT_SPEAKERS]
    return {*arabic, *(one[0].person for one in librispeech.librispeech_29().background)}


def speaker_clips() -> list[tuple[str, np.ndarray]]:
    """Four-second clips, as they are and in another sitting.

    A voice played faster or slower counts as another, so that the cohort also covers the higher
    voices of which the corpora hold few.
    """
    readers = [librispeech.opening(one, 320) for one in librispeech.librispeech_29().background]
    arabic = _arabic_speakers()[:COHORT_SPEAKERS]
    voices = [
        resample(part, sr=speed, to=1)
        for signals, speeds in ((readers, (0.92, 1.0, 1.09, 1.22)), (arabic, (1.0, 1.2)))
        for audio in signals
        for part, speed in zip(np.array_split(audio, len(speeds)), speeds, strict=True)
    ]
    rng = np.random.default_rng(0)
    return [
        (str(voice), version)
        for voice, audio in enumerate(voices)
        for clip in frames(audio, 4 * RATE, 4 * RATE)
        for version in (clip, another_sitting(clip, rng))
    ]


def _takes_in(recipe: Supervectors, signals: Sequence[np.ndarray]) -> Takes:
    """Each voice's one signal, cut into three takes."""
    return [[analyse(recipe, [part]) for part in np.array_split(audio, 3)] for audio in signals]


def train_speaker(out: Path, *, jobs: int | None = None) -> None:
    """Train on LibriSpeech's 11 background readers and half of the Arabic speakers.

    The calibrator learns from the other half, both joined and as files of one word; from the
    starter's voices; and from the enrolment audio of `librispeech-29`, as it is and as if from
    another sitting.
    """
    clips = speaker_clips()
    recipe = fit_background(
        SpeakerSupervectors(background=Weights({})), clips, nuisance=SPEAKER_NUISANCE, jobs=jobs
    )
    enrol = librispeech.librispeech_29().enrol
    readers = [librispeech.opening(chapter, folds.ENROL_SECONDS) for chapter in enrol]
    rng = np.random.default_rng(1)
    words = [word for word in arabic_digits.words() if word.split == "train"]
    moved = [another_sitting(audio, rng) for audio in readers]
    cohort = _cohort_speakers()
    words = [word for word in words if word.person not in cohort]
    corpora = [
        *(_takes_in(recipe, one) for one in (readers, moved, _arabic_speakers()[COHORT_SPEAKERS:])),
        takes_of(recipe, starter.voices(), jobs=jobs),
        takes_of(recipe, words, jobs=jobs),
    ]
    tried = {one.person for one in (*words, *starter.voices(), *(chapter[0] for chapter in enrol))}
    weights = calibrate(recipe, corpora).background
    weights.recording(learned_from=cohort, calibrated_on=tried).save(out)


def takes_of(recipe: Supervectors, recordings: Sequence[Recording], *, jobs: int | None) -> Takes:
    """The features of each voice's groups."""
    voices: dict[str, dict[str, list[Arrays]]] = {}
    for one, features in zip(
        recordings, parallel_map(partial(features_of, recipe), recordings, jobs=jobs), strict=True
    ):
        voices.setdefault(one.label, {}).setdefault(one.group, []).append(features)
    return [[join(parts) for parts in groups.values()] for groups in voices.values()]


def singer_background(recipe: SingerSupervectors, *, jobs: int | None = None) -> Supervectors:
    """Fit to ten-second clips of speech, and of Emotify's artists outside the protocols."""
    songs = catalogue.complete(emotify.others("pop", "rock"))
    readers = [librispeech.opening(one, 100) for one in librispeech.librispeech_29().background]
    speech = readers + _arabic_speakers()[:COHORT_SPEAKERS]
    voices = [song.label for song in songs] + [str(number) for number in range(len(speech))]
    signals = [*parallel_map(Recording.load, songs, jobs=jobs), *speech]
    clips = [
        (voice, clip)
        for voice, audio in zip(voices, signals, strict=True)
        for clip in frames(audio, 10 * RATE, 10 * RATE)
    ]
    fitted = fit_background(recipe, clips, nuisance=SINGER_NUISANCE, jobs=jobs)
    people = _cohort_speakers() | {song.person for song in songs}
    return replace(fitted, background=fitted.background.recording(learned_from=people))


def train_singer(out: Path, *, jobs: int | None = None) -> None:
    """Train on other Emotify artists; calibrate on the two singer protocols' training songs."""
    tried = [
        catalogue.complete(one for one in songs if one.split == "train")
        for songs in (mir1k.mir1k_18(), emotify.songs())
    ]
    recipe = singer_background(SingerSupervectors(background=Weights({})), jobs=jobs)
    weights = calibrate(recipe, [takes_of(recipe, songs, jobs=jobs) for songs in tried]).background
    weights.recording(calibrated_on=[one.person for songs in tried for one in songs]).save(out)
