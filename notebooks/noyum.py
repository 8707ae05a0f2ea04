# %% [markdown]
# (noyum)=
# # The first paper, reproduced
#
# Do wavelets name singers better than MFCCs do? {cite:t}`noyum2021` say that they do: on 200 excerpts by
# four singers, they report an accuracy of 83.96% for wavelets, against 61.49% for MFCCs. We rebuild their
# system, and find the opposite. Over {glue:text}`noyum-singers` singers, tested in sets of four, wavelets
# get {glue:text}`noyum-dwt` and MFCCs get {glue:text}`noyum-mfcc`.

# %% tags=["parameters"]
audio = ""  # the path of your own song; empty for the book's example
start = None  # in seconds; None takes the loudest stretch of your song
seconds = 6.0  # how much of the song to use; at most 12
# The next three change the small system on this page, but not the verdicts.
wavelet = "db4"
levels = 4  # of the wavelet transform
threshold_factor = 0.3  # k, the share of the universal threshold to use
source = ""  # a folder of singers or a manifest: test the claims on your songs

# %% [markdown]
# Here is an excerpt, and the part of it from which the paper's system must name the voice.

# %% tags=["remove-input"]
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np

from sidlib.book import display as show
from sidlib.book import verdicts
from sidlib.book.diagrams import pipeline
from sidlib.book.inputs import excerpt
from sidlib.corpora import starter
from sidlib.experiments.noyum.comparisons import (
    CORPORA,
    DWT,
    MFCC,
    PRINTED,
    RAW,
)
from sidlib.experiments.noyum.signals import FEATURES
from sidlib.features.dwt import FACTOR, STATISTICS
from sidlib.metrics.intervals import Interval
from sidlib.models.projection import fit_projection
from sidlib.recipes.noyum import DwtSvm
from sidlib.separation.rpca import MASK_TOLERANCE

show.setup()
sr = 16000
example = starter.songs(starter.PLAYABLE[:1])[6]
song, credit = excerpt(
    audio, example, seconds=seconds, start=start, shortest=1
)
clips = {
    "The excerpt": song,
    "Its voice, by RPCA": next(DwtSvm().excerpts(song)),
}
clips = {name: clip / clip.std() for name, clip in clips.items()}
show.listen(clips, sr=sr, source=credit)

# %% [markdown]
# The book's example comes from the {term}`starter corpus <Starter corpus>`, whose "songs" are speech over
# music. The experiment further down uses real singing.
#
# This chapter first builds the system, and then explains how we test it. After that comes
# {ref}`a table of the paper's claims <noyum-verdicts>`, with our verdict on each, and a section of
# evidence for each claim.
#
# ## The system
#
# The system joins the previous five chapters ({numref}`noyum-pipeline`). {ref}`RPCA <rpca>` takes the voice
# out of the song. {ref}`Wavelet statistics <wavelets>` or {ref}`MFCCs <mfcc>` describe that voice by one row
# of numbers. A *classifier*, either an {ref}`SVM <svm>` or a {ref}`GMM <gmm>`, turns the row into a name.

# %% tags=["hide-input"]
show.figure(
    "noyum-pipeline",
    pipeline(
        "(12 s of a song)",
        "Separate the voice by RPCA",
        ["Wavelet transform, and denoising", "MFCCs of each frame"],
        ["5 statistics of each of 5 bands", "Mean and deviation of 13 MFCCs"],
        "(One row of 25 or 26 features)",
        "Standardise, and apply PCA",
        ["SVM", "GMM"],
        "(A singer's name)",
    ),
    caption="The paper's system, as we read it. Boxes that stand side by side are alternatives, and the paper compares them. Its best system takes the left box each time.",
    alt="A flow chart from a song, through RPCA, wavelet or MFCC features, scaling and PCA, and an SVM or a GMM, to a name.",
)

# %% [markdown]
# Let us follow one excerpt through the paper's best system; in the code, `song` is the excerpt that you heard.
# We separate the voice, and scale it to a power of 1, so that the recording's volume cannot matter. The wavelet
# transform cuts the voice into bands, and {ref}`five statistics <wavelets>` describe each band. Here the mean and the
# median are those of the coefficients' magnitudes, for a reason that we give under "The test".

# %%
import numpy as np

import sidlib
from sidlib.book.checks import agrees, check
from sidlib.features.dwt import subband_statistics
from sidlib.recipes.noyum import DwtSvm

settings = {"wavelet": wavelet, "levels": levels, "k": threshold_factor}


def describe(samples):
    voice = sidlib.separate(samples, sr, method="paper").voice
    return subband_statistics(voice / np.sqrt(np.mean(voice**2)), **settings)


statistics = describe(song)
print("band    mean  median  deviation   power  entropy")
bands = [f"a{levels}", *(f"d{j}" for j in range(levels, 0, -1))]
for band, values in zip(bands, statistics, strict=True):
    print(band, "{:9.2f}{:8.2f}{:11.2f}{:8.2f}{:9.2f}".format(*values))
