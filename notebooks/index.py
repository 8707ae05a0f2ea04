# %% [markdown]
# (index)=
# # Who is singing, who is speaking?
#
# This book derives three papers' methods for recognising a voice, tests them on public recordings,
# and then builds something better.
#
# - **The papers.** Of their {glue:text}`index-count` claims, {glue:text}`index-tally`.
# - **Our package, sidlib,** names the right one of {glue:text}`index-speakers` speakers in
#   {glue:text}`index-speech` of short, clean tests, and of {glue:text}`index-singers` singers over
#   music in {glue:text}`index-songs`. Nearly all of its other answers are "unknown".
#
# To know a singer, first find the voice. Listen:

# %% tags=["remove-input"]
from dataclasses import replace

import sidlib
from sidlib.book import display as show
from sidlib.book import findings
from sidlib.book.checks import check
from sidlib.corpora import starter
from sidlib.experiments import separator

show.setup()
song = replace(starter.singing()[0], mix=starter.accompaniments()[1])
mixture = song.load(16000)
clips = {
    "Real singing, over music": mixture,
    "The voice, by sidlib's network": sidlib.separate(mixture).voice,
    "The voice, by the first paper's method": sidlib.separate(
        mixture, method="paper"
    ).voice,
}
show.listen(clips, sr=16000, source=song)

# %% [markdown]
# ## Do the papers hold?
#
# - **Separation and wavelets** {cite:p}`noyum2021`. {ref}`Robust PCA <rpca>`, which you have just
#   heard, does bring out the voice. A {ref}`support vector machine <svm>` on features does beat both
#   raw samples and a {ref}`Gaussian mixture <gmm>`. But the main claim is reversed: the usual
#   features, {ref}`MFCCs <mfcc>`, name singers better than {ref}`wavelets <wavelets>` do.
# - **Beats and two models** {cite:p}`maddage2004`. The paper's {ref}`beat tracker <rhythm>` finds the
#   tempo about as well as the library librosa does, if double or half the tempo counts as right. It
#   finds the quarter note itself less often. The {ref}`detector of singing <vocals>` falls short of
#   the paper's 80%, and adding a model of the accompaniment gains nothing over the voice alone.
# - **Trees and verification** {cite:p}`tadj2003`. A {ref}`wavelet tree chosen for each speaker <bsat>`
#   does not beat MFCCs on prompted digits. On free speech, it falls behind MFCCs through simulated
#   telephone handsets, though not on the speech as it was recorded.
#
# {numref}`index-findings` shows every claim. These are verdicts on our corpora, not on the authors'
# own. {ref}`The page of claims <claims>` has the rule for a verdict, and the evidence.

# %% tags=["remove-input"]
claims = sidlib.claims()
verdicts = {claim.id: claim.verdict for claim in claims}
for verdict, ids in {
    "holds": ("N1", "N3", "N6", "M1"),
    "reversed": ("N5", "M2", "T4"),
    "too small": ("M4", "T1"),
}.items():
    for one in ids:
        check(verdicts[one] == verdict, f"The verdict on {one} is: {verdict}")
show.figure(
    "index-findings",
    findings.forest(claims),
    caption=f"The papers' claims, and our verdicts. {findings.FOREST_KEY}",
    alt="A forest plot with a row for each claim, in words, its interval and its verdict.",
)

# %% [markdown]
# ## What you can expect of sidlib
#
# You *enrol* some voices by giving sidlib recordings of them. Given a new recording, `identify` then
# answers with a name, or with "unknown". It runs in NumPy, and needs no download. The table shows how
# it does on clean recordings of voices that none of its models learned from.
#
# - *Right*, *unknown* and *wrong* are its answers when the voice is an enrolled one.
# - *Strangers named* is how often it gives a name to somebody who is not enrolled. For this column,
#   only half of the voices are enrolled.
# - The *forced choice* allows no "unknown", as in the papers.
# - The *best peer* is the forced choice of the better of {ref}`two pretrained networks <field>`.

# %% tags=["remove-input"]
show.table(findings.HEADLINE, findings.headlines(findings.TESTS))

# %% tags=["remove-cell"]
show.glue("index-count", sum(not claim.added for claim in claims))
show.glue("index-tally", findings.tally(claims))
speech, songs = findings.view("voxforge"), findings.view("mir-qbsh")
show.glue("index-speakers", len(set(speech["truth"])))
show.glue("index-speech", speech.open_set().right.value, ".0%")
show.glue("index-singers", len(set(songs["truth"])))
show.glue("index-songs", songs.open_set().right.value, ".0%")
for _, unknown, wrong, _ in (speech.open_set(), songs.open_set()):
    check(unknown.value > 10 * wrong.value, "Nearly all the rest are unknown")
noisy = findings.view("voxforge", condition="noise").open_set().right.value
show.glue("index-noisy", noisy, ".0%")
check(noisy < speech.open_set().right.value, "Noise lowers the share right")
musdb = separator.MUSDB.load()
sdr = {one: separator.mean_sdr(musdb, one).value for one in separator.SYSTEMS}
show.glue("index-network", sdr["network"], ".1f")
show.glue("index-rpca", sdr["rpca"], ".1f")

# %% [markdown]
# Noise lowers these figures: in noise, {glue:text}`index-noisy` of the answers for the speakers at home
# are right. {ref}`The chapter on strangers <strangers>` gives the other conditions, and intervals.
#
# On produced songs, {ref}`sidlib's network <separator>` recovers the voice with a signal-to-distortion
# ratio ({term}`SDR`) of {glue:text}`index-network` dB, where robust PCA reaches
# {glue:text}`index-rpca` dB. Higher is better.
#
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
