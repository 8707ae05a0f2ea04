# %% [markdown]
# (maddage)=
# # The second paper, reproduced
#
# Singers tend to keep their band, their chords and their instruments. So why throw away the
# stretches in which nobody sings? {cite:t}`maddage2004` give each singer two models, one of the
# vocal stretches and one of the instrumental ones, and add their scores. They report over 87% of
# songs named correctly, among eight singers.
#
# We have built the parts: {ref}`beat-space frames <rhythm>`, {ref}`two kinds of cepstra <cepstra>`, a
# {ref}`vocal detector <vocals>` and {ref}`Gaussian mixtures <gmm>`. This chapter joins them, tests the
# paper's six claims, and asks what either model has really learnt.
#
# ## The claims, and our verdicts
#
# The *lead* is the difference that a claim predicts to be positive, with its 95% interval. The *margin*
# is the smallest lead that would matter. The {ref}`claims page <claims>` gives the rule that turns them
# into a verdict, and † marks a question that we add. A verdict speaks of our corpora, not the authors'.

# %% tags=["parameters"]
source = None  # a folder or manifest of your own songs; by default, the book's stored results
beta = 0.6  # the instrumental model's weight in the worked example

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
from scipy.special import logsumexp

from sidlib import plots
from sidlib.book.display import figure, glue, listen, setup, table
from sidlib.book.verdicts import READINGS_KEY, difference, readings, verdict_table
from sidlib.corpora import emotify, starter
from sidlib.experiments import maddage
from sidlib.experiments.evidence import equal_voices
from sidlib.experiments.maddage import singers
from sidlib.experiments.maddage.comparisons import winners_lead
from sidlib.experiments.maddage.singers import PRIMARY, fused
from sidlib.experiments.maddage.tempo import matches
from sidlib.features.cepstra import oscc
from sidlib.features.lpc import frame_lpcc
from sidlib.io.audio import accompany
from sidlib.metrics.intervals import Interval, mean_interval
from sidlib.recipes.base import analyse, examples_of
from sidlib.recipes.maddage import VocalInstrumental, normalised, vocal_margin
from sidlib.rhythm import beat_frames
from sidlib.rhythm.metre import find_metre, vocal_passages

setup()
stored = maddage.results()
results = maddage.results(source) if source else stored
ours = {claim.id: claim for claim in maddage.claims(stored)}  # what the prose speaks of
shown = {claim.id: claim for claim in maddage.claims(results)} if source else ours
if source:
    print(f"The verdicts, tables and figures of claims M1 to M6 are for {source}.")
    print("The prose, the album effect and the exercises speak of the book's own corpora.")
verdict_table(list(shown.values()))


def show_readings(name, caption):
    if not shown[name].parts:
        print(f"{name} cannot be tested on these recordings. {shown[name].untested}")
        return
    figure(
        f"maddage-readings-{name.lower()}",
        readings(shown[name]),
        caption=f"{caption} {READINGS_KEY}",
        alt=f"A row with a dot and an error bar for each comparison that bears on claim {name}.",
    )


def quote(key, part):
    """Give the prose a part's primary figures, and return every comparison's verdict by name."""
    first, _, second = part.primary.ours.partition(" against ")
    glue(f"maddage-{key}", first)
    glue(f"maddage-{key}-rival", second)
    glue(f"maddage-{key}-lead", difference(part))
    return {one.name: one.verdict(part.margin) for one in (part.primary, *part.readings)}


# %% [markdown]
# To run the paper's protocol on your own songs, set this notebook's `source`, or run
# `sidlib claims maddage --on FOLDER`. Each recording counts as one song. Claims M1 to M3 need marked
# beats and marked singing, so only M4 to M6 are tested there.
#
# ## Two models per singer
#
# Here is some singing over music as the system hears it, sorted beat by beat into two piles.
# We chose a backing on which the detector does well; {ref}`it often does not <vocals-works>`.

# %% tags=["hide-input"]
recipe = VocalInstrumental(beta=beta, chord_rules=True, bank="4 per octave")
singer, band = starter.singing()[0], starter.accompaniments()[2]
solo = np.pad(singer.load(), 6 * 16000)
x = solo + accompany(solo, band.load(), ratio_db=-3)

