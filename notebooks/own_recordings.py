# %% [markdown]
# (own_recordings)=
# # Your own recordings
#
# You have a folder of songs or interviews, and a new recording. Whose voice is it, and how far can you trust the answer? This page goes from the folder to a model, an answer and a report. Each step gives the shell command, then runs the same thing from Python.
#
# To run it on your own recordings, download the page as a notebook and set `source`, by hand or with papermill:
#
# ```text
# papermill own_recordings.ipynb mine.ipynb -p source ~/voices -p recipe singer -p out results
# ```
#
# The model and the report are kept in the folder `out`. If you give none, the page makes a new folder, such as `sidlib-results-1`, where it runs. It never replaces a file.
#
# Every number here is computed in this build. With no `source`, the page uses four speakers of the starter corpus. Each has their own language and microphone, so the results are far better than you should expect.

# %% tags=["parameters"]
source = ""  # a folder with one subfolder per voice, or a CSV manifest
recipe = "speaker"  # for speech; "singer" for songs
out = ""  # a folder for the model and the report; by default a new one, here

# %% tags=["hide-input"]
import os
import shutil
from collections import Counter
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import numpy as np
import soundfile

import sidlib
from sidlib import plots
from sidlib.book.display import figure, glue, listen, setup, table
from sidlib.corpora import starter
from sidlib.evaluation.tables import percent
from sidlib.experiments.evaluate import evaluate
from sidlib.io.files import check_writable
from sidlib.io.manifest import read_source
from sidlib.report import write_report

setup()
demonstration = not source  # the page's assertions about results hold for the starter alone
scratch = TemporaryDirectory()
if not out:
    fresh = (Path(f"sidlib-results-{number}") for number in count(1))
    out = next(folder for folder in fresh if not os.path.lexists(folder))
out = Path(str(out)).expanduser()
for name in ("voices.model", "report.html"):
    if (out / name).exists():
        raise sidlib.InputError(f"{out / name} exists; move it, or choose another `out`")
    check_writable(out / name)


def starter_folder(name, takes):
    """Copy starter recordings into a folder of voices."""
    for take in takes:
        folder = Path(scratch.name, name, take.label)
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(take.path, folder)
    return Path(scratch.name, name)


source = str(source or starter_folder("voices", starter.voices(starter.PLAYABLE, takes=4)))

# %% [markdown]
# ## Arrange the recordings
#
# Make one subfolder for each voice, and put that person's recordings in it, in any common format. Recordings from one album or one sitting share a sound that has nothing to do with the voice, so put them together in a further subfolder. That makes them a *group*, and a test never trains on one part of a group and scores another.
#
# ```text
# voices/ada/monday/1.m4a
# voices/ada/monday/2.m4a
# voices/ada/radio.mp3
# voices/ben/...
# ```
#
# If the files must stay where they are, list them in a spreadsheet instead: {ref}`files` gives the columns. Either way, first check that sidlib sees what you meant.

# %%
recordings = read_source(source)

# %% tags=["hide-input"]
files = Counter(one.label for one in recordings)
groups = Counter(label for label, _ in {(one.label, one.group) for one in recordings})
table(["Voice", "Files", "Groups"], [(name, files[name], groups[name]) for name in files])

# %% [markdown]
# Aim for a minute of each voice, from three groups or more. Variety counts for more than length: a model that has heard someone in only one room cannot tell the person from the room.
#
# ## Train a model
#
# ```text
# sidlib train voices --out voices.model --recipe speaker
# ```
#
# We want something new to ask about, so we keep back the last group of each voice that has several, as `questions`, and all of the last voice, the `newcomer`. The rest is `training`.

# %% tags=["hide-input"]
last_group = {one.label: one.group for one in recordings if groups[one.label] > 1}
held_out = [one for one in recordings if one.group == last_group.get(one.label)]
newcomer = list(files)[-1] if len(files) > 2 else None
training = [one for one in recordings if one not in held_out and one.label != newcomer]
newcomer_audio = [one for one in recordings if one not in held_out and one.label == newcomer]
questions = list({one.label: one for one in held_out or recordings}.values())[-8:]

# %%
model = sidlib.train(training, recipe=recipe)
model

