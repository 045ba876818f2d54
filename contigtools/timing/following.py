"""A performance in its own time, under bars and a tempo map that follow the playing."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from contigtools.music import meter
from contigtools.music.piece import Barline, Piece, Sign
from contigtools.timing.interpolation import through
from contigtools.timing.retiming import METER, TEMPO, moved, without_events
from contigtools.timing.tempo import played_clock

_TICKS = 1920  # to the quarter: at 30 a minute, one is a millisecond
_MICROSECONDS = range(1, 2**24)  # that MIDI lets a quarter note last
_SLOWEST_LEAD = 4.0  # seconds a quarter note, in the silence before the first note


def following(piece: Piece, score: Piece) -> Piece:
    """`score` is `piece` quantised. Every note and event keeps its time in seconds."""
    if not all(note.played for note in score.notes):  # nothing has moved
        return score
    quarter, clock = score.ticks_per_quarter, played_clock(score)
    bars, meters = meter.Bars(score), meter.Meters(score)
    beats: list[int] = []
    for start, origin, end in zip(bars.starts, bars.origins, [*bars.starts[1:], score.length]):
        numerator, denominator = meter.beat_quarters(meters.at(start))
        beats += range(origin, end, max(numerator * quarter // denominator, 1))
    first = min(note.onset for note in score.notes if note.duration)
    points = [(at, clock(at)) for at in sorted({*beats, first, score.length}) if at >= first]

    # Whole bars hold the silence at the start; without any, the first note opens the file.
    start, bar = bars.origins[0], meters.bar_length(0)
    earliest = min(note.played.onset for note in score.notes if note.played)
    if earliest < 0.1 and first == 0:
        start, points[0] = 0, (0, 0.0)
    else:
        lack = points[0][1] / _SLOWEST_LEAD * quarter - (first - start)
        start -= max(-int(-lack // bar), 0) * bar
        points.insert(0, (start, 0.0))

    def tick(time: int) -> int:
        return (time - start) * _TICKS // quarter

    tempos, timed = [], [(0.0, 0.0)]  # the rounded tempos are what the notes must go by
    for (time, _), (later, seconds) in pairwise(points):
        quarters = (tick(later) - tick(time)) / _TICKS
        if quarters:
            length = round((seconds - timed[-1][0]) / quarters * 1e6)
            length = min(max(length, _MICROSECONDS[0]), _MICROSECONDS[-1])
            tempos.append(Sign(tick(time), "tempo", f"{60e6 / length:.12g}"))
            timed.append((timed[-1][0] + quarters * length / 1e6, tick(later)))
    timed.append((timed[-1][0] + 3600 * length, timed[-1][1] + 3600e6 * _TICKS))
    ticks_at, seconds_at = through(timed), meter.seconds(piece)
    result = moved(piece, _TICKS, lambda time: round(ticks_at(seconds_at(time))))
    for note, timed_note in zip(result.notes, score.notes, strict=True):
        if timed_note.played and timed_note.played.end:
            note.onset, end = (max(round(ticks_at(time or 0)), 0) for time in timed_note.played)
            note.duration = max(end - note.onset, bool(note.duration))

    lead = range(start, bars.origins[0] + 1, bar) if start < 0 or not bars.origins[0] else []
    starts = [*lead, *bars.starts[1:]]
    signs = [sign._replace(time=sign.time and tick(sign.time)) for sign in score.signs]
    result = replace(
        result,
        length=max(tick(score.length), *(note.onset + note.duration for note in result.notes)),
        barlines=[Barline(tick(time), str(number)) for number, time in enumerate(starts, 1)],
        signs=sorted([sign for sign in signs if sign.kind != "tempo"] + tempos),
        notices=score.notices,
    )
    without_events(result, TEMPO, METER)
    return result
