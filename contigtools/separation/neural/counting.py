"""Estimate the number of voices from how often, and where, each number of notes sounds."""

from __future__ import annotations

from typing import Any

import numpy as np

from contigtools.networks.layers import Array, Floats, Ints, Operations, Weights
from contigtools.separation.neural.features import Notes, Slices

SECTIONS = 12
PLAYING_FEATURES = 15
UNISON_FEATURES = 4
FEATURES = 26 + PLAYING_FEATURES + UNISON_FEATURES
SHAPES = {"count_in": (FEATURES, 32), "count_out": (32,)}


def count_voices(weights: Weights, notes: Notes) -> int:
    return int(count_logits(Operations(), weights, describe_counts(notes)).argmax()) + 1


def count_logits(ops: Operations, weights: Weights, described: Array) -> Array:
    return ops.relu(described @ weights["count_in"]) @ weights["count_out"]


def describe_counts(notes: Notes) -> Floats:
    """A row for each possible count, from one to the most notes that ever sound together."""
    slices = Slices.of(notes.onsets, notes.ends)
    sounding = slices.sounding
    # Notes that start and end together may be one voice's chord.
    is_new = (np.diff(notes.onsets, prepend=-1) != 0) | (np.diff(notes.ends, prepend=-1) != 0)
    rhythms = Slices.of(notes.onsets[is_new], notes.ends[is_new]).sounding
    counts = np.arange(1, sounding.max() + 1)
    before_close = sounding[: len(sounding) * 5 // 6 + 1]
    peaks = np.array([part.max(initial=0) for part in np.array_split(sounding, SECTIONS)])
    columns = [
        *(_log_share(sounding, counts + more) for more in (-1, 0, 1, 2)),
        *(_log_share(rhythms, counts + more) for more in (-1, 0, 1)),
        *(_log_share(before_close, counts + more) for more in (0, 1)),
        *(_share(values, counts + more) for values in (sounding, peaks) for more in (0, 1)),
        *(_log_share(_sustained(sounding), counts + more) for more in (0, 1)),
        *(counts == count for count in (1, 2, 3, 4, 5)),
        counts == counts[-1],
        np.log(counts) / 2,
        np.log(counts / sounding.mean()),
        np.log(min(len(sounding), 1500)) - 6,
        notes.played is not None,
        1,
        *_playing_columns(notes, counts),
        *_unison_columns(notes, slices, counts),
    ]
    return np.stack(np.broadcast_arrays(*columns), 1).astype(np.float32)


def _playing_columns(notes: Notes, counts: Ints) -> list[Any]:
    """Measures of thickness that a player's legato and staccato disturb less."""
    if notes.played is None:
        return [0] * PLAYING_FEATURES
    onsets, pitches = notes.onsets, notes.pitches
    first_halves = np.minimum(notes.ends, notes.played @ [0.45, 0.55] - 0.05)
    until_a_step = notes.ends  # a note that is followed by a step has probably been left for it
    for ahead in range(1, 13):
        later = np.minimum(np.arange(len(onsets)) + ahead, len(onsets) - 1)
        is_step = (np.abs(pitches[later] - pitches) <= 2) & (onsets[later] > onsets)
        until_a_step = np.minimum(until_a_step, np.where(is_step, onsets[later], np.inf))
    struck = np.unique(onsets, return_counts=True)[1]
    textures = struck, *(Slices.of(onsets, ends).sounding for ends in (first_halves, until_a_step))
    return [
        *(_log_share(texture, counts + more) for texture in textures for more in (-1, 0, 1)),
        *(_share(texture, counts) for texture in textures),
        (np.ptp(np.quantile(pitches, [0.02, 0.98])) - 36) / 10,
        np.log(notes.usual_step()) + 1.7,
        3 * (1 - len(struck) / len(onsets)),
    ]


def _unison_columns(notes: Notes, slices: Slices, counts: Ints) -> list[Any]:
    """Two equal notes are seldom one voice's chord: they tell of doubled parts."""
    is_twin = (np.diff(notes.pitches) == 0) & (np.diff(slices.first) == 0)
    twins = np.bincount(slices.first[1:], is_twin, len(slices.times))
    in_unison = slices.sounding * (twins > 0)
    share = np.sqrt(is_twin.sum() / len(notes.pitches))
    return [
        *(_log_share(in_unison, counts + more) for more in (0, 1)),
        3 * share,
        3 * share * (counts == counts[-1]),
    ]


def _sustained(sounding: Ints) -> Ints:
    """The thickness that lasts for four slices running, as a passing chord does not."""
    padded = np.pad(sounding, (0, 3))
    lasting: Ints = np.minimum.reduce([padded[shift:][: len(sounding)] for shift in range(4)])
    return lasting


def _share(values: Ints, least: Ints) -> Floats:
    return 1 - np.searchsorted(np.sort(values), least) / len(values)


def _log_share(values: Ints, least: Ints) -> Floats:
    return np.log1p(500 * _share(values, least)) / 3
