"""sidlib's features and classifiers as scikit-learn estimators, for `Pipeline` and `GridSearchCV`.

>>> pipeline = make_pipeline(AudioFeatures("dwt"), StandardScaler(), OneAgainstAllSVM())
>>> search = GridSearchCV(pipeline, {"oneagainstallsvm__C": [1, 10]}, cv=GroupKFold(3))
>>> search.fit(waveforms, singers, groups=songs)
"""

from collections.abc import Callable, Iterable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from sidlib.errors import InputError
from sidlib.features.cepstra import oscc
from sidlib.features.dwt import FACTOR
from sidlib.features.lpc import frame_lpcc
from sidlib.io.audio import rms, valid_audio
from sidlib.models.class_mixtures import GmmSetting, fit_class_mixtures
from sidlib.models.search import Classifier
from sidlib.models.svm import SvmSetting, fit_svms
from sidlib.recipes.noyum import DwtSvm, MfccSvm, summarise
from sidlib.separation import separate
from sidlib.spectral import frames


class AudioFeatures(TransformerMixin, BaseEstimator):
    """Turn each waveform into one row of features that do not depend on its level.

    Parameters
    ----------
    kind : {"dwt", "mfcc", "oscc", "lpcc"}
        25 wavelet statistics; or the mean and deviation over time of 13 MFCCs, 13 OSCCs (100 ms
        frames) or 16 LPCCs (25 ms frames).
    sr : int
        The waveforms' sample rate, in Hz.
    separation : {None, "paper", "learned"}
        The method of `sidlib.separate` that takes out the voice first, if any.
    wavelet, k
        For "dwt": the wavelet, and the factor on the denoising threshold.
    """

    def __init__(
        self,
        kind: str = "mfcc",
        *,
        sr: int = 16000,
        separation: str | None = None,
        wavelet: str = "db4",
        k: float = FACTOR,
    ) -> None:
        self.kind = kind
        self.sr = sr
        self.separation = separation
        self.wavelet = wavelet
        self.k = k

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.no_validation = False, True
        return tags

    def fit(self, X: Iterable[ArrayLike], y: ArrayLike | None = None) -> Self:
        """Return the transformer, which has nothing to learn."""
        if issparse(X):
            raise InputError("expected waveforms, got a sparse matrix")
        return self

    def transform(self, X: Iterable[ArrayLike]) -> np.ndarray:
        """Mono waveforms of any lengths, as a list or an array's rows, to (recordings, D)."""
        sr = self.sr
        kinds: dict[str, Callable[[np.ndarray], np.ndarray]] = {
            "dwt": DwtSvm(sr=sr, wavelet=self.wavelet, k=self.k).describe,
            "mfcc": MfccSvm(sr=sr).describe,
            "oscc": lambda audio: summarise(oscc(frames(audio, sr // 10, sr // 20), sr=sr)),
            "lpcc": lambda audio: summarise(frame_lpcc(frames(audio, sr // 40, sr // 100))),
        }
        if self.kind not in kinds:
            raise InputError(f"there is no kind {self.kind!r}; choose from {', '.join(kinds)}")
        rows = []
        for waveform in X if isinstance(X, list | tuple) else np.asarray(X):
            audio = valid_audio(np.asarray(waveform))
            if self.separation is not None:
                audio = separate(audio, sr, method=self.separation).voice
            rows.append(kinds[self.kind](audio / np.float32(rms(audio))))
        if not rows:
            raise InputError("expected at least one waveform")
        return np.array(rows, np.float64)


class _Classifier(ClassifierMixin, BaseEstimator):
    """Input checks and class names around one of sidlib's classifiers, kept as `model_`."""

    model_: Classifier

    def _encode(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        features, names = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(names)
        self.classes_, labels = np.unique(names, return_inverse=True)
        return features, labels

    def _scores(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.scores(validate_data(self, X, reset=False, dtype=np.float64))

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Scores, (examples, classes); with two classes, the second's lead, (examples,)."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class with the highest score, for each row of (examples, D)."""
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]


class OneAgainstAllSVM(_Classifier):
    """One SVM per class, as in Noyum et al. (2021); scikit-learn's `SVC` is one against one.

    Parameters
    ----------
    kernel : {"linear", "poly", "rbf"}
    C : float
        The price of slack.
    gamma : float
        Scales every kernel's products; it is divided by the features' total variance.
    degree : int
        Of the polynomial kernel.
    """

    def __init__(
        self, kernel: str = "linear", *, C: float = 10.0, gamma: float = 1.0, degree: int = 3
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.gamma = gamma
        self.degree = degree

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from features, (examples, D), and their classes, (examples,)."""
        setting = SvmSetting(self.kernel, self.C, self.gamma, self.degree)
        (self.model_,) = fit_svms(*self._encode(X, y), [setting])
        return self


class GMMClassifier(_Classifier):
    """One Gaussian mixture per class, with all classes equally likely beforehand.

    Parameters
    ----------
    n_components : int
        Gaussians per class.
    covariance_type : {"diag", "full"}
    ridge : float
        A variance added to every axis; the default suits standardised features.
    random_state : int, RandomState or None
        Seeds k-means.
    """

    def __init__(
        self,
        n_components: int = 1,
        *,
        covariance_type: str = "diag",
        ridge: float = 0.01,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.ridge = ridge
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from features, (examples, D), and their classes, (examples,)."""
        setting = GmmSetting(self.n_components, self.covariance_type, self.ridge)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        (self.model_,) = fit_class_mixtures(*self._encode(X, y), [setting], seed=seed)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Each class's posterior probability, (examples, classes)."""
        return softmax(self._scores(X).astype(np.float64), axis=1)
