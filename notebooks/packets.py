# %% [markdown]
# (packets)=
# # Wavelet packets and the best basis
#
# The {ref}`discrete wavelet transform <wavelets>` (DWT) splits only the lowest band of a signal, again
# and again. In telephone speech, that leaves everything from 2 to 4 kHz in one band. Yet the upper
# resonances of the throat and mouth lie there, and they differ from person to person. What if we may
# split *any* band? We get a large family of transforms, called *wavelet packets*, and we must then
# choose one of them.

# %% tags=["parameters"]
audio = ""  # the path of your own recording; empty for the book's example
start = None  # in seconds; None takes the loudest stretch of your recording
seconds = 10.0  # how much of the recording to use
wavelet = "db8"  # an orthogonal wavelet, such as "haar", "db4" or "sym8"
levels = 5  # the depth of the tree; the drawings of trees show up to 5

# %% [markdown]
# Here is speech at the telephone's sample rate of 8 kHz, and the part of it that the DWT leaves in one band.

# %% tags=["remove-input"]
import matplotlib.pyplot as plt
import numpy as np
import pywt

from sidlib.book import display as show
from sidlib.book.diagrams import DATA, STEP, pipeline
from sidlib.book.inputs import excerpt
from sidlib.book.trees import draw_tree
from sidlib.corpora import starter
from sidlib.features import packets

show.setup()
sr = 8000
example, *others = starter.voices(starter.PLAYABLE, takes=1)
speech, source = excerpt(
    audio, example, seconds=seconds, start=start, sr=sr, shortest=1
)
opening = speech[: 4 * sr]
top = pywt.idwt(
    None,
    pywt.dwt(opening, wavelet, "periodization")[1],
    wavelet,
    "periodization",
)
clips = {
    "Speech": opening,
    "Its band from 2 to 4 kHz, made louder": top
    * np.abs(opening).max()
    / (np.abs(top).max() or 1),
}
show.listen(clips, sr=sr, source=source)

# %% [markdown]
# ## The method in outline
#
# {cite:t}`tadj2003` cut speech into short frames, and split each frame into bands of many widths. They
# choose some of those bands, and turn the bands' energies into features in the same way as for
# {ref}`mel-frequency cepstral coefficients <mfcc>` (MFCCs). Their three wavelet systems differ only in
# how the bands are chosen ({numref}`packets-pipeline`). This chapter explains two of the choices, and
# the {ref}`next chapter <bsat>` explains the paper's own proposal, called BSAT.

# %% tags=["hide-input"]
show.figure(
    "packets-pipeline",
    pipeline(
        "(Speech)",
        "Cut into frames of 25 ms",
        "Split every band in two, five times over",
        "(Energy of every band)",
        [
            "Choose the Mel-like bands",
            "Choose the best basis",
            "Choose by BSAT",
        ],
        "Logarithm and cosine transform",
        "(12 features per frame)",
    ),
    caption="The paper's three wavelet systems. Each system takes one of the three paths.",
    alt="A flow chart. Frames of speech are split into bands. One of three rules chooses bands, whose energies become features.",
)

