# %% [markdown]
# (tadj)=
# # The third paper, reproduced
#
# {cite:t}`tadj2003` give each speaker a tree of frequency bands, called {ref}`BSAT <bsat>`. They report
# that BSAT verifies speakers without a single error, on prompted digits and on telephone calls, while
# three other kinds of features make mistakes. Do we find the same? On our corpora we do not, so we also
# ask what could produce a perfect score.

# %% tags=["parameters"]
audio = ""  # the path of your own recording; empty for the book's example
start = None  # in seconds; None takes the loudest stretch of your recording
seconds = 4.0  # how much of the recording to use
handset = "first"  # any name; each name gives another simulated telephone
source = ""  # a folder of voices or a manifest, for the paper's whole test

# %% [markdown]
# Here is a stretch of speech under the three conditions in which we test.

# %% tags=["remove-input"]
import matplotlib.pyplot as plt
import numpy as np

from sidlib import plots
from sidlib.book import display as show
from sidlib.book import verdicts
from sidlib.book.checks import check
from sidlib.book.diagrams import pipeline
from sidlib.book.inputs import excerpt
from sidlib.corpora import starter
from sidlib.evaluation.conditions import Telephone
from sidlib.experiments.tadj.comparisons import PRINTED_PERF, TITLES
from sidlib.experiments.tadj.perf import (
    equal_error,
    errors,
    gap,
    perf,
    select,
    tested,
)
from sidlib.experiments.tadj.protocols import NOISE, Handset
from sidlib.metrics import detection
from sidlib.metrics.intervals import mean_interval

show.setup()
sr, rng = 8000, np.random.default_rng(0)
example = starter.voices(starter.PLAYABLE[:1], takes=1)[0]
speech, credit = excerpt(
    audio, example, seconds=seconds, start=start, sr=sr, shortest=1
)
phoned = Telephone()(Handset(str(handset))(speech, sr, rng), sr, rng)
clips = {
    "Clean": speech,
    "In white noise": NOISE.effects[0](speech, sr, rng),
    "Through a simulated telephone": phoned,
}
show.listen(clips, sr=sr, source=credit)

# %% [markdown]
# ## The claims and our verdicts
#
# In {ref}`speaker verification <verification>`, someone says that they are a speaker whom the system
# knows. The system must accept or reject them as that *claimed speaker*. A *false reject* turns the
# true speaker away, and a *false accept* lets
# an impostor in. The paper's measure, *Perf*, is 100% less the rates of both errors.
#
# The paper compares four *front ends*, or ways of turning sound into features. Each front end takes the
# energies of some frequency bands, and computes cepstral coefficients from them.
#
# | Front end | Its bands |
# |:--|:--|
# | {ref}`MFCC <mfcc>` | Triangular filters on the mel scale |
# | {ref}`MFDWC <packets>` | Fixed wavelet-packet bands that imitate the mel scale |
# | {ref}`Best basis <packets>` | The wavelet-packet bands that best compress each speaker's voice |
# | {ref}`BSAT <bsat>` | The wavelet-packet bands that explain a given share of the variance in each speaker's energies. That share is called the *ERV*, and "BSAT 70%" has an ERV of 70% |
#
# The paper makes five claims, which we number T1 to T5. Each says that one system beats another. The
# *lead* is the favoured system's
# result less its rival's, so the claim predicts a positive lead. We give each lead with its 95% interval
# in square brackets. The *margin* is the smallest lead that would matter: half the lead that the paper
# prints, or 5 percentage points if it prints none. By {ref}`the book's rule <claims>`, a claim
#
# - **holds** if the interval lies above zero;
# - is **reversed** if the interval lies below zero;
# - is **too small** if the interval includes zero, and stays below the margin;
# - is **undecided** if the interval includes both zero and the margin.
#
# A claim with several parts takes the verdict of its worst part. From worst to best, the order is
# reversed, too small, undecided, holds. The leads of T1 to T4 are in percentage points of Perf. The
# lead of T5 is in *spreads*, a unit that its own section defines. A verdict speaks of our corpora,
# and not of the paper's.
#
# The score of every trial is stored with the book, and every result below is computed from those scores.
# This chapter's parameters do not change them. The last section runs the same tests on your own
# recordings.

# %%
from sidlib.experiments import tadj
from sidlib.experiments.tadj.comparisons import usual

results = tadj.results()
claims = {claim.id: claim for claim in tadj.claims(results)}
clean = usual(results)  # each corpus's main tests, on clean speech
for name, systems in clean.items():
    print(f"{name}: {len(systems['mfcc'].voices)} voices")

# %% tags=["hide-input"]
verdicts.verdict_table(list(claims.values()))
check(
    [claim.verdict != "holds" for claim in claims.values()], "No claim holds"
)
MAIN = ("mfcc", "mfdwc", "best-basis", "bsat-70")


def pooled(measure, table, system):
    """A system's value for each test of some protocols."""
    return np.concatenate(
        [measure(systems[system]) for systems in table.values()], axis=-1
    )


def readings_figure(key, name, alt):
    claim = claims[name]
    caption = f"{name}: {claim.statement}. {verdicts.READINGS_KEY}"
    alt = f"Intervals of the lead under each reading. {alt}"
    show.figure(key, verdicts.readings(claim), caption=caption, alt=alt)


def evidence(name, part, row="Primary"):
    """The row of a claim's figure whose label starts with these words."""
    found = claims[name].parts[part]
    rows = (found.primary, *found.readings, *found.beside)
    return next(one for one in rows if one.name.startswith(row))


def glue_row(key, *row):
    """Offer a row's figures to the prose, and give its interval."""
    found = evidence(*row)
    first, second = found.ours.split(" against ")
    show.glue(f"tadj-{key}-1", first)
    show.glue(f"tadj-{key}-2", second)
    show.glue(f"tadj-{key}-lead", found.difference, ".1f")
    show.glue(f"tadj-{key}-voices", found.count)
    return found.difference


