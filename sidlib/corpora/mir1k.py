"""MIR-1K (Hsu and Jang 2010): karaoke clips with the accompaniment left and the voice right."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from sidlib.corpora.catalogue import audio
from sidlib.io.recordings import Recording

DEVELOPMENT_SINGERS = ("abjones", "amy")
SINGER_FOLDS = (
    ("abjones", "amy", "annar", "bobon", "davidson", "heycat", "jmzen", "Kenshin", "titon"),
    ("Ani", "ariel", "bug", "fdps", "geniusturtle", "khair", "leon", "stool", "tammy", "yifen"),
)
# Separator N learned from every singer but those of SINGER_FOLDS[N].
SEPARATORS = tuple(Path(__file__).with_name("separators") / f"separator-{n}.npz" for n in (0, 1))
LABEL_HOP = 0.02  # label i describes the 40 ms centred on (i + 1) * LABEL_HOP seconds


def clips() -> list[Recording]:
    """All 1,000 clips as 0 dB mixtures, grouped by song."""
    return [
        Recording(
            path,
            label=path.stem.split("_")[0],
            group=path.stem.rsplit("_", 1)[0],
            channel=1,
            mix=Recording(path, channel=0, corpus="mir1k"),
            corpus="mir1k",
        )
        for path in audio("mir1k").values()
    ]


def stems(clip: Recording, sr: int = 16000) -> tuple[np.ndarray, np.ndarray]:
    """The voice and the accompaniment of any mixed recording, at their recorded levels."""
    assert clip.mix is not None
    return replace(clip, mix=None).load(sr), clip.mix.load(sr)


def vocal_labels(clip: Recording) -> np.ndarray:
    """The makers' labels: True where the voice sounds, every `LABEL_HOP` seconds."""
    return np.loadtxt(clip.path.parents[1] / "vocal-nonvocalLabel" / f"{clip.path.stem}.vocal") > 0


def mir1k_18() -> list[Recording]:
    """Protocol `mir1k-18`: each singer's songs 1-3 train and songs 4-5 test."""
    songs = [(clip, int(clip.group.split("_")[1])) for clip in clips() if clip.label != "tammy"]
    return [
        replace(clip, split="train" if song <= 3 else "test") for clip, song in songs if song <= 5
    ]
