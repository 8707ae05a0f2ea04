"""A stretch is a slice of the whole file, at a fraction of the decoding."""

import numpy as np
import pytest
from media import encode, speech, write

from sidlib.errors import InputError
from sidlib.io import audio, stretches
from sidlib.io.audio import load_audio
from sidlib.io.recordings import Recording


@pytest.fixture
def decoded(monkeypatch):
    """The seconds in each block that is decoded."""
    seconds, decode = [], audio.decode

    def counting(path):
        for block, rate in decode(path):
            seconds.append(len(block) / rate)
            yield block, rate

    monkeypatch.setattr(audio, "decode", counting)
    return seconds


def noise(path, seconds, seed=0):
    return write(path, np.random.default_rng(seed).uniform(-1, 1, (seconds * 2000, 2)), 2000)


def test_a_stretch_is_a_slice(tmp_path):
    mp3 = encode(tmp_path / "a.mp3", np.tile(speech(sr=22050), 8), 22050, "libmp3lame")
    rng = np.random.default_rng(0)
    for path, channel in (
        (mp3, None),
        (noise(tmp_path / "a.wav", 32), None),
        (tmp_path / "a.wav", 1),
    ):
        whole = load_audio(path, channel=channel)
        for start, duration in [*rng.uniform(0.1, 20, (6, 2)), (0, 1), (31, 1e30), (9.5, None)]:
            stretch = Recording(path, channel=channel, start=start, duration=duration)
            expected = whole[round(start * 16000) :][
                : duration and round(min(duration, 99) * 16000)
            ]
            assert np.array_equal(stretch.load(), expected)
            assert np.array_equal(np.concatenate(list(stretch.stream())), expected)


def test_decoding_stops_at_the_end_and_goes_block_by_block(tmp_path, decoded):
    stretch = Recording(noise(tmp_path / "a.wav", 300), start=5, duration=50)
    assert max(map(len, stretch.stream(2000))) <= 10 * 2000 and sum(decoded) == 60


@pytest.mark.parametrize("shuffled", [False, True])
def test_many_stretches_cost_few_decodes(tmp_path, decoded, shuffled):
    path = noise(tmp_path / "a.wav", 600)
    starts = np.random.default_rng(0).permutation(600) if shuffled else range(600)
    pieces = {start: Recording(path, start=start, duration=1).load(2000) for start in starts}
    assert sum(decoded) < 4 * 600
    assert np.array_equal(np.concatenate([pieces[at] for at in range(600)]), load_audio(path, 2000))


def test_a_rewritten_file_is_read_again(tmp_path):
    stretch = Recording(noise(tmp_path / "a.wav", 3), start=1, duration=1)
    stretch.load(), stretch.load()
    before = stretch.fingerprint()
    noise(stretch.path, 4, seed=1)
    assert np.array_equal(stretch.load(), load_audio(stretch.path)[16000:32000])
    assert stretch.fingerprint() != before


def test_stretches_need_no_room_on_disk(tmp_path, monkeypatch):
    def full():
        raise OSError("No space left on device")

    monkeypatch.setattr(stretches, "TemporaryFile", full)
    stretch = Recording(noise(tmp_path / "a.wav", 3), start=1, duration=1)
    assert np.array_equal(stretch.load(), stretch.load())


@pytest.mark.parametrize(
    ("start", "duration", "cause"),
    [(3, None, "is 3.00 s long"), (90, 1, "is 3.00 s long, so nothing starts at 90 s")]
    + [(*wrong, "hold no sound") for wrong in [(-1, 1), (np.nan, 1), (0, 0), (1, -1), (1, np.nan)]],
)
def test_a_stretch_outside_the_file(tmp_path, start, duration, cause):
    stretch = Recording(noise(tmp_path / "a.wav", 3), start=start, duration=duration)
    for _ in range(2):
        with pytest.raises(InputError, match=rf"a\.wav: .*{cause}"):
            stretch.load()
