# %% [markdown]
# (strangers)=
# # Saying "unknown"
#
# So far, every test has belonged to an enrolled voice. Outside an experiment, most voices are
# *strangers*, whom nobody enrolled, and the top score goes to somebody all the same. How can a model
# know that it has not heard a voice before, when its user has given it no strangers to learn from?

# %% tags=["parameters"]
audio = ""  # the path of your own recording; empty for the book's stranger
start = None  # in seconds; None takes the loudest stretch of your recording
seconds = 8.0  # how much of it to use
rate = 0.05  # p, the share of strangers that identify may name
verify_rate = 0.01  # p₁, the share of false claims that verify may accept

# %% [markdown]
# We enrol an English voice and a French voice. Here are two new recordings, and the model's answers.
# It gives a name only if its top score passes a *threshold*.

# %% tags=["remove-input"]
from collections import Counter

import matplotlib.pyplot as plt
import numpy as np

import sidlib
from sidlib.book import display as show
from sidlib.book.checks import check
from sidlib.book.diagrams import pipeline
from sidlib.book.findings import CONDITIONS, DEVELOPMENT, TESTS, percent, view
from sidlib.book.inputs import excerpt
from sidlib.corpora import starter
from sidlib.io.weights import shipped
from sidlib.recipes import make_recipe
from sidlib.recipes.base import Example, analyse, join
from sidlib.recipes.scoring import FEW, calibrator_for
from sidlib.training.voiceprint import WIDENING

show.setup()
sr = 16000
french, italian = (starter.voices([name])[9] for name in starter.PLAYABLE[1:3])
stranger, source = excerpt(
    audio, italian, seconds=seconds, start=start, shortest=1
)
clips = {"The French voice": french.load()[: 8 * sr], "A stranger": stranger}
show.listen(clips, sr=sr, source=[french, source])

two = sidlib.train(
    starter.voices(starter.PLAYABLE[:2], takes=3), "speaker", jobs=1
)
answers = [two.identify(clip, rate=rate) for clip in clips.values()]
show.table(
    ["Recording", "Top score", "Threshold", "Answer"],
    [
        [
            name,
            f"{one.score:.1f}",
            f"{one.threshold:.1f}",
            one.label or "unknown",
        ]
        for name, one in zip(clips, answers, strict=True)
    ],
)
check(answers[0].label == french.label, "The French voice is named")
check(answers[1].label is None, "The stranger is unknown")

# %% [markdown]
# This chapter derives that score and that threshold. Then it measures how often they go wrong.
#
# ## Why the raw score will not do
#
# We could name the top voice whenever its raw score $r$ {eq}`embedding-fusion` passes a fixed value.
# But what a stranger scores depends on the circumstances, as a toy case shows. Suppose that we have
# tried strangers in two circumstances, and seen two scores in each.
#
# | Circumstance | Strangers' scores | Mean | Standard deviation |
# |:--|:--|:--|:--|
# | Everybody has their own microphone | −0.1 and 0.1 | 0 | 0.1 |
# | Everybody shares a microphone | 0 and 0.4 | 0.2 | 0.2 |
#
# Now a recording scores 0.3. With separate microphones, that is three standard deviations above the
# strangers' mean, so the recording is unlikely to be a stranger's. With a shared microphone, it is half
# a standard deviation above the mean, which is quite ordinary. The same raw score calls for two
# different answers.
#
# So we shall measure every score in standard deviations above the strangers' mean, *for its own
# circumstances*. Turning raw scores into scores with a known meaning is called *calibration*, and
# {numref}`strangers-pipeline` shows its steps. A *trial* is one recording, the *test*, tried against one
# enrolled voice. The numbers that describe a trial's circumstances are its *quality measures*.

# %% tags=["remove-input"]
show.figure(
    "strangers-pipeline",
    pipeline(
        ["(Raw score r)", "(Quality measures q)"],
        ["", "Predict a stranger's mean and spread"],
        "Subtract the mean, and divide by the spread",
        "(Standardised score u)",
        "Correct the tail",
        "(Calibrated score s)",
        "Compare the best voice's score with a threshold",
        "(A name, or “unknown”)",
    ),
    caption="From a trial's raw score to an answer. The steps from the raw score to the calibrated score make up the *calibrator*.",
    alt="A flow chart. Quality measures predict a stranger's mean and spread, which standardise the raw score. Its tail is corrected, and a threshold gives the answer.",
)

