"""`Protocol`, `run` and `Scores`, on tones whose answers are known and on the starter corpus."""

from dataclasses import replace

import numpy as np
import pytest
from media import write
from scipy.stats import binomtest
from sklearn.metrics import roc_curve

import sidlib
from sidlib import Fold, Protocol, Recording, Scores, Segment
from sidlib.corpora import mir1k, starter
from sidlib.corpora.protocols import PROTOCOLS
from sidlib.errors import InputError
from sidlib.evaluation.conditions import Condition, Noise, Room, Telephone
from sidlib.evaluation.protocol import cross_validation, with_strangers
from sidlib.evaluation.scores import top_voices
from sidlib.experiments import results
from sidlib.io.weights import Weights
from sidlib.metrics.detection import eer_interval
from sidlib.metrics.intervals import bootstrap, share_interval
from sidlib.recipes.speaker import Speaker


def table(matrix, truth, voices="abcdefghij", **columns):
    """Scores made by hand, of one fold."""
    matrix, truth = np.array(matrix, float), np.array(list(truth))
    voices, names = np.array(list(voices[: matrix.shape[1]])), np.arange(len(truth)).astype(str)
    tests = {"protocol": np.full(len(truth), "p"), "fold": np.full(len(truth), "1"), "test": names}
    tests |= {"truth": truth, "person": truth, "group": names, "enrolled": np.isin(truth, voices)}
    tests |= {"best": top_voices(matrix, voices)} | {k: np.array(v) for k, v in columns.items()}
    row, voice = np.indices(matrix.shape).reshape(2, -1)
    return Scores(tests, {"row": row, "voice": voice, "score": matrix.ravel()}, voices, {"p": "x"})


def noisy(seed):
    rng, truth = np.random.default_rng(seed), np.arange(200) % 10
    return table(
        rng.normal(size=(200, 10)) + 2 * np.eye(10)[truth], np.array(list("abcdefghij"))[truth]
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_system_in_another_order_does_not_differ_from_itself(seed):
    scores, other = noisy(seed), noisy(seed + 9)
    order = np.random.default_rng(seed).permutation(len(scores))
    assert scores.accuracy(scores.take(order)) == scores.eer(scores.take(order)) == (0, 0, 0)
    assert scores.accuracy(other.take(order)) == scores.accuracy(other) != (0, 0, 0)
    assert scores.eer(other.take(order)) == scores.eer(other)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda one: one.take(np.arange(199)), "only one side has"),
        (lambda one: Scores.pool([one, one]), "stands twice"),
        (lambda one: replace(one, digests={"p": "y"}), "two versions"),
        (lambda one: replace(one, voices=np.char.upper(one.voices)), "different voices"),
    ],
)
@pytest.mark.parametrize("measure", [Scores.accuracy, Scores.eer])
def test_other_trials_are_never_paired(change, cause, measure):
    with pytest.raises(InputError, match=cause):
        measure(noisy(0), change(noisy(1)))


def test_known_answers_with_a_tie_and_strangers():
    matrix = [[2, 1], [1, 1], [3, 0], [0, 3], [5, 0], [0, 1]]
    scores = table(matrix, "aabbzz", named=["a", "", "a", "", "a", ""])
    assert scores.correct.tolist() == [True, False, False, True, False, False]
    assert scores.accuracy().value == 0.5
    assert [share.value for share in scores.open_set()] == [0.25, 0.5, 0.25, 0.5]
    assert scores.sides()[0].tolist() == [2, 1, 0, 3]
    assert scores.where(truth=["b", "z"], named="a")["test"].tolist() == ["2", "4"]
    assert np.isnan(scores.where(enrolled=True).open_set().strangers_named.value)
    for columns, cause in (({"truth": "ab"}, "no test has"), ({"colour": "red"}, "no column")):
        with pytest.raises(InputError, match=cause):
            scores.where(**columns)


def test_pooling_keeps_each_tests_own_voices():
    first, second = (
        table([[1, 2]], "a", "ac"),
        table([[3, 4]], "b", "bc", fold=["2"], size=["half"]),
    )
    pooled = Scores.pool([first, second])
    np.testing.assert_equal(pooled.matrix(), [[1, np.nan, 2], [np.nan, 3, 4]])
    assert pooled.sides()[0].tolist() == [1, 3] and pooled["size"].tolist() == ["", "half"]


