"""The systems of Tadj and Benlahouar (2003), and the verification trials that compare them."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sidlib import spectral
from sidlib.arrays import Arrays, nest
from sidlib.corpora import arabic_digits, librispeech, starter
from sidlib.errors import InputError
from sidlib.experiments.tadj_leak import Leaking, with_true_tree
from sidlib.io.audio import rms
from sidlib.io.manifest import read_source
from sidlib.io.recordings import Recording
from sidlib.models import hmm
from sidlib.models.splits import group_folds
from sidlib.parallel import parallel_map
from sidlib.recipes.base import Example, join
from sidlib.recipes.tadj import NODES, BestBasis, Bsat, Mfcc, Mfdwc
from sidlib.recipes.verifier import ONLY_STATE, Verifier, observe

SR = 8000
SEED = 0
SNR_DB = 10
LENGTHS = {"2 s": 2.0, "4 s": 4.0, "whole": np.inf}
SYSTEMS: dict[str, Verifier] = {
    "mfcc": Mfcc(),
    "mfdwc": Mfdwc(),
    "best-basis": BestBasis(),
    "bsat-96": Bsat(erv=0.96),
    "bsat-80": Bsat(erv=0.8),
    "bsat-70": Bsat(erv=0.7),
    "variance-70": Bsat(erv=0.7, reading="variance"),
    "log-loading-70": Bsat(erv=0.7, reading="log-loading"),
}
LEAKS = {f"leaking-{name}": name for name in ("best-basis", "bsat-96", "bsat-80", "bsat-70")}
UNADAPTED = {"unadapted-mfdwc": Mfdwc(), "leaking-unadapted-bsat-70": Bsat(erv=0.7)}
ALL = (*SYSTEMS, *LEAKS, *UNADAPTED)


class Trials(NamedTuple):
    """Who is enrolled, the tests under each condition, and any separate background."""

    train: list[Example]
    tests: dict[str, list[Example]]
    background: Sequence[Arrays] = ()


def hear(audio: np.ndarray, voice: int, text: str = "") -> Example:
    """Analyse a recording once for all systems."""
    return Example(BestBasis().extract(audio) | Mfcc().extract(audio), voice, "", text)


def _leak(recipe: Mfdwc, trials: Trials) -> tuple[Verifier, Trials]:
    def own(voice: int) -> np.ndarray:
        return recipe.space(join([e.features for e in trials.train if e.voice == voice]))

    def remade(examples: list[Example]) -> list[Example]:
        return [
            e._replace(features=with_true_tree(recipe, e.features, spaces[e.voice]))
            for e in examples
        ]

    spaces = {voice: own(voice) for voice in {example.voice for example in trials.train}}
    return Leaking(cepstra=max(space.shape[1] for space in spaces.values())), Trials(
        remade(trials.train),
        {condition: remade(tests) for condition, tests in trials.tests.items()},
        [with_true_tree(recipe, other, recipe.space(other)) for other in trials.background],
    )


def _kept(own: np.ndarray, background: np.ndarray) -> Arrays:
    limit = np.finfo(np.float16).max
    return {
        "scores": np.clip(own - background, -limit, limit).astype(np.float16),
        "best-two": np.sort(own)[:, -2:].astype(np.float32),
    }


def _run_system(trials: Trials, name: str) -> Arrays:
    if name in UNADAPTED:
        return _unadapted(trials, name)
    recipe = SYSTEMS[LEAKS.get(name, name)]
    result: Arrays = {}
    if name in LEAKS and isinstance(recipe, Mfdwc):
        recipe, trials = _leak(recipe, trials)
    state = recipe.fit(trials.train, trials.background)
    if isinstance(recipe, Bsat | BestBasis):
        result["nodes"] = np.array(
            [state[f"{s}/space"][:NODES].any(axis=1) for s in state["space_of"]]
        )
    for condition, tests in trials.tests.items():
        both = np.array([recipe.likelihoods(state, test.features, test.text) for test in tests])
        result |= nest(condition, _kept(both[:, 0], both[:, 1]))
    return nest(name, result)


def _unadapted(trials: Trials, name: str) -> Arrays:
    """One GMM per speaker, fitted alone, on features made with each recording's true tree."""
    recipe, trials = _leak(UNADAPTED[name], trials)
    space = recipe.space({})

    def seen(features: Sequence[Arrays]) -> np.ndarray:
        return np.concatenate([observe(recipe.bands(one), space) for one in features])

    voices = sorted({example.voice for example in trials.train})
    own = [seen([e.features for e in trials.train if e.voice == voice]) for voice in voices]
    pool = seen(trials.background) if trials.background else np.concatenate(own)
    models = [hmm.fit_states([frames], recipe.components) for frames in (pool, *own)]
    result: Arrays = {}
    for condition, tests in trials.tests.items():
        heard = [seen([test.features]) for test in tests]
        sizes, frames = np.array([len(one) for one in heard]), np.concatenate(heard)
        each_frame = np.array([hmm.emissions(model, ONLY_STATE, frames)[0, 0] for model in models])
        means = np.add.reduceat(each_frame, np.cumsum(sizes) - sizes, axis=1, dtype=float) / sizes
        result |= nest(condition, _kept(means[1:].T, means[:1].T))
    return nest(name, result)


