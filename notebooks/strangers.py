# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# (strangers)=
# # Saying "unknown"
#
# So far, every test has belonged to an enrolled voice. Outside an experiment, most voices are
# strangers, and the top score goes to somebody all the same. How can a model know that it has not
# heard a voice before, when the user has given it no strangers to learn from?
#
# ```{note}
# The rates come from stored scores on the public corpora. The example and the checks were
# computed in this build, from the starter corpus, whose voices also helped to fit the calibrator.
# ```

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import norm

import sidlib
from sidlib.arrays import unnest
from sidlib.book import display as show
from sidlib.book import findings
from sidlib.book.findings import view
from sidlib.corpora import starter
from sidlib.models import calibrator
from sidlib.recipes.base import analyse

show.setup()

# %%
model = sidlib.train(starter.voices(["asterisk-en", "asterisk-fr"], takes=4), "speaker", jobs=1)
enrolled, stranger = (starter.voices([name])[9] for name in ("asterisk-fr", "asterisk-it"))
assert model.identify(enrolled).label == "asterisk-fr"
assert model.identify(stranger).label is None

# %% tags=["hide-input"]
clips = {"Named asterisk-fr": enrolled.load()[:64000], "Unknown": stranger.load()[:64000]}
show.listen(clips, sr=16000, source=[enrolled, stranger])

# %% [markdown]
# ## Why one threshold will not do
#
# We could name the top voice when its raw score ({ref}`voiceprints`) passes a fixed value. But what a
# stranger scores depends on the circumstances. If everybody was recorded through one microphone, or in a
# language that the background has never met, all voiceprints share a component and all scores rise. A
# longer recording has less noise in its voiceprint, and so a larger cosine with everything that it
# resembles. With many voices enrolled, the ridge regression cancels what they share; with one, it cannot.
#
# These circumstances can be measured without a single stranger. For a trial against voice $v$ we gather
# such *quality measures* in a vector $\mathbf{c}$:
#
# | Quality measure | Measured as |
# |:--|:--|
# | How consistent the voice is | The mean raw score of its own training rows, each left out |
# | How alike the enrolled voices are | The mean cosine between two of them |
# | How unlike the background they are | The mean log Kullback–Leibler divergence between a voice's shares $N_m / \sum_m N_m$ and the weights $\pi_m$ |
# | How little audio there is | $1/\sqrt{1 + \text{seconds}}$, for the test and for the enrolment |
# | How few voices there are | $1/V$, and whether $V = 1$ |
#
# A constant 1 completes the vector.
#
# ## The calibrator
#
# Suppose that a stranger's raw score $r$ is Gaussian, with a mean and a log standard deviation that are
# both linear in the quality measures. Then
#
# $$
# u = \frac{r - \mathbf{a}^\top \mathbf{c}}{\exp(\mathbf{b}^\top \mathbf{c})}
# $$ (strangers-standard)
#
# is standard normal for strangers, whatever the circumstances. We fit $\mathbf{a}$ and $\mathbf{b}$ once,
# on *impostor trials*: enrol a few training voices at random, try the others, and repeat. The log-likelihood of
# those trials is $-\sum (\mathbf{b}^\top\mathbf{c} + u^2/2)$ plus a constant. For a fixed $\mathbf{b}$,
# maximising it is weighted least squares in $\mathbf{a}$. Its gradient in $\mathbf{b}$ is
# $\sum (u^2 - 1)\,\mathbf{c}$, so we move $\mathbf{b}$ along the regression of $u^2 - 1$ on $\mathbf{c}$,
# and take turns until both settle. A planted answer is recovered:

# %%
rng = np.random.default_rng(0)
c = np.column_stack([np.ones(20_000), rng.random(20_000)])
a, b = np.array([0.02, 0.1]), np.array([-3.0, 0.8])
r = c @ a + np.exp(c @ b) * rng.normal(size=len(c))
fitted = calibrator.fit_calibrator(r, c, np.ones(len(c)))
assert np.allclose(fitted.mean, a, atol=0.005) and np.allclose(fitted.spread, b, atol=0.05)

