# %% [markdown]
# (rpca)=
# # Separating the voice with robust PCA
#
# A band plays the same few notes again and again. A singer slides, wavers and changes vowels, and
# hardly ever makes the same sound twice. Is that difference enough to pull the two apart, with no
# training and no knowledge of either? {cite:t}`huang2012` showed that it goes some way, with a
# method called *robust principal component analysis* (RPCA). {cite:t}`noyum2021` make RPCA the
# first step of singer identification.

# %% tags=["parameters"]
audio = ""  # the path of your own song; empty for the book's example
start = None  # in seconds; None takes the loudest stretch of your song
seconds = 6.0  # how much of the song to separate
frame_length = 1024  # samples in an STFT frame; a multiple of 4
weight_factor = 1.0  # the weight λ, as a multiple of its usual value
tolerance = 0.04  # stop when the parts add up to within this share

# %% [markdown]
# Here is a song, and the two parts into which RPCA splits it.

# %% tags=["remove-input"]
from dataclasses import replace
from functools import partial

import matplotlib.pyplot as plt
import numpy as np

from sidlib import plots
from sidlib.arrays import unnest
from sidlib.book import display as show
from sidlib.book.diagrams import pipeline
from sidlib.book.inputs import excerpt
from sidlib.corpora import starter
from sidlib.experiments.noyum.signals import SEPARATION, TOLERANCES
from sidlib.experiments.separation import RATIOS_DB, gnsdr
from sidlib.separation.rpca import MASK_TOLERANCE, rpca_mask
from sidlib.spectral import istft, stft

show.setup()
sr = 16000
backing = replace(starter.accompaniments()[10], start=10.0)
example = replace(starter.singing()[0], mix=backing)
song, source = excerpt(
    audio, example, seconds=seconds, start=start, shortest=1
)

