"""Asks the decoder for bars, under the user's steering. Ticks are of `FINE`."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from contigtools.music.meter import bar_quarters, beat_quarters
from contigtools.networks.layers import Floats, Ints
from contigtools.timing.bars import Barring, MeterRun, fine
from contigtools.timing.clock import accent
from contigtools.timing.hearing import Hearing
from contigtools.timing.playing import Bools, first_rows
from contigtools.timing.steering import Steering
from contigtools.timing.subdividing import FINE
from contigtools.timing.tracker.decoding import Route, decode
from contigtools.timing.tracker.network import ChordAnswers
from contigtools.timing.tracker.repeats import pooled
from contigtools.timing.tracker.vocabulary import METERS, QUARTER, Meter, phase
from contigtools.timing.tracker.weighting import FREE, IN_PLACE, STEADY, Limits, Weighting

# Bars of the source stand unless the network hears others far better: by nats a chord, and in all.
_DOUBT, _LEAST_DOUBT = 1.0, 60.0
_COMPOUND = Meter.like("9/8"), Meter.like("12/8")
_ACCENT = 4.0  # counts beside the log probability of a downbeat
_ENDS = 0.5  # nats a chord, for starting early in the bar and for ending on a downbeat
_ALIKE = 0.6  # the chance of a downbeat in the middle of a bar, against that at its start
_RECURRENCE = 15.0  # counts beside the log probability of a meter


def recurrences(ticks: Ints, tops: Ints) -> Floats:
    """For each chord and meter: how often its figure comes back one and two bars away."""
    shape = np.round(np.diff(tops, prepend=0) / 1.75).clip(-3, 3) + 8 * np.diff(ticks, prepend=0)
    figures = shape * 4096 + np.roll(shape, -1)
    lags = np.outer([meter.bar for meter in METERS], [-2, -1, 1, 2])
    wanted = ticks[:, None, None] + lags
    found = np.searchsorted(ticks, wanted).clip(0, len(ticks) - 1)
    shares: Floats = ((ticks[found] == wanted) & (figures[found] == figures[:, None, None])).mean(2)
    return shares


def _heaviness(weights: Floats) -> Floats:
    """Of each chord against those around it; 0 as a rule."""
    around = np.convolve(np.pad(weights, 16, "edge"), np.ones(33) / 33, "valid")
    heaviness: Floats = np.log(weights / around)
    return heaviness


def _better_half(path: Route, heard: Floats, meters: Sequence[Meter]) -> Route:
    """In four beats, the first and third sound much alike. A piece starts and ends on the first.

    The decoder adds up the evidence of every chord, beside which these two would not count.
    """
    meter = meters[path.meters[0]]
    if meter.beats != 4 or np.ptp(path.meters):
        return path

    def likelihood(places: Ints) -> float:
        ends = int(places[0] <= meter.beat / 2) + int(places[-1] == 0)
        return float(heard[np.arange(len(places)), phase(places, meter.bar)].mean() + _ENDS * ends)

    return path._replace(
        places=max(path.places, (path.places + meter.bar // 2) % meter.bar, key=likelihood)
    )


def _halved_in_doubt(path: Route, downbeats: Floats) -> tuple[Route, tuple[Meter, ...]]:
    """A bar whose middle sounds nearly as much like a downbeat becomes two. Also the meters.

    Short bars read well whichever half is the strong one, and barlines half a bar off do not.
    """
    chances, meters = np.exp(downbeats), list(METERS)
    for index, meter in enumerate(METERS):
        start, middle = (
            chances[(path.meters == index) & (path.places == at)] for at in (0, meter.bar // 2)
        )
        can_halve = meter.beats % 2 == 0 and meter.bar > 2 * QUARTER and len(start) and len(middle)
        if can_halve and middle.mean() > _ALIKE * start.mean():
            meters[index] = Meter(meter.beats // 2, meter.beat)
    bars = np.array([meter.bar for meter in meters])
    return path._replace(places=path.places % bars[path.meters]), tuple(meters)


class BeatCounter:
    def __init__(self, hearing: Hearing, steering: Steering) -> None:
        self.heard, self.weights, self.steering = hearing.heard, hearing.chord_weights, steering
        self.tops = np.maximum.reduceat(hearing.playing.pitches, first_rows(hearing.chords))
        self.meters, self.tick = METERS, FINE // QUARTER  # of the decoder
        if text := steering.meter:
            bar, beat = fine(bar_quarters(text)), fine(beat_quarters(text))
            like = Meter.like(text)
            self.meters = (like if like in METERS else Meter(bar // beat, beat // self.tick),)
            self.tick = bar // self.meters[0].bar

    def follow(self, is_main: Bools) -> tuple[Ints, Barring]:
        """The time of each note in free playing; an ornament takes that of the next chord."""
        chords = np.unique(self.heard.chords[is_main])
        path = self._decode(chords, None, self.meters, FREE)
        rows = np.searchsorted(chords, self.heard.chords).clip(0, len(chords) - 1)
        ticks, meters = path.ticks * self.tick, self.meters
        if not self.steering.meter and self.steering.pickup is None:
            path, meters = _halved_in_doubt(path, self.heard.of_chords.bar_phase[chords, 0])
        return ticks[rows], self._bars(ticks, path, meters)

    def quarter(self, is_main: Bools) -> float:
        """The usual seconds to a quarter note."""
        ticks = self.follow(is_main)[0][first_rows(self.heard.chords)]
        span = min(8, len(ticks) - 1)
        times = self.heard.times
        paces = (ticks[span:] - ticks[:-span]) / (times[span:] - times[:-span])
        return FINE / max(float(np.median(paces)), FINE / 10)

    def bar(self, ticks: Ints, *, is_compound: bool = False, is_in_place: bool = False) -> Barring:
        """Bars for notes whose times are known."""
        if self.steering.meter and self.steering.pickup is not None:
            barline = ticks.min() + int(self.steering.pickup * FINE)
            return Barring([MeterRun(int(barline), self.steering.meter)])
        chords, counted = self._counted(ticks)
        meters = self.meters
        if len(meters) > 1:
            meters = _COMPOUND if is_compound else self._steady_meters(chords, counted)
        path = self._decode(chords, counted, meters, IN_PLACE if is_in_place else STEADY)
        return self._bars(counted * self.tick, path, meters)

    def allows(self, ticks: Ints, bars: Barring) -> bool:
        """Whether the source's bars are nearly as likely as those that would be found."""
        chords, counted = self._counted(ticks)
        heard = self.heard.of_chords.bar_phase[chords]

        def likelihood(bars: Barring) -> float:
            origins, lengths, _ = bars.around(counted * self.tick)
            places = counted * self.tick - origins
            # Bars of half or twice the length are no contradiction.
            halves = [phase(places + at * lengths, 2 * lengths) for at in (0, 1)]
            options = np.array([phase(places, lengths), phase(2 * places, lengths), *halves])
            return float(heard[np.arange(len(chords)), options].max(0).sum())

        doubt = likelihood(self.bar(ticks)) - likelihood(bars)
        return doubt < _LEAST_DOUBT + _DOUBT * len(chords)

    def _counted(self, ticks: Ints) -> tuple[Ints, Ints]:
        """One chord for each time, and that time in the decoder's ticks."""
        counted, rows = np.unique((ticks + self.tick // 2) // self.tick, return_index=True)
        return self.heard.chords[rows], counted

    def _decode(
        self, chords: Ints, ticks: Ints | None, meters: Sequence[Meter], weighting: Weighting
    ) -> Route:
        _, tempo, pickup, divisions = self.steering
        limits = Limits(
            meters,
            ticks,
            None if pickup is None else int(pickup * FINE / self.tick),
            tuple(max(FINE // division // self.tick, 1) for division in divisions),
            tempo and 60 / tempo * self.tick / FINE,
        )
        heard = ChordAnswers(*(rows[chords] for rows in self.heard.of_chords))
        if ticks is None:
            heard = pooled(heard, self.heard.times[chords], self.tops[chords])
        else:
            heard = heard._replace(
                meter=heard.meter + _RECURRENCE * recurrences(ticks, self.tops[chords])
            )
        heard.bar_phase[:, 0] += _ACCENT * _heaviness(self.weights[chords])
        path = decode(self.heard.times[chords], heard, limits, weighting)
        return (
            path
            if pickup is not None or weighting.from_zero
            else _better_half(path, heard.bar_phase, meters)
        )

    def _steady_meters(self, chords: Ints, ticks: Ints) -> tuple[Meter, ...]:
        """Those whose beats the chords bear out. On a clock, 2/4 reads as well in 4/4."""
        plain, dotted = (
            accent(ticks / beat, self.weights[chords]) for beat in (QUARTER, 1.5 * QUARTER)
        )
        return tuple(m for m in METERS[1:] if m.beat == QUARTER or dotted > 1.2 * plain)

    def _bars(self, ticks: Ints, path: Route, allowed: Sequence[Meter]) -> Barring:
        texts = [self.steering.meter or meter.text for meter in allowed]
        meters = [texts[index] for index in path.meters.tolist()]
        return Barring.through(ticks, path.places * self.tick, meters)
