# %% [markdown]
# (wavelets)=
# # Wavelets
#
# The short-time Fourier transform looks at every frequency through a window of one length. A long
# window blurs a click, and a short window cannot tell two low notes apart. Can one transform use long
# windows for low frequencies and short windows for high ones, and still lose nothing? The *discrete
# wavelet transform* (DWT) does. {cite:t}`noyum2021` use the DWT twice: to clean a singing voice, and
# to describe the voice with a few numbers.

# %% tags=["parameters"]
audio = ""  # the path of your own recording; empty for the book's example
start = None  # in seconds; None takes the loudest stretch of your recording
seconds = 4.0  # how much of the recording to use
wavelet = "db4"  # an orthogonal wavelet, such as "haar", "db8" or "sym4"
levels = 4  # how many times the lowest band is halved
k = 0.3  # the threshold, as a multiple of the universal threshold
mode = "soft"  # the kind of threshold: "soft" or "hard"
snr_db = 10.0  # how far the added hiss lies below the recording, in dB

# %% [markdown]
# Here is real solo singing, buried in hiss and then cleaned with wavelets.

# %% tags=["remove-input"]
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pywt
from matplotlib.colors import PowerNorm

from sidlib import plots
from sidlib.book import display as show
from sidlib.book.diagrams import DATA, STEP, pipeline
from sidlib.book.inputs import excerpt
from sidlib.corpora import starter
from sidlib.experiments.noyum.signals import (
    DENOISING,
    MODES,
    NOISE_SNRS_DB,
    chosen_factor,
)
from sidlib.features import dwt
from sidlib.io.audio import resample, rms
from sidlib.spectral import stft

show.setup()
sr = 16000
example = replace(starter.singing()[1], start=1.0)
x, source = excerpt(audio, example, seconds=seconds, start=start, shortest=1)
x = np.resize(x, len(x) + -len(x) % 2**levels)
x /= rms(x)
hiss = np.random.default_rng(0).standard_normal(len(x), np.float32)
noisy = x + 10 ** (-snr_db / 20) * hiss
chosen = {"wavelet": wavelet, "levels": levels, "mode": mode}
clips = {
    "Singing": x,
    "With hiss": noisy,
    "Cleaned with wavelets": dwt.denoise(noisy, k=k, **chosen),
}
show.listen(clips, sr=sr, source=source)

# %% [markdown]
# ## The method in outline
#
# The DWT splits a signal into a few frequency *bands*, and gives a list of numbers, called
# *coefficients*, for each band. A voice gathers its energy into a few large coefficients, whereas hiss
# spreads thinly over all of them. Setting the small coefficients to zero therefore removes mostly
# hiss. From the coefficients that remain, we can either rebuild the sound or compute features
# ({numref}`wavelets-pipeline`).

# %% tags=["hide-input"]
show.figure(
    "wavelets-pipeline",
    pipeline(
        "(Noisy voice)",
        "Discrete wavelet transform",
        "(Coefficients of each band)",
        "Set small coefficients to zero",
        ["Inverse transform", "Five statistics of each band"],
        ["(Cleaned voice)", "(Features)"],
    ),
    caption="The two uses of the DWT in this chapter. They share the transform and the removal of small coefficients.",
    alt="A flow chart. A noisy voice is transformed and its small coefficients are removed. One branch then rebuilds the voice, and another computes features.",
)

# %% [markdown]
# ## A toy signal: sums and differences
#
# The simplest wavelet transform is Haar's. Take a signal of four samples,
#
# $$x = (7,\ 5,\ 2,\ 2).$$
#
# Cut the signal into pairs, and replace each pair by its sum and its difference. We divide both by
# $\sqrt2$, for a reason that will appear in a moment:
#
# $$\begin{aligned}
# a_1 &= (7 + 5,\ 2 + 2)/\sqrt2 = (12,\ 4)/\sqrt2, \\
# d_1 &= (7 - 5,\ 2 - 2)/\sqrt2 = (2,\ 0)/\sqrt2.
# \end{aligned}$$
#
# The sums $a_1$ are a coarse copy of the signal, called the *approximation* at level 1. The
# differences $d_1$ are the *detail* that this copy lacks. Now treat $a_1$ in the same way, to get
# level 2. Its entries already carry one divisor $\sqrt2$, so the two divisors together make 2:
#
# $$\begin{aligned}
# a_2 &= (12 + 4)/2 = 8, \\
# d_2 &= (12 - 4)/2 = 4.
# \end{aligned}$$
#
# The transform consists of the last approximation and all the details:
#
# $$(a_2,\ d_2,\ d_1) = (8,\ 4,\ \sqrt2,\ 0).$$
#
# This small case shows the three properties that make the DWT useful.
#
# - **Nothing is lost.** A sum and a difference give the pair back. For example, the first sample is
#   $(12 + 2)/2 = 7$, and the second sample is $(12 - 2)/2 = 5$.
# - **Energy is kept.** A signal's *energy* is the sum of its squares. The samples have the energy
#   $49 + 25 + 4 + 4 = 82$, and the coefficients have $64 + 16 + 2 + 0 = 82$. This is why we divide by
#   $\sqrt2$.
# - **Smooth stretches give small details.** The last two samples are equal, so their detail is 0.

# %%
import numpy as np
import pywt

from sidlib.book.checks import agrees, check
from sidlib.features import dwt

toy = dwt.decompose(np.array([7.0, 5, 2, 2]), wavelet="haar", levels=2)
print("a2, d2 and d1:", *(band.round(3) for band in toy))
agrees(np.concatenate(toy), [8, 4, 2**0.5, 0], "the sums by hand", tol=1e-6)

