# %% [markdown]
# (leakage)=
# # How evaluation leaks
#
# A test is meant to predict how a system will do on recordings that it has never met. The test
# *leaks* when the system is helped by something that it will not have in real use. Nothing crashes,
# and the result simply looks better. How large can a leak be, and how do we find one?

# %% tags=["parameters"]
audio = ""  # the path of your own recording; empty for the book's example
start = None  # in seconds; None takes the loudest stretch of your recording
seconds = 4.0  # how much of the recording to use
offset = 0.05  # the DC offset that we add, as a share of the recording's RMS
folds = 5  # in the cross-validations that are run on this page
noise_features = 2000  # how many features of pure noise we choose among
kept_features = 20  # how many of them we keep
draws = 4000  # of the bootstrap and of the last exercise

# %% [markdown]
# Here are two systems for naming singers, each tested in two ways on the same songs.

# %% tags=["remove-input"]
import matplotlib.pyplot as plt
import numpy as np

from sidlib import plots
from sidlib.book import display as show
from sidlib.book.checks import check
from sidlib.book.diagrams import pipeline
from sidlib.book.inputs import excerpt
from sidlib.corpora import starter
from sidlib.experiments.noyum import ONE_SET
from sidlib.metrics.intervals import mean_interval

show.setup()
sr = 16000
stored = ONE_SET.load()
splits = {
    "Songs kept whole": stored["emotify-4"],
    "Excerpts shuffled": stored["emotify-4-shuffled"],
}
systems = {"Wavelets": "dwt-svm", "MFCCs": "mfcc-svm"}
fig, ax = plt.subplots(figsize=(7.5, 2.1))
for name, shift, marker in zip(splits, (-0.15, 0.15), "os", strict=True):
    found = {k: splits[name][one].accuracy() for k, one in systems.items()}
    style = {"offset": shift, "label": name, "marker": marker}
    label = "Excerpts named correctly (%)"
    plots.intervals(ax, found, xlabel=label, scale=100, **style)
fig.legend(loc="outside upper center", ncols=2)
show.figure(
    "leakage-splits",
    fig,
    caption="The same systems score higher when the excerpts of a song are shuffled between training and testing. The 95% intervals resample songs. With only four singers, the figure cannot rank the two systems.",
    alt="For both systems, accuracy is higher when excerpts are shuffled than when songs are kept whole.",
)

# %% tags=["remove-cell"]
lifts = []
for system in systems.values():
    per_excerpt = []
    for scores in (split[system] for split in splits.values()):
        _, at, number = np.unique(
            scores["test"], return_index=True, return_inverse=True
        )
        hits = np.bincount(number, scores.correct)
        per_excerpt.append(hits / np.bincount(number))
    lift = 100 * (per_excerpt[1] - per_excerpt[0])
    lifts.append(mean_interval(lift, scores["group"][at]))
check([one.low > 0 for one in lifts], "Shuffling raises both accuracies")
show.glue("leakage-least", min(lifts).value, ".0f")
show.glue("leakage-most", max(lifts).value, ".0f")

# %% [markdown]
# The systems are two of the linear support vector machines (SVMs) from the
# {ref}`previous chapter <noyum>`, one on wavelet features and one on MFCCs. The data are
# `emotify-4`: four artists, ten songs by each, and five excerpts from each song. Both tests use
# {ref}`cross-validation <svm-choosing>`. The 200 excerpts are dealt into ten piles, called *folds*,
# and each fold is tested after training on the other nine. The stored scores cover fifteen such
# deals.
#
# The features, the classifier and the amount of training are the same in both tests. Only the
# dealing differs. One test deals whole songs, and the other shuffles the excerpts and deals them
# one by one. Yet shuffling adds between {glue:text}`leakage-least` and {glue:text}`leakage-most`
# percentage points ({numref}`leakage-splits`). This chapter finds out why. It then meets two
# quieter leaks, and ends by asking how much evidence 200 excerpts really hold.
#
# ## The same song on both sides
#
# Call the other excerpts of an excerpt's song its *siblings*. Siblings share their instruments,
# key, room and mix, so their features lie close together. They also share a singer. If a test
# excerpt has a sibling in the training set ({numref}`leakage-folds`), the classifier need only
# recognise the song.