recipe = DwtSvm(**settings)
features = recipe.extract(song)
agrees(statistics.ravel(), features["rows"][0], "the recipe's row", tol=1e-3)

# %% [markdown]
# The bands run from the lowest frequencies to the highest. Read line by line, this table is the excerpt's row of
# features. A *recipe* is sidlib's name for a whole system, and this system is the recipe `dwt-svm`, which
# `sidlib train --recipe dwt-svm` runs.
#
# Next we train the classifier, on two short excerpts from each of three songs by each of three voices. A
# {ref}`nested search <svm-choosing>` scales the rows, applies PCA and chooses the SVM's price. The book's example is
# from a fourth song by the first voice.

# %%
from dataclasses import replace

from sidlib.corpora import starter
from sidlib.models.search import nested_search
from sidlib.models.svm import fit_svms, svm_grid
from sidlib.recipes.base import Example

names = starter.PLAYABLE[:3]
training = [replace(r, duration=4.0) for r in starter.songs(names, takes=6)]
rows = np.array([describe(r.load()).ravel() for r in training])
voices = np.array([names.index(r.label) for r in training])
songs = np.array([r.group for r in training])

grid = svm_grid("linear")
best = nested_search(rows, voices, songs, fit=fit_svms, settings=grid)
scores = best.classifier.scores(best.projection(statistics.reshape(1, -1)))[0]
for name, score in zip(names, scores, strict=True):
    print(f"{name}: {score:+.2f}")
print("the answer is", names[scores.argmax()])

one_by_one = [{"rows": row[None]} for row in rows]
trained = recipe.fit(list(map(Example, one_by_one, voices, songs)))
agrees(scores, recipe.score(trained, features), "the recipe", tol=0.01)

# %% [markdown]
# The highest score gives the answer. This rule always names one of the three voices, even if your own song is by none of
# them. Given a longer recording, the recipe cuts it into excerpts of about 12 s, and averages their scores.
#
# One answer, right or wrong, says nothing about accuracy. For that we need many singers.
#
# ## The experiment
#
# ### The singers
#
# The paper's songs are private, so three public collections stand in for them.
#
# - **Emotify** holds studio-produced songs {cite:p}`aljanaki2016`. Like the paper, we want excerpts of 12 s that hold singing.
#   We cut each song into five, and keep the cuts that a {ref}`vocal detector <vocals>` found to be at least half sung.
#   That choice is therefore *model-labelled*: a program made it, and not a listener.
#   Artists with many songs are tested apart from artists with few, so that
#   rival singers have similar amounts of training.
# - **MIR-1K** has amateurs singing over karaoke backings {cite:p}`hsu2010`. We mix the two at equal energy.
#   We leave out one singer who has only one song, and so cannot be both trained and tested.
# - **MIR-QBSH**, collected by Roger Jang, has people singing or humming alone. We put each recording, which lasts 8 s,
#   over instrumental music of equal energy. The music is drawn without regard to the singer.
#
# ### The test
#
# The paper chooses among four singers, with 50 excerpts each, and tests by ten-fold
# {ref}`cross-validation <svm-choosing>`. We keep that shape, and repeat it with many different sets of four.
#
# 1. Take at most 50 excerpts of each singer in a collection.
# 2. Deal the songs into ten folds. The paper took one excerpt from each song. We take several, so we keep a song's
#    excerpts in the same fold.
# 3. For each fold, take the singers who have a song in it, and deal them at random into sets of four. If the last set
#    is short, other singers fill it up as rivals, and are not tested in it.
# 4. For each set, train a system on those singers' songs in the other nine folds. Scaling, PCA and the choice of
#    settings use only those songs. Then test the system on those singers' songs in the fold.
# 5. Repeat from step 2 until there have been at least 40 sets.
#
# One precaution is needed. The paper takes the mean and the median of each band's coefficients as they are, with their
# signs. We call these the *signed* features, and our verdicts use them. (The recipe `dwt-svm` takes the coefficients'
# magnitudes first, and we test that too.) A signed mean can {ref}`recognise a singer's sound card <leakage-offset>`,
# and success of that kind would say nothing about voices. So before any system hears an excerpt, we filter out the
# excerpt's constant offset, with the slow drift below 20 Hz, and multiply the excerpt by 1 or −1 at random.
# Neither change can be heard.
#
# Every score of this experiment is stored with the book. From the scores we take each singer's accuracy, and then the
# mean over the singers. A collection thus counts by its number of singers, and not by its number of excerpts.

# %%
from sidlib.experiments import noyum

results = noyum.results(source or None)  # with a source, runs the experiment


def by_singer(system):
    """Each singer's accuracy, in per cent."""
    trials = results.pooled(system)
    singer = np.unique(trials["person"], return_inverse=True)[1]
    return 100 * np.bincount(singer, trials.correct) / np.bincount(singer)


