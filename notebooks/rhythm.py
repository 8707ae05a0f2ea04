# %% [markdown]
# (rhythm)=
# # Rhythm and beat-space frames
#
# Speech is cut into frames of about 25 ms, because a mouth keeps its shape for about that long.
# Music keeps another clock: chords change on the beat, and singers tend to come in near one.
# {cite:t}`maddage2004` therefore cut a song at its beats, and call the pieces *beat-space frames*.
# To do that we must first find the beat, from the sound alone.
#
# Here is a song, and then the same song with a click on each beat that this chapter's tracker finds.

# %% tags=["parameters"]
start = 30.0  # where the 20 s excerpt of the song begins, in seconds

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
from mir_eval.beat import f_measure

from sidlib import plots, rhythm, spectral
from sidlib.book.display import figure, glue, listen, setup, table
from sidlib.corpora import starter
from sidlib.corpora.generated import STYLES, generate_music
from sidlib.experiments.maddage.tempo import EXPERIMENT, matches
from sidlib.features.cepstra import OCTAVE_LIMITS, octave_edges
from sidlib.metrics.intervals import mean_interval
from sidlib.rhythm import metre

setup()
sr = 16000
x = starter.song().load()[round(start * sr) :][: 20 * sr]
found = rhythm.track_rhythm(x)
assert found.has_beat


def with_clicks(audio, times):
    impulses = np.zeros(len(audio))
    impulses[(times * sr).astype(int)] = np.abs(audio).max()
    click = np.sin(0.8 * np.arange(400)) * np.exp(-np.arange(400) / 100)
    return audio + np.convolve(impulses, click)[: len(audio)]


clips = {"The song": x, "With clicks on the beats": with_clicks(x, found.beats)}
clips["With clicks on the sixteenth notes"] = with_clicks(x, found.subdivide(4)[:-4])
listen({name: clip[: 10 * sr] for name, clip in clips.items()}, sr=sr, source=starter.song())
glue("rhythm-tempo", found.tempo, ".0f")
glue("rhythm-interval", 1000 * found.interval, ".0f")

# %% [markdown]
# The beat is the *quarter note*. Its rate, the *tempo*, is {glue:text}`rhythm-tempo` beats per
# minute (BPM) here, so a frame lasts {glue:text}`rhythm-interval` ms. Half a beat is an *eighth
# note*, and half of that a *sixteenth*. Like the paper, we assume that beats come in *bars* of
# four, with a tempo between 30 and 240 BPM, and little change of tempo. There are three steps: find
# where notes begin, find the interval at which they recur, and place the beats. A fourth step
# then listens to the chords, to find where the bars begin.
#
# ## Where notes begin
#
# An *onset* is a sudden rise in level. The level of the whole signal is a poor guide, since a loud
# held chord hides a soft cymbal. So we look in bands. Take the spectra of short frames, 32 ms long
# and 10 ms apart, and sum their magnitudes under triangles, {ref}`as for MFCCs <mfcc>`. These
# triangles are laid out by octaves, or doublings of frequency; the {ref}`next chapter <cepstra>`
# draws them. Let $E_b[t]$ be the sum for band $b$ and frame $t$, and let $\bar E$ be its mean over
# all frames and bands. The rise over two frames is
#
# $$
# u_b[t] = \max\left(0,\ \log \frac{E_b[t] + 0.1\,\bar E}{E_b[t-2] + 0.1\,\bar E}\right).
# $$ (rhythm-rise)
#
# The maximum discards decays. The term $0.1\,\bar E$ stops the flicker of a nearly empty band from
# counting. A gain on the audio multiplies every term of the fraction alike, and cancels. We then
# average the rises within each octave, so that the bass drum's octave counts as much as the
# crowded middle of the spectrum.

# %%
edges = octave_edges(sr)
magnitude = np.abs(np.fft.rfft(spectral.frames(x, 512, 160) * spectral.hann(512)))
E = magnitude @ spectral.filter_bank(edges, sr=sr, n_fft=512)
E += 0.1 * E.mean()
u = np.maximum(0, np.log(E[2:] / E[:-2]))
octave = np.searchsorted(OCTAVE_LIMITS, edges[1:-1])
onsets = np.column_stack([u[:, octave == number].mean(axis=1) for number in np.unique(octave)])

