# %% [markdown]
# (svm)=
# # Support vector machines
#
# Each excerpt is now a point $\mathbf{o}_i$ in a space of features, labelled with its singer. We
# want a boundary between the singers that will still be right for new songs. With a few dozen
# examples, many boundaries fit. Which should we trust?
#
# A *support vector machine* (SVM) picks the one that stays furthest from the examples
# {cite:p}`boser1992,cortes1995`, as in {numref}`svm-margins`.
#
# ```{note}
# Every number on this page was computed in this build, from made-up points or from stored features
# of real songs.
# ```

# %% tags=["parameters"]
degree = 2  # of the polynomial kernel that is drawn

# %% tags=["hide-input"]
from itertools import combinations_with_replacement
from math import comb

import matplotlib.pyplot as plt
import numpy as np
from scipy.optimize import minimize

from sidlib.arrays import unnest
from sidlib.book.display import figure, glue, setup, table
from sidlib.experiments.noyum.signals import FEATURES
from sidlib.models.projection import fit_projection
from sidlib.models.search import nested_search
from sidlib.models.splits import group_folds
from sidlib.models.svm import KERNELS, SvmSetting, fit_svms, kernel_matrix, svm_grid

setup()
rng = np.random.default_rng(0)
labels = np.arange(40) % 2
y = 2 * labels - 1
points = 0.6 * rng.normal(size=(40, 2)) + np.outer(y, [1.3, 0.8])
points /= np.sqrt(points.var(axis=0).sum())  # unit total variance, so that sidlib's gamma is 1


def fit(points, labels, **setting):
    return next(fit_svms(points, labels, [SvmSetting(**setting)]))


def draw(ax, points, labels, title, **setting):
    svm, reach = fit(points, labels, **setting), 1.15 * np.abs(points).max()
    grid = np.stack(np.meshgrid(*[np.linspace(-reach, reach, 90)] * 2), axis=-1)
    scores = svm.scores(grid.reshape(-1, 2))[:, 1].reshape(90, 90)
    ax.contour(
        *grid.transpose(2, 0, 1),
        scores,
        [-1, 0, 1],
        colors="k",
        linestyles=[":", "-", ":"],
        linewidths=1,
    )
    for own, marker in enumerate("o^"):
        ax.scatter(*points[labels == own].T, marker=marker, s=16)
    ax.scatter(*svm.vectors.T, s=70, facecolors="none", edgecolors="0.4", linewidths=0.7)
    ax.set(title=title, xlabel="Feature 1", ylabel="Feature 2", aspect="equal")
    ax.label_outer()
    return svm


fig, axes = plt.subplots(1, 3, sharey=True, figsize=(7.5, 3.1))
machines = [
    draw(ax, points, labels, f"C = {c:g}", cost=c)
    for ax, c in zip(axes, (100, 1, 0.1), strict=True)
]
assert len(machines[0].vectors) < len(machines[1].vectors) < len(machines[2].vectors)
figure(
    "svm-margins",
    fig,
    caption="Two classes of made-up points, the boundary (solid) and its margins (dotted). Only the ringed points, the support vectors, decide where it lies. A lower price $C$ for entering the margin makes the margin wider.",
    alt="Three scatter plots of two clusters with a straight boundary. From left to right the margin widens and more points are ringed.",
)

