"""Opening the built pages in Chromium, to print them or to check them."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING

from sidlib.errors import InputError

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page

PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
SETTLE = """async () => {
    await window.MathJax?.startup?.promise;
    await document.fonts.ready;
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
}"""


@contextmanager
def chromium() -> Iterator["Browser"]:
    """Start the Chromium on the PATH or, where there is none, Playwright's own."""
    if not all(map(find_spec, ("playwright", "pypdf"))):
        raise InputError('printing needs its extra: pip install ".[pdf]" in a clone of sidlib')
    from playwright.sync_api import Error, sync_playwright

    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=program)
        except Error as error:
            cause = error.message.splitlines()[0]
            raise InputError(
                f"Chromium did not start ({cause}); install it, or run: playwright install chromium"
            ) from None
        yield browser


def settle(page: "Page") -> None:
    """Wait until the maths is typeset, and the tables have been fitted to their width."""
    page.evaluate(SETTLE)
