"""Declarations: which systems run on which protocols, and which claim compares what."""

import os
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from sidlib.errors import InputError

if TYPE_CHECKING:
    from sidlib.evaluation.protocol import Protocol
    from sidlib.experiments.experiment import Stored
    from sidlib.experiments.verdicts import Claim

PAPERS = ("noyum", "maddage", "tadj")  # each has EXPERIMENTS, results() and claims()
# Each has EXPERIMENTS.
OURS = ("separator", "voiceprints", "ablations", "embedding", "collection", "peers")


def all_experiments() -> dict[str, "Stored"]:
    """Every experiment, by name."""
    modules = [import_module(f"{__name__}.{name}") for name in (*PAPERS, *OURS)]
    return {found.name: found for module in modules for found in module.EXPERIMENTS}


def all_protocols() -> dict[str, Callable[[], "Protocol"]]:
    """The function that builds each protocol, by name: the corpora's, then the papers' own."""
    from sidlib.corpora.protocols import PROTOCOLS

    declared = (getattr(one, "protocols", {}) for one in all_experiments().values())
    return PROTOCOLS | {name: build for one in declared for name, build in one.items()}


def claims(
    paper: str | None = None,
    *,
    on: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
) -> list["Claim"]:
    """Decide the papers' claims.

    Parameters
    ----------
    paper
        "noyum", "maddage" or "tadj"; by default all three.
    on
        A folder of voices or a manifest, on which to run that paper's protocol. By default the
        claims are decided from the book's stored scores.
    jobs
        Processes; by default one per core.

    Returns
    -------
    list of Claim
        Each has an `id`, a `statement`, a `verdict` and the `parts` that hold its evidence.

    Examples
    --------
    >>> import sidlib
    >>> [claim.id for claim in sidlib.claims("tadj")]
    ['T1', 'T2', 'T3', 'T4', 'T5']
    """
    if paper not in (*PAPERS, None):
        raise InputError(f"there is no paper {paper!r}; choose from {', '.join(PAPERS)}")
    if on is not None and paper is None:
        raise InputError(f"say whose protocol to run on {on}: {', '.join(PAPERS)}")
    modules = [import_module(f"{__name__}.{name}") for name in ([paper] if paper else PAPERS)]
    return [claim for one in modules for claim in one.claims(one.results(on, jobs=jobs))]
