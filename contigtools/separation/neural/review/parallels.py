"""The parallel fifths, octaves and unisons that a link would make with the other likely links.

Composers cross voices to avoid fifths, and double a line in octaves or unisons throughout.
"""

from __future__ import annotations

import numpy as np

from contigtools.networks.layers import Floats
from contigtools.separation.neural.features import Notes
from contigtools.separation.neural.review.links import PossibleLinks

INTERVALS = ((7, 19, 31), (12, 24, 36), (0,))  # fifths, octaves and unisons, in semitones
FEATURES = 2 * len(INTERVALS)
_KEYS = 512  # more than any pitch or step spans, with an interval on each side


def describe_parallels(notes: Notes, links: PossibleLinks) -> Floats:
    """A column a link: its chance of each kind of parallel, and that by the piece's habit of it."""
    before, after, chances = links.before, links.after, links.chances
    pitches = notes.pitches.astype(np.int64)
    steps = pitches[after] - pitches[before]
    moves = (notes.ends[before] == notes.onsets[after]) & (steps != 0)
    moments = np.searchsorted(notes.onsets, notes.onsets[after])
    keys = (moments * _KEYS + steps) * _KEYS + pitches[before]
    known, kinds = np.unique(keys, return_inverse=True)
    expected = np.bincount(kinds, chances * moves)  # voices that make each move

    def others(interval: int) -> Floats:
        places = np.minimum(np.searchsorted(known, known + interval), len(known) - 1)
        voices: Floats = expected[places] * (known[places] == known + interval)
        return voices if interval else np.maximum(voices - 1, 0)

    columns = []
    for intervals in INTERVALS:
        voices = np.sum([others(each) for size in intervals for each in {-size, size}], 0)
        parallel = np.minimum(voices, 1)
        habit = (parallel @ expected) / (expected.sum() + 1)
        columns += [parallel[kinds] * moves, parallel[kinds] * moves * np.sqrt(habit)]
    return np.stack(columns)
