"""The columns that say where a note comes from, and which voice it is in."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from contigtools.errors import InputError
from contigtools.formats.tsv.cells import BLANKS, Columns
from contigtools.formats.tsv.names import SOURCE_VOICE
from contigtools.formats.tsv.sheet import from_text
from contigtools.music.piece import Note, Part, Piece
from contigtools.music.voices import Group, Separation

_PART_OF_ID = re.compile(r"(?:P[0-9]+_)*")


def add_parts(piece: Piece, columns: Columns) -> list[str]:
    """Without a `part` column each instrument is a part. Returns the columns to pass through."""
    instruments = columns.cells.get("instrument", ())
    name = "instrument" if instruments and "part" not in columns.cells else "part"
    parts, labels = _numbered(columns, name, piece.notes)
    layers, _ = _numbered(columns, "layer", piece.notes)
    for note, part, layer in zip(piece.notes, parts, layers, strict=True):
        note.part, note.layer = part, max(layer - 1, 0)
    piece.parts = dict(enumerate(map(Part, labels), 1))
    for part, instrument in dict(zip(parts, instruments)).items():
        if instrument:
            piece.parts[part] = Part(from_text(instrument))
    return ["part"] if labels and name == "part" else []


def add_voices(piece: Piece, columns: Columns) -> None:
    voices, _ = _numbered(columns, "voice", piece.notes)
    groups = _groups(piece, columns)
    piece.unvoiced_line = columns.first_gap(voices)
    if not all(voices):
        if "voice_group" in columns.cells:
            piece.recorded = Separation.blank(len(voices), groups=groups)
        return
    piece.recorded = Separation.of(
        voices,
        confidences=columns.confidences(),
        groups=groups,
        streams=_are_streams(piece.notes, voices, groups),
        used_staves=any(columns.counts("used_staves", high=1)),
    )
    with suppress(InputError):  # a column of the user's own
        piece.recorded = replace(piece.recorded, hands=columns.counts("hand", low=1, high=2))


def add_array_voices(piece: Piece, columns: Columns) -> None:
    """partitura's `voice` is as a rule the score's own, so it must not guide a policy.

    The ids and staves tell the parts, and the voices are their layers; or else the parts.
    """
    voices, _ = _numbered(columns, SOURCE_VOICE, piece.notes)
    piece.source, piece.unvoiced_line = "partitura", columns.first_gap(voices)
    if any(note.part for note in piece.notes):
        return
    prefixes = columns.parse("id", lambda cell: _PART_OF_ID.findall(cell)[0], "text")
    places = list(zip(prefixes, _numbered(columns, "staff", piece.notes)[0], strict=True))
    parts = {place: number for number, place in enumerate(sorted(set(places)), 1)}
    layers: dict[tuple[str, int], dict[int, int]] = defaultdict(dict)
    for place, voice in sorted(set(zip(places, voices, strict=True))):
        layers[place][voice] = len(layers[place])
    for note, place, voice in zip(piece.notes, places, voices, strict=True):
        note.part, note.layer = parts[place], layers[place][voice]
        if len(parts) == 1:
            note.part, note.layer = voice, 0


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
