# %% [markdown]
# (cepstra)=
# # Octave and linear-prediction cepstra
#
# A sung note has two ingredients. The vocal folds give a buzz, whose harmonics set the pitch. The
# throat and mouth filter it, and their resonances, the *formants*, set the vowel and much of the
# singer's colour. {cite:t}`maddage2004` describe a singer with one set of features for each:
# octave-scale cepstral coefficients (OSCC) for the harmonics, and linear-prediction cepstral
# coefficients (LPCC) for the formants. Both are relatives of {ref}`MFCC <mfcc>`.
#
# Can the two ingredients really be pulled apart? Below, the filter found by this chapter's method
# is driven by noise in place of the singer's buzz. The tune goes and the vowels stay. Everything on
# this page is computed in this build.

# %% tags=["parameters"]
order = 16  # poles of the linear predictor

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
from scipy.linalg import toeplitz
from scipy.signal import lfilter

from sidlib import spectral
from sidlib.book.display import Frame, explore, figure, glue, listen, setup
from sidlib.corpora import starter
from sidlib.features.cepstra import OCTAVE_LIMITS, frame_cepstra, octave_edges, oscc
from sidlib.features.lpc import autocorrelation, frame_lpcc, levinson
from sidlib.io.audio import accompany

setup()
sr, length = 16000, 800  # 50 ms, a tenth of a beat at 120 BPM
singer = starter.singing()[0]
voice = singer.load()
rng = np.random.default_rng(0)

hop, whisper = length // 2, np.zeros(len(voice))
fitted = levinson(autocorrelation(spectral.frames(voice, length, hop), order=order))
for t, (predictor, error) in enumerate(zip(*fitted, strict=True)):
    noise = rng.normal(
        0, np.sqrt(error / (0.4 * length)), length
    )  # the window keeps 0.4 of the power
    whisper[t * hop :][:length] += lfilter([1], [1, *-predictor], noise) * np.hanning(length) ** 0.5
listen({"The singer": voice, "The same filters, driven by noise": whisper}, sr=sr, source=singer)

frames = spectral.frames(voice, length, length)
frames = frames[frames.std(axis=1) > 0.5 * voice.std()]  # the sung ones
frame = frames[frames.std(axis=1).argmax()].astype(float)
x = frame * np.hamming(length)

# %% [markdown]
# ## Cepstra on an octave scale
#
# MFCC sums a spectrum under triangles, takes logarithms and applies a cosine transform. OSCC does
# the same with other triangles. Music repeats by the octave, so the frequency axis is cut at 128,
# 256, 512 Hz and so on, and each octave gets a set number of evenly spaced triangles. The paper does
# not say how many. By default `sidlib` uses counts that we recall from the authors' later work and
# could not verify: 6 below 128 Hz, then 8, 12, 12, 8, 8 and 6, and 4 more for audio that reaches past
# 8,192 Hz. We call this the *recalled bank*, and {ref}`come back to the choice <cepstra-which-bank>`.
# The paper also sums magnitudes, where {eq}`mfcc-energy` sums their squares. With $\Lambda_b$ for
# triangle $b$,
#
# $$
# E_b = \sum_k \Lambda_b(f_k)\,\bigl|X[t,k]\bigr| .
# $$ (cepstra-oscc)
#
# The cosine transform of $\log E_b$, {eq}`mfcc-dct`, gives the $c_q$ as before. We leave out $c_0$,
# the one coefficient that depends on the level. In the code, `x` is the singer's loudest 50 ms
# under a Hamming window.

# %%
edges = octave_edges(sr)
bank = spectral.filter_bank(edges, sr=sr, n_fft=1024)
B = bank.shape[1]
E = np.abs(np.fft.rfft(x, 1024)) @ bank
q, b = np.arange(1, 13)[:, None], np.arange(B)
c = np.sqrt(2 / B) * np.cos(np.pi * q * (b + 0.5) / B) @ np.log(E)
assert np.allclose(c, oscc(frame[None], count=13)[0, 1:], atol=1e-3)

# %% tags=["hide-input"]
mels = spectral.mel_edges(B, low=0, high=sr / 2)
banks = {
    "Octave scale: 4 per octave": octave_edges(sr, "4 per octave"),
    "Octave scale: the recalled bank": edges,
    "Mel scale": mels,
}
fig, axes = plt.subplots(3, sharex=True, figsize=(7.5, 4.4))
for ax, (title, corners), colour in zip(axes, banks.items(), ("C2", "C0", "C1"), strict=True):
    for band in range(len(corners) - 2):
        ax.semilogx(np.maximum(corners[band : band + 3], 1), [0, 1, 0], color=colour, linewidth=0.8)
    ax.set(title=title, ylabel="Weight", xlim=(60, 8200))
