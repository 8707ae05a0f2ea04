"""Ways of dividing any recordings into enrolments and tests. None reads a listed file's audio."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, chain, zip_longest

from sidlib.corpora.catalogue import seconds
from sidlib.evaluation.protocol import Fold, Segment
from sidlib.io.recordings import Recording

ENROL_SECONDS = 60
CLIP_SECONDS = 4  # a test of speech
TESTED_SECONDS = 40  # of each sitting
CLIP, SONG = {"unit": "clip"}, {"unit": "song"}


def by_group(recordings: Iterable[Recording]) -> dict[str, list[Recording]]:
    """Each group's recordings, in their order."""
    groups: dict[str, list[Recording]] = {}
    for one in recordings:
        groups.setdefault(one.group, []).append(one)
    return groups


def by_voice(recordings: Iterable[Recording]) -> dict[str, dict[str, list[Recording]]]:
    """Each voice's recordings, `by_group`."""
    voices: dict[str, list[Recording]] = {}
    for one in recordings:
        voices.setdefault(one.label, []).append(one)
    return {label: by_group(own) for label, own in voices.items()}


def _edges(recordings: Sequence[Recording]) -> list[float]:
    """When each recording starts if they are played end to end, and when the last one ends."""
    return [round(time, 7) for time in accumulate(map(seconds, recordings), initial=0.0)]


def first(recordings: Sequence[Recording], length: float) -> list[Recording]:
    """The fewest recordings, from the first on, that last `length` seconds; or else all."""
    starts = _edges(recordings)
    return [one for one, start in zip(recordings, starts, strict=False) if start < length]


def opening(sitting: Sequence[Recording]) -> Segment:
    """A sitting's first `ENROL_SECONDS`, or all of a shorter one."""
    needed = first(sitting, ENROL_SECONDS)
    return Segment.of(sitting[0].group, *needed, duration=ENROL_SECONDS)


