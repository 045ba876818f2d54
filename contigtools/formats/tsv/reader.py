"""Reads TSV.

A column that cannot be given back from the notes (named parts, onsets below zero, beats counted
some other way) travels among the extra columns, and takes its own place on the way out.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress

from contigtools.errors import InputError
from contigtools.formats import TimeUnit
from contigtools.formats.tsv.bars import add_bars, add_meters, add_tempo
from contigtools.formats.tsv.cells import BLANKS, Columns, fit_length, mapped
from contigtools.formats.tsv.labels import add_array_voices, add_parts, add_voices
from contigtools.formats.tsv.names import (
    KNOWN,
    SOURCE_VOICE,
    STANDARD,
    Roles,
    column_name,
    plain_name,
    roles_of,
)
from contigtools.formats.tsv.quoting import Row
from contigtools.formats.tsv.sheet import from_text, read_sheet
from contigtools.formats.tsv.times import literal
from contigtools.formats.tsv.units import is_played, times_of
from contigtools.music.meter import DEFAULT_TEMPO
from contigtools.music.piece import Note, Piece, Played, Sign, Touch

_ARRAY_ONSETS = ("onset_div", "onset_quarter", "onset_beat", "onset_sec")  # partitura's
_READ_AND_PASSED = ("instrument", "layer")
_PLAYED = "the played times are read as quarter notes; if they are seconds, give --time-unit"


def read(data: bytes, name: str, time_unit: TimeUnit | None = None) -> list[Piece]:
    header, sheet, header_line = read_sheet(data)
    notes = [row for row in sheet if row[1] != header]
    places = _column_places(header, notes, header_line)
    roles = roles_of(places)
    if roles.missing:
        raise InputError(f"the header has no column named {roles.missing[0]}", header_line)
    if roles.is_dcml or plain_name(roles.onset) in _ARRAY_ONSETS:  # they have more names to look up
        places = _column_places(list(map(plain_name, header)), notes, header_line)
        roles = roles_of(places)
    unit = "quarters" if places.keys() >= set(STANDARD) else time_unit or ""  # as we write it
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
        columns = Columns({**cells}, [line for line, _ in piece_rows])
        pieces.append(_piece(label, columns, roles, unit))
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
    return places


def _piece(name: str, columns: Columns, roles: Roles, unit: str) -> Piece:
    if roles.is_dcml:
        from contigtools.formats.tsv import dcml

        piece = dcml.read_piece(name, columns, roles)
        fit_length(piece, columns.lines)
        return piece
    cells = columns.cells
    is_array = roles.onset in _ARRAY_ONSETS and "voice" in cells
    if is_array:
        cells[SOURCE_VOICE] = cells.pop("voice")
    spent = (roles.pitch, *(() if roles.unit else roles[:2]))  # they would mislead beside ours
    extras = [key for key in cells if key not in (*KNOWN, *spent) or key in _READ_AND_PASSED]
    piece, unused = _timed_piece(name, columns, roles, unit)
    extras += unused + add_parts(piece, columns)
    (add_array_voices if is_array else add_voices)(piece, columns)
    if "hand" in cells and not (piece.recorded and any(piece.recorded.hands)):
        extras.append("hand")

    piece.extra_columns = tuple(extras)
    extra_cells = [mapped(from_text, cells[column]) for column in extras]
    for index, (note, pin) in enumerate(zip(piece.notes, columns.pins(), strict=True)):
        note.pin, note.grace_order = pin, -(not note.duration)
        if extras:
            note.extra = tuple(column[index] for column in extra_cells)
    with suppress(InputError):  # on some other scale
        velocities = columns.wholes("velocity", 1, 127) if "velocity" in cells else ()
        for note, velocity in zip(piece.notes, velocities):
            note.touch = Touch(0, velocity)
    return piece


def _timed_piece(name: str, columns: Columns, roles: Roles, unit: str) -> tuple[Piece, list[str]]:
    """The notes in their bars, and the columns of times that are to pass through as they are."""
    cells, unused = columns.cells, []
    has_beats = not all(cell.lower() in BLANKS for cell in set(cells.get("beat", ())))
    beat = "beat" if has_beats and _are_times(cells["beat"]) else ""
    if roles.unit == "div":
        beat = "rel_onset_div" * ("rel_onset_div" in cells)
    onsets, durations, beats, ticks, clock, notice = times_of(columns, roles, unit, beat)
    if (earliest := min(onsets)) < 0:
        onsets = [onset - earliest for onset in onsets]
        unused += ["onset"] * (roles.onset == "onset" and not clock)
    piece = Piece(name, ticks, list(map(Note, onsets, durations, columns.pitches(roles.pitch))))
    fit_length(piece, columns.lines)
    piece.notices += [notice] * bool(notice)
    is_barred = bool(beats) and add_bars(piece, beats)
    if is_barred and {"ts_beats", "ts_beat_type"} <= cells.keys():
        add_meters(piece, beats, columns.counts("ts_beats"), columns.counts("ts_beat_type"))
    if has_beats and not (is_barred and beat == "beat"):
        unused.append("beat")
        piece.notices.append("beat does not count quarter notes from 0 in each bar, so is not used")
    struck = clock or columns.seconds("seconds")
    for note, seconds in zip(piece.notes, struck or ()):
        note.played = Played(seconds)
    if clock:
        piece.signs.append(Sign(0, "tempo", f"{DEFAULT_TEMPO:g}"))
    elif struck:
        add_tempo(piece, struck)
    elif "seconds" in cells:
        unused.append("seconds")
    elif not (roles.unit or unit or has_beats) and is_played(onsets, ticks):
        piece.notices.append(_PLAYED)
    return piece, unused


def _are_times(cells: Sequence[str]) -> bool:
    try:
        mapped(lambda cell: literal(cell.replace(",", ".")), cells)
    except (ValueError, ZeroDivisionError):
        return False
    return True
