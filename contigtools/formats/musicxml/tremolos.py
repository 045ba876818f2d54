"""Tremolos between two chords. Kern gives each half the time, and MusicXML draws the whole."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import NamedTuple

from contigtools.formats.musicxml import tags
from contigtools.music.rhythm import drawn_value, quarters_of, rhythm_of
from contigtools.notation.layout import Chord, Layer

PAIR_MARK = re.compile(r"@@([1-9][0-9]{0,5})@@")


class TremoloHalf(NamedTuple):
    shape: str  # <type> and <dot>
    modification: str
    ornament: str


def tremolo_halves(layer: Layer) -> dict[int, TremoloHalf]:
    """By the chord's id."""
    halves: dict[int, TremoloHalf] = {}
    for first, second in pairwise(layer):
        unit = _unit(first)
        if (
            not unit
            or id(first) in halves
            or (unit, first.rhythm) != (_unit(second), second.rhythm)
        ):
            continue
        halvings, _, (actual, normal) = drawn_value(first.rhythm)
        strokes = drawn_value(unit)[0] - max(halvings - 1, 2)
        count, parts = quarters_of(first.rhythm)
        shape = tags.value(rhythm_of(2 * count, parts)).shape
        for chord, end in ((first, "start"), (second, "stop")) if 0 <= strokes <= 8 else ():
            ornament = f'<ornaments><tremolo type="{end}">{strokes}</tremolo></ornaments>'
            halves[id(chord)] = TremoloHalf(shape, tags.modification(2 * actual, normal), ornament)
    return halves


def _unit(chord: Chord) -> str:
    """The rhythm of the strokes; empty if the chord is in no such tremolo."""
    marks = (PAIR_MARK.search(head.marks) for head in chord.heads if head.marks and chord.duration)
    return next((mark[1] for mark in marks if mark), "")
