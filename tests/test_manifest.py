"""Folders, manifests and trial lists, as people and spreadsheets make them."""

import csv
import io
import itertools
import ntpath
import os
import random
import unicodedata

import pytest

from sidlib.errors import InputError
from sidlib.io.manifest import name_key, read_source
from sidlib.io.trial_lists import Pair, is_pair_list, read_pairs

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


def test_stray_files_are_ignored(tmp_path):
    strays = ".DS_Store al/._x.wav al/cover.jpg al/Thumbs.db __MACOSX/al/x.wav .git/a.wav top.wav"
    touch(tmp_path, "al/x.wav", *strays.split())
    assert [r.path for r in read_source(tmp_path)] == [tmp_path / "al" / "x.wav"]


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_a_looping_link_is_ignored(tmp_path):
    touch(tmp_path, "al/x.wav")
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
        CLEAN.replace("one\n", "one\n\ufeffpath,label,group\n"),
        CLEAN.replace("Zoë", ' "Zoë" '),
        '"My 12" singles\n' + CLEAN,
        CLEAN.replace("group", 'group,"Recorded\non"'),
        CLEAN.replace("group", "group,notes").replace(
            "one", 'one,"Loud,\nso cut, from old.mp3 too"'
        ),
        CLEAN.replace("group", "group,notes").replace("one", 'one,the "long" take'),
        'notes,path,label,group\n"a,\n\nb",audio/a.wav,Zoë,one\n"12""",audio/b b.wav,李,two',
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
        ("a.wav,x\npath,label\nb.wav,y\n", "line 1: a recording above the header"),
        ("path,label,start,Start (s)\na.wav,x\n", "two columns are named 'start'"),
        ("path,label,duration\na.wav,x,0\n", "line 2: the duration is 0"),
        ("path,label,start,end\na.wav,x,5,5\n", "line 2: the end, 5 s, is not after"),
        ("path,label,start,end,duration\na.wav,x,1,5,5\n", "line 2: .*start plus duration is 6"),
        ("path;label;start\na.wav;x;1,234\n", "line 2: .*ambiguous; write 1234 or 1,2340"),
        ("path;label;start\na.wav;x;0,5\na.wav;x;1.234\n", "line 3: .*ambiguous"),
        ("path,label,start\na.wav,x,1,5\n", "line 2: more cells"),
        ("path,label,channel\na.wav,x,-1\n", "line 2: channel is '-1'"),
        ("path,label,split\na.wav,x,tset\n", "line 2: split is 'tset'"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_a_bad_manifest_names_the_file_and_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"list\.csv.*{cause}"):
        read_source(listing(tmp_path, text))


@pytest.mark.parametrize("separator", ",;\t")
def test_one_stray_quote_or_a_pair_on_two_lines_stops_at_the_first(tmp_path, separator):
    header = ["before", "path", "label", "group", "text", "after"]
    table = [header, *(["b", f"{n}.wav", f"v{n}", "g", "t", "a"] for n in range(3))]
    places = list(itertools.product(range(4), range(6), ('"{}', '{}"')))
    pairs = [pair for pair in itertools.combinations(places, 2) if pair[0][0] < pair[1][0]]
    for strays in [*zip(places), *pairs]:
        rows = [list(row) for row in table]
        for row, column, form in strays:
            rows[row][column] = form.format(rows[row][column])
        with pytest.raises(InputError, match=f"line {strays[0][0] + 1}: .*check its quotes"):
            read_source(listing(tmp_path, "\n".join(map(separator.join, rows))))


def test_whatever_a_csv_writer_quotes_is_read_back(tmp_path):
    draw = random.Random(0)
    for separator, quoting in itertools.product(",;\t|", (csv.QUOTE_MINIMAL, csv.QUOTE_ALL)):
        texts = ["".join(draw.choices("ab \"',;\t|\n", k=8)) for _ in range(50)]
        writer = csv.writer(file := io.StringIO(), delimiter=separator, quoting=quoting)
        writer.writerows([("text", "path", "label"), *((text, "a.wav", "x") for text in texts)])
        found = read_source(listing(tmp_path, file.getvalue()))
        assert [recording.text for recording in found] == [" ".join(t.split()) for t in texts]


@pytest.mark.parametrize(
    ("columns", "cells", "stretch"),
    [
        ("start;duration", ";", (0, None)),
        ("start;duration", "83.5;", (83.5, None)),
        ("start;duration", ";12 s", (0, 12)),
        ("start;duration", "83,5;1,250", (83.5, 1.25)),
        ("start;duration", "1.234;1e-01", (1.234, 0.1)),
        ("start;duration", "1:23.5;00:01:23", (83.5, 83)),
        ("start;duration", "01:00:02,500;2 min", (3602.5, 120)),
        ("Start (ms);END_TIME", "1500;75:00", (1.5, 4498.5)),
        ("start;end", "0.1;0.3", (0.1, 0.2)),
        ("start;end;duration", "1.33;2.67;1.33", (1.33, 1.33)),
        ("start_date;ending", "2024-01-02;sad", (0, None)),
    ],
)
def test_stretches(tmp_path, columns, cells, stretch):
    cut, whole = read_source(listing(tmp_path, f"path;label;{columns}\na.wav;x;{cells}\n./a.wav;y"))
    assert (cut.start, cut.duration) == stretch and cut.group == whole.group


@pytest.mark.parametrize("cell", ["-1", "nan", "inf", "1e999", "1:75", "1:2", "1.2.3", "5 m", "x"])
@pytest.mark.parametrize("column", ["start", "duration", "end"])
def test_a_bad_time_is_named(tmp_path, column, cell):
    with pytest.raises(InputError, match=f"line 2: {column} is '{cell}'"):
        read_source(listing(tmp_path, f"path,label,{column}\na.wav,x,{cell}\n"))


