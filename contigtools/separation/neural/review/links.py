"""The links that the first network leaves possible, and the lines that the likely ones form."""

from __future__ import annotations

import numpy as np

from contigtools.networks.layers import Floats, Ints

LEAST_CHANCE = 1e-3  # of a link, or of its absence, that is worth a second look
RELATIVES = 5  # see `PossibleLinks.relatives`


class PossibleLinks:
    """A row a link, in order of their first notes. The counts of notes and links stand for none."""

    def __init__(self, before: Ints, after: Ints, chances: Floats, notes: int) -> None:
        self.before, self.after, self.chances, self.notes = before, after, chances, notes
        rows = np.flatnonzero(chances > 0.5)
        arriving, leaving = np.full((2, notes + 1), len(before))
        arriving[after[rows]] = leaving[before[rows]] = rows
        self.likely = arriving, leaving  # each note's link in and out
        self.lines = np.append(before, notes)[arriving], np.append(after, notes)[leaving]

    def where(self, rows: Ints) -> PossibleLinks:
        return PossibleLinks(self.before[rows], self.after[rows], self.chances[rows], self.notes)

    def relatives(self) -> Ints:
        """For each link: its strongest rival from its first note, and to its second; the link that
        is made with it if those two are not; and the likely links before and after it.
        """
        count, base = len(self.before), self.notes + 1
        onward, backward = self._rivals(self.before), self._rivals(self.after)
        before, after = (np.append(ends, self.notes) for ends in (self.before, self.after))
        keys, wanted = before * base + after, before[backward] * base + after[onward]
        order = np.argsort(keys)
        found = order[np.searchsorted(keys[order], wanted)]
        arriving, leaving = self.likely
        partner = np.where(keys[found] == wanted, found, count)
        return np.stack([onward, backward, partner, arriving[self.before], leaving[self.after]], 1)

    def _rivals(self, shared: Ints) -> Ints:
        order = np.append(np.lexsort((-self.chances, shared)), len(shared))
        ordered = np.append(shared, -1)[order]
        best = np.searchsorted(ordered[:-1], shared)
        rival = best + (order[best] == np.arange(len(shared)))
        return np.where(ordered[rival] == shared, order[rival], len(shared))
