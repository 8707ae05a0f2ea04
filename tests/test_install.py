"""Every command, installed outside the checkout: from a wheel, from a git URL, and unpinned."""

import csv
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import soundfile
from bs4 import BeautifulSoup

from sidlib.book.paths import ROOT
from sidlib.corpora import starter

pytestmark = pytest.mark.slow
SITE = Path(os.environ.get("SIDLIB_SITE", ROOT / "_build/html")).resolve()
PYTHONS = os.environ.get("SIDLIB_PYTHONS", sys.executable).split(os.pathsep)
PINS = ("-c", ROOT / "constraints.txt")


class Install:
    """A new virtual environment, and a folder to work in."""

    def __init__(self, home, requirement, python=sys.executable, options=PINS):
        self.home, self.requirement, self.options = home, requirement, options
        subprocess.run([python, "-m", "venv", home / "venv"], check=True)
        self.add()

    def add(self, extra=""):
        self.run(
            "pip", "install", "-q", "--no-compile", *self.options, f"{self.requirement}{extra}"
        )

    def run(self, program, *arguments, status=0):
        ours = ("SIDLIB_", "PYTHONPATH")
        environment = {k: v for k, v in os.environ.items() if not k.startswith(ours)}
        environment |= {"SIDLIB_DATA": "data", "SIDLIB_CACHE": str(self.home / "cache")}
        programs = self.home / "venv" / ("Scripts" if os.name == "nt" else "bin")
        command = [programs / program, *arguments]
        done = subprocess.run(command, cwd=self.home, env=environment, capture_output=True)
        assert done.returncode == status, done.stderr.decode(errors="replace")
        return (done.stderr if status else done.stdout).decode()


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def wheel(tmp_path_factory, archive):
    return Install(tmp_path_factory.mktemp("wheel"), archive)


@pytest.fixture(scope="module")
def git(tmp_path_factory):
    return Install(tmp_path_factory.mktemp("git"), f"git+{ROOT.as_uri()}")


@pytest.fixture(scope="module", params=PYTHONS)
def unpinned(tmp_path_factory, request):
    """What the README's `pip install .` gives today."""
    return Install(tmp_path_factory.mktemp("unpinned"), ROOT, request.param, options=())


def songs(folder):
    """Four songs by each of three artists: Emotify's from $SIDLIB_SONGS, else the starter's."""
    found = {}
    if emotify := os.environ.get("SIDLIB_SONGS"):
        with Path(emotify, "songs.csv").open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                found.setdefault(row["artist"], []).extend(Path(emotify).glob(f"{row['song']}.*"))
    else:
        for number, song in enumerate(starter.songs(starter.PLAYABLE, takes=8)[::2]):
            soundfile.write(folder / f"{number}.wav", song.load(), 16000, "FLOAT")
            found.setdefault(song.label, []).append(folder / f"{number}.wav")
    return {artist: found[artist][:4] for artist in sorted(found)[:3]}


def test_the_wheel_holds_the_package_and_the_book_but_no_tool(archive):
    with zipfile.ZipFile(archive) as packed:
        paths = [Path(name) for name in packed.namelist() if ".dist-info/" not in name]
    assert {path.parts[0] for path in paths} == {"sidlib"}
    assert Path("sidlib/_book/notebooks/mfcc.py") in paths
    tools = {path.name for path in ROOT.glob("tools/[!_]*.py")}
    assert "make_starter.py" in tools
    assert not [path for path in paths if path.name in tools or "tools" in path.parts]


def test_an_unpinned_install_tells_singers_apart(unpinned, tmp_path):
    tests = {}
    for artist, paths in songs(tmp_path).items():
        *training, tests[artist] = paths
        (tmp_path / "songs" / artist).mkdir(parents=True)
        for path in training:
            shutil.copy(path, tmp_path / "songs" / artist)
    unpinned.run("sidlib", "train", tmp_path / "songs", "--out", "singers.sid")
    lines = unpinned.run("sidlib", "identify", "singers.sid", *tests.values(), "--json")
    scores = [json.loads(line)["scores"] for line in lines.splitlines()]
    assert [max(one, key=one.get) for one in scores] == list(tests)


def test_every_command_works_in_an_unpinned_install(unpinned):
    check_every_command(unpinned)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_every_command_works_in_a_plain_install(origin, request):
    check_every_command(request.getfixturevalue(origin))


def check_every_command(install):
    home = install.home

    def sidlib(*arguments, status=0):
        return install.run("sidlib", *arguments, status=status)

    assert "jupyter" not in install.run("pip", "list").lower()
    for take in starter.voices(starter.PLAYABLE[:3], takes=4):
        (home / "voices" / take.label).mkdir(parents=True, exist_ok=True)
        shutil.copy(take.path, home / "voices" / take.label)
    *enrolment, test = (take.path for take in starter.voices(["asterisk-ru"], takes=5))

    sidlib("train", "voices", "--out", "model", "--recipe", "speaker")
    sidlib("enroll", "model", "new", *enrolment)
    assert json.loads(sidlib("identify", "model", test, "--json"))["label"] == "new"
    assert "accept" in sidlib("verify", "model", "new", test)
    sidlib("evaluate", "voices", "--recipe", "singer", "--folds", "2", "--report", "report.html")
    assert "asterisk-fr" in (home / "report.html").read_text(encoding="utf-8")
    sung = starter.singing()[0].path
    sidlib("separate", sung, "--out", "José")
    assert len(list(home.glob("José/*.wav"))) == 2
    assert "\tvocal" in sidlib("vocals", sung)

    # These need a corpus, the network or an extra, so each must say what it lacks.
    assert "noyum-mir1k" in sidlib("reproduce", "--list")
    assert "sidlib download mir1k" in sidlib("reproduce", "noyum-mir1k", "--check", status=1)
    assert "sidlib download" in sidlib("retrain", "vocal-svm", "--out", "new.npz", status=1)
    assert "librispeech" in sidlib("download", "no-such-corpus", status=1)
    assert "[book]" in sidlib("book", status=1)


def test_the_wheel_builds_the_same_book_as_the_checkout(wheel):
    def texts(site):
        pages = {path.relative_to(site): path.read_bytes() for path in site.rglob("*.html")}
        articles = {
            name: BeautifulSoup(page, "html.parser").article for name, page in pages.items()
        }
        return {name: article.get_text() for name, article in articles.items() if article}

    wheel.add("[book]")
    wheel.run("sidlib", "book", "--out", "site")
    theirs, ours = texts(wheel.home / "site/html"), texts(SITE)
    assert theirs.keys() == ours.keys() and len(ours) > 30
    for name in ours:
        assert theirs[name] == ours[name], name
