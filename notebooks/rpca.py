# %% [markdown]
# (rpca)=
# # Separating the voice with robust PCA
#
# A band plays the same few notes again and again. A singer slides, wavers and changes vowels, and
# hardly ever makes the same sound twice. Is that difference enough to pull the two apart, with no
# training and no knowledge of either? {cite:t}`huang2012` showed that it goes some way, and
# {cite:t}`noyum2021` make their method the first step of singer identification.
#
# Here is real solo singing, mixed with music of equal energy, and what the method makes of it.
# We picked a backing on which it does about as well as it does on average; some defeat it.
#
# ```{note}
# The results on the MIR-1K corpus are stored. Everything else was computed in this build.
# ```

# %% tags=["parameters"]
top_khz = 3.0  # the highest frequency drawn in the spectrograms

# %% tags=["hide-input"]
from functools import partial

import matplotlib.pyplot as plt
import numpy as np

import sidlib
from sidlib import plots
from sidlib.arrays import unnest
from sidlib.book.display import Frame, explore, figure, glue, listen, setup, table
from sidlib.corpora import starter
from sidlib.experiments.noyum.signals import SEPARATION, TOLERANCES
from sidlib.experiments.separation import RATIOS_DB, gnsdr
from sidlib.io.audio import accompany
from sidlib.metrics.separation import nsdr
from sidlib.separation.rpca import MASK_TOLERANCE, rpca_mask
from sidlib.spectral import istft, stft

setup()
sr, rng = 16000, np.random.default_rng(0)
sources = [starter.singing()[0], starter.accompaniments()[10]]
voice = sources[0].load()[: 6 * sr]
music = accompany(voice, sources[1].load()[10 * sr :])
x = voice + music
stems = sidlib.separate(x, sr, method="paper")
clips = {"Mixture": x, "Estimated voice": stems.voice, "Estimated music": stems.accompaniment}
listen(clips, sr=sr, source=sources)

# %% [markdown]
# ## A song as a matrix
#
# Take the STFT {eq}`task-stft` of the song, with frames of $N_w = 1024$ samples and a hop of $H = 256$.
# The magnitudes $|X[t,k]|$ form a matrix $\mathbf{M}$, with a row for each of $T$ frames and a
# column for each of $K = 513$ frequency bins. If the accompaniment reuses a few spectra, its rows
# are combinations of those few, and its matrix has *low rank*. The voice puts its energy into thin,
# moving lines, so most of its entries are near zero: it is *sparse*. We hope for
#
# $$\mathbf{M} = \mathbf{L} + \mathbf{S},$$ (rpca-model)
#
# with the music in a low-rank $\mathbf{L}$ and the voice in a sparse $\mathbf{S}$. This is only
# roughly true even at best, because complex spectra add and magnitudes do not.

# %% tags=["hide-input"]
X = stft(x)
M = np.abs(X)
parts = sidlib.rpca(M)
draw = partial(plots.spectrogram, sr=sr, hop=256, peak=M.max(), range_db=60)
fig, axes = plt.subplots(1, 3, sharey=True)
panels = {"Mixture M": M, "Low-rank part L": parts.low_rank, "Sparse part S": parts.sparse}
for ax, (title, matrix) in zip(axes, panels.items(), strict=True):
    draw(ax, matrix, colorbar=ax is axes[-1])
    ax.set(title=title, ylim=(0, top_khz))
    ax.label_outer()
figure(
    "rpca-parts",
    fig,
    caption="What recurs goes to the low-rank part. The voice's bending harmonics go to the sparse part, and so does some of the music.",
    alt="Three spectrograms: the mixture, a low-rank part of horizontal and vertical streaks, and a sparse part with wavy lines.",
)

