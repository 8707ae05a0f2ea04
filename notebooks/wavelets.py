# %% [markdown]
# (wavelets)=
# # Wavelets
#
# The {ref}`STFT <task-spectrogram>` looks at every frequency through a window of one length. A long window blurs a
# click, and a short one cannot tell two low notes apart. A wavelet transform uses long windows for
# low frequencies and short ones for high. {cite:t}`noyum2021` use it twice: to clean the separated
# voice, and to describe it with a few numbers.
#
# Here is real solo singing, buried in hiss and then cleaned.
#
# ```{note}
# The results on MIR-1K are stored. Everything else was computed in this build.
# ```

# %% tags=["parameters"]
snr_db = 10.0  # the signal-to-noise ratio of the singing that we clean

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pywt
from matplotlib.colors import PowerNorm

from sidlib import plots
from sidlib.book.display import Frame, explore, figure, glue, listen, setup, table
from sidlib.corpora import starter
from sidlib.experiments.noyum.signals import DENOISING, MODES, NOISE_SNRS_DB, chosen_factor
from sidlib.features import dwt
from sidlib.io.audio import resample, rms
from sidlib.spectral import stft

setup()
sr, rng = 16000, np.random.default_rng(0)
singer = starter.singing()[1]
x = singer.load()[sr:][: 2**16]
x /= rms(x)
sigma = 10 ** (-snr_db / 20)
noisy = x + sigma * rng.standard_normal(len(x), np.float32)
clips = {"Singing": x, "In white noise": noisy, "Cleaned with wavelets": dwt.denoise(noisy)}
listen(clips, sr=sr, source=singer)

# %% [markdown]
# ## One shape at many sizes
#
# A *wavelet* $\psi$ is a short wiggle whose mean is zero. Stretch it by a scale $\alpha$, move it to
# sample $n_0$, and measure how much of it the signal holds:
#
# $$W(\alpha,n_0) = \frac{1}{\sqrt{\alpha}} \sum_n x[n]\;\psi^*\!\left(\frac{n-n_0}{\alpha}\right),$$ (wavelets-cwt)
#
# where the star is the complex conjugate. Doubling $\alpha$ halves the wiggle's frequency, which
# lowers it by an *octave*, and doubles its length; $1/\sqrt{\alpha}$ keeps its energy the same. With
# every scale and position allowed, this is the *continuous wavelet transform* (CWT). It is good to
# look at, but wasteful, since neighbouring values say almost the same thing. The *discrete wavelet
# transform* (DWT) keeps only the scales $\alpha = 2^j$, and at each scale steps along by $2^j$
# samples. That leaves exactly as many numbers as there were samples ({numref}`wavelets-tiles`).

# %% tags=["hide-input"]
n = np.arange(1024)
test = 0.3 * np.sin(2 * np.pi * 350 * n / sr) * np.hanning(1024) + 2.0 * (n == 600)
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
left.set(title=f"CWT: {cwt.size:,} numbers", ylabel="Frequency (Hz)", yscale="log")
right.set(title=f"DWT: {len(test):,} numbers", ylim=(125, 8000))
for ax in (left, right):
    ax.set_xlabel("Time (ms)")
    ax.set_yticks(125 * 2 ** np.arange(7), 125 * 2 ** np.arange(7))
    ax.minorticks_off()
figure(
    "wavelets-tiles",
    fig,
    caption="A low tone and a click. Both transforms place the click sharply at high frequencies. The DWT does so with tiles an octave tall, which double in length at each octave down.",
    alt="Two time-frequency pictures of a tone and a click: a smooth one, and one made of rectangular tiles.",
)

# %% [markdown]
# ## Two filters
#
# The DWT is never computed from {eq}`wavelets-cwt`. Start instead with the simplest idea, Haar's:
# replace each pair of samples by their sum and their difference, both divided by $\sqrt2$. The sums
# are a coarse copy of the signal, the *approximation* $a_1$. The differences are the *detail* $d_1$
# that the copy lacks. In general we slide two short lists of weights, or *taps*, along the signal:
# a *low-pass* filter $h$, which keeps slow changes, and a *high-pass* filter $g$, which keeps fast
# ones. They move two samples at a time, starting from $a_0 = x$:
#
# $$a_{j}[i] = \sum_n h[n]\,a_{j-1}[2i+n], \qquad d_{j}[i] = \sum_n g[n]\,a_{j-1}[2i+n].$$ (wavelets-step)
#
# When is nothing lost? The step multiplies the signal by a square matrix whose rows are $h$ and $g$
# at even shifts. If those rows are orthonormal, the matrix is a rotation, and its transpose undoes
# it. Among the rows made from $h$, that asks for
#
# $$\sum_n h[n]\,h[n+2i] = \begin{cases}1 & i = 0,\\ 0 & \text{otherwise.}\end{cases}$$ (wavelets-orthogonal)
#
# For a filter of even length $N_h$, take $g[n] = (-1)^n\,h[N_h-1-n]$: the same filter reversed,
# with every other sign flipped. It inherits {eq}`wavelets-orthogonal`. It is also orthogonal to $h$
# at every even shift, since the products in that sum pair off with opposite signs. So one good $h$
# is all that we need. We check with db4, the paper's filter.

