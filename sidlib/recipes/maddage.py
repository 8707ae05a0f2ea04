"""Singer identification by vocal and instrumental models (Maddage et al. 2004)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

import numpy as np

from sidlib.arrays import Arrays, nest, unnest
from sidlib.features.cepstra import oscc
from sidlib.features.lpc import frame_lpcc
from sidlib.io.audio import rms
from sidlib.io.weights import Weights, shipped
from sidlib.models.gmm import Mixture, fit_mixture
from sidlib.models.svm import Svm
from sidlib.recipes.base import Example, Recipe
from sidlib.rhythm import beat_frames, track_rhythm

PARTS = {"vocal": 15, "instrumental": 25}  # Gaussians per model, from the paper's Table 1
DETECTOR_ORDER, INSTRUMENTAL_ORDER, VOCAL_ORDER, LPC_ORDER = 10, 20, 12, 16
SUB_FRAMES = 10
FRAMES_PER_GAUSSIAN = 10  # a voice with too few frames gets fewer Gaussians
SILENCE = 1e-3  # frames below this share of the recording's RMS belong to neither part


def vocal_margin(detector: Mapping[str, np.ndarray], features: np.ndarray) -> np.ndarray:
    """The SVM's decision value for each row of (frames, 10) cepstra; above 0 means vocal."""
    machine = Svm(**unnest("svm", detector))
    return machine.scores((features - detector["mean"]) / detector["scale"])[:, 1]


def fuse(sums: np.ndarray, counts: np.ndarray, *, alpha: float, beta: float) -> np.ndarray:
    """The paper's equation 1, per weighted frame so that scores compare across recordings.

    `sums`, (..., voices, 2), and `counts`, (..., 2), hold the vocal part, then the instrumental.
    """
    weights = np.array([alpha, beta])
    return sums @ weights / np.maximum(counts @ weights, 1e-9)[..., None]


@dataclass(frozen=True)
class VocalInstrumental(Recipe):
    """Two Gaussian mixtures per singer, on beat frames that an SVM sorts into the two parts.

    Attributes
    ----------
    alpha, beta
        The weights of the vocal and the instrumental model.
    detector
        The SVM, as made by `sidlib retrain vocal-svm`.
    seed
        Seeds the mixtures' k-means.
    """

    kind: ClassVar[Literal["song", "speech"]] = "song"

    alpha: float = 1.0
    beta: float = 0.6
    detector: Weights = field(default_factory=lambda: shipped("vocal-svm"))
    seed: int = 0

    def front_end(self) -> str:
        return f"VocalInstrumental({self.sr}, {self.detector})"

    def extract(self, audio: np.ndarray) -> Arrays:
        """Features "vocal", (sub-frames, 28), and "instrumental", (beats, 20); maybe empty."""
        rhythm = track_rhythm(audio, sr=self.sr)
        frames = beat_frames(audio, rhythm.beats, rhythm.interval, sr=self.sr)
        floor = SILENCE * rms(audio)
        frames = frames[frames.std(axis=1) > floor]
        cepstra = oscc(frames, sr=self.sr, count=INSTRUMENTAL_ORDER + 1)[:, 1:]
        vocal = vocal_margin(self.detector, cepstra[:, :DETECTOR_ORDER]) > 0
        length = frames.shape[1] // SUB_FRAMES
        short = frames[vocal, : SUB_FRAMES * length].reshape(-1, length)
        short = short[short.std(axis=1) > floor]
        harmonics = oscc(short, sr=self.sr, count=VOCAL_ORDER + 1)[:, 1:]
        return {
            "vocal": np.hstack([harmonics, frame_lpcc(short, order=LPC_ORDER)]),
            "instrumental": cepstra[~vocal],
        }

    def fit(self, examples: Sequence[Example]) -> Arrays:
        voices = 1 + max(example.voice for example in examples)
        state = {"voices": np.array(voices)}
        for part, gaussians in PARTS.items():
            own = {
                str(v): np.concatenate([e.features[part] for e in examples if e.voice == v])
                for v in range(voices)
            }
            own["pooled"] = np.concatenate(list(own.values()))[::voices]
            for name, frames in own.items():
                if size := min(gaussians, len(frames) // FRAMES_PER_GAUSSIAN):
                    mixture = fit_mixture(frames, size, seed=self.seed)
                    state |= nest(f"{part}/{name}", mixture._asdict())
        return state

    def responses(self, state: Arrays, features: Arrays) -> tuple[np.ndarray, np.ndarray]:
        """The paper's equation 2: summed log-likelihoods, (voices, 2), and frame counts, (2,).

        A pooled model's sum is subtracted from every voice's, which leaves their order alone.
        A voice that was enrolled without one part gets the other voices' mean for that part.
        """
        sums, counts = np.zeros((int(state["voices"]), len(PARTS))), np.zeros(len(PARTS))
        for column, part in enumerate(PARTS):
            totals = {
                name: Mixture(**arrays).log_likelihood(features[part]).sum(dtype=np.float64)
                for name in ("pooled", *range(len(sums)))
                if (arrays := unnest(f"{part}/{name}", state))
            }
            pooled = totals.pop("pooled", None)
            if totals and pooled is not None:
                neutral = np.mean(list(totals.values()))
                sums[:, column] = [totals.get(v, neutral) - pooled for v in range(len(sums))]
                counts[column] = len(features[part])
        return sums, counts

    def score(self, state: Arrays, features: Arrays, text: str = "") -> np.ndarray:
        return fuse(*self.responses(state, features), alpha=self.alpha, beta=self.beta)
