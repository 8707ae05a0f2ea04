# %% [markdown]
# (separator)=
# # Learning to separate
#
# {ref}`Robust PCA <rpca>` calls *voice* whatever does not repeat, and so it keeps some of the band and
# loses held notes. Can a model that is small enough to train on a laptop learn what a voice is like
# instead? This chapter builds such a model from two *neural networks*. It is the default method of
# {py:func}`sidlib.separate`.

# %% tags=["parameters"]
audio = ""  # the path of your own song; empty for the book's example
start = None  # in seconds; None takes the loudest stretch of your song
seconds = 8.0  # how much of the song to separate
piece = 1  # which of the starter's accompaniments the example has, 0 to 11
ratio_db = 0.0  # the voice's level over the music's, where we measure

# %% [markdown]
# Here is a song, with the voice that each of the two methods finds in it.

# %% tags=["remove-input"]
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np

import sidlib
from sidlib import plots
from sidlib.arrays import unnest
from sidlib.book import display as show
from sidlib.book.diagrams import pipeline
from sidlib.book.inputs import excerpt
from sidlib.corpora import starter
from sidlib.experiments.noyum.signals import SEPARATION
from sidlib.experiments.separation import RATIOS_DB, gnsdr
from sidlib.experiments.separator import KARAOKE, MUSDB, SYSTEMS, mean_sdr
from sidlib.metrics.intervals import mean_interval
from sidlib.training import separator, studio

show.setup()
sr = 16000
example = replace(starter.singing()[1], mix=starter.accompaniments()[piece])
song, source = excerpt(
    audio, example, seconds=seconds, start=start, shortest=1
)
stems = sidlib.separate(song)
clips = {
    "The song": song,
    "The voice that robust PCA finds": sidlib.separate(
        song, method="paper"
    ).voice,
    "The voice that the networks find": stems.voice,
    "The music that the networks leave": stems.accompaniment,
}
show.listen(clips, sr=sr, source=source)

# %% [markdown]
# The networks have heard neither the singer nor the band of the book's example.
#
# ## The method in outline
#
# The short-time Fourier transform (STFT) {eq}`task-stft` divides a song into *cells*, one for each
# frame $t$ and frequency bin $k$. In most cells, either the voice or the music is much the louder.
# We can therefore separate the two by turning each cell up or down. The table of gains $G[t,k]$,
# each between 0 and 1, is called a *mask*. Two networks draw the mask in turn
# ({numref}`separator-pipeline`): a large one makes a sketch, and a small one corrects the sketch.

# %% tags=["remove-input"]
show.figure(
    "separator-pipeline",
    pipeline(
        "(Song)",
        "Short-time Fourier transform",
        "(Two views of the magnitudes)",
        "First network: reads whole frames",
        "(A sketch of the mask)",
        "Second network: corrects each band below 3 kHz",
        "(Mask)",
        "Multiply the transform by the mask, and invert it",
        "(Voice)",
        loops=[(2, 5, "also read by")],
    ),
    caption="The learned separator. The music is the song minus the voice.",
    alt="A flow chart from the song through its transform, two views, two networks and a mask to the voice.",
)

# %% [markdown]
# ## The best possible mask
#
# Before we try to predict a mask, we should know which mask we want. Take one cell. Write $X$ for the
# mixture's STFT there and $U$ for the voice's; both are complex numbers. Our estimate of the voice is
# $GX$. A bar marks the complex conjugate, so that $|X|^2 = X\bar X$. The squared error is
#
# $$\begin{aligned}
# & |GX - U|^2 \\
# &= (GX - U)(G\bar X - \bar U) \\
# &= G^2 |X|^2 - G\,(U\bar X + \bar U X) + |U|^2 \\
# &= G^2 |X|^2 - 2G \operatorname{Re}(U \bar X) + |U|^2.
# \end{aligned}$$ (separator-error)
#
# The last step holds because a number plus its conjugate is twice its real part. As a function of
# $G$, the error is a parabola. Its lowest point is where its slope is zero:
#
# $$2G|X|^2 - 2\operatorname{Re}(U \bar X) = 0.$$
#
# Solving for $G$ gives the *ideal mask*,
#
# $$G^\ast = \frac{\operatorname{Re}(U \bar X)}{|X|^2}.$$ (separator-ideal)
#
# Try it by hand. Let the voice be $U = 2$ and the music $\mathrm{i}$, the imaginary unit, so that
# $X = 2 + \mathrm{i}$. Then $|X|^2 = 5$ and $U\bar X = 4 - 2\mathrm{i}$, so $G^\ast = 4/5$. With no
# mask, $G = 1$ and the error {eq}`separator-error` is $5 - 8 + 4 = 1$. With the ideal mask it is
# $16/5 - 32/5 + 4 = 4/5$. It does not reach zero, because a real gain cannot turn the phase of $X$.
# A search over many gains finds the same answer.

# %%
import numpy as np

from sidlib.book.checks import agrees, check

gains = np.linspace(0, 1, 101)
errors = np.abs(gains * (2 + 1j) - 2) ** 2
print(f"best gain {gains[errors.argmin()]:.2f}, error {errors.min():.2f}")

# %% tags=["remove-cell"]
check(
    np.allclose([gains[errors.argmin()], errors.min()], 0.8),
    "The toy cell's best gain and least error are both 4/5",
)

