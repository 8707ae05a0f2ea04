"""A model file comes back exactly, or says what is wrong with it."""

import json
import pickle
import zipfile
from dataclasses import dataclass

import numpy as np
import pytest

from sidlib.errors import InputError
from sidlib.recipes import RECIPES, make_recipe, modelfile
from sidlib.recipes.base import Example
from sidlib.recipes.modelfile import Part

VOICES = ["Zoë", "李"]


def part(recipe):
    examples = [
        Example({"x": np.full((rows, 2), rows, np.float32)}, voice, "album", "one two")
        for rows, voice in ((3, 0), (0, 1), (2, 1))
    ]
    return Part(recipe, examples, {"0/means": np.eye(2), "words": np.array(["один"])})


def assert_same(first, second):
    assert first.recipe == second.recipe
    np.testing.assert_equal([first.examples, first.state], [second.examples, second.state])


@pytest.fixture
def path(tmp_path):
    modelfile.write(tmp_path / "m.sid", VOICES, [part(make_recipe("mfcc-gmm"))])
    return tmp_path / "m.sid"


def rewrite(path, change):
    with np.load(path) as archive:
        arrays = dict(archive)
    header = json.loads(arrays["header"].item())
    change(header, arrays)
    with open(path, "wb") as file:
        np.savez(file, **arrays | {"header": np.bytes_(json.dumps(header))})


@pytest.mark.parametrize("name", RECIPES)
def test_every_recipe_comes_back_with_its_settings(tmp_path, name):
    saved = part(make_recipe(name))
    modelfile.write(tmp_path / "m", VOICES, [saved])
    voices, (loaded,) = modelfile.read(tmp_path / "m")
    assert voices == VOICES
    assert_same(loaded, saved)


def test_no_damage_goes_unnoticed(path):
    whole, (saved,) = path.read_bytes(), modelfile.read(path)[1]
    for at in range(0, len(whole), 7):
        path.write_bytes(whole[:at])
        with pytest.raises(InputError, match=r"m\.sid: .*(damaged|not a sidlib model)"):
            modelfile.read(path)
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x11]) + whole[at + 1 :])
        try:
            voices, (loaded,) = modelfile.read(path)
        except InputError:
            continue
        assert voices == VOICES  # the byte was padding or a date
        assert_same(loaded, saved)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda header, _: header.update(sidlib_model=4, parts=None), "format 4, from a newer"),
        (lambda header, _: header.pop("sidlib_model"), "not a sidlib model"),
        (lambda header, _: header["voices"].pop(), "damaged"),
        (lambda header, _: header["parts"][0].update(recipe="x"), "another version"),
        (lambda header, _: header["parts"][0]["settings"].update(x=1), "another version"),
        (lambda _, arrays: arrays.pop("0/state/words"), "damaged"),
    ],
)
def test_a_newer_or_inconsistent_file(path, change, cause):
    rewrite(path, change)
    with pytest.raises(InputError, match=cause):
        modelfile.read(path)


def test_foreign_files(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("notes.txt", "words")
    for content in (path.read_bytes(), b"", b"RIFF....WAVE", pickle.dumps({"voices": []})):
        path.write_bytes(content)
        with pytest.raises(InputError, match="not a sidlib model"):
            modelfile.read(path)
    with pytest.raises(InputError, match="No such file"):
        modelfile.read(path.with_name("none"))


def test_a_pickled_array_is_never_loaded(path):
    rewrite(path, lambda _, arrays: arrays.update({"0/state/words": np.array([{}], object)}))
    with pytest.raises(InputError, match="damaged") as refusal:
        modelfile.read(path)
    assert "allow_pickle" in str(refusal.value.__cause__)


def test_a_recipe_that_could_not_be_loaded_is_not_saved(path):
    @dataclass(frozen=True)
    class Own(type(make_recipe("mfcc-gmm"))):
        pass

    before = path.read_bytes()
    with pytest.raises(InputError, match="not a named recipe"):
        modelfile.write(path, VOICES, [part(Own())])
    assert path.read_bytes() == before
