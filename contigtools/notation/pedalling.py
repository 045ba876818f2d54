"""Pedal marks from MIDI's damper pedal. Each stands at the note whose sound it catches or ends."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from contigtools.music.piece import Direction, Piece

_CONTROL, _DAMPER, _HALF_WAY = 0xB0, 64, 64
_CHANGE = 4  # to the quarter note: a lift so near the next press is a change of pedal
_SHORTEST = 8  # presses to the quarter note; a shorter one is a twitch


class _Stroke(NamedTuple):
    time: int
    release: int
    written: int  # its onset in the score


def pedal_marks(
    source: Piece, score: Piece, parts: tuple[int, ...], positions: Sequence[int]
) -> list[Direction]:
    """For the notes at `positions`, which have the events' time in `source` and bars in `score`."""
    presses = [
        (down, up)
        for down, up in _presses(source, positions)
        if (up - down) * _SHORTEST >= source.ticks_per_quarter
    ]
    if not presses:
        return []
    pairs = [(source.notes[position], score.notes[position]) for position in positions]
    strokes = sorted(_Stroke(n.onset, n.onset + n.duration, written.onset) for n, written in pairs)
    times = [stroke.time for stroke in strokes]
    last_end = max(written.onset + written.duration for _, written in pairs)
    marks: list[tuple[int, str]] = []
    first = free_from = 0
    for down, up in presses:
        # A pianist presses after striking: the mark goes to the first key that is still down.
        stop = bisect_left(times, up)
        caught = (
            s.written for s in strokes[first:stop] if s.release > down and s.written >= free_from
        )
        if (start := next(caught, None)) is not None:
            if marks and (start - marks[-1][0]) * _CHANGE <= score.ticks_per_quarter:
                marks[-1] = start, "Xped"
            # The strokes of a trill or a rolled chord are all written at one time.
            later = (at for at in range(stop - 1, len(strokes)) if strokes[at].written > start)
            around = [strokes[at] for at in islice(later, 2)] if stop < len(strokes) else []
            ending = min(around, key=lambda stroke: abs(stroke.time - up), default=None)
            free_from = ending.written if ending else last_end
            marks += [(start, "ped"), (free_from, "Xped")] * (start < free_from)
        first = (
            bisect_left(times, times[stop - 1] - source.ticks_per_quarter // _CHANGE) if stop else 0
        )
    return [Direction(time, "pedal", text, parts) for time, text in marks]


def _presses(piece: Piece, positions: Sequence[int]) -> Iterator[tuple[int, int]]:
    """When the pedal goes down and comes up, on the channel that has the first of the notes."""
    touch = piece.notes[positions[0]].touch
    down = None
    for time, _, data, _, port in piece.midi_events or ():
        if touch and (port, *data[:2]) == (
            touch.channel // 16,
            _CONTROL | touch.channel % 16,
            _DAMPER,
        ):
            if data[2] >= _HALF_WAY and down is None:
                down = time
            elif data[2] < _HALF_WAY and down is not None:
                yield down, time
                down = None
    if down is not None:
        yield down, piece.length
