"""One way to run a function over many items, on one core, many or a cluster."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from joblib import Parallel, delayed
from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")


def each(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    *,
    jobs: int | None = None,
    title: str = "",
) -> Iterator[Result]:
    """Yield `function` of each item, in order, with progress on a terminal's stderr.

    `jobs` is the number of processes: by default $SIDLIB_JOBS, else one per core.
    """
    jobs = jobs or int(os.environ.get("SIDLIB_JOBS", -1))
    run = Parallel(n_jobs=jobs if len(items) > 1 else 1, return_as="generator")
    results = run(delayed(function)(item) for item in items)
    yield from tqdm(results, desc=title, total=len(items), disable=None, leave=False, delay=1)
