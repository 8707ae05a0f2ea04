"""The built site (`make book`, or $SIDLIB_SITE), in Chromium with no network."""

import inspect
import os
import pkgutil
import re
import shutil
import sys
import zipfile
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlencode, urlsplit
from urllib.request import url2pathname

import nbformat
import numpy as np
import pytest
import yaml
from bs4 import BeautifulSoup
from playwright.sync_api import expect

import sidlib
from sidlib.book import display
from sidlib.book.browser import PROGRAMS, chromium, settle
from sidlib.book.paths import ROOT
from tools.check_page import DESKTOP, PHONE, faults

pytestmark = pytest.mark.slow
SITE = Path(os.environ.get("SIDLIB_SITE", ROOT / "_build/html")).resolve()
TOC = yaml.safe_load((ROOT / "book/_toc.yml").read_text("utf-8"))
PAGES = [TOC["root"], *(page["file"] for part in TOC["parts"] for page in part["chapters"])]
# The page on writing a chapter quotes the marks of an equation, as code.
PROSE = """all => all.map(one => {
    const copy = one.cloneNode(true);
    copy.querySelectorAll('code').forEach(code => code.textContent === '$$' && code.remove());
    return copy.textContent;
})"""
PLAY = """async audio => {
    audio.muted = true;
    await audio.play();
    audio.pause();
    const bytes = Uint8Array.from(atob(audio.src.split(',')[1]), c => c.charCodeAt(0));
    const sound = await new OfflineAudioContext(1, 1, 16000).decodeAudioData(bytes.buffer);
    return sound.getChannelData(0).reduce((peak, x) => Math.max(peak, Math.abs(x)), 0);
}"""


@pytest.fixture(scope="module")
def browser():
    if sys.platform != "linux" and not any(map(shutil.which, PROGRAMS)):
        pytest.skip("Chromium is seldom on the PATH outside Linux")
    with chromium() as program:
        yield program


@pytest.fixture
def page(browser):
    """A tab, which fails the test on any failed or outside request, or any script error."""
    with browser.new_context(offline=True, viewport=DESKTOP) as context:
        context.set_default_timeout(120_000)  # for a busy machine
        tab, errors = context.new_page(), []
        local = ("file:", "data:", "blob:")
        tab.on("request", lambda r: r.url.startswith(local) or errors.append(r.url))
        tab.on("requestfailed", lambda r: r.url.startswith("data:") or errors.append(r.url))
        tab.on("pageerror", lambda error: errors.append(error.message))
        yield tab
        assert not errors


@cache
def anchors(path):
    soup = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
    return {element["id"] for element in soup.select("[id]")}


def leads_somewhere(link):
    url = urlsplit(link)
    path = Path(url2pathname(url.path))
    return path.is_file() and (not url.fragment or unquote(url.fragment) in anchors(path))


def visit(page, name, size=DESKTOP):
    page.set_viewport_size(size)
    page.goto((SITE / f"{name}.html").as_uri())
    settle(page)


@pytest.mark.parametrize("name", PAGES)
def test_a_page_works_and_nothing_is_clipped(page, name):
    path = SITE / f"{name}.html"
    assert path.stat().st_size < 3e6
    visit(page, name)
    prose = " ".join(page.locator("article p").evaluate_all(PROSE))
    assert not re.findall(r".{0,40}(?:\{glue|\$\$).{0,40}", prose)

    links = page.locator("a[href]").evaluate_all("all => all.map(a => a.href)")
    assert not {link for link in links if link.startswith("file:") and not leads_somewhere(link)}
    images = page.locator("article img")
    assert images.evaluate_all("all => all.every(i => i.naturalWidth && !/^(data:|$)/.test(i.alt))")
    for audio in page.locator("audio").all():
        assert audio.evaluate(PLAY) > 0, audio.get_attribute("aria-label")

    for explorable in page.locator("figure.explore").all():
        slider, frame = explorable.locator("input"), explorable.locator(".frame:not([hidden])")
        contents = set()
        for position in range(int(slider.get_attribute("max")) + 1):
            slider.fill(str(position))
            expect(explorable.locator("output")).to_have_text(frame.get_attribute("data-label"))
            contents.add(str(frame.locator("[src]").evaluate_all("all => all.map(e => e.src)")))
        assert len(contents) > 1

    assert not (found := faults(page)), "\n".join(found)


