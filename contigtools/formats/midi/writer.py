"""Writes a type 1 MIDI file: a conductor track, a track a voice or hand, and what passes on."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from operator import attrgetter

from contigtools.formats import Output
from contigtools.formats.midi.channels import Strand, allocate
from contigtools.formats.midi.conductor import conductor_events
from contigtools.formats.midi.expression import Loudness, lyrics, markers, pedalling, with_pauses
from contigtools.formats.midi.keys import (
    Clock,
    HeldKey,
    clock_for,
    keys_of,
    one_at_a_time,
    unnested,
)
from contigtools.formats.midi.messages import (
    DEVICE_NAME,
    DRUM_CHANNEL,
    EXCLUSIVE,
    GROUPED,
    INSTRUMENT_NAME,
    KEY_PRESSURE,
    NOTE_ON,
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
from contigtools.music.piece import MidiEvent, Note, Part, Piece, Touch
from contigtools.music.voices import Separation
from contigtools.notation.sharing import shared_words
from contigtools.separation.naming import by_hand, parts_of_voices

_FORE, _BACKGROUND = 96, 24  # the least velocities in a file to rehearse with


def write(piece: Piece, separation: Separation, *, fore: int = 0, alone: bool = False) -> Output:
    """The voice `fore` is loud and all else is soft, or with `alone` left out."""
    separation = by_hand(piece, separation)
    voices, parts = separation.voices, parts_of_voices(piece, separation)
    clock = clock_for(piece)
    events = _events(piece, clock)
    if fore:
        events = [_in_the_background(e) for e in events if not (alone and e.data[0] < KEY_PRESSURE)]
    strokes = {channel_of(event) for event in events if event.data[0] < KEY_PRESSURE}
    in_use = {channel_of(event) for event in events if event.data[0] < EXCLUSIVE}
    strands = _strands(piece, separation, parts, events, clock)
    if alone:
        strands = [strand for strand in strands if strand.voice == fore]
    elif fore:
        strands = [_balanced(strand, strand.voice == fore) for strand in strands]
    plan = allocate(strands, reserved=strokes | addressed_channels(events), idle=in_use)
    voiced, overruling = voice_tracks(plan, with_drums=strokes)
    _add_lyrics(piece, voices, voiced, clock)
    conductor = OutputTrack()
    _name(piece, conductor, voiced, parts)
    conductor.heading += [GROUPED] * bool(separation.groups)
    tracks = [
        *setup_tracks(events, conductor, plan.copied_ports),
        *voiced.values(),
        *overruling,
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
        added = conductor_events(replace(piece, signs=with_pauses(piece))) + markers(piece)
        return [MidiEvent(clock.at(time), 0, data) for time, data in added] + _drums(piece, clock)
    events = piece.midi_events
    stated = {event.data[:2] for event in events}  # quantising leaves tempo and meter to the signs
    if added := [(time, data) for time, data in conductor_events(piece) if data[:2] not in stated]:
        events = [*(MidiEvent(time, 0, data) for time, data in added), *events]
        events.sort(key=attrgetter("time"))
    if clock.ticks == clock.piece_ticks:
        return events
    return [event._replace(time=clock.at(event.time)) for event in events]


def _drums(piece: Piece, clock: Clock) -> list[MidiEvent]:
    """A score's, in one track."""
    loudness, strokes = Loudness(piece), []
    for note in piece.drums:
        start, end = clock.at(note.onset), clock.at(note.onset + note.duration)
        strokes += [
            (start, loudness(note), note.drum or 0),
            (max(end, start + 1), 0, note.drum or 0),
        ]
    return [
        MidiEvent(time, 0, bytes([NOTE_ON + DRUM_CHANNEL, key, velocity]), track=2)
        for time, velocity, key in sorted(strokes)
    ]


def _strands(
    piece: Piece,
    separation: Separation,
    parts: Mapping[int, Part],
    events: list[MidiEvent],
    clock: Clock,
) -> list[Strand]:
    """A played note keeps its channel's sound, unless it has a new player, as a written one has."""
    played = played_sounds(piece.notes, events)
    of_part = {part: sound for (part, _), sound in played.items()}  # for its written grace notes
    groups = {part: group.parts for group in separation.groups for part in group.parts}
    every, loudness = tuple({note.part for note in piece.notes}), Loudness(piece)

    @cache
    def pedal_of(instrument: tuple[int, ...]) -> tuple[tuple[int, bytes], ...]:
        return tuple((clock.at(time), data) for time, data in pedalling(piece, instrument))

    @cache
    def written(program: int | None, instrument: tuple[int, ...]) -> Sound:
        return of_program(program, pedal_of(instrument))

    def touch_of(note: Note) -> Touch:
        return note.touch or Touch(0, loudness(note))

    of_program = cache(program_sound)
    notes: dict[int, dict[Sound, list[Note]]] = defaultdict(lambda: defaultdict(list))
    for note, voice in zip(piece.notes, separation.voices, strict=True):
        sound = played[note.part, note.touch.channel] if note.touch else of_part.get(note.part)
        if sound and voice in separation.players:
            sound, note = None, replace(note, touch=note.touch and Touch(*note.touch[:3]))
        sound = sound or written(parts[voice].program, groups.get(note.part, every))
        notes[voice][sound].append(note)
    strands = []
    for voice in sorted(notes):
        for sound, its_notes in notes[voice].items():
            keys = keys_of(its_notes, clock, touch_of)
            is_line = separation.lines and its_notes[0].part not in separation.kept_parts
            layers = unnested(one_at_a_time(keys) if is_line else keys)
            part, *others = {note.part for note in its_notes}
            part = 0 if others else part
            strands += [Strand(voice, sound, keys, at, part) for at, keys in enumerate(layers)]
    return strands


def _mixed(velocity: int, is_fore: bool) -> int:
    """The dynamics remain, in a narrower range."""
    return (_FORE if is_fore else _BACKGROUND) + velocity // 4


def _balanced(strand: Strand, is_fore: bool) -> Strand:
    def struck(key: HeldKey) -> HeldKey:
        return key._replace(touch=key.touch._replace(velocity=_mixed(key.touch.velocity, is_fore)))

    return replace(strand, keys=list(map(struck, strand.keys)))


def _in_the_background(event: MidiEvent) -> MidiEvent:
    if not event.is_stroke:
        return event
    return event._replace(data=event.data[:2] + bytes([_mixed(event.data[2], False)]))


def _add_lyrics(
    piece: Piece, voices: Sequence[int], voiced: Mapping[tuple[int, int], OutputTrack], clock: Clock
) -> None:
    """A score's words, in the track of each voice that sings them."""
    shared = shared_words(piece.notes, voices, piece.ticks_per_quarter)
    sung: dict[int, list[Note]] = defaultdict(list)
    for position, note in enumerate(piece.notes if piece.midi_events is None else ()):
        sung[voices[position]].append(shared.get(position, note))
    for (voice, _), track in voiced.items():
        for time, data in lyrics(sung.pop(voice, [])):
            track.add(clock.at(time), data)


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
    return {part: tracks[voice] for part, voice in best_last if voice in tracks}