# %% [markdown]
# ## The margin
#
# Begin with two singers, labelled $y_i = \pm1$, and a linear score
# $s(\mathbf{o}) = \mathbf{w}^\top\mathbf{o} + b$ whose sign is the answer. The boundary is the plane
# $s = 0$. A step of length 1 straight away from it changes $s$ by $\|\mathbf{w}\|$, so a point lies
# at a distance $|s|/\|\mathbf{w}\|$ from the boundary.
#
# Multiplying $\mathbf{w}$ and $b$ by the same number leaves the boundary where it is. Use that
# freedom to give the nearest examples $|s| = 1$. Then every example has
# $y_i\,s(\mathbf{o}_i) \ge 1$, and the empty strip between the classes, the *margin*, is
# $2/\|\mathbf{w}\|$ wide. The widest margin has the smallest $\|\mathbf{w}\|$.
#
# Real singers overlap, and no strip is empty. So let each example fall short by a *slack* $\xi_i$,
# at a price $C$ per unit:
#
# $$\min_{\mathbf{w},b,\boldsymbol\xi}\; \tfrac12\|\mathbf{w}\|^2 + C\sum_i \xi_i
# \quad\text{subject to}\quad y_i\,s(\mathbf{o}_i) \ge 1 - \xi_i,\quad \xi_i \ge 0.$$ (svm-primal)
#
# The least slack that will do is $\xi_i = \max(0,\, 1 - y_i\,s(\mathbf{o}_i))$, the *hinge loss*.
# An example beyond its margin costs nothing, however far beyond it lies.
#
# {cite:t}`noyum2021` also write this problem with a weight $\lambda$ in place of the price $C$. To
# get their form, put the least slack into {eq}`svm-primal`, which leaves no constraint:
#
# $$\min_{\mathbf{w},b}\; \tfrac12\|\mathbf{w}\|^2 + C\sum_{i=1}^{I} \max\bigl(0,\, 1 - y_i\,s(\mathbf{o}_i)\bigr).$$
#
# Here $I$ is the number of examples. Dividing a cost by a positive constant does not move its
# minimum, so divide by $CI$. The first term becomes $\|\mathbf{w}\|^2/(2CI)$, and we name its factor
#
# $$\lambda = \frac{1}{2CI}.$$
#
# The second term loses its $C$ and becomes a mean, which gives the paper's form:
#
# $$\min_{\mathbf{w},b}\; \lambda\|\mathbf{w}\|^2 + \frac1I\sum_{i=1}^{I} \max\bigl(0,\, 1 - y_i\,s(\mathbf{o}_i)\bigr).$$ (svm-lambda)
#
# This is a penalty on large weights plus the mean hinge loss. A large $\lambda$ is a low price $C$,
# and so gives a wide margin. (This $\lambda$ has nothing to do with RPCA's.)
#
# ## The dual problem
#
# As in {eq}`rpca-lagrangian`, we trade constraints for prices. Write each constraint as "something
# $\ge 0$", and subtract that something from the cost, times a *Lagrange multiplier*:
# $\alpha_i \ge 0$ for the first kind of constraint and $\beta_i \ge 0$ for the second.
#
# $$\mathcal{L} = \tfrac12\|\mathbf{w}\|^2 + C\sum_i\xi_i
# - \sum_i \alpha_i\left[y_i(\mathbf{w}^\top\mathbf{o}_i + b) - 1 + \xi_i\right] - \sum_i\beta_i\xi_i.$$
#
# Where the constraints hold, we have subtracted only non-negative terms. So the minimum of
# $\mathcal{L}$ is a lower bound on {eq}`svm-primal`, whatever the multipliers. To find that minimum,
# set the derivatives with respect to $\mathbf{w}$, $b$ and $\xi_i$ to zero:
#
# $$\mathbf{w} = \sum_i \alpha_i y_i \mathbf{o}_i, \qquad \sum_i \alpha_i y_i = 0, \qquad \alpha_i + \beta_i = C.$$ (svm-stationary)
#
# To use these three conditions, collect the terms of $\mathcal{L}$ by the unknown that they hold:
#
# $$\begin{aligned}\mathcal{L} = {}& \tfrac12\|\mathbf{w}\|^2 - \mathbf{w}^\top\sum_i\alpha_i y_i\mathbf{o}_i - b\sum_i\alpha_i y_i \\
# &+ \sum_i (C - \alpha_i - \beta_i)\,\xi_i + \sum_i\alpha_i.\end{aligned}$$
#
# The second condition makes the term in $b$ zero, and the third condition makes the term in $\xi_i$
# zero. By the first condition, the sum that multiplies $\mathbf{w}^\top$ is $\mathbf{w}$ itself. What
# remains is
#
# $$\mathcal{L} = \tfrac12\|\mathbf{w}\|^2 - \|\mathbf{w}\|^2 + \sum_i\alpha_i = \sum_i\alpha_i - \tfrac12\|\mathbf{w}\|^2.$$
#
# Write out $\|\mathbf{w}\|^2$ with the first condition. Since $\beta_i \ge 0$, the third condition
# also caps $\alpha_i$ at $C$. The best lower bound is then
#
# $$\max_{\boldsymbol\alpha}\; \sum_i\alpha_i - \tfrac12\sum_{i,j}\alpha_i\alpha_j\,y_i y_j\,\mathbf{o}_i^\top\mathbf{o}_j
# \quad\text{subject to}\quad 0 \le \alpha_i \le C,\quad \sum_i\alpha_i y_i = 0.$$ (svm-dual)
#
# This is the *dual* problem. Because {eq}`svm-primal` is convex with linear constraints, the bound
# is reached. Then each term that we subtracted must be zero, which sorts the examples into three
# kinds:
#
# | Multiplier | Where the example lies |
# |:--|:--|
# | $\alpha_i = 0$ | on or beyond its margin; it plays no part in $\mathbf{w}$ |
# | $0 < \alpha_i < C$ | exactly on its margin, since $\beta_i > 0$ forces $\xi_i = 0$; this gives us $b$ |
# | $\alpha_i = C$ | on or inside its margin, perhaps on the wrong side |
#
# The last two kinds are the *support vectors*. A general optimiser can solve a small dual, and lets
# us check all of this on the points of {numref}`svm-margins`. Here `K` holds their inner products,
# and `fit` trains sidlib's SVM.


