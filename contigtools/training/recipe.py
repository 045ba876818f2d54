"""Train one network from start to end, with checkpoints."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from contigtools.policies.neural.features import Floats
from contigtools.policies.neural.model import Model, shapes
from contigtools.training.batches import Sampler
from contigtools.training.corpus import Collection, repertoires, validation_sets
from contigtools.training.validation import measure

CHECKPOINT_STEPS = 1000


class Recipe(NamedTuple):
    played: bool  # the network for performances, or that for scores
    width: int
    layers: int
    steps: int
    learning_rate: float
    dropout: float


RECIPES = (Recipe(False, 96, 4, 32_000, 0.006, 0.06), Recipe(True, 96, 6, 20_000, 0.006, 0.03))
FINE_TUNING = tuple(recipe._replace(steps=1000, learning_rate=0.001) for recipe in RECIPES)


def train(
    recipe: Recipe,
    corpus: list[Collection],
    seed: int,
    checkpoint: Path,
    report: Callable[[str], None],
    start_from: dict[str, Floats] | None = None,
) -> dict[str, Floats]:
    """The trained weights. A run that was interrupted goes on from `checkpoint`."""
    import torch

    from contigtools.training import finishing, fitting

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    name = "performances" if recipe.played else "scores"
    training, held_out = repertoires(corpus, recipe.played), validation_sets(corpus, recipe.played)
    weights = start_from or fitting.initial_weights(shapes(recipe.width, recipe.layers), seed)
    if not training:
        return weights
    sampler = Sampler(training, np.random.default_rng(seed), recipe.played)
    trainer = fitting.Trainer(weights, recipe.learning_rate, sampler)
    if checkpoint.exists():
        trainer.restore(checkpoint)
    losses = []
    for loss in trainer.run(recipe.steps, recipe.dropout):
        losses.append(loss)
        if trainer.step % CHECKPOINT_STEPS == 0:
            trainer.save(checkpoint)
            report(f"{name}: step {trainer.step} of {recipe.steps}, loss {np.mean(losses):.3f}")
            losses = []

    if start_from is None:
        finishing.fit_counting(weights, sampler)
    model = Model.of(weights)
    if held_out:
        finishing.fit_confidence(model, held_out.values())
    for kind, examples in held_out.items():
        counts = measure(model, examples)
        report(f"held-out {kind}: F1 {counts.f1:.2%}, accuracy {counts.accuracy:.2%}")
    return weights
