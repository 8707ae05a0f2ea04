"""LPCC beside librosa and spafe, and OSCC beside their nearest kin, which is MFCC."""

from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Case, audio
from sidlib import spectral
from sidlib.features.cepstra import octave_edges, oscc
from sidlib.features.lpc import frame_lpcc, predictor_cepstra

SR, LENGTH = 16000, 800  # a tenth of a beat at 120 per minute
BANDS = len(octave_edges(SR)) - 2


def cases(seconds: float) -> Iterator[Case]:
    x = audio(seconds)
    frames = spectral.frames(x, LENGTH, LENGTH)

    def spafe_options() -> dict[str, object]:
        from spafe.utils.preprocessing import SlidingWindow

        return {"fs": SR, "pre_emph": False, "window": SlidingWindow(0.05, 0.05, "hamming")}

    def librosa_lpcc() -> np.ndarray:
        import librosa

        filters = librosa.lpc(frames * np.hamming(LENGTH).astype(np.float32), order=16)
        return predictor_cepstra(-filters[:, 1:])

    def spafe_lpcc() -> np.ndarray:
        from spafe.features.lpc import lpcc

        return lpcc(x, order=17, **spafe_options())

    def librosa_mfcc() -> np.ndarray:
        import librosa

        shape = {"n_fft": 1024, "win_length": LENGTH, "hop_length": LENGTH, "n_mels": BANDS}
        return librosa.feature.mfcc(y=x, sr=SR, n_mfcc=13, window="hamming", **shape)

    def spafe_mfcc() -> np.ndarray:
        from spafe.features.mfcc import mfcc

        return mfcc(x, num_ceps=13, nfilts=BANDS, nfft=1024, **spafe_options())

    yield Case(
        "LPCC",
        lambda: frame_lpcc(frames),
        {"librosa": librosa_lpcc, "spafe": spafe_lpcc},
        target=2,
        note="Order 16, 50 ms frames. librosa uses Burg's method, and has no cepstral step: it is "
        "given ours.",
    )
    yield Case(
        "OSCC",
        lambda: oscc(frames),
        {"librosa": librosa_mfcc, "spafe": spafe_mfcc},
        note="Neither peer has OSCC. They compute MFCC with the same frames and as many filters.",
    )