# %% [markdown]
# Where the voice and the music partly cancel, $G^\ast$ can lie outside the range from 0 to 1. If
# the voice is 2 and the music is −1, then $X = 1$ and $G^\ast = 2$. The best gain that a mask
# allows is then the nearer end of the range, so we clip $G^\ast$.
#
# The ideal mask needs the answer $U$, so it is not a method, but it shows how far a mask can go. To
# compute it we need a song whose voice we have on its own. So the rest of this chapter uses the
# book's example, even if you gave a song of your own. The code mixes a voice and an accompaniment
# from the {term}`starter corpus <Starter corpus>`, at the sample rate `sr` of 16 kHz. We measure
# the result by its {ref}`NSDR <rpca-sdr>`: how many decibels the signal-to-distortion ratio (SDR)
# of the estimated voice lies above that of the untouched mixture.

# %%
from sidlib.corpora import starter
from sidlib.io.audio import accompany
from sidlib.metrics.separation import nsdr
from sidlib.spectral import istft, stft

voice = starter.singing()[1].load()[: 8 * sr]
band = starter.accompaniments()[piece].load()
mixture = voice + accompany(voice, band, ratio_db=ratio_db)
X, U = stft(mixture), stft(voice)


def score(mask):
    return nsdr(istft(mask * X, len(mixture)), voice, mixture)


ideal = np.clip((U * X.conj()).real / (np.abs(X) ** 2 + 1e-20), 0, 1)
print(f"NSDR of the ideal mask: {score(ideal):.1f} dB")

# %% [markdown]
# ## What the networks see
#
# The task is to predict the mask from the magnitudes $|X[t,k]|$ alone. A frame lasts 64 ms and has
# 513 bins. A new frame starts every 16 ms, so neighbouring frames say much the same. We split the
# frames into two sequences, the even and the odd, so that the first network can save work by
# reading only one. Each sequence is a spectrogram with a frame every 32 ms, and from here on $t$
# counts the frames of one sequence.
#
# The networks get two *views* of such a spectrogram. The first is the log magnitude. We divide by
# $X_\text{rms}$, the root mean square of all the magnitudes, so that the song's volume does not
# matter. A small constant keeps silence finite:
#
# $$P[t,k] = \log\left(\frac{|X[t,k]|}{X_\text{rms}} + 0.003\right).$$
#
# The second view is each cell's excess over the mean of its own bin. The mean is taken over the
# frames $t'$ that lie within 32 frames of $t$, which is about a second on each side:
#
# $$Q[t,k] = P[t,k] - \operatorname*{mean}_{|t' - t| \le 32} P[t',k].$$
#
# {numref}`separator-views` shows both views. The second view keeps the good idea of robust PCA,
# that the voice is what stands out from a steady background. It also hardly notices a fixed filter,
# such as a microphone that boosts the treble. A filter multiplies a bin by the same gain at all
# times. That adds a constant to the bin's logarithm, and subtracting the mean removes the constant.
# In the code, the first view is scaled and shifted so that its values lie near zero, which makes
# learning easier.


# %%
def two_views(M):
    P = np.log(M / np.sqrt(np.mean(M**2)) + 0.003)
    steady = [P[max(0, t - 32) : t + 33].mean(axis=0) for t in range(len(P))]
    return np.stack([0.5 * P + 1, P - steady], axis=1)


pairs = len(X) // 2
even, odd = (two_views(np.abs(X[first::2][:pairs])) for first in (0, 1))
print("frames, views and bins:", even.shape)


# %% tags=["hide-input"]
def draw(ax, values, title, limits, colours, unit):
    image = ax.imshow(
        values.T,
        origin="lower",
        aspect="auto",
        extent=(0, len(mixture) / sr, 0, sr / 2000),
        clim=limits,
        cmap=colours,
    )
    ax.set(title=title, ylabel="Frequency (kHz)", ylim=(0, 3))
    ax.figure.colorbar(image, ax=ax, label=unit)


fig, axes = plt.subplots(2, 1, figsize=(7.5, 3.8), sharex=True)
draw(axes[0], 2 * (even[:, 0] - 1), "Log magnitude", (-4, 3), "magma", "$P$")
draw(
    axes[1], even[:, 1], "Excess over the bin's mean", (-1, 3), "magma", "$Q$"
)
axes[1].set_xlabel("Time (s)")
show.figure(
    "separator-views",
    fig,
    caption="The two views of the example, up to 3 kHz. In the second, whatever is steady has faded. The voice's harmonics stand out, but so do the vertical streaks where the band's notes and drum hits begin.",
    alt="Two spectrograms. The first is bright throughout the bass, and the second is bright along wavy lines and vertical streaks.",
)

