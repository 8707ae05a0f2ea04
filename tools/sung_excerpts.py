"""List the 12 s cuts of Emotify's songs in which the vocal detector finds singing."""

import csv

from sidlib.corpora import catalogue, emotify
from sidlib.experiments.noyum.protocols import SUNG, sung_starts
from sidlib.parallel import parallel_map


def main() -> None:
    songs = catalogue.complete(emotify.songs() + emotify.reserved_songs())
    found = parallel_map(sung_starts, songs, title="Listening")
    rows = [(song.group, " ".join(map(str, own))) for song, own in zip(songs, found, strict=True)]
    with SUNG.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([("song", "starts"), *rows])


if __name__ == "__main__":
    main()
