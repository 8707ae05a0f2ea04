"""The book's MyST as the plain Markdown that Jupyter shows. Anything else is an error."""

import re
from collections.abc import Iterator
from functools import cache
from urllib.parse import quote

from sidlib.book.outline import LABEL, Outline, Target
from sidlib.book.paths import ROOT
from sidlib.errors import InputError

INLINE = re.compile(
    r"\\[\\`${]"  # an escaped character starts nothing
    r"|\{(?P<role>[\w:-]+)\}`(?P<content>[^`]+)`"
    r"|(?P<ticks>`+).+?(?P=ticks)"
    r"|\$\$(?P<display>.+?)\$\$(?: *\((?P<label>[\w:.-]+)\))?"
    r"|(?P<maths>\$(?:\\.|[^$\\])+\$)",
    re.DOTALL,
)
FENCE = re.compile(
    r"^(?P<fence>`{3,}|:{3,})(?:\{(?P<name>[\w:-]+)\})?(?P<argument>.*)\n"
    r"(?P<options>(?::[\w-]+:.*\n)*)(?P<body>(?:.*\n)*?)(?P=fence)$",
    re.MULTILINE,
)
BOXES = {"note", "tip", "warning", "important", "admonition"}
SOLUTION, END = "#### Solution to ", "<!-- end of solution -->"


class Page:
    """Converts one page's text, and remembers which works it cites."""

    def __init__(self, outline: Outline, name: str = "") -> None:
        self.outline, self.name = outline, name
        self.cited: set[str] = set()

    def blocks(self, text: str) -> Iterator[str]:
        """Yield the paragraphs, headings and boxes; a glued value is left as ``⟦key⟧``."""
        position = 0
        for found in FENCE.finditer(text):
            yield from self._paragraphs(text[position : found.start()])
            yield from self._directive(found) if found["name"] else [found[0]]
            position = found.end()
        yield from self._paragraphs(text[position:])

    def _paragraphs(self, text: str) -> Iterator[str]:
        text = re.sub(rf"(?m)^{LABEL}\n?", "", text)
        if raw := re.search(r"(?m)^ *(?:```|:::|: |% ).*|\[\^\w+\]", text):
            raise InputError(f"Jupyter cannot show {raw[0]!r}")
        text = re.sub(r"(?m)^#+ .*", r"\n\g<0>\n", self.inline(text))
        # An indented block belongs to the list item above it.
        yield from filter(None, (block.strip() for block in re.split(r"\n{2,}(?=\S)", text)))

    def _directive(self, found: re.Match[str]) -> Iterator[str]:
        name, argument, body = found["name"], found["argument"].strip(), found["body"]
        if name in BOXES:
            title = self.inline(argument) if name == "admonition" else name.capitalize()
            body = body if name == "admonition" else f"{argument}\n{body}"
            text = "\n\n".join([f"**{title}**", *self.blocks(body)])
            yield re.sub(r"(?m)^", "> ", text)
        elif name == "exercise":
            if not (label := re.match(r":label: *(\S+)", found["options"])):
                raise InputError("an exercise's first option must be its :label:")
            title = f" ({self.inline(argument)})" if argument else ""
            yield f"### {self.outline.target(label[1]).title}{title}"
            yield from self.blocks(body)
        elif name == "solution-start":
            yield SOLUTION + self.outline.target(argument).title.lower()
        elif name == "solution-end":
            yield END
        else:
            raise InputError(f"Jupyter cannot show the directive {{{name}}}")

    def inline(self, text: str) -> str:
        """Convert the roles and the maths in a paragraph, a caption or a table."""

        def convert(found: re.Match[str]) -> str:
            if found["role"]:
                return self._role(found["role"], " ".join(found["content"].split()))
            if found["display"]:
                label = found["label"]
                tag = rf" \tag{{{self.outline.target(label).number}}}" if label else ""
                return f"$${' '.join(found['display'].split())}{tag}$$"
            return " ".join(found[0].split()) if found["maths"] else found[0]

        return INLINE.sub(convert, text)

    def _role(self, role: str, content: str) -> str:
        titled = re.fullmatch(r"(.+?) *<([^<>]+)>", content)
        text, key = titled.groups() if titled else ("", content)
        if role == "glue:text" and ":" not in key:
            return f"⟦{key}⟧"
        if role in ("cite", "cite:p", "cite:t"):
            keys = [one.strip() for one in key.split(",")]
            works = [self.outline.work(one)[:2] for one in keys]
            self.cited.update(keys)
            if role == "cite:t":
                return ", ".join(f"{who} ({year})" for who, year in works)
            return f"({'; '.join(f'{who}, {year}' for who, year in works)})"
        if role == "term":
            return text or key
        if role.startswith("py:"):
            return f"`{text or (key.rpartition('.')[2] if key[0] == '~' else key)}`"
        if role == "doc" and (page := key.lstrip("/")) in self.outline.titles:
            return self.link(Target(page, self.outline.titles[page]), text)
        if role in ("ref", "eq", "numref"):
            target = self.outline.target(key)
            if role != "ref" and not target.number:
                raise InputError(f"{{{role}}} needs something numbered, which {key!r} is not")
            text = f"({target.number})" if role == "eq" else text.replace("%s", target.number)
            return self.link(target, text)
        raise InputError(f"Jupyter cannot show {{{role}}}`{content}`")

    def link(self, target: Target, text: str = "") -> str:
        """Link to a notebook. The other pages are only on the site, so they are named."""
        if target.page not in self.outline.scripts:
            return text or f"the book's page “{self.outline.titles[target.page]}”"
        text = text or self.inline(target.title)
        file = "" if target.page == self.name else f"{target.page}.ipynb"
        heading = re.sub(r"[`*]", "", target.heading).replace(" ", "-")
        address = file + (f"#{quote(heading)}" if heading else "")
        return f"[{text}]({address})" if address else text


@cache
def book() -> Page:
    """A converter for the captions and tables that a running notebook shows."""
    return Page(Outline(ROOT))