def test_the_eer_and_its_interval_match_a_plain_bootstrap_of_scikit_learns_curve():
    scores = noisy(0)
    values, target = scores.trials["score"], scores.target
    voice = np.unique(scores["truth"], return_inverse=True)[1][scores.trials["row"]]

    def plain(rows):
        false_accept, true_accept, _ = roc_curve(
            target[rows], values[rows], drop_intermediate=False
        )
        return np.interp(0, false_accept + true_accept - 1, false_accept)

    assert scores.eer() == pytest.approx(bootstrap(plain, voice, draws=400), abs=0.006)


@pytest.mark.parametrize("hits", [[1] * 6, [0] * 6, [0, 1] * 3])
def test_no_share_has_an_interval_of_no_width(hits):
    found, exact = (
        share_interval(hits, [0, 0, 1, 1, 2, 2]),
        binomtest(3 * hits[0], 3).proportion_ci(),
    )
    assert found.high - found.low > 0.5
    assert len(set(hits)) > 1 or found[1:] == pytest.approx(tuple(exact))
    perfect = eer_interval(
        np.array([1, 0, 1, 0.0]), np.array([1, 0, 1, 0]) > 0, np.array([0, 0, 1, 1])
    )
    assert perfect == (0, 0, 0.5)


@pytest.fixture
def tones(tmp_path):
    """Four "voices" of three takes, each a tone of its own."""
    time = np.arange(8000) / 16000
    return [
        Segment.of(f"{hz}/{n}", Recording(path, str(hz), f"{hz}/{n}"))
        for hz in (300, 600, 900, 1200)
        for n in range(3)
        for path in [
            write(tmp_path / f"{hz}-{n}.wav", 0.5 * np.sin(2 * np.pi * (hz + 2 * n) * time))
        ]
    ]


def test_each_sound_is_analysed_once_however_many_folds_use_it(tones):
    calls = []

    def spectrum(audio):
        calls.append(1)
        return np.abs(np.fft.rfft(audio, 256))

    protocol = Protocol("tones", with_strangers(cross_validation(tones, folds=3, repeats=2)))
    scores = sidlib.run(protocol, spectrum, decide=False, jobs=1)
    assert len(calls) == len(tones) and len(set(scores.ids)) == len(scores) == 72
    assert scores.accuracy().value == 1 and scores.eer().value == 0
    halves = scores.where(size="half")
    assert set(halves.where(enrolled=False)["truth"]) == {"300", "600", "900", "1200"}
    assert halves["enrolled"].mean() == 0.5
    with pytest.raises(InputError, match="decide=False"):
        scores.open_set()


def test_a_protocol_refuses_leaks_and_repeated_ids(tones):
    with pytest.raises(InputError, match="enrols and tests '300/0'"):
        Protocol("p", [Fold("1", tones[:2], tones[:1])])
    with pytest.raises(InputError, match="two tests are called"):
        Fold("1", tones[:1], tones[1:2] * 2)
    with pytest.raises(InputError, match="two folds are called"):
        Protocol("p", [Fold("1", tones[:1], tones[1:2])] * 2)
    leaky = Protocol("p", [Fold("1", tones, tones)], leaks=True)
    assert "divided" in sidlib.run(leaky, lambda x: x[:9], decide=False, jobs=1).caveats[0]


def test_stored_scores_come_back(tones, tmp_path, monkeypatch):
    monkeypatch.setenv("SIDLIB_RESULTS", str(tmp_path))
    protocol = Protocol("tones", with_strangers(cross_validation(tones, folds=3)))
    recipes = {"one": lambda x: np.abs(np.fft.rfft(x, 64)), "two/b": lambda x: x[:5]}
    found = sidlib.run_all(protocol, recipes, decide=False, jobs=1)
    results.write("toy", {"tones": found}, {}, {"protocols": {"tones": protocol.digest}})
    for name, stored in results.scores("tones").items():
        np.testing.assert_equal(stored.tests, found[name].tests)
        np.testing.assert_allclose(stored.matrix(), found[name].matrix(), atol=1e-3)
        assert stored.digests == found[name].digests
    assert list(results.scores("tones")) == list(recipes) and not results.scores("other")


