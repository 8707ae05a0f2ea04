# %% [markdown]
# (cepstra)=
# # Octave and linear-prediction cepstra
#
# A sung note has two ingredients. The vocal folds are a *source*, whose buzz sets the pitch. The throat
# and mouth are a *filter*, whose resonances set the vowel and much of the singer's colour. Can we
# measure each ingredient from the sound alone? {cite:t}`maddage2004` describe a singer with one kind of
# feature for each, and this chapter derives both kinds.

# %% tags=["parameters"]
audio = ""  # the path of your own recording; empty for the book's singer
start = None  # in seconds; None takes the loudest stretch of your recording
seconds = 10.0  # how much of the recording to use, at most
frame_length = 800  # samples in a frame: a tenth of a beat of 0.5 s
bank = "recalled"  # or "4 per octave", "10 per octave", "recalled, no bass"
count = 12  # octave-scale coefficients, not counting c_0
order = 16  # past samples that the linear predictor uses

# %% [markdown]
# Here is a singer, and then the singer's measured filter with noise in place of the buzz.

# %% tags=["remove-input"]
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
from scipy.signal import lfilter

from sidlib import spectral
from sidlib.book import display as show
from sidlib.book.checks import check
from sidlib.book.diagrams import pipeline
from sidlib.book.inputs import excerpt
from sidlib.corpora import starter
from sidlib.features.cepstra import OCTAVE_LIMITS, frame_cepstra
from sidlib.features.lpc import autocorrelation, levinson
from sidlib.io.audio import accompany

show.setup()
sr = 16000
voice, source = excerpt(
    audio, starter.singing()[0], seconds=seconds, start=start, shortest=1
)

rng = np.random.default_rng(0)
hop, whisper = frame_length // 2, np.zeros(len(voice))
overlapping = spectral.frames(voice, frame_length, hop)
fitted = levinson(autocorrelation(overlapping, order=order))
window_energy = np.sum(np.hamming(frame_length) ** 2)
fade = np.hanning(frame_length) ** 0.5
for t, (weights, energy) in enumerate(zip(*fitted, strict=True)):
    noise = rng.normal(0, np.sqrt(energy / window_energy), frame_length)
    shaped = lfilter([1], [1, *-weights], noise)
    whisper[t * hop : t * hop + frame_length] += fade * shaped
show.listen(
    {"The recording": voice, "Its filter, driven by noise": whisper},
    sr=sr,
    source=source,
)

# %% [markdown]
# The tune goes and the vowels stay, so the filter can indeed be measured apart from the source.
#
# ## The two methods in outline
#
# Recall the {ref}`source and filter <mfcc-source-filter>` of a voice. The source puts energy at the
# *harmonics*, the whole multiples of the pitch. The filter's resonances, the *formants*, shape the
# *envelope*, which is the smooth curve through the harmonics. Both of this chapter's features are
# *cepstra*, as MFCCs are: they describe a log spectrum by the amounts of a few cosines. They differ in
# how they smooth the spectrum first ({numref}`cepstra-pipeline`).
#
# - *Octave-scale cepstral coefficients* (OSCCs) use a bank of triangles that is laid out by musical
#   octaves. The paper uses them to describe the harmonics.
# - *Linear-prediction cepstral coefficients* (LPCCs) fit a resonating filter to the samples. The paper
#   uses them to describe the formants.

# %% tags=["hide-input"]
show.figure(
    "cepstra-pipeline",
    pipeline(
        "(A windowed frame)",
        ["Fourier transform", "Autocorrelation"],
        ["Add magnitudes in octave-scale bands", "Levinson–Durbin recursion"],
        ["(Band values)", "(Predictor weights)"],
        ["Logarithm and cosine transform", "Cepstral recursion"],
        ["(OSCCs)", "(LPCCs)"],
    ),
    caption="Two ways from a frame to a cepstrum. The chapter follows the left branch first, and then each step of the right branch.",
    alt="A flow chart with two branches. One goes through a Fourier transform, octave bands, a logarithm and a cosine transform to OSCCs. The other goes through the autocorrelation, the Levinson-Durbin recursion and the cepstral recursion to LPCCs.",
)
show.glue("cepstra-frame-ms", 1000 * frame_length / sr, ".3g")

# %% [markdown]
# We shall work on a single frame: the loudest frame of the recording, which lasts
# {glue:text}`cepstra-frame-ms` ms. We multiply it by a Hamming window {eq}`mfcc-hamming`, and call the
# result $x[n]$. In the code, `voice` holds the recording's samples, and `sr` is their sample rate $f_s$.

# %%
import numpy as np

from sidlib import spectral
from sidlib.book.checks import agrees, check

frames = spectral.frames(voice, frame_length, frame_length)
loudest = frames.std(axis=1).argmax()
frame = frames[loudest].astype(float)
x = frame * np.hamming(frame_length)
print(f"the frame starts at {loudest * frame_length / sr:.2f} s")

# %% [markdown]
# ## Cepstra on an octave scale
#
# ### The bank
#
# An *octave* is a doubling of frequency, and a musical scale repeats in every octave. So we cut the
# frequency axis at 128, 256, 512 Hz and so on. We cut each octave again into equal slices, and put the
# peak of one triangle in the middle of each slice. As in the mel bank, each triangle falls to zero at the
# peaks of its two neighbours. The first and last triangles have only one neighbour, and their outer sides
# fall to zero at the ends of the bank's range.
#
# Take four triangles to the octave. The octave from 128 to 256 Hz has slices 32 Hz wide, so its peaks lie
# at 144, 176, 208 and 240 Hz. The next octave has slices 64 Hz wide, with peaks at 288, 352, 416 and
# 480 Hz. The triangle that peaks at 240 Hz therefore stands on 208 Hz and 288 Hz.
#
# The paper does not say how many triangles each octave has, so sidlib offers four banks. The *recalled*
# bank has counts that we recall from the authors' later work, and could not verify. It is sidlib's
# default. We {ref}`return to the choice of bank <cepstra-which-bank>` below.
#
# | Bank | Triangles below 128 Hz | Triangles in the six octaves from 128 Hz | Triangles above 8,192 Hz |
# |:--|:--|:--|:--|
# | 4 per octave | 0 | 4 in each | 4 |
# | 10 per octave | 0 | 10 in each | 10 |
# | Recalled | 6 | 8, 12, 12, 8, 8, 6 | 4 |
# | Recalled, no bass | 0 | 8, 12, 12, 8, 8, 6 | 4 |
#
# Our audio holds nothing above $f_s/2$, which is 8,000 Hz. So the sixth octave ends there, and the last
# column of the table is not used. {numref}`cepstra-banks` draws two of the banks.

