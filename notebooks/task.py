# %% [markdown]
# (task)=
# # The task and the data
#
# You know a friend's voice in a second or two, on a bad line or over a band. This book is about
# making a program do the same, and about finding out honestly how well the program does.

# %% tags=["parameters"]
audio = ""  # the path of your own recording; empty for the book's singer
start = None  # in seconds; None takes the loudest stretch of your recording
seconds = 6.0  # how much of the recording to use
frame_length = 1024  # samples in a frame; an even number
hop = 256  # samples from one frame to the next
ratio_db = 0.0  # the voice's level above the music's, in the spectrograms
easy_ratio_db = 15.0  # the same, in the test of the small system

# %% [markdown]
# Here are three voices. In the fourth clip, one of the three says something else, over music that
# is as loud as the voice. Who is it?

# %% tags=["remove-input"]
import matplotlib.pyplot as plt
import numpy as np

from sidlib import plots
from sidlib.book import display as show
from sidlib.book.checks import check
from sidlib.book.diagrams import pipeline
from sidlib.book.inputs import excerpt
from sidlib.corpora import starter
from sidlib.io.audio import accompany
from sidlib.metrics.classification import confusions

show.setup()
sr = 16000
known = starter.voices(["asterisk-en", "asterisk-fr", "asterisk-ru"], takes=1)
mystery = starter.songs(["asterisk-fr"])[4]
titles = ["Voice A", "Voice B", "Voice C", "Who is this?"]
quiz = dict(zip(titles, [*known, mystery], strict=True))
show.listen(
    {title: take.load(sr)[: 5 * sr] for title, take in quiz.items()},
    sr=sr,
    source=list(quiz.values()),
)
check(mystery.label == known[1].label, "The fourth clip is by voice B")

