# %% [markdown]
# (voiceprints)=
# # Voiceprints
#
# Can a whole recording be summed up in one vector, so that two recordings of one voice give
# similar vectors, whatever the words? We call such a vector a *voiceprint*. To compare two voices
# would then take only a dot product. This chapter builds a voiceprint from parts that we already
# have, cepstra and a Gaussian mixture. The result is the pair of recipes `speaker-supervectors` and
# `singer-supervectors`. The {ref}`default recipes <embedding>` add a network to the same idea.

# %% tags=["parameters"]
audio = ""  # the path of your own recording; empty for the book's example
start = None  # in seconds; None takes the loudest stretch of your recording
seconds = 4.0  # how much of it to use
relevance = 2.0  # r, which is added to each component's count of frames
exponent = 0.75  # κ, the power of that count by which we divide
penalty = 0.7  # ρ, of the ridge regression

# %% [markdown]
# Here is a recording to identify, and two of the four voices that we shall compare it with.

# %% tags=["remove-input"]
import matplotlib.pyplot as plt
import numpy as np
from scipy.fft import dct, idct

from sidlib import plots, spectral
from sidlib.book import display as show
from sidlib.book import findings
from sidlib.book.checks import check
from sidlib.book.diagrams import pipeline
from sidlib.book.findings import TESTS, percent, system
from sidlib.book.inputs import excerpt
from sidlib.corpora import starter
from sidlib.experiments import results
from sidlib.experiments.ablations import FULL
from sidlib.features import envelope
from sidlib.recipes import make_recipe

show.setup()
sr = 16000
example = starter.voices(["asterisk-en"])[9]
speech, source = excerpt(
    audio, example, seconds=seconds, start=start, shortest=1
)
english, french = starter.voices(starter.PLAYABLE[:2], takes=1)
show.listen(
    {
        "Who is this?": speech,
        "English voice": english.load()[: 4 * sr],
        "French voice": french.load()[: 4 * sr],
    },
    sr=sr,
    source=[source, english, french],
)

# %% [markdown]
# ## The method in outline
#
# The mean of a recording's cepstra is a vector of fixed size, but a poor voiceprint. It depends
# mostly on which sounds were made: a sentence full of "ee" has another mean than a sentence full of
# "oh". So we first sort the frames by their kind of sound. Then we ask, for each kind, how this
# voice's version differs from everybody's. {numref}`voiceprints-pipeline` shows the steps.

# %% tags=["remove-input"]
show.figure(
    "voiceprints-pipeline",
    pipeline(
        "(Recording)",
        "1. Find the voice, and take its cepstra",
        "2. Sort the frames by sound, and sum each sound's offsets",
        "(Supervector)",
        "3. Remove what changes between recordings of one voice",
        "(Voiceprint)",
        "4. Take the cosine with a direction for each enrolled voice",
        "(A raw score for each voice)",
    ),
    caption="The supervector recipes. For songs, a fifth step consults the accompaniment.",
    alt="A flow chart from a recording through cepstra, a supervector and a voiceprint to raw scores.",
)

# %% [markdown]
# ## Step 1: frames that hide the pitch
#
# Whatever surrounds the voice is cut away first: silence, hum and bangs. In a song, we then
# {ref}`separate the voice <separator>`, and drop the frames in which it is faint.
#
# The features of a frame are its {ref}`cepstra <mfcc>` and their {term}`deltas <Delta>`. But the mel
# scale, which was made for recognising words, has two faults here.
#
# - Its low bands are narrow enough to pick out a singer's single harmonics. The cepstra then follow
#   the melody, which says little about who sings.
# - It has few bands above 3 kHz, where the resonances depend less on the vowel and more on the person.
#
# So for songs we space the bands almost evenly, which we call the *linear* scale. We also use frames
# of only 16 ms, which blur the harmonics together. {numref}`voiceprints-pitch` shows the effect on one
# synthetic vowel, sung at two pitches. Speech has a lower pitch, so its harmonics lie closer together
# and do less harm. For speech we use both scales, with frames of 20 ms.


