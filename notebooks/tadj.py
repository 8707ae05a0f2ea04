# %% [markdown]
# (tadj)=
# # The third paper, reproduced
#
# {cite:t}`tadj2003` report that {ref}`BSAT <bsat>` verifies speakers without a single error, on
# prompted digits and on telephone calls, while three other *front ends*, or ways of computing
# features, make mistakes: MFCCs, MFDWCs and best basis. Do we find the same? And if not, what could
# produce a perfect score?
#
# The table gives the paper's five claims, and our verdict on each by
# {ref}`the book's rule <claims>`. *Perf* is 100 less the percentages of false accepts and false
# rejects, and the *ERV* is the share of the variance that a speaker's tree keeps. A *lead* is a
# difference in the claim's favour, with its 95% interval, and the *margin* is the smallest lead that would
# matter. Where the paper leaves a choice open, each defensible answer is a *reading*, and the *primary*
# reading is the one closest to its text. A verdict speaks of our corpora, and not of the paper's.
#
# The per-trial scores are stored, from the original corpora. Every rate, interval, figure and verdict is computed
# from them in this build.

# %% tags=["parameters"]
source = ""  # a folder of voices or a manifest, to run the paper's protocol on your own recordings

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np

from sidlib import plots
from sidlib.book import display, verdicts
from sidlib.experiments import tadj
from sidlib.experiments.tadj.comparisons import PRINTED_PERF, TITLES, usual
from sidlib.experiments.tadj.perf import equal_error, errors, gap, hindsight, perf, select, tested
from sidlib.metrics import detection
from sidlib.metrics.intervals import mean_interval

display.setup()
results = tadj.results(source or None)
claims = {claim.id: claim for claim in tadj.claims(results)}
clean, prompted = usual(results), select(results, "prompt")
MAIN = ("mfcc", "mfdwc", "best-basis", "bsat-70")
if source:
    print("The tables and figures are of your recordings. The prose describes the book's corpora.")
    print(*next(iter(clean.values()))["mfcc"].caveats)
verdicts.verdict_table(list(claims.values()))


def pooled(measure, table, system):
    """A system's value for each test of some protocols."""
    return np.concatenate([measure(systems[system]) for systems in table.values()], axis=-1)


def show_readings(name, alt):
    claim = claims[name]
    if claim.parts:
        caption = f"{name}: {claim.statement}. {verdicts.READINGS_KEY}"
        alt = "Intervals of the lead under each reading. " + ("" if source else alt)
        display.figure(f"tadj-{name.lower()}", verdicts.readings(claim), caption=caption, alt=alt)
    else:
        print(f"These recordings cannot test {name}. {claim.untested}")


def evidence(name, part, row="Primary"):
    """The row of a claim's figure whose label starts with these words."""
    found = claims[name].parts[part]
    rows = (found.primary, *found.readings, *found.beside)
    return next(one for one in rows if one.name.startswith(row))


def glue_row(key, *row):
    """Offer a row's figures to the prose, and give its interval."""
    found = evidence(*row)
    first, second = found.ours.split(" against ")
    display.glue(f"tadj-{key}-1", first)
    display.glue(f"tadj-{key}-2", second)
    display.glue(f"tadj-{key}-lead", found.difference, ".1f")
    display.glue(f"tadj-{key}-voices", found.count)
    return found.difference


