"""Tempo, meter and key: MIDI's meta events as signs and barlines."""

from __future__ import annotations

from contigtools.errors import InputError
from contigtools.formats.keys import key_of, signature_of
from contigtools.limits import MAX_BARS
from contigtools.meter import Meters
from contigtools.piece import Barline, MidiEvent, Piece, Sign, SignKind

DRUM_CHANNEL = 9
TEMPO, METER, KEY = b"\xff\x51\x03", b"\xff\x58\x04", b"\xff\x59\x02"
MICROSECONDS_A_MINUTE = 60_000_000


def add_signs_and_bars(piece: Piece, events: list[MidiEvent]) -> None:
    """A file with no time signature gets no barlines."""
    found: dict[tuple[int, SignKind], str] = {}
    for time, _, data in events:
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


def add_bars(piece: Piece) -> None:
    """Draw barlines by the meter signs. A short first meter that lasts one bar is a pickup."""
    changes = [sign for sign in piece.signs if sign.kind == "meter"]
    if not changes or changes[0].time:
        changes.insert(0, Sign(0, "meter", "4/4"))
        piece.signs.insert(0, changes[0])
    meters = Meters(piece)
    if len(changes) > 1 and changes[1].time == meters.bar_length(0) < meters.bar_length(
        changes[1].time
    ):
        piece.signs.remove(changes[1])
        piece.signs[piece.signs.index(changes[0])] = changes[1]._replace(time=0)
        del changes[0]
    starts: list[int] = []
    ends = [min(sign.time, piece.length) for sign in changes[1:]]
    for sign, end in zip(changes, [*ends, piece.length], strict=True):
        bars = range(sign.time, end, max(meters.bar_length(sign.time), 1))
        if len(starts) + len(bars) > MAX_BARS:
            raise InputError(f"the piece has more than {MAX_BARS:,} bars")
        starts += bars
    piece.barlines = [
        Barline(time, str(number), "" if time else "-") for number, time in enumerate(starts, 1)
    ]
