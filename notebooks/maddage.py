# %% [markdown]
# (maddage)=
# # The second paper, reproduced
#
# Singers tend to keep their band, their chords and their instruments. So can the stretches in which
# nobody sings help to name the singer? {cite:t}`maddage2004` sort a song's beats into two piles,
# vocal and instrumental, and give each singer a model of each pile. They report that over 87% of
# songs are named correctly, among eight singers.

# %% tags=["parameters"]
audio = ""  # the path of your own song; empty for the book's example
start = None  # in seconds; None takes the loudest stretch of your song
seconds = 21.0  # how much of the song to analyse
beta = 0.6  # the instrumental model's weight, in the system built here
chord_rules = True  # whether that system uses the rules about chords
bank = "4 per octave"  # its filter bank; or "10 per octave", or "recalled"
source = ""  # a folder or manifest of songs on which to test the claims

# %% [markdown]
# Here is a song, sorted into those two piles.

# %% tags=["remove-input"]
import matplotlib.pyplot as plt
import numpy as np

from sidlib import plots
from sidlib.book import display as show
from sidlib.book import verdicts
from sidlib.book.diagrams import pipeline
from sidlib.book.inputs import excerpt
from sidlib.corpora import starter
from sidlib.experiments import maddage
from sidlib.experiments.evidence import equal_voices
from sidlib.experiments.maddage import singers
from sidlib.experiments.maddage.comparisons import winners_lead
from sidlib.experiments.maddage.singers import PRIMARY, fused
from sidlib.experiments.maddage.tempo import matches
from sidlib.features.cepstra import oscc
from sidlib.io.audio import accompany
from sidlib.io.weights import shipped
from sidlib.metrics.intervals import Interval, mean_interval
from sidlib.recipes.maddage import normalised, vocal_margin
from sidlib.rhythm import beat_frames
from sidlib.rhythm.metre import find_metre, vocal_passages

show.setup()
sr = 16000
singer, band = starter.singing()[0], starter.accompaniments()[2]
x, credit = excerpt(audio, band, seconds=seconds, start=start, shortest=4)
if not audio:
    solo = np.pad(singer.load(), (6 * sr, len(x)))[: len(x)]
    x, credit = solo + accompany(solo, x, ratio_db=-3), [singer, band]

metre = find_metre(x, chord_rules=chord_rules)
frames = beat_frames(x, metre.beats, metre.interval)
margins = vocal_margin(shipped("vocal-svm"), oscc(frames, count=11)[:, 1:])
vocal = vocal_passages(margins, metre.levels)
piles = {
    "The beats that are called vocal": frames[vocal],
    "The beats that are called instrumental": frames[~vocal],
}
clips = {name: pile.ravel() for name, pile in piles.items() if pile.size}
show.listen(clips, sr=sr, source=credit)

# %% [markdown]
# The book's example is real solo singing over instrumental music. We chose a backing on which the
# sorting goes well; {ref}`it often does not <vocals-works>`.
#
# We have already built the parts of the paper's system: {ref}`beat-space frames <rhythm>`,
# {ref}`two kinds of cepstra <cepstra>`, a {ref}`vocal detector <vocals>` and
# {ref}`Gaussian mixture models <gmm>` (GMMs). This chapter joins them, tests the paper's six
# claims, and asks what the two models have really learned.
#
# ## The claims, and our verdicts
#
# The table gives our answers in advance, and the rest of the chapter explains them. Each claim
# predicts that some difference is positive, such as one system's accuracy less another's. We call
# that difference the *lead*, and give it in percentage points, with its 95% interval. The *margin*
# is the smallest lead that would matter. It is half of the lead that the paper prints, or 5 points
# if the paper prints none. The {ref}`rule for verdicts <claims>` is this:
#
# - A claim *holds* if the interval lies above zero, and is *reversed* if the interval lies below
#   zero.
# - If the interval includes zero, the lead is *too small* when the interval stays below the margin.
#   Otherwise the claim is *undecided*.
# - Where the paper leaves a choice open, each defensible answer is a *reading*. The *primary*
#   reading is the one closest to the text, and it gives the verdict. But if a claim holds under one
#   reading, and is reversed or too small under another, the verdict is that it *depends*.
#
# A claim with several parts takes the verdict of its worst part. From worst to best, the verdicts
# are reversed, too small, depends, undecided and holds. A † marks a question that we add, which
# does not count toward the claim's verdict. The paper's songs are private, so a verdict speaks of
# our corpora, and not of the authors'.

# %% tags=["hide-input"]
stored = maddage.results()
results = maddage.results(source) if source else stored
ours = {claim.id: claim for claim in maddage.claims(stored)}
shown = {c.id: c for c in maddage.claims(results)} if source else ours
if source:
    print(f"The tables and figures of claims M1 to M6 are for {source}.")
    print("The prose, the album effect and the exercises are for our corpora.")
verdicts.verdict_table(list(shown.values()))


def readings_figure(key, name, caption):
    """Draw every comparison that bears on a claim."""
    if not shown[name].parts:
        print(f"These recordings cannot test {name}. {shown[name].untested}")
        return
    show.figure(
        key,
        verdicts.readings(shown[name]),
        caption=f"Claim {name}: {caption} {verdicts.READINGS_KEY}",
        alt=f"A row with a dot and an error bar for each comparison that bears on claim {name}.",
    )


def quote(key, part):
    """Glue a part's primary figures; return each reading's verdict."""
    first, _, second = part.primary.ours.partition(" against ")
    show.glue(f"maddage-{key}", first)
    show.glue(f"maddage-{key}-rival", second)
    show.glue(f"maddage-{key}-lead", verdicts.difference(part))
    readings = (part.primary, *part.readings)
    return {one.name: one.verdict(part.margin) for one in readings}


# %% [markdown]
# ## The system
#
# {numref}`maddage-pipeline` follows one song through the system. In training, each singer's songs
# go down the same two branches, and the features that they give are used to fit that singer's two
# GMMs.

