"""Atomic writes and locks."""

import errno
import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from sidlib.errors import InputError
from sidlib.io.files import atomic, check_writable, locked

posix = pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and Unix modes")
PRELUDE = "import sys, pathlib; from sidlib.io.files import *; path = pathlib.Path(sys.argv[1])\n"
COUNT = """
print(flush=True), input()
for _ in range(40):
    with locked(path):
        count = int(path.read_text())
        with atomic(path) as scratch:
            scratch.write_text(str(count + 1))
"""
HOLD = """
with locked(path), atomic(path) as scratch:
    scratch.write_text("half"), print(flush=True), input()
"""


@contextmanager
def running(code, path):
    """A process that has run `code` as far as its first line of output."""
    command = [sys.executable, "-c", PRELUDE + code, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline()
            yield process
        finally:
            process.kill()


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def mode(path):
    return path.stat().st_mode & 0o777


@pytest.fixture
def usual_umask():
    previous = os.umask(0o022)
    yield
    os.umask(previous)


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic(tmp_path / "a") as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"a": "old"}


@posix
@pytest.mark.parametrize(
    ("old", "private", "during", "after"),
    [
        (None, False, 0o644, 0o644),
        (None, True, 0o600, 0o600),
        (0o600, False, 0o600, 0o600),
        (0o664, True, 0o600, 0o664),
    ],
)
def test_permissions_and_links_are_kept(tmp_path, usual_umask, old, private, during, after):
    if old:
        (tmp_path / "a").touch()
        (tmp_path / "a").chmod(old)
    (tmp_path / "link").symlink_to(tmp_path / "a")
    with atomic(tmp_path / "link", private=private) as scratch:
        assert mode(scratch) == during
        scratch.write_text("new")
    assert contents(tmp_path) == {"a": "new", "link": "new"} and (tmp_path / "link").is_symlink()
    assert mode(tmp_path / "a") == after


@pytest.mark.skipif(os.name != "posix" or os.geteuid(), reason="only root may pick any group")
def test_a_replaced_file_keeps_its_group(tmp_path):
    (tmp_path / "a").touch(0o640)
    os.chown(tmp_path / "a", -1, 4321)
    with atomic(tmp_path / "a") as scratch:
        scratch.write_text("new")
    assert (tmp_path / "a").stat().st_gid == 4321


@pytest.mark.parametrize("link", [False, pytest.param(True, marks=posix)])
def test_changes_made_at_once_all_land(tmp_path, link):
    first, second = tmp_path / "a", tmp_path / ("link" if link else "a")
    first.write_text("0")
    if link:
        second.symlink_to(first)
    with running(COUNT, first) as a, running(COUNT, second) as b, running(COUNT, first) as c:
        for process in (a, b, c):
            process.stdin.write(b"\n")
            process.stdin.flush()
        assert [process.wait() for process in (a, b, c)] == [0, 0, 0]
    assert contents(tmp_path) == {"a": "120", second.name: "120"}


def test_the_next_write_clears_up_after_a_killed_one(tmp_path):
    (tmp_path / "a").write_text("old")
    with running(HOLD, tmp_path / "a"):
        pass
    assert {"old", "half"} <= set(contents(tmp_path).values())
    with locked(tmp_path / "a"), atomic(tmp_path / "a") as scratch:
        scratch.write_text("new")
    assert contents(tmp_path) == {"a": "new"}


@pytest.mark.parametrize(
    "error", [OSError(errno.ENOSPC, "No space left"), OSError("8 requested and 0 written")]
)
def test_a_full_disk_names_the_destination(tmp_path, error):
    with pytest.raises(OSError) as caught, atomic(tmp_path / "a"):
        raise error
    assert (caught.value.filename, caught.value.errno) == (str(tmp_path / "a"), error.errno)
    assert caught.value.strerror in str(error) and not contents(tmp_path)


def test_an_error_about_another_file_keeps_that_name(tmp_path):
    with pytest.raises(FileNotFoundError, match="elsewhere"), atomic(tmp_path / "a"):
        (tmp_path / "elsewhere").read_text()


def test_outputs_are_checked_before_work(tmp_path):
    (tmp_path / "a").touch()
    for name, cause in {"a": "--force", ".": "is a folder", "a/b": "not a writable"}.items():
        with pytest.raises(InputError, match=cause):
            check_writable(tmp_path / name)
    check_writable(tmp_path / "a", force=True)
    check_writable(tmp_path / "new" / "b")
