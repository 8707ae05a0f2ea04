import librosa
import numpy as np
import pytest

from sidlib import spectral
from sidlib.errors import InputError
from sidlib.features.cepstra import mfcc, octave_edges, oscc


def noise(samples, seed=0):
    return np.random.default_rng(seed).standard_normal(samples, np.float32)


def test_stft_matches_librosa():
    x = noise(5000)
    assert np.allclose(spectral.stft(x), librosa.stft(x, n_fft=1024, hop_length=256).T, atol=1e-3)


@pytest.mark.parametrize("samples", [1, 255, 256, 1023, 1024, 5001])
def test_istft_undoes_stft_at_any_length(samples):
    x = noise(samples, seed=samples)
    assert np.allclose(spectral.istft(spectral.stft(x), samples), x, atol=1e-5)


def test_mfcc_matches_librosa():
    x = noise(40000)  # more than one block of frames
    framed = spectral.frames(x, 400, 160) * np.hamming(400)
    bank = librosa.filters.mel(sr=16000, n_fft=512, n_mels=26, htk=True, norm=None)
    energies = bank @ np.abs(np.fft.rfft(framed, 512)).T ** 2
    assert np.allclose(mfcc(x), librosa.feature.mfcc(S=np.log(energies), n_mfcc=13).T, atol=1e-3)


@pytest.mark.parametrize("count", [1, 2, 3, 40])
def test_deltas_are_the_fitted_slope(count):
    features = noise((count, 3))
    expected = librosa.feature.delta(features, width=5, axis=0, mode="nearest")
    assert np.allclose(spectral.deltas(features), expected, atol=1e-5)


def test_octave_bands_hold_their_numbers_of_triangles():
    counts, _ = np.histogram(octave_edges(44100)[1:-1], [0, *(128 * 2 ** np.arange(7)), 22050])
    assert counts.tolist() == [6, 8, 12, 12, 8, 8, 6, 4]


def test_only_c0_hears_the_level():
    framed = noise((5, 800))
    change = oscc(10 * framed) - oscc(framed)
    assert np.all(change[:, 0] > 1) and np.allclose(change[:, 1:], 0, atol=1e-3)


@pytest.mark.parametrize("audio", [[], [[0.0, 1.0]], [0.0, np.nan]])
def test_bad_signals_are_refused(audio):
    with pytest.raises(InputError):
        mfcc(np.array(audio))