# %%
metre = find_metre(x)
frames = beat_frames(x, metre.beats, metre.interval)
margins = vocal_margin(recipe.detector, oscc(frames, count=11)[:, 1:])
vocal = vocal_passages(margins, metre.levels)

# %% tags=["hide-input"]
piles = {"Beats called vocal": frames[vocal], "Beats called instrumental": frames[~vocal]}
listen({name: pile.ravel() for name, pile in piles.items()}, sr=16000, source=[singer, band])

# %% [markdown]
# Chords last a beat, so an instrumental frame stays whole and gives 20 OSCCs. Vowels change
# faster, so a vocal frame is cut into ten sub-frames, each giving 12 OSCCs and 16 LPCCs.

# %%
tenth = frames.shape[1] // 10
short = frames[vocal, : 10 * tenth].reshape(-1, tenth)
by_hand = {
    "vocal": np.hstack(
        [oscc(short, count=13, bank="4 per octave")[:, 1:], frame_lpcc(short, order=16)]
    ),
    "instrumental": oscc(frames[~vocal], count=21, bank="4 per octave")[:, 1:],
}
assert all(np.allclose(by_hand[part], found) for part, found in recipe.extract(x).items())

# %% [markdown]
# Each voice $v$ gets a mixture of 15 Gaussians, $\theta_v^{\text{voc}}$, fitted to its vocal
# vectors, and one of 25, $\theta_v^{\text{ins}}$, fitted to its instrumental ones. If the frames of
# a test song were independent, its likelihood would be the product of theirs. Its log-likelihood
# would then be the sum of two *responses* (the paper's equation 2),
#
# $$
# L_v^{\text{voc}} = \sum_{t\ \text{vocal}} \log p(\mathbf{o}_t \mid \theta_v^{\text{voc}}),
# \qquad
# L_v^{\text{ins}} = \sum_{t\ \text{instrumental}} \log p(\mathbf{o}_t \mid \theta_v^{\text{ins}}) .
# $$ (maddage-responses)
#
# The band is weaker evidence than the voice, so the paper discounts it (its equation 1), and names
# the voice with the largest
#
# $$
# Y_v = \alpha\, L_v^{\text{voc}} + \beta\, L_v^{\text{ins}}, \qquad \alpha = 1,\ \beta = 0.6 .
# $$ (maddage-fusion)
#
# $Y_v$ grows with the song's length, so it cannot be compared between songs. `sidlib` subtracts
# $Y_0$, the same sum under mixtures fitted to everyone's frames, and divides by the weighted number
# of terms, with $T_{\text{voc}}$ vocal sub-frames and $T_{\text{ins}}$ instrumental frames:
#
# $$
# s_v = \frac{Y_v - Y_0}{\alpha\, T_{\text{voc}} + \beta\, T_{\text{ins}}} .
# $$ (maddage-score)
#
# Neither step depends on $v$, so the winner is the paper's. Here is the whole computation, on the
# starter's stand-in songs. They are speech over music, and only show that the code is right.

# %%
songs = starter.songs(starter.PLAYABLE, takes=5)
features = [analyse(recipe, [song.load()]) for song in songs]
examples = examples_of(songs, features, starter.PLAYABLE)
state, test = recipe.fit([e for i, e in enumerate(examples) if i % 5 < 4]), features[4]


def response(part, voice):
    weights, means, variances = (
        state[f"{part}/{voice}/{n}"] for n in ("weights", "means", "covariances")
    )
    exponent = (test[part][:, None] - means) ** 2 / variances + np.log(2 * np.pi * variances)
    return logsumexp(np.log(weights) - 0.5 * exponent.sum(axis=2), axis=1).sum()


Y = np.array(
    [response("vocal", v) + beta * response("instrumental", v) for v in ("pooled", 0, 1, 2, 3)]
)
s = (Y[1:] - Y[0]) / (len(test["vocal"]) + beta * len(test["instrumental"]))
assert np.allclose(s, recipe.score(state, test), atol=1e-2)