# %% [markdown]
# ## Two filters
#
# Haar's details vanish only where a signal is flat, and sound is hardly ever flat. To do better, we
# let each coefficient depend on more than two samples.
#
# A *filter* is a short list of weights, called *taps*. We slide the filter along a signal, and take a
# weighted sum at each position. The DWT uses two filters, each with an even number $N_h$ of taps. The
# *low-pass* filter $h$ keeps slow changes, as Haar's sum does. The *high-pass* filter $g$ keeps fast
# changes, as Haar's difference does. Both filters move two samples at a time. We call the signal
# itself $a_0$, and make each level $j$ from the approximation at the level before:
#
# $$\begin{aligned}
# a_j[i] &= \sum_\ell h[\ell]\,a_{j-1}[2i+\ell], \\
# d_j[i] &= \sum_\ell g[\ell]\,a_{j-1}[2i+\ell].
# \end{aligned}$$ (wavelets-step)
#
# Here $i$ numbers the coefficients, and $\ell$ numbers the taps from 0 to $N_h - 1$. Outside that
# range a tap counts as zero. A filter that runs past the end of the signal wraps round to the start.
# Haar's filters are $h = (1, 1)/\sqrt2$ and $g = (1, -1)/\sqrt2$.
#
# ### When is nothing lost?
#
# The step {eq}`wavelets-step` multiplies the signal by a square matrix $\mathbf{Q}$. Each row of
# $\mathbf{Q}$ holds one of the two filters, shifted by an even number of places. For Haar's filters
# and four samples, the matrix is
#
# $$\mathbf{Q} = \frac{1}{\sqrt2}\begin{pmatrix} 1&1&0&0 \\ 0&0&1&1 \\ 1&-1&0&0 \\ 0&0&1&-1 \end{pmatrix}.$$
#
# The *inner product* of two rows is the sum of the products of their matching entries. These rows are
# *orthonormal*: the inner product of a row with itself is 1, and the inner product of
# two different rows is 0. A square matrix with orthonormal rows is called *orthogonal*. It only
# rotates or reflects a vector, so it keeps the vector's energy, and its transpose $\mathbf{Q}^\top$
# undoes it.
#
# We want longer filters whose rows are orthonormal too. Two rows that are both made from $h$ differ by
# a shift of $2r$ places, for some whole number $r$. So we need
#
# $$\sum_\ell h[\ell]\,h[\ell+2r] = \begin{cases}1 & \text{if } r = 0,\\ 0 & \text{if not.}\end{cases}$$ (wavelets-orthogonal)
#
# Given such an $h$, we make $g$ by reversing $h$ and flipping the sign of every other tap:
#
# $$g[\ell] = (-1)^\ell\,h[N_h-1-\ell].$$ (wavelets-flip)
#
# This $g$ obeys {eq}`wavelets-orthogonal` too. Taps an even distance apart get the same sign, so the
# signs cancel in every product, and reversing a filter only reorders the sum.
#
# It remains to show that each row made from $h$ is at right angles to each row made from $g$. Put
# {eq}`wavelets-flip` into their inner product, and write $\ell'$ for $N_h - 1 - 2r - \ell$:
#
# $$\sum_\ell h[\ell]\,g[\ell+2r] = \sum_\ell (-1)^\ell\,h[\ell]\,h[\ell'].$$
#
# The product $h[\ell]\,h[\ell']$ occurs twice in this sum: once in the term for $\ell$, and once in
# the term for $\ell'$. Because $\ell + \ell'$ is odd, one of these indices is even and the other is
# odd. The two terms therefore have opposite signs, and the whole sum is zero.
#
# So one filter $h$ that obeys {eq}`wavelets-orthogonal` is all that we need. To undo a step, multiply
# by $\mathbf{Q}^\top$. That adds up the rows of $\mathbf{Q}$, each weighted by its own coefficient:
#
# $$\begin{aligned}
# a_{j-1}[n] &= \sum_i a_j[i]\,h[n-2i] \\
# &\quad + \sum_i d_j[i]\,g[n-2i].
# \end{aligned}$$ (wavelets-inverse)
#
# ### Which filter?
#
# Many filters obey {eq}`wavelets-orthogonal`, and we want one that makes the details of a smooth
# signal small. Suppose that, under the filter, the signal is a polynomial in $\ell$ with $P$ terms,
# whose weights are $\beta_q$:
#
# $$a_{j-1}[2i+\ell] = \sum_{q=0}^{P-1} \beta_q\,\ell^q.$$
#
# Put this polynomial into {eq}`wavelets-step`, and swap the two sums:
#
# $$d_j[i] = \sum_{q=0}^{P-1} \beta_q \sum_\ell \ell^q\,g[\ell].$$
#
# The inner sum is called the $q$-th *moment* of $g$. The detail is zero for every such polynomial if
#
# $$\sum_\ell \ell^q\,g[\ell] = 0 \quad\text{for all } q < P.$$ (wavelets-moments)
#
# We then say that the filter has $P$ *vanishing moments*. With one vanishing moment the detail ignores
# constants, with two it ignores straight lines, and with four it ignores cubics.
#
# How many moments can vanish? There are $N_h$ taps to choose. Condition {eq}`wavelets-orthogonal`
# gives one equation for each $r$ from 0 to $N_h/2 - 1$. A negative $r$ repeats one of these
# equations, and at a larger $r$ the two filters do not overlap. That leaves room
# for $N_h/2$ more equations, so $P$ vanishing moments need $2P$ taps. With $P = 1$ we have
# $g = (h[1], -h[0])$, and the two equations are
#
# $$\begin{aligned}
# h[0]^2 + h[1]^2 &= 1, \\
# h[1] - h[0] &= 0.
# \end{aligned}$$
#
# Their positive solution is Haar's filter. {cite:t}`daubechies1988` solved the equations for every
# $P$, and her filters are named db1, db2 and so on. The paper uses db4, which has four vanishing
# moments and eight taps. We take the taps of $h$ from the PyWavelets library, and test them.

# %%
h = np.array(pywt.Wavelet(wavelet).rec_lo)
taps = np.arange(len(h))
g = (-1) ** taps * h[::-1]
print("tap       h       g")
for tap in taps:
    print(f"{tap:3} {h[tap]:7.4f} {g[tap]:7.4f}")