wavelets, mfccs = by_singer("signed dwt-svm"), by_singer("mfcc-svm")
print(f"wavelets: {wavelets.mean():.1f}%, MFCCs: {mfccs.mean():.1f}%")

# %% tags=["hide-input"]
if source:
    print("The figures are of your songs. The prose describes the book's.")
cells = []
for name, own in (({} if source else dict(CORPORA)) | {"All": ()}).items():
    trials = results.pooled(MFCC, *own)
    sets = {(protocol, fold) for protocol, fold, _ in trials.ids}
    counts = len(set(trials["person"])), len(set(trials["test"])), len(sets)
    size = "{:,} singers, {:,} excerpts, {:,} sets".format(*counts)
    found = (f"{results.accuracy(one, *own):.0%}" for one in (DWT, MFCC))
    cells.append([name, size, *found])
show.table(
    ["Collection", "Size", "Wavelets", "MFCCs"],
    cells,
    caption="The accuracy of a linear SVM, as a mean over singers. The brackets hold 95% intervals, which the next section explains.",
)
show.glue("noyum-singers", len(wavelets))
show.glue("noyum-dwt", wavelets.mean() / 100, ".0%")
show.glue("noyum-mfcc", mfccs.mean() / 100, ".0%")
check(wavelets.mean() < mfccs.mean(), "MFCCs do better than wavelets")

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
fig, axes = plt.subplots(
    1, 3, sharey=True, width_ratios=[1.4, 4, 2], figsize=(7.5, 3.2)
)
for ax, (title, systems) in zip(axes, panels.items(), strict=True):
    boxes = list(map(by_singer, systems.values()))
    ax.boxplot(
        boxes,
        tick_labels=list(systems),
        widths=0.5,
        medianprops={"color": "C0"},
    )
    printed = PRINTED[next(iter(systems.values()))]
    ax.plot(
        1, printed, "*C1", markersize=10, label="The paper, on its own songs"
    )
    ax.axhline(25, color="C7", linestyle=":", label="Guessing among four")
    ax.set(title=title, xlabel="Classifier", ylim=(-3, 103))
axes[0].set_ylabel("A singer's accuracy (%)")
fig.legend(
    *axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2
)
show.figure(
    "noyum-boxes",
    fig,
    caption="The singers' accuracies under each system, after the paper's Figure 11. Each box holds the middle half of the singers, and its blue line is their median. Linear, Poly and RBF are the SVM's kernels. The system on raw samples is given the waveform itself, with no features.",
    alt="Box plots of the singers' accuracies for each system, with stars at the paper's three printed figures.",
)

# %% [markdown]
# ## How sure can we be?
#
# {numref}`noyum-boxes` shows that singers differ greatly. With other singers, would the same features win?
#
# ### A lead and its interval
#
# Both systems were tested on the same excerpts, so we can compare them singer by singer. For singer $v$, let
# $\Delta_v$ be the accuracy with wavelets less the accuracy with MFCCs, in percentage *points*. The *lead* of wavelets
# is the mean over all $V$ singers:
#
# $$\bar\Delta = \frac1V\sum_{v=1}^{V} \Delta_v.$$ (noyum-lead)
#
# Take a toy experiment with four singers.
#
# | Singer | Wavelets | MFCCs | Difference $\Delta_v$ |
# |:--|:--|:--|:--|
# | A | 90% | 70% | +20 |
# | B | 60% | 60% | 0 |
# | C | 60% | 80% | −20 |
# | D | 50% | 90% | −40 |
#
# The lead is −10 points, so MFCCs win. But had we met a second singer like A in place of D, the lead would have been
# $(20 + 0 - 20 + 20)/4 = +5$ points, and wavelets would have won.
#
# We cannot meet new singers, so the *bootstrap* lets ours stand for singers in general, and plays this game many times.
# It draws $V$ singers at random from the singers that we have, allowing
# repeats, and computes their lead. The range that holds the middle 95% of those leads is the *95% interval*. Here it is
# for the real singers.

# %%
differences = wavelets - mfccs
rng = np.random.default_rng(0)


def interval(count):
    """The middle 95% of the leads of `count` singers, drawn at random."""
    leads = rng.choice(differences, (10_000, count)).mean(axis=1)
    return np.percentile(leads, [2.5, 97.5])


low, high = interval(len(differences))
print(f"lead: {differences.mean():+.1f} points, from {low:.1f} to {high:.1f}")
lead = results.lead("", "signed dwt-svm", "mfcc-svm").difference
agrees([differences.mean(), low, high], lead, "sidlib's interval", tol=0.05)

# %% tags=["remove-cell"]
check(high < 0, "The whole interval of the wavelets' lead lies below zero")

