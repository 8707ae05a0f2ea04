# %% [markdown]
# (vocals)=
# # Finding the voice
#
# Songs have long stretches with no singing in them. Before we ask who sings, can a program tell
# *when* somebody sings? A program that does so is called a *vocal detector*.

# %% tags=["parameters"]
audio = ""  # the path of your own song; empty for the book's example
start = None  # in seconds; None takes the loudest stretch of your song
seconds = 20.0  # how much of the song to analyse
voice_db = 0.0  # in the example, the voice's level over the music's
chance_bar = 0.5  # that the label changes at the start of a bar
chance_half_note = 0.25  # that it changes in the middle of a bar
chance_beat = 0.125  # that it changes on one of the other beats
smoothing = 5  # steps over which the network's output is averaged
threshold = 0.75  # the log odds above which a step is vocal
breath = 0.5  # a pause of fewer seconds stays inside its phrase

# %% [markdown]
# Here is a song, divided in two by the detector behind the command `sidlib vocals`.

# %% tags=["remove-input"]
import matplotlib.pyplot as plt
import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from sidlib import plots, spectral
from sidlib.book import display as show
from sidlib.book.diagrams import pipeline
from sidlib.book.inputs import excerpt
from sidlib.corpora import starter
from sidlib.corpora.vocal_labels import inside
from sidlib.experiments.evidence import equal_voices
from sidlib.experiments.maddage import detection, network
from sidlib.experiments.maddage.comparisons import class_rates
from sidlib.experiments.maddage.detection import Detector, tallies
from sidlib.io.audio import rms
from sidlib.metrics.classification import confusions
from sidlib.metrics.intervals import bootstrap, mean_interval
from sidlib.recipes import vocals

show.setup()
sr = 16000
singer, band = starter.singing()[0], starter.accompaniments()[4]
x, source = excerpt(audio, band, seconds=seconds, start=start, shortest=4)
x, sung = x / rms(x), np.zeros((0, 2))
if not audio:
    solo = singer.load()
    voice = np.pad(solo / rms(solo), (6 * sr, len(x)))[: len(x)]
    x, source = x + voice * 10 ** (voice_db / 20), [singer, band]
    loud = spectral.frames(voice, 320, 320).std(axis=1) > 0.15
    sung = vocals.bridge(vocals.runs(loud) * 0.02)

features = vocals.evidence(x)
smoothed = uniform_filter1d(vocals.vocal_odds(features), smoothing)
spans = vocals.runs(smoothed > threshold) * vocals.STEP
spans = vocals.bridge(spans, gap=breath)
spans = spans[spans[:, 1] - spans[:, 0] >= vocals.SHORTEST]
called = inside(spans, np.arange(len(x)) / sr)
clips = {
    "The song": x,
    "Called vocal": x * called,
    "Called instrumental": x * ~called,
}
show.listen(clips, sr=sr, source=source)

# %% [markdown]
# We call a moment *vocal* if somebody is singing, with or without a band, and *instrumental* if
# nobody is. This chapter builds two detectors. The detector of {cite:t}`maddage2004` judges each
# beat by the outline of its spectrum. The detector that you just heard first separates the voice
# from the band. Before building either, we need a fair way to score them.
#
# The book's example is real solo singing laid over instrumental music, so we know where the voice
# is. Neither detector was trained on this singer or this music. But we chose a backing on which the
# paper's detector works, so judge that detector by the tests further down.
#
# ## How to score a detector
#
# A detector cuts a song into frames and gives each frame a *label*, vocal or instrumental. The
# obvious score is its *accuracy*, the share of labels that are right. Take a toy song of six
# frames, and write `v` for vocal and `.` for instrumental.
#
# | Labels by | The six frames | Vocal found | Instrumental found |
# |:--|:--|:--|:--|
# | The truth | `..vvvv` | 4 of 4 | 2 of 2 |
# | A lazy detector | `vvvvvv` | 4 of 4 | 0 of 2 |
# | A cautious detector | `....vv` | 2 of 4 | 2 of 2 |
#
# Both detectors are right four times in six, although the lazy one has not listened at all.
# Accuracy rewards a detector for guessing the commoner class.
#
# So we score each class apart. Let $R_1$ be the share of the vocal frames that are found, and $R_0$
# the share of the instrumental frames. Their mean is the *balanced accuracy*:
#
# $$\text{BA} = \tfrac12 (R_0 + R_1).$$
#
# The lazy detector scores $\tfrac12(0 + 1) = 50\%$, and the cautious detector scores
# $\tfrac12(1 + \tfrac12) = 75\%$. Any detector that ignores the sound can expect 50%. It says
# "vocal" equally often in both classes, so $R_0 = 1 - R_1$.
#
# ### The best rule for that score
#
# A detector describes each frame by a vector of features $\mathbf{o}$. Let $p_1(\mathbf{o})$ be the
# probability density of that vector among vocal frames, and $p_0(\mathbf{o})$ its density among
# instrumental frames. Any rule comes down to a region $A$ of vectors that are called vocal. A vocal
# frame is found if its vector falls inside $A$:
#
# $$R_1 = \int_A p_1(\mathbf{o})\, d\mathbf{o}.$$
#
# An instrumental frame is found unless its vector falls inside $A$:
#
# $$R_0 = 1 - \int_A p_0(\mathbf{o})\, d\mathbf{o}.$$
#
# Add the two lines, and halve the sum:
#
# $$\text{BA} = \tfrac12 + \tfrac12 \int_A \bigl(p_1(\mathbf{o}) - p_0(\mathbf{o})\bigr)\, d\mathbf{o}.$$ (vocals-balanced)
#
# Putting a point into $A$ raises the integral if $p_1 > p_0$ there, and lowers it if $p_1 < p_0$.
# So the best rule says "vocal" exactly where $p_1 > p_0$, however common each class is.
#
# A classifier that is trained for plain accuracy learns a different rule: it picks the class that
# has more training frames near $\mathbf{o}$. With $I_1$ vocal and $I_0$ instrumental training
# frames, it says "vocal" where
#
# $$I_1\, p_1(\mathbf{o}) > I_0\, p_0(\mathbf{o}).$$
#
# The two rules agree when $I_1 = I_0$, so **we train on equally many frames of each class**. As a
# test, let a single feature be Gaussian with variance 1, centred on 0 for instrumental frames and
# on 2 for vocal frames. The two densities cross at 1. We try every cut, with two thirds of the
# frames vocal.

