"""Reads MIDI files of types 0 and 1. A part is one channel of one track."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict, deque
from operator import attrgetter
from typing import Any, NamedTuple

import mido

from contigtools.errors import InputError
from contigtools.formats.midi.conductor import DRUM_CHANNEL, GRACE, add_signs_and_bars
from contigtools.formats.midi.parsing import DAMAGED, parse
from contigtools.limits import MAX_NOTES, MAX_QUARTERS
from contigtools.music.piece import MidiEvent, Note, Part, Piece, Touch


class _Stroke(NamedTuple):
    """A key goes down or comes up."""

    time: int
    down: bool
    velocity: int
    order: int  # in its track; -1 for a note-off that the file lacks


def read(data: bytes, name: str) -> Piece:
    """The piece in a MIDI file, on the file's own ticks."""
    file = parse(data)
    piece = Piece(name, file.ticks_per_beat, [])
    events: list[MidiEvent] = []
    unended = sum(_read_track(track, piece, events) for track in file.tracks)
    if file.ticks_per_beat < 0:
        events = _count_frames(piece, events)
    if len(piece.notes) > MAX_NOTES or piece.length > MAX_QUARTERS * piece.ticks_per_quarter:
        raise InputError(f"more than {MAX_NOTES:,} notes or {MAX_QUARTERS:,} quarter notes")
    piece.notes.sort(key=attrgetter("onset"))
    _order_grace_notes(piece.notes)
    piece.midi_events = sorted(events, key=attrgetter("time"))
    add_signs_and_bars(piece, piece.midi_events)
    drums = sum(data[0] == 0x90 + DRUM_CHANNEL and data[2] > 0 for _, _, data in events)
    if drums:
        piece.notices.append(f"drum notes set aside, and kept only in MIDI output: {drums}")
    if unended:
        piece.notices.append(f"notes with no note-off, held to their next stroke: {unended}")
    return piece


def _read_track(track: Any, piece: Piece, events: list[MidiEvent]) -> int:
    """Add the track's notes and events; return how many of the notes had no note-off."""
    strokes: dict[tuple[int, int], list[_Stroke]] = defaultdict(list)
    others = []
    leads: dict[int, int] = {}  # by the order of a grace note's stroke
    time, name = 0, ""
    for order, message in enumerate(track):
        time += message.time
        kind = message.type
        if kind in ("note_on", "note_off") and message.channel != DRUM_CHANNEL:
            down = kind == "note_on" and message.velocity > 0
            stroke = _Stroke(time, down, message.velocity, order)
            strokes[message.channel, message.note].append(stroke)
        elif kind == "track_name":
            name = name or " ".join(message.name.encode("latin1").decode(errors="replace").split())
        elif kind == "sequencer_specific" and bytes(message.bytes()).startswith(GRACE):
            leads[order + 1] = int.from_bytes(message.data[-2:])
        elif kind == DAMAGED:
            piece.left_out["damaged meta events"] += 1
        elif kind != "end_of_track":
            others.append((time, message))
    piece.length = max(piece.length, time)
    pairs = [
        (down.order, channel, pitch, down, up)
        for (channel, pitch), key in strokes.items()
        for down, up in _pair(key, time, piece.ticks_per_quarter)
    ]
    above = len(piece.parts)
    channels = sorted({pair[1] for pair in pairs})
    parts = {channel: part for part, channel in enumerate(channels, above + 1)}
    for _, channel, pitch, down, up in sorted(pairs):
        touch = Touch(channel, down.velocity, up.velocity)
        note = Note(down.time, up.time - down.time, pitch, parts[channel], touch=touch)
        if down.order in leads:
            note = Note(down.time + leads[down.order], 0, pitch, parts[channel])
        piece.notes.append(note)
        piece.length = max(piece.length, note.onset + note.duration)
    name = name.strip("\0 ")
    piece.parts |= dict.fromkeys(parts.values(), Part(name))
    if name and not (piece.notes or events or any(hasattr(item, "channel") for _, item in others)):
        piece.references = [("OTL", name)]
    events += [
        MidiEvent(time, parts.get(getattr(item, "channel", -1), 0), bytes(item.bytes()))
        for time, item in others
    ]
    return sum(up.order < 0 for *_, up in pairs)


def _pair(key: list[_Stroke], track_end: int, quarter: int) -> list[tuple[_Stroke, _Stroke]]:
    """Match the strokes of one key, first down with first up.

    Strokes that never come up are found first, or each would lengthen all the notes after it.
    """
    unended: list[int] = []
    for index, stroke in enumerate(key):
        if stroke.down:
            unended.append(index)
        elif unended:
            unended.pop()
    pairs = []
    if unended:
        onsets = [stroke.time for stroke in key if stroke.down]
        for index in unended:
            later = bisect_right(onsets, key[index].time)
            end = onsets[later] if later < len(onsets) else track_end
            if end == key[index].time:
                end += abs(quarter)
            pairs.append((key[index], _Stroke(end, False, 0, -1)))
        skipped = set(unended)
        key = [stroke for index, stroke in enumerate(key) if index not in skipped]
    held: deque[_Stroke] = deque()
    for stroke in key:
        if stroke.down:
            held.append(stroke)
        elif held:
            pairs.append((held.popleft(), stroke))
    return pairs


def _count_frames(piece: Piece, events: list[MidiEvent]) -> list[MidiEvent]:
    """Time code has no beats: call a second a quarter note, whatever the tempo events say."""
    frames, ticks_per_frame = -(piece.ticks_per_quarter >> 8), piece.ticks_per_quarter & 0xFF
    drop_frame = frames == 29  # 30 frames in 1.001 seconds
    piece.ticks_per_quarter = (frames + drop_frame) * ticks_per_frame
    tempo = mido.MetaMessage("set_tempo", tempo=1_001_000 if drop_frame else 1_000_000)
    kept = [event for event in events if not event.data.startswith(b"\xff\x51")]
    return [MidiEvent(0, 0, bytes(tempo.bytes())), *kept]


def _order_grace_notes(notes: list[Note]) -> None:
    """A note of no length is a grace note."""
    counts: dict[tuple[int, int], int] = defaultdict(int)
    for note in reversed(notes):
        if not note.duration:
            counts[note.part, note.onset] -= 1
            note.grace_order = counts[note.part, note.onset]
