"""A table's times in ticks, whatever their unit. A unit that is in doubt is asked for."""

from collections.abc import Sequence
from itertools import pairwise
from math import gcd, isfinite
from statistics import median
from typing import NamedTuple

from contigtools.errors import InputError
from contigtools.formats.tsv.cells import Columns
from contigtools.formats.tsv.names import Roles
from contigtools.formats.tsv.sheet import with_decimal_points
from contigtools.formats.tsv.times import literal, read_times
from contigtools.limits import MAX_QUARTERS, MAX_TICKS_PER_QUARTER
from contigtools.music.meter import DEFAULT_TEMPO
from contigtools.music.rhythm import common_ticks
from contigtools.timing.played import mostly_unwritable

_MICROSECONDS = {"seconds": 10**6, "ms": 10**3}
_QUARTER = round(60 * 10**6 / DEFAULT_TEMPO)  # in microseconds
_LONGEST_USUAL_NOTE = 32  # a maxima in quarter notes; no note is as short in milliseconds


class Times(NamedTuple):
    onsets: list[int]
    durations: list[int]
    beats: list[int]  # since the barline; empty if they are not given
    ticks_per_quarter: int
    seconds: list[float] | None = None  # the onsets, if they were given by the clock
    notice: str = ""


def times_of(columns: Columns, roles: Roles, unit: str, beat: str) -> Times:
    """`unit` is the user's, for names that state none. `beat` names a column, or is empty."""
    unit = roles.unit or unit or _evident_unit(columns, roles)
    names = [roles.onset, roles.length, *[beat] * bool(beat and unit not in _MICROSECONDS)]
    numbers = _with_points(columns, names)
    seconds, notice = None, ""
    if unit in _MICROSECONDS:
        found = [_microseconds(numbers, name, unit) for name in names]
        seconds = [onset / 10**6 for onset in found[0]]
        step = gcd(_QUARTER, *found[0], *found[1])
        found, ticks = [[time // step for time in each] for each in found], _QUARTER // step
    elif unit == "div":
        found, ticks = _divisions(numbers, names)
    else:
        found, ticks, rounded = read_times(numbers, names)
        notice = "times are rounded to a millionth of a quarter note" * rounded
    onsets, durations, *beats = found
    if roles.length_is_end:
        durations = [end - onset for onset, end in zip(onsets, durations, strict=True)]
    if min(durations) < 0:
        at = durations.index(min(durations))
        fault = f"is before {roles.onset}" if roles.length_is_end else "is negative"
        cell = columns.cells[roles.length][at]
        raise InputError(f"{roles.length} {cell[:40]!r} {fault}", columns.lines[at])
    return Times(onsets, durations, beats[0] if beats else [], ticks, seconds, notice)


def is_played(onsets: Sequence[int], ticks_per_quarter: int) -> bool:
    return mostly_unwritable((b - a for a, b in pairwise(sorted(set(onsets)))), ticks_per_quarter)


def _evident_unit(columns: Columns, roles: Roles) -> str:
    """`onset` and `duration` are quarter notes; played times under other names are seconds."""
    names = [roles.onset, roles.length]
    numbers = _with_points(columns, names)
    onsets, lengths = (numbers.parse(name, _number, "a number") for name in names)
    if roles.length_is_end:
        lengths = [end - onset for onset, end in zip(onsets, lengths, strict=True)]
    doubt = f"{roles.onset} and {roles.length} may be in quarter notes or in seconds"
    if (usual := median(lengths)) > _LONGEST_USUAL_NOTE:
        doubt = f"a usual note lasts {usual:g} here, which is long for quarter notes or seconds"
    elif names == ["onset", "duration"]:
        return "quarters"
    else:
        (starts, ends), ticks, _ = read_times(numbers, names)
        if is_played([*starts, *ends * roles.length_is_end], ticks):
            return "seconds"
    raise InputError(f"{doubt}: give --time-unit quarters, seconds or ms", columns.lines[0])


def _with_points(columns: Columns, names: Sequence[str]) -> Columns:
    cells = with_decimal_points({name: columns.cells[name] for name in names}, columns.lines)
    return Columns(columns.cells | cells, columns.lines)


def _number(cell: str) -> float:
    number = float(literal(cell) if "/" in cell else cell)
    if not isfinite(number):
        raise ValueError(cell)
    return number


def _microseconds(columns: Columns, name: str, unit: str) -> list[int]:
    def parse(cell: str) -> int:
        return round(_number(cell) * _MICROSECONDS[unit])

    return columns.parse(name, parse, f"a number of {unit}")


def _divisions(columns: Columns, names: Sequence[str]) -> tuple[list[list[int]], int]:
    """partitura counts in divisions, of which `divs_pq` make a quarter note."""
    divisions = columns.wholes("divs_pq", 1, MAX_TICKS_PER_QUARTER)
    ticks = common_ticks(set(divisions))
    most = MAX_QUARTERS * ticks
    counts = (zip(columns.wholes(name, -most, most), divisions, strict=True) for name in names)
    return [[count * ticks // each for count, each in column] for column in counts], ticks
