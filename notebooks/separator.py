# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# (separator)=
# # Learning to separate
#
# Robust PCA calls *voice* whatever does not repeat, and so it keeps every drum hit and loses every
# long note. Can a model small enough to train on a laptop, in NumPy, learn what a voice is like
# instead? This chapter builds the default of {py:func}`sidlib.separate`.
#
# ```{note}
# The results on MIR-1K and MUSDB18 come from stored scores. The sounds, the spectrograms and all the
# checks were computed in this build, on a singer and a band that the network has not heard.
# ```

# %% tags=["parameters"]
piece = 1  # which of the starter's twelve accompaniments to mix with

# %% tags=["hide-input"]
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np

import sidlib
from sidlib import plots
from sidlib.arrays import unnest
from sidlib.book import display as show
from sidlib.corpora import starter
from sidlib.experiments.noyum.signals import SEPARATION
from sidlib.experiments.separation import RATIOS_DB, gnsdr
from sidlib.experiments.separator import KARAOKE, MUSDB, SYSTEMS, mean_sdr
from sidlib.io.audio import accompany
from sidlib.io.weights import shipped
from sidlib.metrics.intervals import mean_interval
from sidlib.metrics.separation import nsdr
from sidlib.models import network
from sidlib.separation.learned import learned_mask, views
from sidlib.spectral import istft, stft
from sidlib.training import separator
from sidlib.training.optimise import initialise

show.setup()
sr = 16000
song = replace(starter.singing()[1], duration=8.0, mix=starter.accompaniments()[piece])
voice = replace(song, mix=None).load(sr)
x = voice + accompany(voice, song.mix.load(sr))
learned = sidlib.separate(x, sr=sr)
clips = {
    "The mixture": x,
    "Voice, by robust PCA": sidlib.separate(x, sr=sr, method="paper").voice,
    "Voice, by the network": learned.voice,
    "Accompaniment, by the network": learned.accompaniment,
}
show.listen(clips, sr=sr, source=song)

# %% [markdown]
# ## The best possible mask
#
# Write $X$ for the mixture's STFT and $U$ for the voice's. We estimate the voice as $G X$, where
# the *mask* $G[t,k]$ is a real gain for each cell. In one cell the squared error is
#
# $$
# |GX - U|^2 = G^2 |X|^2 - 2G \operatorname{Re}(U \bar X) + |U|^2 ,
# $$ (separator-error)
#
# a parabola in $G$, whose least value is at
#
# $$
# G^\ast = \frac{\operatorname{Re}(U \bar X)}{|X|^2}.
# $$ (separator-ideal)
#
# This *ideal mask* needs the answer $U$, so it is no method, but it shows how far a mask can go.
# We keep the gain between 0 and 1, so that the rest, $(1 - G)X$, is a sensible accompaniment.

# %%
X, U = stft(x), stft(voice)
ideal = np.clip((U * X.conj()).real / (np.abs(X) ** 2 + 1e-20), 0, 1)
for nudge in (-0.05, 0.05):  # no nearby gain in [0, 1] does better, in any cell
    nudged = np.clip(ideal + nudge, 0, 1)
    assert np.all(np.abs(ideal * X - U) <= np.abs(nudged * X - U) + 1e-5)

# %% [markdown]
# ## What the network sees
#
# The task is now to predict $G$ from the magnitudes $\mathbf{M} = |X|$. The network gets two views
# of them. The first is $\log \mathbf{M}$, after dividing by the overall level. The second is each
# cell's excess over the mean of its own bin during the surrounding two seconds. That view keeps
# RPCA's good idea, that the voice is what stands out from a steady background, at the cost of a
# running sum. It is also blind to a fixed filter, which adds the same constant to a bin at all times.
#
# ## The network
#
# A first matrix maps each frame's 1,026 inputs to a state $\mathbf{h}_t$ of 256 numbers. Six
# *residual blocks* then refine the state. Block $i = 0, \dots, 5$ scales each state to a root mean
# square of 1, written $\hat{\mathbf{h}}_t$, looks $2^i$ frames back and ahead, and adds a correction:
#
# $$
# \mathbf{h}_t \leftarrow \mathbf{h}_t + \mathbf{B}_i \max\!\left(0,\; \mathbf{A}_i
# \begin{bmatrix} \hat{\mathbf{h}}_{t-2^i} \\ \hat{\mathbf{h}}_t \\ \hat{\mathbf{h}}_{t+2^i} \end{bmatrix}
# + \mathbf{a}_i \right) + \mathbf{b}_i .
# $$ (separator-block)
#
# Doubling the reach at each block lets six of them see $1 + 2 + \dots + 32 = 63$ frames, about a
# second, each way. A last matrix gives one number per bin. Since 256 numbers cannot carry the detail
# of 513 bins, each cell's own two inputs are weighted and added in as well. The logistic function
# then squeezes the sum into a gain. That is all of it:

