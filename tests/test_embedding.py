"""The learned embedding, its augmentations, and enrolment in blocks."""

from dataclasses import replace

import numpy as np
import pytest
from media import VOICES, speech
from scipy import signal
from sklearn.linear_model import Ridge

import sidlib
from sidlib.arrays import unnest
from sidlib.corpora import starter
from sidlib.evaluation.conditions import Noise, Room
from sidlib.features import disturb, spectrogram
from sidlib.io.audio import rms
from sidlib.io.weights import SHIPPED, Weights, shipped
from sidlib.models import embedder, network
from sidlib.models.directions import PRIOR, fit_directions
from sidlib.models.supervector import dispersion, unit
from sidlib.recipes import model as models
from sidlib.recipes import scoring
from sidlib.recipes.base import Example
from sidlib.recipes.pooling import pooled
from sidlib.recipes.speaker import Speaker
from sidlib.training import channels
from sidlib.training import speech as speakers
from sidlib.training.voiceprint import (
    Person,
    calibrate,
    fit_embeddings,
    fit_supervectors,
    whitening,
)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def model():
    return sidlib.train(starter.voices(VOICES, takes=3), "speaker", jobs=1)


def made_up(model, count, rng):
    """Voices that are shaped like the model's, with random vectors."""
    like = model.main.examples[0].features
    return [
        Example(
            {
                k: rng.normal(size=v.shape).astype(v.dtype) if v.ndim == 3 else v
                for k, v in like.items()
            },
            number,
            "",
        )
        for number in range(count)
    ]


def test_a_convolution_matches_scipy(rng):
    image, kernel = rng.normal(size=(1, 7, 8, 2)), rng.normal(size=(3, 3, 2))
    layers = {"c": kernel.reshape(-1, 1), "c.bias": np.ones(1)}
    planes = [signal.correlate2d(image[0, ..., c], kernel[..., c], "same") for c in (0, 1)]
    found = network.convolve(image, layers, "c", stride=(2, 2))[0, ..., 0]
    assert np.allclose(found, sum(planes)[::2, ::2] + 1)


def test_pooling_is_a_weighted_mean_and_deviation_in_any_order(rng):
    frames, attention = rng.normal(size=(1, 30, 4)), rng.normal(size=(4, 1))
    layers = {"attention": attention, "attention.bias": np.zeros(1)}
    weights, active = 1 / (1 + np.exp(-frames[0] @ attention[:, 0])), frames[0].clip(0)
    mean = np.average(active, axis=0, weights=weights)
    deviation = np.sqrt(np.average((active - mean) ** 2, axis=0, weights=weights))
    found = embedder.pool(layers, frames[:, rng.permutation(30)])
    assert np.allclose(found[0], np.r_[mean, deviation], atol=1e-3)


def test_directions_match_scikit_learn(rng):
    means, test = unit(rng.normal(size=(5, 40)) + 1), rng.normal(size=40)
    centre = means.sum(axis=0) / (5 + PRIOR)
    ridge = Ridge(0.5, fit_intercept=False).fit(unit(means - centre), np.eye(5))
    expected = unit(ridge.coef_) @ unit(unit(test) - centre)
    absent = np.vstack([means, np.zeros(40)])[None]
    assert np.allclose(fit_directions(absent, penalty=0.5)(test)[0], [*expected, 0], atol=0.01)


@pytest.mark.parametrize("size", [8, 50])
def test_dispersion_is_the_root_of_one_over_the_ways_in_which_voices_differ(size, rng):
    voices = np.c_[np.full(200, 30), rng.normal(size=(200, size))]
    assert dispersion(voices) == pytest.approx(size**-0.5, rel=0.06)
    assert dispersion(voices[:3]) == 0


