"""List trusted copies of the corpora for the package: ``python tools/record_checksums.py NAME...``.

Each copy lies in its folder under $SIDLIB_DATA, in the layout that `WANTED` shows. The name
"people" writes ``people.csv`` from the makers' own tables, and needs every corpus that has one.
"""

import csv
import gzip
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import soundfile

from sidlib.corpora import catalogue, people, ultrastar
from sidlib.corpora.download import digest

WANTED = {
    "mir1k": ["Wavfile/*.wav", "vocal-nonvocalLabel/*.vocal"],
    "emotify": ["*/*.mp3"],
    "ultrastar": [
        f"{song}/{name}"
        for song in ultrastar.SONGS
        for name in ("audio.*", "song.txt", "license.txt")
    ],
    "librispeech": ["test-clean/*/*/*.flac"],
    "arabic-digits": ["dataset/*/*.wav"],
    "speechocean762": ["WAVE/*/*.WAV"],
    "librispeech-train": ["*.flac"],
    "mini-librispeech": ["train-clean-5/*/*/*.flac"],
    "speech-commands": ["*/*_nohash_*.wav"],
    "ravdess": ["Actor_*/*.wav"],
    "esc10": ["*/*.ogg", "README.txt"],
    "voxforge": ["*-????????*/wav/*.wav"],
    "librispeech-other": ["*/*.flac"],
    "audiomnist-az": ["data/*/*.wav"],
    "mir-qbsh": ["year2009/*/*.wav"],
    "musdb-excerpts": ["*/*.flac"],
    "gtzan-mini": ["genres/*/*.wav", "beats/*.beats", "tempo/*.bpm"],  # of these clips alone
}


def seconds(path: Path) -> str:
    """An audio file's length, exact to the sample; an MP3's includes the encoder's padding."""
    if path.suffix == ".mp3":  # headers misstate the length of variable-rate files
        with av.open(path) as file:
            time = float(sum((p.duration or 0) * p.time_base for p in file.demux(audio=0)))
    elif path.suffix.lower() in catalogue.AUDIO_SUFFIXES:
        time = soundfile.info(path).duration
    else:
        return ""
    return str(round(time, 7))


def record(name: str, paths: Iterable[Path]) -> None:
    """Store the path, checksum and length of files that lie in the corpus's folder."""
    top = catalogue.folder(name)
    lines = [
        f"{path.relative_to(top).as_posix()}\t{digest(path.read_bytes())}\t{seconds(path)}\n"
        for path in paths
    ]
    listing = gzip.compress("".join(sorted(lines)).encode(), mtime=0)
    (catalogue.CHECKSUMS / f"{name}.tsv.gz").write_bytes(listing)


def _rows(name: str, pattern: str, separator: str | None = None) -> Iterator[list[str]]:
    for path in sorted(catalogue.folder(name).glob(pattern)):
        for line in path.read_text(encoding="utf-8").splitlines():
            yield [field.strip() for field in line.split(separator)]


def labelled_people() -> Iterator[tuple[str, str, str]]:
    """Each person whose sex a corpus labels, with that sex, and an age if it gives one."""
    parts = [name for name in catalogue.CORPORA if catalogue.family(name) == "librispeech"]
    readers = {Path(key).name.split("-")[0] for name in parts for key in catalogue.listing(name)}
    for reader, *rest in _rows("librispeech", "SPEAKERS.TXT", "|"):
        if reader in readers:
            yield f"librispeech/{reader}", rest[0], ""
    ages = {row[0]: row[1] for row in _rows("speechocean762", "*/spk2age")}
    for speaker, sex in _rows("speechocean762", "*/spk2gender"):
        yield f"speechocean762/{speaker}", sex, ages[speaker]
    for actor in range(1, 25):  # the makers give men the odd numbers
        yield f"ravdess/{actor:02}", "fm"[actor % 2], ""
    for speaker, *rest in _rows("audiomnist-az", "metadata.txt", ","):
        if speaker.isdigit():
            yield f"audiomnist-az/{int(speaker):02}", rest[-1], ""
    users: dict[str, tuple[str, str]] = {}
    for path in sorted(catalogue.folder("voxforge").glob("*/etc/README")):
        form = path.read_text(encoding="latin-1").lower()
        if said := re.search(r"gender: *(\w+).*?age range: *(\w+)", form, re.DOTALL):
            users.setdefault(path.parts[-3].split("-")[0], (said[1], said[2]))
    yield from ((f"voxforge/{user}", *about) for user, about in users.items())


def record_people() -> None:
    """Write ``people.csv``."""
    rows = sorted((person, sex[0].lower(), age) for person, sex, age in labelled_people())
    with people.TABLE.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([("person", "sex", "age"), *rows])


if __name__ == "__main__":
    for name in sys.argv[1:]:
        if name == "people":
            record_people()
        else:
            record(
                name, [path for one in WANTED[name] for path in catalogue.folder(name).glob(one)]
            )
