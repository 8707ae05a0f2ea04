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
# We put {glue:text}`claims-count` claims to the test. Each predicts that one thing beats another,
# or passes a bar. We measure both on the same trials, with songs or sittings held out, and sign the
# difference so that the claim predicts a positive value. Its 95% interval gives the verdict.
#
# | Verdict | The interval |
# |:--|:--|
# | ✓ Holds | lies wholly above zero |
# | ✗ Does not hold | lies wholly below zero |
# | ? Inconclusive | includes zero: our data cannot tell, though there may be a difference |
#
# Most claims need several comparisons, often on two corpora. Of {glue:text}`claims-comparisons` in
# all, {glue:text}`claims-hold` hold, {glue:text}`claims-fail` do not and {glue:text}`claims-open`
# are inconclusive. Each row below gives the comparison with the *worst* verdict on the claim's
# first corpus, and then a mark for every comparison. Its id links to the chapter that runs the
# experiment. † marks a question that we add, and *points* are percentage points. The
# {ref}`glossary <glossary>` spells out the abbreviations.
#
# ```{note}
# The per-trial scores are stored, from runs on the real corpora. Every figure, interval and verdict
# of ours was computed from them in this build.
# ```

# %% tags=["hide-input"]
from collections import Counter

from sidlib.book import display as show
from sidlib.experiments import all_claims

show.setup()
claims = all_claims()
papers = {"N": 8, "M": 6, "T": 5}
assert [c.id for c in claims] == [
    f"{p}{n + 1}" for p, count in papers.items() for n in range(count)
]

fair = [c._replace(findings=[f for f in c.findings if "leaking" not in f.corpus]) for c in claims]
tally = Counter(f.verdict for c in fair for f in c.findings)
show.glue("claims-count", len(claims))
show.glue("claims-comparisons", tally.total())
show.glue("claims-hold", tally["holds"])
show.glue("claims-fail", tally["does not hold"])
show.glue("claims-open", tally["inconclusive"])

# %% [markdown]
# ## Separation and wavelets
#
# From {cite:t}`noyum2021`.

# %% tags=["remove-input"]
show.claims(fair[:8], brief=True)
(held,) = (f for f in fair[4].findings if f.verdict == "holds")
assert "signed" in held.compared and held.corpus == "mir1k-18"
assert all((f.verdict == "holds") == (f.unit == "dB") for f in fair[0].findings)

# %% [markdown]
# N1 holds as a claim about separation; whether separating helps to name the singer is inconclusive.
# The one ✓ of N5 comes from features that {ref}`recognise the recording equipment <leakage>`.
#
# ## Beats and two models
#
# From {cite:t}`maddage2004`.

# %% tags=["remove-input"]
show.claims(fair[8:14], brief=True)

# %% [markdown]
# ## Trees and verification
#
# From {cite:t}`tadj2003`. {term}`Perf` is 100 less the two error rates, in per cent. A *spread* is
# the standard deviation of a test's scores other than its best.

# %% tags=["remove-input"]
show.claims(fair[14:], brief=True)

# %% [markdown]
# ## How far to trust a verdict
#
# A verdict speaks of {ref}`our corpora <data>` and our reading of the method, never of the authors.
# The printed figures come from other data, so they decide nothing. The intervals are not widened
# for the number of comparisons: where nothing differs, about one in twenty will still miss zero.
#
# ## Every comparison
#
# This list adds comparisons marked *leaking*, which are not counted above. They analyse each test
# with its true speaker's tree, which no real system knows; {ref}`tadj` explains why we show them.

# %% mystnb={"code_prompt_show": "Show every comparison", "code_prompt_hide": "Hide"} tags=["hide-cell"]
show.claims(claims)
