# %% [markdown]
# (leakage)=
# # How evaluation leaks
#
# A test is meant to predict how a system will do on recordings that it has never met. It *leaks*
# when something that would not be available then helps the system now. Nothing crashes, and the
# result simply looks better, so a leak is seldom looked for.
#
# Here are two linear SVMs of the {ref}`previous chapter <noyum>`, cross-validated in two ways on `emotify-4`,
# which is 200 excerpts cut from 40 songs by four artists. The features,
# the classifier and the amount of training data are the same. Only the dealing of excerpts into
# folds differs.
#
# ```{note}
# The first figure shows stored scores. The rest was computed in this build, from stored features and
# scores of real songs, or from random numbers.
# ```

# %% tags=["parameters"]
draws = 4000  # of the bootstrap and the last exercise; use a few thousand or more

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np

from sidlib import plots
from sidlib.arrays import unnest
from sidlib.book.display import figure, glue, setup, table
from sidlib.experiments.noyum import ONE_SET
from sidlib.experiments.noyum.signals import FEATURES
from sidlib.metrics.intervals import mean_interval
from sidlib.models.projection import fit_projection
from sidlib.models.search import nested_search
from sidlib.models.splits import group_folds
from sidlib.models.svm import SvmSetting, fit_svms, svm_grid

setup()
rng = np.random.default_rng(0)
stored = ONE_SET.load()
grouped, shuffled = stored["emotify-4"], stored["emotify-4-shuffled"]
emotify, mir1k = (unnest(name, FEATURES.load()) for name in ("emotify-4", "mir1k-18"))
systems = {"Wavelets": "dwt-svm", "MFCCs": "mfcc-svm"}


def by_excerpt(scores):
    """Each excerpt's share of right answers over the repeats, and its song."""
    _, first, excerpt = np.unique(scores["test"], return_index=True, return_inverse=True)
    return np.bincount(excerpt, scores.correct) / np.bincount(excerpt), scores["group"][first]


fig, ax = plt.subplots(figsize=(7.5, 2.1))
for scores, label, offset, marker in (
    (grouped, "Songs kept whole", -0.15, "o"),
    (shuffled, "Excerpts shuffled", 0.15, "s"),
):
    found = {name: scores[system].accuracy() for name, system in systems.items()}
    style = {"offset": offset, "label": label, "marker": marker}
    plots.intervals(ax, found, xlabel="Accuracy per excerpt (%)", scale=100, **style)
fig.legend(loc="outside upper center", ncols=2)
figure(
    "leakage-splits",
    fig,
    caption="Fifteen repeats of ten-fold cross-validation on `emotify-4`. With only four singers, the 95% intervals resample songs, and the figure cannot rank the two kinds of feature.",
    alt="For both front ends, accuracy is higher when excerpts are shuffled than when songs are kept whole.",
)
lifts = []
for system in systems.values():
    (leaky, of_song), (honest, _) = by_excerpt(shuffled[system]), by_excerpt(grouped[system])
    lifts.append(mean_interval(100 * (leaky - honest), of_song))
assert all(lift.low > 0 for lift in lifts)
glue("leakage-least", min(lifts).value, ".0f")
glue("leakage-most", max(lifts).value, ".0f")

# %% [markdown]
# Shuffling adds between {glue:text}`leakage-least` and {glue:text}`leakage-most` percentage points
# ({numref}`leakage-splits`). This chapter finds out why, and then meets two quieter leaks.
#
# ## The same song on both sides
#
# Suppose that each song gives $G$ excerpts, and that we deal them at random into $F$ folds. A test
# excerpt has $G - 1$ siblings, and each falls into the same fold with a probability of about $1/F$.
# So the chance that at least one sibling is among the training examples is about
#
# $$1 - F^{-(G-1)}.$$ (leakage-sibling)
#
# With five excerpts and ten folds, that is {glue:text}`leakage-chance`. Siblings share their instruments, key, room and
# mix, so they lie close together in feature space, and they carry the same label. The classifier
# need only recognise the song.

