"""Writes a type 1 MIDI file: a conductor track, a track a voice, and the source's drums."""

from __future__ import annotations

from collections import Counter, defaultdict
from math import gcd, lcm
from operator import itemgetter
from struct import pack

from contigtools.errors import InputError
from contigtools.formats.midi.conductor import (
    DRUM_CHANNEL,
    conductor_events,
    meta_event,
    variable_length,
)
from contigtools.piece import MidiEvent, Note, Piece, Touch

Event = tuple[int, bytes]  # time and message
Source = tuple[int, int]  # part and channel in the MIDI input

_CHANNELS = [channel for channel in range(16) if channel != DRUM_CHANNEL]
_MOST_TICKS = _MOST_TRACKS = 0x7FFF
_ROUNDED_TICKS = 20160  # a quarter, where the exact number is more than MIDI allows
_LONGEST_WAIT = 0x0FFFFFFF
_PLAIN_TOUCH = Touch(0, 80)
_TEXT, _TRACK_NAME, _END_OF_TRACK = 0x01, 0x03, 0x2F
_TRACK_ONLY = (b"\xff\x00", b"\xff\x04", b"\xff\x09", b"\xff\x20", b"\xff\x21")  # such as ports


def write(piece: Piece) -> bytes:
    """MIDI input keeps its ticks, velocities and other events."""
    voices: dict[int, list[Note]] = defaultdict(list)
    for note in piece.notes:
        voices[note.voice].append(note)
    if len(voices) + 2 > _MOST_TRACKS:
        raise InputError(f"a MIDI file holds at most {_MOST_TRACKS:,} tracks")
    by_channel: dict[int, list[MidiEvent]] = defaultdict(list)
    conductor = [
        (0, meta_event(_TRACK_NAME, text.encode()))
        for key, text in piece.references
        if key == "OTL"
    ][:1]
    if piece.midi_events is None:
        conductor += conductor_events(piece)
    for event in piece.midi_events or ():
        if event.data[0] < 0xF0:
            by_channel[event.data[0] & 0x0F].append(event)
        elif event.data[0] in (0xF0, 0xFF) and not event.data.startswith(_TRACK_ONLY):
            conductor.append((event.time, event.data))
    drums = [(time, data) for time, _, data in by_channel.pop(DRUM_CHANNEL, ())]
    tracks = [conductor, *_voice_tracks(piece, dict(sorted(voices.items())), by_channel)]
    if any(data[0] == 0x90 + DRUM_CHANNEL for _, data in drums):
        tracks.append([(0, meta_event(_TRACK_NAME, b"Drums")), *drums])
    ticks = _file_ticks(piece)
    header = b"MThd" + pack(">LHHH", 6, 1, len(tracks), ticks)
    return header + b"".join(_chunk(track, piece, ticks) for track in tracks)


def _file_ticks(piece: Piece) -> int:
    ticks = piece.ticks_per_quarter
    if piece.midi_events is not None and ticks <= _MOST_TICKS:
        return ticks
    ticks //= gcd(ticks, *{time for note in piece.notes for time in (note.onset, note.duration)})
    if ticks <= _MOST_TICKS:
        return lcm(ticks, 480) if lcm(ticks, 480) <= _MOST_TICKS else ticks
    piece.notices.append(f"times were rounded to MIDI ticks, {_ROUNDED_TICKS} to the quarter note")
    return _ROUNDED_TICKS


