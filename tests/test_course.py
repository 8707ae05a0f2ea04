"""What a course needs: the book as a PDF, and links that run its chapters on Binder."""

import re
import sys

import pytest
import yaml
from bs4 import BeautifulSoup
from pypdf import PdfReader

from sidlib.book import browser, build
from sidlib.book.buttons import BINDER_FOLDER, binder_url
from sidlib.book.paths import ROOT
from sidlib.book.pdf import write_pdf
from sidlib.cli import main
from sidlib.errors import InputError

CHAPTER = r"""# %% [markdown]
# # Tones
#
# A [distant section](#far), and $x^2$.

# %% tags=["hide-input"]
import numpy as np
from matplotlib.figure import Figure

from sidlib.book import display as show

show.setup()
show.listen({"A hum": np.ones(800)}, sr=8000, source="Synthesised.")
frames = [show.Frame(label, Figure(figsize=(4, 1))) for label in ("low", "high")]
show.explore("tone", frames, name="Pitch", caption="A tone.", alt="Nothing.", start=1)

# %% [markdown]
# ```{exercise}
# :label: sum
# Add them.
# ```
#
# ```{solution-start} sum
# :class: dropdown
# ```

# %%
print(6000 + 789)

# %% [markdown]
# ```{solution-end}
# ```
"""
PAGES = {
    "index.md": "# Opening\n",
    "more/long.md": "# Long\n\n"
    + "Words.\n\n" * 50
    + "(far)=\n## Far away\n\n[Back](../index.md)\n",
    "last.md": "# Last\n",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A small book, whose repository has an address."""
    root = tmp_path_factory.mktemp("root")
    config = yaml.safe_load((ROOT / "_config.yml").read_text("utf-8"))
    config["repository"]["url"] = "https://github.com/owner/sidlib"
    chapters = [{"file": name} for name in ("tones", "more/long", "last")]
    parts = [{"caption": "A part", "numbered": 1, "chapters": chapters}]
    files = {f"book/{name}": text for name, text in PAGES.items()} | {
        "_config.yml": yaml.safe_dump(config),
        "book/_toc.yml": yaml.safe_dump({"format": "jb-book", "root": "index", "parts": parts}),
        "notebooks/tones.py": CHAPTER,
    }
    for name in ("bib/general.bib", "_static/book.css", "_static/fit.js"):
        files[f"book/{name}"] = (ROOT / "book" / name).read_text("utf-8")
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")
    return build(root / "out", root=root)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="page breaks depend on the system's fonts")
def test_the_pdf_has_contents_bookmarks_links_and_stand_ins(site, tmp_path):
    pdf = PdfReader(write_pdf(site, tmp_path / "book.pdf"))
    texts = [" ".join(page.extract_text().split()) for page in pdf.pages]
    assert "Who Is Singing" in texts[0] and "The sidlib developers" in texts[0]
    assert re.search(r"Opening ?3 A part 1\. Tones ?4 2\. Long ?5 3\. Last ?7", texts[1])
    laid_out = [page.extract_text(extraction_mode="layout").split() for page in pdf.pages]
    assert [words[-1] for words in laid_out[1:]] == list("234567")
    marks = [mark for mark in pdf.outline if not isinstance(mark, list)]
    numbers = {mark.title: pdf.get_destination_page_number(mark) + 1 for mark in marks}
    assert numbers == {"Contents": 2, "Opening": 3, "1. Tones": 4, "2. Long": 5, "3. Last": 7}

    for words in ("web edition: A hum", "Pitch: high", "low; high", "Add them", "6789"):
        assert words in texts[3]
    assert "import" not in texts[3] and "x^2" not in texts[3]
    assert len(pdf.pages[3].images) == 1

    def leads_to(number):
        link = pdf.pages[number - 1]["/Annots"][0].get_object()
        return pdf.get_destination_page_number(pdf.named_destinations[link["/Dest"]]) + 1

    assert (leads_to(2), leads_to(4), leads_to(6)) == (3, 6, 3)
    assert "Far away" in texts[5]


def test_a_missing_printer_is_reported_before_the_build(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(browser, "find_spec", lambda name: None)
    assert main(["book", "--pdf", "--out", str(tmp_path / "out")]) != 0
    assert '".[pdf]"' in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_a_missing_browser_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(browser, "PROGRAMS", ())
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    with pytest.raises(InputError, match="playwright install chromium"), browser.chromium():
        pass


@pytest.mark.slow
def test_with_an_address_only_chapters_get_a_launch_link(site):
    def launches(name):
        page = BeautifulSoup((site / name).read_bytes(), "html.parser")
        return [link["href"] for link in page.select("a[href*=mybinder]")]

    start = "https://mybinder.org/v2/gh/owner/sidlib/main"
    assert launches("tones.html") == [f"{start}?urlpath=lab%2Ftree%2Flab%2Ftones.ipynb"]
    assert not launches("last.html")


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("https://github.com/a/b.git", "gh/a/b"),
        ("https://github.com/a/b/", "gh/a/b"),
        ("https://example.org/a/b", "git/https%3A%2F%2Fexample.org%2Fa%2Fb"),
    ],
)
def test_binder_is_given_the_repository_in_its_own_form(address, expected):
    assert f"/v2/{expected}/term%2F1?" in binder_url(address, "term/1", "rpca")


def test_binder_writes_the_notebooks_where_the_links_look():
    script = (ROOT / ".binder/postBuild").read_text("utf-8")
    assert f"python -m sidlib.book.notebooks {BINDER_FOLDER}\n" in script