# %%
dealt = rng.integers(3, size=(100_000, 4))  # G = 4 excerpts into F = 3 folds
assert np.isclose(np.mean((dealt[:, 1:] != dealt[:, :1]).any(axis=1)), 1 - 3**-3, atol=0.003)

rows, songs = emotify["mfcc"], emotify["song"]
singers = np.unique(emotify["singer"], return_inverse=True)[1]
z = fit_projection(rows)(rows)
distance = np.linalg.norm(z[:, None] - z, axis=2) + np.diag(np.full(len(z), np.inf))
sibling = np.mean(songs[distance.argmin(axis=1)] == songs)
assert sibling > 10 * 4 / 199

# %% tags=["remove-cell"]
glue("leakage-chance", 1 - 10.0 ** -(5 - 1), ".2%")
glue("leakage-nearest", sibling, ".0%")

# %% [markdown]
# In `emotify-4`, an excerpt's nearest neighbour is one of its four siblings
# {glue:text}`leakage-nearest` of the time, though they are only 4 of the 199 candidates.
#
# The cure is to deal out songs, not excerpts. Shuffle the songs, sort them by singer so that every
# fold gets some of each, and deal them round like cards.

# %%
names, first = np.unique(songs, return_index=True)
order = np.random.default_rng(0).permutation(len(names))
order = order[np.argsort(singers[first][order], kind="stable")]
plain = [np.flatnonzero(np.isin(songs, names[order[fold::10]])) for fold in range(10)]

for mine, (train, test) in zip(plain, group_folds(singers, songs, folds=10), strict=True):
    assert np.array_equal(mine, test) and not set(songs[train]) & set(songs[test])

# %% [markdown]
# ### A test for the leak
#
# Invent four singers, and give each *song* to one of them at random. There is now nothing to learn
# about singers, and an honest evaluation must give chance, 25%.


# %%
def cross_validate(rows, labels, groups, kernel="linear"):
    right = np.zeros(len(labels), bool)
    for train, test in group_folds(labels, groups, folds=5):
        z = fit_projection(rows[train])(rows)
        (svm,) = fit_svms(z[train], labels[train], [SvmSetting(kernel)])
        right[test] = svm.scores(z[test]).argmax(axis=1) == labels[test]
    return right.mean()


invented = [rng.permutation(singers[first])[np.searchsorted(names, songs)] for _ in range(6)]
splits = {"Songs kept whole": songs, "Excerpts shuffled": np.arange(len(songs))}
found = {
    name: [
        np.mean([cross_validate(rows, y, groups, k) for y in invented]) for k in ("linear", "rbf")
    ]
    for name, groups in splits.items()
}

# %% tags=["hide-input"]
table(
    ["Invented singers", "Linear SVM", "RBF SVM"],
    [[n, *(f"{a:.0%}" for a in f)] for n, f in found.items()],
)
assert np.allclose(found["Songs kept whole"], 0.25, atol=0.06)
assert 0.35 < found["Excerpts shuffled"][0] < found["Excerpts shuffled"][1]

# %% [markdown]
# The shuffled test "identifies" singers who do not exist. It also favours the more flexible kernel,
# which is better at memorising songs, so a leak can change which system wins.
#
# (leakage-offset)=
# ## The same equipment on both sides
#
# Keeping songs whole does not help if all of a singer's songs share something other than the voice.
# The wavelet statistics, as the paper prints them, include each band's *signed* mean and median.
# Sound is a swing of pressure about zero, so its mean should say nothing about it. Here is the mean of the
# lowest band for the 18 karaoke singers of `mir1k-18` {cite:p}`hsu2010`:

