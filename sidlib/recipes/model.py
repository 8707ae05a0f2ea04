"""A trained model: who is this, is it who they claim, and add one more voice."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sidlib.errors import InputError
from sidlib.io.manifest import clean_name, read_source
from sidlib.io.recordings import Recording
from sidlib.models.calibrator import STRANGER_RATE, naming_threshold, threshold
from sidlib.parallel import parallel_map
from sidlib.progress import log
from sidlib.recipes import RECIPES, enrolment, make_recipe, modelfile
from sidlib.recipes.advice import advice
from sidlib.recipes.answers import Identification, Verification
from sidlib.recipes.base import Example, Recipe, analyse
from sidlib.recipes.decision import TOO_LITTLE_VOICE, decide, judge_for
from sidlib.recipes.extraction import Audio, Features, extract, extract_each, listed, refuse
from sidlib.recipes.judge import Judge, by_voice, is_narrow
from sidlib.recipes.modelfile import Part
from sidlib.recipes.timeline import RATE, Timeline, follow

CONDENSE_EVERY = 256  # recordings, so that training never holds the features of all


@dataclass
class Model:
    """Enrolled voices. Make one with `train` or `load_model`.

    Attributes
    ----------
    voices
        The names, in the order of the scores.
    main
        The recipe that ranks the voices, with what it has learned.
    judge
        `singer` or `speaker`, whose calibrated score decides whether anybody is named. For those
        two recipes it is `main` itself.

    Examples
    --------
    >>> import sidlib
    >>> from sidlib.corpora import starter
    >>> model = sidlib.train(starter.voices(["asterisk-en", "asterisk-fr"], takes=3), "speaker")
    >>> model.identify(starter.voices(["asterisk-fr"])[9]).label
    'asterisk-fr'
    """

    voices: list[str]
    main: Part
    judge: Part

    def __repr__(self) -> str:
        return f"Model({type(self.main.recipe).__name__}, voices={self.voices})"

    def identify(
        self, audio: Audio | Features, *, sr: int = 16000, rate: float = STRANGER_RATE
    ) -> Identification:
        """Name the voice in a file, or in mono samples at `sr` Hz.

        `rate` is the most that the threshold aims to name of strangers' recordings.
        """
        features = self._features(audio, sr)
        scores = calibrated = self._calibrated(features)
        if self.main is not self.judge:
            scores = self.main.recipe.score(self.main.state, features.main)
        voiced = self._judge.can_judge(features.judge)
        number, score, bar, reason = decide(scores, calibrated, voiced=voiced, rate=rate)
        best, by_name = self.voices[number], dict(zip(self.voices, scores.tolist(), strict=True))
        return Identification(None if reason else best, by_name, best, score, bar, reason)

    def verify(
        self,
        name: str,
        audio: Audio | Features,
        *,
        text: str = "",
        sr: int = 16000,
        rate: float = 0.01,
    ) -> Verification:
        """Test the claim that `audio` is `name`, and that it holds the words `text` if given.

        `rate` is the share of impostors' claims that the threshold aims to accept.
        """
        voice, bar, features = self.index(name), threshold(rate), self._features(audio, sr)
        words = not text or self.main.recipe.says(self.main.state, features.main, voice, text)
        score = float(self._calibrated(features)[voice])
        if not self._judge.can_judge(features.judge):
            reason = TOO_LITTLE_VOICE
        elif score <= bar:
            reason = "the voice does not match"
        else:
            reason = "" if words else "the words do not match"
        return Verification(not reason, score, reason)

    def timeline(
        self, audio: Audio, *, sr: int = 16000, rate: float = STRANGER_RATE, jobs: int | None = None
    ) -> Timeline:
        """Say who sings or speaks when. Each turn is named as `identify` would name a file."""
        recipes = [part.recipe.for_tests(part.state) for part in self._parts]

        def score(window: np.ndarray) -> np.ndarray:
            features = analyse(recipes[-1], [window])
            if not self._judge.can_judge(features):
                return np.full(len(self.voices), np.nan)
            return self._judge.calibrated(self.judge.state, features)

        work = partial(
            follow,
            sr=sr,
            voices=list(self.voices),
            threshold=naming_threshold(len(self.voices), rate),
            score=score,
            identify=lambda turn: self.identify(extract(recipes, RATE, turn), rate=rate),
        )
        return next(parallel_map(work, [audio], jobs=jobs))

    def extract(
        self, audio: Sequence[Audio], *, sr: int = 16000, jobs: int | None = None
    ) -> Iterator[Features | InputError]:
        """Analyse many recordings in parallel; a bad one yields its error and the rest go on.

        `identify` and `verify` take each result in place of the audio.
        """
        recipes = [part.recipe.for_tests(part.state) for part in self._parts]
        return extract_each(recipes, audio, sr=sr, jobs=jobs)

    def enroll(
        self, name: str, *audio: Audio | Sequence[Audio], sr: int = 16000, jobs: int | None = None
    ) -> "Model":
        """Add a voice, or more audio of a known one, and return the model.

        The other voices' audio is not needed. If anything fails, the model is unchanged.
        """
        if not (items := [item for one in audio for item in listed(one)]):
            raise InputError("enrolling needs a name and at least one recording")
        return self._learn([self._spelling(name)] * len(items), items, sr=sr, jobs=jobs)

    def remove(self, name: str) -> "Model":
        """Forget a voice and all that was learned from it, and return the model."""
        gone, needed = self.index(name), self.main.recipe.min_voices
        if len(self.voices) <= needed:
            least = "one voice" if needed == 1 else f"{needed} voices with this recipe"
            raise InputError(f"{name!r} cannot be removed, since a model needs at least {least}")
        parts = []
        for part in self._parts:
            others = (one for one in part.examples if one.voice != gone)
            kept = [one._replace(voice=one.voice - (one.voice > gone)) for one in others]
            parts.append(Part(part.recipe, kept, part.recipe.fit(kept)))
        self.voices = self.voices[:gone] + self.voices[gone + 1 :]
        self.main, self.judge = parts[0], parts[-1]
        return self

    def rename(self, old: str, new: str) -> "Model":
        """Give a voice another name, and return the model. No score changes."""
        number, taken = self.index(old), self._spelling(new)
        before, after = self.voices[:number], self.voices[number + 1 :]
        if taken in before + after:
            raise InputError(f"{taken!r} is enrolled already; two voices cannot share a name")
        refuse(enrolment.bad_names(before + after, [clean_name(new)]))
        self.voices = [*before, clean_name(new), *after]
        return self

    def info(self) -> dict[str, Any]:
        """The "recipe", its "judge", and the "voices" by name, with what each was enrolled on."""
        voices = {
            name: {
                "seconds": round(float(own["total"].sum()), 1),
                "voiced_seconds": round(float(own["voiced"].sum()), 1),
                "band": "telephone" if is_narrow(own) else "wide",
            }
            for name, own in zip(self.voices, by_voice(self.judge.examples), strict=True)
        }
        recipe, judge = (_recipe_name(part.recipe) for part in (self.main, self.judge))
        return {"recipe": recipe, "judge": judge, "voices": voices}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one file, which `load_model` reads."""
        modelfile.write(Path(path), self.voices, self._parts)

    def index(self, name: str) -> int:
        """A voice's place in `voices`."""
        if (name := self._spelling(name)) not in self.voices:
            raise InputError(f"{name!r} is not enrolled; the voices are {', '.join(self.voices)}")
        return self.voices.index(name)

    def _spelling(self, name: str) -> str:
        if not isinstance(name, str):
            raise InputError(f"expected a name as text, got {name!r}")
        same = (voice for voice in self.voices if clean_name(voice) == clean_name(name))
        return name if name in self.voices else next(same, clean_name(name))

    @property
    def _parts(self) -> list[Part]:
        return [self.main] if self.main is self.judge else [self.main, self.judge]

    @property
    def _judge(self) -> Judge:
        assert isinstance(self.judge.recipe, Judge)
        return self.judge.recipe

    def _calibrated(self, features: Features) -> np.ndarray:
        return self._judge.score(self.judge.state, features.judge)

    def _features(self, audio: Audio | Features, sr: int) -> Features:
        found = audio if isinstance(audio, Features) else next(self.extract([audio], sr=sr))
        if isinstance(found, InputError):
            raise found
        return found

    def _learn(
        self, labels: Sequence[str], audio: Sequence[Audio], *, sr: int, jobs: int | None
    ) -> "Model":
        known, old = len(self.voices), len(self.judge.examples)
        voices = self.voices + sorted(set(labels) - set(self.voices))
        refuse(enrolment.bad_names(self.voices, voices[known:]))
        if len(voices) < (needed := self.main.recipe.min_voices):
            raise InputError(
                f"this recipe needs {needed} voices, but there is only {', '.join(voices)}; "
                "singer and speaker work with one"
            )
        index = {name: number for number, name in enumerate(voices)}
        recipes = [part.recipe for part in self._parts]
        kept = [list(part.examples) for part in self._parts]
        sketches = [self._judge.sketches(example.features) for example in self.judge.examples]
        owners, errors = [example.voice for example in self.judge.examples], []
        for number, features in enumerate(extract_each(recipes, audio, sr=sr, jobs=jobs)):
            if isinstance(features, InputError):
                errors.append(str(features))
                continue
            about = item if isinstance(item := audio[number], Recording) else Recording(Path())
            group = about.group or f"recording {len(self.main.examples) + number}"
            owners.append(index[labels[number]])
            sketches.append(self._judge.sketches(features.judge))
            for recipe, examples, arrays in zip(recipes, kept, features, strict=False):
                examples.append(Example(arrays, owners[-1], group, about.text))
                if number % CONDENSE_EVERY == (len(audio) - 1) % CONDENSE_EVERY:
                    examples[:] = recipe.condense(examples)
        refuse(errors)

        def described(number: int) -> str:
            item = audio[number - old] if number >= old else None
            path = item.path if isinstance(item, Recording) else item
            where = path if isinstance(path, str | os.PathLike) else "audio"
            return f"{where} (as {voices[owners[number]]})"

        refuse(enrolment.too_little_voice([e for e in kept[-1] if e.voice >= known], voices))
        refuse(
            f"{described(later)} sounds like the same recording as {described(earlier)}; "
            "one recording can have only one name"
            for later, earlier in enrolment.copies(sketches, owners, old)
        )
        parts = [
            Part(part.recipe, examples, part.recipe.refit(part.state, examples, set(owners[old:])))
            for part, examples in zip(self._parts, kept, strict=True)
        ]
        self.voices, self.main, self.judge = voices, parts[0], parts[-1]
        return self


