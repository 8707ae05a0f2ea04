# %% [markdown]
# (field)=
# # The field since these papers
#
# Everything that we train in this book learns from hours of audio. The field's best systems learn from
# thousands of hours. What do they do with so much, when should you use one of them, and how can you
# test one on your own recordings?

# %% tags=["parameters"]
audio = ""  # the path of your own recording; empty for the book's example
start = None  # in seconds; None takes the loudest stretch of your recording
seconds = 4.0  # how much of the recording to use
coefficients = 20  # MFCCs in the home-made embedding, from 2 to 26
piece = 4.0  # seconds of enrolment audio in each example for the back end

# %% [markdown]
# Here is one recording under five conditions. You hear one person throughout, and so should a
# good system.

# %% tags=["remove-input"]
import json

import numpy as np

from sidlib.book import display as show
from sidlib.book import findings
from sidlib.book.diagrams import pipeline
from sidlib.book.inputs import excerpt
from sidlib.corpora import starter
from sidlib.corpora.protocols import CONDITIONS
from sidlib.experiments import results, separator

show.setup()
sr = 16000
example = starter.voices(["asterisk-en"])[0]
voice, source = excerpt(
    audio, example, seconds=seconds, start=start, shortest=1
)
rng, versions = np.random.default_rng(0), {}
for condition in CONDITIONS:
    versions[condition.name] = voice
    for effect in condition.effects:
        versions[condition.name] = effect(versions[condition.name], sr, rng)
show.listen(
    {name.capitalize(): sound for name, sound in versions.items()},
    sr=sr,
    source=[source, *starter.accompaniments()],
)

# %% [markdown]
# ## From supervectors to embeddings
#
# All the systems for speakers in this chapter turn a recording of any length into one vector of fixed
# length, called an {term}`embedding`. Recordings of one voice should give vectors that lie close
# together. A *back end* then compares a test's vector with those of the enrolled voices. The systems
# differ in how they make the vector.
#
# ### i-vectors: let the sounds that were heard predict the others
#
# A {ref}`supervector <voiceprints>` says, for each kind of sound $m$, how far a voice lies from the
# average voice. A short recording lacks many kinds of sound, so much of its supervector is unknown.
# But the parts of a supervector move together: a long vocal tract, for example, lowers the resonances
# of every vowel. {cite:t}`dehak2011` therefore explain the whole supervector by a few hundred hidden
# numbers, the *i-vector*.
#
# One hidden number $u$ is enough to show the idea. Let a recording have $T_m$ frames of sound $m$,
# and let $z_m$ be the mean offset of those frames from the average voice. We assume that
#
# $$z_m = \beta_m u + \text{noise}.$$ (field-factor)
#
# The slope $\beta_m$ says how strongly sound $m$ follows $u$, and is learned from many speakers.
# Across recordings, $u$ is Gaussian with mean 0 and variance 1. Each frame has Gaussian noise of
# variance 1, so the noise in a mean of $T_m$ frames has variance $1/T_m$.
#
# Which $u$ is the most probable, given the offsets? By Bayes' rule, it is the $u$ that maximises its
# own density times the density of the offsets. The sounds' noises are independent, so the density of
# the offsets is a product, with one factor for each sound. A logarithm turns all these factors into a
# sum.
#
# The negative logarithm of a Gaussian density is, apart from a constant, the squared distance from the
# mean over twice the variance. For $u$, the mean is 0 and the variance is 1. For $z_m$, the mean is
# $\beta_m u$ and the variance is $1/T_m$. The most probable $u$ then minimises
#
# $$\tfrac12 u^2 + \tfrac12 \sum_m T_m (z_m - \beta_m u)^2.$$ (field-cost)
#
# At the minimum, the derivative with respect to $u$ is zero:
#
# $$u - \sum_m T_m \beta_m (z_m - \beta_m u) = 0.$$
#
# We gather the terms in $u$ on the left:
#
# $$u \Bigl(1 + \sum_m T_m \beta_m^2\Bigr) = \sum_m T_m \beta_m z_m.$$
#
# Dividing by the bracket gives the i-vector:
#
# $$u = \frac{\sum_m T_m \beta_m z_m}{1 + \sum_m T_m \beta_m^2}.$$ (field-ivector)
#
# Take two sounds, with slopes 1 and 2. A recording has three frames of sound 1, with an offset of 0.8,
# and no frame of sound 2. Sound 2 adds nothing to either sum, so
#
# $$u = \frac{3 \times 1 \times 0.8}{1 + 3 \times 1^2} = 0.6.$$
#
# By {eq}`field-factor`, we expect an offset of $2 \times 0.6 = 1.2$ in sound 2, which we never heard. A
# search over a grid confirms the minimum.