assert np.allclose(onsets, rhythm.octave_onsets(x)[2:], atol=1e-4)
assert np.allclose(onsets, rhythm.octave_onsets(1e-4 * x)[2:], atol=1e-4)

# %% [markdown]
# The *onset strength* $e[t]$ is the mean over the octaves, less its own average over the
# surrounding half second, with negative values set to zero. Strong and weak onsets both survive,
# as high and low peaks.

# %% tags=["hide-input"]
e = rhythm.onset_strength(rhythm.octave_onsets(x))
time = (np.arange(len(e)) * 160 + 256) / sr
fig, (top, bottom) = plt.subplots(2, sharex=True, figsize=(7.5, 4.2), height_ratios=[2.4, 1])
for row, band in enumerate(onsets.T):
    top.plot(time[2:], row + 0.9 * band / onsets[:500].max(), color="C0", linewidth=0.8)
top.set_yticks(
    range(7), [f"{OCTAVE_LIMITS[i]}–{min(OCTAVE_LIMITS[i + 1], 8000)}" for i in range(7)]
)
top.set(ylabel="Rise in each octave (Hz)", xlim=(0, 5), ylim=(-0.2, 7))
bottom.plot(time, e, linewidth=1)
bottom.plot(found.beats, np.full(len(found.beats), 1.1 * e.max()), "v", color="C1")
bottom.set(xlabel="Time (s)", ylabel="Strength $e[t]$")
figure(
    "rhythm-onsets",
    fig,
    caption="Onsets in seven octaves, and the strength that joins them. Triangles mark the beats. Many onsets fall between beats, so picking peaks is not enough.",
    alt="Seven spiky traces, one per octave, above their combined trace. Evenly spaced triangles sit over some of its peaks.",
)

# %% [markdown]
# ## The interval at which they recur
#
# Picture $e[t]$ as onsets of strength $a_i$ at frames $t_i$, and zero elsewhere. Multiply it by a
# copy of itself shifted by a lag $\ell$, and add up. A product is non-zero only where both copies
# have an onset, so
#
# $$
# \sum_t e[t]\, e[t+\ell] = \sum_{i,j \,:\, t_j - t_i = \ell} a_i\, a_j .
# $$ (rhythm-pairs)
#
# This *autocorrelation* is a histogram of the gaps between all pairs of onsets, in which two strong
# onsets cast a large vote and two weak ones a small vote. We remove the mean of $e$ first, divide
# by the value at lag 0, and call the result $r[\ell]$.

# %%
t_i, a_i = np.flatnonzero(e), e[e > 0]
gaps = t_i - t_i[:, None]
votes = np.bincount(gaps[gaps >= 0], np.outer(a_i, a_i)[gaps >= 0], minlength=len(e))
assert np.allclose(votes, np.correlate(e, e, "full")[len(e) - 1 :])

r = np.correlate(e - e.mean(), e - e.mean(), "full")[len(e) - 1 :]
r /= r[0]
assert np.allclose(r, rhythm.periodicity(e))

# %% [markdown]
# The tallest peak of $r$ may be an eighth note, a beat or a bar. What marks a quarter note of $P$
# frames is a whole family of peaks: at the beat, half bar and bar, and more faintly at the eighth
# and sixteenth notes. The *salience* of a candidate adds them up,
#
# $$
# S(P) = \omega(P)\,\bigl(0.25\,r[P/4] + 0.35\,r[P/2] + r[P] + r[2P] + r[4P]\bigr),
# $$ (rhythm-salience)
#
# reading $r$ between whole lags by straight lines. The bar also sharpens the estimate, since an
# error of one frame in $4P$ is a quarter of a frame in $P$. The weight $\omega$ is a broad bell over
# log tempo, centred on 110 BPM with a standard deviation of 1.5 octaves, which settles near-ties
# between a tempo and its double.

# %%
P = 6000 / rhythm.TEMPI  # candidate intervals, in frames of 10 ms
family = {0.25: 0.25, 0.5: 0.35, 1: 1, 2: 1, 4: 1}
S = sum(weight * np.interp(beats * P, np.arange(len(r)), r) for beats, weight in family.items())
S *= np.exp(-0.5 * (np.log2(rhythm.TEMPI / 110) / 1.5) ** 2)
period = P[S.argmax()]
assert np.isclose(period / 100, found.interval)

