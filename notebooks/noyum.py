# %% [markdown]
# (noyum)=
# # The first paper, reproduced
#
# {cite:t}`noyum2021` join the last five chapters into one system: {ref}`RPCA <rpca>` takes out the voice,
# {ref}`wavelet statistics <wavelets>` or {ref}`MFCCs <mfcc>` describe it, and an {ref}`SVM <svm>` or a {ref}`GMM <gmm>`
# names the singer. On 200 excerpts by four singers they report 83.96% for wavelets with a linear
# SVM, against 61.49% for MFCCs. Do wavelets win on other songs too?
#
# We cannot show that they do. On a public corpus of the same shape, wavelets get
# {glue:text}`noyum-dwt`% and MFCCs {glue:text}`noyum-mfcc`%. This chapter builds the system, and
# then tests the paper's claims one by one.
#
# ```{note}
# The first section runs in this build, on the starter corpus, whose "songs" are speech over music.
# All the later results come from stored scores on real songs.
# ```

# %% tags=["parameters"]
wavelet = "db4"  # for the system built on this page; the stored results do not change

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np

import sidlib
from sidlib import plots
from sidlib.book.display import figure, glue, listen, setup, table
from sidlib.corpora import starter
from sidlib.experiments import noyum, store
from sidlib.experiments.noyum_identification import accuracy, hits
from sidlib.experiments.trials import per_group
from sidlib.features.dwt import FAMILIES, STATISTICS, subband_statistics
from sidlib.metrics.classification import confusions
from sidlib.metrics.intervals import mean_interval
from sidlib.models.projection import fit_projection
from sidlib.models.search import nested_search
from sidlib.models.svm import fit_svms, svm_grid
from sidlib.recipes.base import Example
from sidlib.recipes.noyum import DwtSvm

setup()
recordings = starter.songs(starter.PLAYABLE[:3], takes=8)
audio = [recording.load()[: 6 * 16000] for recording in recordings]
clips = {"A starter “song”": audio[0], "What the system hears": next(DwtSvm().excerpts(audio[0]))}
listen({name: x / x.std() for name, x in clips.items()}, sr=16000, source=recordings[0])

# %% [markdown]
# ## The system
#
# Each excerpt becomes one row of numbers. We train on three songs by each of three voices, and test
# on a fourth.


# %%
def row(excerpt):
    voice = sidlib.separate(excerpt, 16000, method="paper").voice
    return subband_statistics(voice / np.sqrt(np.mean(voice**2)), wavelet=wavelet).ravel()


rows = np.array([row(excerpt) for excerpt in audio])
voices = np.unique([r.label for r in recordings], return_inverse=True)[1]
songs = np.array([r.group for r in recordings])
test = np.char.endswith(songs, "song-3")

grid = svm_grid("linear")
choice = nested_search(rows[~test], voices[~test], songs[~test], fit=fit_svms, settings=grid)
scores = choice.classifier.scores(choice.projection(rows[test]))
print(f"{np.sum(scores.argmax(axis=1) == voices[test])} of {test.sum()} test excerpts are right")

# %% [markdown]
# So few trials say nothing about accuracy. They serve to check that the recipe `dwt-svm`, which
# `sidlib train --recipe dwt-svm` runs, gives the same scores. It also
# cuts longer recordings into excerpts of about 12 s and averages their scores.

# %%
recipe = DwtSvm(wavelet=wavelet)
features = [recipe.extract(excerpt) for excerpt in audio]
state = recipe.fit([Example(features[i], voices[i], songs[i]) for i in np.flatnonzero(~test)])
fast = [recipe.score(state, features[i]) for i in np.flatnonzero(test)]
assert np.allclose(fast, scores, atol=0.01)

# %% [markdown]
# ## The experiment
#
# The paper's songs are private, so two public collections stand in for them.
#
# - **`emotify-4`** has the paper's shape: 200 excerpts of 12 s by four artists
#   {cite:p}`aljanaki2016`. As in the paper, we run ten-fold cross-validation 15 times. But the paper
#   had 200 songs and chose passages with singing, whereas we have 40 songs, each cut blindly into
#   five. Some of our excerpts may hold no voice, and our folds must keep a song's excerpts together.
# - **`mir1k-18`** has 18 amateurs singing over karaoke backings at equal energy {cite:p}`hsu2010`.
#   Three songs by each train the system, and two test it.
#
# Scaling, PCA and the choice of settings all happen inside the training part. We pair each classifier
# with each *front end*, or way of turning sound into a row: wavelet statistics (DWT), MFCCs, or just
# the raw samples.

