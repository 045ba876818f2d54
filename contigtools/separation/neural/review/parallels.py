"""The parallel fifths, octaves and unisons that a link would make with the other likely links.

Composers cross voices to avoid fifths, and double a line in octaves or unisons throughout.
"""

from __future__ import annotations

import numpy as np

from contigtools.networks.layers import Floats
from contigtools.separation.neural.features import Notes
from contigtools.separation.neural.review.links import PossibleLinks

# Fifths, octaves and unisons, in semitones, and where each kind starts among them.
_OFFSETS, _FIRST_OFFSETS = (
    np.array([7, 19, 31, -7, -19, -31, 12, 24, 36, -12, -24, -36, 0]),
    (0, 6, 12),
)
FEATURES = 2 * len(_FIRST_OFFSETS)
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

    wanted = known + _OFFSETS[:, None]
    places = np.searchsorted(known, wanted)
    others = expected.take(places, mode="clip") * (known.take(places, mode="clip") == wanted)
    others[-1] = np.maximum(others[-1] - 1, 0)  # in unison, the link itself is one of them
    parallel = np.minimum(np.add.reduceat(others, _FIRST_OFFSETS), 1)
    habits = np.sqrt(parallel @ expected / (expected.sum() + 1))
    own = parallel.take(kinds, 1) * moves
    columns = [column for chance, habit in zip(own, habits) for column in (chance, chance * habit)]
    return np.stack(columns)
