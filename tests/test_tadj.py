from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile

import sidlib
from sidlib.corpora import starter
from sidlib.errors import InputError
from sidlib.evaluation.scores import Scores
from sidlib.experiments import tadj as experiments
from sidlib.experiments.tadj import perf, protocols
from sidlib.experiments.tadj.systems import EVERY, UNADAPTED
from sidlib.features import packets
from sidlib.io.recordings import Recording
from sidlib.metrics.detection import eer
from sidlib.models.gmm import fit_mixture
from sidlib.recipes import make_recipe, tadj
from sidlib.recipes.base import Example
from sidlib.recipes.verifier import observe

SR = 8000
NAMES = ["mfdwc", "best-basis", "bsat"]


def example(audio, voice, text=""):
    return Example(tadj.BestBasis().extract(audio), voice, "", text)


@pytest.fixture(scope="module")
def speech():
    """Two takes of each of ten voices."""
    labels = sorted({r.label for r in starter.voices()})[:10]
    return [[r.load(SR) for r in starter.voices([label], takes=2)] for label in labels]


@pytest.fixture(scope="module")
def analysed(speech):
    return [[example(take, v) for take in takes] for v, takes in enumerate(speech)]


@pytest.fixture(scope="module")
def say():
    """Digits by one real speaker; each pitch stands in for another voice."""
    digits = [r for r in starter.digits() if r.label == "asterisk-en" and r.text in "12345"]
    rates = (8000, 7300, 8800, 6700, 9600)
    clips = {(v, r.text): r.load(sr) for v, sr in enumerate(rates) for r in digits}
    rng = np.random.default_rng(0)

    def say(voice, text, gap=0):
        audio = np.concatenate([np.pad(clips[voice, word], (0, gap)) for word in text.split()])
        noise = 5e-4 * rng.standard_normal(len(audio), np.float32)
        return example(audio + noise, voice, text)

    return say


def training(say, voices):
    return [say(voice, text) for voice in range(voices) for text in [*"1234", "4 2", "3 1"]]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("voices", [1, 2])
def test_one_or_two_voices_outscore_strangers(analysed, name, voices):
    recipe = make_recipe(name)
    state = recipe.fit([takes[0] for takes in analysed[:voices]])
    scores = np.array([recipe.score(state, takes[1].features) for takes in analysed])
    assert scores.shape == (10, voices)
    assert (np.mean(scores[voices:] < scores.diagonal(), axis=0) > 0.8).all()
    assert list(scores[:voices].argmax(axis=1)) == list(range(voices))
    assert (scores.diagonal() > 0.2).all()


def test_scores_are_ratios_in_the_claimed_voices_space(analysed):
    recipe, test = tadj.Bsat(erv=0.7), analysed[3][1].features
    background = [takes[0].features for takes in analysed[4:]]
    together = recipe.fit_beside([takes[0] for takes in analysed[:4]], background)
    assert len(set(together["space_of"])) > 1
    for voice in range(4):
        alone = recipe.fit_beside([analysed[voice][0]._replace(voice=0)], background)
        assert recipe.score(alone, test)[0] == pytest.approx(recipe.score(together, test)[voice])


def test_the_energy_tree_is_computed_once_for_all_voices(analysed, speech, monkeypatch):
    recipe, calls, real = tadj.Bsat(erv=0.7), [], packets.energy_tree
    state = recipe.fit([takes[0] for takes in analysed])
    monkeypatch.setattr(packets, "energy_tree", lambda *a, **k: calls.append(1) or real(*a, **k))
    assert recipe.score(state, recipe.extract(speech[2][1])).argmax() == 2
    assert len(calls) == 1


