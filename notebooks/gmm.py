# %% [markdown]
# (gmm)=
# # Gaussian mixtures
#
# A voice makes many different sounds: vowels, hisses, hums and pauses. Can one formula say how
# likely each sound is for that voice, and can we learn the formula from a recording in which nobody
# has marked the sounds? All three papers use the answer of {cite:t}`reynolds1995`, which is a sum of
# bell curves called a *Gaussian mixture model* (GMM).

# %% tags=["parameters"]
audio = ""  # the path of your own recording; empty for the book's example
start = None  # in seconds; None takes the loudest stretch of your recording
seconds = 11.0  # how much of the recording to model
components = 4  # Gaussians in the mixture that is drawn
rounds = 64  # rounds of training for the mixture that is drawn
seed = 0  # chooses the frames from which that training starts
voice_components = 16  # Gaussians for each voice, when we name voices

# %% [markdown]
# Here is a voice, and the same voice drawn as one point for every 10 ms.

# %% tags=["remove-input"]
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import to_rgba_array

from sidlib.book import display as show
from sidlib.book.diagrams import pipeline
from sidlib.book.inputs import excerpt
from sidlib.corpora import starter
from sidlib.features.cepstra import mfcc

show.setup()
sr = 16000
example = starter.voices(["asterisk-fr"])[0]
sound, source = excerpt(
    audio, example, seconds=seconds, start=start, shortest=2
)
show.listen({"The voice": sound[: 4 * sr]}, sr=sr, source=source)
cloud = mfcc(sound)[:, 1:3].astype(float)


def draw(ax, means, covariances, colours):
    """The frames, and each Gaussian's contour at two standard deviations."""
    ax.scatter(*cloud.T, s=6, c=colours, alpha=0.7, linewidths=0)
    angle = np.linspace(0, 2 * np.pi, 80)
    circle = 2 * np.array([np.cos(angle), np.sin(angle)])
    for mean, covariance in zip(means, covariances, strict=True):
        ring = mean[:, None] + np.linalg.cholesky(covariance) @ circle
        ax.plot(*ring, "k", linewidth=1)
    xlim, ylim = np.array([cloud.min(axis=0) - 4, cloud.max(axis=0) + 4]).T
    ax.set(xlabel="$c_1$", ylabel="$c_2$", xlim=xlim, ylim=ylim)


fig, ax = plt.subplots(figsize=(4.4, 3))
draw(ax, [cloud.mean(axis=0)], [np.cov(cloud.T) + 1e-6 * np.eye(2)], "C0")
show.figure(
    "gmm-cloud",
    fig,
    caption=f"Two MFCCs, which have no unit, for each of {len(cloud):,} frames of one voice. The ellipse marks two standard deviations of the best single bell curve.",
    alt="An uneven cloud of points with a dense body and a long thin tail, poorly matched by one large ellipse.",
)

# %% [markdown]
# Each point of {numref}`gmm-cloud` is a frame, placed by its {ref}`MFCCs <mfcc>` $c_1$ and $c_2$.
# Different sounds fall in different places, and a single bell curve fits them badly: it misses
# the tail, and covers empty space.
#
# We want a *probability density* for these points: a function $p(\mathbf{o})$ that is high where
# the voice's frames $\mathbf{o}$ are crowded, and whose integral is 1. By {eq}`task-bayes`, the
# logarithm of a voice's density is the ideal score for naming that voice, if all voices are equally
# likely beforehand.
#
# ## The model
#
# ### One Gaussian
#
# Start with a single feature $o$. The *Gaussian* density is a bell centred on a *mean* $\mu$. Its
# width is set by the *variance* $\sigma^2$, whose root $\sigma$ is the *standard deviation*:
#
# $$\mathcal{N}(o; \mu, \sigma^2) = \frac{1}{\sqrt{2\pi\sigma^2}}\exp\Bigl(-\frac{(o - \mu)^2}{2\sigma^2}\Bigr).$$ (gmm-bell)
#
# With $D$ features, the mean is a vector $\boldsymbol\mu$, and the variance becomes a $D \times D$
# *covariance matrix* $\boldsymbol\Sigma$. The diagonal of $\boldsymbol\Sigma$ holds the features'
# variances, and each other entry says how much two features vary together. Write
# $\mathbf{r} = \mathbf{o} - \boldsymbol\mu$ for a frame's offset from the mean. The density is
#
# $$\mathcal{N}(\mathbf{o}; \boldsymbol\mu, \boldsymbol\Sigma) = \frac{\exp\bigl(-\tfrac12\mathbf{r}^\top\boldsymbol\Sigma^{-1}\mathbf{r}\bigr)}{\sqrt{(2\pi)^D\det\boldsymbol\Sigma}}.$$ (gmm-gaussian)
#
# The exponent measures the squared offset in units of the bell's width, and the denominator makes
# the integral 1. In two dimensions the contours are ellipses, like the one in {numref}`gmm-cloud`.
#
# ### A mixture of Gaussians
#
# A mixture has $M$ Gaussians, called its *components*. It imagines that each frame is made in two
# steps. First one component $m$ is picked, with a probability $\pi_m$ called its *weight*. (With a
# subscript, $\pi$ is always a weight, and not 3.14.) Then the frame is drawn from that component's
# Gaussian. The density of picking component $m$ *and* drawing frame $t$ is the product
#
# $$p_{tm} = \pi_m\,\mathcal{N}(\mathbf{o}_t; \boldsymbol\mu_m, \boldsymbol\Sigma_m).$$ (gmm-joint)
#
# We see the frame, but not which component was picked. So the frame's density is the sum over all
# the components. With $\theta$ standing for all the weights, means and covariances,
#
# $$p(\mathbf{o}_t \mid \theta) = \sum_{m=1}^{M} p_{tm}.$$ (gmm-density)
#
# We treat the $T$ frames of a recording as independent, so their densities multiply, and the
# logarithms of their densities add. The total is the *log-likelihood*:
#
# $$\ell(\theta) = \sum_{t=1}^{T} \log \sum_{m=1}^{M} p_{tm}.$$ (gmm-likelihood)
#
# The logarithms are natural, and the unit of $\ell$ is called the *nat*. To *train* a mixture is to
# look for the $\theta$ that makes $\ell$ largest.
#
# ## Training in outline
#
# If we knew which component had made each frame, training would be easy: we would take the mean and
# the covariance of each component's own frames. And if we knew the components, we could work out
# which of them had probably made each frame. We know neither, so we guess the components, and then
# take the two steps in turn. This is *expectation-maximisation*, or EM {cite:p}`dempster1977`
# ({numref}`gmm-pipeline`).

