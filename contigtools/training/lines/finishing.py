"""Fit the two small models that go with the network: the voice count and the confidence."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import torch

from contigtools.networks.layers import Floats
from contigtools.separation.neural import confidence, counting
from contigtools.separation.neural.decoding import decode
from contigtools.separation.neural.model import Model
from contigtools.separation.neural.scoring import score
from contigtools.training.fitting import TorchOperations, initial_weights
from contigtools.training.lines.batches import Sampler
from contigtools.training.lines.examples import Example
from contigtools.training.lines.validation import note_values
from contigtools.training.lines.variation import (
    add_double_stops,
    confine_parts,
    double_parts,
    in_block_chords,
    thicken,
    vary,
)
from contigtools.training.regression import logistic_weights

COUNT_PASSES = (2000, 500)  # for scores, and for performances, of which few are real
MOST_COUNTS = 48
LONGEST_PLAYED = 2500  # notes of a score, since playing takes time
LINKS_A_KIND = 20_000  # each kind of held-out music weighs as much as this many links


def fit_counting(sampler: Sampler, pieces: int) -> dict[str, Floats]:
    """Learn to tell the number of parts, from whole, varied pieces."""
    random = sampler.random
    weights = initial_weights(counting.SHAPES, random)
    rows, owners, answers = [], [], []
    for owner in range(pieces):
        example = sampler.example(is_late=True)[0]
        if sampler.played:
            example = example.select(slice(-LONGEST_PLAYED, None)).ordered()
        if sampler.played or random.random() < 0.4:
            example = vary(example, random, 0, sampler.played)
        if example.voices > 1 and random.random() < 0.04:  # a solo or a duet
            example = example.select(example.parts < random.integers(1, 3))
        if example.notes.played is None and random.random() < 0.03:
            for _ in range(random.integers(1, 8)):
                example = thicken(example.select(slice(4000)).ranked(), random).ranked()
        if not sampler.played and example.voices > 3 and random.random() < 0.04:
            example = confine_parts(example, random)
        if not sampler.played and example.voices < 7 and random.random() < 0.04:
            example = double_parts(example.select(slice(4000)), random)
        if not sampler.played and random.random() < 0.06:
            example = in_block_chords(example, random)
        if random.random() < 0.15:  # a short piece, down to a single chord
            first, size = random.integers(max(1, len(example) - 200)), int(200 ** random.random())
            example = example.select(slice(first, first + size + 1)).ranked()
        if not sampler.played and random.random() < 0.05:
            example = add_double_stops(example, random)
        described = counting.describe_counts(example.notes)[:MOST_COUNTS]
        rows.append(described)
        owners += [owner] * len(described)
        answers.append(len(owners) - len(described) + min(example.voices, len(described)) - 1)

    tensors = {name: torch.from_numpy(weights[name]).requires_grad_() for name in counting.SHAPES}
    optimiser = torch.optim.AdamW(tensors.values(), lr=0.02, weight_decay=0.1)
    inputs, owner_of = torch.from_numpy(np.concatenate(rows)), torch.tensor(owners)
    ops = TorchOperations()
    passes = COUNT_PASSES[sampler.played]
    for step in range(passes):
        logits = counting.count_logits(ops, tensors, inputs).double()
        totals = logits.new_zeros(pieces).index_add(0, owner_of, logits.exp())
        (totals.log() - logits[answers]).mean().backward()
        optimiser.param_groups[0]["lr"] = 0.02 * (1 - step / passes)
        optimiser.step()
        optimiser.zero_grad()
    return weights


def fit_confidence(model: Model, held_out: Iterable[list[Example]]) -> None:
    """Logistic regression on the links made in music not trained on."""
    rows, outcomes, importance = [], [], []
    for examples in held_out:
        links = [judged_links(model, example) for example in examples]
        rows += [described for described, _ in links]
        outcomes += [is_right for _, is_right in links]
        size = sum(len(is_right) for _, is_right in links)
        importance.append(np.full(size, LINKS_A_KIND / size))
    cases = map(np.concatenate, (rows, outcomes, importance))
    model.weights["confidence"] = logistic_weights(*cases).astype(np.float32)


def judged_links(model: Model, example: Example) -> tuple[Floats, Floats]:
    """The description of each link that the model makes, and whether it is right."""
    scores = score(*model, example.notes, example.voices)
    voices = decode(scores)
    before, true_before = confidence.predecessors(voices), confidence.predecessors(example.parts)
    after, true_after = np.flatnonzero(before >= 0), np.flatnonzero(true_before >= 0)
    values, base = note_values(example), len(example) + 1
    is_right = np.isin(
        values[before[after]] * base + values[after],
        values[true_before[true_after]] * base + values[true_after],
    )
    return confidence.describe_links(scores, voices, before[after], after), is_right.astype(float)
