# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# (task)=
# # The task and the data
#
# You know a friend's voice in a second or two, on a bad line or over a band. This book is about
# making a program do that, and about finding out honestly how well it does. Here are three voices.
# The fourth clip is one of them again, saying something else, with music as loud as the voice.
#
# ```{note}
# Every number on this page was computed in this build, from the *starter corpus*, the small set of
# recordings that comes with sidlib. Its "songs" are speech over music.
# ```

# %% tags=["parameters"]
ratio_db = 0.0  # the voice's level over the music's, in the figure of a mixture

# %% tags=["hide-input"]
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np

from sidlib import plots, spectral
from sidlib.book import display as show
from sidlib.corpora import starter
from sidlib.features.cepstra import mfcc
from sidlib.io.audio import accompany
from sidlib.metrics.classification import confusions
from sidlib.metrics.intervals import mean_interval

show.setup()
sr = 16000

known = starter.voices(["asterisk-en", "asterisk-fr", "asterisk-ru"], takes=1)
mystery = starter.songs(["asterisk-fr"])[4]
clips = {f"Voice {name}": take.load(sr)[: 5 * sr] for name, take in zip("ABC", known, strict=True)}
assert mystery.label == known[1].label
show.listen(clips | {"Who is this?": mystery.load(sr)[: 5 * sr]}, sr=sr, source=[*known, mystery])

# %% [markdown]
# It is B. But did you know the voice, or the language? A program will take any such short cut that
# the data offers, and much of this book is about closing them.
#
# ## Three questions
#
# A system first *enrols* $V$ voices, from recordings with known names. Given a new recording, it
# gives each voice $v$ a score $s_v$, where higher is likelier. What it does next depends on the
# question.
#
# | Task | Question | Answer | Errors |
# |:--|:--|:--|:--|
# | Closed-set identification | Which of these is it? | $\arg\max_v s_v$ | a wrong name |
# | Verification | Is it $v$? | yes if $s_v$ passes a threshold $\eta$ | a *false accept* of an impostor, or a *false reject* of $v$ |
# | Open-set identification | Which of these, if any? | the best voice if its score passes $\eta$, else "unknown" | all three |
#
# The two papers on singers {cite}`noyum2021,maddage2004` ask the first, and the paper on speakers
# {cite}`tadj2003` the second. Real use nearly always asks the third ({ref}`strangers`).
#
# Why take the top score? Let $\mathbf{O}$ be what we measured. If we answer $v$, we are right with
# probability $P(v \mid \mathbf{O})$, so the best answer is the one that makes this largest. By
# Bayes' rule,
#
# $$
# P(v \mid \mathbf{O}) = \frac{p(\mathbf{O} \mid v)\, P(v)}{p(\mathbf{O})}.
# $$ (task-bayes)
#
# The denominator is the same for every voice. If the voices are equally likely beforehand, so is
# $P(v)$. That leaves the *likelihood* $p(\mathbf{O} \mid v)$, and since a logarithm keeps numbers in
# order, the ideal score is $s_v = \log p(\mathbf{O} \mid v)$. A system either models that
# density ({ref}`gmm`) or learns the boundaries between voices directly ({ref}`svm`).
#
# (task-spectrogram)=
# ## What a recording looks like
#
# A recording is a sequence of air pressures $x[n]$, here $f_s$ = 16,000 a second. Little can be
# read from them until we ask which frequencies sound at each moment. So cut the signal into
# *frames* of $N_w$ samples, one every $H$ (the *hop*). Taper each with a bell-shaped *window*
# $w[n]$, so that its cut ends do not smear the spectrum, and take its discrete Fourier transform.
# This is the *short-time Fourier transform* (STFT):
#
# $$
# X[t,k] = \sum_{n=0}^{N_w-1} w[n]\, x[tH+n]\, e^{-2\pi i k n / N_w}.
# $$ (task-stft)
#
# It gives the strength and phase, in frame $t$, of the frequency $f_k = k f_s / N_w$. Only the
# $K = N_w/2 + 1$ *bins* up to $f_s/2$ are needed, since for a real signal the rest mirror them.
# sidlib first adds half a frame of zeros at each end, so that frame $t$ is centred on sample $tH$.