# %%
import numpy as np
from scipy.stats import norm

from sidlib.book.checks import agrees, check

cuts = np.linspace(-1, 3, 401)  # say "vocal" above the cut
R1, R0 = norm.sf(cuts, loc=2), norm.cdf(cuts, loc=0)
balanced_cut = cuts[np.argmax((R0 + R1) / 2)]
plain_cut = cuts[np.argmax(R0 / 3 + 2 * R1 / 3)]
print(f"best cut for balanced accuracy: {balanced_cut:.2f}")
print(f"best cut for plain accuracy:    {plain_cut:.2f}")

# %% tags=["remove-cell"]
check(np.isclose(balanced_cut, 1), "The best cut is where the densities cross")
check(plain_cut < 0.7, "Plain accuracy leans toward the commoner class")

# %% [markdown]
# Balanced accuracy cuts where the densities cross. Plain accuracy cuts lower, so that more frames
# go to the commoner class.
#
# ## The paper's detector
#
# {numref}`vocals-paper-pipeline` shows the paper's detector. Its frames are the
# {ref}`beats of the song <rhythm>`. Each beat is described by ten
# {ref}`octave-scale cepstral coefficients <cepstra>` (OSCCs), which give the outline of its
# spectrum. We leave out the coefficient $c_0$, which measures only loudness.

# %% tags=["remove-input"]
show.figure(
    "vocals-paper-pipeline",
    pipeline(
        "(Song)",
        "Find the beats and the bars",
        ["(A frame for each beat)", "(Each beat's place in its bar)"],
        ["Take ten OSCCs", ""],
        ["Score with an SVM", ""],
        "Choose all the labels together",
        "(Vocal and instrumental passages)",
    ),
    caption="The paper's detector. The left branch judges each beat by its sound. The right branch says where a passage is likely to start or end.",
    alt="A flow chart. The song is cut at its beats. Each beat's ten cepstra are scored by an SVM, and the scores are joined with the beats' places in the bar to give passages.",
)

# %% [markdown]
# We *standardise* each coefficient: we subtract its mean over the training frames, and divide by
# its standard deviation. The ten results form the vector $\mathbf{o}$, which goes to a
# {ref}`support vector machine <svm>` (SVM). The SVM keeps some of its training vectors
# $\mathbf{o}_i$, each with a positive weight $\alpha_i$ and a class $y_i$, which is $+1$ for vocal
# and $-1$ for instrumental. Its score {eq}`svm-score` is
#
# $$s(\mathbf{o}) = \alpha_0 + \sum_i \alpha_i\, y_i\, e^{-\gamma \lVert \mathbf{o} - \mathbf{o}_i \rVert^2}.$$ (vocals-svm)
#
# Here $\alpha_0$ is the SVM's offset, a constant. The exponential is the radial basis function
# (RBF) kernel, and we set its scale $\gamma$ to one over the number of features, which is $1/10$.
# Read the sum as a vote: each kept vector votes for its own class, and the nearer vectors vote more
# strongly. A positive score means vocal.
#
# sidlib ships a trained SVM as plain arrays, which `sidlib retrain vocal-svm` makes again. In the
# code, `x` is the song from the top of the page.

# %%
from sidlib.features.cepstra import oscc
from sidlib.io.weights import shipped
from sidlib.recipes.maddage import vocal_margin
from sidlib.rhythm import beat_frames
from sidlib.rhythm.metre import find_metre

metre = find_metre(x)
frames = beat_frames(x, metre.beats, metre.interval)
cepstra = oscc(frames, count=11)[:, 1:]

svm = shipped("vocal-svm")
o = (cepstra - svm["mean"]) / svm["scale"]
squared = ((o[:, None] - svm["svm/vectors"]) ** 2).sum(axis=2)
votes = svm["svm/duals"][:, 1]  # each weight times its class
s = svm["svm/biases"][1] + np.exp(-squared / 10) @ votes
print("scores:", s.round(1))
agrees(s, vocal_margin(svm, cepstra), "sidlib's scores", tol=1e-3)

