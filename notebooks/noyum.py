# %% [markdown]
# (noyum)=
# # The first paper, reproduced
#
# {cite:t}`noyum2021` join the previous five chapters into one system: {ref}`RPCA <rpca>` takes out the voice,
# {ref}`wavelet statistics <wavelets>` or {ref}`MFCCs <mfcc>` describe it, and an {ref}`SVM <svm>` or a {ref}`GMM <gmm>`
# names the singer. On 200 excerpts by four singers they report 83.96% for wavelets with a linear
# SVM, against 61.49% for MFCCs. Do wavelets win with other singers too?
#
# With ours they do not. Over {glue:text}`noyum-singers` singers, tested in sets of four, wavelets
# get {glue:text}`noyum-dwt` and MFCCs {glue:text}`noyum-mfcc`. The table gives all of the paper's claims,
# judged by the rule on the {ref}`claims page <claims>`. A *lead* is a difference in the claim's favour,
# with its 95% interval. The *margin* is the smallest lead that would matter, and † marks a question
# that we add. Where the paper leaves a choice open, each defensible answer is a *reading*, and the
# *primary* reading is the one closest to its text. A verdict speaks of our corpora, and not of the paper's.

# %% tags=["parameters"]
source = ""  # a folder of singers or a manifest, to run the paper's protocol on your own songs
wavelet = "db4"  # for the small system built on this page; the verdicts do not change

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np

import sidlib
from sidlib.book import verdicts
from sidlib.book.display import figure, glue, listen, setup, table
from sidlib.corpora import starter
from sidlib.experiments import noyum
from sidlib.experiments.noyum.comparisons import CORPORA, DWT, MFCC, PRINTED, RAW
from sidlib.experiments.noyum.signals import FEATURES
from sidlib.features.dwt import STATISTICS, subband_statistics
from sidlib.models.projection import fit_projection
from sidlib.models.search import nested_search
from sidlib.models.svm import fit_svms, svm_grid
from sidlib.recipes.base import Example
from sidlib.recipes.noyum import DwtSvm

setup()
results = noyum.results(source or None)
claims = {claim.id: claim for claim in noyum.claims(results)}
if source:
    print("The tables and figures are of your recordings. The prose describes the book's corpora.")
verdicts.verdict_table(list(claims.values()))


def evidence(name, expected, alt):
    """Draw a claim's readings. On the book's corpora, its parts must have the expected verdicts."""
    claim = claims[name]
    if claim.untested:
        print(f"These recordings cannot test all of {name}. {claim.untested}")
    if claim.parts:
        caption = f"{name}: {claim.statement}. {verdicts.READINGS_KEY}"
        alt = "Intervals of the lead under each reading. " + ("" if source else alt)
        figure(f"noyum-{name.lower()}", verdicts.readings(claim), caption=caption, alt=alt)
    for number, part in enumerate(claim.parts, 1):
        glue(f"noyum-{name.lower()}-{number}", verdicts.difference(part))
    assert source or [part.verdict for part in claim.parts] == expected
    return claim.parts


# %% [markdown]
# ## The system
#
# Each excerpt becomes one row of numbers. We train on three songs by each of three voices, and test
# on a fourth. This section runs on the starter corpus, whose "songs" are speech over music.

# %% tags=["hide-input"]
recordings = starter.songs(starter.PLAYABLE[:3], takes=8)
audio = [recording.load()[: 6 * 16000] for recording in recordings]
clips = {"A starter “song”": audio[0], "What the system hears": next(DwtSvm().excerpts(audio[0]))}
listen({name: x / x.std() for name, x in clips.items()}, sr=16000, source=recordings[0])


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
# The paper's songs are private, so three public collections stand in for them.
#
# - **Emotify** has produced songs {cite:p}`aljanaki2016`. Like the paper, we want 12 s excerpts that
#   hold singing. We cut each song into five, and keep the cuts that the {ref}`vocal detector <vocals>`
#   finds at least half sung, so this choice is model-labelled. Artists with many songs are tested
#   apart from artists with few, so that rivals have similar amounts of training.
# - **MIR-1K** has amateurs singing over karaoke backings at equal energy {cite:p}`hsu2010`.
# - **MIR-QBSH**, collected by Roger Jang, has people singing or humming alone. We put each 8 s
#   recording over instrumental music of equal energy, drawn regardless of the singer.
#
# As in the paper, a singer has at most 50 excerpts, and the test is ten-fold cross-validation among
# four singers. The paper took one excerpt from each song, and we take several, so our folds keep a
# song's excerpts together. In each fold we deal the singers at random into sets of four, and train a
# system for each set. Scaling, PCA and the choice of settings all happen inside the training part. The
# cross-validation is repeated until there are at least 40 sets.
#
# The paper's wavelet features include plain, *signed* means, and so do those behind our verdicts. The
# recipe `dwt-svm` takes the means of magnitudes, which we test as a second reading. Signed means can
# {ref}`recognise a singer's sound card <leakage-offset>`, and such a success would be no evidence. So before any system
# hears an excerpt, we remove its constant offset, and multiply it by 1 or −1 at random. Neither change can be heard.

