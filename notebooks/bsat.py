# %% [markdown]
# (bsat)=
# # A tree for every speaker
#
# The {ref}`last chapter <packets>` chose frequency bands in two ways. The Mel-like tree is the same for
# everybody, and the best basis is built to compress a voice. {cite:t}`tadj2003` propose a third way:
# keep the bands that best describe how a speaker's energy *varies* from moment to moment. They call the
# result the *Best Structure Abstract Tree* (BSAT). Does such a tree capture something about the speaker?

# %% tags=["parameters"]
audio = ""  # the path of your own recording, to replace the first voice
start = None  # in seconds; None takes the loudest stretch of your recording
seconds = 60.0  # how much of your recording to use
erv = 0.7  # the share of the variance that each level must keep
wavelet = "db8"  # an orthogonal wavelet, such as "haar", "db4" or "sym8"
level = 4  # the level, from 1 to 5, that the worked example follows

# %% [markdown]
# Here are the four voices whose trees we shall build.

# %% tags=["remove-input"]
import matplotlib.pyplot as plt
import numpy as np

from sidlib.book import display as show
from sidlib.book.diagrams import pipeline
from sidlib.book.inputs import excerpt
from sidlib.book.trees import draw_tree
from sidlib.corpora import starter
from sidlib.experiments import tadj
from sidlib.experiments.tadj.comparisons import usual
from sidlib.experiments.tadj.perf import equal_error
from sidlib.features.bsat import READINGS

show.setup()
sr = 8000
listed = {name: starter.voices([name], takes=6) for name in starter.PLAYABLE}
sources = [own[0] for own in listed.values()]
sound = {}
if audio:
    yours, sources[0] = excerpt(
        audio, sources[0], seconds=seconds, start=start, sr=sr, shortest=6
    )
    sound["Your recording"] = np.array_split(yours, 6)
for name in starter.PLAYABLE[len(sound) :]:
    sound[name] = [take.load(sr) for take in listed[name]]
clips = {name: own[0][: 3 * sr] for name, own in sound.items()}
show.listen(clips, sr=sr, source=sources)

# %% [markdown]
# The book's four voices come from the starter corpus. Each has six recordings, called *takes*, which
# together last about a minute. Your own recording, if you give one, is cut into six takes.
#
# ## The method in outline
#
# Recall that a wavelet-packet tree splits each frame of speech into bands, called *nodes*. Level $j$ of
# the tree has $2^j$ nodes, and the paper uses five levels.
#
# Neighbouring nodes often rise and fall together, and then one of them tells us nearly all that the
# others would. BSAT looks for such redundancy, one level at a time. It counts how many unrelated
# patterns of variation the level holds, and keeps one node for each pattern
# ({numref}`bsat-pipeline`). We call the kept nodes the speaker's *tree*. This tree is *abstract*
# because its nodes need not form a basis, which would cover every frequency exactly once. Nodes of
# different levels may overlap, and some frequencies may be left out.

# %% tags=["hide-input"]
show.figure(
    "bsat-pipeline",
    pipeline(
        "(One speaker's training speech)",
        "Wavelet-packet tree of each frame",
        "1. Correlate the energies of one level's nodes",
        "2. Count the principal components that hold enough variance",
        "3. Keep one node for each of those components",
        "(The speaker's tree: the nodes kept at all five levels)",
        "4. Cepstra of those nodes' energies",
        "(Features for this speaker)",
        loops=[(4, 2, "next level")],
    ),
    caption="BSAT. Steps 1 to 3 choose a speaker's nodes, once. Step 4 is applied to every recording that is compared with that speaker.",
    alt="A flow chart. For each level of the packet tree, energies are correlated, components are counted and nodes are kept. The kept nodes give cepstra.",
)

