import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from sidlib.corpora import starter
from sidlib.experiments import noyum, store
from sidlib.experiments import noyum_identification as identification
from sidlib.experiments.noyum_separation import chosen_factor, gnsdr, separation_trials
from sidlib.features.dwt import FACTOR
from sidlib.io.weights import Weights
from sidlib.recipes import make_recipe
from sidlib.recipes.base import Example, analyse, examples_of
from sidlib.recipes.noyum import MAX_ROWS, DwtGmm, DwtSvm, MfccSvm

NAMES = ["dwt-svm", "dwt-gmm", "mfcc-svm", "mfcc-gmm"]
NOISE = np.random.default_rng(0).standard_normal(36 * 16000, np.float32)


@pytest.fixture(scope="module")
def takes():
    recordings = starter.voices(["asterisk-en", "fillets-cs-v", "asterisk-ru"], takes=8)
    return recordings, [recording.load() for recording in recordings]


@pytest.mark.parametrize("name", NAMES)
def test_names_unaccompanied_voices_after_a_round_trip(name, takes, tmp_path):
    recordings, audio = takes
    recipe = make_recipe(name, separated=False)
    features = [recipe.extract(take) for take in audio]
    examples = examples_of(recordings, features, sorted({r.label for r in recordings}))
    tests = examples[::4]
    del examples[::4]
    Weights(recipe.fit(examples)).save(tmp_path / "state")
    state = dict(Weights.load(tmp_path / "state"))
    assert [recipe.score(state, e.features).argmax() for e in tests] == [e.voice for e in tests]


@pytest.mark.parametrize("recipe", [DwtSvm(), MfccSvm()])
def test_features_ignore_level_and_polarity(recipe):
    audio = starter.song().load()[30 * 16000 : 34 * 16000]
    rows = recipe.extract(audio)["rows"]
    np.testing.assert_allclose(recipe.extract(-audio / 300)["rows"], rows, rtol=1e-2, atol=1e-3)


@pytest.mark.parametrize(("seconds", "rows"), [(0.25, 1), (17, 1), (19, 2), (36, 3)])
def test_one_row_for_about_every_twelve_seconds(seconds, rows):
    features = analyse(DwtSvm(separated=False), [NOISE[: int(seconds * 16000)]])
    assert features["rows"].shape == (rows, 25)


def test_silent_excerpts_are_skipped_but_silence_gets_a_finite_row():
    padded = NOISE * (np.arange(len(NOISE)) < 12 * 16000)
    assert len(MfccSvm(separated=False).extract(padded)["rows"]) == 1
    for recipe in DwtSvm(), MfccSvm():
        rows = recipe.extract(np.zeros(8000, np.float32))["rows"]
        assert len(rows) == 1
        assert np.isfinite(rows).all()


def test_a_mixture_learns_one_voice_from_one_excerpt():
    row = {"rows": np.arange(25.0)[None]}
    state = DwtGmm().fit([Example(row, 0, "song")])
    assert DwtGmm().score(state, row) > DwtGmm().score(state, {"rows": row["rows"] + 1})


def test_long_collections_are_thinned():
    rows = NOISE[: 10 * MAX_ROWS].reshape(2, -1, 1)
    state = DwtSvm().fit([Example({"rows": own}, v, "") for v, own in enumerate(rows)])
    assert MAX_ROWS < len(state["classifier/vectors"]) <= 2 * MAX_ROWS


def test_recipes_share_features_only_when_their_front_ends_agree():
    assert DwtSvm(kernel="rbf").front_end() == DwtGmm().front_end()
    others = [DwtSvm(), DwtSvm(k=1), DwtSvm(wavelet="sym4"), DwtSvm(separated=False), MfccSvm()]
    assert len({recipe.front_end() for recipe in others}) == len(others)


def test_scoring_does_not_import_scikit_learn(tmp_path):
    examples = [Example({"rows": np.full((1, 25), float(v))}, v, "") for v in range(2)]
    Weights(DwtSvm().fit(examples)).save(tmp_path / "state")
    code = (
        "import sys, numpy as np; from sidlib.recipes.noyum import DwtSvm; r = DwtSvm();"
        "r.score(dict(np.load(sys.argv[1])), r.extract(np.ones(8000, 'f')));"
        "sys.exit('sklearn' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "state"]).returncode == 0


def test_a_separator_that_only_changes_the_level_gains_nothing():
    clips = [replace(r, duration=1.0) for r in starter.songs(["asterisk-en"], takes=2)]
    trials = separation_trials(lambda mixture: mixture / 2, clips, jobs=1)
    np.testing.assert_allclose(trials["nsdr"], np.zeros((2, 3)), atol=1e-4)


def test_gnsdr_weights_by_length_and_can_leave_out_development_singers():
    trials = {
        "nsdr": np.array([[1.0], [5.0]]),
        "ratios_db": np.array([0.0]),
        "samples": np.array([3, 1]),
        "group": np.array(["a", "b"]),
        "development": np.array([True, False]),
    }
    assert (gnsdr(trials).value, gnsdr(trials, held_out=True).value) == (2, 5)


def test_raw_coordinates_keep_inner_products():
    samples = NOISE[:5000].reshape(5, -1)
    rows = identification._coordinates(samples)
    np.testing.assert_allclose(rows @ rows.T, samples @ samples.T / 1000, atol=1e-6)


def test_defaults_and_targets_agree_with_the_stored_results():
    assert chosen_factor(store.load("noyum-denoising"), "soft")[0] == FACTOR
    assert gnsdr(store.load("noyum-separation")).value >= 2.3


def test_every_identification_claim_is_decided_on_both_corpora():
    corpora = {claim.id: {found.corpus for found in claim.findings} for claim in noyum.claims()}
    assert list(corpora) == [f"N{number}" for number in range(1, 9)]
    assert all(set(noyum.PROTOCOLS) <= seen for name, seen in corpora.items() if name != "N2")