# %% tags=["hide-input"]
stored = {protocol: store.load(name) for protocol, name in noyum.PROTOCOLS.items()}
emotify, mir1k = stored.values()
claims = {claim.id: claim for claim in noyum.claims()}


def verdicts(claim, where=lambda finding: True):
    """Show a claim's findings, and return their verdicts."""
    found = [f for f in claims[claim].findings if where(f)]
    (unit,) = {f.unit for f in found}
    cells = [
        [
            f.corpus.replace("-", "&#8209;"),  # a hyphen and spaces at which no line breaks
            f.compared,
            f.ours,
            f"{f.difference:+.1f}".replace("-", "−").replace(" ", "&nbsp;"),
            f.verdict,
        ]
        for f in found
    ]
    table(["Corpus", "Compared", "Ours", f"Lead ({unit})", "Verdict"], cells, markup=True)
    return [f.verdict for f in found]


CLASSIFIERS = {"linear": "Linear", "poly": "Poly", "rbf": "RBF", "gmm": "GMM"}
FRONTS = {
    "raw": ("Raw samples", "rbf", 36.78),
    "mfcc": ("MFCC", "linear", 61.49),
    "dwt": ("DWT", "linear", 83.96),
}
fig, axes = plt.subplots(1, 3, sharey=True, width_ratios=[3, 4, 4], figsize=(7.5, 3.2))
for ax, (front, (title, best, printed)) in zip(axes, FRONTS.items(), strict=True):
    names = [name for name in CLASSIFIERS if (front, name) != ("raw", "gmm")]
    repeats = [100 * hits(emotify, f"{front} {name}")[0].mean(axis=1) for name in names]
    ax.boxplot(repeats, tick_labels=[CLASSIFIERS[n] for n in names], medianprops={"color": "C0"})
    ax.plot(
        names.index(best) + 1,
        printed,
        "*",
        color="C1",
        markersize=10,
        label="Printed, on the paper's songs",
    )
    ax.axhline(25, color="C7", linestyle=":", label="Chance")
    ax.set(title=title, xlabel="Classifier", ylim=(10, 90))
axes[0].set_ylabel("Accuracy per excerpt (%)")
fig.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
figure(
    "noyum-boxes",
    fig,
    caption="The paper's Figure 11, redrawn on `emotify-4` and extended to all three front ends. Each box summarises 15 runs of ten-fold cross-validation. Linear, Poly and RBF are the SVM's kernels.",
    alt="Box plots. Raw samples sit at chance; MFCC and DWT systems all lie between about 50 and 60 per cent, well below the printed 84 for DWT.",
)
for front in ("dwt", "mfcc"):
    glue(f"noyum-{front}", accuracy(emotify, f"{front} linear").value, ".0f")
assert all(
    45 < accuracy(emotify, f"{f} {c}").value < 65 for f in ("dwt", "mfcc") for c in CLASSIFIERS
)

# %% [markdown]
# The boxes of {numref}`noyum-boxes` look narrow enough to rank the systems, but they show only what
# reshuffling *the same 40 songs* does. To ask what other songs would do, we resample the songs, and
# get the much wider intervals of {numref}`noyum-intervals`.

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 3.2))
systems = {
    f"{FRONTS[f][0]}, {label}": f"{f} {c}"
    for f in ("dwt", "mfcc")
    for c, label in CLASSIFIERS.items()
}
systems["Raw samples, RBF"] = "raw rbf"
for ax, (protocol, results) in zip(axes, stored.items(), strict=True):
    estimates = {label: accuracy(results, system) for label, system in systems.items()}
    plots.intervals(
        ax, estimates, xlabel="Accuracy per excerpt (%)", reference=100 / len(results["voices"])
    )
    ax.set(title=protocol, xlim=(0, 75))
figure(
    "noyum-intervals",
    fig,
    caption="Accuracy with 95% intervals over songs. The dotted line is chance.",
    alt="On both corpora the intervals of all wavelet and MFCC systems overlap, and lie well above raw samples.",
)

