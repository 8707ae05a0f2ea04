"""Parallel work and progress."""

import io
import logging
import os
import sys

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from sidlib import progress
from sidlib.errors import InputError
from sidlib.parallel import attempt, parallel_map


def test_a_bad_setting_is_named(monkeypatch):
    monkeypatch.setenv("SIDLIB_JOBS", "many")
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
