"""Cuts a duration into values that can be drawn, and that show the beat."""

from collections.abc import Iterator
from functools import lru_cache

from contigtools.music.meter import bar_quarters, beat_quarters
from contigtools.music.rhythm import reduced, rhythm_of

_LONGEST = 32  # quarter notes: a maxima


@lru_cache(maxsize=8192)
def split_duration(
    offset: int, duration: int, ticks_per_quarter: int, meter: str, rest: bool = False
) -> tuple[tuple[int, str], ...]:
    """Ticks and rhythm of each value, for a duration that starts `offset` ticks into its bar."""
    quarters = numerator, denominator = reduced(duration, ticks_per_quarter)
    if _odd_part(denominator) > 1:
        beat, per_beat = beat_quarters(meter)
        is_short = numerator * per_beat < max(beat, per_beat) * denominator
        is_one_value = _odd_part(numerator) == 1 and (is_short or not rest)
    else:
        fills_bar = bool(meter) and not offset and quarters == bar_quarters(meter)
        is_one_value = _odd_part(numerator) in (1, 3) and (fills_bar or not rest)
    lengths = [duration]
    if not is_one_value or duration > _LONGEST * ticks_per_quarter:
        lengths = list(_lengths(offset, offset + duration, ticks_per_quarter, meter))
    return tuple((length, rhythm_of(length, ticks_per_quarter)) for length in lengths)


def _odd_part(number: int) -> int:
    return number // (number & -number)


def _lengths(start: int, end: int, quarter: int, meter: str) -> Iterator[int]:
    """A tuplet at either end is finished within its quarter note; plain values lie between."""
    plain = _odd_part(quarter)  # the shortest length that is no tuplet
    first, last = start, end
    if start % plain:
        first = min(end, start + -start % quarter)
    if end % plain:
        last = max(first, end - end % quarter)
    yield from sorted(_tuplet_lengths(first - start, quarter))
    numerator, denominator = beat_quarters(meter)
    dotted_beat = numerator * quarter // denominator if numerator % 3 == 0 else 0
    while first < last:
        length, position, room = _LONGEST * quarter, first, last - first
        if dotted_beat and dotted_beat % plain == 0:
            length = 4 * dotted_beat
            if first % dotted_beat or room < dotted_beat:
                length, position = dotted_beat * 2 // 3, first % dotted_beat
                room = min(room, dotted_beat - position)
        while length > room or position % length:
            length = length // 2 if length % 2 == 0 else plain
        yield length
        first += length
    yield from _tuplet_lengths(end - last, quarter)


def _tuplet_lengths(duration: int, quarter: int) -> list[int]:
    """Longest first: 5/6 of a quarter is 4/6 and 1/6."""
    units, per_quarter = reduced(duration, quarter)
    bits = reversed(range(units.bit_length()))
    return [(quarter // per_quarter) << bit for bit in bits if units >> bit & 1]
