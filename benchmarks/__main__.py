"""Time every case, cold and warm, and store the figures for the book's performance page."""

import argparse
import json
import os
import platform
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from importlib.metadata import version
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from unittest.mock import patch

import joblib

from benchmarks.harness import CLOCKS, time_contender

HERE = Path(__file__).parent
LENGTHS = (3.0, 240.0, 3600.0)
THREADS = ("default", "one")
LIMITS = (
    *(f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")),
    *("VECLIB_MAXIMUM_THREADS", "SIDLIB_JOBS"),
)


def topics() -> list[str]:
    """The modules here that define ``cases`` or ``figures``."""
    defines = re.compile(r"^def (cases|figures)\(", re.MULTILINE).search
    return sorted(p.stem for p in HERE.glob("[!_]*.py") if defines(p.read_text("utf-8")))


def hardware() -> dict[str, Any]:
    """The machine, and the libraries that set the pace."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    return {
        "processor": names[0] if names else platform.machine(),
        "cores": joblib.cpu_count(),
        "system": platform.system(),
        "python": platform.python_version(),
        "versions": {name: version(name) for name in ("numpy", "scipy", "scikit-learn", "librosa")},
    }


@contextmanager
def process(threads: str) -> Iterator[Callable[..., Any]]:
    """Yield a way to call functions in one new process, on "one" thread or the "default"."""
    others = {name: value for name, value in os.environ.items() if name not in LIMITS}
    limits = dict.fromkeys(LIMITS, "1") if threads == "one" else {}
    with (
        patch.dict(os.environ, others | limits, clear=True),
        ProcessPoolExecutor(1, get_context("spawn")) as pool,
    ):
        yield lambda *call: pool.submit(*call).result()


def run_topic(topic: str, lengths: list[float], threads: str, clock: str) -> dict[str, Any]:
    """A topic's figures, or the times of its cases."""
    module = import_module(f"benchmarks.{topic}")
    whole = hasattr(module, "figures") or getattr(module, "ONE_PROCESS", False)
    if whole or threads != "one":
        clock = "wall"  # the CPU clock misses other processes, and adds up threads
    with process(threads) as shared:

        def timed(*arguments: Any) -> Any:
            if whole:
                return shared(time_contender, topic, clock, *arguments)
            with process(threads) as fresh:
                return fresh(time_contender, topic, clock, *arguments)

        if hasattr(module, "figures"):
            return {"clock": clock, "figures": shared(module.figures)}
        rows = time_cases(timed, lengths)
        return {"clock": clock, "cases": rows} if rows else {}


def time_cases(timed: Callable[..., Any], lengths: list[float]) -> list[dict[str, Any]]:
    """Time each contender of each case at each length."""
    rows = []
    for seconds in lengths:
        for index in count():
            found = timed(seconds, index, None)
            if found is None:
                break
            row, ours = found
            peers = {name: timed(seconds, index, name)[1] for name in row.pop("peers")}
            scale = seconds / (row["peer_seconds"] or seconds)
            best = min((peer["warm"] * scale for peer in peers.values()), default=None)
            row |= {"seconds": seconds, "ours": ours, "peers": peers}
            rows.append(row | {"ratio": best and best / ours["warm"]})
            against = f", {best / ours['warm']:.1f}x the fastest peer" if best else ""
            print(f"{row['name']}, {seconds:g} s: {ours['warm']:.4f} s{against}", flush=True)
    return rows


def store(path: Path, topic: str, threads: str, result: dict[str, Any]) -> None:
    """Replace a topic's stored run on these threads, so that no row of an older run stays in it."""
    stored = json.loads(path.read_text()) if path.exists() else {}
    stored.setdefault(topic, {})[threads] = {"hardware": hardware()} | result
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(dict(sorted(stored.items())), indent=1) + "\n")


def main() -> None:
    """Run the chosen topics, and merge them into the stored file."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"of {', '.join(topics())}")
    parser.add_argument("--seconds", type=float, nargs="+", default=list(LENGTHS))
    parser.add_argument("--threads", nargs="+", choices=THREADS, default=THREADS)
    busy = "for one thread; choose cpu on a busy machine"
    parser.add_argument("--clock", choices=CLOCKS, default="wall", help=busy)
    parser.add_argument("--out", type=Path, default=HERE.parent / "book/results/benchmarks.json")
    options = parser.parse_args()
    if unknown := set(options.topics) - set(topics()):
        parser.error(f"no such topic: {', '.join(sorted(unknown))}")
    for topic in options.topics or topics():
        for threads in options.threads:
            print(f"{topic}, threads: {threads}", flush=True)
            if result := run_topic(topic, options.seconds, threads, options.clock):
                store(options.out, topic, threads, result)
            else:
                print("nothing ran, so the stored figures stay")


if __name__ == "__main__":
    main()
