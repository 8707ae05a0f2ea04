"""Write the chapters as notebooks for plain Jupyter, keeping any that a reader has changed."""

import argparse
import hashlib
import itertools
import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from sidlib.book import live
from sidlib.book.chapters import read_chapter
from sidlib.book.markup import END, SOLUTION, Page
from sidlib.book.outline import Outline, Target
from sidlib.book.paths import ROOT
from sidlib.errors import InputError
from sidlib.io.files import atomic

FOLDED = {"hide-input", "hide-cell", "remove-input", "remove-cell"}
PARAGRAPH = '''# Text with computed numbers
from sidlib.book.live import paragraph

paragraph("""{}
""")'''


def _paragraph(text: str) -> NotebookNode:
    """A folded cell that shows `text`, and can be read, but for its numbers, before it is run."""
    source = PARAGRAPH.format("\n" + text.replace("\\", "\\\\").replace('"', '\\"'))
    shown = new_output("display_data", {"text/markdown": live.fill(text, {})})
    return new_code_cell(source, outputs=[shown], metadata={"jupyter": {"source_hidden": True}})


def _text_cells(blocks: Iterable[str]) -> Iterator[NotebookNode]:
    """Group blocks into cells. A heading has its own, since Jupyter folds whole cells under it."""

    def kind(block: str) -> str:
        return block if block.startswith(("#", END)) else "live" if "⟦" in block else "plain"

    for name, group in itertools.groupby(blocks, kind):
        yield (_paragraph if name == "live" else new_markdown_cell)("\n\n".join(group))


def _cells(source: NotebookNode, page: Page) -> Iterator[NotebookNode]:
    for cell in source.cells:
        tags = cell.metadata.get("tags", [])
        if cell.cell_type == "markdown":
            yield from _text_cells(page.blocks(cell.source))
        else:
            folded = {"jupyter": {"source_hidden": True}} if FOLDED & set(tags) else {}
            # Jupyter shows the first line of a folded cell.
            title = "# Checks and numbers" if "remove-cell" in tags else "# Supporting code"
            text = f"{title}\n{cell.source}" if folded else cell.source
            code = new_code_cell(text, metadata={"tags": tags} | folded)
            code.id = cell.id  # by which `live` knows the order of the computations
            yield code


def _fold_solutions(cells: Iterable[NotebookNode], keep: bool) -> Iterator[NotebookNode]:
    """Fold each solution under its heading, or leave an empty cell in its place."""
    inside = ended = False
    for cell in cells:
        hidden = FOLDED & set(cell.metadata.get("tags", []))
        if ended and not (hidden or (cell.cell_type == "markdown" and cell.source[0] == "#")):
            raise InputError(
                f"after a solution comes an exercise or a heading, not {cell.source!r}"
            )
        ended = cell.source == END
        if cell.source.startswith(SOLUTION):
            inside = True
            cell.metadata["jp-MarkdownHeadingCollapsed"] = True
            yield cell if keep else new_code_cell("# Your answer")
        elif ended:
            inside = False
        elif keep or not inside:
            yield cell
    if inside:
        raise InputError("a solution has no {solution-end}")


def _closing(page: Page) -> Iterator[str]:
    """The works cited and, on the opening page, the chapters in reading order."""
    outline = page.outline
    if page.name == outline.order[0] and len(outline.scripts) > 1:
        yield "## Contents"
        yield "\n".join(
            f"- {page.link(Target(name, _title(outline, name)))}"
            for name in outline.order[1:]
            if name in outline.scripts
        )
    if page.cited:
        yield "## References"
        yield "\n".join(sorted(f"- {outline.work(key)[2]}" for key in page.cited))


def _title(outline: Outline, name: str) -> str:
    number = f"{outline.numbers[name]}. " if name in outline.numbers else ""
    return number + outline.titles[name]


def convert(outline: Outline, name: str, solutions: bool = True) -> NotebookNode:
    """Return a chapter as a notebook with no MyST in it, which has not been run."""
    notebook, page = read_chapter(outline.scripts[name]), Page(outline, name)
    try:
        cells = [*_fold_solutions(_cells(notebook, page), solutions)]
    except InputError as error:
        raise InputError(f"{name}.py: {error}") from None
    notebook.cells = [*cells, *_text_cells(_closing(page))]
    for number, cell in enumerate(notebook.cells):
        if cell.source == f"# {outline.titles.get(name)}":
            cell.source = f"# {_title(outline, name)}"
        if not cell.id.startswith(live.CELL):
            cell.id = f"text-{number}"
    notebook.metadata["sidlib"] = {"digest": _digest(notebook)}
    return notebook


def _digest(notebook: NotebookNode) -> str:
    return hashlib.sha256(json.dumps(notebook.cells, sort_keys=True).encode()).hexdigest()[:16]


def _untouched(path: Path) -> bool:
    """Whether the file is a notebook whose cells and outputs are as `convert` made them."""
    try:
        notebook = nbformat.read(path, as_version=4)
        return bool(notebook.metadata.sidlib.digest == _digest(notebook))
    except (ValueError, AttributeError, nbformat.ValidationError):
        return False


def write_all(
    folder: Path,
    solutions: bool = True,
    *,
    root: Path = ROOT,
    names: Iterable[str] | None = None,
    keep_changed: bool = False,
) -> list[Path]:
    """Write ``NAME.ipynb`` into `folder` for every chapter, or for `names`; return those written.

    With `keep_changed`, a file that a reader has edited, or saved after a run, stays as it is.
    """
    outline, written = Outline(root), []
    folder.mkdir(parents=True, exist_ok=True)
    for name in outline.scripts if names is None else names:
        path = folder / f"{name}.ipynb"
        if keep_changed and path.exists() and not _untouched(path):
            print(f"keeping your {path}; delete it for a fresh copy", file=sys.stderr)
            continue
        notebook = convert(outline, name, solutions)
        with atomic(path) as scratch:
            nbformat.write(notebook, scratch)
        written.append(path)
    return written


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(prog="python -m sidlib.book.notebooks", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--no-solutions", action="store_true", help="for a course")
    options = parser.parse_args()
    try:
        written = write_all(options.folder, not options.no_solutions, keep_changed=True)
    except (InputError, OSError) as error:
        sys.exit(str(error))
    print(f"wrote {len(written)} notebooks in {options.folder}")


if __name__ == "__main__":
    main()