# %% tags=["hide-input"]
parts = {} if source else dict(CORPORA)
cells = []
for name, own in (parts | {"All": ()}).items():
    scores = results.pooled(MFCC, *own)
    sets = {(protocol, fold) for protocol, fold, _ in scores.ids}
    counts = len(set(scores["person"])), len(set(scores["test"])), len(sets)
    found = (f"{results.accuracy(system, *own):.0%}" for system in (DWT, MFCC))
    cells.append([name, *(f"{count:,}" for count in counts), *found])
table(
    ["Corpus", "Singers", "Excerpts", "Sets", "Wavelets", "MFCCs"],
    cells,
    caption="The accuracy of a linear SVM, as a mean over singers, with 95% intervals.",
)
glue("noyum-singers", counts[0])
glue("noyum-dwt", results.accuracy(DWT).value, ".0%")
glue("noyum-mfcc", results.accuracy(MFCC).value, ".0%")

# %% [markdown]
# We take each singer's accuracy and then the mean over singers, so a corpus counts by its number of
# singers, and not by its excerpts or repeats. Intervals resample the singers, or the songs if there are
# fewer than eight singers. {numref}`noyum-boxes` shows how much the singers differ.


# %% tags=["hide-input"]
def by_singer(system):
    scores = results.pooled(system)
    singer = np.unique(scores["person"], return_inverse=True)[1]
    return 100 * np.bincount(singer, scores.correct) / np.bincount(singer)


panels = {
    "Raw samples": {"RBF": RAW},
    "MFCCs": {
        "Linear": MFCC,
        "Poly": f"{MFCC}, polynomial",
        "RBF": f"{MFCC}, RBF",
        "GMM": "mfcc-gmm",
    },
    "Wavelets": {"Linear": DWT, "GMM": "signed dwt-gmm"},
}
fig, axes = plt.subplots(1, 3, sharey=True, width_ratios=[1.4, 4, 2], figsize=(7.5, 3.2))
for ax, (title, systems) in zip(axes, panels.items(), strict=True):
    boxes = list(map(by_singer, systems.values()))
    ax.boxplot(boxes, tick_labels=list(systems), widths=0.5, medianprops={"color": "C0"})
    printed = PRINTED[next(iter(systems.values()))]
    ax.plot(1, printed, "*", color="C1", markersize=10, label="Printed, on the paper's songs")
    ax.axhline(25, color="C7", linestyle=":", label="Chance among four")
    ax.set(title=title, xlabel="Classifier", ylim=(-3, 103))
axes[0].set_ylabel("A singer's accuracy (%)")
fig.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
figure(
    "noyum-boxes",
    fig,
    caption="After the paper's Figure 11, with all three kinds of feature. Each box holds the middle half of the singers. Linear, Poly and RBF are the SVM's kernels.",
    alt="Box plots of the singers' accuracies for each system, with stars at the paper's three printed figures.",
)

# %% [markdown]
# ### Why four voices cannot decide
#
# The protocol `emotify-4` has the paper's shape: one set of four artists, 200 excerpts cut without
# regard to singing, and 15 repeats of ten folds. On it, the recipe `dwt-svm` leads `mfcc-svm` by
# {glue:text}`noyum-one-set` points. That interval resamples songs, and so it speaks only of other songs
# by the same four artists. To see what other *singers* would do, take the lead of the signed wavelet
# features for each of our singers, and average it over four singers drawn at random.

# %%
leads = by_singer(DWT) - by_singer(MFCC)
of_four = np.random.default_rng(0).choice(leads, (10_000, 4)).mean(axis=1)
low, high = np.percentile(of_four, [2.5, 97.5])
print(f"95% of the draws give a lead between {low:+.0f} and {high:+.0f} points")