# %% tags=["hide-input"]
from sidlib.features.cepstra import BANKS, octave_edges

recalled, four = octave_edges(sr), octave_edges(sr, "4 per octave")
mels = spectral.mel_edges(len(recalled) - 2, low=0, high=sr / 2)
drawn = {
    "Octave scale: 4 per octave": four,
    "Octave scale: the recalled bank": recalled,
    "Mel scale": mels,
}
fig, axes = plt.subplots(3, sharex=True, figsize=(7.5, 4))
for row, (title, corners) in enumerate(drawn.items()):
    rise = np.arange(len(corners)) % 2
    for zigzag in (rise, 1 - rise):
        heights = np.pad(zigzag[1:-1], 1)
        axes[row].plot(np.maximum(corners, 1), heights, f"C{row}", lw=0.8)
    axes[row].set(title=title, ylabel="Weight")
axes[-1].set(xscale="log", xlim=(60, 8200), xlabel="Frequency (Hz)")
axes[-1].set_xticks([64, *OCTAVE_LIMITS[1:-1]], [64, *OCTAVE_LIMITS[1:-1]])
axes[-1].minorticks_off()
show.figure(
    "cepstra-banks",
    fig,
    caption="Two octave banks, and a mel bank with as many triangles as the recalled bank. The axis is logarithmic, so every octave has the same width.",
    alt="Three rows of triangular filters. The first is equally sparse in every octave; the recalled bank is densest between 256 and 1024 Hz; the mel bank is sparse at the bottom and dense at the top.",
)
check(
    four[1:9] == [144, 176, 208, 240, 288, 352, 416, 480],
    "The peaks of the first two octaves are as worked by hand",
)
check(
    list(BANKS.values())
    == [
        (0, *[4] * 7),
        (0, *[10] * 7),
        (6, 8, 12, 12, 8, 8, 6, 4),
        (0, 8, 12, 12, 8, 8, 6, 4),
    ],
    "The table of banks matches sidlib's",
)
low = [int(np.sum(corners[1:-1] < 1024)) for corners in (recalled, mels)]
check(low[0] > 1.5 * low[1], "The recalled bank has far more low triangles")
show.glue("cepstra-bands", len(recalled) - 2)
show.glue("cepstra-low-octave", low[0])
show.glue("cepstra-low-mel", low[1])

# %% [markdown]
# The recalled bank has {glue:text}`cepstra-bands` triangles, and {glue:text}`cepstra-low-octave` of them
# peak below 1,024 Hz, where the notes of a song lie. A mel bank of the same size has only
# {glue:text}`cepstra-low-mel` there. The octave bank's low triangles are narrow enough to fall between a
# voice's harmonics, so their values depend on the pitch as well as on the vowel. For MFCCs that was a
# fault, but here it is the purpose. The more coefficients we keep, the more of this detail survives.
#
# ### The coefficients
#
# Write $X[k]$ for the frame's Fourier transform at bin $k$, and $\Lambda_b(f_k)$ for the height of
# triangle $b$ at that bin's frequency. The paper adds up the magnitudes under each triangle, whereas the
# MFCCs of {eq}`mfcc-energy` add up their squares:
#
# $$E_b = \sum_k \Lambda_b(f_k)\,\bigl|X[k]\bigr|.$$ (cepstra-oscc)
#
# We keep the symbol $E_b$, although this sum is not an energy.
# The rest is the same as for MFCCs. With $B$ bands, the cosine transform {eq}`mfcc-dct` of the logarithms
# gives, for $q \ge 1$,
#
# $$c_q = \sqrt{\frac{2}{B}}\, \sum_{b=0}^{B-1} \cos\frac{\pi q\,(b + \tfrac12)}{B}\, \log E_b.$$
#
# We leave out $c_0$, the one coefficient that changes with the recording's volume.

# %%
from sidlib.features.cepstra import octave_edges, oscc

corners = octave_edges(sr, bank)
B = len(corners) - 2

# Pad the frame with zeros until even the narrowest triangle holds a bin.
narrowest = np.min(corners[2:] - corners[:-2])
n_fft = 2 ** int(np.ceil(np.log2(max(frame_length, sr / narrowest + 1))))
triangles = spectral.filter_bank(corners, sr=sr, n_fft=n_fft)

E = np.abs(np.fft.rfft(x, n_fft)) @ triangles
q, b = np.arange(1, count + 1)[:, None], np.arange(B)
c = np.sqrt(2 / B) * np.cos(np.pi * q * (b + 0.5) / B) @ np.log(E)
print(f"{B} bands; the first OSCCs are", c[:4].round(2))

theirs = oscc(frame[None], count=count + 1, bank=bank)[0, 1:]
agrees(c, theirs, "sidlib's oscc", tol=1e-3)

