# %% [markdown]
# (svm)=
# # Support vector machines
#
# The last two chapters turn an excerpt of a song into a row of features, which we can picture as a
# point. Given a few dozen points for each singer, many boundaries would divide the singers correctly.
# Which boundary should we trust for new songs? A *support vector machine* (SVM) picks the one that
# stays furthest from the points {cite:p}`boser1992,cortes1995`.

# %% tags=["parameters"]
audio = ""  # your own song, to test at the end; empty for the book's example
start = None  # in seconds; None takes the loudest stretch of your song
seconds = 6.0  # how much of that song to use
price = 10.0  # C, the price of entering the margin
kernel = "linear"  # for the real singers: "linear", "poly" or "rbf"
gamma = 1.0  # γ, the kernel's scale
degree = 2  # d, the degree of the polynomial kernel

# %% [markdown]
# Here are two made-up singers, and the boundaries that an SVM draws between them.

# %% tags=["remove-input"]
from dataclasses import replace
from itertools import combinations_with_replacement
from math import comb

import matplotlib.pyplot as plt
import numpy as np

from sidlib.book import display as show
from sidlib.book.checks import check
from sidlib.book.diagrams import pipeline
from sidlib.book.inputs import excerpt
from sidlib.corpora import starter
from sidlib.models.svm import KERNELS, SvmSetting, fit_svms

show.setup()
sr = 16000
example = replace(starter.singing()[1], mix=starter.accompaniments()[10])
song, source = excerpt(
    audio, example, seconds=seconds, start=start, shortest=1
)


def draw(points, labels, settings):
    """A panel for each named setting, and each one's count of support vectors."""
    fig, axes = plt.subplots(1, 3, sharey=True, figsize=(7.5, 3.0))
    side = 1.15 * np.abs(points).max() * np.linspace(-1, 1, 90)
    grid = np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2)
    svms = list(fit_svms(points, labels, list(settings.values())))
    for ax, title, svm in zip(axes, settings, svms, strict=True):
        scores = svm.scores(grid)[:, 1].reshape(90, 90)
        style = {"colors": "k", "linestyles": [":", "-", ":"], "linewidths": 1}
        ax.contour(side, side, scores, [-1, 0, 1], **style)
        for own, marker in enumerate("o^"):
            ax.scatter(*points[labels == own].T, marker=marker, s=16)
        ax.scatter(*svm.vectors.T, s=70, fc="none", ec="0.4", linewidths=0.7)
        ax.set(title=title, xlabel="Feature 1", aspect="equal")
    axes[0].set_ylabel("Feature 2")
    return fig, [len(svm.vectors) for svm in svms]


sides = np.arange(40) % 2
blobs = 0.6 * np.random.default_rng(0).normal(size=(40, 2))
blobs += np.outer(2 * sides - 1, [1.3, 0.8])
fig, counts = draw(
    blobs, sides, {f"C = {c:g}": SvmSetting(cost=c) for c in (100, 1, 0.1)}
)
check(np.diff(counts) > 0, "A lower price gives more support vectors")
show.figure(
    "svm-margins",
    fig,
    caption="The boundary is the solid line, and the strip between the dotted lines is the *margin*. Only the ringed points, the *support vectors*, decide where the boundary lies. $C$ is the price that a point pays for entering the margin, and a lower price makes the margin wider.",
    alt="Three scatter plots of two clusters with a straight boundary. From left to right the margin widens and more points are ringed.",
)