# %% tags=["remove-input"]
show.figure(
    "maddage-pipeline",
    pipeline(
        "(Song)",
        "Cut at the beats, and sort them with the vocal detector",
        ["(Vocal beats)", "(Instrumental beats)"],
        ["Cut each into ten sub-frames", ""],
        ["12 OSCCs and 16 LPCCs", "20 OSCCs"],
        ["Each singer's vocal GMM", "Each singer's instrumental GMM"],
        "Add: vocal + 0.6 × instrumental",
        "(The singer with the largest sum)",
    ),
    caption="The paper's system. The left branch models the voice, with the band behind it. The right branch models the band alone.",
    alt="A flow chart. A song's beats are sorted into a vocal and an instrumental branch. Each branch gives features and a score under each singer's mixture, and the two scores are added.",
)

# %% [markdown]
# ### Two kinds of features
#
# A chord lasts at least a beat, so an instrumental beat is analysed whole. It gives one vector of
# 20 octave-scale cepstral coefficients (OSCCs). Vowels change faster than chords, so a vocal beat
# is cut into ten *sub-frames*. Each sub-frame gives a vector of 28 numbers: 12 OSCCs, which the
# paper means to describe the voice's harmonics, and 16 linear-prediction cepstral coefficients
# (LPCCs), which describe the resonances of the throat and mouth. We drop silent frames, and never
# keep the coefficient $c_0$, which measures only loudness.
#
# In the code, `x` is the song from the top of the page, and `VocalInstrumental` is sidlib's version
# of the system.

# %%
import numpy as np

from sidlib.book.checks import agrees, check
from sidlib.features.cepstra import oscc
from sidlib.features.lpc import frame_lpcc
from sidlib.recipes.maddage import VocalInstrumental, vocal_margin
from sidlib.rhythm import beat_frames
from sidlib.rhythm.metre import find_metre, vocal_passages

recipe = VocalInstrumental(beta=beta, chord_rules=chord_rules, bank=bank)
metre = find_metre(x, chord_rules=chord_rules)
frames = beat_frames(x, metre.beats, metre.interval)
audible = frames.std(axis=1) > x.std() / 1000
frames, levels = frames[audible], metre.levels[audible]
svm_scores = vocal_margin(recipe.detector, oscc(frames, count=11)[:, 1:])
vocal = vocal_passages(svm_scores, levels)

tenth = frames.shape[1] // 10
short = frames[vocal, : 10 * tenth].reshape(-1, tenth)
short = short[short.std(axis=1) > x.std() / 1000]
harmonics = oscc(short, count=13, bank=bank)[:, 1:]
vectors = {
    "vocal": np.hstack([harmonics, frame_lpcc(short, order=16)]),
    "instrumental": oscc(frames[~vocal], count=21, bank=bank)[:, 1:],
}
for part, theirs in recipe.extract(x).items():
    print("{}: {} vectors of {} numbers".format(part, *vectors[part].shape))
    agrees(vectors[part], theirs, "sidlib's features")

# %% [markdown]
# ### Two models for each singer
#
# Each singer $v$ gets two GMMs. The *vocal model* $\theta_v^{\text{voc}}$ has 15 Gaussians, and is
# fitted to the vocal vectors of the singer's training songs. The *instrumental model*
# $\theta_v^{\text{ins}}$ has 25 Gaussians, and is fitted to the instrumental vectors.
#
# Now take a test song, with feature vectors $\mathbf{o}_t$. We pretend that the vectors are
# independent. The song's likelihood under singer $v$ is then a product over its vocal vectors and
# its instrumental vectors:
#
# $$\prod_{t \text{ vocal}} p(\mathbf{o}_t \mid \theta_v^{\text{voc}}) \prod_{t \text{ instr.}} p(\mathbf{o}_t \mid \theta_v^{\text{ins}}).$$
#
# The logarithm turns each product into a sum. The paper calls the two sums the models' *responses*
# (its equation 2):
#
# $$\begin{aligned}
# L_v^{\text{voc}} &= \sum_{t \text{ vocal}} \log p(\mathbf{o}_t \mid \theta_v^{\text{voc}}), \\
# L_v^{\text{ins}} &= \sum_{t \text{ instr.}} \log p(\mathbf{o}_t \mid \theta_v^{\text{ins}}).
# \end{aligned}$$ (maddage-responses)
#
# The song's log-likelihood is the plain sum of the two responses. But the band is weaker evidence
# than the voice, so the paper weights the responses (its equation 1):
#
# $$Y_v = \alpha\, L_v^{\text{voc}} + \beta\, L_v^{\text{ins}}.$$ (maddage-fusion)
#
# It takes $\alpha = 1$ and $\beta = 0.6$, and names the singer with the largest *combined response*
# $Y_v$. Setting $\beta = 0$ leaves the vocal model alone, and setting $\alpha = 0$ leaves the
# instrumental model alone.
#
# Here is a toy song with three candidate singers.
#
# | Singer | Vocal response | Instrumental response | Combined response |
# |:--|:--|:--|:--|
# | A | −100 | −30 | −100 − 18 = −118 |
# | B | −101 | −20 | −101 − 12 = −113 |
# | C | −120 | −30 | −120 − 18 = −138 |
#
# The vocal model can hardly tell A from B, and narrowly picks A. But the band sounds much more like
# B's, so the combination picks B. This is how the paper hopes that the second model will help.
#
# ### A score that compares between songs
#
# Naming the singer needs only the largest $Y_v$. To say how sure that name is, we need a score that
# means the same in every song. But the size of $Y_v$ depends on the song's length, and on how
# unusual its sound is for everybody. So one threshold on $Y_v$ cannot serve two songs. sidlib
# removes both effects. It fits a pair of *pooled* models to all the singers' vectors together, and
# subtracts their combined response, $Y_{\text{pool}}$. Then it divides by the weighted number of
# terms, where the song has $T_{\text{voc}}$ vocal vectors and $T_{\text{ins}}$ instrumental
# vectors:
#
# $$s_v = \frac{Y_v - Y_{\text{pool}}}{\alpha\, T_{\text{voc}} + \beta\, T_{\text{ins}}}.$$ (maddage-score)
#
# If the toy song has $T_{\text{voc}} = 20$, $T_{\text{ins}} = 5$ and $Y_{\text{pool}} = -123$, then
# B scores
#
# $$\frac{-113 + 123}{20 + 0.6 \cdot 5} = \frac{10}{23} \approx 0.43.$$
#
# A positive score means that the singer's models fit better than the pooled ones. Neither the
# subtraction nor the division depends on $v$, so the winner is still the paper's winner.
#
# To run the whole system we need several singers. We use the starter corpus's stand-ins for songs,
# which are speech over music, so the result is an illustration and no test of the paper. Four
# voices, numbered 0 to 3, each train on three recordings, over two pieces of music. Each voice is
# then tested twice, with new words: once over a later stretch of one of its own two pieces, and
# once over another piece. We also score the song `x`.

