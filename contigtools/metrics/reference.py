"""References, and finding their notes in a piece that may differ from them."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from contigtools.errors import InputError
from contigtools.metrics.counts import Labelled, Value
from contigtools.music import meter
from contigtools.music.piece import Note, Piece
from contigtools.timing import steadying as timing

TOLERANCE = 0.01  # quarter notes or seconds: covers the rounding of MIDI ticks and decimals

_UNKNOWN: Value = (-1,)


class ListedNote(NamedTuple):
    onset: float
    duration: float  # 0 if not given
    pitch: int
    part: int


class Reference(NamedTuple):
    notes: list[ListedNote]
    in_seconds: bool = False  # else in quarter notes


def value_of(note: Note) -> Value:
    """Equal for interchangeable notes, and sorts in reading order."""
    return note.onset, -note.pitch, -note.duration


def reference_of(piece: Piece) -> Reference:
    """The source parts of a piece or, if it has none, its voices."""
    notes = [note for note in piece.notes if note.duration]
    has_parts = any(note.part for note in notes)
    in_seconds = piece.midi_events is not None and timing.is_performed(piece)
    spans = _spans(piece, notes, in_seconds)
    listed = [
        ListedNote(onset, duration, note.pitch, label)
        for note, (onset, duration) in zip(notes, spans, strict=True)
        if (label := note.part if has_parts else note.voice)
    ]
    if notes and not listed:
        raise InputError("the reference has neither parts nor voices")
    return Reference(listed, in_seconds)


def align(reference: Reference, piece: Piece, notes: list[Note]) -> tuple[Labelled, list[Value]]:
    """The reference's notes as values, and for each of `notes` the value that it stands for.

    Notes correspond by pitch and onset; durations only tell the notes of a unison apart. Where
    more correspond with the two first onsets laid on each other, that is done.
    """
    keys = [(note.onset, -note.pitch, -note.duration) for note in reference.notes]
    value_at: dict[tuple[float, int, float], Value] = {
        key: (rank,) for rank, key in enumerate(sorted(set(keys)))
    }
    truth = [(value_at[key], note.part) for key, note in zip(keys, reference.notes, strict=True)]
    listed: dict[int, list[tuple[float, float, Value]]] = {}
    for (onset, pitch, duration), value in value_at.items():
        listed.setdefault(-pitch, []).append((onset, -duration, value))
    spans = _spans(piece, notes, reference.in_seconds)

    def match(shift: float) -> list[Value]:
        choices = []
        for note, (onset, duration) in zip(notes, spans, strict=True):
            at, same_pitch = onset + shift, listed.get(note.pitch, [])
            first, last = (bisect_left(same_pitch, (at + by,)) for by in (-TOLERANCE, TOLERANCE))
            near = same_pitch[first:last]
            choices.append(sorted((abs(o - at), abs(d - duration), value) for o, d, value in near))
        room = Counter(value for value, _ in truth)
        values = [_UNKNOWN] * len(notes)
        for i in sorted(range(len(notes)), key=lambda i: (choices[i][:1], notes[i].voice)):
            if choices[i]:
                values[i] = next((v for _, _, v in choices[i] if room[v] > 0), choices[i][0][2])
                room[values[i]] -= 1
        return values

    shifts = {0.0, min(keys)[0] - min(spans)[0]} if keys and spans else {0.0}
    values = min(map(match, sorted(shifts, key=abs)), key=lambda found: found.count(_UNKNOWN))
    found = (Counter(values) & Counter(value for value, _ in truth)).total()
    if 2 * found < len(truth):
        unit = "seconds" if reference.in_seconds else "quarter notes"
        raise InputError(
            f"only {found} of the reference's {len(truth)} notes are here with their pitch and"
            f" their onset in {unit}: is it the same music, with the same timing?"
        )
    return truth, values


def _spans(piece: Piece, notes: list[Note], in_seconds: bool) -> list[tuple[float, float]]:
    """Onsets and durations. A table made from MIDI has its onsets in seconds in a column."""
    if in_seconds and "seconds" in piece.extra_columns:
        column = piece.extra_columns.index("seconds")
        try:
            return [(float(note.extra[column].replace(",", ".")), 0) for note in notes]
        except ValueError:
            raise InputError("the seconds column must hold a number in every row") from None
    clock: Callable[[int], float] = (
        meter.seconds(piece) if in_seconds else lambda time: time / piece.ticks_per_quarter
    )
    return [(clock(n.onset), clock(n.onset + n.duration) - clock(n.onset)) for n in notes]