# %% [markdown]
# Why ask for a wide margin? A new excerpt will land near the old excerpts of its singer, but not on
# them. The wider the margin, the further the new point can stray before it crosses the boundary.
#
# We first derive the SVM for two singers and a flat boundary. We then let the boundary bend, and
# finally apply the SVM to four real singers.
#
# ## The margin
#
# We have $I$ *examples*. Example $i$ is a vector $\mathbf{o}_i$ of $D$ features, with a label $y_i$
# that is $+1$ for one singer and $-1$ for the other. We give any point $\mathbf{o}$ the score
#
# $$s(\mathbf{o}) = \mathbf{w}^\top\mathbf{o} + b,$$ (svm-linear)
#
# and answer with the sign of that score. The *weights* $\mathbf{w}$ and the *offset* $b$ are to be
# learned. The *boundary* is where $s = 0$. It is a line if there are two features and a plane if
# there are three. A step along the boundary leaves the score unchanged, so the step's inner product
# with $\mathbf{w}$ is zero. In other words, $\mathbf{w}$ is at right angles to the boundary.
#
# How far is a point from the boundary? Start at a point $\mathbf{o}_0$ on the boundary, and walk a
# distance $r$ in the direction of $\mathbf{w}$:
#
# $$\mathbf{o} = \mathbf{o}_0 + r\,\frac{\mathbf{w}}{\|\mathbf{w}\|}.$$
#
# Put this point into {eq}`svm-linear`. The score of $\mathbf{o}_0$ is zero, so
#
# $$s(\mathbf{o}) = r\,\frac{\mathbf{w}^\top\mathbf{w}}{\|\mathbf{w}\|} = r\,\|\mathbf{w}\|.$$
#
# A point with the score $s$ is therefore $|s|/\|\mathbf{w}\|$ from the boundary.
#
# Suppose that the boundary divides the singers correctly. To stay furthest from the points, it must
# lie midway between the two singers' nearest examples, whose scores are then equal and opposite.
# Multiplying $\mathbf{w}$ and $b$ by the same positive number leaves the boundary where it is. We use
# that freedom to make those two scores $+1$ and $-1$. The examples labelled $+1$ then score at least 1,
# and the others at most −1. The label lets us write both conditions as one:
#
# $$y_i\,s(\mathbf{o}_i) \ge 1.$$ (svm-constraint)
#
# The *margin* is the strip in which $s$ lies between −1 and 1. Each of its edges is
# $1/\|\mathbf{w}\|$ from the boundary, so
#
# $$\text{width of the margin} = \frac{2}{\|\mathbf{w}\|}.$$
#
# The widest margin has the shortest $\mathbf{w}$. So we minimise $\tfrac12\|\mathbf{w}\|^2$, while
# keeping {eq}`svm-constraint` true for every example. The square and the half only make the algebra
# neater.
#
# ### A toy case by hand
#
# Take four examples with two features each, and write $\mathbf{w} = (w_1, w_2)$.
#
# | Example | Label $y_i$ | Its constraint |
# |:--|:--|:--|
# | $\mathbf{o}_1 = (0, 0)$ | −1 | $b \le -1$ |
# | $\mathbf{o}_2 = (2, 0)$ | +1 | $2w_1 + b \ge 1$ |
# | $\mathbf{o}_3 = (0, 2)$ | +1 | $2w_2 + b \ge 1$ |
# | $\mathbf{o}_4 = (3, 2)$ | +1 | $3w_1 + 2w_2 + b \ge 1$ |
#
# Since $b$ is at most −1, example 2 needs $w_1 \ge 1$, and example 3 needs $w_2 \ge 1$. The shortest
# weights are therefore $\mathbf{w} = (1, 1)$, with $b = -1$, and the cost $\tfrac12\|\mathbf{w}\|^2$
# is 1. Example 4 then scores 4, so its constraint holds with room to spare. Example 4 has played no
# part in the answer ({numref}`svm-toy`).

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(3.7, 3.1))
across = np.array([-1.2, 3.8])
ax.fill_between(across, -across, 2 - across, color="0.93")
for level, style in ((-1, ":"), (0, "-"), (1, ":")):
    ax.plot(across, level + 1 - across, f"k{style}", linewidth=1)
    look = {"ha": "center", "va": "center", "backgroundcolor": "w", "size": 9}
    ax.text(level + 1.7, -0.7, f"$s = {level}$", **look)
for i, point in enumerate([(0, 0), (2, 0), (0, 2), (3, 2)], 1):
    ax.plot(*point, "oC0" if i == 1 else "^C1", markersize=8)
    name, shift = rf"$\mathbf{{o}}_{i}$", (-19, -9) if i == 1 else (6, 4)
    ax.annotate(name, point, shift, textcoords="offset points")
ax.annotate("", (1.5, 1.5), (0.5, 0.5), arrowprops={"arrowstyle": "-|>"})
ax.text(1.55, 1.55, r"$\mathbf{w}$")
ax.set(xlim=across, ylim=(-1.1, 2.9), aspect="equal")
ax.set(xlabel="Feature 1", ylabel="Feature 2")
show.figure(
    "svm-toy",
    fig,
    caption=r"The toy case. Three examples lie on the edges of the shaded margin, which is $2/\sqrt2 = \sqrt2$ wide.",
    alt="A diagonal strip with one circle on its lower edge and two triangles on its upper edge. A third triangle lies well beyond it. An arrow w stands at right angles to the strip.",
)

