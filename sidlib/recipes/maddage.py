"""Singer identification by vocal and instrumental models (Maddage et al. 2004)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

import numpy as np

from sidlib.arrays import Arrays, nest, unnest
from sidlib.errors import InputError
from sidlib.features.cepstra import oscc
from sidlib.features.lpc import frame_lpcc
from sidlib.io.audio import rms
from sidlib.io.weights import Weights, shipped
from sidlib.models.gmm import Mixture, fit_mixture
from sidlib.models.svm import Svm
from sidlib.recipes.base import Example, Recipe
from sidlib.rhythm import beat_frames
from sidlib.rhythm.metre import find_metre, vocal_passages

PARTS = {"vocal": 15, "instrumental": 25}  # Gaussians per model, from the paper's Table 1
DETECTOR_ORDER, INSTRUMENTAL_ORDER, VOCAL_ORDER, LPC_ORDER = 10, 20, 12, 16
SUB_FRAMES = 10
FRAMES_PER_GAUSSIAN = 10  # a voice with too few frames gets fewer Gaussians
SILENCE = 1e-3  # frames below this share of the recording's RMS belong to neither part
SCALES = ("sum", "mean", "range")


def vocal_margin(detector: Mapping[str, np.ndarray], features: np.ndarray) -> np.ndarray:
    """The SVM's decision value for each row of (frames, 10) cepstra; above 0 means vocal."""
    machine = Svm(**unnest("svm", detector))
    return machine.scores((features - detector["mean"]) / detector["scale"])[:, 1]


def normalised(scores: np.ndarray, *, axis: int = -1) -> np.ndarray:
    """Stretch the voices' scores so that the worst is 0 and the best is 1. NaN is passed over."""
    above = scores - np.nanmin(scores, axis, keepdims=True)
    return above / (np.nanmax(above, axis, keepdims=True) + 1e-12)


def fuse(
    sums: np.ndarray, counts: np.ndarray, *, alpha: float, beta: float, scale: str = "sum"
) -> np.ndarray:
    """The paper's equation 1, per weighted frame so that scores compare across recordings.

    `sums`, (..., voices, 2), and `counts`, (..., 2), hold the vocal part, then the instrumental.
    `scale` is as for `VocalInstrumental`.
    """
    if scale not in SCALES:
        raise InputError(f"there is no scale {scale!r}; choose from {', '.join(SCALES)}")
    if scale != "sum":
        means = sums / np.maximum(counts, 1)[..., None, :]
        sums, counts = means if scale == "mean" else normalised(sums, axis=-2), counts > 0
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
    chord_rules
        Whether the paper's rules of chord timing place the beats and the vocal passages.
    bank
        The octave filter bank of the singers' models. The detector keeps the one that it learned.
    scale
        A model's response: the "sum" of its log-likelihoods, as in the paper's equation 2; their
        "mean"; or the sum stretched to the "range" from 0 to 1 over the voices.
    """

    kind: ClassVar[Literal["song", "speech"]] = "song"

    alpha: float = 1.0
    beta: float = 0.6
    detector: Weights = field(default_factory=lambda: shipped("vocal-svm"))
    seed: int = 0
    chord_rules: bool = False
    bank: str = "recalled"
    scale: str = "sum"

    def front_end(self) -> str:
        return f"VocalInstrumental({self.sr}, {self.detector}, {self.chord_rules}, {self.bank})"

    def extract(self, audio: np.ndarray) -> Arrays:
        """Features "vocal", (sub-frames, 28), and "instrumental", (beats, 20); maybe empty."""
        metre = find_metre(audio, sr=self.sr, chord_rules=self.chord_rules)
        frames = beat_frames(audio, metre.beats, metre.interval, sr=self.sr)
        floor = SILENCE * rms(audio)
        sounding = frames.std(axis=1) > floor
        frames = frames[sounding]
        outline = oscc(frames, sr=self.sr, count=DETECTOR_ORDER + 1)[:, 1:]
        vocal = vocal_passages(vocal_margin(self.detector, outline), metre.levels[sounding])
        length = frames.shape[1] // SUB_FRAMES
        short = frames[vocal, : SUB_FRAMES * length].reshape(-1, length)
        short = short[short.std(axis=1) > floor]
        harmonics = oscc(short, sr=self.sr, count=VOCAL_ORDER + 1, bank=self.bank)[:, 1:]
        chords = oscc(frames[~vocal], sr=self.sr, count=INSTRUMENTAL_ORDER + 1, bank=self.bank)
        return {
            "vocal": np.hstack([harmonics, frame_lpcc(short, order=LPC_ORDER)]),
            "instrumental": chords[:, 1:],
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
        sums, counts = self.responses(state, features)
        return fuse(sums, counts, alpha=self.alpha, beta=self.beta, scale=self.scale)
