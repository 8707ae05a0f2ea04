"""What `singer` and `speaker` share: a voice as a learned embedding and a supervector.

Both are means over windows of audio, so a voice is enrolled by averaging, and a model keeps a few
rows for each voice however much audio it has heard.
"""

from abc import abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np

from sidlib.arrays import Arrays, nest, unnest
from sidlib.errors import InputError
from sidlib.features import envelope, spectrogram, voicing
from sidlib.models import embedder, supervector
from sidlib.models.gmm import Mixture
from sidlib.models.supervector import unit
from sidlib.recipes import scoring
from sidlib.recipes.base import Example
from sidlib.recipes.judge import BANDS, WINDOW_SECONDS, Judge, by_voice, is_narrow, voiced_seconds
from sidlib.recipes.pooling import equal_parts, pooled

SKETCH_SIZE = 384  # so many numbers of a supervector are enough to see a copy
FEW_FRAMES = 20
BATCH = 4  # windows that the network reads at once, to stay in the processor's cache


class Voice(NamedTuple):
    """A voice's signal, the frames in which it sounds, and the fewer in which it is clear."""

    signal: np.ndarray
    sounding: np.ndarray
    clear: np.ndarray

    def windows(self, array: np.ndarray) -> list[np.ndarray]:
        """Cut the signal, or anything that lasts as long, into about `WINDOW_SECONDS` each."""
        seconds = len(self.signal) / envelope.RATE
        return np.array_split(array, max(1, round(seconds / WINDOW_SECONDS)))

    def band_power(self, *, faint: bool = False) -> np.ndarray:
        """The network's spectrogram, with long pauses shortened.

        Frames in which the voice is not clear count as pauses, unless the `faint` ones are wanted
        or there are hardly any others.
        """
        kept = self.sounding if faint or self.clear.sum() <= FEW_FRAMES else self.clear
        return spectrogram.without_pauses(spectrogram.band_power(self.signal), kept)