# %% [markdown]
# ## The experiment
#
# {numref}`tadj-pipeline` shows the paper's system. *Enrolment* learns a model of each speaker, and a
# *background model* of everybody. A *trial* compares one test recording with one claimed speaker. Its
# *score* is the log of how much likelier the recording is under that speaker's model than under the
# background model, averaged over the frames. The speaker is accepted if the score reaches a *threshold*.

# %% tags=["hide-input"]
show.figure(
    "tadj-pipeline",
    pipeline(
        ["(Enrolment speech)", "(A test, and a claimed speaker)"],
        ["Choose each speaker's bands", ""],
        [
            "Compute features in each speaker's bands",
            "Compute features in the claimed speaker's bands",
        ],
        ["Fit the speaker's model and the background model", ""],
        "Score: claimed speaker's model against the background model",
        "Compare with a threshold",
        "(Accept or reject)",
    ),
    caption="The paper's verifier, with enrolment on the left and a trial on the right. For MFCCs and MFDWCs, all speakers have the same bands.",
    alt="A flow chart. Enrolment speech gives bands, features and models. A test's features are scored against those models, and a threshold gives the decision.",
)

# %% [markdown]
# ### The corpora
#
# The paper has two tasks. In the YOHO corpus, speakers read out prompted numbers, so the system knows the
# words. In the SPIDRE corpus, they talk freely on the telephone. Neither corpus is free, so four
# {ref}`open corpora <data>` stand in for them, all resampled to 8 kHz. In the two corpora of digits, each
# speaker says the ten digits in each of several *rounds*.
#
# | Corpus | In place of | Enrolment | Tests |
# |:--|:--|:--|:--|
# | `arabic-digits` {cite:p}`ghandoura2021` | YOHO | Rounds 1–4 | Strings of three digits from rounds 7–10 |
# | `audiomnist-az`, Azerbaijani digits | YOHO | The first two thirds of the rounds | Strings of three digits from the other rounds |
# | `librispeech` {cite:p}`panayotov2015`, audiobooks | SPIDRE | A minute each of one or two chapters | 4 s from another chapter |
# | `voxforge`, sentences read at home | SPIDRE | A minute each of the speaker's earlier days, or 40 s if there is only one day | 4 s from a later day, or else from later sentences |
#
# BSAT has to analyse a test afresh for each claimed voice, which is slow when there are many voices. So we
# deal each corpus into *panels* of at most 20 voices, and try each test against every voice of its own
# panel. Each voice gives up to four tests of each length, in each condition. When we *pool* the tests
# of several corpora, every
# voice therefore counts about equally, however much audio it has.
#
# ### The features and the models
#
# All four front ends follow the paper's Table 1. They use a pre-emphasis of 0.97, and Hamming-windowed
# frames of 25 ms that start every 10 ms. They keep 12 cepstral coefficients $c_q$, and append each
# coefficient's slope over time. The paper gives the MFCCs two further steps, which the three wavelet
# front ends do not get. Both steps will matter below.
#
# - *Mean removal* subtracts from each coefficient its mean over the recording.
# - *Liftering* multiplies $c_q$ by $1 + 11 \sin(\pi q / 22)$, for $q$ from 1 to 12. This brings the small,
#   late coefficients nearer to the size of the early ones.
#
# The 12 coefficients differ too. The MFCCs are $c_1$ to $c_{12}$. The wavelet front ends keep $c_0$
# to $c_{11}$, and so include $c_0$, which follows the frame's loudness.
#
# Free speech is scored by mixtures of 16 Gaussians. Digits are scored by a {ref}`hidden Markov model
# <verification>` for each word, and impostors say the right digits. A few speakers of `audiomnist-az` lack
# one digit in their enrolment, so a prompt with that digit is scored by their mixture instead.
#
# As in the paper, the background model is fitted to all the enrolment speech. We make each speaker's model
# by *adaptation*, which moves the background model's means toward that speaker's frames.
#
# ### Readings
#
# Where the paper leaves a choice open, we call each defensible answer a *reading*. The *primary* reading is
# the one closest to the paper's text, and its interval gives the verdict. (If one reading held while another
# failed, the verdict would be *depends*.) Each claim below has a figure with a row for every reading that
# we ran.
#
# | Row of a figure | How it differs from the primary reading |
# |:--|:--|
# | Nodes from covariances | BSAT chooses its bands, or *nodes*, by {ref}`the rule <bsat-readings>` `loading`, instead of `correlation` |
# | Nodes that vary most | BSAT uses the rule `variance` |
# | Nodes from log energies | BSAT uses the rule `log-loading` |
# | Models without adaptation | Each speaker's mixture is fitted to that speaker alone |
# | Threshold set on the tests | The threshold is chosen with hindsight |
#
# To save time, some readings ran only on `arabic-digits` and `librispeech`, and their rows say "fewer
# corpora". Rows marked LEAK show {ref}`a deliberate mistake <tadj-leak>`, and count toward no verdict.
#
# ## From scores to a verdict
#
# ### Perf, test by test
#
# Suppose that there are $I$ tests, and that test $i$ has a panel of $V_i$ voices. The test gets one *target
# score* $s_i$, from the trial against its true speaker. It also gets an *impostor score* $s_{iv}$ against
# each of the other $V_i - 1$ voices $v$. Write $\eta_i$ for the test's threshold, and $[\,\cdot\,]$ for a
# value that is 1 if the statement inside is true, and 0 if not.
#
# The test is a false reject if its target score falls short:
#
# $$\text{FR}_i = [s_i < \eta_i].$$
#
# Its share of false accepts is the share of its impostor scores that reach the threshold:
#
# $$\text{FA}_i = \frac{1}{V_i-1} \sum_v [s_{iv} \ge \eta_i].$$
#
# The two error rates, FR and FA, are the means of these values over the tests. The paper's measure is
#
# $$\text{Perf} = 1 - \text{FR} - \text{FA}.$$
#
# A difference of means is the mean of the differences, so
#
# $$\text{Perf} = \frac1I \sum_i \bigl(1 - \text{FR}_i - \text{FA}_i\bigr).$$ (tadj-perf)
#
# A perfect system has a Perf of 100%. A system that accepts everybody has a Perf of 0, and so does a system
# that rejects everybody. Here is a toy panel of three voices, with one test each and a threshold of 0.
#
# | Test by | Target score | Impostor scores | $1 - \text{FR}_i - \text{FA}_i$ |
# |:--|:--|:--|:--|
# | Voice A | 2 | 1 and −1 | 1 − 0 − ½ = ½ |
# | Voice B | 3 | −1 and −2 | 1 − 0 − 0 = 1 |
# | Voice C | −1 | −2 and −3 | 1 − 1 − 0 = 0 |
#
# The mean of the last column is a Perf of 50%.
#
# Because {eq}`tadj-perf` is a mean over tests, two systems can be compared test by test. The lead is the
# mean of their differences. To find the lead's interval, we draw speakers at random with replacement, and
# recompute the lead for each draw. We draw {ref}`whole speakers <leakage>`, and not single tests, because
# one speaker's tests are alike. The thresholds stay fixed meanwhile.
#
# The code applies {eq}`tadj-perf` to the toy, and then to BSAT's stored scores on LibriSpeech. For now it
# takes the threshold that is best on those very tests.

