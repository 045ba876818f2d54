"""Kern rhythms ("4.", "12", "3%2", "00") and durations.

A duration outside ticks is a pair (numerator, denominator) of quarter notes, in lowest terms.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from math import gcd, lcm

from contigtools.errors import InputError
from contigtools.limits import MAX_TICKS_PER_QUARTER

Ratio = tuple[int, int]

_RHYTHM = re.compile(r"(?:(0{1,4})|([1-9][0-9]{0,14})(?:%([1-9][0-9]{0,19}))?)(\.{0,8})")
_BREVES = {2: "0", 4: "00", 8: "000"}


def reduced(numerator: int, denominator: int) -> Ratio:
    common = gcd(numerator, denominator)
    return numerator // common, denominator // common


@lru_cache(maxsize=4096)
def quarters_of(rhythm: str) -> Ratio:
    """ "4." is (3, 2)."""
    match = _RHYTHM.fullmatch(rhythm)
    if not match:
        raise InputError(f"{rhythm[:40]!r} is not a kern rhythm such as 4, 8. or 3%2")
    zeros, per_whole, wholes, dots = match.groups()
    numerator = 4 * (2 ** len(zeros) if zeros else int(wholes or 1))
    return reduced(numerator * (2 ** (len(dots) + 1) - 1), int(per_whole or 1) * 2 ** len(dots))


def ticks_of(rhythm: str, ticks_per_quarter: int) -> int:
    """Rounded down if the ticks are too coarse for the rhythm."""
    numerator, denominator = quarters_of(rhythm)
    return numerator * ticks_per_quarter // denominator


@lru_cache(maxsize=4096)
def rhythm_of(ticks: int, ticks_per_quarter: int) -> str:
    """One rhythm for any positive duration: plain, dotted or a tuplet if it can be, else a%b."""
    wholes, per_whole = reduced(ticks, 4 * ticks_per_quarter)
    for dots, factor in enumerate((1, 3, 7)):
        undotted, divisor = reduced(wholes * 2**dots, per_whole * factor)
        if wholes % factor == 0 and undotted == 1:
            return f"{divisor}{'.' * dots}"
        if divisor == 1 and undotted in _BREVES:
            return _BREVES[undotted] + "." * dots
    return f"{per_whole}%{wholes}"


@lru_cache(maxsize=4096)
def drawn_value(rhythm: str) -> tuple[int, int, Ratio]:
    """How a rhythm looks: (value, dots, tuplet). "12" is (3, 0, (3, 2)): an eighth, 3 in 2.

    The value counts halvings of a whole note: -1 is a breve, 2 a quarter, 4 a sixteenth.
    """
    numerator, denominator = quarters_of(rhythm.rstrip("."))
    value = 2
    while numerator > denominator:
        value, denominator = value - 1, denominator * 2
    while numerator * 2 <= denominator:
        value, numerator = value + 1, numerator * 2
    return value, rhythm.count("."), reduced(denominator, numerator)


def common_ticks(denominators: Iterable[int]) -> int:
    """The fewest ticks a quarter that make whole numbers of fractions with these denominators."""
    ticks = 1
    for denominator in denominators:
        ticks = lcm(ticks, denominator)
        if ticks > MAX_TICKS_PER_QUARTER:
            raise InputError(
                f"the rhythms divide a quarter note into over {MAX_TICKS_PER_QUARTER:,} parts"
            )
    return ticks
