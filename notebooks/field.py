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
# This chapter quotes no figure from others' papers. Its table comes from stored scores, and its example
# was computed in this build, from the starter corpus.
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
# The naming layers are then thrown away: the output of the first layer after the pooling, before its
# nonlinearity, is the *embedding*.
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
# | Singers, with a few songs of each | Try `singer`, and a speaker network after our separator; which wins depends on the songs ({ref}`voiceprints-results`) |
# | Clean speech, a minute per voice; no download or deep-learning framework | `speaker` |
# | To understand or change every step | sidlib |
#
# The table below gives what we measured, as the mean forced-choice accuracy over the five conditions of
# {ref}`voiceprints-results`. Resemblyzer dates from 2019, and Whisper was not trained to tell voices apart.
# We have not measured the newer speaker networks, and expect them to beat all three.

# %% tags=["remove-input"]
from sidlib.book import display as show
from sidlib.book import findings

show.setup()
every = {"condition": ("clean", "noise", "music", "room", "telephone")}
rows = []
for name, words in findings.TESTS.items():
    peers = (findings.best_form(name, [peer], **every)[1] for peer in findings.PEERS[:2])
    rows.append(
        [words, *(f"{one.correct.mean():.0%}" for one in (findings.view(name, **every), *peers))]
    )
show.table(
    ("Voices", "sidlib", *findings.PEERS[:2]),
    rows,
    caption="† singer's background learned from these eight artists, which flatters it.",
)

# %% [markdown]
# ## Plug in any embedding
#
# Any function from audio to a vector is a recipe, and goes through the same protocols as ours, with the
# same folds and intervals. Here the function is a deliberately simple one, and the protocol is a tiny
# one on the starter corpus, whose tests come clean and spoiled in four ways.

# %% tags=["hide-input"]
import numpy as np

import sidlib
from sidlib.corpora import starter
from sidlib.corpora.protocols import PROTOCOLS
from sidlib.features.cepstra import mfcc


# %%
def embed(audio):
    """Mono float32 at 16 kHz in, one vector out."""
    cepstra = mfcc(audio, count=20)[:, 1:]
    return np.concatenate([cepstra.mean(axis=0), cepstra.std(axis=0)])


protocol = PROTOCOLS["starter-speech"]()
simple, ours = (
    sidlib.run(protocol, recipe, jobs=1).where(size="all") for recipe in (embed, "speaker")
)
print(f"embed: {simple.accuracy():.0%}; speaker's lead: {ours.accuracy(against=simple):+.0%}")

# %% tags=["remove-cell"]
assert 0.25 < simple.accuracy().value <= ours.accuracy().value
show.glue("field-tests", len(ours))

# %% [markdown]
# `run` returns a table of `Scores` with an id for every trial, so `against` pairs the two systems test
# by test. These {glue:text}`field-tests` tests of four voices prove nothing, however. For a real
# comparison, save the function in a file `mine.py`, and name a protocol of the public corpora
# ({ref}`data`):
#
# ```sh
# sidlib download librispeech
# sidlib evaluate librispeech-29 --recipe mine:embed --table table.tex --scores scores.csv
# ```
#
# The command sets your function beside every system that has stored scores on that protocol, with paired
# intervals. It takes a folder of your own voices in the protocol's place, too. A model that
# {py:func}`sidlib.train` makes from a function answers "unknown" like any other, but cannot be saved,
# since a model file holds no code.
#
# A pretrained network plugs in the same way. The two peers of this book are the functions
# `sidlib.experiments.peers:resemblyzer` and `sidlib.experiments.peers:whisper`, of a few lines each. A plain
# function is followed by the cosine; `Embedding(function=..., back_end="logistic")` gives the linear back
# end that Whisper's figures use.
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
# At most one in four, for four voices. A constant vector gives every voice the same score, and a tie
# counts as a mistake, so the accuracy is zero and the equal error rate is a coin's. Anything better would
# mean that the labels leak.

# %%
deaf = sidlib.run(protocol, lambda audio: np.eye(3)[0], decide=False, jobs=1).where(size="all")
print(f"accuracy {deaf.accuracy().value:.0%}, EER {deaf.eer().value:.0%}")
assert (deaf.accuracy().value, deaf.eer().value) == (0, 0.5)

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
