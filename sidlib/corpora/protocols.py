"""The named protocols. Each is built from the package's own lists, with no corpus on disk."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from sidlib.corpora import catalogue, emotify, folds, for_testing, librispeech, mir1k, starter
from sidlib.evaluation.conditions import CLEAN, Condition, Music, Noise, Room, Telephone
from sidlib.evaluation.protocol import Fold, Protocol, Segment, with_strangers
from sidlib.models.splits import group_folds

NOISE = Condition("noise", (Noise(10.0, exponent=1.0),))
MUSIC = Condition("music", (Music(tuple(starter.accompaniments()), 10.0),))
ROOM = Condition("room", (Room(0.5),))
TELEPHONE = Condition("telephone", (Telephone(),))
CONDITIONS = (CLEAN, NOISE, MUSIC, ROOM, TELEPHONE)
SIZES = ("half", 1, 2, 20)


def _under(fold: Fold, conditions: Sequence[Condition]) -> Fold:
    """Repeat a fold's clips in each condition. Whole songs stay clean."""
    tests = [
        test if condition is CLEAN else test.under(condition)
        for test in fold.tests
        for condition in (conditions if test.tags["unit"] == "clip" else (CLEAN,))
    ]
    return replace(fold, tests=tests)


def _draws(size: int | str, voices: int) -> int:
    if size == "half":
        return 2 if voices > 20 else 6
    if size == 20:
        return 2 if voices > 30 else 0
    return 8


def assemble(
    name: str,
    base: Sequence[Fold],
    *,
    conditions: Sequence[Condition] = CONDITIONS,
    sizes: Sequence[int | str] = SIZES,
    strangers: Sequence[Segment] = (),
    draws: int | None = None,
    **fields: Any,
) -> Protocol:
    """Make a protocol of folds in which every voice is enrolled and every test is clean.

    Parameters
    ----------
    conditions
        For the folds with all voices enrolled. Those with half have clean and noisy tests, if
        there is noise among these; the others have clean tests.
    sizes, draws
        As for `with_strangers`. By default, the fewer the voices, the more draws.
    strangers
        Tests of further people, for the folds that do not enrol all voices.
    fields
        Passed to `Protocol`.
    """
    made = with_strangers([_under(fold, conditions) for fold in base], ())
    base = [replace(fold, tests=[*fold.tests, *strangers]) for fold in base]
    open_set = [one for one in conditions if one in (CLEAN, NOISE)]
    for seed, size in enumerate(sizes):
        tested = [_under(fold, open_set) for fold in base] if size == "half" else base
        count = draws or _draws(size, len(base[0].voices))
        drawn = with_strangers(tested, [size], draws=count, seed=seed)
        made += [fold for fold in drawn if fold.tags["size"] != "all"]
    return Protocol(name, made, **fields)


_development = partial(assemble, role="development", conditions=(CLEAN, TELEPHONE))
_test = partial(assemble, role="test")


def _librispeech_29(name: str) -> Protocol:
    chapters = librispeech.librispeech_29()
    voices = [one for chapter in chapters.enrol + chapters.test for one in chapter]
    others = [one for chapter in chapters.background for one in chapter]
    about = "29 readers enrol on 60 s of one chapter, and are tested on 4 s cuts of their others."
    base = [folds.sittings(voices, background=others)]
    return _development(name, base, about=about, kind="speech", corpora=("librispeech",))


def _mir1k_18(name: str) -> Protocol:
    clips, base = mir1k.mir1k_18(), []
    for number, singers in enumerate(mir1k.SINGER_FOLDS):
        own = [clip for clip in clips if clip.split == "train" or clip.label in singers]
        trained = {"separator": mir1k.SEPARATORS[number]}
        base.append(replace(folds.split(own, str(number + 1)), trained=trained))
    about = (
        "18 karaoke singers enrol on three songs and are tested on two others, through a "
        "separator that has not learned from the tested singer."
    )
    return _development(name, base, about=about, kind="song", corpora=("mir1k",))


def _emotify_8(name: str) -> Protocol:
    about = "8 artists' songs are split once; most tested songs share an album with enrolled ones."
    base = [folds.split(emotify.excerpts(emotify.songs()))]
    return _development(name, base, about=about, kind="song", corpora=("emotify",))


def _emotify_8_albums(name: str) -> Protocol:
    about = "Each album of the 4 artists who have several is tested with all other songs enrolled."
    base = folds.albums(emotify.excerpts(emotify.songs()), emotify.albums())
    return _development(name, base, sizes=["half"], about=about, kind="song", corpora=("emotify",))


