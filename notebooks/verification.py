# %% [markdown]
# (verification)=
# # Is it who they claim to be?
#
# A caller rings a bank and gives a name. Is the caller that person? This is *verification*, and its
# answer is yes or no. An impostor may be anybody, so choosing the best of the known voices will not
# do. The bank may also ask for some digits, called a *prompt*, so that an old recording is of no use
# to a thief. It must then check the words as well as the voice.

# %% tags=["parameters"]
audio = ""  # your own speech, as one more voice; empty for the book's example
start = None  # in seconds; None takes the loudest stretch of your recording
seconds = 10.0  # how much of it to use: half to enrol, and half to test
components = 16  # Gaussians in the background model
relevance = 16.0  # r, the frames that it takes to move a mean half way
test_seconds = 0.5  # at most 3; short, so that there are errors to look at
prompt = "2 4 1"  # two or more digits, of which the first two differ

# %% [markdown]
# Here is one speaker giving a right answer and a wrong answer. The bank should accept only the first.

# %% tags=["remove-input"]
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
from scipy.special import ndtri

from sidlib import plots
from sidlib.book import display as show
from sidlib.book.diagrams import pipeline
from sidlib.book.inputs import excerpt
from sidlib.corpora import starter
from sidlib.experiments.tadj import WORD_CHECK

show.setup()
sr = 8000
example = starter.voices(["asterisk-en"])[0]
caller, _ = excerpt(
    audio, example, seconds=seconds, start=start, sr=sr, shortest=4
)

noise = np.random.default_rng(0)
digits = {r.text: r for r in starter.digits() if r.label == "asterisk-en"}
asked = str(prompt).replace(" ", "")
clips = {word: digits[word].load(sr) for word in sorted(set(asked))}


def say(text):
    """The digits in turn, with short pauses, under fresh faint noise."""
    joined = np.concatenate([np.pad(clips[word], 400) for word in text])
    return joined + 0.002 * noise.standard_normal(len(joined), np.float32)


swapped = asked[1::-1] + asked[2:]
right_answer, wrong_answer = say(asked), say(swapped)
single_digits = {word: say(word) for word in clips}
show.listen(
    {
        f"The prompt, {' '.join(asked)}": right_answer,
        "The right voice, but the wrong order": wrong_answer,
    },
    sr=sr,
    source=[digits[word] for word in clips],
)

# %% [markdown]
# Verification with a prompt is called *text-dependent*, and verification on free speech is
# *text-independent*. The first half of this chapter deals with free speech, and the second half adds
# the words.
#
# ## The likelihood ratio
#
# A voice is *enrolled* when we train a model $\theta_v$ on its speech. A *trial* is a new recording,
# with frames $\mathbf{O}$, and a claim that voice $v$ made it. It is a *target* trial if the claim is
# true, and an *impostor* trial if the claim is false. To describe impostors we need a model of
# everybody else. This is the *background model* $\theta_0$, which is trained on many voices together.
# {numref}`verification-pipeline` shows how the two models decide a trial.

# %% tags=["hide-input"]
show.figure(
    "verification-pipeline",
    pipeline(
        "(A recording, and a claimed voice)",
        "Make a feature vector for each frame",
        [
            "How likely under the claimed voice?",
            "How likely under the background?",
        ],
        "Subtract the log-likelihoods, and average over the frames",
        "Compare with a threshold",
        "(Accept or reject)",
    ),
    caption="One trial. The claimed voice must explain the recording better than the background does, by a set amount.",
    alt="A flow chart. A recording's features are scored by the claimed voice's model and by the background model. The difference is compared with a threshold.",
)