# %% [markdown]
# (cepstra-which-bank)=
# ### Which bank is the paper's?
#
# To judge the paper fairly, we need the bank that adds least to the paper's own text. We call that bank
# the *primary* bank, and we reach it in three steps.
#
# 1. The paper places its triangles in octaves, and says that instruments spread from about 100 Hz
#    upward. A band that reaches down to 0 Hz is not an octave. So the primary bank starts at 128 Hz.
# 2. The paper never says that some octaves have more triangles than others. So the primary bank treats
#    every octave alike.
# 3. The paper takes up to 20 coefficients after $c_0$. A cosine transform gives only as many coefficients
#    as there are bands, so we need at least 21 triangles. We take the smallest bank that has enough. In
#    six octaves, three triangles each make only 18, and four each make 24.
#
# The primary bank is therefore **4 per octave**. The other three banks are tested beside it when we
# {ref}`compare OSCCs with MFCCs <claim-m3>`.
#
# ## Predicting a sample from the past
#
# LPCCs start from a different observation {cite:p}`makhoul1975`. A resonance rings at a steady frequency,
# and the next sample of a steady tone follows from the samples before it.
#
# To see this, take a tone of frequency $f$. Its angle advances by $\omega = 2\pi f/f_s$ in each sample, so
# the tone is $\cos(\omega n)$. Any two angles $\theta$ and $\omega$ obey the rule
#
# $$\begin{aligned}
# &\cos(\theta + \omega) + \cos(\theta - \omega) \\
# &\quad = 2\cos(\omega)\, \cos(\theta).
# \end{aligned}$$
#
# Put in the angle of the previous sample, $\theta = \omega(n-1)$:
#
# $$\begin{aligned}
# &\cos(\omega n) + \cos\bigl(\omega(n-2)\bigr) \\
# &\quad = 2\cos(\omega)\, \cos\bigl(\omega(n-1)\bigr).
# \end{aligned}$$
#
# Each sample of the tone is therefore $2\cos\omega$ times the previous sample, less the sample before
# that. Two weights predict the tone perfectly, and the weights reveal its frequency. A voice has several
# resonances, so we shall need about two weights for each.
#
# ### The best weights
#
# Predict each sample of the frame as a weighted sum of the $P$ samples before it. This is *linear
# prediction*, and $P$ is the predictor's *order*. With weights $\alpha_1, \dots, \alpha_P$, the part of
# the sample that we fail to predict is the *residual*
#
# $$e[n] = x[n] - \sum_{j=1}^{P} \alpha_j\, x[n-j].$$ (cepstra-residual)
#
# We take $x[n]$ to be zero outside the frame, and let every sum over $n$ run over all whole numbers. The
# best weights are those that leave the least energy in the residual. We call that energy the *error*:
#
# $$\varepsilon = \sum_n e[n]^2.$$
#
# Pick one weight $\alpha_\ell$. By {eq}`cepstra-residual`, the slope of $e[n]$ with respect to that weight
# is $-x[n-\ell]$. The chain rule then gives
#
# $$\frac{\partial\varepsilon}{\partial\alpha_\ell} = -2\sum_n e[n]\, x[n-\ell].$$
#
# The error is a sum of squares of terms that are linear in the weights. Its graph is therefore a bowl,
# and it is least where all these slopes are zero. For
# each $\ell$ from 1 to $P$, we need
#
# $$\sum_n e[n]\, x[n-\ell] = 0.$$ (cepstra-orthogonal)
#
# Write out $e[n]$ by {eq}`cepstra-residual`, and move the terms that hold weights to one side:
#
# $$\begin{aligned}
# &\sum_{j=1}^{P} \alpha_j \sum_n x[n-j]\, x[n-\ell] \\
# &\quad = \sum_n x[n]\, x[n-\ell].
# \end{aligned}$$
#
# Each sum over $n$ multiplies the frame by a delayed copy of itself. Such a sum is called the
# *autocorrelation*, and the delay $\ell$ is its *lag*:
#
# $$r[\ell] = \sum_n x[n]\, x[n-\ell].$$ (cepstra-autocorrelation)
#
# Because $n$ runs over all whole numbers, we may replace $n$ by $n + j$ without changing a sum. The
# inner sum on the left above then becomes
#
# $$\sum_n x[n]\, x[n - (\ell - j)] = r[\ell-j].$$
#
# Replacing $n$ by $n + \ell$ in {eq}`cepstra-autocorrelation` shows in the same way that
# $r[-\ell] = r[\ell]$. We arrive at the *normal equations*, one for each $\ell$ from 1 to $P$:
#
# $$\sum_{j=1}^{P} \alpha_j\, r[\ell-j] = r[\ell].$$ (cepstra-normal)
#
# These are $P$ linear equations for the $P$ weights.
#
# ### The least error
#
# How much error do the best weights leave? In $\varepsilon = \sum_n e[n]\,e[n]$, write out the second
# factor by {eq}`cepstra-residual`:
#
# $$\begin{aligned}
# \varepsilon = {} & \sum_n e[n]\, x[n] \\
# & - \sum_{j=1}^{P} \alpha_j \sum_n e[n]\, x[n-j].
# \end{aligned}$$
#
# By {eq}`cepstra-orthogonal`, every sum over $n$ in the second line is zero. In the first line, write out
# $e[n]$ once more:
#
# $$\begin{aligned}
# \varepsilon = {} & \sum_n x[n]\, x[n] \\
# & - \sum_{j=1}^{P} \alpha_j \sum_n x[n-j]\, x[n].
# \end{aligned}$$
#
# By {eq}`cepstra-autocorrelation`, these sums over $n$ are $r[0]$ and $r[j]$:
#
# $$\varepsilon = r[0] - \sum_{j=1}^{P} \alpha_j\, r[j].$$ (cepstra-error)
#
# ### A toy frame by hand
#
# Take the frame $x = (1, 2, 1)$ and the order $P = 2$. The autocorrelation is
#
# $$\begin{aligned}
# r[0] &= 1 \cdot 1 + 2 \cdot 2 + 1 \cdot 1 = 6, \\
# r[1] &= 2 \cdot 1 + 1 \cdot 2 = 4, \\
# r[2] &= 1 \cdot 1 = 1.
# \end{aligned}$$
#
# The normal equations {eq}`cepstra-normal` are
#
# $$\begin{aligned}
# 6\,\alpha_1 + 4\,\alpha_2 &= 4, \\
# 4\,\alpha_1 + 6\,\alpha_2 &= 1.
# \end{aligned}$$
#
# Their solution is $\alpha_1 = 1$ and $\alpha_2 = -\tfrac12$. By {eq}`cepstra-error`, the error is
# $6 - 4 + \tfrac12 = \tfrac52$. The code repeats this, and then does the same for the sung frame.


# %%
def autocorrelate(x, P):
    return np.correlate(np.pad(x, (0, P)), x, "valid")  # r[0] to r[P]


def solve_normal(r):
    lags = np.arange(len(r) - 1)
    return np.linalg.solve(r[np.abs(lags[:, None] - lags)], r[1:])


toy_r = autocorrelate([1, 2, 1], 2)
toy_alpha = solve_normal(toy_r)
print("toy frame: r =", toy_r, "and the weights are", toy_alpha)

r = autocorrelate(x, order)
alpha = solve_normal(r)
e = np.convolve(x, [1, *-alpha])
print(f"sung frame: the residual keeps {e @ e / r[0]:.2%} of the energy")
agrees(e @ e, r[0] - alpha @ r[1:], "the formula for the error", tol=1e-5)

# %% tags=["remove-cell"]
check(
    np.allclose([*toy_r, *toy_alpha], [6, 4, 1, 1, -0.5]),
    "The toy's normal equations go as they do by hand",
)
delayed = [e[j : j + frame_length] @ x / r[0] for j in range(1, order + 1)]
check(np.isclose(delayed, 0), "Every slope of the error is zero")