def test_what_is_clipped_would_be_noticed(page):
    visit(page, "notation")
    page.evaluate(
        "html => document.querySelector('article').innerHTML = html",
        '<div style="width: 500px">A box</div>'
        '<details><summary></summary><p style="white-space: nowrap; overflow: hidden">'
        f"{'Folded ' * 10}</p></details>"
        f'<div class="highlight"><pre>{"a" * 79}\n{"b" * 120}</pre></div>'
        '<div class="math">\\[\\nosuchmacro\\]</div>',
    )
    page.evaluate("MathJax.typesetPromise()")
    found = faults(page)
    expected = ["nosuchmacro", "1280 px, code wraps: bbb", "390 px.* A box", "390 px.* Folded"]
    assert len(found) == 4 and all(map(re.search, expected, found)), found


@pytest.mark.parametrize(("terms", "clipped"), [(3, False), (11, False), (16, True)])
def test_an_equation_clears_its_number_and_shrinks_only_a_little(page, tmp_path, terms, clipped):
    soup = BeautifulSoup((SITE / "notation.html").read_bytes(), "html.parser")
    soup.head.insert(0, soup.new_tag("base", href=f"{SITE.as_uri()}/"))
    maths = (
        f'<div class="math"><span class="eqno">(10.10)</span>\\[{"+".join("x" * terms)}\\]</div>'
    )
    soup.article.clear()
    soup.article.append(BeautifulSoup(maths, "html.parser"))
    (tmp_path / "page.html").write_text(str(soup), "utf-8")
    page.goto((tmp_path / "page.html").as_uri())
    settle(page)
    natural = page.locator(".math svg").bounding_box()["width"]
    assert ["equation (10.10) x+x" in fault for fault in faults(page)] == [True] * clipped
    drawn, number = (page.locator(f".math {part}").bounding_box() for part in ("svg", ".eqno"))
    assert drawn["width"] > 0.74 * natural
    assert (drawn["width"] < natural - 1) == (terms > 3)
    beside = number["x"] >= drawn["x"] + drawn["width"]
    assert beside if terms == 3 else number["y"] >= drawn["y"] + drawn["height"]


def test_no_line_starts_with_the_punctuation_after_a_symbol(page):
    visit(page, "svm", PHONE)
    drops = page.evaluate("""() => [...document.querySelectorAll('p span.math')].flatMap(maths => {
        const box = maths.querySelector('svg').getBoundingClientRect(), mark = new Range();
        if (box.width > 120 || !/^[.,]/.test(maths.nextSibling?.data ?? '')) return [];
        mark.setStart(maths.nextSibling, 0);
        mark.setEnd(maths.nextSibling, 1);
        return [mark.getBoundingClientRect().left < box.left];
    })""")
    assert len(drops) > 20 and not any(drops)


def test_a_phone_shows_each_verdict_on_a_labelled_card(page):
    visit(page, "claims", PHONE)
    rows = page.locator("table:has(th:text-is('Ours'), th p:text-is('Ours')) tbody tr")
    claims = sidlib.claims()
    assert rows.count() == len(claims)
    for claim, text in zip(claims, rows.all_inner_texts(), strict=True):
        assert re.match(
            rf"\s*Verdict\s+{claim.verdict.capitalize()}\*?\s+Claim\s+{claim.id} ", text
        )
    page.set_viewport_size(DESKTOP)
    expect(rows.first.locator(".cell-label").first).to_be_hidden()


def test_a_tap_or_a_key_enlarges_a_figure(page):
    visit(page, "claims", PHONE)
    small, large = page.locator("article figure img").first, page.locator(".enlarged img")
    small.click()
    assert large.bounding_box()["width"] > 2 * small.bounding_box()["width"]
    assert large.get_attribute("src") == small.get_attribute("src")
    page.get_by_role("button", name="Close").click()
    expect(large).to_be_hidden()
    small.press("Enter")
    expect(large).to_be_visible()
    page.keyboard.press("Escape")
    expect(small).to_be_focused()


