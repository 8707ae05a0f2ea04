# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# (gmm)=
# # Gaussian mixtures
#
# By {eq}`task-bayes`, the ideal score for a voice is the log density of the recording's features
# under that voice. What does such a density look like, and how can it be learned? All three papers
# give the answer of {cite:t}`reynolds1995`: as a sum of Gaussians.
#
# {numref}`gmm-cloud` shows two of the {ref}`MFCCs <mfcc>` for each frame of one person's speech.
# Vowels, hisses and pauses fall in different places, and no single bell curve fits them.
#
# ```{note}
# Every number on this page was computed in this build, from the starter corpus. Its "songs" are
# speech over music.
# ```

# %% tags=["parameters"]
components = 4  # Gaussians in the two-dimensional example

# %% tags=["hide-input"]
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
from scipy.special import logsumexp

from sidlib.book import display as show
from sidlib.corpora import starter
from sidlib.features.cepstra import mfcc
from sidlib.models.gmm import Mixture, fit_mixture, kmeans

show.setup()
speech = [mfcc(take.load())[:, 1:].astype(float) for take in starter.voices(["asterisk-fr"])]
o = np.vstack(speech[:2])[:, :2]


def draw(ax, mixture, colours):
    """The frames, and each Gaussian's contour at two standard deviations."""
    ax.scatter(*o.T, s=4, c=colours, alpha=0.6, linewidths=0)
    angle = np.linspace(0, 2 * np.pi, 80)
    for mean, covariance in zip(mixture.means, mixture.covariances, strict=True):
        ring = 2 * np.linalg.cholesky(covariance) @ [np.cos(angle), np.sin(angle)]
        ax.plot(*(mean[:, None] + ring), "k", linewidth=1)
    low, high = o.min(axis=0) - 3, o.max(axis=0) + 3
    ax.set(xlabel="$c_1$", ylabel="$c_2$", xlim=(low[0], high[0]), ylim=(low[1], high[1]))


fig, ax = plt.subplots()
draw(ax, fit_mixture(o, 1, covariance="full"), "C0")
show.figure(
    "gmm-cloud",
    fig,
    caption=f"One voice, in {len(o):,} frames, and the best single Gaussian at two standard "
    "deviations. Cepstra have no unit.",
    alt="An uneven cloud of points with a dense body and a long thin tail, poorly matched by one large ellipse.",
)

# %% [markdown]
# ## The model
#
# A Gaussian in $D$ dimensions, with mean $\boldsymbol\mu$ and covariance $\boldsymbol\Sigma$, has
# the density
#
# $$
# \mathcal{N}(\mathbf{o}; \boldsymbol\mu, \boldsymbol\Sigma)
# = \frac{\exp\left(-\tfrac12 (\mathbf{o} - \boldsymbol\mu)^\top \boldsymbol\Sigma^{-1} (\mathbf{o} - \boldsymbol\mu)\right)}
#        {\sqrt{(2\pi)^D \det\boldsymbol\Sigma}}.
# $$ (gmm-gaussian)
#
# A *Gaussian mixture model* (GMM) imagines that each frame first picks one of $M$ components, with
# probability $\pi_m$, and is then drawn from that component's Gaussian. Write $\theta$ for all the
# weights, means and covariances, and $p_{tm} = \pi_m\, \mathcal{N}(\mathbf{o}_t; \boldsymbol\mu_m,
# \boldsymbol\Sigma_m)$ for the joint density of frame $t$ and component $m$. Treating the frames as
# independent, the log-likelihood of a recording is
#
# $$
# \ell(\theta) = \sum_{t=1}^{T} \log \sum_{m=1}^{M} p_{tm}.
# $$ (gmm-likelihood)
#
# With natural logarithms, its unit is the *nat*. We want the $\theta$ that maximises it.
# If we knew which component made each frame, we would just
# average each one's frames. We do not, and the sum inside the logarithm ties all the parameters
# together. Expectation-maximisation, or EM {cite}`dempster1977`, gets round this by climbing a
# simpler function that lies under $\ell$.
#
# ## The E step: a bound that touches
#
# For each frame take any shares $\gamma_{tm} > 0$ that sum to 1 over $m$. The logarithm is concave,
# so the log of an average is at least the average of the logs (Jensen's inequality):
#
# $$
# \ell(\theta) = \sum_t \log \sum_m \gamma_{tm} \frac{p_{tm}}{\gamma_{tm}}
# \;\ge\; \sum_t \sum_m \gamma_{tm} \log \frac{p_{tm}}{\gamma_{tm}} = F(\gamma, \theta).
# $$ (gmm-bound)
#
# The two sides are equal when the things averaged are all the same, that is, when $p_{tm} /
# \gamma_{tm}$ does not depend on $m$. As the shares sum to 1, this means
#
# $$
# \gamma_{tm} = \frac{p_{tm}}{\sum_{m'} p_{tm'}}.
# $$ (gmm-responsibility)
#
# This is the probability that component $m$ made frame $t$, called its *responsibility*. The code
# works with logarithms, since the densities can be too small for a computer's numbers.