def test_a_score_must_be_higher_where_strangers_score_higher(model, rng):
    """Long vectors, and voices that differ in few ways, must each lower a calibrated score."""
    recipe, test = model.main.recipe, made_up(model, 1, rng)[0].features

    def calibrated(length, ways):
        def changed(features):
            vectors = {
                k: v * (np.arange(v.shape[2]) < ways) for k, v in features.items() if v.ndim == 3
            }
            return features | {k: length * unit(v.astype("f")) for k, v in vectors.items()}

        voices = [one._replace(features=changed(one.features)) for one in made_up(model, 40, rng)]
        quality = recipe.trial(recipe.fit(voices), changed(test), "wide").quality
        return recipe.calibrator("wide")(np.ones(40), quality).mean()

    assert calibrated(1.0, 150) < 0.8 * calibrated(0.6, 150)
    assert calibrated(0.6, 15) < 0.9 * calibrated(0.6, 150)


def test_directions_from_several_rows_a_voice_match_scikit_learn(rng):
    rows, owners, test = (
        unit(rng.normal(size=(6, 40)) + 1),
        np.array([0, 0, 0, 1, 2, 2]),
        np.ones(40),
    )
    centre = sum(unit(rows[owners == voice].sum(axis=0)) for voice in range(3)) / (3 + PRIOR)
    ridge = Ridge(0.5, fit_intercept=False).fit(unit(rows - centre), np.eye(3)[owners])
    found = fit_directions(rows[None], penalty=0.5, owners=owners)(test)[0]
    assert np.allclose(found, unit(ridge.coef_) @ unit(unit(test) - centre), atol=0.01)


