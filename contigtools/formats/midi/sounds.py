"""What gives notes their sound: a channel of the source with all its events, or just a program."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import groupby

from contigtools.formats.midi.keys import HeldKey
from contigtools.formats.midi.messages import (
    BANK_CONTROLS,
    CHANNELS,
    CONTROL,
    EXCLUSIVE,
    KEY_PRESSURE,
    PROGRAM,
    RESET_CONTROLS,
    channel_of,
)
from contigtools.formats.midi.synthesizer import settings
from contigtools.music.piece import MidiEvent, Note

Event = tuple[int, bytes]  # time, and a message for channel 0

_SUSTAIN, _PORTAMENTO, _SOSTENUTO, _PORTAMENTO_FROM, _MONO = 64, 65, 66, 84, 126
# Parameter numbers, data entry and modes: these do something else if they are sent again.
_UNREPEATABLE_CONTROLS = frozenset((6, 38, _PORTAMENTO_FROM, *range(96, 102), *range(120, 128)))


class Sound:
    """Any channel that gets these events gives the sound."""

    def __init__(
        self, events: Sequence[Event], channel: int | None = None, is_played: bool = False
    ) -> None:
        self.events = events
        self.channel = channel  # the one that it had in the source
        self.is_played = is_played
        self.owners: Sequence[int] = ()  # the part that each event had in the source
        self.is_bound = any(_joins_notes(data) for _, data in events)  # a copy would differ
        self._times = [time for time, _ in events]
        self._programs = [place for place, (_, data) in enumerate(events) if data[0] == PROGRAM]
        self._presses: dict[int, list[int]] = defaultdict(list)  # places, by time
        for place, (time, data) in enumerate(events):
            if data[0] == CONTROL and data[1] in (_SUSTAIN, _SOSTENUTO) and data[2] >= 64:
                self._presses[time].append(place)

    def places(self, key: HeldKey) -> tuple[int, int]:
        """How many of the events come before the key goes down, and before it comes up."""
        down = self._place(key.start, key.touch.events_after)
        return down, max(down, self._place(key.end, key.touch.events_after_release))

    def _place(self, time: int, events_after: int) -> int:
        place = bisect_right(self._times, time)
        return max(place - events_after, bisect_left(self._times, time)) if events_after else place

    def is_overtaken(self, key: HeldKey) -> bool:
        """Whether an event follows the key's going down within the tick."""
        return bool(key.touch.events_after) and self.places(key)[0] < self._place(key.start, 0)

    def presses(self, keys: Iterable[HeldKey]) -> tuple[set[int], set[int]]:
        """The places of pedal presses just before a key comes up, and of those just after."""
        catching: set[int] = set()
        missing: set[int] = set()
        for key in keys if self._presses else ():
            for place in self._presses.get(key.end, ()):
                (catching if place < self.places(key)[1] else missing).add(place)
        return catching, missing

    def can_wait(self, press: int) -> bool:
        """Whether a pedal press may come after the rest of its tick."""
        return self.events[press][1][1] == _SUSTAIN and press in self.repeatable

    def programs(self, keys: Iterable[HeldKey] | None = None) -> set[int]:
        """The places of the program changes: all, or those in force while these keys are down."""
        if keys is None or not self._programs:
            return set(self._programs)
        spans = {
            tuple(bisect_left(self._programs, place) for place in self.places(key)) for key in keys
        }
        return {place for down, up in spans for place in self._programs[max(down - 1, 0) : up]}

    def overruled(self, part: int) -> dict[int, int]:
        """The part's program changes that another track's undo at once, by the places of those."""
        found = {}
        for _, tick in groupby(self._programs if self.owners else (), self._times.__getitem__):
            *earlier, last = tick
            own = [place for place in earlier if self.owners[place] == part]
            differs = own and self.events[own[-1]] != self.events[last]
            if differs and self.owners[last] != part and last in self.repeatable:
                found[last] = own[-1]
        return found

    @cached_property
    def repeatable(self) -> set[int]:
        """The places of the events that change nothing if sent again within their tick."""
        places, tick = set(), None
        for place, (time, data) in reversed(list(enumerate(self.events))):
            if time != tick:
                tick, later = time, set[bytes]()
            kind = _kind(data)
            is_undone = kind in later or bytes([CONTROL, RESET_CONTROLS]) in later
            if data[0] == PROGRAM:
                is_undone = kind in later or any(
                    bytes([CONTROL, n]) in later for n in BANK_CONTROLS
                )
            if not (is_undone or (data[0] == CONTROL and data[1] in _UNREPEATABLE_CONTROLS)):
                places.add(place)
            later.add(kind)
        return places


def program_sound(program: int | None, pedal: Sequence[Event] = ()) -> Sound:
    return Sound([*([] if program is None else [(0, bytes([PROGRAM, program]))]), *pedal])


def addressed_channels(events: Iterable[MidiEvent]) -> set[int]:
    """Those that a system exclusive message sets apart from the others."""
    return {
        CHANNELS * event.port + setting.channel
        for event in events
        if event.data[0] == EXCLUSIVE
        for setting in settings(event.data)
        if setting.channel is not None and setting.channel < CHANNELS
    }


def played_sounds(notes: list[Note], events: list[MidiEvent]) -> dict[tuple[int, int], Sound]:
    """By part and channel."""
    controls: dict[int, list[MidiEvent]] = defaultdict(list)
    for event in events:
        if KEY_PRESSURE <= event.data[0] < EXCLUSIVE:
            controls[channel_of(event)].append(event)
    addressed = addressed_channels(events)
    parts: dict[int, list[int]] = defaultdict(list)
    for part, channel in sorted({(note.part, note.touch.channel) for note in notes if note.touch}):
        parts[channel].append(part)
    sounds = {}
    for channel in parts:
        has_ports = all(event.track for event in controls[channel])
        alike: dict[tuple[Event, ...], Sound] = {}
        for part in parts[channel]:
            if not (has_ports and alike):
                acting = controls[channel] if has_ports else _acting_on(part, controls[channel])
                bare = tuple((e.time, bytes([e.data[0] & 0xF0]) + e.data[1:]) for e in acting)
                sound = alike.setdefault(bare, Sound(bare, None if alike else channel, True))
                sound.owners = [event.part for event in acting] if has_ports else ()
                sound.is_bound |= sound.channel in addressed
            sounds[part, channel] = sound
    return sounds


def _acting_on(part: int, events: list[MidiEvent]) -> list[MidiEvent]:
    """For a table that records no tracks and ports, where parts may share just a channel's number.

    Another part's event counts unless this part has its own of that kind.
    """
    own = {_kind(event.data) for event in events if event.part == part}
    return [event for event in events if event.part in (part, 0) or _kind(event.data) not in own]


def _kind(message: bytes) -> bytes:
    return message[: 2 if message[0] & 0xF0 in (CONTROL, KEY_PRESSURE) else 1]


def _joins_notes(message: bytes) -> bool:
    """Whether it makes a note depend on the one before it on the channel."""
    return message[0] == CONTROL and (
        message[1] == _MONO or (message[1] == _PORTAMENTO and message[2] >= 64)
    )
