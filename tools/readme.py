"""Write the README's table and figure from the stored results. A test checks that they agree."""

import re
import textwrap
from pathlib import Path

import matplotlib as mpl

import sidlib
from sidlib import plots
from sidlib.book import findings
from sidlib.experiments import separator

ROOT = Path(__file__).parents[1]
FIGURE = ROOT / "book/_static/findings.png"


def passages() -> dict[str, str]:
    """What stands between each pair of the README's marks, by the marks' name."""
    rows = [findings.HEADLINE, [":--", *["--:"] * 5, ":--"], *findings.headlines(findings.TESTS)]
    claims = [claim for claim in sidlib.claims() if not claim.added]
    found = separator.MUSDB.load()
    sdr = {name: separator.mean_sdr(found, name).value for name in separator.SYSTEMS}
    ours, rpca, _ = (sdr.pop(name) for name in ("network", "rpca", "mixture"))
    return {
        "verdicts": textwrap.fill(
            f"Of the papers' {len(claims)} claims, {findings.tally(claims)}.", 100
        ),
        "headlines": "\n".join(f"| {' | '.join(row)} |" for row in rows),
        "separation": f"On 13 produced songs of MUSDB18, `separate` recovers the voice at "
        f"{ours:.1f} dB SDR; robust PCA\nreaches {rpca:.1f} dB, and the best system of SiSEC 2018 "
        f"{max(sdr.values()):.1f} dB.",
    }


def updated(text: str) -> str:
    """The README, with today's passages."""
    for name, passage in passages().items():
        before, _, after = re.split(rf"(?m)^<!-- /?{name} -->$", text)
        text = f"{before}<!-- {name} -->\n{passage}\n<!-- /{name} -->{after}"
    return text


def draw(path: Path) -> None:
    """Save the forest plot. The picture's description holds all that it shows."""
    claims = sidlib.claims()
    parts = [(claim, claim.deciding) for claim in claims if claim.deciding]
    shown = [
        f"{claim.statement}: {claim.verdict}, margin {part.margin:.3g}, leads "
        + ", ".join(f"{one.difference:.1f}" for one in (part.primary, *part.readings))
        for claim, part in parts
    ]
    with mpl.rc_context(plots.STYLE):
        about = {"Description": "\n".join(shown), "Software": None}
        findings.forest(claims).savefig(path, dpi=110, metadata=about)


if __name__ == "__main__":
    readme = ROOT / "README.md"
    readme.write_text(updated(readme.read_text("utf-8")), "utf-8", newline="\n")
    draw(FIGURE)