def compare(trials: Trials, *, systems: Sequence[str] = ALL, jobs: int | None = None) -> Arrays:
    """Try every test against every voice, with every system.

    Returns
    -------
    dict
        "truth/CONDITION", the true voices. Under "SYSTEM/CONDITION/": "scores", the
        log-likelihood ratios, (tests, voices), and "best-two", the two highest log-likelihoods with
        no background. "SYSTEM/nodes" marks each voice's nodes, (voices, 63).
    """
    results = {
        f"truth/{c}": np.array([t.voice for t in tests]) for c, tests in trials.tests.items()
    }
    for scores in parallel_map(partial(_run_system, trials), systems, jobs=jobs, title="Systems"):
        results |= scores
    return results


def wrong_prompts(
    words: list[str], vocabulary: Sequence[str], rng: np.random.Generator
) -> list[str]:
    """Give the prompt, then it with all words wrong, one wrong, and rotated out of order."""
    others = [str(word) for word in rng.permutation([w for w in vocabulary if w not in words])]
    at = rng.integers(len(words))
    one_wrong = [*words[:at], others[0], *words[at + 1 :]]
    return [" ".join(p) for p in (words, others[: len(words)], one_wrong, words[1:] + words[:1])]


def word_checks(trials: Trials, condition: str) -> np.ndarray:
    """Each test's `Verifier.shortfall` for its own speaker and `wrong_prompts`: (tests, 4)."""
    recipe, rng = Mfdwc(), np.random.default_rng(SEED)
    state = recipe.fit(trials.train)
    return np.array(
        [
            [
                recipe.shortfall(state, test.features, test.voice, prompt)
                for prompt in wrong_prompts(test.text.split(), state["words"].tolist(), rng)
            ]
            for test in trials.tests[condition]
        ],
        np.float32,
    )