# %%
from scipy.special import logsumexp

from sidlib.corpora import starter
from sidlib.recipes.base import analyse, examples_of

voices = starter.PLAYABLE
training = starter.songs(voices, takes=3)
features = [analyse(recipe, [song.load()]) for song in training]
state = recipe.fit(examples_of(training, features, voices))


def response(o, model):
    """The summed log-likelihood of vectors o under a diagonal GMM."""
    mean, variance = state[f"{model}/means"], state[f"{model}/covariances"]
    terms = (o[:, None] - mean) ** 2 / variance + np.log(2 * np.pi * variance)
    weighted = np.log(state[f"{model}/weights"]) - terms.sum(axis=2) / 2
    return logsumexp(weighted, axis=1).sum()


def score(test):
    voc, ins = test["vocal"], test["instrumental"]
    Y = [
        response(voc, f"vocal/{v}") + beta * response(ins, f"instrumental/{v}")
        for v in (0, 1, 2, 3, "pooled")
    ]
    return (np.array(Y[:4]) - Y[4]) / max(len(voc) + beta * len(ins), 1e-9)


songs, named = starter.songs(voices, takes=5), {}
for music, take in (("familiar", 3), ("other", 4)):
    tests = [analyse(recipe, [song.load()]) for song in songs[take::5]]
    named[music] = np.array([score(test).argmax() for test in tests])
    print(f"over {music} music, voices 0 to 3 are named", named[music])
test = tests[0]
print(f"the song x is named {score(vectors).argmax()}")
agrees(score(test), recipe.score(state, test), "sidlib's scores", tol=1e-3)

# %% tags=["remove-cell"]
toy_voc, toy_ins = np.array([-100, -101, -120]), np.array([-30, -20, -30])
toy_Y = toy_voc + 0.6 * toy_ins
check(np.isclose(toy_Y, [-118, -113, -138]), "The toy's sums are as printed")
toy_gaps = [1 - np.sort(normalised(one))[-2] for one in (toy_voc, toy_Y)]
check(np.isclose(toy_gaps, [0.05, 0.2]), "The toy's gaps are 5% and 20%")
hits = {music: np.sum(one == np.arange(4)) for music, one in named.items()}
backings = [song.mix.label for song in songs]
check(
    [backings[14], backings[19]] == [backings[0], backings[5]],
    "Voices 2 and 3 are tested over the music of voices 0 and 1",
)
check(hits["familiar"] > hits["other"], "Familiar music helps to name a voice")
show.glue("maddage-familiar", hits["familiar"])
show.glue("maddage-other", hits["other"])

# %% [markdown]
# Over familiar music, the system names {glue:text}`maddage-familiar` of the four voices correctly.
# Over other music it names {glue:text}`maddage-other`. (Voices 2 and 3 are then heard over pieces
# on which voices 0 and 1 trained.) With so little training, the models have learned the music more
# than the voices. We shall {ref}`meet this again <maddage-album-effect>` on real songs.
#
# The system also gives a name to the song `x`, although none of the four voices sings in it: the
# paper's system has no way to answer "unknown".
#
# ## Testing the claims
#
# The next six sections each test one claim on real corpora. We fixed the readings and the margins
# before running these experiments. The scores are stored, and every figure is computed from them,
# so the settings of the system above do not change them.
#
# ```{tip}
# To test the claims on your own songs, set this chapter's `source`, or run
# `sidlib claims maddage --on FOLDER`. Each recording counts as one song. Only M4 to M6 are tested,
# because M1 to M3 need marked beats and marked singing.
# ```
#
# (claim-m1)=
# ## Do onsets find the beat? (M1)
#
# The paper gives no figure for its beat tracker. So we ask whether {ref}`our tracker <rhythm>`,
# built from the paper's description, is about as good as a standard one, that of the library
# librosa. A tempo is *found* if it is within 4% of the marked tempo, or of double or half the
# marked tempo. We allow our tracker to find 5 percentage points fewer tempi than librosa does, so
# here the lead is
#
# $$\text{our share} - \text{librosa's share} + 5.$$
#
# The primary test is the 100 real clips of `gtzan-mini`, and the intervals resample clips
# ({numref}`maddage-readings-m1`).

# %% tags=["hide-input"]
readings_figure(
    "maddage-readings-m1",
    "M1",
    "our tracker's lead over librosa's, including the 5 points allowed.",
)
(part,) = ours["M1"].parts
show.glue("maddage-m1-lead", verdicts.difference(part))
rows = []
for music, title in (("gtzan-mini", "Real"), ("generated", "Generated")):
    own = stored.tempo["music"] == music
    for rule, ratios in (
        ("double or half allowed", (0.5, 1, 2)),
        ("the quarter note itself", (1,)),
    ):
        hits = [
            matches(stored.tempo[tracker], stored.tempo["tempo"], ratios)[own]
            for tracker in ("found", "librosa")
        ]
        rows.append([f"{title}, {rule}", *(f"{h.mean():.0%}" for h in hits)])
show.table(
    ["Music, and what counts", "Our tracker", "librosa's tracker"],
    rows,
    caption="The share of tempi found, on the book's corpora.",
)
check(part.verdict == "holds", "M1 holds")
check(
    part.beside[2].verdict(part.margin) == "reversed",
    "On generated music, librosa finds the quarter note itself more often",
)