# %% tags=["remove-cell"]
one_set = noyum.ONE_SET.load()["emotify-4"]
lead = one_set["dwt-svm"].mean(lambda scores: 100 * scores.correct, against=one_set["mfcc-svm"])
assert lead.low < 0 < lead.high
assert source or (low < 0 < high and high - low > PRINTED[DWT] - PRINTED[MFCC])
glue("noyum-one-set", lead, "+.1f")

# %% [markdown]
# The choice of four singers can change which features win, and that range is wider than the paper's
# whole gap. Repeating a cross-validation does not help, since it adds no singers.
#
# (claim-n1)=
# ## Is the sparse part the voice? (N1)
#
# The paper shows this with spectrograms. We measure the {ref}`signal-to-distortion ratio <rpca>` (SDR) of the
# sparse part, less that of the mixture, for {glue:text}`noyum-stems` singers whose true voice is known.
# Some are the artists of produced songs from MUSDB18 {cite:p}`rafii2017`. The rest are MIR-1K's singers,
# without the two on whom RPCA's tolerance was chosen.
# The paper takes it for granted that separating helps to name the singer, so we add that comparison.

# %% tags=["hide-input"]
sparse, *_ = evidence("N1", ["holds"] * 3, "All three pooled intervals lie above zero.")
assert source or sparse.beside[-1].difference.low < 0 < sparse.beside[-1].difference.high
glue("noyum-stems", sparse.primary.count)

# %% [markdown]
# The claim holds: the sparse part gains {glue:text}`noyum-n1-1`. On the produced songs alone, the gain is
# too slight to tell from none. Separating also helps identification, as the authors assumed, by
# {glue:text}`noyum-n1-2` with wavelets and by {glue:text}`noyum-n1-3` with MFCCs.
#
# (claim-n2)=
# ## Is the universal threshold too high? (N2)
#
# The paper multiplies the {ref}`universal threshold <wavelets>` by a factor $k$ below 1. We add white noise
# at three levels to MIR-1K's clean voices, and choose $k$ on two singers. On the other
# {glue:text}`noyum-denoised` singers, we compare its gain in signal-to-noise ratio (SNR) with that of $k = 1$. (With your own
# songs, the clean voices are RPCA's, and the first singer chooses $k$.)

# %% tags=["hide-input"]
(lower,) = evidence("N2", ["holds"], "Every interval lies above zero.")
assert source or all(one.difference.low > 0 for one in (*lower.readings, *lower.beside))
assert source or np.all(np.diff([one.difference.value for one in lower.beside]) > 0)
glue("noyum-denoised", lower.primary.count)

# %% [markdown]
# The claim holds, for soft and hard thresholds alike. With a soft one, the lower $k$ gains a further
# {glue:text}`noyum-n2-1`, and the cleaner the recording, the more it matters.
#
# (claim-n3)=
# ## Are features needed? (N3)
#
# The paper's baseline gives an RBF SVM the voice's samples as they are. Two excerpts of one singer are
# not alike sample by sample: shift a note by half a period and every value changes sign. We compare
# that baseline with a linear SVM on each kind of feature, over all {glue:text}`noyum-singers` singers.

# %% tags=["hide-input"]
evidence("N3", ["holds"] * 2, "Every interval lies far above zero.")
raw = results.accuracy(RAW)
assert source or raw.low < 0.25 < raw.high
glue("noyum-raw", raw, ".0%")

# %% [markdown]
# The claim holds. Raw samples get {glue:text}`noyum-raw`, which is no better than the 25% of guessing
# among four singers. Wavelets lead them by
# {glue:text}`noyum-n3-1`, and MFCCs by {glue:text}`noyum-n3-2`.
#
# On a very small collection, compare the features with guessing too. A classifier that has learned nothing
# favours the singer with the most training excerpts. If each singer has only a few songs, holding one
# out leaves its singer with the fewest, so that singer is seldom named. The baseline can then fall far below
# chance, which exaggerates the lead over it.
#
# (claim-n4)=
# ## Is a linear SVM the best classifier for MFCCs? (N4)
#
# To be the best, the linear SVM must beat each of its three rivals on the same MFCCs and the same
# {glue:text}`noyum-singers` singers.

# %% tags=["hide-input"]
_ = evidence(
    "N4",
    ["too small", "too small", "holds"],
    "The leads over the other kernels are near zero, and that over the GMM is above it.",
)