# %% [markdown]
# (vocal-passages)=
# ## From beats to passages
#
# The SVM judges each beat alone, so its labels flicker, whereas real singing comes in *passages* of
# many beats. The paper applies its {ref}`three rules about chords <chord-rules>` to "the timing of
# vocal passages", but does not say how. This section is our interpretation.
#
# Count a bar as "one, two, three, four". The rules say that chords change most often on "one", less
# often on "three" (the other *half note*), and least often on "two" and "four". We suppose that
# singing starts and stops where chords change. Let $q_t$ be the chance that the label changes just
# before beat $t$. We take $q_t$ to be 1/2, 1/4 and 1/8 for those three kinds of beat.
#
# ### A price for each change
#
# Write $u_t = 1$ if beat $t$ is labelled vocal, and $u_t = 0$ if not. We want the likeliest
# sequence of labels, and two things make a sequence likely.
#
# **The sound.** We treat the SVM's score $s_t$ for beat $t$ as the logarithm of the ratio
# $p_1/p_0$. That is an approximation, but the score and the logarithm are both positive when the
# beat sounds vocal. The label 1 then fits the beat $e^{s_t}$ times as well as the label 0, so the
# fit of a label is proportional to $e^{s_t u_t}$.
#
# **The timing.** Each beat after the first contributes a factor $q_t$ if the label *changes* there,
# and $1 - q_t$ if the label *stays*. Multiplying all the factors gives the probability of the
# sequence, up to a constant:
#
# $$\prod_t e^{s_t u_t} \prod_{\text{changes}} q_t \prod_{\text{stays}} (1 - q_t).$$
#
# Divide by the product of $1 - q_t$ over all the beats after the first. That product is the same
# for every sequence, so the winner does not change, and the factors for the stays cancel:
#
# $$\prod_t e^{s_t u_t} \prod_{\text{changes}} \frac{q_t}{1 - q_t}.$$
#
# Take the logarithm, which turns the products into sums. The likeliest labels maximise the *total*
#
# $$\sum_t s_t\, u_t - \sum_{\text{changes}} \lambda_t,$$ (vocals-passages)
#
# in which the *price* of a change before beat $t$ is
#
# $$\lambda_t = \log\frac{1 - q_t}{q_t}.$$
#
# In words, we collect the score of every beat that we call vocal, and pay for every change of
# label. A change costs $\log 1 = 0$ on "one", $\log 3 \approx 1.1$ on "three", and
# $\log 7 \approx 1.9$ on "two" and "four".
#
# ### Finding the best labels
#
# A song of $T$ beats has $2^T$ sequences of labels, which is far too many to try. We use
# {ref}`dynamic programming <rhythm-placing>`, as we did to place the beats. Let $C_t(u)$ be the
# best total for beats 1 to $t$, among the sequences that end in the label $u$. The first beat has
# no change to pay for:
#
# $$\begin{aligned}
# C_1(0) &= 0, \\
# C_1(1) &= s_1.
# \end{aligned}$$
#
# A later beat is reached in one of two ways. The beat before had the same label, or it had the
# other label and we pay $\lambda_t$. We take the better way, and a vocal beat also collects its
# score:
#
# $$\begin{aligned}
# C_t(0) = \max\bigl(&C_{t-1}(0), \\
# &C_{t-1}(1) - \lambda_t\bigr), \\
# C_t(1) = s_t + \max\bigl(&C_{t-1}(1), \\
# &C_{t-1}(0) - \lambda_t\bigr).
# \end{aligned}$$ (vocals-recursion)
#
# The last beat gets the label with the larger total. We note which way won each maximum, and those
# notes lead back from the last beat to the first.
#
# {numref}`vocals-trellis` works through five beats, which start on the count of "three". Their
# scores are −2, 0.5, 2, −0.5 and 1. The first beat gives $C_1(0) = 0$ and $C_1(1) = -2$. Staying
# instrumental collects nothing and costs nothing, so $C_2(0) = 0$ too. A change costs 1.9 before
# beat 2 ("four") and nothing before beat 3 ("one"), so the vocal totals of those beats are
#
# $$\begin{aligned}
# C_2(1) &= 0.5 + \max(-2,\ 0 - 1.9) = -1.4, \\
# C_3(1) &= 2 + \max(-1.4,\ 0 - 0) = 2.
# \end{aligned}$$

# %%
from sidlib.rhythm.metre import vocal_passages


def best_labels(s, q):
    """The labels u, and the totals C, for scores s and chances q."""
    price = np.log((1 - q) / q)
    C, came_from = [np.array([0, s[0]])], []
    for t in range(1, len(s)):
        # A row for this beat's label, a column for the label before.
        ways = C[-1] - price[t] * np.array([[0, 1], [1, 0]])
        came_from.append(ways.argmax(axis=1))
        C.append(ways.max(axis=1) + np.array([0, s[t]]))
    u = [C[-1].argmax()]
    for before in reversed(came_from):
        u.insert(0, before[u[0]])
    return np.array(u), np.array(C)


toy_s = np.array([-2, 0.5, 2, -0.5, 1])
toy_q = 1 / np.array([4, 8, 2, 8, 4])
toy_u, toy_C = best_labels(toy_s, toy_q)
print("labels:", toy_u)

