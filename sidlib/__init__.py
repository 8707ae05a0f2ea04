"""Tell who is singing or speaking. Each public name is imported when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sidlib.errors import InputError
    from sidlib.evaluation.protocol import Fold, Protocol, Segment
    from sidlib.evaluation.run import run, run_all
    from sidlib.evaluation.scores import Scores
    from sidlib.experiments import claims
    from sidlib.experiments.evaluate import evaluate
    from sidlib.io.audio import load_audio
    from sidlib.io.recordings import Recording
    from sidlib.recipes.collection import cluster, compare, embed
    from sidlib.recipes.model import Model, load_model, train
    from sidlib.separation import separate
    from sidlib.separation.rpca import rpca

__version__ = "0.3.0"
__all__ = [
    "Fold",
    "InputError",
    "Model",
    "Protocol",
    "Recording",
    "Scores",
    "Segment",
    "claims",
    "cluster",
    "compare",
    "embed",
    "evaluate",
    "load_audio",
    "load_model",
    "rpca",
    "run",
    "run_all",
    "separate",
    "train",
]

_HOMES = {
    "claims": "experiments",
    "cluster": "recipes.collection",
    "compare": "recipes.collection",
    "embed": "recipes.collection",
    "Fold": "evaluation.protocol",
    "Protocol": "evaluation.protocol",
    "Scores": "evaluation.scores",
    "Segment": "evaluation.protocol",
    "run": "evaluation.run",
    "run_all": "evaluation.run",
    "InputError": "errors",
    "Model": "recipes.model",
    "Recording": "io.recordings",
    "evaluate": "experiments.evaluate",
    "load_audio": "io.audio",
    "load_model": "recipes.model",
    "rpca": "separation.rpca",
    "separate": "separation",
    "train": "recipes.model",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sidlib' has no attribute {name!r}")
    return getattr(import_module(f"sidlib.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