# %% tags=["hide-input"]
show.figure(
    "gmm-pipeline",
    pipeline(
        "(Frames, and a first guess at the components)",
        "E step: share each frame among the components",
        "(Each component's shares)",
        "M step: fit each component to its shares of the frames",
        "(Better weights, means and covariances)",
        loops=[(4, 1, "repeat")],
    ),
    caption="Expectation-maximisation. One E step and one M step make a *round*.",
    alt="A flow chart. The E step turns components into shares of the frames, the M step turns the shares into better components, and an arrow leads back to the E step.",
)

# %% [markdown]
# ### One round by hand
#
# Take four frames with one feature each: −2, 0, 2 and 4. Guess two components, with means −1 and 1,
# variances of 2, and weights of $\tfrac12$.
#
# **The E step** (for expectation) shares each frame between the components, in
# proportion to $p_{t1}$ and $p_{t2}$.
# The weights and the variances are equal, so in the ratio only the exponents of {eq}`gmm-bell`
# remain:
#
# $$\begin{aligned}
# \frac{p_{t2}}{p_{t1}} &= \exp\frac{(o_t + 1)^2 - (o_t - 1)^2}{4} \\
# &= \exp(o_t).
# \end{aligned}$$
#
# For the frame at 2 the ratio is $e^2 = 7.39$ to 1, so
# component 2 gets $7.39/8.39 = 0.88$ of that frame.
#
# | Frame $o_t$ | Share of component 1 | Share of component 2 |
# |:--|:--|:--|
# | −2 | 0.88 | 0.12 |
# | 0 | 0.50 | 0.50 |
# | 2 | 0.12 | 0.88 |
# | 4 | 0.02 | 0.98 |
# | Total | 1.52 | 2.48 |
#
# **The M step** (for maximisation) fits each component to its shares.
# Component 2 holds 2.48 of the 4 frames, so its
# new weight is $2.48/4 = 0.62$. Its new mean is the average of the frames, with each frame counted
# by its share:
#
# $$\frac{-0.24 + 0 + 1.76 + 3.92}{2.48} = 2.2.$$
#
# The frames' squared offsets from 2.2 are 17.64, 4.84, 0.04 and 3.24. Their average, counted by the
# same shares, is the new variance:
#
# $$\frac{2.12 + 2.42 + 0.04 + 3.18}{2.48} = 3.1.$$
#
# In the same way, component 1 gets a weight of 0.38, a mean of −1.0 and a variance of 1.9. The
# mixture has stretched to the right, toward the frame at 4 that it explained badly.
#
# These steps are plausible. The next three sections derive them, and prove that they can never
# lower the log-likelihood.
#
# ## The E step: a bound that touches
#
# The log-likelihood {eq}`gmm-likelihood` is hard to maximise, because the sum inside the logarithm
# ties all the components together. EM replaces $\ell$ by a simpler function that is never above it.
#
# The tool is *Jensen's inequality*. The graph of the logarithm bends downward, so the logarithm of
# an average is at least the average of the logarithms. For the numbers 1 and 9, the logarithm of the
# average is $\log 5 = 1.61$, and the average of the logarithms is 1.10. The inequality holds for
# weighted averages too, and its two sides are equal when the numbers averaged are all the same.
#
# To make an average appear, give frame $t$ any positive shares $\gamma_{tm}$ that sum to 1 over $m$.
# Multiply and divide each term of {eq}`gmm-likelihood` by its share:
#
# $$\ell(\theta) = \sum_t \log \sum_m \gamma_{tm}\,\frac{p_{tm}}{\gamma_{tm}}.$$
#
# The inner sum is a weighted average of the ratios $p_{tm}/\gamma_{tm}$. Moving the logarithm inside
# that average gives a new function, where $\gamma$ stands for all the shares:
#
# $$F(\gamma, \theta) = \sum_t \sum_m \gamma_{tm} \log\frac{p_{tm}}{\gamma_{tm}}.$$ (gmm-bound)
#
# By Jensen's inequality, $F$ is a *lower bound* on the log-likelihood, whatever the shares:
#
# $$F(\gamma, \theta) \le \ell(\theta).$$
#
# The bound *touches*, meaning that $F = \ell$, when each frame's ratios are the same for all $m$.
# So the shares must be proportional to $p_{tm}$. They must also sum to 1, which leaves one choice:
#
# $$\gamma_{tm} = \frac{p_{tm}}{p_{t1} + \dots + p_{tM}}.$$ (gmm-responsibility)
#
# This is the E step. By Bayes' rule, $\gamma_{tm}$ is the probability that component $m$ made frame
# $t$. It is called the component's *responsibility* for the frame.
#
# The code works with logarithms, because a density can be too small for a computer's numbers.
# `logsumexp` takes the logarithms of some numbers, and safely returns the logarithm of their sum.
# `xlogy(x, y)` is $x\log y$, and `slogdet` gives the logarithm of a determinant. `einsum` multiplies
# arrays, and sums over the indices that are missing after its arrow; here it finds
# $\mathbf{r}^\top\boldsymbol\Sigma^{-1}\mathbf{r}$ for every frame and component. A `Mixture` just
# holds the three arrays of $\theta$.

