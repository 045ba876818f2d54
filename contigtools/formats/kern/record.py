"""The reference records that let a separation be read back from our own kern.

Values are listed for the notes in `_record_order`, with `value*count` for a run. A checksum of
the notes and their voices shows whether the lists still apply.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from math import gcd
from operator import itemgetter
from zlib import crc32

from contigtools.errors import InputError
from contigtools.piece import Note, Piece, Separation

PREFIX = "vsep-"
VERSION = "1"
_STALE = (PREFIX + "stale", "the notes no longer match the record of their source parts")


def was_edited(piece: Piece) -> bool:
    """Whether this was our kern until its notes were changed, or its record was cut away.

    Such a piece is read as an ordinary score, whose parts are its spines.
    """
    return piece.separation is None and _STALE in piece.references


def records(piece: Piece) -> list[tuple[str, str]]:
    separation = piece.separation
    assert separation
    notes = _record_order(piece.notes, [note.voice for note in piece.notes])
    entries = {
        "version": VERSION,
        "policy": separation.policy,
        "flags": " ".join(["streams"] * separation.streams + ["staves"] * separation.used_staves),
        "order": " ".join(map(str, separation.order)),
        "parts": _runs([note.part for _, note in notes], 0),
        "layers": _runs([note.layer for _, note in notes], 0),
        "steps": _runs([note.step for _, note in notes], 0),
        "pins": _runs([note.pin for _, note in notes], 0),
        "confidences": _runs([note.confidence for _, note in notes], None),
    }
    entries = {key: value for key, value in entries.items() if value}
    entries["checksum"] = _checksum(notes, piece.ticks_per_quarter, entries)
    return [(PREFIX + key, value) for key, value in entries.items()]


def restore(piece: Piece, tags: dict[int, list[tuple[int, int]]]) -> None:
    """Apply the records of a piece just read. `tags` has each spine's (time, voice) changes."""
    entries = {key[len(PREFIX) :]: text for key, text in piece.references if key.startswith(PREFIX)}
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
    keys = "parts", "layers", "steps", "pins", "confidences"
    columns = [_expand(entries.get(key, ""), len(notes)) for key in keys]
    for (voice, note), part, layer, step, pin, confidence in zip(notes, *columns, strict=True):
        note.voice, note.staff = voice, 0
        note.part, note.layer = int(part or 0), int(layer or 0)
        note.step, note.pin = int(step or 0), int(pin or 0)
        note.confidence = float(confidence) if confidence else None
    flags = entries.get("flags", "").split()
    order = [int(boundary) for boundary in entries.get("order", "").split()]
    piece.separation = Separation(
        entries.get("policy", ""), "streams" in flags, order, "staves" in flags
    )
    piece.part_names.clear()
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
    def key(pair: tuple[int, Note]) -> tuple[int, ...]:
        voice, note = pair
        return voice, note.onset, -note.pitch, note.duration, note.part, note.layer

    return sorted(zip(voices, notes, strict=True), key=key)


def _checksum(notes: list[tuple[int, Note]], ticks: int, entries: dict[str, str]) -> str:
    times = [ticks, *[note.onset for _, note in notes], *[note.duration for _, note in notes]]
    unit = gcd(*times)
    content = (
        [time // unit for time in times],
        [voice * 128 + note.pitch for voice, note in notes],
        sorted((key, text) for key, text in entries.items() if key != "policy"),
    )
    return f"{crc32(ascii(content).encode()):08x}"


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
