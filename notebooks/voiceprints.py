# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# (voiceprints)=
# # Voiceprints
#
# With songs held out, the papers' systems name the wrong singer about as often as the right one. How
# much better can the same kinds of part do, put together with more care? This chapter derives the
# recipes `singer` and `speaker`. Both turn a recording into one long vector, and compare vectors with
# a dot product.
#
# ```{note}
# The tables, {numref}`voiceprints-parts` and the sections on results come from stored scores on
# MIR-1K, Emotify and LibriSpeech. The rest was computed in this build, from the starter corpus.
# ```

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np

from sidlib import plots
from sidlib.arrays import unnest
from sidlib.book import display as show
from sidlib.corpora import librispeech, starter
from sidlib.experiments import store
from sidlib.experiments.beyond_voices import accuracy, equal_error
from sidlib.experiments.peers import best_peers
from sidlib.experiments.trials import correct
from sidlib.models import supervector
from sidlib.models.gmm import Mixture
from sidlib.recipes.base import join
from sidlib.recipes.speaker import Speaker

show.setup()
recipe = Speaker()
takes = starter.voices(starter.PLAYABLE, takes=4)
signals = [take.load() for take in takes]
heard = [recipe.extract(signal) for signal in signals]
prints = np.vstack([recipe.embed(features, "wide") for features in heard])
voice_of = np.arange(len(takes)) // 4

cosines = prints @ prints.T
same = voice_of[:, None] == voice_of
assert cosines[same].min() > cosines[~same].mean()
fig, ax = plt.subplots(figsize=(5.5, 3.8))
image = ax.imshow(np.where(np.eye(len(takes)), np.nan, cosines), cmap="viridis", vmin=0)
ticks = (np.arange(4) * 4 + 1.5, [name[-2:] for name in starter.PLAYABLE])
ax.set_xticks(*ticks)
ax.set_yticks(*ticks)
ax.set(xlabel="Voice (four takes each)", ylabel="Voice (four takes each)")
fig.colorbar(image, ax=ax, label="Cosine")
show.figure(
    "voiceprints-cosines",
    fig,
    caption="Where we are heading. Takes of one voice give similar vectors, although their words differ.",
    alt="A 16 by 16 matrix with four bright blocks along its diagonal.",
)

# %% [markdown]
# ## Step 1: frames that hide the pitch
#
# The features are {ref}`cepstra <mfcc>` with their deltas, but two habits from speech recognition
# do harm here. The mel scale spends most of its bands below 2 kHz, where they are narrow enough to
# pick out a singer's single harmonics, so the cepstra follow the melody. And it spends few bands above
# 3 kHz, where resonances depend less on the vowel and more on the person. So `singer` spaces its bands
# almost evenly, and uses frames of only 16 ms, which blur the harmonics. It takes them from the
# {ref}`separated voice <separator>`, and drops the frames in which that voice is faint. `speaker` needs no separation,
# and uses both scales.
#
# Every four seconds, the mean cepstrum is subtracted, which removes the microphone and part of the
# voice with it. `speaker` subtracts all of it, since readers change rooms between chapters. `singer`
# subtracts two fifths.
#
# ## Step 2: many frames, one vector
#
# A mean cepstrum mostly tells which sounds were made. To compare like with like, we sort the frames by
# sound first. A *background* mixture ({ref}`gmm`), trained on other voices and shipped with sidlib, has
# a component for each kind of sound. With its responsibilities $\gamma_{tm}$, each component collects a
# count and a sum of standardised offsets:
#
# $$
# N_m = \sum_t \gamma_{tm}, \qquad
# \mathbf{f}_m = \sum_t \gamma_{tm}\, \boldsymbol\Sigma_m^{-1/2} (\mathbf{o}_t - \boldsymbol\mu_m).
# $$ (voiceprints-statistics)
#
# So $\mathbf{f}_m / N_m$ says how this voice's version of sound $m$ differs from everybody's. Both sums
# add up over stretches of audio, so a model keeps them in place of the audio, and can enrol more voices
# later.
#
# How much should each component count? Dividing $\mathbf{f}_m$ by $N_m$ plus a constant gives the MAP
# estimate of {ref}`the chapter on verification <verification>`, in which a sound heard briefly is as loud as one heard at length, and
# much noisier. Dividing by $\sqrt{N_m}$ makes all equally noisy, but favours whatever was said most. We
# go between. The pieces, end to end and scaled to length 1, are the *supervector* {cite}`campbell2006`:
#
# $$
# \mathbf{z} \propto \left[ \frac{\mathbf{f}_1}{(N_1 + 2)^{3/4}}, \dots,
# \frac{\mathbf{f}_M}{(N_M + 2)^{3/4}} \right].
# $$ (voiceprints-supervector)


