import numpy as np
import pytest

from sidlib import rhythm
from sidlib.corpora import starter
from sidlib.corpora.generated import STYLES, generate_music
from sidlib.errors import InputError
from sidlib.io.audio import resample
from sidlib.rhythm import beat_frames, follow_beats, track_rhythm


def near(found, tempo):
    return found is not None and any(abs(found / tempo / r - 1) <= 0.02 for r in (0.5, 1, 2))


def distances(times, to):
    return np.abs(times[:, None] - to).min(axis=1)


def test_known_tempi_are_found_across_the_range():
    hits = [
        near(track_rhythm(generate_music(t, style=STYLES[i % 4], seed=900 + i).audio).tempo, t)
        for i, t in enumerate(np.geomspace(30, 240, 40))
    ]
    assert np.mean(hits) >= 0.95


@pytest.mark.parametrize("tempo", [30, 47, 120, 187, 240])
def test_bare_clicks_give_their_tempo_and_phase(tempo):
    clicks = np.arange(0.21, 30, 60 / tempo)
    audio = np.zeros(30 * 16000)
    audio[(clicks * 16000).astype(int)] = 1
    found = track_rhythm(audio)
    assert near(found.tempo, tempo)
    fewer, more = sorted([found.beats, clicks], key=len)
    assert np.percentile(distances(fewer, more), 90) < 0.025


def test_beats_follow_a_drifting_tempo_where_a_rigid_grid_cannot():
    piece = generate_music(104, seconds=90, drift=0.05, seed=3)
    found = track_rhythm(piece.audio)
    rigid = np.arange(found.beats[0], 90, found.interval)
    assert np.mean(distances(piece.beats, found.beats) < 0.03) > 0.98
    assert np.mean(distances(piece.beats, rigid) < 0.03) < 0.5


def test_blocked_dynamic_programme_equals_the_plain_one():
    strength, period = np.random.default_rng(0).random(400) ** 4, 24.0
    gaps = np.arange(18, 33)
    score, back = strength / strength.std(), np.zeros(400, int)
    for t in range(400):
        options = np.where(t >= gaps, score[t - gaps], 0)
        options = options - rhythm.STIFFNESS * np.log(gaps / period) ** 2
        score[t], back[t] = score[t] + options.max(), t - gaps[options.argmax()]
    path = [376 + score[376:].argmax()]
    while back[path[0]] >= 0:
        path.insert(0, back[path[0]])
    assert follow_beats(strength, period).tolist() == path


def test_level_and_sample_rate_change_nothing():
    audio = generate_music(97, seconds=15).audio
    usual = track_rhythm(audio)
    for gain in (1e-8, 3e4):
        scaled = track_rhythm(gain * audio)
        assert scaled.interval == usual.interval
        np.testing.assert_array_equal(scaled.beats, usual.beats)
    faster = track_rhythm(resample(audio, sr=16000, to=44100), sr=44100)
    np.testing.assert_allclose(faster.beats, usual.beats, atol=0.011)


def test_subdivisions_reach_the_sixteenth_note():
    found = track_rhythm(generate_music(100, seconds=15).audio)
    sixteenths = found.subdivide(4)
    np.testing.assert_array_equal(sixteenths[::4], found.beats)
    np.testing.assert_allclose(np.diff(sixteenths), 0.15, atol=0.015)


BEATLESS = {
    "silence": lambda: np.zeros(80000),
    "noise": lambda: np.random.default_rng(0).standard_normal(160000),
    "tone": lambda: np.sin(0.0161 * np.arange(160000)),
    "one sample": lambda: np.ones(1),
    "speech": lambda: starter.voices(["fillets-cs-m"])[0].load(),
    "a cappella": lambda: starter.singing()[0].load(),
}


@pytest.mark.parametrize("name", BEATLESS)
def test_audio_without_a_beat_gets_fixed_frames(name):
    audio = BEATLESS[name]()
    found = track_rhythm(audio)
    assert not found.has_beat and found.tempo is None
    np.testing.assert_allclose(found.beats, np.arange(0, len(audio) / 16000, 0.5))
    assert beat_frames(audio, found.beats, found.interval).shape == (len(found.beats), 8000)


def test_frames_start_on_the_beats_and_stay_inside_the_audio():
    frames = beat_frames(np.arange(100), np.array([0.5, 4.2, 9.5]), 2.0, sr=10)
    assert frames[:, [0, -1]].tolist() == [[5, 24], [42, 61], [80, 99]]


@pytest.mark.parametrize("audio", [np.zeros(0), np.zeros((2, 800)), np.full(800, np.nan)])
def test_bad_audio_is_refused(audio):
    with pytest.raises(InputError):
        track_rhythm(audio)


@pytest.mark.parametrize("options", [{"tempo": 0}, {"tempo": 90, "style": "waltz"}])
def test_generator_refuses_what_it_cannot_play(options):
    with pytest.raises(InputError):
        generate_music(**options)
