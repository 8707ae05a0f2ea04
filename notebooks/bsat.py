# %% [markdown]
# (bsat)=
# # A tree for every speaker
#
# The Mel-like tree is the same for everybody, and the {ref}`best basis <packets>` is built for
# compression. {cite:t}`tadj2003` propose a third choice: keep the nodes in which a speaker's
# energy *varies* most. They call the result the *Best Structure Abstract Tree*, or BSAT. It is
# "abstract" because it need not be a basis: its nodes may overlap and leave gaps. Does such a tree
# capture something about the speaker?
#
# The table under "Does the reading matter?" comes from stored scores. Everything else is computed
# in this build, from the starter corpus.

# %% tags=["parameters"]
voice = "asterisk-en"  # one of starter.PLAYABLE

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np

from sidlib.book import display
from sidlib.book.trees import draw_tree
from sidlib.corpora import starter
from sidlib.experiments import tadj
from sidlib.experiments.tadj.comparisons import usual
from sidlib.experiments.tadj.perf import equal_error
from sidlib.features import packets
from sidlib.features.bsat import READINGS, abstract_tree
from sidlib.models.gmm import fit_mixture
from sidlib.recipes.tadj import Bsat

display.setup()
SR = 8000
takes = {name: starter.voices([name], takes=6) for name in starter.PLAYABLE}
sound = {name: [take.load(SR) for take in takes[name]] for name in takes}
energies_of = {
    name: [packets.sum_leaves(Bsat().extract(audio)["leaves"]) for audio in sound[name]]
    for name in sound
}
trees = {name: np.concatenate(energies_of[name]) for name in energies_of}
display.listen(
    {name: sound[name][0][: 3 * SR] for name in sound},
    sr=SR,
    source=[takes[name][0] for name in takes],
)


def draw_voices(erv):
    fig, axes = plt.subplots(2, 2, figsize=(7.5, 3.8), layout="none")
    fig.subplots_adjust(0.06, 0.12, 0.97, 0.93, 0.1, 0.3)
    for ax, name in zip(axes.flat, trees, strict=True):
        nodes = abstract_tree(trees[name], erv=erv).nodes
        draw_tree(ax, nodes, title=f"{name}: {len(nodes)} nodes")
    return display.Frame(f"{erv:.0%}", fig)


display.explore(
    "bsat-slider",
    map(draw_voices, (0.5, 0.7, 0.8, 0.9, 0.96, 0.99)),
    name="ERV",
    start=1,
    caption="The trees of these four voices, from a minute of speech each. The slider sets the share of the variance that is kept; the paper prefers 70%.",
    alt="Four grids of boxes, level against frequency, with different boxes filled for each voice. More fill as the ERV rises.",
)

# %% [markdown]
# ## Step 1: a correlation matrix for each level
#
# Take all $T$ training frames of one speaker and compute their energy trees. Level $j$ has $2^j$
# nodes, and node $p$ has the energy $e_{tp}$ in frame $t$. Some nodes are thousands of times
# stronger than others, and in a variance the strong ones would hide the weak. So *standardise* each node: subtract its mean
# $\bar e_p$ over the frames, and divide by its standard deviation $s_p$,
#
# $$ z_{tp} = \frac{e_{tp} - \bar e_p}{s_p}, \qquad s_p^2 = \frac1T \sum_t (e_{tp} - \bar e_p)^2 . $$
#
# Collect a frame's $2^j$ values in a vector $\mathbf{z}_t$. Their mean over the frames is zero, so their
# covariance is
#
# $$ \boldsymbol\Sigma = \frac{1}{T} \sum_t \mathbf{z}_t \mathbf{z}_t^\top . $$
#
# This is the *correlation matrix* of the energies. Its entry for nodes $p$ and $p'$ is
# $\frac1T \sum_t z_{tp}\, z_{tp'}$, which is near 1 if the two rise and fall together, and near 0 if they
# are unrelated. Each entry on its diagonal is
# $\frac1T \sum_t z_{tp}^2 = s_p^2 / s_p^2 = 1$. The paper does not say whether it standardises; we
# give our reason under "Does the reading matter?".
#
# ## Step 2: how many components?
#
# {ref}`Principal component analysis <rpca-pca>` writes
# $\boldsymbol\Sigma = \sum_i \sigma_i^2\, \mathbf{u}_i \mathbf{u}_i^\top$, with orthonormal
# directions $\mathbf{u}_i$ and variances $\sigma_1^2 \ge \sigma_2^2 \ge \dots$ along them: the
# eigenvectors and eigenvalues of $\boldsymbol\Sigma$. The trace of a matrix, the sum of its
# diagonal, is also the sum of its eigenvalues. The diagonal holds $2^j$ ones, so these variances add
# up to $2^j$, and the first $K$ components hold the share
#
# $$ \text{RRV}_K = \frac{\sigma_1^2 + \dots + \sigma_K^2}{2^j} $$
#
# of the total. We ask for a share, the *effective rate of variance* (ERV), and keep the fewest
# components that reach it. Components come whole, so we get a little more than we asked for. What
# we get, $\text{RRV}_K$, is the *rate of real variance* (RRV), and the paper calls the excess a cost,
# $T_+$. That is a share of the variance, and is unrelated to the number of frames $T$:
#
# $$ K = \min\{k : \text{RRV}_k \ge \text{ERV}\}, \qquad T_+ = \text{RRV}_K - \text{ERV}. $$ (bsat-rates)

