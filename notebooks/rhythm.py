# %% [markdown]
# (rhythm)=
# # Rhythm and beat-space frames
#
# Speech is cut into frames of about 25 ms, because a mouth keeps its shape for about that long.
# Music keeps another clock: chords change on the beat, and singers tend to come in near a beat.
# {cite:t}`maddage2004` therefore cut a song at its beats, and call the pieces *beat-space frames*.
# How can a program find the beat, from the sound alone?

# %% tags=["parameters"]
audio = ""  # the path of your own song; empty for the book's example
start = None  # in seconds; None takes the loudest stretch of your song
seconds = 20.0  # how much of the song to analyse
usual_tempo = 110.0  # the tempo that is preferred, in beats per minute
tempo_spread = 1.5  # the width of that preference, in doublings of tempo
stiffness = 200.0  # the price λ of an uneven gap between beats

# %% [markdown]
# Here is a song, and the same song with a click on each beat that sidlib finds.

# %% tags=["remove-input"]
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np

from sidlib import plots, rhythm, spectral
from sidlib.book import display as show
from sidlib.book.diagrams import pipeline
from sidlib.book.inputs import excerpt
from sidlib.corpora import starter
from sidlib.experiments.maddage.tempo import EXPERIMENT, matches
from sidlib.metrics.intervals import mean_interval

show.setup()
sr = 16000
example = replace(starter.song(), start=30.0)
x, source = excerpt(audio, example, seconds=seconds, start=start, shortest=9)
found = rhythm.track_rhythm(x)


def with_clicks(times):
    """The song's first ten seconds, with a click at each of the times."""
    clicked = x[: 10 * sr].copy()
    click = np.sin(0.8 * np.arange(400)) * np.exp(-np.arange(400) / 100)
    click *= np.abs(x).max()
    for first in (times * sr).astype(int):
        room = clicked[first : first + len(click)]
        room += click[: len(room)]
    return clicked


title = "With clicks on the beats"
if not found.has_beat:
    title = "No beat was found, so the clicks mark fixed frames"
clips = {"The song": x[: 10 * sr], title: with_clicks(found.beats)}
show.listen(clips, sr=sr, source=source)

# %% [markdown]
# ## The words, and the method in outline
#
# The *beat* is the pulse to which you would tap your foot, and the *tempo* is its rate, in beats
# per minute (BPM). Like the paper, we assume that beats come in groups of four, called *bars*.
# Musicians name the lengths of notes as fractions of such a bar ({numref}`rhythm-metre`). A *half
# note* lasts two beats, a *quarter note* one beat, an *eighth note* half a beat, and a *sixteenth
# note* a quarter of a beat. We use the same names for the moments at which those notes start, and
# call each row of the figure a *level*.

# %% tags=["remove-input"]
fig, ax = plt.subplots(figsize=(3.9, 1.9))
level_names = ["Bar", "Half notes", "Beats", "Eighths", "Sixteenths"]
for row in range(5):
    length = 4 / 2**row
    boxes = [(at, length) for at in np.arange(0, 4, length)]
    look = {"facecolor": "#DCECF7", "edgecolor": "C0"}
    ax.broken_barh(boxes, (row - 0.35, 0.7), **look)
ax.set_yticks(range(5), level_names)
ax.set_xticks(
    np.arange(8) / 2, ["1", "and", "2", "and", "3", "and", "4", "and"]
)
ax.set(xlim=(-0.1, 4.05), ylim=(4.6, -0.5), xlabel="The count")
ax.spines["left"].set_visible(False)
ax.tick_params(axis="y", length=0)
show.figure(
    "rhythm-metre",
    fig,
    caption="One bar, divided at five levels. A beat is a quarter note.",
    alt="Five rows of boxes. One box fills the top row, and each row below has twice as many, down to sixteen.",
)

# %% [markdown]
# We also assume, as the paper does, that the tempo lies between 30 and 240 BPM and hardly changes.
# The method, called a *beat tracker*, then has four steps ({numref}`rhythm-pipeline`). Each step
# has its own section below.

# %% tags=["remove-input"]
show.figure(
    "rhythm-pipeline",
    pipeline(
        "(Song)",
        "1. Find where notes begin",
        "(Onset strength)",
        "2. Find the interval at which the onsets recur",
        "3. Place beats on strong onsets, about one interval apart",
        "4. Find the bars from the chords",
        "(Beats and bars)",
    ),
    caption="From a song to its beats and bars.",
    alt="A flow chart of four steps: find onsets, find their interval, place the beats, and find the bars.",
)

# %% [markdown]
# ## Where notes begin
#
# An *onset* is the start of a note, and shows as a sudden rise in loudness. The loudness of the
# whole signal is a poor guide, since a loud held chord hides a soft cymbal. So we look in separate
# bands of frequency.
#
# Take the spectra of short frames, 32 ms long and 10 ms apart. From here on, a plain "frame" means
# one of these, so there are 100 frames a second. Sum each spectrum's magnitudes under triangles,
# {ref}`as for MFCCs <mfcc>`, and let $E_b[t]$ be the sum for band $b$ in frame $t$. These triangles
# are laid out by *octaves*, or doublings of frequency; the {ref}`next chapter <cepstra>` draws
# them.
#
# A nearly empty band flickers by large factors, which mean nothing. To hide that flicker we add a
# floor, a tenth of the mean $\bar E$ over all frames and bands:
#
# $$F_b[t] = E_b[t] + 0.1\,\bar E.$$
#
# The *rise* compares a frame with the frame two before it, and ignores any fall:
#
# $$u_b[t] = \max\left(0,\ \log \frac{F_b[t]}{F_b[t-2]}\right).$$ (rhythm-rise)
#
# Suppose that $\bar E = 10$, so that the floor is 1. A note that lifts its band from 4 to 39 gives
# a rise of $\log(40/5) \approx 2.1$. A flicker from 0.01 to 0.1 is a larger factor, but gives only
# $\log(1.1/1.01) \approx 0.09$. Turning up the volume multiplies the bands and the floor by the
# same factor. That factor cancels in the fraction, so the rise stays as it was.
#
# Three averages then join the bands into one curve, the *onset strength* $e[t]$.
#
# 1. Average the rises within each octave, taking everything below 128 Hz as one octave. The bass
#    drum's octave has few bands, and this lets it count as much as the crowded middle of the
#    spectrum.
# 2. Average the seven octaves: that lowest one, and the six from 128 Hz to about 8 kHz.
# 3. Subtract that curve's own average over the surrounding half second, and set negative values to
#    zero. Only the peaks remain: high ones for strong onsets, and low ones for weak onsets.
#
# In the code, `x` is the song from the top of the page, and `sr` is its sample rate.

