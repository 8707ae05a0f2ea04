"""Execute a few chapters alone, and optionally render them: a quick check while writing."""

import argparse
import base64
import io
import re
import sys
from pathlib import Path

import nbformat
from PIL import Image

from sidlib.book.chapters import execute_all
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
    print(f"{executed.stat().st_size / 1e6:.1f} MB executed; figures count twice in that")


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(prog="python -m sidlib.book", description=__doc__)
    parser.add_argument("pages", nargs="+", metavar="PAGE", help="such as mfcc or papers/noyum")
    parser.add_argument("--out", type=Path, default=Path("_build/draft"))
    parser.add_argument("--render", action="store_true", help="also make OUT/html/PAGE.html")
    options = parser.parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # on Windows, a pipe has no Greek letters
    chapters = [name for name in options.pages if not (ROOT / f"book/{name}.md").exists()]
    scripts = [ROOT / f"notebooks/{name}.py" for name in chapters]
    if missing := [script.stem for script in scripts if not script.exists()]:
        parser.error(f"no such page: {', '.join(missing)}")
    try:
        work = workspace(options.out)
        executed = execute_all(scripts, results.folder(), work / "executed")
        for path in executed.values():
            summarise(path, options.out / "figures")
        if options.render:
            print(render(ROOT, work, executed, options.pages))
    except InputError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