# %% [markdown]
# Overlapping intervals do not settle a comparison, as two systems may find the same songs hard. So
# each claim below is decided by the interval of the *lead* of one system over another on the same
# excerpts, in percentage points. A verdict speaks of our corpora, not of the paper's.
#
# ## Are features needed? (claim N3)
#
# The paper's baseline gives the SVM the voice's samples as they are. Two excerpts of one singer are
# not alike sample by sample: shift a note by half a period and every value changes sign. (For
# `mir1k-18` we use each clip's first 4 s, since the rows must be of one length.)

# %% tags=["hide-input"]
assert set(verdicts("N3")) == {"holds"}

# %% [markdown]
# They are: both front ends beat the raw samples, on both corpora.
#
# ## Does separating help? (claim N1)
#
# RPCA does {ref}`bring out the voice <rpca>`. The paper takes it for granted that this helps to name the
# singer, so we add the comparison.

# %% tags=["hide-input"]
assert set(verdicts("N1", where=lambda f: f.unit == "points")) == {"inconclusive"}

# %% [markdown]
# We cannot show that it does. The gain of a few decibels leaves plenty of accompaniment. And on
# commercial songs the accompaniment is itself a clue, since an artist tends to keep the same band.
#
# ## Wavelets against MFCCs (claim N5)
#
# This is the paper's main result. We test our reading of its statistics, which takes the means and
# medians of magnitudes, and also the signed form that it prints.

# %% tags=["hide-input"]
assert verdicts("N5") == ["inconclusive", "inconclusive", "inconclusive", "holds"]
printed_lead = FRONTS["dwt"][2] - FRONTS["mfcc"][2]
assert all(f.difference.high < printed_lead for f in claims["N5"].findings[:3])
glue("noyum-printed-lead", printed_lead, ".0f")

# %% [markdown]
# With our reading, neither front end is shown to be better, and the intervals rule
# out a lead as large as the paper's {glue:text}`noyum-printed-lead` points.
#
# One row differs. Take the paper's mean literally, with its sign, and wavelets do win on
# `mir1k-18`. But that lead comes from two features that point to the recording equipment, as the
# {ref}`next chapter <leakage-offset>` shows.
#
# ### How many features are there really?
#
# Like the paper, we look at the correlations between the wavelet features before reducing them.

# %% tags=["hide-input"]
features = emotify["rows/dwt"]
varies = features.std(axis=0) > 0
correlation = np.full((25, 25), np.nan)
correlation[np.ix_(varies, varies)] = np.corrcoef(features[:, varies].T)
projected = fit_projection(features, variance=1)(features)
held = np.cumsum(projected.var(axis=0)) / projected.var(axis=0).sum()
fig, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.1))
image = left.imshow(
    correlation, cmap=plt.get_cmap("RdBu_r").with_extremes(bad="0.6"), vmin=-1, vmax=1
)
fig.colorbar(image, ax=left, label="Correlation")
for axis in (left.xaxis, left.yaxis):
    axis.set_ticks(range(2, 25, len(STATISTICS)), ["$a_4$", "$d_4$", "$d_3$", "$d_2$", "$d_1$"])
left.set(xlabel="Band", ylabel="Band")
right.plot(np.arange(1, len(held) + 1), 100 * held, ".-")
right.set(xlabel="Principal axes kept", ylabel="Share of the variance (%)")
figure(
    "noyum-correlation",
    fig,
    caption="The 25 wavelet features on `emotify-4`, five per band. Grey marks the median of $d_1$, which denoising always sets to zero.",
    alt="A correlation matrix with strong blocks along its diagonal, and a curve of explained variance that passes 90 per cent after a few axes.",
)
assert list(np.flatnonzero(~varies)) == [21]
kept, most = fit_projection(features).axes.shape[1], int(np.argmax(held >= 0.95)) + 1
assert most < kept / 2
glue("noyum-axes-95", most)
glue("noyum-axes", kept)

# %% [markdown]
# Just {glue:text}`noyum-axes-95` axes hold 95% of the variance. The paper's 99.99% keeps
# {glue:text}`noyum-axes`, so its PCA removes only what is almost exactly redundant.
#
# ### Another family? (claim N8)
#
# The paper leaves other wavelets to future work. In each fold, we let the inner cross-validation
# choose among sym4, coif2 and bior4.4, and compare its choice with db4.

# %% tags=["hide-input"]
assert set(verdicts("N8")) == {"inconclusive"}
for results in stored.values():
    by_family = [
        accuracy(results, f"{w} linear".replace("db4", "dwt")).value for w in FAMILIES.values()
    ]
    assert np.ptp(by_family) < 2