# %%
import numpy as np
from scipy.ndimage import uniform_filter1d

from sidlib import rhythm, spectral
from sidlib.book.checks import agrees, check
from sidlib.features.cepstra import OCTAVE_LIMITS, octave_edges

edges = octave_edges(sr)
frames = spectral.frames(x, 512, 160) * spectral.hann(512)
bank = spectral.filter_bank(edges, sr=sr, n_fft=512)
E = np.abs(np.fft.rfft(frames)) @ bank
F = E + 0.1 * E.mean()
u = np.zeros_like(F)
u[2:] = np.maximum(0, np.log(F[2:] / F[:-2]))

octave = np.searchsorted(OCTAVE_LIMITS, edges[1:-1])  # of each band
rises = [u[:, octave == number].mean(axis=1) for number in range(1, 8)]
mean_rise = np.mean(rises, axis=0, dtype=float)
local = uniform_filter1d(mean_rise, 51, mode="nearest")
e = np.maximum(0, mean_rise - local)

theirs = rhythm.onset_strength(rhythm.octave_onsets(x / 1000))
agrees(e, theirs, "sidlib on a far quieter copy", tol=1e-4)

# %% tags=["hide-input"]
time = (np.arange(len(e)) * 160 + 256) / sr
fig, (top, bottom) = plt.subplots(
    2, sharex=True, figsize=(7.5, 4.2), height_ratios=[2.4, 1]
)
tallest_rise = np.max(np.array(rises)[:, :500]) or 1
for row, rise in enumerate(rises):
    top.plot(time[:500], row + 0.9 * rise[:500] / tallest_rise, "C0", lw=0.8)
limits = np.minimum(OCTAVE_LIMITS, 8000).astype(int)
top.set_yticks(range(7), [f"{limits[i]}–{limits[i + 1]}" for i in range(7)])
top.set(ylabel="Rise in each octave (Hz)", xlim=(0, 5), ylim=(-0.2, 7))
bottom.plot(time[:500], e[:500], linewidth=1)
heights = np.full(len(found.beats), 1.15 * e[:500].max())
bottom.plot(found.beats, heights, "v", color="C1")
bottom.set(xlabel="Time (s)", ylabel="Strength $e[t]$")
show.figure(
    "rhythm-onsets",
    fig,
    caption="The rises in seven octaves, and the onset strength that joins them. Triangles mark the beats that you heard as clicks.",
    alt="Seven spiky traces, one per octave, above their combined trace. Evenly spaced triangles sit over some of its peaks.",
)
check(found.has_beat, "The song has a beat")

# %% [markdown]
# In {numref}`rhythm-onsets`, many onsets fall between the beats. So we cannot find the beats just
# by picking peaks. We must use the fact that beats recur.
#
# ## The interval at which the onsets recur
#
# ### Every pair of onsets votes
#
# Slide a copy of the onset strength along by $\ell$ frames, a shift that is called the *lag*.
# Multiply the copy by the original, and add up the products. The result is the *autocorrelation*:
#
# $$A[\ell] = \sum_t e[t]\, e[t+\ell].$$ (rhythm-pairs)
#
# A product is zero unless there are onsets at both $t$ and $t + \ell$. So every pair of onsets
# casts a vote for the gap between them. Two strong onsets cast a large vote, and two weak onsets a
# small one. Take a toy song of nine frames, in which strong and weak onsets alternate:
#
# $$e = (2, 0, 1, 0, 2, 0, 1, 0, 2).$$
#
# No two onsets are an odd number of frames apart, so the odd lags get no votes. The first even lags
# get
#
# $$\begin{aligned}
# A[2] &= 2 \cdot 1 + 1 \cdot 2 + 2 \cdot 1 + 1 \cdot 2 = 8, \\
# A[4] &= 2 \cdot 2 + 1 \cdot 1 + 2 \cdot 2 = 9.
# \end{aligned}$$
#
# Lag 4, the gap between the strong onsets, wins with fewer pairs. (Lag 0 pairs each onset with
# itself, and is always the largest.)
#
# For real songs we make two adjustments. We subtract the mean $\bar e$ first, so that a lag scores
# about zero if its votes are only what chance would give. And we divide by the value at lag 0, so
# that the result is at most 1:
#
# $$r[\ell] = \frac{\sum_t (e[t] - \bar e)(e[t+\ell] - \bar e)}{\sum_t (e[t] - \bar e)^2}.$$ (rhythm-correlation)


# %%
def autocorrelation(e):
    return np.correlate(e, e, "full")[len(e) - 1 :]  # from lag 0 up


toy_votes = autocorrelation([2, 0, 1, 0, 2, 0, 1, 0, 2])
print("the toy's votes:", toy_votes)
r = autocorrelation(e - e.mean())
r = r / r[0]
agrees(r, rhythm.periodicity(e), "sidlib's periodicity")