# %% tags=["remove-input"]
deals = {
    "Excerpts shuffled": [(0, 1), (1, 4), (2, 0), (2, 3), (4, 2)],
    "Songs kept whole": [(2, column) for column in range(5)],
}
fig, axes = plt.subplots(1, 2, figsize=(3.9, 2.2), sharey=True)
for ax, (title, tested) in zip(axes, deals.items(), strict=True):
    is_test = np.zeros((5, 5), bool)
    is_test[*np.transpose(tested)] = True
    for own, name, fill in ((~is_test, "Train", "w"), (is_test, "Test", "C1")):
        row, column = np.array(np.nonzero(own)) + 1
        ax.plot(column, row, "s", ms=12, mfc=fill, mec="0.4", label=name)
    ax.set(title=title, xlabel="Excerpt", xlim=(0.4, 5.6), ylim=(5.6, 0.4))
    ax.set(xticks=range(1, 6), yticks=range(1, 6))
axes[0].set_ylabel("Song")
handles = axes[0].get_legend_handles_labels()
fig.legend(*handles, loc="outside lower center", ncols=2)
show.figure(
    "leakage-folds",
    fig,
    caption="One fold of five, dealt in two ways. On the left, every test excerpt has siblings in training. On the right, none has.",
    alt="Two grids of five songs by five excerpts. On the left the five test excerpts are scattered. On the right they fill one song's row.",
)

# %% [markdown]
# ### A toy case
#
# Take four songs by two singers, with two excerpts from each song, and a single feature. The
# feature depends on the song, and tells us nothing about the singer.
#
# | Song | Singer | The feature in its two excerpts |
# |:--|:--|:--|
# | 1 | A | 0 and 1 |
# | 2 | B | 10 and 11 |
# | 3 | B | 15 and 16 |
# | 4 | A | 30 and 31 |
#
# Let the classifier answer with the singer of the *nearest neighbour*, the training excerpt whose
# feature is closest. If we hold out one excerpt at a time, its nearest neighbour is its sibling,
# and all eight answers are right. Now hold out a whole song at a time. Songs 2 and 3 find each
# other, and happen to be right. Song 1 finds song 2 and song 4 finds song 3, and both are wrong.
# That is four right out of eight, the same as tossing a coin.

# %%
import numpy as np

from sidlib.book.checks import agrees, check


def nearest(rows, groups):
    """For each row, the nearest row that is in another group."""
    distance = np.linalg.norm(rows[:, None] - rows, axis=2)
    distance[groups[:, None] == groups] = np.inf
    return distance.argmin(axis=1)


