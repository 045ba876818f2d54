"""The likeliest path through meters and places in the bar, over a whole piece.

This is the Viterbi algorithm on a beam. A state is a meter and a place in its bar; the best path
into it also remembers its tempo and its last step, against which the next step is judged.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from contigtools.networks.layers import Floats, Ints
from contigtools.timing.tracker.network import ChordAnswers
from contigtools.timing.tracker.vocabulary import (
    METERS,
    PHASES,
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
_LURCH = 0.7  # the most that a step's log tempo is taken to differ from the last
_RATIO_OF = nearest(STEPS[:, None] / np.maximum(STEPS, 1), RATIOS)  # by step, and the one before


class Weighting(NamedTuple):
    """How much each kind of evidence counts, and what a break in the counting costs."""

    step: float = 1.2
    ratio: float = 0.9
    meter: float = 0.05
    bar_phase: float = 0.35
    beat_phase: float = 0.5
    leap_from: float = 0.1
    tempo: float = 2.5
    spread: float = 0.24  # of a step's log tempo
    blur: float = 0.02  # seconds
    memory: float = 0.7  # seconds over which the tempo is averaged
    gain: float = 0.4  # the most that one step counts in that average
    odd_bar: float = 25.0
    new_meter: float = 35.0  # on top of that
    chord: float = -2.0  # for a step of 0
    usual_tempo: float = 3.0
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
STEADY = Weighting(
    bar_phase=0.5, meter=0.15, new_meter=70.0, opening=8.0, closing=6.0, common_time=6.0
)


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
        self.is_beat = self.place % beats[self.meter] == 0
        self.beats = np.flatnonzero(self.is_beat)
        slots = (1,) if limits.ticks is not None else limits.slots or (2, 3)
        known = [METERS.index(meter) if meter in METERS else 0 for meter in limits.meters]
        self._heard = np.hstack([heard.meter, heard.bar_phase, heard.beat_phase])
        self._prior = (_BARRED * (self.place[:, None] % slots).all(1)).astype(np.float32)
        self._kinds = np.vstack(
            [
                w.meter * np.eye(len(METERS))[np.array(known)[self.meter]].T,
                w.bar_phase * np.eye(PHASES)[phase(self.place, self.bar)].T,
                w.beat_phase * np.eye(PHASES)[phase(self.place, beats[self.meter])].T,
            ],
            dtype=np.float32,
        )

    def fits(self) -> Iterator[Floats]:
        """For each chord in turn."""
        for start in range(0, len(self._heard), 256):
            yield from self._heard[start : start + 256] @ self._kinds + self._prior

    def after(self, steps: Ints) -> Ints:
        """A row a step, and a column for each state that it is taken from."""
        states: Ints = self.first + (self.place + steps[:, None]) % self.bar
        return states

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
        self.weights, self.paces = (w.tempo * self.moves)[:, :, None], self.paces[:, :, None]
        self._ratios = w.ratio * heard.ratio

    def by_last_step(self, chords: slice) -> Floats:
        """The score of each chord's every choice, after each possible last step."""
        ratios = np.take_along_axis(self._ratios[chords, None], _RATIO_OF[self.choices[chords]], 2)
        scores: Floats = ratios * self.moves[chords, :, None] + self.scores[chords, :, None]
        return scores

    def _usual_pace(self, shares: Floats, gaps: Floats, w: Weighting) -> float:
        """The log pace that the network hears most often."""
        shares = shares * self.moves * np.minimum(gaps, 1)[:, None] ** w.by_time
        counts, edges = np.histogram(self.paces, 160, (-8, 0), weights=shares)
        paces = (edges[:-1] + edges[1:]) / 2
        liking = np.exp(-w.natural * (paces - np.log(_NATURAL_QUARTER / QUARTER)) ** 2)
        return float(paces[(np.convolve(counts, np.hanning(11), "same") * liking).argmax()])

    def open(self, paths: int) -> None:
        starts = range(1, len(self.choices), 256)
        self._by_last = (row for at in starts for row in self.by_last_step(slice(at, at + 256)))
        self.tempos = np.full(paths, self.usual)
        self.last = np.full(paths, self.choices[min(1, len(self.choices) - 1), 0])

    def judge(self, chord: int) -> Floats:
        """A row a step, and a column a path."""
        self.misses = misses = self.paces[chord] - self.tempos
        scores: Floats = next(self._by_last).take(self.last, 1)
        scores -= self.weights[chord] * np.log1p(misses * misses * self.sharpness[chord])
        return scores

    def take(self, chord: int, options: Ints, paths: Ints, picks: Ints) -> None:
        misses = np.minimum(np.maximum(self.misses.take(options), -_LURCH), _LURCH)
        self.tempos = self.tempos[paths] + self.gains[chord][picks] * misses
        self.last = np.where(self.moves[chord][picks], self.choices[chord][picks], self.last[paths])


