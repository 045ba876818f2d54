"""What every reader of scores finds out from a marking's surroundings."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from contigtools.music.piece import Direction, Piece


class Rest(NamedTuple):
    """One that is printed."""

    start: int
    end: int
    staff: int


def solos(onsets: Iterable[tuple[int, int]], rests: list[Rest]) -> list[Direction]:
    """Of these staves and times of notes, those that fall within a rest of the same staff."""
    struck: dict[int, list[int]] = defaultdict(list)
    for staff, time in sorted(set(onsets)) if rests else ():
        struck[staff].append(time)
    found: list[Direction] = []
    reached: dict[int, int] = {}
    for start, end, staff in sorted(rests):
        times, start = struck[staff], max(start, reached.get(staff, 0))
        within = times[bisect_left(times, start) : bisect_left(times, end)]
        found += [Direction(time, "solo", "", (staff,)) for time in within]
        reached[staff] = max(start, end)
    return found


def settle_jumps(piece: Piece) -> None:
    """Moves each jump on to the next barline. One written in a bar must be past its start."""
    if not any(sign.kind == "jump" for sign in piece.signs):
        return
    ends = [*(barline.time for barline in piece.barlines), piece.length]
    jumps = {
        ends[min(bisect_left(ends, sign.time), len(ends) - 1)]: sign
        for sign in piece.signs
        if sign.kind == "jump"
    }
    piece.signs = [sign for sign in piece.signs if sign.kind != "jump"]
    piece.signs += [sign._replace(time=time) for time, sign in jumps.items()]
    piece.signs.sort(key=attrgetter("time"))