# %%
layers = network.restore(shipped("separator"))
seen = views(np.abs(X)[None])[0]  # frames x 1,026


def layer(name, signal):
    return signal @ layers[name] + layers[f"{name}.bias"]


def scaled(h):
    return h / np.sqrt(np.mean(h**2, axis=1, keepdims=True) + 1e-6)


h = layer("input", seen)
for i in range(6):
    padded, T = np.pad(scaled(h), ((2**i, 2**i), (0, 0))), len(h)
    context = np.hstack([padded[:T], scaled(h), padded[-T:]])
    h = h + layer(f"back{i}", np.maximum(0, layer(f"mix{i}", context)))
direct = (seen * layers["direct"]).reshape(len(seen), 2, -1).sum(axis=1)
G = 1 / (1 + np.exp(-(layer("output", scaled(h)) + direct)))

assert np.allclose(G, learned_mask(np.abs(X)), atol=1e-3)

# %% tags=["hide-input"]
fig, axes = plt.subplots(3, 1, figsize=(7.5, 5), sharex=True)
extent = (0, len(x) / sr, 0, sr / 2000)
level = 20 * np.log10(np.abs(X) / np.abs(X).max() + 1e-6)
panels = (
    ("Mixture", level, (-70, 0), "magma", "Level (dB)"),
    ("The network's mask", G, (0, 1), "viridis", "Gain"),
    ("The ideal mask", ideal, (0, 1), "viridis", "Gain"),
)
for ax, (title, values, (low, high), colours, unit) in zip(axes, panels, strict=True):
    image = ax.imshow(
        values.T, origin="lower", aspect="auto", extent=extent, vmin=low, vmax=high, cmap=colours
    )
    ax.set(title=title, ylabel="Frequency (kHz)", ylim=(0, 4))
    fig.colorbar(image, ax=ax, label=unit)
axes[-1].set_xlabel("Time (s)")
bound, reached = (nsdr(istft(mask * X, len(x)), voice, x) for mask in (ideal, G))
assert 0 < reached < bound
show.glue("separator-size", sum(a.size for n, a in layers.items() if ".step" not in n) / 1e6, ".1f")
show.glue(
    "separator-hours", separator.STEPS * separator.BATCH * separator.SAMPLES / sr / 3600, ".0f"
)
show.figure(
    "separator-masks",
    fig,
    caption=f"On this clip the network's mask gains {reached:.1f} dB of SDR, and the ideal one {bound:.1f} dB.",
    alt="A spectrogram and two masks. Both masks are bright along the wavy harmonics of the voice; the ideal one is grainier.",
)

# %% [markdown]
# ## Training
#
# The {glue:text}`separator-size` million weights start at random, and follow the gradient of a loss.
# SDR is the logarithm of an error energy, so the loss is one too:
#
# $$
# \mathcal{L} = \log \sum_{t,k} \omega_k \left( |GX - U|^2 + 0.02\,|X|^2 \right).
# $$ (separator-loss)
#
# The second term stops an example that is already clean from taking all the attention. We add two
# such losses. In one, every weight $\omega_k$ is 1. In the other, $\omega_k$ is large where the
# mixture is faint, because the upper harmonics carry little energy and much of a singer's identity.
#
# Call the sum inside the logarithm $Z$, and the logistic function's input $z$, so that
# $\partial G / \partial z = G(1 - G)$. Differentiating {eq}`separator-error` gives
#
# $$
# \frac{\partial \mathcal{L}}{\partial z} =
# \frac{2\,\omega_k}{Z} \left( G |X|^2 - \operatorname{Re}(U \bar X) \right) G\,(1 - G),
# $$ (separator-gradient)
#
# which vanishes at the ideal mask. The chain rule carries it back through {eq}`separator-block`, a
# block at a time. Hand-derived gradients are easy to get wrong, so we check them: a small step in
# all the weights must change the loss by the gradient's dot product with that step.