# %%
import numpy as np

from sidlib.book.checks import agrees, check

beta, T, z = np.array([1, 2]), np.array([3, 0]), np.array([0.8, 0])
u = np.sum(T * beta * z) / (1 + np.sum(T * beta**2))
print(f"u = {u:.1f}; expected offsets: {(beta * u).round(1)}")

grid = np.linspace(-2, 2, 401)
costs = [one**2 + np.sum(T * (z - beta * one) ** 2) for one in grid]
agrees(u, grid[np.argmin(costs)], "the search")

# %% [markdown]
# ### x-vectors: let a network learn what to measure
#
# {cite:t}`snyder2018` replace the mixture of Gaussians by a neural network ({numref}`field-xvector`).
# Its first layers are convolutions over time, which describe each frame together with its neighbours.
# *Pooling* then takes the mean and the standard deviation of each output over all the frames, so that
# every recording gives equally many numbers. Two more layers and a classifier follow.
#
# The network is trained to name thousands of speakers, in recordings to which noise and reverberation
# have been added. The people whom you will enrol are not among those speakers, so the classifier is of
# no use after training. The *x-vector* is read from the *first* layer after the pooling, before that
# layer's nonlinearity. Everything after that point is thrown away.

# %% tags=["hide-input"]
show.figure(
    "field-xvector",
    pipeline(
        "(Log-mel spectrogram)",
        "Five layers, applied at every frame",
        "Pooling: mean and deviation over time",
        "First layer after the pooling: weighted sums only",
        "(The x-vector)",
        "Training only: the nonlinearity, a second layer and the classifier",
        "(A training speaker's name)",
    ),
    caption="The x-vector network. The steps below the x-vector serve only to train the steps above it.",
    alt="A flow chart from a spectrogram through frame layers, pooling and one more layer to the x-vector, and on through layers used only in training to a speaker's name.",
)

# %% [markdown]
# A later network, called ECAPA-TDNN {cite:p}`desplanques2020`, keeps this plan. Here are three of its
# improvements. The frame layers can turn each of their outputs up or down according to the whole
# recording. The pooling learns how much weight each frame deserves, which is called *attention*. And
# the training demands a margin between speakers, measured as an angle, so that the cosine compares two
# embeddings well. The network in `speaker` and `singer` is a small relative of these two, and
# {ref}`its chapter <embedding>` derives the pooling and the margin.
#
# ### Separation
#
# Separators have grown in the same way. Open-Unmix {cite:p}`stoter2019` predicts a {term}`mask`, as
# {ref}`our separator <separator>` does, with a network that carries a memory along the song. It learns
# from produced songs whose separate tracks, or *stems*, are known. Demucs {cite:p}`defossez2019` works
# on the waveform itself. It can therefore also repair the phase, which a mask of real numbers cannot.
#
# ## Plug in any embedding
#
# To sidlib, any function from audio to a vector is a {term}`recipe`. Such a function is tested exactly
# as our own recipes are, so a comparison is fair. We first try a function that needs no download,
# and then a large pretrained network.
#
# ### A home-made embedding
#
# Our function is an x-vector without the network: it pools plain {ref}`MFCCs <mfcc>`. For example,
# the two frames $(1, 4)$ and $(3, 4)$ have the means $(2, 4)$ and the standard deviations $(1, 0)$,
# so they pool to $(2, 4, 1, 0)$. We leave out the coefficient $c_0$, which measures only loudness.
#
# The simplest back end is the cosine of the angle between two embeddings, which is 1 when they point
# the same way. The dictionary `versions` holds the five recordings that you heard. We compare each
# with the clean one, and do the same for a clean recording of somebody else.

# %%
from sidlib.corpora import starter
from sidlib.features.cepstra import mfcc


def pool(frames):
    return np.concatenate([frames.mean(axis=0), frames.std(axis=0)])


