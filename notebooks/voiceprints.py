# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# (voiceprints)=
# # Voiceprints
#
# The three papers' systems leave much room for error. How much better can the same kinds of part do,
# put together with more care? This chapter derives the recipes `singer` and `speaker`. Both turn a
# recording into one long vector, and compare vectors with a dot product. It then scores them on voices
# that played no part in their design.
#
# ```{note}
# The tables, {numref}`voiceprints-parts` and the sections on results come from stored scores on
# the public corpora. The rest was computed in this build, from the starter corpus.
# ```

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np

from sidlib import plots
from sidlib.arrays import unnest
from sidlib.book import display as show
from sidlib.book import findings
from sidlib.book.findings import best_form, view
from sidlib.corpora import starter
from sidlib.experiments import ablations, results
from sidlib.metrics.intervals import Interval
from sidlib.models import supervector
from sidlib.models.gmm import Mixture
from sidlib.recipes.base import join
from sidlib.recipes.speaker import Speaker

show.setup()
recipe = Speaker()
takes = starter.voices(starter.PLAYABLE, takes=4)
signals = [take.load() for take in takes]
extracted = [recipe.extract(signal) for signal in signals]
prints = np.vstack([recipe.embed(features, "wide") for features in extracted])
voice_of = np.arange(len(takes)) // 4

cosines = prints @ prints.T
same = voice_of[:, None] == voice_of
assert cosines[same].min() > cosines[~same].mean()
fig, ax = plt.subplots(figsize=(5.5, 3.8))
image = ax.imshow(np.where(np.eye(len(takes)), np.nan, cosines), cmap="viridis", vmin=0)
ticks = (np.arange(4) * 4 + 1.5, [name[-2:] for name in starter.PLAYABLE])
ax.set_xticks(*ticks)
ax.set_yticks(*ticks)
ax.set(xlabel="Voice (four takes each)", ylabel="Voice (four takes each)")
fig.colorbar(image, ax=ax, label="Cosine")
show.figure(
    "voiceprints-cosines",
    fig,
    caption="Where we are heading. Takes of one voice give similar vectors, although their words differ.",
    alt="A 16 by 16 matrix with four bright blocks along its diagonal.",
)

# %% [markdown]
# ## Step 1: frames that hide the pitch
#
# Whatever surrounds the voice is cut away first: silence, room tone, hum and bangs. The frames that have
# a pitch and a changing spectrum show where the voice is and how loud, and we keep what lies near them.
#
# The features are {ref}`cepstra <mfcc>` with their deltas, but two habits from speech recognition
# do harm here. The mel scale spends most of its bands below 2 kHz, where they are narrow enough to
# pick out a singer's single harmonics, so the cepstra follow the melody. And it spends few bands above
# 3 kHz, where resonances depend less on the vowel and more on the person. So `singer` spaces its bands
# almost evenly, and uses frames of only 16 ms, which blur the harmonics. It takes them from the
# {ref}`separated voice <separator>`, and drops the frames in which that voice is faint. `speaker` needs no separation,
# and uses both scales.
#
# Every four seconds, the mean cepstrum is subtracted, which removes the microphone and part of the
# voice with it. `speaker` subtracts all of it, since readers change rooms between chapters. `singer`
# subtracts two fifths.
#
# ## Step 2: many frames, one vector
#
# A mean cepstrum mostly tells which sounds were made. To compare like with like, we sort the frames by
# sound first. A *background* mixture ({ref}`gmm`), trained on other voices and shipped with sidlib, has
# a component for each kind of sound. With its responsibilities $\gamma_{tm}$, each component collects a
# count and a sum of standardised offsets, which are its *Baum–Welch statistics*:
#
# $$
# N_m = \sum_t \gamma_{tm}, \qquad
# \mathbf{f}_m = \sum_t \gamma_{tm}\, \boldsymbol\Sigma_m^{-1/2} (\mathbf{o}_t - \boldsymbol\mu_m).
# $$ (voiceprints-statistics)
#
# So $\mathbf{f}_m / N_m$ says how this voice's version of sound $m$ differs from everybody's. Both sums
# add up over stretches of audio, so a model keeps them in place of the audio, and can enrol more voices
# later.
#
# How much should each component count? MAP adaptation ({ref}`verification`) moves a component's mean by
# $\mathbf{f}_m$ divided by $N_m$ plus a constant. That shrinks a sound of very few frames toward zero, but
# once $N_m$ is well above the constant, a sound heard briefly counts as much as one heard at length,
# although its estimate is much noisier. Dividing by $\sqrt{N_m}$ makes all components equally noisy, but
# favours whatever was said most. We divide by a power of $3/4$, halfway between those two. The pieces,
# end to end and scaled to length 1, are the *supervector* {cite}`campbell2006`:
#
# $$
# \mathbf{z} \propto \left[ \frac{\mathbf{f}_1}{(N_1 + 2)^{3/4}}, \dots,
# \frac{\mathbf{f}_M}{(N_M + 2)^{3/4}} \right].
# $$ (voiceprints-supervector)


