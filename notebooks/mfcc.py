# %% [markdown]
# (mfcc)=
# # Mel-frequency cepstra
#
# A second of speech is 16,000 samples, and all of them change when the same person says the same
# thing again. Can a few numbers capture what stays the same? This chapter derives the classic answer,
# the *mel-frequency cepstral coefficients*, or MFCCs {cite:p}`davis1980`. All three of our papers use
# MFCCs as the method to beat.

# %% tags=["parameters"]
audio = ""  # the path of your own recording; empty for the book's example
start = None  # in seconds; None takes the loudest stretch of your recording
seconds = 4.0  # how much of the recording to use
frame_length = 400  # samples in a frame
hop = 160  # samples from one frame to the next
bands = 26  # triangular filters on the mel scale
count = 13  # coefficients kept from each frame; from 3 up to `bands`

# %% [markdown]
# Here is some speech, and then noise that has been shaped by nothing but the speech's MFCCs.

# %% tags=["remove-input"]
import matplotlib.pyplot as plt
import numpy as np

from sidlib import plots, spectral
from sidlib.book import display as show
from sidlib.book.diagrams import pipeline
from sidlib.book.inputs import excerpt
from sidlib.corpora import starter
from sidlib.features.cepstra import mfcc

show.setup()
sr = 16000
example = starter.voices(["asterisk-it"])[0]
x, source = excerpt(audio, example, seconds=seconds, start=start, shortest=1)


def log_envelope(coefficients, n_fft):
    """Undo the DCT, and spread each band's energy over the bins under it."""
    edges = spectral.mel_edges(bands, low=0, high=sr / 2)
    bins = (edges[2:] - edges[:-2]) / 2 * n_fft / sr
    inverse = spectral.dct_matrix(bands)[:, : coefficients.shape[1]].T
    levels = coefficients @ inverse - np.log(bins)
    hertz = np.fft.rfftfreq(n_fft, 1 / sr)
    return np.array([np.interp(hertz, edges[1:-1], row) for row in levels])


hiss = np.random.default_rng(0).normal(size=len(x))
hiss = spectral.stft(hiss, length=512, hop=128)
every = mfcc(
    np.pad(x, 256), count=bands, bands=bands, frame=512 / sr, hop=128 / sr
)


def whisper(kept):
    """Noise with the envelope of x's first `kept` MFCCs, at x's level."""
    gains = np.exp(log_envelope(every[:, :kept], 512) / 2)
    shaped = spectral.istft(hiss * gains, len(x), hop=128)
    return shaped * x.std() / shaped.std()


show.listen(
    {"The recording": x, f"Noise shaped by {count} MFCCs": whisper(count)},
    sr=sr,
    source=source,
)

# %% [markdown]
# The rise and fall of the pitch has gone, but the words remain, as in a whisper. To see why, we start
# from how a voice is made.
#
# (mfcc-source-filter)=
# ## Source and filter
#
# A voice is a *source* of sound played through a *filter*, which strengthens some frequencies and
# weakens others.
#
# - The source is the buzz of the vocal folds. They open and close $f_0$ times a second, which sets the
#   pitch. The buzz has energy only at the *harmonics* $f_0, 2f_0, 3f_0, \dots$
# - The filter is the *vocal tract*: the throat, mouth and nose. Like any tube, the tract resonates at
#   certain frequencies, which are called *formants*. Harmonics near a formant come out louder.
#
# The filter multiplies the energy at each frequency $f$ by a *gain* $G(f)$. If the source has the energy
# $U(f)$ there, then
#
# $$\text{energy of the voice at } f = U(f)\, G(f).$$ (mfcc-product)
#
# The smooth curve that runs through the voice's harmonics is the *spectral envelope*. When the source's
# harmonics are all equally strong, the envelope has just the shape of $G$.
#
# We can build a vowel in this way. Take one cosine for each harmonic, and make it stronger the closer it
# is to one of three formants. In the code, `sr` is the sample rate, 16,000 samples a second.

# %%
import numpy as np

from sidlib.book.checks import agrees, check

ah, ee = [750, 1200, 2500], [300, 2300, 3000]  # formants, in Hz


def amplitude(f, formants):
    """The root of the gain G at the frequencies f: a peak at each formant."""
    return np.sum(1 / np.hypot(1, (f[:, None] - formants) / 60), axis=1)


def vowel(pitch, formants, duration=0.1):
    harmonics = np.arange(pitch, sr / 2, pitch)
    time = np.arange(round(duration * sr)) / sr
    waves = np.cos(2 * np.pi * np.outer(harmonics, time))
    return amplitude(harmonics, formants) @ waves


near = np.array([450, 600, 750, 900])
print("harmonics of 150 Hz:", near)
print("amplitudes in 'ah': ", amplitude(near, ah).round(2))

