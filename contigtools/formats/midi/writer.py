"""Writes a type 1 MIDI file: a conductor track, a track a voice, and the source's drums."""

from __future__ import annotations

from collections import Counter, defaultdict
from math import gcd, lcm
from operator import attrgetter, itemgetter
from statistics import mode
from struct import pack
from typing import NamedTuple

from contigtools.errors import InputError
from contigtools.formats import Output
from contigtools.formats.midi.conductor import (
    DRUM_CHANNEL,
    GRACE,
    conductor_events,
    meta_event,
    variable_length,
)
from contigtools.music.piece import MidiEvent, Note, Part, Piece, Touch
from contigtools.music.voices import Separation
from contigtools.separation.naming import parts_of_voices

Event = tuple[int, bytes]  # time and message
Source = tuple[int, int]  # part and channel in the MIDI input

_CHANNELS = [channel for channel in range(16) if channel != DRUM_CHANNEL]
_MOST_TICKS = _MOST_TRACKS = 0x7FFF
_ROUNDED_TICKS = 20160  # a quarter, where the exact number is more than MIDI allows
_LONGEST_WAIT = 0x0FFFFFFF
_PLAIN_TOUCH = Touch(0, 80)
_GRACES_PER_QUARTER = 8
_TEXT, _TRACK_NAME, _END_OF_TRACK = 0x01, 0x03, 0x2F
_TRACK_ONLY = (b"\xff\x00", b"\xff\x04", b"\xff\x09", b"\xff\x20", b"\xff\x21")  # such as ports