# %% tags=["hide-input"]
toy_prices = np.log(1 / toy_q - 1)
sequences = np.array(list(np.ndindex(2, 2, 2, 2, 2)))
totals = sequences @ toy_s - np.abs(np.diff(sequences)) @ toy_prices[1:]
check(sequences[totals.argmax()] == toy_u, "Trying all 32 sequences agrees")
check(
    toy_u.tolist() == [0, 0, 1, 1, 1]
    and np.allclose(toy_C[:, 1], [-2, -1.4, 2, 1.5, 2.5], atol=0.05),
    "The five beats go as they do by hand",
)
fig, ax = plt.subplots(figsize=(3.9, 2.5))
words = {"ha": "center", "va": "center"}
for t, label in np.ndindex(5, 2):
    on_path = toy_u[t] == label
    fill = "#DCECF7" if on_path else "white"
    ax.plot(t, label, "o", ms=27, mfc=fill, mec="C0" if on_path else "C7")
    ax.text(t, label, f"{toy_C[t, label]:.1f}".replace("-", "−"), **words)
    if t:
        ways = toy_C[t - 1] - toy_prices[t] * (np.arange(2) != label)
        arrow = {"arrowstyle": "-|>", "shrinkA": 14, "shrinkB": 14}
        arrow |= {"color": "C0", "lw": 2} if on_path else {"color": "C7"}
        ax.annotate("", (t, label), (t - 1, ways.argmax()), arrowprops=arrow)
margins = {
    2.05: ["three", "four", "one", "two", "three"],
    1.65: [f"{score:g}".replace("-", "−") for score in toy_s],
    -0.65: ["", *(f"{price:.1f}" for price in toy_prices[1:])],
}
for height, texts in margins.items():
    for t, text in enumerate(texts):
        ax.text(t, height, text, **words)
names = ["Count", "Score $s_t$", "$C_t(1)$", "$C_t(0)$", r"Price $\lambda_t$"]
ax.set_yticks([2.05, 1.65, 1, 0, -0.65], names)
ax.set_xticks(range(5), range(1, 6))
ax.set(xlim=(-0.45, 4.45), ylim=(-0.9, 2.25), xlabel="Beat $t$")
ax.spines["left"].set_visible(False)
ax.tick_params(length=0)
show.figure(
    "vocals-trellis",
    fig,
    caption="The totals for five beats, with the vocal label in the upper row. The arrow into each circle shows the better way of reaching it. Following the thick arrows back from the largest final total gives the labels.",
    alt="Two rows of five circles joined by arrows. The best path stays in the lower, instrumental row for two beats, and then in the upper, vocal row for three.",
)

# %% [markdown]
# Judged alone, beat 2 would be vocal and beat 4 instrumental. Both are overruled. Starting the
# passage at beat 2 would gain 0.5 but cost 1.9, so the passage waits for the bar, where a change is
# free. Leaving out beat 4 would save 0.5 but cost two changes. A score of 3 at beat 2 would have
# paid for the early start.
#
# Now we label the song. `metre.levels` holds 0 for "two" and "four", 1 for "three", and 2 for
# "one".

# %%
chances = np.array([chance_beat, chance_half_note, chance_bar])
u, _ = best_labels(s, chances[metre.levels])
print("bars      ", "".join(np.where(metre.levels == 2, "|", " ")))
print("each alone", "".join(np.where(s > 0, "v", ".")))
print("passages  ", "".join(np.where(u, "v", ".")))

usual, _ = best_labels(s, np.array([1 / 8, 1 / 4, 1 / 2])[metre.levels])
agrees(usual, vocal_passages(s, metre.levels), "sidlib's passages")

# %% [markdown]
# (vocals-works)=
# ## Does the paper's detector work?
#
# We test on two corpora, with {glue:text}`vocals-singers` singers between them. UltraStar has 15
# whole songs by four singers, whose notes were timed by the community of a karaoke game. MIR-1K has
# karaoke clips by 19 singers, labelled by its makers {cite:p}`hsu2010`; we join each song's clips
# end to end. In both corpora we fill gaps of under half a second, which joins the notes into
# *phrases*. A frame is truly vocal if phrases fill most of it.
#
# Each corpus's singers are dealt into four sets, and each set is tested with an SVM trained on the
# other three sets. One man, whom we call the *main singer*, sings 12 of UltraStar's songs, so we
# weight the results to let every singer count equally.
#
# We start from the paper's detector, with OSCCs from
# {ref}`4 triangles per octave <cepstra-which-bank>`. Then we change its parts: we use
# {ref}`mel-frequency cepstral coefficients <mfcc>` (MFCCs), or drop the chord rules, or cut frames
# of a fixed length. These variants have different frames, so we score them all at the same
# *instants*, ten to the second ({numref}`vocals-variants`).
#
# ```{note}
# The results on corpora are stored, so this chapter's parameters do not change them. The command
# `sidlib reproduce maddage-detection vocal-detector` makes them again.
# ```

# %% tags=["hide-input"]
paper = detection.EXPERIMENT.load()
plain = Detector(chord_rules=False)
variants = {
    "OSCC, beats, chord rules (the paper)": Detector(),
    "MFCC, beats, chord rules": Detector(mel=True),
    "OSCC, beats": plain,
    "MFCC, beats": plain._replace(mel=True),
    "OSCC, 500 ms": plain._replace(fixed=0.5),
    "OSCC, 30 ms": plain._replace(fixed=0.03),
}