# %% [markdown]
# Why is this the right way to decide? There are two possible mistakes. A *false reject* turns away a
# target, at a cost $C_\text{FR}$. A *false accept* lets in an impostor, at a cost $C_\text{FA}$. Before
# we listen, a trial is a target with the *prior* probability $P_\text{tar}$, and an impostor with the
# probability $P_\text{imp} = 1 - P_\text{tar}$. After we listen, Bayes' rule {eq}`task-bayes` gives
#
# $$\begin{aligned}
# P(\text{target} \mid \mathbf{O}) &= P_\text{tar}\,p(\mathbf{O} \mid \theta_v)/p(\mathbf{O}), \\
# P(\text{impostor} \mid \mathbf{O}) &= P_\text{imp}\,p(\mathbf{O} \mid \theta_0)/p(\mathbf{O}).
# \end{aligned}$$ (verification-posterior)
#
# Rejecting is a mistake only if the trial is a target, so on average rejecting costs $C_\text{FR}$
# times the first line. Likewise, accepting costs $C_\text{FA}$ times the second line. Both lines have
# the same denominator, so we should accept when
#
# $$C_\text{FR}P_\text{tar}\,p(\mathbf{O} \mid \theta_v) \ge C_\text{FA}P_\text{imp}\,p(\mathbf{O} \mid \theta_0).$$
#
# Gather the two densities on the left, and take logarithms:
#
# $$\log\frac{p(\mathbf{O} \mid \theta_v)}{p(\mathbf{O} \mid \theta_0)} \ge \log\frac{C_\text{FA}P_\text{imp}}{C_\text{FR}P_\text{tar}}.$$ (verification-bayes)
#
# The left side is the *log-likelihood ratio*, and depends only on the recording. The right side is a
# threshold, and depends only on the application. Suppose that one caller in ten is an impostor, and that
# a false accept costs 90 times as much as a false reject. The ratio on the right is then
# $(90 \cdot 0.1)/(1 \cdot 0.9) = 10$. We accept only if the recording is at least ten times as likely
# under the claimed voice as under the background.
#
# Both models are {ref}`Gaussian mixtures <gmm>`, which treat the $T$ frames as independent. So the
# log-likelihood ratio is a sum over the frames. But neighbouring frames are much alike, and the sum
# counts the same evidence many times. In practice we take the mean in place of the sum:
#
# $$s = \frac1T\sum_{t=1}^{T} \log\frac{p(\mathbf{o}_t \mid \theta_v)}{p(\mathbf{o}_t \mid \theta_0)}.$$ (verification-score)
#
# This is the trial's *score*, in nats (units of the natural logarithm) per frame. We accept if $s$ reaches
# a threshold $\eta$. As $s$ is not the true log-likelihood ratio, we cannot take $\eta$ from
# {eq}`verification-bayes`. It is set by experiment, on other trials.
#
# (verification-adapting)=
# ## Adapting the background
#
# A few seconds of enrolment miss many of a voice's sounds. A mixture trained on those seconds alone
# would reject its owner for making a new sound. So we start from the background, which knows every
# sound, and move only the components for which the enrolment gives evidence {cite:p}`reynolds2000`.
#
# We move only the means. The covariances are diagonal, so each feature can be treated alone. Take one
# feature of component $m$, with the background's mean $\mu_m$ and variance $\sigma_m^2$. Write $\mu$ for
# the voice's own mean, which we seek.
#
# **The evidence.** Take one E step of {ref}`EM <gmm>`, with the background as the guess. It gives the
# component's responsibility $\gamma_{tm}$ for each enrolment frame, and their total
# $T_m = \sum_t \gamma_{tm}$. By {eq}`gmm-log-joint`, the part of EM's bound that depends on $\mu$ is
#
# $$-\sum_t \gamma_{tm}\,\frac{(o_t - \mu)^2}{2\sigma_m^2}.$$
#
# **The prior belief.** Before hearing the voice, we expect $\mu$ to lie near $\mu_m$. We express that
# belief as a Gaussian density for $\mu$, with the mean $\mu_m$ and the variance $\sigma_m^2/r$. The
# number $r$ is called the *relevance*, and a larger $r$ is a firmer belief. Apart from a constant, the
# logarithm of this density is
#
# $$-r\,\frac{(\mu - \mu_m)^2}{2\sigma_m^2}.$$
#
# **Both together.** Bayes' rule multiplies the likelihood by the prior, so their logarithms add. As in
# EM, the bound stands in for the log-likelihood, so we add the last two expressions. The
# $\mu$ that maximises their sum is the *maximum a posteriori* (MAP) estimate. Set the derivative of the
# sum to zero, and multiply by $\sigma_m^2$:
#
# $$\sum_t \gamma_{tm}(o_t - \mu) - r\,(\mu - \mu_m) = 0.$$
#
# Collect the terms in $\mu$:
#
# $$(T_m + r)\,\mu = \sum_t \gamma_{tm}\,o_t + r\,\mu_m.$$
#
# The same holds for every feature, so the adapted mean vector is
#
# $$\hat{\boldsymbol\mu}_m = \frac{\sum_t \gamma_{tm}\,\mathbf{o}_t + r\,\boldsymbol\mu_m}{T_m + r}.$$ (verification-map)
#
# This is an average of the component's frames, together with $r$ imaginary frames at the background's
# mean. The mean therefore moves a share $T_m/(T_m + r)$ of the way toward the average of the real
# frames. Suppose that the background's mean is 0, that the frames average 5, and that $r$ is 16.
#
# | Frames $T_m$ | Share of the way | Adapted mean |
# |:--|:--|:--|
# | 0 | 0 | 0 |
# | 4 | 4 / 20 | 1 |
# | 16 | 16 / 32 | 2.5 |
# | 144 | 144 / 160 | 4.5 |
#
# A component that gets no frames stays where it was. A sound that was never enrolled is then about
# equally likely under both models, and adds about zero to {eq}`verification-score`. It counts as no
# evidence either way.
#
# Let us adapt a real background. In the code, `caller` is the speech of the voice that you heard, or
# your own `audio`, at the sample rate `sr`. Its first half enrols, and its second half is kept for tests.
# Sixteen other voices each give 5 s to enrol, and 5 s of another recording to test. A frame's 24 features
# are 12 {ref}`MFDWCs <packets>` and their {term}`deltas <Delta>`.

# %%
from dataclasses import replace

import numpy as np

from sidlib.book.checks import agrees, check
from sidlib.corpora import starter
from sidlib.models.gmm import fit_mixture
from sidlib.recipes.tadj import Mfdwc
from sidlib.recipes.verifier import observe

recipe = Mfdwc()


def features(samples):
    """The feature vectors, with one row for every 10 ms of sound."""
    bands = recipe.bands(recipe.extract(samples))
    return observe(bands, recipe.common_spaces()[0])


others = [r for r in starter.voices(takes=2) if r.label != "asterisk-en"]
takes = np.array_split(caller, 2)
takes += [replace(r, duration=5.0).load(sr) for r in others]
speech = [features(take) for take in takes]
enrolment, tests = speech[::2], speech[1::2]
background = fit_mixture(np.concatenate(enrolment), components)

o = enrolment[0]
pi, mu, var = background
log_bells = -((o[:, None] - mu) ** 2 / var + np.log(2 * np.pi * var)) / 2
joint = np.log(pi) + log_bells.sum(axis=2)
gamma = np.exp(joint - np.logaddexp.reduce(joint, axis=1, keepdims=True))
counts = gamma.sum(axis=0)
adapted = (gamma.T @ o + relevance * mu) / (counts[:, None] + relevance)

print("share of the way that each mean moves:")
print(np.sort(counts / (counts + relevance)).round(1))
models = [background.adapt(one, relevance=relevance) for one in enrolment]
agrees(adapted, models[0].means, "sidlib's adapt", tol=1e-4)

# %% tags=["remove-cell"]
plain = fit_mixture(np.array([[-1.0], [1.0]]), 1)
toy_means = [plain.adapt(np.full((n, 1), 5.0)).means for n in (4, 16, 144)]
check(
    np.allclose(np.ravel(toy_means), [1, 2.5, 4.5]),
    "The toy's mean moves to 1, 2.5 and 4.5",
)
moves = counts / (counts + relevance)
check(
    moves.min() < 0.2 and moves.max() > 0.75,
    "Some means hardly move, and some move most of the way",
)