axes[-1].set_xticks([64, *OCTAVE_LIMITS[1:-1]], [64, *OCTAVE_LIMITS[1:-1]])
axes[-1].minorticks_off()
axes[-1].set_xlabel("Frequency (Hz)")
figure(
    "cepstra-banks",
    fig,
    caption="Two octave banks, and a mel bank with as many triangles as the recalled one, on a logarithmic axis.",
    alt="Three rows of triangular filters. The first is equally sparse in every octave; the recalled bank is densest between 256 and 1024 Hz; the mel bank is sparse at the bottom and dense at the top.",
)
low = [int(np.sum(corners[1:-1] < 1024)) for corners in (edges, mels)]
assert low[0] > 1.5 * low[1]
glue("cepstra-bands", B)
glue("cepstra-low-octave", low[0])
glue("cepstra-low-mel", low[1])

# %% [markdown]
# Of {glue:text}`cepstra-bands` triangles, the recalled bank spends {glue:text}`cepstra-low-octave`
# below 1,024 Hz, where the notes of a song lie, and the mel bank {glue:text}`cepstra-low-mel`. The
# low triangles are narrow enough to fall between a voice's harmonics, so their energies depend on
# the pitch as well as the vowel. The more coefficients we keep, the more of that detail survives.
#
# (cepstra-which-bank)=
# ### Which bank is the paper's?
#
# To judge the paper we need the bank that adds least to its text. The text says that the triangles
# are placed in octaves of the linear frequency scale, and that instruments spread from about 100 Hz
# upwards. It says nothing of some octaves having more triangles than others, or of a band that reaches
# down to 0 Hz, which is not an octave. So our *primary* bank starts at 128 Hz and treats every octave
# alike. The paper takes up to 20 coefficients after $c_0$, which needs at least 21 triangles. Our
# 16 kHz audio has six octaves above 128 Hz, so the fewest that will do is 4 per octave.
#
# Three other banks are tested beside it: 10 per octave, the recalled bank, and the recalled bank
# without its triangles below 128 Hz. `oscc` takes any of them as its `bank`. We chose the primary
# bank before the tests that
# {ref}`decide the claims <claim-m3>`, but we had already seen the recalled
# bank do worst in trials on the UltraStar songs.
#
# ## Predicting a sample from the past
#
# LPCC takes another road to the spectrum's outline {cite}`makhoul1975`. A resonance rings, so its
# next sample follows from the last few. Predict each sample of a windowed frame from the $P$ before
# it, where $P$ is the predictor's *order*, and call what is left over $e[n]$:
#
# $$
# e[n] = x[n] - \sum_{i=1}^{P} \alpha_i\, x[n-i] .
# $$ (cepstra-residual)
#
# Take $x$ to be zero outside the frame, and choose the $\alpha_i$ to minimise
# $\varepsilon = \sum_n e[n]^2$. The derivative with respect to $\alpha_\ell$ is
# $-2\sum_n e[n]\,x[n-\ell]$. Set it to zero, substitute {eq}`cepstra-residual`, and write
# $r[\ell] = \sum_n x[n]\,x[n-\ell]$ for the autocorrelation, which is the same at $\ell$ and
# $-\ell$:
#
# $$
# \sum_{i=1}^{P} \alpha_i\, r[\ell-i] = r[\ell], \qquad \ell = 1, \dots, P .
# $$ (cepstra-normal)
#
# These are $P$ linear equations for the $P$ weights. To find the least error, expand one factor of
# $\sum_n e[n]\,e[n]$ by {eq}`cepstra-residual`. Each delayed term gives a sum that we have just set
# to zero, which leaves $\varepsilon = \sum_n e[n]\,x[n] = r[0] - \sum_i \alpha_i\, r[i]$.

# %%
r = np.correlate(x, x, "full")[length - 1 :][: order + 1]
alpha = np.linalg.solve(toeplitz(r[:-1]), r[1:])
e = np.convolve(x, [1, *-alpha])
assert np.allclose([e[j : j + length] @ x for j in range(1, order + 1)], 0)
assert np.isclose(e @ e, r[0] - alpha @ r[1:])