def over_singers(counts):
    """Balanced accuracy from each song's counts; singers weigh alike."""
    sizes = counts.sum(axis=2).T
    weights = np.ravel([equal_voices(paper["person"], n) for n in sizes])
    rates, person = class_rates(counts).T.ravel(), np.tile(paper["person"], 2)
    return mean_interval(rates, person, weights=weights)


def draw_scores(estimates):
    fig, ax = plt.subplots(figsize=(7.5, 2.6))
    label = "Balanced accuracy (%)"
    plots.intervals(ax, estimates, xlabel=label, scale=100, reference=50)
    return fig


scores = {
    name: over_singers(tallies(paper, one)) for name, one in variants.items()
}
show.figure(
    "vocals-variants",
    draw_scores(scores),
    caption="The paper's detector and five variants, on singers that they have not heard, with 95% intervals that resample singers. The dotted line is chance.",
    alt="Six dots with error bars, all between 60 and 70 per cent. The two with chord rules and the one with 30 millisecond frames are lowest.",
)
ruled, mel_ruled, beats, mel_beats, long, short = (
    one.value for one in scores.values()
)
check(
    [one.low > 0.5 and one.high < 0.75 for one in scores.values()],
    "Every variant beats chance, and none reaches 75%",
)
check(
    max(ruled, mel_ruled, short) < min(beats, mel_beats, long),
    "The chord rules and the frames of 30 ms score lowest",
)
check(long >= beats, "Frames of half a second do as well as beats")
mistaken = [tallies(paper, one)[:, 0, 1].sum() for one in (Detector(), plain)]
check(
    mistaken[0] > mistaken[1],
    "With the chord rules, more instrumental time is called vocal",
)
show.glue("vocals-singers", len(set(paper["person"])))
show.glue("vocals-ruled", ruled, ".1%")
show.glue("vocals-unruled", beats, ".1%")

# %% [markdown]
# The figure shows three things.
#
# - **Every variant is better than chance, and none is good.** Ten cepstra describe only the outline
#   of a spectrum, and a guitar solo can have the outline of a voice.
# - **Long frames help.** Beats do better than the conventional frames of 30 ms. But fixed frames of
#   half a second do as well as beats, so the gain comes from the length and not from the rhythm.
# - **Our use of the chord rules does harm.** It lowers the score from {glue:text}`vocals-unruled`
#   to {glue:text}`vocals-ruled`, because more of the instrumental time is called vocal.
#
# Many intervals overlap, because singers differ so much. The next chapter compares the variants
# singer by singer, which is sharper, and gives the verdicts on the paper's claims
# {ref}`M2 <claim-m2>` and {ref}`M3 <claim-m3>`.
#
# ## A better detector
#
# The paper's detector hears the voice and the band mixed together. Its job would be easier if the
# two were apart. A later chapter trains a {ref}`separator <separator>`, which splits a song's
# spectrogram into an estimated *voice* and the *rest*. Here we only use its output
# ({numref}`vocals-network-pipeline`).

# %% tags=["remove-input"]
show.figure(
    "vocals-network-pipeline",
    pipeline(
        "(Song)",
        "Separate, and sum into 24 bands",
        ["(The voice)", "(The rest)", "(The voice's change)"],
        "Neural network, which sees 2 s on each side",
        "(Log odds of a voice, every 64 ms)",
        "Smooth, threshold, fill breaths, drop blips",
        "(Phrases)",
    ),
    caption="The detector behind `sidlib vocals`.",
    alt="A flow chart. Separation gives band energies of the voice, the rest and the voice's change. A network turns them into log odds, which are smoothed and thresholded into phrases.",
)

# %% [markdown]
# ### Comparing the voice with the rest
#
# This detector ignores the beat, and makes a decision every 64 ms, which is four frames of the
# separator's spectrogram. We call that time a *step*. In each step we sum the energy under $B = 24$
# triangles on the {ref}`mel scale <mfcc>`. In band $b$, that gives an energy $E_b^{\text{voice}}$
# for the voice and $E_b^{\text{rest}}$ for the rest. The simplest evidence of singing is their
# ratio in decibels, averaged over the bands:
#
# $$\rho = \frac{1}{B} \sum_b 10 \log_{10} \frac{E_b^{\text{voice}}}{E_b^{\text{rest}}}.$$ (vocals-ratio)
#
# For example, take just two bands. If the voice has 100 times the energy of the rest in one band
# and a tenth of it in the other, then $\rho = (20 - 10)/2 = 5$ dB.
#
# We could call a step vocal whenever $\rho$ passes a threshold. But no one threshold suits every
# song. Singers sit at different levels in the mix, and lead instruments leak into the separated
# voice.
#
# ### Letting a network decide
#
# So we train a small *neural network*, a function with many adjustable weights, to make the
# decision. It is built of the same blocks as the {ref}`separator <separator>`, whose chapter
# explains them. For each step it reads the logarithms of three sets of 24 band energies.
#
# 1. **The voice**, relative to the song's mean level over the surrounding minute.
# 2. **The rest**, relative to the same level.
# 3. **The voice's change** from one frame of the spectrogram to the next. A real voice glides and
#    changes vowel, whereas a chord that has leaked into the voice stands still. This set is
#    measured against the loudest voice of the surrounding 20 s, so that each song sets its own
#    scale.
#
# The network also sees two seconds on each side of the step. It returns the *log odds* of a voice,
#
# $$z = \log\frac{P}{1 - P},$$
#
# where $P$ is its estimate of the probability that the step is vocal. Even odds give $z = 0$, and
# odds of three to one give $z = \log 3 \approx 1.1$. In training, a mistake on an instrumental step
# counts double, because such steps are the rarer in songs. That is like having twice as many
# instrumental steps, so it tends to halve the odds, and to lower $z$ by $\log 2$.
#
# ### From odds to phrases
#
# Four operations turn the log odds into a list of phrases.
#
# 1. Average $z$ over {glue:text}`vocals-smoothing` neighbouring steps.
# 2. Keep the stretches in which that average exceeds {glue:text}`vocals-threshold`.
# 3. Join stretches that are less than {glue:text}`vocals-breath` s apart, since such a gap is only
#    a breath.
# 4. Drop any stretch that still lasts under {glue:text}`vocals-shortest` s, as a blip.

