# %% [markdown]
# (verification)=
# # Is it who they claim to be?
#
# So far we have asked *which* of several known voices is speaking. A telephone bank asks something
# else: the caller gives a name, and the answer is yes or no. The impostor may be anybody, so "the
# best of the voices we know" will not do. The bank may also prompt for some digits, so that an old
# recording is of no use. Then it has to check the words as well as the voice. That is
# *text-dependent* verification; with free speech it is *text-independent*.
#
# The table of wrong prompts comes from stored scores. Everything else is computed in this build
# from the starter corpus, whose voices are too easy to tell apart to prove anything.

# %% tags=["parameters"]
test_seconds = 0.5  # short, so that there are errors to look at

# %% tags=["hide-input"]
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
from scipy.optimize import minimize_scalar
from scipy.stats import norm

from sidlib import plots
from sidlib.book import display
from sidlib.corpora import starter
from sidlib.experiments.tadj import WORD_CHECK
from sidlib.metrics import detection
from sidlib.models import hmm
from sidlib.models.gmm import fit_mixture
from sidlib.models.viterbi import viterbi
from sidlib.recipes.base import Example
from sidlib.recipes.tadj import Mfdwc
from sidlib.recipes.verifier import observe

display.setup()
SR = 8000
rng = np.random.default_rng(0)
digits = {(r.label, r.text): r for r in starter.digits()}
clips = {word: r.load(SR) for (label, word), r in digits.items() if label == "asterisk-en"}


def say(text):
    audio = np.concatenate([np.pad(clips[word], 400) for word in text.split()])
    return audio + 0.002 * rng.standard_normal(len(audio), np.float32)


display.listen(
    {"The prompt was 2 4 1": say("2 4 1"), "The right voice, the wrong order": say("4 2 1")},
    sr=SR,
    source=[digits["asterisk-en", word] for word in "241"],
)

# %% [markdown]
# ## The likelihood ratio
#
# A *trial* is a recording $\mathbf{O}$ and a claimed voice $v$. It is a *target* trial, with
# prior probability $P$, if the claim is true. Rejecting a target costs $C_\text{FR}$, and accepting
# an impostor $C_\text{FA}$. Let $\theta_v$ model the voice, and let the *background model*
# $\theta_0$ stand for everybody else. By Bayes' rule, and up to a common factor, the expected cost
# of rejecting is $C_\text{FR}\,P\,p(\mathbf{O} \mid \theta_v)$ and that of accepting is
# $C_\text{FA}\,(1-P)\,p(\mathbf{O} \mid \theta_0)$. Accepting is the cheaper when
#
# $$
# \log \frac{p(\mathbf{O} \mid \theta_v)}{p(\mathbf{O} \mid \theta_0)} \;\ge\;
# \log \frac{C_\text{FA}\,(1-P)}{C_\text{FR}\,P}.
# $$ (verification-bayes)
#
# The recording appears only on the left and the application only on the right. With
# {ref}`Gaussian mixtures <gmm>` and frames taken as independent, the left is a sum over frames. Frames
# are far from independent, so the sum overstates the evidence. In practice we take the mean,
#
# $$ s = \frac{1}{T} \sum_t \big[\log p(\mathbf{o}_t \mid \theta_v) - \log p(\mathbf{o}_t \mid \theta_0)\big], $$ (verification-score)
#
# and accept if $s \ge \eta$, with the threshold $\eta$ set on other trials.
#
# ## Adapting the background
#
# A few seconds of enrolment miss many sounds. A model fitted to them alone would reject its owner
# for making a new one. Instead, start from the background and move only the parts for which there
# is evidence {cite}`reynolds2000`.
#
# Give each mean $\boldsymbol\mu$ a Gaussian prior, centred on the background's $\boldsymbol\mu_m$,
# with covariance $\boldsymbol\Sigma_m / r$. Then take one step of {ref}`EM <gmm>` from the
# background. The E step gives its responsibilities $\gamma_{tm}$ for the enrolment frames. The M
# step maximises the usual weighted log-likelihood, now plus the log prior. The terms that hold
# $\boldsymbol\mu$ are
#
# $$
# -\frac12 \sum_t \gamma_{tm} (\mathbf{o}_t - \boldsymbol\mu)^\top \boldsymbol\Sigma_m^{-1} (\mathbf{o}_t - \boldsymbol\mu)
# - \frac r2 (\boldsymbol\mu - \boldsymbol\mu_m)^\top \boldsymbol\Sigma_m^{-1} (\boldsymbol\mu - \boldsymbol\mu_m).
# $$
#
# Their gradient is
# $\boldsymbol\Sigma_m^{-1}\big[\sum_t \gamma_{tm} (\mathbf{o}_t - \boldsymbol\mu) - r(\boldsymbol\mu - \boldsymbol\mu_m)\big]$,
# which vanishes at the *maximum a posteriori* (MAP) estimate
#
# $$ \hat{\boldsymbol\mu}_m = \frac{\sum_t \gamma_{tm}\,\mathbf{o}_t + r\,\boldsymbol\mu_m}{\sum_t \gamma_{tm} + r}. $$ (verification-map)
#
# The prior acts as $r$ extra frames at the old mean; $r$ is called the *relevance*. A component
# that is given no frames stays where it was. A sound that was never enrolled then scores about zero in
# {eq}`verification-score`: no evidence either way. The features below are the
# {ref}`MFDWCs <packets>` and their deltas.

