"""Many files and long ones: processes, a cluster, interruptions and memory."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from functools import partial

import numpy as np
import pytest
import soundfile
from media import speech, voice_folder, write

import sidlib
from sidlib import parallel
from sidlib.cli import main
from sidlib.corpora import starter

posix = pytest.mark.skipif(os.name != "posix", reason="sends signals")
LOOPBACK = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")
MEASURED = "import sidlib.cli as c; assert not c.main(); print(open('/proc/self/status').read())"


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SIDLIB_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def start():
    """Start Python modules, each in a process group that is ended after the test."""
    with ExitStack() as stack:

        def module(*arguments, **options):
            options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
            command = [sys.executable, "-m", *map(str, arguments)]
            # A shell's background job ignores Ctrl-C, and would pass that on.
            hear = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
            process = subprocess.Popen(command, start_new_session=True, preexec_fn=hear, **options)
            stack.enter_context(process)
            stack.callback(lambda: process.poll() is None and os.killpg(process.pid, 9))
            return process

        yield module


@pytest.fixture
def dask(tmp_path, start):
    """A scheduler on loopback: its address, its process, and a function that starts a worker."""
    pytest.importorskip("distributed")
    contact = tmp_path / "scheduler.json"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    common = (*LOOPBACK, "--scheduler-file", contact)
    scheduler = start("distributed.cli.dask_scheduler", *common, "--port=0", **quiet)
    wait_until(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))

    def start_worker(cache=tmp_path / "cache"):
        worker = ("distributed.cli.dask_worker", *common, "--no-nanny", "--nthreads=1")
        return start(*worker, env=os.environ | {"SIDLIB_CACHE": str(cache)}, **quiet)

    return json.loads(contact.read_text())["address"], scheduler, start_worker


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


def clips(folder, count, seconds):
    """Distinct files, so that none is answered from the cache of another."""
    sound = np.resize(speech(0, 9), seconds * 16000)
    return [write(folder / f"{n}.wav", np.roll(sound, 999 * n)) for n in range(count)]


def test_results_do_not_depend_on_jobs(tmp_path, capsys, monkeypatch):
    source, printed = voice_folder(tmp_path / "voices", voices=2, takes=2), []
    for jobs in ("1", "2"):
        monkeypatch.setattr(sidlib.io.cache, "code_digest", lambda jobs=jobs: jobs)  # share nothing
        model = tmp_path / f"model {jobs}"
        assert main(["train", str(source), f"--out={model}", f"--jobs={jobs}"]) == 0
        capsys.readouterr()
        assert main(["identify", str(model), str(source), "--json", f"--jobs={jobs}"]) == 0
        assert main(["evaluate", str(source), "--recipe=speaker", f"--jobs={jobs}"]) == 0
        printed.append(capsys.readouterr().out)
    assert printed[0] == printed[1]
    assert (tmp_path / "model 1").read_bytes() == (tmp_path / "model 2").read_bytes()


@posix
@pytest.mark.parametrize(
    ("jobs", "interrupt"),
    [(1, signal.SIGTERM), pytest.param(2, signal.SIGINT, marks=pytest.mark.slow)],
)
def test_an_interruption_leaves_nothing_half_written(tmp_path, start, jobs, interrupt):
    files, out = clips(tmp_path, 1, 1) + clips(tmp_path / "long", 3, 200), tmp_path / "out"
    process = start("sidlib", "separate", *files, "--out", out, "--jobs", jobs)
    process.stdout.readline()
    wait_until(lambda: any(out.glob(".*/*")))
    os.killpg(process.pid, interrupt)  # as a terminal does: to the workers too
    errors = process.communicate(timeout=60)[1].splitlines()
    assert process.returncode == 130 and errors[-1].startswith("sidlib: interrupted"), errors
    assert not any("Traceback" in line for line in errors)
    assert sorted(path.name for path in out.iterdir()) == ["0.accompaniment.wav", "0.voice.wav"]


@posix
def test_an_interruption_that_a_library_swallows_is_repeated(monkeypatch):
    def stubborn(options):
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGTERM)
        for _ in range(500):
            time.sleep(0.01)

    monkeypatch.setattr("sidlib.cli.songs.vocals", stubborn)
    assert main(["vocals", "song.wav"]) == 130


def test_an_interrupted_training_resumes(tmp_path, monkeypatch):
    source, real, heard = voice_folder(tmp_path / "voices", 2, 2), sidlib.Recording.stream, []

    def stream(recording, sr):
        heard.append(recording.path)
        if len(heard) == 3:
            raise KeyboardInterrupt
        return real(recording, sr)

    monkeypatch.setattr(sidlib.Recording, "stream", stream)
    monkeypatch.setattr("sidlib.recipes.model.advice", lambda *_: "")  # it reads a few openings
    command = ["train", str(source), f"--out={tmp_path}/model", "--recipe=speaker", "--jobs=1"]
    assert main(command) == 130 and not (tmp_path / "model").exists()
    assert main(command) == 0 and len(heard) == 5


@pytest.mark.slow
def test_a_scheduler_that_is_not_there_gets_one_line(capsys, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        assert main(["identify", "model", "a.wav", "--scheduler", address]) == 1
    (error,) = capsys.readouterr().err.splitlines()
    assert f"{address}: no Dask scheduler" in error


@posix
@pytest.mark.slow
def test_dask_gives_the_same_answers_when_a_worker_is_killed(tmp_path, start, dask):
    distributed = pytest.importorskip("distributed")
    sidlib.train(voice_folder(tmp_path / "voices", 2, 2), jobs=1).save(tmp_path / "model")
    files = [path.relative_to(tmp_path) for path in clips(tmp_path / "clips", 12, 15)]
    caches = [tmp_path / "first", tmp_path / "second"]
    address, _, start_worker = dask
    workers = [start_worker(cache) for cache in caches]
    with distributed.Client(address) as client:
        client.wait_for_workers(2, timeout=120)

    def command(*arguments):
        return start("sidlib", *arguments, cwd=tmp_path)

    remote = command("identify", "model", *files, "--json", "--scheduler", address)
    wait_until(lambda: any(caches[0].glob("*/*.arrays")))
    workers[0].kill()
    done_by_then = sum(len(list(cache.glob("*/*.arrays"))) for cache in caches)
    answers, errors = remote.communicate(timeout=300)
    assert remote.returncode == 0, errors
    assert done_by_then < len(files) == len(answers.splitlines())
    assert any(caches[1].glob("*/*.arrays"))
    assert answers == command("identify", "model", *files, "--json", "--jobs=1").communicate()[0]

    for out, where in (("far", f"--scheduler={address}"), ("near", "--jobs=1")):
        assert command("separate", *files[:2], "--out", out, where).wait() == 0
    far, near = (soundfile.read(tmp_path / out / "1.voice.wav")[0] for out in ("far", "near"))
    assert np.array_equal(far, near)


@posix
@pytest.mark.slow
def test_work_waits_for_a_new_worker_but_not_forever(dask, monkeypatch):
    address, _, start_worker = dask
    worker = start_worker()
    with parallel.cluster(address):
        monkeypatch.setattr(parallel, "MAX_SUBMITTED", 2)
        with pytest.raises(ZeroDivisionError):
            list(parallel.parallel_map(lambda n: 1 / n, [1, 0, 1, 1, 1], jobs=-1))
        results = parallel.parallel_map(lambda n: time.sleep(0.2) or n, range(6), jobs=-1)
        assert next(results) == 0
        worker.kill()
        start_worker()
        assert list(results) == [1, 2, 3, 4, 5]

        monkeypatch.setattr(parallel, "WORKER_SECONDS", 0.5)
        results = parallel.parallel_map(os._exit, [1, 1], jobs=-1)  # ends the last worker
        for work in (results, parallel.parallel_map(abs, [1, 2], jobs=-1)):
            with pytest.raises(sidlib.InputError, match=f"{address}: .* no workers"):
                list(work)


@posix
@pytest.mark.slow
@pytest.mark.parametrize("victim", ["worker", "scheduler"])
def test_training_stops_with_one_line_when_the_cluster_dies(
    tmp_path, dask, capfd, monkeypatch, victim
):
    address, scheduler, start_worker = dask
    process = {"worker": start_worker(), "scheduler": scheduler}[victim]
    source, real = voice_folder(tmp_path / "voices", 2, 2), parallel.progress

    def progress(results, **options):
        for result in real(results, **options):
            monkeypatch.setattr(parallel, "WORKER_SECONDS", 0.5)
            process.kill()
            yield result

    monkeypatch.setattr(parallel, "progress", progress)
    monkeypatch.setattr(parallel, "MAX_SUBMITTED", 1)
    command = ["train", str(source), f"--out={tmp_path}/model", "--recipe=speaker"]
    assert main([*command, "--scheduler", address]) == 1
    (error,) = (line for line in capfd.readouterr().err.splitlines() if "%" not in line)
    assert f"{address}: the scheduler" in error and not (tmp_path / "model").exists()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory as Linux reports it")
def test_an_hour_is_separated_and_identified_within_a_gigabyte(tmp_path):
    sidlib.train(starter.songs(takes=1)[:2], jobs=1).save(tmp_path / "model")
    minute = np.resize(starter.song().load(44100), 60 * 44100)
    with soundfile.SoundFile(tmp_path / "hour.wav", "w", 44100, 2) as file:
        for _ in range(60):
            file.write(np.c_[minute, 0.5 * minute])
    for arguments in (("separate", "--out", tmp_path), ("identify", tmp_path / "model")):
        command = [sys.executable, "-c", MEASURED, *arguments, tmp_path / "hour.wav"]
        status = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        assert int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) * 1024 < 1e9, arguments[0]
    assert soundfile.info(tmp_path / "hour.voice.wav").duration == 3600
    for path in tmp_path.glob("hour*.wav"):  # 3 GB
        path.unlink()