# %%
h = np.array(pywt.Wavelet("db4").rec_lo)
g = (-1) ** np.arange(8) * h[::-1]


def step(a):
    """One level of the DWT, wrapping round the ends, with the filters centred."""
    windows = a[(np.arange(0, len(a), 2)[:, None] + np.arange(8) - 3) % len(a)]
    return windows @ h, windows @ g


matrix = np.array([np.concatenate(step(unit)) for unit in np.eye(32)])
assert np.allclose(matrix @ matrix.T, np.eye(32))  # the transpose is the inverse

# %% [markdown]
# Which $h$? {cite:t}`daubechies1988` found the shortest filters for which
# $\sum_n n^p g[n] = 0$ for $p = 0, \dots, P-1$. With these $P$ *vanishing moments*, the detail is
# zero wherever the signal is a polynomial of degree below $P$, and small wherever it is smooth. It
# takes $2P$ taps, so db4, with four vanishing moments, has eight.

# %%
moments = [np.arange(8) ** p @ g for p in range(5)]
assert np.allclose(moments[:4], 0) and abs(moments[4]) > 1

# %% [markdown]
# ## Again and again
#
# Now apply the step to $a_1$, then to $a_2$, and so on, $J$ times {cite:p}`mallat1989`. Each
# approximation is the next coarser one plus a detail, so the signal is seen at several resolutions
# at once: a *multiresolution analysis*. The work halves at each level, so that the total is less
# than twice that of the first step.


# %%
def plain_dwt(x, levels=4):
    details = []
    for _ in range(levels):
        x, d = step(x)
        details.insert(0, d)
    return [x, *details]


bands = dwt.decompose(x)
assert all(np.allclose(a, b, atol=1e-4) for a, b in zip(plain_dwt(x), bands, strict=True))
assert np.isclose(sum(np.sum(band**2) for band in bands), np.sum(x**2))  # a rotation keeps energy

# %% [markdown]
# Detail $d_j$ covers roughly the octave from $f_s/2^{j+1}$ to $f_s/2^j$, and $a_J$ everything below
# the last. To see the wavelet that belongs to a band, set one of its coefficients to 1 and invert
# the transform. To see the band, take that wavelet's spectrum ({numref}`wavelets-bands`).

# %% tags=["hide-input"]
NAMES = ["$a_4$", "$d_4$", "$d_3$", "$d_2$", "$d_1$"]


def atom(band, wavelet="db4", levels=4):
    coefficients = dwt.decompose(np.zeros(1024), wavelet=wavelet, levels=levels)
    coefficients[band][len(coefficients[band]) // 2] = 1
    return pywt.waverec(coefficients, wavelet, "periodization")


fig, ax = plt.subplots(figsize=(7.5, 2.5))
for band, name in enumerate(NAMES):
    response = np.abs(np.fft.rfft(atom(band))) ** 2 * len(bands[band]) / len(x)
    frequency = np.fft.rfftfreq(1024, 1 / sr)
    ax.semilogx(frequency[4:], response[4:])
    ax.text([200, 700, 1400, 2800, 6000][band], 1.04, name, color=f"C{band}", ha="center")
ax.set_xticks(125 * 2 ** np.arange(7), 125 * 2 ** np.arange(7))
ax.minorticks_off()
ax.set(xlabel="Frequency (Hz)", ylabel="Share of a tone's energy", xlim=(100, 8000), ylim=(0, 1.15))
figure(
    "wavelets-bands",
    fig,
    caption="The five bands of a four-level db4 transform at 16 kHz. Eight taps make gentle slopes, so neighbouring bands overlap widely.",
    alt="Five overlapping humps along a logarithmic frequency axis, one per octave.",
)

# %% [markdown]
# The paper names four families. *Symlets* have Daubechies' length and are as nearly symmetric as it
# allows. *Coiflets* give vanishing moments to the low-pass side too, at the price of longer
# filters. *Biorthogonal* wavelets are exactly symmetric, which they buy by using different filters
# for the inverse. We take the member of each that has four vanishing moments ({numref}`wavelets-families`).

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 4, figsize=(7.5, 2), sharey=True)
for ax, (family, wavelet) in zip(axes, dwt.FAMILIES.items(), strict=True):
    ax.plot(1000 * (np.arange(1024) - 528) / sr, atom(1, wavelet, levels=5))
    ax.set(title=f"{family}, {wavelet}", xlabel="Time (ms)", xlim=(-7, 7))
