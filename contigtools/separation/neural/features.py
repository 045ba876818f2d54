"""Turn a texture into the network's inputs: numbers for each note, codes for nearby pairs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from contigtools.networks.layers import Floats, Ints
from contigtools.separation.texture import Texture

MAX_RANKS = 8  # a thicker texture is scaled down to this many voices
BLOCK = 24  # a note attends to its block of notes and the two beside it
NEIGHBOURS = 8  # on each side, summed into a note's first description
CANDIDATES = 24  # notes that may follow a note, in up to five voices

MAX_INTERVAL = 28
INTERVALS = 2 * MAX_INTERVAL + 1
GAP_STEPS, OVERLAP_STEPS = 14, 6
TOGETHER, OVERLAPPING = 1, 4  # where each kind of time relation starts; 0 is "no note there"
ADJACENT = OVERLAPPING + 3 * OVERLAP_STEPS
LATER_RELATIONS = ADJACENT + 1 + GAP_STEPS
RELATIONS = 2 * LATER_RELATIONS  # the second half looks back in time
PLACE_CODES = 7 * 7 * 8
NOTE_FEATURES = 94


@dataclass(slots=True)
class Notes:
    """A texture as arrays, in quarter notes or, for a performance, seconds."""

    onsets: Floats
    ends: Floats
    pitches: Ints
    beats: Floats | None = None
    played: Floats | None = None  # unsteadied onset and end, a row a note
    distortions: tuple[bool, bool, bool] = (False, False, False)  # see training.variation

    @classmethod
    def of(cls, texture: Texture) -> Notes:
        quarter = texture.ticks_per_quarter
        onsets, ends = np.array(texture.onsets) / quarter, np.array(texture.ends) / quarter
        pitches = np.array(texture.pitches, dtype=np.int16)
        if texture.played is None:
            beats = None if texture.beats is None else np.array(texture.beats) / quarter
            return cls(onsets, ends, pitches, beats)
        played = np.array(texture.played)
        chords, firsts = np.unique(onsets, return_index=True)
        seconds = np.minimum.reduceat(played[:, 0], firsts)
        ends = np.where(np.isin(ends, chords), np.interp(ends, chords, seconds), played[:, 1])
        return cls(np.interp(onsets, chords, seconds), ends, pitches, None, played)

    def select(self, rows: Any) -> Notes:
        beats, played = (None if each is None else each[rows] for each in (self.beats, self.played))
        times = self.onsets[rows], self.ends[rows]
        return Notes(*times, self.pitches[rows], beats, played, self.distortions)

    def twins(self) -> Any:
        """Which notes are equal to another."""
        same = ~np.diff([self.onsets, self.ends, self.pitches]).any(0)
        return np.append(same, False) | np.append(False, same)

    def usual_step(self) -> float:
        """The median time from one onset to the next."""
        steps = np.diff(self.onsets, append=self.ends.max())
        steps = np.sort(steps[steps > 0])  # np.median would take a while to import numpy.ma
        return float(steps[len(steps) // 2] + steps[(len(steps) - 1) // 2]) / 2


class Slices(NamedTuple):
    """Where each note lies among the moments at which notes start."""

    times: Floats
    first: Ints
    last: Ints
    sounding: Ints  # notes in each slice

    @classmethod
    def of(cls, onsets: Floats, ends: Floats) -> Slices:
        is_new = np.concatenate([[True], onsets[1:] != onsets[:-1]])
        times, first = onsets[is_new], np.cumsum(is_new) - 1
        after = np.maximum(np.searchsorted(times, ends), first + 1)
        size = len(times) + 1
        change = np.bincount(first, minlength=size) - np.bincount(after, minlength=size)
        return cls(times, first, after - 1, np.cumsum(change)[:-1])


class Inputs(NamedTuple):
    """What the network reads. Rows are notes, padded to whole blocks."""

    notes: Any  # (notes, NOTE_FEATURES)
    neighbours: Any  # pair codes, (notes, 2 * NEIGHBOURS)
    window: Any  # pair codes, (blocks, BLOCK, 3 * BLOCK)
    candidates: Any  # rows of the notes that may follow, (notes, candidates)
    candidate_pairs: Any  # their pair codes; 0 where there is no such note
    candidate_places: Any  # their place codes


class Description:
    """Everything about a piece from which the inputs for any stretch of it are cut."""

    def __init__(self, notes: Notes, voices: int) -> None:
        self.notes, self.voices = notes, voices
        self.slices = slices = Slices.of(notes.onsets, notes.ends)
        log_steps = np.log2(np.diff(slices.times, append=notes.ends.max()))
        self.pulse = float(2 ** log_steps.mean())
        self.above = sounding_around(notes.pitches, slices)
        self.features = _note_features(self, log_steps)

    def inputs(self, start: int, stop: int, candidate_count: int) -> Inputs:
        size = -(-(stop - start) // BLOCK) * BLOCK
        features = np.zeros((size, NOTE_FEATURES), np.float32)
        features[: stop - start] = self.features[start:stop]
        rows = np.arange(start, start + size)
        ahead = self._pair_codes(rows, rows[:, None] + np.arange(2 * BLOCK), stop)
        window = windows(ahead)
        own = np.arange(BLOCK)[:, None]
        beside = np.r_[-NEIGHBOURS:0, 1 : NEIGHBOURS + 1]
        neighbours = window[:, own, BLOCK + own + beside].reshape(size, -1)
        candidates = self._candidates(np.minimum(rows, stop - 1), candidate_count)
        pairs = self._pair_codes(rows, candidates, stop)
        candidates = np.minimum(candidates, stop - 1)
        places = self._place_codes(np.minimum(rows, stop - 1), candidates)
        return Inputs(features, neighbours, window, candidates - start, pairs, places)

    def _candidates(self, rows: Ints, count: int) -> Ints:
        """The next few notes, as in a chord, and then the notes from about where each one ends."""
        near = count // 6
        at_end = np.searchsorted(self.notes.onsets, self.notes.ends[rows])
        early = near if self.notes.played is not None else 0
        starts = np.maximum(rows + 1 + near, at_end - early)
        return np.hstack(
            [rows[:, None] + 1 + np.arange(near), starts[:, None] + np.arange(count - near)]
        )

    def _pair_codes(self, rows: Ints, later: Ints, stop: int) -> Ints:
        """One code for the time relation and the interval from each row to its later notes."""
        notes, missing = self.notes, later >= stop
        rows, later = np.minimum(rows, stop - 1)[:, None], np.minimum(later, stop - 1)
        onsets, end = notes.onsets[later], notes.ends[rows]
        gap = ((onsets - end) / self.pulse).astype(np.float32)
        size = np.log2(np.abs(gap) + np.float32(0.2)) + np.float32(2.33)
        later_ends = notes.ends[later]
        ending = (later_ends >= end).view(np.int8) + (later_ends > end).view(np.int8)
        apart = (
            ADJACENT + (gap > 0) + np.minimum(size * np.float32(1.7), GAP_STEPS - 1).astype(np.int8)
        )
        overlapping = OVERLAPPING + 3 * np.minimum(size, OVERLAP_STEPS - 1).astype(np.int8)
        overlapping[onsets == notes.onsets[rows]] = TOGETHER
        relation = np.where(gap < 0, overlapping + ending, apart)
        interval = np.clip(notes.pitches[later] - notes.pitches[rows], -MAX_INTERVAL, MAX_INTERVAL)
        codes: Ints = relation * INTERVALS + (interval + MAX_INTERVAL)
        codes[missing] = 0
        return codes

    def _place_codes(self, rows: Ints, later: Ints) -> Ints:
        """How the counts of notes above and below change along a link, and the slices it skips."""
        over_start, under_start, over_end, under_end = self.above
        rows = rows[:, None]
        over = np.clip(over_start[later] - over_end[rows], -3, 3) + 3
        under = np.clip(under_start[later] - under_end[rows], -3, 3) + 3
        skipped = np.clip(self.slices.first[later] - self.slices.last[rows], -1, 6) + 1
        codes: Ints = (over * 7 + under) * 8 + skipped
        return codes


def windows(ahead: Ints) -> Ints:
    """Each block's codes against three blocks, from each note's codes against the notes ahead."""
    behind = np.where(ahead > 0, ahead + LATER_RELATIONS * INTERVALS, 0)
    both = np.vstack([np.zeros((BLOCK, 4 * BLOCK), ahead.dtype), np.hstack([ahead, behind])])
    own, other = np.arange(BLOCK)[:, None] + BLOCK, np.arange(3 * BLOCK)
    column = np.abs(other - own) + 2 * BLOCK * (other < own)
    within = np.minimum(own, other) * 4 * BLOCK + column
    blocks = np.arange(len(ahead) // BLOCK)[:, None, None] * (BLOCK * 4 * BLOCK)
    codes: Ints = both.take(blocks + within)
    return codes


def sounding_around(pitches: Ints, slices: Slices) -> tuple[Ints, Ints, Ints, Ints]:
    """The notes sounding over and under each note, in its first slice and in its last."""
    column = pitches - pitches.min() + 1
    change = np.zeros((len(slices.times) + 1, column.max() + 1), np.int16)
    np.add.at(change, (slices.first, column), np.int16(1))
    np.add.at(change, (slices.last + 1, column), np.int16(-1))
    up_to = change.cumsum(0, dtype=np.int16).cumsum(1, dtype=np.int16)
    first, last = slices.first, slices.last
    return (
        up_to[first, -1] - up_to[first, column],
        up_to[first, column - 1],
        up_to[last, -1] - up_to[last, column],
        up_to[last, column - 1],
    )


def _note_features(piece: Description, log_steps: Floats) -> Floats:
    notes, slices, voices = piece.notes, piece.slices, piece.voices
    count = len(notes.pitches)
    thinning = min(1.0, (MAX_RANKS - 1) / max(1, voices - 1))
    silent = voices - slices.sounding
    is_twin = (notes.pitches[1:] == notes.pitches[:-1]) & (slices.first[1:] == slices.first[:-1])
    choices = [
        *((around * thinning, 6) for around in piece.above),
        (silent[slices.first] * thinning + 2, 7),
        (silent[slices.last] * thinning + 2, 7),
        (np.full(count, voices - 1), MAX_RANKS),
        (metrical_levels(notes), 7),
        (slices.last - slices.first, 4),
    ]
    log_duration = np.log2(notes.ends - notes.onsets)
    local_step = running_mean(log_steps, 12)[slices.first]
    position = np.arange(count)
    numbers: list[Any] = [
        *_pitch_features(notes.pitches),
        log_duration - np.log2(piece.pulse),
        log_duration - local_step,
        log_duration * (notes.played is None),
        log_steps[slices.first] - local_step,
        log_steps[np.maximum(slices.first - 1, 0)] - local_step,
        np.concatenate([[False], is_twin]),
        np.concatenate([is_twin, [False]]),
        np.exp(-position / 40),
        np.exp(-position[::-1] / 20),
        running_mean(silent * thinning, 40)[slices.first],
        np.log1p(300 * np.mean(silent < 0)) / 2,  # chords within voices
        2 * np.mean(silent <= 0),
        *playing_features(notes, local_step),
        *notes.distortions,
    ]
    features = np.zeros((count, NOTE_FEATURES), np.float32)
    offset = 0
    for values, options in choices:
        features[position, offset + np.minimum(np.maximum(values, 0), options - 1).astype(int)] = 1
        offset += options
    for column, values in zip(range(offset, NOTE_FEATURES), numbers, strict=True):
        features[:, column] = values
    return np.clip(features, -5, 5, out=features)


def _pitch_features(pitches: Ints) -> list[Floats]:
    """A pitch within the piece's range, among its neighbours, and on the keyboard."""
    counts = np.bincount(pitches)
    share_below = (np.cumsum(counts) - counts / 2) / len(pitches)
    low, high = np.searchsorted(np.cumsum(counts), [0.02 * len(pitches), 0.98 * len(pitches)])
    keys = np.arange(len(counts))
    by_key = np.array(
        [
            4 * share_below - 2,
            4 * (keys - low) / max(12, high - low) - 2,
            *(np.tanh((keys - edge) / 4) for edge in (low + 6, low + 14, high - 14, high - 6)),
            *(np.tanh((keys - edge) / 2) for edge in (47.5, 54.5, 69.5)),
            *(wave(keys * 2 * np.pi / span) for wave in (np.sin, np.cos) for span in (11, 29)),
        ]
    )
    local = [(pitches - running_mean(pitches, reach)) / 10 for reach in (8, 40, 200)]
    return [*by_key[:, pitches], *local, np.full(len(pitches), (high - low) / 12 - 3)]


def playing_features(notes: Notes, local_step: Floats) -> list[Any]:
    """How far steadying moved a played note."""
    if notes.played is None:
        return [0.0] * 5
    onsets, ends = notes.played.T
    return [
        1.0,
        (onsets - notes.onsets) * 40,
        np.tanh((ends - notes.ends) * 10),
        (ends - notes.ends) / 2**local_step,
        np.log2(ends - onsets + 0.01) - local_step,
    ]


def metrical_levels(notes: Notes) -> Ints:
    """0 without barlines, 1 on a barline, then higher for ever weaker positions."""
    if notes.beats is None:
        return np.zeros(len(notes.pitches), int)
    levels: Ints = np.where(notes.beats == 0, 1, 2)
    for value in (2, 1, 0.5, 0.25):
        levels += notes.beats % value != 0
    return levels


def running_mean(values: Floats | Ints, reach: int) -> Floats:
    sums = np.concatenate([[0], np.cumsum(values, dtype=float)])
    position = np.arange(len(values))
    start, stop = np.maximum(position - reach, 0), np.minimum(position + reach + 1, len(values))
    means: Floats = (sums[stop] - sums[start]) / (stop - start)
    return means