def test_erv_is_the_one_that_does_best_on_held_out_speech(analysed, monkeypatch):
    examples = [take._replace(group=str(i)) for takes in analysed for i, take in enumerate(takes)]
    monkeypatch.setattr(tadj, "ERVS", (0.01, 0.99))
    tried, real = [], tadj.eer
    monkeypatch.setattr(tadj, "eer", lambda *scores: tried.append(real(*scores)) or tried[-1])
    assert tadj.Bsat().fit(examples)["erv"] == 0.99
    assert tried[1] < tried[0]
    kept, held = tadj._hold_out(examples[:2])
    assert (len(kept), len(held)) == tuple(len(e.features["leaves"]) for e in examples[:2])


@pytest.mark.parametrize("recipe", [tadj.Mfcc(), tadj.Mfdwc(), tadj.BestBasis()])
def test_front_ends_ignore_level_and_padding_and_survive_silence(speech, recipe):
    audio = np.pad(speech[0][0][:16000], 400)
    plain, moved = (recipe.bands(recipe.extract(a)) for a in (audio, np.pad(0.01 * audio, 8000)))
    assert (plain @ np.kron(np.eye(2), recipe.common_spaces()[0])).shape[1] == 24
    np.testing.assert_allclose(np.median(moved, axis=0), np.median(plain, axis=0), atol=0.6)
    assert np.isfinite(recipe.bands(recipe.extract(np.zeros(4000, np.float32)))).all()


@pytest.mark.parametrize(("name", "voices"), [("mfdwc", 1), ("best-basis", 2), ("bsat", 5)])
def test_the_right_speaker_saying_the_wrong_digits_is_rejected(say, name, voices):
    recipe = make_recipe(name)
    state = recipe.fit(training(say, voices))
    for gap in (0, 2000):
        features = say(0, "2 4 1", gap).features
        assert recipe.says(state, features, 0, "2-4-1.")
        for wrong in ("4 2 1", "2 3 1", "2 4", "2 4 1 3", "3 3 3", "1 " * 40):
            assert not recipe.says(state, features, 0, wrong)
    assert not recipe.says(state, say(0, "2 5 1").features, 0, "2 4 1")
    with pytest.raises(InputError, match="'5' was never trained"):
        recipe.says(state, features, 0, "2 5")


def test_prompts_use_the_word_models_for_the_voices_that_have_them(say, analysed):
    recipe = tadj.Mfdwc()
    state = recipe.fit([*training(say, 5), analysed[2][0]._replace(voice=5)])
    tests = [say(voice, "2 4 1").features for voice in range(5)]
    prompted, free = (np.array([recipe.score(state, f, t) for f in tests]) for t in ("241", ""))
    target = np.eye(5, 6, dtype=bool)
    assert eer(prompted[target], prompted[~target]) == 0
    assert (prompted[:, :5] != free[:, :5]).all() and (prompted[:, 5] == free[:, 5]).all()


def test_words_cannot_be_checked_without_transcripts_or_in_long_audio(analysed, say):
    recipe = tadj.Mfdwc()
    with pytest.raises(InputError, match="without text"):
        recipe.says(recipe.fit(analysed[0]), analysed[0][1].features, 0, "one")
    long = {"leaves": np.ones((13000, 32), np.float32), "loudness": np.zeros(13000)}
    with pytest.raises(InputError, match="two minutes"):
        recipe.fit([Example(long, 0, "", "one")])


def test_the_default_tree_has_room_for_twelve_cepstra(analysed):
    for takes in analysed:
        assert tadj.Bsat(erv=0.7).space(takes[0].features).shape[1] == 12


def test_an_unadapted_mixture_knows_only_its_own_voice(analysed):
    recipe, test = tadj.Mfdwc(adapted=False), analysed[0][1].features
    state = recipe.fit([takes[0] for takes in analysed[:3]])
    own = recipe.likelihoods(state, test)[0]
    frames = [observe(recipe.bands(f), recipe.space({})) for f in (analysed[0][0].features, test)]
    alone = fit_mixture(frames[0], 16, iterations=10)
    np.testing.assert_allclose(state["0/gmm/means"][0, 1], alone.means, atol=1e-3)
    stored = alone._replace(covariances=state["0/gmm/covariances"][1])
    assert own[0] == pytest.approx(stored.log_likelihood(frames[1]).mean(), abs=1e-2)
    assert own.argmax() == 0


