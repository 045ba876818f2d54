"""Which parts are separated together. A note never leaves its group."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from operator import attrgetter

from contigtools.errors import InputError
from contigtools.music.instruments import PIANO, SINGER, instrument_named, instrument_of, title_of
from contigtools.music.piece import Note, Part, Piece
from contigtools.music.voices import Group

MOST_CHORD_NOTES = 0.25  # of a line: a violin has double stops
_CORPUS_FORMATS = ("kern", "tsv")
_HAND = r"(?i)\W*((right|left)( hand)?|[rl]\.?h\.?|upper|lower|treble|pedals?)?\W*"


def choose_groups(piece: Piece, names: Sequence[str], merge: bool) -> tuple[Group, ...]:
    """By `--part` and `--merge`; or else as an earlier command chose; or else by instrument.

    No groups means that all the notes are taken together.
    """
    if names:
        return _named_groups(piece, names, merge)
    if merge:
        return ()
    return piece.recorded.groups if piece.recorded else default_groups(piece)


def default_groups(piece: Piece) -> tuple[Group, ...]:
    """A group an instrument. Among several instruments, a part that is already a line is kept."""
    instruments = _instruments(piece)
    if len(instruments) < 2:
        return ()
    lines = {part for part, notes in notes_by_part(piece.notes).items() if is_line(notes)}
    if piece.source in _CORPUS_FORMATS and all(map(lines.issuperset, instruments)):
        return ()  # to find these lines again is the job
    groups = []
    for parts in instruments:
        described = [piece.parts.get(part, Part()) for part in parts]
        kept = set() if any(map(is_for_two_hands, described)) else lines.intersection(parts)
        groups += [Group((part,), True) for part in kept]
        if others := tuple(part for part in parts if part not in kept):
            groups.append(Group(others))
    return tuple(sorted(groups))


def keyboards_only(piece: Piece, groups: tuple[Group, ...]) -> tuple[Group, ...]:
    """Where an instrument is for two hands, the others are kept as they are."""
    keyboards = [
        group
        for group in groups
        if not group.is_kept
        and any(is_for_two_hands(piece.parts.get(n, Part())) for n in group.parts)
    ]
    others = [Group((n,), True) for group in groups if group not in keyboards for n in group.parts]
    return tuple(sorted(keyboards + others)) if keyboards else groups


def members(piece: Piece, groups: Sequence[Group]) -> list[tuple[Group, Sequence[int]]]:
    """Each group that has notes, with their positions in the piece.

    A part that is in no group, as after an edit, becomes one of its own.
    """
    if not groups:
        return [(Group(tuple(sorted({n.part for n in piece.notes}))), range(len(piece.notes)))]
    group_of = {part: group for group in groups for part in group.parts}
    positions: dict[Group, list[int]] = defaultdict(list)
    for position, note in enumerate(piece.notes):
        positions[group_of.get(note.part) or Group((note.part,))].append(position)
    return [(group, positions[group]) for group in sorted(positions)]


def notes_by_part(notes: Iterable[Note]) -> dict[int, list[Note]]:
    """In time order, and without grace notes."""
    parts: dict[int, list[Note]] = defaultdict(list)
    for note in sorted(notes, key=attrgetter("onset")):
        parts[note.part] += [note] * bool(note.duration)
    return parts


def is_line(notes: Sequence[Note]) -> bool:
    """Whether few of the notes, which are in time order, sound with another. Legato is no chord."""
    end = chord_notes = 0
    for note in notes:
        chord_notes += end > note.onset + note.duration // 2
        end = max(end, note.onset + note.duration)
    return chord_notes <= MOST_CHORD_NOTES * len(notes)


def is_for_two_hands(part: Part) -> bool:
    instrument = instrument_of(part)
    return part.staff > 1 or bool(instrument and instrument.is_keyboard)


def title_of_part(piece: Piece, number: int) -> str:
    """Where the source names nothing, words tell a singer, and two staves a keyboard."""
    part, below = (piece.parts.get(each, Part()) for each in (number, number + 1))
    if part.name or part.instrument or part.program or piece.midi_events is not None:
        return title_of(part)
    if any(note.part == number and _is_sung(note) for note in piece.notes):
        return SINGER.name
    return PIANO.name if max(part.staff, below.staff) > 1 else title_of(part)


def _is_sung(note: Note) -> bool:
    return bool(note.heads and note.heads[0].lyrics)


def _instruments(piece: Piece) -> list[list[int]]:
    """The parts of each instrument. A choir is one, and so is all that nothing is known of."""
    used = {note.part for note in piece.notes}
    if len(used) < 2 or not piece.parts:
        return [sorted(used)]
    players: dict[int, list[int]] = {}  # the staves that the source joins, by the first of them
    for number in sorted(used.union(piece.parts)):
        if not players or piece.parts.get(number, Part()).staff == 1:
            first = number
        players.setdefault(first, []).extend({number} & used)
    firsts = {first: piece.parts.get(first, Part()) for first in players if players[first]}
    known = {first: instrument_of(part) for first, part in firsts.items()}
    sung = {note.part for note in piece.notes if _is_sung(note)}
    keyboards = {firsts[n].program: each for n, each in known.items() if each and each.is_keyboard}
    is_accompanied = any(known[n] or (len(players[n]) > 1 and n not in sung) for n in firsts)

    def identity(first: int) -> Hashable:
        part, instrument = firsts[first], known[first]
        if not instrument and first in sung and is_accompanied:
            return SINGER
        if not instrument and re.fullmatch(_HAND, part.name):
            instrument = keyboards.get(part.program)
        if instrument == SINGER:
            return SINGER
        if instrument and len(players[first]) > 1:
            return first
        if instrument is None or instrument.is_keyboard:
            return instrument and instrument.name, part.program or 0
        return first if len({*firsts.values()}) > 1 else instrument

    instruments: dict[Hashable, list[int]] = defaultdict(list)
    for first in firsts:
        instruments[identity(first)] += players[first]
    return list(instruments.values())


def _named_groups(piece: Piece, names: Sequence[str], merge: bool) -> tuple[Group, ...]:
    instruments = _instruments(piece)
    free = {part for parts in instruments for part in parts}
    groups = []
    for name in names:
        named = _parts_named(piece, name, instruments) & free
        free -= named
        groups += [Group(tuple(p for p in parts if p in named)) for parts in instruments]
    if merge:
        groups = [Group(tuple(sorted(part for group in groups for part in group.parts)))]
    groups = [group for group in groups if group.parts] + [Group((part,), True) for part in free]
    return tuple(sorted(groups)) if len(groups) > 1 else ()


def _parts_named(piece: Piece, name: str, instruments: list[list[int]]) -> set[int]:
    """By number, or else by whole name, or else by instrument, or else by a piece of the name."""
    wanted = " ".join(name.casefold().split())
    parts = {number: piece.parts.get(number, Part()) for each in instruments for number in each}
    shown = {number: title_of_part(piece, number) for number in parts}
    titles = {number: title.casefold() for number, title in shown.items()}
    played = {n: instrument_of(part) or instrument_named(shown[n]) for n, part in parts.items()}
    for found in (
        {number for number in parts if str(number) == wanted},
        {number for number in parts if wanted and titles[number] == wanted},
        {number for number, each in played.items() if each and each.name.casefold() == wanted},
        {
            number
            for number in parts
            if not wanted.isdecimal() and wanted and wanted in titles[number]
        },
    ):
        if found and wanted.isdecimal():
            return found
        if found:  # with the staves and tracks of the same keyboard, whatever those are called
            whole = [each for each in instruments if any(is_for_two_hands(parts[n]) for n in each)]
            return found.union(*(each for each in whole if found.intersection(each)))
    listed = ", ".join(f"{n} {shown[n]}".strip() for n in sorted(parts) if n) or "none"
    raise InputError(f"no part is named {name!r}; the parts are: {listed}")