# %% tags=["hide-input"]
fig, (left, right) = plt.subplots(1, 2)
left.plot(np.arange(len(r)) / 100, r, linewidth=1)
lags = period * np.array(list(family))
left.plot(lags / 100, np.interp(lags, np.arange(len(r)), r), "o", color="C1")
left.set(xlim=(0, 0.046 * period), xlabel="Lag (s)", ylabel="Autocorrelation $r$")
right.semilogx(rhythm.TEMPI, S, linewidth=1)
right.plot(found.tempo, S.max(), "o", color="C1")
right.set_xticks([30, 60, 120, 240], [30, 60, 120, 240])
right.minorticks_off()
right.set(xlabel="Tempo (BPM)", ylabel="Salience $S$")
figure(
    "rhythm-tempo-figure",
    fig,
    caption="Left: the autocorrelation, with dots at the five lags that the winning tempo collects. Right: the salience of every candidate.",
    alt="A comb of autocorrelation peaks, five of them dotted, beside a curve of narrow peaks over tempo whose highest is dotted.",
)

# %% [markdown]
# ## Placing the beats
#
# We could now slide a rigid grid of spacing $P$ along the song and keep its best offset, the
# *phase*. But an error of 1% in $P$ puts that grid half a beat out after 50 beats, and musicians
# speed up. Instead we choose beats $t_1 < t_2 < \dots$ that land on strong onsets and pay for every
# gap that is not $P$ {cite}`ellis2007`. With $e$ scaled to a standard deviation of 1, they maximise
#
# $$
# \sum_i e[t_i] - \kappa \sum_i \left(\log \frac{t_i - t_{i-1}}{P}\right)^2, \qquad \kappa = 200 .
# $$ (rhythm-objective)
#
# Let $C[t]$ be the best total of any sequence whose last beat is $t$. If the beat before that is
# $t - d$, the earlier beats must be the best sequence that ends at $t - d$: otherwise we could swap
# in a better one, and no other term would change. So
#
# $$
# C[t] = e[t] + \max_d \left( C[t-d] - \kappa \log^2 \frac{d}{P} \right),
# $$ (rhythm-recursion)
#
# where $C$ is zero before the song starts and $d$ runs from $3P/4$ to $4P/3$. We fill in $C$ from
# left to right, noting each winning $d$. The last beat is where $C$ is largest within the last
# interval, and the noted gaps lead back from it to the first. Building a best whole from best
# beginnings like this is called *dynamic programming*.

# %%
d = np.arange(round(0.75 * period), round(period / 0.75) + 1)
C, previous = e / e.std(), np.zeros(len(e), int)
for t in range(len(e)):
    options = np.where(t >= d, C[t - d], 0) - 200 * np.log(d / period) ** 2
    C[t] += options.max()
    previous[t] = t - d[options.argmax()]
beats = [len(C) - round(period) + C[-round(period) :].argmax()]
while previous[beats[0]] >= 0:
    beats.insert(0, previous[beats[0]])
assert np.allclose(time[beats], found.beats)

# %% [markdown]
# `sidlib` gets the same beats with far fewer steps. No $C[t]$ depends on the $3P/4$ frames just
# before it, so that many are computed at once. A beat-space frame is then one interval of audio
# from each beat, and halving a beat once or twice gives the eighth and sixteenth notes.

# %% tags=["hide-input"]
fig, ax = plt.subplots()
plots.spectrogram(ax, spectral.stft(x[: 5 * sr], hop=128), sr=sr, hop=128)
ax.vlines(found.beats, 0, 4, color="white", linewidth=1.5)
ax.vlines(found.subdivide(4), 3.8, 4, color="white", linewidth=1)
ax.set(xlim=(0, 5), ylim=(0, 4))
figure(
    "rhythm-frames",
    fig,
    caption="Beat-space frames (long lines) and sixteenth notes (short lines) over the song's spectrogram.",
    alt="A spectrogram of five seconds, divided by evenly spaced white vertical lines with three short ticks between each pair.",
)