@dataclass(frozen=True)
class Voiceprint(Judge):
    """Features have rows for each piece of audio.

    In each band, a row holds the "seconds" of voice, the mean "embedding", and the mean
    "supervector" of each copy.

    Attributes
    ----------
    background
        The "network"; and each band's mixture, nuisance directions, whitening and calibrator.
    testing
        Whether to extract only what a test needs, against voices that are all wide-band.
    """

    views: ClassVar[dict[str, envelope.View]]  # by band
    frame: ClassVar[int]
    weight: ClassVar[float]  # of the supervector in a raw score, where the embedding has 1
    copies: ClassVar[int] = 1  # in which a voice's wide band is enrolled, the plain one included
    span: ClassVar[int] = 1  # windows whose statistics are summed into one supervector
    rows: ClassVar[int] = 1  # the most that are kept of a voice; several show how it varies

    testing: bool = False

    @abstractmethod
    def find_voice(self, audio: np.ndarray) -> Voice:
        """Find the voice in mono audio."""

    def disturb(self, voice: Voice, copy: int) -> np.ndarray:
        """The signal of copy 1, 2, ..., as another place would have changed it."""
        raise NotImplementedError

    @property
    def network(self) -> Arrays:
        """The embedding network's layers."""
        layers = unnest("network", self.arrays)
        return {name: one for name, one in layers.items() if not name.endswith(".step")}

    def cepstra(self, voice: Voice, band: str) -> list[np.ndarray]:
        """The cepstra of each window's sounding frames."""
        view = self.views[band]
        (energies,) = envelope.energies(voice.signal, [view], frame=self.frame)
        both = zip(voice.windows(energies), voice.windows(voice.sounding), strict=True)
        return [envelope.envelopes(bands, view, kept) for bands, kept in both]

    def statistics(self, windows: Sequence[np.ndarray], band: str) -> np.ndarray:
        """The Baum-Welch statistics of each window's `cepstra`."""
        mixture = Mixture(*(self.background[f"{band}/{part}"] for part in Mixture._fields))
        return np.array([supervector.baum_welch(mixture, one) for one in windows], np.float32)

    def supervector(self, statistics: np.ndarray, band: str) -> np.ndarray:
        """The windows' mean supervector, less the centre and the nuisance directions."""
        spans = np.array_split(statistics, max(1, round(len(statistics) / self.span)))
        statistics = np.array([span.sum(axis=0) for span in spans])
        frames, nuisance = statistics[..., 0].sum(axis=1) + 1e-6, self.arrays[f"{band}/nuisance"]
        vector = frames / frames.sum() @ supervector.supervectors(statistics)
        vector -= self.arrays[f"{band}/centre"]
        return vector - nuisance @ (vector @ nuisance)

    def embeddings(self, power: np.ndarray, band: str) -> np.ndarray:
        """The network's vector for each window of `Voice.band_power`."""
        count = max(1, round(len(power) * spectrogram.HOP / self.sr / WINDOW_SECONDS))
        windows = power[: len(power) // count * count].reshape(count, -1, spectrogram.BANDS)
        logs = spectrogram.log_bands(windows * (spectrogram.TELEPHONE if band == "phone" else 1))
        layers, batches = self.network, np.split(logs, range(BATCH, count, BATCH))
        return np.vstack([embedder.embed(layers, batch) for batch in batches])

    def _describe(self, voice: Voice, power: np.ndarray, band: str, *, heard: bool) -> Arrays:
        """One band's features, which are zero if the band is not `heard`."""
        copies = self.copies if band == "wide" and not self.testing else 1
        origin, centre = (self.arrays[f"{band}/{name}"] for name in ("origin", "centre"))
        seconds, vectors, supervectors = (
            np.zeros(1),
            0 * origin[None],
            np.zeros((copies, 1, len(centre))),
        )
        if heard:
            versions = (
                self.find_voice(self.disturb(voice, n)) if n else voice for n in range(copies)
            )
            statistics = [self.statistics(self.cepstra(one, band), band) for one in versions]
            embeddings, frames = self.embeddings(power, band), statistics[0][..., 0].sum(axis=1)
            parts = equal_parts(frames, np.clip(round(len(embeddings) / self.span), 1, self.rows))
            means = [own.mean(axis=0) for own in np.array_split(embeddings, len(parts))]
            vectors = (np.array(means) - origin) @ self.arrays[f"{band}/whitening"]
            supervectors = np.array(
                [[self.supervector(s[p], band) for p in parts] for s in statistics]
            )
            sounding = voice.sounding.mean() * len(voice.signal) / self.sr + 1e-3
            seconds = np.full(len(parts), sounding / len(parts))
        found: Arrays = {
            "seconds": seconds.astype(np.float32),
            "embedding": vectors[:, None].astype(np.float16),
            "supervector": supervectors.swapaxes(0, 1).astype(np.float16),
        }
        return nest(band, found)

    def extract(self, audio: np.ndarray) -> Arrays:
        audio = audio - audio.mean()  # an offset would tell recorders apart, not voices
        voice, narrow = self.find_voice(audio), envelope.is_narrow(audio)
        power, total = voice.band_power(), len(audio) / self.sr
        both = zip(voice.windows(voice.signal), voice.windows(voice.clear), strict=True)
        seconds = {
            "total": total,
            "sounding": total * voice.sounding.mean(),
            "voiced": sum(voicing.voiced_seconds(*window) for window in both),
            "narrow": total * narrow,
        }
        features = {name: np.array([value], np.float32) for name, value in seconds.items()}
        features |= self._describe(voice, power, "wide", heard=not narrow)
        features |= self._describe(voice, power, "phone", heard=narrow or not self.testing)
        vector = pooled(features)["phone/supervector"][:, 0].astype(np.float32)
        sketch = unit(vector[:, np.linspace(0, vector.shape[1] - 1, SKETCH_SIZE, dtype=int)])
        sketch *= bool(voiced_seconds(features))
        return features | {"sketch": np.rint(300 * sketch).clip(-127, 127).astype(np.int8)}

    def sketches(self, features: Arrays) -> np.ndarray:
        return features["sketch"]

    def for_tests(self, state: Arrays) -> "Voiceprint":
        return replace(self, testing=bool(state["wide"].all()))

    def condense(self, examples: Sequence[Example]) -> list[Example]:
        voices = sorted({example.voice for example in examples})
        both = zip(by_voice(examples), voices, strict=True)
        return [Example(pooled(own, self.rows), voice, "") for own, voice in both]

    def fit(self, examples: Sequence[Example]) -> Arrays:
        return self.refit({}, self.condense(examples), {example.voice for example in examples})

    def refit(self, state: Arrays, examples: Sequence[Example], changed: Collection[int]) -> Arrays:
        return scoring.enrol(state, [one.features for one in examples], changed)

    def trial(self, state: Arrays, features: Arrays, band: str) -> scoring.Trials:
        """A recording's cosines with each voice in a band, and the trials' quality measures."""
        test = unnest(band, pooled(features))
        if not test["seconds"].any():
            raise InputError("these features lack a band that a newer voice needs; extract again")
        return scoring.compare(state, test, band)

    def calibrated(self, state: Arrays, features: Arrays) -> np.ndarray:
        wide = state["wide"] & (not is_narrow(features))
        scores = np.zeros(len(wide))
        for band, voices in zip(BANDS, (wide, ~wide), strict=True):
            if voices.any():
                found = self.trial(state, features, band)
                count = wide.sum() if band == "wide" else len(wide)
                calibrator = self.calibrator(scoring.calibrator_for(band, count))
                scores[voices] = calibrator(found.fused(self.weight), found.quality)[voices]
        return scores