# %% [markdown]
# ### A family of peaks
#
# Music recurs at every level, so the tallest peak of $r$ may be an eighth note, a beat or a bar.
# Suppose that the beats are $P$ frames apart; we call $P$ the *interval*. The half note and the bar
# then give peaks at $2P$ and $4P$, and the eighth and sixteenth notes give fainter peaks at $P/2$
# and $P/4$. We score a candidate $P$ by that whole family:
#
# $$\begin{aligned}
# G(P) = {} & 0.25\, r[P/4] + 0.35\, r[P/2] \\
# & + r[P] + r[2P] + r[4P].
# \end{aligned}$$
#
# Between whole lags, we read $r$ from the straight line that joins its two neighbours. The bar also
# makes the estimate sharper, since an error of one frame in $4P$ is only a quarter of a frame in
# $P$.
#
# A minute has 6,000 frames, so the candidate's tempo is $6000/P$ BPM. A tempo and its double share
# most of their peaks, and often nearly tie. We settle such ties by a mild preference for ordinary
# tempi (the plural of tempo). The distance of a candidate from 110 BPM, counted in doublings of
# tempo, is
#
# $$\delta(P) = \log_2 \frac{6000/P}{110}.$$
#
# The preference is a broad bell over that distance, with a standard deviation of 1.5 doublings:
#
# $$\omega(P) = \exp\left(-\frac{\delta(P)^2}{2 \cdot 1.5^2}\right).$$
#
# The product of the preference and the family's score is the *salience*, and the most salient
# candidate wins:
#
# $$S(P) = \omega(P)\, G(P).$$ (rhythm-salience)
#
# Try it by hand. Let $r$ have peaks of 0.2, 0.4, 0.4, 0.6 and 0.2 at the lags 25, 50, 100, 200 and
# 400, and be zero elsewhere. For $P = 50$, the family's score is
#
# $$\begin{aligned}
# G(50) &= 0 + 0.35 \cdot 0.2 + 0.4 + 0.4 + 0.6 \\
# &= 1.47.
# \end{aligned}$$
#
# | Candidate | Family $G$ | Preference $\omega$ | Salience $S$ |
# |:--|:--|:--|:--|
# | 50 frames, 120 BPM | 1.47 | 1.00 | 1.46 |
# | 100 frames, 60 BPM | 1.39 | 0.84 | 1.17 |
# | 200 frames, 30 BPM | 1.04 | 0.46 | 0.48 |
#
# The table's values are rounded. The tallest peak is at 200 frames, but the salience chooses 50,
# and so takes that peak for the bar. On the song we try a thousand tempi, `rhythm.TEMPI`, which
# cover the range in steps of 0.2% ({numref}`rhythm-tempo-figure`).

# %%
family = {0.25: 0.25, 0.5: 0.35, 1: 1, 2: 1, 4: 1}  # lag in beats: weight


def salience(r, tempo, usual=110, spread=1.5):
    P, lags = 6000 / tempo, np.arange(len(r))
    G = sum(w * np.interp(n * P, lags, r, right=0) for n, w in family.items())
    return G * np.exp(-(np.log2(tempo / usual) ** 2) / (2 * spread**2))


S = salience(r, rhythm.TEMPI, usual_tempo, tempo_spread)
tempo = rhythm.TEMPI[S.argmax()]
P = 6000 / tempo
print(f"{tempo:.0f} BPM, so a beat lasts {10 * P:.0f} ms")
agrees(salience(r, rhythm.TEMPI), rhythm.salience(r), "sidlib's salience")

# %% tags=["hide-input"]
check(toy_votes[[2, 4]] == [8, 9], "The toy's votes are 8 and 9")
toy_r = np.zeros(401)
toy_r[[25, 50, 100, 200, 400]] = 0.2, 0.4, 0.4, 0.6, 0.2
by_hand = salience(toy_r, np.array([120, 60, 30]))
check(
    np.isclose(by_hand, [1.46, 1.17, 0.48], atol=0.006),
    "The three saliences are as in the table",
)
fig, (left, right) = plt.subplots(1, 2)
left.plot(np.arange(len(r)) / 100, r, linewidth=1)
lags = P * np.array(list(family))
left.plot(lags / 100, np.interp(lags, np.arange(len(r)), r), "o", color="C1")
left.set(xlim=(0, 0.046 * P), xlabel="Lag (s)", ylabel="Autocorrelation $r$")
right.semilogx(rhythm.TEMPI, S, linewidth=1)
right.plot(tempo, S.max(), "o", color="C1")
right.set_xticks([30, 60, 120, 240], [30, 60, 120, 240])
right.minorticks_off()
right.set(xlabel="Tempo (BPM)", ylabel="Salience $S$")
show.figure(
    "rhythm-tempo-figure",
    fig,
    caption="Left: the song's autocorrelation, with dots at the five lags that the winning tempo collects. Right: the salience of every candidate, with a dot on the winner.",
    alt="A comb of autocorrelation peaks, five of them dotted, beside a curve of narrow peaks over tempo whose highest is dotted.",
)

