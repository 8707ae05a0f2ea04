"""Whole systems, by name."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sidlib.errors import InputError

if TYPE_CHECKING:
    from sidlib.recipes.base import Recipe

RECIPES = {
    "singer": "singer.Singer",
    "speaker": "speaker.Speaker",
    "singer-supervectors": "supervectors.singer.SingerSupervectors",
    "speaker-supervectors": "supervectors.speaker.SpeakerSupervectors",
    "dwt-svm": "noyum.DwtSvm",
    "dwt-gmm": "noyum.DwtGmm",
    "mfcc-svm": "noyum.MfccSvm",
    "mfcc-gmm": "noyum.MfccGmm",
    "vocal-instrumental": "maddage.VocalInstrumental",
    "mfdwc": "tadj.Mfdwc",
    "best-basis": "tadj.BestBasis",
    "bsat": "tadj.Bsat",
}


def make_recipe(recipe: Any, *, songs: bool = False, **settings: Any) -> "Recipe":
    """A recipe from its name and settings, or from a function that embeds audio; or itself.

    `songs` says whether such a function will be given songs or speech.
    """
    if callable(recipe) and not isinstance(recipe, type):
        embedding = import_module("sidlib.recipes.embedding")
        return (embedding.SongEmbedding if songs else embedding.Embedding)(function=recipe)
    if isinstance(recipe, import_module("sidlib.recipes.base").Recipe):
        return recipe
    if not isinstance(recipe, str) or recipe not in RECIPES:
        raise InputError(f"there is no recipe {recipe!r}; choose from {', '.join(RECIPES)}")
    module, name = RECIPES[recipe].rsplit(".", 1)
    return getattr(import_module(f"sidlib.recipes.{module}"), name)(**settings)
