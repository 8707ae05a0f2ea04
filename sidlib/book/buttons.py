"""A Sphinx extension for the buttons above a page, which save notebooks or open them on Binder."""

import base64
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from sidlib.book.notebooks import write_all

FOLDER = "_sources"
COURSE = "without-solutions"
BINDER_FOLDER = "lab"  # where .binder/postBuild writes the notebooks


def write_downloads(site: Path, root: Path, names: Sequence[str]) -> None:
    """Write the readers' notebooks, with and without solutions, singly and as two archives."""
    folder = site / FOLDER
    for subfolder, solutions in ((folder, True), (folder / COURSE, False)):
        notebooks = write_all(subfolder, solutions, root=root, names=names)
        name = "notebooks.zip" if solutions else f"notebooks-{COURSE}.zip"
        with zipfile.ZipFile(site / name, "w", zipfile.ZIP_DEFLATED) as archive:
            for notebook in notebooks:
                archive.write(notebook, notebook.name)


def binder_url(repository: str, branch: str, chapter: str) -> str:
    """The address that builds a repository on Binder, and opens a chapter's notebook there."""
    repository = repository.rstrip("/").removesuffix(".git")
    project = repository.partition("://github.com/")[2]
    source = f"gh/{project}" if project else f"git/{quote(repository, safe='')}"
    query = urlencode({"urlpath": f"lab/tree/{BINDER_FOLDER}/{chapter}.ipynb"})
    return f"https://mybinder.org/v2/{source}/{quote(branch, safe='')}?{query}"


def _saver(text: str, notebook: Path) -> dict[str, str]:
    """A button that holds a notebook, since a browser will show a local file but not save it."""
    data = (
        f"data:application/x-ipynb+json;base64,{base64.b64encode(notebook.read_bytes()).decode()}"
    )
    link = f"{{download: '{notebook.name}', href: '{data}'}}"
    script = f"Object.assign(document.createElement('a'), {link}).click()"
    return {"type": "javascript", "javascript": script, "text": text, "icon": "fas fa-file-code"}


def _link(text: str, url: str, icon: str = "fas fa-file-zipper") -> dict[str, str]:
    return {"type": "link", "url": url, "text": text, "icon": icon}


def _add_buttons(app: Any, page: str, template: str, context: Any, doctree: Any) -> None:
    if doctree is None:  # the search page and the indexes
        return
    downloads = [
        _link("All notebooks", context["pathto"]("notebooks.zip", 1)),
        _link("All, without solutions", context["pathto"](f"notebooks-{COURSE}.zip", 1)),
        {"type": "javascript", "javascript": "print()", "text": "Print", "icon": "fas fa-print"},
    ]
    buttons: list[dict[str, Any]] = [
        {
            "type": "group",
            "buttons": downloads,
            "tooltip": "Download",
            "icon": "fas fa-download",
            "label": "download-buttons",
        }
    ]
    if (notebook := Path(app.outdir, FOLDER, f"{page}.ipynb")).exists():
        course = notebook.parent / COURSE / notebook.name
        downloads[:0] = [_saver("This notebook", notebook), _saver("Without solutions", course)]
        repository = app.config.repository
        if repository.get("url"):
            url = binder_url(repository["url"], repository.get("branch", "HEAD"), page)
            buttons.insert(0, _link("Run on Binder", url, "fas fa-rocket"))
    context["header_buttons"][:0] = buttons


def setup(app: Any) -> None:
    """Register with Sphinx, to run after the theme has made its own buttons."""
    app.add_config_value("repository", {}, "html")
    app.connect("html-page-context", _add_buttons, priority=502)