# %% [markdown]
# (rpca-pca)=
# ## Why ordinary PCA will not do
#
# Every matrix has a *singular value decomposition* (SVD),
# $\mathbf{M} = \sum_r \sigma_r \mathbf{u}_r \mathbf{v}_r^\top$, with orthonormal vectors
# $\mathbf{u}_r$, orthonormal vectors $\mathbf{v}_r$, and singular values
# $\sigma_1 \ge \sigma_2 \ge \dots \ge 0$. The rank is the number of nonzero $\sigma_r$. Principal
# component analysis (PCA) keeps the first $R$ terms. Among all matrices of rank $R$, that one has
# the least squared error $\|\mathbf{M} - \mathbf{L}\|_F^2$, where the *Frobenius norm*
# $\|\cdot\|_F$ is the root of the sum of squared entries {cite:p}`eckart1936`. (In statistics the
# mean row is subtracted first. The $\mathbf{v}_r$ are then the *principal axes*, the directions in
# which the rows vary most, and the variance along each is proportional to $\sigma_r^2$.)
#
# Squared error suits small noise that is everywhere. A voice is the opposite, large and in few
# places, and a square makes large entries count most. To see the damage, plant a matrix of rank 3,
# add large errors to a twentieth of its entries, and give PCA the true rank.

# %%
planted = rng.normal(size=(60, 3)) @ rng.normal(size=(3, 90))
observed = planted + (rng.random((60, 90)) < 0.05) * rng.uniform(-40, 40, (60, 90))


def error(found, truth=planted):
    return np.linalg.norm(found - truth) / np.linalg.norm(truth)


U, sigma, Vt = np.linalg.svd(observed, full_matrices=False)
pca_error = error(U[:, :3] * sigma[:3] @ Vt[:3])
robust_error = error(sidlib.rpca(observed, tol=1e-7).low_rank)
assert pca_error > 0.5 and robust_error < 1e-5

# %% tags=["remove-cell"]
glue("rpca-pca-error", pca_error, ".0%")
glue("rpca-robust-error", 1e6 * robust_error, ".1f")

# %% [markdown]
# PCA misses the planted matrix by {glue:text}`rpca-pca-error` of its norm. Robust PCA (RPCA), which
# is not told the rank, misses by {glue:text}`rpca-robust-error` parts in a million.
#
# ## A problem that can be solved
#
# We would like the split {eq}`rpca-model` that minimises the rank of $\mathbf{L}$ plus a multiple
# of the number of nonzero entries of $\mathbf{S}$. Both terms are counts. They have no slope to
# follow, and trying every set of entries is hopeless.
#
# So replace each count by the nearest thing that is *convex*, or bowl-shaped. A number $s$ counts 1
# unless it is zero, and on $-1 \le s \le 1$ the largest convex function that never exceeds that
# count is $|s|$. Applied to the entries, this gives the $\ell_1$ norm
# $\|\mathbf{S}\|_1 = \sum_{t,k} |S_{tk}|$. Applied to the singular values, it gives the *nuclear
# norm* $\|\mathbf{L}\|_* = \sum_r \sigma_r$. With a weight $\lambda$, the *relaxed* problem is
#
# $$\min_{\mathbf{L},\mathbf{S}} \; \|\mathbf{L}\|_* + \lambda\|\mathbf{S}\|_1
# \quad\text{subject to}\quad \mathbf{L} + \mathbf{S} = \mathbf{M}.$$ (rpca-problem)
#
# It is convex, so every local minimum is a global one. {cite:t}`candes2011` proved that with
# $\lambda = 1/\sqrt{\max(T, K)}$ it recovers both parts *exactly*, with high probability, provided
# that the rank is low enough, the singular vectors are spread out, and the sparse entries are few
# and lie at random places. Remember the last two conditions: songs break both.
#
# ## Two small problems
#
# We shall solve {eq}`rpca-problem` by repeating two easier steps. Each asks for a matrix that is
# close to a given $\mathbf{Z}$ and yet has a small norm. The answer, as a function of $\mathbf{Z}$,
# is called that norm's *proximal operator*.
#
# (rpca-shrinking)=
# ### Shrinking entries
#
# Minimise $\tau\|\mathbf{S}\|_1 + \tfrac12\|\mathbf{S} - \mathbf{Z}\|_F^2$. Both terms are sums
# over entries, so each entry has its own problem: minimise $\tau|s| + \tfrac12(s - z)^2$.
#
# - If the best $s$ is positive, the slope $\tau + s - z$ vanishes there. So $s = z - \tau$, which
#   is positive only if $z > \tau$.
# - If it is negative, $-\tau + s - z = 0$. So $s = z + \tau$, which needs $z < -\tau$.
# - Otherwise it is the corner, $s = 0$.
#
# Together these are the *soft threshold*, which we check against a search over a fine grid:
#
# $$\operatorname{soft}_\tau(z) = \operatorname{sign}(z)\,\max(|z| - \tau,\, 0).$$ (rpca-soft)


