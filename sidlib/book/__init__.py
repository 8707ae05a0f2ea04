"""Build the book: execute the chapters with papermill, then render them with Jupyter Book.

`build` makes the whole site. While writing, try a few pages alone::

    python -m sidlib.book mfcc --out /tmp/draft              # execute, and save the figures
    python -m sidlib.book mfcc --out /tmp/draft --render     # also make html/mfcc.html
    python -m sidlib.book mfcc --out /tmp/draft --reader -p audio song.mp3

The first prints the chapter's glued numbers and its running time, and saves each figure as
``figures/<key>.png``. The second also checks the markup, citations and glue keys, but not links to
pages left out; it takes Markdown pages too, such as ``papers/noyum``. Neither executes a chapter
again unless it, sidlib or the stored results have changed. The third runs the notebook that
readers get, and prints the statements that do not hold with those parameters.

This module needs the ``book`` extra only once a build starts.
"""

from sidlib.book.site import build

__all__ = ["build"]
