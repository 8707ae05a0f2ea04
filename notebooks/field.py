# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# (field)=
# # The field since these papers
#
# Everything in this book trains on a few hours of audio. The field's best systems train on thousands.
# What do they do with it, when should you use one, and how do you check that it suits your recordings?
#
# ```{note}
# This chapter describes others' work and quotes no figure from it. The example was computed in this
# build, from the starter corpus.
# ```
#
# ## From supervectors to embeddings
#
# **i-vectors** {cite}`dehak2011` start from the sums in {eq}`voiceprints-statistics`. They assume that
# every recording's supervector lies near one subspace of a few hundred dimensions, learned from many
# speakers, and describe a recording by its position there. A short recording gains most, because the
# sounds that it holds predict the sounds that it lacks.
#
# **x-vectors** {cite}`snyder2018` replace the mixture by a network. Convolutions over time, like those in
# {eq}`separator-block`, turn each frame into a vector. The mean and standard deviation over the recording
# pass through further layers, trained to name thousands of speakers under added noise and reverberation.
# The naming layer is then thrown away, and the one before it is the *embedding*.
#
# **ECAPA-TDNN** {cite}`desplanques2020` keeps that plan. It lets the network weigh its channels by the
# whole recording, pools several layers with learned attention, and trains with a loss that demands an
# angular margin between speakers, so that a plain cosine compares two embeddings well.
#
# **Neural separation** grew in the same way. Open-Unmix {cite}`stoter2019` predicts a mask with a recurrent
# network, trained on the stems of produced songs. Demucs {cite}`defossez2019` works on the waveform, and so
# can also repair the phase, which no real gain can.
#
# ## Which to use
#
# | Your case | Choose |
# |:--|:--|
# | Speech in noise, over the telephone, or across years and devices | A pretrained ECAPA-class network. It has heard such changes in thousands of voices, and sidlib has only simulated a few |
# | A few seconds to enrol from, or thousands of voices | A pretrained network |
# | Stems that people will listen to | A Demucs-class separator, by a wide margin |
# | Singers, with a few songs of each | Try `singer`. A network trained on speech is not at home with singing ({ref}`voiceprints`) |
# | Clean speech, a minute per voice; no download or deep-learning framework | `speaker` |
# | To understand or change every step | sidlib |
#
# Resemblyzer, our peer, dates from 2019 and is not the best of its kind. We have not measured the newer
# networks, and expect them to beat `speaker`.
#
# ## Plug in any embedding
#
# Any function from audio to a vector becomes a recipe, and goes through the same evaluation as ours, with
# the same splits and intervals. Here the function is a deliberately simple one.

# %% tags=["hide-input"]
import numpy as np

from sidlib.arrays import unnest
from sidlib.book import display as show
from sidlib.corpora import starter
from sidlib.experiments import protocols
from sidlib.experiments.beyond_voices import accuracy
from sidlib.features.cepstra import mfcc
from sidlib.recipes.embedding import Embedding
from sidlib.recipes.singer import Singer

show.setup()


# %%
def embed(audio):
    """Mono float32 at 16 kHz in, one vector out."""
    cepstra = mfcc(audio, count=20)[:, 1:]
    return np.concatenate([cepstra.mean(axis=0), cepstra.std(axis=0)])


def evaluate(recipe):
    """Train on two songs of each voice, and test on the clips of a third."""
    heard = protocols.hear(recipe, starter.songs(starter.PLAYABLE, takes=6), jobs=1)
    train = [clip for clip in heard if not clip.group.endswith("song-2")]
    test = [clip for clip in heard if clip.group.endswith("song-2")]
    return unnest("clip", protocols.closed_set([protocols.song_fold(recipe, train, test)]))


simple, ours = evaluate(Embedding(function=embed, back_end="logistic")), evaluate(Singer())

# %% tags=["remove-cell"]
assert accuracy(ours).value >= accuracy(simple).value
show.glue("field-tests", len(ours["truth"]))
show.glue("field-simple", accuracy(simple).value, ".0%")
show.glue("field-ours", accuracy(ours).value, ".0%")

# %% [markdown]
# Of {glue:text}`field-tests` clips, it names {glue:text}`field-simple` rightly and `singer`
# {glue:text}`field-ours`. The starter's "songs" are speech over music, and `embed` hears the music as
# much as the voice. So few clips prove nothing. For a real comparison,
# download the corpora ({ref}`data`) and run a whole protocol. This is how Resemblyzer's
# figures were made:
#
# ```python
# from sidlib.experiments.beyond_voices import equal_error
# from sidlib.experiments.peers import resemblyzer
#
# folds = protocols.librispeech_29(Embedding(function=resemblyzer))
# print(f"{equal_error(unnest('clip', protocols.closed_set(folds))):.1%}")
# ```
#
# On your own folder, pass the recipe to {py:func}`sidlib.evaluate` or {py:func}`sidlib.train`. Such a model
# answers "unknown" like any other, but cannot be saved, since a model file holds no code.
#
# ## Exercises
#
# ```{exercise}
# :label: field-chance
# Before trusting an evaluation, check that it can fail. What should an embedding that ignores the audio
# score here?
# ```
#
# ```{solution-start} field-chance
# :class: dropdown
# ```
# One in four. A constant vector gives every clip the same scores, and so the same name. Anything better
# would mean that the labels leak.

# %%
assert accuracy(evaluate(Embedding(function=lambda audio: np.ones(3)))).value == 1 / 4

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: field-pooling
# An x-vector pools over time by the mean and standard deviation, as `embed` does. Show that `embed` hardly
# changes when the audio is played backwards. Why would a real x-vector change?
# ```
#
# ```{solution-start} field-pooling
# :class: dropdown
# ```
# Reversal keeps each frame's magnitude spectrum and only reorders the frames, which pooling ignores. An
# x-vector's convolutions see neighbouring frames *before* the pooling, so how a voice moves is kept. The
# deltas do that job in {ref}`voiceprints`.

# %%
audio = starter.voices(["asterisk-en"])[0].load()
assert np.linalg.norm(embed(audio[::-1]) - embed(audio)) < 0.02 * np.linalg.norm(embed(audio))

# %% [markdown]
# ```{solution-end}
# ```
