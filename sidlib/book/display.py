"""What a chapter shows: numbers, figures, sound, tables and sliders, in the site and in Jupyter.

``notebooks/rpca.py`` uses all of them. A chapter calls `setup` first. In the site's build they give
MyST; in a reader's run they give what Jupyter shows even of a notebook that it does not trust.
"""

import ast
import base64
import io
import itertools
import json
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import numpy as np
import soundfile
from IPython import get_ipython
from IPython.display import display
from matplotlib.figure import Figure

from sidlib.book import live
from sidlib.book.markup import book
from sidlib.corpora import starter
from sidlib.errors import InputError
from sidlib.io.audio import resample, valid_audio
from sidlib.io.recordings import Recording
from sidlib.metrics.intervals import Interval
from sidlib.plots import STYLE

GLUE = "application/papermill.record/"  # the prefix under which MyST-NB looks for hidden glue
FULL_WIDTH = 760  # CSS pixels
NARROW = 4.5  # inches; a figure up to this wide is shown at its own size
Source = Recording | str | Sequence[Recording | str]

# Show the chosen frame, and carry on playing from the same moment in its sound.
SLIDE = """
const frames = [...this.closest('figure').querySelectorAll('.frame')], next = frames[this.value];
const from = frames.find(f => !f.hidden).querySelector('audio'), to = next.querySelector('audio');
frames.forEach(f => f.hidden = f !== next);
this.nextElementSibling.value = this.ariaValueText = next.dataset.label;
if (from && to && from !== to) {
  to.currentTime = from.ended ? 0 : from.currentTime;
  if (!from.paused) { from.pause(); to.play().catch(() => {}); }
}"""
# Jupyter runs scripts only in a trusted notebook. There, the list of frames becomes a slider.
UPGRADE = """<script>{
const figure = document.currentScript.closest('figure');
for (const choice of figure.querySelectorAll('details')) {
  const frame = choice.querySelector('.frame');
  frame.hidden = !choice.open;
  choice.replaceWith(frame);
}
figure.insertAdjacentHTML('afterbegin', %s);
}</script>"""


def setup() -> None:
    """Set the book's figure style, and refuse papermill parameters that the chapter lacks.

    Papermill only warns of a misspelt parameter. It puts the given values in a cell of their own,
    straight after the cell of defaults, so every name in the one must be in the other.
    """
    plt.rcParams.update(STYLE)
    # Importing pooch, as librosa does, looks for a widget that no chapter uses.
    warnings.filterwarnings("ignore", "IProgress not found")
    live.watch()
    cells = getattr(get_ipython(), "user_ns", {}).get("In", [])
    for defaults, cell in itertools.pairwise(cells):
        if cell.startswith("# Parameters\n") and (unknown := _names(cell) - _names(defaults)):
            known = ", ".join(sorted(_names(defaults))) or "none"
            raise InputError(f"unknown parameter {min(unknown)!r}; this chapter has: {known}")


