"""Cutting away what surrounds a voice: silence, room tone, hum, bursts of noise and bangs.

Levels are measured against the voice of the whole recording, so the audio is read twice. Short
pauses stay, and so a recording of nothing but speech or song passes through untouched.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sidlib.features.voicing import FRAME_SECONDS, HOP_SECONDS, pitch_and_envelope
from sidlib.io.audio import rebuffer
from sidlib.parallel import thread_map

# Lengths are in frames of HOP_SECONDS, and levels are shares of the voice's power.
BLOCK = 400
CHANGE_REACH, MIN_CHANGE = 8, 0.2  # the log envelope of steady noise deviates by about 0.12
REACH = 8  # consonants lie this close to a vowel
PAUSE = 20  # a quiet stretch that is no longer than this, beyond the reach, stays
LOUD = 0.03  # above this, a sound is no pause
RISE = 3  # of a vowel, over the quietest frame within reach
PITCHED_BANG, LONGEST_BANG = 30, 20  # a thud may have a pitch, if it is this loud and brief
VOICE_PER_BANG = 12
MEMORY_BYTES = 1 << 27  # about 35 minutes; longer audio waits in a nameless temporary file


class Limits(NamedTuple):
    """The levels below which a pitch is somebody else's, and above which a noise is a bang."""

    faint: float
    bang: float


SPEECH, SONG = Limits(3e-3, 6), Limits(3e-4, 15)


def _around(values: np.ndarray, reach: int) -> np.ndarray:
    """The mean of each frame's neighbourhood, which the ends cut short."""
    frames = np.arange(len(values))
    first, last = np.maximum(frames - reach, 0), np.minimum(frames + reach + 1, len(values))
    total = np.cumulative_sum(values, axis=0, dtype=float, include_initial=True)
    return ((total[last] - total[first]).T / (last - first)).T


def _whole_runs(flags: np.ndarray, marked: np.ndarray, *, more_than: int = 0) -> np.ndarray:
    """Those runs of `flags` that hold more than so many `marked` frames."""
    run = np.cumsum(np.diff(flags, prepend=False))
    return flags & (np.bincount(run, marked) > more_than)[run]


def survey(sr: int, audio: np.ndarray) -> np.ndarray:
    """Each frame's power, whether it has a pitch, and whether its sound is changing: (3, T)."""
    hop = round(HOP_SECONDS * sr)
    framed = np.pad(audio, (0, -len(audio) % hop), mode="edge").reshape(-1, hop)
    framed = framed - framed.mean(axis=1, keepdims=True)
    pitched, envelope = pitch_and_envelope(framed[:, : round(FRAME_SECONDS * sr)], sr)
    envelope = envelope.astype(float)
    variance = _around(envelope**2, CHANGE_REACH) - _around(envelope, CHANGE_REACH) ** 2
    changing = np.sqrt(np.abs(variance)).mean(axis=1) > MIN_CHANGE
    return np.array([np.vecdot(framed, framed), pitched, changing])


def frames_to_keep(surveyed: np.ndarray, *, song: bool) -> np.ndarray:
    """Which frames of a `survey` belong to the speech or the song; all, if none seems to."""
    power, (pitched, changing) = surveyed[0], surveyed[1:] > 0
    voiced = pitched & changing
    voiced &= _around(voiced, 2) * 5 > 1.5  # noise has a pitch now and then, but not for long
    if not song:  # a syllable rises above its surroundings, and a hum beside it does not
        nearby = sliding_window_view(np.pad(power, REACH, mode="edge"), 2 * REACH + 1)
        voiced &= power > RISE * nearby.min(axis=1)
    if not (count := voiced.sum()):
        return np.ones(len(power), bool)
    limits = SONG if song else SPEECH
    # Far enough from the loudest that no bang sets it, and near enough that no distant talk does.
    level = np.sort(power[voiced])[-1 - max(count // 10, min(count // 3, LONGEST_BANG))]
    loud, too_loud = power > LOUD * level, power > PITCHED_BANG * level
    bang = ~voiced & (power > limits.bang * level)
    if not song and (too_loud & voiced).sum() <= LONGEST_BANG:
        bang |= too_loud
    elif song:  # a hum may have set the level; what borders a far louder pitch is a consonant
        bang &= _around(too_loud & voiced, REACH) == 0
    bang = _whole_runs(bang | (loud & ~voiced), bang)
    # With little voice for each bang, the bangs may be syllables whose pitch was missed.
    sure = (voiced & ~bang).sum() >= VOICE_PER_BANG * max(1, np.sum(bang[1:] > bang[:-1]) + bang[0])
    bang &= sure
    kept = _around(voiced & ~bang & (power > limits.faint * level), REACH) > 0
    if song or not sure:
        kept |= loud & (pitched | changing)
    cut = bang | _whole_runs(~kept, ~kept, more_than=PAUSE)
    if not song and sure:
        ends = ~np.logical_or.accumulate(kept) | ~np.logical_or.accumulate(kept[::-1])[::-1]
        cut |= _whole_runs(ends, loud)
    return ~cut


def trim(blocks: Iterable[np.ndarray], *, sr: int, song: bool) -> Iterator[np.ndarray]:
    """Yield a stream of mono float32 blocks without its surroundings, in bounded memory."""
    hop = round(HOP_SECONDS * sr)
    with SpooledTemporaryFile(MEMORY_BYTES) as spool:

        def spooled() -> Iterator[np.ndarray]:
            for block in rebuffer(blocks, BLOCK * hop):
                spool.write(block.astype(np.float32, copy=False).tobytes())
                yield block

        if not (surveys := list(thread_map(partial(survey, sr), spooled()))):
            return
        keep = frames_to_keep(np.hstack(surveys), song=song)
        spool.seek(0)
        for kept in np.split(keep, range(BLOCK, len(keep), BLOCK)):
            block = np.frombuffer(spool.read(4 * BLOCK * hop), np.float32)
            yield block if kept.all() else block[np.repeat(kept, hop)[: len(block)]]