# %%
def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def plain_supervector(frames, background):
    offsets = (frames[:, None] - background.means) / np.sqrt(background.covariances)
    log_joint = np.log(background.weights) - 0.5 * np.sum(
        offsets**2 + np.log(background.covariances), axis=2
    )
    gamma = np.exp(log_joint - np.logaddexp.reduce(log_joint, axis=1, keepdims=True))
    N, f = gamma.sum(axis=0), np.einsum("tm,tmd->md", gamma, offsets)
    return unit((f / (N[:, None] + 2) ** 0.75).ravel())


frames, _ = recipe.windows(signals[0])
pieces = [
    plain_supervector(np.vstack(frames[view]), Mixture(**unnest(view, recipe.background)))
    for view in ("linear", "mel")
]
z = unit(np.concatenate(pieces))
assert np.allclose(z, recipe.stack(extracted[0], "wide")[0], atol=1e-4)

# %% [markdown]
# ## Step 3: remove what changes between takes
#
# Two takes of one voice still differ, and mostly along a few directions: the room, the noise, the
# loudness of the singing. To find them, take the background voices' supervectors, subtract each voice's
# own mean, and keep a few dozen principal directions of what is left as the columns of
# $\mathbf{U}$. Then subtract the background's centre $\bar{\mathbf{z}}$, and project those directions
# out {cite}`solomonoff2005`:
#
# $$
# \mathbf{e} \propto (\mathbf{I} - \mathbf{U}\mathbf{U}^\top)(\mathbf{z} - \bar{\mathbf{z}}).
# $$ (voiceprints-nuisance)
#
# This unit vector of {glue:text}`voiceprints-size` numbers (for `speaker`) is the voiceprint.

# %%
U, centred = recipe.arrays["wide/nuisance"], z - recipe.arrays["wide/centre"]
e = unit(centred - U @ (U.T @ centred))
assert np.allclose(e, prints[0], atol=1e-4)