# %%
rng = np.random.default_rng(0)
small = initialise(1026, 513, width=8, inner=6, blocks=3, rng=rng) | {"direct": np.zeros(1026)}
batch = [spectrum[None, 100:130].astype(complex) for spectrum in (X, U)]
step = {name: 1e-7 * rng.normal(size=weights.shape) for name, weights in small.items()}

before, gradient = separator.loss_and_gradients(small, *batch)
after, _ = separator.loss_and_gradients({n: small[n] + step[n] for n in small}, *batch)
predicted = sum(np.sum(gradient[name] * step[name]) for name in small)
assert np.isclose(after - before, predicted, rtol=1e-2, atol=0)

# %% [markdown]
# MIR-1K holds only about two hours of singing, which a network of this size would learn by heart. So
# it never hears the same example twice. Each one is a fresh *remix* of a voice and an accompaniment,
# each at a random speed, through a random equaliser, sometimes in a simulated room. Some voices are
# speech, and some accompaniments are Emotify's classical and electronic tracks. In all, the network
# hears {glue:text}`separator-hours` hours. Each weight matrix moves along its averaged gradient with
# the singular values evened out {cite}`jordan2024`, and is finally rounded to 8 bits.
#
# ## How well it works
#
# The shipped network has heard every MIR-1K singer, so it cannot be scored on them. We train two more
# in the same way, each on half of the singers, and give every clip to the one that lacks its singer.
# For other music, the same voices are put over the starter's accompaniments, which no network has
# heard.

# %% tags=["hide-input"]
stored, rpca = KARAOKE.load(), SEPARATION.load()
ours, other, other_rpca = (unnest(part, stored) for part in ("mir1k", "other", "other-paper"))
assert np.array_equal(ours["singer"], rpca["singer"])
rows = [
    (
        f"MIR-1K at {ratio:+g} dB".replace("+0", "0"),
        *(gnsdr(t, ratio_db=ratio) for t in (rpca, ours)),
    )
    for ratio in RATIOS_DB
]
rows.append(
    (
        "MIR-1K at 0 dB, less the development singers",
        *(gnsdr(t, held_out=True) for t in (rpca, ours)),
    )
)
rows.append(("Other music at 0 dB", gnsdr(other_rpca), gnsdr(other)))
lead, other_lead = gnsdr(ours, against=rpca), gnsdr(other, against=other_rpca)
assert gnsdr(ours).low > 6.5 and lead.low > 0 and other_lead.low > 0
show.glue("separator-lead", lead, ".1f")
show.glue("separator-other-lead", other_lead, ".1f")
show.table(
    ("Mixtures", "Robust PCA (dB)", "Network (dB)"),
    [(name, f"{a:.1f}", f"{b:.1f}") for name, a, b in rows],
    caption="GNSDR with 95% intervals that resample singers.",
)

# %% [markdown]
# Clip for clip, the network leads RPCA by {glue:text}`separator-lead` dB on MIR-1K, and by
# {glue:text}`separator-other-lead` dB on the other music.
#
# ## On produced songs
#
# All those mixtures hold one dry, amateur voice, and MIR-1K also guided the network's design.
# Produced songs have reverberation, doubled voices and choirs. For a fair test we take
# {glue:text}`separator-excerpts` excerpts of 7 s from MUSDB18 {cite:p}`rafii2017`, from which nothing in
# sidlib has learned. They come with the voices that large networks separated from them in the SiSEC 2018
# campaign {cite:p}`ward2018`. We score every system alike: in mono at 16 kHz, by the SDR itself and not
# by its gain over the mixture. These figures do not compare with the campaign's own, which
# measure whole stereo songs in another way.

