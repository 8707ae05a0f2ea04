# %% [markdown]
# (vocals)=
# # Finding the voice
#
# Songs have long stretches with no singing in them. Before we ask who sings, we should ask *when*.
# This chapter builds two answers: the detector of {cite:t}`maddage2004`, which judges each beat by
# ten cepstra, and the one behind `sidlib vocals`, which listens through a separator.
#
# Our example is real solo singing laid over a piece of instrumental music, so we know where the
# voice is. Neither detector was trained on either. We chose a backing on which the paper's detector
# works, so judge it by the tests further down, and not by this example.

# %% tags=["parameters"]
voice_db = 0.0  # the voice's level over the music's, while it sings

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import norm

from sidlib import plots, spectral
from sidlib.book.display import figure, glue, listen, setup, table
from sidlib.corpora import starter
from sidlib.corpora.vocal_labels import inside
from sidlib.experiments.evidence import equal_voices
from sidlib.experiments.maddage import detection, network
from sidlib.experiments.maddage.comparisons import class_rates
from sidlib.experiments.maddage.detection import Detector, tallies
from sidlib.experiments.maddage.network import DEVELOPMENT_SONGS, voice_ratio
from sidlib.features.cepstra import oscc
from sidlib.io.audio import rms
from sidlib.io.weights import shipped
from sidlib.metrics.classification import balanced_accuracy, confusions
from sidlib.metrics.intervals import bootstrap, mean_interval
from sidlib.recipes.maddage import vocal_margin
from sidlib.recipes.vocals import STEP, bridge, evidence, runs, vocal_odds, vocal_segments
from sidlib.rhythm import beat_frames
from sidlib.rhythm.metre import find_metre, vocal_passages

setup()
sr = 16000
singer, band = starter.singing()[0], starter.accompaniments()[4]
solo = singer.load()
voice = np.pad(solo / rms(solo), (6 * sr, 14 * sr - len(solo)))
music = band.load()[: len(voice)]
x = voice * 10 ** (voice_db / 20) + music / rms(music)
sung = bridge(runs(spectral.frames(voice, 320, 320).std(axis=1) > 0.15) * 0.02)
listen({"The example": x}, sr=sr, source=[singer, band])

# %% [markdown]
# ## How to score a detector
#
# If two thirds of the frames are vocal, a detector that always says "vocal" is right two times in
# three. So we score each class apart, and average. With $R_1$ the share of vocal frames found and
# $R_0$ the share of instrumental ones, the *balanced accuracy* is $(R_0 + R_1)/2$. Any constant
# answer scores a half.
#
# Which rule maximises it? Let $p_1$ and $p_0$ be the densities of the features in the two classes,
# and let the detector say "vocal" in a region $A$. Then $R_1 = \int_A p_1$ and
# $R_0 = 1 - \int_A p_0$, so
#
# $$
# \frac{R_0 + R_1}{2} = \frac12 + \frac12 \int_A \bigl(p_1(\mathbf{o}) - p_0(\mathbf{o})\bigr)\, d\mathbf{o} .
# $$ (vocals-balanced)
#
# The integral is largest when $A$ holds exactly the points where $p_1 > p_0$. How common each class
# is plays no part. A classifier learns this rule if we train it on equally many frames of each. We
# check with Gaussian classes centred on 0 and 2, whose densities cross at 1.

# %%
thresholds = np.linspace(-1, 3, 401)
R1, R0 = norm.sf(thresholds, loc=2), norm.cdf(thresholds, loc=0)
assert np.isclose(thresholds[(R0 + R1).argmax()], 1)
assert thresholds[(R0 / 3 + 2 * R1 / 3).argmax()] < 0.7  # plain accuracy leans to the common class

