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
# {ref}`vocal detector <vocals>` and {ref}`Gaussian mixtures <gmm>`. This chapter joins them, and asks whether
# the second model helps, and what either model has really learnt. First, here is some singing
# over music as the system hears it, sorted beat by beat into two piles.

# %% tags=["parameters"]
beta = 0.6  # the instrumental model's weight in the worked example

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
from scipy.special import logsumexp

from sidlib import plots
from sidlib.arrays import unnest
from sidlib.book.display import claims, figure, glue, listen, setup
from sidlib.corpora import emotify, starter
from sidlib.experiments import maddage, store
from sidlib.experiments.maddage_singers import MODELS, hits, margins, normalised, scores
from sidlib.features.cepstra import oscc
from sidlib.features.lpc import frame_lpcc
from sidlib.io.audio import accompany
from sidlib.metrics.intervals import Interval, mean_interval
from sidlib.recipes.base import analyse, examples_of
from sidlib.recipes.maddage import VocalInstrumental, vocal_margin
from sidlib.rhythm import beat_frames, track_rhythm

setup()
recipe = VocalInstrumental(beta=beta)
singer, band = starter.singing()[0], starter.accompaniments()[0]
solo = np.pad(singer.load(), 6 * 16000)
x = solo + accompany(solo, band.load(), ratio_db=-3)

# %%
rhythm = track_rhythm(x)
frames = beat_frames(x, rhythm.beats, rhythm.interval)
cepstra = oscc(frames, count=21)[:, 1:]
vocal = vocal_margin(recipe.detector, cepstra[:, :10]) > 0

# %% tags=["hide-input"]
piles = {"Beats called vocal": frames[vocal], "Beats called instrumental": frames[~vocal]}
listen({name: pile.ravel() for name, pile in piles.items()}, sr=16000, source=[singer, band])

# %% [markdown]
# ## Two models per singer
#
# Chords last a beat, so an instrumental frame stays whole and gives 20 OSCCs. Vowels change
# faster, so a vocal frame is cut into ten sub-frames, each giving 12 OSCCs and 16 LPCCs.

