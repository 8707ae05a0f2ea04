# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# (mfcc)=
# # Mel-frequency cepstra
#
# A second of speech is 16,000 numbers, and they are all different when the same person says the
# same thing again. Which few numbers stay put? This chapter derives the classic answer, the
# mel-frequency cepstral coefficients or MFCCs {cite}`davis1980`. All three papers use them as the
# baseline to beat.
#
# ```{note}
# Every number on this page was computed in this build, from the starter corpus or from synthetic
# vowels. The starter's "songs" are speech over music.
# ```

# %% tags=["parameters"]
bands = 26  # triangular filters
count = 13  # coefficients kept per frame

# %% tags=["hide-input"]
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np

from sidlib import spectral
from sidlib.book import display as show
from sidlib.corpora import starter
from sidlib.features.cepstra import mfcc

show.setup()
sr = 16000

# %% [markdown]
# ## Pitch and envelope
#
# A voice is a *source* played through a *filter*. The vocal folds buzz at the pitch $f_0$, which
# puts energy at the harmonics $f_0, 2f_0, 3f_0, \dots$ The throat and mouth resonate, which makes
# some harmonics louder than others. The smooth curve through the harmonics is the *spectral
# envelope*. A singer changes the pitch with every note, but the envelope follows the vowel and the
# shape of the body that makes it. So we want the envelope without the pitch.
#
# Hear what that keeps. The second clip is noise, shaped frame by frame by the envelope that this
# chapter's coefficients describe. The melody of the speech has gone; the words remain.

# %% tags=["hide-input"]
take = starter.voices(["asterisk-it"])[0]  # a low voice, whose close harmonics outline the envelope
x = take.load(sr)[: 4 * sr]


def log_envelope(coefficients, n_fft):
    """Undo the DCT, then spread each band's mean log power over the FFT's bins."""
    edges = spectral.mel_edges(bands, low=0, high=sr / 2)
    width = spectral.filter_bank(edges, sr=sr, n_fft=n_fft).sum(axis=0)
    levels = coefficients @ spectral.dct_matrix(bands)[:, : coefficients.shape[1]].T - np.log(width)
    return np.array([np.interp(np.fft.rfftfreq(n_fft, 1 / sr), edges[1:-1], row) for row in levels])


def whisper(audio, kept):
    """Noise with the envelope of the first `kept` MFCCs of the audio, at the audio's level."""
    noise = spectral.stft(np.random.default_rng(0).normal(size=len(audio)), length=512, hop=128)
    c = mfcc(np.pad(audio, 256), count=kept, bands=bands, frame=512 / sr, hop=128 / sr)
    shaped = spectral.istft(noise * np.exp(log_envelope(c, 512) / 2), len(audio), hop=128)
    return shaped * audio.std() / shaped.std()


show.listen({"Speech": x, f"Noise shaped by {count} MFCCs": whisper(x, count)}, sr=sr, source=take)

# %% [markdown]
# ## Step 1: short frames
#
# The mouth moves, but little within 25 ms. So take the STFT {eq}`task-stft` with frames of only
# $N_w = 400$ samples, one every $H = 160$ (10 ms at $f_s$ = 16 kHz). By custom the window is
# Hamming's, and each frame is padded with zeros to 512 samples, a length that suits the fast Fourier
# transform. Bin $k$ then lies at $f_k = k f_s / 512$ Hz. We keep the power $|X[t,k]|^2$ and drop the
# phase, which depends mostly on where the frame happens to start.

# %%
N_w, H, n_fft = 400, 160, 512
frames = np.array([x[start : start + N_w] for start in range(0, len(x) - N_w + 1, H)])
power = np.abs(np.fft.rfft(frames * np.hamming(N_w), n_fft)) ** 2
frequency = np.arange(n_fft // 2 + 1) * sr / n_fft

# %% [markdown]
# ## Step 2: mel bands
#
# The ear tells 100 Hz from 200 Hz with ease, but hardly 6,100 Hz from 6,200 Hz. The *mel scale*
# imitates this: it is nearly linear below 700 Hz and nearly logarithmic above.
#
# $$
# \operatorname{mel}(f) = 2595 \log_{10}\left(1 + \frac{f}{700}\right).
# $$ (mfcc-mel)
#
# Place $B + 2$ corners evenly on that scale, from 0 to $f_s/2$. Band $b = 0, \dots, B-1$ is a
# triangle $\Lambda_b(f)$ that rises from corner $b$ to 1 at the next, and is back at 0 at the one
# after ({numref}`mfcc-bank`). Its energy is
#
# $$
# E_b = \sum_k \Lambda_b(f_k)\, |X[t,k]|^2.
# $$ (mfcc-energy)
#
# A wide band adds several harmonics together, which already hides much of the pitch.

# %%
mels = np.linspace(0, 2595 * np.log10(1 + sr / 2 / 700), bands + 2)
corners = 700 * (10 ** (mels / 2595) - 1)
bank = np.array([np.interp(frequency, corners[b : b + 3], [0, 1, 0]) for b in range(bands)])
energies = power @ bank.T

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7.5, 1.8))
for b in range(bands):
    ax.plot(corners[b : b + 3] / 1000, [0, 1, 0], color=f"C{b % 2}", linewidth=1)