# %% [markdown]
# ## Splitting every band
#
# One step of the DWT passes a signal through a low-pass filter $h$ and a high-pass filter $g$, and
# gives two signals of half the length {eq}`wavelets-step`. The DWT splits only the low-pass output
# again. If we split *both* outputs, down to level $J$, we get the *wavelet-packet tree*.
#
# - Each signal in the tree is a *node*. The frame itself is the *root*, at level 0.
# - The two outputs of a step are the *children* of the step's input, which is their *parent*.
# - The nodes of level $J$ have no children, and are called *leaves*.
#
# Level $j$ has $2^j$ nodes, which divide the frequencies from 0 to half the sample rate $f_s$ into
# equal bands. We number these nodes upward in frequency, from $p = 0$. Node $(j,p)$ therefore stands
# for the frequencies $f$ with
#
# $$p\,\frac{f_s}{2^{j+1}} < f < (p+1)\,\frac{f_s}{2^{j+1}},$$ (packets-band)
#
# and its children are $(j+1,\,2p)$ and $(j+1,\,2p+1)$. Write $z[n]$ for the coefficients of a parent.
# Its low-pass child $a$ and its high-pass child $d$ are
#
# $$\begin{aligned}
# a[i] &= \sum_\ell h[\ell]\,z[2i+\ell], \\
# d[i] &= \sum_\ell g[\ell]\,z[2i+\ell].
# \end{aligned}$$ (packets-split)
#
# The *energy* $E_{j,p}$ of a node is the sum of its squared coefficients. Condition
# {eq}`wavelets-orthogonal` on the filters makes the step orthogonal, so the step keeps energy:
#
# $$E_{j,p} = E_{j+1,2p} + E_{j+1,2p+1}.$$ (packets-energy)
#
# Only the energies of the leaves have to be computed from coefficients. All the others are sums. We
# call the energies of all a frame's nodes its *energy tree*.
#
# ### A toy frame
#
# Take the frame $(3, 1, 1, -1)$ and Haar's filters, which replace each pair of samples by its sum and
# its difference, both divided by $\sqrt2$. Two levels of splitting give this tree.
#
# | Node | Made from | Coefficients | Energy |
# |:--|:--|:--|:--|
# | $(0,0)$ | The frame | $3, 1, 1, -1$ | 12 |
# | $(1,0)$ | Sums of $(0,0)$ | $2\sqrt2, 0$ | 8 |
# | $(1,1)$ | Differences of $(0,0)$ | $\sqrt2, \sqrt2$ | 4 |
# | $(2,0)$ | Sum of $(1,0)$ | $2$ | 4 |
# | $(2,1)$ | Difference of $(1,0)$ | $2$ | 4 |
# | $(2,2)$ | Difference of $(1,1)$ | $0$ | 0 |
# | $(2,3)$ | Sum of $(1,1)$ | $2$ | 4 |
#
# Each parent's energy is the sum of its children's energies, as {eq}`packets-energy` says.
#
# The last two rows hold a surprise: the difference comes *before* the sum. To see why, write each leaf
# as a weighted sum of the frame's four samples. A pattern of weights that changes sign more often
# responds to a higher frequency.
#
# | Leaf | Weights, times 2 | Changes of sign |
# |:--|:--|:--|
# | Sum of the sums | $1, 1, 1, 1$ | 0 |
# | Difference of the sums | $1, 1, -1, -1$ | 1 |
# | Difference of the differences | $1, -1, -1, 1$ | 2 |
# | Sum of the differences | $1, -1, 1, -1$ | 3 |
#
# The highest band is the *low-pass* child of node $(1,1)$. The next section shows that such a swap
# happens with any filters, and says where.
#
# ## Frequency order
#
# Suppose that a parent holds the tone $\cos(\omega n)$. The frequency $\omega$ is in radians per sample
# of that parent, so the parent's band runs from $\omega = 0$ to $\omega = \pi$. A filter changes only a
# tone's strength and phase. But the step also keeps only every second output, $n = 2i$, so a child
# holds a tone like
#
# $$\cos(2\omega i).$$
#
# If the tone is in the lower half of the band, where $\omega < \pi/2$, it passes to the low-pass child.
# Its new frequency $2\omega$ lies between 0 and $\pi$, and rises when $\omega$ rises.
#
# If the tone is in the upper half, it passes to the high-pass child, and $2\omega$ is beyond $\pi$.
# The index $i$ is a whole number, so $2\pi i$ is a whole number of turns. A cosine does not change
# when we subtract whole turns from its angle, nor when we negate the angle. So
#
# $$\begin{aligned}
# \cos(2\omega i) &= \cos(2\omega i - 2\pi i) \\
# &= \cos\bigl((2\pi - 2\omega)\,i\bigr).
# \end{aligned}$$
#
# The child's frequency is therefore $2\pi - 2\omega$, which *falls* when $\omega$ rises. The high-pass
# step turns a band upside down, and the low-pass step does not.
#
# Call a node *upright* if a higher tone in the original frame is a higher tone in the node, and
# *mirrored* if the order is reversed. The root is upright. In a mirrored parent, the low values of
# $\omega$ stand for the upper half of the parent's band in hertz. That gives four cases.
#
# | Parent | Filter | Half of the parent's band, in hertz | Child |
# |:--|:--|:--|:--|
# | Upright | Low-pass | Lower | Upright |
# | Upright | High-pass | Upper | Mirrored |
# | Mirrored | Low-pass | Upper | Mirrored |
# | Mirrored | High-pass | Lower | Upright |
#
# In every case the lower child is upright, and the upper child is mirrored. Lower children have even
# numbers, and upper children have odd numbers. So **node $(j,p)$ is mirrored exactly when $p$ is odd,
# and an odd node must list its high-pass child first** ({numref}`packets-branches`).