# %% [markdown]
# ## Step 4: what is special about each voice
#
# A voice's mean voiceprint holds much that similar voices share. We want the part that they do not. Cut
# each enrolled voice into stretches of a few seconds, and stack their voiceprints as the rows of
# $\mathbf{E}$, together with one row for each background voice (the *cohort*). For voice $v$, let
# $\mathbf{y}$ be 1 on its own rows and 0 on all others, and solve the *ridge regression*
#
# $$
# \min_{\mathbf{w}}\; \|\mathbf{E}\mathbf{w} - \mathbf{y}\|^2 + \rho \|\mathbf{w}\|^2 .
# $$ (voiceprints-ridge)
#
# Setting the gradient to zero gives $\rho\,\mathbf{w} = \mathbf{E}^\top(\mathbf{y} - \mathbf{E}\mathbf{w})$.
# So $\mathbf{w}$ is a combination of the rows, $\mathbf{w} = \mathbf{E}^\top \boldsymbol\alpha$, just as
# in the SVM's dual ({ref}`svm`), with $\rho\,\boldsymbol\alpha = \mathbf{y} - \mathbf{E}\mathbf{E}^\top\boldsymbol\alpha$:
#
# $$
# \boldsymbol\alpha = (\mathbf{E}\mathbf{E}^\top + \rho\,\mathbf{I})^{-1} \mathbf{y}.
# $$ (voiceprints-dual)
#
# That matrix is only as large as the number of rows, and one inverse serves all the voices. Thanks to
# the cohort, it works with a single enrolled voice. A cohort row that is very close to an enrolled voice
# is left out, since it is probably the same person, whose own voice would count against them. A recording's *raw score* is the cosine between its
# voiceprint and $\mathbf{w}$; {ref}`strangers` calibrates it.

# %%
enrolled = [join(extracted[4 * v : 4 * v + 3]) for v in range(4)]  # three takes of each voice
rows = [recipe.embed(own, "wide", recipe.rows(own["sounding"])) for own in enrolled]
cohort = recipe.arrays["wide/cohort"].T
E = np.vstack([cohort, *rows]).astype(float)
owner = np.repeat([-1, 0, 1, 2, 3], [len(cohort), *map(len, rows)])
Y = (owner[:, None] == np.arange(4)).astype(float)

inverse = np.linalg.inv(E @ E.T + recipe.penalty * np.eye(len(E)))
W = E.T @ inverse @ Y
assert np.allclose(E.T @ (E @ W - Y) + recipe.penalty * W, 0)  # the gradient vanishes
assert np.allclose(unit(W.T), recipe.fit_band(enrolled, "wide")["directions"], atol=1e-4)
assert np.array_equal((prints[3::4] @ W).argmax(axis=1), range(4))  # the fourth takes are named

# %% [markdown]
# ## Step 5: the band, where it helps
#
# {cite:t}`maddage2004` were right that the accompaniment can tell who sings, but only if each singer
# has their own. In karaoke it misleads. So `singer` makes a second voiceprint from the accompaniment,
# and asks the training songs how far to trust it: leave out each song in turn, and count how often its
# accompaniment is nearest to its own singer's others. Only groups of 25 s or more take part, because
# shorter files may be cuts of one song. The less voice a recording holds, the more its accompaniment
# counts. It can lower the voices that it does not favour, but it raises no score, so it never causes
# anybody to be named.
#
# (voiceprints-results)=
# ## Results on new voices
#
# The *test protocols* ({ref}`data`) hold voices on which no setting was chosen. This section forces a
# choice: every test is of an enrolled voice, and the top score counts as the answer. That measures the
# voiceprints alone. `identify` may also say "unknown", and so names fewer tests rightly;
# {ref}`strangers` puts the two figures side by side.
#
# Three other systems run on the same trials. *Resemblyzer* is a network that was trained to tell
# thousands of speakers apart {cite}`wan2018`; we follow it by the cosine for speech and by logistic
# regression for songs. *Whisper* {cite}`radford2023` was trained to transcribe; we freeze the first two
# layers of its base model's encoder, pool them over time, and follow that by logistic regression. The
# third is the {ref}`second paper's system <maddage>`, which was made for songs. Resemblyzer has two forms
# (for songs, before and after our separator; for speech, with plain or standardised scores), and we show
# whichever did better on these tests, which favours it.

# %% tags=["hide-input"]
RIVALS = {"Resemblyzer": "Resemblyzer", "Whisper": "Whisper", "Maddage": "vocal-instrumental"}
CONDITIONS = ("clean", "noise", "music", "room", "telephone")


def percent(interval, spec=".1f"):
    return format(Interval(*(100 * np.array(interval))), spec)


