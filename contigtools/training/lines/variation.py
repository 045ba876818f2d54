"""Vary an example, so that a small corpus teaches more than its own pieces.

Variations that no composer would have written are flagged to the network in `Notes.distortions`:
upside down, backwards, and parts moved against each other. It can then learn what they share with
real music without taking them for it.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from contigtools.networks.layers import Ints
from contigtools.separation.neural.confidence import predecessors
from contigtools.separation.neural.features import Slices
from contigtools.training.lines.examples import Example
from contigtools.training.lines.playing import play


def vary(example: Example, random: Generator, boldness: float, played: bool) -> Example:
    """`boldness` scales the chance of distortions: scarce repertoire needs more of them.

    With `played`, a score is turned into a performance.
    """

    def chance(probability: float) -> bool:
        return random.random() < probability

    is_written = example.notes.played is None
    if example.voices > 2 and chance(0.25):
        example = example.select(example.parts != random.integers(example.voices))
    if not played:  # playing is disguise enough
        example = disguise(example, random, boldness)
    inverted, reversed_, moved = (chance(boldness * share) for share in (0.3, 0.25, 0.4))
    if inverted:
        example = example.changed(pitches=125 - example.notes.pitches)
    if reversed_ := reversed_ and is_written:
        notes, last = example.notes, example.notes.ends.max()
        example = example.changed(onsets=last - notes.ends, ends=last - notes.onsets, beats=None)
    if moved:
        example = move_parts(example, random)
    if thickened := is_written and chance(0.04):
        example = thicken(example, random)
    if chance(0.7):
        example = example.changed(pitches=example.notes.pitches + np.int16(random.integers(-5, 6)))
    example = example.changed(
        pitches=np.clip(example.notes.pitches, 0, 127),
        distortions=(inverted, reversed_, moved or thickened),
    )
    example = example.ranked() if inverted or moved or thickened else example.ordered()
    if example.voices > 2 and chance(0.04):  # as when fewer voices are asked for
        example.parts = example.parts - (example.parts > random.integers(example.voices - 1))
    return _notated(example, random, played)


def restage(example: Example, random: Generator, played: bool) -> Example:
    """The same counterpoint in another key, and written or played in another way."""
    pitches = np.clip(example.notes.pitches + np.int16(random.integers(-5, 6)), 0, 127)
    return _notated(example.changed(pitches=pitches), random, played)


def _notated(example: Example, random: Generator, played: bool) -> Example:
    if played:
        is_written = example.notes.played is None
        return play(merge_unisons(example, random), random) if is_written else example
    if random.random() < 0.2:
        example = merge_unisons(example, random)
    if random.random() < 0.3:
        scale = 2.0 ** random.choice([-2, -1, 1, 2], p=[0.1, 0.4, 0.4, 0.1])
        notes = example.notes
        beats = None if notes.beats is None else notes.beats * scale
        example = example.changed(onsets=notes.onsets * scale, ends=notes.ends * scale, beats=beats)
    return example.changed(beats=None) if random.random() < 0.2 else example


def disguise(example: Example, random: Generator, boldness: float) -> Example:
    """Small changes that are not flagged, so that the network cannot learn the pieces by heart."""
    if random.random() < 0.5 * boldness:
        shifts = random.integers(-2, 3, example.voices, dtype=np.int16)
        example = example.changed(pitches=example.notes.pitches + shifts[example.parts])
    if random.random() < 0.25 + 0.6 * boldness:  # hold some notes through the next of their part
        notes, before = example.notes, predecessors(example.parts)
        dropped = (before >= 0) & (notes.ends[before] == notes.onsets)
        dropped &= notes.ends - notes.onsets <= (notes.ends - notes.onsets)[before]
        dropped &= random.random(len(example)) < random.uniform(0.03, 0.25)
        dropped &= ~dropped[before]
        ends = notes.ends.copy()
        ends[before[dropped]] = notes.ends[dropped]
        example = example.changed(ends=ends).select(~dropped)
    return example


def move_parts(example: Example, random: Generator) -> Example:
    """Transpose each part a little, and silence some for a while, so that they meet in new ways."""
    shifts = random.integers(-3, 4, example.voices, dtype=np.int16)
    example = example.changed(pitches=example.notes.pitches + shifts[example.parts])
    kept = np.ones(len(example), bool)
    for start in random.integers(len(example), size=random.integers(1 + len(example) // 80)):
        stretch = slice(start, start + random.integers(8, 90))
        kept[stretch] &= example.parts[stretch] != example.parts[start]
    return example.select(kept) if kept.sum() > 1 else example


def confine_parts(example: Example, random: Generator) -> Example:
    """Keep a part or two for one section only, mostly the last, as in many an Agnus Dei."""
    size = int(len(example) * random.uniform(0.15, 0.4))
    last_start = len(example) - size
    start = last_start if random.random() < 0.7 else random.integers(last_start)
    confined = random.choice(example.voices, random.integers(1, 3), replace=False)
    kept = ~np.isin(example.parts, confined)
    kept[start : start + size] = True
    return example.select(kept).ordered()


def in_block_chords(example: Example, random: Generator) -> Example:
    """The chords at some full moments, one after another, as in a response or an exercise."""
    notes = example.notes
    slices = Slices.of(notes.onsets, notes.ends)
    full = slices.times[slices.sounding >= min(example.voices, slices.sounding.max())]
    moments = np.unique(random.choice(full, int(60 ** random.random())))[:, None]
    places, rows = np.nonzero((notes.onsets <= moments) & (moments < notes.ends))
    return example.select(rows).changed(onsets=places + 0.0, ends=places + 1.0, beats=None).ranked()


def add_double_stops(example: Example, random: Generator) -> Example:
    """Give a few notes a second one in their own part."""
    size = len(example)
    chosen = random.integers(size, size=1 + int(size * random.uniform(0, 0.04)))
    doubled = example.select(np.append(np.arange(size), np.unique(chosen)))
    doubled.notes.pitches[size:] -= random.choice([3, 4, 8, 9], len(doubled) - size)
    return doubled.ordered()


def double_parts(example: Example, random: Generator) -> Example:
    """Add parts that play along with others, in unison or an octave away."""
    sources = random.permutation(example.voices)[: random.integers(1, example.voices + 1)]
    doubled, copy = _with_copies(example, sources)
    shifts = np.append(0, random.choice([-12, 0, 12], len(sources), p=[0.1, 0.8, 0.1]))[copy]
    return doubled.changed(pitches=(doubled.notes.pitches + shifts).astype(np.int16)).ranked()


def thicken(example: Example, random: Generator) -> Example:
    """Add parts that follow the others in canon, for thicker textures than the corpus's."""
    notes, voices = example.notes, example.voices
    sources = random.integers(voices, size=random.integers(1, 7))
    thick, copy = _with_copies(example, sources)
    step = 2.0 ** np.round(np.log2(4 * np.median(notes.ends - notes.onsets)))
    delays = np.append(0, random.integers(1, 9, len(sources)) * step)[copy]
    shifts = np.append(0, random.choice([-12, -7, -5, 0, 5, 7], len(sources)))[copy]
    return thick.changed(
        onsets=np.round(thick.notes.onsets + delays, 6),
        ends=np.round(thick.notes.ends + delays, 6),
        pitches=(thick.notes.pitches + shifts).astype(np.int16),
    )


def _with_copies(example: Example, sources: Ints) -> tuple[Example, Ints]:
    """With a new part for each of those, and for each note the number of its copy, or 0."""
    rows = [np.arange(len(example)), *(np.flatnonzero(example.parts == part) for part in sources)]
    copy = np.repeat(np.arange(len(rows)), [len(part) for part in rows])
    copied = example.select(np.concatenate(rows))
    copied.parts = np.where(copy, example.voices + copy, copied.parts)
    return copied, copy


def merge_unisons(example: Example, random: Generator) -> Example:
    """Keep one of two equal notes, as a keyboard or a closed score does."""
    notes = example.notes
    same = (np.diff(notes.onsets) == 0) & (np.diff(notes.ends) == 0) & (np.diff(notes.pitches) == 0)
    has_next, has_previous = np.append(same, False), np.append(False, same)
    merged = replace(example, shared=has_next | has_previous)
    return merged.select(~has_previous if random.random() < 0.7 else ~has_next)