# %% [markdown]
# ## The paper's detector
#
# Cut the song at its {ref}`beats <rhythm>`, take ten {ref}`OSCCs <cepstra>` from each frame,
# standardise them, and ask a {ref}`support vector machine <svm>`. We use the RBF kernel, with its
# scale $\gamma$ set to one over the number of features, and the label $y_i = +1$ for a vocal training frame and $-1$ for an
# instrumental one.
# So a frame is called vocal if the score of {eq}`svm-score` is positive:
#
# $$
# s(\mathbf{o}) = \sum_i \alpha_i y_i \exp\bigl(-\lVert \mathbf{o} - \mathbf{o}_i \rVert^2 / 10\bigr) + b .
# $$ (vocals-svm)
#
# The package ships a trained machine as plain arrays, so that unlabelled songs work.
# `sidlib retrain vocal-svm` makes it again.

# %%
metre = find_metre(x)
cepstra = oscc(beat_frames(x, metre.beats, metre.interval), count=11)[:, 1:]
svm = shipped("vocal-svm")
o = (cepstra - svm["mean"]) / svm["scale"]
distances = ((o[:, None] - svm["svm/vectors"]) ** 2).sum(axis=2)
s = svm["svm/biases"][1] + np.exp(-distances / 10) @ svm["svm/duals"][:, 1]
assert np.allclose(s, vocal_margin(svm, cepstra), atol=1e-3)

# %% [markdown]
# (vocal-passages)=
# ## From beats to passages
#
# The SVM judges each beat alone, so its answers flicker. The paper applies its
# {ref}`three rules about chords <chord-rules>` to "the timing of vocal passages", and does not say how.
# We read it like this: singing starts and stops where chords change, so a change of label is likeliest
# at the start of a bar, less likely on the other half note, and least likely on the remaining beats.
# Let $\pi_t$ be the chance of a change just before beat $t$. We take 1/2, 1/4 and 1/8 for those three
# kinds of beat. The paper gives only their order, and we did not tune them.
#
# Write $u_t = 1$ if beat $t$ is vocal and $u_t = 0$ if not. Read the SVM's score $s_t$ as the logarithm
# of how much better the label 1 fits that beat than the label 0, so that the label's fit is proportional to
# $e^{s_t u_t}$. A whole sequence of labels then has a
# probability proportional to
#
# $$
# \prod_t e^{s_t u_t} \prod_{t:\ u_t \ne u_{t-1}} \pi_t \prod_{t:\ u_t = u_{t-1}} (1 - \pi_t) .
# $$
#
# Divide by $\prod_t (1 - \pi_t)$, which is the same for every sequence. That cancels the last product, and
# leaves a factor $\pi_t / (1 - \pi_t)$ at each change. Now take the logarithm. The
# likeliest labels are those that maximise
#
# $$
# \sum_t s_t\, u_t - \sum_{t:\ u_t \ne u_{t-1}} \kappa_t, \qquad \kappa_t = \log\frac{1 - \pi_t}{\pi_t} .
# $$ (vocals-passages)
#
# So a change costs nothing at a bar, $\log 3 \approx 1.1$ on the other half note and
# $\log 7 \approx 1.9$ elsewhere. Suppose that the last beat of a bar scores 0.5, after beats that are
# clearly instrumental and before a bar that is clearly sung. Starting the passage on that beat gains 0.5
# and costs 1.9, so the passage starts at the bar. A score of 3 would pay for the early start.
#
# We find the best labels by {ref}`dynamic programming <rhythm>`. Let $C_t(u)$ be the best total up to
# beat $t$ among the sequences that end in the label $u$. The label before was either the same, or the
# other one at a price:
#
# $$
# \begin{aligned}
# C_t(1) &= s_t + \max\bigl(C_{t-1}(1),\ C_{t-1}(0) - \kappa_t\bigr), \\
# C_t(0) &= \max\bigl(C_{t-1}(0),\ C_{t-1}(1) - \kappa_t\bigr) .
# \end{aligned}
# $$ (vocals-recursion)
#
# Both start at zero. The last label is the one with the larger total, and the choices made in each
# maximum lead back from there to the first.

