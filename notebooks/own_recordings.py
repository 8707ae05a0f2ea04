# %% [markdown]
# (own_recordings)=
# # Your own recordings
#
# You have a folder of songs or interviews. Which of them share a voice, whose voice is in a new
# recording, who is heard when, and how far can you trust the answers? This page takes those
# questions in turn. Each step gives the shell command, and then runs the same thing from Python.

# %% tags=["parameters"]
source = ""  # a folder with one subfolder per voice, or a CSV manifest
recipe = "speaker"  # for speech; "singer" for songs
out = ""  # a folder for the model and the report; by default a new one

# %% [markdown]
# Here are a few seconds each of some of the voices, one after another.

# %% tags=["remove-input"]
import os
import shutil
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import numpy as np

from sidlib import InputError, plots
from sidlib.arrays import unnest
from sidlib.book import display as show
from sidlib.book.checks import check
from sidlib.book.diagrams import pipeline
from sidlib.corpora import starter
from sidlib.evaluation.tables import percent
from sidlib.experiments import collection as experiment
from sidlib.io.files import check_writable
from sidlib.io.manifest import read_source

show.setup()
if not out:
    fresh = (Path(f"sidlib-results-{number}") for number in count(1))
    out = next(folder for folder in fresh if not os.path.lexists(folder))
out = Path(str(out)).expanduser()
for name in ("voices.model", "report.html"):
    if (out / name).exists():
        raise InputError(
            f"{out / name} exists; move it, or choose another out"
        )
    check_writable(out / name)

scratch, examples = TemporaryDirectory(), []
if not source:
    source, examples = scratch.name, starter.voices(starter.PLAYABLE, takes=4)
    for take in examples:
        Path(source, take.label).mkdir(exist_ok=True)
        shutil.copy(take.path, Path(source, take.label))
source = Path(str(source)).expanduser()

last = list({one.label: one for one in read_source(source)}.values())[:4]
show.listen(
    {"The voices": np.concatenate([one.load()[: 3 * 16000] for one in last])},
    sr=16000,
    source=examples or "From your recordings.",
)

# %% [markdown]
# With no `source`, the page uses four speakers of the {ref}`starter corpus <data>`. Each has their
# own language and microphone, so the results are far better than you should expect. To run the
# page on your own recordings, download it as a notebook and set `source`, by hand or with papermill:
#
# ```text
# papermill own_recordings.ipynb mine.ipynb \
#     -p source ~/voices -p recipe singer -p out results
# ```
#
# The model and the report are kept in the folder `out`. If you give none, the page makes a new
# folder, such as `sidlib-results-1`, where it runs. The page never replaces a file.
# {numref}`own_recordings-map` shows which command answers which question.

# %% tags=["hide-input"]
show.figure(
    "own_recordings-map",
    pipeline(
        "(Recordings)",
        "compare, embed, cluster: which of them share a voice?",
        "(A folder for each voice)",
        ["train", "evaluate"],
        ["(A model)", "(How far to trust it)"],
        "identify, verify: who is this, and who is heard when?",
    ),
    caption="The path through this page. The first three commands need no names and no model.",
    alt="A flow chart. Recordings are compared and clustered into a folder for each voice. That "
    "folder trains a model and evaluates it, and the model identifies new recordings.",
)

# %% [markdown]
# ## Arrange the recordings
#
# Make one subfolder for each voice, and put that person's recordings in it, in any common format.
# Recordings from one album or one sitting share a sound that has nothing to do with the voice, so put
# them together in a further subfolder. That makes them a *group*, and a test never trains on one part
# of a group and scores another part. A file that is in no such subfolder is a group by itself.
#
# ```text
# voices/ada/monday/1.m4a
# voices/ada/monday/2.m4a
# voices/ada/radio.mp3
# voices/ben/...
# ```
#
# If the files must stay where they are, list them in a spreadsheet, called a *manifest*, instead:
# {ref}`files` gives the columns. Either way, first check that sidlib sees what you meant.

# %%
import sidlib
from sidlib.io.manifest import read_source