# %% [markdown]
# ## The predictor is the filter
#
# What has prediction to do with formants? Rearrange {eq}`cepstra-residual`:
#
# $$x[n] = e[n] + \sum_{j=1}^{P} \alpha_j\, x[n-j].$$ (cepstra-synthesis)
#
# This line says how to make the frame. The residual goes in, and a weighted sum of the past outputs is
# fed back and added to it. **The residual plays the part of the source, and the feedback plays the part of
# the filter.** To make the second clip at the top of the page,
# we put noise in place of $e[n]$ in each frame.
#
# ### The envelope
#
# To see which frequencies this filter strengthens, we take spectra. With $\mathrm{i} = \sqrt{-1}$,
# abbreviate
#
# $$u = \exp(-\mathrm{i}\omega).$$
#
# (Books on signal processing write $z^{-1}$ for $u$.) Bin $k$ of the Fourier transform {eq}`task-dft` has
# the angle $\omega = 2\pi k/N_w$, so its wave is $u^n$. We allow any angle, not only those of the bins.
# The frame's spectrum is then a polynomial in $u$:
#
# $$X(u) = \sum_n x[n]\, u^n.$$
#
# Now delay the frame by $j$ samples. Replacing $n$ by $n + j$ shows that the delay multiplies the spectrum
# by $u^j$:
#
# $$\begin{aligned}
# \sum_n x[n-j]\, u^n &= \sum_n x[n]\, u^{n+j} \\
# &= u^j\, X(u).
# \end{aligned}$$
#
# Next, multiply {eq}`cepstra-residual` by $u^n$ and sum over $n$. The left side becomes the residual's
# spectrum, which we call $X_\text{res}$:
#
# $$X_\text{res}(u) = X(u) - \sum_{j=1}^{P} \alpha_j\, u^j\, X(u).$$
#
# Every term on the right holds $X(u)$. We give a name to the polynomial that multiplies it:
#
# $$A(u) = 1 - \sum_{j=1}^{P} \alpha_j\, u^j.$$ (cepstra-polynomial)
#
# So $X_\text{res} = A\,X$. Divide by $A$, and take magnitudes:
#
# $$|X(u)| = \frac{|X_\text{res}(u)|}{|A(u)|}.$$
#
# The residual's spectrum has hardly any broad peaks, because a broad peak would be a resonance, which the
# predictor could have used to lower the error. The residual does keep the harmonics. They arise because
# the waveform repeats once in each *period* of the pitch, which is 80 samples for a pitch of 200 Hz.
# A predictor whose order is well below the period cannot see the repeat.
#
# To get the envelope without the harmonics, we replace $|X_\text{res}|^2$ by its average over all
# frequencies. For any signal, the average of the spectrum's squared magnitude equals the sum of the squared
# samples. (This is *Parseval's theorem*, which we quote without proof.) For the residual, that sum is the
# error $\varepsilon$. So we put $\sqrt\varepsilon$ in place of $|X_\text{res}|$:
#
# $$\text{envelope} = \frac{\sqrt\varepsilon}{|A(u)|}.$$ (cepstra-outline)
#
# {numref}`cepstra-split` shows the sung frame, split into its filter and its source.

# %% tags=["hide-input"]
kilohertz = np.fft.rfftfreq(4096, 1000 / sr)


def level(samples):
    """The spectrum of some samples, in dB."""
    return 20 * np.log10(np.abs(np.fft.rfft(samples, 4096)) + 1e-10)


top = level(x).max()
residual_level = 10 * np.log10(e @ e) - top
fig, axes = plt.subplots(2, 2, figsize=(7.5, 4), width_ratios=(2, 3))
rows = {
    "The frame": (x, residual_level - level([1, *-alpha])),
    "The residual": (e, np.full(len(kilohertz), residual_level)),
}
for (left, right), (title, (wave, curve)) in zip(
    axes, rows.items(), strict=True
):
    left.plot(1000 * np.arange(len(wave)) / sr, wave / np.abs(x).max(), lw=0.7)
    left.set(title=title, ylabel="Relative pressure")
    right.plot(kilohertz, level(wave) - top, "0.6", lw=0.8)
    right.plot(kilohertz, curve, "C1", lw=2)
    right.set(title="Its spectrum", ylabel="Level (dB)")
    right.set(xlim=(0, 8), ylim=(-90, 8))
left.set_xlabel("Time (ms)")
right.set_xlabel("Frequency (kHz)")
show.figure(
    "cepstra-split",
    fig,
    caption=r"Above, the sung frame, with the envelope $\sqrt\varepsilon/|A|$ drawn over its spectrum. Below, the residual, with the level $\sqrt\varepsilon$ drawn over its spectrum. The residual is much weaker than the frame (note its scale). It has a spike in each period of the pitch. Its spectrum has lost the formants, and kept the harmonics.",
    alt="A repeating waveform whose spiky spectrum follows a curve with several peaks; beneath it a weak, noisy waveform whose spiky spectrum follows a horizontal line.",
)

# %% [markdown]
# ### Poles and formants
#
# The envelope peaks where $|A|$ is small. $A$ is an ordinary polynomial, so we may put in any complex
# number for $u$; for example, $A(0) = 1$. A polynomial of degree $P$ splits into $P$ factors, and we can write
# them so that each is 1 at $u = 0$:
#
# $$A(u) = \prod_{j=1}^{P} (1 - z_j\, u).$$ (cepstra-factors)
#
# The complex numbers $z_j$ are the filter's *poles*. They are the reciprocals of the roots of $A$, since
# factor $j$ is zero at $u = 1/z_j$.
#
# Now return to $u = \exp(-\mathrm{i}\omega)$. The number $\exp(\mathrm{i}\omega)$ has the magnitude 1, and
# its product with $u$ is 1. Multiplying a factor by that number leaves the factor's magnitude unchanged:
#
# $$|1 - z_j\, u| = |\exp(\mathrm{i}\omega) - z_j|.$$
#
# The right side is a distance in the complex plane. As the frequency rises, the point
# $\exp(\mathrm{i}\omega)$ travels round the circle of radius 1, the *unit circle*. Whenever the point
# passes close to a pole, one factor of $A$ becomes small, and the envelope peaks. So a pole at the angle
# $\omega$ makes a formant near the frequency $f = \omega f_s/(2\pi)$.
# The closer the pole is to the circle, the sharper that formant is
# ({numref}`cepstra-circle`).
#
# The weights are real, so the poles that are not real come in mirrored pairs, above and below the real
# axis. Each pair makes one resonance, and a predictor of order $P$ can draw up to $P/2$ resonances. For the
# toy frame,
#
# $$\begin{aligned}
# A(u) &= 1 - u + \tfrac12 u^2 \\
# &= \bigl(1 - \tfrac{1+\mathrm{i}}{2}\,u\bigr)\bigl(1 - \tfrac{1-\mathrm{i}}{2}\,u\bigr).
# \end{aligned}$$
#
# The toy's poles are $(1 \pm \mathrm{i})/2$. They lie at the angles $\pm\pi/4$, well inside the circle, so
# they make one broad resonance near the frequency $f_s/8$.