# %% [markdown]
# The whole interval lies below zero, so the win for MFCCs is not an accident of which singers we drew. (With fewer than
# eight singers, sidlib draws songs in place of singers. Its interval then speaks only of other songs by the same
# people.)
#
# ### Why four voices cannot decide
#
# How does the uncertainty depend on the number of singers? Suppose that the singers' differences $\Delta_v$ are
# independent, and have the standard deviation $\sigma$. The variances of independent terms add:
#
# $$\operatorname{var}\Bigl(\sum_v \Delta_v\Bigr) = V\sigma^2.$$
#
# Dividing a quantity by $V$ divides its variance by $V^2$:
#
# $$\operatorname{var}(\bar\Delta) = \sigma^2/V.$$
#
# A mean has a roughly Gaussian distribution, and 95% of a Gaussian lies within 1.96 standard deviations of its centre.
# So the interval is about
#
# $$\bar\Delta \pm 1.96\,\frac{\sigma}{\sqrt V}.$$ (noyum-width)
#
# With four singers, the interval is therefore four times as wide as with 64. Let us draw only four singers at a time.

# %%
low, high = interval(4)
print(f"95% of the leads lie between {low:+.0f} and {high:+.0f} points")

# %% tags=["remove-cell"]
check(
    low < 0 < high, "The choice of four singers can change which features win"
)
check(
    high - low > PRINTED[DWT] - PRINTED[MFCC],
    "The leads of four singers span more than the paper's whole lead",
)
one_set = noyum.ONE_SET.load()["emotify-4"]
lead = one_set["dwt-svm"].mean(
    lambda trials: 100 * trials.correct, against=one_set["mfcc-svm"]
)
check(lead.low < 0 < lead.high, "On emotify-4, the interval includes zero")
show.glue("noyum-one-set", lead, "+.1f")

# %% [markdown]
# The choice of four singers can change which features win, and this range is wider than the paper's whole lead.
# Repeating a cross-validation does not help, because it adds no singers.
#
# We have also run one test of exactly the paper's size, called `emotify-4`. It has four Emotify artists, 200 excerpts
# that were cut from 40 songs without regard to singing, and 15 repeats of ten folds.
# There the lead of the recipe `dwt-svm` over
# `mfcc-svm` is {glue:text}`noyum-one-set` points. With only four singers, this interval comes from drawing songs, so it
# ignores how much singers differ. Even so, it includes zero.
#
# (noyum-verdicts)=
# ## The claims and their verdicts
#
# We number the paper's claims N1 to N7. A dagger (†) marks a question that we add, such as N8. Each claim says that one
# thing beats another, so we measure a lead in the claim's favour, and look at where its interval lies.
#
# An interval that includes zero may mean that there is no real difference, or only that we have too few singers. To tell
# these cases apart, each claim has a *margin*, the smallest lead that would matter. (This is not the margin of an SVM.)
# The margin is half of the paper's own lead. Where the paper prints no lead, it is 5 points of accuracy, or 0.5 dB.
#
# Where the paper leaves a choice open, each defensible answer is a *reading*. The verdict comes from the *primary*
# reading, which is the closest to the paper's text, unless the readings conflict as in the last row below.
#
# | Verdict | When |
# |:--|:--|
# | Holds | The interval lies above zero |
# | Reversed | The interval lies below zero |
# | Too small | The interval includes zero, and ends below the margin |
# | Undecided | The interval includes both zero and the margin |
# | Depends | The claim holds under one reading, and is reversed or too small under another |
#
# The margin counts only when the interval includes zero, so a claim can hold with a lead that is below its margin.
#
# A claim with several parts takes the verdict of its worst part, leaving out the parts marked †. From the worst to the best,
# the verdicts are reversed, too small, depends, undecided and holds. The {ref}`claims page <claims>` has the whole rule. A
# verdict speaks of our singers, and not of the paper's.

# %% tags=["hide-input"]
claims = {claim.id: claim for claim in noyum.claims(results)}
verdicts.verdict_table(list(claims.values()))


def evidence_figure(key, expected, alt):
    """Draw a claim's readings, glue its leads, and return its parts.

    A part that a reader's songs cannot test comes first, and is None.
    """
    claim = claims[key.removeprefix("noyum-").upper()]
    if claim.untested:
        print(f"These songs cannot test all of {claim.id}. {claim.untested}")
    if claim.parts:
        caption = f"{claim.id}: {claim.statement}. {verdicts.READINGS_KEY}"
        alt = "Intervals of the lead under each reading. " + (
            "" if source else alt
        )
        show.figure(key, verdicts.readings(claim), caption=caption, alt=alt)
    parts = [None] * (len(expected) - len(claim.parts)) + list(claim.parts)
    for number, (part, verdict) in enumerate(
        zip(parts, expected, strict=True), 1
    ):
        lead = verdicts.difference(part) if part else "(not measured)"
        show.glue(f"{key}-{number}", lead)
        if part:
            statement = f"The verdict on “{part.statement}” is “{verdict}”"
            check(part.verdict == verdict, statement)
    return parts


