"""A trained model: who is this, is it who they claim, and add one more voice."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sidlib.arrays import Arrays
from sidlib.errors import InputError
from sidlib.io import cache
from sidlib.io.audio import resample, valid_audio
from sidlib.io.manifest import read_source
from sidlib.io.recordings import Recording
from sidlib.models.calibrator import naming_threshold, threshold
from sidlib.parallel import attempt, parallel_map
from sidlib.recipes import make_recipe, modelfile
from sidlib.recipes.base import Example, Recipe, analyse, features_of
from sidlib.recipes.modelfile import Part
from sidlib.recipes.singer import Singer
from sidlib.recipes.speaker import Speaker
from sidlib.recipes.voiceprint import Voiceprint

Audio = str | os.PathLike[str] | Recording | np.ndarray
MIN_ENROL_SECONDS = 2.0


class Identification(NamedTuple):
    """The voice's name, or None for none of the enrolled; and a score for each, higher likelier."""

    label: str | None
    scores: dict[str, float]


class Verification(NamedTuple):
    """Whether a claim is accepted, the recipe's score for it, and the reason for a rejection."""

    accepted: bool
    score: float
    reason: str

    def __bool__(self) -> bool:
        return self.accepted


def choose(scores: np.ndarray, calibrated: np.ndarray) -> int | None:
    """The top-scoring voice, if the calibrated scores agree on it and no stranger is likely."""
    best = int(scores.argmax())
    sure = best == calibrated.argmax() and calibrated[best] > naming_threshold(len(scores))
    return best if sure else None


def _hear(recipes: Sequence[Recipe], sr: int, audio: Audio) -> list[Arrays]:
    """Each recipe's features of a file, a recording, or an array at `sr` Hz."""
    if isinstance(audio, np.ndarray):
        samples = valid_audio(audio)
        return [analyse(one, [resample(samples, sr=sr, to=one.sr)]) for one in recipes]
    recording = audio if isinstance(audio, Recording) else Recording(Path(audio))
    return [features_of(one, recording) for one in recipes]