# %% tags=["hide-input"]
check(
    np.allclose(np.poly([0.5 + 0.5j, 0.5 - 0.5j]), [1, *-toy_alpha]),
    "The toy's poles are as worked by hand",
)
roots = np.roots([1, *-alpha])
circle = np.exp(2j * np.pi * np.linspace(0, 1, 200))
fig, ax = plt.subplots(figsize=(3.7, 3.3))
ax.plot(circle.real, circle.imag, "0.6", lw=1)
ax.plot(roots.real, roots.imag, "C1x", markeredgewidth=1.5)
for kilo in range(0, 9, 2):
    point = np.exp(2j * np.pi * 1000 * kilo / sr)
    ax.plot(point.real, point.imag, "C0.")
    place = 1.33 * point.real, 1.16 * point.imag
    ax.text(*place, f"{kilo} kHz", c="C0", ha="center", va="center")
ax.set(xlabel="Real part", ylabel="Imaginary part", aspect="equal")
ax.set(xlim=(-1.65, 1.65), ylim=(-1.1, 1.3))
show.figure(
    "cepstra-circle",
    fig,
    caption="The poles of the sung frame's filter (crosses), and the unit circle marked with frequencies. A pole near the circle makes a peak in the envelope at the frequency beside it.",
    alt="Crosses just inside a circle, mirrored above and below the horizontal axis. The upper half of the circle is marked from 0 kHz at the right to 8 kHz at the left.",
)

# %% [markdown]
# The order decides how much detail the envelope has. Move the slider to compare orders.

# %% tags=["hide-input"]
spectrum = level(x) - top


def position(P):
    (weights,), (energy,) = levinson(autocorrelation(frame[None], order=P))
    curve = 10 * np.log10(energy) - level([1, *-weights]) - top
    fig, ax = plt.subplots(figsize=(7.5, 2.4))
    ax.plot(kilohertz, spectrum, "0.6", lw=0.8, label="Spectrum")
    ax.plot(kilohertz, curve, "C1", lw=2, label="Envelope")
    ax.set(xlabel="Frequency (kHz)", ylabel="Level (dB)")
    ax.set(xlim=(0, 8), ylim=(-90, 8))
    ax.legend(loc="upper right")
    return show.Frame(str(P), fig)


orders = sorted(P for P in {2, 6, 16, order, 160} if frame_length > P)
show.explore(
    "cepstra-envelope",
    map(position, orders),
    name="Order P",
    start=orders.index(order),
    caption="The sung frame and its envelope. An order of 2 can draw only one resonance, and an order of 16 finds the formants. At 160 the predictor looks back further than one period of the pitch, and the envelope traces single harmonics.",
    alt="A spiky spectrum with a smooth curve running along its peaks",
)

# %% [markdown]
# ## The Levinson–Durbin recursion
#
# A general solver needs about $P^3$ operations for the normal equations, and a song has thousands of
# frames. The *Levinson–Durbin recursion* needs only about $P^2$. It starts with a predictor of order 0, and
# raises the order one step at a time.
#
# ### One test for the best predictor
#
# Suppose that we have the best predictor of some order $p$, whose error is $\varepsilon_p$. List the
# coefficients of its polynomial {eq}`cepstra-polynomial`, so that $a_0 = 1$ and $a_j = -\alpha_j$:
#
# $$\mathbf{a} = (1, -\alpha_1, \dots, -\alpha_p).$$
#
# For such a list, and for any lag $\ell$, define the sum
#
# $$F[\ell] = \sum_j a_j\, r[\ell-j].$$ (cepstra-sums)
#
# Taking out the term with $j = 0$ shows what this sum is:
#
# $$F[\ell] = r[\ell] - \sum_{j=1}^{p} \alpha_j\, r[\ell-j].$$
#
# For $\ell$ from 1 to $p$, the normal equations {eq}`cepstra-normal` say that $F[\ell] = 0$. For
# $\ell = 0$, since $r[-j] = r[j]$, equation {eq}`cepstra-error` says
# that $F[0] = \varepsilon_p$. This gives us a test. **A list is
# the best predictor of order $p$ if it starts with 1, and its sums at the lags 1 to $p$ are zero. Its sum at
# lag 0 is then its error.**
#
# ### Raising the order by one
#
# We now want a list that passes the test for the order $p + 1$. A first try is to append a zero,
# $a_{p+1} = 0$:
#
# $$\mathbf{a}_\text{pad} = (1, a_1, \dots, a_p, 0).$$
#
# The zero changes none of the sums, so they are still zero at the lags 1 to $p$. But the test now includes
# the lag $p + 1$, where the sum is usually not zero. We call this leftover $\delta$:
#
# $$\delta = F[p+1] = \sum_{j=0}^{p} a_j\, r[p+1-j].$$ (cepstra-leftover)
#
# To cancel $\delta$, we need a second list that does not disturb the zeros. The same list in reverse will
# do:
#
# $$\mathbf{a}_\text{rev} = (0, a_p, \dots, a_1, 1).$$
#
# Entry $j$ of the reversed list is $a_{p+1-j}$, so its sum at lag $\ell$ is
#
# $$F_\text{rev}[\ell] = \sum_{j=0}^{p+1} a_{p+1-j}\, r[\ell-j].$$
#
# Count from the other end, with $m = p + 1 - j$:
#
# $$F_\text{rev}[\ell] = \sum_{m=0}^{p+1} a_m\, r[\ell - p - 1 + m].$$
#
# The autocorrelation is the same when its lag changes sign, so
#
# $$\begin{aligned}
# F_\text{rev}[\ell] &= \sum_{m=0}^{p+1} a_m\, r[(p + 1 - \ell) - m] \\
# &= F[p + 1 - \ell].
# \end{aligned}$$
#
# Reversing the list has simply reversed its sums. Now subtract a multiple $\rho$ of the reversed list from
# the padded list:
#
# $$\mathbf{a}_\text{new} = \mathbf{a}_\text{pad} - \rho\, \mathbf{a}_\text{rev}.$$ (cepstra-levinson)
#
# The sums {eq}`cepstra-sums` are linear in the list, so they are subtracted in the same way.
#
# | List | Sum at lag 0 | Sums at lags 1 to $p$ | Sum at lag $p+1$ |
# |:--|:--|:--|:--|
# | Padded | $\varepsilon_p$ | 0 | $\delta$ |
# | Reversed | $\delta$ | 0 | $\varepsilon_p$ |
# | New | $\varepsilon_p - \rho\,\delta$ | 0 | $\delta - \rho\,\varepsilon_p$ |
#
# The new list starts with 1, because the reversed list starts with 0. Its sum at lag $p + 1$ is zero if we
# choose
#
# $$\rho = \delta / \varepsilon_p.$$ (cepstra-reflection)
#
# With this $\rho$, which is called the *reflection coefficient*, the new list passes the test. It is the best
# predictor of order $p + 1$, and its error is its sum at lag 0. Since $\delta = \rho\,\varepsilon_p$, that
# error is
#
# $$\begin{aligned}
# \varepsilon_{p+1} &= \varepsilon_p - \rho\,\delta \\
# &= \varepsilon_p\,(1 - \rho^2).
# \end{aligned}$$ (cepstra-shrink)
#
# ### The recursion by hand, and in code
#
# A predictor of order 0 predicts nothing, so we start from the list $(1)$ and the error
# $\varepsilon_0 = r[0]$. Each step then applies {eq}`cepstra-leftover`, {eq}`cepstra-reflection`,
# {eq}`cepstra-levinson` and {eq}`cepstra-shrink`, in that order. The toy frame has $r = (6, 4, 1)$, so
# $\varepsilon_0 = 6$. The first step is
#
# $$\begin{aligned}
# \delta &= 1 \cdot 4 = 4, \\
# \rho &= 4/6 = \tfrac23, \\
# \mathbf{a}_\text{new} &= (1, 0) - \tfrac23\,(0, 1) = (1, -\tfrac23), \\
# \varepsilon_1 &= 6\,(1 - \tfrac49) = \tfrac{10}{3}.
# \end{aligned}$$
#
# The second step is
#
# $$\begin{aligned}
# \delta &= 1 \cdot 1 - \tfrac23 \cdot 4 = -\tfrac53, \\
# \rho &= -\tfrac53 \big/ \tfrac{10}{3} = -\tfrac12, \\
# \mathbf{a}_\text{new} &= (1, -\tfrac23, 0) + \tfrac12\,(0, -\tfrac23, 1) \\
# &= (1, -1, \tfrac12), \\
# \varepsilon_2 &= \tfrac{10}{3}\,(1 - \tfrac14) = \tfrac52.
# \end{aligned}$$
#
# The list $(1, -1, \tfrac12)$ means $\alpha_1 = 1$ and $\alpha_2 = -\tfrac12$. These weights and this error
# are the ones that we found by solving the equations.


