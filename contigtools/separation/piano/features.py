"""The piano network's inputs: numbers for each note, and codes for nearby pairs."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from contigtools.networks.layers import Floats, Ints
from contigtools.separation.neural.features import (
    BLOCK,
    INTERVALS,
    NEIGHBOURS,
    RELATIONS,
    Description,
    Notes,
    Slices,
    metrical_levels,
    playing_features,
    running_mean,
    sounding_around,
    windows,
)

NEAR, ONWARD = 12, 14  # a note is paired with the next notes, and with those from where it ends
PAIR_CODES = RELATIONS * INTERVALS
LIKENESSES = 6  # of a pair: the same length or not, and the same bar, place in the bar or neither
NOTE_FEATURES = 123


class KeyboardInputs(NamedTuple):
    """What the network reads. Rows are notes, padded to whole blocks."""

    notes: Any  # (notes, NOTE_FEATURES)
    neighbours: Any  # pair codes, (notes, 2 * NEIGHBOURS)
    window: Any  # likeness and pair codes, (blocks, BLOCK, 3 * BLOCK)
    partners: Any  # rows of the later notes that each is paired with, (notes, NEAR + ONWARD)
    partner_pairs: Any  # their pair codes; 0 where there is no such note
    partner_places: Any  # their place and likeness codes


class Keyboard(Description):
    """A piece as the piano network sees it. `hints` has the hand of a pinned note, else 0."""

    def __init__(self, notes: Notes, hints: Ints) -> None:
        self.notes = notes
        self.slices = Slices.of(notes.onsets, notes.ends)
        log_steps = np.log2(np.diff(self.slices.times, append=notes.ends.max()))
        self.pulse = float(2 ** log_steps.mean())
        self.above = sounding_around(notes.pitches, self.slices)
        self.features = _note_features(self, log_steps, hints)

    def stretch(self, start: int, stop: int) -> KeyboardInputs:
        size = -(-(stop - start) // BLOCK) * BLOCK
        features = np.zeros((size, NOTE_FEATURES), np.float32)
        features[: stop - start] = self.features[start:stop]
        rows = np.arange(start, start + size)
        present = np.minimum(rows, stop - 1)
        later = rows[:, None] + np.arange(2 * BLOCK)
        ahead = self._pair_codes(rows, later, stop).astype(np.int16)
        ahead += (ahead > 0) * self._likeness(present, np.minimum(later, stop - 1)) * PAIR_CODES
        window = windows(ahead)
        own = np.arange(BLOCK)[:, None]
        beside = np.r_[-NEIGHBOURS:0, 1 : NEIGHBOURS + 1]
        neighbours = window[:, own, BLOCK + own + beside].reshape(size, -1) % PAIR_CODES
        at_end = np.searchsorted(self.notes.onsets, self.notes.ends[present])
        onward = np.maximum(rows + 1 + NEAR, at_end)[:, None] + np.arange(ONWARD)
        partners = np.hstack([later[:, 1 : 1 + NEAR], onward])
        pairs = self._pair_codes(rows, partners, stop)
        partners = np.minimum(partners, stop - 1)
        places = self._place_codes(present, partners) * LIKENESSES
        places += self._likeness(present, partners)
        return KeyboardInputs(features, neighbours, window, partners - start, pairs, places)

    def _likeness(self, rows: Ints, others: Ints) -> Ints:
        notes = self.notes
        lengths = np.log2(notes.ends - notes.onsets).astype(np.float32)
        slack = 0.01 if notes.played is None else 0.3
        likeness: Ints = (np.abs(lengths[others] - lengths[rows, None]) < slack).astype(np.int16)
        if notes.beats is not None:
            bars, beats = np.round(notes.onsets - notes.beats, 4), np.round(notes.beats, 4)
            same_bar = bars[others] == bars[rows, None]
            likeness += 2 * same_bar + 4 * (~same_bar & (beats[others] == beats[rows, None]))
        return likeness


def _note_features(piece: Keyboard, log_steps: Floats, hints: Ints) -> Floats:
    notes, slices = piece.notes, piece.slices
    pitches, chord, count = notes.pitches, slices.first, len(notes.pitches)
    position = np.arange(count)
    firsts = np.flatnonzero(np.diff(chord, prepend=-1))
    lasts = np.append(firsts[1:], count) - 1
    tops, bottoms = pitches[firsts], pitches[lasts]
    over, under = position - firsts[chord], lasts[chord] - position
    gap_over = np.where(over > 0, np.roll(pitches, 1) - pitches, 40)
    gap_under = np.where(under > 0, pitches - np.roll(pitches, -1), 40)
    ends_as_over = (over > 0) & (np.roll(notes.ends, 1) == notes.ends)
    meets = np.isin(notes.ends, slices.times).astype(int)
    choices = [
        *((around, 5) for around in piece.above),
        (over, 5),
        (under, 5),
        (metrical_levels(notes), 7),
        (slices.last - chord, 4),
        (hints, 3),
    ]
    log_duration = np.log2(notes.ends - notes.onsets)
    local_step = running_mean(log_steps, 12)[chord]
    spans = [tops[chord] - pitches, pitches - bottoms[chord], gap_over, gap_under]
    beside = [np.clip(chord + step, 0, len(firsts) - 1) for step in (-2, -1, 1, 2)]
    numbers: list[Any] = [
        (pitches - 62) / 12,
        *(np.tanh((pitches - edge) / 3) for edge in (43, 50, 55, 59, 63, 67, 72, 79)),
        *(wave(pitches * 2 * np.pi / span) for wave in (np.sin, np.cos) for span in (11, 29)),
        *((pitches - running_mean(pitches, reach)) / 10 for reach in (4, 12, 36, 100)),
        *(
            (pitches - running_mean(outer, reach)[chord]) / 12
            for outer in (tops, bottoms)
            for reach in (3, 16)
        ),
        *(np.tanh((pitches - outer[other]) / 12) for outer in (tops, bottoms) for other in beside),
        *(np.tanh((span - edge) / 2) for span in spans for edge in (0.5, 5, 9.5, 12.5, 16.5)),
        *(span == 12 for span in spans),
        ends_as_over,
        np.roll(ends_as_over, -1),
        meets,
        2 * running_mean(meets, 100) - 1,
        4 * running_mean((over > 0) & ~ends_as_over, 100),
        *(running_mean(slices.sounding, reach)[chord] / 2 - 1 for reach in (0, 6, 30)),
        log_duration - running_mean(log_duration, 36),
        log_duration - local_step,
        np.tanh(4 * (log_duration - log_steps[chord])),
        *((values + 2) * (notes.played is None) / 2 for values in (log_duration, local_step)),
        *((values + 2) * (notes.played is not None) / 2 for values in (log_duration, local_step)),
        *(log_steps[other] - local_step for other in (chord, *beside[:3])),
        np.exp(-position / 20),
        np.exp(-position[::-1] / 20),
        *playing_features(notes, local_step),
    ]
    features = np.zeros((NOTE_FEATURES, count), np.float32)
    offset = 0
    for values, options in choices:
        features[offset + np.clip(values, 0, options - 1), position] = 1
        offset += options
    for row, values in zip(range(offset, NOTE_FEATURES), numbers, strict=True):
        features[row] = values
    return np.clip(features, -5, 5, out=features).T
