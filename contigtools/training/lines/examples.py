"""Scores with known parts, as arrays to train on."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from contigtools.networks.layers import Floats, Ints
from contigtools.separation.neural.features import Notes


@dataclass(slots=True)
class Example:
    """Notes in the texture's order, with the answer."""

    notes: Notes
    parts: Ints
    shared: NDArray[np.bool_] | None = None  # noteheads of two parts, where unisons were merged

    def __len__(self) -> int:
        return len(self.parts)

    def select(self, rows: Any) -> Example:
        shared = None if self.shared is None else self.shared[rows]
        return Example(self.notes.select(rows), self.parts[rows], shared)

    def changed(self, **fields: Any) -> Example:
        return replace(self, notes=replace(self.notes, **fields))

    def ranked(self) -> Example:
        """Parts numbered by falling mean pitch."""
        parts = np.unique(self.parts, return_inverse=True)[1]
        means: Floats = np.bincount(parts, self.notes.pitches) / np.bincount(parts)
        return replace(self, parts=np.argsort(np.argsort(-means))[parts]).ordered()

    def ordered(self) -> Example:
        """Parts numbered from 0 without gaps, and notes in order again.

        Of two equal notes the first is the higher part's: they are interchangeable, and the
        network needs one convention to learn.
        """
        parts = np.unique(self.parts, return_inverse=True)[1]
        order = np.lexsort((parts, -self.notes.ends, -self.notes.pitches, self.notes.onsets))
        return replace(self, parts=parts).select(order)

    @property
    def voices(self) -> int:
        return int(self.parts.max()) + 1
