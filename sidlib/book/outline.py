"""What the book's labels and citations name, read from its sources without running them."""

import codecs
import re
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from sidlib.errors import InputError

HEADING = r"#{1,6} +(?P<heading>.+)"
LABEL = r"\((?P<label>[\w:.-]+)\)="
# What is numbered through a chapter, and how its label is written.
NUMBERED = {
    "Equation": r"\$\$ *\(([\w:.-]+)\)",
    "Figure": r"figure\(\s*\"([\w:.-]+)\"",
    "Exercise": r"\{exercise\}.*\n(?:# )?:label: *(\S+)",
}


class Target(NamedTuple):
    """Where a label leads. No `heading` means the top of the page."""

    page: str
    title: str
    heading: str = ""
    number: str = ""


class Outline:
    """The pages of the book in `root`, in reading order, with their numbers and labels."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.scripts = {path.stem: path for path in sorted((root / "notebooks").glob("*.py"))}
        toc = yaml.safe_load((root / "book/_toc.yml").read_text("utf-8"))
        parts = toc.get("parts", [{"chapters": toc.get("chapters", [])}])
        listed = [(one["file"], part.get("numbered")) for part in parts for one in part["chapters"]]
        numbered = [name for name, has_number in listed if has_number]
        self.numbers = {name: str(number) for number, name in enumerate(numbered, 1)}
        self.order: list[str] = [toc["root"], *(name for name, _ in listed)]
        self.titles: dict[str, str] = {}
        self.targets: dict[str, Target] = {}
        for path in sorted((root / "book").rglob("*.md")):
            name = path.relative_to(root / "book").with_suffix("").as_posix()
            self._read_sections(name, path.read_text("utf-8"))
        for name, path in self.scripts.items():
            source = path.read_text("utf-8")
            prose = re.findall(r"(?ms)^# %% \[markdown\].*?\n(.*?)(?=^# %%|\Z)", source)
            self._read_sections(name, re.sub(r"(?m)^# ?", "", "\n".join(prose)))
            prefix = f"{self.numbers[name]}." if name in self.numbers else ""
            for kind, pattern in NUMBERED.items():
                for count, label in enumerate(dict.fromkeys(re.findall(pattern, source)), 1):
                    number = f"{prefix}{count}"
                    self.targets[label] = Target(name, f"{kind} {number}", number=number)

    def _read_sections(self, page: str, text: str) -> None:
        """Give each label the heading that follows it."""
        waiting = []
        text = re.sub(r"(?ms)^```\w*\n.*?^```$|^```\{.*?^```$", "", text)
        for found in re.finditer(rf"(?m)^(?:{LABEL}|{HEADING})$", text):
            if found["label"]:
                waiting.append(found["label"])
                continue
            title = found["heading"]
            target = Target(page, title, title if page in self.titles else "")
            self.titles.setdefault(page, title)
            self.targets |= dict.fromkeys(waiting, target)
            waiting = []

    def target(self, label: str) -> Target:
        """Look up a label."""
        if label not in self.targets:
            raise InputError(f"no heading, equation, figure or exercise has the label {label!r}")
        return self.targets[label]

    @cached_property
    def _entries(self) -> dict[str, Any]:
        from pybtex.database import parse_file

        files = sorted((self.root / "book/bib").glob("*.bib"))
        return {k: e for file in files for k, e in parse_file(file).entries.items()}

    def work(self, key: str) -> tuple[str, str, str]:
        """A cited work's authors in short, its year, and its entry in a list of references."""
        import latexcodec  # noqa: F401  (registers the codec)

        def plain(latex: str) -> str:
            return re.sub(r"[{}]", "", codecs.decode(latex, "ulatex"))  # type: ignore[call-overload]

        if key not in self._entries:
            raise InputError(f"no file in book/bib has the entry {key!r}")
        entry = self._entries[key]
        people = [one for group in entry.persons.values() for one in group]
        names = [plain(" ".join(one.prelast_names + one.last_names)) for one in people]
        short = f"{names[0]} et al." if len(names) > 2 else " and ".join(names)
        fields, year = entry.fields, entry.fields.get("year", "no date")
        venue = [fields[name] for name in ("journal", "booktitle", "publisher") if name in fields]
        link = f"https://doi.org/{fields['doi']}" if "doi" in fields else fields.get("url")
        parts = [f"{', '.join(names)} ({year}).", f"{plain(fields['title']).rstrip('.')}."]
        parts += [f"*{plain(name)}*." for name in venue[:1]] + [f"<{link}>"] * bool(link)
        return short, year, " ".join(parts).replace("?.", "?")