# %% [markdown]
# ## The experiment
#
# The paper's corpora, YOHO and SPIDRE, are not free. Four {ref}`open corpora <data>`, at 8 kHz,
# stand in for them. In the first two, each speaker says the ten digits in each of several *rounds*.
#
# | Corpus | In place of | Enrolment | Tests |
# |:--|:--|:--|:--|
# | `arabic-digits` {cite}`ghandoura2021` | YOHO | Rounds 1–4 | Strings of three digits from rounds 7–10 |
# | `audiomnist-az` | YOHO | The first two thirds of the rounds | Strings of three digits from the other rounds |
# | `librispeech` {cite}`panayotov2015` | SPIDRE | A minute each of one or two chapters | 4 s from another chapter |
# | `voxforge` | SPIDRE | A minute each of the earlier days, or 40 s of the only one | 4 s from a later day, or else from later sentences |
#
# Digits are scored by {ref}`word HMMs <verification>`, and impostors say the right digits. Free
# speech is scored by mixtures of 16 Gaussians. As in the paper, the background model is fitted to
# all the enrolment data. BSAT has to score a test once in each claimed voice's own space, so we
# deal each corpus into *panels* of at most 20 voices, and try a test against every voice of its
# panel. Each voice gives up to four tests of each kind. When corpora are pooled, every voice
# therefore counts about equally, however much audio it has.
#
# The figures show the primary reading of {ref}`BSAT's node rule <bsat>`, from correlations, beside the three
# others: nodes from covariances (`loading`), nodes that vary most (`variance`) and nodes from log energies
# (`log-loading`). To save time, some ran on `arabic-digits` and `librispeech` alone; their rows say "fewer
# corpora". A few speakers of `audiomnist-az` lack one digit in their enrolment. A prompt with that digit is
# scored against such a speaker's mixture, in place of word HMMs.
#
# All four front ends follow the paper's Table 1: pre-emphasis of 0.97, Hamming frames of 25 ms
# every 10 ms, 12 cepstra and their deltas. Only the MFCCs have their mean removed, and only they
# are *liftered*: $c_q$ is multiplied by $1 + 11 \sin(\pi q / 22)$, which brings the small late
# coefficients nearer the size of the early ones.
#
# ## From scores to a verdict
#
# Perf needs a threshold, and the paper does not say how it set one. We deal a corpus's voices into
# thirds. Each third is tested at the threshold that gives the best Perf on the trials among the
# other two thirds, so no voice has a say in its own threshold.
#
# Suppose that there are $I$ tests. Test $i$ has a threshold $\eta_i$, and a panel of $V_i$ voices. It gets one
# target score $s_i$, against its true speaker, and an impostor score $s_{iv}$ against each of the other
# $V_i - 1$ voices $v$. Write $[\cdot]$ for 1 if true and 0 if not. The
# shares of false rejects and of false accepts are
#
# $$ \text{FR} = \frac1I \sum_i [s_i < \eta_i], \qquad \text{FA} = \frac1I \sum_i \frac{1}{V_i-1} \sum_v [s_{iv} \ge \eta_i]. $$
#
# Since $1 - [s_i < \eta_i] = [s_i \ge \eta_i]$, the paper's
# $\text{Perf} = 1 - \text{FR} - \text{FA}$ is
#
# $$ \text{Perf} = \frac1I \sum_i \Big( [s_i \ge \eta_i] - \frac{1}{V_i-1} \sum_v [s_{iv} \ge \eta_i] \Big). $$
#
# Perf, which we give in per cent, is thus a mean over tests, and two systems can be compared test
# by test. One speaker's tests are alike, so an interval {ref}`resamples whole speakers <leakage>`.
# It holds the thresholds fixed. Here is the formula for BSAT at 70% on the first corpus of the table below.
# To keep the code short it takes one threshold, the best for those very tests, so its Perf is not the table's:

# %%
scores = tested(next(iter(clean.values()))["bsat-70"])
eta = detection.best_threshold(*scores.sides())
table = scores.matrix()  # a row for each test, with NaN for the voices of other panels
target = scores["truth"][:, None] == scores.voices
impostor = ~target & ~np.isnan(table)
per_test = (table[target] >= eta) - np.mean(table >= eta, axis=1, where=impostor)
assert np.allclose(per_test, hindsight(scores))
print(f"Perf with hindsight: {mean_interval(per_test, scores.units):.1%}")

# %% [markdown]
# A system can lose Perf by confusing voices, or merely by a threshold that carries over badly. The
# equal error rate (EER) needs no threshold from elsewhere, so it stands beside Perf throughout. A
# pooled EER is the mean of the corpora's EERs, weighted by their tests. A lower EER is better, so a lead in
# EER is the rival's EER less that of the system that the claim favours.

