"""Time every case, cold and warm, and store the figures for the book's performance page."""

import argparse
import json
import os
import platform
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import joblib

from benchmarks.harness import time_contender

HERE = Path(__file__).parent
LENGTHS = (3.0, 240.0, 3600.0)


def topics() -> list[str]:
    """The modules here that define ``cases``."""
    return sorted(p.stem for p in HERE.glob("[!_]*.py") if "\ndef cases(" in p.read_text())


def hardware() -> dict[str, Any]:
    """The machine, and the libraries that set the pace."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    return {
        "processor": names[0] if names else platform.machine(),
        "cores": joblib.cpu_count(),
        "blas_threads": os.environ.get("OPENBLAS_NUM_THREADS", "default"),
        "system": platform.system(),
        "python": platform.python_version(),
        "versions": {name: version(name) for name in ("numpy", "scipy", "scikit-learn", "librosa")},
    }


def run_topic(topic: str, lengths: list[float]) -> dict[str, Any]:
    """Time each contender of each case at each length, in a process of its own."""

    def fresh(*arguments: Any) -> Any:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            return process.submit(time_contender, topic, *arguments).result()

    rows = []
    for seconds in lengths:
        for index in count():
            found = fresh(seconds, index, None)
            if found is None:
                break
            row, ours = found
            peers = {name: fresh(seconds, index, name)[1] for name in row.pop("peers")}
            scale = seconds / (row["peer_seconds"] or seconds)
            best = min((peer["warm"] * scale for peer in peers.values()), default=None)
            row |= {"seconds": seconds, "ours": ours, "peers": peers}
            rows.append(row | {"ratio": best and best / ours["warm"]})
            against = f", {best / ours['warm']:.1f}x the fastest peer" if best else ""
            print(f"{row['name']}, {seconds:g} s: {ours['warm']:.4f} s{against}", flush=True)
    ran = {(row["name"], row["seconds"]) for row in rows}
    skipped = sorted({(name, seconds) for name, _ in ran for seconds in lengths} - ran)
    return {"hardware": hardware(), "cases": rows, "skipped": skipped}


def main() -> None:
    """Run the chosen topics, and merge them into the stored file."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"of {', '.join(topics())}")
    parser.add_argument("--seconds", type=float, nargs="+", default=list(LENGTHS))
    parser.add_argument("--out", type=Path, default=HERE.parent / "book/results/benchmarks.json")
    options = parser.parse_args()
    if unknown := set(options.topics) - set(topics()):
        parser.error(f"no such topic: {', '.join(sorted(unknown))}")
    for topic in options.topics or topics():
        result = run_topic(topic, options.seconds)
        if not result["cases"]:
            print(f"{topic}: nothing ran, so its stored figures stay")
            continue
        stored = json.loads(options.out.read_text()) if options.out.exists() else {}
        options.out.parent.mkdir(parents=True, exist_ok=True)
        merged = dict(sorted((stored | {topic: result}).items()))
        options.out.write_text(json.dumps(merged, indent=1) + "\n")


if __name__ == "__main__":
    main()
