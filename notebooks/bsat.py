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
from sidlib.experiments import store, tadj
from sidlib.features import packets
from sidlib.features.bsat import READINGS, abstract_tree
from sidlib.models.gmm import fit_mixture
from sidlib.recipes.tadj import Bsat

display.setup()
SR = 8000
takes = {name: starter.voices([name], takes=6) for name in starter.PLAYABLE}
sound = {name: [take.load(SR) for take in takes[name]] for name in takes}
heard = {
    name: [packets.sum_leaves(Bsat().extract(audio)["leaves"]) for audio in sound[name]]
    for name in sound
}
trees = {name: np.concatenate(heard[name]) for name in heard}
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
# ## Step 1: a covariance for each level
#
# Take all $T$ training frames of one speaker and compute their energy trees. Level $j$ gives each
# frame a vector $\mathbf{e}_t$ of $2^j$ energies, with mean $\bar{\mathbf{e}}$ and covariance
#
# $$ \boldsymbol\Sigma = \frac{1}{T-1} \sum_t (\mathbf{e}_t - \bar{\mathbf{e}})(\mathbf{e}_t - \bar{\mathbf{e}})^\top . $$
#
# ## Step 2: how many components?
#
# {ref}`Principal component analysis <rpca-pca>` writes
# $\boldsymbol\Sigma = \sum_i \sigma_i^2\, \mathbf{u}_i \mathbf{u}_i^\top$, with orthonormal
# directions $\mathbf{u}_i$ and variances $\sigma_1^2 \ge \sigma_2^2 \ge \dots$ along them: the
# eigenvectors and eigenvalues of $\boldsymbol\Sigma$. The trace of a matrix, the sum of its
# diagonal, is also the sum of its eigenvalues. So these variances add up to those of the nodes, and
# the first $K$ components hold the share
#
# $$ R_K = \frac{\sigma_1^2 + \dots + \sigma_K^2}{\operatorname{tr} \boldsymbol\Sigma} $$
#
# of the total. We ask for a share, the *effective rate of variance* (ERV), and keep the fewest
# components that reach it. Components come whole, so we get a little more than we asked for. What
# we get is the *rate of real variance* (RRV), and the paper calls the excess a cost:
#
# $$ K = \min\{k : R_k \ge \text{ERV}\}, \qquad \text{RRV} = R_K, \qquad T_+ = \text{RRV} - \text{ERV}. $$ (bsat-rates)

# %%
ERV = 0.7


def components(energies):
    """Cumulated shares of the variance, and the directions as rows, largest first."""
    covariance = np.cov(energies, rowvar=False)
    variances, directions = np.linalg.eigh(covariance)
    assert np.isclose(variances.sum(), energies.var(axis=0, ddof=1, dtype=float).sum())
    return np.cumsum(variances[::-1]) / np.trace(covariance), directions.T[::-1]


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
# $\arg\max_p |u_{ip}|$, among those not yet taken. Then join the nodes of all five levels.


# %%
def plain_bsat(tree, erv):
    nodes = []
    for level in range(1, 6):
        candidates = packets.level_nodes(level)
        shares, directions = components(tree[:, candidates])
        for direction in directions[: 1 + np.argmax(shares >= erv)]:
            ranked = candidates[np.argsort(-np.abs(direction))]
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
# There is a catch. Densities in different spaces cannot be compared. A change of coordinates
# $\mathbf{o}' = \mathbf{A}\mathbf{o}$ multiplies every volume by $\lvert\det\mathbf{A}\rvert$. The
# same probability is spread over the new volume, so the same model now has
#
# $$ \log p'(\mathbf{o}') = \log p(\mathbf{o}) - \log\lvert\det\mathbf{A}\rvert , $$ (bsat-jacobian)
#
# so a voice could win merely by its units, or by having fewer dimensions. The cure is to subtract
# the log density of a *background model*, one fitted to everybody, in the same space. The last term
# then cancels. The {ref}`next chapter <verification>` builds on that ratio.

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
# Energies span several powers of ten, and a variance squares them once more. So the covariance
# belongs to the loudest frames. To see how stable the result is, build two trees per voice from
# different recordings, and measure their *overlap*: the number of nodes that both have, divided by
# the number that either has.

