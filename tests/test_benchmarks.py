"""The benchmarks' plumbing, and the peer's code that the book prints. Nothing here is timed."""

import ast
import inspect
import json
import os
import re
from pathlib import Path

import pytest

import sidlib
from benchmarks import commands, scale
from benchmarks.__main__ import process, store, time_cases, topics
from benchmarks.harness import audio
from sidlib.experiments import peers, results
from sidlib.recipes.base import analyse
from sidlib.recipes.speaker import Speaker


@pytest.mark.parametrize(("threads", "limit"), [("one", "1"), ("default", None)])
def test_a_contender_gets_the_stated_threads_whatever_the_shell_has(threads, limit, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "3")
    with process(threads) as call:
        assert call(os.getenv, "OPENBLAS_NUM_THREADS") == call(os.getenv, "SIDLIB_JOBS") == limit
    assert os.environ["OPENBLAS_NUM_THREADS"] == "3"


def test_the_ratio_is_to_the_fastest_peer_scaled_to_our_length():
    def timed(seconds, index, peer):
        row = {"name": "job", "peer_seconds": 10, "peers": ["slow", "quick"]}
        return None if index else (row, {"warm": {None: 2, "slow": 5, "quick": 3}[peer]})

    assert [case["ratio"] for case in time_cases(timed, [40])] == [6]


def test_a_run_replaces_only_its_own_topic_and_threads(tmp_path):
    path = tmp_path / "benchmarks.json"
    for number, key in enumerate([("a", "one"), ("a", "default"), ("b", "one"), ("a", "one")]):
        store(path, *key, {"cases": number})
    stored = json.loads(path.read_text())
    kept = {(topic, on): run["cases"] for topic in stored for on, run in stored[topic].items()}
    assert kept == {("a", "one"): 3, ("a", "default"): 1, ("b", "one"): 2}


def test_the_page_can_say_of_every_topic_whether_it_was_measured():
    assert list(json.loads((results.folder() / "benchmarks.json").read_text())) == topics()


def test_the_stand_in_trains_a_real_model_that_enrolling_leaves_as_it_was(tmp_path, monkeypatch):
    monkeypatch.setattr(commands, "HOME", tmp_path)
    speech = audio(10, kind="speech")
    path, _ = scale.train(analyse(Speaker(), [speech]), 3, tmp_path)
    before = path.read_bytes()
    commands.enroll(path, commands.recording(10, "speech"))
    grown = sidlib.load_model(tmp_path / "growing")
    assert path.read_bytes() == before
    assert grown.voices == ["0", "1", "2", "new"]
    assert len({voice["seconds"] for voice in grown.info()["voices"].values()}) == 1
    assert grown.identify(speech).label == "new"


def test_the_book_prints_the_code_that_gave_whispers_stored_scores():
    chapter = (Path(__file__).parents[1] / "notebooks/field.py").read_text("utf-8")
    block = re.search(r"(?s)# ```python\n(.*?)# ```", chapter)[1]
    printed = ast.parse(re.sub(r"(?m)^# ?", "", block)).body

    def steps(function):
        """The body without its docstring, with the libraries imported in the ordinary way."""
        lines = map(ast.unparse, function.body[bool(ast.get_docstring(function)) :])
        plain = [re.sub(r"_peer\('(\w+)'\)", r"\1", line) for line in lines]
        return [line for line in plain if line != "library = transformers"]

    functions = [node for node in printed if isinstance(node, ast.FunctionDef)]
    assert [function.name for function in functions] == ["_whisper", "whisper"]
    for function in functions:
        (original,) = ast.parse(inspect.getsource(getattr(peers, function.name))).body
        assert steps(function) == steps(original)
    names = {"Embedding": peers.Embedding, "whisper": peers.whisper}
    exec("\n".join(ast.unparse(node) for node in printed if isinstance(node, ast.Assign)), names)
    assert (names["WHISPER"], names["WHISPER_LAYERS"]) == (peers.WHISPER, peers.WHISPER_LAYERS)
    assert names["recipe"] == peers._whispers(peers.whisper, "librispeech")["Whisper"]
