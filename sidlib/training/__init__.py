"""The commands that make the small models in `sidlib/trained`."""

from importlib import import_module
from pathlib import Path

from sidlib.corpora import mir1k
from sidlib.errors import InputError
from sidlib.io.weights import SHIPPED

TRAINERS = {  # shipped model: the function of this package that writes it
    "separator": "separator.train",
    "separator-0": "separator.train_fold_0",
    "separator-1": "separator.train_fold_1",
    "speaker": "speaker.train",
    "singer": "singer.train",
    "speaker-supervectors": "voices.train_speaker",
    "singer-supervectors": "voices.train_singer",
    "packet-background": "packet_background.train",
    "vocal-svm": "vocal_svm.train",
    "vocals": "vocals.train",
}


def home(name: str) -> Path:
    """Where the package keeps a trained file. The two folds' separators lie beside MIR-1K."""
    return {path.stem: path for path in mir1k.SEPARATORS}.get(name, SHIPPED / f"{name}.npz")


def retrain(name: str, out: Path | None = None, *, jobs: int | None = None) -> Path:
    """Train the shipped model `name` again, into `out` or over the package's own copy."""
    if name not in TRAINERS:
        raise InputError(f"there is no shipped model {name!r}; choose from {', '.join(TRAINERS)}")
    module, function = TRAINERS[name].split(".")
    out = out or home(name)
    getattr(import_module(f"{__name__}.{module}"), function)(out, jobs=jobs)
    return out
