"""A Sphinx extension that fills the API reference with the public names, and with no others."""

import inspect
import pkgutil
import re
from collections.abc import Iterator
from typing import Any, get_args

from numpy.typing import ArrayLike
from sphinx.ext.napoleon import Config
from sphinx.ext.napoleon.docstring import NumpyDocstring
from sphinx.util.typing import stringify_annotation

import sidlib
from sidlib import estimators

HELPERS = [
    "sidlib.report.write_report",
    "sidlib.evaluation.exports.write_table",
    "sidlib.evaluation.exports.write_scores",
    "sidlib.parallel.cluster",
    "sidlib.recipes.embedding.Embedding",
]
# As plain lists, entries such as "start, duration" are not mistaken for a type and a name.
STYLE: Any = Config(
    napoleon_use_param=False,
    napoleon_use_rtype=False,
    napoleon_custom_sections=[("Attributes", "params_style")],
)


def public() -> dict[str, list[str]]:
    """The public API's dotted names, under the headings of the reference page."""
    exported = [getattr(sidlib, name) for name in sidlib.__all__]
    results = {kind for one in exported for kind in _returned(one) if kind not in exported}
    return {
        "Functions and classes": [f"sidlib.{name}" for name in sidlib.__all__],
        "What they return": sorted(f"{kind.__module__}.{kind.__name__}" for kind in results),
        "Reports, clusters and embeddings": HELPERS,
        "Estimators": [
            f"{estimators.__name__}.{name}"
            for name, kind in inspect.getmembers(estimators, inspect.isclass)
            if kind.__module__ == estimators.__name__ and not name.startswith("_")
        ],
    }


def _returned(member: Any) -> Iterator[type]:
    """sidlib's own classes that a function, or a class's public methods, return."""
    if inspect.isclass(member):
        for name, method in inspect.getmembers(member, inspect.isfunction):
            if not name.startswith("_"):
                yield from _returned(method)
        return
    pending = [getattr(member, "__annotations__", {}).get("return")]
    while pending:
        kind = pending.pop()
        pending += get_args(kind)
        if inspect.isclass(kind) and kind.__module__.startswith("sidlib."):
            yield kind


def _directive(name: str) -> str:
    if not inspect.isclass(pkgutil.resolve_name(name)):
        return f".. autofunction:: {name}\n"
    # The classifiers inherit `predict`; what scikit-learn itself adds is in its own manual.
    inherited = "BaseEstimator, ClassifierMixin, TransformerMixin, BaseException, Recipe, tuple"
    return f".. autoclass:: {name}\n   :members:\n   :inherited-members: {inherited}\n"


def _add_names(app: Any, page: str, source: list[str]) -> None:
    if page == "api":
        for heading, names in public().items():
            directives = [_directive(name) for name in names]
            if heading == "Estimators":
                directives.insert(0, f".. module:: {estimators.__name__}\n")
            source[0] += f"\n## {heading}\n\n```{{eval-rst}}\n" + "\n".join(directives) + "```\n"


def _skip_generated(app: Any, what: str, name: str, member: Any, *_: Any) -> bool | None:
    """Leave out what scikit-learn adds to estimators, and the docstrings of tuples' fields."""
    field = str(getattr(member, "__doc__", "")).startswith("Alias for field number")
    return True if field or re.fullmatch(r"set_\w+_request", name) else None


def _format(app: Any, what: str, name: str, member: Any, options: Any, lines: list[str]) -> None:
    """Read NumPy's style. Outside code, bars mean an absolute value, not a substitution."""
    escaped = [
        line if re.match(r"\s*(>>>|\.\.\.) ", line) else re.sub(r"(`+[^`]*`+)|\|", _escape, line)
        for line in lines
    ]
    lines[:] = NumpyDocstring(escaped, STYLE).lines()


def _qualify(app: Any, what: str, name: str, member: Any, options: Any, lines: list[str]) -> None:
    """Look up a docstring's short references in its own module, which the page does not show."""

    def qualified(found: re.Match[str]) -> str:
        full = f"{getattr(member, '__module__', '')}.{found[2]}"
        return f"{found[1]}`~{full}`" if exists(full) else found[0]

    lines[:] = [re.sub(r"(:(?:func|class|meth|exc|data):)`([\w.]+)`", qualified, x) for x in lines]


def _escape(found: re.Match[str]) -> str:
    return found[1] or r"\|"


def _tidy_signature(app: Any, *arguments: Any) -> tuple[Any, ...]:
    """Show NumPy's aliases by name, not spelt out, and a default such as <factory> as "..."."""

    def tidy(text: str) -> str:
        text = text.replace(stringify_annotation(ArrayLike, "smart"), "ArrayLike")
        text = re.sub(r"(ndarray)\[.*?dtype\[(?:[^][]|\[[^][]*\])*\]\]", r"\1", text)
        return re.sub(r"<[^<>]+>", "...", text)

    return tuple(text and tidy(text) for text in arguments[-2:])


def exists(name: str) -> bool:
    """Whether a dotted name is one of sidlib's modules, or something in one."""
    if not name.startswith("sidlib."):
        return False
    owner, _, last = name.rpartition(".")
    try:
        if last not in getattr(pkgutil.resolve_name(owner), "__annotations__", {}):
            pkgutil.resolve_name(name)
    except (AttributeError, ImportError, ValueError):
        return False
    return True


def _leave_unlinked(app: Any, env: Any, node: Any, text: Any) -> Any:
    """Show an internal name as plain code. A name that does not exist stays a warning."""
    return text if node.get("refdomain") == "py" and exists(node["reftarget"]) else None


def setup(app: Any) -> None:
    """Register with Sphinx."""
    app.setup_extension("sphinx.ext.autodoc")
    app.connect("source-read", _add_names)
    app.connect("autodoc-process-signature", _tidy_signature)
    app.connect("autodoc-skip-member", _skip_generated)
    app.connect("autodoc-process-docstring", _format)
    app.connect("autodoc-process-docstring", _qualify)
    app.connect("missing-reference", _leave_unlinked)