ax.set(xlabel="Frequency (kHz)", ylabel="Weight", xlim=(0, 8), ylim=(0, 1.05))
widths = corners[2:] - corners[:-2]
assert np.all(np.diff(widths) > 0)
show.figure(
    "mfcc-bank",
    fig,
    caption=f"The {bands} mel filters widen from {widths[0]:.0f} Hz to {widths[-1]:,.0f} Hz.",
    alt="Overlapping triangles of equal height, narrow at low frequencies and wide at high ones.",
)

# %% [markdown]
# ## Step 3: the logarithm
#
# Filtering multiplies spectra. If the source puts energy $U_b$ in band $b$, and the vocal tract and
# the microphone have power gains $G_b$ and $C_b$ that vary little within the band, then
# $E_b \approx U_b\, G_b\, C_b$, and
#
# $$
# \log E_b \approx \log U_b + \log G_b + \log C_b.
# $$ (mfcc-sum)
#
# The three are now added, and a linear transform can pull apart things that are added.
#
# ## Step 4: the cosine transform
#
# Read $\log E_b$ as a signal along $b$. The envelope varies slowly along it, and what is left of
# the harmonics ripples quickly. So expand it in cosines, by the discrete cosine transform (DCT),
# and keep the slow ones:
#
# $$
# c_q = \sqrt{\frac{2 - [q = 0]}{B}}\; \sum_{b=0}^{B-1} (\log E_b) \cos\frac{\pi q\,(b + \tfrac12)}{B},
# $$ (mfcc-dct)
#
# where $[q = 0]$ is 1 for $q = 0$ and 0 otherwise. This spectrum of a log spectrum is called a
# *cepstrum*. Coefficient $c_0$ is the overall level, $c_1$ the tilt from low to high frequencies,
# and each later one adds finer detail. The cosines are orthonormal, so the transposed matrix undoes
# the transform, and keeping the first few gives the least-squares fit of those cosines.
#
# That completes the method. These plain lines agree with {py:func}`sidlib.features.cepstra.mfcc`,
# which does the same in single precision, a block of frames at a time.

# %%
q, b = np.ogrid[:bands, :bands]
dct = np.sqrt((2 - (q == 0)) / bands) * np.cos(np.pi * q * (b + 0.5) / bands)
log_energies = np.log(energies + 1e-10)  # the constant keeps silence finite
c = log_energies @ dct[:count].T

assert np.allclose(dct @ dct.T, np.eye(bands))
assert np.allclose(c.T, np.linalg.lstsq(dct[:count].T, log_energies.T)[0])
assert np.allclose(c, mfcc(x, sr=sr, count=count, bands=bands), atol=1e-2)

# %% [markdown]
# Move the slider to see and hear how much each further coefficient adds.

# %% tags=["hide-input"]
loudest = power.sum(axis=1).argmax()
decibels = 10 / np.log(10)


def position(kept):
    fig, ax = plt.subplots(figsize=(7.5, 2.4))
    envelope = log_envelope(log_energies[[loudest]] @ dct[:kept].T, n_fft)[0]
    ax.plot(frequency / 1000, decibels * np.log(power[loudest]), "0.6", lw=0.8, label="Spectrum")
    ax.plot(frequency / 1000, decibels * envelope, "C1", lw=2, label="Envelope from the MFCCs")
    ax.set(xlabel="Frequency (kHz)", ylabel="Power (dB)", xlim=(0, 8), ylim=(-70, 35))
    ax.legend(loc="upper right")
    return show.Frame(str(kept), fig, whisper(x, kept))