def rival(protocol, name, **columns):
    return best_form(protocol, [RIVALS[name]], **columns)[1]


leads = {one: view(one).accuracy(best_form(one)[1]) for one in findings.TESTS}
show.table(
    ("Voices", "sidlib", *RIVALS, "Lead over the better network"),
    [
        (
            words,
            percent(view(protocol).accuracy()),
            *(f"{100 * rival(protocol, name).accuracy().value:.1f}" for name in RIVALS),
            percent(leads[protocol], "+.1f"),
        )
        for protocol, words in findings.TESTS.items()
    ],
    caption="Forced-choice accuracy on clean tests, in per cent. The 95% intervals resample voices, and "
    "the lead is paired. † singer's background learned from these eight artists, which flatters it.",
)

# %% [markdown]
# The picture is mixed. `speaker` leads both networks on the spoken digits. On VoxForge it is a little behind
# Resemblyzer, and no better than the second paper's plain mixtures; most speakers there are tested on the
# day on which they enrolled, so their microphones help every system. On the amateur singers, who were
# recorded at 8 kHz, `singer` is behind Resemblyzer after our separator. Its large lead on the recording
# artists is not fair evidence, since its background learned from them.
#
# Recordings are seldom clean. {numref}`voiceprints-conditions` keeps each enrolment as it was and spoils
# the tests in four ways: pink noise or instrumental music 10 dB below the signal, a room with half a second
# of reverberation, and the telephone's band of 300 to 3,400 Hz.

# %% tags=["hide-input"]
shown = list(findings.TESTS)[:4]
fig, axes = plt.subplots(2, 2, figsize=(7.5, 6.2), sharex=True, sharey=True)
gaps = {}
for ax, protocol in zip(axes.flat, shown, strict=True):
    for number, name in enumerate(("sidlib", *RIVALS)):
        found = {
            c: rival(protocol, name, condition=c) if number else view(protocol, condition=c)
            for c in CONDITIONS
        }
        estimates = {condition: scores.accuracy() for condition, scores in found.items()}
        looks = {"offset": 0.19 * (number - 1.5), "marker": "osD^"[number], "markersize": 4}
        plots.intervals(ax, estimates, xlabel="Accuracy (%)", scale=100, label=name, **looks)
        for condition, scores in found.items():
            gaps[protocol, name, condition] = view(protocol, condition=condition).accuracy(scores)
    ax.set(title=findings.TESTS[protocol], xlim=(0, 102))
    ax.label_outer()
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=4)
show.figure(
    "voiceprints-conditions",
    fig,
    caption="Forced-choice accuracy when the tests are spoiled and the enrolment is not, with 95% intervals.",
    alt="Four panels, one for each test corpus, of dots with intervals for four systems in five conditions.",
)

# %% [markdown]
# Noise is `speaker`'s great weakness: on VoxForge it falls to {glue:text}`voiceprints-noise`, where
# Resemblyzer keeps {glue:text}`voiceprints-noise-peer`. On the telephone both of our recipes are well ahead of
# Resemblyzer, but for a plain reason: they also enrol every voice in the telephone's band, and the peers
# do not.

# %% tags=["remove-cell"]
assert all(gaps["audiomnist-az", name, "clean"].value > 0 for name in RIVALS)
assert -0.05 < gaps["voxforge", "Resemblyzer", "clean"].value < 0
assert gaps["voxforge", "Maddage", "clean"].low < 0 < gaps["voxforge", "Maddage", "clean"].high
assert leads["mir-qbsh"].high < 0 < leads["emotify-others"].low
assert best_form("mir-qbsh")[0] == "Resemblyzer, separated"
assert gaps["voxforge", "Resemblyzer", "noise"].high < -0.2
assert all(gaps[protocol, "Resemblyzer", "telephone"].low > 0.1 for protocol in shown)
show.glue("voiceprints-noise", view("voxforge", condition="noise").correct.mean(), ".0%")
peer = rival("voxforge", "Resemblyzer", condition="noise")
show.glue("voiceprints-noise-peer", peer.correct.mean(), ".0%")