# %% [markdown]
# Now read {eq}`cepstra-residual` backwards. Write $z = \exp(\mathrm{i}\omega)$ for the point on the
# unit circle at the angle $\omega = 2\pi f/f_s$. A delay of one sample multiplies a spectrum by
# $z^{-1}$. So the spectrum of $e$ is that of $x$ times $A(z) = 1 - \sum_i \alpha_i z^{-i}$, and the
# frame is the leftover passed through the filter $1/A(z)$. Prediction has removed what it can,
# which leaves $e$ with a nearly flat spectrum of power $\varepsilon$. The frame's outline, or
# *envelope*, is therefore $\sqrt\varepsilon\,/\,|A|$. It peaks where $z$ passes close to a root of
# $A$. The $P$ roots are the filter's *poles*. Complex ones come in conjugate pairs, so there can be
# up to $P/2$ peaks.

# %% tags=["hide-input"]
frequency = np.fft.rfftfreq(4096, 1 / sr) / 1000
spectrum = 20 * np.log10(np.abs(np.fft.rfft(x, 4096)))


def envelope_frame(poles):
    (predictor,), (error,) = levinson(autocorrelation(frame[None], order=poles))
    envelope = 10 * np.log10(error / np.abs(np.fft.rfft([1, *-predictor], 4096)) ** 2)
    fig, ax = plt.subplots()
    ax.plot(frequency, spectrum - spectrum.max(), color="0.65", linewidth=0.8, label="Spectrum")
    ax.plot(frequency, envelope - spectrum.max(), color="C1", linewidth=2, label="Envelope")
    ax.set(xlabel="Frequency (kHz)", ylabel="Level (dB)", xlim=(0, 8), ylim=(-90, 8))
    ax.legend(loc="upper right")
    return Frame(str(poles), fig)


explore(
    "cepstra-envelope",
    map(envelope_frame, (2, 6, 16, 40, 160)),
    name="Order P",
    start=2,
    caption="One sung frame and its envelope. A low order gives only the tilt, 16 finds the formants, and a very high order starts to trace single harmonics.",
    alt="A spiky spectrum with a smooth curve running along its peaks",
)

# %% [markdown]
# ## The Levinson–Durbin recursion
#
# A general solver needs about $P^3$ operations for {eq}`cepstra-normal`. We can do with $P^2$, by
# growing the predictor one order at a time. Write the best filter of order $p$ as
# $\mathbf{a} = (a_0, \dots, a_p) = (1, -\alpha_1, \dots, -\alpha_p)$, with error $\varepsilon_p$,
# and let $\mathbf{R}$ have $r[\ell-i]$ in row $\ell$ and column $i$. The equations above say that
# $\mathbf{R}\mathbf{a}$ is $\varepsilon_p$ followed by zeros. Append a zero to $\mathbf{a}$ and
# enlarge $\mathbf{R}$: only the new last row can go wrong. And since $\mathbf{R}$ is unchanged when
# its rows and columns are both reversed, the reversed vector $\overleftarrow{\mathbf{a}}$ gives the
# reversed result:
#
# $$
# \mathbf{R}\begin{pmatrix}\mathbf{a}\\ 0\end{pmatrix} = \begin{pmatrix}\varepsilon_p\\ \mathbf{0}\\ \delta\end{pmatrix},
# \qquad
# \mathbf{R}\begin{pmatrix}0\\ \overleftarrow{\mathbf{a}}\end{pmatrix} = \begin{pmatrix}\delta\\ \mathbf{0}\\ \varepsilon_p\end{pmatrix},
# \qquad \delta = \sum_{i=0}^{p} a_i\, r[p+1-i] .
# $$ (cepstra-levinson)
#
# Here $\delta$ is what the new last row gives, and we want it to be zero. Subtract $\rho$ times the
# second equation from the first:
#
# $$
# \mathbf{R}\left[\begin{pmatrix}\mathbf{a}\\ 0\end{pmatrix} - \rho \begin{pmatrix}0\\ \overleftarrow{\mathbf{a}}\end{pmatrix}\right]
# = \begin{pmatrix}\varepsilon_p - \rho\,\delta\\ \mathbf{0}\\ \delta - \rho\,\varepsilon_p\end{pmatrix} .
# $$
#
# The last row vanishes if $\rho = \delta / \varepsilon_p$. The vector in square brackets then starts
# with 1 and gives an error followed by zeros, so it is the best filter of order $p + 1$. Its error is
# the top row. Since $\delta = \rho\,\varepsilon_p$, that is
#
# $$
# \varepsilon_{p+1} = \varepsilon_p - \rho\,\delta = \varepsilon_p (1 - \rho^2) .
# $$
#
# We start from $\mathbf{a} = (1)$ and $\varepsilon_0 = r[0]$. The first step has $\delta = r[1]$, and
# so gives $\alpha_1 = \rho = r[1] / r[0]$, which is {eq}`cepstra-normal` for $P = 1$.