# %% [markdown]
# Real strangers have a longer tail than a Gaussian, because some people do sound alike, and the tail is
# what matters. So we find the five values of $u$ that the impostor trials exceed as often as a standard
# normal exceeds −2, 0, 1, 2 and 3, map those values to those five numbers, and interpolate linearly
# between them. The result is the *calibrated score* $s$, which `singer` and
# `speaker` report.

# %%
recipe, state = model.judge.recipe, model.judge.state
features = analyse(recipe, [stranger.load()])
r, c = recipe.raw_scores(state, features, "wide")
shipped = unnest("wide/calibrator", recipe.background)

u = (r - c @ shipped["mean"]) / np.exp(c @ shipped["spread"])
s = np.interp(u, shipped["knots"], [-2, 0, 1, 2, 3])
assert np.allclose(s, list(model.identify(stranger).scores.values()), atol=1e-3)

# %% [markdown]
# ## From a score to a name
#
# Now a threshold has a meaning. With $\Phi$ the normal distribution function, a stranger passes
# $\eta = \Phi^{-1}(1 - p)$ against one voice with probability $p$. `verify` uses $p$ = 1%, so
# $\eta$ = {glue:text}`strangers-verify-threshold`.
#
# In `identify`, a stranger has $V$ chances. The probability of at least one of several events is at most
# the sum of theirs, so giving each voice $p / V$ keeps the total below $p$, however the scores are
# correlated. We set $p$ = {glue:text}`strangers-rate`, which `identify --rate` changes, and divide by $V + 8$: that is little stricter for
# thirty voices, and leaves a margin for one or two, whose circumstances are the least well measured.
#
# $$
# \eta_V = \Phi^{-1}\!\left(1 - \frac{p}{V + 8}\right).
# $$ (strangers-threshold)

# %%
for V in (1, 2, 30):
    eta = norm.ppf(1 - calibrator.STRANGER_RATE / (V + 8))
    assert np.isclose(eta, calibrator.naming_threshold(V))

# %% [markdown]
# Four more rules complete the decision.
#
# - **A clear winner explains the recording.** By as much as the best score exceeds $\eta_V$, all the
#   others are lowered, so that one enrolled voice does not pass for another.
# - **There must be a voice.** Enough frames must have a pitch with several harmonics, and their spectra
#   must change. Noise fails the first test; a hum or a tone fails the second. `singer` wants
#   nearly a second of such frames, since its calibrator was fitted on nothing shorter.
# - **Like is compared with like.** Every voice is also enrolled in the band from 300 to 3,400 Hz, with its
#   own background and calibrator. A trial uses that band if its recording, or its enrolled voice, has next
#   to nothing at 6–7 kHz. Both bands' scores are calibrated, so they compare with each other.
# - **One judge serves every recipe.** A model with one of the papers' recipes also holds `singer` or
#   `speaker`. The paper's method gives the scores, but its top voice is named only if the judge's score for
#   that voice passes the threshold. So no recipe names more strangers than its judge. In `verify`, the judge
#   alone accepts the voice.
#
# (strangers-results)=
# ## What a user gets
#
# A test of an enrolled voice has three outcomes: the *right* name, "unknown", or a *wrong* name. The
# table gives their shares with every voice enrolled. To count the *strangers named*, we enrol a random
# half of the voices and try the tests of the other half. The *forced choice* ignores the threshold and
# takes the top score, as the papers do; it is always at least as high as the share that is right.

