"""Reads what a note or chord carries itself: articulations, ornaments and lyrics."""

from __future__ import annotations

from collections import Counter
from xml.etree.ElementTree import Element

from contigtools.formats.mei.tree import text_of
from contigtools.formats.musicxml.markings import plain
from contigtools.music.rhythm import drawn_value
from contigtools.music.written.values import by_verse, hyphenated, tremolo_mark

_ARTICULATIONS = {
    "stacc": "'",
    "dot": "'",
    "stacciss": "`",
    "stroke": "`",
    "ten": "~",
    "acc": "^",
    "marc": "^^",
    "spicc": "s",
    "upbow": "v",
    "dnbow": "u",
    "harm": "o",
}
_ORNAMENTS = {"t": "T", "T": "T", "m": "W", "M": "M", "s": "S", "S": "$", "a": ":", "A": ":"}
_MARKING = {"artic", "fermata", "ornam", "stem.mod", "unitdur", "head.shape"}


def marks_of(element: Element, rhythm: str, left_out: Counter[str]) -> list[str]:
    """The kern signifiers of a note, chord or rest."""
    if not len(element) and _MARKING.isdisjoint(element.attrib):
        return []
    get = element.get
    names = " ".join(each.get("artic", "") for each in (element, *element.findall("artic")))
    marks = [_ARTICULATIONS.get(name, "") for name in names.replace("-", " ").split()]
    marks += [_ORNAMENTS.get(name, "") for name in get("ornam", "").split()]
    left_out["other markings"] += marks.count("")
    left_out["notehead shapes"] += "head.shape" in element.attrib
    if get("fermata"):
        marks.append(";")
    is_pair = "paired" in element.attrib  # set for the two notes of an <fTrem>
    if rhythm and (strokes := _strokes(element, rhythm, is_pair)):
        marks.append(tremolo_mark(strokes, rhythm, is_pair=is_pair))
    elif is_pair:
        left_out["notes of unmeasured tremolos"] += 1
    return marks


def _strokes(element: Element, rhythm: str, is_pair: bool) -> int:
    """Through the stem of a tremolo. A grace note's slash is none."""
    unit, modifier = element.get("unitdur", ""), element.get("stem.mod", "")
    if unit in ("8", "16", "32", "64", "128"):
        return max(int(unit).bit_length() - 1 - max(drawn_value(rhythm)[0] - is_pair, 2), 0)
    if is_pair:
        modifier = element.get("paired", "") + "slash"
    return int(modifier[0]) if modifier[1:] == "slash" and modifier[0] in "123456" else 0


def lyrics_of(element: Element) -> tuple[str, ...]:
    """A syllable a verse; "" for a verse that has none here."""
    if not len(element) and not element.get("syl"):
        return ()
    syllables = []
    for verse in (element, *element.findall("verse"), *element.findall("refrain")):
        found = verse.findall("syl") if verse is element else list(verse.iter("syl"))
        if text := " ".join(map(text_of, found)).strip():
            continues = found[0].get("wordpos") in ("m", "t")
            goes_on = found[-1].get("wordpos") in ("i", "m") or found[-1].get("con") == "d"
            label = "" if verse is element else verse.get("n", "")
            syllables.append((label, hyphenated(text, continues, goes_on)))
    shorthand = plain(element.get("syl")).split("//")  # its verses, if <verse>s do not repeat them
    return by_verse(syllables or [(str(n), text) for n, text in enumerate(shorthand, 1) if text])