# %%
def soft(z, tau):
    return np.sign(z) * np.maximum(np.abs(z) - tau, 0)


s, z = np.linspace(-3, 3, 6001)[:, None], np.linspace(-3, 3, 25)
best = s[np.argmin(0.8 * np.abs(s) + (s - z) ** 2 / 2, axis=0), 0]
assert np.allclose(best, soft(z, 0.8), atol=1e-3)

# %% [markdown]
# ### Shrinking singular values
#
# Now minimise $\tau\|\mathbf{L}\|_* + \tfrac12\|\mathbf{L} - \mathbf{Z}\|_F^2$. Let $\ell_r$ be the
# singular values of $\mathbf{L}$ and $\sigma_r$ those of $\mathbf{Z}$, and write
# $\langle\mathbf{A},\mathbf{B}\rangle = \sum_{t,k} A_{tk}B_{tk}$. A squared Frobenius norm is the
# sum of the squared singular values, so
#
# $$\|\mathbf{L} - \mathbf{Z}\|_F^2 = \sum_r \ell_r^2 - 2\langle\mathbf{L},\mathbf{Z}\rangle + \sum_r \sigma_r^2.$$
#
# Only the middle term depends on the singular *vectors* of $\mathbf{L}$. Von Neumann's trace
# inequality says that $\langle\mathbf{L},\mathbf{Z}\rangle \le \sum_r \ell_r\sigma_r$, with equality
# when the two matrices share their singular vectors. So let them. What is left to minimise is
# $\sum_r \tau\ell_r + \tfrac12(\ell_r - \sigma_r)^2$, the problem that we have just solved. The
# answer is *singular value thresholding* {cite:p}`cai2010`:
#
# $$\operatorname{svt}_\tau(\mathbf{Z}) = \sum_r \operatorname{soft}_\tau(\sigma_r)\,\mathbf{u}_r\mathbf{v}_r^\top.$$ (rpca-svt)
#
# Small singular values become exactly zero, which is how the rank falls. As a check, no nudge to
# the answer should lower the cost.


# %%
def svt(Z, tau):
    U, sigma, Vt = np.linalg.svd(Z, full_matrices=False)
    return U * soft(sigma, tau) @ Vt


Z = rng.normal(size=(4, 6))
candidates = svt(Z, 1.5) + np.r_[np.zeros((1, 4, 6)), 0.01 * rng.normal(size=(2000, 4, 6))]
costs = [1.5 * np.linalg.norm(L, "nuc") + np.sum((L - Z) ** 2) / 2 for L in candidates]
assert np.argmin(costs) == 0

# %% [markdown]
# ## Augmented Lagrange multipliers
#
# The constraint ties $\mathbf{L}$ to $\mathbf{S}$. To untie them, allow a residual
# $\mathbf{R} = \mathbf{M} - \mathbf{L} - \mathbf{S}$, and charge for it twice: linearly, with a
# matrix of prices $\mathbf{Y}$ called the *multiplier*, and quadratically, with a *penalty* $\mu$
# on its size. The total is the *augmented Lagrangian*:
#
# $$\mathcal{L} = \|\mathbf{L}\|_* + \lambda\|\mathbf{S}\|_1 + \langle\mathbf{Y},\mathbf{R}\rangle + \tfrac{\mu}{2}\|\mathbf{R}\|_F^2$$ (rpca-lagrangian)
#
# The penalty alone would enforce the constraint only as $\mu \to \infty$; the right prices do so at
# any $\mu$. Completing the square, the last two terms are
# $\tfrac{\mu}{2}\|\mathbf{R} + \mathbf{Y}/\mu\|_F^2 - \|\mathbf{Y}\|_F^2/(2\mu)$, of which the
# second depends on neither part. Hold
# $\mathbf{S}$ still and divide by $\mu$: this is the second small problem, with
# $\mathbf{Z} = \mathbf{M} - \mathbf{S} + \mathbf{Y}/\mu$ and $\tau = 1/\mu$. Hold $\mathbf{L}$
# still, and it is the first, with $\tau = \lambda/\mu$. After one step on each, move each price in
# proportion to the residual that remains there:
#
# $$\begin{aligned}
# \mathbf{L} &\leftarrow \operatorname{svt}_{1/\mu}(\mathbf{M} - \mathbf{S} + \mathbf{Y}/\mu), \\
# \mathbf{S} &\leftarrow \operatorname{soft}_{\lambda/\mu}(\mathbf{M} - \mathbf{L} + \mathbf{Y}/\mu), \\
# \mathbf{Y} &\leftarrow \mathbf{Y} + \mu\,(\mathbf{M} - \mathbf{L} - \mathbf{S}).
# \end{aligned}$$ (rpca-updates)
#
# This is the *inexact* augmented Lagrange multiplier method (ALM) of {cite:t}`lin2010`. It starts
# with $\mathbf{S} = \mathbf{0}$, with $\mathbf{Y}$ a copy of $\mathbf{M}$ scaled so that no entry
# exceeds $\lambda$, and with a threshold $1/\mu$ just under the largest singular value. It multiplies $\mu$ by 1.5 at every
# step, and stops when $\|\mathbf{R}\|_F$ is a small share, `tol`, of $\|\mathbf{M}\|_F$.