# %%
def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def plain_supervector(frames, background):
    offsets = (frames[:, None] - background.means) / np.sqrt(background.covariances)
    log_joint = np.log(background.weights) - 0.5 * np.sum(
        offsets**2 + np.log(background.covariances), axis=2
    )
    gamma = np.exp(log_joint - np.logaddexp.reduce(log_joint, axis=1, keepdims=True))
    N, f = gamma.sum(axis=0), np.einsum("tm,tmd->md", gamma, offsets)
    return unit((f / (N[:, None] + 2) ** 0.75).ravel())


frames, _ = recipe.windows(signals[0])
pieces = [
    plain_supervector(np.vstack(frames[view]), Mixture(**unnest(view, recipe.background)))
    for view in ("linear", "mel")
]
z = unit(np.concatenate(pieces))
assert np.allclose(z, recipe.stack(heard[0], "wide")[0], atol=1e-4)

# %% [markdown]
# ## Step 3: remove what changes between takes
#
# Two takes of one voice still differ, and mostly along a few directions: the room, the noise, the
# loudness of the singing. To find them, take the background voices' supervectors, subtract each voice's
# own mean, and keep a few dozen principal directions of what is left as the columns of
# $\mathbf{U}$. Then subtract the background's centre $\bar{\mathbf{z}}$, and project those directions
# out {cite}`solomonoff2005`:
#
# $$
# \mathbf{e} \propto (\mathbf{I} - \mathbf{U}\mathbf{U}^\top)(\mathbf{z} - \bar{\mathbf{z}}).
# $$ (voiceprints-nuisance)
#
# This unit vector of {glue:text}`voiceprints-size` numbers (for `speaker`) is the voiceprint.

# %%
U, centred = recipe.arrays["wide/nuisance"], z - recipe.arrays["wide/centre"]
e = unit(centred - U @ (U.T @ centred))
assert np.allclose(e, prints[0], atol=1e-4)

# %% [markdown]
# ## Step 4: what is special about each voice
#
# A voice's mean voiceprint holds much that similar voices share. We want the part that they do not. Cut
# each enrolled voice into stretches of a few seconds, and stack their voiceprints as the rows of
# $\mathbf{E}$, together with one row for each background voice (the *cohort*). For voice $v$, let
# $\mathbf{y}$ be 1 on its own rows and 0 on all others, and solve the *ridge regression*
#
# $$
# \min_{\mathbf{w}}\; \|\mathbf{E}\mathbf{w} - \mathbf{y}\|^2 + \rho \|\mathbf{w}\|^2 .
# $$ (voiceprints-ridge)
#
# Setting the gradient to zero gives $\rho\,\mathbf{w} = \mathbf{E}^\top(\mathbf{y} - \mathbf{E}\mathbf{w})$.
# So $\mathbf{w}$ is a combination of the rows, $\mathbf{w} = \mathbf{E}^\top \boldsymbol\alpha$, just as
# in the SVM's dual ({ref}`svm`), with $\rho\,\boldsymbol\alpha = \mathbf{y} - \mathbf{E}\mathbf{E}^\top\boldsymbol\alpha$:
#
# $$
# \boldsymbol\alpha = (\mathbf{E}\mathbf{E}^\top + \rho\,\mathbf{I})^{-1} \mathbf{y}.
# $$ (voiceprints-dual)
#
# That matrix is only as large as the number of rows, and one inverse serves all the voices. Thanks to
# the cohort, it works with a single enrolled voice. A recording's *raw score* is the cosine between its
# voiceprint and $\mathbf{w}$; {ref}`strangers` calibrates it.