# %% [markdown]
# ## The experiments
#
# From here on the scores are stored, and this build computes every figure from them. The first
# section to use a set of scores names the command that remakes it. Where the paper leaves a choice open, we call each
# defensible answer a *reading*, and the one closest to its text the *primary* reading. The readings
# and margins were fixed before these experiments were run.
#
# (claim-m1)=
# ## Do onsets find the beat? (M1)
#
# The paper gives no figure for its rhythm tracker, so we ask whether {ref}`ours <rhythm>` is as good as
# a standard one, librosa's. We allow ours to find the tempo up to 5 points less often. So the lead is our
# share of tempi found, less librosa's, plus those 5 points, and the claim holds if the lead's interval
# lies above zero. The primary test is the 100 clips of
# `gtzan-mini`, where a tempo must be within 4% of the marked one, or of double or half of it. The
# intervals resample clips (`sidlib reproduce maddage-rhythm`).

# %% tags=["hide-input"]
show_readings("M1", "Claim M1: our tracker's lead over librosa's, plus the 5 points allowed.")
(part,) = ours["M1"].parts
glue("maddage-m1-lead", difference(part))
for music in ("gtzan-mini", "generated"):
    own = stored.tempo["music"] == music
    for level, ratios in (("any", (0.5, 1, 2)), ("exact", (1,))):
        for tracker in ("found", "librosa"):
            hits = matches(stored.tempo[tracker], stored.tempo["tempo"], ratios)[own]
            glue(f"maddage-m1-{music}-{level}-{tracker}", hits.mean(), ".0%")
assert part.verdict == "holds" and part.beside[2].verdict(part.margin) == "reversed"

# %% [markdown]
# On our corpora, **M1 holds**, with a lead of {glue:text}`maddage-m1-lead`. With double or half
# allowed, our tracker finds the tempo of {glue:text}`maddage-m1-gtzan-mini-any-found` of the real clips, and
# librosa's of {glue:text}`maddage-m1-gtzan-mini-any-librosa`. They find the quarter note itself in
# {glue:text}`maddage-m1-gtzan-mini-exact-found` and {glue:text}`maddage-m1-gtzan-mini-exact-librosa`.
#
# The generated music covers the whole range from 30 to 240 BPM. There ours finds
# {glue:text}`maddage-m1-generated-any-found` of the tempi with double or half allowed, against librosa's
# {glue:text}`maddage-m1-generated-any-librosa`, but the quarter note itself in only
# {glue:text}`maddage-m1-generated-exact-found`, against {glue:text}`maddage-m1-generated-exact-librosa`.
# So the tracker finds some level of the beat reliably, but over that whole range it is worse than
# librosa's at saying which level is the quarter note.
#
# (claim-m2)=
# ## Does the SVM find the voice in 80% of frames? (M2)
#
# We train {ref}`the paper's detector <vocals-works>` on some singers and test it on others, until all
# {glue:text}`maddage-detection-voices` singers of UltraStar and MIR-1K have been tested. Every singer
# counts equally, and the intervals resample singers (`sidlib reproduce maddage-detection`). Both the
# vocal and the instrumental frames must be labelled correctly more than 80% of the time. The primary
# reading has {ref}`4 triangles per octave <cepstra-which-bank>` and the
# {ref}`chord rules <vocal-passages>`. The paper tests other songs by its training singers, so that split
# is one of the readings.

# %% tags=["hide-input"]
show_readings("M2", "Claim M2: the share of each class's frames that is found, less 80%.")
sung, played = ours["M2"].parts
assert "holds" not in quote("m2-vocal", sung).values() and sung.verdict == "reversed"
assert set(quote("m2-instrumental", played).values()) == {"reversed"}
closest = max(played.readings, key=lambda one: one.difference.value)
assert all(one.difference.value < 0 for one in sung.readings)
assert "no chord rules" in closest.name.lower()
glue("maddage-m2-closest", closest.ours.partition(" against ")[0])
glue("maddage-detection-voices", sung.primary.count)

# %% [markdown]
# On our corpora, **M2 is reversed**: both shares are below 80%. The detector labels
# {glue:text}`maddage-m2-vocal` of the vocal frames correctly, and {glue:text}`maddage-m2-instrumental` of the
# instrumental frames. No filter bank reaches 80%. Without our chord rules the instrumental frames come
# closer, at best to {glue:text}`maddage-m2-closest`. Our test may be harder than the authors' was. Most
# of our singers are amateurs singing karaoke, and many of their instrumental frames are short gaps
# between phrases. The long introductions and interludes of a full-length song may be easier.
#
# (claim-m3)=
# ## Are OSCCs better than MFCCs at that? (M3)
#
# We replace each octave bank by a mel bank with as many triangles, change nothing else, and compare
# the *balanced accuracies*, the means of the two shares of M2, on the same singers. Three questions of our own ask what the beats and the
# chord rules contribute.