class _Clock(NamedTuple):
    ticks: int  # to the quarter in the file
    piece_ticks: int

    def at(self, time: int) -> int:
        return (2 * time * self.ticks // self.piece_ticks + 1) // 2


class _Key(NamedTuple):
    """When a note is held, in the file's ticks."""

    start: int
    end: int
    note: Note
    lead: int | None  # of a grace note: how long before its beat it starts


def write(piece: Piece, separation: Separation) -> Output:
    """MIDI input keeps its ticks, velocities and other events."""
    voices: dict[int, list[Note]] = defaultdict(list)
    for note, voice in zip(piece.notes, separation.voices, strict=True):
        voices[voice].append(note)
    if len(voices) + 2 > _MOST_TRACKS:
        raise InputError(f"a MIDI file holds at most {_MOST_TRACKS:,} tracks")
    clock = _Clock(_file_ticks(piece), piece.ticks_per_quarter)
    by_channel: dict[int, list[MidiEvent]] = defaultdict(list)
    conductor = [
        (0, meta_event(_TRACK_NAME, text.encode()))
        for key, text in piece.references
        if key == "OTL"
    ][:1]
    if piece.midi_events is None:
        conductor += [(clock.at(time), data) for time, data in conductor_events(piece)]
    for event in piece.midi_events or ():
        event = event._replace(time=clock.at(event.time))
        if event.data[0] < 0xF0:
            by_channel[event.data[0] & 0x0F].append(event)
        elif event.data[0] in (0xF0, 0xFF) and not event.data.startswith(_TRACK_ONLY):
            conductor.append((event.time, event.data))
    drums = [(time, data) for time, _, data in by_channel.pop(DRUM_CHANNEL, ())]
    parts = parts_of_voices(piece, separation)
    tracks = [conductor, *_voice_tracks(parts, dict(sorted(voices.items())), by_channel, clock)]
    if any(data[0] == 0x90 + DRUM_CHANNEL for _, data in drums):
        tracks.append([(0, meta_event(_TRACK_NAME, b"Drums")), *drums])
    header = b"MThd" + pack(">LHHH", 6, 1, len(tracks), clock.ticks)
    data = header + b"".join(_chunk(track, clock.at(piece.length)) for track in tracks)
    if any(
        note.onset * clock.ticks % clock.piece_ticks
        or note.duration * clock.ticks % clock.piece_ticks
        for note in piece.notes
    ):
        rounded = f"times were rounded to MIDI ticks, {_ROUNDED_TICKS} to the quarter note"
        return Output(data, piece.report.plus(None, rounded))
    return Output(data, piece.report)


def _file_ticks(piece: Piece) -> int:
    ticks = piece.ticks_per_quarter
    if piece.midi_events is not None and ticks <= _MOST_TICKS:
        return ticks
    ticks //= gcd(ticks, *{time for note in piece.notes for time in (note.onset, note.duration)})
    if ticks <= _MOST_TICKS:
        return lcm(ticks, 480) if lcm(ticks, 480) <= _MOST_TICKS else ticks
    return _ROUNDED_TICKS


def _voice_tracks(
    parts: dict[int, Part],
    voices: dict[int, list[Note]],
    by_channel: dict[int, list[MidiEvent]],
    clock: _Clock,
) -> list[list[Event]]:
    """Each channel gets the program and controllers under which most of its voice was played."""
    sources = [
        mode((n.part, n.touch.channel) if n.touch else (0, 0) for n in notes)
        for notes in voices.values()
    ]
    controls = {source: _controls(source, by_channel) for source in set(sources)}
    kinds = {setup: index for index, setup in enumerate(set(controls.values()))}
    kind_of = {source: kinds[setup] for source, setup in controls.items()}
    channels = _share_channels([kind_of[source] for source in sources])
    spare = [channel for channel in _CHANNELS if channel not in channels]
    tracks, ready = [], set()
    for (voice, notes), source, channel in zip(voices.items(), sources, channels, strict=True):
        track = [(0, meta_event(_TRACK_NAME, parts[voice].name.encode()))]
        for depth, layer in enumerate(_unnested(_timed(notes, clock))):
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


def _timed(notes: list[Note], clock: _Clock) -> list[_Key]:
    """A score's grace notes come just before their beat, or on it where the piece starts."""
    short = max(clock.ticks // _GRACES_PER_QUARTER, 1)
    keys = []
    for note in sorted(notes, key=lambda note: (note.onset, note.grace_order, note.duration)):
        start, end = clock.at(note.onset), clock.at(note.onset + note.duration)
        if note.duration or note.touch:
            keys.append(_Key(start, max(end, start + bool(note.duration)), note, None))
        else:
            lead = min(max(-note.grace_order, 1) * short, start, clock.ticks)
            keys.append(_Key(start - lead, start - lead + short, note, lead))
    return sorted(keys, key=attrgetter("start"))


def _unnested(keys: list[_Key]) -> list[list[_Key]]:
    """Layers in which no note lies inside another of its pitch, which one channel cannot tell."""
    layers: list[list[_Key]] = []
    ends: dict[tuple[int, int], int] = {}
    for key in keys:
        pitch, depth = key.note.pitch, 0
        if key.lead is not None:  # its end says nothing, so it may wait for the other's
            key = key._replace(end=max(key.end, ends.get((0, pitch), 0)))
        while ends.get((depth, pitch), 0) > key.end:
            depth += 1
        if depth == len(layers):
            layers.append([])
        layers[depth].append(key)
        ends[depth, pitch] = key.end
    return layers


def _strokes(keys: list[_Key], channel: int) -> list[Event]:
    """In the order of the notes, so that an earlier note stops before the next starts."""
    events = []
    for start, end, note, lead in keys:
        _, velocity, release = note.touch or _PLAIN_TOUCH
        if lead is not None:
            events.append((start, GRACE + lead.to_bytes(2)))
        events.append((start, bytes((0x90 | channel, note.pitch, velocity))))
        events.append((end, bytes((0x80 | channel, note.pitch, release))))
    return events


def _chunk(events: list[Event], length: int) -> bytes:
    events.sort(key=itemgetter(0))
    events.append((max(length, events[-1][0] if events else 0), meta_event(_END_OF_TRACK, b"")))
    body, now = bytearray(), 0
    for time, data in events:
        wait, now = time - now, time
        while wait > _LONGEST_WAIT:
            body += variable_length(_LONGEST_WAIT) + meta_event(_TEXT, b"")
            wait -= _LONGEST_WAIT
        if data[0] == 0xF0:
            data = b"\xf0" + variable_length(len(data) - 1) + data[1:]
        body += variable_length(wait) + data
    return b"MTrk" + pack(">L", len(body)) + body
