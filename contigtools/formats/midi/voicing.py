"""Fills the voices' tracks with their notes, and with the events that give those their sound."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from contigtools.formats.midi.channels import Plan, Strand
from contigtools.formats.midi.messages import CHANNELS, GRACE, NOTE_OFF, NOTE_ON
from contigtools.formats.midi.tracks import OutputTrack

_MOST_ECHOES = 16  # tracks that repeat a channel's events; there may be thousands of streams


def voice_tracks(
    plan: Plan, with_drums: set[int]
) -> tuple[dict[tuple[int, int], OutputTrack], list[OutputTrack]]:
    """By voice and port, from the top. `with_drums` are the channels that have drum strokes.

    Where a source's track chose a program that another overruled, so does the voice's, for software
    that reads each track on its own. The further tracks, which must come later, overrule it again.
    """
    tracks: dict[tuple[int, int], OutputTrack] = {}
    overruling: dict[int, OutputTrack] = {}
    uses = Counter(strand.sound for strands in plan.strands.values() for strand in strands)
    for channel, strands in plan.strands.items():
        port, number = divmod(channel, CHANNELS)
        sound = strands[0].sound
        all_programs = uses[sound] == 1 or sound.is_bound or channel in with_drums
        withheld: set[int] = set()
        for strand, places in zip(strands, _dealt(strands, all_programs), strict=True):
            own = sound.overruled(strand.part) if strand.part and channel not in with_drums else {}
            withheld |= places & own.keys()
            track = tracks.setdefault((strand.voice, port), OutputTrack(port))
            _fill(track, strand, {own.get(place, place) for place in places}, number)
        if withheld:
            track = overruling.setdefault(port, OutputTrack(port))
            _fill(track, Strand(0, sound, []), withheld, number)
    return dict(sorted(tracks.items())), list(overruling.values())


def _dealt(strands: list[Strand], all_programs: bool) -> list[set[int]]:
    """The places of the events that each of a channel's tracks gets.

    The first gets them all, and the others echo what they safely can, for software that reads each
    track on its own. That shows one program as the instrument, so each gets only those it needs.
    """
    sound = strands[0].sound
    programs = sound.programs()
    needed = [sound.programs(strand.keys) for strand in strands]
    dealt = [set(range(len(sound.events))) - (set() if all_programs else programs - needed[0])]
    for index, own in enumerate(needed[1:], 1):
        dealt[0] |= own - sound.repeatable
        echoes = sound.repeatable - programs if index <= _MOST_ECHOES else set()
        dealt.append(own & sound.repeatable | echoes)
    waiting: set[int] = set()  # pedal presses that must follow a release in a track below
    for strand, places in zip(reversed(strands), reversed(dealt), strict=True):
        places |= strand.missing
        places -= places & waiting
        waiting |= strand.missing
    return dealt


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
