"""Writes TSV."""

from collections.abc import Sequence

from contigtools.formats import Output
from contigtools.formats.tsv.cells import confidence_cells, count_cells, mapped, pin_cells
from contigtools.formats.tsv.names import column_name
from contigtools.formats.tsv.sheet import as_text, tsv_bytes
from contigtools.formats.tsv.times import time_cells
from contigtools.music import meter
from contigtools.music.instruments import title_of
from contigtools.music.piece import Part, Piece
from contigtools.music.voices import Group, Separation
from contigtools.separation.groups import default_groups
from contigtools.timing.played import has_own_seconds


def write(piece: Piece, separation: Separation) -> Output:
    notes, ticks = piece.notes, piece.ticks_per_quarter
    onsets = [note.onset for note in notes]
    beats = meter.beats(piece, onsets)
    cells = {
        "piece": [as_text(piece.name)] * len(notes),
        "onset": time_cells(onsets, ticks),
        "duration": time_cells([note.duration for note in notes], ticks),
        "pitch": mapped(str, [note.pitch for note in notes]),
        "beat": time_cells(beats, ticks) if beats else [""] * len(notes),
        "part": count_cells([note.part for note in notes], ""),
        "contig": count_cells(separation.contigs, ""),
        "voice": count_cells(separation.voices, ""),
        "confidence": confidence_cells(separation.confidences, ""),
    }
    if has_own_seconds(piece):
        cells["seconds"] = [_seconds_cell(n.played.onset) if n.played else "" for n in notes]
    elif piece.midi_events is not None:
        clock = meter.seconds(piece)
        cells["seconds"] = mapped(lambda onset: _seconds_cell(clock(onset)), onsets)
    if any(note.pin for note in notes):
        cells["pin"] = pin_cells([note.pin for note in notes], "")
    if any(note.layer for note in notes):
        cells["layer"] = mapped(str, [note.layer + 1 for note in notes])
    if separation.used_staves:
        cells["used_staves"] = ["1"] * len(notes)
    if separation.groups or default_groups(piece):
        cells |= _group_cells(piece, separation.groups)
    for index, name in enumerate(piece.extra_columns):
        cells[column_name(name)] = mapped(as_text, [note.extra[index] for note in notes])
    if any(separation.hands):
        cells["hand"] = count_cells(separation.hands, "")
    rows = zip(*cells.values(), strict=True)
    strokes = sum(event.is_stroke for event in piece.midi_events or ()) + len(piece.drums)
    report = piece.report.plus({"drum strokes": strokes})
    return Output(tsv_bytes([list(map(as_text, cells)), *rows]), report)


def _seconds_cell(seconds: float) -> str:
    return repr(round(seconds, 9))


def _group_cells(piece: Piece, groups: Sequence[Group]) -> dict[str, list[str]]:
    """The groups that are separated have numbers; a part that is kept has none."""
    parts = [note.part for note in piece.notes]
    separated = [group.parts for group in groups if not group.is_kept] if groups else [parts]
    numbers = {part: str(number) for number, own in enumerate(separated, 1) for part in own}
    return {
        "instrument": mapped(lambda part: as_text(title_of(piece.parts.get(part, Part()))), parts),
        "voice_group": [numbers.get(part, "") for part in parts],
    }