def embed(samples):
    """Mono float32 samples at 16 kHz in, one vector out."""
    return pool(mfcc(samples, count=coefficients)[:, 1:])


def cosine(a, b):
    return a @ b / (np.linalg.norm(a) * np.linalg.norm(b))


clean = versions["clean"]
other = starter.voices(["asterisk-fr"])[0].load()[: len(clean)]
cosines = {}
for name, sound in (versions | {"somebody else": other}).items():
    cosines[name] = cosine(embed(sound), embed(clean))
    print(f"{name:>13}: {cosines[name]:.2f}")

# %% tags=["remove-cell"]
check(
    pool(np.array([[1, 4], [3, 4]])) == [2, 4, 1, 0],
    "The two toy frames pool to (2, 4, 1, 0)",
)
check(
    max(cosines["telephone"], cosines["music"]) < cosines["somebody else"],
    "The telephone and the music move the embedding further than a change of speaker does",
)

# %% [markdown]
# The telephone, and even the music, move this embedding further than a change of speaker does. The
# large networks need their thousands of hours to learn to ignore such conditions.
#
# ### Testing it
#
# A {term}`protocol` lists the recordings to enrol and the recordings to test. The tiny protocol
# `starter-speech` enrols four voices, and tests each of them under the five conditions.
# {py:func}`sidlib.run` takes a protocol and a recipe, and returns a table of scores.
#
# A bare function gets the cosine as its back end. The cosine gives every number in the vector the same
# importance, whether or not that number tells voices apart. The class `Embedding` offers a second back
# end, *logistic regression*. It cuts the enrolment audio into pieces, and learns from their embeddings
# a weighted sum for each voice, which is high for that voice and low for the others.

# %%
import sidlib
from sidlib.corpora.protocols import PROTOCOLS
from sidlib.recipes.embedding import Embedding

protocol = PROTOCOLS["starter-speech"]()


def tested(recipe):
    """The forced choice, with all four voices enrolled."""
    scores = sidlib.run(protocol, recipe, decide=False, jobs=1)
    return scores.where(size="all")


logistic = Embedding(function=embed, back_end="logistic", piece=piece)
found = {
    "embed, cosine": tested(embed),
    "embed, logistic": tested(logistic),
    "speaker": tested("speaker"),
}
for name, scores in found.items():
    print(f"{name:>15}: {scores.accuracy():.0%}")
lead = found["speaker"].accuracy(against=found["embed, cosine"])
print(f"speaker's lead over the cosine: {lead:+.0%}")

# %% tags=["remove-cell"]
plain, learned, ours = (one.correct.mean() for one in found.values())
check(plain > 0.25, "With the cosine, the home-made embedding beats guessing")
check(learned > plain, "The logistic back end does better than the cosine")
check(ours >= learned, "`speaker` does at least as well as either back end")
check(
    ours == 1
    and np.isclose(found["speaker"].accuracy().low, 0.025 ** (1 / 4)),
    "`speaker` makes no mistake, and its interval is that of four trials",
)
show.glue("field-tests", len(found["speaker"]))

