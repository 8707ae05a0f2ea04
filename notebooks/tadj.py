# %% [markdown]
# (tadj)=
# # The third paper, reproduced
#
# {cite:t}`tadj2003` report that {ref}`BSAT <bsat>` verifies speakers without a single error, on
# prompted digits and on telephone calls, while three other *front ends*, or ways of computing
# features, make mistakes: MFCCs, MFDWCs and best basis. Do we find the same? And if not, what could
# produce a perfect score?
#
# The per-trial scores on this page are stored, from the original corpora. Every rate, interval,
# figure and verdict is computed from them in this build.

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np

from sidlib import plots
from sidlib.book import display
from sidlib.experiments import store, tadj
from sidlib.experiments.tadj import TITLES, split_scores, summary
from sidlib.metrics import detection
from sidlib.metrics.intervals import mean_interval

display.setup()
digits, libri = store.load("tadj-digits"), store.load("tadj-librispeech")
claims = {claim.id: claim for claim in tadj.claims()}
MAIN = ("mfcc", "mfdwc", "best-basis", "bsat-70")
LINES = (":", "--", "-.", "-")

fig, axes = plt.subplots(1, 2, figsize=(7.5, 3.7))
panels = [(digits, "clean", "Prompted digits"), (libri, "4 s", "Free speech, 4 s")]
for ax, (results, condition, title) in zip(axes, panels, strict=True):
    for system, line in zip(MAIN, LINES, strict=True):
        curve = detection.det_curve(*split_scores(results, system, f"test/{condition}"))
        plots.det_curve(ax, *curve[:2], label=TITLES[system], linestyle=line)
    ax.set_title(title)
    assert summary(results, "bsat-70", condition).eer == max(
        summary(results, s, condition).eer for s in MAIN
    )
axes[0].legend()
display.figure(
    "tadj-det",
    fig,
    caption="{ref}`DET curves <verification>` of the four front ends, with the same kinds of model. Lower left is better. On both corpora BSAT has the highest equal error rate.",
    alt="Two DET plots of four curves. For digits, BSAT lies well above the other three. For free speech all four lie close together at much higher error rates.",
)

# %% tags=["remove-cell"]
display.glue("tadj-strings", len(digits["truth/test/clean"]))
display.glue("tadj-tests", len(libri["truth/test/4 s"]))

# %% [markdown]
# ## The experiment
#
# Two {ref}`open corpora <data>`, at 8 kHz, stand in for the paper's YOHO and SPIDRE. In the first,
# each speaker says the ten digits in each of ten *rounds*. The second is audiobooks, and we treat
# each of a reader's chapters as a sitting.
#
# | | `arabic-digits`, for YOHO | `librispeech-29`, for SPIDRE |
# |:--|:--|:--|
# | Source | {cite:t}`ghandoura2021` | {cite:t}`panayotov2015` |
# | Speakers | 30 | 29 |
# | Models | word HMMs | mixtures of 16 Gaussians |
# | Enrolment | rounds 1–4, joined into strings | 60 s of one chapter |
# | Background | all enrolment data | 11 other readers |
# | Thresholds from | rounds 5–6 | the 11, enrolled and tested in place of the 29 |
# | Tests | {glue:text}`tadj-strings` three-digit strings from rounds 7–10 | the first 40 s of other chapters; {glue:text}`tadj-tests` tests of 4 s |
#
# Every test is tried against every speaker, and impostors say the right digits. All four front ends
# follow the paper's Table 1: pre-emphasis of 0.97, Hamming frames of 25 ms every 10 ms, 12 cepstra
# and their deltas. Only the MFCCs have their mean removed, and only they are *liftered*: $c_q$ is
# multiplied by $1 + 11 \sin(\pi q / 22)$, which brings the small late coefficients nearer the size
# of the early ones.
#
# ## From scores to a verdict
#
# Fix the threshold $\eta$ that maximises Perf on the tuning trials. Each test $i$ of the $I$ has
# one target score $s_i$, and $V-1$ impostor scores $s_{iv}$ against the other voices. Writing
# $[\cdot]$ for 1 if true and 0 if not,
#
# $$
# \text{Perf} = 1 - \text{FR} - \text{FA}
# = \frac1I \sum_i \Big( [s_i \ge \eta] - \frac{1}{V-1} \sum_v [s_{iv} \ge \eta] \Big).
# $$
#
# Perf, which we give in per cent, is thus a mean over tests, and two systems can be compared test
# by test. One speaker's tests are alike, so the interval {ref}`resamples whole speakers <leakage>`.
# It holds the thresholds fixed.


