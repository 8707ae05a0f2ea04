from dataclasses import replace

import numpy as np
import pytest

import sidlib
from sidlib.corpora import starter
from sidlib.io.audio import accompany, resample
from sidlib.io.weights import Weights
from sidlib.metrics.separation import nsdr, sdr
from sidlib.models import network
from sidlib.spectral import stft
from sidlib.training import separator
from sidlib.training.optimise import initialise, optimise


@pytest.fixture(scope="module")
def song():
    voice = replace(starter.singing()[0], duration=6.0).load()
    return voice, voice + accompany(voice, starter.accompaniments()[1].load())


def test_the_default_beats_the_paper_on_an_unheard_singer_and_band(song):
    voice, mixture = song
    learned, paper = (
        nsdr(sidlib.separate(mixture, method=method).voice, voice, mixture)
        for method in ("learned", "paper")
    )
    assert learned > 6 and learned > paper + 2


@pytest.mark.parametrize("method", ["learned", "paper"])
def test_level_rate_and_an_inverted_channel_do_not_matter(song, method):
    mixture = song[1]
    plain = sidlib.separate(mixture, method=method).voice
    assert sdr(sidlib.separate(1e-4 * mixture, method=method).voice, plain) > 40
    high = resample(mixture, sr=16000, to=44100)
    stereo = sidlib.separate(np.column_stack([high, -high]), sr=44100, method=method).voice
    assert sdr(resample(-stereo[:, 1], sr=44100, to=16000), plain) > 20


@pytest.mark.parametrize(("sr", "seconds"), [(8000, 0.01), (16000, 1), (16000, 51), (22050, 31)])
def test_blocks_join_without_a_seam(sr, seconds):
    tone = np.sin(2 * np.pi * 440 * np.arange(round(sr * seconds)) / sr) * np.hanning(sr * seconds)
    stems = sidlib.separate(tone, sr=sr, method=lambda magnitude: np.full_like(magnitude, 0.25))
    assert np.allclose(stems.voice, tone / 4, atol=2e-3)
    assert np.allclose(stems.voice + stems.accompaniment, tone, atol=1e-6)


@pytest.mark.parametrize("method", ["learned", "paper"])
@pytest.mark.parametrize(("sr", "samples"), [(16000, 8000), (48000, 1)])
def test_silence_stays_silent(method, sr, samples):
    assert not sidlib.separate(np.zeros(samples), sr=sr, method=method).voice.any()


@pytest.mark.parametrize(
    ("audio", "options", "cause"),
    [
        (np.zeros((2, 900)), {}, "channels"),
        (np.array([np.inf]), {}, "NaN"),
        (np.zeros(0), {}, "shape"),
        (np.zeros(900), {"sr": 0}, "sample rate"),
        (np.zeros(900), {"method": "best"}, "learned, paper"),
    ],
)
def test_bad_input_is_refused(audio, options, cause):
    with pytest.raises(sidlib.InputError, match=cause):
        sidlib.separate(audio, **options)


@pytest.fixture
def small(song):
    layers = initialise(1026, 513, width=8, inner=6, blocks=3, rng=np.random.default_rng(0))
    layers["direct"] = np.zeros(1026, np.float32)
    voice, mixture = (stft(signal[16000:22000])[None] for signal in song)
    return layers, mixture, voice


def test_every_gradient_matches_finite_differences(small):
    rng = np.random.default_rng(1)
    layers = {name: array.astype(np.float64) for name, array in small[0].items()}
    spectra = [one.astype(np.complex128) for one in small[1:]]
    _, gradients = separator.loss_and_gradients(layers, *spectra)
    assert gradients.keys() == layers.keys()
    for name, array in layers.items():
        step = 1e-7 * rng.normal(size=array.shape)
        up, down = (
            separator.loss_and_gradients(layers | {name: array + sign * step}, *spectra)[0]
            for sign in (1, -1)
        )
        assert (up - down) / 2 == pytest.approx((gradients[name] * step).sum(), rel=1e-3), name


def test_descent_learns_and_eight_bits_keep_what_it_learned(small):
    layers, *spectra = small
    losses = optimise(
        layers, lambda: separator.loss_and_gradients(layers, *spectra), steps=60, rate=0.03
    )
    assert losses[-1] < losses[0] - 0.5
    restored = network.restore(Weights(network.quantise(layers)))
    assert separator.loss_and_gradients(restored, *spectra)[0] == pytest.approx(
        losses[-1], abs=0.02
    )