# %% [markdown]
# Some means move most of the way to the caller's frames. The components that the caller seldom used
# hardly move.
#
# ## Two kinds of error
#
# To judge a system, we score many trials whose truth we know. At any threshold, a share FA of the
# impostor trials is falsely accepted, and a share FR of the target trials is falsely rejected.
#
# Take a toy system whose four targets score −1, 1, 2 and 3, and whose four impostors score −4, −3, −2
# and 0. Raising the threshold trades one kind of error for the other.
#
# | Threshold $\eta$ | False accepts, FA | False rejects, FR |
# |:--|:--|:--|
# | −2.5 | 2 / 4 | 0 |
# | −1.5 | 1 / 4 | 0 |
# | −0.5 | 1 / 4 | 1 / 4 |
# | 0.5 | 0 | 1 / 4 |
# | 1.5 | 0 | 2 / 4 |
#
# A plot of FR against FA, for every threshold, is the *detection error trade-off* (DET) curve
# {cite:p}`martin1997`. To draw a real one, we cut each voice's test speech into short pieces, and try
# every piece against every voice.

# %%
from sidlib.metrics import detection

size = round(100 * test_seconds)  # frames in a test


def trial_scores(models):
    """The scores of all target trials, and of all impostor trials."""
    targets, impostors = [], []
    for voice, o in enumerate(tests):
        own = np.array([model.log_likelihood(o) for model in models])
        ratios = own - background.log_likelihood(o)
        for first in range(0, len(o) - size + 1, size):
            scores = ratios[:, first : first + size].mean(axis=1)
            targets.append(scores[voice])
            impostors.extend(np.delete(scores, voice))
    return np.array(targets), np.array(impostors)


targets, impostors = trial_scores(models)
print(f"{len(targets)} target trials, {len(impostors)} impostor trials")
curve = detection.det_curve(targets, impostors)
fa = np.mean(impostors[:, None] >= curve.thresholds, axis=0)
fr = np.mean(targets[:, None] < curve.thresholds, axis=0)
agrees([fa, fr], [curve.false_accept, curve.false_reject], "sidlib's curve")

# %% tags=["hide-input"]
eer = detection.eer(targets, impostors)
fig, (left, right) = plt.subplots(
    1, 2, figsize=(7.5, 3.2), width_ratios=(3, 2)
)
bins = np.linspace(np.percentile(impostors, 0.5), targets.max(), 26)
looks = {"bins": bins, "density": True}
left.hist(
    impostors,
    histtype="stepfilled",
    color="C1",
    alpha=0.6,
    label="Impostors",
    **looks,
)
left.hist(targets, histtype="step", linewidth=2, label="Targets", **looks)
left.set(xlabel="Score (nats per frame)", ylabel="Density")
left.legend()
plots.det_curve(right, fa, fr)
plots.det_curve(right, [eer], [eer], marker="o", linestyle="", color="k")
corner = [ndtri(max(eer, 1e-6))] * 2
right.annotate("EER", corner, (6, 4), textcoords="offset points")
show.figure(
    "verification-det",
    fig,
    caption=f"Sliding a threshold across the two sets of scores (left) traces the DET curve (right). A better system lies nearer the lower left corner. The tests last {test_seconds:g} s.",
    alt="Two overlapping histograms, with targets to the right of impostors, and a falling curve of false rejects against false accepts.",
)
show.glue("verification-eer", eer, ".1%")
show.glue("verification-dcf", detection.min_dcf(targets, impostors), ".2f")
show.glue("verification-cllr", detection.cllr(targets, impostors), ".2f")
toy_trials = [-1, 1, 2, 3], [-4, -3, -2, 0]
check(
    detection.eer(*toy_trials) == 0.25
    and np.isclose(detection.min_dcf(*toy_trials), 0.25)
    and detection.error_rates(*toy_trials, threshold=0.5).perf == 0.75,
    "The toy's EER, minDCF and Perf are those found by hand",
)