# %%
def perf_per_test(results, system, condition):
    eta = detection.best_threshold(*split_scores(results, system, f"tune/{condition}"))
    targets, impostors = split_scores(results, system, f"test/{condition}")
    return 100 * ((targets >= eta) - (impostors >= eta).mean(axis=1))


bsat, mfcc = (perf_per_test(digits, system, "clean") for system in ("bsat-70", "mfcc"))
assert np.isclose(bsat.mean(), 100 * summary(digits, "bsat-70", "clean").perf)
lead = mean_interval(bsat - mfcc, digits["truth/test/clean"])
assert np.allclose(lead, claims["T1"].findings[0].difference) and lead.high < 0

# %% [markdown]
# ## Prompted digits: the paper's Table 2

# %% tags=["hide-input"]
PRINTED = {  # FR, FA and Perf in per cent, then μPBS1 and ΔPBS
    "bsat-96": (0.08, 12.54, 87.38, -16.14, 0.86),
    "bsat-80": (0.00, 3.63, 97.21, -12.93, 2.14),
    "bsat-70": (0.00, 0.00, 100.0, -11.29, 3.14),
    "mfcc": (0.69, 2.49, 96.82, -55.63, 0.28),
    "mfdwc": (0.88, 13.66, 85.46, -28.37, 0.53),
    "best-basis": (0.16, 55.50, 44.42, -35.95, 0.23),
}
clean = {system: summary(digits, system, "clean") for system in PRINTED}
display.table(
    [
        "System",
        "Printed FR, FA",
        "Printed Perf",
        "FR",
        "FA",
        "Perf",
        "EER",
        "minDCF",
        "Cllr (bits)",
    ],
    [
        [
            TITLES[system],
            f"{PRINTED[system][0]:.2f}, {PRINTED[system][1]:.2f}",
            f"{PRINTED[system][2]:.2f}",
            *(f"{100 * x:.1f}" for x in (s.false_reject, s.false_accept, s.perf, s.eer)),
            f"{s.min_dcf:.2f}",
            f"{s.cllr:.2f}",
        ]
        for system, s in clean.items()
    ],
    caption="Clean strings of arabic-digits, beside the figures printed for YOHO. The percentage after BSAT is its ERV. Rates are in per cent.",
)
tuned = max(
    (70, 80, 96),
    key=lambda erv: (
        detection.error_rates(
            *split_scores(digits, f"bsat-{erv}", "tune/clean"),
            threshold=tadj.threshold(digits, f"bsat-{erv}", "clean"),
        ).perf
    ),
)
assert tuned == 96
assert clean["bsat-70"].perf < clean["bsat-80"].perf < clean["bsat-96"].perf < clean["mfcc"].perf

# %% tags=["remove-cell"]
display.glue("tadj-lead", type(lead)(-lead.value, -lead.high, -lead.low), ".1f")
display.glue("tadj-tuned", tuned)
display.glue("tadj-nodes", digits["bsat-70/nodes"].sum(axis=1).mean(), ".1f")

# %% [markdown]
# MFCCs lead BSAT at 70% by {glue:text}`tadj-lead` points, and the order of the ERVs is the reverse
# of the paper's. That is what one would expect if pruning simply discards information: at 70% a
# tree has {glue:text}`tadj-nodes` nodes on average, where the Mel-like tree has 20. The tuning
# rounds choose an ERV of {glue:text}`tadj-tuned`%, and even that trails MFCCs.
#
# The rounds of this corpus are not known to be separate sittings, so all these figures may owe
# something to each speaker's microphone and room.
#
# ## Free speech: the paper's Figure 3

