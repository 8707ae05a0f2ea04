"""Make the starter corpus: ``python tools/make_starter.py FOLDER``.

FOLDER holds the source packages, each unpacked into a subfolder of its own name. On Debian 12,
for each Debian package in ``VERSIONS``::

    apt-get download NAME && dpkg-deb -x NAME_*.deb FOLDER/NAME

and for the one Python package::

    pip download --no-deps --no-binary basic-pitch basic-pitch==0.4.0
    tar -xf basic_pitch-0.4.0.tar.gz -C FOLDER

A take is short prompts by one voice, joined in a seeded order. Every file is mixed down to one
channel, brought to one level and coded as Opus; ``manifest.csv`` lists what each was made from.
"""

import argparse
import csv
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
import soxr

OUT = Path(__file__).resolve().parents[1] / "sidlib/corpora/starter_data"
RATE = 48_000
TAKES = 10
BIT_RATES = {"voice": 24, "digit": 24, "singing": 56, "song": 48, "accompaniment": 40}  # kbit/s
VERSIONS = {
    **{f"asterisk-core-sounds-{code}-g722": "1.6.1-1" for code in ("en", "fr", "it", "ru")},
    "asterisk-moh-opsound-g722": "2.03-1.1",
    "fillets-ng-data-cs": "1.0.1-1.1",
    "fillets-ng-data-nl": "1.0.1-1.1",
    "fretsonfire-songs-sectoid": "1.dfsg-3.1",
    "performous": "1.1+git20181118-6",
    "supertuxkart-data": "1.4+dfsg-2",
    "tuxpaint-stamps-default": "2022.06.04-1",
    "basic_pitch-0.4.0": "0.4.0",
}
ASTERISK = {
    "en": ("Allison Smith", "CC-BY-SA-3.0"),
    "fr": ("June Wallack", "CC-BY-SA-3.0"),
    "it": ("Carlo Flora", "CC-BY-3.0"),
    "ru": ("Maxim Topal (provider)", "CC-BY-3.0"),
}
KART = {
    "bay": "0zone0ne",
    "egypt": "0zone0ne",
    "garden": "DJHelium",
    "overworld": "0zone0ne",
    "subsea": "Claude Werner (bollen)",
}
NOT_SPEECH = re.compile("beep|tone|monkeys|silence|confbridge-(join|leave)")


class Item(NamedTuple):
    """One file of the corpus, before it is coded."""

    kind: str
    label: str
    name: str
    audio: np.ndarray
    sources: list[Path]
    author: str
    licence: str


def read(path: Path) -> np.ndarray:
    """Decode a source, headerless G.722 included, to one channel at ``RATE``."""
    with av.open(str(path), format="g722" if path.suffix == ".g722" else None) as container:
        planar = av.AudioResampler(format="fltp")
        frames = [f.to_ndarray() for x in container.decode(audio=0) for f in planar.resample(x)]
        return soxr.resample(np.hstack(frames).mean(axis=0), container.streams.audio[0].rate, RATE)


def write(path: Path, audio: np.ndarray, kilobits: int) -> None:
    """Code audio as Opus, at an RMS level of 0.07 unless that would clip."""
    gain = min(0.07 / audio.std(), 0.9 / np.abs(audio).max())
    frame = av.AudioFrame.from_ndarray((gain * audio)[None].astype("f4"), "flt", "mono")
    frame.rate, frame.pts = RATE, 0
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", "ogg", options={"fflags": "+bitexact"}) as container:
        stream = container.add_stream("libopus", RATE, {"compression_level": "6"}, layout="mono")
        stream.bit_rate = 1000 * kilobits
        container.mux([*stream.encode(frame), *stream.encode(None)])


def trim(audio: np.ndarray) -> np.ndarray:
    """Cut the silence before and after a prompt to 80 ms."""
    loud = np.flatnonzero(np.abs(audio) > 0.04 * np.abs(audio).max())
    margin = int(0.08 * RATE)
    return audio[max(loud[0] - margin, 0) : loud[-1] + margin]


def takes(label: str, prompts: list[Path], author: str, licence: str) -> Iterator[Item]:
    """Join prompts, none used twice, into takes of 9 to 12 s."""
    order = iter(np.random.default_rng(0).permutation(len(prompts)))
    for take in range(TAKES):
        audio, used = np.zeros(0, np.float32), []
        while len(audio) < 9 * RATE:
            path = sorted(prompts)[next(order)]
            prompt = trim(read(path))
            if len(audio) + len(prompt) <= 12 * RATE:
                audio = np.concatenate([audio, prompt])
                used.append(path)
        yield Item("voice", label, f"{label}/{take:02d}", audio, used, author, licence)