# %% [markdown]
# (strangers-measures)=
# ## Measuring the circumstances
#
# We measure five circumstances, and none of them needs a stranger. Recall that the
# {ref}`last chapter <embedding-scoring>` describes a recording by two vectors, an embedding and a
# supervector. Where a measure is taken of both, we mark the two results with "e" and "s".
#
# ### How much audio there is
#
# A vector made from a short recording is mostly noise, and noise shrinks its cosine with everything
# that it resembles. The noise in a mean falls with the square root of the amount of data. So if a voice
# sounds for $\tau$ seconds, we measure the recording's *shortness* by
#
# $$n = \frac{1}{\sqrt{1 + \tau}}.$$
#
# The 1 keeps $n$ finite for the shortest recordings. We write $n$ for the test, and $n'$ for the enrolled
# voice. A test of 3 s has $n = 1/2$, and an enrolment of 24 s has $n' = 1/5$.
#
# ### How long the vectors are
#
# Seconds do not tell the whole story. A recording's vector is a mean over windows of a few seconds. If
# two windows give (1, 0) and (0, 1), their mean has the length 0.71. If both give (1, 0), the length is 1.
# So a vector is long when its windows agree.
#
# Windows agree because they hold one voice, but also when they hold the same words in the same room. If
# everybody recites the same digits, averaging no longer removes the words, and strangers score higher.
# The cosine divides by the lengths, and so hides this warning. We therefore keep the logarithm of each
# length: $\ell_\text{e}$ and $\ell_\text{s}$ for the test, and $\ell'_\text{e}$ and $\ell'_\text{s}$
# for the enrolled voice. The last chapter's whitening rescales the embedding, so its length can
# exceed 1. We clip every length to the range from 0.3 to 1.6, so that an odd recording cannot lead the
# calibrator far from what it has seen.
#
# ### How many voices are enrolled
#
# A stranger often shares a language or a microphone with the enrolled voices, which raises the
# stranger's scores. With $V$ voices enrolled, centring {eq}`embedding-centre` subtracts the share
# $V/(V + 4)$ of their mean vector, which is what they have in common. The share that is left is
#
# $$d = \frac{4}{V + 4}.$$
#
# Centring on few voices also lowers the cosines of an unrelated stranger, and that effect too grows
# with $d$. A model with more than 64 voices centres them in blocks of 64, and its quality measures then
# take $V = 64$.
#
# ### How much the enrolled voices share
#
# The *crowding* $k$ is the mean cosine between two different enrolled voices, before centring. With
# only one voice, we take it as zero. Only the share $d$ of what the voices have in common survives
# centring, so the measures are the products $d\,k_\text{e}$ and $d\,k_\text{s}$.
#
# ### In how many ways the enrolled voices differ
#
# The network has learned many ways in which its training voices differ. Voices of an unfamiliar kind
# may differ in only a few of those ways, and then some of them must lie close together. To see why,
# take two random directions in $D$ dimensions. Turn the axes so that the first direction is
# $(1, 0, \dots, 0)$. The cosine is then the first coordinate of the second direction. The $D$ squared
# coordinates add up to 1, and none is special, so each has the mean $1/D$. The cosine has the mean 0,
# so its variance is its mean square, $1/D$. Its standard deviation is therefore
#
# $$1/\sqrt{D}.$$ (strangers-dimensions)
#
# With 100 dimensions, a cosine of 0.5 is five standard deviations from the mean. With 4 dimensions, it
# is only one standard deviation from the mean, so such close pairs are common.
#
# The enrolled voices are strangers to each other, so their cosines show this spread. We scale their
# vectors to length 1, subtract the mean of the scaled vectors, and find the cosine of every pair. The
# *dispersion* is
#
# $$\Delta = \operatorname{std}(\text{cosines})\,\sqrt{\frac{V - 1}{V - 3}}.$$ (strangers-dispersion)
#
# Here "std" is the standard deviation. The root is a rule of thumb, which enlarges an estimate that
# rests on few voices: it is 1.7 for four voices, and 1.06 for twenty. Below four voices we set
# $\Delta = 0$. The more voices there are, the more we can rely on the dispersion. The *trust* $w$ is 0
# up to three voices, and then rises toward 1:
#
# $$w = \frac{\max(0, V - 3)}{V + 3}.$$
#
# The trust and the dispersions of both kinds of vector go into one measure, in which the 0.01 keeps the
# logarithm finite:
#
# $$g = w \log(\Delta_\text{e} + \Delta_\text{s} + 0.01).$$
#
# ### The fourteen measures
#
# The calibrator will take weighted sums of the measures. A constant 1 gives those sums an offset, and the
# products $n n'$ and $d^2$ let them bend. In all, a trial has these fourteen quality measures:
#
# $$\begin{aligned}
# \mathbf{q} = (&1,\; n,\; n',\; n n', \\
# &\ell_\text{e},\; \ell_\text{s},\; \ell'_\text{e},\; \ell'_\text{s}, \\
# &d,\; d^2,\; w,\; g, \\
# &d\,k_\text{e},\; d\,k_\text{s}).
# \end{aligned}$$ (strangers-quality)
#
# Let us compute $\mathbf{q}$ for `stranger`, the second recording at the top of the page. First we enrol
# five voices, and fetch each recording's seconds of voice and its two vectors. If your recording has no
# treble, we take these from the telephone's band.

# %%
import numpy as np

import sidlib
from sidlib.book.checks import agrees, check
from sidlib.corpora import starter
from sidlib.recipes.base import analyse

five = ["asterisk-en", "asterisk-fr", "asterisk-ru"]
five += ["tuxpaint-ca", "tuxpaint-el"]
model = sidlib.train(starter.voices(five, takes=2), "speaker", jobs=1)
recipe, state = model.judge.recipe, model.judge.state
enrolled = [one.features for one in model.judge.examples]
test = analyse(recipe, [stranger])
band = "wide" if test["wide/seconds"].any() else "phone"


def fetch(features):
    embedding = features[f"{band}/embedding"][0, 0].astype(float)
    supervector = features[f"{band}/supervector"][0, 0].astype(float)
    return features[f"{band}/seconds"][0], embedding, supervector


tau, embeddings, supervectors = map(
    np.array, zip(*map(fetch, enrolled), strict=True)
)
print("seconds of each enrolled voice:", tau.round())

# %% [markdown]
# Now we follow the formulas. The matrix `Q` has a row for each of the five trials, and we print the first
# trial's row in the layout of {eq}`strangers-quality`.


# %%
def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def pairs(vectors):
    """The cosine of each pair of different rows."""
    cosines = unit(vectors) @ unit(vectors).T
    return cosines[np.triu_indices(len(vectors), 1)]


def dispersion(vectors):
    V, centred = len(vectors), unit(vectors) - unit(vectors).mean(axis=0)
    return pairs(centred).std() * np.sqrt((V - 1) / (V - 3))


def describe(tau, embedding, supervector):
    """A recording's shortness, and the log lengths of its two vectors."""
    lengths = [np.linalg.norm(embedding), np.linalg.norm(supervector)]
    return (1 + tau) ** -0.5, np.log(np.clip(lengths, 0.3, 1.6))


V = len(enrolled)
d, w = 4 / (V + 4), max(0, V - 3) / (V + 3)
g = w * np.log(dispersion(embeddings) + dispersion(supervectors) + 0.01)
k = np.array([pairs(embeddings).mean(), pairs(supervectors).mean()])
n, ell = describe(*fetch(test))
Q = np.array(
    [
        [1, n, n_v, n * n_v, *ell, *ell_v, d, d**2, w, g, *(d * k)]
        for n_v, ell_v in map(describe, tau, embeddings, supervectors)
    ]
)
for line in np.split(Q[0].round(2), [4, 8, 12]):
    print(line)
trial = recipe.trial(state, test, band)
agrees(Q, trial.quality, "sidlib's quality measures", tol=1e-4)

