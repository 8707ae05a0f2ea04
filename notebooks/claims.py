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
# We put {glue:text}`claims-count` claims to the test. Each is a comparison on the same trials, with
# songs or chapters held out, and is decided by the 95% interval of the difference.
#
# | Verdict | The interval lies |
# |:--|:--|
# | Holds | wholly on the claimed side of zero |
# | Does not hold | wholly on the other side |
# | Inconclusive | across zero: our data cannot tell, which is not to say that there is no difference |
#
# A verdict speaks of {ref}`our corpora <data>` and our reading of the method, never of the authors.
# The printed figures come from other data, so they decide nothing. The intervals are not widened for
# the number of comparisons: where nothing differs, about one in twenty will still miss zero.
#
# ```{note}
# The per-trial scores are stored, from runs on the real corpora. Every figure, interval and verdict
# here was computed from them in this build.
# ```

# %% tags=["hide-input"]
from collections import Counter

import matplotlib.pyplot as plt

from sidlib import plots
from sidlib.book import display as show
from sidlib.experiments import all_claims

show.setup()
claims = all_claims()
papers = {"N": 8, "M": 6, "T": 5}
assert [c.id for c in claims] == [
    f"{p}{n + 1}" for p, count in papers.items() for n in range(count)
]

fair = {c.id: [f.verdict for f in c.findings if "leaking" not in f.corpus] for c in claims}
assert all(fair.values())
tally = Counter(verdict for verdicts in fair.values() for verdict in verdicts)
show.glue("claims-count", len(claims))
fig, ax = plt.subplots()
plots.verdicts(ax, fair)
show.figure(
    "claims-overview",
    fig,
    caption=f"Of {tally.total()} comparisons, {tally['holds']} hold, {tally['does not hold']} do not "
    f"and {tally['inconclusive']} are inconclusive. Those marked as leaking below are left out.",
    alt="A column of markers for each claim, showing which of its comparisons hold, are inconclusive or do not hold.",
)

# %% [markdown]
# Each id links to the chapter that runs the experiment.
#
# ## Separation and wavelets
#
# From {cite:t}`noyum2021`.

# %% tags=["remove-input"]
show.claims([claim for claim in claims if claim.id.startswith("N")], link=True)

# %% [markdown]
# ## Beats and two models
#
# From {cite:t}`maddage2004`.

# %% tags=["remove-input"]
show.claims([claim for claim in claims if claim.id.startswith("M")], link=True)

# %% [markdown]
# ## Trees and verification
#
# From {cite:t}`tadj2003`. A comparison marked *leaking* analyses each test with its true speaker's
# tree, which no real system knows; {ref}`tadj` explains why we show it.

# %% tags=["remove-input"]
show.claims([claim for claim in claims if claim.id.startswith("T")], link=True)