# %% tags=["hide-input"]
LENGTHS = ("2 s", "4 s", "whole")
fig, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.4))
for i, system in enumerate([*MAIN, "leaking-bsat-70"]):
    style = {
        "marker": "osD^x"[i],
        "color": f"C{i}" if i < 4 else "k",
        "linestyle": "-" if i < 4 else ":",
    }
    perf = np.array(
        [mean_interval(perf_per_test(libri, system, c), libri[f"truth/test/{c}"]) for c in LENGTHS]
    )
    x = np.arange(3) + 0.06 * (i - 2)
    left.errorbar(x, perf[:, 0], np.abs(perf[:, 1:] - perf[:, :1]).T, elinewidth=0.7, **style)
    eers = [100 * summary(libri, system, c).eer for c in LENGTHS]
    right.plot(eers, label=TITLES.get(system, "BSAT 70%, leaking"), **style)
for ax, label, top in ((left, "Perf (%)", 100), (right, "EER (%)", 25)):
    ax.set_xticks(range(3), ["2 s", "4 s", "whole (40 s)"])
    ax.set(xlabel="Length of the test", ylabel=label, ylim=(0, top))
fig.legend(loc="outside upper center", ncols=5)
display.figure(
    "tadj-lengths",
    fig,
    caption="`librispeech-29`: Perf at the tuned threshold, with 95% intervals, and the EER, which needs no threshold. The dotted line is a deliberate mistake, explained below.",
    alt="Perf and EER against test length. The four proper systems are close together, with Perf between about 45 and 60 per cent. The leaking system is far better at every length.",
)
free = {system: summary(libri, system, "4 s") for system in MAIN}
assert all(s.false_reject > 2 * s.false_accept for s in free.values())
assert all(summary(libri, s, "whole").eer < summary(libri, s, "2 s").eer for s in MAIN)
assert any(summary(libri, s, "whole").perf < summary(libri, s, "2 s").perf for s in MAIN)
for system in MAIN:
    tuning, testing = (split_scores(libri, system, f"{part}/4 s")[0] for part in ("tune", "test"))
    assert tuning.mean() > testing.mean()

# %% tags=["remove-cell"]
display.glue("tadj-eer-mfcc", free["mfcc"].eer, ".1%")
display.glue("tadj-eer-bsat", free["bsat-70"].eer, ".1%")

# %% [markdown]
# Tested on a chapter other than the one it enrolled on, every system errs often: on 4 s tests the
# EER is {glue:text}`tadj-eer-mfcc` for MFCCs and {glue:text}`tadj-eer-bsat` for BSAT. Longer tests
# lower the EER but do not reliably raise Perf, because the thresholds are too strict. The 11 tuning
# readers have one chapter each, so their targets score higher than a reader heard in another
# chapter, and false rejects outnumber false accepts by more than two to one. Differences in Perf on
# this corpus therefore reflect how well a threshold carries over, as much as how well voices are
# separated.
#
# ## How to get a perfect score
#
# Each speaker has a tree, so which tree analyses a test? It has to be the **claimed** speaker's,
# since the true speaker is the very thing in question. But there is a natural way to get this
# wrong: go through the corpus speaker by speaker, convert each one's files with that speaker's
# tree, and hand the features to a toolkit. Every test now carries its answer. An impostor is
# rejected for having been through a different transform, whatever the voice.
#
# We made this mistake on purpose. Features from small trees are padded with zeros, and one
# background is trained on them all. Since the paper mentions no adaptation, we also fitted one
# mixture per speaker from scratch, with the shared Mel-like tree as a control.