# %%
def alm(M, tol, first=1.25, growth=1.5):
    """Yield L, S and Y after each step."""
    lam, largest = max(M.shape) ** -0.5, np.linalg.norm(M, 2)
    mu, S, R = first / largest, 0 * M, M
    Y = M / max(largest, np.abs(M).max() / lam)
    while np.linalg.norm(R) > tol * np.linalg.norm(M):
        L = svt(M - S + Y / mu, 1 / mu)
        S = soft(M - L + Y / mu, lam / mu)
        R = M - L - S
        Y, mu = Y + mu * R, growth * mu
        yield L, S, Y


*_, (L, S, Y) = alm(observed, 1e-7)
assert error(sidlib.rpca(observed, tol=1e-7).sparse, S) < 1e-5

steps = list(alm(M, 1e-3))
gap = error(parts.sparse, steps[-1][1])
assert gap < 0.05

# %% tags=["remove-cell"]
glue("rpca-gap", gap, ".1%")

# %% [markdown]
# On the planted matrix, `sidlib.rpca` gives the same answer as these lines. On the song the two
# sparse parts differ by {glue:text}`rpca-gap`, for a reason that we come to {ref}`below <rpca-fast>`.
#
# (rpca-sdr)=
# ## Back to sound, and how good it is
#
# To get a signal back, give $\mathbf{S}$ the mixture's phase, invert each frame's transform and add
# the overlapping frames. To judge this estimate, split it into a multiple of the true voice and an
# error at right angles to it. The ratio of their energies, in decibels, is the *signal-to-distortion
# ratio* (SDR). Subtract the SDR of the untouched mixture, and we have the *normalised* SDR, or NSDR,
# on which doing nothing scores 0 dB.


# %%
def sdr(estimate):
    target = voice * (estimate @ voice) / (voice @ voice)
    return 10 * np.log10(np.sum(target**2) / np.sum((estimate - target) ** 2))


def gain_of(S):
    return sdr(istft(S * X / (M + 1e-12), len(x))) - sdr(x)


assert np.isclose(gain_of(rpca_mask(M) * M), nsdr(stems.voice, voice, x), atol=0.01)

# %% tags=["remove-cell"]
glue("rpca-heard", nsdr(stems.voice, voice, x), ".1f")

# %% [markdown]
# The voice at the top of this page has an NSDR of {glue:text}`rpca-heard` dB.
#
# ## Convergence, and what it does not promise
#
# Why does the residual vanish? A soft threshold moves no entry by more than its threshold. The
# second line of {eq}`rpca-updates` therefore leaves every entry of $\mathbf{R} + \mathbf{Y}/\mu$
# within $\lambda/\mu$ of zero. But $\mu$ times that matrix is the new $\mathbf{Y}$, so
# $|Y_{tk}| \le \lambda$ at every step. By the third line, $\mathbf{R}$ is the change in
# $\mathbf{Y}$ divided by $\mu$, and hence
#
# $$|R_{tk}| \le 2\lambda/\mu.$$ (rpca-bound)

# %%
lam = max(M.shape) ** -0.5
mus = 1.25 / np.linalg.norm(M, 2) * 1.5 ** np.arange(len(steps))
for (L, S, Y), mu in zip(steps, mus, strict=True):
    assert np.abs(Y).max() < 1.01 * lam and np.abs(M - L - S).max() < 1.01 * 2 * lam / mu

