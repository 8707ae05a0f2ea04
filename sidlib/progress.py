"""Progress of long work: a bar on a terminal's stderr, otherwise a log line now and then."""

import logging
import sys
from collections.abc import Iterable, Iterator
from multiprocessing import parent_process
from time import monotonic
from typing import TypeVar

Item = TypeVar("Item")
BAR_AFTER_SECONDS = 1.0
LINE_EVERY_SECONDS = 10.0

log = logging.getLogger("sidlib")


def progress(items: Iterable[Item], *, total: int, title: str) -> Iterator[Item]:
    """Pass `items` through. Quick work shows nothing, and only the main process draws bars."""
    draws = sys.stderr is not None and sys.stderr.isatty() and parent_process() is None
    last, remaining = monotonic(), iter(items)
    for done, item in enumerate(remaining, 1):
        yield item
        if draws and monotonic() - last > BAR_AFTER_SECONDS:
            from tqdm import tqdm

            yield from tqdm(remaining, title, total, leave=False, initial=done)
        elif monotonic() - last > LINE_EVERY_SECONDS:
            log.info("%s: %d%%", title, 100 * done // max(total, done))
            last = monotonic()