# %% [markdown]
# (rhythm-placing)=
# ## Placing the beats
#
# We know how far apart the beats are, but not where they fall. We could slide a rigid grid of
# spacing $P$ along the song, and keep the offset at which it best meets the onsets. That offset is
# called the *phase*. But an error of 1% in $P$ puts a rigid grid half a beat out after 50 beats,
# and musicians speed up and slow down.
#
# So we use an elastic grid {cite:p}`ellis2007`. A gap of $d$ frames between two beats is allowed to
# lie between $3P/4$ and $4P/3$, but it has a price:
#
# $$\operatorname{price}(d) = \lambda \left(\log \frac{d}{P}\right)^2.$$
#
# A gap of exactly $P$ is free. The logarithm makes stretching and squeezing by the same factor cost
# the same, and the *stiffness* $\lambda$ says how much. We choose the beats $t_1 < t_2 < \dots$
# that have the largest *total*, which is the strength that they collect less the prices that they
# pay:
#
# $$\sum_i e[t_i] - \sum_i \operatorname{price}(t_i - t_{i-1}).$$ (rhythm-objective)
#
# We first divide $e$ by its standard deviation, so that one stiffness suits every song.
#
# There are far too many sequences of beats to try them all. Instead, let $C[t]$ be the best total
# of any sequence whose last beat is at frame $t$. Suppose that the beat before it is at $t - d$.
# The total of such a sequence has three parts:
#
# $$(\text{total up to } t - d) - \operatorname{price}(d) + e[t].$$
#
# Only the first part depends on the earlier beats, so the best choice of those beats makes it
# $C[t-d]$:
#
# $$C[t-d] - \operatorname{price}(d) + e[t].$$
#
# We do not know $d$, so we try every allowed gap, and keep the best:
#
# $$C[t] = e[t] + \max_d \bigl(C[t-d] - \operatorname{price}(d)\bigr).$$ (rhythm-recursion)
#
# Building a best whole out of best beginnings like this is called *dynamic programming*. It has
# three stages.
#
# 1. **Start.** Take $C$ to be zero before the song begins.
# 2. **Go forward.** Fill in $C[t]$ from left to right, and note the winning gap at every frame.
# 3. **Go back.** The last beat is the frame with the largest $C$ among the last $P$ frames. Its
#    noted gap leads to the beat before, and so on until we step out of the song.
#
# Take a toy song of ten frames, with $P = 4$ and $\lambda = 10$. The allowed gaps are 3, 4 and 5.
# A gap of 3 costs $10\,(\log \tfrac34)^2 \approx 0.83$, a gap of 4 is free, and a gap of 5
# costs 0.50. There are onsets of strength 2 at frames 0, 4 and 9, and a louder one of strength 3
# at frame 6.
#
# From frames 0, 1 and 2, every gap reaches back to before the song, where $C$ is zero. So the free
# gap wins, which gives $C[0] = 2$ and $C[1] = C[2] = 0$. The table goes on from there, and writes
# each total as $e[t] + C[t-d] - \operatorname{price}(d)$.
#
# | Frame $t$ | Best gap $d$ | Total $C[t]$ |
# |:--|:--|:--|
# | 3 | 3 | 0 + 2 − 0.83 = 1.17 |
# | 4 | 4 | 2 + 2 − 0 = 4 |
# | 5 | 5 | 0 + 2 − 0.50 = 1.50 |
# | 6 | 3 | 3 + 1.17 − 0.83 = 3.34 |
# | 7 | 3 | 0 + 4 − 0.83 = 3.17 |
# | 8 | 4 | 0 + 4 − 0 = 4 |
# | 9 | 5 | 2 + 4 − 0.50 = 5.50 |
#
# The largest of the last four totals is at frame 9. Its gap of 5 leads back to frame 4, whose gap
# of 4 leads to frame 0. So the grid has stretched to meet a late onset, and has passed over the
# loudest onset, which is off the beat.


# %%
def place_beats(e, P, stiffness):
    """The frames of the beats, and the totals C."""
    d = np.arange(round(4 * P / 3), round(3 * P / 4) - 1, -1)  # longest first
    price = stiffness * np.log(d / P) ** 2
    C, previous = np.zeros(len(e)), np.zeros(len(e), int)
    for t in range(len(e)):
        options = np.where(t >= d, C[t - d], 0) - price
        best = options.argmax()
        C[t], previous[t] = e[t] + options[best], t - d[best]
    beats = [len(e) - round(P) + C[-round(P) :].argmax()]
    while previous[beats[0]] >= 0:
        beats.insert(0, previous[beats[0]])
    return np.array(beats), C


toy_beats, toy_C = place_beats([2, 0, 0, 0, 2, 0, 3, 0, 0, 2], 4, 10)
print("the toy's beats:", toy_beats)
beats, _ = place_beats(e / e.std(), P, stiffness)
print("the song's first gaps, in frames:", np.diff(beats)[:10])
usual, _ = place_beats(e / e.std(), P, 200)
agrees(usual, rhythm.follow_beats(e, P), "sidlib's beats")

# %% [markdown]
# sidlib gets the same beats in far fewer steps. No gap is shorter than $3P/4$. So within a block of
# $3P/4$ frames no total depends on another, and the whole block can be computed at once.
#
# A beat-space frame is now one interval of audio, starting at a beat. Dividing each gap in two
# gives the eighth notes, and dividing it in four gives the sixteenth notes, which are the finest
# level that the paper tracks. {numref}`rhythm-frames` shows the beats that our code has just
# placed, and you can hear their sixteenth notes.

# %% tags=["hide-input"]
by_hand = [2, 0, 0, 1.17, 4, 1.5, 3.34, 3.17, 4, 5.5]
check(
    toy_beats.tolist() == [0, 4, 9] and np.allclose(toy_C, by_hand, atol=0.01),
    "The toy's beats and totals are as in the table",
)
placed = replace(found, beats=time[beats], interval=P / 100)
fig, ax = plt.subplots()
plots.spectrogram(ax, spectral.stft(x[: 5 * sr]), sr=sr, hop=256)
ax.vlines(placed.beats, 0, 4, color="white", linewidth=1.5)
ax.vlines(placed.subdivide(4), 3.8, 4, color="white", linewidth=1)
ax.set(xlim=(0, 5), ylim=(0, 4))
show.figure(
    "rhythm-frames",
    fig,
    caption="Beat-space frames (long lines) and sixteenth notes (short lines) over the song's spectrogram.",
    alt="A spectrogram of five seconds, divided by evenly spaced white vertical lines with three short ticks between each pair.",
)
clips = {
    "With clicks on the sixteenth notes": with_clicks(placed.subdivide(4))
}
show.listen(clips, sr=sr, source=source)