show.explore(
    "mfcc-explore",
    map(position, sorted({1, 2, 4, 7, count, bands})),
    name="Coefficients kept",
    caption="The loudest frame's spectrum and envelope, and the whole clip as shaped noise.",
    alt="A jagged spectrum with a smooth curve through it, which follows it more closely as coefficients are added.",
    start=sorted({1, 2, 4, 7, count, bands}).index(count),
    sr=sr,
    source=take,
)

# %% [markdown]
# The DCT has a second use. Neighbouring bands rise and fall together: the mean absolute correlation
# between two different log energies is {glue:text}`mfcc-band-correlation` in this clip. Between two
# cepstral coefficients it is {glue:text}`mfcc-cepstral-correlation` ({numref}`mfcc-correlation`).
# So a model that ignores correlations, as {ref}`the cheaper Gaussian mixtures <gmm>` do, loses less
# on cepstra.

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(7.5, 3.2))
mean_correlation = {}
for ax, values, name in zip(axes, (log_energies, c), ("Band $b$", "Coefficient $q$"), strict=True):
    correlation = np.corrcoef(values.T)
    mean_correlation[name] = np.abs(correlation[np.triu_indices_from(correlation, 1)]).mean()
    image = ax.imshow(correlation, cmap="RdBu_r", vmin=-1, vmax=1)
    ax.set(xlabel=name, ylabel=name)
    ax.locator_params(integer=True)
fig.colorbar(image, ax=axes, label="Correlation")
before, after = mean_correlation.values()
assert after < before / 2
show.glue("mfcc-band-correlation", before, ".2f")
show.glue("mfcc-cepstral-correlation", after, ".2f")
show.figure(
    "mfcc-correlation",
    fig,
    caption="Correlations over the clip's frames, before the DCT (left) and after it (right).",
    alt="Two square matrices. The left is red nearly everywhere; the right is pale off its diagonal.",
)

# %% [markdown]
# ## Do they tell voices apart?
#
# We improve a little on the {ref}`first chapter's <task>` system, and try it on every starter voice.
# Describe a take by the mean and standard deviation of its MFCCs, leaving out the level $c_0$.
# Average two takes of each voice, and give each further take the name of the nearest average,
# measuring each feature in units of its own spread. Then test the same takes over music of equal
# energy.


# %%
def describe(audio):
    c = mfcc(audio, sr=sr, count=count, bands=bands)[:, 1:]
    return np.concatenate([c.mean(axis=0), c.std(axis=0)])


songs = starter.songs(takes=4)  # speech over music; without `mix`, the speech alone
speech = [replace(song, mix=None).load(sr) for song in songs]
voice, is_test = np.arange(len(songs)) // 4, np.arange(len(songs)) % 4 >= 2
known = np.array([describe(speech[i]) for i in np.flatnonzero(~is_test)])
centres, spread = known.reshape(-1, 2, known.shape[1]).mean(axis=1), known.std(axis=0)


def accuracy(clips):
    offsets = np.array([describe(clip) for clip in clips])[:, None] - centres
    return np.mean(np.linalg.norm(offsets / spread, axis=2).argmin(axis=1) == voice[is_test])


tests = np.flatnonzero(is_test)
clean = accuracy(speech[i] for i in tests)
mixed = accuracy(songs[i].load(sr) for i in tests)

# %% tags=["remove-cell"]
assert clean > 0.85 and mixed < clean - 0.3
show.glue("mfcc-voices", len(centres))
show.glue("mfcc-tests", len(tests))
show.glue("mfcc-clean", clean, ".0%")
show.glue("mfcc-mixed", mixed, ".0%")

# %% [markdown]
# Among {glue:text}`mfcc-voices` voices, {glue:text}`mfcc-clean` of the {glue:text}`mfcc-tests`
# clean takes get the right name. That is flattering, since each starter voice has its own language
# or microphone, and {eq}`mfcc-sum` says that the microphone is in the cepstrum as much as the voice
# is.
#
# Over music it is {glue:text}`mfcc-mixed`. Music is *added* to the voice before the logarithm, and
# the logarithm of a sum does not split, so every coefficient is disturbed. This is the reason to
# {ref}`separate the voice first <rpca>`.
#
# ## Where they break: high notes
#
# We wanted the envelope without the pitch. To see whether we have it, build a vowel from harmonics
# under a fixed envelope, and raise only the pitch.


