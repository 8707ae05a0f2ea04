from dataclasses import replace

import numpy as np
import pytest

from sidlib.corpora import mir1k, starter
from sidlib.io.audio import accompany, rms
from sidlib.io.weights import Weights, shipped
from sidlib.metrics.separation import nsdr, sdr
from sidlib.models import network
from sidlib.separation import separate
from sidlib.separation.learned import mask_of, predict, views
from sidlib.spectral import stft
from sidlib.training import separator, studio


@pytest.fixture(scope="module")
def stems():
    voice = replace(starter.singing()[0], duration=5.0).load()
    return voice, accompany(voice, starter.accompaniments()[1].load())


def test_compression_divides_a_swing_by_its_ratio():
    tone = np.sin(np.arange(32000) * np.pi / 4) * np.repeat([1, 2], 16000)
    squeezed = studio.compress(tone, ratio=3)
    swing = 20 * np.log10(rms(squeezed[20000:28000]) / rms(squeezed[4000:12000]))
    assert swing == pytest.approx(6 / 3, abs=0.8) and rms(squeezed) == pytest.approx(rms(tone))


def test_a_delay_may_be_whole_or_vary():
    assert studio.delay(np.arange(1.0, 5), 2).tolist() == [0, 0, 1, 2]
    assert studio.delay(np.arange(1.0, 5), np.array([0, 0.5, 1, 0])).tolist() == [1, 1.5, 2, 4]


def test_a_remix_is_its_voice_plus_a_backing():
    low, high = (np.sin(2 * np.pi * f * np.arange(80000, dtype="f") / 16000) for f in (300, 2000))
    pools = studio.Pools.alike([low], [high])
    rng, shares = np.random.default_rng(0), []
    for _ in range(30):
        mixture, voice = studio.remix(pools, rng)
        assert mixture.shape == (96, 513) and mixture.dtype == np.complex64
        assert np.linalg.norm(voice[:, 64:]) < 0.1 * np.linalg.norm(voice)
        shares.append(np.linalg.norm((mixture - voice)[:, :64]) / np.linalg.norm(mixture - voice))
    assert np.quantile(shares, 0.8) < 0.1  # a few backings are noise


def test_the_teacher_tells_a_songs_passages_apart(stems):
    voice, music = stems
    song = np.concatenate([music, voice + music])
    (voiceless,), (sung,) = studio.passages(song, shipped("separator"))
    assert np.array_equal(voiceless, song[: len(voiceless)]) and len(voiceless) < 1.05 * len(music)
    assert sdr(sung[-48000:], voice[-48000:]) > 6


def test_the_loss_is_the_log_of_the_masks_error(stems):
    torch = pytest.importorskip("torch")
    layers = network.restore(shipped("separator"))
    tensors = {name: torch.tensor(one) for name, one in layers.items() if one.dtype == np.float32}
    voice, mixture = (stft(one[16000:32000], hop=512)[None] for one in (stems[0], sum(stems)))
    mask = predict(layers, views(np.abs(mixture), every=2), every=2)
    expected = np.log(np.sum(np.abs(mask * mixture - voice) ** 2 + 0.02 * np.abs(mixture) ** 2))
    found = separator.loss(tensors, mixture, voice, every=2, whitened=0)
    assert found.item() == pytest.approx(expected, abs=1e-3)


def test_the_first_two_stages_learn_and_eight_bits_keep_what_they_learned(stems):
    pytest.importorskip("torch")
    voice, music = stems

    def gain(weights):
        return nsdr(separate(voice + music, method=mask_of(weights)).voice, voice, voice + music)

    material = separator.Material([stems], [voice], [music])
    first = separator.fit(material, stage=separator.FIRST._replace(steps=8, batch=2))
    digest, pools = first.digest, studio.Pools.alike([voice], [music])
    second = separator.refine(first, pools, stage=separator.SECOND._replace(steps=12, batch=4))
    assert 1 < gain(first) < gain(second) - 0.5
    assert second.keys() == shipped("separator").keys() - {"learned_from"}
    assert first.recording().digest == digest


@pytest.mark.parametrize("back", [0, 1])
def test_a_later_stage_goes_on_from_both_networks_and_may_move_back(stems, back):
    pytest.importorskip("torch")
    stage = separator.THIRD._replace(steps=2, batch=1, rate=1e-4, back=back)
    pools = studio.Pools.alike([stems[0]], [stems[1]])
    old = network.restore(shipped("separator"))
    new = network.restore(separator.refine(shipped("separator"), pools, stage=stage))
    for name in ("input.bias", "band/input.bias"):
        assert (1 - back) * 1e-4 <= np.abs(new[name] - old[name]).max() <= (1 - back) * 0.01 + 1e-7


def test_each_stage_teaches_the_next_and_a_fold_stops_early(monkeypatch, tmp_path):
    def later_stage(teacher, material, stage, jobs):
        return Weights({"steps": np.append(teacher["steps"], stage.steps)})

    held_out = []
    monkeypatch.setattr(separator, "gather", lambda singers=(), jobs=None: held_out.append(singers))
    monkeypatch.setattr(separator, "fit", lambda _: Weights({"steps": np.zeros(0)}))
    monkeypatch.setattr(separator, "later_stage", later_stage)
    separator.train(tmp_path / "all.npz")
    separator.train_fold_1(tmp_path / "fold.npz")
    whole, fold = (Weights.load(tmp_path / f"{n}.npz")["steps"].tolist() for n in ("all", "fold"))
    assert whole == [separator.SECOND.steps, separator.THIRD.steps]
    assert fold == [separator.SECOND_OF_FOLDS.steps]
    assert held_out == [(), mir1k.SINGER_FOLDS[1]]
