"""The commands as whole processes, from a file on disk to the answer, with an empty cache."""

import os
import pickle
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

import sidlib
from benchmarks.harness import Case, audio
from sidlib.corpora import starter
from sidlib.io.audio import resample

ONE_PROCESS = True
HOUR, SONG_SECONDS, TAKE_SECONDS, TAKES = 3600, 225, 10, 4
TENFOLD = 10 / 12  # ten times the work in at most twelve times the time
PEAK = "\nimport os\nif os.path.exists(s := '/proc/self/status'): print(open(s).read())"
SIDLIB = "from sidlib.cli import main\nassert not main()"
PEER = """
import pickle, sys, librosa
models = pickle.load(open(sys.argv[1], "rb"))
audio, sr = librosa.load(sys.argv[2], sr=16000)
features = librosa.feature.mfcc(y=audio, sr=sr, n_fft=512, hop_length=160).T
print(max(models, key=lambda name: models[name].score(features)))
"""
SCRATCH = TemporaryDirectory()
HOME = Path(SCRATCH.name)


def run(script: str, *arguments: object) -> float:
    """Run a script in a new interpreter; return its peak memory in MB, or 0 off Linux."""
    with TemporaryDirectory() as empty:
        done = subprocess.run(
            [sys.executable, "-c", script + PEAK, *map(str, arguments)],
            env=os.environ | {"SIDLIB_CACHE": empty},
            cwd=empty,
            capture_output=True,
            text=True,
        )
    if done.returncode:
        raise RuntimeError(done.stderr)
    peak = re.search(r"VmHWM:\s*(\d+) kB", done.stdout)
    return int(peak[1]) * 1024 / 1e6 if peak else 0.0


@cache
def recording(seconds: float, kind: str, number: int = 0) -> Path:
    """A 16-bit WAV file: a song in stereo at 44.1 kHz, or speech in mono at 16 kHz."""
    sr, gains = (44100, [1.0, 0.8]) if kind == "song" else (16000, [1.0])
    minute = np.roll(audio(min(seconds, 60), sr, kind), 1000 * number)
    minute = (minute[:, None] * gains * (30000 / np.abs(minute).max())).astype(np.int16)
    path = HOME / f"{kind}-{seconds}-{number}.wav"
    with soundfile.SoundFile(path, "w", sr, len(gains)) as file:
        for start in range(0, round(seconds * sr), len(minute)):
            file.write(minute[: round(seconds * sr) - start])
    return path


@cache
def collection(seconds: float) -> Path:
    """A folder with a voice for every 40 s: the starter's, then the same at other speeds."""
    takes, root = starter.voices(takes=TAKES), HOME / f"voices-{seconds}"
    for number in range(max(1, round(seconds / TAKE_SECONDS))):
        round_, take = divmod(number, len(takes))
        sound = resample(takes[take].load(), sr=16000, to=16000 + 700 * round_)
        path = root / str(number // TAKES) / f"{number}.wav"
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, sound[: round(min(seconds, TAKE_SECONDS) * 16000)], 16000)
    return root


@cache
def model(recipe: str) -> Path:
    """Four voices."""
    sidlib.train(starter.voices(starter.PLAYABLE, takes=1), recipe, jobs=1).save(HOME / recipe)
    return HOME / recipe


@cache
def peer_model() -> Path:
    """The same four voices, as scikit-learn mixtures on librosa's MFCCs."""
    import librosa
    from sklearn.mixture import GaussianMixture

    models = {}
    for take in starter.voices(starter.PLAYABLE, takes=1):
        features = librosa.feature.mfcc(y=take.load(), sr=16000, n_fft=512, hop_length=160).T
        mixture = GaussianMixture(16, covariance_type="diag", random_state=0)
        models[take.label] = mixture.fit(features.astype(np.float64))
    (HOME / "peer").write_bytes(pickle.dumps(models))
    return HOME / "peer"


def command(*arguments: object) -> Callable[[], float]:
    """A call that runs `sidlib` with these arguments."""
    return partial(run, SIDLIB, *arguments)


def identify(recipe: str, kind: str, seconds: float) -> Callable[[], float]:
    """A call that identifies one recording."""
    return command("identify", model(recipe), recording(seconds, kind))


def enroll(original: Path, path: Path) -> float:
    """Enrol under another name of the file, so that every repeat starts from the same model."""
    (HOME / "growing").unlink(missing_ok=True)
    (HOME / "growing").hardlink_to(original)  # saving replaces this name, and spares the original
    return run(SIDLIB, "enroll", HOME / "growing", "new", path)


def cases(seconds: float) -> Iterator[Case]:
    """Every command that takes audio. At an hour, some are also set against a tenth of it."""
    case = partial(Case, quality=float, quality_name="peak memory (MB)")

    def scaling(name: str, call: Callable[[float], Callable[[], float]], tenth: str) -> Case:
        if seconds < HOUR:
            return case(name, call(seconds))
        note = "Ten times the work should take at most twelve times as long."
        peers = {f"itself, on a tenth of the {tenth}": call(seconds / 10)}
        return case(name, call(seconds), peers, TENFOLD, peer_seconds=seconds / 10, note=note)

    speech, song = recording(seconds, "speech"), partial(recording, kind="song")
    verify = command("verify", model("speaker"), starter.PLAYABLE[0], speech)
    yield case("`sidlib verify`, speaker", verify)
    yield case("`sidlib enroll`, speaker", partial(enroll, model("speaker"), speech))
    for recipe, kind in (("speaker", "speech"), ("singer", "song")):
        name = f"`sidlib identify`, {recipe}"
        if seconds < 10:
            peer = partial(run, PEER, peer_model(), recording(seconds, kind))
            yield case(name, identify(recipe, kind, seconds), {"librosa + scikit-learn": peer}, 2)
        else:
            yield scaling(name, partial(identify, recipe, kind), "audio")
    yield scaling("`sidlib separate`", lambda s: command("separate", song(s), "--out=."), "audio")
    paper = command("separate", song(seconds), "--out=.", "--method=paper")
    yield case("`sidlib separate --method paper`", paper)
    yield case("`sidlib vocals`", command("vocals", song(seconds)))
    if seconds >= HOUR:
        songs = [song(SONG_SECONDS, number=n) for n in range(round(seconds / SONG_SECONDS))]
        batch = partial(command, "identify", model("singer"), *songs)
        peers = {"itself, on one core": batch("--jobs=1")}
        note = f"{len(songs)} songs in one command."
        yield Case("`sidlib identify --jobs 2`", batch("--jobs=2"), peers, 1.7, note=note)
    alone = ("--recipe=speaker", "--jobs=1")
    yield scaling(
        "`sidlib train`, speaker",
        lambda s: command("train", collection(s), "--out=model", *alone),
        "voices",
    )
    if seconds >= 2 * TAKES * TAKE_SECONDS:
        evaluate = command("evaluate", collection(seconds), "--report=report.html", *alone)
        yield case("`sidlib evaluate`, speaker", evaluate)
