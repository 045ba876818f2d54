"""The reference records that let a separation be read back from our own kern.

Values are listed for the notes in `_record_order`, with `value*count` for a run. A checksum of
the notes and their voices shows whether the lists still apply.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress, count, pairwise, starmap
from math import gcd
from operator import itemgetter, ne
from struct import pack
from typing import TYPE_CHECKING
from zlib import crc32

from contigtools.errors import InputError
from contigtools.formats.humdrum.escapes import escape, unescape
from contigtools.formats.humdrum.parts import group_words, parse_group, parse_part, part_words
from contigtools.music.piece import Note, Part, Piece, Played
from contigtools.music.voices import Separation

if TYPE_CHECKING:
    from contigtools.notation.layout import Layout

PREFIX = "vsep-"
VERSION = "1"
_LINE = re.compile(r"(\S.{0,72}\S*)")
_STALE = (PREFIX + "stale", "the notes no longer match the record of their source parts")


def was_edited(piece: Piece) -> bool:
    """Whether this was our kern until its notes were changed, or its record was cut away.

    Such a piece is read as an ordinary score, whose parts are its spines.
    """
    return piece.recorded is None and _STALE in piece.references


def records(layout: Layout) -> list[tuple[str, str]]:
    piece, separation = layout.score, layout.separation
    ties = list(zip(separation.steps, (each or 0 for each in separation.confidences), strict=True))
    order = _record_order(piece.notes, layout.voices, ties)
    notes = [piece.notes[position] for position in order]
    handed = order if any(separation.hands) else []  # the staff that a note crosses to is its hand
    flags = {
        "separated": separation.is_connected,
        "streams": separation.streams,
        "staves": separation.used_staves,
    }
    drummed = {note.part for note in piece.drums} - {note.part for note in notes}
    pitched = sorted(entry for entry in piece.parts.items() if entry[0] not in drummed)
    entries = {
        "version": VERSION,
        "policy": separation.policy,
        "flags": " ".join(flag for flag, holds in flags.items() if holds),
        "order": " ".join(map(str, separation.order)),
        "instruments": _joined(starmap(part_words, pitched)),
        "players": _joined(starmap(part_words, separation.players.items())),
        "groups": _joined(map(group_words, separation.groups)),
        "parts": _runs([note.part for note in notes], 0),
        "layers": _runs([note.layer for note in notes], 0),
        "staves": _runs([n.staff * (n.staff != n.part) for n in notes if handed], 0),
        "steps": _runs([separation.steps[position] for position in order], 0),
        "hands": _runs([separation.hands[position] for position in handed], 0),
        "voices": _runs([separation.voices[at] * bool(separation.hands[at]) for at in handed], 0),
        "pins": _runs([note.pin for note in notes], 0),
        "confidences": _runs([separation.confidences[position] for position in order], None),
        "seconds": _runs([note.played and round(note.played.onset, 4) for note in notes], None),
    }
    entries = {key: value for key, value in entries.items() if value}
    voices = [layout.voices[position] for position in order]
    entries["checksum"] = _checksum(notes, voices, piece.ticks_per_quarter, entries)
    return [(PREFIX + key, line) for key, value in entries.items() for line in _LINE.findall(value)]


def restore(piece: Piece, tags: dict[int, list[tuple[int, int]]]) -> None:
    """Apply the records of a piece just read. `tags` has each spine's (time, voice) changes."""
    lines: dict[str, list[str]] = defaultdict(list)
    for key, text in piece.references:
        if key.startswith(PREFIX):
            lines[key[len(PREFIX) :]] += text.split()
    entries = {key: " ".join(words) for key, words in lines.items()}
    if not entries and not tags:
        return
    if entries.get("version", VERSION) != VERSION:
        raise InputError(f"written by a later contigtools: this one reads version {VERSION}")
    piece.references = [entry for entry in piece.references if not entry[0].startswith(PREFIX)]

    def voice_at(spine: int, time: int) -> int:
        changes = tags.get(spine) or [(0, 0)]
        return changes[max(bisect_right(changes, time, key=itemgetter(0)) - 1, 0)][1]

    voices = [voice_at(note.part, note.onset) for note in piece.notes]
    order = _record_order(piece.notes, voices, [(0, 0)] * len(voices))
    notes = [piece.notes[position] for position in order]
    checksum = entries.pop("checksum", "")
    if checksum != _checksum(notes, sorted(voices), piece.ticks_per_quarter, entries):
        piece.references.append(_STALE)
        piece.was_grouped = "groups" in entries
        return
    places = sorted(range(len(order)), key=order.__getitem__)

    def column(key: str) -> list[str]:
        """In the order of the piece's notes."""
        return list(map(_expand(entries.get(key, ""), len(notes)).__getitem__, places))

    by_spine: dict[int, list[Note]] = defaultdict(list)
    columns = map(column, ("parts", "layers", "staves", "pins", "seconds"))
    for note, part, layer, staff, pin, seconds in zip(piece.notes, *columns, strict=True):
        by_spine[note.part].append(note)
        note.part, note.layer, note.pin = int(part or 0), int(layer or 0), int(pin or 0)
        note.staff, note.stem = int(staff or 0), 0
        note.played = Played(float(seconds)) if seconds else None
    flags = entries.get("flags", "").split()
    groups = tuple(map(parse_group, _parted(entries.get("groups", ""))))
    piece.recorded = Separation.blank(len(notes), groups=groups)
    if "separated" in flags:
        piece.recorded = Separation.of(
            [int(own or 0) or tag for own, tag in zip(column("voices"), voices, strict=True)],
            hands=[int(hand or 0) for hand in column("hands")],
            confidences=[float(each) if each else None for each in column("confidences")],
            steps=[int(step or 0) for step in column("steps")],
            groups=groups,
            policy=entries.get("policy", ""),
            streams="streams" in flags,
            order=tuple(map(int, entries.get("order", "").split())),
            used_staves="staves" in flags,
            players=dict(map(parse_part, _parted(entries.get("players", "")))),
        )
    spines, piece.parts = (
        piece.parts,
        dict(map(parse_part, _parted(entries.get("instruments", "")))),
    )
    last = max([0, *piece.parts, *(note.part for note in piece.notes)])
    for note in piece.drums:  # after the source's parts
        by_spine[note.part].append(note)
        piece.parts[last + note.part] = spines.get(note.part, Part())
        note.part += last
    _return_directions(piece, by_spine)


