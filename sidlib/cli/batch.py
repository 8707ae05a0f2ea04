"""A command's files: each bad one gets one line, and the others go on."""

from collections.abc import Iterable
from pathlib import Path

from sidlib.cli.output import complain
from sidlib.errors import InputError
from sidlib.io.decoding import check_file
from sidlib.io.manifest import find_audio


class Batch:
    """The files named on the command line that pass a first look, and how many have failed."""

    def __init__(self, arguments: Iterable[str]) -> None:
        self.names: list[str] = []
        self.failed = False
        for argument in arguments:
            inside = find_audio(Path(argument)) if argument and Path(argument).is_dir() else None
            if inside == []:
                self.fail(f"{argument}: is a folder with no audio in it")
            for name in [argument] if inside is None else map(str, inside):
                try:
                    check_file(name)
                    self.names.append(name)
                except InputError as error:
                    self.fail(error)

    @property
    def paths(self) -> list[Path]:
        """The files, as a worker in another folder would find them."""
        return [Path(name).absolute() for name in self.names]

    def fail(self, message: object) -> None:
        """Report a bad file, and remember to exit with a failure."""
        complain(message)
        self.failed = True