# %%
import numpy as np

from sidlib.book.checks import agrees, check
from sidlib.experiments.tadj.perf import hindsight, perf, tested
from sidlib.metrics.detection import best_threshold


def perf_by_test(table, target, eta):
    """table has a row for each test, with NaN outside the test's panel."""
    impostor = ~target & ~np.isnan(table)
    false_reject = table[target] < eta
    false_accept = np.mean(table >= eta, axis=1, where=impostor)
    return 1 - false_reject - false_accept


toy = np.array([[2, 1, -1], [-1, 3, -2], [-2, -3, -1]])
print("the toy's tests:", perf_by_test(toy, np.eye(3, dtype=bool), 0))

scores = tested(clean["tadj-librispeech"]["bsat-70"])
target = scores["truth"][:, None] == scores.voices
values = perf_by_test(scores.matrix(), target, best_threshold(*scores.sides()))
print(f"Perf with hindsight: {values.mean():.1%}")
agrees(values, hindsight(scores), "sidlib")

# %% tags=["remove-cell"]
check(
    perf_by_test(toy, np.eye(3, dtype=bool), 0) == [0.5, 1, 0],
    "The toy's tests give 0.5, 1 and 0",
)

# %% [markdown]
# ### Setting the threshold
#
# A threshold that is chosen with hindsight flatters a system, because a real system must fix its threshold
# before the tests arrive. The paper does not say how it set its thresholds. We deal each corpus's voices
# into thirds. Each third is tested at the threshold that gives the best Perf on the trials among the other
# two thirds, so no voice has a say in its own threshold.
#
# A system can now lose Perf in two ways: by confusing voices, or merely by a threshold that carries over
# badly to new voices. To tell these apart, we also give the *equal error rate* (EER), which is the rate of
# either error at the threshold where FR equals FA. The EER of pooled corpora is the mean of their EERs,
# weighted by their numbers of tests. A lower EER is better, so a lead in EER is the rival's EER less the
# favoured system's EER.
#
# The table gives both measures on clean speech, and {numref}`tadj-det` shows the errors at every threshold.


# %% tags=["hide-input"]
def perf_table(clean):
    rows = [
        [
            title,
            *(
                f"{perf(one[system]).mean():.1%} ({equal_error(one[system]).mean():.1%})"
                for one in clean.values()
            ),
        ]
        for system, title in TITLES.items()
    ]
    rows.append(
        ["Voices", *(len(one["mfcc"].voices) for one in clean.values())]
    )
    rows.append(
        ["Tests", *(len(tested(one["mfcc"])) for one in clean.values())]
    )
    names = [name.removeprefix("tadj-") for name in clean]
    show.table(
        ["System", *names],
        rows,
        caption="Perf, and in brackets the EER, on clean speech.",
    )