# %%
chance = np.array([1 / 8, 1 / 4, 1 / 2])[metre.levels]  # plain beats, half notes, bars
C, before = np.zeros(2), []
for score, kappa in zip(s, np.log((1 - chance) / chance), strict=True):
    options = C - kappa * (1 - np.eye(2))  # a row for each label, a column for the label before
    before.append(options.argmax(axis=1))
    C = options.max(axis=1) + np.array([0, score])
u = [C.argmax()]
for choice in before[:0:-1]:
    u.insert(0, choice[u[0]])
assert np.array_equal(u, vocal_passages(s, metre.levels))

print("bars      ", "".join(np.where(metre.levels == 2, "|", " ")))
print("each alone", "".join(np.where(s > 0, "v", ".")))
print("passages  ", "".join(np.where(u, "v", ".")))

# %% [markdown]
# (vocals-works)=
# ## Does it work?
#
# The scores in this section are stored; `sidlib reproduce maddage-detection` remakes them. They
# come from two corpora with {glue:text}`vocals-singers` singers between them. UltraStar has 15 whole
# songs by four singers, whose notes were timed by its community. MIR-1K has karaoke clips by 19
# singers, labelled by its makers {cite}`hsu2010`; we join each song's clips end to end. In both, we
# bridge gaps under half a second, which turns notes into phrases, and call a frame vocal if phrases
# fill most of it.
#
# Each corpus's singers are dealt into four sets, and each set is tested with an SVM trained on the
# other three. One man sings 12 of UltraStar's songs, so we let every singer count equally. We start
# from the paper's detector, with {ref}`4 triangles per octave <cepstra-which-bank>`, and change its
# parts. Since the frames then differ, every detector is scored at the same instants, ten to the second.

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
    """Balanced accuracy from each song's counts, with every singer weighing the same."""
    weights = [equal_voices(paper["person"], sizes) for sizes in counts.sum(axis=2).T]
    rates, person = class_rates(counts).T.ravel(), np.tile(paper["person"], 2)
    return mean_interval(rates, person, weights=np.ravel(weights))


estimates = {name: over_singers(tallies(paper, one)) for name, one in variants.items()}
fig, ax = plt.subplots(figsize=(7.5, 2.6))
plots.intervals(ax, estimates, xlabel="Balanced accuracy (%)", scale=100, reference=50)
figure(
    "vocals-variants",
    fig,
    caption="The paper's detector and five variants, on singers that they have not heard, with 95% intervals. The dotted line is chance.",
    alt="Six dots with error bars, all between 60 and 70 per cent. The two with chord rules and the one with 30 millisecond frames are lowest.",
)
ruled, mel_ruled, beats, mel_beats, long, short = (one.value for one in estimates.values())
assert all(one.low > 0.5 and one.high < 0.75 for one in estimates.values())
assert max(ruled, mel_ruled, short) < min(beats, mel_beats, long) and long >= beats
assert np.diff(tallies(paper, Detector()).sum(axis=0)[0]) > np.diff(
    tallies(paper, plain).sum(axis=0)[0]
)
glue("vocals-singers", len(set(paper["person"])))
glue("vocals-ruled", ruled, ".1%")
glue("vocals-unruled", beats, ".1%")