# %%
import numpy as np
from scipy.special import logsumexp, xlogy

from sidlib.book.checks import agrees, check
from sidlib.models.gmm import Mixture


def log_joint(o, theta):
    """log p_tm, with a row per frame and a column per component."""
    r = o[:, None] - theta.means
    inverse = np.linalg.inv(theta.covariances)
    distance = np.einsum("tmd,mde,tme->tm", r, inverse, r)
    volume = np.linalg.slogdet(2 * np.pi * theta.covariances).logabsdet
    return np.log(theta.weights) - (distance + volume) / 2


def e_step(o, theta):
    joint = log_joint(o, theta)
    return np.exp(joint - logsumexp(joint, axis=1, keepdims=True))


def likelihood(o, theta):
    return logsumexp(log_joint(o, theta), axis=1).sum()


def bound(o, gamma, theta):
    return np.sum(gamma * log_joint(o, theta) - xlogy(gamma, gamma))


toy = np.array([[-2.0], [0], [2], [4]])
halves, twos = np.full(2, 0.5), np.full((2, 1, 1), 2.0)
guess = Mixture(halves, np.array([[-1.0], [1]]), twos)
shares = e_step(toy, guess)
print("shares of component 2:", shares[:, 1].round(2))
print(f"log-likelihood: {likelihood(toy, guess):.2f}")
print(f"bound with these shares: {bound(toy, shares, guess):.2f}")
print(f"bound with equal shares: {bound(toy, 0.5, guess):.2f}")

# %% tags=["remove-cell"]
check(
    shares[:, 1].round(2) == [0.12, 0.5, 0.88, 0.98],
    "The toy's shares are those found by hand",
)
check(
    np.isclose(bound(toy, shares, guess), likelihood(toy, guess))
    and bound(toy, 0.5, guess) < likelihood(toy, guess),
    "The responsibilities make the bound touch, and equal shares do not",
)