def det_curves(clean):
    columns = min(2, len(clean))
    fig = plt.figure(figsize=(7.5, 3.4 * len(clean) / columns))
    axes = fig.subplots(len(clean) // columns, columns, squeeze=False)
    for ax, (name, systems) in zip(axes.flat, clean.items(), strict=True):
        for system, line in zip(MAIN, (":", "--", "-.", "-"), strict=True):
            curve = detection.det_curve(*tested(systems[system]).sides())
            plots.det_curve(
                ax, *curve[:2], label=TITLES[system], linestyle=line
            )
        ax.set_title(name.removeprefix("tadj-"))
    axes[0, 0].legend()
    return fig


perf_table(clean)
show.figure(
    "tadj-det",
    det_curves(clean),
    caption="Detection error trade-off (DET) curves of the four front ends on clean speech. Each point of a curve is one threshold. A curve nearer the lower left corner is better.",
    alt="For each corpus, four falling curves of false rejects against false accepts.",
)

# %% [markdown]
# (claim-t1)=
# ## T1: does BSAT beat MFCCs on prompted digits?
#
# The paper's Table 2 gives BSAT 70% a perfect score on YOHO. We put its figures beside ours, for which we
# pool the two corpora of digits.

# %% tags=["hide-input"]
PRINTED = {  # FR and FA in per cent, then μPBS1 and ΔPBS
    "bsat-96": (0.08, 12.54, -16.14, 0.86),
    "bsat-80": (0.00, 3.63, -12.93, 2.14),
    "bsat-70": (0.00, 0.00, -11.29, 3.14),
    "mfcc": (0.69, 2.49, -55.63, 0.28),
    "mfdwc": (0.88, 13.66, -28.37, 0.53),
    "best-basis": (0.16, 55.50, -35.95, 0.23),
}


def digits_table(prompted):
    rows = []
    for system, (fr, fa, _, _) in PRINTED.items():
        printed = f"{PRINTED_PERF[system]:.2f} ({fr:.2f}, {fa:.2f})"
        rates = 100 * pooled(errors, prompted, system).mean(axis=1)
        ours = f"{100 - rates.sum():.1f} ({rates[0]:.1f}, {rates[1]:.1f})"
        rows.append(
            [
                TITLES[system],
                printed,
                ours,
                f"{100 * pooled(equal_error, prompted, system).mean():.1f}",
            ]
        )
    header = [
        "System",
        "Printed Perf (FR, FA)",
        "Our Perf (FR, FA)",
        "Our EER",
    ]
    show.table(
        header, rows, caption="Clean prompts. All rates are in per cent."
    )


digits_table(select(results, "prompt"))
readings_figure(
    "tadj-t1",
    "T1",
    "The other node rules and noisy digits lie well below zero.",
)

# %% tags=["remove-cell"]
check(claims["T1"].verdict == "too small", "T1 is too small")
lead = glue_row("t1", "T1", 0)
check(lead.value < 0 < lead.high, "BSAT trails on digits, but may be level")
glue_row("t1-eer", "T1", 0, "EER")
check(
    glue_row("t1-covariance", "T1", 0, "Nodes from cov").high < 0,
    "Nodes from covariances lose",
)
single = glue_row("t1-single", "T1", 0, "Single")
check(
    single.low < 0 < single.high,
    "Single digits do not tell the two systems apart",
)
check(glue_row("t1-noise", "T1", 0, "Noisy").high < 0, "BSAT loses in noise")
check(
    glue_row("t1-arabic", "T1", 0, "arabic").low > 0,
    "BSAT wins on the Arabic digits",
)
check(
    glue_row("t1-az", "T1", 0, "audiomnist").high < 0,
    "BSAT loses on the Azerbaijani digits",
)
arabic = [
    perf(clean["tadj-arabic-digits"][s]).mean() for s in ("bsat-70", "mfcc")
]
check(min(arabic) > 0.96, "Both systems are near 100% on the Arabic digits")

# %% [markdown]
# On {glue:text}`tadj-t1-voices` voices, BSAT has a Perf of {glue:text}`tadj-t1-1`, and MFCCs have
# {glue:text}`tadj-t1-2`. BSAT's lead is {glue:text}`tadj-t1-lead` points ({numref}`tadj-t1`). The verdict
# is **too small**: BSAT may be level with MFCCs or behind them, but it is not ahead by even half the
# printed lead. The EER is {glue:text}`tadj-t1-eer-2` for BSAT, and {glue:text}`tadj-t1-eer-1` for MFCCs.
#
# The rule for choosing nodes matters. With nodes from covariances the trees are small, and BSAT's lead
# falls to {glue:text}`tadj-t1-covariance-lead` points.
#
# The two corpora disagree. The Arabic digits alone favour the authors: there BSAT reaches
# {glue:text}`tadj-t1-arabic-1`, close to the printed 100%, and leads by {glue:text}`tadj-t1-arabic-lead`
# points. On the Azerbaijani digits, which have more voices, BSAT's lead is {glue:text}`tadj-t1-az-lead`
# points.
#
# On the Arabic digits both systems are near 100%, which leaves little room for a difference. So we also
# made the task harder, in two ways.
#
# - With tests of a single digit, from both corpora, the two systems cannot be told apart. BSAT's lead is
#   {glue:text}`tadj-t1-single-lead` points.
# - With white noise 10 dB below the Arabic speech, BSAT has a Perf of {glue:text}`tadj-t1-noise-1`, and
#   MFCCs have {glue:text}`tadj-t1-noise-2`. Neither system was trained on noise, and BSAT suffers far more.
#
# (claim-t2)=
# ## T2: is a lower ERV better?
#
# A lower ERV keeps fewer bands. The paper's Perf rises as the ERV falls from 96% through 80% to 70%. We test
# each of these two steps on the clean speech of all four corpora ({numref}`tadj-t2`).

# %% tags=["hide-input"]
readings_figure("tadj-t2", "T2", "Most lie close to zero.")

# %% tags=["remove-cell"]
step = claims["T2"].parts[0]
found = [part.verdict for part in claims["T2"].parts]
check(
    found == ["undecided", "too small"],
    "T2's parts are undecided and too small",
)
check(
    step.primary.difference.high < step.margin + 0.1,
    "The interval only just reaches the margin",
)
show.glue("tadj-t2-needed", step.needed)
glue_row("t2-low", "T2", 0)
glue_row("t2-high", "T2", 1)
check(
    glue_row("t2-covariance", "T2", 0, "Nodes from cov").high < 0,
    "With covariances, 70% loses to 80%",
)
for erv in (70, 96):
    nodes = pooled(lambda s: s.trials["nodes"], clean, f"bsat-{erv}")
    show.glue(f"tadj-nodes-{erv}", nodes.mean(), ".0f")

# %% [markdown]
# On {glue:text}`tadj-t2-low-voices` voices, the lead of 80% over 96% is
# {glue:text}`tadj-t2-high-lead` points, so any gain is **too small** to matter. This is the claim's worst
# part, and so gives its verdict. The lead of 70% over 80% is
# {glue:text}`tadj-t2-low-lead` points. This part is undecided, because its interval
# just reaches the margin. About {glue:text}`tadj-t2-needed` voices would settle it.
#
# In the authors' favour, a low ERV costs little, although it discards most of the bands. A tree has about
# {glue:text}`tadj-nodes-96` nodes at 96%, and only {glue:text}`tadj-nodes-70` at 70%. But with nodes from
# covariances, the step from 80% to 70% does harm: the lead of 70% is
# {glue:text}`tadj-t2-covariance-lead` points.
#
# (claim-t3)=
# ## T3: do MFCCs beat MFDWCs, and do MFDWCs beat best basis?
#
# The paper puts these three front ends far apart on clean speech. Again we pool the four corpora
# ({numref}`tadj-t3`).

# %% tags=["hide-input"]
readings_figure(
    "tadj-t3",
    "T3",
    "All lie close to zero, except that MFCCs lead MFDWCs on noisy digits.",
)

# %% tags=["remove-cell"]
check(
    [part.verdict == "too small" for part in claims["T3"].parts],
    "Both parts of T3 are too small",
)
for part, key in enumerate(("t3-mfcc", "t3-mfdwc")):
    glue_row(key, "T3", part)
    check(
        abs(glue_row(f"{key}-eer", "T3", part, "EER").value) < 1,
        "The EERs are within a point",
    )
check(
    glue_row("t3-noise", "T3", 0, "Noisy").low > 0,
    "MFCCs beat MFDWCs in noise",
)
(noisy,) = select(results, "prompt", "noise").values()
in_noise = {
    s: perf(noisy[s]).mean() for s in ("bsat-70", "mfdwc", "loading-70")
}
check(
    in_noise["bsat-70"] < 0.1 < in_noise["loading-70"] - in_noise["mfdwc"],
    "In noise BSAT collapses, but with covariances it is well above MFDWCs",
)
show.glue("tadj-noisy-covariance", in_noise["loading-70"], ".1%")

# %% [markdown]
# On {glue:text}`tadj-t3-mfcc-voices` voices, both differences are **too small**. Their intervals include
# zero and stay below the margin, and the EERs tell the same story.
#
# | Comparison | Lead in Perf (points) | Lead in EER (points) |
# |:--|:--|:--|
# | MFCCs over MFDWCs | {glue:text}`tadj-t3-mfcc-lead` | {glue:text}`tadj-t3-mfcc-eer-lead` |
# | MFDWCs over best basis | {glue:text}`tadj-t3-mfdwc-lead` | {glue:text}`tadj-t3-mfdwc-eer-lead` |
#
# The claim is about clean speech, but the noisy digits favour the authors in two ways. First, MFCCs do beat
# MFDWCs in noise, with a Perf of {glue:text}`tadj-t3-noise-1` against {glue:text}`tadj-t3-noise-2`. Second,
# BSAT with nodes from covariances reaches {glue:text}`tadj-noisy-covariance` in noise, well above MFDWCs,
# although our primary reading of BSAT collapses as MFDWCs do.
#
# (claim-t4)=
# ## T4: does BSAT win on short stretches of free speech?
#
# SPIDRE's speakers enrol on three calls, two of them from the same telephone *handset*. They are tested on a
# call from a handset that does not match. We simulate that arrangement by giving every voice three handsets
# of its own: one for two thirds of its enrolment, one for the remaining third, and one for its tests.
#
# A simulated handset passes the band from 300 to 3,400 Hz, and makes some parts of that band louder than
# others. We draw its gain at six evenly spaced frequencies at random, with a standard deviation of 4 dB, and
# join the six gains by straight lines. You heard one such handset at the top of the page. The 4 dB is our
# guess, and not a measurement of real handsets, so the speech as it was recorded counts as another reading.


# %% tags=["hide-input"]
def by_length(results, condition):
    found = {
        length: select(results, length, condition)
        for length in ("2 s", "4 s", "whole")
    }
    return {length: table for length, table in found.items() if table}


def length_curves(lengths):
    fig, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.4))
    for i, system in enumerate([*MAIN, "leaking-70"]):
        style = {
            "marker": "osD^x"[i],
            "color": f"C{i}" if i < 4 else "k",
            "ls": "----:"[i],
        }
        found = 100 * np.array(
            [
                mean_interval(
                    pooled(perf, t, system),
                    pooled(lambda s: tested(s).units, t, system),
                )
                for t in lengths.values()
            ]
        )
        x, bars = (
            np.arange(len(lengths)) + 0.06 * (i - 2),
            np.abs(found[:, 1:] - found[:, :1]).T,
        )
        left.errorbar(x, found[:, 0], bars, elinewidth=0.7, **style)
        eers = [
            100 * pooled(equal_error, table, system).mean()
            for table in lengths.values()
        ]
        right.plot(
            eers, label=TITLES.get(system, "BSAT 70%, leaking"), **style
        )
    for ax, label in ((left, "Perf (%)"), (right, "EER (%)")):
        ax.set_xticks(range(len(lengths)), list(lengths))
        ax.set(xlabel="Length of the test", ylabel=label, ylim=(0, None))
    fig.legend(loc="outside upper center", ncols=5)
    return fig


