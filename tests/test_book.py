"""The build's promises, on a book of two tiny chapters. Whatever starts a kernel is slow."""

import re
import shutil
import subprocess
import sys

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
import yaml
from bs4 import BeautifulSoup

from sidlib.book import build, chapters, display, live, reference
from sidlib.book.paths import ROOT
from sidlib.book.site import _replace
from sidlib.corpora import starter
from sidlib.errors import InputError

CHAPTER = """# %% [markdown]
# # Title
#
# {prose}

# %% tags=["parameters"]
size = 2

# %%
{code}
"""
SETUP = "from sidlib.book import display as show\nshow.setup()\n"


@pytest.fixture
def book(tmp_path, monkeypatch):
    """book(name=(prose, code), ...) writes those chapters and builds."""
    root = tmp_path / "root"
    for folder in ("book/_static", "book/bib", "book/results", "notebooks"):
        (root / folder).mkdir(parents=True)
    shutil.copy(ROOT / "_config.yml", root)
    shutil.copy(ROOT / "book/bib/general.bib", root / "book/bib")
    monkeypatch.setenv("SIDLIB_RESULTS", str(root / "book/results"))

    def run(**pages):
        for name, (prose, code) in pages.items():
            (root / f"notebooks/{name}.py").write_text(
                CHAPTER.format(prose=prose, code=code), "utf-8"
            )
        paths = [*root.glob("notebooks/[!i]*.py"), *root.glob("book/*.md")]
        others = [{"file": path.stem} for path in paths]
        toc = {"format": "jb-book", "root": "index"} | ({"chapters": others} if others else {})
        (root / "book/_toc.yml").write_text(yaml.safe_dump(toc))
        return build(tmp_path / "out", root=root)

    return run


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(display, "display", lambda data, **_: outputs.append(data))
    return outputs


def test_the_contents_list_every_page():
    toc = yaml.safe_load((ROOT / "book/_toc.yml").read_text("utf-8"))
    listed = [toc["root"], *(page["file"] for part in toc["parts"] for page in part["chapters"])]
    pages = [p.relative_to(ROOT / "book").with_suffix("") for p in ROOT.glob("book/**/*.md")]
    scripts = [p.stem for p in ROOT.glob("notebooks/*.py")]
    assert sorted(listed) == sorted([*(page.as_posix() for page in pages), *scripts])


@pytest.mark.parametrize("script", sorted(ROOT.glob("notebooks/*.py")), ids=lambda p: p.stem)
def test_every_chapter_checks_its_parameters(script):
    assert re.search(r"(?m)^(\w+\.)?setup\(\)$", script.read_text(encoding="utf-8"))