# %% tags=["hide-input"]
residuals = [error(L + S, M) for L, S, _ in steps]
ranks = [
    np.sum(np.linalg.svd(L, compute_uv=False) > 1e-3 / mu)
    for (L, *_), mu in zip(steps, mus, strict=True)
]


gains = [gain_of(S) for _, S, _ in steps]
settled = np.argmax(np.less(residuals, MASK_TOLERANCE))
assert abs(gains[settled] - gains[-1]) < 0.2 and ranks[settled] < 0.7 * ranks[-1]
fig, axes = plt.subplots(1, 3, figsize=(7.5, 2.5))
labels = ["Residual / norm of M", "Rank of L", "NSDR (dB)"]
for ax, values, label in zip(axes, [residuals, ranks, gains], labels, strict=True):
    ax.plot(np.arange(1, len(steps) + 1), values, ".-")
    ax.axvline(settled + 1, color="C7", linestyle=":")
    ax.set(xlabel="Step", ylabel=label, xticks=range(0, len(steps) + 1, 5))
axes[0].set_yscale("log")
figure(
    "rpca-convergence",
    fig,
    caption="ALM on the song. The voice has settled (dotted line) well before the residual is small. The later steps, at the highest ranks, would cost the most.",
    alt="Against the step number, the residual falls geometrically, the rank climbs, and the voice's quality levels off early.",
)

# %% [markdown]
# So a growing $\mu$ forces the residual down ({numref}`rpca-convergence`). But the bound holds
# for any rate of growth, and whether or not the split is a good one.
# **ALM stops when the parts add up, not when they are optimal.** If the thresholds vanish
# too soon, the iterates freeze where they stand. So the schedule is part of the method.
# Here are three, with the value of {eq}`rpca-problem` that each reaches:

# %% tags=["hide-input"]
rows, outcomes = [], []
for first, growth in [(1.25, 1.5), (1.25, 4), (1000, 1.5)]:
    *earlier, (L, S, _) = alm(M, 1e-2, first, growth)
    cost = np.linalg.norm(L, "nuc") + lam * np.abs(M - L).sum()
    outcomes.append((cost, gain_of(S)))
    rows.append([first, growth, len(earlier) + 1, f"{cost:.0f}", f"{gain_of(S):.1f}"])
table(["Starting μ, in units of 1/σ₁", "Growth of μ", "Steps", "Objective", "NSDR (dB)"], rows)
assert outcomes[0][0] < outcomes[1][0] < outcomes[2][0] and outcomes[2][1] < outcomes[0][1] - 1

# %% [markdown]
# All three runs report convergence. The hastier ones end at a higher objective, and the last loses
# the separation.
#
# (rpca-fast)=
# ## Making it fast
#
# Nearly all of the time goes on the SVD, and nearly all of the SVD is thrown away: only singular
# values above $1/\mu$ survive. They are few at first, and their vectors change little from step to
# step. So {py:func}`sidlib.rpca` multiplies the matrix by the previous step's vectors and a few
# spare ones, and finds the singular values within that small subspace. It works in single precision
# when the tolerance allows. Its answer differs slightly from the plain one, because singular values
# close to the threshold are found a step late.
#
# The larger saving is to stop early. To see how early, we need many songs whose true voice is known.
# MIR-1K {cite:p}`hsu2010` has karaoke clips with the voice and the backing on separate channels. We
# keep two of its singers for choosing settings, the *development* singers, and here use every fifth
# clip of theirs. The *global* NSDR (GNSDR) is the mean over clips, weighted by length.

# %% tags=["hide-input"]
stored = SEPARATION.load()
by_tol = {tol: gnsdr(unnest(f"tol={tol}", stored)).value for tol in TOLERANCES}
table(["Tolerance", *map(str, by_tol)], [["GNSDR (dB)", *(f"{g:.2f}" for g in by_tol.values())]])
assert by_tol[MASK_TOLERANCE] > by_tol[min(by_tol)] - 0.05
glue("rpca-tol", MASK_TOLERANCE, "g")

