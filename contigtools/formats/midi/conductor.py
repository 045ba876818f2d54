"""Tempo, meter and key: MIDI's meta events as signs and barlines, and the converse."""

from __future__ import annotations

from itertools import pairwise

from contigtools.formats.midi.messages import KEY, METER, TEMPO
from contigtools.music.keys import fifths_of, key_of, signature_of
from contigtools.music.meter import Bars, Meters, add_bars
from contigtools.music.piece import MidiEvent, Piece, Sign, SignKind
from contigtools.music.rhythm import reduced

MICROSECONDS_A_MINUTE = 60_000_000


def add_signs_and_bars(piece: Piece, events: list[MidiEvent]) -> None:
    """A file with no time signature gets no barlines."""
    found: dict[tuple[int, SignKind], str] = {}
    for time, _, data, _, _ in events:
        kind = data[:3]
        if kind == TEMPO and any(data[3:]):
            found[time, "tempo"] = f"{MICROSECONDS_A_MINUTE / int.from_bytes(data[3:]):.12g}"
        elif kind == METER and data[3] and data[4] <= 8:
            found[time, "meter"] = f"{data[3]}/{2 ** data[4]}"
        elif kind == KEY:
            fifths = int.from_bytes(data[3:4], signed=True)
            found[time, "key_signature"] = signature_of(fifths)
            if data[4]:  # most programs write "major" whatever the mode
                found[time, "key"] = key_of(fifths, minor=True)
    holding: dict[SignKind, str] = {}
    for (time, sign_kind), text in found.items():
        if holding.get(sign_kind) != text:
            piece.signs.append(Sign(time, sign_kind, text))
        holding[sign_kind] = text
    if "meter" in holding:
        add_bars(piece)


def conductor_events(piece: Piece) -> list[tuple[int, bytes]]:
    """The meta events that say what the signs and barlines do."""
    events = _meter_events(piece)
    minor = {sign.time for sign in piece.signs if sign.kind == "key" and _is_minor(sign.text)}
    for time, kind, text in piece.signs:
        if kind == "tempo":
            microseconds = min(max(round(MICROSECONDS_A_MINUTE / float(text)), 1), 2**24 - 1)
            events.append((time, TEMPO + microseconds.to_bytes(3)))
        elif kind == "key_signature":
            events.append((time, KEY + bytes([fifths_of(text) % 256, time in minor])))
    return events


def _is_minor(key: str) -> bool:
    return key.islower() and ":" not in key


def _meter_events(piece: Piece) -> list[tuple[int, bytes]]:
    """MIDI has no barlines, so a pickup or an irregular bar gets a meter of its own."""
    meters = Meters(piece)
    starts = (
        Bars(piece).starts if piece.barlines else [s.time for s in piece.signs if s.kind == "meter"]
    )
    events: list[tuple[int, bytes]] = []
    for start, end in pairwise([*starts, piece.length]):
        length = meters.bar_length(start)
        if piece.barlines and (end < piece.length or not (length or events)):
            length = end - start
        count, unit = reduced(length, 4 * piece.ticks_per_quarter)
        written = meters.at(start).partition("/")[2]
        while unit < (int(written) if written.isdecimal() else 4):
            count, unit = 2 * count, 2 * unit
        if 0 < count < 256 and unit.bit_count() == 1 and unit <= 256:
            data = METER + bytes([count, unit.bit_length() - 1, 24, 8])
            if not events or data != events[-1][1]:
                events.append((start, data))
    return events
