"""Statements about results: a false one fails the book's build, and is a note in a reader's run."""

import numpy as np
from IPython.display import display
from numpy.typing import ArrayLike

from sidlib.book import live

FAILED = "With these settings this statement does not hold:"


def check(holds: object, statement: str, *, show: bool = False) -> None:
    """Test what the prose says. `holds` is a truth value, or an array or list of them.

    With `show`, a statement that holds is displayed too.
    """
    truth = np.asarray(holds)
    if truth.dtype != bool:
        raise TypeError(f"expected truth values for {statement!r}, got {truth.dtype} values")
    statement = " ".join(statement.split()).rstrip(".") + "."
    if truth.size and truth.all():
        if show:
            display({"text/plain": f"✓ {statement}"}, raw=True)
    elif live.building():
        raise AssertionError(statement)
    else:
        live.note(f"⚠ {FAILED} {statement}")


def agrees(ours: ArrayLike, theirs: ArrayLike, name: str, *, tol: float = 1e-7) -> None:
    """Check, and show, that two arrays differ by at most `tol` times the norm of `theirs`."""
    ours, theirs = np.asarray(ours) * 1.0, np.asarray(theirs) * 1.0
    statement = f"Agrees with {name} to {tol:g}".replace("e-0", "e-")
    if ours.shape != theirs.shape:
        return check(False, f"{statement} (the shapes are {ours.shape} and {theirs.shape})")
    gap, size = np.linalg.norm(ours - theirs), np.linalg.norm(theirs) or 1
    close = bool(gap <= tol * size)
    found = "" if close else f" (the relative difference is {gap / size:.2g})"
    check(close, statement + found, show=True)
