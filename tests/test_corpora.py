"""The loaders, with no corpus on disk or with a few files in the makers' layouts."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile

from sidlib.corpora import (
    arabic_digits,
    catalogue,
    emotify,
    for_testing,
    for_training,
    librispeech,
    mir1k,
    people,
    starter,
    ultrastar,
)
from sidlib.errors import InputError
from sidlib.io.recordings import Recording

BOOK = Path(__file__).parents[1] / "book"


@pytest.fixture(autouse=True)
def put(tmp_path, monkeypatch):
    monkeypatch.setenv("SIDLIB_DATA", str(tmp_path))

    def write(name, seconds=0.1, gains=(1.0,), seed=0):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shape = round(16000 * seconds), len(gains)
        noise = np.random.default_rng(seed).uniform(-0.5, 0.5, shape)
        soundfile.write(tmp_path / name, noise * gains, 16000, format="WAV")
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("name", "load", "recordings", "voices", "groups"),
    [
        ("mir1k", mir1k.clips, 1000, 19, 110),
        ("emotify", emotify.songs, 87, 8, 87),
        ("emotify", emotify.reserved_songs, 31, 8, 31),
        ("ultrastar", ultrastar.songs, 15, 4, 15),
        ("librispeech", librispeech.utterances, 2620, 40, 87),
        ("arabic-digits", arabic_digits.words, 3000, 30, 300),
        ("arabic-digits", arabic_digits.commands, 12000, 30, 300),
        ("speechocean762", for_training.speechocean762, 5245, 250, 250),
        ("librispeech-train", for_training.librispeech_train, 251, 251, 251),
        ("mini-librispeech", for_training.mini_librispeech, 1519, 28, 29),
        ("speech-commands", for_training.speech_commands, 4361, 239, 239),
        ("ravdess", for_training.ravdess_song, 1012, 23, 23),
        ("ravdess", for_training.ravdess_speech, 1439, 24, 24),
        ("esc10", for_training.esc10, 400, 10, 304),
        ("voxforge", for_testing.voxforge, 2350, 69, 88),
        ("librispeech-other", for_testing.librispeech_other, 100, 10, 10),
        ("audiomnist-az", for_testing.audiomnist_az, 3042, 59, 330),
        ("mir-qbsh", for_testing.mir_qbsh, 829, 35, 45),
    ],
)
def test_a_loader_needs_no_corpus_and_says_how_to_get_it(
    tmp_path, name, load, recordings, voices, groups
):
    found = load()
    assert len({one.path for one in found}) == len(found) == recordings
    assert (len({one.label for one in found}), len({one.group for one in found})) == (
        voices,
        groups,
    )
    assert {one.corpus for one in found} == {catalogue.family(name)}
    assert not catalogue.present(name)
    for check in (lambda: catalogue.require(name), lambda: catalogue.complete(found)):
        with pytest.raises(InputError, match=f"`sidlib download {name}`") as caught:
            check()
        assert str(tmp_path / name) in str(caught.value)


def test_a_partial_corpus_is_present_but_not_complete(put):
    put("emotify/pop/10.opus")
    assert catalogue.complete(emotify.songs()[:1]) and catalogue.present("emotify")
    with pytest.raises(InputError, match="lacks pop/100: run `sidlib download emotify`"):
        catalogue.complete(emotify.songs())


def test_labels_and_unlisted_files_do_not_make_a_corpus_present(put):
    for name in ("vocal-nonvocalLabel/Ani_1_01.vocal", "Wavfile/._Ani_1_01.wav", "Ani_1_01.wav"):
        put(f"mir1k/{name}")
    assert not catalogue.present("mir1k")


def test_a_path_is_the_original_else_a_copy_else_where_a_download_goes(put, tmp_path):
    def path():
        return mir1k.clips()[0].path

    assert path() == tmp_path / "mir1k/Wavfile/Ani_1_01.wav"
    assert put("mir1k/A copy/Wavfile/Ani_1_01.opus") == path()
    assert put("mir1k/MIR-1K/Wavfile/Ani_1_01.wav") == path()
    put("mir1k/Z/Wavfile/Ani_1_01.opus")
    assert path().suffix == ".wav"


def test_files_of_one_name_in_two_sittings_stay_apart(put):
    path = put("voxforge/copy/ben-20090326-njk/wav/b0141.opus")
    named = [one.path for one in for_testing.voxforge() if one.path.stem == "b0141"]
    assert len(named) > 1 and [one for one in named if one.exists()] == [path]


def test_the_data_digest_follows_files_formats_and_content(put):
    seen = [catalogue.data_digest("emotify")]
    for name, seed in (("pop/1.opus", 0), ("pop/1.mp3", 1), ("pop/1.mp3", 2), ("pop/2.opus", 0)):
        put(f"emotify/{name}", seed=seed)
        seen.append(catalogue.data_digest("emotify"))
    assert len({one["sha256"] for one in seen}) == 5
    assert (seen[-1]["files"], seen[-1]["formats"]) == (2, [".mp3", ".opus"])
    put("emotify/unlisted.mp3")
    assert catalogue.data_digest("emotify") == seen[-1]


def test_seconds_allow_for_the_stretch(put):
    solo = for_testing.mir_qbsh()[0]
    stretches = [(0, None), (1, None), (1, 2), (7, 2), (9, None)]
    lengths = [catalogue.seconds(replace(solo, start=a, duration=b)) for a, b in stretches]
    assert lengths == [8, 7, 2, 1, 0]
    take = starter.voices()[0]
    assert catalogue.seconds(take) == pytest.approx(len(take.load()) / 16000, abs=0.01)
    assert catalogue.seconds(Recording(put("mine.wav", 0.25))) == 0.25


def test_mir1k_mixes_at_0_db_and_splits_by_song(put):
    for stem in ("amy_3_01", "amy_4_01", "amy_6_01", "tammy_1_01"):
        put(f"mir1k/MIR-1K/Wavfile/{stem}.wav", gains=(0.1, 0.8))
    clips = [clip for clip in mir1k.mir1k_18() if clip.path.exists()]
    assert [(clip.group, clip.split) for clip in clips] == [("amy_3", "train"), ("amy_4", "test")]
    voice, music = mir1k.stems(clips[0])
    assert voice.std() > 5 * music.std()
    assert (clips[0].load() - voice).std() == pytest.approx(voice.std(), rel=0.01)


def test_emotify_trains_on_no_track_with_a_protocol_singers_voice():
    others = emotify.others("classical", "electronic", "pop", "rock")
    singers = {one.label for one in emotify.songs() + emotify.reserved_songs()}
    assert len(singers) == 16 and not singers & {one.label for one in others}
    under_other_names = {"pop/22", "pop/69", "rock/68"}
    assert len(others) > 250 and not under_other_names & {one.group for one in others}
    assert "pop/26" not in {one.group for one in emotify.reserved_songs()}  # a remix of pop/70


def test_no_test_corpus_lists_a_file_twice_or_shares_one_with_another():
    copies = Counter(e.checksum for n in catalogue.CORPORA for e in catalogue.listing(n).values())
    for name, corpus in catalogue.CORPORA.items():
        audio = [entry for entry in catalogue.listing(name).values() if entry.seconds]
        assert corpus.role == "train" or {copies[entry.checksum] for entry in audio} == {1}, name


def test_speech_commands_reads_both_kinds_of_name():
    words = {one.path.name: one for one in for_training.speech_commands()}
    word = words["backward_0c540988_nohash_0.wav.wav"]
    assert (word.label, word.text) == ("0c540988", "backward")
    assert len({one.text for one in for_training.speech_commands()}) == 35


def test_each_musdb_excerpt_has_its_stems_and_six_outputs():
    excerpts = for_testing.musdb_excerpts()
    assert [tuple(one.outputs) for one in excerpts] == [for_testing.SISEC_SYSTEMS] * 13
    stems = {(one.voice.path.stem, one.accompaniment.path.stem) for one in excerpts}
    assert stems == {("ref_vocals", "ref_accompaniment")}


def test_gtzan_pairs_clips_with_annotations_from_another_archive(tmp_path):
    for name, text in (("beats/{}.beats", "0.5\t4\n1.0\t1\n"), ("tempo/{}.bpm", "1.2e+02\n")):
        path = tmp_path / "gtzan-mini/annotations" / name.format("gtzan_jazz_00011")
        path.parent.mkdir(parents=True)
        path.write_text(text)
    clips = {one.recording.group: one for one in for_testing.gtzan_mini()}
    assert len(clips) == 100
    assert (clips["jazz.00011"].beats().tolist(), clips["jazz.00011"].tempo()) == ([0.5, 1], 120)


def test_sex_and_age_are_given_where_a_corpus_labels_them():
    for load in (
        for_training.speechocean762,
        for_training.librispeech_train,
        for_training.ravdess_speech,
        librispeech.utterances,
        for_testing.voxforge,
        for_testing.audiomnist_az,
    ):
        assert {people.sex(one.person) for one in load()} == {"f", "m"}
    assert (people.sex("ravdess/01"), people.age("speechocean762/1027")) == ("m", "37")
    assert people.sex("mir1k/amy") == people.age("ravdess/01") == ""


def test_the_book_credits_every_corpus():
    page = (BOOK / "data.md").read_text(encoding="utf-8").split("## Protocols")[0]
    bibliography = "".join(path.read_text(encoding="utf-8") for path in BOOK.glob("bib/*.bib"))
    for name, corpus in catalogue.CORPORA.items():
        (row,) = re.findall(rf"^\| `{name}` \| {corpus.role} \|.*", page, re.MULTILINE)
        assert not corpus.citation or (corpus.citation in row and corpus.citation in bibliography)


def test_ultrastar_counts_quarter_beats_after_the_gap(tmp_path):
    (tmp_path / "song.txt").write_text("#BPM:150,0\n#GAP:500\n: 0 4 1 La\n- 5\n* 10 2 1 la\nE\n")
    assert np.allclose(ultrastar.notes(Recording(tmp_path / "a.ogg")), [[0.5, 0.9], [1.5, 1.7]])