# %%
recipe = Mfdwc()


def observations(audio):
    return observe(recipe.bands(recipe.extract(audio)), recipe.common_spaces()[0])


speech = [observations(take.load(SR)) for take in starter.voices(takes=2)]
enrolment, tests = speech[::2], speech[1::2]
background = fit_mixture(np.concatenate(enrolment), 16)

o, r = enrolment[0], 16
weights, means, variances = background
joint = np.log(weights) + norm.logpdf(o[:, None], means, np.sqrt(variances)).sum(axis=2)
gamma = np.exp(joint - np.logaddexp.reduce(joint, axis=1, keepdims=True))
adapted = (gamma.T @ o + r * means) / (gamma.sum(axis=0)[:, None] + r)
assert np.allclose(adapted, background.adapt(o, relevance=r).means, atol=1e-3)

peak = minimize_scalar(lambda mu: gamma[:, 0] @ (o[:, 1] - mu) ** 2 + r * (mu - means[0, 1]) ** 2)
assert np.isclose(peak.x, adapted[0, 1], atol=1e-4)

# %% [markdown]
# ## Two kinds of error
#
# Enrol all the starter's voices, cut their other takes into short tests, and try every test against
# every voice.

# %%
size = round(100 * test_seconds)


def trial_scores(models):
    """The scores of all target trials, and of all impostor trials."""
    targets, impostors = [], []
    for speaker, o in enumerate(tests):
        o = o[: len(o) // size * size]
        ratios = np.array(
            [model.log_likelihood(o) for model in models]
        ) - background.log_likelihood(o)
        scores = ratios.reshape(len(models), -1, size).mean(axis=2)
        targets.append(scores[speaker])
        impostors.append(np.delete(scores, speaker, axis=0).ravel())
    return np.concatenate(targets), np.concatenate(impostors)


targets, impostors = trial_scores([background.adapt(o) for o in enrolment])
curve = detection.det_curve(targets, impostors)
assert np.allclose(curve.false_accept, [np.mean(impostors >= eta) for eta in curve.thresholds])
assert np.allclose(curve.false_reject, [np.mean(targets < eta) for eta in curve.thresholds])

# %% tags=["hide-input"]
eer = detection.eer(targets, impostors)
fig, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.2), width_ratios=(3, 2))
bins = np.linspace(np.percentile(impostors, 0.5), targets.max(), 45)
left.hist(impostors, bins, density=True, color="C1", alpha=0.6, label="Impostors")
left.hist(targets, bins, density=True, histtype="step", linewidth=2, label="Targets")
left.set(xlabel="Score (nats per frame)", ylabel="Density")
left.legend()
plots.det_curve(right, curve.false_accept, curve.false_reject)
plots.det_curve(right, [eer], [eer], marker="o", linestyle="", color="k")
right.annotate("EER", (norm.ppf(eer), norm.ppf(eer)), (6, 4), textcoords="offset points")
display.figure(
    "verification-det",
    fig,
    caption="Sliding a threshold across the two sets of scores (left) traces the DET curve (right). Nearer the lower left is better. A *nat* is the unit of a natural logarithm.",
    alt="Two overlapping histograms, with targets to the right of impostors, and a falling curve of false rejects against false accepts.",
)
display.glue("verification-eer", eer, ".1%")
display.glue("verification-dcf", detection.min_dcf(targets, impostors), ".2f")
display.glue("verification-cllr", detection.cllr(targets, impostors), ".2f")