# %% tags=["hide-input"]
smooth, comb = np.arange(0, 3500, 10), np.arange(150, 3500, 150)
curve, teeth = (20 * np.log10(amplitude(f, ah)) for f in (smooth, comb))
fig, axes = plt.subplots(1, 3, sharey=True, figsize=(7.5, 2.3))
axes[0].vlines(comb / 1000, -30, 0)
axes[1].plot(smooth / 1000, curve, "C1")
axes[2].vlines(comb / 1000, -30, teeth)
axes[2].plot(smooth / 1000, curve, "C1--", lw=1)
titles = ["Source: harmonics", "× Filter: formants", "= Voice"]
for ax, title in zip(axes, titles, strict=True):
    ax.set(title=title, xlabel="Frequency (kHz)", xlim=(0, 3.5), ylim=(-30, 4))
axes[0].set_ylabel("Level (dB)")
show.figure(
    "mfcc-vowel",
    fig,
    caption="A synthetic “ah” at a pitch of 150 Hz. The source decides where the harmonics lie, and the filter decides how strong each one is. The dashed curve is the envelope.",
    alt="Three panels: evenly spaced lines of equal height, a smooth curve with three peaks, and the lines cut to the height of the curve.",
)
recipes = {
    "“Ah” at 100 Hz": (100, ah),
    "Another source: “ah” at 150 Hz": (150, ah),
    "Another filter: “ee” at 100 Hz": (100, ee),
}
show.listen(
    {name: np.tile(vowel(*made), 8) for name, made in recipes.items()},
    sr=sr,
    source="Synthesised.",
)

# %% [markdown]
# Changing the source changes the note, and changing the filter changes the vowel
# ({numref}`mfcc-vowel`). A singer changes the pitch with every note, so the pitch of one frame says
# little about who is singing. The envelope depends on the vowel, and also on the size and shape of the
# singer's vocal tract. **We therefore want features that describe the envelope and ignore the pitch.**
# MFCCs get there in the four steps of {numref}`mfcc-pipeline`.

# %% tags=["hide-input"]
show.figure(
    "mfcc-pipeline",
    pipeline(
        f"(A frame of {frame_length} samples)",
        "1. Window and Fourier transform",
        "(The energy in each bin)",
        "2. Add up the bins in mel bands",
        f"({bands} band energies)",
        "3. Take logarithms",
        "4. Cosine transform; keep the slowest cosines",
        f"({count} MFCCs)",
    ),
    caption="From one frame to its MFCCs. Every frame of the recording goes through the same steps.",
    alt="A flow chart: a frame, its Fourier transform, energies in mel bands, their logarithms, a cosine transform, and the coefficients.",
)
show.glue("mfcc-length", frame_length)
show.glue("mfcc-length-ms", 1000 * frame_length / sr, ".3g")
show.glue("mfcc-hop-ms", 1000 * hop / sr, ".3g")

# %% [markdown]
# ## Step 1: short frames
#
# The envelope changes whenever the mouth moves, so we need frames that are short enough for the mouth to
# be nearly still. Our frames have $N_w$ = {glue:text}`mfcc-length` samples, which is
# {glue:text}`mfcc-length-ms` ms, and a new frame starts every {glue:text}`mfcc-hop-ms` ms.
#
# We take the short-time Fourier transform {eq}`task-stft`, with two customary changes. The first is the
# window. The *Hamming window* is a bell like the Hann window, but its ends stop a little above zero:
#
# $$w[n] = 0.54 - 0.46 \cos\frac{2\pi n}{N_w - 1}.$$ (mfcc-hamming)
#
# The second change is to add zeros after each windowed frame, until its length $N_\text{fft}$ is a power
# of two, for which the Fourier transform is fastest. Bin $k$ then lies at the frequency
#
# $$f_k = \frac{k\, f_s}{N_\text{fft}},$$
#
# where $f_s$ is the sample rate. Here we put no zeros at the ends of the recording, so frame $t$ starts at
# sample $tH$, where $H$ is the hop. We keep each bin's energy $|X[t,k]|^2$. We drop its phase, which
# depends mostly on where the frame happens to start. In the code, `x` holds the samples of the
# recording at the top of the page.