recordings = read_source(source)
by_voice = {}
for one in recordings:
    by_voice.setdefault(one.label, []).append(one)

for name, own in by_voice.items():
    groups = {one.group for one in own}
    print(f"{name}: {len(own)} files in {len(groups)} groups")

# %% [markdown]
# Aim for a minute of each voice, from three groups or more. Variety counts for more than length: a
# model that has heard someone in only one room cannot tell the person from the room.
#
# You may not know who is in each file. The next two sections use no names, so they can help you to
# make the folders in the first place.
#
# ## Are these two one voice?
#
# ```text
# sidlib compare a.wav b.wav --recipe speaker
# ```
#
# The answer rests on a *calibrated score*. That is a score on a scale on which two different people
# get about 0, give or take 1 ({ref}`strangers`). The verdict is "same" if the score exceeds a
# *threshold*, which aims to let through one pair of different people in a hundred. We compare the
# first recording with another of the same voice, and then with a recording of the last voice.

# %%
from sidlib.recipes import make_recipe

# The commands that need no model take "singer" or "speaker".
kind = "singer" if make_recipe(recipe).kind == "song" else "speaker"

first = recordings[0]
others = by_voice[first.label][-1], list(by_voice.values())[-1][-1]
pairs = [sidlib.compare(first, other, kind) for other in others]
for other, pair in zip(others, pairs, strict=True):
    print(f"{first.label} and {other.label}: same is {pair.same}")
    print(f"  score {pair.score:.1f}, threshold {pair.threshold:.1f}")

# %% [markdown]
# ## Cluster recordings by voice
#
# ```text
# sidlib embed recordings --out vectors.npz --recipe speaker
# sidlib cluster recordings --recipe speaker
# ```
#
# `embed` turns each recording into a vector of length 1, for use in other tools
# ({ref}`embedding`). The dot product of two such vectors is the cosine of the angle between them,
# and it is higher when the voice is the same.
#
# `cluster` starts with each recording as a *cluster* of its own. It then joins the two clusters
# whose recordings have the highest mean cosine, again and again, until that mean falls below a
# threshold. This method is called *average linkage*. You do not say how many voices there are, so
# everything depends on the threshold, which is found in two steps.
#
# 1. A first threshold comes from the recordings themselves. It is lower for short recordings, whose
#    cosines are all low, and higher for voices unlike those that the network learned from.
# 2. If that gives many clusters, they show what strangers in this collection have in common. Their
#    mean vector is subtracted from every recording's vector. The threshold is then put a little
#    above the cosines between different clusters, and the clustering is done again.
#
# We try it on up to four recordings each of up to six voices, without telling it the names.

# %%
some = [one for own in list(by_voice.values())[:6] for one in own[:4]]
numbers = sidlib.cluster(some, kind)
print("Clusters:", numbers)

# Cluster 0 marks a recording with too little voice, which has no vector.
heard = [one for one, number in zip(some, numbers, strict=True) if number]
vectors = sidlib.embed(heard, kind)
cosines = vectors @ vectors.T
print("Vectors:", vectors.shape)

# %% tags=["hide-input"]
labels = [one.label for one in heard]
fig, ax = plt.subplots(figsize=(7.5, 4))
image = ax.imshow(cosines, cmap="Blues", vmin=0, vmax=1)
fig.colorbar(image, label="Cosine")
names = [plots.plain(label, longest=24) for label in labels]
ax.set_yticks(range(len(heard)), names, parse_math=False, fontsize=8)
ax.set_xticks(range(len(heard)), [number for number in numbers if number])
ax.set(xlabel="Cluster found", ylabel="True voice")
show.figure(
    "own_recordings-cosines",
    fig,
    caption="The cosine of every pair of recordings. The rows and the columns are the same "
    "recordings in the same order, so each voice makes a dark square on the diagonal.",
    alt="A grid of cosines, with a dark square for each voice along its diagonal. The columns of "
    "each square carry one cluster number.",
)
check(
    [pairs[0].same is True, pairs[1].same is False],
    "Both comparisons get the right verdict",
)
matched = set(zip((one.label for one in some), numbers, strict=True))
check(
    len(matched) == len(set(numbers)) == len(set(labels)),
    "The clusters are exactly the voices",
)

