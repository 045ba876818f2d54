"""What the network sees: chords, their notes, and how each stands to those around it.

Nothing here depends on the key, on the order of the notes in a chord, or on parts.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from contigtools.networks.layers import Array, Floats, Ints
from contigtools.timing.playing import Playing, chord_means, first_rows
from contigtools.timing.tracker.vocabulary import REACH

BLOCK = 32
NOTE_FEATURES, CHORD_FEATURES = 28, 200
NEAR = np.array([-6, -4, -3, -2, -1, 1, 2, 3, 4, 6])  # chords away
FAR = np.array([-12, -8, -6, -4, -3, 3, 4, 6, 8, 12])  # usual gaps away
DISTANCES, LIKENESSES = 4 * BLOCK, 16
_WIDEST = 15  # semitones
_HOLDS = np.array([-2, -1.3, -0.8, -0.5, -0.3, -0.15, -0.05, 0.05, 0.15, 0.3, 0.5, 0.8, 1.2, 1.8])
ENDING_CODES = (2 * _WIDEST + 1) * (len(_HOLDS) + 1)
_LAGS = np.array([1, 2, 3, 4, 6, 8, 9, 12, 16, 18, 24, 32])
_LONGEST = 10.0  # seconds; longer times are all alike


class Described(NamedTuple):
    """The first four have a row a chord, padded to whole blocks; the rest a row a note."""

    chords: Array
    near: Array  # rows of neighbours by count
    far: Array  # and by time
    window: Array  # a code for each pair that attends; 0 where one is missing
    notes: Array
    ahead: Array  # rows of the note's own chord and the next `REACH`
    endings: Array  # a code for the note's ending at each of those next chords


def describe(playing: Playing, chords: Ints, opens: bool = True, closes: bool = True) -> Described:
    """`opens` and `closes` say that the piece itself starts and ends with these notes."""
    scene = _Scene(playing, chords)
    notes, count = scene.note_features(), scene.count
    by_pitch = np.lexsort((playing.pitches, chords))
    edges = np.zeros((count, 2))
    edges[0, 0], edges[-1, 1] = opens, closes
    columns = [
        notes[by_pitch[scene.firsts]],
        notes[by_pitch[scene.firsts + scene.sizes - 1]],
        np.add.reduceat(notes, scene.firsts) / scene.sizes[:, None],
        edges,
        *scene.rhythm(),
        *scene.harmony(),
        *scene.recurrence(),
        *scene.pedalling(),
    ]
    rows = np.minimum(np.arange(count + -count % BLOCK), count - 1)
    far = scene.chord_at(scene.times[:, None] + scene.usual[:, None] * FAR)
    ahead = scene.around(np.arange(REACH + 1))[chords]
    return Described(
        np.column_stack(columns).astype(np.float32)[rows],
        scene.around(NEAR)[rows],
        far[rows],
        scene.window(rows),
        notes,
        ahead,
        scene.endings(ahead[:, 1:]),
    )


class _Scene:
    def __init__(self, playing: Playing, chords: Ints) -> None:
        self.playing, self.chords = playing, chords
        self.firsts, self.sizes = first_rows(chords), np.bincount(chords)
        self.count = len(self.firsts)
        self.times = chord_means(playing.onsets, chords)
        self.gaps = np.clip(np.diff(self.times, append=playing.ends.max() + 0.3), 0.02, _LONGEST)
        self.usual = np.exp(_smooth(np.log(np.maximum(self.gaps, 0.06)), 12))
        self.low = np.minimum.reduceat(playing.pitches, self.firsts)
        self.high = np.maximum.reduceat(playing.pitches, self.firsts)
        self.struck = np.zeros((self.count, 132), bool)  # by pitch + 2
        self.struck[chords, playing.pitches + 2] = True
        keys = np.arange(132, dtype=np.int16)
        below = np.maximum.accumulate(np.where(self.struck, keys, -200), 1) - keys
        above = np.minimum.accumulate(np.where(self.struck, keys, 400)[:, ::-1], 1)[:, ::-1] - keys
        self.nearest = np.where(above < -below, above, below).clip(-_WIDEST, _WIDEST)[:, 2:]
        self.classes = np.zeros((self.count, 12))
        self.classes[chords, playing.pitches % 12] = 1
        self.class_sums = np.vstack([np.zeros(12), self.classes.cumsum(0)])

    def around(self, offsets: Ints) -> Ints:
        return (np.arange(self.count)[:, None] + offsets).clip(0, self.count - 1)

    def chord_at(self, times: Floats) -> Ints:
        return np.searchsorted((self.times[:-1] + self.times[1:]) / 2, times)

    def note_features(self) -> Floats:
        (onsets, ends, pitches, velocities, _), chords = self.playing, self.chords
        length = np.clip(ends - onsets, 0.02, _LONGEST)
        ringing = np.clip(self.playing.ringing_ends() - onsets, 0.02, _LONGEST)
        columns = [
            (pitches - 64) / 16,
            (pitches - _smooth(pitches, 16)) / 10,
            (velocities - _smooth(velocities, 6)) / 10,
            (velocities - _smooth(velocities, 40)) / 15,
            np.log(length / 0.2),
            np.log(length / self.gaps[chords]),
            np.log(length / self.usual[chords]),
            np.log(ringing / length),
            np.log1p(np.maximum(self.chord_at(ends) - chords, 0)),
            (onsets - self.times[chords]) * 50,
        ]
        rows, edge = np.arange(self.count)[:, None], self.count - 1
        before = np.maximum.accumulate(np.where(self.struck, rows, -1))
        after = np.minimum.accumulate(np.where(self.struck, rows, self.count)[::-1])[::-1]
        padded_times = np.append(self.times, np.inf)
        for side, strokes in (-1, before), (1, after):
            others = self.around(side * np.arange(1, 17))[chords]
            beside, is_inside = others[:, 0], others[:, 0] != chords
            keys = strokes[beside[:, None], pitches[:, None] + np.arange(5)]
            waits = np.abs(padded_times[keys] - onsets[:, None]).clip(0.02, 3)
            waits[~is_inside] = 3
            interval = np.abs(self.nearest[beside, pitches])
            span = chords + (side > 0), (chords + (side > 0) + 8 * side).clip(0, edge + 1)
            heard = self.class_sums[span[1], pitches % 12] - self.class_sums[span[0], pitches % 12]
            columns += [
                np.log1p(np.minimum.accumulate(self.low[others] > pitches[:, None], 1).sum(1)),
                np.log1p(np.minimum.accumulate(self.high[others] < pitches[:, None], 1).sum(1)),
                np.log(waits[:, 2]),
                np.log(waits[:, [0, 1, 3, 4]].min(1)),
                self.nearest[beside, pitches] / 6,
                interval == 0,
                interval == 1,
                interval <= 2,
                np.sqrt(np.abs(heard)),
            ]
        return np.column_stack(columns).astype(np.float32)

    def rhythm(self) -> list[Array]:
        logs, usual = np.log(self.gaps), np.log(self.usual)
        before = logs[self.around(np.array([-1]))[:, 0]]
        return [
            _bins(logs, -3.5, 1.5, 14),
            _bins(before, -3.5, 1.5, 14),
            _bins(before - logs[self.around(np.array([-2]))[:, 0]], -1.8, 1.8, 19),
            _bins(before - usual, -1.4, 2.1, 15),
            logs[self.around(np.arange(-3, 4))] - usual[:, None],
            usual + 1.5,
            _smooth(logs, 60) + 1.5,
            np.minimum(self.sizes, 4)[:, None] == np.arange(1, 5),
            np.log(self.sizes / _smooth(self.sizes, 8)) * 2,
            (self.high - self.low) / 16,
            (self.high - self.low) % 12 == 0,
        ]

    def harmony(self) -> list[Array]:
        """How far the pitch classes after a chord's start differ from those before it."""
        spans = self.usual[:, None] * np.array([2, 3, 4, 6, 8, 12, 16])
        here, sums = self.class_sums[:-1, None], self.class_sums
        before = here - sums[self.chord_at(self.times[:, None] - spans)]
        after = sums[self.chord_at(self.times[:, None] + spans)] - here
        change = 1 - _cosine(before, after)
        return [2 * change, 5 * (change - change[self.around(np.array([-1, 1]))].mean(1))]

    def recurrence(self) -> list[Array]:
        """How well the music around a chord matches that so many chords away."""
        earlier = self.around(-_LAGS)
        found = []
        for values, tolerance in (
            (np.diff(self.high, prepend=0), 2),
            (np.diff(self.low, prepend=0), 2),
        ):
            found.append(np.abs(values[earlier] - values[:, None]) <= tolerance)
        found.append(self.sizes[earlier] == self.sizes[:, None])
        found.append(np.abs(np.log(self.gaps[earlier] / self.gaps[:, None])) < 0.25)
        matches = _smooth(np.mean(found, 0), 16)
        same_bass = self.low[earlier[:, :6]] == self.low[:, None]
        return [8 * (matches - matches.mean(1, keepdims=True)), matches.mean(1), same_bass]

    def pedalling(self) -> list[Array]:
        """Whether the pedal is lifted about the chord, and pressed after it."""
        lifts, presses = self.playing.pedal[:, 1], self.playing.pedal[:, 0]
        bounds = self.times - 0.03, self.times + self.gaps - 0.03
        lifted = np.bincount(self.chord_at(lifts), minlength=self.count + 2)[: self.count]
        lifted[[0, -1]] = 0
        pressed = np.searchsorted(presses, bounds[1]) > np.searchsorted(presses, bounds[0])
        is_down = np.searchsorted(presses, self.times) > np.searchsorted(lifts, self.times)
        return [lifted > 0, pressed, is_down]

    def window(self, rows: Ints) -> Ints:
        own = np.arange(len(rows)).reshape(-1, BLOCK, 1)
        others = own[:, :1] + np.arange(-BLOCK, 2 * BLOCK)
        codes = ((others - own + 2 * BLOCK) * LIKENESSES + 1).astype(np.int16)
        traits = (
            self.low % 12,
            np.sign(np.diff(self.high, prepend=0)) * 3 + np.sign(np.diff(self.low, prepend=0)),
            np.minimum(self.sizes, 3),
            np.round(np.log2(self.gaps / self.usual)),
        )
        for bit, trait in enumerate(traits):
            trait = trait.astype(np.int8)
            codes += (trait[rows][own] == trait.take(others, mode="clip")).astype(np.int16) << bit
        present: Ints = codes * ((others >= 0) & (others < self.count))
        return present

    def endings(self, ahead: Ints) -> Ints:
        onsets, ends = self.playing.onsets[:, None], self.playing.ends[:, None]
        pitches = self.playing.pitches[:, None]
        share = np.maximum(self.times[ahead] - onsets, 0.01) / np.maximum(ends - onsets, 0.02)
        holds = np.searchsorted(np.exp(_HOLDS), share)
        codes: Ints = holds * (2 * _WIDEST + 1) + self.nearest[ahead, pitches] + _WIDEST
        return codes


def _smooth(values: Array, reach: int) -> Floats:
    """The mean of each row and `reach` on either side."""
    sums = np.concatenate([np.zeros((1, *values.shape[1:])), values.cumsum(0)])
    rows = np.arange(len(values))
    first, stop = np.maximum(rows - reach, 0), np.minimum(rows + reach + 1, len(values))
    means: Floats = ((sums[stop] - sums[first]).T / (stop - first)).T
    return means


def _bins(values: Floats, low: float, high: float, count: int) -> Floats:
    """Each value shared between the two nearest of `count` columns."""
    places = (values.clip(low, high) - low) * ((count - 1) / (high - low))
    shares: Floats = 2 * np.maximum(1 - np.abs(places[:, None] - np.arange(count)), 0)
    return shares


def _cosine(a: Floats, b: Floats) -> Floats:
    cosine: Floats = (a * b).sum(-1) / np.sqrt((a * a).sum(-1) * (b * b).sum(-1) + 1e-6)
    return cosine