# %% tags=["hide-input"]
names = [name.removeprefix("tadj-") for name in clean]
display.table(
    ["System", *names],
    [
        [title]
        + [
            f"{perf(one[system]).mean():.1%} ({equal_error(one[system]).mean():.1%})"
            for one in clean.values()
        ]
        for system, title in TITLES.items()
    ]
    + [["Voices", *(len(one["mfcc"].voices) for one in clean.values())]]
    + [["Tests", *(len(tested(one["mfcc"])) for one in clean.values())]],
    caption="Perf, and in brackets the EER, on clean speech. The percentage after BSAT is its ERV.",
)
columns = min(2, len(clean))
fig = plt.figure(figsize=(7.5, 3.4 * len(clean) / columns))
axes = fig.subplots(len(clean) // columns, columns, squeeze=False)
for ax, name, systems in zip(axes.flat, names, clean.values(), strict=True):
    for system, line in zip(MAIN, (":", "--", "-.", "-"), strict=True):
        curve = detection.det_curve(*tested(systems[system]).sides())
        plots.det_curve(ax, *curve[:2], label=TITLES[system], linestyle=line)
    ax.set_title(name)
axes[0, 0].legend()
display.figure(
    "tadj-det",
    fig,
    caption="{ref}`DET curves <verification>` of the four front ends on clean speech. Lower left is better.",
    alt="For each corpus, four falling curves of false rejects against false accepts.",
)

# %% [markdown]
# (claim-t1)=
# ## T1: does BSAT beat MFCCs on prompted digits?
#
# This is the paper's Table 2, with our two corpora of digits pooled.

# %% tags=["hide-input"]
PRINTED = {  # FR and FA in per cent, then μPBS1 and ΔPBS
    "bsat-96": (0.08, 12.54, -16.14, 0.86),
    "bsat-80": (0.00, 3.63, -12.93, 2.14),
    "bsat-70": (0.00, 0.00, -11.29, 3.14),
    "mfcc": (0.69, 2.49, -55.63, 0.28),
    "mfdwc": (0.88, 13.66, -28.37, 0.53),
    "best-basis": (0.16, 55.50, -35.95, 0.23),
}
if prompted:
    display.table(
        ["System", "Printed FR, FA", "Printed Perf", "FR", "FA", "Perf", "EER"],
        [
            [TITLES[s], f"{row[0]:.2f}, {row[1]:.2f}", f"{PRINTED_PERF[s]:.2f}"]
            + [f"{100 * x:.1f}" for x in pooled(errors, prompted, s).mean(axis=1)]
            + [
                f"{100 * pooled(measure, prompted, s).mean():.1f}"
                for measure in (perf, equal_error)
            ]
            for s, row in PRINTED.items()
        ],
        caption="Clean prompts, beside the figures printed for YOHO. Rates are in per cent.",
    )
show_readings("T1", "The other node rules and noisy digits lie well below zero.")

# %% tags=["remove-cell"]
if not source:
    assert claims["T1"].verdict == "too small"
    lead = glue_row("t1", "T1", 0)
    assert lead.value < 0 < lead.high
    glue_row("t1-eer", "T1", 0, "EER")
    assert glue_row("t1-covariance", "T1", 0, "Nodes from cov").high < 0
    single = glue_row("t1-single", "T1", 0, "Single")
    assert single.low < 0 < single.high
    assert glue_row("t1-noise", "T1", 0, "Noisy").high < 0
    assert glue_row("t1-arabic", "T1", 0, "arabic").low > 0
    assert glue_row("t1-az", "T1", 0, "audiomnist").high < 0
    assert min(perf(clean["tadj-arabic-digits"][s]).mean() for s in ("bsat-70", "mfcc")) > 0.96

# %% [markdown]
# On {glue:text}`tadj-t1-voices` voices, BSAT at 70% has a Perf of {glue:text}`tadj-t1-1` and MFCCs
# {glue:text}`tadj-t1-2`, so BSAT's lead is {glue:text}`tadj-t1-lead` points. The verdict is **too small**: BSAT
# may be level with MFCCs or behind them, but it is not ahead by even half the printed gap. The EER is
# {glue:text}`tadj-t1-eer-2` for BSAT and {glue:text}`tadj-t1-eer-1` for MFCCs. The node rule matters: with nodes
# chosen from covariances the trees are small, and the lead falls to {glue:text}`tadj-t1-covariance-lead` points.
#
# The two corpora disagree. The Arabic digits alone favour the authors: BSAT reaches
# {glue:text}`tadj-t1-arabic-1`, close to the printed 100, and leads by {glue:text}`tadj-t1-arabic-lead` points. On the
# Azerbaijani digits of `audiomnist-az`, which have more voices, its lead is {glue:text}`tadj-t1-az-lead` points.
#
# On the Arabic digits both systems are near the ceiling of 100, which leaves little room for a difference,
# so we also made the task harder in two ways. On tests of a single digit, from both corpora, the two
# systems cannot be told apart, with a lead of {glue:text}`tadj-t1-single-lead` points. Under white noise
# 10 dB below the Arabic speech, BSAT scores {glue:text}`tadj-t1-noise-1` and MFCCs
# {glue:text}`tadj-t1-noise-2`: neither was trained on noise, and BSAT suffers far more.
#
# (claim-t2)=
# ## T2: is a lower ERV better?
#
# The paper's Perf rises as the ERV falls from 96% through 80% to 70%. We compare each step on the
# clean speech of all four corpora.

# %% tags=["hide-input"]
show_readings("T2", "Most lie close to zero.")

# %% tags=["remove-cell"]
if not source:
    assert [part.verdict for part in claims["T2"].parts] == ["undecided", "too small"]
    assert evidence("T2", 0).difference.high < claims["T2"].parts[0].margin + 0.1
    display.glue("tadj-t2-needed", claims["T2"].parts[0].needed)
    glue_row("t2-low", "T2", 0), glue_row("t2-high", "T2", 1)
    assert glue_row("t2-covariance", "T2", 0, "Nodes from cov").high < 0
    for erv in (70, 96):
        nodes = pooled(lambda s: s.trials["nodes"], clean, f"bsat-{erv}")
        display.glue(f"tadj-nodes-{erv}", nodes.mean(), ".0f")

# %% [markdown]
# On {glue:text}`tadj-t2-low-voices` voices, the lead of 70% over 80% is {glue:text}`tadj-t2-low-lead`
# points, and that of 80% over 96% is {glue:text}`tadj-t2-high-lead`. Any gain from 96% to 80% is **too small**
# to matter, and that decides the claim, since a claim takes the verdict of its worst part. The step from 80% to 70% is
# undecided, since its interval just reaches the margin; about {glue:text}`tadj-t2-needed` voices would
# settle it.
# In the authors' favour, pruning costs little: a tree
# at 70% has about {glue:text}`tadj-nodes-70` nodes where one at 96% has {glue:text}`tadj-nodes-96`.
# With nodes chosen from covariances, the step down from 80% to 70% does harm: the lead is
# {glue:text}`tadj-t2-covariance-lead` points.
#
# (claim-t3)=
# ## T3: do MFCCs beat MFDWCs, and MFDWCs best basis?
#
# The paper puts these three far apart on clean speech. Again we pool the four corpora.

# %% tags=["hide-input"]
show_readings("T3", "All lie close to zero, except that MFCCs lead MFDWCs on noisy digits.")

# %% tags=["remove-cell"]
if not source:
    assert [part.verdict for part in claims["T3"].parts] == ["too small", "too small"]
    for part, key in enumerate(("t3-mfcc", "t3-mfdwc")):
        glue_row(key, "T3", part)
        assert abs(glue_row(f"{key}-eer", "T3", part, "EER").value) < 1
    assert glue_row("t3-noise", "T3", 0, "Noisy").low > 0
    (noisy,) = select(results, "prompt", "noise").values()
    in_noise = {s: perf(noisy[s]).mean() for s in ("bsat-70", "mfdwc", "loading-70")}
    assert in_noise["bsat-70"] < 0.1 < in_noise["loading-70"] - in_noise["mfdwc"]
    display.glue("tadj-noisy-covariance", in_noise["loading-70"], ".1%")

# %% [markdown]
# On {glue:text}`tadj-t3-mfcc-voices` voices, the lead of MFCCs over MFDWCs is {glue:text}`tadj-t3-mfcc-lead`
# points, and that of MFDWCs over best basis is {glue:text}`tadj-t3-mfdwc-lead`. Both intervals include zero
# and stay below the margin, so the differences are **too small**. The EERs agree: the two leads in
# EER are {glue:text}`tadj-t3-mfcc-eer-lead` and {glue:text}`tadj-t3-mfdwc-eer-lead` points.
#
# The noisy digits favour the authors in two ways, though the claim is about clean speech. There
# MFCCs do beat MFDWCs, with a Perf of {glue:text}`tadj-t3-noise-1` against {glue:text}`tadj-t3-noise-2`. And BSAT with nodes from covariances scores
# {glue:text}`tadj-noisy-covariance`, well above MFDWCs, although the primary reading of
# BSAT collapses as they do.
#
# (claim-t4)=
# ## T4: does BSAT win on short stretches of free speech?
#
# SPIDRE's speakers enrol on three calls, two of them from one handset, and are tested on a call
# from a handset that does not match. We simulate that. Every voice gets three telephones of its
# own: one for two thirds of its enrolment, one for the rest, and one for its tests. A telephone
# passes 300 to 3,400 Hz, and colours that band with six gains, drawn at random with a standard
# deviation of 4 dB and joined by straight lines. The 4 dB is our guess, not a measurement of
# real handsets, so the speech as it was recorded counts as another reading.

# %% tags=["hide-input"]
condition = "clean" if source else "handsets"
lengths = {length: select(results, length, condition) for length in ("2 s", "4 s", "whole")}
lengths = {length: table for length, table in lengths.items() if table}
if lengths:
    fig, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.4))
    for i, system in enumerate([*MAIN, "leaking-70"]):
        style = {"marker": "osD^x"[i], "color": f"C{i}" if i < 4 else "k", "ls": "----:"[i]}
        found = 100 * np.array(
            [
                mean_interval(pooled(perf, t, system), pooled(lambda s: tested(s).units, t, system))
                for t in lengths.values()
            ]
        )
        x, bars = np.arange(len(lengths)) + 0.06 * (i - 2), np.abs(found[:, 1:] - found[:, :1]).T
        left.errorbar(x, found[:, 0], bars, elinewidth=0.7, **style)
        eers = [100 * pooled(equal_error, table, system).mean() for table in lengths.values()]
        right.plot(eers, label=TITLES.get(system, "BSAT 70%, leaking"), **style)
    for ax, label in ((left, "Perf (%)"), (right, "EER (%)")):
        ax.set_xticks(range(len(lengths)), list(lengths))
        ax.set(xlabel="Length of the test", ylabel=label, ylim=(0, None))
    fig.legend(loc="outside upper center", ncols=5)
    display.figure(
        "tadj-lengths",
        fig,
        caption="The paper's Figure 3: free speech by the length of the test. Bars are 95% intervals. The dotted line is a deliberate mistake, explained below.",
        alt="Perf and EER against test length, with a line for each front end and one for the leaking system.",
    )
