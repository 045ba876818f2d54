"""Draw varied stretches of the examples, with what the network should answer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from contigtools.separation.neural.confidence import predecessors
from contigtools.separation.neural.features import BLOCK, CANDIDATES, MAX_RANKS, Description, Inputs
from contigtools.training.lines.examples import Example
from contigtools.training.lines.variation import vary

STRETCH = 24 * BLOCK
BATCH_NOTES = 6 * STRETCH
THICKEST = 7  # voices; pieces of more are too few to be drawn yet more often
UNKNOWN = -100  # a target that the loss ignores


class Shares(NamedTuple):
    """Of the stretches drawn. Scarce music comes late, or the network would learn it by heart."""

    early: float
    late: float


class Repertoire(NamedTuple):
    """Examples of one kind, and how much of the training they make up."""

    examples: list[Example]
    shares: Shares
    boldness: float  # see `vary`
    thick_first: bool = False  # whether pieces of many voices are drawn more often


class Targets(NamedTuple):
    successors: Any  # the candidate's column; CANDIDATES for none of them
    predecessor_known: Any
    ranks: Any
    rank_counts: Any
    shared: Any


class Sampler:
    def __init__(self, repertoires: Sequence[Repertoire], random: Generator, played: bool) -> None:
        self.random, self.played = random, played
        self.choices = [(e, kind.boldness) for kind in repertoires for e in kind.examples]
        shares = []
        for kind in repertoires:
            sizes = np.sqrt([len(example) for example in kind.examples])
            if kind.thick_first:
                sizes *= np.minimum([example.voices for example in kind.examples], THICKEST) ** 3
            shares.append(np.outer(kind.shares, sizes / sizes.sum()))
        self.early_bounds, self.late_bounds = np.hstack(shares).cumsum(1)

    def example(self, is_late: bool) -> tuple[Example, float]:
        bounds = self.late_bounds if is_late else self.early_bounds
        return self.choices[int(np.searchsorted(bounds, self.random.random() * bounds[-1]))]

    def batch(self, is_late: bool) -> tuple[Inputs, Targets]:
        inputs: list[Inputs] = []
        targets = []
        size = 0
        while size < BATCH_NOTES:  # exactly, as a compiled network needs
            example, boldness = self.example(is_late)
            length = int(self.random.integers(800, 2000))
            first = self.random.integers(max(1, len(example) - length))
            example = example.select(slice(first, first + length)).ordered()
            example = vary(example, self.random, boldness, self.played)
            start = int(
                self.random.integers(-STRETCH // 3, max(1, len(example) - STRETCH * 2 // 3))
            )
            start = max(0, min(start, len(example) - STRETCH))
            stop = min(len(example), start + min(STRETCH, BATCH_NOTES - size))
            stretch = Description(example.notes, example.voices).inputs(start, stop, CANDIDATES)
            targets.append(_targets(example, stretch, start, stop))
            inputs.append(stretch._replace(candidates=stretch.candidates + size))
            size += len(stretch.notes)
        return (
            Inputs(*map(np.concatenate, zip(*inputs, strict=True))),
            Targets(*map(np.concatenate, zip(*targets, strict=True))),
        )


def _targets(example: Example, inputs: Inputs, start: int, stop: int) -> Targets:
    """Links that may lead out of the stretch are left unknown."""
    count, size = stop - start, len(inputs.notes)
    before = predecessors(example.parts)
    after = np.full(len(example), -1)
    after[before[before >= 0]] = np.flatnonzero(before >= 0)
    before, after = before[start:stop], after[start:stop]
    is_next = inputs.candidates[:count] == (after - start)[:, None]
    is_next &= inputs.candidate_pairs[:count] > 0
    successors = np.where(is_next.any(1), is_next.argmax(1), CANDIDATES)
    successors[after >= stop] = UNKNOWN
    rank_count = min(example.voices, MAX_RANKS)
    ranks = np.round(example.parts[start:stop] * (rank_count - 1) / max(1, example.voices - 1))
    shared = np.full(count, UNKNOWN) if example.shared is None else example.shared[start:stop]

    def padded(values: Any, filler: int) -> Any:
        return np.append(values.astype(int), np.full(size - count, filler))

    return Targets(
        padded(successors, UNKNOWN),
        padded((before < 0) | (before >= start), 0),
        padded(ranks, UNKNOWN),
        np.full(size, rank_count),
        padded(shared, UNKNOWN),
    )
