"""A Sphinx extension that fills the API reference from the package, so that none is forgotten."""

import re
from typing import Any

from numpy.typing import ArrayLike
from sphinx.util.typing import stringify_annotation

from sidlib.book.site import PACKAGE

HIDDEN = {"_book", "__main__", "cli", "make_starter", "reference"}


def _add_modules(app: Any, page: str, source: list[str]) -> None:
    if page != "api":
        return
    paths = (path.relative_to(PACKAGE.parent).with_suffix("") for path in PACKAGE.rglob("*.py"))
    names = {".".join(p.parts).removesuffix(".__init__") for p in paths if not HIDDEN & {*p.parts}}
    for name in sorted(names - {"sidlib"}):
        source[0] += f"\n## {name}\n\n```{{eval-rst}}\n.. automodule:: {name}\n   :members:\n```\n"


def _skip_foreign(app: Any, what: str, name: str, *_: Any) -> bool | None:
    """Leave out the methods that scikit-learn adds to every estimator."""
    return True if re.fullmatch(r"set_\w+_request", name) else None


def _keep_bars(app: Any, what: str, name: str, member: Any, options: Any, lines: list[str]) -> None:
    """Outside code, bars mean an absolute value, not a reStructuredText substitution."""
    lines[:] = [re.sub(r"(`+[^`]*`+)|\|", lambda m: m[1] or r"\|", x) for x in lines]


def _name_array_like(app: Any, *arguments: Any) -> tuple[Any, ...]:
    """Show NumPy's ``ArrayLike`` by its name, not as the long union that it stands for."""
    union = stringify_annotation(ArrayLike, "smart")
    return tuple(text and text.replace(union, "ArrayLike") for text in arguments[-2:])


def setup(app: Any) -> None:
    """Register with Sphinx."""
    app.setup_extension("sphinx.ext.autodoc")
    app.connect("source-read", _add_modules)
    app.connect("autodoc-process-signature", _name_array_like)
    app.connect("autodoc-skip-member", _skip_foreign)
    app.connect("autodoc-process-docstring", _keep_bars, priority=400)  # before Napoleon