def _noisy(audio: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return audio + rms(audio) * 10 ** (-SNR_DB / 20) * rng.standard_normal(len(audio), np.float32)


def digit_trials(recordings: Sequence[Recording]) -> Trials:
    """Join each speaker's words of each group, in a seeded order, into strings of three.

    A word left over lengthens a training string, and is dropped from the tests.
    """
    rng, voices = np.random.default_rng(SEED), sorted({r.label for r in recordings})
    trials = Trials([], {})
    for group, split in sorted({(r.group, r.split) for r in recordings}):
        own = [r for r in recordings if (r.group, r.split) == (group, split)]
        order = rng.permutation(len(own))[: None if split == "train" else len(own) // 3 * 3]
        for string in np.array_split(order, len(own) // 3):
            audio = np.concatenate([own[i].load(SR) for i in string])
            about = voices.index(own[0].label), " ".join(own[i].text for i in string)
            if split == "train":
                trials.train.append(hear(audio, *about))
            else:
                for condition, sound in (("clean", audio), ("noise", _noisy(audio, rng))):
                    trials.tests.setdefault(f"{split}/{condition}", []).append(hear(sound, *about))
    return trials


def run_digits(jobs: int | None) -> Arrays:
    """Protocol `arabic-digits`; "words/CONDITION" holds the `word_checks`."""
    trials = digit_trials(arabic_digits.words())
    checks = {f"words/{c}": word_checks(trials, f"test/{c}") for c in ("clean", "noise")}
    return compare(trials, jobs=jobs) | checks


def _cut(split: str, speech: Sequence[tuple[np.ndarray, int]]) -> dict[str, list[Example]]:
    """Cut (audio, voice) pairs into whole tests of each of `LENGTHS`."""
    tests: dict[str, list[Example]] = {}
    for name, seconds in LENGTHS.items():
        for audio, voice in speech:
            size = int(min(seconds * SR, len(audio)))
            pieces = spectral.frames(audio, size, size)
            tests.setdefault(f"{split}/{name}", []).extend(hear(piece, voice) for piece in pieces)
    return tests


def run_librispeech(jobs: int | None) -> Arrays:
    """Protocol `librispeech-29`. For tuning, the 11 background readers and the 29 swap roles."""
    protocol = librispeech.librispeech_29()
    read = partial(librispeech.opening, seconds=librispeech.ENROL_SECONDS, sr=SR)
    voices = [chapter[0].label for chapter in protocol.enrol]
    enrolled = [hear(read(chapter), voice) for voice, chapter in enumerate(protocol.enrol)]
    others = [read(chapter) for chapter in protocol.background]
    tests = [
        (read(chapter, seconds=librispeech.TEST_SECONDS), voices.index(chapter[0].label))
        for chapter in protocol.test
    ]
    testing = Trials(enrolled, _cut("test", tests), [hear(audio, 0).features for audio in others])
    tuning = Trials(
        [hear(audio[: 36 * SR], voice) for voice, audio in enumerate(others)],
        _cut("tune", [(audio[36 * SR :], voice) for voice, audio in enumerate(others)]),
        [example.features for example in enrolled],
    )
    return compare(tuning, jobs=jobs) | compare(testing, jobs=jobs)


def run_manifest(path: str | Path, *, jobs: int | None = None) -> Arrays:
    """Rerun the paper's comparison on a corpus of your own, such as YOHO or SPIDRE.

    Parameters
    ----------
    path
        A CSV manifest with the columns `path`, `label` and `split` (train, dev or test), and
        optionally `group` (the sitting or call), `channel` and `text`. The dev rows set the
        thresholds. With none, a third of each speaker's training groups is held out instead.
    jobs
        The number of processes.

    Returns
    -------
    dict
        As from `compare`. If every row has text, the word HMMs are used and the one condition is
        "clean"; otherwise the GMMs are, on "2 s", "4 s" and "whole" tests. Pass the result to
        `sidlib.experiments.tadj.summary` or `sidlib.experiments.tadj.findings`.
    """
    recordings = read_source(path)
    train, tune, test = (
        [r for r in recordings if (r.split or "train") == split]
        for split in ("train", "dev", "test")
    )
    voices = sorted({r.label for r in train})
    if len(voices) < 3 or not test or not {r.label for r in tune + test} <= set(voices):
        raise InputError(f"{path}: expected 3 or more speakers, and test rows by those speakers")
    for voice in [] if tune else voices:
        own = [r for r in train if r.label == voice]
        kept, held = next(group_folds([0] * len(own), [r.group for r in own], folds=3, seed=SEED))
        if not len(kept):
            raise InputError(f"{path}: {voice} needs two training groups, or give dev rows")
        tune += [own[i] for i in held]
    held_out = set(tune)
    prompted = all(r.text for r in recordings)

    def heard(part: list[Recording]) -> list[Example]:
        return [hear(r.load(SR), voices.index(r.label), r.text if prompted else "") for r in part]

    trials = Trials(heard([r for r in train if r not in held_out]), {})
    for split, part in (("tune", tune), ("test", test)):
        if prompted:
            trials.tests[f"{split}/clean"] = heard(part)
        else:
            trials.tests.update(_cut(split, [(r.load(SR), voices.index(r.label)) for r in part]))
    return compare(trials, jobs=jobs)


def _continuous(results: Mapping[str, np.ndarray]) -> Arrays:
    return {name: array for name, array in results.items() if name.endswith("/scores")}


def canary_digits() -> Arrays:
    """Word HMMs on three starter digits; a faster copy of each voice stands in for another."""
    said = [r for r in starter.digits() if r.text in "123"]
    speech = [
        np.concatenate([r.load(sr) for r in said if r.label == voice])
        for sr in (SR, 7000)
        for voice in starter.PLAYABLE
    ]
    rng = np.random.default_rng(SEED)
    trials = Trials(
        [hear(audio, voice, "1 2 3") for voice, audio in enumerate(speech)],
        {"noise": [hear(_noisy(speech[voice], rng), voice, "1 2 3") for voice in (0, 1)]},
    )
    recipe = Mfdwc()
    state = recipe.fit(trials.train)
    words = [recipe.shortfall(state, t.features, t.voice, "3 2") for t in trials.train[:2]]
    results = compare(trials, systems=("mfcc", "bsat-70", "leaking-bsat-70"), jobs=1)
    return _continuous(results) | {"words": np.array(words)}


def canary_free_speech() -> Arrays:
    """Every system on a few seconds of three starter voices."""
    speech = [r.load(SR) for r in starter.voices(starter.PLAYABLE, takes=1)]
    trials = Trials(
        [hear(audio[: 6 * SR], voice) for voice, audio in enumerate(speech[:3])],
        {"2 s": [hear(audio[-2 * SR :], voice) for voice, audio in enumerate(speech[:3])]},
        [hear(speech[3], 0).features],
    )
    return _continuous(compare(trials, jobs=1))
