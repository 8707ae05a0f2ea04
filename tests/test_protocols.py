"""The named protocols, checked with no corpus on disk."""

from collections import Counter

import numpy as np
import pytest
import soundfile

from sidlib.corpora import (
    arabic_digits,
    catalogue,
    emotify,
    folds,
    for_testing,
    for_training,
    librispeech,
    mir1k,
    protocols,
    starter,
    ultrastar,
)
from sidlib.corpora.protocols import PROTOCOLS, STARTER
from sidlib.evaluation.conditions import CLEAN
from sidlib.io.recordings import Recording

FIVE = {"clean", "noise", "music", "room", "telephone"}
# role, voices, clean clips, whole songs, and the folds of sizes all, half, 1, 2 and 20
SHAPES = {
    "librispeech-29": ("development", 29, 459, 0, [1, 2, 8, 8, 0]),
    "mir1k-18": ("development", 18, 331, 36, [2, 12, 16, 16, 0]),
    "emotify-8": ("development", 8, 205, 41, [1, 6, 8, 8, 0]),
    "emotify-8-albums": ("development", 8, 265, 53, [17, 102, 0, 0, 0]),
    "voxforge": ("test", 69, 276, 0, [1, 2, 8, 8, 2]),
    "audiomnist-az": ("test", 59, 264, 0, [1, 2, 8, 8, 2]),
    "mir-qbsh": ("test", 35, 210, 0, [1, 2, 8, 8, 2]),
    "emotify-others": ("test", 8, 155, 31, [4, 24, 32, 32, 0]),
    "emotify-others-albums": ("test", 8, 155, 31, [18, 108, 0, 0, 0]),
    "starter-speech": ("development", 4, 4, 0, [1, 2, 0, 0, 0]),
    "starter-songs": ("development", 3, 6, 3, [1, 2, 0, 0, 0]),
}
every_protocol = pytest.mark.parametrize("name", PROTOCOLS)