# %% [markdown]
# The axes of the DET curve in {numref}`verification-det` are stretched. Take a Gaussian with a mean of 0
# and a standard deviation of 1. A rate is drawn at the point below which that Gaussian has that share of its
# area: 50% at 0, 16% at −1, and 2.3% at −2. This spreads out the small rates. And if the targets' scores are
# Gaussian, FR is drawn at the threshold's distance above their mean, counted in standard deviations. Likewise
# FA is drawn at its distance below the impostors' mean. Both places then move steadily with the threshold, so
# the curve is a straight line.
#
# ### Four numbers that sum up a system
#
# **The equal error rate** (EER) is the rate at the threshold where FA equals FR. For the toy system it is
# 25%.
#
# **The detection cost** weighs the two errors as the application does. The average cost of a trial is
#
# $$C_\text{FR}P_\text{tar}\,\text{FR} + C_\text{FA}P_\text{imp}\,\text{FA}.$$
#
# A system that ignores the recording can always reject, at a cost of $C_\text{FR}P_\text{tar}$, or always
# accept, at a cost of $C_\text{FA}P_\text{imp}$. Dividing by the smaller of these gives the *detection
# cost function* (DCF), on which 1 means useless. Its least value over all thresholds is *minDCF*. This
# book takes equal costs and $P_\text{tar} = 0.01$, so the average cost is proportional to
# $0.01\,\text{FR} + 0.99\,\text{FA}$, and we divide by 0.01:
#
# $$\text{DCF} = \text{FR} + 99\,\text{FA}.$$ (verification-cost)
#
# In the toy system a single false accept would add $99/4$. So its minDCF is 0.25, at the threshold 0.5, where
# FA first reaches zero.
#
# **Perf** is the measure that {cite:t}`tadj2003` use. At one fixed threshold,
#
# $$\text{Perf} = 1 - \text{FA} - \text{FR}.$$ (verification-perf)
#
# At the threshold 0.5, the toy system's Perf is 75%. EER and minDCF openly pick their thresholds with
# hindsight. Perf stands for a working system, so it is fair only if its threshold came from other trials.
#
# **The log-likelihood-ratio cost**, $C_\text{llr}$, asks whether the scores can be used as the left side of
# {eq}`verification-bayes`, with no tuning {cite:p}`brummer2006`. Take a score $s$ at its word, so that the
# recording is $e^s$ times as likely under the voice as under the background. With equal priors, the two
# lines of {eq}`verification-posterior` are in the ratio $e^s$ to 1, and they add up to 1:
#
# $$\begin{aligned}
# P(\text{target} \mid \mathbf{O}) &= 1/(1 + e^{-s}), \\
# P(\text{impostor} \mid \mathbf{O}) &= 1/(1 + e^{s}).
# \end{aligned}$$
#
# We charge each trial $-\log_2$ of the probability that it gave to the truth. This charge, in *bits*, is
# near zero for a confident right answer, and large for a confident wrong answer. Targets and impostors
# count equally:
#
# $$\begin{aligned}
# C_\text{llr} = {} & \tfrac12\,\operatorname*{mean}_\text{targets}\,\log_2(1 + e^{-s}) \\
# & + \tfrac12\,\operatorname*{mean}_\text{impostors}\,\log_2(1 + e^{s}).
# \end{aligned}$$ (verification-llr-cost)
#
# A system that always scores 0, and so admits that it knows nothing, costs one bit.
#
# Our real trials have an EER of {glue:text}`verification-eer`, a minDCF of {glue:text}`verification-dcf`,
# and a $C_\text{llr}$ of {glue:text}`verification-cllr` bits. These figures only illustrate the measures.
# Each voice here has its own language or microphone, which makes the voices too easy to tell apart.
#
# (verification-hmm)=
# ## Words in order: hidden Markov models
#
# A mixture ignores the order of the frames, so it cannot tell "2 4 1" from "4 2 1". A *left-to-right
# hidden Markov model* (HMM) can {cite:p}`rabiner1989`. It is a chain of *states* $i = 1, \dots, S$, each of
# which stands for one short sound, and has its own Gaussian mixture. The speaker starts in state 1. Each
# frame is drawn from the mixture of the speaker's present state. After the frame, the speaker stays in
# state $i$ with the probability $a_i$, or else moves on to the next state ({numref}`verification-states`).
#
# The states are *hidden* because we hear only the frames. A slow speaker simply stays longer in each state.
# Each word has its own chain, and the model of a prompt is its words' chains, joined end to end.


# %% tags=["hide-input"]
def link(ax, tail, head, bend=0.0, gap=0, **look):
    style = {
        "arrowstyle": "-|>",
        "shrinkA": gap,
        "shrinkB": gap,
        "color": "0.2",
    }
    style["connectionstyle"] = f"arc3,rad={bend}"
    ax.annotate("", head, tail, arrowprops=style | look)


fig = plt.figure(figsize=(3.9, 2.7), layout="none")
ax = fig.add_axes((0, 0, 1, 1), xlim=(0, 3.9), ylim=(0, 2.7))
ax.set_axis_off()
middle = {"ha": "center", "va": "center"}
chains = (
    (1.85, 0.25, [0.65, 1.8, 2.95], ["1", "2", "3"]),
    (
        0.55,
        0.25,
        [0.45, 1.2, 1.95, 2.7, 3.45],
        ["Pause", "“2”", "Pause", "“4”", "Pause"],
    ),
)
for height, radius, places, names in chains:
    for x, name in zip(places, names, strict=True):
        fill = "0.95" if name == "Pause" else "#DCECF7"
        if name.startswith("“"):
            box = (x - radius, height - 0.17), 2 * radius, 0.34
            ax.add_patch(plt.Rectangle(*box, fc=fill, ec="C0"))
        else:
            ax.add_patch(plt.Circle((x, height), radius, fc=fill, ec="C0"))
            link(
                ax, (x - 0.13, height + 0.22), (x + 0.13, height + 0.22), -1.5
            )
        ax.text(x, height, name, size=9, **middle)
    tails = [0.01] + [x + radius for x in places]
    heads = [x - radius for x in places] + [3.89]
    for tail, head in zip(tails, heads, strict=True):
        link(ax, (tail, height), (head, height))
for i, x in enumerate(chains[0][2], 1):
    ax.text(x + 0.25, 2.27, f"$a_{i}$", **middle)
    ax.text(x + 0.56, 1.7, f"$1 - a_{i}$", size=9, **middle)
for tail, head in ((0.02, 1.05), (1.35, 2.55), (2.85, 3.88)):
    link(ax, (tail, 0.37), (head, 0.37), 0.4, linestyle="--")
ax.text(0.02, 2.55, "A word of three states")
ax.text(0.02, 1.15, "A prompt of two words")
show.figure(
    "verification-states",
    fig,
    caption="Above, a left-to-right HMM: after each frame, the speaker follows one arrow out of the present state. Below, each box is a whole word's chain. The pauses, which we add later, are the only states that can be skipped (dashed arrows).",
    alt="A row of three circles, each with an arrow to itself and an arrow to the next. Below it, word boxes alternate with pause circles, and dashed arrows pass by the pauses.",
)

