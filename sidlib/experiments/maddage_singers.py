"""Claims M4-M6: vocal and instrumental singer models on `emotify-8`, and a control."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from sidlib.arrays import Arrays, nest, unnest
from sidlib.corpora import emotify, starter
from sidlib.experiments.store import Experiment
from sidlib.experiments.trials import fixed_split
from sidlib.io.recordings import Recording
from sidlib.parallel import parallel_map
from sidlib.recipes.base import analyse, examples_of
from sidlib.recipes.maddage import VocalInstrumental, fuse
from sidlib.separation import separate

MODELS = {"instrumental": (0.0, 1.0), "vocal": (1.0, 0.0), "combined": (1.0, 0.6)}  # alpha, beta
Split = tuple[np.ndarray, np.ndarray]


def scores(trials: Arrays, alpha: float = 1.0, beta: float = 0.6) -> np.ndarray:
    """Fuse stored responses into scores of shape (songs, 6, voices): whole, then five excerpts."""
    return fuse(trials["sums"], trials["counts"], alpha=alpha, beta=beta)


def hits(trials: Arrays, alpha: float = 1.0, beta: float = 0.6) -> np.ndarray:
    """Whether the true singer alone has the top score, (songs, 6). A tie is a miss."""
    fused = scores(trials, alpha, beta)
    own = np.take_along_axis(fused, trials["truth"][:, None, None], axis=2)
    return (fused >= own).sum(axis=2) == 1


def normalised(fused: np.ndarray) -> np.ndarray:
    """Stretch each trial's scores so that the worst is 0 and the best is 1."""
    return (fused - fused.min(axis=-1, keepdims=True)) / (np.ptp(fused, axis=-1)[..., None] + 1e-12)


def margins(fused: np.ndarray) -> np.ndarray:
    """The winner's lead over the runner-up, on the `normalised` scale."""
    return np.diff(np.sort(normalised(fused))[..., -2:])[..., 0]


def album_folds(songs: Sequence[Recording], *, shuffled: bool = False) -> Iterator[Split]:
    """Test each album of the artists who have several, after training on all other songs.

    `shuffled` deals each artist's songs into false albums of the same sizes. It tests the same
    songs with as much training audio, so the two results differ only by what an album shares.
    """
    rng, by_song = np.random.default_rng(0), emotify.albums()
    artists = np.array([song.label for song in songs])
    for artist in np.unique(artists):
        own = np.flatnonzero(artists == artist)
        albums = np.array([by_song[songs[i].group] for i in own.tolist()])
        own = rng.permutation(own) if shuffled else own
        for album in np.unique(albums) if len(set(albums)) > 1 else ():
            yield np.setdiff1d(np.arange(len(songs)), own[albums == album]), own[albums == album]


def _features(stem: str, song: Recording) -> list[Arrays]:
    """The features of a whole song and of its five excerpts, each analysed alone."""
    audio, recipe = song.load(), VocalInstrumental()
    if stem != "mixture":
        audio = getattr(separate(audio), stem)
    cuts = emotify.cut(song, audio, recipe.sr)
    return [analyse(recipe, [piece]) for piece in (audio, *cuts)]


def _trials(
    songs: Sequence[Recording], features: Sequence[Sequence[Arrays]], splits: Iterable[Split]
) -> Arrays:
    """Train on whole songs, and keep both models' responses to every view of each test song."""
    recipe, voices = VocalInstrumental(), sorted({song.label for song in songs})
    responses: dict[int, list[tuple[np.ndarray, np.ndarray]]] = {}
    for train, test in splits:
        wholes = [features[i][0] for i in train]
        state = recipe.fit(examples_of([songs[i] for i in train], wholes, voices))
        responses |= {i: [recipe.responses(state, view) for view in features[i]] for i in test}
    tested = sorted(responses)
    return {
        "voices": np.array(voices),
        "song": np.array([songs[i].group for i in tested]),
        "truth": np.searchsorted(voices, [songs[i].label for i in tested]),
        "sums": np.array([[sums for sums, _ in responses[i]] for i in tested], np.float32),
        "counts": np.array([[counts for _, counts in responses[i]] for i in tested], np.float32),
    }


def _run(stem: str, jobs: int | None) -> Arrays:
    songs = emotify.songs()
    features = list(parallel_map(partial(_features, stem), songs, jobs=jobs, title="Analysing"))
    results = nest("songs", _trials(songs, features, fixed_split(songs)))
    results |= nest("albums", _trials(songs, features, album_folds(songs)))
    if stem == "mixture":
        results |= nest("shuffled", _trials(songs, features, album_folds(songs, shuffled=True)))
    return results


def _canary(stem: str) -> Arrays:
    songs = starter.songs(starter.PLAYABLE[:2], takes=2)
    audio = [s.load() if stem == "mixture" else getattr(separate(s.load()), stem) for s in songs]
    features = [[analyse(VocalInstrumental(), [one])] for one in audio]
    trials = _trials(songs, features, [(np.array([0, 2]), np.array([1, 3]))])
    return {"scores": scores(trials), "counts": trials["counts"]}


def _metrics(results: Arrays) -> dict[str, float]:
    return {
        f"{held_out}/{name} per excerpt": float(hits(unnest(held_out, results), *w)[:, 1:].mean())
        for held_out in ("songs", "albums")
        for name, w in MODELS.items()
    }


EXPERIMENTS = [
    Experiment(
        name,
        ("emotify",),
        partial(_run, stem),
        partial(_canary, stem),
        _metrics,
        0.08,
        {"audio": stem, "seed": 0},
        canary_tolerance=0.02,
    )
    for name, stem in (("maddage-singers", "mixture"), ("maddage-control", "accompaniment"))
]
