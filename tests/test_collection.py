"""compare, embed and cluster."""

import json
import os
import re
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from media import speech, write
from scipy.spatial.distance import pdist
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

import sidlib
from sidlib.cli import main
from sidlib.corpora import starter
from sidlib.models import clustering
from sidlib.recipes import collection

SPEAKER = ("--recipe", "speaker")


@pytest.fixture
def run(capsys):
    def command(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return status, *(text.splitlines() for text in capsys.readouterr())

    return command


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Three takes of each of four voices, by (voice, take); a call by the first; and silence."""
    root = tmp_path_factory.mktemp("collection")
    takes = [(voice, take) for voice in range(4) for take in range(3)]
    return {one: write(root / "{}-{}.wav".format(*one), speech(*one, 6.0)) for one in takes} | {
        "call": write(root / "call.wav", speech(0, 5, 9.0, sr=8000), 8000),
        "silence": write(root / "silence.wav", np.zeros(32000)),
    }


def test_compare_is_symmetric_and_right(run, files):
    for other, verdict in (((0, 1), "same"), ("call", "same"), ((1, 0), "different")):
        there = run("compare", files[0, 2], files[other], *SPEAKER)
        assert there == run("compare", files[other], files[0, 2], *SPEAKER)
        assert there[0] == 0 and there[1][0].split("\t")[0] == verdict


def test_compare_states_its_threshold_and_agrees_with_python(run, files):
    a, b = files[2, 0], files[2, 1]
    found = json.loads(run("compare", a, b, *SPEAKER, "--json", "--rate", 0.025)[1][0])
    assert found["threshold"] == pytest.approx(1.96, abs=1e-3) and found["same"] is True
    twin = sidlib.compare(a, b, "speaker", rate=0.025)
    assert twin and found == {"a": str(a), "b": str(b), **twin._asdict()}


def test_compare_gives_no_verdict_on_silence_and_names_bad_files(run, files):
    status, (line,), _ = run("compare", files[0, 0], files["silence"], *SPEAKER)
    assert status == 0 and line.startswith("unknown\t") and line.endswith("silence.wav")
    assert sidlib.compare(files["silence"], files["silence"], "speaker").same is None
    status, lines, errors = run("compare", "gone.wav", "lost.wav", *SPEAKER)
    assert (status, lines, len(errors)) == (1, [], 2)
    with pytest.raises(sidlib.InputError, match="singer or speaker"):
        sidlib.compare(files[0, 0], files[0, 1], "bsat")


def test_vectors_are_unit_stand_alone_and_find_their_voice(run, files, tmp_path):
    paths = [files[0, 0], files[1, 0], files[2, 0], files[1, 1], files["call"]]
    out = tmp_path / "vectors.npz"
    status, _, errors = run("embed", files["silence"], *paths, "--out", out, *SPEAKER)
    assert status == 1 and len(errors) == 1 and "silence.wav: too little voice" in errors[0]
    with np.load(out, allow_pickle=False) as saved:
        assert saved["paths"].tolist() == list(map(str, paths))
        assert saved["telephone"].tolist() == [False] * 4 + [True]
        vectors = saved["vectors"]
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert (vectors[3:] @ vectors[:3].T).argmax(axis=1).tolist() == [1, 0]
    assert np.array_equal(sidlib.embed(paths[1], "speaker"), vectors[1:2])
    assert sys.platform == "win32" or out.stat().st_mode & 0o077 == 0
    with pytest.raises(sidlib.InputError, match="too little voice"):
        sidlib.embed([files["silence"]], "speaker")


def test_embed_replaces_output_only_if_forced_and_never_an_input(run, files, tmp_path):
    (out := tmp_path / "out.npz").write_text("precious")
    os.link(out, link := tmp_path / "link.npz")
    for arguments, cause in (
        ([files[0, 0], "--out", out], "--force"),
        ([files[0, 0], out, "--out", link, "--force"], "is an input"),
        ([files["silence"], "--out", out, "--force"], "not written"),
    ):
        status, _, errors = run("embed", *arguments, *SPEAKER)
        assert status == 1 and cause in errors[-1] and link.read_text() == "precious"
    assert run("embed", files[0, 0], "--out", out, "--force", *SPEAKER)[0] == 0
    assert out.read_bytes().startswith(b"PK")


@pytest.mark.parametrize(
    ("chosen", "groups"),
    [
        ([], []),
        (["silence"], [0]),
        ([(0, 0)], [1]),
        ([(0, 0), (0, 0)], [1, 1]),
        ([(0, 0), (0, 1)], [1, 1]),
        ([(0, 0), (1, 0)], [1, 2]),
        ([(3, 0), (3, 1), (3, 2)], [1, 1, 1]),
        ([(voice, 0) for voice in range(4)], [1, 2, 3, 4]),
        ([(1, 0), "silence", (0, 0), "call", (1, 1), (0, 1)], [1, 0, 2, 2, 1, 2]),
        ([(voice, take) for take in range(3) for voice in range(4)], [1, 2, 3, 4] * 3),
    ],
)
def test_collections_of_every_shape(files, chosen, groups):
    assert sidlib.cluster([files[one] for one in chosen], "speaker", jobs=1) == groups


def test_the_cluster_command_answers_each_good_file(run, files):
    paths = [files[0, 0], files["silence"], files[1, 0], files[0, 1]]
    status, lines, errors = run("cluster", "gone.wav", *paths, *SPEAKER)
    assert lines == [f"{path}\t{n}" for path, n in zip(paths, (1, 0, 2, 1), strict=True)]
    assert status == 1 and "gone.wav" in errors[0] and "too little voice" in errors[1]


def test_cluster_names_the_other_recipe_and_survives_having_no_good_file(run, files):
    status, lines, (remark,) = run("cluster", files[0, 0], files[0, 1], "--jobs", 1)
    assert (status, len(lines)) == (0, 2) and "`speaker`" in remark
    status, lines, (error,) = run("cluster", "gone.wav")
    assert (status, lines) == (1, []) and "gone.wav" in error


def test_songs_are_the_default():
    songs = starter.songs(starter.PLAYABLE[:2], takes=3)
    songs = [one for one in songs if one.path.stem != songs[1].path.stem]  # other music each
    assert sidlib.cluster(songs, jobs=1) == [1, 1, 2, 2]
    assert sidlib.compare(*songs[:2], jobs=1).score > sidlib.compare(*songs[1:3], jobs=1).score


def synthetic(voices, takes, domain, seed=0):
    """Feature rows of 8 s whose cosines are like real ones, with a share `domain` in common."""
    rng, rows = np.random.default_rng(seed), [{} for _ in range(voices * takes)]
    for part, size, own, common in (
        ("embedding", 192, 0.6, domain),
        ("supervector", 999, 0.2, domain / 5),
    ):
        shared, people = rng.normal(size=size), rng.normal(size=(voices, size)).repeat(takes, 0)
        noisy = own**0.5 * people + (1 - own) ** 0.5 * rng.normal(size=people.shape)
        for row, vector in zip(
            rows, common**0.5 * shared + (1 - common) ** 0.5 * noisy, strict=True
        ):
            row |= {f"{band}/{part}": vector[None, None] / size**0.5 for band in ("wide", "phone")}
    seconds = ("total", "sounding", "voiced", "wide/seconds", "phone/seconds")
    return [row | dict.fromkeys(seconds, np.array([8.0])) | {"narrow": np.zeros(1)} for row in rows]


@pytest.mark.parametrize("domain", [0, 0.4])
@pytest.mark.parametrize(("voices", "takes"), [(1, 60), (3, 10), (40, 4), (40, 1)])
def test_a_shared_domain_neither_joins_voices_nor_splits_one(voices, takes, domain, monkeypatch):
    monkeypatch.setattr(clustering, "SAMPLE", 50)
    found = collection.group(collection.voiceprint("speaker"), synthetic(voices, takes, domain))
    assert found == np.repeat(1 + np.arange(voices), takes).tolist()


def test_similarities_come_in_the_order_of_pdist_whatever_the_block(monkeypatch):
    rows = synthetic(3, 3, 0.2)
    rows[4]["narrow"] = rows[4]["total"]
    alone = [
        collection.similarities(rows, np.array(pair), np.zeros(2))[0]
        for pair in combinations(range(9), 2)
    ]
    monkeypatch.setattr(collection, "BLOCK", 4)
    assert np.allclose(collection.similarities(rows, np.arange(9), np.zeros(9)), alone, atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_average_linkage_agrees_with_scikit_learn(seed):
    points = np.random.default_rng(seed).normal(size=(30, 4))
    ours = clustering.average_linkage(1 - pdist(points, "cosine"), 0.4)
    options = {"metric": "cosine", "linkage": "average", "distance_threshold": 0.6}
    assert (
        adjusted_rand_score(ours, AgglomerativeClustering(None, **options).fit_predict(points)) == 1
    )
    assert list(dict.fromkeys(ours)) == list(range(ours.max() + 1))


TEN_THOUSAND = """
import sys, numpy as np
from sidlib.cli import main
from sidlib.recipes import collection

def describe(recipe, paths, jobs):
    real, rng = next(original(recipe, paths[:1], jobs=jobs)), np.random.default_rng(0)
    for number in range(len(paths)):
        row, voice = {k: v.copy() for k, v in real.items()}, np.random.default_rng(number % 500)
        for one in (one for one in row.values() if one.ndim == 3):
            one[:] = (voice.normal(size=one.size) + rng.normal(size=one.size)) / (2 * one.size)**0.5
        yield row | {"narrow": row["total"] * (number % 7 == 0)}

original, collection.describe = collection.describe, describe
assert not main()
print(open("/proc/self/status").read(), file=sys.stderr)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory as Linux reports it")
def test_ten_thousand_files_are_clustered_within_two_gigabytes(files, tmp_path):
    """The command is real, but 500 random voices in both bands stand in for the analysis."""
    for number in range(10_000):
        os.link(files[0, 0], tmp_path / f"{number:04}.wav")
    command = [sys.executable, "-c", TEN_THOUSAND, "cluster", tmp_path, *SPEAKER]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert [int(line.split("\t")[1]) for line in done.stdout.splitlines()] == [*range(1, 501)] * 20
    print(peak := int(re.search(r"VmHWM:\s*(\d+) kB", done.stderr)[1]) * 1024)
    assert peak < 2e9
