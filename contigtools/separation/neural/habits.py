"""What each voice has done so far in the search, as evidence for whose the next chains are.

The networks see a few bars of a thick texture: too little to tell who returns after a rest. A
voice keeps to its pitches and note values, takes its old part when a passage comes back, and keeps
its company: which other voices rest, move with it or double it.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from contigtools.networks.layers import Floats, Ints
from contigtools.separation.neural.costs import Costs
from contigtools.separation.neural.features import Notes, Slices

# What another voice does as a note starts, under it or (one more) over it.
HELD, STRUCK, IN_RHYTHM, OCTAVE, UNISON, SILENT = 0, 2, 4, 6, 8, 9
PRIOR_NOTES = 50  # of the whole piece's kind, added to each voice's own
PRIOR_PASSAGES = 0.3


class Advice(NamedTuple):
    """For some chains. `meetings` times `company` is the gain of a chain beside an earlier one."""

    preferences: Floats  # by chain and voice
    meetings: Floats  # by chain, earlier chain and relation, seen from either
    company: Floats  # by the earlier chain's voice and relation together, and by voice


class Habits:
    def __init__(self, notes: Notes, chain_of: Ints, voices: int, costs: Costs) -> None:
        self._costs = costs
        by_chain = np.argsort(chain_of, kind="stable")
        self._chain, self._kinds = chain_of[by_chain], _kinds(notes)[by_chain]
        self._kind_shares = np.bincount(self._kinds.ravel()) / len(chain_of)

        note, other, relations = _meetings(notes, chain_of)
        self._others = np.bincount(note, minlength=len(chain_of))[by_chain]
        shares = np.bincount(relations, minlength=SILENT + 1) + 1.0
        shares[SILENT] += max(len(chain_of) * (voices - 1) - len(note), len(note) / 50)
        self._relation_shares = shares / shares.sum()
        own, others = chain_of[note], chain_of[other]
        order = np.argsort(np.maximum(own, others), kind="stable")
        self._later, self._earlier = np.maximum(own, others)[order], np.minimum(own, others)[order]
        self._relations = (relations + SILENT * (own < others))[order]

        self._kinds_seen = np.zeros((len(self._kind_shares), voices))
        self._notes_seen = np.zeros(voices)
        self._meetings_seen = np.zeros((voices, voices, 2 * SILENT))

    def learn(self, start: int, stop: int, voices: Ints, times: float = 1.0) -> None:
        """Count those chains, or with -1 forget them. `voices` has a row for every chain."""
        notes, met = _between(self._chain, start, stop), _between(self._later, start, stop)
        own = voices[self._chain[notes]]
        np.add.at(self._kinds_seen, (self._kinds[notes], own[:, None]), times)
        np.add.at(self._notes_seen, own, times)
        pairs = voices[self._later[met]], voices[self._earlier[met]]
        np.add.at(self._meetings_seen, (*pairs, self._relations[met]), times)

    def advise(self, start: int, stop: int, earlier: Ints) -> Advice:
        """For those chains, beside the `earlier` ones, which rise."""
        notes, met = _between(self._chain, start, stop), _between(self._later, start, stop)
        alone, a_meeting, company = self._company()
        by_note = self._suitability(self._kinds[notes]) + alone
        by_note += self._others[notes, None] * a_meeting
        firsts = np.searchsorted(self._chain[notes], np.arange(start, stop))
        columns = np.searchsorted(earlier, self._earlier[met])
        meetings = np.zeros((stop - start, len(earlier), 2 * SILENT), np.float32)
        is_known = (earlier[columns] == self._earlier[met]).astype(np.float32)
        np.add.at(meetings, (self._later[met] - start, columns, self._relations[met]), is_known)
        return Advice(np.add.reduceat(by_note, firsts), meetings, company)

    def _suitability(self, kinds: Ints) -> Floats:
        seen, costs = self._kinds_seen[kinds.T], self._costs
        pitch, length = np.log(
            (seen[:2] + PRIOR_NOTES * self._kind_shares[kinds.T[:2], None])
            / (self._notes_seen + PRIOR_NOTES)
        )
        passage = np.log(seen[2] + PRIOR_PASSAGES)
        total: Floats = costs.pitch * pitch + costs.length * length + costs.passage * passage
        return total

    def _company(self) -> tuple[Floats, Floats, Floats]:
        """By voice, the gain of a note alone and of a usual meeting; and `Advice.company`.

        The usual gain is paid in advance, or a chain would be judged before its company is known.
        """
        met, voices = self._meetings_seen, len(self._notes_seen)
        seen = met[:, :, :SILENT] + met[:, :, SILENT:].swapaxes(0, 1)
        silent = np.maximum(self._notes_seen[:, None] - seen.sum(2), 0)
        seen = np.dstack([seen, silent]) + PRIOR_NOTES * self._relation_shares
        is_other = 1 - np.eye(voices)[:, :, None]
        gains = np.log(seen / seen.sum(2, keepdims=True) / self._relation_shares) * is_other
        gains *= self._costs.company / max(voices - 1, 1)
        sounding, shares = (
            gains[:, :, :SILENT] - gains[:, :, SILENT:],
            seen[:, :, :SILENT] * is_other,
        )
        usual = (sounding * shares).sum((1, 2)) / (shares.sum((1, 2)) + 1e-9)
        sounding -= usual[:, None, None]
        company = np.dstack([sounding, sounding.swapaxes(0, 1)]).reshape(voices, -1).T
        return gains[:, :, SILENT].sum(1), usual, company.astype(np.float32, order="C")


def _between(chains: Ints, start: int, stop: int) -> slice:
    return slice(*np.searchsorted(chains, [start, stop]))


def _kinds(notes: Notes) -> Ints:
    """For each note, one number for its pitch, one for its length and one for its passage."""
    lengths = np.round(2 * np.log2(notes.ends - notes.onsets))
    moments = np.unique(notes.onsets, return_inverse=True)[1]
    chords = np.bincount(moments, np.sin(notes.pitches * 1.37 + lengths * 0.77))  # a hash
    passages = (chords + 1.7 * np.roll(chords, 1) + 2.3 * np.roll(chords, -1))[moments]
    traits = notes.pitches, lengths, np.round(passages + 1.1 * notes.pitches, 6)
    kinds = np.stack([np.unique(trait, return_inverse=True)[1] for trait in traits], 1)
    sizes = kinds.max(0) + 1
    numbered: Ints = kinds + sizes.cumsum() - sizes
    return numbered


def _meetings(notes: Notes, chain_of: Ints) -> tuple[Ints, Ints, Ints]:
    """Each note with every note of another chain that sounds as it starts, and their relation."""
    slices = Slices.of(notes.onsets, notes.ends)
    starts = np.searchsorted(slices.first, slices.first)
    counts = np.searchsorted(slices.first, slices.last, "right") - starts
    other = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    note = np.arange(len(other)) - np.repeat(counts.cumsum() - counts - starts, counts)
    is_apart = chain_of[note] != chain_of[other]
    note, other = note[is_apart], other[is_apart]
    intervals = notes.pitches[other] - notes.pitches[note]
    is_held, is_unlike = (
        notes.onsets[other] < notes.onsets[note],
        notes.ends[other] != notes.ends[note],
    )
    cases = [is_held, is_unlike, intervals % 12 != 0, intervals != 0]
    return (
        note,
        other,
        np.select(cases, [HELD, STRUCK, IN_RHYTHM, OCTAVE], UNISON) + (intervals > 0),
    )