# %%
ERV = 0.7


def components(energies):
    """Cumulated shares of the variance, and the directions as rows, largest first."""
    correlation = np.corrcoef(energies, rowvar=False)
    variances, directions = np.linalg.eigh(correlation)
    assert np.isclose(variances.sum(), len(correlation))
    return np.cumsum(variances[::-1]) / len(correlation), directions.T[::-1]


shares, directions = components(trees[voice][:, packets.level_nodes(4)])
K = 1 + np.argmax(shares >= ERV)

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7.5, 2.6))
ax.plot(range(1, 17), 100 * shares, "o-")
ax.axhline(100 * ERV, color="C7", linestyle=":", label="ERV")
ax.vlines(K, 100 * ERV, 100 * shares[K - 1], color="C1", linewidth=5, label="$T_+$")
ax.set(xlabel="Components kept", ylabel="Variance kept (%)", xticks=range(1, 17))
ax.legend(loc="lower right")
display.figure(
    "bsat-shares",
    fig,
    caption="Level 4 of one voice. The first point on or above the dotted line gives $K$ and the RRV.",
    alt="A rising curve of cumulated variance. A short thick bar joins the 70 per cent line to the first point above it.",
)
display.glue("bsat-k", K)
display.glue("bsat-rrv", shares[K - 1], ".1%")

# %% [markdown]
# Here $K$ is {glue:text}`bsat-k`, and the RRV is {glue:text}`bsat-rrv`.
#
# ## Step 3: from components to nodes
#
# A component is a blend of all the level's nodes: entry $u_{ip}$ of $\mathbf{u}_i$ is its *loading*
# on node $p$. Yet the tree must consist of nodes. The rule that leads from one to the other cannot
# be recovered from the text that we have. What follows is **our reading**, not the authors'
# statement: take the kept components in order, and give each the node on which it loads most,
# $\arg\max_p |u_{ip}|$, among those not yet taken. A tie goes to the lower node. Level 1 always has
# a tie, because a $2 \times 2$ correlation matrix has the directions $(1, \pm1)/\sqrt2$, which load equally
# on both nodes. Last, join the nodes of all five levels.


# %%
def plain_bsat(tree, erv):
    nodes = []
    for level in range(1, 6):
        candidates = packets.level_nodes(level)
        shares, directions = components(tree[:, candidates])
        for direction in directions[: 1 + np.argmax(shares >= erv)]:
            ranked = candidates[np.argsort(-np.abs(direction).round(9), kind="stable")]
            nodes.append(next(node for node in ranked if node not in nodes))
    return nodes


for tree in trees.values():
    assert set(plain_bsat(tree, ERV)) == set(abstract_tree(tree, erv=ERV).nodes)
found = abstract_tree(trees[voice], erv=ERV)
assert np.isclose(found.cost[3], shares[K - 1] - ERV)

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7.5, 2.4))
image = ax.imshow(
    np.abs(directions[:K]), aspect="auto", extent=(0, 4000, K + 0.5, 0.5), vmin=0, vmax=1
)
chosen = [n for n in plain_bsat(trees[voice], ERV) if n in packets.level_nodes(4)]
ax.plot(packets.node_bands(chosen).mean(axis=1), range(1, K + 1), "o", color="C5", mec="k", ms=9)
ax.set(xlabel="Frequency (Hz)", ylabel="Component", yticks=range(1, K + 1))
fig.colorbar(image, label="Size of loading")
display.figure(
    "bsat-loadings",
    fig,
    caption="The kept components of level 4, and the node that each one takes (dots): its brightest, unless a component above has taken that.",
    alt="A heat map with one row per component. Each row has a few bright cells, and a dot on the brightest that is free.",
)