show_readings("T4", "On handsets BSAT is far behind MFCCs, and only the leak is far ahead.")

# %% tags=["remove-cell"]
if not source:
    assert claims["T4"].verdict == "reversed" == claims["T4"].parts[0].verdict
    glue_row("t4", "T4", 0), glue_row("t4-eer", "T4", 0, "EER")
    assert glue_row("t4-mfdwc", "T4", 1).value < 0 and glue_row("t4-basis", "T4", 2).value < 0
    assert all(evidence("T4", part, "EER").difference.high > 0 for part in (1, 2))
    recorded = glue_row("t4-recorded", "T4", 0, "No handsets")
    assert recorded.low < 0 < claims["T4"].parts[0].margin < recorded.high

# %% [markdown]
# On {glue:text}`tadj-t4-voices` voices, with tests of 2 and 4 s pooled, BSAT has a Perf of
# {glue:text}`tadj-t4-1` and MFCCs {glue:text}`tadj-t4-2`. The claim is **reversed**. No threshold is to blame, since
# the EER is {glue:text}`tadj-t4-eer-2` for BSAT and {glue:text}`tadj-t4-eer-1` for MFCCs. BSAT also trails the other
# wavelet systems:
# its leads over MFDWCs and best basis are {glue:text}`tadj-t4-mfdwc-lead` and
# {glue:text}`tadj-t4-basis-lead` points.
# Those two deficits may owe something to the thresholds, since in EER their intervals include zero.
#
# The likely cause of the MFCCs' large lead is not the wavelets, but the removal of the mean. A handset
# multiplies each band's energy by a gain. That adds a constant to the energy's logarithm, and so, since the
# cosine transform is linear, a constant to each cepstral coefficient. Removing each coefficient's mean over
# the recording removes that constant, and the paper's Table 1 does so for MFCCs alone. So this verdict rests
# on our simulated handsets. On 4 s of the speech as it was recorded, BSAT scores
# {glue:text}`tadj-t4-recorded-1` and MFCCs {glue:text}`tadj-t4-recorded-2`. That lead of
# {glue:text}`tadj-t4-recorded-lead` points is kinder to the authors, and on its own would leave the comparison undecided.
#
# (claim-t5)=
# ## T5: does BSAT widen the gap between the two best scores?
#
# The paper's Table 3 gives $\mu$PBS1, the mean of each test's best log-likelihood, and $\Delta$PBS,
# the mean gap between the best and the second best. It finds both larger for BSAT. But by {eq}`bsat-jacobian`
# raw log-likelihoods in different spaces do not compare. To test the claim we score with log-likelihood
# ratios, and sort each test's scores so that $s_{(1)} \ge s_{(2)} \ge \dots$. The *spread* is the standard
# deviation of all of them but the best, $s_{(1)}$, and we measure the test's gap in spreads:
#
# $$ \text{gap} = \frac{s_{(1)} - s_{(2)}}{\text{spread}} . $$
#
# Shifting all the scores, or multiplying them by a positive number, leaves this gap as it is. The claim's
# margin is half the printed difference in $\Delta$PBS, read as a number of spreads.