def cuts(sitting: Sequence[Recording], /, **tags: str) -> list[Segment]:
    """A sitting's first `TESTED_SECONDS` as tests of `CLIP_SECONDS`, each with only its files."""
    sitting = first(sitting, TESTED_SECONDS)
    edges, made = _edges(sitting), []
    for number in range(int(min(edges[-1], TESTED_SECONDS) // CLIP_SECONDS)):
        start, end = number * CLIP_SECONDS, (number + 1) * CLIP_SECONDS
        used = [i for i in range(len(sitting)) if edges[i] < end and edges[i + 1] > start]
        test = Segment.of(f"{sitting[0].group}@{start}", *(sitting[i] for i in used))
        offset = round(start - edges[used[0]], 7)
        made.append(replace(test, start=offset, duration=CLIP_SECONDS, tags=CLIP | tags))
    return made


def sittings(
    recordings: Iterable[Recording],
    *,
    background: Iterable[Recording] = (),
    most: int | None = None,
) -> Fold:
    """Enrol each voice on its first sitting, and test it on `cuts` of its others.

    A voice with one sitting is tested on the last utterances of it. A test's "sitting" tag says
    which: "other" or "same".

    Parameters
    ----------
    background
        Other people's recordings, of which the `opening` of each group is used.
    most
        The most tests of one voice. They are taken from its other sittings in turn.
    """
    train, tests = [], []
    for _, own in sorted(by_voice(recordings).items()):
        enrolled, *others = (own[group] for group in sorted(own))
        if others:
            found = [cuts(other, sitting="other") for other in others]
            ordered = chain(*(zip_longest(*found) if most else found))
            tests += [test for test in ordered if test][:most]
        else:
            count = len(first(enrolled[::-1], (most or 1) * CLIP_SECONDS))
            last = [replace(one, group=f"{one.group}/end") for one in enrolled[-count:]]
            enrolled = enrolled[:-count]
            tests += cuts(last, sitting="same")[:most]
        train.append(opening(enrolled))
    return Fold("1", train, tests, [opening(one) for one in by_group(background).values()])


def _strings(words: Sequence[Recording]) -> Iterator[Segment]:
    """Consecutive whole words, joined into the length that is nearest to `CLIP_SECONDS`."""
    while _edges(words)[-1] >= 0.75 * CLIP_SECONDS:
        misses = [abs(edge - CLIP_SECONDS) for edge in _edges(words)[1:]]
        count = misses.index(min(misses)) + 1
        yield Segment.of(f"{words[0].group}/{words[0].text}", *words[:count], tags=CLIP)
        words = words[count:]


def rounds(words: Iterable[Recording], *, most: int) -> Fold:
    """Enrol each voice on its earlier rounds, and test it on `most` strings of its later words.

    The earlier rounds are the first half, or as many of those as reach `ENROL_SECONDS`.
    """
    train, tests = [], []
    for _, own in sorted(by_voice(words).items()):
        ordered, half = [own[group] for group in sorted(own)], (len(own) + 1) // 2
        earlier = by_group(first(list(chain(*ordered[:half])), ENROL_SECONDS))
        train += [Segment.of(group, *said) for group, said in earlier.items()]
        tests += list(_strings(list(chain(*ordered[half:]))))[:most]
    return Fold("1", train, tests)


def tunes(recordings: Sequence[Recording], *, most: int) -> Fold:
    """Enrol each voice on `ENROL_SECONDS` of every second tune, and test it on `most` others.

    No tune that anybody enrols on is tested.
    """
    tested = set(sorted(by_group(recordings))[::2])
    train, tests = [], []
    for label, groups in sorted(by_voice(recordings).items()):
        own = list(chain(*groups.values()))
        enrolled = first([one for one in own if one.group not in tested], ENROL_SECONDS)
        train += [Segment.of(f"{label}/{one.path.stem}", one) for one in enrolled]
        held = [one for one in own if one.group in tested][:most]
        tests += [Segment.of(f"{label}/{one.path.stem}", one, tags=CLIP) for one in held]
    return Fold("1", train, tests)


def _clips(song: Sequence[Recording]) -> Iterator[Segment]:
    for clip in song:
        if clip.duration is None or clip.mix:
            yield Segment.of(f"{clip.group}/{clip.path.stem}", clip, tags=CLIP)
        else:  # a cut of a file, which is then decoded once for all of its cuts
            name, whole = f"{clip.group}@{clip.start:g}", replace(clip, start=0.0, duration=None)
            yield Segment.of(name, whole, start=clip.start, duration=clip.duration, tags=CLIP)


def songs(name: str, train: Iterable[Recording], test: Iterable[Recording]) -> Fold:
    """Enrol on clips; test on other clips, and on the whole songs that those come from."""
    tests = []
    for group, song in by_group(test).items():
        clips = list(_clips(song))
        parts = dict.fromkeys(part for clip in clips for part in clip.recordings)
        tests += [*clips, Segment.of(group, *parts, tags=SONG)]
    return Fold(name, list(_clips(list(train))), tests)


def split(clips: Sequence[Recording], name: str = "1") -> Fold:
    """The fold of `songs` that the clips' own `split` fields give."""
    return songs(name, *([one for one in clips if one.split == s] for s in ("train", "test")))


def held_out(clips: Sequence[Recording], parts: Mapping[str, Iterable[str]]) -> list[Fold]:
    """For each named set of groups, a fold that tests those `songs` and enrols all the others."""
    made = []
    for name, groups in parts.items():
        held = set(groups)
        train = [one for one in clips if one.group not in held]
        made.append(songs(name, train, [one for one in clips if one.group in held]))
    return made


def albums(clips: Sequence[Recording], album_of: Mapping[str, str]) -> list[Fold]:
    """A fold for each album of the voices that have several, given each song's album."""
    parts = {}
    for label, own in sorted(by_voice(clips).items()):
        titles = sorted({album_of[song] for song in own})
        for title in titles if len(titles) > 1 else ():
            parts[f"{label}: {title}"] = [song for song in own if album_of[song] == title]
    return held_out(clips, parts)