@pytest.mark.parametrize("recipe", ["speaker", "mfdwc"])
def test_run_names_whom_identify_names(recipe):
    known = starter.voices(starter.PLAYABLE[:2], takes=2)
    tests = [
        replace(one, start=4.0, duration=s) for one in starter.voices()[9:49:10] for s in (0.6, 4)
    ]
    train, tested = ([Segment.of(str(n), x) for n, x in enumerate(part)] for part in (known, tests))
    scores = sidlib.run(Protocol("p", [Fold("1", train, tested)]), recipe, jobs=1)
    answers = list(map(sidlib.train(known, recipe, jobs=1).identify, tests))
    assert scores["named"].tolist() == [one.label or "" for one in answers]
    assert len(set(scores["named"])) == 3
    np.testing.assert_allclose(scores.matrix(), [[*a.scores.values()] for a in answers], atol=1e-3)


def test_a_recipe_is_not_scored_on_voices_that_it_learned_from():
    protocol = PROTOCOLS["starter-speech"]()
    taught = Speaker().background.recording(
        learned_from=["starter/asterisk-fr"], calibrated_on=["starter/asterisk-it"]
    )
    with pytest.raises(InputError, match="has learned from starter/asterisk-fr"):
        sidlib.run(protocol, Speaker(background=taught))
    one = replace(protocol, folds=protocol.folds[-1:])
    caveats = sidlib.run(one, Speaker(background=taught), allow_learned=True, jobs=1).caveats
    assert "learned from" in caveats[0] and "calibrator" in caveats[1]


@pytest.mark.parametrize("recipe", ["singer", "mfcc-gmm"])
@pytest.mark.parametrize("swap", [mir1k.SEPARATORS[::-1], (None, None)])
def test_no_singer_is_tested_through_a_separator_that_learned_from_them(recipe, swap):
    """The second recipe has no separator, but its judge has."""
    protocol, other = PROTOCOLS["mir1k-18"](), dict(zip(mir1k.SEPARATORS, swap, strict=True))
    paths = [other[fold.trained["separator"]] for fold in protocol.folds]
    folds = [
        replace(fold, trained={"separator": path} if path else {})
        for fold, path in zip(protocol.folds, paths, strict=True)
    ]
    with pytest.raises(InputError, match="has learned from mir1k/"):
        sidlib.run(replace(protocol, folds=folds), recipe)
    for fold in protocol.folds:
        learned = Weights.load(fold.trained["separator"]).people("learned_from")
        assert len(learned) > 9 and not learned & {test.person for test in fold.tests}


def test_the_conditions_do_what_they_say():
    clean = Segment.of("x", replace(starter.voices()[0], duration=4.0))
    audio, rng = clean.load(), np.random.default_rng(0)
    noise = clean.under(Condition("noise", (Noise(10),))).load() - audio
    assert 10 * np.log10(np.mean(audio**2) / np.mean(noise**2)) == pytest.approx(10, abs=0.01)
    power = np.abs(np.fft.rfft(noise)) ** 2  # four bins to the hertz; pink is equal per octave
    assert power[2000:4000].sum() == pytest.approx(power[8000:16000].sum(), rel=0.1)
    assert np.allclose(
        noise + audio, clean.under(Condition("noise", (Noise(10),))).load(), atol=1e-6
    )
    impulse = np.eye(1, 16000, dtype="f")[0]
    tail = Room(0.5)(impulse, 16000, rng)[1:]
    assert np.sum(tail**2) == pytest.approx(1, abs=0.02)
    assert 20 * np.log10(tail[:800].std() / tail[4000:4800].std()) == pytest.approx(30, abs=1.5)
    gain = np.abs(np.fft.rfft(Telephone()(impulse, 16000, rng)))
    assert gain[[100, 300, 3400, 4000]] == pytest.approx([0, 1, 1, 0], abs=1e-4)
