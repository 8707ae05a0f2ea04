"""Claims M1-M6: what each compares. Every voice weighs the same, however much it sings."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sidlib.arrays import Arrays
from sidlib.evaluation.scores import FEW_VOICES, Scores
from sidlib.experiments.evidence import equal_voices, paired
from sidlib.experiments.maddage.detection import READINGS, Detector, tallies
from sidlib.experiments.maddage.singers import DEFAULT, PRIMARY, frames, fused
from sidlib.experiments.maddage.tempo import matches
from sidlib.experiments.verdicts import Claim, Evidence, Part
from sidlib.metrics.intervals import Interval
from sidlib.recipes.maddage import SUB_FRAMES, normalised

MARGIN = 5.0  # points, where the paper prints no gap
FEWEST_GROUPS = 4  # resampling fewer gives no interval worth the name
SCALES: dict[str, dict[str, Any]] = {
    "Beats weigh alike (β = 6)": {"beta": 0.6 * SUB_FRAMES},
    "Mean responses": {"scale": "mean"},
    "Responses stretched to 0–1": {"scale": "range"},
}


class Results(NamedTuple):
    """Each system's scores on songs, and the measurements that need marked beats or singing."""

    singers: dict[str, Scores]
    tempo: Arrays | None = None
    detection: Arrays | None = None


def _lead(name: str, ours: Any, rival: Any, about: Arrays, weights: np.ndarray) -> Evidence:
    many = len(np.unique(about["person"])) >= FEW_VOICES
    units, resampled = (about["person"], "voices") if many else (about["group"], "groups")
    return paired(name, ours, rival, units, resampled=resampled, weights=weights)


def _m1(found: Arrays) -> list[Part]:
    def compare(name: str, music: str, ratios: tuple[float, ...] = (0.5, 1, 2)) -> Evidence:
        own = found["music"] == music
        hits = [matches(found[one], found["tempo"], ratios)[own] for one in ("found", "librosa")]
        lead = paired(name, hits[0], hits[1], np.flatnonzero(own), resampled="clips")
        allowed = Interval(*(value + MARGIN for value in lead.difference))
        ours = f"{lead.ours} for librosa"
        if len(ratios) > 1:
            exact = matches(found["found"], found["tempo"], (1,))[own].mean()
            ours += f", with double or half allowed; the quarter note itself in {exact:.0%}"
        return Evidence(name, ours, allowed, lead.count, lead.resampled)

    primary = compare("gtzan-mini, double or half allowed", "gtzan-mini")
    beside = [
        compare("gtzan-mini, the quarter note itself", "gtzan-mini", (1,)),
        compare("Generated, double or half allowed", "generated"),
        compare("Generated, the quarter note itself", "generated", (1,)),
    ]
    told = f"{primary.ours}. On generated music, {beside[1].ours}. The lead includes the 5 allowed"
    primary = replace(primary, ours=told)
    return [Part("At most 5 points behind librosa", "points", MARGIN, primary, beside=beside)]


def class_rates(counts: np.ndarray) -> np.ndarray:
    """The share of each class that was found, from `tallies`: (songs, 2)."""
    return counts.diagonal(axis1=1, axis2=2) / np.maximum(counts.sum(axis=2), 1)


def _detection_part(statement: str, compare: Callable[..., Evidence], **fields: Any) -> Part:
    primary, *readings = (compare(name, one) for name, one in READINGS.items())
    readings.append(compare("Songs held out, as in the paper", Detector(), held_out="songs"))
    corpora = {"UltraStar alone": "ultrastar", "MIR-1K alone": "mir1k"}
    beside = [compare(name, Detector(), corpus=corpus) for name, corpus in corpora.items()]
    return Part(statement, "points", primary=primary, readings=readings, beside=beside, **fields)


def _detected(
    found: Arrays,
    name: str,
    detector: Detector,
    *,
    rival: Detector | None = None,
    only: int | None = None,
    held_out: str = "singers",
    corpus: str = "",
) -> Evidence:
    """The share of `only` one class's frames against 80%, or balanced accuracy against a rival's.

    The rival is by default the same detector on the mel scale.
    """
    found = {key: one[np.char.startswith(found["corpus"], corpus)] for key, one in found.items()}
    counts = tallies(found, detector, held_out, "instants" if only is None else "frames")
    weights = np.column_stack([equal_voices(found["person"], n) for n in counts.sum(axis=2).T])
    if only is not None:
        return _lead(name, class_rates(counts)[:, only], 0.8, found, weights[:, only])
    other = tallies(found, rival or detector._replace(mel=True), held_out)
    about = {key: np.repeat(found[key], 2) for key in ("person", "group")}
    return _lead(
        name, np.ravel(class_rates(counts)), class_rates(other).ravel(), about, weights.ravel()
    )


def _m2(found: Arrays) -> list[Part]:
    classes = (("Vocal frames", 1, 1.34), ("Instrumental frames", 0, 5.82))
    return [
        _detection_part(name, partial(_detected, found, only=only), margin=gap / 2, printed_gap=gap)
        for name, only, gap in classes
    ]


