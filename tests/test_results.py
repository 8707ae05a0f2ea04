"""Stored scores must belong to today's code, and the checks of that must be able to fail."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from sidlib.corpora import emotify, folds, for_testing, protocols
from sidlib.errors import InputError
from sidlib.experiments import all_experiments, all_protocols, results
from sidlib.experiments.experiment import Measurement
from sidlib.features import envelope
from sidlib.io.weights import SHIPPED, Weights
from sidlib.recipes import base
from sidlib.training import TRAINERS, home
from tools import readme
from tools.check_results import shares

EXPERIMENTS = all_experiments()


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_stored_results_are_not_stale(name):
    stale = EXPERIMENTS[name].stale()
    assert not stale, f"these have changed: run `sidlib reproduce {name}`"


def test_every_stored_file_has_an_experiment_and_every_system_one_name():
    assert {path.stem for path in results.folder().glob("*.npz")} == set(EXPERIMENTS)
    abouts = list(map(results.provenance, EXPERIMENTS))
    pairs = [
        (p, system) for one in abouts for p in one.get("protocols", ()) for system in one["systems"]
    ]
    assert len(pairs) == len(set(pairs)) and {p for p, _ in pairs} <= set(all_protocols())


def test_a_changed_method_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setenv("SIDLIB_RESULTS", str(tmp_path))
    toy = Measurement(
        name="toy",
        corpora=(),
        run=lambda jobs: {"x": np.array([1.0, 3.0])},
        canary=lambda: {"y": np.ones(3)},
        metrics=lambda found: {"mean": found["x"].mean()},
        parameters=lambda: {"size": 2},
        tolerance=0.5,
    )
    with pytest.raises(InputError, match="sidlib reproduce toy"):
        toy.load()
    assert toy.reproduce() == {"mean": 2}
    assert toy.stale() == [] and toy.check() == {"mean": (2, 2, True)}
    for changed in (np.full(3, 1.01), np.ones(4), np.full(3, np.nan)):
        assert replace(toy, canary=lambda y=changed: {"y": y}).stale() == ["canary: y"]
    assert replace(toy, parameters=lambda: {"size": 3}).stale() == ["parameters: size"]
    assert replace(toy, run=lambda jobs: {"x": np.array([3.0])}).check() == {"mean": (2, 3, False)}


@pytest.fixture
def rebuilt():
    protocols._built.cache_clear()
    yield
    protocols._built.cache_clear()


@pytest.mark.parametrize("name", ["speaker-librispeech", "whisper-voxforge", "singer-qbsh"])
def test_a_shorter_enrolment_is_noticed(name, rebuilt, monkeypatch):
    monkeypatch.setattr(folds, "ENROL_SECONDS", 10)
    assert EXPERIMENTS[name].stale()[0].startswith("protocols: ")


def test_swapped_separators_are_noticed(rebuilt, monkeypatch):
    monkeypatch.setattr(protocols.mir1k, "SEPARATORS", protocols.mir1k.SEPARATORS[::-1])
    assert EXPERIMENTS["singer-mir1k"].stale() == ["protocols: mir1k-18"]


@pytest.mark.parametrize(
    ("module", "name", "value"), [(envelope, "BURIED", 0.1), (base, "trim", None)]
)
def test_a_changed_recipe_is_noticed(module, name, value, monkeypatch):
    monkeypatch.setenv("SIDLIB_CACHE_MB", "0")
    monkeypatch.setattr(module, name, value or (lambda blocks, **_: (b[4000:] for b in blocks)))
    assert "canary: singer" in EXPERIMENTS["singer-emotify"].stale()


def test_the_shipped_models_can_be_retrained_and_say_whom_they_learned_from():
    assert set(SHIPPED.iterdir()) <= set(map(home, TRAINERS))
    loaders = (for_testing.voxforge, for_testing.audiomnist_az, for_testing.mir_qbsh)
    tested = {one.person for load in (*loaders, for_testing.librispeech_other) for one in load()}
    reserved = {song.person for song in emotify.reserved_songs()}
    for name in TRAINERS:
        weights = Weights.load(home(name))
        people = weights.people("learned_from")
        assert people and not tested & (people | weights.people("calibrated_on")), name
        assert not reserved & people, name
    assert not results.scores("emotify-others")["singer"].caveats
    assert not results.scores("mir-qbsh")["singer"].caveats


def test_the_readme_shows_the_stored_results(tmp_path):
    text = (readme.ROOT / "README.md").read_text("utf-8")
    assert readme.updated(text) == text, "run `python tools/readme.py`"
    readme.draw(tmp_path / "new.png")
    with Image.open(readme.FIGURE) as old, Image.open(tmp_path / "new.png") as new:
        assert (old.text, old.size) == (new.text, new.size), "run `python tools/readme.py`"


def test_the_shares_cover_every_experiment_once():
    seconds = dict(zip("abcdefg", (9, 7, 5, 4, 3, 1, 0), strict=True))
    dealt = shares(seconds, 10)
    assert sorted(name for share in dealt for name in share) == list(seconds)
    assert [sum(map(seconds.get, share)) for share in dealt] == [10, 10, 9]
