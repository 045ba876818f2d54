"""Weigh the evidence that the network lacks, on music that it was not trained on."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import torch

from contigtools.networks.layers import Floats
from contigtools.separation.neural import habits, parallels
from contigtools.separation.neural.confidence import predecessors
from contigtools.separation.neural.decoding import decode
from contigtools.separation.neural.model import Model, no_evidence
from contigtools.separation.neural.recurrence import LEAST_PROBABILITY
from contigtools.separation.neural.scoring import Scores, score
from contigtools.training.lines.examples import Example
from contigtools.training.lines.validation import judge

# Times the likeliest weights. Undoing a parallel takes two links, and a false fifth misleads most.
CAUTION = np.repeat([4, 2, 2], 2)
HABIT_WEIGHTS = (0.15, 0.4, 1.0)
LINK_WORTH = 4  # in notes

Scored = list[tuple[Example, Scores]]


def fit_evidence(model: Model, held_out: Iterable[list[Example]]) -> None:
    examples = [example for kind in held_out for example in kind]

    def scored() -> Scored:
        return [(each, score(*model, each.notes, each.voices)) for each in examples]

    model.weights.update(no_evidence())
    model.weights["parallels"][:] = CAUTION * fit_parallels(scored())
    model.weights["habits"][:] = fit_habits(scored())


def fit_habits(scored: Scored) -> Floats:
    """Each weight in turn, by the notes and links that decoding gets right with it."""
    firsts = [decode(scores) for _, scores in scored]

    def merit(weights: Floats) -> int:
        total = 0
        for (example, scores), first in zip(scored, firsts, strict=True):
            counts = judge(example, decode(scores._replace(habits=weights), first=first))
            total += counts.right_notes + LINK_WORTH * counts.right_links
        return total

    chosen = np.zeros(habits.SHAPES["habits"])
    best = merit(chosen)
    for place in reversed(range(len(chosen))):
        for value in HABIT_WEIGHTS:
            tried = np.where(np.arange(len(chosen)) == place, value, chosen)
            if (found := merit(tried)) > best:
                chosen, best = tried, found
    return chosen


def fit_parallels(scored: Scored) -> Floats:
    """The weights that make each note's true successor and predecessor likeliest."""
    links, offset = [], 0
    for example, scores in scored:
        chances = np.sqrt(scores.as_successor * scores.as_predecessor)
        likely = np.nonzero(chances > LEAST_PROBABILITY)
        before, after = likely[0], scores.candidates[likely]
        links.append(
            (
                parallels.describe_parallels(example.notes, before, after, chances[likely]),
                predecessors(example.parts)[after] == before,
                offset + np.stack([before, len(example) + after], 1),
                np.stack([scores.as_successor[likely], scores.as_predecessor[likely]], 1),
            )
        )
        offset += 2 * len(example)
    described, is_true, ends, shares = (
        torch.from_numpy(np.concatenate(arrays)) for arrays in zip(*links, strict=True)
    )
    weights = torch.zeros(parallels.FEATURES, dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=50, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        gains = described @ weights
        changes = (shares * gains.expm1()[:, None]).ravel()
        totals = changes.new_full((offset,), 1 + 1e-6).index_add(0, ends.ravel(), changes)
        value = totals.log().sum() - 2 * gains[is_true].sum() + weights @ weights
        value.backward()
        return value

    optimiser.step(loss)
    return np.array(weights.tolist())