# %% [markdown]
# With the responsibilities as shares, the bound equals the log-likelihood. With equal shares it is
# lower.
#
# ## The M step: the top of the bound
#
# Now hold the shares still, and choose $\theta$ to maximise $F$. We do so for one feature first.
# The logarithm of a ratio is a difference, so {eq}`gmm-bound` is
#
# $$F = \sum_{t,m} \gamma_{tm}\log p_{tm} - \sum_{t,m} \gamma_{tm}\log\gamma_{tm}.$$
#
# The last sum does not depend on $\theta$. In the first sum the logarithm acts on a single Gaussian,
# and undoes its exponential. By {eq}`gmm-bell` and {eq}`gmm-joint`,
#
# $$\begin{aligned}
# \log p_{tm} = {} & \log\pi_m - \tfrac12\log(2\pi\sigma_m^2) \\
# & - \frac{(o_t - \mu_m)^2}{2\sigma_m^2}.
# \end{aligned}$$ (gmm-log-joint)
#
# Only component $m$ appears here. So $F$ is a sum of one piece for each component, and we can choose
# each component's mean and variance without regard to the others. It helps
# to name the number of frames that component $m$ holds, which was 2.48 in the toy:
#
# $$T_m = \sum_t \gamma_{tm}.$$ (gmm-count)
#
# ### The means
#
# Only the last term of {eq}`gmm-log-joint` holds $\mu_m$. At the maximum, the derivative of $F$ is
# zero:
#
# $$\frac{\partial F}{\partial\mu_m} = \sum_t \gamma_{tm}\,\frac{o_t - \mu_m}{\sigma_m^2} = 0.$$
#
# Multiply by $\sigma_m^2$, and split the sum:
#
# $$\sum_t \gamma_{tm}\,o_t - T_m\,\mu_m = 0.$$
#
# So the mean is the weighted average that we used by hand:
#
# $$\mu_m = \frac{1}{T_m}\sum_t \gamma_{tm}\,o_t.$$
#
# ### The variances
#
# Write $r_{tm} = o_t - \mu_m$ for the offset from this new mean. Two terms of {eq}`gmm-log-joint`
# hold the variance. Differentiate them with $\sigma_m^2$ as the variable:
#
# $$\frac{\partial F}{\partial(\sigma_m^2)} = \sum_t \gamma_{tm}\Bigl(-\frac{1}{2\sigma_m^2} + \frac{r_{tm}^2}{2\sigma_m^4}\Bigr).$$
#
# Set this to zero, and multiply by $2\sigma_m^4$:
#
# $$-T_m\,\sigma_m^2 + \sum_t \gamma_{tm}\,r_{tm}^2 = 0.$$
#
# So the variance is the weighted average of the squared offsets:
#
# $$\sigma_m^2 = \frac{1}{T_m}\sum_t \gamma_{tm}\,r_{tm}^2.$$
#
# ### The weights
#
# By {eq}`gmm-log-joint`, $F$ holds $\log\pi_m$ once for each frame, multiplied by $\gamma_{tm}$. So by
# {eq}`gmm-count`, the terms with weights add up to $\sum_m T_m\log\pi_m$.
# The weights must sum to 1, so
# we can raise one weight only by lowering another. Raising $\pi_m$ a little raises $F$ at the rate
#
# $$\frac{\partial F}{\partial\pi_m} = \frac{T_m}{\pi_m}.$$
#
# At the maximum this rate must be the same for every component. Otherwise we could gain by moving
# weight from a component with a low rate to a component with a high rate. Call the common rate
# $\nu$, so that
#
# $$T_m = \nu\,\pi_m.$$
#
# Sum both sides over $m$. The counts add up to all $T$ frames, and the weights add up to 1, so
# $\nu = T$. Each weight is therefore the component's share of the frames, $T_m/T$.
#
# ### More than one feature
#
# With $D$ features the steps are the same, but they need three derivatives from matrix calculus,
# which we quote. Write $\mathbf{P}$ for the inverse of a covariance matrix, and $\mathbf{r}$ for
# $\mathbf{o} - \boldsymbol\mu$ as before. A derivative with respect to a vector or a matrix just
# collects the derivatives with respect to its entries, in the same shape.
#
# $$\begin{aligned}
# \partial(\mathbf{r}^\top\mathbf{P}\mathbf{r})/\partial\boldsymbol\mu &= -2\,\mathbf{P}\mathbf{r}, \\
# \partial(\mathbf{r}^\top\mathbf{P}\mathbf{r})/\partial\mathbf{P} &= \mathbf{r}\mathbf{r}^\top, \\
# \partial(\log\det\mathbf{P})/\partial\mathbf{P} &= \mathbf{P}^{-1} = \boldsymbol\Sigma.
# \end{aligned}$$
#
# The determinant of $\mathbf{P}$ is the reciprocal of the determinant of $\boldsymbol\Sigma$, so the
# logarithm of {eq}`gmm-gaussian` gives
#
# $$\begin{aligned}
# \log p_{tm} = {} & \log\pi_m + \tfrac12\log\det\mathbf{P}_m \\
# & - \tfrac12\mathbf{r}_{tm}^\top\mathbf{P}_m\mathbf{r}_{tm} + \text{constant}.
# \end{aligned}$$
#
# Multiply by the shares, sum over the frames, and use the three quoted derivatives:
#
# $$\begin{aligned}
# \frac{\partial F}{\partial\boldsymbol\mu_m} &= \mathbf{P}_m\sum_t \gamma_{tm}\mathbf{r}_{tm}, \\
# \frac{\partial F}{\partial\mathbf{P}_m} &= \tfrac12 T_m\boldsymbol\Sigma_m - \tfrac12\sum_t \gamma_{tm}\mathbf{r}_{tm}\mathbf{r}_{tm}^\top.
# \end{aligned}$$
#
# Set both to zero. Multiplying the first by $\boldsymbol\Sigma_m$ removes $\mathbf{P}_m$, and leaves the
# same equation for the mean as before. The second gives the covariance directly, with $\mathbf{r}_{tm}$
# measured from the new mean. The weights are found as before, so the whole M step is
#
# $$\begin{aligned}
# \pi_m &= T_m/T, \\
# \boldsymbol\mu_m &= \frac{1}{T_m}\sum_t \gamma_{tm}\,\mathbf{o}_t, \\
# \boldsymbol\Sigma_m &= \frac{1}{T_m}\sum_t \gamma_{tm}\,\mathbf{r}_{tm}\mathbf{r}_{tm}^\top.
# \end{aligned}$$ (gmm-update)
#
# The code adds a tiny amount to each variance, so that no covariance matrix can lose its inverse.
# To test the derivation, we nudge the toy's new parameters at random, and see whether any nudge
# raises the bound.


