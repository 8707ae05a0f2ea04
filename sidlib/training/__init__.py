"""The commands that make the small models in `sidlib/trained`."""

from importlib import import_module
from pathlib import Path

from sidlib.errors import InputError
from sidlib.io.weights import SHIPPED

TRAINERS = {  # shipped model: the function of this package that writes it
    "separator": "separator.train",
    "speaker": "voices.train_speaker",
    "singer": "voices.train_singer",
    "packet-background": "packet_background.train",
    "vocal-svm": "vocal_svm.train",
    "vocals": "vocals.train",
}


def retrain(name: str, out: Path | None = None, *, jobs: int | None = None) -> Path:
    """Train the shipped model `name` again, into `out` or over the package's own copy."""
    if name not in TRAINERS:
        raise InputError(f"there is no shipped model {name!r}; choose from {', '.join(TRAINERS)}")
    module, function = TRAINERS[name].split(".")
    out = out or SHIPPED / f"{name}.npz"
    getattr(import_module(f"{__name__}.{module}"), function)(out, jobs=jobs)
    return out