# %% tags=["hide-input"]
show_readings("M3", "Claim M3 and three added questions: differences in balanced accuracy.")
part, *added = ours["M3"].parts
verdicts = quote("m3", part)
assert ours["M3"].verdict == "depends" and verdicts["Bank: 4 per octave"] == "too small"
assert [name for name, verdict in verdicts.items() if verdict == "holds"] == ["Bank: recalled"]
assert [name for name, verdict in verdicts.items() if verdict == "reversed"] == ["No chord rules"]
assert all(abs(one.difference.value) < 3 for one in part.readings)
assert [one.verdict for one in added] == ["holds", "too small", "reversed"]
glue("maddage-m3-recalled", difference(part, part.readings[1]))

# %% [markdown]
# On our corpora, **M3 depends** on the filter bank and on the chord rules. In the primary reading OSCCs
# score {glue:text}`maddage-m3` and MFCCs {glue:text}`maddage-m3-rival`, a lead of {glue:text}`maddage-m3-lead`. With the chord rules and the bank that
# we recall from the authors' later work, OSCCs win, as the paper says, by {glue:text}`maddage-m3-recalled`.
# With 4 triangles per octave and no chord rules, MFCCs win. In no reading are the two as much as 3
# points apart. Beat frames are better than frames of 30 ms but no better than frames of 500 ms, and our
# reading of the chord rules does harm.
#
# (claim-m4)=
# ## Does the second model help? (M4)
#
# As in the paper, half of each singer's songs train the two models, and each of the other songs must
# be named. We then swap the halves, and do all this for three random divisions. There are three sets of
# singers: two sets of eight artists from Emotify, whose songs are one-minute excerpts, and 18 karaoke
# singers from MIR-1K, whose clips we join into whole songs. Each of these
# {glue:text}`maddage-voices` singers counts equally, and the intervals resample singers
# (`sidlib reproduce maddage-emotify maddage-emotify-others maddage-mir1k`).
#
# The primary reading has the chord rules, and 4 triangles per octave in the singers' models. Its beats
# are sorted by the shipped SVM, which learned from other singers and with the recalled bank. We name
# each song three ways: by the instrumental model, by the vocal model, and by both.

# %% tags=["hide-input"]
MODELS = {"Instrumental": {"alpha": 0}, "Vocal": {"beta": 0}, "Combined": {}}
whole, our_whole = (one.singers[PRIMARY].where(unit="song") for one in (results, stored))


def accuracy(scores, **how):
    scores = fused(scores, **how)
    return mean_interval(scores.correct, scores.units, weights=equal_voices(scores["person"]))


def by_singer(scores, **how):
    scores = fused(scores, **how)
    return {name: scores.correct[scores["truth"] == name].mean() for name in set(scores["truth"])}


shares = {name: by_singer(whole, **how) for name, how in MODELS.items()}
order = sorted(shares["Vocal"], key=lambda name: (-shares["Vocal"][name], name))
fig, ax = plt.subplots(figsize=(7.5, 4))
for (name, share), marker, size in zip(shares.items(), "^os", (5, 4, 8), strict=True):
    fill = "none" if name == "Combined" else "full"
    heights = [100 * share[one] for one in order]
    ax.plot(heights, marker, markersize=size, fillstyle=fill, label=name)
ax.set_xticks(range(len(order)), order, rotation=90, fontsize="small", parse_math=False)
ax.set(xlabel="Singer", ylabel="Songs named correctly (%)")
fig.legend(loc="outside upper center", ncols=3)
figure(
    "maddage-figure-6",
    fig,
    caption="The paper's Figure 6, redrawn: each model alone, and the two combined. A dot inside a square means that combining changed nothing.",
    alt="Three markers for each singer, with the singers in falling order of the vocal model's accuracy.",
)
sets = {name: whole.where(protocol=name) for name in dict.fromkeys(whole["protocol"].tolist())}
table(
    ["Songs", "Singers", *MODELS],
    [
        [name, len(set(own["truth"])), *(f"{accuracy(own, **how):.0%}" for how in MODELS.values())]
        for name, own in sets.items()
    ],
    caption="Songs named correctly in each set of singers, with 95% intervals.",
)
counts = singers.frames(our_whole).mean(axis=0)
share = 0.6 * counts[1] / (counts[0] + 0.6 * counts[1])
assert share < 0.05
glue("maddage-share", share, ".0%")
glue("maddage-beats", counts[1], ".0f")
glue("maddage-voices", ours["M4"].parts[0].primary.count)