# %%
def m_step(o, gamma):
    counts = gamma.sum(axis=0)
    means = gamma.T @ o / counts[:, None]
    r = o[:, None] - means
    covariances = np.einsum("tm,tmd,tme->mde", gamma / counts, r, r)
    tiny = 1e-6 * np.eye(o.shape[1])
    return Mixture(counts / len(o), means, covariances + tiny)


better = m_step(toy, shares)
for name, values in better._asdict().items():
    print(f"{name}:", values.ravel().round(2))

rng = np.random.default_rng(0)
nudged = []
for _ in range(100):
    pi, mu, var = (x * rng.uniform(0.99, 1.01, x.shape) for x in better)
    nudged.append(bound(toy, shares, Mixture(pi / pi.sum(), mu, var)))
top = bound(toy, shares, better)
check(max(nudged) < top, "Every nudge lowers the bound", show=True)

# %% tags=["remove-cell"]
check(
    np.allclose(better.weights.round(2), [0.38, 0.62])
    and np.allclose(better.means.ravel().round(1), [-1, 2.2])
    and np.allclose(better.covariances.ravel().round(1), [1.9, 3.1]),
    "The toy's M step goes as it does by hand",
)

# %% [markdown]
# ## Why EM climbs
#
# Suppose that a round starts from $\theta$, finds the responsibilities $\gamma$, and ends with
# $\theta_\text{new}$. The E step made the bound touch:
#
# $$\ell(\theta) = F(\gamma, \theta).$$
#
# The M step went to the top of the bound:
#
# $$F(\gamma, \theta) \le F(\gamma, \theta_\text{new}).$$
#
# And the bound is never above the log-likelihood:
#
# $$F(\gamma, \theta_\text{new}) \le \ell(\theta_\text{new}).$$
#
# Together the three lines say that $\ell(\theta) \le \ell(\theta_\text{new})$. **A round of EM never
# lowers the log-likelihood.** {numref}`gmm-touch` shows the argument for one of the toy's parameters.

# %% tags=["hide-input"]
tried = np.linspace(0, 4.5, 46)
moved = [guess._replace(means=np.array([[-1], [mean]])) for mean in tried]
above = np.array([likelihood(toy, theta) for theta in moved])
below = np.array([bound(toy, shares, theta) for theta in moved])
peak = below.argmax()
check(
    np.all(below <= above + 1e-9) and np.isclose(tried[peak], 2.2),
    "The toy's bound stays under the log-likelihood, and peaks at 2.2",
)
fig, ax = plt.subplots(figsize=(4.4, 2.8))
ax.plot(tried, above, label=r"Log-likelihood $\ell$")
ax.plot(tried, below, "--", label="Bound $F$")
ax.plot(tried[[10, peak, peak]], [below[10], below[peak], above[peak]], "ko")
ax.annotate("A", (1, below[10]), (-12, 3), textcoords="offset points")
ax.annotate("B", (2.2, below[peak]), (-3, -14), textcoords="offset points")
ax.annotate("C", (2.2, above[peak]), (-3, 6), textcoords="offset points")
ax.set(xlabel=r"Mean of component 2, $\mu_2$", ylabel="Nats")
ax.margins(y=0.12)
ax.legend(loc="lower center")
show.figure(
    "gmm-touch",
    fig,
    caption=r"One round on the toy, with every parameter but $\mu_2$ held still. The E step builds a bound that touches at the guess, A. The M step moves to the top of the bound, B. The log-likelihood there, C, is higher still.",
    alt="Two arches. The lower one touches the upper one at a mean of 1, and peaks at 2.2, where the upper one is above it.",
)

# %% [markdown]
# ## EM on a real voice
#
# We return to the frames of {numref}`gmm-cloud`; in the code, `sound` is that recording. As a first
# guess we centre each component on a random frame, and give it the covariance of the whole cloud.
# One round should agree with {py:func}`sidlib.models.gmm.fit_mixture`, but for the slightly larger
# amount that sidlib adds to each variance.

# %%
from sidlib.features.cepstra import mfcc
from sidlib.models.gmm import fit_mixture, kmeans

o = mfcc(sound)[:, 1:3].astype(float)
picked = np.random.default_rng(seed).choice(len(o), components, replace=False)
spread = np.array([np.cov(o.T) + 1e-6 * np.eye(2)] * components)
path = [Mixture(np.full(components, 1 / components), o[picked], spread)]
for _ in range(rounds):
    path.append(m_step(o, e_step(o, path[-1])))