# %% [markdown]
# ## Step 1: a correlation matrix for each level
#
# Take all $T$ training frames of one speaker, and one level of the tree. Write $e_{tp}$ for the energy
# of that level's node $p$ in frame $t$. We shall follow a toy speaker by hand, who has four frames and
# the four nodes of level 2.
#
# | Node | Energies in the four frames | Mean | Standard deviation |
# |:--|:--|:--|:--|
# | 0 | 10, 10, 30, 30 | 20 | 10 |
# | 1 | 1, 1, 3, 3 | 2 | 1 |
# | 2 | 4, 4, 8, 8 | 6 | 2 |
# | 3 | 1, 3, 1, 3 | 2 | 1 |
#
# Nodes 0, 1 and 2 rise together, and node 3 goes its own way. A good method should find these two
# patterns.
#
# In real speech, some nodes are thousands of times stronger than others, and the variation of the
# strong nodes would hide that of the weak ones. So we *standardise* each node. First find its mean
# $\bar e_p$ and its standard deviation $\sigma_p$ over the frames:
#
# $$\begin{aligned}
# \bar e_p &= \frac1T \sum_t e_{tp}, \\
# \sigma_p^2 &= \frac1T \sum_t (e_{tp} - \bar e_p)^2.
# \end{aligned}$$
#
# Then subtract the mean, and divide by the standard deviation:
#
# $$\tilde e_{tp} = \frac{e_{tp} - \bar e_p}{\sigma_p}.$$ (bsat-standardise)
#
# Every node now has mean 0 and variance 1. The toy's nodes 0, 1 and 2 all become $(-1, -1, 1, 1)$, and
# node 3 becomes $(-1, 1, -1, 1)$. (The paper does not say whether it standardises. We give our reason
# {ref}`below <bsat-readings>`.)
#
# The *correlation* of two nodes $p$ and $p'$ is the mean product of their standardised energies:
#
# $$\Sigma_{pp'} = \frac1T \sum_t \tilde e_{tp}\,\tilde e_{tp'}.$$ (bsat-correlation)
#
# It is near 1 if the two nodes rise and fall together, and near 0 if they are unrelated. A node's
# correlation with itself is its variance, which we have made 1. All the correlations of a level form its
# *correlation matrix* $\boldsymbol\Sigma$. The toy's matrix is
#
# $$\boldsymbol\Sigma = \begin{pmatrix} 1&1&1&0 \\ 1&1&1&0 \\ 1&1&1&0 \\ 0&0&0&1 \end{pmatrix}.$$

# %%
import numpy as np

from sidlib.book.checks import agrees, check


def correlations(energies):
    """energies has a row for each frame, and a column for each node."""
    standard = (energies - energies.mean(axis=0)) / energies.std(axis=0)
    return standard.T @ standard / len(standard)


toy = np.array([[10, 10, 30, 30], [1, 1, 3, 3], [4, 4, 8, 8], [1, 3, 1, 3]]).T
print(correlations(toy))
agrees(correlations(toy), np.corrcoef(toy.T), "np.corrcoef")