# %%
def levinson_durbin(r):
    """Yield the list a and its error, for each order in turn."""
    a, error = np.ones(1), r[0]
    for p in range(len(r) - 1):
        delta = a @ r[p + 1 : 0 : -1]
        rho = delta / error
        padded = np.append(a, 0)
        a = padded - rho * padded[::-1]
        error = error * (1 - rho**2)
        yield a, error


for a, error in levinson_durbin(toy_r):
    print(f"toy frame: a = {a.round(3)}, error = {error:.3f}")

a, error = list(levinson_durbin(r))[-1]
agrees(-a[1:], alpha, "the general solver on the sung frame", tol=1e-6)

# %% tags=["remove-cell"]
toy_steps = np.concatenate([np.append(*one) for one in levinson_durbin(toy_r)])
check(
    np.isclose(toy_steps, [1, -2 / 3, 10 / 3, 1, -1, 1 / 2, 5 / 2]),
    "The toy's recursion goes as it does by hand",
)
check(np.isclose(error, e @ e), "The recursion finds the residual's energy")
check(np.abs(roots) < 1, "Every pole lies inside the unit circle")

# %% [markdown]
# The recursion also tells us something about the filter. A frame's first nonzero sample has
# only zeros before it, so no predictor can predict that sample. Unless the frame is silent, every error is
# therefore above zero, and {eq}`cepstra-shrink` then shows that $|\rho| < 1$ at every step. We quote without
# proof that this keeps every pole inside the unit circle {cite:p}`makhoul1975`. Such a filter is called
# *stable*: when its input stops, its ringing dies away.
#
# ## From predictor to cepstrum
#
# The weights $\alpha_j$ describe the envelope, but they make poor features. A model of a voice averages
# features and measures distances between them. Yet the distance between two lists of weights says little
# about how different their envelopes are, and the average of two stable filters need not even be stable. So,
# as with MFCCs, we describe the *logarithm* of the envelope by cosines {cite:p}`atal1974`.
#
# ### What the coefficients are
#
# Take the logarithm of the envelope {eq}`cepstra-outline`:
#
# $$\log\text{envelope} = \log\sqrt\varepsilon - \log|A(u)|.$$
#
# The first term is only the level, so the shape is all in $-\log|A|$. We first work with $-\log A$, without
# the magnitude. By {eq}`cepstra-factors`, it is a sum of the terms $-\log(1 - z_j u)$. For any complex
# number $y$ with $|y| < 1$, the logarithm has the power series
#
# $$-\log(1 - y) = y + \frac{y^2}{2} + \frac{y^3}{3} + \cdots$$
#
# The poles lie inside the unit circle, so $y = z_j u$ is small enough at every frequency. Each term is
# therefore a series in $u, u^2, u^3, \dots$, and so is their sum. We *define* the LPCCs as the coefficients
# $c_q$ of that sum:
#
# $$-\log A(u) = \sum_{q \ge 1} c_q\, u^q.$$ (cepstra-definition)
#
# Why are these a cepstrum? Take the real part of both sides. The real part of a complex number's logarithm is
# the logarithm of its magnitude. The $c_q$ are real, because the imaginary parts from mirrored poles cancel,
# and the real part of $u^q$ is $\cos(q\omega)$:
#
# $$-\log|A(u)| = \sum_{q \ge 1} c_q \cos(q\omega).$$ (cepstra-cosines)
#
# So $c_q$ is the amount of the $q$-th cosine in the log envelope, just as for MFCCs and OSCCs. The
# difference is that these cosines run along a plain frequency axis, instead of along mel or octave bands.
#
# ### A recursion for the coefficients
#
# We can find the $c_q$ from the weights without taking any logarithm, because differentiating removes the
# logarithm. Differentiate both sides of {eq}`cepstra-definition` with respect to $u$. We write $A'$ for the
# derivative of $A$, and call the index of the series $m$ for now:
#
# $$-\frac{A'(u)}{A(u)} = \sum_{m \ge 1} m\, c_m\, u^{m-1}.$$
#
# Multiply both sides by $u\,A(u)$:
#
# $$-u\,A'(u) = A(u) \sum_{m \ge 1} m\, c_m\, u^m.$$ (cepstra-product)
#
# On the left, differentiating {eq}`cepstra-polynomial` term by term gives
#
# $$-u\,A'(u) = \sum_{j=1}^{P} j\,\alpha_j\, u^j.$$
#
# On the right of {eq}`cepstra-product`, write out $A$ and multiply through. The whole equation becomes
#
# $$\begin{aligned}
# \sum_{j=1}^{P} j\,\alpha_j\, u^j = {} & \sum_{m \ge 1} m\, c_m\, u^m \\
# & - \sum_{m \ge 1} \sum_{j=1}^{P} m\, c_m\, \alpha_j\, u^{m+j}.
# \end{aligned}$$
#
# Two power series are equal only if each power of $u$ has the same coefficient in both. So we collect the
# terms in $u^q$, for one $q$ from 1 to $P$.
#
# - On the left, the term with $j = q$ gives $q\,\alpha_q$.
# - In the first sum on the right, the term with $m = q$ gives $q\,c_q$.
# - In the double sum, we need $j = q - m$. Both $j$ and $m$ are at least 1, so $m$ runs from 1 to $q - 1$.
#
# Together these give
#
# $$q\,\alpha_q = q\,c_q - \sum_{m=1}^{q-1} m\, c_m\, \alpha_{q-m}.$$
#
# Divide by $q$, and solve for $c_q$:
#
# $$c_q = \alpha_q + \sum_{m=1}^{q-1} \frac{m}{q}\, c_m\, \alpha_{q-m}.$$ (cepstra-recursion)
#
# Each coefficient needs only the weights and the coefficients before it. For $q = 1$ the sum is empty. The toy
# frame has $\alpha_1 = 1$ and $\alpha_2 = -\tfrac12$, so
#
# $$\begin{aligned}
# c_1 &= \alpha_1 = 1, \\
# c_2 &= \alpha_2 + \tfrac12\, c_1\, \alpha_1 = -\tfrac12 + \tfrac12 = 0.
# \end{aligned}$$
#
# The series goes on for ever, but we keep only $c_1$ to $c_P$. To test the recursion on the sung frame, we also
# find the coefficients of {eq}`cepstra-cosines` directly. An *inverse Fourier transform* takes a function of
# frequency, and returns the amount of each power of $u$ in it. Since $\cos(q\omega) = (u^q + u^{-q})/2$, the
# amount of $u^q$ is $c_q/2$, so we double the result.

