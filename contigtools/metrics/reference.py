"""References, and finding their notes in a piece that may differ from them."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from contigtools.errors import InputError
from contigtools.metrics.counts import Labelled, Value
from contigtools.piece import Note, Piece

TOLERANCE = 0.01  # quarter notes or seconds: covers the rounding of MIDI ticks and decimals

_UNKNOWN: Value = (-1,)


class ListedNote(NamedTuple):
    onset: float
    duration: float  # 0 if not given
    pitch: int
    part: int


class Reference(NamedTuple):
    notes: list[ListedNote]
    in_seconds: bool = False  # else quarter notes


def value_of(note: Note) -> Value:
    return note.onset, -note.pitch, -note.duration


def reference_of(piece: Piece) -> Reference:
    """The source parts of a piece or, if it has none, its voices."""
    notes = [note for note in piece.notes if note.duration]
    has_parts = any(note.part for note in notes)
    ticks = piece.ticks_per_quarter
    listed = [
        ListedNote(note.onset / ticks, note.duration / ticks, note.pitch, label)
        for note in notes
        if (label := note.part if has_parts else note.voice)
    ]
    if notes and not listed:
        raise InputError("the reference has neither parts nor voices")
    return Reference(listed)


def align(reference: Reference, piece: Piece, notes: list[Note]) -> tuple[Labelled, list[Value]]:
    """The reference's notes as values, and for each of `notes` the value that it stands for.

    Notes correspond by pitch and onset. Durations only tell the notes of a unison apart.
    """
    ranking = sorted({(note.onset, -note.pitch, -note.duration) for note in reference.notes})
    value_at = {key: (rank,) for rank, key in enumerate(ranking)}
    truth: Labelled = [(value_at[n.onset, -n.pitch, -n.duration], n.part) for n in reference.notes]
    by_pitch: dict[int, list[tuple[float, float, Value]]] = {}
    for (onset, pitch, duration), value in value_at.items():
        by_pitch.setdefault(-pitch, []).append((onset, -duration, value))

    if reference.in_seconds:
        from contigtools.meter import seconds

        clock = seconds(piece)
    else:

        def clock(time: int) -> float:
            return time / piece.ticks_per_quarter

    values = []
    for note in notes:
        onset = clock(note.onset)
        duration = clock(note.onset + note.duration) - onset
        listed = by_pitch.get(-(-note.pitch), [])
        near = listed[
            bisect_left(listed, (onset - TOLERANCE,)) : bisect_right(listed, (onset + TOLERANCE,))
        ]
        nearest = min(((abs(o - onset), abs(d - duration), v) for o, d, v in near), default=None)
        values.append(nearest[2] if nearest else _UNKNOWN)
    return truth, values