# %% tags=["hide-input"]
def vowel(pitch):
    hertz = pitch * np.arange(1, 7600 // pitch)
    formants = np.array([[700], [1200], [2700], [3600]])
    gains = np.sum(1 / np.hypot(1, (hertz - formants) / 120), axis=0) / hertz
    return gains @ np.sin(2 * np.pi * np.outer(hertz, np.arange(sr // 4) / sr))


linear = make_recipe("singer-supervectors").views["linear"]
scales = {
    "Mel scale, 25 ms": (linear._replace(knee=envelope.MEL), 400),
    "Linear scale, 16 ms": (linear, 256),
}
fig, axes = plt.subplots(1, 2, figsize=(7.5, 2.6), sharey=True)
moved = []
for ax, (title, (bank, frame)) in zip(axes, scales.items(), strict=True):
    edges = spectral.mel_edges(
        bank.bands, low=bank.low, high=bank.high, knee=bank.knee
    )
    curves = []
    for pitch, line in ((220, "-"), (330, "--")):
        (energy,) = envelope.energies(vowel(pitch), [bank], frame=frame)
        energy = energy.mean(axis=0) / energy.mean()
        cepstra = dct(10 * np.log10(energy + bank.floor))
        cepstra[0] = cepstra[bank.order + 1 :] = 0
        curves.append(idct(cepstra))
        ax.plot(
            edges[1:-1] / 1000, curves[-1], line, label=f"Pitch {pitch} Hz"
        )
    moved.append(np.std(curves[0] - curves[1]))
    ax.set(
        title=title, xlabel="Frequency (kHz)", ylabel="Level (dB)", xlim=(0, 5)
    )
    ax.label_outer()
ax.legend()
check(
    moved[1] < moved[0] / 2,
    "The pitch moves the linear cepstra less than half as far",
)
show.figure(
    "voiceprints-pitch",
    fig,
    caption=f"What {linear.order} cepstra keep of one vowel at two pitches. On the mel scale they follow the low harmonics. On the linear scale the two curves nearly agree.",
    alt="Two panels of two spectra. On the left the curves ripple differently below 1.5 kHz. On the right they nearly coincide.",
)

# %% [markdown]
# A microphone multiplies every frame's spectrum by the same gains. The logarithm turns that product into
# a sum, so the microphone adds the same vector to every frame's cepstra. In each window of about four
# seconds we therefore subtract the mean cepstrum, which removes the microphone, and a part of the voice
# with it. For speech we subtract the whole mean, since people change rooms between recordings. For songs
# we subtract two fifths of it.
#
# ## Step 2: many frames, one vector
#
# ### Sorting the frames
#
# The *background* is a {ref}`Gaussian mixture <gmm>` that was fitted to other people's voices, and
# comes with sidlib. Each of its $M$ components stands for one kind of sound. Component $m$ has the
# mean $\boldsymbol\mu_m$ and the diagonal covariance $\boldsymbol\Sigma_m$. Its *responsibility*
# $\gamma_{tm}$ {eq}`gmm-responsibility` is the share of the frame $\mathbf{o}_t$ that belongs to it.
#
# A frame's *offset* from a component is its difference from the mean, with each feature divided by
# its standard deviation:
#
# $$\mathbf{d}_{tm} = \boldsymbol\Sigma_m^{-1/2} (\mathbf{o}_t - \boldsymbol\mu_m).$$
#
# Each component counts its frames and adds up their offsets. The count and the sum are called its
# *Baum–Welch statistics*:
#
# $$\begin{aligned}
# T_m &= \sum_t \gamma_{tm}, \\
# \mathbf{f}_m &= \sum_t \gamma_{tm}\, \mathbf{d}_{tm}.
# \end{aligned}$$ (voiceprints-statistics)
#
# The mean offset $\mathbf{f}_m / T_m$ says how this voice's version of sound $m$ differs from
# everybody's. For a toy case, take one feature and two components, with the means 0 and 20 and the
# standard deviation 2. A voice gives the frames 1, 3 and 18. The components are so far apart that
# each frame belongs wholly to the nearer one.
#
# | Component | Its frames | Their offsets | Count | Sum |
# |:--|:--|:--|:--|:--|
# | Mean 0 | 1 and 3 | 0.5 and 1.5 | 2 | 2 |
# | Mean 20 | 18 | −1 | 1 | −1 |
#
# In the first sound, this voice's feature is one standard deviation above everybody's. In the second
# sound, it is one below. The plain mean of the three frames, 7.3, shows neither fact: it mostly says
# that the first sound was made more often.
#
# In the code, `joint` is the logarithm of a component's weight times its density, apart from a
# constant. Scaling those products to add up to 1 for each frame gives the responsibilities.

# %%
import numpy as np

from sidlib.book.checks import agrees, check
from sidlib.models.gmm import Mixture


def statistics(o, background):
    weights, means, variances = background
    d = (o[:, None] - means) / np.sqrt(variances)
    joint = np.log(weights) - 0.5 * np.sum(d**2 + np.log(variances), axis=2)
    gamma = np.exp(joint - np.logaddexp.reduce(joint, axis=1, keepdims=True))
    return gamma.sum(axis=0), np.einsum("tm,tmd->md", gamma, d)


toy = Mixture(np.full(2, 0.5), np.array([[0], [20]]), np.full((2, 1), 4))
T, f = statistics(np.array([[1], [3], [18]]), toy)
print("counts:", T.round(2), " sums:", f.ravel().round(2))

# %% tags=["remove-cell"]
check(
    np.allclose([T, f[:, 0]], [[2, 1], [2, -1]]),
    "The toy's statistics are as in the table",
)

# %% [markdown]
# Both statistics are sums over frames, so those of two recordings simply add. A model keeps the
# statistics in place of the audio, and can therefore enrol more voices later.
#
# ### How much should each sound count?
#
# A mean offset from a few frames is unreliable.
# {ref}`Maximum a posteriori (MAP) adaptation <verification-adapting>` deals
# with that by adding $r$ imaginary frames at the background's mean, where $r$ is the *relevance*. By
# {eq}`verification-map`, the adapted mean is
#
# $$\hat{\boldsymbol\mu}_m = \frac{\sum_t \gamma_{tm}\,\mathbf{o}_t + r\,\boldsymbol\mu_m}{T_m + r}.$$
#
# Subtract $\boldsymbol\mu_m$ from both sides. On the right that takes $(T_m + r)\,\boldsymbol\mu_m$
# from the numerator, and $T_m$ is the sum of the $\gamma_{tm}$, so
#
# $$\hat{\boldsymbol\mu}_m - \boldsymbol\mu_m = \frac{\sum_t \gamma_{tm}(\mathbf{o}_t - \boldsymbol\mu_m)}{T_m + r}.$$
#
# Divide each feature by its standard deviation. The numerator becomes $\mathbf{f}_m$:
#
# $$\boldsymbol\Sigma_m^{-1/2}(\hat{\boldsymbol\mu}_m - \boldsymbol\mu_m) = \frac{\mathbf{f}_m}{T_m + r}.$$ (voiceprints-map)
#
# The right side is the mean offset $\mathbf{f}_m / T_m$ times $T_m/(T_m + r)$, so MAP adaptation moves
# a mean by that share of the mean offset. With far fewer than $r$ frames, the mean hardly moves. With
# far more, it moves nearly the whole way, whether it has a hundred frames or a thousand.
#
# Is $T_m + r$ the best divisor for comparing two recordings? Let us allow any power $\kappa$, and
# divide $\mathbf{f}_m$ by $(T_m + r)^\kappa$. Suppose that a voice's true offset in one feature is 1,
# and that each frame adds independent noise of variance 1. When we add independent numbers, their means
# add, and so do their variances. The sum of $T_m$ offsets therefore has the mean $T_m$, which is the
# *signal*, and the standard deviation $\sqrt{T_m}$, which is the *noise*. The table divides both by
# $(T_m + 2)^\kappa$, for a rare sound of 14 frames and a common sound of 79.
#
# | Power $\kappa$ | Divisors | Signal: rare, common | Noise: rare, common |
# |:--|:--|:--|:--|
# | 1, as in MAP | 16, 81 | 0.88, 0.98 | 0.23, 0.11 |
# | 3/4 | 8, 27 | 1.75, 2.93 | 0.47, 0.33 |
# | 1/2 | 4, 9 | 3.50, 8.78 | 0.94, 0.99 |
#
# With $\kappa = 1$, the two sounds give about the same signal, but the rare sound brings twice the
# noise. With $\kappa = 1/2$, the two bring the same noise, but the signal depends on how often each
# sound was made, and so on the words. sidlib takes $\kappa = 3/4$, halfway between, with $r = 2$.
#
# Each component now has one vector, with a number for each feature. Put these vectors end to end, and
# scale the result to length 1, which is what the sign $\propto$ means here. This long vector is our
# *supervector*:
#
# $$\mathbf{z} \propto \left[ \frac{\mathbf{f}_1}{(T_1 + r)^\kappa}, \dots, \frac{\mathbf{f}_M}{(T_M + r)^\kappa} \right].$$ (voiceprints-supervector)
#
# The idea is due to {cite:t}`campbell2006`, who stack the MAP-adapted means themselves. For speech we
# make one supervector on each frequency scale, and join the two. In the code, `speech` is the recording
# from the top of the page, at the sample rate `sr`. The method `recipe.windows` does step 1, and "wide"
# names the full band of frequencies, as opposed to the telephone's.

# %%
from sidlib.arrays import unnest
from sidlib.recipes import make_recipe

recipe = make_recipe("speaker-supervectors")


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def supervector(signal):
    frames, _ = recipe.windows(signal)
    pieces = []
    for scale in ("linear", "mel"):
        background = Mixture(**unnest(scale, recipe.background))
        T, f = statistics(np.vstack(frames[scale]), background)
        pieces.append(unit((f / (T[:, None] + relevance) ** exponent).ravel()))
    return unit(np.concatenate(pieces))


z, features = supervector(speech), recipe.extract(speech)
print(f"{len(z):,} numbers")
agrees(z, recipe.stack(features, "wide")[0], "sidlib's", tol=1e-3)

# %% tags=["remove-cell"]
counts = np.array([14, 79])
divisors = (counts + 2) ** np.array([[1], [0.75], [0.5]])
check(
    np.allclose(
        counts / divisors,
        [[0.88, 0.98], [1.75, 2.93], [3.5, 8.78]],
        atol=0.006,
    )
    and np.allclose(
        counts**0.5 / divisors,
        [[0.23, 0.11], [0.47, 0.33], [0.94, 0.99]],
        atol=0.006,
    ),
    "The signal and the noise are as in the table",
)

# %% [markdown]
# ## Step 3: remove what changes between recordings
#
# We compare two vectors of length 1 by their dot product, which is the *cosine* of the angle between
# them. Two recordings of one voice still differ, and mostly along a few directions, which stand for
# such things as the room and the noise. We call these the *nuisance directions*.
#
# A toy case shows the harm that they do. Let a supervector have two numbers, of which the first
# depends on the voice and the second on the room. (To keep the numbers whole, we do not scale these
# vectors. Each has the squared length 10.)
#
# | Voice | In the kitchen | In the hall |
# |:--|:--|:--|
# | A | (1, 3) | (1, −3) |
# | B | (−1, 3) | (−1, −3) |
#
# The two recordings of A have the cosine (1 − 9)/10 = −0.8. The recordings of A and B in the kitchen
# have the cosine 0.8. So the cosine recognises the room, and not the voice.
#
# To find the nuisance, subtract each voice's own mean from its recordings. In the toy case that leaves
# (0, 3) and (0, −3), which lie along the direction $\mathbf{u} = (0, 1)$. The part of any vector
# $\mathbf{z}$ that lies along a direction $\mathbf{u}$ of length 1 is
# $\mathbf{u}\,(\mathbf{u}^\top\mathbf{z})$, so we keep the rest:
#
# $$\mathbf{z} - \mathbf{u}\,(\mathbf{u}^\top\mathbf{z}).$$
#
# Both recordings of A become (1, 0), and both recordings of B become (−1, 0). The room has gone.
#
# For real supervectors we do the same with the background's voices. We subtract each voice's mean, and
# take a few dozen {ref}`principal axes <rpca-pca>` of what is left as the columns of a matrix
# $\mathbf{U}$. These axes are at right angles, so their parts can all be removed at once. We also
# subtract the mean $\bar{\mathbf{z}}$ of the background's voices, which tells nobody apart. This step
# is the *nuisance projection* {cite:p}`solomonoff2005`, and its result is the voiceprint:
#
# $$\mathbf{e} \propto (\mathbf{z} - \bar{\mathbf{z}}) - \mathbf{U}\mathbf{U}^\top(\mathbf{z} - \bar{\mathbf{z}}).$$ (voiceprints-nuisance)
#
# We make the voiceprint of `speech`, and those of four clips of 4 s from each of four voices.
# {numref}`voiceprints-cosines` compares the clips.

# %%
from sidlib.corpora.starter import PLAYABLE, voices

U, z_bar = recipe.arrays["wide/nuisance"], recipe.arrays["wide/centre"]


def voiceprint(z):
    return unit(z - z_bar - U @ (U.T @ (z - z_bar)))


e = voiceprint(z)
takes = [take.load()[: 8 * sr] for take in voices(PLAYABLE, takes=2)]
clips = [clip for take in takes for clip in np.split(take, 2)]
prints = np.array([voiceprint(supervector(clip)) for clip in clips])
print(f"{U.shape[1]} nuisance directions")
agrees(e, recipe.embed(features, "wide")[0], "sidlib's", tol=1e-3)

# %% tags=["hide-input"]
cosines, voice_of = prints @ prints.T, np.arange(len(prints)) // 4
same = voice_of[:, None] == voice_of
rooms = np.array([[1, 3], [1, -3], [-1, 3]])
check(
    np.isclose(unit(rooms[1:]) @ unit(rooms[0]), [-0.8, 0.8]),
    "The toy's cosines are −0.8 and 0.8",
)
check(
    cosines[same].min() > cosines[~same].mean(),
    "Clips of one voice are more alike than the average pair of two voices",
)
fig, ax = plt.subplots(figsize=(4.4, 3.5))
image = ax.imshow(
    np.where(np.eye(len(prints)), np.nan, cosines), cmap="viridis", vmin=0
)
ticks = (np.arange(4) * 4 + 1.5, ["English", "French", "Italian", "Russian"])
ax.set_xticks(*ticks)
ax.set_yticks(*ticks)
ax.set(xlabel="Voice (four clips each)", ylabel="Voice (four clips each)")
fig.colorbar(image, ax=ax, label="Cosine")
show.figure(
    "voiceprints-cosines",
    fig,
    caption="The cosine between each pair of clips; the diagonal, which would be 1, is left blank. Clips of one voice are alike, although their words differ. Each of these voices has its own language and microphone, which makes the task easy.",
    alt="A 16 by 16 matrix with four bright blocks along its diagonal.",
)

# %% tags=["remove-cell"]
within = cosines[same & ~np.eye(len(prints), dtype=bool)]
check(within < 0.5, "The cosines within a voice are far below 1")
show.glue("voiceprints-within", within.mean(), ".2f")
show.glue("voiceprints-between", cosines[~same].mean(), ".2f")

# %% [markdown]
# The cosines are far below 1, even within one voice, because a few seconds give only a noisy estimate of
# so many numbers. What matters is the contrast: their mean is {glue:text}`voiceprints-within` for two
# clips of one voice, and {glue:text}`voiceprints-between` for clips of two voices.
#
# ## Step 4: what is special about each voice
#
# We could score a recording by its cosine with a voice's mean voiceprint. But that mean holds much
# that similar voices share. So we look for a direction $\mathbf{w}$ whose dot product is
# about 1 with this voice's voiceprints, and about 0 with everybody else's.
#
# Cut each enrolled voice into stretches of a few seconds, and stack their voiceprints as the rows of a
# matrix $\mathbf{E}$. Add one row for each of the background's voices. These extra rows are called the
# *cohort*; they provide rivals even when only one voice is enrolled. For one enrolled voice, let the
# vector of targets $\mathbf{y}$ be 1 on that voice's rows and 0 on all the others.
#
# There are far more numbers in $\mathbf{w}$ than there are rows, so many directions meet the targets
# exactly, by fitting the noise. We therefore charge a *penalty* $\rho$ for the squared length of
# $\mathbf{w}$. The problem is called *ridge regression*:
#
# $$\min_{\mathbf{w}}\; \|\mathbf{E}\mathbf{w} - \mathbf{y}\|^2 + \rho \|\mathbf{w}\|^2.$$ (voiceprints-ridge)
#
# At the minimum, the gradient with respect to $\mathbf{w}$ is zero:
#
# $$2\,\mathbf{E}^\top(\mathbf{E}\mathbf{w} - \mathbf{y}) + 2\rho\,\mathbf{w} = \mathbf{0}.$$
#
# Give a name to the errors divided by the penalty, one for each row:
#
# $$\boldsymbol\alpha = (\mathbf{y} - \mathbf{E}\mathbf{w})/\rho.$$
#
# The bracket in the gradient is then $-\rho\,\boldsymbol\alpha$:
#
# $$-2\rho\,\mathbf{E}^\top\boldsymbol\alpha + 2\rho\,\mathbf{w} = \mathbf{0}.$$
#
# Divide by $2\rho$. So $\mathbf{w}$ is a sum of the rows with the *weights* $\boldsymbol\alpha$, just
# as in the {ref}`SVM <svm>`:
#
# $$\mathbf{w} = \mathbf{E}^\top\boldsymbol\alpha.$$ (voiceprints-sum)
#
# Substitute this sum for $\mathbf{w}$ in the definition of $\boldsymbol\alpha$, and multiply by $\rho$:
#
# $$\rho\,\boldsymbol\alpha = \mathbf{y} - \mathbf{E}\mathbf{E}^\top\boldsymbol\alpha.$$
#
# Collect the terms in $\boldsymbol\alpha$, and solve. With $\mathbf{I}$ for the identity matrix,
#
# $$\boldsymbol\alpha = (\mathbf{E}\mathbf{E}^\top + \rho\,\mathbf{I})^{-1} \mathbf{y}.$$ (voiceprints-dual)
#
# The matrix $\mathbf{E}\mathbf{E}^\top$ holds the cosines between the rows. Its size is the number of
# rows, not the length of a voiceprint, and one inverse serves all the voices.
#
# Try two similar voices with one row each, (1, 0) and (0.8, 0.6). Their cosine is 0.8. The first voice
# has the targets $\mathbf{y} = (1, 0)$. With $\rho = 0.2$, its weights are
#
# $$\boldsymbol\alpha = \begin{pmatrix} 1.2 & 0.8 \\ 0.8 & 1.2 \end{pmatrix}^{-1}
# \begin{pmatrix} 1 \\ 0 \end{pmatrix} = \begin{pmatrix} 1.5 \\ -1 \end{pmatrix}.$$
#
# By {eq}`voiceprints-sum`, $\mathbf{w}$ is 1.5 times the first row less the second row, which is
# (0.7, −0.6). Its cosine is 0.76 with the first voice and 0.22 with the second. The plain cosines were
# 1 and 0.8, so the gap has grown from 0.2 to 0.54.
#
# A recording's *raw score* for a voice is the cosine between its voiceprint and that voice's
# $\mathbf{w}$. We enrol the four voices on their clips, with a column of targets for each voice, and
# score `speech`.

# %%
from sidlib.models.supervector import ridge


def directions(E, Y, rho):
    alpha = np.linalg.solve(E @ E.T + rho * np.eye(len(E)), Y)
    return unit(alpha.T @ E)


cohort = recipe.arrays["wide/cohort"].T
E = np.vstack([cohort, prints])
owner = np.repeat([-1, 0, 1, 2, 3], [len(cohort), 4, 4, 4, 4])
Y = 1.0 * (owner[:, None] == np.arange(4))
W = directions(E, Y, penalty)
for name, score in zip(PLAYABLE, W @ e, strict=True):
    print(f"{name}: {score:5.2f}")
agrees(W, ridge(E, owner, penalty=penalty)[0], "sidlib's", tol=1e-4)

# %% tags=["remove-cell"]
pair = np.array([[1, 0], [0.8, 0.6]])
check(
    np.allclose(
        pair @ directions(pair, np.eye(2), 0.2)[0], [0.76, 0.22], atol=0.005
    ),
    "The toy's cosines are 0.76 and 0.22",
)
check((W @ e).argmax() == 0, "The English voice has the highest raw score")

# %% [markdown]
# The English voice wins, which is right for the book's example. {ref}`A later chapter <strangers>`
# decides whether a score is high enough for a name.
#
# The recipes take two more precautions. They leave out any cohort row that is very close to an enrolled
# voice, since that row is probably the same person, who would otherwise be their own rival. And they
# enrol every voice a second time in the telephone's band, from 300 to 3,400 Hz, to compare with
# recordings that have no treble.
#
# ## Step 5: the accompaniment, where it helps
#
# {cite:t}`maddage2004` were right that the accompaniment can tell who sings, but only if each singer
# has their own band. In karaoke, the accompaniment misleads. So `singer-supervectors` makes a second
# voiceprint from the accompaniment, and finds out from the enrolled songs how far to trust it.
#
# The recipe leaves out each song in turn, and asks whose other songs have the most similar
# accompaniment. The more often the answer is the song's own singer, the more the accompaniment counts.
# Only songs of 25 s or more take part, because shorter files may be cuts of one song. The accompaniment
# also counts for more in a test that holds little singing. It can lower the scores of the voices that
# it does not favour, but it raises no score, so it never causes a stranger to be named.
#
# ## What each part buys
#
# ```{note}
# The results on the {ref}`public corpora <data>` are stored, so this chapter's parameters do not change
# them.
# ```
#
# In this chapter we measure the *forced choice*: every test is of an enrolled voice, and the top score
# counts as the answer. {numref}`voiceprints-parts` takes one part away at a time, and repeats the same
# tests with the raw scores of steps 1 to 4. Such an experiment is called an *ablation*. It uses the
# *development* protocols, on which the settings were chosen, so its accuracies are optimistic.

# %% tags=["hide-input"]
ABLATED = {
    "mir1k": "18 karaoke singers",
    "emotify": "8 recording artists",
    "librispeech": "29 readers",
}
fig, axes = plt.subplots(
    3, figsize=(7.5, 5.2), height_ratios=(4, 2, 4), sharex=True
)
change, alone = {}, {}
for ax, (corpus, words) in zip(axes, ABLATED.items(), strict=True):
    (parts,) = results.table(f"ablations-{corpus}").values()
    full = parts.pop(FULL)
    alone[corpus] = parts.pop("The accompaniment alone", None)
    change[corpus] = {name: one.accuracy(full) for name, one in parts.items()}
    label = "Change in accuracy (points)"
    plots.intervals(ax, change[corpus], xlabel=label, scale=100, reference=0)
    ax.set_title(f"{words}: {full.correct.mean():.1%} with every part")
    ax.label_outer()
show.figure(
    "voiceprints-parts",
    fig,
    caption="The change in accuracy when a part is taken away, with paired 95% intervals. Left is worse. “Mean in place of ridge” scores by the cosine with each voice's mean voiceprint. “RPCA for the network” separates the voice by RPCA in place of the learned separator. That row and “No separation” keep the usual background, which was fitted to the learned separator's output.",
    alt="Three panels of dots with intervals. For karaoke singers, losing the learned separator costs most.",
)

# %% tags=["remove-cell"]
unseparated, after_rpca = (
    change["mir1k"][part] for part in ("No separation", "RPCA for the network")
)
check(
    max(unseparated.high, after_rpca.high) < -0.05,
    "On karaoke, losing the learned separator surely costs over 5 points",
)
show.glue("voiceprints-unseparated", -100 * unseparated.value, ".0f")
show.glue("voiceprints-after-rpca", -100 * after_rpca.value, ".0f")
back_ends = [
    one[part]
    for one in change.values()
    for part in ("No nuisance projection", "Mean in place of ridge")
]
largest = max(abs(one.value) for one in back_ends)
check(largest < 0.05, "Steps 3 and 4 each change little")
show.glue("voiceprints-back-end", 100 * largest, ".1f")
check(
    [
        change["librispeech"][f"{scale} scale alone"].value > -0.03
        for scale in ("Mel", "Linear")
    ],
    "Either scale alone does nearly as well as both",
)
for corpus in ("mir1k", "emotify"):
    show.glue(
        f"voiceprints-music-{corpus}", alone[corpus].correct.mean(), ".0%"
    )
check(
    alone["emotify"].correct.mean() > 0.5 > alone["mir1k"].correct.mean(),
    "The accompaniment names most artists, and few karaoke singers",
)

# %% [markdown]
# Of the parts that we took away, the learned separator matters most. The karaoke singers lose
# {glue:text}`voiceprints-unseparated` points of accuracy with no separation, and
# {glue:text}`voiceprints-after-rpca` points with {ref}`robust PCA <rpca>` (RPCA) in its place.
#
# Steps 3 and 4 buy far less than their toy cases suggest. Leaving out the nuisance projection, or using
# the mean in place of ridge regression, changes no accuracy by more than
# {glue:text}`voiceprints-back-end` points. For the readers, either scale alone does nearly as well as
# both together.
#
# (voiceprints-results)=
# ## Results on new voices
#
# The *test* protocols hold voices that no part of the recipes learned from, and on which no setting was
# chosen. They are speakers recorded at home (VoxForge), speakers of Azerbaijani digits, amateur singers
# whom we mixed with music (MIR-QBSH), and recording artists (Emotify). Three other systems take the
# same tests.
#
# - **Resemblyzer** is a network that was trained to tell thousands of speakers apart
#   {cite:p}`wan2018`. We compare its vectors by the cosine for speech. For songs we train a linear
#   classifier, logistic regression, on them.
# - **Whisper** {cite:p}`radford2023` is a network that was trained to transcribe speech. We take the
#   outputs of its second layer, and train logistic regression on their means and standard deviations
#   over time.
# - **Maddage** is the {ref}`second paper's system <maddage>`, which was made for songs.
#
# On songs we ran Resemblyzer in two forms, with and without our separator. Each figure is of the form
# that did better on those very tests, which favours Resemblyzer.

# %% tags=["hide-input"]
RIVALS = ("Resemblyzer", "Whisper", "Maddage")


def ours(protocol, **columns):
    return system(protocol, "Supervectors", **columns)


def lead(protocol, rival, **columns):
    return ours(protocol, **columns).accuracy(
        system(protocol, rival, **columns)
    )


show.table(
    ["Voices", "Supervectors", *RIVALS, "Lead over Resemblyzer"],
    [
        [
            words,
            percent(ours(protocol).accuracy(), ".0f"),
            *(
                f"{100 * system(protocol, name).correct.mean():.0f}"
                for name in RIVALS
            ),
            percent(lead(protocol, "Resemblyzer"), "+.0f"),
        ]
        for protocol, words in TESTS.items()
    ],
    caption="Forced-choice accuracy on clean tests, in per cent. The 95% intervals resample voices. The lead is paired: it resamples the difference on the same voices, and is taken before rounding. With albums held out, no tested song shares an album with an enrolled song.",
)

# %% tags=["remove-cell"]
check(
    -0.05 < lead("voxforge", "Resemblyzer").value < 0,
    "On VoxForge the supervectors are a few points behind Resemblyzer",
)
check(
    lead("audiomnist-az", "Resemblyzer").low > 0,
    "On the digits the supervectors lead Resemblyzer",
)
check(
    abs(lead("voxforge", "Maddage").value) < 0.03,
    "On VoxForge the second paper's system does about as well",
)
for protocol in ("emotify-others", "emotify-others-albums"):
    over_whisper = lead(protocol, "Whisper")
    check(
        lead(protocol, "Resemblyzer").value > 0.1
        and over_whisper.low < 0 < over_whisper.high,
        "On the artists they lead Resemblyzer, and cannot be told from Whisper",
    )
check(
    findings.best_form("mir-qbsh")[0] == "Resemblyzer, separated"
    and lead("mir-qbsh", "Resemblyzer").value < 0,
    "On the amateurs, Resemblyzer after our separator does best",
)

# %% [markdown]
# On clean speech the supervectors hold their own against a network that has heard far more voices. They
# lead Resemblyzer on the digits, and are only a few points behind it for the speakers at home. But
# those tests at home do not ask much: the second paper's plain mixtures do about as well on them.
#
# On songs the picture is mixed. For the recording artists, the supervectors score higher than
# Resemblyzer, but these tests cannot tell them from Whisper. For the amateur singers, the highest score
# is Resemblyzer's, when it listens through our separator.
#
# Recordings are seldom clean. {numref}`voiceprints-conditions` keeps each enrolment as it was, and
# spoils the tests in four ways. It adds pink noise, or instrumental music, 10 dB below the signal; or it
# adds half a second of a room's echo; or it keeps only the telephone's band.

# %% tags=["hide-input"]
show.figure(
    "voiceprints-conditions",
    findings.by_condition(["Supervectors", *RIVALS]),
    caption="Forced-choice accuracy when the tests are spoiled and the enrolment is not, with 95% intervals.",
    alt="Four panels, one for each test corpus, of dots with intervals for four systems in five conditions.",
)
check(
    lead("voxforge", "Resemblyzer", condition="noise").high < -0.2,
    "In noise, the supervectors are far behind Resemblyzer on VoxForge",
)
check(
    [
        lead(one, "Resemblyzer", condition="telephone").value > 0.1
        for one in list(TESTS)[:4]
    ],
    "On the telephone, the supervectors score well above Resemblyzer",
)
check(
    lead("emotify-others", "Resemblyzer", condition="telephone").low < 0,
    "For the artists, the interval of that lead includes zero",
)
for key, name in (("noise", "Supervectors"), ("noise-peer", "Resemblyzer")):
    right = system("voxforge", name, condition="noise").correct
    show.glue(f"voiceprints-{key}", right.mean(), ".0%")

other, again = (ours("voxforge", sitting=one) for one in ("other", "same"))
show.glue("voiceprints-returning", len(set(other["truth"])))
show.glue("voiceprints-other-day", other.accuracy(), ".0%")
show.glue("voiceprints-same-day", again.accuracy(), ".0%")
check(other.correct.mean() < again.correct.mean(), "Another day is harder")
check(
    ours("emotify-others-albums").correct.mean()
    < ours("emotify-others").correct.mean(),
    "Another album is harder",
)

# %% [markdown]
# On the telephone, both recipes score well above Resemblyzer, but for a plain reason: they also enrol
# every voice in the telephone's band, and the other systems do not. For the recording artists, who are
# few, the interval of that lead includes zero.
#
# ## Using the recipes
#
# To train a model with one of these recipes, give `sidlib train` the option
# `--recipe speaker-supervectors` or `--recipe singer-supervectors`. A model does not
# force a choice. It gives a name only if the score is high enough, by a rule that
# {ref}`a later chapter <strangers>` explains, and otherwise answers "unknown". The table shows these
# answers on the clean tests.

# %% tags=["hide-input"]
answers = {one: ours(one).open_set() for one in TESTS}
strangers = {
    one: ours(one, size="half").open_set().strangers_named for one in TESTS
}
show.table(
    ["Voices", "Right", "Unknown", "Wrong", "Strangers named"],
    [
        [
            words,
            *(f"{100 * share.value:.0f}" for share in answers[one][:3]),
            percent(strangers[one]),
        ]
        for one, words in TESTS.items()
    ],
    caption="The supervector recipes' answers, in per cent of the tests. For the last column, half of the voices are enrolled and the others are strangers; the aim is to name at most 5% of their tests.",
)

# %% tags=["remove-cell"]
check(
    [one.wrong.value < 0.03 for one in answers.values()],
    "A wrong name is rare",
)
check(
    max(one.value for one in strangers.values())
    <= 0.05
    < max(one.high for one in strangers.values()),
    "The strangers' rates meet the aim, though not all their intervals do",
)
check(
    [answers[one].unknown.value > 0.5 for one in list(TESTS)[2:]],
    "Most tests of singers are answered with unknown",
)

# %% [markdown]
# The recipes are cautious. A wrong name is rare, and the share of strangers who are named is within the
# aim on each corpus, although not every interval lies below it. The price is many answers of "unknown",
# which for short excerpts of songs are the majority.
#
# The {ref}`default recipes <embedding>` are the better choice for most uses. But `speaker-supervectors`
# learned only from audio whose licence allows commercial use, which is not so of `speaker`. The
# {ref}`page on the data <data>` gives each model's terms.
#
# ## Where it breaks
#
# **Noise defeats it on speech.** Noise changes which component a frame belongs to, and it changes the frame's
# offset too. The voiceprint then describes the noise as much as the voice. Let us add pink noise to
# `speech`, and follow its raw score for the English voice.

# %%
from sidlib.features.disturb import coloured_noise

pink = coloured_noise(len(speech), np.random.default_rng(0), exponent=1)
in_noise = []
for below_db in (40, 30, 20, 10):
    noisy = speech + pink * speech.std() * 10 ** (-below_db / 20)
    in_noise.append(W[0] @ voiceprint(supervector(noisy)))
    print(f"noise {below_db:2} dB below the voice: {in_noise[-1]:.2f}")
check(in_noise[-1] < in_noise[0] / 4, "The score collapses", show=True)

# %% [markdown]
# For the speakers at home, accuracy in noise falls to {glue:text}`voiceprints-noise`, where
# Resemblyzer keeps {glue:text}`voiceprints-noise-peer`. The {ref}`next chapter <embedding>` mends this.
#
# **It hears the production.** The accompaniment alone picks the right artist for
# {glue:text}`voiceprints-music-emotify` of the excerpts in `emotify-8`, where a guess is right one time
# in 8. It picks the right singer for only {glue:text}`voiceprints-music-mir1k` of the karaoke clips,
# where a guess is right one time in 18. An album has its own sound, and accuracy falls when albums are
# held out. The accuracy with albums held out is the one to expect for a singer's next record.
#
# **It hears the room and the microphone.** Most people in VoxForge were recorded on one day only, and
# each amateur singer used one microphone, so the test figures owe something to the equipment. The
# {glue:text}`voiceprints-returning` VoxForge speakers who came back on another day are picked in
# {glue:text}`voiceprints-other-day` of their tests, against {glue:text}`voiceprints-same-day` for the
# others. So few people can give only a hint of what another day costs.
#
# **It is slow with many voices.** Every enrolment solves {eq}`voiceprints-dual` again for everybody,
# and the time for that grows with the cube of the number of rows.
#
# (voiceprints-tuning)=
# ## What was tuned on what
#
# | Part | Learned from, or chosen on | Figures that this flatters |
# |:--|:--|:--|
# | The backgrounds, nuisance directions and cohorts | LibriSpeech's 11 background readers and 15 Arabic speakers. For songs, also Emotify's pop and rock without the 16 tested artists | None |
# | The {ref}`separator <separator>` | MIR-1K, among others. Each of its singers is tested with a copy that never heard that singer | Perhaps `mir1k-18`, whose singers may share backing tracks |
# | The settings and {ref}`calibrator <strangers>` for songs | The training songs of `mir1k-18` and `emotify-8` | Those two protocols |
# | The settings for speech | `librispeech-29`: every reader's enrolment, and untested audio of every second reader | That protocol |
# | The calibrator for speech | The enrolment audio of `librispeech-29`, 15 other Arabic speakers, and the starter voices | That protocol |
# | Cutting away what surrounds the voice, and when a cohort row is left out | The development and training corpora | The development protocols |
#
# The development protocols were scored many times while the recipes took shape. The test protocols
# were also scored with earlier versions of the recipes, but no setting was chosen on them.
#
# ## Summary
#
# - A background mixture sorts frames by their kind of sound, so that like is compared with like.
# - A supervector lists how a voice's version of each sound differs from the background's.
# - The nuisance projection removes the directions in which recordings of one voice differ most.
# - Ridge regression finds the direction that sets each voice apart from its rivals.
# - The method needs few training voices and does well on clean recordings, but it fails on noisy speech.
#
# ## Exercises
#
# ```{exercise}
# :label: voiceprints-penalty
# What does the direction of $\mathbf{w}$ become as the penalty $\rho$ grows?
# ```
#
# ```{solution-start} voiceprints-penalty
# :class: dropdown
# ```
# The inverse in {eq}`voiceprints-dual` tends to $\mathbf{I}/\rho$, so $\boldsymbol\alpha$ tends to
# $\mathbf{y}/\rho$. By {eq}`voiceprints-sum`, $\mathbf{w}$ then points along the sum of the voice's own
# rows, and the rivals do not matter. This is "Mean in place of ridge" in {numref}`voiceprints-parts`.

# %%
mean = unit(prints[:4].mean(axis=0))
agrees(directions(E, Y, 1e6)[0], mean, "the voice's mean", tol=1e-4)

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: voiceprints-left-out
# A row's score is too good if that row helped to fit $\mathbf{w}$. Let $\hat y_i$ be the dot product of
# row $i$ with a $\mathbf{w}$ that was fitted without that row, and let $\mathbf{P}$ be the inverse in
# {eq}`voiceprints-dual`. Show that $\hat y_i = y_i - \alpha_i / P_{ii}$, so that no refitting is needed.
# Hint: put the row back, with $\hat y_i$ as its target.
# ```
#
# ```{solution-start} voiceprints-left-out
# :class: dropdown
# ```
# Take the $\mathbf{w}$ that was fitted without row $i$. It meets the new target $\hat y_i$ exactly, so
# the row adds nothing to its cost {eq}`voiceprints-ridge`. The row cannot lower the cost of any other
# $\mathbf{w}$, so ours is still the best. A row's weight is its error divided by $\rho$, so this row's weight is
# zero. But by {eq}`voiceprints-dual`, changing target $i$ from $y_i$ to $\hat y_i$ adds
# $P_{ii}(\hat y_i - y_i)$ to $\alpha_i$. Hence
#
# $$\alpha_i + P_{ii}(\hat y_i - y_i) = 0.$$
#
# Solving for $\hat y_i$ gives the result. We try it on the first row of the English voice.

# %%
i, y = len(cohort), Y[:, 0]
P = np.linalg.inv(E @ E.T + penalty * np.eye(len(E)))
shortcut = y[i] - (P @ y)[i] / P[i, i]

rest, y_rest = np.delete(E, i, axis=0), np.delete(y, i)
alpha = np.linalg.solve(rest @ rest.T + penalty * np.eye(len(rest)), y_rest)
print(f"fitted with the row: {E[i] @ E.T @ P @ y:.2f}")
print(f"fitted without it: {shortcut:.2f}")
agrees(shortcut, E[i] @ rest.T @ alpha, "fitting again", tol=1e-5)

# %% [markdown]
# ```{solution-end}
# ```