# %% tags=["hide-input"]
signed, (people, truth) = mir1k["signed"], np.unique(mir1k["singer"], return_inverse=True)
by_singer = [signed[truth == v, 0] for v in range(len(people))]
fig, ax = plt.subplots(figsize=(7.5, 2.9))
ax.axhline(0, color="C7", linewidth=0.5)
ax.boxplot(by_singer, showfliers=False, medianprops={"color": "C0"})
ax.set_xticks(range(1, 19), people, rotation=45, ha="right")
ax.set(xlabel="Singer", ylabel="Mean of $a_4$ / RMS of voice")
figure(
    "leakage-means",
    fig,
    caption="A feature that should be zero, over each MIR-1K singer's clips.",
    alt="Box plots for 18 singers. Most sit at zero, but a few lie clearly above or below it.",
)
assert sum(np.prod(np.percentile(means, [25, 75])) > 1e-4 for means in by_singer) >= 3

# %% [markdown]
# In {numref}`leakage-means`, several singers' recordings carry a constant shift, or *DC offset*. Nobody
# can sing one or hear one; it is a common fault of sound cards.
# The signed median, for its part, can show which way up a lopsided waveform was
# recorded. Both would change with the equipment. We train on three songs by each singer and test on two others,
# with and without those two features of the lowest band:

# %%
test = np.flatnonzero(mir1k["split"] == "test")
train = np.setdiff1d(np.arange(len(truth)), test)
columns = {"All 25": slice(None), "Without the two": slice(2, None)}
right = {}
for name, kept in columns.items():
    known = signed[train, kept], truth[train], mir1k["song"][train]
    choice = nested_search(*known, fit=fit_svms, settings=svm_grid("linear"))
    scores = choice.classifier.scores(choice.projection(signed[test, kept]))
    right[name] = 1.0 * (scores.argmax(axis=1) == truth[test])

# %% tags=["hide-input"]
held_out = truth[test]
table(
    ["Signed features", "Accuracy"],
    [[n, f"{mean_interval(r, held_out):.0%}"] for n, r in right.items()],
    caption="The 95% intervals resample singers.",
)
drop = mean_interval(100 * (right["All 25"] - right["Without the two"]), held_out)
assert drop.low > 0
glue("leakage-drop", drop, ".0f")

# %% [markdown]
# The two features are worth {glue:text}`leakage-drop` points, though they describe no singer. That is why sidlib's wavelet
# recipes use magnitudes, and why the previous chapter removes each excerpt's offset and multiplies the
# excerpt by 1 or −1 at random. No split of this corpus could have
# revealed the leak; only looking at the features did. Commercial music has its own version, the
# sound of an album, which {ref}`a later chapter <maddage>` measures.
#
# ## Choosing with the test data
#
# Any step that looks at labels is training, even if it is called preparation
# {cite:p}`ambroise2002,cawley2010`. Take 2,000 features of pure noise, and keep the 20 that differ
# most between two made-up classes.

# %%
noise, labels = rng.normal(size=(60, 2000)), np.arange(60) % 2


def most_telling(among):
    x, y = noise[among], labels[among]
    return np.argsort(-np.abs(x[y == 0].mean(axis=0) - x[y == 1].mean(axis=0)))[:20]


outcomes = {"All the data": [], "The training fold": []}
for train, test in group_folds(labels, np.arange(60), folds=10):
    for outcome, among in zip(outcomes.values(), (slice(None), train), strict=True):
        x = noise[:, most_telling(among)]
        (svm,) = fit_svms(x[train], labels[train], [SvmSetting()])
        outcome += list(svm.scores(x[test]).argmax(axis=1) == labels[test])

# %% tags=["hide-input"]
table(
    ["Features chosen on", "Accuracy"],
    [[name, f"{np.mean(o):.0%}"] for name, o in outcomes.items()],
)
assert np.mean(outcomes["All the data"]) > 0.8 and np.mean(outcomes["The training fold"]) < 0.7