# %% [markdown]
# Past a tolerance of {glue:text}`rpca-tol` there is almost nothing to gain, so
# `separate(method="paper")` stops there. The
# {ref}`performance page <performance>` has the timings.
#
# ## The price of sparsity
#
# A low $\lambda$ makes $\mathbf{S}$ cheap, so everything goes there. A high one pushes the voice's
# held notes into $\mathbf{L}$. Move the slider and listen.

# %% tags=["hide-input"]
frames, by_factor = [], {}
for factor in (0.25, 0.5, 1, 2, 4):
    estimate = istft(rpca_mask(M, weight=factor * lam) * X, len(x))
    by_factor[factor] = nsdr(estimate, voice, x)
    fig, ax = plt.subplots(figsize=(7.5, 2.4))
    draw(ax, stft(estimate))
    ax.set(ylim=(0, top_khz), title=f"Estimated voice: NSDR {by_factor[factor]:.1f} dB")
    frames.append(Frame(f"{factor:g} × the default", fig, estimate))
assert max(by_factor, key=by_factor.get) not in (0.25, 4)
explore(
    "rpca-weight",
    frames,
    name="λ",
    start=2,
    source=sources,
    caption="Too low a weight keeps the music, and too high a weight leaves scraps of the voice.",
    alt="Spectrogram of the estimated voice, which thins out as the weight rises",
)

# %% [markdown]
# ## On a thousand clips
#
# Now we mix all of MIR-1K, with the voice weaker than the music, equal to it, and stronger.

# %% tags=["hide-input"]
rows = [
    [f"{r:g}", *(f"{gnsdr(stored, ratio_db=r, held_out=h):.2f}" for h in (False, True))]
    for r in RATIOS_DB
]
header = ["Voice to music (dB)", "GNSDR, all clips (dB)", "Without the two development singers"]
table(header, rows, caption="GNSDR, with 95% intervals that resample singers.")
assert all(gnsdr(stored, ratio_db=r).low > 0 for r in RATIOS_DB)
clip_gains = stored["nsdr"][:, RATIOS_DB.index(0)]
assert abs(nsdr(stems.voice, voice, x) - gnsdr(stored).value) < 0.5  # our song is typical
glue("rpca-harmed", np.mean(clip_gains < 0), ".0%")
fig, ax = plt.subplots(figsize=(7.5, 2.3))
ax.hist(clip_gains, bins=50)
ax.axvline(0, color="k", linestyle=":")
ax.set(xlabel="NSDR (dB)", ylabel="Clips")
figure(
    "rpca-clips",
    fig,
    caption="The gain on each MIR-1K clip, mixed at 0 dB. Left of the dotted line, separation did harm.",
    alt="A histogram of gains with most clips a few decibels above zero and a tail below it.",
)

# %% [markdown]
# Every interval lies above zero, so the sparse part does favour the voice, as the paper says ({ref}`claim
# N1 <claim-n1>`). But the gain is modest, and on {glue:text}`rpca-harmed` of the clips the
# "voice" is worse than the mixture ({numref}`rpca-clips`).
#
# ## Where it breaks
#
# RPCA knows nothing of voices. It asks only which norm is cheaper. Take a steady pure tone of
# height 1, which fills one column of $\mathbf{M}$. In $\mathbf{L}$ it is one singular value, and
# costs $\sqrt{T}$. In $\mathbf{S}$ it costs $\lambda T$, which is less whenever $T < K$, and the
# same otherwise. So a short bass note, as repetitive as a sound can be, is taken for the voice: its
# singular vector is not spread out. As the note grows longer the saving shrinks. From $T = K$,
# about 8 s, there is none, and ALM, which updates $\mathbf{L}$ first, leaves the note with the music.
#
# Now take a held, sung note with $P$ equal harmonics. It costs
# $\sqrt{TP}$ in $\mathbf{L}$ against $\lambda TP$ in $\mathbf{S}$, and is taken for the music once
# $P > 1/(\lambda^2 T)$: its entries do not lie at random places.

# %%
bass, held = np.zeros((2, 50, 513))  # 50 frames last 0.8 s
bass[:, 5], held[:, 20::20] = 1, 1
sounds = {
    "Pure tone of 0.8 s": bass,
    "Pure tone of 9.6 s": np.tile(bass, (12, 1)),
    "Held note of 0.8 s, with 25 harmonics": held,
}
kept = [sidlib.rpca(one).sparse.sum() / one.sum() for one in sounds.values()]
assert 0.5 < kept[0] < 0.9 and abs(kept[1]) < 0.01 and kept[2] < 0.1
assert 513**-0.5 * bass.sum() < np.linalg.norm(bass, "nuc")
assert 513**-0.5 * held.sum() > np.linalg.norm(held, "nuc")