# %% [markdown]
# The paper's sum gives the second model little chance to matter. A vocal beat adds ten terms to
# {eq}`maddage-responses` and an instrumental beat adds one, and our songs have only about
# {glue:text}`maddage-beats` instrumental beats each. So at $\beta = 0.6$ the band supplies
# {glue:text}`maddage-share` of the weight in {eq}`maddage-score`. The authors may have meant the two
# responses to be on comparable scales, and we try three such readings:
#
# - *Beats weigh alike.* We take $\beta = 6$, so that an instrumental beat counts 0.6 of a vocal beat.
# - *Mean responses.* Each $L_v$ is divided by its number of terms before the two are added.
# - *Stretched responses.* Each model's responses are shifted and scaled so that the worst singer gets 0
#   and the best gets 1.

# %% tags=["hide-input"]
show_readings("M4", "Claim M4: the combination's lead in songs named correctly.")
over_vocal, over_band = ours["M4"].parts
verdicts = quote("m4", over_vocal)
assert ours["M4"].verdict == "too small" == verdicts["Whole songs (MIR-1K)"]
assert [one.verdict(over_vocal.margin) for one in over_vocal.readings[:3]] == ["reversed"] * 3
assert set(quote("m4-band", over_band).values()) == {"holds"}

# %% [markdown]
# On our corpora, the gain that **M4** predicts is **too small** to matter. The combination names
# {glue:text}`maddage-m4` of the songs, which beats the instrumental model's {glue:text}`maddage-m4-band-rival`.
# But the comparison that motivates the paper is with the vocal model. That model names
# {glue:text}`maddage-m4-rival`, so the combination's lead is {glue:text}`maddage-m4-lead`. MIR-1K's whole songs
# give the same answer, and all three comparable scales make the combination worse than the vocal model alone.
#
# Would some other weight help? The paper chose $\beta$ on its own data. We sweep it over the test songs,
# which flatters the best value, and use the sweep for nothing else.

# %% tags=["hide-input"]
betas = np.geomspace(0.06, 60, 19)
value, low, high = 100 * np.array([accuracy(whole, beta=b) for b in betas]).T
fig, ax = plt.subplots()
ax.semilogx(betas, value, label="Combined")
ax.fill_between(betas, low, high, alpha=0.15, linewidth=0)
ax.axhline(100 * accuracy(whole, beta=0).value, color="C1", linestyle="--", label="Vocal alone")
ax.axvline(0.6, color="0.4", linestyle=":", linewidth=1)
ax.set_xticks([0.1, 0.6, 6, 60], ["0.1", "0.6", "6", "60"])
ax.set(xlabel=r"Instrumental weight $\beta$", ylabel="Songs named correctly (%)", ylim=(0, 102))
ax.legend()
figure(
    "maddage-beta",
    fig,
    caption=r"Accuracy against $\beta$, with its 95% interval. The dotted line is the paper's value.",
    alt="A curve of accuracy over the instrumental weight, beside a level line for the vocal model alone.",
)
gains = [accuracy(our_whole, beta=b).value - accuracy(our_whole, beta=0).value for b in betas]
assert over_vocal.beside[0].verdict(over_vocal.margin) == "too small"
assert max(gains) < 0.01 and gains[-1] < -0.1

