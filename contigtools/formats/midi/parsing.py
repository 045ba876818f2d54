"""Has mido parse a file, and makes up for what it would refuse or misplace."""

from __future__ import annotations

from io import BytesIO
from typing import Any

import mido
from mido.midifiles import midifiles
from mido.midifiles.meta import UnknownMetaMessage, build_meta_message

from contigtools.errors import InputError

MAX_MIDI_BYTES = 16 * 2**20  # mido holds about 100 bytes of memory for each
DAMAGED = "damaged_meta"  # the type of a message that stands for one


def parse(data: bytes) -> Any:
    if len(data) > MAX_MIDI_BYTES:
        raise InputError(f"a MIDI file may have at most {MAX_MIDI_BYTES // 2**20} MB")
    if data.startswith(b"RMIDdata", 8):  # an .rmi file
        data = data[20 : 20 + int.from_bytes(data[16:20], "little")]
    if not data.startswith(b"MThd"):
        raise InputError("not a MIDI file: it does not start with MThd")
    midifiles.build_meta_message = _meta_message
    try:
        file = mido.MidiFile(file=BytesIO(_all_tracks(data)), clip=True)
    except EOFError:
        raise InputError("the MIDI file is cut short") from None
    except (OSError, ValueError, LookupError) as error:
        raise InputError(f"the MIDI file is damaged: {str(error)[:80]}") from None
    finally:
        midifiles.build_meta_message = build_meta_message
    if file.type not in (0, 1) and len(file.tracks) > 1:
        raise InputError(f"MIDI type {file.type} is not supported; save it as type 0 or 1")
    if not file.ticks_per_beat & (0xFF if file.ticks_per_beat < 0 else 0x7FFF):
        raise InputError("the MIDI file is damaged: its header gives no unit of time")
    return file


def _all_tracks(data: bytes) -> bytes:
    """The file without its chunks of unknown types, and with every track counted in the header."""
    chunks, start = [], 0
    while start < len(data):
        end = start + 8 + int.from_bytes(data[start + 4 : start + 8])
        if not start or data.startswith(b"MTrk", start):
            chunks.append(data[start:end])
        elif data.startswith(b"MThd", start):
            raise ValueError("it has a second header")
        start = end
    count = min(max(int.from_bytes(data[10:12]), len(chunks) - 1), 0xFFFF)
    return b"".join([chunks[0][:10], count.to_bytes(2), chunks[0][12:], *chunks[1:]])


def _meta_message(kind: int, data: list[int], delta: int) -> Any:
    """mido's own drops the delta time of an unknown event, and fails on an impossible key."""
    try:
        message = build_meta_message(kind, data, delta)
    except (ValueError, LookupError, mido.KeySignatureError):
        return UnknownMetaMessage(kind, time=delta, type=DAMAGED)
    message.time = delta
    return message