# %% tags=["hide-input"]
fig = plt.figure(figsize=(3.9, 3.1), layout="none")
ax = fig.add_axes(
    (0.04, 0.15, 0.92, 0.85),
    xlim=(0, 4),
    ylim=(3.35, -0.3),
    yticks=[],
    xticks=range(5),
)
ax.set_xlabel("Frequency (kHz)")
ax.spines["left"].set_visible(False)
for j in range(4):
    for p in range(2**j):
        middle = 4 * (p + 0.5) / 2**j
        look = (STEP if p % 2 else DATA) | {
            "boxstyle": "square,pad=0.2" if p % 2 else "round,pad=0.2"
        }
        ax.text(
            middle, j, f"{j},{p}", ha="center", va="center", bbox=look, size=10
        )
        for side, letter in (
            zip((-1, 1), "gh" if p % 2 else "hg", strict=True) if j < 3 else ()
        ):
            reach = side / 2**j
            ax.plot(
                [middle, middle + reach], [j, j + 1], color="0.4", linewidth=1
            )
            ax.text(
                middle + reach / 2 + 0.1 * side,
                j + 0.42,
                f"${letter}$",
                ha="center",
                va="center",
                size=11,
            )
show.figure(
    "packets-branches",
    fig,
    caption="Three levels of the tree at 8 kHz, with each node $(j,p)$ drawn at the centre of its band. The square blue nodes are mirrored. Under them, the high-pass filter $g$ leads to the lower band.",
    alt="A binary tree. Under even nodes the left branch is labelled h and the right one g. Under odd nodes the labels are swapped.",
)

# %% [markdown]
# ## The tree of real speech
#
# The paper uses Daubechies' wavelet db8, which has 16 taps, and $J = 5$ levels. We prepare the frames
# of `speech`, the recording from the top of the page, as follows.
#
# 1. *Pre-emphasis* replaces each sample $x[n]$ by $x[n] - 0.97\,x[n-1]$, which lifts the weak high
#    frequencies.
# 2. Frames of 25 ms, or 200 samples, start every 10 ms. The function `speech_frames` does these two
#    steps. It also scales the recording to a standard level, and drops silent frames.
# 3. Each frame is multiplied by a Hamming window, which fades its two ends.
# 4. Zeros are added until the frame can be halved $J$ times. For five levels, that makes 224 samples.
#
# As in the DWT, the code centres the filters and wraps them round the ends of a node. It lists the
# nodes level by level, so that node $(j,p)$ has the index $2^j - 1 + p$.

# %%
import numpy as np
import pywt

from sidlib.book.checks import agrees, check
from sidlib.features import packets
from sidlib.recipes.tadj import speech_frames

h, g = np.array(pywt.Wavelet(wavelet).filter_bank[2:])