# %% [markdown]
# ## When there is no beat
#
# Some tempo always has the largest salience, even in speech. We need a way to tell a real beat from
# an accident. We measure the *clarity* of the winning interval, its mean autocorrelation at the
# beat, the half note and the bar:
#
# $$\text{clarity} = \tfrac13 \bigl(r[P] + r[2P] + r[4P]\bigr).$$
#
# How large can chance make $r$? Suppose that the $T$ values of $e[t] - \bar e$ were independent,
# each with variance $\sigma^2$. The denominator of {eq}`rhythm-correlation` adds $T$ squares, whose
# mean is $\sigma^2$:
#
# $$\text{denominator} \approx T\sigma^2.$$
#
# The numerator adds about $T$ products. The two factors of a product are independent, so the
# product has mean zero and variance $\sigma^2 \cdot \sigma^2$. Different products are uncorrelated,
# so their variances add:
#
# $$\operatorname{Var}(\text{numerator}) \approx T\sigma^4.$$
#
# The typical size of the numerator is its standard deviation, the root of that variance. Hence the
# typical size of $r$ is
#
# $$\frac{\sqrt{T}\,\sigma^2}{T\sigma^2} = \frac{1}{\sqrt T}.$$
#
# A recording that is four times as long has chance peaks half as tall. Random numbers bear this
# out.

# %%
rng = np.random.default_rng(0)
ratios = []
for T in (2_000, 8_000, 32_000):
    size = rhythm.periodicity(rng.exponential(size=T))[1:200].std()
    print(f"T = {T:5}: measured {size:.4f}, predicted {T**-0.5:.4f}")
    ratios.append(size * T**0.5)

# %% [markdown]
# The number of frames $T$ is proportional to the duration, so the threshold on clarity should be a
# constant divided by the root of the duration. Real onsets are not independent, and we take the
# best of many candidates, so the constant has to be found by trial. sidlib reports a beat only if
#
# $$\text{clarity} \ge \frac{0.6}{\sqrt{\text{duration in seconds}}},$$
#
# and never if the clarity is under 0.08. It also reports no beat if the onset strength barely
# varies, as for a steady tone. Audio with no beat is cut every half second, and those pieces serve
# as its beat-space frames. {numref}`rhythm-clarity` tries the rule on three kinds of sound.

# %% tags=["hide-input"]
check(
    np.isclose(ratios, 1, atol=0.15), "Chance peaks are as small as predicted"
)
lengths = np.geomspace(6, 45, 12)
kinds = {
    "Instrumental music": [
        replace(piece, duration=length)
        for piece, length in zip(
            starter.accompaniments(), lengths, strict=True
        )
    ],
    "Speech": starter.voices(takes=1),
    "Solo singing": starter.singing(),
}
fig, ax = plt.subplots()
with_beat = []
for (kind, recordings), marker in zip(kinds.items(), "os^", strict=True):
    sounds = [recording.load() for recording in recordings]
    tracked = [rhythm.track_rhythm(sound) for sound in sounds]
    clarities = [one.clarity for one in tracked]
    ax.plot([len(one) / sr for one in sounds], clarities, marker, label=kind)
    with_beat.append([one.has_beat for one in tracked])
ax.plot(len(x) / sr, found.clarity, "k*", markersize=10, label="The song")
durations = np.linspace(4, 46)
ax.plot(durations, 0.6 / durations**0.5, ":", color="0.3", label="Threshold")
ax.set(xlabel="Duration (s)", ylabel="Clarity", ylim=(0, 1))
fig.legend(loc="outside upper center", ncols=5)
show.figure(
    "rhythm-clarity",
    fig,
    caption="The clarity of recordings from the starter corpus, and of the song from the top of the page. The instrumental music is cut to various lengths.",
    alt="Points for music lie well above a falling dotted threshold; points for speech and solo singing lie below it.",
)
for kind, flags in zip(("music", "speech", "solo"), with_beat, strict=True):
    show.glue(f"rhythm-beat-{kind}", f"{sum(flags)} of {len(flags)}")
check(
    sum(with_beat[0]) >= 10 and sum(with_beat[1]) <= 2,
    "Nearly all the music has a beat, and nearly all the speech has none",
)