# %% tags=["hide-input"]
def best_two(scores):
    """Each test's second highest and highest log-likelihood."""
    return np.sort(np.nan_to_num(tested(scores).matrix("best_two"), nan=-np.inf))[:, -2:].T


raw = {system: pooled(best_two, clean, system).mean(axis=1) for system in PRINTED}
rows = {
    s: (p[2], raw[s][1], p[3], raw[s][1] - raw[s][0], pooled(gap, clean, s).mean())
    for s, p in PRINTED.items()
}
display.table(
    ["System", "Printed μPBS1", "Ours", "Printed ΔPBS", "Ours", "Gap, in spreads"],
    [[TITLES[s], *(f"{x:.2f}" for x in row)] for s, row in rows.items()],
    caption="All clean tests. Our μPBS1 and ΔPBS are in nats per frame of speech.",
)
show_readings("T5", "Most lie below zero, and only the leak lies clearly above.")

# %% tags=["remove-cell"]
if not source:
    assert claims["T5"].verdict == "reversed"
    glue_row("t5", "T5", 0)
    noisy_gap = glue_row("t5-noise", "T5", 0, "Noisy")
    assert noisy_gap.low < 0 < noisy_gap.high
    assert raw["bsat-70"][1] > raw["mfcc"][1]

# %% [markdown]
# On {glue:text}`tadj-t5-voices` voices, the mean gap is {glue:text}`tadj-t5-1` spreads for BSAT and
# {glue:text}`tadj-t5-2` for MFCCs, so BSAT's lead is {glue:text}`tadj-t5-lead`. The claim is **reversed**. Like the authors, we find
# that BSAT's best log-likelihood is above that of MFCCs, but that is a matter of units: the lifter
# stretches the MFCCs, which lowers their density. On noisy digits the two gaps are alike, at
# {glue:text}`tadj-t5-noise-1` and {glue:text}`tadj-t5-noise-2` spreads, although BSAT's Perf there is far lower.
# That shows a weakness of any such gap: it does not ask whether the best score is the right voice's.
#
# ## A leak that can give a perfect score
#
# Each speaker has a tree, so which tree analyses a test? It has to be the **claimed** speaker's,
# since the true speaker is the very thing in question. But there is a natural way to get this
# wrong: go through the corpus speaker by speaker, convert each one's files with that speaker's
# tree, and hand the features to a toolkit. Every test then carries its answer. An impostor is
# rejected for having been through a different transform, whatever the voice.
#
# We made this mistake on purpose; its rows in the figures above are marked LEAK, and count toward
# no verdict. Since the paper mentions no adaptation, on free speech we also fitted each speaker's
# mixture to that speaker alone.

