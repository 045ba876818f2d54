"""What a link would join: the likely line that leads up to it, and the one that follows it."""

from __future__ import annotations

from typing import Any

import numpy as np

from contigtools.networks.layers import Floats, Ints
from contigtools.separation.neural.features import Notes
from contigtools.separation.neural.review.links import PossibleLinks

FEATURES = 73
DOUBLINGS = 2  # a line is summed up over 4 notes, and then over 16


def describe_phrases(notes: Notes, ranks: Floats, links: PossibleLinks, rows: Ints) -> list[Any]:
    """A column for each link of `rows`. `ranks` has each note's probability of each voice."""
    before, after = links.before[rows], links.after[rows]
    pitches, step = notes.pitches.astype(np.float32), notes.usual_step()
    lengths = np.log2((notes.ends - notes.onsets) / step + 0.05)
    moments = np.searchsorted(notes.onsets, notes.onsets)
    doubled = [_is_repeated(moments * 128 + key) for key in (notes.pitches, notes.pitches % 12)]
    company = np.log(np.bincount(moments)[moments])
    leap, gap = pitches[after] - pitches[before], (notes.onsets[after] - notes.ends[before]) / step
    columns = [np.tanh(leap / 6), np.log1p(np.abs(leap)), np.arcsinh(gap), gap > 0]
    columns.append(notes.onsets[after] == notes.onsets[before])

    traits = np.column_stack([pitches * 0 + 1, pitches / 4, lengths, company, *doubled, ranks])
    bounds = np.stack([pitches, -pitches], 1)
    sides = []
    for note, onward in zip((before, after), links.lines, strict=True):
        columns += [lengths[note], doubled[0][note], *_last_steps(pitches, lengths, note, onward)]
        sides.append(_summaries(traits, bounds, note, onward))
    for (earlier, earlier_bounds), (later, later_bounds) in zip(*sides, strict=True):
        for sums in earlier, later:
            sums[1:] /= sums[0]
            columns += [np.log(sums[0]), *sums[2:6], sums[6:].max(0)]
        changes = (earlier - later)[1:6]
        columns += [changes[0], *np.abs(changes), np.log((earlier * later)[6:].sum(0) + 0.01)]
        compass = np.maximum(earlier_bounds, later_bounds).sum(0)
        columns += [
            compass / 6 - 2,
            *((compass - own.sum(0)) / 4 for own in (earlier_bounds, later_bounds)),
        ]
        columns += [np.abs(earlier[1] - pitches[after] / 4), np.abs(later[1] - pitches[before] / 4)]
        columns += [*np.abs(earlier_bounds - later_bounds) / 4]
    return columns


def _is_repeated(keys: Ints) -> Any:
    _, kinds, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[kinds] > 1


def _last_steps(pitches: Floats, lengths: Floats, note: Ints, onward: Ints) -> list[Floats]:
    """The interval to each of the line's two nearest notes, and its length."""
    columns = []
    for _ in range(2):
        other = np.where(onward[note] < len(pitches), onward[note], note)
        leap = pitches[other] - pitches[note]
        columns += [np.tanh(leap / 4), np.log1p(np.abs(leap)), lengths[other] - lengths[note]]
        note = other
    return columns


def _summaries(traits: Floats, bounds: Floats, note: Ints, onward: Ints) -> list[Any]:
    """The sums of `traits` and the greatest `bounds` along each note's line, at each reach."""
    sums = np.vstack([traits, traits[:1] * 0], dtype=np.float32)
    bounds = np.vstack([bounds, bounds[:1] - 999])
    found = []
    for _ in range(DOUBLINGS):
        for _ in range(2):
            sums, bounds = sums + sums.take(onward, 0), np.maximum(bounds, bounds.take(onward, 0))
            onward = onward[onward]
        found.append((sums.take(note, 0).T.copy(), bounds.take(note, 0).T.copy()))
    return found