# %%
firsts = range(0, len(x) - frame_length + 1, hop)
frames = np.array([x[first : first + frame_length] for first in firsts])
n_fft = 2 ** int(np.ceil(np.log2(frame_length)))
X = np.fft.rfft(frames * np.hamming(frame_length), n_fft)
bin_energies = np.abs(X) ** 2
frequency = np.arange(n_fft // 2 + 1) * sr / n_fft
print(f"{len(frames)} frames of {len(frequency)} bins, {sr / n_fft} Hz apart")

# %% [markdown]
# ## Step 2: mel bands
#
# The bins are fine enough to show single harmonics, which we do not want. So we add up neighbouring bins
# into $B$ *bands*. A band that covers several harmonics hardly changes when the harmonics shift.
#
# How wide should the bands be? MFCCs copy the ear, which tells 100 Hz from 200 Hz with ease, but hardly
# tells 6,100 Hz from 6,200 Hz. On the *mel scale*, equal steps sound about equally large:
#
# $$\operatorname{mel}(f) = 2595 \log_{10}\left(1 + \frac{f}{700}\right).$$ (mfcc-mel)
#
# The scale is nearly linear well below 700 Hz, and nearly logarithmic well above. The step from 100 Hz
# to 200 Hz is 133 mels, whereas the step from 6,100 Hz to 6,200 Hz is only 16 mels.
#
# Choose $B + 2$ evenly spaced points on this scale, from 0 to $\operatorname{mel}(f_s/2)$. To turn a
# point $m$ back into a frequency, divide {eq}`mfcc-mel` by 2595 and undo the logarithm:
#
# $$10^{m/2595} = 1 + \frac{f}{700}.$$
#
# Then solve for $f$:
#
# $$f = 700\,\bigl(10^{m/2595} - 1\bigr).$$
#
# The frequencies that we get are the *corners* $\kappa_0, \kappa_1, \dots, \kappa_{B+1}$. Band $b$, for
# $b = 0, \dots, B-1$, weights the bins by a triangle $\Lambda_b(f)$ that stands on three neighbouring
# corners. The triangle rises in a straight line from 0 at $\kappa_b$ to 1 at $\kappa_{b+1}$. It falls
# back to 0 at $\kappa_{b+2}$, and is 0 everywhere else. The $B$ triangles together are a *filter bank*
# ({numref}`mfcc-bank`). In frame $t$, the energy of band $b$ is
#
# $$E_b = \sum_k \Lambda_b(f_k)\, |X[t,k]|^2.$$ (mfcc-energy)
#
# For example, take a triangle with corners at 100, 200 and 400 Hz, and bins at 100, 200, 300 and 400 Hz.
# The weights of the four bins are 0, 1, ½ and 0. If the bins' energies are 5, 4, 6 and 3, then the
# band's energy is $4 + 6/2 = 7$.


# %%
def mel(f):
    return 2595 * np.log10(1 + f / 700)


points = np.linspace(0, mel(sr / 2), bands + 2)
corners = 700 * (10 ** (points / 2595) - 1)
bank = np.array(
    [np.interp(frequency, corners[b : b + 3], [0, 1, 0]) for b in range(bands)]
)
energies = bin_energies @ bank.T  # frames × bands
print("the first corners (Hz):", corners[:4].round())
print("the last corners (Hz): ", corners[-4:].round())

# %% tags=["hide-input"]
steps = np.round([mel(200) - mel(100), mel(6200) - mel(6100)])
check(steps == [133, 16], "The two steps are 133 and 16 mels")
weights = np.interp([100, 200, 300, 400], [100, 200, 400], [0, 1, 0])
check(weights @ [5, 4, 6, 3] == 7, "The toy band's energy is 7")
widths = corners[2:] - corners[:-2]
check(np.diff(widths) > 0, "Each mel band is wider than the one below")
fig, ax = plt.subplots(figsize=(7.5, 1.8))
for b in range(bands):
    ax.plot(corners[b : b + 3] / 1000, [0, 1, 0], color=f"C{b % 2}", lw=1)
ax.set(xlabel="Frequency (kHz)", ylabel="Weight", xlim=(0, 8), ylim=(0, 1.05))
show.figure(
    "mfcc-bank",
    fig,
    caption=f"The mel filter bank. Each of the {bands} triangles peaks where its neighbours end. Their bases widen from {widths[0]:.0f} Hz to {widths[-1]:,.0f} Hz.",
    alt="Overlapping triangles of equal height, narrow at low frequencies and wide at high ones.",
)

# %% [markdown]
# ## Step 3: the logarithm
#
# The band energies still mix the source with the filter. A recording also passes through a second
# filter, the microphone, whose gain we call $R(f)$. By {eq}`mfcc-product`, the energy of a bin is a
# product, and so {eq}`mfcc-energy` becomes
#
# $$E_b = \sum_k \Lambda_b(f_k)\, U(f_k)\, G(f_k)\, R(f_k).$$
#
# Suppose that the two gains vary little within the band, and call their values there $G_b$ and $R_b$.
# They can then be taken out of the sum:
#
# $$E_b \approx G_b\, R_b \sum_k \Lambda_b(f_k)\, U(f_k).$$
#
# The sum that remains is the source's own energy in the band, which we call $U_b$:
#
# $$E_b \approx G_b\, R_b\, U_b.$$
#
# A logarithm turns this product into a sum:
#
# $$\log E_b \approx \log G_b + \log R_b + \log U_b.$$ (mfcc-sum)
#
# This is progress, because the terms of the sum behave differently as we go from band to band. The two
# filters change slowly. The source ripples quickly, since one narrow band may catch a harmonic while
# the next band falls in a gap. Removing a quick ripple from a slow curve is a job for a Fourier
# transform.
#
# ## Step 4: the cosine transform
#
# ### Cosines along the bands
#
# Gather one frame's log energies into a vector $\boldsymbol\ell$, whose entry $b$ is $\log E_b$. We
# treat this vector as a signal that runs along the bands instead of along time, and measure how much of
# each cosine it holds. The cosine $\boldsymbol\phi_q$ makes $q$ half-cycles across the $B$ bands. Its
# entry $b$ is
#
# $$\phi_q[b] = \nu_q \cos\frac{\pi q\,(b + \tfrac12)}{B},$$ (mfcc-cosine)
#
# for $q = 0, \dots, B-1$. Think of band $b$ as the stretch from $b$ to $b + 1$: adding ½ takes the
# cosine's value at the middle of that stretch. The factor $\nu_q$ gives
# the vector a length of 1: it is $\sqrt{1/B}$ for $q = 0$, and $\sqrt{2/B}$ for every other $q$. The
# amount of cosine $q$ in the log energies is the inner product
#
# $$c_q = \boldsymbol\phi_q^\top \boldsymbol\ell = \sum_{b=0}^{B-1} \phi_q[b]\, \log E_b.$$ (mfcc-dct)
#
# This is the *discrete cosine transform* (DCT). A transform of a log spectrum is called a *cepstrum*,
# which is the word "spectrum" with its first four letters reversed, and the $c_q$ are *cepstral
# coefficients*. The coefficient $c_0$ measures the overall level, and $c_1$ measures the tilt from low
# bands to high bands. Each later coefficient measures finer detail. **The MFCCs are the first $Q$
# coefficients**, $c_0$ to $c_{Q-1}$. In the code, $Q$ is `count`.
#
# ### A toy case by hand
#
# Take three bands, with the envelope $(6, 4, 2)$ and the ripple $(1, -2, 1)$. We see only their sum,
# $\boldsymbol\ell = (7, 2, 3)$. With $B = 3$, {eq}`mfcc-cosine` and {eq}`mfcc-dct` give the table below.
# In the row for $q = 1$, for example, the angles are 30°, 90° and 150°, whose cosines are
# $(1, 0, -1)\,\sqrt3/2$. Multiplying by $\nu_1 = \sqrt{2/3}$ gives $\boldsymbol\phi_1$, and then
# $c_1 = (7 - 3)/\sqrt2$.
#
# | Index $q$ | Cosine $\boldsymbol\phi_q$ | Coefficient $c_q$ |
# |:--|:--|:--|
# | 0 | $(1, 1, 1)/\sqrt3$ | $12/\sqrt3$ |
# | 1 | $(1, 0, -1)/\sqrt2$ | $4/\sqrt2$ |
# | 2 | $(1, -2, 1)/\sqrt6$ | $6/\sqrt6$ |
#
# Keep the first two coefficients, multiply each by its cosine, and add:
#
# $$\begin{aligned}
# c_0\boldsymbol\phi_0 + c_1\boldsymbol\phi_1 &= (4, 4, 4) + (2, 0, -2) \\
# &= (6, 4, 2).
# \end{aligned}$$
#
# The envelope is back, and the ripple has gone with $c_2$. We built this toy to split exactly. In a real
# voice, a little of the source stays in the first coefficients.


# %%
def cosines(B):
    """The DCT as a matrix, with one cosine in each row."""
    q, b = np.arange(B)[:, None], np.arange(B)
    nu = np.sqrt(np.where(q == 0, 1, 2) / B)
    return nu * np.cos(np.pi * q * (b + 0.5) / B)


toy = cosines(3) @ [7, 2, 3]
smoothed = toy[:2] @ cosines(3)[:2]
print("coefficients:", toy.round(2))
print("rebuilt from the first two:", smoothed.round(2))

# %% tags=["remove-cell"]
check(
    np.allclose(toy, [12, 4, 6] / np.sqrt([3, 2, 6]))
    and np.allclose(smoothed, [6, 4, 2]),
    "The toy's DCT goes as it does by hand",
)

# %% [markdown]
# ### What is lost by keeping only a few
#
# The cosines are *orthonormal*: each has length 1, and the inner product of any two different cosines is
# zero. You can check this in the toy's table, and the code below checks it for our $B$. So the cosines
# are a set of perpendicular axes, and the $c_q$ are the coordinates of $\boldsymbol\ell$ along those
# axes. All $B$ coefficients together lose nothing:
#
# $$\boldsymbol\ell = \sum_{q=0}^{B-1} c_q\, \boldsymbol\phi_q.$$
#
# Now approximate $\boldsymbol\ell$ by only the first $Q$ cosines, with any weights $a_q$. Subtract the
# approximation from the line above, to get the error:
#
# $$\sum_{q<Q} (c_q - a_q)\, \boldsymbol\phi_q + \sum_{q \ge Q} c_q\, \boldsymbol\phi_q.$$
#
# The axes are perpendicular, so by Pythagoras' theorem the error's squared length is the sum of its
# squared coordinates:
#
# $$\sum_{q<Q} (c_q - a_q)^2 + \sum_{q \ge Q} c_q^2.$$
#
# This is smallest when every $a_q$ equals $c_q$. The MFCCs therefore give the closest curve to the log
# energies that $Q$ slow cosines can draw.
#
# That completes the method. We apply steps 3 and 4 to every frame, and compare the result with
# {py:func}`sidlib.features.cepstra.mfcc`, which keeps about seven digits of each number, so the two
# agree closely but not exactly. {numref}`mfcc-stages` shows
# the recording at three stages on the way.

# %%
from sidlib.features.cepstra import mfcc

dct = cosines(bands)
orthonormal = np.allclose(dct @ dct.T, np.eye(bands))
check(orthonormal, "The cosines are orthonormal", show=True)

log_energies = np.log(energies + 1e-10)  # the constant keeps silence finite
c = log_energies @ dct[:count].T  # frames × coefficients

settings = {"count": count, "bands": bands}
settings |= {"frame": frame_length / sr, "hop": hop / sr}  # in seconds
agrees(c, mfcc(x, **settings), "sidlib's mfcc", tol=1e-4)

# %% tags=["hide-input"]
fitted = np.linalg.lstsq(dct[:count].T, log_energies.T)[0]
check(np.allclose(c.T, fitted), "The MFCCs are the least-squares weights")
decibels = 10 / np.log(10)
fig, axes = plt.subplots(3, sharex=True, figsize=(7.5, 5))
plots.spectrogram(axes[0], X, sr=sr, hop=hop)
axes[0].set(title="After step 1: the spectrogram", xlabel="")
layout = {"origin": "lower", "aspect": "auto", "interpolation": "nearest"}
end, limit = len(c) * hop / sr, np.percentile(np.abs(c[:, 1:]), 99)
image = axes[1].imshow(
    decibels * (log_energies - log_energies.max()).T,
    extent=(0, end, -0.5, bands - 0.5),
    vmin=-70,
    **layout,
)
fig.colorbar(image, label="Level (dB)", pad=0.02)
axes[1].set(title="After step 3: the log energies", ylabel="Band $b$")
image = axes[2].imshow(
    c[:, 1:].T,
    extent=(0, end, 0.5, c.shape[1] - 0.5),
    cmap="RdBu_r",
    vmin=-limit,
    vmax=limit,
    **layout,
)
fig.colorbar(image, label="$c_q$", pad=0.02)
axes[2].set(title="After step 4: the MFCCs", ylabel="Index $q$")
axes[2].set_xlabel("Time (s)")
axes[2].locator_params(axis="y", integer=True, nbins=4)
show.figure(
    "mfcc-stages",
    fig,
    caption="The recording at three stages. The thin stripes of the harmonics are plain in the spectrogram, and mostly gone from the bands. The level $c_0$ is left out of the last panel, because it would swamp the other coefficients.",
    alt="Three pictures against time: a spectrogram with fine stripes, a coarse version in bands, and rows of red and blue coefficients that fade toward the top.",
)

# Find the lowest pitch among the frames that are loud and that repeat.
lagged = np.fft.irfft(np.abs(np.fft.rfft(frames, 2 * n_fft + 400)) ** 2)
period = 40 + lagged[:, 40:200].argmax(axis=1)
loudness = lagged[:, 0]
voiced = lagged[np.arange(len(frames)), period] > 0.55 * loudness
voiced &= loudness > 0.1 * loudness.max()
shown = (period * voiced).argmax() if voiced.any() else loudness.argmax()
show.glue("mfcc-low-pitch", round(sr / period[shown], -1), ".0f")
check(
    voiced[shown] and sr / period[shown] < 130,
    "The slider's frame is a vowel with a pitch below 130 Hz",
)

# %% [markdown]
# ## How many coefficients are enough?
#
# To see what the MFCCs keep, we go backwards. We add up the kept cosines, and undo the logarithm to get
# band energies. A wide band has added up more bins than a narrow band, so we divide each energy by the
# area of its triangle, in bins, to get the energy of one bin. We place that value at the triangle's peak.
# Joining these points gives an envelope that we can draw over the spectrum. To make the whisper at the top
# of the page, we multiplied the energy in each bin of some noise by the envelope, frame by frame.
#
# The slider shows one frame of a vowel whose pitch is about {glue:text}`mfcc-low-pitch` Hz. We picked a
# frame with a low pitch, so that the harmonics lie close enough together to outline the envelope.

# %% tags=["hide-input"]
fine = np.fft.rfft(frames[shown] * np.hamming(frame_length), 4 * n_fft)
fine = decibels * np.log(np.abs(fine) ** 2 + 1e-10)


def position(kept):
    curve = log_envelope(log_energies[[shown]] @ dct[:kept].T, n_fft)[0]
    fig, ax = plt.subplots(figsize=(7.5, 2.4))
    kilohertz = np.fft.rfftfreq(4 * n_fft, 1000 / sr)
    ax.plot(kilohertz, fine - fine.max(), "0.6", lw=0.8, label="Spectrum")
    curve = decibels * curve - fine.max()
    ax.plot(frequency / 1000, curve, "C1", lw=2, label="Envelope from MFCCs")
    ax.set(xlabel="Frequency (kHz)", ylabel="Level (dB)")
    ax.set(xlim=(0, 8), ylim=(-70, 8))
    ax.legend(loc="upper right")
    return show.Frame(str(kept), fig, whisper(kept))


choices = sorted({min(kept, bands) for kept in (2, 4, 7, count, bands)})
show.explore(
    "mfcc-explore",
    map(position, choices),
    name="Coefficients kept",
    caption="One frame's spectrum with its envelope, and the whole recording as shaped noise. Two coefficients give only the level and the tilt. About a dozen follow the broad peaks, without following the harmonics.",
    alt="A jagged spectrum with a smooth curve through it, which follows it more closely as coefficients are added",
    start=choices.index(min(count, bands)),
    sr=sr,
    source=source,
)

# %% [markdown]
# ## A second benefit: less correlation
#
# Neighbouring bands rise and fall together, so their log energies repeat one another. The *correlation*
# of two features measures this. It is 1 if the two always rise and fall in proportion, −1 if one always
# falls in proportion as the other rises, and 0 if they show neither tendency.
#
# In our recording, the correlation between two different log energies has an average size of
# {glue:text}`mfcc-band-correlation`. Between two different MFCCs, the average size is only
# {glue:text}`mfcc-cepstral-correlation` ({numref}`mfcc-correlation`). The DCT has gathered the movement
# that all the bands share into a few coefficients. This matters because the cheaper kind of
# {ref}`Gaussian mixture <gmm>` ignores correlations, and so loses less with MFCCs than with log energies.

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(7.5, 3.2))
sizes = []
panels = {"Band $b$": log_energies, "Index $q$": c}
for ax, (label, values) in zip(axes, panels.items(), strict=True):
    correlation = np.corrcoef(values.T)
    pairs = correlation[np.triu_indices_from(correlation, 1)]
    sizes.append(np.abs(pairs).mean())
    image = ax.imshow(correlation, cmap="RdBu_r", vmin=-1, vmax=1)
    ax.set(xlabel=label, ylabel=label)
    ax.locator_params(integer=True)