# %%
def solve_dual(K, y, C):
    Q = K * np.outer(y, y)
    alpha = minimize(
        lambda a: (a @ Q @ a / 2 - a.sum(), Q @ a - 1),
        np.zeros(len(y)),
        jac=True,
        bounds=[(0, C)] * len(y),
        constraints={"type": "eq", "fun": lambda a: a @ y, "jac": lambda a: y},
        options={"ftol": 1e-12, "maxiter": 500},
    ).x
    on_margin = (alpha > 1e-6) & (alpha < C - 1e-6)
    return alpha, np.mean((y - K @ (alpha * y))[on_margin])


C = 3.0
alpha, b = solve_dual(points @ points.T, y, C)
w = (alpha * y) @ points
s = points @ w + b

primal = w @ w / 2 + C * np.maximum(0, 1 - y * s).sum()
assert np.isclose(primal, alpha.sum() - w @ w / 2, rtol=1e-4)  # the bound is reached
assert np.all((y * s)[alpha < 1e-6] > 0.999) and np.all((y * s)[alpha > 1e-6] < 1.001)
assert np.allclose(s, fit(points, labels, cost=C).scores(points)[:, 1], atol=0.01)

# %% [markdown]
# The same $\mathbf{w}$ and $b$ should minimise the paper's form, {eq}`svm-lambda`. We hand that form
# to an optimiser that knows nothing of multipliers.


# %%
def paper_cost(unknowns):
    hinge = np.maximum(0, 1 - y * (points @ unknowns[:2] + unknowns[2]))
    return unknowns[:2] @ unknowns[:2] / (2 * C * len(y)) + hinge.mean()


direct = minimize(paper_cost, np.ones(3), method="Nelder-Mead", tol=1e-9).x
print("w and b from the dual:", np.round([*w, b], 2), "and from the λ form:", direct.round(2))
assert np.allclose(direct, [*w, b], atol=0.02)

