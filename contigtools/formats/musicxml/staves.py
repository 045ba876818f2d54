"""What holds on each staff of a <part>: clef, kind and transposition."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from contigtools.errors import InputError
from contigtools.formats.musicxml.values import whole_number
from contigtools.limits import MAX_SPINES
from contigtools.music.pitch import transposition_of

_LEFT_OUT = {"ossia": "ossia notes", "cue": "cue notes"}


class PartStaves:
    """Follows a part's <attributes>. Staves count from 1."""

    def __init__(self, drums: bool) -> None:
        self.count = 1
        self.left_out: dict[int, str] = {}  # why a staff's notes are not the piece's
        self.echoing: set[int] = set()  # staves that may show another's notes again
        self._drums = drums
        self._clefs: dict[int, str | None] = {}
        self._types: dict[int, str] = {}
        self._transpositions = {0: (0, 0)}  # 0 for all staves

    def number(self, text: str | None) -> int:
        staff = whole_number(text, "staff")
        if not 0 < staff <= self.count:
            if not 0 < staff <= MAX_SPINES:
                raise InputError(f"a staff's number must be from 1 to {MAX_SPINES}, not {staff}")
            self.count = staff
        return staff

    def transposition(self, staff: int) -> tuple[int, int]:
        return self._transpositions.get(staff) or self._transpositions[0]

    def is_for_drums(self, staff: int) -> bool:
        """Pitched parts stray into their clef too."""
        return self._drums and self._clefs.get(staff) == "percussion"

    def has_key(self) -> bool:
        return self._clefs.get(1) != "percussion"

    def read(self, attributes: Element) -> None:
        self.number(attributes.findtext("staves", "1"))
        for transpose in attributes.findall("transpose"):
            self._transpose(transpose)
        for clef in attributes.findall("clef"):
            staff = self.number(clef.get("number", "1"))
            self._clefs[staff] = clef.findtext("sign")
            self._classify(staff)
        for details in attributes.findall("staff-details[staff-type]"):
            staff = self.number(details.get("number", "1"))
            self._types[staff] = details.findtext("staff-type", "").strip()
            self._classify(staff)

    def _transpose(self, transpose: Element) -> None:
        steps, semitones, octaves = (
            whole_number(transpose.findtext(tag, "0"), tag)
            for tag in ("diatonic", "chromatic", "octave-change")
        )
        stated = None if transpose.find("diatonic") is None else steps
        staff = whole_number(transpose.get("number", "0"), "transpose")
        if not staff:
            self._transpositions.clear()
        self._transpositions[staff] = transposition_of(semitones + 12 * octaves, stated)

    def _classify(self, staff: int) -> None:
        clef, kind = self._clefs.get(staff), self._types.get(staff, "")
        self.left_out[staff] = _LEFT_OUT.get(kind, "")
        self.echoing.discard(staff)
        if clef == "TAB" or kind == "alternate":
            self.echoing.add(staff)