axes[0].set_title("Log energies")
axes[1].set_title("MFCCs")
fig.colorbar(image, ax=axes, label="Correlation")
check(sizes[1] < sizes[0] / 2, "The DCT at least halves the correlations")
show.glue("mfcc-band-correlation", sizes[0], ".2f")
show.glue("mfcc-cepstral-correlation", sizes[1], ".2f")
show.figure(
    "mfcc-correlation",
    fig,
    caption="The correlation of every pair of features over the recording's frames, before the DCT and after it. The diagonal pairs each feature with itself.",
    alt="Two square matrices. The left is red nearly everywhere; the right is pale off its diagonal.",
)

# %% [markdown]
# ## Do MFCCs tell voices apart?
#
# We improve a little on the small system of the {ref}`first chapter <task>`. This test needs many voices,
# so it always uses the starter corpus, with four takes of each voice.
#
# 1. Describe a take by the mean and the standard deviation of each MFCC over its frames. Leave out
#    $c_0$, which says only how loud the take is.
# 2. Enrol each voice as the average description of its first two takes.
# 3. Divide each entry of the descriptions by that entry's standard deviation over the enrolled takes,
#    so that entries which vary widely do not drown the others.
# 4. Give each of the other takes the name of the nearest enrolled voice.

# %%
from dataclasses import replace

