# %% [markdown]
# (vocals)=
# # Finding the voice
#
# Songs have long stretches with no singing in them. Before we ask who sings, we should ask *when*.
# This chapter builds two answers: the detector of {cite:t}`maddage2004`, which judges each beat by
# ten cepstra, and the one behind `sidlib vocals`, which listens through a separator.
#
# Our example is real solo singing laid over a piece of instrumental music, so we know where the
# voice is. Neither detector was trained on either.

# %% tags=["parameters"]
voice_db = 0.0  # the voice's level over the music's, while it sings

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import norm

from sidlib import plots, spectral
from sidlib.book.display import claims, figure, glue, listen, setup, table
from sidlib.corpora import starter
from sidlib.experiments import maddage, store
from sidlib.experiments.maddage_detection import accuracy_interval, gain_interval, inside
from sidlib.experiments.maddage_vocals import DEVELOPMENT_SONGS, voice_ratio
from sidlib.features.cepstra import oscc
from sidlib.io.audio import rms
from sidlib.io.weights import shipped
from sidlib.metrics.classification import balanced_accuracy
from sidlib.recipes.maddage import vocal_margin
from sidlib.recipes.vocals import STEP, bridge, evidence, runs, vocal_odds, vocal_segments
from sidlib.rhythm import beat_frames, track_rhythm

setup()
sr = 16000
singer, band = starter.singing()[0], starter.accompaniments()[0]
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
# scale $\gamma$ set to one over the number of features, and the label $y = +1$ for a vocal frame.
# So a frame is called vocal if the score of {eq}`svm-score` is positive:
#
# $$
# s(\mathbf{o}) = \sum_i \alpha_i y_i \exp\bigl(-\lVert \mathbf{o} - \mathbf{o}_i \rVert^2 / 10\bigr) + b .
# $$ (vocals-svm)
#
# The package ships a trained machine as plain arrays, so that unlabelled songs work.
# `sidlib retrain vocal-svm` makes it again.

# %%
rhythm = track_rhythm(x)
cepstra = oscc(beat_frames(x, rhythm.beats, rhythm.interval), count=11)[:, 1:]
svm = shipped("vocal-svm")
o = (cepstra - svm["mean"]) / svm["scale"]
distances = ((o[:, None] - svm["svm/vectors"]) ** 2).sum(axis=2)
s = svm["svm/biases"][1] + np.exp(-distances / 10) @ svm["svm/duals"][:, 1]
assert np.allclose(s, vocal_margin(svm, cepstra), atol=1e-3)

# %% [markdown]
# ## Does it work? (claims M2 and M3)
#
# The scores in this section are stored; `sidlib reproduce maddage-detection` remakes them. They
# come from 15 whole songs whose notes were timed by the UltraStar community. We bridge gaps under
# half a second, which turns notes into phrases, and call a frame vocal if phrases fill most of it.
# One man sings 12 of the songs. So we test in two ways: with songs held out, in five folds, and
# with singers held out, by training on him and testing on the other three, and then the reverse.

# %% tags=["hide-input"]
by_id = {claim.id: claim for claim in maddage.claims()}
paper = store.load("maddage-detection")


def verdicts(name):
    claims([by_id[name]])
    return [finding.verdict for finding in by_id[name].findings]


assert verdicts("M2") == ["inconclusive", "does not hold", "holds", "does not hold"]
assert 0.6 < paper["truth"].mean() < 0.7 and len(np.unique(paper["song"])) == 15

# %% [markdown]
# The paper reports labelling 81.34% of vocal frames and 85.82% of instrumental ones correctly. Our
# copy finds the vocal frames about as often, but takes many instrumental ones for singing, so **M2
# does not hold** here. Ten cepstra describe only the outline of a spectrum, and a guitar solo can
# have a voice's outline.
#
# Claim M3 is that the octave scale and the beats each earn their place. We change one thing at a
# time: mel filters for octave filters (equally many), or fixed frames for beats. As the frames now
# differ, every system is scored at the same instants, ten to the second.

# %% tags=["hide-input"]
systems = {
    "oscc-beat": "OSCC, beats (the paper)",
    "mfcc-beat": "MFCC, beats",
    "oscc-500ms": "OSCC, 500 ms",
    "oscc-30ms": "OSCC, 30 ms",
}
fig, ax = plt.subplots(figsize=(7.5, 2.6))
for held_out, offset, marker in (("songs", -0.12, "o"), ("singers", 0.12, "s")):
    estimates = {
        label: accuracy_interval(paper["truth"], paper[f"{held_out}/{name}"], paper["song"])
        for name, label in systems.items()
    }
    plots.intervals(
        ax,
        estimates,
        xlabel="Balanced accuracy (%)",
        scale=100,
        reference=50,
        offset=offset,
        marker=marker,
        label=f"{held_out.capitalize()} held out",
    )
