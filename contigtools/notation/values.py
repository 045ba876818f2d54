"""Cuts a duration into values that can be drawn, and that show the beat."""

from collections.abc import Iterator
from functools import lru_cache
from math import lcm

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
        is_one_value &= not offset % _odd_part(ticks_per_quarter)  # else it is within a tuplet
    end, lengths = offset + duration, [duration]
    if not rest and (tie := _hidden_beat(offset, end, ticks_per_quarter, meter)):
        before = split_duration(offset, tie - offset, ticks_per_quarter, meter)
        return before + split_duration(tie, end - tie, ticks_per_quarter, meter)
    if not is_one_value or duration > _LONGEST * ticks_per_quarter:
        lengths = list(_lengths(offset, end, ticks_per_quarter, meter))
    return tuple((length, rhythm_of(length, ticks_per_quarter)) for length in lengths)


def _hidden_beat(start: int, end: int, quarter: int, meter: str) -> int | None:
    """The beat at which a note must be tied for the reader to see it, if there is one."""
    numerator, denominator = beat_quarters(meter)
    beat, left_over = divmod(numerator * quarter, denominator)
    if not meter or left_over or not beat or start // beat == (end - 1) // beat:
        return None
    length, following, is_dotted = end - start, start + -start % beat, numerator % 3 == 0
    is_tuplet = _odd_part(reduced(length, quarter)[1]) > 1
    if is_tuplet and not start % length:  # as in three quarters against two
        return None
    if following == start:
        is_plain = _odd_part(reduced(length, beat)[0]) in (1, 3) and not is_tuplet
        return None if not end % beat or (is_plain and not is_dotted) else end - end % beat
    has_four_beats = reduced(4 * numerator, denominator) == bar_quarters(meter)
    hides_middle = has_four_beats and start < 2 * beat < end
    is_syncope = 2 * start % beat == 0 and 2 * length in (2 * beat, 3 * beat) and not is_dotted
    return None if is_syncope and not hides_middle else following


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
    yield from sorted(_tuplet_lengths(start, first, quarter))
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
    yield from _tuplet_lengths(last, end, quarter)


def _tuplet_lengths(start: int, end: int, quarter: int) -> list[int]:
    """Longest first: 5/6 of a quarter is 4/6 and 1/6, and an eighth among triplets 2/6 and 1/6."""
    per_quarter = lcm(reduced(end - start, quarter)[1], _odd_part(reduced(start, quarter)[1]))
    units = (end - start) * per_quarter // quarter
    bits = reversed(range(units.bit_length()))
    return [(quarter // per_quarter) << bit for bit in bits if units >> bit & 1]