# %% [markdown]
# The answer is B. But did you recognise the voice, or only the language? A program will take any
# such short cut that the data offers, and much of this book is about closing those short cuts.
#
# We shall follow three published methods: two that identify singers
# {cite:p}`noyum2021,maddage2004`, and one that verifies speakers {cite:p}`tadj2003`. We build each
# method from its parts, and test what its authors claim. The code is a Python package called sidlib.
# This chapter states the problem, builds the smallest system that works, and shows how to measure it.
#
# ## Three questions
#
# A system is first given some recordings of $V$ voices, with their names. This step is called
# *enrolment*. Later the system is given a *test* recording, which has no name. For each enrolled voice
# $v$ it computes a *score* $s_v$, which is higher the more the test sounds like that voice. What the
# system does with the scores depends on the question that we ask.
#
# - **Closed-set identification** asks, "Which of the enrolled voices is this?" The answer is the voice
#   with the top score. The only possible error is a wrong name.
# - **Verification** asks, "Is this the voice $v$?" The answer is yes if $s_v$ is above a *threshold*
#   $\eta$. Saying yes to somebody else, an *impostor*, is a *false accept*. Saying no to the true
#   voice is a *false reject*.
# - **Open-set identification** asks, "Which of the enrolled voices is this, if any?" The answer is the
#   voice with the top score if that score is above $\eta$, and otherwise "unknown". All three kinds
#   of error can happen.
#
# Take three voices A, B and C, a threshold of $\eta = 4$, and two tests.
#
# | Question | Scores: A 5, B 7, C 1 | Scores: A 2, B 1, C 3 |
# |:--|:--|:--|
# | Which voice is this? | B | C |
# | Is this A? | Yes | No |
# | Which voice, if any? | B | Unknown |
#
# Notice that verification accepts the first test as A, although B scores higher, because verification
# looks at one score only. Notice also that closed-set identification gives the second test a name,
# although no voice scores well.
#
# The two papers on singers study closed-set identification, and the paper on speakers studies
# verification. Real use nearly always needs open-set identification, because
# {ref}`strangers turn up <strangers>`.
#
# ## The ideal score
#
# What should a score be? Write $\mathbf{O}$ for the measurements that we take from the test. Three
# quantities matter.
#
# - The *prior* $P(v)$ is the probability that voice $v$ turns up, before we have listened.
# - The *likelihood* $p(\mathbf{O} \mid v)$ is the probability density with which voice $v$ produces
#   the measurements $\mathbf{O}$.
# - The *posterior* $P(v \mid \mathbf{O})$ is the probability that the voice is $v$, after we have
#   listened.
#
# If we answer $v$, the posterior is our chance of being right. So the best answer $\hat v$ is the voice
# with the largest posterior, which is written
#
# $$\hat v = \arg\max_v P(v \mid \mathbf{O}).$$
#
# Bayes' rule gives the posterior in terms of the likelihood and the prior:
#
# $$P(v \mid \mathbf{O}) = \frac{p(\mathbf{O} \mid v)\, P(v)}{p(\mathbf{O})}.$$ (task-bayes)
#
# The denominator $p(\mathbf{O})$ is the sum of the numerators over all the voices. It is the same for
# every voice, so it cannot change which voice wins, and we drop it:
#
# $$\hat v = \arg\max_v\; p(\mathbf{O} \mid v)\, P(v).$$
#
# If all the voices have the same prior, we can drop the prior too:
#
# $$\hat v = \arg\max_v\; p(\mathbf{O} \mid v).$$
#
# A logarithm keeps numbers in the same order, and turns very small likelihoods into numbers of a
# convenient size. The ideal score is therefore the *log-likelihood*:
#
# $$s_v = \log p(\mathbf{O} \mid v).$$ (task-score)
#
# Nobody knows the true likelihood of a voice. Some systems estimate it from the enrolled recordings,
# for example with {ref}`Gaussian mixtures <gmm>`. Others, such as {ref}`support vector machines <svm>`,
# skip the likelihood and learn the boundaries between the voices directly.
#
# (task-spectrogram)=
# ## What a recording looks like
#
# Next we need the measurements $\mathbf{O}$. A recording is a sequence of *samples* $x[n]$, each the
# air pressure at one instant. The *sample rate* $f_s$ is the number of samples in a second, and in this
# chapter it is 16,000. Little can be read from the samples themselves. It is more useful to ask which
# frequencies are sounding at each moment.
#
# ### The frequencies in one frame
#
# Take a short run of $N_w$ samples, called a *frame*. To find how much of some frequency the frame
# holds, multiply the frame by a wave of that frequency, and add up the products. If the frame keeps in
# step with the wave, the products reinforce one another. Otherwise they cancel.
#
# We do not know where in its cycle the sound starts, so we try a cosine and a sine together. One
# complex number holds both. With $\mathrm{i} = \sqrt{-1}$, and for any angle $\phi$,
#
# $$e^{-\mathrm{i}\phi} = \cos\phi - \mathrm{i}\sin\phi.$$
#
# A wave that makes $k$ whole cycles in the frame has reached the angle $2\pi kn/N_w$ at sample $n$.
# Multiplying by that wave and adding gives the *discrete Fourier transform* (DFT):
#
# $$X[k] = \sum_{n=0}^{N_w-1} x[n]\, e^{-2\pi \mathrm{i} k n / N_w}.$$ (task-dft)
#
# The index $k$ is called a *bin*, and the values at all the bins are the frame's *spectrum*. The frame
# lasts $N_w/f_s$ seconds, so $k$ cycles in a frame is the frequency
#
# $$f_k = \frac{k\, f_s}{N_w}.$$ (task-bins)
#
# Let us work out a frame of four samples, $x = (1, 0, -1, 0)$, which is one cycle of a cosine. With
# $N_w = 4$, the wave in {eq}`task-dft` is $(-\mathrm{i})^{kn}$, because
# $e^{-2\pi\mathrm{i}/4} = -\mathrm{i}$. Only two samples are not zero, $x[0] = 1$ and $x[2] = -1$. So
# each $X[k]$ is the wave's value at $n = 0$, minus its value at $n = 2$.
#
# | Bin $k$ | The wave at $n = 0, 1, 2, 3$ | $X[k]$ |
# |:--|:--|:--|
# | 0 | $1,\ 1,\ 1,\ 1$ | 0 |
# | 1 | $1,\ -\mathrm{i},\ -1,\ \mathrm{i}$ | 2 |
# | 2 | $1,\ -1,\ 1,\ -1$ | 0 |
# | 3 | $1,\ \mathrm{i},\ -1,\ -\mathrm{i}$ | 2 |
#
# Bin 1 has found the one cycle. Bin 3 tells us nothing new, because its wave is the wave of bin 1 with
# $\mathrm{i}$ changed to $-\mathrm{i}$. In the same way, whenever the samples are real numbers,
# $X[N_w - k]$ is just $X[k]$ with $\mathrm{i}$ changed to $-\mathrm{i}$.
# So we keep only the first $K = N_w/2 + 1$ bins, which run from 0 Hz to $f_s/2$.
#
# Now delay the cosine by one sample, to $(0, 1, 0, -1)$. Bin 1 becomes
# $-\mathrm{i} - \mathrm{i} = -2\mathrm{i}$. The size of this complex number, its *magnitude*, is still 2,
# and says how strong the frequency is. Its angle, the *phase*, has changed, and says where in its cycle
# the sound starts.
#
# ### One frame after another
#
# A voice keeps changing, so we take many frames, one every $H$ samples. The step $H$ is the *hop*, and
# frame $t$ starts at sample $tH$. Cutting out a frame leaves two abrupt ends, which would add false
# frequencies to the spectrum. We therefore multiply each frame by a *window* $w[n]$, which fades in and
# out. A common choice is the *Hann window*,
#
# $$w[n] = \sin^2(\pi n / N_w).$$
#
# The DFT of every windowed frame is the *short-time Fourier transform* (STFT):
#
# $$X[t,k] = \sum_{n=0}^{N_w-1} w[n]\, x[tH+n]\, e^{-2\pi \mathrm{i} k n / N_w}.$$ (task-stft)
#
# sidlib first puts half a frame of zeros at each end of the recording, so that frame $t$ is centred on
# sample $tH$ of the original. In the code below, `x` holds the samples of a solo singer (or of your own
# recording), and `sr` is the sample rate. We compute {eq}`task-stft` for the loudest frame, and compare
# the result with sidlib's. sidlib uses the *fast Fourier transform*, a quicker way to the same sums.