# %% [markdown]
# ## The calibrator
#
# ### A stranger's mean and spread
#
# Suppose that a stranger's raw score is Gaussian. Let its mean $\mu$ be a weighted sum of the quality
# measures. Its standard deviation $\sigma$, which we also call its *spread*, must be positive, so we
# make the logarithm of $\sigma$ a weighted sum:
#
# $$\begin{aligned}
# \mu &= \mathbf{a}^\top \mathbf{q}, \\
# \log\sigma &= \mathbf{b}^\top \mathbf{q}.
# \end{aligned}$$
#
# The *standardised score* is then
#
# $$u = \frac{r - \mu}{\sigma}.$$ (strangers-standard)
#
# If these suppositions hold, a stranger's $u$ is *standard normal* in every circumstance: Gaussian,
# with the mean 0 and the standard deviation 1. In sidlib the last two entries of $\mathbf{b}$ are fixed
# at zero, so crowding moves a stranger's mean but not the spread. The code stores only the first twelve
# entries.
#
# ### Fitting the weights
#
# We find $\mathbf{a}$ and $\mathbf{b}$ once, beforehand, from *impostor trials*. We take people whom
# the network did not learn from, enrol some of them at random, and try the others as strangers. We
# repeat that many times, with 1 to 28 voices and with different lengths of audio.
#
# The best weights are those that make the observed scores likeliest. Trial $i$ has the Gaussian density
#
# $$\frac{1}{\sigma_i\sqrt{2\pi}} \exp(-u_i^2/2).$$
#
# We treat the trials as independent, so the *likelihood* $P$ is the product of their densities. Take its
# logarithm, put $\mathbf{b}^\top\mathbf{q}_i$ for $\log\sigma_i$, and drop the constant:
#
# $$\log P = -\sum_i \bigl(\mathbf{b}^\top\mathbf{q}_i + u_i^2/2\bigr).$$ (strangers-likelihood)
#
# We improve $\mathbf{a}$ and $\mathbf{b}$ by turns. **With $\mathbf{b}$ fixed,** only the terms $u_i^2$
# depend on $\mathbf{a}$, so the best $\mathbf{a}$ minimises
#
# $$\sum_i \frac{(r_i - \mathbf{a}^\top\mathbf{q}_i)^2}{\sigma_i^2}.$$
#
# That is a least-squares fit, in which the trials with a small spread count most. Divide each $r_i$ and
# $\mathbf{q}_i$ by $\sigma_i$, and it becomes an ordinary least-squares fit, which has an exact
# solution.
#
# **With $\mathbf{a}$ fixed,** there is no exact solution, so we take a step uphill. The score $u_i$ is
# proportional to $\exp(-\mathbf{b}^\top\mathbf{q}_i)$, so the gradient of $u_i^2$ with respect to
# $\mathbf{b}$ is $-2u_i^2\,\mathbf{q}_i$. The gradient of $\mathbf{b}^\top\mathbf{q}_i$ is $\mathbf{q}_i$. So the
# gradient of {eq}`strangers-likelihood` is
#
# $$\sum_i (u_i^2 - 1)\,\mathbf{q}_i.$$
#
# This makes sense: where $u^2$ is above 1 on average, the spread is too small and should grow. To find
# how far to go, differentiate the gradient with respect to $\mathbf{b}$. Each $u_i^2$ again gives
# $-2u_i^2\,\mathbf{q}_i$, so we get the matrix
#
# $$-2\sum_i u_i^2\,\mathbf{q}_i\mathbf{q}_i^\top.$$
#
# Near the answer, $u_i^2$ averages 1, so we put 1 in its place. A small step $\boldsymbol\delta$ in
# $\mathbf{b}$ then changes the gradient by about
#
# $$-2\sum_i \mathbf{q}_i\mathbf{q}_i^\top\boldsymbol\delta.$$
#
# At the top of the hill the gradient is zero, so we want this change to cancel the gradient:
#
# $$\sum_i \mathbf{q}_i\mathbf{q}_i^\top\boldsymbol\delta = \sum_i \frac{u_i^2 - 1}{2}\,\mathbf{q}_i.$$
#
# We get the same equation if we set to zero the gradient, with respect to $\boldsymbol\delta$, of
#
# $$\sum_i \Bigl(\mathbf{q}_i^\top\boldsymbol\delta - \frac{u_i^2 - 1}{2}\Bigr)^2.$$
#
# So $\boldsymbol\delta$ too comes from a least-squares fit. It rests on approximations, so we add only
# half of it to $\mathbf{b}$. We start with the same spread for every trial, and take 25 turns.
#
# Let us fit the toy case, whose two quality measures are the constant 1, and a second number that is 1
# for a shared microphone and 0 otherwise.

# %%
from sidlib.models import calibrator


def fit(r, Q):
    b = np.linalg.lstsq(Q, np.full(len(r), np.log(r.std())))[0]
    for _ in range(25):
        sigma = np.exp(Q @ b)
        a = np.linalg.lstsq(Q / sigma[:, None], r / sigma)[0]
        u = (r - Q @ a) / sigma
        b += np.linalg.lstsq(Q, (u**2 - 1) / 2)[0] / 2
    return a, b


toy_r = np.array([-0.1, 0.1, 0, 0.4])
toy_Q = np.array([[1.0, 0], [1, 0], [1, 1], [1, 1]])
a, b = fit(toy_r, toy_Q)
print("means:  ", (toy_Q @ a).round(2) + 0)
print("spreads:", np.exp(toy_Q @ b).round(2))
theirs = calibrator.fit_calibrator(toy_r, toy_Q, np.ones(4))
agrees([a, b], [theirs.mean, theirs.spread], "sidlib's fit", tol=1e-3)

# %% tags=["remove-cell"]
check(
    np.allclose(
        [toy_Q @ a, np.exp(toy_Q @ b)],
        [[0, 0, 0.2, 0.2], [0.1, 0.1, 0.2, 0.2]],
        atol=1e-3,
    ),
    "The fit finds the toy's means and spreads",
)

# %% [markdown]
# The fit finds the means and spreads of the toy table. In the real fit, each trial also has the weight
# $1/\sqrt{V}$, because a test against many voices gives many trials, which would otherwise drown the rest.
#
# A fit can learn only from circumstances that it meets. So the impostor trials come from several
# *domains*, which are groups of people who might be enrolled together. In one domain of `speaker`,
# everybody says the same digits in the same order. In two others, everybody is played far too fast or too
# slowly, to stand for voices unlike any that the network has heard. The
# {ref}`table at the end <strangers-tuning>` lists the domains.
#
# One or two voices say almost nothing about their domain. So we fit two calibrators: one to the trials
# with one or two voices enrolled, and one to all the other trials.
#
# ### Correcting the tail
#
# Real strangers are not quite Gaussian. Some people do sound alike, so high scores are more common than
# a Gaussian predicts. These high scores, the *tail* of the distribution, are just the ones that get a
# stranger named.
#
# A standard normal score exceeds 3 in 0.13% of trials. So we find the value of $u$ that 0.13% of the
# impostor trials really exceed, and we *rename* that value 3. We do the same for −2, 0, 1 and 2. The
# five values of $u$ are called *knots*. Between two knots we draw a straight line, and beyond the outer
# knots we go on with the average slope between the knots for 1 and 3. The result is the *calibrated
# score* $s$ ({numref}`strangers-knots`). It is the score that `speaker` and `singer` report.
#
# ### Allowing for a new domain
#
# A domain that the fit has never met tends to have a wider spread than predicted. So, once the weights
# and the knots are found, we add $\log 1.13$ to the entry of $\mathbf{b}$ that multiplies the trust
# $w$. That adds $w \log 1.13$ to $\log\sigma$, and so multiplies $\sigma$ by $1.13^w$. We call this the
# *widening*. Up to three voices it does nothing, since $w = 0$. With twenty voices, $w = 17/23$ and the
# factor is 1.09.
#
# ### The whole calibrator
#
# Here is the whole calibrator at work on the five trials of `stranger`, with the shipped weights.