# %% [markdown]
# sidlib hands the same problem to LIBSVM {cite:p}`chang2011`, which improves two multipliers at a
# time, and keeps only the support vectors, their $\alpha_i y_i$, and $b$.
#
# ## Kernels
#
# The examples enter {eq}`svm-dual` only through their inner products. So does a new point $\mathbf{o}$:
# by {eq}`svm-stationary`, $\mathbf{w}^\top\mathbf{o} = \sum_i \alpha_i y_i\,\mathbf{o}_i^\top\mathbf{o}$.
# Suppose that we first map every point to a vector $\boldsymbol\phi(\mathbf{o})$ with more entries,
# where a flat boundary may fit better. We never need the vectors
# themselves, only the *kernel*
# $\kappa(\mathbf{o},\mathbf{o}') = \boldsymbol\phi(\mathbf{o})^\top\boldsymbol\phi(\mathbf{o}')$:
#
# $$s(\mathbf{o}) = \sum_i \alpha_i y_i\,\kappa(\mathbf{o}_i, \mathbf{o}) + b.$$ (svm-score)
#
# | Kernel | $\kappa(\mathbf{o},\mathbf{o}')$ | What $\boldsymbol\phi$ holds |
# |:--|:--|:--|
# | Linear | $\gamma\,\mathbf{o}^\top\mathbf{o}'$ | the features |
# | Polynomial | $(\gamma\,\mathbf{o}^\top\mathbf{o}' + 1)^d$ | all products of up to $d$ features |
# | Radial basis function (RBF) | $\exp(-\gamma\lVert\mathbf{o}-\mathbf{o}'\rVert^2)$ | products of every degree |
#
# The scale $\gamma$ and the degree $d$ are ours to choose. The RBF kernel has the shape of a Gaussian
# bell, and is often written with the bell's standard deviation $\sigma$, as
# $\exp\bigl(-\lVert\mathbf{o}-\mathbf{o}'\rVert^2/(2\sigma^2)\bigr)$. Equating the two exponents gives
#
# $$\gamma = \frac{1}{2\sigma^2},$$ (svm-gamma)
#
# so an example's influence reaches about $\sigma = 1/\sqrt{2\gamma}$, and a large $\gamma$ makes a
# narrow bell.
#
# To see where $\boldsymbol\phi$ comes from, take two features, $\mathbf{o} = (o_1, o_2)$, and the
# polynomial kernel with $\gamma = 1$ and $d = 2$. Multiply it out:
#
# $$\begin{aligned}(o_1 o_1' + o_2 o_2' + 1)^2 = {}& 1 + 2\,o_1 o_1' + 2\,o_2 o_2' \\
# &+ o_1^2\,{o_1'}^2 + o_2^2\,{o_2'}^2 + 2\,o_1 o_2\,o_1' o_2'.\end{aligned}$$
#
# Each term is something made from $\mathbf{o}$, times the same thing made from $\mathbf{o}'$, if we
# share each 2 between them as $\sqrt2 \cdot \sqrt2$. So the sum is the inner product of two vectors of
# the form
#
# $$\boldsymbol\phi = (1,\; \sqrt2 o_1,\; \sqrt2 o_2,\; o_1^2,\; o_2^2,\; \sqrt2 o_1 o_2).$$
#
# How many entries has $\boldsymbol\phi$ for $D$ features and degree $d$? Apart from a fixed number
# such as $\sqrt2$, each entry is a product of $d$ factors, and each factor is one of $D + 1$ things: a feature, or the constant 1. Order does not
# matter, so a product is fixed by how often it takes each thing. Write those counts as a row of $d$
# stars, cut into $D + 1$ runs by $D$ bars. With the things $1, o_1, o_2$, the row $\star\,|\,|\,\star$
# has runs of 1, 0 and 1 stars, and so stands for $1 \cdot o_2$. Every choice of $d$ places for the stars among the $D + d$ places gives
# one product, so the number of entries, or *dimension*, is
#
# $$\binom{D+d}{d} = \frac{(D+d)!}{D!\;d!}.$$ (svm-dimension)
#
# That is $\binom42 = 6$ in the example. For 26 features and degree 3 it is {glue:text}`svm-dimension`, and the
# kernel still costs one inner product of 26 numbers.
#
# Any symmetric function will serve as a kernel if its matrix of values never has a negative
# eigenvalue (Mercer's condition); that keeps the dual concave, so that it has no false summits.

