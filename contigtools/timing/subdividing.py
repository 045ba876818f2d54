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

DIVISIONS = (*range(1, 23), 24, 28, 30, 32, 36, 40, 48, 64)  # of a quarter note
FINE = lcm(*DIVISIONS)  # ticks to the quarter that hold them all
_USUAL, _FINER = (1, 2, 3, 4, 6, 8), (12, 16)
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
    is_new = (np.diff(onsets[order], prepend=-np.inf) != 0) | (
        np.diff(parts[order], prepend=0) != 0
    )
    rows = order[is_new]  # one note for each onset of each part
    beats, places = np.divmod(onsets[rows] + tick, 1)
    places -= tick
    opens = (np.diff(beats, prepend=-np.inf) != 0) | (np.diff(parts[rows], prepend=0) != 0)
    firsts, cell = np.flatnonzero(opens), opens.cumsum() - 1
    follows = np.roll(ends[rows], 1) < onsets[rows] + 0.02
    follows |= np.abs(np.diff(pitches[rows], prepend=0)) <= 2

    sizes = np.array(divisions)
    slots = np.round(places[:, None] * sizes)
    errors = np.abs(places[:, None] - slots / sizes).astype(np.float32)
    repeats = (np.diff(slots, axis=0, prepend=-1) == 0) & ~opens[:, None]
    inner = np.add.reduceat(~repeats & (slots % sizes != 0), firsts, dtype=int)
    layouts = np.add.reduceat(_MERGING * (repeats & follows[:, None]), firsts)
    layouts += _pattern_nats(sizes, inner)
    needed = np.select([np.isin(sizes, _USUAL), np.isin(sizes, _FINER)], [0, 3], 0.8 * (sizes - 1))
    is_sparse = inner < needed
    if is_loose:
        layouts[is_sparse] = np.inf

    kinds = [(0.6 * tick, 1e-6), (0.6 * tick, 0.12), *((spread, 0.01) for spread in _SPREADS)]
    strays = np.exp(-errors / _STRAY) / (2 * _STRAY)
    costs = np.full((len(firsts), len(kinds), len(sizes)), np.inf, np.float32)
    for kind, (spread, stray_share) in enumerate(kinds):
        # Slots closer than the errors cannot be told apart.
        usable = (sizes * spread < 0.45) | (sizes == sizes.min())
        near = np.exp(-0.5 * np.minimum(errors[:, usable] / spread, 12) ** 2) / (2.5 * spread)
        density = (1 - stray_share) * near + stray_share * strays[:, usable]
        costs[:, kind, usable] = layouts[:, usable] - np.add.reduceat(np.log(density), firsts)

    prior = np.exp(-complexity(sizes))
    of_sizes = prior = prior / prior.sum()
    totals = (costs - np.log(prior)).min(2).sum(0)
    of_kinds = np.where(totals == totals.min(), 1, 0.002)
    for _ in range(3):
        nats = -np.log(np.outer(of_kinds, of_sizes)).astype(np.float32)
        kind_of, size_of = np.divmod((costs + nats).reshape(len(firsts), -1).argmin(1), len(sizes))
        of_sizes = np.bincount(size_of, minlength=len(sizes)) + _HABIT * prior
        of_kinds = np.bincount(kind_of, minlength=len(kinds)) + 0.1
    chosen = size_of[cell]
    placed = slots[np.arange(len(rows)), chosen].astype(int) * (FINE // sizes[chosen])
    ticks = np.empty(len(onsets), int)
    ticks[order] = (beats.astype(int) * FINE + placed)[is_new.cumsum() - 1]
    misses = np.abs(onsets - ticks / FINE)
    is_stray = (misses[rows] > 1.5 * tick) | (is_sparse[cell, chosen] & (placed % (FINE // 48) > 0))
    return Subdivided(
        ticks, 1.25 * float(np.median(misses) + misses.mean()) / 2, float(is_stray.mean())
    )


def _pattern_nats(sizes: Ints, filled: Ints) -> Floats:
    """To say how many of a beat's inner slots are filled, and which."""
    log_factorial = np.append(0, np.log(np.arange(1, sizes.max() + 1)).cumsum())
    nats: Floats = log_factorial[sizes] - log_factorial[filled] - log_factorial[sizes - 1 - filled]
    return nats