lengths = by_length(results, "handsets")
show.figure(
    "tadj-lengths",
    length_curves(lengths),
    caption="Our version of the paper's Figure 3: free speech through simulated handsets, by the length of the test. Bars are 95% intervals. The dotted line is {ref}`a deliberate mistake <tadj-leak>`.",
    alt="Perf and EER against test length, with a line for each front end and one for the leaking system.",
)
readings_figure(
    "tadj-t4",
    "T4",
    "On handsets BSAT is far behind MFCCs, and only the leak is far ahead.",
)

# %% tags=["remove-cell"]
check(
    claims["T4"].verdict == "reversed" == claims["T4"].parts[0].verdict,
    "T4 is reversed against MFCCs",
)
glue_row("t4", "T4", 0)
check(
    glue_row("t4-eer", "T4", 0, "EER").high < 0,
    "BSAT's EER is higher than that of MFCCs",
)
for part, key in ((1, "t4-mfdwc"), (2, "t4-basis")):
    check(
        glue_row(key, "T4", part).value < 0,
        "BSAT trails the other wavelet front ends",
    )
    in_eer = evidence("T4", part, "EER").difference
    check(
        in_eer.low < 0 < in_eer.high,
        "In EER the wavelet front ends cannot be told apart",
    )
recorded = glue_row("t4-recorded", "T4", 0, "No handsets")
check(
    recorded.low < 0 < claims["T4"].parts[0].margin < recorded.high,
    "Without handsets, T4 is undecided",
)

