"""The built site (`make book`, or $SIDLIB_SITE), in Chromium with no network."""

import os
import shutil
import sys
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import nbformat
import pytest
import yaml
from bs4 import BeautifulSoup
from playwright.sync_api import expect, sync_playwright

from sidlib.book.paths import ROOT

pytestmark = pytest.mark.slow
SITE = Path(os.environ.get("SIDLIB_SITE", ROOT / "_build/html")).resolve()
TOC = yaml.safe_load((ROOT / "book/_toc.yml").read_text("utf-8"))
PAGES = [TOC["root"], *(page["file"] for part in TOC["parts"] for page in part["chapters"])]
PHONE = {"width": 375, "height": 700}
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
    programs = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    program = next(programs, None)
    if not program and sys.platform != "linux":
        pytest.skip("Chromium is seldom on the PATH outside Linux")
    assert program, "these tests need Chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """A tab, which fails the test on any failed or outside request, or any script error."""
    with browser.new_context(offline=True) as context:
        tab, faults = context.new_page(), []
        local = ("file:", "data:", "blob:")
        tab.on("request", lambda r: r.url.startswith(local) or faults.append(r.url))
        tab.on("requestfailed", lambda r: r.url.startswith("data:") or faults.append(r.url))
        tab.on("pageerror", lambda error: faults.append(error.message))
        yield tab
        assert not faults


@cache
def anchors(path):
    soup = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
    return {element["id"] for element in soup.select("[id]")}


def leads_somewhere(link):
    url = urlsplit(link)
    path = Path(url2pathname(url.path))
    return path.is_file() and (not url.fragment or unquote(url.fragment) in anchors(path))


def maths_errors(page):
    page.evaluate("async () => { await window.MathJax?.startup?.promise }")
    broken = page.locator("[data-mml-node=merror], article .math:not(:has(mjx-container))")
    return broken.evaluate_all("all => all.map(e => e.dataset.mjxError ?? e.textContent)")


@pytest.mark.parametrize("name", PAGES)
def test_a_page_works(page, name):
    path = SITE / f"{name}.html"
    assert path.stat().st_size < 3e6
    page.goto(path.as_uri())
    assert not maths_errors(page)
    prose = " ".join(page.locator("article p").all_inner_texts())
    assert "{glue" not in prose and "$$" not in prose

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

    page.set_viewport_size(PHONE)
    page.wait_for_function("document.documentElement.scrollWidth <= innerWidth + 1", timeout=20000)

    if (ROOT / f"notebooks/{name}.py").exists():
        download = SITE / f"_sources/{name}.ipynb"
        assert download.as_uri() in links
        assert nbformat.read(download, 4).metadata.kernelspec.name == "python3"


def test_a_bad_macro_would_be_noticed(page):
    page.goto((SITE / "notation.html").as_uri())
    assert not maths_errors(page)
    page.evaluate(r"() => { document.body.append(MathJax.tex2svg('\\nosuchmacro')) }")
    assert "nosuchmacro" in maths_errors(page)[0]


def test_the_menu_works_on_a_phone(page):
    page.set_viewport_size(PHONE)
    page.goto((SITE / "index.html").as_uri())
    link = page.locator(".bd-docs-nav a[href='task.html']")
    expect(link).not_to_be_in_viewport()
    page.locator(".primary-toggle:visible").click()
    link.click()
    expect(page).to_have_url((SITE / "task.html").as_uri())
