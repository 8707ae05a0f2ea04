"""separate and vocals."""

import os
import shutil
import sys
import unicodedata
from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import partial
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

from sidlib.cli.batch import Batch
from sidlib.cli.output import answer
from sidlib.errors import InputError
from sidlib.io.audio import load_audio
from sidlib.io.decoding import decode, probe
from sidlib.io.files import check_writable
from sidlib.parallel import attempt, parallel_map
from sidlib.recipes.base import MIN_SECONDS
from sidlib.separation import RATE, Stems, separate_stream

WAV_BYTES = 2**32 - 2**16  # the most samples that a plain WAV header can count


def separate(options: Namespace) -> bool:
    """Write each song's two stems, and return whether any input was bad."""
    batch = Batch(options.audio)
    inputs = {path.resolve() for path in batch.paths}
    work: list[tuple[str, list[Path]]] = []
    for name, stem in zip(batch.names, unique_stems(batch.paths), strict=True):
        targets = [options.out / f"{stem}.{kind}.wav" for kind in Stems._fields]
        if inputs & {target.resolve() for target in targets}:
            batch.fail(f"{name}: its stems would replace an input; choose another --out")
        elif error := attempt(partial(_check_targets, force=options.force), targets):
            batch.fail(error)
        else:
            work.append((name, targets))
    if not work:
        return batch.failed
    options.out.mkdir(parents=True, exist_ok=True)
    # Workers write to a folder that this process owns, so a killed one leaves nothing behind.
    # Only its owner can look into it.
    with TemporaryDirectory(".part", ".", options.out, ignore_cleanup_errors=True) as scratch:
        tasks = [
            (Path(name).absolute(), Path(scratch).absolute(), targets) for name, targets in work
        ]
        write = partial(attempt, partial(_write_stems, options.method))
        results = parallel_map(write, tasks, jobs=options.jobs, title="Separating")
        for (name, targets), written in zip(work, results, strict=True):
            if isinstance(written, InputError):
                batch.fail(written)
                continue
            try:  # the longer name first, so that one too long leaves no half of a pair
                for part, target in zip(written[::-1], targets[::-1], strict=True):
                    with suppress(FileNotFoundError):
                        shutil.copymode(target, part)
                    os.replace(part, target)
            except OSError as error:
                batch.fail(f"{name}: its stems cannot be written ({target}: {error.strerror})")
            else:
                answer(name, *targets)
    return batch.failed


def unique_stems(paths: Sequence[Path]) -> list[str]:
    """The files' stems, with -2, -3 ... after any that would collide on some file system."""

    def key(stem: str) -> str:
        return unicodedata.normalize("NFC", stem).casefold()

    reserved, given = {key(path.stem) for path in paths}, {}
    for path in paths:
        numbered = (f"{path.stem}-{number}" for number in count(2))
        choices = chain([path.stem], (stem for stem in numbered if key(stem) not in reserved))
        stem = next(stem for stem in choices if key(stem) not in given)
        given[key(stem)] = stem
    return list(given.values())


def _check_targets(targets: Sequence[Path], *, force: bool) -> None:
    for target in targets:
        check_writable(target, force=force)


def _check_length(path: str | Path, seconds: float) -> None:
    if seconds < MIN_SECONDS:
        raise InputError(f"{path}: too short; at least {MIN_SECONDS} s of audio are needed")


def _needs_rf64(path: Path) -> bool:
    seconds, rate, channels = probe(path)
    if 0 < seconds * rate * channels * 4 < WAV_BYTES / 16:  # allows for the worst of estimates
        return False
    return sum(block.nbytes for block, _ in decode(path)) > WAV_BYTES


def _soundfile_name(path: Path) -> str | bytes:
    """Windows reads bytes in a legacy code page; elsewhere a name need not be valid text."""
    return str(path) if sys.platform == "win32" else os.fsencode(path)


def _write_stems(method: str, task: tuple[Path, Path, list[Path]]) -> list[Path]:
    """Stream one song into two new files in a scratch folder, and return their paths."""
    path, scratch, targets = task
    parts = [scratch / os.urandom(8).hex() for _ in Stems._fields]
    kind, blocks = "RF64" if _needs_rf64(path) else "WAV", decode(path)
    first, rate = next(blocks)
    _check_length(path, len(first) / rate)
    samples = map(np.ascontiguousarray, chain([first], (block for block, _ in blocks)))
    try:
        with ExitStack() as stack:
            open_wav = partial(soundfile.SoundFile, samplerate=rate, subtype="FLOAT", format=kind)
            files = [
                stack.enter_context(open_wav(_soundfile_name(part), "w", channels=first.shape[1]))
                for part in parts
            ]
            for stems in separate_stream(samples, sr=rate, method=method):
                for file, stem in zip(files, stems, strict=True):
                    file.write(stem)
    except (soundfile.SoundFileError, AssertionError):  # soundfile asserts that it wrote all
        names = " and ".join(map(str, targets))
        raise InputError(
            f"{path}: its stems cannot be written to {names}; is the disk full?"
        ) from None
    return parts


def vocals(options: Namespace) -> None:
    """Print where someone sings, as Audacity's labels."""
    from sidlib.recipes.vocals import vocal_segments

    audio = load_audio(options.audio, RATE)
    _check_length(options.audio, len(audio) / RATE)
    for start, end in vocal_segments(audio, RATE):
        answer(f"{start:.3f}", f"{end:.3f}", "vocal")
