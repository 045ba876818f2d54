"""Chord symbols, held as an annotation in the words of Humdrum's **mxhm: "B- dominant(b9)/D"."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from contigtools.music.piece import Annotation, Piece
from contigtools.music.pitch import Interval, step_alter_octave, transposed

SPINE = "mxhm"
# MusicXML's kinds, with the ways in which they are printed.
KINDS = {
    "major": ("", "maj", "M"),
    "minor": ("m", "min", "-"),
    "augmented": ("+", "aug"),
    "diminished": ("dim", "°"),
    "dominant": ("7",),
    "major-seventh": ("maj7", "M7"),
    "minor-seventh": ("m7", "min7", "-7"),
    "diminished-seventh": ("dim7", "°7"),
    "augmented-seventh": ("+7", "aug7"),
    "half-diminished": ("m7b5", "ø", "ø7"),
    "major-minor": ("mM7", "mmaj7"),
    "major-sixth": ("6",),
    "minor-sixth": ("m6", "min6"),
    "dominant-ninth": ("9",),
    "major-ninth": ("maj9", "M9"),
    "minor-ninth": ("m9", "min9"),
    "dominant-11th": ("11",),
    "major-11th": ("maj11", "M11"),
    "minor-11th": ("m11",),
    "dominant-13th": ("13",),
    "major-13th": ("maj13", "M13"),
    "minor-13th": ("m13",),
    "suspended-second": ("sus2",),
    "suspended-fourth": ("sus4", "sus"),
    "power": ("5",),
    "none": ("N.C.",),
} | dict.fromkeys(("Neapolitan", "Italian", "French", "German", "pedal", "Tristan"), ())
DEGREE = re.compile(r"(add|no|)(#{0,2}|b{1,2})([0-9]{1,2})")
_KIND_OF = {suffix: kind for kind, suffixes in KINDS.items() for suffix in suffixes}
_NAME = "[A-G](?:#{1,2}|-{1,2})?"
_TOKEN = re.compile(rf"({_NAME}) (\S+?)(?:/({_NAME}))?")
_PRINTED = re.compile(
    r"([A-G][#b]?)((?:maj|min|dim|aug|sus|add|[-+#bmM°ø()0-9])*+)(?:/([A-Ga-g][#b]?))?"
)


class ChordSymbol(NamedTuple):
    root: str  # "B-"
    kind: str  # one of `KINDS`, or else as printed
    degrees: tuple[str, ...] = ()  # each a `DEGREE`: "add9", "b5", "no3"
    bass: str = ""

    @property
    def token(self) -> str:
        degrees = f"({','.join(self.degrees)})" * bool(self.degrees)
        return f"{self.root} {self.kind}{degrees}" + f"/{self.bass}" * bool(self.bass)

    def moved(self, interval: Interval) -> ChordSymbol:
        def name(old: str) -> str:
            spelling = transposed(*step_alter_octave(old.lower()), _simple(interval))[1]
            return spelling[0].upper() + spelling.lstrip(spelling[0])

        return self._replace(root=name(self.root), bass=self.bass and name(self.bass))


def _simple(interval: Interval) -> Interval:
    octaves = interval[0] // 7
    return interval[0] - 7 * octaves, interval[1] - 12 * octaves


def of_token(token: str) -> ChordSymbol | None:
    if not (found := _TOKEN.fullmatch(token)):
        return None
    root, quality, bass = found.groups("")
    kind, _, listed = quality.removesuffix(")").partition("(")
    degrees = tuple(listed.split(",")) if listed else ()
    if kind in KINDS and all(map(DEGREE.fullmatch, degrees)):
        return ChordSymbol(root, kind, degrees, bass)
    return ChordSymbol(root, quality, (), bass)


def as_printed(text: str) -> ChordSymbol | None:
    """From the likes of "Bbm7/F"; None for other words."""
    text = text.replace("♯", "#").replace("♭", "b").replace(" ", "")
    if not (found := _PRINTED.fullmatch(text[1:-1] if text.startswith("(") else text)):
        return None
    root, bass = (name[:1].upper() + name[1:].replace("b", "-") for name in found.groups("")[::2])
    return ChordSymbol(root, _KIND_OF.get(found[2], found[2]), (), bass)


def add_chord_symbols(piece: Piece, symbols: Iterable[tuple[int, ChordSymbol]]) -> None:
    """Of several at one time, the first. Parts often repeat each other's."""
    tokens: dict[int, str] = {}
    for time, symbol in symbols:
        piece.left_out["second chord symbols"] += (
            tokens.setdefault(time, symbol.token) != symbol.token
        )
    if tokens:
        piece.annotations.append(Annotation(SPINE, sorted(tokens.items())))
