"""The first paper's whole system, from files to names, against the same built on its peers."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest.mock import patch

import numpy as np
import soundfile

import sidlib
from benchmarks.harness import Case
from benchmarks.rpca import TOLERANCES, peer_voice
from sidlib.corpora import starter
from sidlib.features.dwt import FACTOR
from sidlib.io.recordings import Recording

VOICES, SONGS = 3, 4  # the last song of each voice is the test


def ours(train: Sequence[Recording], test: Sequence[Recording]) -> list[str]:
    """Train and identify with an empty feature cache, taking the top score's name."""
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, SIDLIB_CACHE=empty):
        model = sidlib.train(train, "dwt-svm", jobs=1)
        answers = [model.identify(recording.path).scores for recording in test]
    return [max(scores, key=scores.__getitem__) for scores in answers]


def peer_row(path: Path) -> list[float]:
    """The recipe's 25 statistics, on librosa, pyrpca and PyWavelets."""
    import librosa
    import pywt

    voice = peer_voice(librosa.load(path, sr=16000)[0])
    lowest, *details = pywt.wavedec(voice / voice.std(), "db4", "periodization", 4)
    threshold = FACTOR * np.median(np.abs(details[-1])) / 0.6745 * np.sqrt(2 * np.log(len(voice)))
    row = []
    for x in [lowest, *(pywt.threshold(band, threshold) for band in details)]:
        entropy = -np.mean(x**2 * np.log(x**2 + 1e-30))
        row += [np.abs(x).mean(), np.median(np.abs(x)), x.std(), np.mean(x**2), entropy]
    return row


def peer(train: Sequence[Recording], test: Sequence[Recording]) -> list[str]:
    """The same scaling, PCA, one-against-all SVM and search, on scikit-learn."""
    from sklearn.decomposition import PCA
    from sklearn.model_selection import GridSearchCV
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    steps = make_pipeline(StandardScaler(), PCA(0.9999), OneVsRestClassifier(SVC(kernel="linear")))
    search = GridSearchCV(steps, {"onevsrestclassifier__estimator__C": [0.4, 0.04, 4]}, cv=3)
    search.fit([peer_row(r.path) for r in train], [r.label for r in train])
    return list(search.predict([peer_row(r.path) for r in test]))


def cases(seconds: float) -> Iterator[Case]:
    """One fixed collection, listed under the four-minute column."""
    if seconds != 240:
        return
    folder = tempfile.TemporaryDirectory()
    train, test = [], []
    for number, song in enumerate(starter.songs(starter.PLAYABLE[:VOICES], takes=2 * SONGS)[::2]):
        recording = Recording(Path(folder.name, f"{number}.wav"), song.label, song.group)
        soundfile.write(recording.path, song.load(), 16000, "FLOAT")
        (test if number % SONGS == SONGS - 1 else train).append(recording)

    def accuracy(names: list[str], _alive: object = folder) -> float:
        """Holding the folder keeps its files until the case is dropped."""
        return float(np.mean([name == r.label for name, r in zip(names, test, strict=True)]))

    yield Case(
        "Train and identify with dwt-svm",
        lambda: ours(train, test),
        {"librosa, pyrpca, PyWavelets, scikit-learn": lambda: peer(train, test)},
        target=25,
        quality=accuracy,
        quality_name="accuracy on three songs",
        note=(
            f"{len(train)} training and {len(test)} test files of about 10 s, in one process with "
            "an empty cache. Ours also trains and runs the judge that answers unknown. "
            + TOLERANCES
        ),
    )
