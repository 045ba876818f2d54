"""Beams by the beat."""

from functools import lru_cache
from itertools import groupby

from contigtools.music.meter import bar_quarters, beat_quarters
from contigtools.music.rhythm import drawn_value
from contigtools.notation.layout import Beam, Layer, Measure

# A chord as beaming sees it: its duration, and its rhythm unless it is a rest.
Shape = tuple[int, str]


def add_beams(layer: Layer, measure: Measure, ticks_per_quarter: int) -> None:
    shapes = tuple([(chord.duration, chord.rhythm if chord.heads else "") for chord in layer])
    offset = measure.start - measure.origin
    for index, beams in _beams(shapes, offset, ticks_per_quarter, measure.meter):
        layer[index].beams = beams


@lru_cache(maxsize=4096)
def _beams(
    shapes: tuple[Shape, ...], offset: int, quarter: int, meter: str
) -> list[tuple[int, tuple[Beam, ...]]]:
    flags = [max(drawn_value(rhythm)[0] - 2, 0) if rhythm else 0 for _, rhythm in shapes]
    onsets = []
    for duration, _ in shapes:
        onsets.append(offset)
        offset += duration
    numerator, denominator = beat_quarters(meter)
    if numerator % 3 or numerator > 3 * denominator // 2:
        numerator, denominator = 1, 1
    timed = [index for index, (duration, _) in enumerate(shapes) if duration]
    # Four plain eighths that fill a half note go under one beam, where the bar divides in halves.
    halves = set()
    if meter and bar_quarters(meter)[0] % 2 == 0 and beat_quarters(meter)[0] % 3:
        for half, members in groupby(timed, key=lambda index: onsets[index] // (2 * quarter)):
            if [shapes[index][1] for index in members] == ["8"] * 4:
                halves.add(half)

    # So do six that fill a bar of 3/4.
    is_one_group = meter == "3/4" and [shapes[index][1] for index in timed] == ["8"] * 6

    def group(index: int) -> tuple[int, int] | None:
        if not flags[index]:
            return None
        if not shapes[index][0]:
            return 0, onsets[index]
        if is_one_group:
            return 1, 0
        half = onsets[index] // (2 * quarter)
        return (
            (1, half)
            if half in halves
            else (2, onsets[index] * denominator // (numerator * quarter))
        )

    graces = [index for index, (duration, _) in enumerate(shapes) if not duration]
    beamed: list[tuple[int, tuple[Beam, ...]]] = []
    for key, members in groupby(timed + graces, key=group):
        indices = list(members)
        if key and len(indices) > 1:
            beamed += zip(indices, _join([flags[index] for index in indices]), strict=True)
    return beamed


def _join(flags: list[int]) -> list[tuple[Beam, ...]]:
    def beam(level: int, before: int, after: int) -> Beam:
        if level < before:
            return "continue" if level < after else "end"
        if level < after:
            return "begin"
        return "backward hook" if before else "forward hook"

    return [
        tuple(beam(level, before, after) for level in range(count))
        for before, count, after in zip([0, *flags], flags, [*flags[1:], 0], strict=False)
    ]
