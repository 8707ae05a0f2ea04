"""The notebooks that readers get, and the helpers that let a chapter run on a reader's audio."""

import re
from types import SimpleNamespace

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
import soundfile

from sidlib.book import checks, display, live
from sidlib.book.diagrams import pipeline
from sidlib.book.inputs import excerpt
from sidlib.book.notebooks import convert, write_all
from sidlib.book.outline import Outline
from sidlib.book.paths import ROOT
from sidlib.corpora import starter
from sidlib.errors import InputError

BOOK = Outline(ROOT)
RAW = re.compile(r"(?<!`)\{[\w:-]+\}`|```\{|^\(\S+\)=|\$\$ *\([\w-]+\)|^:\w+:|⟦", re.MULTILINE)
TOC = """root: index
parts:
  - {numbered: 1, chapters: [{file: one}, {file: two}]}
  - chapters: [{file: notation}]
"""
BIB = r"""@article{a, author={Cand{\`e}s, E. and Li, X. and Ma, Y.}, title={{RPCA}?}, year={2011},
  journal={J. ACM}, doi={10.1/x}}
@book{b, author={Eckart, C. and van Young, G.}, title={Ranks}, year={1936}}"""
EXERCISE = """```{exercise}
:label: sum
Add.
```
```{solution-start} sum
:class: dropdown
```
Secret.
```{solution-end}
```"""


@pytest.fixture
def root(tmp_path):
    files = {
        "book/_toc.yml": TOC,
        "book/bib/all.bib": BIB,
        "book/notation.md": "(notation)=\n# Notation\n",
        "notebooks/one.py": "# %% [markdown]\n# (one)=\n# # One\n# (part)=\n# ## A part\n"
        '# $$a$$ (first)\n\n# %%\nfigure(\n    "plot")\n',
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / name).write_text(text, "utf-8")
    return tmp_path


def chapter(root, prose, **options):
    lines = "".join(f"# {line}\n" for line in f"# Two\n\n{prose}".split("\n"))
    (root / "notebooks/two.py").write_text(f"# %% [markdown]\n{lines}", "utf-8")
    return convert(Outline(root), "two", **options)


def text(notebook):
    shown = [o.data["text/markdown"] for cell in notebook.cells for o in cell.get("outputs", [])]
    return "\n\n".join([c.source for c in notebook.cells if c.cell_type == "markdown"] + shown)


@pytest.fixture
def shown(monkeypatch):
    """What a reader sees, by output; an update replaces the output that it names."""
    outputs = {}

    def show(data, display_id=None, **_):
        outputs[display_id or len(outputs)] = data.get("text/markdown") or str(data)

    for module in (live, checks, display):
        monkeypatch.setattr(module, "display", show)
    for name, empty in {"_values": {}, "_paragraphs": set(), "_running": -1}.items():
        monkeypatch.setattr(live, name, empty)
    return outputs.values()


@pytest.mark.parametrize("name", BOOK.scripts)
def test_no_chapter_has_raw_markup(name):
    notebook = convert(BOOK, name)
    nbformat.validate(notebook)
    assert not RAW.findall(text(notebook))


@pytest.mark.parametrize(
    ("myst", "plain"),
    [
        (
            "{cite:t}`a` and {cite}`a,b`",
            "Candès et al. (2011) and (Candès et al., 2011; Eckart and",
        ),
        ("{cite:p}`a`", "- Candès, Li, Ma (2011). RPCA? *J. ACM*. <https://doi.org/10.1/x>"),
        ("$$x\n+ y$$ (sum)\n\nSee {eq}`sum`.", "$$x + y \\tag{2.1}$$\n\nSee (2.1)."),
        ("{eq}`first`, {numref}`plot`", "[(1.1)](one.ipynb), [Figure 1.1](one.ipynb)"),
        ("{ref}`one`, {ref}`this\nbit <part>`", "[One](one.ipynb), [this bit](one.ipynb#A-part)"),
        ("{ref}`notation`, {term}`ranks <rank>`", "the book's page “Notation”, ranks"),
        ("{py:func}`~sidlib.rpca`, `{x}` or `y`", "`rpca`, `{x}` or `y`"),
        ("```{note}\nMind\n\n$$a\nb$$\n```", "> **Note**\n> \n> Mind\n> \n> $$a b$$"),
        ("```sh\n# {kept}`as` it is\n\nls\n```", "```sh\n# {kept}`as` it is\n\nls\n```"),
    ],
)
def test_myst_becomes_plain_markdown(root, myst, plain):
    assert plain in text(chapter(root, myst))


@pytest.mark.parametrize(
    ("myst", "named"),
    [
        ("{sub}`2`", "sub"),
        ("```{margin}\nx\n```", "margin"),
        (":::{tab-set}\nx\n:::", "tab-set"),
        ("```{note}\nnever closed", "note"),
        ("A note[^1]", "^1"),
        ("{ref}`nowhere`", "nowhere"),
        ("{cite}`nobody`", "nobody"),
        ("{eq}`part`", "part"),
        (f"{EXERCISE}\nThis would be folded away.", "folded away"),
        (EXERCISE.partition("Secret")[0], "solution-end"),
    ],
)
def test_what_jupyter_cannot_show_is_an_error(root, myst, named):
    with pytest.raises(InputError, match=rf"two\.py: .*{re.escape(named)}"):
        chapter(root, myst)


