"""Tells a performance from a score, once, as it is read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from math import gcd

from contigtools.music import meter
from contigtools.music.piece import Piece, Played
from contigtools.timing.interpolation import through

WRITTEN_DIVISIONS = frozenset((*range(1, 13), 16))  # of a quarter note


def add_played_time(piece: Piece) -> None:
    """The last step of reading. In a performance, most steps between onsets are no written value.

    Its seconds are those that the file gives for each onset, or else those of its tempo map.
    """
    if is_notated(piece):
        return
    steps = (b - a for a, b in pairwise(sorted({note.onset for note in piece.notes})))
    piece.is_performed = mostly_unwritable(steps, piece.ticks_per_quarter)
    if piece.is_performed:
        stated = {(note.onset, note.played.onset) for note in piece.notes if note.played}
        clock = through(stated) if stated else meter.seconds(piece)
        for note in piece.notes:
            note.played = Played(clock(note.onset), clock(note.onset + note.duration))


def has_own_seconds(piece: Piece) -> bool:
    """Whether the notes' played times say more than their ticks and the tempo map do."""
    has_tempo = any(sign.kind == "tempo" for sign in piece.signs)
    if piece.is_performed and (piece.midi_events is not None or not has_tempo):
        return False
    return any(note.played for note in piece.notes)


def is_notated(piece: Piece) -> bool:
    return any(note.heads for note in piece.notes)


def mostly_unwritable(lengths: Iterable[int], ticks_per_quarter: int) -> bool:
    counts = Counter(lengths)
    written = sum(
        count
        for length, count in counts.items()
        if ticks_per_quarter // gcd(length, ticks_per_quarter) in WRITTEN_DIVISIONS
    )
    return 2 * written < counts.total()
