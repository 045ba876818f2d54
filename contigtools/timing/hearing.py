"""A piece's notes and pedal as they sound, in seconds."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from contigtools.music import meter
from contigtools.music.piece import Piece
from contigtools.networks.layers import Ints
from contigtools.timing.ornaments import Ornaments, find_ornaments
from contigtools.timing.playing import Playing, first_rows
from contigtools.timing.tracker.listening import Heard, listen

_CONTROL, _SUSTAIN, _HALF_WAY = 0xB0, 64, 64


class Hearing:
    """A piece's notes in time order, and what is found out about them when it is needed."""

    def __init__(self, piece: Piece) -> None:
        self.piece = piece
        self.playing, self.order = playing_of(piece)
        notes = [piece.notes[position] for position in self.order.tolist()]
        self.parts = np.array([note.part for note in notes])
        spans = np.array([(note.onset, note.onset + note.duration) for note in notes], float)
        self.quarters = spans.T / piece.ticks_per_quarter  # the source's onsets, and its ends
        self.tick = min(max(1 / piece.ticks_per_quarter, 1 / 1000), 1 / 96)
        self.chords = self.playing.chords()
        # Many, long and low notes make a chord heavy.
        lengths = np.minimum(self.playing.ends - self.playing.onsets, 2) + 0.1
        self.weights = lengths * 2 ** ((60 - self.playing.pitches) / 24)
        self.chord_weights = np.add.reduceat(self.weights, first_rows(self.chords))

    @cached_property
    def heard(self) -> Heard:
        return listen(self.playing)

    @cached_property
    def ornaments(self) -> Ornaments:
        return find_ornaments(self.playing, self.heard.of_notes.ornament)

    @cached_property
    def has_bars(self) -> bool:
        """A meter of 1/4 only counts beats."""
        meters = [sign.text for sign in self.piece.signs if sign.kind == "meter"]
        return bool(self.piece.barlines) and meters != ["1/4"]


def playing_of(piece: Piece) -> tuple[Playing, Ints]:
    """The playing, and which of the piece's notes each of its rows is."""
    seconds = meter.seconds(piece)
    rows = [
        (
            *(
                note.played
                if piece.is_performed and note.played
                else (seconds(note.onset), seconds(note.onset + note.duration))
            ),
            note.pitch,
            note.touch.velocity if note.touch else 0,
        )
        for note in piece.notes
    ]
    onsets, ends, pitches, velocities = np.array(rows).T
    changes: list[float] = []
    for time, _, data, *_ in piece.midi_events or ():
        is_pedal = data[0] & 0xF0 == _CONTROL and data[1] == _SUSTAIN
        if is_pedal and (data[2] >= _HALF_WAY) != len(changes) % 2:
            changes.append(seconds(time))
    if len(changes) % 2:
        changes.append(max(changes[-1], ends.max()))
    order = np.lexsort((ends, pitches, onsets))
    playing = Playing(onsets, ends, pitches.astype(int), velocities, np.reshape(changes, (-1, 2)))
    return playing.select(order), order