# %% [markdown]
# Any lead over the other kernels is too small to matter: {glue:text}`noyum-n4-1` over the polynomial kernel, and
# {glue:text}`noyum-n4-2` over the RBF kernel. The authors' choice is still a sound one, since no rival is shown to beat
# the linear SVM, and it is the simplest.
#
# (claim-n5)=
# ## Do wavelets beat MFCCs? (N5)
#
# This is the paper's main result. We give both kinds of feature to a linear SVM, for all
# {glue:text}`noyum-singers` singers. One other reading takes the means of the wavelet coefficients' magnitudes.
# Another gives MFCCs only their means over time, since the paper does not say how it summarised them.

# %% tags=["hide-input"]
(wavelets,) = evidence("N5", ["reversed"], "All three readings lie below zero.")
_, karaoke, _ = wavelets.beside or [None] * 3
assert source or all(one.difference.high < 0 for one in wavelets.readings)
assert source or karaoke.difference.low < 0 < karaoke.difference.high < wavelets.margin
glue("noyum-printed-lead", wavelets.printed_gap, ".0f")

# %% [markdown]
# The claim is reversed under every reading. Where the paper has a lead of {glue:text}`noyum-printed-lead` points, we find
# {glue:text}`noyum-n5-1`. Wavelets come closest on MIR-1K, where the two kinds of feature cannot be told
# apart. The wavelets probably trail because five bands, each an octave or more wide, say less about a
# voice's resonances than 26 mel bands do.
#
# ### How many features are there really?
#
# Like the paper, we look at the correlations between the wavelet features before reducing them.

# %% tags=["hide-input"]
features = FEATURES.load()["emotify-4/signed"]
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
    caption="The 25 wavelet features, with signed means, on `emotify-4`, five per band. Grey marks medians that denoising always sets to zero.",
    alt="A correlation matrix with strong blocks along its diagonal, and a curve of explained variance that rises steeply and then flattens.",
)
assert set(np.flatnonzero(~varies) % len(STATISTICS)) == {STATISTICS.index("median")}
kept, most = fit_projection(features).axes.shape[1], int(np.argmax(held >= 0.95)) + 1
assert most < kept < 25
glue("noyum-axes-95", most)
glue("noyum-axes", kept)

# %% [markdown]
# Of the 25 axes, {glue:text}`noyum-axes-95` hold 95% of the variance. The paper's 99.99% keeps
# {glue:text}`noyum-axes`, so its PCA removes only what is almost exactly redundant.
#
# (claim-n6)=
# ## Does an SVM beat a GMM? (N6)
#
# Here a linear SVM and a GMM get the same rows, for all {glue:text}`noyum-singers` singers. The comparison on MFCCs is
# the one that N4 has already made.

# %% tags=["hide-input"]
on_wavelets, on_mfccs = evidence(
    "N6", ["holds"] * 2, "Both pooled intervals lie above zero, one barely."
)
assert source or on_wavelets.primary.difference.low < 1
assert source or on_mfccs.beside[0].difference.low < 0 < on_mfccs.beside[0].difference.high

# %% [markdown]
# The claim holds, by {glue:text}`noyum-n6-2` on MFCCs. On wavelets it holds only just, by
# {glue:text}`noyum-n6-1`. On Emotify's produced songs alone, we cannot tell the two classifiers apart.
#
# (claim-n7)=
# ## Do wavelets train faster? (N7)
#
# We time the features of up to twelve excerpts by each of {glue:text}`noyum-timed` Emotify artists, and the linear SVM's search on them.
# RPCA is left out, since both systems need it. The wavelets come from PyWavelets, and the MFCCs from
# librosa with its default settings, as these are the usual libraries. sidlib's own MFCCs are another reading.
#
# A timer is noisy, so we count processor time on one core, let the methods take turns for five runs, and keep
# each singer's fastest run. The interval is then widened to hold what every single run found, so
# that one contrary run would leave the claim undecided. The lead is the time that wavelets save, as a share of
# the MFCCs' time. The paper prints no gap in time, so we take 5% as the margin.

# %% tags=["hide-input"]
for faster in evidence("N7", ["depends"], "Wavelets lead librosa's MFCCs, and trail sidlib's."):
    assert source or faster.readings[0].difference.high < 0 < faster.primary.difference.low
    glue("noyum-timed", faster.primary.count)
    glue("noyum-librosa", faster.primary.ours)
    glue("noyum-own", faster.readings[0].ours)

# %% [markdown]
# The verdict depends on whose MFCCs are timed. With the usual libraries the authors are right: wavelets take
# {glue:text}`noyum-librosa` for librosa. But they take {glue:text}`noyum-own` for sidlib's MFCCs, which use
# shorter frames and fewer bands. So this claim is about programs and their settings more than about methods, and
# the times belong to the machine that stored them.
#
# (claim-n8)=
# ## Does another family beat db4? (N8 †)
#
# The paper leaves other wavelets to future work. For each set of singers, we let the inner
# cross-validation choose among sym4, coif2 and bior4.4, and compare its choice with db4.

