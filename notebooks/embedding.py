# %% [markdown]
# (embedding)=
# # A learned embedding
#
# You know a friend's voice in a noisy street, or across an echoing hall. The
# {ref}`supervectors <voiceprints>` of the last chapter often fail in such places,
# because we designed their
# features by hand, and noise changes those features. Can a network *learn* what stays the same in a
# voice? This chapter derives `speaker` and `singer`, the recipes that sidlib uses by default. Each
# turns a recording into an *embedding*: a short vector, made so that recordings of one voice point
# the same way.

# %% tags=["parameters"]
audio = ""  # the path of your own recording; empty for the book's example
start = None  # in seconds; None takes the loudest stretch of your recording
seconds = 4.0  # how much of it to use
snr_db = 10.0  # how far the added noise lies below the voice
room_seconds = 0.5  # how long the added echo takes to fall by 60 dB
speed = 1.17  # how much faster to play the voice, to make a new one
margin = 0.2  # δ, the lead in cosine that the loss asks for
scale = 30.0  # κ, by which the loss multiplies the cosines
penalty = 1.0  # ρ, of the ridge regression
weight = 2.2  # β, the supervector's weight in the raw score

# %% [markdown]
# Here is one recording in three places. Beneath is the voice that `speaker` finds closest to each,
# among four that it has enrolled on other sentences. A higher score means a closer match. These
# scores are *calibrated*: put on a common scale, as the {ref}`next chapter <strangers>` explains.

# %% tags=["remove-input"]
from collections import Counter

import matplotlib.pyplot as plt
import numpy as np

import sidlib
from sidlib import plots
from sidlib.arrays import unnest
from sidlib.book import display as show
from sidlib.book import findings
from sidlib.book.checks import check
from sidlib.book.diagrams import pipeline
from sidlib.book.findings import CONDITIONS, TESTS, percent, system, view
from sidlib.book.inputs import excerpt
from sidlib.corpora import people, starter
from sidlib.evaluation.conditions import Noise, Room, Telephone
from sidlib.experiments import results
from sidlib.experiments.ablations import FULL
from sidlib.experiments.embedding import RUNS, SHORT_RUN
from sidlib.features import spectrogram
from sidlib.io.audio import accompany, resample
from sidlib.io.weights import shipped
from sidlib.metrics.intervals import (
    Interval,
    bootstrap,
    mean_interval,
    percentiles,
)
from sidlib.models.directions import PRIOR, SATURATION
from sidlib.recipes import scoring
from sidlib.recipes.singer import Singer

show.setup()
sr = 16000
example = starter.voices(["asterisk-en"])[9]
speech, source = excerpt(
    audio, example, seconds=seconds, start=start, shortest=2
)
rng = np.random.default_rng(0)
noisy = Noise(snr_db)(speech, sr, rng)
places = {
    "As recorded": speech,
    "In noise": noisy,
    "In a room": Room(room_seconds)(speech, sr, rng),
}
show.listen(places, sr=sr, source=source)

four = sidlib.train(
    starter.voices(starter.PLAYABLE, takes=3), "speaker", jobs=1
)
answers = {place: four.identify(clip) for place, clip in places.items()}
show.table(
    ["The recording", "Closest voice", "Its score", "Next best score"],
    [
        [
            place,
            one.best,
            *(f"{x:.1f}" for x in sorted(one.scores.values())[:-3:-1]),
        ]
        for place, one in answers.items()
    ],
)
check(
    [one.best == example.label for one in answers.values()],
    "The English voice is the closest in all three places",
)

# %% [markdown]
# ## The method in outline
#
# A network is trained once, beforehand, to tell hundreds of people apart. None of those people is
# one whom you want to identify. But to succeed, the network must find out in what ways voices
# differ, and that knowledge carries over to new voices {cite:p}`snyder2018`.
#
# {numref}`embedding-pipeline` shows how the trained network is used. The recipe describes a
# recording twice, by an embedding and by a supervector, because the two make different mistakes. We
# first follow the network from its input to its output, then see how it is trained, and last turn
# the two vectors into a score.

# %% tags=["remove-input"]
show.figure(
    "embedding-pipeline",
    pipeline(
        "(Recording)",
        "Find the voice (in a song, by separation)",
        ["Log power in bands", "Cepstra"],
        ["Network", "Background mixture"],
        ["(Embedding)", "(Supervector)"],
        ["Cosine with each enrolled voice", "Cosine with each enrolled voice"],
        "Add the two",
        "(A raw score for each voice)",
    ),
    caption="The recipes `speaker` and `singer`. The right-hand path is that of the last chapter.",
    alt="A flow chart. The voice goes down two paths, one to an embedding and one to a supervector. Each is compared with the enrolled voices, and the results are added.",
)

# %% [markdown]
# ## What the network sees
#
# We shorten the pauses, and in a song also the stretches where the voice is faint. Then we cut the
# voice into frames of 32 ms that start 20 ms apart, and measure the energy $E_{tb}$ of frame $t$ in
# each of 80 bands $b$. The bands are like the {ref}`mel bands <mfcc>`, but a little more evenly
# spaced. We take no cosine transform: the network can choose its own combinations of bands.
#
# A microphone multiplies each band's energy by a gain $g_b$ that does not change with time. The
# logarithm turns that product into a sum:
#
# $$\log(g_b E_{tb}) = \log g_b + \log E_{tb}.$$
#
# Subtracting each band's mean over time would therefore remove the microphone altogether. But that
# mean also holds the voice's own average spectrum, which is a clue to who is speaking. As a
# compromise we subtract four fifths of the mean. For $T$ frames, the network's input is
#
# $$L_{tb} = \log E_{tb} - \frac{0.8}{T} \sum_{t'} \log E_{t'b}.$$ (embedding-input)
#
# A microphone adds $\log g_b$ to the first term and $0.8 \log g_b$ to the second, so the input
# changes by only $0.2 \log g_b$. A boost of 10 dB acts like one of 2 dB.
#
# The code leaves the pauses as they are, and has three more details. It measures the energies
# against those of the loud frames, adds a small floor before the logarithm, and scales and shifts
# the result to a handy range. The recording from the top of the page is called `speech`, and its
# noisy version is called `noisy`.

# %%
import numpy as np

from sidlib.book.checks import agrees, check
from sidlib.features import spectrogram

E = spectrogram.band_power(speech)
logs = np.log(E / spectrogram.loud_power(E) + 1e-4)
L = 0.4 * (logs - 0.8 * logs.mean(axis=0)) + 0.3
print(f"{len(L)} frames of {L.shape[1]} bands")
agrees(L, spectrogram.log_bands(E), "sidlib's input", tol=1e-5)

# %% [markdown]
# ## From frames to features
#
# The network has the layers of {numref}`embedding-network`. As in the {ref}`separator <separator>`,
# a *layer* multiplies a vector by a matrix and adds a bias, and the *rectifier* sets negative values
# to zero. The entries of the matrices and biases are the *weights*, which training chooses.
#
# The first two layers treat $L_{tb}$ as a picture. Each slides a patch of 3 frames by 3 bands over
# the picture, and applies the same weights, and then the rectifier, at every position. Such a layer
# is a *two-dimensional convolution*. It finds a small shape, such as a rising harmonic, wherever
# that shape lies. A layer looks for several shapes at once, and its output for each shape is called
# a *channel*. Each of the two layers keeps only every second band, so 80 bands become 40 and
# then 20. The second layer also keeps only every second frame. From here on, $t$ counts the frames that
# are kept, which are 40 ms apart.
#
# A layer then turns each frame's $20 \times 24$ numbers into 192, which we also call channels. Next
# come three residual blocks {eq}`separator-block`. Each block reads a frame together with one
# earlier and one later frame, and adds a correction to it. Those neighbours are 1, 2 and 4 frames
# away in the three blocks. One more layer gives each frame a vector $\mathbf{h}_t$ of 384 channels.
# This vector depends on about a third of a second on each side of the frame: $7 \times 40$ ms
# through the blocks, and 20 ms through each convolution.

# %% tags=["remove-input"]
show.figure(
    "embedding-network",
    pipeline(
        "(80 bands, every 20 ms)",
        "Convolution: 40 bands × 16 channels",
        "Convolution: 20 bands × 24 channels, every 40 ms",
        "Layer: 192 channels",
        "Three residual blocks",
        "Layer: 384 channels",
        "(Frame features, every 40 ms)",
        ["Attention: a weight for each frame", "Rectifier"],
        "Weighted mean and deviation over time: 768 numbers",
        "Layer",
        "(Embedding: 192 numbers)",
    ),
    caption="The embedding network, with the size of each step's output. Above the mean and deviation, the output grows with the recording's length. From there on, its size is fixed.",
    alt="A flow chart from bands through two convolutions and three residual blocks to frame features, which attention pools into one embedding.",
)