def alone(part, corpus):
    """A part's interval on one of the book's corpora."""
    found = {one.name: one.difference for one in part.beside} if part else {}
    return found.get(f"{corpus} alone", Interval(np.nan, np.nan, np.nan))


def check_tie(part, corpus):
    _, low, high = alone(part, corpus)
    if not source:
        check(low < 0 < high, f"On {corpus} alone, the interval includes zero")


# %% [markdown]
# (claim-n1)=
# ## Is the sparse part the voice? (N1)
#
# RPCA splits a song into a low-rank part and a sparse part, and the paper shows by spectrograms that the sparse part is
# the voice. We measure how true that is by the {ref}`signal-to-distortion ratio <rpca-sdr>` (SDR), which says how close a
# sound is to the true voice. The lead is the SDR of the sparse part, less the SDR of the untouched song.
#
# This needs songs whose voice is available alone, and we have them for {glue:text}`noyum-stems` singers. Some are the
# artists of produced songs from MUSDB18 {cite:p}`rafii2017`. The rest are MIR-1K's singers, without the two on whom RPCA's
# tolerance was chosen. We mix their voices with the backing at equal energy (0 dB), and the figure also shows the voice
# 5 dB weaker and 5 dB stronger.
#
# The paper takes it for granted that separating the voice helps to name the singer. We test that too, by running the
# same systems with and without RPCA.

# %% tags=["hide-input"]
sparse, *helping = evidence_figure(
    "noyum-n1", ["holds"] * 3, "All three pooled intervals lie above zero."
)
check_tie(sparse, "MUSDB18")
for part in helping:
    check_tie(part, "Emotify")
show.glue("noyum-stems", sparse.primary.count if sparse else "no")

# %% [markdown]
# **The claim holds.** The sparse part gains {glue:text}`noyum-n1-1`. On MUSDB18's produced songs alone, however, the gain is
# too slight to tell from none. Separating also helps identification, as the authors assumed. It adds
# {glue:text}`noyum-n1-2` of accuracy with wavelets, and {glue:text}`noyum-n1-3` with MFCCs. On Emotify's produced songs
# alone, that help is again too slight to tell from none.
#
# (claim-n2)=
# ## Is the universal threshold too high? (N2)
#
# {ref}`Wavelet denoising <wavelets>` removes the coefficients that are smaller than a threshold. The textbook choice is the
# *universal threshold*. The paper says that this removes too much of the sound, and multiplies it by a factor $k$ below 1.
#
# We add white noise, at three levels, to MIR-1K's clean voices. We choose the best $k$ on two singers, and test it on the
# other {glue:text}`noyum-denoised`. The lead is the signal-to-noise ratio (SNR) after denoising with that $k$, less the SNR
# after denoising with $k = 1$. The primary reading uses a *soft* threshold, which also shrinks the coefficients that it
# keeps. A *hard* threshold leaves those coefficients as they are.

# %% tags=["hide-input"]
(lower,) = evidence_figure(
    "noyum-n2", ["holds"], "Every interval lies above zero."
)
check(
    [one.difference.low > 0 for one in (*lower.readings, *lower.beside)],
    "The lower k wins with both kinds of threshold, and at every noise level",
)
check(
    np.diff([one.difference.value for one in lower.beside]) > 0,
    "The cleaner the recording, the more the lower k gains",
)
show.glue("noyum-denoised", lower.primary.count)

# %% [markdown]
# **The claim holds**, for soft and hard thresholds alike. With a soft threshold, the lower $k$ leads by
# {glue:text}`noyum-n2-1`. The cleaner the recording is, the more the choice of $k$ matters.
#
# (claim-n3)=
# ## Are features needed? (N3)
#
# To show that features are needed, the paper tries doing without them. It gives the samples of the separated voice, just as
# they are, to an SVM with the RBF kernel. We should expect this to fail, because two excerpts by one singer are not alike
# sample by sample. Delay a pure tone by half a period, and it sounds the same, although every sample has changed its sign.
# We compare this baseline with a linear SVM on each kind of feature.

# %% tags=["hide-input"]
evidence_figure(
    "noyum-n3", ["holds"] * 2, "Every interval lies far above zero."
)
raw = results.accuracy(RAW)
check(raw.low < 0.25 < raw.high, "Raw samples cannot be told from guessing")
show.glue("noyum-raw", raw, ".0%")

