"""How the book is cited, and how it cites others."""

import re

import pybtex.database
import yaml

import sidlib
from sidlib.book.paths import ROOT

UNCONFIRMED = {"maddage2004"}  # no DOI or link could be checked


def test_both_citations_name_this_version_and_agree():
    cff = yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))
    page = (ROOT / "book/bibliography.md").read_text("utf-8")
    entry = pybtex.database.parse_string(page.split("```bibtex")[1].split("```")[0], "bibtex")
    fields, (author,) = entry.entries["sidlib"].fields, entry.entries["sidlib"].persons["author"]
    assert cff["version"] == sidlib.__version__ == fields["note"].removeprefix("Version ")
    assert cff["title"] == re.sub("[{}]", "", fields["title"])
    assert cff["authors"] == [{"name": str(author).strip("{}")}]


def test_every_reference_has_a_doi_or_a_link():
    bare = set()
    for file in ROOT.glob("book/bib/*.bib"):
        for key, entry in pybtex.database.parse_file(file).entries.items():
            doi, url = (entry.fields.get(name, "") for name in ("doi", "url"))
            if not (re.fullmatch(r"10\.\d{4,}/\S+", doi) or re.fullmatch(r"https?://\S+", url)):
                bare.add(key)
    assert bare == UNCONFIRMED