# %%
from scipy.ndimage import uniform_filter1d

from sidlib.recipes import vocals


def to_phrases(z, smoothing, threshold, breath):
    above = uniform_filter1d(z, smoothing) > threshold
    edges = np.flatnonzero(np.diff(above, prepend=False, append=False))
    joined = []
    for begin, end in vocals.STEP * edges.reshape(-1, 2):
        if joined and begin - joined[-1][1] < breath:
            joined[-1][1] = end
        else:
            joined.append([begin, end])
    kept = [one for one in joined if one[1] - one[0] >= vocals.SHORTEST]
    return np.reshape(kept, (-1, 2))


z = vocals.vocal_odds(vocals.evidence(x))
for begin, end in to_phrases(z, smoothing, threshold, breath):
    print(f"a phrase from {begin:.1f} s to {end:.1f} s")

usual = to_phrases(z, vocals.SMOOTHING, vocals.THRESHOLD, vocals.BREATH)
agrees(usual, vocals.segments_of(z), "sidlib's phrases")

# %% [markdown]
# {numref}`vocals-example` sets the three kinds of evidence side by side: the SVM's score $s$, the
# ratio $\rho$ and the log odds $z$.

# %% tags=["hide-input"]
show.glue("vocals-smoothing", smoothing)
show.glue("vocals-threshold", threshold, "g")
show.glue("vocals-breath", breath, "g")
show.glue("vocals-shortest", vocals.SHORTEST, "g")
check(
    (smoothing, threshold, breath)
    == (vocals.SMOOTHING, vocals.THRESHOLD, vocals.BREATH),
    "The phrases are made with the settings of sidlib vocals",
)
times = (np.arange(len(z)) + 0.5) * vocals.STEP
fig, axes = plt.subplots(
    4, sharex=True, figsize=(7.5, 5.6), height_ratios=[1.5, 1, 1, 1]
)
plots.spectrogram(axes[0], spectral.stft(x), sr=sr, hop=256, colorbar=False)
axes[0].set(ylim=(0, 4), xlabel="", xlim=(0, len(x) / sr))
bounds = [*metre.beats, metre.beats[-1] + metre.interval]
axes[1].stairs(s, bounds, baseline=None, linewidth=1.5)
axes[1].set(title="The paper's SVM", ylabel="Score $s$")
axes[2].plot(times, network.voice_ratio(features))
axes[2].set(title="The voice over the rest", ylabel=r"Ratio $\rho$ (dB)")
axes[3].plot(times, smoothed)
axes[3].set(title="The network, smoothed", ylabel="Log odds $z$")
axes[3].set_xlabel("Time (s)")
for ax, height in ((axes[1], 0), (axes[3], threshold)):
    ax.axhline(height, color="0.4", linestyle=":", linewidth=1)
for ax in axes[1:]:
    for begin, end in sung:
        ax.axvspan(begin, end, color="0.9", zorder=0)
show.figure(
    "vocals-example",
    fig,
    caption="The song's spectrogram, and three kinds of evidence of a voice. Dotted lines are thresholds. In the book's example, grey marks the true singing.",
    alt="A spectrogram above three curves. All three are mostly high during the singing and low outside it. The SVM's moves once a beat, the ratio flickers, and the network's is smooth.",
)

# %% [markdown]
# ## What each part buys
#
# We test on UltraStar's whole songs, with singers held out. Two networks are trained just as the
# shipped one is. One never hears the main singer, and is tested on him; the other never hears the
# three remaining singers, and is tested on them. The threshold on $\rho$ is chosen on the same
# training songs. The separator has heard none of UltraStar. It has learned from MIR-1K's singers,
# so MIR-1K cannot test these detectors.
#
# Four singers are too few to resample. So {numref}`vocals-steps` counts every instant equally, and
# its intervals resample songs. That, and the absence of MIR-1K, is why the paper's detector scores
# differently here than in {numref}`vocals-variants`.

# %% tags=["hide-input"]
ours = network.EXPERIMENT.load()
truth, song = ours["truth"], ours["song"]
labels = {
    "paper": "The paper's detector",
    "plain": "The paper's, without chord rules",
    "ratio": "Voice over the rest",
    "smoothed ratio": "Voice over the rest, smoothed",
    "network": "Network",
    "segments": "Network, as phrases (sidlib vocals)",
}
ultrastar = paper["corpus"] == "ultrastar"
counts = {
    "paper": tallies(paper, Detector())[ultrastar],
    "plain": tallies(paper, plain)[ultrastar],
}
members = [song == number for number in np.unique(song)]
for name in list(labels)[2:]:
    counts[name] = np.array(
        [confusions(truth[own], ours[name][own], 2) for own in members]
    )