# %%
a, b, knots = recipe.calibrator(band)
r = trial.fused(recipe.weight)
mu, sigma = Q @ a, np.exp(Q[:, :12] @ b)
u = (r - mu) / sigma
inside = np.clip(u, knots[0], knots[-1])
slope = (3 - 1) / (knots[4] - knots[2])
s = np.interp(inside, knots, [-2, 0, 1, 2, 3]) + slope * (u - inside)

print("voice           r  mean spread     u     s")
for row in zip(model.voices, r, mu, sigma, u, s, strict=True):
    print("{} {:5.2f} {:5.2f} {:6.2f} {:5.2f} {:5.2f}".format(*row))
agrees(s, recipe.calibrated(state, test), "sidlib's scores", tol=1e-3)

# %% tags=["hide-input"]
check(knots[-1] > 3, "The strangers' tail is longer than a Gaussian's")
grid = np.linspace(-3, 6, 200)
bend = calibrator.Calibrator(np.zeros(1), np.zeros(1), knots)
fig, ax = plt.subplots(figsize=(4.4, 3))
ax.plot(grid, grid, ":", color="0.4", label="If strangers were Gaussian")
ax.plot(grid, bend(grid, np.ones((len(grid), 1))), label="The calibrator")
ax.plot(knots, calibrator.QUANTILES, "o", color="C0")
ax.set(xlabel="Standardised score u", ylabel="Calibrated score s")
ax.legend()
show.figure(
    "strangers-knots",
    fig,
    caption=f"The last step of a calibrator of `speaker`, with its five knots. A standardised score must reach {knots[-1]:.1f} to be as rare as a standard normal score of 3.",
    alt="A line through five dots, which falls below the diagonal at high scores.",
)

# %% [markdown]
# ### Does it work?
#
# The fitted weights agree with our reasons for the measures. Take `speaker`, with twenty voices enrolled.
# If all four vectors are a tenth longer, it expects a spread that is {glue:text}`strangers-longer` wider.
# And twice the dispersion widens the spread by {glue:text}`strangers-dispersed`.
#
# {numref}`strangers-starter` tries the calibrators on twelve starter voices. The weights and knots were
# not fitted to these voices, although the starter helped us to choose the widening. We enrol one voice
# or eight, and try the others as strangers, on tests of 2 s and of about 20 s.

# %% tags=["hide-input"]
wide = recipe.calibrator("wide")
longer, dispersed = (
    1.1 ** wide.spread[4:8].sum(),
    2 ** (wide.spread[11] * 17 / 23),
)
check([longer > 1, dispersed > 1], "Length and dispersion widen the spread")
show.glue("strangers-longer", longer - 1, ".0%")
show.glue("strangers-dispersed", dispersed - 1, ".0%")

names = sorted({take.label for take in starter.voices()})[:12]
tester, enrolments = recipe.for_tests(state), []
tests = {"short": [], "long": []}
for name in names:
    first, *others = (take.load() for take in starter.voices([name], takes=3))
    enrolments.append(analyse(recipe, [first]))
    tests["short"].append(analyse(tester, [others[0][: 2 * sr]]))
    tests["long"].append(join([analyse(tester, [one]) for one in others]))
found = {}
for count in (1, 8):
    calibrate = recipe.calibrator(calibrator_for("wide", count))
    for shift in range(len(names)):
        order = np.roll(np.arange(len(names)), shift)
        chosen = enumerate(order[:count])
        fitted = recipe.fit([Example(enrolments[v], i, "") for i, v in chosen])
        for length, own in tests.items():
            trials = found.setdefault(f"{count} enrolled, {length}", [])
            for v in order[count:]:
                if own[v]["wide/seconds"].any():
                    tried = recipe.trial(fitted, own[v], "wide")
                    raw = tried.fused(recipe.weight)
                    trials += zip(
                        raw, calibrate(raw, tried.quality), strict=True
                    )
fig, axes = plt.subplots(1, 2, figsize=(7.5, 2.5), sharey=True)
for column, (ax, label) in enumerate(
    zip(axes, ("Raw score r", "Calibrated score s"), strict=True)
):
    for row, trials in enumerate(found.values()):
        values = np.array(trials)[:, column]
        jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(values))
        ax.plot(values, row + jitter, ".", markersize=3, alpha=0.5, color="C0")
    ax.set_yticks(range(len(found)), list(found))
    ax.set(xlabel=label, ylim=(len(found) - 0.5, -0.5))
means, spreads = (
    np.array([measure(trials, axis=0) for trials in found.values()])
    for measure in (np.mean, np.std)
)
apart = np.ptp(means, axis=0) / spreads.mean(axis=0)
show.glue("strangers-apart-raw", apart[0], ".1f")
show.glue("strangers-apart", apart[1], ".1f")
check(apart[1] < apart[0], "Calibration brings the rows' means together")
show.figure(
    "strangers-starter",
    fig,
    caption="Strangers' scores among twelve starter voices, in four circumstances. Each dot is one trial.",
    alt="Two panels, each with four rows of dots. The rows of calibrated scores are more alike in place and width than the rows of raw scores.",
)

# %% [markdown]
# The rows' mean raw scores lie up to {glue:text}`strangers-apart-raw` spreads apart, so no one threshold
# suits them all. Their mean calibrated scores lie within {glue:text}`strangers-apart` spreads of each
# other. Twelve voices prove little, so we shall soon measure the rates on whole corpora.
#
# ## From a score to a name
#
# Now a threshold has a meaning. Write $\Phi(\eta)$ for the probability that a standard normal score is
# below $\eta$. A stranger passes the threshold $\eta$ against one voice with the probability
#
# $$p_1 = 1 - \Phi(\eta).$$
#
# So we choose the rate $p_1$ that we can accept, and solve for the threshold:
#
# $$\eta = \Phi^{-1}(1 - p_1).$$
#
# That is all that `verify` needs, because it tests a *claim* that a recording is of one given voice.
# Its default $p_1$ is 1%.
#
# In `identify`, a stranger has $V$ chances, one against each voice. Let $p$ be the share of strangers
# that we can accept being named. The probability that at least one of several events happens is at most
# the sum of their probabilities. So if each voice gets the rate $p_1 = p/V$, the stranger is named with
# a probability of at most
#
# $$V \cdot \frac{p}{V} = p.$$
#
# This holds however the scores depend on each other, but only if the calibration is exact. Your voices may
# be harder than those on which the calibrator was fitted, so sidlib keeps a reserve. It divides $p$ into
# $2V$ shares, and uses only $V$ of them. Below eight voices it divides $p$ into $V + 8$ shares, because so
# few voices say little about their circumstances. In one formula,
#
# $$\eta_V = \Phi^{-1}\!\left(1 - \frac{p}{V + \max(V, 8)}\right).$$ (strangers-threshold)
#
# The default $p$ is 5%, and `identify --rate` changes it.