def _m3(found: Arrays) -> list[Part]:
    compare, plain = partial(_detected, found), Detector(chord_rules=False)
    added = {
        "Beats against 30 ms": compare("No chord rules", plain, rival=plain._replace(fixed=0.03)),
        "Beats against 500 ms": compare("No chord rules", plain, rival=plain._replace(fixed=0.5)),
        "Chord rules against none": compare("Bank: 4 per octave", Detector(), rival=plain),
    }
    parts = [Part(name, "points", MARGIN, one, added=True) for name, one in added.items()]
    return [_detection_part("OSCCs against MFCCs", compare, margin=MARGIN), *parts]


def winners_lead(scores: Scores) -> np.ndarray:
    """How far each test's runner-up trails, where the worst voice scores 0 and the best 1."""
    return np.diff(np.sort(np.nan_to_num(normalised(scores.matrix())))[:, -2:])[:, 0]


def _combined(
    name: str, scores: Scores, *, alone: Any, measure: Callable[[Scores], np.ndarray], **how: Any
) -> Evidence:
    songs = scores.where(unit="song")
    values = measure(fused(songs, **how)), measure(fused(songs, **alone))
    return _lead(name, *values, songs.tests, equal_voices(songs["person"]))


def mostly_instrumental(scores: Scores) -> np.ndarray:
    """Which tests are excerpts in which the detector found more instrumental beats than vocal."""
    vocal, instrumental = frames(scores).T
    return (scores["unit"] == "excerpt") & (instrumental > vocal / SUB_FRAMES)


def _shortened(name: str, scores: Scores, *, sung: bool = False, **how: Any) -> Evidence | None:
    scores, sparse = fused(scores, **how), mostly_instrumental(scores)
    short = scores.take((scores["unit"] == "excerpt") & ~sparse if sung else sparse)
    if len(np.unique(short["group"])) < FEWEST_GROUPS:
        return None
    right = dict(zip(scores.ids, scores.correct, strict=True))
    whole = [
        right[key] for key in zip(short["protocol"], short["fold"], short["song"], strict=True)
    ]
    return _lead(name, whole, short.correct, short.tests, equal_voices(short["person"]))


def _singer_part(
    statement: str, compare: Callable[..., Any], found: dict[str, Scores], **fields: Any
) -> Part:
    scores, beside = found[PRIMARY], [*fields.pop("beside", ())]
    readings = [compare(name, scores, **how) for name, how in SCALES.items()]
    readings.append(compare("Recalled bank, no chord rules", found[DEFAULT]))
    if "maddage-mir1k" in scores.digests:
        readings.append(compare("Whole songs (MIR-1K)", scores.where(protocol="maddage-mir1k")))
        emotify = scores.where(protocol=["maddage-emotify", "maddage-emotify-others"])
        beside.append(compare("Emotify alone", emotify))
    primary = compare("Summed responses, β = 0.6", scores)
    others: dict[str, Any] = {
        "readings": [*filter(None, readings)],
        "beside": [*filter(None, beside)],
    }
    return Part(statement, "points", primary=primary, **others, **fields)


def _m4(found: dict[str, Scores]) -> list[Part]:
    compare = partial(_combined, measure=lambda scores: scores.correct)
    return [
        _singer_part(f"Against the {name} model", partial(compare, alone=off), found, margin=MARGIN)
        for name, off in (("vocal", {"beta": 0}), ("instrumental", {"alpha": 0}))
    ]


def _m5(found: dict[str, Scores]) -> list[Part]:
    compare = partial(_combined, alone={"beta": 0}, measure=winners_lead)
    return [_singer_part("Against the vocal model", compare, found, margin=10, printed_gap=20)]


def _m6(found: dict[str, Scores]) -> list[Part]:
    beside = [_shortened("Mostly vocal excerpts", found[PRIMARY], sung=True)]
    statement = "Whole songs against such excerpts"
    return [_singer_part(statement, _shortened, found, margin=MARGIN, beside=beside)]


def claims(results: Results) -> list[Claim]:
    """Claims M1-M6."""
    songs, tempo, detection = results
    scores = songs[PRIMARY]
    no_beats = "" if tempo else "It needs marked beats, which a list of songs does not have."
    no_marks = "" if detection else "It needs the times of the singing, which are not listed."
    few = "Too few songs or groups are tested." * (len(set(scores["group"])) < FEWEST_GROUPS)
    two = "With two singers, the normalised gap is always 100%." * (len(scores.voices) < 3)
    dense = "" if _shortened("", scores) else "Too few songs have a mostly instrumental fifth."
    rows: list[tuple[str, str, Callable[[Any], list[Part]], Any, str]] = [
        ("Sub-band onsets find the beat at 30–240 BPM", "", _m1, tempo, no_beats),
        (
            "An SVM on 10 OSCCs per beat finds the voice in over 80% of frames",
            "81.34% of vocal and 85.82% of instrumental frames",
            *(_m2, detection, no_marks),
        ),
        ("OSCCs find the voice better than MFCCs", "", _m3, detection, no_marks),
        ("Vocal + 0.6 × instrumental GMM beats either alone", "over 87%", _m4, songs, few),
        (
            "Combining widens the winner's lead over the runner-up",
            "25% against 5%",
            _m5,
            songs,
            few or two,
        ),
        ("Short, mostly instrumental samples are harder", "", _m6, songs, dense),
    ]
    return [
        Claim(f"M{n}", statement, printed, f"claim-m{n}", () if why else parts(found), why)
        for n, (statement, printed, parts, found, why) in enumerate(rows, 1)
    ]