# %%
from sidlib.features.lpc import frame_lpcc


def cepstrum(alpha):
    alpha = np.append(0, alpha)  # so that alpha[j] is weight number j
    c = np.zeros(len(alpha))
    for q in range(1, len(alpha)):
        earlier = sum(m / q * c[m] * alpha[q - m] for m in range(1, q))
        c[q] = alpha[q] + earlier
    return c[1:]


lpcc = cepstrum(alpha)
print("toy frame:", cepstrum(toy_alpha).round(2) + 0)
print("sung frame:", lpcc[:4].round(2), "...")

log_shape = -np.log(np.abs(np.fft.rfft(a, 2**15)))
direct = 2 * np.fft.irfft(log_shape)[1 : order + 1]
agrees(lpcc, direct, "the inverse Fourier transform", tol=1e-5)
agrees(lpcc, frame_lpcc(frame[None], order=order)[0], "frame_lpcc", tol=1e-3)

# %% tags=["remove-cell"]
check(np.isclose(cepstrum(toy_alpha), [1, 0]), "The toy's LPCCs are 1 and 0")

# %% [markdown]
# {py:func}`sidlib.features.lpc.frame_lpcc` differs from these plain lines in two ways. It runs both recursions on
# all the frames at once, so each Python loop goes round only about $P$ times, however long the song is.
# It also raises
# $r[0]$ by one part in $10^9$, as a trace of noise would. A pure tone is almost perfectly predictable, and without
# that trace, rounding could take the error $\varepsilon_p$ to zero just before {eq}`cepstra-reflection` divides
# by it.
#
# ## Where they break: accompaniment
#
# The paper takes these features from the whole song, with the band playing. How much music does it take to spoil
# them? We add each of the starter corpus's accompaniments to our recording, at several levels, and compare each
# sung frame's features with and without the music. The *root mean square* of some numbers is the square root
# of the mean of their squares. A frame counts as sung if the root mean square of its samples is at least half
# that of the whole recording.
#
# Different kinds of feature have different scales, so we need a common unit. Write $d_\text{music}$ for the
# distance by which the music moves a frame's features. Write $d_\text{frames}$ for the distance between the
# features of two clean frames, picked at random. We report the ratio of their root mean squares:
#
# $$\text{relative distance} = \sqrt{\frac{\text{mean of } d_\text{music}^2}{\text{mean of } d_\text{frames}^2}}.$$
#
# At a relative distance of 1, the music changes a frame as much as singing another note and vowel would.
# {numref}`cepstra-music` has the result. For comparison it includes MFCCs, which here differ from the OSCCs only
# in having their triangles on the mel scale.

# %% tags=["hide-input"]
sung = frames[frames.std(axis=1) >= 0.5 * voice.std()]
mel_corners = spectral.mel_edges(B, low=0, high=sr / 2)
extractors = {
    f"{count} OSCCs": lambda f: oscc(f, count=count + 1, bank=bank)[:, 1:],
    f"{count} MFCCs": lambda f: frame_cepstra(
        f, mel_corners, sr=sr, count=count + 1, power=1
    )[:, 1:],
    f"{order} LPCCs": lambda f: frame_lpcc(f, order=order),
}
ratios = np.array([40, 30, 20, 10, 0, -10])
pieces = [
    replace(piece, duration=sung.size / sr + 1).load(sr)
    for piece in starter.accompaniments()
]
backing = [accompany(sung.ravel(), one).reshape(sung.shape) for one in pieces]
fig, ax = plt.subplots()
moved = []
for (name, extract), marker in zip(extractors.items(), "os^", strict=True):
    clean = extract(sung)
    shifts = [
        [extract(sung + 10 ** (-dB / 20) * music) - clean for music in backing]
        for dB in ratios
    ]
    by_music = np.square(shifts).sum(axis=3).mean(axis=(1, 2))
    between_frames = 2 * clean.var(axis=0).sum()
    moved.append(np.sqrt(by_music / between_frames))
    ax.plot(ratios, moved[-1], marker=marker, label=name)
ax.axhline(1, color="0.4", linestyle=":", linewidth=1)
ax.set(xlabel="Voice above accompaniment (dB)", ylabel="Relative distance")
ax.set(xlim=(42, -12), ylim=0)
ax.legend(loc="lower right")
show.figure(
    "cepstra-music",
    fig,
    caption=f"How far accompaniment moves one singer's features, over {len(pieces)} pieces of music. The music grows louder toward the right.",
    alt="Three nearly identical curves rise toward a dotted line at 1 as the accompaniment grows louder.",
)
at_equal = np.array(moved)[:, ratios == 0]
check(np.diff(moved) > 0, "Louder music always moves the features further")
check(at_equal > 0.7, "Equally loud music moves the features by over 0.7")
check(np.ptp(at_equal) < 0.1, "The three kinds of feature move about as far")
show.glue("cepstra-moved-least", at_equal.min(), ".2f")
show.glue("cepstra-moved-most", at_equal.max(), ".2f")