products = [h[2 * r :] @ h[: len(h) - 2 * r] for r in range(len(h) // 2)]
moments = [taps**q @ g for q in range(5)]
print("h times h, shifted by 0, 2, ...:", np.round(products, 6) + 0)
print("moments 0 to 4 of g:", np.round(moments, 6) + 0)

# %% tags=["remove-cell"]
check(
    np.isclose(products, np.eye(len(products))[0]),
    "The filter is orthonormal to its even shifts",
)
check(
    np.isclose(moments, 0) == [1, 1, 1, 1, 0],
    "The filter has exactly four vanishing moments",
)

# %% [markdown]
# The products are 1 and then 0, as {eq}`wavelets-orthogonal` demands, and the first four moments
# vanish.
#
# ## The filter bank
#
# The DWT applies the step to the signal, then to $a_1$, then to $a_2$, and so on for $J$ levels
# {cite:p}`mallat1989`. This chain of filters is called a *filter bank* ({numref}`wavelets-bank`).
# Because it shows the signal at several degrees of coarseness, it is also called a *multiresolution
# analysis*.
#
# A signal with the sample rate $f_s$ holds frequencies up to $f_s/2$. The first step gives the upper
# half of that range to $d_1$, and the lower half to $a_1$. Each later step halves the approximation's
# range again. So the detail $d_j$ covers roughly the frequencies $f$ with
#
# $$\frac{f_s}{2^{j+1}} < f < \frac{f_s}{2^j}.$$
#
# The top of this range is twice its bottom, so each detail covers one *octave*. The last approximation
# $a_J$ covers everything below $d_J$.

# %% tags=["hide-input"]
fig = plt.figure(figsize=(3.7, 4.3), layout="none")
ax = fig.add_axes((0, 0, 1, 1), xlim=(0, 3.7), ylim=(8.5, -0.5))
ax.set_axis_off()


def box(text, place, look, origin=None):
    """Draw a box, with an arrow from the box `origin`."""
    style = "square,pad=0.35" if look is STEP else "round,pad=0.35"
    drawn = ax.text(
        *place, text, ha="center", va="center", bbox=look | {"boxstyle": style}
    )
    if origin:
        ends = {
            "patchA": origin.get_bbox_patch(),
            "patchB": drawn.get_bbox_patch(),
        }
        ax.annotate(
            "",
            place,
            origin.get_position(),
            arrowprops={"arrowstyle": "-|>", "color": "0.2"} | ends,
        )
    return drawn


low = box("$x$: 0–8,000 Hz", (0.75, 0), DATA)
for j in range(1, 5):
    edge = sr // 2 ** (j + 1)
    high = box("$g$, ↓2", (2.7, 2 * j - 1), STEP, low)
    box(f"$d_{j}$: {edge:,}–{2 * edge:,} Hz", (2.7, 2 * j), DATA, high)
    low = box("$h$, ↓2", (0.75, 2 * j - 1), STEP, low)
    low = box(f"$a_{j}$: 0–{edge:,} Hz", (0.75, 2 * j), DATA, low)
show.figure(
    "wavelets-bank",
    fig,
    caption="A filter bank of four levels, at a sample rate of 16 kHz. The sign ↓2 means that the filter moves two samples at a time, so its output is half as long as its input. The DWT keeps the four details and $a_4$.",
    alt="A ladder. At each of four levels, the approximation passes through a low-pass filter to the next approximation, and through a high-pass filter to a detail.",
)

# %% [markdown]
# Each level has half the work of the level before, so all the levels together cost less than twice the
# first one. The code follows {eq}`wavelets-step` and {eq}`wavelets-inverse`, with one small change.
# It starts each filter $N_h/2 - 1$ samples earlier, so that the filter is centred on its pair of
# samples, as in PyWavelets. In the code, `x` is the singing from the top of the page, scaled to a mean
# square of 1.


# %%
def positions(length):
    """Row i lists the samples that lie under the taps at step i."""
    firsts = np.arange(0, length, 2) - (len(h) // 2 - 1)
    return (firsts[:, None] + taps) % length


def plain_dwt(a):
    details = []
    for _ in range(levels):
        windows = a[positions(len(a))]
        a = windows @ h
        details.insert(0, windows @ g)
    return [a, *details]


def plain_inverse(bands):
    a, *details = bands
    for d in details:
        pieces = np.outer(a, h) + np.outer(d, g)
        # Add each piece to the sample that it lies over.
        a = np.bincount(positions(2 * len(a)).ravel(), pieces.ravel())
    return a


bands = plain_dwt(x)
print("coefficients in each band:", *map(len, bands))
fast = dwt.decompose(x, wavelet=wavelet, levels=levels)
agrees(np.hstack(bands), np.hstack(fast), "dwt.decompose", tol=1e-5)
agrees(plain_inverse(bands), x, "the signal that went in", tol=1e-5)
agrees(np.sum(np.hstack(bands) ** 2), x @ x, "its energy", tol=1e-4)

# %% [markdown]
# The bands are not as sharp as their names suggest. {numref}`wavelets-bands` shows how the energy of a
# pure tone is shared among them.


# %% tags=["hide-input"]
def atom(band, name="db4", depth=4):
    """The signal whose only nonzero coefficient is the middle one of a band."""
    coefficients = dwt.decompose(np.zeros(1024), wavelet=name, levels=depth)
    coefficients[band][len(coefficients[band]) // 2] = 1
    return pywt.waverec(coefficients, name, "periodization")


octaves = 125 * 2 ** np.arange(7)
fig, ax = plt.subplots(figsize=(7.5, 2.5))
for band, name in enumerate(["$a_4$", "$d_4$", "$d_3$", "$d_2$", "$d_1$"]):
    response = np.abs(np.fft.rfft(atom(band))) ** 2 / [16, 16, 8, 4, 2][band]
    ax.semilogx(np.fft.rfftfreq(1024, 1 / sr)[4:], response[4:])
    ax.text(
        [200, 700, 1400, 2800, 6000][band],
        1.04,
        name,
        color=f"C{band}",
        ha="center",
    )
ax.set_xticks(octaves, octaves)
ax.minorticks_off()
ax.set(
    xlabel="Frequency (Hz)",
    ylabel="Share of a tone's energy",
    xlim=(100, 8000),
    ylim=(0, 1.15),
)
show.figure(
    "wavelets-bands",
    fig,
    caption="The five bands of a four-level db4 transform at 16 kHz. Eight taps make gentle slopes, so neighbouring bands overlap widely.",
    alt="Five overlapping humps along a logarithmic frequency axis, one per octave.",
)

# %% [markdown]
# (wavelets-scaling)=
# ## From filters to wavelets
#
# So far we have met filters, but no wavelet. The wavelet appears when we ask how a coefficient at a
# deep level depends on the original samples.
#
# We leave out the code's centring here, since it only shifts the weights. Every step is a weighted
# sum, so $a_j[i]$ is a weighted sum of samples. Call its weights $\phi_j$.
# Neighbouring coefficients of level $j$ lie $2^j$ samples apart, so
#
# $$a_j[i] = \sum_n x[n]\,\phi_j[n - 2^j i].$$ (wavelets-weights)
#
# At level 0, the weights $\phi_0$ are a single 1. To find the other levels, write
# {eq}`wavelets-weights` for $a_{j-1}[2i+\ell]$:
#
# $$\begin{aligned}
# &a_{j-1}[2i+\ell] \\
# &\quad = \sum_n x[n]\,\phi_{j-1}[n - 2^j i - 2^{j-1}\ell].
# \end{aligned}$$
#
# By {eq}`wavelets-step`, multiplying this by $h[\ell]$ and summing over $\ell$ gives $a_j[i]$. Take
# $i = 0$, and read off the weight of $x[n]$:
#
# $$\phi_j[n] = \sum_\ell h[\ell]\,\phi_{j-1}[n - 2^{j-1}\ell].$$ (wavelets-recursion)
#
# The same argument, with $g$ in the place of $h$, gives the detail as
#
# $$ d_j[i] = \sum_n x[n]\,\psi_j[n - 2^j i], $$
#
# with the weights
#
# $$\psi_j[n] = \sum_\ell g[\ell]\,\phi_{j-1}[n - 2^{j-1}\ell].$$ (wavelets-detail)
#
# For Haar's filters, $\phi_2 = (1, 1, 1, 1)/2$ and $\psi_2 = (1, 1, -1, -1)/2$. On the toy signal
# these weights give $a_2 = 8$ and $d_2 = 4$, as before. Let us compute the weights for a longer filter.


# %%
def next_weights(phi, spacing, filter_taps):
    """Add copies of phi, `spacing` apart, weighted by the taps."""
    total = np.zeros(len(phi) + spacing * (len(h) - 1))
    for tap, weight in enumerate(filter_taps):
        total[spacing * tap :][: len(phi)] += weight * phi
    return total


phi, psi = {0: np.ones(1)}, {}
for j in range(1, 7):
    phi[j] = next_weights(phi[j - 1], 2 ** (j - 1), h)
    psi[j] = next_weights(phi[j - 1], 2 ** (j - 1), g)
agrees(psi[6], pywt.upcoef("d", [1], wavelet, level=6), "PyWavelets")

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(7.5, 2.6), sharey=True)
titles = (
    "Approximation: toward the scaling function φ",
    "Detail: toward the wavelet ψ",
)
for ax, weights, title in zip(axes, (phi, psi), titles, strict=True):
    for j, line in ((1, "C1o:"), (3, "C2--"), (6, "C0-")):
        u = np.arange(len(weights[j])) / 2**j
        ax.plot(
            u,
            2 ** (j / 2) * weights[j],
            line,
            markersize=4,
            label=f"Level {j}",
        )
    ax.set(title=title, xlabel="Position $u = n/2^j$")
axes[0].set_ylabel("Weight × $2^{j/2}$")
axes[0].legend()
show.figure(
    "wavelets-cascade",
    fig,
    caption=rf"The weights $\phi_j$ and $\psi_j$ of {wavelet}, rescaled to a common width and height. At level 1 they are the taps themselves. At deeper levels they settle on two fixed curves.",
    alt="Two plots. In each, a few dots at level 1 turn into a continuous curve by level 6: a bump on the left, and a wiggle on the right.",
)

# %% [markdown]
# As {numref}`wavelets-cascade` shows, the weights settle on a fixed shape, which each level stretches
# to twice the width. The shape of $\phi_j$ is the *scaling function* $\phi(u)$, and the shape of
# $\psi_j$ is the *wavelet* $\psi(u)$. Both are functions of a continuous position $u$. Daubechies
# proved that these limits exist for her filters. For large $j$, then,
#
# $$\begin{aligned}
# \phi_j[n] &\approx 2^{-j/2}\,\phi(n/2^j), \\
# \psi_j[n] &\approx 2^{-j/2}\,\psi(n/2^j).
# \end{aligned}$$ (wavelets-limit)
#
# The factor $2^{-j/2}$ keeps the energy of the weights right. A chain of orthogonal steps is itself
# orthogonal, and the weights are a row of the chain's matrix, so their energy is 1 at every level.
# Each level spreads the weights over twice as many samples, so their squares must halve.
#
# Put {eq}`wavelets-limit` into both sides of {eq}`wavelets-recursion`, and write $u$ for $n/2^j$:
#
# $$2^{-j/2}\phi(u) = \sum_\ell h[\ell]\,2^{-(j-1)/2}\phi(2u - \ell).$$
#
# Multiply by $2^{j/2}$, and treat {eq}`wavelets-detail` in the same way. The level $j$ drops out, and
# we have the *two-scale relations*:
#
# $$\begin{aligned}
# \phi(u) &= \sqrt2 \sum_\ell h[\ell]\,\phi(2u - \ell), \\
# \psi(u) &= \sqrt2 \sum_\ell g[\ell]\,\phi(2u - \ell).
# \end{aligned}$$ (wavelets-two-scale)
#
# In words, the scaling function is a sum of half-width copies of itself, weighted by the taps of $h$.
# The wavelet is a sum of the same copies, weighted by the taps of $g$. For Haar's filters, $\phi$ is a
# box of height 1 between 0 and 1. Two half-width boxes side by side do make that box. The first
# half-width box less the second one is Haar's wavelet.
#
# ### One shape at many sizes
#
# A detail coefficient thus measures how well the signal matches one stretched and shifted wavelet. We
# could take the same measurement with any stretch $\alpha$, called the *scale*, and at any sample
# $n_0$:
#
# $$W(\alpha,n_0) = \frac{1}{\sqrt{\alpha}} \sum_n x[n]\,\psi\Bigl(\frac{n-n_0}{\alpha}\Bigr).$$ (wavelets-cwt)
#
# This is the *continuous wavelet transform* (CWT). (A wavelet with complex values is conjugated in
# this sum.) Doubling the scale doubles the wavelet's length, and lowers its frequency by an octave.
# Comparing with {eq}`wavelets-limit` shows that the DWT keeps only a few of the CWT's values:
#
# $$d_j[i] \approx W(2^j,\ 2^j i).$$
#
# The CWT is good to look at, but wasteful, because neighbouring values say almost the same thing. The
# DWT has exactly as many coefficients as the signal has samples ({numref}`wavelets-tiles`).

# %% tags=["hide-input"]
n = np.arange(1024)
test = 0.3 * np.sin(2 * np.pi * 350 * n / sr) * np.hanning(1024) + 2.0 * (
    n == 600
)
hz = np.geomspace(125, 8000, 60)
cwt, _ = pywt.cwt(test, sr / hz, "cmor1.5-1.0", method="fft")
fig, (left, right) = plt.subplots(1, 2, sharey=True)
shade = PowerNorm(0.5, vmin=0, vmax=1)
left.pcolormesh(1000 * n / sr, hz, np.abs(cwt) / np.abs(cwt).max(), norm=shade)
tiles = dwt.decompose(test, levels=6)[1:]
for j, tile in zip(range(6, 0, -1), tiles, strict=True):
    height = np.abs(tile)[None] / max(np.abs(t).max() for t in tiles)
    edges = np.linspace(0, 64, len(tile) + 1), [sr / 2 ** (j + 1), sr / 2**j]
    mesh = right.pcolormesh(*edges, height, norm=shade)
fig.colorbar(mesh, ax=right, label="Magnitude / largest")
left.set(
    title=f"CWT: {cwt.size:,} numbers", ylabel="Frequency (Hz)", yscale="log"
)
right.set(title=f"DWT: {len(test):,} numbers", ylim=(125, 8000))
for ax in (left, right):
    ax.set_xlabel("Time (ms)")
    ax.set_yticks(octaves, octaves)
    ax.minorticks_off()
show.figure(
    "wavelets-tiles",
    fig,
    caption="A low tone and a click. The CWT uses Morlet's wavelet, a complex sinusoid under a bell curve, and the DWT uses db4. Each tile on the right is one coefficient. Tiles are short at high frequencies, where they place the click sharply, and twice as long at each octave down.",
    alt="Two time-frequency pictures of a tone and a click: a smooth one, and one made of rectangular tiles.",
)

# %% [markdown]
# ### Other families
#
# The paper names four families of wavelets. {numref}`wavelets-families` shows the member of each
# family that has four vanishing moments.
#
# - *Daubechies'* wavelets have the fewest taps for their vanishing moments, and are lopsided.
# - *Symlets* are other solutions of the same equations, chosen to be as nearly symmetric as possible.
# - *Coiflets* give vanishing moments to the scaling function as well, which takes more taps.
# - *Biorthogonal* wavelets are exactly symmetric. They give up {eq}`wavelets-orthogonal`, so their
#   inverse transform needs a second pair of filters.

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 4, figsize=(7.5, 2), sharey=True)
for ax, (family, name) in zip(axes, dwt.FAMILIES.items(), strict=True):
    ax.plot(1000 * (np.arange(1024) - 528) / sr, atom(1, name, depth=5))
    ax.set(title=f"{family}, {name}", xlabel="Time (ms)", xlim=(-7, 7))
axes[0].set_ylabel("Amplitude")
show.figure(
    "wavelets-families",
    fig,
    caption=r"The weights $\psi_5$ of one wavelet from each family, at 16 kHz.",
    alt="Four short wiggles, the first lopsided and the others nearly or wholly symmetric.",
)

# %% [markdown]
# ## Removing noise
#
# The hiss at the top of the page is *white Gaussian noise*. Its samples are independent and normally
# distributed, with mean 0 and standard deviation $\sigma$. We measure its strength by the
# *signal-to-noise ratio* (SNR): the voice's energy over the noise's energy, in decibels.
#
# The DWT is linear, so each noisy coefficient is the voice's coefficient plus the noise's
# coefficient. The noise's coefficient is a weighted sum of independent normal samples, so it is normal
# too. A weight multiplies its sample's variance $\sigma^2$ by the weight's square, and the variances
# of independent terms add. The weights have energy 1, so the coefficient's variance is
#
# $$\sum_n \psi_j[n]^2\,\sigma^2 = \sigma^2.$$
#
# The noise is therefore equally strong in every coefficient of every band. The voice, in contrast, is
# gathered into a minority of large coefficients. So a small coefficient is probably mostly noise.
#
# We choose a *threshold* $\tau$, and set a detail coefficient $z$ to zero if $|z| \le \tau$. There are
# two usual ways to treat the larger coefficients. The *hard threshold* leaves them alone, and the *soft
# threshold* moves them toward zero by $\tau$. With $\tau = 1$:
#
# | Coefficient $z$ | After the hard threshold | After the soft threshold |
# |:--|:--|:--|
# | 3 | 3 | 2 |
# | −1.5 | −1.5 | −0.5 |
# | 0.4 | 0 | 0 |
#
# Each rule picks the new value $\hat z$ that minimises a cost. The cost is the squared error
# $\tfrac12(\hat z - z)^2$, plus a charge for keeping the coefficient. We {ref}`saw for RPCA
# <rpca-shrinking>` that the charge $\tau|\hat z|$ leads to the soft threshold. Suppose instead that
# every nonzero $\hat z$ is charged the same amount, $\tau^2/2$. The best nonzero value is then $z$
# itself, so only two choices compete. Their costs are
#
# $$\begin{aligned}
# &\tau^2/2 && \text{for } \hat z = z, \\
# &z^2/2 && \text{for } \hat z = 0.
# \end{aligned}$$
#
# Keeping $z$ is cheaper exactly when $|z| > \tau$, and that is the hard threshold. A search over a fine
# grid of values for $\hat z$ confirms both rules.

# %%
z = np.array([3, -1.5, 0.4])
grid = np.arange(-400, 401) / 100
charges = {"hard": (grid != 0) / 2, "soft": np.abs(grid)}
for rule, charge in charges.items():
    best = grid[[np.argmin((grid - one) ** 2 / 2 + charge) for one in z]]
    print(rule, best)
    agrees(best, dwt.shrink(z, 1, mode=rule), "dwt.shrink")

# %% [markdown]
# ### The universal threshold
#
# How high must $\tau$ be to remove *all* the noise? Write the threshold in units of the noise, as
# $\rho = \tau/\sigma$. Measured in the same units, a coefficient of pure noise is a normal variable
# $\xi$ with variance 1. It survives if $\xi > \rho$ or $\xi < -\rho$. These two tails are equally
# likely, so it survives with the probability
#
# $$p_1 = \frac{2}{\sqrt{2\pi}} \int_\rho^\infty e^{-\xi^2/2}\,d\xi.$$
#
# This integral has no simple formula. But $\xi/\rho$ is at least 1 throughout the range, so
# multiplying the integrand by $\xi/\rho$ can only raise the result:
#
# $$p_1 \le \sqrt{\frac{2}{\pi}}\,\frac1\rho \int_\rho^\infty \xi\,e^{-\xi^2/2}\,d\xi.$$
#
# The new integrand is the derivative of $-e^{-\xi^2/2}$, so
#
# $$p_1 \le \sqrt{\frac{2}{\pi}}\,\frac{e^{-\rho^2/2}}{\rho}.$$
#
# A signal of $N$ samples has $N$ coefficients. The probability $p_N$ that at least one of them survives
# is at most the sum of their separate probabilities:
#
# $$p_N \le N\sqrt{\frac{2}{\pi}}\,\frac{e^{-\rho^2/2}}{\rho}.$$
#
# Now choose $\rho = \sqrt{2\log N}$. Then $e^{-\rho^2/2} = 1/N$, which cancels the factor $N$:
#
# $$p_N \le \frac{1}{\sqrt{\pi\log N}}.$$
#
# This bound falls to zero, though slowly, as $N$ grows. Multiplying our $\rho$ by $\sigma$ gives the
# *universal threshold* of {cite:t}`donoho1994`:
#
# $$\tau = \sigma\sqrt{2\log N}.$$ (wavelets-universal)
#
# Usually $\sigma$ is unknown. But a voice has little energy in the top octave, so the finest detail
# $d_1$ is nearly all noise. Half of a normal variable's values lie within $0.6745\,\sigma$ of zero,
# which gives the estimate
#
# $$\sigma \approx \frac{\operatorname{median}|d_1|}{0.6745}.$$ (wavelets-sigma)
#
# We use a median because a few large coefficients from the voice hardly move it. Let us test the bound
# on pure noise, and the estimate on `noisy`, which is the singing with hiss.


# %%
def noise_level(bands):
    return np.median(np.abs(bands[-1])) / 0.6745


N = 1024
noise = np.random.default_rng(0).normal(size=(2000, N))
survived = np.mean(np.abs(noise).max(axis=1) > np.sqrt(2 * np.log(N)))
bound = 1 / np.sqrt(np.pi * np.log(N))
print(f"noise survives in {survived:.0%} of trials; the bound is {bound:.0%}")

sigma, estimate = np.std(noisy - x), noise_level(plain_dwt(noisy))
print(f"sigma is {sigma:.3f}, and its estimate is {estimate:.3f}")

# %% tags=["remove-cell"]
check(survived < bound, "Noise survives less often than the bound allows")
check(
    abs(estimate / sigma - 1) < 0.15,
    "The median finds the noise's level to within 15%",
)

# %% [markdown]
# ### Is the universal threshold too high for audio?
#
# Removing all the noise is not the same as making the least error. A voice has many weak harmonics,
# and a high threshold removes them along with the noise. The paper therefore multiplies the universal
# threshold by a factor $k$ below 1:
#
# $$\tau = k\,\sigma\sqrt{2\log N}.$$ (wavelets-scaled)
#
# Here is the whole method: transform, apply the threshold to the details, and invert. To score the
# result, we count everything that differs from the clean singing as noise.


# %%
def plain_shrink(signal):
    lowest, *details = plain_dwt(signal)
    tau = k * noise_level(details) * np.sqrt(2 * np.log(len(signal)))
    return [lowest, *(dwt.shrink(d, tau, mode=mode) for d in details)]


def snr(signal):
    return 10 * np.log10(np.sum(x**2) / np.sum((signal - x) ** 2))


settings = {"wavelet": wavelet, "levels": levels, "mode": mode}
cleaned = plain_inverse(plain_shrink(noisy))
print(f"SNR: {snr(noisy):.1f} dB before, and {snr(cleaned):.1f} dB after")
agrees(cleaned, dwt.denoise(noisy, k=k, **settings), "dwt.denoise", tol=1e-3)

# %% [markdown]
# Choose a factor $k$, and listen. At $k = 0$ nothing is removed, and $k = 1$ is the universal
# threshold.

# %% tags=["hide-input"]
frames, ratios, peak = [], {}, np.abs(stft(x)).max()
for factor in (0, 0.1, 0.3, 0.6, 1):
    result = dwt.denoise(noisy, k=factor, **settings)
    ratios[factor] = snr(result)
    fig, ax = plt.subplots(figsize=(7.5, 2.4))
    plots.spectrogram(ax, stft(result), sr=sr, hop=256, peak=peak)
    ax.set_title(f"SNR {ratios[factor]:.1f} dB")
    frames.append(show.Frame(f"{factor:g}", fig, result))
winner = max(ratios, key=ratios.get)
check(0 < winner < 1, "The SNR is highest at a factor between 0 and 1")
show.explore(
    "wavelets-factor",
    frames,
    name="Factor k",
    start=list(ratios).index(winner),
    source=source,
    caption=f"A {mode} threshold. The SNR is {ratios[0]:.1f} dB at k = 0, highest at k = {winner:g} with {ratios[winner]:.1f} dB, and {ratios[1]:.1f} dB at k = 1. A high threshold removes the hiss, but also weakens the voice's harmonics, and adds faint false ones above them.",
    alt="Spectrogram of the cleaned singing, whose background darkens as the threshold rises",
)

# %% [markdown]
# One clip proves little, so we repeated the search on MIR-1K {cite:p}`hsu2010`, a corpus of karaoke
# clips whose voices were recorded apart from the music. We took the voice of every fifth clip, added
# noise at three levels, and tried $k$ in steps of 0.1, as the paper does. The true $\sigma$ was used,
# as in the paper. We chose $k$ on two *development* singers, and {numref}`wavelets-search` shows the
# gain in SNR for all the other singers.
#
# ```{note}
# The results on MIR-1K are stored, so this chapter's parameters do not change them.
# ```

# %% tags=["hide-input"]
stored = DENOISING.load()
curves = stored["gains"][~stored["development"]].mean(axis=0)
fig, axes = plt.subplots(1, 2, sharey=True)
for ax, rule, by_noise in zip(axes, MODES, curves, strict=True):
    for ratio, curve, marker in zip(
        NOISE_SNRS_DB, by_noise, "os^", strict=True
    ):
        ax.plot(
            dwt.FACTORS,
            curve,
            marker=marker,
            markersize=4,
            label=f"SNR {ratio:g} dB before",
        )
    ax.axvline(chosen_factor(stored, rule)[0], color="C7", linestyle=":")
    ax.axhline(0, color="k", linewidth=0.5)
    ax.set(title=f"{rule.capitalize()} threshold", xlabel="Factor k")
axes[0].set_ylabel("Gain in SNR (dB)")
axes[1].legend(loc="lower left")
show.figure(
    "wavelets-search",
    fig,
    caption="The mean gain in SNR against the factor $k$, at three levels of noise. The dotted line marks the factor that was chosen on the development singers, who are not in these curves.",
    alt="Gain against k for three noise levels and two kinds of threshold. Every curve peaks below k = 1.",
)
show.glue("wavelets-k-soft", chosen_factor(stored, "soft")[0], ".1f")
show.glue("wavelets-k-hard", chosen_factor(stored, "hard")[0], ".1f")
check(
    curves.argmax(axis=2) < len(dwt.FACTORS) - 1,
    "Every curve peaks below k = 1",
)
check(
    np.diff(curves[0].argmax(axis=1)) <= 0,
    "Less noise never asks for a higher soft threshold",
)
check(
    curves[0, -1, -1] < 0,
    "At an SNR of 20 dB, the universal soft threshold does harm",
)
check(
    chosen_factor(stored, "soft")[0] == dwt.FACTOR,
    "sidlib's default is the chosen factor",
)

# %% [markdown]
# Every curve peaks below $k = 1$, so the universal threshold is too high for audio, as the paper says
# ({ref}`claim N2 <claim-n2>`). The chosen factor is {glue:text}`wavelets-k-soft` for a soft threshold,
# and {glue:text}`wavelets-k-hard` for a hard threshold. The cleaner the recording, the lower the soft
# threshold's factor should be. At an SNR of 20 dB, the universal soft threshold leaves a larger error
# than the noise made.
#
# ## From bands to features
#
# A classifier needs the same few numbers from every excerpt, however long the excerpt is. The paper
# gets those numbers by taking statistics of each cleaned band. Write $z[i]$ for the coefficients of one
# band, and $N_z$ for their number.
#
# | Statistic | Definition | What it tells |
# |:--|:--|:--|
# | Mean | The mean of $\lvert z[i]\rvert$ | The typical size |
# | Median | The median of $\lvert z[i]\rvert$ | The typical size, ignoring peaks |
# | Deviation | The standard deviation of $z[i]$ | The size, with more weight on peaks |
# | Power | The mean of the power spectral density, defined below | The energy per coefficient |
# | Entropy | The mean of $-z[i]^2\log z[i]^2$ | At a given power, how evenly the energy is spread over time |
#
# Let $Z[m]$ be bin $m$ of the discrete Fourier transform of $z$. The *power spectral density* is
# $|Z[m]|^2/N_z$, and the power is its mean over all $N_z$ bins.


# %%
def statistics(z):
    size = np.abs(z)
    density = np.abs(np.fft.fft(z)) ** 2 / len(z)
    entropy = -np.mean(z**2 * np.log(z**2 + 1e-30))
    return [size.mean(), np.median(size), z.std(), density.mean(), entropy]


names = [f"a{levels}"] + [f"d{j}" for j in range(levels, 0, -1)]
features = np.array([statistics(z) for z in plain_shrink(x)])
print("  ", *(f"{name:>9}" for name in dwt.STATISTICS))
for name, row in zip(names, features, strict=True):
    print(name, *(f"{value:9.3f}" for value in row))
fast = dwt.subband_statistics(x, k=k, **settings)
agrees(features, fast, "dwt.subband_statistics", tol=1e-4)

# %% tags=["remove-cell"]
check(
    np.isclose(features[:, 3], features[:, 2] ** 2, rtol=1e-2),
    "Each band's power is its squared deviation",
)

# %% [markdown]
# The paper's five bands give 25 numbers, but these are far from independent. Parseval's theorem says
# that $\sum_m |Z[m]|^2$ is $N_z$ times the energy of $z$. So the power is simply the mean square:
#
# $$\frac{1}{N_z}\sum_m \frac{|Z[m]|^2}{N_z} = \frac{1}{N_z}\sum_i z[i]^2.$$
#
# A mean square is the squared deviation plus the square of the plain mean, in which each $z[i]$ keeps
# its sign. For a sound, that plain mean is nearly zero, unlike the table's mean of magnitudes. The
# power is therefore almost exactly the squared deviation, as you can
# check in the output above. In effect, the features say how loud each octave is, and how unevenly its
# loudness is spread over time.
#
# ## Where the features break
#
# An octave is a coarse band, and the strongest harmonics of a voice cross the edges of the bands as
# the tune moves. To see the effect, we replay the singing 1.5 times as fast, which raises its pitch by a
# musical fifth.

# %% tags=["hide-input"]
versions = {"As sung": x, "A fifth higher": resample(x, sr=1.5 * sr, to=sr)}
shares = np.array(
    [
        [
            np.sum(b**2) / np.sum(v**2)
            for b in dwt.decompose(v, wavelet=wavelet, levels=levels)
        ]
        for v in versions.values()
    ]
)
rows = [
    [f"${name[0]}_{{{name[1:]}}}$", *(f"{s:.0%}" for s in pair)]
    for name, pair in zip(names, shares.T, strict=True)
]
show.table(
    ["Band", *versions],
    rows,
    caption="Each band's share of the energy.",
    markup=True,
)
check(
    np.abs(shares[0] - shares[1]).max() > 0.1,
    "A change of pitch moves over a tenth of the energy to other bands",
)

# %% [markdown]
# The singer is the same, yet a good part of the energy has changed bands. Replaying also raises the
# resonances of the singer's throat and mouth, which would stay put if the singer sang higher, so this
# test overstates the effect. But it shows what five bands cannot do: they cannot tell a change of note
# from a change of voice. The features of the {ref}`next chapter <mfcc>` are built to separate pitch
# from resonances.
#
# ## What the paper left open
#
# | Open point | Our choice | Where it comes from |
# |:--|:--|:--|
# | The sample rate, on which the paper's figures {ref}`disagree <paper-noyum>` | 16 kHz | The rate of MIR-1K |
# | Soft or hard threshold | Soft, and never on the approximation | The usual practice |
# | The factor $k$ | {glue:text}`wavelets-k-soft` | Tuned on MIR-1K's two development singers |
# | The list of features, which does not add up to the 18 reported | Five statistics of five bands | Every statistic that the paper names; principal component analysis later removes what is redundant |
# | The paper's equation 6 is a plain mean, which says nothing about a sound ({numref}`wavelets-signed`) | The mean and median of magnitudes | The printed form {ref}`can recognise the equipment <leakage-offset>`. We test the {ref}`paper's claims <claim-n5>` with both forms |
# | The paper's equation 7 is called a deviation, but is a variance | The deviation | The power already supplies the variance |
# | The entropy is a sum, which grows with the excerpt's length | A mean | Excerpts of any length then compare |
# | Every statistic depends on the recording's level | Scale the voice to a mean square of 1 | Loud and quiet recordings then compare |
#
# ## Summary
#
# - One step of the DWT splits a signal into an approximation and a detail, with a low-pass and a
#   high-pass filter. The step is orthogonal, so it keeps the energy and is easy to undo.
# - Repeating the step on the approximation gives bands an octave wide. The weights behind each detail
#   are a stretched copy of one shape, the wavelet.
# - White noise is equally strong in every coefficient, so a threshold can remove it. The universal
#   threshold removes nearly all the noise, but also too much of a voice.
# - Statistics of the bands make a short description of a voice, but they change with the pitch.
#
# ## Exercises
#
# ```{exercise}
# :label: wavelets-db2
# Daubechies' filter db2 has the four taps $(1+\sqrt3,\ 3+\sqrt3,$ $3-\sqrt3,\ 1-\sqrt3)$, each divided
# by $4\sqrt2$. Show by hand that db2 obeys {eq}`wavelets-orthogonal`, and that it has two vanishing
# moments. What are its details for a straight line?
# ```
#
# ```{solution-start} wavelets-db2
# :class: dropdown
# ```
# Leave out the divisor, whose square is 32. The squares of the four taps are $4 \pm 2\sqrt3$ and
# $12 \pm 6\sqrt3$. They add up to 32, which settles $r = 0$. For $r = 1$, two products overlap:
#
# $$\begin{aligned}
# (1+\sqrt3)(3-\sqrt3) &= 2\sqrt3, \\
# (3+\sqrt3)(1-\sqrt3) &= -2\sqrt3.
# \end{aligned}$$
#
# Their sum is zero. By {eq}`wavelets-flip`, the taps of $g$ are $1-\sqrt3$, $\sqrt3-3$, $3+\sqrt3$ and
# $-1-\sqrt3$. These add up to zero, so moment 0 vanishes. Moment 1 is
#
# $$\begin{aligned}
# &(\sqrt3-3) + 2(3+\sqrt3) \\
# &\quad - 3(1+\sqrt3) = 0.
# \end{aligned}$$
#
# The details of a straight line are therefore zero, except where the filter wraps round the ends.

# %%
_, detail = dwt.decompose(np.arange(12.0), wavelet="db2", levels=1)
print(detail.round(3) + 0)
check(abs(detail[1:-1]) < 1e-4, "The inner details are zero", show=True)

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: wavelets-signed
# The paper prints a plain mean of the coefficients, where we take the mean of their magnitudes. Compare
# the two means for each detail band. Swapping a microphone's two wires turns $x$ into $-x$, which
# sounds the same. What does that do to each mean?
# ```
#
# ```{solution-start} wavelets-signed
# :class: dropdown
# ```


# %%
def detail_means(signal, signed):
    return dwt.subband_statistics(signal, signed=signed)[1:, 0]


plain, magnitude = detail_means(x, True), detail_means(x, False)
print("plain mean / mean magnitude:", np.round(plain / magnitude, 4))
agrees(detail_means(-x, True), -plain, "minus the plain means")
agrees(detail_means(-x, False), magnitude, "the mean magnitudes")

# %% tags=["remove-cell"]
check(
    np.abs(plain) < 0.05 * magnitude,
    "Each plain mean is under 5% of the mean magnitude",
)

# %% [markdown]
# Positive and negative coefficients cancel in the plain mean. What little remains changes sign with
# the wiring, so it cannot describe a singer. The mean magnitude stays the same.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: wavelets-shift
# Delay a click by one sample at a time. Does the share of its energy that falls in $d_2$ stay the
# same? How much does a delay of one sample change the deviations of the singing's bands?
# ```
#
# ```{solution-start} wavelets-shift
# :class: dropdown
# ```

# %%
click = [np.sum(dwt.decompose(row)[-2] ** 2) for row in np.eye(64)[30:34]]
before = dwt.subband_statistics(x)[:, 2]
after = dwt.subband_statistics(np.roll(x, 1))[:, 2]
change = np.abs(after / before - 1).max()
print("the click's share in d2:", *(f"{share:.0%}" for share in click))
print(f"the singing's deviations change by at most {change:.1%}")

# %% tags=["remove-cell"]
check(np.ptp(click) > 0.1, "The click's share moves by over a tenth")
check(change < 0.02, "A delay changes the deviations by under 2%")

# %% [markdown]
# The filters move two samples at a time, so the DWT depends on where the signal starts. For one click
# the effect is large. Statistics of a long excerpt average most of the effect away.
#
# ```{solution-end}
# ```
