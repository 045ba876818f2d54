"""Piano music with its staves and layers, as arrays to train on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from contigtools.networks.layers import Floats, Ints
from contigtools.separation.neural.features import Notes

HAND, CHORD, NEXT_CHORD = range(3)
UNKNOWN = 0


class Printed(NamedTuple):
    """Where an edition has a note. Times are in the score, in any unit."""

    staff: int
    voice: object
    onset: float
    end: float


class PianoExample(NamedTuple):
    """Notes in the texture's order. `answers` has the columns HAND, CHORD and NEXT_CHORD."""

    notes: Notes
    answers: Ints

    @property
    def size(self) -> int:
        return len(self.answers)

    def select(self, rows: Any) -> PianoExample:
        return PianoExample(self.notes.select(rows), self.answers[rows])

    def changed(self, **fields: Floats | Ints | None) -> PianoExample:
        return self._replace(notes=replace(self.notes, **fields))  # type: ignore[arg-type]

    def ordered(self) -> PianoExample:
        """Of two equal notes the first is the right hand's: the network needs one convention."""
        notes, (hands, chords, _) = self.notes, self.answers.T
        return self.select(np.lexsort((chords, hands, -notes.ends, -notes.pitches, notes.onsets)))


def labelled(notes: Notes, places: Sequence[Printed | None]) -> PianoExample:
    """The top staff is the right hand's and the bottom one the left's; others tell no hand."""
    lines: dict[tuple[int, object], list[int]] = {}
    for row, place in enumerate(places):
        if place:
            lines.setdefault(place[:2], []).append(row)
    hands = {max(staff for staff, _ in lines): 2, 1: 1}
    answers = np.full((len(places), 3), UNKNOWN, np.int32)
    first_chord = 1
    for (staff, _), rows in lines.items():
        onsets, ends = np.array([place[2:] for row in rows if (place := places[row])]).T
        starts, chords = np.unique(onsets, return_inverse=True)
        following = np.maximum(np.searchsorted(starts, ends), chords + 1)
        answers[rows, HAND] = hands.get(staff, UNKNOWN)
        answers[rows, CHORD:] = first_chord + np.stack([chords, following], 1)
        first_chord += len(starts) + 1
    return PianoExample(notes, answers).ordered()
