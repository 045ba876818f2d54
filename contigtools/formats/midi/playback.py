"""Plays a file's tracks together, to tell the strokes of pitched notes from all other events."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple

from contigtools.formats.midi.messages import (
    CHANNELS,
    CONTROL,
    DEVICE_NAME,
    EXCLUSIVE,
    GRACE,
    KEY_PRESSURE,
    META,
    NOTE_ON,
    PORT,
    SILENCING_CONTROLS,
    text_of,
)
from contigtools.formats.midi.parsing import InputTrack
from contigtools.formats.midi.synthesizer import Synthesizer


class Message(NamedTuple):
    time: int
    track: int  # from 1
    port: int
    data: bytes


class KeyStroke(NamedTuple):
    """A key goes down or comes up."""

    time: int
    down: bool
    velocity: int
    order: int = 0  # among all the file's messages
    events_before: int = 0  # on its channel, since the start
    program: int | None = None
    shift: int = 0  # semitones from the key to its pitch
    lead: int | None = None  # of a grace note: how long before its beat it starts


@dataclass(slots=True)
class Playback:
    # By track, channel and key.
    strokes: dict[tuple[int, int, int], list[KeyStroke]] = field(default_factory=dict)
    events: list[Message] = field(default_factory=list)  # drum strokes too
    # By channel: the times of its events, and the messages that end all its notes.
    event_times: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    silences: dict[int, list[KeyStroke]] = field(default_factory=lambda: defaultdict(list))


def play(tracks: list[InputTrack]) -> Playback:
    played = Playback()
    synthesizers: dict[int, Synthesizer] = defaultdict(Synthesizer)
    drum_keys: set[tuple[int, int, int]] = set()  # those last struck as drums
    leads: dict[int, int] = {}  # by track, for its next note
    for order, (time, _, track, port, data) in enumerate(_merged(tracks)):
        status, synthesizer = data[0], synthesizers[port]
        channel = CHANNELS * port + (status & 0x0F)
        if status < KEY_PRESSURE:
            key = track, channel, data[1]
            state = synthesizer.channels[status & 0x0F]
            down = status >= NOTE_ON and data[2] > 0
            if down and state.drums:
                drum_keys.add(key)
            elif down or key not in drum_keys:
                drum_keys.discard(key)
                before, shift = len(played.event_times[channel]), synthesizer.shift(state)
                lead = leads.pop(track, None)
                stroke = KeyStroke(time, down, data[2], order, before, state.program, shift, lead)
                played.strokes.setdefault(key, []).append(stroke)
                continue
        elif status < EXCLUSIVE:
            synthesizer.take(data)
            if status & 0xF0 == CONTROL and data[1] in SILENCING_CONTROLS:
                before = len(played.event_times[channel])
                played.silences[channel].append(KeyStroke(time, False, 0, order, before))
            played.event_times[channel].append(time)
        elif status == EXCLUSIVE:
            synthesizer.take_exclusive(data)
        elif data.startswith(GRACE):
            leads[track] = int.from_bytes(data[-2:])
            continue
        played.events.append(Message(time, track, port, data))
    return played


def _merged(tracks: list[InputTrack]) -> list[tuple[int, bool, int, int, bytes]]:
    """Time, rank, track, port and message, in playing order.

    Within a tick, system exclusive messages come first: a reset is not meant to undo the set-up of
    the tracks above it.
    """
    merged = []
    devices: dict[str, int] = {}
    for number, track in enumerate(tracks, 1):
        # What comes before a track's first port event is meant for that port too.
        ports = [data[-1] for _, data in track.messages if data.startswith(PORT)]
        port = ports[0] if ports else 0
        for time, data in track.messages:
            if data[0] == META:
                if data.startswith(PORT):
                    port = data[-1]
                    continue
                if data.startswith(DEVICE_NAME) and not ports:
                    port = devices.setdefault(text_of(data), min(len(devices), 0xFF))
            merged.append((time, not EXCLUSIVE <= data[0] < META, number, port, data))
    merged.sort(key=itemgetter(0, 1))
    return merged
