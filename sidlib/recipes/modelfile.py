"""The model file: a NumPy archive of plain arrays with a JSON header."""

import json
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from sidlib.cache import Arrays
from sidlib.errors import InputError
from sidlib.files import atomic
from sidlib.recipes import RECIPES, make_recipe
from sidlib.recipes.base import Example, Recipe, join
from sidlib.weights import Weights, nest, unnest

FORMAT = 1


@dataclass(frozen=True)
class Part:
    """A recipe, the examples that it has seen and what it learned from them."""

    recipe: Recipe
    examples: list[Example]
    state: Arrays


def write(path: Path, voices: list[str], parts: list[Part]) -> None:
    """Save a model. Trained settings go in too, so that the file outlives the shipped ones."""
    names = {home.split(".")[1]: name for name, home in RECIPES.items()}
    arrays: Arrays = {}
    described = []
    for number, part in enumerate(parts):
        settings = {field.name: getattr(part.recipe, field.name) for field in fields(part.recipe)}
        trained = [name for name, value in settings.items() if isinstance(value, Weights)]
        features = [example.features for example in part.examples]
        own = nest("state", part.state) | nest("features", join(features))
        own |= nest("rows", {key: np.array([len(f[key]) for f in features]) for key in features[0]})
        for name in trained:
            own |= nest(f"trained/{name}", settings.pop(name))
        arrays |= nest(str(number), own)
        described.append(
            {
                "recipe": names[type(part.recipe).__name__],
                "settings": settings,
                "trained": trained,
                "examples": [example[1:] for example in part.examples],
            }
        )
    header = json.dumps({"sidlib_model": FORMAT, "voices": voices, "parts": described})
    with atomic(path) as scratch, open(scratch, "wb") as file:
        np.savez(file, allow_pickle=False, header=np.bytes_(header), **arrays)


def read(path: Path) -> tuple[list[str], list[Part]]:
    """Load what `write` saved."""
    arrays = Weights.load(path)
    header = json.loads(arrays["header"].item())
    if header["sidlib_model"] > FORMAT:
        raise InputError(f"{path}: was saved by a newer sidlib; upgrade to open it")
    parts = []
    for number, about in enumerate(header["parts"]):
        own = unnest(str(number), arrays)
        trained = {name: Weights(unnest(f"trained/{name}", own)) for name in about["trained"]}
        pieces = {
            key: np.split(joined, own[f"rows/{key}"].cumsum()[:-1])
            for key, joined in unnest("features", own).items()
        }
        examples = [
            Example({key: pieces[key][i] for key in pieces}, *rest)
            for i, rest in enumerate(about["examples"])
        ]
        recipe = make_recipe(about["recipe"], **about["settings"], **trained)
        parts.append(Part(recipe, examples, unnest("state", own)))
    return header["voices"], parts
