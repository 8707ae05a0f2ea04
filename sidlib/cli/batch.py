"""A command's files: each bad one gets one line, and the others go on."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from sidlib.cli.output import complain
from sidlib.errors import InputError
from sidlib.io.decoding import check_file
from sidlib.io.files import check_writable
from sidlib.io.manifest import find_audio

Result = TypeVar("Result")


class Batch:
    """The files named on the command line that pass a first look, and how many have failed."""

    def __init__(self, arguments: Iterable[str]) -> None:
        self.names: list[str] = []
        self.given: list[str] = []  # the bad ones too
        self.failed = False
        for argument in arguments:
            inside = find_audio(Path(argument)) if argument and Path(argument).is_dir() else None
            if inside == []:
                self.fail(f"{argument}: is a folder with no audio in it")
            for name in [argument] if inside is None else map(str, inside):
                self.given.append(name)
                try:
                    check_file(name)
                    self.names.append(name)
                except InputError as error:
                    self.fail(error)

    @property
    def paths(self) -> list[Path]:
        """The files, as a worker in another folder would find them."""
        return [Path(name).absolute() for name in self.names]

    @property
    def several(self) -> bool:
        """Whether more than one file was given, good or bad."""
        return len(self.given) > 1

    def good(self, results: Iterable[Result | InputError]) -> Iterator[tuple[str, Result]]:
        """Pair each file with its result, and report those whose result is an error."""
        for name, result in zip(self.names, results, strict=True):
            if isinstance(result, InputError):
                self.fail(result)
            else:
                yield name, result

    @contextmanager
    def answering(self, name: str) -> Iterator[None]:
        """Report an error in the block as that file's, and go on."""
        try:
            yield
        except InputError as error:
            self.fail(f"{name}: {error}")

    def check_output(self, path: Path, *inputs: Path, force: bool) -> None:
        """Refuse an output that cannot be written, or is one of the files or the other `inputs`."""
        present = filter(os.path.exists, [*self.given, *map(str, inputs)])
        if path.exists() and any(map(path.samefile, present)):
            raise InputError(f"{path}: is an input; choose another name")
        check_writable(path, force=force)

    def fail(self, message: object) -> None:
        """Report a bad file, and remember to exit with a failure."""
        complain(message)
        self.failed = True
