"""The likeliest path through meters and places in the bar, over a whole piece.

This is the Viterbi algorithm on a beam. A state is a meter and a place in its bar; the best path
into it also remembers its tempo and its last step, against which the next step is judged.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from contigtools.networks.layers import Floats, Ints
from contigtools.timing.tracker.network import ChordAnswers
from contigtools.timing.tracker.stepping import Stepper
from contigtools.timing.tracker.vocabulary import (
    METERS,
    PHASES,
    QUARTER,
    STEPS,
    Meter,
    phase,
)
from contigtools.timing.tracker.weighting import FREE, Limits, Weighting

BEAM = 72  # paths kept
_BARRED = -200.0
_LEAP_FROM = 0.1  # the chance of a downbeat from which the counting may break at a chord
_EIGHTH, _COMMON_TIME = 24, Meter.like("4/4")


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


def decode(times: Floats, heard: ChordAnswers, limits: Limits, w: Weighting = FREE) -> Route:
    states, is_strict = _States(heard, limits, w), len(limits.meters) == 1
    beam, fits, steps = states.opening(limits), states.fits(), None
    if limits.ticks is None:
        steps = Stepper(times, heard, limits, w)
        steps.open(len(beam))
        sizes, choices = STEPS, steps.choices
    else:
        sizes, choices = np.unique(np.diff(limits.ticks, prepend=0), return_inverse=True)
        choices = choices[:, None]
    after = states.after(sizes)
    lands = np.where(states.is_beat[after] & (sizes > 0)[:, None], 0, -np.inf)
    changes = states.meter[states.beats] != states.meter[:, None]
    leap_costs = w.odd_bar + w.new_meter * changes
    may_leap = (heard.bar_phase[:, 0] > np.log(_LEAP_FROM)) & (bool(steps) or not is_strict)

    is_common = np.array([meter == _COMMON_TIME for meter in limits.meters])[states.meter]
    scores = (next(fits) + w.opening * (states.place == 0) + w.common_time * is_common)[beam]
    scores = scores.astype(float)
    if limits.ticks is not None:
        bonus = min(w.from_zero * len(times), 0.9 * w.odd_bar)
        at_zero = ((states.place - limits.ticks[0]) % states.bar)[beam]
        is_upbeat = at_zero >= states.bar[beam] - QUARTER
        scores += bonus * ((at_zero == 0) + w.upbeat * is_upbeat)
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