# %% [markdown]
# ## The first network
#
# A network is built of *layers*. A layer multiplies a vector by a matrix, and adds a vector called
# its *bias*. The entries of all the matrices and biases are the network's *weights*, and training
# will choose them. A product of matrices is just another matrix, so layers in a row would amount to
# one layer. Between them, therefore, we set negative values to zero. That function,
# $\max(0, \cdot)$, is called the *rectifier*.
#
# An input layer maps the two views of frame $t$, which are $2 \times 513$ numbers, to a *state*
# $\mathbf{h}_t$ of 256 numbers. One frame cannot tell a sung note from a played one; the difference
# lies in how the note moves. So six *blocks* then improve each state by looking at other frames
# ({numref}`separator-blocks`). A block takes three steps. First it scales each state to a root mean
# square of 1, which keeps the numbers in a steady range. We write the result as
# $\hat{\mathbf{h}}_t$. Second, it stacks that with the states $d$ frames before and after, taking
# zeros beyond the ends, and applies the rectifier to a layer with the matrix $\mathbf{W}$ and the
# bias $\mathbf{b}$:
#
# $$\mathbf{r}_t = \max\left(0,\; \mathbf{W}
# \begin{bmatrix} \hat{\mathbf{h}}_{t-d} \\ \hat{\mathbf{h}}_t \\ \hat{\mathbf{h}}_{t+d} \end{bmatrix}
# + \mathbf{b} \right).$$
#
# Third, another layer turns $\mathbf{r}_t$ into a correction, which is added to the state:
#
# $$\mathbf{h}_t \leftarrow \mathbf{h}_t + \mathbf{W}' \mathbf{r}_t + \mathbf{b}'.$$ (separator-block)
#
# A block that adds to its input, instead of replacing it, is called *residual*. Using the same
# weights at every $t$ makes the block a *convolution*, and the distance $d$ is its *lag*, also
# called its dilation. The six blocks have their own weights, and the lags 1, 1, 2, 4, 8 and 16.
# Each block reads states that have already read their own neighbours, so the lags add up. After the
# last block, a state depends on the views of 32 frames, about a second, on each side.

# %% tags=["remove-input"]
show.figure(
    "separator-blocks",
    pipeline(
        "(One frame's inputs)",
        "Input layer",
        "(State)",
        "Scale it, and stack it with the states a lag before and after",
        "Layer and rectifier",
        "Layer",
        "Add to the state",
        "Scale, and apply the output layer",
        "(One number for each bin)",
        loops=[(6, 2, "once for each block")],
    ),
    caption="The form of both networks. The first has six blocks and the second has four.",
    alt="A flow chart with an input layer, a loop of four steps that updates a state, and an output layer.",
)

# %% [markdown]
# Finally the state is scaled once more, and an output layer gives one number for each bin. The
# output changes slowly, so we compute it for the even frames only, and give each odd frame the mean
# of its two neighbours. That halves the cost.
#
# Here is the whole network, with the weights that come with sidlib. In the code, each frame's
# vector is a row and not a column, so each matrix multiplies from the right. The layer with
# $\mathbf{W}$ is called `mix`, and the layer with $\mathbf{W}'$ is called `back`.

# %%
from sidlib.io.weights import shipped
from sidlib.models.network import restore

weights = restore(shipped("separator"))


def scaled(h):
    return h / np.sqrt(np.mean(h**2, axis=1, keepdims=True) + 1e-6)


def network(inputs, lags, prefix=""):
    def layer(name, rows):
        return rows @ weights[prefix + name] + weights[f"{prefix}{name}.bias"]

    T = len(inputs)
    h = layer("input", inputs.reshape(T, -1))
    for block, d in enumerate(lags):
        padded = np.pad(scaled(h), ((d, d), (0, 0)))
        stacked = np.hstack([padded[:T], scaled(h), padded[-T:]])
        r = np.maximum(0, layer(f"mix{block}", stacked))
        h = h + layer(f"back{block}", r)
    return layer("output", scaled(h))


at_even = network(even, lags=[1, 1, 2, 4, 8, 16])
at_odd = (at_even + np.vstack([at_even[1:], at_even[-1:]])) / 2
print("frames and bins:", at_even.shape)

# %% [markdown]
# A state of 256 numbers cannot carry the detail of 513 bins. So we multiply each cell's own two
# views by learned weights, called `direct` in the code, and add them to the output. We call the sum
# $z[t,k]$ the *sketch*. It can be any real number, and the *logistic function* squeezes it into a
# gain:
#
# $$G = \frac{1}{1 + e^{-z}}.$$
#
# A large positive $z$ gives a gain near 1, a large negative $z$ gives a gain near 0, and $z = 0$ gives
# one half.
#
# ## The second network
#
# The first network has separate weights for every bin. What it learns about a wavering harmonic at
# 500 Hz, it must learn again at 1,500 Hz. The second network shares that knowledge. We cut the
# spectrum below 3 kHz, where most of a voice's energy lies, into 12 bands of 16 bins. One small
# network serves every band, so each song gives it twelve times as many examples. It reads the two
# views and the sketch, in the band and in 8 bins on each side. Its state has 48 numbers, its lags
# are 1, 2, 4 and 8, and its output is a correction that is added to the band's sketch. From here
# on, $z$ is the corrected sketch, and the logistic function turns it into the finished mask. The
# factors 0.5 and 3 in the code only bring the numbers to a convenient size.
# {numref}`separator-masks` sets the finished mask beside the ideal one.

# %%
from sidlib.separation.learned import learned_mask


def draw_mask(views, output):
    sketch = output + (views * weights["direct"].reshape(2, -1)).sum(axis=1)
    seen = np.concatenate([views, 0.5 * sketch[:, None]], axis=1)
    z = sketch.copy()
    for low in range(0, 12 * 16, 16):
        bins = np.maximum(0, np.arange(low - 8, low + 24))
        change = network(seen[:, :, bins], [1, 2, 4, 8], prefix="band/")
        z[:, low : low + 16] += 3 * change
    return 1 / (1 + np.exp(-z))