# %%
enrolled = [join(heard[4 * v : 4 * v + 3]) for v in range(4)]  # three takes of each voice
rows = [recipe.embed(own, "wide", recipe.rows(own["sounding"])) for own in enrolled]
cohort = recipe.arrays["wide/cohort"].T
E = np.vstack([cohort, *rows]).astype(float)
owner = np.repeat([-1, 0, 1, 2, 3], [len(cohort), *map(len, rows)])
Y = (owner[:, None] == np.arange(4)).astype(float)

inverse = np.linalg.inv(E @ E.T + recipe.penalty * np.eye(len(E)))
W = E.T @ inverse @ Y
assert np.allclose(E.T @ (E @ W - Y) + recipe.penalty * W, 0)  # the gradient vanishes
assert np.allclose(unit(W.T), recipe.fit_band(enrolled, "wide")["directions"], atol=1e-4)
assert np.array_equal((prints[3::4] @ W).argmax(axis=1), range(4))  # the fourth takes are named

# %% [markdown]
# ## Step 5: the band, where it helps
#
# {cite:t}`maddage2004` were right that the accompaniment can tell who sings, but only if each singer
# has their own. In karaoke it misleads. So `singer` makes a second voiceprint from the accompaniment,
# and asks the training songs how far to trust it: leave out each song in turn, and count how often its
# accompaniment is nearest to its own singer's others. Only groups of 25 s or more take part, because
# shorter files may be cuts of one song. The less voice a recording holds, the more its accompaniment
# counts. It can reorder the scores, but it never causes anybody to be named.
#
# ## Results
#
# The peers run on the same trials, on the mixture and after our separator. One is librosa's MFCCs with a
# scikit-learn mixture per voice. The other is Resemblyzer, a network pretrained on thousands of speakers
# {cite}`wan2018`, followed by logistic regression for singers and by the cosine for speakers. On speech,
# each peer gets the better of its plain scores and its scores standardised across the enrolled voices.
# That choice, and the level at which Resemblyzer hears the audio, were made on the tests, in its favour.

# %% tags=["hide-input"]
ours = store.load("singer-mir1k") | store.load("singer-emotify") | store.load("speaker-librispeech")
runs = {
    "mir1k-18, per clip": "mir1k/clip",
    "mir1k-18, per song": "mir1k/song",
    "emotify-8, per excerpt": "emotify/clip",
    "emotify-8, per song": "emotify/song",
    "emotify-8, albums held out, per excerpt": "emotify-albums/clip",
    "emotify-8, albums held out, per song": "emotify-albums/song",
    "librispeech-29, EER": "librispeech/clip",
}
table, leads = [], {}
for name, run in runs.items():
    measure = equal_error if "EER" in name else accuracy
    trials, peers = unnest(run, ours), best_peers(run)
    leads[run] = measure(trials, next(iter(peers.values())))
    figures = [measure(peers[peer]).value for peer in sorted(peers)]
    cells = (f"{measure(trials):.1%}", f"{leads[run]:+.1%}")
    table.append(
        (name, *(f"{100 * figure:.1f}" for figure in figures), *(c.replace("%", "") for c in cells))
    )
show.table(
    (
        "Protocol",
        *(f"{peer} (%)" for peer in sorted(peers)),
        "sidlib (%)",
        "Less the best peer (points)",
    ),
    table,
    caption="Accuracy, and in the last row the EER. The 95% intervals resample songs or speakers; those of the differences are paired.",
)
assert all(leads[f"{run}/clip"].low > 0 for run in ("mir1k", "emotify", "emotify-albums"))
assert leads["librispeech/clip"].value < 0 <= leads["librispeech/clip"].high + 1e-9