climb = np.array([likelihood(o, theta) for theta in path]) / len(o)
print(f"nats per frame: from {climb[0]:.2f} to {climb[-1]:.2f}")
check(np.diff(climb) > -1e-8, "No round lowers the log-likelihood", show=True)

fast = fit_mixture(
    o, components, covariance="full", iterations=1, start=path[0]
)
ours, theirs = (np.concatenate(one, axis=None) for one in (path[1], fast))
agrees(ours, theirs, "sidlib's first round", tol=1e-2)

# %% [markdown]
# Move the slider to watch the components share out the cloud.

# %% tags=["hide-input"]
palette = to_rgba_array([f"C{m}" for m in range(components)])[:, :3]
frames = []
for done in sorted({min(n, rounds) for n in (0, 1, 4, 16, rounds)}):
    theta = path[done]
    fig, (left, right) = plt.subplots(1, 2, width_ratios=(3, 2), layout="none")
    fig.subplots_adjust(0.08, 0.16, 0.98, 0.97, wspace=0.3)
    blend = np.clip(e_step(o, theta) @ palette, 0, 1)
    draw(left, theta.means, theta.covariances, blend)
    right.plot(climb, "0.5")
    right.plot(done, climb[done], "ko")
    right.set(xlabel="Rounds of EM", ylabel="Log-likelihood per frame (nats)")
    frames.append(show.Frame(str(done), fig))
show.explore(
    "gmm-explore",
    frames,
    name="Rounds of EM",
    start=len(frames) - 1,
    caption="Each ellipse marks two standard deviations of a component. A frame's colour is a blend of the components' colours, in proportion to their responsibilities.",
    alt="Ellipses over a cloud of points, beside a rising curve. They start equal in size, and come to share the cloud between them.",
)

# %% [markdown]
# What have the components learned? We can listen to one component by using its responsibility as a
# volume control on the recording. Here are the component with the lowest mean $c_1$, and the
# component with the highest.

# %% tags=["hide-input"]
heard = sound[: 4 * sr]
gamma = e_step(o, path[-1])
middles = 200 + 160 * np.arange(len(o))  # of the frames, in samples
order = path[-1].means[:, 0].argsort()
clips = {
    name: heard * np.interp(np.arange(len(heard)), middles, gamma[:, m])
    for name, m in (("Lowest c₁", order[0]), ("Highest c₁", order[-1]))
}
show.listen(clips, sr=sr, source=source)
treble = np.fft.rfftfreq(len(heard), 1 / sr) > 2000
powers = [np.abs(np.fft.rfft(clip)) ** 2 + 1e-20 for clip in clips.values()]
hiss, hum = (power[treble].sum() / power.sum() for power in powers)
show.glue("gmm-hiss", hiss, ".0%")
show.glue("gmm-hum", hum, ".1%")
check(hiss > 0.25 > 10 * hum, "Only the lowest component holds much treble")

# %% [markdown]
# The component with the lowest $c_1$ has collected the hisses, among other sounds:
# {glue:text}`gmm-hiss` of its energy
# lies above 2 kHz, against {glue:text}`gmm-hum` for the component with the highest $c_1$. Nobody
# told EM that speech has different kinds of sound.
#
# ## Where to start
#
# EM only ever climbs, so at best it reaches a *local* maximum: the top of the hill that it started on.
# A good first guess therefore matters. sidlib takes its guess from *k-means*, which is like EM
# without the sharing. It starts from $M$ random frames as means, and repeats two steps.
#
# 1. Give each frame wholly to the nearest mean.
# 2. Move each mean to the average of its own frames, which are called its *cluster*.

# %%
means = o[picked]
for _ in range(10):
    nearest = np.linalg.norm(o[:, None] - means, axis=2).argmin(axis=1)
    for m in np.unique(nearest):
        means[m] = o[nearest == m].mean(axis=0)
print("frames in each cluster:", np.bincount(nearest))
agrees(means, kmeans(o, components, seed=seed)[0], "sidlib's k-means")

# %% [markdown]
# Each cluster then becomes one component. Its weight is the cluster's share of the frames, and all
# components start with the same variances, those of the frames about their own clusters' means.
#
# ## How many Gaussians, and of what shape?
#
# A *full* covariance matrix is symmetric, so it has $D(D+1)/2$ numbers to learn. A *diagonal*
# covariance matrix keeps only the $D$ variances, and its ellipses lie along the axes. For 12
# features, that is 12 numbers in place of 78. Diagonal matrices suit MFCCs, which vary nearly
# independently of one another.
#
# More numbers fit the training frames better, but what matters is the fit to *new* frames. In
# {numref}`gmm-size` we train on two recordings of one voice, with the features $c_1$ to $c_{12}$,
# and test on three other recordings of the same voice.
#
# ```{note}
# This section and the next need several recordings of known voices, so they always use the
# {term}`starter corpus <Starter corpus>`.
# ```