# %% [markdown]
# Every variant is better than chance, and none is good. Ten cepstra describe only the outline of a
# spectrum, and a guitar solo can have a voice's outline. Beat frames beat the conventional 30 ms, but
# fixed frames of half a second do as well, so what helps is that a frame is *long*. Our reading of the
# chord rules lowers the score from {glue:text}`vocals-unruled` to {glue:text}`vocals-ruled`: with the
# rules, more of the instrumental time is called vocal. The paper's chapter makes these comparisons
# singer by singer, which is sharper, and gives the verdicts on claims {ref}`M2 <claim-m2>` and
# {ref}`M3 <claim-m3>`.
#
# ## A better detector
#
# A later chapter trains a {ref}`separator <separator>`, a neural network that estimates the voice's
# share of every cell of the spectrogram. Summing under 24 mel triangles, every 64 ms, gives the
# band energies of the voice, $E_b^{\text{v}}[t]$, and of the rest, $E_b^{\text{r}}[t]$. The
# plainest detector thresholds their mean ratio in decibels,
#
# $$
# \rho[t] = \frac{1}{B} \sum_b 10 \log_{10} \frac{E_b^{\text{v}}[t]}{E_b^{\text{r}}[t]} .
# $$ (vocals-ratio)
#
# But no one threshold suits every song. Singers sit at different levels in the mix, and lead
# instruments leak into the separated voice. So we let a small network decide. It reads three sets
# of log band energies: the voice, the rest, and the voice's change from frame to frame. A voice
# glides and changes vowel where a leaked chord stands still. That third set is measured against the
# loudest voice of the surrounding 20 s, so that each song sets its own scale.
#
# The network is a small copy of the separator's. It sees two seconds on each side, and returns the
# *log odds* of a voice, $z[t] = \log\frac{P}{1-P}$, where $P$ is its probability. It is trained on
# UltraStar, on MIR-1K remixed with other rooms, levels and backings, and on speech, noise and
# instrumental music; `sidlib retrain vocals` repeats that. The last step turns odds into phrases:
# average over five steps, keep what exceeds 0.75, bridge gaps under 0.5 s as breaths, and drop what
# then lasts under 0.2 s.

# %%
features = evidence(x)
z = vocal_odds(features)
smooth = np.convolve(np.pad(z, 2, mode="symmetric"), np.ones(5) / 5, "valid")
phrases = []
for begin, end in STEP * np.flatnonzero(
    np.diff(smooth > 0.75, prepend=False, append=False)
).reshape(-1, 2):
    if phrases and begin - phrases[-1][1] < 0.5:
        phrases[-1][1] = end
    else:
        phrases.append([begin, end])
phrases = [(begin, min(end, len(x) / sr)) for begin, end in phrases if end - begin >= 0.2]
assert np.allclose(phrases, vocal_segments(x))

# %% tags=["hide-input"]
times = (np.arange(len(z)) + 0.5) * STEP
fig, axes = plt.subplots(4, sharex=True, figsize=(7.5, 5.6), height_ratios=[1.5, 1, 1, 1])
plots.spectrogram(axes[0], spectral.stft(x), sr=sr, hop=256, colorbar=False)
axes[0].set(ylim=(0, 4), xlabel="")
axes[1].stairs(s, [*metre.beats, metre.beats[-1] + metre.interval], baseline=None, linewidth=1.5)
axes[1].axhline(0, color="0.4", linestyle=":", linewidth=1)
axes[1].set(title="The paper's SVM", ylabel="Score $s$")
axes[2].plot(times, voice_ratio(features))
axes[2].set(title="Voice over the rest", ylabel=r"$\rho$ (dB)")
axes[3].plot(times, smooth)
axes[3].axhline(0.75, color="0.4", linestyle=":", linewidth=1)
axes[3].set(title="The network, smoothed", ylabel="Log odds $z$", xlabel="Time (s)", xlim=(0, 20))
for ax in axes[1:]:
    for begin, end in sung:
        ax.axvspan(begin, end, color="0.9", zorder=0)
figure(
    "vocals-example",
    fig,
    caption="Three views of the example, computed in this build. Grey marks the singing, and dotted lines are thresholds.",
    alt="A spectrogram above three curves. All three are mostly high inside the grey stretch and low outside it. The SVM's moves in steps of a beat, the ratio flickers, and the network's is smooth.",
)
found = inside(np.reshape(phrases, (-1, 2)), np.arange(len(x)) / sr)
listen({"Called vocal": x * found, "Called instrumental": x * ~found}, sr=sr, source=[singer, band])

