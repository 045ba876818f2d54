"""Train the network that reviews doubtful links, on the drafts of the three first networks."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.random import Generator

from contigtools.networks.layers import Array, Floats, Weights
from contigtools.separation.neural.confidence import predecessors
from contigtools.separation.neural.model import Model
from contigtools.separation.neural.review import network
from contigtools.separation.neural.scoring import draft
from contigtools.training.fitting import TorchOperations, Trainer, indices, initial_weights
from contigtools.training.lines.batches import Sampler
from contigtools.training.lines.examples import Example
from contigtools.training.lines.variation import restage

LONGEST = 2000  # notes of a piece
CASE_LINKS, BATCH_LINKS = 300, 4000
LEARNING_RATE, DROPOUT = 0.004, 0.05


class Case(NamedTuple):
    """Some doubtful links in a row, from one draft."""

    features: Any
    relatives: Any
    ends: Any  # its two notes, numbered apart
    shares: Any  # its probability from each of them; 0 where the case lacks some of its rivals
    is_true: Any


def cases_of(model: Model, example: Example) -> Iterator[Case]:
    """Short ones, so that a batch mixes many pieces."""
    first = draft(*model, example.notes, example.voices)
    chances = first.chances()
    cells, features, relatives = first.doubts(chances)
    before, after = cells[0], first.candidates[cells]
    ends = np.stack([before, len(example) + after], 1)
    shares = np.stack([chances.as_successor[cells], chances.as_predecessor[cells]], 1)
    is_true, rivals = predecessors(example.parts)[after] == before, np.bincount(ends.ravel())
    for start in range(0, len(ends), CASE_LINKS):
        rows = slice(start, start + CASE_LINKS)
        _, own, counts = np.unique(ends[rows], return_inverse=True, return_counts=True)
        yield Case(
            features[rows].astype(np.float16, order="C"),
            (relatives[rows] - start).clip(-1, CASE_LINKS).astype(np.int16),
            own.reshape(-1, 2).astype(np.int16),
            shares[rows] * (counts[own].reshape(-1, 2) == rivals[ends[rows]]),
            is_true[rows],
        )


def cases(model: Model, sampler: Sampler, notes: float) -> Iterator[Case]:
    """Of varied pieces, with about that many notes in all."""
    random = sampler.random
    while notes > 0:
        example = sampler.example(is_late=True)[0]
        first = random.integers(max(1, len(example) - LONGEST))
        example = example.select(slice(first, first + LONGEST)).ordered()
        example = restage(example, random, sampler.played)
        notes -= len(example)
        yield from cases_of(model, example)


def train(
    pool: list[Case], random: Generator, steps: int, checkpoint: Path, report: Callable[[str], None]
) -> dict[str, Floats]:
    weights = initial_weights(network.SHAPES, random)
    weights["review_direct"] *= 0
    ops = TorchOperations(DROPOUT, random)

    def batch_loss(tensors: Weights, _: float) -> Array:
        batch: list[Case] = []
        while sum(len(case.features) for case in batch) < BATCH_LINKS:
            batch.append(pool[random.integers(len(pool))])
        return loss(ops, tensors, batch) / BATCH_LINKS

    Trainer(weights, LEARNING_RATE, random).run(batch_loss, steps, checkpoint, report)
    return weights


def loss(ops: TorchOperations, weights: Weights, batch: list[Case]) -> Array:
    """The cross-entropy of each note's successor and predecessor, less that of the drafts."""
    count, rows, ends, shifted = sum(len(case.features) for case in batch), 0, 0, []
    for case in batch:
        is_inside = (case.relatives >= 0) & (case.relatives < len(case.features))
        relatives = np.where(is_inside, case.relatives + rows, count)
        shifted.append(case._replace(relatives=relatives, ends=case.ends + ends))
        rows, ends = rows + len(case.features), ends + int(case.ends.max()) + 1
    whole = Case(*map(np.concatenate, zip(*shifted, strict=True)))
    features = torch.from_numpy(whole.features).float()
    changes = network.corrections(ops, weights, features, indices(whole.relatives)).clamp(-20, 20)
    added = torch.from_numpy(whole.shares) * changes.expm1()[:, None]
    totals = added.new_full((ends,), 1 + 1e-4).index_add(
        0, indices(whole.ends).ravel(), added.ravel()
    )
    answers = (whole.shares > 0).sum(1, np.float32) * whole.is_true
    return totals.log().sum() - changes @ torch.from_numpy(answers)