# %% [markdown]
# ## Results on the development voices
#
# The settings were chosen on the *development protocols*, so their figures flatter `singer` and
# `speaker`. They have more tests of each voice, however, which the next section needs.

# %% tags=["hide-input"]
show.table(
    ("Voices", "Clips", "Whole songs", "Clips by telephone", "EER on clips"),
    [
        (
            words,
            percent(view(protocol).accuracy()),
            ""
            if "speech" in protocol
            else f"{100 * view(protocol, unit='song').correct.mean():.1f}",
            f"{100 * view(protocol, condition='telephone').correct.mean():.1f}",
            percent(view(protocol).eer()),
        )
        for protocol, words in findings.DEVELOPMENT.items()
    ],
    caption="Development figures: forced-choice accuracy, and the equal error rate, in per cent. With "
    "albums held out, only four artists are tested, so the intervals resample songs.",
)
show.glue("voiceprints-size", len(z), ",")

# %% [markdown]
# ## What each part buys
#
# {numref}`voiceprints-parts` takes one part away at a time, and compares raw scores on the same
# development trials. Without separation, or after RPCA, the background is still the one made for the
# network's voices.

# %% tags=["hide-input"]
fig, axes = plt.subplots(3, 1, figsize=(7.5, 5.4), height_ratios=(5, 2, 4))
change, alone = {}, {}
for ax, protocol in zip(axes, ("mir1k-18", "emotify-8", "librispeech-29"), strict=True):
    parts = results.scores(f"{protocol}-clips")
    full, alone[protocol] = parts.pop(ablations.FULL), parts.pop("The accompaniment alone", None)
    change[protocol] = {name: scores.accuracy(full) for name, scores in parts.items()}
    plots.intervals(
        ax, change[protocol], xlabel="Change in accuracy (points)", scale=100, reference=0
    )
    ax.set_title(f"{protocol}: {full.accuracy().value:.1%} with every part")
show.figure(
    "voiceprints-parts",
    fig,
    caption="The cost of losing each part, with paired 95% intervals. Left is worse.",
    alt="Three panels of dots with intervals. On MIR-1K, losing the separator or the linear scale costs most.",
)
costly = ("No separation", "RPCA for the network", "Mel scale, 25 ms frames")
assert all(change["mir1k-18"][part].high < 0 for part in costly)
assert all(abs(one["No nuisance projection"].value) < 0.03 for one in change.values())
for key, protocol in (("mir1k", "mir1k-18"), ("emotify", "emotify-8")):
    show.glue(f"voiceprints-music-{key}", alone[protocol].accuracy().value, ".0%")
    assert (alone[protocol].accuracy().value > 0.5) == (key == "emotify")

# %% [markdown]
# On karaoke, the learned separator and the frames that hide the pitch matter most. The nuisance
# projection moves no result by more than a few points.
#
# ## Where it still fails
#
# **It hears the production.** The accompaniment alone names the artist of
# {glue:text}`voiceprints-music-emotify` of `emotify-8`'s excerpts, against
# {glue:text}`voiceprints-music-mir1k` of the karaoke clips. Most of its test songs share an album with
# the training songs, and the development table shows how far accuracy falls when none does. That lower
# figure is the one to expect for a singer's next record. The fall is smaller for `emotify-others`, but the
# background has learned from all of those artists' albums.
#
# **It hears the room and the microphone.** Most people in VoxForge were recorded on one day only, and
# each amateur singer used one microphone, so the test figures owe something
# to the equipment. The {glue:text}`voiceprints-returning` VoxForge speakers who came back on another day
# are named in {glue:text}`voiceprints-other-day` of their tests, against
# {glue:text}`voiceprints-same-day` for the others. In `librispeech-29`, the worst three of
# {glue:text}`voiceprints-chapters` test chapters hold {glue:text}`voiceprints-worst` of the mistakes.