# %%
tenth = frames.shape[1] // 10
short = frames[vocal, : 10 * tenth].reshape(-1, tenth)
by_hand = {
    "vocal": np.hstack([oscc(short, count=13)[:, 1:], frame_lpcc(short, order=16)]),
    "instrumental": cepstra[~vocal],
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
# ## The experiment
#
# From here on the scores are stored; `sidlib reproduce maddage-singers maddage-control` remakes
# them, and this build computes every figure from them. The protocol `emotify-8` has the paper's
# shape: eight singers, with about half of their songs for training. But its songs are one-minute
# excerpts, so each model has far less to learn from than in the paper. The vocal detector was
# trained on other singers. We test with songs held out, and also with whole albums held out, for a
# reason that the last experiment explains.
#
# ## Does the second model help? (claim M4)
#
# We name each test song three ways: by the instrumental model, by the vocal model, and by both.

# %% tags=["hide-input"]
stored = store.load("maddage-singers")
by_song, by_album, shuffled = (unnest(name, stored) for name in ("songs", "albums", "shuffled"))
by_id = {claim.id: claim for claim in maddage.claims()}
voices, truth = by_song["voices"], by_song["truth"]


def accuracy(trials, alpha=1.0, beta=0.6, views=slice(0, 1)):
    """View 0 is the whole song, and views 1 to 5 are its excerpts."""
    return mean_interval(hits(trials, alpha, beta)[:, views].mean(axis=1), trials["song"])


def verdicts(name):
    claims([by_id[name]])
    return [finding.verdict for finding in by_id[name].findings]


fig, ax = plt.subplots(figsize=(7.5, 3.4))
for column, ((name, weights), hatch) in enumerate(
    zip(MODELS.items(), ("//", "", ".."), strict=True)
):
    right = hits(by_song, *weights)[:, 0]
    shares = [*(right[truth == v].mean() for v in range(len(voices))), right.mean()]
    ax.bar(
        np.arange(9) + 0.27 * (column - 1),
        100 * np.array(shares),
        0.27,
        hatch=hatch,
        edgecolor="white",
        label=name.capitalize(),
    )
    glue(f"maddage-{name}", accuracy(by_song, *weights), ".0%")
names = [
    f"{name}\n({n})".replace(" ", "\n")
    for name, n in zip([*voices, "All singers"], [*np.bincount(truth), len(truth)], strict=True)
]
ax.set_xticks(range(9), names)
ax.set(xlabel="Singer (test songs)", ylabel="Songs named correctly (%)")
fig.legend(loc="outside upper center", ncols=3)
figure(
    "maddage-figure-6",
    fig,
    caption="The paper's Figure 6, redrawn for `emotify-8`: each model alone, and the two combined. A missing bar is a zero.",
    alt="Three bars for each of eight singers and for all together. Overall, the vocal and combined bars are equally high and the instrumental bar is less than half as high.",
)
assert verdicts("M4") == ["inconclusive", "holds"] * 2
assert np.array_equal(hits(by_song)[:, 0], hits(by_song, 1, 0)[:, 0])
assert accuracy(by_song, 0, 1).low > 1 / 8
counts = by_song["counts"][:, 0].sum(axis=0)
share = 0.6 * counts[1] / (counts[0] + 0.6 * counts[1])
assert share < 0.1 and 100 < 5 * counts[1] / len(truth) < 500  # beats in five songs
glue("maddage-tests", len(truth))
glue("maddage-share", share, ".0%")

# %% [markdown]
# The combination names {glue:text}`maddage-combined` of the {glue:text}`maddage-tests` test songs.
# The instrumental model alone names {glue:text}`maddage-instrumental`, well above the one in eight
# of chance: the accompaniment alone is a clue. But the vocal model alone names
# {glue:text}`maddage-vocal`, and they are the very songs that the combination names, which is why
# that interval has no width. So **M4 holds** against the instrumental model, but against the vocal
# model, the comparison that motivates the paper, it is **inconclusive**.
#
# One reason is arithmetic. A vocal beat adds ten terms to {eq}`maddage-responses` and an
# instrumental beat adds one, so at $\beta = 0.6$ the band has only {glue:text}`maddage-share` of the
# weight. Would more help? The paper chose $\beta$ on its own data. We sweep it over the test songs,
# which flatters the best value, and use the sweep for nothing else.

# %% tags=["hide-input"]
betas, best_gain = np.geomspace(0.06, 60, 19), 0
fig, axes = plt.subplots(1, 2, sharey=True)
for ax, (title, views) in zip(
    axes, {"Whole songs": slice(0, 1), "12 s excerpts": slice(1, 6)}.items(), strict=True
):
    for trials, label, colour, style in (
        (by_song, "Songs held out", "C0", "-"),
        (by_album, "Albums held out", "C1", "--"),
    ):
        value, low, high = 100 * np.array([accuracy(trials, 1, b, views) for b in betas]).T
        ax.semilogx(betas, value, style, color=colour, label=label)
        ax.fill_between(betas, low, high, color=colour, alpha=0.15, linewidth=0)
        best_gain = max(best_gain, value.max() - 100 * accuracy(trials, 1, 0, views).value)
        assert value[-1] < value[0]
    ax.axvline(0.6, color="0.4", linestyle=":", linewidth=1)
    ax.set_xticks([0.1, 0.6, 6, 60], ["0.1", "0.6", "6", "60"])
    ax.set(title=title, xlabel=r"Instrumental weight $\beta$", ylim=(0, 100))
axes[0].set_ylabel("Named correctly (%)")
axes[1].legend()
figure(
    "maddage-beta",
    fig,
    caption=r"Accuracy against $\beta$, with 95% intervals. The dotted line is the paper's value. At 6, an instrumental beat counts 0.6 of a vocal beat.",
    alt="In both panels accuracy is flat for small weights and falls for large ones. The curve with albums held out lies far below the other.",
)
assert best_gain < 5
glue("maddage-best-gain", best_gain, ".1f")

# %% [markdown]
# Even the luckiest weight gains only {glue:text}`maddage-best-gain` points over the vocal model
# alone, and large weights do harm.
#
# ## Does it widen the lead? (claim M5)
#
# The paper's Figure 5 shows one song whose runner-up trails by 5% under the vocal model, and by 25%
# under the combination. It does not say how the scores were normalised. We stretch each song's so
# that the worst singer is 0 and the best is 1. The *lead*, or margin, is then 1 less the
# runner-up's score.

# %% tags=["hide-input"]
alone, both = (scores(by_song, 1, b)[:, 0] for b in (0, 0.6))
widened = np.where(hits(by_song)[:, 0], margins(both) - margins(alone), -np.inf)
best = widened.argmax()
fig, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.2), width_ratios=[1.5, 1])
left.plot(range(1, 9), normalised(alone[best]), "o--", color="C1", label="Vocal")
left.plot(range(1, 9), normalised(both[best]), "s-", color="C2", label="Combined")
left.set(
    xlabel="Singer, in the order of the bar chart",
    ylabel="Normalised response",
    title=f"A song by singer {truth[best] + 1}",
)
left.legend()
right.axline((0, 0), slope=1, color="0.8", linewidth=1)
right.plot(100 * margins(alone), 100 * margins(both), ".")
right.plot(
    100 * margins(alone)[best],
    100 * margins(both)[best],
    "o",
    markersize=10,
    fillstyle="none",
    color="k",
)
right.set(xlabel="Lead, vocal (%)", ylabel="Lead, combined (%)", title="Every test song")
figure(
    "maddage-figure-5",
    fig,
    caption="Left: the paper's Figure 5, redrawn for the correctly named song whose lead grows most. Right: the winner's lead in every song, with that one ringed.",
    alt="Left, two curves over eight singers that peak at the same singer. Right, points scattered closely along the diagonal, with one ringed point above it.",
)
assert verdicts("M5") == ["inconclusive"] * 2
glue("maddage-best-lead", f"{margins(alone)[best]:.0%} to {margins(both)[best]:.0%}")