# %% [markdown]
# ### When the singers overlap
#
# Real singers overlap, and then no boundary meets every constraint. So we let example $i$ fall short
# of its constraint by an amount $\xi_i$, called its *slack*, and charge a *price* $C$ for each unit of
# slack. This gives the SVM's *primal* problem, in which we choose $\mathbf{w}$, $b$ and the slacks:
#
# $$\begin{aligned}
# &\text{minimise} && \tfrac12\|\mathbf{w}\|^2 + C\sum_i \xi_i \\
# &\text{subject to} && y_i\,s(\mathbf{o}_i) \ge 1 - \xi_i, \\
# &&& \xi_i \ge 0.
# \end{aligned}$$ (svm-primal)
#
# Slack costs something, so each example takes the least slack that meets both of its constraints:
#
# $$\xi_i = \max\bigl(0,\; 1 - y_i\,s(\mathbf{o}_i)\bigr).$$ (svm-hinge)
#
# This is called the *hinge loss*. It is 0 for an example on the right side and outside the margin,
# 1 for an example on the boundary, and more than 1 for an example on the wrong side.
#
# {cite:t}`noyum2021` also write the problem with a number $\lambda$ in place of the price $C$.
# Dividing a cost by a positive constant does not move its minimum, so divide the cost in
# {eq}`svm-primal` by $CI$:
#
# $$\frac{1}{2CI}\|\mathbf{w}\|^2 + \frac1I\sum_i \xi_i.$$
#
# Name the first factor $\lambda = 1/(2CI)$, and write out each slack with {eq}`svm-hinge`. No
# constraint is left, and the cost to minimise is the paper's:
#
# $$\lambda\|\mathbf{w}\|^2 + \frac1I\sum_i \max\bigl(0,\; 1 - y_i\,s(\mathbf{o}_i)\bigr).$$ (svm-lambda)
#
# This is a penalty on large weights, plus the mean hinge loss. A large $\lambda$ is a low price $C$,
# and so gives a wide margin. (This $\lambda$ has nothing to do with RPCA's.)
#
# ## The dual problem
#
# We now rewrite the primal problem in a second form, called its *dual*. The dual shows which examples
# matter, and it will let us bend the boundary.
#
# ### A lower bound on the cost
#
# Write the first constraint of {eq}`svm-primal` as $g_i \ge 0$, where
#
# $$g_i = y_i(\mathbf{w}^\top\mathbf{o}_i + b) - 1 + \xi_i$$
#
# is the room that example $i$ has to spare. The other constraint is $\xi_i \ge 0$. Choose any numbers
# $\alpha_i \ge 0$ and $\beta_i \ge 0$, called *Lagrange multipliers*, and use them to subtract both
# kinds of room from the cost. The result is the *Lagrangian*:
#
# $$\begin{aligned}
# \Phi = {} & \tfrac12\|\mathbf{w}\|^2 + C\sum_i \xi_i \\
# & - \sum_i \alpha_i g_i - \sum_i \beta_i\xi_i.
# \end{aligned}$$ (svm-lagrangian)
#
# Wherever the constraints hold, nothing that we have subtracted is negative, so $\Phi$ is at most the
# cost. That includes the solution of the primal problem. If we drop the constraints, and make $\Phi$
# as small as any $\mathbf{w}$, $b$ and slacks can make it, it can only fall further. So **the minimum
# of $\Phi$ is a lower bound on the best cost**, whatever the multipliers are. Our plan is to find that
# minimum, and then to choose the multipliers that make the bound highest.
#
# ### Minimising the Lagrangian
#
# Write out $g_i$ in {eq}`svm-lagrangian`, and give each unknown its own line:
#
# $$\begin{aligned}
# \Phi = {} & \tfrac12\|\mathbf{w}\|^2 - \mathbf{w}^\top\sum_i \alpha_i y_i\mathbf{o}_i \\
# & - b\sum_i \alpha_i y_i \\
# & + \sum_i (C - \alpha_i - \beta_i)\,\xi_i \\
# & + \sum_i \alpha_i.
# \end{aligned}$$ (svm-collected)
#
# The line with $\mathbf{w}$ is a bowl. Its *gradient*, the vector of its slopes, is
# $\mathbf{w} - \sum_i \alpha_i y_i\mathbf{o}_i$,
# so the bottom of the bowl is at
#
# $$\mathbf{w} = \sum_i \alpha_i y_i\,\mathbf{o}_i.$$ (svm-stationary)
#
# The line with $b$ is $b$ times a constant. Unless that constant is zero, a suitable $b$ sends $\Phi$
# to minus infinity, which is a useless bound. So useful multipliers satisfy
#
# $$\sum_i \alpha_i y_i = 0.$$ (svm-balance)
#
# The line with the slacks is each $\xi_i$ times a constant. We have dropped the constraints, so a slack
# may be negative too, and by the same reasoning each constant must be zero:
#
# $$\alpha_i + \beta_i = C.$$ (svm-cap)
#
# These two conditions remove the two middle lines of {eq}`svm-collected`. In the top line, the sum
# is $\mathbf{w}$ itself, by {eq}`svm-stationary`. What remains is the bound, which we call $G$:
#
# $$\begin{aligned}
# G &= \tfrac12\|\mathbf{w}\|^2 - \mathbf{w}^\top\mathbf{w} + \sum_i \alpha_i \\
# &= \sum_i \alpha_i - \tfrac12\|\mathbf{w}\|^2.
# \end{aligned}$$ (svm-bound)
#
# To remove $\mathbf{w}$, multiply {eq}`svm-stationary` by itself, with $j$ as a second index over the
# examples:
#
# $$\|\mathbf{w}\|^2 = \sum_{i,j} \alpha_i\alpha_j\,y_i y_j\,\mathbf{o}_i^\top\mathbf{o}_j.$$
#
# The $\beta_i$ have gone from the bound. Their only trace is that $\beta_i \ge 0$ in {eq}`svm-cap`
# keeps $\alpha_i$ at or below $C$. The search for the highest bound is the dual problem:
#
# $$\begin{aligned}
# &\text{maximise} \\
# &\quad \sum_i \alpha_i - \tfrac12\sum_{i,j} \alpha_i\alpha_j\,y_i y_j\,\mathbf{o}_i^\top\mathbf{o}_j \\
# &\text{subject to} \\
# &\quad 0 \le \alpha_i \le C, \quad \sum_i \alpha_i y_i = 0.
# \end{aligned}$$ (svm-dual)
#
# ### The toy case again
#
# Take any price above 1. Example 4 played no part, so try $\alpha_4 = 0$. Then
# {eq}`svm-balance` says that $\alpha_1 = \alpha_2 + \alpha_3$, and {eq}`svm-stationary` says that
# $\mathbf{w} = (2\alpha_2, 2\alpha_3)$. So the multipliers add up to $2\alpha_2 + 2\alpha_3$, and
# $\tfrac12\|\mathbf{w}\|^2$ is $2\alpha_2^2 + 2\alpha_3^2$. Put both into {eq}`svm-bound`:
#
# $$G = 2\alpha_2 - 2\alpha_2^2 + 2\alpha_3 - 2\alpha_3^2.$$
#
# This is highest at $\alpha_2 = \alpha_3 = \tfrac12$, where $\alpha_1 = 1$, $\mathbf{w} = (1, 1)$ and
# $G = 1$. We have already found a boundary that costs 1, and the bound proves that none costs less.
#
# ### Support vectors
#
# In the toy case the highest bound equals the best cost. A theorem of optimisation, which we quote,
# says that this is always so for a bowl-shaped (*convex*) cost with linear constraints. Take the best
# multipliers, and evaluate $\Phi$ at the primal solution. We saw that
#
# $$G \le \Phi \le \text{best cost}.$$
#
# The two ends are equal, so $\Phi$ equals both. Since $\Phi = G$, the primal solution is at the bottom
# of the bowl, and obeys {eq}`svm-stationary`. Since $\Phi$ equals the cost, the terms that
# {eq}`svm-lagrangian` subtracted add up to zero. None of them is negative, so each is zero.
# With $\beta_i = C - \alpha_i$, that means
#
# $$\begin{aligned}
# \alpha_i\,g_i &= 0, \\
# (C - \alpha_i)\,\xi_i &= 0.
# \end{aligned}$$ (svm-slackness)
#
# So an example with $\alpha_i > 0$ has no room to spare, and an example with $\alpha_i < C$ has no
# slack. This sorts the examples into three kinds.
#
# | Multiplier | What follows | Where the example lies |
# |:--|:--|:--|
# | $\alpha_i = 0$ | $\xi_i = 0$ | On its edge of the margin, or safely beyond |
# | $0 < \alpha_i < C$ | $\xi_i = 0$ and $g_i = 0$ | Exactly on its edge of the margin |
# | $\alpha_i = C$ | $g_i = 0$ | On its edge, inside the margin, or on the wrong side |
#
# The examples with $\alpha_i > 0$ are the *support vectors*. By {eq}`svm-stationary`, they alone make
# up $\mathbf{w}$. An example with $0 < \alpha_i < C$ also gives us the offset, because its score equals
# its label:
#
# $$b = y_i - \mathbf{w}^\top\mathbf{o}_i.$$
#
# A general optimiser can solve a small dual. It needs only the labels and the *Gram matrix*, whose
# entries are the inner products $\mathbf{o}_i^\top\mathbf{o}_j$. The optimiser minimises, so we give
# it $-G$ and the gradient of $-G$. Our code averages $b$ over the examples with $0 < \alpha_i < C$, so
# it needs at least one of them.

