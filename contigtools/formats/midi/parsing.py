"""Cuts a file into tracks of timed messages."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field

from contigtools.errors import InputError
from contigtools.formats.midi.messages import (
    CONTROL,
    END_OF_TRACK,
    ESCAPE,
    EXCLUSIVE,
    META,
    PRESSURE,
    PROGRAM,
    number_at,
)

MAX_MIDI_BYTES = 16 * 2**20

_LONGEST_WRAPPER = 1024  # what comes before the header in an .rmi or a MacBinary file
_CHUNK_TYPE = re.compile(rb"[ -~]{4}")
_LIVE_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}  # of the messages meant for a cable, not a file
_SOUND_META = {  # what follows the type, for the types that allow only some values
    kind: re.compile(pattern, re.DOTALL)
    for kind, pattern in {
        0x00: rb"\x00|\x02..",
        0x20: rb"\x01[\x00-\x0f]",
        0x21: rb"\x01.",
        0x51: rb"\x03...",
        0x54: rb"\x05[\x00-\x7f][\x00-\x3b]{2}.[\x00-\x63]",
        0x58: rb"\x04....",
        0x59: rb"\x02[\x00-\x07\xf9-\xff][\x00\x01]",
    }.items()
}


@dataclass(slots=True)
class InputTrack:
    messages: list[tuple[int, bytes]] = field(default_factory=list)  # with their times
    end: int = 0


@dataclass(slots=True)
class MidiFile:
    division: int  # ticks a quarter note; negative for time code
    sequential: bool  # type 2: each track starts where the last one ends
    tracks: list[InputTrack] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    notices: list[str] = field(default_factory=list)


def parse(data: bytes) -> MidiFile:
    """Every whole track is read, whatever the header counts and whatever lies between them."""
    file, promised, place = _header(data)
    stray = None
    while place < len(data):
        end = place + 8 + int.from_bytes(data[place + 4 : place + 8])
        if data.startswith(b"MTrk", place):
            place = _read_track(data, place + 8, end, file)
        elif data.startswith(b"MThd", place):
            raise InputError(f"a second MIDI header at byte {place}: give each file on its own")
        else:
            stray = stray or place
            place = end if _is_chunk(data, place) else _next_chunk(data, place)
    found = len(file.tracks)
    if found < promised:
        shortfall = f"the MIDI header counts {promised} tracks, but the file has {found}"
        if stray:
            raise InputError(f"{shortfall}: what starts at byte {stray} is no track")
        if not found:
            raise InputError(shortfall)
        file.notices.append(shortfall)
    return file


def _header(data: bytes) -> tuple[MidiFile, int, int]:
    """The file without its tracks, how many there should be, and where to look for them."""
    if len(data) > MAX_MIDI_BYTES:
        raise InputError(f"a MIDI file may have at most {MAX_MIDI_BYTES // 2**20} MB")
    start = data.find(b"MThd", 0, _LONGEST_WRAPPER)
    if start < 0:
        raise InputError("not a MIDI file: it does not start with MThd")
    if len(data) < start + 14:
        raise InputError("the MIDI file is cut short in its header")
    kind, promised = (int.from_bytes(data[start + at : start + at + 2]) for at in (8, 10))
    division = int.from_bytes(data[start + 12 : start + 14], signed=True)
    if kind > 2 and promised > 1:
        raise InputError(f"the MIDI header gives type {kind}; the types are 0, 1 and 2")
    if not division & (0xFF if division < 0 else 0x7FFF):
        raise InputError("the MIDI header gives no unit of time")
    return MidiFile(division, sequential=kind == 2), promised, start + 14


def _is_chunk(data: bytes, start: int) -> bool:
    end = start + 8 + int.from_bytes(data[start + 4 : start + 8])
    return data.startswith(b"MTrk", start) or (
        bool(_CHUNK_TYPE.match(data, start)) and end <= len(data)
    )


def _next_chunk(data: bytes, start: int) -> int:
    found = re.compile(b"MTrk|MThd").search(data, start)
    return found.start() if found else len(data)


def _read_track(data: bytes, start: int, stated_end: int, file: MidiFile) -> int:
    """Add a track to the file and return where it ends, which its stated length may have wrong."""
    closed = stated_end <= len(data) and data.endswith(END_OF_TRACK, start, stated_end)
    is_right = closed or stated_end == len(data) or _is_chunk(data, stated_end)
    body = data[start : stated_end if is_right else _next_chunk(data, start)]
    track = InputTrack(end=file.tracks[-1].end if file.sequential and file.tracks else 0)
    file.tracks.append(track)
    time, place, running, size = track.end, 0, b"", len(body)
    ended = False
    try:
        while place < size and not ended:
            wait, after = body[place], place + 1
            if wait >= 0x80:
                wait, after = number_at(body, place)
            time += wait
            status = body[after]
            if status < EXCLUSIVE:
                if status >= 0x80:
                    running = body[after : after + 1]
                    after += 1
                elif not running:
                    raise ValueError("data comes before any status byte")
                end = after + (1 if PROGRAM <= running[0] <= PRESSURE + 15 else 2)
                values = body[after:end]
                if body[end - 1] >= 0x80 or values[0] >= 0x80:
                    values = _clipped(running[0], values)
                track.messages.append((time, running + values))
            elif body.startswith(END_OF_TRACK[:2], after):
                end = min(after + len(END_OF_TRACK), size)
                ended = not closed or end == size or body.startswith(b"MTrk", end)
            else:
                message, end = _system_message(body, after, file.left_out)
                if message:
                    track.messages.append((time, message))
            place = end
    except ValueError as fault:
        raise InputError(f"MIDI track {len(file.tracks)}, byte {start + place}: {fault}") from None
    except IndexError:
        if stated_end <= len(data) or start + size < len(data):
            where = f"MIDI track {len(file.tracks)}, byte {start + place}"
            raise InputError(f"{where}: an event runs past the end of the track") from None
    if not ended and stated_end > len(data) <= start + size:
        where = f"in track {len(file.tracks)}, at byte {len(data)}"
        raise InputError(f"the MIDI file is cut short {where}")
    track.end = time
    return start + place


def _clipped(status: int, values: bytes) -> bytes:
    """Some programs write a velocity or a setting past 127, but no key can be."""
    if values[0] >= 0x80 and status < CONTROL:
        raise ValueError(f"a note has key {values[0]}; the highest is 127")
    return bytes(min(value, 0x7F) for value in values)


def _system_message(body: bytes, start: int, left_out: Counter[str]) -> tuple[bytes, int]:
    """The message, or nothing if it is of no use, and where it ends."""
    status = body[start]
    if status not in (META, EXCLUSIVE, ESCAPE):
        left_out["MIDI messages that belong in no file"] += 1
        return b"", start + 1 + _LIVE_DATA_BYTES.get(status, 0)
    length, after = number_at(body, start + 1 + (status == META))
    end = after + length
    if end > len(body):
        raise IndexError
    if status != META:
        return bytes([status]) + body[after:end], end
    allowed = _SOUND_META.get(body[start + 1])
    if allowed and not allowed.fullmatch(body, start + 2, end):
        left_out["damaged meta events"] += 1
        return b"", end
    return body[start:end], end
