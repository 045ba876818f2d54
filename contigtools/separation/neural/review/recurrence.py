"""Evidence from the piece itself: a link that completes a recurring figure is likelier.

The first network sees a few bars at a time. This counts, over the whole piece, how often each
possible link occurs between the same melodic steps, at any transposition.
"""

from __future__ import annotations

import numpy as np

from contigtools.networks.layers import Floats, Ints
from contigtools.separation.neural.features import Notes
from contigtools.separation.neural.review.links import PossibleLinks

# The steps before and after a link that must match: in rhythm too, and in their intervals alone.
FIGURES = ((1, 0), (0, 1), (1, 1), (3, 0), (0, 3), (0, 0), (2, 2), (6, 0), (0, 6))
CONTOURS = ((1, 1), (2, 2), (4, 0), (0, 4))
FEATURES = 3 * (len(FIGURES) + len(CONTOURS) + 1)
NEARBY = 400  # links
_MIXER = np.int64(0x2545F4914F6CDD1D)
_AT_ONCE = 2**18  # figures, which bounds memory
_SIEVE, _ROW_BITS = 2**16, 24
_ROWS, _KIND = 2**_ROW_BITS - 1, 2**59 - 2**_ROW_BITS  # of a key; higher bits are its context


def describe_recurrence(notes: Notes, links: PossibleLinks, rows: Ints) -> Floats:
    """A row for each kind of count, and a column for each link of `rows`.

    For each figure: the log count of the link against its rivals', that of the places where it
    is beyond doubt, and that of the places nearby.
    """
    contours, steps = _steps(notes, links.before, links.after)
    figures = [*_figures(links, steps, FIGURES), *_figures(links, contours, CONTOURS)]
    figures.append((figures[2] + notes.pitches[links.before] % 12) * _MIXER)  # literal repeats
    at_once = max(_AT_ONCE // len(steps), 1)
    some = (np.stack(figures[at : at + at_once]) for at in range(0, len(figures), at_once))
    counts = np.hstack([_counts(each, links.chances, rows) for each in some])
    logs: Floats = np.log1p(np.maximum(counts, 0)).reshape(FEATURES, -1)
    before, chances = links.before[rows], links.chances[rows]
    is_first = np.diff(before, prepend=-1) > 0
    means = np.add.reduceat(chances * logs[: len(figures)], np.flatnonzero(is_first), 1)
    logs[: len(figures)] -= means.take(is_first.cumsum() - 1, 1)
    return logs


def _figures(
    links: PossibleLinks, steps: Ints, contexts: tuple[tuple[int, int], ...]
) -> list[Ints]:
    """A hash of each link with the likely steps around it, for each context."""
    sides = []
    for note, likely, onward in zip((links.before, links.after), links.likely, links.lines):
        step_at, hashes = np.append(steps, 0)[likely], [steps * 0]
        for _ in range(max(map(max, contexts))):
            hashes.append(hashes[-1] * _MIXER + step_at[note])
            note = onward[note]
        sides.append(hashes)
    return [((sides[0][back] * 31 + steps) * 31 + sides[1][on]) * _MIXER for back, on in contexts]


def _counts(figures: Ints, chances: Floats, rows: Ints) -> Floats:
    """By context: the other links with the same figure, the sure ones, and those nearby."""
    contexts, count = figures.shape
    keys = figures >> 5 & _KIND | np.arange(count) | np.arange(contexts)[:, None] << 59
    hashes, is_asked = keys >> _ROW_BITS & _SIEVE - 1, np.zeros(_SIEVE, bool)
    is_asked[hashes.take(rows, 1)] = True
    keys = np.sort(keys[is_asked.take(hashes)])  # most figures are no doubtful link's
    columns = np.full(count, -1)
    columns[rows] = np.arange(len(rows))
    order = keys & _ROWS
    sums = np.append(0, chances.take(order).cumsum(dtype=float))
    own = keys[columns.take(order) >= 0]
    kind, row = own & ~_ROWS, own & _ROWS
    bounds = kind, kind | _ROWS, kind | np.maximum(row - NEARBY, 0), own + NEARBY
    first, stop, near_first, near_stop = np.searchsorted(keys, bounds)
    runs = (kind != np.roll(kind, 1)).cumsum()
    doubtful = np.bincount(runs).take(runs)
    counts = np.empty((3, contexts, len(rows)), np.float32)
    counts[:, own >> 59, columns[row]] = (
        sums[stop] - sums[first] - chances[row],
        stop - first - doubtful,
        sums[near_stop] - sums[near_first] - chances[row],
    )
    return counts


def _steps(notes: Notes, before: Ints, after: Ints) -> tuple[Ints, Ints]:
    """A hash of each link's interval, in scale steps, and one of its rhythm too."""
    onsets = notes.onsets
    if notes.played is None:
        rhythm = [(time - onsets[before]) * 48 for time in (onsets[after], notes.ends[before])]
    else:  # a player's rhythm is known only to the nearest doubling of the usual step
        lengths = (onsets[after] - onsets[before]) / notes.usual_step()
        rhythm = [np.log2(np.maximum(lengths, 0.1))]
    intervals = np.round((notes.pitches[after] - notes.pitches[before]) * 7 / 12).astype(np.int64)
    steps = intervals
    for trait in rhythm:
        steps = steps * 1_000_003 + np.round(trait).astype(np.int64)
    return _scrambled(intervals), _scrambled(steps)


def _scrambled(values: Ints) -> Ints:
    mixed = (values + 500) * _MIXER
    scrambled: Ints = (mixed ^ mixed >> 29) * _MIXER
    return scrambled