def pooled(counts):
    total = counts.sum(axis=0)
    return (total[0, 0] / total[0].sum() + total[1, 1] / total[1].sum()) / 2


def over_songs(counts):
    """Balanced accuracy over all instants, with songs resampled."""
    return bootstrap(lambda at: pooled(counts[at]), np.arange(len(counts)))


scores = {name: over_songs(one) for name, one in counts.items()}
show.figure(
    "vocals-steps",
    draw_scores({labels[name]: one for name, one in scores.items()}),
    caption="Six detectors on UltraStar singers that they have not heard, with 95% intervals. The dotted line is chance.",
    alt="Six dots with error bars. The paper's two detectors score in the sixties, and the detectors that separate first score much higher.",
)
fresh = np.delete(counts["segments"], network.DEVELOPMENT_SONGS, axis=0)
unseen = over_songs(fresh)
lead = bootstrap(
    lambda at: (
        100 * pooled(counts["segments"][at])
        - 100 * pooled(counts["smoothed ratio"][at])
    ),
    np.arange(len(members)),
)
check(
    scores["smoothed ratio"].value > scores["plain"].value,
    "The smoothed ratio beats the paper's detector",
)
check(
    min(scores["segments"].low, unseen.low) > scores["paper"].high,
    "sidlib vocals clearly beats the paper's detector",
)
check(lead.value > 0, "The network adds to the smoothed ratio")
show.glue("vocals-paper", scores["paper"], ".1%")
show.glue("vocals-ratio-score", scores["smoothed ratio"], ".1%")
show.glue("vocals-best", scores["segments"], ".1%")
show.glue("vocals-lead", lead, ".1f")
show.glue("vocals-fresh", unseen, ".1%")

# %% [markdown]
# The paper's detector scores {glue:text}`vocals-paper`. Separation helps even with no network: a
# threshold on $\rho$, averaged over 11 steps, scores {glue:text}`vocals-ratio-score`. The full
# detector scores {glue:text}`vocals-best`, so the network and its phrases add
# {glue:text}`vocals-lead` percentage points to the smoothed ratio.
#
# Six of these songs guided the detector's design, and could flatter it. On the other nine songs it
# scores {glue:text}`vocals-fresh`. Four singers are few, so expect other music to differ by more
# than these intervals suggest.
#
# ## Where it breaks
#
# The scores of single songs run from {glue:text}`vocals-range`. The edges of phrases are hard. The
# instants within 0.3 s of a phrase's start or end make up {glue:text}`vocals-near-time` of the
# time, but hold {glue:text}`vocals-near-errors` of the errors. Some of those errors may lie in the
# labels, since timings made for a karaoke game mark the notes that a player must hit, and leave out
# echoes and backing singers.
#
# What does the detector make of sounds that are not songs? The table gives the share of each
# recording that it calls vocal, for four kinds of sound.

# %% tags=["hide-input"]
wrong = ours["segments"] != truth
changes = (np.diff(truth) != 0) & (np.diff(song) == 0)
near = maximum_filter1d(np.append(False, changes), 6, origin=-1)
per_song = class_rates(counts["segments"]).mean(axis=1)
check(near[wrong].mean() > near.mean(), "Errors gather at the phrases' edges")
show.glue("vocals-near-errors", near[wrong].mean(), ".0%")
show.glue("vocals-near-time", near.mean(), ".0%")
show.glue("vocals-range", f"{per_song.min():.0%} to {per_song.max():.0%}")

noise = np.random.default_rng(0).standard_normal(5 * sr)
sounds = {
    "Solo singing": [one.load() for one in starter.singing()],
    "Speech": [one.load()[: 5 * sr] for one in starter.voices(takes=1)],
    "Instrumental music": [one.load() for one in starter.accompaniments()],
    "Silence and noise": [0 * noise, noise, noise.cumsum()],
}


def vocal_share(sound):
    return np.diff(vocals.vocal_segments(sound)).sum() * sr / len(sound)


shares = {kind: [*map(vocal_share, own)] for kind, own in sounds.items()}
show.table(
    ["Sound (recordings)", "Least", "Median", "Most"],
    [
        [f"{kind} ({len(own)})"]
        + [f"{share:.0%}" for share in np.percentile(own, [0, 50, 100])]
        for kind, own in shares.items()
    ],
    caption="The share of a recording that the shipped detector calls vocal. The speech and music are the starter corpus's.",
)
check(max(shares["Silence and noise"]) < 0.05, "Noise is not called vocal")
check(np.median(shares["Speech"]) > 0.5, "Speech counts as a voice")
check(
    np.median(shares["Instrumental music"]) < 0.1,
    "Most instrumental music gives little or nothing",
)
show.glue("vocals-fooled", max(shares["Instrumental music"]), ".0%")