# %% [markdown]
# Any threshold accepts a share FA of the impostors and rejects a share FR of the targets. The
# *detection error trade-off* (DET) curve shows all such pairs {cite}`martin1997`. Each axis places
# a rate at its quantile of the standard Gaussian, which spreads out the small rates and makes
# Gaussian scores give a straight line. Four numbers sum it up:
#
# - The *equal error rate* (EER) is where FA = FR; here {glue:text}`verification-eer`.
# - *minDCF*, the minimum of the detection cost function, is the least cost
#   $C_\text{FR} P\,\text{FR} + C_\text{FA}(1-P)\,\text{FA}$ on the curve, divided by the cost of
#   always accepting or always rejecting, whichever is less. So 1 is useless. With equal costs and
#   $P = 0.01$ it is {glue:text}`verification-dcf`.
# - *Perf* is $1 - \text{FA} - \text{FR}$ at one threshold {cite}`tadj2003`. EER and minDCF pick
#   their thresholds with hindsight. Perf is a fair test only if its threshold came from other
#   trials.
# - $C_\text{llr}$, the log-likelihood-ratio cost, asks whether the scores can be *used* as the left
#   side of {eq}`verification-bayes` {cite}`brummer2006`. It averages $\log_2(1+e^{-s})$ over
#   targets and $\log_2(1+e^{s})$ over impostors, and takes the mean of the two. Always answering 0
#   costs one bit; our scores cost {glue:text}`verification-cllr`.
#
# ## Words in order: hidden Markov models
#
# A mixture ignores the order of the frames, so it cannot tell "2 4 1" from "4 2 1". A
# *left-to-right hidden Markov model* (HMM) can {cite}`rabiner1989`. It is a chain of states
# $i = 1, \dots, S$, each with its own mixture $b_i(\mathbf{o})$. After each frame the speaker stays
# in state $i$ with probability $\alpha_i$, or else moves to the next. None is skipped. The model
# of a prompt is its words' chains, end to end.
#
# A *path* gives each frame a state. Its log-probability has two terms per frame:
# $\log b_i(\mathbf{o}_t)$ for the sound, and the log-probability of staying or moving on. A path
# makes its $S-1$ moves in any of the $T-1$ gaps between frames, so there are $\binom{T-1}{S-1}$
# paths, and we want the best. As with {ref}`beats <rhythm>`, dynamic programming finds it. Let
# $\delta_t(i)$ be the best score of any path that has frame $t$ in state $i$. That path had frame
# $t-1$ in state $i$ or $i-1$. Its beginning must be the best way to get there, since a better
# beginning would make a better whole. Hence *Viterbi's recursion*:
#
# $$
# \delta_t(i) = \log b_i(\mathbf{o}_t) + \max\big(\delta_{t-1}(i) + \log\alpha_i,\;
# \delta_{t-1}(i-1) + \log(1-\alpha_{i-1})\big).
# $$ (verification-viterbi)
#
# It starts from $\delta_1(1) = \log b_1(\mathbf{o}_1)$ and ends by leaving the last state.
# Remembering which term won lets us trace the path back.


# %%
def plain_viterbi(log_b, alpha):
    S, T = log_b.shape
    delta, moved = np.append(log_b[0, 0], np.full(S - 1, -np.inf)), np.zeros((T, S), bool)
    for t in range(1, T):
        stay, move = delta + np.log(alpha), np.append(-np.inf, (delta + np.log(1 - alpha))[:-1])
        delta, moved[t] = log_b[:, t] + np.maximum(stay, move), move > stay
    path = [S - 1]
    for t in range(T - 1, 0, -1):
        path.append(path[-1] - moved[t, path[-1]])
    return delta[-1] + np.log(1 - alpha[-1]), path[::-1]