# %% [markdown]
# ## Step 2: how many patterns?
#
# {ref}`Principal component analysis <rpca-pca>` (PCA) finds the patterns. A *pattern* is a vector
# $\mathbf{u}$ of length 1, with an entry $u_p$ for each node. Its strength in frame $t$ is the weighted
# sum $\sum_p u_p\,\tilde e_{tp}$. This strength has mean 0, so its variance is its mean square. Expand
# the square, and use {eq}`bsat-correlation`:
#
# $$\begin{aligned}
# \frac1T \sum_t \Bigl(\sum_p u_p\,\tilde e_{tp}\Bigr)^2 &= \sum_{p,p'} u_p\,\Sigma_{pp'}\,u_{p'} \\
# &= \mathbf{u}^\top \boldsymbol\Sigma\,\mathbf{u}.
# \end{aligned}$$
#
# Which pattern varies most? Like every symmetric matrix, $\boldsymbol\Sigma$ can be written in terms of
# its *eigenvectors* $\mathbf{u}_r$ and its *eigenvalues* $\lambda_1 \ge \lambda_2 \ge \dots$:
#
# $$\boldsymbol\Sigma = \sum_r \lambda_r\,\mathbf{u}_r \mathbf{u}_r^\top.$$ (bsat-eigen)
#
# The eigenvectors have length 1, and are at right angles to one another. Put {eq}`bsat-eigen` into the
# variance:
#
# $$\mathbf{u}^\top \boldsymbol\Sigma\,\mathbf{u} = \sum_r \lambda_r\,(\mathbf{u}^\top\mathbf{u}_r)^2.$$
#
# The eigenvectors are a set of perpendicular axes, and $\mathbf{u}^\top\mathbf{u}_r$ is the
# coordinate of $\mathbf{u}$ along axis $r$. By Pythagoras, the squares of these coordinates add up to
# the squared length of $\mathbf{u}$, which is 1. So the variance is a weighted
# average of the eigenvalues, and is largest when all the weight is on $\lambda_1$, that is, when
# $\mathbf{u} = \mathbf{u}_1$. Among the patterns at right angles to $\mathbf{u}_1$, the eigenvector
# $\mathbf{u}_2$ varies most, and so on. The eigenvectors are called the *principal components*, and
# $\lambda_r$ is the variance of component $r$.
#
# How much variance is there in all? Add up the diagonal entries on both sides of {eq}`bsat-eigen`.
# The diagonal on the left has a 1 for each of the level's $2^j$ nodes. On the right side, the
# diagonal of $\mathbf{u}_r \mathbf{u}_r^\top$ adds up
# to the squared length of $\mathbf{u}_r$, which is 1. Hence
#
# $$2^j = \sum_r \lambda_r.$$
#
# The first $K$ components therefore hold this share of the variance:
#
# $$\operatorname{share}(K) = \frac{\lambda_1 + \dots + \lambda_K}{2^j}.$$
#
# We decide in advance what share we want. The paper calls this target the *effective rate of variance*
# (ERV), and prefers 70%. We keep the smallest number $K$ of components for which
#
# $$\operatorname{share}(K) \ge \text{ERV}.$$ (bsat-rates)
#
# Components come whole, so we usually get more than we asked for. The paper calls the share that we
# really get the *rate of real variance* (RRV). It treats the *overshoot*, RRV − ERV, as a cost, and
# writes that cost as $T_+$. This symbol has nothing to do with our number of frames.
#
# The toy has two components with any variance. Multiply each by the toy's $\boldsymbol\Sigma$, and you
# will get the same vector back, times its eigenvalue:
#
# $$\begin{aligned}
# \mathbf{u}_1 &= (1, 1, 1, 0)/\sqrt3, & \lambda_1 &= 3, \\
# \mathbf{u}_2 &= (0, 0, 0, 1), & \lambda_2 &= 1.
# \end{aligned}$$
#
# The first component holds three quarters of the variance, so the ERV decides whether the second
# component is kept.
#
# | ERV | Components kept | RRV | Overshoot |
# |:--|:--|:--|:--|
# | 70% | 1 | 75% | 5 points |
# | 80% | 2 | 100% | 20 points |
#
# Now for real speech. In the code, `sound` holds the six takes of each voice from the top of the page.
# We frame each take and compute its energy trees as in the last chapter, and then follow one level of
# the first voice.

# %%
from sidlib.features import packets
from sidlib.recipes.tadj import speech_frames


def node_energies(take):
    frames = speech_frames(take, sr)[0] * np.hamming(200)
    return packets.energy_tree(frames, wavelet=wavelet).astype(float)


def components(energies, erv):
    """The kept components, as rows, and share(K) for every K."""
    variances, vectors = np.linalg.eigh(correlations(energies))
    # eigh lists the smallest variance first, so we reverse its order.
    totals = np.cumsum(variances[::-1])
    shares = totals / totals[-1]
    K = 1 + np.argmax(shares >= erv)
    return vectors.T[::-1][:K], shares


takes = {name: list(map(node_energies, own)) for name, own in sound.items()}
energies = {name: np.vstack(own) for name, own in takes.items()}
first_voice = next(iter(energies.values()))
kept, shares = components(first_voice[:, packets.level_nodes(level)], erv)
K = len(kept)
print(f"{len(first_voice)} frames; level {level} has {len(shares)} nodes")
print(f"ERV {erv:.0%}: K is {K}, and the RRV is {shares[K - 1]:.1%}")