# %% [markdown]
# **The claim holds.** Raw samples get an accuracy of {glue:text}`noyum-raw`, which is no better than the 25% of guessing among
# four singers. Wavelets lead raw samples by {glue:text}`noyum-n3-1`, and MFCCs lead raw samples by {glue:text}`noyum-n3-2`.
#
# If you repeat this on a very small collection, compare the features with guessing too. A classifier that has learned nothing
# favours the singer with the most training excerpts. When each singer has only a few songs, holding one song out leaves its
# singer with the fewest excerpts, so the right name is seldom given. The baseline can then fall far below guessing, which
# exaggerates the features' lead.
#
# (claim-n4)=
# ## Is a linear SVM the best classifier for MFCCs? (N4)
#
# The linear SVM has three rivals: an SVM with the polynomial kernel, an SVM with the RBF kernel, and a GMM. To be the best, it
# must beat each of them, on the same MFCCs of the same singers.

# %% tags=["hide-input"]
_ = evidence_figure(
    "noyum-n4",
    ["too small", "too small", "holds"],
    "The leads over the other kernels are near zero, and that over the GMM is above it.",
)

# %% [markdown]
# **Any lead over the other kernels is too small to matter.** The linear SVM beats the GMM. But its lead over the polynomial
# kernel is {glue:text}`noyum-n4-1`, and its lead over the RBF kernel is {glue:text}`noyum-n4-2`. The authors' choice is still a
# sound one, since no rival is shown to beat the linear SVM, and it is the simplest.
#
# (claim-n5)=
# ## Do wavelets beat MFCCs? (N5)
#
# This is the paper's main result, and its primary reading is the comparison that we worked through above. There are two other
# readings. One takes the magnitudes of the wavelet coefficients before their mean and median. The other describes an excerpt by
# only the means of its MFCCs, without their standard deviations, since the paper does not say how it summarised them.

# %% tags=["hide-input"]
(main,) = evidence_figure(
    "noyum-n5", ["reversed"], "All three readings lie below zero."
)
check(
    [one.difference.high < 0 for one in main.readings],
    "MFCCs beat wavelets under every reading",
)
check_tie(main, "MIR-1K")
if not source:
    closest = max(CORPORA, key=lambda corpus: alone(main, corpus).value)
    check(closest == "MIR-1K", "Wavelets come closest on MIR-1K")
show.glue("noyum-printed-lead", main.printed_gap, "+.0f")

# %% [markdown]
# **The claim is reversed**, under every reading. The paper's lead for wavelets is {glue:text}`noyum-printed-lead` points, and
# ours is {glue:text}`noyum-n5-1`. Wavelets come closest on MIR-1K, where the two kinds of feature cannot be told apart.
#
# Why do wavelets trail? We have not tested the cause. A likely one is that five bands, each an octave or more wide, say less about
# a voice's resonances than the 26 mel bands behind the MFCCs do.
#
# ### How many features are there really?
#
# Features that rise and fall together carry the same information twice. Their *correlation* measures this: it is 1 or −1 if one
# feature is a straight-line function of the other, and 0 if no straight line relates them. Like the paper, we look at the
# correlations between the wavelet features, and then ask PCA how many independent directions the features span
# ({numref}`noyum-correlation`).

# %% tags=["hide-input"]
signed = FEATURES.load()["emotify-4/signed"]
varies = signed.std(axis=0) > 0
correlation = np.full((25, 25), np.nan)
correlation[np.ix_(varies, varies)] = np.corrcoef(signed[:, varies].T)
variances = np.linalg.eigvalsh(correlation[np.ix_(varies, varies)])[::-1]
held = np.cumsum(variances) / variances.sum()
fig, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.1))
colours = plt.get_cmap("RdBu_r").with_extremes(bad="0.6")
image = left.imshow(correlation, cmap=colours, vmin=-1, vmax=1)
fig.colorbar(image, ax=left, label="Correlation")
for axis in (left.xaxis, left.yaxis):
    labels = ["$a_4$", "$d_4$", "$d_3$", "$d_2$", "$d_1$"]
    axis.set_ticks(range(2, 25, len(STATISTICS)), labels)
left.set(xlabel="Band", ylabel="Band")
right.plot(np.arange(1, len(held) + 1), 100 * held, ".-")
right.set(xlabel="Principal axes kept", ylabel="Share of the variance (%)")
show.figure(
    "noyum-correlation",
    fig,
    caption="Left, the correlations between the 25 signed wavelet features on `emotify-4`. Each band has five: its mean, median, deviation, power and entropy. Grey marks medians that never vary, because denoising sets them to zero. Right, the share of the variance that PCA keeps.",
    alt="A correlation matrix with strong blocks along its diagonal, and a curve of explained variance that rises steeply and then flattens.",
)
check(
    np.flatnonzero(~varies) % len(STATISTICS) == STATISTICS.index("median"),
    "The only wavelet features that never vary are medians",
)
kept = fit_projection(signed).axes.shape[1]
most = int(np.argmax(held >= 0.95)) + 1
check(most < kept < 25, "The paper's PCA drops only a few axes")
show.glue("noyum-axes-95", most)
show.glue("noyum-axes", kept)

