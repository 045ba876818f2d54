"""Gives played notes their written times and bars, by a steady clock if they keep to one."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from contigtools.music.piece import Piece
from contigtools.networks.layers import Floats, Ints
from contigtools.timing import clock, touch
from contigtools.timing.bars import Barring, MeterRun
from contigtools.timing.counting import BeatCounter
from contigtools.timing.hearing import playing_of
from contigtools.timing.lengths import heard_ends
from contigtools.timing.ornaments import Ornaments, find_ornaments
from contigtools.timing.playing import Bools, chord_means, first_rows, rings_on
from contigtools.timing.steering import Steering
from contigtools.timing.subdividing import DIVISIONS, FINE, subdivide
from contigtools.timing.tracker.listening import Heard, listen

_PULSES = np.array([1 / 2, 2 / 3, 1, 2, 3, 4, 6, 8])  # that a quarter note may have
_NATURAL_BEAT = 0.55  # seconds
_FEW_STRAYS = 0.003
_HARDLY = 0.1  # a delay, in quarter notes, that leaves the written times in their places
_STAMP = {("meter", "4/4"), ("tempo", "120")}  # what programs state when they know no better
_LONGEST_DELAY = 0.25  # quarter notes, after which the source's barlines mean nothing


class Pulse(NamedTuple):
    """A steady beat, in the source's quarter notes."""

    origin: float  # where written time starts
    quarter: float
    is_stated: bool  # it is the source's own, but for a delay
    swings: bool


class Placement(NamedTuple):
    """A row a note. Ticks are of `FINE`."""

    onsets: Ints
    ends: Ints  # a grace note's, and that of an ornament's stroke, is its onset
    bars: Barring | None  # None if the source's stand
    clock: Pulse | None  # None in free playing
    is_by_hand: bool = True  # most lengths are a person's, and follow no rule


class _Steady(NamedTuple):
    """Onsets on a clock."""

    ticks: Ints
    lengths: Floats  # quarter notes, as they sound
    spread: float
    clock: Pulse