# %% tags=["hide-input"]
check(
    np.isclose(components(toy, 0.7)[1], [0.75, 1, 1, 1]),
    "The toy's first component holds 75%",
)
numbers = range(1, len(shares) + 1)
fig, ax = plt.subplots(figsize=(7.5, 2.6))
ax.plot(numbers, 100 * shares, "o-")
ax.axhline(100 * erv, color="C7", linestyle=":", label="ERV")
ax.vlines(
    K,
    100 * erv,
    100 * shares[K - 1],
    color="C1",
    linewidth=5,
    label="Overshoot",
)
ax.set(
    xlabel="Components kept",
    ylabel="Share of the variance (%)",
    xticks=numbers,
)
ax.legend(loc="lower right")
show.figure(
    "bsat-shares",
    fig,
    caption=f"Level {level} of the first voice. The first point on or above the dotted line gives $K$ and the RRV.",
    alt="A rising curve of the share of the variance. A short thick bar joins the line of the ERV to the first point above it.",
)

# %% [markdown]
# ## Step 3: from components to nodes
#
# A component is a blend of all the level's nodes, yet the tree must consist of single nodes. The rule
# that leads from components to nodes cannot be recovered from the text of the paper that we have. What
# follows is therefore **our reading** of the paper, and not the authors' statement.
#
# A component's entry for a node is called its *loading* on that node. The larger the loading's absolute
# value, the more closely the node follows the component.
#
# 1. Go through the kept components, from the largest variance down.
# 2. Give each component the node on which its loading is largest in absolute value, among the nodes that
#    no earlier component has taken.
# 3. If several nodes tie, take the one with the lowest frequency.
#
# In the toy, $\mathbf{u}_1$ loads equally on nodes 0, 1 and 2, so it takes node 0. At an ERV of 80%,
# $\mathbf{u}_2$ is kept too, and takes node 3. We have kept one node for each of the two patterns.
#
# Ties are not confined to toys. Level 1 has two nodes, and the components of a $2 \times 2$ correlation
# matrix are $(1, 1)/\sqrt2$ and $(1, -1)/\sqrt2$, for any nonzero correlation. So level 1 always has a tie.
#
# The speaker's tree is the nodes that are kept at all five levels together.

# %%
from sidlib.features.bsat import abstract_tree


def choose(energies, erv):
    """The numbers p of the nodes that one level keeps."""
    taken = []
    for component in components(energies, erv)[0]:
        size = np.abs(component).round(9)  # so that ties are exact
        size[taken] = -1
        taken.append(int(np.argmax(size)))
    return taken


def plain_bsat(energies, erv):
    nodes = []
    for j in range(1, 6):
        candidates = packets.level_nodes(j)
        nodes.extend(candidates[choose(energies[:, candidates], erv)])
    return packets.by_frequency(nodes)


print("the toy keeps", choose(toy, 0.7), "at 70%,", choose(toy, 0.8), "at 80%")
tree = plain_bsat(first_voice, erv)
print(f"the first voice's tree has {len(tree)} nodes")
agrees(tree, abstract_tree(first_voice, erv=erv).nodes, "abstract_tree")

# %% tags=["hide-input"]
check(
    [choose(toy, 0.7), choose(toy, 0.8)] == [[0], [0, 3]],
    "The toy keeps node 0, and then node 3",
)
fig, ax = plt.subplots(figsize=(7.5, 2.4))
image = ax.imshow(
    np.abs(kept), aspect="auto", extent=(0, 4000, K + 0.5, 0.5), vmin=0, vmax=1
)
taken = np.array(choose(first_voice[:, packets.level_nodes(level)], erv))
ax.plot(
    (taken + 0.5) * 4000 / 2**level,
    range(1, K + 1),
    "o",
    color="C5",
    mec="k",
    ms=9,
)
ax.set(xlabel="Frequency (Hz)", ylabel="Component", yticks=range(1, K + 1))
fig.colorbar(image, label="Absolute loading")
show.figure(
    "bsat-loadings",
    fig,
    caption=f"The kept components of level {level}, with a column for each node. A dot marks the node that each component takes: the brightest in its row, unless a row above has taken that node.",
    alt="A heat map with one row per component. Each row has a few bright cells, and a dot on the brightest that is free.",
)