# %%
import numpy as np
from scipy.optimize import LinearConstraint, minimize

from sidlib.book.checks import agrees, check


def solve_dual(gram, y, C):
    """Return the multipliers alpha and the offset b."""
    Q = gram * np.outer(y, y)
    alpha = minimize(
        lambda a: (a @ Q @ a / 2 - a.sum(), Q @ a - 1),
        np.zeros(len(y)),
        method="SLSQP",
        jac=True,
        bounds=[(0, C)] * len(y),
        constraints=LinearConstraint([y], 0, 0),
        options={"ftol": 1e-12, "maxiter": 500},
    ).x
    on_edge = (alpha > 1e-6) & (alpha < C - 1e-6)
    return alpha, np.mean((y - gram @ (alpha * y))[on_edge])


toy = np.array([[0.0, 0], [2, 0], [0, 2], [3, 2]])
y = np.array([-1, 1, 1, 1])
alpha, b = solve_dual(toy @ toy.T, y, C=10)
w = (alpha * y) @ toy
print(f"alpha = {alpha.round(2)}, w = {w.round(2)}, b = {b:.2f}")
by_hand = [1, 0.5, 0.5, 0, 1, 1, -1]
agrees([*alpha, *w, b], by_hand, "the working by hand", tol=1e-5)

# %% [markdown]
# Now take 40 points like those of {numref}`svm-margins`, but more scattered, so that some need slack.
# We test the theory in three ways. The highest bound should equal the cost. The paper's form {eq}`svm-lambda`
# should give the same boundary, when we hand it to an optimiser that knows nothing of multipliers.
# And the scores should match sidlib's.

# %%
from sidlib.models.svm import SvmSetting, fit_svms, kernel_matrix

labels = np.arange(40) % 2
y = 2 * labels - 1
points = np.random.default_rng(0).normal(size=(40, 2))
points += np.outer(y, [1.3, 0.8])
points /= np.sqrt(points.var(axis=0).sum())  # a total variance of 1


def hinge(w, b):
    return np.maximum(0, 1 - y * (points @ w + b))


def paper_cost(unknowns):
    w, b = unknowns[:2], unknowns[2]
    return w @ w / (2 * price * len(y)) + hinge(w, b).mean()


alpha, b = solve_dual(points @ points.T, y, price)
w = (alpha * y) @ points
print(f"{np.sum(alpha > 1e-6)} of the 40 examples are support vectors")
cost = w @ w / 2 + price * hinge(w, b).sum()
agrees(alpha.sum() - w @ w / 2, cost, "the primal cost", tol=1e-4)
direct = minimize(paper_cost, np.ones(3), method="Nelder-Mead", tol=1e-9).x
agrees([*w, b], direct, "the paper's form", tol=0.01)
(svm,) = fit_svms(points, labels, [SvmSetting("linear", price)])
agrees(points @ w + b, svm.scores(points)[:, 1], "sidlib", tol=0.01)

# %% tags=["remove-cell"]
reach = y * (points @ w + b)
check(
    np.all(reach[alpha < price - 1e-6] > 0.999)
    and np.all(reach[alpha > 1e-6] < 1.001),
    "Each example lies where its multiplier says",
)
check(hinge(w, b).max() > 0.01, "Some of the 40 points need slack")