log_b, alpha = rng.normal(size=(4, 12)), rng.uniform(0.2, 0.8, 4)
score, path = plain_viterbi(log_b, alpha)
fast = viterbi(log_b, alpha)
assert np.isclose(score, fast.score) and path == list(fast.path)

every_path = [np.searchsorted(c, range(12), side="right") for c in combinations(range(1, 12), 3)]
totals = [log_b[p, range(12)].sum() + (np.bincount(p) - 1) @ np.log(alpha) for p in every_path]
assert np.isclose(score, max(totals) + np.log(1 - alpha).sum())

# %% [markdown]
# `sidlib` turns the loop round. Let
# $F_i(t) = \sum_{u \le t} [\log b_i(\mathbf{o}_u) + \log\alpha_i]$, and let $A_i(t)$ be the best
# score for leaving state $i$ after frame $t$. If state $i-1$ was left after frame $u$, the stay in
# state $i$ adds $F_i(t) - F_i(u)$, with its last $\alpha_i$ replaced by $1 - \alpha_i$. So
#
# $$ A_i(t) = F_i(t) + \log\frac{1-\alpha_i}{\alpha_i} + \max_{u<t}\big[A_{i-1}(u) - F_i(u)\big]. $$
#
# A running sum and a running maximum handle all frames, and all voices, at once. The loop that is
# left is over the states, which are fewer.

# %%
A = np.append(0, np.full(12, -np.inf))  # for t = 0 ... T: the first state is entered at the start
for row, stay in zip(log_b, alpha, strict=True):
    F = np.append(0, np.cumsum(row + np.log(stay)))
    A = F + np.log((1 - stay) / stay) + np.append(-np.inf, np.maximum.accumulate(A - F)[:-1])
assert np.isclose(A[-1], score)

# %% [markdown]
# ## Training from transcripts
#
# Nobody marks where each state begins. So deal each recording's loud frames evenly to the states
# of its words, and the quiet ones to a shared *pause* state, the only one that a path may skip.
# Fit a Gaussian to each state, realign by Viterbi, and repeat. The result is the background; each
# voice's states are adapted from it by {eq}`verification-map`. A prompted trial's score is the
# difference between the two models' Viterbi scores, per frame of speech.

# %%
examples = [recipe.extract(say(word)) for word in "241"]
training = [observe(recipe.bands(features), recipe.common_spaces()[0]) for features in examples]
lexicon, labels = hmm.segment(training, [features["loudness"] for features in examples], "241")
frames = np.concatenate(training)
states = hmm.fit_states([frames[own] for own in hmm.by_state(np.concatenate(labels))], 1)

chain = lexicon.chain(lexicon.parse("2 4 1"))
spoken = {text: say(text) for text in ("2 4 1", "4 2 1")}
fits = {text: hmm.emissions(states, chain, observations(a))[:, 0] for text, a in spoken.items()}

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(7.5, 3.2), sharey=True)
pauses, totals = np.flatnonzero(chain == 0), {}
for ax, (text, fit) in zip(axes, fits.items(), strict=True):
    totals[text], path = viterbi(fit, lexicon.stay[chain], optional=chain == 0)
    image = ax.imshow(fit, origin="lower", aspect="auto", vmin=-150, vmax=0, interpolation="none")
    ax.plot(path, color="C5", linewidth=2)
    ax.set(title=f"Spoken: {text}", xlabel="Frame (10 ms each)")
axes[0].set_yticks((pauses[1:] + pauses[:-1]) / 2, ["2", "4", "1"])
axes[0].set_ylabel("States of the prompt")
fig.colorbar(image, label="Log-likelihood (nats)")
assert totals["2 4 1"] > totals["4 2 1"] + 100
display.figure(
    "verification-paths",
    fig,
    caption="The best path through the prompt 2 4 1. With the words in the wrong order it must cross states that fit badly. The tests reuse the training clips under new noise, so the match is unusually sharp.",
    alt="Two heat maps of state against frame. On the left a line follows three bright diagonal ridges. On the right the ridges are out of order and the line misses some.",
)