# %% [markdown]
# {numref}`bsat-loadings` shows the rule at work on one level. The slider shows the whole trees of all
# four voices. Raise the ERV, and each level keeps more nodes.


# %% tags=["hide-input"]
def draw_voices(target):
    fig, axes = plt.subplots(2, 2, figsize=(7.5, 3.8), layout="none")
    fig.subplots_adjust(0.06, 0.12, 0.97, 0.93, 0.1, 0.3)
    for ax, (name, own) in zip(axes.flat, energies.items(), strict=True):
        nodes = abstract_tree(own, erv=target).nodes
        draw_tree(ax, nodes, title=f"{name}: {len(nodes)} nodes")
    return show.Frame(f"{target:.0%}", fig)


targets = sorted({0.5, 0.7, 0.8, 0.96, erv})
show.explore(
    "bsat-slider",
    map(draw_voices, targets),
    name="ERV",
    start=targets.index(erv),
    caption="The trees of the four voices. Filled boxes are the kept nodes. Unlike a basis, a tree may cover a frequency several times, or not at all.",
    alt="Four grids of boxes, level against frequency, with different boxes filled for each voice. More fill as the ERV rises.",
)

# %% [markdown]
# ## Step 4: features in the speaker's own space
#
# A tree turns any frame into features, in the same way as the Mel-like tree does.
#
# 1. Sort the tree's nodes by the centres of their bands.
# 2. Take the logarithms of the nodes' energies.
# 3. Apply the cosine transform {eq}`mfcc-dct`, and keep the first 12 results. These are the *cepstral
#    coefficients*, or *cepstra*. A tree of fewer than 12 nodes gives only as many cepstra as it has nodes.
# 4. Append each coefficient's *delta*, which is the slope of a straight line fitted to that coefficient
#    over five neighbouring frames.
#
# Let the vector $\boldsymbol\ell_t$ hold the log energies of *all* the nodes in frame $t$. Picking
# entries from a vector is a linear operation, and so is the cosine transform. Together they make one
# small matrix $\mathbf{P}_v$ for each voice $v$. This matrix has a row for each node and a column for
# each cepstral coefficient, and the rows of the nodes that were not kept are zero. The frame's
# cepstra are
#
# $$\mathbf{c}_t = \mathbf{P}_v^\top \boldsymbol\ell_t.$$ (bsat-space)
#
# We say that $\mathbf{P}_v$ defines the voice's own *feature space*. The costly part,
# $\boldsymbol\ell_t$, is computed only once, however many voices a recording is compared with.

# %%
from scipy.fft import dct

from sidlib.recipes.tadj import tree_space

logs = np.log(first_voice + 1e-10)
cepstra = dct(logs[:, tree], norm="ortho")[:, :12]
P = tree_space(tree)[:63]  # the rows of the packet tree's 63 nodes
print("P has the shape", P.shape)
agrees(cepstra, logs @ P, "the product with P", tol=1e-5)

