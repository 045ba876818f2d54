"""Writes a type 1 MIDI file: a conductor track, a track a voice or hand, and what passes on."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

from contigtools.formats import Output
from contigtools.formats.midi.channels import Strand, allocate
from contigtools.formats.midi.conductor import conductor_events
from contigtools.formats.midi.keys import Clock, clock_for, keys_of, unnested
from contigtools.formats.midi.messages import (
    DEVICE_NAME,
    EXCLUSIVE,
    INSTRUMENT_NAME,
    KEY_PRESSURE,
    TRACK_NAME,
    channel_of,
    text_event,
    text_of,
)
from contigtools.formats.midi.passing import pass_on, setup_tracks
from contigtools.formats.midi.sounds import (
    Sound,
    addressed_channels,
    played_sounds,
    program_sound,
)
from contigtools.formats.midi.tracks import OutputTrack, file_bytes
from contigtools.formats.midi.voicing import voice_tracks
from contigtools.music.instruments import program_of
from contigtools.music.piece import MidiEvent, Note, Part, Piece
from contigtools.music.voices import Separation
from contigtools.separation.naming import by_hand, parts_of_voices


def write(piece: Piece, separation: Separation) -> Output:
    separation = by_hand(piece, separation)
    voices, parts = separation.voices, parts_of_voices(piece, separation)
    clock = clock_for(piece)
    events = _events(piece, clock)
    strokes = {channel_of(event) for event in events if event.data[0] < KEY_PRESSURE}
    in_use = {channel_of(event) for event in events if event.data[0] < EXCLUSIVE}
    strands = _strands(piece, voices, parts, events, clock)
    plan = allocate(strands, reserved=strokes | addressed_channels(events), idle=in_use)
    voiced = voice_tracks(plan, with_drums=strokes)
    conductor = OutputTrack()
    _name(piece, conductor, voiced, parts)
    tracks = [
        *setup_tracks(events, conductor, plan.copied_ports),
        *voiced.values(),
        *pass_on(events, conductor, _tracks_of_parts(piece, voices, voiced), plan.strands),
    ]
    devices = {event.port: event.data for event in events if event.data.startswith(DEVICE_NAME)}
    for track in tracks:
        track.heading += [devices[track.port]] if track.port in devices else []
    rounded = f"times were rounded to MIDI ticks, {clock.ticks} to the quarter note"
    crowded = f"MIDI channels ran out; notes in voices that may not sound the same: {plan.crowded}"
    notices = [rounded] * (not clock.is_exact) + [crowded] * bool(plan.crowded)
    report = piece.report.plus(None, *notices)
    return Output(file_bytes(tracks, clock.ticks, clock.at(piece.length)), report)


def _events(piece: Piece, clock: Clock) -> list[MidiEvent]:
    """All but the pitched notes, in the file's ticks."""
    if piece.midi_events is None:
        return [MidiEvent(clock.at(time), 0, data) for time, data in conductor_events(piece)]
    if clock.ticks == clock.piece_ticks:
        return piece.midi_events
    return [event._replace(time=clock.at(event.time)) for event in piece.midi_events]


def _strands(
    piece: Piece,
    voices: Sequence[int],
    parts: Mapping[int, Part],
    events: list[MidiEvent],
    clock: Clock,
) -> list[Strand]:
    """A played note keeps its channel's sound, and a written one takes its voice's program."""
    played = played_sounds(piece.notes, events)
    of_part = {part: sound for (part, _), sound in played.items()}  # for its written grace notes
    programs = {voice: program_of(part) for voice, part in parts.items()}
    of_program = cache(program_sound)
    notes: dict[int, dict[Sound, list[Note]]] = defaultdict(lambda: defaultdict(list))
    for note, voice in zip(piece.notes, voices, strict=True):
        sound = played[note.part, note.touch.channel] if note.touch else of_part.get(note.part)
        notes[voice][sound or of_program(programs[voice])].append(note)
    return [
        Strand(voice, sound, keys, depth)
        for voice in sorted(notes)
        for sound, its_notes in notes[voice].items()
        for depth, keys in enumerate(unnested(keys_of(its_notes, clock)))
    ]


def _name(
    piece: Piece,
    conductor: OutputTrack,
    voiced: Mapping[tuple[int, int], OutputTrack],
    parts: Mapping[int, Part],
) -> None:
    """A name that the source has is written as it stands there, spaces and all."""
    originals = {
        (event.data[:2], text_of(event.data)): event.data
        for event in reversed(piece.midi_events or ())
        if event.data.startswith((TRACK_NAME, INSTRUMENT_NAME))
    }

    def heading(*names: tuple[bytes, str]) -> list[bytes]:
        return [originals.get(name) or text_event(*name) for name in names if name[1]]

    title = next((text for key, text in piece.references if key == "OTL"), "")
    conductor.heading = heading((TRACK_NAME, title))
    for (voice, _), track in voiced.items():
        part = parts[voice]
        track.heading = heading((TRACK_NAME, part.name), (INSTRUMENT_NAME, part.instrument))


def _tracks_of_parts(
    piece: Piece, voices: Sequence[int], voiced: Mapping[tuple[int, int], OutputTrack]
) -> dict[int, OutputTrack]:
    """For each part, the track of the voice that has most of its notes; of equals, the highest."""
    tracks = {voice: track for (voice, _), track in reversed(list(voiced.items()))}
    counts = Counter(zip((note.part for note in piece.notes), voices, strict=True))
    best_last = sorted(counts, key=lambda pair: (counts[pair], -pair[1]))
    return {part: tracks[voice] for part, voice in best_last}
