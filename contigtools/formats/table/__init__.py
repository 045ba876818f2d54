"""The table: Humdrum with one record a note, which carries a whole piece between commands."""

from collections.abc import Sequence
from itertools import repeat
from operator import attrgetter

from contigtools.errors import InputError
from contigtools.formats import Output
from contigtools.formats.humdrum.escapes import escape, unescape
from contigtools.formats.humdrum.syntax import lines_of, parse_reference
from contigtools.formats.table.heads import heads_cell, parse_heads
from contigtools.formats.table.records import (
    Record,
    read_records,
    stated_ticks,
    stated_version,
    write_records,
)
from contigtools.formats.tsv.cells import (
    REQUIRED,
    Columns,
    confidence_cells,
    count_cells,
    fit_length,
    mapped,
    pin_cells,
    whole_number,
)
from contigtools.formats.tsv.times import EXPECTED, read_times, time_cells
from contigtools.music.meter import Bars
from contigtools.music.piece import Head, Note, Piece, Played, Touch
from contigtools.music.pitch import SPELLING, midi_number
from contigtools.music.text import encoded
from contigtools.music.voices import Separation
from contigtools.timing.played import has_own_seconds

# These always stand first and in this order, so that awk can count on their places.
FIXED = (*REQUIRED, "bar", "beat", "part", "contig", "fragment", "voice", "confidence", "step")
OPTIONAL = ("pin", "layer", "staff", "stem", "grace", "spelling", "written", "touch")
_TOUCH_RANGES = ((0, 4095), (0, 127), (0, 127), (-127, 127), (0, 2**24), (0, 2**24))
_SINCE_2 = ("hand", "seconds", "release")
_COUNTS = ("part", "layer", "staff", "stem", "grace")
_RENAMED = "x-"  # before a passed-through column whose name means something else here


def write(piece: Piece, separation: Separation) -> Output:
    notes, ticks = piece.notes, piece.ticks_per_quarter
    onsets = [note.onset for note in notes]
    places = mapped(Bars(piece).locate, onsets)
    cells = {
        "onset": time_cells(onsets, ticks),
        "duration": time_cells([note.duration for note in notes], ticks),
        "pitch": mapped(str, [note.pitch for note in notes]),
        "bar": mapped(escape, [bar for bar, _ in places]),
        "beat": time_cells([beat for _, beat in places], ticks),
        "confidence": confidence_cells(separation.confidences, "."),
        "pin": pin_cells([note.pin for note in notes], "."),
        "spelling": [note.spelling or "." for note in notes],
        "written": mapped(lambda heads: heads_cell(heads, ticks), [note.heads for note in notes]),
        "touch": mapped(_touch_cell, [n.touch for n in notes]),
    }
    for name in _COUNTS:
        numbers = list(map(attrgetter("grace_order" if name == "grace" else name), notes))
        cells[name] = count_cells(numbers, ".")
    for name in "contig", "fragment", "voice", "step", "hand":
        cells[name] = count_cells(getattr(separation, f"{name}s"), ".")
    blanks = ["."] * len(notes)
    if has_own_seconds(piece):
        played = [note.played or (None, None) for note in notes]
        for name, times in zip(("seconds", "release"), zip(*played, strict=True), strict=True):
            cells[name] = ["." if time is None else repr(time) for time in times]
    optional = *OPTIONAL, *_SINCE_2
    names = [*FIXED, *(name for name in optional if cells.get(name, blanks) != blanks)]
    columns = [cells[name] for name in names]
    for index, name in enumerate(piece.extra_columns):
        clashes = name.lower() in (*FIXED, *optional) or name.startswith((_RENAMED, "kern"))
        names.append(_RENAMED * clashes + escape(name))
        columns.append(mapped(escape, [note.extra[index] for note in notes]))
    text = "\n".join(
        [
            "\t".join(f"**{name}" for name in names),
            *map("\t".join, zip(*columns, strict=True)),
            *write_records(piece, separation),  # before the end, so that a cut is noticed
            "\t".join(["*-"] * len(names)) + "\n",
        ]
    )
    return Output(encoded(text), piece.report)


def read(data: bytes, name: str) -> Piece:
    columns, records = _split(lines_of(data))
    stated = stated_ticks(records)
    (onsets, durations), ticks, _ = read_times(columns, ("onset", "duration"), stated)
    for column, times in ("onset", onsets), ("duration", durations):
        if times and min(times) < 0:
            cell = columns.cells[column][times.index(min(times))]
            raise columns.refusal(column, cell, f"{EXPECTED}, and not negative")
    scale = ticks // stated if stated else 0
    known = [*FIXED, *OPTIONAL, *("hand", "release") * (stated_version(records) > 1)]
    struck = columns.seconds("seconds")
    known += ["seconds"] * bool(struck)
    extras = [column for column in columns.cells if column not in known]
    piece = Piece(name, ticks, _notes(columns, extras, onsets, durations, ticks, scale))
    piece.extra_columns = tuple(unescape(column.removeprefix(_RENAMED)) for column in extras)
    released = columns.seconds("release") if "release" in known else None
    for note, played in zip(piece.notes, map(Played, struck or (), released or repeat(None))):
        note.played = played
    piece.recorded = _separation(columns, has_hands="hand" in known)
    piece.unvoiced_line = columns.first_gap([*piece.recorded.voices])
    read_records(piece, records, scale)
    fit_length(piece, columns.lines)
    if not (piece.recorded.groups or any(piece.recorded.voices) or any(piece.recorded.contigs)):
        piece.recorded = None
    return piece