# %% [markdown]
# sidlib reports a beat in {glue:text}`rhythm-beat-music` pieces of music, in
# {glue:text}`rhythm-beat-speech` recordings of speech, and in {glue:text}`rhythm-beat-solo`
# recordings of solo singing.
#
# (chord-rules)=
# ## Finding the bars: three rules about chords
#
# Onsets tell us where the beats are, but not which beat is the first of its bar. For that the paper
# turns to *chords*, the sets of notes that sound together. Count a bar as "one and two and three
# and four and", as in {numref}`rhythm-metre`. The paper's three rules say that chords are more
# likely to change
#
# 1. on a beat than on an "and" between beats;
# 2. on a half note ("one" or "three") than on the other beats;
# 3. at the start of a bar ("one") than on "three".
#
# ### Measuring a change of chord
#
# An octave has 12 notes, evenly spaced in the logarithm of frequency. Counting from the note A at
# 55 Hz, the note nearest to a frequency $f$ has the number
#
# $$\operatorname{round}\left(12 \log_2 \frac{f}{55}\right).$$
#
# A chord is the same chord in any octave, so we keep only the remainder after dividing that number
# by 12. For example, 220 Hz and 440 Hz have the numbers 24 and 36, and both leave 0: both are the
# note A. Over the five octaves above 55 Hz, we add up the spectrum's magnitudes that share a
# remainder. The 12 sums are called the *chroma*.
#
# Number the song's eighth notes by $j$, and let $\mathbf{c}_j$ be the chroma of the sound from
# eighth note $j$ to the next. We compare one beat's worth of sound before eighth note $j$, which is
# $\mathbf{p}_j$, with one beat's worth after it, which is $\mathbf{q}_j$:
#
# $$\begin{aligned}
# \mathbf{p}_j &= \mathbf{c}_{j-2} + \mathbf{c}_{j-1}, \\
# \mathbf{q}_j &= \mathbf{c}_{j} + \mathbf{c}_{j+1}.
# \end{aligned}$$
#
# The *change* $h_j$ is 1 less the cosine of the angle between those two vectors:
#
# $$h_j = 1 - \frac{\mathbf{p}_j^\top \mathbf{q}_j}{\|\mathbf{p}_j\|\,\|\mathbf{q}_j\|}.$$ (rhythm-change)
#
# No entry of a chroma is negative, so $h_j$ lies between 0 and 1. It is 0 if the same notes
# continue in the same proportions, even if all grow louder together, and 1 if no note is shared. If
# the chord C, E, G gives way to G, B, D, with every note of strength 1, then one note is shared.
# So $\mathbf{p}_j^\top \mathbf{q}_j = 1$. Each vector has length $\sqrt3$, and the change is
# $1 - 1/3 = 2/3$.
#
# ### Applying the rules
#
# Each rule makes the same kind of choice. It deals a list of places alternately into two piles, and
# keeps the pile whose mean change is larger.
#
# - Rule 1 deals all the eighth notes, and keeps the beats. If it keeps the pile that lies between
#   the tracker's beats, then every beat moves by half a beat.
# - Rule 2 deals those beats, and keeps the half notes.
# - Rule 3 deals those half notes, and keeps the starts of the bars.
#
# Suppose that eight eighth notes, $j = 0$ to $7$, have the changes
#
# $$h = (1, 1, 3, 1, 1, 2, 7, 2)\,/\,10.$$
#
# | Rule | One pile | The other pile | Kept |
# |:--|:--|:--|:--|
# | 1 | 0, 2, 4, 6: mean 0.3 | 1, 3, 5, 7: mean 0.15 | 0, 2, 4, 6 |
# | 2 | 0, 4: mean 0.1 | 2, 6: mean 0.5 | 2, 6 |
# | 3 | 2: mean 0.3 | 6: mean 0.7 | 6 |
#
# So the bar starts at $j = 6$. To test the rules on sound we need to know the true bars, so this
# section always uses music that sidlib generates. We cut off its first two beats, so that it starts
# in the middle of a bar.

# %%
from sidlib.corpora.generated import generate_music
from sidlib.rhythm import metre


def apply_rules(h):
    """The places of the beats, of the half notes and of the bars."""
    kept = [np.arange(len(h))]
    for _ in range(3):
        one, other = kept[-1][::2], kept[-1][1::2]
        kept.append(one if h[one].mean() >= h[other].mean() else other)
    return kept[1:]


toy_places = apply_rules(np.array([1, 1, 3, 1, 1, 2, 7, 2]) / 10)
print("the toy:", *toy_places)

piece = generate_music(108, seconds=20)
cut = piece.beats[2] - 0.1
music, true_bars = piece.audio[round(cut * sr) :], piece.beats[4::4] - cut
tracked = rhythm.track_rhythm(music)
eighths = tracked.subdivide(2)
c = metre.chroma(rhythm.beat_frames(music, eighths, tracked.interval / 2))
h = np.zeros(len(c))
for j in range(2, len(c) - 1):
    p, q = c[j - 2] + c[j - 1], c[j] + c[j + 1]
    h[j] = 1 - p @ q / np.linalg.norm(p) / np.linalg.norm(q)

places = apply_rules(h)
bars = eighths[places[-1]]
print("found bars (s):", bars[:4].round(2))
print("true bars (s): ", true_bars[:4].round(2))
theirs = metre.find_metre(music)
agrees(bars, theirs.beats[theirs.levels == metre.BAR], "sidlib's bars")

# %% tags=["hide-input"]
check(toy_places[-1] == 6, "The toy's bar starts at 6")
check(np.abs(bars[:8] - true_bars[:8]) < 0.05, "The rules find the true bars")
fig, ax = plt.subplots()
ax.vlines(eighths, 0, h, color="0.7", linewidth=1)
groups = {
    "Start of a bar": places[2],
    "Other half note": np.setdiff1d(places[1], places[2]),
    "Other beat": np.setdiff1d(places[0], places[1]),
}
for (label, at), marker in zip(groups.items(), "sD.", strict=True):
    ax.plot(eighths[at], h[at], marker, label=label)
ax.set(xlabel="Time (s)", ylabel="Change of chord $h$", ylim=0)
fig.legend(loc="outside upper center", ncols=3)
show.figure(
    "rhythm-chords",
    fig,
    caption="The change of chord at every eighth note of the generated music, and the places that the three rules chose. A line with no marker lies between beats.",
    alt="Vertical lines of uneven height along nineteen seconds. The squares that mark bars are high on average, but some other lines are higher.",
)

# %% [markdown]
# The rules find the true bars. In {numref}`rhythm-chords`, though, some large changes fall
# elsewhere, because the tune alters the chroma too. Only the averages over a whole recording can be
# trusted. The price of choosing once for the whole recording is that a single extra beat puts every
# later bar in the wrong place.
#
# The paper applies its rules to the timing of the sung passages, and
# {ref}`so will we <vocal-passages>`, once we can detect a voice.
#
# (rhythm-works)=
# ## Does it work?
#
# We test on two kinds of music. The corpus `gtzan-mini` holds {glue:text}`rhythm-clips` clips of
# commercial recordings in ten genres {cite:p}`tzanetakis2002`, with beats and bars marked by
# {cite:t}`marchand2015`. To cover the paper's whole range of 30 to 240 BPM, we also generate
# {glue:text}`rhythm-pieces` pieces in four styles, with errors of timing and a little drift in
# tempo.
#
# ```{note}
# These results are stored, so this chapter's parameters do not change them. The command
# `sidlib reproduce maddage-rhythm` makes them again.
# ```
#
# ### Is the tempo right?
#
# A tempo counts as found if it is within 4% of the truth. Listeners tap at different levels, some
# on the beats and some on the half notes or eighth notes. So it is usual to allow double or half
# the true tempo too. We give both figures, and {numref}`rhythm-results` shows every answer.

