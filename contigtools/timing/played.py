"""Tells a performance from a score, once, as it is read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import gcd

from contigtools.music import meter
from contigtools.music.piece import Piece, Played
from contigtools.timing.interpolation import through

WRITTEN_DIVISIONS = frozenset((*range(1, 13), 16))  # of a quarter note
# What quantising says where it has had to estimate the lengths of notes.
FREE_PLAYING = "quantised from a performance: rhythms, meter and tempo are estimates"
HELD_BY_HAND = "quantised: notes were moved to the beat, and their lengths are estimates"
_PILE = 4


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


def is_written(piece: Piece) -> bool:
    """Whether the times are to be taken as meant: those of a score, or of a quantised piece.

    So are a table's, unless its notes are cut short as a sequencer cuts them.
    """
    if piece.is_performed or is_notated(piece):
        return not piece.is_performed
    if piece.midi_events is not None:
        return any(note.played for note in piece.notes)
    onsets, quarter = {note.onset for note in piece.notes}, piece.ticks_per_quarter
    ends = [note.onset + note.duration for note in piece.notes]
    return 2 * sum(end not in onsets and 48 * end % quarter > 0 for end in ends) <= len(ends)


def is_plain(piece: Piece) -> bool:
    """Whether MIDI's notes already meet on simple beats, so that separation needs no timing."""
    onsets, quarter = {note.onset for note in piece.notes}, piece.ticks_per_quarter
    spans = [(note.onset, note.onset + note.duration) for note in piece.notes]
    return (
        not piece.is_performed
        and sum(end in onsets for _, end in spans) >= 0.85 * len(spans)
        and all(48 * time % quarter == 0 for span in set(spans) for time in span)
        and 2 * sum(4 * onset % quarter == 0 for onset in onsets) > len(onsets)
        and not rings(spans)
    )


def rings(spans: Sequence[tuple[float, float]], share: float = 0.3) -> bool:
    """Whether that share of notes stop with several struck at other times, as under a pedal."""
    strokes = Counter(end for _, end in set(spans))
    return sum(strokes[end] >= _PILE for _, end in spans) > share * len(spans)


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
