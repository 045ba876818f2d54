"""Run the network over a piece of any length and turn its logits into probabilities."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from contigtools.networks.layers import (
    ABSENT,
    Floats,
    Ints,
    Operations,
    Weights,
    check_finite,
    count_layers,
)
from contigtools.separation.neural import network
from contigtools.separation.neural.costs import Costs
from contigtools.separation.neural.features import BLOCK, CANDIDATES, MAX_RANKS, Description, Notes
from contigtools.separation.neural.review import network as review

STRETCH = 64 * BLOCK  # notes at a time, which bounds memory
REVIEWED, REVIEW_MARGIN = 8000, 200  # likewise for the review, and the context on each side
IMPOSSIBLE = -30.0
LARGEST_LOGIT = 60.0


class Scores(NamedTuple):
    """The network's view of a piece, a row a note."""

    notes: Notes
    candidates: Ints  # the notes that may follow
    horizons: Ints  # the furthest of them
    gains: Floats  # of linking to each, in nats, over a link across a long rest
    as_successor: Floats  # the probability of each link, as seen from its first note
    as_predecessor: Floats  # and from its second
    no_successor: Floats  # the probability that no candidate follows
    no_predecessor: Floats
    ranks: Floats  # log probability of each voice
    is_strict: bool  # the voices can hold all the notes without chords, so they must
    costs: Costs

    def same_rank(self, before: Ints, after: Ints) -> Floats:
        """The probability that two notes are in one voice, going by their ranks alone."""
        chances: Floats = np.exp(self.ranks[before] + self.ranks[after]).sum(1)
        return chances


class Draft(NamedTuple):
    """The first network's logits, a row a note."""

    notes: Notes
    candidates: Ints
    horizons: Ints
    links: Floats
    no_successor: Floats
    no_predecessor: Floats
    ranks: Floats  # log probabilities
    shared: Floats  # of two voices sharing the notehead
    is_strict: bool

    def chances(self) -> review.Chances:
        odds, ending, starting = map(np.exp, (self.links, self.no_successor, self.no_predecessor))
        outgoing = odds.sum(1) + ending
        arriving = np.bincount(self.candidates.ravel(), odds.ravel(), len(odds))
        incoming = arriving.astype(np.float32) + starting
        onward, backward = odds / outgoing[:, None], odds / incoming[self.candidates]
        return review.Chances(onward, backward, ending / outgoing, starting / incoming)

    def stretch(self, start: int, stop: int) -> Draft:
        """Those notes, without their links to later ones."""
        rows = slice(start, stop)
        candidates = self.candidates[rows] - start
        links = np.where(candidates < stop - start, self.links[rows], ABSENT)
        candidates = np.minimum(candidates, stop - start - 1)
        per_note = (self.no_successor, self.no_predecessor, self.ranks, self.shared)
        ending, starting, ranks, shared = (array[rows] for array in per_note)
        notes, horizons = self.notes.select(rows), self.horizons[rows] - start
        return Draft(
            notes, candidates, horizons, links, ending, starting, ranks, shared, self.is_strict
        )

    def doubts(self, chances: review.Chances) -> review.Doubts:
        return review.describe_doubts(self.notes, self.candidates, chances, np.exp(self.ranks))


def score(weights: Weights, tables: network.Tables, notes: Notes, voices: int) -> Scores:
    return reviewed(weights, draft(weights, tables, notes, voices))


@np.errstate(all="ignore")  # the result is checked instead
def draft(weights: Weights, tables: network.Tables, notes: Notes, voices: int) -> Draft:
    piece = Description(notes, voices)
    is_strict = bool(notes.played is None and piece.slices.sounding.max() <= voices)
    stretches = []
    for rows, candidates, outputs in _stretches(weights, tables, piece):
        links, horizons = np.minimum(outputs.links, LARGEST_LOGIT), candidates[:, -1].copy()
        if is_strict:
            links[notes.onsets[candidates] < notes.ends[rows, None]] = ABSENT
        if links.shape[1] > CANDIDATES:  # keep the best, or a thick texture would fill the memory
            best = np.argpartition(-links, CANDIDATES)[:, :CANDIDATES]
            links, candidates = (np.take_along_axis(a, best, 1) for a in (links, candidates))
        stretches.append((candidates.astype(np.int32), horizons, links, *outputs[1:]))
    candidates, horizons, links, no_successor, no_predecessor, ranks, shared = (
        np.concatenate(arrays) for arrays in zip(*stretches, strict=True)
    )
    ranks = _log_probabilities(ranks, voices)
    first = Draft(
        notes, candidates, horizons, links, no_successor, no_predecessor, ranks, shared, is_strict
    )
    check_finite(first)
    return first


@np.errstate(all="ignore")
def reviewed(weights: Weights, first: Draft) -> Scores:
    links, count = first.links.copy(), len(first.links)
    parts = -(-count // REVIEWED)
    for start, stop in pairwise(count * part // parts for part in range(parts + 1)):
        low, high = max(start - REVIEW_MARGIN, 0), min(stop + REVIEW_MARGIN, count)
        part = first.stretch(low, high) if parts > 1 else first
        (rows, columns), *described = part.doubts(part.chances())
        if len(rows):
            changes, rows = review.corrections(Operations(), weights, *described), rows + low
            links[rows, columns] += changes * ((start <= rows) & (rows < stop))
    gains = links - (first.no_successor[:, None] + first.no_predecessor[first.candidates]) / 2
    scores = Scores(
        first.notes,
        first.candidates,
        first.horizons,
        np.maximum(gains, IMPOSSIBLE),
        *first._replace(links=links).chances(),
        first.ranks,
        first.is_strict,
        Costs(*weights["costs"].tolist()),
    )
    check_finite(scores)
    return scores


def _stretches(
    weights: Weights, tables: network.Tables, piece: Description
) -> Iterator[tuple[slice, Ints, network.Outputs]]:
    """Rows of notes with their candidates and logits, each computed with a margin of context."""
    count = len(piece.notes.pitches)
    candidate_count = max(CANDIDATES, 4 * piece.voices + 4)
    margin = (count_layers(weights) + 1 + candidate_count // BLOCK) * BLOCK
    start = 0
    while start < count:
        stop = count if count - start < STRETCH + 2 * margin else start + STRETCH
        first = max(0, start - margin)
        inputs = piece.inputs(first, min(count, stop + margin), candidate_count)
        outputs = network.forward(Operations(), weights, tables, inputs)
        kept = slice(start - first, stop - first)
        logits = network.Outputs(*(array[kept] for array in outputs))
        yield slice(start, stop), inputs.candidates[kept] + first, logits
        start = stop


def _log_probabilities(logits: Floats, voices: int) -> Floats:
    if voices > MAX_RANKS:
        places = np.linspace(0, MAX_RANKS - 1, voices)
        logits = logits @ np.maximum(
            0, 1 - np.abs(np.arange(MAX_RANKS)[:, None] - places), dtype=np.float32
        )
    logits = logits[:, :voices] - logits[:, :voices].max(1, keepdims=True)
    normalised: Floats = logits - np.log(np.exp(logits).sum(1, keepdims=True))
    return normalised
