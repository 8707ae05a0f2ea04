"""The API page: which names it shows, and that its examples and theirs run."""

import doctest
import pkgutil
import re

import numpy as np
import pytest

import sidlib
from sidlib.book import reference
from sidlib.book.paths import ROOT
from sidlib.corpora import starter

PAGE = (ROOT / "book/api.md").read_text(encoding="utf-8")
PUBLIC = [name for names in reference.public().values() for name in names]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """run(text, **names) executes examples in an empty folder, and counts failures and tries."""
    monkeypatch.chdir(tmp_path)

    def run(text, **names):
        examples = doctest.DocTestParser().get_doctest(text, names, "example", None, 0)
        return doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(examples)

    return run


def examples_of(member):
    """The `Examples` sections of an object's docstring and of its methods', each apart."""
    found = doctest.DocTestFinder().find(member)
    sections = (re.split(r"(?m)^\s*Examples\n\s*-+$", one.docstring, maxsplit=1) for one in found)
    return [section for _, *rest in sections for section in rest]


def test_the_pages_examples_run(run):
    result = run("\n".join(re.findall(r"(?s)```pycon\n(.*?)```", PAGE)))
    assert not result.failed and result.attempted == PAGE.count(">>>") > 0


def test_the_docstrings_examples_run(run):
    """They may use the three imports with which the page begins."""
    for name in PUBLIC:
        for text in examples_of(pkgutil.resolve_name(name)):
            assert not run(text, np=np, sidlib=sidlib, starter=starter).failed, name


def test_a_wrong_example_in_a_method_would_be_noticed(run):
    class Wrong:
        def add(self):
            """Add.

            Examples
            --------
            >>> 1 + 1
            3
            """

    assert [run(text).failed for text in examples_of(Wrong)] == [1]


def test_the_page_has_the_exported_names_and_their_results_but_no_internals():
    assert {f"sidlib.{name}" for name in sidlib.__all__} <= set(PUBLIC)
    short = {name.rpartition(".")[2] for name in PUBLIC}
    assert {"Identification", "Verification", "Stems", "GMMClassifier", "write_report"} <= short
    assert not {"fit_mixture", "Voiceprint", "_Classifier", "BaseEstimator"} & short


@pytest.mark.parametrize(
    ("name", "exists"),
    [
        ("sidlib.book.display", True),
        ("sidlib.models.gmm.fit_mixture", True),
        ("sidlib.Recording.path", True),
        ("sidlib.models.gmm.fit_mixtur", False),
        ("sidlib.model.gmm", False),
        ("sidlib.Recording.colour", False),
        ("sidlib.not a name", False),
        ("os.path", False),
    ],
)
def test_only_a_real_name_may_go_unlinked(name, exists):
    assert reference.exists(name) == exists
