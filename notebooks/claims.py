# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# (claims)=
# # The claims and their verdicts
#
# The three papers make {glue:text}`claims-count` claims that we can test, and we add one question of
# our own. Each claim predicts that one thing beats another, or passes a bar, and each gets one verdict.
# Of the papers' claims, {glue:text}`claims-tally`. {numref}`claims-forest` shows them all.

# %% tags=["hide-input"]
from collections import Counter

import sidlib
from sidlib.book import display as show
from sidlib.book import findings
from sidlib.book.verdicts import verdict_table
from sidlib.experiments.verdicts import surviving

show.setup()
claims = sidlib.claims()
firm = surviving(claims)
tally = Counter(claim.verdict for claim in claims if not claim.added)
assert len(claims) == tally.total() + 1
show.glue("claims-count", tally.total())
show.glue("claims-tally", findings.tally(claims))
show.glue("claims-firm", len(firm))
show.figure(
    "claims-forest",
    findings.forest(claims),
    caption=f"The verdicts. {findings.FOREST_KEY}",
    alt="A forest plot with a row for each claim, in words, its interval and its verdict.",
)

# %% [markdown]
# ## How a verdict is reached
#
# A claim has one *primary comparison*, which reads the method as closely to the paper's text as the text
# allows. We run both sides on the same trials, with songs or sittings held out, and pool all suitable
# corpora. The *lead* is the difference, signed so that the claim predicts a positive value. Its 95%
# interval comes from resampling whole voices (for rhythm, pieces of music).
#
# An interval that includes zero can mean two things: that there is no difference worth having, or that
# we have too few voices to see one. The *margin* tells them apart. It is the smallest lead that would
# matter: half the gap that the paper prints or, where it prints none, 5 points of accuracy or 0.5 dB.
# The comparisons, the margins and the other readings were written down before they were run.
#
# | Verdict | When |
# |:--|:--|
# | Holds | The interval lies above zero |
# | Reversed | It lies below zero |
# | Too small | It includes zero, and stays below the margin |
# | Undecided | It includes both zero and the margin |
# | Depends | The paper can be read in several defensible ways; with one the claim holds, and with another it is reversed or too small |
#
# A claim with several parts takes the verdict of its worst part, in the order reversed, too small,
# depends, undecided, holds. A part marked † is a question of ours: it is answered, but not counted.
#
# With so many intervals, one could miss zero by chance. Holm's correction {cite}`holm1979` guards against
# that: it sorts the $m$ claims by their $p$-values, and keeps the $k$-th only if it, and all before it, lie
# below $0.05 / (m - k + 1)$. We take each $p$-value from a normal curve fitted to the interval. An asterisk
# marks the {glue:text}`claims-firm` verdicts that survive.
#
# Each claim's id below links to the section that shows its evidence, with every reading and every corpus.
# *Points* are percentage points, and the {ref}`glossary <glossary>` spells out the abbreviations.
#
# ## Separation and wavelets
#
# From {cite:t}`noyum2021`.

# %% tags=["remove-input"]
verdict_table([claim for claim in claims if claim.id[0] == "N"], firm=firm)

# %% [markdown]
# ## Beats and two models
#
# From {cite:t}`maddage2004`.

# %% tags=["remove-input"]
verdict_table([claim for claim in claims if claim.id[0] == "M"], firm=firm)

# %% [markdown]
# ## Trees and verification
#
# From {cite:t}`tadj2003`. {term}`Perf` is 100 less the two error rates, in per cent. A *spread* is
# the standard deviation of a test's scores other than its best.

# %% tags=["remove-input"]
verdict_table([claim for claim in claims if claim.id[0] == "T"], firm=firm)

# %% [markdown]
# ## Finish what we cannot
#
# A verdict speaks of {ref}`our corpora <data>`, never of the authors: their own recordings are private
# or sold under licence, so the printed figures set the margins and decide nothing else. If you hold YOHO,
# artist20 or any other collection, one command runs a paper's protocol on it:
#
# ```sh
# sidlib claims tadj --on yoho.csv
# ```
#
# It gives the same verdicts by the same rule, and names each claim that your recordings cannot test,
# with the reason. For the tables and figures too, run that paper's notebook with its `source` parameter
# ({ref}`rerunning`).