# %% [markdown]
# sidlib hands the dual to the library LIBSVM {cite:p}`chang2011`, which improves two multipliers at a
# time. Afterwards sidlib keeps only the support vectors, their products $\alpha_i y_i$, and $b$.
#
# (svm-kernel-trick)=
# ## Kernels
#
# A flat boundary cannot separate a disc of points from a ring around it. But add a third feature, the
# squared distance from the centre, and a flat boundary can: the ring has higher values of the new
# feature. In general, we map each point $\mathbf{o}$ to a longer vector $\boldsymbol\phi(\mathbf{o})$,
# and look for a flat boundary there. Seen in the original features, that boundary is curved.
#
# Long vectors are costly, but we never have to build them. The examples enter the dual
# {eq}`svm-dual` only through their inner products. The same is true of the score, as we see by putting
# {eq}`svm-stationary` into {eq}`svm-linear`:
#
# $$s(\mathbf{o}) = \sum_i \alpha_i y_i\,\mathbf{o}_i^\top\mathbf{o} + b.$$
#
# So all we need is a function that gives the inner product of any two mapped points. That function is
# called the *kernel*:
#
# $$\kappa(\mathbf{o}, \mathbf{o}') = \boldsymbol\phi(\mathbf{o})^\top\boldsymbol\phi(\mathbf{o}').$$
#
# To train, fill the Gram matrix with the kernel's values. To score, use
#
# $$s(\mathbf{o}) = \sum_i \alpha_i y_i\,\kappa(\mathbf{o}_i, \mathbf{o}) + b.$$ (svm-score)
#
# Read the kernel as a measure of likeness. Each support vector then votes for its own label, and its
# vote counts more when it is like the new point. Three kernels are in common use. Their *scale*
# $\gamma$ and *degree* $d$ are ours to choose.
#
# | Kernel | Its value $\kappa(\mathbf{o},\mathbf{o}')$ | What $\boldsymbol\phi$ holds |
# |:--|:--|:--|
# | Linear | $\gamma\,\mathbf{o}^\top\mathbf{o}'$ | The features |
# | Polynomial | $(\gamma\,\mathbf{o}^\top\mathbf{o}' + 1)^d$ | All products of up to $d$ features |
# | Radial basis function (RBF) | $\exp(-\gamma\lVert\mathbf{o}-\mathbf{o}'\rVert^2)$ | Products of every degree |
#
# ### The polynomial kernel
#
# To see where $\boldsymbol\phi$ comes from, take two features, $\mathbf{o} = (p, q)$, with
# $\gamma = 1$ and $d = 2$. Multiply out the kernel:
#
# $$\begin{aligned}
# & (pp' + qq' + 1)^2 \\
# & \quad = 1 + 2pp' + 2qq' \\
# & \qquad + p^2p'^2 + q^2q'^2 + 2pq\,p'q'.
# \end{aligned}$$
#
# Write each 2 as $\sqrt2\cdot\sqrt2$. Every term is then something made from $\mathbf{o}$, times the
# same thing made from $\mathbf{o}'$. So the sum is the inner product of two vectors of the form
#
# $$\boldsymbol\phi = (1, \sqrt2p, \sqrt2q, p^2, q^2, \sqrt2pq).$$
#
# How long is $\boldsymbol\phi$ for $D$ features and degree $d$? Apart from a fixed number such as
# $\sqrt2$, each entry is a product of $d$ factors. Each factor is one of $D + 1$ things: a feature, or
# the constant 1. The order of the factors does not matter, so we need only say how often the product
# takes each thing.
#
# Write those counts as a row of $d$ stars, cut into $D + 1$ runs by $D$ bars. With the things $1$, $p$
# and $q$, the row $\star\,|\,|\,\star$ has runs of 1, 0 and 1 stars, and so stands for $1 \cdot q$.
# A row has $D + d$ places, and every choice of $d$ places for the stars gives one product. The number
# of entries is therefore
#
# $$\binom{D+d}{d} = \frac{(D+d)!}{D!\;d!}.$$ (svm-dimension)
#
# That is 6 for two features and degree 2, as we found. For 26 features and degree 3 it is
# {glue:text}`svm-dimension`, and yet the kernel still costs one inner product of 26 numbers.
#
# ### The RBF kernel
#
# The RBF kernel is 1 for identical points, and falls toward 0 with distance, in the shape of a bell.
# A bell of width $\sigma$ is usually written
#
# $$\exp\Bigl(-\frac{\|\mathbf{o} - \mathbf{o}'\|^2}{2\sigma^2}\Bigr).$$
#
# Equating this exponent with the kernel's gives
#
# $$\gamma = \frac{1}{2\sigma^2}.$$ (svm-gamma)
#
# So a support vector's vote reaches about as far as $\sigma = 1/\sqrt{2\gamma}$, and a large $\gamma$
# gives a short reach. To find this kernel's $\boldsymbol\phi$, expand the squared distance:
#
# $$\|\mathbf{o} - \mathbf{o}'\|^2 = \|\mathbf{o}\|^2 + \|\mathbf{o}'\|^2 - 2\,\mathbf{o}^\top\mathbf{o}'.$$
#
# The exponential of a sum is a product, so
#
# $$\kappa = e^{-\gamma\|\mathbf{o}\|^2}\; e^{-\gamma\|\mathbf{o}'\|^2}\; e^{2\gamma\,\mathbf{o}^\top\mathbf{o}'}.$$
#
# The first two factors each depend on one point, so they only rescale that point's $\boldsymbol\phi$.
# The last factor has the power series
#
# $$e^{2\gamma\,\mathbf{o}^\top\mathbf{o}'} = \sum_{d=0}^{\infty} \frac{(2\gamma)^d}{d!}\,(\mathbf{o}^\top\mathbf{o}')^d.$$
#
# Each term multiplies out into products of $d$ features, as the polynomial kernel did. This
# $\boldsymbol\phi$ is infinitely long, so it can be used only through its kernel.
#
# Other kernels are possible. A symmetric function will serve if its Gram matrix has no negative
# eigenvalue, whatever the examples are. This is *Mercer's condition*. It means that the double sum in
# {eq}`svm-dual` is never negative, like the squared length that it stands for. The dual is then an
# upturned bowl, on which an optimiser cannot get stuck below the top.