# %% [markdown]
# ## Ask who it is
#
# ```text
# sidlib identify voices.model new.mp3
# ```
#
# `identify` takes a path, an array or, as here, a listed recording. Its answer holds the `best` voice and that voice's calibrated `score`. The `label` is that voice only if the score exceeds a `threshold`, which a stranger's score seldom does. Otherwise the label is `None`, which the command prints as `unknown`, and `reason` says why.

# %%
answers = [model.identify(one) for one in questions]

# %% tags=["hide-input"]
rows = [
    (one.label, a.best, f"{a.score:.1f}", f"{a.threshold:.1f}", a.label or f"unknown: {a.reason}")
    for one, a in zip(questions, answers, strict=True)
]
table(["Truth", "Best", "Score", "Threshold", "Answer"], rows)
if demonstration:
    assert [answer.label for answer in answers[:-1]] == model.voices
    assert np.argmin([answer.score for answer in answers]) == len(answers) - 1
    mistaken = answers[-1].label
    glue("own_recordings-stranger", f"{mistaken}, which is wrong" if mistaken else "unknown")
    asked = starter.voices(starter.PLAYABLE, takes=4)[3::4]
    pair = {"An enrolled voice": asked[0], "The voice kept back": asked[-1]}
    clips = {name: one.load()[: 4 * 16000] for name, one in pair.items()}
    listen(clips, sr=16000, source=list(pair.values()))

# %% [markdown]
# On the starter, each enrolled voice is named. The voice that we kept back has the lowest top score, and the answer for it is {glue:text}`own_recordings-stranger`. Somebody must come first even for a stranger, so the ranking alone says little, and a stranger who resembles an enrolled voice can be given that name. {ref}`strangers` explains where the line is drawn, and how often it is crossed.
#
# ## Add a voice, and check a claim
#
# ```text
# sidlib enroll voices.model cleo cleo-1.wav cleo-2.wav
# sidlib verify voices.model cleo new.mp3
# ```
#
# The model file keeps what it needs of the earlier voices, so enrolling takes only the newcomer's audio. `verify` then asks a narrower question than `identify`: is this the person who it is claimed to be?

# %%
if newcomer:
    model.enroll(newcomer, newcomer_audio)

claimed = model.voices[-1]
verdicts = [model.verify(claimed, one) for one in questions]

# %% tags=["hide-input"]
rows = [
    (one.label, claimed, "accept" if verdict.accepted else "reject", f"{verdict.score:.1f}")
    for one, verdict in zip(questions, verdicts, strict=True)
]
table(["Truth", "Claim", "Verdict", "Score"], rows)
assert not demonstration or (verdicts[-1].accepted and verdicts[-1].score > verdicts[0].score)

# %% [markdown]
# On the starter, the newcomer's own claim is accepted. The threshold aims to let through one impostor in a hundred; `--rate 0.001` asks for one in a thousand, and turns away more true claims.
#
# ## Keep the model
#
# The model that we keep learns from everything, the groups that we held back included.

# %%
final = sidlib.train(source, recipe=recipe)
check_writable(out / "voices.model")  # refuses to replace a file
final.save(out / "voices.model")
print(f"Kept {final} in {out / 'voices.model'}")

# %% [markdown]
# ## Find out how far to trust it
#
# ```text
# sidlib evaluate voices --recipe speaker --recipe mfdwc --report report.html
# ```
#
# A few right answers prove little. `evaluate` deals the groups into folds, and tests each fold on a model trained on the others, so that every recording is tested once. Here it compares our recipe with one from the papers. It needs two voices, and two groups of each voice that it tests.

# %%
rival = "mfcc-gmm" if recipe == "singer" else "mfdwc"
found = evaluate(source, [recipe, rival], folds=3)
check_writable(out / "report.html")
write_report(found, out / "report.html")
print(found.headline(), *found.notes, *found.errors, sep="\n")
print(f"Kept the report in {out / 'report.html'}")

# %% tags=["hide-input"]
figures = found.figures["clean"]
shares = ["accuracy", "right", "unknown", "wrong", "strangers named", "EER"]
rows = [
    [share, *(percent(own[share]) if share in own else "–" for own in figures.values())]
    for share in shares
]
table(["Figure", *figures], rows, caption=f"{found.extent()} Brackets hold 95% intervals.")
assert all(np.isclose(sum(own[k].value for k in shares[1:4]), 1) for own in figures.values())
assert all(own["right"].value <= own["accuracy"].value for own in figures.values())

