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
# The rates come from stored scores on MIR-1K, Emotify and LibriSpeech. The example and the checks were
# computed in this build, from the starter corpus, whose voices also helped to fit the calibrator.
# ```

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import norm

import sidlib
from sidlib.arrays import unnest
from sidlib.book import display as show
from sidlib.corpora import starter
from sidlib.experiments import store
from sidlib.experiments.strangers import share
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
# them in a vector $\mathbf{c}$:
#
# | Circumstance | Measured as |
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
# both linear in the circumstances. Then
#
# $$
# u = \frac{r - \mathbf{a}^\top \mathbf{c}}{\exp(\mathbf{b}^\top \mathbf{c})}
# $$ (strangers-standard)
#
# is standard normal for strangers, whatever the circumstances. We fit $\mathbf{a}$ and $\mathbf{b}$ once,
# by rehearsal: enrol a few training voices at random, try the others, and repeat. The log-likelihood of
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
# what matters. So a last step bends the scale with straight pieces, until the rehearsal's quantiles fall
# on the normal's at −2, 0, 1, 2 and 3. The result is the *calibrated score* $s$, which `singer` and
# `speaker` report.

# %%
recipe, state = model.parts[0].recipe, model.parts[0].state
features = analyse(recipe, [stranger.load()])
r, c = recipe.trials(state, features, "wide")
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
# correlated. We set $p$ = {glue:text}`strangers-rate`, and divide by $V + 8$: that is little stricter for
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
#   nearly a second of such frames, since its calibrator has rehearsed nothing shorter.
# - **Like is compared with like.** Every voice is also enrolled in the band from 300 to 3,400 Hz, with its
#   own background and calibrator. That band is used if the recording, or any enrolled voice, has next to
#   nothing at 6–7 kHz.
# - **One judge serves every recipe.** A model with one of the papers' recipes also holds `singer` or
#   `speaker`. The paper's method gives the scores, but its top voice is named only if the judge ranks the
#   same voice first and passes it. So no recipe names more strangers than its judge. In `verify`, the judge
#   alone accepts the voice.
#
# ## How often it is right
#
# For each protocol we enrol one voice, two, or half of them, chosen at random twenty times or more, and
# try every test. The calibrators were fitted on these protocols' training songs and enrolment audio, and
# have seen none of the tests. The margin in {eq}`strangers-threshold` was widened after the
# tests showed too many strangers named with few voices; its value was chosen on the training songs.

# %% tags=["hide-input"]
stored = (
    store.load("singer-mir1k") | store.load("singer-emotify") | store.load("speaker-librispeech")
)
runs = {
    "librispeech-29, 4 s": "librispeech-open/clip",
    "mir1k-18, songs": "mir1k-open/song",
    "mir1k-18, clips": "mir1k-open/clip",
    "emotify-8, songs": "emotify-open/song",
    "emotify-8, excerpts": "emotify-open/clip",
}
trials = {name: unnest(run, stored) for name, run in runs.items()}
columns = (("right", True), ("named", False), ("accepted", False))
show.table(
    (
        "Tests",
        "Enrolled voices named rightly (%)",
        "Strangers named (%)",
        "Strangers' claims accepted by verify (%)",
    ),
    [
        (
            name,
            *(
                f"{share(one, column, enrolled=own):.1%}".replace("%", "")
                for column, own in columns
            ),
        )
        for name, one in trials.items()
    ],
    caption="With half of the voices enrolled. The 95% intervals resample voices.",
)

fig, axes = plt.subplots(1, 2, figsize=(7.5, 3))
for name, one in trials.items():
    sizes = np.unique(one["size"])
    for ax, (column, own) in zip(axes, columns, strict=False):
        rates = [100 * share(one, column, enrolled=own, size=size).value for size in sizes]
        ax.plot(
            ["one", "two", "half"],
            rates,
            "o-" if "songs" in name or "4 s" in name else "s--",
            label=name,
        )
axes[0].set(xlabel="Voices enrolled", ylabel="Enrolled voices named rightly (%)", ylim=(0, 100))
axes[1].set(xlabel="Voices enrolled", ylabel="Strangers named (%)", ylim=(0, 10))
axes[1].axhline(5, color="0.4", linewidth=0.8)
fig.legend(*axes[0].get_legend_handles_labels(), loc="outside right center")
show.figure(
    "strangers-sizes",
    fig,
    caption="The two rates by the number of voices enrolled. The aim is to stay below the grey line.",
    alt="Two panels of five lines. Whole songs and speech are named more often than short clips; strangers are named a few times in a hundred.",
)

