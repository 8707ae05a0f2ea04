"""What is refused at enrolment: a name that would mislead, too little voice, or a copy."""

from collections.abc import Iterator, Sequence

import numpy as np

from sidlib.io.manifest import name_key
from sidlib.models.supervector import unit
from sidlib.recipes.base import Example
from sidlib.recipes.judge import MIN_ENROL_SECONDS, voiced_seconds

COPY_COSINE = 0.75  # of two sketches; different people of the training corpora stay below 0.5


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
    """Complain of each voice whose examples, of a `Judge`, hold too little of it."""
    voiced = [voiced_seconds(example.features) for example in examples]
    seconds = np.bincount([example.voice for example in examples], voiced)
    for voice in sorted({example.voice for example in examples}):
        if seconds[voice] < MIN_ENROL_SECONDS:
            needed = f"{seconds[voice]:.1f} s, of {MIN_ENROL_SECONDS:g} s needed"
            yield f"{voices[voice]}: too little voice to enrol ({needed})"


def copies(
    sketches: Sequence[np.ndarray], voices: Sequence[int], old: int
) -> Iterator[tuple[int, int]]:
    """Yield (later, earlier) where an example after the first `old` repeats another voice's audio.

    Each example has its `Judge.sketches` and its voice.
    """
    example = np.repeat(np.arange(len(sketches)), list(map(len, sketches)))
    rows, owner = unit(np.vstack(sketches, dtype=np.float32)), np.array(voices)[example]
    found = {}
    for start in range(np.searchsorted(example, old), len(rows), 256):
        for later, cosines in enumerate(rows[start : start + 256] @ rows[: start + 256].T, start):
            cosines = cosines[:later] * (owner[:later] != owner[later])
            if later and cosines.max() > COPY_COSINE:
                found[int(example[later])] = int(example[cosines.argmax()])
    yield from found.items()