# %% tags=["hide-input"]
ROWS = {
    "bsat-70": ("BSAT 70%, claimed speaker's tree", "adapted"),
    "leaking-bsat-70": ("BSAT 70%, true speaker's tree (leaking)", "adapted"),
    "unadapted-mfdwc": ("MFDWC, one tree for all", "mixtures from scratch"),
    "leaking-unadapted-bsat-70": (
        "BSAT 70%, true speaker's tree (leaking)",
        "mixtures from scratch",
    ),
}
display.table(
    [
        "Features",
        "Models",
        "Digits: identified",
        "Digits: Perf",
        "Free, 4 s: identified",
        "Free, 4 s: Perf",
    ],
    [
        [
            *names,
            *(
                f"{x:.1%}"
                for r, c, _ in panels
                for s in [summary(r, system, c)]
                for x in (s.identified, s.perf)
            ),
        ]
        for system, names in ROWS.items()
    ],
    caption="The effect of the leak. A test is identified if its own speaker scores highest.",
)
leak = {c: summary(libri, "leaking-unadapted-bsat-70", c) for c in LENGTHS}
assert all(s.identified == 1 and s.perf > 0.97 for s in leak.values())
assert summary(digits, "leaking-bsat-70", "clean").perf < clean["mfcc"].perf
distinct = len(np.unique(digits["bsat-70/nodes"], axis=0))
assert distinct < 30 and len(np.unique(libri["bsat-70/nodes"], axis=0)) == 29

# %% tags=["remove-cell"]
display.glue("tadj-leak", leak["2 s"].perf, ".1%")
display.glue("tadj-distinct", distinct)

# %% [markdown]
# On LibriSpeech the leak identifies every test. With models from scratch, Perf is
# {glue:text}`tadj-leak` even on two seconds, much as the paper describes. On the digits it does
# less: the 30 speakers share only {glue:text}`tadj-distinct` different trees, and leaking BSAT at
# 70% still trails MFCCs. So the leak is *one possible* explanation of the printed 100%, and an
# incomplete one. The paper does not say which tree analysed its tests. No recipe or command of
# `sidlib` can take this path.
#
# ## The two best scores: the paper's Table 3
#
# The paper also gives $\mu$PBS1, the mean of each test's best log-likelihood, and $\Delta$PBS, its
# mean lead over the second best. It finds both larger for BSAT. But by {eq}`bsat-jacobian` raw
# log-likelihoods in different spaces do not compare. To test the claim we use likelihood ratios,
# and divide each test's lead by the *spread*, or standard deviation, of its other scores.

# %% tags=["hide-input"]
raw = {system: digits[f"{system}/test/clean/best-two"] for system in PRINTED}
gaps = {
    s: detection.best_two(digits[f"{s}/test/clean/scores"]).relative_gap.mean() for s in PRINTED
}
display.table(
    ["System", "Printed μPBS1", "Ours", "Printed ΔPBS", "Ours", "Lead, in spreads"],
    [
        [
            TITLES[s],
            *(
                f"{x:.2f}".replace("-", "−")
                for x in (p[3], raw[s][:, 1].mean(), p[4], np.diff(raw[s]).mean(), gaps[s])
            ),
        ]
        for s, p in PRINTED.items()
    ],
    caption="Clean digit strings. Our μPBS1 and ΔPBS are in nats per frame of speech.",
)
best = {system: raw[system][:, 1].mean() for system in raw}
assert best["bsat-70"] > best["bsat-96"] > best["mfcc"] and gaps["bsat-70"] < gaps["mfcc"]
assert max(best.values()) < 0 and np.diff(raw["bsat-70"]).mean() < np.diff(raw["mfcc"]).mean()

# %% [markdown]
# We too find that BSAT's best log-likelihood is far above that of MFCCs, and higher at 70% than at
# 96%, although it is the *worse* system. These log densities are negative and add up over
# dimensions, so dropping dimensions raises them; and the lifter stretches the MFCCs, which lowers
# theirs. BSAT's lead at 70% is smaller than that of MFCCs, both raw and in spreads.
#
# ## Verdicts (claims T1 to T5)
#
# On the digits, **T1, T2 and T5 do not hold**: each comes out the other way round. On free speech
# the intervals are wide, and **T2, T4 and T5 are inconclusive**. So is **T3** on both corpora,
# except that MFDWC does beat best basis on free speech.