# %%
o1, o2 = points.T
phi = np.column_stack([o1**0, 2**0.5 * o1, 2**0.5 * o2, o1**2, o2**2, 2**0.5 * o1 * o2])
assert np.allclose(phi @ phi.T, kernel_matrix(points, points, kernel="poly", gamma=1, degree=2))

K = np.exp(-np.sum((points[:, None] - points) ** 2, axis=2))
bell = np.exp(-np.sum((points[:, None] - points) ** 2, axis=2) / (2 * 0.3**2))  # sigma is 0.3
assert np.allclose(bell, kernel_matrix(points, points, kernel="rbf", gamma=1 / (2 * 0.3**2)))
assert np.linalg.eigvalsh(K).min() > -1e-12
alpha, b = solve_dual(K, y, C)
fast = fit(points, labels, kernel="rbf", cost=C)
assert np.allclose(K @ (alpha * y) + b, fast.scores(points)[:, 1], atol=0.01)

# %% tags=["hide-input"]
products = list(combinations_with_replacement(range(26 + 1), 3))
assert len(products) == comb(26 + 3, 3) and phi.shape[1] == comb(2 + 2, 2)
glue("svm-dimension", len(products), ",")
sides = np.arange(80) % 2
rings = rng.normal(size=(80, 2))
rings *= ((0.6 + sides + 0.2 * rng.normal(size=80)) / np.linalg.norm(rings, axis=1))[:, None]
shown = {
    f"Polynomial, d = {degree}": {"kernel": "poly", "degree": degree},
    "RBF, γ = 1": {"kernel": "rbf"},
    "RBF, γ = 50": {"kernel": "rbf", "gamma": 50},
}
fig, axes = plt.subplots(1, 3, sharey=True, figsize=(7.5, 3.1))
machines = [
    draw(ax, rings, sides, name, **shown[name]) for ax, name in zip(axes, shown, strict=True)
]
assert len(machines[2].vectors) > 0.8 * len(rings)
figure(
    "svm-kernels",
    fig,
    caption=r"No line separates two rings, but kernels do. With too large a $\gamma$, nearly every example becomes a support vector, and the boundary bends round single points.",
    alt="Two concentric rings of points with a round boundary in the first two panels and a ragged one in the third.",
)

# %% [markdown]
# {numref}`svm-kernels` shows how much $\gamma$ matters. sidlib divides it by the total variance of the training features, so that $\gamma = 1$ is
# a sensible width whatever their number and scale.
#
# ## Scaling and PCA
#
# We turn to real songs: 200 excerpts by four artists from Emotify {cite:p}`aljanaki2016`, five from
# each song. Each is a stored row of numbers, the means and deviations of its {ref}`MFCCs <mfcc>`.
#
# A margin is a distance, so units matter: a feature in the thousands would drown one near 1. We
# therefore *standardise* each feature, subtracting its mean and dividing by its deviation.
# {cite:t}`noyum2021` then apply {ref}`PCA <rpca-pca>` and keep the axes that hold 99.99% of the variance. That is a rotation,
# which changes no inner product, followed by the loss of directions in which the examples hardly
# differ. Both steps learn from data, so in a test both must see the training examples only.
# `fit_projection` learns the two together.

# %%
stored = unnest("emotify-4", FEATURES.load())
rows, songs = stored["mfcc"], stored["song"]
singers = np.unique(stored["singer"], return_inverse=True)[1]
projected = fit_projection(rows)(rows)