# %% [markdown]
# ## When there is no beat
#
# Some candidate always wins, even in speech. Call the mean of $r[P]$, $r[2P]$ and $r[4P]$ the
# *clarity*, and ask how large chance can make it. If the $T$ values of $e$ were independent, with
# mean 0 and variance $\sigma^2$, the sum in {eq}`rhythm-pairs` would add about $T$ uncorrelated
# products, each of variance $\sigma^4$. Its standard deviation would be $\sigma^2\sqrt T$, against
# $\sigma^2 T$ at lag 0. So chance values of $r$ are about $1/\sqrt T$ in size.

# %%
rng = np.random.default_rng(0)
for T in (2_000, 50_000):
    chance = rhythm.periodicity(rng.exponential(size=T))[1:200]
    assert np.isclose(chance.std() * np.sqrt(T), 1, atol=0.15)

# %% [markdown]
# Real onsets are not independent, and we take the best of many candidates, so the constant must be
# found by trial. We require a clarity of at least $0.6/\sqrt{\text{seconds}}$, and never less than
# 0.08. Audio that falls short, or whose level barely changes, is reported to have no beat, and is
# cut into fixed frames of half a second.

# %% tags=["hide-input"]
kinds = {
    "Instrumental music": starter.accompaniments(),
    "Speech": starter.voices(takes=1),
    "Solo singing": starter.singing(),
}
fig, ax = plt.subplots()
with_beat = {}
for (kind, recordings), marker in zip(kinds.items(), "os^", strict=True):
    audio = [recording.load() for recording in recordings]
    if kind == "Instrumental music":
        audio = [a[: round(s * sr)] for a, s in zip(audio, np.geomspace(6, 45, 12), strict=True)]
    tracked = [rhythm.track_rhythm(a) for a in audio]
    ax.plot([len(a) / sr for a in audio], [one.clarity for one in tracked], marker, label=kind)
    with_beat[kind] = sum(one.has_beat for one in tracked)
    glue(f"rhythm-beat-{marker}".replace("^", "v"), f"{with_beat[kind]} of {len(audio)}")
seconds = np.linspace(4, 46)
ax.plot(seconds, 0.6 / np.sqrt(seconds), ":", color="0.3", label="Threshold")
ax.set(xlabel="Duration (s)", ylabel="Clarity", ylim=(0, 1))
fig.legend(loc="outside upper center", ncols=4)
figure(
    "rhythm-clarity",
    fig,
    caption="Clarity of starter recordings, computed in this build. The music is cut to various lengths.",
    alt="Points for music lie well above a falling dotted threshold; points for speech and solo singing lie below it.",
)
assert with_beat["Instrumental music"] >= 10 and with_beat["Speech"] <= 2

# %% [markdown]
# A beat is reported in {glue:text}`rhythm-beat-o` pieces of music, {glue:text}`rhythm-beat-s`
# recordings of speech and {glue:text}`rhythm-beat-v` of solo singing.
#
# (chord-rules)=
# ## Finding the bars: three rules about chords
#
# Onsets tell us where the beats are, but not which beat is the first of its bar. For that the paper
# turns to *chords*, the sets of notes that sound together. Count a bar as "one and two and three and
# four and". The numbers are the beats, "one" and "three" are the *half notes*, and "one" starts the
# bar. The paper's three rules say that chords are more likely to change
#
# 1. on a beat than between beats;
# 2. on a half note than on the other beats;
# 3. at the start of a bar than on the other half note.
#
# To use the rules we must measure a change of chord. An octave has 12 notes, and a chord is the same
# chord in any octave. So we give each frequency $f$ from 55 to 1,760 Hz the number of its nearest
# note, $\operatorname{round}(12 \log_2 (f / 55))$, keep the remainder after division by 12, and add
# up the spectrum's magnitudes that share a remainder. These 12 sums are called the *chroma*. We take
# the chroma $\mathbf{c}_j$ of every eighth note $j$. The beat of sound before that eighth note and
# the beat from it onwards then have the chromas
#
# $$
# \mathbf{p}_j = \mathbf{c}_{j-2} + \mathbf{c}_{j-1}, \qquad
# \mathbf{q}_j = \mathbf{c}_{j} + \mathbf{c}_{j+1} .
# $$
#
# The *change* $h_j$ is 1 less the cosine of the angle between them:
#
# $$
# h_j = 1 - \frac{\mathbf{p}_j^\top \mathbf{q}_j}{\|\mathbf{p}_j\|\,\|\mathbf{q}_j\|} .
# $$ (rhythm-change)
#
# No entry of a chroma is negative, so $h_j$ lies between 0 and 1. It is 0 if the same notes continue in
# the same proportions, even if all grow louder together, and 1 if no note is shared.
#
# Each rule now makes the same kind of choice. Split a list of places into the 1st, 3rd, 5th, … and the
# 2nd, 4th, 6th, …, and keep the half whose mean change is larger. Rule 1 starts from all the eighth
# notes, and keeps the beats. Rule 2 starts from those beats, and keeps the half notes. Rule 3 starts from
# those half notes, and keeps the starts of the bars. If rule 1 keeps the eighth notes that lie between the
# tracker's beats, every beat moves by half a beat.
#
# A bar has eight eighth notes, so the choices repeat every eight places. Suppose that the changes at
# those places, averaged over a song, were these:
#
# | Place, $j \bmod 8$ | 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 |
# |:--|:--|:--|:--|:--|:--|:--|:--|:--|
# | Mean change | 0.1 | 0.1 | 0.3 | 0.1 | 0.1 | 0.2 | 0.7 | 0.2 |
#
# The even places average 0.3 and the odd ones 0.15, so by rule 1 the beats are 0, 2, 4 and 6. Of
# those, 2 and 6 average 0.5 where 0 and 4 average 0.1, so by rule 2 the half notes are 2 and 6. Place 6
# has 0.7 where place 2 has 0.3, so by rule 3 the bar starts at 6.
#
# Here are the same three choices on generated music, whose bars we know.
# We cut off its first beats, so that it starts in the middle of a bar.

