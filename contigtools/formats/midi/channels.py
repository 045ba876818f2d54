"""Gives each voice its ports and channels.

A sound keeps the channel that it had. Its further voices get copies of that channel while any are
free, and share it after that. Voices that cannot share go to a further port, but under a number
that their sound already has: a player that ignores ports still plays the right instruments.
"""

from __future__ import annotations

from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from operator import itemgetter

from contigtools.formats.midi.keys import HeldKey
from contigtools.formats.midi.messages import CHANNELS, DRUM_CHANNEL
from contigtools.formats.midi.sounds import Sound

_PORTS = 256
_MOST_FURTHER_PORTS = 15  # each channel there repeats all the events of its original


@dataclass(eq=False)
class Strand:
    """A voice's notes that have one sound, none inside another of its pitch."""

    voice: int
    sound: Sound
    keys: list[HeldKey]
    depth: int = 0  # 1 and up for notes that lie inside others
    part: int = 0  # of the source, if all its notes have the same

    def __post_init__(self) -> None:
        # Pedal presses at the tick of a release: those that catch the note, and the others.
        self.catching, self.missing = self.sound.presses(self.keys)

    @cached_property
    def must_lead(self) -> bool:
        """Whether a note would change if its channel's events were in a track above."""
        can_wait = all(map(self.sound.can_wait, self.missing))
        return not can_wait or any(map(self.sound.is_overtaken, self.keys))


@dataclass
class Plan:
    strands: dict[int, list[Strand]] = field(default_factory=dict)  # by channel, from the top
    copied_ports: dict[int, int] = field(default_factory=dict)  # each further port's original
    crowded: int = 0  # notes that share a channel though they should not


def allocate(strands: list[Strand], reserved: set[int], idle: set[int]) -> Plan:
    """The strands come in the order of their tracks.

    `reserved` channels are in other use. `idle` ones are set up but play nothing: they go last.
    """
    homes = _homes(strands, reserved)
    allocator = _Allocator(homes, reserved, idle)
    tracks: dict[tuple[int, int, int], list[Strand]] = defaultdict(list)
    for strand in strands:
        tracks[strand.voice, strand.depth, homes[strand.sound] // CHANNELS].append(strand)
    for (_, _, port), together in sorted(tracks.items(), key=itemgetter(0)):
        allocator.place(together, port)
    allocator.spread()
    return allocator.plan


def _is_free(channel: int, taken: set[int]) -> bool:
    return channel not in taken and channel % CHANNELS != DRUM_CHANNEL


def _homes(strands: list[Strand], reserved: set[int]) -> dict[Sound, int]:
    """A channel for each sound. Where there is room, new ones follow the order of the voices."""
    homes = {each.sound: each.sound.channel for each in strands if each.sound.channel is not None}
    taken = reserved.union(homes.values())
    free = (channel for channel in count() if _is_free(channel, taken))
    has_room = len(strands) <= sum(_is_free(channel, taken) for channel in range(CHANNELS))
    for strand in strands:
        if strand.sound.channel is None and (has_room or strand.sound not in homes):
            homes.setdefault(strand.sound, next(free))
    return homes


class _Allocator:
    def __init__(self, homes: dict[Sound, int], reserved: set[int], idle: set[int]) -> None:
        self.plan = Plan()
        self._idle = idle
        self._numbers = {sound: [home % CHANNELS] for sound, home in homes.items()}
        self._taken = reserved.union(homes.values())
        self._last_port = max(self._taken, default=0) // CHANNELS
        # By channel and key: when it is held, in time order.
        self._held: dict[tuple[int, int], list[tuple[int, int]]] = defaultdict(list)
        self._catching: dict[int, set[int]] = defaultdict(set)  # by channel

    def place(self, strands: list[Strand], home_port: int) -> None:
        """Put strands of different sounds on one port, since a track has just one."""
        for port in self._ports(home_port):
            spare = self._spare(home_port)
            chosen = [self._number(strand, port, spare) for strand in strands]
            if None not in chosen:
                break
        else:
            port, chosen = home_port, [self._numbers[strand.sound][0] for strand in strands]
            self.plan.crowded += sum(len(strand.keys) for strand in strands)
        for strand, number in zip(strands, chosen, strict=True):
            assert number is not None
            if number not in self._numbers[strand.sound]:
                self._numbers[strand.sound].append(number)
                self._taken.add(CHANNELS * home_port + number)
            channel = CHANNELS * port + number
            self.plan.strands.setdefault(channel, []).append(strand)
            self._catching[channel] |= strand.catching
            for key in strand.keys:
                insort(self._held[channel, key.number], (key.start, key.end))

    def spread(self) -> None:
        """Give the channels that are left to voices that share, the busiest first."""
        sharing = [
            (channel, strand)
            for channel, strands in self.plan.strands.items()
            for strand in strands[1:]
            if not strand.sound.is_bound and channel // CHANNELS not in self.plan.copied_ports
        ]
        sharing.sort(key=lambda item: -len(item[1].keys))
        for port in range(self._last_port + 1):
            spare = self._spare(port)
            moving = [item for item in sharing if item[0] // CHANNELS == port][: len(spare)]
            moving.sort(key=lambda item: item[1].voice)
            for (channel, strand), number in zip(moving, spare, strict=False):
                self.plan.strands[channel].remove(strand)
                self.plan.strands[CHANNELS * port + number] = [strand]

    def _ports(self, home_port: int) -> Iterable[int]:
        """Those to try, ending with a new one while there is any."""
        copies = self.plan.copied_ports
        yield home_port
        yield from [port for port in copies if copies[port] == home_port]
        port = self._last_port + len(copies) + 1
        if port < _PORTS and len(copies) < _MOST_FURTHER_PORTS:
            copies[port] = home_port
            yield port

    def _spare(self, port: int) -> list[int]:
        free = (n for n in range(CHANNELS) if _is_free(CHANNELS * port + n, self._taken))
        return sorted(free, key=lambda number: CHANNELS * port + number in self._idle)

    def _number(self, strand: Strand, port: int, spare: list[int]) -> int | None:
        for number in self._numbers[strand.sound]:
            if self._can_join(strand, CHANNELS * port + number):
                return number
        return spare.pop(0) if spare and not strand.sound.is_bound else None

    def _can_join(self, strand: Strand, channel: int) -> bool:
        """A player takes a tick's events track by track, so this strand's come last.

        Its note-off would then stop a note that a track above has just started. Notes of one pitch
        may overlap only if they already did on one channel.
        """
        above = self.plan.strands.get(channel)
        if not above:
            return True
        if above[-1].voice == strand.voice or strand.must_lead:
            return False
        if strand.missing & self._catching[channel]:
            return False
        for key in strand.keys:
            held = self._held[channel, key.number]
            if before := bisect_right(held, key.end, key=itemgetter(0)):
                start, end = held[before - 1]
                if start == key.end or (end > key.start and not strand.sound.is_played):
                    return False
        return True