standard = (rows - rows.mean(axis=0)) / rows.std(axis=0)
_, values, axes = np.linalg.svd(standard, full_matrices=False)
kept = np.argmax(np.cumsum(values**2) >= 0.9999 * np.sum(values**2)) + 1
capped = np.clip(standard, -6, 6)  # sidlib caps outliers at six deviations
assert np.allclose(np.abs(capped @ axes[:kept].T), np.abs(projected), atol=0.01)

# %% [markdown]
# ## More than two singers
#
# For $V$ singers the paper trains $V$ machines, each for one singer against all the rest, and
# answers with the highest score. This *one-against-all* rule is as accurate as more elaborate ones
# when each machine is well tuned {cite:p}`rifkin2004`. (scikit-learn's `SVC`, used alone, does
# something else: it trains a machine for every pair and counts votes.)

# %%
machines = [fit(projected, (singers == v).astype(int)) for v in range(4)]
separately = np.column_stack([one.scores(projected)[:, 1] for one in machines])
assert np.allclose(separately, fit(projected, singers).scores(projected), atol=0.01)

# %% [markdown]
# (svm-choosing)=
# ## Choosing the price, and where the SVM breaks
#
# Accuracy on the training examples cannot choose $C$, since a higher price only buys a closer fit.
# Instead we divide the songs into *folds*, and test on each fold after training on the others. This
# is *cross-validation*.

# %% tags=["hide-input"]
costs = np.logspace(-1, 3, 5)
folds = list(group_folds(singers, songs, folds=5))
fig, panels = plt.subplots(1, 3, sharey=True, figsize=(7.5, 2.7))
curves = {}
for ax, kernel in zip(panels, KERNELS, strict=True):
    right = []
    for train, test in folds:
        z = fit_projection(rows[train])(rows)
        svms = fit_svms(z[train], singers[train], [SvmSetting(kernel, c) for c in costs])
        hits = [svm.scores(z).argmax(axis=1) == singers for svm in svms]
        right.append([(hit[train].mean(), hit[test].mean()) for hit in hits])
    curves[kernel] = 100 * np.mean(right, axis=0)
    ax.semilogx(costs, curves[kernel][:, 0], "s--", label="Training songs")
    ax.semilogx(costs, curves[kernel][:, 1], "o-", label="Held-out songs")
    title = {"linear": "Linear", "poly": "Polynomial, d = 3", "rbf": "RBF"}[kernel]
    ax.set(title=title, xlabel="Price C", ylim=(25, 102))
panels[0].set_ylabel("Accuracy (%)")
panels[0].legend(loc="lower right")
figure(
    "svm-cost",
    fig,
    caption="Five-fold cross-validation on four real singers. A higher price fits the training songs better, and does little for new ones. The vertical axis starts at chance.",
    alt="For three kernels, training accuracy rises to or near 100 per cent with C while held-out accuracy stays far below it.",
)
assert curves["rbf"][-1, 0] == 100 and max(c[:, 1].max() for c in curves.values()) < 90
assert all(np.ptp(c[:, 1]) < 10 and c[-1, 0] > c[0, 0] for c in curves.values())
glue("svm-held-out", curves["rbf"][-1, 1], ".0f")

# %% [markdown]
# The RBF machine can name the singer of every training excerpt, and still gets only
# {glue:text}`svm-held-out`% of those from new songs. A margin guards against new points that are
# scattered like the old ones. A new song, with its own instruments and mix, is a new cluster, and
# no kernel or price repairs that. Nor can an SVM say "none of these": some score is always the
# highest. {ref}`A later chapter <strangers>` deals with that.
#
# Reporting the best point of {numref}`svm-cost` would be cheating a little, as the held-out songs
# would have chosen it. A *nested* search runs a second, inner cross-validation within each training
# set, picks the setting there, and only then meets the test songs.