def split(z):
    """The low-pass and high-pass children of each row of z."""
    firsts = np.arange(0, z.shape[1], 2) - (len(h) // 2 - 1)
    windows = z[:, (firsts[:, None] + np.arange(len(h))) % z.shape[1]]
    return windows @ h, windows @ g


def plain_tree(frames, swap=True):
    """The coefficients of every node, with a row for each frame."""
    level = [np.pad(frames, ((0, 0), (0, -frames.shape[1] % 2**levels)))]
    nodes = list(level)
    for _ in range(levels):
        children = []
        for p, parent in enumerate(level):
            low, high = split(parent)
            children += [high, low] if swap and p % 2 else [low, high]
        nodes += children
        level = children
    return nodes


def energies(nodes):
    return np.stack([np.sum(z**2, axis=1) for z in nodes], axis=1)


frames = speech_frames(speech, sr)[0] * np.hamming(200)
nodes = plain_tree(frames)
E = energies(nodes)
print(f"{E.shape[0]} frames, with {E.shape[1]} nodes each")
settings = {"wavelet": wavelet, "levels": levels}
agrees(E, packets.energy_tree(frames, **settings), "energy_tree", tol=1e-5)
leaves = packets.level_nodes(levels)
agrees(E[:, leaves].sum(axis=1), E[:, 0], "the energy of the root")

# %% tags=["remove-cell"]
short = np.hstack(split(np.eye(14)))
check(
    np.isclose(short @ short.T, np.eye(14)),
    "The step is orthogonal on a node of 14 coefficients",
)
toy = np.array([[3.0, 1, 1, -1]])
toy_energies = packets.energy_tree(toy, wavelet="haar", levels=2)
check(
    np.isclose(toy_energies, [12, 8, 4, 4, 4, 0, 4], atol=1e-5),
    "The toy's energies are as in its table",
)

# %% [markdown]
# The leaves' energies add up to the root's energy. That holds although the deepest parents are shorter
# than the filters, because wrapping round keeps the step orthogonal.
#
# The function `energy_tree` gets the same numbers faster. Every step is linear, so
# all the levels together are one matrix. `energy_tree` builds that matrix once, and then transforms all
# the frames by matrix multiplication.
#
# ## Where it breaks: the bands leak
#
# To test the order of the leaves, we feed in pure tones from 0 to 4 kHz, one at a time, and see which
# leaves receive each tone's energy ({numref}`packets-order`).

# %% tags=["hide-input"]
hertz = np.arange(5, 4000, 10)
tones = np.hamming(200) * np.sin(
    2 * np.pi * np.outer(hertz, np.arange(200)) / sr + 1
)
fig, axes = plt.subplots(1, 2, sharey=True)
titles = ("Without the swap", "With the swap")
for ax, swap, title in zip(axes, (False, True), titles, strict=True):
    shares = energies(plain_tree(tones, swap=swap))[:, leaves]
    shares /= shares.sum(axis=1, keepdims=True)
    extent = (0, 4000, -0.5, len(leaves) - 0.5)
    decibels = 10 * np.log10(shares.T + 1e-9)
    image = ax.imshow(
        decibels,
        origin="lower",
        aspect="auto",
        extent=extent,
        vmin=-30,
        vmax=0,
    )
    ax.set(title=title, xlabel="Frequency of the tone (Hz)")
axes[0].set_ylabel("Position of the leaf")
fig.colorbar(image, label="Share of the energy (dB)")
show.figure(
    "packets-order",
    fig,
    caption="Where a pure tone's energy lands. If every node lists its low-pass child first, the leaves are scrambled. If odd nodes swap their children, most of the energy follows the diagonal.",
    alt="Two heat maps of leaf against frequency. The left is a broken zigzag. The right is a diagonal, crossed by short fainter strokes.",
)
distance = np.abs(
    np.arange(len(leaves)) - hertz[:, None] * len(leaves) // 4000
)
strongest = distance[np.arange(len(hertz)), shares.argmax(axis=1)]
check(strongest <= 1, "A tone is strongest in its own leaf or in a neighbour")
show.glue("packets-own", shares[distance == 0].mean(), ".0%")
show.glue("packets-far", (shares * (distance > 1)).sum(axis=1).max(), ".0%")

# %% [markdown]
# The swap puts the leaves in order, but faint strokes cross the diagonal. These strokes are *aliases*:
# mirror images of the tone. A short filter cannot cut sharply, so a tone near the first cut, at 2 kHz,
# passes into both children. In the wrong child, a tone of 1.9 kHz looks exactly like a tone of 2.1 kHz.
# Later splits cannot undo this mistake. They only locate the tone and its alias ever more exactly.
#
# On average, a tone leaves {glue:text}`packets-own` of its energy in its own leaf. At worst,
# {glue:text}`packets-far` goes to leaves that are not even neighbours of its own. The band edges in
# {eq}`packets-band` are therefore only approximate.
#
# ## Choosing nodes: the Mel-like tree
#
# Every level of the tree holds the whole frame, so we do not need all the nodes. Start from the root,
# and split any nodes that you like. The nodes that remain unsplit cover every frequency exactly once.
# Their coefficients come from a chain of orthogonal steps, so they keep the frame's energy and can
# rebuild the frame. Such a set of nodes is called a *basis*. The DWT is one basis
# ({numref}`packets-tilings`).
#
# The first way to choose a basis is to copy the ear, which tells low frequencies apart more finely than
# high ones. The *Mel-like tree* imitates the ear's {ref}`mel scale <mfcc>` with twelve bands of
# 125 Hz up to 1.5 kHz, six bands of 250 Hz up to 3 kHz, and two bands of 500 Hz above that.

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(7.5, 2.3))
draw_tree(axes[0], [31, 32, 16, 8, 4, 2], title="Discrete wavelet transform")
draw_tree(axes[1], packets.mel_tree(), title="Mel-like tree", colour="C1")
show.figure(
    "packets-tilings",
    fig,
    caption="Two bases. Each box is a node, and each row halves the bands of the row above. The filled boxes cover every frequency exactly once.",
    alt="Two grids of boxes, level against frequency. On the left six boxes are filled, doubling in width. On the right twenty are, widening slowly.",
)

