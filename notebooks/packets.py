# %% [markdown]
# (packets)=
# # Wavelet packets and the best basis
#
# The {ref}`discrete wavelet transform <wavelets>` splits only the low half of a signal, again and
# again. At a sample rate of 8 kHz that leaves everything from 2 to 4 kHz in one band, although
# the upper resonances of the vocal tract, which differ from person to person, lie there. What if
# we may split *any* band? We get a large family of transforms, and the problem of choosing one.
#
# All numbers on this page are computed in this build, from the starter corpus.

# %% tags=["parameters"]
voice = "asterisk-en"  # one of starter.PLAYABLE

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pywt

from sidlib.book import display
from sidlib.book.trees import draw_tree
from sidlib.corpora import starter
from sidlib.features import packets
from sidlib.recipes.tadj import speech_frames

display.setup()
SR = 8000
take = starter.voices([voice], takes=1)[0]
speech = take.load(SR)
display.listen({"Speech at the telephone's 8 kHz": speech[: 5 * SR]}, sr=SR, source=take)

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(7.5, 2.3))
draw_tree(axes[0], [31, 32, 16, 8, 4, 2], title="Discrete wavelet transform")
draw_tree(axes[1], packets.mel_tree(), title="Mel-like tree", colour="C1")
display.figure(
    "packets-tilings",
    fig,
    caption="Each row halves the bands of the row above. Any set of boxes that covers every frequency exactly once is a transform.",
    alt="Two grids of boxes, level against frequency. On the left six boxes are filled, doubling in width. On the right twenty are, widening slowly.",
)

# %% [markdown]
# ## Splitting every band
#
# Take one frame of 25 ms, and call it node $(0,0)$, the *root*. The filter step {eq}`wavelets-step`
# turns a node's coefficients $u[n]$ into two children of half the length:
#
# $$
# a[i] = \sum_n h[n]\, u[2i + N_h/2 - n], \qquad
# d[i] = \sum_n g[n]\, u[2i + N_h/2 - n],
# $$ (packets-split)
#
# where indices wrap round the end of $u$. Here the filters are written reversed and centred, as
# PyWavelets stores and applies them. The paper's wavelet is db8, with $N_h = 16$ taps. Splitting
# *both* children, down to level $J$, gives the *wavelet-packet tree*, whose deepest nodes are its
# *leaves*. Node $(j,p)$ stands for the frequencies from $p$ to $p+1$ times $f_s/2^{j+1}$, and its
# energy $E_{j,p}$ is the sum of its squared coefficients.
#
# By {eq}`wavelets-orthogonal` the step is a rotation, and the cell below checks that wrapping
# leaves it one. A rotation keeps sums of squares, so
#
# $$ E_{j,p} = E_{j+1,2p} + E_{j+1,2p+1}. $$ (packets-energy)
#
# Only the leaves' energies have to be computed. The rest of the *energy tree* is sums.

# %%
h, g = np.array(pywt.Wavelet("db8").filter_bank[:2])


