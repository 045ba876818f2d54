"""Notes as they were played, in arrays, and the chords that they form."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from contigtools.networks.layers import Floats, Ints
from contigtools.timing.played import rings

Bools = NDArray[np.bool_]

CHORD_GAP, CHORD_SPREAD = 0.03, 0.05  # seconds from the note before, and from the chord's first
_RINGING_SHARE = 0.025  # of the notes; fingers hardly ever let go so exactly together


class Playing(NamedTuple):
    """Times are in seconds, and the onsets rise."""

    onsets: Floats
    ends: Floats
    pitches: Ints
    velocities: Floats  # all alike if unknown
    pedal: Floats  # a row each time the sustaining pedal is down: from when, until when

    def select(self, rows: Ints | slice) -> Playing:
        onsets, ends, pitches, velocities, pedal = self
        return Playing(onsets[rows], ends[rows], pitches[rows], velocities[rows], pedal)

    def chords(self) -> Ints:
        """The chord of each note, from 0. A widely spread or rolled chord counts as several."""
        found, chord, first, previous = [], -1, -np.inf, -np.inf
        for onset in self.onsets.tolist():
            if onset - previous > CHORD_GAP or onset - first > CHORD_SPREAD:
                chord, first = chord + 1, onset
            found.append(chord)
            previous = onset
        return np.array(found)

    def ringing_ends(self) -> Floats:
        """When the dampers fall."""
        if not len(self.pedal):
            return self.ends
        press = np.searchsorted(self.pedal[:, 0], self.ends) - 1
        return np.where(press >= 0, np.maximum(self.ends, self.pedal[press, 1]), self.ends)


def rings_on(playing: Playing, chords: Ints) -> bool:
    """Whether the notes last as long as the pedal, as transcribers write them."""
    order = np.argsort(playing.ends)
    stops = np.empty(len(order), int)
    stops[order] = (np.diff(playing.ends[order], prepend=0) > 0.01).cumsum()
    return rings(list(zip(chords.tolist(), stops.tolist(), strict=True)), _RINGING_SHARE)


def first_rows(chords: Ints) -> Ints:
    return np.flatnonzero(np.diff(chords, prepend=-1))


def chord_means(values: Floats, chords: Ints) -> Floats:
    return np.bincount(chords, values) / np.bincount(chords)
