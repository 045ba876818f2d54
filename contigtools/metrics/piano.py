"""Scores of piano music, after Foscarin, Karystinaios, Nakamura and Widmer (ISMIR 2024).

Notes are cut at barlines, and grace notes are left out. Staff accuracy is the share of notes on
the printed staff. An edge goes from each note to every note of the next chord (the first to start
at or after its end) in the same bar, staff and voice, with weight 1 / that chord's size. Voice F1
is the F1 of the weighted edges. Over several pieces, each figure is the mean.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple


class Place(NamedTuple):
    staff: int  # 1 the upper, 2 the lower
    voice: Hashable


class Placed(NamedTuple):
    onset: int
    end: int
    printed: Place
    found: Place


class PianoScores(NamedTuple):
    staff_accuracy: float
    voice_f1: float


def piano_scores(notes: Sequence[Placed], barlines: Sequence[int]) -> PianoScores:
    """There must be a note. Barlines are in time order."""
    cut, bars = [], []
    for note in notes:
        first, last = bisect_right(barlines, note.onset), bisect_left(barlines, note.end)
        times = [note.onset, *barlines[first:last], note.end]
        for bar in range(len(times) - 1):
            cut.append(Placed(times[bar], times[bar + 1], note.printed, note.found))
            bars.append(first + bar)
    true = _edges(cut, [(bar, note.printed) for bar, note in zip(bars, cut, strict=True)])
    found = _edges(cut, [(bar, note.found) for bar, note in zip(bars, cut, strict=True)])
    precision, recall = _share_within(found, true), _share_within(true, found)
    return PianoScores(
        sum(note.printed.staff == note.found.staff for note in cut) / len(cut),
        2 * precision * recall / (precision + recall or 1),
    )


def _edges(notes: list[Placed], lines: list[Hashable]) -> dict[int, set[int]]:
    """The next chord of each note that has one."""
    chords: dict[Hashable, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
    for index, (note, line) in enumerate(zip(notes, lines, strict=True)):
        chords[line][note.onset].add(index)
    onsets = {line: sorted(starting) for line, starting in chords.items()}
    edges = {}
    for index, (note, line) in enumerate(zip(notes, lines, strict=True)):
        if (at := bisect_left(onsets[line], note.end)) < len(onsets[line]):
            edges[index] = chords[line][onsets[line][at]]
    return edges


def _share_within(edges: dict[int, set[int]], others: dict[int, set[int]]) -> float:
    """The share of the weight of `edges` that is on edges of `others` too."""
    shares = [len(chord & others.get(note, set())) / len(chord) for note, chord in edges.items()]
    return sum(shares) / len(shares) if shares else 1.0
