"""How a chapter shows claims: the table of verdicts, and every reading in one figure."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from sidlib import plots
from sidlib.book.display import table
from sidlib.experiments.verdicts import Claim, Evidence, Part


def difference(part: Part, evidence: Evidence | None = None) -> str:
    """The lead and its interval, with their unit, such as "+2.1 [0.4, 3.9] points"."""
    value, low, high = (evidence or part.primary).difference
    digits = 1 if part.margin >= 1 else 2
    text = f"{value:+.{digits}f} [{low:.{digits}f},\N{NO-BREAK SPACE}{high:.{digits}f}]"
    return f"{text.replace('-', '−')} {part.unit}"


def _small(text: str) -> str:
    return f'<span class="beneath">{text}</span>' if text else ""


def verdict_table(claims: Sequence[Claim], *, firm: set[str] | None = None) -> None:
    """Show each claim in words with its verdict, the printed figure and ours, part by part.

    The ids in `firm`, which survive Holm's correction, get an asterisk.
    """

    def ours(claim: Claim, part: Part) -> str:
        verdict = f" ({part.verdict})" if len(claim.parts) > 1 else ""
        title = f"{'† ' * (part.added and not claim.added)}{part.statement}{verdict}: "
        lead = f"Lead {difference(part)}; margin {part.margin:.3g}. {part.remark}"
        return f"{title}{part.primary.ours}{_small(lead)}"

    rows = [
        (
            f"**{claim.verdict.capitalize()}**" + "\\*" * (claim.id in (firm or ())),
            f"{{ref}}`{claim.id} <{claim.section}>` {claim.statement}"
            + _small(f"Printed: {claim.printed or 'no figure'}."),
            "".join(ours(claim, part) for part in claim.parts) + _small(claim.untested),
        )
        for claim in claims
    ]
    table(("Verdict", "Claim", "Ours"), rows, markup=True)


def readings(claim: Claim) -> Figure:
    """A panel for each part: the primary reading, the other readings, and what stands beside."""
    heights = [2.6 + len(part.readings) + len(part.beside) for part in claim.parts]
    figure = plt.figure(figsize=(7.5, 0.3 + 0.27 * sum(heights) + 0.2 * len(heights)))
    ratios = [height - 1.4 for height in heights]
    axes = figure.subplots(len(heights), squeeze=False, height_ratios=ratios)[:, 0]
    for ax, part in zip(axes, claim.parts, strict=True):
        rows = [(part.primary, "o", "C0"), *((one, "o", "C2") for one in part.readings)]
        rows += [(one, "s", "0.55") for one in part.beside]
        plots.forest(
            ax,
            [(one.name, one.difference, marker, colour) for one, marker, colour in rows],
            margin=part.margin,
            xlabel=f"Lead in the claim's favour ({part.unit})",
        )
        ax.get_yticklabels()[0].set_fontweight("bold")
        ax.set_title(f"{'† ' * part.added}{part.statement}: {part.verdict}", loc="right")
    return figure


READINGS_KEY = (
    "The bold row is the primary reading, green dots are other readings of the paper, and grey "
    "squares are further evidence that is not counted. Bars are 95% intervals, and the dashed "
    "line is the margin."
)
