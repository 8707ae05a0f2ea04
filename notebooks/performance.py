# %% [markdown]
# (performance)=
# # Performance
#
# How fast is sidlib beside other libraries that do the same job, its *peers*? We time each job on
# real audio, repeated from the starter corpus. A *ratio* is the fastest peer's time divided by ours,
# so higher is better.
#
# Each ratio comes in two forms. With *default threads*, every library uses the cores as it sees fit,
# as it would for you. Some peers are slowed by their own threads, which flatters sidlib. So we also
# hold both sides to *one thread*, which compares the work that they do.
#
# ```{note}
# These timings are stored, not measured in this build. Yours will differ, and so will ours from
# run to run. Not every job was timed at every length: see {ref}`performance-measured`.
# ```

# %% tags=["hide-input"]
import json

import matplotlib.pyplot as plt

from sidlib.book import display as show
from sidlib.experiments import results
from sidlib.separation.rpca import MASK_TOLERANCE

show.setup()
THREADS = {"default": "Default threads", "one": "One thread"}
MARKERS = {3: "o", 240: "s", 3600: "D"}  # by seconds of audio
topics = json.loads((results.folder() / "benchmarks.json").read_text())
cases = [
    case | {"threads": threads}
    for runs in topics.values()
    for threads, run in runs.items()
    for case in run.get("cases", ())
]
jobs = {}  # by name, then seconds, then threads
for case in cases:
    lengths = jobs.setdefault(case["name"], {})
    lengths.setdefault(case["seconds"], {})[case["threads"]] = case


def length(seconds):
    units = (3600, "h"), (60, "min"), (1, "s")
    size, unit = next(one for one in units if seconds >= one[0])
    return f"{seconds / size:g}\N{NO-BREAK SPACE}{unit}"


def duration(seconds):
    value, unit = (
        (seconds, "s") if seconds >= 0.9995 else (1e3 * seconds, "ms")
    )
    return f"{float(f'{value:.3g}'):g}\N{NO-BREAK SPACE}{unit}"


compared = [case for case in cases if case["peers"]]
aimed = [case for case in compared if case["target"]]
names = list(dict.fromkeys(case["name"] for case in compared))
fig, axes = plt.subplots(
    1, 2, sharex=True, sharey=True, figsize=(7.5, 1.4 + 0.26 * len(names))
)
for ax, (threads, title) in zip(axes, THREADS.items(), strict=True):
    for seconds, marker in MARKERS.items():
        own = [
            case
            for case in compared
            if (case["seconds"], case["threads"]) == (seconds, threads)
        ]
        places = [names.index(case["name"]) for case in own]
        ratios = [case["ratio"] for case in own]
        ax.plot(ratios, places, marker, alpha=0.8, label=length(seconds))
    places = [names.index(case["name"]) for case in aimed]
    targets = [case["target"] for case in aimed]
    ax.plot(targets, places, "k|", markersize=13, label="Target")
    ax.set(xscale="log", title=title, xlabel="Ratio to the fastest peer")
    ax.xaxis.set_major_formatter("{x:g}×")
    ax.xaxis.set_minor_formatter("")
    ax.grid(True)
axes[0].set_yticks(range(len(names)), [one.replace("`", "") for one in names])
axes[0].set_ylim(len(names) - 0.5, -0.5)
fig.legend(
    *axes[0].get_legend_handles_labels(), ncols=4, loc="outside upper right"
)
met = sum(case["ratio"] >= case["target"] for case in aimed)
show.figure(
    "performance-ratios",
    fig,
    caption=f"Speed beside the fastest peer, at each length of audio. {met} of the {len(aimed)} timings that have a target meet it.",
    alt="Two panels, for default threads and for one thread. For each job, markers on a logarithmic axis give the speed ratio at each length of audio, beside a tick for its target.",
)
show.glue("performance-tolerance", MASK_TOLERANCE, "g")

# %% [markdown]
# Read the three rows that use {ref}`robust PCA <rpca>` with care. In the row named RPCA, sidlib and the
# library pyrpca stop at the same tolerance, so that ratio compares the two solvers. In the rows for
# separation and for `dwt-svm`, the tolerances differ: sidlib stops at
# {glue:text}`performance-tolerance`, and pyrpca at its default of $10^{-7}$. Much of our lead there
# comes from stopping early, and {ref}`performance-compared` shows what that costs in quality.
#
# ## Every timing
#
# Each contender runs in a process of its own. Its first call is *cold*. Its *warm* time is the
# median of up to 25 further calls, which stop once they have taken half a second. The ratios are of
# warm times.
#
# The table gives warm times, with cold times in brackets. A peer marked "on" a shorter length was too
# slow to run in full, so the ratio scales its time in proportion. A dash means "not measured".


# %% tags=["hide-input"]
def timing(result):
    return f"{duration(result['warm'])} ({duration(result['cold'])})"


def cell(case):
    if case is None:
        return "–"
    if not (peers := case["peers"]):
        return timing(case["ours"])
    peer = min(peers, key=lambda name: peers[name]["warm"])
    text = f"**{case['ratio']:.2f}×**"
    if case["target"] and case["ratio"] < case["target"]:
        text += f", **short of {case['target']:.3g}×**"
    text += f": sidlib {timing(case['ours'])}; {peer} {timing(peers[peer])}"
    if case["peer_seconds"] not in (None, case["seconds"]):
        text += f" on {length(case['peer_seconds'])}"
    return text


