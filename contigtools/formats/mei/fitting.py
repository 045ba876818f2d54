"""Fits a layer to its bar where the file leaves lengths unsaid."""

from __future__ import annotations

from fractions import Fraction
from math import gcd

from contigtools.formats.mei.events import LayerEvent
from contigtools.formats.mei.values import usual_base
from contigtools.music.rhythm import rhythm_of
from contigtools.music.written.ticks import in_ticks


def retime(events: list[LayerEvent], lengths: dict[LayerEvent, int], unit: int) -> int:
    """Give some events new lengths, moving the later ones; return by how much the layer grew."""
    shift = 0
    for event in events:
        event.onset += shift
        if event in lengths:
            shift += lengths[event] - event.length
            event.length = lengths[event]
            event.rhythm = rhythm_of(event.length, unit) if event.length else ""
    return shift


def shares(gaps: list[LayerEvent], room: int, grain: int) -> dict[LayerEvent, int]:
    """Near-equal lengths that fill `room`, in whole grains if there are enough."""
    while room // grain < len(gaps) and grain % 2 == 0:
        grain //= 2
    share, spare = divmod(room // grain, len(gaps))
    return {event: (share + (at < spare)) * grain for at, event in enumerate(gaps)}


def bare_tuplets(events: list[LayerEvent]) -> dict[LayerEvent, int]:
    """The lengths of events that only @tuplet marks, which gives no ratio."""
    groups: list[list[LayerEvent]] = [[]]
    for event in (event for event in events if event.length):
        mark = event.element.get("tuplet", "") if event.tuplet == (1, 1) else ""
        if mark[:1] in ("", "i"):
            groups.append([])
        if mark:
            groups[-1].append(event)
        if mark[:1] == "t":
            groups.append([])
    lengths: dict[LayerEvent, int] = {}
    for group in filter(None, groups):
        count = sum(each.length for each in group) // gcd(*(each.length for each in group))
        count = 3 if count % 3 == 0 else count
        if count > 2:
            ratio = Fraction(usual_base(count), count)
            lengths |= {each: in_ticks(ratio, each.length) for each in group}
    return lengths