# %% tags=["remove-input"]
x, source = excerpt(
    audio, starter.singing()[0], seconds=seconds, start=start, shortest=1
)
toy = np.fft.fft([[1, 0, -1, 0], [0, 1, 0, -1]])
check(
    np.allclose(toy[0], [0, 2, 0, 2]) and np.isclose(toy[1, 1], -2j),
    "The DFTs of the toy frames are as worked by hand",
)

# %%
import numpy as np

from sidlib.book.checks import agrees, check
from sidlib.spectral import stft

X = stft(x, length=frame_length, hop=hop)
t = np.sum(np.abs(X) ** 2, axis=1).argmax()  # the loudest frame

padded = np.pad(x, frame_length // 2)
n = np.arange(frame_length)
k = np.arange(frame_length // 2 + 1)
window = np.sin(np.pi * n / frame_length) ** 2
frame = window * padded[t * hop + n]
waves = np.exp(-2j * np.pi * np.outer(k, n) / frame_length)
spectrum = waves @ frame

print(f"{len(x)} samples give {X.shape[0]} frames of {X.shape[1]} bins")
agrees(spectrum, X[t], "sidlib's stft", tol=1e-5)

# %% [markdown]
# The magnitudes in a spectrum span a huge range, so we draw them on a logarithmic scale. The *energy*
# of a bin is its squared magnitude, and the energy of a signal is the sum of its squared samples. A
# *level* in *decibels* (dB) compares an energy $E$ with a reference energy $E_\text{ref}$:
#
# $$\text{level} = 10 \log_{10} \frac{E}{E_\text{ref}}.$$ (task-decibels)
#
# So 0 dB means equal energies, −10 dB means a tenth of the reference, and −20 dB means a hundredth.
#
# {numref}`task-frame` shows the frame that we have just transformed. A sung note repeats its waveform,
# and the number of repeats in a second is the note's *pitch*, $f_0$. A repeating sound has energy only
# at $f_0$, $2f_0$, $3f_0$ and so on. These frequencies are its *harmonics*.

# %% tags=["hide-input"]
fig, (left, right) = plt.subplots(1, 2, figsize=(7.5, 2.6))
around = np.arange(-hop, frame_length + hop)
wave = np.pad(padded, hop)[(t + 1) * hop + around]
left.plot(1000 * around / sr, wave / np.abs(wave).max(), "0.6", lw=0.7)
for step, style in ((-1, "C0:"), (0, "C1"), (1, "C0:")):
    left.plot(1000 * (n + step * hop) / sr, window, style)
left.set(
    title="Samples, and three windows a hop apart",
    xlabel="Time from the start of the frame (ms)",
    ylabel="Relative pressure",
)
level = 20 * np.log10(np.abs(spectrum) / np.abs(spectrum).max() + 1e-10)
right.plot(k * sr / frame_length / 1000, level, "C1", lw=1)
right.set(
    title="Spectrum under the middle window",
    xlabel="Frequency (kHz)",
    ylabel="Level (dB)",
    xlim=(0, 3),
    ylim=(-80, 5),
)
show.figure(
    "task-frame",
    fig,
    caption="From samples to a spectrum. The solid window picks out one frame, and the dotted windows pick out its neighbours. The evenly spaced peaks in the spectrum are the harmonics.",
    alt="On the left, a repeating waveform under three overlapping bell curves. On the right, a row of evenly spaced narrow peaks.",
)

# %% [markdown]
# Stand the spectra of all the frames side by side, and show their levels as colours. This picture is a
# *spectrogram*. In {numref}`task-mixture`, the singer's harmonics are a stack of wavering lines. The
# instruments make horizontal lines where they hold notes, and vertical strokes where notes are struck.
# A system that identifies singers is given only the mixture.

# %% tags=["hide-input"]
band = starter.accompaniments()[1]
music = accompany(x, band.load(sr), ratio_db=ratio_db)
parts = {"Voice": x, "Accompaniment": music, "Mixture": x + music}
spectra = [stft(one, length=frame_length, hop=hop) for one in parts.values()]
fig, axes = plt.subplots(1, 3, sharey=True)
for ax, title, values in zip(axes, parts, spectra, strict=True):
    plots.spectrogram(
        ax,
        values,
        sr=sr,
        hop=hop,
        peak=np.abs(spectra[-1]).max(),
        range_db=60,
        colorbar=ax is axes[-1],
    )
    ax.set(title=title, ylim=(0, 3))
    ax.label_outer()
show.figure(
    "task-mixture",
    fig,
    caption="Spectrograms of a voice, an unrelated accompaniment, and their sum.",
    alt="Three spectrograms: curved stacks of harmonics, a dense pattern of horizontal lines and vertical strokes, and both overlaid.",
)
show.listen(parts, sr=sr, source=[source, band])

# %% [markdown]
# ## A whole system in a few lines
#
# Every system in this book is built from the four stages of {numref}`task-pipeline`. In sidlib, a
# whole system is called a *recipe*.
#
# 1. **Find the voice.** Either {ref}`separate the voice from the music <rpca>`, or
#    {ref}`find the moments when the voice sounds <vocals>`.
# 2. **Extract features.** *Features* are a few numbers that should depend more on the voice than on the
#    words or the tune. They are the measurements $\mathbf{O}$. We shall meet
#    {ref}`wavelets <wavelets>`, {ref}`mel cepstra <mfcc>`, {ref}`two other cepstra <cepstra>` and
#    {ref}`wavelet packets <packets>`.
# 3. **Model and score.** A *model* sums up the features of an enrolled voice, and gives each test a
#    score. We shall use {ref}`support vector machines <svm>` and {ref}`Gaussian mixtures <gmm>`.
# 4. **Decide.** Turn the scores into {ref}`a yes or a no <verification>`, or into
#    {ref}`a name or "unknown" <strangers>`.

# %% tags=["hide-input"]
show.figure(
    "task-pipeline",
    pipeline(
        ["(Named recordings)", "(Test recording)"],
        ["1. Find the voice", "1. Find the voice"],
        ["2. Extract features", "2. Extract features"],
        ["3a. Fit a model to each voice", ""],
        "3b. Score the test against each model",
        "4. Decide",
        "(Answer)",
    ),
    caption="The stages of a system. Enrolment, on the left, is done once. Each test, on the right, goes through the same first two stages.",
    alt="A flow chart. Named recordings and a test recording each pass through finding the voice and extracting features. Models fitted to the named recordings score the test, and a decision gives the answer.",
)

# %% [markdown]
# ### Something to try it on
#
# A collection of recordings made for experiments is a *corpus* (plural *corpora*).
# sidlib comes with a small one, the *starter corpus*. It has several short
# recordings, or *takes*, of each of its speakers. Because it has little real singing, it also offers
# stand-ins for songs, which are speech over music. A *clip* is one take over a stretch of music.
# A "song" is two clips, which share their speaker and their piece of music. We use four songs by each
# of six voices. A voice's name,
# such as `asterisk-fr`, gives the collection that it comes from and its language.

# %%
from dataclasses import replace

from sidlib.corpora import starter

names = sorted({take.label for take in starter.voices()})[:6]
clips = starter.songs(names, takes=8)
truth = np.array([names.index(clip.label) for clip in clips])
_, song_of = np.unique([clip.group for clip in clips], return_inverse=True)

# Load the speech and the music apart, to mix them at any level.
speech = [replace(clip, mix=None).load(sr) for clip in clips]
backing = {mix: mix.load(sr) for mix in {clip.mix for clip in clips}}
print(f"{len(names)} voices, {song_of.max() + 1} songs, {len(clips)} clips")

# %% [markdown]
# ### The system
#
# Our first system makes the simplest choice at every stage.
#
# 1. It does not look for the voice at all. To give it a chance, we mix the music
#    {glue:text}`task-easy` dB below the voice.
# 2. Its features are twelve numbers that give the rough shape of a clip's average spectrum. They are
#    the means, over the frames, of the {ref}`mel-frequency cepstral coefficients <mfcc>` (MFCCs), which
#    a later chapter derives. We write them as a vector $\mathbf{o}$.
# 3. Its model of voice $v$ is just the set $\mathcal{M}_v$ of the vectors of that voice's enrolled clips.
# 4. It answers with the voice that has the top score.
#
# The score is the distance from the test's vector to the nearest vector in the model, with a minus sign
# so that nearer is higher:
#
# $$s_v = -\min_{\mathbf{o}' \in \mathcal{M}_v} \|\mathbf{o} - \mathbf{o}'\|.$$ (task-nearest)
#
# Here $\mathbf{o}'$ runs over the model's vectors, and $\|\cdot\|$ is a vector's length: the square root
# of the sum of its squared entries.
# The top score belongs to the voice that owns the nearest clip of all, so this method is called the
# *nearest neighbour* rule. We test each clip in turn, with the clips of all the *other songs* enrolled.

# %%
from sidlib.features.cepstra import mfcc
from sidlib.io.audio import accompany


def describe(sound):
    return mfcc(sound)[:, 1:].mean(axis=0)  # column 0 is the loudness


def describe_clips(ratio):
    """The features of every clip, with its voice `ratio` dB above music."""
    features = []
    for voice, clip in zip(speech, clips, strict=True):
        music = accompany(voice, backing[clip.mix], ratio_db=ratio)
        features.append(describe(voice + music))
    return np.array(features)


def nearest(features, enrolled):
    """Each clip's nearest clip, of those marked in its row of `enrolled`."""
    distance = np.linalg.norm(features[:, None] - features, axis=2)
    return np.where(enrolled, distance, np.inf).argmin(axis=1)


features = describe_clips(easy_ratio_db)
other_song = song_of[:, None] != song_of
answer = truth[nearest(features, other_song)]
right = answer == truth
print(f"{right.sum()} of {len(right)} clips get the right name")

# %% [markdown]
# (task-measuring)=
# ## Measuring the system
#
# ### Accuracy
#
# One test and its answer make a *trial*. The *accuracy* is the share of the trials that get the right
# name, which here is {glue:text}`task-accuracy`. Guessing would be right once in $V$ trials, so its
# accuracy would be {glue:text}`task-chance`. To see which mistakes the system makes, we count how often
# each true voice gets each answer. The table of counts is the *confusion matrix*
# ({numref}`task-confusions`).

# %% tags=["hide-input"]
show.glue("task-easy", easy_ratio_db, "g")
show.glue("task-accuracy", right.mean(), ".0%")
show.glue("task-chance", 1 / len(names), ".0%")
check(right.mean() > 1 / len(names), "The small system beats guessing")
fig, ax = plt.subplots(figsize=(4.5, 3.5))
plots.confusion_matrix(ax, confusions(truth, answer, len(names)), names)
fig.set_layout_engine("compressed")
show.figure(
    "task-confusions",
    fig,
    caption="The confusion matrix of the small system. Each row is a true voice, and counts the answers that its clips were given. A perfect system would fill only the diagonal.",
    alt="A six by six grid of counts, with most on the diagonal and the rest in one corner.",
)

# %% [markdown]
# ### How sure is that figure?
#
# Other songs would have given another accuracy. To learn by how much the accuracy could vary, we would
# like to repeat the experiment many times with fresh songs. We have no fresh songs, so the *bootstrap*
# imitates them with the songs that we do have.
#
# 1. Draw songs at random from the tested songs, as many as there are. Draw *with replacement*, so that
#    one song may be drawn several times and another not at all.
# 2. Find the accuracy on the songs that were drawn.
# 3. Repeat this many times. The range that holds the middle 95% of the accuracies is the
#    *95% interval*.
#
# We draw whole songs, not single clips. Two clips of one song tend to be right or wrong together, so
# they are worth less than two independent trials.
#
# Take a toy test of three songs, of which the system gets two right and one wrong. There are
# $3^3 = 27$ equally likely ways to draw three songs. In $2^3 = 8$ of those ways every song drawn is
# right, and in one way the wrong song is drawn three times. To draw the wrong song exactly once,
# choose which of the three draws it is, and a right song for each of the other two: that makes
# $3 \cdot 2 \cdot 2 = 12$ ways. The remaining 6 ways draw it twice.
#
# | Accuracy of the draw | Ways, out of 27 |
# |:--|:--|
# | 0 | 1 |
# | 1/3 | 6 |
# | 2/3 | 12 |
# | 1 | 8 |
#
# The interval leaves out 2.5% of the draws at each end. Even the rarest accuracy comes up in $1/27$ of
# the draws, or 3.7%. That is too many to leave out, so the interval runs all the way from 0 to 1.
# Three songs tell us
# almost nothing. Here is the same calculation for our system.

# %%
from sidlib.metrics.intervals import mean_interval

per_song = np.bincount(song_of, right) / np.bincount(song_of)
rng = np.random.default_rng(0)
draws = rng.integers(len(per_song), size=(2000, len(per_song)))
low, high = np.percentile(per_song[draws].mean(axis=1), [2.5, 97.5])
print(f"accuracy {right.mean():.0%}, 95% interval {low:.0%} to {high:.0%}")

fair = mean_interval(right, song_of)
agrees([right.mean(), low, high], fair, "sidlib's mean_interval")

# %% tags=["remove-cell"]
ways = np.bincount((np.indices((3, 3, 3)) < 2).sum(axis=0).ravel())
check(ways == [1, 6, 12, 8], "The toy bootstrap goes as it does by hand")
check(fair.high - fair.low > 0.15, "The interval is over 15 points wide")
show.glue("task-fair", fair, ".0%")
show.glue("task-songs", len(per_song))

# %% [markdown]
# The book writes such a result as {glue:text}`task-fair`, with the interval in square brackets. With
# only {glue:text}`task-songs` songs, the interval is wide.
#
# ## Where it breaks
#
# ### A test that is too kind
#
# When we tested a clip, we kept its whole song out of the enrolment. Suppose that we keep out only the
# clip itself, so that it may match the other clip of its own song.

# %%
other_clip = ~np.eye(len(clips), dtype=bool)
leaky = mean_interval(truth[nearest(features, other_clip)] == truth, song_of)
print(f"whole song kept out: {fair:.0%}")
print(f"only the clip kept out: {leaky:.0%}")

# %% [markdown]
# The accuracy rises, although the system is no better. A clip can now be matched to its own song by the
# accompaniment, and that short cut would not exist for a new song. Letting a system know something
# about its tests that it would not know in real use is called {ref}`leakage <leakage>`, and has a
# chapter of its own. Recordings that belong together, such as the clips of one song, form a *group*.
# By default, sidlib never divides a group between enrolment and testing.
#
# ### Loud music
#
# Now return to the fair test, and make the music as loud as the voice. We also count how often a clip's
# nearest neighbour has the same piece of music behind it.

# %%
match = nearest(describe_clips(0), other_song)
piece = np.array([clip.mix.label for clip in clips])
same_voice = np.mean(truth[match] == truth)
same_piece = np.mean(piece[match] == piece)
print(f"the nearest clip has the same voice: {same_voice:.0%}")
print(f"the nearest clip has the same music: {same_piece:.0%}")

# %% tags=["remove-cell"]
check(leaky.value > fair.value, "Keeping out only the clip raises accuracy")
check(same_voice < 1 / len(names), "Over loud music, guessing does better")
check(same_piece > 0.5, "Over loud music, most clips match by their music")
check(
    ~(other_song & (truth[:, None] == truth) & (piece[:, None] == piece)),
    "No voice uses one piece of music in two songs",
)

# %% [markdown]
# The system now does worse than guessing, because it is recognising the band instead of the voice.
# Different voices in the starter corpus share pieces of music, but no voice uses the same piece in two
# of its songs. So a clip that is matched by its music always gets a wrong name. This failure is the
# reason for stage 1, finding the voice.
#
# ### A stranger
#
# Last, we give the system the recording `x` whose spectrogram we drew. That voice was never enrolled.

# %%
distance = np.linalg.norm(features - describe(x), axis=1)
print("the stranger is named", names[truth[distance.argmin()]])

# %% [markdown]
# Some clip is always the nearest, so a closed-set system gives every stranger a name. To answer
# "unknown", the system needs {ref}`a threshold <strangers>`.
#
# ### What we chose
#
# The small system is a demonstration, and its accuracy says nothing about other recordings.
#
# | Setting | Our choice | Where it comes from |
# |:--|:--|:--|
# | Voices | Six of the starter corpus | The first six names in alphabetical order |
# | Level of the music | {glue:text}`task-easy` dB below the voice | Chosen to make these same clips easy |
# | Features | Twelve mean MFCCs | sidlib's default MFCCs, without the loudness |
# | Bootstrap | 2,000 draws of whole songs | The default of `mean_interval` |
#
# ## The papers' data, and ours
#
# The three papers' corpora are private or sold under licence, so nobody can simply rerun their
# experiments. We run their
# methods on public corpora of a similar kind, with many more voices. A *protocol* fixes which
# recordings of a corpus are enrolled and which are tested. The {ref}`page on the data <data>` describes
# each corpus and each protocol.
#
# | Paper | The paper's data | Our data |
# |:--|:--|:--|
# | {cite:t}`noyum2021` | 200 excerpts by 4 singers | Many sets of four singers, from Emotify's recording artists {cite:p}`aljanaki2016`, MIR-1K's karaoke singers {cite:p}`hsu2010` and MIR-QBSH's amateurs |
# | {cite:t}`maddage2004` | 110 songs by 8 singers | Emotify and MIR-1K; UltraStar's songs, in which the singing is marked; GTZAN's songs, in which the beats are marked |
# | {cite:t}`tadj2003` | YOHO (spoken numbers) and SPIDRE (telephone calls) | Spoken digits in Arabic {cite:p}`ghandoura2021` and Azerbaijani; LibriSpeech's audiobooks {cite:p}`panayotov2015`; VoxForge's home recordings |
#
# Different data give different accuracies, so we do not ask whether we reach a paper's printed figure.
# We ask whether the paper's comparisons come out the same way. A *claim* is a statement such as "this
# method beats that one". To test a claim, we run both methods on the same trials. The *lead* is the
# result of the method that should win, less the result of the other. (For an error rate we subtract the
# other way round, so that a positive lead always supports the claim.) We find a 95% interval for the
# lead by the bootstrap, drawing whole voices instead of songs, because a claim should hold for new
# voices too.
#
# The claim *holds* if the interval lies above zero, and is *reversed* if the interval lies below zero.
# The {ref}`page of verdicts <claims>` explains the other possible outcomes, and gives the verdict on
# every claim.
#
# ```{note}
# The public corpora are too large to come with the book. The score of every trial on them is stored,
# and the book computes its tables and figures from those scores. Everything that you can hear, and
# every small demonstration, uses the starter corpus or synthetic sound. Each starter voice has its own
# language or microphone, so a good score on the starter corpus shows only that the code runs.
# ```
#
# ## Summary
#
# - A system gives each enrolled voice a score. Identification takes the top score, verification
#   compares one score with a threshold, and open-set identification does both.
# - When all voices are equally likely to turn up, the ideal score is the log-likelihood.
# - The STFT cuts a recording into windowed frames, and finds the spectrum of each. A spectrogram is a
#   picture of the STFT's magnitudes.
# - An accuracy needs an interval, and a fair test keeps whole songs out of the enrolment.
# - Over loud music, a simple system recognises the band instead of the voice.
#
# ## Exercises
#
# ```{exercise}
# :label: task-prior
# A recording's likelihood is three times as high under voice A as under voice B. But nine in ten of the
# recordings that you meet are by B, and the rest are by A. Whom do you name, and how sure are you? How
# should {eq}`task-score` change?
# ```
#
# ```{solution-start} task-prior
# :class: dropdown
# ```
# Only the ratio of the likelihoods matters, so call them 3 and 1. The numerators of {eq}`task-bayes`
# are $3 \times 0.1$ for A and $1 \times 0.9$ for B. Dividing by their sum gives
#
# $$P(\text{B} \mid \mathbf{O}) = \frac{0.9}{0.3 + 0.9} = \frac34.$$
#
# So you name B. When the priors differ they cannot be dropped, and the logarithm of the numerator gives
# the score
#
# $$s_v = \log p(\mathbf{O} \mid v) + \log P(v).$$

# %%
numerators = np.array([3, 1]) * np.array([0.1, 0.9])
posteriors = numerators / numerators.sum()
print("posteriors of A and B:", posteriors)
agrees(posteriors, [1 / 4, 3 / 4], "the answer by hand")

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: task-resolution
# Two steady tones, at 1,000 Hz and 1,050 Hz, sound together. Use {eq}`task-bins` to predict whether a
# frame of 256 samples shows them as two peaks, and whether a frame of 1,024 samples does. Why not
# always use a very long frame?
# ```
#
# ```{solution-start} task-resolution
# :class: dropdown
# ```
# Neighbouring bins are $f_s/N_w$ apart. With 256 samples that is 62.5 Hz, so the tones are less than one
# bin apart and must merge. With 1,024 samples it is about 15.6 Hz, so the tones are about three
# bins apart, which leaves room for a dip between two peaks.

# %%
time = np.arange(sr) / sr
tones = np.sin(2 * np.pi * 1000 * time) + np.sin(2 * np.pi * 1050 * time)
peaks = {}
for length in (256, 1024):
    mean = np.abs(stft(tones, length=length)).mean(axis=0)
    tops = mean[1:-1] > np.maximum(mean[:-2], mean[2:])
    peaks[length] = np.sum(tops & (mean[1:-1] > mean.max() / 2))
    print(f"peaks with frames of {length} samples: {peaks[length]}")

# %% tags=["remove-cell"]
check(peaks == {256: 1, 1024: 2}, "Only the long frame shows both tones")

# %% [markdown]
# A long frame separates close frequencies, but it blends everything that happens while it lasts. A
# frame of a whole second would mix several notes or syllables into one spectrum.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: task-size
# A system is right 80% of the time. On how many independent songs must you test it, for a 95% interval
# that reaches 5 percentage points to each side? Hint: the mean of many independent trials lies within
# 1.96 standard deviations of its expected value 95% of the time.
# ```
#
# ```{solution-start} task-size
# :class: dropdown
# ```
# Count a right answer as 1 and a wrong answer as 0, and write $a$ for the true accuracy. One trial has
# the variance $a(1-a)$. The mean of $I$ independent trials has $1/I$ of that variance. A standard
# deviation is the square root of a variance, so we need
#
# $$1.96\sqrt{\frac{a(1-a)}{I}} = 0.05.$$
#
# Square both sides, and solve for $I$:
#
# $$I = a(1-a)\left(\frac{1.96}{0.05}\right)^2.$$
#
# We put in $a = 0.8$, and test the answer with the bootstrap.

# %%
needed = round(0.8 * 0.2 * (1.96 / 0.05) ** 2)
songs = np.arange(needed)
simulated = mean_interval(songs < 0.8 * needed, songs)
print(f"{needed} songs give {simulated:.0%}")

# %% tags=["remove-cell"]
check(
    abs((simulated.high - simulated.low) / 2 - 0.05) < 0.005,
    "The bootstrap's interval reaches about 5 points to each side",
)

# %% [markdown]
# Most of our protocols for singers test far fewer songs than this, so expect wide intervals.
#
# ```{solution-end}
# ```