# %%
piece = generate_music(108, seconds=20, seed=0)
cut = piece.beats[2] - 0.1
music = piece.audio[round(cut * sr) :]
tracked = rhythm.track_rhythm(music)
eighths = tracked.subdivide(2)
c = metre.chroma(rhythm.beat_frames(music, eighths, tracked.interval / 2))
h = np.zeros(len(c))
for j in range(2, len(c) - 1):
    p, q = c[j - 2] + c[j - 1], c[j] + c[j + 1]
    h[j] = 1 - p @ q / np.linalg.norm(p) / np.linalg.norm(q)

places, chosen = np.arange(len(h)), {}
for level in ("Beat", "Half note", "Bar"):
    first, second = places[::2], places[1::2]
    places = chosen[level] = first if h[first].mean() >= h[second].mean() else second

fast = metre.find_metre(music)
assert np.allclose(eighths[chosen["Bar"]], fast.beats[fast.levels == metre.BAR])
print("found bars (s):", eighths[chosen["Bar"]][:4].round(2))
print("true bars (s): ", (piece.beats[4::4] - cut)[:4].round(2))

# %% tags=["hide-input"]
assert np.allclose(eighths[chosen["Bar"]][:8], (piece.beats[4::4] - cut)[:8], atol=0.05)
fig, ax = plt.subplots()
ax.vlines(eighths, 0, h, color="0.7", linewidth=1)
left = np.arange(len(h))
for (level, at), marker in zip(reversed(chosen.items()), "sD.", strict=True):
    own, left = np.intersect1d(at, left), np.setdiff1d(left, at)
    ax.plot(eighths[own], h[own], marker, label=level)
ax.set(xlabel="Time (s)", ylabel="Change of chord $h$", ylim=0)
fig.legend(loc="outside upper center", ncols=3)
figure(
    "rhythm-chords",
    fig,
    caption="The change of chord at every eighth note of the generated music, and the places that the three rules chose. A line with no marker lies between beats. The tune changes the chroma too, so only the averages can be trusted.",
    alt="Vertical lines of uneven height along nineteen seconds. The squares that mark bars are high on average, but some other lines are higher.",
)

# %% [markdown]
# The rules choose once for the whole recording, so a single extra beat puts every later bar in the
# wrong place. The paper applies them to the timing of vocal passages, and
# {ref}`so will we <vocal-passages>`, once we have a detector.
#
# (rhythm-works)=
# ## Does it work?
#
# Everything above was computed in this build. This section reads stored results, which
# `sidlib reproduce maddage-rhythm` remakes.
#
# We test on two kinds of music. `gtzan-mini` holds {glue:text}`rhythm-clips` clips of commercial
# recordings in ten genres {cite}`tzanetakis2002`, with beats and bars marked by
# {cite:t}`marchand2015`. Nothing was tuned on it. To cover the paper's whole range of 30 to 240 BPM,
# we also generate {glue:text}`rhythm-pieces` pieces in four styles, with errors of timing and a
# little drift. The tracker's constants were chosen on other pieces from the same generator.
#
# A tempo counts as found if it is within 4% of the truth. Listeners tap at different levels, so it
# is usual to allow double or half the tempo too. We give both figures.