# %% [markdown]
# There are 25 features, but {glue:text}`noyum-axes-95` principal axes hold 95% of their variance. The paper asks for 99.99% of the
# variance, which keeps {glue:text}`noyum-axes` axes. So its PCA removes only what is almost exactly redundant.
#
# (claim-n6)=
# ## Does an SVM beat a GMM? (N6)
#
# We give the same rows of features to a linear SVM and to a GMM. Here the GMM models whole excerpts, one row each, so it has only a
# few dozen rows for each singer. The comparison on MFCCs is the same one as in N4.

# %% tags=["hide-input"]
on_wavelets, on_mfccs = evidence_figure(
    "noyum-n6",
    ["holds"] * 2,
    "Both pooled intervals lie above zero, one barely.",
)
check(
    on_wavelets.primary.difference.low < 1,
    "On wavelets, the interval of the SVM's lead starts below 1 point",
)
check_tie(on_wavelets, "Emotify")
check_tie(on_mfccs, "Emotify")

# %% [markdown]
# **The claim holds.** On MFCCs the SVM leads by {glue:text}`noyum-n6-2`. On wavelets the claim only just holds, with a lead of
# {glue:text}`noyum-n6-1`. On Emotify's produced songs alone, we cannot tell the two classifiers apart.
#
# (claim-n7)=
# ## Do wavelets train faster? (N7)
#
# We take up to twelve excerpts by each of {glue:text}`noyum-timed` Emotify artists. We time the making of their features, and the
# linear SVM's nested search on those features. RPCA is left out, since both systems need it. The primary reading uses the usual
# libraries: PyWavelets for wavelets, and librosa, with its default settings, for MFCCs. Another reading uses sidlib's MFCCs.
#
# The lead is the time that wavelets save, as a share of the time that MFCCs take. The paper prints no lead in time, so we take 5% as
# the margin.
#
# Timers are noisy, so we take three precautions. We count processor time on one core. We let the methods take turns for five runs, and
# keep each singer's fastest run. And we widen the interval until it holds the lead found in every single run, so that one contrary run
# would stop the claim from holding.

# %% tags=["hide-input"]
(faster,) = evidence_figure(
    "noyum-n7",
    ["depends"],
    "Wavelets lead librosa's MFCCs, and trail sidlib's.",
)
if faster:
    usual, own = faster.primary, faster.readings[0]
    check(
        own.difference.high < 0 < usual.difference.low,
        "Wavelets are faster than librosa's MFCCs, and slower than sidlib's",
    )
show.glue("noyum-timed", usual.count if faster else "no")
show.glue("noyum-librosa", usual.ours if faster else "(not measured)")
show.glue("noyum-own", own.ours if faster else "(not measured)")

# %% [markdown]
# **The verdict depends on whose MFCCs are timed.** With the usual libraries the authors are right: wavelets take
# {glue:text}`noyum-librosa` for librosa's MFCCs. But wavelets take {glue:text}`noyum-own` for sidlib's MFCCs, which use shorter frames and
# fewer bands. So this claim is about programs and their settings, more than about methods. The times belong to the machine that stored
# them.
#
# (claim-n8)=
# ## Does another family beat db4? (N8 †)
#
# The paper uses the wavelet db4, and leaves other families of wavelets to future work. For each set of singers, we let the inner folds
# choose among three others: sym4, coif2 and bior4.4. We compare the chosen wavelet with db4.

# %% tags=["hide-input"]
_ = evidence_figure(
    "noyum-n8",
    ["too small"],
    "The pooled interval is centred on zero, and ends below the margin.",
)
show.glue("noyum-factor", FACTOR, "g")
show.glue("noyum-tolerance", MASK_TOLERANCE, "g")

