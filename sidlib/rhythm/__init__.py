"""Rhythm tracking and beat-space frames (Maddage et al. 2004, section 2)."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from sidlib import spectral
from sidlib.features.cepstra import OCTAVE_LIMITS, octave_edges
from sidlib.io.audio import resample, valid_audio

SR, LENGTH, HOP = 16000, 512, 160
RATE = SR / HOP  # onset values per second
TEMPI = np.geomspace(29.5, 244, 1000)  # 30-240 per minute and a margin, in steps of 0.2%
# Lags, in quarter notes, at which 4/4 music resembles itself, and how much each counts.
METRE = {0.25: 0.25, 0.5: 0.35, 1: 1.0, 2: 1.0, 4: 1.0}
USUAL_TEMPO, TEMPO_SPREAD = 110.0, 1.5  # a broad preference; the spread is in octaves
STIFFNESS = 200.0  # the price of a beat's squared log deviation from the interval
FIXED_INTERVAL = 0.5  # seconds per frame where there is no beat


@dataclass(frozen=True)
class Rhythm:
    """Where a recording's beats fall.

    Attributes
    ----------
    interval
        Seconds per quarter note, or `FIXED_INTERVAL` if there is no beat.
    beats
        Times in seconds; the first is the phase. Evenly spaced from 0 if there is no beat.
    clarity
        Mean autocorrelation of the onsets at 1, 2 and 4 beats: near 0 for speech, at most 1.
    has_beat
        Whether the clarity is more than chance gives.
    """

    interval: float
    beats: np.ndarray
    clarity: float
    has_beat: bool

    @property
    def tempo(self) -> float | None:
        """Quarter notes per minute, or None if there is no beat."""
        return 60 / self.interval if self.has_beat else None

    def subdivide(self, parts: int) -> np.ndarray:
        """Times of `parts` equal steps through each beat: 2 gives eighth notes, 4 sixteenths."""
        lengths = np.diff(self.beats, append=self.beats[-1] + self.interval)
        return (self.beats[:, None] + lengths[:, None] * np.arange(parts) / parts).ravel()


def octave_onsets(audio: np.ndarray) -> np.ndarray:
    """Rise of the log magnitude in each octave band of 16 kHz audio, (frames, 7), at `RATE`."""
    edges = octave_edges(SR)
    bank = spectral.filter_bank(edges, sr=SR, n_fft=LENGTH)
    framed = spectral.frames(audio, LENGTH, HOP)
    level = spectral.band_energies(framed, bank, window=spectral.hann(LENGTH), power=1)
    level += 0.1 * level.mean() + np.finfo(np.float32).tiny  # a floor that follows the gain
    np.log(level, out=level)
    rise = np.zeros_like(level)
    np.subtract(level[2:], level[:-2], out=rise[2:])
    octave = np.searchsorted(OCTAVE_LIMITS, edges[1:-1])
    members = octave[:, None] == np.unique(octave)
    return np.maximum(rise, 0, out=rise) @ (members / members.sum(axis=0)).astype(np.float32)


def onset_strength(onsets: np.ndarray) -> np.ndarray:
    """Join the bands and keep what stands above the local mean: (frames, bands) -> (frames,)."""
    total = onsets.mean(axis=1, dtype=np.float64)
    local_mean = np.convolve(np.pad(total, 25, mode="edge"), np.full(51, 1 / 51), "valid")
    return np.maximum(total - local_mean, 0)


def periodicity(strength: np.ndarray) -> np.ndarray:
    """Autocorrelation of the onset strength at every lag, scaled to 1 at lag 0."""
    size = fft.next_fast_len(2 * len(strength), real=True)
    power = np.abs(fft.rfft(strength - strength.mean(), size)) ** 2
    lags = fft.irfft(power, size)[: len(strength)]
    return lags / (lags[0] + 1e-20)


def _at_beats(correlation: np.ndarray, beats: list[float], tempo: np.ndarray) -> np.ndarray:
    lags = np.multiply.outer(60 * RATE / tempo, beats)
    return np.interp(lags, np.arange(len(correlation)), correlation, right=0)


def salience(correlation: np.ndarray) -> np.ndarray:
    """How well each of `TEMPI` explains the autocorrelation as the quarter note of 4/4."""
    preference = np.exp(-0.5 * (np.log2(TEMPI / USUAL_TEMPO) / TEMPO_SPREAD) ** 2)
    return preference * (_at_beats(correlation, list(METRE), TEMPI) @ list(METRE.values()))


def follow_beats(strength: np.ndarray, period: float) -> np.ndarray:
    """Frames of the beats that best join strong onsets about `period` frames apart.

    This is the dynamic programme of Ellis (2007). No beat follows another by less than three
    quarters of a period, so that many frames are independent and are solved in one step.
    """
    shortest, longest = round(0.75 * period), round(period / 0.75)
    cost = STIFFNESS * np.log(np.arange(longest, shortest - 1, -1) / period) ** 2
    total = np.concatenate([np.zeros(longest), strength / (strength.std() + 1e-20)])
    before = sliding_window_view(total, len(cost))[: len(strength)]
    score = total[longest:]
    for start in range(0, len(score), shortest):
        block = slice(start, start + shortest)
        score[block] += (before[block] - cost).max(axis=1)
    tail = max(0, len(score) - round(period))
    beat, beats = tail + int(score[tail:].argmax()), []
    while beat >= 0:
        beats.append(beat)
        beat += int((before[beat] - cost).argmax()) - longest
    return np.array(beats[::-1])


def track_rhythm(audio: np.ndarray, *, sr: int = 16000) -> Rhythm:
    """Find the quarter-note interval, at 30-240 per minute, and follow the beat.

    Onsets in octave sub-bands are autocorrelated, each weighted by its strength (Maddage et al.
    2004, section 2). The metre is taken to be 4/4 and the tempo almost constant; as with any
    tracker, the answer may be double or half the written tempo. The level changes nothing.

    Parameters
    ----------
    audio : shape (samples,)
    sr
        Sample rate in Hz.
    """
    audio = valid_audio(audio)
    seconds = len(audio) / sr
    strength = onset_strength(octave_onsets(resample(audio, sr=sr, to=SR)))
    correlation = periodicity(strength)
    tempo = TEMPI[salience(correlation).argmax()]
    clarity = float(_at_beats(correlation, [1, 2, 4], tempo).mean())
    # Chance correlations shrink with the root of the duration. A steady tone's onsets, which
    # are only ripple, may be periodic but are tiny.
    if clarity < max(0.08, 0.6 / np.sqrt(seconds)) or strength.std() < 0.02:
        return Rhythm(FIXED_INTERVAL, np.arange(0, seconds, FIXED_INTERVAL), clarity, False)
    beats = follow_beats(strength, 60 * RATE / tempo) / RATE + LENGTH / 2 / SR
    return Rhythm(float(60 / tempo), beats, clarity, True)


def beat_frames(
    audio: np.ndarray, starts: np.ndarray, interval: float, *, sr: int = 16000
) -> np.ndarray:
    """Cut `interval` seconds from each of `starts`, in seconds: (frames, samples).

    A frame that would run past the end is moved back to end there.
    """
    framed = spectral.frames(audio, round(interval * sr), 1)
    return framed[np.minimum(np.round(starts * sr).astype(int), len(framed) - 1)]