G = np.zeros(X.shape)
G[0 : 2 * pairs : 2] = draw_mask(even, at_even)
G[1 : 2 * pairs : 2] = draw_mask(odd, at_odd)
print(f"NSDR of the networks' mask: {score(G):.1f} dB")
theirs = learned_mask(np.abs(X[: 2 * pairs]))
agrees(G[: 2 * pairs], theirs, "sidlib's learned_mask", tol=1e-2)

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, 1, figsize=(7.5, 3.8), sharex=True)
draw(axes[0], G, "The networks' mask", (0, 1), "viridis", "Gain")
draw(axes[1], ideal, "The ideal mask", (0, 1), "viridis", "Gain")
axes[1].set_xlabel("Time (s)")
check(
    0 < score(G) < score(ideal),
    "The networks' mask helps, but less than the ideal one",
)
show.figure(
    "separator-masks",
    fig,
    caption=f"On the example, the networks' mask gains {score(G):.1f} dB of SDR, and the ideal mask gains {score(ideal):.1f} dB.",
    alt="Two masks. Both are bright along the wavy harmonics of the voice, and the ideal one is grainier.",
)

# %% tags=["remove-cell"]
sizes = {
    name: one.size
    for name, one in weights.items()
    if one.dtype == np.float32 and not name.endswith(".step")
}
shared = sum(size for name, size in sizes.items() if name.startswith("band/"))
show.glue("separator-size", (sum(sizes.values()) - shared) / 1e6, ".1f")
show.glue("separator-shared", shared / 1e3, ".0f")
for name, stage, samples in (
    ("first", separator.FIRST, separator.SAMPLES),
    ("second", separator.SECOND, studio.SAMPLES),
    ("third", separator.THIRD, studio.SAMPLES),
):
    hours = stage.steps * stage.batch * samples / sr / 3600
    show.glue(f"separator-{name}-hours", hours, ".0f")
later_steps = separator.SECOND.steps + separator.THIRD.steps
show.glue("separator-steps", later_steps, ",")
show.glue("separator-fold-steps", separator.SECOND_OF_FOLDS.steps, ",")
makers = {one.person for one in (example, *starter.accompaniments())}
check(
    makers.isdisjoint(shipped("separator").people("learned_from")),
    "The separator learned from neither the example's singer nor its band",
)

# %% [markdown]
# ## Training
#
# The weights start at random. Training improves them with mixtures whose voice $U$ is known. We need
# one number that says how bad a mask is, which is called the *loss*, $\mathcal{L}$. The SDR falls with
# the logarithm of the error's energy, so we add up the errors of the cells, and take the logarithm:
#
# $$\begin{aligned}
# E &= \sum_{t,k} \omega_k \bigl( |GX - U|^2 + 0.02\,|X|^2 \bigr), \\
# \mathcal{L} &= \log E.
# \end{aligned}$$ (separator-loss)
#
# The term in $|X|^2$ keeps $E$ away from zero. Without it, an example that is already almost clean
# could lower the loss without end, and training would neglect the other examples. The factor
# $\omega_k$ says how much bin $k$ matters. Training adds two such losses. In the first, every
# $\omega_k$ is 1. In the second, $\omega_k$ is the mixture's total energy in bin $k$, raised to the
# power −0.8, so a faint bin gets a large factor. We want that because the upper harmonics carry
# little energy but much of a singer's identity. The second loss counts in full in the first of the
# three stages below, and half in the later ones.
#
# To lower the loss, we need its slope with respect to every weight; these slopes make up the
# *gradient*. Start with the slope for one cell's $z$, the number that the logistic function turns into
# the gain. The loss depends on $z$ through $G$ and then $E$, so the chain rule multiplies three slopes.
# The first is the slope of a logarithm:
#
# $$\frac{\partial \mathcal{L}}{\partial E} = \frac{1}{E}.$$
#
# The second is the slope of $E$. Only one term of its sum holds this cell's $G$, and that term's
# slope is $\omega_k$ times the slope of {eq}`separator-error`:
#
# $$\frac{\partial E}{\partial G} = 2\,\omega_k \bigl(G|X|^2 - \operatorname{Re}(U \bar X)\bigr).$$
#
# By {eq}`separator-ideal`, $\operatorname{Re}(U \bar X)$ is $G^\ast |X|^2$, where $G^\ast$ is not
# clipped. So
#
# $$\frac{\partial E}{\partial G} = 2\,\omega_k |X|^2 (G - G^\ast).$$
#
# The third is the slope of the logistic function. Since $1 - G = e^{-z}/(1 + e^{-z})$,
#
# $$\frac{\partial G}{\partial z} = \frac{e^{-z}}{(1 + e^{-z})^2} = G\,(1 - G).$$
#
# The product of the three slopes is
#
# $$\frac{\partial \mathcal{L}}{\partial z} =
# \frac{2\,\omega_k |X|^2}{E} (G - G^\ast)\, G\,(1 - G).$$ (separator-gradient)
#
# So training pulls each gain toward the ideal one, and within a bin it pulls harder where the
# mixture is louder. Let us follow this slope downhill in the toy cell, where $|X|^2 = 5$,
# $G^\ast = 4/5$ and $\omega_k = 1$. Start at $z = 0$, so that $G = 0.5$. The squared error is
# $1.25 - 4 + 4$, and adding $0.02 \times 5$ gives $E = 1.35$. The slope is
#
# $$\frac{10}{1.35} \times (-0.3) \times 0.25 = -0.56.$$
#
# Each step subtracts the slope from $z$, so the first step takes $z$ to 0.56.

