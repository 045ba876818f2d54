"""Stems, and the heights of rests, in measures of several layers. The engraver sets the others."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from contigtools.notation.layout import (
    MIDDLE_LINES,
    Chord,
    Layer,
    Staff,
    sounding_between,
    staff_position,
)

_OCTAVE_SHIFTS = {"8va": 7, "8ba": -7}
_CLEARANCE = 5  # lines and spaces between a rest's middle and a notehead

Rank = tuple[float, int]  # the higher layer has the greater


class _Sounding(NamedTuple):
    rank: Rank
    chords: list[Chord]


def keep_layers_apart(staff: Staff) -> None:
    """The staff has its clefs, and no directions but its octave lines."""
    times = [0, *(line.time for line in staff.directions)]
    shifts = [0, *(_OCTAVE_SHIFTS.get(line.text, 0) for line in staff.directions)]
    raised = -staff.part.transposition[0]  # steps from sounding to written
    for layers in (layers for layers in staff.measures if len(layers) > 1):
        sounding = [_sounding(layer, number) for number, layer in enumerate(layers)]
        for layer, own in zip(layers, sounding, strict=True):
            others = [each for each in sounding if each is not own]
            for group, following in _groups(layer, own.chords):
                time = group[0].time
                middle, shift = (
                    MIDDLE_LINES[staff.clef_at(time)],
                    shifts[bisect_right(times, time) - 1],
                )
                end = group[-1].time + group[-1].duration
                beside = [
                    (rank, chords[at])
                    for rank, chords in others
                    for at in sounding_between(chords, time, end)
                ]
                is_above = _is_above(following or group, own.rank, beside)
                _place(group, [chord for _, chord in beside], is_above, middle, shift - raised)


def _groups(layer: Layer, chords: list[Chord]) -> Iterator[tuple[list[Chord], list[Chord]]]:
    """What stands on one beam or stem; then each rest that shows, with the chord that ends it."""
    yield from ((group, []) for group in _beamed(chords))
    for rest in (chord for chord in layer if not chord.heads and not chord.hidden):
        end = rest.time + rest.duration
        yield [rest], [chords[at] for at in sounding_between(chords, end, end + 1)]


def _is_above(group: list[Chord], rank: Rank, beside: list[tuple[Rank, Chord]]) -> bool:
    """By the notes where they lie wholly apart, and else by the layers."""
    own, theirs = _places(group, 0), _places([chord for _, chord in beside], 0)
    if own and theirs and (min(own) > max(theirs) or max(own) < min(theirs)):
        return own[0] > theirs[0]
    return all(rank > other for other, _ in beside)


def _place(
    group: list[Chord], beside: list[Chord], is_above: bool, middle: int, shift: int
) -> None:
    """Away from what sounds at the same time; what is alone stands as usual."""
    if group[0].heads:
        if not beside:
            places = _places(group, middle + shift)
            is_above = min(places) + max(places) < 0
        for chord in group:
            chord.stem = 1 if is_above else -1
    elif places := _places([c for c in beside if c.time >= group[0].time], middle + shift):
        way = 1 if is_above else -1
        steps = max(max(way * place for place in places) + _CLEARANCE, 0)
        group[0].position = middle + way * (steps + steps % 2)  # a rest sits as on a line
    else:
        group[0].position = middle + (0 if not beside else 2 if is_above else -2)


def _places(chords: list[Chord], middle: int) -> list[int]:
    return [staff_position(head.note.spelling) - middle for chord in chords for head in chord.heads]


def _sounding(layer: Layer, number: int) -> _Sounding:
    chords = [chord for chord in layer if chord.heads and chord.duration]
    pitches = [head.note.pitch for chord in chords for head in chord.heads]
    return _Sounding((sum(pitches) / max(len(pitches), 1), -number), chords)


def _beamed(chords: list[Chord]) -> Iterator[list[Chord]]:
    """The chords under each beam, and each other chord alone."""
    group = []
    for chord in chords:
        group.append(chord)
        if not chord.beams or chord.beams[0] == "end":
            yield group
            group = []
