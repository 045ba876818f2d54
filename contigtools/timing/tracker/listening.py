"""Runs the network over a whole performance."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import numpy as np

from contigtools.networks import files
from contigtools.networks.layers import Floats, Ints, Operations, Weights
from contigtools.timing.playing import Playing, chord_means
from contigtools.timing.tracker import features, network
from contigtools.timing.tracker.network import ChordAnswers, NoteAnswers

_STRETCH, _CONTEXT = 2048, 96  # chords in one pass, which bounds memory, and on either side of them


class Heard(NamedTuple):
    """Log probabilities for each chord, and logits for each note."""

    chords: Ints  # of each note
    times: Floats  # of each chord
    of_chords: ChordAnswers
    of_notes: NoteAnswers


@cache
def packaged_weights() -> Weights:
    return files.load(network.NAME)


def listen(playing: Playing, weights: Weights | None = None) -> Heard:
    weights, chords = weights or packaged_weights(), playing.chords()
    count = int(chords[-1]) + 1
    of_chords, of_notes = [], []
    for start in range(0, count, _STRETCH):
        first, stop = max(start - _CONTEXT, 0), start + _STRETCH
        low, begin, end, high = np.searchsorted(chords, [first, start, stop, stop + _CONTEXT])
        inputs = features.describe(
            playing.select(slice(low, high)), chords[low:high] - first, not low, high == len(chords)
        )
        chord_logits, note_logits = network.forward(Operations(), weights, inputs)
        of_chords.append([rows[start - first : min(stop, count) - first] for rows in chord_logits])
        of_notes.append([rows[begin - low : end - low] for rows in note_logits])
    return Heard(
        chords,
        chord_means(playing.onsets, chords),
        ChordAnswers(*(log_shares(np.concatenate(rows)) for rows in zip(*of_chords, strict=True))),
        NoteAnswers(*map(np.concatenate, zip(*of_notes, strict=True))),
    )


def log_shares(logits: Floats) -> Floats:
    logits = logits - logits.max(1, keepdims=True)
    shares: Floats = logits - np.log(np.exp(logits).sum(1, keepdims=True))
    return shares
