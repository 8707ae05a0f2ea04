"""Run Sphinx on a gathered book, as ``jupyter-book build -qW --keep-going`` does but faster."""

import gc
import sys
from functools import cache
from pathlib import Path

import pybtex.plugin


def main(source: Path) -> bool:
    """Write ``source/_build/html``, and return whether Sphinx found a fault."""
    gc.set_threshold(1_000_000)  # the pages' trees are kept to the end, so searching them is waste
    # Where JupyterLab is installed, jsonschema would spend seconds compiling this unused grammar.
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    # Each citation would otherwise read the list of every installed package's plugins.
    pybtex.plugin.find_plugin = cache(pybtex.plugin.find_plugin)
    from jupyter_book.sphinx import build_sphinx

    return bool(
        build_sphinx(
            source,
            source / "_build/html",
            noconfig=True,
            path_config=source / "_config.yml",
            confoverrides={"external_toc_path": "_toc.yml", "latex_individualpages": False},
            quiet=True,
            warningiserror=True,
            keep_going=True,
        )
    )


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