# %%
def log_joint(o, mixture):
    """log p_tm, of shape (T, M)."""
    offset = o[:, None] - mixture.means
    distance = np.einsum("tmd,mde,tme->tm", offset, np.linalg.inv(mixture.covariances), offset)
    volume = np.linalg.slogdet(2 * np.pi * mixture.covariances)[1]
    return np.log(mixture.weights) - (distance + volume) / 2


def e_step(o, mixture):
    joint = log_joint(o, mixture)
    return np.exp(joint - logsumexp(joint, axis=1, keepdims=True))


def likelihood(mixture):
    return logsumexp(log_joint(o, mixture), axis=1).sum()


def bound(gamma, mixture):
    return np.sum(gamma * (log_joint(o, mixture) - np.log(gamma)))


rng = np.random.default_rng(0)
start = Mixture(
    np.full(components, 1 / components),
    rng.choice(o, components, replace=False),
    np.array([np.cov(o.T)] * components),
)
gamma = e_step(o, start)
assert np.isclose(bound(gamma, start), likelihood(start))
assert bound(rng.dirichlet(np.ones(components), len(o)), start) < likelihood(start)

# %% [markdown]
# ## The M step: the top of the bound
#
# Now hold $\gamma$ fixed and maximise $F$ over $\theta$. The logarithm acts directly on each
# Gaussian, so the components come apart. With $\mathbf{r}_{tm} = \mathbf{o}_t - \boldsymbol\mu_m$,
#
# $$
# F = \sum_{t,m} \gamma_{tm} \left( \log \pi_m + \tfrac12 \log\det \boldsymbol\Sigma_m^{-1}
#   - \tfrac12 \mathbf{r}_{tm}^\top \boldsymbol\Sigma_m^{-1} \mathbf{r}_{tm} \right) + \text{constant}.
# $$
#
# Let $T_m = \sum_t \gamma_{tm}$ be the number of frames that component $m$ accounts for, and set
# each derivative to zero.
#
# - **Means.** $\partial F / \partial \boldsymbol\mu_m = \boldsymbol\Sigma_m^{-1} \sum_t \gamma_{tm}
#   \mathbf{r}_{tm}$, which vanishes when the weighted offsets sum to zero.
# - **Covariances.** Differentiate by $\mathbf{P} = \boldsymbol\Sigma_m^{-1}$. The derivative of
#   $\log\det\mathbf{P}$ is $\mathbf{P}^{-1}$ and that of $\mathbf{r}^\top \mathbf{P} \mathbf{r}$ is
#   $\mathbf{r}\mathbf{r}^\top$, so $\partial F / \partial \mathbf{P} = \tfrac12 (T_m
#   \boldsymbol\Sigma_m - \sum_t \gamma_{tm} \mathbf{r}_{tm} \mathbf{r}_{tm}^\top)$.
# - **Weights.** They must sum to 1, so with a Lagrange multiplier $\nu$ we need $T_m / \pi_m = \nu$
#   for every $m$. Summing $T_m = \nu \pi_m$ over $m$ gives $\nu = T$.
#
# The results are weighted averages:
#
# $$
# \pi_m = \frac{T_m}{T}, \qquad
# \boldsymbol\mu_m = \frac{1}{T_m} \sum_t \gamma_{tm} \mathbf{o}_t, \qquad
# \boldsymbol\Sigma_m = \frac{1}{T_m} \sum_t \gamma_{tm} \mathbf{r}_{tm} \mathbf{r}_{tm}^\top.
# $$ (gmm-update)
#
# As a check, nudging any of the three must lower the bound. One round also agrees with
# {py:func}`sidlib.models.gmm.fit_mixture`, but for the little that it adds to each variance.


# %%
def m_step(o, gamma):
    counts = gamma.sum(axis=0)
    means = gamma.T @ o / counts[:, None]
    offset = o[:, None] - means
    covariances = np.einsum("tm,tmd,tme->mde", gamma / counts, offset, offset)
    return Mixture(counts / len(o), means, covariances)


best = m_step(o, gamma)
for _ in range(10):
    weights = best.weights * rng.uniform(0.99, 1.01, components)
    skew = np.eye(2) + rng.normal(0, 0.01, (components, 2, 2))
    for nudged in (
        best._replace(weights=weights / weights.sum()),
        best._replace(means=best.means + rng.normal(0, 0.01, best.means.shape)),
        best._replace(covariances=skew @ best.covariances @ skew.mT),
    ):
        assert bound(gamma, nudged) <= bound(gamma, best)

