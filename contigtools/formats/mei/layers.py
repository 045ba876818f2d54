"""Times the contents of each <layer>."""

from __future__ import annotations

from bisect import insort
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from math import gcd
from operator import itemgetter
from xml.etree.ElementTree import Element

from contigtools.errors import InputError
from contigtools.formats.mei.definitions import StaffState
from contigtools.formats.mei.events import LayerEvent, StaffBar, Tone
from contigtools.formats.mei.fitting import bare_tuplets, retime, shares
from contigtools.formats.mei.tree import ID
from contigtools.formats.mei.tuplets import TupletSpans, within
from contigtools.formats.mei.values import is_value, length_of, number, tuplet_of, whole_number
from contigtools.limits import MAX_BARS, MAX_NOTES, MAX_SIMULTANEOUS_NOTES
from contigtools.music.rhythm import Ratio
from contigtools.music.written.ticks import in_ticks

_TIMED = {"note", "chord", "tabGrp", "rest", "space"}
_SIGNS = {"clef", "keySig", "meterSig", "meterSigGrp"}
_BAR_RESTS = {"mRest", "mSpace", "multiRest"}
_BAR_REPEATS = {"mRpt": 1, "mRpt2": 2, "multiRpt": 0}
_CONTROLS = {"dir", "dynam", "tempo", "hairpin", "slur", "tie", "fermata", "trill", "harm"}
CONTENT = {*_TIMED, *_BAR_REPEATS, "mRest", "multiRest", "beatRpt", "halfmRpt"} - {"space"}


