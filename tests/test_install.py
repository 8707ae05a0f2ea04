"""Every command, installed outside the checkout from a wheel and from a git URL."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from sidlib.book.site import ROOT
from sidlib.corpora import starter

pytestmark = pytest.mark.slow
SITE = Path(os.environ.get("SIDLIB_SITE", ROOT / "_build/html")).resolve()


class Install:
    """A new virtual environment, and a folder to work in."""

    def __init__(self, home, requirement):
        self.home, self.requirement = home, requirement
        subprocess.run([sys.executable, "-m", "venv", home / "venv"], check=True)
        self.add("sidlib")

    def add(self, name):
        wanted = f"{name} @ {self.requirement}"
        self.run("pip", "install", "-q", "--no-compile", "-c", ROOT / "constraints.txt", wanted)

    def run(self, program, *arguments, status=0):
        ours = ("SIDLIB_", "PYTHONPATH")
        environment = {k: v for k, v in os.environ.items() if not k.startswith(ours)}
        environment |= {"SIDLIB_DATA": "data", "SIDLIB_CACHE": str(self.home / "cache")}
        command = [self.home / "venv/bin" / program, *arguments]
        done = subprocess.run(command, cwd=self.home, env=environment, capture_output=True)
        assert done.returncode == status, done.stderr.decode()
        return (done.stderr if status else done.stdout).decode()


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    home = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "build", "--outdir", home, ROOT], check=True)
    return Install(home, next(home.glob("*.whl")).as_uri())


@pytest.fixture(scope="module")
def git(tmp_path_factory):
    url = ROOT.as_uri().replace("file://", "git+file://localhost")  # older pips want a host
    return Install(tmp_path_factory.mktemp("git"), url)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_every_command_works_in_a_plain_install(origin, request):
    install = request.getfixturevalue(origin)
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
    sidlib("separate", sung, "--out", "stems")
    assert len(list(home.glob("stems/*.wav"))) == 2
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

    wheel.add("sidlib[book]")
    wheel.run("sidlib", "book", "--out", "site")
    theirs, ours = texts(wheel.home / "site/html"), texts(SITE)
    assert theirs.keys() == ours.keys() and len(ours) > 30
    for name in ours:
        assert theirs[name] == ours[name], name