# %%
from sidlib.models import embedder
from sidlib.recipes import make_recipe

recipe = make_recipe("speaker")
layers = recipe.network
h = embedder.frame_features(layers, L[None])[0]
print(f"{len(h)} frames of {h.shape[1]} channels")
print(f"{sum(one.size for one in layers.values()):,} weights in all")

# %% tags=["remove-cell"]
sizes = {"conv0": 16, "conv1": 24, "input": 192, "output": 384}
check(
    [layers[name].shape[1] == size for name, size in sizes.items()]
    + [layers["embedding"].shape == (768, 192)]
    + ["mix2" in layers and "mix3" not in layers],
    "The network has the sizes that the diagram gives",
)

# %% [markdown]
# (embedding-pooling)=
# ## Pooling: many frames, one vector
#
# A long recording has more frames than a short one, but every embedding must have the same size.
# The step that sums up all the frames is called *pooling*. The simplest pooling takes each channel's
# mean over time. We improve on that in two ways {cite:p}`okabe2018`.
#
# First, some frames say more about a voice than others, so the network gives each frame a share of
# the mean, called its *attention*. A layer with the learned vector $\mathbf{q}$ and the bias $q_0$
# turns $\mathbf{h}_t$ into one number. The logistic function then squeezes that number to between 0
# and 1:
#
# $$a_t = \frac{1}{1 + \exp(-\mathbf{q}^\top \mathbf{h}_t - q_0)}.$$
#
# The attention $\omega_t$ is $a_t$ divided by the total, so that the shares add up to 1 however
# long the recording is:
#
# $$\omega_t = \frac{a_t}{a_1 + a_2 + \dots}.$$ (embedding-attention)
#
# Now apply the rectifier to $\mathbf{h}_t$, take one channel of the result, and write $h_t$ for
# that single number. The channel's mean, weighted by the attention, is
#
# $$\mu = \sum_t \omega_t h_t.$$ (embedding-mean)
#
# Second, how much a channel *varies* is also a trait of a voice: some people speak on one note, and
# others swoop. So we also keep the channel's weighted standard deviation $\sigma$, whose square is
#
# $$\sigma^2 = \sum_t \omega_t (h_t - \mu)^2.$$
#
# Expand the square:
#
# $$\sigma^2 = \sum_t \omega_t h_t^2 - 2\mu \sum_t \omega_t h_t + \mu^2 \sum_t \omega_t.$$
#
# The second sum is $\mu$ and the third sum is 1, so two weighted means are all that we need:
#
# $$\sigma^2 = \sum_t \omega_t h_t^2 - \mu^2.$$ (embedding-deviation)
#
# Try three frames by hand. A channel has the values 1 and 3 in two frames of speech, and 11 in a
# frame where a door slams.
#
# | Attention | Mean $\mu$ | Mean square | Deviation $\sigma$ |
# |:--|:--|:--|:--|
# | ⅓, ⅓, ⅓ | 5 | 131 / 3 | 4.3 |
# | ½, ½, 0 | 2 | 5 | 1 |
#
# With equal attention, the door dominates the mean and the deviation. With no attention on the
# door, both describe the speech. A last layer turns the means and deviations of all the channels
# into the embedding $\mathbf{e}$. The code adds a small constant to each $a_t$ and to $\sigma^2$,
# so that neither can be zero.


# %%
def attention(h):
    logit = h @ layers["attention"][:, 0] + layers["attention.bias"]
    a = 1 / (1 + np.exp(-logit)) + 1e-4
    return a / a.sum()


def pool(h, omega):
    mu = omega @ h
    variance = np.abs(omega @ h**2 - mu**2)
    return np.append(mu, np.sqrt(variance + 1e-4))


toy = np.array([1, 3, 11])
equal = pool(toy, np.full(3, 1 / 3))
no_door = pool(toy, np.array([0.5, 0.5, 0]))
print("equal attention:", equal.round(1), " no door:", no_door.round(1))

pooled = pool(np.maximum(h, 0), attention(h))
e = pooled @ layers["embedding"] + layers["embedding.bias"]
agrees(e, embedder.embed(layers, L[None])[0], "sidlib's network", tol=1e-3)

# %% [markdown]
# Nobody told the network which frames matter. To see what it has learned, we replace a stretch in
# the middle of the recording by noise of the same loudness ({numref}`embedding-weights`).


# %% tags=["hide-input"]
def draw_input(ax, signal):
    picture = spectrogram.log_bands(spectrogram.band_power(signal))
    extent = (0, len(signal) / sr, 0, spectrogram.BANDS)
    looks = {"origin": "lower", "aspect": "auto", "vmin": -1.5, "vmax": 3}
    image = ax.imshow(picture.T, extent=extent, **looks)
    hertz = np.array([300, 1000, 3000, 7000])
    bands = np.searchsorted(spectrogram.CENTRES, hertz)
    ax.set_yticks(bands, [f"{one / 1000:g}" for one in hertz])
    ax.set(ylabel="Frequency (kHz)")
    ax.figure.colorbar(image, ax=ax, label="Input", pad=0.02)
    return picture