# %%
chosen, inner, outer = [], [], []
for train, test in folds:
    known = rows[train], singers[train], songs[train]
    choice = nested_search(*known, fit=fit_svms, settings=svm_grid("linear"))
    answers = choice.classifier.scores(choice.projection(rows[test])).argmax(axis=1)
    chosen.append(choice.setting.cost)
    inner.append(choice.accuracy)
    outer.append(np.mean(answers == singers[test]))

# %% tags=["hide-input"]
table(
    ["Outer fold", *map(str, range(1, len(folds) + 1))],
    [
        ["Chosen C", *(f"{c:g}" for c in chosen)],
        ["Inner accuracy", *(f"{a:.0%}" for a in inner)],
        ["Accuracy on the test songs", *(f"{a:.0%}" for a in outer)],
    ],
)
assert len(set(chosen)) > 1

# %% [markdown]
# The folds disagree about $C$, as they will when the curve is so flat. The figure to report is the
# mean of the last row, since it measures the whole procedure, search included. The
# {ref}`first paper's chapter <noyum>` takes that mean over many more folds.
#
# ## What the paper left open
#
# {cite:t}`noyum2021` say that they took the best parameters, but not which they tried or on what
# data. We search
# $C \in \{1, 10, 100\}$, with $\gamma \in \{0.25, 1\}$ for the RBF kernel and $d \in \{2, 3\}$ for
# the polynomial, in three inner folds of whole songs. If no singer has two songs there is nothing
# to validate on, and $C = 10$. Standardised values are capped at six deviations, so that a feature
# that barely varied in training cannot decide a test alone.
#
# The paper's equation 20 takes the largest of decision functions that it has defined as signs,
# which would tie whenever no machine, or more than one, says yes. We compare the scores.
#
# ## Exercises
#
# ```{exercise}
# :label: svm-two-points
# Solve the dual by hand for one example of each class, a distance $r$ apart, with a large $C$.
# ```
#
# ```{solution-start} svm-two-points
# :class: dropdown
# ```
# The constraint makes both multipliers equal, so the objective is $2\alpha - \alpha^2r^2/2$. Its
# summit is at $\alpha = 2/r^2$. Then $\|\mathbf{w}\| = \alpha r = 2/r$, and the margin is $r$ wide.

# %%
pair = np.array([[0.0, 0.0], [3.0, 4.0]])
alpha, _ = solve_dual(pair @ pair.T, np.array([-1, 1]), C=100)
print(alpha.round(4))
assert np.allclose(alpha, 2 / 5**2)

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: svm-signs
# On held-out songs, how often would the signs of the four machines fail to name exactly one singer?
# ```
#
# ```{solution-start} svm-signs
# :class: dropdown
# ```

# %%
votes = []
for train, test in folds:
    z = fit_projection(rows[train])(rows)
    votes += list((fit(z[train], singers[train]).scores(z[test]) > 0).sum(axis=1))
votes = np.array(votes)
print(f"nobody: {np.mean(votes == 0):.0%}, several: {np.mean(votes > 1):.0%}")
assert np.mean(votes != 1) > 0.1

# %% [markdown]
# Often enough that the scores are needed.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: svm-pipeline
# Run the same kind of search with scikit-learn's tools and `sidlib.estimators`, over the kernel too.
# ```
#
# ```{solution-start} svm-pipeline
# :class: dropdown
# ```

# %%
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sidlib.estimators import OneAgainstAllSVM

grid = {"oneagainstallsvm__kernel": KERNELS, "oneagainstallsvm__C": [1, 10]}
search = GridSearchCV(make_pipeline(StandardScaler(), OneAgainstAllSVM()), grid, cv=folds)
print(search.fit(rows, singers).best_params_, f"{search.best_score_:.0%}")
assert abs(100 * search.best_score_ - max(c[1:3, 1].max() for c in curves.values())) < 2

# %% [markdown]
# It finds the best of the same points of {numref}`svm-cost`. To start from waveforms, put
# `AudioFeatures` at the head of the pipeline.
#
# ```{solution-end}
# ```