# %% [markdown]
# We too can pick a song whose lead grows, from {glue:text}`maddage-best-lead`. Over all songs there
# is no clear change, and **M5 is inconclusive**.
#
# ## Short, mostly instrumental samples (claim M6)
#
# The paper warns that these may fail. We cut each test song into five excerpts of 12 s, analyse each
# from scratch, and keep those in which the detector calls most beats instrumental. Each is paired
# with its own whole song.

# %% tags=["hide-input"]
assert verdicts("M6") == ["inconclusive"] * 2
assert all(finding.difference.value > 0 for finding in by_id["M6"].findings)
sparse = maddage.mostly_instrumental(by_song)
assert hits(by_song)[:, 1:][sparse].mean() > 3 / 8
glue("maddage-excerpts", accuracy(by_song, views=slice(1, 6)), ".0%")
glue("maddage-short", sparse.sum())

# %% [markdown]
# The {glue:text}`maddage-short` such excerpts score lower than their songs, but not clearly so:
# **M6 is inconclusive**. All excerpts together score {glue:text}`maddage-excerpts`. Even those with
# little singing are named far more often than chance. What is the system hearing?
#
# ## The album effect
#
# Songs of one album share a studio, microphones, players and a mastering engineer, and most of our
# test songs share an album with a training song. A system could score well by recognising albums.
# Two tests can tell.
#
# **Hold albums out.** Four singers have several albums. We test each album in turn, after training
# on every other song of all eight singers. That changes the test songs and the amount of training
# as well, so we also deal each singer's songs at random into *false albums* of the same sizes and
# repeat the test. The two differ only in whether a song's album-mates can be in training.
#
# **Take the singer away.** We train and test the whole system on accompaniments alone, as left by
# the {ref}`learned separator <separator>`. This is a control, and no part of the paper's method.

# %% tags=["hide-input"]
control = store.load("maddage-control")
rows = {
    "Songs held out": by_song,
    "Songs held out, voice removed": unnest("songs", control),
    "False albums held out": shuffled,
    "True albums held out": by_album,
    "True albums held out, voice removed": unnest("albums", control),
}
fig, ax = plt.subplots(figsize=(7.5, 3.3))
for offset, (name, weights), marker in zip((-0.22, 0, 0.22), MODELS.items(), "^os", strict=True):
    estimates = {row: accuracy(trials, *weights) for row, trials in rows.items()}
    plots.intervals(
        ax,
        estimates,
        xlabel="Songs named correctly (%)",
        scale=100,
        reference=12.5,
        offset=offset,
        marker=marker,
        label=name.capitalize(),
    )