# %% [markdown]
# On the starter, both comparisons get the right verdict, and the clusters in
# {numref}`own_recordings-cosines` are exactly the voices. With real collections, treat the
# clusters as a first sorting, and listen before you name them. One person in two very different
# rooms can become two clusters, and two similar people on one microphone can become one cluster.
#
# ## Train a model
#
# ```text
# sidlib train voices --out voices.model --recipe speaker
# ```
#
# The *recipe* is the method: `speaker` for speech, or `singer` for songs. If your recordings sound
# like the other kind, training says so and goes on.
#
# We want something new to ask about. So we keep back the last group of each voice that has several
# groups. The last recordings of up to six voices become our `questions`. If there are more than two
# voices, we also keep back the whole of the last voice, the `newcomer`.

# %%
newcomer = list(by_voice)[-1] if len(by_voice) > 2 else None
questions = [own[-1] for own in by_voice.values()][-6:]
earlier = {
    name: [one for one in own if one.group != own[-1].group] or own
    for name, own in by_voice.items()
}
training = [one for name in earlier for one in earlier[name]]
training = [one for one in training if one.label != newcomer]

model = sidlib.train(training, recipe=recipe)
print(model)

# %% [markdown]
# ## Ask who it is
#
# ```text
# sidlib identify voices.model new.mp3
# sidlib identify voices.model new-recordings --csv > answers.csv
# ```
#
# `identify` takes a path, an array of samples or, as here, a recording from `read_source`. Its answer
# holds the `best` voice and that voice's calibrated `score`. The `label` is the best voice only if the
# score exceeds the `threshold`. Otherwise the label is `None`, which the command prints as `unknown`,
# and `reason` says why. With `--csv` the command writes a table for a spreadsheet, which also names the
# voice that came second.

# %%
answers = [model.identify(one) for one in questions]
for one, answer in zip(questions, answers, strict=True):
    print(f"{one.label}: {answer.label or answer.reason}")
    print(f"  best {answer.best}, score {answer.score:.1f}")
print(f"The threshold is {answers[0].threshold:.1f}.")

# %% [markdown]
# On the starter, each enrolled voice is named, and the newcomer is unknown. Somebody must come first
# even for a stranger, so the best voice alone says little. The threshold is higher than that of
# `compare`, because a stranger now has a chance against each enrolled voice. A stranger who resembles
# an enrolled voice can still be given that voice's name. {ref}`strangers` explains where the threshold
# is put, and how often a stranger crosses it.
#
# ## Ask who is heard when
#
# ```text
# sidlib identify voices.model talk.mp3 --timeline --plot talk.png
# ```
#
# A conversation or a medley needs more than one answer. A *timeline* divides the recording into
# *turns*, which are stretches of one voice. It is made in four steps.
#
# 1. The detector of {ref}`vocals` finds where anybody sings or speaks. Silence and music get no
#    label, unless they are only a short pause.
# 2. About once a second, a short window of audio is scored against every enrolled voice.
# 3. Those scores are noisy, so each change of voice is given a cost. The sequence of voices with
#    the highest total score, less those costs, places the changes.
# 4. Each turn is then identified as a whole, as a file would be.
#
# We join eight seconds of each question, with four seconds of silence after the first.

# %%
import numpy as np

sr = 16000
pieces = [one.load(sr)[: 8 * sr] for one in questions]
pieces.insert(1, np.zeros(4 * sr))

