"""The timing stage: a piece from MIDI or a table goes into bars and written values."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from itertools import pairwise
from operator import attrgetter
from statistics import mode
from typing import TYPE_CHECKING

from contigtools.music.meter import add_bars
from contigtools.music.piece import Piece, Sign
from contigtools.music.rhythm import reduced
from contigtools.timing.played import is_notated, is_written
from contigtools.timing.steering import Steering

if TYPE_CHECKING:
    from contigtools.timing.placing import Placer

UNSTEERED = Steering()


def quantise(piece: Piece, steering: Steering = UNSTEERED) -> Piece:
    """The piece in written time, with its notes in the same order. A score comes back as it is."""
    if is_notated(piece) or not any(note.duration for note in piece.notes):
        unused = ["the rhythms are already written, so the options were not used"]
        return piece if steering == UNSTEERED else replace(piece, notices=piece.notices + unused)
    has_bars = piece.barlines or any(sign.kind == "meter" for sign in piece.signs)
    if steering == UNSTEERED and has_bars and is_written(piece):
        return _with_meter_and_barlines(piece)
    from contigtools.timing import placing, retiming

    if steering != UNSTEERED:
        return retiming.retimed(piece, placing.Placer(piece, steering).placed)
    if is_written(piece):
        return retiming.barred(piece, placer_of(piece).bars_as_they_stand())
    return _with_meter_and_barlines(retiming.retimed(piece, placer_of(piece).placed))


def _remembering_the_last(function: Callable[[Piece], Placer]) -> Callable[[Piece], Placer]:
    last: list[Placer] = []

    @wraps(function)
    def remembering(piece: Piece) -> Placer:
        placer = next((each for each in last if each.hearing.piece is piece), None) or function(
            piece
        )
        last[:] = [placer]
        return placer

    return remembering


@_remembering_the_last
def placer_of(piece: Piece) -> Placer:
    """Separation asks for it for each group, and then notation does."""
    from contigtools.timing.placing import Placer

    return Placer(piece, UNSTEERED)


def _with_meter_and_barlines(piece: Piece) -> Piece:
    """Where the source has only one of the two, the other follows from it."""
    has_meter = any(sign.kind == "meter" for sign in piece.signs)
    times = sorted({barline.time for barline in piece.barlines if barline.time < piece.length})
    if has_meter and times:
        return piece
    piece = replace(piece, signs=list(piece.signs))
    if has_meter or len(times) < 2:
        add_bars(piece, *times)
    else:
        count, unit = reduced(mode(b - a for a, b in pairwise(times)), piece.ticks_per_quarter)
        meter = Sign(0, "meter", f"{count}/{4 * unit}")
        piece.signs = sorted([meter, *piece.signs], key=attrgetter("time"))
    return piece