def test_the_shipped_background_is_never_scored_on_its_own_readers():
    (person, *_) = sorted(tadj.Bsat().trained()[0].people("learned_from"))
    corpus, label = person.split("/")
    takes = [replace(r, corpus=corpus, label=label) for r in starter.voices(takes=2)[:2]]
    train, test = ([sidlib.Segment.of(r.group, r)] for r in takes)
    with pytest.raises(InputError, match=f"has learned from {person}"):
        sidlib.run(sidlib.Protocol("p", [sidlib.Fold("1", train, test)]), "bsat", decide=False)


def test_the_leak_is_marked_and_never_counted():
    for name, recipe in (EVERY | UNADAPTED).items():
        assert recipe.oracle == ("leaking" in name)
    assert not any(make_recipe(name).oracle for name in NAMES)
    stored = experiments.results()
    honest = {p: {s: v for s, v in one.items() if not v.caveats} for p, one in stored.items()}
    assert not any("leaking" in system for one in honest.values() for system in one)
    shown = set()
    for claim, without in zip(*map(experiments.claims, (stored, honest)), strict=True):
        for part, other in zip(claim.parts, without.parts, strict=True):
            assert (part.primary, part.readings) == (other.primary, other.readings)
            leaks = [one for one in part.beside if one not in other.beside]
            assert all(one.name.startswith("LEAK") for one in leaks)
            shown |= {claim.id for _ in leaks}
    assert shown == {"T1", "T4", "T5"}


def table(truth, matrix, uses=None):
    """Scores of voices "0", "1" and so on, from a row for each test."""
    row, voice = np.indices(np.shape(matrix)).reshape(2, -1)
    tests = {"truth": np.array(list(truth)), "use": np.array(uses or ["test"] * len(truth))}
    tests |= {"test": np.arange(len(truth)), "enrolled": np.ones(len(truth), bool)}
    trials = {"row": row, "voice": voice, "score": np.ravel(matrix).astype(float)}
    return Scores(tests, trials, np.unique(voice).astype(str))


def test_perf_is_taken_at_the_tuning_threshold():
    matrix = [[4, 0, 0], [0, 4, 0], [1.5, 0, 0], [3, 0, 9]]
    scores = table("0102", matrix, ["tune", "tune", "test", "test"])
    assert perf.errors(scores).tolist() == [[1, 0], [0, 0.5]]
    assert perf.perf(scores).tolist() == [0, 0.5]
    assert perf.hindsight(scores).tolist() == [1, 0.5]
    assert perf.gap(table("0", [[7, 1, 3]])).tolist() == [4]


def test_a_voice_has_no_say_in_its_own_threshold():
    # Voices 1 and 2 put voice 0's threshold at 2. Any trial of voice 0 would move it.
    scores = table("012", [[1.9, 2.1, -9], [3.9, 4, 0], [3.9, 0, 4]])
    assert perf.errors(scores)[:, 0].tolist() == [1, 0.5]


def test_the_tests_shares_of_the_equal_error_rate_follow_their_errors():
    scores = table("0123", [[5, 0, 0, 0], [0, 5, 0, 0], [0, 0, 5, 0], [4, 4, 4, 1]])
    np.testing.assert_allclose(perf.equal_error(scores), [0, 0, 0, 1])


def test_groups_are_held_out_whole_or_else_a_lone_groups_last_files():
    groups = {"a": "112233", "b": "444", "c": "5"}
    listed = [Recording(Path(f"{v}{i}"), v, g) for v in groups for i, g in enumerate(groups[v])]
    tests = [r for r in protocols.hold_out(listed) if r.split == "test"]
    assert [(r.path.name, r.group) for r in tests] == [("a4", "3"), ("a5", "3"), ("b2", "4/end")]
    listed[0] = replace(listed[0], split="test")
    assert list(protocols.hold_out(listed)) == listed