# %% [markdown]
# On our corpora **M1 holds**, with a lead of {glue:text}`maddage-m1-lead`. The table adds generated
# music, which covers the paper's whole range of 30 to 240 beats per minute. It also adds a stricter
# rule, under which only the marked beat, the quarter note, counts. Our tracker reliably finds the
# tempo or its double or half. But over the whole range of tempi, it is worse than librosa's at
# choosing among those three.
#
# (claim-m2)=
# ## Does the SVM find the voice in 80% of frames? (M2)
#
# The paper's {ref}`vocal detector <vocals-works>` is a support vector machine (SVM) that labels
# each beat. The paper reports that it is right on over 80% of the vocal beats, and on over 80% of
# the instrumental beats. So this claim has two parts, and the lead in each part is the share
# labelled correctly, less 80%.
#
# We train the detector on some singers and test it on others, until all
# {glue:text}`maddage-detection-voices` singers of the corpora UltraStar and MIR-1K have been
# tested. Every singer counts equally, and the intervals resample singers
# ({numref}`maddage-readings-m2`). The readings differ in three ways.
#
# - **The filter bank.** The paper does not give one. The primary reading has 4 triangles per
#   octave. One of the {ref}`three other banks <cepstra-which-bank>` is *recalled*, unverified, from
#   the authors' later work.
# - **The chord rules.** The primary reading uses
#   {ref}`our interpretation of them <vocal-passages>`.
# - **The split.** The paper tests on other songs by its training singers, so one reading holds out
#   songs instead of singers.

# %% tags=["hide-input"]
readings_figure(
    "maddage-readings-m2",
    "M2",
    "the share of each class's frames that is labelled correctly, less 80%.",
)
sung, played = ours["M2"].parts
quote("m2-vocal", sung)
check(
    sung.verdict == "reversed"
    and all(one.difference.value < 0 for one in sung.readings),
    "No reading labels 80% of the vocal frames correctly",
)
check(
    set(quote("m2-instrumental", played).values()) == {"reversed"},
    "No reading labels 80% of the instrumental frames correctly",
)
closest = max(played.readings, key=lambda one: one.difference.value)
check(
    "no chord rules" in closest.name.lower(),
    "The instrumental frames come closest without the chord rules",
)
show.glue("maddage-m2-closest", closest.ours.partition(" against ")[0])
show.glue("maddage-detection-voices", sung.primary.count)

# %% [markdown]
# On our corpora **M2 is reversed**. The detector labels {glue:text}`maddage-m2-vocal` of the vocal
# frames correctly, and {glue:text}`maddage-m2-instrumental` of the instrumental frames. No reading
# reaches 80% on either class. Without our chord rules the instrumental frames come closer, at best
# to {glue:text}`maddage-m2-closest`.
#
# Our test may be harder than the authors' was. Most of our singers are amateurs singing karaoke,
# and many of their instrumental frames are short gaps between phrases. The long introductions and
# interludes of a full-length song may be easier.
#
# (claim-m3)=
# ## Do OSCCs find the voice better than MFCCs? (M3)
#
# We replace each octave filter bank by a mel bank with as many triangles. That turns the OSCCs into
# {ref}`mel-frequency cepstral coefficients <mfcc>` (MFCCs), and changes nothing else. On the
# singers of M2, we then compare the two detectors' *balanced accuracies*: the mean of the shares of
# vocal and of instrumental time that are labelled correctly. We add three questions of our own,
# about what the beats and the chord rules contribute ({numref}`maddage-readings-m3`).

# %% tags=["hide-input"]
readings_figure(
    "maddage-readings-m3",
    "M3",
    "differences in balanced accuracy, with three added questions.",
)
part, *added = ours["M3"].parts
found = quote("m3", part)
check(ours["M3"].verdict == "depends", "M3 depends on the reading")
check(
    {name: one for name, one in found.items() if one in ("holds", "reversed")}
    == {"Bank: recalled": "holds", "No chord rules": "reversed"},
    "OSCCs win only with the recalled bank, and lose only without the rules",
)
check(
    [abs(one.difference.value) < 3 for one in (part.primary, *part.readings)],
    "OSCCs and MFCCs are never 3 points apart",
)
check(
    [one.verdict for one in added] == ["holds", "too small", "reversed"],
    "Beats do better than 30 ms but not 500 ms, and the chord rules do harm",
)
show.glue("maddage-m3-recalled", verdicts.difference(part, part.readings[1]))

# %% [markdown]
# On our corpora **M3 depends** on the filter bank and on the chord rules.
#
# - In the primary reading the two are level. OSCCs score {glue:text}`maddage-m3` and MFCCs score
#   {glue:text}`maddage-m3-rival`, a lead of {glue:text}`maddage-m3-lead`.
# - With the recalled bank and the chord rules, OSCCs win, as the paper says, by
#   {glue:text}`maddage-m3-recalled`.
# - With 4 triangles per octave and no chord rules, MFCCs win.
#
# In no reading are the two kinds of cepstra as much as 3 points apart. As for our own questions,
# beats are better than frames of 30 ms but no better than frames of 500 ms, and our interpretation
# of the chord rules does harm.
#
# (claim-m4)=
# ## Does the instrumental model help? (M4)
#
# This is the paper's central claim: the combination names more songs than either model alone. As in
# the paper, half of each singer's songs train the two models, and each of the other songs must be
# named. We then swap the halves, and repeat all this for three random divisions of the songs.
#
# There are three sets of singers. Two sets of eight artists come from the corpus Emotify, whose
# songs are one-minute excerpts of produced music. The third set is 18 karaoke singers from MIR-1K,
# whose clips we join into whole songs. Each of these {glue:text}`maddage-voices` singers counts
# equally, and the intervals resample singers.
#
# The primary reading has the chord rules, and 4 triangles per octave for the singers' models. Its
# beats are sorted by the SVM that ships with sidlib, which learned from other singers and with the
# recalled bank. We name each song three ways: by the instrumental model, by the vocal model, and by
# the combination. {numref}`maddage-figure-6` gives the results for each singer, and the table gives
# them for each set.

# %% tags=["hide-input"]
MODELS = {"Instrumental": {"alpha": 0}, "Vocal": {"beta": 0}, "Combined": {}}
SETS = {
    "maddage-emotify": "Emotify, first set",
    "maddage-emotify-others": "Emotify, second set",
    "maddage-mir1k": "MIR-1K",
}
our_whole = stored.singers[PRIMARY].where(unit="song")
whole = results.singers[PRIMARY].where(unit="song") if source else our_whole


