"""Where a piece opens with one line alone, its voices tend to enter by imitating that line.

The network cannot use this: a fugue's last entry lies beyond its sight of the first.
"""

from __future__ import annotations

import numpy as np

from contigtools.networks.layers import Ints
from contigtools.separation.neural.scoring import Scores

SUBJECT_STEPS = (4, 10)  # the fewest and the most to compare
LEAST_LIKENESS = 0.7  # the share of steps that match; an answer alters a few
NOTES_A_VOICE = 100  # how far into the piece to look


def entries(scores: Scores) -> Ints:
    """The first note of the opening line and of its first imitations, at most one a voice."""
    notes, (count, voices) = scores.notes, scores.ranks.shape
    following = scores.candidates[np.arange(count), scores.as_successor.argmax(1)]
    solo = int(np.argmax(following != np.arange(1, count + 1))) + 1  # notes before another line
    if solo == 1:
        return np.zeros(0, int)
    may_enter = scores.no_predecessor[: NOTES_A_VOICE * voices] > 0.02
    lines = [np.flatnonzero(may_enter)]  # the first note has no predecessor, so it is among them
    for _ in range(np.clip(solo - 1, *SUBJECT_STEPS)):
        lines.append(following[lines[-1]])
    intervals = np.diff(notes.pitches[lines], axis=0)
    times = np.diff(notes.onsets[lines], axis=0)
    matches = np.abs(intervals - intervals[:, :1]) <= 1
    matches &= np.abs(times - times[:, :1]) < 0.3 * times[:, :1]
    alike: Ints = lines[0][matches.mean(0) >= LEAST_LIKENESS]
    return alike[:voices]