timeline = model.timeline(np.concatenate(pieces), sr=sr)
for start, end, label, score in timeline:
    print(f"{start:5.1f} to {end:5.1f} s  {label or 'unknown'} ({score:.1f})")

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7.5, 3.2))
plots.timeline(ax, timeline)
show.figure(
    "own_recordings-timeline",
    fig,
    caption="What `--plot` draws. Thin lines are each voice's scores on short windows. A thick bar "
    "is a turn, at the height of the whole turn's score, and the turn is named if its bar is above "
    "the threshold. A whole turn is more evidence than a short window, so a bar can lie above its "
    "line. Grey marks where the detector found a voice.",
    alt="Scores against time. Each enrolled voice's line is highest in its own turn, whose bar "
    "lies above a dashed threshold. There is a gap at the silence, and the last turn's bar is below.",
)
truth = [None if one.label == newcomer else one.label for one in questions]
check(
    [answer.label for answer in answers] == truth,
    "Each enrolled voice is named, and the newcomer is unknown",
)
check(
    answers[0].threshold > pairs[0].threshold,
    "The threshold of `identify` is higher than that of `compare`",
)
edges = np.cumsum([0, *map(len, pieces)]) / sr
spans = np.delete(np.column_stack([edges[:-1], edges[1:]]), 1, axis=0)
check(
    [turn.label for turn in timeline] == truth
    and np.allclose([turn[:2] for turn in timeline], spans, atol=1),
    "Every turn has the right answer, and its ends are right to within a second",
)

# %% [markdown]
# In {numref}`own_recordings-timeline` every turn has the right answer, and its ends are right to
# within a second. The command prints the turns as lines that Audacity imports as labels. A timeline
# gives one name at a time, so it does not mark people who talk or sing together. Two strangers in a
# row are one `unknown` turn, and a turn of a second or two is often lost in its neighbours.
#
# ## Change the model
#
# ```text
# sidlib enroll voices.model cleo cleo-1.wav cleo-2.wav
# sidlib verify voices.model cleo new.mp3
# ```
#
# The model keeps what it needs of the earlier voices, so enrolling takes only the newcomer's audio.
# `verify` then asks a narrower question than `identify`: does this recording hold the one voice that is
# claimed?

# %%
if newcomer:
    model.enroll(newcomer, earlier[newcomer])

claimed = model.voices[-1]
verdicts = [model.verify(claimed, one) for one in questions]
for one, verdict in zip(questions, verdicts, strict=True):
    word = "accept" if verdict.accepted else "reject"
    print(f"{one.label} as {claimed}: {word}, score {verdict.score:.1f}")

# %% tags=["remove-cell"]
check(
    [verdict.accepted for verdict in verdicts]
    == [one.label == claimed for one in questions],
    "Only the true claim is accepted",
)
check(
    [verdict.score < -1 for verdict in verdicts if not verdict.accepted],
    "The false claims score well below 0",
)

# %% [markdown]
# On the starter, only the true claim is accepted. The threshold aims to let through one false claim in
# a hundred. `--rate 0.001` asks for one in a thousand, and turns away more true claims.
#
# The false claims here score well below the 0 that a stranger would get. Each of those recordings
# clearly matches its own enrolled voice, and a clear winner lowers the scores of all the other voices
# ({ref}`strangers`).
#
# A mistake in enrolling can be undone without any audio. `rename` changes a name and no score. `remove`
# fits the other voices again, so that the model keeps nothing of the voice that goes. `info` lists what
# a model holds: each voice's seconds of audio, and whether that audio has the *wide band* of
# frequencies or only the telephone's.
#
# ```text
# sidlib rename voices.model cleo "Cleo Smith"
# sidlib remove voices.model "Cleo Smith"
# sidlib info voices.model
# ```

# %%
model.rename(claimed, "Cleo Smith")
print(model.voices)
if newcomer:
    model.remove("Cleo Smith")

for name, own in model.info()["voices"].items():
    print(f"{name}: {own['seconds']} s, {own['band']} band")

# %% [markdown]
# ## Keep the model
#
# The model that we keep learns from everything, including the groups that we held back.

# %%
from sidlib.io.files import check_writable

final = sidlib.train(source, recipe=recipe)
check_writable(out / "voices.model")  # refuses to replace a file
final.save(out / "voices.model")
print(f"Kept {len(final.voices)} voices in {out / 'voices.model'}")

# %% [markdown]
# ## Find out how far to trust it
#
# ```text
# sidlib evaluate voices --recipe speaker --recipe mfdwc --report report.html
# ```
#
# A few right answers prove little. `evaluate` deals the groups into parts called *folds*, and tests
# each fold on a model that is trained on the other folds. So every recording is tested once. Here
# it compares our recipe with one from the papers. It needs two voices, and two groups of each voice
# that it tests.

