"""Reads what stands between a part's notes: directions and barlines."""

from __future__ import annotations

from collections import Counter
from xml.etree.ElementTree import Element

from contigtools.formats.musicxml import markings, signs
from contigtools.formats.musicxml.vocabulary import HAIRPINS, OCTAVE_SHIFTS
from contigtools.music.piece import Sign
from contigtools.music.signs import HAIRPIN_STOPS
from contigtools.music.written.parts import WrittenBar


class DirectionReader:
    def __init__(self, left_out: Counter[str]) -> None:
        self._left_out = left_out
        self._open_lines: dict[str, str] = {}
        self._open_hairpins: dict[str, str] = {}

    def barline(self, element: Element, measure: WrittenBar) -> None:
        side = element.get("location", "right")
        if side == "left":
            measure.opening = signs.bar_style(element) or measure.opening
        elif side == "right":
            measure.closing = signs.bar_style(element) or measure.closing
        else:
            self._left_out["barlines within a measure"] += 1
        for item in element:
            if item.tag == "fermata" and side == "right":
                measure.closing = measure.closing.removesuffix(";") + ";"
            elif item.tag in ("segno", "coda"):
                measure.signs.append(Sign(measure.length * (side != "left"), "landmark", item.tag))
            elif item.tag == "fermata":
                markings.count_lost(item, self._left_out)
        if (ending := element.find("ending")) is not None:
            if ending.get("type") == "start":
                label = markings.plain(ending.get("number")) or "1"
                measure.signs.append(Sign(0, "ending", label))
            else:
                measure.ends_ending = True

    def direction(
        self, element: Element, measure: WrittenBar, now: int, offset: int, staff: int
    ) -> None:
        time = now + offset
        items = [item for group in element.findall("direction-type") for item in group]
        metronome = next((item for item in items if item.tag == "metronome"), None)
        tempo = signs.tempo_of(element.find("sound"), metronome)
        heard = time if element.find("offset[@sound='yes']") is not None else now
        if tempo:
            measure.signs.append(Sign(heard, "tempo", tempo))
        words = markings.plain("".join(item.text or "" for item in items if item.tag == "words"))
        jump = markings.jump_words(element.find("sound"))
        if measure.add_jump(time, words):
            words = ""
        else:
            measure.add_jump(time, jump)
        if words and (tempo or markings.is_heading(items)):
            measure.signs.append(Sign(heard, "tempo_words", words))
        else:
            measure.direct(time, "words", words, staff)
        for item in items:
            if item.tag == "dynamics":
                measure.direct(time, "dynamic", markings.dynamics_of(item), staff)
            elif item.tag == "wedge":
                measure.direct(time, "hairpin", self._hairpin(item), staff)
            elif item.tag in ("segno", "coda"):
                measure.signs += [Sign(time, "landmark", item.tag)] * (jump != "To Coda")
            elif item.tag == "rehearsal":
                mark = markings.plain(item.text)
                measure.signs += [Sign(time, "rehearsal", mark)] * bool(mark)
            elif item.tag == "pedal" and item.get("type") in markings.PEDALLING:
                for text in markings.PEDALLING[item.get("type", "")]:
                    measure.direct(time, "pedal", text, staff)
            elif item.tag == "octave-shift" and item.get("size") != "22":
                measure.direct(time, "octave", self._octave_line(item), staff)
            elif item.tag not in ("words", "metronome"):
                markings.count_lost(item, self._left_out)

    def _octave_line(self, shift: Element) -> str:
        label, kind = shift.get("number", "1"), shift.get("type", "")
        if line := OCTAVE_SHIFTS.get((kind, shift.get("size", "8")), ""):
            self._open_lines[label] = line
        elif kind == "stop" and label in self._open_lines:
            line = "X" + self._open_lines.pop(label)
        return line

    def _hairpin(self, wedge: Element) -> str:
        label, kind = wedge.get("number", "1"), wedge.get("type", "")
        if kind in HAIRPINS:
            self._open_hairpins[label] = HAIRPINS[kind]
            return HAIRPINS[kind]
        return HAIRPIN_STOPS.get(self._open_hairpins.pop(label, ""), "") if kind == "stop" else ""
