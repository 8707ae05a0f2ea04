"""The first paper's singer identification: every front end and classifier on the same splits."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sidlib.arrays import Arrays, nest, unnest
from sidlib.corpora import emotify, mir1k, starter
from sidlib.experiments.store import Experiment
from sidlib.experiments.trials import fixed_split, identification_trials
from sidlib.features.dwt import FAMILIES
from sidlib.io.recordings import Recording
from sidlib.metrics.intervals import Interval, mean_interval
from sidlib.models.projection import Projection
from sidlib.models.search import Choice, nested_search
from sidlib.models.splits import group_folds
from sidlib.models.svm import KERNELS, fit_svms, svm_grid
from sidlib.parallel import parallel_map
from sidlib.recipes.base import Example, Recipe, analyse, examples_of
from sidlib.recipes.noyum import DwtGmm, DwtSvm, MfccGmm, MfccSvm, Noyum

Splits = Sequence[tuple[np.ndarray, np.ndarray]]
RIVALS = tuple(wavelet for wavelet in FAMILIES.values() if wavelet != "db4")
FRONT_ENDS: dict[str, Noyum] = {
    "dwt": DwtSvm(),
    "mfcc": MfccSvm(),
    "signed": DwtSvm(signed=True),
    "dwt-mixture": DwtSvm(separated=False),
    "mfcc-mixture": MfccSvm(separated=False),
    **{wavelet: DwtSvm(wavelet=wavelet) for wavelet in RIVALS},
}
TIMED_RUNS, TIMED_EXCERPTS = 10, 100


@dataclass(frozen=True)
class _Unprojected(DwtSvm):
    """The SVM on rows as they are: the paper neither scales nor reduces its raw samples."""

    def search(self, rows: np.ndarray, voices: np.ndarray, groups: np.ndarray) -> Choice:
        size = rows.shape[1]
        same = Projection(np.zeros(size), np.ones(size), np.eye(size))
        grid = svm_grid(self.kernel)
        return nested_search(
            rows, voices, groups, fit=fit_svms, settings=grid, project=lambda _: same
        )


@dataclass(frozen=True)
class _BestRival(DwtSvm):
    """Of the families in `RIVALS`, the one with the highest accuracy in the inner folds."""

    def fit(self, examples: Sequence[Example]) -> Arrays:
        states = [
            DwtSvm().fit([e._replace(features={"rows": e.features[name]}) for e in examples])
            | {"wavelet": np.array(name)}
            for name in RIVALS
        ]
        return max(states, key=lambda state: float(state["inner_accuracy"]))

    def score(self, state: Arrays, features: Arrays, text: str = "") -> np.ndarray:
        return DwtSvm().score(state, {"rows": features[str(state["wavelet"])]})


# Each system's name is its front end and its classifier.
SYSTEMS: dict[str, Recipe] = {
    **{f"dwt {kernel}": DwtSvm(kernel=kernel) for kernel in KERNELS},
    **{f"mfcc {kernel}": MfccSvm(kernel=kernel) for kernel in KERNELS},
    **{f"raw {kernel}": _Unprojected(kernel=kernel) for kernel in KERNELS},
    **{f"{name} linear": recipe for name, recipe in FRONT_ENDS.items()},
    "dwt gmm": DwtGmm(),
    "mfcc gmm": MfccGmm(),
    "rival linear": _BestRival(),
}


def _describe(samples: int, recording: Recording) -> Arrays:
    """One excerpt's row for every front end, and its voice's first samples, from one RPCA."""
    audio = recording.load()
    (voice,), (mixture,) = DwtSvm().excerpts(audio), DwtSvm(separated=False).excerpts(audio)
    rows = {n: r.describe(voice if r.separated else mixture) for n, r in FRONT_ENDS.items()}
    return rows | {"raw": np.pad(voice[:samples], (0, max(0, samples - len(voice))))}


def _coordinates(samples: np.ndarray) -> np.ndarray:
    """Rotate I long rows into I dimensions. No inner product changes, and so no kernel does."""
    values, vectors = np.linalg.eigh((samples @ samples.T).astype(np.float64) / samples.shape[1])
    return vectors * np.sqrt(np.maximum(values, 0))


def system_trials(
    system: str, recordings: Sequence[Recording], rows: Arrays, splits: Iterable
) -> Arrays:
    """One system's "scores", (repeats, tested, voices), and the tested recordings' "index".

    `rows` holds a row of features per recording, for the front end that `system` names.
    """
    front = system.split()[0]
    wanted = {name: name for name in RIVALS} if front == "rival" else {"rows": front}
    features = [
        {key: rows[name][i : i + 1] for key, name in wanted.items()} for i in range(len(recordings))
    ]
    trials = identification_trials(SYSTEMS[system], recordings, features, splits)
    index, order = np.unique(trials["index"]), np.argsort(trials["index"], kind="stable")
    scores = trials["scores"][order].reshape(len(index), -1, len(trials["voices"]))
    return {"scores": scores.swapaxes(0, 1), "index": index}


def _training_seconds(recordings: Sequence[Recording], voices: np.ndarray) -> np.ndarray:
    """Processor time in alternating runs: (runs, [DWT, MFCC], [features, classifier])."""
    names = sorted({recording.label for recording in recordings})
    seconds = np.empty((TIMED_RUNS, 2, 2))
    for run in seconds:
        for times, recipe in zip(run, (DwtSvm(), MfccSvm()), strict=True):
            start = time.process_time()
            features = [{"rows": recipe.describe(voice)[None]} for voice in voices]
            described = time.process_time()
            recipe.fit(examples_of(recordings, features, names))
            times[:] = described - start, time.process_time() - described
    return seconds


def _folds(recordings: Sequence[Recording], folds: int, repeats: int) -> Splits:
    labels, groups = [r.label for r in recordings], [r.group for r in recordings]
    return list(group_folds(labels, groups, folds=folds, repeats=repeats))


def _compare(
    recordings: Sequence[Recording],
    splits: Splits,
    *,
    raw_seconds: int,
    leak_folds: tuple[int, int],
    stored_rows: tuple[str, ...],
    jobs: int | None,
) -> Arrays:
    """Every system on `splits`; then the linear SVMs with songs kept whole, and shuffled.

    `leak_folds` gives the folds and repeats of those last two. The features of the front ends in
    `stored_rows` are returned too, for the chapters to work on.
    """
    described = list(parallel_map(partial(_describe, raw_seconds * 16000), recordings, jobs=jobs))
    rows = {name: np.stack([one.pop(name) for one in described]) for name in (*FRONT_ENDS, "raw")}
    timed = slice(None, None, max(1, len(recordings) // TIMED_EXCERPTS))
    voices, truth = np.unique([r.label for r in recordings], return_inverse=True)
    arrays = {
        "voices": voices,
        "truth": truth,
        "group": np.array([recording.group for recording in recordings]),
        "seconds": _training_seconds(recordings[timed], rows["raw"][timed]),
        **{f"rows/{name}": rows[name].astype(np.float32) for name in stored_rows},
    }
    rows["raw"] = _coordinates(rows["raw"])

    tasks = {system: (system, recordings, rows, splits) for system in SYSTEMS}
    apart = [replace(recording, group=str(i)) for i, recording in enumerate(recordings)]
    for system in ("dwt linear", "mfcc linear"):
        tasks[f"{system} grouped"] = system, recordings, rows, _folds(recordings, *leak_folds)
        tasks[f"{system} shuffled"] = system, apart, rows, _folds(apart, *leak_folds)
    results = parallel_map(lambda task: system_trials(*task), list(tasks.values()), jobs=jobs)
    for name, trials in zip(tasks, results, strict=True):
        arrays |= nest(name, trials)
    return arrays


def hits(results: Arrays, system: str) -> tuple[np.ndarray, np.ndarray]:
    """Whether a system was right, (repeats, tested), and the tested excerpts' songs."""
    trials = unnest(system, results)
    index = trials["index"]
    return trials["scores"].argmax(axis=2) == results["truth"][index], results["group"][index]


