"""What the user knows about a piece's time."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import NamedTuple

from contigtools.errors import InputError
from contigtools.music.meter import bar_quarters

_METER = re.compile(r"([1-9]|[12][0-9]|3[0-2])/(1|2|4|8|16)")
_GRIDS = ("4", "8", "12", "16", "24", "32", "48", "64")
_SLOWEST, _FASTEST = 10, 600


class Steering(NamedTuple):
    meter: str = ""
    tempo: float | None = None  # quarter notes a minute, roughly
    pickup: Fraction | None = None  # quarter notes from the first note to the first barline
    divisions: tuple[int, ...] = ()  # of a quarter note, on one of which every time must lie

    @classmethod
    def parse(
        cls, meter: str | None, tempo: float | None, pickup: str | float | None, grid: str | None
    ) -> Steering:
        """From the options of `vsep-quantize`."""
        if meter is not None and not _METER.fullmatch(meter):
            raise InputError(f"--meter must be like 3/4 or 6/8, not {meter[:20]!r}")
        if tempo is not None and not _SLOWEST <= tempo <= _FASTEST:
            raise InputError(f"--tempo must be {_SLOWEST} to {_FASTEST} quarter notes a minute")
        values = [] if grid is None else grid.split(",")
        if not set(values) <= set(_GRIDS):
            raise InputError(f"--grid takes one or more of {', '.join(_GRIDS)}, as in 16,12")
        finest = [int(value) // 4 for value in values]
        divisions = tuple(n for n in range(1, 17) if any(each % n == 0 for each in finest))
        steering = cls(meter or "", tempo, None if pickup is None else _quarters(pickup), divisions)
        if meter and steering.pickup and steering.pickup >= Fraction(*bar_quarters(meter)):
            raise InputError(f"a pickup of {pickup} quarter notes fills a bar of {meter}")
        return steering


def _quarters(text: str | float) -> Fraction:
    if re.fullmatch(r"[0-9]{1,2}(\.[0-9]{1,9}|/[1-9][0-9]?)?", str(text)):
        quarters = Fraction(str(text))
        if 48 % quarters.denominator == 0 and quarters < 16:
            return quarters
    raise InputError(f"--pickup is in quarter notes, such as 0, 1, 0.5 or 3/2; not {text!r}")
