"""`singer` and `speaker`, and the second paper's system, on the development and test protocols."""

from collections.abc import Callable, Mapping
from typing import Any

from sidlib.corpora.protocols import PROTOCOLS
from sidlib.experiments.experiment import Experiment
from sidlib.recipes import make_recipe
from sidlib.recipes.base import Recipe

Systems = Callable[[], Mapping[str, Recipe]]

# By a short name: the kind of audio, the corpora, and the protocols that share their sounds.
SUITES = {
    "librispeech": ("speech", ("librispeech",), ("librispeech-29",)),
    "voxforge": ("speech", ("voxforge", "librispeech-other"), ("voxforge",)),
    "audiomnist": ("speech", ("audiomnist-az",), ("audiomnist-az",)),
    "mir1k": ("songs", ("mir1k",), ("mir1k-18",)),
    "emotify": ("songs", ("emotify",), ("emotify-8", "emotify-8-albums")),
    "qbsh": ("songs", ("mir-qbsh",), ("mir-qbsh",)),
    "others": ("songs", ("emotify",), ("emotify-others", "emotify-others-albums")),
}
SPEECH = ("librispeech", "voxforge", "audiomnist")
SONGS = ("mir1k", "emotify", "qbsh", "others")
TESTS = ("voxforge", "audiomnist", "qbsh", "others")


def on_suite(prefix: str, suite: str, systems: Systems, **fields: Any) -> Experiment:
    """The experiment "PREFIX-SUITE"."""
    kind, corpora, protocols = SUITES[suite]
    fields.setdefault("canary", PROTOCOLS[f"starter-{kind}"])
    fields.setdefault("tolerance", 6.0)
    return Experiment(
        name=f"{prefix}-{suite}",
        corpora=corpora,
        protocols={name: PROTOCOLS[name] for name in protocols},
        systems=systems,
        **fields,
    )


def _named(*names: str) -> Systems:
    return lambda: {name: make_recipe(name) for name in names}


def _ours(name: str, suite: str) -> Experiment:
    """A default recipe and, on the test corpora, the supervector recipe beside it."""
    names = [name, f"{name}-supervectors"] if suite in TESTS else [name]
    return on_suite(name, suite, _named(*names), decide=True)


_MADDAGE = _named("vocal-instrumental")
EXPERIMENTS = [
    *(_ours("speaker", suite) for suite in SPEECH),
    *(_ours("singer", suite) for suite in SONGS),
    *(
        on_suite(
            "vocal-instrumental",
            suite,
            _MADDAGE,
            canary=PROTOCOLS["starter-songs"],
            canary_tolerance=0.02,
        )
        for suite in TESTS
    ),
]
