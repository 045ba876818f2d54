"""Reads the measures of one <score> or <part> into bars and timed events."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element

from contigtools.errors import InputError
from contigtools.formats.mei.definitions import Definitions, StaffState
from contigtools.formats.mei.events import ScoreBar, StaffBar, in_measure
from contigtools.formats.mei.layers import CONTENT, LayerReader
from contigtools.formats.mei.seating import Seating
from contigtools.formats.mei.tuplets import TupletSpans
from contigtools.formats.mei.values import tempo_of
from contigtools.formats.musicxml.markings import plain
from contigtools.limits import MAX_SPINES
from contigtools.music.piece import Piece, Sign
from contigtools.music.written.parts import WrittenBar
from contigtools.music.written.values import sounding_key

_CLOSINGS = {
    "dbl": "||",
    "end": "|!",
    "dblheavy": "!!",
    "heavy": "!",
    "invis": "-",
    "rptend": ":|!",
    "rptboth": ":|!",
}
_GUESSED = "some spaces or notes have no @dur; they share what their bar lacks"
_OVERFULL = "some bars hold more than their meter allows; they are lengthened"


class MeasureReader:
    def __init__(self, piece: Piece, seating: Seating, definitions: Definitions) -> None:
        self.bars: list[ScoreBar] = []
        self._piece, self._seating, self._definitions = piece, seating, definitions
        self._layers: dict[tuple[str, str], LayerReader] = {}
        self._owing: list[LayerReader] = []  # with a repeat sign of several bars
        self._signs: list[Sign] = []  # for the next bar
        self._stated: dict[StaffState, tuple[object, ...]] = {}
        self._written: list[WrittenBar] = []  # the latest bar of each instrument
        self._right = self._opening = ""
        self._adrift = self._only_signs = False

    def read(self, movement: Element) -> None:
        self._spans = TupletSpans(movement, self._piece.ticks_per_quarter)
        for measure in self._measures(movement):
            number = measure.get("n") or measure.get("label", "")
            try:
                self._measure(measure, number)
            except InputError as error:
                raise in_measure(error, number, len(self.bars)) from None
            self._adrift = movement.tag == "part" and measure.get("control") == "false"
        while self._owing and self._only_signs:
            self._implied_bar()

    def _measures(self, parent: Element) -> Iterator[Element]:
        """Walk the sections, taking what stands between measures."""
        unbarred = parent.find("staff") is not None
        for child in parent:
            if child.tag == "measure":
                yield child
            elif child.tag in ("scoreDef", "staffGrp", "staffDef"):
                self._definitions.read(child)
                unit = next(iter(self._definitions.staves.values()), StaffState()).unit
                if tempo := tempo_of(child, unit):
                    self._signs.append(Sign(0, "tempo", tempo))
            elif child.tag == "section":
                yield from self._measures(child)
            elif child.tag == "ending":
                label = plain(child.get("n") or child.get("label")).rstrip(".")
                self._signs.append(Sign(0, "ending", label or "1"))
                yield from self._measures(child)
                for bar in self._written:
                    bar.ends_ending = True
        if unbarred:
            measure = Element("measure", metcon="false")
            structure = ("measure", "section", "ending")
            measure.extend([child for child in parent if child.tag not in structure])
            yield measure

    def _measure(self, measure: Element, number: str) -> None:
        self._definitions.start()
        for definition in measure.findall("staffDef"):
            self._definitions.read(definition)
        staves = [
            (staff, self._definitions.staff_of(staff, place))
            for place, staff in enumerate(measure.findall("staff"))
        ]
        if not self._definitions.sets:
            return
        if self._owing and self._only_signs and any(e.tag in CONTENT for e in measure.iter()):
            while self._owing:  # one <measure> stood for all the bars of its sign
                self._implied_bar()
        left, right = measure.get("left", ""), measure.get("right", "")
        may_be_short = measure.get("metcon") == "false" or not self.bars
        may_be_short |= any(side not in ("", "single") for side in (self._right, left, right))
        self._close_with(left)
        self._opening = "!|:" if {left, self._right} & {"rptstart", "rptboth"} else ""
        read = self._bar(measure, number, staves, may_be_short)
        self._only_signs = measure.find(".//note") is None
        for _ in range(max((layer.rests for layer in read), default=0) - 1):
            self._implied_bar()
        self._close_with(right)
        self._right = right

    def _close_with(self, barline: str) -> None:
        for bar in self._written:
            bar.closing = _CLOSINGS.get(barline, bar.closing)

    def _implied_bar(self) -> None:
        latest = self.bars[-1].number
        number = str(int(latest) + 1) if latest.isdecimal() and len(latest) < 9 else ""
        closing, earlier = "".join(bar.closing for bar in self._written[:1]), self._written
        self._bar(Element("measure"), number, [], False)
        for bar in earlier:
            bar.closing = ""
        for bar in self._written:
            bar.closing = closing

    def _bar(
        self,
        measure: Element,
        number: str,
        staves: list[tuple[Element, StaffState]],
        may_be_short: bool,
    ) -> list[LayerReader]:
        score_bar = self._open_bar(number)
        score_bar.controls += [child for child in measure if child.tag != "staff"]
        self._spans.enter(measure)
        layers: dict[LayerReader, Element] = dict.fromkeys(self._owing, Element("layer"))
        given: set[tuple[str, str]] = set()
        for staff, state in staves:
            for child in staff:
                if child.tag != "layer":
                    child.attrib.setdefault("staff", state.name)
                    score_bar.controls.append(child)
            for place, layer in enumerate(staff.findall("layer"), 1):
                key = state.name, layer.get("n", str(place))
                if key in given:
                    key = state.name, f"{key[1]}+{len(given)}"
                given.add(key)
                if key not in self._layers:
                    unit = self._piece.ticks_per_quarter
                    self._layers[key] = LayerReader(key[1], state, unit, self._piece.left_out)
                layers[self._layers[key]] = layer
        if len(layers) > MAX_SPINES:
            raise InputError(f"more than {MAX_SPINES} layers")
        for reader, layer in layers.items():
            reader.read(layer, score_bar.staves[reader.state.name], self._spans, score_bar.controls)
        self._close_bar(score_bar, list(layers), may_be_short, measure.get("metcon") == "false")
        return list(layers)

    def _open_bar(self, number: str) -> ScoreBar:
        score_bar, self._written = ScoreBar(number), []
        for staff_set in self._definitions.sets:
            bar = WrittenBar(number, staff_set.staves[0].full, adrift=self._adrift)
            bar.opening = self._opening
            bar.signs += self._signs
            seats = self._seating.add(staff_set, bar, len(self.bars))
            self._written.append(bar)
            for state, seat in zip(staff_set.staves, seats, strict=True):
                score_bar.staves[state.name] = StaffBar(replace(state), seat, bar, len(self.bars))
        self._signs, self._opening = [], ""
        self.bars.append(score_bar)
        return score_bar

    def _close_bar(
        self, score_bar: ScoreBar, layers: list[LayerReader], short: bool, declared: bool
    ) -> None:
        unit = self._piece.ticks_per_quarter
        fixed = max((layer.time for layer in layers if not layer.gaps), default=0)
        for layer in layers:
            bar, ticks = score_bar.staves[layer.state.name].bar, layer.state.bar_ticks(unit)
            if len(layer.gaps) > 1 and any(event.tones for event in layer.events):
                self._notice(_GUESSED)
            if 0 < ticks < layer.time and not declared:
                self._notice(_OVERFULL)
            layer.close((fixed or ticks) if short else (ticks or fixed))
            bar.length = max(bar.length, layer.time, ticks if layer.rests and not short else 0)
            self._seating.count(sum(len(event.tones) or 1 for event in layer.events) or 1)
        self._owing = [layer for layer in layers if layer.owed]
        for staff_set in self._definitions.sets:
            self._state_signs(staff_set.staves[0], score_bar.staves[staff_set.staves[0].name])

    def _notice(self, text: str) -> None:
        if text not in self._piece.notices:
            self._piece.notices.append(text)

    def _state_signs(self, state: StaffState, place: StaffBar) -> None:
        """Give an instrument's meter and key where they change."""
        meter, key = (state.meter, state.symbol), (state.key, state.transposition)
        stated, bar = self._stated.get(state, (("", ""), None)), place.bar
        self._stated[state], bar.meter = (meter, key), state.full
        if meter != stated[0]:
            bar.signs.append(Sign(0, "meter", state.meter))
            bar.signs += [Sign(0, "mensuration", state.symbol)] * bool(state.symbol)
        if key != stated[1] and not state.drums:
            for time, each in [(0, place.state.key), *place.keys]:
                if each:
                    bar.signs += sounding_key(time, each.fifths, each.mode, state.transposition)
