"""Fetching a corpus, and checking it file by file.

Files are recognised by their content, and written to the paths in our own list. An archive's own
names, links and layout are never used, so it cannot write outside the corpus's folder.
"""

import hashlib
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pooch

from sidlib.corpora.catalogue import CORPORA, files, folder, listing
from sidlib.errors import InputError
from sidlib.io.files import atomic

LARGEST_FILE = 64 << 20  # bytes; no corpus has a file near this size
TIMEOUT = 60  # seconds of silence from a server


def digest(content: bytes) -> str:
    """The first 80 bits of a file's SHA-256. In a text file, line endings do not count."""
    if content.isascii():
        content = content.replace(b"\r\n", b"\n")
    return hashlib.sha256(content).hexdigest()[:20]


def lacking(name: str) -> dict[Path, str]:
    """The corpus's files that are absent or altered, each with the checksum that it should have.

    A copy that was unpacked into a subfolder of the corpus's folder counts.
    """
    wanted = {}
    for key, path in files(name).items():
        relative, checksum, _ = listing(name)[key]
        original = path.with_suffix(Path(relative).suffix)  # a compact copy is left beside it
        if not original.is_file() or digest(original.read_bytes()) != checksum:
            wanted[original] = checksum
    return wanted


def _contents(archive: Path) -> Iterator[bytes]:
    """The content of each ordinary file in a zip or tar archive."""
    if tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            for member in tar:
                file = tar.extractfile(member) if member.isfile() else None
                if file and member.size <= LARGEST_FILE:
                    yield file.read()
    else:
        with zipfile.ZipFile(archive) as zipped:
            yield from (zipped.read(m) for m in zipped.infolist() if m.file_size <= LARGEST_FILE)


def _fetch(url: str, places: dict[str, list[Path]], scratch: Path) -> None:
    """Download an archive and write the wanted files that it holds, taking them off ``places``."""
    with tempfile.TemporaryDirectory(dir=scratch, prefix=".download-") as temporary:
        archive = Path(temporary, "archive")
        fetch = pooch.HTTPDownloader(sys.stderr.isatty(), chunk_size=1 << 16, timeout=TIMEOUT)
        fetch(url, str(archive), None)
        for content in _contents(archive):
            for path in places.pop(digest(content), []):
                with atomic(path) as partial:
                    partial.write_bytes(content)


def download(name: str) -> Path:
    """Make sure that a corpus is in its folder, whole and unaltered, and return the folder.

    Nothing is fetched if it already is, however it got there.
    """
    if name not in CORPORA:
        raise InputError(f"no corpus is called {name!r}; there are {', '.join(CORPORA)}")
    corpus, failures = CORPORA[name], []
    print(f"{name}: by {corpus.makers}. Terms: {corpus.licence}.", file=sys.stderr)
    places = defaultdict(list)
    for path, checksum in lacking(name).items():
        places[checksum].append(path)
    for url in corpus.urls:
        if not places:
            break
        print(f"{name}: fetching {url}", file=sys.stderr)
        folder(name).mkdir(parents=True, exist_ok=True)
        try:
            _fetch(url, places, folder(name).parent)
            failures.append(f"{url} does not hold them unaltered")
        except (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error) as error:
            failures.append(f"{url} failed ({type(error).__name__}: {error})")
    if missing := sorted(path for paths in places.values() for path in paths):
        raise InputError(
            f"{name}: {len(missing)} file(s) are still missing or altered, such as {missing[0]}. "
            f"{'; '.join(failures)}. A copy from elsewhere can be put in {folder(name)}"
        )
    return folder(name)