toy = np.array([[0], [1], [10], [11], [15], [16], [30], [31]])
toy_singers = np.array(list("AABBBBAA"))
toy_right = []
for name, size in (("one excerpt", 1), ("one song", 2)):
    answers = toy_singers[nearest(toy, np.arange(8) // size)]
    toy_right.append(np.sum(answers == toy_singers))
    print(f"holding out {name}: {toy_right[-1]} of 8 right")

# %% [markdown]
# ### How often is a sibling in training?
#
# Suppose that each song gives $G$ excerpts, and that each excerpt goes to one of $F$ folds at
# random. A test excerpt is safe from the leak only if all its siblings are in its own fold. One
# sibling lands there with probability $1/F$. There are $G - 1$ siblings, which land independently,
# so
#
# $$\Pr(\text{safe}) = \left(\frac{1}{F}\right)^{G-1}.$$
#
# In every other case, at least one sibling is in training:
#
# $$\Pr(\text{leak}) = 1 - \left(\frac{1}{F}\right)^{G-1}.$$ (leakage-sibling)
#
# Real folds are made equal in size, which changes this only slightly. With five excerpts and ten
# folds the probability is $1 - 10^{-4}$, or 99.99%. So practically every shuffled test leaks.
#
# The code checks {eq}`leakage-sibling` by dealing at random. It then loads the stored MFCC features
# of `emotify-4`, a row for each excerpt, to see how close real siblings are. `fit_projection`
# learns to scale the features and to turn them to their {ref}`principal axes <rpca-pca>`.

# %%
from sidlib.arrays import unnest
from sidlib.experiments.noyum.signals import FEATURES
from sidlib.models.projection import fit_projection

rng = np.random.default_rng(0)
dealt = rng.integers(3, size=(100_000, 4))  # G = 4 excerpts, F = 3 folds
leaks = (dealt[:, 1:] != dealt[:, :1]).any(axis=1)
agrees(leaks.mean(), 1 - (1 / 3) ** 3, "the formula", tol=0.003)

emotify = unnest("emotify-4", FEATURES.load())
rows, songs = emotify["mfcc"], emotify["song"]
singers = np.unique(emotify["singer"], return_inverse=True)[1]
neighbour = nearest(fit_projection(rows)(rows), np.arange(len(rows)))
sibling = np.mean(songs[neighbour] == songs)
print(f"the nearest neighbour is a sibling for {sibling:.0%} of the excerpts")

# %% tags=["remove-cell"]
check(
    toy_right == [8, 4], "The toy scores 8 of 8 with the leak, and 4 without"
)
check(sibling > 10 * 4 / 199, "Siblings are nearest far more often than 2%")

# %% [markdown]
# An excerpt's four siblings are only 2% of its 199 possible neighbours, yet they are the nearest
# many times more often than that.
#
# ### The cure
#
# Deal out songs, not excerpts. We shuffle the songs, and then sort them by singer, keeping the
# shuffled order within each singer. Dealing them round like cards then gives every fold some songs
# of each singer.

# %%
from sidlib.models.splits import group_folds

names, first, song_of = np.unique(
    songs, return_index=True, return_inverse=True
)
order = np.random.default_rng(0).permutation(len(names))
order = order[np.argsort(singers[first][order], kind="stable")]
tests = [np.flatnonzero(np.isin(song_of, order[f::10])) for f in range(10)]
print("the first fold's singers:", singers[tests[0]])
theirs = [test for _, test in group_folds(singers, songs, folds=10)]
agrees(tests, theirs, "sidlib's group_folds")

# %% [markdown]
# ### A test for the leak
#
# Invent four singers, and give each *song* to one of them at random. There is now nothing to learn
# about singers, so an honest evaluation must score about one in four. Anything clearly higher is a
# leak. We average over six such inventions, for a linear SVM and for one with the more flexible
# {ref}`RBF kernel <svm>`.

# %%
from sidlib.models.svm import SvmSetting, fit_svms

kernels = [SvmSetting("linear"), SvmSetting("rbf")]


def cross_validate(labels, groups):
    """Each kernel's accuracy, with no group divided between folds."""
    hits = np.zeros(len(kernels))
    for train, test in group_folds(labels, groups, folds=folds):
        z = fit_projection(rows[train])(rows)
        for k, svm in enumerate(fit_svms(z[train], labels[train], kernels)):
            answers = svm.scores(z[test]).argmax(axis=1)
            hits[k] += np.sum(answers == labels[test])
    return hits / len(labels)


invented = [rng.permutation(singers[first])[song_of] for _ in range(6)]
alone = np.arange(len(rows))  # each excerpt is its own group
honest = np.mean([cross_validate(y, songs) for y in invented], axis=0)
leaky = np.mean([cross_validate(y, alone) for y in invented], axis=0)
print("songs kept whole:  linear {:.0%}, RBF {:.0%}".format(*honest))
print("excerpts shuffled: linear {:.0%}, RBF {:.0%}".format(*leaky))

# %% tags=["remove-cell"]
check(
    np.abs(honest - 0.25) < 0.06, "With songs kept whole, scores are near 25%"
)
check(
    0.35 < leaky[0] < leaky[1],
    "Shuffling names invented singers, and favours the RBF kernel",
)

# %% [markdown]
# The shuffled test "identifies" singers who do not exist. It also favours the more flexible kernel,
# which is better at memorising songs. So a leak does not only raise every score: it can change
# which system wins.
#
# (leakage-offset)=
# ## The same equipment on both sides
#
# Keeping songs whole does not help if all of a singer's songs share something other than the voice,
# such as the equipment that recorded them. Equipment can mark a recording in two ways that you will
# hardly hear.
#
# - A faulty sound card adds a constant $\delta$ to every sample. The constant is called a *DC
#   offset*.
# - Swapping two wires turns the waveform upside down, which reverses its *polarity*.
#
# Here is a recording, and the same recording with both changes.

# %% tags=["remove-input"]
x, source = excerpt(
    audio, starter.singing()[0], seconds=seconds, start=start, shortest=1
)
x = x / np.sqrt(np.mean(x**2))
clips = {"As recorded": x, "Upside down, with a DC offset": offset - x}
show.listen(clips, sr=sr, source=source)

# %% [markdown]
# The {ref}`wavelet features <wavelets>`, as the first paper prints them, notice both changes. They
# include the *signed* mean and median of each band's coefficients. Follow an offset down to the
# lowest band, $a_4$. The taps $h[n]$ of the low-pass filter add up to $\sqrt2$, so one pass through
# the filter turns the constant $\delta$ into
#
# $$\sum_n h[n]\,\delta = \sqrt2\,\delta.$$
#
# The lowest band has been through that filter four times, so each of its coefficients rises by
#
# $$(\sqrt2)^4\,\delta = 4\delta.$$
#
# The band's mean and median therefore rise by $4\delta$ too. Sound is a swing of pressure about
# zero, so without an offset the mean is nearly zero, whoever sings. The median need not be zero,
# since a voice's waveform can be lopsided, but its sign flips with the polarity. In the code, `x`
# is the recording that you just heard, scaled to a root mean square (RMS) of 1. So $\delta$ is the
# parameter `offset`.

# %%
from sidlib.features.dwt import subband_statistics

versions = {"as recorded": x, "with the offset": x + offset, "upside down": -x}
lowest = []
for name, version in versions.items():
    mean, median = subband_statistics(version, signed=True)[0, :2]
    lowest.append(np.array([mean, median]))
    print(f"{name:15}: mean {mean:+.3f}, median {median:+.3f}")
agrees(lowest[1], lowest[0] + 4 * offset, "the predicted rise", tol=1e-3)

# %% [markdown]
# Does this happen in real data? {numref}`leakage-means` shows the mean of the lowest band for the
# 18 karaoke singers of `mir1k-18`, a part of the corpus MIR-1K {cite:p}`hsu2010`.

# %% tags=["hide-input"]
check(np.isclose(lowest[2], -lowest[0]), "Polarity flips the two features")
karaoke = unnest("mir1k-18", FEATURES.load())
people = np.unique(karaoke["singer"])
means = [karaoke["signed"][karaoke["singer"] == one, 0] for one in people]
fig, ax = plt.subplots(figsize=(7.5, 2.9))
ax.axhline(0, color="C7", linewidth=0.5)
ax.boxplot(means, showfliers=False, medianprops={"color": "C0"})
ax.set_xticks(range(1, 19), people, rotation=45, ha="right")
ax.set(xlabel="Singer", ylabel="Mean of $a_4$ / RMS of voice")
show.figure(
    "leakage-means",
    fig,
    caption="A feature that should be zero. Each box holds the middle half of one singer's clips.",
    alt="Box plots for 18 singers. Most sit at zero, but a few lie clearly above or below it.",
)
check(
    sum(np.prod(np.percentile(own, [25, 75])) > 1e-4 for own in means) >= 3,
    "Several singers' recordings carry an offset",
)

# %% [markdown]
# Several singers' recordings carry an offset, in clip after clip. To see what a classifier gains
# from that, we train on three songs by each singer and test on two other songs. We do so with all
# 25 wavelet features, and again without the first two, which are the lowest band's signed mean and
# median. The SVM's setting is chosen on the training songs alone, and the 95% intervals resample
# singers.

# %%
from sidlib.metrics.intervals import mean_interval
from sidlib.models.search import nested_search
from sidlib.models.svm import svm_grid

mir1k = unnest("mir1k-18", FEATURES.load())
truth = np.unique(mir1k["singer"], return_inverse=True)[1]
test = mir1k["split"] == "test"
correct = []
for dropped in (0, 2):
    features = mir1k["signed"][:, dropped:]
    known = features[~test], truth[~test], mir1k["song"][~test]
    best = nested_search(*known, fit=fit_svms, settings=svm_grid("linear"))
    scores = best.classifier.scores(best.projection(features[test]))
    correct.append(1.0 * (scores.argmax(axis=1) == truth[test]))
    accuracy = mean_interval(correct[-1], truth[test])
    print(f"{25 - dropped} features: {accuracy:.0%}")

# %% tags=["remove-cell"]
drop = mean_interval(100 * (correct[0] - correct[1]), truth[test])
check(drop.low > 0, "The two signed features raise the accuracy")
show.glue("leakage-drop", drop, ".0f")

# %% [markdown]
# Compared on the same test clips, the two features are worth {glue:text}`leakage-drop` percentage
# points, although both would change with the equipment. No split of this corpus could have revealed
# the leak, because a singer's equipment is on both sides of every split. Only looking at the
# features did.
#
# That is why sidlib's wavelet recipes take the mean and median of the coefficients' *magnitudes*.
# It is also why the previous chapter removes each excerpt's offset, and gives the excerpt a random
# polarity. Commercial music has its own version of this leak, the sound of an album, which
# {ref}`a later chapter <maddage-album-effect>` measures.
#
# ## Choosing with the test data
#
# Any step that looks at the labels is training, even if it is called preparation
# {cite:p}`ambroise2002,cawley2010`. Choosing features is such a step, because among many useless
# features, some match the labels by luck.
#
# Take four examples in two classes, and a "feature" that is a coin toss for each example. The
# feature matches all four labels with probability $1/16$. Toss 100 such features. The probability
# that at least one matches perfectly is
#
# $$1 - \left(\tfrac{15}{16}\right)^{100} \approx 99.8\%.$$
#
# If we pick that feature first, and only then divide the examples into training and test, the
# feature is right on the test examples too: we picked it for being so. On a new example it is still
# a coin toss. {numref}`leakage-order` shows the honest order of the steps.

# %% tags=["remove-input"]
show.figure(
    "leakage-order",
    pipeline(
        "Divide the examples, keeping songs whole",
        ["(Training examples)", "(Test examples)"],
        ["Choose features, scaling and settings", ""],
        ["Train the classifier", ""],
        "Apply those choices and that classifier to the test examples",
        "(Accuracy)",
    ),
    caption="The honest order, which is followed afresh in every fold. The test examples take no part in any step that learns.",
    alt="A flow chart. The examples are divided first. Only the training branch chooses features and settings and trains; the test branch joins it for scoring.",
)

# %% [markdown]
# Let us try both orders with a real classifier. We make 60 examples in two classes, each with
# {glue:text}`leakage-noise` features of pure noise. We keep the {glue:text}`leakage-kept` features
# whose means differ most between the classes, and cross-validate an SVM on them. The true accuracy
# can only be 50%.

# %%
noise, labels = rng.normal(size=(60, noise_features)), np.arange(60) % 2


def most_telling(examples):
    o, y = noise[examples], labels[examples]
    difference = np.abs(o[y == 0].mean(axis=0) - o[y == 1].mean(axis=0))
    return np.argsort(-difference)[:kept_features]


everyone, outcomes = np.arange(60), {"all": [], "the training": []}
for train, test in group_folds(labels, everyone, folds=folds):
    for name, examples in (("all", everyone), ("the training", train)):
        o = noise[:, most_telling(examples)]
        (svm,) = fit_svms(o[train], labels[train], [SvmSetting("linear")])
        answers = svm.scores(o[test]).argmax(axis=1)
        outcomes[name].extend(answers == labels[test])
for name, outcome in outcomes.items():
    print(f"features chosen on {name} examples: {np.mean(outcome):.0%} right")

# %% tags=["remove-cell"]
show.glue("leakage-noise", noise_features, ",")
show.glue("leakage-kept", kept_features)
check(
    np.mean(outcomes["all"]) > 0.8, "Choosing on all examples scores over 80%"
)
check(
    abs(np.mean(outcomes["the training"]) - 0.5) < 0.2,
    "Choosing on the training examples scores near chance",
)

# %% [markdown]
# Choosing on all the examples makes pure noise look like an excellent system. The same happens,
# more gently, when we try many settings of a classifier and report the best test score. That is why
# settings are chosen by a {ref}`nested search <svm-choosing>`, a second cross-validation inside the
# training examples.
#
# ## Counting the evidence
#
# Even in an honest split, siblings make a result look more certain than it is. If a system fails on
# a song, it tends to fail on all of that song's excerpts. Five excerpts are then worth less than
# five independent tests. How much less?
#
# Number the test excerpts $i = 1, \dots, I$, and let $r_i$ be 1 if excerpt $i$ is named correctly
# and 0 if not. The accuracy is the mean
#
# $$\bar r = \frac1I \sum_i r_i.$$
#
# The variance of a sum is the sum of the covariances of all pairs of its terms. Here $i$ and $j$
# both run over all the excerpts, and a term's covariance with itself is its variance. The factor
# $1/I$ comes out squared:
#
# $$\operatorname{Var}(\bar r) = \frac{1}{I^2} \sum_i \sum_j \operatorname{Cov}(r_i, r_j).$$
#
# Let each $r_i$ have variance $\sigma^2$. Let two siblings have correlation $\rho$, so that their
# covariance is $\rho\sigma^2$, and let different songs be independent. For one excerpt $i$, the
# inner sum then holds the excerpt itself, its $G - 1$ siblings, and zeros:
#
# $$\sum_j \operatorname{Cov}(r_i, r_j) = \sigma^2 + (G - 1)\,\rho\,\sigma^2.$$
#
# The outer sum adds $I$ copies of that, which cancels one factor of $I$:
#
# $$\operatorname{Var}(\bar r) = \frac{\sigma^2}{I}\,\bigl[1 + (G-1)\rho\bigr].$$ (leakage-variance)
#
# Independent excerpts would give just $\sigma^2/I$. So our $I$ excerpts are only as good as a
# smaller number of independent ones, the *effective number*
#
# $$I_{\text{eff}} = \frac{I}{1 + (G-1)\rho}.$$
#
# Take 200 excerpts with $G = 5$. If $\rho = 0$, they are worth 200. If $\rho = 1$, siblings always
# agree, and the excerpts are worth 40, the number of songs.
#
# The {ref}`bootstrap <task-measuring>` finds the right variance without knowing $\rho$, provided
# that it draws whole songs. It makes many new test sets, each of 40 songs drawn with replacement
# from our 40, and sees how much their accuracies vary. We try it on the MFCC system from the top of
# the page, with songs kept whole. There each excerpt was tested fifteen times, so $r_i$ is its
# share of right answers; the derivation is the same.

# %%
from sidlib.experiments.noyum import ONE_SET

trials = ONE_SET.load()["emotify-4"]["mfcc-svm"]
_, at, number = np.unique(
    trials["test"], return_index=True, return_inverse=True
)
r = np.bincount(number, trials.correct) / np.bincount(number)
its_song = trials["group"][at]
by_song = np.array([r[its_song == name] for name in names])  # 40 by 5

centred = by_song - r.mean()
covariances = centred.T @ centred / 40  # between a song's five excerpts
rho = covariances[~np.eye(5, dtype=bool)].mean() / r.var()
resampled = by_song[rng.integers(40, size=(draws, 40))].mean(axis=(1, 2))
agrees(resampled.var(), r.var() / 200 * (1 + 4 * rho), "the formula", tol=0.1)

naive, proper = mean_interval(r, np.arange(200)), mean_interval(r, its_song)
print(f"resampling excerpts: {naive:.0%}")
print(f"resampling songs:    {proper:.0%}")
interval = np.percentile(resampled, [2.5, 97.5])
agrees(interval, proper[1:], "sidlib's interval", tol=0.02)

# %% tags=["remove-cell"]
check(
    proper.high - proper.low > 1.5 * (naive.high - naive.low),
    "Resampling songs gives a much wider interval",
)
show.glue("leakage-rho", rho, ".2f")
show.glue("leakage-worth", 200 / (1 + 4 * rho), ".0f")

# %% [markdown]
# Here $\rho$ is {glue:text}`leakage-rho`, so our 200 excerpts are worth about
# {glue:text}`leakage-worth` independent ones, and resampling excerpts gives an interval that is
# much too narrow. Repeating the cross-validation adds no songs, so it cannot remove this
# uncertainty. Nor does even the wider interval say what four *other* singers would give. For that,
# the previous chapter tests many singers, and resamples singers.
#
# ## What the paper left open
#
# The first leak is a hazard of *our* stand-in data, and no fault of {cite:t}`noyum2021`. They
# shuffle, but they take only one excerpt from each song, so their folds divide no song. Their paper
# does not say enough to rule out the other leaks. Nothing on this page was tuned on test data,
# except to show the harm.
#
# | Leak | What the paper says | What sidlib does |
# |:--|:--|:--|
# | The same song on both sides | One excerpt a song, so there is no leak | Every split keeps *groups*, such as songs, whole. A file is its own group unless you say otherwise |
# | The same equipment or album | It does not say whether songs share albums | The wavelet features use magnitudes. An album can be made a group |
# | Choosing with the test data | It does not say on what data its settings were chosen | Scaling and settings are chosen inside each fold's training examples |
#
# ## Summary
#
# - Excerpts of one song resemble each other. Keep each song wholly in training or wholly in
#   testing.
# - To test for that leak, give the songs invented labels. An honest evaluation then scores no
#   better than chance.
# - No split protects against a cue that follows the singer everywhere, such as a sound card's
#   offset. Look at what the features measure.
# - Every step that looks at the labels belongs inside the training fold.
# - Siblings are not independent evidence. Resample whole songs, or whole singers.
#
# ## Exercises
#
# ```{exercise}
# :label: leakage-more
# You may test either ten excerpts from each of 40 songs, or two excerpts from each of 100 songs.
# With $\rho = 0.5$, which gives the more certain accuracy? How much could 40 songs ever be worth?
# ```
#
# ```{solution-start} leakage-more
# :class: dropdown
# ```
# With 40 songs, $I = 40G$, and the effective number is
#
# $$\frac{40\,G}{1 + 0.5\,(G - 1)} = \frac{80\,G}{G + 1}.$$
#
# This stays below 80, however large $G$ is. The 100 songs are worth $200/1.5 \approx 133$, although
# they give only half as many excerpts.

# %%
worth = []
for count, G in ((40, 10), (100, 2), (40, 1000)):
    worth.append(count * G / (1 + (G - 1) * 0.5))
    print(f"{count} songs of {G} excerpts are worth {worth[-1]:.1f}")

# %% tags=["remove-cell"]
check(worth[0] < worth[2] < 80 < worth[1], "More songs beat more excerpts")

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: leakage-pca
# The scaling and the principal axes of `fit_projection` do not look at the labels. How much does it
# flatter the linear SVM on `emotify-4` to fit them once, on all the excerpts?
# ```
#
# ```{solution-start} leakage-pca
# :class: dropdown
# ```

# %%
z, hits = fit_projection(rows)(rows), 0
for train, test in group_folds(singers, songs, folds=folds):
    (svm,) = fit_svms(z[train], singers[train], [SvmSetting("linear")])
    hits += np.sum(svm.scores(z[test]).argmax(axis=1) == singers[test])
change = hits / len(rows) - cross_validate(singers, songs)[0]
print(f"the accuracy changes by {100 * change:+.1f} points")

# %% tags=["remove-cell"]
check(abs(change) < 0.03, "Scaling on all the excerpts changes little")

# %% [markdown]
# Here it hardly flatters at all. Leaks differ enormously in size, but this one costs nothing to
# avoid.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: leakage-best
# Twenty equally good systems are each right 55% of the time, and make independent errors on 80
# independent tests. What accuracy do you expect of the system that comes top? Simulate it.
# ```
#
# ```{solution-start} leakage-best
# :class: dropdown
# ```

# %%
top = rng.binomial(80, 0.55, size=(draws, 20)).max(axis=1).mean() / 80
print(f"the top system scores {top:.0%} on average")

# %% tags=["remove-cell"]
check(0.64 < top < 0.66, "The top system gains about ten points by luck")

# %% [markdown]
# The top system scores about ten points more than it deserves. Real systems share many of their
# errors, which makes the effect smaller, but the top row of a table is still an overestimate.
#
# ```{solution-end}
# ```
