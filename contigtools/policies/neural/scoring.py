"""Run the network over a piece of any length and turn its logits into probabilities."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from contigtools.policies.neural import network
from contigtools.policies.neural.features import (
    BLOCK,
    CANDIDATES,
    MAX_RANKS,
    Description,
    Floats,
    Ints,
    Notes,
)

STRETCH = 64 * BLOCK  # notes at a time, which bounds memory
IMPOSSIBLE = -30.0


class Scores(NamedTuple):
    """The network's view of a piece, a row a note."""

    notes: Notes
    candidates: Ints  # the notes that may follow
    gains: Floats  # of linking to each, in nats, over a link across a long rest
    as_successor: Floats  # the probability of each link, as seen from its first note
    as_predecessor: Floats  # and from its second
    no_successor: Floats  # the probability that no candidate follows
    no_predecessor: Floats
    ranks: Floats  # log probability of each voice
    shared: Floats  # logit of two voices sharing the notehead
    is_strict: bool  # the voices can hold all the notes without chords, so they must


def score(weights: network.Weights, tables: network.Tables, notes: Notes, voices: int) -> Scores:
    piece = Description(notes, voices)
    count = len(notes.pitches)
    margin = (network.count_layers(weights) + 2) * BLOCK + 8 * voices // BLOCK * BLOCK
    stretches = []
    for start in range(0, count, STRETCH):
        first = max(0, start - margin)
        stop = min(count, start + STRETCH + margin)
        inputs = piece.inputs(first, stop, max(CANDIDATES, 4 * voices + 4))
        outputs = network.forward(network.Operations(), weights, tables, inputs)
        kept = slice(start - first, min(count, start + STRETCH) - first)
        stretches.append([array[kept] for array in (inputs.candidates + first, *outputs)])
    candidates, links, no_successor, no_predecessor, ranks, shared = (
        np.concatenate(arrays) for arrays in zip(*stretches, strict=True)
    )

    is_strict = notes.played is None and piece.slices.sounding.max() <= voices
    if is_strict:
        links[notes.onsets[candidates] < notes.ends[:, None]] = 2 * IMPOSSIBLE
    odds = np.exp(np.clip(links, 2 * IMPOSSIBLE, 60))
    ending, starting = np.exp(no_successor), np.exp(no_predecessor)
    outgoing = odds.sum(1) + ending
    incoming = np.bincount(candidates.ravel(), odds.ravel(), count) + starting
    gains = links - (no_successor[:, None] + no_predecessor[candidates]) / 2
    return Scores(
        notes,
        candidates,
        np.maximum(gains, IMPOSSIBLE),
        odds / outgoing[:, None],
        odds / incoming[candidates],
        ending / outgoing,
        starting / incoming,
        _log_probabilities(ranks, voices),
        shared,
        bool(is_strict),
    )


def _log_probabilities(logits: Floats, voices: int) -> Floats:
    if voices > MAX_RANKS:
        places = np.linspace(0, MAX_RANKS - 1, voices)
        logits = logits @ np.maximum(0, 1 - np.abs(np.arange(MAX_RANKS)[:, None] - places))
    logits = logits[:, :voices] - logits[:, :voices].max(1, keepdims=True)
    normalised: Floats = logits - np.log(np.exp(logits).sum(1, keepdims=True))
    return normalised