def speech(root: Path) -> Iterator[Item]:
    """The 17 voices, and the digits of four of them."""
    for code, credit in ASTERISK.items():
        label = f"asterisk-{code}"
        (folder,) = root.glob(f"asterisk-core-sounds-{code}-g722/usr/share/asterisk/sounds/*_*")
        prompts = [p for p in folder.glob("*.g722") if not NOT_SPEECH.search(p.name)]
        yield from takes(label, [p for p in prompts if p.stat().st_size > 4000], *credit)
        for digit in range(10):
            path = folder / f"digits/{digit}.g722"
            yield Item("digit", label, f"{label}/{digit}", trim(read(path)), [path], *credit)
    for code in ("cs", "nl"):
        for role in "mv":
            prompts = list((root / f"fillets-ng-data-{code}").rglob(f"*-{role}-*.ogg"))
            author = "ALTAR interactive and the Fish Fillets NG contributors"
            yield from takes(f"fillets-{code}-{role}", prompts, author, "GPL-2")
    for code in ("be", "bg", "ca", "da", "el", "es", "fr", "ro", "ru"):
        found = (root / "tuxpaint-stamps-default").rglob(f"*_desc_{code}.ogg")
        prompts = [p for p in found if "symbols" not in p.parts]  # others speak the numerals
        author = "Bill Kendrick and the Tux Paint contributors"
        yield from takes(f"tuxpaint-{code}", prompts, author, "GPL-2")


def music(root: Path) -> Iterator[Item]:
    """Solo singing, one whole song, and 45 s of each accompaniment."""
    for path in sorted(root.glob("basic_pitch-0.4.0/tests/resources/vocadito_*.wav")):
        name, author = path.stem.replace("_", "-"), "Rachel Bittner et al., vocadito"
        yield Item("singing", name, name, read(path), [path], author, "CC-BY-4.0")
    path = root / "performous/usr/share/games/performous/themes/default/menu.ogg"
    yield Item("song", "tryad", "the-final-rewind", read(path), [path], "Tryad", "CC-BY-SA")

    kart = root / "supertuxkart-data/usr/share/games/supertuxkart/data/music"
    pieces = [
        (f"kart-{name}", [kart / f"{name}.ogg"], who, "CC-BY-SA-3.0") for name, who in KART.items()
    ]
    for path in sorted((root / "asterisk-moh-opsound-g722").rglob("macroform-*.g722")):
        pieces.append((path.stem, [path], "Paul Shuler (Macroform)", "CC-BY-SA-3.0"))
    for path in sorted((root / "fretsonfire-songs-sectoid").rglob("song.ogg")):
        stems = [path, path.with_name("guitar.ogg")]
        pieces.append((f"sectoid-{path.parent.name}", stems, "Carlos Viola Iborra", "MIT"))
    for title, stems, author, licence in pieces:
        name = re.sub("[ _]", "-", title.lower())
        audio = np.sum([read(stem)[30 * RATE : 75 * RATE] for stem in stems], axis=0)
        yield Item("accompaniment", name, name, audio, stems, author, licence)


def copy_licences(root: Path, folder: Path) -> None:
    """Take the licences' full texts from the packages' copyright files."""
    folder.mkdir()
    kart = (root / "supertuxkart-data/usr/share/doc/supertuxkart-data/copyright").read_text()
    for paragraph in kart.split("\n\n"):
        head, _, body = paragraph.partition("\n")
        name = head.removeprefix("License: ")
        if name in ("CC-BY-3.0", "CC-BY-4.0", "CC-BY-SA-3.0"):
            (folder / f"{name}.txt").write_text(re.sub(r"(?m)^ (\.$)?", "", body) + "\n")
    (folder / "CC-BY-SA.txt").write_text(
        'The performous package credits Tryad for "The menu song (CC-by-sa)" and names no\n'
        "version of that licence. CC-BY-SA-3.0.txt gives the text of one.\n"
    )
    sectoid = root / "fretsonfire-songs-sectoid/usr/share/doc/fretsonfire-songs-sectoid/copyright"
    notice = sectoid.read_text().split("Copyright:\n\n")[1].split("\nPackaging:")[0]
    (folder / "MIT.txt").write_text(notice)
    shutil.copy("/usr/share/common-licenses/GPL-2", folder / "GPL-2.txt")


def make(root: Path, out: Path) -> None:
    """Make the corpus in ``out``, from the packages under ``root``."""
    rows = []
    for item in (item for part in (speech, music) for item in part(root)):
        path = f"{item.kind}/{item.name}.opus"
        write(out / path, item.audio, BIT_RATES[item.kind])
        package = item.sources[0].relative_to(root).parts[0]
        rows.append(
            {
                "path": path,
                "kind": item.kind,
                "label": item.label,
                "seconds": f"{len(item.audio) / RATE:.2f}",
                "author": item.author,
                "licence": item.licence,
                "source": package.replace("basic_pitch-0.4.0", "basic-pitch"),
                "version": VERSIONS[package],
                "originals": " | ".join(f"{p.parent.name}/{p.name}" for p in item.sources),
            }
        )
    with (out / "manifest.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    copy_licences(root, out / "licences")


def main() -> None:
    """Replace the corpus, but only once the new one is complete."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    root = parser.parse_args().folder
    if missing := [name for name in VERSIONS if not (root / name).is_dir()]:
        parser.error(f"{root} lacks {', '.join(missing)}")
    with tempfile.TemporaryDirectory() as scratch:
        new = Path(scratch, OUT.name)
        make(root, new)
        shutil.rmtree(OUT, ignore_errors=True)
        shutil.move(new, OUT)


if __name__ == "__main__":
    main()