# %% [markdown]
# On our corpora no weight gains as much as one point, and large weights do harm. Two things remain in
# the authors' favour. They trained on about seven full-length songs per singer, which give an instrumental
# model far more beats than any of our sets can, MIR-1K's short songs included. And a karaoke singer
# has no band of their own, so only Emotify's artists meet the paper's premise.
# The figure of this claim shows them alone, and they gain nothing either.
#
# (claim-m5)=
# ## Does combining widen the winner's gap? (M5)
#
# The paper's Figure 5 shows one song whose runner-up trails by 5% under the vocal model, and by 25%
# under the combination. It does not say how the scores were normalised. We stretch each song's scores
# so that the worst singer gets 0 and the best gets 1. The winner's *gap*, which the table of claims calls
# the winner's lead, is then 1 less the runner-up's score. In terms of {eq}`maddage-fusion`,
#
# $$
# \text{gap} = \frac{Y_{\text{best}} - Y_{\text{runner-up}}}{Y_{\text{best}} - Y_{\text{worst}}} .
# $$
#
# We compare the gaps at $\beta = 0.6$ and at $\beta = 0$, the vocal model alone, on the same tests as for M4.


# %% tags=["hide-input"]
def gaps(scores):
    """The winner's gap under the vocal model and under both, and the test where it grows most."""
    alone, both = winners_lead(fused(scores, beta=0)), winners_lead(fused(scores))
    return alone, both, np.where(fused(scores).correct, both - alone, -np.inf).argmax()


alone, both, best = gaps(whole)
fig, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.2), width_ratios=[1.5, 1])
for name, style, colour in (("Vocal", "o--", "C1"), ("Combined", "s-", "C2")):
    row = normalised(fused(whole, **MODELS[name]).matrix()[best])
    row = row[~np.isnan(row)]
    left.plot(np.arange(len(row)) + 1, row, style, color=colour, label=name)
left.locator_params(axis="x", integer=True)
left.set(xlabel="Enrolled singer", ylabel="Normalised response", title="One song")
left.legend()
right.axline((0, 0), slope=1, color="0.8", linewidth=1)
right.plot(100 * alone, 100 * both, ".", markersize=3)
right.plot(100 * alone[best], 100 * both[best], "ko", markersize=10, fillstyle="none")
right.set(xlabel="Gap, vocal (%)", ylabel="Gap, combined (%)", title="Every test")
figure(
    "maddage-figure-5",
    fig,
    caption="Left: the paper's Figure 5, redrawn for the correctly named song whose gap grows most. Right: the winner's gap in every test, with that one ringed.",
    alt="Left, two curves of response over the enrolled singers. Right, points scattered about a diagonal, one of them ringed.",
)
show_readings("M5", "Claim M5: how much combining widens the winner's gap.")
assert set(quote("m5", ours["M5"].parts[0]).values()) == {"too small", "reversed"}
assert ours["M5"].verdict == "too small"
alone, both, best = gaps(our_whole)
glue("maddage-best-gap", f"{alone[best]:.0%} to {both[best]:.0%}")

# %% [markdown]
# On our corpora we too can pick a song whose gap grows, from {glue:text}`maddage-best-gap`. Over all
# songs the mean gap is {glue:text}`maddage-m5-rival` under the vocal model and {glue:text}`maddage-m5` under the
# combination. That is a lead of {glue:text}`maddage-m5-lead`, so the widening that **M5** predicts is
# **too small** to matter. No other reading widens the gap clearly, and some narrow it.
#
# (claim-m6)=
# ## Are short, mostly instrumental samples harder? (M6)
#
# The paper warns that a sample may fail if it is less than half of the song and mostly instrumental. We
# cut each test song into fifths, analyse each fifth from scratch, and keep those in which the detector
# calls most beats instrumental. Each is paired with its own whole song. A song counts once for each such
# fifth, so the whole songs' accuracy here differs from that in M4.

# %% tags=["hide-input"]
show_readings("M6", "Claim M6: the lead of whole songs over their mostly instrumental fifths.")
(part,) = ours["M6"].parts
assert set(quote("m6", part).values()) == {"holds"}
assert part.beside[0].difference.high < part.primary.difference.low
glue("maddage-m6-sung", difference(part, part.beside[0]))

