"""The columns of a measure as tokens by record key, with the spines beside the notes."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from math import gcd
from operator import attrgetter, itemgetter
from typing import NamedTuple, TypeVar

from contigtools.formats.kern.token_text import (
    text_token,
)
from contigtools.music.piece import Annotation
from contigtools.notation.layout import Layer, Layout, Measure, Staff

# A record's key is its time times SLOTS, less its distance from the beat if it holds grace notes.
SLOTS = 2**21
_MOST_EMPTY_RECORDS = 32
_duration = attrgetter("duration")
_time = itemgetter(0)
Timed = TypeVar("Timed", bound=tuple[int, object])


class SideSpine(NamedTuple):
    name: str
    tokens: list[tuple[int, str]]  # by record key


def side_spines(staff: Staff, layout: Layout) -> list[SideSpine]:
    """A staff's fingerings, dynamics and verses."""
    ends = {measure.end for measure in measures_of(staff, layout)}
    dynamics = []
    for time, kind, text, _ in staff.directions:
        if kind == "hairpin" and text in "[]" and time in ends and time:
            dynamics.append((time * SLOTS - SLOTS // 2, text * 2))  # to the end of the measure
        elif kind in ("dynamic", "hairpin"):
            dynamics.append((time * SLOTS, text_token(text)))
    verses: dict[int, list[tuple[int, str]]] = defaultdict(list)
    for layers in staff.measures:
        for layer in layers:
            if any(map(attrgetter("lyrics"), layer)):
                for key, chord in zip(keys_of(layer), layer, strict=True):
                    for verse, syllable in enumerate(chord.lyrics):
                        verses[verse] += [(key, text_token(syllable))] * bool(syllable)
    spines = [
        SideSpine(*each) for each in (("fing", _fingerings(staff)), ("dynam", dynamics)) if each[1]
    ]
    spines += [SideSpine("text", verses[verse]) for verse in range(len(verses))]
    return [SideSpine(name, sorted(tokens, key=_time)) for name, tokens in spines]


def _fingerings(staff: Staff) -> list[tuple[int, str]]:
    layers = (layer for layers in staff.measures for layer in layers)
    return [
        (key, text_token(head.fingers))
        for layer in layers
        if any(head.fingers for chord in layer for head in chord.heads)
        for key, chord in zip(keys_of(layer), layer, strict=True)
        for head in chord.heads
        if head.fingers
    ]


def measures_of(staff: Staff, layout: Layout) -> list[Measure]:
    return layout.measures[staff.first_measure : staff.first_measure + len(staff.measures)]


def annotation_spine(annotation: Annotation) -> SideSpine:
    tokens = [(time * SLOTS, text_token(text)) for time, text in annotation.tokens]
    return SideSpine(annotation.name, tokens)


def within(items: list[Timed], start: int, end: int) -> list[Timed]:
    return items[bisect_left(items, start, key=_time) : bisect_left(items, end, key=_time)]


def keys_of(layer: Layer) -> list[int]:
    keys = [chord.time * SLOTS for chord in layer]
    if not all(map(_duration, layer)):
        distance = 0
        for index in reversed(range(len(layer))):
            distance = 0 if layer[index].duration else distance + 1
            keys[index] -= distance
    return keys


def side_column(
    side: SideSpine, attacks: list[int], measure: Measure, is_last: bool
) -> dict[int, str]:
    """A token keyed before the first record's grace notes belongs to the measure before."""
    start, end = (time * SLOTS - SLOTS // 2 + 1 for time in (measure.start, measure.end))
    column: dict[int, str] = {}
    for key, token in within(side.tokens, start, end + is_last * SLOTS):
        if key == end - 1 or key > max(attacks[-1], end):
            key = max([attacks[-1], *column])
        column[key] = f"{column[key]} {token}" if key in column else token
    return column


def with_empty_records(attacks: list[int], keys: Iterable[int], measure: Measure) -> list[int]:
    """Records without a note share their time equally, so empty ones pad a token into place."""
    beats = [key for key in attacks if key % SLOTS == 0] + [measure.end * SLOTS]
    extra = sorted(set(keys).difference(attacks))
    padding: list[int] = []
    for after, between in groupby(extra, key=lambda key: bisect_left(beats, key)):
        start, end = beats[after - 1], beats[after]
        step = gcd(end - start, *(key - start for key in between))
        if end - start <= step * _MOST_EMPTY_RECORDS:
            padding += range(start, end, step)
    return sorted({*attacks, *extra, *padding})
