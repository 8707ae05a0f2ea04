import ast
import subprocess
import sys
from pathlib import Path

import pytest

import sidlib

PACKAGE = Path(sidlib.__file__).parent
LAYERS = [
    "arrays errors progress parallel",
    "io",
    "metrics models",
    "spectral separation features rhythm",
    "recipes estimators",
    "evaluation",
    "corpora",
    "experiments training",
    "cli book plots report __init__ __main__",
]
HEIGHT = {name: height for height, layer in enumerate(LAYERS) for name in layer.split()}
MODULES = sorted(p.relative_to(PACKAGE) for p in PACKAGE.rglob("*.py") if "_book" not in p.parts)


def imported(source):
    """The top-level parts of sidlib that code imports anywhere, inside functions too."""
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "a relative import would escape this test"
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    return {name.split(".")[1] for name in names if name.startswith("sidlib.")} - {"__version__"}


def test_every_form_of_import_is_seen():
    source = "import sidlib.a.b\nfrom sidlib import c\ndef f():\n from sidlib.d import e\nimport os"
    assert imported(source) == {"a", "c", "d"}


@pytest.mark.parametrize("module", MODULES, ids=str)
def test_a_module_imports_only_its_own_layer_or_lower(module):
    own = HEIGHT[module.parts[0].removesuffix(".py")]
    names = imported((PACKAGE / module).read_text(encoding="utf-8"))
    assert not {name for name in names if HEIGHT.get(name, len(LAYERS)) > own}


def test_the_command_line_starts_without_heavy_libraries():
    code = "import sys, sidlib.cli.voices, sidlib.recipes.model, sidlib.book; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = {"librosa", "sklearn", "scipy.signal", "scipy.stats", "matplotlib", "IPython"}
    assert not heavy & set(loaded)
