"""Bars as timing finds them: from a decoded path, or from the source. Ticks are of `FINE`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from contigtools.errors import InputError
from contigtools.limits import MAX_BARS
from contigtools.music.meter import Bars, Meters, bar_quarters, beat_quarters
from contigtools.music.piece import Piece
from contigtools.music.rhythm import Ratio, reduced
from contigtools.networks.layers import Floats, Ints
from contigtools.timing.subdividing import FINE


class MeterRun(NamedTuple):
    """Bars of one meter, until the next stretch."""

    origin: int  # where the first bar starts, or would if it were full
    meter: str


def fine(quarters: Ratio) -> int:
    return quarters[0] * FINE // quarters[1]


class Barring(NamedTuple):
    stretches: list[MeterRun]

    @classmethod
    def of(cls, piece: Piece) -> Barring:
        bars, meters, stretches = Bars(piece), Meters(piece), list[MeterRun]()
        for start, origin in zip(bars.starts, bars.origins, strict=True):
            bar = MeterRun(origin * FINE // piece.ticks_per_quarter, meters.at(start) or "4/4")
            if not stretches or not _continues(stretches[-1], bar):
                stretches.append(bar)
        return cls(stretches)

    @classmethod
    def through(cls, ticks: Ints, places: Ints, meters: Sequence[str]) -> Barring:
        """From each chord's time, place in the bar and meter. Where they jump, a bar is odd."""
        stretches = [MeterRun(int(ticks[0] - places[0]), meters[0])]
        for tick, place, meter in zip(ticks.tolist(), places.tolist(), meters, strict=True):
            old = stretches[-1]
            if _continues(old, MeterRun(tick - place, meter)) or tick <= old.origin:
                continue
            length = fine(bar_quarters(old.meter))
            start = tick + -place % fine(bar_quarters(meter))
            odd = (start - old.origin) % length
            if 2 * odd < length and odd and start - odd > old.origin:
                odd += length
            if odd:
                stretches[-1:] = [old] * (start - odd > old.origin)
                stretches.append(MeterRun(start - odd, _meter_of(odd, old.meter)))
            stretches.append(MeterRun(start, meter))
        return cls(stretches)

    def moved(self, ticks: int) -> Barring:
        """The first stretch reaches back to time 0."""
        (origin, meter), *others = (MeterRun(at + ticks, text) for at, text in self.stretches)
        return Barring([MeterRun(-(-origin % fine(bar_quarters(meter))), meter), *others])

    def around(self, ticks: Ints) -> tuple[Ints, Ints, Ints]:
        """For each time: where its bar starts, how long that is, and how long its beats are."""
        origins, bars, beats = np.array(
            [(at, fine(bar_quarters(m)), fine(beat_quarters(m))) for at, m in self.stretches]
        ).T
        row = np.maximum(np.searchsorted(origins, ticks, "right") - 1, 0)
        return ticks - (ticks - origins[row]) % bars[row], bars[row], beats[row]

    def end_of_bar(self, tick: int) -> int:
        origins, bars, _ = self.around(np.array([tick]))
        return int(origins[0] + bars[0])

    def starts(self, end: int) -> list[int]:
        """The barlines from time 0 until `end`."""
        stops = [min(stretch.origin, end) for stretch in self.stretches[1:]]
        spans = [
            range(origin, stop, fine(bar_quarters(meter)))
            for (origin, meter), stop in zip(self.stretches, [*stops, end], strict=True)
        ]
        if sum(map(len, spans)) > MAX_BARS:
            raise InputError(f"the piece has more than {MAX_BARS:,} bars")
        return [start for span in spans for start in span if start >= 0]

    def fits(self, ticks: Ints, weights: Floats) -> bool:
        """Whether the weight of the notes lies on the beats, and the most of it on the first."""
        origins, _, beats = self.around(ticks)
        places, kind = np.unique(ticks - origins, return_inverse=True)
        heaviness = np.bincount(kind, weights)
        on_beats = np.average(np.cos(2 * np.pi * ((ticks - origins) / beats)), weights=weights)
        is_heaviest = not places[0] and heaviness[0] >= 0.95 * heaviness.max()
        rivals = np.sort(heaviness)[-4:]
        return bool(is_heaviest and heaviness[0] >= 1.1 * rivals.mean() and on_beats > 0.15)


def _continues(stretch: MeterRun, bar: MeterRun) -> bool:
    length = fine(bar_quarters(bar.meter))
    return stretch.meter == bar.meter and (bar.origin - stretch.origin) % length == 0


def _meter_of(length: int, like: str) -> str:
    """The meter of a bar of that length, in the unit of another if it can be."""
    count, unit = reduced(length, 4 * FINE)
    factor = max(int(like.partition("/")[2]) // unit, 1)
    return f"{count * factor}/{unit * factor}"