fig.legend(loc="outside upper center", ncols=2)
figure(
    "vocals-variants",
    fig,
    caption="The paper's detector and three variants, with 95% intervals. The dotted line is chance. The table below compares them song by song, which is sharper.",
    alt="Dots with error bars between 55 and 80 per cent. MFCC on beats is highest and OSCC on 30 millisecond frames is lowest.",
)
assert verdicts("M3") == [
    "does not hold",
    "holds",
    "inconclusive",
    "inconclusive",
    "holds",
    "inconclusive",
]

# %% [markdown]
# OSCCs do not beat MFCCs here; with songs held out they lose. Beat frames do beat the conventional
# 30 ms, but not fixed frames of half a second. What helps is that a frame is *long*. We find no
# evidence that it matters where it starts.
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
seen = evidence(x)
z = vocal_odds(seen)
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
axes[1].stairs(s, [*rhythm.beats, rhythm.beats[-1] + rhythm.interval], baseline=None, linewidth=1.5)
axes[1].axhline(0, color="0.4", linestyle=":", linewidth=1)
axes[1].set(title="The paper's SVM", ylabel="Score $s$")
axes[2].plot(times, voice_ratio(seen))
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
# singers that it is tested on. The separator has heard none of these songs.

# %% tags=["hide-input"]
ours = store.load("vocal-detector")
truth, song = ours["truth"], ours["song"]
steps = {
    "ratio": "Voice over the rest",
    "smoothed ratio": "The same, smoothed",
    "network": "Network",
    "segments": "Network, as phrases (sidlib vocals)",
}
estimates = {
    "The paper's SVM": accuracy_interval(paper["truth"], paper["singers/oscc-beat"], paper["song"])
}
estimates |= {label: accuracy_interval(truth, ours[name], song) for name, label in steps.items()}
fig, ax = plt.subplots(figsize=(7.5, 2.4))
plots.intervals(ax, estimates, xlabel="Balanced accuracy (%)", scale=100, reference=50)
figure(
    "vocals-steps",
    fig,
    caption="Five detectors on singers that they have not heard, with 95% intervals. The dotted line is chance.",
    alt="Five dots with error bars that climb from about 66 per cent for the paper's SVM to about 88 per cent for the network with phrases.",
)
values = [estimate.value for estimate in estimates.values()]
fresh = ~np.isin(song, DEVELOPMENT_SONGS)
unseen = accuracy_interval(truth[fresh], ours["segments"][fresh], song[fresh])
assert (
    values == sorted(values)
    and np.argmax(np.diff(values)) == 0
    and min(values[-1], unseen.value) > 0.85
)
assert gain_interval(truth, ours["network"], ours["smoothed ratio"], song).low > 0
glue("vocals-paper", estimates["The paper's SVM"], ".1%")
glue("vocals-best", estimates[steps["segments"]], ".1%")
glue("vocals-fresh", unseen, ".1%")

# %% [markdown]
# `sidlib vocals` scores {glue:text}`vocals-best`, where the paper's detector scores
# {glue:text}`vocals-paper`. Separation buys the most, and the network clearly adds to it. We chose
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
# | The training songs (its own are private) | UltraStar alone. Adding MIR-1K's karaoke scored worse on the UltraStar songs tested here, in a trial that is not stored, so this choice flatters the SVM |
#
# ## Exercises
#
# ```{exercise}
# :label: vocals-ceiling
# A detector that answers once per beat cannot follow a phrase that starts in mid-beat. The stored
# array `ceiling` gives every beat its true label. What does it score, and is that what holds the
# paper's detector back?
# ```
#
# ```{solution-start} vocals-ceiling
# :class: dropdown
# ```

# %%
ceiling = balanced_accuracy(paper["truth"], paper["ceiling"])
reached = balanced_accuracy(paper["truth"], paper["songs/oscc-beat"])
print(f"perfect beats {ceiling:.0%}, the SVM {reached:.0%}")
assert 1 - ceiling < (ceiling - reached) / 3

# %% [markdown]
# Beats cost a few points. The rest is lost in classifying them.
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