fast = fit_mixture(o, components, covariance="full", iterations=1, start=start)
assert np.allclose(fast.weights, best.weights) and np.allclose(fast.means, best.means)
assert np.allclose(fast.covariances, best.covariances, atol=2e-3 * o.var(axis=0).max())

# %% [markdown]
# ## Why it climbs
#
# EM repeats the two steps. If a round takes $\theta$ to $\theta'$, then
#
# $$
# \ell(\theta') \ge F(\gamma, \theta') \ge F(\gamma, \theta) = \ell(\theta),
# $$
#
# because $F$ is a lower bound, because the M step maximised it, and because the E step made it
# touch. So the likelihood never falls. Watch it rise with the slider.

# %%
path = [start]
for _ in range(64):
    path.append(m_step(o, e_step(o, path[-1])))
climb = np.array([likelihood(mixture) for mixture in path]) / len(o)
assert np.all(np.diff(climb) > -1e-12)


# %% tags=["hide-input"]
def position(rounds):
    fig, (left, right) = plt.subplots(1, 2, width_ratios=(3, 2))
    palette = plt.matplotlib.colors.to_rgba_array([f"C{m}" for m in range(components)])[:, :3]
    draw(left, path[rounds], np.clip(e_step(o, path[rounds]) @ palette, 0, 1))
    right.plot(climb, "0.5")
    right.plot(rounds, climb[rounds], "ko")
    right.set(xlabel="Rounds of EM", ylabel="Log-likelihood per frame (nats)")
    return show.Frame(str(rounds), fig)


show.explore(
    "gmm-explore",
    map(position, (0, 1, 4, 8, 16, 64)),
    name="Rounds of EM",
    caption="Each frame's colour is a blend of the components' colours, by their responsibilities.",
    alt="Ellipses over a cloud of points, beside a rising curve. They start equal in size, and come to share the cloud between them.",
)

# %% [markdown]
# ## Where to start
#
# EM finds a local maximum, which depends on the start. sidlib starts from *k-means*, which is EM
# with hard choices: give each frame wholly to the nearest mean, move each mean to the average of
# its frames, and repeat. Each cluster then becomes one Gaussian.

# %%
means = o[np.random.default_rng(0).choice(len(o), components, replace=False)]
for _ in range(10):
    nearest = np.linalg.norm(o[:, None] - means, axis=2).argmin(axis=1)
    means = np.array([o[nearest == m].mean(axis=0) for m in range(components)])
assert np.allclose(means, kmeans(o, components)[0])

# %% [markdown]
# ## How many Gaussians, and of what shape?
#
# A full covariance has $D(D+1)/2$ free numbers. A *diagonal* one, whose ellipses lie along the
# axes, has $D$, and suits cepstra because they are only weakly correlated. More parameters fit the
# training frames better; what matters is the fit to new ones. {numref}`gmm-size` trains on two
# takes, with $c_1$ to $c_{12}$, and tests on the same voice's other takes.

# %% tags=["hide-input"]
train, test = np.vstack(speech[:2]), np.vstack(speech[2:])
sizes, fits = 2 ** np.arange(8), {}
fig, ax = plt.subplots()
for colour, shape, name in (("C0", "diag", "Diagonal"), ("C1", "full", "Full")):
    mixtures = [fit_mixture(train, size, covariance=shape) for size in sizes]
    fits[shape] = np.array([[m.log_likelihood(x).mean() for m in mixtures] for x in (train, test)])
    ax.plot(sizes, fits[shape][0], ":", color=colour, label=f"{name}, training frames")
    ax.plot(sizes, fits[shape][1], "o-", color=colour, label=f"{name}, new frames")
ax.set_xscale("log", base=2)
ax.set_xticks(sizes, sizes)
ax.set(xlabel="Components $M$", ylabel="Log-likelihood per frame (nats)", ylim=(-32, -12))
ax.legend()
assert all(np.all(np.diff(fit[0]) > 0) and fit[1, -1] < fit[1].max() for fit in fits.values())
assert fits["full"][1].argmax() < fits["diag"][1].argmax()
show.glue("gmm-best-full", sizes[fits["full"][1].argmax()])
show.glue("gmm-best-diag", sizes[fits["diag"][1].argmax()])
show.figure(
    "gmm-size",
    fig,
    caption=f"More components always fit the {len(train):,} training frames better, but past a "
    "point they fit new frames worse. This is *overfitting*.",
    alt="Training curves rise with more components. Curves for new frames peak and then fall, early and steeply for full covariances.",
)

# %% [markdown]
# The fit to new frames peaks at {glue:text}`gmm-best-full` full Gaussians, or
# {glue:text}`gmm-best-diag` diagonal ones. Past that, the model is learning these particular
# frames. {ref}`A later chapter <verification>` shows how to afford a larger model, by borrowing from other voices.
#
# ## Naming a voice
#
# Fit one mixture per voice, and score a test by {eq}`gmm-likelihood` under each. One frame is
# weak evidence, but the evidence adds up ({numref}`gmm-length`).