from sidlib.corpora import starter


def describe(sound):
    c = mfcc(sound, **settings)[:, 1:]
    return np.concatenate([c.mean(axis=0), c.std(axis=0)])


clips = starter.songs(takes=4)  # each has speech, and music in its `mix`
speech = [replace(clip, mix=None).load(sr) for clip in clips]
voice_of, take_of = np.divmod(np.arange(len(clips)), 4)
enrolled, tests = np.flatnonzero(take_of < 2), np.flatnonzero(take_of >= 2)

known = np.array([describe(speech[i]) for i in enrolled])
centres = (known[0::2] + known[1::2]) / 2  # one row for each voice
spread = known.std(axis=0)


def accuracy(sounds):
    features = np.array([describe(sound) for sound in sounds])
    distance = np.linalg.norm((features[:, None] - centres) / spread, axis=2)
    return np.mean(distance.argmin(axis=1) == voice_of[tests])


clean = accuracy([speech[i] for i in tests])
print(f"{len(centres)} voices, {len(tests)} tests: {clean:.0%} are right")

# %% [markdown]
# That result is flattering. Each starter voice has its own language or microphone, and {eq}`mfcc-sum`
# shows that the microphone enters the MFCCs in exactly the same way as the vocal tract does. The system
# may be recognising either.
#
# ## Where they break
#
# ### Music
#
# We test the same takes again, each over music that has as much energy as the voice.