# %% [markdown]
# On our corpora, **M6 holds** in every reading. The whole songs are named correctly in
# {glue:text}`maddage-m6` of the tests and their mostly instrumental fifths in {glue:text}`maddage-m6-rival`, so the
# whole songs lead by {glue:text}`maddage-m6-lead`. Shortness alone explains little of that, since whole
# songs lead their mostly vocal fifths by only {glue:text}`maddage-m6-sung`.
#
# (maddage-album-effect)=
# ## The album effect
#
# Songs of one album share a studio, microphones, players and a mastering engineer, and when songs are
# divided at random, a test song often has album-mates in training. A system could then score well by
# recognising albums. Two controls can tell. They are no part of the paper's method, and this section
# always uses the book's own corpora.
#
# **Hold albums out.** Of Emotify's artists, {glue:text}`maddage-album-singers` have several albums. We
# divide each one's albums, not songs, between training and testing. That changes the amount of training
# as well, so we also deal each artist's songs at random into *false albums* of the same sizes, and repeat
# the test. The two differ only in whether a song's album-mates can be in training.
#
# **Take the singer away.** We train and test the whole system on accompaniments alone. Emotify's are what
# the {ref}`learned separator <separator>` leaves. MIR-1K's were recorded on a channel of their own.

# %% tags=["hide-input"]
controls = singers.stored(controls=True)[PRIMARY]
EMOTIFY = ["maddage-emotify", "maddage-emotify-others"]
produced = controls.where(protocol=[f"{name}-controls" for name in EMOTIFY])
rows = {
    "Emotify, songs held out": our_whole.where(protocol=EMOTIFY),
    "The same, voice removed": produced.where(control="no voice"),
    "False albums held out": produced.where(control="false albums"),
    "True albums held out": produced.where(control="albums"),
    "True albums, voice removed": produced.where(control="albums, no voice"),
    "MIR-1K, songs held out": our_whole.where(protocol="maddage-mir1k"),
    "MIR-1K, backing track alone": controls.where(protocol="maddage-mir1k-controls"),
}
fig, ax = plt.subplots(figsize=(7.5, 4))
for offset, (name, how), marker in zip((-0.22, 0, 0.22), MODELS.items(), "^os", strict=True):
    estimates = {row: accuracy(scores, **how) for row, scores in rows.items()}
    xlabel = "Songs named correctly (%)"
    plots.intervals(
        ax, estimates, xlabel=xlabel, scale=100, offset=offset, marker=marker, label=name
    )
ax.vlines([100 / 8, 100 / 18], [-0.5, 4.5], [4.5, 6.5], color="0.4", linestyle=":", linewidth=1)
fig.legend(loc="outside upper center", ncols=3)
figure(
    "maddage-albums",
    fig,
    caption="Accuracy under seven conditions, with 95% intervals. The dotted lines are chance. The three rows of albums test only the artists who have several.",
    alt="Dots with error bars in seven rows. On Emotify, removing the voice leaves accuracy far above chance, and true albums score below false ones. On MIR-1K, backing tracks alone score at chance.",
)
sung, unsung, false, true, _, karaoke, backing = rows.values()
false_by, true_by = by_singer(false), by_singer(true)
effect = mean_interval([false_by[name] - true_by[name] for name in true_by], list(true_by))
assert false_by.keys() == true_by.keys() and effect.low > 0
assert accuracy(unsung).low > 2 / 8 and accuracy(unsung).value > 0.7 * accuracy(sung).value
assert accuracy(backing).low < 1 / 18 < accuracy(backing).high
assert accuracy(karaoke, alpha=0).low > 1 / 18 > accuracy(backing, alpha=0).low
glue("maddage-album-singers", len(true_by))
glue("maddage-album-loss", Interval(*(100 * v for v in effect)), ".0f")
for name, scores in {"sung": sung, "unsung": unsung, "false": false, "true": true}.items():
    glue(f"maddage-{name}", accuracy(scores).value, ".0%")
glue("maddage-karaoke-band", accuracy(karaoke, alpha=0).value, ".0%")

