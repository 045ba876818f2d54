"""Measure a model on held-out examples."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from contigtools.metrics.counts import Counts, Value, count
from contigtools.metrics.fifths import false_fifths
from contigtools.music.piece import Note
from contigtools.networks.layers import Ints
from contigtools.separation.neural.decoding import decode
from contigtools.separation.neural.model import Model
from contigtools.separation.neural.scoring import score
from contigtools.training.lines.examples import Example


def measure(model: Model, examples: Iterable[Example]) -> Counts:
    """Pooled counts, with the number of voices given."""
    total = Counts()
    for example in examples:
        total += judge(example, decode(score(*model, example.notes, example.voices)))
    return total


def judge(example: Example, voices: Ints) -> Counts:
    notes = example.notes
    values: list[Value] = [(value,) for value in note_values(example).tolist()]
    parts, found = (example.parts + 1).tolist(), (voices + 1).tolist()
    counts = count(values, parts, found)
    onsets, ends = np.unique([notes.onsets, notes.ends], return_inverse=True)[1].reshape(2, -1)
    known = map(Note, onsets.tolist(), (ends - onsets).tolist(), notes.pitches.tolist())
    truth, estimate = (list(zip(values, labels)) for labels in (parts, found))
    counts.false_fifths = false_fifths(truth, estimate, dict(zip(values, known)))
    return counts


def note_values(example: Example) -> Ints:
    """Rising numbers that are equal for interchangeable notes."""
    notes = example.notes
    differs = np.diff([notes.onsets, notes.ends, notes.pitches], prepend=-1).any(0)
    return np.cumsum(differs)
