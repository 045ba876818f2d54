"""The table's reference records, which hold everything but the notes. Their times are ticks."""

import re
from collections.abc import Iterator
from dataclasses import replace
from operator import itemgetter
from typing import Any

from contigtools.errors import InputError
from contigtools.formats.humdrum.escapes import escape, unescape
from contigtools.formats.humdrum.parts import (
    count,
    group_words,
    parse_group,
    parse_part,
    part_words,
)
from contigtools.formats.humdrum.syntax import parse_reference, reference_record
from contigtools.formats.midi.messages import checked
from contigtools.formats.table.heads import heads_cell, parse_heads
from contigtools.limits import MAX_BARS, MAX_QUARTERS, MAX_TICKS_PER_QUARTER
from contigtools.music.drums import as_drum
from contigtools.music.piece import (
    Annotation,
    Barline,
    Direction,
    MidiEvent,
    Note,
    Piece,
    Sign,
)
from contigtools.music.pitch import SPELLING, midi_number
from contigtools.music.signs import is_direction, is_sign
from contigtools.music.voices import Separation

PREFIX = "vsep-"
VERSION = "2"  # 1 has no groups, hands or played times, and of a part only its name

Record = tuple[int, str, str]  # line, key, value


def write_records(piece: Piece, separation: Separation) -> Iterator[str]:
    def record(key: str, *words: object) -> str:
        texts = [escape(word) if isinstance(word, str) else str(word) for word in words]
        return " ".join([f"!!!{PREFIX}{key}:", *texts])

    yield record("table", VERSION)
    yield record("name", piece.name)
    yield record("ticks", piece.ticks_per_quarter)
    yield record("length", piece.length)
    for key, value in piece.references:
        plain = reference_record(key, value)
        is_exact = parse_reference(plain) == (key, value) and not key.startswith(PREFIX)
        yield plain if is_exact else record("reference", key, value)
    if piece.source:
        yield record("source", piece.source)
    if separation.is_connected:
        flags = int(separation.streams), int(separation.used_staves)
        yield record("separation", separation.policy, *flags, *separation.order)
    yield from (record("part", *part_words(*entry)) for entry in piece.parts.items())
    yield from (record("player", *part_words(*entry)) for entry in separation.players.items())
    yield from (record("group", *group_words(group)) for group in separation.groups)
    yield from (record("sign", *sign) for sign in piece.signs)
    yield from (record("barline", *barline) for barline in piece.barlines)
    yield from (record("direction", *each[:3], *each.parts) for each in piece.directions)
    for note in piece.drums:
        place = (
            note.onset,
            note.grace_order,
            note.part,
            note.layer,
            note.stem,
            note.drum,
            note.spelling,
        )
        yield record("drum", *place, heads_cell(note.heads, piece.ticks_per_quarter))
    for name, tokens in piece.annotations:
        yield record("spine", name)
        yield from (record("token", *token) for token in tokens)
    if piece.midi_events is not None:
        yield record("midi", len(piece.midi_events))
        for time, part, data, track, port in piece.midi_events:
            yield record("event", time, part, data.hex(), track, port)


def stated_version(records: list[Record]) -> int:
    """1 for a table that does not say."""
    for line, key, value in records:
        if key == PREFIX + "table":
            if value not in ("1", VERSION):
                cause = f"table version {value[:20]!r}; this release reads 1 and {VERSION}"
                raise InputError(cause, line)
            return int(value)
    return 1


def stated_ticks(records: list[Record]) -> int:
    """The ticks a quarter that the records count in; 0 if they do not say."""
    ticks = 0
    for line, key, value in records:
        if key == PREFIX + "ticks":
            ticks = int(value) if re.fullmatch("[0-9]{1,18}", value) else 0
            if not 0 < ticks <= MAX_TICKS_PER_QUARTER:
                raise InputError(f"{key} must be from 1 to {MAX_TICKS_PER_QUARTER:,}", line)
    return ticks


