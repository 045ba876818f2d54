"""Fills the voices' tracks with their notes, and with the events that give those their sound."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from contigtools.formats.midi.channels import Plan, Strand
from contigtools.formats.midi.messages import CHANNELS, GRACE, NOTE_OFF, NOTE_ON
from contigtools.formats.midi.tracks import OutputTrack

_MOST_ECHOES = 16  # tracks that repeat a channel's events; there may be thousands of streams


def voice_tracks(plan: Plan, with_drums: set[int]) -> dict[tuple[int, int], OutputTrack]:
    """By voice and port, from the top. `with_drums` are the channels that have drum strokes.

    A channel's events go into the first track that uses it. The others echo what they safely can,
    for programs that read each track on its own. Those show a track's first program as its
    instrument, so a channel gets only the programs that its notes need.
    """
    tracks: dict[tuple[int, int], OutputTrack] = {}
    copies = Counter(strands[0].sound for strands in plan.strands.values())
    for channel, strands in plan.strands.items():
        port, number = divmod(channel, CHANNELS)
        sound = strands[0].sound
        programs = sound.programs()
        for index, strand in enumerate(strands):
            if index:
                places = sound.repeatable & sound.programs(strand.keys)
                places |= sound.repeatable - programs if index <= _MOST_ECHOES else set()
            else:
                places = set(range(len(sound.events)))
                if copies[sound] > 1 and not (sound.is_bound or channel in with_drums):
                    places -= programs - sound.programs(k for each in strands for k in each.keys)
            track = tracks.setdefault((strand.voice, port), OutputTrack(port))
            _fill(track, strand, places, number)
    return dict(sorted(tracks.items()))


def _fill(track: OutputTrack, strand: Strand, places: Iterable[int], number: int) -> None:
    """Strokes keep their places among the events. An earlier note stops before the next starts."""
    for place in places:
        time, data = strand.sound.events[place]
        track.add(time, bytes([data[0] | number]) + data[1:], 2 * place + 1)
    for key in strand.keys:
        down, up = strand.sound.places(key)
        if key.lead is not None:
            track.add(key.start, GRACE + key.lead.to_bytes(2), 2 * down)
        velocity, release = key.touch.velocity, key.touch.release_velocity
        track.add(key.start, bytes((NOTE_ON | number, key.number, velocity)), 2 * down)
        track.add(key.end, bytes((NOTE_OFF | number, key.number, release)), 2 * up)