# %% [markdown]
# With a linear SVM, all four lie within two points of each other. They cut the spectrum into the same octaves, and
# statistics over 12 s forget the shape of the wiggle.
#
# ## Which classifier? (claims N4 and N6)
#
# The paper finds that a linear SVM is the best classifier for MFCCs:

# %% tags=["hide-input"]
assert set(verdicts("N4")) == {"inconclusive"}

# %% [markdown]
# It also finds that the SVM beats the GMM. The rows for MFCCs are above; these are for wavelets:

# %% tags=["hide-input"]
verdicts("N6", where=lambda f: "DWT" in f.compared)
assert {f.verdict for f in claims["N6"].findings} == {"inconclusive"}

# %% [markdown]
# With so few songs, the linear SVM cannot be told from any of its rivals.
#
# ## Which is faster? (claim N7)
#
# We timed ten alternating runs on about 100 separated excerpts, in processor time on one core. RPCA
# is left out, since both systems need it. The lead is the time that wavelets save.

# %% tags=["hide-input"]
timed = verdicts("N7")  # these may differ between machines, so the prose only counts them
glue("noyum-faster", timed.count("holds"))
glue("noyum-timed", len(timed))

# %% [markdown]
# Wavelets are faster in {glue:text}`noyum-faster` of the {glue:text}`noyum-timed` comparisons.
# But this compares implementations as much as methods, and the times belong to the machine that stored
# them. A wavelet transform needs fewer operations than a set of Fourier transforms, but the medians
# and logarithms of the statistics touch every coefficient, while MFCCs reduce each frame to a few
# bands first.
#
# ## What the paper left open
#
# The earlier chapters list our choices for {ref}`RPCA <rpca>`, the {ref}`wavelets <wavelets>` and the
# {ref}`SVM <svm>`. Three remain.
#
# | Open point | Our choice |
# |:--|:--|
# | How MFCC frames become one row | The mean and deviation of each of 13 coefficients |
# | What the GMM models | The same rows as the SVM, one mixture per singer. The paper implies this when it says that raw samples have too many columns for a covariance matrix |
# | The GMM's settings | The inner folds choose one or two Gaussians, full or diagonal covariance, and a constant (0.01, 0.1 or 1) to add to each variance, without which a few dozen rows could not fill a covariance matrix |
#
# ## Exercises
#
# ```{exercise}
# :label: noyum-songs
# Average the scores of all a song's excerpts before answering. Does accuracy on `mir1k-18` rise as
# much as it would if the excerpts' errors were independent?
# ```
#
# ```{solution-start} noyum-songs
# :class: dropdown
# ```

# %%
index, scores = mir1k["dwt linear/index"], mir1k["dwt linear/scores"][0]
trials = {"scores": scores, "truth": mir1k["truth"][index], "group": mir1k["group"][index]}

# For comparison, shuffle the wrong voices' scores, so that errors no longer agree.
rng, scattered = np.random.default_rng(0), scores.copy()
for one, truth in zip(scattered, trials["truth"], strict=True):
    rivals = np.arange(len(one)) != truth
    one[rivals] = rng.permutation(one[rivals])

per_song = {}
for name, used in {"As they are": scores, "With errors scattered": scattered}.items():
    whole = per_group(trials | {"scores": used})
    per_song[name] = mean_interval(whole["scores"].argmax(axis=1) == whole["truth"], whole["group"])
table(["Scores", "Accuracy per song"], [[name, f"{found:.0%}"] for name, found in per_song.items()])
assert per_song["As they are"].value + 0.2 < per_song["With errors scattered"].value

# %% [markdown]
# No. A song's excerpts tend to make the same mistake, so averaging gains far less.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: noyum-confusions
# Is every artist of `emotify-4` equally hard for the wavelet system?
# ```
#
# ```{solution-start} noyum-confusions
# :class: dropdown
# ```

# %%
answers = emotify["dwt linear/scores"].argmax(axis=2)
counts = confusions(np.tile(emotify["truth"], len(answers)), answers.ravel(), 4)
recall = counts.diagonal() / counts.sum(axis=1)
table(
    ["Artist", "Excerpts named rightly"],
    zip(emotify["voices"], (f"{r:.0%}" for r in recall), strict=True),
)
assert np.ptp(recall) > 0.15

# %% [markdown]
# Far from it. With only four singers, a headline figure depends heavily on who they are, which is
# one reason not to expect the paper's figures on other songs.
#
# ```{solution-end}
# ```