# %%
from sidlib.io.audio import accompany

music = {mix: mix.load(sr) for mix in {clips[i].mix for i in tests}}
mixed = accuracy(
    [speech[i] + accompany(speech[i], music[clips[i].mix]) for i in tests]
)
print(f"over music: {mixed:.0%} are right")

# %% tags=["remove-cell"]
check(clean > 0.85, "Over 85% of the clean takes get the right name")
check(mixed < clean - 0.3, "Music costs over 30 points of accuracy")

# %% [markdown]
# The accuracy collapses. A filter *multiplies* the voice's energy, but music *adds* energy of its own. If
# the music has the energy $M_b$ in band $b$, then in place of {eq}`mfcc-sum` we have
#
# $$\log E_b \approx \log\,(G_b\, R_b\, U_b + M_b).$$
#
# The logarithm of a sum does not split into terms. In any band where the music is much the stronger,
# $\log E_b$ is close to $\log M_b$, and the voice is lost. Every coefficient is a sum over the bands, so
# every coefficient is disturbed. This is the reason to {ref}`separate the voice first <rpca>`.
#
# ### High notes
#
# We wanted the envelope without the pitch. Our synthetic vowels can show whether we have it. Start from
# "ah" at 100 Hz, raise only the pitch, and measure how far the MFCCs move. For comparison, keep the pitch
# and change the vowel to "ee". We again leave out $c_0$.


