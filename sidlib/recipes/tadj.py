"""The four front ends of Tadj and Benlahouar (2003), to their Table 1."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from sidlib import spectral
from sidlib.arrays import Arrays
from sidlib.features import packets
from sidlib.features.bsat import abstract_tree
from sidlib.features.cepstra import frame_cepstra
from sidlib.io.weights import Weights, shipped
from sidlib.metrics.detection import eer
from sidlib.recipes.base import Example, join
from sidlib.recipes.verifier import Verifier

FRAME_SECONDS, HOP_SECONDS = 0.025, 0.010
CEPSTRA, MEL_BANDS, LIFTER = 12, 20, 22
NODES = 63  # five levels and the root
SILENCE_DB, MASK_DB = -40, -20  # against the level of speech
ERVS = (0.96, 0.8, 0.7)  # the paper's three; the first, which discards least, is the fallback
ENOUGH_VOICES = 10  # to make a background, or to choose an ERV
HELD_OUT_FRAMES = 200  # per trial


def speech_frames(audio: np.ndarray, sr: int) -> tuple[np.ndarray, np.ndarray]:
    """Give pre-emphasised frames, (frames, samples), and their loudness in dB, without silence.

    Both are scaled to the mean power of the louder frames, which pauses hardly move.
    """
    length, hop = round(FRAME_SECONDS * sr), round(HOP_SECONDS * sr)
    plain = spectral.frames(audio, length, hop)
    power = np.einsum("tn,tn->t", plain, plain) + np.float32(1e-20)
    level = power[power >= min(power.mean(), power.max())].mean()
    loudness = 10 * np.log10(power / level)
    kept = loudness > SILENCE_DB
    emphasised = spectral.preemphasise(audio) * np.sqrt(length / level)
    return spectral.frames(emphasised, length, hop)[kept], loudness[kept]


@cache
def _mask() -> np.ndarray:
    """The Mel-like tree's energies for 5 s of white noise, `MASK_DB` against speech."""
    noise = np.random.default_rng(0).standard_normal(40_000, np.float32)
    frames = spectral.frames(spectral.preemphasise(noise), 200, 80) * np.hamming(200)
    return 10 ** (MASK_DB / 10) * packets.energy_tree(frames)[:, packets.mel_tree()]


def tree_space(nodes: np.ndarray) -> np.ndarray:
    """Give the matrix from `Mfdwc.statics` to the first 12 cepstra of these nodes."""
    space = np.zeros((NODES + MEL_BANDS, min(CEPSTRA, len(nodes))), np.float32)
    space[nodes] = spectral.dct_matrix(len(nodes))[:, :CEPSTRA]
    return space


@dataclass(frozen=True)
class Mfcc(Verifier):
    """The paper's reference: c_1 ... c_12 of 20 mel bands, liftered, less their mean."""

    def extract(self, audio: np.ndarray) -> Arrays:
        """Cepstra and loudness per frame."""
        frames, loudness = speech_frames(audio, self.sr)
        edges = spectral.mel_edges(MEL_BANDS, low=0, high=self.sr / 2)
        cepstra = frame_cepstra(frames, edges, sr=self.sr, count=1 + CEPSTRA)[:, 1:]
        cepstra *= 1 + LIFTER / 2 * np.sin(np.pi * np.arange(1, 1 + CEPSTRA) / LIFTER)
        return {"cepstra": cepstra - cepstra.mean(axis=0), "loudness": loudness}

    def statics(self, features: Arrays) -> np.ndarray:
        """The cepstra themselves."""
        return features["cepstra"]

    def common_spaces(self) -> list[np.ndarray]:
        """The identity."""
        return [np.eye(CEPSTRA, dtype=np.float32)]


