"""The model file: a NumPy archive of plain arrays with a JSON header. Reading it runs no code."""

import io
import json
import os
import zlib
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from sidlib import __version__
from sidlib.arrays import Arrays, nest, unnest
from sidlib.errors import InputError
from sidlib.io.files import atomic
from sidlib.io.weights import Weights
from sidlib.recipes import RECIPES, make_recipe
from sidlib.recipes.base import Example, Recipe, join

FORMAT = 3
# Formats 1 and 2 have the same layout, and other names for two recipes.
RENAMED = {"singer": "singer-supervectors", "speaker": "speaker-supervectors"}
MAX_EXPANSION = 100  # a model is stored unpacked, so an archive that swells more is not one

_FOREIGN = "is not a sidlib model; `sidlib train` makes one"
_DAMAGE = (
    *(BadZipFile, EOFError, RuntimeError, zlib.error),  # in the archive
    *(AttributeError, LookupError, MemoryError, TypeError, ValueError),  # in what it holds
)


@dataclass(frozen=True)
class Part:
    """A recipe, the examples that it has seen and what it learned from them."""

    recipe: Recipe
    examples: list[Example]
    state: Arrays


def write(path: Path, voices: list[str], parts: list[Part]) -> None:
    """Save a model. Trained settings go in too, so that the file outlives the shipped ones."""
    arrays: Arrays = {}
    described = []
    for number, part in enumerate(parts):
        about, own = _pack(part)
        described.append(about)
        arrays |= nest(str(number), own)
    header = {"sidlib_model": FORMAT, "written_by": __version__, "arrays": len(arrays)}
    text = json.dumps(header | {"voices": voices, "parts": described})
    with atomic(path, private=True) as scratch, open(scratch, "wb") as file:
        np.savez(file, allow_pickle=False, header=np.bytes_(text), **arrays)


def read(path: Path) -> tuple[list[str], list[Part]]:
    """Load what `write` saved. A damaged, foreign or newer file raises `InputError`."""
    try:
        with open(path, "rb") as file:
            if file.read(2) != b"PK":
                raise InputError(_FOREIGN)
            return _read(ZipFile(file), size=os.fstat(file.fileno()).st_size)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (OSError, *_DAMAGE) as error:
        if isinstance(error, OSError) and error.filename:
            raise InputError(f"{path}: {error.strerror}") from None
        raise InputError(f"{path}: the model is damaged; restore it or train it again") from error


def _read(archive: ZipFile, *, size: int) -> tuple[list[str], list[Part]]:
    def array(name: str) -> np.ndarray:  # reading a member whole checks its CRC
        return np.lib.format.read_array(io.BytesIO(archive.read(name)), allow_pickle=False)

    names = archive.namelist()
    unpacked = sum(member.file_size for member in archive.infolist())
    if "header.npy" not in names or unpacked > MAX_EXPANSION * size:
        raise InputError(_FOREIGN)
    header = json.loads(array("header.npy").item())
    if "sidlib_model" not in header:
        raise InputError(_FOREIGN)
    if header["sidlib_model"] > FORMAT:
        raise InputError(
            f"is a model of format {header['sidlib_model']}, from a newer sidlib; "
            f"this one reads up to format {FORMAT}, so upgrade it"
        )
    arrays = {name.removesuffix(".npy"): array(name) for name in names if name != "header.npy"}
    voices = header["voices"]
    for about in header["parts"] if header["sidlib_model"] < 3 else ():
        about["recipe"] = RENAMED.get(about["recipe"], about["recipe"])
    parts = [_unpack(about, unnest(str(n), arrays)) for n, about in enumerate(header["parts"])]
    heard = {frozenset(example.voice for example in part.examples) for part in parts}
    named = all(isinstance(name, str) for name in voices) and len(set(voices)) == len(voices)
    if len(arrays) != header["arrays"] or heard != {frozenset(range(len(voices)))} or not named:
        raise ValueError("the header and the arrays disagree")
    return voices, parts


def _pack(part: Part) -> tuple[dict[str, Any], Arrays]:
    names = {f"sidlib.recipes.{home}": name for name, home in RECIPES.items()}
    kind = type(part.recipe)
    if (home := f"{kind.__module__}.{kind.__name__}") not in names:
        raise InputError(f"a model of {kind.__name__} cannot be saved: it is not a named recipe")
    settings = {field.name: getattr(part.recipe, field.name) for field in fields(part.recipe)}
    trained = [name for name, value in settings.items() if isinstance(value, Weights)]
    features = [example.features for example in part.examples]
    own = nest("state", part.state) | nest("features", join(features))
    own |= nest("rows", {key: np.array([len(f[key]) for f in features]) for key in features[0]})
    for name in trained:
        own |= nest(f"trained/{name}", settings.pop(name))
    about = {"recipe": names[home], "settings": settings, "trained": trained}
    return about | {"examples": [example[1:] for example in part.examples]}, own


def _unpack(about: dict[str, Any], own: Arrays) -> Part:
    trained = {name: Weights(unnest(f"trained/{name}", own)) for name in about["trained"]}
    name, settings = about["recipe"], about["settings"] | trained
    try:
        recipe = make_recipe(name, **settings)
    except (InputError, TypeError):
        raise InputError(f"its recipe {name!r} comes from another version of sidlib") from None
    pieces = {
        key: np.split(joined, own[f"rows/{key}"].cumsum()[:-1])
        for key, joined in unnest("features", own).items()
    }
    examples = [
        Example({key: pieces[key][i] for key in pieces}, *rest)
        for i, rest in enumerate(about["examples"])
    ]
    return Part(recipe, examples, unnest("state", own))