# %%
def moved(pitch, formants):
    """The distance of a vowel's mean MFCCs from those of "ah" at 100 Hz."""
    first = mfcc(vowel(100, ah), **settings).mean(axis=0)
    second = mfcc(vowel(pitch, formants), **settings).mean(axis=0)
    return np.linalg.norm(second[1:] - first[1:])


print(f"'ee' at 100 Hz: {moved(100, ee):.1f}")
for pitch in (125, 250, 500):
    print(f"'ah' at {pitch} Hz: {moved(pitch, ah):.1f}")

# %% tags=["hide-input"]
pitches = 100 * 2 ** (np.arange(19) / 6)
by_pitch = np.array([moved(pitch, ah) for pitch in pitches])
by_vowel = moved(100, ee)
beyond = pitches[by_pitch > by_vowel]
crossing = beyond[0] if beyond.size else np.nan
check(
    by_pitch[pitches < 140] < by_vowel / 2,
    "Below 140 Hz, the pitch moves the MFCCs under half as far as the vowel",
)
check(150 < crossing < 500, "Pitch overtakes vowel between 150 and 500 Hz")
show.glue("mfcc-crossing", np.round(crossing, -1), ".0f")
fig, ax = plt.subplots(figsize=(7.5, 2.4))
ax.semilogx(pitches, by_pitch, "o-", markersize=4, label="“Ah” at this pitch")
ax.axhline(by_vowel, color="C1", linestyle="--", label="“Ee” at 100 Hz")
ax.set_xticks([100, 200, 400, 800], ["100", "200", "400", "800"])
ax.minorticks_off()
ax.set(xlabel="Pitch $f_0$ (Hz)", ylabel="Distance between MFCCs")
ax.legend()
show.figure(
    "mfcc-pitch",
    fig,
    caption="How far the MFCCs move from those of a synthetic “ah” at 100 Hz, when the pitch changes and when the vowel changes. Features that ignored the pitch would stay at zero.",
    alt="A curve that starts at zero and climbs with pitch, crossing a horizontal line that marks a change of vowel.",
)

