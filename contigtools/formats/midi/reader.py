"""Reads MIDI files of types 0 and 1. A part is one channel of one track."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict, deque
from io import BytesIO
from operator import attrgetter
from typing import Any, NamedTuple

import mido
from mido.midifiles.meta import MetaSpec_sequencer_specific, add_meta_spec

from contigtools.errors import InputError
from contigtools.formats.midi.conductor import DRUM_CHANNEL, GRACE, add_signs_and_bars
from contigtools.limits import MAX_NOTES, MAX_QUARTERS
from contigtools.piece import MidiEvent, Note, Piece, Touch

MAX_MIDI_BYTES = 16 * 2**20  # mido holds about 100 bytes of memory for each
_KNOWN_META_TYPES = {*range(8), 0x09, 0x20, 0x21, 0x2F, 0x51, 0x54, 0x58, 0x59, 0x7F}


class _Stroke(NamedTuple):
    """A key goes down or comes up."""

    time: int
    down: bool
    velocity: int
    order: int  # in its track; -1 for a note-off that the file lacks


def _keep_unknown_meta_events() -> None:
    """mido drops the delta time of a meta event that it does not know, which moves later notes."""
    for type_byte in set(range(256)) - _KNOWN_META_TYPES:
        members = {"type_byte": type_byte, "type": f"meta_{type_byte:02x}"}
        add_meta_spec(type("UnknownMeta", (MetaSpec_sequencer_specific,), members))


_keep_unknown_meta_events()


def read(data: bytes, name: str) -> Piece:
    """The piece in a MIDI file, on the file's own ticks."""
    file = _parse(data)
    piece = Piece(name, file.ticks_per_beat, [])
    events: list[MidiEvent] = []
    unended = sum(_read_track(track, piece, events) for track in file.tracks)
    piece.part_names = {part: name for part, name in piece.part_names.items() if name}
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


def _parse(data: bytes) -> Any:
    if len(data) > MAX_MIDI_BYTES:
        raise InputError(f"a MIDI file may have at most {MAX_MIDI_BYTES // 2**20} MB")
    if not data.startswith(b"MThd"):
        raise InputError("not a MIDI file: it does not start with MThd")
    try:
        file = mido.MidiFile(file=BytesIO(_all_tracks(data)), clip=True)
    except EOFError:
        raise InputError("the MIDI file is cut short") from None
    except (OSError, ValueError, LookupError, mido.KeySignatureError) as error:
        raise InputError(f"the MIDI file is damaged: {str(error)[:80]}") from None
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
        elif kind != "end_of_track":
            others.append((time, message))
    piece.length = max(piece.length, time)
    pairs = [
        (down.order, channel, pitch, down, up)
        for (channel, pitch), key in strokes.items()
        for down, up in _pair(key, time, piece.ticks_per_quarter)
    ]
    above = len(piece.part_names)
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
    piece.part_names |= dict.fromkeys(parts.values(), name)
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
