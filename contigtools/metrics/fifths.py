"""Consecutive fifths that a separation invents, as by undoing a crossing of voices.

Two voices have them where both move at once, without a rest, from one perfect fifth (or twelfth,
and so on) to another. They are false if the same four notes form none in the true parts.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations

from contigtools.metrics.counts import Labelled, Transition, Value, transitions
from contigtools.music.piece import Note

_FIFTH = 7


def false_fifths(truth: Labelled, estimate: Labelled, notes: Mapping[Value, Note]) -> int:
    """`notes` has the note that each value stands for."""
    true = set(_fifths(truth, notes))
    return sum(found not in true for found in _fifths(estimate, notes))


def _fifths(lines: Labelled, notes: Mapping[Value, Note]) -> Iterator[tuple[Transition, ...]]:
    moves: dict[int, list[tuple[int, int, Transition]]] = defaultdict(list)
    for link in transitions([note for note in lines if note[0] in notes]):
        before, after = notes[link[0]], notes[link[1]]
        if before.onset + before.duration == after.onset and before.pitch != after.pitch:
            moves[after.onset].append((before.pitch, after.pitch, link))
    for together in moves.values():
        for lower, upper in combinations(sorted(together), 2):
            first, second = upper[0] - lower[0], upper[1] - lower[1]
            if first % 12 == _FIFTH and second == first:
                yield lower[2], upper[2]