axes[0].set_ylabel("Amplitude")
figure(
    "wavelets-families",
    fig,
    caption="One wavelet from each family, at level 5.",
    alt="Four short wiggles, the first lopsided and the others nearly or wholly symmetric.",
)

# %% [markdown]
# ## Removing noise
#
# Add *white* Gaussian noise to the voice: independent samples, with standard deviation $\sigma$. The
# voice's energy over the noise's, in decibels, is the *signal-to-noise ratio* (SNR). A rotation of white noise is white
# noise, so every coefficient gets noise of that same deviation. The voice, though, is gathered into
# a minority of large coefficients. So small coefficients are mostly noise, and we can zero those
# below a threshold $\tau$ and invert the transform. There are two ways to treat the others.
#
# - The **soft** threshold moves a coefficient $z$ toward zero by $\tau$, to a value $s$. We {ref}`derived it <rpca-shrinking>` as the minimiser
#   of $\tfrac12(s-z)^2 + \tau|s|$.
# - The **hard** threshold leaves it alone. It minimises $\tfrac12(s-z)^2$ plus a flat charge of
#   $\tau^2/2$ for any $s \ne 0$. Keeping $s = z$ costs $\tau^2/2$ and dropping it costs $z^2/2$, so
#   we keep it when $|z| > \tau$.

# %%
s, z = np.arange(-3000, 3001)[:, None] / 1000, np.linspace(-3, 3, 25)
for mode, charge in {"soft": 0.8 * np.abs(s), "hard": 0.8**2 / 2 * (s != 0)}.items():
    best = s[np.argmin((s - z) ** 2 / 2 + charge, axis=0), 0]
    assert np.allclose(best, dwt.shrink(z, 0.8, mode=mode), atol=1e-3)

# %% [markdown]
# ### The universal threshold
#
# How high must $\tau$ be to remove *all* the noise? Let $\phi$ be the standard normal density and
# $u = \tau/\sigma$. Beyond $u$ we have $z/u \ge 1$, and so one coefficient of pure noise survives
# with probability
#
# $$2\int_u^\infty \phi(z)\,dz \;\le\; 2\int_u^\infty \frac{z}{u}\,\phi(z)\,dz \;=\; \sqrt{\frac{2}{\pi}}\;\frac{e^{-u^2/2}}{u}.$$
#
# The chance that any of $N$ coefficients survives is at most $N$ times this. Choose $u$ so that
# $e^{-u^2/2} = 1/N$, and that chance is at most $1/\sqrt{\pi\log N}$, which falls to zero as $N$
# grows. This is the *universal threshold* of {cite:t}`donoho1994`:
#
# $$\tau = \sigma\sqrt{2\log N}.$$ (wavelets-universal)
#
# Usually $\sigma$ is unknown. But the finest detail $d_1$ is nearly all noise, and half of a normal
# variable's values lie within $0.6745\,\sigma$ of zero. So the median of $|d_1|$, divided by
# 0.6745, estimates $\sigma$, and takes little notice of a few large values from the voice.

# %%
N = 1024
survives = np.abs(rng.normal(size=(4000, N))).max(axis=1) > np.sqrt(2 * np.log(N))
assert 0.8 < survives.mean() * np.sqrt(np.pi * np.log(N)) < 1

estimate = np.median(np.abs(plain_dwt(x + 0.3 * rng.normal(size=len(x)))[-1])) / 0.6745
assert abs(estimate / 0.3 - 1) < 0.15

# %% [markdown]
# ### Too high for audio?
#
# Removing all the noise is not the same as making the least error. A voice has many weak harmonics,
# and they go out with the noise. The paper therefore scales the threshold by a factor $k$ below 1,
# and tries $k$ in steps of 0.1.