class LayerReader:
    """Takes one layer of one staff, bar after bar."""

    def __init__(self, name: str, state: StaffState, unit: int, left_out: Counter[str]) -> None:
        self.name, self.state = name, state
        self.owed = 0  # bars that a repeat sign has yet to fill
        self.time = 0
        self.rests = 0  # bars of a whole-bar rest here
        self.gaps: list[LayerEvent] = []  # with no duration: they share what the bar lacks
        self.events: list[LayerEvent] = []
        self._unit, self._left_out = unit, left_out
        self._past: dict[int, tuple[list[LayerEvent], int]] = {}  # events and length, by bar
        self._distance = self._copies = 0
        self._dur = ""

    def read(
        self, layer: Element, place: StaffBar, spans: TupletSpans, controls: list[Element]
    ) -> None:
        """Take a bar; markings that stand in the layer are added to `controls`."""
        self._place, self._spans, self._controls = place, spans, controls
        self.events, self.gaps, self.time, self.rests = [], [], 0, 0
        self._guessed: list[LayerEvent] = []  # with no duration but that of the one before
        self._timed = spans.open(self.state, self.name)
        if layer.get("cue") == "true":
            self._left_out["cue notes"] += sum(1 for _ in layer.iter("note"))
        else:
            self._walk(layer, (1, 1), "")
            self._fit(self.state.bar_ticks(self._unit))
        if self.owed and self.time:
            self.owed = 0
        elif self.owed:
            self.owed -= 1
            events, self.time = self._earlier(self._distance)
            self.events = [self._again(event, 0) for event in events]

    def _fit(self, full: int) -> None:
        """Where the layer overfills its bar, read what is open to doubt so that it does not."""
        events = self.events
        if full and len(events) == 1 and (events[0].element.tag, events[0].rhythm) == ("rest", "1"):
            self.rests = int(self.time >= full)  # a shorter one may stand in a short bar
            self.time = events[0].length = 0
        if events and (last := events[-1]).length and (heard := last.element.get("dur.ges")):
            # A note drawn across the barline: a space takes its place in the next bar.
            crosses = last.onset < full < self.time or _straddles(last.element)
            if crosses and is_value(heard):
                dots = last.element.get("dots.ges", "0")
                inside = length_of(heard, dots, last.tuplet, self._unit)[0]
                self.time = last.onset + min(inside, last.length)
                return
        if not 0 < full < self.time:
            return
        self.time += retime(events, bare_tuplets(events), self._unit)
        if self.time - sum(event.length for event in self._guessed) < full < self.time:
            self.time += retime(events, dict.fromkeys(self._guessed, 0), self._unit)
            self.gaps += self._guessed
        shown = (each.onset + each.length for each in events if each.element.tag != "space")
        self.time = max(max(shown, default=0), min(self.time, full))

    def close(self, length: int) -> None:
        """End the bar, which is this long if the layer leaves that open."""
        if self.gaps:
            if length <= self.time and any(event.tones for event in self.gaps):
                length = self.state.bar_ticks(self._unit)
            grain = gcd(length, self._unit, *(event.length for event in self.events))
            lengths = shares(self.gaps, max(length - self.time, 0), grain)
            self.time += retime(self.events, lengths, self._unit)
        order = 0
        for event in reversed(self.events):
            event.grace_order = order = order - 1 if event.grace else 0
        self._past[self._place.index] = self.events, self.time
        self._place.events += self.events

    def _walk(self, parent: Element, tuplet: Ratio, grace: str) -> None:
        for child in parent:
            tag = child.tag
            if tag in _TIMED:
                self._event(child, tuplet, grace)
            elif tag == "tuplet":
                self._walk(child, within(tuplet, tuplet_of(child)), grace)
            elif tag == "graceGrp":
                self._walk(child, tuplet, child.get("grace", "unacc"))
            elif tag == "fTrem":  # each of the two is written with the length of both
                for inner in child:
                    inner.set("paired", child.get("beams") or child.get("slash", ""))
                    inner.set("unitdur", child.get("unitdur") or child.get("measperf", ""))
                self._walk(child, within(tuplet, (2, 1)), grace)
            elif tag in _BAR_RESTS:
                self.rests = _bars_of(child) if tag == "multiRest" else 1
                self.events.append(LayerEvent(child, self._place, self.name, 0, 0))
            elif tag in _BAR_REPEATS:
                self._distance = _BAR_REPEATS[tag] or _bars_of(child)
                self.owed = self.owed or self._distance
            elif tag in ("beatRpt", "halfmRpt"):
                self._repeat(child)
            elif tag in _SIGNS:
                self.state.take_sign(child)
                if tag == "keySig" and self.state.key:
                    insort(self._place.keys, (self.time, self.state.key), key=itemgetter(0))
            elif tag in _CONTROLS:
                beat = 1 + self.time * self.state.unit / (4 * self._unit)
                child.attrib = {"staff": self.state.name, "tstamp": f"{beat:f}"} | child.attrib
                self._controls.append(child)
            elif tag == "barLine":
                self._left_out["barlines within a measure"] += 1
            elif tag == "syllable":
                raise InputError("neume notation is not read, only common notation and tablature")
            elif tag != "annot":
                if tag == "bTrem":
                    for inner in child:
                        inner.set("unitdur", child.get("unitdur") or child.get("measperf", ""))
                self._walk(child, tuplet, grace)

    def _event(self, element: Element, tuplet: Ratio, grace: str) -> None:
        tag = element.tag
        notes = [element] if tag == "note" else [] if tag == "space" else [*element.iter("note")]
        if len(notes) > MAX_SIMULTANEOUS_NOTES:
            raise InputError(f"a chord has more than {MAX_SIMULTANEOUS_NOTES} notes")
        event = LayerEvent(element, self._place, self.name, self.time, 0, drums=self.state.drums)
        event.tones = [Tone(note, event) for note in notes]
        self.events.append(event)
        timed = element if element.get("dur") else self._shortest(notes, element)
        if tag == "space" and not timed.get("dur"):
            self.gaps.append(event)
            return
        self._dur = timed.get("dur") or self._dur or self.state.dur
        dots = timed.get("dots") or element.get("dots")
        if self._dur in ("long", "maxima") and not _straddles(element):
            heard = timed.get("dur.ges", "")  # a final long lasts as the other voices do
            if is_value(heard):
                self._dur, dots = heard, timed.get("dots.ges", "0")
        if not dots:
            holder = timed if timed.tag == "note" or not notes else notes[0]
            dots = holder.get("dots") or str(len(holder.findall("dot")))
        if self._spans.matter:
            names = [each.get(ID) for each in (element, *notes)]
            tuplet = self._spans.apply(self._timed, names, self.time, tuplet)
        if element.get("num") and element.get("numbase"):
            tuplet = within(tuplet, tuplet_of(element))
        if grace := element.get("grace") or (notes and notes[0].get("grace")) or grace:
            event.grace = "qq" if grace == "acc" else "q"
            event.rhythm = length_of(self._dur, dots, (1, 1), self._unit)[1]
        else:
            event.length, event.rhythm = length_of(self._dur, dots, tuplet, self._unit)
            event.tuplet = tuplet
            self.time += event.length
            if not timed.get("dur"):
                self._guessed.append(event)

    def _shortest(self, notes: list[Element], chord: Element) -> Element:
        """What times a chord with no @dur: the layer goes on after its shortest note."""

        def length(note: Element) -> int:
            return length_of(note.attrib["dur"], note.get("dots", "0"), (1, 1), self._unit)[0]

        return min((note for note in notes if note.get("dur")), key=length, default=chord)

    def _repeat(self, sign: Element) -> None:
        """Play the last beat or half bar again."""
        state = self.state
        if sign.tag == "beatRpt":
            beats = state.full * state.unit / 4
            usual = "3" if beats > 3 and beats % 3 == 0 and state.unit > 4 else "1"
            beat = number(sign.get("beatdef") or sign.get("beatDef", usual), "beatdef")
            length = in_ticks(max(beat, Fraction(0)) * 4 / state.unit, self._unit)
        elif dur := sign.get("dur"):
            length = length_of(dur, sign.get("dots", "0"), (1, 1), self._unit)[0]
        else:
            length = in_ticks(state.full / 2, self._unit)
        events, end = (self.events, self.time) if self.time else self._earlier(1)
        first = len(events)
        while first and events[first - 1].onset >= end - length:
            first -= 1
        if length:
            self.events += [self._again(each, self.time + length - end) for each in events[first:]]
        self.time += length

    def _earlier(self, bars: int) -> tuple[list[LayerEvent], int]:
        if self._place.index < bars:
            raise InputError("a repeat sign has nothing before it to repeat")
        return self._past.get(self._place.index - bars, ([], 0))

    def _again(self, event: LayerEvent, shift: int) -> LayerEvent:
        self._copies += 1 + len(event.tones)
        if self._copies > MAX_NOTES:
            raise InputError(f"repeat signs make more than {MAX_NOTES:,} notes")
        copy = replace(event, place=self._place, onset=event.onset + shift)
        copy.tones = [Tone(tone.element, copy, repeats=tone) for tone in event.tones]
        return copy


def _straddles(element: Element) -> bool:
    return "straddle" in element.get("type", "")


def _bars_of(sign: Element) -> int:
    bars = whole_number(sign.get("num", "1"), "num")
    if bars > MAX_BARS:
        raise InputError(f"@num must be at most {MAX_BARS:,} bars")
    return max(bars, 1)
