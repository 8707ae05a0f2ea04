"""Gathering the book's sources in one folder and rendering them as a site."""

import os
import shutil
import sys
from collections.abc import Sequence
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

from sidlib.book.chapters import execute_all, run_python
from sidlib.book.paths import ROOT
from sidlib.errors import InputError

WORK = ".sidlib"
MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"
# Links to pages that a draft leaves out cannot resolve.
DRAFT_WARNINGS = ["myst.xref_missing", "ref.ref", "ref.doc", "ref.numref", "ref.eq", "ref.term"]


def build(out: str | Path = "_build", recompute: bool = False, *, root: Path = ROOT) -> Path:
    """Build the whole book, and return the folder ``out/html`` that holds the site.

    Parameters
    ----------
    out
        Where the site goes. Executed chapters are kept there too, for the next build.
    recompute
        First rerun every experiment on the real corpora, and replace the stored results.
    root
        The book's sources.

    Raises
    ------
    InputError
        If a cell fails or writes to stderr, or if Sphinx warns. The last good site then stays.
    """
    work = workspace(Path(out))
    from sidlib.experiments import all_experiments, results

    if recompute:
        for experiment in all_experiments().values():
            if experiment.runnable:
                print(f"reproducing {experiment.name}", file=sys.stderr)
                experiment.reproduce()
            else:
                print(f"keeping {experiment.name}: it needs {experiment.needs}", file=sys.stderr)
    scripts = sorted((root / "notebooks").glob("*.py"))
    return render(root, work, execute_all(scripts, results.folder(), work / "executed"))


def workspace(out: Path) -> Path:
    """Make the build's own folder inside ``out``, unless that would endanger a user's files."""
    if not all(map(find_spec, ("jupyter_book", "jupytext", "papermill"))):
        raise InputError('the book needs its extra: pip install ".[book]" in a clone of sidlib')
    work = out.resolve() / WORK
    if (out / "html").exists() and not work.exists():
        raise InputError(f"{out / 'html'}: was not made by this build, so it will not be replaced")
    work.mkdir(parents=True, exist_ok=True)
    return work


def render(
    root: Path, work: Path, executed: dict[str, Path], only: Sequence[str] | None = None
) -> Path:
    """Render executed chapters and Markdown pages: all of them, or ``only`` some as a draft."""
    import yaml

    from sidlib.book.buttons import write_downloads

    source = work / "source"
    shutil.rmtree(source, ignore_errors=True)
    shutil.copytree(root / "book", source, ignore=shutil.ignore_patterns("results"))
    for name, path in executed.items():
        shutil.copy(path, source / f"{name}.ipynb")
    config = yaml.safe_load((root / "_config.yml").read_text("utf-8"))
    config["bibtex_bibfiles"] = sorted(f"bib/{p.name}" for p in source.glob("bib/*.bib"))
    config["sphinx"]["config"]["repository"] = config["repository"]
    if only:
        pages = [{"file": name} for name in dict.fromkeys([*only, "bibliography"])]
        (source / "draft.md").write_text("# Draft\n", "utf-8")
        toc = {"format": "jb-book", "root": "draft", "chapters": pages}
        (source / "_toc.yml").write_text(yaml.safe_dump(toc), "utf-8")
        config["sphinx"]["config"] |= {"nitpicky": False, "suppress_warnings": DRAFT_WARNINGS}
    (source / "_config.yml").write_text(yaml.safe_dump(config), "utf-8")

    html = source / "_build/html"
    write_downloads(html, root, list(executed))
    # Sphinx starts afresh, because it warns only about the pages that it reads.
    run = run_python(["-m", "sidlib.book.run_sphinx", str(source)], {"NO_COLOR": "1"})
    if run.returncode:
        report = run.stderr.replace(f"{source}{os.sep}", "")
        raise InputError(f"Sphinx found faults in the book:\n{report.strip()}")

    # Added only now, or Jupyter Book would load it a second time, and on every page.
    mathjax = distribution("sphinx-mathjax-offline").locate_file(MATHJAX)
    shutil.copy(str(mathjax), html / "_static")
    return _replace(work.parent / "html", html)


def _replace(site: Path, new: Path) -> Path:
    """Move the old site aside before deleting it, since Windows spares files that are open."""
    old = new.with_name("old")
    if site.exists():
        try:
            site.rename(old)
        except OSError as error:
            raise InputError(f"{site}: cannot be replaced; is it open? ({error})") from None
    new.rename(site)
    shutil.rmtree(old, ignore_errors=True)
    return site
