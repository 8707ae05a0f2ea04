"""A reader's notebook in real JupyterLab, served on localhost and opened in Chromium."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import suppress

import nbformat
import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect, sync_playwright

from sidlib.book.live import PENDING
from sidlib.book.notebooks import write_all
from sidlib.corpora import starter

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not CHROMIUM and sys.platform != "linux", reason="Chromium is seldom on the PATH there"
    ),
]
RAW = re.compile(r"\{[a-z:-]+\}|\(\S+\)=|:(?:label|class):|```|[$⟦]|\\[a-z]+|\*\*|\]\(")
PROSE = ".jp-NotebookPanel:not(.lp-mod-hidden) .jp-RenderedMarkdown"
# Draw every cell, not only those in view, and ask no outside server for news.
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


@pytest.fixture
def lab(tmp_path):
    """lab(name) opens a notebook of tmp_path, in a JupyterLab with settings of its own."""
    assert CHROMIUM, "this test needs Chromium on the PATH"
    home, token = tmp_path / "jupyter", secrets.token_hex()
    for name, values in SETTINGS.items():
        path = home / f"lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | dict.fromkeys(folders, str(home))
    environment |= {"JUPYTER_TOKEN": token, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    command += ["--port=0", "--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
    command += ["--ServerApp.jpserver_extensions=jupyter_lsp=False", "--log-level=ERROR"]
    server = subprocess.Popen(command, cwd=tmp_path, env=environment)
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=CHROMIUM)
            page = browser.new_page(viewport={"width": 1280, "height": 1400})
            page.set_default_timeout(120_000)
            while not (found := [p for p in home.glob("jpserver-*.json") if p.stat().st_size]):
                assert server.poll() is None, "JupyterLab did not start"
                time.sleep(0.1)
            address = json.loads(found[0].read_text())["url"]

            def show(name):
                page.goto(f"{address}lab/tree/{name}?token={token}&reset")
                page.wait_for_function(
                    "window.jupyterapp?.shell.currentWidget?.sessionContext"
                    "?.session?.kernel?.status === 'idle'"
                )
                return page

            yield show
    finally:
        server.terminate()  # it stops its kernels, but may then linger
        with suppress(subprocess.TimeoutExpired):
            server.wait(5)
        server.kill()
        server.wait()


def command(page, name):
    page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)


def prose(page):
    """The text outside code and typeset maths, once there is no raw markup in it."""
    expect(page.locator(PROSE).filter(has_text="$")).to_have_count(0, timeout=60_000)
    assert not page.locator("mjx-merror").count()
    text = page.locator(PROSE).evaluate_all("""all => all.map(one => {
        const copy = one.cloneNode(true);
        copy.querySelectorAll('mjx-container, code').forEach(part => part.remove());
        return copy.textContent;
    }).join(' ')""")
    assert not RAW.findall(text)
    return " ".join(text.split())


def test_a_chapter_reads_cleanly_before_and_after_a_run_on_another_song(lab, tmp_path):
    (path,) = write_all(tmp_path, names=["rpca"])
    song = starter.song().load(44100)[30 * 44100 : 33 * 44100]
    soundfile.write(tmp_path / "my song.flac", np.column_stack([song, song]) / 2, 44100)
    notebook = nbformat.read(path, 4)
    cell = next(cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", []))
    cell.source += '\naudio, frame_length, weight_factor = "my song.flac", 256, 4'
    nbformat.write(notebook, path)
    pending = PENDING.strip("*")

    page = lab(path.name)
    before = prose(page)
    assert "Huang et al. (2012) showed" in before and f"frames of {pending} samples" in before

    command(page, "notebook:run-all-cells")
    expect(page.locator(PROSE).filter(has_text=pending)).to_have_count(0, timeout=60_000)
    page.wait_for_function(
        "jupyterapp.shell.currentWidget.sessionContext.kernelDisplayStatus === 'idle'"
    )
    after = prose(page)
    assert not page.locator("[data-mime-type$='jupyter.stderr']").all_text_contents()
    assert "frames of 256 samples" in after and "This run uses my song.flac" in after
    assert "this statement does not hold: The example's NSDR" in after
    slider = page.locator("figure.explore")
    slider.locator("input").fill("0")
    expect(slider.locator("output")).to_have_text("0.25 × the usual")
    expect(slider.locator("img:visible")).to_have_attribute("alt", re.compile("0.25 ×"))

    # Running the parameters again withdraws every number that may depend on them.
    command(page, "docmanager:save")
    page.locator(".jp-CodeCell .jp-InputPrompt").first.click()
    command(page, "notebook:run-cell")
    expect(page.locator(PROSE).filter(has_text=f"frames of {pending} samples")).to_have_count(1)

    # Like a result from papermill, a changed copy is not trusted, so its scripts are removed.
    result = nbformat.read(path, 4)
    result.cells = [c for c in result.cells if "<figure" in str(c.get("outputs"))]
    nbformat.write(result, tmp_path / "result.ipynb")
    page = lab("result.ipynb")
    choices = page.locator("figure.explore details")
    expect(choices).to_have_count(5)
    assert not page.locator("figure.explore input").count()
    expect(page.locator("figure.explore img:visible")).to_have_attribute("alt", re.compile(": 1 ×"))
    choices.first.get_by_text("Weight λ: 0.25 × the usual").click()
    expect(choices.first.locator("img:visible")).to_have_attribute("alt", re.compile("0.25 ×"))
    page.wait_for_function(
        """() => [...document.querySelectorAll('figure img')].every(one => one.naturalWidth)
        && [...document.querySelectorAll('figure audio')].every(one => one.duration > 1)""",
        timeout=20_000,
    )
