"""Gives notes their written times and bars: by a steady clock if they keep to one, else by ear."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from contigtools.music.piece import Piece
from contigtools.networks.layers import Ints
from contigtools.timing import clock, clocking, touch
from contigtools.timing.bars import Barring, MeterRun
from contigtools.timing.clocking import Clocked, Pulse
from contigtools.timing.counting import BeatCounter
from contigtools.timing.hearing import Hearing
from contigtools.timing.lengths import heard_ends
from contigtools.timing.playing import Bools, chord_means
from contigtools.timing.steering import Steering
from contigtools.timing.subdividing import DIVISIONS, FINE
from contigtools.timing.tracker.listening import listen
from contigtools.timing.tracker.vocabulary import QUARTER

_STAMP = {("meter", "4/4"), ("tempo", "120")}  # what programs state when they know no better
# Delays in quarter notes. With a slight one the times stay; after a long one barlines mean nothing.
_NO_DELAY, _SLIGHT_DELAY, _LONG_DELAY = 0.02, 0.1, 0.25
_CLEAR_ACCENT = 0.2
_SHORT_SEQUENCE = 48  # chords: too few to show that their written steps are chance


class Placement(NamedTuple):
    """A row a note. Ticks are of `FINE`."""

    onsets: Ints
    ends: Ints  # a grace note's, and that of an ornament's stroke, is its onset
    bars: Barring | None  # None if the source's stand
    clock: Pulse | None  # None in free playing
    is_by_hand: bool = True  # most lengths are a person's, and follow no rule


class Placer:
    def __init__(self, piece: Piece, steering: Steering) -> None:
        self.hearing, self.steering = Hearing(piece), steering
        self.divisions = steering.divisions or DIVISIONS
        signs = {(sign.kind, sign.text) for sign in piece.signs if sign.kind in ("meter", "tempo")}
        self.is_stamped = signs <= _STAMP

    @cached_property
    def counter(self) -> BeatCounter:
        return BeatCounter(self.hearing, self.steering)

    @cached_property
    def stated(self) -> Clocked | None:
        return clocking.on_stated_clock(self.hearing, self.divisions)

    @cached_property
    def placed(self) -> Placement:
        """In the order of the piece's notes, and from the first bar or pickup."""
        onsets, ends, bars, pulse, is_by_hand = self._place()
        start = self._start(int(onsets.min()), bars, pulse) if bars else 0
        pulse = pulse and pulse._replace(origin=pulse.origin + start / FINE * pulse.quarter)
        rows = np.argsort(self.hearing.order)
        bars = bars and bars.moved(-start)
        return Placement(onsets[rows] - start, ends[rows] - start, bars, pulse, is_by_hand)

    def bars_as_they_stand(self) -> Barring:
        """For times that are taken as meant."""
        ticks = np.round(self.hearing.quarters[0] * 48).astype(int) * (FINE // 48)
        return self.counter.bar(ticks, is_in_place=True).moved(0)

    def _start(self, first: int, bars: Barring, pulse: Pulse | None) -> int:
        """A first note in the second half of its bar is a pickup. The source's times stay."""
        if self.steering.pickup is not None:
            return first
        if pulse and pulse.is_stated and abs(pulse.origin) < _SLIGHT_DELAY and first >= 0:
            return 0
        (origin,), (length,), _ = bars.around(np.array([first]))
        return first if 2 * (first - origin) >= length else int(origin)

    def _place(self) -> Placement:
        hearing, stated, bars = self.hearing, self.stated, self._stated_bars()
        if stated and bars and not self.steering.tempo:
            is_meant = hearing.has_bars and not self.is_stamped
            is_meant &= abs(stated.clock.origin) < _NO_DELAY
            if is_meant or bars.fits(stated.ticks, hearing.weights):
                return self._finish(stated, bars, is_stated=hearing.has_bars)
        steady = self._own_clock() or stated
        if not (steady or hearing.piece.is_performed or hearing.chords[-1] > _SHORT_SEQUENCE):
            steady = clocking.as_stated(hearing, self.divisions)
            bars = self._stated_bars(steady)
        if not steady:
            return self._free()
        is_own = hearing.has_bars and steady.clock.is_stated
        if is_own and bars and self.counter.allows(steady.ticks, bars):
            return self._finish(steady, bars, is_stated=True)
        is_in_place = steady.clock.is_stated and not steady.clock.origin
        is_compound = self.counter.meters[0].beat > QUARTER  # by the user's word
        may_change = is_compound or not (is_in_place or self.steering.meter or self.steering.tempo)
        if may_change and (dotted := clocking.without_triplets(steady)):
            return self._finish(
                dotted, self.counter.bar(dotted.ticks, is_compound=True), is_stated=False
            )
        found = self.counter.bar(steady.ticks, is_in_place=is_in_place)
        return self._finish(steady, found, is_stated=False)

    def _stated_bars(self, stated: Clocked | None = None) -> Barring | None:
        """Those of the source, or MIDI's default, unless the user or a delay rules them out."""
        stated = stated or self.stated
        if not stated or self.steering.meter or self.steering.pickup is not None:
            return None
        if abs(stated.clock.origin) >= _LONG_DELAY or stated.ticks.min() < 0:
            return None
        return (
            Barring.of(self.hearing.piece)
            if self.hearing.has_bars
            else Barring([MeterRun(0, "4/4")])
        )

    def _own_clock(self) -> Clocked | None:
        """None if the playing is not steady, or the source's clock suits it as well."""
        hearing, stated, tempo = self.hearing, self.stated, self.steering.tempo
        to_beat = -1.0
        if stated and not tempo:
            to_beat = clock.accent(stated.ticks / FINE, hearing.weights)
            if not self.is_stamped or to_beat > _CLEAR_ACCENT:
                return None
        if not (pulse := clock.pulse_of(chord_means(hearing.playing.onsets, hearing.chords))):
            return None
        if tempo:
            seconds = clocking.nearest_quarter(pulse, 60 / tempo)
        else:
            heard = self.counter.quarter(hearing.ornaments.is_main)
            seconds = clocking.natural_quarter(hearing, pulse, heard)
        own = clocking.on_own_clock(hearing, seconds, self.divisions)
        if not own or (stated and abs(own.clock.quarter - 1) < 0.01):
            return None
        return (
            own
            if clock.accent(own.ticks / FINE, hearing.weights) > to_beat + _CLEAR_ACCENT
            else None
        )

    def _finish(self, steady: Clocked, bars: Barring, *, is_stated: bool) -> Placement:
        hearing, ticks, ends = self.hearing, steady.ticks, steady.ticks.copy()
        has_length = hearing.quarters[1] > hearing.quarters[0]
        rows = np.flatnonzero(has_length)
        rows = rows[np.argsort(ticks[rows], kind="stable")]
        notes = touch.HeldNotes(ticks, steady.lengths, hearing.playing.pitches).select(rows)
        ends[rows], unexplained = touch.mechanical_ends(
            notes,
            hearing.parts[rows],
            steady.spread,
            hearing.tick,
            self.divisions,
            steady.clock.swings,
        )
        self._hear_ends(ticks, ends, has_length, bars, unexplained)
        is_by_hand = bool(np.isin(hearing.parts, unexplained).mean() > 0.5)
        return Placement(ticks, ends, None if is_stated else bars, steady.clock, is_by_hand)

    def _free(self) -> Placement:
        is_main, shakes = self.hearing.ornaments
        ticks, bars = self.counter.follow(is_main)
        ends = ticks.copy()
        self._hear_ends(ticks, ends, is_main, bars, np.unique(self.hearing.parts))
        onsets = np.unique(ticks[is_main])
        for strokes in shakes:  # a trill belongs to its lower note, and a mordent to its first
            first, pitches = strokes[0], self.hearing.playing.pitches[strokes]
            later = onsets[min(np.searchsorted(onsets, ticks[strokes[-1]]), len(onsets) - 1)]
            end = max(ends[first], later)
            ticks[strokes] = ends[strokes] = ticks[first]
            ends[strokes[pitches.argmin() if len(strokes) > 3 else 0]] = end
        return Placement(ticks, ends, bars, None)

    def _hear_ends(
        self, ticks: Ints, ends: Ints, is_main: Bools, bars: Barring, parts: Ints
    ) -> None:
        """Set the `ends` of those parts."""
        shortest = FINE if self.divisions == (1,) else FINE // 2
        for part in parts:
            rows = np.flatnonzero(self.hearing.parts == part)
            if is_main[rows].any():
                playing = self.hearing.playing.select(rows)
                heard = self.hearing.heard if len(rows) == len(ticks) else listen(playing)
                found = heard_ends(playing, heard, ticks[rows], is_main[rows], bars, shortest)
                ends[rows] = np.where(is_main[rows], found, ticks[rows])
