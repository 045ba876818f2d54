"""The reference records that let a separation be read back from our own kern.

Values are listed for the notes in `_record_order`, with `value*count` for a run. A checksum of
the notes and their voices shows whether the lists still apply.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from itertools import groupby
from math import gcd
from operator import itemgetter
from struct import pack
from zlib import crc32

from contigtools.errors import InputError
from contigtools.music import meter
from contigtools.music.piece import Note, Piece, Separation
from contigtools.timing.steadying import is_performed

PREFIX = "vsep-"
VERSION = "1"
_LINE = re.compile(r"(\S.{0,72}\S*)")
_STALE = (PREFIX + "stale", "the notes no longer match the record of their source parts")


def was_edited(piece: Piece) -> bool:
    """Whether this was our kern until its notes were changed, or its record was cut away.

    Such a piece is read as an ordinary score, whose parts are its spines.
    """
    return piece.separation is None and _STALE in piece.references


def played_seconds(piece: Piece) -> list[float]:
    """When each note was struck, where quantising would lose that; else nothing."""
    if "seconds" in piece.extra_columns:
        column = piece.extra_columns.index("seconds")
        with suppress(ValueError):
            return [float(note.extra[column].replace(",", ".")) for note in piece.notes]
    elif piece.midi_events is not None and is_performed(piece):
        clock = meter.seconds(piece)
        return [clock(note.onset) for note in piece.notes]
    return []


def records(piece: Piece, voices: list[int], seconds: list[float]) -> list[tuple[str, str]]:
    """`voices` has the voice or stream that each note is written in; see also `played_seconds`."""
    struck = {id(note): round(time, 4) for note, time in zip(piece.notes, seconds, strict=False)}
    separation = piece.separation or Separation("")
    notes = _record_order(piece.notes, voices)
    flags = {
        "separated": piece.separation,
        "streams": separation.streams,
        "staves": separation.used_staves,
    }
    entries = {
        "version": VERSION,
        "policy": separation.policy,
        "flags": " ".join(flag for flag, holds in flags.items() if holds),
        "order": " ".join(map(str, separation.order)),
        "parts": _runs([note.part for _, note in notes], 0),
        "layers": _runs([note.layer for _, note in notes], 0),
        "steps": _runs([note.step for _, note in notes], 0),
        "pins": _runs([note.pin for _, note in notes], 0),
        "confidences": _runs([note.confidence for _, note in notes], None),
        "seconds": _runs([struck[id(note)] for _, note in notes] if struck else [], None),
    }
    entries = {key: value for key, value in entries.items() if value}
    entries["checksum"] = _checksum(notes, piece.ticks_per_quarter, entries)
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

    notes = _record_order(piece.notes, [voice_at(note.part, note.onset) for note in piece.notes])
    if entries.pop("checksum", "") != _checksum(notes, piece.ticks_per_quarter, entries):
        piece.references.append(_STALE)
        return
    by_spine: dict[int, list[Note]] = defaultdict(list)
    for note in piece.notes:
        by_spine[note.part].append(note)
    flags = entries.get("flags", "").split()
    keys = "parts", "layers", "steps", "pins", "confidences"
    columns = [_expand(entries.get(key, ""), len(notes)) for key in keys]
    for (voice, note), part, layer, step, pin, confidence in zip(notes, *columns, strict=True):
        note.voice, note.staff, note.stem = voice * ("separated" in flags), 0, 0
        note.part, note.layer = int(part or 0), int(layer or 0)
        note.step, note.pin = int(step or 0), int(pin or 0)
        note.confidence = float(confidence) if confidence else None
    if "seconds" in entries:
        piece.extra_columns = ("seconds",)
        for (_, note), time in zip(notes, _expand(entries["seconds"], len(notes)), strict=True):
            note.extra = (time,)
    order = [int(boundary) for boundary in entries.get("order", "").split()]
    if "separated" in flags:
        policy = entries.get("policy", "")
        piece.separation = Separation(policy, "streams" in flags, order, "staves" in flags)
    piece.parts.clear()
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


def _record_order(notes: list[Note], voices: list[int]) -> list[tuple[int, Note]]:
    keys = [
        (voice, n.onset, -n.pitch, n.duration, n.grace_order, n.step, n.confidence or 0, n.part)
        for voice, n in zip(voices, notes, strict=True)
    ]
    return [(voices[at], notes[at]) for at in sorted(range(len(keys)), key=keys.__getitem__)]


def _checksum(notes: list[tuple[int, Note]], ticks: int, entries: dict[str, str]) -> str:
    times = [ticks, *[note.onset for _, note in notes], *[note.duration for _, note in notes]]
    unit = gcd(*times)
    numbers = [time // unit for time in times] + [voice * 128 + n.pitch for voice, n in notes]
    lists = sorted((key, text) for key, text in entries.items() if key != "policy")
    return f"{crc32(pack(f'<{len(numbers)}q', *numbers) + ascii(lists).encode()):08x}"


def _runs(values: Iterable[float | None], default: int | None) -> str:
    """Empty if every value is the default."""
    runs = [(value, len(list(run))) for value, run in groupby(values)]
    if all(value == default for value, _ in runs):
        return ""
    return " ".join(
        ("-" if value is None else str(value)) + (f"*{count}" if count > 1 else "")
        for value, count in runs
    )


def _expand(runs: str, count: int) -> list[str]:
    values: list[str] = []
    for run in runs.split():
        value, _, repeats = run.partition("*")
        values += ["" if value == "-" else value] * min(int(repeats or 1), count - len(values))
    return values + [""] * (count - len(values))