# %% tags=["hide-input"]
stored = EXPERIMENT.load()
hit = matches(stored["found"], stored["tempo"])
exact = matches(stored["found"], stored["tempo"], (1,))
real, beatless = stored["music"] == "gtzan-mini", stored["found"] == 0
fig, axes = plt.subplots(1, 2, figsize=(7.5, 3.6), sharey=True)
for ax, title, own in zip(axes, ("gtzan-mini", "Generated music"), (real, ~real), strict=True):
    for ratio in (0.5, 1, 2):
        ax.loglog([28, 250], [28 * ratio, 250 * ratio], color="0.85", linewidth=1)
    for at, marker, label in ((hit, ".", "Same, double or half"), (~hit & ~beatless, "x", "Other")):
        ax.plot(stored["tempo"][own & at], stored["found"][own & at], marker, label=label)
    ax.set(title=title, xlabel="True tempo (BPM)", xlim=(28, 250), ylim=(28, 250))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks([30, 60, 120, 240], [30, 60, 120, 240])
    ax.minorticks_off()
axes[0].set_ylabel("Our tempo (BPM)")
axes[0].legend(loc="lower right")
figure(
    "rhythm-results",
    fig,
    caption="Our tempo against the truth. The grey lines mark double, equal and half. Clips reported to have no beat are not drawn.",
    alt="Two scatter plots. Nearly all points lie on three diagonal lines; slow pieces are doubled and fast ones halved. A few crosses lie off the lines.",
)
assert stored["tempo"][~hit & ~real].max() < 40
assert set(stored["style"][~hit & ~real]) == {"syncopated"}
assert matches(stored["found"], stored["tempo"], (4,))[~hit & ~real].all()
assert set(stored["style"][beatless & real]) == {"blues", "classical", "jazz"}
assert 0.4 < 60 / np.median(stored["found"]) < 0.9
assert (stored["found"] > 1.5 * stored["tempo"])[stored["tempo"] < 45].mean() > 0.5
assert (stored["found"] < 0.75 * stored["tempo"])[stored["tempo"] > 200].mean() > 0.5
glue("rhythm-clips", real.sum())
glue("rhythm-pieces", (~real).sum())
for name, own in (("real", real), ("generated", ~real)):
    glue(f"rhythm-hit-{name}", hit[own].mean(), ".0%")
    glue(f"rhythm-exact-{name}", exact[own].mean(), ".0%")
glue("rhythm-beatless", f"{(beatless & real).sum()} of the {(~hit & real).sum()}")

# %% [markdown]
# On the real clips, the tempo is found in {glue:text}`rhythm-hit-real` with double or half allowed,
# and the quarter note itself in {glue:text}`rhythm-exact-real`. In {glue:text}`rhythm-beatless`
# misses the tracker reports no beat at all, and those clips are classical music, jazz or blues.
#
# On generated music, the tempo is found in {glue:text}`rhythm-hit-generated` with double or half
# allowed, but the quarter note itself in only {glue:text}`rhythm-exact-generated`. The tracker doubles
# slow music and halves fast music, which keeps frames near the 400 to 900 ms that the paper expects.
# The misses are pieces below 40 BPM in the syncopated style, which stresses notes off the beat: their
# sixteenth notes are taken for beats. The paper's chapter turns these figures into a
# {ref}`verdict on claim M1 <claim-m1>`.
#
# A right tempo does not yet put the beats in the right places. For that we pair each found beat with
# at most one true beat within 70 ms. The *F-measure* is twice the number of pairs, divided by the
# number of found beats plus the number of true ones. It is 1 only if no beat is missing and none is
# extra. We compute it with `mir_eval` {cite}`raffel2014`, leaving out the first 5 s, as is usual.

