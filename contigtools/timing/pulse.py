"""Follows a player's drifting pulse: the commonest short note value, such as the sixteenth.

One dynamic program picks the onsets that fall on a pulse and the tempo at each. A second counts
the pulses between them so that accents fall on strong beats.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from contigtools.timing.barring import Meter, strengths

Floats = NDArray[np.float64]

_FASTEST, _SLOWEST = 0.085, 1.0  # seconds a pulse
_TEMPOS = np.linspace(-0.45, 0.6, 36)  # log of the period against the usual one
_DRIFT = 0.035  # of the log period, from one onset to the next
_PULL = 0.8  # towards the usual tempo
_REACH = 12  # onsets from one on the pulse to the next, at most
_OFF_PULSE = 1.6  # the cost of an onset between pulses
_WORST_MISS = 7.0
_ACCENT = 0.45  # how far accents may overrule the timing
_OPENING, _CLOSING = 6.0, 2.0  # for a start in the bar's first half, and an end on a downbeat


class Pulse(NamedTuple):
    meter: Meter
    anchors: list[int]  # the onsets that fall on a pulse; the first and the last always do
    counts: list[int]  # pulses from the first barline to each


class Player:
    """The pulse of distinct, rising onsets in seconds, each with its accent."""

    def __init__(self, times: list[float], weights: list[float]) -> None:
        seconds, accents = np.array(times), np.array(weights)
        self._anchors, periods = _find_anchors(seconds, accents)
        self._accents = accents[self._anchors]
        gaps = np.diff(seconds[self._anchors])[:, None]
        self._steps = np.maximum(np.rint(gaps / periods[:, None]) + np.arange(-2, 3), 1)
        self._misses = _miss(gaps, self._steps, periods[:, None])

    def unmetered(self) -> dict[int, int]:
        """Each anchor's pulse by timing alone."""
        steps = self._steps[np.arange(len(self._steps)), self._misses.argmin(1)]
        return dict(zip(self._anchors, [0, *steps.cumsum().astype(int).tolist()], strict=True))

    def count(self, meters: tuple[Meter, ...]) -> Pulse:
        """The pulse in whichever meter fits best."""
        steps = self._steps.astype(int)
        fits = {meter: _count(meter, steps, self._misses, self._accents) for meter in meters}
        best = max(meters, key=lambda meter: fits[meter][0])
        return Pulse(best, self._anchors, fits[best][1])


def _usual_period(gaps: Floats) -> float:
    """The commonest gap, or its half or third if that is common too."""
    periods = np.geomspace(_FASTEST, _SLOWEST, 100)
    counts, edges = np.histogram(np.log(gaps), 200, (-3.5, 1.5))

    def support(period: Floats) -> Floats:
        distances = (edges[:-1] + 0.0125 - np.log(period)[:, None]) / 0.12
        result: Floats = np.exp(-(distances**2) / 2) @ counts
        return result

    whole = support(periods)
    if whole.max() < 0.5:
        return float(np.median(gaps)) / 2
    return float(periods[np.argmax(np.minimum(whole * 3, whole + support(2 * periods)))])


def _miss(gaps: Floats, steps: Floats, periods: Floats) -> Floats:
    """The cost of hearing a gap as so many pulses. Its tail is flat, for pauses."""
    spread = 0.012 + 0.11 * periods * steps**0.7
    cost: Floats = np.minimum(
        3 * np.log1p(((gaps - steps * periods) / spread) ** 2 / 5), _WORST_MISS
    )
    cost += 0.5 * np.log(steps) + 0.4 * ((steps > 2) & (steps % 2 == 1))
    return cost


def _find_anchors(seconds: Floats, accents: Floats) -> tuple[list[int], Floats]:
    """The onsets on the pulse, and the period between each and the next."""
    if len(seconds) == 1:
        return [0], np.zeros(0)
    periods = _usual_period(np.diff(seconds)) * np.exp(_TEMPOS)
    change = 2 * np.log1p(((_TEMPOS[:, None] - _TEMPOS) / _DRIFT) ** 2 / 3)
    pull = _PULL * _TEMPOS**2
    skipped = np.cumsum(_OFF_PULSE * np.clip(0.6 + 0.4 * accents, 0.5, 2.5))
    leaving = np.zeros((len(seconds), len(_TEMPOS)))  # least cost so far, by the tempo to come
    leaving[0] = 10 * pull
    source = np.zeros(leaving.shape, np.int32)
    tempo_before = np.zeros(leaving.shape, np.int8)
    for onset in range(1, len(seconds)):
        first = max(onset - _REACH, 0)
        gaps = seconds[onset] - seconds[first:onset, None]
        steps = np.maximum(np.rint(gaps / periods), 1)
        costs = leaving[first:onset] + _miss(gaps, steps, periods) + pull * np.minimum(steps, 4)
        costs += skipped[onset - 1] - skipped[first:onset, None]
        source[onset] = first + costs.argmin(0)
        options = costs.min(0) + change
        tempo_before[onset] = options.argmin(1)
        leaving[onset] = options.min(1)
    anchors, tempos = [len(seconds) - 1], [int(leaving[-1].argmin())]
    while anchors[-1]:
        tempos.append(int(tempo_before[anchors[-1], tempos[-1]]))
        anchors.append(int(source[anchors[-1], tempos[-1]]))
    return anchors[::-1], periods[tempos[:0:-1]]


def _count(
    meter: Meter, steps: NDArray[np.int_], misses: Floats, accents: Floats
) -> tuple[float, list[int]]:
    """How well the meter fits, and each anchor's pulse. A gap may take any of its `steps`."""
    bar = _ACCENT * np.array(strengths(meter))
    places = np.arange(len(bar))
    fit = bar * accents[0] + _OPENING * (2 * places < len(bar))
    choices = np.zeros((len(steps), len(bar)), np.int8)
    for index, (options, miss) in enumerate(zip(steps, misses, strict=True)):
        arriving = fit[(places - options[:, None]) % len(bar)] - miss[:, None]
        choices[index] = arriving.argmax(0)
        fit = arriving.max(0) + bar * accents[index + 1]
    fit[0] += _CLOSING
    counts = [int(fit.argmax())]
    for index in reversed(range(len(steps))):
        counts.append(counts[-1] - int(steps[index, choices[index, counts[-1] % len(bar)]]))
    origin = counts[-1] - counts[-1] % len(bar)
    return float(fit.max()), [count - origin for count in reversed(counts)]