# %%
a, error = np.ones(1), r[0]
for p in range(order):
    rho = a @ r[p + 1 : 0 : -1] / error
    a = np.append(a, 0) - rho * np.append(0, a[::-1])
    error *= 1 - rho**2
assert np.allclose(-a[1:], alpha) and np.isclose(error, e @ e)
assert np.abs(np.roots(a)).max() < 1

# %% [markdown]
# Unless the frame is silent, every error is positive, so $|\rho| < 1$ at every step. That keeps all
# the poles inside the unit circle {cite}`makhoul1975`, and the filter's ringing dies away.
#
# ## From predictor to cepstrum
#
# The $\alpha_i$ make poor features: a small move of one formant changes them all, and the average
# of two stable filters need not be stable. So we describe the *log* envelope by its Fourier
# coefficients, the cepstrum {cite}`atal1974`. With $u = z^{-1}$, define the $c_q$ by
#
# $$
# -\log A = \sum_{q \ge 1} c_q\, u^q .
# $$ (cepstra-definition)
#
# Since $A = 1 - \sum_i \alpha_i u^i$, differentiating both sides with respect to $u$ gives
#
# $$
# \frac{1}{A} \sum_{i=1}^{P} i\,\alpha_i\, u^{i-1} = \sum_{q \ge 1} q\, c_q\, u^{q-1} .
# $$
#
# Multiply both sides by $uA$:
#
# $$
# \sum_{i=1}^{P} i\,\alpha_i\, u^{i} = \Bigl(1 - \sum_{j=1}^{P} \alpha_j u^j\Bigr) \sum_{i \ge 1} i\, c_i\, u^{i} .
# $$
#
# The coefficients of $u^q$ on the two sides must agree. On the right, $u^q$ arises from the 1 times
# the term $i = q$, and from every pair of terms with $j = q - i$:
#
# $$
# q\,\alpha_q = q\, c_q - \sum_{i=1}^{q-1} i\, c_i\, \alpha_{q-i} .
# $$
#
# Dividing by $q$ and moving the sum across gives each $c_q$ from those before it:
#
# $$
# c_q = \alpha_q + \sum_{i=1}^{q-1} \frac{i}{q}\, c_i\, \alpha_{q-i}, \qquad q = 1, \dots, P .
# $$ (cepstra-recursion)
#
# No Fourier transform is needed, but one makes a good check. On the unit circle the real part of
# {eq}`cepstra-definition` is $-\log|A| = \sum_q c_q \cos q\omega$, whose inverse transform is
# $c_q/2$.

# %%
c = np.zeros(order + 1)
for q in range(1, order + 1):
    c[q] = alpha[q - 1] + sum(i / q * c[i] * alpha[q - i - 1] for i in range(1, q))

by_transform = 2 * np.fft.irfft(-np.log(np.abs(np.fft.rfft(a, 1 << 15))))
assert np.allclose(c[1:], by_transform[1 : order + 1])
assert np.allclose(c[1:], frame_lpcc(frame[None], order=order)[0], atol=1e-3)

# %% [markdown]
# `sidlib` runs both recursions on all frames at once, so its loops turn $P$ times however long the
# song is. It also raises $r[0]$ by one part in $10^9$. A pure tone is almost perfectly predictable,
# and without that trace of noise, rounding could take $\varepsilon_p$ to zero just before we divide
# by it.
#
# ## Where they break: accompaniment
#
# The paper takes these features from the mixed song. How much music does it take to spoil them? We
# add each of the starter's accompaniments to the singer, and measure how far each sung frame's
# features move. The unit is the root-mean-square distance between two of the clean frames, so at 1
# the music has changed a frame as much as singing another note and vowel would.