speech = unnest("librispeech/clip", ours)
developed = np.isin(speech["truth"], np.arange(29)[librispeech.DEVELOPMENT])
for key, kept in (("developed", developed), ("unseen", ~developed)):
    half = {name: column[kept] for name, column in speech.items()}
    show.glue(f"voiceprints-{key}", equal_error(half), ".1%")
peer = {name: column[~developed] for name, column in next(iter(peers.values())).items()}
show.glue("voiceprints-unseen-peer", equal_error(peer), ".1%")
show.glue("voiceprints-size", len(z), ",")

# %% [markdown]
# Clip by clip, `singer` is clearly ahead of the best peer on both corpora, also with albums held out.
# On speech, `speaker` has the lower EER, but with 29 speakers the interval of the difference reaches zero.
#
# ## What each part buys
#
# {numref}`voiceprints-parts` takes one part away at a time, and compares raw scores on the same trials.
# Without separation, or after RPCA, the background is still the one made for the network's voices.

# %% tags=["hide-input"]
parts = store.load("voiceprint-parts")
names = {
    "no separation": "No separation",
    "rpca": "RPCA for the network",
    "mel": "Mel scale, 25 ms frames",
    "mel only": "Mel scale alone",
    "linear only": "Linear scale alone",
    "no nuisance": "No nuisance projection",
    "no ridge": "Mean in place of ridge",
}
fig, axes = plt.subplots(3, 1, figsize=(7.5, 6.2), height_ratios=(5, 5, 4))
change = {}
for ax, corpus in zip(axes, ("mir1k", "emotify", "librispeech"), strict=True):
    measure = equal_error if corpus == "librispeech" else accuracy
    full = unnest(f"{corpus}/raw/clip", parts)
    change[corpus] = {
        label: measure(unnest(f"{corpus}/{part}/clip", parts), full)
        for part, label in names.items()
        if f"{corpus}/{part}/clip/scores" in parts
    }
    what = "EER" if corpus == "librispeech" else "accuracy"
    plots.intervals(ax, change[corpus], xlabel=f"Change in {what} (points)", scale=100, reference=0)
    ax.set_title(f"{corpus}: {measure(full).value:.1%} with every part")
show.figure(
    "voiceprints-parts",
    fig,
    caption="The cost of losing each part, with paired 95% intervals. Left is worse for accuracy, and right for EER.",
    alt="Three panels of dots with intervals. On MIR-1K, losing the separator or the linear scale costs most.",
)
karaoke = change["mir1k"]
assert all(karaoke[names[part]].high < 0 for part in ("no separation", "rpca", "mel"))
assert all(abs(change[corpus][names["no nuisance"]].value) < 0.03 for corpus in change)
for corpus in ("mir1k", "emotify"):
    alone = accuracy(unnest(f"{corpus}/music only/clip", parts))
    show.glue(f"voiceprints-music-{corpus}", alone.value, ".0%")
    assert (alone.value > 0.5) == (corpus == "emotify")
fused = accuracy(unnest("emotify/clip", ours), unnest("emotify/raw/clip", parts))
show.glue("voiceprints-fusion", type(fused)(*(100 * np.array(fused))), "+.1f")

# %% [markdown]
# On karaoke, the learned separator and the frames that hide the pitch matter most. The nuisance
# projection moves no result by more than a few points. Adding calibration and the accompaniment to the
# raw scores changes Emotify's accuracy by {glue:text}`voiceprints-fusion` points.
#
# ## Where it still fails
#
# **It hears the production.** The accompaniment alone names the artist of
# {glue:text}`voiceprints-music-emotify` of Emotify's excerpts, against
# {glue:text}`voiceprints-music-mir1k` of the karaoke clips. Most of Emotify's test songs share an album
# with the training songs, and the table shows how far accuracy falls when none does. That lower figure
# is the one to expect for a singer's next record.
#
# **A new room can hide a speaker.** The errors are not spread evenly: of the
# {glue:text}`voiceprints-chapters` test chapters, the worst three hold
# {glue:text}`voiceprints-worst` of the 4 s tests whose top score is wrong.
#
# **The telephone takes away the best evidence,** which lies above 3.4 kHz. With the tests cut to
# 300–3,400 Hz, `mir1k-18` falls to {glue:text}`voiceprints-phone-singer`, and the EER on speech rises to
# {glue:text}`voiceprints-phone-speaker`.

