"""The bytes that MIDI messages start with.

A message is held as in the file, with its status byte; a system exclusive one without its length.
Channels are counted on through the ports: 16 is the first channel of the second port.
"""

from functools import lru_cache

from contigtools.music.piece import MidiEvent
from contigtools.music.text import decoded, encoded, in_utf8

NOTE_OFF, NOTE_ON, KEY_PRESSURE, CONTROL, PROGRAM, PRESSURE = 0x80, 0x90, 0xA0, 0xB0, 0xC0, 0xD0
EXCLUSIVE, ESCAPE, META = 0xF0, 0xF7, 0xFF

TEXT, TRACK_NAME, INSTRUMENT_NAME, LYRIC = b"\xff\x01", b"\xff\x03", b"\xff\x04", b"\xff\x05"
DEVICE_NAME, CHANNEL_PREFIX, PORT = b"\xff\x09", b"\xff\x20", b"\xff\x21"
TEMPO, METER, KEY = b"\xff\x51\x03", b"\xff\x58\x04", b"\xff\x59\x02"
SMPTE_OFFSET, END_OF_TRACK = b"\xff\x54", b"\xff\x2f\x00"
# A sequencer-specific event, under the ID for non-commercial use, says that the next note is a
# grace note. Its last two bytes are the ticks from there to the note that it leads into.
GRACE = b"\xff\x7f\x08\x7dgrace"
GROUPED = b"\xff\x7f\x06\x7dgroup"  # likewise: see `Piece.was_grouped`

CHANNELS = 16  # of a port
DRUM_CHANNEL = 9
BANK_CONTROLS, RESET_CONTROLS = (0, 32), 121
# All Sound Off, All Notes Off, and the changes of mode, which imply the latter.
SILENCING_CONTROLS = frozenset({120, 123, 124, 125, 126, 127})


def channel_of(event: MidiEvent) -> int:
    return CHANNELS * event.port + (event.data[0] & 0x0F)


def checked(message: bytes) -> bytes:
    """A ValueError unless it is one whole message."""
    if message[:1] == bytes([META]) and len(message) > 2 and min(message[2:]) < 0x80:
        size = sum(number_at(message, 2))
    elif message and NOTE_OFF <= message[0] < EXCLUSIVE and max(message[1:], default=0) < 0x80:
        size = 2 if message[0] & 0xF0 in (PROGRAM, PRESSURE) else 3
    else:
        size = len(message) if message and EXCLUSIVE <= message[0] < META else -1
    if size != len(message):
        raise ValueError(message)
    return message


def text_event(kind: bytes, text: str) -> bytes:
    data = encoded(text)
    return kind + variable_length(len(data)) + data


def raw_text(meta_event: bytes) -> str:
    return decoded(meta_event[number_at(meta_event, 2)[1] :])


def text_of(meta_event: bytes) -> str:
    """On one line, without the padding that some programs add."""
    return " ".join(raw_text(meta_event).split()).strip("\0 ")


def with_utf8_text(message: bytes, encoding: str) -> bytes:
    if not (message[0] == META and 0x01 <= message[1] <= 0x0F):  # the types that hold text
        return message
    text = b"".join(in_utf8([message[number_at(message, 2)[1] :]], encoding))
    return text_event(message[:2], decoded(text))


@lru_cache(maxsize=4096)
def variable_length(number: int) -> bytes:
    """Seven bits a byte; the top bit says that another follows."""
    data = [number & 0x7F]
    while number := number >> 7:
        data.append(number & 0x7F | 0x80)
    return bytes(reversed(data))


def number_at(data: bytes, start: int) -> tuple[int, int]:
    """The variable-length number at `start`, and where it ends."""
    number = 0
    for place in range(start, start + 4):
        number = number << 7 | data[place] & 0x7F
        if data[place] < 0x80:
            return number, place + 1
    raise ValueError("a time or a length has more than four bytes")
