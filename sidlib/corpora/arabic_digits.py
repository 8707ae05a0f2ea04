"""The digits of Arabic Speech Commands (Ghandoura, Hjabo and Al Dakkak 2021)."""

from sidlib.corpora.catalogue import audio
from sidlib.io.recordings import Recording

DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
SPLIT_OF_ROUND = ("train",) * 4 + ("tune",) * 2 + ("test",) * 4


def _recordings(wanted: tuple[str, ...] | None) -> list[Recording]:
    found = []
    for key, path in audio("arabic-digits").items():
        _, word, stem = key.split("/")
        if wanted is None or word in wanted:
            speaker, take = stem[6:8], stem[-2:]
            group, split = f"{speaker}/{take}", SPLIT_OF_ROUND[int(take) - 1]
            found.append(Recording(path, speaker, group, word, split=split, corpus="arabic-digits"))
    return found


def words() -> list[Recording]:
    """Protocol `arabic-digits`: 30 speakers x 10 digits x 10 rounds, one second each.

    The group is "speaker/round". Rounds 1-4 are "train", 5-6 "tune" and 7-10 "test".
    """
    return sorted(_recordings(DIGITS), key=lambda word: DIGITS.index(word.text))


def commands() -> list[Recording]:
    """All 40 words, the digits among them. The compact copy holds the digits alone."""
    return _recordings(None)