# %% tags=["hide-input"]
_ = evidence(
    "N8", ["too small"], "The pooled interval is centred on zero, and ends below the margin."
)

# %% [markdown]
# Any gain is too small to matter: over {glue:text}`noyum-singers` singers it is {glue:text}`noyum-n8-1`. All four families cut
# the spectrum into the same octaves, and statistics over a whole excerpt say little about the shape of
# the wavelet that did the cutting.
#
# ## What the paper left open
#
# The earlier chapters list our choices for {ref}`RPCA <rpca>`, the {ref}`wavelets <wavelets>` and the
# {ref}`SVM <svm>`. These remain.
#
# | Open point | Our choice |
# |:--|:--|
# | How MFCC frames become one row | The mean and deviation of each of 13 coefficients. The means alone are another reading |
# | Its raw rows of 12 s | The first 4 s, since some of our excerpts are shorter and the rows must be of one length |
# | What the GMM models | The same rows as the SVM, one mixture per singer. The paper implies this when it says that raw samples have too many columns for a covariance matrix |
# | The GMM's settings | The inner folds choose one or two Gaussians, full or diagonal covariance, and a constant (0.01, 0.1 or 1) to add to each variance, without which a few dozen rows could not fill a covariance matrix |
#
# ## What a practitioner should conclude
#
# - Begin with MFCCs and a linear SVM. Wavelet statistics did worse here, and neither another wavelet nor
#   another kernel is worth a search.
# - Separate the voice first. Even RPCA helps, and a {ref}`learned separator <separator>` gives a much cleaner voice.
# - Do not choose features on four singers. Test on dozens, keep songs whole, and resample the singers.
# - Expect less in use than these accuracies suggest. An artist's songs often share an album, and each
#   MIR-QBSH singer used one microphone, so both kinds of feature may partly recognise the recording.
#
# Our singers have far fewer songs than the paper's 50 each, and its own songs may behave differently. If
# you hold such a collection, put each singer's songs in a folder and run
# `sidlib claims noyum --on FOLDER`, or set this notebook's `source`.
#
# ## Exercises
#
# ```{exercise}
# :label: noyum-songs
# Average the scores of all a song's excerpts before answering. Does the accuracy of MFCCs rise as
# much as it would if the excerpts' errors were independent?
# ```
#
# ```{solution-start} noyum-songs
# :class: dropdown
# ```
# To make the errors independent, we shuffle each singer's excerpts into made-up songs of five.
# `emotify-4` suits this, since its singers never change.

# %%
stored = noyum.ONE_SET.load()["emotify-4"]["mfcc-svm"]
order = np.lexsort((stored["group"], stored["truth"], stored["repeat"]))
as_sung = stored.matrix()[order].reshape(15, 4, 50, 4)  # repeats, singers, excerpts, scores
rng = np.random.default_rng(0)
mixed_up = np.array([rng.permutation(repeat, axis=1) for repeat in as_sung])
per_song = [
    np.mean(one.reshape(15, 4, 10, 5, 4).mean(axis=3).argmax(axis=3) == np.arange(4)[:, None])
    for one in (as_sung, mixed_up)
]
print(f"single excerpts: {stored.correct.mean():.0%}")
print(f"real songs: {per_song[0]:.0%}; five excerpts drawn from any songs: {per_song[1]:.0%}")
assert stored.correct.mean() < per_song[0] < per_song[1] - 0.05

# %% [markdown]
# No. A song's excerpts tend to make the same mistake, so averaging gains less.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: noyum-needed
# The mean of $V$ independent singers' leads has a standard deviation of $\sigma/\sqrt V$, where
# $\sigma$ is the deviation of one singer's lead. A 95% interval reaches 1.96 such deviations each way.
# How many singers give an interval of ±5 points for wavelets against MFCCs?
# ```
#
# ```{solution-start} noyum-needed
# :class: dropdown
# ```
# Solving $1.96\,\sigma/\sqrt V = 5$ gives $V = (1.96\,\sigma/5)^2$.

# %%
needed = (1.96 * leads.std(ddof=1) / 5) ** 2
print(f"σ is {leads.std(ddof=1):.0f} points, so about {needed:.0f} singers")
assert source or needed > 5 * 4

# %% [markdown]
# That is many times the paper's four.
#
# ```{solution-end}
# ```