@pytest.fixture(scope="module", autouse=True)
def no_corpora(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SIDLIB_DATA", str(tmp_path_factory.mktemp("empty")))
        yield


def sized(name, size="all"):
    return [fold for fold in PROTOCOLS[name]().folds if fold.tags["size"] == size]


def clean(name, unit="clip"):
    tests = [test for fold in sized(name) for test in fold.tests]
    return [test for test in tests if test.condition is CLEAN and test.tags["unit"] == unit]


def length(segment):
    rest = sum(map(catalogue.seconds, segment.recordings)) - segment.start
    return min(rest, segment.duration or rest)


def files(segments):
    return {one.path for segment in segments for one in segment.recordings}


@every_protocol
def test_counts(name):
    protocol = PROTOCOLS[name]()
    (voices,) = {len(fold.voices) for fold in sized(name)}
    sizes = [len(sized(name, size)) for size in ("all", "half", "1", "2", "20")]
    clips, songs = clean(name), clean(name, "song")
    assert (protocol.role, voices, len(clips), len(songs), sizes) == SHAPES[name]
    assert len({test.id for test in clips + songs}) == len(clips + songs)
    assert protocol.name == name and protocol.kind and protocol.about and not protocol.leaks
    assert bool(protocol.corpora) != (name in STARTER)
    assert set(protocol.corpora) <= set(catalogue.CORPORA)


@every_protocol
def test_conditions_touch_only_tests_and_strangers_come_with_smaller_sizes(name):
    protocol = PROTOCOLS[name]()
    hard = protocol.role == "test" or name == "starter-speech"
    expected = (
        {"all": FIVE, "half": {"clean", "noise"}} if hard else {"all": {"clean", "telephone"}}
    )
    for fold in protocol.folds:
        size = fold.tags["size"]
        assert {one.condition.name for one in [*fold.train, *fold.background]} == {"clean"}
        assert {test.condition.name for test in fold.tests} == expected.get(size, {"clean"})
        assert size != "all" or {test.label for test in fold.tests} <= set(fold.voices)
        assert not size.isdigit() or len(fold.voices) == int(size)
    half = [(test, fold) for fold in sized(name, "half") for test in fold.tests]
    strangers = {test.label for test, fold in half if test.label not in fold.voices}
    assert len(strangers) >= len({test.label for test in clean(name)}) - 1


@every_protocol
def test_no_file_or_group_is_on_both_sides(name):
    for fold in sized(name):
        assert not files(fold.train) & files(fold.tests)
        train, tests = (
            {one.group for segment in side for one in segment.recordings}
            for side in (fold.train, fold.tests)
        )
        assert not train & tests
        assert not {one.label for one in fold.background} & set(fold.voices)


@pytest.mark.parametrize("name", ["emotify-8-albums", "emotify-others-albums"])
def test_albums_are_held_out(name):
    album = emotify.albums()
    for fold in sized(name):
        train, tests = (
            {(s.label, album[s.group]) for s in side} for side in (fold.train, fold.tests)
        )
        assert len(tests) == 1 and not train & tests


def test_voxforge_tests_another_day_wherever_there_is_one():
    days = {user: set(own) for user, own in folds.by_voice(for_testing.voxforge()).items()}
    enrolled = {one.label: one.recordings[0].path.parts[-3] for one in sized("voxforge")[0].train}
    for test in clean("voxforge"):
        same = test.recordings[0].path.parts[-3].split("-")[1] == enrolled[test.label].split("-")[1]
        assert same == (len(days[test.label]) == 1) == (test.tags["sitting"] == "same")
    assert Counter(test.tags["sitting"] for test in clean("voxforge")) == {"same": 236, "other": 40}
    assert set(Counter(test.label for test in clean("voxforge")).values()) == {4}


def test_test_others_readers_are_only_ever_strangers():
    readers = {one.person for one in for_testing.librispeech_other()}
    for fold in PROTOCOLS["voxforge"]().folds:
        assert not readers & {one.person for one in fold.train}
        assert (readers <= {test.person for test in fold.tests}) == (fold.tags["size"] != "all")


def test_audiomnist_tests_come_from_later_rounds_and_repeat_no_take():
    last = {one.label: one.group for one in sized("audiomnist-az")[0].train}
    assert all(test.group > last[test.label] for test in clean("audiomnist-az"))
    assert all(len(test.text.split()) == len(test.recordings) for test in clean("audiomnist-az"))
    stems = {one.path.stem for one in for_testing.audiomnist_az()}
    assert "0_24_2" in stems and "0_24_5" not in stems


def test_mir_qbsh_music_does_not_follow_the_singer():
    (fold,) = sized("mir-qbsh")
    piece = {one.id: one.recordings[0].mix.path for one in [*fold.train, *fold.tests]}
    pairs = [(a, b) for a in fold.train for b in clean("mir-qbsh") if a.label == b.label]
    shared = np.mean([piece[a.id] == piece[b.id] for a, b in pairs])
    assert shared == pytest.approx(1 / len(starter.accompaniments()), abs=0.025)


@pytest.mark.parametrize(
    ("name", "shortest", "longest", "test"),
    [
        ("librispeech-29", 60, 60, (4, 4)),
        ("starter-speech", 60, 60, (4, 4)),
        ("voxforge", 13, 60, (4, 4)),
        ("audiomnist-az", 21, 62, (3, 5)),
        ("mir-qbsh", 64, 64, (8, 8)),
        ("mir1k-18", 165, 280, (4, 12)),
        ("emotify-8", 240, 480, (12, 12)),
        ("emotify-others", 120, 180, (12, 12)),
    ],
)
def test_seconds_of_enrolment_and_of_tests(name, shortest, longest, test):
    enrolled = Counter()
    for one in sized(name)[0].train:
        enrolled[one.label] += length(one)
    assert (round(min(enrolled.values())), round(max(enrolled.values()))) == (shortest, longest)
    lengths = [round(length(one)) for one in clean(name)]
    assert (min(lengths), max(lengths)) == test


def test_librispeech_enrols_on_the_first_chapter_as_text_and_has_11_background_readers():
    (fold,) = sized("librispeech-29")
    enrolled = {one.label: one.group for one in fold.train}
    assert all(enrolled[test.label] < test.group for test in fold.tests)
    assert [length(one) for one in fold.background] == [60] * 11


def test_a_cut_holds_only_the_files_that_it_needs():
    for test in clean("librispeech-29"):
        each = [catalogue.seconds(one) for one in test.recordings]
        assert test.start < each[0] and sum(each[:-1]) < test.start + 4


def test_cuts_laid_end_to_end_are_the_sitting(tmp_path):
    rng, takes = np.random.default_rng(0), []
    for number, samples in enumerate([64000, 10001, 150003, 7, 50000]):
        soundfile.write(tmp_path / f"{number}.wav", rng.uniform(-0.5, 0.5, samples), 16000)
        takes.append(Recording(tmp_path / f"{number}.wav", "voice", "sitting"))
    whole = np.concatenate([one.load() for one in takes])
    cuts = np.concatenate([cut.load() for cut in folds.cuts(takes)])
    assert len(whole) - 64000 < len(cuts) and np.array_equal(cuts, whole[: len(cuts)])


def test_each_mir1k_singer_is_tested_with_the_separator_that_left_them_out():
    for fold in PROTOCOLS["mir1k-18"]().folds:
        path = fold.trained["separator"]
        left_out = mir1k.SINGER_FOLDS[int(path.stem[-1])]
        assert path.is_file() and {test.label for test in fold.tests} <= set(left_out)
    assert not set(mir1k.SINGER_FOLDS[0]) & set(mir1k.SINGER_FOLDS[1])


def test_no_person_of_a_test_protocol_is_in_training_or_development():
    learned = [
        *for_training.speechocean762(),
        *for_training.speech_commands(),
        *for_training.ravdess_speech(),
        *for_training.ravdess_song(),
        *for_training.librispeech_train(),
        *for_training.mini_librispeech(),
        *arabic_digits.commands(),
        *librispeech.utterances(),
        *mir1k.clips(),
        *ultrastar.songs(),
        *emotify.songs(),
        *emotify.others("classical", "electronic", "pop", "rock"),
        *starter.voices(),
    ]
    tested = [PROTOCOLS[name]() for name, shape in SHAPES.items() if shape[0] == "test"]
    people = {one.person for protocol in tested for one in protocol.segments()}
    assert len(people) == 69 + 10 + 59 + 35 + 8
    assert not people & {one.person for one in learned}


@pytest.mark.parametrize("name", sorted(set(PROTOCOLS) - set(STARTER)))
def test_the_digest_is_the_same_whatever_is_on_disk(name, tmp_path, monkeypatch):
    without = PROTOCOLS[name]()
    top = catalogue.root()
    monkeypatch.setenv("SIDLIB_DATA", str(tmp_path))
    for number, path in enumerate(sorted(files(without.folds[0].train))[:20]):
        corpus, *rest = path.relative_to(top).parts
        copy = tmp_path.joinpath(corpus, "unpacked", *rest)
        copy.parent.mkdir(parents=True, exist_ok=True)
        (copy.with_suffix(".opus") if number % 2 else copy).touch()
    found = PROTOCOLS[name]()
    assert sum(path.exists() for path in files(found.folds[0].train)) == 20
    assert found.digest == without.digest


@pytest.mark.parametrize("name", STARTER)
def test_the_starters_protocols_can_be_heard_in_every_condition(name):
    tests = [
        test for test in STARTER[name]().folds[0].tests if test.id.startswith(clean(name)[0].id)
    ]
    sounds = [test.load() for test in tests]
    assert len({sound.tobytes() for sound in sounds}) == len(tests) > 1
    assert all(len(sound) == 16000 * length(tests[0]) for sound in sounds)


def test_the_conditions_are_those_that_the_book_states():
    noise, music, room, _ = (condition.effects[0] for condition in protocols.CONDITIONS[1:])
    assert (noise.snr_db, noise.exponent, music.snr_db, room.seconds) == (10, 1, 10, 0.5)