# %% [markdown]
# Guessing would be right one time in four. The home-made embedding does better than that, and the
# logistic back end scores higher still. The brackets are 95% intervals. The argument `against` pairs
# two systems test by test, so that its interval is for the difference between them.
#
# Why does `speaker` have such a wide interval, when it makes no mistake? Resampling tests that are all
# right shows no variation. The interval then falls back on a more cautious rule, which counts each of
# the four voices as a single trial.
#
# These {glue:text}`field-tests` tests show that the code works, and prove nothing more. A real
# comparison needs one of the {ref}`public corpora <data>`, which we use next.
#
# ### A pretrained network: Whisper's encoder
#
# Whisper {cite:p}`radford2023` was trained to write down speech, not to tell who speaks. Its first
# half, the *encoder*, turns a spectrogram into one vector for every 20 ms. The encoder's last layers
# need only the words, but its early layers still hold much of the voice. So we run only two layers,
# and pool their output as `embed` pools MFCCs.
#
# The code needs PyTorch and a download, so the book does not run it while building.
# Install the libraries with `pip install torch transformers`, and save the code as `mine.py`.
# Whisper's weights are downloaded on first use.
#
# ```python
# from functools import cache
#
# import numpy as np
# import torch
# import transformers as library
#
# from sidlib.recipes.embedding import Embedding
#
# WHISPER, WHISPER_LAYERS = "openai/whisper-base", 2
#
#
# @cache  # load the weights only once
# def _whisper():
#     front_end = library.WhisperFeatureExtractor.from_pretrained(WHISPER)
#     return front_end, library.WhisperModel.from_pretrained(
#         WHISPER
#     ).encoder.requires_grad_(False)
#
#
# def whisper(audio):
#     (front_end, encoder), gelu = _whisper(), torch.nn.functional.gelu
#     # The spectrogram, not padded to Whisper's usual 30 s.
#     mels = front_end(
#         audio, sampling_rate=16000, padding=False, return_tensors="pt"
#     ).input_features
#     # Two convolutions, each followed by the nonlinearity `gelu`.
#     hidden = gelu(encoder.conv2(gelu(encoder.conv1(mels)))).permute(0, 2, 1)
#     # Mark each frame with its position, and run the first layers.
#     hidden = hidden + encoder.embed_positions.weight[: hidden.shape[1]]
#     for layer in encoder.layers[:WHISPER_LAYERS]:
#         output = layer(hidden, None)
#         hidden = output[0] if isinstance(output, tuple) else output
#     # Pool over time.
#     return np.concatenate([hidden[0].mean(0), hidden[0].std(0)])
#
#
# recipe = Embedding(function=whisper, back_end="logistic", piece=4)
# ```
#
# The last line of the code matters. Whisper's layers were never trained for the cosine, so we give them
# the logistic back end. Name `mine:recipe` in the command; `mine:whisper` would get the cosine.
#
# ```sh
# sidlib download librispeech
# sidlib evaluate librispeech-29 --recipe mine:recipe
# ```
#
# The command sets your recipe beside every system that has stored scores on that protocol, with paired
# intervals. Whisper's stored scores come from this same code, in `sidlib/experiments/peers.py`. On the
# clean tests, Whisper chooses the right one of {glue:text}`field-readers` readers
# {glue:text}`field-whisper` of the time, and its equal error rate ({term}`EER`) is
# {glue:text}`field-whisper-eer`.
#
# The command also takes a folder of your own voices in the protocol's place. For songs, write
# `SongEmbedding` in place of `Embedding`, so that the music is not trimmed away. And
# {py:func}`sidlib.train` makes a model from such a recipe. That model answers "unknown" like any
# other, but it cannot be saved, because a model file holds no code.

# %% tags=["remove-cell"]
stored = findings.view("librispeech-29", "Whisper")
show.glue("field-readers", len(set(stored["truth"])))
show.glue("field-whisper", stored.accuracy().value, ".1%")
show.glue("field-whisper-eer", stored.eer().value, ".1%")

# %% [markdown]
# ## Which to use
#
# We have measured two pretrained networks, our *peers*, on the same tests as `speaker` and `singer`.
# One is Whisper's encoder. The other is Resemblyzer, a network of 2019 that was trained to tell
# speakers apart by the method of {cite:t}`wan2018`.
#
# The table gives the {term}`forced choice`: how often the true voice has the top score. "Spoiled" is
# the mean over the noise, music, room and telephone that you heard. Find the row that is most like
# your recordings. If the last column's interval lies above zero, sidlib is the best of the three
# there; if the interval includes zero, our tests cannot tell.

# %% tags=["hide-input"]
spoiled = [one.name for one in CONDITIONS if one.effects]
WORDS = findings.TESTS | {
    "emotify-others-albums": "8 recording artists, new albums"
}
rows, leads = [], {}
for name, words in WORDS.items():
    for label, conditions in (("clean", "clean"), ("spoiled", spoiled)):
        default = findings.view(name, condition=conditions)
        peers = [
            findings.best_form(name, [peer], condition=conditions)[1]
            for peer in findings.PEERS
        ]
        best = max(peers, key=lambda one: one.correct.mean())
        lead = leads[name, label] = default.accuracy(against=best)
        shares = [
            f"{100 * one.correct.mean():.0f}" for one in (default, *peers)
        ]
        rows.append(
            [f"{words}: {label}", *shares, findings.percent(lead, "+z.0f")]
        )
