"""Play a score as a pianist or a sequencer might, and vary a real performance."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from contigtools.networks.layers import Floats, Ints
from contigtools.timing.playing import Playing
from contigtools.training.timing.takes import Take, Written

NO_PEDAL = np.zeros((0, 2))


class Playable(NamedTuple):
    """Notes in time order."""

    written: Written
    pitches: Ints
    strokes: Ints  # 1 for a plain note, 3 for a mordent, more for a trill; negative: a grace order
    quarter_seconds: Floats  # by the tempo marks; NaN if there are none

    def select(self, rows: slice) -> Playable:
        return Playable(self.written.select(rows), *(column[rows] for column in self[1:]))  # type: ignore[arg-type]


def play(score: Playable, random: Generator) -> Take:
    written, count = score.written, len(score.pitches)
    freedom = random.choice(
        [0, random.uniform(0.3, 1), random.uniform(0.8, 1.8)], p=[0.15, 0.5, 0.35]
    )
    times, clock = _clock(score, freedom, random)
    onsets = np.interp(written.onsets, times, clock)
    lengths = np.interp(written.onsets + written.durations, times, clock) - onsets
    chord = np.searchsorted(times, written.onsets)
    height = (score.pitches - score.pitches.mean()) / 12
    onsets += random.normal(0, random.uniform(0.004, 0.014), count) * (random.random() < 0.93)
    onsets += height * random.normal(0, 0.006 * freedom, len(times))[chord]
    is_rolled = random.random(len(times)) < random.exponential(0.02) * freedom
    onsets += is_rolled[chord] * (lengths > 0.3) * (height - 1) * random.uniform(0.03, 0.09)
    onsets += np.minimum(score.strokes, 0) * random.uniform(0.05, 0.09)

    values = np.unique(written.durations.round(3), return_inverse=True)[1] * 2 + (height > 0)
    liking = random.normal(-1.2, 1.5) + random.normal(0, 1.2, values.max() + 1)[values]
    liking += 1.5 * _wander(len(times), 20, random)[chord] - 4 * np.maximum(lengths - 0.5, 0)
    detached = np.minimum(lengths * random.uniform(0.3, 0.7), random.uniform(0.06, 0.3))
    legato = lengths * random.uniform(0.8, 1.05) + random.normal(0, 0.03)
    held = np.where(random.logistic(size=count) < liking, detached, legato)
    held = np.maximum(held * random.lognormal(0, random.uniform(0.03, 0.3), count), 0.04)

    beat = written.bars / written.beats
    weight = (written.places == 0) * 1.0 + (written.places % beat < 1e-4)
    velocities = 64 + 9 * _wander(len(times), 25, random)[chord] + random.normal(0, 6, count)
    velocities += random.uniform(0, 7) * height + random.uniform(0, 2.5) * weight
    velocities += random.uniform(0, 4) * np.log(lengths + 0.1)

    pedal = NO_PEDAL
    if random.random() < 0.35:
        period = (written.bars, beat, written.bars / 2)[random.choice(3, p=[0.45, 0.4, 0.15])]
        changes = np.unique(chord[(written.places % period < 1e-4) | (random.random(count) < 0.02)])
        lifts = clock[changes[random.random(len(changes)) < 0.85]] + 0.03
        presses = np.minimum(lifts[:-1] + random.uniform(0.08, 0.25), lifts[1:])
        pedal = np.column_stack([presses, lifts[1:]])[random.random(len(presses)) < 0.8]
    take = Take(Playing(onsets, onsets + held, score.pitches, velocities, pedal), written)
    take = _ornament(take, score.strokes, lengths, random)
    order = np.argsort(take.playing.onsets, kind="stable")
    return take.select(order[random.random(len(order)) > 0.01])


def vary(take: Take, random: Generator) -> Take:
    """Another tempo and key; and at times fewer notes, more rubato, no loudness, no pedal, or the
    pedal in the lengths.
    """
    if random.random() < 0.3:  # or a work would be known by its chords
        is_kept = random.random(len(take.written.onsets)) > random.uniform(0, 0.15)
        take = take.select(np.flatnonzero(is_kept | (np.arange(len(is_kept)) == 0)))
    if random.random() < 0.4:
        take = take._replace(playing=_swayed(take.playing, random))
    onsets, ends, pitches, velocities, pedal = playing = take.playing
    if len(pedal) and random.random() < 0.3:
        by_key = np.lexsort((onsets, pitches))
        again = np.full(len(onsets), np.inf)
        again[by_key[:-1]] = np.where(np.diff(pitches[by_key]), np.inf, onsets[by_key[1:]])
        ends = np.minimum(playing.ringing_ends(), np.maximum(again, ends))
    stretch = random.lognormal(0.05, 0.17)
    onsets = onsets * stretch
    return take._replace(
        playing=Playing(
            onsets,
            onsets + (ends * stretch - onsets) * random.lognormal(0, 0.1, len(onsets)),
            (pitches + random.integers(-6, 7)).clip(0, 127),
            (velocities + random.normal(0, 2, len(onsets)))
            * random.uniform(0.6, 1.3)
            * (random.random() < 0.8),
            pedal * stretch if random.random() < 0.6 else NO_PEDAL,
        )
    )


def _swayed(playing: Playing, random: Generator) -> Playing:
    knots = np.arange(playing.onsets[0] - 1, playing.ends.max() + 4, random.uniform(1, 3))
    paces = np.exp(random.normal(0, random.uniform(0.03, 0.12), len(knots)))
    clock = paces.cumsum() * (knots[1] - knots[0])
    onsets, ends, pedal = (
        np.interp(times, knots, clock) for times in (playing.onsets, playing.ends, playing.pedal)
    )
    return playing._replace(onsets=onsets, ends=ends, pedal=pedal)


def _clock(score: Playable, freedom: float, random: Generator) -> tuple[Floats, Floats]:
    """Every written onset and the last end, in quarter notes and in seconds."""
    written = score.written
    times, rows = np.unique(written.onsets, return_index=True)
    times = np.append(times, (written.onsets + written.durations).max() + 1e-3)
    steps, count = np.diff(times), len(rows)
    seconds = steps * score.quarter_seconds[rows]
    usual = np.median(seconds)
    if not 0.07 < usual < 1.2:
        seconds = steps / np.median(steps) * 0.12 * 6 ** random.beta(1.2, 2)
        seconds *= max(1, float(np.median(steps) ** 0.5))
    seconds *= random.lognormal(0, 0.1) / np.minimum(np.quantile(seconds, 0.1) / 0.07, 1)
    to_bar = np.append(written.places[rows][1:] == 0, True)
    sway = 0.08 * _wander(count, 40, random) + 0.07 * _wander(count, 6, random)
    sway += random.normal(0, 0.05, count) + random.uniform(0, 0.1) * to_bar
    sway -= random.uniform(0, 0.08) * np.log(seconds / np.median(seconds))
    closes = random.random(count) < 0.1 * to_bar + 0.003
    slowing = np.exp(-np.arange(12) / random.uniform(1, 4))
    sway += np.convolve((closes * random.exponential(0.35, count))[::-1], slowing)[:count][::-1]
    seconds *= np.exp(freedom * sway)
    seconds += freedom * closes * (seconds > 0.4) * random.exponential(0.3, count)
    return times, np.append(0, seconds.cumsum())


def _wander(count: int, period: int, random: Generator) -> Floats:
    knots = random.normal(0, 1, count // period + 3)
    return np.interp(np.arange(count) / period + random.random(), np.arange(len(knots)), knots)


def _ornament(take: Take, strokes: Ints, lengths: Floats, random: Generator) -> Take:
    """Play out trills and mordents. The first stroke stands for the written note."""
    pace = random.uniform(0.06, 0.1)
    strokes = np.clip(np.minimum(strokes, lengths // pace), 1, None).astype(int)
    rows = np.repeat(np.arange(len(strokes)), strokes)
    nth = np.arange(len(rows)) - (np.cumsum(strokes) - strokes)[rows]
    playing, written = take.select(rows)
    onsets = playing.onsets + pace * (nth + (nth > 0) * random.normal(0, 0.12, len(rows)))
    is_last = nth == strokes[rows] - 1
    ends = np.where(is_last, np.maximum(playing.ends, onsets + 0.05), onsets + pace * 0.9)
    pitches = playing.pitches + nth % 2 * random.integers(1, 3, len(strokes))[rows]
    return Take(
        playing._replace(onsets=onsets, ends=ends, pitches=pitches),
        written._replace(durations=written.durations * (nth == 0)),
    )
