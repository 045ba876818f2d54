"""Tuplets that stand apart from their notes, as <tupletSpan>."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree.ElementTree import Element

from contigtools.errors import InputError
from contigtools.formats.mei.definitions import StaffState
from contigtools.formats.mei.tree import ID, target
from contigtools.formats.mei.values import beat_time, end_beat, tuplet_of
from contigtools.limits import MAX_TICKS_PER_QUARTER
from contigtools.music.rhythm import Ratio, reduced

_DEEPEST = 16
_TOO_DEEP = "tuplets are nested too deeply"
_NEAR = 100  # a timestamp is rounded: it may be off by this part of a quarter


def within(outer: Ratio, inner: Ratio) -> Ratio:
    ratio = reduced(outer[0] * inner[0], outer[1] * inner[1])
    if max(ratio) > MAX_TICKS_PER_QUARTER:
        raise InputError(_TOO_DEEP)
    return ratio


class TupletReach(NamedTuple):
    ratio: Ratio
    last: str  # the id of its last event; "" if it ends at a time
    end: int = 0


@dataclass(slots=True)
class LayerTuplets:
    running: list[TupletReach] = field(default_factory=list)
    coming: list[tuple[int, TupletReach]] = field(default_factory=list)  # by time, latest first


class TupletSpans:
    """The spans of a movement. Each holds in the layer in which it starts."""

    def __init__(self, movement: Element, unit: int) -> None:
        self._unit = unit
        self._by_start: dict[str | None, dict[TupletReach, None]] = defaultdict(dict)
        self._layers: dict[tuple[str, str], LayerTuplets] = defaultdict(LayerTuplets)
        self._timed: dict[str, list[Element]] = {}  # of this measure, by staff
        self._here: set[str | None] = set()
        self.matter = False
        for span in movement.iter("tupletSpan"):
            self.matter = True
            first, last = _ends(span)
            if first and last:
                self._by_start[first][TupletReach(tuplet_of(span), last)] = None

    def enter(self, measure: Element) -> None:
        if not self.matter:
            return
        self._here = {element.get(ID) for element in measure.iter()}
        self._timed = defaultdict(list)
        for span in measure.iter("tupletSpan"):
            if not all(_ends(span)) and span.get("tstamp") and span.get("tstamp2"):
                self._timed[span.get("staff", "1")].append(span)

    def open(self, state: StaffState, layer: str) -> LayerTuplets:
        """Start a layer's bar. Only a span that ends in this bar runs on into it."""
        own = self._layers[state.name, layer]
        own.running = [span for span in own.running if span.last and span.last in self._here]
        own.coming = []
        spans = self._timed.get(state.name, [])
        taken = [span for span in spans if span.get("layer", layer) == layer]
        for span in taken:
            bars, beat = end_beat(span.attrib["tstamp2"])
            start = beat_time(span.attrib["tstamp"], state.unit, self._unit)
            end = beat_time("999" if bars else beat, state.unit, self._unit)
            own.coming.append((start, TupletReach(tuplet_of(span), "", end)))
        if taken:
            self._timed[state.name] = [span for span in spans if span.get("layer", layer) != layer]
        own.coming.sort(reverse=True)
        return own

    def apply(self, own: LayerTuplets, names: list[str | None], time: int, tuplet: Ratio) -> Ratio:
        """The ratio of the event with these ids. A span that repeats its <tuplet> adds nothing."""
        margin = self._unit // _NEAR
        starting = [span for name in names for span in self._by_start.pop(name, ())]
        while own.coming and own.coming[-1][0] <= time + margin:
            starting.append(own.coming.pop()[1])
        if not starting and not own.running:
            return tuplet
        own.running += [span for span in starting if reduced(*span.ratio) != tuplet]
        own.running = [span for span in own.running if span.last or time <= span.end + margin]
        if len(own.running) > _DEEPEST:
            raise InputError(_TOO_DEEP)
        for span in own.running:
            tuplet = within(tuplet, span.ratio)
        own.running = [span for span in own.running if span.last not in names]
        return tuplet


def _ends(span: Element) -> tuple[str, str]:
    members = span.get("plist", "").split() or [""]
    return target(span.get("startid", members[0])), target(span.get("endid", members[-1]))
