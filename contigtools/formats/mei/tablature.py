"""The pitches of string tablature."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element

from contigtools.errors import InputError
from contigtools.formats.mei.values import alter_of, whole_number
from contigtools.music.pitch import transposed

# From the first course down. A lute's bass courses go on by step.
_STANDARD = {
    "guitar.standard": "e4 b3 g3 d3 a2 e2",
    "guitar.drop.D": "e4 b3 g3 d3 a2 d2",
    "guitar.open.D": "d4 a3 f3s d3 a2 d2",
    "guitar.open.G": "d4 b3 g3 d3 g2 d2",
    "guitar.open.A": "e4 c4s a3 e3 a2 e2",
    "lute.renaissance.6": "g4 d4 a3 f3 c3 g2 f2 e2f d2 c2",
    "lute.baroque.d.minor": "f4 d4 a3 f3 d3 a2 g2 f2 e2 d2 c2 b1f a1",
    "lute.baroque.d.major": "f4s d4 a3 f3s d3 a2 g2 f2s e2 d2 c2s b1 a1",
}
_STRING = re.compile(r"([a-g])([-#fs]?)([0-9])([a-z]*)\S*")


def tuning_of(definition: Element) -> dict[int, int]:
    """The MIDI number of each open course of a <staffDef>; empty if it says nothing of them."""
    notation = definition.get("notationtype", "")
    usual = "lute.renaissance.6" if notation.startswith("tab.lute") else "guitar.standard"
    named = definition.find("tuning[@tuning.standard]")
    name = named.attrib["tuning.standard"] if named is not None else usual
    strings = definition.get("tab.courses") or definition.get("tab.strings")
    if not strings and (named is not None or notation.startswith("tab")):
        strings = _STANDARD.get(name)
    tuning = {
        course: _pitch(step, before.replace("-", "f").replace("#", "s") or after, octave)
        for course, (step, before, octave, after) in enumerate(_STRING.findall(strings or ""), 1)
    }
    for place, course in enumerate(definition.findall("tuning/course"), 1):
        string = course if course.get("pname") or not len(course) else course[0]
        tuning[whole_number(course.get("n", str(place)), "n")] = _pitch(
            string.get("pname", ""), string.get("accid"), string.get("oct", "")
        )
    return tuning


def _pitch(step: str, accidental: str | None, octave: str) -> int:
    if step not in list("abcdefg"):
        raise InputError(f"a course's @pname must be a letter from a to g, not {step[:20]!r}")
    return transposed(step.upper(), alter_of(accidental) or 0, whole_number(octave, "oct"), (0, 0))[
        0
    ]


def fretted(note: Element, tuning: dict[int, int]) -> int | None:
    """The MIDI number of a note that is given by its course and fret."""
    place = note.get("tab.course") or note.get("tab.string")
    if not place:
        return None
    course, fret = whole_number(place, "tab.course"), note.get("tab.fret", "0")
    if course not in tuning:
        raise InputError(f"the tablature gives no tuning for course {course}")
    return tuning[course] + (0 if fret == "o" else whole_number(fret, "tab.fret"))
