import io
import tarfile
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import soundfile

from sidlib.corpora import catalogue
from sidlib.corpora.download import download, lacking
from sidlib.errors import InputError
from tools.record_checksums import record


def wave():
    data = io.BytesIO()
    soundfile.write(data, np.linspace(-0.5, 0.5, 4001), 16000, format="WAV")
    return data.getvalue()


FILES = {"a/one.wav": wave(), "a/same.wav": wave(), "b/labels.txt": b"0\n1\n"}


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def read(root):
    return {p.relative_to(root).as_posix(): p.read_bytes() for p in root.rglob("*") if p.is_file()}


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, ".."
        archive.addfile(link)
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Define the corpus "toy"; serve(*archives) publishes it on loopback, None being a 404."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(catalogue, "CHECKSUMS", tmp_path)
    monkeypatch.setenv("SIDLIB_DATA", str(tmp_path / "trusted"))
    write(catalogue.folder("toy"), FILES)
    record("toy", [catalogue.folder("toy") / name for name in FILES])
    monkeypatch.setenv("SIDLIB_DATA", str(tmp_path / "home/data"))
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "www")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()

        def publish(*archives):
            write(tmp_path / "www", {str(i): a for i, a in enumerate(archives) if a is not None})
            urls = tuple(f"http://127.0.0.1:{server.server_port}/{i}" for i in range(len(archives)))
            monkeypatch.setitem(
                catalogue.CORPORA, "toy", catalogue.Corpus("us", "", "MIT", "train", urls)
            )

        yield publish
        server.shutdown()
    catalogue.listing.cache_clear()


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_only_the_listed_files_are_written_whatever_the_archive_names(serve, tmp_path, pack):
    serve(pack({f"../../{name}": content for name, content in FILES.items()} | {"../x": b"x"}))
    assert download("toy") == tmp_path / "home/data/toy"
    assert read(tmp_path / "home") == {f"data/toy/{name}": data for name, data in FILES.items()}


def test_a_copy_from_elsewhere_is_accepted_without_a_request(serve):
    serve(None)
    write(catalogue.folder("toy") / "Toy-1K", FILES | {"b/labels.txt": b"0\r\n1\r\n"})
    assert len(read(download("toy"))) == len(FILES)


def test_a_damaged_file_is_found_and_mended(serve):
    serve(zipped(FILES))
    write(catalogue.folder("toy"), FILES | {"a/one.wav": b"\xff on"})
    assert [path.name for path in lacking("toy")] == ["one.wav"]
    assert read(download("toy")) == FILES


@pytest.mark.parametrize(
    "bad",
    [None, b"<html>moved</html>", tarred(FILES)[:90], zipped({})],
    ids=["missing", "page", "cut", "empty"],
)
def test_a_failed_address_gives_way_to_the_next(serve, bad):
    serve(bad, tarred(FILES))
    assert read(download("toy")) == FILES


def test_a_corpus_may_come_in_two_archives(serve):
    serve(zipped({"x": wave()}), tarred({"y": FILES["b/labels.txt"]}))
    assert read(download("toy")) == FILES


def test_the_originals_go_beside_a_compact_copy_and_are_then_preferred(serve):
    serve(zipped(FILES))
    compact = {"Toy/a/one.opus": b"compact"}
    write(catalogue.folder("toy"), compact)
    assert catalogue.audio("toy")["a/one"].name == "one.opus"
    assert read(download("toy")).items() >= compact.items()
    assert catalogue.audio("toy")["a/one"].read_bytes() == wave()


def test_the_listing_gives_lengths_to_the_sample(serve):
    assert [entry.seconds * 16000 for entry in catalogue.listing("toy").values()] == [
        pytest.approx(length, abs=0.01) for length in (4001, 4001, 0)
    ]


def test_an_altered_file_is_refused_by_name(serve):
    serve(zipped(FILES | {"b/labels.txt": b"1\n1\n"}))
    with pytest.raises(InputError, match=r"1 file\(s\).*labels\.txt"):
        download("toy")
    assert "b/labels.txt" not in read(catalogue.folder("toy"))


def test_an_unknown_corpus_lists_the_known_ones():
    with pytest.raises(InputError, match="mir1k, emotify"):
        download("nothing")


def test_every_corpus_has_checksums(tmp_path, monkeypatch):
    monkeypatch.setenv("SIDLIB_DATA", str(tmp_path))
    assert {name: len(lacking(name)) for name in catalogue.CORPORA} == {
        "mir1k": 2000, "emotify": 400, "ultrastar": 45, "librispeech": 2620,
        "arabic-digits": 12000, "speechocean762": 5245, "librispeech-train": 251,
        "mini-librispeech": 1519, "speech-commands": 4482, "ravdess": 2452, "esc10": 401,
        "voxforge": 2350, "librispeech-other": 100, "audiomnist-az": 3082, "mir-qbsh": 829,
        "musdb-excerpts": 104, "gtzan-mini": 300,
    }  # fmt: skip
