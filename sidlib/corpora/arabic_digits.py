"""The digits of Arabic Speech Commands (Ghandoura, Hjabo and Al Dakkak 2021)."""

from sidlib.corpora.catalogue import audio_files
from sidlib.io.recordings import Recording

DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
SPLIT_OF_ROUND = ("train",) * 4 + ("tune",) * 2 + ("test",) * 4


def words() -> list[Recording]:
    """Protocol `arabic-digits`: 30 speakers x 10 digits x 10 rounds, one second each.

    The group is "speaker/round". Rounds 1-4 are "train", 5-6 "tune" and 7-10 "test".
    """
    recordings = []
    for digit in DIGITS:
        for path in audio_files("arabic-digits", f"dataset/{digit}/*"):
            number, _, take = path.stem.split("_")
            speaker, split = number[-2:], SPLIT_OF_ROUND[int(take) - 1]
            recordings.append(Recording(path, speaker, f"{speaker}/{take}", digit, split=split))
    return recordings
