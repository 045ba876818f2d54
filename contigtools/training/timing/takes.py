"""A performance with the written form of its notes, and the answers that follow from that."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import numpy as np

from contigtools.music.meter import bar_quarters
from contigtools.networks.layers import Floats, Ints
from contigtools.timing.playing import Playing, chord_means, first_rows
from contigtools.timing.tracker import vocabulary
from contigtools.timing.tracker.network import ChordAnswers, NoteAnswers
from contigtools.timing.tracker.vocabulary import (
    METERS,
    QUARTER,
    REACH,
    STEPS,
    Meter,
    nearest,
    phase,
)

UNKNOWN = -100  # which PyTorch's cross-entropy skips


class Written(NamedTuple):
    """A row a note; times are in quarter notes. NaN where a played note is not in the score."""

    onsets: Floats
    durations: Floats  # 0 for an ornament
    places: Floats  # since the barline
    bars: Floats  # the length of a full bar
    beats: Floats  # and how many beats it has, by `Meter.like`
    beat_ticks: Floats

    def select(self, rows: Ints | slice) -> Written:
        return Written(*(column[rows] for column in self))


class Take(NamedTuple):
    playing: Playing
    written: Written

    def select(self, rows: Ints | slice) -> Take:
        return Take(self.playing.select(rows), self.written.select(rows))


@cache
def meter_columns(text: str) -> tuple[float, int, int]:
    """The last three columns of `Written`."""
    numerator, denominator = bar_quarters(text)
    return numerator / denominator, *Meter.like(text)


def answers(take: Take, chords: Ints) -> tuple[ChordAnswers, NoteAnswers]:
    """The true classes. A chord of ornaments alone has none, and steps pass over it."""
    written, count = take.written, int(chords[-1]) + 1
    is_main = written.durations > 0
    rows = np.flatnonzero(is_main)
    rows = rows[np.lexsort((written.onsets[rows], chords[rows]))]
    firsts = first_rows(chords[rows])
    rows = rows[(firsts + np.append(firsts[1:], len(rows))) // 2]  # each chord's median note
    known, chord = chords[rows], written.select(rows)
    times = chord_means(take.playing.onsets, chords)[known]

    bar = chord.beats * chord.beat_ticks
    ticks = bar / chord.bars  # to a written quarter note
    steps = np.diff(chord.onsets, prepend=np.nan) * ticks
    steps[(steps < 0) & (steps >= -QUARTER / 2)] = 0  # one hand lags behind the other
    steps[(steps < 0) | (steps > STEPS[-1])] = np.nan
    latest = np.maximum.accumulate(np.where(steps != 0, np.arange(len(steps)), 0))
    ratios = np.where(steps > 0, steps / steps[np.append(0, latest[:-1])], np.nan)
    seconds = np.where(np.isnan(steps), 0, np.diff(times, prepend=0)).cumsum()
    passed = np.nan_to_num(steps / bar).cumsum()
    first, last = (np.searchsorted(passed, passed + by).clip(0, len(rows) - 1) for by in (-1, 1))
    bar_seconds = (seconds[last] - seconds[first]) / np.maximum(passed[last] - passed[first], 1e-3)
    meters = np.full(len(rows), np.nan)
    for index, meter in enumerate(METERS):
        meters[(chord.beats == meter.beats) & (chord.beat_ticks == meter.beat)] = index
    place = np.where(chord.places < chord.bars, chord.places * ticks, np.nan)  # else a cadenza

    def spread(classes: Floats | Ints, source: Floats) -> Ints:
        full = np.full(count, UNKNOWN)
        full[known] = np.where(np.isnan(source), UNKNOWN, classes)
        return full

    chord_answers = ChordAnswers(
        spread(nearest(steps, STEPS), steps),
        spread(nearest(ratios, vocabulary.RATIOS), ratios),
        spread(meters, meters),
        spread(phase(np.nan_to_num(place).round(2), bar), place),
        spread(phase(np.nan_to_num(place).round(2), chord.beat_ticks), place),
        spread(nearest(bar_seconds, vocabulary.BAR_SECONDS), place),
    )
    onsets = np.full(count + REACH, np.nan)
    onsets[known] = chord.onsets
    ahead = onsets[chords[:, None] + np.arange(1, REACH + 1)]
    past_end = ahead - (written.onsets + written.durations)[:, None]
    is_past = past_end > -1e-4
    end = np.where(is_past.any(1), is_past.argmax(1), REACH)
    gap = past_end[np.arange(len(end)), np.minimum(end, REACH - 1)]
    is_known = is_main & ((end < REACH) | (ahead[:, -1] > written.onsets))
    return chord_answers, NoteAnswers(
        np.where(is_known, end, UNKNOWN),
        np.where(is_known & (end < REACH), gap > 1e-4, UNKNOWN),
        (~is_main).astype(int),
    )