# %% tags=["hide-input"]
stored = EXPERIMENT.load()
answer, truth = stored["found"], stored["tempo"]
hit, exact = matches(answer, truth), matches(answer, truth, (1,))
real, beatless = stored["music"] == "gtzan-mini", answer == 0
corpora = {"gtzan-mini": real, "Generated music": ~real}
marks = {".": ("Same, double or half", hit), "x": ("Other", ~hit & ~beatless)}
fig, axes = plt.subplots(1, 2, figsize=(7.5, 3.6), sharey=True)
for ax, (title, own) in zip(axes, corpora.items(), strict=True):
    for ratio in (0.5, 1, 2):
        ax.loglog([28, 250], [28 * ratio, 250 * ratio], color="0.85", lw=1)
    for marker, (label, at) in marks.items():
        ax.plot(truth[own & at], answer[own & at], marker, label=label)
    ax.set(title=title, xlim=(28, 250), ylim=(28, 250))
    ax.set_xlabel("True tempo (BPM)")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks([30, 60, 120, 240], [30, 60, 120, 240])
    ax.minorticks_off()
axes[0].set_ylabel("Our tempo (BPM)")
axes[0].legend(loc="lower right")
show.figure(
    "rhythm-results",
    fig,
    caption="Our tempo against the true tempo. The grey lines mark double, equal and half. Clips reported to have no beat are not drawn.",
    alt="Two scatter plots. Nearly all points lie on three diagonal lines; slow pieces are doubled and fast ones halved. A few crosses lie off the lines.",
)
missed = ~hit & ~real
check(
    (truth[missed] < 40)
    & (stored["style"][missed] == "syncopated")
    & matches(answer, truth, (4,))[missed],
    "The generated misses are slow, syncopated and four times too fast",
)
check(
    set(stored["style"][beatless & real]) == {"blues", "classical", "jazz"},
    "The real clips with no beat are blues, classical music or jazz",
)
check(0.4 < 60 / np.median(answer) < 0.9, "A typical beat lasts 400 to 900 ms")
check(
    np.mean((answer > 1.5 * truth)[truth < 45]) > 0.5
    and np.mean((answer < 0.75 * truth)[truth > 200]) > 0.5,
    "Slow music is mostly doubled, and fast music is mostly halved",
)
show.glue("rhythm-clips", real.sum())
show.glue("rhythm-pieces", (~real).sum())
for name, own in (("real", real), ("generated", ~real)):
    show.glue(f"rhythm-hit-{name}", hit[own].mean(), ".0%")
    show.glue(f"rhythm-exact-{name}", exact[own].mean(), ".0%")
show.glue("rhythm-beatless", (beatless & real).sum())
show.glue("rhythm-misses", (~hit & real).sum())

# %% [markdown]
# With double or half allowed, the tempo is found in {glue:text}`rhythm-hit-real` of the real clips.
# The marked tempo itself is found in {glue:text}`rhythm-exact-real`. In
# {glue:text}`rhythm-beatless` of the {glue:text}`rhythm-misses` misses the tracker reports no beat
# at all, and those clips are classical music, jazz or blues.
#
# On generated music, the tempo is found in {glue:text}`rhythm-hit-generated` of the pieces with
# double or half allowed, but the true tempo itself in only {glue:text}`rhythm-exact-generated`. The
# tracker doubles slow tempi and halves fast ones, which keeps its beats near the 400 to 900 ms that
# the paper expects. Its misses are pieces below 40 BPM in the *syncopated* style, which stresses
# notes off the beat; there it takes the sixteenth notes for beats. The paper's chapter turns these
# figures into a {ref}`verdict on claim M1 <claim-m1>`.
#
# ### Are the beats in the right places?
#
# A right tempo does not yet put the beats in the right places. To test the places, we pair each
# found beat with at most one true beat within 70 ms, and use no true beat twice. The *F-measure* is
#
# $$\frac{2 \times \text{pairs}}{\text{found beats} + \text{true beats}}.$$
#
# It is 1 only if no beat is missing and none is extra. A tracker that doubles the tempo finds 20
# beats where there are 10, makes 10 pairs, and scores $20/30$. We compute the measure with the
# library `mir_eval` {cite:p}`raffel2014`, leaving out the first 5 s, as is usual. The starts of the
# bars are scored in the same way. For comparison, the table includes the tracker of the widely used
# library librosa.

# %% tags=["hide-input"]
measures = {
    "Beats: librosa's tracker": "f_librosa",
    "Beats: our tracker": "f_tracker",
    "Beats: our tracker, after rule 1": "f_rules",
    "Bars: by guessing which beat in four is the first": "f_guessed_bars",
    "Bars: by rules 2 and 3": "f_bars",
}


def over_clips(values):
    """The mean on the real clips, and on the generated pieces."""
    return [
        mean_interval(values[own], np.flatnonzero(own))
        for own in corpora.values()
    ]


show.table(
    ["What is found, and how", *corpora],
    [
        [name, *(f"{mean:.0%}" for mean in over_clips(stored[key]))]
        for name, key in measures.items()
    ],
    caption="Mean F-measure, with 95% intervals that resample the clips.",
)
gains = over_clips(stored["f_bars"] - stored["f_guessed_bars"])
check([gain.low > 0 for gain in gains], "Rules 2 and 3 beat a guess")
check(stored["f_bars"][real].mean() < 0.5, "Most real bars are missed")
on_real, on_generated = over_clips(stored["f_rules"] - stored["f_tracker"])
check(
    on_real.high < 0 and abs(on_generated.value) < 0.01,
    "Rule 1 harms real music, and hardly changes generated music",
)