# %% tags=["hide-input"]
for protocols, caption in (
    (findings.TESTS, "The test protocols. † singer's background learned from these eight artists."),
    (
        findings.DEVELOPMENT,
        "The development protocols, whose voices helped to fit the calibrators.",
    ),
):
    rows = []
    for protocol, words in protocols.items():
        right, unknown, wrong, _ = view(protocol).open_set()
        strangers = view(protocol, size="half").open_set().strangers_named
        cells = (f"{right:.0%}", f"{unknown.value:.0%}", f"{wrong.value:.1%}", f"{strangers:.1%}")
        rows.append([words, *cells, f"{view(protocol).accuracy().value:.0%}"])
    rows = [[words, *(cell.replace("%", "") for cell in cells)] for words, *cells in rows]
    show.table(findings.HEADLINE[:-1], rows, caption=f"{caption} Clean tests, in per cent.")

# %% [markdown]
# The forced choice promises far more than a user gets. It is right for {glue:text}`strangers-forced` of
# VoxForge's tests, of which `identify` names {glue:text}`strangers-right`; for the amateur singers the two
# figures are {glue:text}`strangers-forced-sung` and {glue:text}`strangers-right-sung`. The difference goes
# to "unknown": on clean tests, a wrong name is rare. Some excerpts of songs hold no singing at all, and
# there only the forced choice, which can go by the accompaniment, scores a hit.
#
# The fewer voices are enrolled, the less the quality measures say about the recordings' domain.
# {numref}`strangers-sizes` repeats the test protocols with one voice, two, and half of them.

# %% tags=["hide-input"]
sizes = {"1": "one", "2": "two", "half": "half"}
fig, axes = plt.subplots(1, 3, figsize=(7.5, 3.4))
rates = {}
for marker, (protocol, words) in zip("osD^", findings.TESTS.items(), strict=False):
    for size in sizes:
        scores = view(protocol, size=size)
        right, _, _, named = scores.open_set()
        rates[protocol, size] = right, named, scores.impostors_accepted(0.01)
    for column, ax in enumerate(axes):
        shares = [100 * rates[protocol, size][column].value for size in sizes]
        ax.plot(list(sizes.values()), shares, marker=marker, label=words)
labels = ("Enrolled, and named rightly (%)", "Strangers named (%)", "Strangers verified (%)")
for ax, label, aim in zip(axes, labels, (np.nan, 5, 1), strict=True):
    ax.set(xlabel="Voices enrolled", ylabel=label, ylim=(-0.03 * ax.get_ylim()[1], None))
    ax.axhline(aim, color="0.4", linewidth=0.8, linestyle="--")
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=2)
show.figure(
    "strangers-sizes",
    fig,
    caption="Three rates by the number of voices enrolled, on clean tests. The dashed lines are what "
    "`identify` and `verify` aim to stay below.",
    alt="Three panels of four lines, one for each test corpus, against one, two or half of the voices enrolled.",
)

# %% [markdown]
# The calibrator does not carry over to every corpus. On VoxForge and Emotify,
# almost no stranger is named. Among the speakers of digits and the amateur singers, up to
# {glue:text}`strangers-hardest` of strangers are named when one or two voices are enrolled, and `verify`
# accepts up to {glue:text}`strangers-hardest-verify` of their claims. Both miss the aim. A likely cause is that digits
# and humming are unlike what the backgrounds learned from, so all such voices resemble each other, and one or
# two enrolled voices cannot show the ridge regression what they share.
#
# The next table spoils the tests, as in {ref}`voiceprints-results`.

# %% tags=["hide-input"]
conditions = ("clean", "noise", "music", "room", "telephone")
spoiled = {
    (protocol, condition): view(protocol, condition=condition).open_set()
    for protocol in list(findings.TESTS)[:4]
    for condition in conditions
}
show.table(
    ("Voices", *(condition.capitalize() for condition in conditions)),
    [
        (words, *(f"{100 * r.value:.0f} / {100 * w.value:.1f}" for r, _, w, _ in row))
        for protocol, words in list(findings.TESTS.items())[:4]
        for row in [[spoiled[protocol, condition] for condition in conditions]]
    ],
    caption="Right names / wrong names, in per cent of the tests, with every voice enrolled. The rest "
    "are unknown.",
)