# %%
z = 0.0
for step in range(41):
    gain = 1 / (1 + np.exp(-z))
    E = abs(gain * (2 + 1j) - 2) ** 2 + 0.02 * 5
    if step in (0, 1, 2, 5, 40):
        print(f"step {step:2}: gain {gain:.3f}, loss {np.log(E):.3f}")
    z -= 2 * 5 / E * (gain - 0.8) * gain * (1 - gain)
check(abs(gain - 0.8) < 1e-3, "The gain reaches the ideal one", show=True)

# %% tags=["remove-cell"]
toy_energy = np.abs(np.array([0.5, 0.5 + 0.25e-6]) * (2 + 1j) - 2) ** 2 + 0.1
check(
    np.allclose(
        [toy_energy[0], np.diff(np.log(toy_energy))[0] / 1e-6],
        [1.35, -0.56],
        atol=0.005,
    ),
    "The toy starts with an energy of 1.35 and a slope of -0.56",
)
check(
    (
        separator.FIRST.whitened,
        separator.SECOND.whitened,
        separator.THIRD.whitened,
    )
    == (1, 0.5, 0.5),
    "The second loss counts in full in the first stage, and then half",
)

# %% [markdown]
# In the real networks, the chain rule carries this slope back through every layer to every weight.
# The library PyTorch does that for us, from the same network code that sidlib runs on NumPy arrays.
# PyTorch is needed for training only. Each step averages the gradient over a dozen or so mixtures,
# and moves the weights a little downhill. It does so by the Muon rule {cite:p}`jordan2024`, which
# evens out the {ref}`singular values <rpca-pca>` of each matrix's change, so that no one direction
# takes over. At the end the matrices are rounded to 8 bits, to keep the file small.
#
# ### Making mixtures
#
# The karaoke corpus MIR-1K {cite:p}`hsu2010` has the voice and the music on separate channels, but it
# holds only about two hours of singing, which a network could learn by heart. So the networks never
# hear the same example twice. Each example is a fresh *remix* of a voice and some music, each at a
# random speed, level and tone colour.
#
# Karaoke is also unlike a produced song, because a studio seldom leaves a voice as it was sung. A
# *compressor* turns the loud notes down, a *double* adds a slightly late copy, and *reverberation* adds
# the echoes of a hall. We imitate such effects, and apply them at random. Here is the example's voice
# after three such draws.

# %% tags=["hide-input"]
rng = np.random.default_rng(1)
dry = voice[: 4 * sr]
draws = {f"Draw {n}": studio.produce(dry, rng) for n in (1, 2, 3)}
check(
    [not np.allclose(one, dry) for one in draws.values()],
    "Each draw changes the voice",
)
show.listen({"As sung": dry} | draws, sr=sr, source=starter.singing()[1])

# %% [markdown]
# Real productions would be better examples still. The Emotify corpus has many, but with no separate
# voice. So we let a separator that is already trained act as a *teacher*, and *label* Emotify's pop
# and rock songs: that is, estimate their voices. It labels only artists on whom sidlib is never
# scored. Passages in which the teacher finds almost no voice become music for the remixes. Where it
# finds a loud voice, its estimate becomes a voice for the remixes. Learning from a model's own
# remixed output is called *self-training* {cite:p}`tzinis2022`. These labels come from a model and
# not from a listener, so some are wrong.
#
# ### Three stages
#
# Training has three stages, each of which hands its weights on to the next.
#
# 1. **Karaoke.** The first network learns alone, from MIR-1K, some speech, and Emotify's classical and
#    electronic tracks as further music. In this stage it reads every frame, odd and even, with the
#    lags 1, 2, 4, 8, 16 and 32. It hears {glue:text}`separator-first-hours` hours of remixes.
# 2. **Produced songs.** Both networks learn together, on the even frames. Those are twice as far apart,
#    so the first network's lags are halved, except that 1 stays 1. The remixes now have studio
#    effects, the singing actors of the RAVDESS corpus, and the songs that the first stage's result has
#    labelled. After {glue:text}`separator-second-hours` hours of them, the first network's weights are
#    moved a quarter of the way back to where they began this stage. Such an average is often a little
#    better than either end.
# 3. **A better teacher, for longer.** The second stage's result labels the songs afresh, and both
#    networks hear {glue:text}`separator-third-hours` more hours of remixes.
#
# The first network has {glue:text}`separator-size` million weights, and the second has
# {glue:text}`separator-shared` thousand. `sidlib retrain separator` runs all three stages.
#
# ## How well it works
#
# ```{note}
# The results on MIR-1K and MUSDB18 are stored, so this chapter's parameters do not change them.
# ```
#
# The shipped separator has heard every MIR-1K singer, so it cannot be scored on them. We train two
# more, each on half of the singers, and give every clip to the one that has not heard its singer.
# These two stop early: after the first stage they take {glue:text}`separator-fold-steps` steps of
# training, where the shipped separator takes {glue:text}`separator-steps`. With half the singers
# and far less training, they probably score lower than the shipped one would.
#
# Different singers may share a backing track, which the split by singers does not prevent. So we also
# put the voices over other music: the starter's accompaniments, which no network has heard. The measure
# is the global NSDR (GNSDR): the mean NSDR of the clips, each weighted by its length.