# %% [markdown]
# ### Scores from different spaces do not compare
#
# To recognise a voice, we fit a {ref}`Gaussian mixture <gmm>` to that voice's features. The mixture is a
# *probability density*, which we write as $\operatorname{pdf}_v$. It is high for features that are
# typical of the voice. If all the voices share one feature space, we can simply ask whose density is
# highest for a new recording. With a space for each voice, we cannot.
#
# The reason is that a density depends on its units. A length that is spread evenly between 0 and 1
# metre has the density 1 per metre. The same length in centimetres has the density 0.01 per centimetre.
#
# In general, let $\mathbf{o}$ be a vector of $D$ features. Take the simplest change of space, and
# multiply every feature by a positive number $\alpha$. Write $\operatorname{pdf}'$ for the density of
# the scaled features. A small box of volume $\Delta$ around $\mathbf{o}$ becomes a box of volume
# $\alpha^D \Delta$ around $\alpha\mathbf{o}$. Both boxes hold the same probability, and a probability is
# a density times a volume:
#
# $$\operatorname{pdf}'(\alpha\mathbf{o})\,\alpha^D \Delta = \operatorname{pdf}(\mathbf{o})\,\Delta.$$
#
# Divide by $\alpha^D \Delta$, and take logarithms:
#
# $$\log \operatorname{pdf}'(\alpha\mathbf{o}) = \log \operatorname{pdf}(\mathbf{o}) - D \log\alpha.$$ (bsat-jacobian)
#
# A voice could therefore win merely because its features are small numbers. Two trees differ by more
# than their units, since each tree discards something that the other keeps. No formula can then convert
# one tree's densities into the other's.
#
# The cure is a *background model*, $\operatorname{pdf}_\text{bg}$. This model is fitted to the speech of
# everybody, analysed in the *same* space as the voice $v$. We score a frame by the difference
#
# $$s = \log \operatorname{pdf}_v(\mathbf{o}) - \log \operatorname{pdf}_\text{bg}(\mathbf{o}).$$ (bsat-ratio)
#
# A change of units subtracts $D\log\alpha$ from both terms, so $s$ does not change. In every space, $s$
# answers the same question: how much likelier is this frame under this voice than under just anybody?
# The {ref}`next chapter <verification>` builds on this *log-likelihood ratio*. Let us try it with a
# single Gaussian for each model, and shrink the features tenfold.


# %%
def log_density(features, training):
    """The mean log density under a Gaussian fitted to `training`."""
    mean, variance = training.mean(axis=0), training.var(axis=0)
    terms = (features - mean) ** 2 / variance + np.log(2 * np.pi * variance)
    return -terms.sum(axis=1).mean() / 2


everybody = np.log(np.vstack(list(energies.values())) + 1e-10) @ P
own, scores = {}, {}
for alpha in (1, 0.1):
    own[alpha] = log_density(alpha * cepstra, alpha * cepstra)
    background = log_density(alpha * cepstra, alpha * everybody)
    scores[alpha] = own[alpha] - background
    print(f"α = {alpha}: log density {own[alpha]:.2f}, s {scores[alpha]:.2f}")
D = cepstra.shape[1]
agrees(own[0.1], own[1] - D * np.log(0.1), "the formula", tol=1e-6)

# %% tags=["remove-cell"]
check(
    np.isclose(scores[1], scores[0.1]),
    "The ratio does not depend on the units",
)

# %% [markdown]
# The log density jumps, although nothing about the voice has changed. The score $s$ stays where it was.
#
# ## Where it breaks: a few loud frames decide
#
# The energies of speech span several powers of ten, and {eq}`bsat-correlation` multiplies them
# together. So even after standardising, a node's correlations are set by the few frames in which that
# node is loudest. A different sample of the same voice has different loud frames, and may give a
# different tree.
#
# We make two measurements. For the first, we rank the frames by what they add to the variance at
# level 5, which is $\sum_p \tilde e_{tp}^2$. We then find the share of the total that the top
# twentieth of the frames supplies. For the second measurement, we build two trees for each voice,
# from different halves of its takes.
# The *overlap* of two trees is the number of nodes that both trees have,
# divided by the number of nodes that either tree has.

