"""Written ends for notes that a person held, or that rang on under the pedal."""

from __future__ import annotations

import numpy as np

from contigtools.networks.layers import Floats, Ints
from contigtools.timing.bars import Barring
from contigtools.timing.playing import Bools, Playing, first_rows, rings_on
from contigtools.timing.subdividing import FINE
from contigtools.timing.touch import is_uniform
from contigtools.timing.tracker.listening import Heard, log_shares
from contigtools.timing.tracker.vocabulary import REACH

_NONE = -(2**62)  # the time of a chord that is not written
_AWKWARD = 1.5  # nats against a value that takes several tied notes
_REST = 0.5  # the logit from which a rest is written
# Nats for holding a note past a near one, which takes another voice: and more if it only rings.
_HOLDING, _RINGING = 0.4, 4.0
_HAND, _NEAR, _WIDE = 12, 9, 19  # semitones


def heard_ends(
    playing: Playing, heard: Heard, ticks: Ints, is_main: Bools, bars: Barring, shortest: int
) -> Ints:
    """A note lasts until a later chord, unless a clear rest comes between. Ticks are of `FINE`.

    Before a rest it ends on a beat or, if it is short, on a multiple of `shortest`.
    """
    chords, count = heard.chords, len(heard.times)
    chord_ticks = np.full(count + REACH, _NONE)
    chord_ticks[chords[is_main]] = ticks[is_main]
    options = chord_ticks[chords[:, None] + np.arange(1, REACH + 1)]
    is_even = is_uniform(playing.ends - playing.onsets, 0.005)
    scores = _scores(playing, heard, options - ticks[:, None], is_main, is_even)

    leaders = _chord_mates(playing, ticks, chords, is_main)
    pooled = np.zeros(scores.shape)
    np.add.at(pooled, leaders, scores)
    ends = np.column_stack([options, np.full(len(ticks), _NONE)])[
        leaders, pooled.argmax(1)[leaders]
    ]
    is_rest = np.bincount(leaders, heard.of_notes.rest - _REST)[leaders] > 0
    sounding = (_clock(heard.times, chord_ticks[:count], playing.ends) - ticks)[leaders]

    origins, _, beats = bars.around(ticks)
    last = ticks[is_main].max()
    is_open = (ends <= ticks) | (ticks + 0.7 * sounding > last + 0.3 * beats)
    if is_even:
        is_rest &= ends - ticks > 2 * beats
    is_long = is_open | (sounding > 0.8 * beats) | (ends - ticks >= 2 * beats)
    unit = np.where(is_long | ((ticks - origins) % (FINE // 4) > 0), beats, shortest)
    let_go = np.ceil((ticks - origins + np.maximum(0.85 * sounding, 1)) / unit).astype(int)
    let_go = origins + let_go * unit
    ends = np.where(is_open, let_go, np.where(is_rest, np.minimum(ends, let_go), ends))
    close = max(bars.end_of_bar(last), last + int(sounding[-1] // FINE) * FINE)
    written: Ints = np.minimum(ends, close)
    return written


def _scores(playing: Playing, heard: Heard, values: Ints, is_main: Bools, is_even: bool) -> Floats:
    """Of each value that a note could take, and last of a longer one: the network's, made plain."""
    chords, units = heard.chords, np.maximum(values, 1) // np.gcd(np.maximum(values, 1), FINE)
    scores = log_shares(heard.of_notes.end).astype(float)
    scores[:, :REACH] -= _AWKWARD * (units // (units & -units) > 3)
    scores[:, :REACH][values <= 0] = -1e3
    near = _has_near(playing, chords, is_main, _NEAR)
    holding = _HOLDING * near
    if rings_on(playing, chords):  # a tune still holds over an accompaniment a little below it
        tune, inner = (_has_near(playing, chords, is_main, below) for below in (4, _WIDE))
        holding += _RINGING * np.where(_is_covered(playing)[:, None], inner, tune)
    scores[:, 1:] -= np.minimum((holding * (values > 0)).cumsum(1), 3 * holding.max())
    if is_even:  # the lengths say nothing, so a note goes on to a near one
        scores[:, :REACH] += _RINGING * near
    return scores


def _has_near(playing: Playing, chords: Ints, is_main: Bools, below: int) -> Bools:
    """For each note and each following chord, whether that has a note just above it or below."""
    near = np.zeros((chords[-1] + REACH + 1, 128 + 2 * _WIDE), bool)
    keys = playing.pitches + _WIDE
    near[chords[is_main, None], keys[is_main, None] - np.arange(-below, _NEAR + 1)] = True
    found: Bools = near[chords[:, None] + np.arange(1, REACH + 1), keys[:, None]]
    return found


def _is_covered(playing: Playing) -> Bools:
    """Whether a higher note sounds as each is struck."""
    onsets, ends, pitches, *_ = playing
    others = (np.arange(len(onsets))[:, None] + np.arange(-16, 5)).clip(0, len(onsets) - 1)
    struck = onsets[:, None] + 0.05
    sounds = (onsets[others] < struck) & (ends[others] > struck)
    covered: Bools = np.logical_or.reduce(sounds & (pitches[others] > pitches[:, None]), 1)
    return covered


def _clock(times: Floats, ticks: Ints, seconds: Floats) -> Floats:
    """Seconds as ticks, going on after the last chord at the pace of those before it."""
    times, ticks = times[ticks > _NONE], np.maximum.accumulate(ticks[ticks > _NONE])
    lately = slice(-16, None)
    pace = np.ptp(ticks[lately]) / np.ptp(times[lately]) if np.ptp(ticks[lately]) else 2 * FINE
    clock: Floats = np.interp(seconds, times, ticks) + np.maximum(seconds - times[-1], 0) * pace
    return clock


def _chord_mates(playing: Playing, ticks: Ints, chords: Ints, is_main: Bools) -> Ints:
    """For each note, the lowest of those that one hand strikes and lets go with it."""
    order = np.lexsort((playing.pitches, chords, ticks, is_main))
    lengths = (playing.ends - playing.onsets)[order]
    is_apart = np.abs(np.diff(lengths)) > 0.05 + 0.25 * np.maximum(lengths[1:], lengths[:-1])
    is_apart |= np.diff(playing.pitches[order]) > _HAND
    for column in chords, ticks, is_main.astype(int):
        is_apart |= np.diff(column[order]) != 0
    groups = np.append(0, is_apart.cumsum())
    leaders = np.empty(len(order), int)
    leaders[order] = order[first_rows(groups)][groups]
    return leaders
