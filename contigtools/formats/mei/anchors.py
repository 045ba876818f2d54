"""Finds the time and the notes that a marking points to, by id or by timestamp."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from fractions import Fraction
from operator import attrgetter
from typing import NamedTuple
from xml.etree.ElementTree import Element

from contigtools.formats.mei.events import LayerEvent, ScoreBar, StaffBar, Tone
from contigtools.formats.mei.tree import ID, target
from contigtools.formats.mei.values import beat_time, end_beat, is_number
from contigtools.limits import MAX_SIMULTANEOUS_NOTES

_onset = attrgetter("onset")
_NEAR = 50  # a timestamp is rounded: it may be off by this part of a quarter
_GRID = 12  # parts of a quarter, for a time at which nothing starts


class Anchor(NamedTuple):
    place: StaffBar
    time: int
    events: list[LayerEvent]  # that start there
    tone: Tone | None = None  # if one note was named

    def tones(self) -> list[Tone]:
        return [self.tone] if self.tone else [tone for each in self.events for tone in each.tones]


class Anchors:
    def __init__(self, bars: list[ScoreBar], unit: int) -> None:
        self._bars, self._unit = bars, unit
        self._named: dict[str | None, tuple[LayerEvent, Tone | None]] = {}
        for place in (place for bar in bars for place in bar.staves.values()):
            place.events.sort(key=attrgetter("onset", "grace_order"))
            for event in place.events:
                for tone in event.tones:
                    self._named.setdefault(tone.element.get(ID), (event, tone))
                self._named.setdefault(event.element.get(ID), (event, None))

    def named(self, reference: str | None) -> Anchor | None:
        if found := self._named.get(target(reference)):
            return Anchor(found[0].place, found[0].onset, [found[0]], found[1])
        return None

    def start(self, control: Element, index: int) -> Anchor | None:
        """Where a marking in the bar with this index starts."""
        first = control.get("startid") or control.get("plist", "").partition(" ")[0]
        return self.named(first) or self._at(control, index, control.get("tstamp", "1"))

    def end(self, control: Element, index: int, start: Anchor) -> Anchor | None:
        named = self.named(control.get("endid"))
        if named or not (stamp := control.get("tstamp2")):
            return named
        bars, beat = end_beat(stamp)
        return self._at(control, index + bars, beat, start.place.state.name)

    def _at(self, control: Element, index: int, beat: str, staff: str = "") -> Anchor | None:
        if index >= len(self._bars) or not is_number(beat):
            return None
        staves = self._bars[index].staves
        names = [staff] if staff else control.get("staff", "").split() or staves
        place = staves.get(next(iter(names), ""))
        if place is None:
            return None
        time, margin = beat_time(beat, place.state.unit, self._unit), self._unit // _NEAR
        first = bisect_left(place.events, time - margin, key=_onset)
        stop = bisect_right(place.events, time + margin, key=_onset)
        events = place.events[max(first, stop - MAX_SIMULTANEOUS_NOTES) : stop]
        if events:
            time = events[0].onset
        else:
            time = round(Fraction(time * _GRID, self._unit)) * self._unit // _GRID
        layers = control.get("layer", "").split()
        events = [event for event in events if not layers or event.layer in layers]
        timed = [event for event in events if not event.grace]
        return Anchor(place, min(time, place.bar.length or time), timed or events)
