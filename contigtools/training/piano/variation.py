"""Vary an excerpt as real files do: another key, no bars, and keys held longer or less long."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator

from contigtools.networks.layers import Floats
from contigtools.separation.neural.features import Notes
from contigtools.training.piano.examples import PianoExample

LOOSE_SHARE = 0.22  # of scores, whose lengths are made those of a MIDI file
PEDAL_SHARE = 0.25  # of those and of performances, whose notes last as long as the pedal


def vary(example: PianoExample, random: Generator) -> PianoExample:
    notes = example.notes
    example = example.changed(pitches=notes.pitches + round(random.triangular(-5, 0, 5)))
    if notes.played is None:
        example = _rebarred(example, random)
        if random.random() > LOOSE_SHARE:
            return example
        example = example.changed(ends=_touched(example.notes, random))
    if random.random() < PEDAL_SHARE:
        example = _pedalled(example, random)
    return _one_key_a_pitch(example).ordered()


def _rebarred(example: PianoExample, random: Generator) -> PianoExample:
    """Other note values, and now and then wrong barlines or none."""
    notes = example.notes
    scale = random.choice([0.5, 1, 2], p=[0.08, 0.84, 0.08])
    chance = random.random()
    beats = None if notes.beats is None or chance < 0.05 else notes.beats * scale
    if chance > 0.95:
        beats = np.round(notes.onsets * scale, 6) % 4
    return example.changed(onsets=notes.onsets * scale, ends=notes.ends * scale, beats=beats)


def _touched(notes: Notes, random: Generator) -> Floats:
    """Ends after staccato, early release and overlap. Most still fall where a note starts."""
    count, lengths, step = len(notes.pitches), notes.ends - notes.onsets, notes.usual_step()
    values = np.unique(np.round(lengths, 4), return_inverse=True)[1]
    chords = np.unique(notes.onsets, return_inverse=True)[1]
    stretches = (
        np.sin(chords / random.uniform(3, 20) + values) + random.normal(0, 0.3, count)[chords]
    )
    is_detached = (stretches > random.uniform(0, 1.5)) & (lengths < 4.1 * step)
    held = np.where(is_detached, lengths / 2, lengths)
    is_uneven = random.random(count) < random.choice([0, 0.1, 0.3, 0.6])
    held = np.where(is_uneven, held * random.lognormal(-0.1, 0.5, count), held)
    grid = step / random.choice([1, 2])
    rounded = np.maximum(np.round(held / grid) * grid, np.minimum(lengths, grid))
    ends = notes.onsets + np.where(is_uneven, rounded, held)
    times = np.unique(np.append(notes.onsets, notes.ends))
    nearest = times[np.minimum(np.searchsorted(times, ends - 1e-6), len(times) - 1)]
    return np.where(np.abs(nearest - ends) < 1e-6, nearest, ends)


def _pedalled(example: PianoExample, random: Generator) -> PianoExample:
    """The pedal is changed on low notes, and is down for most of the stretches between them."""
    notes = example.notes
    reach = int(random.integers(3, 12))
    around = np.lib.stride_tricks.sliding_window_view(
        np.pad(notes.pitches, reach, "edge"), 2 * reach
    )
    changes = np.unique(
        np.append(notes.onsets[notes.pitches <= around.min(1)[:-1]], notes.ends.max())
    )
    change = np.searchsorted(changes, notes.ends)
    is_held = (random.random(len(changes)) < random.uniform(0.5, 1))[change]
    is_held &= notes.pitches < random.choice([62, 70, 128, 128])  # or the left hand holds its keys
    ends = np.where(is_held, changes[change], notes.ends)
    if notes.played is None:
        return example.changed(ends=ends)
    released = np.where(is_held, ends + random.normal(0.02, 0.02), notes.played[:, 1])
    struck = notes.played[:, 0]
    return example.changed(ends=ends, played=np.stack([struck, np.maximum(released, struck)], 1))


def _one_key_a_pitch(example: PianoExample) -> PianoExample:
    """A unison is struck once, and a key rises before it is struck again."""
    notes = example.notes
    example = example.select(np.lexsort((notes.ends, notes.onsets, notes.pitches)))
    notes = example.notes
    again = np.where(np.diff(notes.pitches, append=-1) == 0, np.roll(notes.onsets, -1), np.inf)
    example = example.changed(ends=np.minimum(notes.ends, again))
    if notes.played is not None:
        struck, released = notes.played.T
        released = np.minimum(released, np.maximum(again, struck))
        example = example.changed(played=np.stack([struck, released], 1))
    return example.select(again > notes.onsets)
