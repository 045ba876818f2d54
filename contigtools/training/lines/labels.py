"""Give every note of a performance a part, from a truth file that lists most of them."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from contigtools.errors import InputError
from contigtools.metrics.reference import align
from contigtools.metrics.reference_files import read_references
from contigtools.music.piece import Piece
from contigtools.networks.layers import Floats, Ints
from contigtools.separation.neural.features import Notes
from contigtools.separation.observing import observe
from contigtools.training.lines.examples import Example

GAP_COST = 4.0  # semitones a second
OVERLAP_COST = 15.0  # semitones, where the shorter note lies wholly within the other


def labelled_performance(piece: Piece, truth: Path) -> Example:
    """An omitted note (an ornament, a unison, a slip) joins the part in whose line it fits best."""
    texture, positions = observe(piece)
    reference = next(read_references(str(truth), mono=False))[1]
    try:
        labelled, values = align(reference, piece, positions)
    except InputError as error:
        raise InputError(error.cause, file=str(truth)) from None
    part_of = dict(labelled)
    parts = np.array([part_of.get(value, -1) for value in values])
    notes = Notes.of(texture)
    spans = np.stack([notes.onsets, notes.ends], 1) if notes.played is None else notes.played
    listed = np.unique(parts[parts >= 0])
    misfits = [_misfits(spans, notes.pitches, np.flatnonzero(parts == part)) for part in listed]
    return Example(notes, np.where(parts >= 0, parts, listed[np.argmin(misfits, 0)])).ranked()


def _misfits(spans: Floats, pitches: Ints, line: Ints) -> Floats:
    """How badly each note would fit between its neighbours in `line`."""
    onsets, ends = spans.T
    after = np.searchsorted(onsets[line], onsets)
    beside = line.take([after - 1, after], mode="clip")
    overlaps = np.minimum(ends[beside], ends) - np.maximum(onsets[beside], onsets)
    shorter = np.minimum(ends - onsets, (ends - onsets)[beside])
    costs = np.abs(pitches[beside] - pitches) + GAP_COST * np.clip(-overlaps, 0, 2)
    misfits: Floats = (costs + OVERLAP_COST * np.maximum(overlaps / shorter, 0)).sum(0)
    return misfits