# %% tags=["hide-input"]
takes = starter.voices(["asterisk-fr"], takes=5)
speech = [mfcc(take.load())[:, 1:].astype(float) for take in takes]
train, test = np.vstack(speech[:2]), np.vstack(speech[2:])
sizes, fits = 2 ** np.arange(8), {}
fig, ax = plt.subplots()
for colour, marker, shape, name in (
    ("C0", "o", "diag", "Diagonal"),
    ("C1", "s", "full", "Full"),
):
    mixtures = [fit_mixture(train, size, covariance=shape) for size in sizes]
    fits[shape] = old, new = np.array(
        [[m.log_likelihood(x).mean() for m in mixtures] for x in (train, test)]
    )
    ax.plot(sizes, old, ":", color=colour, label=f"{name}, training frames")
    ax.plot(sizes, new, f"{marker}-{colour}", label=f"{name}, new frames")
    check(np.diff(old) > 0, "More components fit the training frames better")
    check(new[-1] < new.max(), "The fit to new frames peaks, and then falls")
    show.glue(f"gmm-best-{shape}", sizes[new.argmax()])
check(
    fits["full"][1].argmax() < fits["diag"][1].argmax(),
    "Full covariances overfit with fewer components than diagonal ones",
)
ax.set_xscale("log", base=2)
ax.set_xticks(sizes, sizes)
ax.set(xlabel="Components $M$", ylabel="Log-likelihood per frame (nats)")
ax.set_ylim(-32, -12)
ax.legend()
show.figure(
    "gmm-size",
    fig,
    caption=f"More components always fit the {len(train):,} training frames better, but past a point they fit new frames worse.",
    alt="Training curves rise with more components. Curves for new frames peak and then fall, early and steeply for full covariances.",
)

# %% [markdown]
# The fit to new frames peaks at {glue:text}`gmm-best-full` full Gaussians, or at
# {glue:text}`gmm-best-diag` diagonal Gaussians. Beyond the peak, the mixture learns accidents of its
# training frames, which is called *overfitting*. {ref}`A later chapter <verification>` shows how to
# afford a larger mixture, by borrowing from other voices.
#
# ## Naming a voice, and where that breaks
#
# To name a voice, train one mixture for each known voice. Score a test recording by
# {eq}`gmm-likelihood` under each mixture, and answer with the voice that scores highest. We train on
# two recordings of each starter voice, and cut a third recording into tests of several lengths.

# %%
from dataclasses import replace

from sidlib.corpora import starter

songs = starter.songs(takes=3)  # three takes of each voice, over music
clean = [mfcc(replace(song, mix=None).load())[:, 1:] for song in songs]
models = [
    fit_mixture(np.vstack(clean[first : first + 2]), voice_components)
    for first in range(0, len(songs), 3)
]
lengths = [1, 4, 10, 40, 100, 400]  # in frames, 100 to a second


def accuracies(tests):
    """The share of right answers at each length, from a take per voice."""
    right = {length: [] for length in lengths}
    for voice, take in enumerate(tests):
        scores = np.array([one.log_likelihood(take[:800]) for one in models])
        for length in lengths:
            totals = scores.reshape(len(models), -1, length).sum(axis=2)
            right[length] += list(totals.argmax(axis=0) == voice)
    return np.array([np.mean(right[length]) for length in lengths])


alone = accuracies(clean[2::3])
mixed = accuracies([mfcc(song.load())[:, 1:] for song in songs[2::3]])
print("speech alone:", alone.round(2))
print("over music:  ", mixed.round(2))

# %% tags=["hide-input"]
durations = np.array(lengths) / 100
fig, ax = plt.subplots(figsize=(7.5, 2.6))
ax.semilogx(durations, 100 * alone, "o-", label="Speech alone")
ax.semilogx(durations, 100 * mixed, "s-", label="Speech over music")
ax.axhline(100 / len(models), color="0.4", linestyle=":", label="Chance")
ax.set_xticks(durations, [f"{duration:g}" for duration in durations])
ax.minorticks_off()
ax.set(xlabel="Length of the test (s)", ylabel="Accuracy (%)", ylim=(0, 103))
ax.legend()
check(
    alone[0] < 0.75 and alone[-1] > 0.9,
    "One frame is weak evidence, and four seconds are strong evidence",
)
check(mixed[-1] < alone[-1] - 0.3, "Music costs over 30 points of accuracy")
show.glue("gmm-frame", alone[0], ".0%")
show.glue("gmm-long", alone[-1], ".0%")
show.glue("gmm-mixed", mixed[-1], ".0%")
show.figure(
    "gmm-length",
    fig,
    caption=f"Identification among {len(models)} starter voices, whose mixtures were trained on speech alone. The music has as much energy as the speech.",
    alt="Accuracy on speech rises steadily to near 100 per cent. Over music it stays far lower.",
)

