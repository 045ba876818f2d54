"""The few tempo marks that a reader needs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from math import log
from statistics import median

from contigtools.music.piece import Piece, Sign
from contigtools.timing.interpolation import through

_NEW_MARK = 1.2  # its cost, in squared log tempo summed over bars
_LONGEST = 200  # bars that are searched as one section


def played_clock(piece: Piece) -> Callable[[float], float]:
    """From the ticks of a quantised piece to the seconds at which they were played."""
    struck = defaultdict(list)
    for note in piece.notes:
        if note.duration and note.played:
            struck[note.onset].append(note.played.onset)
    points = [(onset, median(times)) for onset, times in struck.items()]
    if len(points) == 1:
        points.append((points[0][0] + 2 * piece.ticks_per_quarter, points[0][1] + 1))
    return through(points)


def tempo_marks(starts: Sequence[int], quarter: int, seconds: Callable[[int], float]) -> list[Sign]:
    """A mark wherever the tempo changes for good. `starts` bound the bars, and are two or more."""
    tempos = [
        60 * (end - start) / quarter / max(seconds(end) - seconds(start), 1e-3)
        for start, end in pairwise(starts)
    ]
    logs = [log(median(tempos[max(bar - 1, 0) : bar + 2])) for bar in range(len(tempos))]
    sums, squares = [0, *accumulate(logs)], [0, *accumulate(value**2 for value in logs)]
    best = [(0.0, 0)]  # for the bars so far: the least cost, and where their last section starts
    for stop in range(1, len(logs) + 1):
        options = (
            (best[at][0] - squares[at] - (sums[stop] - sums[at]) ** 2 / (stop - at), at)
            for at in {best[-1][1], *range(max(stop - _LONGEST, 0), stop)}
        )
        cost, first = min(options)
        best.append((cost + squares[stop] + _NEW_MARK, first))
    marks, stop = [], len(logs)
    while stop:
        first = best[stop][1]
        tempo = max(round(median(tempos[first:stop])), 1)
        marks.append(Sign(starts[first] if first else 0, "tempo", str(tempo)))
        stop = first
    return marks[::-1]
