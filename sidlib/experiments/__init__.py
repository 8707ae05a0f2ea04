"""Experiments turn protocols and recipes into scores; claims turn those into verdicts."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sidlib.experiments.claims import Claim
    from sidlib.experiments.store import Experiment

PAPERS = ("noyum", "maddage", "tadj")  # modules with EXPERIMENTS and claims()


def all_experiments() -> dict[str, "Experiment"]:
    """Every experiment, by name."""
    modules = [import_module(f"{__name__}.{name}") for name in (*PAPERS, "beyond")]
    return {found.name: found for module in modules for found in module.EXPERIMENTS}


def all_claims() -> list["Claim"]:
    """The three papers' claims, decided from the stored scores."""
    return [claim for name in PAPERS for claim in import_module(f"{__name__}.{name}").claims()]
