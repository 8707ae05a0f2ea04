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
# This book derives three papers' methods for recognising a voice, runs them on public recordings, and
# tests what the papers claim. It then builds something better, in NumPy, which you can use on
# {ref}`your own recordings <own_recordings>`. To know a singer, first find the voice. Here is real singing
# over music, and the voice as two methods recover it:

# %% tags=["remove-input"]
from dataclasses import replace

import sidlib
from sidlib.book import display as show
from sidlib.book import findings
from sidlib.corpora import starter
from sidlib.experiments import separator

show.setup()
song = replace(starter.singing()[0], mix=starter.accompaniments()[1])
audio = song.load(16000)
clips = {
    "The mixture": audio,
    "The voice, by the first paper's robust PCA": sidlib.separate(audio, method="paper").voice,
    "The voice, by sidlib's network": sidlib.separate(audio).voice,
}
show.listen(clips, sr=16000, source=song)

# %% [markdown]
# ## Do the papers hold?
#
# Of their {glue:text}`index-count` claims, {glue:text}`index-tally` ({numref}`index-findings`).
#
# - **Separation and wavelets** {cite}`noyum2021`. Robust PCA does bring out the voice, and an SVM on
#   features does beat both raw samples and a Gaussian mixture. The main claim is reversed, however: MFCCs
#   name singers better than wavelet statistics do.
# - **Beats and two models** {cite}`maddage2004`. Sub-band onsets find the tempo about as well as librosa
#   does if double or half is allowed, though less often the quarter note itself. The vocal detector falls
#   short of its 80%, and adding a model of the accompaniment gains nothing over the voice alone.
# - **Trees and verification** {cite}`tadj2003`. A wavelet tree chosen for each speaker does not beat MFCCs
#   on prompted digits, and on free speech falls behind them through simulated handsets, though not as
#   recorded.
#
# These are verdicts on our corpora, not on the authors' own. {ref}`claims` has the rule and the evidence.

# %% tags=["remove-input"]
claims = sidlib.claims()
verdict = {claim.id: claim.verdict for claim in claims}
assert {verdict[one] for one in ("N1", "N3", "N6", "M1")} == {"holds"}
assert {verdict[one] for one in ("N5", "M2", "T4")} == {"reversed"}
assert {verdict[one] for one in ("M4", "T1")} == {"too small"}
show.figure(
    "index-findings",
    findings.forest(claims),
    caption=f"The papers' claims, and our verdicts. {findings.FOREST_KEY}",
    alt="A forest plot with a row for each claim, in words, its interval and its verdict.",
)

# %% [markdown]
# ## What you can expect of sidlib
#
# The table shows the default recipes on clean recordings of voices that no setting was chosen on.
# *Right*, *unknown* and *wrong* are what `identify` answers for enrolled voices, and *strangers named* is
# how often it names somebody who is not enrolled. The *forced choice* allows no "unknown", as in the
# papers, and is how the peers are scored. {ref}`strangers` gives intervals, and the far lower figures in
# noise. On produced songs, the separator recovers the voice at {glue:text}`index-network` dB SDR, where
# robust PCA reaches {glue:text}`index-rpca` dB ({ref}`separator`).

# %% tags=["remove-input"]
show.table(
    findings.HEADLINE,
    findings.headlines(findings.TESTS),
    caption="† The shipped singer recipe learned from these eight artists, so these rows flatter it.",
)

# %% tags=["remove-cell"]
show.glue("index-count", sum(not claim.added for claim in claims))
show.glue("index-tally", findings.tally(claims))
for system in ("network", "rpca"):
    show.glue(f"index-{system}", separator.mean_sdr(separator.MUSDB.load(), system).value, ".1f")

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