# %%
N_w, H, t = 1024, 256, 40
x = np.pad(clips["Voice A"], N_w // 2)
n, k = np.arange(N_w), np.arange(N_w // 2 + 1)[:, None]
w = np.sin(np.pi * n / N_w) ** 2  # the Hann window
X_t = np.sum(w * x[t * H + n] * np.exp(-2j * np.pi * k * n / N_w), axis=1)
assert np.allclose(X_t, spectral.stft(clips["Voice A"])[t], atol=1e-4)

# %% [markdown]
# A picture of $|X[t,k]|$ is a *spectrogram*. Its levels are in *decibels* (dB): ten times the
# $\log_{10}$ of a ratio of energies, so that 0 dB means equal and −10 dB a tenth. In
# {numref}`task-mixture` the voice is a stack of wavering lines. These are its *harmonics*, the whole
# multiples of its pitch. The instruments are level lines and regular strokes.

# %% tags=["hide-input"]
sung, band = starter.singing()[0], starter.accompaniments()[1]
voice = sung.load(sr)[: 6 * sr]
music = accompany(voice, band.load(sr), ratio_db=ratio_db)
parts = {"Singing": voice, "Accompaniment": music, "Mixture": voice + music}
spectra = {name: spectral.stft(part) for name, part in parts.items()}
assert np.allclose(spectra["Mixture"], spectra["Singing"] + spectra["Accompaniment"], atol=1e-3)

fig, axes = plt.subplots(1, 3, sharey=True)
peak = np.abs(spectra["Mixture"]).max()
for ax, (name, spectrum) in zip(axes, spectra.items(), strict=True):
    plots.spectrogram(ax, spectrum, sr=sr, hop=256, peak=peak, range_db=60, colorbar=ax is axes[-1])
    ax.set(title=name, ylim=(0, 3))
    ax.label_outer()
show.figure(
    "task-mixture",
    fig,
    caption="Real singing, an unrelated accompaniment, and their sum, which is all that a system gets.",
    alt="Three spectrograms: curved stacks of harmonics, a dense pattern of level lines and strokes, and both overlaid.",
)
show.listen(parts, sr=sr, source=[sung, band])

# %% [markdown]
# ## A whole system in a few lines
#
# Every system in this book has the same stages.
#
# 1. **Find the voice**: separate it from the music ({ref}`rpca`), or find when it sounds
#    ({ref}`vocals`).
# 2. **Describe it** by *features*, a few numbers that depend on the voice more than on the words
#    ({ref}`wavelets`, {ref}`mfcc`, {ref}`cepstra`, {ref}`packets`).
# 3. **Model** each voice's features, and score new ones ({ref}`svm`, {ref}`gmm`).
# 4. **Decide** ({ref}`verification`, {ref}`strangers`).
#
# In sidlib, one choice of these is a *recipe*. Here is about the least that works. It skips stage
# 1, describes a clip by its mean MFCCs (for now, twelve numbers that give the shape of its average
# spectrum), and names a clip after the nearest enrolled one. We make it easy, with six voices and
# music 15 dB below them.

# %%
songs = starter.songs(sorted({take.label for take in starter.voices()})[:6], takes=8)
stems = [(replace(song, mix=None).load(sr), song.mix.load(sr)) for song in songs]
names, truth = np.unique([song.label for song in songs], return_inverse=True)
group = np.array([song.group for song in songs])  # two clips of one song share a group


def nearest(allowed, music_db=-15):
    """For each clip, the index of the closest of the clips that it is allowed to match."""
    mixtures = [speech + accompany(speech, band, ratio_db=-music_db) for speech, band in stems]
    features = np.array([mfcc(mixture)[:, 1:].mean(axis=0) for mixture in mixtures])
    distance = np.linalg.norm(features[:, None] - features, axis=2)
    return np.where(allowed, distance, np.inf).argmin(axis=1)


other_song = group[:, None] != group
answer = truth[nearest(other_song)]

# %% [markdown]
# (task-measuring)=
# ## Measuring it
#
# Each test is a *trial*, and *accuracy* is the share of trials that get the right name. Each clip
# was tested against clips of *other songs* only. That rule, holding out whole *groups*,
# is the default everywhere in sidlib. Drop it, so that a clip may match the other half of its own
# song, and accuracy goes from {glue:text}`task-fair` to {glue:text}`task-leaky`, although the system
# is no better. {ref}`leakage` takes this apart.
#
# The brackets are 95% intervals. They come from the *bootstrap*: draw as many songs as there are,
# with replacement, find the accuracy on those, repeat, and keep the middle 95% of the results. With
# {glue:text}`task-songs` songs they are wide. Guessing would score {glue:text}`task-chance`.

# %%
right = answer == truth
_, song_of = np.unique(group, return_inverse=True)
per_song = np.bincount(song_of, right) / np.bincount(song_of)
draws = np.random.default_rng(0).integers(len(per_song), size=(2000, len(per_song)))
low, high = np.percentile(per_song[draws].mean(axis=1), [2.5, 97.5])

fair = mean_interval(right, group)
assert np.allclose(fair, (right.mean(), low, high))

# %% tags=["hide-input"]
other_clip = ~np.eye(len(songs), dtype=bool)
leaky = mean_interval(truth[nearest(other_clip)] == truth, group)
assert leaky.value > fair.value > 1 / len(names) and fair.high - fair.low > 0.15
loud, piece = nearest(other_song, music_db=0), np.array([song.mix.label for song in songs])
assert np.mean(truth[loud] == truth) < 1 / len(names) and np.mean(piece[loud] == piece) > 0.5
assert not np.any(other_song & (truth[:, None] == truth) & (piece[:, None] == piece))
show.glue("task-loud", np.mean(truth[loud] == truth), ".0%")
show.glue("task-band", np.mean(piece[loud] == piece), ".0%")
show.glue("task-fair", fair, ".0%")
show.glue("task-leaky", leaky, ".0%")
show.glue("task-songs", len(per_song))
show.glue("task-chance", 1 / len(names), ".0%")

fig, ax = plt.subplots(figsize=(7.5, 3.3))
plots.confusion_matrix(ax, confusions(truth, answer, len(names)), list(names))
fig.set_layout_engine("compressed")
show.figure(
    "task-confusions",
    fig,
    caption="The *confusion matrix* counts each answer for each true voice, with songs held out. "
    "A perfect system would fill only the diagonal.",
    alt="A six by six grid of counts, with most on the diagonal and the rest in one corner.",
)

# %% [markdown]
# Now make the music as loud as the voice. Accuracy is {glue:text}`task-loud`, worse than guessing.
# The system is recognising the band: {glue:text}`task-band` of the clips are matched to a clip with
# the same accompaniment. The voices share their accompaniments, and none uses the same one in two
# songs, so such a match always gives a wrong name.
#
# ## What the papers leave open: the data
#
# The three papers' recordings are private or sold under licence, so nobody can simply rerun them.
# We run their methods on public corpora of a similar kind, with many more voices. A *protocol* fixes which recordings
# train and which test; {ref}`data` defines each.
#
# | Paper | Its data | Ours |
# |:--|:--|:--|
# | {cite:t}`noyum2021` | 200 excerpts by 4 singers | Many sets of four, from Emotify's recording artists {cite}`aljanaki2016`, MIR-1K's karaoke singers {cite}`hsu2010` and MIR-QBSH's amateurs |
# | {cite:t}`maddage2004` | 110 songs by 8 singers | Emotify and MIR-1K; UltraStar's songs with the times of the singing; GTZAN's with marked beats |
# | {cite:t}`tadj2003` | YOHO (spoken numbers) and SPIDRE (telephone calls) | Arabic {cite}`ghandoura2021` and Azerbaijani digits; LibriSpeech's audiobooks {cite}`panayotov2015` and VoxForge's home recordings |
#
# Different data give different accuracies, so we do not ask whether we reach a printed figure. We
# ask whether the paper's *comparisons* come out the same way: does method A beat method B on the
# same trials? Each such *claim* is decided by the 95% interval of A's lead over B, for which we draw
# whole voices, not songs. The claim *holds* if the interval lies above zero, and is *reversed* if it
# lies below. {ref}`claims` explains the three other verdicts, and lists them all.
#
# The corpora are too large to ship. Their per-trial scores are stored with the book, and each build
# computes the tables and figures from those. Everything that you can hear, and every small
# demonstration, uses the starter corpus. It has several short recordings, or *takes*, of each
# voice. Each voice has its own language or microphone, so good scores there show only that the code
# runs.
#
# ## Exercises
#
# ```{exercise}
# :label: task-prior
# A recording is three times as likely under voice A as under voice B, but nine in ten of the
# recordings that you meet are by B. Whom do you name?
# ```
#
# ```{solution-start} task-prior
# :class: dropdown
# ```
# B. By {eq}`task-bayes` the odds are $3 \times 1$ for A against $1 \times 9$ for B. Unequal priors
# add $\log P(v)$ to each score.

# %%
joint = np.array([3, 1]) * np.array([0.1, 0.9])
assert np.allclose(joint / joint.sum(), [1 / 4, 3 / 4])

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: task-size
# A system is right 80% of the time. How many independent songs must you test it on, for a 95%
# interval of ±5 points?
# ```
#
# ```{solution-start} task-size
# :class: dropdown
# ```
# A share $p$ of $I$ trials has standard error $\sqrt{p(1-p)/I}$, and a 95% interval spans 1.96 of
# those on each side. So $I = p(1-p)(1.96/0.05)^2$. Our protocols for singers test far fewer songs
# than that, so expect wide intervals.

# %%
needed = round(0.8 * 0.2 * (1.96 / 0.05) ** 2)
simulated = mean_interval(np.arange(needed) < 0.8 * needed, np.arange(needed))
assert abs((simulated.high - simulated.low) / 2 - 0.05) < 0.005
print(f"{needed} songs give {simulated:.0%}.")

# %% [markdown]
# ```{solution-end}
# ```
