"""What a reader of bars gathers. Times count from the bar's start, staves from 1 in the part."""

import re
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from contigtools.music.chord_symbols import ChordSymbol
from contigtools.music.piece import Direction, Note, Part, Sign
from contigtools.music.signs import DirectionKind, is_sign
from contigtools.music.written.context import Rest

_KEYBOARD = re.compile(r"(?i)pian|\bp(no|f)\b|[ck]lav|keyb|hand|\b[lr]\.? ?h\b")


class WrittenNote(NamedTuple):
    """A notehead, as a note of its own until ties are merged."""

    note: Note
    voice: str
    tied_back: bool
    tied_on: bool


@dataclass(slots=True)
class WrittenBar:
    """One bar of one part."""

    number: str
    meter: Fraction  # quarters in a full bar of this part; 0 without a meter
    length: int = 0
    silence: int = 0  # of a whole-bar rest, which counts only if nothing else has a length
    adrift: bool = False  # its left barline need not be one of the other parts'
    heads: list[WrittenNote] = field(default_factory=list)
    voices: set[tuple[str, int]] = field(default_factory=set)  # with a staff that each is on
    signs: list[Sign] = field(default_factory=list)
    directions: list[Direction] = field(default_factory=list)
    chord_symbols: list[tuple[int, ChordSymbol]] = field(default_factory=list)  # as they sound
    rests: list[Rest] = field(default_factory=list)
    opening: str = ""  # barline styles
    closing: str = ""
    ends_ending: bool = False

    def direct(self, time: int, kind: DirectionKind, text: str, staff: int) -> None:
        if text:
            self.directions.append(Direction(time, kind, text, (staff,)))

    def add_jump(self, time: int, words: str) -> bool:
        """Whether the words are those of a jump."""
        if is_jump := is_sign("jump", words):
            self.signs.append(Sign(max(time, 1), "jump", words))
        return is_jump

    def drop_echoes(self, staves: Container[int]) -> int:
        """Remove the notes of these staves that another staff has too; return how many."""
        notes = [head.note for head in self.heads]
        others = Counter((note.onset, note.pitch) for note in notes if note.staff not in staves)
        kept = []
        for head, note in zip(self.heads, notes, strict=True):
            if note.staff in staves and others[note.onset, note.pitch]:
                others[note.onset, note.pitch] -= 1
            else:
                kept.append(head)
        self.heads = kept
        return len(notes) - len(kept)


@dataclass(slots=True)
class WrittenPart:
    """One instrument."""

    staves: list[Part] = field(default_factory=list)
    bars: list[WrittenBar] = field(default_factory=list)
    slurs: list[tuple[Note, Note]] = field(default_factory=list)
    voices_per_staff: bool = False  # each staff numbers its voices afresh


def staves_of(player: Part, transpositions: list[tuple[int, int]]) -> list[Part]:
    """An instrument's staves, one for each transposition.

    Programs give a piano's sound to any staff that has no other, so on one staff it yields to
    the printed name.
    """
    if len(transpositions) == 1 and player.name and not _KEYBOARD.search(player.name):
        if "piano" in player.instrument.lower():
            player = Part(player.name)
        elif player.program == 0:
            player = player._replace(program=None)
    return [
        player._replace(staff=staff, transposition=transposition)
        for staff, transposition in enumerate(transpositions, 1)
    ]