# %% [markdown]
# From here on, the features are made just as MFCCs are. Take the logarithms of the 20 energies, apply
# the cosine transform {eq}`mfcc-dct`, and keep the first 12 results, which are called *cepstral
# coefficients*. The paper names these features *Mel-frequency discrete wavelet coefficients* (MFDWCs).
#
# The code compares our MFDWCs with sidlib's. There, `statics` gives the log energies, and the matrix
# `tree_space(mel)` both picks out the 20 nodes and applies the cosine transform.

# %%
from scipy.fft import dct

from sidlib.recipes.tadj import Mfdwc, tree_space

mel = packets.mel_tree()
mel_energies = packets.energy_tree(frames, wavelet=wavelet)[:, mel]
mfdwc = dct(np.log(mel_energies + 1e-10), norm="ortho")[:, :12]
print("the first frame:", mfdwc[0].round(1))

recipe = Mfdwc(wavelet=wavelet)
fast = recipe.statics(recipe.extract(speech)) @ tree_space(mel)
agrees(mfdwc, fast, "the recipe mfdwc", tol=1e-4)

# %% [markdown]
# ## Choosing nodes: the best basis
#
# The second way to choose a basis lets the signal decide {cite:p}`coifman1992`. A basis suits a signal
# if it gathers the signal's energy into a few coefficients, because those few then describe the signal
# well.
#
# ### A cost for each node
#
# List all the coefficients of a basis as $z_1, z_2, \dots$, and let $E$ be their total energy.
# Coefficient $i$ has the share $z_i^2/E$ of that energy. The *entropy* of the shares measures how
# widely the energy is spread:
#
# $$\mathcal{H} = -\sum_i \frac{z_i^2}{E} \log \frac{z_i^2}{E}.$$ (packets-entropy)
#
# A share of zero counts as adding nothing to this sum. The entropy is 0 if one coefficient has all the
# energy, and it is largest if all the shares are equal. The *best basis* is the basis with the least
# entropy. To simplify {eq}`packets-entropy`, write the logarithm of the ratio as a difference:
#
# $$\mathcal{H} = -\frac1E \sum_i z_i^2 \log z_i^2 + \frac{\log E}{E} \sum_i z_i^2.$$
#
# The last sum is $E$ itself, so
#
# $$\mathcal{H} = \frac1E \Bigl(-\sum_i z_i^2 \log z_i^2\Bigr) + \log E.$$ (packets-additive)
#
# By {eq}`packets-energy`, $E$ is the same in every basis. So we need only minimise the sum in the
# brackets, which we call the *cost* of the basis. Each coefficient belongs to one node, so the cost of
# a basis is the sum of the costs of its nodes:
#
# $$C_{j,p} = -\sum_{z_i \text{ in } (j,p)} z_i^2 \log z_i^2.$$ (packets-cost)
#
# A cost may be negative, and a more negative cost is better. These are the costs for the toy frame.
#
# | Node | Squared coefficients | Cost |
# |:--|:--|:--|
# | $(0,0)$ | 9, 1, 1, 1 | $-9\log 9 = -19.8$ |
# | $(1,0)$ | 8, 0 | $-8\log 8 = -16.6$ |
# | $(1,1)$ | 2, 2 | $-4\log 2 = -2.8$ |
# | $(2,0)$, $(2,1)$ and $(2,3)$ | 4 each | $-4\log 4 = -5.5$ each |
# | $(2,2)$ | 0 | 0 |
#
# ### Finding the cheapest basis
#
# How many bases are there? Write $\nu_J$ for their number in a tree of $J$ levels. A basis is either
# the root alone, or any basis of the lower child together with any basis of the upper child. Each child
# is the root of a tree with one level fewer, so
#
# $$\nu_J = 1 + \nu_{J-1}^2.$$
#
# From $\nu_0 = 1$, the numbers run 2, 5, 26, 677, and then 458,330 for five levels. But we need not try
# them all. Let $C^*_{j,p}$ be the least cost of any basis for the band of node $(j,p)$. A leaf cannot be
# split, so
#
# $$C^*_{J,p} = C_{J,p}.$$
#
# Any other node is either kept, at the cost $C_{j,p}$, or split. If the node is split, its basis is a
# basis of the lower child joined to a basis of the upper child. The two costs add, and the choice under
# one child does not restrict the choice under the other child. The sum is therefore least when each
# child has its own best basis:
#
# $$C^\text{split}_{j,p} = C^*_{j+1,2p} + C^*_{j+1,2p+1}.$$
#
# We take the cheaper of keeping and splitting, and keep the node if the two costs tie:
#
# $$C^*_{j,p} = \min\bigl(C_{j,p},\ C^\text{split}_{j,p}\bigr).$$ (packets-prune)
#
# Working upward from the leaves, this takes one comparison for each parent, which is 31 comparisons for
# five levels. The toy frame needs three.
#
# | Node | Cost if kept | Cost if split | Decision |
# |:--|:--|:--|:--|
# | $(1,0)$ | −16.6 | $(2,0)$ and $(2,1)$ cost −11.1 | Keep |
# | $(1,1)$ | −2.8 | $(2,2)$ and $(2,3)$ cost −5.5 | Split |
# | $(0,0)$ | −19.8 | The two winners above cost −22.2 | Split |
#
# The best basis is $(1,0)$, $(2,2)$ and $(2,3)$. It holds the whole frame in two nonzero coefficients,
# where the DWT needs four.
#
# For speech, we add up each node's cost over all the frames, so that the speaker gets one basis. In the
# code, the node with the index `i` has the children `2 * i + 1` and `2 * i + 2`. As a test, we also
# try every basis of the tree down to level 4, which has 31 nodes.


