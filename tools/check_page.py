"""List what is clipped on built pages, on a phone and on a desktop, with everything unfolded."""

import argparse
import io
import sys
from pathlib import Path

from playwright.sync_api import Page, ViewportSize

from sidlib.book.browser import chromium, settle

PHONE = ViewportSize(width=390, height=844)
DESKTOP = ViewportSize(width=1280, height=900)
SHOT_HEIGHT = 1800

UNFOLD = """() => {
    const still = '* { transition: none !important; scroll-behavior: auto !important }';
    document.head.appendChild(document.createElement('style')).textContent = still;
    document.querySelectorAll('article details').forEach(e => e.open = true);
    document.querySelectorAll('.toggle-hidden').forEach(e => e.classList.remove('toggle-hidden'));
}"""
BAD_MATHS = """() => [
    ...document.querySelectorAll('[data-mml-node=merror], article .math:not(:has(mjx-container))')
].map(e => `bad maths: ${e.dataset.mjxError ?? e.textContent}`)"""
CLIPPED = r"""() => {
    const article = document.querySelector('article'), edge = article.getBoundingClientRect();
    const excess = e => {
        const box = e.getBoundingClientRect();
        const inside = e.clientWidth ? e.scrollWidth - e.clientWidth : 0;
        return box.width && Math.max(inside, box.right - edge.right, edge.left - box.left);
    };
    const describe = e => {
        const maths = e.closest('.math'), number = maths?.querySelector('.eqno')?.firstChild.data;
        const tex = maths && MathJax.startup.document.getMathItemsWithin(maths)[0]?.math;
        const whole = e.closest('table') ?? e, text = tex ?? whole.textContent;
        const kind = maths ? `equation ${number ?? ''}` : whole.localName;
        return `${kind} ${text}`.replace(/\s+/g, ' ').slice(0, 90);
    };
    const unseen = ':is(mjx-container, pre, button) *, .headerlink, button';
    const wide = [...article.querySelectorAll(`:not(${unseen})`)].filter(e => excess(e) > 1.5);
    const innermost = wide.filter(e => !wide.some(other => other !== e && e.contains(other)));
    const found = new Map(innermost.map(e => [describe(e), Math.round(excess(e))]));
    const spill = document.documentElement.scrollWidth - innerWidth;
    if (spill > 1 && !found.size) found.set('the page', spill);
    return [...found].map(([what, pixels]) => `${pixels} px too wide: ${what}`);
}"""
# Code that is folded away may have longer lines, such as captions.
WRAPPED = r"""() => [...document.querySelectorAll('article .highlight pre')].flatMap(pre => {
    if (pre.closest('.cell_output') || !pre.clientWidth) return [];
    const style = getComputedStyle(pre), pen = new OffscreenCanvas(1, 1).getContext('2d');
    pen.font = `${style.fontSize} ${style.fontFamily}`;
    const room = pre.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
    const columns = Math.floor(room / pen.measureText('0').width);
    if (columns < 79) return [`code has room for only ${columns} characters`];
    const lines = pre.closest('details.hide') ? [] : pre.textContent.split('\n');
    return lines.filter(line => line.length > columns).map(line => `code wraps: ${line.trim()}`);
})"""


def faults(page: Page, shots: Path | None = None) -> list[str]:
    """What is wrong with an open page at either width. Pictures of it are saved in ``shots``."""
    settle(page)
    page.evaluate(UNFOLD)
    found: list[str] = page.evaluate(BAD_MATHS)
    for size, checks in ((DESKTOP, [CLIPPED, WRAPPED]), (PHONE, [CLIPPED])):
        page.set_viewport_size(size)
        settle(page)
        found += [f"at {size['width']} px, {one}" for js in checks for one in page.evaluate(js)]
        if shots:
            _photograph(page, size["width"], shots)
    return found


def _photograph(page: Page, width: int, folder: Path) -> None:
    """Save the page in slices, with only the solutions unfolded."""
    page.evaluate("document.querySelectorAll('details.hide').forEach(e => e.open = false)")
    page.set_viewport_size({"width": width, "height": SHOT_HEIGHT})
    tops = range(0, page.evaluate("document.documentElement.scrollHeight"), SHOT_HEIGHT - 100)
    for number, top in enumerate(tops, 1):
        page.evaluate("top => scrollTo(0, top)", top)
        page.screenshot(path=folder / f"{Path(page.url).stem}-{width}-{number:02}.png")
    page.evaluate(UNFOLD)


def main() -> None:
    """Run the command. It exits with 1 if anything is clipped."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="+", type=Path, metavar="FILE.html")
    parser.add_argument("--shots", type=Path, metavar="DIR", help="also save pictures of the pages")
    options = parser.parse_args()
    if missing := [str(path) for path in options.pages if not path.is_file()]:
        parser.error(f"no such file: {', '.join(missing)}")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # on Windows, a pipe has no Greek letters
    count = 0
    with chromium() as browser:
        page = browser.new_page(viewport=DESKTOP, offline=True)
        for path in options.pages:
            page.goto(path.resolve().as_uri())
            found = faults(page, options.shots)
            count += len(found)
            for line in found or ["nothing is clipped"]:
                print(f"{path.name}: {line}")
    sys.exit(count > 0)


if __name__ == "__main__":
    main()