# %% tags=["hide-input"]
stored, rpca = KARAOKE.load(), SEPARATION.load()
ours, other, other_rpca = (
    unnest(part, stored) for part in ("mir1k", "other", "other-paper")
)
rows = [
    (
        "MIR-1K, voice at " + f"{ratio:g} dB".replace("-", "−"),
        *(gnsdr(trials, ratio_db=ratio) for trials in (rpca, ours)),
    )
    for ratio in RATIOS_DB
]
rows.append(("Other music, voice at 0 dB", gnsdr(other_rpca), gnsdr(other)))
show.table(
    ("Mixtures", "Robust PCA", "The networks"),
    [(name, f"{a:.1f}", f"{b:.1f}") for name, a, b in rows],
    caption="GNSDR in dB, with 95% intervals that resample singers. The voice's level is relative to the music's.",
)

# %% tags=["remove-cell"]
lead, other_lead = gnsdr(ours, against=rpca), gnsdr(other, against=other_rpca)
check(ours["singer"] == rpca["singer"], "Both methods had the same clips")
check(min(lead.low, other_lead.low) > 0, "The networks lead robust PCA")
show.glue("separator-lead", lead, ".1f")
show.glue("separator-other-lead", other_lead, ".1f")

# %% [markdown]
# With the voice at 0 dB, the networks lead robust PCA by {glue:text}`separator-lead` dB on MIR-1K,
# and by {glue:text}`separator-other-lead` dB on the other music. (The leads are computed before
# rounding.) These figures may be optimistic, since some of MIR-1K's singers guided the design.
#
# ## On produced songs
#
# Each of those mixtures holds one amateur voice with no effects. To test the shipped separator on
# produced songs, we take {glue:text}`separator-excerpts` excerpts of 7 s from MUSDB18
# {cite:p}`rafii2017`, from which nothing in sidlib has learned. They come with the voices that other
# systems separated from them in the 2018 Signal Separation Evaluation Campaign, SiSEC
# {cite:p}`stoter2018,ward2018`. Those systems could listen in stereo, and could learn from MUSDB18's own
# training songs with their true voices; some had further songs of their own.
#
# We score every system alike: in mono at 16 kHz, by the SDR itself and not by its gain over the mixture.
# The figures do not compare with the campaign's own, which measure whole songs in another way.

# %% tags=["hide-input"]
produced = MUSDB.load()
names = {"mixture": "The mixture", "rpca": "Robust PCA", "network": "sidlib"}
sdrs = {one: mean_sdr(produced, one) for one in SYSTEMS}
check(
    sdrs.pop("STL1").high < sdrs["mixture"].low,
    "STL1's files score below the mixture",
)
ranked = sorted(sdrs, key=lambda one: -sdrs[one].value)
leads = {one: mean_sdr(produced, "network", against=one) for one in ranked}
show.table(
    ("System", "The voice's SDR (dB)", "sidlib's lead (dB)"),
    [
        (
            names.get(one, f"{one} (SiSEC)"),
            f"{sdrs[one]:.1f}",
            f"{leads[one]:+.1f}" * (one != "network"),
        )
        for one in ranked
    ],
    caption="Means over the excerpts, with 95% intervals that resample artists. Each lead is computed before rounding, and its interval is paired: it resamples the difference on the same excerpts. A sixth system, STL1, is left out: its files score far below the mixture, and seem not to be aligned with the songs.",
)

# %% tags=["remove-cell"]
best = ranked[0]
beaten = [one for one in ranked if one not in names and leads[one].low > 0]
check(leads["rpca"].low > 0, "sidlib leads robust PCA on produced songs")
check(best not in names, "A SiSEC system has the highest mean")
check(len(beaten) == 1, "sidlib is surely ahead of one SiSEC system")
check(
    [leads[one].high > 0 for one in ranked if one not in names],
    "No SiSEC system is surely ahead of sidlib",
)
show.glue("separator-excerpts", len(produced["sdr"]))
show.glue("separator-best", best)
show.glue("separator-beaten", " and ".join(beaten))
show.glue("separator-produced-gain", leads["mixture"].value, ".1f")
show.glue("separator-produced-lead", leads["rpca"].value, ".1f")
show.glue("separator-produced-behind", -leads[best].value, ".1f")

# %% [markdown]
# Here sidlib gains {glue:text}`separator-produced-gain` dB over the mixture, and leads robust PCA
# by {glue:text}`separator-produced-lead` dB. It is clearly ahead of {glue:text}`separator-beaten`,
# and its mean lies {glue:text}`separator-produced-behind` dB below that of the best system,
# {glue:text}`separator-best`. But apart from {glue:text}`separator-beaten`, the interval of
# sidlib's lead over each SiSEC system includes zero. That does not show that the systems are equal:
# so few excerpts cannot put them in order.
#
# ```{warning}
# This test is not wholly blind. The excerpts were also scored after the first and the second stage of
# training, so we knew those scores when we chose to train further.
# ```
#
# ## Where it breaks
#
# A mean hides the failures. {numref}`separator-songs` shows each excerpt on its own.