# %% [markdown]
# ### The score of a path
#
# A *path* says which state made each frame. The chance that the speaker takes that path *and* makes those
# frames is a product, with two factors for each frame. We call its logarithm the path's *score*, which is not
# the trial's score $s$. So a path's score is a sum, with two terms for each frame.
# The first is the frame's log-likelihood under
# its state's mixture:
#
# $$\ell_t(i) = \log p(\mathbf{o}_t \mid \text{state } i).$$
#
# The second is for what the speaker does after the frame: $\log a_i$ for staying, or $\log(1 - a_i)$ for
# leaving. After the last frame, the speaker must leave the last state.
#
# We measure how well a recording fits a prompt by the score of the best path. But we cannot try every
# path. A path makes $S - 1$ moves between states, each in a different one of the $T - 1$ gaps between frames,
# so there are
# $\binom{T-1}{S-1}$ paths. For one second of speech and 30 states, that is about $10^{25}$.
#
# ### Viterbi's algorithm
#
# As with {ref}`beats <rhythm>`, *dynamic programming* finds the best path, by building it from the best
# beginnings. A *beginning* is a path through the first $t$ frames only. Let $\delta_t(i)$ be the best score of any
# beginning that has frame $t$ in state $i$. It
# counts frame $t$ itself, but not the stay or the move that follows.
#
# **The start.** The first frame must be in the first state. The other states are impossible, and the
# logarithm of zero is minus infinity:
#
# $$\delta_1(i) = \begin{cases} \ell_1(1) & \text{if } i = 1, \\ -\infty & \text{otherwise.} \end{cases}$$
#
# **The step.** There are only two ways to have frame $t$ in state $i$. Frame $t - 1$ was in the same state,
# and the speaker stayed. Or frame $t - 1$ was in state $i - 1$, and the speaker moved. In either case we
# need only the best way to have got that far, because what came earlier has no effect on what follows. So
#
# $$\begin{aligned}
# \text{stay} &= \delta_{t-1}(i) + \log a_i, \\
# \text{move} &= \delta_{t-1}(i-1) + \log(1 - a_{i-1}), \\
# \delta_t(i) &= \ell_t(i) + \max(\text{stay}, \text{move}).
# \end{aligned}$$ (verification-viterbi)
#
# State 1 has no state before it, so there only staying is possible.
#
# **The end.** The best whole path leaves the last state after the last frame, so its score is
#
# $$\delta_T(S) + \log(1 - a_S).$$
#
# To recover the path itself, we note at each step whether staying or moving won, and follow those notes
# backward from the end. This is *Viterbi's algorithm*. It takes about $TS$ steps.
#
# ### A toy case by hand
#
# Take three states and five frames, with these log-likelihoods $\ell_t(i)$.
#
# | Frame | State 1 | State 2 | State 3 |
# |:--|:--|:--|:--|
# | 1 | −1 | −4 | −5 |
# | 2 | −2 | −3 | −5 |
# | 3 | −3 | −5 | −1 |
# | 4 | −6 | −1 | −5 |
# | 5 | −7 | −4 | −1 |
#
# Taking each frame's best state gives 1, 1, 3, 2, 3, which is not a path: it skips a state, and then goes
# backward. So we use Viterbi's algorithm. Let every $a_i$ be $\tfrac12$. Staying and leaving then both add
# $\log\tfrac12$, so every path pays the same for them, and we leave those terms out.
#
# The start is $\delta_1(1) = -1$. Frame 2 can stay in state 1, which gives $-1 - 2 = -3$, or move to state 2,
# which gives $-1 - 3 = -4$. Frame 3 is the first to have a choice. It can reach state 2 by staying, from
# $\delta_2(2) = -4$, or by moving, from $\delta_2(1) = -3$:
#
# $$\delta_3(2) = -5 + \max(-4, -3) = -8.$$
#
# Moving from state 1 has won. {numref}`verification-trellis` fills in the rest. The best path is
# 1, 1, 1, 2, 3, with a score of −8. After three frames, state 3 was in the lead, and yet the best path does
# not go that way. That is why we keep a score for every state, and decide only at the end.

# %%
from sidlib.models.viterbi import viterbi


def plain_viterbi(ell, a):
    """The table delta, and the best path, with states counted from 0."""
    T, S = ell.shape
    delta, moved = np.full((T, S), -np.inf), np.zeros((T, S), int)
    delta[0, 0] = ell[0, 0]
    for t in range(1, T):
        stay = delta[t - 1] + np.log(a)
        move = np.append(-np.inf, (delta[t - 1] + np.log(1 - a))[:-1])
        delta[t], moved[t] = ell[t] + np.maximum(stay, move), move > stay
    path = [S - 1]
    for t in range(T - 1, 0, -1):
        path.insert(0, path[0] - moved[t, path[0]])
    return delta, np.array(path)


toy = -np.array([[1, 4, 5], [2, 3, 5], [3, 5, 1], [6, 1, 5], [7, 4, 1]])
half = np.full(3, 0.5)
delta, path = plain_viterbi(toy, half)
score = delta[-1, -1] + np.log(1 - half[-1])
print("best path:", path + 1)
print(f"its score, without the halves: {score - 5 * np.log(0.5):.0f}")
fast = viterbi(toy.T, half)
agrees([score, *path], [fast.score, *fast.path], "sidlib's viterbi")

# %% tags=["hide-input"]
by_hand = delta - np.log(0.5) * np.arange(5)[:, None]
every_path = [
    np.searchsorted(cuts, range(5), side="right")
    for cuts in combinations(range(1, 5), 2)
]
check(
    list(path) == [0, 0, 0, 1, 2]
    and np.allclose(by_hand[2], [-6, -8, -5])
    and np.isclose(by_hand[-1, -1], -8)
    and max(toy[range(5), one].sum() for one in every_path) == -8,
    "The toy goes as it does by hand, and no other path scores more",
)
fig, ax = plt.subplots(figsize=(3.9, 2.4))
for (t, i), value in np.ndenumerate(by_hand):
    text = f"{value:.0f}".replace("inf", "∞").replace("-", "−")
    best = path[t] == i
    ax.plot(
        t + 1, i + 1, "o", ms=24, mec="0.5", mfc="#DCECF7" if best else "w"
    )
    ax.text(t + 1, i + 1, text, weight="bold" if best else None, **middle)
    if t and np.isfinite(value):
        before = i - int(i > 0 and by_hand[t - 1, i - 1] > by_hand[t - 1, i])
        look = {"color": "C0", "linewidth": 2.5} if best else {}
        link(ax, (t, before + 1), (t + 1, i + 1), gap=13, **look)