# %% [markdown]
# One frame is weak evidence, but the evidence adds up ({numref}`gmm-length`). Accuracy grows from
# {glue:text}`gmm-frame` on one frame to {glue:text}`gmm-long` on four seconds. These figures are
# optimistic, because each starter voice has its own language or microphone. With music behind the
# same speech, four seconds give only {glue:text}`gmm-mixed`.
#
# More frames average out random errors. Music, however, moves all the frames away from where the
# mixture learned to expect them, and no amount of averaging undoes that. This is the reason to
# {ref}`separate the voice <rpca>` first.
#
# ## What the papers leave open
#
# A mixture depends on details that a short paper has no room for. These are sidlib's choices, unless
# a chapter says otherwise. Each paper's chapter gives its own number of components.
#
# | Open point | Our choice | Why |
# |:--|:--|:--|
# | First guess | Ten rounds of k-means, on an even sample of the frames | It is cheap, and a fixed seed makes it repeatable |
# | When to stop | After 20 rounds of EM, or when a round gains under 0.001 nats per frame | Late rounds gain little |
# | Covariances | Diagonal | They have fewer numbers to learn |
# | Smallest variance | A thousandth of that feature's variance over all frames; a full matrix has this much added to its diagonal | The first exercise shows the need |
#
# ## Summary
#
# - A Gaussian mixture models the frames of a voice as a weighted sum of bell curves.
# - The E step shares each frame among the components. The M step takes averages that are weighted by
#   those shares.
# - EM climbs a lower bound that touches the log-likelihood, so no round makes the fit worse. At best
#   it finds a local maximum.
# - Judge the size of a mixture on new frames, because too many components overfit.
# - Longer tests are more accurate, but they do not repair a difference between training and testing.
#
# ## Exercises
#
# ```{exercise}
# :label: gmm-collapse
# Show that with two or more components the log-likelihood has no highest value. Hint: let one
# component shrink onto a single frame.
# ```
#
# ```{solution-start} gmm-collapse
# :class: dropdown
# ```
# Centre component 1 on frame 1, and give it a small variance $\epsilon$. The offset is zero, so by
# {eq}`gmm-log-joint`,
#
# $$\log p_{11} = \log\pi_1 - \tfrac12\log(2\pi\epsilon).$$
#
# This grows without limit as $\epsilon$ shrinks. Meanwhile component 2 stays wide, so the density of
# every other frame stays above a fixed positive value. Each time that we divide $\epsilon$ by
# $10^{10}$, the log-likelihood should gain $\tfrac12\log 10^{10}$, which is 11.5 nats.

# %%
totals = []
for epsilon in (1e-10, 1e-20, 1e-30):
    variances = np.array([[[epsilon]], [[2]]])
    totals.append(likelihood(toy, Mixture(halves, toy[[0, 2]], variances)))
print("log-likelihoods:", np.round(totals, 1))
agrees(np.diff(totals), [np.log(1e10) / 2] * 2, "the prediction", tol=1e-5)

# %% [markdown]
# Such a mixture is useless for new frames. Digital silence, whose frames are all identical, leads EM
# straight to one, and that is why variances need a lower limit.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: gmm-twins
# What does EM do if the toy's two components start with the same mean, variance and weight?
# ```
#
# ```{solution-start} gmm-twins
# :class: dropdown
# ```
# Every responsibility is $\tfrac12$. So the M step gives both components the mean and the variance of
# all four frames, which are 1 and 5. The components are still identical, and no later round can
# separate them.

# %%
twins = guess._replace(means=np.zeros((2, 1)))
for _ in range(10):
    twins = m_step(toy, e_step(toy, twins))
found = np.append(twins.means, twins.covariances)
print("means and variances:", found.round(2))
agrees(found, [1, 1, 5, 5], "the prediction", tol=1e-5)

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: gmm-product
# For diagonal covariances, compute $\log p_{tm}$ for all frames and all components with one matrix
# product.
# ```
#
# ```{solution-start} gmm-product
# :class: dropdown
# ```
# A diagonal Gaussian is a product of one bell {eq}`gmm-bell` for each feature, so its logarithm is a
# sum over the features. For one feature, expand the square:
#
# $$-\frac{(o - \mu)^2}{2\sigma^2} = -\frac{\mu^2}{2\sigma^2} + \frac{\mu}{\sigma^2}\,o - \frac{1}{2\sigma^2}\,o^2.$$
#
# This is a weighted sum of $1$, $o$ and $o^2$, with factors that depend only on the component. Put
# those three values in a row for each frame, and the factors in a column for each component. With $D$
# features a row holds a single 1, the $D$ features and their $D$ squares. The factor that multiplies the
# 1 gathers all that does not depend on the frame: $\log\pi_m$, and each feature's
# $-\mu^2/(2\sigma^2)$ and $-\tfrac12\log(2\pi\sigma^2)$. This is how sidlib computes it.

# %%
model, take = models[0], clean[2]
pi, mu, var = model
constant = np.log(pi) - (np.log(2 * np.pi * var) + mu**2 / var).sum(axis=1) / 2
powers = np.column_stack([np.ones(len(take)), take, take**2])
joint = powers @ np.column_stack([constant, mu / var, -0.5 / var]).T
agrees(
    logsumexp(joint, axis=1), model.log_likelihood(take), "sidlib", tol=1e-4
)

# %% [markdown]
# ```{solution-end}
# ```