# %%
from sidlib.report import write_report

rival = "mfcc-gmm" if kind == "singer" else "mfdwc"
found = sidlib.evaluate(source, [recipe, rival], folds=3)
check_writable(out / "report.html")
write_report(found, out / "report.html")
print(found.headline(), *found.notes, *found.errors, sep="\n")
print(f"Kept the report in {out / 'report.html'}")

# %% tags=["hide-input"]
figures = found.figures["clean"]
shares = ["accuracy", "right", "unknown", "wrong", "strangers named", "EER"]
show.table(
    ["Figure", *figures],
    [
        [
            key,
            *(percent(x[key]) if key in x else "–" for x in figures.values()),
        ]
        for key in shares
    ],
    caption=f"{found.extent()} Brackets hold 95% intervals.",
)
for own in figures.values():
    check(
        np.isclose(sum(own[key].value for key in shares[1:4]), 1)
        and own["right"].value <= own["accuracy"].value,
        "The three answers divide the tests, and right names do not exceed the accuracy",
    )

# %% [markdown]
# *Accuracy* is how often the true voice has the top score, when some voice must be chosen.
# `identify` may also answer `unknown`, so the next three rows are what you will see in use. They
# divide the same tests into *right* names, *unknown* answers and *wrong* names. The share of right
# names can never exceed the accuracy, and on short or noisy recordings it can be far lower. For
# *strangers named*, `evaluate` leaves out half of the voices at a time, and counts how often their
# recordings are given a name all the same.

