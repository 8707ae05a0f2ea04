"""The recipes of an evaluation, under readable labels, with users' own functions among them."""

import importlib
import pkgutil
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import MISSING, fields, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from sidlib.errors import InputError
from sidlib.evaluation.run import RecipeLike
from sidlib.recipes import RECIPES, make_recipe
from sidlib.recipes.base import Recipe
from sidlib.recipes.embedding import Embedding

Recipes = RecipeLike | Iterable[RecipeLike] | Mapping[str, RecipeLike]


class Plugin:
    """A user's function, whose failures are one line each.

    Without a `function`, each process imports the one that `label` names from `folder`.
    """

    def __init__(
        self, label: str, function: Callable[..., Any] | None = None, folder: Path = Path()
    ) -> None:
        self.__name__, self.__module__ = label, ""  # from which an `Embedding` takes its name
        self.function, self.folder = function, folder.absolute()

    def __call__(self, audio: np.ndarray) -> Any:
        function = _resolve(self.__name__, self.folder) if self.function is None else self.function
        try:
            return function(audio)
        except (Exception, SystemExit) as error:
            raise InputError(f"{self.__name__}: raised {_one_line(error)}") from error


def _one_line(error: BaseException) -> str:
    """An exception, and the line of the user's code that it came through."""
    told = " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")
    ours = (__file__, pkgutil.__file__, importlib.__file__, "<frozen")
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith(ours)]
    return f"{told} ({Path(own[0].filename).name}, line {own[0].lineno})" if own else told


def _parts(spec: str, folder: Path) -> tuple[Path, str, str]:
    """The folder, module and function that "module:function" or "path/module.py:function" names."""
    module, _, function = spec.rpartition(":")
    path = folder / Path(module).expanduser()
    return path.parent, path.name.removesuffix(".py"), function


@cache
def _resolve(spec: str, folder: Path) -> Any:
    home, module, function = _parts(spec, folder)
    if not (module and function):
        raise InputError(f"{spec}: expected module:function, such as mine:embed for mine.py")
    sys.path.insert(0, str(home))
    importlib.invalidate_caches()
    try:
        return pkgutil.resolve_name(f"{module}:{function}")
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and error.name == module:
            problem = f"there is no {module}.py in {home}, and no such module is installed"
            raise InputError(f"{spec}: {problem}") from None
        raise InputError(f"{spec}: cannot be imported: {_one_line(error)}") from None
    finally:  # the user's other modules stay within reach, but hide no library from sidlib
        sys.path.remove(str(home))
        if str(home) not in sys.path:
            sys.path.append(str(home))


def module_files(recipes: Recipes) -> list[Path]:
    """The files that any "module:function" among `recipes` may be read from."""
    specs = [one for _, one in _listed(recipes) if isinstance(one, str) and ":" in one]
    parts = (_parts(spec, Path.cwd()) for spec in specs)
    return [home / f"{module.replace('.', '/')}.py" for home, module, _ in parts]


def _listed(recipes: Recipes) -> list[tuple[str, RecipeLike]]:
    if isinstance(recipes, Mapping):
        return list(recipes.items())
    if isinstance(recipes, str) or callable(recipes) or not isinstance(recipes, Iterable):
        return [("", recipes)]
    return [("", one) for one in recipes]


def label(recipe: Recipe) -> str:
    """A recipe's name, and those of its plain settings that are not the defaults."""
    home = f"{type(recipe).__module__.removeprefix('sidlib.recipes.')}.{type(recipe).__name__}"
    names = (name for name, where in RECIPES.items() if where == home)
    name = str(recipe) if isinstance(recipe, Embedding) else next(names, type(recipe).__name__)
    changed = [
        f"{field.name}={value}"
        for field in fields(recipe)
        if isinstance(value := getattr(recipe, field.name), str | int | float)
        and field.default not in (value, MISSING)
    ]
    return f"{name} ({', '.join(changed)})" if changed else name


def labelled(recipes: Recipes, kind: str = "") -> dict[str, Recipe]:
    """Make each recipe, once, under a label of its own.

    A function is taken to embed songs if `kind` is "song", or if `kind` is not known and a recipe
    for songs is among the others.
    """
    plugins: dict[object, Plugin] = {}  # one for each function, so that its features are shared

    def make(one: RecipeLike) -> Recipe | Plugin:
        if isinstance(one, str) and ":" in one:
            found = _resolve(one, Path.cwd())
            if isinstance(found, Recipe):
                return make(found)
            if not callable(found) or isinstance(found, type):
                what = "a class" if callable(found) else f"of type {type(found).__name__}"
                raise InputError(f"{one}: is {what}; expected a function from audio to a vector")
            return plugins.setdefault(one, Plugin(one))
        if not isinstance(recipe := make_recipe(one), Embedding):
            return recipe
        plugin = plugins.setdefault(id(recipe.function), Plugin(str(recipe), recipe.function))
        return replace(recipe, function=plugin) if recipe is one else plugin

    made = [(name, make(one)) for name, one in _listed(recipes)]
    kinds = [kind] if kind else [one.kind for _, one in made if isinstance(one, Recipe)]
    named: dict[str, Recipe] = {}
    for given, one in made:
        recipe = make_recipe(one, songs="song" in kinds)
        name = stem = given or label(recipe)
        number = 1
        while named.setdefault(name, recipe) != recipe:
            number += 1
            name = f"{stem} ({number})"
    return named