def test_solutions_are_folded_or_left_out(root):
    cells = chapter(root, EXERCISE).cells
    assert [c.source for c in cells[1:]] == [
        "### Exercise 2.1",
        "Add.",
        "#### Solution to exercise 2.1",
        "Secret.",
    ]
    assert cells[3].metadata["jp-MarkdownHeadingCollapsed"]
    course = chapter(root, EXERCISE, solutions=False)
    assert [c.source for c in course.cells[2:]] == ["Add.", "# Your answer"]


def test_a_number_in_the_text_is_never_stale(root, shown):
    cell = chapter(root, 'The "$\\tau$" is {glue:text}`x`.').cells[1]
    assert cell.metadata.jupyter.source_hidden
    exec(cell.source)
    pending = [f'The "$\\tau$" is {live.PENDING}.']
    assert list(shown) == pending == [cell.outputs[0].data["text/markdown"]]
    for value, expected in [(-2.0, "−2"), (np.nan, r"\(undefined\)")]:
        live._before_cell(SimpleNamespace(cell_id="cell-5"))
        display.glue("x", value, ".0f")
        for harmless in ("cell-6", "text-1", None):
            live._before_cell(SimpleNamespace(cell_id=harmless))
        assert list(shown) == [f'The "$\\tau$" is {expected}.']
        live._before_cell(SimpleNamespace(cell_id="cell-4"))
        assert list(shown) == pending


@pytest.mark.parametrize("change", ["edit", "run", "damage", "foreign"])
def test_a_readers_notebook_is_kept_and_an_untouched_one_renewed(root, change):
    chapter(root, "Old.")
    one, two = write_all(root / "lab", root=root)
    notebook = nbformat.read(one, 4)
    if change == "edit":
        notebook.cells[0].source += "!"
    elif change == "run":
        notebook.cells[-1].execution_count = 1
    elif change == "foreign":
        notebook.metadata = {}
    one.write_text("{" if change == "damage" else nbformat.writes(notebook), "utf-8")
    mine = one.read_bytes()
    chapter(root, "New.")
    assert write_all(root / "lab", root=root, keep_changed=True) == [two]
    assert one.read_bytes() == mine and "New." in text(nbformat.read(two, 4))


@pytest.mark.parametrize(
    "false",
    [
        lambda: checks.check(False, "So"),
        lambda: checks.check([True, False], "So"),
        lambda: checks.check(np.zeros(0) > 1, "So"),
        lambda: checks.agrees([1, 1], [1, 1.001], "it"),
        lambda: checks.agrees([1, 1], [1], "it"),
        lambda: checks.agrees(np.nan, np.nan, "it"),
    ],
)
def test_a_false_statement_is_a_note_to_a_reader_and_fails_the_build(false, shown, monkeypatch):
    false()
    assert ["does not hold" in note for note in shown] == [True]
    monkeypatch.setenv(live.BUILD, "1")
    with pytest.raises(AssertionError):
        false()


def test_a_true_statement_is_shown_only_on_request(shown):
    checks.check(np.ones(2) > 0, "Quiet")
    checks.agrees([1e9], [1e9 + 1], "sidlib")
    assert ["✓ Agrees with sidlib to 1e-7." in line for line in shown] == [True]
    with pytest.raises(TypeError):
        checks.check((one for one in [False]), "A generator is always true")


def test_an_excerpt_is_the_example_or_the_loudest_part_of_a_file(tmp_path, shown):
    example = starter.singing()[0]
    samples, source = excerpt("", example, seconds=2)
    assert source == example and np.array_equal(samples, example.load()[:32000]) and not shown

    sound = np.zeros((80000, 2))
    sound[40000:48000] = 0.5
    soundfile.write(path := tmp_path / "mine.wav", sound, 8000)
    samples, source = excerpt(str(path), example, seconds=1, sr=8000)
    assert np.allclose(samples, np.full(8000, 0.5))
    display.listen({"Mine": samples}, sr=8000, source=[source, example])
    assert "From your file mine.wav. Adapted from" in list(shown)[-1]
    assert len(excerpt(path, example, seconds=25, sr=8000)[0]) == 200000
    assert len(excerpt(path, example, seconds=25, sr=8000, shortest=1)[0]) == 80000
    for start, cause in [(0, "silent from 0.0 s"), (11, "lasts 10.0 s"), (-1, "start from 0")]:
        with pytest.raises(InputError, match=cause):
            excerpt(path, example, seconds=1, start=start)


def test_captions_and_tables_reach_a_reader_as_plain_markdown(shown):
    display.figure("rpca-parts", plt.figure(), caption="$x$, {cite:t}`huang2012`", alt="A")
    display.table(["$|x|$"], [["{cite:t}`huang2012` | b"]], markup=True)
    _, caption, table = shown
    assert caption == "**Figure 2.2.** $x$, Huang et al. (2012)"
    assert "| $|x|$ |" in table and r"Huang et al. (2012) \| b" in table


def test_a_diagram_joins_its_rows_and_keeps_its_text_in_the_boxes():
    long = "Give the sparse part the phases of the song"
    fig = pipeline("(In)", ["A", "B", long], ["C", "", "D"], long, loops=[(3, 1, "again")])
    (ax,) = fig.axes
    fig.draw_without_rendering()
    labels = [one for one in ax.texts if one.get_text()]
    assert len(ax.texts) - len(labels) == 3 + 3 + 2 + 1  # the arrows
    for box, label in zip(ax.patches, labels[:-1], strict=True):
        assert all(
            box.get_window_extent().contains(*p) for p in label.get_window_extent().corners()
        )
    plt.close(fig)