show.table(
    ("Voices", "sidlib", *findings.PEERS, "Lead over the better peer"),
    rows,
    caption="Accuracy in per cent, and sidlib's lead in points with a paired 95% interval. The lead is taken before rounding, and an interval that starts at +0 includes zero. With new albums, no tested song shares an album with an enrolled song. These are stored scores, which this chapter's parameters do not change.",
)

# %% tags=["remove-cell"]
show.glue("field-rows", len(leads))
show.glue("field-ahead", sum(one.low > 0 for one in leads.values()) or "none")
show.glue(
    "field-behind", sum(one.high < 0 for one in leads.values()) or "none"
)
check(
    not any(0 < one.low <= 0.005 for one in leads.values()),
    "An interval that starts at +0 includes zero",
)
check(
    [leads[name, "spoiled"].low <= 0 for name in WORDS if "emotify" in name],
    "On the artists, even the spoiled rows show no clear lead",
)
SPOKEN = ("voxforge", "audiomnist-az")
check(
    [leads[name, "spoiled"].low > 0 for name in SPOKEN],
    "sidlib is clearly ahead on spoiled speech",
)
check(
    [
        leads[name, "clean"].low <= 0 <= leads[name, "clean"].high
        for name in WORDS
    ],
    "On clean tests, no corpus tells sidlib from its better peer",
)
for key, name, conditions in (
    ("clean", "voxforge", "clean"),
    ("spoiled", "voxforge", spoiled),
    ("albums", "emotify-others-albums", "clean"),
    ("amateurs", "mir-qbsh", "clean"),
):
    default = findings.view(name, condition=conditions)
    peer, best = findings.best_form(name, condition=conditions)
    peer = peer.replace(", separated", " on our separated voice").partition(
        ","
    )[0]
    show.glue(
        f"field-{key}",
        f"sidlib is right in {default.correct.mean():.0%} of the tests, and {peer} in {best.correct.mean():.0%}",
    )
    expected = "Whisper" if key == "albums" else "Resemblyzer"
    check(peer.startswith(expected), "The advice names the better peer")

timings = json.loads((results.folder() / "benchmarks.json").read_text("utf-8"))
for name in ("speaker", "singer"):
    ratios = [
        case["ratio"]
        for case in timings["voices"]["one"]["cases"]
        if case["name"] == f"`Model.identify`, {name}"
    ]
    show.glue(f"field-{name}-speed", min(ratios), ".1f")

musdb = separator.MUSDB.load()
sdr = {one: separator.mean_sdr(musdb, one).value for one in separator.SYSTEMS}
rival = max(sdr[one] for one in separator.SYSTEMS[3:])
show.glue("field-sdr", sdr["network"], ".1f")
show.glue("field-rival", rival, ".1f")
check(
    rival > sdr["network"],
    "The best separator of SiSEC 2018 has a higher mean than ours",
)