# %%
def prune(costs, i=0):
    """The best basis for the band of node i."""
    if 2 * i + 1 >= len(costs):
        return [i]
    halves = prune(costs, 2 * i + 1) + prune(costs, 2 * i + 2)
    return halves if costs[halves].sum() < costs[i] else [i]


def every_basis(costs, i=0):
    if 2 * i + 1 >= len(costs):
        return [[i]]
    lower, upper = every_basis(costs, 2 * i + 1), every_basis(costs, 2 * i + 2)
    return [[i]] + [low + high for low in lower for high in upper]


costs = np.array([-np.sum(z**2 * np.log(z**2 + 1e-300)) for z in nodes])
basis = prune(costs)
print(f"the best basis has {len(basis)} nodes")
fast = packets.best_basis(packets.entropy_tree(frames, **settings))
agrees(basis, fast, "best_basis")

bases = every_basis(costs[:31])
cheapest = min(bases, key=lambda one: costs[one].sum())
same = cheapest == prune(costs[:31])
check(same, f"Pruning finds the cheapest of {len(bases)} bases", show=True)

# %% tags=["remove-cell"]
toy_costs = packets.entropy_tree(toy, wavelet="haar", levels=2)
by_hand = [-19.8, -16.6, -2.8, -5.5, -5.5, 0, -5.5]
check(
    np.isclose(toy_costs, by_hand, atol=0.05),
    "The toy's costs are as in its table",
)
check(
    prune(toy_costs) == [1, 5, 6],
    "The toy's best basis is (1,0), (2,2) and (2,3)",
)
counts = [1]
for _ in range(5):
    counts.append(1 + counts[-1] ** 2)