# %% tags=["hide-input"]
fair = [
    claim._replace(findings=[f for f in claim.findings if "leaking" not in f.corpus])
    for claim in claims.values()
]
display.claims(fair)
NO, OPEN = "does not hold", "inconclusive"
assert [[f.verdict for f in claim.findings] for claim in fair] == [
    [NO],
    [NO, NO, OPEN, OPEN],
    [OPEN, OPEN, OPEN, "holds"],
    [OPEN, OPEN],
    [NO, OPEN],
]
leaking = [(c.id, f) for c in claims.values() for f in c.findings if "leaking" in f.corpus]
assert [(name, f.corpus) for name, f in leaking if f.verdict == "holds"] == [
    ("T5", "librispeech-29, leaking")
]

# %% [markdown]
# The {ref}`claims page <claims>` repeats the comparisons with the true speaker's tree, marked as
# leaking. Best basis also has a tree for each speaker, so it leaks too. Even then the only
# comparison that holds is T5 on free speech.
#
# ## What the paper left open
#
# The choices are argued in the chapters on {ref}`packets <packets>`, {ref}`BSAT <bsat>` and
# {ref}`verification <verification>`, and {doc}`listed with the errata <papers/tadj>`. The paper does not
# say how its thresholds were set, or how many mel bands its MFCCs have; we use 20, as for MFDWC.
#
# If you own YOHO or SPIDRE, list the files in a CSV manifest with the columns `path`, `label`,
# `split` and `group`. Add `text` for YOHO, or `channel` for the side of a SPIDRE call. Then:
#
# ```python
# from sidlib.experiments import tadj
#
# results = tadj.run_manifest("yoho.csv")
# tadj.summary(results, "bsat-70", "clean")  # without text: "2 s", "4 s" or "whole"
# tadj.findings(results, "YOHO")
# ```
#
# ## Exercises
#
# ```{exercise}
# :label: tadj-noise
# Wavelet features are often said to resist noise. The stored results also hold the digit strings
# under white noise 10 dB below the speech, as the condition `"noise"`. Do they?
# ```
#
# ```{solution-start} tadj-noise
# :class: dropdown
# ```
# Not here. Trained on clean speech, every system collapses, and MFCCs least. They alone have
# their mean removed, so this compares the paper's systems and not the transforms as such.

# %%
noisy = {TITLES[system]: summary(digits, system, "noise").eer for system in PRINTED}
assert min(noisy, key=noisy.get) == "MFCC" and noisy["MFCC"] > 0.2
print(*(f"{name}: EER {eer:.0%}" for name, eer in noisy.items()), sep="\n")

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: tadj-hindsight
# How much Perf would each system gain on 4 s tests if its threshold were set on the tests
# themselves?
# ```
#
# ```{solution-start} tadj-hindsight
# :class: dropdown
# ```
# It can only gain, which is why such a figure must not be reported as performance. MFCCs gain most.

# %%
gain = {}
for system in MAIN:
    scores = split_scores(libri, system, "test/4 s")
    hindsight = detection.error_rates(*scores, threshold=detection.best_threshold(*scores))
    gain[system] = 100 * (hindsight.perf - free[system].perf)
    print(f"{TITLES[system]}: {gain[system]:.1f} points")
assert min(gain.values()) >= 0 and max(gain, key=gain.get) == "mfcc"

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: tadj-errata
# Check the paper's Table 2 against its own formula for Perf.
# ```
#
# ```{solution-start} tadj-errata
# :class: dropdown
# ```
# Two rows disagree. The first matters a little: corrected, BSAT at 80% falls behind MFCCs.

# %%
implied = {system: 100 - row[0] - row[1] for system, row in PRINTED.items()}
wrong = [system for system in PRINTED if abs(implied[system] - PRINTED[system][2]) > 0.005]
assert wrong == ["bsat-80", "best-basis"] and implied["bsat-80"] < implied["mfcc"]
print(*(f"{TITLES[s]}: printed {PRINTED[s][2]}, implied {implied[s]:.2f}" for s in wrong), sep="\n")

# %% [markdown]
# ```{solution-end}
# ```