# %% tags=["hide-input"]
extractors = {
    "12 OSCC": lambda f: oscc(f, count=13)[:, 1:],
    "12 MFCC": lambda f: frame_cepstra(f, mels, sr=sr, count=13, power=1)[:, 1:],
    "16 LPCC": frame_lpcc,
}
ratios = np.array([40, 30, 20, 10, 0, -10])
backing = [
    accompany(frames.ravel(), one.load()).reshape(frames.shape) for one in starter.accompaniments()
]
fig, ax = plt.subplots()
moved = {}
for (name, extract), marker in zip(extractors.items(), "os^", strict=True):
    clean = extract(frames)
    shifts = [
        [extract(frames + 10 ** (-dB / 20) * music) - clean for music in backing] for dB in ratios
    ]
    moved[name] = np.sqrt(
        np.square(shifts).sum(axis=3).mean(axis=(1, 2)) / (2 * clean.var(axis=0).sum())
    )
    ax.plot(ratios, moved[name], marker=marker, label=name)
ax.axhline(1, color="0.4", linestyle=":", linewidth=1)
ax.set(
    xlabel="Voice above accompaniment (dB)",
    ylabel="Relative distance moved",
    xlim=(42, -12),
    ylim=0,
)
ax.legend()
figure(
    "cepstra-music",
    fig,
    caption="How far accompaniment moves one singer's features, over twelve pieces of music.",
    alt="Three nearly identical curves rise toward a dotted line at 1 as the accompaniment grows louder.",
)
at_equal = [curve[ratios == 0].item() for curve in moved.values()]
assert (
    min(at_equal) > 0.7
    and np.ptp(at_equal) < 0.1
    and all(np.all(np.diff(curve) > 0) for curve in moved.values())
)
glue("cepstra-moved", f"{min(at_equal):.2f} to {max(at_equal):.2f}")

# %% [markdown]
# With voice and music equally loud, the features move by {glue:text}`cepstra-moved` units, and none
# of the three is much safer than the others. A logarithm gives the spectrum's valleys as much say
# as its peaks, and the music fills the valleys first. A "vocal" model trained on mixtures is thus
# partly a model of the band, which will matter when we {ref}`reproduce the paper <maddage>`.
#
# ## What the paper left open
#
# | Left open | Our choice |
# |:--|:--|
# | The octave filter bank, for which it cites other work | 4 triangles per octave for the verdicts, with three other banks beside it; the recalled bank in the shipped detector and by default |
# | Whether "10th order" includes $c_0$ | It does not: $c_1$ to $c_{10}$ |
# | The window, and pre-emphasis | Hamming, and none |
# | The predictor's order behind 16 LPCCs | 16, by the autocorrelation method |
# | The sample rate for analysis (its CDs have 44.1 kHz) | 16 kHz, so the top band is absent |
#
# ## Exercises
#
# ```{exercise}
# :label: cepstra-poles
# Factor $A = \prod_i (1 - z_i u)$, with poles $z_i$. Show that $c_q = \sum_i z_i^q / q$. Why are
# a few coefficients enough?
# ```
#
# ```{solution-start} cepstra-poles
# :class: dropdown
# ```
# The logarithm of the product is a sum, and $-\log(1 - z_i u) = \sum_q z_i^q u^q / q$. Every pole has
# $|z_i| < 1$, so $|c_q| < P/q$: the later coefficients fade.

# %%
poles = np.roots(a)
assert np.allclose([np.sum(poles**q).real / q for q in range(1, order + 1)], c[1:])

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: cepstra-pitch
# Drive one fixed filter with pulses at 100 Hz and then at 500 Hz, like a bass and a soprano on the
# same vowel. How far are the measured LPCCs from the filter's own?
# ```
#
# ```{solution-start} cepstra-pitch
# :class: dropdown
# ```

# %%
formants = 0.96 * np.exp(2j * np.pi * np.array([700, 1200, 2600, -700, -1200, -2600]) / sr)
true = [np.sum(formants**q).real / q for q in range(1, 17)]
errors = {}
for pitch in (100, 500):
    vowel = lfilter([1], np.poly(formants).real, np.arange(2 * length) % (sr // pitch) == 0)
    errors[pitch] = np.linalg.norm(frame_lpcc(vowel[None, length:])[0] - true)
    print(f"{pitch} Hz: distance {errors[pitch]:.2f}")
assert errors[500] > 3 * errors[100]

# %% [markdown]
# A high voice samples the envelope at only a few harmonics, and the poles settle on those in place
# of the formants. Linear prediction suits speech better than high singing.
#
# ```{solution-end}
# ```