def accuracy(scores, **how):
    scores = fused(scores, **how)
    weights = equal_voices(scores["person"])
    return mean_interval(scores.correct, scores.units, weights=weights)


def by_singer(scores, **how):
    scores = fused(scores, **how)
    right, truth = scores.correct, scores["truth"]
    return {name: right[truth == name].mean() for name in np.unique(truth)}


shares = {name: by_singer(whole, **how) for name, how in MODELS.items()}
order = sorted(shares["Vocal"], key=lambda name: -shares["Vocal"][name])
fig, ax = plt.subplots(figsize=(7.5, 4))
for name, marker, size in zip(shares, "^os", (5, 4, 8), strict=True):
    fill = "none" if name == "Combined" else "full"
    heights = [100 * shares[name][one] for one in order]
    ax.plot(heights, marker, markersize=size, fillstyle=fill, label=name)
ax.set_xticks(
    range(len(order)), order, rotation=90, fontsize="small", parse_math=False
)
ax.set(xlabel="Singer", ylabel="Songs named correctly (%)")
fig.legend(loc="outside upper center", ncols=3)
show.figure(
    "maddage-figure-6",
    fig,
    caption="The paper's Figure 6, redrawn: each model alone, and the two combined. A dot inside a square means that combining left the singer's accuracy as it was.",
    alt="Three markers for each singer, with the singers in falling order of the vocal model's accuracy.",
)
rows = []
for name in dict.fromkeys(whole["protocol"].tolist()):
    own = whole.where(protocol=name)
    title = f"{SETS.get(name, name)} ({len(set(own['truth']))})"
    cells = [f"{accuracy(own, **how):.0%}" for how in MODELS.values()]
    rows.append([title, *cells])
show.table(
    ["Set (singers)", *MODELS],
    rows,
    caption="Songs named correctly in each set of singers, with 95% intervals.",
)
counts = singers.frames(our_whole).mean(axis=0)
share = 0.6 * counts[1] / (counts[0] + 0.6 * counts[1])
check(share < 0.05, "The instrumental model has under 5% of the weight")
show.glue("maddage-share", share, ".0%")
show.glue("maddage-sub-frames", counts[0], ".0f")
show.glue("maddage-beats", counts[1], ".0f")
show.glue("maddage-voices", ours["M4"].parts[0].primary.count)

# %% [markdown]
# The combination follows the vocal model closely, and a count of terms shows why. A vocal beat adds
# ten terms to {eq}`maddage-responses`, and an instrumental beat adds one. The instrumental model's
# share of all the weight in {eq}`maddage-fusion` is
#
# $$\frac{\beta\, T_{\text{ins}}}{\alpha\, T_{\text{voc}} + \beta\, T_{\text{ins}}}.$$
#
# Our average song has {glue:text}`maddage-sub-frames` vocal sub-frames and
# {glue:text}`maddage-beats` instrumental beats, so at $\beta = 0.6$ that share is only
# {glue:text}`maddage-share`. The authors may have meant the two responses to be on comparable
# scales. We therefore try three more readings ({numref}`maddage-readings-m4`).
#
# - **Beats weigh alike.** We take $\beta = 6$. An instrumental beat's one term then counts 0.6
#   times as much as a vocal beat's ten terms together.
# - **Mean responses.** Each response is divided by its number of terms, before the two are weighted
#   and added.
# - **Stretched responses.** Each model's responses are shifted and scaled so that the worst singer
#   gets 0 and the best gets 1, before the two are weighted and added.

# %% tags=["hide-input"]
readings_figure(
    "maddage-readings-m4",
    "M4",
    "the combination's lead in songs named correctly.",
)
over_vocal, over_band = ours["M4"].parts
found = quote("m4", over_vocal)
check(
    ours["M4"].verdict == "too small" == found["Whole songs (MIR-1K)"],
    "The gain over the vocal model is too small, on whole songs too",
)
check(
    [found[one.name] == "reversed" for one in over_vocal.readings[:3]],
    "On comparable scales, combining is worse than the vocal model",
)
check(
    set(quote("m4-band", over_band).values()) == {"holds"},
    "The combination beats the instrumental model in every reading",
)

# %% [markdown]
# On our corpora, the gain that **M4** predicts is **too small** to matter. The combination names
# {glue:text}`maddage-m4` of the songs, which does beat the instrumental model's
# {glue:text}`maddage-m4-band-rival`. But the comparison that motivates the paper is with the vocal
# model. The vocal model names {glue:text}`maddage-m4-rival`, so the combination's lead is
# {glue:text}`maddage-m4-lead`. MIR-1K's whole songs give the same answer. And all three comparable
# scales make the combination *worse* than the vocal model alone.
#
# Would some other weight help? The paper chose $\beta$ on its own data. {numref}`maddage-beta`
# tries many values on our test songs. Choosing on the test songs flatters the best value, so we use
# this sweep for nothing else.

# %% tags=["hide-input"]
betas = np.geomspace(0.06, 60, 19)


def sweep(scores):
    """The vocal model's accuracy, and (value, low, high) at each weight."""
    curve = np.array([accuracy(scores, beta=b) for b in betas])
    return 100 * accuracy(scores, beta=0).value, 100 * curve.T


vocal_alone, (value, low, high) = sweep(whole)
fig, ax = plt.subplots()
ax.semilogx(betas, value, label="Combined")
ax.fill_between(betas, low, high, alpha=0.15, linewidth=0)
ax.axhline(vocal_alone, color="C1", linestyle="--", label="Vocal alone")
ax.axvline(0.6, color="0.4", linestyle=":", linewidth=1)
ax.set_xticks([0.1, 0.6, 6, 60], ["0.1", "0.6", "6", "60"])
ax.set(xlabel=r"Instrumental weight $\beta$", ylim=(0, 102))
ax.set_ylabel("Songs named correctly (%)")
ax.legend()
show.figure(
    "maddage-beta",
    fig,
    caption=r"Accuracy against $\beta$, with its 95% interval. The dotted line is the paper's value.",
    alt="A curve of accuracy over the instrumental weight, beside a level line for the vocal model alone.",
)
if source:
    vocal_alone, (value, _, _) = sweep(our_whole)
