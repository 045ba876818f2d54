"""Finds a meter from the accents of the notes, and draws barlines."""

from __future__ import annotations

from bisect import insort
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from math import lcm, log2, prod, sqrt
from operator import attrgetter
from statistics import fmean, median, mode, pstdev
from typing import NamedTuple

from contigtools.music.meter import add_bars
from contigtools.music.piece import Barline, Note, Piece, Sign, reading_order
from contigtools.music.rhythm import reduced
from contigtools.timing.sequenced import rescale


class Meter(NamedTuple):
    text: str
    groups: tuple[int, ...]  # how the bar divides, and those parts in turn, down to the pulse
    pulses_per_quarter: int


# Families of meters, each under a number of pulses that all its bars go into.
METERS = {
    16: (Meter("4/4", (2, 2, 2, 2), 4),),
    12: (
        Meter("3/4", (3, 2, 2), 4),
        Meter("6/8", (2, 3, 2), 4),
        Meter("12/8", (2, 2, 3), 2),
    ),
    18: (Meter("9/8", (3, 3, 2), 4), Meter("9/8", (3, 3), 2)),
}
_COMMON_TIME = 2.0  # standard errors by which another family must recur more
_DOWNBEAT_OF_FOUR = 0.3  # of four beats, the first is hardly heavier than the third
_ENOUGH_NOTES = 48  # to tell a meter by


@cache
def strengths(meter: Meter) -> list[float]:
    """How strong each pulse of the bar is, with mean 0 and deviation 1."""
    spans = [prod(meter.groups[level:]) for level in range(len(meter.groups))]
    steps = [_DOWNBEAT_OF_FOUR if meter.groups[:2] == (2, 2) else 1.0, *[1.0] * len(spans)]
    levels = [
        sum(step for span, step in zip(spans, steps, strict=False) if pulse % span == 0)
        for pulse in range(spans[0])
    ]
    return [(level - fmean(levels)) / pstdev(levels) for level in levels]


def accents(notes: list[tuple[float, float]]) -> dict[float, float]:
    """The weight of each onset, from notes' onsets and lengths: many and long notes are heavy."""
    usual = median(length for _, length in notes)
    weights: dict[float, float] = defaultdict(float)
    for onset, length in notes:
        weights[onset] += 0.5 + min(max(log2(length / usual), -0.4), 2)
    return weights


def likely_meters(notes: list[Note], voices: Sequence[int], pulse: int) -> tuple[Meter, ...]:
    """The family of meters at whose bar lengths melodic figures recur most."""
    lines: dict[int, list[Note]] = defaultdict(list)
    for note, voice in sorted(zip(notes, voices), key=lambda pair: reading_order(pair[0])):
        lines[voice].append(note)
    figures = {
        (
            b.onset,
            b.onset - a.onset,
            c.onset - b.onset,
            round((b.pitch - a.pitch) / 1.75),
            round((c.pitch - b.pitch) / 1.75),
        )
        for line in lines.values()
        for a, b, c in zip(line, line[1:], line[2:], strict=False)
    }  # intervals are in scale steps, roughly

    def recurrence(bar: int) -> float:
        lags = [bars * bar * pulse for bars in (1, 2)]
        found = sum((figure[0] + lag, *figure[1:]) in figures for figure in figures for lag in lags)
        return found + (bar == 16) * _COMMON_TIME * sqrt(found + 4)

    return METERS[max(METERS, key=recurrence)]


def supply_bars(piece: Piece, voices: Sequence[int]) -> None:
    """Add whichever of meter and barlines is missing, and close the last bar."""
    if any(note.heads for note in piece.notes):
        return
    rescale(piece, lcm(piece.ticks_per_quarter, 4))
    has_meter = any(sign.kind == "meter" for sign in piece.signs)
    times = sorted({barline.time for barline in piece.barlines if barline.time < piece.length})
    if not has_meter and len(times) > 1:
        insort(piece.signs, Sign(0, "meter", _meter_of_bars(piece, times)), key=attrgetter("time"))
    elif not has_meter:
        set_meter(piece, *_likeliest_meter(piece, voices))
    elif not times:
        add_bars(piece)
    if not piece.barlines or piece.barlines[-1].time < piece.length:
        piece.barlines = [*piece.barlines, Barline(piece.length, "", "=")]


def set_meter(piece: Piece, meter: str, pickup: int) -> None:
    """Bar the whole piece in one meter, after a pickup of so many ticks."""
    insort(piece.signs, Sign(0, "meter", meter), key=attrgetter("time"))
    add_bars(piece, pickup)


def _meter_of_bars(piece: Piece, times: list[int]) -> str:
    count, unit = reduced(mode(b - a for a, b in pairwise(times)), piece.ticks_per_quarter)
    return f"{count}/{4 * unit}"


def _likeliest_meter(piece: Piece, voices: Sequence[int]) -> tuple[str, int]:
    sixteenth = piece.ticks_per_quarter // 4
    notes = [(n.onset / sixteenth, n.duration / sixteenth) for n in piece.notes if n.duration]
    if len(notes) < _ENOUGH_NOTES:
        return "4/4", 0
    weights = [(int(time), weight) for time, weight in accents(notes).items() if time % 1 == 0]
    options = []
    for meter in likely_meters(piece.notes, voices, sixteenth):
        if meter.pulses_per_quarter != 4:
            continue
        bar = strengths(meter)
        folded = [0.0] * len(bar)
        for time, weight in weights:
            folded[time % len(bar)] += weight
        for pickup in range(len(bar)):
            fit = sum(weight * bar[place - pickup] for place, weight in enumerate(folded))
            options.append(
                (
                    fit * (1 + 0.03 * (not pickup) + 0.06 * (3 * pickup <= len(bar))),
                    meter.text,
                    pickup,
                )
            )
    _, text, pickup = max(options, key=lambda option: option[0])
    return text, pickup * sixteenth
