"""A spine's instrument: its name, its code and its transposition."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from contigtools.formats.humdrum.syntax import one_line
from contigtools.music.instruments import INSTRUMENTS, SINGER, instrument_of
from contigtools.music.piece import Part

if TYPE_CHECKING:
    from contigtools.notation.layout import Staff

_FURTHER_CODES = {
    SINGER.name: "Cvox soprn mezzo calto alto ctenor tenor barit bass canto quinto sesto feme male",
    "Piano": "forte clavi",
    "Organ": "porta reedo",
    "Viola": "viold violp viols violt",
    "Cello": "violb",
    "Double Bass": "viole",
    "Flute": "flt_a flt_b",
    "Recorder": "fltds fltda fltdt fltdb",
    "Clarinet": "clara clarb clarp baset",
    "Bassoon": "fag_c",
    "Trumpet": "clrno cornt",
    "Trombone": "tromb",
}
_NAMES = {each.code: each.name for each in reversed(INSTRUMENTS)} | {
    code: name for name, codes in _FURTHER_CODES.items() for code in codes.split()
}
_CODE = re.compile(r"\*I(Cvox|[a-z][a-zA-Z_]*)")
# The interval from sounding to written pitch, in steps and semitones.
_TRANSPOSITION = re.compile(r"\*ITrd(-?[0-9]{1,2})c(-?[0-9]{1,2})")


def described(part: Part, field: str) -> Part:
    """The part with what an interpretation that starts with *I says of it."""
    if field.startswith(('*I"', "*I:")):
        return part._replace(name=field[3:] or part.name)
    if code := _CODE.fullmatch(field):
        return part._replace(instrument=part.instrument or _NAMES.get(code[1], code[1]))
    if interval := _TRANSPOSITION.fullmatch(field):
        return part._replace(transposition=(-int(interval[1]), -int(interval[2])))
    return part


def instrument_fields(staff: Staff) -> tuple[str, str, str]:
    """Three interpretations, each of which may be null."""
    part = staff.part
    is_known = part.instrument or part.program is not None
    instrument = instrument_of(part) if is_known else None
    code = next((e.code for e in INSTRUMENTS if instrument and e.name == instrument.name), "")
    steps, semitones = part.transposition
    return (
        f"*I{code}" if code else "*",
        "*" if staff.has_streams else one_line(f'*I"{part.name}'),
        f"*ITrd{-steps}c{-semitones}" if semitones % 12 else "*",
    )


def clef_field(clef: str, staff: Staff) -> str:
    """Kern has sounding pitches, so it is the clef that transposes by an octave."""
    octave = {-12: "v", 12: "^"}.get(staff.part.transposition[1], "")
    return f"*clef{clef[0]}{octave}{clef[1:]}"
