"""TSV: a plain table with a row for each note.

A column that cannot be given back from the notes (named parts, onsets below zero, beats counted
some other way, seconds) travels among the extra columns, and takes its own place on the way out.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from contigtools.errors import InputError
from contigtools.formats.tsv.bars import add_bars, add_tempo
from contigtools.formats.tsv.cells import (
    BLANKS,
    REQUIRED,
    Columns,
    confidence_cells,
    count_cells,
    fit_length,
    mapped,
)
from contigtools.formats.tsv.sheet import Row, as_text, from_text, read_sheet, with_decimal_points
from contigtools.formats.tsv.times import EXPECTED, literal, read_times, time_cells
from contigtools.music import meter
from contigtools.music.piece import Note, Part, Piece, Separation
from contigtools.music.text import decoding_notices

STANDARD = ("piece", *REQUIRED, "beat", "part", "contig", "voice", "confidence")
_KNOWN = (*STANDARD, "seconds", "pin", "used_staves")


def columns(piece: Piece) -> list[str]:
    return [as_text(name) for name in _names(piece)]


def _names(piece: Piece) -> list[str]:
    timed = piece.midi_events is not None or "seconds" in piece.extra_columns
    pinned = any(note.pin for note in piece.notes)
    helped = piece.separation is not None and piece.separation.used_staves
    optional = ["seconds"] * timed + ["pin"] * pinned + ["used_staves"] * helped
    return list(dict.fromkeys([*STANDARD, *optional, *map(_column_name, piece.extra_columns)]))


def _column_name(name: str) -> str:
    name = name.strip()
    return name.lower() if name.lower() in _KNOWN else name


def rows(piece: Piece) -> list[list[str]]:
    notes, ticks = piece.notes, piece.ticks_per_quarter
    onsets = [note.onset for note in notes]
    beats = meter.beats(piece, onsets)
    cells = {
        "piece": [as_text(piece.name)] * len(notes),
        "onset": time_cells(onsets, ticks),
        "duration": time_cells([note.duration for note in notes], ticks),
        "pitch": mapped(str, [note.pitch for note in notes]),
        "beat": time_cells(beats, ticks) if beats else [""] * len(notes),
        "confidence": confidence_cells(notes, ""),
        "used_staves": ["1"] * len(notes),
    }
    for name in "part", "contig", "voice", "pin":
        cells[name] = count_cells([getattr(note, name) for note in notes], "")
    if piece.midi_events is not None:
        seconds = meter.seconds(piece)
        cells["seconds"] = mapped(lambda onset: repr(round(seconds(onset), 9)), onsets)
    for index, name in enumerate(piece.extra_columns):
        cells[_column_name(name)] = mapped(as_text, [note.extra[index] for note in notes])
    return list(map(list, zip(*(cells[name] for name in _names(piece)), strict=True)))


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
        name = _column_name(from_text(name))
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
    extras = [column for column in cells if column not in _KNOWN or column == "seconds"]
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
    if "seconds" in cells:
        add_tempo(piece, cells["seconds"])

    parts, labels = _numbered(columns, "part", piece.notes)
    voices, _ = _numbered(columns, "voice", piece.notes)
    if labels:
        piece.parts = dict(enumerate(map(Part, labels), 1))
        extras.append("part")
    piece.extra_columns = tuple(extras)
    extra_cells = [mapped(from_text, cells[column]) for column in extras]
    piece.notices += decoding_notices([name, *extras, *map("".join, extra_cells)])
    separated = all(voices)
    pins, confidences = columns.counts("pin"), columns.confidences()
    for index, note in enumerate(piece.notes):
        note.part, note.pin, note.grace_order = parts[index], pins[index], -(not note.duration)
        if separated:
            note.voice, note.confidence = voices[index], confidences[index]
        if extras:
            note.extra = tuple(column[index] for column in extra_cells)
    if separated:
        piece.separation = Separation("", _are_streams(piece.notes))
        piece.separation.used_staves = any(columns.counts("used_staves", high=1))
    return piece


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


def _are_streams(notes: list[Note]) -> bool:
    """Whether some voice is over before another has begun."""
    starts: dict[int, int] = {}
    ends: dict[int, int] = {}
    for note in notes:
        starts[note.voice] = min(starts.get(note.voice, note.onset), note.onset)
        ends[note.voice] = max(ends.get(note.voice, 0), note.onset + note.duration)
    return len(starts) > 1 and min(ends.values()) <= max(starts.values())