# %% tags=["hide-input"]
cases = [("Prompts", prompted, "", "adapted")] + [
    (f"Free speech, {length}", lengths[length], *models)
    for length in list(lengths)[:1]
    for models in (("", "adapted"), ("unadapted-", "not adapted"))
]
leaks = {
    (tests, models, tree): [
        pooled(measure, table, prefix + system).mean()
        for measure in (perf, equal_error, lambda scores: tested(scores).correct)
    ]
    for tests, table, prefix, models in cases
    for system, tree in (("bsat-70", "claimed speaker's"), ("leaking-70", "true speaker's (LEAK)"))
    if table
}
display.table(
    ["Tests", "Models", "Tree", "Perf", "EER", "Identified"],
    [[*case, *(f"{x:.1%}" for x in figures)] for case, figures in leaks.items()],
    caption="BSAT at 70%, without and with the leak. A test is identified if its own speaker scores highest.",
)

# %% tags=["remove-cell"]
if not source:
    leaking = [figures[0] for case, figures in leaks.items() if "LEAK" in case[2]]
    assert leaking[2] > 0.98
    assert all(evidence(name, 0, "LEAK").difference.low > 0 for name in ("T1", "T4", "T5"))
    display.glue("tadj-leak-digits", leaking[0], ".1%")
    display.glue("tadj-leak-calls", leaking[2], ".1%")