# %% tags=["remove-cell"]
speech = view("librispeech-29")
wrong = np.sort(np.bincount(np.unique(speech["group"], return_inverse=True)[1], ~speech.correct))
show.glue("voiceprints-chapters", len(wrong))
show.glue("voiceprints-worst", wrong[-3:].sum() / wrong.sum(), ".0%")
other, same = (view("voxforge", sitting=sitting) for sitting in ("other", "same"))
show.glue("voiceprints-returning", len(set(other["truth"])))
show.glue("voiceprints-other-day", other.accuracy(), ".0%")
show.glue("voiceprints-same-day", same.accuracy(), ".0%")
assert wrong[-3:].sum() > wrong.sum() / 2 and other.accuracy().value < same.accuracy().value
assert view("emotify-8-albums").accuracy().value < view("emotify-8").accuracy().value - 0.1

# %% [markdown]
# (voiceprints-tuning)=
# ## What was tuned on what
#
# | Part | Learned from, or chosen on | So these figures are flattered |
# |:--|:--|:--|
# | Both backgrounds and cohorts | LibriSpeech's 11 background readers, and 15 Arabic speakers | none |
# | `singer`'s background and cohort, besides | Emotify's pop and rock outside `emotify-8` | `emotify-others`, marked † |
# | The separator | MIR-1K, among others; each of its singers is tested with a copy that never heard them | none |
# | `singer`'s settings and calibrator | The training songs of `mir1k-18` and `emotify-8` | those two protocols |
# | `speaker`'s settings and calibrator | `librispeech-29`: every reader's enrolment, and untested audio of every second reader | that protocol |
# | The trimming, and when a cohort row is left out | The development and training corpora | the development protocols |
#
# The development protocols were also scored several times while the recipes took shape. The test
# protocols were scored once, after the settings were fixed.
#
# ## Exercises
#
# ```{exercise}
# :label: voiceprints-left-out
# The calibrator wants to know what each training row would score if it had been left out. Show that
# this is $y_i - \alpha_i / P_{ii}$, where $\mathbf{P}$ is the inverse in {eq}`voiceprints-dual`, so that
# no refitting is needed.
# ```
#
# ```{solution-start} voiceprints-left-out
# :class: dropdown
# ```
# Let $\hat y_i$ be the prediction without row $i$. If we put the row back with $\hat y_i$ as its target,
# it fits perfectly and changes nothing, so its coefficient is zero. By {eq}`voiceprints-dual` that
# coefficient is $\alpha_i + P_{ii}(\hat y_i - y_i)$. Set this to zero.

# %%
i, y = len(cohort), Y[:, 0]
rest, y_rest = np.delete(E, i, axis=0), np.delete(y, i)
w = rest.T @ np.linalg.solve(rest @ rest.T + recipe.penalty * np.eye(len(rest)), y_rest)
assert np.isclose(E[i] @ w, y[i] - (inverse @ y)[i] / inverse[i, i])

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: voiceprints-penalty
# What does the direction of $\mathbf{w}$ become as the penalty $\rho$ grows?
# ```
#
# ```{solution-start} voiceprints-penalty
# :class: dropdown
# ```
# The inverse tends to $\mathbf{I}/\rho$, so $\mathbf{w} \propto \mathbf{E}^\top \mathbf{y}$: the sum of the
# voice's own rows. The rivals no longer matter. This is "mean in place of ridge" in
# {numref}`voiceprints-parts`.

# %%
directions, _ = supervector.ridge(E, owner, penalty=1e6)
assert np.allclose(directions[0], unit(rows[0].sum(axis=0)), atol=1e-4)

# %% [markdown]
# ```{solution-end}
# ```