# %% [markdown]
# Among so many features, some match the labels by luck, and if the test examples helped to choose
# them, they match the test labels too. The same happens, more gently, when we try many settings and report the best. Hence the
# {ref}`nested search <svm-choosing>`.
#
# ## Counting the evidence
#
# Siblings also make a result look more certain than it is. Let each of $I$ test excerpts be right or
# wrong with variance $\sigma^2$, and let two excerpts of one song have correlation $\rho$. The
# variance of a sum is the sum of all the covariances. Each excerpt contributes $\sigma^2$ for itself
# and $\rho\sigma^2$ for each of its $G - 1$ siblings, so the accuracy has variance
#
# $$\frac{\sigma^2}{I}\,\bigl[1 + (G-1)\rho\bigr].$$ (leakage-variance)
#
# Treating excerpts as independent leaves out the bracket. The {ref}`bootstrap <task-measuring>` gets
# it right without knowing $\rho$, provided that it draws whole songs.

# %%
right, of_song = by_excerpt(grouped["mfcc-svm"])
by_song = np.array([right[of_song == name] for name in names])  # 40 songs by 5 excerpts
resampled = by_song[rng.integers(40, size=(draws, 40))].mean(axis=(1, 2))
proper, naive = mean_interval(right, of_song), mean_interval(right, np.arange(200))
assert np.allclose(np.percentile(resampled, [2.5, 97.5]), proper[1:], atol=0.01)

centred = by_song - right.mean()
rho = (centred.T @ centred / 40)[~np.eye(5, dtype=bool)].mean() / right.var()
assert np.isclose(resampled.var(), right.var() / 200 * (1 + 4 * rho), rtol=0.1)

# %% tags=["hide-input"]
assert proper.high - proper.low > 1.5 * (naive.high - naive.low)
glue("leakage-rho", rho, ".2f")
glue("leakage-worth", 200 / (1 + 4 * rho), ".0f")
table(
    ["Resampling", "Accuracy of MFCCs on emotify-4"],
    [["Excerpts", f"{naive:.0%}"], ["Songs", f"{proper:.0%}"]],
)

# %% [markdown]
# Here $\rho$ is {glue:text}`leakage-rho`, so our 200 excerpts are worth about
# {glue:text}`leakage-worth` independent ones. Repeating the cross-validation adds no songs, and
# cannot narrow this. Nor does this interval say what four *other* singers would give: for that, the
# previous chapter tests many singers and resamples them.
#
# ## What the paper left open
#
# {cite:t}`noyum2021` shuffle, but they take one excerpt from each song, so their folds split no
# song. The first leak is a hazard of *our* stand-in data, and no fault of theirs. They do not say
# whether songs share albums, nor on what data they chose their settings. In sidlib, every split
# keeps groups whole, and a file is its own group unless you say otherwise.
#
# ## Exercises
#
# ```{exercise}
# :label: leakage-pca
# Scaling and PCA do not look at the labels. How much does it flatter the result to fit them on all
# the data?
# ```
#
# ```{solution-start} leakage-pca
# :class: dropdown
# ```

# %%
everything, leaky = fit_projection(rows)(rows), np.zeros(len(rows), bool)
for train, test in group_folds(singers, songs, folds=5):
    (svm,) = fit_svms(everything[train], singers[train], [SvmSetting()])
    leaky[test] = svm.scores(everything[test]).argmax(axis=1) == singers[test]
honest = cross_validate(rows, singers, songs)
print(f"fitting on everything changes accuracy by {100 * (leaky.mean() - honest):+.1f} points")
assert abs(leaky.mean() - honest) < 0.03

# %% [markdown]
# Hardly at all, here. Leaks differ enormously in size, but this one costs nothing to avoid.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: leakage-best
# Twenty equally good systems, each right 55% of the time, make independent errors on 80 independent
# tests. What accuracy do you expect of the one that comes top?
# ```
#
# ```{solution-start} leakage-best
# :class: dropdown
# ```

# %%
top = rng.binomial(80, 0.55, size=(draws, 20)).max(axis=1).mean() / 80
print(f"{top:.0%}")
assert 0.64 < top < 0.66

# %% [markdown]
# About ten points more than it deserves. Real systems share many of their errors, which makes the
# effect smaller, but the top row of a table is still an overestimate.
#
# ```{solution-end}
# ```