# %% [markdown]
# **Any gain is too small to matter.** The chosen wavelet leads db4 by {glue:text}`noyum-n8-1`. All four wavelets cut the spectrum into the
# same octaves, and statistics over a whole excerpt say little about the shape of the wavelet that did the cutting.
#
# ## What the paper left open
#
# The chapters on {ref}`RPCA <rpca>`, {ref}`wavelets <wavelets>` and the {ref}`SVM <svm>` list our choices for those parts. This table has the
# remaining choices, and every setting that was tuned. A {ref}`guide to the paper <paper-noyum>` lists its errata.
#
# | Open point | Our choice | Tuned on, or why |
# |:--|:--|:--|
# | RPCA's tolerance | {glue:text}`noyum-tolerance` | Tuned for separation on two MIR-1K singers |
# | The threshold's factor $k$ | {glue:text}`noyum-factor` | Tuned for denoising on the same two singers |
# | The SVM's price, scale and degree | The best of a small grid | Tuned in the inner folds of each set's training songs |
# | The GMM's settings | One or two Gaussians; full or diagonal covariances; 0.01, 0.1 or 1 added to each variance | Tuned in the same inner folds. Without the added variance, a few dozen rows could not fill a covariance matrix |
# | What the GMM models | The same rows as the SVM, with one mixture for each singer | The paper implies this, by saying that raw samples have too many columns for a covariance matrix |
# | How MFCC frames become one row | The mean and the standard deviation of each of 13 coefficients | The paper does not say. The means alone are another reading |
# | Raw samples | The first 4 s of the excerpt, in place of all 12 s | Some of our excerpts are shorter, and all rows must have one length |
#
# The two MIR-1K singers are left out where we measure separation (N1) and denoising (N2). They do take part where we name singers.
#
# ## Summary
#
# - Begin with MFCCs and a linear SVM. Wavelet statistics did worse here, and neither another wavelet nor another kernel was worth a search.
# - Separate the voice first. Even RPCA helps, and a {ref}`learned separator <separator>` gives a cleaner voice.
# - Do not choose features on four singers. Test on dozens, keep each song in one fold, and draw whole singers for the interval.
# - Expect less in use than these accuracies suggest. An artist's songs often share an album, and each MIR-QBSH singer used one microphone, so both
#   kinds of feature may partly recognise the recording. {ref}`The next chapter <leakage>` looks into this.
#
# Our singers have far fewer songs than the paper's 50 each, and the paper's own songs may behave differently. If you hold such a collection, put
# each singer's songs in a folder of their own, and run `sidlib claims noyum --on FOLDER`, or set this notebook's `source`. Your songs have no
# separate voices, so N1's SDR is left out. For N2, RPCA's voices stand in for the clean voices, and the first singer chooses $k$.
#
# ## Exercises
#
# ```{exercise}
# :label: noyum-songs
# On `emotify-4`, average the scores of a song's five excerpts before naming the singer. Does the accuracy of MFCCs rise as much as it would if the
# excerpts' errors were independent?
# ```
#
# ```{solution-start} noyum-songs
# :class: dropdown
# ```
# To see what independent errors would give, we shuffle each singer's excerpts into made-up songs of five, and average those.

# %%
stored = noyum.ONE_SET.load()["emotify-4"]["mfcc-svm"]
order = np.lexsort((stored["group"], stored["truth"], stored["repeat"]))
# The axes are repeats, true singers, excerpts (song by song) and scores.
as_sung = stored.matrix()[order].reshape(15, 4, 50, 4)
rng = np.random.default_rng(0)
shuffled = np.array([rng.permutation(one, axis=1) for one in as_sung])


def accuracy_by_song(scores):
    averaged = scores.reshape(15, 4, 10, 5, 4).mean(axis=3)
    return np.mean(averaged.argmax(axis=3) == np.arange(4)[:, None])


single = stored.correct.mean()
real, made_up = accuracy_by_song(as_sung), accuracy_by_song(shuffled)
print(f"single excerpts: {single:.0%}")
print(f"real songs: {real:.0%}, made-up songs: {made_up:.0%}")

# %% tags=["remove-cell"]
check(
    single < real < made_up - 0.05,
    "Averaging helps, but less for real songs than for made-up songs",
)

# %% [markdown]
# No. The excerpts of a real song tend to make the same mistake, so averaging them gains less.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: noyum-needed
# Use {eq}`noyum-width` to find how many singers it takes to know the lead of wavelets over MFCCs to within ±5 points.
# ```
#
# ```{solution-start} noyum-needed
# :class: dropdown
# ```
# We need $1.96\,\sigma/\sqrt V = 5$. Solving for the number of singers gives
#
# $$V = (1.96\,\sigma/5)^2.$$

# %%
sigma = differences.std(ddof=1)
needed = (1.96 * sigma / 5) ** 2
print(f"σ is {sigma:.0f} points, so it takes about {needed:.0f} singers")

# %% tags=["remove-cell"]
check(needed > 5 * 4, "It takes over five times the paper's four singers")

# %% [markdown]
# That is many times the paper's four.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: noyum-toy
# Find the bootstrap interval of the toy experiment, whose four differences were +20, 0, −20 and −40 points, by listing every possible draw. With a
# margin of 5 points, what is the verdict on "wavelets beat MFCCs"?
# ```
#
# ```{solution-start} noyum-toy
# :class: dropdown
# ```
# Each of the four places can hold any of the four singers, so there are $4^4 = 256$ equally likely draws.

# %%
from itertools import product

leads = np.mean(list(product([20, 0, -20, -40], repeat=4)), axis=1)
low, high = np.percentile(leads, [2.5, 97.5])
print(f"lead: {leads.mean():+.0f} points, from {low:+.0f} to {high:+.0f}")
check(low < 0 and high >= 5, "It includes zero and the margin", show=True)

# %% [markdown]
# Only 5 of the 256 draws, or 2%, give a lead above +10, while 15 of them, or 6%, give +10 or more. So the middle 95% ends
# at +10, and by symmetry it starts at −30. That holds both zero and the margin, so the verdict is *undecided*.
# These four singers rule out neither a tie nor a useful lead for wavelets.
#
# ```{solution-end}
# ```
