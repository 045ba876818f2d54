"""Clefs and octave lines for a staff of a grand staff: few ledger lines, and few changes.

Either may change where no beam of the staff goes across.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from contigtools.music.piece import Direction
from contigtools.music.players import Clef
from contigtools.notation.layout import MIDDLE_LINES, Layer, Measure, staff_position

# Each clef, plain and under an octave line; and the steps by which that lowers the noteheads.
_REGISTERS: tuple[tuple[Clef, str, int], ...] = (
    ("G2", "", 0),
    ("F4", "", 0),
    ("G2", "8va", 7),
    ("F4", "8ba", -7),
)
_STATES = range(len(_REGISTERS))
# Costs. The first two go by a chord's count of ledger lines.
_INWARD = (0, 0, 0.4, 1.6, 4, 8, 13)  # towards the other staff
_OUTWARD = (0, 0, 0, 0.3, 1.3, 4.5, 8)
_IN_THE_BASS = 0.35  # factor: pianists read low notes by their octaves, and seldom under a line
_AWAY = 0.15  # of a chord in the other hand's clef
_UNDER_LINE = 0.45  # of a chord under an octave line
_CLEF_CHANGE, _LINE_END = 5.0, 2.0
_IN_MID_BAR, _UNDER_HELD = 1.4, 3.0  # factors


class _Stretch(NamedTuple):
    """Music that has one register."""

    start: int
    end: int
    opens_bar: bool  # nothing sounds before it in its measure
    bar_start: int
    is_held_into: bool  # by a tie, or by a note of another layer
    costs: list[float]


def choose_registers(
    measures: list[Measure], music: list[list[Layer]], home: Clef
) -> tuple[list[tuple[int, Clef]], list[Direction]]:
    """Where each clef starts, and the octave lines."""
    stretches = [
        stretch
        for measure, layers in zip(measures, music, strict=True)
        for stretch in _stretches(measure, layers, home)
    ]
    clefs, lines = [(measures[0].start, home)], []
    line, end = "", 0
    for stretch, state in zip(stretches, _cheapest_states(stretches, home), strict=True):
        clef, new_line, _ = _REGISTERS[state]
        if stretch is stretches[0]:
            clefs = [(measures[0].start, clef)]
        elif clef != clefs[-1][1]:
            clefs.append((stretch.bar_start if stretch.opens_bar else stretch.start, clef))
        if line and (new_line != line or stretch.bar_start > end):  # none over a bar's rest
            lines.append(Direction(end, "octave", f"X{line}", ()))
            line = ""
        if new_line and not line:
            lines.append(Direction(stretch.start, "octave", new_line, ()))
        line, end = new_line, stretch.end
    return clefs, lines + [Direction(end, "octave", f"X{line}", ())] * bool(line)


def _stretches(measure: Measure, layers: list[Layer], home: Clef) -> Iterator[_Stretch]:
    chords = [chord for layer in layers for chord in layer if chord.heads]
    if len(layers) > 1:
        chords.sort(key=lambda chord: chord.time)
    first = end = held_until = open_beams = 0
    for index, chord in enumerate(chords, 1):
        end = max(end, chord.time + chord.duration)
        if chord.beams:
            open_beams += (chord.beams[0] == "begin") - (chord.beams[0] == "end")
        following = chords[index].time if index < len(chords) else None
        if following is None or (following > chord.time and not open_beams):
            own, start = chords[first:index], chords[first].time
            each = [_costs(c.heads[0].note.spelling, c.heads[-1].note.spelling, home) for c in own]
            is_held_into = held_until > start or any(head.tied_back for head in own[0].heads)
            costs = [sum(column) for column in zip(*each, strict=True)]
            stop = min(end, following or end)
            yield _Stretch(start, stop, not first, measure.start, is_held_into, costs)
            first, held_until = index, end


@lru_cache(maxsize=4096)
def _costs(top: str, bottom: str, home: Clef) -> tuple[float, ...]:
    """Of a chord with those outer notes, in each register."""
    costs = []
    for clef, line, shift in _REGISTERS:
        middle = MIDDLE_LINES[clef] + shift
        above, below = staff_position(top) - middle, middle - staff_position(bottom)
        outward, inward = (above, below) if clef == "G2" else (below, above)
        cost = _ledger_cost(outward, _OUTWARD) * (_IN_THE_BASS if clef == "F4" else 1)
        cost += _ledger_cost(inward, _INWARD)
        costs.append(cost + _AWAY * (clef != home) + _UNDER_LINE * bool(line))
    return tuple(costs)


def _ledger_cost(steps_from_middle: int, costs: tuple[float, ...]) -> float:
    lines = max(steps_from_middle - 4, 0) // 2
    return costs[lines] if lines < len(costs) else costs[-1] * (lines + 1 - len(costs) + 2) / 2


def _cheapest_states(stretches: list[_Stretch], home: Clef) -> list[int]:
    changes = [
        [
            _CLEF_CHANGE * (clef != other) + _LINE_END * (line != other_line)
            for other, other_line, _ in _REGISTERS
        ]
        for clef, line, _ in _REGISTERS
    ]
    totals = [
        _CLEF_CHANGE / 2 * (clef != home) + _LINE_END * bool(line) for clef, line, _ in _REGISTERS
    ]
    sources = []
    for stretch in stretches:
        factor = _UNDER_HELD if stretch.is_held_into else 1 if stretch.opens_bar else _IN_MID_BAR
        best = totals.index(least := min(totals))  # any change is made from the cheapest state
        changed = [least + factor * change for change in changes[best]]
        sources.append([state if totals[state] <= changed[state] else best for state in _STATES])
        totals = [min(totals[state], changed[state]) + stretch.costs[state] for state in _STATES]
    totals = [total + _LINE_END * bool(each[1]) for total, each in zip(totals, _REGISTERS)]
    state, states = totals.index(min(totals)), []
    for source in reversed(sources):
        states.append(state)
        state = source[state]
    return states[::-1]