# %% [markdown]
# With the leak, Perf on the digits is {glue:text}`tadj-leak-digits`. On two seconds from a strange
# handset, with no adaptation, it is {glue:text}`tadj-leak-calls`, much as the paper describes. BSAT
# then beats MFCCs in T1, T4 and T5 alike. So the leak is *one possible* explanation of the printed
# figures. The paper does not say which tree analysed its tests, and we have no evidence that its authors
# made this mistake: their corpora, or a node rule that we have not tried, may explain the figures as well.
# Every named recipe of `sidlib` uses the claimed speaker's tree.
#
# ## What the paper left open
#
# The choices are argued in the chapters on {ref}`packets <packets>`, {ref}`BSAT <bsat>` and
# {ref}`verification <verification>`, and {doc}`listed with the errata <papers/tadj>`. The paper
# does not say how many mel bands its MFCCs have; we use 20, as for MFDWC. The rounds of both digit
# corpora are not known to be separate sittings, and most VoxForge users recorded on one day only,
# so those figures may owe something to each speaker's microphone and room.
#
# ## On your own recordings
#
# If you hold YOHO or SPIDRE, list the files in a CSV manifest with the columns `path`, `label` and
# `split`. Add `text` for YOHO. For SPIDRE, `channel` picks the side of a call, `start` and `duration`
# pick a stretch of it, and `group` joins the stretches of one call. Then run
#
# ```console
# sidlib claims tadj --on yoho.csv
# ```
#
# or set this notebook's `source` to the manifest. All your voices form one panel, and no telephone
# is simulated. If every row has `text`, the tests are prompts. Otherwise each group gives one whole
# test, and its first 40 s give the tests of 2 and 4 s. Rows whose `split` is `dev` set the
# thresholds, if there are any. A plain folder of voices will also do: each voice's last third of
# groups is then held out for testing. It takes at least three voices, and five for T1.
#
# ## What a practitioner should conclude
#
# - On clean speech, the choice among these four front ends matters little. A tree for each speaker
#   costs one analysis per claimed voice, and we find no gain to pay for that.
# - If the microphone or the line may change, look first at how the features are normalised. The one
#   front end that removes its mean was far ahead on our simulated handsets.
# - Whenever features depend on the speaker, make sure that a test is analysed as the *claimed*
#   speaker's. Treat a perfect score of your own as a reason to look for a leak.
# - Give the EER beside any figure that rests on a threshold, and set that threshold on other trials.
#
# ## Exercises
#
# ```{exercise}
# :label: tadj-hindsight
# How much Perf would each system gain on clean speech if its threshold were set on the tests
# themselves?
# ```
#
# ```{solution-start} tadj-hindsight
# :class: dropdown
# ```
# Every system gains, which is why such a figure must not be reported as performance.

# %%
for system in MAIN:
    gain = pooled(hindsight, clean, system).mean() - pooled(perf, clean, system).mean()
    print(f"{TITLES[system]}: {100 * gain:.1f} points")
    assert source or gain > 0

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
# Two rows disagree with the formula. One of them matters a little: by the formula, BSAT at 80% falls behind MFCCs.

# %%
implied = {system: 100 - row[0] - row[1] for system, row in PRINTED.items()}
wrong = [system for system in PRINTED if abs(implied[system] - PRINTED_PERF[system]) > 0.005]
assert wrong == ["bsat-80", "best-basis"] and implied["bsat-80"] < implied["mfcc"]
for system in wrong:
    print(f"{TITLES[system]}: printed {PRINTED_PERF[system]}, implied {implied[system]:.2f}")

# %% [markdown]
# ```{solution-end}
# ```
