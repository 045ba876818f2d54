"""Notes as keys that are held, in the file's ticks."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from math import gcd, lcm
from operator import attrgetter
from typing import NamedTuple

from contigtools.music.piece import Note, Piece, Touch

MOST_TICKS = 0x7FFF

_ROUNDED_TICKS = 20160  # a quarter, where the exact number is more than MIDI allows
_GRACES_PER_QUARTER = 8


class Clock(NamedTuple):
    ticks: int  # to the quarter in the file
    piece_ticks: int
    is_exact: bool = True

    def at(self, time: int) -> int:
        return (2 * time * self.ticks // self.piece_ticks + 1) // 2


class HeldKey(NamedTuple):
    start: int
    end: int
    number: int
    touch: Touch
    lead: int | None = None  # of a grace note: how long before its beat it starts


def clock_for(piece: Piece) -> Clock:
    """MIDI input keeps its ticks."""
    ticks = piece.ticks_per_quarter
    if piece.midi_events is None or ticks > MOST_TICKS:
        ticks //= gcd(
            ticks, *{time for n in piece.notes + piece.drums for time in (n.onset, n.duration)}
        )
        ticks = lcm(ticks, 480) if lcm(ticks, 480) <= MOST_TICKS else ticks
    is_exact = ticks <= MOST_TICKS
    return Clock(ticks if is_exact else _ROUNDED_TICKS, piece.ticks_per_quarter, is_exact)


def keys_of(
    notes: Iterable[Note], clock: Clock, touch_of: Callable[[Note], Touch]
) -> list[HeldKey]:
    """In time order. A score's grace notes come just before their beat, or on it at the start."""
    short = max(clock.ticks // _GRACES_PER_QUARTER, 1)
    keys = []
    for note in sorted(notes, key=attrgetter("onset", "grace_order", "duration")):
        start, end = clock.at(note.onset), clock.at(note.onset + note.duration)
        touch = touch_of(note)
        number = min(max(note.pitch - touch.shift, 0), 127)
        if note.duration or note.touch:
            keys.append(HeldKey(start, max(end, start + bool(note.duration)), number, touch))
        else:
            lead = min(max(-note.grace_order, 1) * short, start, clock.ticks)
            keys.append(HeldKey(start - lead, start - lead + short, number, touch, lead))
    return sorted(keys, key=attrgetter("start"))


def one_at_a_time(keys: list[HeldKey]) -> list[HeldKey]:
    """Grace notes take their time from the note before, or delay their own if there is none."""
    line: list[HeldKey] = []
    for key in keys:
        if line and key.start <= line[-1].start:
            start = min(line[-1].end, (line[-1].start + key.end) // 2)
            lead = key.lead and max(key.lead + key.start - start, 0)
            key = key._replace(start=start, end=max(key.end, start + 1), lead=lead)
        if line and line[-1].end > key.start:
            line[-1] = line[-1]._replace(end=key.start)
        line.append(key)
    return line


def unnested(keys: list[HeldKey]) -> list[list[HeldKey]]:
    """Layers in which no note lies inside another of its pitch, which one channel cannot tell."""
    layers: list[list[HeldKey]] = []
    ends: dict[tuple[int, int], int] = {}
    for key in keys:
        depth = 0
        if key.lead is not None:  # its end says nothing, so it may wait for the other's
            key = key._replace(end=max(key.end, ends.get((0, key.number), 0)))
        while ends.get((depth, key.number), 0) > key.end:
            depth += 1
        if depth == len(layers):
            layers.append([])
        layers[depth].append(key)
        ends[depth, key.number] = key.end
    return layers
