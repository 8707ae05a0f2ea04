"""`singer` and `speaker` on the three protocols: among enrolled voices, and among strangers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import fft

from sidlib.arrays import Arrays, nest, unnest
from sidlib.corpora import mir1k, starter
from sidlib.experiments import protocols
from sidlib.experiments.protocols import Fold, closed_set, hear, song_fold
from sidlib.experiments.store import Experiment
from sidlib.experiments.strangers import SEEDS, open_set, share
from sidlib.experiments.trials import correct
from sidlib.io.recordings import Recording
from sidlib.io.weights import Weights
from sidlib.metrics.detection import eer
from sidlib.metrics.intervals import Interval, bootstrap, mean_interval
from sidlib.recipes.base import Recipe
from sidlib.recipes.singer import Singer
from sidlib.recipes.speaker import Speaker


def telephone(audio: np.ndarray) -> np.ndarray:
    """Keep 300-3,400 Hz of a 16 kHz signal."""
    frequency = fft.rfftfreq(len(audio), 1 / 16000)
    gain = np.interp(frequency, [200, 300, 3400, 3700], [0, 1, 1, 0]).astype(np.float32)
    return fft.irfft(fft.rfft(audio) * gain, len(audio))


def accuracy(trials: Arrays, against: Arrays | None = None) -> Interval:
    """The share of tests whose top score is right, or its lead over another system's."""
    baseline = 0 if against is None else correct(against)
    return mean_interval(correct(trials).astype(float) - baseline, trials["group"])


def pooled_eer(trials: Arrays, rows: np.ndarray | slice = slice(None)) -> float:
    """The EER of the tests in `rows`, each tried against every voice."""
    scores = trials["scores"][rows]
    genuine = trials["truth"][rows, None] == np.arange(scores.shape[1])
    return eer(scores[genuine], scores[~genuine])


def equal_error(trials: Arrays, against: Arrays | None = None) -> Interval:
    """The EER over every test and voice, or its excess over another system's, by speaker."""
    return bootstrap(
        lambda rows: (
            pooled_eer(trials, rows) - (0 if against is None else pooled_eer(against, rows))
        ),
        trials["truth"],
        draws=400,
    )


def headline(trials: Arrays) -> dict[str, float]:
    """Accuracies, EERs and stranger rates of all the runs in an experiment, as percentages."""
    figures = {}
    for key in sorted(trials):
        run, _, column = key.rpartition("/")
        if column == "scores" and "librispeech" in run:
            figures[f"{run} EER"] = pooled_eer(unnest(run, trials))
        elif column == "scores" and run.endswith("clip"):
            figures[f"{run} accuracy"] = float(correct(unnest(run, trials)).mean())
        elif column == "named" and run.endswith("clip"):
            figures[f"{run} strangers named"] = share(unnest(run, trials), "named", enrolled=False)[
                0
            ]
    return {name: 100 * value for name, value in figures.items()}


def _instrumentals(
    recipe: Recipe, music: Sequence[Recording], jobs: int | None
) -> list[protocols.Heard]:
    """Music with no voice, labelled by piece so that intervals can resample it."""
    return hear(recipe, [replace(one, label=f"music {one.path.stem}") for one in music], jobs=jobs)


def _mir1k(jobs: int | None) -> Arrays:
    folds = protocols.mir1k_18(lambda weights: Singer(separator=weights), jobs=jobs)
    closed, tested = closed_set(folds), [c for c in mir1k.mir1k_18() if c.split == "test"]
    phoned = []
    for fold, singers in zip(folds, mir1k.SINGER_FOLDS, strict=True):
        own = [clip for clip in tested if clip.label in singers]
        backing = [clip.mix for clip in own[::3] if clip.mix]
        fold.tests["instrumental"] = _instrumentals(fold.recipe, backing, jobs)
        clips = hear(fold.recipe, own, channel=telephone, jobs=jobs)
        phoned.append(song_fold(fold.recipe, fold.train, clips))
    return (
        nest("mir1k", closed)
        | nest("mir1k-open", open_set(folds))
        | nest("mir1k-phone", closed_set(phoned))
        | nest("mir1k-phone-open", open_set(phoned, seeds=SEEDS // 2))
    )


def _emotify(jobs: int | None) -> Arrays:
    songs, albums = protocols.emotify_8(Singer(), jobs=jobs)
    closed = nest("emotify", closed_set(songs)) | nest("emotify-albums", closed_set(albums))
    songs[0].tests["instrumental"] = _instrumentals(Singer(), starter.accompaniments(), jobs)
    return closed | nest("emotify-open", open_set(songs, seeds=2 * SEEDS))


def _librispeech(jobs: int | None) -> Arrays:
    wide = protocols.librispeech_29(Speaker(), jobs=jobs)
    phoned = protocols.librispeech_29(Speaker(), channel=telephone, jobs=jobs)
    closed = closed_set(wide)
    wide[0].tests["instrumental"] = _instrumentals(Speaker(), starter.accompaniments(), jobs)
    return (
        nest("librispeech", closed)
        | nest("librispeech-open", open_set(wide))
        | nest("librispeech-phone", closed_set(phoned))
        | nest("librispeech-phone-open", open_set(phoned, seeds=SEEDS // 2))
    )


def starter_fold(recipe: Recipe, *, songs: bool, phone: bool = False) -> Fold:
    """Three starter voices, two takes each to train and 4 s of a third to test."""
    takes = (starter.songs if songs else starter.voices)(starter.PLAYABLE[:3], takes=3)
    train = hear(recipe, [take for i, take in enumerate(takes) if i % 3 < 2], jobs=1)
    tests = [replace(take, duration=4.0) for take in takes[2::3]]
    heard = hear(recipe, tests, channel=telephone if phone else np.asarray, jobs=1)
    return Fold(recipe, train, {"clip": heard})


def _canary(recipe: Recipe, *, phone: bool = False) -> Arrays:
    fold = starter_fold(recipe, songs=recipe.kind == "song", phone=phone)
    named = open_set([fold], seeds=1)["clip/right"]
    return {"scores": closed_set([fold])["clip/scores"], "named": named}


def _music_canary() -> Arrays:
    """Two voices, each always over its own music, so that the accompaniment is trusted."""
    recipe, music = Singer(), starter.accompaniments()
    takes = [
        replace(take, mix=replace(music[take.label == starter.PLAYABLE[0]], duration=12.0))
        for take in starter.voices(starter.PLAYABLE[:2], takes=1)
    ]
    heard = hear(recipe, takes, jobs=1)
    train = [one._replace(group=str(song)) for one in heard for song in range(3) for _ in range(3)]
    return {"scores": closed_set([Fold(recipe, train, {"clip": heard})])["clip/scores"]}


def _singer_canary() -> Arrays:
    separator: Weights = protocols.fold_separator(0)
    return nest("wide", _canary(Singer(separator=separator))) | nest(
        "phone", _canary(Singer(), phone=True)
    )


EXPERIMENTS = [
    Experiment("singer-mir1k", ("mir1k",), _mir1k, _singer_canary, headline, 6.0, {"seeds": SEEDS}),
    Experiment(
        "singer-emotify",
        ("emotify",),
        _emotify,
        lambda: _canary(Singer()) | nest("music", _music_canary()),
        headline,
        6.0,
        {"seeds": 2 * SEEDS},
    ),
    Experiment(
        "speaker-librispeech",
        ("librispeech",),
        _librispeech,
        lambda: nest("wide", _canary(Speaker())) | nest("phone", _canary(Speaker(), phone=True)),
        headline,
        1.5,
        {"seeds": SEEDS},
    ),
]
