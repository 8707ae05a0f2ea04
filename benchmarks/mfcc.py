"""MFCCs, against librosa, spafe and python_speech_features."""

from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Case, audio
from sidlib.features.cepstra import mfcc

SR, COUNT, BANDS, N_FFT = 16000, 13, 26, 512
PEER_SECONDS = 600  # two of the peers would need gigabytes for an hour


def _librosa(x: np.ndarray) -> np.ndarray:
    import librosa

    framing = {"n_fft": N_FFT, "win_length": 400, "hop_length": 160, "window": "hamming"}
    bank = {"n_mels": BANDS, "htk": True, "mel_norm": None}
    # It centres each window in its FFT frame, so padding lines its frames up with ours.
    padded = np.pad(x, (N_FFT - 400) // 2)
    return librosa.feature.mfcc(y=padded, sr=SR, n_mfcc=COUNT, center=False, **framing, **bank).T


def _spafe(x: np.ndarray) -> np.ndarray:
    from spafe.features.mfcc import mfcc

    return mfcc(x, fs=SR, num_ceps=COUNT, nfilts=BANDS, nfft=N_FFT, pre_emph=False)


def _speech_features(x: np.ndarray) -> np.ndarray:
    from python_speech_features import mfcc

    plain = {"preemph": 0, "ceplifter": 0, "appendEnergy": False, "winfunc": np.hamming}
    return mfcc(x, SR, numcep=COUNT, nfilt=BANDS, nfft=N_FFT, **plain)


def cases(seconds: float) -> Iterator[Case]:
    """The same frames, bands and coefficients from each library."""
    x = audio(seconds, SR, "speech")
    part = x[: PEER_SECONDS * SR]

    def agreement(cepstra: np.ndarray) -> float:
        reference = mfcc(x[: 3 * SR])
        pairs = zip(cepstra[: len(reference)].T[1:], reference.T[1:], strict=True)
        return float(np.mean([np.corrcoef(a, b[: len(a)])[0, 1] for a, b in pairs]))

    yield Case(
        "MFCC",
        lambda: mfcc(x, sr=SR, count=COUNT, bands=BANDS),
        {
            "librosa": lambda: _librosa(part),
            "spafe": lambda: _spafe(part),
            "python_speech_features": lambda: _speech_features(part),
        },
        target=2,
        quality=agreement,
        quality_name="mean correlation of c1 to c12 with sidlib's",
        peer_seconds=PEER_SECONDS if seconds > PEER_SECONDS else None,
        note="13 coefficients from 26 bands, 25 ms every 10 ms. "
        "A peer's cold time includes its import.",
    )
