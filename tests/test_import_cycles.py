"""No module imports itself by way of others, not even inside a function."""

import ast
from graphlib import CycleError, TopologicalSorter

import pytest

from sidlib.book.paths import PACKAGE


def imports(node):
    """The dotted names that code can import; `if TYPE_CHECKING` never runs."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    typing_only = isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
    for child in node.orelse if typing_only else ast.iter_child_nodes(node):
        yield from imports(child)


def cycle(sources):
    """One cycle among modules, given as {name: source}, or an empty list."""
    graph = {
        module: {
            name if name in sources else name.rpartition(".")[0]
            for name in imports(ast.parse(source))
        }
        for module, source in sources.items()
    }
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return []


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("import p.a", True),
        ("from p import a", True),
        ("from p import f", True),
        ("def g():\n from p.a import f", True),
        ("if TYPE_CHECKING:\n from p.a import f", False),
        ("import os", False),
    ],
)
def test_every_form_of_cycle_is_seen(source, found):
    sources = {"p": "from p.a import f", "p.a": "from p import b", "p.b": source}
    assert bool(cycle(sources)) == found


def test_the_package_has_no_cycle():
    sources = {}
    for path in PACKAGE.rglob("*.py"):
        name = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        sources[name.removesuffix(".__init__")] = path.read_text(encoding="utf-8")
    assert "sidlib.book.site" in sources
    assert not cycle(sources)