# %%
from scipy.stats import norm

print(f"verify: {norm.ppf(1 - verify_rate):.2f}")
sizes = np.array([1, 2, 30, 1000])
eta = norm.ppf(1 - rate / (sizes + np.maximum(sizes, 8)))
for V, threshold in zip(sizes, eta, strict=True):
    print(f"identify, {V} enrolled: {threshold:.2f}")
theirs = [calibrator.naming_threshold(V, rate) for V in sizes]
agrees(eta, theirs, "sidlib's thresholds")

# %% tags=["remove-cell"]
check(calibrator.STRANGER_RATE == 0.05, "The default rate is 5%")
check((FEW, WIDENING) == (2, 1.13), "The text describes the two calibrators")
check(round(WIDENING ** (17 / 23), 2) == 1.09, "Twenty voices widen by 1.09")
check(
    calibrator.explain_away(np.array([7.0, 4]))[1]
    == 4 - (7 - calibrator.naming_threshold(2)),
    "The winner's excess is subtracted from the other score",
)
check(make_recipe("singer").least_seconds == 0.8, "`singer` wants 0.8 s")

# %% [markdown]
# Four more rules complete the decision.
#
# - **A clear winner lowers the other scores.** If the best score exceeds the default $\eta_V$, that excess is
#   subtracted from every other voice's score. With a threshold of 3, the scores 7 and 4 become 7 and 0.
#   This helps `verify` to reject an enrolled person who claims to be a similar one.
# - **There must be a voice.** Enough frames must have a pitch with several harmonics, and their spectra
#   must change. Noise has no pitch, and mains hum does not change. `singer` wants more than 0.8 s of such
#   frames, since its calibrator was fitted on nothing shorter.
# - **Each band has its own calibrators.** Every voice is enrolled both in the wide band and in the
#   telephone's band. A trial uses the telephone's band if the test, or the enrolled
#   voice, has next to nothing between 6 and 7 kHz. The scores of both bands are calibrated, so they can
#   be compared with each other.
# - **The papers' recipes borrow the decision.** A model with one of those recipes also holds `singer` or
#   `speaker`, as its *judge*. The paper's method picks the top voice, and that voice is named only if the
#   judge's score for it passes the threshold. So no recipe names more strangers than its judge does. In
#   `verify`, only the judge's score decides whether the voice matches.
#
# The {ref}`supervector recipes <voiceprints>` are their own judges. Their calibrators have the same form,
# but eight quality measures of their own.
#
# (strangers-results)=
# ## What a user gets
#
# ```{note}
# The results from here on are stored scores of `speaker` and `singer` on the
# {ref}`public corpora <data>`, at the default rates. This chapter's parameters do not change them.
# ```
#
# ### Enrolled voices
#
# A test of an enrolled voice has three outcomes: the *right* name, "unknown", or a *wrong* name. The
# *forced choice* ignores the threshold and takes the top score, as the papers do. Its accuracy is always
# at least the share of right names. We begin with the *test* protocols, whose voices no part of the
# recipes learned from. The {ref}`section on tuning <strangers-tuning>` has a caveat about them.

# %% tags=["hide-input"]
ROWS = {
    "69 speakers at home, 4 s": ("voxforge", "clip"),
    "59 speakers of digits, 4 s": ("audiomnist-az", "clip"),
    "35 amateurs over music, 8 s": ("mir-qbsh", "clip"),
    "8 artists, 12 s": ("emotify-others", "clip"),
    "8 artists, whole songs": ("emotify-others", "song"),
    "8 artists, new albums, 12 s": ("emotify-others-albums", "clip"),
    "8 artists, new albums, whole songs": ("emotify-others-albums", "song"),
}
outcomes, rows = {}, []
for words, (protocol, span) in ROWS.items():
    scores = view(protocol, unit=span)
    one = outcomes[protocol, span] = scores.open_set()
    shares = (one.unknown.value, one.wrong.value, scores.correct.mean())
    rows.append(
        [words, percent(one.right, ".0f"), *(f"{100 * x:.1f}" for x in shares)]
    )
show.table(
    ["Voices", "Right", "Unknown", "Wrong", "Forced choice"],
    rows,
    caption="Clean tests on the test protocols, in per cent, with every voice enrolled. The 95% intervals resample voices. A “whole song” is Emotify's minute of it. With new albums, no tested song shares an album with an enrolled song.",
)
clean = [outcomes[protocol, "clip"] for protocol in TESTS]
speech, amateurs, artists = clean[:2], clean[2], clean[3:]
songs = [one for (_, span), one in outcomes.items() if span == "song"]


def glue_range(key, intervals, spec=".0%"):
    ends = (
        format(end(one.value for one in intervals), spec) for end in (min, max)
    )
    show.glue(key, " to ".join(dict.fromkeys(ends)))


glue_range("strangers-speech", [one.right for one in speech])
glue_range("strangers-excerpts", [one.right for one in artists])
glue_range("strangers-songs", [one.right for one in songs])
show.glue("strangers-amateurs", amateurs.right.value, ".0%")
check(
    [
        one.right.value < min(s.right.value for s in speech) - 0.1
        for one in (amateurs, *artists)
    ],
    "Excerpts of singing get far fewer right names than speech",
)
check(
    [one.unknown.value > one.wrong.value for one in (amateurs, *artists)],
    "A singer who is not named rightly is usually unknown",
)
check(
    [
        song.right.value > clip.right.value
        for song, clip in zip(songs, artists, strict=True)
    ],
    "Whole songs are named more often than excerpts",
)

# %% [markdown]
# `speaker` gives the right name to {glue:text}`strangers-speech` of the tests of speech. Singing is
# much harder. The amateurs get their right name for {glue:text}`strangers-amateurs` of their tunes. The
# artists get theirs for {glue:text}`strangers-excerpts` of the excerpts, and for
# {glue:text}`strangers-songs` of the whole songs, so give `singer` the whole song if you can. A singer
# who does not get the right name is usually called unknown, and not given somebody else's name.
#
# ### Strangers
#
# To make strangers, we enrol only some of a corpus's voices, drawn at random, and try the tests of all
# the others. We enrol one voice, two, twenty or half of them, and make a few draws of each size. Ten
# readers of LibriSpeech join the speakers at home as further strangers.
#
# The first table gives the share of the strangers' tests that `identify` names, which should be at most
# 5%. The second gives the share of their false claims that `verify` accepts, which should be about 1%.