# %% [markdown]
# We pool the tests of 2 s and 4 s from {glue:text}`tadj-t4-voices` voices ({numref}`tadj-lengths` and
# {numref}`tadj-t4`). BSAT has a Perf of {glue:text}`tadj-t4-1`, and MFCCs have {glue:text}`tadj-t4-2`, so
# the claim is **reversed**. The threshold is not to blame, since the EER is {glue:text}`tadj-t4-eer-2` for
# BSAT and {glue:text}`tadj-t4-eer-1` for MFCCs.
#
# BSAT also trails the other two wavelet front ends. Its lead is {glue:text}`tadj-t4-mfdwc-lead` points over
# MFDWCs, and {glue:text}`tadj-t4-basis-lead` points over best basis. These two deficits may owe something to
# the thresholds, because the intervals of the leads in EER include zero.
#
# This verdict rests on our simulated handsets. On 4 s of the speech as it was recorded, BSAT has a Perf of
# {glue:text}`tadj-t4-recorded-1`, and MFCCs have {glue:text}`tadj-t4-recorded-2`. That lead of
# {glue:text}`tadj-t4-recorded-lead` points is kinder to the authors, and on its own would leave the
# comparison undecided.
#
# ### Why do MFCCs survive the handsets?
#
# The likely cause is not their bands, but their mean removal. (They also leave out $c_0$, and we have not
# measured how much that helps.) Write $E_b[t]$ for the energy of band $b$ in
# frame $t$, and mark with a prime whatever has passed through the handset. If the handset's response is
# roughly flat within the band, it multiplies the band's energy by a fixed gain $G_b$:
#
# $$E'_b[t] = G_b\,E_b[t].$$
#
# The logarithm turns this product into a sum:
#
# $$\log E'_b[t] = \log E_b[t] + \log G_b.$$
#
# A cepstral coefficient is a weighted sum of the log energies. Call the cosine transform's weights $w_{qb}$.
# Then
#
# $$c'_q[t] = c_q[t] + \sum_b w_{qb} \log G_b.$$
#
# The last term is the same in every frame, so it also shifts the coefficient's mean over the recording,
# $\bar c_q$:
#
# $$\bar c'_q = \bar c_q + \sum_b w_{qb} \log G_b.$$
#
# Subtract the last equation from the one before, and the handset disappears:
#
# $$c'_q[t] - \bar c'_q = c_q[t] - \bar c_q.$$ (tadj-mean)
#
# Nothing in this argument is special to MFCCs, so mean removal should protect wavelet features too. We try it
# on MFDWCs. In the code, `speech` and `phoned` are the clean and the telephone clips from the top of the page.

# %%
from sidlib import spectral
from sidlib.features import packets


def mfdwc(signal):
    frames = spectral.frames(spectral.preemphasise(signal), 200, 80)
    tree = packets.energy_tree(frames * np.hamming(200))
    return spectral.cepstra(tree[:, packets.mel_tree()], 12)


before, after = mfdwc(speech), mfdwc(phoned)
raw = np.mean((after - before) ** 2)
before, after = before - before.mean(axis=0), after - after.mean(axis=0)
left = np.mean((after - before) ** 2)
print(f"mean squared change by the handset: {raw:.2f}")
print(f"the same, after mean removal: {left:.2f}")

# %% tags=["remove-cell"]
check(left < raw / 2, "Mean removal undoes most of the handset's change")

# %% [markdown]
# Mean removal undoes most of the handset's change. Some change remains, because the response is not flat within
# each band, least of all at the edges of the telephone's range. The paper's Table 1 gives this protection to
# MFCCs alone. We have not rerun the verification with mean removal for the wavelet front ends, so the
# explanation is likely, but not proved.
#
# (claim-t5)=
# ## T5: does BSAT widen the gap between the two best scores?
#
# A system seems safer if the winning voice wins by a long way. For each test, the paper takes the
# *log-likelihood* of every voice, which is the log density of the test's features under that voice's model. Its
# Table 3 gives two means over the tests, and finds both higher for BSAT than for MFCCs. We keep the
# paper's names for them.
#
# - μPBS1 is the mean of the highest log-likelihood.
# - ΔPBS is the mean gap between the highest log-likelihood and the second highest.
#
# But log-likelihoods in different feature spaces do not compare. By {eq}`bsat-jacobian`, merely multiplying a
# feature by $\alpha$ lowers them by $\log\alpha$. So to test the claim we use the verifier's scores, from which
# the background model's log-likelihood has been subtracted.
#
# One front end's scores may still vary more widely than another's, so we also need a common unit. Sort the scores
# of one test so that $s_{(1)} \ge s_{(2)} \ge \dots$, and call the standard deviation of all but the highest
# score the *spread*. We measure the test's gap in spreads:
#
# $$\text{gap} = \frac{s_{(1)} - s_{(2)}}{\text{spread}}.$$ (tadj-gap)
#
# For example, take the scores 5, 1 and −1. The lower two each lie 1 from their mean, so the spread is
# 1 and the gap is 4 spreads.
# Adding a constant to every score changes neither the fraction's numerator nor its denominator.
# Multiplying every score by a positive number multiplies the two alike. In both cases the gap stays
# the same. For the claim's
# margin we take half the printed lead in ΔPBS, and read it as a number of spreads.


# %% tags=["hide-input"]
def best_two(scores):
    """Each test's second highest and highest log-likelihood."""
    return np.sort(
        np.nan_to_num(tested(scores).matrix("best_two"), nan=-np.inf)
    )[:, -2:].T


def gap_table(clean):
    rows = []
    for system, printed in PRINTED.items():
        second, first = pooled(best_two, clean, system).mean(axis=1)
        figures = (
            printed[2],
            first,
            printed[3],
            first - second,
            pooled(gap, clean, system).mean(),
        )
        rows.append([TITLES[system], *(f"{x:.2f}" for x in figures)])
    show.table(
        [
            "System",
            "Printed μPBS1",
            "Our μPBS1",
            "Printed ΔPBS",
            "Our ΔPBS",
            "Our gap, in spreads",
        ],
        rows,
        caption="All clean tests. Our log-likelihoods are natural logarithms, per frame of speech.",
    )