def decode(times: Floats, heard: ChordAnswers, limits: Limits, w: Weighting = FREE) -> Route:
    states, is_strict = _States(heard, limits, w), len(limits.meters) == 1
    beam, fits, steps = states.opening(limits), states.fits(), None
    if limits.ticks is None:
        steps = _Steps(times, heard, limits, w)
        steps.open(len(beam))
        sizes, choices = STEPS, steps.choices
    else:
        sizes, choices = np.unique(np.diff(limits.ticks, prepend=0), return_inverse=True)
        choices = choices[:, None]
    after = states.after(sizes)
    lands = np.where(states.is_beat[after] & (sizes > 0)[:, None], 0, -np.inf)
    changes = states.meter[states.beats] != states.meter[:, None]
    leap_costs = w.odd_bar + w.new_meter * changes
    may_leap = (heard.bar_phase[:, 0] > np.log(w.leap_from)) & (bool(steps) or not is_strict)

    is_common = np.array([meter == _COMMON_TIME for meter in limits.meters])[states.meter]
    scores = (next(fits) + w.opening * (states.place == 0) + w.common_time * is_common)[beam]
    scores = scores.astype(float)
    trail, owner = [(beam, beam)], np.zeros(len(states.place), int)
    for chord, (fit, picks, leaps) in enumerate(zip(fits, choices[1:], may_leap[1:].tolist()), 1):
        cells = (picks * len(fit))[:, None] + beam
        reached = after.take(cells).ravel()
        total = (scores + steps.judge(chord)).ravel() if steps else scores
        plain = leader = len(total)
        if leaps:  # the best path that arrives on a beat may leap to any other beat
            leaders = total + lands.take(cells).ravel()
            leader = leaders.argmax()
            total = np.concatenate((total, leaders[leader] - leap_costs[reached[leader]]))
            reached = np.concatenate((reached, states.beats))
        total = total + fit[reached]
        best = total.argsort()[-2 * BEAM :]
        targets = reached[best]
        owner[targets] = best  # the last, and so the best, stays
        best = best[owner[targets] == best][-BEAM:]
        options = np.where(best < plain, best, leader) if leaps else best
        if steps:
            steps.take(chord, options, *np.divmod(options, len(beam))[::-1])
        beam, scores = reached[best], total[best]
        trail.append((beam.astype(np.int16), options.astype(np.int16)))

    at, found = (scores + w.closing * (states.place[beam] == 0)).argmax(), []
    for chord in reversed(range(1, len(trail))):
        beam, options = trail[chord]
        pick, before = divmod(int(options[at]), len(trail[chord - 1][0]))
        found.append((beam[at], sizes[choices[chord, pick]]))
        at = np.intp(before)
    visited, taken = np.array([*found, (trail[0][0][at], 0)][::-1], int).T
    places = states.place[visited]
    if is_strict:  # a leap is a longer step
        taken[1:] += (np.diff(places) - taken[1:]) % limits.meters[0].bar
    return Route(taken.cumsum(), places, states.meter[visited])