@dataclass
class Model:
    """Enrolled voices. Make one with `train` or `load_model`.

    The first part's recipe gives the scores. The last part is always `singer` or `speaker`, whose
    calibrated score decides whether anybody is named; for those two recipes it is the only part.
    """

    voices: list[str]
    parts: list[Part]

    def __repr__(self) -> str:
        return f"Model({type(self.parts[0].recipe).__name__}, voices={self.voices})"

    def hear(
        self, audio: Sequence[Audio], *, sr: int = 16000, jobs: int | None = None
    ) -> Iterator[list[Arrays] | InputError]:
        """Analyse many recordings in parallel; a bad one yields its error and the rest go on.

        Pass each result to `identify_heard` or `verify_heard`.
        """
        work: Callable[[Audio], list[Arrays] | InputError]
        work = partial(attempt, partial(_hear, [part.recipe for part in self.parts], sr))
        yield from parallel_map(work, audio, jobs=jobs, title="Analysing")
        if not all(isinstance(one, np.ndarray) for one in audio):  # arrays bypass the cache
            cache.trim()

    def identify(self, audio: Audio, *, sr: int = 16000) -> Identification:
        """Name the voice in a file, or in a mono array at `sr` Hz."""
        return self.identify_heard(self._hear_all([audio], sr=sr)[0])

    def verify(
        self, name: str, audio: Audio, *, text: str = "", sr: int = 16000, rate: float = 0.01
    ) -> Verification:
        """Test the claim that `audio` is `name`, and that it holds the words `text` if given.

        `rate` is the share of impostors' claims that the threshold aims to accept.
        """
        self.index(name)
        return self.verify_heard(name, self._hear_all([audio], sr=sr)[0], text=text, rate=rate)

    def identify_heard(self, heard: Sequence[Arrays]) -> Identification:
        """`identify`, from what `hear` gave."""
        scores, calibrated = self._scores(heard)
        best = choose(scores, calibrated)
        named = None if best is None else self.voices[best]
        return Identification(named, dict(zip(self.voices, scores.tolist(), strict=True)))

    def verify_heard(
        self, name: str, heard: Sequence[Arrays], *, text: str = "", rate: float = 0.01
    ) -> Verification:
        """`verify`, from what `hear` gave."""
        voice, main = self.index(name), self.parts[0]
        words = not text or main.recipe.says(main.state, heard[0], voice, text)
        scores, calibrated = self._scores(heard, text)
        if not self._judge.can_judge(heard[-1]):
            reason = "too little voice was found"
        elif calibrated[voice] <= threshold(rate):
            reason = "the voice does not match"
        else:
            reason = "" if words else "the words do not match"
        return Verification(not reason, float(scores[voice]), reason)

    def enroll(
        self, name: str, *audio: Audio | Sequence[Audio], sr: int = 16000, jobs: int | None = None
    ) -> "Model":
        """Add a voice, or more audio of a known one, and return the model.

        The other voices' audio is not needed. If anything fails, the model is unchanged.
        """
        items: list[Audio] = []
        for one in audio:
            items += one if isinstance(one, Sequence) and not isinstance(one, str) else [one]
        if not items or not name.strip():
            raise InputError("enrolling needs a name and at least one recording")
        return self._learn([name.strip()] * len(items), items, sr=sr, jobs=jobs)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one file, which `load_model` reads."""
        modelfile.write(Path(path), self.voices, self.parts)

    def index(self, name: str) -> int:
        """A voice's place in `voices`."""
        if name not in self.voices:
            raise InputError(f"{name!r} is not enrolled; the voices are {', '.join(self.voices)}")
        return self.voices.index(name)

    @property
    def _judge(self) -> Voiceprint:
        recipe = self.parts[-1].recipe
        assert isinstance(recipe, Voiceprint)
        return recipe

    def _scores(self, heard: Sequence[Arrays], text: str = "") -> tuple[np.ndarray, np.ndarray]:
        main = self.parts[0]
        scores = main.recipe.score(main.state, heard[0], text)
        return scores, self._judge.evidence(self.parts[-1].state, heard[-1])

    def _hear_all(
        self, audio: Sequence[Audio], *, sr: int, jobs: int | None = None
    ) -> list[list[Arrays]]:
        results = list(self.hear(audio, sr=sr, jobs=jobs))
        if errors := [str(result) for result in results if isinstance(result, InputError)]:
            raise InputError("\n".join(errors))
        return [result for result in results if not isinstance(result, InputError)]

    def _learn(
        self, labels: Sequence[str], audio: Sequence[Audio], *, sr: int, jobs: int | None
    ) -> "Model":
        voices = self.voices + sorted(set(labels) - set(self.voices))
        if len(voices) < (needed := self.parts[0].recipe.min_voices):
            raise InputError(
                f"this recipe needs {needed} voices, but there is only {', '.join(voices)}; "
                "singer and speaker work with one"
            )
        added: list[list[Example]] = [[] for _ in self.parts]
        seconds = dict.fromkeys(set(labels) - set(self.voices), 0.0)
        heard = self._hear_all(audio, sr=sr, jobs=jobs)
        for number, (label, item, features) in enumerate(zip(labels, audio, heard, strict=True)):
            about = item if isinstance(item, Recording) else Recording(Path())
            group = about.group or f"recording {len(self.parts[0].examples) + number}"
            for examples, arrays in zip(added, features, strict=True):
                examples.append(Example(arrays, voices.index(label), group, about.text))
            if label in seconds:
                seconds[label] += Voiceprint.voiced_seconds(features[-1])
        if short := [
            f"{label}: too little voice to enrol ({found:.1f} s, of {MIN_ENROL_SECONDS:g} s needed)"
            for label, found in sorted(seconds.items())
            if found < MIN_ENROL_SECONDS
        ]:
            raise InputError("\n".join(short))
        parts = []
        for part, examples in zip(self.parts, added, strict=True):
            examples = part.examples + examples
            parts.append(replace(part, examples=examples, state=part.recipe.fit(examples)))
        self.voices, self.parts = voices, parts
        return self


def train(
    source: str | os.PathLike[str] | Sequence[Recording],
    recipe: str | Recipe = "singer",
    *,
    jobs: int | None = None,
) -> Model:
    """Learn voices from labelled recordings.

    Parameters
    ----------
    source
        A folder with one subfolder per voice, a CSV manifest, or recordings. Those whose `split`
        is "test" are left out.
    recipe
        "singer" for songs, "speaker" for speech, one of the papers' recipes, or a `Recipe`.
    jobs
        Processes that analyse the audio; by default one per core.
    """
    listed = read_source(Path(source)) if isinstance(source, str | os.PathLike) else source
    recordings = [recording for recording in listed if recording.split != "test"]
    if not recordings:
        raise InputError("there are no recordings to train on")
    main = make_recipe(recipe) if isinstance(recipe, str) else recipe
    recipes = [main] if isinstance(main, Voiceprint) else [main, judge_for(main)]
    model = Model([], [Part(one, [], {}) for one in recipes])
    return model._learn([one.label for one in recordings], recordings, sr=16000, jobs=jobs)


def load_model(path: str | os.PathLike[str]) -> Model:
    """Read a model that `Model.save` or `sidlib train` wrote."""
    return Model(*modelfile.read(Path(path)))


def judge_for(recipe: Recipe) -> Voiceprint:
    """The recipe that decides whether one of the papers' recipes names anybody."""
    return Singer() if recipe.kind == "song" else Speaker()
