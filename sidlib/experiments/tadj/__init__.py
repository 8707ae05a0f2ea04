"""The experiments and claims of Tadj and Benlahouar (2003)."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from sidlib.corpora import arabic_digits, folds, for_testing, librispeech, starter
from sidlib.errors import InputError
from sidlib.evaluation.protocol import Fold, Protocol
from sidlib.evaluation.run import run_all
from sidlib.experiments.experiment import Experiment
from sidlib.experiments.results import Table
from sidlib.experiments.tadj import protocols as cut
from sidlib.experiments.tadj.comparisons import claims
from sidlib.experiments.tadj.perf import MIN_VOICES
from sidlib.experiments.tadj.systems import ERVS, EVERY, MAIN, RULES, UNADAPTED, WordCheck
from sidlib.io.manifest import read_source
from sidlib.io.recordings import Recording
from sidlib.recipes.base import Recipe

__all__ = ["EXPERIMENTS", "claims", "results"]

MOST = 4  # tests of each kind per voice, in every corpus, so that voices count alike
PANEL = 20  # the most voices that enrol together, since each has a space to score tests in
Listing = Callable[[], Sequence[Recording]]
FREE = (cut.half_cuts, cut.cuts, cut.joined)


def _openings(recordings: Sequence[Recording]) -> list[Recording]:
    """The first minute of each sitting."""
    return [one for own in folds.by_group(recordings).values() for one in folds.first(own, 60)]


def _librispeech() -> list[Recording]:
    chapters = librispeech.librispeech_29()
    return _openings([one for chapter in chapters.enrol + chapters.test for one in chapter])


def _digits() -> list[Recording]:
    """Four digits. The fifth voice, which word models need, is the first one over music."""
    said = [one for one in starter.digits() if one.text in "1234"]
    said += [replace(one, label="fifth", mix=starter.accompaniments()[0]) for one in said[:4]]
    tests = [replace(one, group=f"{one.label}/2", split="test") for one in said[:3]]
    return [replace(one, group=f"{one.label}/1") for one in said] + tests


def _speech() -> list[Recording]:
    return [replace(one, duration=4.0) for one in starter.voices(starter.PLAYABLE[:3], takes=2)]


CORPORA: dict[str, tuple[Listing, Listing]] = {  # each with its stand-in for the canary
    "arabic-digits": (lambda: [w for w in arabic_digits.words() if w.split != "tune"], _digits),
    "audiomnist-az": (for_testing.audiomnist_az, _digits),
    "librispeech": (_librispeech, _speech),
    "voxforge": (lambda: _openings(for_testing.voxforge()), _speech),
}


def _experiment(
    corpus: str,
    systems: Mapping[str, Recipe],
    cutters: Sequence[cut.Cutter],
    suffix: str = "",
    change: Callable[[Fold], Fold] = lambda fold: fold,
) -> Experiment:
    name, (real, stand_in) = f"tadj-{corpus}{suffix}", CORPORA[corpus]

    def protocol(listing: Listing, *corpora: str) -> Protocol:
        listed, made = listing(), []
        voices = sorted({one.label for one in listed})
        count = math.ceil(len(voices) / PANEL)
        for n in range(count):
            own = [one for one in listed if one.label in voices[n::count]]
            made.append(replace(change(cut.fold(own, cutters, MOST)), name=str(n + 1)))
        about = f"Panels of up to {PANEL} voices enrol, and are tested on their later recordings."
        return Protocol(name, made, about, "speech", corpora=corpora)

    return Experiment(
        name=name,
        corpora=(corpus,),
        tolerance=8.0,  # the compact LibriSpeech moves an accuracy by 5.2 points
        protocols={name: partial(protocol, real, corpus)},
        systems=lambda: systems,
        canary=partial(protocol, stand_in),
    )


CLAIMED = [  # the two smaller corpora also bear the further readings of the node rule
    _experiment("arabic-digits", EVERY, [cut.prompts, cut.words, cut.noisy_prompts]),
    _experiment("audiomnist-az", MAIN | ERVS, [cut.prompts, cut.words]),
    _experiment("librispeech", EVERY, [cut.cuts]),
    _experiment("voxforge", MAIN | ERVS, [cut.cuts]),
    _experiment("librispeech", MAIN | RULES | UNADAPTED, FREE, "-handsets", cut.on_handsets),
    _experiment("voxforge", MAIN | UNADAPTED, FREE, "-handsets", cut.on_handsets),
]
WORD_CHECK = _experiment(
    "arabic-digits",
    {"word-check": WordCheck()},
    [cut.prompts, cut.noisy_prompts],
    "-words",
    cut.with_wrong_prompts,
)
EXPERIMENTS = [*CLAIMED, WORD_CHECK]


def results(source: str | os.PathLike[str] | None = None, *, jobs: int | None = None) -> Table:
    """The stored scores, by protocol and system; or those of the same systems on `source`.

    Parameters
    ----------
    source
        A folder of voices, or a manifest. If every row has `text` the tests are prompts, and
        otherwise free speech. Rows whose `split` is "dev" set the thresholds. If none is "test",
        each voice's last third of groups is held out.
    jobs
        Processes; by default one per core.
    """
    if source is None:
        return {name: systems for one in CLAIMED for name, systems in one.load().items()}
    listed = [replace(one, group=f"{one.label}: {one.group}") for one in read_source(source)]
    listed = list(cut.hold_out(listed))
    enrolled = [one for one in listed if one.split in ("", "train")]
    if strangers := {one.label for one in listed} - {one.label for one in enrolled}:
        raise InputError(f"{source}: {min(strangers)} has no row to train on")
    if (count := len({one.label for one in listed if one.split == "test"})) < MIN_VOICES:
        raise InputError(
            f"{source}: the paper's protocol needs {MIN_VOICES} or more voices that each have a "
            f"recording to enrol and another to test, and there are {count}"
        )
    prompted = all(one.text for one in listed)
    made = cut.fold(listed, [cut.prompts] if prompted else FREE)
    leaks = bool({one.group for one in enrolled} & {one.group for one in made.tests})
    protocol = Protocol("your recordings", [made], kind="speech", leaks=leaks)
    systems = EVERY if prompted else EVERY | UNADAPTED
    return {protocol.name: run_all(protocol, systems, decide=False, jobs=jobs)}