# %%
leaves = first_voice[:, packets.level_nodes(5)]
standard = (leaves - leaves.mean(axis=0)) / leaves.std(axis=0)
by_frame = np.sort(np.sum(standard**2, axis=1))
loud = by_frame[-len(by_frame) // 20 :].sum() / by_frame.sum()
print(f"one frame in twenty supplies {loud:.0%} of the variance")

early = [set(plain_bsat(np.vstack(own[:3]), erv)) for own in takes.values()]
late = [set(plain_bsat(np.vstack(own[3:]), erv)) for own in takes.values()]
overlap = np.array([[len(a & b) / len(a | b) for b in late] for a in early])
print("overlap of each early tree (row) with each late tree (column):")
print(overlap.round(2))

# %% tags=["remove-cell"]
same, different = (
    overlap.diagonal().mean(),
    overlap[~np.eye(4, dtype=bool)].mean(),
)
show.glue("bsat-same", same, ".0%")
show.glue("bsat-different", different, ".0%")
check(loud > 0.5, "One frame in twenty supplies most of the variance")
check(
    different < same < 1,
    "Trees of one voice overlap more than others, but not fully",
)

# %% [markdown]
# The diagonal compares each voice with itself. On average, two trees of one voice overlap by
# {glue:text}`bsat-same`, and trees of different voices overlap by {glue:text}`bsat-different`. So a tree
# seems to say a little about its speaker, or at least about the speaker's microphone and language, which
# the starter corpus cannot tell apart. But the tree is not a fixed property of the person.
#
# (bsat-readings)=
# ## Does our reading matter?
#
# The paper's text also suits other rules for steps 1 to 3. The `reading` argument of `abstract_tree`
# offers four.
#
# - `correlation` is the rule that we have followed.
# - `loading` does not divide by $\sigma_p$ in {eq}`bsat-standardise`. The matrix
#   $\boldsymbol\Sigma$ then holds *covariances*, and strong nodes count for more. The toy's nodes
#   have the variances 100, 1, 4 and 1. The first component would hold the 105 of nodes 0, 1 and 2,
#   out of 106, so node 3 would be lost even at an ERV of 96%.
# - `variance` counts the components as `loading` does, but then simply keeps the $K$ nodes whose energies
#   vary most. The paper suggests this rule by speaking of components and nodes almost as one thing.
# - `log-loading` is `loading` applied to the logarithms of the energies, which tames the loud frames.
#
# The paper gives one clue. Its section 4.3 keeps 12 cepstra for every system, and that takes a tree of
# at least 12 nodes. So we look at the sizes of the trees under each reading, on two corpora of
# {ref}`our reproduction <tadj>`.
#
# The table also shows how well each reading verifies speakers. A verifier can err by rejecting the true
# speaker, or by accepting an impostor. Its *equal error rate* (EER) is the rate of either error when the
# verifier is set to make both equally often. A lower EER is better.
#
# ```{note}
# The results on these corpora are stored, so this chapter's parameters do not change them.
# ```

# %% tags=["hide-input"]
stored = usual(tadj.results())
corpora = [stored["tadj-arabic-digits"], stored["tadj-librispeech"]]
systems = [f"{name}-70".replace("correlation", "bsat") for name in READINGS]
eers = np.array(
    [
        [equal_error(one[s]).mean() for one in corpora]
        for s in [*systems, "mfcc"]
    ]
)
sizes = [[one[s].trials["nodes"] for one in corpora] for s in systems]
rows = [
    [
        name,
        *(
            f"{n.min()}–{n.max()} nodes; EER {e:.1%}"
            for n, e in zip(size, eer, strict=True)
        ),
    ]
    for name, size, eer in zip(READINGS, sizes, eers, strict=False)
]
rows.append(["MFCCs, for comparison", *(f"EER {e:.1%}" for e in eers[-1])])
show.table(
    ["Reading", "Arabic digits", "LibriSpeech"],
    rows,
    caption="The four readings at an ERV of 70%, with the sizes of the smallest and the largest tree.",
)
enough = [min(n.min() for n in size) >= 12 for size in sizes]
check(
    enough == [True, False, False, False],
    "Only correlations give every speaker 12 nodes",
)
check(
    eers[:-1].argmin(axis=0) == 0,
    "Correlations give the lowest EER on both corpora",
)
smallest = min(one["bsat-70"].trials["nodes"].min() for one in stored.values())
check(smallest < 12, "Some tree on another corpus has fewer than 12 nodes")
show.glue("bsat-smallest", smallest)
variances = np.linalg.eigvalsh(np.cov(toy.T, bias=True))
check(
    np.isclose(variances, [0, 0, 1, 105]),
    "The toy's covariances have the eigenvalues 105 and 1",
)

# %% [markdown]
# Only `correlation` gives every speaker of these two corpora the 12 nodes that the paper needs, which is
# why it is our *primary reading*: the one by which we judge the paper's claims. Even this reading can
# fall short: the smallest tree on any of our
# corpora has {glue:text}`bsat-smallest` nodes. The primary reading is also the kindest to the paper,
# since it has the lowest EER of the four readings on both corpora. We cannot exclude that a fifth reading
# would do better still.
#
# ## What the paper left open
#
# | Open point | Our choice | Where it comes from |
# |:--|:--|:--|
# | The rule from components to nodes | `correlation` | The paper's 12 cepstra, and the sizes of the trees in the table above |
# | The ERV. The paper tunes it, but does not mention keeping any speech apart for that purpose | The recipe `bsat` tries 70%, 80% and 96%, and takes the lowest EER | Tuned on a held-out third of each voice's training speech |
# | The ERV, with fewer than ten voices | 96%, which discards least | There are too few trials to tune on |
# | The root of the tree | Left out | A level with one node leaves nothing to choose |
# | The first cepstral coefficient, $c_0$ | Kept | The paper keeps "the first 12" |
# | The recording's level, on which $c_0$ depends | Scaled by the mean power of its louder frames | Pauses hardly move that mean |
# | Silence | Frames 40 dB or more below that mean are dropped | Our own choice |
#
# ## Summary
#
# - At each level, BSAT counts the principal components that hold a given share of the variance, the
#   ERV, and keeps one node for each component.
# - The paper's rule for choosing those nodes is lost to us. Of our four readings, only the one with
#   correlations nearly always gives enough nodes.
# - Each speaker gets a feature space of their own. Densities in different spaces do not compare, so
#   each voice must be scored against a background model in that voice's space.
# - A few loud frames decide the tree, so two samples of one voice give trees that only partly agree.
#
# ## Exercises
#
# ```{exercise}
# :label: bsat-bound
# Show that a level that keeps $K$ components has an overshoot below $1/K$, whoever the speaker is.
# ```
#
# ```{solution-start} bsat-bound
# :class: dropdown
# ```
# $K$ is the smallest number that satisfies {eq}`bsat-rates`, so $\operatorname{share}(K-1)$ is below the
# ERV. Therefore
#
# $$\begin{aligned}
# \text{RRV} - \text{ERV} &< \operatorname{share}(K) \\
# &\quad - \operatorname{share}(K-1).
# \end{aligned}$$
#
# The right side is the share of component $K$ alone. That share is the smallest of $K$ shares whose sum
# is at most 1, so it is at most $1/K$.

# %%
found = abstract_tree(first_voice, erv=erv)
counts = np.bincount(packets.node_position(found.nodes)[0])[1:]
print("overshoot at levels 1 to 5:", found.cost.round(3))
print("1 / K:", (1 / counts).round(3))
check(found.cost < 1 / counts, "Every overshoot is below 1 / K", show=True)

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: bsat-click
# Add one click to the first voice's speech: a single frame with 300 times the mean frame's energy,
# spread evenly over the leaves. What share of the tree's nodes survives? Try the reading `log-loading`
# too.
# ```
#
# ```{solution-start} bsat-click
# :class: dropdown
# ```

# %%
click = np.full((1, 32), 300 * first_voice[:, 0].mean() / 32)
spoilt = np.vstack([first_voice, packets.sum_leaves(click)])
survives = {}
for reading in ("correlation", "log-loading"):
    before = abstract_tree(first_voice, erv=erv, reading=reading).nodes
    after = abstract_tree(spoilt, erv=erv, reading=reading).nodes
    survives[reading] = np.isin(before, after).mean()
    print(f"{reading}: {survives[reading]:.0%} of the nodes survive")

# %% tags=["remove-cell"]
check(
    survives["log-loading"] > survives["correlation"],
    "Logarithms protect the tree from a click",
)
check(
    len(abstract_tree(spoilt, erv=erv).nodes) < len(tree),
    "A click shrinks the tree",
)

# %% [markdown]
# The click is by far the loudest frame of every faint node. Those nodes all rise together in that one
# frame, so they seem to follow a single pattern, and the tree shrinks. Logarithms make the click just one
# frame among many.
#
# ```{solution-end}
# ```
