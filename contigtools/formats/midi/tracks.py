"""Tracks as they are filled, and their bytes."""

from __future__ import annotations

from dataclasses import dataclass, field
from operator import itemgetter
from struct import pack

from contigtools.errors import InputError
from contigtools.formats.midi.messages import (
    END_OF_TRACK,
    ESCAPE,
    EXCLUSIVE,
    PORT,
    TEXT,
    text_event,
    variable_length,
)

_MOST_TRACKS = 0x7FFF
_LONGEST_WAIT = 0x0FFFFFFF


@dataclass(slots=True)
class OutputTrack:
    port: int = 0
    heading: list[bytes] = field(default_factory=list)  # names, which come first
    events: list[tuple[int, int, bytes]] = field(default_factory=list)

    def add(self, time: int, message: bytes, rank: int = -1) -> None:
        """Within a tick, messages come by rank, and then as they were added."""
        self.events.append((time, rank, message))


def file_bytes(tracks: list[OutputTrack], ticks: int, length: int) -> bytes:
    """A file of type 1. It names ports only if it uses any but the first."""
    if len(tracks) > _MOST_TRACKS:
        raise InputError(f"a MIDI file holds at most {_MOST_TRACKS:,} tracks")
    has_ports = any(track.port for track in tracks)
    header = b"MThd" + pack(">LHHH", 6, 1, len(tracks), ticks)
    return header + b"".join(_chunk(track, length, has_ports) for track in tracks)


def _chunk(track: OutputTrack, length: int, has_ports: bool) -> bytes:
    heading = track.heading + [PORT + bytes([1, track.port])] * has_ports
    events = sorted(track.events, key=itemgetter(0, 1))
    events.append((max(length, events[-1][0] if events else 0), 0, END_OF_TRACK))
    body, now = bytearray(b"".join(b"\0" + message for message in heading)), 0
    for time, _, data in events:
        wait, now = time - now, time
        while wait > _LONGEST_WAIT:
            body += variable_length(_LONGEST_WAIT) + text_event(TEXT, "")
            wait -= _LONGEST_WAIT
        if data[0] in (EXCLUSIVE, ESCAPE):
            data = data[:1] + variable_length(len(data) - 1) + data[1:]
        body += variable_length(wait) + data
    return b"MTrk" + pack(">L", len(body)) + body
