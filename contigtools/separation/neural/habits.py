"""How well each note suits each voice, going by what a first decoding gave that voice elsewhere.

The network sees a bar or two of a thick texture: too little to tell who returns after a rest.
"""

from __future__ import annotations

import numpy as np

from contigtools.networks.layers import Floats, Ints
from contigtools.separation.neural.features import Notes

SILENT, HELD, STRUCK, IN_RHYTHM, OCTAVE, UNISON = RELATIONS = range(6)  # of a voice to a note
PRIOR_NOTES = 20  # of the whole piece's kind, added to each voice's own
SECTIONS = 8  # a note is judged by the others, so that a mistake does not vouch for itself
SHAPES = {"habits": (3,)}


def describe_habits(notes: Notes, ranks: Ints, count: int) -> Floats:
    """Log likelihoods by note and voice: of its pitch, of its length, and of its company."""
    lengths = np.round(2 * np.log2(notes.ends - notes.onsets)).astype(int)
    own = [_suitability(values, ranks, count) for values in (notes.pitches, lengths)]
    return np.stack([*own, _company(notes, ranks, count)], 2)


def _suitability(values: Ints, ranks: Ints, count: int) -> Floats:
    kinds = np.unique(values, return_inverse=True)[1]
    sections = np.arange(len(ranks)) * SECTIONS // len(ranks)
    seen = np.zeros((SECTIONS, kinds.max() + 1, count))
    np.add.at(seen, (sections, kinds, ranks), 1)
    elsewhere = seen.sum(0) - seen + PRIOR_NOTES * (np.bincount(kinds) / len(kinds))[:, None]
    likelihoods: Floats = np.log(elsewhere / elsewhere.sum(1, keepdims=True))[sections, kinds]
    return likelihoods


def _company(notes: Notes, ranks: Ints, count: int) -> Floats:
    """Who rests, moves and doubles with a voice. A note trades places with the voice it tries."""
    relations = np.stack([_relations(notes, ranks == voice) for voice in range(count)], 1)
    voices, rows = np.arange(count), np.arange(len(ranks))
    sections = rows * SECTIONS // len(ranks)
    seen = np.zeros((SECTIONS, count, len(RELATIONS), count))
    np.add.at(seen, (sections[:, None], voices, relations, ranks[:, None]), 1)
    seen[:, voices, :, voices] = 0
    prior = (seen.sum((0, 1, 3)) + 1) / (seen.sum() + len(RELATIONS))
    elsewhere = seen.sum(0) - seen + PRIOR_NOTES * prior[:, None]
    table = np.log(elsewhere / elsewhere.sum(2, keepdims=True))
    table[:, voices, :, voices] = 0
    total: Floats = table[sections[:, None], ranks[:, None], relations, voices]
    for other in voices:
        total += table[sections, other, relations[:, other]] * (ranks != other)[:, None]
    return total / max(1, count - 1)


def _relations(notes: Notes, is_member: Ints) -> Ints:
    """What one voice does as each note starts."""
    members = np.flatnonzero(is_member)
    if not len(members):
        return np.full(len(is_member), SILENT)
    latest = members[np.searchsorted(notes.onsets[members], notes.onsets, "right") - 1]
    intervals = notes.pitches[latest] - notes.pitches
    is_silent = (notes.onsets[latest] > notes.onsets) | (notes.ends[latest] <= notes.onsets)
    is_held, is_unlike = notes.onsets[latest] < notes.onsets, notes.ends[latest] != notes.ends
    cases = [is_silent, is_held, is_unlike, intervals % 12 != 0, intervals != 0]
    return np.select(cases, [SILENT, HELD, STRUCK, IN_RHYTHM, OCTAVE], UNISON)