# %%
songs = starter.songs(takes=3)  # speech over music; without `mix`, the speech alone
clean = [mfcc(replace(song, mix=None).load())[:, 1:] for song in songs]
models = [fit_mixture(np.vstack(clean[i : i + 2]), 16) for i in range(0, len(songs), 3)]


def accuracy(tests, length):
    """Cut one test per voice into stretches of `length` frames, and name each."""
    scores = np.array([[model.log_likelihood(test[:800]) for model in models] for test in tests])
    answers = scores.reshape(len(tests), len(models), -1, length).sum(axis=3).argmax(axis=1)
    return np.mean(answers == np.arange(len(tests))[:, None])


# %% tags=["hide-input"]
lengths = np.array([1, 4, 10, 40, 100, 400])
tests = {"Speech": clean[2::3], "Speech over music": [mfcc(s.load())[:, 1:] for s in songs[2::3]]}
curves = {name: [accuracy(test, length) for length in lengths] for name, test in tests.items()}
fig, ax = plt.subplots(figsize=(7.5, 2.6))
for (name, curve), marker in zip(curves.items(), "os", strict=True):
    ax.semilogx(lengths / 100, 100 * np.array(curve), marker=marker, label=name)
ax.axhline(100 / len(models), color="0.4", linestyle=":", label="Chance")
ax.set_xticks(lengths / 100, [f"{length / 100:g}" for length in lengths])
ax.minorticks_off()
ax.set(xlabel="Length of the test (s)", ylabel="Accuracy (%)", ylim=(0, 103))
ax.legend()
alone, mixed = curves.values()
assert alone[0] < 0.75 < 0.9 < alone[-1] and mixed[-1] < alone[-1] - 0.3
show.glue("gmm-frame", alone[0], ".0%")
show.glue("gmm-long", alone[-1], ".0%")
show.glue("gmm-mixed", mixed[-1], ".0%")
show.figure(
    "gmm-length",
    fig,
    caption=f"Identification among {len(models)} starter voices, enrolled on clean speech.",
    alt="Accuracy on speech rises steadily to near 100 per cent. Over music it stays far lower.",
)

# %% [markdown]
# Accuracy grows from {glue:text}`gmm-frame` on one frame to {glue:text}`gmm-long` on four seconds
# (optimistic, as always on the starter corpus). Over music it reaches only {glue:text}`gmm-mixed`.
# More frames average out random errors, but not a difference between training and testing.
#
# ## What the papers leave open
#
# A GMM's result depends on details that a short paper has no room for. Unless a chapter says
# otherwise, ours start from seeded k-means, run at most 20 rounds of EM, stop once a round gains
# less than 0.001 nats per frame, and keep every variance at or above a thousandth of the data's own. The
# first exercise shows why that floor is needed.
#
# ## Exercises
#
# ```{exercise}
# :label: gmm-collapse
# Show that with two or more components the likelihood has no maximum.
# ```
#
# ```{solution-start} gmm-collapse
# :class: dropdown
# ```
# Centre one Gaussian on one frame, with covariance $\epsilon \mathbf{I}$, and let another cover the
# rest. That frame adds $-\tfrac{D}{2} \log \epsilon$ plus a constant to $\ell$, without limit as
# $\epsilon \to 0$. Digital silence, whose frames are identical, leads EM straight there.


# %%
def spike(epsilon):
    covariances = np.array([epsilon * np.eye(2), np.cov(o.T)])
    return likelihood(Mixture(np.array([0.5, 0.5]), np.array([o[0], o.mean(axis=0)]), covariances))


assert np.isclose(spike(1e-40) - spike(1e-20), np.log(1e20))

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: gmm-product
# Write $\log p_{tm}$ for diagonal Gaussians, for all frames and components, as one matrix product.
# ```
#
# ```{solution-start} gmm-product
# :class: dropdown
# ```
# Expand $(o - \mu)^2 / \sigma^2$ in each dimension. The result is linear in $1$, $o$ and $o^2$,
# with coefficients that depend on the component alone. This is how sidlib computes it.

# %%
mixture = fit_mixture(train, 8)
pi, mu, variance = mixture
constant = np.log(pi) - (np.log(2 * np.pi * variance) + mu**2 / variance).sum(axis=1) / 2
lifted = np.column_stack([np.ones(len(test)), test, test**2])
product = lifted @ np.column_stack([constant, mu / variance, -0.5 / variance]).T
assert np.allclose(logsumexp(product, axis=1), mixture.log_likelihood(test), atol=1e-3)

# %% [markdown]
# ```{solution-end}
# ```