class Placer:
    def __init__(self, piece: Piece, steering: Steering) -> None:
        self.piece, self.steering = piece, steering
        self.playing, self.order = playing_of(piece)
        notes = [piece.notes[position] for position in self.order.tolist()]
        self.parts = np.array([note.part for note in notes])
        spans = np.array([(note.onset, note.onset + note.duration) for note in notes], float)
        self.quarters = spans.T / piece.ticks_per_quarter
        self.has_length = spans[:, 1] > spans[:, 0]
        self.tick = min(max(1 / piece.ticks_per_quarter, 1 / 1000), 1 / 96)
        self.chords = self.playing.chords()
        # Many, long and low notes make a chord heavy.
        lengths = np.minimum(self.playing.ends - self.playing.onsets, 2) + 0.1
        self.weights = lengths * 2 ** ((60 - self.playing.pitches) / 24)
        self.chord_weights = np.add.reduceat(self.weights, first_rows(self.chords))

    @cached_property
    def heard(self) -> Heard:
        return listen(self.playing)

    @cached_property
    def ornaments(self) -> Ornaments:
        return find_ornaments(self.playing, self.heard.of_notes.ornament)

    @cached_property
    def counter(self) -> BeatCounter:
        return BeatCounter(self.heard, self.playing.pitches, self.chord_weights, self.steering)

    @cached_property
    def rings(self) -> bool:
        return rings_on(self.playing, self.chords)

    @cached_property
    def has_bars(self) -> bool:
        """A meter of 1/4 only counts beats."""
        meters = [sign.text for sign in self.piece.signs if sign.kind == "meter"]
        return bool(self.piece.barlines) and meters != ["1/4"]

    @cached_property
    def stated(self) -> _Steady | None:
        """The onsets on the source's clock, if they keep to it."""
        if not self.has_bars:
            return self._on_clock(self.quarters, self.tick, 0.1)
        # After a short bar, the beats no longer count from the start.
        near = ((self.quarters[0] + 0.1) * FINE).astype(int)
        offsets = Barring.of(self.piece).around(near)[0] % FINE
        steady = self._on_clock(self.quarters - offsets / FINE, self.tick, 0.35)
        return steady and steady._replace(ticks=steady.ticks + offsets)

    @cached_property
    def placed(self) -> Placement:
        """In the order of the piece's notes."""
        onsets, ends, bars, steady, is_by_hand = self._place()
        start = 0
        if bars:
            first = int(onsets.min())
            (origin,), (length,), _ = bars.around(np.array([first]))
            if self.steering.pickup is not None or 2 * (first - origin) >= length:
                origin = first
            is_in_place = steady and steady.is_stated and abs(steady.origin) < _HARDLY
            start = (
                0 if is_in_place and first >= 0 and self.steering.pickup is None else int(origin)
            )
            bars = bars.moved(-start)
            steady = steady and steady._replace(
                origin=steady.origin + start / FINE * steady.quarter
            )
        rows = np.argsort(self.order)
        return Placement(onsets[rows] - start, ends[rows] - start, bars, steady, is_by_hand)

    def bars_as_they_stand(self) -> Barring:
        """For times that are taken as meant."""
        ticks = np.round(self.quarters[0] * 48).astype(int) * (FINE // 48)
        return self.counter.bar(ticks).moved(0)

    def _place(self) -> Placement:
        (meter, tempo, pickup, _), stated = self.steering, self.stated
        signs = {
            (sign.kind, sign.text) for sign in self.piece.signs if sign.kind in ("meter", "tempo")
        }
        is_stamped = signs <= _STAMP
        own_bars = None
        if stated and self.has_bars and not meter and pickup is None:
            is_near = abs(stated.clock.origin) < _LONGEST_DELAY and stated.ticks.min() >= 0
            own_bars = Barring.of(self.piece) if is_near else None
        if stated and own_bars and not tempo:
            is_meant = abs(stated.clock.origin) < _HARDLY / 2 and not is_stamped
            if is_meant or own_bars.fits(stated.ticks, self.weights):
                return self._finish(stated, own_bars)._replace(bars=None)
        if stated and self.steering == Steering() and not self.piece.barlines:
            default = Barring([MeterRun(0, "4/4")])  # as the MIDI standard has it
            if not stated.clock.origin and default.fits(stated.ticks, self.weights):
                return self._finish(stated, default)
        steady = stated
        if not stated or tempo:
            steady = self._on_own_clock() or stated
        elif is_stamped and (accent := self._accent(stated.ticks / FINE)) < 0.15:
            own = self._on_own_clock()
            steady = own if own and self._accent(own.ticks / FINE) > accent + 0.2 else stated
        if not steady:
            return self._free()
        if steady is stated and own_bars and self.counter.allows(steady.ticks, own_bars):
            return self._finish(steady, own_bars)._replace(bars=None)
        return self._finish(steady, self.counter.bar(steady.ticks))

    def _accent(self, beats: Floats) -> float:
        return clock.accent(beats, self.weights)

    def _on_own_clock(self) -> _Steady | None:
        """None if the playing is not steady, or its beat is the source's after all."""
        pulse = clock.pulse_of(chord_means(self.playing.onsets, self.chords))
        if not pulse:
            return None
        tempo = self.steering.tempo
        wanted = 60 / tempo if tempo else self.counter.quarter(self.ornaments.is_main)
        options = pulse * _PULSES
        misfit = np.log(options / wanted) ** 2
        if not tempo:
            misfit *= self.chords[-1] / (self.chords[-1] + 60)  # a few bars say little
            accents = [
                max(self._accent(self.playing.onsets / each / dot) / dot for dot in (1, 1.5))
                for each in options
            ]
            misfit += 0.7 * np.log(options / _NATURAL_BEAT) ** 2 - np.minimum(
                2 * np.array(accents), 0.5
            )
        seconds = float(options[misfit.argmin()])
        ratio = seconds * np.ptp(self.quarters[0]) / np.ptp(self.playing.onsets)
        if (
            self.stated
            and min(abs(ratio / same - 1) for same in ((1,) if tempo else (0.5, 1, 2))) < 0.01
        ):
            return None
        steady = self._on_clock(np.array(self.playing[:2]) / seconds, 2 * self.tick, 0)
        if not steady:
            return None
        found = steady.clock._replace(
            origin=steady.clock.origin * ratio, quarter=ratio, is_stated=False
        )
        return steady._replace(clock=found)

    def _on_clock(self, quarters: Floats, tick: float, trust: float) -> _Steady | None:
        onsets, ends = quarters
        # An exact note beside a stray one must not be averaged with it.
        chords = onsets[first_rows(self.chords)]
        if self.piece.is_performed:
            chords = chord_means(onsets, self.chords)
        delay = clock.delay_of(chords, self.chord_weights, tick, trust)
        if delay is None:
            return None
        lag = delay + clock.lags(onsets - delay, self.parts)
        onsets, ends = onsets - lag, ends - lag
        if swing := clock.swing_of(chords - delay):
            for part in np.unique(self.parts):
                own = self.parts == part
                ends[own] = clock.straightened(ends[own], onsets[own], swing)
                onsets[own] = clock.straightened(onsets[own], onsets[own], swing)
        divisions = self.steering.divisions or DIVISIONS
        known = ends, self.playing.pitches, self.parts, tick, divisions
        ticks, spread, strays = subdivide(onsets, *known, is_loose=self.piece.is_performed)
        if strays > _FEW_STRAYS:
            onsets = clock.gathered(onsets, self.playing, self.parts)
            ticks, spread, _ = subdivide(onsets, *known, is_loose=True)
        # An end may or may not share the error of its onset.
        lengths = ends - (onsets + ticks / FINE) / 2
        return _Steady(ticks, lengths, spread, Pulse(delay, 1.0, True, bool(swing)))

    def _finish(self, steady: _Steady, bars: Barring) -> Placement:
        ticks, ends = steady.ticks, steady.ticks.copy()
        rows = np.flatnonzero(self.has_length)
        rows = rows[np.argsort(ticks[rows], kind="stable")]
        notes = touch.HeldNotes(ticks, steady.lengths, self.playing.pitches).select(rows)
        divisions = self.steering.divisions or DIVISIONS
        ends[rows], unexplained = touch.mechanical_ends(
            notes, self.parts[rows], steady.spread, self.tick, divisions, steady.clock.swings
        )
        self._hear_ends(ticks, ends, self.has_length, bars, unexplained)
        is_by_hand = np.isin(self.parts, unexplained).mean() > 0.5
        return Placement(ticks, ends, bars, steady.clock, bool(is_by_hand))

    def _free(self) -> Placement:
        is_main, shakes = self.ornaments
        ticks, bars = self.counter.follow(is_main)
        ends = ticks.copy()
        self._hear_ends(ticks, ends, is_main, bars, np.unique(self.parts))
        onsets = np.unique(ticks[is_main])
        for strokes in shakes:
            first, pitches = strokes[0], self.playing.pitches[strokes]
            later = onsets[min(np.searchsorted(onsets, ticks[strokes[-1]]), len(onsets) - 1)]
            main = strokes[pitches.argmin() if len(strokes) > 3 else 0]
            end = max(ends[first], later)
            ticks[strokes] = ends[strokes] = ticks[first]
            ends[main] = end
        return Placement(ticks, ends, bars, None)

    def _hear_ends(
        self, ticks: Ints, ends: Ints, is_main: Bools, bars: Barring, parts: Ints
    ) -> None:
        """Set the `ends` of those parts."""
        shortest = FINE if self.steering.divisions == (1,) else FINE // 2
        for part in parts:
            rows = np.flatnonzero(self.parts == part)
            if is_main[rows].any():
                playing = self.playing.select(rows)
                heard = self.heard if len(rows) == len(ticks) else listen(playing)
                found = heard_ends(playing, heard, ticks[rows], is_main[rows], bars, shortest)
                ends[rows] = np.where(is_main[rows], found, ticks[rows])