# %% tags=["hide-input"]
trials = found.main[recipe]
own, others = trials.sides()
fig, ax = plt.subplots(figsize=(7.5, 2.2))
jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(own) + len(others))
for row, scores in enumerate((others, own)):
    shown = scores[:: 1 + len(scores) // 2000]
    ax.plot(shown, row + jitter[: len(shown)], "xo"[row], c=f"C{1 - row}")
ax.set_yticks([0, 1], ["Another voice", "The true voice"])
ax.set(xlabel="Score (no unit)", ylim=(-0.6, 1.6))
show.figure(
    "own_recordings-scores",
    fig,
    caption="Each held-out recording's score for its true voice, and for every other voice. "
    "A clear winner pushes the other voices' scores below 0. If the two rows overlap, no threshold "
    "avoids mistakes.",
    alt="Two rows of marks along a score axis: the true voices' scores lie to the right of the others.",
)
accuracy = trials.accuracy()
show.glue("own_recordings-tests", len(trials))
show.glue("own_recordings-low", accuracy.low, ".0%")
check(
    accuracy.value == 1 and accuracy.low < 0.9,
    "The true voice is first in every test, and yet the interval is wide",
)

# %% [markdown]
# Read the brackets first. On the starter, the true voice comes first in all
# {glue:text}`own_recordings-tests` tests, yet so few tests are consistent with an accuracy as low as
# {glue:text}`own_recordings-low`. The last exercise shows where that limit comes from. Only more groups
# and more voices narrow the interval; cutting the same groups into more files does not. The *equal
# error rate* (EER) measures the overlap of the two rows in {numref}`own_recordings-scores`, and is
# derived in {ref}`verification`.
#
# Then open `report.html`, and listen to the worst mistakes that it lists. The most confident
# mistakes are where to look for a file in the wrong folder, a guest singer or a track with no voice.
#
# (own_recordings-measured)=
# ## How well clusters and timelines do
#
# `evaluate` tests `identify`. For `cluster` and the timeline, the book has stored results on four
# {ref}`test corpora <data>`, which `sidlib reproduce collection` computes again. The settings of both
# commands were fixed on development voices before these were scored. VoxForge and AudioMNIST are
# speech, and use `speaker`. MIR-QBSH and Emotify are songs, and use `singer`.
#
# ### Clusters
#
# Each collection has up to {glue:text}`own_recordings-files` files of every voice: sentences for
# VoxForge, strings of digits for AudioMNIST, clips of singing or humming over music for MIR-QBSH,
# and one-minute songs for Emotify. The *adjusted Rand index* looks at every pair of files, and asks
# whether the clusters and the true voices agree on putting the two together. It is 1 for perfect
# agreement, and about 0 for random clusters. Our target was {glue:text}`own_recordings-index-target`.

# %% tags=["hide-input"]
stored = experiment.COLLECTION.load()
titles = ("VoxForge", "AudioMNIST", "MIR-QBSH", "Emotify")
cases = {
    title: unnest(name, stored)
    for title, name in zip(titles, experiment.CASES, strict=True)
}
index_target, time_target = 0.8, 0.85
index = {title: experiment.rand_index(one) for title, one in cases.items()}
near = {
    title: np.mean(one["nearest"] == one["truth"])
    for title, one in cases.items()
}
show.table(
    [
        "Corpus",
        "Adjusted Rand index",
        "Clusters found",
        "Nearest file is the same voice",
        "Voices that alone make one cluster",
        "Clusters from one file of each voice",
    ],
    [
        (
            title,
            f"{index[title]:.2f}",
            f"{one['group'].max()}, for {len(one['alone'])} voices",
            f"{near[title]:.0%}",
            f"{np.sum(one['alone'] == 1)} of {len(one['alone'])}",
            f"{one['different'].max()}, for {np.sum(one['different'] > 0)} files",
        )
        for title, one in cases.items()
    ],
    caption="Clustering with no count given. The last two columns try the extremes: each voice's "
    "files alone, where the right answer is one cluster, and one file of each voice, where no two "
    "files should be joined.",
)
show.glue("own_recordings-files", experiment.FILES)
show.glue("own_recordings-index-target", index_target, ".1f")
show.glue("own_recordings-digits-astray", 1 - near["AudioMNIST"], ".0%")
show.glue("own_recordings-qbsh-astray", 1 - near["MIR-QBSH"], ".0%")
show.glue("own_recordings-songs", len(cases["Emotify"]["truth"]))
check(
    [title for title in cases if index[title] >= index_target] == ["VoxForge"],
    "Only VoxForge meets the target",
)
check(
    min(index, key=index.get) == min(near, key=near.get) == "MIR-QBSH",
    "MIR-QBSH has the worst clusters and the worst nearest files",
)
check(
    [one["group"].max() > len(one["alone"]) for one in cases.values()],
    "Every corpus gets more clusters than it has voices",
)
check(
    [
        one["different"].max() < np.sum(one["different"] > 0)
        for one in cases.values()
    ],
    "With one file of each voice, some different people are joined in every corpus",
)

# %% [markdown]
# **Only VoxForge meets the target.** To see why the others miss it, find each file's *nearest* file,
# the one with which it has the highest cosine. Average linkage tends to join those two first, whatever
# the threshold. The nearest file is another person's for {glue:text}`own_recordings-digits-astray` of
# AudioMNIST's files, and for {glue:text}`own_recordings-qbsh-astray` of those of MIR-QBSH, which has
# the worst clusters. So the vectors of a few seconds of digits, or of humming over music, are too
# noisy. Emotify has only {glue:text}`own_recordings-songs` songs, so a few misplaced songs move its
# index a long way. Every corpus gets more clusters than it has voices: expect to join some by ear. The
# table's last column shows the opposite error, for in every corpus some different people are joined.
#
# ### Timelines
#
# Each test recording holds {glue:text}`own_recordings-enrolled` enrolled voices and
# {glue:text}`own_recordings-strangers` strangers. Everybody has two turns, and the turns are joined in
# a random order, with no pause added. A turn lasts {glue:text}`own_recordings-turn` s on average. All
# of its time counts, so a pause or an instrumental passage that gets no label is not counted as right.
# Emotify has no labels for where the singing is, so its turns are the stretches in which our own
# detector finds the most voice. Our target was the right answer for
# {glue:text}`own_recordings-time-target` of the time.
#
# A timeline can fail in dividing the recording, or in naming the turns. To tell the two apart, we
# also cut out each true turn and give it to `identify` as a file of its own.

# %% tags=["hide-input"]
right = {title: experiment.share(one) for title, one in cases.items()}
cut_out = {
    title: np.average(
        one["named"] == np.where(one["stranger"], "", one["voice"]),
        weights=one["seconds"].sum(axis=1),
    )
    for title, one in cases.items()
}
parts = {
    key: np.array([experiment.share(one, key).value for one in cases.values()])
    for key in experiment.OUTCOMES
}
meanings = ("Right", "Wrong name", "Enrolled, but unknown", "No label")
fig, ax = plt.subplots(figsize=(7.5, 2.9))
left = np.zeros(len(cases))
for meaning, colour, own in zip(
    meanings, ("C0", "C1", "0.55", "0.85"), parts.values(), strict=True
):
    ax.barh(titles, 100 * own, left=left, color=colour, label=meaning)
    left += 100 * own
ax.axvline(100 * time_target, color="black", linestyle="--", label="Target")
ax.set(xlabel="Share of the time (%)", xlim=(0, 100))
ax.invert_yaxis()
ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
show.figure(
    "own_recordings-outcomes",
    fig,
    caption="What the timelines say, as shares of their time. For a stranger, the right answer is "
    "unknown.",
    alt="A stacked bar for each corpus. For the two of speech, the right answers end near the "
    "target. For the two of songs they end far short, and most of the rest is unknown.",
)
show.table(
    ["Corpus", "Turns", "Time right", "If the true turns are cut out"],
    [
        (
            title,
            len(one["voice"]),
            percent(right[title]),
            f"{cut_out[title]:.0%}",
        )
        for title, one in cases.items()
    ],
    caption="The share of the time with the right answer. Brackets hold 95% intervals from "
    "resampling voices.",
)
show.glue("own_recordings-time-target", time_target, ".0%")
show.glue("own_recordings-enrolled", experiment.ENROLLED)
show.glue("own_recordings-strangers", experiment.STRANGERS)
lengths = np.vstack([one["seconds"] for one in cases.values()]).sum(axis=1)
show.glue("own_recordings-turn", lengths.mean(), ".0f")
show.glue("own_recordings-wrong", parts["wrong name"].max(), ".0%")
speech, songs = titles[:2], titles[2:]
for key, title in zip(("qbsh", "emotify"), songs, strict=True):
    own = cases[title]["seconds"][~cases[title]["stranger"]].sum(axis=0)
    show.glue(f"own_recordings-named-{key}", own[0] / own.sum(), ".0%")
    check(
        own[0] / own.sum() < right[title].value,
        "Counting the strangers raises the share of time that is right",
    )
check(
    [title for title in cases if right[title].value >= time_target]
    == ["AudioMNIST"]
    and all(right[one].low < time_target < right[one].high for one in speech),
    "Only AudioMNIST meets the target, and both intervals of speech include it",
)
check(
    [cut_out[one] > 0.9 for one in speech],
    "Turns of speech that are cut out nearly always get the right answer",
)
check(
    all(right[one].high < cut_out[one] < time_target for one in songs)
    and all(
        parts["missed"][2:] > (parts["wrong name"] + parts["no label"])[2:]
    ),
    "Songs miss the target even with the true turns, mostly by answering unknown",
)

# %% [markdown]
# **Only AudioMNIST meets the target.** VoxForge falls just short, and both of their intervals
# include the target. Turns of speech that are cut out nearly always get the right answer. So speech
# loses its time in the dividing: to changes that are put in the wrong place, and to stretches in
# which too little voice is found.
#
# **Songs miss the target by far.** They lose time in the dividing too, but would miss the target even
# with the true turns. Most of their lost time in {numref}`own_recordings-outcomes` is an enrolled
# singer who is called `unknown`. Enrolled singers get their names for only
# {glue:text}`own_recordings-named-qbsh` of their time in MIR-QBSH, and for
# {glue:text}`own_recordings-named-emotify` in Emotify. The table's figures are higher because they also
# count the strangers, who are rightly called `unknown`. A turn of a song is often too short to pass a
# threshold that keeps strangers out ({ref}`strangers`), so in a medley, `unknown` does not mean that
# the singer is a stranger. For songs, a wrong name is rarer than `unknown`, and on no corpus does it
# take more than {glue:text}`own_recordings-wrong` of the time. A higher `--rate` lowers the threshold,
# and names more singers and more strangers alike.
#
# ## When the answers are poor
#
# | What you see | Likely cause | Try |
# |---|---|---|
# | `evaluate` is good, but new recordings go wrong | The model learned rooms or albums ({ref}`leakage`) | Mark the groups; enrol each voice from several groups |
# | An enrolled voice is often `unknown` | Short tests, or another microphone or telephone line | Longer tests; `enroll` a recording of the new kind under the same name |
# | Songs do badly | `speaker` also hears the accompaniment | `--recipe singer` |
# | A conversation gets one name, or none | A file gets one answer | `--timeline`; or, if each person has their own channel, give the `channel` in a manifest |
# | A medley's singers are often `unknown` | A turn holds too little of the voice | A higher `--rate`; look at `--plot` |
# | One person is in several clusters | Short files, or very different rooms | `compare` a long file from each cluster |
#
# A score is evidence, never proof. Read {ref}`limits` before you act on one.
#
# ## Summary
#
# - `compare`, `embed` and `cluster` need no names, and help you to sort a collection.
# - `train` makes a model from a folder for each voice. `enroll`, `rename` and `remove` change it.
# - `identify` names a file or answers `unknown`, and with `--timeline` it does so for each turn.
# - `evaluate` says how far to trust the names on recordings like yours.
#
# {ref}`commands` gives every option.
#
# ## Exercises
#
# ```{exercise}
# :label: own_recordings-copy
# The same recording often turns up twice, in two formats. Why would that flatter a test? Add a
# quieter FLAC copy of one file to a folder of two starter voices, and see what `evaluate` does.
# ```
#
# ```{solution-start} own_recordings-copy
# :class: dropdown
# ```
#
# With one copy in training and the other copy in the test, the model need only recognise the
# recording. `evaluate` compares the sound of the files, and makes the two copies one group.

# %%
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import soundfile

from sidlib.corpora import starter

takes = starter.voices(starter.PLAYABLE[:2], takes=2)
with TemporaryDirectory() as folder:
    for take in takes:
        Path(folder, take.label).mkdir(exist_ok=True)
        shutil.copy(take.path, Path(folder, take.label))
    copy = Path(folder, takes[0].label, "copy.flac")
    soundfile.write(copy, 0.1 * takes[0].load(22050), 22050)
    copied = sidlib.evaluate(folder, "speaker")
print(*copied.notes, copied.extent(), sep="\n")

# %% tags=["remove-cell"]
check(
    len(set(copied.main["speaker"]["group"])) == len(takes),
    "The two copies are one group",
)

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: own_recordings-groups
# A model makes no mistake on $G$ independent groups. How large must $G$ be before the 95% interval
# rules out an accuracy below 95%?
# ```
#
# ```{solution-start} own_recordings-groups
# :class: dropdown
# ```
#
# A model of accuracy $p$ gets all $G$ groups right with probability $p^G$. A 95% interval leaves out
# 2.5% at each end, so its lower end is the $p$ at which that probability falls to 2.5%. For the
# starter's 16 groups, that is $0.025^{1/16} = 0.79$. To rule out every $p$ below 0.95, we need
#
# $$0.95^G \le 0.025.$$
#
# Take logarithms, and divide by $\log 0.95$. That number is negative, so the inequality turns round:
#
# $$G \ge \frac{\log 0.025}{\log 0.95}.$$

# %%
needed = int(np.ceil(np.log(0.025) / np.log(0.95)))
print(f"{needed} groups")

# %% tags=["remove-cell"]
check(
    0.95**needed <= 0.025 < 0.95 ** (needed - 1),
    "No smaller number of groups is enough",
)
check(
    np.isclose(accuracy.low, 0.025 ** (1 / 16))
    and round(accuracy.low, 2) == 0.79,
    "The starter's 16 groups give a lower end of 0.79",
)

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["remove-cell"]
scratch.cleanup()