def _separation(columns: Columns, *, has_hands: bool) -> Separation:
    voices = columns.counts("voice", high=10**7)
    return Separation(
        columns.counts("contig", high=10**7),
        columns.counts("fragment"),
        voices,
        columns.counts("hand", high=2) if has_hands else [0] * len(voices),
        columns.confidences(),
        columns.counts("step", high=10**7),
        is_connected=all(voices),
    )


def _split(lines: list[str]) -> tuple[Columns, list[Record]]:
    names: list[str] = []
    cells, numbers, records = [], [], []
    ended = False
    for number, line in enumerate(lines, 1):
        lead = line[:1]
        if lead == "!":
            if reference := parse_reference(line):
                records.append((number, *reference))
        elif lead == "*" and names:
            ended = ended or line.startswith("*-")
        elif lead == "*" and line.startswith("**"):
            names = _column_names(line, number)
        elif line and lead != "=" and not line.isspace():
            fields = line.split("\t")
            if not names or ended:
                raise InputError("a note outside the table's ** and *- records", number)
            if len(fields) != len(names):
                raise InputError(f"expected {len(names)} fields, found {len(fields)}", number)
            cells += fields
            numbers.append(number)
    if not ended:
        raise InputError("the table does not end with *-: it is cut short", len(lines))
    by_name: dict[str, Sequence[str]] = {n: cells[at :: len(names)] for at, n in enumerate(names)}
    return Columns(by_name, numbers), records


def _column_names(line: str, number: int) -> list[str]:
    names = [field.strip().removeprefix("**") for field in line.rstrip().split("\t")]
    names = [name.lower() if name.lower() in (*FIXED, *OPTIONAL) else name for name in names]
    if missing := [name for name in REQUIRED if name not in names]:
        raise InputError(f"the table has no **{missing[0]} spine", number)
    if len(set(names)) < len(names):
        raise InputError("two spines have the same name", number)
    return names


def _notes(
    columns: Columns,
    extras: list[str],
    onsets: list[int],
    durations: list[int],
    ticks: int,
    scale: int,
) -> list[Note]:
    pitches = columns.pitches()
    spellings = columns.parse("spelling", _spelling, "a kern pitch such as cc#")
    heads = columns.parse(
        "written", lambda cell: parse_heads(cell, ticks, scale), "noteheads such as 2 4.|;"
    )
    extra_cells = [mapped(unescape, columns.cells[name]) for name in extras]
    graces = columns.counts("grace", low=-(10**6), high=0)
    return list(
        map(
            Note,
            onsets,
            durations,
            pitches,
            columns.counts("part"),
            columns.counts("layer"),
            # Notation that an edit of the pitch or the duration has made untrue is dropped.
            mapped(_true_spelling, zip(spellings, pitches, strict=True)),
            mapped(_true_heads, zip(heads, durations, strict=True)),
            columns.counts("staff"),
            columns.counts("stem", low=-1, high=1),
            [
                0 if duration else order or -1
                for duration, order in zip(durations, graces, strict=True)
            ],
            columns.parse("touch", _touch, "a MIDI channel, a velocity and a release velocity"),
            zip(*extra_cells, strict=True) if extras else [()] * len(onsets),
            columns.pins(),
        )
    )


def _spelling(cell: str) -> str:
    if cell != "." and not SPELLING.fullmatch(cell):
        raise ValueError(cell)
    return cell.strip(".")


def _true_spelling(pair: tuple[str, int]) -> str:
    spelling, pitch = pair
    return spelling if spelling and midi_number(spelling) == pitch else ""


def _true_heads(pair: tuple[tuple[Head, ...], int]) -> tuple[Head, ...]:
    heads, duration = pair
    lengths = [head.duration for head in heads]
    if not heads or (sum(lengths) == duration and (len(heads) == 1 or all(lengths))):
        return heads
    return (heads[0]._replace(duration=duration, rhythm=""),)


def _touch_cell(touch: Touch | None) -> str:
    return " ".join(map(str, touch if any(touch[3:]) else touch[:3])) if touch else "."


def _touch(cell: str) -> Touch | None:
    if cell == ".":
        return None
    words = cell.split()
    if len(words) not in (3, len(_TOUCH_RANGES)):
        raise ValueError(cell)
    return Touch(*(whole_number(w, *span) for w, span in zip(words, _TOUCH_RANGES, strict=False)))