# %%
def vowel(f_0, resonances):
    """The mean MFCCs, less c_0, of harmonics under an envelope with these peaks, in Hz."""
    f = np.arange(f_0, sr / 2, f_0)[:, None]
    envelope = np.sum(1 / np.hypot(1, (f - resonances) / 60), axis=1)
    sound = envelope @ np.cos(2 * np.pi * f * np.arange(sr // 10) / sr)
    return mfcc(sound)[:, 1:].mean(axis=0)


ah, ee = [750, 1200, 2500], [300, 2300, 3000]
pitches = 100 * 2 ** (np.arange(19) / 6)
moved = np.array([np.linalg.norm(vowel(f_0, ah) - vowel(100, ah)) for f_0 in pitches])
other_vowel = np.linalg.norm(vowel(100, ee) - vowel(100, ah))

# %% tags=["hide-input"]
crossing = pitches[np.argmax(moved > other_vowel)]
assert moved[pitches < 140].max() < other_vowel / 2 and 150 < crossing < 500
show.glue("mfcc-crossing", round(crossing, -1), ".0f")
fig, ax = plt.subplots(figsize=(7.5, 2.4))
ax.semilogx(pitches, moved, "o-", markersize=4, label="“Ah” at this pitch")
ax.axhline(other_vowel, color="C1", linestyle="--", label="“Ee” at 100 Hz")
ax.set_xticks([100, 200, 400, 800], ["100", "200", "400", "800"])
ax.minorticks_off()
ax.set(xlabel="Pitch $f_0$ (Hz)", ylabel="Distance between MFCCs")
ax.legend()
show.figure(
    "mfcc-pitch",
    fig,
    caption="How far the MFCCs move from those of a synthetic “ah” at 100 Hz, when the pitch "
    "changes and when the vowel does.",
    alt="A curve that starts at zero and climbs with pitch, crossing a level line that marks a change of vowel.",
)

# %% [markdown]
# At the pitch of a low speaking voice, a change of note matters much less than a change of vowel
# ({numref}`mfcc-pitch`). But by about {glue:text}`mfcc-crossing` Hz, well within a singer's range, it
# matters more. The harmonics are then so far apart that the narrow, low bands fall between them, and
# the cepstrum describes the gaps. A real voice has breath noise in those gaps, which softens the
# effect.
#
# ## What the papers leave open
#
# "MFCC" names a family. Libraries differ in the mel formula, the triangles' heights, the base of
# the logarithm and the window, so their numbers differ too. We use {eq}`mfcc-mel`, triangles of
# height 1, natural logarithms and a Hamming window. Two of these choices are harmless: other
# heights add a constant to each coefficient, and another base scales them all alike.
#
# {cite:t}`noyum2021` classify one vector per excerpt, so the frames must be summarised; {ref}`noyum`
# says how. {cite:t}`maddage2004` move the corners from mels to octaves ({ref}`cepstra`), and
# {cite:t}`tadj2003` replace the triangles by wavelet packets ({ref}`packets`). Both keep steps 3
# and 4.
#
# ## Exercises
#
# ```{exercise}
# :label: mfcc-gain
# Multiply the signal by a gain $a$. Which coefficients change, and by how much?
# ```
#
# ```{solution-start} mfcc-gain
# :class: dropdown
# ```
# Every $\log E_b$ grows by $2 \log a$. A constant is orthogonal to every cosine but the first, so
# only $c_0$ changes, by $2 \sqrt{B} \log a$.

# %%
change = mfcc(10 * x, count=count, bands=bands) - mfcc(x, count=count, bands=bands)
change = change[energies.min(axis=1) > 1e-7]  # leave out silent frames
assert np.allclose(change[:, 0], 2 * np.sqrt(bands) * np.log(10), atol=0.01)
assert np.allclose(change[:, 1:], 0, atol=0.01)

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: mfcc-mean
# Use {eq}`mfcc-sum` to find a way of removing a fixed microphone from the cepstra. What else does
# it remove?
# ```
#
# ```{solution-start} mfcc-mean
# :class: dropdown
# ```
# The term $\log C_b$ is the same in every frame, and the DCT is linear, so it adds one fixed vector
# to all the cepstra. Subtracting the recording's mean cepstrum removes it. It also removes the
# speaker's average envelope, which is good evidence when the microphone does not change. A little
# error is left, because {eq}`mfcc-sum` is only approximate. Here the microphone is a two-tap filter
# that dulls the treble.

# %%
error = mfcc(np.convolve(x, [0.7, 0.3])[: len(x)]) - mfcc(x)
left = np.mean((error - error.mean(axis=0)) ** 2) / np.mean(error**2)
assert left < 0.25
print(f"Mean removal leaves {left:.1%} of the squared error that the microphone caused.")

# %% [markdown]
# ```{solution-end}
# ```