def read_records(piece: Piece, records: list[Record], scale: int) -> None:
    """Adds to the piece and to its recorded separation.

    `scale` is how many of the piece's ticks make one of the records'; 0 if that is unknown.
    """
    for line, key, value in records:
        if not key.startswith(PREFIX):
            piece.references.append((key, value))
        elif not scale:
            raise InputError(f"{key[:40]!r} needs the {PREFIX}ticks record, which is missing", line)
        else:
            try:
                _read_record(piece, key[len(PREFIX) :], list(map(unescape, value.split())), scale)
            except ValueError:
                raise InputError(f"the record {key[:40]!r} is damaged", line) from None
    if len(piece.barlines) > MAX_BARS:
        raise InputError(f"more than {MAX_BARS:,} bars")
    lists: list[list[Any]] = [
        piece.signs,
        piece.barlines,
        piece.directions,
        piece.midi_events or [],
    ]
    for timed in lists + [annotation.tokens for annotation in piece.annotations]:
        timed.sort(key=itemgetter(0))


def _read_record(piece: Piece, key: str, words: list[str], scale: int) -> None:
    recorded = piece.recorded
    assert recorded

    def ticks(word: str) -> int:
        return count(word, MAX_QUARTERS * piece.ticks_per_quarter // scale) * scale

    match key, *words:
        case "barline", time, number, style if re.fullmatch(r"[=:|!;'`-]*", style):
            piece.barlines.append(Barline(ticks(time), number, style))
        case "event", time, part, data, *place if piece.midi_events is not None:
            track, port = place or ("0", "0")
            event = ticks(time), count(part), checked(bytes.fromhex(data))
            piece.midi_events.append(MidiEvent(*event, count(track), count(port, 255)))
        case "direction", time, kind, text, *parts if is_direction(kind, text):
            piece.directions.append(Direction(ticks(time), kind, text, tuple(map(count, parts))))
        case "drum", time, *rest:
            piece.drums.append(_drum(ticks(time), rest, piece.ticks_per_quarter, scale))
        case "sign", time, kind, text if is_sign(kind, text):
            piece.signs.append(Sign(ticks(time), kind, text))
        case "token", time, text if piece.annotations:
            piece.annotations[-1].tokens.append((ticks(time), text))
        case "spine", name if name.isalnum() and name != "kern":
            piece.annotations.append(Annotation(name, []))
        case "part", *_:
            piece.parts.update([parse_part(words)])
        case "player", *_:
            players = dict([*recorded.players.items(), parse_part(words)])
            piece.recorded = replace(recorded, players=players)
        case "group", *_:
            piece.recorded = replace(recorded, groups=(*recorded.groups, parse_group(words)))
        case "separation", policy, streams, staves, *order:
            piece.recorded = replace(
                recorded,
                policy=policy,
                streams=streams == "1",
                order=tuple(map(count, order)),
                used_staves=staves == "1",
            )
        case "source", source:
            piece.source = source
        case "reference", name, text:
            piece.references.append((name, text))
        case "midi", _:
            piece.midi_events = []
        case "name", name:
            piece.name = name
        case "length", length:
            piece.length = ticks(length)
        case (("table" | "ticks"), _):
            pass
        case _:
            raise ValueError(key)


def _drum(onset: int, words: list[str], quarter: int, scale: int) -> Note:
    grace, part, layer, stem, key, place, cell = words
    heads = parse_heads(cell, quarter, scale)
    if not (heads and SPELLING.fullmatch(place) and 0 <= midi_number(place) <= 127):
        raise ValueError(place)
    note = Note(
        onset, sum(head.duration for head in heads), 0, count(part), count(layer), "", heads
    )
    note.stem = ("-1", "0", "1").index(stem) - 1
    note.grace_order = 0 if note.duration else min(int(grace), -1)
    as_drum(note, count(key, 127), place)
    return note
