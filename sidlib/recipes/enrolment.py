"""What is refused at enrolment: a name that would mislead, too little voice, or a copy."""

from collections.abc import Iterator, Sequence

import numpy as np

from sidlib.io.manifest import name_key
from sidlib.models.supervector import unit
from sidlib.recipes.base import Example
from sidlib.recipes.voiceprint import MIN_ENROL_SECONDS, Voiceprint

COPY_COSINE = 0.75  # of two voiceprints; different people of the training corpora stay below 0.5
SKETCH_STEP = 4  # every fourth number of a voiceprint is enough to see a copy


def bad_names(enrolled: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    """Complain of each `new` name that could be taken for another, or for no name."""
    taken = {name_key(name): name for name in enrolled}
    for name in new:
        if not name_key(name):
            yield "a voice needs a name"
        elif name_key(name) == "unknown":
            yield f"{name!r} cannot be a name, since it is the answer for a stranger"
        elif (first := taken.setdefault(name_key(name), name)) != name:
            yield f"{name!r} is too like {first!r}; spell it one way, or choose another name"


def too_little_voice(examples: Sequence[Example], voices: Sequence[str]) -> Iterator[str]:
    """Complain of each voice whose examples, of `singer` or `speaker`, hold too little of it."""
    voiced = [Voiceprint.voiced_seconds(example.features) for example in examples]
    seconds = np.bincount([example.voice for example in examples], voiced)
    for voice in sorted({example.voice for example in examples}):
        if seconds[voice] < MIN_ENROL_SECONDS:
            needed = f"{seconds[voice]:.1f} s, of {MIN_ENROL_SECONDS:g} s needed"
            yield f"{voices[voice]}: too little voice to enrol ({needed})"


def copies(judge: Voiceprint, examples: Sequence[Example], new: int) -> Iterator[tuple[int, int]]:
    """Yield (later, earlier) where one of the last `new` examples repeats another voice's audio.

    The telephone band is compared, so another format, rate or level does not hide a copy.
    """
    prints = unit(np.array([judge.embed(e.features, "phone")[0, ::SKETCH_STEP] for e in examples]))
    prints[[not judge.voiced_seconds(example.features) for example in examples]] = 0
    voices = np.array([example.voice for example in examples])
    for start in range(len(examples) - new, len(examples), 256):
        for later, cosines in enumerate(
            prints[start : start + 256] @ prints[: start + 256].T, start
        ):
            cosines = cosines[:later] * (voices[:later] != voices[later])
            if later and cosines.max() > COPY_COSINE:
                yield later, int(cosines.argmax())