check(counts == [1, 2, 5, 26, 677, 458330], "Five levels hold 458,330 bases")
total = E[:, 0].sum()
parts = np.hstack([nodes[i] for i in basis]) ** 2 / total
entropy = -np.sum(parts * np.log(parts + 1e-300))
check(
    np.isclose(entropy, costs[basis].sum() / total + np.log(total)),
    "The entropy follows from the cost",
)

# %% [markdown]
# {numref}`packets-best` shows this basis, beside the best bases of three other voices.

# %% tags=["hide-input"]
found = {"The speech above": basis}
for take in others:
    spoken = speech_frames(take.load(sr), sr)[0] * np.hamming(200)
    found[take.label] = list(
        packets.best_basis(packets.entropy_tree(spoken, **settings))
    )
fig, axes = plt.subplots(2, 2, figsize=(7.5, 3.8))
for ax, (name, own) in zip(axes.flat, found.items(), strict=True):
    draw_tree(ax, own, title=f"{name}: {len(own)} nodes")
show.figure(
    "packets-best",
    fig,
    caption="The best bases of four voices. The three named voices come from the starter corpus, with about 10 s of speech each.",
    alt="Four grids of boxes. In each the filled boxes cover the frequency axis once, and are narrow at low frequencies.",
)
check(
    len(set(map(tuple, found.values()))) > 1, "The voices' best bases differ"
)
lowest = [own[0] for own in found.values()]
check(
    packets.node_position(lowest)[0] >= 4,
    "Every voice splits its lowest band to level 4 or deeper",
)

# %% [markdown]
# All four voices split the lowest band finely. A low harmonic is a steady tone that lasts for the whole
# frame, and narrow bands gather such a tone into few coefficients. Elsewhere the bases differ.
#
# That difference may seem promising for recognising speakers. But the best basis is chosen to
# *compress* a voice, and nothing in {eq}`packets-cost` asks it to tell one voice from another. Whether
# it helps is a question for {ref}`an experiment <claim-t3>`.
#
# ## What the paper left open
#
# None of these choices was tuned on any corpus.
#
# | Open point | Our choice | Where it comes from |
# |:--|:--|:--|
# | The edges of a frame. Its 200 samples are too few for five levels of a 16-tap filter | Pad with zeros to 224 samples, and wrap round | It keeps {eq}`packets-energy` exact |
# | The Mel-like tree, which the paper gives as a figure | 12 bands of 125 Hz, 6 of 250 Hz and 2 of 500 Hz | It fits the paper's 20 bands and five levels |
# | Which entropy | Shannon's, in the form {eq}`packets-cost` | {cite:t}`coifman1992` |
# | The entropy of which signal | The sum over all of one speaker's training frames | Each speaker then has one basis |
#
# ## Summary
#
# - A wavelet-packet tree splits every band in two. Each split keeps the energy.
# - The high-pass step mirrors a band, so odd nodes swap their children to stay in frequency order.
# - A basis is a set of nodes that covers every frequency once. The Mel-like tree is a fixed basis that
#   imitates the ear, and its cepstral coefficients are the MFDWCs.
# - The best basis has the least entropy. Its cost is a sum over nodes, so one comparison for each
#   parent finds it.
#
# ## Exercises
#
# ```{exercise}
# :label: packets-extremes
# What is the best basis of a single click? What does the best basis of a steady tone look like?
# ```
#
# ```{solution-start} packets-extremes
# :class: dropdown
# ```
# A click already has all its energy in one sample. Its entropy is 0, which no basis can beat, so the
# best basis is the root. A tone is concentrated in frequency instead, so the tone's own band is split
# as far as the tree goes. We try a tone of 685 Hz, which belongs to the leaf from 625 to 750 Hz.
# The other bands hold only the tone's faint leakage, so their splits hardly change the cost.