gap_table(clean)
readings_figure(
    "tadj-t5",
    "T5",
    "Most lie below zero, and only the leak lies clearly above.",
)

# %% tags=["remove-cell"]
check(
    detection.best_two([[5, 1, -1]]).relative_gap == 4,
    "The toy's gap is 4 spreads",
)
check(claims["T5"].verdict == "reversed", "T5 is reversed")
glue_row("t5", "T5", 0)
noisy_gap = glue_row("t5-noise", "T5", 0, "Noisy")
check(noisy_gap.low < 0 < noisy_gap.high, "In noise the two gaps are alike")
higher = (
    pooled(best_two, clean, "bsat-70")[1].mean()
    - pooled(best_two, clean, "mfcc")[1].mean()
)
lifter = 2 * np.log(1 + 11 * np.sin(np.pi * np.arange(1, 13) / 22)).sum()
check(
    higher / 2 < lifter < higher,
    "Liftering explains most of BSAT's higher log-likelihood",
)
show.glue("tadj-higher", higher, ".0f")
show.glue("tadj-lifter", lifter, ".0f")

# %% [markdown]
# On {glue:text}`tadj-t5-voices` voices, the mean gap is {glue:text}`tadj-t5-1` spreads for BSAT, and
# {glue:text}`tadj-t5-2` spreads for MFCCs. BSAT's lead is {glue:text}`tadj-t5-lead` spreads, so the claim is
# **reversed** ({numref}`tadj-t5`).
#
# Like the authors, we find that μPBS1 is higher for BSAT than for MFCCs, in our case by
# {glue:text}`tadj-higher`. But that is mostly a matter of units. Liftering multiplies each of the 12 MFCCs and its
# slope by a factor, and the logarithms of those 24 factors add up to {glue:text}`tadj-lifter`. The MFCCs'
# log-likelihood is lower by that much, for no reason to do with voices.
#
# On noisy digits the two gaps are alike, at {glue:text}`tadj-t5-noise-1` spreads for BSAT and
# {glue:text}`tadj-t5-noise-2` for MFCCs, although BSAT's Perf there is far lower. This shows a weakness of any such
# gap: it does not ask whether the highest score belongs to the right voice.
#
# (tadj-leak)=
# ## A leak that can give a perfect score
#
# Each speaker has a tree, so which tree analyses a test? It has to be the **claimed** speaker's tree, since the
# true speaker is the very thing in question.
#
# There is a natural way to get this wrong. Go through the corpus speaker by speaker, convert each speaker's files
# to features with that speaker's tree, and hand the features to a verification toolkit. Every test has then been
# analysed with its **true** speaker's tree, and carries its own answer. An impostor is rejected for having been
# through a different transform, whatever the voice sounds like ({numref}`tadj-trees`). Information that reaches a
# system in this way, and that it would not have in real use, is called a *leak*.

# %% tags=["hide-input"]
show.figure(
    "tadj-trees",
    pipeline(
        "(An impostor claims to be the enrolled speaker)",
        [
            "Correct: analyse with the claimed speaker's tree",
            "Leak: analyse with the impostor's own tree",
        ],
        [
            "Score with the claimed speaker's model",
            "Score with the claimed speaker's model",
        ],
        [
            "(Only the voice can give the impostor away)",
            "(The features mean other bands, so they fit badly)",
        ],
    ),
    caption="One impostor's trial, done correctly and with the leak. The path on the right needs to know who is really speaking.",
    alt="A flow chart with two paths. The right way analyses a test with the claimed speaker's tree. The leak analyses it with the impostor's own tree.",
)

# %% [markdown]
# We made this mistake on purpose, to see what it would give. The paper mentions no adaptation, so on free speech we
# also tried fitting each speaker's mixture to that speaker alone.


# %% tags=["hide-input"]
def leak_table(prompted, lengths):
    cases = [("Prompts", prompted, "")] if prompted else []
    for length in list(lengths)[:1]:
        cases.append((f"Free speech of {length}", lengths[length], ""))
        cases.append(
            (
                f"Free speech of {length}, no adaptation",
                lengths[length],
                "unadapted-",
            )
        )
    measures = perf, equal_error, lambda scores: tested(scores).correct
    rows = [
        [
            tests,
            tree,
            *(
                f"{pooled(m, table, prefix + system).mean():.1%}"
                for m in measures
            ),
        ]
        for tests, table, prefix in cases
        for system, tree in (
            ("bsat-70", "Claimed speaker's"),
            ("leaking-70", "True speaker's (LEAK)"),
        )
    ]
    show.table(
        ["Tests", "Tree", "Perf", "EER", "Identified"],
        rows,
        caption="BSAT 70%, without and with the leak. A test is identified if its own speaker scores highest.",
    )


prompted = select(results, "prompt")
leak_table(prompted, lengths)
calls = pooled(perf, lengths["2 s"], "unadapted-leaking-70").mean()
check(calls > 0.98, "The leak gives a Perf above 98% on 2 s of free speech")
leads = [
    evidence(name, 0, "LEAK").difference.low for name in ("T1", "T4", "T5")
]
check(min(leads) > 0, "With the leak, BSAT beats MFCCs in T1, T4 and T5")
show.glue(
    "tadj-leak-digits", pooled(perf, prompted, "leaking-70").mean(), ".1%"
)
show.glue("tadj-leak-calls", calls, ".1%")