def test_a_change_to_the_code_or_the_results_changes_the_fingerprint(tmp_path, monkeypatch):
    monkeypatch.setattr(chapters, "PACKAGE", tmp_path / "code")
    seen = set()
    for name in ("code/a.py", "code/trained/a.npz", "results/a.npz", "code/__pycache__/a.pyc"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("new")
        seen.add(chapters.fingerprint(tmp_path / "results"))
    assert len(seen) == 3


def test_a_folder_that_the_build_did_not_make_is_kept(tmp_path):
    (tmp_path / "html").mkdir()
    with pytest.raises(InputError, match="will not be replaced"):
        build(tmp_path)


def test_a_site_that_cannot_be_moved_stays_whole(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError("in use")

    for name in ("old", "new"):
        (tmp_path / name / "html").mkdir(parents=True)
        (tmp_path / name / "html" / name).touch()
    old, new = tmp_path / "old/html", tmp_path / "new/html"
    with monkeypatch.context() as patch, pytest.raises(InputError, match="is it open"):
        patch.setattr(type(tmp_path), "rename", refuse)
        _replace(old, new)
    assert list(old.iterdir()) == [old / "old"]
    assert list(_replace(old, new).iterdir()) == [old / "new"]


def test_a_childs_message_is_read_whatever_the_systems_encoding():
    legacy = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert chapters.run_python(["-c", r"exit('\u03bb')"], legacy).stderr == "λ\n"


def test_gpl_audio_is_not_played(shown):
    with pytest.raises(InputError, match="only CC and MIT"):
        display.listen({"x": np.ones(800)}, sr=8000, source=starter.voices(["tuxpaint-da"]))
    assert not shown


def test_a_readers_text_stays_text(shown):
    from markdown_it import MarkdownIt

    name = "<b>*A*</b> | [b](c) `d`"
    display.table(["Voice"], [[name]])
    page = MarkdownIt().enable("table").render(shown[0]["text/markdown"])
    assert "&lt;b&gt;*A*&lt;/b&gt; | [b](c) `d`</td>" in page
    display.listen({name: np.ones(800)}, sr=8000, source="Synthesised.")
    display.figure("key", plt.figure(figsize=(1, 1)), caption="", alt=name)
    assert not any("<b>" in output["text/html"] for output in shown[1:3])


@pytest.mark.parametrize(("value", "spec"), [(float("nan"), ".1f"), (0.1, "")])
def test_a_glued_number_is_finite_and_formatted(value, spec, monkeypatch):
    monkeypatch.setenv(live.BUILD, "1")
    with pytest.raises(InputError, match="key"):
        display.glue("key", value, spec)


@pytest.mark.slow
def test_only_what_changed_is_executed_again(book, tmp_path, capsys):
    def executed(**pages):
        site = book(**pages)
        return site, sorted(line.split()[1] for line in capsys.readouterr().err.splitlines())

    glued = ("It is {glue:text}`x`.", SETUP + "show.glue('x', size / 3, '.1%')")
    site, names = executed(index=glued, other=("", "1"))
    assert names == ["index.py", "other.py"]
    assert ">66.7%<" in (site / "index.html").read_text(encoding="utf-8")
    assert executed(other=("", "2"))[1] == ["other.py"]
    (tmp_path / "root/book/results/new.npz").write_text("scores")
    assert executed()[1] == ["index.py", "other.py"]

    def papermill(name):
        arguments = [site / "_sources/index.ipynb", "done.ipynb", "-p", name, "3"]
        command = [sys.executable, "-m", "papermill", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")

    assert papermill("size").returncode == 0
    output = nbformat.read(tmp_path / "done.ipynb", 4).cells[1].outputs[0]
    assert output.data["text/markdown"] == r"It is 100\.0\%."
    misspelt = papermill("sise")
    assert misspelt.returncode and "unknown parameter 'sise'" in misspelt.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("from sidlib.book.checks import check\ncheck(size == 3, 'It is 3')", "Error: It is 3"),
        ("import warnings\nwarnings.warn('x')", "stderr"),
    ],
)
def test_a_bad_cell_fails_the_build(book, code, message):
    with pytest.raises(InputError, match=rf"(?s)index\.py failed.*{message}"):
        book(index=("", code))


@pytest.mark.slow
def test_printed_lines_form_one_output_however_slowly_they_come(tmp_path):
    code = "for n in range(3):\n    print(n, flush=True)\ndisplay(3)\nprint(4)"
    script, done = tmp_path / "a.py", tmp_path / "done.ipynb"
    script.write_text(CHAPTER.format(prose="", code=code), "utf-8")
    assert chapters.execute(script, tmp_path, done) is None
    outputs = nbformat.read(done, 4).cells[-1].outputs
    assert [output.get("text") for output in outputs] == ["0\n1\n2\n", None, "4\n"]


@pytest.mark.slow
def test_a_logged_warning_is_a_note_to_a_reader_and_fails_the_build(tmp_path):
    code = SETUP + "show.setup()\nimport logging, pooch\nlogging.getLogger('sidlib').warning('odd')"
    script, notebook, done = (tmp_path / name for name in ("a.py", "a.ipynb", "done.ipynb"))
    script.write_text(CHAPTER.format(prose="", code=code), "utf-8")
    assert chapters.execute(script, tmp_path, done) == "a cell wrote to stderr:\nodd\n"
    chapters.write_notebook(script, notebook)
    assert chapters.execute(notebook, tmp_path, done) is None
    (note,) = nbformat.read(done, 4).cells[-1].outputs
    assert note.data["text/markdown"] == "> odd"


@pytest.mark.slow
def test_a_warning_fails_every_build_and_spares_the_last_good_site(book, tmp_path):
    site = book(index=("Good.", "1"))
    # In a chapter these two are refused before Sphinx starts, so they go on a plain page.
    (tmp_path / "root/book/page.md").write_text("# Page\n\n{ref}`no-label` {cite}`no-paper`\n")
    prose = "{glue:text}`no-key` {py:func}`sidlib.no_function`"
    prose += " {py:class}`sidlib.errors.NoClass` {py:mod}`sidlib.no_module`"
    for _ in range(2):
        with pytest.raises(InputError) as error:
            book(index=(prose, "1"))
        for name in ("no-label", "no-key", "no-paper", "no_function", "NoClass", "no_module"):
            assert name in str(error.value)
    assert "Good." in (site / "index.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_reference_links_public_names_and_shows_internal_ones_as_code(book, tmp_path):
    shutil.copy(ROOT / "book/api.md", tmp_path / "root/book")
    prose = (
        "(data)=\n# ## Names\n# {py:func}`sidlib.train` {py:func}`sidlib.models.gmm.fit_mixture`"
    )
    site = book(index=(prose, "1"))
    index, api = (
        BeautifulSoup((site / f"{name}.html").read_bytes(), "html.parser").article
        for name in ("index", "api")
    )
    links = {code.text: code.parent.get("href") for code in index.select("code.xref")}
    assert links == {
        "sidlib.train()": "api.html#sidlib.train",
        "sidlib.models.gmm.fit_mixture()": None,
    }
    shown = {entry["id"] for entry in api.select("section > dl.py > dt")}
    assert shown == {name for names in reference.public().values() for name in names}
    assert api.find(id="sidlib.Model.identify") and api.find(
        id="sidlib.estimators.GMMClassifier.predict"
    )
    assert not re.findall(r"Alias for field|set_fit_request|<factory>|~\w+\.", api.text)
    assert "start, duration" in [term.text for term in api.select("strong")]