# %% [markdown]
# The system names {glue:text}`maddage-false` of the songs with false albums held out and
# {glue:text}`maddage-true` with true ones, a loss of {glue:text}`maddage-album-loss` points. And with
# songs held out, removing the voice only lowers Emotify's {glue:text}`maddage-sung` to
# {glue:text}`maddage-unsung`. The separator leaves traces of the voice, so that figure overstates what the
# band alone gives, but both controls point one way. On produced music, much of what the "singer" models
# know is the sound of a band and an album.
#
# MIR-1K shows the opposite leak. Its backing tracks alone are named no better than chance, yet on the
# mixtures the instrumental model names {glue:text}`maddage-karaoke-band` of the songs. It is probably
# hearing the singer, who is present in some of the beats that the detector calls instrumental.
#
# That may explain M4. The vocal model hears the band behind the singer ({numref}`cepstra-music`), and the
# instrumental model hears some of the singer, so the second model has little that is new to add.
#
# ## What the paper left open
#
# | Left open | Our choice |
# |:--|:--|
# | A model's "response" to a frame | Its log-likelihood. Summed, as in {eq}`maddage-responses`; other scales are readings |
# | The covariances | Diagonal, with at least ten training frames per Gaussian, or else fewer Gaussians |
# | Whether the singer models use marked or detected vocal frames | Detected, since users' songs have no marks |
# | A test song with only one part | The empty sum is zero, so the other part decides |
# | A singer enrolled with only one part | For the missing part, the mean of the other singers' responses |
# | Silent frames | Dropped |
#
# The recipe `vocal-instrumental` has the recalled bank and no chord rules, which is one of the readings
# above. Its settings `bank`, `chord_rules` and `scale` give the others.
#
# ## What a practitioner should conclude
#
# - Onsets in octave bands are a good way to find a beat, if double or half the tempo will do
#   ({glue:text}`maddage-m1-gtzan-mini-any-found` of the real clips). They are less sure of the quarter note
#   itself ({glue:text}`maddage-m1-gtzan-mini-exact-found` of the real clips, and
#   {glue:text}`maddage-m1-generated-exact-found` of music generated at 30 to 240 BPM).
# - To find the voice, use long frames, but do not expect the beat or the octave scale to add much. An SVM
#   on ten cepstra is a weak detector; {ref}`separating first <vocals>` is far better.
# - With a few minutes of music per singer, fit the vocal model and leave the instrumental one out.
# - Test on a stretch with singing in it. That matters more than its length.
# - Hold whole albums out, and try the accompaniment alone, before you believe that a system knows a voice.
#
# ## Exercises
#
# ```{exercise}
# :label: maddage-means
# Show that the reading with mean responses picks the same singer as the paper's sum does with a weight
# that differs from song to song. How large is that weight in a typical song?
# ```
#
# ```{solution-start} maddage-means
# :class: dropdown
# ```
# The means give $L_v^{\text{voc}} / T_{\text{voc}} + 0.6\, L_v^{\text{ins}} / T_{\text{ins}}$. Multiplying
# by $T_{\text{voc}}$ changes no singer's rank, and leaves {eq}`maddage-fusion` with
# $\beta = 0.6\, T_{\text{voc}} / T_{\text{ins}}$.

# %%
mixed = our_whole.take((singers.frames(our_whole) > 0).all(axis=1))  # songs with both parts
T_voc, T_ins = singers.frames(mixed).T
weights = 0.6 * T_voc / T_ins
print(f"median weight {np.median(weights):.0f}")
assert np.median(weights) > 6
for row in range(0, len(mixed), 20):
    song = mixed.take([row])
    assert fused(song, beta=weights[row])["best"] == fused(song, scale="mean")["best"]

# %% [markdown]
# That lies where {numref}`maddage-beta` is falling.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: maddage-mates
# Look for the album effect without training again. With songs held out, split Emotify's tests by
# whether the song's album is among the training songs, and compare the accuracies. Why is this weaker
# evidence than the false albums?
# ```
#
# ```{solution-start} maddage-mates
# :class: dropdown
# ```

# %%
album, familiar, right = emotify.albums(), [], []
for experiment in singers.EXPERIMENTS[:2]:
    for fold in experiment.protocols[experiment.name]().folds:
        tests = fused(our_whole.where(protocol=experiment.name, fold=fold.name))
        enrolled = {album[song.group] for song in fold.train}
        familiar += [album[song] in enrolled for song in tests["group"]]
        right += tests.correct.tolist()
familiar, right = np.array(familiar), np.array(right)
print(f"album enrolled: {right[familiar].sum()} of {familiar.sum()}")
print(f"album new: {right[~familiar].sum()} of {(~familiar).sum()}")
assert right[familiar].mean() > right[~familiar].mean() and familiar.mean() > 0.5

# %% [markdown]
# The two groups are different songs, largely by different singers. Singers with several albums may
# simply be more varied.
#
# ```{solution-end}
# ```
