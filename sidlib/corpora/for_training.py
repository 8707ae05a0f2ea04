"""The corpora that serve only for training, each labelled by its files' paths."""

import re

from sidlib.corpora import catalogue, librispeech
from sidlib.io.recordings import Recording

# A path gives a voice's `label`, and perhaps the `text` and the `part` of its recordings.
_PATHS = {
    "speechocean762": r"WAVE/SPEAKER(?P<label>\d+)/",
    "speech-commands": r"(_unknown_/)?(?P<text>[a-z]+)[/_](?P<label>[0-9a-f]{8})_nohash",
    "ravdess": r"Actor_(?P<label>\d+)/03-(?P<part>0[12])-",
    "esc10": r"\d+ - (?P<label>.+)/\d-(?P<part>\d+)-",
}


def _recordings(name: str) -> list[Recording]:
    found = []
    for key, path in catalogue.distinct_audio(name).items():
        match = re.match(_PATHS[name], key)
        assert match, key
        label, text, part = (match.groupdict().get(one, "") for one in ("label", "text", "part"))
        group = f"{label}/{part}" if part else label
        found.append(Recording(path, label, group, text, corpus=name))
    return found


def speechocean762() -> list[Recording]:
    """250 Mandarin speakers, children among them, reading English; a speaker is one group."""
    return _recordings("speechocean762")


def speech_commands() -> list[Recording]:
    """One-second words on home microphones; a speaker is one group, and the word is the text."""
    return _recordings("speech-commands")


def ravdess_speech() -> list[Recording]:
    """24 actors saying two sentences with eight emotions; an actor's speech is one group."""
    return [one for one in _recordings("ravdess") if one.group.endswith("/01")]


def ravdess_song() -> list[Recording]:
    """23 of those actors singing the same sentences; an actor's singing is one group."""
    return [one for one in _recordings("ravdess") if one.group.endswith("/02")]


def librispeech_train() -> list[Recording]:
    """One utterance by each of train-clean-100's 251 readers."""
    return librispeech.utterances("librispeech-train")


def mini_librispeech() -> list[Recording]:
    """Five hours by 28 of those readers."""
    return librispeech.utterances("mini-librispeech")


def esc10() -> list[Recording]:
    """400 everyday noises, labelled by kind and grouped by the recording they were cut from."""
    return _recordings("esc10")