# %% [markdown]
# ## What each step buys
#
# These scores are stored by `sidlib reproduce vocal-detector`. They are for whole UltraStar songs,
# with singers held out: two networks are trained just as the shipped one is, each without the
# singers that it is tested on. The separator has heard none of these songs. It has learned from
# MIR-1K's singers, so that corpus cannot test these detectors. With only four singers left, this
# section counts every instant equally, and its intervals resample songs. The paper's detector therefore
# scores differently here than above, where every singer of both corpora counted equally.

# %% tags=["hide-input"]
ours = network.EXPERIMENT.load()
truth, song = ours["truth"], ours["song"]
steps = {
    "ratio": "Voice over the rest",
    "smoothed ratio": "Voice over the rest, smoothed",
    "network": "Network",
    "segments": "Network, as phrases (sidlib vocals)",
}
svms = {"The paper's SVM": Detector(), "The same, without chord rules": plain}
counts = {name: tallies(paper, one)[paper["corpus"] == "ultrastar"] for name, one in svms.items()}
for name, label in steps.items():
    counts[label] = np.array(
        [confusions(truth[song == i], ours[name][song == i], 2) for i in range(15)]
    )


def pooled(counts):
    return class_rates(counts.sum(axis=0, keepdims=True)).mean()


def over_songs(counts, rival=None):
    """Balanced accuracy over all instants, or the lead in it, with songs resampled."""
    songs = np.arange(len(counts))
    return bootstrap(
        lambda at: pooled(counts[at]) - (0 if rival is None else pooled(rival[at])), songs
    )


estimates = {label: over_songs(one) for label, one in counts.items()}
fig, ax = plt.subplots(figsize=(7.5, 2.7))
plots.intervals(ax, estimates, xlabel="Balanced accuracy (%)", scale=100, reference=50)
figure(
    "vocals-steps",
    fig,
    caption="Six detectors on UltraStar singers that they have not heard, with 95% intervals. The dotted line is chance.",
    alt="Six dots with error bars that climb from the sixties for the paper's SVM to about 88 per cent for the network with phrases.",
)
values = [estimate.value for estimate in estimates.values()]
unseen = over_songs(np.delete(counts[steps["segments"]], DEVELOPMENT_SONGS, axis=0))
assert values == sorted(values) and min(values[-1], unseen.value) > 0.85
assert over_songs(counts["Network"], counts[steps["smoothed ratio"]]).low > 0
glue("vocals-paper", estimates["The paper's SVM"], ".1%")
glue("vocals-best", estimates[steps["segments"]], ".1%")
glue("vocals-fresh", unseen, ".1%")

# %% [markdown]
# `sidlib vocals` scores {glue:text}`vocals-best`, where the paper's detector scores
# {glue:text}`vocals-paper`. Separation helps, and the network clearly adds to it. We chose
# the features, smoothing and threshold on six of the main singer's songs; on the other nine the
# score is {glue:text}`vocals-fresh`. Four singers are few, so expect other music to differ by more
# than these intervals suggest.
#
# ## Where it fails
#
# Single songs score from {glue:text}`vocals-range`. Edges are hard: the instants within 0.3 s of a
# phrase's start or end are {glue:text}`vocals-near-time` of the time, but hold
# {glue:text}`vocals-near-errors` of the errors. Some of those may be the labels' own, since timings
# made for a karaoke game mark the notes that a player must hit, not echoes or backing singers.
#
# What does the detector make of sounds that are not songs?

# %% tags=["hide-input"]
wrong = ours["segments"] != truth
changes = np.flatnonzero((np.diff(truth) != 0) & (np.diff(song) == 0)) + 0.5
near = np.abs(np.arange(len(truth))[:, None].astype("f") - changes.astype("f")).min(axis=1) < 3
per_song = [
    balanced_accuracy(truth[song == i], ours["segments"][song == i]) for i in np.unique(song)
]
assert near[wrong].mean() > 1.5 * near.mean()
glue("vocals-near-errors", near[wrong].mean(), ".0%")
glue("vocals-near-time", near.mean(), ".0%")
glue("vocals-range", f"{min(per_song):.0%} to {max(per_song):.0%}")

