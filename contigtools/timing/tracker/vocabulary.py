"""What the network's answers stand for. Written time is in ticks, 48 to the quarter note."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from contigtools.networks.layers import Floats, Ints

QUARTER = 48


class Meter(NamedTuple):
    beats: int
    beat: int  # ticks

    @property
    def bar(self) -> int:
        return self.beats * self.beat

    @property
    def text(self) -> str:
        return f"{self.beats}/4" if self.beat == QUARTER else f"{3 * self.beats}/8"

    @staticmethod
    def like(text: str) -> Meter:
        """The meter that sounds as `text` does: 3/8 and 3/2 are 3/4 in other note values."""
        count = sum(map(int, text.partition("/")[0].split("+")))
        if count > 3 and count % 3 == 0:
            return Meter(count // 3, QUARTER * 3 // 2)
        return Meter(4 if text == "2/2" else count, QUARTER)


METERS = tuple(map(Meter.like, ("2/4", "3/4", "4/4", "6/8", "9/8", "12/8", "5/4")))
# From one chord to the next.
STEPS = np.unique(
    np.r_[0:5, 6:25:3, 8:49:4, 30:97:6, 64, 80, 108:193:12, 216:385:24],
)
# Of a step to the last before it that was not 0.
_RATIOS = np.array([4 / 3, 3 / 2, 2, 5 / 2, 3, 4, 5, 6, 8, 12, 16])
RATIOS = np.r_[1 / _RATIOS[::-1], 1, _RATIOS]
PHASES = 48  # places in a bar or a beat
BAR_SECONDS = np.geomspace(0.3, 14, 24)
REACH = 24  # chords ahead at which a note may be said to end


def nearest(values: Floats | Ints, among: Floats | Ints) -> Ints:
    """Indices into `among`, which rises, by ratio."""
    return np.searchsorted(np.sqrt(among[:-1] * among[1:]), values)


def phase(place: Floats | Ints, length: Floats | Ints | int) -> Ints:
    """Which of `PHASES` a place has in a bar or a beat. Only the very start has 0."""
    shares = np.round(place % length * PHASES / length, 3)
    return np.minimum(np.ceil(shares), PHASES - 1).astype(int)