# %%
def plain_shrink(x, k):
    lowest, *details = plain_dwt(x)
    tau = k * np.median(np.abs(details[-1])) / 0.6745 * np.sqrt(2 * np.log(len(x)))
    return [lowest, *(np.sign(d) * np.maximum(np.abs(d) - tau, 0) for d in details)]


cleaned = pywt.waverec(plain_shrink(noisy, 0.3), "db4", "periodization")
assert np.allclose(cleaned, dwt.denoise(noisy, k=0.3), atol=1e-4)

# %% tags=["hide-input"]
frames, peak = [], np.abs(stft(x)).max()
for k in (0, 0.1, 0.3, 0.5, 0.7, 1):
    cleaned = dwt.denoise(noisy, k=k)
    fig, ax = plt.subplots(figsize=(7.5, 2.4))
    plots.spectrogram(ax, stft(cleaned), sr=sr, hop=256, peak=peak)
    ax.set_title(f"Signal-to-noise ratio {-20 * np.log10(rms(cleaned - x)):.1f} dB")
    frames.append(Frame(f"{k:g}", fig, cleaned))
explore(
    "wavelets-factor",
    frames,
    name="Factor k",
    start=2,
    source=singer,
    caption="A soft threshold. As k rises the hiss goes, but past the middle of the slider the signal-to-noise ratio falls again. The threshold then distorts the voice itself, which weakens its harmonics and adds faint false ones above them.",
    alt="Spectrogram of the cleaned singing, whose background darkens as the threshold rises",
)

# %% [markdown]
# One clip proves little. We added noise at three levels to the clean voices of every fifth MIR-1K
# clip {cite:p}`hsu2010`, chose $k$ on two singers, and measured the gain in SNR
# on the others. As in the paper, $\sigma$ is known here.

# %% tags=["hide-input"]
stored = DENOISING.load()
curves = stored["gains"][~stored["development"]].mean(axis=0)
fig, axes = plt.subplots(1, 2, sharey=True)
for ax, mode, by_noise in zip(axes, MODES, curves, strict=True):
    for snr, curve, marker in zip(NOISE_SNRS_DB, by_noise, "os^", strict=True):
        ax.plot(dwt.FACTORS, curve, marker=marker, markersize=4, label=f"SNR {snr:g} dB")
    k = chosen_factor(stored, mode)[0]
    ax.axvline(k, color="C7", linestyle=":")
    ax.axhline(0, color="k", linewidth=0.5)
    ax.set(title=f"{mode.capitalize()} threshold", xlabel="Factor k")
    glue(f"wavelets-k-{mode}", k, ".1f")
axes[0].set_ylabel("Gain in SNR (dB)")
axes[1].legend(loc="lower left")
figure(
    "wavelets-search",
    fig,
    caption="The search for $k$, on held-out singers. The dotted line is the value chosen on the other two.",
    alt="Gain against k for three noise levels and two kinds of threshold. Every curve peaks below k = 1.",
)
assert curves[0, -1, -1] < 0 and (np.diff(curves[0].argmax(axis=1)) <= 0).all()
assert (curves.argmax(axis=2) < len(dwt.FACTORS) - 1).all()
assert chosen_factor(stored, "soft")[0] == dwt.FACTOR

# %% [markdown]
# So the universal threshold is too high for audio, as the paper says ({ref}`claim N2 <claim-n2>`).
# The best factor is {glue:text}`wavelets-k-soft` for a soft threshold and
# {glue:text}`wavelets-k-hard` for a hard one. The cleaner the recording, the lower it should be: at
# an SNR of 20 dB, the universal soft threshold leaves a larger error than the noise made.
#
# ## From bands to features
#
# A classifier needs the same few numbers from every excerpt. The paper takes statistics of the
# coefficients $z[i]$ of each cleaned band, which has $N_j$ of them:
#
# | Statistic | Definition | What it tells |
# |:--|:--|:--|
# | Mean and median | of the magnitudes $\lvert z[i]\rvert$ | the typical size |
# | Deviation | the standard deviation of $z[i]$ | the size, with more weight on peaks |
# | Power | the mean, over frequency, of the *power spectral density* $\lvert Z\rvert^2/N_j$, where $Z$ is the Fourier transform of $z$ | the energy per coefficient |
# | Entropy | the mean of $-z[i]^2\log z[i]^2$ | at a given power, how evenly the energy is spread |


