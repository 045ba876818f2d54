"""Exact times in one pass: read in very fine ticks, then change to the coarsest that do."""

from collections.abc import Callable
from fractions import Fraction
from math import gcd, lcm
from operator import attrgetter

from contigtools.errors import InputError
from contigtools.limits import MAX_QUARTERS
from contigtools.music.drums import set_drums_aside
from contigtools.music.piece import Head, Piece
from contigtools.music.rhythm import common_ticks

# Ticks to the quarter while reading: fine enough that a second reading is seldom needed.
_FIRST_UNIT = lcm(*range(1, 32)) * 2**8 * 15


class TooCoarse(Exception):
    """A length is no whole number of ticks: read again with `factor` times as many."""

    def __init__(self, factor: int) -> None:
        self.factor = factor


def in_ticks(quarters: Fraction, unit: int) -> int:
    length = quarters * unit
    if length.denominator > 1:
        raise TooCoarse(length.denominator)
    return length.numerator


def read_exactly(fill: Callable[[Piece], None], name: str) -> Piece:
    """The piece that `fill` makes of an empty one, whose ticks are as fine as it needs."""
    unit = _FIRST_UNIT
    while True:
        piece = Piece(name, unit, [])
        try:
            fill(piece)
        except TooCoarse as coarse:
            unit = _FIRST_UNIT * common_ticks([unit // _FIRST_UNIT * coarse.factor])
        else:
            _reduce_ticks(piece)
            set_drums_aside(piece)
            return piece


def _reduce_ticks(piece: Piece) -> None:
    """Change to the fewest ticks to the quarter that keep every time whole."""
    times = {head.duration for note in piece.notes for head in note.heads}
    times |= {note.onset for note in piece.notes}
    times |= set(map(attrgetter("time"), [*piece.barlines, *piece.signs, *piece.directions]))
    times |= {time for spine in piece.annotations for time, _ in spine.tokens}
    tick = gcd(piece.ticks_per_quarter, *times)
    piece.ticks_per_quarter = common_ticks([piece.ticks_per_quarter // tick])
    piece.length //= tick
    if piece.length > MAX_QUARTERS * piece.ticks_per_quarter:
        raise InputError(f"the piece is longer than {MAX_QUARTERS:,} quarter notes")
    reduced: dict[tuple[Head, ...], tuple[Head, ...]] = {}
    for note in piece.notes:
        note.onset //= tick
        note.duration //= tick
        heads = note.heads
        if heads not in reduced:
            reduced[heads] = tuple(Head(head.duration // tick, *head[1:]) for head in heads)
        note.heads = reduced[heads]
    piece.barlines = [item._replace(time=item.time // tick) for item in piece.barlines]
    piece.signs = [item._replace(time=item.time // tick) for item in piece.signs]
    piece.directions = [item._replace(time=item.time // tick) for item in piece.directions]
    for spine in piece.annotations:
        spine.tokens[:] = [(time // tick, text) for time, text in spine.tokens]