def test_one_player_sounds_at_a_time_and_a_comparison_keeps_its_place(page, monkeypatch):
    shown = []
    monkeypatch.setattr(display, "display", lambda data, **_: shown.append(data["text/html"]))
    for lengths in ([60, 60, 90], [60]):
        clips = {str(i): np.full(8000 * seconds, 0.1) for i, seconds in enumerate(lengths)}
        display.listen(clips, sr=8000, source="Synthesised.")
    visit(page, "bibliography")
    page.evaluate("html => document.querySelector('article').innerHTML = html", "".join(shown))
    players = page.locator("audio")
    page.wait_for_function("[...document.querySelectorAll('audio')].every(a => a.readyState)")

    def start(index):
        """Play one clip, and give its position to the nearest 20 s."""
        players.nth(index).evaluate("a => (a.muted = true, a.play())")
        playing = players.evaluate_all("all => all.map(a => !a.paused)")
        assert playing == [other == index for other in range(4)]
        return 20 * round(players.nth(index).evaluate("a => a.currentTime") / 20)

    def move(index, seconds):
        seek = "(a, to) => new Promise(done => { a.onseeked = done; a.currentTime = to })"
        players.nth(index).evaluate(seek, seconds)

    assert start(0) == 0
    move(0, 20)
    assert start(1) == 20
    move(0, 40)  # the reader's own choice of place stands
    assert start(0) == 40
    assert start(3) == 0  # another figure
    assert start(1) == 40
    assert start(2) == 0  # another length


@pytest.mark.parametrize(
    ("query", "term"),
    [
        ("equal error rate", "EER"),
        ("eer", "EER"),
        ("Mel frequency cepstral coefficient", "MFCC"),
        ("false rejects", "False accept"),
        ("enrollment", "Enrolment"),
    ],
)
def test_a_search_puts_the_definition_first(page, query, term):
    page.goto(f"{(SITE / 'search.html').as_uri()}?{urlencode({'q': query})}")
    expect(page.locator(".search-summary")).not_to_be_empty(timeout=20000)
    first = page.locator("ul.search li a").first
    expect(first).to_have_text(term)
    assert leads_somewhere(first.evaluate("a => a.href"))
    glossary = BeautifulSoup((SITE / "glossary.html").read_bytes(), "html.parser")
    terms = [entry.text.removesuffix("#") for entry in glossary.select(".glossary dt")]
    assert sorted(page.evaluate("GLOSSARY.map(entry => entry.term)")) == sorted(terms)


def test_the_buttons_save_notebooks_from_a_local_site(page):
    def save(label):
        page.get_by_role("button", name="Download", exact=True).click()
        with page.expect_download() as started:
            page.locator(".dropdown-menu").get_by_text(label, exact=True).click()
        return started.value

    visit(page, "rpca")
    lengths = []
    for one, all_ in [
        ("This notebook", "All notebooks"),
        ("Without solutions", "All, without solutions"),
    ]:
        saved = save(one)
        assert saved.suggested_filename == "rpca.ipynb"
        notebook = nbformat.read(saved.path(), 4)
        assert notebook.metadata.kernelspec.name == "python3"
        assert not any("{glue" in cell.source for cell in notebook.cells)
        lengths.append(sum(len(cell.source) for cell in notebook.cells))
        with zipfile.ZipFile(save(all_).path()) as archive:
            assert set(archive.namelist()) == {
                f"{p.stem}.ipynb" for p in ROOT.glob("notebooks/*.py")
            }
            assert archive.read("rpca.ipynb") == saved.path().read_bytes()
    assert lengths[0] > lengths[1]


def test_there_is_a_launch_link_only_if_the_repository_has_an_address():
    config = yaml.safe_load((ROOT / "_config.yml").read_text("utf-8"))
    assert ("mybinder.org" in (SITE / "rpca.html").read_text("utf-8")) == bool(
        config["repository"]["url"]
    )


def test_the_reference_documents_real_names_in_plain_words():
    api = BeautifulSoup((SITE / "api.html").read_bytes(), "html.parser").article
    entries = " ".join(entry.text for entry in api.select("section > dl.py"))
    assert not re.findall(r"Alias for field|<factory>|dtype\[|:\w+:`|``|~\w+\.", entries)
    documented = 0
    for entry in [fields.parent.parent for fields in api.select("dl.py > dd > .field-list")]:
        member = pkgutil.resolve_name(entry.dt["id"])
        real = {*inspect.signature(member).parameters, *dir(member)}
        for field in entry.select(":scope > dd > .field-list > dt"):
            if field.text in ("Parameters:", "Attributes:"):
                terms = field.find_next_sibling("dd").select("p > strong:first-child")
                names = {name.strip(" *") for term in terms for name in term.text.split(",")}
                assert names and names <= real, entry.dt["id"]
                documented += len(names)
    assert documented > 100


def test_the_menu_works_on_a_phone(page):
    visit(page, "index", PHONE)
    link = page.locator(".bd-docs-nav a[href='task.html']")
    expect(link).not_to_be_in_viewport()
    page.locator(".primary-toggle:visible").click()
    link.click()
    expect(page).to_have_url((SITE / "task.html").as_uri())