def test_single_words_become_strings_and_phrases_stay_whole():
    words = [Recording(Path(word), "a", "g", word) for word in "0123456789"]
    assert [len(one.text.split()) for one in protocols.prompts(words)] == [3, 3, 3]
    enrolment = " ".join(one.text for one in protocols.prompts(words, None))
    assert sorted(enrolment.split()) == list("0123456789")
    phrases = [replace(one, text=f"{one.text}6-81-57") for one in words]
    assert sorted(one.text for one in protocols.prompts(phrases)) == [r.text for r in phrases]


def test_each_voice_is_tested_on_a_handset_that_nobody_enrolled_on():
    takes = starter.voices(starter.PLAYABLE[:2], takes=2)
    fold = protocols.on_handsets(protocols.fold(takes, [protocols.cuts]))
    enrolled, tried = ({s.condition.effects[0] for s in part} for part in (fold.train, fold.tests))
    assert (len(enrolled), len(tried), enrolled & tried) == (4, 2, set())
    first, second = (len(one.load(SR)) for one in fold.train[:2])
    assert first + second == len(takes[0].load(SR)) and first == pytest.approx(2 * second, 0.01)
    click = np.eye(1, SR, dtype=np.float32)[0]
    gains = [
        20 * np.log10(np.abs(np.fft.rfft(protocols.Handset(str(n))(click, SR, None))[920]))
        for n in range(400)
    ]
    assert np.std(gains) == pytest.approx(4, abs=0.4)


def verdicts(source):
    return {claim.id: claim for claim in sidlib.claims("tadj", on=source, jobs=1)}


@pytest.mark.parametrize(("seconds", "untested"), [(4.5, {"T1"}), (1, {"T1", "T4"})])
def test_a_folder_decides_what_it_can_and_names_the_rest(tmp_path, speech, seconds, untested):
    for voice, takes in enumerate(speech[:3]):
        (tmp_path / str(voice)).mkdir()
        for i, audio in enumerate(takes):
            soundfile.write(tmp_path / str(voice) / f"{i}.wav", audio[: int(seconds * SR)], SR)
    claims = verdicts(tmp_path)
    assert {name for name, claim in claims.items() if not claim.parts} == untested
    assert all(bool(claim.untested) == (name in untested) for name, claim in claims.items())
    (tmp_path / "0" / "1.wav").unlink()
    with pytest.raises(InputError, match=r"3 or more voices .* there are 2"):
        verdicts(tmp_path)


def test_a_manifests_splits_words_channels_and_stretches_are_followed(tmp_path):
    digits = [r for r in starter.digits() if r.label == "asterisk-en" and r.text in "12"]
    rows = ["path,label,split,text,channel,start,duration"]
    for voice, sr in enumerate((8000, 7300, 8800, 6700, 9600)):
        audio = np.concatenate([r.load(sr) for r in digits])
        audio = np.tile(np.pad(audio, (0, 3 * SR - len(audio))), 3)
        soundfile.write(tmp_path / f"{voice}.wav", np.column_stack([0 * audio, audio]), SR)
        splits = enumerate(("train", "dev", "test"))
        rows += [f"{voice}.wav,{voice},{split},1 2,B,{3 * i},3" for i, split in splits]
    (tmp_path / "corpus.csv").write_text("\n".join(rows))
    found = experiments.results(tmp_path / "corpus.csv", jobs=1)
    scores = found["your recordings"]["mfdwc"]
    assert scores["use"].tolist() == ["test"] * 5 + ["tune"] * 5 and scores.correct.all()
    assert scores.caveats == ("Groups were divided between training and testing.",)
    assert [claim.id for claim in experiments.claims(found) if not claim.parts] == ["T4"]
    (tmp_path / "corpus.csv").write_text("\n".join([rows[0], *rows[2:]]))
    with pytest.raises(InputError, match="0 has no row to train on"):
        experiments.results(tmp_path / "corpus.csv")