# %% [markdown]
# *Accuracy* is the forced choice: how often the true voice has the top score, when some voice must be chosen. `identify` may also answer `unknown`, so the next three rows are what you will see in use. They divide the same tests into *right* names, *unknown* answers and *wrong* names. The share of right names can never exceed the accuracy, and on short or noisy recordings it can be far lower. For *strangers named*, `evaluate` leaves out half of the voices at a time, and counts how often their recordings are given a name all the same.

# %% tags=["hide-input"]
trials = found.main[recipe]
own, others = trials.sides()
fig, ax = plt.subplots(figsize=(7.5, 2.2))
jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(own) + len(others))
for row, scores in enumerate((others, own)):
    shown = scores[:: 1 + len(scores) // 2000]
    ax.plot(shown, row + jitter[: len(shown)], "xo"[row], c=plots.COLOURS[1 - row], alpha=0.7)
ax.set_yticks([0, 1], ["Another voice", "The true voice"])
ax.set(xlabel="Score (no unit)", ylim=(-0.6, 1.6))
figure(
    "own_recordings-scores",
    fig,
    caption="Each held-out recording's score for its true voice, and for every other voice. "
    "Where the two rows overlap, no threshold avoids mistakes.",
    alt="Two rows of marks along a score axis: the true voices' scores lie to the right of the others.",
)
glue("own_recordings-tests", len(trials))
glue("own_recordings-low", trials.accuracy().low, ".0%")
assert not demonstration or (trials.accuracy().value == 1 and trials.accuracy().low < 0.9)

# %% [markdown]
# Read the brackets first. On the starter, all {glue:text}`own_recordings-tests` forced choices are right, yet so few are consistent with an accuracy as low as {glue:text}`own_recordings-low`. Only more groups and voices narrow that; cutting the same groups into more files does not. The *equal error rate* (EER) measures the overlap of the two rows in {numref}`own_recordings-scores`, and is derived in {ref}`verification`.
#
# Then open `report.html`, and listen to the worst mistakes that it lists. The most confident ones are where to look for a file in the wrong folder, a guest singer or a track with no voice.
#
# ## When the answers are poor
#
# | What you see | Likely cause | Try |
# |---|---|---|
# | `evaluate` is good, but new recordings go wrong | The model learned rooms or albums ({ref}`leakage`) | Mark the groups; enrol each voice from several |
# | An enrolled voice is often `unknown` | Short tests, or another microphone or telephone line | Longer tests; `enroll` a recording of the new kind under the same name |
# | Songs do badly | `speaker` also hears the band | `--recipe singer` |
# | A conversation gets one name, or none | A file gets one answer | Cut it into turns, or give each side's `channel` |
#
# A score is evidence, never proof. Read {ref}`limits` before you act on one, and see {ref}`commands` for every option.
#
# ## Exercises
#
# ```{exercise}
# :label: own_recordings-copy
# The same recording often turns up twice, in two formats. Why would that flatter a test? Add a quieter FLAC copy of one file to a folder of two starter voices, and see what `evaluate` does.
# ```
#
# ```{solution-start} own_recordings-copy
# :class: dropdown
# ```
#
# With one copy in training and the other in the test, the model need only recognise the recording. `evaluate` compares the sound of the files, and makes the two one group.

# %%
takes = starter.voices(starter.PLAYABLE[:2], takes=2)
folder = starter_folder("copies", takes)
soundfile.write(folder / takes[0].label / "copy.flac", 0.1 * takes[0].load(22050), 22050)
copied = evaluate(folder, "speaker")
print(*copied.notes, copied.extent(), sep="\n")
assert len(set(copied.main["speaker"]["group"])) == len(takes)

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: own_recordings-groups
# A model makes no mistake on $G$ independent groups. How large must $G$ be before the 95% interval rules out an accuracy below 95%?
# ```
#
# ```{solution-start} own_recordings-groups
# :class: dropdown
# ```
#
# A model of accuracy $p$ gets all $G$ right with probability $p^G$. The interval's lower end is the $p$ at which that falls to 2.5%, so we need $0.95^G \le 0.025$, or $G \ge \log 0.025 / \log 0.95$.

# %%
needed = int(np.ceil(np.log(0.025) / np.log(0.95)))
assert 0.95**needed <= 0.025 < 0.95 ** (needed - 1)
print(f"{needed} groups")

# %% [markdown]
# ```{solution-end}
# ```

# %% tags=["remove-cell"]
scratch.cleanup()