# %% [markdown]
# ## The ratio does not check the words
#
# If the right person says the wrong digits, the voice's model fits badly, but so does the
# background, and their ratio may well stay positive. The words need a test of their own. We find
# the best score of *any* string of known words, and reject the trial if the prompt falls short of
# it by more than a margin. During this test a pause may hold any sound that the voice's plain
# mixture explains, which gives an unknown word somewhere to go.

# %%
state = recipe.fit([Example(f, 0, "", word) for f, word in zip(examples, "241", strict=True)])
assert recipe.says(state, recipe.extract(spoken["2 4 1"]), 0, "2 4 1")
assert not recipe.says(state, recipe.extract(spoken["4 2 1"]), 0, "2 4 1")

# %% tags=["hide-input"]
stored = WORD_CHECK.load()[WORD_CHECK.name]["word-check"]
asked = ("right prompt", "all words wrong", "one word wrong", "wrong order")
shortfalls = np.array(
    [[-stored.where(condition=c, asked=a).sides()[0] for a in asked] for c in ("clean", "noise")]
)
passed = np.mean(shortfalls <= recipe.margin, axis=2)
display.table(
    ["Tests", *map(str.capitalize, asked)],
    [
        [name, *(f"{x:.1%}" for x in row)]
        for name, row in zip(("Clean", "Noise 10 dB below the speech"), passed, strict=True)
    ],
    caption=f"The share of {shortfalls.shape[2]} three-digit strings of arabic-digits, each claimed by its true speaker, that pass the word test.",
)
assert passed[0, 0] > 0.95 and passed[:, 1:].max() < 0.01 and passed[1, 0] < 0.5

# %% [markdown]
# On clean speech the test is nearly perfect. It breaks in heavy noise, where it refuses most right
# answers too: the safe way to fail, but a failure. The table does not try words from outside the
# vocabulary. Expect those to be harder to refuse, since no model of them competes with the prompt.
#
# ## What the paper left open
#
# - **Adaptation.** {cite:t}`tadj2003` train a background on all training data, but do not mention
#   MAP. We adapt the means, with $r = 16$ for mixtures and $r = 4$ for the states of words, which
#   get few frames. With fewer than ten voices the recipes add 11 LibriSpeech readers to the
#   background, since one voice cannot be its own "everybody else". The {ref}`reproduction <tadj>`
#   uses the enrolled voices alone, as the paper does, and also tries mixtures with no adaptation.
# - **"16 mixtures (8 as static and 8 as dynamic)"** may mean two streams. We use one mixture of 16
#   diagonal Gaussians for free speech.
# - **Phones.** The paper has three states per *phone*, or speech sound. Our corpus has no phone
#   labels, so a word gets one state per 30 ms of its mean duration. A state has one Gaussian per
#   five voices, and at most four. If fewer than five voices said the words, the mixtures judge the
#   voice and the HMMs only the words.
# - **Alignment** is learned once, with the Mel-like tree, and reused to train the states in each
#   speaker's own space. Trials are aligned afresh in that space.
# - **The word test** is ours. It uses the Mel-like tree, both as it is and under added noise at −20
#   dB, and takes the kinder result. Its margin was set on recordings kept apart from the tests.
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
# The first two depend only on the order of the scores. $C_\text{llr}$ depends on their values, and
# here it improves: the mean over frames *understates* the evidence.

# %%
for metric in (detection.eer, detection.min_dcf):
    assert np.isclose(metric(3 * targets, 3 * impostors), metric(targets, impostors))
before, after = (detection.cllr(k * targets, k * impostors) for k in (1, 3))
assert after < before
print(f"{before:.2f} bits, then {after:.2f}")

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: verification-short
# Enrol on one second of each voice. Compare MAP adaptation with fitting 16 Gaussians from scratch.
# ```
#
# ```{solution-start} verification-short
# :class: dropdown
# ```
# From scratch, each Gaussian has about six frames for 48 numbers, and learns them by heart.

# %%
with_map = detection.eer(*trial_scores([background.adapt(o[:100]) for o in enrolment]))
from_scratch = detection.eer(*trial_scores([fit_mixture(o[:100], 16) for o in enrolment]))
assert with_map < from_scratch
print(f"EER {with_map:.1%} with MAP, {from_scratch:.1%} from scratch")

# %% [markdown]
# ```{solution-end}
# ```
