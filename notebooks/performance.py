# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# (performance)=
# # Performance
#
# `make bench`, or `python -m benchmarks [TOPIC...]` in a clone, times each job on 3 s, 4 min and
# 1 h of real audio, tiled from the starter corpus. Each contender runs in a process of its own.
# **Cold** is its first call there, after the benchmark's imports and set-up. **Warm** is the median
# of further calls: up to 25, and only one if that takes over half a second. Times are on the wall
# clock. A ratio is the fastest peer's warm time divided by ours, so higher is better.
#
# Everything runs with the libraries' default threads, as it would for you. That suits pyrpca badly:
# with `OPENBLAS_NUM_THREADS=1`, the ratios against it are much smaller. The rows against
# Resemblyzer need {ref}`its own environment <rerunning>`.
#
# ```{note}
# These timings are stored, not measured in this build. Yours will differ, and so will ours from
# run to run.
# ```

# %% tags=["hide-input"]
import json

import matplotlib.pyplot as plt

from sidlib.book import display as show
from sidlib.experiments import results

show.setup()
topics = json.loads((results.folder() / "benchmarks.json").read_text())
cases = [case for topic in topics.values() for case in topic["cases"]]
compared = [case for case in cases if case["peers"]]


def length(seconds):
    value, unit = next(
        (seconds / s, u) for s, u in ((3600, "h"), (60, "min"), (1, "s")) if seconds >= s
    )
    return f"{value:g}\N{NO-BREAK SPACE}{unit}"


def duration(seconds):
    value, unit = (seconds, "s") if seconds >= 0.9995 else (1000 * seconds, "ms")
    return f"{float(f'{value:.3g}'):g}\N{NO-BREAK SPACE}{unit}"


names = list(dict.fromkeys(case["name"] for case in compared))
fig, ax = plt.subplots(figsize=(7.5, 1.2 + 0.27 * len(names)))
for seconds, marker in zip(sorted({case["seconds"] for case in cases}), "osD^v", strict=False):
    points = [(c["ratio"], names.index(c["name"])) for c in compared if c["seconds"] == seconds]
    ax.plot(
        [p[0] for p in points], [p[1] for p in points], marker, alpha=0.8, label=length(seconds)
    )
targets = sorted({(c["target"], names.index(c["name"])) for c in compared if c["target"]})
ax.plot([t[0] for t in targets], [t[1] for t in targets], "k|", markersize=13, label="Target")
ax.axvline(1, color="0.4", linestyle=":")
ax.set_yticks(range(len(names)), [name.replace("`", "") for name in names])
ax.set(xscale="log", xlabel="Times as fast as the fastest peer", ylim=(len(names) - 0.5, -0.5))
ax.xaxis.set_major_formatter("{x:g}×")
ax.xaxis.set_minor_formatter("")
ax.xaxis.set_major_locator(plt.LogLocator(subs=(1, 2, 5)))
ax.grid(True)
fig.legend(ncols=4, loc="outside upper right")
aimed = [case for case in compared if case["target"]]
met = sum(case["ratio"] >= case["target"] for case in aimed)
show.figure(
    "performance-ratios",
    fig,
    caption=f"Warm speed beside the fastest peer. {met} of the {len(aimed)} timings that have a "
    "target meet it; the table marks the others.",
    alt="For each job, markers on a logarithmic axis give the speed ratio at each length of audio, beside a tick for its target.",
)

# %% [markdown]
# ## Every timing
#
# Times are warm, with cold in brackets. A peer marked "on" a shorter length was too slow to run in
# full: its times are for that length, and the ratio scales them in proportion.


# %% tags=["hide-input"]
def timing(result):
    return f"{duration(result['warm'])} ({duration(result['cold'])})"


def row(case):
    peer = min(case["peers"], key=lambda name: case["peers"][name]["warm"], default=None)
    theirs = ratio = ""
    if peer:
        shorter = case["peer_seconds"] not in (None, case["seconds"])
        theirs = f"{peer}: {timing(case['peers'][peer])}"
        theirs += f" on {length(case['peer_seconds'])}" if shorter else ""
        ratio = f"{case['ratio']:.2f}×"
        if case["target"] and case["ratio"] < case["target"]:
            ratio += f", **short of {case['target']:.3g}×**"
    return case["name"], length(case["seconds"]), timing(case["ours"]), theirs, ratio


jobs = {case["name"]: [c for c in cases if c["name"] == case["name"]] for case in cases}
rows = [row(case) for runs in jobs.values() for case in runs]
show.table(("Job", "Audio", "sidlib", "Fastest peer", "Ratio"), rows, markup=True)

# %% [markdown]
# ## What was compared
#
# Speed counts only at equal quality, so most jobs also measure their result. These figures are from
# the longest run.


# %% tags=["hide-input"]
def details(name, runs):
    case = runs[-1]
    results = {"sidlib": case["ours"]} | case["peers"]
    quality = ", ".join(
        f"{who} {r['quality']:.4g}" for who, r in results.items() if r["quality"] is not None
    )
    skipped = [length(s) for topic in topics.values() for job, s in topic["skipped"] if job == name]
    notes = [case["note"], f"Not run on {' or '.join(skipped)}." if skipped else ""]
    return name, quality and f"{case['quality_name']}: {quality}", " ".join(notes)


show.table(("Job", "Result", "Notes"), [details(*job) for job in jobs.items()], markup=True)

# %% [markdown]
# ## The machine

# %% tags=["hide-input"]
machines = {}
for name, topic in topics.items():
    h = topic["hardware"]
    libraries = ", ".join(f"{library} {version}" for library, version in h["versions"].items())
    machine = f"{h['processor']}, {h['cores']} cores, BLAS threads: {h['blas_threads']}"
    machines.setdefault((machine, f"{h['system']}, Python {h['python']}, {libraries}"), []).append(
        name
    )
show.table(("Topics", "Hardware", "Software"), [(", ".join(v), *k) for k, v in machines.items()])