# %% [markdown]
# With the leak, Perf on the digits is {glue:text}`tadj-leak-digits`. On two seconds of speech from an unfamiliar
# handset, with no adaptation, Perf is {glue:text}`tadj-leak-calls`, much as the paper describes. The leaking BSAT
# beats MFCCs in T1, T4 and T5 alike.
#
# So the leak is *one possible* explanation of the printed figures. The paper does not say which tree analysed its
# tests, and we have no evidence that its authors made this mistake. Their corpora, or a rule for choosing nodes that
# we have not tried, may explain the figures as well. Every named recipe of sidlib uses the claimed speaker's tree.
#
# ## What the paper left open
#
# The table gives the choices that this chapter adds. The chapters on {ref}`packets <packets>`, {ref}`BSAT <bsat>`
# and {ref}`verification <verification>` argue the others, and {doc}`one page <papers/tadj>` lists them all with the
# paper's errata.
#
# | Open point | Our choice | Where it comes from |
# |:--|:--|:--|
# | The threshold | The one with the best Perf | Tuned on the other two thirds of the corpus's voices |
# | The ERV | 70%, 80% and 96% | The paper's three values; not tuned |
# | The number of mel bands for MFCCs | 20 | As many as the MFDWCs have |
# | How a speaker's model is trained | Adaptation of the background model | The usual practice; no adaptation is another reading |
# | Which tree analyses a test | The claimed speaker's | A real system knows no other |
# | The handsets | Six random gains, with a deviation of 4 dB | Our guess; no handsets is another reading |
#
# Our corpora have a limit of their own. The rounds of the two corpora of digits are not known to have been recorded
# at separate sittings, and most VoxForge users recorded on one day only. The results on these three corpora may
# therefore owe something to each speaker's microphone and room.
#
# ## On your own recordings
#
# If you hold YOHO or SPIDRE, list the files in a CSV *manifest* with the columns `path`, `label` and `split`. For
# YOHO, add the column `text`. For SPIDRE, `channel` picks the side of a call, `start` and `duration` pick a stretch
# of the call, and `group` joins the stretches of one call. Then run
#
# ```console
# sidlib claims tadj --on yoho.csv
# ```
#
# or set this notebook's `source` to the manifest, and the cell below will show this chapter's tables and plots for
# your recordings.
#
# - You need at least three voices, and five for T1. They all form one panel, and no telephone is simulated.
# - If every row has `text`, the tests are prompts. Otherwise each group gives one whole test, and the group's first
#   40 s give the tests of 2 s and 4 s.
# - If any rows have the `split` `dev`, those rows set the thresholds.
# - A plain folder of voices will do in place of a manifest. The last third of each voice's groups is then held out
#   for testing.

# %% tags=["hide-input"]
if source:
    yours = tadj.results(source)
    your_claims, your_clean = tadj.claims(yours), usual(yours)
    your_prompts, your_lengths = (
        select(yours, "prompt"),
        by_length(yours, "clean"),
    )
    print(*next(iter(your_clean.values()))["mfcc"].caveats, sep="\n")
    verdicts.verdict_table(your_claims)
    perf_table(your_clean)
    if your_prompts:
        digits_table(your_prompts)
    gap_table(your_clean)
    leak_table(your_prompts, your_lengths)
    frames = [
        show.Frame(c.id, verdicts.readings(c)) for c in your_claims if c.parts
    ]
    frames.append(show.Frame("DET curves", det_curves(your_clean)))
    if your_lengths:
        frames.append(show.Frame("By length", length_curves(your_lengths)))
    show.explore(
        "tadj-yours",
        frames,
        name="Plot",
        caption="The chapter's plots, for your recordings.",
        alt="A result on your recordings",
    )
else:
    print("No source is set, so there are no results of your own to show.")

# %% [markdown]
# ## Summary
#
# - None of the paper's five claims holds on our corpora. On clean speech, the choice among the four front ends
#   matters little. A tree for each speaker costs one analysis for each claimed voice, and we find no gain to pay for
#   that.
# - If the microphone or the line may change, look first at how the features are normalised. The one front end that
#   removes its mean was far ahead on our simulated handsets.
# - Whenever features depend on the speaker, analyse a test as the *claimed* speaker's. Treat a perfect score of your
#   own as a reason to look for a leak.
# - Set a threshold on other trials than those that you report, and give the EER beside any figure that rests on a
#   threshold.
#
# ## Exercises
#
# ```{exercise}
# :label: tadj-hindsight
# How much Perf would each front end gain on clean speech if its threshold were set on the tests themselves?
# ```
#
# ```{solution-start} tadj-hindsight
# :class: dropdown
# ```

# %%
gains = {}
for system in ("mfcc", "mfdwc", "best-basis", "bsat-70"):
    each = [systems[system] for systems in clean.values()]
    gains[system] = np.hstack([hindsight(s) - perf(s) for s in each]).mean()
    print(f"{system}: {100 * gains[system]:.1f} points")

# %% tags=["remove-cell"]
check(min(gains.values()) > 0, "Every front end gains from hindsight")

# %% [markdown]
# Every front end gains, although none has become better at telling voices apart. That is why a figure with hindsight
# must not be reported as performance.
#
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: tadj-errata
# The table under T1 repeats the paper's FR, FA and Perf. Check those printed figures against the paper's own formula
# for Perf. Does any mistake change the order of the systems?
# ```
#
# ```{solution-start} tadj-errata
# :class: dropdown
# ```

# %% tags=["hide-input"]
implied = {system: 100 - row[0] - row[1] for system, row in PRINTED.items()}
wrong = [
    system
    for system in PRINTED
    if abs(implied[system] - PRINTED_PERF[system]) > 0.005
]
for system in wrong:
    fr, fa = PRINTED[system][:2]
    print(
        f"{TITLES[system]}: 100 − {fr:.2f} − {fa:.2f} = {implied[system]:.2f}, not {PRINTED_PERF[system]}"
    )
check(wrong == ["bsat-80", "best-basis"], "Two printed rows break the formula")
check(
    implied["bsat-80"] < implied["mfcc"] < PRINTED_PERF["bsat-80"],
    "BSAT 80% falls behind MFCCs",
)

# %% [markdown]
# Two rows disagree with the formula. One of the mistakes changes the order: by the formula, BSAT 80% falls behind
# MFCCs.
#
# ```{solution-end}
# ```