noise = np.random.default_rng(0).standard_normal(10 * sr)
sounds = {
    "Solo singing": [one.load() for one in starter.singing()],
    "Speech": [one.load() for one in starter.voices(takes=1)],
    "Instrumental music": [one.load() for one in starter.accompaniments()],
    "Silence and noise": [0 * noise, noise, noise.cumsum()],
}
shares = {
    kind: np.array([sum(b - a for a, b in vocal_segments(one)) * sr / len(one) for one in clips])
    for kind, clips in sounds.items()
}
rows = [
    [kind, len(share), *(f"{value:.0%}" for value in np.percentile(share, [0, 50, 100]))]
    for kind, share in shares.items()
]
table(
    ["Sound", "Recordings", "Least", "Median", "Most"],
    rows,
    caption="The share of each recording that the shipped detector calls vocal, computed in this build. These sounds also guided which kinds of training audio we added.",
)
assert not shares["Silence and noise"].any() and np.median(shares["Speech"]) > 0.9
assert np.median(shares["Instrumental music"]) < 0.02 and shares["Instrumental music"].max() > 0.1

# %% [markdown]
# Most instrumental music gives little or nothing, but the table shows that a piece can fool the
# detector for long stretches. And the music that taught it "no voice" is Emotify's classical and
# electronic tracks, which nobody has checked for singing: do not trust it on opera or choirs.
#
# ## What the paper left open
#
# | Left open | Our choice |
# |:--|:--|
# | The kernel and its settings | RBF, with LIBSVM's defaults on standardised features; no search |
# | The balance of the classes | 1,500 frames of each, or as many as the rarer has, by {eq}`vocals-balanced` |
# | A beat that is partly sung | Vocal if more than half is |
# | How the chord rules time the passages | As prices for a change of label, {eq}`vocals-passages` |
# | The training songs (its own are private) | In the tests, other songs of the same corpus. The shipped SVM learned from UltraStar alone, with the recalled bank and no chord rules |
#
# ## Exercises
#
# ```{exercise}
# :label: vocals-ceiling
# A detector that answers once per beat cannot follow a phrase that starts in mid-beat. The stored
# counts called `ceiling` give every beat its true label. What does that score, and is that what holds the
# paper's detector back?
# ```
#
# ```{solution-start} vocals-ceiling
# :class: dropdown
# ```

# %%
ceiling = over_singers(tallies(paper, Detector(), unit="ceiling")).value
reached = over_singers(tallies(paper, Detector())).value
print(f"perfect beats {ceiling:.0%}, the SVM {reached:.0%}")
assert 1 - ceiling < ceiling - reached

# %% [markdown]
# Whole beats cost some accuracy, but more is lost in classifying them.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: vocals-purity
# To train a singer's model, clean frames matter more than many frames. Raise the threshold on the
# stored log odds. How pure do the kept frames get, and how much of the singing remains?
# ```
#
# ```{solution-start} vocals-purity
# :class: dropdown
# ```

# %%
kept = {threshold: ours["odds"] > threshold for threshold in (-2, 0, 2, 4)}
purity = [truth[chosen].mean() for chosen in kept.values()]
rows = [[t, f"{p:.0%}", f"{kept[t][truth].mean():.0%}"] for t, p in zip(kept, purity, strict=True)]
table(["Threshold", "Kept frames that are vocal", "Vocal frames that are kept"], rows)
assert purity == sorted(purity) and purity[-1] > 0.97
assert kept[4][truth].mean() < 0.5

# %% [markdown]
# The frames can be made almost pure, at the price of more than half of the singing.
#
# ```{solution-end}
# ```