fig.legend(loc="outside upper center", ncols=3)
figure(
    "maddage-albums",
    fig,
    caption="Accuracy under five conditions, with 95% intervals. The dotted line is chance. The top two rows share their test songs, as do the bottom three.",
    alt="Dots with error bars in five rows. Removing the voice lowers accuracy only modestly; holding true albums out lowers it a great deal.",
)
effect = mean_interval(hits(shuffled)[:, 0] * 1.0 - hits(by_album)[:, 0], by_album["song"])
voiceless = accuracy(rows["Songs held out, voice removed"])
assert np.array_equal(shuffled["song"], by_album["song"]) and effect.low > 0
assert all(accuracy(trials, 0, 1).low < 1 / 8 for trials in (by_album, shuffled))
assert len(np.unique(by_album["truth"])) == 4
assert voiceless.value > 0.7 * accuracy(by_song).value
glue("maddage-album-songs", len(by_album["song"]))
glue("maddage-false-albums", accuracy(shuffled), ".0%")
glue("maddage-true-albums", accuracy(by_album), ".0%")
glue("maddage-album-effect", Interval(*(100 * v for v in effect)), ".0f")
glue("maddage-voiceless", voiceless, ".0%")

# %% [markdown]
# On the same {glue:text}`maddage-album-songs` songs, the system names
# {glue:text}`maddage-false-albums` with false albums held out and {glue:text}`maddage-true-albums`
# with true ones: a loss of {glue:text}`maddage-album-effect` points. The instrumental model alone
# cannot be told from chance on these singers, either way. And with songs held out and the voice
# removed, the system still names {glue:text}`maddage-voiceless`. The separator leaves traces of the
# voice, so that figure overstates what the band alone gives, but both tests point one way. On this
# corpus, much of what the "singer" models know is the sound of an album.
#
# That may also explain M4. The vocal model hears the band behind the singer
# ({numref}`cepstra-music`), so the instrumental model has little to add. It also has little data:
# 25 Gaussians learn from a few hundred beats. The paper's whole songs would give it more.
#
# ## What the paper left open
#
# | Left open | Our choice |
# |:--|:--|
# | A model's "response" to a frame | Its log-likelihood. Summed, as in {eq}`maddage-responses`; an exercise tries means |
# | The covariances | Diagonal, with at least ten training frames per Gaussian, or else fewer Gaussians |
# | Whether the singer models use marked or detected vocal frames | Detected, since users' songs have no marks |
# | A test song with only one part | The empty sum is zero, so the other part decides |
# | A singer enrolled with only one part | For the missing part, the mean of the other singers' responses |
# | Silent frames | Dropped |
#
# ## Exercises
#
# ```{exercise}
# :label: maddage-means
# Suppose that a response were each part's *mean* log-likelihood, so that the band gets 0.6 of the
# voice's weight however few its frames. Does this reading rescue M4?
# ```
#
# ```{solution-start} maddage-means
# :class: dropdown
# ```

# %%
means = by_song["sums"][:, 0] / np.maximum(by_song["counts"][:, 0, None], 1)
right = (means @ [1, 0.6]).argmax(axis=1) == truth
gain = mean_interval(right * 1.0 - hits(by_song, 1, 0)[:, 0], by_song["song"])
print(f"accuracy {right.mean():.0%}; gain over the vocal model {gain:+.0%}")
assert gain.value <= 0

# %% [markdown]
# No. It multiplies $\beta$ by each song's $T_{\text{voc}}/T_{\text{ins}}$, and
# {numref}`maddage-beta` has shown that large weights do harm.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: maddage-mates
# Look for the album effect without training again. With songs held out, split the test songs by
# whether their album is among the training songs, and compare the accuracies. Why is this weaker
# evidence than the false albums?
# ```
#
# ```{solution-start} maddage-mates
# :class: dropdown
# ```

# %%
album = emotify.albums()
heard = {row["album"] for row in emotify.table() if row["split"] == "train"}
familiar = np.array([album[song] in heard for song in by_song["song"]])
right = hits(by_song)[:, 0]
print(f"album heard: {right[familiar].sum()} of {familiar.sum()}")
print(f"album new: {right[~familiar].sum()} of {(~familiar).sum()}")
assert right[familiar].mean() > right[~familiar].mean() and familiar.mean() > 0.5

# %% [markdown]
# The two groups are different songs by different singers, and one is tiny. Singers with several
# albums may simply be more varied.
#
# ```{solution-end}
# ```
