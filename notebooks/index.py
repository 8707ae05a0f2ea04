# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# (index)=
# # Who is singing, who is speaking?
#
# This book derives three papers' methods for recognising a voice, runs them on public recordings,
# and tests what the papers claim. Of {glue:text}`index-total` comparisons, {glue:text}`index-holds`
# come out as claimed, {glue:text}`index-fails` come out the other way, and
# {glue:text}`index-open` are too close to call ({numref}`index-verdicts`). It then builds a system
# from the same parts that you can use on {ref}`your own recordings <own_recordings>`.

# %% tags=["remove-input"]
from collections import Counter

import matplotlib.pyplot as plt

import sidlib
from sidlib import plots
from sidlib.book import display as show
from sidlib.corpora import starter
from sidlib.experiments import all_claims

show.setup()
fair = {c.id: [f.verdict for f in c.findings if "leaking" not in f.corpus] for c in all_claims()}
tally = Counter(verdict for verdicts in fair.values() for verdict in verdicts)
show.glue("index-total", tally.total())
show.glue("index-holds", tally["holds"])
show.glue("index-fails", tally["does not hold"])
show.glue("index-open", tally["inconclusive"])
fig, ax = plt.subplots()
plots.verdicts(ax, fair)
show.figure(
    "index-verdicts",
    fig,
    caption="The claims of {cite:t}`noyum2021` (N), {cite:t}`maddage2004` (M) and "
    "{cite:t}`tadj2003` (T) on our corpora, computed in this build from stored scores. "
    "{ref}`claims` has every figure.",
    alt="A column of markers for each claim, showing which of its comparisons hold, are inconclusive or do not hold.",
)

# %% [markdown]
# ## Listen
#
# To know a singer, first find the voice. Here is real singing over music, and the voice as the first
# paper's method and then sidlib's default recover it, both in this build.

# %% tags=["hide-input"]
from dataclasses import replace

song = replace(starter.singing()[0], mix=starter.accompaniments()[1])
audio = song.load(16000)
clips = {
    "The mixture": audio,
    "Voice, by robust PCA": sidlib.separate(audio, sr=16000, method="paper").voice,
    "Voice, by default": sidlib.separate(audio, sr=16000).voice,
}
show.listen(clips, sr=16000, source=song)

# %% [markdown]
# ## Where to start
#
# | You want to | Read |
# |:--|:--|
# | learn the field | {ref}`task`, then on in order; you need linear algebra, basic probability and NumPy |
# | know what held up | {ref}`claims` |
# | identify voices | {ref}`own_recordings` and {ref}`limits` |
# | change something and run it again | {ref}`rerunning` |
#
# Every chapter is a notebook. Its numbers come from its code, and a statement that stops being true
# fails the build.
