"""Finds the end of each note among the strokes of its key."""

from __future__ import annotations

from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from operator import attrgetter

from contigtools.formats.midi.playback import KeyStroke

Pair = tuple[KeyStroke, KeyStroke]
MISSING = -1  # the `order` of a note-off that the file lacks


def pairs(
    key: list[KeyStroke], silences: list[KeyStroke], track_end: int, quarter: int
) -> list[Pair]:
    """`silences` end all the channel's notes that started at an earlier tick."""
    if not silences:
        return list(_matched(key, None, track_end, quarter))
    stretches: dict[int, list[KeyStroke]] = {}  # by the number of silences before them
    passed = 0
    for stroke in key:
        time = stroke.time if stroke.down else stroke.time - 1
        passed = bisect_right(silences, time, lo=passed, key=attrgetter("time"))
        stretches.setdefault(passed, []).append(stroke)
    found: list[Pair] = []
    for count, strokes in stretches.items():
        silence = silences[count] if count < len(silences) else None
        found += _matched(strokes, silence, track_end, quarter)
    return found


def _matched(
    key: list[KeyStroke], silence: KeyStroke | None, track_end: int, quarter: int
) -> Iterator[Pair]:
    """First down goes with first up.

    Strokes that never come up are found first, or each would lengthen all the notes after it.
    """
    unended: list[KeyStroke] = []
    for stroke in key:
        if stroke.down:
            unended.append(stroke)
        elif unended:
            unended.pop()
    if unended:
        onsets = [stroke.time for stroke in key if stroke.down]
        for stroke in unended:
            later = bisect_right(onsets, stroke.time)
            if later == len(onsets) and silence:
                yield stroke, silence
            else:
                end = onsets[later] if later < len(onsets) else track_end
                yield stroke, KeyStroke(end + quarter * (end == stroke.time), False, 0, MISSING)
        skipped = set(unended)
        key = [stroke for stroke in key if stroke not in skipped]
    held: deque[KeyStroke] = deque()
    for stroke in key:
        if stroke.down:
            held.append(stroke)
        elif held:
            yield held.popleft(), stroke