# %% [markdown]
# When the voice and the music are equally loud, the relative distance lies between
# {glue:text}`cepstra-moved-least` and {glue:text}`cepstra-moved-most`. None of the three kinds of feature is
# much safer than the others.
#
# All three kinds take a logarithm, which makes them sensitive to music.
# Suppose that a peak of the voice's spectrum has the value 100,
# that a valley has the value 1, and that the music adds 1 to each. The logarithm of the peak rises by about 0.01,
# but the logarithm of the valley rises by 0.69. Even quiet music fills the valleys, and a cepstrum gives the
# valleys as much weight as the peaks. A model of a singer that is trained on whole songs is therefore partly a
# model of the band. This will matter when we {ref}`reproduce the paper <maddage>`.
#
# ## What the paper left open
#
# {cite:t}`maddage2004` give the number of coefficients, but few other details. These are sidlib's choices, and
# where each comes from.
#
# | Open point | Our choice | Where it comes from |
# |:--|:--|:--|
# | The octave bank, for the verdicts on the paper's claims | 4 per octave, with the other three banks tested beside it | The paper's text. We fixed this choice before the tests that decide the claims, but after seeing the recalled bank do worst in trials on the UltraStar songs |
# | The octave bank, by default and in the recipe `vocal-instrumental` | The recalled bank | Our memory of the authors' later work, not verified |
# | Whether "10th order" OSCCs include $c_0$ | They do not: we take $c_1$ to $c_{10}$ | $c_0$ depends on the volume |
# | The window | Hamming | The usual practice |
# | *Pre-emphasis*, a boost of the treble before the analysis | None | The paper mentions none |
# | The predictor behind the paper's 16 LPCCs | Order 16, fitted through the autocorrelation | One weight for each coefficient |
# | The sample rate of the analysis | 16 kHz, so there is no band above 8,192 Hz | sidlib's usual rate; the paper's CDs have 44.1 kHz |
#
# ## Summary
#
# - OSCCs are computed like MFCCs, but from magnitudes, and with triangles that are laid out by octaves. Narrow low
#   triangles let them describe the harmonics as well as the envelope.
# - Linear prediction splits a frame into a residual, which stands for the source, and a filter, whose poles stand
#   for the formants.
# - The best weights solve the normal equations. The Levinson–Durbin recursion finds them by raising the order one
#   step at a time.
# - A second recursion turns the weights into LPCCs, the amounts of cosines in the log envelope.
# - Accompaniment disturbs OSCCs, LPCCs and MFCCs about equally.
#
# ## Exercises
#
# ```{exercise}
# :label: cepstra-poles
# Use the factors {eq}`cepstra-factors` to write $c_q$ in terms of the poles. Why are a few coefficients enough?
# Hint: if $|y| < 1$, then $-\log(1 - y)$ is the sum of $y^q/q$ over all $q \ge 1$.
# ```
#
# ```{solution-start} cepstra-poles
# :class: dropdown
# ```
# The logarithm of a product is a sum:
#
# $$-\log A(u) = \sum_{j=1}^{P} -\log(1 - z_j\, u).$$
#
# Apply the hint to each term, with $y = z_j u$:
#
# $$-\log A(u) = \sum_{j=1}^{P} \sum_{q \ge 1} \frac{z_j^q}{q}\, u^q.$$
#
# By {eq}`cepstra-definition`, the coefficient of $u^q$ is $c_q$:
#
# $$c_q = \frac{1}{q} \sum_{j=1}^{P} z_j^q.$$
#
# Every pole has $|z_j| < 1$, so $|c_q| < P/q$. The later coefficients fade away.

# %%
poles = np.roots(a)
from_poles = [np.sum(poles**q).real / q for q in range(1, order + 1)]
agrees(from_poles, lpcc, "the recursion", tol=1e-5)

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: cepstra-pitch
# Make a filter with formants at 700, 1,200 and 2,600 Hz. Drive it with pulses at 100 Hz and then at 500 Hz, like a
# bass and a soprano singing the same vowel. How far are the measured LPCCs from the filter's own?
# ```
#
# ```{solution-start} cepstra-pitch
# :class: dropdown
# ```
# We put a pair of poles just inside the unit circle for each formant, and multiply out {eq}`cepstra-factors` to
# get the weights. Extra weights of zero raise the order to 16 without changing the filter. SciPy's `lfilter` runs
# the feedback {eq}`cepstra-synthesis`.

# %%
from scipy.signal import lfilter

angles = 2 * np.pi * np.array([700, 1200, 2600]) / sr
polynomial = np.poly(0.96 * np.exp(1j * np.append(angles, -angles))).real
true = cepstrum(np.pad(-polynomial[1:], (0, 10)))
distances = {}
for pitch in (100, 500):
    pulses = np.arange(1600) % (sr // pitch) == 0
    vowel = lfilter([1], polynomial, pulses)[800:]  # skip the onset
    distances[pitch] = np.linalg.norm(frame_lpcc(vowel[None])[0] - true)
    print(f"at {pitch} Hz, the distance is {distances[pitch]:.3f}")

# %% tags=["remove-cell"]
check(distances[500] > 3 * distances[100], "The high voice is measured worse")

# %% [markdown]
# A high voice has few harmonics, and so reveals the envelope at only a few frequencies. The fitted poles settle on
# those harmonics instead of on the formants. Linear prediction suits speech better than it suits high singing.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: cepstra-average
# One filter has three poles at 0.9, and another has three poles at −0.9. Both are stable. Show that averaging their
# weights gives a filter that is not stable.
# ```
#
# ```{solution-start} cepstra-average
# :class: dropdown
# ```
# The two polynomials are $(1 - 0.9u)^3$ and $(1 + 0.9u)^3$. In their average the odd powers of $u$ cancel, which
# leaves
#
# $$A(u) = 1 + 3 \cdot 0.9^2\, u^2.$$
#
# Two poles $z$ and $-z$ give the factors $(1 - zu)(1 + zu)$, whose product is $1 - z^2 u^2$. So
# $z^2 = -3 \cdot 0.9^2$, and the poles are $\pm 0.9\sqrt3\,\mathrm{i}$, which lie outside the unit circle.

# %%
average = (np.poly([0.9] * 3) + np.poly([-0.9] * 3)) / 2
furthest = np.abs(np.roots(average)).max()
print(f"the furthest pole is {furthest:.2f} from the centre")
agrees(furthest, 0.9 * np.sqrt(3), "the answer by hand")

# %% [markdown]
# ```{solution-end}
# ```