check(value < vocal_alone + 1, "No weight gains as much as one point")
check(value[-1] < vocal_alone - 10, "Large weights do harm")
check(
    over_vocal.beside[0].verdict(over_vocal.margin) == "too small",
    "Emotify's artists alone gain nothing either",
)

# %% [markdown]
# On our corpora no weight gains as much as one point, and large weights do harm.
#
# Two things remain in the authors' favour. First, they trained on about seven full-length songs per
# singer. That gives an instrumental model far more beats than any of our sets can, since even
# MIR-1K's whole songs are short. Second, a karaoke singer has no band of their own, so only
# Emotify's artists meet the paper's premise. However, the row "Emotify alone" in
# {numref}`maddage-readings-m4` shows that those artists gain nothing either.
#
# (claim-m5)=
# ## Does combining widen the winner's gap? (M5)
#
# Even if the winner stays the same, the combination might make the win more decisive. The paper's
# Figure 5 shows one song whose runner-up trails by 5% under the vocal model, and by 25% under the
# combination. The paper does not say what those percentages are of. We stretch each song's
# responses so that the worst singer gets 0 and the best gets 1:
#
# $$\tilde Y_v = \frac{Y_v - Y_{\text{worst}}}{Y_{\text{best}} - Y_{\text{worst}}}.$$
#
# The winner's *gap* is how far the runner-up falls short of 1. (The table of claims calls the gap
# "the winner's lead over the runner-up".)
#
# $$\begin{aligned}
# \text{gap} &= 1 - \tilde Y_{\text{runner-up}} \\
# &= \frac{Y_{\text{best}} - Y_{\text{runner-up}}}{Y_{\text{best}} - Y_{\text{worst}}}.
# \end{aligned}$$
#
# In the toy song, the vocal responses −100, −101 and −120 give a gap of $1/20 = 5\%$. The combined
# responses −113, −118 and −138 give a gap of $5/25 = 20\%$. We make the same comparison for every
# test of M4 ({numref}`maddage-figure-5` and {numref}`maddage-readings-m5`).


# %% tags=["hide-input"]
def gaps(scores):
    """Gaps without and with the band, and the right answer that gains most."""
    combined = fused(scores)
    alone, both = winners_lead(fused(scores, beta=0)), winners_lead(combined)
    growth = np.where(combined.correct, both - alone, -np.inf)
    return alone, both, growth.argmax()


alone, both, best = gaps(whole)
fig, (left, right) = plt.subplots(
    1, 2, figsize=(7.5, 3.2), width_ratios=[1.5, 1]
)
for name, style in (("Vocal", "C1o--"), ("Combined", "C2s-")):
    row = normalised(fused(whole, **MODELS[name]).matrix()[best])
    row = row[~np.isnan(row)]
    left.plot(np.arange(len(row)) + 1, row, style, label=name)
left.locator_params(axis="x", integer=True)
left.set(xlabel="Singer", ylabel="Stretched response", title="One song")
left.legend()
right.axline((0, 0), slope=1, color="0.8", linewidth=1)
right.plot(100 * alone, 100 * both, ".", markersize=3)
right.plot(100 * alone[best], 100 * both[best], "ko", ms=10, fillstyle="none")
right.set(xlabel="Gap, vocal (%)", ylabel="Gap, combined (%)")
right.set_title("Every test")
show.figure(
    "maddage-figure-5",
    fig,
    caption="Left: the paper's Figure 5, redrawn for the correctly named song whose gap grows most. Right: the winner's gap in every test, with that song ringed. Above the diagonal, combining widened the gap.",
    alt="Left, two curves of response over the enrolled singers. Right, points scattered about a diagonal, one of them ringed.",
)
readings_figure(
    "maddage-readings-m5", "M5", "how much combining widens the winner's gap."
)
found = quote("m5", ours["M5"].parts[0])
check(ours["M5"].verdict == "too small", "M5's widening is too small")
check(
    set(found.values()) == {"too small", "reversed"},
    "No reading widens the gap clearly, and some narrow it",
)
if source:
    alone, both, best = gaps(our_whole)
show.glue("maddage-best-gap", f"{alone[best]:.0%} to {both[best]:.0%}")

# %% [markdown]
# Like the authors, we can pick one song whose gap grows, from {glue:text}`maddage-best-gap`. But
# over all our songs, the mean gap is {glue:text}`maddage-m5-rival` under the vocal model and
# {glue:text}`maddage-m5` under the combination. That is a lead of {glue:text}`maddage-m5-lead`, so
# on our corpora the widening that **M5** predicts is **too small** to matter. No other reading
# widens the gap clearly, and some readings narrow it.
#
# (claim-m6)=
# ## Are short, mostly instrumental samples harder? (M6)
#
# The paper warns that its system may fail on a sample that is shorter than half of the song and
# mostly instrumental. We cut each test song into fifths, and analyse each fifth from scratch. We
# keep the fifths in which the detector calls most beats instrumental, and pair each of them with
# its own whole song. The lead is the accuracy on the whole songs less the accuracy on the fifths
# ({numref}`maddage-readings-m6`). A song counts once for each fifth that is kept, so the whole
# songs' accuracy here differs from their accuracy in M4.

# %% tags=["hide-input"]
readings_figure(
    "maddage-readings-m6",
    "M6",
    "the lead of whole songs over their mostly instrumental fifths.",
)
(part,) = ours["M6"].parts
check(
    set(quote("m6", part).values()) == {"holds"}, "M6 holds in every reading"
)
check(
    part.beside[0].difference.high < part.primary.difference.low,
    "Mostly vocal fifths lose much less than mostly instrumental ones",
)
show.glue("maddage-m6-sung", verdicts.difference(part, part.beside[0]))

