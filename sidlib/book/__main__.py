"""Execute a few chapters alone, and optionally render them: a quick check while writing."""

import argparse
import base64
import io
import re
import sys
from pathlib import Path

import nbformat
from PIL import Image

from sidlib.book.chapters import execute, execute_all
from sidlib.book.live import PENDING
from sidlib.book.notebooks import write_all
from sidlib.book.paths import ROOT
from sidlib.book.site import render, workspace
from sidlib.errors import InputError
from sidlib.experiments import results

PICTURE = re.compile(r'data-key="([^"]+)" src="data:image/webp;base64,([^"]+)"')


def summarise(executed: Path, figures: Path) -> None:
    """Print a chapter's glued numbers, text and tables, and save its figures as PNG files."""
    figures.mkdir(exist_ok=True)
    for cell in nbformat.read(executed, as_version=4).cells:
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            pictures = PICTURE.findall(data.get("text/html", ""))
            for key, coded in pictures:
                Image.open(io.BytesIO(base64.b64decode(coded))).save(figures / f"{key}.png")
                print(figures / f"{key}.png")
            if text := output.get("text") or (not pictures and data.get("text/plain")):
                print(text.rstrip())
            elif PENDING in data.get("text/markdown", ""):
                raise InputError(f"no cell glues a value for: {data['text/markdown']}")
    print(f"{executed.stat().st_size / 1e6:.1f} MB executed; figures count twice in that")


def run_as_reader(name: str, out: Path, parameters: list[list[str]]) -> Path:
    """Write a chapter's notebook for readers, and return a copy run with these parameters."""
    (notebook,) = write_all(out / "reader", names=[name])
    # The chapter runs in an empty folder, where a relative path would lead nowhere.
    pairs = [(k, str(Path(v).resolve()) if v and Path(v).exists() else v) for k, v in parameters]
    done = notebook.with_suffix(".run.ipynb")
    if problem := execute(notebook, results.folder(), done, pairs):
        raise InputError(f"{notebook.name} failed: {problem}")
    return done


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(prog="python -m sidlib.book", description=__doc__)
    parser.add_argument("pages", nargs="+", metavar="PAGE", help="such as mfcc or papers/noyum")
    parser.add_argument("--out", type=Path, default=Path("_build/draft"))
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--render", action="store_true", help="also make OUT/html/PAGE.html")
    mode.add_argument("--reader", action="store_true", help="run the readers' notebook instead")
    parser.add_argument("-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"))
    options = parser.parse_args()
    if options.p and not options.reader:
        parser.error("-p sets a parameter of the readers' notebook, so it needs --reader")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # on Windows, a pipe has no Greek letters
    chapters = [name for name in options.pages if not (ROOT / f"book/{name}.md").exists()]
    scripts = [ROOT / f"notebooks/{name}.py" for name in chapters]
    if missing := [script.stem for script in scripts if not script.exists()]:
        parser.error(f"no such page: {', '.join(missing)}")
    try:
        work = workspace(options.out)
        if options.reader:
            for name in chapters:
                summarise(run_as_reader(name, options.out, options.p), options.out / "reader")
            return
        write_all(options.out / "reader", names=chapters)  # finds bad markup before a long run
        executed = execute_all(scripts, results.folder(), work / "executed")
        for path in executed.values():
            summarise(path, options.out / "figures")
        if options.render:
            print(render(ROOT, work, executed, options.pages))
    except InputError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
