"""Runs of notes whose links are not questioned, and the gains of linking one run to another."""

from __future__ import annotations

from bisect import bisect_left
from heapq import heappop, heappush

import numpy as np

from contigtools.networks.layers import Floats, Ints
from contigtools.separation.neural.scoring import IMPOSSIBLE, Scores
from contigtools.separation.neural.search import NO_CHAIN

# A link is not questioned if it is this likely from both its notes, and their ranks agree.
SURE, AGREEING = 0.95, 0.7
CERTAIN = 0.998  # nor is one this likely, whatever the ranks say
FORBIDDEN = 1e4  # nats, for what is done only if nothing else can be


def sure_successors(scores: Scores) -> Ints:
    """The note that each note is linked to beyond question, or 0."""
    sureness = np.minimum(scores.as_successor, scores.as_predecessor)
    rows, best = np.arange(len(sureness)), sureness.argmax(1)
    following = scores.candidates[rows, best]
    ranks_agree = scores.same_rank(rows, following) > AGREEING
    return np.where(sureness[rows, best] > np.where(ranks_agree, SURE, CERTAIN), following, 0)


class Chains:
    def __init__(self, scores: Scores, sure_successors: Ints) -> None:
        runs = _runs(scores, sure_successors)
        self.scores = scores
        self.members = np.fromiter((note for run in runs for note in run), int)
        lengths = np.fromiter(map(len, runs), int)
        self.starts = lengths.cumsum() - lengths
        self.firsts, self.lasts = self.members[self.starts], self.members[self.starts + lengths - 1]
        self.of_note = np.empty_like(self.members)
        self.of_note[self.members] = np.repeat(np.arange(len(runs)), lengths)

    def sums(self, rows: Floats) -> Floats:
        """A row a chain, from a row a note."""
        return np.add.reduceat(rows[self.members], self.starts)

    def link_gains(self, later: Ints, earlier: Ints) -> Floats:
        """See `search.LinkGains`. A link that the networks did not score pays for its leap."""
        scores, notes = self.scores, self.scores.notes
        firsts, lasts = self.firsts[later], self.lasts[earlier]
        overlap = FORBIDDEN if scores.is_strict else scores.costs.overlap
        passed_over = IMPOSSIBLE * (firsts[:, None] <= scores.horizons[lasts])
        gains = np.where(notes.ends[lasts] > notes.onsets[firsts, None], -overlap, passed_over)
        gains -= scores.costs.leap * np.abs(notes.pitches[firsts, None] - notes.pitches[lasts])
        candidates, scored = scores.candidates[lasts], scores.gains[lasts]
        rows = (self.of_note[candidates] - later[0]).clip(0, len(later) - 1)
        cells = np.nonzero((firsts[rows] == candidates) & (scored > IMPOSSIBLE))
        gains[rows[cells], cells[0]] = scored[cells]
        gains[lasts >= firsts[:, None]] = -FORBIDDEN  # that chain is still running
        gains[:, earlier == NO_CHAIN] = 0
        return gains


def _runs(scores: Scores, sure_successors: Ints) -> list[list[int]]:
    """Runs of sure links, in order of their first notes, cut so that each finds a free voice."""
    count, voices = scores.ranks.shape
    successors: list[int] = sure_successors.tolist()  # 0 for none
    is_first = np.ones(count, bool)
    is_first[sure_successors[sure_successors > 0]] = False

    chains: list[list[int]] = []
    running: list[list[int]] = []
    waiting: list[int] = np.flatnonzero(is_first).tolist()
    onsets, ends = scores.notes.onsets.tolist(), scores.notes.ends.tolist()
    busy_until = ends if scores.is_strict else [0.0] * count
    while waiting:
        first = note = heappop(waiting)
        running = [c for c in running if c[-1] > first or busy_until[c[-1]] > onsets[first]]
        if len(running) >= voices:  # no voice is free: question the links that pass this note
            for chain in running:
                if (at := bisect_left(chain, first)) < len(chain):
                    heappush(waiting, chain[at])
                    del chain[at:]
        chain = [first]
        while note := successors[note]:
            chain.append(note)
        chains.append(chain)
        running.append(chain)
    return chains