# %% tags=["hide-input"]
by_system = dict(zip(SYSTEMS, produced["sdr"].T, strict=True))
gaps = by_system["network"] - by_system[best]
order = np.argsort(-gaps)
places = np.arange(len(order))
fig, ax = plt.subplots(figsize=(7.5, 3.2))
ax.vlines(
    places + 1,
    *(by_system[one][order] for one in ("network", best)),
    color="0.7",
)
for one, look in {"network": "oC0", best: "sC1", "mixture": "_k"}.items():
    label = names.get(one, f"{one} (SiSEC)")
    ax.plot(places + 1, by_system[one][order], look, label=label)
ax.set(xlabel="Excerpt", ylabel="The voice's SDR (dB)", xticks=places + 1)
fig.legend(loc="outside upper center", ncols=3)
show.figure(
    "separator-songs",
    fig,
    caption="The MUSDB18 excerpts, in the order of sidlib's lead over the best SiSEC system.",
    alt="A pair of points for each excerpt, well above the mixture's level. Most pairs are close, but in the last one sidlib's point is far lower.",
)

# %% tags=["remove-cell"]
others = gaps[order[:-1]]
check(
    by_system["network"] > by_system["mixture"],
    "sidlib improves every excerpt",
)
check(gaps.min() < 2 * others.min(), "One excerpt is far worse than the rest")
show.glue("separator-ahead", int(np.sum(gaps > 0)))
show.glue("separator-worst", -gaps.min(), ".1f")
show.glue("separator-next-worst", -others.min(), ".1f")

# %% [markdown]
# sidlib improves every excerpt, and is ahead of {glue:text}`separator-best` on
# {glue:text}`separator-ahead` of them. But on one excerpt it is {glue:text}`separator-worst` dB
# behind, while on the others it is at most {glue:text}`separator-next-worst` dB behind. So sidlib
# can fail badly on a song that another system separates well.
#
# The gain also depends much on the accompaniment. {numref}`separator-pieces` returns to the mixtures
# with other music, and scores each piece of music on its own.

# %% tags=["hide-input"]
pieces = {
    str(name): mean_interval(
        other["nsdr"][kept, 0],
        other["singer"][kept],
        weights=other["samples"][kept],
    )
    for name in np.unique(stored["other-piece"])
    for kept in [stored["other-piece"] == name]
}
pieces = dict(sorted(pieces.items(), key=lambda item: -item[1].value))
spread = [interval.value for interval in pieces.values()]
check(spread[0] - spread[-1] > 3, "The accompaniments differ by over 3 dB")
fig, ax = plt.subplots(figsize=(7.5, 3.2))
plots.intervals(ax, pieces, xlabel="GNSDR (dB)")
show.figure(
    "separator-pieces",
    fig,
    caption=f"MIR-1K's voices over each of the starter's accompaniments, separated by the two separators that stop early. The GNSDR ranges from {spread[-1]:.1f} to {spread[0]:.1f} dB.",
    alt="A dot with an interval for each of twelve pieces of music, spread over several decibels.",
)

# %% [markdown]
# One weakness is easy to provoke. The networks see only magnitudes, in which any stack of harmonics looks
# much like a voice. Let us give them a synthetic tone that nobody sang, first steady and then with
# *vibrato*, a regular wavering of the pitch. A perfect separator would give the voice none of it.

# %%
import sidlib

time, taken = np.arange(3 * sr) / sr, []
for depth in (0, 0.01):
    pitch = 330 * (1 + depth * np.sin(2 * np.pi * 5.5 * time))
    phase = 2 * np.pi * np.cumsum(pitch) / sr
    tone = sum(np.sin(n * phase) / n for n in range(1, 16))
    taken.append(np.sum(sidlib.separate(tone).voice ** 2) / np.sum(tone**2))
    print(f"vibrato of {depth:.0%}: {taken[-1]:.0%} goes to the voice")

# %% tags=["remove-cell"]
check(0.5 < taken[0] < taken[1], "Most of the steady tone goes to the voice")
check(taken[1] > 0.9, "Nearly all of the wavering tone goes to the voice")

