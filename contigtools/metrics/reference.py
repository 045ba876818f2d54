"""References, and finding their notes in a piece that may differ from them."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from typing import NamedTuple

from contigtools.errors import InputError
from contigtools.metrics.counts import Labelled, Value
from contigtools.music import meter
from contigtools.music.piece import Note, Piece
from contigtools.timing.played import has_own_seconds

TOLERANCE = 0.01  # quarter notes or seconds: covers the rounding of MIDI ticks and decimals

_UNKNOWN: Value = (-1,)


class ListedNote(NamedTuple):
    onset: float
    duration: float  # 0 if not given
    pitch: int
    part: int


class Moment(NamedTuple):
    """Where a note starts in a score."""

    onset: Fraction  # quarter notes
    starts_bar: bool


class Place(NamedTuple):
    """Where a note is printed."""

    staff: int
    voice: Hashable


class Reference(NamedTuple):
    notes: list[ListedNote]
    in_seconds: bool = False  # else in quarter notes
    moments: Sequence[Moment] = ()  # of a performance's notes, whose parts are then their staves
    places: Sequence[Place] = ()  # of a score's notes
    barlines: Sequence[float] = ()


def value_of(note: Note) -> Value:
    """Equal for interchangeable notes, and sorts in reading order."""
    return note.onset, -note.pitch, -note.duration


def source_parts(piece: Piece, *, layers: bool = False) -> list[int]:
    """Each note's part, or 0. With `layers`, the layers of all parts are numbered from the top."""
    if not layers:
        return [note.part for note in piece.notes]
    places = sorted({(note.part, note.layer) for note in piece.notes if note.part})
    numbers = {place: number for number, place in enumerate(places, 1)}
    return [numbers.get((note.part, note.layer), 0) for note in piece.notes]


def check_no_gaps(piece: Piece) -> None:
    if piece.unvoiced_line:
        raise InputError("voice is empty here, but filled in other rows", piece.unvoiced_line)


def reference_of(piece: Piece, *, layers: bool = False) -> Reference:
    """The source parts of a piece or, if it has none, its voices."""
    notes = piece.notes
    labels: Sequence[int] = source_parts(piece, layers=layers)
    if not any(labels):
        check_no_gaps(piece)
        labels = piece.recorded.voices if piece.recorded else labels
    # A table in seconds is held at the default tempo; any other table's onsets are quarter notes.
    by_the_clock = has_own_seconds(piece) and meter.seconds(piece)(2 * piece.ticks_per_quarter) == 1
    in_seconds = piece.is_performed and (piece.midi_events is not None or by_the_clock)
    listed = [
        ListedNote(*span, note.pitch, label)
        for note, span, label in zip(notes, _spans(piece, notes, in_seconds), labels, strict=True)
        if label and note.duration
    ]
    if not listed and any(note.duration for note in notes):
        raise InputError("the reference has neither parts nor voices")
    if in_seconds or not all(note.part for note in notes):
        return Reference(listed, in_seconds)
    barlines = [barline.time / piece.ticks_per_quarter for barline in piece.barlines]
    return Reference(listed, places=[place_of(n) for n in notes if n.duration], barlines=barlines)


def place_of(note: Note) -> Place:
    return Place(note.staff or note.part, (note.part, note.layer))


def align(
    reference: Reference, piece: Piece, positions: Sequence[int]
) -> tuple[Labelled, list[Value]]:
    """The reference's notes as values, and the value that each note at `positions` stands for.

    Notes correspond by pitch and onset; durations only tell the notes of a unison apart. Where
    more correspond with the two first onsets laid on each other, that is done. Of notes that fit
    equally, the one listed first chooses first.
    """
    notes = [piece.notes[position] for position in positions]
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
        for i in sorted(range(len(notes)), key=lambda i: choices[i][:1]):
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
            + " See also --time-unit."
            * (piece.source == "tsv")
        )
    return truth, values


def _spans(piece: Piece, notes: list[Note], in_seconds: bool) -> list[tuple[float, float]]:
    """Onsets and durations. Seconds are those played, also where the notes were put into bars."""
    played = [note.played for note in notes if note.played]
    if in_seconds and len(played) == len(notes):
        return [(onset, (end or onset) - onset) for onset, end in played]
    clock: Callable[[int], float] = (
        meter.seconds(piece) if in_seconds else lambda time: time / piece.ticks_per_quarter
    )
    return [(clock(n.onset), clock(n.onset + n.duration) - clock(n.onset)) for n in notes]