spectrum = stft(song, length=frame_length, hop=frame_length // 4)
magnitude = np.abs(spectrum)


def song_mask(factor):
    weight = factor * max(magnitude.shape) ** -0.5
    return rpca_mask(magnitude, tol=tolerance, weight=weight)


mask = song_mask(weight_factor)
heard = istft(mask * spectrum, len(song), hop=frame_length // 4)
clips = {
    "The song": song,
    "Estimated voice": heard,
    "Estimated music": song - heard,
}
show.listen(clips, sr=sr, source=source)

# %% [markdown]
# The book's example is real solo singing, mixed with music of equal energy. We picked a backing on
# which RPCA does about as well as it does on average; some backings defeat it.
#
# ## The method in outline
#
# Take the short-time Fourier transform (STFT) {eq}`task-stft` of the song, with frames of
# {glue:text}`rpca-length` samples that start {glue:text}`rpca-hop` samples apart. The magnitudes
# $|X[t,k]|$ form a matrix $\mathbf{M}$. It has a row for each of the $T$ frames, and a column for
# each of the $K$ frequency bins; here $T$ is {glue:text}`rpca-frames` and $K$ is
# {glue:text}`rpca-bins`.
#
# The music and the voice leave different marks on this matrix.
#
# - The music reuses a few spectra, so each of its rows is a combination of those few. The number of
#   rows that are needed to build all the others is a matrix's *rank*. The music has *low rank*.
# - The voice puts its energy into thin, moving lines, so most of its entries are near zero. Such a
#   matrix is called *sparse*.
#
# We therefore look for a split
#
# $$\mathbf{M} = \mathbf{L} + \mathbf{S},$$ (rpca-model)
#
# with the music in a low-rank matrix $\mathbf{L}$ and the voice in a sparse matrix $\mathbf{S}$.
# This model is only roughly true, because the complex spectra of two sounds add, but their
# magnitudes do not. {numref}`rpca-pipeline` shows the whole method, and {numref}`rpca-parts` shows
# the three matrices of the song that you heard.

# %% tags=["hide-input"]
show.glue("rpca-length", frame_length)
show.glue("rpca-hop", frame_length // 4)
show.glue("rpca-frames", magnitude.shape[0])
show.glue("rpca-bins", magnitude.shape[1])
show.figure(
    "rpca-pipeline",
    pipeline(
        "(Song)",
        "Short-time Fourier transform",
        ["(Magnitudes M)", "(Phases)"],
        ["Robust PCA: M = L + S", ""],
        ["(Sparse part S)", ""],
        "Give S the song's phases, and invert the transform",
        "(Estimated voice)",
    ),
    caption=r"Separation by RPCA. Only the magnitudes are split. The estimated music is the song less the estimated voice.",
    alt="A flow chart. The song's transform gives magnitudes and phases. Robust PCA takes the sparse part of the magnitudes, which joins the phases to give the voice.",
)

draw = partial(
    plots.spectrogram,
    sr=sr,
    hop=frame_length // 4,
    peak=magnitude.max(),
    range_db=60,
)
panels = {
    "Song M": magnitude,
    "The rest, M − S": (1 - mask) * magnitude,
    "Sparse part S": mask * magnitude,
}
fig, axes = plt.subplots(1, 3, sharey=True)
for ax, (title, matrix) in zip(axes, panels.items(), strict=True):
    draw(ax, matrix, colorbar=ax is axes[-1])
    ax.set(title=title, ylim=(0, 3))
    ax.label_outer()
show.figure(
    "rpca-parts",
    fig,
    caption=r"The song's magnitudes, drawn with time running across. The voice's bending harmonics go to the sparse part $\mathbf{S}$, and so does some of the music. What recurs stays in the rest, which is close to $\mathbf{L}$.",
    alt="Three spectrograms: the song, a part made of horizontal and vertical streaks, and a sparse part with wavy lines.",
)

# %% [markdown]
# (rpca-pca)=
# ## A toy song, and why ordinary PCA fails on it
#
# Take a song of four frames and four bins. The band holds one flat chord, a row of ones, throughout.
# The singer adds 4 to one bin of the second frame:
#
# $$\mathbf{M} = \begin{pmatrix} 1&1&1&1 \\ 1&1&5&1 \\ 1&1&1&1 \\ 1&1&1&1 \end{pmatrix}.$$ (rpca-toy)
#
# The right answer is plain to see. $\mathbf{L}$ is all ones, which has rank 1, and $\mathbf{S}$ has
# the single entry 4. We want a method that finds this answer unaided.
#
# The usual tool for finding a low-rank matrix is the *singular value decomposition* (SVD). It writes
# any matrix as a sum of matrices of rank 1:
#
# $$\mathbf{M} = \sum_r \sigma_r\, \mathbf{u}_r \mathbf{v}_r^\top.$$ (rpca-svd)
#
# Each $\mathbf{v}_r$ is a spectrum, and $\mathbf{u}_r$ says how strongly that spectrum sounds in each
# frame. These *singular vectors* have length 1. The $\mathbf{u}_r$ are at right angles to one
# another, and so are the $\mathbf{v}_r$. The weights $\sigma_1 \ge \sigma_2 \ge \dots \ge 0$ are the
# *singular values*, and the rank is the number of them that are not zero.
#
# We measure the size of a matrix by its *Frobenius norm* $\|\mathbf{M}\|_F$, the root of the sum of
# its squared entries. Because the singular vectors are at right angles, the squared singular values
# have the same sum:
#
# $$\|\mathbf{M}\|_F^2 = \sum_{t,k} M_{tk}^2 = \sum_r \sigma_r^2.$$ (rpca-frobenius)
#
# *Principal component analysis* (PCA) keeps the first few terms of {eq}`rpca-svd`. No other matrix
# of the same rank has a smaller squared error $\|\mathbf{M} - \mathbf{L}\|_F^2$
# {cite:p}`eckart1936`. (In statistics the mean row is subtracted first. The $\mathbf{v}_r$ are then
# the *principal axes*, the directions in which the rows vary most, and the variance along each axis
# is proportional to $\sigma_r^2$.) Let us keep one term for the toy song.

# %%
import numpy as np

import sidlib
from sidlib.book.checks import agrees, check

toy = np.ones((4, 4))
toy[1, 2] = 5
U, sigma, Vt = np.linalg.svd(toy)
first_term = sigma[0] * np.outer(U[:, 0], Vt[0])
print("singular values:", sigma.round(2))
print(first_term.round(2))

# %% tags=["remove-cell"]
check(np.isclose(sigma, [6, 2, 0, 0]), "The toy's singular values are 6, 2")
check(
    np.isclose(first_term, np.outer([1, 3, 1, 1], [1, 1, 3, 1]) / 2),
    "PCA keeps 4.5 of the toy's 5, and is off by 0.5 everywhere else",
)

# %% [markdown]
# The singular values are 6 and 2, and you can check {eq}`rpca-frobenius` by hand:
# $15 \cdot 1^2 + 5^2 = 40 = 6^2 + 2^2$. But the matrix of rank 1 is not the chord. PCA has kept
# nearly all of the singer's note, and has bent every other entry to make room for it. Squared error
# is to blame. It suits small noise that is everywhere, whereas a voice is large and in few places,
# and a square makes the large entries count most.
#
# ## A cost that prefers the right split
#
# What we really want is a low rank for $\mathbf{L}$ and few nonzero entries in $\mathbf{S}$. Both are
# counts. A count has no slope to follow downhill, and there are far too many sets of entries to try
# them all.
#
# So we replace each count by something *convex*, which means bowl-shaped. A bowl has no false
# bottoms, so going downhill leads to the lowest cost. A count gives each number a score, which is 0
# if the number is zero and 1 otherwise. Between −1 and 1, the largest convex function that never
# exceeds this score is the absolute value. Summing the absolute values of the entries gives the
# *$\ell_1$ norm*, and, since the rank is a count of singular values, summing those gives the
# *nuclear norm*:
#
# $$\begin{aligned}
# \|\mathbf{S}\|_1 &= \sum_{t,k} |S_{tk}|, \\
# \|\mathbf{L}\|_* &= \sum_r \sigma_r(\mathbf{L}).
# \end{aligned}$$ (rpca-norms)
#
# Here $\sigma_r(\mathbf{L})$ is the $r$-th singular value of $\mathbf{L}$. A weight $\lambda$ sets
# the price of one norm against the other. RPCA is the problem
#
# $$\begin{aligned}
# &\text{minimise} && \|\mathbf{L}\|_* + \lambda\|\mathbf{S}\|_1 \\
# &\text{subject to} && \mathbf{L} + \mathbf{S} = \mathbf{M}.
# \end{aligned}$$ (rpca-problem)
#
# The usual weight is $\lambda = 1/\sqrt{\max(T, K)}$, which is $\tfrac12$ for the toy song. Let us
# price three splits of the toy song by hand. The matrix of ones has one singular value, and by
# {eq}`rpca-frobenius` that value is $\sqrt{16} = 4$.
#
# | Split | $\lVert\mathbf{L}\rVert_*$ | $\lambda\lVert\mathbf{S}\rVert_1$ | Cost |
# |:--|:--|:--|:--|
# | All in $\mathbf{L}$ | 6 + 2 | 0 | 8 |
# | All in $\mathbf{S}$ | 0 | 20 / 2 | 10 |
# | Chord and note | 4 | 4 / 2 | 6 |
#
# The right split is the cheapest of the three, and that is no accident. {cite:t}`candes2011` proved
# that {eq}`rpca-problem` recovers both parts of a large matrix *exactly*, with high probability,
# under four conditions. The rank must be low, and the sparse entries must be few. The singular
# vectors must be spread over many rows and columns, and the sparse entries must lie at random
# places. We shall see that songs break the last two conditions.

# %% tags=["remove-cell"]
toy_costs = [
    np.linalg.norm(L, "nuc") + np.abs(toy - L).sum() / 2
    for L in (toy, 0 * toy, np.ones((4, 4)))
]
check(np.isclose(toy_costs, [8, 10, 6]), "The splits cost 8, 10 and 6")

# %% [markdown]
# ## Two small problems
#
# We shall solve {eq}`rpca-problem` by repeating two easier steps. Each step asks for a matrix that
# is close to a given matrix $\mathbf{Z}$, and yet has a small norm. The answer, as a function of
# $\mathbf{Z}$, is called that norm's *proximal operator*.
#
# (rpca-shrinking)=
# ### Shrinking entries
#
# The first small problem uses the $\ell_1$ norm, with a positive weight $\tau$:
#
# $$\min_{\mathbf{S}} \; \tau\|\mathbf{S}\|_1 + \tfrac12\|\mathbf{S} - \mathbf{Z}\|_F^2.$$ (rpca-entries)
#
# Both terms are sums over the entries, so each entry can be chosen alone. Write $S$ for one entry of
# $\mathbf{S}$, and $Z$ for the same entry of $\mathbf{Z}$. We must minimise
#
# $$\tau|S| + \tfrac12(S - Z)^2.$$ (rpca-entry)
#
# This curve has a corner at $S = 0$, so there are three cases.
#
# - If the best $S$ is positive, then $|S| = S$, and the slope $\tau + S - Z$ is zero there. So
#   $S = Z - \tau$, which is positive only if $Z > \tau$.
# - If the best $S$ is negative, then $|S| = -S$, and the slope $-\tau + S - Z$ is zero there. So
#   $S = Z + \tau$, which is negative only if $Z < -\tau$.
# - If $Z$ lies between $-\tau$ and $\tau$, neither case is possible, and the minimum is at the
#   corner, $S = 0$.
#
# In every case, $Z$ moves toward zero by $\tau$, and stops if it gets there. This rule is the *soft
# threshold*:
#
# $$\operatorname{soft}_\tau(Z) = \operatorname{sign}(Z)\max(|Z| - \tau, 0).$$ (rpca-soft)
#
# With $\tau = 1$, it turns 3 into 2, turns −1.5 into −0.5, and turns 0.4 into 0. A search over a
# fine grid of values for $S$ finds the same answers.


# %%
def soft(Z, tau):
    return np.sign(Z) * np.maximum(np.abs(Z) - tau, 0)


Z = np.array([3, -1.5, 0.4])
grid = np.linspace(-4, 4, 801)
best = [grid[np.argmin(np.abs(grid) + (grid - one) ** 2 / 2)] for one in Z]
print(soft(Z, 1))
agrees(soft(Z, 1), best, "the search")

# %% [markdown]
# ### Shrinking singular values
#
# The second small problem uses the nuclear norm:
#
# $$\min_{\mathbf{L}} \; \tau\|\mathbf{L}\|_* + \tfrac12\|\mathbf{L} - \mathbf{Z}\|_F^2.$$ (rpca-values)
#
# The *inner product* of two matrices, $\langle\mathbf{L},\mathbf{Z}\rangle = \sum_{t,k} L_{tk}Z_{tk}$,
# lets us expand the square as we would for numbers:
#
# $$\|\mathbf{L} - \mathbf{Z}\|_F^2 = \|\mathbf{L}\|_F^2 - 2\langle\mathbf{L},\mathbf{Z}\rangle + \|\mathbf{Z}\|_F^2.$$
#
# By {eq}`rpca-frobenius`, the first and last terms depend only on singular values, as the nuclear
# norm does. The singular *vectors* of $\mathbf{L}$ matter only to the middle term, so we choose them
# to make the inner product as large as possible. Von Neumann's trace inequality, which we quote
# without proof, says how large that is:
#
# $$\langle\mathbf{L},\mathbf{Z}\rangle \le \sum_r \sigma_r(\mathbf{L})\,\sigma_r(\mathbf{Z}).$$
#
# The two sides are equal when $\mathbf{L}$ has the same singular vectors as $\mathbf{Z}$, so we give
# $\mathbf{L}$ those vectors. The three terms then join into one square for each $r$, and the cost in
# {eq}`rpca-values` becomes
#
# $$\sum_r \Bigl[\tau\,\sigma_r(\mathbf{L}) + \tfrac12\bigl(\sigma_r(\mathbf{L}) - \sigma_r(\mathbf{Z})\bigr)^2\Bigr].$$
#
# Each term of this sum is {eq}`rpca-entry` again, with singular values in the place of entries. So
# the answer is to take the SVD of $\mathbf{Z}$, and apply the soft threshold to its singular values.
# This is *singular value thresholding* {cite:p}`cai2010`:
#
# $$\operatorname{svt}_\tau(\mathbf{Z}) = \sum_r \operatorname{soft}_\tau\bigl(\sigma_r(\mathbf{Z})\bigr)\,\mathbf{u}_r\mathbf{v}_r^\top.$$ (rpca-svt)
#
# Small singular values become exactly zero, which is how the rank falls. With $\tau = 3$, the toy
# song's singular values 6 and 2 become 3 and 0. To test the derivation, we nudge that answer at
# random, and see whether any nudge lowers the cost.


# %%
def svt(Z, tau):
    U, sigma, Vt = np.linalg.svd(Z, full_matrices=False)
    return U * soft(sigma, tau) @ Vt


def cost(L):
    return 3 * np.linalg.norm(L, "nuc") + np.sum((L - toy) ** 2) / 2


rng = np.random.default_rng(0)
answer = svt(toy, 3)
nudged = answer + 0.01 * rng.normal(size=(1000, 4, 4))
print("singular values:", np.linalg.svdvals(answer).round(2))
lowest = min(map(cost, nudged))
check(lowest > cost(answer), "Every nudge raises the cost", show=True)

# %% [markdown]
# ## Joining the two steps
#
# ### Charging for the constraint
#
# The constraint in {eq}`rpca-problem` ties the two parts together: we cannot change $\mathbf{L}$
# without changing $\mathbf{S}$. To untie them, we allow a *residual*,
#
# $$\mathbf{R} = \mathbf{M} - \mathbf{L} - \mathbf{S},$$
#
# and charge for it twice. One charge is linear, with a matrix $\mathbf{Y}$ that holds a price for
# each entry; $\mathbf{Y}$ is the *Lagrange multiplier*. The other charge is quadratic, with a
# positive number $\mu$ called the *penalty*. The total is the *augmented Lagrangian*:
#
# $$\begin{aligned}
# \Phi = {} & \|\mathbf{L}\|_* + \lambda\|\mathbf{S}\|_1 \\
# & + \langle\mathbf{Y},\mathbf{R}\rangle + \tfrac{\mu}{2}\|\mathbf{R}\|_F^2.
# \end{aligned}$$ (rpca-lagrangian)
#
# The penalty alone would drive the residual to zero only as $\mu$ grew without limit. The right
# prices do so at any $\mu$, and we shall find those prices as we go.
#
# The two charges combine into one square. Expand that square:
#
# $$\begin{aligned}
# & \tfrac{\mu}{2}\|\mathbf{R} + \mathbf{Y}/\mu\|_F^2 \\
# & \quad = \tfrac{\mu}{2}\|\mathbf{R}\|_F^2 + \langle\mathbf{Y},\mathbf{R}\rangle + \tfrac{1}{2\mu}\|\mathbf{Y}\|_F^2.
# \end{aligned}$$
#
# The first two terms on the right are the charges. The third depends on neither $\mathbf{L}$ nor
# $\mathbf{S}$, so we can treat it as a constant. Put the square into {eq}`rpca-lagrangian`, write out
# $\mathbf{R}$, and divide by $\mu$:
#
# $$\begin{aligned}
# \Phi/\mu = {} & \tfrac{1}{\mu}\|\mathbf{L}\|_* + \tfrac{\lambda}{\mu}\|\mathbf{S}\|_1 \\
# & + \tfrac12\|\mathbf{M} - \mathbf{L} - \mathbf{S} + \mathbf{Y}/\mu\|_F^2 \\
# & + \text{constant}.
# \end{aligned}$$ (rpca-square)
#
# We now improve $\mathbf{L}$, $\mathbf{S}$ and $\mathbf{Y}$ in turn.
#
# ### The step for the low-rank part
#
# Hold $\mathbf{S}$ and $\mathbf{Y}$ still. The terms of {eq}`rpca-square` that contain $\mathbf{L}$ are
#
# $$\tfrac{1}{\mu}\|\mathbf{L}\|_* + \tfrac12\|\mathbf{L} - (\mathbf{M} - \mathbf{S} + \mathbf{Y}/\mu)\|_F^2,$$
#
# where we have changed the sign inside the norm, which leaves the norm as it was. This is
# {eq}`rpca-values`, with $\tau = 1/\mu$ and with the bracket as $\mathbf{Z}$. Its answer is
#
# $$\mathbf{L} \leftarrow \operatorname{svt}_{1/\mu}(\mathbf{M} - \mathbf{S} + \mathbf{Y}/\mu).$$ (rpca-step-l)
#
# ### The step for the sparse part
#
# Hold the new $\mathbf{L}$ and $\mathbf{Y}$ still. The terms that contain $\mathbf{S}$ are
#
# $$\tfrac{\lambda}{\mu}\|\mathbf{S}\|_1 + \tfrac12\|\mathbf{S} - (\mathbf{M} - \mathbf{L} + \mathbf{Y}/\mu)\|_F^2.$$
#
# This is {eq}`rpca-entries`, with $\tau = \lambda/\mu$. Its answer is
#
# $$\mathbf{S} \leftarrow \operatorname{soft}_{\lambda/\mu}(\mathbf{M} - \mathbf{L} + \mathbf{Y}/\mu).$$ (rpca-step-s)
#
# ### The step for the multiplier
#
# Which prices are right? Look at one entry, and write $S$, $R$ and $Y$ for its values in the three
# matrices. Raising $S$ lowers $R$ by as much. So where $S$ is not zero, the slope of
# {eq}`rpca-lagrangian` with respect to $S$ is
#
# $$\frac{\partial\Phi}{\partial S} = \lambda\operatorname{sign}(S) - Y - \mu R.$$
#
# At the solution this slope is zero, and so is the residual $R$. The right price therefore satisfies
#
# $$Y = \lambda\operatorname{sign}(S).$$
#
# Step {eq}`rpca-step-s` has just made the slope zero too, but with some residual left over:
#
# $$Y + \mu R = \lambda\operatorname{sign}(S).$$
#
# Compare the last two lines. The quantity $Y + \mu R$ meets the condition that the right price must
# meet, so we take that quantity as the new price:
#
# $$\mathbf{Y} \leftarrow \mathbf{Y} + \mu\,(\mathbf{M} - \mathbf{L} - \mathbf{S}).$$ (rpca-step-y)
#
# The same rule makes sense for every entry, including those where $S$ is zero. Wherever the parts add
# up to too little, the price rises, and the next round puts more there. Wherever they add up to too
# much, the price falls. The prices come to rest only when the residual is zero.
#
# ### The algorithm
#
# Repeating {eq}`rpca-step-l`, {eq}`rpca-step-s` and {eq}`rpca-step-y` is the *inexact augmented
# Lagrange multiplier* method (ALM) of {cite:t}`lin2010`. It is called inexact because each round
# improves $\mathbf{L}$ and $\mathbf{S}$ only once before it changes the prices. Three details
# complete the method.
#
# - **The start.** $\mathbf{S}$ is zero, and $\mu$ is $1.25/\sigma_1(\mathbf{M})$. $\mathbf{Y}$ is
#   $\mathbf{M}$, scaled down until no entry exceeds $\lambda$ and no singular value exceeds 1.
# - **The schedule.** After each round $\mu$ is multiplied by 1.5, so both thresholds fall.
# - **The stop.** The rounds end when $\|\mathbf{R}\|_F$ is a small share of $\|\mathbf{M}\|_F$. That
#   share is the *tolerance*, `tol`.
#
# We can follow the first round on the toy song by hand. There $1/\mu = 6/1.25 = 4.8$ and
# $\mathbf{Y} = \mathbf{M}/10$, so $\mathbf{M} + \mathbf{Y}/\mu = 1.48\,\mathbf{M}$.
#
# 1. The singular values of $1.48\,\mathbf{M}$ are 8.88 and 2.96. The threshold of 4.8 leaves 4.08
#    and 0. So $\mathbf{L}$ is PCA's matrix times $4.08/6$, and at the singer's note $\mathbf{L}$
#    holds 3.06.
# 2. At the singer's note, $1.48\,\mathbf{M} - \mathbf{L}$ is $7.4 - 3.06 = 4.34$. The threshold
#    $\lambda/\mu = 2.4$ leaves 1.94 for $\mathbf{S}$. Every other entry is below the threshold, and
#    becomes zero.
# 3. At the singer's note the residual is $5 - 3.06 - 1.94 = 0$, so the price there stays at
#    $\tfrac12$, which is $\lambda$.
#
# One round has found where the note is. The later rounds find how large it is.


# %%
def alm(M, lam, tol, first=1.25, growth=1.5):
    """Yield L, S, Y and the penalty used, after each round."""
    largest = np.linalg.norm(M, 2)  # the largest singular value
    mu, S, R = first / largest, 0 * M, M
    Y = M / max(largest, np.abs(M).max() / lam)
    while np.linalg.norm(R) > tol * np.linalg.norm(M):
        L = svt(M - S + Y / mu, 1 / mu)
        S = soft(M - L + Y / mu, lam / mu)
        R = M - L - S
        Y = Y + mu * R
        yield L, S, Y, mu
        mu = growth * mu


toy_rounds = list(alm(toy, lam=0.5, tol=1e-7))
print("the note in S:", *(f"{S[1, 2]:.2f}" for _, S, _, _ in toy_rounds[:5]))
L, S, _, _ = toy_rounds[-1]
print(L.round(2))
agrees(S, sidlib.rpca(toy, tol=1e-7).sparse, "sidlib.rpca", tol=1e-6)

# %% tags=["remove-cell"]
check(np.isclose(L, 1, atol=1e-4), "ALM recovers the toy's chord")
L, S, Y, _ = toy_rounds[0]
check(
    np.allclose([L[1, 2], S[1, 2], S.sum(), Y[1, 2]], [3.06, 1.94, 1.94, 0.5]),
    "The first round on the toy goes as it does by hand",
)

# %% [markdown]
# ALM ends with the chord in $\mathbf{L}$ and the note in $\mathbf{S}$, and it was never told the rank.
#
# (rpca-sdr)=
# ## Back to sound, and how good it is
#
# To get a signal back, we give each entry of $\mathbf{S}$ the phase that the song has there, invert
# each frame's transform, and add up the overlapping frames.
#
# To judge that estimate we need the true voice. So this section and the next always use the book's
# example, whose voice we have on its own; in the code, `example` is that recording and `sr` is its
# sample rate. Write the true voice as a vector of samples $\mathbf{x}$,
# and the estimate as $\hat{\mathbf{x}}$. A change of volume is no error, so we first find the
# multiple $a\,\mathbf{x}$ of the true voice that lies closest to the estimate. The squared distance
# $\|\hat{\mathbf{x}} - a\,\mathbf{x}\|^2$ is least where its slope with respect to $a$ is zero:
#
# $$2a\,\mathbf{x}^\top\mathbf{x} - 2\,\hat{\mathbf{x}}^\top\mathbf{x} = 0.$$
#
# Solving for $a$ gives that closest multiple:
#
# $$\mathbf{x}_\text{target} = \frac{\hat{\mathbf{x}}^\top\mathbf{x}}{\mathbf{x}^\top\mathbf{x}}\,\mathbf{x}.$$
#
# The rest of the estimate is distortion. The ratio of the two energies, in decibels, is the
# *signal-to-distortion ratio* (SDR):
#
# $$\text{SDR} = 10\log_{10}\frac{\|\mathbf{x}_\text{target}\|^2}{\|\hat{\mathbf{x}} - \mathbf{x}_\text{target}\|^2}.$$ (rpca-ratio)
#
# The *normalised* SDR (NSDR) is the SDR of the estimate less the SDR of the untouched mixture. It
# measures what separation has gained, and doing nothing scores 0 dB.

# %%
from sidlib.corpora import starter
from sidlib.metrics.separation import nsdr
from sidlib.spectral import istft, stft

voice = starter.singing()[0].load()[: 6 * sr]
mixture = example.load()[: 6 * sr]
X = stft(mixture, length=frame_length, hop=frame_length // 4)
M, phases = np.abs(X), np.exp(1j * np.angle(X))
lam = weight_factor / max(M.shape) ** 0.5


def to_sound(S):
    return istft(S * phases, len(mixture), hop=frame_length // 4)


def sdr(estimate):
    target = voice * (estimate @ voice) / (voice @ voice)
    return 10 * np.log10(np.sum(target**2) / np.sum((estimate - target) ** 2))


def gain(S):
    return sdr(to_sound(S)) - sdr(mixture)


S = sidlib.rpca(M, weight=lam, tol=tolerance).sparse
print(f"NSDR: {gain(S):.1f} dB")
agrees(gain(S), nsdr(to_sound(S), voice, mixture), "sidlib's nsdr", tol=1e-3)

# %% tags=["remove-cell"]
example_sparse, example_gain = S, gain(S)
show.glue("rpca-heard", example_gain, ".1f")
check(example_gain > 0, "RPCA brings the example closer to its true voice")

# %% [markdown]
# RPCA brings the example {glue:text}`rpca-heard` dB closer to its true voice.
#
# ## Convergence, and what it does not promise
#
# Why does the residual vanish? Step {eq}`rpca-step-s` applies a soft threshold to
# $\mathbf{M} - \mathbf{L} + \mathbf{Y}/\mu$, and the result is $\mathbf{S}$. The amount that the
# threshold removes is the difference between the two:
#
# $$(\mathbf{M} - \mathbf{L} + \mathbf{Y}/\mu) - \mathbf{S} = \mathbf{R} + \mathbf{Y}/\mu.$$
#
# A soft threshold never removes more than its own size, so for every entry
#
# $$|R + Y/\mu| \le \lambda/\mu.$$
#
# Multiply by $\mu$. By {eq}`rpca-step-y`, the left side becomes the size of the new price:
#
# $$|Y_\text{new}| \le \lambda.$$
#
# The old price obeys the same limit, because it came from the round before, or from the start,
# which was scaled to obey it. And {eq}`rpca-step-y` says that $\mu R$ is the difference between the
# two prices. Hence
#
# $$|R| = \frac{|Y_\text{new} - Y|}{\mu} \le \frac{2\lambda}{\mu}.$$ (rpca-bound)
#
# As $\mu$ grows, the residual is forced down. We can test this bound in every round on the example,
# and {numref}`rpca-convergence` follows the same rounds.

# %%
rounds = list(alm(M, lam, tol=1e-3))
within = [np.abs(M - L - S).max() < 2.01 * lam / mu for L, S, _, mu in rounds]
check(within, f"The bound holds in all {len(rounds)} rounds", show=True)

# %% tags=["hide-input"]
residuals = np.array([np.linalg.norm(M - L - S) for L, S, _, _ in rounds])
residuals /= np.linalg.norm(M)
ranks = [np.sum(np.linalg.svdvals(L) > 1e-3 / mu) for L, _, _, mu in rounds]
gains = [gain(S) if S.any() else np.nan for _, S, _, _ in rounds]
settled = np.argmax(residuals <= max(tolerance, 1e-3))
check(
    abs(gains[settled] - gains[-1]) < 0.2 and ranks[settled] < 0.7 * ranks[-1],
    "At the tolerance the NSDR has settled, while the rank is still climbing",
)
curves = {
    "Residual / norm of M": residuals,
    "Rank of L": ranks,
    "NSDR (dB)": gains,
}
fig, axes = plt.subplots(1, 3, figsize=(7.5, 2.5))
for ax, (label, values) in zip(axes, curves.items(), strict=True):
    ax.plot(np.arange(1, len(rounds) + 1), values, ".-")
    ax.axvline(settled + 1, color="C7", linestyle=":")
    ax.set(xlabel="Round", ylabel=label, xticks=range(0, len(rounds) + 1, 5))
axes[0].set_yscale("log")
show.figure(
    "rpca-convergence",
    fig,
    caption="ALM on the example. The dotted line marks the round in which the residual passes the tolerance. By then the voice's NSDR has settled, although the rank is still climbing.",
    alt="Against the round, the residual falls geometrically, the rank climbs, and the voice's quality levels off early.",
)

# %% [markdown]
# The bound {eq}`rpca-bound` holds however fast $\mu$ grows, and whether or not the split is a good
# one. **ALM stops when the parts add up, not when their cost is lowest.** If the thresholds fall too
# soon, the two parts freeze where they stand. The schedule is therefore part of the method. The
# table gives three schedules, with the cost {eq}`rpca-problem` that each one reaches.

# %% tags=["hide-input"]
runs = {
    "Usual": (1.25, 1.5, rounds[: np.argmax(residuals <= 1e-2) + 1]),
    "Fast growth": (1.25, 4, list(alm(M, lam, 1e-2, growth=4))),
    "High start": (1000, 1.5, list(alm(M, lam, 1e-2, first=1000))),
}
rows, costs, scores = [], [], []
for name, (first, growth, run) in runs.items():
    L, S, _, _ = run[-1]
    costs.append(np.linalg.norm(L, "nuc") + lam * np.abs(M - L).sum())
    scores.append(gain(S))
    schedule = f"{name}: μ from {first:g}/σ₁, times {growth:g}"
    rows.append([schedule, len(run), f"{costs[-1]:.0f}", f"{scores[-1]:.1f}"])
show.table(["Schedule", "Rounds", "Cost", "NSDR (dB)"], rows)
check(costs[0] < min(costs[1:]), "The hasty schedules end at a higher cost")
check(scores[2] < scores[0] - 1, "The high start loses over 1 dB of NSDR")

# %% [markdown]
# All three runs stop at the same tolerance, 0.01. The two hasty schedules end at a higher cost than
# the usual one, and the high start also gives a much worse voice.
#
# ## The price of sparsity
#
# A low weight $\lambda$ makes $\mathbf{S}$ cheap, so the music goes there along with the voice. A high
# weight pushes the voice's held notes into $\mathbf{L}$. Choose a weight, and listen to the estimated
# voice of the song from the top of the page.

# %% tags=["hide-input"]
frames, shares = [], []
for factor in (0.25, 0.5, 1, 2, 4):
    kept = (mask if factor == weight_factor else song_mask(factor)) * spectrum
    estimate = istft(kept, len(song), hop=frame_length // 4)
    shares.append(np.sum(estimate**2) / np.sum(song**2))
    title = f"Estimated voice: {shares[-1]:.1%} of the song's energy"
    fig, ax = plt.subplots(figsize=(7.5, 2.4))
    draw(ax, kept)
    ax.set(ylim=(0, 3), title=title)
    frames.append(show.Frame(f"{factor:g} × the usual", fig, estimate))
check(np.diff(shares) < 0, "A higher weight leaves less in the voice")
show.explore(
    "rpca-weight",
    frames,
    name="Weight λ",
    start=2,
    source=source,
    caption="Too low a weight keeps the music, and too high a weight leaves scraps of the voice.",
    alt="Spectrogram of the estimated voice, which thins out as the weight rises",
)

# %% [markdown]
# (rpca-fast)=
# ## Making it fast
#
# Most of ALM's work is the SVD, and most of each SVD is thrown away, because only the singular values
# above $1/\mu$ survive. The survivors are few at first, and their vectors change little from round to
# round. So {py:func}`sidlib.rpca` looks for singular vectors only near those of the round before,
# with a few spare directions. A singular value that is close to the threshold may then be found a
# round late. On the example, that changes the sparse part by {glue:text}`rpca-gap` of its norm.
#
# Stopping early saves more, since the last rounds have the highest ranks. To see how early we may
# stop, we need many songs whose true voice is known. The MIR-1K corpus {cite:p}`hsu2010` has karaoke
# clips with the voice and the backing on separate channels. We keep two of its singers for choosing
# settings, and call them the *development* singers. The table uses every fifth clip of theirs. Its
# measure is the *global* NSDR (GNSDR): the mean NSDR of the clips, each weighted by its length.
#
# ```{note}
# The results on MIR-1K are stored, so this chapter's parameters do not change them.
# ```

# %% tags=["hide-input"]
plain = rounds[settled][1]
gap = np.linalg.norm(example_sparse - plain) / np.linalg.norm(plain)
show.glue("rpca-gap", gap, ".1%")
check(gap < 0.1, "sidlib's sparse part is within a tenth of the plain one")

stored = SEPARATION.load()
by_tol = {tol: gnsdr(unnest(f"tol={tol}", stored)).value for tol in TOLERANCES}
rows = [[f"{tol:g}", f"{score:.2f}"] for tol, score in by_tol.items()]
show.table(["Tolerance", "GNSDR (dB)"], rows)
show.glue("rpca-tol", MASK_TOLERANCE, "g")
check(
    by_tol[MASK_TOLERANCE] > by_tol[min(by_tol)] - 0.05,
    "The strictest tolerance gains under 0.05 dB on sidlib's",
)

# %% [markdown]
# A tolerance below {glue:text}`rpca-tol` gains almost nothing, so
# `sidlib.separate(song, method="paper")` stops there. The {ref}`performance page <performance>` has
# the timings.
#
# ## On a thousand clips
#
# One song proves little. We mix every clip of MIR-1K three times: with the voice weaker than the
# music, equal to it, and stronger.

# %% tags=["hide-input"]
rows = []
for ratio in RATIOS_DB:
    everyone = gnsdr(stored, ratio_db=ratio)
    held_out = gnsdr(stored, ratio_db=ratio, held_out=True)
    rows.append([f"{ratio:g}", f"{everyone:.2f}", f"{held_out:.2f}"])
    check(min(everyone.low, held_out.low) > 0, "Each interval lies above zero")
show.table(
    ["Voice to music (dB)", "All singers", "Without the development singers"],
    rows,
    caption="GNSDR in dB, with 95% intervals that resample singers.",
)
check(
    abs(example_gain - gnsdr(stored).value) < 0.5,
    "The example's NSDR is within 0.5 dB of the average on MIR-1K",
)
clip_gains = stored["nsdr"][:, RATIOS_DB.index(0)]
show.glue("rpca-harmed", np.mean(clip_gains < 0), ".0%")
fig, ax = plt.subplots(figsize=(7.5, 2.3))
ax.hist(clip_gains, bins=50, histtype="stepfilled")
ax.axvline(0, color="k", linestyle=":")
ax.set(xlabel="NSDR (dB)", ylabel="Clips")
show.figure(
    "rpca-clips",
    fig,
    caption="The NSDR of each MIR-1K clip, with the voice and the music at equal energy. Left of the dotted line, separation did harm.",
    alt="A histogram of gains with most clips a few decibels above zero and a tail below it.",
)

# %% [markdown]
# Every interval lies above zero, so the sparse part does favour the voice, as {cite:t}`noyum2021`
# say ({ref}`claim N1 <claim-n1>`). But the gain is modest, and on {glue:text}`rpca-harmed` of the
# clips the estimate is further from the voice than the mixture was ({numref}`rpca-clips`).
#
# ## Where it breaks
#
# RPCA knows nothing of voices. It asks only which of the two norms is cheaper. We can work out both
# prices for a steady note with $P$ harmonics, which we idealise as $P$ columns of ones in
# $\mathbf{M}$. All of its $T$ rows are the same, so it has one singular value, which
# {eq}`rpca-frobenius` gives. The note costs
#
# $$\begin{aligned}
# & \sqrt{TP} && \text{in } \mathbf{L}, \\
# & \lambda\,TP && \text{in } \mathbf{S}.
# \end{aligned}$$
#
# Take an excerpt with fewer frames than bins, so that $\lambda = 1/\sqrt{K}$. Then $\mathbf{S}$ is
# the cheaper place when $TP/\sqrt{K} < \sqrt{TP}$, that is, when
#
# $$TP < K.$$ (rpca-cheaper)
#
# This rule predicts two mistakes. A held, sung note has many harmonics, so it is taken for music: its
# entries line up, instead of lying at random places. A pure bass tone has $P = 1$, so in a short
# excerpt it is cheaper as voice: its singular vector is one bin, instead of being spread out. Let us
# try both with real sinusoids, each lasting for the whole excerpt.


# %%
def share_in_voice(frequencies, duration):
    time = np.arange(duration * sr) / sr
    note = sum(np.sin(2 * np.pi * f * time) for f in frequencies)
    M = np.abs(stft(note))
    return np.abs(sidlib.rpca(M, tol=0.04).sparse).sum() / M.sum()


bass = {length: share_in_voice([80], length) for length in (0.5, 2, 6)}
held = share_in_voice(220 * np.arange(1, 26), 2)
for length, share in bass.items():
    print(f"bass tone of {length} s: {share:.0%} goes to the voice")
print(f"held note of 2 s: {held:.0%} goes to the voice")

# %% tags=["remove-cell"]
check(bass[0.5] > 0.5 > bass[2], "Only the shortest tone is mostly voice")
check(bass[6] < 0.02, "The voice gets almost none of a bass tone of 6 s")
check(held < 0.1, "The voice gets little of a held note")

# %% [markdown]
# The held note is lost to the music, as predicted. The bass tone is mistaken for the voice only while
# it is short: at 6 s, the voice gets almost none of it. That is sooner than {eq}`rpca-cheaper`
# suggests, since $T$ reaches $K$ only at about 8 s. A real tone spreads over several bins, which acts
# like a larger $P$, and ALM stops before it reaches the lowest cost.
#
# To do better, a separator must {ref}`learn what voices look like <separator>`.
#
# ## What the paper left open
#
# {cite:t}`noyum2021` do not give every detail. These are sidlib's choices, and where each comes from.
#
# | Open point | Our choice | Where it comes from |
# |:--|:--|:--|
# | Frames | 1024 samples at 16 kHz, with a hop of 256 | {cite:t}`huang2012` |
# | Weight $\lambda$ | $1/\sqrt{\max(T,K)}$ | {cite:t}`candes2011` |
# | What is split | The magnitudes, with the song's phases put back | The usual practice |
# | From $\mathbf{S}$ to the voice | The inverse STFT of $\mathbf{S}$ itself, with no mask | The paper's description |
# | Schedule | $\mathbf{L}$ first, and a growth of 1.5 | The usual start and growth of ALM |
# | Tolerance | {glue:text}`rpca-tol` | Tuned on MIR-1K's two development singers |
# | Long songs | Overlapping blocks, cross-faded | It keeps the time in proportion to the length |
#
# ## Summary
#
# - Music that repeats has a spectrogram of low rank, and a voice has a sparse one.
# - RPCA finds the split with the lowest sum of a nuclear norm and a weighted $\ell_1$ norm.
# - ALM repeats three steps: it shrinks singular values, shrinks entries, and changes each price in
#   proportion to the residual.
# - The gain is a few decibels. Held notes are lost to the music, and short pure tones leak into the voice.
#
# ## Exercises
#
# ```{exercise}
# :label: rpca-extremes
# Show that $\mathbf{S} = \mathbf{0}$ solves {eq}`rpca-problem` whenever $\lambda > 1$. Hint: write
# $\mathbf{S}$ as a sum of matrices with one entry each. Like every norm, the nuclear norm of a sum is
# at most the sum of the norms.
# ```
#
# ```{solution-start} rpca-extremes
# :class: dropdown
# ```
# A matrix with the one entry $S$ has the one singular value $|S|$. Adding such matrices gives
# $\|\mathbf{S}\|_* \le \|\mathbf{S}\|_1$. So for any split,
#
# $$\begin{aligned}
# \|\mathbf{M}\|_* &\le \|\mathbf{L}\|_* + \|\mathbf{S}\|_* \\
# &\le \|\mathbf{L}\|_* + \lambda\|\mathbf{S}\|_1.
# \end{aligned}$$
#
# The left side is the cost of leaving everything in $\mathbf{L}$, and no split costs less.

# %%
sparse = sidlib.rpca(toy, weight=1.1, tol=1e-7).sparse
check(sparse == 0, "With a weight of 1.1, the toy's S is zero", show=True)

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: rpca-mask
# $\mathbf{S}$ has negative entries, although a magnitude cannot be negative. Keep each entry of
# $\mathbf{S}$ between zero and the same entry of $\mathbf{M}$. Then also silence everything below
# 100 Hz, where few people sing. What does each change gain on the example?
# ```
#
# ```{solution-start} rpca-mask
# :class: dropdown
# ```

# %%
S = sidlib.rpca(M, weight=lam, tol=tolerance).sparse
clipped = np.clip(S, 0, M)
no_bass = clipped * (np.fft.rfftfreq(frame_length, 1 / sr) >= 100)
scores = [gain(S), gain(clipped), gain(no_bass)]
print("NSDR: {:.2f}, {:.2f} and {:.2f} dB".format(*scores))
check(np.diff(scores) > 0, "Each change raises the NSDR", show=True)

# %% [markdown]
# A little knowledge of sound improves on the bare optimisation.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: rpca-breakdown
# Make a random matrix of rank 3, with 60 rows and 90 columns, and add large errors to some of its
# entries. What share of the entries can be corrupted before RPCA fails to recover the matrix?
# ```
#
# ```{solution-start} rpca-breakdown
# :class: dropdown
# ```

# %%
planted = rng.normal(size=(60, 3)) @ rng.normal(size=(3, 90))
spikes, draws = rng.uniform(-40, 40, (60, 90)), rng.random((60, 90))
errors = {}
for share in (0.1, 0.2, 0.3, 0.4):
    parts = sidlib.rpca(planted + (draws < share) * spikes, tol=1e-7)
    miss = np.linalg.norm(parts.low_rank - planted)
    errors[share] = miss / np.linalg.norm(planted)
    print(f"{share:.0%} corrupted: an error of {errors[share]:.2%}")

# %% tags=["remove-cell"]
check(errors[0.1] < 1e-4, "Recovery is exact with a tenth corrupted")
check(errors[0.4] > 0.1, "Recovery fails with two fifths corrupted")

# %% [markdown]
# Recovery is exact with a tenth of the entries corrupted, and has failed by two fifths.
#
# ```{solution-end}
# ```
