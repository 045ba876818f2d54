"""A piece's notes and pedal as they sound, in seconds."""

from __future__ import annotations

import numpy as np

from contigtools.music import meter
from contigtools.music.piece import Piece
from contigtools.networks.layers import Ints
from contigtools.timing.playing import Playing

_CONTROL, _SUSTAIN, _HALF_WAY = 0xB0, 64, 64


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