ax.set(
    xlim=(0.6, 5.4), ylim=(0.55, 3.45), xticks=range(1, 6), yticks=[1, 2, 3]
)
ax.set(xlabel="Frame $t$", ylabel="State $i$")
show.figure(
    "verification-trellis",
    fig,
    caption=r"The toy's scores $\delta_t(i)$, without the terms $\log\frac12$. The arrow into each circle comes from the winner of staying and moving. Following the arrows backward from the top right gives the best path, in bold.",
    alt="A grid of circles, five frames wide and three states high, each with a score. A bold path runs along state 1 for three frames, and then climbs through state 2 to state 3.",
)

# %% [markdown]
# ### Pauses that can be skipped
#
# People may pause before, between and after their words, or they may not. So we put a *pause* state in each
# of those places, and let a path pass it by at no cost, as in {numref}`verification-states`. All the pauses
# share one mixture.
#
# To write this down, give a name to the best score for being finished with state $i$ after exactly $t$
# frames: $A_t(i)$. An ordinary state is finished only by leaving it:
#
# $$A_t(i) = \delta_t(i) + \log(1 - a_i).$$ (verification-leave)
#
# The "move" line of {eq}`verification-viterbi` is then $A_{t-1}(i-1)$, so the step becomes
#
# $$\begin{aligned}
# \delta_t(i) = \ell_t(i) + \max\bigl(&\delta_{t-1}(i) + \log a_i, \\
# &A_{t-1}(i-1)\bigr).
# \end{aligned}$$
#
# A pause can also be finished without ever being entered. That uses no frame, and adds nothing to the score
# with which we finished the state before. So for a pause, and only for a pause,
#
# $$\begin{aligned}
# A_t(i) = \max\bigl(&\delta_t(i) + \log(1 - a_i), \\
# &A_t(i-1)\bigr).
# \end{aligned}$$ (verification-skip)
#
# The start needs care, since the first frame may lie in the opening pause, or in the first word. Imagine a
# state 0 before the chain, which is finished before any frame is heard, and at no other time:
#
# $$A_t(0) = \begin{cases} 0 & \text{if } t = 0, \\ -\infty & \text{otherwise.} \end{cases}$$
#
# No real state holds a frame at time 0, so every $\delta_0(i)$ is $-\infty$. If state 1 is a pause,
# {eq}`verification-skip` gives $A_0(1) = A_0(0) = 0$. Frame 1 can then enter state 1 through $A_0(0)$, or
# state 2 through $A_0(1)$. The score of the best whole path is $A_T(S)$, whether or not that path uses the
# closing pause.
#
# Try this on the toy's first three frames, again without the terms $\log\tfrac12$. With no skipping, the
# only path is 1, 2, 3, and it scores $-1 - 3 - 1 = -5$. If state 2 is a pause, we can be finished with it
# after two frames either by leaving it, with −4, or by skipping it straight from state 1, with −3:
#
# $$A_2(2) = \max(-4, -3) = -3.$$
#
# Frame 3 adds −1 in state 3. So the path 1, 1, 3 wins, with a score of −4.
#
# ### All frames at once
#
# A loop over frames is slow in Python. sidlib loops over the states, which are fewer, and computes
# $A_t(i)$ for all $t$ together. First add up the score of staying in state $i$ from the very beginning, with
# $F_0(i) = 0$:
#
# $$F_t(i) = \sum_{n=1}^{t} \bigl[\ell_n(i) + \log a_i\bigr].$$
#
# Suppose that a path finishes state $i - 1$ after frame $u$, and leaves state $i$ after frame $t$. The frames
# from $u + 1$ to $t$ add $F_t(i) - F_u(i)$ to its score, except that the last of them is followed by leaving,
# and not by staying. So we take off one $\log a_i$, and add $\log(1 - a_i)$. The best such path scores
#
# $$A_u(i-1) + F_t(i) - F_u(i) + \log\frac{1 - a_i}{a_i}.$$
#
# The best path takes the best $u$. Only two of the four terms depend on $u$, so
#
# $$\begin{aligned}
# A_t(i) = {} & F_t(i) + \log\frac{1 - a_i}{a_i} \\
# & + \max_{u < t}\bigl[A_u(i-1) - F_u(i)\bigr].
# \end{aligned}$$ (verification-fast)
#
# $F$ is a running sum, and the last line is a running maximum. NumPy computes each in one call. For a pause we
# then keep the larger of this result and $A_t(i-1)$, as in {eq}`verification-skip`.


# %%
def best_score(ell, a, pause):
    A = np.append(0, np.full(len(ell), -np.inf))  # state 0, for t = 0 ... T
    for i in range(len(a)):
        F = np.append(0, np.cumsum(ell[:, i] + np.log(a[i])))
        earlier = np.append(-np.inf, np.maximum.accumulate(A - F)[:-1])
        leaving = F + np.log((1 - a[i]) / a[i]) + earlier
        A = np.maximum(leaving, A) if pause[i] else leaving
    return A[-1]


skipping = best_score(toy[:3], half, [False, True, False]) - 3 * np.log(0.5)
print(f"three toy frames, with state 2 as a pause: {skipping:.0f}")

rng = np.random.default_rng(0)
ell, a = rng.normal(size=(40, 7)), rng.uniform(0.2, 0.8, 7)
slow = plain_viterbi(ell, a)[0][-1, -1] + np.log(1 - a[-1])
agrees(best_score(ell, a, [False] * 7), slow, "the loop over frames")
pause = np.arange(7) % 3 == 0
fast = viterbi(ell.T, a, optional=pause)
agrees(best_score(ell, a, pause), fast.score, "sidlib's handling of pauses")

# %% tags=["remove-cell"]
check(np.isclose(skipping, -4), "Skipping the toy's pause scores −4")