# %% tags=["hide-input"]
SIZES = {
    "1": "1 enrolled",
    "2": "2 enrolled",
    "20": "20 enrolled",
    "half": "Half enrolled",
}
named, verified, known = {}, {}, {}
for protocol, span in ROWS.values():
    drawn = view(protocol, unit=span, size=list(SIZES))
    for size in (one for one in SIZES if one in drawn["size"]):
        scores, key = drawn.where(size=size), (protocol, span, size)
        known[key], _, _, named[key] = scores.open_set()
        verified[key] = scores.impostors_accepted(0.01)


def by_size(shares, spec, caption):
    rows = [
        [
            words,
            *(
                percent(shares[*key, n], spec)
                if (*key, n) in shares
                else "not run"
                for n in SIZES
            ),
        ]
        for words, key in ROWS.items()
    ]
    show.table(["Voices", *SIZES.values()], rows, caption=caption)


by_size(
    named,
    ".1f",
    "Strangers named by identify, in per cent of their clean tests. The intervals resample the strangers, but not the few draws of enrolled voices, so they are too narrow.",
)
by_size(
    verified,
    ".1f",
    "Strangers' false claims accepted by verify, in per cent. “Not run” means that the corpus has too few voices, or that its protocol makes no such draw.",
)


def values(shares, protocol):
    return [one for key, one in shares.items() if key[0].startswith(protocol)]


for key, protocol in (
    ("home", "voxforge"),
    ("digits", "audiomnist"),
    ("artists", "emotify"),
):
    most = max(one.value for one in values(named, protocol))
    show.glue(f"strangers-most-{key}", most, ".1%")
    check(
        0.05 < most < 0.1 if key == "digits" else most <= 0.05,
        "Of these three corpora, only the digits pass 5%, and by less than twice",
    )
check(
    [
        one.high > 0.04
        for one in (*named.values(), *verified.values())
        if one.value == 0
    ],
    "A cell with no error has a wide interval",
)
sung = {size: named["mir-qbsh", "clip", size].value for size in SIZES}
show.glue("strangers-sung-20", sung["20"], ".1%")
show.glue("strangers-sung-half", sung["half"], ".1%")
check(
    max(sung["1"], sung["2"]) <= 0.05 < sung["20"] < 0.1 < sung["half"],
    "The amateurs pass 5% with twenty enrolled, and widely with half",
)
highest = max(verified, key=lambda key: verified[key].value)
show.glue("strangers-verify-most", verified[highest].value, ".1%")
show.glue(
    "strangers-verify-over", sum(one.value > 0.02 for one in verified.values())
)
show.glue("strangers-verify-cases", len(verified))
check(
    verified[highest].value > 0.02, "`verify` passes twice its rate somewhere"
)

half = view("mir-qbsh", size="half", enrolled=False)
mistaken = Counter(half["truth"][half["named"] != ""])
worst = sum(count for _, count in mistaken.most_common(5)) / mistaken.total()
show.glue("strangers-worst-five", worst, ".0%")
show.glue("strangers-people", len(set(half["truth"])))
check(
    worst > 2 * 5 / len(set(half["truth"])),
    "Five people have over twice their share of these errors",
)

# %% [markdown]
# A cell with no error at all can have a wider interval than a cell with a few errors. Resampling shows
# no variation there, so the interval instead counts each stranger as a single trial.
#
# For the speakers at home, at most {glue:text}`strangers-most-home` of strangers are named, in any
# column of the first table. For the artists it is at most {glue:text}`strangers-most-artists`, though
# eight artists are few. The speakers of digits miss the aim of 5%, with up to
# {glue:text}`strangers-most-digits`. **With half of the amateurs enrolled, `singer` misses it widely,**
# and names {glue:text}`strangers-sung-half` of the strangers. With twenty enrolled, which is about as
# many, it names {glue:text}`strangers-sung-20`. The gap between those two figures shows how much
# depends on who is drawn.
#
# The errors are not spread evenly over people. The draws of half of the amateurs make each of them a
# stranger in turn. Just five of those {glue:text}`strangers-people` people account for
# {glue:text}`strangers-worst-five` of the names given.
#
# `verify` accepts more than twice its rate of 1% in {glue:text}`strangers-verify-over` of the
# {glue:text}`strangers-verify-cases` cells of its table. Its highest rate is {glue:text}`strangers-verify-most`.
#
# A model that named nobody would meet both aims. So the next table gives the other side of the same
# draws: how often the enrolled voices get their right name.

# %% tags=["hide-input"]
by_size(
    known,
    ".0f",
    "Enrolled voices named rightly, in per cent of their clean tests.",
)
alone, many = (known["voxforge", "clip", size].value for size in ("1", "half"))
show.glue("strangers-alone", alone, ".0%")
show.glue("strangers-many", many, ".0%")
check(
    [
        known[protocol, span, "1"].value < known[protocol, span, "half"].value
        for protocol, span, size in known
        if size == "1"
    ],
    "On every corpus, a lone voice is named less often",
)
check(
    known["voxforge", "clip", "1"].high > many,
    "The lone speaker's interval includes the figure for half enrolled",
)

# %% [markdown]
# On every corpus, a voice that is enrolled alone is named less often than one among many, although its
# threshold is lower. A lone speaker at home is named in {glue:text}`strangers-alone` of the tests,
# against {glue:text}`strangers-many` with half enrolled. The first figure rests on only a few speakers,
# and its interval includes the second.
#
# ### Choosing another rate
#
# {numref}`strangers-rates` answers the same tests again, at other values of $p$.

# %% tags=["hide-input"]
CORPORA = list(TESTS)[:4]


def at_rate(scores, p):
    """The shares of strangers named, and of enrolled voices named rightly."""
    table = scores.matrix("calibrated")
    counts, places = np.unique(
        np.isfinite(table).sum(axis=1), return_inverse=True
    )
    bars = np.array([calibrator.naming_threshold(V, p) for V in counts])
    passed, own = np.nanmax(table, axis=1) > bars[places], scores["enrolled"]
    return passed[~own].mean(), (passed & scores.correct)[own].mean()


rates = np.array([0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2])
fig, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.5))
curves = {}
for protocol, marker in zip(CORPORA, "osD^", strict=True):
    scores, key = view(protocol, size="half"), (protocol, "clip", "half")
    curves[protocol] = {p: at_rate(scores, p) for p in rates}
    stored = [named[key].value, known[key].value]
    check(
        np.isclose(curves[protocol][0.05], stored, atol=0.01),
        "At 5%, the curves give the stored answers, but for the scores' rounding",
    )
    shares = 100 * np.array([*curves[protocol].values()]).T
    for ax, values in zip((left, right), shares, strict=True):
        ax.plot(
            100 * rates, values, marker=marker, ms=4, label=TESTS[protocol]
        )
aim = np.geomspace(0.1, 20)
left.plot(aim, aim, ":", color="0.3", label="The rate asked for")
for ax, label in ((left, "Strangers named (%)"), (right, "Right names (%)")):
    ax.set(xscale="log", xlabel="Rate p (%)", ylabel=label)
    ax.xaxis.set_major_formatter("{x:g}")