# %% [markdown]
# At the pitch of a low speaking voice, a change of note matters much less than a change of vowel
# ({numref}`mfcc-pitch`). But by about {glue:text}`mfcc-crossing` Hz, well within a singer's range, the
# change of note matters more. The harmonics are then so far apart that several of the narrow, low bands
# fit into each gap. The source's ripple along the bands is no longer quick, so it reaches the
# coefficients that we keep. A real voice has breath noise in the gaps, which softens this effect.
#
# In our synthetic vowel, a band in a gap holds only the little energy that the window spreads into it from
# the harmonics. That amount depends on where in its cycle the vowel is when a frame starts. So a
# distance printed above can differ from the curve's point at a nearby pitch.
#
# ## What the papers leave open
#
# "MFCC" names a family of features. Libraries differ in the details below, and so their numbers differ
# too. These are sidlib's defaults. They are customary values, and none was tuned for the tests above.
#
# | Open point | Our choice | What another choice does |
# |:--|:--|:--|
# | Frames | 25 ms long and 10 ms apart, with a Hamming window | Longer frames show the harmonics more sharply, and blur quick changes |
# | Mel scale | Equation {eq}`mfcc-mel`, with 26 bands from 0 Hz to $f_s/2$ | It moves the corners |
# | Height of the triangles | 1 | It adds a constant to each coefficient, which changes no distance |
# | Logarithm | Natural | Another base multiplies all the coefficients by one number |
# | Coefficients | 13, counting $c_0$ | More of them keep more detail, and more of the pitch |
#
# Each paper takes the idea in its own direction. {cite:t}`noyum2021` classify one vector for a whole
# excerpt, so {ref}`the frames' MFCCs must be summarised <noyum>`. {cite:t}`maddage2004` place the corners
# {ref}`by octaves instead of mels <cepstra>`. {cite:t}`tadj2003` replace the triangles by
# {ref}`wavelet packets <packets>`. Those last two methods both keep the logarithm and the cosine
# transform.
#
# ## Summary
#
# - A voice is a source, which sets the pitch, played through a filter, which sets the envelope.
# - MFCCs add up a frame's spectrum in mel bands, take logarithms, and keep the slowest cosines of a DCT.
# - The logarithm turns source times filter into source plus filter. Keeping only the slow cosines then
#   drops most of the source.
# - MFCCs describe the microphone as well as the voice. Music disturbs all of them, and on high notes they
#   depend strongly on the pitch.
#
# ## Exercises
#
# ```{exercise}
# :label: mfcc-gain
# Turn up the volume, by multiplying every sample by a positive number $\beta$. Which coefficients change,
# and by how much?
# ```
#
# ```{solution-start} mfcc-gain
# :class: dropdown
# ```
# Every $X[t,k]$ is multiplied by $\beta$, so every band energy is multiplied by $\beta^2$, and every log
# energy grows by $2\log\beta$. A vector of ones is $\sqrt{B}\,\boldsymbol\phi_0$, so the vector
# $\boldsymbol\ell$ grows by
#
# $$2\sqrt{B}\,(\log\beta)\, \boldsymbol\phi_0.$$
#
# The other cosines are perpendicular to $\boldsymbol\phi_0$. So only $c_0$ changes, and it grows by
# $2\sqrt{B}\log\beta$. We try $\beta = 10$ on the loudest frame.

# %%
loudest = energies.sum(axis=1).argmax()
change = (mfcc(10 * x, **settings) - mfcc(x, **settings))[loudest]
predicted = np.zeros(len(change))
predicted[0] = 2 * np.sqrt(bands) * np.log(10)
print("sizes of the first changes:", np.abs(change[:4]).round(2))
agrees(change, predicted, "the prediction", tol=1e-3)

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: mfcc-mean
# Use {eq}`mfcc-sum` to find a way of removing a fixed microphone from a recording's MFCCs. What else
# does your method remove?
# ```
#
# ```{solution-start} mfcc-mean
# :class: dropdown
# ```
# Put {eq}`mfcc-sum` into {eq}`mfcc-dct`. The microphone's share of $c_q$ is
#
# $$\sum_b \phi_q[b]\, \log R_b,$$
#
# which is the same in every frame. So subtract from each coefficient its mean over the recording, and the
# microphone's share cancels. This is called *cepstral mean subtraction*. It also removes the speaker's
# average envelope, which is good evidence of who is speaking when the microphone does not change.
#
# To try it, we imitate a dull microphone by blending each sample with the sample before. A little error
# is left, because {eq}`mfcc-sum` is only approximate.

# %%
dull = np.convolve(x, [0.7, 0.3])[: len(x)]
error = mfcc(dull, **settings) - mfcc(x, **settings)
left = np.mean((error - error.mean(axis=0)) ** 2) / np.mean(error**2)
print(f"subtracting the mean leaves {left:.1%} of the squared error")

# %% tags=["remove-cell"]
check(left < 0.25, "Subtracting the mean removes most of the error")

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: mfcc-heights
# Some libraries scale each triangle so that all the triangles have the same area. Show that this scaling
# does not change the distance between the MFCCs of two frames.
# ```
#
# ```{solution-start} mfcc-heights
# :class: dropdown
# ```
# Giving triangle $b$ the height $h_b$ multiplies $E_b$ by $h_b$, just as a microphone with the gain
# $R_b = h_b$ would. So $c_q$ grows by
#
# $$\sum_b \phi_q[b]\, \log h_b.$$
#
# This amount is the same for every frame, and cancels when we subtract one frame's MFCCs from another's.

# %%
heights = 2 / (corners[2:] - corners[:-2])  # every area becomes 1
two = energies[np.argsort(energies.sum(axis=1))[-2:]]  # the loudest frames
plain = np.log(two) @ dct[:count].T
scaled = np.log(two * heights) @ dct[:count].T
agrees(scaled[0] - scaled[1], plain[0] - plain[1], "triangles of height 1")

# %% [markdown]
# ```{solution-end}
# ```
