"""Folders, manifests and trial lists, as people and spreadsheets make them."""

import os
import unicodedata

import pytest

from sidlib.errors import InputError
from sidlib.io.manifest import Pair, is_pair_list, read_pairs, read_source

CLEAN = "path,label,group\naudio/a.wav,Zoë,one\naudio/b b.wav,李,two\n"


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def listing(folder, text, name="list.csv"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


def test_subfolders_are_voices_and_deeper_ones_are_groups(tmp_path):
    touch(tmp_path, "al/1.WAV", "al/2.Mp3", "al/lp/cd1/3.flac", "al/lp/4.m4a", "Юля/lp/5.mp4")
    found = [(r.path.name, r.label, r.group) for r in read_source(tmp_path)]
    assert found == [
        ("1.WAV", "al", "al/1.WAV"),
        ("2.Mp3", "al", "al/2.Mp3"),
        ("4.m4a", "al", "al/lp"),
        ("3.flac", "al", "al/lp"),
        ("5.mp4", "Юля", "Юля/lp"),
    ]


def test_stray_files_and_looping_links_are_ignored(tmp_path):
    strays = ".DS_Store al/._x.wav al/cover.jpg al/Thumbs.db __MACOSX/al/x.wav .git/a.wav top.wav"
    touch(tmp_path, "al/x.wav", *strays.split())
    os.symlink(tmp_path, tmp_path / "al" / "loop")
    assert [r.path for r in read_source(tmp_path)] == [tmp_path / "al" / "x.wav"]


def test_decomposed_names_give_the_composed_label(tmp_path):
    touch(tmp_path, unicodedata.normalize("NFD", "Zoë/é.wav"))
    assert read_source(tmp_path)[0].label == "Zoë"
    assert read_source(listing(tmp_path, "path,label\nZoë/é.wav,Zoë"))[0].path.exists()


def test_a_flat_folder_is_told_how_to_be_arranged(tmp_path):
    touch(tmp_path, "a.wav")
    with pytest.raises(InputError, match="one subfolder per voice"):
        read_source(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("path,label,group", '"Path","LABEL", Group'),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        "My songs, 2024;;\n\n" + CLEAN.replace(",", ";"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("/", "\\"),
        CLEAN.replace("one\n", "one\npath,label,group\n"),
        unicodedata.normalize("NFD", CLEAN),
        "notes,group,label,path\nx,one,Zoë,audio/a.wav\n,two,李,audio/b b.wav",
    ],
)
def test_spreadsheet_manifests_read_like_clean_ones(tmp_path, text):
    found = [(r.path, r.label, r.group) for r in read_source(listing(tmp_path, text))]
    assert found == [
        (tmp_path / "audio/a.wav", "Zoë", "one"),
        (tmp_path / "audio/b b.wav", "李", "two"),
    ]


def test_optional_columns(tmp_path):
    text = "path,label,text,channel,split\na.sph,007,1 2,A,Train\na.sph,b,,1.0,TEST\nc.sph,b\n"
    first, second, third = read_source(listing(tmp_path, text))
    assert (first.label, first.text, first.channel, first.split) == ("007", "1 2", 0, "train")
    assert (second.text, second.channel, second.split) == ("", 1, "test")
    assert (third.channel, third.split) == (None, "")
    assert first.group == second.group != third.group


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header row"),
        ("file,who\na.wav,x\n", "no header row"),
        ("path,label\n", "no recordings"),
        ("path,label\na.wav,x\nb.wav,\n", "line 3: the label is empty"),
        ("path,label\na, b.wav,x\n", "line 2: more cells"),
        ("path,label,label\na.wav,x,y\n", "two columns"),
        ("path,label\na.wav,Al\nb.wav,al\n", "line 3: label 'al' is 'Al' above"),
        ('path,label\na.wav,"x\nb.wav,y\n', "check its quotes"),
        ("path,label,channel\na.wav,x,-1\n", "line 2: channel is '-1'"),
        ("path,label,split\na.wav,x,tset\n", "line 2: split is 'tset'"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_a_bad_manifest_names_the_file_and_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"list\.csv.*{cause}"):
        read_source(listing(tmp_path, text))


def test_a_missing_source_is_named(tmp_path):
    with pytest.raises(InputError, match="nowhere: No such file"):
        read_source(tmp_path / "nowhere")


@pytest.mark.parametrize(
    "text",
    [
        '1 a.wav "b c.wav"\n0  a.wav   d.wav\n',
        "target\ta.wav\tb c.wav\r\n\r\nnontarget\ta.wav\td.wav",
        "label;path1;path2\nTRUE;a.wav;b c.wav\nFALSE;a.wav;d.wav\n",
    ],
)
def test_trial_lists(tmp_path, text):
    path = listing(tmp_path, text, "trials.txt")
    assert is_pair_list(path)
    assert read_pairs(path) == [
        Pair(True, tmp_path / "a.wav", tmp_path / "b c.wav"),
        Pair(False, tmp_path / "a.wav", tmp_path / "d.wav"),
    ]


def test_a_manifest_with_numbers_for_labels_is_no_trial_list(tmp_path):
    assert not is_pair_list(listing(tmp_path, "label,path,group\n1,a.wav,x\n0,b.wav,y\n"))


@pytest.mark.parametrize("text", ["1 a b\n2 a c\n", "1 a b\n0 a\n"])
def test_a_bad_trial_is_named_by_its_line(tmp_path, text):
    with pytest.raises(InputError, match="line 2"):
        read_pairs(listing(tmp_path, text))