# %%
def statistics(z):
    density = np.abs(np.fft.fft(z)) ** 2 / len(z)
    entropy = -np.mean(z**2 * np.log(z**2 + 1e-30))
    return [np.abs(z).mean(), np.median(np.abs(z)), z.std(), density.mean(), entropy]


features = np.array([statistics(z) for z in plain_shrink(x, dwt.FACTOR)])
assert np.allclose(features, dwt.subband_statistics(x), rtol=1e-3, atol=1e-5)
assert np.allclose(features[:, 3], features[:, 2] ** 2, rtol=1e-2)

# %% [markdown]
# Five bands give 25 numbers, but they are far from independent. By Parseval's theorem the mean of
# the spectral density is the mean square. The coefficients average nearly zero, so the power is
# just the squared deviation, as the last line checks.
# In effect the features say how loud each octave is, and how unevenly over time.
#
# ## Where the features break
#
# Octaves are coarse, and the strongest harmonics of a voice cross their edges as the tune moves.
# Here is the same singing, replayed 1.5 times as fast, which raises it by a musical fifth:

# %% tags=["hide-input"]
versions = {"As sung": x, "A fifth higher": resample(x, sr=1.5 * sr, to=sr)}
shares = np.array(
    [[np.sum(b**2) / np.sum(v**2) for b in dwt.decompose(v)] for v in versions.values()]
)
rows = [[name, *(f"{s:.0%}" for s in row)] for name, row in zip(versions, shares, strict=True)]
table(["Share of the energy", *NAMES], rows, markup=True)
assert np.abs(shares[0] - shares[1]).max() > 0.1

# %% [markdown]
# Replaying moves the resonances too, which a singer would not, so this overstates the effect. But
# it shows what five bands cannot do: tell a change of note from a change of voice. The
# {ref}`next chapter's <mfcc>` features are built to separate the two.
#
# ## What the paper left open
#
# | Open point | Our choice |
# |:--|:--|
# | The sample rate, on which its figures {ref}`disagree <paper-noyum>` | 16 kHz, the rate of MIR-1K |
# | Soft or hard, and which $k$ | Soft, with the $k$ chosen above. The approximation is never thresholded |
# | The features. Its list does not add up to the 18 that it reports | Five statistics of five bands; PCA then removes what is redundant |
# | Its equation 6 is a plain mean, which says nothing about a sound (see the first exercise) | The recipes take the mean and median of magnitudes, since the printed form {ref}`can recognise the equipment <leakage-offset>`. The {ref}`paper's claims <claim-n5>` are tested with both |
# | Its equation 7, called a deviation, is a variance | The deviation; the power supplies the variance |
# | Its entropy is a sum, which grows with length, and all its statistics grow with level | A mean, on a voice scaled to unit power |
#
# ## Exercises
#
# ```{exercise}
# :label: wavelets-signed
# Compute the plain mean of each detail band, and compare it with the mean magnitude. What happens
# to each if the microphone's wires are swapped?
# ```
#
# ```{solution-start} wavelets-signed
# :class: dropdown
# ```

# %%
plain = dwt.subband_statistics(x, signed=True)[1:, 0]
swapped = dwt.subband_statistics(-x, signed=True)[1:, 0]
print("plain mean / mean magnitude:", np.round(plain / features[1:, 0], 4))
assert np.all(np.abs(plain) < 0.05 * features[1:, 0]) and np.allclose(swapped, -plain)
assert np.allclose(dwt.subband_statistics(-x), dwt.subband_statistics(x))

# %% [markdown]
# Positive and negative coefficients cancel. What little remains changes sign with the wiring, so it
# cannot describe a singer. The mean magnitude stays the same.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: wavelets-shift
# Delay a click by one sample at a time. Does the share of its energy that falls in $d_2$ stay the
# same? How much do the deviations of four seconds of singing change?
# ```
#
# ```{solution-start} wavelets-shift
# :class: dropdown
# ```

# %%
click = [np.sum(dwt.decompose(np.eye(64)[i])[-2] ** 2) for i in range(30, 34)]
change = np.abs(dwt.subband_statistics(np.roll(x, 1))[:, 2] / features[:, 2] - 1).max()
print("click:", *(f"{share:.0%}" for share in click))
print(f"singing: at most {change:.1%}")
assert np.ptp(click) > 0.1 and change < 0.02

# %% [markdown]
# Keeping every second output makes the DWT depend on where the signal starts. For these statistics
# the effect is small.
#
# ```{solution-end}
# ```