# %% [markdown]
# Rules 2 and 3 find the bars better than a guess does, though on real music they miss most of them.
# Rule 1 changes almost nothing on generated music. On real music it does harm, because it moves
# beats that the onsets had placed well. That is a finding about our measure of chord change, since
# the paper gives no measure. We keep the measure all the same: mending it to suit `gtzan-mini`
# would spoil that corpus as a test. Wherever a claim depends on the rules, we test it both with and
# without them.
#
# The tracker has one more limit. A single interval serves the whole recording, so a song that
# changes its tempo outright is followed in only one of its parts.
#
# ## What was left open, and what was tuned
#
# The paper gives its tracker a few sentences and a block diagram. Nothing below was tuned on
# `gtzan-mini`, or on the generated pieces of the test.
#
# | Open point | Our choice | Where it comes from |
# |:--|:--|:--|
# | The bands | The octaves of the {ref}`next chapter's filter bank <cepstra>` | The paper's features use octaves too |
# | How an onset is detected | The rise of the log magnitude, {eq}`rhythm-rise` | Its constants were tuned on other generated pieces |
# | "Strong and weak" onsets | Each votes by its strength, {eq}`rhythm-pairs` | It needs no threshold between the two kinds |
# | Which peak is the beat | The largest salience, {eq}`rhythm-salience` | Its weights and preference were tuned on other generated pieces |
# | The phase, and a drifting tempo | Dynamic programming, {eq}`rhythm-recursion`, with a stiffness of 200 | {cite:t}`ellis2007`; the stiffness was tuned on other generated pieces |
# | Audio with no beat | Reported as such, and cut every 0.5 s, with no chord rules | The threshold on clarity was found by trial |
# | How a change of chord is measured | The angle between chromas, {eq}`rhythm-change` | Fixed before the test |
#
# ## Summary
#
# - An onset is a rise in the log magnitude of a band. The rises of all the bands join into one
#   onset strength.
# - Autocorrelation lets every pair of onsets vote for its gap. The beat is the interval whose whole
#   family of peaks is strongest.
# - Dynamic programming places the beats on strong onsets, and pays for uneven gaps.
# - The tracker nearly always finds some level of the rhythm, but often gives double or half the
#   tempo. Changes of chord find the bars only roughly.
#
# ## Exercises
#
# ```{exercise}
# :label: rhythm-late
# With a stiffness of 200, how much strength must an onset have to pull one beat 5% of an interval
# late, if the beats on both sides stay in place? Assume that there is no onset where the beat was
# due.
# ```
#
# ```{solution-start} rhythm-late
# :class: dropdown
# ```
# The gap before the beat becomes $1.05P$, and the gap after it $0.95P$. The onset must pay for
# both:
#
# $$200\,\bigl[(\log 1.05)^2 + (\log 0.95)^2\bigr] \approx 1.0.$$
#
# We test strengths on each side of that value, with $P = 20$ and very strong onsets at frames 0
# and 40.

# %%
middles = []
for strength in (0.9, 1.1):
    toy = np.zeros(41)
    toy[[0, 21, 40]] = 10, strength, 10
    middles.append(place_beats(toy, 20, 200)[0][1])
    print(f"strength {strength}: the middle beat is at frame {middles[-1]}")

# %% tags=["remove-cell"]
check(middles == [20, 21], "Only the stronger onset pulls the beat")

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: rhythm-rigid
# Use `generate_music` to make 60 s at 104 BPM, with `drift=0.06` so that the music speeds up by 6%.
# What F-measure do the tracker's beats reach? What does a rigid grid reach, given the tracker's
# interval and the best phase?
# ```
#
# ```{solution-start} rhythm-rigid
# :class: dropdown
# ```

# %%
from mir_eval.beat import f_measure

piece = generate_music(104, seconds=60, drift=0.06)
tracked = rhythm.track_rhythm(piece.audio)
grid = np.arange(0, 60, tracked.interval)
phases = np.arange(0, tracked.interval, 0.01)
rigid = max(f_measure(piece.beats, grid + phase) for phase in phases)
elastic = f_measure(piece.beats, tracked.beats)
print(f"tracker {elastic:.0%}, best rigid grid {rigid:.0%}")

# %% tags=["remove-cell"]
check(elastic > 0.95 and rigid < 0.75, "Only the tracker follows the drift")

# %% [markdown]
# Even the best rigid grid is right for only part of the piece.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: rhythm-tallest
# Replace the salience by the tallest peak of $r$ at lags from 0.25 to 2 s. Generate 24 pieces
# between 30 and 240 BPM. With double or half allowed, how many tempi does each of the two rules
# find?
# ```
#
# ```{solution-start} rhythm-tallest
# :class: dropdown
# ```

# %%
from sidlib.corpora.generated import STYLES
from sidlib.experiments.maddage.tempo import matches

tempi, by_peak, by_salience = np.geomspace(30, 240, 24), [], []
for i, bpm in enumerate(tempi):
    music = generate_music(bpm, style=STYLES[i % 4], seed=i).audio
    r = rhythm.periodicity(rhythm.onset_strength(rhythm.octave_onsets(music)))
    by_peak.append(6000 / (25 + r[25:201].argmax()))
    by_salience.append(rhythm.TEMPI[salience(r, rhythm.TEMPI).argmax()])
right = [matches(np.array(one), tempi).sum() for one in (by_peak, by_salience)]
print("tallest peak: {} of 24; salience: {} of 24".format(*right))

# %% tags=["remove-cell"]
check(
    right[1] > right[0], "The salience finds more tempi than the tallest peak"
)

# %% [markdown]
# A single peak cannot tell a beat from a bar or from a sixteenth note.
#
# ```{solution-end}
# ```
