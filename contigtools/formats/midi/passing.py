"""Passes on what a MIDI source holds beside its pitched notes and their channels' events."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Mapping

from contigtools.formats.midi.messages import (
    CHANNEL_PREFIX,
    DEVICE_NAME,
    ESCAPE,
    EXCLUSIVE,
    INSTRUMENT_NAME,
    KEY_PRESSURE,
    LYRIC,
    META,
    METER,
    PORT,
    SMPTE_OFFSET,
    TEMPO,
    TEXT,
    TRACK_NAME,
    channel_of,
    text_event,
)
from contigtools.formats.midi.tracks import OutputTrack
from contigtools.music.piece import MidiEvent

_NAMES = (TRACK_NAME, INSTRUMENT_NAME)
_ROUTING = (CHANNEL_PREFIX, PORT, DEVICE_NAME)  # the writer gives its own
_CONDUCTING = (TEMPO, METER, SMPTE_OFFSET)


def setup_tracks(
    events: list[MidiEvent], conductor: OutputTrack, copied_ports: Mapping[int, int]
) -> list[OutputTrack]:
    """The conductor, and a track for each other port's system exclusive messages."""
    tracks = {0: conductor}
    for time, _, data, _, port in events:
        if data[0] in (EXCLUSIVE, ESCAPE):
            for each in (port, *(copy for copy in copied_ports if copied_ports[copy] == port)):
                tracks.setdefault(each, OutputTrack(each)).add(time, data)
    return list(tracks.values())


def pass_on(
    events: list[MidiEvent],
    conductor: OutputTrack,
    tracks_of_parts: Mapping[int, OutputTrack],
    voiced_channels: Container[int],
) -> list[OutputTrack]:
    """Words stay with their part. Returns the source's other tracks, such as drums."""
    others: dict[tuple[int, int], OutputTrack] = {}
    names: dict[int, list[bytes]] = defaultdict(list)

    def remainder(event: MidiEvent) -> OutputTrack:
        return others.setdefault((event.track, event.port), OutputTrack(event.port))

    for event in events:
        time, part, data, track, _ = event
        if data[0] < EXCLUSIVE:
            if data[0] < KEY_PRESSURE or channel_of(event) not in voiced_channels:
                remainder(event).add(time, data)
        elif data[0] != META or data.startswith(_ROUTING):
            continue
        elif data.startswith(_NAMES):
            if not part and track and data not in conductor.heading:
                names[track].append(data)
                remainder(event)
        elif data.startswith(_CONDUCTING):
            conductor.add(time, data)
        elif part in tracks_of_parts and (track > 1 or data.startswith((LYRIC, TEXT))):
            tracks_of_parts[part].add(time, data)
        else:
            (remainder(event) if track > 1 else conductor).add(time, data)
    for (track, _), output in others.items():
        output.heading = list(names[track])
        is_named = any(name.startswith(TRACK_NAME) for name in output.heading)
        if not is_named and any(data[0] < KEY_PRESSURE for _, _, data in output.events):
            output.heading.append(text_event(TRACK_NAME, "Drums"))
    return [others[key] for key in sorted(others)]
