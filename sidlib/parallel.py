"""One way to run a function over many items, on one core, many or a cluster."""

import logging
import os
import pickle
import signal
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from sidlib.errors import InputError
from sidlib.progress import log, progress

if TYPE_CHECKING:
    from distributed import Client

Item = TypeVar("Item")
Result = TypeVar("Result")
CONNECT_SECONDS = 10
WORKER_SECONDS = 30  # how long a cluster may be without a worker
MAX_SUBMITTED = 2000  # items that a cluster is given at once
MAX_THREADS = 4  # each holds a piece of audio, so this bounds memory

_threads = ContextVar("threads", default=1)
_cluster: ContextVar["tuple[Client, str] | None"] = ContextVar("cluster", default=None)


def parallel_map(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    *,
    jobs: int | None = None,
    title: str = "",
) -> Iterator[Result]:
    """Yield `function` of each item, in order, with progress on stderr.

    `jobs` is the number of processes: by default $SIDLIB_JOBS, else one per core. Each call runs
    on one BLAS thread, so that its rounding does not depend on where it runs. A lone item gets
    the cores for `thread_map`.
    """
    jobs = jobs or _default_jobs()
    threads = 1 if len(items) > 1 else min(MAX_THREADS, jobs if jobs > 0 else os.cpu_count() or 1)
    call = partial(_on_one_thread, function, threads)
    results: Iterator[Result]
    if jobs == 1 or len(items) < 2:
        results = map(call, items)
    elif connection := _cluster.get():
        results = _on_cluster(call, items, *connection)
    else:
        results = _spread(call, items, jobs)
    return progress(results, total=len(items), title=title)


def thread_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, but a few items at once if `parallel_map` has cores to spare for this call."""
    if (threads := _threads.get()) == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def attempt(function: Callable[[Item], Result], item: Item) -> Result | InputError:
    """Return the result, or else the complaint about the item, so that a batch can go on."""
    try:
        return function(item)
    except InputError as error:
        return error
    except OSError as error:
        return InputError(f"{error.filename or item}: {error.strerror or error}")


@contextmanager
def cluster(address: str) -> Iterator[None]:
    """Within the block, `parallel_map` runs on the Dask scheduler at `address`, unless `jobs` is 1.

    The workers need this version of sidlib, and must see the audio under the same paths.
    """
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask: install sidlib with its `dask` extra") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"{address}: no Dask scheduler answers there ({error})") from None
    with client:
        _await_worker(client, address, 2 * WORKER_SECONDS)  # they may still be starting
        token = _cluster.set((client, address))
        try:
            yield
        finally:
            _cluster.reset(token)


def _await_worker(client: "Client", address: str, seconds: float) -> None:
    """Return once the cluster can work, or say why it cannot."""
    with suppress(OSError, AttributeError):  # the client drops its `scheduler` on losing it
        if client.status == "running":
            try:
                return client.wait_for_workers(1, timeout=seconds)
            except TimeoutError:
                problem = f"the scheduler has had no workers for {seconds:g} s"
                raise InputError(f"{address}: {problem}; start one and run this again") from None
    raise InputError(f"{address}: the scheduler stopped answering; restart it and run this again")


def _on_cluster(
    call: Callable[[Item], Result], items: Sequence[Item], client: "Client", address: str
) -> Iterator[Result]:
    """Dask waits for workers without end, so look at the cluster whenever a result is late."""
    from cloudpickle import dumps
    from distributed import KilledWorker

    def result(future: Future[Result]) -> Result:
        while not wait([future], timeout=1).done:
            _await_worker(client, address, WORKER_SECONDS)
        if future.cancelled():
            raise InputError(f"{address}: the scheduler stopped, or dropped the work")
        return future.result()

    _await_worker(client, address, WORKER_SECONDS)
    with warnings.catch_warnings(action="ignore"):  # that a model is large
        # Sent once, as a task: unlike scattered data, a task outlives the worker that holds it.
        shared = client.submit(bytes, dumps(call), pure=False)
    executor, pending = client.get_executor(pure=False), deque[Future[Result]]()
    try:
        for index, item in enumerate(items):
            if client.status != "running":
                _await_worker(client, address, WORKER_SECONDS)
            pending.append(executor.submit(_call_pickled, shared, dumps(item), priority=-index))
            if len(pending) > MAX_SUBMITTED:
                yield result(pending.popleft())
        while pending:
            yield result(pending.popleft())
    except KilledWorker as error:
        problem = "every worker that took one piece of the work died, perhaps for memory"
        raise InputError(f"{address}: {problem}") from error
    finally:
        if pending and client.status == "running":
            with suppress(OSError):
                executor.shutdown(wait=False)  # cancels what is left


def _call_pickled(call: bytes, item: bytes) -> Any:
    return pickle.loads(call)(pickle.loads(item))


def _default_jobs() -> int:
    setting = os.environ.get("SIDLIB_JOBS") or "-1"
    if not setting.removeprefix("-").isdecimal() or not int(setting):
        raise InputError(f"SIDLIB_JOBS is {setting!r}; expected a number of processes")
    return int(setting)


def _spread(call: Callable[[Item], Result], items: Sequence[Item], jobs: int) -> Iterator[Result]:
    from joblib import Parallel, delayed, effective_n_jobs

    run = Parallel(
        n_jobs=min(effective_n_jobs(jobs), len(items)),
        return_as="generator",
        initializer=_start_worker,
        initargs=(log.isEnabledFor(logging.INFO),),
    )
    results = run(delayed(call)(item) for item in items)
    try:
        for result in results:  # noqa: UP028 (`yield from` would close it before the filter is on)
            yield result
    except BrokenExecutor as error:
        raise InputError("a worker was killed, perhaps for memory; try fewer jobs") from error
    finally:
        with warnings.catch_warnings(action="ignore"):  # that unfinished work was dropped
            results.close()


def _start_worker(logs: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if logs:
        log.setLevel(logging.INFO)
        log.addHandler(logging.StreamHandler())


@lru_cache(maxsize=1)
def _thread_pools(modules: int) -> ThreadpoolController:
    """Finding the pools takes milliseconds, so look again only once more has been imported."""
    return ThreadpoolController()


@cache
def _keep_freed_memory() -> None:
    """Spare a tenth of the run time, which glibc spends fetching the same pages over and over.

    Once it has freed one large block, it reuses blocks up to that size (see mallopt(3)).
    """
    np.empty(32_000_000, np.uint8)


def _on_one_thread(function: Callable[[Item], Result], threads: int, item: Item) -> Result:
    _keep_freed_memory()
    token = _threads.set(threads)
    try:
        with _thread_pools(len(sys.modules)).limit(limits=1):
            return function(item)
    finally:
        _threads.reset(token)