gap = slice(2 * len(speech) // 5, 3 * len(speech) // 5)
broken = speech.copy()
broken[gap] = (Noise(0)(speech, sr, rng) - speech)[gap]
fig, (above, below) = plt.subplots(
    2, sharex=True, figsize=(7.5, 3.7), height_ratios=(2, 1)
)
picture = draw_input(above, broken)
omega = attention(embedder.frame_features(layers, picture[None])[0])
times = np.linspace(0, len(speech) / sr, len(omega))
below.plot(times, omega * len(omega))
below.axvspan(gap.start / sr, gap.stop / sr, color="0.9")
below.set(xlabel="Time (s)", ylabel="Attention", ylim=(0, None))
inside = omega[(times * sr > gap.start) & (times * sr < gap.stop)].sum()
check(
    np.isclose([equal, no_door], [[5, 4.3], [2, 1]], atol=0.05),
    "The toy's means are 5 and 2, and its deviations 4.3 and 1",
)
check(inside < 0.15, "The noise gets less than its share of the attention")
show.glue("embedding-inside", inside, ".0%")
show.figure(
    "embedding-weights",
    fig,
    caption="The network's input, and the attention that each frame gets, as a multiple of an equal share. The shaded stretch is noise.",
    alt="A spectrogram of speech with a block of noise in the middle. Beneath it, a curve that peaks on syllables and is low in the noise.",
)

# %% [markdown]
# The noise fills a fifth of the recording, and gets {glue:text}`embedding-inside` of the attention.
#
# (embedding-loss)=
# ## The margin loss
#
# Training needs a *loss*: one number that says how badly the network did on an example. We shall
# compare embeddings by their cosine, so the loss should be about cosines too.
#
# Give each of the $V$ training voices a vector $\mathbf{w}_v$, which is learned along with the
# network. An example's embedding $\mathbf{e}$ has a cosine with each of these vectors:
#
# $$c_v = \frac{\mathbf{w}_v^\top \mathbf{e}}{\|\mathbf{w}_v\|\,\|\mathbf{e}\|}.$$
#
# To turn the cosines into probabilities, multiply them by a *scale* $\kappa$, make them positive by
# the exponential, and divide by the total. This rule is called the *softmax*:
#
# $$p_v = \frac{\exp(\kappa c_v)}{\sum_{v'} \exp(\kappa c_{v'})}.$$ (embedding-softmax)
#
# Let $y$ be the example's true voice. The usual loss is $-\log p_y$, which is zero when the network
# is sure and right. Turning the fraction over removes the minus sign:
#
# $$-\log p_y = \log \frac{\sum_v \exp(\kappa c_v)}{\exp(\kappa c_y)}.$$
#
# Divide each term of the sum by the denominator, which subtracts $\kappa c_y$ in its exponent. The true
# voice's own term becomes 1:
#
# $$-\log p_y = \log\Bigl(1 + \sum_{v \ne y} \exp\bigl(\kappa (c_v - c_y)\bigr)\Bigr).$$
#
# So the loss depends only on the true voice's *lead* $c_y - c_v$ over each rival. With a large
# scale, the loss is nearly zero once every lead is a little above zero, and there learning stops.
# Small leads are enough to name the training voices. But they let one voice's embeddings spread
# almost as far as the next voice's. We want each voice in a tight cluster, with gaps between the
# clusters into which new voices can fit.
#
# The remedy is a handicap. Before the softmax, subtract a *margin* $\delta$ from the true voice's
# cosine alone {cite:p}`wang2018am`. Putting $c_y - \delta$ in the place of $c_y$ gives the *margin
# loss*:
#
# $$\mathcal{L} = \log\Bigl(1 + \sum_{v \ne y} \exp\bigl(\kappa (c_v - c_y + \delta)\bigr)\Bigr).$$ (embedding-margin)
#
# This loss is small only when every lead exceeds $\delta$. Take a toy case with one rival, where
# $c_y = 0.6$ and the rival's cosine is 0.5. We use sidlib's scale, $\kappa = 30$.
#
# | Margin $\delta$ | Exponent | Loss |
# |:--|:--|:--|
# | 0 | 30 × (−0.1) = −3 | log 1.05 = 0.05 |
# | 0.2 | 30 × 0.1 = 3 | log 21.1 = 3.05 |
#
# Without a margin, this narrow win counts as good enough. With sidlib's margin of 0.2, it counts as
# a bad mistake, and training goes on pulling $\mathbf{e}$ toward its own voice
# ({numref}`embedding-lead`). The code checks {eq}`embedding-margin` against SciPy's softmax.

# %%
from scipy.special import log_softmax


def margin_loss(c, y, margin, scale):
    rivals = np.delete(c, y)
    return np.log1p(np.exp(scale * (rivals - c[y] + margin)).sum())


c = np.array([0.6, 0.5])
for delta in (0, margin):
    print(f"margin {delta}: loss {margin_loss(c, 0, delta, scale):.2f}")
theirs = -log_softmax(scale * (c - [margin, 0]))[0]
agrees(margin_loss(c, 0, margin, scale), theirs, "SciPy's softmax")

# %% tags=["hide-input"]
check(
    np.allclose(
        [margin_loss(c, 0, d, 30) for d in (0, 0.2)], [0.05, 3.05], atol=0.005
    ),
    "The toy's losses are 0.05 and 3.05",
)
leads = np.linspace(-0.15, 0.5, 100)
fig, ax = plt.subplots(figsize=(4.4, 2.6))
for delta, line in ((0, "--"), (margin, "-")):
    curve = [margin_loss(np.array([one, 0]), 0, delta, scale) for one in leads]
    ax.plot(leads, curve, line, label=f"Margin {delta:g}")
ax.set(xlabel="Lead of the true voice's cosine", ylabel="Loss")
ax.legend()
show.figure(
    "embedding-lead",
    fig,
    caption="The loss against one rival. Training pulls for as long as the curve falls, so it goes on until the lead has passed the margin.",
    alt="Two curves that fall in a straight line and then flatten at zero. The curve with a margin flattens further to the right.",
)

# %% [markdown]
# After training, the vectors $\mathbf{w}_v$ are thrown away. Only the network is kept.
#
# (embedding-augmentation)=
# ## Augmentation: more voices, in more places
#
# A network takes the easiest way to lower its loss. Most people in our training corpora were
# recorded once, in one room and through one microphone. The easiest way to tell them apart is then
# to recognise the room. To prevent that, we change the room, the noise and the microphone at
# random, every time that an example is used. Making new examples from old ones is called
# *augmentation*. The label stays the same, so the network must learn to ignore the change.
#
# One change is of another kind. Playing a recording faster raises its pitch and its
# {term}`formants <Formant>` together, as if the speaker were smaller {cite:p}`ko2015`. The result
# sounds like somebody else, so we give it a *new* label. Five speeds, from 0.85 to 1.17, make five
# voices out of each person. Choose a change, to see and hear it.

# %% tags=["hide-input"]
backing = starter.accompaniments()[10]
music = accompany(speech, backing.load()[10 * sr :], ratio_db=snr_db)
changes = {
    "none": speech,
    f"speed × {speed:g}": resample(speech, sr=speed, to=1),
    "a room": places["In a room"],
    "noise": noisy,
    "music": speech + music,
    "a telephone": Telephone()(speech, sr, rng),
}
frames = []
for label, signal in changes.items():
    fig, ax = plt.subplots(figsize=(7.5, 2.3))
    draw_input(ax, signal)
    ax.set(xlabel="Time (s)", xlim=(0, len(speech) / sr))
    frames.append(show.Frame(label, fig, signal))
show.explore(
    "embedding-changes",
    frames,
    name="Change",
    start=2,
    source=[source, backing],
    caption="The network's input after each change. A room smears every sound to the right, and noise hides the faint parts. This music is for illustration; training used other music.",
    alt="The network's input, as a spectrogram of 80 bands",
)

# %% [markdown]
# Changing every waveform and transforming it afresh would be slow. So, apart from the speeds,
# training makes its changes directly to the band energies $E_{tb}$. The table gives the changes for
# `speaker`. Whether an example gets a change is drawn separately for each change, so most examples
# get several.
#
# | Change | Share of examples | What is done to the energies |
# |:--|:--|:--|
# | Pitch | 40% | The harmonics move by up to three semitones, and the formants stay |
# | Room | 35% | Each frame leaves a fading trail in later frames, for up to 0.9 s |
# | Everyday sounds, or music | 35% | Their energies are added, 3 to 22 dB below the voice |
# | Steady noise | 55% | Its energies are added, 3 to 45 dB below the voice |
# | Microphone | all | Each band gets a gain, from a smooth random curve |
# | Telephone | 18% | Only the telephone's bands are kept. Some other examples lose their bass or their treble |
#
# Adding energies takes one precaution. Let a voice and a noise have the complex values $U$ and $A$
# in one cell of a spectrogram, with the angle $\varphi$ between them. By the law of cosines, the
# energy of their sum is
#
# $$|U + A|^2 = |U|^2 + |A|^2 + 2|U||A|\cos\varphi.$$
#
# The last term is zero on average, but not in any one cell. Leaving it out would give smoother
# pictures than real noise does, so training draws $\varphi$ at random. It shrinks the term in the
# wide bands, whose many cells partly cancel each other's terms.
#
# ## Training
#
# Each step of training takes 128 examples of about two seconds, augments them, and averages their
# margin losses. The weights then move a little downhill, as the {ref}`separator's <separator>` do.
# The margin grows from zero to its full size over the first third of the steps, so that the network
# begins with an easy task. PyTorch is needed for training only.
#
# `singer` has far fewer voices to learn from, so it starts from the finished network of `speaker`,
# and trains it further. Everything that it hears has passed through our separator, so that it
# learns to ignore the separator's mistakes. Two fifths of its examples are singing. The rest are
# speech, mixed with music before separation, and then slowed and raised in pitch to be more like
# song. With so few singers, the network soon learns them by heart. To limit the harm, each final
# weight is the mean of its values before and after this training. {numref}`embedding-losses`
# follows both trainings.

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(7.5, 2.6), sharey=True)
for ax, name in zip(axes, ("speaker", "singer"), strict=True):
    losses = shipped(name)["losses"]
    smooth = np.convolve(losses, np.ones(25) / 25, "valid")
    ax.plot(losses, color="0.8", linewidth=0.5)
    ax.plot(np.arange(len(smooth)) + 12, smooth)
    ax.axvline(len(losses) / 3, color="0.4", linestyle=":")
    ax.set(title=name, xlabel="Step", ylabel="Margin loss")
    ax.label_outer()
    check(
        smooth[-1] < smooth[len(losses) // 3],
        "Once the margin is at its full size, the loss falls",
    )
show.figure(
    "embedding-losses",
    fig,
    caption="The training of the two shipped networks: each step's loss (grey), and the mean of 25 steps. Left of the dotted line the margin is still growing, so the loss can rise although the network improves.",
    alt="Two noisy curves of loss against the step. Each falls steadily after the first third.",
)

# %% [markdown]
# (embedding-scoring)=
# ## From vectors to a score
#
# ### Two vectors for each recording
#
# A recording is cut into windows of about four seconds, and the windows' embeddings are averaged.
# The embeddings of one voice still scatter about their mean, and more along some directions than
# along others. Along a direction of wide scatter, a difference is weak evidence of another voice.
# So we find the {ref}`principal axes <rpca-pca>` of that scatter among the training voices, and the
# variance $\lambda_j$ along each axis $j$. We subtract the training voices' mean from an embedding,
# and divide its coordinate on axis $j$ by
#
# $$\sqrt{\lambda_j + \bar\lambda}.$$
#
# This step is called *whitening* {cite:p}`hatch2006`. Adding the mean variance $\bar\lambda$ keeps
# an axis with very little scatter from being magnified without limit.
#
# Each window also gives a supervector {eq}`voiceprints-supervector`; in a song, about three windows
# together give one. We average the supervectors, and remove the nuisance directions
# {eq}`voiceprints-nuisance` from the average. Here the nuisance directions also include a few
# directions that tell only broad groups apart, such as the sexes or the training corpora. These
# supervectors are simpler than the last chapter's, and have their own background mixtures.
# `speaker` takes its cepstra on one frequency scale, not two, and `singer` does not listen to the
# accompaniment.
#
# To *enrol* a voice, we average each kind of vector over all of that voice's audio, and scale the
# average to length 1. A model thus stores little for a voice, however long it spoke. A *test* is a
# recording that we want to identify, and its vectors are averaged and scaled likewise. The next two
# steps, centring and ridge regression, are done for the embeddings, and separately for the
# supervectors.
#
# ### Centring
#
# The voices that you enrol often share a language, a microphone or a kind of music. Their vectors
# then share a component, which raises every cosine and tells nobody apart. We would like to subtract
# the mean of the enrolled vectors $\mathbf{e}_1, \dots, \mathbf{e}_V$, where $V$ is from now on the
# number of enrolled voices. But with one voice, that would leave nothing at all.
#
# So we estimate the shared component as {ref}`MAP adaptation <verification-adapting>` would. We
# average the enrolled vectors together with four imaginary voices at zero:
#
# $$\mathbf{m} = \frac{\mathbf{e}_1 + \dots + \mathbf{e}_V}{V + 4}.$$ (embedding-centre)
#
# So $\mathbf{m}$ is the share $V/(V + 4)$ of the mean: a fifth with one voice, and nine tenths with
# 36. We subtract $\mathbf{m}$ from every enrolled vector and from every test, and scale each to
# length 1 again.
#
# With few voices, centring has a side effect. Take one enrolled voice, (1, 0), and an unrelated
# test, (0, 1). Then $\mathbf{m}$ is (0.2, 0). The centred voice is (0.8, 0), which points the same
# way as before. But the centred test is (−0.2, 1), so the cosine falls from 0 to
# $-0.2/\sqrt{1.04}$, or about −0.2. A test of the enrolled voice is pushed down too, and goes
# negative if its cosine was below 0.2. That does no harm, because the
# {ref}`next chapter <strangers>` judges every score against a stranger's in the same circumstances.
#
# ### Ridge regression
#
# Stack the centred vectors as the rows of a matrix $\mathbf{Z}$, which takes the place of the last
# chapter's $\mathbf{E}$. For each voice we want a *direction*: a vector whose dot product is about
# 1 with that voice's row, and about 0 with the other rows. List those ones and zeros in a vector of
# *targets*, $\mathbf{y}$. Ridge regression finds the direction, with a *penalty* $\rho$ that keeps
# it short. Putting {eq}`voiceprints-dual` into {eq}`voiceprints-sum` gives the direction
#
# $$\mathbf{Z}^\top(\mathbf{Z}\mathbf{Z}^\top + \rho\,\mathbf{I})^{-1}\,\mathbf{y}.$$
#
# Transposing reverses the order of the factors, and leaves the inverse as it is, because that
# matrix is symmetric. So the same direction, written as a row, is
#
# $$\mathbf{y}^\top(\mathbf{Z}\mathbf{Z}^\top + \rho\,\mathbf{I})^{-1}\,\mathbf{Z}.$$
#
# In `speaker` each voice has just one row, so its $\mathbf{y}$ is a single 1 among zeros. Multiplying
# by such a $\mathbf{y}^\top$ picks out one row. The directions of all the voices are therefore the
# rows of
#
# $$(\mathbf{Z}\mathbf{Z}^\top + \rho\,\mathbf{I})^{-1}\,\mathbf{Z}.$$ (embedding-ridge)
#
# A test's cosine with a voice's direction says how well the two match. The code below enrols four
# voices and works out those cosines for the embedding of `speech`. The function `cosines` is the
# whole method. The lines after it fetch the whitened embeddings from sidlib, which keeps one set
# for the full spectrum (`wide`) and one for the telephone's band (`phone`).

# %%
import sidlib
from sidlib.corpora import starter
from sidlib.recipes.base import analyse


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def cosines(enrolled, test):
    Z, V = unit(enrolled), len(enrolled)
    m = Z.sum(axis=0) / (V + 4)
    Z = unit(Z - m)
    directions = np.linalg.solve(Z @ Z.T + penalty * np.eye(V), Z)
    return unit(directions) @ unit(unit(test) - m)


takes = starter.voices(starter.PLAYABLE, takes=3)
model = sidlib.train(takes, "speaker", jobs=1)
test = analyse(recipe, [speech])
band = "wide" if test["wide/seconds"].any() else "phone"
key = f"{band}/embedding"
enrolled = [one.features[key][0, 0] for one in model.judge.examples]

ours = cosines(np.array(enrolled, float), test[key][0, 0].astype(float))
for name, cosine in zip(model.voices, ours, strict=True):
    print(f"{name}: {cosine:5.2f}")
trial = recipe.trial(model.judge.state, test, band)
agrees(ours, trial.embedding, "sidlib's cosines", tol=0.02)

# %% [markdown]
# The agreement is only approximate, because sidlib rounds each direction to 8-bit numbers.
#
# A singer sounds different from song to song, and one mean hides that. So `singer` divides a voice's
# audio into as many as four consecutive parts, and gives each part's mean its own row of
# $\mathbf{Z}$. The voice's $\mathbf{y}$ is 1 on all of those rows. The regression then leans on what
# the parts share.
#
# (embedding-blocks)=
# ### Enrolling in blocks
#
# Inverting a matrix of $V$ rows takes a time proportional to $V^3$, which would make it slow to add
# one voice to a thousand. So the voices are divided into *blocks* of 64, in the order of their
# enrolment. (These have nothing to do with the network's residual blocks.) Each block has its own
# centre and its own regression. A last block that is short borrows the voices before it, so that
# all blocks are fitted on the same number of voices, and their scores can be compared. With 150
# voices there are three blocks:
#
# | Block | Is fitted on the voices | Gives the directions of |
# |:--|:--|:--|
# | First | 1 to 64 | 1 to 64 |
# | Second | 65 to 128 | 65 to 128 |
# | Third | 87 to 150 | 129 to 150 |
#
# Adding voice 151 fits the third block again, on the voices 88 to 151, and leaves the other two as they
# are. So fitting one more voice takes the same time however many blocks there are; the
# {ref}`performance page <performance>` has the timings. The price is that the regression never sets a
# voice against a similar voice in a distant block.
#
# The penalty $\rho$ is 1 for the embeddings and 0.5 for the supervectors. With more than 16 voices
# in a block, it is multiplied by their number divided by 16.
#
# ### Enrolling in disturbed copies
#
# The network was trained to ignore noise, but noise still moves the supervector. For the
# supervector we use another remedy: compare like with like. `speaker` enrols each voice in three
# *copies*: as it was recorded, with noise added, and with the echo of a room added. We call the
# first copy *plain* and the other two *disturbed*. We add 0.3 times the plain supervector to each
# disturbed one, which draws it a little toward the voice as recorded. The plain copies of all the
# voices share one centre and one regression, and so do the noisy copies, and the room copies. A
# test thus has three cosines with each voice, and the highest counts.
#
# Here are the cosines with the three copies of the English voice. A supervector's cosines are
# small, and centring on only four voices pushes them down, so look at their order, not at their
# signs.

# %%
from sidlib.arrays import unnest
from sidlib.models.directions import Directions

copies = Directions(**unnest("wide/0/supervector", model.judge.state))
by_copy = []
for name, signal in (("speech", speech), ("noisy", noisy)):
    vector = analyse(recipe, [signal])["wide/supervector"][0, 0]
    by_copy.append(copies(vector.astype(float))[:, 0])
    line = "{:>6}: plain copy {:.2f}, noisy copy {:.2f}, room copy {:.2f}"
    print(line.format(name, *by_copy[-1]))

# %% tags=["remove-cell"]
check(
    np.argmax(by_copy, axis=1) == [0, 1],
    "The clean test matches the plain copy best, and the noisy test the noisy copy",
)
check(
    (PRIOR, SATURATION, scoring.BLOCK, scoring.PLAIN_SHARE)
    == (4, 16, 64, 0.3),
    "The text gives sidlib's constants for centring, blocks and copies",
)
check(
    scoring.PENALTIES == {"embedding": 1, "supervector": 0.5},
    "The text gives sidlib's penalties",
)
check(
    (recipe.rows, Singer.rows, Singer.span) == (1, 4, 3),
    "The text gives the recipes' rows for a voice, and singer's stretch",
)
crowd = [
    model.judge.examples[0].features
    | {
        f"{band}/{part}": rng.normal(size=(1, 1, 8))
        for band in ("wide", "phone")
        for part in scoring.PENALTIES
    }
    for _ in range(151)
]
before = scoring.enrol({}, crowd[:150], range(150))
after = scoring.enrol(before, crowd, [150])
for state, first in ((before, 87), (after, 88)):
    fitted = [one["wide/embedding"][0, 0] for one in crowd[first - 1 :][:64]]
    centre = unit(np.array(fitted)).sum(axis=0) / (64 + 4)
    check(
        np.allclose(state["wide/2/embedding/centres"], centre, atol=1e-5),
        f"The third block is fitted on the 64 voices from voice {first} on",
    )
check(
    [
        (after[name] is before[name]) == (number < 2)
        for number in range(3)
        for name in [f"wide/{number}/embedding/directions"]
    ],
    "Adding voice 151 fits the third block alone",
)

# %% [markdown]
# Each test matches best the copy that was made in a place like its own. The same idea handles the
# telephone. Both recipes also enrol every voice in the band from 300 to 3,400 Hz, and use that band
# whenever the test or the enrolled voice has no treble.
#
# ### Fusion
#
# We now have two cosines for each voice: $c_\text{e}$ from the embedding, and $c_\text{s}$ from the
# supervector. Joining two scores into one is called *fusion*.
#
# A cosine cannot pass 1, so good matches are squeezed together near the top. A rise from 0.8 to 0.9
# halves the distance to a perfect match, and should count for more than a rise from 0 to 0.1.
# *Fisher's transformation* undoes the squeeze:
#
# $$\operatorname{artanh} c = \tfrac12 \log\frac{1 + c}{1 - c}.$$
#
# It turns the step from 0 to 0.1 into 0.10, and the step from 0.8 to 0.9 into 0.37. The *raw score*
# $r$ is a weighted sum of the two transformed cosines:
#
# $$r = \operatorname{artanh} c_\text{e} + \beta \operatorname{artanh} c_\text{s}.$$ (embedding-fusion)
#
# A supervector has thousands of entries, and they vary much by chance from one recording to the
# next. So even the true voice's $c_\text{s}$ is small beside its $c_\text{e}$. The weight $\beta$,
# which is {glue:text}`embedding-beta` in sidlib, makes up for that. The code caps the cosines at
# ±0.99, to keep the transformation finite.

# %%
c_e, c_s = np.clip([trial.embedding, trial.supervector], -0.99, 0.99)
r = np.arctanh(c_e) + weight * np.arctanh(c_s)
print("voice        embedding  supervector  raw score")
for row in zip(model.voices, c_e, c_s, r, strict=True):
    print("{} {:10.2f} {:12.2f} {:10.2f}".format(*row))
agrees(r, trial.fused(recipe.weight), "sidlib's raw scores", tol=1e-5)

# %% tags=["remove-cell"]
show.glue("embedding-beta", recipe.weight, "g")
check(recipe.weight == Singer.weight, "Both recipes have the same weight")
check(r.argmax() == 0, "The English voice has the highest raw score")
check(c_s.max() < c_e.max(), "The supervector's best cosine is the smaller")
check(
    np.allclose(
        np.diff(np.arctanh([[0, 0.1], [0.8, 0.9]])).T, [0.1, 0.37], atol=0.005
    ),
    "Fisher's transformation gives steps of 0.10 and 0.37",
)

# %% [markdown]
# The English voice has the highest raw score. The {ref}`next chapter <strangers>` turns raw scores
# into the calibrated scores that we saw at the top of this page, and asks whether the best is high
# enough for a name. Calibration allows for such things as how much audio each voice was enrolled
# on, so it can change the order of two close voices.
#
# ## What each part buys
#
# ```{note}
# The results from here on are stored scores on the {ref}`public corpora <data>`, so this chapter's
# parameters do not change them.
# ```
#
# An *ablation* takes one part away, and repeats the same tests. We measure the *forced choice*:
# every test is of an enrolled voice, and the top score counts as the answer. A *protocol* is a
# fixed list of recordings to enrol and to test. The ablations use the *development* protocols:
# readers of audiobooks, karaoke singers and recording artists. The settings were chosen on these,
# so their accuracies are optimistic.
#
# A test can be made in five *conditions*, while the enrolment stays as it was. The *clean*
# condition changes nothing. The four *spoiled* conditions add pink noise 10 dB below the recording,
# add music 10 dB below it, add half a second of a room's echo, or cut it to the telephone's band.
# The ablations test the readers in all five conditions, and the songs only in the clean one.
#
# ### Parts of the scoring
#
# {numref}`embedding-parts` keeps the shipped networks, and changes how they are used. It ranks the
# voices without calibration, so its accuracies differ a little from those of the finished recipes
# below. Its intervals are *paired*: they resample the voices, and each time take the difference
# between the two systems on the same voices.

# %% tags=["hide-input"]
ABLATED = {
    "librispeech": (
        "librispeech-29-conditions",
        "29 readers, five conditions",
    ),
    "mir1k": ("mir1k-18-clips", "18 karaoke singers"),
    "emotify": ("emotify-8-clips", "8 recording artists"),
}
fig, axes = plt.subplots(
    3, figsize=(7.5, 5), height_ratios=(4, 3, 3), sharex=True
)
lost = {}
for ax, (corpus, (protocol, words)) in zip(axes, ABLATED.items(), strict=True):
    parts = results.table(f"embedding-{corpus}")[protocol]
    full = parts.pop(FULL)
    lost[corpus] = {name: one.accuracy(full) for name, one in parts.items()}
    label = "Change in accuracy (points)"
    plots.intervals(ax, lost[corpus], xlabel=label, scale=100, reference=0)
    ax.set_title(f"{words}: {full.correct.mean():.1%} with every part")
    ax.label_outer()
show.figure(
    "embedding-parts",
    fig,
    caption="The change in accuracy when a part of the scoring is taken away, with paired 95% intervals. Left is worse. Without centring or ridge, the score is a weighted sum of the two plain cosines.",
    alt="Three panels of dots with intervals, one for each development corpus.",
)
ALONE = ("The embedding alone", "The supervector alone")
check(
    [found[name].value < 0 for found in lost.values() for name in ALONE],
    "On every corpus, either vector alone does worse than the two together",
)
check(
    [found[ALONE[0]].high < 0 for found in lost.values()],
    "The supervector clearly adds to the embedding on every corpus",
)
check(
    [
        (found[name].high > 0) == ((corpus, name) == ("emotify", ALONE[1]))
        for corpus, found in lost.items()
        for name in ALONE
    ],
    "Only the interval of the artists' supervector alone includes zero",
)
unclear = [found["No centring or ridge"] for found in lost.values()]
unclear.append(lost["librispeech"]["No disturbed copies"])
check(
    [one.low <= 0 <= one.high for one in unclear],
    "The intervals for the ridge and for the copies include zero",
)
check(
    lost["emotify"]["No centring or ridge"].value > 0,
    "The artists do a little better with the plain cosines",
)

# %% [markdown]
# Fusion helps. On every corpus, either vector alone does worse than the two together, so the
# network has not made the supervector needless. Only one of those six intervals includes zero: that
# of the supervector alone on the artists.
#
# The other parts are not shown to help the forced choice. Every interval for the centring and the ridge
# includes zero, and the artists even do a little better with the plain cosines. The interval for the
# disturbed copies includes zero too. But a forced choice looks only at the order of one test's scores.
# These parts also change how high the scores are, which matters for saying "unknown", and which this
# experiment does not measure.
#
# ### Parts of the training
#
# To take away a part of the training, we must train again. So the next table is of **short runs of
# a small network**, not of the shipped one. Each run has {glue:text}`embedding-short-steps` steps
# of {glue:text}`embedding-short-batch` examples, where `speaker` has {glue:text}`embedding-steps`
# steps. The small network has half as many channels as `speaker`'s. Each run is scored by the plain
# cosine of its embeddings, on the 29 readers. There is one run for each row, so the intervals leave
# out the luck of training, and a longer run might rank the parts differently.

# %% tags=["hide-input"]
stored = results.arrays("embedding-training")
right, clean = unnest("correct", stored), stored["condition"] == "clean"
short = {
    run: mean_interval(1.0 * right[run] - right[FULL], stored["truth"])
    for run in RUNS[1:]
}
show.table(
    ["Short run", "Clean tests", "Other conditions", "Change over all five"],
    [
        [
            run,
            f"{100 * right[run][clean].mean():.1f}",
            f"{100 * right[run][~clean].mean():.1f}",
            percent(short[run], "+.1f") if run in short else "",
        ]
        for run in RUNS
    ],
    caption="Accuracy in per cent, and its change in points with a paired 95% interval. “No augmentation” keeps the five speeds. “Means alone” pools no deviations.",
)
show.glue("embedding-short-steps", SHORT_RUN["steps"], ",")
show.glue("embedding-short-batch", SHORT_RUN["batch"])
show.glue("embedding-steps", len(shipped("speaker")["losses"]), ",")
check(
    2 * SHORT_RUN["width"] == sizes["input"],
    "The small network is half as wide",
)
plain = 1.0 * right["No augmentation"] - right[FULL]
check(
    short["No augmentation"].high < 0 and plain[clean].mean() > -0.02,
    "Augmentation clearly helps, but not on the clean tests",
)
check(
    short["One speed"].low > 0, "The short run is clearly better at one speed"
)
check(
    [
        short[run].low < 0 < short[run].high
        for run in ("No margin", "Means alone")
    ],
    "The intervals for the margin and for the deviations include zero",
)

# %% [markdown]
# Augmentation clearly helps, and all of its gain is in the spoiled conditions. The intervals for the
# margin and for the deviations include zero, so these runs do not show that either helps.
#
# The speeds go against our design: the short run is clearly *better* with one speed than with five. A
# possible reason is that five speeds make five times as many voices, so that a short run meets each voice
# only a few times. We have not repeated this ablation at full length, so we have no evidence that the
# speeds help the shipped network.
#
# (embedding-results)=
# ## Results on new voices
#
# The *test* protocols hold voices from which nothing learned, and on which no setting was tuned,
# although they are {ref}`not wholly blind <embedding-tuning>`. They are speakers recorded at home
# (VoxForge), speakers of Azerbaijani digits, amateur singers whom we mixed with music (MIR-QBSH),
# and recording artists (Emotify) other than those of the development protocol. We compare the
# default recipes with the supervector recipes, and with two *peers*: Resemblyzer and Whisper, the
# networks of the {ref}`last chapter's comparison <voiceprints-results>`. We ran some peers in two
# forms, such as with and without our separator. Each figure is then of the form that did better on
# those very tests, which favours the peer.
#
# {numref}`embedding-conditions` shows every condition. The table after it gives the *top-1 error*,
# which is the share of forced choices that are wrong, averaged over corpora and conditions.

# %% tags=["hide-input"]
COMPARED = ("Default recipe", "Supervectors", "Resemblyzer", "Whisper")
SPOKEN, SUNG = ("voxforge", "audiomnist-az"), ("mir-qbsh", "emotify-others")
show.figure(
    "embedding-conditions",
    findings.by_condition(COMPARED),
    caption="Forced-choice accuracy on the test protocols, with 95% intervals that resample voices. The default recipe is `speaker` in the upper panels and `singer` in the lower ones.",
    alt="Four panels, one for each test corpus, of dots with intervals for four systems in five conditions.",
)
errors = {
    kind: {name: findings.mean_error(protocols, name) for name in COMPARED}
    for kind, protocols in (("speech", SPOKEN), ("songs", SUNG))
}


def interval(draws):
    return percentiles(draws[0], draws[1:])


show.table(
    ["System", "Error on speech", "Error on songs"],
    [
        [name, *(percent(interval(one[name])) for one in errors.values())]
        for name in COMPARED
    ],
    caption="Mean top-1 error in per cent, over two test corpora and five conditions for each column.",
)

# %% [markdown]
# Two overlapping intervals do not show that two systems are equal, since a voice that is hard for one
# system is usually hard for the other. A paired interval takes that into account.
# {numref}`embedding-leads` gives the default recipe's paired lead over the supervectors, and over
# whichever peer did better on those tests.

# %% tags=["hide-input"]
NAMES = ("At home", "Digits", "Amateurs", "Artists", "Artists, new albums")
SHORT_NAMES = dict(zip(TESTS, NAMES, strict=True))
cases = [(one, condition) for one in SPOKEN + SUNG for condition in CONDITIONS]
cases.append(("emotify-others-albums", "clean"))
over_supervectors, over_peer = {}, {}
for case in cases:
    protocol, condition = case
    default = view(protocol, condition=condition)
    rival = system(protocol, "Supervectors", condition=condition)
    over_supervectors[case] = default.accuracy(rival)
    rival = findings.best_form(protocol, condition=condition)[1]
    over_peer[case] = default.accuracy(rival)
fig, axes = plt.subplots(1, 2, figsize=(7.5, 5.4), sharex=True, sharey=True)
panels = {
    "Over the supervectors": over_supervectors,
    "Over the better peer": over_peer,
}
for ax, (title, found) in zip(axes, panels.items(), strict=True):
    rows = {f"{SHORT_NAMES[p]}, {c}": one for (p, c), one in found.items()}
    label = "Lead in accuracy (points)"
    plots.intervals(ax, rows, xlabel=label, scale=100, reference=0)
    for row in range(len(CONDITIONS), len(cases), len(CONDITIONS)):
        ax.axhline(row - 0.5, color="0.85", linewidth=0.8)
    ax.set_title(title)
show.figure(
    "embedding-leads",
    fig,
    caption="The default recipe's lead, with paired 95% intervals. Left of the dotted line, it is behind. In the last row, no tested song shares an album with an enrolled song.",
    alt="Two panels of dots with intervals, with a row for each test corpus and condition. Most dots lie right of zero.",
)
spoiled = [(one, c) for one in SPOKEN for c in CONDITIONS[1:]]
check(
    [over_peer[case].low > 0 for case in spoiled],
    "On spoiled speech, speaker is clearly ahead of both peers",
)
check(
    [
        over_supervectors[p, c].low > 0
        for p in SPOKEN
        for c in ("noise", "music")
    ],
    "In noise and music, speaker is clearly ahead of the supervectors",
)
check(
    [
        over_peer[one, "clean"].low <= 0 < over_peer[one, "clean"].high
        for one in TESTS
    ],
    "On clean tests, every interval against the better peer includes zero",
)
check(
    [over_peer["mir-qbsh", c].low > 0 for c in ("room", "telephone")]
    + [over_supervectors["mir-qbsh", "clean"].low > 0],
    "On the amateurs, singer leads the supervectors, and the peers in a room and by telephone",
)
check(
    findings.best_form("mir-qbsh")[0] == "Resemblyzer, separated"
    and abs(over_peer["mir-qbsh", "clean"].value) < 0.03,
    "On the amateurs, singer is within 3 points of Resemblyzer with our separator",
)
ARTISTS = ("emotify-others", "emotify-others-albums")
check(
    [over_supervectors[one, "clean"].value < 0 for one in ARTISTS]
    + [over_peer["emotify-others", "clean"].value < 0]
    + [findings.best_form("emotify-others")[0] == "Whisper"],
    "On the artists, singer is behind Whisper and the supervectors",
)
check(
    over_supervectors["emotify-others", "clean"].high > 0,
    "The artists' interval against the supervectors includes zero",
)
for key, name in (("ours", COMPARED[0]), ("before", "Supervectors")):
    found = system("voxforge", name, condition="noise").correct.mean()
    show.glue(f"embedding-noise-{key}", found, ".0%")
for key, name in zip(
    ("ours", "before", "whisper"),
    ("Default recipe", "Supervectors", "Whisper"),
    strict=True,
):
    found = system("emotify-others", name).correct.mean()
    show.glue(f"embedding-artists-{key}", found, ".0%")

# %% [markdown]
# **On speech, most of the gain is in the spoiled conditions.** In noise, `speaker` picks the right
# one of the speakers at home in {glue:text}`embedding-noise-ours` of the tests, where the
# supervectors managed {glue:text}`embedding-noise-before`. It is clearly ahead of both peers in all
# four spoiled conditions, on both corpora. On clean speech, these tests cannot tell it from the
# better peer.
#
# **On songs, the result is mixed.** On the amateurs' clean tests, `singer` is clearly ahead of the
# supervectors, but only level with the better peer, which is Resemblyzer listening through our
# separator. On the amateurs in a room and by telephone, it is clearly ahead of both peers. On the
# recording artists' clean excerpts, it is *behind*: it picks the right artist for
# {glue:text}`embedding-artists-ours` of them, against {glue:text}`embedding-artists-before` for the
# supervectors and {glue:text}`embedding-artists-whisper` for Whisper. With only eight artists, both
# of those paired intervals include zero.
#
# ### Against our targets
#
# We set four targets for the forced choice before we built these recipes. The targets for saying
# "unknown" are in the {ref}`next chapter <strangers>`.

# %% tags=["hide-input"]
ours, theirs = (
    errors["speech"][name] for name in (COMPARED[0], "Resemblyzer")
)
behind = [
    (protocol, condition)
    for protocol in SPOKEN
    for condition in CONDITIONS
    if view(protocol, condition=condition).correct.mean()
    < system(protocol, "Resemblyzer", condition=condition).correct.mean()
]
(song, song_peer), (album, album_peer) = (
    [1 - one.correct.mean() for one in (view(p), findings.best_form(p)[1])]
    for p in ARTISTS
)
targets = {
    "Speech: at most half of Resemblyzer's mean error": (
        f"{ours[0]:.1%} against {theirs[0]:.1%}",
        ours[0] <= theirs[0] / 2,
    ),
    "Speech: behind Resemblyzer in no corpus or condition": (
        f"behind in {len(behind)} of {len(SPOKEN) * len(CONDITIONS)}",
        not behind,
    ),
    "Artists: at most half of the better peer's error": (
        f"{song:.1%} against {song_peer:.1%}",
        song <= song_peer / 2,
    ),
    "Artists, new albums: a lower error than the better peer's": (
        f"{album:.1%} against {album_peer:.1%}",
        album < album_peer,
    ),
}
show.table(
    ["Target", "Measured", "Verdict"],
    [
        [target, measured, "met" if met else "missed"]
        for target, (measured, met) in targets.items()
    ],
    caption="The artists' tests are clean excerpts of 12 s, from songs that were not enrolled. The verdicts compare the measured values, and ignore their intervals.",
)
check(
    [met for _, met in targets.values()] == [True, True, False, False],
    "Both targets for the artists are missed",
)
album_lead = Interval(*(100 * np.array(over_peer[ARTISTS[1], "clean"])))
show.glue("embedding-album-lead", album_lead, "+.0f")

# %% [markdown]
# `speaker` meets both of its targets. `singer` misses its first target by a long way, and we look
# for the reasons {ref}`below <embedding-fails>`. It misses the second narrowly: on new albums, its
# accuracy minus the better peer's is {glue:text}`embedding-album-lead` points. That interval
# includes zero, so the two may be level.
#
# Three things tilt these comparisons in our favour.
#
# - **The noise and the room are simulated,** and are of the same kinds as those in the augmentation
#   and in the disturbed copies. That flatters the default recipes in these two conditions. The music
#   is a fairer test, because none of our networks was trained on those pieces.
# - **Our recipes enrol every voice in the telephone's band too,** and the two peers do not.
# - **The peers are not the best that exist.** {ref}`field` describes stronger networks, which we have
#   not run.
#
# For comparison, here are the development protocols. The settings were chosen on them, so their
# figures are optimistic. One thing works the other way: the karaoke singers are heard through
# {ref}`separators <separator>` that never learned from them, and that had far less training than
# the shipped one. The {term}`equal error rate <EER>` is for a yes-or-no decision on a claimed
# voice, with the threshold set so that false accepts and false rejects are equally likely.

# %% tags=["hide-input"]
show.table(
    ["Voices", "Accuracy", "By telephone", "Equal error rate"],
    [
        [
            words,
            percent(view(protocol).accuracy()),
            f"{100 * view(protocol, condition='telephone').correct.mean():.1f}",
            percent(view(protocol).eer()),
        ]
        for protocol, words in findings.DEVELOPMENT.items()
    ],
    caption="The default recipes on the development protocols, in per cent. These artists are not those of the test protocols. With albums held out, only four artists are tested, so the intervals resample songs.",
)

# %% [markdown]
# (embedding-groups)=
# ## Errors by sex and age
#
# A mean can hide a group for whom a system works badly. Our three corpora of speech label each
# speaker's sex, and VoxForge also gives an age group. The labels are the corpus makers', or the
# speakers' own. We have no such labels for the singers.

# %% tags=["hide-input"]
WORDS = {
    "f": "women",
    "m": "men",
    "youth": "youths",
    "adult": "adults",
    "senior": "seniors",
}
GROUPS = (
    ("At home", "voxforge", people.sex, CONDITIONS),
    ("At home", "voxforge", people.age, CONDITIONS),
    ("Digits", "audiomnist-az", people.sex, CONDITIONS),
    (
        "Readers (development)",
        "librispeech-29",
        people.sex,
        ("clean", "telephone"),
    ),
)
rows, group_error = [], {}
for words, protocol, label_of, conditions in GROUPS:
    scores = view(protocol, condition=conditions)
    labels = np.array([label_of(person) for person in scores["person"]])
    for label in (one for one in WORDS if one in labels):
        own = scores.take(labels == label)
        count = len(set(own["person"]))
        found = mean_interval(~own.correct, own["person"])
        group_error[protocol, label] = found
        shown = percent(found) if count >= 8 else f"{100 * found.value:.1f}"
        plain = 1 - own.where(condition="clean").correct.mean()
        rows.append(
            [f"{words}: {WORDS[label]}", count, f"{100 * plain:.1f}", shown]
        )
show.table(
    ["Group", "People", "Error, clean", "Error, all conditions"],
    rows,
    caption="The top-1 error on speech, in per cent, with everybody in the corpus enrolled. A group of fewer than eight people gets no interval. The readers have only the clean and telephone conditions.",
)


def women_less_men(scores):
    women = np.array([people.sex(one) == "f" for one in scores["person"]])
    wrong = ~scores.correct

    def gap(rows):
        return (
            wrong[rows][women[rows]].mean() - wrong[rows][~women[rows]].mean()
        )

    return bootstrap(gap, scores["person"])


digits = view("audiomnist-az", condition=CONDITIONS)
readers = view("librispeech-29", condition=("clean", "telephone"))
home = view("voxforge", condition=CONDITIONS)
gaps = {"digits": women_less_men(digits), "readers": women_less_men(readers)}
for key, found in gaps.items():
    show.glue(
        f"embedding-gap-{key}", Interval(*(100 * np.array(found))), "+.0f"
    )
check(
    gaps["readers"].low > 0, "The women among the readers fare clearly worse"
)
check(
    gaps["digits"].value < 0 < gaps["digits"].high,
    "The women who speak digits fare better, but not clearly",
)
for key, scores in (("digits", digits), ("readers", readers)):
    worst = Counter(scores["person"][~scores.correct]).most_common(2)
    share = sum(count for _, count in worst) / np.sum(~scores.correct)
    show.glue(f"embedding-worst-{key}", share, ".0%")
    check(share > 1 / 3, "Two people account for over a third of the errors")
check(
    sum(people.sex(one) == "f" for one in set(home["person"])) == 2,
    "Two of the speakers at home are women",
)
youths = home.take(
    np.array([people.age(one) == "youth" for one in home["person"]])
)
check(
    group_error["voxforge", "youth"].value
    > group_error["voxforge", "adult"].value
    and np.mean(youths["sitting"][~youths.correct] == "other") > 0.75,
    "The youths have more errors, mostly in tests from another day",
)

# %% [markdown]
# Among the readers, women fare worse than men: their error minus the men's is
# {glue:text}`embedding-gap-readers` points. Among the speakers of digits the same difference is
# {glue:text}`embedding-gap-digits` points, which leans the other way. The speakers at home include
# only two women, too few to say anything. The youths there have more errors than the adults, but
# most of those errors are in tests from another day, and
# {ref}`such tests are harder <embedding-fails>`. So the cause may be the day and not the age.
#
# The intervals are wide because the errors fall on few people. Just two people account for
# {glue:text}`embedding-worst-readers` of the readers' errors, and two for
# {glue:text}`embedding-worst-digits` of the errors on digits. So these corpora are too small to show
# that the errors fall evenly, and one of them suggests that they do not. If the answer matters to you,
# {ref}`measure it <own_recordings>` on the people concerned.
#
# (embedding-fails)=
# ## Where it breaks
#
# **Another day is harder.** Most speakers at home were enrolled and tested
# on one day, and `speaker` gets {glue:text}`embedding-same-day` of their clean tests right. For the
# {glue:text}`embedding-returning` who came back on another day, it gets {glue:text}`embedding-other-day`.
# Those are few people, but theirs is the usual case in real use.
#
# **`singer` has heard few singers.** Its network learned from {glue:text}`embedding-people`
# speakers, and the training on songs added only {glue:text}`embedding-singers` new voices to those.
# Its errors on the artists are uneven: it gets {glue:text}`embedding-artist-worst` of one artist's
# excerpts right, and {glue:text}`embedding-artist-best` of another's. When the tested album is kept
# out of the enrolment, the accuracy over all artists falls from {glue:text}`embedding-artists-ours`
# to {glue:text}`embedding-albums`, so a part of what it recognises is the sound of an album.
#
# **`singer` throws the accompaniment away.** Whisper hears the whole mixture, and
# `singer-supervectors` makes a second voiceprint from the accompaniment. An artist's band is a good
# clue to the artist, so that may be why both do better on the artists' clean excerpts; we have not
# isolated the cause. For the amateurs, whose music is drawn at random, the band is no clue, and
# `singer` leads both Whisper and `singer-supervectors`. If each of your singers has their own band,
# try `singer-supervectors` too.
#
# **A short excerpt may hold little singing.** The excerpts are cut without regard to where the voice is.
# Given the whole recording of up to a minute, `singer` picks the right artist for
# {glue:text}`embedding-whole` of the songs.

# %% tags=["remove-cell"]
same, other = (view("voxforge", sitting=one) for one in ("same", "other"))
show.glue("embedding-same-day", same.correct.mean(), ".1%")
show.glue("embedding-other-day", other.correct.mean(), ".0%")
show.glue("embedding-returning", len(set(other["person"])))
check(other.correct.mean() < same.correct.mean(), "Another day is harder")
artists, albums = map(view, ARTISTS)
each = [
    artists.where(person=one).correct.mean() for one in set(artists["person"])
]
whole = view("emotify-others", unit="song").correct.mean()
show.glue("embedding-artist-worst", min(each), ".0%")
show.glue("embedding-artist-best", max(each), ".0%")
show.glue("embedding-albums", albums.correct.mean(), ".0%")
show.glue("embedding-whole", whole, ".0%")
check(
    albums.correct.mean() < artists.correct.mean() < whole,
    "New albums are harder, and whole songs are easier",
)
check(
    view("mir-qbsh").accuracy(system("mir-qbsh", "Whisper")).low > 0,
    "On the amateurs, singer leads Whisper",
)
for name in ("speaker", "singer"):
    for key in ("learned_from", "calibrated_on"):
        known = shipped(name).people(key)
        tested = {
            one
            for protocol in TESTS
            for one in view(protocol, size="half")["person"]
        }
        check(
            bool(known) and not known & tested,
            "No tested person is among those learned from",
        )
taught = shipped("speaker").people("learned_from")
speakers = [
    one for one in taught if one.split("/")[0] not in ("esc10", "emotify")
]
show.glue("embedding-people", len(speakers))
added = shipped("singer").people("learned_from") - taught
show.glue("embedding-singers", len(added))

# %% [markdown]
# (embedding-tuning)=
# ## What learned from what
#
# The people *set aside* are speakers of the training corpora whom the embedding networks did not learn
# from. {ref}`data` describes the corpora and the protocols.
#
# | Part | Learned from, or chosen on | Figures that this flatters |
# |:--|:--|:--|
# | The network, whitening, background mixtures and nuisance directions of `speaker` | {glue:text}`embedding-people` speakers, none of them tested, from LibriSpeech, speechocean762, Speech Commands, Arabic Speech Commands and RAVDESS. As added sounds, ESC-10's noises and Emotify's classical and electronic tracks | None |
# | The same parts of `singer` | The network and speakers of `speaker`; RAVDESS's singing, five UltraStar songs, and Emotify's pop and rock without the artists of the development and test protocols; MIR-1K's accompaniments | Perhaps `mir1k-18`, whose backings it has heard |
# | The separator | {ref}`Its own training songs <separator>`. Each singer of `mir1k-18` is tested with a separator that never heard that singer | Perhaps `mir1k-18`, whose singers may share backings |
# | The settings: the network's sizes, the augmentation, the disturbed copies, the rows for each voice, the penalties and the weight $\beta$ | Chosen on `librispeech-29`, `mir1k-18`, `emotify-8`, the starter voices and the people set aside | The development protocols, the ablations, and this chapter's examples |
# | The {ref}`calibrators <strangers>` | The people set aside, and the enrolment audio of the development protocols | The development protocols |
# | The kinds of simulated noise and room | Chosen by us, for training and for testing alike. We knew that the supervectors fail the tests in noise | The conditions "noise" and "room", on every corpus |
#
# The test protocols were also scored with earlier versions of the recipes, so their figures are
# {ref}`not wholly blind <strangers-tuning>`.
#
# ## Summary
#
# - A network that learns to tell many training voices apart gives useful embeddings of new voices.
# - Attentive pooling turns any number of frames into a weighted mean and deviation.
# - The margin loss asks the true voice's cosine to lead every other cosine by a margin.
# - Augmentation varies the room, the noise and the microphone, so that the network learns to ignore
#   them. A change of speed counts as a new voice.
# - A voice is enrolled by averaging, centring and a ridge regression within its block. The raw score
#   fuses the embedding's cosine with the supervector's.
# - On speech, the recipe keeps most of its accuracy in noise, in a room and by telephone. On clean
#   excerpts of recording artists it misses both our targets, and does no better than the supervectors.
#
# ## Exercises
#
# ```{exercise}
# :label: embedding-scale
# Why does the softmax {eq}`embedding-softmax` need a scale? Suppose that there are 3,000 training
# voices, and that the network is as good as we could hope: the true voice's cosine is 1, and all the
# others are 0. Find $p_y$ for $\kappa = 1$ and for $\kappa = 30$.
# ```
#
# ```{solution-start} embedding-scale
# :class: dropdown
# ```
# Each of the 2,999 rivals adds $\exp(0) = 1$ to the denominator, so
#
# $$p_y = \frac{\exp\kappa}{\exp\kappa + 2999}.$$

# %%
ideal = np.append(1.0, np.zeros(2999))
chances = [np.exp(-margin_loss(ideal, 0, 0, kappa)) for kappa in (1, 30)]
print("{:.4f} with a scale of 1, and {:.4f} with 30".format(*chances))

# %% tags=["remove-cell"]
check(
    chances[0] < 0.001 and chances[1] > 0.999,
    "Only the large scale lets the network be sure",
)

# %% [markdown]
# Without a scale, even this network gives the true voice less than one chance in a thousand. The loss
# would then be about as large for the easy examples as for the hard ones.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: embedding-pull
# Show that the derivative of the margin loss {eq}`embedding-margin` with respect to $c_y$ is
# $-\kappa\,(1 - \exp(-\mathcal{L}))$. How much harder does the margin make training pull in the toy
# case?
# ```
#
# ```{solution-start} embedding-pull
# :class: dropdown
# ```
# Write $S$ for the sum over the rivals, so that $\mathcal{L} = \log(1 + S)$. Every term of $S$ has the
# factor $\exp(-\kappa c_y)$, so the derivative of $S$ is $-\kappa S$. By the chain rule,
#
# $$\frac{\partial \mathcal{L}}{\partial c_y} = -\kappa\,\frac{S}{1 + S}.$$
#
# The fraction equals $1 - 1/(1 + S)$, and $1/(1 + S)$ is $\exp(-\mathcal{L})$.

# %%
pulls = []
for delta in (0, 0.2):
    loss = margin_loss(c, 0, delta, 30)
    pulls.append(-30 * (1 - np.exp(-loss)))
    nudged = margin_loss(c + np.array([1e-7, 0]), 0, delta, 30)
    agrees(pulls[-1], (nudged - loss) / 1e-7, "a small nudge", tol=1e-4)
print(f"the margin pulls {pulls[1] / pulls[0]:.0f} times as hard")

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: embedding-new-voice
# Training counts a voice at another speed as another person. Does the trained network agree? Compare
# the embedding of `speech` with that of the same recording in noise, and with that of the same
# recording played faster.
# ```
#
# ```{solution-start} embedding-new-voice
# :class: dropdown
# ```

# %%
from sidlib.io.audio import resample


def direction(signal):
    bands = spectrogram.log_bands(spectrogram.band_power(signal))
    return unit(embedder.embed(layers, bands[None])[0])


in_noise = direction(speech) @ direction(noisy)
faster = direction(speech) @ direction(resample(speech, sr=speed, to=1))
print(f"cosine in noise: {in_noise:.2f}; played faster: {faster:.2f}")
check(faster < in_noise, "Speed changes the embedding more", show=True)

# %% [markdown]
# The change of speed moves the embedding further than the noise does, as training intended. So a
# recording that has been sped up, or had its pitch and formants shifted, will probably not be
# named.
#
# ```{solution-end}
# ```