# %% [markdown]
# Speech counts as a voice, and noise does not. Most instrumental music gives little or nothing, but
# in the worst piece {glue:text}`vocals-fooled` of the time is called vocal. Do not trust the
# detector on opera or choirs. It learned what "no voice" sounds like from the classical and
# electronic tracks of the Emotify corpus, and nobody has checked those tracks for singing.
#
# ## What was left open, and what was tuned
#
# The paper leaves the first five points open. The last four belong to `sidlib vocals`, whose
# network `sidlib retrain vocals` makes again.
#
# | Point | Our choice | Where it comes from |
# |:--|:--|:--|
# | The SVM's kernel and settings | RBF, on standardised features | The defaults of the LIBSVM library; no search |
# | The balance of the classes | 1,500 frames of each, or as many as the rarer class has | Equation {eq}`vocals-balanced` |
# | A beat that is partly sung | Vocal if more than half is sung | Not tuned |
# | How the chord rules time passages | Chances of 1/2, 1/4 and 1/8, as prices in {eq}`vocals-passages` | The paper gives only their order; not tuned |
# | The SVM's training songs | In the tests, other songs of the same corpus. The shipped SVM learned from UltraStar, with the {ref}`recalled filter bank <cepstra-which-bank>` and no chord rules | The paper's songs are private |
# | The network's weights | Learned from UltraStar; MIR-1K, remixed with other rooms, levels and backings; speech; noise; and instrumental music | The tests hold UltraStar's singers out |
# | Its inputs, smoothing and threshold | As described above | Tuned on six songs by UltraStar's main singer |
# | The longest breath | Half a second | The gap that is filled in the true labels |
# | Its kinds of training audio | As listed for the weights | Guided by its answers on the starter corpus and on noise, so the table of sounds is no independent test |
#
# ## Summary
#
# - Score a detector by its balanced accuracy, and train it on equally many frames of each class.
# - The paper's detector gives each beat an SVM's score. Dynamic programming then chooses all the
#   labels together, paying a price for each change.
# - That detector is weak. Long frames help it, but the beat itself and our chord rules do not.
# - Separating the voice first is far better. The edges of phrases remain hard.
#
# ## Exercises
#
# ```{exercise}
# :label: vocals-free
# Suppose that $q_t = 1/2$ at every beat. Which labels maximise {eq}`vocals-passages`? Which labels
# maximise it if every $q_t$ is nearly zero? Test both answers on the five beats of
# {numref}`vocals-trellis`.
# ```
#
# ```{solution-start} vocals-free
# :class: dropdown
# ```
# With $q_t = 1/2$ every price is zero. Only $\sum_t s_t u_t$ remains, so a beat is vocal exactly
# when its own score is positive. With $q_t$ near zero no change is worth its price, so all the
# beats get one label. Calling them all vocal collects $\sum_t s_t$, and so wins if that sum is
# positive.

# %%
free, _ = best_labels(toy_s, np.full(5, 0.5))
costly, _ = best_labels(toy_s, np.full(5, 1e-6))
check(free == (toy_s > 0), f"Free changes give {free}", show=True)
check(costly == (toy_s.sum() > 0), f"Costly changes give {costly}", show=True)

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: vocals-ceiling
# A detector that answers once per beat cannot follow a phrase that starts in mid-beat. Is that what
# holds the paper's detector back? The function `tallies` gives each song's stored counts of
# instants, by true class and by answer. With `unit="ceiling"`, it gives the counts for a perfect
# detector of whole beats. Compare the two balanced accuracies, counting every instant equally.
# ```
#
# ```{solution-start} vocals-ceiling
# :class: dropdown
# ```

# %%
from sidlib.experiments.maddage.detection import EXPERIMENT, Detector, tallies

stored, reached = EXPERIMENT.load(), {}
for unit in ("ceiling", "instants"):
    total = tallies(stored, Detector(), unit=unit).sum(axis=0)
    reached[unit] = np.mean(total.diagonal() / total.sum(axis=1))
perfect, actual = reached.values()
print(f"perfect beats: {perfect:.0%}; the paper's detector: {actual:.0%}")

# %% tags=["remove-cell"]
check(1 - perfect < perfect - actual, "More is lost in classifying the beats")

# %% [markdown]
# Whole beats cost some accuracy, but more is lost in classifying them.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: vocals-purity
# To train a singer's model, clean frames matter more than many frames. The network's log odds at
# every test instant are stored. Keep only the instants above some cut, and raise the cut. What
# share of the kept instants is truly vocal, and what share of the singing remains?
# ```
#
# ```{solution-start} vocals-purity
# :class: dropdown
# ```

# %%
from sidlib.experiments.maddage import network

stored = network.EXPERIMENT.load()
odds, is_vocal = stored["odds"], stored["truth"]
pure, remains = [], []
for cut in (-2, 0, 2, 4):
    pure.append(is_vocal[odds > cut].mean())
    remains.append(np.mean(odds[is_vocal] > cut))
    print(f"above {cut:2}: {pure[-1]:.0%} vocal, {remains[-1]:.0%} remains")

# %% tags=["remove-cell"]
check(np.diff(pure) > 0, "A higher cut keeps purer instants")
check(pure[-1] > 0.95, "The highest cut keeps almost only vocal instants")
check(np.diff(remains) < 0, "A higher cut keeps less of the singing")

# %% [markdown]
# The kept instants can be made almost pure, but each rise of the cut throws away more of the
# singing.
#
# ```{solution-end}
# ```
