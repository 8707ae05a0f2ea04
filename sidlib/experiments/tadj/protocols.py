"""The paper's two tasks, on any recordings: prompted words as in YOHO, free speech as in SPIDRE.

A test's tags give its "length", and its "use": "test", or "tune" if it only sets thresholds.
"""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, zip_longest

import numpy as np

from sidlib.corpora import folds
from sidlib.corpora.catalogue import seconds
from sidlib.evaluation.conditions import Condition, Noise, Telephone, filtered
from sidlib.evaluation.protocol import Fold, Segment
from sidlib.io.recordings import Recording
from sidlib.models.lexicon import split_words

PROMPT, WORD, SHORT, WHOLE = "prompt", "1 word", ("2 s", "4 s"), "whole"
NOISE = Condition("noise", (Noise(10.0, exponent=0.0),))
Cutter = Callable[[Sequence[Recording]], list[Segment]]


def hold_out(recordings: Sequence[Recording]) -> Iterator[Recording]:
    """Unless some are marked as tests, mark each voice's last third of groups, or else of files."""
    if any(one.split == "test" for one in recordings):
        yield from recordings
        return
    yield from (one for one in recordings if one.split == "dev")
    for own in folds.by_voice(one for one in recordings if one.split != "dev").values():
        parts = [own[group] for group in sorted(own)]
        end = "/end" if len(parts) == 1 else ""
        parts = [[one] for one in parts[0]] if end else parts
        kept = max(1, 2 * len(parts) // 3)
        yield from chain(*parts[:kept])
        yield from (
            replace(one, split="test", group=one.group + end) for one in chain(*parts[kept:])
        )


def joined(group: Sequence[Recording]) -> list[Segment]:
    """A group as one stretch of free speech."""
    return [Segment.of(group[0].group, *group, text="", tags={"length": WHOLE})]


def cuts(group: Sequence[Recording]) -> list[Segment]:
    """A group's opening, as tests of 4 s."""
    return [replace(cut, text="", tags={"length": SHORT[1]}) for cut in folds.cuts(group)]


def half_cuts(group: Sequence[Recording]) -> list[Segment]:
    """The first 2 s of each of the `cuts`."""
    return [replace(cut, duration=2.0, tags={"length": SHORT[0]}) for cut in cuts(group)]


def prompts(group: Sequence[Recording], most_words: int | None = 3) -> list[Segment]:
    """A group's recordings in a seeded order; single words are joined into strings of three.

    Words that are left over lengthen a string, up to `most_words`.
    """
    order = np.random.default_rng(zlib.crc32(group[0].group.encode())).permutation(len(group))
    single = all(len(split_words(one.text)) == 1 for one in group)
    parts = np.array_split(order, max(1, len(group) // 3) if single else len(group))
    tags = {"length": PROMPT}
    return [
        Segment.of(f"{group[0].group}#{n}", *(group[i] for i in part[:most_words]), tags=tags)
        for n, part in enumerate(parts)
    ]


def words(group: Sequence[Recording]) -> list[Segment]:
    """The first word of each of the `prompts`."""
    return [replace(one, tags={"length": WORD}) for one in prompts(group, 1)]


def noisy_prompts(group: Sequence[Recording]) -> list[Segment]:
    """The `prompts` under white noise."""
    return [one.under(NOISE) for one in prompts(group)]


def fold(
    recordings: Sequence[Recording], cutters: Sequence[Cutter], most: int | None = None
) -> Fold:
    """Enrol every voice, with all enrolment as the background, and cut the other groups into tests.

    A group must belong to one voice. Each cutter gives a voice up to `most` tests, from its groups
    in turn.
    """
    marked = list(hold_out(recordings))
    enrol = partial(prompts, most_words=None) if all(one.text for one in marked) else joined
    enrolled = folds.by_group(one for one in marked if one.split in ("", "train"))
    train, tests = [segment for group in enrolled.values() for segment in enrol(group)], []
    for use, split in (("test", "test"), ("tune", "dev")):
        for own in folds.by_voice(one for one in marked if one.split == split).values():
            for cutter in cutters:
                in_turn = chain(*zip_longest(*map(cutter, own.values())))
                tests += [
                    replace(
                        one,
                        id=f"{one.id} {one.tags['length']} {use}",
                        tags={**one.tags, "use": use},
                    )
                    for one in [one for one in in_turn if one][:most]
                ]
    return Fold("1", train, tests, background=train)


@dataclass(frozen=True)
class Handset:
    """A frequency response that its `name` fixes: six gains, drawn with a deviation of 4 dB."""

    name: str

    def __call__(self, audio: np.ndarray, sr: int, rng: np.random.Generator) -> np.ndarray:
        decibels = np.random.default_rng(zlib.crc32(self.name.encode())).normal(0, 4, 6)
        corners = np.linspace(300, 3400, len(decibels))
        return filtered(audio, sr, lambda hertz: 10 ** (np.interp(hertz, corners, decibels) / 20))


def on_handsets(plain: Fold) -> Fold:
    """Give each voice three telephones: two thirds of its enrolment, the rest, and its tests."""

    def on(number: int, one: Segment) -> Segment:
        return one.under(Condition("handsets", (Handset(f"{one.person} {number}"), Telephone())))

    train = []
    for one in plain.train:
        change = round(2 / 3 * sum(map(seconds, one.recordings)), 2)
        train += [on(1, replace(one, duration=change)), on(2, replace(one, start=change))]
    return replace(plain, train=train, background=train, tests=[on(3, t) for t in plain.tests])


def with_wrong_prompts(plain: Fold) -> Fold:
    """Repeat each test with three wrong prompts. The tag "asked" says what is wrong."""
    rng, tests = np.random.default_rng(0), []
    vocabulary = {word for one in plain.train for word in one.text.split()}
    for test in plain.tests:
        said = test.text.split()
        others: list[str] = rng.permutation(sorted(vocabulary - set(said))).tolist()
        at = rng.integers(len(said))
        asked = {
            "right prompt": said,
            "all words wrong": others[: len(said)],
            "one word wrong": [*said[:at], others[0], *said[at + 1 :]],
            "wrong order": said[1:] + said[:1],
        }
        tests += [
            replace(test, id=f"{test.id}, {kind}", text=" ".join(text), tags={"asked": kind})
            for kind, text in asked.items()
        ]
    return replace(plain, tests=tests)