# %% [markdown]
# On our corpora **M6 holds** in every reading. The whole songs are named correctly in
# {glue:text}`maddage-m6` of the tests, and their mostly instrumental fifths in
# {glue:text}`maddage-m6-rival`, a lead of {glue:text}`maddage-m6-lead`. Is the cause the shortness,
# or the lack of singing? The mostly *vocal* fifths are just as short, yet whole songs lead them by
# only {glue:text}`maddage-m6-sung`. So shortness alone explains little.
#
# (maddage-album-effect)=
# ## The album effect
#
# The songs of one album share a studio, microphones, players and a mastering engineer. When songs
# are divided at random, a test song often has others from its album in the training set. A system
# could then score well by recognising albums instead of voices. This {ref}`leak <leakage>` is
# called the *album effect*, and two control experiments can reveal it. They are no part of the
# paper's method, and they always use the book's own corpora.
#
# **Hold albums out.** Of Emotify's artists, {glue:text}`maddage-album-singers` have several albums.
# For each of them we divide the albums, instead of the songs, between training and testing. But
# albums differ in size, so that also changes the amount of training. For a fair comparison, we deal
# each artist's songs at random into *false albums* of the same sizes as the true ones, and hold
# those out too. With false albums held out, a test song can still have songs from its true album in
# training. With true albums held out it cannot, and nothing else differs.
#
# **Take the singer away.** We train and test the whole system on accompaniments alone. For Emotify
# we use what is left when the {ref}`learned separator <separator>` removes the voice. MIR-1K's
# backing tracks were recorded on a channel of their own.
#
# {numref}`maddage-albums` shows both controls.

# %% tags=["hide-input"]
controls = singers.stored(controls=True)[PRIMARY]
EMOTIFY = ["maddage-emotify", "maddage-emotify-others"]
produced = controls.where(protocol=[f"{name}-controls" for name in EMOTIFY])
backing = controls.where(protocol="maddage-mir1k-controls")
conditions = {
    "Emotify, songs held out": our_whole.where(protocol=EMOTIFY),
    "The same, voice removed": produced.where(control="no voice"),
    "False albums held out": produced.where(control="false albums"),
    "True albums held out": produced.where(control="albums"),
    "True albums, voice removed": produced.where(control="albums, no voice"),
    "MIR-1K, songs held out": our_whole.where(protocol="maddage-mir1k"),
    "MIR-1K, backing track alone": backing,
}
fig, ax = plt.subplots(figsize=(7.5, 4))
estimates, label = {}, "Songs named correctly (%)"
for name, offset, marker in zip(MODELS, (-0.22, 0, 0.22), "^os", strict=True):
    estimates[name] = {
        row: accuracy(own, **MODELS[name]) for row, own in conditions.items()
    }
    style = {"offset": offset, "marker": marker, "label": name}
    plots.intervals(ax, estimates[name], xlabel=label, scale=100, **style)
ax.vlines([100 / 8, 100 / 18], [-0.5, 4.5], [4.5, 6.5], "0.4", ":", lw=1)
fig.legend(loc="outside upper center", ncols=3)
show.figure(
    "maddage-albums",
    fig,
    caption="Accuracy under seven conditions, with 95% intervals. The dotted lines are chance: one in eight for Emotify, and one in 18 for MIR-1K. The three rows of albums test only the artists who have several.",
    alt="Dots with error bars in seven rows. On Emotify, removing the voice leaves accuracy far above chance, and true albums score below false ones. On MIR-1K, backing tracks alone score at chance.",
)
sung, unsung, false, true, _, _, unsung_karaoke = estimates[
    "Combined"
].values()
*_, band_in_mix, band_alone = estimates["Instrumental"].values()
false_by = by_singer(conditions["False albums held out"])
true_by = by_singer(conditions["True albums held out"])
losses = [false_by[name] - true_by[name] for name in true_by]
effect = mean_interval(losses, list(true_by))
check(
    false_by.keys() == true_by.keys() and effect.low > 0,
    "Holding true albums out loses accuracy",
)
check(
    unsung.low > 1 / 8 and sung.value > unsung.value > sung.value / 2,
    "Without the voice, Emotify keeps over half of its accuracy",
)
check(
    unsung_karaoke.low < 1 / 18 < unsung_karaoke.high,
    "MIR-1K's backing tracks are named no better than chance",
)
check(
    band_in_mix.low > 1 / 18 > band_alone.low,
    "On MIR-1K, the instrumental model beats chance only with the singer there",
)
show.glue("maddage-album-singers", len(true_by))
show.glue("maddage-album-loss", Interval(*(100 * v for v in effect)), ".0f")
show.glue("maddage-sung", sung.value, ".0%")
show.glue("maddage-unsung", unsung.value, ".0%")
show.glue("maddage-false", false.value, ".0%")
show.glue("maddage-true", true.value, ".0%")
show.glue("maddage-karaoke-band", band_in_mix.value, ".0%")

