"""A figure that comes back at the same pace is written alike, so its chords pool evidence."""

import numpy as np

from contigtools.networks.layers import Floats, Ints
from contigtools.timing.tracker.network import ChordAnswers

_REACH = 2  # melodic steps on each side of a chord's own that must be the same
_SAME_PACE = 0.3  # between the logs of two gaps
_MIXER = 1_000_003


def pooled(heard: ChordAnswers, times: Floats, tops: Ints) -> ChordAnswers:
    """Each chord counts twice in the mean of those like it. `tops` are their highest pitches."""
    intervals = np.round(np.diff(tops, prepend=0) * 7 / 12).astype(np.int64)
    figures = np.zeros(len(tops), np.int64)
    for offset in range(-_REACH, _REACH + 1):
        figures = figures * _MIXER + np.roll(intervals, offset)
    gaps = np.log(np.diff(times, prepend=times[0]) + 0.02)
    order = np.lexsort((gaps, figures))
    is_new = np.append(True, (np.diff(figures[order]) != 0) | (np.diff(gaps[order]) > _SAME_PACE))
    kinds = (is_new.cumsum() - 1)[np.argsort(order)]
    counts = np.bincount(kinds).astype(np.float32)[kinds, None]

    def mean(rows: Floats) -> Floats:
        sums: Floats = np.add.reduceat(rows[order], np.flatnonzero(is_new))[kinds]
        return (sums + rows) / (counts + 1)

    return heard._replace(
        step=mean(heard.step),
        ratio=mean(heard.ratio),
        bar_phase=mean(heard.bar_phase),
        beat_phase=mean(heard.beat_phase),
    )