# %% [markdown]
# ## Training from transcripts
#
# To train a state's mixture we need that state's frames. A *transcript* tells us which words a recording holds,
# but nobody marks where each state begins. As in EM, we guess, and then improve the guess.
#
# 1. Deal each recording's loud frames evenly to the states of its words, in order. Give the quiet frames to the
#    pause.
# 2. Fit a Gaussian to each state's frames. Estimate $a_i$ from the share of those frames that are followed by a
#    stay.
# 3. Find each recording's best path by Viterbi's algorithm, and give each frame to its state on that path.
# 4. Go back to step 2. sidlib goes round three times.
#
# This is called *Viterbi training*. With the frames so assigned, the states' mixtures are fitted to all the voices
# together, which gives the background. Each voice's own word states are then adapted from the background by
# {eq}`verification-map`. To score a prompted trial, we find the best path under the claimed voice, and the best path under
# the background. We subtract the second path's score from the first's. Then we divide by the number of frames that the
# background's path spends in words, and not in pauses.
#
# Let us train on one recording of each digit in the prompt; `single_digits` holds those recordings. We then run the
# two answers from the top of the page, `right_answer` and `wrong_answer`, through the prompt's chain. In the code,
# `lexicon` holds each word's states and their $a_i$, and `emissions` computes $\ell_t(i)$.

# %%
from sidlib.models import hmm

words = list(single_digits)
extracted = [recipe.extract(single_digits[word]) for word in words]
training = [features(single_digits[word]) for word in words]
loudness = [one["loudness"] for one in extracted]
lexicon, paths = hmm.segment(training, loudness, words)  # steps 1 to 4
frames, owners = np.concatenate(training), np.concatenate(paths)
states = hmm.fit_states([frames[own] for own in hmm.by_state(owners)], 1)

chain = lexicon.chain(lexicon.parse(str(prompt)))  # 0 marks a pause
answers = {"Right order": right_answer, "Wrong order": wrong_answer}
fits, found = {}, {}
for name, answer in answers.items():
    fits[name] = hmm.emissions(states, chain, features(answer))[:, 0]
    found[name] = viterbi(fits[name], lexicon.stay[chain], optional=chain == 0)
    print(f"{name}: the best path scores {found[name].score:.0f} nats")

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(7.5, 3.2), sharey=True)
for ax, name, text in zip(axes, answers, (asked, swapped), strict=True):
    image = ax.imshow(
        fits[name],
        origin="lower",
        aspect="auto",
        vmin=-150,
        vmax=0,
        interpolation="none",
    )
    ax.plot(found[name].path, color="C5", linewidth=2)
    ax.set(title=f"Spoken: {' '.join(text)}", xlabel="Frame (10 ms each)")
pauses = np.flatnonzero(chain == 0)
axes[0].set_yticks((pauses[1:] + pauses[:-1]) / 2, [f"“{w}”" for w in asked])
axes[0].set_ylabel("States of the prompt")
fig.colorbar(image, label="Log-likelihood (nats)")
check(
    found["Right order"].score > found["Wrong order"].score + 100,
    "The right order scores far above the wrong order",
)
show.figure(
    "verification-paths",
    fig,
    caption="The colours are the log-likelihood of each frame in each state of the prompt, and the line is the best path. With the words in the wrong order, the path must cross states that fit badly. Both answers are made from the training recordings, under new noise, so the match is unusually sharp.",
    alt="Two heat maps of state against frame. On the left a line follows bright diagonal ridges. On the right the ridges are out of order and the line misses some.",
)

# %% [markdown]
# ## The ratio does not check the words
#
# {numref}`verification-paths` shows that a wrong answer fits the prompt badly. But a trial's score is a difference
# between two models. If the right person says the wrong digits, the voice's model fits badly, and so does the
# background. Their difference may well stay positive.
#
# The words therefore need a test of their own. Using the claimed voice's models, we find the best score of *any*
# string of known words, and subtract the score of the prompt. This *shortfall* is zero if the prompt is the best
# explanation of the recording. We refuse the trial if the shortfall is above {glue:text}`verification-limit` nats.
#
# During this test, a pause may also hold any sound that the voice's mixture for free speech explains, at a small
# charge. To see why, suppose that the caller says an unknown word in place of a prompted digit. If some known word had to
# explain that sound, the prompted digit might be the nearest, and the shortfall would be zero. With our rule, a shorter
# string can beat the prompt, by treating the unknown word as a pause.

# %%
from sidlib.recipes.base import Example

pairs = zip(extracted, words, strict=True)
trained = recipe.fit([Example(one, 0, "", word) for one, word in pairs])
shortfalls = {
    name: recipe.shortfall(trained, recipe.extract(answer), 0, str(prompt))
    for name, answer in answers.items()
}
for name, shortfall in shortfalls.items():
    print(f"{name}: a shortfall of {abs(shortfall):.0f} nats")

# %% tags=["remove-cell"]
show.glue("verification-limit", recipe.margin, "g")
show.glue("verification-filler", recipe.filler_cost, "g")
check(
    shortfalls["Right order"] <= recipe.margin < shortfalls["Wrong order"],
    "The word test passes the right answer, and refuses the wrong answer",
)

# %% [markdown]
# The right answer passes, and the wrong answer is refused. For a harder test we use a corpus of spoken Arabic digits
# {cite:p}`ghandoura2021`. Each string of three digits is claimed by its true speaker, once with the right prompt and
# once with each of three wrong prompts.
#
# ```{note}
# These results are stored, so this chapter's parameters do not change them.
# ```

# %% tags=["hide-input"]
stored = WORD_CHECK.load()[WORD_CHECK.name]["word-check"]
kinds = ("right prompt", "all words wrong", "one word wrong", "wrong order")
stored_shortfalls = -np.array(
    [
        [stored.where(condition=c, asked=kind).sides()[0] for kind in kinds]
        for c in ("clean", "noise")
    ]
)
clean, noisy = np.mean(stored_shortfalls <= recipe.margin, axis=2)
show.table(
    ["Prompt", "Passes when clean", "Passes in noise"],
    [
        [kind.capitalize(), f"{one:.1%}", f"{other:.1%}"]
        for kind, one, other in zip(kinds, clean, noisy, strict=True)
    ],
    caption=f"The share of {stored_shortfalls.shape[2]} strings that pass the word test. The noise is white, and 10 dB below the speech.",
)
check(clean[0] > 0.95, "Over 95% of clean right answers pass")
check(max(*clean[1:], *noisy[1:]) < 0.01, "Under 1% of wrong answers pass")
check(noisy[0] < 0.5, "In noise, most right answers are refused")