# %%
leaves = trees[voice][:, packets.level_nodes(5)]
spread = np.sort(np.sum((leaves - leaves.mean(axis=0)) ** 2, axis=1))
loud_share = spread[-len(spread) // 20 :].sum() / spread.sum()

first, second = (
    [set(abstract_tree(np.vstack(heard[name][half]), erv=ERV).nodes) for name in heard]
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
# The paper's text also suits other rules. It speaks of components and nodes almost as one thing,
# which suggests simply taking the $K$ nodes that vary most. And it does not rule out taking
# logarithms before the PCA, which would tame the loud frames. We ran all three readings on the real
# corpora of {ref}`the reproduction <tadj>`, and give the equal error rate (EER): how often a system
# errs when it is set to reject true speakers as often as it accepts impostors.

# %% tags=["hide-input"]
corpora = [(store.load("tadj-digits"), "clean"), (store.load("tadj-librispeech"), "4 s")]
systems = dict(zip(READINGS, ("bsat-70", "variance-70", "log-loading-70"), strict=True))
eers = np.array(
    [[tadj.summary(r, s, c).eer for r, c in corpora] for s in [*systems.values(), "mfcc"]]
)
sizes = [[r[f"{s}/nodes"].sum(axis=1).mean() for r, _ in corpora] for s in systems.values()]
display.table(
    ["Reading", "Rule", "Digits: nodes", "Digits: EER", "LibriSpeech: nodes", "LibriSpeech: EER"],
    [
        [name, rule, f"{n[0]:.1f}", f"{e[0]:.1%}", f"{n[1]:.1f}", f"{e[1]:.1%}"]
        for (name, rule), n, e in zip(READINGS.items(), sizes, eers, strict=False)
    ]
    + [["MFCC", "for comparison", "", f"{eers[3, 0]:.1%}", "", f"{eers[3, 1]:.1%}"]],
    caption="Three readings of the node rule at an ERV of 70%, with the mean size of a tree.",
)
assert (np.ptp(eers[:3], axis=0) < eers[:3].min(axis=0) - eers[3]).all()

# %% [markdown]
# The readings differ less from one another than the best of them does from MFCCs, which are ahead
# on both corpora. A fourth reading might do better; we cannot exclude that.
#
# ## What the paper left open
#
# - **The node rule**, as above. The recipe `bsat` uses the first reading unless told otherwise.
# - **The ERV** is tuned in the paper with no held-out set mentioned. The recipe holds out a third
#   of each voice's training speech, and takes whichever of 70%, 80% and 96% has the lowest EER
#   there. With fewer than ten voices there are too few trials to choose by, so it takes 96%, which
#   did best on LibriSpeech's tuning trials.
# - **The root** is left out: a level with one node leaves nothing to choose.
# - **The first coefficient**, $c_0$, is kept. So that it does not depend on the volume, each
#   recording is scaled to the mean power of its louder frames. Frames 40 dB below that are dropped.

# %% tags=["remove-cell"]
tuning = {
    erv: tadj.detection.eer(*tadj.split_scores(corpora[1][0], f"bsat-{erv}", "tune/4 s"))
    for erv in (70, 80, 96)
}
assert min(tuning, key=tuning.get) == 96

# %% [markdown]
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
# By {eq}`bsat-rates`, $R_{K-1} < \text{ERV}$, so $T_+ < R_K - R_{K-1}$, the share of component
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
# The click alone makes a large component. Logarithms shrink it to one ordinary frame.

# %%
click = packets.sum_leaves(np.full((1, 32), 300 * trees[voice][:, 0].mean() / 32))
survives = {}
for reading in ("loading", "log-loading"):
    before, after = (
        set(abstract_tree(tree, erv=ERV, reading=reading).nodes)
        for tree in (trees[voice], np.vstack([trees[voice], click]))
    )
    survives[reading] = len(before & after) / len(before)
    print(f"{reading}: {survives[reading]:.0%}")
assert survives["log-loading"] > survives["loading"]

# %% [markdown]
# ```{solution-end}
# ```
