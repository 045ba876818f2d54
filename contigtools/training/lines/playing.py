"""Simulate a pianist: drifting tempo, spread chords, legato and staccato, ornaments and slips.

The constants follow the training performances: how long a key is held, by the time and the
interval to the next note of its part.
"""

from __future__ import annotations

import numpy as np
from numpy.random import Generator

from contigtools.networks.layers import Floats
from contigtools.separation.neural.confidence import predecessors
from contigtools.separation.neural.features import Notes
from contigtools.timing.steadying import steady_playing
from contigtools.training.lines.examples import Example

SHORTEST = 0.025  # seconds that a key is down
ORNAMENT_STEP = 0.07  # seconds


def play(example: Example, random: Generator) -> Example:
    onsets, ends = _seconds(example.notes, random)
    lengths = _held_lengths(example, ends - onsets, random)
    spread = random.uniform(0.005, 0.016) * np.where(random.random(len(example)) < 0.03, 3, 1)
    struck = onsets + random.normal(0, spread)
    played = example.changed(onsets=struck, ends=struck + lengths, beats=None)
    played = _slip(_ornament(played, ends - onsets, random), random)
    played = _one_key_a_pitch(played, random)

    spans = np.stack([played.notes.onsets, played.notes.ends], 1)
    steadied = np.array(steady_playing(spans.tolist(), played.notes.pitches.tolist()))
    return played.changed(onsets=steadied[:, 0], ends=steadied[:, 1], played=spans).ordered()


def _seconds(notes: Notes, random: Generator) -> tuple[Floats, Floats]:
    """The written onsets and ends under a tempo that drifts."""
    times = np.unique(np.concatenate([notes.onsets, notes.ends]))
    pulse = notes.usual_step()
    seconds_a_pulse = 0.11 * 5.5 ** random.beta(1, 1.8)
    drift = 0.12 * np.sin(times / pulse / random.uniform(5, 40))
    drift += random.normal(0, 0.06, len(times))
    clock = np.cumsum(np.diff(times, prepend=times[0]) / pulse * seconds_a_pulse * np.exp(drift))
    return np.interp(notes.onsets, times, clock), np.interp(notes.ends, times, clock)


def _held_lengths(example: Example, lengths: Floats, random: Generator) -> Floats:
    """A player touches alike the notes of one value, and lets go sooner before a leap."""
    notes, count = example.notes, len(example)
    before = predecessors(example.parts)
    leaps = np.zeros(count)
    leaps[before[before >= 0]] = (np.abs(notes.pitches - notes.pitches[before]) > 2)[before >= 0]
    values = np.unique(np.round(notes.ends - notes.onsets, 4), return_inverse=True)[1]
    kinds = values.max() + 1

    liking = random.normal(0, 1.5) + random.normal(0, 1.5, kinds)[values] + 1.3 * leaps
    liking += np.interp(lengths, [0.15, 0.25, 0.45, 0.9], [-3.2, 0.5, -1, -3.3])
    liking += np.sin(np.arange(count) / random.uniform(10, 60) + example.parts)
    is_detached = random.logistic(size=count) < liking
    short = np.where(
        random.random(kinds)[values] < 0.65,
        random.uniform(0.045, 0.1),  # staccato is as short whatever the value
        lengths * random.uniform(0.3, 0.7),
    )
    detached = np.minimum(short * random.lognormal(0, 0.3, count), lengths)

    legato = lengths + random.normal(random.uniform(-0.04, 0.03), 0.025, count) - 0.01 * leaps
    legato += np.clip(lengths - 0.15, 0, 0.3) * random.normal(0.18, 0.18, count)
    lingers = random.random(count) < random.uniform(0, 0.04) * (1 + 1.5 * leaps)
    legato += lingers * np.minimum(lengths, 0.5) * random.exponential(0.8, count)
    lets_go = random.random(count) < random.uniform(0.1, 0.7) * np.minimum(lengths, 1) * (1 + leaps)
    legato *= np.where(lets_go, random.uniform(0.35, 1, count), 1)  # the hand is needed elsewhere
    return np.maximum(np.where(is_detached, detached, legato), SHORTEST)


def _ornament(example: Example, written_lengths: Floats, random: Generator) -> Example:
    """Begin some long notes with a mordent, or fill them with a trill."""
    count = len(example)
    room = (written_lengths / ORNAMENT_STEP).astype(int)
    is_chosen = (room > 3) & (random.random(count) < random.exponential(0.02))
    turns = np.where(random.random(count) < 0.3, np.minimum(room, 16), random.integers(3, 5, count))
    strokes = np.where(is_chosen, turns, 1)
    rows = np.repeat(np.arange(count), strokes)
    to_come = np.cumsum(strokes)[rows] - np.arange(len(rows)) - 1
    ornamented = example.select(rows)
    notes = ornamented.notes
    onsets = notes.onsets + (strokes[rows] - 1 - to_come) * ORNAMENT_STEP
    brief = onsets + ORNAMENT_STEP * random.uniform(0.5, 1.2, len(rows))
    neighbours = random.choice(np.array([-2, -1, 1, 1, 2, 2]), count)[rows] * (to_come % 2)
    return ornamented.changed(
        onsets=onsets,
        ends=np.where(to_come > 0, brief, np.maximum(notes.ends, onsets + SHORTEST)),
        pitches=notes.pitches + neighbours,
    )


def _slip(example: Example, random: Generator) -> Example:
    """Strike a few wrong keys, and miss a few notes."""
    count = len(example)
    slips = (random.random(count) < 0.005) * random.integers(-2, 3, count)
    pitches = np.clip(example.notes.pitches + slips, 0, 127).astype(np.int16)
    return example.changed(pitches=pitches).select(random.random(count) > 0.007)


def _one_key_a_pitch(example: Example, random: Generator) -> Example:
    """A unison is struck once, for its longer note, and a key rises before it is struck again."""
    example = example.select(np.lexsort((example.notes.onsets, example.notes.pitches)))

    def time_to_next_stroke(notes: Notes) -> Floats:
        same_key = np.diff(notes.pitches, append=-1) == 0
        return np.where(same_key, np.diff(notes.onsets, append=0), np.inf)

    is_unison = time_to_next_stroke(example.notes) < ORNAMENT_STEP
    is_shorter = np.diff(example.notes.ends, append=0) > 0
    example = example.select(~(is_unison & is_shorter | np.roll(is_unison & ~is_shorter, 1)))
    notes = example.notes
    time = np.minimum(time_to_next_stroke(notes), 100)
    rise = np.minimum(time * random.uniform(0.4, 0.75, len(time)), random.uniform(0.08, 0.3))
    return example.changed(ends=np.minimum(notes.ends, notes.onsets + time - rise + 1e-3))