right.set_ylim(0, 100)
fig.legend(
    *left.get_legend_handles_labels(), loc="outside upper center", ncols=3
)
safe = max(
    p for p in rates if all(one[p][0] <= 0.05 for one in curves.values())
)
show.glue("strangers-safe", safe, ".1%")
for key, protocol in (
    ("digits", "audiomnist-az"),
    ("amateurs", "mir-qbsh"),
    ("artists", "emotify-others"),
):
    before, after = (curves[protocol][p][1] for p in (0.05, safe))
    show.glue(f"strangers-cost-{key}", f"{before:.0%} to {after:.0%}")
    check(after < before, "The lower rate costs right names")
usual, bold = (curves["emotify-others"][p] for p in (0.05, 0.2))
show.glue("strangers-bold", f"{usual[1]:.0%} to {bold[1]:.0%}")
show.glue("strangers-bold-named", bold[0], ".1%")
check(
    bold[0] < 0.1 and bold[1] > usual[1],
    "On the artists, a rate of 20% gains right names and names under 10% of strangers",
)
show.figure(
    "strangers-rates",
    fig,
    caption="What the rate $p$ buys and costs, on clean tests with half of the voices enrolled. A curve above the dotted line names more strangers than was asked for.",
    alt="Two panels with a curve for each corpus. Both the strangers named and the right names rise with the rate. The amateurs have the most strangers named.",
)

# %% [markdown]
# With a rate of {glue:text}`strangers-safe`, all four corpora have at most 5% of their strangers named.
# The right names then fall from {glue:text}`strangers-cost-digits` for the speakers of digits, from
# {glue:text}`strangers-cost-amateurs` for the amateurs, and from {glue:text}`strangers-cost-artists`
# for the artists. We read that rate off the tests, so it is no promise for other voices, and we have
# not made it the default.
#
# On the artists, the calibrator errs the other way, and is too cautious. There a rate of 20%
# (`--rate 0.2`) raises the right names from {glue:text}`strangers-bold`, and names
# {glue:text}`strangers-bold-named` of the strangers.
#
# ### In noise, in a room and on the telephone
#
# The next table spoils the tests in the four ways of the {ref}`last chapter <embedding-results>`. As
# that chapter explains, the simulated noise and room are of kinds that the recipes were prepared for.

# %% tags=["hide-input"]
spoiled = {
    (protocol, condition): view(protocol, condition=condition).open_set()
    for protocol in CORPORA
    for condition in CONDITIONS
}
show.table(
    ["Voices", *(condition.capitalize() for condition in CONDITIONS)],
    [
        [
            TESTS[protocol],
            *(
                f"{100 * one.right.value:.0f} / {100 * one.wrong.value:.1f}"
                for one in (
                    spoiled[protocol, condition] for condition in CONDITIONS
                )
            ),
        ]
        for protocol in CORPORA
    ],
    caption="Right names / wrong names, in per cent of the tests, with every voice enrolled. The rest are unknown.",
)
changes = np.array(
    [
        [
            after.value - before.value
            for before, after in zip(
                spoiled[protocol, "clean"][1:3], one[1:3], strict=True
            )
        ]
        for (protocol, condition), one in spoiled.items()
        if condition != "clean"
    ]
)
more_unknown, more_wrong = 100 * changes.mean(axis=0)
show.glue("strangers-more-unknown", more_unknown, "+.0f")
show.glue("strangers-more-wrong", more_wrong, "+.1f")
check(
    more_unknown > 5 * abs(more_wrong),
    "Spoiling mostly turns names into unknown",
)

# %% [markdown]
# Spoiling a test mostly turns a name into "unknown". Averaged over the spoiled cells of the table, the share
# of unknowns changes by {glue:text}`strangers-more-unknown` points, and the share of wrong names by
# {glue:text}`strangers-more-wrong`.
#
# ### Against our targets
#
# We set the following targets before the recipes were built. A *case* is one cell of the tables above,
# and a target is met only if every case meets it. The verdicts use the estimates, and ignore their
# intervals. The target for false claims allows twice the rate that `verify` aims at.

# %% tags=["hide-input"]
WORDS = {key: words for words, key in ROWS.items()}
SPOKEN = CORPORA[:2]


def by_draw(shares):
    return {
        f"{WORDS[key[:2]]}; {SIZES[key[2]].lower()}": one.value
        for key, one in shares.items()
    }


def rightly(protocols, span="clip"):
    return {
        WORDS[one, span]: outcomes[one, span].right.value for one in protocols
    }


noisy = {
    WORDS[one, "clip"]: spoiled[one, "noise"].right.value for one in SPOKEN
}
TARGETS = (
    ("Strangers named", "at most", 0.05, by_draw(named)),
    ("False claims accepted", "at most", 0.02, by_draw(verified)),
    ("Right names for clean speech", "at least", 0.85, rightly(SPOKEN)),
    ("Right names for speech in noise", "at least", 0.6, noisy),
    (
        "Right names for excerpts of singing",
        "at least",
        0.7,
        rightly(list(TESTS)[2:]),
    ),
    (
        "Right names for whole songs",
        "at least",
        0.9,
        rightly(list(TESTS)[3:], "song"),
    ),
)
rows, met = [], []
for words, side, limit, cases in TARGETS:
    sign = 1 if side == "at most" else -1
    good = sum(sign * value <= sign * limit for value in cases.values())
    worst = max(cases, key=lambda case: sign * cases[case])
    met.append(good == len(cases))
    rows.append(
        [
            f"{words}: {side} {limit:.0%}",
            "Met" if met[-1] else "Missed",
            f"{good} of {len(cases)}",
            f"{cases[worst]:.1%} ({worst})",
        ]
    )
show.table(["Target", "Verdict", "Cases that meet it", "Worst case"], rows)
show.glue("strangers-met", f"{sum(met)} of the {len(met)}")

# %% [markdown]
# The recipes meet {glue:text}`strangers-met` targets, and miss the others. The first target was meant
# for long tests as well as short ones, but only the artists have both: every stored test of speech
# lasts about four seconds.
#
# ### The development voices
#
# The settings were chosen on the *development* protocols, and the calibrators were fitted partly on
# those voices' enrolment audio. So the following figures flatter the recipes on those voices.

# %% tags=["hide-input"]
rows = []
for protocol, words in DEVELOPMENT.items():
    right, _, wrong, _ = view(protocol).open_set()
    strangers = view(protocol, size="half").open_set().strangers_named
    rows.append(
        [
            words,
            percent(right, ".0f"),
            f"{100 * wrong.value:.1f}",
            percent(strangers),
        ]
    )
