"""Reads meters, keys, tempos and barlines."""

from __future__ import annotations

from fractions import Fraction
from xml.etree.ElementTree import Element

from contigtools.errors import InputError
from contigtools.formats.musicxml.values import number, whole_number, written_value
from contigtools.formats.musicxml.vocabulary import BAR_STYLES, METER_SYMBOLS
from contigtools.music.piece import Sign
from contigtools.music.written.values import sounding_key, summed_meter, tempo_text


def meter_signs(time: int, element: Element) -> list[Sign]:
    """The signs for a <time>. An additive meter (3+2/8, or 3/8 + 2/4) becomes its sum."""
    counts = [
        sum(whole_number(term, "beats") for term in (beats.text or "").split("+"))
        for beats in element.findall("beats")
    ]
    units = [whole_number(unit.text, "beat-type") for unit in element.findall("beat-type")]
    if not counts:
        return []
    if len(counts) != len(units):
        raise InputError("<time> needs a <beat-type> for each <beats>")
    signs = [Sign(time, "meter", summed_meter(list(zip(counts, units, strict=True))))]
    if symbol := METER_SYMBOLS.get(element.get("symbol", "")):
        signs.append(Sign(time, "mensuration", symbol))
    return signs


def key_signs(time: int, element: Element, transposition: tuple[int, int]) -> list[Sign]:
    """The signs for a <key>, at sounding pitch."""
    if element.find("fifths") is None:
        return []
    fifths = whole_number(element.findtext("fifths"), "fifths")
    return sounding_key(time, fifths, element.findtext("mode"), transposition)


def tempo_of(sound: Element | None, metronome: Element | None) -> str:
    """Quarters a minute from a <sound>, or else a metronome mark; "" if neither gives one."""
    rate = Fraction(0)
    try:
        if sound is not None and "tempo" in sound.attrib:
            rate = number(sound.get("tempo"), "sound")
        elif metronome is not None:
            beat = metronome.findtext("beat-unit"), len(metronome.findall("beat-unit-dot"))
            rate = number(metronome.findtext("per-minute"), "per-minute")
            rate *= written_value((*beat, None, None))[0]
    except InputError:  # <per-minute> is free text: "c. 60-66"
        return ""
    return tempo_text(rate)


def bar_style(barline: Element) -> str:
    """A <barline> in kern."""
    repeat = barline.find("repeat")
    if repeat is None:
        return BAR_STYLES.get(barline.findtext("bar-style", ""), "")
    return "!|:" if repeat.get("direction") == "forward" else ":|!"