def _recipe_name(recipe: Recipe) -> str:
    home = f"{type(recipe).__module__}.{type(recipe).__name__}".removeprefix("sidlib.recipes.")
    return next((name for name in RECIPES if RECIPES[name] == home), type(recipe).__name__)


def train(
    source: str | os.PathLike[str] | Sequence[Recording],
    recipe: str | Recipe = "singer",
    *,
    jobs: int | None = None,
) -> Model:
    """Learn voices from labelled recordings.

    If they sound like speech and the recipe is for songs, or the reverse, a warning is logged.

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
    given = read_source(Path(source)) if isinstance(source, str | os.PathLike) else source
    recordings = [recording for recording in given if recording.split != "test"]
    if not recordings:
        raise InputError("there are no recordings to train on")
    main = make_recipe(recipe)
    if hint := advice(main.kind, recordings):
        log.warning(hint)
    part = Part(main, [], {})
    judge = part if isinstance(main, Judge) else Part(judge_for(main), [], {})
    labels = [clean_name(one.label) for one in recordings]
    return Model([], part, judge)._learn(labels, recordings, sr=16000, jobs=jobs)


def load_model(path: str | os.PathLike[str]) -> Model:
    """Read a model that `Model.save` or `sidlib train` wrote."""
    voices, parts = modelfile.read(Path(path))
    return Model(voices, parts[0], parts[-1])
