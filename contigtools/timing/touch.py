"""Written ends for notes that a machine cut short or let overlap, all in the same way.

A note of written length L sounds for `gate` * L + `overlap`. Those two are fitted so that notes
end where others start; each end then goes to the simplest time near the one that they imply.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from contigtools.networks.layers import Floats, Ints
from contigtools.timing.played import rings
from contigtools.timing.subdividing import FINE, complexity

_GATES, _OVERLAPS = np.arange(0.3, 1.3, 0.02), np.arange(-0.3, 0.3, 0.01)
_SAMPLE = 400  # notes that a touch is fitted on
_PLAIN = np.array([1, 2, 3, 4, 6, 8, 12, 16])


class HeldNotes(NamedTuple):
    """Notes in the order of their written onsets."""

    ticks: Ints  # of `FINE`
    lengths: Floats  # as they sound, in quarter notes
    pitches: Ints

    def select(self, rows: Ints | slice) -> HeldNotes:
        return HeldNotes(*(column[rows] for column in self))  # type: ignore[arg-type]


class Articulation(NamedTuple):
    gate: float = 1.0
    overlap: float = 0.0

    def written(self, lengths: Floats) -> Floats:
        return (lengths - self.overlap) / self.gate


def mechanical_ends(
    notes: HeldNotes,
    parts: Ints,
    spread: float,
    tick: float,
    divisions: tuple[int, ...],
    swings: bool,
) -> tuple[Ints, Ints]:
    """The end of each note, and the parts whose lengths no touch explains."""
    slack = 1.5 * tick + 2.2 * spread
    usual, ends, unexplained = _fit(notes, slack), notes.ticks.copy(), []
    everyone = np.unique(notes.ticks)
    is_even = is_uniform(notes.lengths, tick)
    for part in np.unique(parts):
        line, touch = notes.select(np.flatnonzero(parts == part)), usual
        if usual != Articulation() or _explained(line, usual, slack) < 0.8:
            own = _fit(line, slack)
            gain = sum(
                test(line, own, slack) - test(line, usual, slack) for test in (_explained, _meeting)
            )
            touch = own if gain > 0.3 else usual
        grids, explained = np.array(divisions), _explained(line, touch, slack)
        if swings:
            grids = grids[grids <= 2]
        elif explained < 0.97:  # then no end is finer than the onsets
            grids = grids[np.isin(grids, [1, 2, 4, *(FINE // np.gcd(np.unique(line.ticks), FINE))])]
        own_ends = _ends(line, touch, everyone, spread + tick, grids)
        if swings or explained < 0.97:
            own_ends = _without_short_rests(line.ticks, own_ends)
        ends[parts == part] = own_ends
        says_nothing = is_even and len(line.ticks) > 16 and _meeting(line, touch, slack) < 0.75
        is_pedalled = rings(
            list(zip(line.ticks.tolist(), ends[parts == part].tolist(), strict=True))
        )
        if says_nothing or is_pedalled or explained < 0.55:
            unexplained.append(part)
    return ends, np.array(unexplained)


def is_uniform(lengths: Floats, tolerance: float) -> bool:
    """Whether the notes all have one length, as a step sequencer gives them."""
    return bool(np.mean(np.abs(lengths - np.median(lengths)) <= tolerance) > 0.95)


def _without_short_rests(ticks: Ints, ends: Ints) -> Ints:
    """Less than a sixteenth of silence is staccato."""
    onsets = np.unique(ticks)
    following = onsets[np.searchsorted(onsets, ends).clip(0, len(onsets) - 1)]
    return np.where((following > ends) & (following - ends < FINE // 4), following, ends)


def _to_nearest(times: Floats, among: Floats) -> Ints:
    return np.searchsorted((among[:-1] + among[1:]) / 2, times)


def _misses(line: HeldNotes, lengths: Floats, rows: Ints | slice = slice(None)) -> Floats:
    """By how much those notes, at those lengths, overshoot the nearest later onset."""
    onsets, own = np.unique(line.ticks / FINE, return_inverse=True)
    ends = onsets[own[rows]] + lengths
    later = np.maximum(_to_nearest(ends, onsets), own[rows] + 1)
    misses: Floats = ends - np.append(onsets, 1e9)[later]
    return misses


def _meeting(line: HeldNotes, touch: Articulation, slack: float) -> float:
    return float(np.mean(np.abs(_misses(line, touch.written(line.lengths))) <= slack / touch.gate))


def _explained(line: HeldNotes, touch: Articulation, slack: float) -> float:
    """The share of ends that meet an onset or, if the errors are small enough to tell, a slot."""
    lengths, slack = touch.written(line.lengths), slack / touch.gate
    fits = np.abs(_misses(line, lengths)) <= slack
    finest = _PLAIN[np.isin(_PLAIN, FINE // np.gcd(line.ticks, FINE))].max(initial=4)
    for grid in _PLAIN[(_PLAIN * slack < 0.1) & (finest >= _PLAIN)]:
        ends = line.ticks % FINE / FINE + lengths
        fits |= np.abs(ends - np.round(ends * grid) / grid) <= slack
    return float(fits.mean())


def _fit(line: HeldNotes, slack: float) -> Articulation:
    rows = np.arange(0, len(line.ticks), len(line.ticks) // _SAMPLE + 1)
    sounding, room = line.lengths[rows], _room(line, rows)
    gates = np.r_[1, _GATES, np.ones(len(_OVERLAPS))][:, None]
    overlaps = np.r_[0, np.zeros(len(_GATES)), _OVERLAPS][:, None]
    lengths = (sounding - overlaps) / gates
    misses = _misses(line, lengths, rows)
    tolerance = slack / gates + np.where(gates == 1, 0.007, 0.012 * lengths / gates)
    nearness = np.maximum(1 - (misses / (1.3 * tolerance)) ** 2, 0)
    scores = (nearness - (lengths > room + tolerance)).sum(1)
    scores -= np.abs(np.log(gates[:, 0])) + np.abs(overlaps[:, 0])
    if slack < 0.02 and _explained(line, Articulation(), slack) > 0.9:  # it may be meant as it is
        scores[0] += 0.3 * len(rows) + 6
    if not (best := int(scores.argmax())) or not (meets := nearness[best] > 0).any():
        return Articulation()
    written, sounding = (lengths - misses)[best, meets], sounding[meets]
    options = [
        Articulation(max(float(np.median(sounding / written)), _GATES[0])),
        Articulation(1, float(np.median(sounding - written))),
    ]
    if np.ptp(written) > 0.2 and (line_fit := np.polyfit(written, sounding, 1))[0] > _GATES[0]:
        options.append(Articulation(*line_fit))
    return min(options, key=lambda t: np.abs(t.gate * written + t.overlap - sounding).mean())


def _room(line: HeldNotes, rows: Ints) -> Floats:
    """Quarter notes until a key within a tone is struck: a line would not sound past that."""
    later = np.minimum(rows[:, None] + np.arange(1, 17), len(line.ticks) - 1)
    waits = (line.ticks[later] - line.ticks[rows, None]) / FINE
    is_close = (np.abs(line.pitches[later] - line.pitches[rows, None]) <= 2) & (waits > 0)
    room: Floats = np.where(is_close, waits, np.inf).min(1)
    return room


def _ends(
    line: HeldNotes, touch: Articulation, everyone: Ints, spread: float, divisions: Ints
) -> Ints:
    """The cheapest end for each note: at an onset of its part, at another's, or on a slot."""
    starts, lengths = line.ticks[:, None], np.maximum(touch.written(line.lengths), 0)[:, None]
    implied = starts + np.round(lengths * FINE).astype(int)
    grids = divisions[(divisions * spread < 0.3) | (divisions <= max(4, divisions.min()))]
    slot = FINE // grids
    options = [np.maximum((implied + slot // 2) // slot, starts // slot + 1) * slot]
    priors = [np.broadcast_to(1 + complexity(grids), options[0].shape)]
    for onsets, prior in (np.unique(line.ticks), 0), (everyone, 1.2):
        around = np.searchsorted(onsets, implied) + np.arange(-1, 1)
        options.append(onsets[around.clip(0, len(onsets) - 1)])
        priors.append(np.where(options[-1] > starts, prior, np.inf))
    ends, costs = np.hstack(options), np.hstack(priors)
    values = np.maximum(ends - starts, 1)
    errors = np.abs(values / FINE - lengths)
    # A person's errors grow with the length.
    misses = np.maximum(np.abs(_misses(line, lengths[:, 0])) - 0.5 * spread, 0)
    scatter = min(2.5 * float(np.median(misses / np.maximum(lengths[:, 0], 0.25))), 0.08)
    near, stray = np.hypot(1.1 * spread / touch.gate, scatter * lengths), 0.03 + 0.08 * lengths
    density = np.exp(-0.5 * np.minimum(errors / near, 12) ** 2) / (2.5 * near)
    costs = costs - np.log(density + 0.01 * np.exp(-np.minimum(errors / stray, 60)) / stray)
    # A value that takes several tied notes is rare, and one that the part often has is likely.
    units = values // np.gcd(values, FINE)
    costs += 1.1 * np.log(np.maximum(units // (units & -units), 3) / 3)
    rows = np.arange(len(ends))
    seen, counts = np.unique(values[rows, costs.argmin(1)], return_counts=True)
    found = np.searchsorted(seen, values).clip(0, len(seen) - 1)
    costs -= 0.4 * np.log1p(counts[found] * (seen[found] == values))
    best: Ints = ends[rows, costs.argmin(1)]
    return best