def _voxforge(name: str) -> Protocol:
    about = (
        "69 people on home microphones enrol on up to 60 s, and are tested on 4 s cuts of another "
        "day's speech if they have any, or else of other sentences."
    )
    base = [folds.sittings(for_testing.voxforge(), most=4)]
    chapters = folds.by_group(for_testing.librispeech_other()).values()
    strangers = [cut for chapter in chapters for cut in folds.cuts(chapter, sitting="none")[:4]]
    corpora = ("voxforge", "librispeech-other")
    return _test(name, base, strangers=strangers, about=about, kind="speech", corpora=corpora)


def _audiomnist_az(name: str) -> Protocol:
    about = (
        "59 speakers enrol on their earlier rounds of digits, and are tested on strings of about "
        "4 s from their later rounds."
    )
    base = [folds.rounds(for_testing.audiomnist_az(), most=5)]
    return _test(name, base, about=about, kind="speech", corpora=("audiomnist-az",))


def _mir_qbsh(name: str) -> Protocol:
    about = (
        "35 people, singing or humming over music drawn at random, enrol on about 60 s and are "
        "tested on 8 s of tunes that nobody enrols on."
    )
    music = starter.accompaniments()
    mixed = [for_testing.accompanied(solo, music) for solo in for_testing.mir_qbsh()]
    base = [folds.tunes(mixed, most=6)]
    return _test(name, base, about=about, kind="song", corpora=("mir-qbsh",))


def _emotify_others(name: str) -> Protocol:
    about = "Each song of 8 artists is tested in one of four folds, with the other songs enrolled."
    songs = emotify.reserved_songs()
    splits = group_folds([one.label for one in songs], [one.group for one in songs], folds=4)
    parts = {str(n): [songs[i].group for i in held] for n, (_, held) in enumerate(splits, 1)}
    base = folds.held_out(emotify.excerpts(songs), parts)
    return _test(name, base, about=about, kind="song", corpora=("emotify",))


def _emotify_others_albums(name: str) -> Protocol:
    about = "Each album of 8 artists is tested with all other albums enrolled."
    base = folds.albums(emotify.excerpts(emotify.reserved_songs()), emotify.albums())
    return _test(name, base, sizes=["half"], about=about, kind="song", corpora=("emotify",))


def _starter_speech(name: str) -> Protocol:
    about = "4 starter voices enrol on 60 s, and are each tested on 4 s of another take."
    takes = [  # seven takes stand for one sitting, and the rest for another
        replace(take, group=f"{take.label}/{int(take.path.stem) // 7}") for take in starter.voices()
    ]
    voices = [take for take in takes if take.label in starter.PLAYABLE]
    others = sorted({take.label for take in takes} - set(starter.PLAYABLE))[::4]
    background = [take for take in takes if take.label in others and take.group.endswith("/0")]
    base = [folds.sittings(voices, background=background, most=1)]
    return _development(
        name, base, conditions=CONDITIONS, sizes=["half"], draws=2, about=about, kind="speech"
    )


def _starter_songs(name: str) -> Protocol:
    about = "3 starter voices, speaking over music, enrol on two songs and are tested on a third."
    clips = [
        replace(clip, duration=5.0, split="test" if clip.group.endswith("-2") else "train")
        for clip in starter.songs(starter.PLAYABLE[:3], takes=6)
    ]
    base = [folds.split(clips)]
    return _development(name, base, sizes=["half"], draws=2, about=about, kind="song")


_BUILDERS: dict[str, Callable[[str], Protocol]] = {
    "librispeech-29": _librispeech_29,
    "mir1k-18": _mir1k_18,
    "emotify-8": _emotify_8,
    "emotify-8-albums": _emotify_8_albums,
    "voxforge": _voxforge,
    "audiomnist-az": _audiomnist_az,
    "mir-qbsh": _mir_qbsh,
    "emotify-others": _emotify_others,
    "emotify-others-albums": _emotify_others_albums,
    "starter-speech": _starter_speech,
    "starter-songs": _starter_songs,
}


@lru_cache(maxsize=len(_BUILDERS))
def _built(name: str, root: Path) -> Protocol:
    return _BUILDERS[name](name)


def _protocol(name: str) -> Protocol:
    return _built(name, catalogue.root())  # its paths depend on where the corpora are


PROTOCOLS: dict[str, Callable[[], Protocol]] = {
    name: partial(_protocol, name) for name in _BUILDERS
}
STARTER = {name: build for name, build in PROTOCOLS.items() if name.startswith("starter-")}
