"""Reads TSV.

A column that cannot be given back from the notes (named parts, onsets below zero, beats counted
some other way) travels among the extra columns, and takes its own place on the way out.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from contigtools.errors import InputError
from contigtools.formats.tsv.bars import add_bars, add_tempo
from contigtools.formats.tsv.cells import (
    BLANKS,
    REQUIRED,
    Columns,
    fit_length,
    mapped,
)
from contigtools.formats.tsv.names import KNOWN, column_name
from contigtools.formats.tsv.sheet import Row, from_text, read_sheet, with_decimal_points
from contigtools.formats.tsv.times import EXPECTED, literal, read_times
from contigtools.music.piece import Note, Part, Piece, Played
from contigtools.music.voices import Group, Separation


def read(data: bytes, name: str) -> list[Piece]:
    header, sheet, header_line = read_sheet(data)
    places = _column_places(header, [row for row in sheet if row[1] != header], header_line)
    by_piece: dict[tuple[int, str], list[Row]] = defaultdict(list)
    table = 0  # a repeated header starts another table, as in `cat a.tsv b.tsv`
    for row in sheet:
        if row[1] == header:
            table += 1
        else:
            by_piece[table, from_text(row[1][places["piece"]]) if "piece" in places else ""].append(
                row
            )
    named = {table for table, label in by_piece if label}
    uses: Counter[str] = Counter()
    pieces = []
    for (table, label), piece_rows in by_piece.items():
        if not label and table in named:
            raise InputError("piece is empty here, but named in other rows", piece_rows[0][0])
        label = label or name
        uses[label] += 1
        label += f"#{uses[label]}" * (uses[label] > 1)
        cells = {column: [row[at] for _, row in piece_rows] for column, at in places.items()}
        pieces.append(_piece(label, Columns({**cells}, [line for line, _ in piece_rows])))
    return pieces or [Piece(name, 1, [])]


def _column_places(header: list[str], sheet: list[Row], line: int) -> dict[str, int]:
    places: dict[str, int] = {}
    for at, name in enumerate(header):
        name = column_name(from_text(name))
        if not name:
            is_index = at == 0 and all(row[0].isdecimal() for _, row in sheet)  # pandas, R
            if is_index or not any(row[at] for _, row in sheet):
                continue
            name = f"column {at + 1}"
        if name in places:
            raise InputError(f"two columns are named {name[:40]!r}", line)
        places[name] = at
    if missing := [name for name in REQUIRED if name not in places]:
        raise InputError(f"the header has no column named {missing[0]}", line)
    return places


def _piece(name: str, columns: Columns) -> Piece:
    cells = columns.cells
    extras = [column for column in cells if column not in KNOWN or column == "instrument"]
    timed = ["onset", "duration"]
    if "beat" in cells and not all(cell.lower() in BLANKS for cell in set(cells["beat"])):
        (timed if _are_times(cells["beat"]) else extras).append("beat")
    cells |= with_decimal_points({column: cells[column] for column in timed}, columns.lines)
    (onsets, durations, *beats), ticks, rounded = read_times(columns, timed)
    if min(durations) < 0:
        cell = cells["duration"][durations.index(min(durations))]
        raise columns.refusal("duration", cell, f"{EXPECTED}, and not negative")
    if (earliest := min(onsets)) < 0:
        onsets = [onset - earliest for onset in onsets]
        extras.append("onset")
    piece = Piece(name, ticks, list(map(Note, onsets, durations, columns.pitches())))
    fit_length(piece, columns.lines)
    if rounded:
        piece.notices.append("times are rounded to a millionth of a quarter note")
    if beats and not add_bars(piece, beats[0]):
        extras.append("beat")
    if "beat" in extras:
        piece.notices.append("beat does not count quarter notes from 0 in each bar, so is not used")
    if struck := columns.seconds("seconds"):
        for note, seconds in zip(piece.notes, struck, strict=True):
            note.played = Played(seconds)
        add_tempo(piece, struck)
    elif "seconds" in cells:
        extras.append("seconds")
    extras += _add_parts(piece, columns)
    piece.recorded = _separation(piece, columns)
    if "hand" in cells and not (piece.recorded and any(piece.recorded.hands)):
        extras.append("hand")

    piece.extra_columns = tuple(extras)
    extra_cells = [mapped(from_text, cells[column]) for column in extras]
    for index, (note, pin) in enumerate(zip(piece.notes, columns.counts("pin"), strict=True)):
        note.pin, note.grace_order = pin, -(not note.duration)
        if extras:
            note.extra = tuple(column[index] for column in extra_cells)
    return piece


def _add_parts(piece: Piece, columns: Columns) -> list[str]:
    """Without a `part` column each instrument is a part. Returns the columns to pass through."""
    instruments = columns.cells.get("instrument", ())
    name = "instrument" if instruments and "part" not in columns.cells else "part"
    parts, labels = _numbered(columns, name, piece.notes)
    for note, part in zip(piece.notes, parts, strict=True):
        note.part = part
    piece.parts = dict(enumerate(map(Part, labels), 1))
    for part, instrument in dict(zip(parts, instruments)).items():
        if instrument:
            piece.parts[part] = Part(from_text(instrument))
    return ["part"] if labels and name == "part" else []


def _separation(piece: Piece, columns: Columns) -> Separation | None:
    voices, _ = _numbered(columns, "voice", piece.notes)
    groups = _groups(piece, columns)
    if not all(voices):
        is_grouped = "voice_group" in columns.cells
        return Separation.blank(len(voices), groups=groups) if is_grouped else None
    separation = Separation.of(
        voices,
        confidences=columns.confidences(),
        groups=groups,
        streams=_are_streams(piece.notes, voices, groups),
        used_staves=any(columns.counts("used_staves", high=1)),
    )
    try:
        return replace(separation, hands=columns.counts("hand", low=1, high=2))
    except InputError:  # a column of the user's own
        return separation


def _groups(piece: Piece, columns: Columns) -> tuple[Group, ...]:
    if "voice_group" not in columns.cells:
        return ()
    numbers = dict(zip((note.part for note in piece.notes), columns.counts("voice_group")))
    separated: dict[int, list[int]] = defaultdict(list)
    for part in sorted(filter(numbers.get, numbers)):
        separated[numbers[part]].append(part)
    groups = [Group(tuple(parts)) for parts in separated.values()]
    groups += [Group((part,), is_kept=True) for part, number in numbers.items() if not number]
    return tuple(sorted(groups)) if len(groups) > 1 else ()


def _are_times(cells: Sequence[str]) -> bool:
    try:
        mapped(lambda cell: literal(cell.replace(",", ".")), cells)
    except (ValueError, ZeroDivisionError):
        return False
    return True


def _numbered(columns: Columns, name: str, notes: list[Note]) -> tuple[list[int], list[str]]:
    """Numbers from 1 as they are. Other labels are numbered from the highest, and listed."""
    try:
        return columns.counts(name, low=1), []
    except InputError:
        pitches: dict[str, list[int]] = defaultdict(list)
        for note, cell in zip(notes, columns.cells[name], strict=True):
            if cell.lower() not in BLANKS:
                pitches[cell].append(note.pitch)
        labels = sorted(pitches, key=lambda cell: (-sum(pitches[cell]) / len(pitches[cell]), cell))
        numbers = {label: number for number, label in enumerate(labels, 1)}
        return [numbers.get(cell, 0) for cell in columns.cells[name]], labels


def _are_streams(notes: list[Note], voices: list[int], groups: Sequence[Group]) -> bool:
    """Whether some voice is over before another of its group has begun."""
    group_of = {part: group for group in groups for part in group.parts}
    spans: dict[Group | None, dict[int, tuple[int, int]]] = defaultdict(dict)
    for note, voice in zip(notes, voices, strict=True):
        own = spans[group_of.get(note.part)]
        start, end = own.get(voice, (note.onset, 0))
        own[voice] = min(start, note.onset), max(end, note.onset + note.duration)
    return any(
        len(own) > 1 and min(end for _, end in own.values()) <= max(own.values())[0]
        for own in spans.values()
    )