# %% [markdown]
# ## Step 4: cepstra in the speaker's own space
#
# Sort the nodes by centre frequency, take the logarithm of their energies, and keep the first 12
# coefficients of the cosine transform, or as many as there are nodes. Picking nodes and
# transforming are both linear. So if $\boldsymbol\ell_t$ holds the log energies of all the nodes,
# the cepstra are $\mathbf{P}_v^\top \boldsymbol\ell_t$, with one small matrix $\mathbf{P}_v$ per
# voice. The costly part, $\boldsymbol\ell_t$, is computed once however many voices are tried. Last,
# append each coefficient's *delta*: the slope of a line fitted to it over five frames.
#
# There is a catch. Densities in different spaces cannot be compared. Take the simplest change of
# space, and multiply all $D$ features by a positive number $a$, so that $\mathbf{o}' = a\mathbf{o}$.
# A small box of volume $\Delta$ around $\mathbf{o}$ becomes one of volume $a^D \Delta$ around
# $\mathbf{o}'$. Both boxes hold the same probability, which is density times volume:
#
# $$ p'(\mathbf{o}')\, a^D \Delta = p(\mathbf{o})\, \Delta . $$
#
# Divide by $a^D \Delta$ and take logarithms:
#
# $$ \log p'(\mathbf{o}') = \log p(\mathbf{o}) - D \log a . $$ (bsat-jacobian)
#
# A voice could therefore win merely by its units. Two trees differ by more than units, since each
# discards something that the other keeps, and no formula converts between their densities. The cure
# is to subtract the log density of a *background model*, one fitted to everybody, in the same space.
# A term such as $D \log a$ then cancels, and what is left answers the same question in every space:
# how much likelier is this voice than just anybody? The {ref}`next chapter <verification>` builds on
# that ratio.

# %%
own, everybody = (np.log(t[:, found.nodes]) for t in (trees[voice], np.vstack([*trees.values()])))


def mean_log_density(training, scale):
    model = fit_mixture(scale * training, 1)
    return model.log_likelihood(scale * own).mean()


shift = mean_log_density(own, 0.1) - mean_log_density(own, 1)
assert np.isclose(shift, len(found.nodes) * np.log(10), atol=1e-3)
ratios = [mean_log_density(own, a) - mean_log_density(everybody, a) for a in (1, 0.1)]
assert np.isclose(*ratios, atol=1e-3)

# %% [markdown]
# ## Where it breaks: a few loud frames decide
#
# Energies span several powers of ten, and a variance squares them once more. So even after
# standardising, each node's correlations belong to the frames in which that node is loudest.
# To see how stable the result is, build two trees per voice from
# different recordings, and measure their *overlap*: the number of nodes that both have, divided by
# the number that either has.