# %%
p, q = points.T
root = np.sqrt(2)
phi = np.column_stack([p**0, root * p, root * q, p**2, q**2, root * p * q])
poly = kernel_matrix(points, points, kernel="poly", gamma=1, degree=2)
agrees(phi @ phi.T, poly, "the polynomial kernel")

gram = np.exp(-gamma * np.sum((points[:, None] - points) ** 2, axis=2))
lowest = np.linalg.eigvalsh(gram).min()
check(lowest > -1e-12, "No eigenvalue is negative", show=True)
alpha, b = solve_dual(gram, y, price)
(svm,) = fit_svms(points, labels, [SvmSetting("rbf", price, gamma)])
scores = gram @ (alpha * y) + b
agrees(scores, svm.scores(points)[:, 1], "sidlib's RBF machine", tol=0.01)

# %% tags=["hide-input"]
products = list(combinations_with_replacement(range(26 + 1), 3))
check(len(products) == comb(26 + 3, 3), "Stars and bars count the products")
show.glue("svm-dimension", len(products), ",")
rng = np.random.default_rng(1)
sides = np.arange(80) % 2
angle = rng.uniform(0, 2 * np.pi, 80)
radius = 0.6 + sides + 0.2 * rng.normal(size=80)
rings = (radius * [np.cos(angle), np.sin(angle)]).T
shown = {
    f"Polynomial, d = {degree}": SvmSetting("poly", price, gamma, degree),
    f"RBF, γ = {gamma:g}": SvmSetting("rbf", price, gamma),
    f"RBF, γ = {50 * gamma:g}": SvmSetting("rbf", price, 50 * gamma),
}
fig, counts = draw(rings, sides, shown)
check(
    counts[2] > 0.8 * len(rings),
    "With the larger γ, nearly every example is a support vector",
)
show.figure(
    "svm-kernels",
    fig,
    caption=r"No straight line separates two rings, but kernels do. With too large a $\gamma$, nearly every example becomes a support vector, and the boundary bends round single points.",
    alt="Two concentric rings of points with a round boundary in the first two panels and a ragged one in the third.",
)

# %% [markdown]
# {numref}`svm-kernels` shows how much $\gamma$ matters. The right reach depends on how spread out the
# points are. So sidlib divides the $\gamma$ that you give it by the *total variance* of the training
# examples, which is the sum of the features' variances. A setting of 1 is then sensible for features of
# any number and size. (We gave our 40 points a total variance of 1, so that the division changed
# nothing.) The linear kernel is scaled in the same way. Multiplying that kernel by a number gives the same
# boundary as multiplying $C$ by that number, so sidlib's price is relative to the total variance too.
#
# ## Four real singers
#
# We turn to real songs by four artists of the Emotify collection {cite:p}`aljanaki2016`. There are 200
# excerpts, five from each song. The book stores one row of 26 features for each excerpt: the mean and
# the standard deviation, over time, of 13 {ref}`MFCCs <mfcc>` of the {ref}`separated voice <rpca>`.
# {numref}`svm-pipeline-steps` shows what happens to a row.

# %% tags=["hide-input"]
show.figure(
    "svm-pipeline-steps",
    pipeline(
        "(An excerpt's row of features)",
        "Standardise each feature",
        "Rotate onto the principal axes",
        [
            "SVM: singer 1 or the rest?",
            "… one SVM per singer …",
            "SVM: singer 4 or the rest?",
        ],
        "Take the highest score",
        "(A singer's name)",
    ),
    caption="Naming a singer with SVMs. The standardising, the rotation and the SVMs are all learned from the training excerpts.",
    alt="A flow chart. A row of features is standardised and rotated, and goes to one SVM per singer. The highest score gives the name.",
)

# %% [markdown]
# ### Scaling and PCA
#
# A margin is a distance, so units matter: a feature that varies by thousands would drown a feature
# that varies by ones. We therefore *standardise* each feature, by subtracting its mean and dividing by
# its standard deviation.
#
# {cite:t}`noyum2021` then apply {ref}`principal component analysis <rpca-pca>` (PCA), and keep the
# principal axes that together hold 99.99% of the variance. Turning onto those axes is a rotation, which
# changes no inner product and no distance. So PCA affects the SVM only through the axes that it drops,
# along which the examples hardly differ. sidlib's `fit_projection` learns both steps together. It also
# caps each standardised value at ±6, so that one wild feature cannot decide a test.

# %%
from sidlib.arrays import unnest
from sidlib.experiments.noyum.signals import FEATURES
from sidlib.models.projection import fit_projection

stored = unnest("emotify-4", FEATURES.load())
rows, songs = stored["mfcc"].astype(float), stored["song"]
singers = np.unique(stored["singer"], return_inverse=True)[1]  # 0 to 3

standard = (rows - rows.mean(axis=0)) / rows.std(axis=0)
_, values, axes = np.linalg.svd(standard, full_matrices=False)
kept = np.argmax(np.cumsum(values**2) >= 0.9999 * np.sum(values**2)) + 1
print(f"PCA keeps {kept} of the {rows.shape[1]} axes")
projected = np.clip(standard, -6, 6) @ axes[:kept].T  # outliers are capped
projection = fit_projection(rows)
agrees(projected, projection(rows), "sidlib's projection")