# %% [markdown]
# sidlib is clearly ahead in {glue:text}`field-ahead` of these {glue:text}`field-rows` rows, and clearly
# behind in {glue:text}`field-behind`. On clean recordings, our tests cannot tell it from the better
# peer. Nor can they for the recording artists, who are few, on spoiled recordings. The clear leads are
# in the other spoiled rows, and those flatter sidlib, because it was trained with simulated noise,
# rooms and telephones of the same kinds as the tests'. And neither peer is the state of the art. We
# have not measured an ECAPA-TDNN trained on thousands of speakers, and we expect it to beat all three
# on speech.
#
# | Your case | Choose | Evidence |
# |:--|:--|:--|
# | Clean speech | `speaker` or Resemblyzer | For the speakers at home, {glue:text}`field-clean` |
# | Speech in noise, in a room or on the telephone | `speaker` | For the same speakers, {glue:text}`field-spoiled` |
# | Produced songs | Try both `singer` and Whisper's encoder | On the artists' new albums, {glue:text}`field-albums` |
# | Amateurs who sing or hum, recorded at 8 kHz | `singer`, or Resemblyzer after separation | On the clean tests, {glue:text}`field-amateurs` |
# | A small computer, or no PyTorch | `speaker` or `singer` | On one thread, `speaker` runs at {glue:text}`field-speaker-speed` times Resemblyzer's speed or more, and `singer` at {glue:text}`field-singer-speed` times or more ({ref}`timings <performance>`) |
# | Speech where every error counts, or across years and devices | A pretrained ECAPA-TDNN, plugged in as Whisper was | Not measured here; run `sidlib evaluate` on your recordings |
# | Stems that people will listen to | A large separator, such as Demucs, which we have not measured | On {ref}`excerpts of produced songs <separator>`, ours reaches an {term}`SDR` of {glue:text}`field-sdr` dB. The best entry that we scored from a contest of 2018 reaches {glue:text}`field-rival` dB |
#
# All of these accuracies are forced choices. If strangers may turn up, see also how often
# {ref}`sidlib names them <strangers-results>`.
#
# ## What was chosen on what
#
# | Setting | Our choice | Where it comes from |
# |:--|:--|:--|
# | The home-made embedding | 20 MFCCs, and pieces of 4 s | Not tuned |
# | Whisper | Two layers, and logistic regression | The same for every corpus; the pieces last 4 s for speech and 12 s for songs |
# | Resemblyzer on speech | The cosine | What it was trained for |
# | Resemblyzer on songs | Logistic regression, on the song or on our separated voice | Whichever scores higher in each row, which favours the peer |
# | `speaker` and `singer` | The shipped settings | Development corpora, as {ref}`their chapter <embedding-tuning>` lists; but the tests are {ref}`not wholly blind <strangers-tuning>` |
#
# ## Summary
#
# - A modern system turns each recording into one embedding, and a simple back end compares embeddings.
# - An i-vector explains a supervector by a few hidden numbers, so the sounds that were heard predict
#   those that were not.
# - An x-vector is the output of the first layer after the pooling, in a network that was trained to
#   name many speakers.
# - Any function from audio to a vector can be tested beside our recipes. The back end is part
#   of what is tested, so say which one you used.
#
# ## Exercises
#
# ```{exercise}
# :label: field-shrinking
# In the toy case for {eq}`field-ivector`, keep the offset of 0.8, but let the recording have 1, 3, 9
# or 99 frames of sound 1. What happens to $u$, and why is that sensible?
# ```
#
# ```{solution-start} field-shrinking
# :class: dropdown
# ```
# Sound 2 has no frames, and sound 1 has a slope of 1, so
#
# $$u = 0.8\,\frac{T_1}{1 + T_1}.$$
#
# A few frames may be mostly noise, so $u$ stays near 0, the average voice. With many frames, $u$
# approaches the measured offset.

# %%
counts = np.array([1, 3, 9, 99])
print(0.8 * counts / (1 + counts))

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: field-chance
# Before you trust an evaluation, check that a useless system fails it. What accuracy and what equal
# error rate should an embedding get if it ignores the audio and returns random numbers?
# ```
#
# ```{solution-start} field-chance
# :class: dropdown
# ```
# Each of the four voices is equally likely to come top, so we expect an accuracy near 25%. True and
# false claims get scores of the same kind, so we expect an equal error rate near 50%. So few tests
# leave wide intervals. A result far better than chance would mean that the labels leak into the test.

# %%
dice = np.random.default_rng(0)
deaf = tested(lambda samples: dice.normal(size=8))
accuracy, eer = deaf.accuracy(), deaf.eer()
print(f"accuracy {accuracy:.0%}, EER {eer:.0%}")
check(
    [accuracy.low <= 0.25 <= accuracy.high, eer.low <= 0.5 <= eer.high],
    "Both intervals include chance",
    show=True,
)

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: field-pooling
# Show that `embed` hardly changes when the audio is played backwards. Why would a real x-vector change?
# ```
#
# ```{solution-start} field-pooling
# :class: dropdown
# ```
# Reversing a frame keeps its magnitude spectrum, and therefore its MFCCs. The frames also come in the
# opposite order, but a mean and a standard deviation ignore order. An x-vector's convolutions see
# neighbouring frames *before* the pooling, so they can tell a rising sound from a falling one.

# %%
alike = cosine(embed(clean[::-1]), embed(clean))
print(f"cosine of backwards with forwards: {alike:.4f}")
check(alike > 0.99, "Reversal hardly changes the embedding", show=True)

# %% [markdown]
# ```{solution-end}
# ```