@dataclass(frozen=True)
class Mfdwc(Verifier):
    """Cepstra of the Mel-like packet tree. Its subclasses choose other nodes for each voice."""

    wavelet: str = "db8"

    def _windowed(self, audio: np.ndarray) -> tuple[np.ndarray, Arrays]:
        frames, loudness = speech_frames(audio, self.sr)
        frames *= np.hamming(frames.shape[1]).astype(np.float32)
        leaves = packets.energy_tree(frames, wavelet=self.wavelet)[:, NODES // 2 :]
        return frames, {"leaves": leaves.copy(), "loudness": loudness}

    def extract(self, audio: np.ndarray) -> Arrays:
        """The energies of the 32 deepest nodes, which add up to all others, and the loudness."""
        return self._windowed(audio)[1]

    def front_end(self) -> str:
        """The energy tree is the same whichever nodes are chosen."""
        return f"energy tree {self.sr} {self.wavelet}"

    def statics(self, features: Arrays) -> np.ndarray:
        """The log energy of every node, then of the Mel-like tree's under a mask of noise."""
        tree = packets.sum_leaves(features["leaves"])
        mel = tree[:, packets.mel_tree()]
        mask = np.resize(_mask(), mel.shape)
        return np.log(np.hstack([tree, mel + mask]) + spectral.FLOOR)

    def nodes(self, features: Arrays) -> np.ndarray:
        """The nodes of the voice whose training features these are, in frequency order."""
        return packets.mel_tree()

    def space(self, features: Arrays) -> np.ndarray:
        """The cepstra of the voice's `nodes`."""
        return tree_space(self.nodes(features))

    def common_spaces(self) -> list[np.ndarray]:
        """The Mel-like tree's cepstra: plain, then masked, which noise in a trial changes less."""
        return [tree_space(packets.mel_tree()), tree_space(NODES + np.arange(MEL_BANDS))]

    def trained(self) -> list[Weights]:
        """The shipped background."""
        return [shipped("packet-background")]

    def strangers(self, voices: int) -> list[Arrays]:
        """The shipped background, if the voices are too few to be their own."""
        if voices >= ENOUGH_VOICES:
            return []
        return [{"leaves": 10 ** (self.trained()[0]["decibels"].astype(np.float32) / 10)}]


@dataclass(frozen=True)
class BestBasis(Mfdwc):
    """Cepstra of the basis in which each voice's training speech has the least entropy."""

    def extract(self, audio: np.ndarray) -> Arrays:
        """MFDWC's features, and one row of entropy per node."""
        frames, features = self._windowed(audio)
        return features | {"entropy": packets.entropy_tree(frames, wavelet=self.wavelet)[None]}

    def front_end(self) -> str:
        """Not shared with the other trees, which need no entropy."""
        return super().front_end() + " with entropy"

    def nodes(self, features: Arrays) -> np.ndarray:
        """The best basis of all the voice's frames together."""
        return packets.best_basis(features["entropy"].sum(axis=0))


@dataclass(frozen=True)
class Bsat(Mfdwc):
    """Cepstra of each voice's Best Structure Abstract Tree.

    Attributes
    ----------
    erv
        A share of the variance, or "auto" to choose among `ERVS` on held-out training speech.
    reading
        Our reading of the node rule: a key of `sidlib.features.bsat.READINGS`.
    """

    erv: float | str = "auto"
    reading: str = "correlation"

    def nodes(self, features: Arrays) -> np.ndarray:
        """The voice's abstract tree."""
        erv = ERVS[0] if self.erv == "auto" else float(self.erv)
        energies = packets.sum_leaves(features["leaves"])
        return abstract_tree(energies, erv=erv, reading=self.reading).nodes

    def fit_beside(self, examples: Sequence[Example], background: Sequence[Arrays]) -> Arrays:
        """Choose the ERV if need be, and learn the voices. The state's "erv" is the one used."""
        if self.erv == "auto":
            return replace(self, erv=self._choose_erv(examples)).fit_beside(examples, background)
        return super().fit_beside(examples, background) | {"erv": np.array(self.erv)}

    def _choose_erv(self, examples: Sequence[Example]) -> float:
        """The ERV with the lowest EER on held-out speech; the first of `ERVS` on a tie."""
        voices = 1 + max(example.voice for example in examples)
        if voices < ENOUGH_VOICES:
            return ERVS[0]
        kept, trials, truth = [], [], []
        for voice in range(voices):
            own = [example for example in examples if example.voice == voice]
            leaves, held = _hold_out(own)
            kept.append(Example({"leaves": leaves}, voice, ""))
            pieces = np.array_split(held, max(1, len(held) // HELD_OUT_FRAMES))[:8]
            trials += [{"leaves": piece} for piece in pieces]
            truth += [voice] * len(pieces)
        target = np.equal.outer(truth, np.arange(voices))

        def error(erv: float) -> float:
            recipe = replace(self, erv=erv)
            state = recipe.fit(kept)
            scores = np.array([recipe.score(state, trial) for trial in trials])
            return eer(scores[target], scores[~target])

        return min(ERVS, key=error)


def _hold_out(examples: Sequence[Example]) -> tuple[np.ndarray, np.ndarray]:
    """Split a voice's leaves: its last third of groups, or of frames if it has only one group."""
    ordered = sorted(examples, key=lambda example: example.group)
    groups = sorted({example.group for example in ordered})
    leaves = join([example.features for example in ordered])["leaves"]
    first_held = groups[2 * len(groups) // 3]
    cut = sum(len(e.features["leaves"]) for e in ordered if e.group < first_held)
    cut = cut or 2 * len(leaves) // 3
    return leaves[:cut], leaves[cut:]