def accuracy(results: Arrays, system: str, *, against: str | None = None) -> Interval:
    """Accuracy per excerpt in percent, or its paired lead `against` another system.

    Repeats are averaged first, since they are not new evidence; then songs are resampled.
    """
    right, songs = hits(results, system)
    other = hits(results, against)[0].mean(axis=0) if against else 0
    return mean_interval(100 * (right.mean(axis=0) - other), songs)


def _metrics(results: Arrays) -> dict[str, float]:
    shown = ("dwt linear", "dwt gmm", "mfcc linear", "mfcc gmm", "mfcc linear shuffled")
    return {f"{system}, %": accuracy(results, system).value for system in shown}


def _canary() -> Arrays:
    recordings = [replace(r, duration=2.0) for r in starter.songs(starter.PLAYABLE[:3], takes=6)]
    described = [_describe(16000, recording) for recording in recordings]
    rows = {name: np.stack([one[name] for one in described]) for name in described[0]}
    arrays = {f"rows/{name}": rows[name] for name in FRONT_ENDS}
    arrays["recipe"] = analyse(DwtSvm(), [starter.song().load()[: 20 * 16000]])["rows"]
    rows["raw"] = _coordinates(rows["raw"])
    split = _folds(recordings, 3, 1)[:1]
    return arrays | {s: system_trials(s, recordings, rows, split)["scores"] for s in SYSTEMS}


def _run_emotify(jobs: int | None) -> Arrays:
    excerpts = emotify.emotify_4()
    splits = _folds(excerpts, 10, 15)
    return _compare(
        excerpts, splits, raw_seconds=12, leak_folds=(10, 3), stored_rows=("dwt", "mfcc"), jobs=jobs
    )


def _run_mir1k(jobs: int | None) -> Arrays:
    clips = mir1k.mir1k_18()
    return _compare(
        clips,
        fixed_split(clips),
        raw_seconds=4,
        leak_folds=(5, 1),
        stored_rows=("signed",),
        jobs=jobs,
    )


EMOTIFY, MIR1K = (
    Experiment(
        f"noyum-{corpus}",
        (corpus,),
        run,
        _canary,
        _metrics,
        tolerance=6.0,
        parameters={"splits": splits, "seed": 0, "systems": SYSTEMS},
        canary_tolerance=0.02,
    )
    for corpus, run, splits in (
        ("emotify", _run_emotify, "15 x 10 folds of whole songs"),
        ("mir1k", _run_mir1k, "songs 1-3 train, songs 4-5 test"),
    )
)
