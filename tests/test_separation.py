from dataclasses import replace

import numpy as np
import pytest

import sidlib
from sidlib.corpora import starter
from sidlib.io.audio import accompany, resample
from sidlib.io.weights import Weights, shipped
from sidlib.metrics.separation import nsdr, sdr
from sidlib.separation.learned import learned_mask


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


@pytest.mark.parametrize("frames", [1, 2, 3, 64, 129])
def test_any_number_of_frames_gets_a_gain_for_each_cell(frames):
    mask = learned_mask(np.random.default_rng(0).random((frames, 513), np.float32))
    assert mask.shape == (frames, 513) and mask.dtype == np.float32
    assert mask.min() >= 0 and mask.max() <= 1


def test_weights_without_bands_read_every_frame_as_in_format_1_models():
    """The known values are those of version 0.2.0 for the same weights."""
    rng = np.random.default_rng(0)
    shapes = {"input": (1026, 4), "output": (4, 513)}
    for block in range(3):
        shapes |= {f"mix{block}": (12, 4), f"back{block}": (4, 4)}
    layers = {name: rng.normal(0, shape[0] ** -0.5, shape) for name, shape in shapes.items()}
    layers |= {f"{name}.bias": rng.normal(size=shape[1]) for name, shape in shapes.items()}
    layers["direct"] = rng.normal(0, 0.3, 1026)
    mask = learned_mask(rng.random((150, 513)), weights=Weights(layers))
    assert mask[[0, 1, 75, 149], [0, 20, 100, 512]] == pytest.approx(
        [0.559144, 0.050493, 0.87407, 0.571199], abs=1e-5
    )


def test_the_bands_correct_the_mask_below_3_khz_only():
    magnitude = np.random.default_rng(0).random((40, 513), np.float32)
    weights = shipped("separator")
    louder = Weights({**weights, "band/output.bias": weights["band/output.bias"] + 1})
    rise = learned_mask(magnitude, weights=louder) - learned_mask(magnitude)
    assert (rise[:, :192] > 0).all() and not rise[:, 192:].any()
