"""Reads what is attached to notes and bars: marks, slurs, lyrics and directions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from contigtools.formats.musicxml.vocabulary import MARK_GROUPS
from contigtools.music.written.values import by_verse, hyphenated, tremolo_mark

_MARKS = {name: (mark,) for group in MARK_GROUPS.values() for name, mark in group.items()} | {
    "detached-legato": ("'", "~"),
    "delayed-turn": ("S",),
    "delayed-inverted-turn": ("$",),
}
_LOST_NAMES = {
    "tremolo": "unmeasured tremolos",
    "glissando": "glissandos",
    "slide": "glissandos",
    "wavy-line": "trill lines",
    "accidental-mark": "accidentals of ornaments",
    "octave-shift": "lines of three octaves",
    "dashes": "dashed lines",
    "figured-bass": "bass figures",
}
_JUMPS = {"dacapo": "D.C.", "dalsegno": "D.S.", "tocoda": "To Coda", "fine": "Fine"}
PEDALLING = {"start": ("ped",), "stop": ("Xped",), "change": ("Xped", "ped"), "continue": ()}
_READ_ELSEWHERE = {"tied", "tuplet", "slur", "dynamics", "fingering", "footnote", "level"}
_GLYPH_LETTERS = (
    "p m f r s z n pppppp ppppp pppp ppp pp mp mf pf ff fff ffff fffff ffffff"
    " fp fz sf sfp sfpp sfz sfzp sffz rf rfz"
)
DYNAMIC_GLYPHS = dict(enumerate(_GLYPH_LETTERS.split(), 0xE520))  # of SMuFL music fonts


def plain(text: str | None) -> str:
    """Text on one line."""
    return " ".join((text or "").split())


def count_lost(element: Element, left_out: Counter[str]) -> None:
    """Count a marking that a piece cannot hold; a line counts once, where it starts."""
    if element.get("type") not in ("stop", "continue"):
        left_out[_LOST_NAMES.get(element.tag, "other markings")] += 1


def marks_of(notations: Element, rhythm: str, left_out: Counter[str]) -> Iterator[str]:
    """The kern signifiers for a <notations>."""
    for child in notations:
        for element in child if child.tag in MARK_GROUPS else (child,):
            if element.tag in _MARKS:
                yield from _MARKS[element.tag]
            elif element.tag == "tremolo" and (mark := _tremolo(element, rhythm)):
                yield mark
            elif element.tag not in _READ_ELSEWHERE:
                count_lost(element, left_out)


def fingers_of(notations: Element) -> list[str]:
    technical = notations.find("technical")
    fingerings = () if technical is None else technical.findall("fingering")
    return [finger for each in fingerings for finger in (each.text or "").split()]


def _tremolo(element: Element, rhythm: str) -> str:
    strokes, kind = plain(element.text), element.get("type", "single")
    if kind == "unmeasured" or not rhythm or strokes not in list("12345678"):
        return ""
    return tremolo_mark(int(strokes), rhythm, is_pair=kind != "single")


def jump_words(sound: Element | None) -> str:
    """What a <sound> asks for, in the usual words; empty if it asks for no jump."""
    asked = {name for name, value in (sound.items() if sound is not None else ()) if value != "no"}
    return next((words for name, words in _JUMPS.items() if name in asked), "")


def is_heading(items: list[Element]) -> bool:
    """Whether a direction's words are set as a tempo is: bold and upright."""
    return any(
        item.tag == "words"
        and item.get("font-weight") == "bold"
        and item.get("font-style") != "italic"
        for item in items
    )


def dynamics_of(dynamics: Element) -> str:
    """The letters of a <dynamics>."""
    signs = (plain(sign.text) if sign.tag == "other-dynamics" else sign.tag for sign in dynamics)
    return "".join(signs).translate(DYNAMIC_GLYPHS)


def lyrics_of(note: Element) -> tuple[str, ...]:
    """A syllable a verse; "" for a verse that has none here."""
    syllables = []
    for lyric in note.findall("lyric"):
        if text := " ".join(plain(item.text) for item in lyric.findall("text")).strip():
            place = lyric.findtext("syllabic")
            text = hyphenated(text, place in ("middle", "end"), place in ("begin", "middle"))
            syllables.append((lyric.get("number", ""), text))
    return by_verse(syllables)