# %% tags=["remove-cell"]
chapters = np.unique(speech["group"], return_inverse=True)[1]
wrong = np.sort(np.bincount(chapters, ~correct(speech)))
assert wrong[-3:].sum() > wrong.sum() / 2
show.glue("voiceprints-chapters", len(wrong))
show.glue("voiceprints-worst", wrong[-3:].sum() / wrong.sum(), ".0%")
phone_singer = accuracy(unnest("mir1k-phone/clip", ours), unnest("mir1k/clip", ours))
assert phone_singer.high < 0
assert equal_error(unnest("librispeech-phone/clip", ours), speech).low > 0
show.glue("voiceprints-phone-singer", accuracy(unnest("mir1k-phone/clip", ours)).value, ".0%")
show.glue(
    "voiceprints-phone-speaker", equal_error(unnest("librispeech-phone/clip", ours)).value, ".1%"
)
assert (
    accuracy(unnest("emotify-albums/clip", ours)).high
    < accuracy(unnest("emotify/clip", ours)).value
)

# %% [markdown]
# ## How the settings were chosen
#
# The backgrounds hold no voice from these three protocols. They come from LibriSpeech's 11 background readers
# and 15 Arabic speakers, and for `singer` also from Emotify's other pop and rock artists. On MIR-1K,
# each singer is tested with the separator that has not heard them. The settings of `singer` were chosen
# by cross-validation among the two protocols' training songs.
#
# `speaker` was harder to develop honestly, since each reader enrols from a single chapter. Settings
# chosen within that chapter reward recognising the room, and did badly when scored on the test part. So
# we took every second reader, and chose the settings on their other chapters, using only audio that
# comes after the tests. Those 15 readers' tests therefore flatter us, with an EER of
# {glue:text}`voiceprints-developed`. The other 14 give {glue:text}`voiceprints-unseen`, where the best
# peer has {glue:text}`voiceprints-unseen-peer`. That is the fairer comparison. None of our values was chosen on a
# test part, but each test part was scored a few times as the recipes changed, so the intervals are
# a little too kind.
#
# ## Exercises
#
# ```{exercise}
# :label: voiceprints-left-out
# The calibrator wants to know what each training row would score if it had been left out. Show that
# this is $y_i - \alpha_i / P_{ii}$, where $\mathbf{P}$ is the inverse in {eq}`voiceprints-dual`, so that
# no refitting is needed.
# ```
#
# ```{solution-start} voiceprints-left-out
# :class: dropdown
# ```
# Let $\hat y_i$ be the prediction without row $i$. If we put the row back with $\hat y_i$ as its target,
# it fits perfectly and changes nothing, so its coefficient is zero. By {eq}`voiceprints-dual` that
# coefficient is $\alpha_i + P_{ii}(\hat y_i - y_i)$. Set this to zero.

# %%
i, y = len(cohort), Y[:, 0]
rest, y_rest = np.delete(E, i, axis=0), np.delete(y, i)
w = rest.T @ np.linalg.solve(rest @ rest.T + recipe.penalty * np.eye(len(rest)), y_rest)
assert np.isclose(E[i] @ w, y[i] - (inverse @ y)[i] / inverse[i, i])

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: voiceprints-penalty
# What does the direction of $\mathbf{w}$ become as the penalty $\rho$ grows?
# ```
#
# ```{solution-start} voiceprints-penalty
# :class: dropdown
# ```
# The inverse tends to $\mathbf{I}/\rho$, so $\mathbf{w} \propto \mathbf{E}^\top \mathbf{y}$: the sum of the
# voice's own rows. The rivals no longer matter. This is "mean in place of ridge" in
# {numref}`voiceprints-parts`.

# %%
directions, _ = supervector.ridge(E, owner, penalty=1e6)
assert np.allclose(directions[0], unit(rows[0].sum(axis=0)), atol=1e-4)

# %% [markdown]
# ```{solution-end}
# ```
