"""The speakers of the training corpora: those who teach `speaker`, and those who calibrate it."""

from itertools import chain

import numpy as np

from sidlib.corpora import arabic_digits, catalogue, folds, for_training, librispeech
from sidlib.io.recordings import Recording

People = dict[str, list[Recording]]
MOST_SECONDS = 200  # of one person, so that a few long readers do not fill the memory


def by_person(recordings: list[Recording]) -> People:
    """Each person's recordings, shuffled."""
    people: People = {}
    for index in np.random.default_rng(0).permutation(len(recordings)):
        people.setdefault(recordings[index].person, []).append(recordings[index])
    return dict(sorted(people.items()))


def corpora() -> dict[str, tuple[People, People]]:
    """Each corpus's people who train, and those set aside, with their recordings shuffled."""
    readers = [
        *chain(*librispeech.librispeech_29().background),
        *for_training.mini_librispeech(),
        *for_training.librispeech_train(),
    ]
    listed = {  # and every how-manyeth person is set aside
        "librispeech": (readers, 0),
        "speechocean762": (for_training.speechocean762(), 8),
        "speech-commands": (for_training.speech_commands(), 8),
        "arabic-digits": (arabic_digits.commands(), 2),
        "ravdess": (for_training.ravdess_speech(), 3),
    }
    divided = {}
    for name, (recordings, step) in listed.items():
        people = by_person(recordings)
        aside = list(people)[-(len(people) // step) :] if step else []
        divided[name] = (
            {person: own for person, own in people.items() if person not in aside},
            {person: people[person] for person in aside},
        )
    return divided


def teachers() -> People:
    """Everybody who trains, with up to `MOST_SECONDS` each."""
    return {
        person: catalogue.complete(folds.first(own, MOST_SECONDS))
        for train, _ in corpora().values()
        for person, own in train.items()
    }