def _return_directions(piece: Piece, by_spine: dict[int, list[Note]]) -> None:
    """A direction in a voice's spine goes back to the source part of that voice's next note."""

    def part_at(spine: int, time: int) -> int:
        notes = by_spine[spine]
        index = bisect_left(notes, time, key=lambda note: note.onset)
        return notes[min(index, len(notes) - 1)].part

    parts: dict[tuple[int, str, str], set[int]] = defaultdict(set)
    firsts = {direction[:3]: direction for direction in piece.directions}
    for time, kind, text, spines in piece.directions:
        parts[time, kind, text].update(part_at(spine, time) for spine in spines if by_spine[spine])
    piece.directions = [
        direction._replace(parts=tuple(sorted(parts[key]))) for key, direction in firsts.items()
    ]


def _record_order(notes: list[Note], voices: list[int], ties: list[tuple[int, float]]) -> list[int]:
    """The notes' positions. `ties` orders the notes that the score cannot tell apart."""
    keys = [
        (voice, n.onset, -n.pitch, n.duration, n.grace_order, tie, n.part)
        for voice, n, tie in zip(voices, notes, ties, strict=True)
    ]
    return sorted(range(len(keys)), key=keys.__getitem__)


def _joined(items: Iterable[list[str]]) -> str:
    return " ".join("|".join(map(escape, words)) for words in items)


def _parted(text: str) -> list[list[str]]:
    return [list(map(unescape, item.split("|"))) for item in text.split()]


def _checksum(notes: list[Note], voices: list[int], ticks: int, entries: dict[str, str]) -> str:
    times = [ticks, *[note.onset for note in notes], *[note.duration for note in notes]]
    unit = gcd(*times)
    numbers = [time // unit for time in times]
    numbers += [voice * 128 + note.pitch for voice, note in zip(voices, notes, strict=True)]
    lists = sorted((key, text) for key, text in entries.items() if key != "policy")
    return f"{crc32(pack(f'<{len(numbers)}q', *numbers) + ascii(lists).encode()):08x}"


def _runs(values: Sequence[float | None], default: int | None) -> str:
    """Empty if every value is the default."""
    if values.count(default) == len(values):
        return ""
    starts = [0, *compress(count(1), map(ne, values, values[1:])), len(values)]
    texts = {value: "-" if value is None else str(value) for value in set(values)}
    return " ".join(
        [
            texts[values[start]] if stop - start == 1 else f"{texts[values[start]]}*{stop - start}"
            for start, stop in pairwise(starts)
        ]
    )


def _expand(runs: str, count: int) -> list[str]:
    values: list[str] = []
    for run in runs.split():
        value, _, repeats = run.partition("*")
        values += ["" if value == "-" else value] * min(int(repeats or 1), count - len(values))
    return values + [""] * (count - len(values))
