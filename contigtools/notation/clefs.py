"""Chooses clefs that need few ledger lines and seldom change."""

from functools import lru_cache
from itertools import groupby
from operator import itemgetter

from contigtools.music.piece import Part
from contigtools.music.players import Clef, clefs_of
from contigtools.notation.layout import Layer, Measure
from contigtools.separation.groups import is_for_two_hands

_CHANGE = 90  # the cost of changing clef, in semitones beyond the staff
_AWAY = 12  # and of a measure in another than the instrument's usual clef
_OCTAVE_CLEF = 5  # it must fit clearly better than the usual clefs
_COMFORTABLE = {  # a ledger line or two
    "G2": (57, 81),
    "Gv2": (48, 69),
    "C3": (48, 72),
    "C4": (47, 69),
    "F4": (40, 60),
}

Compass = tuple[int, int] | None  # a measure's lowest and highest written pitch


def choose_clefs(
    measures: list[Measure], music: list[list[Layer]], part: Part
) -> list[tuple[int, Clef]]:
    """Where each starts. They are the instrument's own, if it is known."""
    clefs = zip(measures, _clef_of_each(music, part), strict=True)
    return [(next(run)[0].start, clef) for clef, run in groupby(clefs, itemgetter(1))]


def _clef_of_each(measures: list[list[Layer]], part: Part) -> list[Clef]:
    compasses: list[Compass] = []
    shift = part.transposition[1]
    for layers in measures:
        pitches = [head.note.pitch for layer in layers for chord in layer for head in chord.heads]
        compasses.append((min(pitches) - shift, max(pitches) - shift) if pitches else None)
    if own := clefs_of(part):
        return _cheapest(compasses, own, _AWAY)[1]
    cost, clefs = _cheapest(compasses, ("G2", "F4"), 0)
    if is_for_two_hands(part):
        return clefs
    in_octave = sum(_cost("Gv2", *compass) for compass in compasses if compass)
    return ["Gv2"] * len(measures) if in_octave * _OCTAVE_CLEF < cost else clefs


@lru_cache(maxsize=4096)
def _cost(clef: Clef, low: int, high: int) -> int:
    """Far notes weigh more than in proportion."""
    bottom, top = _COMFORTABLE[clef]
    semitones = max(bottom - low, high - top, 0)
    return semitones + semitones**2 // 4


def _cheapest(
    compasses: list[Compass], clefs: tuple[Clef, ...], away: int
) -> tuple[int, list[Clef]]:
    """The least cost, and its clefs. A measure of rests keeps the clef that it finds."""
    costs = [0] * len(clefs)  # of reaching this measure in each clef
    origins = []  # and the clef that this way comes from
    for compass in compasses:
        origins.append(list(range(len(clefs))))
        least = min(costs)
        cheapest = costs.index(least)
        for index, clef in enumerate(clefs if compass else ()):
            assert compass
            if least + _CHANGE < costs[index]:
                costs[index], origins[-1][index] = least + _CHANGE, cheapest
            costs[index] += _cost(clef, *compass) + away * (index > 0)
    index, chosen = costs.index(min(costs)), []
    for origin in reversed(origins):
        chosen.append(clefs[index])
        index = origin[index]
    return min(costs), chosen[::-1]