# %% tags=["hide-input"]
measures = {
    "Beats: librosa's tracker": "f_librosa",
    "Beats: ours": "f_tracker",
    "Beats: ours, after rule 1": "f_rules",
    "Bars: by guessing which beat in four is the first": "f_guessed_bars",
    "Bars: by rules 2 and 3": "f_bars",
}


def over_clips(values, own):
    return mean_interval(values[own], np.flatnonzero(own))


table(
    ["What is found, and how", "gtzan-mini", "Generated music"],
    [
        [name, *(f"{over_clips(stored[key], own):.0%}" for own in (real, ~real))]
        for name, key in measures.items()
    ],
    caption="Mean F-measure, with 95% intervals over the clips.",
)
for own in (real, ~real):
    assert over_clips(stored["f_bars"] - stored["f_guessed_bars"], own).low > 0
assert over_clips(stored["f_rules"] - stored["f_tracker"], real).high < 0
assert abs(over_clips(stored["f_rules"] - stored["f_tracker"], ~real).value) < 0.01
assert stored["f_bars"][real].mean() < 0.5

# %% [markdown]
# Rules 2 and 3 find the bars better than a guess does, though on real music they miss most of them.
# Rule 1 changes almost nothing on generated music, and on real music it does harm: it moves beats
# that the onsets had placed well. That is a finding about our measure of chord change, since the
# paper gives none. We have left the measure as it was before this test, because nothing may be tuned
# on `gtzan-mini`. Wherever a claim depends on the rules, we test it both with and without them.
#
# ## What the paper left open
#
# The paper gives the method a few sentences and a block diagram.
#
# | Left open | Our choice |
# |:--|:--|
# | The sub-bands | The octaves of the {ref}`OSCC filter bank <cepstra>` |
# | How an onset is detected | The rise of the log magnitude, {eq}`rhythm-rise` |
# | "Strong and weak" onsets | No threshold between them: each votes by its strength, {eq}`rhythm-pairs` |
# | Which peak is the quarter note | The largest salience, {eq}`rhythm-salience` |
# | The phase, and a drifting tempo | Dynamic programming, {eq}`rhythm-recursion`, from later work |
# | How a change of chord is measured | The angle between chromas, {eq}`rhythm-change` |
# | Audio with no beat | Reported as such, and cut every 0.5 s; the chord rules are not applied |
#
# One interval serves a whole recording, so a song that changes tempo outright is followed in only
# one of its parts.
#
# ## Exercises
#
# ```{exercise}
# :label: rhythm-rigid
# Generate 90 s at 104 BPM that speed up by 4%. What F-measure do the tracker's beats
# reach? What does a rigid grid reach, given the tracker's interval and the best phase?
# ```
#
# ```{solution-start} rhythm-rigid
# :class: dropdown
# ```

# %%
piece = generate_music(104, seconds=90, drift=0.04)
tracked = rhythm.track_rhythm(piece.audio)
phases = np.arange(0, tracked.interval, 0.01)
rigid = max(f_measure(piece.beats, np.arange(p, 90, tracked.interval)) for p in phases)
followed = f_measure(piece.beats, tracked.beats)
print(f"tracker {followed:.0%}, best rigid grid {rigid:.0%}")
assert followed > 0.95 and rigid < 0.75

# %% [markdown]
# Even the best grid is right for only part of the piece.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: rhythm-tallest
# Replace the salience by the tallest peak of $r$ between 0.25 and 2 s. How many of 24 generated
# pieces between 30 and 240 BPM does each rule get right?
# ```
#
# ```{solution-start} rhythm-tallest
# :class: dropdown
# ```

# %%
tempi, answers = np.geomspace(30, 240, 24), []
for i, tempo in enumerate(tempi):
    audio = generate_music(tempo, style=STYLES[i % 4], seed=i).audio
    r = rhythm.periodicity(rhythm.onset_strength(rhythm.octave_onsets(audio)))
    answers.append((6000 / (25 + r[25:201].argmax()), rhythm.TEMPI[rhythm.salience(r).argmax()]))
tallest, salient = (matches(column, tempi).sum() for column in np.transpose(answers))
table(["Rule", "Right, of 24"], [["Tallest peak", tallest], ["Salience", salient]])
assert salient > tallest

# %% [markdown]
# A single peak cannot tell a beat from a bar or a sixteenth note.
#
# ```{solution-end}
# ```