# %% tags=["hide-input"]
produced = MUSDB.load()
names = {"mixture": "The mixture itself", "rpca": "Robust PCA", "network": "sidlib's network"}
sdrs = {one: mean_sdr(produced, one) for one in SYSTEMS}
assert sdrs.pop("STL1").high < sdrs["mixture"].low
ranked = sorted(sdrs, key=lambda one: -sdrs[one].value)
leads = {one: mean_sdr(produced, "network", against=one) for one in ranked}
show.table(
    ("System", "Mean SDR of the voice (dB)", "The network's lead (dB)"),
    [
        (
            names.get(one, f"{one} (SiSEC 2018)"),
            f"{sdrs[one]:.1f}",
            f"{leads[one]:+.1f}" * (one != "network"),
        )
        for one in ranked
    ],
    caption="The 95% intervals resample artists. A sixth system, STL1, is left out: its files score far below the mixture, and seem not to be aligned with the songs.",
)
assert leads["rpca"].low > 0 and leads[ranked[0]].high < 0
assert leads["mixture"].high < gnsdr(ours).low
show.glue("separator-excerpts", len(produced["sdr"]))
show.glue("separator-produced-gain", leads["mixture"].value, ".1f")
show.glue("separator-produced-lead", leads["rpca"].value, ".1f")
show.glue("separator-produced-behind", -leads[ranked[0]].value, ".1f")

# %% [markdown]
# Here the network gains {glue:text}`separator-produced-gain` dB over the mixture, which is less than
# in karaoke. It leads RPCA by {glue:text}`separator-produced-lead` dB, and lies
# {glue:text}`separator-produced-behind` dB behind the campaign's best system.
#
# ## Where it breaks
#
# The gain depends much on the accompaniment ({numref}`separator-pieces`). An instrument that plays
# a sliding, harmonic melody looks like a voice in a spectrogram.

# %% tags=["hide-input"]
pieces = {
    str(name): mean_interval(
        other["nsdr"][kept, 0], other["singer"][kept], weights=other["samples"][kept]
    )
    for name in np.unique(stored["other-piece"])
    for kept in [stored["other-piece"] == name]
}
pieces = dict(sorted(pieces.items(), key=lambda item: -item[1].value))
spread = [interval.value for interval in pieces.values()]
assert spread[0] - spread[-1] > 3
fig, ax = plt.subplots(figsize=(7.5, 3.2))
plots.intervals(ax, pieces, xlabel="GNSDR (dB)")
show.figure(
    "separator-pieces",
    fig,
    caption=f"With the accompaniment, the network's GNSDR ranges from {spread[-1]:.1f} to {spread[0]:.1f} dB.",
    alt="A dot with an interval for each of twelve pieces of music, spread over several decibels.",
)

# %% [markdown]
# Some of the classical and electronic tracks that taught the network what is *not* a voice hold
# singing, so opera may be missed.
#
# ## What we chose
#
# The mask is computed at 16 kHz from the downmix, and applied to every channel. Above 8 kHz, each
# frame takes its mean gain between 5 and 7.5 kHz. Long songs go in blocks of 20 s that overlap by one
# and are cross-faded, so time grows in proportion to length and memory does not grow. The only scores
# seen while designing it were on the development singers, `abjones` and `amy`. Different singers of a
# karaoke corpus may share a backing track, which the folds do not prevent; the other music has no
# such overlap. `sidlib retrain separator` makes the weights again.
#
# ## Exercises
#
# ```{exercise}
# :label: separator-wiener
# Let the voice $U$ and the accompaniment $A$ in a cell be independent, with mean zero and powers
# $\sigma_U^2$ and $\sigma_A^2$. Which fixed gain has the least expected error?
# ```
#
# ```{solution-start} separator-wiener
# :class: dropdown
# ```
# Take expectations in {eq}`separator-error`. The cross terms vanish, so
# $\mathbb{E}|X|^2 = \sigma_U^2 + \sigma_A^2$ and $\mathbb{E}\operatorname{Re}(U \bar X) = \sigma_U^2$.
# The best gain is $\sigma_U^2 / (\sigma_U^2 + \sigma_A^2)$, the *Wiener filter*.

# %%
u, a = rng.normal(size=(2, 100_000)) * [[1], [2]]
gains = np.linspace(0, 1, 101)
assert np.isclose(gains[np.argmin([np.mean((g * (u + a) - u) ** 2) for g in gains])], 1 / 5)

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: separator-binary
# Round the network's mask to 0 or 1. Does the SDR rise or fall, and why?
# ```
#
# ```{solution-start} separator-binary
# :class: dropdown
# ```
# It falls. A gain of one half is the network's way of saying that it does not know, and under a
# squared error, hedging costs less than guessing.

# %%
rounded = nsdr(istft(G.round() * X, len(x)), voice, x)
assert rounded < reached
print(f"{reached:.1f} dB as it is, {rounded:.1f} dB rounded")

# %% [markdown]
# ```{solution-end}
# ```
