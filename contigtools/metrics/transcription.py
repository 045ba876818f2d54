"""How well a performance was put on paper, against a table of its notes' places in the score.

The measures go over the table's rows in played order, and are shares from 0 to 1.
- Hands: the notes on the right staff.
- Barlines: the F1 of "this note starts a bar".
- Steps: of consecutive rows that differ in onset in either score, the share with the true step.
  All our values may be scaled alike by a power of two. Steps that jump a repeat are skipped.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from contigtools.metrics.reference import Moment, Reference, align
from contigtools.music import meter
from contigtools.music.piece import Piece

SCALES = tuple(Fraction(2) ** power for power in range(-2, 3))
LONGEST_STEP = 8  # quarter notes


class PaperScores(NamedTuple):
    notes: int
    hands: float | None  # None unless the notes have hands and the truth has staves
    barlines: float
    steps: float


def score_on_paper(truth: Reference, score: Piece, hands: Sequence[int]) -> PaperScores:
    """`score` is in written time. A note that it lacks starts no bar and takes no right step."""
    wanted, found = align(truth, score, range(len(score.notes)))
    position_of = {value: position for position, value in enumerate(found)}
    rows = sorted(range(len(wanted)), key=lambda row: truth.notes[row].onset)
    positions = [position_of.get(wanted[row][0]) for row in rows]
    onsets = [note.onset for note in score.notes]
    beats = meter.beats(score, onsets) or [1] * len(onsets)
    ours = [Moment(Fraction(at, score.ticks_per_quarter), not b) for at, b in zip(onsets, beats)]
    pairs = [
        (truth.moments[row], None if at is None else ours[at]) for row, at in zip(rows, positions)
    ]
    right_hands = None
    if any(hands) and any(staff for _, staff in wanted):
        right_hands = fmean(
            at is not None and hands[at] == min(wanted[row][1], 2)
            for row, at in zip(rows, positions)
        )
    return PaperScores(len(rows), right_hands, barline_f1(pairs), right_steps(pairs))


def barline_f1(pairs: Sequence[tuple[Moment, Moment | None]]) -> float:
    starts = [(true.starts_bar, bool(ours and ours.starts_bar)) for true, ours in pairs]
    stated = sum(map(sum, starts))
    return 2 * sum(map(all, starts)) / stated if stated else 1.0


def right_steps(pairs: Sequence[tuple[Moment, Moment | None]]) -> float:
    steps = [
        (later.onset - true.onset, ours and ours_later and ours_later.onset - ours.onset)
        for (true, ours), (later, ours_later) in pairwise(pairs)
    ]
    counts = Counter(
        step for step in steps if (step[0] or step[1] != 0) and abs(step[0]) <= LONGEST_STEP
    )
    right = max(sum(n for (true, ours), n in counts.items() if true * s == ours) for s in SCALES)
    return right / counts.total() if counts else 1.0
