"""A Sphinx extension that gives the search page the glossary, so that a definition comes first."""

import json
import re
from collections.abc import Iterator
from typing import Any

from docutils import nodes
from sphinx import addnodes


def _entries(glossary: nodes.document, url: str) -> Iterator[dict[str, Any]]:
    """Each term, with its other names: the words that spell it out, and those in italics."""
    for block in glossary.findall(addnodes.glossary):
        for item in block.findall(nodes.definition_list_item):
            definition = next(item.findall(nodes.definition))
            text = " ".join(definition.astext().split())
            others = [re.split("[:.,]", text)[0]]
            others += [word.astext() for word in definition.findall(nodes.emphasis)]
            for term in item.findall(nodes.term):
                link = f"{url}#{term['ids'][0]}"
                yield {"term": term.astext(), "others": others, "text": text, "url": link}


def _add_glossary(app: Any, page: str, *_: Any) -> None:
    if page == "search" and "glossary" in app.env.found_docs:
        glossary = app.env.get_and_resolve_doctree("glossary", app.builder)
        entries = json.dumps([*_entries(glossary, app.builder.get_target_uri("glossary"))])
        app.add_js_file(None, body="window.GLOSSARY = " + entries.replace("<", r"\u003c"))


def setup(app: Any) -> None:
    """Register with Sphinx."""
    app.connect("html-page-context", _add_glossary)
