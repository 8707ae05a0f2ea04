"""The five public corpora: who made them, where they come from and where they go."""

import os
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from sidlib.errors import InputError

AUDIO_SUFFIXES = (".wav", ".flac", ".mp3", ".ogg", ".opus")  # originals before compact copies


class Corpus(NamedTuple):
    """A public corpus."""

    url: str


CORPORA = {
    "mir1k": Corpus("http://mirlab.org/dataset/public/MIR-1K.zip"),
    "emotify": Corpus("https://www2.projects.science.uu.nl/memotion/emotifydata/emotifymusic.zip"),
    "ultrastar": Corpus("https://github.com/UltraStar-Deluxe/songs"),
    "librispeech": Corpus("https://www.openslr.org/resources/12/test-clean.tar.gz"),
    "arabic-digits": Corpus(
        "https://github.com/abdulkaderghandoura/arabic-speech-commands-dataset"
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
            f"the {name} corpus is missing: run `sidlib download {name}`, or put it in {folder(name)}"
        )
    return [found[stem] for stem in sorted(found)]
