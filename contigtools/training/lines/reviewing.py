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
BATCH_LINKS = 5000
LEARNING_RATE, DROPOUT = 0.004, 0.05


class Case(NamedTuple):
    """The doubtful links of one draft, a row each."""

    features: Any
    relatives: Any
    ends: Any  # its two notes, numbered apart
    shares: Any  # its probability from each of them
    is_true: Any


def case_of(model: Model, example: Example) -> Case:
    first = draft(*model, example.notes, example.voices)
    (cells, features, relatives), chances = first.doubts(), first.chances()
    before, after = cells[0], first.candidates[cells]
    ends = np.unique(np.stack([before, len(example) + after], 1), return_inverse=True)[1]
    return Case(
        features.astype(np.float16, order="C"),
        relatives.astype(np.int32),
        ends.reshape(-1, 2).astype(np.int32),
        np.stack([chances.as_successor[cells], chances.as_predecessor[cells]], 1),
        predecessors(example.parts)[after] == before,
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
        if len((case := case_of(model, example)).features):
            yield case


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
        relatives = np.where(case.relatives < len(case.features), case.relatives + rows, count)
        shifted.append(case._replace(relatives=relatives, ends=case.ends + ends))
        rows, ends = rows + len(case.features), ends + int(case.ends.max()) + 1
    whole = Case(*map(np.concatenate, zip(*shifted, strict=True)))
    features = torch.from_numpy(whole.features).float()
    changes = network.corrections(ops, weights, features, indices(whole.relatives)).clamp(-20, 20)
    added = torch.from_numpy(whole.shares) * changes.expm1()[:, None]
    totals = added.new_full((ends,), 1 + 1e-4).index_add(
        0, indices(whole.ends).ravel(), added.ravel()
    )
    return totals.log().sum() - 2 * changes[torch.from_numpy(whole.is_true)].sum()
