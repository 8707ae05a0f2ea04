"""The five public corpora: who made them, where they come from and where they go."""

import os
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from sidlib.errors import InputError

AUDIO_SUFFIXES = (".wav", ".flac", ".mp3", ".ogg", ".opus")  # originals before compact copies


class Corpus(NamedTuple):
    """A public corpus. Its files' checksums are in ``checksums/<name>.tsv.gz``.

    Attributes
    ----------
    urls
        Archives that hold it: the makers' own, then any whole copy to try if that fails.
    """

    citation: str
    licence: str
    urls: tuple[str, ...]


def _github(repository: str, commit: str) -> str:
    return f"https://github.com/{repository}/archive/{commit}.tar.gz"


CORPORA = {
    "mir1k": Corpus(
        "Hsu and Jang, MIR-1K, 2010",
        "none stated",
        (
            "http://mirlab.org/dataset/public/MIR-1K.zip",
            _github("andabi/music-source-separation", "ba9aa531"),
        ),
    ),
    "emotify": Corpus(
        "Aljanaki, Wiering and Veltkamp, Emotify, 2016",
        "the makers ask for a citation; the music appears to be Magnatune's, CC BY-NC-SA",
        (
            "https://www2.projects.science.uu.nl/memotion/emotifydata/emotifymusic.zip",
            _github("RohitJacob/MusicAnalysis", "cf3653a7"),
        ),
    ),
    "ultrastar": Corpus(
        "the songs' artists, with note timings by the UltraStar community",
        "Creative Commons; see each song's license.txt",
        (_github("UltraStar-Deluxe/songs", "c9246c79"),),
    ),
    "librispeech": Corpus(
        "Panayotov, Chen, Povey and Khudanpur, LibriSpeech, 2015",
        "CC BY 4.0",
        (
            "https://www.openslr.org/resources/12/test-clean.tar.gz",
            _github("hooria-malik/speech-preprocessing-librispeech", "641b5501"),
        ),
    ),
    "arabic-digits": Corpus(
        "Ghandoura, Hjabo and Al Dakkak, Arabic Speech Commands, 2021",
        "CC BY 4.0",
        (_github("abdulkaderghandoura/arabic-speech-commands-dataset", "72f34382"),),
    ),
}


def folder(name: str) -> Path:
    """Where a corpus goes: under $SIDLIB_DATA, else in the user's cache."""
    return Path(os.environ.get("SIDLIB_DATA") or user_cache_path("sidlib") / "corpora") / name


def audio_files(name: str, pattern: str) -> list[Path]:
    """The corpus's audio that matches a glob `pattern` without suffix, one file per stem."""
    found: dict[Path, Path] = {}
    for suffix in AUDIO_SUFFIXES:
        for path in folder(name).rglob(pattern + suffix):
            if not path.name.startswith("."):
                found.setdefault(path.with_suffix(""), path)
    if not found:
        raise InputError(
            f"the {name} corpus is missing: run `sidlib download {name}`, "
            f"or put it in {folder(name)}"
        )
    return [found[stem] for stem in sorted(found)]
