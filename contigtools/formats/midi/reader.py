"""Reads MIDI files. A part is what one channel of one track plays with one program."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict

from contigtools.errors import InputError
from contigtools.formats.midi.conductor import add_signs_and_bars
from contigtools.formats.midi.messages import (
    CHANNEL_PREFIX,
    CHANNELS,
    EXCLUSIVE,
    GROUPED,
    INSTRUMENT_NAME,
    TEMPO,
    TRACK_NAME,
    text_of,
    with_utf8_text,
)
from contigtools.formats.midi.pairing import MISSING, pairs
from contigtools.formats.midi.parsing import InputTrack, MidiFile, parse
from contigtools.formats.midi.playback import KeyStroke, Playback, play
from contigtools.limits import MAX_NOTES, MAX_QUARTERS
from contigtools.music.piece import MidiEvent, Note, Part, Piece, Touch

_Source = tuple[int, int, int]  # track, channel and program
_Names = dict[tuple[bytes, int | None], str]  # by kind of event, and channel if it is for one


def read(data: bytes, name: str, encoding: str | None = None) -> Piece:
    """The piece in a MIDI file, on the file's own ticks."""
    file = parse(data)
    if encoding:
        for track in file.tracks:
            track.messages = [(at, with_utf8_text(each, encoding)) for at, each in track.messages]
    played = play(file.tracks)
    piece = Piece(name, file.division, [], left_out=file.left_out, notices=file.notices)
    piece.length = max((track.end for track in file.tracks), default=0)
    parts = _add_parts(piece, file, played)
    piece.midi_events = _events(file, played, parts)
    others = [event for event in piece.midi_events if event.data != GROUPED]
    piece.was_grouped, piece.midi_events = len(others) < len(piece.midi_events), others
    if file.division < 0:
        piece.midi_events = _count_frames(piece, piece.midi_events)
    _add_notes(piece, file, played, parts)
    if len(piece.notes) > MAX_NOTES:
        raise InputError(f"more than {MAX_NOTES:,} notes")
    if piece.length > MAX_QUARTERS * piece.ticks_per_quarter:
        raise InputError(f"longer than {MAX_QUARTERS:,} quarter notes")
    add_signs_and_bars(piece, piece.midi_events)
    return piece


def _add_parts(piece: Piece, file: MidiFile, played: Playback) -> dict[_Source, int]:
    """Add the parts and the title, and return the number of each part."""
    programs: dict[_Source, int | None] = {}
    entries: dict[_Source, int] = {}
    for (track, channel, _), strokes in played.strokes.items():
        for stroke in strokes:
            if stroke.down:
                source = track, channel, stroke.program or 0
                entries[source] = min(entries.get(source, stroke.order), stroke.order)
                if programs.get(source) is None:
                    programs[source] = stroke.program
    names = [_names(track) for track in file.tracks]
    if names and _bears_title(file) and (title := names[0].pop((TRACK_NAME, None), "")):
        piece.references = [("OTL", title)]
    sources = sorted(entries, key=lambda source: (source[:2], entries[source]))
    for number, source in enumerate(sources, 1):
        given, channel = names[source[0] - 1], source[1] % CHANNELS
        name, instrument = (
            given.get((kind, channel)) or given.get((kind, None), "")
            for kind in (TRACK_NAME, INSTRUMENT_NAME)
        )
        piece.parts[number] = Part(name, instrument, programs[source])
    return {source: number for number, source in enumerate(sources, 1)}


def _bears_title(file: MidiFile) -> bool:
    """The first track is named after the piece if it plays nothing, or a whole band."""
    channels = {data[0] & 0x0F for _, data in file.tracks[0].messages if data[0] < EXCLUSIVE}
    return not channels or (len(file.tracks) == 1 and len(channels) > 1)


def _names(track: InputTrack) -> _Names:
    names: _Names = {}
    channel = None
    for _, data in track.messages:
        if data[0] < EXCLUSIVE:
            channel = None
        elif data.startswith(CHANNEL_PREFIX):
            channel = data[-1]
        elif data.startswith((TRACK_NAME, INSTRUMENT_NAME)) and (text := text_of(data)):
            names.setdefault((data[:2], channel), text)
    return names


def _events(file: MidiFile, played: Playback, parts: dict[_Source, int]) -> list[MidiEvent]:
    """A channel's events belong to its first part in their track, and others to the track's."""
    owners: dict[tuple[int, int | None], int] = {}
    for (track, channel, _), part in reversed(parts.items()):
        owners[track, channel] = owners[track, None] = part
    if owners and _bears_title(file):
        owners.pop((1, None), None)
    events = []
    for time, track, port, data in played.events:
        owner = track, CHANNELS * port + (data[0] & 0x0F) if data[0] < EXCLUSIVE else None
        events.append(MidiEvent(time, owners.get(owner, 0), data, track, port))
    return events


def _add_notes(piece: Piece, file: MidiFile, played: Playback, parts: dict[_Source, int]) -> None:
    found: list[tuple[int, int, int, Note]] = []
    unended = 0
    for (track, channel, key), strokes in played.strokes.items():
        end = file.tracks[track - 1].end
        for down, up in pairs(strokes, played.silences[channel], end, piece.ticks_per_quarter):
            note = _note(key, channel, down, up, played.event_times[channel])
            note.part = parts[track, channel, down.program or 0]
            found.append((note.onset, track, down.order, note))
            unended += up.order == MISSING
            piece.length = max(piece.length, note.onset + note.duration)
    piece.notes = [note for *_, note in sorted(found)]
    _order_grace_notes(piece.notes)
    if unended:
        piece.notices.append(f"notes with no note-off, held to their next stroke: {unended}")


def _note(key: int, channel: int, down: KeyStroke, up: KeyStroke, event_times: list[int]) -> Note:
    if down.lead is not None:
        return Note(down.time + down.lead, 0, key)
    shift = down.shift if 0 <= key + down.shift <= 127 else 0
    after = _events_after(down, event_times), _events_after(up, event_times)
    touch = Touch(channel, down.velocity, up.velocity, shift, *after)
    return Note(down.time, up.time - down.time, key + shift, touch=touch)


def _events_after(stroke: KeyStroke, times: list[int]) -> int:
    """How many of its channel's events, which are at these times, follow it within the tick."""
    first = bisect_left(times, stroke.time, stroke.events_before)
    return bisect_right(times, stroke.time, first) - first


def _count_frames(piece: Piece, events: list[MidiEvent]) -> list[MidiEvent]:
    """Time code has no beats: call a second a quarter note, whatever the tempo events say."""
    frames, ticks_per_frame = -(piece.ticks_per_quarter >> 8), piece.ticks_per_quarter & 0xFF
    drop_frame = frames == 29  # 30 frames in 1.001 seconds
    piece.ticks_per_quarter = (frames + drop_frame) * ticks_per_frame
    tempo = TEMPO + (1_001_000 if drop_frame else 1_000_000).to_bytes(3)
    kept = [event for event in events if not event.data.startswith(TEMPO)]
    return [MidiEvent(0, 0, tempo), *kept]


def _order_grace_notes(notes: list[Note]) -> None:
    """A note of no length is a grace note."""
    counts: dict[tuple[int, int], int] = defaultdict(int)
    for note in reversed(notes):
        if not note.duration:
            counts[note.part, note.onset] -= 1
            note.grace_order = counts[note.part, note.onset]