# %% [markdown]
# On clean speech the word test is nearly perfect. It breaks in heavy noise, where it refuses most of the right answers
# too. That is the safe way to fail, but it is a failure. The table does not try words from outside the vocabulary.
# Expect those to be harder to refuse, since no model of them competes with the prompt.
#
# ## What the paper left open
#
# {cite:t}`tadj2003` describe their models only briefly. These are sidlib's choices.
#
# | Open point | Our choice | Why, or tuned on what |
# |:--|:--|:--|
# | A voice's model | MAP adaptation of the means | The paper trains a background, but does not mention MAP. The {ref}`reproduction <tadj>` also tries mixtures with no adaptation |
# | Relevance $r$ | 16 for free speech, and 4 for the states of words | A state gets few frames |
# | The background | All enrolled voices. With fewer than ten, the wavelet recipes add 11 LibriSpeech readers for free speech | One voice cannot be its own "everybody else". The reproduction uses the enrolled voices alone, as the paper does |
# | "16 mixtures (8 as static and 8 as dynamic)" | One mixture of 16 diagonal Gaussians for free speech | The paper may instead mean one mixture for the cepstra, and another for their deltas |
# | States in a word | One for each 30 ms of the word's mean duration | The paper has three for each *phone*, or speech sound, but our corpus has no phone labels |
# | Gaussians in a state | One for every five voices, and at most four | With more, each voice would own a Gaussian |
# | Words that fewer than five voices said | The mixtures judge the voice, and the HMMs judge only the words | So few voices make no background |
# | Training with {ref}`each speaker's own tree <bsat>` | Frames are assigned to states once, using MFDWCs | One assignment serves all the trees. A trial's path is found afresh with the claimed speaker's tree |
# | The word test, which is our addition | It runs on MFDWCs twice: as they are, and with noise added 20 dB below the speech. The smaller shortfall counts | Added noise makes clean and noisy recordings more alike |
# | Strings that compete with the prompt | Up to one word longer than the prompt. Sound that a pause borrows from the free-speech mixture is charged {glue:text}`verification-filler` nat per frame | An extra word should be noticed |
# | The largest shortfall that passes | {glue:text}`verification-limit` nats | Tuned on recordings kept apart from the tests |
#
# ## Summary
#
# - Verification compares the claimed voice's model with a background model of everybody. The best rule puts a threshold
#   on their log-likelihood ratio.
# - MAP adaptation makes a voice's model from the background, moving each mean as far as its frames justify.
# - A threshold trades false accepts for false rejects. The DET curve shows the whole trade, and the EER is one point on it.
# - An HMM models sounds in order. Viterbi's algorithm finds its best path by keeping the best beginning for every state.
# - The ratio judges the voice but not the words, so a prompt needs a test of its own.
#
# ## Exercises
#
# ```{exercise}
# :label: verification-calibrate
# Multiply every score by 3. Which of EER, minDCF and $C_\text{llr}$ change?
# ```
#
# ```{solution-start} verification-calibrate
# :class: dropdown
# ```
# EER and minDCF try every threshold, so they depend only on the order of the scores, which has not changed.
# $C_\text{llr}$ depends on the scores' values.

# %%
results = {}
for metric in (detection.eer, detection.min_dcf, detection.cllr):
    before, after = (metric(k * targets, k * impostors) for k in (1, 3))
    results[metric.__name__] = after - before
    print(f"{metric.__name__}: {before:.3f}, then {after:.3f}")

# %% tags=["remove-cell"]
check(
    np.allclose([results["eer"], results["min_dcf"]], 0),
    "Scaling the scores changes neither EER nor minDCF",
)
check(results["cllr"] < 0, "Tripling the scores lowers Cllr")

# %% [markdown]
# Here $C_\text{llr}$ improves. The sum over the frames would overstate the evidence, but the mean understates it, because
# a test holds more evidence than one frame does. Multiplying by 3 makes up some of the difference.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: verification-short
# Enrol each voice on only one second of speech. Compare MAP adaptation with training a mixture of the same size from
# scratch.
# ```
#
# ```{solution-start} verification-short
# :class: dropdown
# ```

# %%
short = [o[:100] for o in enrolment]
with_map = [background.adapt(o, relevance=relevance) for o in short]
from_scratch = [fit_mixture(o, components) for o in short]
rates = [detection.eer(*trial_scores(m)) for m in (with_map, from_scratch)]
print("EER: {:.1%} with MAP, {:.1%} from scratch".format(*rates))
check(rates[0] < rates[1], "MAP adaptation makes fewer errors", show=True)

# %% [markdown]
# From scratch, each Gaussian has only a handful of frames from which to learn 24 means and 24 variances, so it overfits.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: verification-duration
# A state has $a_i = 0.75$. Ignoring the sound, for how many frames does the speaker remain in it, on average?
# ```
#
# ```{solution-start} verification-duration
# :class: dropdown
# ```
# Call the average $\bar n$. The speaker spends one frame in the state. With the probability $a_i$ the speaker then stays,
# and can expect another $\bar n$ frames, because the model keeps no count of the frames so far:
#
# $$\bar n = 1 + a_i\,\bar n.$$
#
# So $\bar n = 1/(1 - a_i)$, which is 4 frames, or 40 ms.

# %%
leaves = np.random.default_rng(0).random(100_000) > 0.75
average = np.diff(np.flatnonzero(leaves)).mean()
print(f"a simulation gives {average:.2f} frames")
agrees(average, 4, "the formula", tol=0.02)

# %% [markdown]
# ```{solution-end}
# ```
