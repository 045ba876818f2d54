"""The likeliest path through meters and places in the bar, over a whole piece.

This is the Viterbi algorithm on a beam. A state is a meter and a place in its bar; the best path
into it also remembers its tempo and its last step, against which the next step is judged.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from contigtools.networks.layers import Floats, Ints
from contigtools.timing.tracker.network import ChordAnswers
from contigtools.timing.tracker.vocabulary import (
    BAR_SECONDS,
    METERS,
    QUARTER,
    RATIOS,
    STEPS,
    Meter,
    nearest,
    phase,
)

BEAM, CHOICES = 48, 8  # paths kept, and steps tried at a chord
_BARRED = -200.0
_NATURAL_QUARTER = 0.6  # seconds
_EIGHTH, _COMMON_TIME = 24, Meter.like("4/4")
_LOG_BARS = np.log(BAR_SECONDS)
_RATIO_OF = nearest(STEPS / np.maximum(STEPS, 1)[:, None], RATIOS)  # by last step and next


class Weighting(NamedTuple):
    """How much each kind of evidence counts, and what a break in the counting costs."""

    step: float = 1.0
    ratio: float = 0.6
    meter: float = 0.15
    bar_phase: float = 0.5
    beat_phase: float = 0.5
    bar_seconds: float = 0.1
    tempo: float = 3.5
    spread: float = 0.16  # of a step's log tempo
    blur: float = 0.02  # seconds
    memory: float = 0.7  # seconds over which the tempo is averaged
    gain: float = 0.4  # the most that one step counts in that average
    odd_bar: float = 14.0
    new_meter: float = 14.0  # on top of that
    chord: float = -2.0  # for a step of 0
    usual_tempo: float = 2.0
    leeway: float = 0.2
    reach: float = 0.4
    by_time: float = 0.5
    octave: float = 0.3
    opening: float = 2.0  # for the first chord being on a downbeat
    closing: float = 2.0
    common_time: float = 2.0
    natural: float = 1.0
    stated_tempo: float = 6.0


FREE = Weighting()
STEADY = Weighting(odd_bar=25.0, new_meter=70.0, opening=8.0, closing=6.0, common_time=6.0)


class Limits(NamedTuple):
    """What is known beforehand."""

    meters: Sequence[Meter] = METERS  # with only one, no bar is odd
    ticks: Ints | None = None  # of every chord
    pickup: int | None = None
    slots: tuple[int, ...] = ()  # a place must be a multiple of one of these
    pace: float | None = None  # seconds a tick, roughly


class Route(NamedTuple):
    """A row a chord."""

    ticks: Ints  # from the first chord
    places: Ints  # ticks since the barline
    meters: Ints  # indices into the meters that were allowed


class _States:
    """Every place in every meter, and how well a chord fits there."""

    def __init__(self, heard: ChordAnswers, limits: Limits, w: Weighting) -> None:
        bars, beats = np.array([(meter.bar, meter.beat) for meter in limits.meters]).T
        self.meter = np.repeat(np.arange(len(bars)), bars)
        self.first, self.bar = (bars.cumsum() - bars)[self.meter], bars[self.meter]
        self.place = np.arange(bars.sum()) - self.first
        self.log_bar = np.log(self.bar)
        self.is_beat = self.place % beats[self.meter] == 0
        self.beats = np.flatnonzero(self.is_beat)
        slots = (1,) if limits.ticks is not None else limits.slots or (2, 3)
        self._prior = _BARRED * (self.place[:, None] % slots).all(1)
        known = [METERS.index(meter) if meter in METERS else 0 for meter in limits.meters]
        self._evidence = (
            (w.meter * heard.meter, np.array(known)[self.meter]),
            (w.bar_phase * heard.bar_phase, phase(self.place, self.bar)),
            (w.beat_phase * heard.beat_phase, phase(self.place, beats[self.meter])),
        )

    def fits(self, chords: slice) -> Floats:
        fits: Floats = sum(
            (scores[chords][:, kinds] for scores, kinds in self._evidence), self._prior
        )
        return fits

    def opening(self, limits: Limits) -> Ints:
        if limits.pickup is not None:
            return np.flatnonzero((self.place + limits.pickup) % self.bar == 0)
        if limits.ticks is not None:
            return np.flatnonzero((self.place - limits.ticks[0]) % _EIGHTH == 0)
        return np.flatnonzero(self.place % 4 == 0)


class _Steps:
    """The steps that each chord may take, judged by the tempo and last step of each path."""

    def __init__(self, times: Floats, heard: ChordAnswers, limits: Limits, w: Weighting) -> None:
        allowed = np.flatnonzero(STEPS % np.gcd.reduce(limits.slots or (1,)) == 0)
        related = np.isin(STEPS / np.maximum(STEPS, 1)[:, None], (0.5, 2)) * (STEPS > 0)[:, None]
        heard = heard._replace(
            step=np.log(np.exp(heard.step) @ (np.eye(len(STEPS)) + w.octave * related) + 1e-9)
        )
        self.choices = allowed[np.argsort(-heard.step[:, allowed], 1)[:, :CHOICES]]
        self.sizes = STEPS[self.choices]
        self.moves = self.sizes > 0
        gaps = np.maximum(np.diff(times, prepend=times[0]), 0.01)
        self.paces = np.log(gaps[:, None] / np.maximum(self.sizes, 1))  # log seconds a tick
        self.scores = w.step * np.take_along_axis(heard.step, self.choices, 1)
        self.scores += w.chord * ~self.moves
        usual, pull = self._usual_pace(np.exp(self.scores), gaps, w), w.usual_tempo
        if limits.pace:
            usual, pull = np.log(limits.pace), w.stated_tempo
        self.usual = usual
        astray = np.clip(np.abs(self.paces - usual) - w.leeway, 0, w.reach) / w.reach
        self.scores -= pull * np.where(self.moves, astray, 0.5)
        self.sharpness = 1 / (3 * (w.spread**2 + (w.blur / gaps) ** 2))
        self.gains = np.minimum(gaps / (gaps + w.memory), w.gain)[:, None] * self.moves
        self.ratios, self.lengths = w.ratio * heard.ratio, w.bar_seconds * heard.bar_seconds
        self.weight = w.tempo

    def _usual_pace(self, shares: Floats, gaps: Floats, w: Weighting) -> float:
        """The log pace that the network hears most often."""
        shares = shares * self.moves * np.minimum(gaps, 1)[:, None] ** w.by_time
        counts, edges = np.histogram(self.paces, 160, (-8, 0), weights=shares)
        paces = (edges[:-1] + edges[1:]) / 2
        liking = np.exp(-w.natural * (paces - np.log(_NATURAL_QUARTER / QUARTER)) ** 2)
        return float(paces[(np.convolve(counts, np.hanning(11), "same") * liking).argmax()])

    def open(self, paths: int) -> None:
        self.tempos = np.full(paths, self.usual)
        self.last = np.full(paths, self.choices[min(1, len(self.choices) - 1), 0])

    def judge(self, chord: int, log_bars: Floats) -> Floats:
        """A row a path, and a column a step."""
        self.misses = misses = self.paces[chord] - self.tempos[:, None]
        moving = self.ratios[chord][_RATIO_OF[:, self.choices[chord]]][self.last]
        moving = moving - self.weight * np.log1p(misses * misses * self.sharpness[chord])
        lengths = np.interp(self.tempos + log_bars, _LOG_BARS, self.lengths[chord])
        scores: Floats = moving * self.moves[chord] + self.scores[chord] + lengths[:, None]
        return scores

    def take(self, chord: int, paths: Ints, picks: Ints) -> None:
        misses = np.minimum(np.maximum(self.misses[paths, picks], -0.7), 0.7)
        self.tempos = self.tempos[paths] + self.gains[chord][picks] * misses
        self.last = np.where(self.moves[chord][picks], self.choices[chord][picks], self.last[paths])


def decode(times: Floats, heard: ChordAnswers, limits: Limits, w: Weighting = FREE) -> Route:
    states = _States(heard, limits, w)
    beam = states.opening(limits)
    steps, is_strict = None, len(limits.meters) == 1
    if limits.ticks is None:
        steps = _Steps(times, heard, limits, w)
        steps.open(len(beam))
        sizes = steps.sizes
    else:
        sizes = np.diff(limits.ticks, prepend=0)[:, None]
    fits = (row for at in range(0, len(times), 256) for row in states.fits(slice(at, at + 256)))
    scores = next(fits)[beam] + w.opening * (states.place[beam] == 0)
    scores += (
        w.common_time * np.array([m == _COMMON_TIME for m in limits.meters])[states.meter[beam]]
    )
    changes = states.meter[states.beats] != np.arange(len(limits.meters))[:, None]
    leap_costs = w.odd_bar + w.new_meter * changes
    trail = [np.array([beam, beam, beam * 0], np.int32)]
    owner = np.zeros(len(states.place), int)
    for chord, fit in enumerate(fits, 1):
        size = sizes[chord]
        places = (states.place[beam][:, None] + size) % states.bar[beam][:, None]
        reached = states.first[beam][:, None] + places
        total = scores[:, None] + (steps.judge(chord, states.log_bar[beam]) if steps else 0)
        # The best path that arrives on a beat may leap to any other beat.
        leaders = np.where(states.is_beat[reached] & (size > 0), total, -np.inf).ravel()
        leader, plain = leaders.argmax(), total.size
        reached, total = reached.ravel(), total.ravel()
        if leaders[leader] > -np.inf and (steps or not is_strict):
            leaps = leaders[leader] - leap_costs[states.meter[reached[leader]]]
            reached, total = np.concatenate((reached, states.beats)), np.concatenate((total, leaps))
        total = total + fit[reached]
        order = total.argsort()[-3 * BEAM :]
        targets = reached[order]
        owner[targets] = order  # the last, and so the best, stays
        order = order[owner[targets] == order][-BEAM:]
        paths, picks = np.divmod(np.where(order < plain, order, leader), len(size))
        beam, scores = reached[order], total[order]
        if steps:
            steps.take(chord, paths, picks)
        trail.append(np.array([beam, paths, size[picks]], np.int32))

    at, found = (scores + w.closing * (states.place[beam] == 0)).argmax(), []
    for beam, paths, moves in reversed(trail):
        found.append((beam[at], moves[at]))
        at = paths[at]
    visited, taken = np.array(found[::-1], int).T
    places = states.place[visited]
    if is_strict:  # a leap is a longer step
        taken[1:] += (np.diff(places) - taken[1:]) % limits.meters[0].bar
    return Route(taken.cumsum(), places, states.meter[visited])