# %% [markdown]
# **Albums matter.** The combined system names {glue:text}`maddage-false` of the songs with false
# albums held out, and only {glue:text}`maddage-true` with true albums held out. The loss is
# {glue:text}`maddage-album-loss` points.
#
# **The system works without the singer.** With songs held out, it names {glue:text}`maddage-sung`
# of Emotify's songs, and it still names {glue:text}`maddage-unsung` when the voice is removed. The
# separator leaves traces of the voice, so that figure overstates what the band alone gives. But
# both controls point the same way: on produced music, much of what the "singer" models know is the
# sound of a band and an album.
#
# **The instrumental model hears the singer.** MIR-1K's backing tracks alone are named no better
# than chance, as we would expect of karaoke. Yet with the voice mixed in, the instrumental model
# names {glue:text}`maddage-karaoke-band` of the songs. It is probably recognising the singer, who
# is present in some of the beats that the detector calls instrumental.
#
# These findings may explain M4. The vocal model hears the band behind the singer
# ({numref}`cepstra-music`), and the instrumental model hears some of the singer. So the
# instrumental model has little that is new to add.
#
# ## What was left open, and what was tuned
#
# We tuned none of the choices below. The chapters on {ref}`rhythm <rhythm>` and on
# {ref}`finding the voice <vocals>` list the choices for their own parts of the system.
#
# | Point | Our choice | Where it comes from |
# |:--|:--|:--|
# | The weights, the features' orders and the numbers of Gaussians | As printed | The authors found the weights and the numbers of Gaussians by trial on their own songs |
# | A model's "response" to a frame | Its log-likelihood, summed as in {eq}`maddage-responses` | The usual score of a GMM; other scales are readings |
# | The covariances | Diagonal | The usual practice with few frames |
# | A singer with few frames | Fewer Gaussians, so that each has at least ten frames | A Gaussian needs several frames to fix its variances |
# | Marked or detected vocal frames, in training | Detected | Users' songs have no marks |
# | A test song with only one kind of beat | The other model's response is zero | An empty sum is zero |
# | A singer trained with only one kind of beat | For the missing model, the mean of the other singers' responses | It neither helps nor harms that singer |
# | Silent frames | Dropped | They belong to neither model |
#
# In sidlib, the system is the recipe `vocal-instrumental`. By default it has the recalled bank and
# no chord rules, which is one of the readings above. Its settings `bank`, `chord_rules` and `scale`
# give the other readings. The command `sidlib reproduce NAME` makes a set of stored scores again:
#
# | Used for | Name |
# |:--|:--|
# | M1 | `maddage-rhythm` |
# | M2 and M3 | `maddage-detection` |
# | M4 to M6, and the album effect | `maddage-emotify`, `maddage-emotify-others` and `maddage-mir1k` |
#
# ## Summary
#
# - The system adds two log-likelihoods for each singer, one for the vocal beats and one for the
#   instrumental beats.
# - Onsets in octave bands are a good way to find a beat, if double or half the tempo will do (M1).
# - An SVM on ten cepstra is a weak vocal detector (M2). Long frames help it, but the beat and the
#   octave scale add little (M3). {ref}`Separating the voice first <vocals>` is far better.
# - With a few minutes of music per singer, the instrumental model adds nothing to the vocal model
#   (M4 and M5).
# - Test on a stretch with singing in it. The singing matters more than the length (M6).
# - Before you believe that a system knows a voice, hold whole albums out, and try the accompaniment
#   alone.
#
# ## Exercises
#
# ```{exercise}
# :label: maddage-tipping
# In the toy song, how large must $\beta$ be for singer B to win? Can any positive $\beta$ make
# singer C win?
# ```
#
# ```{solution-start} maddage-tipping
# :class: dropdown
# ```
# B beats A when
#
# $$-101 - 20\beta > -100 - 30\beta,$$
#
# that is, when $\beta > 0.1$. C has a lower vocal response than A and the same instrumental
# response, so C never wins.

# %%
winners = ""
for weight in (0, 0.09, 0.11, 100):
    Y = np.array([-100, -101, -120]) + weight * np.array([-30, -20, -30])
    winners += "ABC"[Y.argmax()]
    print(f"β = {weight}: singer {winners[-1]} wins")

# %% tags=["remove-cell"]
check(winners == "AABB", "B wins once the weight passes 0.1")

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: maddage-means
# Show that the reading with mean responses picks the same singer as the paper's sum
# {eq}`maddage-fusion`, but with a weight $\beta$ that differs from song to song. How large is that
# weight in a typical song of our corpora?
# ```
#
# ```{solution-start} maddage-means
# :class: dropdown
# ```
# With mean responses, singer $v$ scores
#
# $$\frac{L_v^{\text{voc}}}{T_{\text{voc}}} + 0.6\, \frac{L_v^{\text{ins}}}{T_{\text{ins}}}.$$
#
# Multiplying every singer's score by $T_{\text{voc}}$ leaves their order as it was:
#
# $$L_v^{\text{voc}} + 0.6\, \frac{T_{\text{voc}}}{T_{\text{ins}}}\, L_v^{\text{ins}}.$$
#
# This is {eq}`maddage-fusion` with $\beta = 0.6\, T_{\text{voc}} / T_{\text{ins}}$. In the code,
# `singers.frames` gives the two counts for each stored test, and `singers.fused` scores stored
# tests again with other settings.

# %%
from sidlib.experiments.maddage import singers

tests = singers.stored()[singers.PRIMARY].where(unit="song")
tests = tests.take((singers.frames(tests) > 0).all(axis=1))  # with both parts
T_voc, T_ins = singers.frames(tests).T
weights = 0.6 * T_voc / T_ins
print(f"median weight: {np.median(weights):.0f}")

by_means = singers.fused(tests, scale="mean")["best"]
same = [
    singers.fused(tests.take([i]), beta=weights[i])["best"] == by_means[i]
    for i in range(0, len(tests), 40)
]
check(same, f"Both pick the same singer in {len(same)} songs", show=True)

# %% tags=["remove-cell"]
check(
    np.median(weights) > 6, "The typical weight is over ten times the paper's"
)

# %% [markdown]
# The typical weight is over ten times the paper's, and lies where the curve of
# {numref}`maddage-beta` is falling.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: maddage-mates
# Look for the album effect without training again. Take Emotify's stored tests with songs held out.
# Split them by whether another song from the same album was in training, and compare the two
# accuracies. Why is this weaker evidence than the false albums?
# ```
#
# ```{solution-start} maddage-mates
# :class: dropdown
# ```

# %%
from sidlib.corpora import emotify
from sidlib.experiments.maddage import singers

album, familiar, right = emotify.albums(), [], []
for experiment in singers.EXPERIMENTS[:2]:  # Emotify's two sets
    table = experiment.load()[experiment.name][singers.PRIMARY]
    for fold in experiment.protocols[experiment.name]().folds:
        tests = table.where(unit="song", fold=fold.name)
        trained = {album[song.group] for song in fold.train}
        familiar += [album[song] in trained for song in tests["group"]]
        right += singers.fused(tests).correct.tolist()
familiar, right = np.array(familiar), np.array(right)
for name, own in (("in training", familiar), ("new", ~familiar)):
    print(f"album {name}: {right[own].mean():.0%} of {own.sum()} tests right")

# %% tags=["remove-cell"]
check(
    right[familiar].mean() > right[~familiar].mean(),
    "Songs from familiar albums are named more often",
)

# %% [markdown]
# Songs from familiar albums are named more often. But the two groups are different songs, largely
# by different singers, and singers with several albums may simply be more varied. The false albums
# compare the same singers and the same songs.
#
# ```{solution-end}
# ```
