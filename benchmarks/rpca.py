"""Robust PCA and the first paper's separator, against pyrpca and librosa."""

from collections.abc import Iterator

import numpy as np

import sidlib
from benchmarks.harness import Case, audio, stems
from sidlib.metrics.separation import nsdr
from sidlib.separation.rpca import MASK_TOLERANCE
from sidlib.spectral import stft

EXCERPT = 12  # seconds; the peers take about a quarter of a second per second of audio
BLOCK = 20  # seconds that `separate` analyses at once
PEER_TOLERANCE = 1e-7  # pyrpca's default
TOLERANCES = (
    f"The tolerances differ: sidlib's RPCA stops at {MASK_TOLERANCE:g}, where the voice has "
    f"settled, and pyrpca at its default, {PEER_TOLERANCE:.7f}."
)


def pyrpca_parts(magnitude: np.ndarray, **options: float) -> tuple[np.ndarray, np.ndarray]:
    """pyrpca, called as its documentation does; it then works in double precision."""
    from pyrpca import rpca_pcp_ialm

    return rpca_pcp_ialm(magnitude, 1 / np.sqrt(max(magnitude.shape)), verbose=False, **options)


def peer_voice(mixture: np.ndarray) -> np.ndarray:
    """The paper's separator on librosa and pyrpca at its defaults."""
    import librosa

    magnitude, phase = librosa.magphase(librosa.stft(mixture, n_fft=1024, hop_length=256))
    sparse = pyrpca_parts(magnitude, tol=PEER_TOLERANCE)[1]
    return librosa.istft(sparse * phase, hop_length=256, length=len(mixture))


def cases(seconds: float) -> Iterator[Case]:
    """The solver on one excerpt's spectrogram, and the whole separation."""
    if seconds <= 240:
        magnitude = np.abs(stft(audio(min(seconds, EXCERPT))))

        def objective(low_rank: np.ndarray) -> float:
            sparse = np.abs(magnitude - low_rank).sum() / np.sqrt(max(magnitude.shape))
            return float(np.linalg.norm(low_rank, "nuc") + sparse)

        yield Case(
            "RPCA to a tolerance of 0.001",
            lambda: sidlib.rpca(magnitude, tol=1e-3).low_rank,
            {"pyrpca": lambda: pyrpca_parts(magnitude, tol=1e-3)[0]},
            target=8,
            quality=objective,
            quality_name="objective, lower is better",
            note=f"One spectrogram of at most {EXCERPT} s, since longer audio goes in blocks.",
        )

    mixture = audio(seconds)
    shared = round(min(seconds, BLOCK) * 16000)
    voice = stems(seconds)[0][:shared]
    yield Case(
        "Separation, the paper's method",
        lambda: sidlib.separate(mixture, method="paper").voice,
        {"librosa + pyrpca": lambda: peer_voice(mixture[:shared])},
        target=50,
        quality=lambda found: nsdr(found[:shared], voice, mixture[:shared]),
        quality_name="NSDR, dB",
        peer_seconds=BLOCK if seconds > BLOCK else None,
        note=f"{TOLERANCES} Quality is measured on the first {BLOCK} s.",
    )
