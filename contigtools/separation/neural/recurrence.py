"""Evidence from the piece itself: a link that completes a recurring figure is likelier.

The network sees a few bars at a time. This counts, over the whole piece, how often each possible
link occurs between the same melodic steps, at any transposition.
"""

from __future__ import annotations

import numpy as np

from contigtools.networks.layers import Floats, Ints
from contigtools.separation.neural.features import Notes

LEAST_PROBABILITY = 1e-3
# The steps before and after a link that must match, and the nats that a log count is worth.
CONTEXTS = ((1, 0, 0.36), (0, 1, 0.3), (1, 1, 0.66), (3, 0, 0.66), (0, 3, 0.3))
_MIXER = np.int64(0x2545F4914F6CDD1D)


def add_recurrence(links: Floats, notes: Notes, candidates: Ints, probabilities: Floats) -> None:
    """Raise the logits of recurring links, and lower those of their rivals."""
    count = len(links)
    before, columns = np.nonzero(probabilities > LEAST_PROBABILITY)
    after, chance = candidates[before, columns], probabilities[before, columns]
    steps = _steps(notes, before, after)

    # Follow each note's likeliest links. Row `count` stands for no note.
    likely = chance > 0.5
    previous, following = np.full((2, count + 1), count)
    step_in, step_out = np.zeros((2, count + 1), np.int64)
    previous[after[likely]], following[before[likely]] = before[likely], after[likely]
    step_in[after[likely]] = step_out[before[likely]] = steps[likely]

    bonus = np.zeros(len(steps))
    for back, ahead, weight in CONTEXTS:
        figures = steps
        for length, note, step, onward in (
            (back, before, step_in, previous),
            (ahead, after, step_out, following),
        ):
            for _ in range(length):
                figures, note = figures * _MIXER + step[note], onward[note]
        kinds = np.unique(figures, return_inverse=True)[1]
        bonus += weight * np.log1p(np.bincount(kinds, chance)[kinds] - chance)
    links[before, columns] += bonus - np.bincount(before, chance * bonus, count)[before]


def _steps(notes: Notes, before: Ints, after: Ints) -> Ints:
    """A hash of each link's interval, in scale steps, and of its rhythm."""
    onsets = notes.onsets
    traits = [(notes.pitches[after] - notes.pitches[before]) * 7 / 12]
    if notes.played is None:
        traits += [(time - onsets[before]) * 48 for time in (onsets[after], notes.ends[before])]
    else:  # a player's rhythm is known only to the nearest doubling of the usual step
        lengths = (onsets[after] - onsets[before]) / notes.usual_step()
        traits.append(np.log2(np.maximum(lengths, 0.1)))
    steps = np.zeros(len(before), np.int64)
    for trait in traits:
        steps = steps * 1_000_003 + np.round(trait).astype(np.int64)
    return steps * _MIXER + 1