def _names(cell: str) -> set[str]:
    """The names that a cell assigns."""
    names = (node for node in ast.walk(ast.parse(cell)) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def glue(key: str, value: Any, spec: str = "") -> None:
    """Format a value, as by ``format(value, spec)``, for the prose's ``glue:text`` role.

    A number that is not finite fails the build; in a reader's run it is shown as undefined.
    """
    text = format(value, spec)
    if isinstance(value, Interval):
        text = text.replace("-", "−")
    elif isinstance(value, float | np.floating):
        if not spec or (live.building() and not np.isfinite(value)):
            raise InputError(f"{key}: needs a finite number and a format, got {value} and {spec!r}")
        text = text.replace("-", "−") if np.isfinite(value) else "(undefined)"
    if not live.building():
        return live.record(key, text)
    data = {f"{GLUE}text/plain": repr(text), "text/plain": f"{key} = {text}"}
    display(data, raw=True, metadata={"scrapbook": {"name": key, "mime_prefix": GLUE}})


def _uri(kind: str, data: io.BytesIO) -> str:
    return f"data:{kind};base64,{base64.b64encode(data.getvalue()).decode()}"


def _picture(fig: Figure, dpi: int) -> str:
    """Close a figure and return it as a data URI."""
    data = io.BytesIO()
    fig.savefig(data, format="webp", dpi=dpi, pil_kwargs={"quality": 80, "method": 2})
    plt.close(fig)
    return _uri("image/webp", data)


def _img(key: str, uri: str, alt: str, width: int = FULL_WIDTH) -> str:
    size = f"width:{width}px;max-width:100%"
    return f'<img data-key="{escape(key)}" src="{uri}" alt="{escape(alt)}" style="{size}">'


def figure(key: str, fig: Figure, *, caption: str, alt: str) -> None:
    """Show a numbered figure, which prose can cite by its key, with the ``numref`` role.

    ``caption`` is MyST, so it may hold maths and links; ``alt`` is plain text that describes the
    picture. Figures are best 7.5 inches wide, which is the default.
    """
    narrow = fig.get_figwidth() <= NARROW
    width = round(100 * fig.get_figwidth()) if narrow else FULL_WIDTH
    uri = _picture(fig, 240 if narrow else 160)
    caption, alt = " ".join(caption.split()), " ".join(alt.split())
    data = {"text/html": f"<figure>{_img(key, uri, alt, width)}</figure>"}
    if live.building():
        options = f"name: {key}\nalt: {json.dumps(alt, ensure_ascii=False)}\n"
        options += f"width: {width}px\n" if narrow else ""
        data["text/markdown"] = f"````{{figure}} {uri}\n---\n{options}---\n{caption}\n````"
    display(data, raw=True)
    if not live.building():
        target = book().outline.targets.get(key)
        title = f"**{target.title}.** " if target else ""
        display({"text/markdown": title + book().inline(caption)}, raw=True)


def _caption(text: str) -> str:
    return f"<figcaption><p>{escape(text)}</p></figcaption>"


def _credit(source: Source) -> str:
    """Name the makers of the audio, after making sure that it may be played."""
    sources = [source] if isinstance(source, Recording | str) else source
    recordings = [one for one in sources if isinstance(one, Recording)]
    for recording in recordings:
        if not starter.playable(recording):
            raise InputError(f"{recording.path}: the book plays only CC and MIT starter audio")
    names = dict.fromkeys(name for r in recordings for name in starter.credits(r))
    credit = [f"Adapted from recordings by {'; '.join(names)}."] if names else []
    return " ".join([*dict.fromkeys(one for one in sources if isinstance(one, str)), *credit])


def _players(clips: Sequence[tuple[str, np.ndarray]], sr: int) -> list[str]:
    """MP3 players for labelled clips, with one gain for all so that their levels compare."""
    gain = 0.8 / max(1e-9, *(np.abs(audio).max() for _, audio in clips))
    to = min(rate for rate in (8000, 16000, 22050, 32000, 44100) if rate >= min(sr, 44100))
    players = []
    for label, audio in clips:
        data = io.BytesIO()
        audio = resample(valid_audio(gain * audio), sr=sr, to=to)
        soundfile.write(data, audio, to, format="MP3", compression_level=0.5)
        uri = _uri("audio/mpeg", data)
        players.append(f'<audio controls aria-label="{escape(label)}" src="{uri}"></audio>')
    return players


def listen(clips: Mapping[str, np.ndarray], *, sr: int, source: Source) -> None:
    """Show a labelled player for each mono clip; a second at 16 kHz adds about 6 kB to the page.

    ``source`` is the starter recordings that the clips came from, which are checked and credited,
    or a sentence about other sound, such as ``"Synthesised."``, or a list of both.
    """
    credit = _credit(source)
    rows = "".join(
        f'<div class="clip"><div>{escape(label)}</div>{player}</div>'
        for label, player in zip(clips, _players(list(clips.items()), sr), strict=True)
    )
    page = f'<figure class="listen">{rows}{_caption(credit)}</figure>'
    display({"text/html": page, "text/plain": f"Sound: {'; '.join(clips)}. {credit}"}, raw=True)


class Frame(NamedTuple):
    """One position of a slider: its value as text, with a figure, a sound or both."""

    label: str
    figure: Figure | None = None
    audio: np.ndarray | None = None


def explore(
    key: str,
    frames: Iterable[Frame],
    *,
    name: str,
    caption: str,
    alt: str = "",
    start: int = 0,
    sr: int = 16000,
    source: Source = "",
) -> None:
    """Show a slider over frames computed beforehand, so that it needs no kernel.

    Where Jupyter runs no scripts, each frame is folded under its own label instead.

    Parameters
    ----------
    frames
        Five to eight are enough; drawing one takes about 0.2 s. Keep the axes' limits fixed.
    name, caption, alt
        Plain text: what the slider sets, what to notice, and what the pictures show.
    start
        The index of the frame shown first.
    sr, source
        As for `listen`, if the frames have sound.
    """
    drawn = [(f, f.figure and _picture(f.figure, 120)) for f in frames]
    sounds = [(f"{name} {f.label}", f.audio) for f, _ in drawn if f.audio is not None]
    if (sounds and not source) or (not alt and any(uri for _, uri in drawn)):
        raise InputError(f"{key}: sound needs a source, and pictures need alt text")
    players = iter(_players(sounds, sr) if sounds else ())
    body = ""
    for i, (frame, uri) in enumerate(drawn):
        label = f"{name}: {frame.label}"
        hidden = " hidden" if i != start and live.building() else ""
        part = f'<div class="frame" data-label="{escape(frame.label)}"{hidden}>'
        part += _img(f"{key}-{i}", uri, f"{alt} ({label})") if uri else ""
        part += ("" if frame.audio is None else next(players)) + "</div>"
        folded = f"<details{' open' if i == start else ''}><summary>{escape(label)}</summary>"
        body += part if live.building() else f"{folded}{part}</details>"
    slider = (
        f'<label>{escape(name)} <input type="range" min="0" max="{len(drawn) - 1}" value="{start}" '
        f'autocomplete="off" oninput="{escape(SLIDE)}"> '
        f"<output>{escape(drawn[start][0].label)}</output></label>"
    )
    text = f"{caption} {_credit(source)}".strip()
    body = slider + body if live.building() else body + UPGRADE % json.dumps(slider)
    page = f'<figure class="explore" id="{escape(key)}">{body}{_caption(text)}</figure>'
    labels = "; ".join(frame.label for frame, _ in drawn)
    display({"text/html": page, "text/plain": f"Slider for {name}: {labels}. {text}"}, raw=True)


def table(
    header: Sequence[str], rows: Iterable[Sequence[Any]], *, caption: str = "", markup: bool = False
) -> None:
    """Show a table; format numbers before passing them.

    Its text is shown as it is, unless ``markup`` says that it is MyST, with maths and links.
    """

    def text(value: Any) -> str:
        line = re.sub(r"\s+", " ", str(value), flags=re.ASCII).strip()
        if re.fullmatch(r"[-+\d.,% \[\]]+", line):  # figures only
            line = re.sub(r"(?<!\d)-(?=\d)", "−", line).replace(", ", ",\N{NO-BREAK SPACE}")
        if not markup:
            return live.escape(line)
        if live.building():
            return line.replace("|", r"\|")
        # Jupyter sets maths aside before it reads a table, and lacks the site's style sheet.
        line = book().inline(line).replace('<span class="beneath">', "<br><span>")
        return re.sub(r"(\$[^$]+\$)|\|", lambda found: found[1] or r"\|", line)

    cells = [list(header), *map(list, rows)]
    if any(len(row) != len(header) for row in cells):
        raise InputError(f"every row needs {len(header)} cells, as the header has")
    lines = [f"| {' | '.join(map(text, row))} |" for row in cells]
    lines.insert(1, "|" + ":--|" * len(header))
    plain = "\n".join(" | ".join(map(str, row)) for row in cells)
    display(
        {"text/markdown": "\n".join([*lines, "", text(caption)]), "text/plain": plain}, raw=True
    )