# %% [markdown]
# Mostly, a spoiled test becomes "unknown". The exception is VoxForge in noise, where
# {glue:text}`strangers-noise-wrong` of the tests get a wrong name, and with half of the voices enrolled,
# {glue:text}`strangers-noise-named` of strangers are named. Just four enrolled voices receive
# {glue:text}`strangers-noise-four` of those wrong names: whatever their enrolments share with the noise
# counts as a match.

# %% tags=["remove-cell"]
show.glue("strangers-rate", calibrator.STRANGER_RATE, ".0%")
show.glue("strangers-verify-threshold", calibrator.threshold(0.01), ".2f")
for suffix, protocol in (("", "voxforge"), ("-sung", "mir-qbsh")):
    forced, right = view(protocol).accuracy(), view(protocol).open_set().right
    assert right.high < forced.low
    show.glue(f"strangers-forced{suffix}", forced.value, ".0%")
    show.glue(f"strangers-right{suffix}", right.value, ".0%")
assert all(view(protocol).open_set().wrong.value < 0.01 for protocol in findings.TESTS)
assert view("emotify-others", voiced=False).correct.any()

easy = [
    rates[protocol, size][1].value for protocol in ("voxforge", "emotify-others") for size in sizes
]
hard = [rates[protocol, size] for protocol in ("audiomnist-az", "mir-qbsh") for size in "12"]
hardest, verified = (max(one[column].value for one in hard) for column in (1, 2))
assert max(easy) < 0.01 and hardest > 0.05 and verified > 0.02
show.glue("strangers-hardest", hardest, ".0%")
show.glue("strangers-hardest-verify", verified, ".0%")

worst = spoiled.pop(("voxforge", "noise")).wrong.value
assert max(one.wrong.value for one in spoiled.values()) < 0.01 < worst
noisy = view("voxforge", condition="noise")
given = noisy["named"][(noisy["named"] != "") & (noisy["named"] != noisy["truth"])]
four = np.sort(np.unique(given, return_counts=True)[1])[-4:].sum() / len(given)
strangers = view("voxforge", condition="noise", size="half").open_set().strangers_named
show.glue("strangers-noise-wrong", worst, ".0%")
show.glue("strangers-noise-four", four, ".0%")
show.glue("strangers-noise-named", strangers.value, ".0%")

# %% [markdown]
# ## Where it breaks
#
# The rates are averages over pairs of voices, and the errors come from a few pairs. A stranger who sounds
# much like an enrolled voice, through the same microphone, will be named again and again, and more audio
# does not help. The remedy is to enrol that person too. The backgrounds hold only a few dozen voices and
# two languages, so expect more strangers to be named among voices unlike those, such as children's, or
# when `speaker` is given singing or single words. A whisper has no pitch, so it may count as no voice.
# `sidlib evaluate` gives all of these rates for your own recordings ({ref}`own_recordings`).
#
# ## Exercises
#
# ```{exercise}
# :label: strangers-naive
# Thirty voices are enrolled, and `identify` uses the threshold of `verify` for each. If a stranger's
# scores are independent, how often is the stranger named?
# ```
#
# ```{solution-start} strangers-naive
# :class: dropdown
# ```
# The stranger stays unknown only by failing thirty times, with probability $0.99^{30}$.

# %%
named = np.mean(rng.normal(size=(50_000, 30)).max(axis=1) > calibrator.threshold(0.01))
assert np.isclose(named, 1 - 0.99**30, atol=0.01)
print(f"{1 - 0.99**30:.0%} of strangers are named")

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: strangers-price
# The stored trials keep their calibrated scores, in the column `calibrated`. How many of
# VoxForge's true claims does `verify` reject at its default rate, and at one ten times stricter?
# ```
#
# ```{solution-start} strangers-price
# :class: dropdown
# ```

# %%
own, _ = view("voxforge").sides("calibrated")
for rate in (0.01, 0.001):
    print(f"rate={rate}: {np.mean(own <= calibrator.threshold(rate)):.1%} rejected")

# %% [markdown]
# ```{solution-end}
# ```