# %% tags=["hide-input"]
table(
    ["Sound", "Share sent to the voice"],
    [[name, f"{abs(share):.0%}"] for name, share in zip(sounds, kept, strict=True)],
)

# %% [markdown]
# The optimum would send all of the short tone to the voice; ALM stops short of it, once the parts add up.
# To do better, a separator must {ref}`learn what voices look like <separator>`.
#
# ## What the paper left open
#
# | Open point | Our choice |
# |:--|:--|
# | Frame length, hop and $\lambda$ | Those of {cite:t}`huang2012`: 1024 and 256 samples at 16 kHz, and $1/\sqrt{\max(T,K)}$ |
# | Complex STFT or magnitude | The magnitude, with the mixture's phase put back |
# | From $\mathbf{S}$ to the voice | The inverse STFT of $\mathbf{S}$ itself, as the paper describes, with no mask |
# | Schedule and stopping | $\mathbf{L}$ first, growth 1.5, and the early stop above |
# | Songs longer than an excerpt | Overlapping blocks, cross-faded, so that time grows in proportion to length |
#
# ## Exercises
#
# ```{exercise}
# :label: rpca-extremes
# Show that $\mathbf{S} = \mathbf{0}$ solves {eq}`rpca-problem` whenever $\lambda > 1$. Hint: write
# $\mathbf{S}$ as a sum of matrices with one entry each.
# ```
#
# ```{solution-start} rpca-extremes
# :class: dropdown
# ```
# A matrix with the one entry $s$ has nuclear norm $|s|$, so the triangle inequality gives
# $\|\mathbf{S}\|_* \le \|\mathbf{S}\|_1$. Then
# $\|\mathbf{M}\|_* \le \|\mathbf{L}\|_* + \|\mathbf{S}\|_* \le \|\mathbf{L}\|_* + \lambda\|\mathbf{S}\|_1$:
# no split costs less than leaving everything in $\mathbf{L}$.

# %%
nonzero = np.count_nonzero(sidlib.rpca(observed, weight=1.1).sparse)
print(f"nonzero entries of S: {nonzero}")
assert nonzero == 0

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: rpca-mask
# $\mathbf{S}$ has negative entries, though magnitudes cannot be negative, and we saw that short bass
# notes land in it. Keep the gain $\mathbf{S}/\mathbf{M}$ between 0 and 1, and then also silence
# everything below 100 Hz. What does each change buy on our song?
# ```
#
# ```{solution-start} rpca-mask
# :class: dropdown
# ```

# %%
clipped = np.clip(rpca_mask(M), 0, 1)
above = np.fft.rfftfreq(1024, 1 / sr) >= 100
masks = {"As it is": rpca_mask(M), "Clipped": clipped, "And no bass": clipped * above}
scores = {name: gain_of(mask * M) for name, mask in masks.items()}
table(["Gain", "NSDR (dB)"], [[name, f"{score:.2f}"] for name, score in scores.items()])
assert scores["And no bass"] > scores["Clipped"] > scores["As it is"]

# %% [markdown]
# Each helps: a little knowledge of sound improves on the bare optimisation.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: rpca-breakdown
# What share of the planted matrix's entries can be corrupted before recovery fails?
# ```
#
# ```{solution-start} rpca-breakdown
# :class: dropdown
# ```

# %%
shares, draws = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5), rng.random(planted.shape)
spikes = rng.uniform(-40, 40, planted.shape)
found = [sidlib.rpca(planted + (draws < p) * spikes, tol=1e-7) for p in shares]
errors = [error(parts.low_rank) for parts in found]
header = ["Corrupted", *(f"{p:.0%}" for p in shares)]
table(header, [["Relative error", *(f"{e:.0e}" for e in errors)]])
assert max(errors[:3]) < 1e-4 and min(errors[-2:]) > 0.1

# %% [markdown]
# Recovery is exact with a fifth of the entries corrupted, and has failed by two fifths.
#
# ```{solution-end}
# ```