show.table(
    ["Voices", "Right", "Wrong", "Strangers named"],
    rows,
    caption="Clean tests on the development protocols, in per cent. Strangers are counted with half of the voices enrolled.",
)

# %% [markdown]
# ## Where it breaks
#
# **The rates are averages over pairs of voices.** A stranger who sounds much like an enrolled voice can
# be named again and again, and a few such people can cause most of the errors. The remedy is to enrol
# those people too.
#
# **The calibrator knows only the circumstances that it was fitted on.** It has met at most 28 voices at
# once, and only a few domains. For larger models, and for voices of a new kind, its rates are a guess.
#
# **Whispered speech has no pitch,** so it may count as no voice at all.
#
# `sidlib evaluate` measures these rates on {ref}`your own recordings <own_recordings>`.
#
# (strangers-tuning)=
# ## What was tuned on what
#
# This table covers the decision. The {ref}`last chapter <embedding-tuning>` covers the raw scores. The
# people *set aside* are speakers of the training corpora whom neither network learned from.
#
# | Part | Fitted or chosen on | Figures that this flatters |
# |:--|:--|:--|
# | The weights and knots of `speaker` | The people set aside from speechocean762, Speech Commands, Arabic Speech Commands and RAVDESS; the same Arabic speakers saying digits; and the enrolment audio of `librispeech-29`. The digits are also played at 1.35 times their speed, and the readers at 0.72 | `librispeech-29` |
# | The weights and knots of `singer` | The enrolment songs of `mir1k-18` and `emotify-8`; and, over other music, MIR-1K's solo voices and the people set aside from RAVDESS and Arabic Speech Commands. Emotify's songs are also played at 1.12 times their speed, and the solo voices at 0.82 | `mir1k-18` and both protocols of `emotify-8` |
# | The quality measures, the domains, and the separate calibrator for one or two voices | The same voices, but see the caveat below | The same protocols, and the strangers of both test corpora of speech |
# | The widening of the spread | The same voices, leaving each corpus out of the fit in turn; and the starter voices, on which models of three voices needed no widening; see the caveat | The development protocols, and the strangers of every test corpus |
# | The threshold's reserve | `librispeech-29`, on which a smaller reserve named too many strangers | That protocol's strangers |
# | The rates of 5% and 1% | Not tuned: they are aims, which you can change | None |
#
# **A caveat: the test figures of this chapter are not blind.** Both test corpora of speech had been scored
# with two earlier calibrators, which named too many strangers, and far too many among the speakers of digits.
# That prompted us to add the vectors' lengths, the dispersion, the separate calibrator and the widening.
# The test corpora of singing had also been scored before `singer` was given the widening, and before it kept
# several vectors of each voice. We chose and fitted all of these on development and calibration voices
# alone. Even so, a new corpus may fare worse than these do.

# %% tags=["remove-cell"]
tested = {
    person
    for protocol in TESTS
    for person in view(protocol, size="half")["person"]
}
for name in ("speaker", "singer"):
    learned, fitted_on = map(
        shipped(name).people, ("learned_from", "calibrated_on")
    )
    check(
        bool(learned and fitted_on)
        and not learned & fitted_on
        and not (learned | fitted_on) & tested,
        "The people who train, who calibrate and who are tested are all different",
    )

# %% [markdown]
# ## Summary
#
# - A stranger's raw score depends on the amount of audio, the lengths of the vectors, and the number,
#   crowding and dispersion of the enrolled voices. Fourteen quality measures describe these.
# - The calibrator predicts a stranger's mean and spread from those quality measures, and corrects the
#   tail, so that a stranger's score is about standard normal.
# - A threshold then follows from the rate of errors that we accept. `identify` shares that rate out
#   among the enrolled voices.
# - The rate is an aim, and not a guarantee. On voices of an unfamiliar kind, such as our amateurs,
#   strangers can be named at more than twice the rate that was asked for.
# - Caution costs right names, most of all in noise and for singers.
#
# ## Exercises
#
# ```{exercise}
# :label: strangers-naive
# Thirty voices are enrolled, and `identify` uses the default threshold of `verify` for each. If a
# stranger's scores are independent, how often is the stranger named? How often with
# {eq}`strangers-threshold`?
# ```
#
# ```{solution-start} strangers-naive
# :class: dropdown
# ```
# The stranger stays unknown only if all thirty scores are below the threshold, and each is below it with
# the probability $1 - p_1$. So the stranger is named with the probability $1 - (1 - p_1)^{30}$. The
# threshold of `verify` has $p_1 = 0.01$, and {eq}`strangers-threshold` has $p_1 = 0.05/60$. We compare the
# formula with a simulation.

# %%
best = np.random.default_rng(0).normal(size=(50_000, 30)).max(axis=1)
for p1 in (0.01, 0.05 / 60):
    formula = 1 - (1 - p1) ** 30
    print(f"a rate of {p1:.2%} for each voice names {formula:.1%}")
    simulated = np.mean(best > norm.ppf(1 - p1))
    agrees(formula, simulated, "the simulation", tol=0.1)

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: strangers-corners
# Four voices lie at (1, 0), (0, 1), (−1, 0) and (0, −1). Find their dispersion {eq}`strangers-dispersion`
# by hand. Then draw twenty random voices in 4, 25 and 100 dimensions, and compare their dispersion with
# {eq}`strangers-dimensions`.
# ```
#
# ```{solution-start} strangers-corners
# :class: dropdown
# ```
# The four vectors already have the mean zero. Four of their six cosines are 0, and two are −1. So the
# cosines have the mean $-1/3$, the mean square $1/3$, and the variance $1/3 - 1/9 = 2/9$. The factor under
# the root is 3, which gives $\Delta = \sqrt{2/3}$.

# %%
corners = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
agrees(dispersion(corners), np.sqrt(2 / 3), "the working above")

for D in (4, 25, 100):
    drawn = dispersion(np.random.default_rng(0).normal(size=(20, D)))
    print(f"{D} dimensions: {drawn:.2f}, where 1/√D is {D**-0.5:.2f}")
    check(abs(drawn * D**0.5 - 1) < 0.2, "The two are within a fifth")

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: strangers-price
# A stricter threshold has a price. The stored trials keep their calibrated scores, in the column
# `calibrated`. What share of the true claims of the speakers at home does `verify` reject at its default
# rate, and at a rate ten times lower?
# ```
#
# ```{solution-start} strangers-price
# :class: dropdown
# ```

# %%
from sidlib.book.findings import view

true_claims, _ = view("voxforge").sides("calibrated")
for p in (0.01, 0.001):
    rejected = np.mean(true_claims <= norm.ppf(1 - p))
    print(f"at a rate of {p}: {rejected:.1%} are rejected")

# %% [markdown]
# ```{solution-end}
# ```
