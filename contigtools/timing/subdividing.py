"""Puts onsets that keep to a clock onto the simplest subdivisions that explain them.

Each beat of each part takes the subdivision, and the kind of error, that describe its onsets in
the fewest nats. What the piece often uses becomes cheaper, so exact tuplets stay exact while a
player's errors become none.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import lcm
from typing import NamedTuple

import numpy as np

from contigtools.networks.layers import Floats, Ints
from contigtools.timing.playing import Bools

DIVISIONS = (*range(1, 23), 24, 28, 30, 32, 36, 40, 48, 64)  # of a quarter note
FINE = lcm(*DIVISIONS)  # ticks to the quarter that hold them all
_USUAL, _FINER = (1, 2, 3, 4, 6, 8), (12, 16)
_SLOT_CODES = np.arange(1, 67) ** 7 * 128  # their sums tell rhythms apart
_SPREADS = (0.008, 0.016, 0.024, 0.034, 0.048, 0.07)  # quarter notes
_STRAY = 0.07  # how far off a stray note lies, as a rule
_MERGING = 3.0  # nats for making a chord of notes that follow one another
_HABIT = 6.0  # beats after which the piece's own usage counts as much as the prior


class Subdivided(NamedTuple):
    ticks: Ints  # of `FINE`
    spread: float  # the usual error, in quarter notes
    strays: float  # the share of onsets that are not exactly on a plain slot, or in a real tuplet


def complexity(divisions: Ints) -> Floats:
    """In nats: halves are simplest, then thirds."""
    odd = divisions // (divisions & -divisions)
    nats: Floats = 1.3 * np.log(np.maximum(divisions, 2.5)) + 1.2 * (odd > 1) + 2.5 * (odd > 3)
    return nats


def subdivide(
    onsets: Floats,
    ends: Floats,
    pitches: Ints,
    parts: Ints,
    tick: float,
    divisions: Sequence[int],
    is_loose: bool,
) -> Subdivided:
    """Times are in quarter notes, and `tick` is the finest that the source could state.

    If the notes are known to be loose, an unusual subdivision needs most of its slots filled.
    """
    order = np.lexsort((onsets, parts))
    is_new = _changes(onsets[order]) | _changes(parts[order])
    rows = order[is_new]  # one note for each onset of each part
    beats, places = np.divmod(onsets[rows] + tick, 1)
    places -= tick
    opens = _changes(beats) | _changes(parts[rows])
    firsts, cell = np.flatnonzero(opens), opens.cumsum() - 1
    follows = np.roll(ends[rows], 1) < onsets[rows] + 0.02
    follows |= np.abs(np.diff(pitches[rows], prepend=0)) <= 2

    sizes = np.array(divisions)
    slots = np.round(places[:, None] * sizes)
    errors = np.abs(places[:, None] - slots / sizes).astype(np.float32)
    repeats = (np.diff(slots, axis=0, prepend=-1) == 0) & ~opens[:, None]
    is_inner = ~repeats & (slots % sizes != 0)
    inner = np.add.reduceat(is_inner, firsts, dtype=int)
    rhythms = np.add.reduceat(is_inner * _SLOT_CODES[slots.astype(int)], firsts) + sizes
    costs = _error_nats(errors, firsts, sizes, tick)
    costs += np.add.reduceat(_MERGING * (repeats & follows[:, None]), firsts)[:, None]
    needed = np.select([np.isin(sizes, _USUAL), np.isin(sizes, _FINER)], [0, 3], 0.8 * (sizes - 1))
    is_sparse = inner < needed
    size_of = _choose(costs, sizes, rhythms, _patterns(sizes, inner), is_sparse & is_loose)
    chosen = size_of[cell]
    placed = slots[np.arange(len(rows)), chosen].astype(int) * (FINE // sizes[chosen])
    ticks = np.empty(len(onsets), int)
    ticks[order] = (beats.astype(int) * FINE + placed)[is_new.cumsum() - 1]
    misses = np.abs(onsets - ticks / FINE)
    is_luck = is_sparse[cell, chosen] & (sizes[chosen] > 16) & (placed % (FINE // 48) > 0)
    strays = np.mean((misses[rows] > 1.5 * tick) | is_luck)
    return Subdivided(ticks, 0.625 * float(np.median(misses) + misses.mean()), float(strays))


def _changes(values: Floats | Ints) -> Bools:
    return np.append(True, values[1:] != values[:-1])


def _error_nats(errors: Floats, firsts: Ints, sizes: Ints, tick: float) -> Floats:
    """By beat, kind of error and subdivision. The kinds go from exact to loose."""
    kinds = [(0.6 * tick, 1e-6), (0.6 * tick, 0.12), *((spread, 0.01) for spread in _SPREADS)]
    strays = np.exp(-errors / _STRAY) / (2 * _STRAY)
    nats = np.full((len(firsts), len(kinds), len(sizes)), np.inf, np.float32)
    for kind, (spread, stray_share) in enumerate(kinds):
        # Slots closer than the errors cannot be told apart.
        room = np.where(np.isin(sizes, _USUAL + _FINER) | (kind < 2), 0.45, 0.2)
        usable = (sizes * spread < room) | (sizes == sizes.min())
        near = np.exp(-0.5 * np.minimum(errors[:, usable] / spread, 12) ** 2) / (2.5 * spread)
        density = (1 - stray_share) * near + stray_share * strays[:, usable]
        nats[:, kind, usable] = -np.add.reduceat(np.log(density), firsts)
    return nats


def _patterns(sizes: Ints, filled: Ints) -> Floats:
    """The chance that so many of a beat's inner slots are filled, and just these."""
    log_factorial = np.append(0, np.log(np.arange(1, sizes.max() + 1)).cumsum())
    nats = log_factorial[sizes] - log_factorial[filled] - log_factorial[sizes - 1 - filled]
    chances: Floats = np.exp(-nats)
    return chances


def _choose(costs: Floats, sizes: Ints, rhythms: Ints, patterns: Floats, barred: Bools) -> Ints:
    """Each beat's subdivision. Each round learns the piece's habits from the one before."""
    prior = np.exp(-complexity(sizes))
    prior /= prior.sum()
    costs = costs + np.where(barred, np.inf, 0).astype(np.float32)[:, None]
    beats, chances = np.arange(len(costs)), prior * patterns
    usual = (costs - np.log(chances)[:, None]).min(2).sum(0).argmin()
    costs = costs[:, usual if usual > 1 else 0 :]  # among loose beats, an exact one is luck
    of_kinds = np.where(np.arange(costs.shape[1]) == (usual if usual < 2 else 0), 1, 0.002)
    for _ in range(3):
        by_kind = costs - np.log(of_kinds, dtype=np.float32)[:, None]
        size_of = (by_kind.min(1) - np.log(chances)).argmin(1)
        of_kinds = np.bincount(by_kind[beats, :, size_of].argmin(1), minlength=len(of_kinds)) + 0.1
        of_sizes = (np.bincount(size_of, minlength=len(sizes)) + _HABIT * prior) / (
            len(beats) + _HABIT
        )
        seen, counts = np.unique(rhythms[beats, size_of], return_counts=True)
        found = np.searchsorted(seen, rhythms).clip(0, len(seen) - 1)
        others = counts[found] * (seen[found] == rhythms)
        others[beats, size_of] -= 1
        chances = others + 5 * _HABIT * (of_sizes + prior) / 2 * patterns
    chosen: Ints = size_of
    return chosen