# %%
leaves = trees[voice][:, packets.level_nodes(5)]
z = (leaves - leaves.mean(axis=0)) / leaves.std(axis=0)
spread = np.sort(np.sum(z**2, axis=1))
loud_share = spread[-len(spread) // 20 :].sum() / spread.sum()

first, second = (
    [set(abstract_tree(np.vstack(energies_of[name][half]), erv=ERV).nodes) for name in energies_of]
    for half in (slice(3), slice(3, 6))
)
overlap = np.array([[len(a & b) / len(a | b) for b in second] for a in first])
same, different = overlap.diagonal().mean(), overlap[~np.eye(4, dtype=bool)].mean()
assert loud_share > 0.5 and different < same < 1

# %% tags=["remove-cell"]
display.glue("bsat-loud", loud_share, ".0%")
display.glue("bsat-same", same, ".0%")
display.glue("bsat-different", different, ".0%")

# %% [markdown]
# One frame in twenty supplies {glue:text}`bsat-loud` of the variance at level 5. Two trees of one
# voice overlap by {glue:text}`bsat-same`, and trees of different voices by
# {glue:text}`bsat-different`. So a tree does say something about its speaker, or at least about
# the speaker's microphone and language, which the starter corpus cannot tell apart. But it is not
# a fixed property of the person.
#
# ## Does the reading matter?
#
# The paper's text also suits other rules. It could mean PCA of the covariance matrix, with no
# standardising. It speaks of components and nodes almost as one thing, which suggests simply taking
# the $K$ nodes that vary most. And it does not rule out taking logarithms before the PCA, which
# would tame the loud frames.
#
# The text does give one clue. Its section 4.3 keeps 12 cepstra for every system, and a cosine
# transform of fewer than 12 nodes does not have that many. We ran all four readings on two corpora
# of {ref}`the reproduction <tadj>`, and give the size of the trees beside the equal error rate (EER):
# how often a system errs when it is set to reject true speakers as often as it accepts impostors.

# %% tags=["hide-input"]
stored = usual(tadj.results())
corpora = [stored["tadj-arabic-digits"], stored["tadj-librispeech"]]
systems = [f"{name}-70".replace("correlation", "bsat") for name in READINGS]
eers = np.array([[equal_error(one[s]).mean() for one in corpora] for s in [*systems, "mfcc"]])
sizes = [[one[s].trials["nodes"] for one in corpora] for s in systems]
display.table(
    ["Reading", "Rule", "Arabic digits: nodes", "EER", "LibriSpeech: nodes", "EER"],
    [
        [name, rule]
        + [x for n, e in zip(size, eer, strict=True) for x in (f"{n.min()}–{n.max()}", f"{e:.1%}")]
        for (name, rule), size, eer in zip(READINGS.items(), sizes, eers, strict=False)
    ]
    + [["MFCC", "for comparison", "", f"{eers[-1, 0]:.1%}", "", f"{eers[-1, 1]:.1%}"]],
    caption="Four readings of the node rule at an ERV of 70%, with the smallest and largest tree.",
)
assert [min(n.min() for n in size) >= 12 for size in sizes] == [True, False, False, False]
assert (eers[:-1].argmin(axis=0) == 0).all()

# %% tags=["remove-cell"]
smallest = min(one["bsat-70"].trials["nodes"].min() for one in stored.values())
assert smallest < 12
display.glue("bsat-smallest", smallest)

# %% [markdown]
# Only the correlation matrix gives all these speakers the 12 nodes that the text requires, which is
# why it is our primary reading. Even this reading can fall short: the smallest tree on any of our corpora has
# {glue:text}`bsat-smallest` nodes, and so as many cepstra. The correlation reading is also the kindest to the paper, with the lowest EER of
# the four on both corpora. A fifth reading might do better still; we cannot exclude that.
#
# ## What the paper left open
#
# - **The node rule**, as above. The recipe `bsat` takes `correlation` unless its `reading` says
#   otherwise.
# - **The ERV** is tuned in the paper with no held-out set mentioned. The recipe holds out a third
#   of each voice's training speech, and takes whichever of 70%, 80% and 96% has the lowest EER
#   there. With fewer than ten voices there are too few trials to choose by, so it takes 96%, which
#   discards least.
# - **The root** is left out: a level with one node leaves nothing to choose.
# - **The first coefficient**, $c_0$, is kept. So that it does not depend on the volume, each
#   recording is scaled to the mean power of its louder frames. Frames 40 dB below that are dropped.
#
# ## Exercises
#
# ```{exercise}
# :label: bsat-bound
# Show that $T_+ < 1/K$, whatever the speaker.
# ```
#
# ```{solution-start} bsat-bound
# :class: dropdown
# ```
# By {eq}`bsat-rates`, $\text{RRV}_{K-1} < \text{ERV}$, so $T_+ < \text{RRV}_K - \text{RRV}_{K-1}$, the share of component
# $K$. That is the smallest of $K$ shares whose sum is at most 1.

# %%
for erv in (0.3, 0.7, 0.96):
    tree = abstract_tree(trees[voice], erv=erv)
    kept = np.bincount(packets.node_position(tree.nodes)[0])[1:]
    assert (tree.cost < 1 / kept).all()

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: bsat-click
# Add one click, a frame with 300 times a typical frame's energy and a flat spectrum, to the minute
# of speech. What share of the tree survives? Try the logarithmic reading too.
# ```
#
# ```{solution-start} bsat-click
# :class: dropdown
# ```
# The click makes the faint nodes rise together, so they seem to be one component.
# Logarithms shrink it to one ordinary frame.

# %%
click = packets.sum_leaves(np.full((1, 32), 300 * trees[voice][:, 0].mean() / 32))
survives = {}
for reading in ("correlation", "log-loading"):
    before, after = (
        set(abstract_tree(tree, erv=ERV, reading=reading).nodes)
        for tree in (trees[voice], np.vstack([trees[voice], click]))
    )
    survives[reading] = len(before & after) / len(before)
    print(f"{reading}: {survives[reading]:.0%}")
assert survives["log-loading"] > survives["correlation"]

# %% [markdown]
# ```{solution-end}
# ```
