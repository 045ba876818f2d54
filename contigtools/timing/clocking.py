"""Puts onsets on a steady clock: the source's, or one that the playing keeps to by itself."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from contigtools.networks.layers import Floats, Ints
from contigtools.timing import clock
from contigtools.timing.bars import Barring
from contigtools.timing.hearing import Hearing
from contigtools.timing.playing import chord_means, first_rows
from contigtools.timing.subdividing import FINE, subdivide

_PULSES = np.array([1 / 2, 2 / 3, 1, 2, 3, 4, 6, 8])  # that a quarter note may have
_NATURAL_BEAT = 0.55  # seconds
_FEW_STRAYS = 0.003  # with more, the notes were not meant exactly
_FEW_CHORDS = 60  # say little about their tempo


class Pulse(NamedTuple):
    """A steady beat, in the source's quarter notes."""

    origin: float  # where written time starts
    quarter: float
    is_stated: bool  # it is the source's own, but for a delay
    swings: bool


class Clocked(NamedTuple):
    """A row a note."""

    ticks: Ints  # of `FINE`
    lengths: Floats  # quarter notes, as they sound
    spread: float  # of the onsets about their slots
    clock: Pulse


def on_stated_clock(hearing: Hearing, divisions: tuple[int, ...]) -> Clocked | None:
    """None if the notes do not keep to it."""
    offsets = np.zeros(len(hearing.parts), int)
    if hearing.has_bars:  # after a short bar, the beats no longer count from the start
        near = ((hearing.quarters[0] + 0.1) * FINE).astype(int)
        offsets = Barring.of(hearing.piece).around(near)[0] % FINE
    quarters = hearing.quarters - offsets / FINE
    found = _on_clock(hearing, quarters, hearing.tick, 0.35 if hearing.has_bars else 0.1, divisions)
    return found and found._replace(ticks=found.ticks + offsets)


def as_stated(hearing: Hearing, divisions: tuple[int, ...]) -> Clocked:
    """On the source's clock, whether or not the notes show that they keep to it."""
    return _subdivided(hearing, hearing.quarters, 0, hearing.tick, divisions)


def natural_quarter(hearing: Hearing, pulse: float, heard: float) -> float:
    """Seconds: whole pulses, near what the network has heard, easy to count and accented."""
    options, count = pulse * _PULSES, hearing.chords[-1]
    accents = [
        max(
            clock.accent(hearing.playing.onsets / each / dot, hearing.weights) / dot
            for dot in (1, 1.5)
        )
        for each in options
    ]
    misfit = np.log(options / heard) ** 2 * count / (count + _FEW_CHORDS)
    misfit += 0.7 * np.log(options / _NATURAL_BEAT) ** 2 - 2 * np.minimum(accents, 0.25)
    return float(options[misfit.argmin()])


def nearest_quarter(pulse: float, wanted: float) -> float:
    return float(pulse * _PULSES[np.abs(np.log(pulse * _PULSES / wanted)).argmin()])


def on_own_clock(hearing: Hearing, seconds: float, divisions: tuple[int, ...]) -> Clocked | None:
    """With so many seconds to the quarter note."""
    quarters = np.array(hearing.playing[:2]) / seconds
    if not (found := _on_clock(hearing, quarters, 2 * hearing.tick, 0, divisions)):
        return None
    ratio = np.ptp(hearing.quarters[0]) / np.ptp(quarters[0])
    return found._replace(clock=Pulse(found.clock.origin * ratio, ratio, False, found.clock.swings))


def without_triplets(found: Clocked) -> Clocked | None:
    """Where triplets are the rule, the beat becomes a dotted quarter, as in 12/8."""
    places = np.unique(found.ticks) % FINE
    if np.sum(places % (FINE // 3) == 0) - np.sum(places == 0) < max(0.7 * np.sum(places > 0), 24):
        return None
    pulse = found.clock._replace(quarter=found.clock.quarter / 1.5, is_stated=False)
    return Clocked(found.ticks * 3 // 2, found.lengths * 1.5, found.spread * 1.5, pulse)


def _on_clock(
    hearing: Hearing, quarters: Floats, tick: float, trust: float, divisions: tuple[int, ...]
) -> Clocked | None:
    delay = clock.delay_of(_chord_times(hearing, quarters[0]), hearing.chord_weights, tick, trust)
    return None if delay is None else _subdivided(hearing, quarters, delay, tick, divisions)


def _chord_times(hearing: Hearing, onsets: Floats) -> Floats:
    """In a sequence, an exact note must not be averaged with a stray one."""
    if hearing.piece.is_performed:
        return chord_means(onsets, hearing.chords)
    return onsets[first_rows(hearing.chords)]


def _subdivided(
    hearing: Hearing, quarters: Floats, delay: float, tick: float, divisions: tuple[int, ...]
) -> Clocked:
    parts = hearing.parts
    onsets, ends = quarters - delay - clock.lags(quarters[0] - delay, parts)
    if swing := clock.swing_of(_chord_times(hearing, onsets)):
        for part in np.unique(parts):
            own = parts == part
            ends[own] = clock.straightened(ends[own], onsets[own], swing)
            onsets[own] = clock.straightened(onsets[own], onsets[own], swing)
    known = ends, hearing.playing.pitches, parts, tick, divisions
    ticks, spread, strays = subdivide(onsets, *known, is_loose=hearing.piece.is_performed)
    if strays > _FEW_STRAYS:
        onsets = clock.gathered(onsets, hearing.playing, parts)
        ticks, spread, _ = subdivide(onsets, *known, is_loose=True)
    lengths = ends - (onsets + ticks / FINE) / 2  # an end may or may not share its onset's error
    return Clocked(ticks, lengths, spread, Pulse(delay, 1.0, True, bool(swing)))
