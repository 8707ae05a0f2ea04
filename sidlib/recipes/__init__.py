"""Whole systems, by name."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sidlib.errors import InputError

if TYPE_CHECKING:
    from sidlib.recipes.base import Recipe

RECIPES = {
    "singer": "singer.Singer",
    "speaker": "speaker.Speaker",
    "dwt-svm": "noyum.DwtSvm",
    "dwt-gmm": "noyum.DwtGmm",
    "mfcc-svm": "noyum.MfccSvm",
    "mfcc-gmm": "noyum.MfccGmm",
    "vocal-instrumental": "maddage.VocalInstrumental",
    "mfdwc": "tadj.Mfdwc",
    "best-basis": "tadj.BestBasis",
    "bsat": "tadj.Bsat",
}


def make_recipe(name: str, **settings: Any) -> "Recipe":
    """The recipe called `name`, with any settings that differ from its defaults."""
    if name not in RECIPES:
        raise InputError(f"there is no recipe {name!r}; choose from {', '.join(RECIPES)}")
    module, recipe = RECIPES[name].split(".")
    return getattr(import_module(f"sidlib.recipes.{module}"), recipe)(**settings)