# %% [markdown]
# ### More than two singers
#
# For $V$ singers, the paper trains $V$ machines. Each machine labels one singer $+1$ and all the
# others $-1$. The answer is the singer whose machine gives the highest score. This *one-against-all*
# rule is as accurate as more elaborate rules when each machine is well tuned {cite:p}`rifkin2004`.
# (scikit-learn's `SVC`, used alone, does something else: it trains a machine for every pair of singers,
# and counts their votes.)

# %%
setting = SvmSetting(kernel, price, gamma, degree)
columns = []
for singer in range(4):
    (svm,) = fit_svms(projected, (singers == singer).astype(int), [setting])
    columns.append(svm.scores(projected)[:, 1])
scores = np.column_stack(columns)
print("the first excerpt's scores:", scores[0].round(2))
(machines,) = fit_svms(projected, singers, [setting])
agrees(scores, machines.scores(projected), "sidlib's four machines", tol=0.01)

# %% [markdown]
# (svm-choosing)=
# ## Choosing the price
#
# Accuracy on the training examples cannot choose $C$, because a higher price simply buys a closer fit
# to those examples. We need excerpts that the machines have not seen. So we deal the songs into five
# groups, called *folds*. We test on each fold in turn, after training on the other four, and average
# the five accuracies. This is *cross-validation*.
#
# Two rules keep the test honest. All the excerpts of a song go into the same fold. And the scaling and
# the PCA, which also learn from data, see only the training folds. {numref}`svm-cost` shows the result
# for each kernel.

# %%
from sidlib.models.splits import group_folds

folds = list(group_folds(singers, songs, folds=5))
prices = [0.1, 1, 10, 100]
curves = {}
for name in ("linear", "poly", "rbf"):
    settings = [SvmSetting(name, C, gamma, degree) for C in prices]
    right = []
    for train, test in folds:
        z = fit_projection(rows[train])(rows)
        svms = fit_svms(z[train], singers[train], settings)
        hits = [svm.scores(z).argmax(axis=1) == singers for svm in svms]
        right.append([(hit[train].mean(), hit[test].mean()) for hit in hits])
    curves[name] = 100 * np.mean(right, axis=0).T  # training, then held out
    print(f"{name}, per cent right on held-out songs:", curves[name][1])

# %% tags=["hide-input"]
fig, panels = plt.subplots(1, 3, sharey=True, figsize=(7.5, 2.7))
titles = "Linear", f"Polynomial, d = {degree}", "RBF"
for ax, name, title in zip(panels, KERNELS, titles, strict=True):
    seen, unseen = curves[name]
    ax.plot(seen, "s--", label="Training songs")
    ax.plot(unseen, "o-", label="Held-out songs")
    ax.set_xticks(range(len(prices)), prices)
    ax.set(title=title, xlabel="Price C", ylim=(25, 103))
    check(
        seen[-1] > seen[0] and np.ptp(unseen) < 10 and unseen.max() < 90,
        f"With the {name} kernel, the price matters little on held-out songs",
    )
panels[0].set_ylabel("Accuracy (%)")
panels[0].legend(loc="lower right")
show.figure(
    "svm-cost",
    fig,
    caption="Five-fold cross-validation on four real singers. A higher price fits the training songs better, and does little for new songs. The vertical axis starts at 25%, the accuracy of guessing.",
    alt="For three kernels, training accuracy rises to or near 100 per cent with C while held-out accuracy stays far below it.",
)
check(curves["rbf"][0, -1] == 100, "The RBF SVM fits every training excerpt")
show.glue("svm-held-out", curves["rbf"][1, -1] / 100, ".0%")

# %% [markdown]
# It is tempting to report the best point of {numref}`svm-cost`. That figure would be too high, because
# the held-out songs would have chosen the setting as well as tested it. A *nested search* keeps the two
# jobs apart. For each of the five folds, which we now call *outer* folds, it takes four steps.
#
# 1. Put that fold's songs aside.
# 2. Deal the remaining songs into three *inner* folds, and cross-validate every setting on those.
# 3. Train with the best setting on all the remaining songs.
# 4. Test once on the songs that were put aside.
#
# sidlib's `nested_search` does steps 2 and 3, and `svm_grid` lists the settings to try. A setting
# holds the price $C$ under the name `cost`.

# %%
from sidlib.models.search import nested_search
from sidlib.models.svm import svm_grid

chosen, outer = [], []
for train, test in folds:
    known = rows[train], singers[train], songs[train]
    best = nested_search(*known, fit=fit_svms, settings=svm_grid(kernel))
    scores = best.classifier.scores(best.projection(rows[test]))
    chosen.append(best.setting.cost)
    outer.append(np.mean(scores.argmax(axis=1) == singers[test]))
    print(
        f"C = {chosen[-1]:<3g} inner accuracy {best.accuracy:.0%},",
        f"outer {outer[-1]:.0%}",
    )

# %% tags=["remove-cell"]
check(len(set(chosen)) > 1, "The outer folds disagree about the price")
show.glue("svm-nested", np.mean(outer), ".0%")

# %% [markdown]
# The outer folds disagree about $C$, as they will when accuracy depends so little on it. The figure
# to report is the mean outer accuracy, {glue:text}`svm-nested`, because it measures the whole
# procedure, search included. The {ref}`first paper's chapter <noyum>` takes such a mean over many
# more folds.
#
# ## Where it breaks
#
# **A new song is not like the old songs.** At the highest price in {numref}`svm-cost`, the RBF machines
# name the singer of every training excerpt, and yet get only {glue:text}`svm-held-out` of the excerpts
# from new songs. A margin guards against new points that are scattered like the old points. But a new
# song has its own instruments and its own mix, so its excerpts form a new cluster. None of our kernels
# or prices repairs that.
#
# **The rule cannot say "none of these".** Here is a singer who is not one of the four. In the code,
# `song` is this recording, and `MfccSvm().extract` makes its row of features.

