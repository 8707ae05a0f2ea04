"""Printing the built site as one PDF, with Chromium."""

import base64
import io
import posixpath
import shutil
import tempfile
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

from bs4 import BeautifulSoup
from PIL import Image

from sidlib import __version__
from sidlib.book.browser import chromium, settle
from sidlib.io.files import atomic

TEXT_WIDTH = 642  # CSS pixels: A4 less the margins in pdf.css
FRONT = """<!DOCTYPE html><html lang="en-GB" data-theme="light"><meta charset="utf-8">
<title>{title}</title>
<link rel="stylesheet" href="_static/pygments.css"><link rel="stylesheet" href="_static/book.css">
<link rel="stylesheet" href="pdf.css">
<script>MathJax = {{options: {{enableMenu: false, enableAssistiveMml: false}},
  startup: {{elements: [".math"]}}, svg: {{fontCache: "global"}}}}</script>
<script defer src="_static/tex-svg-full.js"></script><script src="_static/fit.js"></script>
<body class="bd-content">
<header><p class="title">{title}</p><p>{author}</p><p>Version {version}</p>
<p class="small">The web edition also has the sounds, the sliders and the code that draws each
figure. {licence}</p></header>
<nav><h1>Contents</h1>{contents}</nav>
"""
NUMBER = """numbers => document.querySelectorAll('nav a').forEach(
    link => link.lastChild.textContent = numbers[link.hash.slice(1)])"""


class Chapter(NamedTuple):
    """A page of the site, by its file, with its title and the part that it opens, if any."""

    file: str
    title: str
    part: str


def write_pdf(site: Path, target: Path) -> Path:
    """Print every page of a site in reading order, after a title page and the contents."""
    with chromium() as browser, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        from pypdf import PdfReader

        shutil.copytree(site / "_static", Path(folder, "_static"))
        shutil.copy(Path(__file__).with_suffix(".css"), folder)
        joined = Path(folder, "book.html")
        joined.write_text(join(site), "utf-8")
        page = browser.new_page(viewport={"width": TEXT_WIDTH, "height": 1000}, offline=True)
        page.goto(joined.as_uri(), timeout=0)
        settle(page)
        # A first printing shows on which page each chapter falls, for the contents.
        proof = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True)))
        places = proof.named_destinations.items()
        sheets = {name.lstrip("/"): proof.get_destination_page_number(to) for name, to in places}
        page.evaluate(NUMBER, {name: (sheet or 0) + 1 for name, sheet in sheets.items()})
        printed = page.pdf(prefer_css_page_size=True, tagged=True, outline=True)
    with atomic(target) as scratch:
        scratch.write_bytes(printed)
    return target


def join(site: Path) -> str:
    """The whole site as one page of HTML, in which nothing needs a click."""
    home = _read(site / "index.html")
    chapters = list(_chapters(home))
    contents = "".join(
        (f"<p>{escape(one.part)}</p>" if one.part else "")
        + f'<a href="#{_anchor(one.file)}"><span>{escape(one.title)}</span><span>0</span></a>'
        for one in chapters
    )
    title, author, licence = (
        escape(" ".join(home.select_one(place).text.split()))
        for place in (".logo__title", ".component-author", ".extra_footer")
    )
    whole = FRONT.format(
        title=title, author=author, version=__version__, licence=licence, contents=contents
    )
    files = {one.file for one in chapters}
    for one in chapters:
        article = _read(site / one.file).article
        _make_still(article)
        _relink(article, one.file, files)
        for image in article.select("img"):
            image["src"] = _jpeg(image["src"], (site / one.file).parent)
        whole += str(article)
    return whole


def _read(path: Path) -> Any:
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def _chapters(home: Any) -> Iterator[Chapter]:
    """The pages in the side bar of the opening page."""
    part = ""
    for item in home.select(".bd-docs-nav :is(.caption-text, .toctree-l1 > a)"):
        text = " ".join(item.text.split())
        if item.name == "a":
            yield Chapter("index.html" if item["href"] == "#" else item["href"], text, part)
        part = "" if item.name == "a" else text


def _make_still(article: Any) -> None:
    """Drop the folded code, unfold the rest, and put words in place of players and sliders."""
    for figure in article.select("figure.listen"):
        labels = "; ".join(clip.text for clip in figure.select(".clip"))
        figure.insert(0, _note(f"To hear in the web edition: {labels}."))
    for figure in article.select("figure.explore"):
        name, shown = (figure.label.contents[0].strip(), figure.output.text)
        labels = "; ".join(frame["data-label"] for frame in figure.select(".frame"))
        words = f"{name}: {shown}. " if figure.img else ""
        words += (
            f"In the web edition, a slider{' with sound' * bool(figure.audio)} sets {name} to: "
        )
        figure.label.replace_with(_note(f"{words}{labels}."))
    unprinted = "details.above-input, .headerlink, .toctree-wrapper, .clip, audio, .frame[hidden]"
    for element in article.select(unprinted):
        element.extract()
    for details in article.select("details"):
        details["open"] = ""


def _note(text: str) -> Any:
    return BeautifulSoup(f'<p class="stand-in">{escape(text)}</p>', "html.parser").p


def _anchor(file: str, fragment: str = "") -> str:
    """An id that is unique in the whole book, and that a PDF can use as a name unchanged."""
    return quote(f"{file.removesuffix('.html')}/{fragment}", safe="").replace("%", "_")


def _relink(article: Any, file: str, files: set[str]) -> None:
    """Point links between pages at places in the one page; drop those to other local files."""
    for element in article.select("[id]"):
        element["id"] = _anchor(file, element["id"])
    article["id"] = _anchor(file)
    for link in article.select("a[href]"):
        url = urlsplit(link["href"])
        if not url.scheme:
            path = posixpath.normpath(posixpath.join(posixpath.dirname(file), url.path))
            path = path if url.path else file
            if path in files:
                link["href"] = f"#{_anchor(path, unquote(url.fragment))}"
            else:
                link.unwrap()


def _jpeg(source: str, folder: Path) -> str:
    """A picture as JPEG, the one compact format that Chromium copies into a PDF as it is."""
    coded = source.partition(";base64,")[2]
    picture = Image.open(io.BytesIO(base64.b64decode(coded)) if coded else folder / source)
    flat = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    data = io.BytesIO()
    flat.convert("RGB").save(data, "JPEG", quality=85, subsampling=0)
    return f"data:image/jpeg;base64,{base64.b64encode(data.getvalue()).decode()}"