def test_a_file_on_another_drive_is_its_own_group(tmp_path, monkeypatch):
    source, real = listing(tmp_path, "path,label\na.wav,x\nb.wav,x\na.wav,y\n"), ntpath.relpath
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", lambda *_: real("D:/a.wav", "C:/lists"))
        first, second, third = read_source(source)
    assert first.group == third.group != second.group


def test_names_that_read_alike_share_a_key():
    assert {name_key(name) for name in ("Ana", "ANA ", "\uff21na")} == {"ana"}
    assert name_key("Zoe\u0308") == name_key("ZOË") != name_key("Zoe")


def test_a_missing_source_is_named(tmp_path):
    with pytest.raises(InputError, match="nowhere: No such file"):
        read_source(tmp_path / "nowhere")


@pytest.mark.parametrize(
    "text",
    [
        '1 a.wav "b c.wav"\n0  a.wav   d.wav\n',
        "target\ta.wav\tb c.wav\r\n\r\nnontarget\ta.wav\td.wav",
        "label;path1;path2\nTRUE;a.wav;b c.wav\nFALSE;a.wav;d.wav\n",
        'a.wav "b c.wav" target\na.wav d.wav nontarget\n',
        "enrol,test,target\na.wav,b c.wav,1.0\na.wav,d.wav,0.0\n",
        "same;first;second\n1,0;a.wav;b c.wav\nsame;first;second\n0,0;a.wav;d.wav\n",
        '1,0 a.wav "b c.wav" \n0,0\ta.wav d.wav\n',
        'Trial list 1\n"Made in 2024\n\nlabel path1 path2\n1 a.wav "b c.wav"\n0 a.wav d.wav\n',
    ],
)
def test_trial_lists(tmp_path, text):
    path = listing(tmp_path, text, "trials.txt")
    assert is_pair_list(path)
    assert read_pairs(path) == [
        Pair(True, tmp_path / "a.wav", tmp_path / "b c.wav"),
        Pair(False, tmp_path / "a.wav", tmp_path / "d.wav"),
    ]


@pytest.mark.parametrize(
    "text", ['a.wav "b c.wav"\na.wav d.wav', "path1,path2\na.wav,b c.wav\na.wav,d.wav\n"]
)
def test_a_trial_list_may_have_no_labels(tmp_path, text):
    path = listing(tmp_path, text)
    assert is_pair_list(path)
    assert read_pairs(path) == [
        Pair(None, tmp_path / "a.wav", tmp_path / "b c.wav"),
        Pair(None, tmp_path / "a.wav", tmp_path / "d.wav"),
    ]


def test_files_need_no_audio_suffix(tmp_path):
    touch(tmp_path, "u1", "u2")
    path = listing(tmp_path, "My trials\nu1 u2\n")
    assert is_pair_list(path) and read_pairs(path) == [Pair(None, tmp_path / "u1", tmp_path / "u2")]


@pytest.mark.parametrize(
    "text",
    [
        "label,path,group\n1,a.wav,x\n0,b.wav,y\n",
        "file,who,channel\na.wav,x,1\nb.wav,y,0\n",
        "a.wav,x\nb.wav,y\n",
        "",
    ],
)
def test_a_manifest_even_a_bad_one_is_no_trial_list(tmp_path, text):
    assert not is_pair_list(listing(tmp_path, text))


@pytest.mark.parametrize(
    "bad",
    [
        "2 a.wav b.wav",
        "l a.wav b.wav",
        "1 a.wav",
        "1 a.wav b c.wav",
        "1a.wav b.wav c",
        "1,a.wav,b.wav",
        '1 "a.wav b.wav',
        '1 a.wav b.wav"',
        "0.5 a.wav b.wav",
        "1",
    ],
)
@pytest.mark.parametrize("place", [0, 1, 3])
def test_a_bad_trial_is_named_wherever_it_stands(tmp_path, bad, place):
    lines = ["1 c.wav d.wav", "0 c.wav e.wav", "0 d.wav e.wav"]
    lines.insert(place, bad)
    path = listing(tmp_path, "\n".join(["label path1 path2", *lines]))
    assert is_pair_list(path)
    with pytest.raises(InputError, match=f"line {place + 2}: "):
        read_pairs(path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 a b\n2 a c\n", "line 2: expected 'label path1"),
        ("1 a b\n0 a\n", "line 2: expected 'label path1"),
        ("2 a b\n1 a c\n", "line 1: expected 'label path1"),
        ("y a.wav b.wav\nn a.wav c.wav\n", "line 1: expected 'label path1"),
        ("1 a.wav\n0 b.wav\n", "line 1: expected 'label path1"),
        ("1 a.wav b.wav\na.wav c.wav\n", "line 2: has no label, unlike line 1"),
        ("a.wav b.wav\na.wav c.wav 0\n", "line 2: has a label, unlike line 1"),
        ('1 a.wav "b.wav\n0 a.wav c.wav"\n', "line 1: .*check its quotes"),
    ],
)
def test_a_broken_trial_list_is_told_so(tmp_path, text, cause):
    path = listing(tmp_path, text)
    assert is_pair_list(path)
    with pytest.raises(InputError, match=cause):
        read_pairs(path)


def test_an_inch_mark_is_no_stray_quote(tmp_path):
    text = 'path,label,group\na.wav,x,12" mix\nb.wav,y,7"\nc.wav,z,lp\n'
    assert [one.group for one in read_source(listing(tmp_path, text))] == ['12" mix', '7"', "lp"]