@pytest.mark.parametrize("seed", range(20))
def test_pooling_in_steps_keeps_the_seconds_and_the_mean(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(1, 12)
    seconds, vectors = (
        rng.exponential(size=count) * (rng.random(count) < 0.8),
        rng.normal(size=(count, 1, 3)),
    )
    few = pooled({"total": seconds, "wide/seconds": seconds, "wide/embedding": vectors}, 4)
    assert len(few["wide/seconds"]) == len(few["wide/embedding"]) <= 4
    one = pooled(few)
    assert one["total"] == pytest.approx(seconds.sum()) == one["wide/seconds"]
    expected = np.tensordot(seconds, vectors, axes=1)
    assert np.allclose(one["wide/seconds"] * one["wide/embedding"][0], expected, atol=1e-4)


def test_a_singer_keeps_a_few_rows_of_a_long_recording(tmp_path):
    song = np.concatenate([one.load() for one in starter.songs(VOICES[:1], takes=6)])
    model = sidlib.train(starter.songs(VOICES[1:2], takes=1), "singer", jobs=1)
    model.save(tmp_path / "one")
    model.enroll("long", np.resize(song, 120 * 16000), jobs=1).save(tmp_path / "two")
    assert len(model.main.examples[1].features["wide/embedding"]) == model.main.recipe.rows
    assert (tmp_path / "two").stat().st_size - (tmp_path / "one").stat().st_size < 100_000


def test_whitening_evens_out_the_scatter_within_classes(rng):
    classes = np.arange(4000) % 8
    within = rng.normal(size=(4000, 3)) @ rng.normal(size=(3, 3))
    matrix = whitening(rng.normal(size=(8, 3))[classes] + within, classes, shrinkage=0)
    scatter = np.cov((within @ matrix).T)
    assert np.allclose(scatter / scatter[0, 0], np.eye(3), atol=0.05)


def test_enrolling_one_by_one_equals_enrolling_together(model, rng, monkeypatch):
    monkeypatch.setattr(scoring, "BLOCK", 4)
    recipe, voices, state = model.main.recipe, made_up(model, 11, rng), {}
    for count in range(1, 12):
        state = recipe.refit(state, voices[:count], {count - 1})
    voices[7] = made_up(model, 8, rng)[7]  # the last block has borrowed this one
    state = recipe.refit(state, voices, {7})
    np.testing.assert_equal(state, recipe.fit(voices))
    assert [recipe.score(state, one.features).argmax() for one in voices] == list(range(11))


def test_a_new_voice_leaves_the_earlier_blocks_alone(model, rng):
    recipe, voices = model.main.recipe, made_up(model, 2 * scoring.BLOCK + 1, rng)
    before = recipe.fit(voices[:-1])
    after = recipe.refit(before, voices, {len(voices) - 1})
    assert {name for name in before if after[name] is not before[name]} == {"wide"}


def test_a_voice_takes_under_100_kb_however_it_is_cut(model, rng, tmp_path, monkeypatch):
    monkeypatch.setattr(models, "CONDENSE_EVERY", 7)
    cuts = [speech(0, take % 10, 1.0 + take / 10) for take in range(30)]
    more = replace(model).enroll(VOICES[0], cuts, jobs=1)
    assert len(more.main.examples) == len(VOICES)
    crowd = [
        one._replace(features=one.features | {"sketch": more.main.examples[0][0]["sketch"]})
        for one in made_up(model, 40, rng)
    ]
    sizes = []
    for voices in (crowd[:20], crowd):
        part = replace(model.main, examples=voices, state=model.main.recipe.fit(voices))
        sidlib.Model([f"v{one.voice}" for one in voices], part, part).save(tmp_path / "m")
        sizes.append((tmp_path / "m").stat().st_size)
    assert (sizes[1] - sizes[0]) / 20 < 100_000


def test_condensing_as_it_goes_changes_no_score(model, monkeypatch):
    monkeypatch.setattr(models, "CONDENSE_EVERY", 2)
    again = sidlib.train(starter.voices(VOICES, takes=3), "speaker", jobs=1)
    test = speech(1, 9)
    assert again.identify(test).scores == pytest.approx(model.identify(test).scores, abs=0.02)


def test_a_test_scores_the_same_with_the_cheaper_front_end(model):
    recipe, state, audio = model.main.recipe, model.main.state, speech(0, 9)
    cheap, full = recipe.for_tests(state).extract(audio), recipe.extract(audio)
    assert not cheap["phone/seconds"].any() and full["phone/seconds"].all()
    assert np.array_equal(recipe.score(state, cheap), recipe.score(state, full))


def test_features_that_lack_a_band_are_refused():
    model = sidlib.train(starter.voices(VOICES[:1], takes=1), "speaker", jobs=1)
    (features,) = model.extract([speech(0, 9)])
    model.enroll("caller", speech(1, 0, 8.0, 8000), sr=8000)
    with pytest.raises(sidlib.InputError, match="extract again"):
        model.identify(features)


@pytest.mark.parametrize("effect", [Noise(10), Room(0.5)], ids=["noise", "room"])
def test_speakers_are_known_in_noise_and_in_a_room(model, effect, rng):
    tests = [effect(speech(voice, 9, 8.0), 16000, rng) for voice in range(len(VOICES))]
    assert [
        model.verify(*pair, rate=0.05).accepted for pair in zip(VOICES, tests, strict=True)
    ] == [True] * 4
    assert [model.identify(test).best for test in tests] == list(VOICES)


def test_simulated_noise_and_rooms_have_their_stated_shapes(rng):
    hertz, power = signal.welch(disturb.coloured_noise(160000, rng, exponent=1), 16000)
    assert power[hertz == 2000] / power[hertz == 4000] == pytest.approx(2, rel=0.2)
    click = np.eye(1, 16000, dtype=np.float32)[0]
    tail = disturb.in_room(click, rng, seconds=0.5, tail_db=-6) - click
    assert tail @ tail == pytest.approx(0.25, rel=0.03)
    assert 20 * np.log10(rms(tail[4000:4800]) / rms(tail[:800])) == pytest.approx(-30, abs=1)


def test_noise_added_to_band_power_is_like_noise_added_to_the_sound(rng):
    voice = speech(0, 0, 8.0)
    noise = disturb.coloured_noise(len(voice), rng, exponent=0)
    real = spectrogram.band_power(voice + noise * rms(voice) / 10**0.5)
    power, behind = (spectrogram.band_power(one)[None] for one in (voice, noise))
    made = channels.add(power, behind, np.array([10]), rng)[0]
    assert (made >= 0).all()
    assert np.abs(np.log(made).mean(axis=0) - np.log(real).mean(axis=0)).max() < 0.35


def test_transposing_moves_the_harmonics(rng):
    def buzz(hertz):
        return spectrogram.band_power(signal.sawtooth(np.arange(16000) * hertz * np.pi / 8000))

    moved = np.log(channels.transpose(buzz(160)[None], np.array([5]))[0].mean(axis=0))[3:30]
    pitches = [160 * 2 ** (step / 12) for step in range(9)]
    likeness = [np.corrcoef(moved, np.log(buzz(one).mean(axis=0))[3:30])[0, 1] for one in pitches]
    assert np.argmax(likeness) == 5


def test_the_margin_loss_of_a_known_case():
    torch = pytest.importorskip("torch")
    from sidlib.training.embedder import SCALE, margin_loss

    loss = margin_loss(torch.tensor([[3.0, 4.0]]), 2 * torch.eye(2), torch.tensor([1]), margin=0.3)
    assert loss.item() == pytest.approx(np.logaddexp(0, SCALE * (0.6 - (0.8 - 0.3))), rel=1e-4)


def test_a_small_network_learns_its_voices_and_runs_without_pytorch():
    pytest.importorskip("torch")
    from sidlib.training.embedder import at_speeds
    from sidlib.training.speaker import train_network

    classes = [at_speeds([speech(voice, 0, 8.0)], [1.0])[0] for voice in range(4)]
    behind = at_speeds([starter.accompaniments()[0].load()], [1.0])
    layers, losses = train_network(classes, behind, steps=80, batch=16, width=48, margin=0)
    assert losses[-10:].mean() < 0.7 * losses[:10].mean()
    own, other = (
        unit(embedder.embed(layers, spectrogram.log_bands(np.stack(powers))))
        for take in (0, 1)
        for powers in [[spectrogram.band_power(speech(voice, take, 8.0)) for voice in range(4)]]
    )
    assert (other @ own.T).argmax(axis=1).tolist() == [0, 1, 2, 3]


def test_a_back_end_trained_from_scratch_tells_voices_apart(monkeypatch):
    monkeypatch.setattr("sidlib.training.voiceprint.WITHIN", 3)
    monkeypatch.setattr("sidlib.training.voiceprint.BETWEEN", 1)
    names = sorted({one.label for one in starter.voices()})[4:9]
    takes, blank = starter.voices(names, takes=2), Speaker(background=Weights({}))
    clips = [(names.index(one.label), blank.find_voice(one.load()[:96000])) for one in takes]
    recipe = fit_embeddings(fit_supervectors(blank, clips), Speaker().network, clips)
    rows = [recipe.extract(voice.signal) for _, voice in clips]
    people = [Person([enrol], [[test]]) for enrol, test in zip(rows[::2], rows[1::2], strict=True)]
    model = sidlib.train(
        starter.voices(VOICES[:2], takes=2), calibrate(recipe, [people], rounds=8), jobs=1
    )
    assert [model.identify(speech(voice, 9)).best for voice in (0, 1)] == list(VOICES[:2])


@pytest.mark.parametrize("name", ["speaker", "singer"])
def test_nobody_both_teaches_and_calibrates(name):
    learned, tried = (shipped(name).people(key) for key in ("learned_from", "calibrated_on"))
    assert set(speakers.corpora()["speechocean762"][0]) <= learned and len(tried) > 40
    assert not learned & tried
    assert unnest("network", shipped(name))["input"].dtype == np.int8


def test_the_shipped_models_are_small_and_each_has_a_licence():
    files = list(SHIPPED.parent.rglob("*.npz"))
    licences = (SHIPPED.parents[1] / "LICENSE-CONTENT.md").read_text("utf-8")
    assert sum(one.stat().st_size for one in files) < 11e6
    assert [one.name for one in files if f"`{one.stem}`" not in licences] == []
