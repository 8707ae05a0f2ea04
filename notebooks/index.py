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
# {glue:text}`index-open` are too close to call. It then builds something better, in NumPy. Its
# separator gains {glue:text}`index-learned` dB where the first paper's gains {glue:text}`index-rpca`,
# and it names the singer of {glue:text}`index-mir1k` of karaoke clips where the best peer names
# {glue:text}`index-mir1k-peer` ({numref}`index-findings`). It says "unknown" to strangers, and you can
# use it on {ref}`your own recordings <own_recordings>`.

# %% tags=["remove-input"]
from collections import Counter

import matplotlib.pyplot as plt

import sidlib
from sidlib import plots
from sidlib.arrays import unnest
from sidlib.book import display as show
from sidlib.corpora import starter
from sidlib.experiments import all_claims, store
from sidlib.experiments.beyond_voices import accuracy, equal_error
from sidlib.experiments.noyum_separation import gnsdr
from sidlib.experiments.peers import best_peers

show.setup()
fair = {c.id: [f.verdict for f in c.findings if "leaking" not in f.corpus] for c in all_claims()}
tally = Counter(verdict for verdicts in fair.values() for verdict in verdicts)
show.glue("index-total", tally.total())
show.glue("index-holds", tally["holds"])
show.glue("index-fails", tally["does not hold"])
show.glue("index-open", tally["inconclusive"])

ours = store.load("singer-mir1k") | store.load("singer-emotify") | store.load("speaker-librispeech")
rpca, learned = (
    gnsdr(store.load("noyum-separation")),
    gnsdr(unnest("mir1k", store.load("separator"))),
)
panels = {"Separation\nGNSDR (dB) ↑": ("RPCA", rpca, learned, 1)}
for title, run, measure in (
    ("Karaoke singers\naccuracy (%) ↑", "mir1k/clip", accuracy),
    ("Recording artists\naccuracy (%) ↑", "emotify/clip", accuracy),
    ("Speakers\nEER (%) ↓", "librispeech/clip", equal_error),
):
    peer = next(iter(best_peers(run).values()))
    panels[title] = ("Best peer", measure(peer), measure(unnest(run, ours)), 100)
_, karaoke_peer, karaoke, _ = list(panels.values())[1]
show.glue("index-rpca", rpca.value, ".1f")
show.glue("index-learned", learned.value, ".1f")
show.glue("index-mir1k", karaoke.value, ".0%")
show.glue("index-mir1k-peer", karaoke_peer.value, ".0%")

fig = plt.figure(figsize=(7.5, 4.8))
top, bottom = fig.subfigures(2, 1, height_ratios=(1.25, 1))
plots.verdicts(top.subplots(), fair)
for ax, (title, (rival, *results, scale)) in zip(
    bottom.subplots(1, 4), panels.items(), strict=True
):
    for place, (value, low, high) in enumerate(results):
        ax.bar(place, scale * value, color=("0.7", "C0")[place])
        ax.vlines(place, scale * low, scale * high, color="black")
    ax.set_xticks([0, 1], [rival, "sidlib"])
    ax.set_title(title, fontsize="medium")
show.figure(
    "index-findings",
    fig,
    caption="Above: the claims of {cite:t}`noyum2021` (N), {cite:t}`maddage2004` (M) and "
    "{cite:t}`tadj2003` (T) on our corpora; {ref}`claims` has every figure. Below: sidlib's own "
    "methods, with 95% intervals ({ref}`separator`, {ref}`voiceprints`). All were computed in "
    "this build from stored scores.",
    alt="Above, a column of markers for each claim shows which comparisons hold, are inconclusive or do not hold. Below, four pairs of bars show sidlib ahead of RPCA and of the best peer.",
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