def _voice_tracks(
    piece: Piece, voices: dict[int, list[Note]], by_channel: dict[int, list[MidiEvent]]
) -> list[list[Event]]:
    """Each channel gets the program and controllers under which most of its voice was played."""
    sources = [
        Counter((n.part, n.touch.channel) if n.touch else (0, 0) for n in notes).most_common(1)[0][
            0
        ]
        for notes in voices.values()
    ]
    controls = {source: _controls(source, by_channel) for source in set(sources)}
    kinds = {setup: index for index, setup in enumerate(set(controls.values()))}
    kind_of = {source: kinds[setup] for source, setup in controls.items()}
    channels = _share_channels([kind_of[source] for source in sources])
    spare = [channel for channel in _CHANNELS if channel not in channels]
    word = "Stream" if piece.separation and piece.separation.streams else "Voice"
    tracks, ready = [], set()
    for (voice, notes), source, channel in zip(voices.items(), sources, channels, strict=True):
        track = [(0, meta_event(_TRACK_NAME, f"{word} {voice}".encode()))]
        for depth, layer in enumerate(_unnested(notes)):
            if depth:
                channel = spare.pop() if spare else _CHANNELS[_CHANNELS.index(channel) - 1]
            if channel not in ready:
                ready.add(channel)
                track += [
                    (time, bytes([data[0] | channel]) + data[1:]) for time, data in controls[source]
                ]
            track += _strokes(layer, channel)
        tracks.append(track)
    return tracks


def _controls(source: Source, by_channel: dict[int, list[MidiEvent]]) -> tuple[Event, ...]:
    """The events that acted on a part, less their channel number.

    Tracks may share a channel's pedal, or use one number on different ports: another part's event
    counts unless this part has its own of that kind.
    """
    part, channel = source

    def kind(data: bytes) -> bytes:
        return data[: 2 if data[0] & 0xF0 == 0xB0 else 1]

    own = {kind(event.data) for event in by_channel[channel] if event.part == part}
    return tuple(
        (time, bytes([data[0] & 0xF0]) + data[1:])
        for time, owner, data in by_channel[channel]
        if owner in (part, 0) or kind(data) not in own
    )


def _share_channels(kinds: list[int]) -> list[int]:
    """A channel a voice. When they run out, voices with the same kind of controls share."""
    firsts = sorted({kind: index for index, kind in reversed(list(enumerate(kinds)))}.values())
    owners = sorted(list(dict.fromkeys([*firsts, *range(len(kinds))]))[: len(_CHANNELS)])
    channels = dict(zip(owners, _CHANNELS, strict=False))
    load = Counter(channels.values())
    for index, kind in enumerate(kinds):
        if index not in channels:
            alike = [channels[owner] for owner in owners if kinds[owner] == kind]
            channels[index] = min(alike or _CHANNELS, key=load.__getitem__)
            load[channels[index]] += 1
    return [channels[index] for index in range(len(kinds))]


def _unnested(notes: list[Note]) -> list[list[Note]]:
    """Layers in which no note lies inside another of its pitch, which one channel cannot tell."""
    layers: list[list[Note]] = []
    ends: dict[tuple[int, int], int] = {}
    for note in sorted(notes, key=lambda note: (note.onset, note.grace_order, note.duration)):
        end, depth = note.onset + note.duration, 0
        while ends.get((depth, note.pitch), 0) > end:
            depth += 1
        if depth == len(layers):
            layers.append([])
        layers[depth].append(note)
        ends[depth, note.pitch] = end
    return layers


def _strokes(notes: list[Note], channel: int) -> list[Event]:
    """In the order of the notes, so that an earlier note stops before the next starts."""
    events = []
    for note in notes:
        _, velocity, release = note.touch or _PLAIN_TOUCH
        events.append((note.onset, bytes((0x90 | channel, note.pitch, velocity))))
        events.append((note.onset + note.duration, bytes((0x80 | channel, note.pitch, release))))
    return events


def _chunk(events: list[Event], piece: Piece, ticks: int) -> bytes:
    events.sort(key=itemgetter(0))
    events.append(
        (max(piece.length, events[-1][0] if events else 0), meta_event(_END_OF_TRACK, b""))
    )
    body, now = bytearray(), 0
    for time, data in events:
        wait = (2 * time * ticks // piece.ticks_per_quarter + 1) // 2 - now
        now += wait
        while wait > _LONGEST_WAIT:
            body += variable_length(_LONGEST_WAIT) + meta_event(_TEXT, b"")
            wait -= _LONGEST_WAIT
        if data[0] == 0xF0:
            data = b"\xf0" + variable_length(len(data) - 1) + data[1:]
        body += variable_length(wait) + data
    return b"MTrk" + pack(">L", len(body)) + body
