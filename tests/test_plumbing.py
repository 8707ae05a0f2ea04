"""The feature cache, parallel work and progress."""

import io
import logging
import os
import sys

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from sidlib import progress
from sidlib.errors import InputError
from sidlib.io import cache
from sidlib.parallel import attempt, parallel_map


@pytest.fixture
def fetch(tmp_path, monkeypatch):
    """Fetch 80 kB from a new cache, and return whether they had to be computed."""
    monkeypatch.setenv("SIDLIB_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("SIDLIB_CACHE_MB", raising=False)

    def computed(key):
        calls = []
        arrays = cache.cached(key, lambda: calls.append(key) or {"x": np.arange(10_000.0)})
        assert np.array_equal(arrays["x"], np.arange(10_000))
        return bool(calls)

    return computed


def test_the_cache_is_keyed_on_the_key_and_the_code(fetch, monkeypatch):
    assert [fetch("a"), fetch("a"), fetch("b")] == [True, False, True]
    monkeypatch.setattr(cache, "code_digest", lambda: "edited")
    assert fetch("a")


def test_the_code_digest_follows_features_and_weights_only(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "__file__", str(tmp_path / "io" / "cache.py"))
    digests = []
    for name in ("spectral.py", "features/lpc.py", "trained/net.npz", "cli/voices.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
        digests.append(cache.code_digest.__wrapped__())
    assert len(set(digests[:3])) == 3 and digests[3] == digests[2]


@pytest.mark.parametrize("kept", [0, 3, 40_000])
def test_a_damaged_entry_is_computed_again(fetch, kept):
    fetch("a")
    os.truncate(next(cache.folder().iterdir()), kept)
    assert [fetch("a"), fetch("a")] == [True, False]


def test_the_bound_holds_during_a_run_and_spares_what_was_used_last(fetch, monkeypatch):
    monkeypatch.setenv("SIDLIB_CACHE_MB", "0.2")
    fetch("a"), fetch("b")
    for path in cache.folder().iterdir():
        os.utime(path, (0, 0))
    fetch("a"), fetch("c")
    assert sum(path.stat().st_size for path in cache.folder().iterdir()) <= 200_000
    assert [fetch("a"), fetch("c"), fetch("b")] == [False, False, True]


def test_trimming_removes_abandoned_scratch_files_and_no_others(fetch):
    fetch("a")
    for name in (".old.part", ".new.part", "notes.txt"):
        (cache.folder() / name).touch()
    for name in (".old.part", "notes.txt"):
        os.utime(cache.folder() / name, (0, 0))
    cache.trim()
    left = {path.name for path in cache.folder().iterdir() if path.suffix != ".npz"}
    assert left == {".new.part", "notes.txt"}


def test_a_cache_that_is_off_or_unwritable_only_costs_time(fetch, monkeypatch, tmp_path):
    monkeypatch.setenv("SIDLIB_CACHE_MB", "0")
    assert fetch("a") and fetch("a") and not (tmp_path / "cache").exists()
    monkeypatch.setenv("SIDLIB_CACHE_MB", "10")
    (tmp_path / "cache").touch()
    assert fetch("a") and fetch("a")


def test_bad_settings_are_named(fetch, monkeypatch):
    monkeypatch.setenv("SIDLIB_CACHE_MB", "2 GB")
    monkeypatch.setenv("SIDLIB_JOBS", "many")
    with pytest.raises(InputError, match="SIDLIB_CACHE_MB is '2 GB'"):
        fetch("a")
    with pytest.raises(InputError, match="SIDLIB_JOBS is 'many'"):
        parallel_map(abs, [1, 2])


@pytest.mark.parametrize("jobs", [1, 2])
def test_work_comes_back_in_order_from_one_thread(jobs):
    def work(item):
        return item, os.getpid(), {pool["num_threads"] for pool in threadpool_info()}

    with threadpool_limits(2):
        items, processes, threads = zip(*parallel_map(work, range(6), jobs=jobs), strict=True)
    assert items == tuple(range(6))
    assert (os.getpid() in processes) == (jobs == 1)
    assert all(counts <= {1} for counts in threads)


@pytest.mark.slow
def test_a_worker_that_dies_is_explained():
    with pytest.raises(InputError, match="fewer jobs"):
        list(parallel_map(os._exit, [1, 1], jobs=2))


def test_a_failed_attempt_is_returned(tmp_path):
    assert attempt(abs, -1) == 1
    assert str(attempt(open, tmp_path / "a")) == f"{tmp_path / 'a'}: No such file or directory"


def test_only_long_work_shows_progress(monkeypatch, caplog):
    caplog.set_level(logging.INFO, "sidlib")
    assert list(progress.progress("ab", total=2, title="Work")) == ["a", "b"]
    assert not caplog.messages
    monkeypatch.setattr(progress, "LINE_EVERY_SECONDS", -1)
    assert list(progress.progress("ab", total=2, title="Work")) == ["a", "b"]
    assert caplog.messages == ["Work: 50%", "Work: 100%"]


def test_a_terminal_gets_a_bar(monkeypatch):
    terminal = type("Terminal", (io.StringIO,), {"isatty": lambda _: True})()
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(progress, "BAR_AFTER_SECONDS", -1)
    assert list(progress.progress("abc", total=3, title="Work")) == ["a", "b", "c"]
    assert "Work" in terminal.getvalue() and "1/3" in terminal.getvalue()
