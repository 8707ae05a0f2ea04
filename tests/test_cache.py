"""The feature cache."""

import errno
import io
import os
import subprocess
import sys

import numpy as np
import pytest

from sidlib.errors import InputError
from sidlib.io import cache

FILL = """
import sys, numpy as np
from sidlib.io.cache import cached
for n in np.random.default_rng(int(sys.argv[1])).integers(60, size=400):
    assert (cached(str(n), lambda: {"x": np.full(2000, n)})["x"] == n).all()
"""


def entries():
    return sorted(cache.folder().glob("*.arrays"))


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
    shaping = ("spectral.py", "features/lpc.py", "trained/net.npz", "io/audio.py", "new/module.py")
    others = ("cli/voices.py", "metrics/eer.py", "evaluation/run.py", "plots.py", "io/manifest.py")
    for name in shaping + others:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
        digests.append(cache.code_digest.__wrapped__())
    assert len(set(digests[:5])) == 5 and len(set(digests[4:])) == 1


@pytest.mark.parametrize("kept", [0, 3, 40_000])
def test_a_damaged_entry_is_computed_again(fetch, kept):
    fetch("a")
    os.truncate(entries()[0], kept)
    assert [fetch("a"), fetch("a")] == [True, False]


def test_the_bound_holds_during_a_run_and_spares_what_was_used_last(fetch, monkeypatch):
    monkeypatch.setenv("SIDLIB_CACHE_MB", "0.2")
    fetch("a"), fetch("b")
    for path in entries():
        os.utime(path, (0, 0))
    fetch("a"), fetch("c")
    assert sum(path.stat().st_size for path in cache.folder().iterdir()) <= 200_000
    assert [fetch("a"), fetch("c"), fetch("b")] == [False, False, True]


def test_a_flipped_bit_anywhere_is_never_believed(fetch):
    fetch("a")
    (path,) = entries()
    whole = path.read_bytes()
    for place in [*range(0, 250, 3), 40_000, *range(-100, 0, 3)]:  # headers, data, directory
        damaged = bytearray(whole)
        damaged[place] ^= 1 << place % 8
        path.write_bytes(damaged)
        assert fetch("a"), place


def test_an_entry_under_another_name_is_not_believed(fetch):
    fetch("a"), fetch("b")
    os.replace(*entries())
    assert fetch("a") and fetch("b")


def test_a_pickle_is_not_loaded_even_with_a_good_checksum(fetch):
    fetch("a")
    (path,), archive = entries(), io.BytesIO()
    np.savez(archive, x=np.arange(10_000).astype(object))
    path.write_bytes(cache._checksum(path, archive.getvalue()) + archive.getvalue())
    assert fetch("a")


def test_entries_are_listed_only_when_the_store_is_full(fetch, monkeypatch):
    monkeypatch.setenv("SIDLIB_CACHE_MB", "10")
    fetch("first")
    listings, real = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listings.append(path) or real(path))
    for n in range(100):
        assert fetch(str(n)) and not fetch(str(n))
    assert not listings
    for n in range(100, 200):  # 8 MB more, of which each listing makes room for 1 MB
        fetch(str(n))
    assert 1 <= len(listings) <= 8
    assert 8e6 < sum(path.stat().st_size for path in entries()) <= 10e6


def test_a_lowered_bound_is_met_and_an_entry_too_large_for_it_evicts_nothing(fetch, monkeypatch):
    for key in "abcde":
        fetch(key)
    monkeypatch.setenv("SIDLIB_CACHE_MB", "0.2")
    fetch("f")
    kept = entries()
    cache.cached("large", lambda: {"x": np.zeros(100_000)})
    assert len(kept) == 2 and entries() == kept


def test_processes_share_a_small_store(fetch, monkeypatch):
    monkeypatch.setenv("SIDLIB_CACHE_MB", "0.5")
    processes = [subprocess.Popen([sys.executable, "-c", FILL, seed]) for seed in "12"]
    assert [process.wait() for process in processes] == [0, 0]
    assert 0 < sum(path.stat().st_size for path in entries()) < 550_000


def test_entries_with_no_checksum_are_cleared_and_other_files_are_not(fetch):
    cache.folder().mkdir(parents=True)
    for name in ("0" * 64 + ".npz", f".{'0' * 32}.part", "mine.npz"):
        (cache.folder() / name).touch()
    fetch("a")
    left = {path.name for path in set(cache.folder().iterdir()) - set(entries())}
    assert left == {"mine.npz", "tally"}


@pytest.mark.skipif(os.name != "posix", reason="needs Unix modes")
@pytest.mark.parametrize("exists", [False, True])
def test_the_store_is_private(fetch, exists):
    if exists:
        cache.folder().mkdir(parents=True)
        cache.folder().chmod(0o755)
    fetch("a")
    assert [path.stat().st_mode & 0o777 for path in (cache.folder(), *entries())] == [0o700, 0o600]


def test_a_full_disk_only_costs_time(fetch, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(cache, "_checksum", full)  # it is called once the entry's file is open
    assert fetch("a") and fetch("a") and not entries()


def test_a_cache_that_is_off_or_unwritable_only_costs_time(fetch, monkeypatch, tmp_path):
    monkeypatch.setenv("SIDLIB_CACHE_MB", "0")
    assert fetch("a") and fetch("a") and not (tmp_path / "cache").exists()
    monkeypatch.setenv("SIDLIB_CACHE_MB", "10")
    (tmp_path / "cache").touch()
    assert fetch("a") and fetch("a")


def test_a_bad_setting_is_named(fetch, monkeypatch):
    monkeypatch.setenv("SIDLIB_CACHE_MB", "2 GB")
    with pytest.raises(InputError, match="SIDLIB_CACHE_MB is '2 GB'"):
        fetch("a")