def split(u):
    """One step of the filter bank, along the last axis."""
    i, n = np.ogrid[: u.shape[-1] // 2, : len(h)]
    windows = u[..., (2 * i + len(h) // 2 - n) % u.shape[-1]]
    return windows @ h, windows @ g


for length in (224, 14):  # the second is shorter than the filters
    step = np.hstack(split(np.eye(length)))
    assert np.allclose(step @ step.T, np.eye(length))

# %% [markdown]
# ## Frequency order
#
# It is tempting to assume that $a$ is always the lower half of its parent's band. It is not. Take a
# tone $\cos(\omega n)$, with $\omega$ in radians per sample, so that the parent's band runs from 0
# to $\pi$. Keeping every second sample, $n = 2i$, gives $\cos(2\omega i)$. If $\omega$ is in the
# upper half, $\pi/2 < \omega < \pi$, then $2\omega$ is beyond $\pi$, and
#
# $$ \cos(2\omega i) = \cos\big((2\pi - 2\omega)\,i\big). $$
#
# As $\omega$ rises, $2\pi - 2\omega$ *falls*: the high-pass child holds its band mirrored. The
# low-pass child of a mirrored node is therefore the *upper* half, and its high-pass child, the
# lower half, is mirrored twice and so upright. Either way the lower child ends up upright and the
# upper one mirrored. By induction, node $(j,p)$ is mirrored exactly when $p$ is odd, and those
# nodes must swap their children.
#
# We try this on speech. As in the paper, it is first *pre-emphasised*: $x[n]$ becomes
# $x[n] - 0.97\,x[n-1]$, which lifts the weak high frequencies.


# %%
def plain_tree(frames, levels=5, swap=True):
    """The coefficients of every node, level by level."""
    row = [np.pad(frames, ((0, 0), (0, -frames.shape[1] % 2**levels)))]
    nodes = list(row)
    for _ in range(levels):
        pairs = [split(u)[::-1] if swap and p % 2 else split(u) for p, u in enumerate(row)]
        row = [child for pair in pairs for child in pair]
        nodes += row
    return nodes


def energies(nodes):
    return np.stack([np.sum(u**2, axis=1) for u in nodes], axis=1)


frames = speech_frames(speech, SR)[0] * np.hamming(200)  # 25 ms each, pre-emphasised
plain = plain_tree(frames)
assert np.allclose(energies(plain), packets.energy_tree(frames), rtol=1e-3, atol=1e-6)

# %% [markdown]
# `sidlib` gets the same numbers faster. Every step is linear, so all five levels are one matrix.
# It builds that matrix once, and the transform of all frames is then a single product.

# %% tags=["hide-input"]
hertz = np.arange(5, 4000, 10)
tones = np.hamming(200) * np.sin(2 * np.pi * np.outer(hertz, np.arange(200)) / SR + 1)
fig, axes = plt.subplots(1, 2, sharey=True)
for ax, swap, title in zip(axes, (False, True), ("Filter order", "Frequency order"), strict=True):
    shares = energies(plain_tree(tones, swap=swap))[:, 31:]
    shares /= shares.sum(axis=1, keepdims=True)
    level = 10 * np.log10(shares.T + 1e-9)
    image = ax.imshow(
        level, origin="lower", aspect="auto", extent=(0, 4000, -0.5, 31.5), vmin=-30, vmax=0
    )
    ax.set(title=title, xlabel="Frequency of the tone (Hz)")
axes[0].set_ylabel("Node of level 5")
fig.colorbar(image, label="Share of the energy (dB)")
display.figure(
    "packets-order",
    fig,
    caption="Where a pure tone's energy lands. Without the swap the nodes are scrambled. With it they follow the diagonal, though not all the energy does.",
    alt="Two heat maps of node against frequency. The left is a broken zigzag. The right is a diagonal, crossed by short fainter strokes.",
)
own = np.arange(32) == hertz[:, None] // 125
far = np.abs(np.arange(32) - hertz[:, None] // 125) > 1
assert np.abs(shares.argmax(axis=1) - hertz // 125).max() <= 1
display.glue("packets-own", shares[own].mean(), ".0%")
display.glue("packets-far", (shares * far).sum(axis=1).max(), ".0%")

# %% [markdown]
# ## Where it breaks: the bands leak
#
# The strokes across the diagonal of {numref}`packets-order` are *aliases*, mirror images of the
# tone. The first split, at 2 kHz, is made by a filter of only 16 taps, so a tone near 2 kHz passes
# into both halves. Later splits cannot undo that; they only locate the tone and its mirror image
# ever more exactly. On average a tone leaves {glue:text}`packets-own` of its energy in its own
# leaf, and at worst {glue:text}`packets-far` goes to leaves that are not even its neighbours. The
# band edges in {numref}`packets-tilings` are nominal.
#
# ## A Mel-like tree
#
# The first way to choose nodes is to copy the ear: twelve bands of 125 Hz, six of 250 Hz and two of
# 500 Hz, as on the right of {numref}`packets-tilings`. The logarithm and cosine transform of their
# energies, just as for {ref}`MFCCs <mfcc>`, are the *Mel-frequency discrete wavelet coefficients*,
# or MFDWCs.
#
# ## The best basis
#
# The second way lets the signal choose {cite}`coifman1992`. A set of nodes that covers each
# frequency once comes from a chain of rotations, so it is an orthonormal basis. A basis suits a
# signal if it gathers the energy $E$ into a few coefficients $u_i$, and *entropy* measures that. It
# is the left side below: 0 if one coefficient has everything, and largest if all the shares
# $u_i^2/E$ are equal. Expanding the logarithm, and using $\sum_i u_i^2 = E$,
#
# $$
# -\sum_i \frac{u_i^2}{E} \log \frac{u_i^2}{E} = \frac{1}{E}\Big(-\sum_i u_i^2 \log u_i^2\Big) + \log E .
# $$
#
# By {eq}`packets-energy`, $E$ is the same in every basis. So we need only minimise the bracket,
# which is *additive*: the cost of a basis is the sum of the costs $C_{j,p}$ of its nodes.

# %%
costs = np.array([-np.sum(u**2 * np.log(u**2 + 1e-300)) for u in plain])
assert np.allclose(costs, packets.entropy_tree(frames), rtol=1e-3, atol=0.1)

power = np.hstack([plain[node] for node in packets.mel_tree()]) ** 2
E = power.sum()
entropy = -np.sum(power / E * np.log(power / E + 1e-300))
assert np.isclose(entropy, costs[packets.mel_tree()].sum() / E + np.log(E))

count = 1
for _ in range(5):
    count = 1 + count**2  # keep the top node, or pick a basis for each of its halves

# %% tags=["remove-cell"]
display.glue("packets-count", count, ",")

# %% [markdown]
# A band's basis is either the band itself or a pair of bases for its halves, so one more level
# turns $n$ bases into $1 + n^2$. Five levels hold {glue:text}`packets-count`, but there is no need
# to try them. Let $C^*_{j,p}$ be the least cost of any basis of the band $(j,p)$. Then
#
# $$
# C^*_{J,p} = C_{J,p}, \qquad
# C^*_{j,p} = \min\big(C_{j,p},\; C^*_{j+1,2p} + C^*_{j+1,2p+1}\big).
# $$ (packets-prune)
#
# **Proof.** A leaf has one basis, itself. Higher up, a basis either is the node itself or does not
# use it. In the second case each of its nodes lies under exactly one child, so it is a basis of
# the lower child joined to a basis of the upper. The cost is the sum of the two parts' costs, and
# the choice of one part does not restrict the other, so the sum is least when each part is. ∎
#
# One comparison per inner node, 31 in all, finds the optimum. Node $(j,p)$ is stored at index
# $i = 2^j - 1 + p$, so its children are at $2i+1$ and $2i+2$.


# %%
def prune(costs, i=0):
    if 2 * i + 1 >= len(costs):
        return [i]
    halves = prune(costs, 2 * i + 1) + prune(costs, 2 * i + 2)
    return halves if costs[halves].sum() < costs[i] else [i]


def every_basis(i, levels):
    halves = [every_basis(2 * i + c, levels - 1) for c in (1, 2)] if levels else [[], []]
    return [[i]] + [low + high for low in halves[0] for high in halves[1]]


assert prune(costs) == list(packets.best_basis(costs))
assert prune(costs[:31]) == min(every_basis(0, 4), key=lambda basis: costs[basis].sum())

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, 2, figsize=(7.5, 3.8))
bases = []
for ax, name in zip(axes.flat, starter.PLAYABLE, strict=True):
    spoken = np.concatenate([r.load(SR) for r in starter.voices([name], takes=2)])
    bases.append(
        packets.best_basis(packets.entropy_tree(speech_frames(spoken, SR)[0] * np.hamming(200)))
    )
    draw_tree(ax, bases[-1], title=f"{name}: {len(bases[-1])} nodes")
assert len({tuple(basis) for basis in bases}) > 1
assert all(packets.node_position(basis[0])[0] >= 4 for basis in bases)
display.figure(
    "packets-best",
    fig,
    caption="The best bases of four voices, each from about 20 s of speech.",
    alt="Four grids of boxes. In each the filled boxes cover the frequency axis once, and are narrow at low frequencies.",
)

# %% [markdown]
# All four voices split the lowest band finely, where single harmonics last for the whole frame.
# Elsewhere they differ. But the best basis is chosen to *compress* a voice. Nothing in
# {eq}`packets-prune` asks that it tell one voice from another.
#
# ## What the paper left open
#
# {cite:t}`tadj2003` use db8, five levels, and Hamming-windowed frames of 25 ms.
#
# - **Edges.** Such a frame has 200 samples, too few for five levels of a 16-tap filter without
#   meeting its ends. We pad it with zeros to 224 and wrap round, which keeps
#   {eq}`packets-energy` exact.
# - **The Mel-like tree** is given as a figure, 20 bands and five levels. Ours fits those counts.
# - **The entropy** is not named, nor the signal that it is taken of. We use Shannon's, summed over
#   all of one speaker's training frames, so that each speaker has one basis.
#
# ## Exercises
#
# ```{exercise}
# :label: packets-extremes
# What is the best basis of a single click? And of a steady tone?
# ```
#
# ```{solution-start} packets-extremes
# :class: dropdown
# ```
# A click already has all its energy in one sample, and no entropy is lower than that: the root
# wins. A tone is concentrated in frequency, so its own band is split as far as the tree goes.

# %%
assert list(packets.best_basis(packets.entropy_tree(np.eye(1, 200, 90)))) == [0]
tone = tones[hertz == 685]
assert packets.level_nodes(5)[685 // 125] in packets.best_basis(packets.entropy_tree(tone))

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: packets-gain
# The costs change when the recording is made louder. Show that the best basis does not.
# ```
#
# ```{solution-start} packets-gain
# :class: dropdown
# ```
# Multiplying every $u_i^2$ by $\alpha$ turns a basis's cost $C$ into
# $\alpha C - E\,\alpha\log\alpha$. The second term is the same for all bases, so their order stays.

# %%
louder = packets.entropy_tree(3 * frames)
assert np.isclose(louder[0], 9 * costs[0] - E * 9 * np.log(9), rtol=1e-3)
assert list(packets.best_basis(louder)) == prune(costs)

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: packets-gray
# Write the filters on the way to node $(j,p)$ as bits, 0 for $h$ and 1 for $g$. Which number do
# they spell?
# ```
#
# ```{solution-start} packets-gray
# :class: dropdown
# ```
# Each bit of $p$ says "lower" or "upper". The filter agrees with it unless the parent is odd, that
# is, unless the bit before is 1. So the path is $p \oplus \lfloor p/2 \rfloor$, where $\oplus$ is
# the bitwise exclusive or. This is called the Gray code.

# %%
p = np.arange(32)
unswapped = energies(plain_tree(frames[:9], swap=False))[:, 31:]
assert np.allclose(unswapped[:, p ^ (p // 2)], energies(plain)[:9, 31:])

# %% [markdown]
# ```{solution-end}
# ```