rows = [
    [name, length(seconds), *(cell(runs.get(one)) for one in THREADS)]
    for name, lengths in jobs.items()
    for seconds, runs in sorted(lengths.items())
]
show.table(("Job", "Audio", *THREADS.values()), rows, markup=True)

# %% [markdown]
# (performance-scale)=
# ## A thousand voices
#
# Does a model stay usable as it grows? We train `speaker` on a few voices and on many, with
# {glue:text}`performance-voice` s of audio for each. We then identify a short test, and enrol one new
# voice from a short or a long recording. The `Model` rows have the model in memory already. The `sidlib`
# rows are whole commands, which also start Python, read the model and, for `enroll`, write it again.
#
# **The training here is partly simulated.** To analyse all that audio would take
# {glue:text}`performance-training` minutes of one core, at the measured
# {glue:text}`performance-hour` s for each hour. So `sidlib train` is given one tiny file for each voice,
# and in place of each analysis it gets one real voice's features with the vectors made random. The
# model's size and the times below do not depend on the vectors' values. The peak memory leaves out
# the analysis itself; the next section gives the peak of `enroll`, which includes one. The test and
# the new voice are real speech, and are really analysed.

# %% tags=["hide-input"]
scale = topics["scale"]["default"]["figures"]
models, most = scale["models"], scale["targets"]
hours = models[-1]["voices"] * scale["voice_seconds"] / 3600
show.glue("performance-voice", scale["voice_seconds"])
show.glue("performance-hour", scale["analysis_per_hour"], ".0f")
show.glue(
    "performance-training", hours * scale["analysis_per_hour"] / 60, ".0f"
)


def against(name, values, target, words):
    missed = ", **missed**" if values[-1] > target else ""
    return [name, *map(words, values), f"{words(target)}{missed}"]


rows = [
    against(name, [one[key] for one in models], most[key], form.format)
    for name, key, form in (
        ("Model file, per voice", "kilobytes", "{:,.0f} kB"),
        ("Peak memory of training", "megabytes", "{:,.0f} MB"),
    )
]
for name in models[0]["seconds"]:
    times = [one["seconds"][name] for one in models]
    rows.append(against(name, times, most["seconds"], duration))
sizes = [f"{one['voices']:,} voices" for one in models]
show.table(
    ("Measure", *sizes, f"Target for {sizes[-1]}"),
    rows,
    caption="Warm times, with default threads. Every model file holds a copy of the trained network, which weighs more per voice in a small model.",
    markup=True,
)

# %% [markdown]
# (performance-compared)=
# ## What was compared
#
# Speed counts only at equal quality, so most jobs also measure their result. These figures are from
# each job's longest run.


# %% tags=["hide-input"]
def details(name, lengths):
    case = next(iter(lengths[max(lengths)].values()))
    quality = ", ".join(
        f"{who} {result['quality']:.4g}"
        for who, result in ({"sidlib": case["ours"]} | case["peers"]).items()
        if result["quality"] is not None
    )
    return name, quality and f"{case['quality_name']}: {quality}", case["note"]


rows = [details(*job) for job in jobs.items()]
show.table(("Job", "Result", "Notes"), rows, markup=True)

# %% [markdown]
# (performance-measured)=
# ## What was measured, and on what
#
# The jobs are grouped in *topics*. A full run tries every topic on 3 s, 4 min and 1 h of audio, with
# both settings of threads. A stored run may be shorter, so the table lists the lengths that it has.
# **Whatever the table does not list was not measured.** Two comparisons run only in `commands` on an
# hour: whether ten times the work takes at most twelve times as long, and what a second core gains.
# Without that length, this page says nothing of either.
#
# Our machine is shared, and its speed can differ threefold from one run to another. So compare
# the two times within a ratio, which were taken together, and not the times of different topics or
# columns. *CPU time* counts only the time for which a process ran. On one thread, it is what the wall
# clock would show on an idle machine.


# %% tags=["hide-input"]
def measured(run):
    if run is None:
        return "not measured"
    lengths = sorted({case["seconds"] for case in run.get("cases", ())})
    clock = {"wall": "wall clock", "cpu": "CPU time"}[run["clock"]]
    return ", ".join([*map(length, lengths), clock])


rows = [
    [f"`{name}`", *(measured(runs.get(one)) for one in THREADS)]
    for name, runs in topics.items()
]
show.table(("Topic", *THREADS.values()), rows, markup=True)

machines = {}
for name, runs in topics.items():
    for run in runs.values():
        h = run["hardware"]
        libraries = ", ".join(map(" ".join, h["versions"].items()))
        machine = f"{h['processor']}, {h['cores']} cores"
        software = f"{h['system']}, Python {h['python']}, {libraries}"
        machines.setdefault((machine, software), set()).add(name)
rows = [(", ".join(sorted(own)), *key) for key, own in machines.items()]
show.table(("Topics", "Hardware", "Software"), rows)

# %% [markdown]
# To measure everything on your machine, run `make bench` in a clone. To measure a part, name it:
#
# ```sh
# python -m benchmarks mfcc rpca --seconds 3 240 --threads one
# ```
#
# The topic `pipeline` has one fixed collection of songs, which is listed as 4 min. The topic `voices`
# compares with Resemblyzer, and needs {ref}`an environment of its own <rerunning>`.
