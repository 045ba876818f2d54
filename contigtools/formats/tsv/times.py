"""Times in quarter notes as text, and back to exact ticks."""

import re
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from math import gcd, lcm
from struct import pack, unpack

from contigtools.formats.tsv.cells import Columns, mapped
from contigtools.limits import MAX_QUARTERS, MAX_TICKS_PER_QUARTER

ROUNDED_TICKS = 10**6
_SAFE_PARTS = 1000  # of a quarter note; such a fraction can be told from its float
EXPECTED = f"a number of quarter notes such as 1.5 or 3/2, {MAX_QUARTERS:,} at most"
_DECIMAL = re.compile(r"[+-]?(?=\.?[0-9])([0-9]{0,20})\.?([0-9]{0,40})(?:[eE]([+-]?[0-9]{1,2}))?")
_FRACTION = re.compile(r"(?:([0-9]{1,9}) +)?(-?[0-9]{1,20}) */ *([0-9]{1,20})")
_FINEST_TUPLET = {2: 12, 3: 48}  # that can be recognised from so many decimal places; else 96


def time_cells(ticks: Sequence[int], ticks_per_quarter: int) -> list[str]:
    """Decimals that read back exactly, or fractions where a float cannot.

    A true 0.333 gets further zeros, so as not to be taken for a third.
    """

    def cell(time: int) -> str:
        if time % ticks_per_quarter == 0:
            return str(time // ticks_per_quarter)
        decimal = repr(time / ticks_per_quarter)
        parts = ticks_per_quarter // gcd(time, ticks_per_quarter)
        if parts <= _SAFE_PARTS and parts % 25:
            return decimal
        exact = Fraction(time, ticks_per_quarter)
        for text in decimal, decimal + "000000" * ("e" not in decimal):
            value = Fraction(text)
            if _exact_time(text, value) == exact and _written_rhythm(text, value) in (None, exact):
                return text
        return str(exact)

    return mapped(cell, ticks)


def read_times(
    columns: Columns, names: Sequence[str], ticks_per_quarter: int = 0
) -> tuple[list[list[int]], int, bool]:
    """The columns in ticks, the ticks a quarter, and whether the times had to be rounded.

    The ticks are `ticks_per_quarter`, if that is given and fits, or else a multiple of it.
    """
    texts = {text for name in names for text in columns.cells[name]}
    ticks, rounded = _on_grid(texts, ticks_per_quarter), False
    if ticks is None:
        values: dict[str, Fraction] = {}
        for name in names:
            values.update(
                zip(columns.cells[name], columns.parse(name, literal, EXPECTED), strict=True)
            )
        ticks, ticks_per_quarter, rounded = _common_grid(values, ticks_per_quarter or 1)
    times = [list(map(ticks.__getitem__, columns.cells[name])) for name in names]
    return times, ticks_per_quarter, rounded


def literal(text: str) -> Fraction:
    if fraction := _FRACTION.fullmatch(text):
        value = int(fraction[1] or 0) + Fraction(int(fraction[2]), int(fraction[3]))
    elif _DECIMAL.fullmatch(text):
        value = Fraction(text)
    else:
        raise ValueError(text)
    if abs(value.numerator) > MAX_QUARTERS * value.denominator:
        raise ValueError(text)
    return value


def _on_grid(texts: set[str], ticks_per_quarter: int) -> dict[str, int] | None:
    """The quick way, for cells as `time_cells` wrote them."""
    if 0 < ticks_per_quarter <= ROUNDED_TICKS:
        with suppress(ValueError, OverflowError):
            ticks = {text: round(float(text) * ticks_per_quarter) for text in texts}
            if all(time / ticks_per_quarter == float(text) for text, time in ticks.items()):
                return ticks
    return None


def _common_grid(values: dict[str, Fraction], base: int) -> tuple[dict[str, int], int, bool]:
    """Read all decimals as written rhythms if they can be, else as exact, else round them."""
    for interpret in _written_rhythm, _exact_time:
        meant, grid = {}, base
        for text, value in values.items():
            time = value if "/" in text or value.denominator % 25 else interpret(text, value)
            if time is None or (grid := lcm(grid, time.denominator)) > MAX_TICKS_PER_QUARTER:
                break
            meant[text] = time
        else:
            ticks = {
                text: time.numerator * grid // time.denominator for text, time in meant.items()
            }
            return ticks, grid, False
    grid = base * max(ROUNDED_TICKS // base, 1)
    # No note is rounded to a grace note.
    return {text: round(time * grid) or int(time > 0) for text, time in values.items()}, grid, True


def _written_rhythm(text: str, value: Fraction) -> Fraction | None:
    """The tuplet that a decimal stands for, such as 1/3 for 0.333 or for float32's 0.33333334."""
    whole, _, decimals = text.partition(".")
    places = 16 if "e" in text.lower() else len(decimals)
    nearest = value.limit_denominator(_FINEST_TUPLET.get(places, 96))
    tolerance = max(0.51 * 10**-places, 1e-9)
    if len(whole) + places <= 9 or unpack("f", pack("f", value))[0] == float(value):
        tolerance = max(tolerance, abs(float(value)) * 2**-23)
    return nearest if abs(nearest - value) <= tolerance else None


def _exact_time(text: str, value: Fraction) -> Fraction:
    """The fraction behind a float printed in full; any other decimal is itself."""
    if len(text) < 14:
        return value
    nearest = value.limit_denominator(ROUNDED_TICKS)
    return nearest if abs(nearest - value) <= 1e-14 * max(abs(float(value)), 1) else value