# %% tags=["remove-cell"]
show.glue("strangers-rate", calibrator.STRANGER_RATE, ".0%")
show.glue("strangers-verify-threshold", calibrator.threshold(0.01), ".2f")
assert all(share(one, "named", enrolled=False).value <= 0.05 for one in trials.values())
few = [share(one, "named", enrolled=False, size=size) for one in trials.values() for size in (1, 2)]
hardest = max(
    share(trials["mir1k-18, songs"], "named", enrolled=False, size=size) for size in (1, 2)
)
assert hardest == max(few) and hardest.value > 0.05
show.glue("strangers-hardest", hardest, ".1%")


def wrongly(one):
    return share(one, "named", enrolled=True).value - share(one, "right", enrolled=True).value


mistaken = max(map(wrongly, trials.values()))
assert mistaken < 0.03
show.glue("strangers-mistaken", mistaken, ".1%")
for key in ("mir1k", "emotify", "librispeech"):
    music = share(unnest(f"{key}-open/instrumental", stored), "named", enrolled=False)
    show.glue(f"strangers-music-{key}", music.value, ".1%")
for key in ("mir1k", "librispeech"):
    phone = unnest(f"{key}-phone-open/clip", stored)
    assert (
        share(phone, "right", enrolled=True).value
        < share(unnest(f"{key}-open/clip", stored), "right", enrolled=True).value
    )
    show.glue(f"strangers-phone-{key}", share(phone, "right", enrolled=True).value, ".0%")
    show.glue(f"strangers-phone-wrong-{key}", wrongly(phone), ".1%")
    show.glue(f"strangers-phone-named-{key}", share(phone, "named", enrolled=False).value, ".1%")

# %% [markdown]
# With half of the voices enrolled, strangers stay well below 5% on all three protocols. The hardest case is
# one or two karaoke singers and whole songs by strangers, all through the same microphone: up to
# {glue:text}`strangers-hardest` are named ({numref}`strangers-sizes`), which misses our aim.
#
# When the model is unsure it says "unknown" and seldom gives the wrong name: in no row of the table does
# that happen to more than {glue:text}`strangers-mistaken` of the enrolled voices' tests.
#
# **Instrumental music.** `singer` names {glue:text}`strangers-music-mir1k` of MIR-1K's bare backing
# tracks, and with Emotify's artists enrolled, {glue:text}`strangers-music-emotify` of the starter's twelve
# accompaniments. `speaker` names {glue:text}`strangers-music-librispeech` of those twelve.
#
# **The telephone.** With the tests cut to the telephone's band, `speaker` names
# {glue:text}`strangers-phone-librispeech` of the enrolled voices rightly,
# {glue:text}`strangers-phone-wrong-librispeech` wrongly, and
# {glue:text}`strangers-phone-named-librispeech` of the strangers. For `singer` on MIR-1K's clips, the three
# rates are {glue:text}`strangers-phone-mir1k`, {glue:text}`strangers-phone-wrong-mir1k` and
# {glue:text}`strangers-phone-named-mir1k`.
#
# ## Where it breaks
#
# The rates are averages over pairs of voices, and the errors come from a few pairs. A stranger who sounds
# much like an enrolled voice, through the same microphone, will be named again and again, and more audio
# does not help. The remedy is to enrol that person too. The backgrounds hold only a few dozen voices and
# two languages, so expect more strangers to be named among voices unlike those, such as children's, or
# when `speaker` is given singing or single words. A whisper has no pitch, so it may count as no voice.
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
# The stored trials keep each enrolled test's calibrated score for its own voice, as `own`. How many of
# LibriSpeech's true claims does `verify` reject at its default rate, and at one ten times stricter?
# ```
#
# ```{solution-start} strangers-price
# :class: dropdown
# ```

# %%
speech = trials["librispeech-29, 4 s"]
own = speech["own"][speech["enrolled"] & (speech["size"] == speech["size"].max())]
for rate in (0.01, 0.001):
    print(f"rate={rate}: {np.mean(own <= calibrator.threshold(rate)):.1%} rejected")

# %% [markdown]
# ```{solution-end}
# ```