# %%
click = np.eye(1, 200, 90)
tone = np.hamming(200) * np.sin(2 * np.pi * 685 * np.arange(200) / sr + 1)
of_click = packets.best_basis(packets.entropy_tree(click))
of_tone = packets.best_basis(packets.entropy_tree([tone]))
for name, own in ("click", of_click), ("tone", of_tone):
    edges = packets.node_bands(own)[:, 0]
    print(f"{name}: bands start at", *edges.astype(int), "Hz")

# %% tags=["remove-cell"]
check(of_click == 0, "A click's best basis is the root")
check(
    packets.level_nodes(5)[685 // 125] in of_tone,
    "A tone's best basis holds its own leaf",
)

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: packets-gain
# The costs change when the recording is made louder. Show that the best basis does not change.
# ```
#
# ```{solution-start} packets-gain
# :class: dropdown
# ```
# Making the recording louder multiplies every $z_i^2$ by the same factor $\alpha$. A basis whose cost
# was $C$ then costs
#
# $$\begin{aligned}
# &-\sum_i \alpha z_i^2\,(\log z_i^2 + \log\alpha) \\
# &\quad = \alpha C - E\,\alpha\log\alpha.
# \end{aligned}$$
#
# The last term is the same for all bases, and $\alpha$ is positive, so the cheapest basis stays the
# cheapest. Tripling the samples makes $\alpha = 9$.

# %%
louder = packets.entropy_tree(3 * frames, **settings)
predicted = 9 * costs - E.sum(axis=0) * 9 * np.log(9)
agrees(louder, predicted, "the formula", tol=1e-4)
check(prune(louder) == basis, "The best basis is the same", show=True)

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: packets-gray
# Follow the branches from the root to node $(j,p)$ in {numref}`packets-branches`. Write 0 for each $h$
# and 1 for each $g$, and read the result as a binary number. How does that number depend on $p$?
# ```
#
# ```{solution-start} packets-gray
# :class: dropdown
# ```
# Write $p$ in binary, with $j$ bits. From left to right, each bit says whether we go to the lower child
# (0) or to the upper child (1). The filter's bit is the same as that bit, unless the parent is odd.
# The parent's number is made of the bits that came before, so the parent is odd when the previous bit
# of $p$ is 1. The root is even, so we imagine a 0 before the first bit.
#
# So each bit of the path is the *exclusive or* of a bit of $p$ and the bit before it: 1 if the two
# differ, and 0 if they agree. For example, $p = 6$ is 110, and its path is 101, or $g, h, g$. This way
# of counting is called the *Gray code*. It gives each leaf's position in a tree without swaps.

# %%
p = np.arange(2**levels)
gray = p ^ (p // 2)
print("the first paths:", *(f"{code:03b}" for code in gray[:8]))
unswapped = energies(plain_tree(frames[:9], swap=False))[:, leaves]
agrees(unswapped[:, gray], E[:9, leaves], "the leaves in frequency order")

# %% [markdown]
# ```{solution-end}
# ```
