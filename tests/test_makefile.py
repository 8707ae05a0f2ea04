"""What `make` leaves behind when it cannot install. A shell script plays each Python."""

import os
import shutil
import subprocess

import pytest

from sidlib.book.paths import ROOT

pytestmark = pytest.mark.skipif(
    os.name != "posix" or not shutil.which("make"), reason="needs make and a Unix shell"
)
PYTHON = """#!/bin/sh
case "$1 $2" in
    -V*) echo Python {version} ;;
    -c*) exit {old} ;;
    "-m venv") rm -rf .venv; mkdir -p .venv/bin; cp "$0" .venv/bin/python; exit {venv} ;;
    "-m pip") exit {pip} ;;
esac
"""


@pytest.fixture
def make(tmp_path):
    """make(...) installs with a Python whose version check, venv and pip exit as given."""
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)

    def run(extra="dev", *, python="./python", version="3.12.0", old=0, venv=0, pip=0):
        (tmp_path / "python").write_text(
            PYTHON.format(version=version, old=old, venv=venv, pip=pip)
        )
        (tmp_path / "python").chmod(0o755)
        command = ["make", f".venv/has-{extra}", f"PYTHON={python}"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"version": "3.9.18", "old": 1}, "3.11 or newer, but ./python is Python 3.9.18"),
        ({"python": "./absent"}, "./absent is missing"),
        ({"venv": 1}, "has-dev"),
        ({"pip": 1}, "has-dev"),
    ],
)
def test_a_failed_install_leaves_nothing_and_the_next_python_works(make, tmp_path, fault, message):
    failed = make(**fault)
    assert failed.returncode and message in failed.stderr
    assert not (tmp_path / ".venv").exists()
    assert make().returncode == 0 and (tmp_path / ".venv/has-dev").exists()


@pytest.mark.parametrize(("old", "kept"), [(0, True), (1, False)])
def test_an_existing_environment_is_replaced_only_if_too_old(make, tmp_path, old, kept):
    make("book")
    (tmp_path / ".venv/bin/python").write_text(PYTHON.format(version="", old=old, venv=0, pip=1))
    assert bool(make().returncode) == kept
    assert (tmp_path / ".venv/has-book").exists() == kept
