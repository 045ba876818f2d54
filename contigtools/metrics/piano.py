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

from contigtools.errors import InputError
from contigtools.metrics.reference import Place, Reference, align, place_of
from contigtools.music.piece import Piece
from contigtools.music.voices import Separation

_DECIMALS = 4  # of a reference's times, so that a note's end meets the next onset


class Placed(NamedTuple):
    onset: float
    end: float
    printed: Place  # staff 1 is the upper, 2 the lower
    found: Place


class PianoScores(NamedTuple):
    notes: int
    staff_accuracy: float
    voice_f1: float


def score_hands(piece: Piece, separation: Separation, reference: Reference | None) -> PianoScores:
    """Of the notes that have hands, against the reference's staves and layers or else their own.

    A note of the reference that the piece lacks is on no staff, in a voice of its own.
    """
    positions = [at for at, n in enumerate(piece.notes) if n.duration and separation.hands[at]]
    found = [Place(separation.hands[at], separation.voices[at]) for at in positions]
    barlines: Sequence[float] = [barline.time for barline in piece.barlines]
    if reference is None:
        notes = [piece.notes[position] for position in positions]
        spans: list[tuple[float, float]] = [(n.onset, n.onset + n.duration) for n in notes]
        printed: Sequence[Place] = list(map(place_of, notes))
    else:
        truth, values = align(reference, piece, positions)
        answers = defaultdict(list)
        for value, place in zip(reversed(values), reversed(found), strict=True):
            answers[value].append(place)
        found = [(answers[value] or [Place(0, row)]).pop() for row, (value, _) in enumerate(truth)]
        spans = [
            (round(note.onset, _DECIMALS), round(note.onset + note.duration, _DECIMALS))
            for note in reference.notes
        ]
        printed, barlines = reference.places, [round(t, _DECIMALS) for t in reference.barlines]
    staves = sorted({place.staff for place in printed})
    if len(staves) < 2:
        raise InputError("hands are scored against a score on two staves: give it as --reference")
    sides = [Place(1 if staff == staves[0] else 2, voice) for staff, voice in printed]
    rows = zip(spans, sides, found, strict=True)
    return piano_scores([Placed(*span, side, place) for span, side, place in rows], barlines)


def piano_scores(notes: Sequence[Placed], barlines: Sequence[float]) -> PianoScores:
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
        len(notes),
        sum(note.printed.staff == note.found.staff for note in cut) / len(cut),
        2 * precision * recall / (precision + recall or 1),
    )


def _edges(notes: list[Placed], lines: list[Hashable]) -> dict[int, set[int]]:
    """The next chord of each note that has one."""
    chords: dict[Hashable, dict[float, set[int]]] = defaultdict(lambda: defaultdict(set))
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
