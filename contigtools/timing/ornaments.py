"""Played notes that have no written length: grace notes, and strokes of trills and mordents."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from contigtools.networks.layers import Floats
from contigtools.timing.playing import Bools, Playing

_SURE = 1.5  # the logit from which a lone note is a grace note
_SLOWEST_STROKE = 0.17  # seconds
_LOOK_AHEAD = 8  # notes


class Ornaments(NamedTuple):
    is_main: Bools  # true for each note that has a written length
    shakes: list[list[int]]  # the strokes of each trill or mordent; the first is its main note


def find_ornaments(playing: Playing, logits: Floats) -> Ornaments:
    """`logits` are the network's, of each note being an ornament."""
    is_main = (logits < _SURE) & (playing.ends > playing.onsets)
    onsets, pitches = playing.onsets.tolist(), playing.pitches.tolist()
    taken: set[int] = set()

    def next_stroke(after: int, keys: tuple[int, ...]) -> int | None:
        for row in range(after + 1, min(after + _LOOK_AHEAD, len(onsets))):
            is_soon = onsets[row] - onsets[after] < _SLOWEST_STROKE
            if is_soon and pitches[row] in keys and row not in taken:
                return row
        return None

    shakes = []
    is_likely = np.convolve(logits > 0, np.ones(_LOOK_AHEAD))[_LOOK_AHEAD - 1 :] > 0
    for first in np.flatnonzero(is_likely).tolist():
        strokes, keys = [first], tuple(pitches[first] + step for step in (-2, -1, 1, 2))
        while first not in taken and (row := next_stroke(strokes[-1], keys)) is not None:
            keys = (pitches[strokes[-1]],)
            strokes.append(row)
        while len(strokes) > 3 and logits[strokes[-1]] < -1:  # the note that it leads to
            strokes.pop()
        if len(strokes) >= 3 and np.sort(logits[strokes])[1:].mean() > 0:
            shakes.append(strokes)
            taken.update(strokes)
            is_main[strokes] = False
            is_main[first] = True
    is_main[-1] |= len(onsets) - 1 not in taken  # a grace note needs a note to lead into
    return Ornaments(is_main, shakes)