# %% tags=["remove-input"]
show.listen({"A stranger": song}, sr=sr, source=source)

# %%
from sidlib.recipes.noyum import MfccSvm

row = MfccSvm().extract(song)["rows"]
scores = machines.scores(projection(row)).mean(axis=0)
print("scores:", scores.round(2))
print(f"the answer is singer {scores.argmax() + 1}")

# %% [markdown]
# Some score is always the highest, so the stranger gets a name. Nor is it enough to answer "unknown"
# when all four scores are negative, since that often happens to known singers too, as the second
# exercise shows. {ref}`A later chapter <strangers>` deals with strangers.
#
# ## What the paper left open
#
# {cite:t}`noyum2021` say that they took the best settings, but not which they tried, or on what data.
# These are sidlib's choices.
#
# | Open point | Our choice | Tuned on, or why |
# |:--|:--|:--|
# | Price $C$ | 1, 10 or 100 | Three inner folds of whole training songs |
# | Scale $\gamma$ | 0.25 or 1 for the RBF kernel, and 1 for the other kernels | The same inner folds |
# | Degree $d$ | 2 or 3 | The same inner folds |
# | If no singer has two songs | $C = 10$, $\gamma = 1$ and $d = 2$ | No song can be held out |
# | Outliers | Standardised values are capped at ±6 | A feature that barely varied in training must not decide a test alone |
# | Joining the machines | The highest score wins | The paper's equation 20 compares only signs, which tie unless exactly one machine says yes |
#
# ## Summary
#
# - An SVM looks for the widest margin between two classes, and pays a price $C$ for examples that
#   enter the margin.
# - In the dual problem each example has a multiplier. Only the support vectors, whose multipliers are
#   positive, shape the boundary.
# - The dual needs only inner products, so replacing them by a kernel gives curved boundaries.
# - Standardise the features, train one machine for each singer, and choose the settings in inner folds
#   of whole songs.
# - On our four singers, the difference between songs matters far more than the kernel or the price.
#
# ## Exercises
#
# ```{exercise}
# :label: svm-two-points
# Solve the dual by hand for one example of each class, a distance $\Delta$ apart, with a large $C$.
# How wide is the margin?
# ```
#
# ```{solution-start} svm-two-points
# :class: dropdown
# ```
# By {eq}`svm-balance`, the two multipliers have the same value, $\alpha$. By {eq}`svm-stationary`,
# $\mathbf{w}$ is $\alpha$ times the difference between the examples, so its length is $\alpha\Delta$.
# The bound {eq}`svm-bound` is then
#
# $$G = 2\alpha - \tfrac12\alpha^2\Delta^2.$$
#
# Its derivative, $2 - \alpha\Delta^2$, is zero at $\alpha = 2/\Delta^2$. So $\mathbf{w}$ has the length
# $2/\Delta$, and the margin is $\Delta$ wide: it fills the gap. This needs $\alpha \le C$, so a
# "large" price is one of at least $2/\Delta^2$. We try $\Delta = 5$.

# %%
pair = np.array([[0.0, 0.0], [3.0, 4.0]])
alpha, _ = solve_dual(pair @ pair.T, np.array([-1, 1]), C=100)
print("alpha =", alpha.round(4))
agrees(alpha, [2 / 5**2] * 2, "the formula", tol=1e-5)

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: svm-signs
# Suppose that each of the four machines says only yes or no, by the sign of its score. On held-out
# songs, how often does no machine say yes, and how often do several?
# ```
#
# ```{solution-start} svm-signs
# :class: dropdown
# ```

# %%
yeses = np.zeros(len(rows))
for train, test in folds:
    z = fit_projection(rows[train])(rows)
    (svm,) = fit_svms(z[train], singers[train], [setting])
    yeses[test] = np.sum(svm.scores(z[test]) > 0, axis=1)
print(f"none: {np.mean(yeses == 0):.0%}, several: {np.mean(yeses > 1):.0%}")

# %% tags=["remove-cell"]
check(np.mean(yeses == 0) > 0.1, "Often no machine accepts a known singer")

# %% [markdown]
# The signs alone often fail to name exactly one singer, so the scores are needed.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: svm-pipeline
# Use scikit-learn's `GridSearchCV` and `sidlib.estimators` to compare the three kernels at $C = 1$, on
# the same five folds. Is the best score a fair figure to report?
# ```
#
# ```{solution-start} svm-pipeline
# :class: dropdown
# ```

# %%
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from sidlib.estimators import OneAgainstAllSVM

svm = OneAgainstAllSVM(C=1, gamma=gamma, degree=degree)
steps = Pipeline([("scale", StandardScaler()), ("svm", svm)])
grid = {"svm__kernel": ["linear", "poly", "rbf"]}
search = GridSearchCV(steps, grid, cv=folds).fit(rows, singers)
print(search.best_params_, f"{search.best_score_:.0%}")
ours = max(held_out[prices.index(1)] for _, held_out in curves.values())
agrees(100 * search.best_score_, ours, "our own search", tol=0.03)

# %% [markdown]
# The search finds the best of three points of {numref}`svm-cost`. That score is not fair, because the
# same folds chose the kernel and tested it. To nest the search, cross-validate `search` itself. To start
# from waveforms, put `AudioFeatures` at the head of the pipeline.
#
# ```{solution-end}
# ```