# %% [markdown]
# Most of the steady tone's energy is taken for a voice, and nearly all of the wavering tone's. Expect the
# same of a solo instrument that plays as a singer would.
#
# A network also inherits the faults of its examples. Our networks learned what is *not* a voice
# partly from classical and electronic tracks, and some of those tracks hold singing. So the
# networks may miss opera and choirs. They were taught to count backing singers as voice, and they
# make no use of where a sound lies between left and right.
#
# ## What we chose
#
# The first network and the first stage were designed on MIR-1K's two development singers, `abjones` and
# `amy`. The second stage was designed on *development mixtures*: MIR-1K singers whom the network on
# trial had not heard, with studio effects from another program, over the instrumental passages of the
# UltraStar corpus. No separator learns from that corpus. These mixtures are a weak guide, since their
# voices are not real productions, and some of those passages may hold backing singers. Each trial in the
# table was a single run, and is not stored.
#
# | Point | Our choice | Also tried | Chosen on |
# |:--|:--|:--|:--|
# | Reading every second frame | Halve the lags, to keep their span in time | Keep the lags; drop the last block | Development mixtures |
# | The second network | Include it | Leave it out | Judgement; short trial runs did not favour it |
# | The teacher's voices | Remix them | Leave them out | Judgement; the development mixtures did not favour them |
# | The teacher's music | Only passages with no voice | Also what it leaves under a voice | Development mixtures |
# | How faint "no voice" is | A hundredth of the song's energy | Other thresholds | UltraStar's note timings |
# | The second stage's last weights | Move them a quarter of the way back to the first stage's | Leave them; move them half way | Development mixtures |
# | The mask | Use it as it is | Sharpen or soften it | Development mixtures |
# | The third stage | Include it | Stop after the second | The starter's singers and unheard RAVDESS actors, over the starter's accompaniments |
#
# The book's example is made of the starter's singing and music, so it too is a development example.
#
# The mask is computed at 16 kHz from the mono mix, and applied to every channel. At that rate the
# mask stops at 8 kHz, so any higher bins get the frame's mean gain between 5 and 7.5 kHz. A long
# song is cut into stretches of 20 s, which overlap by a second and are cross-faded. So the time
# taken grows in proportion to the song's length, and the memory that the networks use does not
# grow.
#
# ## Summary
#
# - A mask separates a song by giving each cell of its STFT a gain between 0 and 1.
# - The ideal mask minimises the squared error, and training pulls a network's mask toward it.
# - Residual blocks with growing lags let a network see how a note moves, at little cost.
# - Random remixes, studio effects and self-training stretch a few hours of separate voices.
# - The result is well ahead of robust PCA. On a few produced songs it comes near the best systems of 2018,
#   but it can fail badly on one song, and it takes a lone synthetic tone for a voice.
#
# ## Exercises
#
# ```{exercise}
# :label: separator-wiener
# Let the voice $U$ and the music $A$ in a cell be independent random numbers, with mean zero and with
# powers $\mathbb{E}|U|^2 = \sigma_U^2$ and $\mathbb{E}|A|^2 = \sigma_A^2$. Which fixed gain has the
# least expected error?
# ```
#
# ```{solution-start} separator-wiener
# :class: dropdown
# ```
# Put $X = U + A$, and multiply out:
#
# $$\begin{aligned}
# |X|^2 &= |U|^2 + |A|^2 + 2\operatorname{Re}(U \bar A), \\
# U \bar X &= |U|^2 + U \bar A.
# \end{aligned}$$
#
# By independence, the mean of $U\bar A$ is the product of two means, which are both zero. So
#
# $$\begin{aligned}
# \mathbb{E}|X|^2 &= \sigma_U^2 + \sigma_A^2, \\
# \mathbb{E}\operatorname{Re}(U \bar X) &= \sigma_U^2.
# \end{aligned}$$
#
# The expectation of {eq}`separator-error` is again a parabola in $G$, whose lowest point is at
#
# $$G = \frac{\sigma_U^2}{\sigma_U^2 + \sigma_A^2}.$$
#
# This gain is called the *Wiener filter*. With a power of 1 for the voice and 4 for the music, it
# is one fifth.

# %%
u, a = np.random.default_rng(0).normal(size=(2, 100_000)) * [[1], [2]]
wiener = gains[np.argmin([np.mean((g * (u + a) - u) ** 2) for g in gains])]
check(abs(wiener - 0.2) < 0.005, "The best gain is one fifth", show=True)

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: separator-binary
# Round the networks' mask to 0 or 1. Does the NSDR rise or fall, and why?
# ```
#
# ```{solution-start} separator-binary
# :class: dropdown
# ```
# It falls. A gain of one half is the network's way of saying that it does not know. Under a squared
# error, hedging costs less than guessing. Take a cell that is equally likely to be all voice
# ($U = X$) or all music ($U = 0$). A gain of 0 or 1 has the error $|X|^2$ half of the time, which is
# $|X|^2/2$ on average. A gain of one half always has the error $|X|^2/4$.

# %%
print(f"{score(G):.1f} dB as it is, and {score(G.round()):.1f} dB rounded")
check(score(G.round()) < score(G), "Rounding lowers the NSDR", show=True)

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: separator-sketch
# How much does the second network add on the example? Make a mask from the sketch alone.
# ```
#
# ```{solution-start} separator-sketch
# :class: dropdown
# ```

# %%
alone = np.zeros(X.shape)
for first, views, output in ((0, even, at_even), (1, odd, at_odd)):
    sketch = output + (views * weights["direct"].reshape(2, -1)).sum(axis=1)
    alone[first : 2 * pairs : 2] = 1 / (1 + np.exp(-sketch))
print(f"{score(alone):.1f} dB alone, and {score(G):.1f} dB corrected")
check(
    score(G) / 2 < score(alone) < score(G),
    "The sketch gives most of the gain, and the correction adds to it",
    show=True,
)

# %% [markdown]
# The correction helps on this example, although the first network does most of the work. The test is
# kind to the second network, because the first was trained to rely on it. A fair test would need many
# clips, and a first network that was trained again on its own.
#
# ```{solution-end}
# ```
